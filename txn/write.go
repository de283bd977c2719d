package txn

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
)

// stagingWidth is how many files are written at once, so that their syncs overlap.
const stagingWidth = 16

// A writer holds the lock on a tree.
type writer struct {
	root    string
	tree    disk
	journal journal
}

func (w *writer) apply(label string, changes []Change) (*Record, error) {
	tx, _, err := prepare(w.tree, changes)
	if err != nil {
		return nil, err
	}
	tx.Label = label
	return w.run(tx)
}

// run writes an inspected transaction, in the order that makes it recoverable:
// the originals reach the journal, then the tree changes, then one rename
// commits. After an error it goes back, as far as the disk lets it.
func (w *writer) run(tx *transaction) (*Record, error) {
	var id [16]byte
	_, _ = rand.Read(id[:]) // it cannot fail
	tx.ID, tx.Time, tx.Root = fmt.Sprintf("%x", id), time.Now().UTC(), w.root

	err := w.journal.begin(tx)
	if err == nil {
		err = w.advance(tx)
	}
	if err == nil {
		err = w.journal.commit()
	}
	if err != nil {
		return nil, w.abandon(tx, err)
	}
	record := tx.record()
	if record.Fault = w.journal.SyncDir("."); record.Fault == nil {
		w.journal.prune()
	}
	return record, nil
}

// abandon takes back a transaction that failed. A file that someone changed
// before it was reached stays as they left it.
func (w *writer) abandon(tx *transaction, cause error) error {
	var overtaken *PathsError
	var spared []string
	if errors.As(cause, &overtaken) && errors.Is(cause, ErrModified) {
		spared = overtaken.Paths
	}
	written, edited, err := w.survey(tx)
	if err == nil && !slices.Equal(edited, spared) && len(edited) > 0 {
		err = errEdited(edited)
	}
	if err == nil {
		err = w.retreat(tx, written)
	}
	if err == nil {
		err = w.discardPending()
	}
	if err != nil {
		return fmt.Errorf("%w: writing failed (%v), and so did going back (%v)", ErrUnrecovered, cause.Error(), err.Error())
	}
	return cause
}

// advance takes the tree to the transaction's end, durably.
func (w *writer) advance(tx *transaction) error {
	for _, dir := range tx.MadeDirs {
		if err := w.tree.Mkdir(dir.Path, dir.attributes); err != nil {
			return err
		}
	}
	all := make([]int, len(tx.Steps))
	for i := range all {
		all[i] = i
	}
	if err := w.replace(tx, all, func(s step) (*version, *version) { return s.Before, s.After }); err != nil {
		return err
	}
	return w.settleDirs(tx, tx.RemovedDirs)
}

// retreat takes the written steps back, and clears away what the transaction
// left, durably. It can be interrupted and repeated.
func (w *writer) retreat(tx *transaction, written []int) error {
	in := newInspector(w.tree, nil)
	for i, s := range tx.Steps {
		reachable, err := in.dirExists(path.Dir(s.Path))
		if reachable {
			err = ignore(w.tree.Remove(tx.staged(i)), fs.ErrNotExist)
		}
		if err := ignore(err, ErrInvalid); err != nil {
			return err
		}
	}
	for _, dir := range tx.RemovedDirs {
		if err := ignore(w.tree.Mkdir(dir.Path, dir.attributes), fs.ErrExist); err != nil {
			return err
		}
	}
	if err := w.replace(tx, written, func(s step) (*version, *version) { return s.After, s.Before }); err != nil {
		return err
	}
	return w.settleDirs(tx, tx.MadeDirs)
}

// replace stages the chosen steps and then swaps them in. Removals go first, so
// that a case-only rename works where case is ignored.
func (w *writer) replace(tx *transaction, chosen []int, direction func(step) (from, to *version)) error {
	var staging errgroup.Group
	staging.SetLimit(stagingWidth)
	var removals, writes []int
	for _, i := range chosen {
		if _, to := direction(tx.Steps[i]); to == nil {
			removals = append(removals, i)
		} else {
			writes = append(writes, i)
			staging.Go(func() error { return writeSynced(w.tree, tx.staged(i), to.attributes, to.content) })
		}
	}
	if err := staging.Wait(); err != nil {
		return err
	}
	in := newInspector(w.tree, tx.Steps)
	for _, i := range append(removals, writes...) {
		name := tx.Steps[i].Path
		from, to := direction(tx.Steps[i])
		// Editors take no lock, so look once more at the last moment.
		current, _, err := in.read(name)
		switch {
		case err != nil:
		case !current.same(from):
			err = &PathsError{Err: ErrModified, Paths: []string{name}, Detail: "changed while the transaction was being written"}
		case to == nil:
			err = w.tree.Remove(name)
		case from == nil:
			err = w.tree.Publish(tx.staged(i), name)
		default:
			err = w.tree.Rename(tx.staged(i), name)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// settleDirs removes those of the given folders that are empty, and syncs every
// folder whose entries the transaction may have changed.
func (w *writer) settleDirs(tx *transaction, unwanted []folder) error {
	touched := map[string]bool{}
	for _, s := range tx.Steps {
		touched[path.Dir(s.Path)] = true
	}
	for _, dir := range slices.Concat(tx.MadeDirs, tx.RemovedDirs) {
		touched[path.Dir(dir.Path)] = true
	}
	for _, dir := range slices.Backward(unwanted) {
		names, err := w.tree.ReadDir(dir.Path)
		if err == nil && len(names) == 0 {
			err = w.tree.Remove(dir.Path)
		}
		if err := ignore(err, fs.ErrNotExist); err != nil {
			return err
		}
	}
	for _, dir := range slices.Sorted(maps.Keys(touched)) {
		if err := ignore(w.tree.SyncDir(dir), fs.ErrNotExist); err != nil {
			return err
		}
	}
	return nil
}
