package csharp

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/lang/internal/overload"
	"github.com/tenon-refactor/tenon/lang/internal/xslices"
	"github.com/tenon-refactor/tenon/provider"
)

// tiedTo returns what a declaration merges with, clashes with, overrides or implements,
// and describes any such thing that is outside the repository.
func (q query) tiedTo(d *binder.Decl) (tied []*binder.Decl, outside string) {
	switch {
	case !isOurs(d) || d.Space == namespaceSpace:
		return nil, ""
	case d.Space == labelSpace:
		return labelsAround(d.Ident, d.Name), ""
	case d.Space == typeParameterSpace:
		return q.typeParameterTwins(d), ""
	case d.Space == localSpace:
		rivals := xslices.Filter(declaredIn(d.Scope, d.Name, localSpace), func(other *binder.Decl) bool {
			return !d.Scope.Is("query_expression") || other == d || visibleRangeVariables([]*binder.Decl{other}, d.Ident) != nil
		})
		return binder.Merge(rivals, q.parameterTwins(rivals, d.Name)), ""
	case d.Kind == provider.Alias:
		return q.aliasTwins(d), ""
	case d.Space == topSpace:
		if standard().exists[fullName(d)] || strings.HasPrefix(fullName(d), "System.Runtime.CompilerServices.") {
			outside = "the standard type " + fullName(d)
		}
		return q.partsOf(d), outside
	}
	tied = q.clashes(d)
	above, outside := q.overridden(d)
	for _, c := range slices.Concat(above, q.implemented(d)) {
		tied = append(tied, c.decl)
	}
	return tied, outside
}

func (q query) asCandidate(d *binder.Decl) candidate {
	return candidate{decl: d, node: d.Node, owner: q.enclosingType(d.Node)}
}

// clashes returns the members of d's type that cannot be told from it: its other
// part if it is partial, a twin under #if, or a duplicate.
func (q query) clashes(d *binder.Decl) []*binder.Decl {
	owner := q.ownerOf(d)
	if owner == nil {
		return nil
	}
	return xslices.Filter(q.membersOf(owner, d.Name, d.Space), func(other *binder.Decl) bool {
		switch {
		case other == d:
			return true
		case d.Space == explicitSpace, extendedBy(extensionBlockOf(d)).Text() != extendedBy(extensionBlockOf(other)).Text():
			return false
		case d.Kind == provider.Method && other.Kind == provider.Method:
			return (isStatic(d) == isStatic(other) || d.Space != constructorSpace) && q.sameSignature(q.asCandidate(d), q.asCandidate(other)) == overload.Yes
		case isTypeDeclaration(d.Node) && isTypeDeclaration(other.Node):
			return arityOf(d) == arityOf(other)
		}
		return true
	})
}

// overridden returns the members of base types that d overrides, or that it implements explicitly.
func (q query) overridden(d *binder.Decl) (above []candidate, outside string) {
	own := q.asCandidate(d)
	var bases []*binder.Type
	switch {
	case d.Space == explicitSpace:
		bases = []*binder.Type{q.typeFrom(d.Node.ChildOfKind("explicit_interface_specifier").Child(0))}
	case has(d, "override") || isPositional(d):
		bases = q.searchOrder(own.owner)[1:]
	default:
		return nil, ""
	}
	for _, base := range bases {
		if base.Form != binder.Instance && !isPositional(d) {
			return nil, "a member of a base type from outside the repository"
		}
		if above = xslices.Filter(q.matching(own, base), func(c candidate) bool { return accessOf(c.decl) != private }); above != nil {
			return above, ""
		}
	}
	if isPositional(d) {
		return nil, ""
	}
	return nil, "a member that it overrides, whose declaration is not at hand"
}

// matching returns the members that a type declares with the name, the kind and the parameters of another.
func (q query) matching(member candidate, typ *binder.Type) (found []candidate) {
	if typ.Form != binder.Instance {
		return nil
	}
	var exact []candidate
	for _, d := range q.membersOf(typ.Decl, member.decl.Name, memberSpace) {
		if c := (candidate{decl: d, node: d.Node, owner: typ}); d.Kind == member.decl.Kind {
			switch q.sameSignature(member, c) {
			case overload.Yes:
				exact = append(exact, c)
			case overload.Maybe:
				found = append(found, c)
			}
		}
	}
	if exact != nil {
		return exact
	}
	return found
}

// listedInterfaces returns the interfaces that a type's own base list brings in.
func (q query) listedInterfaces(typ *binder.Decl) (interfaces []*binder.Type) {
	for _, base := range q.basesOf(typ) {
		if isInterface(base) || base.Form == binder.Unknown {
			interfaces = append(interfaces, xslices.Filter(q.lineage(base), func(t *binder.Type) bool { return standardName(t) != "Object" })...)
		}
	}
	return interfaces
}

func mayImplement(d *binder.Decl) bool {
	return d.Space == memberSpace && !isTypeDeclaration(d.Node) && !d.Scope.Is("interface_declaration") &&
		(has(d, "public") || isPositional(d) || !isOurs(d)) && !holderOf(d).Is("field_declaration")
}

// implemented returns the members of interfaces that a public member of a class stands for.
func (q query) implemented(d *binder.Decl) (found []candidate) {
	owner := q.ownerOf(d)
	if owner == nil || !mayImplement(d) {
		return nil
	}
	for _, contract := range q.listedInterfaces(owner) {
		found = append(found, xslices.Filter(q.matching(q.asCandidate(d), contract), func(c candidate) bool {
			return isStatic(c.decl) == isStatic(d) && !q.implementsExplicitly(owner, c)
		})...)
	}
	return found
}

