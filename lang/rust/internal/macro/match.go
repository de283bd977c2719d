package macro

// An element is one part of a rule's pattern or body.
type element struct {
	token token
	// inner is what a group or a repetition holds.
	inner []element
	// variable names a metavariable, whose kind a pattern gives as fragment.
	variable, fragment string
	// repeat is "*", "+" or "?" for a repetition.
	repeat    string
	separator []token
}

func parseElements(tokens []token, isPattern bool) (elements []element) {
	for i := 0; i < len(tokens); i++ {
		e, next := element{token: tokens[i]}, at(tokens, i+1)
		switch {
		case e.token.is("$") && next.is("("):
			e.inner, i = parseElements(next.inner, isPattern), i+2
			if !at(tokens, i).isAny("*", "+", "?") || at(tokens, i+1).isAny("*", "+") && !at(tokens, i).is("?") && !at(tokens, i).is("*") {
				e.separator, i = []token{at(tokens, i)}, i+1
			}
			if e.repeat = "*"; at(tokens, i).isAny("+", "?") {
				e.repeat = tokens[i].text
			}
		case e.token.is("$") && next.is("crate"):
			e.token, i = next, i+1
		case e.token.is("$") && next.kind == word:
			e.token, e.variable, i = next, next.text, i+1
			if isPattern {
				e.fragment, i = at(tokens, i+2).text, i+2
			}
		default:
			e.inner = parseElements(e.token.inner, isPattern)
		}
		elements = append(elements, e)
	}
	return elements
}

// variables returns the metavariables among the elements, at any depth.
func variables(elements []element) (found []element) {
	for _, e := range elements {
		if e.variable != "" {
			found = append(found, e)
		}
		found = append(found, variables(e.inner)...)
	}
	return found
}

// A capture is what one metavariable matched: tokens, or a capture for each round.
type capture struct {
	fragment string
	tokens   []token
	repeated bool
	rounds   []capture
}

type captures map[string]capture

// maxMatchSteps bounds the backtracking of one call.
const maxMatchSteps = 200_000

type matcher struct{ steps int }

// match returns how many tokens the pattern takes; if whole, it must take them all.
func (m *matcher) match(pattern []element, tokens []token, whole bool, into captures) (n int, ok bool) {
	for i, e := range pattern {
		if m.steps++; m.steps > maxMatchSteps {
			return 0, false
		}
		switch {
		case e.repeat != "":
			length, ok := m.matchRepetition(e, pattern[i+1:], tokens[n:], whole, into)
			return n + length, ok
		case e.variable != "":
			fragment := e.fragment
			if fragment == "pat" && i+1 < len(pattern) && pattern[i+1].token.is("|") {
				fragment = "pat_param" // as it meant before the edition of 2021
			}
			length, ok := fragmentLength(fragment, tokens[n:])
			if !ok {
				return 0, false
			}
			into[e.variable] = capture{fragment: e.fragment, tokens: tokens[n : n+length]}
			n += length
		case !at(tokens, n).is(e.token.text):
			return 0, false
		default:
			if _, ok := m.match(e.inner, tokens[n].inner, true, into); !ok {
				return 0, false
			}
			n++
		}
	}
	return n, !whole || n == len(tokens)
}

// matchRepetition takes as many rounds as leave a match for the rest of the pattern.
func (m *matcher) matchRepetition(e element, rest []element, tokens []token, whole bool, into captures) (int, bool) {
	var rounds []captures
	ends := []int{0}
	for n := 0; n < len(tokens) && (e.repeat != "?" || n == 0); {
		if n > 0 && len(e.separator) > 0 {
			if !tokens[n].is(e.separator[0].text) {
				break
			}
			n++
		}
		round := captures{}
		length, ok := m.match(e.inner, tokens[n:], false, round)
		if !ok || length == 0 {
			break
		}
		n += length
		rounds, ends = append(rounds, round), append(ends, n)
	}
	for count := len(rounds); count > 0 || count == 0 && e.repeat != "+"; count-- {
		length, ok := m.match(rest, tokens[ends[count]:], whole, into)
		if !ok {
			continue
		}
		for _, v := range variables(e.inner) {
			all := capture{repeated: true, rounds: make([]capture, count)}
			for i := range count {
				all.rounds[i] = rounds[i][v.variable]
			}
			into[v.variable] = all
		}
		return ends[count] + length, true
	}
	return 0, false
}
