package txn

import (
	"fmt"
	"io/fs"
	"syscall"
)

func identify(root string) (string, error) {
	var stat syscall.Stat_t
	if err := syscall.Stat(root, &stat); err != nil {
		return "", &fs.PathError{Op: "stat", Path: root, Err: err}
	}
	return fmt.Sprintf("inode %d born %d.%09d", stat.Ino, stat.Birthtimespec.Sec, stat.Birthtimespec.Nsec), nil
}

func settleIdentity(string) {}
