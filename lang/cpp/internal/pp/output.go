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
	// Words holds every word of the text.
	Words map[string]bool
	// Formed are the words that ## made.
	Formed []Item
	IsC    bool
	// HasDirective is true where the text may have a using-directive.
	HasDirective bool
	// Overflowed is true where macros wrote too much, and some were left as they are.
	Overflowed bool

	events   map[Origin][]Event
	index    sync.Once
	byOrigin map[Origin][]int32
}

func (o *Output) write(items []Item) {
	o.Words, o.Items, o.Text = map[string]bool{}, make([]Item, 0, len(items)), make([]byte, 0, 4*len(items))
	for _, item := range items {
		if item.Kind != aside {
			o.put(item)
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
	var last Item
	if len(o.Items) > 0 {
		last = o.Items[len(o.Items)-1]
	}
	// A literal's suffix must touch it, and the grammar takes no space in operator[].
	isSuffix := last.Kind == String && item.Kind == Word && last.File == item.File && last.Start+len(last.Text) == item.Start
	if !isSuffix && item.Text != "]" && item.Text != ")" {
		o.Text = append(o.Text, ' ')
	}
	text := item.Text
	switch {
	case item.Kind == Word:
		o.Words[text] = true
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

// Events returns what the preprocessor did with the word that is spelt at a place.
func (o *Output) Events(at Origin) []Event { return o.events[at] }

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
