package kotlin

import (
	"fmt"
	"slices"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/lang/internal/overload"
	"github.com/tenon-refactor/tenon/lang/internal/xslices"
	"github.com/tenon-refactor/tenon/provider"
)

// tiedTo returns a declaration, and all that it overrides, is the twin of or clashes with.
func (q query) tiedTo(d *decl) []*decl {
	var rivals []*decl
	switch {
	case d.Name == "_":
	case isTopLevel(d):
		rivals = xslices.Filter(q.declaredIn(packageOf(d.Node), d.Name), func(other *decl) bool {
			arePrivate := d.Space != classes && has(d.Node, "private") && has(other.Node, "private")
			isNear := moduleOf(other.Node) == moduleOf(d.Node) || isMultiplatform(d.Node)
			return other.Node.File() == d.Node.File() || isNear && !arePrivate && (d.Space != functions || d.Name != "main")
		})
		if d.Space == classes {
			rivals = append(rivals, q.javaClass(packageOf(d.Node), d.Name)...)
		}
	case isMember(d):
		for _, twin := range q.twins(declOf(d.Scope)) {
			rivals = append(rivals, membersOf(twin.Node, d.Name, d.Space)...)
		}
	case d.Kind == provider.Alias:
	default:
		rivals = xslices.Filter(scopes.Of(d.Scope).Named(d.Name, d.Space), func(other *decl) bool {
			return other.Kind == d.Kind || other.Node.Kind() == d.Node.Kind() && isClass(d.Scope)
		})
	}
	tied := xslices.Filter(rivals, func(other *decl) bool {
		return other.Space == d.Space && !other.Same(d) && (d.Space == classes || isLocal(d) && d.Space == values || q.isTwin(d, other))
	})
	return binder.Merge([]*decl{d}, tied, q.twinParameters(d), q.overridden(d))
}

func (q query) isTwin(d, other *decl) bool {
	var env binder.Env
	if isMember(d) && isMember(other) {
		env = envOf(other.Scope, q.selfType(d.Scope))
	}
	return q.sameSignature(q.calleeFor(d, nil), q.calleeFor(other, env)) == overload.Yes && isHidden(d.Node) == isHidden(other.Node)
}

// overridden returns the inherited members that one overrides, or would have to.
func (q query) overridden(d *decl) []*decl {
	if !isMember(d) || d.Space == classes || d.Kind == provider.Variant {
		return nil
	}
	inherited, _ := q.declaredMembers(q.ancestors(q.selfType(d.Scope).Decl.Node), d.Name, d.Space)
	own := q.calleeFor(d, envOf(d.Scope, q.selfType(q.selfType(d.Scope).Decl.Node)))
	var sure, possible []*decl
	for _, c := range inherited {
		switch fit := q.sameSignature(own, c); {
		case has(c.node, "private"), isJava(c.decl()) && c.isValue:
		case fit == overload.Yes:
			sure = append(sure, c.decls...)
		case fit == overload.Maybe:
			possible = append(possible, c.decls...)
		}
	}
	if sure == nil && has(d.Node, "override") {
		return possible
	}
	return sure
}

// Kin implements [binder.Rules].
func (r *rules) Kin(t *binder.Task, members []*decl) (kin binder.Kin) {
	q := query{t, r}
	everywhere := false
	for _, d := range members {
		scope := scopeOf(d)
		kin.Scope, everywhere = append(kin.Scope, scope), everywhere || scope.Path == ""
		if d.Space == 0 {
			kin.Scope, kin.Fixed = []provider.Location{d.Ident.Location()}, "a constructor has no name of its own"
			return kin
		}
		if isMember(d) && d.Space != classes && d.Kind != provider.Variant && !has(d.Node, "private") {
			q.fork().addOverrides(&kin, d)
		}
		if fixed := q.prescribed(d); fixed != "" {
			kin.Fixed = fixed
		}
		kin.Hazards = append(kin.Hazards, q.fork().hazardsOf(d)...)
	}
	if everywhere {
		kin.Scope = nil
	}
	kin.Hazards = append(kin.Hazards, q.fork().hazardsElsewhere(members)...)
	return kin
}

// scopeOf returns where a declaration can be named, with no path for anywhere.
func scopeOf(d *decl) provider.Location {
	switch holder := declOf(d.Scope); {
	case isMultiplatform(topOf(d.Node)) && (!isLocal(d) || d.Kind == provider.Parameter || d.Kind == provider.TypeParameter):
	case d.Node.Is("parameter", "class_parameter") && (d.Scope.Is("secondary_constructor") || !isLocal(holder) && (!has(d.Scope, "private") || isClass(d.Scope))):
	case isLocal(d), d.Kind == provider.Alias, has(d.Node, "private"):
		return provider.Location{Path: d.Node.Path()}
	}
	return provider.Location{}
}

