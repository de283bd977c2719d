package txn

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"
)

const (
	lockPatience = 3 * time.Second
	lockRetry    = 2 * time.Millisecond
)

// lockTree locks the root exclusively and its ancestors shared, outermost first,
// so that a tree excludes those around it and within it, but not its siblings.
// The system drops the locks of a process that dies.
func lockTree(ctx context.Context, root, state string) (unlock func(), err error) {
	dirs := []string{root}
	for dir := root; dir != filepath.Dir(dir); {
		dir = filepath.Dir(dir)
		dirs = append(dirs, dir)
	}
	var held []*flock.Flock
	unlock = func() {
		for _, lock := range slices.Backward(held) {
			_ = lock.Unlock() // closing its handle releases it in any case
		}
	}
	patience, cancel := context.WithTimeout(ctx, lockPatience)
	defer cancel()
	for _, dir := range slices.Backward(dirs) {
		lock := lockFor(dir, state)
		try := lock.TryRLockContext
		if dir == root {
			try = lock.TryLockContext
		}
		switch locked, err := try(patience, lockRetry); {
		case locked:
			held = append(held, lock)
		case dir != root && errors.Is(err, fs.ErrPermission):
			// A directory that this user cannot read is not one that they can write as a tree.
		default:
			unlock()
			if ctx.Err() == nil && patience.Err() != nil {
				return nil, ErrBusy
			}
			return nil, err
		}
	}
	return unlock, nil
}
