package golang

import (
	"go/ast"
	"go/token"

	"github.com/tenon-refactor/tenon/provider"
)

// simpleStatement walks a statement that declares, assigns or jumps.
func (w *walker) simpleStatement(statement ast.Stmt) (handled bool) {
	switch s := statement.(type) {
	case *ast.AssignStmt:
		walkAll(w, s.Rhs)
		w.assign(s, s.Tok, s.Lhs...)
	case *ast.IncDecStmt:
		w.operand(s.X, provider.Write)
	case *ast.DeclStmt:
		if group, ok := s.Decl.(*ast.GenDecl); ok {
			for _, spec := range group.Specs {
				w.spec(spec, group.Tok, w.declare)
			}
		}
	case *ast.LabeledStmt:
		label := w.symbol(s.Label, provider.Label, s)
		if label.local = find(w.function.labels, label.Name); label.local == nil {
			label.local = label
			w.function.labels = append(w.function.labels, label)
		}
		w.walk(s.Stmt)
	case *ast.BranchStmt:
		if s.Label != nil {
			w.function.jumps = append(w.function.jumps, w.add(s.Label, lexical, provider.Read))
		}
	case *ast.ReturnStmt:
		walkAll(w, s.Results)
		for _, result := range w.function.results {
			if seen := find(w.visible, result.Name); len(s.Results) == 0 && seen != result.local {
				seen.hidesResult = true
			}
		}
	default:
		return false
	}
	return true
}

// assign walks the left of an assignment. With :=, a name that the same block
// declares already is only assigned to.
func (w *walker) assign(statement ast.Stmt, operator token.Token, targets ...ast.Expr) {
	for _, target := range targets {
		if ident, ok := target.(*ast.Ident); ok && operator == token.DEFINE && find(w.visible[w.block:], ident.Name) == nil {
			w.declare(ident, provider.Variable, statement)
		} else {
			w.operand(target, provider.Write)
		}
	}
}

// blockStatement walks a statement that opens a block.
func (w *walker) blockStatement(statement ast.Stmt) (handled bool) {
	defer w.enter()()
	switch s := statement.(type) {
	case *ast.BlockStmt:
		walkAll(w, s.List)
	case *ast.IfStmt:
		walkAll(w, []ast.Node{s.Init, s.Cond, s.Body, s.Else})
	case *ast.ForStmt:
		walkAll(w, []ast.Node{s.Init, s.Cond, s.Post, s.Body})
	case *ast.RangeStmt:
		w.walk(s.X)
		w.assign(s, s.Tok, s.Key, s.Value)
		w.walk(s.Body)
	case *ast.SwitchStmt:
		walkAll(w, []ast.Node{s.Init, s.Tag, s.Body})
	case *ast.TypeSwitchStmt:
		w.typeSwitch(s)
	case *ast.CaseClause:
		walkAll(w, s.List)
		walkAll(w, s.Body)
	case *ast.CommClause:
		w.walk(s.Comm)
		walkAll(w, s.Body)
	default:
		return false
	}
	return true
}

// typeSwitch gives all clauses one variable, which their lists of types cannot see:
//
//	switch t := v.(type) { case t: use(t) }
func (w *walker) typeSwitch(s *ast.TypeSwitchStmt) {
	w.walk(s.Init)
	var variable []*name
	leave := w.enter()
	w.walk(s.Assign)
	variable = append(variable, w.visible[w.block:]...)
	leave()
	for _, statement := range s.Body.List {
		if clause, ok := statement.(*ast.CaseClause); ok {
			walkAll(w, clause.List)
			leave := w.enter()
			w.visible = append(w.visible, variable...)
			walkAll(w, clause.Body)
			leave()
		}
	}
}
