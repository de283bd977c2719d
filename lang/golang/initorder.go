package golang

import (
	"cmp"
	"go/ast"
	"go/token"
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/golang/internal/skeleton"
	"github.com/tenon-refactor/tenon/lang/internal/xslices"
	"github.com/tenon-refactor/tenon/provider"
)

// maxConstructorDepth is how many calls deep a function is followed to see that it only builds a value.
const maxConstructorDepth = 3

// initialiserActs is [analysis.effectsIn], but sees through functions that only return a harmless value.
func (a *analysis) initialiserActs(src *source, value ast.Expr, depth int) bool {
	return hasEffects(value, func(callee ast.Expr) bool {
		if a.isHarmless(src, callee) {
			return true
		}
		n := src.nameOf(skeleton.BaseName(callee))
		if n == nil || depth == maxConstructorDepth {
			return false
		}
		m, _ := a.bySyntax(n)
		return len(m.declarations) == 1 && a.onlyBuilds(m.declarations[0], depth+1)
	})
}

func (a *analysis) onlyBuilds(n *name, depth int) bool {
	function, ok := n.extent.(*ast.FuncDecl)
	if !ok || n.kind != provider.Function || function.Body == nil || len(function.Body.List) != 1 || a.variablesIn(n.chunk) != nil {
		return false
	}
	result, ok := function.Body.List[0].(*ast.ReturnStmt)
	return ok && !slices.ContainsFunc(result.Results, func(value ast.Expr) bool { return a.initialiserActs(n.src, value, depth) })
}

// variablesIn returns the declarations of the package variables that a chunk names.
func (a *analysis) variablesIn(c *chunk) (variables []*chunk) {
	for _, n := range xslices.Filter(c.walked().names, func(n *name) bool { return n.kind == "" && n.local == nil }) {
		m, _ := a.bySyntax(n)
		for _, declaration := range xslices.Filter(m.declarations, func(d *name) bool { return d.isTop() && d.kind == provider.Variable }) {
			variables = append(variables, declaration.chunk)
		}
	}
	return variables
}

// A step is what runs when a package is initialised: a variable's value, or an init function.
type step struct {
	*chunk
	isInit, acts bool
	reads        []*chunk
}

func (a *analysis) stepOf(c *chunk) (s step, ok bool) {
	switch node := c.node.(type) {
	case *ast.FuncDecl:
		return step{chunk: c, isInit: true, acts: true}, node.Recv == nil && node.Name.Name == "init"
	case *ast.ValueSpec:
		if c.keyword == token.VAR && len(node.Values) > 0 {
			acts := slices.ContainsFunc(node.Values, func(value ast.Expr) bool { return a.initialiserActs(c.src, value, 0) })
			return step{chunk: c, acts: acts, reads: a.variablesIn(c)}, true
		}
	}
	return s, false
}

func (a *analysis) stepsBeside(src *source) (steps []step) {
	for _, h := range xslices.Filter(a.folder(src.dir), src.sees) {
		for _, c := range a.parse(h).chunks {
			if s, ok := a.stepOf(c); ok {
				steps = append(steps, s)
			}
		}
	}
	return steps
}

// A turn is a place in the order of a package's text, which is that of its files' names, with tests last.
type turn struct {
	path   string
	offset int
}

func (t turn) before(other turn) bool {
	rank := func(t turn) int { return boolRank(strings.HasSuffix(t.path, "_test.go")) }
	return cmp.Or(rank(t)-rank(other), cmp.Compare(t.path, other.path), t.offset-other.offset) < 0
}

func (c *chunk) turn() turn { return turn{c.src.path, c.span.Start} }

// checkInitOrder lists the moved code that would run at another point of the program's start.
func (r *relocation) checkInitOrder(turnAfter func(*chunk) turn) {
	packages := map[home][]step{}
	for _, c := range r.moved {
		s, ok := r.stepOf(c)
		if !ok {
			continue
		}
		if packages[c.src.home()] == nil {
			packages[c.src.home()] = r.stepsBeside(c.src)
		}
		steps, to := packages[c.src.home()], r.landings[c].home
		_, isCarried := r.carried[c.src.dir]
		if to != c.src.home() && !isCarried && !s.isInit && (s.acts || s.reads != nil && slices.ContainsFunc(steps, func(other step) bool { return other.acts })) {
			r.hazard(c.src.locate(c.node), provider.Unproven, "it would be initialised with another package, and side effects may make the order matter")
		} else if i := slices.IndexFunc(steps, func(other step) bool {
			return r.landingOf(other.chunk).home == to && c.turn().before(other.turn()) != turnAfter(c).before(turnAfter(other.chunk)) && s.interferes(other, steps)
		}); i >= 0 {
			r.hazard(c.src.locate(c.node), provider.Unproven, "it would change places in the order of initialisation with code in "+steps[i].src.path+", and side effects may make that matter")
		}
	}
}

// interferes reports whether it may matter which of two steps comes first in the text.
// Variables come before init functions, and after the variables that they name.
func (s step) interferes(other step, all []step) bool {
	if s.isInit != other.isInit || slices.Contains(s.reads, other.chunk) || slices.Contains(other.reads, s.chunk) {
		return false
	}
	isSensitive := func(s step) bool {
		return s.acts || s.reads != nil || slices.ContainsFunc(all, func(waiting step) bool { return waiting.acts && slices.Contains(waiting.reads, s.chunk) })
	}
	return s.acts && isSensitive(other) || other.acts && isSensitive(s)
}