func (q query) implementsExplicitly(typ *binder.Decl, member candidate) bool {
	return slices.ContainsFunc(q.membersOf(typ, member.decl.Name, explicitSpace), func(d *binder.Decl) bool {
		above, _ := q.overridden(d)
		return conditionsAt(d.Node) == nil && slices.ContainsFunc(above, func(c candidate) bool {
			return c.decl == member.decl && sameType(c.owner, member.owner) == overload.Yes
		})
	})
}

// descendants returns the types that inherit from a type, at any remove.
func (q query) descendants(typ *binder.Decl) []*binder.Decl {
	all := []*binder.Decl{typ}
	for i := 0; i < len(all); i++ {
		for _, heir := range q.fork().heirsOf(all[i]) {
			if !slices.Contains(all, heir) {
				all = append(all, heir)
			}
		}
	}
	return all[1:]
}

// addInherited ties the members that meet only in a third type, which need not spell their name:
//
//	class Door : Lockable, IOpen {}    Lockable.Open implements IOpen.Open
func (q query) addInherited(kin *binder.Kin, d *binder.Decl) {
	owner := q.ownerOf(d)
	if owner == nil || isTypeDeclaration(d.Node) || owner.Kind != provider.Trait && !mayImplement(d) {
		return
	}
	for _, heir := range q.descendants(owner) {
		q := q.fork()
		for _, contract := range q.listedInterfaces(heir) {
			if contract.Form != binder.Instance && owner.Kind != provider.Trait && q.membersOf(heir, d.Name, memberSpace) == nil {
				kin.Hazards = append(kin.Hazards, hazardAt(heir, provider.UnresolvedSuper, "%s may get this member of an interface from outside the repository from its base", heir.Name))
			}
			if contract.Form != binder.Instance || heir.Kind == provider.Trait {
				continue
			}
			for _, required := range q.membersOf(contract.Decl, d.Name, memberSpace) {
				q.addImplementation(kin, d, heir, candidate{decl: required, node: required.Node, owner: contract})
			}
		}
	}
}

func (q query) addImplementation(kin *binder.Kin, d, class *binder.Decl, required candidate) {
	for _, base := range q.searchOrder(q.selfType(class)) {
		if base.Form != binder.Instance {
			if required.decl == d {
				kin.Hazards = append(kin.Hazards, hazardAt(class, provider.UnresolvedSuper, "%s may implement it with a member of a base type from outside the repository", class.Name))
			}
			return
		}
		if q.implementsExplicitly(base.Decl, required) || base.Decl != class && q.membersOf(base.Decl, d.Name, explicitSpace) != nil && q.viewAs(base, required.owner.Decl) != nil {
			return
		}
		if found := xslices.Filter(q.matching(required, base), func(c candidate) bool { return mayImplement(c.decl) }); found != nil {
			if required.decl == d || found[0].decl == d {
				kin.Others = append(kin.Others, required.decl, found[0].decl)
			}
			return
		}
	}
}

func hazardAt(d *binder.Decl, doubt provider.Doubt, format string, args ...any) provider.Hazard {
	return provider.Hazard{Location: d.Ident.Location(), Doubt: doubt, Reason: fmt.Sprintf(format, args...)}
}

func (r *rules) Kin(t *binder.Task, members []*binder.Decl) (kin binder.Kin) {
	isEverywhere := false
	for _, d := range members {
		q := query{t.Fork(), r}
		tied, outside := q.tiedTo(d)
		kin.Others = append(kin.Others, tied...)
		switch {
		case outside != "":
			kin.Fixed = "it must keep the name of " + outside
		case d.Name == "Main" && d.Kind == provider.Method && isStatic(d):
			kin.Fixed = "a program starts at Main"
		case d.Space == namespaceSpace && standard().namespaces[fullName(d)]:
			kin.Fixed = "the standard library declares this namespace too"
		case d.Space == namespaceSpace && d == members[0]:
			for _, root := range q.SyntaxOfAll(q.mayDeclareNamespace(fullName(d))) {
				kin.Others = append(kin.Others, namespaceDecls(root, fullName(d))...)
			}
		case d.Space == memberSpace:
			q.addInherited(&kin, d)
		}
		scope := scopeOf(d)
		kin.Scope, isEverywhere = append(kin.Scope, scope...), isEverywhere || scope == nil
		if !slices.ContainsFunc(kin.Others, func(other *binder.Decl) bool { return !isOurs(other) }) {
			kin.Hazards = append(kin.Hazards, q.hazardsOf(d)...)
		}
		if q.Exhausted() {
			kin.Hazards = append(kin.Hazards, hazardAt(d, provider.OverBudget, "the search for what changes with it took too many steps"))
		}
	}
	if isEverywhere {
		kin.Scope = nil
		kin.Hazards = append(kin.Hazards, query{t, r}.foreignHazards(members)...)
	}
	return kin
}

// scopeOf returns where a declaration can be named, or nil for anywhere.
func scopeOf(d *binder.Decl) []provider.Location {
	whole := []provider.Location{{Path: d.Node.Path()}}
	switch {
	case d.Kind == provider.Alias && !d.Node.HasToken("global"), d.Kind == provider.TypeParameter && !modifiedBy(d.Scope, "partial"):
		return whole
	case d.Kind == provider.Parameter && d.Scope.Is("local_function_statement"):
		return whole
	case d.Space&(localSpace|labelSpace) == 0, d.Kind == provider.Parameter && !isLambda(d.Scope):
		return nil
	}
	// The whole member, since a local also clashes with those around it.
	outermost := d.Scope
	for outer := range d.Scope.Ancestors() {
		if isFunction(outer) {
			outermost = outer
		} else if outer.Is("global_statement") {
			return whole
		}
	}
	return []provider.Location{outermost.Location()}
}
