package provider

import (
	"context"
	"crypto/sha256"
	"path"
	"slices"
)

// Evidence is what a snapshot and its overlays were asked: the files read, the
// words searched for, and the paths tried in vain. While none of the answers
// changes, whatever was concluded from them still holds.
type Evidence struct {
	files      map[string]fileVersion
	kinds      map[string]entryKind
	dirs       map[string][]string
	selections []selection
}

// A fileVersion is zero for a file that could not be read.
type fileVersion struct {
	path string
	hash [sha256.Size]byte
}

func (r *readResult) version() fileVersion {
	if r.err != nil {
		return fileVersion{}
	}
	return fileVersion{r.file.path, r.file.Hash()}
}

// Evidence returns what the snapshot has been asked so far. It holds no contents.
func (s *Snapshot) Evidence() *Evidence {
	d := s.disk
	e := &Evidence{files: map[string]fileVersion{}, kinds: d.kinds.all(), dirs: d.dirs.all()}
	for name, result := range d.files.all() {
		if result.used.Load() {
			e.files[name] = result.version()
		}
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	e.selections = slices.Clone(d.selections)
	return e
}

// Changed asks a later snapshot the same questions, and returns the sorted paths
// for which it answers differently.
func (e *Evidence) Changed(ctx context.Context, later *Snapshot) ([]string, error) {
	d := later.disk
	var changed []string
	for _, was := range e.selections {
		now, err := d.selectFiles(ctx, was.word, was.match)
		if err != nil {
			return nil, err
		}
		changed = append(changed, difference(was.paths, now)...)
	}
	for name, was := range e.files {
		if d.read(name).version() != was {
			changed = append(changed, name)
		}
	}
	for name, was := range e.kinds {
		if d.kind(name) != was {
			changed = append(changed, name)
		}
	}
	for dir, was := range e.dirs {
		for _, name := range difference(was, d.readDir(dir)) {
			changed = append(changed, path.Join(dir, name))
		}
	}
	slices.Sort(changed)
	return slices.Compact(changed), nil
}

// difference returns what only one of two sorted lists holds.
func difference(a, b []string) []string {
	var only []string
	for _, pair := range [][2][]string{{a, b}, {b, a}} {
		for _, name := range pair[0] {
			if _, found := slices.BinarySearch(pair[1], name); !found {
				only = append(only, name)
			}
		}
	}
	return only
}
