package markup

import (
	"regexp"
	"strings"

	"github.com/tenon-refactor/tenon/provider"
)

// braces reads from a brace to its match, and returns what is between them.
func (s *scanner) braces() provider.Span {
	start := s.at + 1
	end := s.outermost(span(start, len(s.text)), func(at int) bool { return s.text[at] == '}' })
	s.at = min(end+1, len(s.text))
	return span(start, end)
}

// outermost returns the first offset in code that passes a test and is in no bracket,
// string or comment, or else the end.
func (s *scanner) outermost(code provider.Span, test func(at int) bool) int {
	var closers []byte
	for at := code.Start; at < code.End; at++ {
		c, rest, closer := s.text[at], s.text[at:code.End], byte(0)
		if len(closers) > 0 {
			closer = closers[len(closers)-1]
		}
		switch inString := strings.IndexByte("'\"`", closer) >= 0; {
		case closer == 0 && test(at):
			return at
		case c == '\\':
			at++
		case c == closer:
			closers = closers[:len(closers)-1]
		case closer == '`' && strings.HasPrefix(rest, "${"):
			closers, at = append(closers, '}'), at+1
		case inString:
		case strings.HasPrefix(rest, "/*"):
			at = s.find("*/", at) + 1
		case strings.HasPrefix(rest, "//"):
			at = s.find("\n", at)
		case strings.IndexByte("([{'\"`", c) >= 0:
			closers = append(closers, ")]}'\"`"[strings.IndexByte("([{'\"`", c)])
		}
	}
	return code.End
}

// around splits code at its last outermost keyword, which may be missing.
func (s *scanner) around(code provider.Span, keyword string) (before, after provider.Span) {
	before, after = code, span(code.End, code.End)
	isKeyword := func(at int) bool {
		rest, starts := strings.CutPrefix(s.text[at:code.End], keyword)
		return starts && strings.ContainsRune(whitespace, rune(s.text[at-1])) && (rest == "" || strings.ContainsRune(whitespace+"{[", rune(rest[0])))
	}
	for at := s.outermost(code, isKeyword); at < code.End; at = s.outermost(after, isKeyword) {
		before, after = span(code.Start, at), span(at+len(keyword), code.End)
	}
	return before, after
}

var blockTag = regexp.MustCompile(`^\s*([#:/@](?:else\s+if|[a-z]+)|\.\.\.)`)

func (s *scanner) svelteTag(code provider.Span) {
	m := blockTag.FindStringSubmatch(s.of(code))
	if code.End == len(s.text) {
		s.mark(code, Opaque)
		return
	} else if m == nil {
		s.expression(code)
		return
	}
	keyword, rest := m[1], span(code.Start+len(m[0]), code.End)
	switch keyword[0] {
	case '#':
		s.openBlock(keyword, rest)
	case ':':
		s.continueBlock(keyword, rest)
	case '/':
		if depth := s.depthOf("#" + keyword[1:]); depth >= 0 {
			s.closeFrom(depth)
		}
	default:
		if keyword == "@const" {
			s.code("const ", rest, "\n;")
		} else {
			s.expression(rest)
		}
	}
}

// openBlock puts a block's variables in a function that follows their value: (rows, (row, i) => {…}).
func (s *scanner) openBlock(keyword string, rest provider.Span) {
	closer := "}"
	switch keyword {
	case "#each":
		list, pattern := s.around(rest, "as")
		key := s.outermost(pattern, func(at int) bool { return s.text[at] == '(' })
		if comma := s.outermost(list, func(at int) bool { return s.text[at] == ',' }); pattern.Start == rest.End && comma < list.End {
			s.code("((", span(list.Start, comma), "\n), (...")
			pattern = span(comma+1, list.End)
			key = pattern.End
		} else {
			s.code("((", list, "\n), (")
		}
		s.code("", span(pattern.Start, key), "\n) => {")
		s.expression(span(key, pattern.End))
		closer = "});"
	case "#await":
		promise, pattern := s.around(rest, "then")
		if pattern.Start == rest.End {
			promise, pattern = s.around(rest, "catch")
		}
		s.expression(promise)
		s.code("((", pattern, "\n) => {")
		closer = "});"
	case "#snippet":
		s.code("function ", rest, "\n{")
	default:
		s.code("if (", rest, "\n) {")
	}
	s.open = append(s.open, frame{name: keyword, closer: closer})
}

