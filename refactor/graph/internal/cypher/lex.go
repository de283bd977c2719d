package cypher

import (
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

type tokenKind uint8

const (
	tokenEnd    tokenKind = iota
	tokenWord             // a keyword or a name
	tokenQuoted           // a name in backticks
	tokenString
	tokenNumber
	tokenSymbol
)

type token struct {
	kind     tokenKind
	text     string // with quotes and escapes resolved
	pos, end int
}

func (t token) isName() bool { return t.kind == tokenWord || t.kind == tokenQuoted }

// is reports whether t is this symbol, or this keyword in any case.
func (t token) is(text string) bool {
	return (t.kind == tokenWord || t.kind == tokenSymbol) && strings.EqualFold(t.text, text)
}

var (
	wordPattern   = regexp.MustCompile(`^[\pL_][\pL\pM\pN_]*`)
	numberPattern = regexp.MustCompile(`^(\d+(\.\d+)?|\.\d+)([eE][-+]?\d+)?`)
	symbolPattern = regexp.MustCompile(`^(<>|<=|>=|=~|!=|\.\.|[-+*/%^=<>()\[\]{},.:;|$])`)
)

func lex(source string) ([]token, *Error) {
	var tokens []token
	for pos := 0; pos < len(source); {
		rest := source[pos:]
		r, size := utf8.DecodeRuneInString(rest)
		switch {
		case unicode.IsSpace(r):
			pos += size
		case strings.HasPrefix(rest, "//"):
			if size = strings.IndexAny(rest, "\r\n"); size < 0 {
				size = len(rest)
			}
			pos += size
		case strings.HasPrefix(rest, "/*"):
			if size = strings.Index(rest[2:], "*/"); size < 0 {
				return nil, errorAt(source, pos, "this comment is not closed")
			}
			pos += size + 4
		default:
			t, err := lexToken(source, pos)
			if err != nil {
				return nil, err
			}
			tokens, pos = append(tokens, t), t.end
		}
	}
	return append(tokens, token{pos: len(source), end: len(source)}), nil
}

func lexToken(source string, pos int) (token, *Error) {
	rest := source[pos:]
	if strings.IndexByte("'\"`", rest[0]) >= 0 {
		return lexQuoted(source, pos)
	}
	if text := wordPattern.FindString(rest); text != "" {
		return token{tokenWord, text, pos, pos + len(text)}, nil
	}
	if text := numberPattern.FindString(rest); text != "" {
		return token{tokenNumber, text, pos, pos + len(text)}, nil
	}
	if text := symbolPattern.FindString(rest); text != "" {
		return token{tokenSymbol, text, pos, pos + len(text)}, nil
	}
	r, _ := utf8.DecodeRuneInString(rest)
	return token{}, errorAt(source, pos, "unexpected character %q", r)
}

func lexQuoted(source string, pos int) (token, *Error) {
	quote, kind := source[pos], tokenString
	if quote == '`' {
		kind = tokenQuoted
	}
	var text strings.Builder
	for i := pos + 1; i < len(source); {
		piece, size := source[i:i+1], 1
		switch {
		case kind == tokenQuoted && strings.HasPrefix(source[i:], "``"):
			size = 2
		case source[i] == quote && kind == tokenQuoted && text.Len() == 0:
			return token{}, errorAt(source, pos, "a name cannot be empty")
		case source[i] == quote:
			return token{kind, text.String(), pos, i + 1}, nil
		case kind == tokenString && source[i] == '\\':
			piece, size = unescape(source[i:])
		}
		text.WriteString(piece)
		i += size
	}
	return token{}, errorAt(source, pos, "this %c is not closed", quote)
}

// unescape reads the escape that starts s. An unknown one keeps its backslash, so that '\.' works in a regular expression.
func unescape(s string) (text string, size int) {
	if r, ok := codeUnit(s); ok {
		if low, ok := codeUnit(s[6:]); ok && utf16.IsSurrogate(r) {
			return string(utf16.DecodeRune(r, low)), 12
		}
		return string(r), 6
	}
	if len(s) > 1 {
		if i := strings.IndexByte(`\'"nrtbf`, s[1]); i >= 0 {
			return "\\'\"\n\r\t\b\f"[i : i+1], 2
		}
	}
	return `\`, 1
}

func codeUnit(s string) (rune, bool) {
	if len(s) < 6 || !strings.HasPrefix(s, `\u`) {
		return 0, false
	}
	n, err := strconv.ParseUint(s[2:6], 16, 16)
	return rune(n), err == nil
}
