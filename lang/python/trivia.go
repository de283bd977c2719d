package python

import (
	"bytes"
	"context"
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/provider"
)

var _ provider.Lexer = (*analysis)(nil)

// Trivia implements [provider.Lexer]. It needs no parse, so any fragment will do.
func (a *analysis) Trivia(ctx context.Context, path string) ([]provider.Trivia, error) {
	file, err := a.NewTask(ctx).Read(path)
	if err != nil {
		return nil, err
	}
	l := &lexer{text: file.Bytes()}
	l.code()
	return l.trivia, ctx.Err()
}

type lexer struct {
	text   []byte
	at     int
	trivia []provider.Trivia
	// fields counts the replacement fields around the present place.
	fields int
}

// maxFields is how deep Python lets f-strings nest.
const maxFields = 150

func (l *lexer) emit(start int, isComment bool) {
	if l.at = min(l.at, len(l.text)); start < l.at {
		l.trivia = append(l.trivia, provider.Trivia{Span: provider.Span{Start: start, End: l.at}, IsComment: isComment})
	}
}

// code reads to the end of the text, or of the expression in a replacement field.
func (l *lexer) code() {
	for depth := 0; l.at < len(l.text); {
		switch c := l.text[l.at]; {
		case c == '#':
			start := l.at
			line, _, _ := bytes.Cut(l.text[start:], []byte("\n"))
			l.at += len(bytes.TrimSuffix(line, []byte("\r")))
			l.emit(start, true)
			continue
		case c == '"' || c == '\'':
			l.quoted()
			continue
		case l.fields > 0 && depth == 0 && (c == '}' || c == ':'):
			return
		case c == '(' || c == '[' || c == '{':
			depth++
		case c == ')' || c == ']' || c == '}':
			depth = max(depth-1, 0)
		}
		l.at++
	}
}

var stringPrefixes = []string{"r", "u", "b", "f", "t", "br", "rb", "fr", "rf", "tr", "rt"}

func (l *lexer) quoted() {
	start := l.at
	for start > 0 && isNameByte(l.text[start-1]) {
		start--
	}
	prefix := strings.ToLower(string(l.text[start:l.at]))
	if !slices.Contains(stringPrefixes, prefix) {
		start, prefix = l.at, ""
	}
	quote := l.text[l.at : l.at+1]
	if triple := bytes.Repeat(quote, 3); bytes.HasPrefix(l.text[l.at:], triple) {
		quote = triple
	}
	l.at += len(quote)
	l.emit(l.stringBody(start, prefix, quote), false)
}

// stringBody reads past the closing quote, and returns where the last run of text starts.
func (l *lexer) stringBody(start int, prefix string, quote []byte) int {
	hasFields, inFormat := strings.ContainsAny(prefix, "ft") && l.fields < maxFields, false
	for l.at < len(l.text) {
		switch rest := l.text[l.at:]; {
		case bytes.HasPrefix(rest, quote):
			l.at += len(quote)
			return start
		case rest[0] == '\n' && len(quote) == 1:
			return start
		case bytes.HasPrefix(rest, []byte("\\\r\n")), bytes.HasPrefix(rest, []byte(`\N{`)) && !strings.Contains(prefix, "r"):
			l.at += 3
		case rest[0] == '\\' && !bytes.HasPrefix(rest, []byte(`\{`)), !inFormat && bytes.HasPrefix(rest, []byte("{{")):
			l.at += 2
		case rest[0] == '{' && hasFields:
			l.at++
			l.emit(start, false)
			l.fields++
			l.code()
			l.fields--
			start, inFormat = l.at, bytes.HasPrefix(l.text[l.at:], []byte(":"))
		default:
			inFormat = inFormat && rest[0] != '}'
			l.at++
		}
	}
	return start
}
