package jvm

import (
	"bytes"
	"iter"

	"github.com/tenon-refactor/tenon/provider"
)

// JavaTokens yields the words, comments, literals and single marks of Java source, without parsing it.
func JavaTokens(source []byte) iter.Seq[provider.Span] {
	return func(yield func(provider.Span) bool) {
		for at := len(source) - len(bytes.TrimPrefix(source, []byte("\uFEFF"))); at < len(source); {
			if source[at] <= ' ' {
				at++
				continue
			}
			end := at + tokenLength(source[at:])
			if !yield(provider.Span{Start: at, End: end}) {
				return
			}
			at = end
		}
	}
}

func tokenLength(rest []byte) int {
	switch {
	case IsWordByte(rest[0]):
		length := 1
		for length < len(rest) && IsWordByte(rest[length]) {
			length++
		}
		return length
	case bytes.HasPrefix(rest, []byte("//")):
		if end := bytes.IndexAny(rest, "\r\n"); end >= 0 {
			return end
		}
		return len(rest)
	case bytes.HasPrefix(rest, []byte("/*")):
		if end := bytes.Index(rest[2:], []byte("*/")); end >= 0 {
			return end + 4
		}
		return len(rest)
	case bytes.HasPrefix(rest, []byte(`"""`)):
		return literalLength(rest, rest[:3])
	case rest[0] == '"', rest[0] == '\'':
		return literalLength(rest, rest[:1])
	}
	return 1
}

func literalLength(rest, quote []byte) int {
	for at := len(quote); at < len(rest); at++ {
		switch {
		case rest[at] == '\\':
			at++
		case rest[at] == '\n' && len(quote) == 1:
			return at
		case bytes.HasPrefix(rest[at:], quote):
			return at + len(quote)
		}
	}
	return len(rest)
}

// IsWordByte reports whether a byte may be part of a name in Java.
func IsWordByte(b byte) bool {
	return b == '_' || b == '$' || b >= 0x80 || '0' <= b && b <= '9' || 'a' <= b|0x20 && b|0x20 <= 'z'
}
