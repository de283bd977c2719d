package macro

import (
	"strings"
	"unicode/utf8"
)

type tokenKind uint8

const (
	punctuation tokenKind = iota
	word
	lifetime
	literal
	group
)

// nowhere is the offset of a token that the source does not spell.
const nowhere = -1

// A token is a leaf, or a group whose text is its opening bracket.
type token struct {
	kind  tokenKind
	text  string
	at    int
	inner []token
}

func (t token) is(text string) bool { return t.text == text }

var closers = map[string]string{"(": ")", "[": "]", "{": "}"}

// operators holds those of several characters, longest first.
var operators = []string{
	"<<=", ">>=", "...", "..=", "::", "->", "=>", "==", "!=", "<=", ">=", "&&", "||",
	"+=", "-=", "*=", "/=", "%=", "^=", "&=", "|=", "<<", ">>", "..",
}

type lexer struct {
	source string
	pos    int
	base   int
}

// lex returns the token trees of source, which starts at offset base of its file.
func lex(source string, base int) []token {
	return (&lexer{source: source, base: base}).trees()
}

// trees reads up to and including the bracket that closes the current group.
func (l *lexer) trees() (tokens []token) {
	for l.pos < len(l.source) {
		start, rest := l.pos, l.source[l.pos:]
		switch c := rest[0]; {
		case c <= ' ':
			l.pos++
		case strings.HasPrefix(rest, "//") || strings.HasPrefix(rest, "/*"):
			l.pos += commentLength(rest)
			tokens = append(tokens, docAttribute(rest)...)
		case c == ')' || c == ']' || c == '}':
			l.pos++
			return tokens
		case c == '(' || c == '[' || c == '{':
			l.pos++
			tokens = append(tokens, token{kind: group, text: rest[:1], at: l.base + start, inner: l.trees()})
		default:
			kind, length := leaf(rest)
			l.pos += length
			tokens = append(tokens, token{kind: kind, text: rest[:length], at: l.base + start})
		}
	}
	return tokens
}

// docAttribute returns the #[doc = ""] that a macro sees for a doc comment.
func docAttribute(comment string) []token {
	if !strings.HasPrefix(comment, "///") || strings.HasPrefix(comment, "////") {
		return nil
	}
	inner := []token{{kind: word, text: "doc", at: nowhere}, {text: "=", at: nowhere}, {kind: literal, text: `""`, at: nowhere}}
	return []token{{text: "#", at: nowhere}, {kind: group, text: "[", at: nowhere, inner: inner}}
}

func commentLength(s string) int {
	if s[1] == '/' {
		line, _, _ := strings.Cut(s, "\n")
		return len(line)
	}
	for i, depth := 0, 0; i+1 < len(s); i++ {
		switch s[i : i+2] {
		case "/*":
			depth, i = depth+1, i+1
		case "*/":
			if depth, i = depth-1, i+1; depth == 0 {
				return i + 1
			}
		}
	}
	return len(s)
}

func leaf(s string) (tokenKind, int) {
	switch c := s[0]; {
	case c == '"':
		return literal, quotedLength(s)
	case c == '\'':
		if _, size := utf8.DecodeRuneInString(s[1:]); strings.HasPrefix(s[1+size:], "'") || strings.HasPrefix(s[1:], `\`) {
			return literal, quotedLength(s)
		}
		return lifetime, 1 + wordLength(s[1:])
	case isDigit(c):
		return literal, numberLength(s)
	case isWordByte(c):
		return wordOrPrefixedLiteral(s)
	}
	for _, operator := range operators {
		if strings.HasPrefix(s, operator) {
			return punctuation, len(operator)
		}
	}
	return punctuation, 1
}

func wordOrPrefixedLiteral(s string) (tokenKind, int) {
	n := wordLength(s)
	switch prefix, rest := s[:n], s[n:]; prefix {
	case "b", "c":
		if strings.HasPrefix(rest, `"`) || prefix == "b" && strings.HasPrefix(rest, "'") {
			return literal, n + quotedLength(rest)
		}
	case "r", "br", "cr":
		body := strings.TrimLeft(rest, "#")
		hashes := rest[:len(rest)-len(body)]
		if strings.HasPrefix(body, `"`) {
			_, after, _ := strings.Cut(body[1:], `"`+hashes)
			return literal, len(s) - len(after)
		}
		if prefix == "r" && hashes == "#" {
			return word, n + 1 + wordLength(body)
		}
	}
	return word, n
}

func quotedLength(s string) int {
	for i := 1; i < len(s); i++ {
		switch s[i] {
		case '\\':
			i++
		case s[0]:
			return i + 1
		}
	}
	return len(s)
}

func numberLength(s string) int {
	n := wordLength(s)
	if rest := s[n:]; rest == "." || len(rest) > 1 && rest[0] == '.' && rest[1] != '.' && (isDigit(rest[1]) || !isWordByte(rest[1])) {
		n += 1 + wordLength(rest[1:])
	}
	if n+1 < len(s) && s[n-1]|0x20 == 'e' && (s[n] == '-' || s[n] == '+') && strings.Trim(s[:n-1], "0123456789._") == "" {
		n += 1 + wordLength(s[n+1:])
	}
	return n
}

func wordLength(s string) (n int) {
	for n < len(s) && isWordByte(s[n]) {
		n++
	}
	return n
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isWordByte(c byte) bool {
	return c == '_' || c >= utf8.RuneSelf || isDigit(c) || 'a' <= c|0x20 && c|0x20 <= 'z'
}

// GroupLength returns the bytes of the bracketed tokens that start source.
func GroupLength(source string) int {
	l := lexer{source: source, pos: 1}
	l.trees()
	return l.pos
}
