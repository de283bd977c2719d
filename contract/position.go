package contract

import (
	"fmt"
	"unicode/utf16"
	"unicode/utf8"
)

// A text is a file's bytes and its lines.
type text interface {
	Bytes() []byte
	Position(offset int) (line, column int)
	Line(line int) (start, end int, ok bool)
}

// A ruler converts between byte offsets and UTF-16 positions. It goes on from
// where it stopped, so that many edits in one long line take one pass over it.
type ruler struct {
	text           text
	line, char, at int
}

func newRuler(t text) *ruler { return &ruler{text: t} }

func (r *ruler) advance() {
	character, size := utf8.DecodeRune(r.text.Bytes()[r.at:])
	r.char, r.at = r.char+utf16.RuneLen(character), r.at+size
}

func (r *ruler) position(offset int) (line, char int) {
	line, column := r.text.Position(offset)
	if line != r.line || offset < r.at {
		r.line, r.char, r.at = line, 0, offset-column+1
	}
	for r.at < offset {
		r.advance()
	}
	return line, r.char
}

func (r *ruler) offset(line, char int) (int, error) {
	start, end, ok := r.text.Line(line)
	if !ok || char < 0 {
		return 0, fmt.Errorf("lies outside the file, at line %d, character %d", line, char)
	}
	if line != r.line || char < r.char {
		r.line, r.char, r.at = line, 0, start
	}
	for r.char < char && r.at < end {
		r.advance()
	}
	switch {
	case r.char < char:
		return 0, fmt.Errorf("lies past the end of line %d, at character %d", line, char)
	case r.char > char:
		return 0, fmt.Errorf("splits a character, at line %d, character %d", line, char)
	}
	return r.at, nil
}

// UTF16Length returns the length of text in UTF-16. A byte that is not UTF-8 counts as one.
func UTF16Length(text string) (count int) {
	for _, character := range text {
		count += utf16.RuneLen(character)
	}
	return count
}
