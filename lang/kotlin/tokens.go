package kotlin

import (
	"bytes"
	"context"
	"slices"
	"strings"
	"unsafe"

	"github.com/tenon-refactor/tenon/provider"
)

type tokenKind uint8

const (
	noToken tokenKind = iota
	wordToken
	numberToken
	markToken
	charToken
	quoteToken
	// textToken is a string's own text, and templateToken the $, ${ or } around its code.
	textToken
	templateToken
	commentToken
)

type token struct {
	provider.Span
	kind tokenKind
	text string
	// opensLine is true if a line ends between this token and the code before it.
	opensLine bool
}

// An openString is a string or a template that has begun and not yet ended.
type openString struct {
	quote string
	// dollars is how many of them start a template.
	dollars int
	// braces counts those that are open in a template; with none, the text goes on.
	braces int
}

type lexer struct {
	source  string
	at      int
	newLine bool
	open    []openString
	tokens  []token
}

// lex splits source into tokens without parsing it. It accepts any bytes.
func lex(source []byte) []token { return lexUntil(source, func(token) bool { return false }) }

// lexUntil stops after the first token that isLast accepts.
func lexUntil(source []byte, isLast func(token) bool) []token {
	l := &lexer{source: unsafe.String(unsafe.SliceData(source), len(source))}
	l.at = len(source) - len(bytes.TrimPrefix(source, []byte("\uFEFF")))
	for l.at < len(source) && (l.tokens == nil || !isLast(l.tokens[len(l.tokens)-1])) {
		if last := len(l.open) - 1; last >= 0 && l.open[last].braces == 0 {
			l.text(&l.open[last])
		} else {
			l.code(l.source[l.at:])
		}
	}
	return l.tokens
}

func (l *lexer) emit(kind tokenKind, length int) {
	if end := min(l.at+length, len(l.source)); end > l.at {
		l.tokens = append(l.tokens, token{provider.Span{Start: l.at, End: end}, kind, l.source[l.at:end], l.newLine})
		l.at, l.newLine = end, l.newLine && kind == commentToken
	}
}

var longMarks = strings.Fields("=== !== ..< ?:: ?. ?: :: -> .. && || == != <= ++ -- !! += -= *= /= %=")

