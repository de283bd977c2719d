package golang

import (
	"context"
	"go/ast"
	"go/token"
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/internal/layout"
	"github.com/tenon-refactor/tenon/lang/internal/xslices"
	"github.com/tenon-refactor/tenon/provider"
)

func (a *analysis) Remove(ctx context.Context, query provider.RemoveQuery) (*provider.Patch, error) {
	p := a.newPatcher()
	var asked, doomed []*name
	for _, id := range query.Symbols {
		n := a.declaration(id)
		if !n.standsAlone() {
			return objection(provider.WrongTarget, "only a field, a method or a declaration at the top of a file can be removed"), ctx.Err()
		}
		asked = append(asked, n)
		doomed = append(doomed, a.methodsOf(n)...)
	}
	for _, n := range asked {
		if !slices.Contains(doomed, n) {
			p.checkRemoval(ctx, n)
		}
	}
	p.removeDeclarations(append(doomed, asked...))
	for _, route := range query.Routes {
		p.removeRoute(ctx, route)
	}
	p.removeAssertions(asked)
	p.dropOrphans()
	for _, n := range asked {
		if p.noteEffects(n); n.isAbstract() {
			p.checkTypeTests(n)
		}
	}
	if query.Routes != nil && p.Objection == nil {
		faults, err := p.rehearse(nil)
		if err != nil {
			return nil, err
		}
		for _, f := range xslices.Filter(faults, func(f fault) bool { return strings.Contains(f.message, "declared and not used") }) {
			p.hazard(f.Location, provider.BrokenReference, "this would not compile: "+f.message)
		}
	}
	return &p.Patch, ctx.Err()
}

// noteEffects reports the value that goes with a variable, if it may have side effects.
func (p *patcher) noteEffects(n *name) {
	spec, ok := n.extent.(*ast.ValueSpec)
	if !ok || n.kind != provider.Variable {
		return
	}
	for i, value := range spec.Values {
		goes := p.drops(n.src, value) || len(spec.Values) == len(spec.Names) && spec.Names[i] == n.Ident
		if at := n.src.locate(value); goes && !slices.Contains(p.Effects, at) && p.initialiserActs(n.src, value, 0) {
			p.Effects = append(p.Effects, at)
		}
	}
}

// removeAssertions removes what only asks the compiler about a type that goes:
//
//	var _ io.Reader = (*file)(nil)
func (p *patcher) removeAssertions(doomed []*name) {
	for _, n := range xslices.Filter(doomed, (*name).isTop) {
		for _, mention := range p.mentionsOfType(n, func(mention *name) bool { return mention.keyword == token.VAR && mention.src.dir == n.src.dir }) {
			spec, _ := mention.node.(*ast.ValueSpec)
			if len(spec.Names) == 1 && spec.Names[0].Name == "_" && spec.Type != nil && !slices.ContainsFunc(spec.Values, p.effectsIn(mention.src)) {
				p.remove(mention.src, mention.src.commented(mention.whole()))
			}
		}
	}
}

// methodsOf returns the methods that are declared for a type, in any file.
func (a *analysis) methodsOf(n *name) (methods []*name) {
	if !n.isType() || !n.isTop() {
		return nil
	}
	for _, mention := range a.spelling(n.src.dir, n.Name) {
		if function, ok := mention.node.(*ast.FuncDecl); ok && function.Recv != nil && mention.End() < function.Name.Pos() && n.src.sees(mention.src.header) {
			if method := mention.src.nameOf(function.Name); method != nil && method.owner == n.Name {
				methods = append(methods, method)
			}
		}
	}
	return methods
}

// checkRemoval objects to, or warns of, the loss of what is needed without being named.
func (p *patcher) checkRemoval(ctx context.Context, n *name) {
	f := p.familyOf([]provider.SymbolID{n.id()})
	switch {
	case n.kind == provider.Field:
		if reason := f.fieldIsNeeded(ctx); reason != "" {
			p.object(provider.Blocked, n, "%s cannot go: %s", n.Name, reason)
		}
		f.checkSerialized(ctx, n, "_")
	case n.kind == provider.Method:
		f.joinImplementations()
		if f.checkOutsideInterfaces(ctx); f.fixed != "" && !n.isAbstract() {
			p.object(provider.Blocked, n, "%s cannot go: %s", n.Name, f.fixed)
		}
		f.hazards = nil // the caller has them from Family, but for those in the text that goes
		f.checkProtocol(n)
	case n.Name != "init" && prescribed(n) != "":
		f.warn(n.location(), provider.ImplicitProtocol, "%s", prescribed(n))
	}
	for _, example := range p.examples(n, n.Name) {
		f.warn(example.Location, provider.BrokenReference, "this example is named after %s", n.Name)
	}
	p.Hazards = append(p.Hazards, f.hazards...)
}

func (p *patcher) removeDeclarations(doomed []*name) {
	goes := func(ident *ast.Ident) bool {
		return slices.ContainsFunc(doomed, func(n *name) bool { return n.Ident == ident })
	}
	specGoes := func(c *chunk) bool { return !slices.ContainsFunc(c.declares(), not(goes)) }
	seen := map[ast.Node]bool{}
	for _, n := range doomed {
		if seen[n.extent] {
			continue
		}
		seen[n.extent] = true
		switch isSpec := n.extent == n.node && n.group != nil; {
		case isSpec && !slices.ContainsFunc(n.groupMates(), not(specGoes)):
			p.remove(n.src, n.src.commented(n.group))
		case isSpec && (n.holdsPosition() || n.keyword == token.CONST && countsPosition(n.extent.(ast.Spec)) && len(n.namesBeside()) > 1):
			p.blank(n.src, xslices.Filter(n.namesBeside(), goes))
			p.remove(n.src, commentOf(n))
		case slices.ContainsFunc(n.namesBeside(), not(goes)):
			p.removeNames(n, goes)
		default:
			p.remove(n.src, n.src.commented(n.extent))
		}
	}
}

