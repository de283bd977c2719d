package provider

import (
	"context"
	"crypto/sha256"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
)

// A diskView is one look at the disk. It answers each question once, so that a
// snapshot never changes, and remembers the answers as evidence.
type diskView struct {
	store   *Store
	listing *listing

	files onceMap[string, *readResult]
	kinds onceMap[string, entryKind]
	dirs  onceMap[string, []string]
	// searches maps a searchKey to the paths found.
	searches sync.Map

	mu         sync.Mutex
	selections []selection
}

type readResult struct {
	file *File
	err  error
	// used is set once a caller has seen the result, as against a search passing over it.
	used atomic.Bool
}

type entryKind uint8

const (
	absent entryKind = iota
	regularFile
	directory
)

// A selection is the listed files that matched a filter and, unless word is
// empty, held that word.
type selection struct {
	match func(string) bool
	word  string
	paths []string
}

func newDiskView(store *Store, list *listing) *diskView {
	return &diskView{store: store, listing: list}
}

func (d *diskView) absolute(name string) string {
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(d.store.root, name)
}

func (d *diskView) read(name string) *readResult {
	return d.files.get(name, func() *readResult {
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
			result := d.read(canonical)
			return &readResult{file: result.file, err: result.err}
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

func (d *diskView) selectFiles(ctx context.Context, word string, match func(string) bool) ([]string, error) {
	var paths []string
	for _, name := range d.listing.paths {
		if match(name) {
			paths = append(paths, name)
		}
	}
	if word != "" {
		if paths = d.search(ctx, word, paths); ctx.Err() != nil {
			return nil, ctx.Err()
		}
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.selections = append(d.selections, selection{match, word, paths})
	return slices.Clone(paths), nil
}

// A searchKey is a word, and a digest of the paths that it is sought in.
type searchKey struct {
	word  string
	paths [sha256.Size]byte
}

// search is holding, done once for each question: one plan may ask it many times.
func (d *diskView) search(ctx context.Context, word string, paths []string) []string {
	key := searchKey{word, sha256.Sum256([]byte(strings.Join(paths, "\x00")))}
	if known, ok := d.searches.Load(key); ok {
		found, _ := known.([]string)
		return found
	}
	found := slices.Clone(d.holding(ctx, word, paths))
	if ctx.Err() == nil {
		d.searches.Store(key, found)
	}
	return found
}

// holding filters paths, on all cores, to the files that may hold word.
func (d *diskView) holding(ctx context.Context, word string, paths []string) []string {
	var next atomic.Int64
	var workers sync.WaitGroup
	needle := []byte(word)
	for range min(runtime.GOMAXPROCS(0), len(paths)) {
		workers.Go(func() {
			for i := int(next.Add(1)) - 1; i < len(paths) && ctx.Err() == nil; i = int(next.Add(1)) - 1 {
				paths[i] = d.hit(paths[i], needle)
			}
		})
	}
	workers.Wait()
	slices.Sort(paths)
	return slices.DeleteFunc(slices.Compact(paths), func(name string) bool { return name == "" })
}

// hit returns the path under which a file that may hold word is reported, or "".
func (d *diskView) hit(name string, word []byte) string {
	result := d.read(name)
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

// A onceMap computes the value of each key once.
type onceMap[K comparable, V any] struct {
	mu     sync.Mutex
	values map[K]func() V
}

func (m *onceMap[K, V]) get(key K, compute func() V) V {
	m.mu.Lock()
	value, ok := m.values[key]
	if !ok {
		if m.values == nil {
			m.values = map[K]func() V{}
		}
		value = sync.OnceValue(compute)
		m.values[key] = value
	}
	m.mu.Unlock()
	return value()
}

// all returns the values asked for so far.
func (m *onceMap[K, V]) all() map[K]V {
	m.mu.Lock()
	pending := make(map[K]func() V, len(m.values))
	for key, value := range m.values {
		pending[key] = value
	}
	m.mu.Unlock()
	values := make(map[K]V, len(pending))
	for key, value := range pending {
		values[key] = value()
	}
	return values
}