// prescribed says why the language needs a declaration to keep its name.
func (q query) prescribed(d *decl) string {
	switch {
	case has(d.Node, "operator"):
		return "an operator is found by its name"
	case isMember(d) && slices.ContainsFunc(q.twins(declOf(d.Scope)), func(twin *decl) bool { return twin.Kind == provider.TypeAlias }):
		return "an actual typealias gives it the name of another class's member"
	case isMember(d) && (d.Name == "serialVersionUID" || has(d.Node, "private") && slices.Contains([]string{"readObject", "writeObject", "readResolve", "writeReplace"}, d.Name)):
		return "Java's serialization finds it by this name"
	}
	return ""
}

// addOverrides adds what a member is tied to, here and in the classes that inherit it:
//
//	class Task : Base(), Runnable // Base.run implements Runnable.run
func (q query) addOverrides(kin *binder.Kin, d *decl) {
	ancestors := q.ancestors(d.Scope)
	if has(d.Node, "override") {
		if q.overridden(d) == nil {
			kin.Fixed = "it overrides a member that is not in the repository's Kotlin"
		} else if open := xslices.First(xslices.Filter(ancestors, isOpen)); open != nil && !slices.ContainsFunc(q.overridden(d), func(super *decl) bool {
			return slices.ContainsFunc(q.ancestors(super.Scope), open.Equal)
		}) {
			kin.Hazards = append(kin.Hazards, hazardAt(d.Ident, provider.UnresolvedSuper, "it may also override a member of %s", open.Text))
		}
	}
	for _, heir := range q.descendants(d.Scope) {
		q.fork().addTies(kin, d, heir, ancestors)
	}
}

func (q query) addTies(kin *binder.Kin, d, heir *decl, known []*typ) {
	all, _ := q.declaredMembers(q.lineage(q.selfType(heir.Node)), d.Name, d.Space)
	own := xslices.First(xslices.Filter(all, func(c *callee) bool { return d.In(c.decls) }))
	if own == nil {
		return
	}
	for _, c := range all {
		switch fit := q.sameSignature(own, c); {
		case fit == overload.No, c.decl() == nil, has(c.node, "private"), c.decl().Scope == d.Scope, isJava(c.decl()) && c.isValue:
		case fit == overload.Maybe && isOurs(c.decl()) && !d.In(q.overridden(c.decl())):
			kin.Hazards = append(kin.Hazards, hazardAt(c.decl().Ident, provider.UnresolvedSuper, "a parameter's type is not known, so this may override %s", qualifiedName(d)))
		case isOurs(c.decl()):
			kin.Others = append(kin.Others, c.decl())
		case fit == overload.Yes:
			kin.Fixed = fmt.Sprintf("in a class in %s it implements or overrides %s", heir.Node.Path(), qualifiedName(c.decl()))
		}
	}
	// A dependency cannot name our types, and so cannot declare a function that takes one, but through a type argument.
	takesOurs := slices.ContainsFunc(own.parameters, func(p parameter) bool { return nonNull(p.typ).Form == binder.Instance && isOurs(nonNull(p.typ).Decl) })
	for _, super := range xslices.Filter(q.ancestors(heir.Node), isOpen) {
		if !slices.ContainsFunc(known, super.Equal) && (!takesOurs || carriesOurs(super)) {
			kin.Hazards = append(kin.Hazards, hazardAt(heir.Ident, provider.UnresolvedSuper, "this class has an unread supertype that may declare %s: %s", d.Name, super.Text))
		}
	}
}

// descendants returns the classes that extend or implement one, directly or not.
func (q query) descendants(class node) []*decl {
	found := slices.Clone(q.heirsOf(class))
	for i := 0; i < len(found); i++ {
		found = binder.Merge(found, q.fork().heirsOf(found[i].Node))
	}
	return found
}

var extendsClass = &provider.Filter{Match: isSource, Keep: func(file *provider.File, word string) bool { return unitOf(file).supers[word] }}

func (q query) heirsOf(class node) []*decl {
	d := declOf(class)
	if d.Name == "" || isFinal(d) {
		return nil
	}
	return q.heirs.Get(q.Task, class, nil, func() (heirs []*decl) {
		for _, root := range q.SyntaxOfAll(xslices.Map(q.selected(d.Name, extendsClass), (*provider.File).Path)) {
			for _, name := range q.usesOfName(root, d.Name) {
				if role := roleOf(name); (role == provider.Extends || role == provider.Implements) && d.In(q.meaningOf(name).targets()) {
					heirs = append(heirs, declOf(classAround(name)))
				}
			}
		}
		return heirs
	})
}
