package provider

import (
	"sync"
	"sync/atomic"
)

// scansBeforeSieve is how many scans of a file cost as much as making its sieve.
const scansBeforeSieve = 16

// A sieve rules out the words that a file does not hold, once the file is searched often.
type sieve struct {
	scans atomic.Int64
	once  sync.Once
	// bits has one set for each run of word bytes in the file.
	bits atomic.Pointer[[]byte]
}

// A needle is a word, ready to be looked for in many files.
type needle struct {
	word []byte
	runs []uint32
}

func newNeedle(word string) *needle {
	n := &needle{word: []byte(word)}
	eachRun(n.word, func(hash uint32) { n.runs = append(n.runs, hash) })
	return n
}

// Holds reports whether [File.Find] finds a word.
func (f *File) Holds(word string) bool { return holdsWord(f.content, []byte(word)) }

// holds is [holdsWord] for a file that may be searched many times.
func (f *File) holds(n *needle) bool {
	s := &f.sieve
	if s.bits.Load() == nil {
		if isUTF16(f.content) || s.scans.Add(1) <= scansBeforeSieve {
			return holdsWord(f.content, n.word)
		}
		s.once.Do(func() {
			bits := make([]byte, len(f.content)/8+1)
			eachRun(f.content, func(hash uint32) { bits[byteOf(hash, bits)] |= 1 << (hash % 8) })
			s.bits.Store(&bits)
		})
	}
	// A match ends at word boundaries, so each of its runs is a whole run of the file.
	bits := *s.bits.Load()
	for _, hash := range n.runs {
		if bits[byteOf(hash, bits)]&(1<<(hash%8)) == 0 {
			return false
		}
	}
	return holdsWord(f.content, n.word)
}

func byteOf(hash uint32, bits []byte) uint32 { return hash / 8 % uint32(len(bits)) }

// eachRun visits the FNV-1a hash of each run of word bytes.
func eachRun(text []byte, visit func(hash uint32)) {
	for i := 0; i < len(text); i++ {
		start, hash := i, uint32(2166136261)
		for ; i < len(text) && isWordByte(text[i]); i++ {
			hash = (hash ^ uint32(text[i])) * 16777619
		}
		if i > start {
			visit(hash)
		}
	}
}
