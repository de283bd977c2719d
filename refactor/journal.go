package refactor

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/tenon-refactor/tenon/txn"
)

// A Journal is a repository's history of transactions. It is kept in the user's
// state directory, so it outlives the process and leaves nothing in the
// repository. The oldest transactions are pruned, by count and by size.
type Journal struct{ workspace *Workspace }

// Journal returns the repository's history.
func (w *Workspace) Journal() *Journal { return &Journal{w} }

// A Receipt describes a transaction that was written.
type Receipt struct {
	ID    string
	Time  time.Time
	Label string
	// Created, Modified and Removed are the paths that it changed. A move removes
	// one and creates another.
	Created, Modified, Removed []string
	// Undoes holds the transactions that a rollback took back, newest first.
	Undoes []string
	// UndoneBy is the rollback that took this transaction back, if any.
	UndoneBy string
	// Unreadable, unless empty, says why the record cannot be read. It is kept, and
	// ID is the name of its file.
	Unreadable string
	Warnings   []Warning
	// Plan is what was applied. Only the receipt from an apply has it.
	Plan *Plan
}

// Paths returns every path that the transaction changed, sorted.
func (r *Receipt) Paths() []string {
	return slices.Sorted(slices.Values(slices.Concat(r.Created, r.Modified, r.Removed)))
}

func receiptOf(r *txn.Record) *Receipt {
	receipt := &Receipt{
		ID: r.ID, Time: r.Time, Label: r.Label, Undoes: r.Undoes, UndoneBy: r.UndoneBy,
		Created: r.Created, Modified: r.Modified, Removed: r.Removed,
	}
	if errors.Is(r.Fault, txn.ErrUnreadable) {
		receipt.Unreadable = r.Fault.Error()
	} else if r.Fault != nil {
		receipt.Warnings = []Warning{{Code: WarningNotSynced}}
	}
	return receipt
}

// List returns the transactions that are kept, newest first, rollbacks included.
func (j *Journal) List(ctx context.Context) ([]*Receipt, error) {
	records, err := j.workspace.tree.History(ctx)
	receipts := make([]*Receipt, len(records))
	for i, record := range records {
		receipts[i] = receiptOf(record)
	}
	return receipts, err
}

// Show returns the transaction with an ID, or with the only ID that starts so.
func (j *Journal) Show(ctx context.Context, id string) (*Receipt, error) {
	receipts, err := j.List(ctx)
	if err != nil {
		return nil, err
	}
	receipts = slices.DeleteFunc(receipts, func(r *Receipt) bool { return id == "" || r.ID[:min(len(id), len(r.ID))] != id })
	if len(receipts) != 1 {
		return nil, refuse(StatusNotFound, "%d transactions in the history have an id that starts with %q", len(receipts), id)
	}
	return receipts[0], nil
}

// Rollback takes back one apply: the one with that ID or, for an empty ID, the
// latest that is still in force. It restores every file or none, and refuses with
// [StatusRollbackIncomplete] if one of them has changed since, whether by hand
// or by a later apply. It needs the write gate.
func (j *Journal) Rollback(ctx context.Context, id string) (*Receipt, error) {
	return j.rollback(ctx, txn.RollbackRequest{ID: id})
}

// RollbackThrough is Rollback for an apply and all those after it, at once.
func (j *Journal) RollbackThrough(ctx context.Context, id string) (*Receipt, error) {
	return j.rollback(ctx, txn.RollbackRequest{ID: id, WithLater: true})
}

func (j *Journal) rollback(ctx context.Context, request txn.RollbackRequest) (*Receipt, error) {
	if err := j.workspace.approve(ctx, func() (Write, error) { return j.describeRollback(ctx, &request.ID, request.WithLater) }); err != nil {
		return nil, err
	}
	return writing(ctx, j.workspace, func(*repository) (*Receipt, error) {
		nothing := refuse(StatusNoChange, "there is no apply left to roll back")
		if request.ID != "" {
			named, err := j.Show(ctx, request.ID)
			if err != nil {
				return nil, err
			}
			request.ID = named.ID
			nothing.Reason = named.ID + " is a rollback, or is rolled back already"
		}
		record, err := j.workspace.tree.Rollback(ctx, request)
		var blamed *txn.PathsError
		switch {
		case errors.Is(err, txn.ErrNoRecord):
			return nil, nothing
		case errors.As(err, &blamed) && errors.Is(err, txn.ErrInvalid):
			blamed.Err = txn.ErrModified // a link or a folder has taken a file's place
			fallthrough
		case err != nil:
			return nil, refusalOf(err, StatusRollbackIncomplete)
		}
		return receiptOf(record), nil
	})
}

// A Recovery says what became of an interrupted transaction.
type Recovery = txn.Recovery

// RecoveryDue reports whether a transaction was interrupted, or another process is
// writing one just now. It works with the gate closed.
func (j *Journal) RecoveryDue(ctx context.Context) (bool, error) {
	return j.workspace.tree.RecoveryDue(ctx)
}

// A RecoverRequest says how far recovery may go.
type RecoverRequest struct {
	// KeepEdited resolves a recovery that has stopped: files that were edited after
	// the interruption stay as they are, their originals are saved, and the other
	// files are restored. A record that cannot be read is set aside.
	KeepEdited bool
}

// Recover takes an interrupted transaction back, so that every file is as it was
// before. It returns the one that opening the workspace recovered, if there is no
// other, and else nil. If a file was edited since, it changes nothing and refuses
// with [StatusRepoBusy]. Every write begins with it, and it needs the write gate.
func (j *Journal) Recover(ctx context.Context, request RecoverRequest) (*Recovery, error) {
	return writing(ctx, j.workspace, func(*repository) (*Recovery, error) {
		run := j.workspace.tree.Recover
		if request.KeepEdited {
			run = j.workspace.tree.Resolve
		}
		recovery, err := run(ctx)
		if recovery == nil && err == nil {
			recovery = j.workspace.recovered.Swap(nil)
		}
		return recovery, refusalOf(err, StatusRepoBusy)
	})
}
