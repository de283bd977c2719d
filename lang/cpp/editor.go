package cpp

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/cpp/internal/pp"
	"github.com/tenon-refactor/tenon/lang/internal/layout"
	"github.com/tenon-refactor/tenon/lang/internal/syntax"
	"github.com/tenon-refactor/tenon/lang/internal/xslices"
	"github.com/tenon-refactor/tenon/provider"
)

func (s *source) text() layout.Source { return layout.Source{File: s.File.File.File} }

// Trivia implements [provider.Lexer].
func (a *analysis) Trivia(_ context.Context, path string) (trivia []provider.Trivia, err error) {
	file, err := a.snapshot.Read(path)
	if err != nil {
		return nil, err
	}
	for _, t := range pp.Scan(file).Tokens() {
		if t.Kind == pp.Comment || t.Kind == pp.String || t.Kind == pp.Character {
			trivia = append(trivia, provider.Trivia{Span: t.Span(), IsComment: t.Kind == pp.Comment})
		}
	}
	return trivia, nil
}

// statementOf returns the syntax that stands by itself and holds a declaration.
func statementOf(d *decl) syntax.Node {
	n := d.node
	if outer := n.Parent(); d.has(tag) && n.FieldName() == "type" && outer.Is("field_declaration", "declaration") && !outer.Field("declarator").Exists() {
		n = outer
	}
	for n.Parent().Is("template_declaration", "friend_declaration", "linkage_specification") {
		n = n.Parent()
	}
	return n
}

// extentOf returns a declaration's text, with its semicolon, and with the attributes and
// the macros before it that leave nothing in the output.
func extentOf(d *decl) provider.Span {
	n, s := statementOf(d), d.u.source
	if d.node.Is("for_range_loop", "labeled_statement") {
		return d.u.span(d.ident)
	}
	span := d.u.span(n)
	if next := n.NextPart(); next.Is(";") {
		span.End = max(span.End, d.u.span(next).End)
	}
	if isParameterNode(n) || d.has(tag) && n.FieldName() == "type" {
		return span
	}
	from := 0
	for _, item := range slices.Backward(d.u.In(provider.Span{End: n.Start()})) {
		if !item.InAside {
			from = item.Call.End
			break
		}
	}
	text := s.text()
	for _, t := range slices.Backward(s.CodeIn(provider.Span{Start: from, End: span.Start})) {
		gap := text.Text(provider.Span{Start: t.End(), End: span.Start})
		if strings.Count(gap, "\n") > 1 || strings.TrimSpace(gap) != "" {
			break
		}
		span.Start = t.Start
	}
	return span
}

// commentsBefore returns where the comments start that stand right above an offset.
func (s *source) commentsBefore(offset int) int {
	text := s.text()
	for _, t := range slices.Backward(s.Comments()) {
		if t.End() > offset {
			continue
		}
		gap := text.Text(provider.Span{Start: t.End(), End: offset})
		if strings.TrimSpace(gap) != "" || strings.Count(gap, "\n") > 1 || !text.StartsLine(t.Start) {
			break
		}
		offset = t.Start
	}
	return offset
}

// Extent implements [provider.Editor].
func (a *analysis) Extent(ctx context.Context, id provider.SymbolID) (*provider.Extent, error) {
	q := a.query(ctx)
	about, err := q.subjectOf([]provider.SymbolID{id})
	if err != nil {
		return nil, err
	}
	s := q.project().source(id.Path)
	var whole, own provider.Span
	extent := &provider.Extent{AttributeMark: "[["}
	switch {
	case about.macros != nil:
		whole, own, extent.Acts = about.macros[0].Span, about.macros[0].Span, about.macros[0].IsGuard() || q.macroHazards(about) != nil
	case about.decls != nil && hasOwnText(about.decls[0]):
		d := about.decls[0]
		whole, own, extent.Acts = extentOf(d), extentOf(d), q.acts(d)
		if len(declaratorsOf(d)) > 1 {
			own = d.u.span(d.declarator)
		}
	default:
		return nil, nil //nolint:nilnil // as the contract says
	}
	if own.Start > id.Offset || id.Offset >= own.End || !whole.Contains(own) {
		return nil, nil //nolint:nilnil // as above
	}
	extent.Span, extent.Attributes, extent.Comments = own, own.Start, own.Start
	if extent.Group = (provider.Span{Start: s.commentsBefore(whole.Start), End: whole.End}); own == whole {
		extent.Comments = extent.Group.Start
	}
	return extent, nil
}

// hasOwnText is false for a parameter, and for what a macro declares or an error touches.
func hasOwnText(d *decl) bool {
	item := d.u.item(d.ident)
	isWritten := item.Written && d.u.item(statementOf(d)).Call == item.Call || item.File.DirectiveAt(item.Start) != nil
	return !isWritten && !item.InAside && d.kind != provider.Parameter && d.kind != provider.TypeParameter && d.kind != provider.Label &&
		!d.node.Is("for_range_loop", "lambda_capture_initializer") && !d.ident.Parent().Is("structured_binding_declarator") &&
		!d.node.Parent().Is("condition_clause", "init_statement", "for_statement") && !d.node.Parent().IsError() &&
		(!d.has(imported) || len(usingList(d.node)) == 1)
}

func declaratorsOf(d *decl) []syntax.Node { return slices.Collect(d.node.Fields("declarator")) }

