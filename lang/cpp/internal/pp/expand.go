package pp

import (
	"math/bits"
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/provider"
)

// Limits on what the macros of one file may write, and on how deep their calls may nest.
const (
	maxWritten = 2_000_000
	maxNesting = 200
)

// Unknown is a name of which nothing is known. It stands for an unused macro's arguments.
const Unknown = "__unknown"

// An Origin is where a token is spelt. It has no file if the token is made up.
type Origin struct {
	File  *File
	Start int
}

// An Item is one token on its way through the preprocessor.
type Item struct {
	Text string
	Origin
	// Call is the text of the expanded file that gives the item: itself, or the outermost macro call.
	Call provider.Span
	// Offset is its place in the output.
	Offset int
	Kind   Kind
	// Written is true for what a macro gives.
	Written bool
	// InAside is true for an item that is read apart from the code around it.
	InAside bool

	// isPlain is true for a word that is known not to be a macro.
	isPlain, startsLine bool
	active              *activeMacro
	inner               *[]Item
}

// An activeMacro is one that must not expand again in its own output.
type activeMacro struct {
	name  string
	outer *activeMacro
}

func (a *activeMacro) has(name string) bool {
	for ; a != nil; a = a.outer {
		if a.name == name {
			return true
		}
	}
	return false
}

// An Event is something that the preprocessor does with a word.
type Event struct {
	Kind EventKind
	Call provider.Span
	// Macros are the definitions that an invoked word may mean.
	Macros []*Macro

	word Origin
}

// An EventKind is what is done.
type EventKind uint8

// The kinds of event. A Quoted word is turned into a string by itself, and a
// Ignored one is part of a longer string or names an attribute.
const (
	Invoked EventKind = iota
	Quoted
	Joined
	Ignored
)

// Definitions gives the macros of a name that may be in force at an offset of the expanded file.
type Definitions func(name string, at int) []*Macro

type expander struct {
	*Output
	definitions Definitions
	// stack holds the output of the expansions in progress.
	stack          []Item
	written, depth int
	inAside        bool
}

// Expand preprocesses one view of a file. In the first, each macro that the file
// defines is also expanded once by itself, at the end.
func Expand(f *File, view int, isC bool, definitions Definitions) *Output {
	e := &expander{Output: &Output{IsC: isC}, definitions: definitions}
	hidden := f.Views()[view]
	items := make([]Item, 0, len(f.Code()))
	for _, t := range f.Code() {
		for len(hidden) > 0 && hidden[0].End <= t.Start {
			hidden = hidden[1:]
		}
		if len(hidden) == 0 || t.Start < hidden[0].Start {
			items = append(items, Item{Text: t.Text, Origin: Origin{f, t.Start}, Call: t.Span(), Kind: t.Kind, startsLine: t.StartsLine})
		}
	}
	items = e.repair(e.expand(items))
	for _, m := range f.Macros {
		if view == 0 && m.spellsNames() {
			at := min(m.Undone-1, len(f.source))
			unknown := []Item{{Text: Unknown, Kind: Word}}
			call := Item{Text: m.Ident.Text, Call: provider.Span{Start: at, End: at}}
			items = append(items, e.aside(call, func() []Item { return e.substitute(m, call, slices.Repeat([][]Item{unknown}, len(m.Parameters))) })...)
		}
	}
	e.write(items)
	return e.Output
}

func (m *Macro) spellsNames() bool {
	return slices.ContainsFunc(m.Body, func(t Token) bool {
		return t.Kind == Word && !cKeywords[t.Text] && !strings.HasPrefix(t.Text, "__builtin") && m.Parameter(t.Text) < 0
	})
}

func (e *expander) note(item Item, event Event) {
	if item.File != nil && item.Kind == Word {
		event.Call, event.word = item.Call, item.Origin
		e.events = append(e.events, event)
	}
}

// A queue is the items that are still to be read, as runs with the next one last.
type queue [][]Item

func (q *queue) peek() *Item {
	for len(*q) > 0 {
		if top := (*q)[len(*q)-1]; len(top) > 0 {
			return &top[0]
		}
		*q = (*q)[:len(*q)-1]
	}
	return nil
}

// take removes items from the run that peek has found.
func (q *queue) take(count int) []Item {
	top := &(*q)[len(*q)-1]
	taken := (*top)[:count:count]
	*top = (*top)[count:]
	return taken
}

// bracketed removes a list with its brackets, or nothing if it is not closed.
func (q *queue) bracketed() []Item {
	depth := 0
	for run := len(*q) - 1; run >= 0; run-- {
		for i := range (*q)[run] {
			if text := (*q)[run][i].Text; text == "(" {
				depth++
			} else if text == ")" {
				depth--
			}
			if depth > 0 {
				continue
			} else if run == len(*q)-1 {
				return q.take(i + 1)
			}
			runs := slices.Clone((*q)[run+1:])
			slices.Reverse(runs)
			*q = (*q)[:run+1]
			return append(slices.Concat(runs...), q.take(i+1)...)
		}
	}
	return nil
}

