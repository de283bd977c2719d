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
	r := a.resolver(ctx)
	if !r.mayImport(path) {
		return nil, ctx.Err()
	}
	for _, entry := range importsIn(r.open(path)) {
		edge := r.fresh().edgeOf(entry)
		edge.Targets = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(edge.Targets))), func(name string) bool { return !r.Listed(name) })
		edges = append(edges, edge)
	}
	return edges, ctx.Err()
}

// mayImport spares the parse of files that are only tables.
func (r resolver) mayImport(path string) bool {
	file := r.read(path)
	anywhere := func(_, _ string) bool { return true }
	return file != nil && (holds(file, "use", anywhere) || holds(file, "mod", anywhere))
}

func (r resolver) edgeOf(entry *decl) provider.ImportEdge {
	if entry.Kind == provider.Module {
		files := r.filesOf(entry.Node)
		return provider.ImportEdge{Span: entry.Ident.Span(), Targets: files, Broken: len(files) == 0, Deferred: true, Declares: true}
	}
	edge := provider.ImportEdge{Span: entry.Node.Span()}
	if qualifier, _ := qualifierOf(entry.Ident); qualifier.Exists() {
		owners := r.path(qualifier).decls
		if files := r.filesOfDecls(owners); len(files) == 1 && owners[0].Kind == provider.Module && !r.mayImport(files[0]) &&
			r.read(files[0]) != nil && holds(r.read(files[0]), entry.Name, isPublicConstant) {
			edge.Targets = files
			return edge
		}
	}
	m := r.broughtBy(entry)
	edge.Targets = r.filesOfDecls(m.decls)
	edge.Broken = len(m.decls) == 0 && m.foreign == "" && !r.isOrphan(entry.Node) && !r.Exhausted() && !strings.Contains(m.unknown, "macro")
	return edge
}

func isPublicConstant(before, _ string) bool {
	return strings.HasSuffix(before, "pub const") || strings.HasSuffix(before, "pub static")
}

func (r resolver) filesOfDecls(decls []*decl) (files []string) {
	for _, d := range decls {
		if d.Node.Is("mod_item") && !d.Node.Field("body").Exists() {
			files = append(files, r.filesOf(d.Node)...)
		} else {
			files = append(files, host(d.Node).Path())
		}
	}
	return files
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
			if next := use.Next(); !next.Is("use_declaration") || extentOf(next).Comments > sourceOf(use).NextLine(use.End()) || isDocumented(use) {
				span = commentedSpan(use) // a comment above a run of imports may be about them all
			}
			inner = []provider.Splice{sourceOf(use).Delete(span)}
		}
		splices = append(splices, inner...)
	}
	return splices
}

// commentedSpan is an item with its comments, but for plain ones that open the file, as a licence does.
func commentedSpan(item node) provider.Span {
	extent := extentOf(item)
	if sourceOf(item).LineStart(0) < extent.Comments {
		return extent.Group
	}
	extent.Group.Start = extent.Attributes
	for n := item.PreviousPart(); n.Exists(); n = n.PreviousPart() {
		if n.Field("outer").Exists() {
			extent.Group.Start = min(extent.Group.Start, n.Start())
		}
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
