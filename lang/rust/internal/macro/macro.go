// Package macro expands macro_rules! macros as text, and says where each token
// of the result came from. It knows nothing of names.
package macro

import (
	"maps"
	"strings"
)

// Placeholder stands for a metavariable in a [Rules.Sketch].
const Placeholder = "__metavariable"

// maxOutput bounds the bytes of one expansion.
const maxOutput = 1 << 18

// Rules are the rules of one macro.
type Rules []rule

type rule struct {
	pattern, body []element
	bodyStart     int
}

// Output is the text of an expansion.
type Output struct {
	Text string
	// Pieces are in the order of Text, and cover all but punctuation.
	Pieces []Piece
}

// A Piece is text that was copied from a macro's definition or from its call.
type Piece struct {
	// At is an offset in the output, and From one in the file of the source.
	At, From, Length int
	InDefinition     bool
}

// Parse reads a whole macro_rules! item, which starts at offset base of its file.
func Parse(definition string, base int) (rules Rules) {
	tokens := lex(definition, base)
	tokens = at(tokens, 3).inner // macro_rules ! name {...}
	for i := 0; i+2 < len(tokens); i += 4 {
		pattern, body := tokens[i], tokens[i+2]
		rules = append(rules, rule{parseElements(pattern.inner, true), parseElements(body.inner, false), body.at})
	}
	return rules
}

// Expand applies the first rule that fits a call's bracketed arguments, which
// start at offset base of their file.
func (rules Rules) Expand(arguments string, base int) (Output, bool) {
	tokens, m := at(lex(arguments, base), 0).inner, matcher{}
	for _, r := range rules {
		found := captures{}
		if _, ok := m.match(r.pattern, tokens, true, found); ok {
			return transcribe(r.body, found)
		}
	}
	return Output{}, false
}

// Sketch expands the rule whose body holds an offset without any call: each
// repetition runs once, and each metavariable is a stand-in of its kind.
func (rules Rules) Sketch(offset int) (Output, bool) {
	var chosen rule
	for _, r := range rules {
		if r.bodyStart <= offset {
			chosen = r
		}
	}
	standIns := map[string]string{"block": "{}", "item": "", "vis": "", "lifetime": "'static", "literal": `""`}
	found := captures{}
	for _, v := range variables(chosen.pattern) {
		text, special := standIns[v.fragment]
		if !special {
			text = Placeholder
		}
		found[v.variable] = capture{tokens: []token{{text: text, at: nowhere}}}
	}
	return transcribe(chosen.body, found)
}

type writer struct {
	text   strings.Builder
	pieces []Piece
	last   string
}

func transcribe(body []element, found captures) (Output, bool) {
	var w writer
	w.elements(body, found)
	return Output{w.text.String(), w.pieces}, w.text.Len() <= maxOutput
}

func (w *writer) elements(elements []element, found captures) {
	for _, e := range elements {
		value, captured := found[e.variable]
		switch {
		case w.text.Len() > maxOutput:
			return
		case e.repeat != "":
			w.repetition(e, found)
		case captured:
			w.capture(value)
		case e.variable != "": // of a macro that this one defines
			w.leaf(token{text: "$"}, true)
			w.leaf(e.token, true)
		default:
			w.leaf(e.token, true)
			w.elements(e.inner, found)
			w.close(e.token)
		}
	}
}

func (w *writer) repetition(e element, found captures) {
	count, used := 1, variables(e.inner)
	for _, v := range used {
		if value := found[v.variable]; value.repeated {
			count = len(value.rounds)
		}
	}
	round := maps.Clone(found)
	for i := range count {
		for _, v := range used {
			if value := found[v.variable]; i < len(value.rounds) {
				round[v.variable] = value.rounds[i]
			}
		}
		if i > 0 {
			w.tokens(e.separator, true)
		}
		w.elements(e.inner, round)
	}
}

// capture keeps an expression in one piece, as the compiler does: with a + b
// for $x, the body $x.len() means (a + b).len().
func (w *writer) capture(value capture) {
	tokens := value.tokens
	isNegative := len(tokens) == 2 && tokens[0].is("-") && tokens[1].kind == literal
	if strings.HasPrefix(value.fragment, "expr") && len(tokens) > 1 && !isNegative {
		tokens = []token{{kind: group, text: "(", at: nowhere, inner: tokens}}
	}
	w.tokens(tokens, false)
}

func (w *writer) tokens(tokens []token, inDefinition bool) {
	for _, t := range tokens {
		w.leaf(t, inDefinition)
		w.tokens(t.inner, inDefinition)
		w.close(t)
	}
}

func (w *writer) leaf(t token, inDefinition bool) {
	if w.last != "$" && (w.last != "macro_rules" || !t.is("!")) {
		w.text.WriteByte(' ')
	}
	if t.kind != punctuation && t.at != nowhere {
		w.pieces = append(w.pieces, Piece{At: w.text.Len(), From: t.at, Length: len(t.text), InDefinition: inDefinition})
	}
	w.text.WriteString(t.text)
	w.last = t.text
}

func (w *writer) close(t token) {
	if t.kind == group {
		w.leaf(token{text: closers[t.text]}, false)
	}
}
