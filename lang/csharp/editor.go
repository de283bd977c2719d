package csharp

import (
	"context"
	"path"
	"slices"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/lang/internal/layout"
	"github.com/tenon-refactor/tenon/lang/internal/syntax"
	"github.com/tenon-refactor/tenon/provider"
)

func sourceOf(n syntax.Node) layout.Source { return layout.Source{File: n.File()} }

func hasText(d *binder.Decl) bool {
	return d.Node != d.Ident && d.Space&(namespaceSpace|typeParameterSpace) == 0 && !d.Node.Is("parameter") &&
		(holderOf(d) == d.Node || holderOf(d).Is("field_declaration", "event_field_declaration", "local_declaration_statement"))
}

// withComments returns a declaration and the comments right above it.
func withComments(n syntax.Node) provider.Span {
	source, span := sourceOf(n), n.Span()
	for c := n.PreviousPart(); c.Is("comment") && !isHidden(c) && source.StartsLine(c.Start()) && source.NextLine(c.End()-1) >= source.LineStart(span.Start); c = c.PreviousPart() {
		span.Start = c.Start()
	}
	return span
}

// mayAct reports whether evaluating something may have side effects.
func mayAct(n syntax.Node) bool {
	for inner := range n.Walk(func(n syntax.Node) bool { return !isLambda(n) }) {
		if inner.Is("object_creation_expression", "implicit_object_creation_expression", "assignment_expression", "await_expression", "++", "--") ||
			inner.Is("invocation_expression") && !isNameofCall(inner) {
			return true
		}
	}
	return false
}

// Extent implements [provider.Editor].
func (a *analysis) Extent(ctx context.Context, id provider.SymbolID) (*provider.Extent, error) {
	q, d, err := a.open(ctx, id)
	if err != nil || !hasText(d) {
		return nil, err
	}
	n, holder := statementOf(d), holderOf(d)
	e := &provider.Extent{Span: n.Span(), Attributes: n.Start(), Comments: n.Start(), Group: withComments(holder), AttributeMark: "["}
	if n == holder {
		e.Comments = e.Group.Start
		for part := range n.Parts() {
			if !part.Is("attribute_list", "comment", "preproc_if_in_attribute_list") {
				e.Start = part.Start()
				break
			}
		}
	}
	tied, outside := q.tiedTo(d)
	e.Acts = mayAct(initializerOf(d.Node)) || attributesOf(holder) != nil || d.Space&(constructorSpace|explicitSpace) != 0 || d.Kind == provider.Variant ||
		d.Name == "Main" || declaredIn(d.Node, "Main", memberSpace) != nil || outside != "" || slices.ContainsFunc(tied, func(t *binder.Decl) bool { return !isOurs(t) }) ||
		slices.ContainsFunc(declaredIn(d.Node, "", memberSpace), isExtension) || holder.Is("field_declaration") && d.Scope.HasToken("struct") && !isStatic(d)
	return e, nil
}

func listOf(parent syntax.Node, items []provider.Span) layout.List {
	return layout.List{Source: sourceOf(parent), Inner: provider.Span{Start: parent.Start() + 1, End: parent.End() - 1}, Items: items}
}

// Remove implements [provider.Editor].
func (a *analysis) Remove(ctx context.Context, request provider.RemoveQuery) (*provider.Patch, error) {
	decls, err := a.NewTask(ctx).DeclsOf(request.Symbols)
	if err != nil {
		return nil, err
	}
	patch := &provider.Patch{}
	var lists []syntax.Node
	for _, d := range decls {
		if file := d.Node.Path(); a.query(ctx).leavesNothing(d.Node.Root(), decls) {
			if !slices.Contains(patch.Deletes, file) {
				patch.Deletes = append(patch.Deletes, file)
			}
			continue
		}
		if d.Space == constructorSpace && !slices.Contains(decls, declOf(d.Scope)) {
			patch.Hazards = append(patch.Hazards, hazardAt(d, provider.ImplicitProtocol, "a container, a serialiser or a new() constraint may run it, and its type may not do without it"))
		}
		switch parent := d.Node.Parent(); {
		case !hasText(d):
			patch.Objection = &provider.Objection{Kind: provider.WrongTarget, Reason: d.Name + " has no text of its own to remove"}
		case d.Kind == provider.Variant:
			span := withComments(d.Node)
			if comma := nextCode(d.Node); comma.Is(",") {
				span.End = comma.End()
			}
			if d.Node.Next().Exists() && !d.Node.Next().Field("value").Exists() {
				patch.Hazards = append(patch.Hazards, hazardAt(d, provider.ImplicitProtocol, "the members after it get other values"))
			}
			patch.Splices = append(patch.Splices, sourceOf(d.Node).Delete(span))
		case d.Node == holderOf(d):
			patch.Splices = append(patch.Splices, sourceOf(d.Node).Delete(withComments(d.Node)))
		case !slices.Contains(lists, parent):
			lists = append(lists, parent)
			patch.Splices = append(patch.Splices, removeDeclarators(parent, decls)...)
		}
	}
	return patch, nil
}

// leavesNothing reports whether a file can go with some declarations: it has only usings
// besides, no project file lists it, and its namespaces are declared elsewhere too.
func (q query) leavesNothing(root syntax.Node, gone []*binder.Decl) bool {
	for n := range root.Walk(func(n syntax.Node) bool { return !isTypeDeclaration(n) }) {
		switch {
		case isTypeDeclaration(n) && !slices.Contains(gone, declOf(n)), n.Is("global_statement", "global_attribute"), n.Is("using_directive") && n.HasToken("global"), isHidden(n), n.IsError():
			return false
		case isNamespace(n):
			namespace := qualify(namespaceOf(n), dotted(n.Field("name")))
			if !slices.ContainsFunc(q.mayDeclareNamespace(namespace), func(name string) bool {
				isKept := !slices.ContainsFunc(gone, func(d *binder.Decl) bool { return d.Node.Path() == name })
				return isKept && q.projectOf(name) == q.projectOf(root.Path()) && slices.ContainsFunc(namespaceDecls(q.Syntax(name), namespace), func(d *binder.Decl) bool { return conditionsAt(d.Node) == nil })
			}) {
				return false
			}
		}
	}
	listing, err := q.Search(q.Context(), path.Base(root.Path()), isBuildFile)
	return err == nil && len(listing) == 0
}

func removeDeclarators(declaration syntax.Node, decls []*binder.Decl) []provider.Splice {
	var items []provider.Span
	var gone []int
	for i, declarator := range slices.Collect(declaration.Children())[1:] {
		if items = append(items, declarator.Span()); slices.Contains(decls, declOf(declarator)) {
			gone = append(gone, i)
		}
	}
	if len(gone) == len(items) {
		return []provider.Splice{sourceOf(declaration).Delete(withComments(declaration.Parent()))}
	}
	return layout.List{Source: sourceOf(declaration), Inner: provider.Span{Start: items[0].Start, End: declaration.End()}, Items: items}.Without(gone...)
}
