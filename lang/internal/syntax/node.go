package syntax

import (
	"iter"
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/provider"
)

// A Node is a place in a tree. Nodes are comparable. The zero Node stands for
// none, and every method accepts it, so that steps chain without checks.
//
// A node's children are its named nodes, without comments; its parts are all
// that it is made of, keywords and punctuation too.
type Node struct {
	tree  *Tree
	index uint32
}

var noNode flatNode

func (n Node) flat() *flatNode {
	if n.tree == nil {
		return &noNode
	}
	return &n.tree.nodes[n.index]
}

// Exists reports whether n is a node at all.
func (n Node) Exists() bool { return n.tree != nil }

// File returns the file that n is in.
func (n Node) File() *provider.File {
	if n.tree == nil {
		return nil
	}
	return n.tree.file
}

// Path returns the path of the file that n is in.
func (n Node) Path() string {
	if n.tree == nil {
		return ""
	}
	return n.tree.file.Path()
}

// Kind returns the grammar's name for n. That of a keyword or of punctuation is
// its text, which may equal the kind of a named node.
func (n Node) Kind() string {
	switch kind := n.flat().kind; {
	case n.tree == nil:
		return ""
	case int(kind) >= len(n.tree.grammar.kinds):
		return "ERROR"
	default:
		return n.tree.grammar.kinds[kind]
	}
}

// Is reports whether n is of one of the kinds.
func (n Node) Is(kinds ...string) bool { return slices.Contains(kinds, n.Kind()) }

// FieldName returns the field of its parent that n fills, or "".
func (n Node) FieldName() string {
	if n.tree == nil {
		return ""
	}
	return n.tree.grammar.fields[n.flat().field]
}

// IsNamed is false for keywords and punctuation.
func (n Node) IsNamed() bool { return n.flat().flags&named != 0 }

// IsLeaf reports whether n has no parts.
func (n Node) IsLeaf() bool { return n.flat().after <= n.index+1 }

// IsError reports whether n is text that did not parse, or a token that the parser made up.
func (n Node) IsError() bool { return n.flat().kind == errorKind || n.flat().flags&missing != 0 }

// HasError reports whether n is or holds an error.
func (n Node) HasError() bool { return n.flat().flags&hasError != 0 || n.IsError() }

// InError reports whether n lies in text that did not parse, or right beside some.
func (n Node) InError() bool {
	if !n.Root().HasError() {
		return false
	}
	for outer := range n.Ancestors() {
		if outer.IsError() {
			return true
		}
	}
	return n.IsError() || n.Parent().hasChildWith(Node.IsError)
}

// Span returns the bytes of the file that n covers.
func (n Node) Span() provider.Span {
	if n.tree == nil {
		return provider.Span{}
	}
	return provider.Span{Start: int(n.flat().start) + n.tree.shift, End: int(n.flat().end) + n.tree.shift}
}

// Start returns the offset of n's first byte.
func (n Node) Start() int { return n.Span().Start }

// End returns the offset past n's last byte.
func (n Node) End() int { return n.Span().End }

// Location returns n's file and span.
func (n Node) Location() provider.Location { return provider.Location{Path: n.Path(), Span: n.Span()} }

// Text returns n's source, without copying it.
func (n Node) Text() string {
	if n.tree == nil {
		return ""
	}
	return n.tree.source[n.flat().start:n.flat().end]
}

// Contains reports whether inner is n or lies within it.
func (n Node) Contains(inner Node) bool {
	for inner.tree != nil && inner.tree != n.tree {
		inner = inner.tree.host
	}
	return inner.tree != nil && n.index <= inner.index && inner.index < n.flat().after
}

// Root returns the node that spans n's file.
func (n Node) Root() Node {
	for n.tree != nil && n.tree.host.Exists() {
		n = n.tree.host
	}
	return Node{n.tree, 0}
}

// Parent returns the node around n.
func (n Node) Parent() Node {
	switch {
	case n.tree == nil:
		return Node{}
	case n.index == n.tree.top || n.index == 0:
		return n.tree.host
	}
	return Node{n.tree, n.flat().parent}
}

// Ancestors yields the nodes around n, innermost first.
func (n Node) Ancestors() iter.Seq[Node] {
	return func(yield func(Node) bool) {
		for outer := n.Parent(); outer.Exists() && yield(outer); outer = outer.Parent() {
		}
	}
}

// Enclosing returns the innermost ancestor of one of the kinds.
func (n Node) Enclosing(kinds ...string) Node {
	for outer := range n.Ancestors() {
		if outer.Is(kinds...) {
			return outer
		}
	}
	return Node{}
}

