package txn

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/gofrs/flock"
)

// lockFor locks a file that stands for the directory, since Windows cannot lock a directory.
func lockFor(dir, state string) *flock.Flock {
	return flock.New(filepath.Join(state, digest(strings.ToLower(dir))+".lock"))
}

func ownerOf(fs.FileInfo) *owner { return nil }

func isHardLinked(fs.FileInfo) bool { return false }

func settleIdentity(string) {}

func identify(root string) (string, error) {
	dir, err := os.Open(root)
	if err != nil {
		return "", err
	}
	defer dir.Close()
	var info syscall.ByHandleFileInformation
	if err := syscall.GetFileInformationByHandle(syscall.Handle(dir.Fd()), &info); err != nil {
		return "", err
	}
	return fmt.Sprintf("volume %d index %d.%d", info.VolumeSerialNumber, info.FileIndexHigh, info.FileIndexLow), nil
}