func (s *scanner) continueBlock(keyword string, rest provider.Span) {
	depth := s.depthOf("#if", "#each", "#await")
	if depth < 0 {
		s.mark(rest, Opaque)
		return
	}
	block := s.open[depth]
	switch s.closeFrom(depth); {
	case block.name != "#if":
		s.code("((", rest, "\n) => {")
	case keyword == ":else":
		s.glue += " else {"
	default:
		s.code(" else if (", rest, "\n) {")
	}
	s.open = append(s.open, block)
}

func (s *scanner) svelteAttributes(t tag) {
	for _, a := range t.attributes {
		if name := s.of(a.name); strings.HasPrefix(name, "{") {
			s.svelteShorthand(t, a.name)
			continue
		}
		if s.svelteName(t, a) {
			continue
		}
		resume := s.at
		for s.at = a.value.Start; s.at < a.value.End; {
			text := span(s.at, min(s.find("{", s.at), a.value.End))
			if s.at = text.End; s.takesProps(t) && s.of(a.name) != "class" {
				s.mark(text, Value)
			}
			if s.at < a.value.End {
				s.expression(s.braces())
			}
		}
		s.at = resume
	}
}

// svelteShorthand takes {size}, {...rest} or {@attach action}.
func (s *scanner) svelteShorthand(t tag, whole provider.Span) {
	inner := s.trim(span(whole.Start+1, max(whole.End-1, whole.Start+1)))
	if name := s.of(inner); name == "" || identifier.FindString(name) != name {
		if m := blockTag.FindString(name); m == "..." || m == "@attach" {
			s.expression(span(inner.Start+len(m), inner.End))
		} else {
			s.mark(whole, Opaque)
		}
		return
	}
	s.expression(inner)
	s.Shorthands[inner.Start] = provider.Rewrite{Span: whole, Prefix: s.of(inner) + "={", Suffix: "}"}
	if s.takesProps(t) {
		s.mark(inner, Attribute)
	}
}

// svelteName takes an attribute's name, and reports whether that took its value too.
func (s *scanner) svelteName(t tag, a attribute) bool {
	kind, rest, isDirective := strings.Cut(s.of(a.name), ":")
	argument := a.name
	if name, _, _ := strings.Cut(rest, "|"); isDirective {
		argument = span(a.name.Start+len(kind)+1, a.name.Start+len(kind)+1+len(name))
	}
	name := s.of(argument)
	isPlain := identifier.FindString(name) == name && name != "" && argument.End == a.name.End
	switch isShorthand := isDirective && !a.hasValue && isListed(" bind class style let ", kind); {
	case isDirective && isListed(" use transition in out animate ", kind):
		s.expression(argument)
		return false
	case isShorthand && !isPlain:
		s.mark(argument, Opaque)
	case isShorthand:
		s.Shorthands[argument.Start] = provider.Rewrite{Span: argument, Prefix: name + "={", Suffix: "}"}
		if kind != "let" {
			s.expression(argument)
		}
	}
	if s.takesProps(t) || kind == "let" {
		s.mark(argument, Attribute)
	}
	if value := s.of(a.value); kind != "let" || !isDirective || !isPlain && !a.hasValue {
		return false
	} else if len(value) > 2 && value[0] == '{' {
		argument = span(a.value.Start+1, a.value.End-1)
	}
	s.code("((", argument, "\n) => {")
	s.open[len(s.open)-1].closer = "});" + s.open[len(s.open)-1].closer
	return true
}
