package testrun

import (
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/internal/layout"
	"github.com/tenon-refactor/tenon/lang/internal/syntax"
	"github.com/tenon-refactor/tenon/provider"
)

// A spread is a file with each conditional part of its changed statements on lines
// of its own. coverage.py sees only lines, and would take this as run in full:
//
//	return a if ok else 1 / 0
type spread struct {
	layout.Source
	statements []provider.Statement
	nodes      []syntax.Node
	parts      []syntax.Node
	insertions []insertion
}

// An insertion holds one line end.
type insertion struct {
	offset int
	text   string
}

func newSpread(root syntax.Node, measure []provider.Statement) *spread {
	s := &spread{Source: layout.Source{File: root.File()}}
	s.statements, s.nodes = divider.Divide(root)
	blocks := map[syntax.Node]bool{}
	for i, n := range s.nodes {
		changed := func(m provider.Statement) bool { return !m.InTest && slices.Equal(m.Tokens, s.statements[i].Tokens) }
		if !slices.ContainsFunc(measure, changed) {
			continue
		}
		blocks[n.Parent()], blocks[nextClause(n).Field("body")] = true, true
		for part := range n.Walk(func(inner syntax.Node) bool {
			return inner == n || !inner.Is("block", "string") && !divider.Begins(inner)
		}) {
			if blocks[part] = blocks[part] || part.Is("block"); isConditional(part) {
				s.parts = append(s.parts, part)
				s.insertions = append(s.insertions, insertion{part.Start(), "(\n"}, insertion{part.End(), "\n)"})
			}
		}
	}
	for _, n := range s.nodes {
		if blocks[n.Parent()] && n.Parent().Is("block", "module") && !s.StartsLine(n.Start()) {
			s.insertions = append(s.insertions, insertion{n.Start(), "\n" + s.indentOf(n)})
		}
	}
	// A statement moves to its new line before a part that it starts with is wrapped.
	slices.SortStableFunc(s.insertions, func(a, b insertion) int {
		if a.offset != b.offset {
			return a.offset - b.offset
		}
		return strings.Compare(a.text, b.text)
	})
	return s
}

// indentOf returns the indentation that a statement has or, on a shared line, would have.
func (s *spread) indentOf(n syntax.Node) string {
	switch {
	case s.StartsLine(n.Start()):
		return s.Indent(n.Start())
	case n.Previous().Exists():
		return s.indentOf(n.Previous())
	}
	return s.Indent(n.Parent().Parent().Start()) + " "
}

func (s *spread) text() []byte {
	var text []byte
	at := 0
	for _, in := range s.insertions {
		text, at = append(append(text, s.Bytes()[at:in.offset]...), in.text...), in.offset
	}
	return append(text, s.Bytes()[at:]...)
}

// line returns the line that a byte is on once the file is spread.
func (s *spread) line(offset int) int {
	line, _ := s.Position(offset)
	passed, _ := slices.BinarySearchFunc(s.insertions, offset+1, func(in insertion, offset int) int { return in.offset - offset })
	return line + passed
}

// A trace is the steps from line to line that a file's code took.
type trace map[int][]int

func (t trace) reaches(first, last int) bool {
	for line := first; line <= last; line++ {
		if t[line] != nil {
			return true
		}
	}
	return false
}

// regions gives 1 to what ran, and 2 to a condition that went both ways.
func (s *spread) regions(t trace) (regions []provider.Region) {
	for i, statement := range s.statements {
		n := s.nodes[i]
		if hasNoCode(n) {
			n = firstStatement(n.Parent())
		}
		if len(statement.Tokens) == 0 || !n.Exists() {
			continue
		}
		head := n.End() - 1
		if block := n.ChildOfKind("block", "function_definition", "class_definition"); block.Exists() {
			head = max(block.PreviousPart().End()-1, n.Start())
		}
		first, last := s.line(n.Start()), s.line(head)
		region := provider.Region{Span: s.nodes[i].Span()}
		// A try has no code of its own before Python 3.11.
		if t.reaches(first, last) || n.Is("try_statement") && t.reaches(first, s.line(n.End()-1)) {
			region.Count = 1
		}
		if statement.Skippable && t.leaves(first, last, s.line(n.End()-1)) {
			region.Count = 2
		}
		regions = append(regions, region)
	}
	for _, part := range s.parts {
		if !t.reaches(s.line(part.Start()), s.line(part.End()-1)) {
			regions = append(regions, provider.Region{Span: part.Span()})
		}
	}
	return regions
}

// leaves reports whether a step leads from a statement's head to outside the statement.
func (t trace) leaves(first, lastOfHead, last int) bool {
	for line := first; line <= lastOfHead; line++ {
		if slices.ContainsFunc(t[line], func(to int) bool { return to < first || to > last }) {
			return true
		}
	}
	return false
}
