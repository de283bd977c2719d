package provider

import (
	"io/fs"
	"syscall"
)

const openNonBlocking = syscall.O_NONBLOCK

func stampOf(info fs.FileInfo) (s stamp, trusted bool) {
	stat, ok := info.Sys().(*syscall.Stat_t)
	if !ok {
		return stamp{}, false
	}
	return stamp{info.Size(), info.ModTime().UnixNano(), stat.Ctimespec.Nano(), stat.Ino}, true
}
