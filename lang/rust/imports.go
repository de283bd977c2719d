package rust

import (
	"context"
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/lang/internal/layout"
	"github.com/tenon-refactor/tenon/provider"
)

// Trace implements [provider.Tracer].
func (a *analysis) Trace(ctx context.Context, _ []provider.Symbol, uses []provider.Occurrence) (*provider.Trail, error) {
	r, trail := a.resolver(ctx), &provider.Trail{}
	for _, use := range uses {
		if use.Role != provider.Import {
			continue
		}
		for _, image := range r.fresh().images(place{r.open(use.Path), use.Start}) {
			clause := wholePath(image.node()).Parent()
			if clause.Is("scoped_use_list") { // use a::{self as b}
				for inner := range clause.Field("list").Children() {
					if inner.Field("path").Is("self") {
						clause = inner
					}
				}
			}
			alias := written(clause.Field("alias"))
			if !clause.Is("use_as_clause") || !alias.in.Exists() || clause.Field("alias").Text() == "_" {
				continue
			}
			symbols, err := a.Symbols(ctx, provider.Query{Path: alias.in.Path(), Span: alias.node().Span()})
			if err != nil {
				return nil, err
			}
			trail.Aliases = append(trail.Aliases, symbols...)
		}
	}
	return trail, ctx.Err()
}

// importsIn returns the entries of a file's use declarations, globs too, and its mod lines.
func importsIn(root node) (entries []*decl) {
	for n := range root.Walk(func(n node) bool { return !isTokenTree(n) }) {
		if !n.Is("use_declaration", "mod_item") {
			continue
		}
		for _, d := range scopes.Of(n.Parent()).Decls {
			if itemOf(d) == n && !n.Field("body").Exists() {
				entries = append(entries, d)
			}
		}
	}
	return entries
}

// broughtBy returns what an entry brings in, in all namespaces.
func (r resolver) broughtBy(entry *decl) (m meaning) {
	if entry.Name == globName {
		return r.globSource(entry.Node)
	}
	for _, space := range []binder.Space{types, values, macros} {
		m = m.join(r.unalias(r.target(entry, space), space))
	}
	return m
}

// Imports implements [provider.Importer]. A mod line takes no part in a cycle.
func (a *analysis) Imports(ctx context.Context, path string) (edges []provider.ImportEdge, err error) {
	root := a.resolver(ctx).open(path)
	for _, entry := range importsIn(root) {
		r, edge := a.resolver(ctx), provider.ImportEdge{Span: entry.Node.Span()}
		m := meaning{decls: []*decl{entry}}
		if entry.Kind == provider.Module {
			edge.Span, edge.Deferred, edge.Broken = entry.Ident.Span(), true, len(r.bodiesOf(entry.Node)) == 0
		} else {
			m = r.broughtBy(entry)
			edge.Broken = len(m.decls) == 0 && m.foreign == "" && !r.isOrphan(root) && !r.Exhausted() && !strings.Contains(m.unknown, "macro")
		}
		for _, d := range m.decls {
			files := []node{d.Node}
			if d.Kind == provider.Module {
				files = r.bodiesOf(d.Node)
			}
			for _, file := range files {
				if name := host(file).Path(); r.Listed(name) && !slices.Contains(edge.Targets, name) {
					edge.Targets = append(edge.Targets, name)
				}
			}
		}
		edges = append(edges, edge)
	}
	return edges, ctx.Err()
}

// RemoveImports implements [provider.Importer].
func (a *analysis) RemoveImports(ctx context.Context, path string, names []provider.Span) (*provider.Patch, error) {
	root, patch := a.resolver(ctx).open(path), &provider.Patch{}
	var clauses []node
	for _, name := range names {
		switch n := root.At(name.Start); {
		case n.Parent().Is("mod_item"):
			patch.Splices = append(patch.Splices, deletion(n.Parent()))
		case useOf(n).Exists():
			clauses = append(clauses, clauseOf(n))
		default:
			patch.Objection = objection(provider.Unsupported, "this import is in a macro", n.Location())
		}
	}
	patch.Splices = append(patch.Splices, pruneUses(clauses)...)
	return patch, ctx.Err()
}

// clauseOf returns the entry of a use group, or the whole argument, that n is in.
func clauseOf(n node) node {
	for !n.Parent().Is("use_list", "use_declaration", "") {
		n = n.Parent()
	}
	return n
}

// pruneUses removes clauses, and the groups and declarations that they leave empty.
func pruneUses(gone []node) (splices []provider.Splice) {
	var done []node
	for _, clause := range gone {
		use := useOf(clause)
		if slices.Contains(done, use) {
			continue
		}
		done = append(done, use)
		inner, empty := prune(use.Field("argument"), gone)
		if empty {
			span := provider.Span{Start: extentOf(use).Attributes, End: use.End()}
			if next := use.Next(); !next.Is("use_declaration") || extentOf(next).Comments > sourceOf(use).NextLine(use.End()) || use.PreviousPart().Field("outer").Exists() {
				span = commentedSpan(use) // a comment above a run of imports may be about them all
			}
			inner = []provider.Splice{sourceOf(use).Delete(span)}
		}
		splices = append(splices, inner...)
	}
	return splices
}

// commentedSpan is an item with its comments, unless those open the file, as a licence does.
func commentedSpan(item node) provider.Span {
	extent := extentOf(item)
	if sourceOf(item).LineStart(0) >= extent.Comments && !item.PreviousPart().Field("outer").Exists() {
		extent.Group.Start = extent.Attributes
	}
	return extent.Group
}

func prune(clause node, gone []node) (splices []provider.Splice, empty bool) {
	list := clause
	if clause.Is("scoped_use_list") {
		list = clause.Field("list")
	}
	if slices.Contains(gone, clause) || !list.Is("use_list") {
		return nil, slices.Contains(gone, clause)
	}
	var dropped []int
	var kept node
	items := operands(list)
	for i, item := range items {
		inner, empty := prune(item, gone)
		if splices = append(splices, inner...); empty {
			dropped = append(dropped, i)
		} else {
			kept = item
		}
	}
	switch source := sourceOf(list); {
	case len(dropped) == 0:
	case len(dropped) == len(items):
		return nil, true
	case len(dropped) < len(items)-1 || strings.Contains(kept.Text(), "\n") || strings.Contains(list.Text(), "/"):
		splices = append(splices, listAt(list, items).Without(dropped...)...)
	default: // one is left, and needs no braces
		before := source.At(list.Start(), kept.Start())
		if self := kept.Field("path"); kept.Is("self") || self.Is("self") {
			before = source.At(clause.Field("path").End(), kept.Start()+len("self"))
		}
		splices = append(splices, provider.Replace(before, ""), provider.Replace(source.At(kept.End(), list.End()), ""))
	}
	return splices, false
}

// listAt describes the items between a pair of brackets. Each takes in its attributes.
func listAt(brackets node, items []node) layout.List {
	list := layout.List{Source: sourceOf(brackets), Inner: provider.Span{Start: brackets.Start() + 1, End: brackets.End() - 1}}
	for _, item := range items {
		list.Items = append(list.Items, provider.Span{Start: extentOf(item).Attributes, End: item.End()})
	}
	return list
}