func (l *lexer) code(rest string) {
	bare := strings.TrimLeft(rest, "$")
	switch c := rest[0]; {
	case c <= ' ':
		l.at, l.newLine = l.at+1, l.newLine || c == '\n' || c == '\r'
	case strings.HasPrefix(rest, "//"), strings.HasPrefix(rest, "#!"):
		l.emit(commentToken, lineLength(rest))
	case strings.HasPrefix(rest, "/*"):
		l.emit(commentToken, commentLength(rest))
	case strings.HasPrefix(bare, `"`):
		s := openString{quote: `"`, dollars: max(len(rest)-len(bare), 1)}
		if strings.HasPrefix(bare, `"""`) {
			s.quote = `"""`
		}
		l.open = append(l.open, s)
		l.emit(quoteToken, len(rest)-len(bare)+len(s.quote))
	case c == '\'' && len(rest) > 2:
		skip := 2 + strings.Count(rest[1:2], `\`)
		l.emit(charToken, skip+strings.IndexByte(rest[skip:min(skip+8, len(rest))], '\'')+1)
	case '0' <= c && c <= '9':
		l.emit(numberToken, numberLength(rest))
	case nameLength(rest, true) > 0:
		l.emit(wordToken, nameLength(rest, true))
	case len(l.open) > 0 && (c == '{' || c == '}'):
		s, kind := &l.open[len(l.open)-1], markToken
		if s.braces += 2*strings.Count(rest[:1], "{") - 1; s.braces == 0 {
			kind = templateToken
		}
		l.emit(kind, 1)
	default:
		length := 1
		if i := slices.IndexFunc(longMarks, func(mark string) bool { return mark[0] == c && strings.HasPrefix(rest, mark) }); i >= 0 {
			length = len(longMarks[i])
		}
		l.emit(markToken, length)
	}
}

// text reads a string up to its end or its next template.
func (l *lexer) text(s *openString) {
	rest, isRaw := l.source[l.at:], len(s.quote) > 1
	for i := 0; i < len(rest); i++ {
		switch c := rest[i]; {
		case c == '\\' && !isRaw:
			i++
		case c == '\n' && !isRaw:
			l.emit(textToken, i)
			l.open = l.open[:len(l.open)-1]
			return
		case strings.HasPrefix(rest[i:], s.quote) && (!isRaw || !strings.HasPrefix(rest[i+1:], s.quote)):
			l.emit(textToken, i)
			l.emit(quoteToken, len(s.quote))
			l.open = l.open[:len(l.open)-1]
			return
		case c != '$' || i+1 < s.dollars || strings.Count(rest[i+1-s.dollars:i+1], "$") < s.dollars:
		case strings.HasPrefix(rest[i+1:], "{"):
			l.emit(textToken, i)
			l.emit(templateToken, 2)
			s.braces = 1
			return
		case nameLength(rest[i+1:], false) > 0:
			l.emit(textToken, i)
			l.emit(templateToken, 1)
			l.emit(wordToken, nameLength(rest[i+1:], false))
			return
		}
	}
	l.emit(textToken, len(rest))
}

func lineLength(text string) int {
	if end := strings.IndexAny(text, "\r\n"); end >= 0 {
		return end
	}
	return len(text)
}

// commentLength counts the comments that nest.
func commentLength(text string) int {
	depth := 0
	for i := 0; i+1 < len(text); i++ {
		switch text[i : i+2] {
		case "/*":
			depth, i = depth+1, i+1
		case "*/":
			if depth, i = depth-1, i+1; depth == 0 {
				return i + 1
			}
		}
	}
	return len(text)
}

func numberLength(text string) (length int) {
	for ; length < len(text); length++ {
		c, digitFollows := text[length], length+1 < len(text) && isDigit(text[length+1])
		isSign := (c == '-' || c == '+') && text[length-1]|0x20 == 'e' && text[1]|0x20 != 'x'
		if !isDigit(c) && c != '_' && (c|0x20 < 'a' || c|0x20 > 'z') && (c != '.' && !isSign || !digitFollows) {
			break
		}
	}
	return length
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// nameLength measures the name that text starts with. In a template, a dollar ends one.
func nameLength(text string, withDollars bool) (length int) {
	if quoted, found := strings.CutPrefix(text, "`"); found {
		if end := strings.IndexByte(quoted[:lineLength(quoted)], '`'); end > 0 && withDollars {
			return end + 2
		}
		return 0
	}
	for i, r := range text {
		if !isNameRune(r, i == 0) && (r != '$' || !withDollars) {
			return i
		}
	}
	return len(text)
}

var lexed provider.Fact[[]provider.Trivia]

func triviaOf(file *provider.File) []provider.Trivia {
	trivia, _ := lexed.Of(file, func() (trivia []provider.Trivia, _ error) {
		for _, t := range lex(file.Bytes()) {
			switch last := len(trivia) - 1; {
			case t.kind == commentToken:
				trivia = append(trivia, provider.Trivia{Span: t.Span, IsComment: true})
			case t.kind != textToken && t.kind != quoteToken && t.kind != charToken:
			case last >= 0 && trivia[last].End == t.Start && !trivia[last].IsComment:
				trivia[last].End = t.End
			default:
				trivia = append(trivia, provider.Trivia{Span: t.Span})
			}
		}
		return trivia, nil
	})
	return trivia
}

// triviaAt returns the comment or the text that holds an offset.
func triviaAt(file *provider.File, offset int) (provider.Trivia, bool) {
	trivia := triviaOf(file)
	i, _ := slices.BinarySearchFunc(trivia, offset, func(t provider.Trivia, at int) int { return t.End - 1 - at })
	if i < len(trivia) && trivia[i].Start <= offset {
		return trivia[i], true
	}
	return provider.Trivia{}, false
}

// Trivia implements [provider.Lexer].
func (a *analysis) Trivia(ctx context.Context, path string) ([]provider.Trivia, error) {
	file, err := a.NewTask(ctx).Read(path)
	if err != nil {
		return nil, err
	}
	return slices.Clone(triviaOf(file)), nil
}
