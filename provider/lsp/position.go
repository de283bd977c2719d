package lsp

import (
	"net/url"
	"path/filepath"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

type position struct {
	Line      int `json:"line"`
	Character int `json:"character"`
}

type textRange struct{ Start, End position }

// step returns the position and the offset after the character at an offset. In
// the protocol, LF, CRLF and a lone CR each end a line.
func (s *server) step(text []byte, at position, offset int) (position, int) {
	character, size := utf8.DecodeRune(text[offset:])
	switch {
	case character == '\n', character == '\r' && (offset+1 == len(text) || text[offset+1] != '\n'):
		at = position{Line: at.Line + 1}
	case s.utf8:
		at.Character += size
	default:
		at.Character += utf16.RuneLen(character)
	}
	return at, offset + size
}

func (s *server) positionOf(text []byte, target int) (at position) {
	for offset := 0; offset < min(target, len(text)); {
		at, offset = s.step(text, at, offset)
	}
	return at
}

func (s *server) offsetOf(text []byte, target position) (offset int) {
	for at := (position{}); offset < len(text) && (at.Line < target.Line || at.Line == target.Line && at.Character < target.Character); {
		at, offset = s.step(text, at, offset)
	}
	return offset
}

func uriOf(absolute string) string {
	return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(absolute), "/")}).String()
}

// pathOf returns "" for anything but a file.
func pathOf(uri string) string {
	parsed, err := url.Parse(uri)
	if err != nil || parsed.Scheme != "file" {
		return ""
	}
	if withDrive := strings.TrimPrefix(parsed.Path, "/"); filepath.IsAbs(withDrive) {
		return withDrive
	}
	return parsed.Path
}
