package txn

import (
	"fmt"
	"io/fs"

	"golang.org/x/sys/unix"
)

// identify names a directory by its inode and birth time, which follow it when
// it moves. The device is left out, since its number can change at boot. Where
// there is no birth time, the path stands in for it.
func identify(root string) (string, error) {
	var stat unix.Statx_t
	if unix.Statx(unix.AT_FDCWD, root, 0, unix.STATX_INO|unix.STATX_BTIME, &stat) == nil && stat.Mask&unix.STATX_BTIME != 0 && stat.Btime.Sec != 0 {
		return fmt.Sprintf("inode %d born %d.%09d", stat.Ino, stat.Btime.Sec, stat.Btime.Nsec), nil
	}
	var plain unix.Stat_t
	if err := unix.Stat(root, &plain); err != nil {
		return "", &fs.PathError{Op: "stat", Path: root, Err: err}
	}
	return fmt.Sprintf("inode %d at %s", plain.Ino, root), nil
}

// settleIdentity makes an overlay file system, as in a container, copy the
// directory up now. The first write would do it, and change its birth time.
func settleIdentity(root string) {
	var system unix.Statfs_t
	var stat unix.Stat_t
	if unix.Statfs(root, &system) == nil && system.Type == unix.OVERLAYFS_SUPER_MAGIC && unix.Stat(root, &stat) == nil {
		_ = unix.UtimesNano(root, []unix.Timespec{stat.Atim, stat.Mtim}) // only its owner may
	}
}
