package golang

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/tenon-refactor/tenon/provider"
)

func (a *analysis) Symbols(ctx context.Context, query provider.Query) (symbols []provider.Symbol, err error) {
	src, err := a.open(ctx, query.Path)
	if err != nil {
		return nil, err
	}
	for _, n := range src.matching(query) {
		if n.kind != "" {
			symbols = append(symbols, n.symbol())
		}
	}
	return symbols, nil
}

func (n *name) symbol() provider.Symbol {
	extent := n.src.span(n.extent)
	if n.extent == n.node {
		extent = n.src.span(n.whole())
	}
	return provider.Symbol{
		ID: n.id(), Name: n.Name, Kind: n.kind, Container: n.container, Extent: extent, Exported: n.IsExported() && (n.isTop() || n.form == member),
		Local: n.local != nil,
	}
}

// An interest is what a query is about.
type interest struct {
	// members reports whether x.name may be one of the declarations.
	members func() bool
	// onlyLocal is set if nothing outside one chunk can be.
	onlyLocal bool
	// top is set if one is declared in the scope of a package.
	top bool
}

func (a *analysis) interestOf(about []provider.SymbolID) interest {
	names := make([]*name, len(about))
	for i, id := range about {
		names[i] = a.declaration(id)
	}
	if len(names) == 0 || slices.Contains(names, nil) {
		return interest{members: func() bool { return true }, top: true}
	}
	return interest{
		onlyLocal: !slices.ContainsFunc(names, func(n *name) bool { return n.local == nil }),
		top:       slices.ContainsFunc(names, (*name).isTop),
		members: sync.OnceValue(func() bool {
			return slices.ContainsFunc(names, func(n *name) bool { return n.form == member || a.embeddings(n) != nil })
		}),
	}
}

func (a *analysis) References(ctx context.Context, query provider.Query) (references []provider.Reference, err error) {
	src, err := a.open(ctx, query.Path)
	if err != nil {
		return nil, err
	}
	about := a.interestOf(query.About)
	if clause := src.syntax.Name; clause.Pos().IsValid() && cmp.Or(query.Name, clause.Name) == clause.Name && selects(query, src.span(clause)) {
		references = append(references, a.reference(src.span(clause), clause.Name, provider.Read, meaning{pkg: src.header}))
	}
	for _, n := range src.matching(query) {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if m, related := a.resolve(n, about); related {
			references = append(references, a.reference(src.span(n), n.Name, n.role, m))
		} else {
			references = append(references, provider.Reference{Span: src.span(n), Name: n.Name, Role: n.role, Binding: provider.Unrelated})
		}
	}
	if query.Name != "" {
		for _, hit := range src.hits(query) {
			if n := src.nameAt(hit.Start); (n == nil || n.Name != query.Name) && hit != src.span(src.syntax.Name) {
				references = append(references, a.inText(src, hit, query.Name, about))
			}
		}
	}
	slices.SortStableFunc(references, func(x, y provider.Reference) int { return cmp.Compare(x.Start, y.Start) })
	return references, nil
}

// resolve returns what a name means, unless that is plainly of no interest.
func (a *analysis) resolve(n *name, about interest) (m meaning, related bool) {
	if n.broken && !n.isTop() && n.extent != n.node {
		return meaning{doubt: provider.InParseError, reason: "the declaration around it has a syntax error"}, true
	}
	m, ok := a.bySyntax(n)
	switch {
	case ok:
		return m, m.reason == "" || !about.onlyLocal
	case n.form == selected && !about.members() && !a.mayBeQualified(n):
		return m, false
	case n.form == keyed && !about.members() && (about.onlyLocal && n.local == nil || a.inScope(n).reason == undeclared):
		return m, false
	}
	return a.byTypes(n), true
}

// mayBeQualified reports whether the x of x.name is declared nowhere, so that it
// may be a package whose import is missing.
func (a *analysis) mayBeQualified(n *name) bool {
	base := n.src.nameOf(n.base)
	return base != nil && n.IsExported() && a.inScope(base).reason != ""
}

func (a *analysis) reference(span provider.Span, word string, role provider.Role, m meaning) provider.Reference {
	r := provider.Reference{Span: span, Name: word, Role: role}
	if m.reason != "" {
		r.Doubt, r.Reason = m.doubt, m.reason
		return r
	}
	r.Binding, r.External = provider.Bound, m.external
	for _, n := range m.declarations {
		if a.owns(n.src.header) {
			r.Symbols = append(r.Symbols, n.id())
		} else {
			r.External = "the declaration in " + n.src.path
		}
	}
	if m.pkg != nil && a.owns(m.pkg) {
		r.Symbols = append(r.Symbols, provider.SymbolID{Path: m.pkg.path, Offset: provider.WholeFile})
	} else if m.pkg != nil {
		r.External = "the package in " + m.pkg.dir
	}
	return r
}

// Problems reports what the bindings of names cannot show.
func (a *analysis) Problems(ctx context.Context, query provider.Query) ([]provider.Problem, error) {
	src, err := a.open(ctx, query.Path)
	if err != nil {
		return nil, err
	}
	problems := slices.Clone(src.errors)
	if query.Name == "" {
		return problems, nil
	}
	for _, n := range src.matching(query) {
		if message := a.brokenRule(n); message != "" {
			problems = append(problems, provider.Problem{Span: src.span(n), Message: message})
		}
	}
	return problems, nil
}

func (a *analysis) brokenRule(n *name) string {
	_, qualified := a.qualifier(n)
	switch {
	case n.broken:
	case n.hidesResult:
		return "the name hides a result from a bare return"
	case qualified && !n.IsExported():
		return "the name is not exported, and another package uses it"
	case n.form == lexical && n.local == nil && a.inScope(n).reason == undeclared:
		return undeclared
	case n.isEmbedded() && n.isField() && slices.ContainsFunc(a.siblings(n), func(other *name) bool { return other != n && (other.holder == n.holder || other.holder == nil) }):
		return "an embedded field has the name of another field or method"
	case n.form == member && n.holder == nil && slices.ContainsFunc(a.siblings(n), (*name).isEmbedded):
		return "a method has the name of an embedded field"
	case (n.form == member || n.isField()) && a.hidesMethod(n):
		return "the name hides a method that an embedded type provides"
	}
	return ""
}
