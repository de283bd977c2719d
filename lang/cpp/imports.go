package cpp

import (
	"context"
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/cpp/internal/includes"
	"github.com/tenon-refactor/tenon/lang/cpp/internal/pp"
	"github.com/tenon-refactor/tenon/lang/internal/layout"
	"github.com/tenon-refactor/tenon/lang/internal/syntax"
	"github.com/tenon-refactor/tenon/lang/internal/xslices"
	"github.com/tenon-refactor/tenon/provider"
)

// Imports implements [provider.Importer].
func (a *analysis) Imports(_ context.Context, path string) ([]provider.ImportEdge, error) {
	s, err := a.open(path)
	if err != nil {
		return nil, err
	}
	return xslices.Map(s.Edges, func(e includes.Edge) provider.ImportEdge {
		return provider.ImportEdge{Span: e.Spelling, Targets: e.Targets, Broken: e.Targets == nil && strings.HasPrefix(e.Path, ".")}
	}), nil
}

// usings returns the using-declarations that the file spells outside classes.
func (s *source) usings() (usings []*decl) {
	for _, u := range s.units() {
		for _, decls := range u.byName {
			for _, d := range decls {
				if d.has(imported) && !isClassNode(d.holder) && d.isSpelt() && !u.item(d.ident).Written && !d.node.HasError() && !among(usings)(d) {
					usings = append(usings, d)
				}
			}
		}
	}
	slices.SortFunc(usings, func(a, b *decl) int { return a.origin.Start - b.origin.Start })
	return usings
}

// usingList returns the using-declarations that share a statement with one: using a::b, a::c;
func usingList(using syntax.Node) []syntax.Node {
	follows := func(n syntax.Node) bool {
		return n.Is("using_declaration") && strings.HasPrefix(unitOf(n).source.text().Text(unitOf(n).span(n)), ",")
	}
	for follows(using) && using.Previous().Is("using_declaration") {
		using = using.Previous()
	}
	list := []syntax.Node{using}
	for n := using.Next(); follows(n); n = n.Next() {
		list = append(list, n)
	}
	return list
}

// overloadsImported binds the name of a using-declaration to each function that it
// brings in. Renaming one of them adds a declaration, and leaves this one to the others.
func (q query) overloadsImported(s *source, word pp.Token, name syntax.Node) (references []provider.Reference) {
	u, using := unitOf(name), wholeName(name).Parent()
	if !using.Is("using_declaration") || u.item(name).Written || u.item(using).Written {
		return nil
	}
	f := q.candidates(name)
	if f.doubt != "" || f.external != "" || !xslices.Every(f.decls, func(d *decl) bool { return d.isFunction() && d.isSpelt() }) {
		return nil
	}
	text, start, gap := s.text(), u.span(using).Start, " "
	if end := text.Text(provider.Span{Start: text.LineEnd(start), End: text.NextLine(start)}); end != "" && text.StartsLine(start) {
		gap = end + text.Indent(start)
	}
	rewrite := &provider.Rewrite{Span: word.Span(), Prefix: word.Text + ";" + gap + text.Text(provider.Span{Start: start, End: word.Start})}
	if len(usingList(using)) > 1 {
		rewrite.Prefix = word.Text + ", " + text.Text(provider.Span{Start: u.span(wholeName(name)).Start, End: word.Start})
	}
	for _, o := range q.overloadsOf(f.decls) {
		var m meaning
		q.addDecls(&m, o.decls)
		references = append(references, provider.Reference{
			Span: word.Span(), Name: word.Text, Role: roleOf(name), Binding: provider.Bound, Symbols: m.ids, External: m.external, Rewrite: rewrite,
		})
	}
	return references
}

// UnusedImports implements [provider.Importer]. An #include and a using-directive always stay.
func (a *analysis) UnusedImports(ctx context.Context, path string) (unused []provider.UnusedImport, err error) {
	s, err := a.open(path)
	if err != nil {
		return nil, err
	}
	q := a.query(ctx)
	for _, d := range s.usings() {
		if slices.ContainsFunc(s.outputs(), func(o *pp.Output) bool { return d.mayServe(o, true) }) || q.servesOthers(d) {
			continue
		}
		entry := provider.UnusedImport{Span: d.u.span(d.ident), Name: d.name}
		if !d.has(local) && s.isShared() {
			entry.Reason = "code outside the repository may take the name from this header"
		}
		unused = append(unused, entry)
	}
	return unused, ctx.Err()
}

// mayServe reports whether text spells the name of a using-declaration in a way that could go through it.
func (d *decl) mayServe(o *pp.Output, isOwn bool) bool {
	reach := d.u.span(d.holder)
	for i, item := range o.Items {
		if item.Text != d.name || item.Origin == d.origin || isOwn && d.has(local) && !reach.Contains(item.Call) {
			continue
		}
		// What is declared earlier cannot have come through it.
		if o == d.u.Output && item.Offset < d.node.Start() && !item.InAside && declAt(d.u.nodeAt(item)) != nil {
			continue
		}
		before := func(distance int) pp.Item { return o.Items[max(i-distance, 0)] }
		isQualified := before(1).Text == "::" && before(2).Kind == pp.Word && !pp.IsKeyword(before(2).Text, false)
		if before(1).Text != "." && before(1).Text != "->" && (!isQualified || d.namespace != "" && !d.has(local) && before(2).Text != "std") {
			return true
		}
	}
	return false
}

// servesOthers reports whether another file of the same translation unit may use a using-declaration.
func (q query) servesOthers(d *decl) bool {
	home := d.u.source
	return slices.ContainsFunc(home.Edges, func(e includes.Edge) bool { return e.Nested && e.Start > d.origin.Start }) ||
		!d.has(local) && slices.ContainsFunc(q.holding(d.name), func(s *source) bool {
			isAfter := home.isShared() && s.Meets(home.File) || home.loadsBetween(s, d.origin.Start, pp.Forever)
			return s != home && isAfter && slices.ContainsFunc(s.outputs(), func(o *pp.Output) bool { return d.mayServe(o, false) })
		})
}

// RemoveImports implements [provider.Importer].
func (a *analysis) RemoveImports(_ context.Context, path string, names []provider.Span) (*provider.Patch, error) {
	s, err := a.open(path)
	if err != nil {
		return nil, err
	}
	patch := &provider.Patch{}
	for _, d := range s.usings() {
		list := usingList(d.node)
		var going []int
		for i, using := range list {
			if slices.ContainsFunc(names, d.u.span(using).Contains) {
				going = append(going, i)
			}
		}
		switch {
		case going == nil || list[going[0]] != d.node:
		case len(going) == len(list):
			patch.Splices = append(patch.Splices, s.text().Delete(provider.Span{Start: d.u.span(list[0]).Start, End: d.u.span(list[len(list)-1]).End}))
		default:
			items := xslices.Map(list, func(using syntax.Node) provider.Span { return d.u.span(using.LastChild()) })
			inner := provider.Span{Start: items[0].Start, End: items[len(items)-1].End}
			patch.Splices = append(patch.Splices, layout.List{Source: s.text(), Inner: inner, Items: items}.Without(going...)...)
		}
	}
	return patch, nil
}
