package csharp

import (
	"bytes"
	"regexp"
	"strings"
)

// unknownSyntax is valid C# that the grammar lacks. The first group of a pattern is respelled.
var unknownSyntax = []struct {
	pattern *regexp.Regexp
	text    string
}{
	{regexp.MustCompile(`[\[,]\s*(\.\.)\s*(?:(?:var|[\w.]+\[\])\s+\w+\s*[,\]]|[\[{])`), "  "}, // [first, .. var rest]
	{regexp.MustCompile(`[\w)\]](\?)(?:\.|\[\w)[\w.\[\]]+\s*(?:[-+*/|&]|\?\?)?=[^=>]`), " "},  // a?.B = c
	{regexp.MustCompile(`\b(async)\s*[-.,;:)=?&|!+\]]`), "_"},                                 // bool async
	{regexp.MustCompile(`\b(scoped|required|partial|with)(?:\.|\s*=[^=>]|\s*[,;)])`), "_"},
	{regexp.MustCompile(`(?m)(?:^|[=(,\[?:{;]|=>|\breturn|[^+-][-+<&|^] |\((?:s?byte|char|u?(?:short|int|long)|nu?int|float|double)\))[ \t]*(\*)(?:[(&]|\w+(?:\+\+|--)|\+\+|--)`), "~"}, // *(p + 1)
}

// assignedCall fits Slot(i) = 0 and *(p + 1) = 0, where the grammar wants a plain variable.
var assignedCall = regexp.MustCompile(`(?m)(?:^|[;{])[ \t]*(\*(?:[(&]|\w+(?:\+\+|--))[^;=\n]*?|(?:[A-Z_]|\w+\.)[\w.<>]*\([^;=\n]*\)) ((?:[-+*/|&^]|<<|>>)?=) `)

// respellUnknown is for a file with errors. What it does to strings and comments leaves them such.
func (r *rereading) respellUnknown(source []byte) {
	for _, unknown := range unknownSyntax {
		for _, m := range unknown.pattern.FindAllSubmatchIndex(source, -1) {
			r.put(m[2], unknown.text)
		}
	}
	for _, m := range verbatimStart.FindAllIndex(source, -1) {
		r.blankEscapedQuotes(source, m[1])
	}
	for _, m := range assignedCall.FindAllSubmatchIndex(source, -1) {
		if target := source[m[2]:m[3]]; bytes.Count(target, []byte("(")) == bytes.Count(target, []byte(")")) {
			r.glue(m[2], "throw ")
			r.put(m[4], "|"+strings.Repeat(" ", m[5]-m[4]-1))
		}
	}
}

var verbatimStart = regexp.MustCompile(`\$@"|@\$"`)

// blankEscapedQuotes keeps the end of $@"""{a}""" from being read as the start of a raw string.
func (r *rereading) blankEscapedQuotes(source []byte, start int) {
	for i, depth := start, 0; i+1 < len(source); i++ {
		switch isDoubled := source[i+1] == source[i]; {
		case depth > 0:
			depth += bytes.Count(source[i:i+1], []byte("{")) - bytes.Count(source[i:i+1], []byte("}"))
		case source[i] == '"' && !isDoubled:
			return
		case source[i] == '"':
			r.put(i, "  ")
			i++
		case source[i] == '{' && isDoubled:
			i++
		case source[i] == '{':
			depth++
		}
	}
}
