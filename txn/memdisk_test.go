package txn

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"math/rand/v2"
	"path"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing/fstest"
)

var errCrashed = errors.New("the machine is down")

// A machine holds a tree and a journal in memory. It can fail one operation or
// stop at one, and knows which of its changes were never synced.
type machine struct {
	mu            sync.Mutex
	tree, journal *inode
	ignoresCase   bool

	ops     int
	faultAt int // counted from 1; 0 is never
	fault   error
	// sticky makes every later operation fail too.
	sticky bool
	// before, if set, runs ahead of each operation.
	before func(op, name string)
}

type inode struct {
	mode           fs.FileMode
	data, synced   []byte
	entries        map[string]*inode
	durableEntries []map[string]*inode // the last synced state, then each one since
}

func newDir(mode fs.FileMode) *inode {
	return &inode{mode: mode | fs.ModeDir, entries: map[string]*inode{}, durableEntries: []map[string]*inode{{}}}
}

func (n *inode) changed() { n.durableEntries = append(n.durableEntries, maps.Clone(n.entries)) }

// newMachine takes files as "path" or "path MODE", with their contents.
func newMachine(files map[string]string) *machine {
	m := &machine{tree: newDir(0o755), journal: newDir(0o700)}
	for name, text := range files {
		m.put(name, text)
	}
	return m.reboot(keepAll)
}

func (m *machine) put(name, text string) {
	name, octal, _ := strings.Cut(name, " ")
	mode := fs.FileMode(0o644)
	_, _ = fmt.Sscanf(octal, "%o", &mode)
	dir := m.tree
	parts := strings.Split(name, "/")
	for _, part := range parts[:len(parts)-1] {
		if dir.entries[part] == nil {
			dir.entries[part] = newDir(0o755)
			dir.changed()
		}
		dir = dir.entries[part]
	}
	dir.entries[parts[len(parts)-1]] = &inode{mode: mode, data: []byte(text), synced: []byte(text)}
	dir.changed()
}

func (m *machine) writer() *writer {
	return &writer{root: "/repository", tree: memDisk{m, m.tree}, journal: journal{memDisk{m, m.journal}, "/journal"}}
}

// A loss chooses how many of n unsynced changes reach the disk.
type loss func(n int) int

func keepAll(n int) int { return n }
func keepNone(int) int  { return 0 }
func keepSome(seed int) loss {
	random := rand.New(rand.NewPCG(uint64(seed), 0))
	return func(n int) int { return random.IntN(n + 1) }
}

// reboot returns the machine after a crash. Each folder and file loses its own share.
func (m *machine) reboot(keep loss) *machine {
	var survive func(*inode) *inode
	survive = func(n *inode) *inode {
		if !n.mode.IsDir() {
			data := slices.Clone(n.data[:len(n.synced)+keep(len(n.data)-len(n.synced))])
			return &inode{mode: n.mode, data: data, synced: data}
		}
		dir := newDir(n.mode)
		entries := n.durableEntries[keep(len(n.durableEntries)-1)]
		for _, name := range slices.Sorted(maps.Keys(entries)) {
			dir.entries[name] = survive(entries[name])
		}
		dir.durableEntries[0] = maps.Clone(dir.entries)
		return dir
	}
	return &machine{tree: survive(m.tree), journal: survive(m.journal), ignoresCase: m.ignoresCase}
}

// restart returns the machine after only the process died, so that nothing is lost yet.
func (m *machine) restart() *machine {
	return &machine{tree: m.tree, journal: m.journal, ignoresCase: m.ignoresCase}
}

// listing describes every file and folder under a root.
func listing(root *inode) string {
	var lines []string
	var walk func(string, *inode)
	walk = func(name string, n *inode) {
		lines = append(lines, fmt.Sprintf("%s %v %q", name, n.mode, n.data))
		for child, inner := range n.entries {
			walk(path.Join(name, child), inner)
		}
	}
	walk(".", root)
	slices.Sort(lines)
	return strings.Join(lines, "\n")
}

type memDisk struct {
	*machine
	root *inode
}

