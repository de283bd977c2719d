package provider

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"slices"
	"sync"
	"time"
)

// MaxFileSize is the size of the largest file that a snapshot reads.
const MaxFileSize = 32 << 20

const (
	// factsPerByte estimates the memory that facts take for each byte of source.
	factsPerByte = 12
	// timestampSlack covers the coarsest common file system clock.
	timestampSlack = 2 * time.Second
)

// A Store takes snapshots of one directory, and keeps the files that they read,
// with their facts, for as long as they stay the same. It is safe for
// concurrent use.
type Store struct {
	root string

	mu     sync.Mutex
	looks  int
	cached map[string]*cachedFile
}

type cachedFile struct {
	file  *File
	stamp stamp
	// settled is false while the file could change again within one tick of its timestamps.
	settled  bool
	lastLook int
}

// A stamp is what the file system says about one version of a file.
type stamp struct {
	size, modified, changed int64
	inode                   uint64
}

// NewStore returns a store for root, an absolute path with no links in it.
// It grows until [Store.Trim] is called.
func NewStore(root string) *Store {
	return &Store{root: root, cached: map[string]*cachedFile{}}
}

// Snapshot looks at the disk again. It lists the files now, and reads each when
// it is first needed.
func (st *Store) Snapshot(ctx context.Context) (*Snapshot, error) {
	list, err := listFiles(ctx, st.root)
	if err != nil {
		return nil, err
	}
	return &Snapshot{disk: newDiskView(st, list), listing: list, log: new(log)}, nil
}

// Unlisted returns a snapshot that lists no files, for reading a few by path.
func (st *Store) Unlisted() *Snapshot {
	list := &listing{}
	return &Snapshot{disk: newDiskView(st, list), listing: list, log: new(log)}
}

// Trim drops the files that were used longest ago until the store holds at most
// about limit bytes, and returns what it holds.
func (st *Store) Trim(limit int64) int64 {
	st.mu.Lock()
	defer st.mu.Unlock()
	st.looks++
	var total int64
	for _, entry := range st.cached {
		total += entry.cost()
	}
	if total <= limit {
		return total
	}
	oldestFirst := slices.SortedFunc(maps.Values(st.cached), func(a, b *cachedFile) int {
		return cmp.Compare(a.lastLook, b.lastLook)
	})
	for _, entry := range oldestFirst {
		if total <= limit {
			break
		}
		total -= entry.cost()
		delete(st.cached, entry.file.path)
	}
	return max(total, 0)
}

func (c *cachedFile) cost() int64 {
	size := int64(len(c.file.content)) + 512
	if c.file.hasFacts.Load() {
		return size * factsPerByte
	}
	return size
}

// load returns the file at a path that has no links in it, and that info describes.
func (st *Store) load(path, absolute string, info fs.FileInfo) (*File, error) {
	switch {
	case !info.Mode().IsRegular():
		return nil, &fs.PathError{Op: "read", Path: path, Err: errNotRegular}
	case info.Size() > MaxFileSize:
		return nil, fmt.Errorf("%s is larger than the limit of %d MiB", path, MaxFileSize>>20)
	}
	now, trusted := stampOf(info)
	st.mu.Lock()
	known := st.cached[path]
	if known != nil {
		known.lastLook = st.looks
	}
	st.mu.Unlock()
	if known != nil && known.settled && known.stamp == now {
		return known.file, nil
	}

	settled := trusted && max(now.modified, now.changed) < time.Now().Add(-timestampSlack).UnixNano()
	content, err := readAll(absolute, info.Size())
	if err != nil {
		return nil, err
	}
	st.mu.Lock()
	defer st.mu.Unlock()
	entry := &cachedFile{stamp: now, settled: settled, lastLook: st.looks}
	if known = st.cached[path]; known != nil && bytes.Equal(known.file.content, content) {
		entry.file = known.file
	} else {
		entry.file = NewFile(path, content)
	}
	st.cached[path] = entry
	return entry.file, nil
}

var errNotRegular = errors.New("not a regular file")

func readAll(absolute string, size int64) ([]byte, error) {
	// Not blocking matters if a FIFO has taken the file's place since it was examined.
	file, err := os.OpenFile(absolute, os.O_RDONLY|openNonBlocking, 0)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	buffer := bytes.NewBuffer(make([]byte, 0, size+bytes.MinRead))
	_, err = buffer.ReadFrom(io.LimitReader(file, MaxFileSize+1))
	if err == nil && buffer.Len() > MaxFileSize {
		err = fmt.Errorf("%s grew past the limit of %d MiB", absolute, MaxFileSize>>20)
	}
	return slices.Clip(buffer.Bytes()), err
}
