//go:build unix

package verify

import (
	"os/exec"
	"syscall"
)

// ownGroup lets killGroup reach all that a command starts.
func ownGroup(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} }

func killGroup(cmd *exec.Cmd) error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
