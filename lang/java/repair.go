package java

import (
	"bytes"
	"regexp"
	"unicode/utf8"
)

// gaps match valid syntax that the grammar lacks. The first group is what to blank.
var gaps = []*regexp.Regexp{
	regexp.MustCompile(`((?:@[\w.]+\s*)+)\.\.\.`),             // String @Nullable ... names
	regexp.MustCompile(`\bcase\s+null(\s*,\s*default)\b`),     // case null, default
	regexp.MustCompile(`\bcase\s+(final)\s`),                  // case final Shape s
	regexp.MustCompile(`(?m)^(import\s+module\s+[\w.]+\s*;)`), // import module java.base;
}

func repair(source []byte) []byte {
	repaired := bytes.Clone(source)
	for _, gap := range gaps {
		for _, match := range gap.FindAllSubmatchIndex(source, -1) {
			copy(repaired[match[2]:], bytes.Repeat([]byte{' '}, match[3]-match[2]))
		}
	}
	// A byte of a legacy encoding is most likely a letter, in a comment or a string.
	for i := 0; i < len(repaired); {
		r, size := utf8.DecodeRune(repaired[i:])
		if r == utf8.RuneError && size == 1 {
			repaired[i] = 'x'
		}
		i += size
	}
	return repaired
}
