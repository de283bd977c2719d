package txn

import (
	"context"
	"slices"
)

// A RollbackRequest chooses what to roll back.
type RollbackRequest struct {
	// ID names a transaction. Empty means the latest one that is still in force.
	ID string
	// WithLater rolls back every later transaction too.
	WithLater bool
}

// Rollback undoes transactions by writing a new one, with the guarantees of
// [Tree.Apply]. If any of their files has changed since, it writes nothing and
// returns [ErrModified].
func (t *Tree) Rollback(ctx context.Context, request RollbackRequest) (record *Record, err error) {
	err = t.locked(ctx, func(w *writer) error {
		if _, err := w.recover(); err != nil {
			return err
		}
		record, err = w.rollback(request)
		return err
	})
	return record, err
}

func (w *writer) rollback(request RollbackRequest) (*Record, error) {
	targets, err := w.choose(request)
	if err != nil {
		return nil, err
	}
	tx, err := invert(targets)
	if err != nil {
		return nil, err
	}
	if _, err := tx.inspect(w.tree); err != nil {
		return nil, err
	}
	for _, s := range tx.Steps {
		if s.Before != nil && s.After != nil {
			s.After.attributes = s.Before.attributes // a later chmod is not ours to undo
		}
	}
	for i, dir := range tx.MadeDirs {
		for _, target := range targets {
			if j := slices.IndexFunc(target.RemovedDirs, func(f folder) bool { return f.Path == dir.Path }); j >= 0 {
				tx.MadeDirs[i] = target.RemovedDirs[j]
			}
		}
	}
	return w.run(tx)
}

// choose loads the transactions to roll back, newest first.
func (w *writer) choose(request RollbackRequest) ([]*transaction, error) {
	entries, err := w.journal.history()
	if err != nil {
		return nil, err
	}
	var targets []*transaction
	for _, e := range entries {
		last := request.ID == "" || request.ID == e.ID
		if e.Undoes != nil || e.UndoneBy != "" || !last && !request.WithLater {
			continue
		}
		tx, err := w.journal.load(e.name)
		if err != nil {
			return nil, err
		}
		if targets = append(targets, tx); last {
			return targets, nil
		}
	}
	return nil, ErrNoRecord
}

// invert returns the transaction that takes back the targets, given newest first.
func invert(targets []*transaction) (*transaction, error) {
	tx := &transaction{Label: "roll back " + targets[len(targets)-1].Label, removable: map[string]bool{}}
	position := map[string]int{}
	for _, target := range targets {
		tx.Undoes = append(tx.Undoes, target.ID)
		for _, dir := range target.MadeDirs {
			tx.removable[dir.Path] = true
		}
		for _, s := range target.Steps {
			i, seen := position[s.Path]
			switch {
			case !seen:
				position[s.Path] = len(tx.Steps)
				tx.Steps = append(tx.Steps, step{Path: s.Path, Before: s.After, After: s.Before})
			case tx.Steps[i].After.same(s.After):
				tx.Steps[i].After = s.Before
			default:
				return nil, &PathsError{Err: ErrModified, Paths: []string{s.Path}, Detail: "was edited between two of the transactions"}
			}
		}
	}
	tx.Steps = slices.DeleteFunc(tx.Steps, func(s step) bool { return s.Before == nil && s.After == nil })
	return tx, nil
}
