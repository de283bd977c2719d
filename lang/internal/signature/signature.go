// Package signature works out what a change of parameters does to a list of them
// and to the arguments of a call. A language describes both, and writes the text.
package signature

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tenon-refactor/tenon/lang/internal/layout"
	"github.com/tenon-refactor/tenon/provider"
)

// A Parameter is one that a change can name by position, so not a receiver.
type Parameter struct {
	Name string
	// Variadic takes the remaining positional arguments, and Keywords the remaining named ones.
	Variadic, Keywords          bool
	KeywordOnly, PositionalOnly bool
}

func (p Parameter) isPositional() bool { return !p.KeywordOnly && !p.Keywords }

// An Argument is one item of a call.
type Argument struct {
	// Keyword is the name that it is passed by, if any.
	Keyword string
	// Spread is any number of positional arguments, and KeywordSpread of named ones.
	Spread, KeywordSpread bool
}

func (a Argument) isPositional() bool { return a.Keyword == "" && !a.KeywordSpread }

// A Plan is a change, as it applies to one list of parameters.
type Plan struct {
	provider.SignatureChange
	Parameters []Parameter
	// Position is that of an added parameter.
	Position int
	// KeywordOnly says that an added parameter can be passed by name alone.
	KeywordOnly bool

	// KeywordMark, in a language with named arguments, goes between name and value.
	KeywordMark string
	// Filler, in a language that has one, is the argument that stands for an omitted one.
	Filler string
}

// For checks a change against parameters.
func For(change provider.SignatureChange, parameters []Parameter) (*Plan, *provider.Objection) {
	plan := &Plan{SignatureChange: change, Parameters: parameters}
	object := func(kind provider.ObjectionKind, format string, args ...any) (*Plan, *provider.Objection) {
		return nil, &provider.Objection{Kind: kind, Reason: fmt.Sprintf(format, args...)}
	}
	rest := slices.IndexFunc(parameters, func(p Parameter) bool { return p.Variadic || !p.isPositional() })
	switch {
	case change.Remove != nil && *change.Remove >= len(parameters):
		return object(provider.NothingToDo, "there is no parameter at position %d; there are %d, counted from 0", *change.Remove, len(parameters))
	case change.Order != nil && len(change.Order) != len(parameters):
		return object(provider.BadRequest, "the order must hold all %d positions", len(parameters))
	case change.Add == nil:
	case slices.ContainsFunc(parameters, func(p Parameter) bool { return p.Name == change.Add.Name }):
		return object(provider.Conflicting, "there is a parameter called %s already", change.Add.Name)
	case change.Add.Position != nil && *change.Add.Position > len(parameters):
		return object(provider.BadRequest, "position %d is past the end of the %d parameters", *change.Add.Position, len(parameters))
	case change.Add.Position != nil:
		plan.Position = *change.Add.Position
		plan.KeywordOnly = rest >= 0 && plan.Position > rest
	case rest >= 0:
		plan.Position = rest
	default:
		plan.Position = len(parameters)
	}
	for i, from := range change.Order {
		was, now := parameters[i], parameters[from]
		if was.Name, now.Name = "", ""; was != now {
			return object(provider.Conflicting, "%s cannot take the place of %s, which is passed in another way", parameters[from].Name, parameters[i].Name)
		}
	}
	return plan, nil
}

// Declaration returns the parameters after the change; added is the text of a new one.
func (p *Plan) Declaration(added string) []layout.Entry {
	entries := unchanged(len(p.Parameters))
	switch {
	case p.Add != nil:
		return slices.Insert(entries, p.Position, layout.Entry{Item: layout.New, Prefix: added})
	case p.Remove != nil:
		return slices.Delete(entries, *p.Remove, *p.Remove+1)
	}
	for i, from := range p.Order {
		entries[i].Item = from
	}
	return entries
}

func unchanged(count int) []layout.Entry {
	entries := make([]layout.Entry, count)
	for i := range entries {
		entries[i].Item = i
	}
	return entries
}

// After returns entries for a list that has, before those items, some that stay,
// such as a receiver.
func After(leading int, entries []layout.Entry) []layout.Entry {
	all := unchanged(leading)
	for _, entry := range entries {
		if entry.Item != layout.New {
			entry.Item += leading
		}
		all = append(all, entry)
	}
	return all
}

// A Call is what becomes of one call's arguments.
type Call struct {
	// Entries are the arguments afterwards, if Changed.
	Entries []layout.Entry
	Changed bool
	// Added is the text of a new argument, and Dropped the positions of those that go.
	Added   string
	Dropped []int
	// Doubt, unless empty, says that the call cannot be adapted, for Reason.
	Doubt  provider.Doubt
	Reason string
}

const unknown = -1

// A binding is which parameter each argument of a call fills.
type binding struct {
	arguments []Argument
	parameter []int
	// certain counts the positional arguments before the first spread; positional counts all.
	certain, positional int
}