// expand returns the input with its macros replaced. It changes only the marks of the input.
func (e *expander) expand(input []Item) []Item {
	first := 0
	for first < len(input) && !e.mayExpand(&input[first]) {
		first++
	}
	if e.Overflowed = e.Overflowed || e.depth > maxNesting; first == len(input) {
		return input
	}
	e.depth++
	start, pending := len(e.stack), queue{input}
	for item := pending.peek(); item != nil; item = pending.peek() {
		if pending.take(1); !e.mayExpand(item) || !e.replace(*item, &pending) {
			e.stack = append(e.stack, *item)
		}
	}
	output := slices.Clone(e.stack[start:])
	e.stack, e.depth = e.stack[:start], e.depth-1
	return output
}

func (e *expander) mayExpand(item *Item) bool {
	if item.Kind == Word && !item.isPlain {
		item.isPlain = len(e.macrosFor(item, true)) == 0
	}
	return item.Kind == Word && !item.isPlain && !e.Overflowed
}

// replace puts what a macro writes before the pending items, or reports that the word stays.
func (e *expander) replace(name Item, pending *queue) bool {
	next := pending.peek()
	macros := e.macrosFor(&name, next != nil && next.Text == "(")
	if len(macros) == 0 {
		return false
	}
	chosen := macros[0]
	for _, m := range macros[1:] {
		if m.merit() >= chosen.merit() { // the last is mostly the portable one
			chosen = m
		}
	}
	var arguments [][]Item
	if chosen.TakesArguments {
		list := pending.bracketed()
		if list == nil {
			return false
		}
		arguments, name.Call.End = splitArguments(list), max(name.Call.End, list[len(list)-1].Call.End)
	}
	if e.note(name, Event{Kind: Invoked, Macros: macros}); len(macros) == 1 && chosen.IsOptionalAlias() {
		return false
	}
	replacement := e.substitute(chosen, name, arguments)
	if len(replacement) > 0 {
		replacement[0].startsLine = name.startsLine
	}
	*pending = append(*pending, replacement)
	for _, other := range macros {
		if other != chosen && !e.inAside && other.spellsNames() {
			*pending = append(*pending, e.aside(name, func() []Item { return e.substitute(other, name, other.telling(arguments)) }))
		}
	}
	e.written += len(replacement) + 1
	e.Overflowed = e.Overflowed || e.written > maxWritten
	return true
}

// telling leaves out the long arguments of a macro whose own words cannot depend on them.
func (m *Macro) telling(arguments [][]Item) [][]Item {
	if slices.ContainsFunc(m.Body, func(t Token) bool { return t.Text == "." || t.Text == "->" || t.Text == "##" }) {
		return arguments
	}
	arguments = slices.Clone(arguments)
	for i, argument := range arguments {
		if len(argument) > 3 {
			arguments[i] = []Item{{Text: Unknown, Kind: Word}}
		}
	}
	return arguments
}

func (e *expander) macrosFor(name *Item, isCall bool) []*Macro {
	macros := e.definitions(name.Text, name.Call.Start)
	if len(macros) == 0 {
		macros = wellKnown()[name.Text]
	}
	if len(macros) == 0 || name.active.has(name.Text) || IsKeyword(name.Text, e.IsC) {
		return nil
	}
	if takesArguments := func(m *Macro) bool { return m.TakesArguments }; !isCall && slices.ContainsFunc(macros, takesArguments) {
		return slices.DeleteFunc(slices.Clone(macros), takesArguments)
	}
	return macros
}

// merit prefers the definition that shows most of its arguments, and then a plain one.
func (m *Macro) merit() (merit int) {
	var shown uint64
	for _, t := range m.Body {
		if shown |= 1 << (m.Parameter(t.Text) + 1); t.Kind == Word && strings.HasPrefix(t.Text, "_") && t.Text != "__VA_ARGS__" {
			merit = -1
		}
	}
	if len(m.Body) == 0 && !m.TakesArguments {
		merit++
	}
	if m.Branch.IsDead() {
		merit -= 1000
	}
	return merit + 2*bits.OnesCount64(shown>>1)
}

// IsOptionalAlias reports whether only some configurations respell the name, so that it is read as it stands:
//
//	#ifdef PREFIXED
//	#define inflate z_inflate
func (m *Macro) IsOptionalAlias() bool {
	return !m.TakesArguments && len(m.Body) == 1 && m.Branch.IsConditional() && m.Body[0].Kind == Word && !IsKeyword(m.Body[0].Text, false) &&
		!m.Branch.Excludes(m.Ident.Text) && !IsMacroLike(m.Ident.Text)
}

