// Package txn changes many files of one directory tree as a unit: after any
// failure or crash, recovery leaves all of them as they were or all as asked.
// It knows only paths and bytes.
//
// It never writes through a link or into .git, never replaces a file that a
// change did not name, and never overwrites contents that it did not expect.
// Other processes can see a transaction half done.
package txn

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// A Tree is a directory and its journal. It is safe for concurrent use, in one
// process or several, and holds nothing open between calls.
type Tree struct {
	root, stateDir string
}

// New returns the tree at root, an absolute path with no links in it. Its
// journal is kept under stateDir or, if that is empty, under the user's state
// directory.
func New(root, stateDir string) *Tree { return &Tree{root: root, stateDir: stateDir} }

// A Change gives one path new contents, or removes it.
type Change struct {
	// Path is relative to the root, with forward slashes.
	Path string
	// Before is the SHA-256 that the file must have. Nil means that it must not exist.
	Before *[sha256.Size]byte
	// Content is what the file will hold, unless Remove is set.
	Content []byte
	Remove  bool
	// MovedFrom, for a new file, names the removed one whose mode it takes.
	MovedFrom string
}

// A Request is one transaction.
type Request struct {
	// Label describes it in the history.
	Label string
	// Changes is called once the tree is locked, so that what it checks still
	// holds when the files are written. Its error ends the transaction.
	Changes func(context.Context) ([]Change, error)
}

// The causes for which a call writes nothing. They come in a [PathsError] where
// particular files are to blame.
var (
	ErrBusy     = errors.New("another process is writing to this tree")
	ErrInvalid  = errors.New("the change cannot be written")
	ErrModified = errors.New("files are not as expected")
	ErrNoRecord = errors.New("there is no such transaction to roll back")
	// ErrUnrecovered means that an interrupted transaction awaits [Tree.Resolve].
	ErrUnrecovered = errors.New("an interrupted transaction could not be recovered")
	// ErrUnreadable means that a record is corrupt, or of a newer format. It is kept.
	ErrUnreadable = errors.New("a journal record cannot be read")
)

// A PathsError is one of the package's errors, and the paths that caused it.
type PathsError struct {
	Err    error
	Paths  []string
	Detail string
}

func (e *PathsError) Error() string {
	const shown = 5
	names := strings.Join(e.Paths[:min(len(e.Paths), shown)], ", ")
	if len(e.Paths) > shown {
		names += fmt.Sprintf(" and %d more", len(e.Paths)-shown)
	}
	return fmt.Sprintf("%v: %s %s", e.Err, names, e.Detail)
}

func (e *PathsError) Unwrap() error { return e.Err }

// Apply recovers an interrupted transaction, if any, and then writes a new one.
// After an error the tree is as it was, or else the error is [ErrUnrecovered]
// and the next recovery makes it so. Once writing has begun, ctx is ignored.
func (t *Tree) Apply(ctx context.Context, request Request) (record *Record, err error) {
	err = t.locked(ctx, func(w *writer) error {
		if _, err := w.recover(); err != nil {
			return err
		}
		changes, err := request.Changes(ctx)
		if err == nil {
			err = ctx.Err()
		}
		if err == nil {
			record, err = w.apply(request.Label, changes)
		}
		return err
	})
	return record, err
}

// A Note is something about a file that its user should know before it is replaced.
type Note struct {
	Path string
	// ReadOnly files are replaced all the same, and stay read-only.
	ReadOnly bool
	// HardLinked files are replaced under this name only.
	HardLinked bool
}

// Check reports whether changes could be applied now, without locking or writing.
func (t *Tree) Check(ctx context.Context, changes []Change) ([]Note, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	tree, err := openDisk(t.root)
	if err != nil {
		return nil, err
	}
	defer tree.Close()
	_, notes, err := prepare(tree, changes)
	return notes, err
}

// locked runs work with the tree locked and its journal open.
func (t *Tree) locked(ctx context.Context, work func(*writer) error) error {
	state, err := t.stateRoot()
	if err != nil {
		return err
	}
	if err := os.MkdirAll(state, 0o700); err != nil {
		return fmt.Errorf("the journal needs a writable state directory (set XDG_STATE_HOME): %w", err)
	}
	unlock, err := lockTree(ctx, t.root, state)
	if err != nil {
		return err
	}
	defer unlock()
	settleIdentity(t.root)
	dir, err := t.journalDir()
	if err != nil {
		return err
	}
	if err := makeDurableDir(dir); err != nil {
		return err
	}
	if err := t.checkRelatives(state, dir); err != nil {
		return err
	}
	tree, err := openDisk(t.root)
	if err != nil {
		return err
	}
	defer tree.Close()
	records, err := openDisk(dir)
	if err != nil {
		return err
	}
	defer records.Close()
	return work(&writer{root: t.root, tree: tree, journal: journal{records, dir}})
}

// unlocked reads the journal without waiting for writers. It does nothing if
// there is none.
func (t *Tree) unlocked(ctx context.Context, read func(journal) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	dir, err := t.journalDir()
	if err != nil {
		return err
	}
	records, err := openDisk(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer records.Close()
	return read(journal{records, dir})
}

func (t *Tree) stateRoot() (string, error) {
	if t.stateDir != "" {
		return filepath.Abs(t.stateDir)
	}
	if state := os.Getenv("XDG_STATE_HOME"); filepath.IsAbs(state) {
		return filepath.Join(state, "tenon"), nil
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return "", fmt.Errorf("the journal needs a state directory (set XDG_STATE_HOME): %w", err)
	}
	return filepath.Join(home, ".local", "state", "tenon"), nil
}

// journalDir is named after the root's identity, so that a new checkout at the
// same path does not inherit the history of the old one.
func (t *Tree) journalDir() (string, error) {
	state, err := t.stateRoot()
	if err != nil {
		return "", err
	}
	identity, err := identify(t.root)
	if err != nil {
		return "", err
	}
	return filepath.Join(state, digest(identity)), nil
}

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return fmt.Sprintf("%x", sum[:16])
}

// checkRelatives refuses to write into a half-done transaction of a tree that
// holds this one or lies within it.
func (t *Tree) checkRelatives(state, own string) error {
	others, err := os.ReadDir(state)
	if err != nil {
		return err
	}
	for _, other := range others {
		dir := filepath.Join(state, other.Name())
		root := pendingRoot(filepath.Join(dir, pendingName))
		if dir == own || root == "" || !within(root, t.root) && !within(t.root, root) {
			continue
		}
		if current, err := New(root, state).journalDir(); err == nil && current == dir {
			return &PathsError{Err: ErrUnrecovered, Paths: []string{root}, Detail: "has one; recover it there first"}
		}
	}
	return nil
}

func within(outer, inner string) bool {
	rel, err := filepath.Rel(outer, inner)
	return err == nil && filepath.IsLocal(rel)
}