// Parts yields everything directly under n, in order.
func (n Node) Parts() iter.Seq[Node] {
	return func(yield func(Node) bool) {
		for i, end := n.index+1, n.flat().after; i < end && yield(Node{n.tree, i}); i = n.tree.nodes[i].after {
		}
	}
}

func (n Node) isChild() bool { return n.flat().flags&(named|extra) == named }

// Children yields the named nodes directly under n, without comments.
func (n Node) Children() iter.Seq[Node] {
	return func(yield func(Node) bool) {
		for part := range n.Parts() {
			if part.isChild() && !yield(part) {
				return
			}
		}
	}
}

// Child returns the child at a position, from 0.
func (n Node) Child(position int) Node {
	for child := range n.Children() {
		if position == 0 {
			return child
		}
		position--
	}
	return Node{}
}

// LastChild returns the last of n's children.
func (n Node) LastChild() (last Node) {
	for child := range n.Children() {
		last = child
	}
	return last
}

// ChildOfKind returns the first child of one of the kinds.
func (n Node) ChildOfKind(kinds ...string) Node {
	for child := range n.Children() {
		if child.Is(kinds...) {
			return child
		}
	}
	return Node{}
}

// Field returns the first part that fills a field of the grammar.
func (n Node) Field(name string) Node {
	for part := range n.Fields(name) {
		return part
	}
	return Node{}
}

// Fields yields the parts that fill a field.
func (n Node) Fields(name string) iter.Seq[Node] {
	return func(yield func(Node) bool) {
		for part := range n.Parts() {
			if part.flat().field != 0 && part.FieldName() == name && !yield(part) {
				return
			}
		}
	}
}

// HasToken reports whether a keyword or a punctuation mark stands directly under n.
func (n Node) HasToken(text string) bool {
	return n.hasChildWith(func(part Node) bool { return !part.IsNamed() && part.Kind() == text })
}

func (n Node) hasChildWith(test func(Node) bool) bool {
	for part := range n.Parts() {
		if test(part) {
			return true
		}
	}
	return false
}

// NextPart returns what follows n under its parent.
func (n Node) NextPart() Node {
	if n.tree == nil || n.index == n.tree.top || n.flat().after >= n.tree.nodes[n.flat().parent].after {
		return Node{}
	}
	return Node{n.tree, n.flat().after}
}

// PreviousPart returns what comes before n under its parent.
func (n Node) PreviousPart() Node {
	if n.tree == nil || n.index == n.tree.top || n.index <= n.flat().parent+1 {
		return Node{}
	}
	i := n.index - 1
	for n.tree.nodes[i].parent != n.flat().parent {
		i = n.tree.nodes[i].parent
	}
	return Node{n.tree, i}
}

// Next returns the child that follows n under its parent.
func (n Node) Next() Node {
	for n = n.NextPart(); n.Exists() && !n.isChild(); n = n.NextPart() {
	}
	return n
}

// Previous returns the child that comes before n under its parent.
func (n Node) Previous() Node {
	for n = n.PreviousPart(); n.Exists() && !n.isChild(); n = n.PreviousPart() {
	}
	return n
}

// Position returns how many children come before n under its parent.
func (n Node) Position() (position int) {
	for n = n.Previous(); n.Exists(); n = n.Previous() {
		position++
	}
	return position
}

// Walk yields n and all that is under it, in source order. It passes over the
// parts of a node for which enter is false; a nil enter goes everywhere.
func (n Node) Walk(enter func(Node) bool) iter.Seq[Node] {
	return func(yield func(Node) bool) {
		for i, end := n.index, n.flat().after; i < end; i++ {
			node := Node{n.tree, i}
			if !yield(node) {
				return
			}
			if enter != nil && !enter(node) {
				i = node.flat().after - 1
			}
		}
	}
}

// At returns the innermost node, of n and those under it, that covers an offset.
func (n Node) At(offset int) Node {
	if offset < n.Start() || offset >= n.End() {
		return Node{}
	}
	local := uint32(offset - n.tree.shift)
	count, _ := slices.BinarySearchFunc(n.tree.nodes[n.index:n.flat().after], local, func(f flatNode, at uint32) int {
		if f.start <= at {
			return -1
		}
		return 1
	})
	i := n.index + uint32(count) - 1
	for n.tree.nodes[i].end <= local {
		i = n.tree.nodes[i].parent
	}
	return Node{n.tree, i}
}

// String returns n as an S-expression.
func (n Node) String() string {
	var text strings.Builder
	if field := n.FieldName(); field != "" {
		text.WriteString(field + ": ")
	}
	if !n.IsNamed() {
		return text.String() + `"` + n.Kind() + `"`
	}
	text.WriteString("(" + n.Kind())
	for part := range n.Parts() {
		text.WriteString(" " + part.String())
	}
	return text.String() + ")"
}
