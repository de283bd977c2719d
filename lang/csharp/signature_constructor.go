package csharp

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/lang/internal/layout"
	"github.com/tenon-refactor/tenon/lang/internal/overload"
	"github.com/tenon-refactor/tenon/provider"
)

func (r *resigning) changeConstructor(d *binder.Decl) {
	r.changeDeclaration(d.Node)
	owner := cmp.Or(r.ownerOf(d), d)
	if isTypeDeclaration(d.Node) {
		owner = r.partsOf(d)[0]
	}
	constructions := r.constructionsOf(d.Node, owner)
	r.checkRivals(d, owner, constructions)
	r.Hazards = append(r.Hazards, r.foreignHazards([]*binder.Decl{owner})...)
	needsValue := r.change.Add != nil && r.change.Add.Default == ""
	if needsValue && formsOf(candidate{node: d.Node}, nil) != nil && (accessOf(d) == public || isTypeDeclaration(d.Node)) {
		r.Hazards = append(r.Hazards, hazardAt(d, provider.ImplicitProtocol, "a new() constraint, a serialiser or reflection may need a constructor without parameters"))
	}
	for _, root := range r.Holding(owner.Name) {
		for site := range r.Sites(root, owner.Name) {
			if isDocComment(site.Node) && r.namesConstructor(site, d) {
				r.changeCref(site.Node, site.Span.End, d.Node)
			} else if isHidden(site.Node) || site.Node.InError() || site.Node.Parent().Is("typeof_expression") {
				r.doubt(provider.Location{Path: root.Path(), Span: site.Span}, provider.Unproven, "the type may be constructed from here")
			}
		}
	}
	for _, c := range constructions {
		switch {
		case c.chosen != nil:
			r.changeCall(c.node, c.chosen, c.place())
		case !c.isImplicit:
			r.doubt(c.place(), provider.Unproven, "this may call the constructor")
		case needsValue:
			r.doubt(c.place(), provider.ValueRequired, "this calls the base constructor without saying so")
		}
	}
}

// namesConstructor reports whether a word in a comment is a cref to a constructor, by its list of types.
func (r *resigning) namesConstructor(site binder.Site, d *binder.Decl) bool {
	q, rest := r.fork(), site.Node.Text()[site.Span.End-site.Node.Start():]
	decls := q.resolveInComment(site).Decls
	if !crefParameters.MatchString(rest) || len(decls) == 0 || !isTypeDeclaration(decls[0].Node) {
		return false
	}
	meant := crefOverloads(q.constructorsOf(q.selfType(decls[0])), rest[strings.IndexByte(rest, '('):])
	return len(meant) == 1 && meant[0].node == d.Node
}

// checkRivals doubts the constructions that do not name the constructor, and so are not
// proven again, where the choice between it and another may turn out differently.
func (r *resigning) checkRivals(d, owner *binder.Decl, constructions []construction) {
	plan, own, _ := r.planFor(d.Node)
	if plan == nil {
		return
	}
	var changed []parameter
	for _, entry := range plan.Declaration("") {
		if entry.Item == layout.New {
			changed = append(changed, parameter{isOptional: plan.Add.Default != ""})
		} else {
			changed = append(changed, own[entry.Item])
		}
	}
	for _, rival := range r.constructorsOf(r.selfType(owner)) {
		if rival.node == d.Node || !r.fork().mayOverlap(changed, parametersOf(rival.node)) {
			continue
		}
		for _, c := range slices.Concat(constructions, r.constructionsOf(rival.node, owner)) {
			if isProvenAgain := c.node.Is("object_creation_expression") && nameOf(c.node.Field("type")) == owner.Name && d.Node != owner.Node && rival.node != owner.Node; !isProvenAgain {
				r.doubt(c.place(), provider.Unproven, "this may come to call another constructor")
			}
		}
	}
}

// mayOverlap reports whether one list of arguments may suit two lists of parameters.
func (q query) mayOverlap(a, b []parameter) bool {
	for i := range max(len(a), len(b)) {
		canEnd := func(list []parameter) bool { return i >= len(list) || list[i].isOptional }
		switch {
		case canEnd(a) && canEnd(b), i < len(a) && a[i].isVariadic, i < len(b) && b[i].isVariadic:
			return true
		case i >= len(a) || i >= len(b):
			return false
		}
		first, second := q.typeFrom(a[i].typ), q.typeFrom(b[i].typ)
		isPlainValue := func(typ *binder.Type) bool { return q.isValueType(typ) && typ == underlying(typ) }
		mayShare := !isPlainValue(first) && !isPlainValue(second) || isNumeric(first) && isNumeric(second) // a null, or a small number
		if !mayShare && q.converts(first, second) == overload.No && q.converts(second, first) == overload.No {
			return false
		}
	}
	return true
}
