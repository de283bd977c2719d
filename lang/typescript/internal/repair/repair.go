// Package repair respells valid TypeScript that the grammar cannot parse. Every
// byte keeps its offset, so the names in the tree are those of the original.
package repair

import (
	"bytes"
	"regexp"
	"sync"
)

// A rule changes the first group of each match of its pattern.
type rule struct {
	pattern *regexp.Regexp
	change  func(text []byte)
}

var rules = sync.OnceValue(func() []rule {
	const quoted = `(?:"[^"\n]*"|'[^'\n]*')`
	on := func(pattern string, change func([]byte)) rule { return rule{regexp.MustCompile(pattern), change} }
	return []rule{
		on(`\bexport\s+(type)\s*\*`, blank),
		on(`\bimport\s+(defer)\s*\*`, blank),
		on(`\b(export)\s+import\s+(?:type\s+)?[\w$]+\s*=\s*require\b`, blank),
		on(`\bfrom\s*`+quoted+`[ \t]*((?:with|assert)\s*\{[^{}]*\})`, blank),
		// Variance: interface Box<in out T>.
		on(`[<,]\s*(in\s+out|in|out)\s+[A-Z_$][\w$]*\s*(?:[,>=]|extends\b)`, blank),
		on(`\b(?:static|override)\s+(accessor)\s+[\w$#]`, blank),
		on(`\b(?:abstract|declare)\s+(override)\s+[\w$#]`, blank),
		on(`\bfor\s*(?:await\s*)?\(\s*((?:await\s+)?using)\s+[\w$]+\s+of\b`, spell("const")),
		// An import type becomes one name, whose text still holds the specifier.
		on(`(?:^|[^\w$.])(import\(\s*`+quoted+`\s*(?:,\s*\{[^()]*\}\s*)?\))`, name),
		on(`(?m)^[ \t]+(global)\s*\{`, spell("if (1)")),
		on(`\bexport\s+(default\s+function\s*)[<(][^{}]*\)\s*(?::[^{};]*)?;`, spell("function _")),
		// A line that starts like an operator is a new member of an interface or a class.
		on(`[\w$>\])}"'][ \t]*(?:\r?\n[ \t]*(?://[^\n]*|/\*(?:[^*]|\*+[^*/])*\*+/)?)*\r?\n[ \t]*([ \t])(?:<(?:const\s+)?[A-Z][\w$]*(?:\s*[,=]|\s+extends\b|>\(|,?\r?\n)|<\r?\n|\*[\w$#]+\()`, spell(";")),
		// Contextual keywords as plain names.
		on(`(?m)(?:^|[{;,])\s*(?:readonly\s+)?(in|instanceof|abstract|accessor)\??\s*[:=;]`, name),
		on(`(?:^|[^\w$.])(using)(?:\s*[-+*/%&|<>?:=;,.()\[\]}]|\s+(?:as|in|of)\b)`, name),
		on(`[\[,]\s*(any|string|number|boolean|symbol|object|unknown|never)\??:\s`, name),
	}
})

// Source returns a respelled copy of source, or nil if no rule applies.
func Source(source []byte) []byte {
	repaired := bytes.Clone(source)
	for _, r := range rules() {
		for at := 0; ; {
			match := r.pattern.FindSubmatchIndex(repaired[at:])
			if match == nil {
				break
			}
			r.change(repaired[at+match[2] : at+match[3]])
			at += match[3]
		}
	}
	if bytes.Equal(repaired, source) {
		return nil
	}
	return repaired
}

// JSDocType respells in place what a type in a comment has beyond TypeScript's
// own syntax: margins, Array.<T>, T=, ...T, !T and function(T).
func JSDocType(text []byte) {
	margin := false
	for i, b := range text {
		rest := bytes.TrimSpace(text[i+1:])
		atEnd := len(rest) == 0 || bytes.IndexByte([]byte(",)>|"), rest[0]) >= 0
		switch {
		case b == '*' && margin, b == '!', b == '.' && bytes.HasPrefix(rest, []byte("<")),
			b == '=' && atEnd && !bytes.HasPrefix(rest, []byte(">")), b == '?' && atEnd && i > 0,
			b == '.' && len(bytes.Trim(text[:i], ". ")) == 0:
			text[i] = ' '
		}
		margin = b == '\n' || margin && (b == ' ' || b == '\t')
	}
}

func blank(text []byte) {
	for i, b := range text {
		if b != '\n' && b != '\r' {
			text[i] = ' '
		}
	}
}

func name(text []byte) {
	for i := range text {
		text[i] = '_'
	}
}

func spell(replacement string) func([]byte) {
	return func(text []byte) {
		blank(text)
		copy(text, replacement)
	}
}
