package txn

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"time"
)

// A Recovery says what became of an interrupted transaction.
type Recovery struct {
	ID, Label string
	// Restored holds the paths that were put back as they were before it.
	Restored []string
	// Kept holds the paths that were edited since, and so left alone.
	Kept []string
	// Backups, unless empty, is where the originals of Kept are, or the record
	// that could not be read.
	Backups string
}

// RecoveryDue reports whether a transaction was interrupted, or is being
// written just now. It neither locks nor writes.
func (t *Tree) RecoveryDue(ctx context.Context) (due bool, err error) {
	err = t.unlocked(ctx, func(j journal) error {
		_, err := j.Lstat(pendingName)
		due = err == nil
		return ignore(err, fs.ErrNotExist)
	})
	return due, err
}

// Recover takes an interrupted transaction back to all-before, and returns nil
// if there is none. If one of its files was edited since, it changes nothing and
// names the file in an [ErrUnrecovered].
func (t *Tree) Recover(ctx context.Context) (recovery *Recovery, err error) {
	err = t.locked(ctx, func(w *writer) error {
		recovery, err = w.recover()
		return err
	})
	return recovery, err
}

// Resolve is Recover for where that has stopped. It leaves the edited files
// alone, saves their originals beside the journal, and restores the others. A
// record that cannot be read is set aside, and the tree stays as it is.
func (t *Tree) Resolve(ctx context.Context) (recovery *Recovery, err error) {
	err = t.locked(ctx, func(w *writer) error {
		recovery, err = w.resolve()
		return err
	})
	return recovery, err
}

func (w *writer) recover() (*Recovery, error) {
	tx, err := w.journal.load(pendingName)
	switch {
	case errors.Is(err, ErrUnreadable):
		return nil, fmt.Errorf("%w: %w", ErrUnrecovered, err)
	case err != nil:
		return nil, ignore(err, fs.ErrNotExist)
	}
	written, edited, err := w.survey(tx)
	if err != nil {
		return nil, err
	}
	if edited != nil {
		return nil, errEdited(edited)
	}
	return w.restore(tx, written)
}

func errEdited(paths []string) error {
	return &PathsError{Err: ErrUnrecovered, Paths: paths, Detail: "changed after the interruption"}
}

func (w *writer) resolve() (*Recovery, error) {
	tx, err := w.journal.load(pendingName)
	switch {
	case errors.Is(err, ErrUnreadable):
		aside := fmt.Sprintf("unreadable-%d", time.Now().UnixNano())
		if err := w.journal.Rename(pendingName, aside); err != nil {
			return nil, err
		}
		return &Recovery{Backups: filepath.Join(w.journal.dir, aside)}, w.journal.SyncDir(".")
	case err != nil:
		return nil, ignore(err, fs.ErrNotExist)
	}
	written, edited, err := w.survey(tx)
	if err != nil {
		return nil, err
	}
	backups, err := w.saveOriginals(tx, edited)
	if err != nil {
		return nil, err
	}
	recovery, err := w.restore(tx, written)
	if err == nil {
		recovery.Kept, recovery.Backups = edited, backups
	}
	return recovery, err
}

func (w *writer) restore(tx *transaction, written []int) (*Recovery, error) {
	// The record's name must be durable before the tree depends on it.
	if err := w.journal.SyncDir("."); err != nil {
		return nil, err
	}
	if err := w.retreat(tx, written); err != nil {
		return nil, err
	}
	recovery := &Recovery{ID: tx.ID, Label: tx.Label}
	for _, i := range written {
		recovery.Restored = append(recovery.Restored, tx.Steps[i].Path)
	}
	return recovery, w.discardPending()
}

// survey sorts a transaction's steps by what is on disk: those that were written,
// and the paths that hold neither version.
func (w *writer) survey(tx *transaction) (written []int, edited []string, err error) {
	in := newInspector(w.tree, tx.Steps)
	for i, s := range tx.Steps {
		switch current, _, err := in.read(s.Path); {
		case err != nil && !errors.Is(err, ErrInvalid):
			return nil, nil, err
		case err == nil && current.same(s.Before):
		case err == nil && current.same(s.After):
			written = append(written, i)
		default:
			edited = append(edited, s.Path)
		}
	}
	return written, edited, nil
}

func (w *writer) discardPending() error {
	if err := ignore(w.journal.Remove(pendingName), fs.ErrNotExist); err != nil {
		return err
	}
	return w.journal.SyncDir(".")
}

// saveOriginals writes what the given paths held before the transaction to a
// folder that pruning leaves alone, and returns it.
func (w *writer) saveOriginals(tx *transaction, paths []string) (string, error) {
	wanted := map[string]bool{}
	for _, name := range paths {
		wanted[name] = true
	}
	top, saved := "originals-"+tx.ID, ""
	for _, s := range tx.Steps {
		if !wanted[s.Path] || s.Before == nil {
			continue
		}
		name := path.Join(top, s.Path)
		if err := w.makeJournalDirs(path.Dir(name)); err != nil {
			return "", err
		}
		if err := ignore(w.journal.Remove(name), fs.ErrNotExist); err != nil {
			return "", err
		}
		if err := writeSynced(w.journal, name, private(0o600), s.Before.content); err != nil {
			return "", err
		}
		if err := w.journal.SyncDir(path.Dir(name)); err != nil {
			return "", err
		}
		saved = filepath.Join(w.journal.dir, top)
	}
	return saved, nil
}

func (w *writer) makeJournalDirs(dir string) error {
	if dir == "." {
		return nil
	}
	if err := w.makeJournalDirs(path.Dir(dir)); err != nil {
		return err
	}
	if err := ignore(w.journal.Mkdir(dir, private(0o700)), fs.ErrExist); err != nil {
		return err
	}
	return w.journal.SyncDir(path.Dir(dir))
}
