package java

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/lang/internal/layout"
	"github.com/tenon-refactor/tenon/lang/internal/syntax"
	"github.com/tenon-refactor/tenon/lang/internal/xslices"
	"github.com/tenon-refactor/tenon/provider"
)

func sourceOf(n syntax.Node) layout.Source { return layout.Source{File: n.File()} }

func (q query) declWith(id provider.SymbolID) (*binder.Decl, error) {
	decls, err := q.DeclsOf([]provider.SymbolID{id})
	return xslices.First(decls), err
}

func standsOnItsOwn(d *binder.Decl) bool {
	return isNamedClass(d.Node) || isCallable(d.Node) || d.Node.Is("variable_declarator", "enum_constant")
}

// Extent implements [provider.Editor].
func (a *analysis) Extent(ctx context.Context, id provider.SymbolID) (*provider.Extent, error) {
	q := query{a.NewTask(ctx), a.rules}
	d, err := q.declWith(id)
	if err != nil || !standsOnItsOwn(d) {
		return nil, err
	}
	statement := statementOf(d)
	extent := &provider.Extent{Span: statement.Span(), Attributes: statement.Start(), Group: withComments(statement), AttributeMark: "@", Acts: q.acts(d)}
	extent.Comments = extent.Group.Start
	if len(siblingsOf(d)) > 1 && d.Node != statement {
		extent.Span, extent.Attributes, extent.Comments = d.Node.Span(), d.Node.Start(), d.Node.Start()
	} else if modifiers := modifiersOf(statement); modifiers.Exists() {
		parts := slices.Collect(modifiers.Parts())
		for parts = append(parts, modifiers.Next()); len(parts) > 1 && parts[0].IsNamed(); parts = parts[1:] {
		}
		if extent.Start = parts[0].Start(); len(parts) == 1 {
			extent.Start = afterComments(modifiers.NextPart()).Start()
		}
	}
	return extent, nil
}

func afterComments(n syntax.Node) syntax.Node {
	for isComment(n) {
		n = n.NextPart()
	}
	return n
}

// withComments widens a declaration to its Javadoc and the comments right above it.
func withComments(n syntax.Node) provider.Span {
	span, source := n.Span(), sourceOf(n)
	for before := n.PreviousPart(); isComment(before); before = before.PreviousPart() {
		isDoc := strings.HasPrefix(before.Text(), "/**") && span.Start == n.Start()
		if !isDoc && (!source.StartsLine(before.Start()) || strings.Count(source.Text(provider.Span{Start: before.End(), End: span.Start}), "\n") > 1) {
			break
		}
		span.Start = before.Start()
	}
	return span
}

// siblingsOf returns the items of the list that d is in: declarators, or an enum's constants.
func siblingsOf(d *binder.Decl) []syntax.Node {
	if !d.Node.Is("variable_declarator", "enum_constant") {
		return nil
	}
	return xslices.Filter(slices.Collect(d.Node.Parent().Children()), func(n syntax.Node) bool { return n.Kind() == d.Node.Kind() })
}

var inertAnnotations = strings.Fields("Override Deprecated SuppressWarnings SafeVarargs FunctionalInterface Nullable NonNull Nonnull NotNull")

// acts reports whether a declaration may matter though nothing names it.
func (q query) acts(d *binder.Decl) bool {
	registers := func(annotation syntax.Node) bool {
		return !slices.Contains(inertAnnotations, annotationName(annotation))
	}
	return isConstructor(d) || d.Kind == provider.Variant || slices.ContainsFunc(annotationsOf(statementOf(d)), registers) ||
		d.Node.Is("variable_declarator") && hasEffects(d.Node.Field("value")) || d.Kind == provider.Field && usesLombok(d) ||
		isNamedClass(d.Node) && (ownMembers(d.Node, "main", methods) != nil ||
			slices.ContainsFunc(ownMembersOfSpace(d.Node, methods), func(m *binder.Decl) bool { return slices.ContainsFunc(annotationsOf(m.Node), registers) }))
}

func hasEffects(expression syntax.Node) bool {
	for n := range expression.Walk(func(n syntax.Node) bool { return !isFunction(n) }) {
		if n.Is("method_invocation", "object_creation_expression", "assignment_expression", "update_expression") {
			return true
		}
	}
	return false
}

