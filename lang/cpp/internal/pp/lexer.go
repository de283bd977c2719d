// Package pp is a preprocessor that keeps every branch of a conditional, and that
// knows for each token of its output where the token is spelt.
package pp

import (
	"strings"

	"github.com/tenon-refactor/tenon/provider"
)

// A Kind is a sort of token.
type Kind uint8

// The kinds of token. A Word is an identifier or a keyword.
const (
	end Kind = iota
	Word
	Number
	String
	Character
	Punctuation
	Comment
	// aside holds code that is read where it stands, but is no part of the syntax there.
	aside
)

// A Token is one token of a file.
type Token struct {
	Text  string
	Start int
	Kind  Kind
	// StartsLine is true for the first token of a logical line.
	StartsLine bool
}

// Span returns the token's bytes.
func (t Token) Span() provider.Span { return provider.Span{Start: t.Start, End: t.End()} }

// End returns the offset past the token.
func (t Token) End() int { return t.Start + len(t.Text) }

type lexer struct {
	source  string
	at      int
	newLine bool
}

func newLexer(source string) *lexer {
	return &lexer{source: source, at: len(source) - len(strings.TrimPrefix(source, "\uFEFF")), newLine: true}
}

func (l *lexer) next() Token {
	l.skipSpace()
	if l.at >= len(l.source) {
		return Token{Start: len(l.source), StartsLine: true}
	}
	rest := l.source[l.at:]
	kind, size := measure(rest)
	token := Token{Text: rest[:size], Start: l.at, Kind: kind, StartsLine: l.newLine}
	l.at += size
	l.newLine = l.newLine && kind == Comment
	return token
}

func (l *lexer) skipSpace() {
	for ; l.at < len(l.source); l.at++ {
		switch c := l.source[l.at]; {
		case c == '\n', c == '\r':
			l.newLine = true
		case c == '\\' && splice(l.source[l.at:]) > 0:
			l.at += splice(l.source[l.at:]) - 1
		case c > ' ':
			return
		}
	}
}

// splice returns the length of the backslash and line end that text starts with.
func splice(text string) int {
	rest := strings.TrimPrefix(strings.TrimLeft(text[1:], " \t"), "\r")
	if text[0] != '\\' || !strings.HasPrefix(rest, "\n") {
		return 0
	}
	return len(text) - len(rest) + 1
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isWordByte(c byte) bool {
	return 'a' <= c|0x20 && c|0x20 <= 'z' || c == '_' || isDigit(c) || c == '$' || c >= 0x80
}

func wordLength(text string) (size int) {
	for size < len(text) && isWordByte(text[size]) {
		size++
	}
	return size
}

func measure(text string) (Kind, int) {
	switch c := text[0]; {
	case isDigit(c), c == '.' && len(text) > 1 && isDigit(text[1]):
		return Number, numberLength(text)
	case isWordByte(c):
		size := wordLength(text)
		if size <= 3 && size < len(text) && (text[size] == '"' || text[size] == '\'') && literalPrefixes[text[:size]] {
			return literal(text, size)
		}
		return Word, size
	case c == '"', c == '\'':
		return literal(text, 0)
	case strings.HasPrefix(text, "//"):
		return Comment, closing(text, 2, '\n')
	case strings.HasPrefix(text, "/*"):
		if i := strings.Index(text[2:], "*/"); i >= 0 {
			return Comment, i + 4
		}
		return Comment, len(text)
	case strings.IndexByte("(){};,[]", c) >= 0:
		return Punctuation, 1
	}
	for size := min(3, len(text)); size > 1; size-- {
		if operators[text[:size]] {
			return Punctuation, size
		}
	}
	return Punctuation, 1
}

var (
	literalPrefixes = Set("L u U u8 R LR uR UR u8R")
	operators       = Set("... <<= >>= <=> ->* :: -> ++ -- << >> <= >= == != && || += -= *= /= %= &= |= ^= ## .*")
)

// Set returns the words of a text.
func Set(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

// IsAmong reports whether a token is one of some marks, or is missing, as at the edge of a file.
func IsAmong(token, marks string) bool { return len(token) <= 1 && strings.Contains(marks, token) }

func numberLength(text string) (size int) {
	for size = 1; size < len(text); size++ {
		c, before := text[size], text[size-1]|0x20
		isSign := (c == '+' || c == '-') && (before == 'e' || before == 'p')
		isSeparator := c == '\'' && size+1 < len(text) && isWordByte(text[size+1])
		if !isWordByte(c) && c != '.' && !isSign && !isSeparator {
			break
		}
	}
	return size
}

func literal(text string, quote int) (Kind, int) {
	if text[quote] == '\'' {
		return Character, closing(text, quote+1, '\'')
	}
	if open := strings.IndexByte(text[:min(len(text), quote+18)], '('); quote > 0 && text[quote-1] == 'R' && open > 0 {
		terminator := ")" + text[quote+1:open] + `"`
		if i := strings.Index(text[open:], terminator); i >= 0 {
			return String, open + i + len(terminator)
		}
	}
	return String, closing(text, quote+1, '"')
}

// closing returns the offset past a closing quote, or that of the logical line's end.
func closing(text string, at int, quote byte) int {
	for ; at < len(text); at++ {
		switch c := text[at]; {
		case c == '\n', c == '\r':
			return at
		case c == quote:
			return at + 1
		case c == '\\' && splice(text[at:]) > 0:
			at += splice(text[at:]) - 1
		case c == '\\' && quote != '\n':
			at++
		}
	}
	return len(text)
}

// IsIdentifier reports whether a text is one word.
func IsIdentifier(text string) bool {
	return text != "" && !isDigit(text[0]) && wordLength(text) == len(text)
}

var (
	cKeywords = Set(`auto break case char const continue default do double else enum extern float for goto if inline int long
		register restrict return short signed sizeof static struct switch typedef union unsigned void volatile while asm
		_Alignas _Alignof _Atomic _Bool _Complex _Generic _Noreturn _Static_assert _Thread_local`)
	cppKeywords = Set(`alignas alignof and and_eq bitand bitor bool catch char8_t char16_t char32_t class compl concept
		const_cast consteval constexpr constinit co_await co_return co_yield decltype delete dynamic_cast explicit export
		false friend mutable namespace new noexcept not not_eq nullptr operator or or_eq private protected public
		reinterpret_cast requires static_assert static_cast template this thread_local throw true try typeid typename
		using virtual wchar_t xor xor_eq`)
)

// IsKeyword reports whether C, or else C++, reserves a word.
func IsKeyword(word string, isC bool) bool { return cKeywords[word] || !isC && cppKeywords[word] }
