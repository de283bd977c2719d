package provider

import (
	"sync"
	"sync/atomic"
)

// scansBeforeSieve is how many scans of a file cost as much as making its sieve.
const scansBeforeSieve = 32

// A sieve rules out the words that a file does not hold, once the file is searched often.
type sieve struct {
	scans atomic.Int64
	once  sync.Once
	// bits has one set for each run of word bytes in the file.
	bits []byte
}

// holds is [holdsWord] for a file that may be searched many times.
func (f *File) holds(word []byte) bool {
	s := &f.sieve
	if isUTF16(f.content) || s.scans.Add(1) <= scansBeforeSieve {
		return holdsWord(f.content, word)
	}
	s.once.Do(func() {
		s.bits = make([]byte, len(f.content)/8+1)
		eachRun(f.content, func(hash uint32) { s.bits[s.index(hash)] |= 1 << (hash % 8) })
	})
	// A match ends at word boundaries, so each of its runs is a whole run of the file.
	possible := true
	eachRun(word, func(hash uint32) { possible = possible && s.bits[s.index(hash)]&(1<<(hash%8)) != 0 })
	return possible && holdsWord(f.content, word)
}

func (s *sieve) index(hash uint32) int { return int(hash/8) % len(s.bits) }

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
