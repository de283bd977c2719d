package txn

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	// A record is drafted, becomes pending before the tree is touched, and is
	// committed by taking its number.
	draftName    = "draft"
	pendingName  = "pending"
	recordSuffix = ".txn"

	keptRecords = 100
	keptBytes   = 256 << 20
)

// A Record describes a committed transaction.
type Record struct {
	ID    string
	Time  time.Time
	Label string
	// Created, Modified and Removed are the paths that it changed.
	Created, Modified, Removed []string
	// Undoes holds the transactions that it rolled back, newest first.
	Undoes []string
	// UndoneBy is the transaction that rolled it back, if any.
	UndoneBy string
	// Fault, unless nil, says why the record cannot be read, and only its ID, which
	// is then the name of its file, is set. On a record that was just written, it
	// says why the commit may not outlive a power failure.
	Fault error
}

func (tx *transaction) record() *Record {
	r := &Record{ID: tx.ID, Time: tx.Time, Label: tx.Label, Undoes: tx.Undoes}
	for _, s := range tx.Steps {
		switch {
		case s.Before == nil:
			r.Created = append(r.Created, s.Path)
		case s.After == nil:
			r.Removed = append(r.Removed, s.Path)
		default:
			r.Modified = append(r.Modified, s.Path)
		}
	}
	return r
}

// History returns the transactions that are kept, newest first.
func (t *Tree) History(ctx context.Context) (records []*Record, err error) {
	err = t.unlocked(ctx, func(j journal) error {
		entries, err := j.history()
		for _, e := range entries {
			records = append(records, e.Record)
		}
		return err
	})
	return records, err
}

// A journal is the folder of one tree's records.
type journal struct {
	disk
	dir string
}

type entry struct {
	*Record
	name string
}

func (j journal) unreadable(name string, cause error) error {
	return &PathsError{Err: ErrUnreadable, Paths: []string{filepath.Join(j.dir, name)}, Detail: "is kept as it is; " + cause.Error()}
}

func (j journal) load(name string) (*transaction, error) {
	record, err := readFile(j, name)
	if err != nil {
		return nil, err
	}
	tx, err := decode(record)
	if err != nil {
		return nil, j.unreadable(name, err)
	}
	return tx, nil
}

func (j journal) loadHeader(name string) (*transaction, error) {
	file, err := j.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return decodeHeader(bufio.NewReader(file))
}

// committed returns the names of the committed records, oldest first.
func (j journal) committed() ([]string, error) {
	names, err := j.ReadDir(".")
	names = slices.DeleteFunc(names, func(name string) bool { return recordNumber(name) == 0 })
	slices.Sort(names)
	return names, err
}

func recordNumber(name string) uint64 {
	digits, isRecord := strings.CutSuffix(name, recordSuffix)
	if number, err := strconv.ParseUint(digits, 10, 63); isRecord && err == nil {
		return number
	}
	return 0
}

func (j journal) history() ([]entry, error) {
	names, err := j.committed()
	var entries []entry
	undoneBy := map[string]string{}
	for _, name := range slices.Backward(names) {
		tx, err := j.loadHeader(name)
		if errors.Is(err, fs.ErrNotExist) {
			continue // pruned just now
		} else if err != nil {
			entries = append(entries, entry{&Record{ID: name, Fault: j.unreadable(name, err)}, name})
			continue
		}
		record := tx.record()
		record.UndoneBy = undoneBy[tx.ID]
		for _, id := range tx.Undoes {
			undoneBy[id] = tx.ID
		}
		entries = append(entries, entry{record, name})
	}
	return entries, err
}

// begin makes a transaction pending, durably. After an error it is not pending,
// or is so with nothing done.
func (j journal) begin(tx *transaction) error {
	parts, err := tx.encode()
	if err != nil {
		return err
	}
	if err := ignore(j.Remove(draftName), fs.ErrNotExist); err != nil {
		return err
	}
	if err := writeSynced(j, draftName, private(0o600), parts...); err != nil {
		return errors.Join(err, ignore(j.Remove(draftName), fs.ErrNotExist))
	}
	if err := j.Rename(draftName, pendingName); err != nil {
		return err
	}
	return j.SyncDir(".")
}

// commit is the one step that turns the pending transaction into history.
func (j journal) commit() error {
	names, err := j.committed()
	if err != nil {
		return err
	}
	next := uint64(1)
	if len(names) > 0 {
		next += recordNumber(names[len(names)-1])
	}
	return j.Rename(pendingName, fmt.Sprintf("%012d%s", next, recordSuffix))
}

// prune removes the oldest records past the limits, but never the newest, nor
// one that it cannot read. A failure only leaves more history.
func (j journal) prune() {
	names, _ := j.committed()
	keep, size := 0, int64(0)
	for _, name := range slices.Backward(names) {
		if info, err := j.Lstat(name); err == nil {
			size += info.Size()
		}
		if keep > 0 && (keep == keptRecords || size > keptBytes) {
			break
		}
		keep++
	}
	// In this order, a rollback's record outlives the records that it undid.
	for _, name := range names[:len(names)-keep] {
		if _, err := j.loadHeader(name); err == nil && (j.Remove(name) != nil || j.SyncDir(".") != nil) {
			return
		}
	}
}
