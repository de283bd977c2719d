package pp

import (
	"slices"
	"sync"

	"github.com/tenon-refactor/tenon/provider"
)

// An Output is preprocessed text. It has no directives, and its only comments are
// asides: the arguments that a macro drops, and what its other definitions would write.
type Output struct {
	Text  []byte
	Items []Item
	// Declarable holds the words that stand somewhere as a declared name could.
	Declarable map[string]bool
	// Formed are the words that ## made.
	Formed []Item
	IsC    bool
	// HasDirective is true where the text may have a using-directive.
	HasDirective bool
	// Overflowed is true where macros wrote too much, and some were left as they are.
	Overflowed bool

	events      []Event
	indexEvents sync.Once
	eventsOf    map[Origin][]Event
	index       sync.Once
	byOrigin    map[Origin][]int32
}

func (o *Output) write(items []Item) {
	count := len(items)
	for i := range items {
		if items[i].Kind == aside {
			count += len(*items[i].inner)
		}
	}
	o.Declarable, o.Items, o.Text = map[string]bool{}, make([]Item, 0, count), make([]byte, 0, 5*count)
	for _, item := range items {
		if item.Kind != aside {
			o.put(item)
			continue
		}
		if len(*item.inner) == 0 {
			continue
		}
		o.Text = append(o.Text, " /* "...)
		for _, inner := range *item.inner {
			if inner.Call, inner.InAside = item.Call, true; inner.Kind != aside {
				o.put(inner)
			}
		}
		o.Text = append(o.Text, " */ "...)
	}
}

func (o *Output) put(item Item) {
	last := &Item{}
	if len(o.Items) > 0 {
		last = &o.Items[len(o.Items)-1]
	}
	// A literal's suffix must touch it, and the grammar takes no space in operator[].
	isSuffix := last.Kind == String && item.Kind == Word && last.File == item.File && last.Start+len(last.Text) == item.Start
	if !isSuffix && item.Text != "]" && item.Text != ")" {
		o.Text = append(o.Text, ' ')
	}
	text := item.Text
	if count := len(o.Items); last.Kind == Word && (count < 2 || !IsUse(o.Items[count-2].Text, text)) || last.Text == "operator" {
		o.Declarable[last.Text] = true
	}
	switch {
	case item.Kind == Word:
		o.HasDirective = o.HasDirective || text == "namespace" && last.Text == "using"
	case item.Kind == String && text != `"C"`, item.Kind == Comment:
		text = `""`
	case item.Kind == Character:
		text = "'c'"
	case text == "#":
		text = "@" // a stray # would start a directive
	}
	item.Offset = len(o.Text)
	o.Items, o.Text = append(o.Items, item), append(o.Text, text...)
}

// IsUse reports whether a word between two tokens is sure not to be declared there.
func IsUse(before, after string) bool {
	switch before {
	case ".", "->", "=", "!", "return", "==", "!=", "?", "[", "+", "-", "||", "|", "<<", "case":
		return true
	}
	switch after {
	case "*", "&", "->", ".", "==", "!=", "+", "-", "?", "]":
		return true
	}
	return false
}

// Events returns what the preprocessor did with the word that is spelt at a place.
func (o *Output) Events(at Origin) []Event {
	o.indexEvents.Do(func() {
		o.eventsOf = map[Origin][]Event{}
		for _, event := range o.events {
			o.eventsOf[event.word] = append(o.eventsOf[event.word], event)
		}
	})
	return o.eventsOf[at]
}

// From returns the positions in Items of the word that is spelt at a place.
func (o *Output) From(at Origin) []int32 {
	o.index.Do(func() {
		o.byOrigin = map[Origin][]int32{}
		for i, item := range o.Items {
			if item.Kind == Word {
				o.byOrigin[item.Origin] = append(o.byOrigin[item.Origin], int32(i))
			}
		}
	})
	return o.byOrigin[at]
}

// In returns the items that start in a span of the text.
func (o *Output) In(span provider.Span) []Item {
	byOffset := func(item Item, at int) int { return item.Offset - at }
	from, _ := slices.BinarySearchFunc(o.Items, span.Start, byOffset)
	to, _ := slices.BinarySearchFunc(o.Items, span.End, byOffset)
	return o.Items[from:max(from, to)]
}

var typeOpeners = Set("struct class union enum typedef")

// Declarations splits the text, by its brackets alone, into what stands at its top and in its namespaces.
func (o *Output) Declarations() (spans []provider.Span) {
	code := slices.DeleteFunc(slices.Clone(o.Items), func(item Item) bool { return item.InAside })
	first, depth := 0, 0
	for c := (cursor{items: code}); c.at < len(code); c.at++ {
		text := c.text(0)
		opensSpace := text == "{" && (code[first].Text == "namespace" || c.text(first-c.at+1) == "namespace" || c.item(-1).Kind == String)
		if depth == 0 && (opensSpace || text == "}") {
			first = c.at + 1
			continue
		}
		depth = max(depth+nesting(text), 0)
		endsBody := text == "}" && !typeOpeners[code[first].Text] && !IsAmong(c.text(1), ";,{.(") && c.text(1) != "catch"
		if depth == 0 && (text == ";" || endsBody) {
			spans, first = append(spans, provider.Span{Start: code[first].Offset, End: code[c.at].Offset + 1}), c.at+1
		}
	}
	return spans
}