// splitArguments splits a bracketed list at its commas.
func splitArguments(list []Item) (arguments [][]Item) {
	depth, start := 0, 1
	for i := range list {
		text := list[i].Text
		switch text {
		case "(":
			depth++
		case ")":
			depth--
		}
		if depth == 0 || depth == 1 && text == "," {
			arguments, start = append(arguments, list[start:i:i]), i+1
		}
	}
	return arguments
}

func (e *expander) aside(at Item, items func() []Item) []Item {
	if e.inAside {
		return nil
	}
	e.inAside = true
	inner := e.repair(e.expand(items()))
	e.inAside = false
	return []Item{{Kind: aside, Call: at.Call, inner: &inner}}
}

// fit joins the arguments that a variadic parameter takes, and adds those that are missing.
func (m *Macro) fit(arguments [][]Item) [][]Item {
	fitted := make([][]Item, max(len(m.Parameters), len(arguments)))
	for i, argument := range arguments {
		if last := len(m.Parameters) - 1; m.Variadic && i > last && last >= 0 {
			fitted[last] = slices.Concat(fitted[last], []Item{{Text: ",", Kind: Punctuation}}, argument)
		} else {
			fitted[i] = argument
		}
	}
	return fitted
}

func (e *expander) substitute(m *Macro, name Item, arguments [][]Item) (output []Item) {
	arguments = m.fit(arguments)
	expanded, used := make([][]Item, len(arguments)), make([]bool, len(arguments))
	body, lastSize, start := m.bodyFor(arguments), 0, len(e.stack)
	for i, t := range body {
		before, after := textAt(body, i-1), textAt(body, i+1)
		piece := []Item{{Text: t.Text, Origin: Origin{m.File, t.Start}, Kind: t.Kind, Call: name.Call}}
		switch p := m.Parameter(t.Text); {
		case t.Text == "##", t.Text == "#" && m.Parameter(after) >= 0:
			continue
		case p < 0:
		case before == "#":
			piece, used[p] = e.quote(name, arguments[p]), true
		case before == "##" || after == "##":
			piece, used[p] = arguments[p], true
		default:
			if expanded[p] == nil {
				expanded[p] = e.expand(arguments[p])
			}
			piece, used[p] = expanded[p], true
		}
		if before == "##" && lastSize > 0 {
			e.stack, lastSize = e.paste(m, e.stack, piece), 1
		} else {
			e.stack, lastSize = append(e.stack, piece...), len(piece)
		}
	}
	output, e.stack = slices.Clone(e.stack[start:]), e.stack[:start]
	for i, argument := range arguments {
		if !used[i] && len(argument) > 0 {
			output = append(e.aside(name, func() []Item { return argument }), output...)
		}
	}
	active := &activeMacro{name.Text, name.active}
	for i := range output {
		output[i].Call, output[i].Written, output[i].active, output[i].startsLine = name.Call, true, active, false
	}
	return output
}

// bodyFor returns the body with __VA_OPT__ settled.
func (m *Macro) bodyFor(arguments [][]Item) []Token {
	open := slices.IndexFunc(m.Body, func(t Token) bool { return t.Text == "__VA_OPT__" }) + 1
	if open == 0 || !m.Variadic {
		return m.Body
	}
	for i, depth := open, 0; i < len(m.Body); i++ {
		if depth += nesting(m.Body[i].Text); depth > 0 {
			continue
		}
		if i == open || len(arguments[len(m.Parameters)-1]) == 0 {
			return slices.Concat(m.Body[:open-1], m.Body[i+1:])
		}
		return slices.Concat(m.Body[:open-1], m.Body[open+1:i], m.Body[i+1:])
	}
	return m.Body
}

func textAt(tokens []Token, i int) string {
	if i < 0 || i >= len(tokens) {
		return ""
	}
	return tokens[i].Text
}

func (e *expander) quote(name Item, argument []Item) []Item {
	for _, item := range argument {
		if len(argument) == 1 {
			e.note(item, Event{Kind: Quoted})
		} else {
			e.note(item, Event{Kind: Ignored})
		}
	}
	return []Item{{Text: `""`, Kind: String, Call: name.Call}}
}

func (e *expander) paste(m *Macro, output, piece []Item) []Item {
	left := &output[len(output)-1]
	switch {
	case len(piece) == 0 && left.Text == ",":
		*left = Item{Kind: aside, inner: new([]Item)}
		return output
	case len(piece) == 0 || left.Text == "," || left.Kind == aside || piece[0].Kind == aside:
		return append(output, piece...)
	}
	kind := Joined
	if m.File.Path() == "" {
		kind = Ignored // a test's own name is used by nothing
	}
	e.note(*left, Event{Kind: kind})
	e.note(piece[0], Event{Kind: kind})
	text := left.Text + piece[0].Text
	*left = Item{Text: text, Call: left.Call}
	if left.Kind, _ = measure(text); left.Kind == Word {
		e.Formed = append(e.Formed, *left)
	}
	return append(output, piece[1:]...)
}
