//go:build unix

package lsp

import (
	"os/exec"
	"syscall"
)

// ownGroup lets killGroup reach what the server starts, such as tsserver.
func ownGroup(process *exec.Cmd) { process.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} }

func killGroup(process *exec.Cmd) {
	_ = syscall.Kill(-process.Process.Pid, syscall.SIGKILL) // it may have ended already
}