// do runs one operation on the folder that holds name, unless it is to fail.
func (d memDisk) do(op, name string, work func(dir *inode, base string) error) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.before != nil {
		d.before(op, name)
	}
	if d.ops++; d.ops == d.faultAt || d.sticky && d.faultAt > 0 && d.ops > d.faultAt {
		return &fs.PathError{Op: op, Path: name, Err: d.fault}
	}
	dir := &inode{entries: map[string]*inode{".": d.root}}
	parts := strings.Split(path.Join(".", name), "/")
	if name != "." {
		dir = d.root
	}
	for _, part := range parts[:len(parts)-1] {
		if dir = dir.entries[d.spelling(dir, part)]; dir == nil {
			return &fs.PathError{Op: op, Path: name, Err: fs.ErrNotExist}
		}
	}
	if err := work(dir, d.spelling(dir, parts[len(parts)-1])); err != nil {
		return &fs.PathError{Op: op, Path: name, Err: err}
	}
	return nil
}

func (d memDisk) spelling(dir *inode, name string) string {
	for existing := range dir.entries {
		if d.ignoresCase && strings.EqualFold(existing, name) {
			return existing
		}
	}
	return name
}

func (d memDisk) existing(op, name string, work func(*inode)) error {
	return d.do(op, name, func(dir *inode, base string) error {
		if dir.entries[base] == nil {
			return fs.ErrNotExist
		}
		work(dir.entries[base])
		return nil
	})
}

func (d memDisk) Lstat(name string) (info fs.FileInfo, err error) {
	err = d.existing("lstat", name, func(n *inode) { info, _ = fstest.MapFS{"f": {Data: n.data, Mode: n.mode}}.Lstat("f") })
	return info, err
}

func (d memDisk) Open(name string) (file io.ReadCloser, err error) {
	err = d.existing("open", name, func(n *inode) { file = io.NopCloser(bytes.NewReader(n.data)) })
	return file, err
}

func (d memDisk) ReadDir(name string) (names []string, err error) {
	err = d.existing("readdir", name, func(n *inode) { names = slices.Collect(maps.Keys(n.entries)) })
	return names, err
}

func (d memDisk) SyncDir(name string) error {
	return d.existing("syncdir", name, func(n *inode) { n.durableEntries = []map[string]*inode{maps.Clone(n.entries)} })
}

func (d memDisk) add(op, name string, n *inode, attrs attributes) error {
	if attrs.Mode != nil {
		n.mode = n.mode.Type() | *attrs.Mode
	}
	return d.do(op, name, func(dir *inode, base string) error {
		if dir.entries[base] != nil {
			return fs.ErrExist
		}
		dir.entries[base] = n
		dir.changed()
		return nil
	})
}

func (d memDisk) Create(name string, attrs attributes) (syncWriter, error) {
	n := &inode{mode: 0o644}
	return memFile{d, name}, d.add("create", name, n, attrs)
}

func (d memDisk) Mkdir(name string, attrs attributes) error {
	return d.add("mkdir", name, newDir(0o755), attrs)
}

// Rename works within one folder, which is all that a transaction needs.
func (d memDisk) Rename(from, to string) error {
	return d.do("rename", to, func(dir *inode, base string) error {
		moved := dir.entries[path.Base(from)]
		if moved == nil || path.Dir(from) != path.Dir(to) {
			return fs.ErrNotExist
		}
		delete(dir.entries, path.Base(from))
		dir.entries[base] = moved
		dir.changed()
		return nil
	})
}

func (d memDisk) Publish(from, to string) error {
	var n *inode
	if err := d.existing("link", from, func(found *inode) { n = found }); err != nil {
		return err
	}
	if err := d.add("link", to, n, attributes{}); err != nil {
		return err
	}
	return d.Remove(from)
}

func (d memDisk) Remove(name string) error {
	return d.do("remove", name, func(dir *inode, base string) error {
		switch n := dir.entries[base]; {
		case n == nil:
			return fs.ErrNotExist
		case len(n.entries) > 0:
			return syscall.ENOTEMPTY
		}
		delete(dir.entries, base)
		dir.changed()
		return nil
	})
}

type memFile struct {
	disk memDisk
	name string
}

func (f memFile) Write(data []byte) (int, error) {
	return len(data), f.disk.existing("write", f.name, func(n *inode) { n.data = append(n.data, data...) })
}

func (f memFile) Sync() error {
	return f.disk.existing("sync", f.name, func(n *inode) { n.synced = n.data })
}

func (f memFile) Close() error { return f.disk.existing("close", f.name, func(*inode) {}) }
