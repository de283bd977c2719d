package java

import (
	"bytes"
	"context"
	"iter"

	"github.com/tenon-refactor/tenon/provider"
)

// Trivia implements [provider.Lexer].
func (a *analysis) Trivia(ctx context.Context, path string) (trivia []provider.Trivia, err error) {
	file, err := a.NewTask(ctx).Read(path)
	if err != nil {
		return nil, err
	}
	source := file.Bytes()
	for token := range tokens(source) {
		switch start := source[token.Start]; {
		case start == '"', start == '\'':
			trivia = append(trivia, provider.Trivia{Span: token})
		case start == '/' && token.End > token.Start+1:
			trivia = append(trivia, provider.Trivia{Span: token, IsComment: true})
		}
	}
	return trivia, nil
}

// tokens yields the words, comments, literals and single marks of source, without parsing it.
func tokens(source []byte) iter.Seq[provider.Span] {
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
	case isWordByte(rest[0]):
		length := 1
		for length < len(rest) && isWordByte(rest[length]) {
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

func isWordByte(b byte) bool {
	return b == '_' || b == '$' || b >= 0x80 || '0' <= b && b <= '9' || 'a' <= b|0x20 && b|0x20 <= 'z'
}
