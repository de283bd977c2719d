package markup

import (
	"regexp"
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/provider"
)

var (
	entity     = regexp.MustCompile(`&(#\d+|#x[0-9a-fA-F]+|amp|lt|gt|quot|apos|nbsp);`)
	loop       = regexp.MustCompile(`(?s)^\s*(.*?)\s+(?:in|of)\s+(\S.*)$`)
	identifier = regexp.MustCompile(`[\pL_$][\pL\pN_$]*`)
	statements = regexp.MustCompile(`^\s*if\b|;`)
	// directive gives a directive's name, and its argument without modifiers.
	directive = regexp.MustCompile(`^(v-[\w-]+:?|[:@#.])(\[.*\]|[^.]*)`)
)

func (s *scanner) vueExpression(at provider.Span, add func(provider.Span)) {
	if entity.MatchString(s.of(at)) {
		s.mark(at, Opaque)
	} else {
		add(at)
	}
}

func isSlot(name string) bool {
	return strings.HasPrefix(name, "#") || strings.HasPrefix(name, "v-slot") || name == "slot-scope"
}

// declaredBy returns the words of the pattern that an attribute declares.
func (s *scanner) declaredBy(a attribute) []string {
	pattern := s.of(a.value)
	if m := loop.FindStringSubmatch(pattern); s.of(a.name) == "v-for" && m != nil {
		pattern = m[1]
	} else if !isSlot(s.of(a.name)) {
		return nil
	}
	return identifier.FindAllString(pattern, -1)
}

// vueAttributes goes in the order of the text. A loop's variables are in sight of earlier
// attributes too, and a slot's not of later ones, so those that spell one are left unplaced.
func (s *scanner) vueAttributes(t tag) {
	for i, a := range t.attributes {
		words := identifier.FindAllString(s.of(a.name)+" "+s.of(a.value), -1)
		isMisplaced := false
		for j, other := range t.attributes {
			if j > i && s.of(other.name) == "v-for" || j < i && isSlot(s.of(other.name)) {
				isMisplaced = isMisplaced || slices.ContainsFunc(s.declaredBy(other), func(word string) bool { return slices.Contains(words, word) })
			}
		}
		if isMisplaced && directive.MatchString(s.of(a.name)) {
			s.mark(span(a.name.Start, max(a.name.End, a.value.End)), Opaque)
			s.open[len(s.open)-1].isRaw = s.declaredBy(a) != nil
		} else {
			s.vueAttribute(t, a)
		}
	}
}

func (s *scanner) vueAttribute(t tag, a attribute) {
	name := s.of(a.name)
	m := directive.FindStringSubmatch(name)
	switch {
	case name == "slot-scope":
	case m == nil && (name == "ref" || name == "is"):
		s.mark(a.value, Opaque)
		return
	case m == nil:
		s.staticAttribute(t, a)
		return
	default:
		s.vueArgument(t, a, m[1], span(a.name.Start+len(m[1]), a.name.Start+len(m[0])))
	}
	switch {
	case strings.Trim(s.of(a.value), whitespace) == "":
	case name == "v-for":
		s.vueLoop(a.value)
	case isSlot(name):
		s.code("((", a.value, "\n) => {")
		s.open[len(s.open)-1].closer = "});" + s.open[len(s.open)-1].closer
	case (name[0] == '@' || strings.HasPrefix(name, "v-on:")) && statements.MatchString(s.of(a.value)):
		s.vueExpression(a.value, func(at provider.Span) { s.code("{", at, "\n}") })
	default:
		s.vueExpression(a.value, s.expression)
	}
}

func (s *scanner) staticAttribute(t tag, a attribute) {
	if s.takesProps(t) {
		s.mark(a.name, Attribute)
		if name := s.of(a.name); name != "class" && name != "style" {
			s.mark(a.value, Value)
		}
	}
}

const builtInDirectives = " v-bind v-on v-slot v-model v-if v-else v-else-if v-for v-show v-text v-html v-once v-memo v-cloak "

func (s *scanner) vueArgument(t tag, a attribute, prefix string, argument provider.Span) {
	text, own := s.of(argument), strings.TrimSuffix(prefix, ":")
	if strings.HasPrefix(own, "v-") && !isListed(builtInDirectives, own) {
		s.mark(span(a.name.Start, a.name.Start+len(own)), Registered)
	}
	isShorthand := !a.hasValue && (prefix == ":" || prefix == "v-bind:")
	switch {
	case strings.HasPrefix(text, "[") && strings.HasSuffix(text, "]"):
		s.expression(span(argument.Start+1, argument.End-1))
	case isShorthand && identifier.FindString(text) == text && argument.End == a.name.End:
		s.expression(argument)
		s.Shorthands[argument.Start] = provider.Rewrite{Span: argument, Prefix: text + `="`, Suffix: `"`}
		if s.takesProps(t) {
			s.mark(argument, Attribute)
		}
	case isShorthand:
		s.mark(argument, Opaque)
	case s.takesProps(t):
		s.mark(argument, Attribute)
	}
}

// vueLoop makes "(row, i) in rows" a loop over an array pattern with no brackets of its own.
func (s *scanner) vueLoop(value provider.Span) {
	m := loop.FindStringSubmatchIndex(s.of(value))
	if m == nil || m[2] == m[3] {
		s.mark(value, Opaque)
		return
	}
	pattern := span(value.Start+m[2], value.Start+m[3])
	if text := s.of(pattern); strings.HasPrefix(text, "(") && strings.HasSuffix(text, ")") {
		pattern = span(pattern.Start+1, pattern.End-1)
	}
	s.code("for (const [", pattern, "] of ")
	s.code("(", span(value.Start+m[4], value.End), "\n)) {")
	s.open[len(s.open)-1].closer = "}" + s.open[len(s.open)-1].closer
}
