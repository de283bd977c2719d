//go:build unix

package txn

import (
	"io/fs"
	"os"
	"syscall"

	"github.com/gofrs/flock"
)

// lockFor locks the directory itself, which leaves no file behind and holds
// between users with different state directories.
func lockFor(dir, _ string) *flock.Flock { return flock.New(dir, flock.SetFlag(os.O_RDONLY)) }

func ownerOf(info fs.FileInfo) *owner {
	if stat, ok := info.Sys().(*syscall.Stat_t); ok {
		return &owner{int(stat.Uid), int(stat.Gid)}
	}
	return nil
}

func isHardLinked(info fs.FileInfo) bool {
	stat, ok := info.Sys().(*syscall.Stat_t)
	return ok && stat.Nlink > 1
}
