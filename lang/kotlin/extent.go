package kotlin

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/internal/layout"
	"github.com/tenon-refactor/tenon/lang/internal/xslices"
	"github.com/tenon-refactor/tenon/provider"
)

func (q query) declWith(id provider.SymbolID) (*decl, error) {
	decls, err := q.DeclsOf([]provider.SymbolID{id})
	return xslices.First(decls), err
}

func objection(kind provider.ObjectionKind, at node, format string, args ...any) *provider.Objection {
	return &provider.Objection{Kind: kind, Reason: fmt.Sprintf(format, args...), Places: []provider.Location{at.Location()}}
}

func standsOnItsOwn(d *decl) bool {
	return isClass(d.Node) || d.Node.Is("function_declaration", "secondary_constructor", "property_declaration", "type_alias")
}

// spanOf returns a node's text without the space that it may take in after its last token.
func spanOf(n node) provider.Span {
	last := n
	for part := range n.Walk(nil) {
		if part.IsLeaf() && part.Start() < part.End() {
			last = part
		}
	}
	span := provider.Span{Start: n.Start(), End: last.End()}
	// The grammar saw a modifier, a string or a number in another spelling.
	if last.Is("open") {
		span.End = last.Start() + len(modifierText(last))
	}
	if rest := n.File().Bytes()[span.End:]; len(rest) > 0 && rest[0] == ';' && !n.Is("enum_entry") {
		span.End++
	}
	return span
}

// withComments widens a declaration to its KDoc and the comments right above it.
func withComments(n node) provider.Span {
	span, source := spanOf(n), sourceOf(n)
	for {
		end := len(strings.TrimRight(n.Root().Text()[:span.Start], " \t\r\n"))
		comment, found := triviaAt(n.File(), end-1)
		if !found || !comment.IsComment {
			return span
		}
		isDoc := strings.HasPrefix(source.Text(comment.Span), "/**") && span.Start == n.Start() && n.Previous().Exists()
		if !isDoc && (!source.StartsLine(comment.Start) || strings.Count(source.Text(provider.Span{Start: end, End: span.Start}), "\n") > 1) {
			return span
		}
		span.Start = comment.Start
	}
}

// Extent implements [provider.Editor].
func (a *analysis) Extent(ctx context.Context, id provider.SymbolID) (*provider.Extent, error) {
	q := query{a.NewTask(ctx), a.rules}
	d, err := q.declWith(id)
	if err != nil || !standsOnItsOwn(d) {
		return nil, err
	}
	group := withComments(d.Node)
	extent := &provider.Extent{Span: spanOf(d.Node), Attributes: d.Node.Start(), Comments: group.Start, Group: group, AttributeMark: "@", Acts: q.acts(d)}
	if modifiers := modifiersOf(d.Node); modifiers.Exists() {
		words := xslices.Filter(childrenOf(modifiers), func(n node) bool { return !n.Is("annotation") && n.Text() != "" })
		extent.Start = append(words, modifiers.NextPart())[0].Start()
	}
	return extent, nil
}

var inertAnnotations = wordSet("Deprecated Suppress OptIn JvmStatic JvmField JvmName JvmOverloads JvmSynthetic JvmInline Throws Volatile Synchronized PublishedApi Target Retention")

// acts reports whether a declaration may matter though nothing names it.
func (q query) acts(d *decl) bool {
	registers := func(n node) bool {
		return slices.ContainsFunc(annotationsOf(n), func(mark node) bool { return !inertAnnotations[annotationName(mark)] })
	}
	switch {
	case registers(d.Node), isEntryPoint(d), d.Kind == provider.Variant, d.Node.Is("companion_object", "secondary_constructor"), has(d.Node, "operator"):
		return true
	case isClass(d.Node):
		return slices.ContainsFunc(scopes.Of(d.Node).Decls, func(member *decl) bool { return registers(member.Node) || isEntryPoint(member) })
	}
	return hasEffects(initializerOf(d))
}

func initializerOf(d *decl) node {
	if delegate := d.Node.ChildOfKind("property_delegate").LastChild(); delegate.Exists() && calleeOf(delegate).Text() != "lazy" {
		return delegate
	} else if d.Node.Is("property_declaration") {
		return valueOf(d.Node)
	}
	return node{}
}

func hasEffects(expression node) bool {
	for n := range expression.Walk(func(n node) bool { return !n.Is("lambda_literal", "anonymous_function") }) {
		if n.Is("call_expression", "constructor_invocation", "infix_expression", "throw_expression", "return_expression", "assignment", "++", "--") {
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
		case q.isFunctional(d) && !declOf(d.Scope).In(decls):
			patch.Objection = objection(provider.Blocked, d.Ident, "a fun interface cannot do without %s", d.Name)
		case isTopLevel(d) && empties(d.Scope, decls):
			patch.Deletes = append(patch.Deletes, d.Node.Path())
		case d.Kind == provider.Variant:
			patch.Splices = append(patch.Splices, entryRemoval(d, decls)...)
		default:
			patch.Splices = append(patch.Splices, sourceOf(d.Node).Delete(withComments(d.Node)))
		}
		if value := initializerOf(d); hasEffects(value) {
			patch.Effects = append(patch.Effects, value.Location())
		}
	}
	patch.Deletes = slices.Compact(slices.Sorted(slices.Values(patch.Deletes)))
	patch.Splices = xslices.Filter(patch.Splices, func(s provider.Splice) bool { return !slices.Contains(patch.Deletes, s.Path) })
	patch.Splices = append(patch.Splices, q.dropStarsOfEmptied(patch.Deletes, patch.Deletes, nil)...)
	return patch, nil
}

// isFunctional reports whether lambdas may stand for a method.
func (q query) isFunctional(d *decl) bool {
	if !isMember(d) || d.Space != functions {
		return false
	}
	method := q.abstractMethod(q.selfType(d.Scope))
	return method != nil && d.In(method.decls)
}

// empties reports whether a file declares nothing but what is gone.
func empties(root node, gone []*decl) bool {
	return !root.HasError() && !slices.ContainsFunc(scopes.Of(root).Decls, func(d *decl) bool { return isTopLevel(d) && !d.In(gone) })
}

// entryRemoval returns, for the first of an enum's entries that go, the splices that take them all out.
func entryRemoval(d *decl, gone []*decl) []provider.Splice {
	entries := childrenOfKind(d.Node.Parent(), "enum_entry")
	var positions []int
	for i, entry := range entries {
		if declOf(entry).In(gone) {
			positions = append(positions, i)
		}
	}
	if entries[positions[0]] != d.Node {
		return nil
	}
	items, after := xslices.Map(entries, withComments), entries[len(entries)-1].NextPart()
	inner := provider.Span{Start: items[0].Start, End: items[len(items)-1].End}
	if after.Is(",") {
		inner.End, after = after.End(), after.NextPart()
	}
	if len(positions) < len(entries) {
		inner.End = max(inner.End, after.Start())
	}
	return layout.List{Source: sourceOf(d.Node), Inner: inner, Items: items}.Without(positions...)
}
