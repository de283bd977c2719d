package txn

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
)

// CheckPath returns nil if a change may name a path, and else an [ErrInvalid].
// It does not look at the disk.
func CheckPath(name string) error {
	var fault string
	switch segments := strings.Split(name, "/"); {
	case path.IsAbs(name) || filepath.IsAbs(name):
		fault = "is absolute; paths are relative to the root"
	case slices.Contains(segments, ".."):
		fault = `has ".." in it`
	case !fs.ValidPath(name) || name == "." || !filepath.IsLocal(name):
		fault = "is not a clean relative path in UTF-8"
	case strings.ContainsFunc(name, func(r rune) bool { return r == '\\' || unicode.IsControl(r) }):
		fault = "has a backslash or a control character in it"
	case slices.ContainsFunc(segments, isGitDir):
		fault = "enters .git"
	default:
		return nil
	}
	return invalid(name, fault)
}

// isGitDir knows the spellings that Windows and macOS take for .git too.
func isGitDir(segment string) bool {
	segment = strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Cf, r) {
			return -1
		}
		return unicode.ToLower(r)
	}, strings.TrimRight(segment, ". "))
	return segment == ".git" || segment == "git~1"
}

func invalid(name, fault string) error {
	return &PathsError{Err: ErrInvalid, Paths: []string{name}, Detail: fault}
}

// An inspector reads the state of paths without passing through a link.
type inspector struct {
	tree disk
	// dirs holds the folders seen so far; nil marks one that does not exist.
	dirs map[string]fs.FileInfo
	// spellings counts the paths of a transaction that differ only in case.
	spellings map[string]int
}

func newInspector(tree disk, steps []step) *inspector {
	in := &inspector{tree: tree, dirs: map[string]fs.FileInfo{}, spellings: map[string]int{}}
	for _, s := range steps {
		in.spellings[strings.ToLower(s.Path)]++
	}
	return in
}

func (in *inspector) dirExists(dir string) (bool, error) {
	if info, seen := in.dirs[dir]; seen || dir == "." {
		return info != nil || dir == ".", nil
	}
	if ok, err := in.dirExists(path.Dir(dir)); err != nil {
		return false, err
	} else if !ok {
		in.dirs[dir] = nil
		return false, nil
	}
	info, err := in.tree.Lstat(dir)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		in.dirs[dir] = nil
		return false, nil
	case err != nil:
		return false, err
	case info.Mode()&fs.ModeSymlink != 0:
		return false, invalid(dir, "is a link, and no write passes through one")
	case !info.IsDir():
		return false, invalid(dir, "is not a folder")
	}
	in.dirs[dir] = info
	return true, nil
}

// read returns the version of the file at a path, which is nil if there is none.
func (in *inspector) read(name string) (*version, fs.FileInfo, error) {
	if ok, err := in.dirExists(path.Dir(name)); !ok {
		return nil, nil, err
	}
	info, err := in.tree.Lstat(name)
	switch {
	case err != nil:
		return nil, nil, ignore(err, fs.ErrNotExist)
	case info.Mode()&fs.ModeSymlink != 0:
		return nil, nil, invalid(name, "is a link, and no write passes through one")
	case !info.Mode().IsRegular():
		return nil, nil, invalid(name, "is not a regular file")
	}
	// Where case is ignored, both names of a case-only rename would seem to exist.
	if in.spellings[strings.ToLower(name)] > 1 {
		if names, err := in.tree.ReadDir(path.Dir(name)); !slices.Contains(names, path.Base(name)) {
			return nil, nil, err
		}
	}
	content, err := readFile(in.tree, name)
	if err != nil {
		return nil, nil, err
	}
	return newVersion(content, attributesOf(info)), info, nil
}

func hexHash(hash [sha256.Size]byte) string { return fmt.Sprintf("%x", hash) }

// prepare checks changes against the tree and returns their transaction.
func prepare(tree disk, changes []Change) (*transaction, []Note, error) {
	steps := make([]step, len(changes))
	for i, change := range changes {
		steps[i].Path = change.Path
		if change.Before != nil {
			steps[i].Before = &version{SHA256: hexHash(*change.Before)}
		}
		if !change.Remove {
			steps[i].After = newVersion(change.Content, attributes{})
		}
	}
	tx := &transaction{Steps: steps}
	notes, err := tx.inspect(tree)
	if err != nil {
		return nil, nil, err
	}
	originals := map[string]*version{}
	for _, s := range steps {
		originals[s.Path] = s.Before
	}
	for i, change := range changes {
		if change.MovedFrom == "" {
			change.MovedFrom = change.Path
		}
		if original := originals[change.MovedFrom]; original != nil && steps[i].After != nil {
			steps[i].After.attributes = original.attributes
		}
	}
	return tx, notes, nil
}

// inspect confirms that each file is as its step expects, loads it, and works
// out the folders that come and go.
func (tx *transaction) inspect(tree disk) ([]Note, error) {
	if err := validSteps(tx.Steps); err != nil {
		return nil, err
	}
	in := newInspector(tree, tx.Steps)
	var notes []Note
	var modified []string
	for i, s := range tx.Steps {
		current, info, err := in.read(s.Path)
		switch {
		case err != nil:
			return nil, err
		case !current.same(s.Before):
			modified = append(modified, s.Path)
		case current != nil:
			tx.Steps[i].Before = current
			if note := (Note{s.Path, info.Mode()&0o200 == 0, isHardLinked(info)}); note.ReadOnly || note.HardLinked {
				notes = append(notes, note)
			}
		}
	}
	if modified != nil {
		return nil, &PathsError{Err: ErrModified, Paths: modified, Detail: "changed, appeared or vanished"}
	}
	for _, dir := range slices.Sorted(maps.Keys(in.dirs)) {
		if in.dirs[dir] == nil {
			tx.MadeDirs = append(tx.MadeDirs, folder{Path: dir})
		}
	}
	return notes, tx.findEmptiedDirs(in)
}

func validSteps(steps []step) error {
	named := map[string]bool{}
	for _, s := range steps {
		if err := CheckPath(s.Path); err != nil {
			return err
		}
		if named[s.Path] {
			return invalid(s.Path, "is named twice")
		}
		if s.Before == nil && s.After == nil {
			return invalid(s.Path, "is to be removed, but has no hash")
		}
		named[s.Path] = true
	}
	for _, s := range steps {
		for dir := path.Dir(s.Path); dir != "."; dir = path.Dir(dir) {
			if named[dir] {
				return invalid(dir, "is named both as a file and as a folder")
			}
		}
	}
	return nil
}

// findEmptiedDirs finds the folders that hold nothing once the steps are done.
func (tx *transaction) findEmptiedDirs(in *inspector) error {
	gone, occupied := map[string]bool{}, map[string]bool{}
	for _, s := range tx.Steps {
		gone[s.Path] = s.After == nil
		for dir := path.Dir(s.Path); s.After != nil && dir != "."; dir = path.Dir(dir) {
			occupied[dir] = true
		}
	}
	for _, dir := range slices.Backward(slices.Sorted(maps.Keys(in.dirs))) {
		if occupied[dir] || in.dirs[dir] == nil || tx.removable != nil && !tx.removable[dir] {
			continue
		}
		names, err := in.tree.ReadDir(dir)
		if err != nil {
			return err
		}
		if gone[dir] = !slices.ContainsFunc(names, func(name string) bool { return !gone[path.Join(dir, name)] }); gone[dir] {
			tx.RemovedDirs = append(tx.RemovedDirs, folder{dir, attributesOf(in.dirs[dir])})
		}
	}
	slices.Reverse(tx.RemovedDirs)
	return nil
}