// acts reports whether a variable's construction may do something, or an enumerator numbers those after it.
func (q query) acts(d *decl) bool {
	switch d.kind {
	case provider.Variable, provider.Constant:
		t := q.typeOfDecl(d)
		return hasEffects(d.declarator.Field("value")) || t.form == class && t.decl.isOurs() && q.constructorsOf(t, d.u) != nil
	case provider.Variant:
		return d.node.Next().Exists() && !d.node.Next().Field("value").Exists()
	case provider.Field:
		// Braces may fill it by position, and its type may do work.
		owner, t := q.ownerOf(d), q.typeOfDecl(d)
		isAggregate := owner != nil && !d.has(static|qualified) && !q.isPrivate(d) && q.constructorsOf(q.selfType(owner), d.u) == nil
		return isAggregate || hasEffects(d.node) || t.form == class && t.decl.isOurs() && q.constructorsOf(t, d.u) != nil
	}
	return entryPoints[d.name] || d.has(constructor|destructor) || strings.Contains(d.u.source.text().Text(provider.Span{Start: extentOf(d).Start, End: max(extentOf(d).Start, d.origin.Start)}), "constructor")
}

func hasEffects(expression syntax.Node) bool {
	for n := range expression.Walk(func(n syntax.Node) bool { return !n.Is("lambda_expression", "sizeof_expression") }) {
		if n.Is("call_expression", "new_expression", "assignment_expression", "update_expression") && !casts[calleeName(n).Text()] {
			return true
		}
	}
	return false
}

// Remove implements [provider.Editor].
func (a *analysis) Remove(ctx context.Context, request provider.RemoveQuery) (*provider.Patch, error) {
	q := a.query(ctx)
	about, err := q.subjectOf(request.Symbols)
	if err != nil {
		return nil, err
	}
	patch := &provider.Patch{}
	for _, m := range about.macros {
		patch.Splices = append(patch.Splices, q.project().sources[m.File].deletion(m.Span))
	}
	decls := about.decls
	for _, d := range about.decls {
		decls = union(decls, q.fork().membersOutside(d)...)
	}
	for _, d := range decls {
		if !hasOwnText(d) {
			patch.Objection = &provider.Objection{Kind: provider.Unsupported, Reason: d.name + " is declared by a macro or inside other syntax, with no text of its own"}
			return patch, nil
		}
		if objection := removalObjection(d, decls); objection != nil {
			return &provider.Patch{Objection: objection}, nil
		}
		patch.Splices = append(patch.Splices, removal(d, decls)...)
		if q.acts(d) && !d.isFunction() && slices.Contains(about.decls, d) {
			patch.Effects = append(patch.Effects, locate(d.ident))
		}
	}
	return patch, nil
}

func removalObjection(d *decl, all []*decl) *provider.Objection {
	s, span := d.u.source, extentOf(d)
	switch {
	case s.BranchAt(span.Start) != s.BranchAt(span.End-1):
		return &provider.Objection{Kind: provider.Unsupported, Reason: d.name + " starts and ends under different conditionals"}
	case d.kind == provider.Module && d.node.Field("name") != d.ident:
		return &provider.Objection{Kind: provider.Unsupported, Reason: d.name + " is one of several namespaces that one definition opens"}
	case d.has(tag) && d.node.Parent().Field("declarator").Exists() && !slices.ContainsFunc(all, func(other *decl) bool { return other.node == d.node.Parent() }):
		return &provider.Objection{Kind: provider.Blocked, Reason: "the declaration of " + d.name + " declares another name too"}
	}
	return nil
}

// membersOutside returns the definitions that a class's members have outside it.
func (q query) membersOutside(class *decl) (outside []*decl) {
	if !class.has(tag) || !class.has(defines) {
		return nil
	}
	path := q.pathOf(class) + "::" + class.name
	for _, u := range unitsWith(q.holding(class.name), "") {
		for _, decls := range u.byName {
			outside = append(outside, xslices.Filter(decls, func(d *decl) bool {
				return d.has(qualified) && !d.has(friend) && u.source.Meets(class.u.source.File) && isWithin(q.pathOf(d), path)
			})...)
		}
	}
	slices.SortFunc(outside, func(a, b *decl) int {
		return cmp.Or(strings.Compare(a.node.Path(), b.node.Path()), a.node.Start()-b.node.Start())
	})
	return outside
}

func (s *source) deletion(span provider.Span) provider.Splice {
	return s.text().Delete(provider.Span{Start: s.commentsBefore(span.Start), End: span.End})
}

func removal(d *decl, all []*decl) []provider.Splice {
	s, items := d.u.source, declaratorsOf(d)
	if d.kind == provider.Variant {
		items = children(d.node.Parent())
	}
	var going []int
	for i, item := range items {
		if slices.ContainsFunc(all, func(other *decl) bool { return other.declarator == item || other.node == item }) {
			going = append(going, i)
		}
	}
	if d.kind != provider.Variant && len(going) == len(items) {
		return []provider.Splice{s.deletion(extentOf(d))}
	}
	spans := xslices.Map(items, d.u.span)
	list := layout.List{Source: s.text(), Inner: provider.Span{Start: spans[0].Start, End: spans[len(spans)-1].End}, Items: spans}
	if d.kind == provider.Variant {
		braces := d.u.span(d.node.Parent())
		list.Inner = provider.Span{Start: braces.Start + 1, End: braces.End - 1}
	}
	return list.Without(going...)
}
