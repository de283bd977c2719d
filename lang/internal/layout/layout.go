// Package layout writes and removes text in the way that a file is already laid
// out. It needs no cgo, and knows of a language only how its comments begin.
package layout

import (
	"bytes"
	"strings"

	"github.com/tenon-refactor/tenon/provider"
)

const byteOrderMark = "\uFEFF"

// A Source is one file's text.
type Source struct{ *provider.File }

// At returns a span of the file.
func (s Source) At(start, end int) provider.Location {
	return provider.Location{Path: s.Path(), Span: provider.Span{Start: start, End: end}}
}

// Text returns what a span holds.
func (s Source) Text(span provider.Span) string { return string(s.Bytes()[span.Start:span.End]) }

// Insert returns the splice that adds text at an offset.
func (s Source) Insert(offset int, text string) provider.Splice {
	return provider.Replace(s.At(offset, offset), text)
}

// LineStart returns where the line at an offset starts, after any byte-order mark.
func (s Source) LineStart(offset int) int {
	start := bytes.LastIndexByte(s.Bytes()[:offset], '\n') + 1
	if start == 0 && bytes.HasPrefix(s.Bytes(), []byte(byteOrderMark)) {
		return len(byteOrderMark)
	}
	return start
}

// LineEnd returns where the line at an offset ends, before its CR or LF.
func (s Source) LineEnd(offset int) int {
	line, _, _ := bytes.Cut(s.Bytes()[offset:], []byte("\n"))
	return offset + len(bytes.TrimSuffix(line, []byte("\r")))
}

// NextLine returns where the line after an offset starts, or the end of the file.
func (s Source) NextLine(offset int) int {
	if i := bytes.IndexByte(s.Bytes()[offset:], '\n'); i >= 0 {
		return offset + i + 1
	}
	return len(s.Bytes())
}

// Indent returns the white space that the line at an offset starts with.
func (s Source) Indent(offset int) string {
	start := s.LineStart(offset)
	return string(s.Bytes()[start:s.skipSpaces(start)])
}

// StartsLine reports whether only white space comes before an offset on its line.
func (s Source) StartsLine(offset int) bool { return s.skipSpaces(s.LineStart(offset)) >= offset }

// EndsLine reports whether only white space and a comment follow an offset on its line.
func (s Source) EndsLine(offset int) bool {
	rest := strings.TrimSpace(string(s.Bytes()[offset:s.LineEnd(offset)]))
	if inner, isBlock := strings.CutPrefix(rest, "/*"); isBlock {
		return len(inner) >= 2 && strings.Index(inner, "*/") == len(inner)-2
	}
	// A private member of JavaScript and an attribute of Rust begin with # too.
	isHashComment := strings.HasPrefix(rest, "#") && (strings.HasPrefix(rest+" ", "# ") || strings.Contains(s.Path(), ".py"))
	return rest == "" || strings.HasPrefix(rest, "//") || isHashComment
}

func (s Source) skipSpaces(offset int) int {
	return len(s.Bytes()) - len(bytes.TrimLeft(s.Bytes()[offset:], " \t"))
}

func (s Source) skipSpacesBack(offset int) int {
	return len(bytes.TrimRight(s.Bytes()[:offset], " \t"))
}

// Lines widens a span that has its lines to itself to those whole lines, with a
// comment that ends the last. It reports false for one that shares a line.
func (s Source) Lines(span provider.Span) (provider.Span, bool) {
	if !s.StartsLine(span.Start) || !s.EndsLine(span.End) {
		return span, false
	}
	return provider.Span{Start: s.LineStart(span.Start), End: s.NextLine(span.End)}, true
}

// Delete returns the splice that removes a span with its lines or, where it shares
// a line, with the spaces on one side.
func (s Source) Delete(span provider.Span) provider.Splice {
	span, whole := s.Lines(span)
	switch {
	case whole:
	case s.EndsLine(span.End):
		span.Start = s.skipSpacesBack(span.Start)
	default:
		span.End = s.skipSpaces(span.End)
	}
	return provider.Splice{Location: s.At(span.Start, span.End)}
}

// Append returns the splice that adds parts at the end of the file, after a number
// of blank lines. The parts end with a line end.
func (s Source) Append(blankLines int, parts ...provider.Part) provider.Splice {
	content := bytes.TrimPrefix(s.Bytes(), []byte(byteOrderMark))
	if text := bytes.TrimRight(content, " \t\r\n"); len(text) > 0 {
		missing := max(blankLines+1-bytes.Count(content[len(text):], []byte("\n")), 0)
		parts = append([]provider.Part{{Text: strings.Repeat("\n", missing)}}, parts...)
	}
	return provider.Splice{Location: s.At(len(s.Bytes()), len(s.Bytes())), Parts: parts}
}