// commentOf returns the comments above a declaration, without the line end after them.
func commentOf(n *name) provider.Span {
	span, text := n.src.commented(n.extent), n.src.text()
	span.End = span.Start
	for _, t := range triviaOf(text.File) {
		if t.Start >= span.Start && t.End <= n.src.span(n.extent).Start {
			span.End = t.End
		}
	}
	return span
}

func not[T any](test func(T) bool) func(T) bool { return func(item T) bool { return !test(item) } }

// groupMates returns the chunks of c's group, c among them.
func (c *chunk) groupMates() []*chunk {
	return xslices.Filter(c.src.chunks, func(other *chunk) bool { return other == c || c.group != nil && other.group == c.group })
}

func (p *patcher) blank(src *source, idents []*ast.Ident) {
	for _, ident := range idents {
		p.replace(src.locate(ident), "_")
	}
}

// removeNames takes some names out of var a, b = 1, 2, with their values.
func (p *patcher) removeNames(n *name, goes func(*ast.Ident) bool) {
	names := n.namesBeside()
	var positions []int
	for i, ident := range names {
		if goes(ident) {
			positions = append(positions, i)
		}
	}
	if spec, ok := n.extent.(*ast.ValueSpec); ok && len(spec.Values) == len(names) {
		p.splice(listOf(n.src, spec.Values).Without(positions...)...)
	} else if ok && len(spec.Values) > 0 {
		p.blank(n.src, xslices.Filter(names, goes))
		return
	}
	p.splice(listOf(n.src, names).Without(positions...)...)
}

// listOf describes nodes, at least one, with commas between them and no brackets.
func listOf[T ast.Node](src *source, nodes []T) layout.List {
	list := layout.List{Source: src.text()}
	for _, node := range nodes {
		list.Items = append(list.Items, src.span(node))
	}
	list.Inner = provider.Span{Start: list.Items[0].Start, End: list.Items[len(nodes)-1].End}
	return list
}

// dropOrphans mends the local variables that only dropped code read, since Go does
// not compile an unused one.
func (p *patcher) dropOrphans() {
	mended := map[*name]bool{}
	for i := 0; i < len(p.dropped); i++ {
		for _, use := range p.dropped[i].src.matching(provider.Query{Span: p.dropped[i].span}) {
			if variable := use.local; variable != nil && !mended[variable] && p.isOrphan(variable) {
				for _, n := range use.walked().names {
					mended[n] = mended[n] || n.extent == variable.extent && p.isOrphan(n)
				}
				p.dropVariables(variable, func(ident *ast.Ident) bool { return ident.Name == "_" || mended[use.src.nameOf(ident)] })
			}
		}
	}
}

func (p *patcher) isOrphan(variable *name) bool {
	if variable.kind != provider.Variable || variable.local == nil || p.isDropped(variable) {
		return false
	}
	return !slices.ContainsFunc(variable.walked().names, func(n *name) bool {
		isKey := n.form == keyed && p.byTypes(n).declarations != nil && p.byTypes(n).declarations[0] != variable
		return n.local == variable && n != variable && !p.isDropped(n) && !isKey
	})
}

// dropVariables rewrites the statement that declares a variable without those that go.
func (p *patcher) dropVariables(variable *name, goes func(*ast.Ident) bool) {
	src := variable.src
	var names []*ast.Ident
	var values []ast.Expr
	statement, operator := variable.extent, token.NoPos
	switch s := variable.extent.(type) {
	case *ast.RangeStmt:
		p.dropRangeVariables(src, s, goes)
		return
	case *ast.ValueSpec:
		names, values, statement = s.Names, s.Values, nil
		contains(variable.node, func(decl *ast.GenDecl) bool {
			if len(decl.Specs) == 1 && decl.Specs[0] == s {
				statement = decl
			}
			return false
		})
	case *ast.AssignStmt:
		if guard, ok := s.Rhs[0].(*ast.TypeAssertExpr); ok && guard.Type == nil {
			p.replace(src.text().At(src.offset(s.Pos()), src.offset(guard.Pos())), "")
			return
		}
		values, operator = s.Rhs, s.TokPos
		for _, target := range s.Lhs {
			if ident, ok := target.(*ast.Ident); ok {
				names = append(names, ident)
			}
		}
	}
	if statement != nil && !slices.ContainsFunc(names, not(goes)) && !slices.ContainsFunc(values, p.effectsIn(src)) {
		if _, ownsLines := src.text().Lines(src.span(statement)); ownsLines {
			p.remove(src, src.span(statement))
			return
		}
	}
	p.blank(src, xslices.Filter(names, func(ident *ast.Ident) bool { return ident.Name != "_" && goes(ident) }))
	if operator.IsValid() && !slices.ContainsFunc(names, func(ident *ast.Ident) bool { return !goes(ident) && src.nameOf(ident).kind != "" }) {
		p.replace(src.text().At(src.offset(operator), src.offset(operator)+len(":")), "")
	}
}

func (p *patcher) dropRangeVariables(src *source, loop *ast.RangeStmt, goes func(*ast.Ident) bool) {
	key, _ := loop.Key.(*ast.Ident)
	value, _ := loop.Value.(*ast.Ident)
	switch {
	case key == nil:
	case goes(key) && (value == nil || goes(value)):
		p.replace(src.text().At(src.offset(key.Pos()), src.offset(loop.Range)), "")
	case goes(key):
		p.blank(src, []*ast.Ident{key})
	case value != nil:
		p.replace(src.text().At(src.offset(key.End()), src.offset(value.End())), "")
	}
}
