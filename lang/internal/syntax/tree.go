package syntax

import (
	"context"
	"sync"

	"github.com/tenon-refactor/tenon/provider"
)

// A Tree is the syntax of a file, or of a snippet that is embedded in one.
type Tree struct {
	grammar *Grammar
	file    *provider.File
	source  string
	nodes   []flatNode

	// In a snippet, shift turns offsets in source into offsets in the file, and
	// host stands as the parent of the node at top.
	shift int
	host  Node
	top   uint32

	notes sync.Map
}

// A flatNode mirrors flat_node in flatten.h.
type flatNode struct {
	start, end, parent, after uint32
	kind                      uint16
	field, flags              uint8
}

const (
	named = 1 << iota
	extra
	missing
	hasError
)

const errorKind = 0xFFFF

// Root returns the node that spans the file.
func (t *Tree) Root() Node { return Node{t, 0} }

// Errors returns the places that did not parse.
func (t *Tree) Errors() []provider.Span {
	var spans []provider.Span
	for n := range t.Root().Walk(func(n Node) bool { return n.HasError() && !n.IsError() }) {
		if n.IsError() || n.HasError() && !n.hasChildWith(Node.HasError) {
			spans = append(spans, n.Span())
		}
	}
	return spans
}

// A Note is something derived from one node and its file alone, such as the
// names that a scope declares. It is kept with the tree, across snapshots, so it
// must not depend on any other file. The zero value is ready for use.
type Note[T any] struct {
	_ byte // gives each Note an address of its own
}

type noteKey[T any] struct {
	note  *Note[T]
	index uint32
}

// Of returns the note on n. Goroutines may race to derive it, but all get one value.
func (k *Note[T]) Of(n Node, derive func() T) T {
	if !n.Exists() {
		return derive()
	}
	key := noteKey[T]{k, n.index}
	stored, ok := n.tree.notes.Load(key)
	if !ok {
		stored, _ = n.tree.notes.LoadOrStore(key, derive())
	}
	value, _ := stored.(T)
	return value
}

// A Snippet is source that the file's own parse leaves as text or tokens: the
// arguments of a macro, a quoted annotation, a type in a comment.
type Snippet struct {
	// Span is the snippet's place in the file.
	Span provider.Span
	// Prefix and Suffix make it a whole program.
	Prefix, Suffix string
	// Grammar, unless nil, parses it instead of the file's grammar.
	Grammar *Grammar
	// Respell, if set, changes a copy of the snippet in place before the parse.
	// Nodes still give the text of the original.
	Respell func(text []byte)
	// Pick chooses the node that stands for the snippet, or none.
	Pick func(root Node) Node
}

type snippetKey struct {
	host           uint32
	span           provider.Span
	prefix, suffix string
}

// Embed parses a snippet and returns the picked node, or none if it has errors.
// The node's parent is host, and the spans under it are those of the file, so
// it can be resolved like any other code. The result is kept with the tree.
func (host Node) Embed(snippet Snippet) Node {
	if !host.Exists() {
		return Node{}
	}
	key := snippetKey{host.index, snippet.Span, snippet.Prefix, snippet.Suffix}
	stored, ok := host.tree.notes.Load(key)
	if !ok {
		stored, _ = host.tree.notes.LoadOrStore(key, host.parseSnippet(snippet))
	}
	top, _ := stored.(Node)
	return top
}

func (host Node) parseSnippet(snippet Snippet) Node {
	grammar, content := snippet.Grammar, host.File().Bytes()
	if grammar == nil {
		grammar = host.tree.grammar
	}
	if snippet.Span.Start < 0 || snippet.Span.Start > snippet.Span.End || snippet.Span.End > len(content) {
		return Node{}
	}
	source := snippet.Prefix + string(content[snippet.Span.Start:snippet.Span.End]) + snippet.Suffix
	parsed := []byte(source)
	if snippet.Respell != nil {
		snippet.Respell(parsed[len(snippet.Prefix) : len(parsed)-len(snippet.Suffix)])
	}
	nodes, _, err := grammar.parse(context.Background(), parsed)
	if err != nil || nodes[0].flags&hasError != 0 {
		return Node{}
	}
	tree := &Tree{grammar: grammar, file: host.tree.file, source: source, nodes: nodes, shift: snippet.Span.Start - len(snippet.Prefix)}
	top := snippet.Pick(tree.Root())
	tree.host, tree.top = host, top.index
	return top
}
