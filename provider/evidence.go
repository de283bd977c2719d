package provider

import (
	"context"
	"crypto/sha256"
	"maps"
	"path"
	"slices"
	"sync"
)

// Evidence is what a snapshot and its overlays were asked: the files read, the
// words searched for, and the paths tried in vain. While none of the answers
// changes, whatever was concluded from them still holds.
type Evidence struct {
	files      map[string]fileVersion
	kinds      map[string]entryKind
	dirs       map[string][]string
	selections []*selection
	look       *look
}

// A selection is the listed files that matched a filter and, unless word is
// empty, held that word.
type selection struct {
	match func(string) bool
	keep  func(*File, string) bool
	// filter is where match and keep came from, if they did from one.
	filter *Filter
	word   string
	paths  []string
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

// A log holds the questions that were put to a snapshot, and their answers.
type log struct {
	files onceMap[string, *readResult]
	kinds onceMap[string, entryKind]
	dirs  onceMap[string, []string]

	filtered onceMap[filterKey, *selection]

	mu         sync.Mutex
	selections []*selection
}

func (s *Snapshot) read(name string) *readResult {
	return s.log.files.get(name, func() *readResult { return s.disk.read(name) })
}

func (s *Snapshot) kind(name string) entryKind {
	return s.log.kinds.get(name, func() entryKind { return s.disk.kind(name) })
}

func (s *Snapshot) readDir(name string) []string {
	return s.log.dirs.get(name, func() []string { return s.disk.readDir(name) })
}

func (s *Snapshot) selectFiles(ctx context.Context, word string, match func(string) bool) ([]string, error) {
	paths, err := s.disk.selectFiles(ctx, word, match)
	if err != nil {
		return nil, err
	}
	s.log.mu.Lock()
	defer s.log.mu.Unlock()
	s.log.selections = append(s.log.selections, &selection{match: match, word: word, paths: slices.Clone(paths)})
	return paths, nil
}

// Apart returns a view of the same files with evidence of its own, which starts
// empty. It tells which of many conclusions a later change overturns.
func (s *Snapshot) Apart() *Snapshot {
	return &Snapshot{disk: s.disk, listing: s.listing, changed: s.changed, log: new(log)}
}

// Evidence returns what the snapshot has been asked so far. It holds no contents.
func (s *Snapshot) Evidence() *Evidence {
	e := &Evidence{files: map[string]fileVersion{}, kinds: s.log.kinds.all(), dirs: s.log.dirs.all(), look: s.disk.look}
	for name, result := range s.log.files.all() {
		e.files[name] = result.version()
	}
	s.log.mu.Lock()
	defer s.log.mu.Unlock()
	e.selections = slices.AppendSeq(slices.Clone(s.log.selections), maps.Values(s.log.filtered.all()))
	return e
}

// Changed asks a later snapshot the same questions, and returns the sorted paths
// for which it answers differently.
func (e *Evidence) Changed(ctx context.Context, later *Snapshot) ([]string, error) {
	d := later.disk
	var changed []string
	for _, was := range e.selections {
		if !slices.ContainsFunc(d.since(e.look), func(name string) bool { return was.mayChangeBy(d, name) }) {
			d.adopt(was)
			continue
		}
		now, err := d.choose(ctx, was)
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
	return slices.Compact(changed), ctx.Err()
}

// mayChangeBy reports whether a file that came, went or changed may alter the selection.
func (s *selection) mayChangeBy(later *diskView, name string) bool {
	if !s.match(name) {
		return false
	}
	now := ""
	if later.listing.has(name) {
		if now = name; s.word != "" {
			now = later.hit(name, s.word)
		}
	}
	if now != "" && s.keep != nil && !s.passes(later.read(name).file) {
		now = ""
	}
	if _, was := slices.BinarySearch(s.paths, name); was {
		return now != name
	}
	return now != ""
}

// A look is what one view saw of the disk, without the contents. By comparing two,
// a search need be repeated only on the files that differ.
type look struct {
	listing *listing

	mu    sync.Mutex
	marks map[string]fileMark
}

// A fileMark tells the versions of a file apart, at less cost than its hash.
type fileMark struct {
	path   string
	digest uint64
	exists bool
}

func (l *look) saw(name string, mark fileMark) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.marks[name] = mark
}

// since returns the paths that were added to the listing or left it, and those of
// the files that an earlier look read and that differ now.
func (d *diskView) since(earlier *look) []string {
	return d.differences.get(earlier, func() []string {
		earlier.mu.Lock()
		marks := maps.Clone(earlier.marks)
		earlier.mu.Unlock()
		paths := difference(earlier.listing.paths, d.listing.paths)
		for name, was := range marks {
			if d.read(name).mark() != was {
				paths = append(paths, name)
			}
		}
		return paths
	})
}

// difference returns what only one of two sorted lists holds.
func difference(a, b []string) []string {
	var only []string
	for len(a) > 0 && len(b) > 0 {
		switch {
		case a[0] == b[0]:
			a, b = a[1:], b[1:]
		case a[0] < b[0]:
			only, a = append(only, a[0]), a[1:]
		default:
			only, b = append(only, b[0]), b[1:]
		}
	}
	return slices.Concat(only, a, b)
}