// Remove implements [provider.Editor].
func (a *analysis) Remove(ctx context.Context, request provider.RemoveQuery) (*provider.Patch, error) {
	q, patch := query{a.NewTask(ctx), a.rules}, &provider.Patch{}
	decls, err := q.DeclsOf(request.Symbols)
	if err != nil {
		return nil, err
	}
	for _, d := range decls {
		switch {
		case !standsOnItsOwn(d):
			patch.Objection = objection(provider.WrongTarget, d.Ident, "%s is not a declaration that stands on its own", d.Name)
		case isConstructor(d) && !slices.ContainsFunc(ownMembersOfSpace(ownerOf(d), constructors), func(k *binder.Decl) bool { return !k.In(decls) }) &&
			!declOf(ownerOf(d)).In(decls) && !q.canLoseConstructors(ownerOf(d)):
			patch.Objection = objection(provider.Blocked, d.Ident, "%s cannot do with a default constructor", d.Name)
		case d.Space == methods && isAbstract(d) && annotationOf(ownerOf(d), "FunctionalInterface").Exists() && !declOf(ownerOf(d)).In(decls):
			patch.Objection = objection(provider.Blocked, d.Ident, "a functional interface cannot do without %s", d.Name)
		case isTopLevel(d) && !slices.ContainsFunc(scopes.Of(d.Scope).Decls, func(other *binder.Decl) bool { return !other.In(decls) }):
			patch.Deletes = append(patch.Deletes, d.Node.Path())
		default:
			patch.Splices = append(patch.Splices, removal(d, decls)...)
		}
		if value := d.Node.Field("value"); d.Node.Is("variable_declarator") && hasEffects(value) {
			patch.Effects = append(patch.Effects, value.Location())
		}
	}
	patch.Deletes = slices.Compact(slices.Sorted(slices.Values(patch.Deletes)))
	patch.Splices = xslices.Filter(patch.Splices, func(s provider.Splice) bool { return !slices.Contains(patch.Deletes, s.Path) })
	for _, line := range q.starsOfEmptied(patch.Deletes) {
		patch.Splices = append(patch.Splices, sourceOf(line).Delete(line.Span()))
	}
	return patch, nil
}

func (q query) canLoseConstructors(class syntax.Node) bool {
	unset := func(d *binder.Decl) bool { return has(d, "final") && !isStatic(d) && !d.Node.Field("value").Exists() }
	return !slices.ContainsFunc(ownMembersOfSpace(class, variables), unset) && (!class.Field("superclass").Exists() || q.choiceOf(class).doubt == "")
}

// removal returns the splices that take d out, where all of gone go.
func removal(d *binder.Decl, gone []*binder.Decl) []provider.Splice {
	source, siblings := sourceOf(d.Node), siblingsOf(d)
	var positions []int
	for i, sibling := range siblings {
		if declOf(sibling).In(gone) {
			positions = append(positions, i)
		}
	}
	switch {
	case len(positions) > 0 && siblings[positions[0]] != d.Node:
		return nil
	case len(positions) < len(siblings), d.Kind == provider.Variant:
		items := xslices.Map(siblings, withComments)
		inner := provider.Span{Start: items[0].Start, End: items[len(items)-1].End}
		if comma := siblings[len(siblings)-1].NextPart(); comma.Is(",") {
			inner.End = comma.End()
		}
		if d.Kind == provider.Variant && len(positions) < len(siblings) {
			inner.End = afterComments(partFrom(d.Node.Parent(), inner.End)).Start()
		}
		return layout.List{Source: source, Inner: inner, Items: items}.Without(positions...)
	case statementOf(d).FieldName() == "init":
		return []provider.Splice{provider.Replace(statementOf(d).Location(), ";")}
	}
	return []provider.Splice{source.Delete(withComments(statementOf(d)))}
}

// partFrom returns the first part of a node that starts at an offset or later.
func partFrom(n syntax.Node, offset int) syntax.Node {
	return xslices.First(xslices.Filter(slices.Collect(n.Parts()), func(part syntax.Node) bool { return part.Start() >= offset }))
}

func objection(kind provider.ObjectionKind, at syntax.Node, format string, args ...any) *provider.Objection {
	return &provider.Objection{Kind: kind, Reason: fmt.Sprintf(format, args...), Places: []provider.Location{at.Location()}}
}
