package cssvars

import (
	"regexp"
	"strings"

	"github.com/tenon-refactor/tenon/provider"
)

// A sheet is what the provider knows of one file, and depends on no other.
type sheet struct {
	properties []property
	prose      []provider.Span
	problems   []provider.Problem
}

// A property is a name that starts with two hyphens.
type property struct {
	provider.Span
	name     string
	declares bool
	// doubt says why it may be some other kind of dashed name, such as an anchor.
	doubt string
}

const word = `(?:[-\w]|[^\x00-\x7F\x{FEFF}])+`

var (
	tokenPattern = regexp.MustCompile(`(?s)/\*.*?(?:\*/|$)|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|(?i:url)\([^"')]*\)|[.#@]?` + word + `|[^\s\x{FEFF}]`)
	namePattern  = regexp.MustCompile(`^--` + word + `$`)
)

func isPropertyName(text string) bool { return namePattern.MatchString(text) }

type token struct {
	provider.Span
	text string
}

func scan(source string) *sheet {
	s := new(sheet)
	tokens := []token{{}, {}} // room to look behind the first
	for _, at := range tokenPattern.FindAllStringIndex(source, -1) {
		t := token{provider.Span{Start: at[0], End: at[1]}, source[at[0]:at[1]]}
		if strings.HasPrefix(t.text, "/*") || len(t.text) > 1 && strings.ContainsAny(t.text[:1], `"'`) {
			s.prose = append(s.prose, t.Span)
		} else {
			tokens = append(tokens, t)
		}
	}
	tokens = append(tokens, token{})

	var open []provider.Span
	for i := 2; i < len(tokens)-1; i++ {
		switch t := tokens[i]; {
		case isPropertyName(t.text):
			s.properties = append(s.properties, classify(t, strings.ToLower(tokens[i-2].text), strings.ToLower(tokens[i-1].text), tokens[i+1].text))
		case t.text == "{":
			open = append(open, t.Span)
		case t.text == "}" && len(open) > 0:
			open = open[:len(open)-1]
		case t.text == "}":
			s.problems = append(s.problems, provider.Problem{Span: t.Span, Message: "a brace closes nothing"})
		}
	}
	for _, brace := range open {
		s.problems = append(s.problems, provider.Problem{Span: brace, Message: "a brace is never closed"})
	}
	return s
}

func classify(t token, twoBefore, before, after string) property {
	p := property{Span: t.Span, name: t.text}
	switch {
	case before == "@property", after == ":" && (before == "{" || before == ";" || before == "}"):
		p.declares = true
	case before == "(" && (twoBefore == "var" || twoBefore == "style"):
	default:
		p.doubt = "outside var() a dashed name may be an anchor, a timeline or a palette"
	}
	return p
}