func (p *Plan) bind(arguments []Argument) binding {
	b := binding{arguments: arguments, parameter: slices.Repeat([]int{unknown}, len(arguments))}
	variadic := slices.IndexFunc(p.Parameters, func(q Parameter) bool { return q.Variadic })
	for i, a := range arguments {
		if !a.isPositional() {
			b.parameter[i] = slices.IndexFunc(p.Parameters, func(q Parameter) bool {
				return q.Keywords || q.Name == a.Keyword && !q.PositionalOnly && !q.Variadic
			})
			continue
		}
		if !a.Spread && b.certain == b.positional {
			if b.certain < len(p.Parameters) && p.Parameters[b.certain].isPositional() {
				b.parameter[i] = b.certain
			}
			b.certain++
		}
		if variadic >= 0 && min(b.certain, b.positional) >= variadic {
			b.parameter[i] = variadic
		}
		b.positional++
	}
	return b
}

// hides reports whether a spread may fill a position.
func (b binding) hides(position int) bool { return b.certain < b.positional && position >= b.certain }

func (b binding) hasKeywordSpread() bool {
	return slices.ContainsFunc(b.arguments, func(a Argument) bool { return a.KeywordSpread })
}

var spreadCall = Call{Doubt: provider.SpreadArgument, Reason: "a spread hides which argument fills which parameter"}

// Call adapts the arguments of a call, which do not include a receiver.
func (p *Plan) Call(arguments []Argument) Call {
	switch b := p.bind(arguments); {
	case p.Add != nil:
		return p.add(b)
	case p.Remove != nil:
		return p.remove(b)
	default:
		return p.reorder(b)
	}
}

func (p *Plan) remove(b binding) (call Call) {
	position, removed := *p.Remove, p.Parameters[*p.Remove]
	byKeyword := false
	for i, a := range b.arguments {
		if b.parameter[i] == position && (!a.KeywordSpread || removed.Keywords) {
			call.Dropped, byKeyword = append(call.Dropped, i), !a.isPositional()
		} else {
			call.Entries = append(call.Entries, layout.Entry{Item: i})
		}
	}
	inSpread := removed.isPositional() && b.hides(position) && !byKeyword && (!removed.Variadic || b.certain < position)
	inKeywords := b.hasKeywordSpread() && (call.Dropped == nil && !removed.Variadic && !removed.PositionalOnly || removed.Keywords)
	if inSpread || inKeywords {
		return spreadCall
	}
	call.Changed = call.Dropped != nil
	return call
}

func (p *Plan) add(b binding) Call {
	followed := !p.KeywordOnly && b.positional > p.Position
	value := p.Add.Value
	switch {
	case !p.KeywordOnly && b.certain < b.positional && b.certain < p.Position:
		// The spread ends where the parameters did, so only a parameter at the end is safe from it.
		if p.Position < len(p.Parameters) && p.Parameters[p.Position].isPositional() || p.Add.Default == "" && p.KeywordMark == "" {
			return spreadCall
		}
		followed = false
	case p.Add.Default != "" && followed:
		value = cmp.Or(value, p.Filler, p.Add.Default)
	}
	switch {
	case p.Add.Default != "" && !followed:
		return Call{}
	case value == "":
		return Call{Doubt: provider.ValueRequired, Reason: "this call must pass " + p.Add.Name + "; give a value or a default"}
	}
	entries, at := unchanged(len(b.arguments)), p.Position
	added := []layout.Entry{{Item: layout.New, Prefix: value}}
	switch {
	case !p.KeywordOnly && b.certain >= p.Position:
	case p.KeywordMark != "":
		added[0].Prefix, at = p.Add.Name+p.KeywordMark+value, 0
		for i, a := range b.arguments {
			if a.isPositional() || !a.KeywordSpread && b.parameter[i] != unknown && b.parameter[i] < p.Position {
				at = i + 1
			}
		}
	case p.Filler != "":
		added, at = append(slices.Repeat([]layout.Entry{{Item: layout.New, Prefix: p.Filler}}, p.Position-b.certain), added...), b.certain
	default:
		return Call{Doubt: provider.UnparsedCall, Reason: "this call has fewer arguments than the function has parameters"}
	}
	return Call{Entries: slices.Insert(entries, at, added...), Changed: true, Added: value}
}

func (p *Plan) reorder(b binding) (call Call) {
	placed, gaps := map[int]bool{}, 0
	var named []layout.Entry
	for position, from := range p.Order {
		if position != from && p.Parameters[from].isPositional() && b.hides(max(position, from)) {
			return spreadCall
		}
		i := slices.Index(b.parameter, from)
		switch {
		case i < 0 || !b.arguments[i].isPositional():
			gaps++
			continue
		case gaps > 0 && p.KeywordMark != "" && !p.Parameters[from].PositionalOnly:
			named = append(named, layout.Entry{Item: i, Prefix: p.Parameters[from].Name + p.KeywordMark})
		case gaps > 0 && p.Filler == "":
			return Call{Doubt: provider.UnparsedCall, Reason: "this call leaves out an argument that would now come before another"}
		default:
			call.Entries = append(call.Entries, slices.Repeat([]layout.Entry{{Item: layout.New, Prefix: p.Filler}}, gaps)...)
			call.Entries, gaps = append(call.Entries, layout.Entry{Item: i}), 0
		}
		placed[i] = true
	}
	call.Entries = append(call.Entries, named...)
	for i := range b.arguments {
		if !placed[i] {
			call.Entries = append(call.Entries, layout.Entry{Item: i})
		}
	}
	call.Changed = !slices.Equal(call.Entries, unchanged(len(b.arguments)))
	return call
}
