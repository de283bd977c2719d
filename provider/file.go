package provider

import (
	"bytes"
	"crypto/sha256"
	"hash/maphash"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
)

// A File is the contents of one path, and never changes. Snapshots share a
// File for as long as the contents on disk stay the same.
type File struct {
	path    string
	content []byte

	base  *File
	edits []Edit

	hash       func() [sha256.Size]byte
	digest     func() uint64
	lineStarts func() []int
	facts      sync.Map
	hasFacts   atomic.Bool
	sieve      sieve
	// finds holds a large file's latest searches, since resolving repeats the same few.
	finds []atomic.Pointer[find]
}

type find struct {
	word  string
	spans []Span
}

const (
	bytesPerKeptFind = 4 << 10
	maxKeptFinds     = 32
	maxKeptSpans     = 64
)

var digestSeed = maphash.MakeSeed()

// NewFile makes a File that is in no snapshot, such as a provider's embedded
// description of its standard library. The caller must not change content.
func NewFile(path string, content []byte) *File {
	return &File{
		path:       path,
		content:    content,
		hash:       sync.OnceValue(func() [sha256.Size]byte { return sha256.Sum256(content) }),
		digest:     sync.OnceValue(func() uint64 { return maphash.Bytes(digestSeed, content) }),
		lineStarts: sync.OnceValue(func() []int { return lineStarts(content) }),
		finds:      make([]atomic.Pointer[find], min(len(content)/bytesPerKeptFind, maxKeptFinds)),
	}
}

// Path is where the file really is, with links resolved.
func (f *File) Path() string { return f.path }

// Bytes returns the contents, which the caller must not change.
func (f *File) Bytes() []byte { return f.content }

// Hash returns the SHA-256 of the contents.
func (f *File) Hash() [sha256.Size]byte { return f.hash() }

// Base returns the file and the sorted edits that an overlay made f from, or
// nil. It lets a provider reuse what it knows of the original.
func (f *File) Base() (*File, []Edit) { return f.base, f.edits }

// Position returns the line and byte column of an offset, both from 1. Only LF
// ends a line.
func (f *File) Position(offset int) (line, column int) {
	starts := f.lineStarts()
	line, _ = slices.BinarySearch(starts, max(offset, 0)+1)
	return line, offset - starts[line-1] + 1
}

// Line returns the offsets of a line, counted from 1, without its LF.
func (f *File) Line(line int) (start, end int, ok bool) {
	starts := f.lineStarts()
	switch {
	case line < 1 || line > len(starts):
		return 0, 0, false
	case line == len(starts):
		return starts[line-1], len(f.content), true
	}
	return starts[line-1], starts[line] - 1, true
}

func lineStarts(content []byte) []int {
	starts := make([]int, 1, bytes.Count(content, []byte{'\n'})+1)
	for at := 0; ; {
		i := bytes.IndexByte(content[at:], '\n')
		if i < 0 {
			return starts
		}
		at += i + 1
		starts = append(starts, at)
	}
}

// Find returns each place where word stands with no ASCII letter, digit or
// underscore joined to it. That is more than a language's own idea of a whole
// word, never less: it finds size in $size too.
func (f *File) Find(word string) []Span {
	if len(f.finds) == 0 {
		return f.scan(word)
	}
	slot := &f.finds[maphash.String(digestSeed, word)%uint64(len(f.finds))]
	if kept := slot.Load(); kept != nil && kept.word == word {
		return slices.Clone(kept.spans)
	}
	spans := f.scan(word)
	if len(spans) <= maxKeptSpans {
		slot.Store(&find{strings.Clone(word), slices.Clone(spans)}) // the word may be part of another file's text
	}
	return spans
}

func (f *File) scan(word string) []Span {
	var spans []Span
	needle := []byte(word)
	for at := nextWord(f.content, needle, 0); at >= 0; at = nextWord(f.content, needle, at+len(word)) {
		spans = append(spans, Span{at, at + len(word)})
	}
	return spans
}

// commonBytes are those of source text, the most frequent first.
const commonBytes = " \netsranilo_cdpuf.m()hg,'\"=b0y:xv1wkTE"

// nextWord goes from one occurrence of the word's rarest byte to the next, which skips
// more than its first byte would.
func nextWord(content, word []byte, from int) int {
	rare, rarity := 0, uint(0)
	for i, b := range word {
		if own := uint(strings.IndexByte(commonBytes, b)); own > rarity {
			rare, rarity = i, own
		}
	}
	for start := from; len(word) > 0 && start+len(word) <= len(content); start++ {
		i := bytes.IndexByte(content[start+rare:len(content)-len(word)+rare+1], word[rare])
		if i < 0 {
			break
		}
		start += i
		end := start + len(word)
		if content[start] != word[0] || !bytes.Equal(content[start:end], word) {
			continue
		}
		joinedBefore := start > 0 && isWordByte(word[0]) && isWordByte(content[start-1])
		joinedAfter := end < len(content) && isWordByte(word[len(word)-1]) && isWordByte(content[end])
		if !joinedBefore && !joinedAfter {
			return start
		}
	}
	return -1
}

func isWordByte(b byte) bool {
	return b == '_' || '0' <= b && b <= '9' || 'a' <= b|0x20 && b|0x20 <= 'z'
}

// A Fact is something that a provider derives from one file alone, such as its
// syntax tree. It is computed once for each File, and dropped with it.
// The zero value is ready for use, and must not be copied.
type Fact[T any] struct {
	_ byte // gives each Fact an address of its own
}

type factCell[T any] struct {
	sync.Mutex
	known bool
	value T
}

// Of returns the fact about f, calling derive if it is not known yet. An error
// is not remembered.
func (k *Fact[T]) Of(f *File, derive func() (T, error)) (T, error) {
	stored, ok := f.facts.Load(k)
	if !ok {
		stored, _ = f.facts.LoadOrStore(k, new(factCell[T]))
		f.hasFacts.Store(true)
	}
	cell, _ := stored.(*factCell[T])
	return cell.get(derive)
}

func (cell *factCell[T]) get(derive func() (T, error)) (T, error) {
	cell.Lock()
	defer cell.Unlock()
	if !cell.known {
		value, err := derive()
		if err != nil {
			return value, err
		}
		cell.value, cell.known = value, true
	}
	return cell.value, nil
}
