//go:build !unix

package lsp

import "os/exec"

func ownGroup(*exec.Cmd) {}

func killGroup(process *exec.Cmd) {
	_ = process.Process.Kill() // it may have ended already
}
