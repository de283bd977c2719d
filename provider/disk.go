package provider

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
)

// A diskView is one look at the disk. It answers each question once, so that a
// snapshot never changes.
type diskView struct {
	store   *Store
	listing *listing
	look    *look

	// listed holds the files that scans have read, by position in the listing.
	listed []atomic.Pointer[readResult]

	files       onceMap[string, *readResult]
	kinds       onceMap[string, entryKind]
	dirs        onceMap[string, []string]
	scans       onceMap[string, *scan]
	selections  onceMap[filterKey, *factCell[*selection]]
	differences onceMap[*look, []string]
}

type readResult struct {
	file *File
	err  error
}

func (r *readResult) mark() fileMark {
	if r.err != nil {
		return fileMark{exists: !errors.Is(r.err, fs.ErrNotExist)}
	}
	return fileMark{r.file.path, r.file.digest(), true}
}

type entryKind uint8

const (
	absent entryKind = iota
	regularFile
	directory
)

func newDiskView(store *Store, list *listing) *diskView {
	return &diskView{
		store: store, listing: list, look: &look{listing: list, marks: map[string]fileMark{}},
		listed: make([]atomic.Pointer[readResult], len(list.paths)),
	}
}

func (d *diskView) absolute(name string) string {
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(d.store.root, name)
}

func (d *diskView) read(name string) *readResult {
	return d.files.get(name, func() (result *readResult) {
		defer func() { d.look.saw(name, result.mark()) }()
		absolute := d.absolute(name)
		info, err := os.Lstat(absolute)
		canonical := name
		if err == nil && (info.Mode()&fs.ModeSymlink != 0 || !d.listing.has(name)) {
			canonical, err = d.resolve(absolute)
		}
		switch {
		case errors.Is(err, syscall.ENOTDIR), errors.Is(err, syscall.ELOOP):
			return &readResult{err: &fs.PathError{Op: "read", Path: name, Err: fs.ErrNotExist}}
		case err != nil:
			return &readResult{err: err}
		case canonical != name:
			return d.read(canonical)
		}
		file, err := d.store.load(name, absolute, info)
		return &readResult{file: file, err: err}
	})
}

// resolve follows the links in a path.
func (d *diskView) resolve(absolute string) (string, error) {
	// EvalSymlinks has no error of its own kind for a loop.
	if _, err := os.Stat(absolute); err != nil {
		return "", err
	}
	target, err := filepath.EvalSymlinks(absolute)
	return relativeTo(d.store.root, target), err
}

func (d *diskView) kind(name string) entryKind {
	return d.kinds.get(name, func() entryKind {
		info, err := os.Stat(d.absolute(name))
		switch {
		case err != nil:
			return absent
		case info.IsDir():
			return directory
		}
		return regularFile
	})
}

func (d *diskView) readDir(name string) []string {
	return d.dirs.get(name, func() []string {
		entries, _ := os.ReadDir(d.absolute(name)) // a folder that cannot be read has no entries
		names := make([]string, len(entries))
		for i, entry := range entries {
			names[i] = entry.Name()
		}
		return names
	})
}

func (d *diskView) selectFiles(ctx context.Context, word string, match func(string) bool) (paths []string, _ error) {
	matching := make([]int32, 0, len(d.listing.paths))
	for i, name := range d.listing.paths {
		if match(name) {
			matching = append(matching, int32(i))
		}
	}
	if word != "" {
		return d.holding(ctx, word, matching)
	}
	for _, i := range matching {
		paths = append(paths, d.listing.paths[i])
	}
	return paths, nil
}

// A scan is the search for one word so far, by position in the listing.
type scan struct {
	sync.Mutex
	done []bool
	hits map[int32]string
}

// holding returns those of the listed files that may hold word. It scans each once, on all cores.
func (d *diskView) holding(ctx context.Context, word string, listed []int32) (paths []string, _ error) {
	s := d.scans.get(word, func() *scan { return &scan{done: make([]bool, len(d.listing.paths)), hits: map[int32]string{}} })
	s.Lock()
	defer s.Unlock()
	var due []int32
	if slices.ContainsFunc(listed, func(i int32) bool { return !s.done[i] }) {
		due = slices.DeleteFunc(slices.Clone(listed), func(i int32) bool { return s.done[i] })
	}
	var mu sync.Mutex
	needle := newNeedle(word)
	err := onAllCores(ctx, len(due), func(n int) {
		i := due[n]
		if name := d.hitIn(d.listing.paths[i], d.readListed(i), needle); name != "" {
			mu.Lock()
			defer mu.Unlock()
			s.hits[i] = name
		}
		s.done[i] = true
	})
	if err != nil {
		return nil, err
	}
	for i, name := range s.hits {
		if _, wanted := slices.BinarySearch(listed, i); wanted {
			paths = append(paths, name)
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths), nil
}

func (d *diskView) readListed(i int32) *readResult {
	result := d.listed[i].Load()
	if result == nil {
		result = d.read(d.listing.paths[i])
		d.listed[i].Store(result)
	}
	return result
}

// hit returns the path under which a file that may hold word is reported, or "".
func (d *diskView) hit(name, word string) string {
	return d.hitIn(name, d.read(name), newNeedle(word))
}

func (d *diskView) hitIn(name string, result *readResult, word *needle) string {
	switch {
	case errors.Is(result.err, fs.ErrNotExist):
		return ""
	case result.err != nil:
		return name
	case !result.file.holds(word):
		return ""
	case d.listing.has(result.file.path):
		return result.file.path
	}
	return name
}

// clean gives each place one spelling.
func (d *diskView) clean(name string) string {
	if name = path.Clean(name); filepath.IsAbs(name) || name == ".." || strings.HasPrefix(name, "../") {
		return relativeTo(d.store.root, d.absolute(name))
	}
	return name
}
