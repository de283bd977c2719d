package macro

import (
	"slices"
	"strings"
)

// fragmentLength returns how many tokens make up the fragment, such as an
// "expr", that starts the list. It finds the end of valid code, and leaves
// judging that code to the parser of the expansion.
func fragmentLength(fragment string, tokens []token) (n int, ok bool) {
	if fragment == "vis" {
		return visibilityLength(tokens), true
	}
	if len(tokens) == 0 {
		return 0, false
	}
	switch first := tokens[0]; fragment {
	case "tt":
		return 1, true
	case "ident":
		return 1, first.kind == word && !first.is("_")
	case "lifetime":
		return 1, first.kind == lifetime
	case "block":
		return 1, first.is("{")
	case "literal":
		if first.is("-") {
			return 2, at(tokens, 1).kind == literal
		}
		return 1, first.kind == literal || first.is("true") || first.is("false")
	case "ty":
		n = typeLength(tokens)
	case "path":
		n = pathLength(tokens)
	case "meta":
		n = lengthUntil(tokens, ",", ";", "=>")
	case "pat":
		n = lengthUntil(tokens, ",", ";", "=>", "=", ":", "if", "in")
	case "pat_param":
		n = lengthUntil(tokens, ",", ";", "=>", "=", ":", "if", "in", "|")
	case "item":
		n = itemLength(tokens)
	case "stmt":
		n = statementLength(tokens)
	default:
		n = expressionLength(tokens)
	}
	return n, n > 0
}

// at returns the token at a position, or an empty one past the end.
func at(tokens []token, i int) token {
	if i < len(tokens) {
		return tokens[i]
	}
	return token{}
}

func (t token) isAny(texts ...string) bool { return slices.Contains(texts, t.text) }

func lengthUntil(tokens []token, stops ...string) (n int) {
	for n < len(tokens) && !tokens[n].isAny(stops...) {
		n++
	}
	return n
}

func visibilityLength(tokens []token) int {
	switch {
	case !at(tokens, 0).is("pub"):
		return 0
	case at(tokens, 1).is("(") && at(tokens[1].inner, 0).isAny("crate", "super", "self", "in"):
		return 2
	}
	return 1
}

// anglesLength measures the <...> that starts the list, if any.
func anglesLength(tokens []token) int {
	if !at(tokens, 0).isAny("<", "<<") {
		return 0
	}
	depth := 0
	for i, t := range tokens {
		if t.isAny("<", "<<", ">", ">>") {
			depth += strings.Count(t.text, "<") - strings.Count(t.text, ">")
		}
		if depth <= 0 {
			return i + 1
		}
	}
	return 0
}

func pathLength(tokens []token) int {
	n := anglesLength(tokens)
	for wantsName := n == 0; n < len(tokens); {
		switch t := tokens[n]; {
		case t.is("::"):
			n, wantsName = n+1, true
		case t.kind == word && wantsName:
			n, wantsName = n+1, false
		case anglesLength(tokens[n:]) > 0:
			n, wantsName = n+anglesLength(tokens[n:]), false
		default:
			return n
		}
	}
	return n
}

func typeLength(tokens []token) (n int) {
	for n < len(tokens) {
		switch t := tokens[n]; {
		case t.kind == lifetime && n > 0 && tokens[n-1].is("+"):
			n++
		case t.kind == lifetime && n > 0, t.kind == literal && n > 0,
			t.isAny("&", "&&", "*", "mut", "const", "dyn", "impl", "unsafe", "extern", "?"):
			n++
			continue
		case t.is("for"):
			n += 1 + anglesLength(tokens[n+1:])
			continue
		case t.isAny("(", "[", "!"):
			n++
		case pathLength(tokens[n:]) == 0:
			return 0
		default:
			if n += pathLength(tokens[n:]); at(tokens, n).is("(") {
				n++
			} else if at(tokens, n).is("!") && at(tokens, n+1).kind == group {
				n += 2
			}
		}
		if !at(tokens, n).isAny("+", "->") {
			return n
		}
		n++
	}
	return 0
}

func itemLength(tokens []token) int {
	n := 0
	for at(tokens, n).is("#") && at(tokens, n+1).is("[") {
		n += 2
	}
	n += visibilityLength(tokens[n:])
	first := at(tokens, n)
	if first.kind != word {
		return 0
	}
	if first.isAny("use", "static", "type") || first.is("const") && at(tokens, n+2).is(":") {
		n += lengthUntil(tokens[n:], ";")
	} else {
		n += lengthUntil(tokens[n:], ";", "{")
	}
	if n == len(tokens) {
		return 0
	}
	return n + 1
}

func statementLength(tokens []token) int {
	if tokens[0].is("let") {
		return lengthUntil(tokens, ";")
	}
	if n := expressionLength(tokens); n > 0 {
		return n
	}
	return itemLength(tokens)
}

// expressionLength alternates between operands and what may follow one.
func expressionLength(tokens []token) (n int) {
	if tokens[0].is("let") {
		return 0
	}
	for wantsOperand := true; n < len(tokens); {
		step := afterOperand
		if wantsOperand {
			step = beforeOperand
		}
		length, wants := step(tokens[n:])
		if length == 0 {
			break
		}
		n, wantsOperand = n+length, wants
	}
	return min(n, len(tokens))
}

func beforeOperand(tokens []token) (length int, wantsOperand bool) {
	switch t := tokens[0]; {
	case t.isAny("fn", "struct", "enum", "impl", "trait", "mod", "use", "pub", "type", "where", "in", "as", "else", "ref", "dyn"):
		return 0, false
	case t.is("|"):
		return 2 + lengthUntil(tokens[1:], "|"), true
	case t.is("->"):
		return 1 + typeLength(tokens[1:]), true
	case t.is("let"):
		return 1 + lengthUntil(tokens, "="), true
	case t.is("for"):
		return 1 + lengthUntil(tokens, "in"), true
	case t.is("#"):
		return 2, true
	case t.kind == lifetime && at(tokens, 1).is(":"):
		return 2, true
	case t.kind == lifetime, t.isAny("-", "!", "*", "&", "&&", "||", "..", "..=", "::", "mut", "move", "async", "unsafe",
		"const", "if", "match", "while", "loop", "return", "break"):
		return 1, true
	case t.kind == punctuation:
		return anglesLength(tokens), false
	}
	return 1, false
}

func afterOperand(tokens []token) (length int, wantsOperand bool) {
	switch t := tokens[0]; {
	case t.kind == group, t.is("?"):
		return 1, false
	case t.is("as"):
		return 1 + typeLength(tokens[1:]), false
	case t.is("else"), t.kind == punctuation && !t.isAny(",", ";", "=>", ":", "@", "#", "->", "$", "~"):
		return 1, true
	}
	return 0, false
}
