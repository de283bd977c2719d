package golang

import (
	"go/ast"
	"slices"

	"github.com/tenon-refactor/tenon/lang/internal/xslices"
	"github.com/tenon-refactor/tenon/provider"
)

// checkTypeTests lists where the program asks whether a value has an interface that
// loses a method, since more values would have it.
func (p *patcher) checkTypeTests(method *name) {
	for _, carrier := range xslices.Filter(p.carriers(method), not((*name).isField)) {
		mentions := []*name{carrier}
		for _, owner := range p.ownersOf(carrier) {
			mentions = append(mentions, p.mentionsOfType(owner, func(n *name) bool { return n.kind == "" })...)
		}
		for _, mention := range mentions {
			test := typeTestAround(mention)
			if test != nil && !p.drops(mention.src, test) {
				p.hazard(mention.src.locate(test), provider.ImplicitProtocol, "without "+method.Name+", other values may pass this test for an interface")
			}
		}
	}
}

// typeTestAround returns the code that may compare a value's type with the one that a
// name is part of: an assertion, a case of a type switch, a generic call, or reflection.
func typeTestAround(n *name) ast.Node {
	holds := func(e ast.Expr) bool { return e != nil && e.Pos() <= n.Pos() && n.End() <= e.End() }
	for node := range ast.Preorder(n.node) {
		switch node := node.(type) {
		case *ast.TypeAssertExpr:
			if holds(node.Type) {
				return node
			}
		case *ast.TypeSwitchStmt:
			for _, statement := range node.Body.List {
				if clause, ok := statement.(*ast.CaseClause); ok && slices.ContainsFunc(clause.List, holds) {
					return clause
				}
			}
		case *ast.CallExpr:
			if slices.ContainsFunc(typeArgumentsOf(node), holds) || callsMember(node, "TypeOf") && holds(node) || callsMember(node, "As") {
				return node
			}
		}
	}
	return nil
}

func typeArgumentsOf(call *ast.CallExpr) []ast.Expr {
	switch callee := call.Fun.(type) {
	case *ast.IndexExpr:
		return []ast.Expr{callee.Index}
	case *ast.IndexListExpr:
		return callee.Indices
	}
	return nil
}

func callsMember(call *ast.CallExpr, word string) bool {
	callee, ok := call.Fun.(*ast.SelectorExpr)
	return ok && callee.Sel.Name == word
}
