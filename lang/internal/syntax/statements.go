package syntax

import "github.com/tenon-refactor/tenon/provider"

// A Divider is how a language's code divides into statements.
type Divider struct {
	// Begins reports whether a node below the top of the file is a statement of its own.
	Begins func(Node) bool
	// IsAtom reports whether a node is one token, whatever it is made of.
	IsAtom func(Node) bool
	// Describe fills in what the language knows of a statement.
	Describe func(Node, *provider.Statement)
}

// Divide returns the statements of a file, and the node of each.
func (d Divider) Divide(root Node) (statements []provider.Statement, nodes []Node) {
	var visit func(n Node, current, depth int)
	visit = func(n Node, current, depth int) {
		if n.flat().flags&extra != 0 && !n.IsError() || n.Start() == n.End() {
			return
		}
		if n.IsNamed() && (current < 0 || d.Begins(n)) {
			statement := provider.Statement{Kind: n.Kind(), Depth: depth, InTest: current >= 0 && statements[current].InTest}
			d.Describe(n, &statement)
			current, depth = len(statements), depth+1
			statements, nodes = append(statements, statement), append(nodes, n)
		}
		if !n.IsLeaf() && !d.IsAtom(n) {
			for part := range n.Parts() {
				visit(part, current, depth)
			}
		} else if current >= 0 {
			statements[current].Tokens = append(statements[current].Tokens, n.Span())
		}
	}
	for part := range root.Parts() {
		visit(part, -1, 0)
	}
	return statements, nodes
}
