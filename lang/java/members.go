package java

import (
	"slices"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/lang/internal/overload"
	"github.com/tenon-refactor/tenon/lang/internal/syntax"
	"github.com/tenon-refactor/tenon/lang/internal/xslices"
	"github.com/tenon-refactor/tenon/provider"
)

func ownMembersOfSpace(class syntax.Node, space binder.Space) []*binder.Decl {
	if !bodyOf(class).Exists() {
		return nil
	}
	return xslices.Filter(scopes.Of(bodyOf(class)).Decls, func(d *binder.Decl) bool { return d.Space&space != 0 })
}

// isInherited reports whether a subclass gets a member.
func isInherited(d *binder.Decl, heir syntax.Node) bool {
	switch accessOf(d) {
	case private:
		return false
	case inPackage:
		return packageOf(d.Node) == packageOf(heir)
	}
	return d.Space != methods || !isInterface(ownerOf(d)) || !isStatic(d)
}

func (q query) canAccess(d *binder.Decl, at syntax.Node) bool {
	switch level := accessOf(d); {
	case level == public, !isMember(d) && !isTopLevel(d), isComment(at):
		return true
	case level == private:
		return topOf(d.Node).Contains(at)
	case packageOf(d.Node) == packageOf(at):
		return true
	case level == inPackage:
		return false
	}
	for class := classAround(at); class.Exists(); class = classAround(class) {
		if self := q.selfType(class); q.isSubclass(self, declOf(ownerOf(d))) || q.openSuper(self) != nil {
			return true
		}
	}
	return isConstructor(d) && at.ChildOfKind("class_body").Exists()
}

// declaredField looks for a field in the known part of a type's lineage.
func (q query) declaredField(t *binder.Type, name string, at syntax.Node) meaning {
	if q.upper(t).Form == arrayForm && name == "length" {
		return meaning{external: "the length of an array", typ: primitive("int")}
	}
	lineage := q.lineage(t)
	var hiding []*binder.Type
	for i, owner := range lineage {
		if owner.Form != binder.Instance {
			continue
		}
		d := xslices.First(ownMembers(owner.Decl.Node, name, variables))
		if d == nil || slices.ContainsFunc(hiding, func(h *binder.Type) bool { return q.isSubclass(h, owner.Decl) }) {
			continue
		}
		if i > 0 && lineage[0].Decl != nil && !isInherited(d, lineage[0].Decl.Node) {
			hiding = append(hiding, owner)
			continue
		}
		typ := q.variableType(d)
		if !isStatic(d) {
			typ = q.inScope(q.captured(q.seenFrom(owner, typ)), at)
		}
		return meaning{decls: []*binder.Decl{d}, typ: typ}
	}
	return meaning{}
}

// field resolves a field of a value or a type.
func (q query) field(t *binder.Type, name string, at syntax.Node) meaning {
	if m := q.declaredField(t, name, at); m.found() {
		return m
	}
	switch open := q.openSuper(t); {
	case open == nil && !q.mayCarryOurs(t):
		return meaning{external: "a field of the standard library", typ: opaque}
	case open == nil:
		return doubtful(provider.Unproven, "the receiver's type has no field %s", name)
	case open.Form == binder.Unknown:
		return doubtful(provider.UnknownReceiver, "%s", open.Text)
	case q.mayCarryOurs(open):
		return meaning{external: "a field of " + open.Text, typ: binder.UnknownType("%s is a field of the foreign generic type %s", name, open.Text)}
	default:
		return meaning{external: "a field of " + open.Text, typ: opaque}
	}
}

// A method is a method or a constructor, as a member of some type.
type method struct {
	// decl is nil for one that the language declares, such as an enum's values().
	decl *binder.Decl
	// free are the type variables that a call infers.
	free     []*binder.Decl
	params   []*binder.Type
	result   *binder.Type
	variadic bool
}

func (m *method) takes(count int) bool {
	return count == len(m.params) || m.variadic && count >= len(m.params)-1
}

// param returns the type that an argument is passed as, where variadic ones are spread or not.
func (m *method) param(i int, spread bool) *binder.Type {
	switch last := len(m.params) - 1; {
	case spread && m.variadic && i >= last:
		return m.params[last].Arg(0)
	case i > last:
		return binder.UnknownType("there are too many arguments")
	}
	return m.params[i]
}

func (m *method) with(change func(*binder.Type) *binder.Type) *method {
	return &method{m.decl, m.free, xslices.Map(m.params, change), change(m.result), m.variadic}
}

// methodOf returns a method as it is written.
func (q query) methodOf(d *binder.Decl) *method {
	if isComponent(d) {
		return &method{decl: d, result: q.variableType(d)}
	}
	parameters := parametersOf(d.Node)
	m := &method{decl: d, free: typeParametersOf(d.Node), params: xslices.Map(parameters, q.parameterType), variadic: isVariadic(parameters)}
	if isConstructor(d) {
		m.result = q.selfType(ownerOf(d))
	} else {
		m.result = withDimensions(q.typeFrom(d.Node.Field("type")), d.Node.Field("dimensions"))
	}
	return m
}

func (q query) parameterType(parameter syntax.Node) *binder.Type {
	if parameter.Is("spread_parameter") {
		written := parameter.Child(0)
		if written.Is("modifiers") {
			written = written.Next()
		}
		return arrayOf(q.typeFrom(written))
	}
	return withDimensions(q.typeFrom(parameter.Field("type")), parameter.Field("dimensions"))
}

func (q query) memberOf(owner *binder.Type, m *method) *method {
	if m.decl == nil || isStatic(m.decl) || len(owner.Args) == 0 && owner.Env == nil && !isRaw(owner) {
		return m
	}
	return m.with(func(t *binder.Type) *binder.Type { return q.seenFrom(owner, t) })
}

// allMethods returns the methods of a name in a class and its supertypes, overridden ones too.
func (q query) allMethods(class syntax.Node, name string) (found []*method) {
	for i, owner := range q.lineageOf(class) {
		if owner.Form != binder.Instance {
			continue
		}
		for _, d := range ownMembers(owner.Decl.Node, name, methods) {
			if i == 0 || isInherited(d, class) {
				found = append(found, q.memberOf(owner, q.methodOf(d)))
			}
		}
	}
	return found
}

// classMethods returns the methods of a name that a class has, in terms of its own type variables.
func (q query) classMethods(class syntax.Node, name string) []*method {
	return q.methods.Get(q.Task, nameIn{class, name}, nil, func() []*method {
		found := q.allMethods(class, name)
		if class.Is("enum_declaration") && name == "values" {
			found = append(found, &method{result: arrayOf(q.selfType(class))})
		} else if class.Is("enum_declaration") && name == "valueOf" {
			found = append(found, &method{params: []*binder.Type{q.standard("java.lang", "String")}, result: q.selfType(class)})
		}
		return q.mostDerived(found)
	})
}

// mostDerived keeps one method of each signature.
func (q query) mostDerived(all []*method) (kept []*method) {
	for _, m := range all {
		i := slices.IndexFunc(kept, func(other *method) bool { return q.sameSignature(other, m) == overload.Yes })
		if i < 0 {
			kept = append(kept, m)
		} else if a, b := kept[i].decl, m.decl; a != nil && b != nil && ownerOf(a) != ownerOf(b) &&
			(q.isSubclass(q.selfType(ownerOf(b)), declOf(ownerOf(a))) || isAbstract(a) && q.narrows(m, kept[i])) {
			kept[i] = m
		}
	}
	return kept
}

func (q query) narrows(a, b *method) bool {
	return !a.result.Equal(b.result) && conversion{query: q}.fits(a.result, b.result) == overload.Yes
}

func (q query) sameSignature(a, b *method) overload.Fit {
	if len(a.params) != len(b.params) {
		return overload.No
	}
	same := func(a, b *method) overload.Fit {
		fit := overload.Yes
		for i := 0; i < len(a.params) && fit != overload.No; i++ {
			fit = min(fit, q.sameErasure(a.params[i], b.params[i]))
		}
		return fit
	}
	fit := same(a, b)
	if fit == overload.Yes || a.decl == nil || b.decl == nil {
		return fit
	}
	if len(a.free) == len(b.free) && ownerOf(a.decl) != ownerOf(b.decl) && (q.boundByClass(a) || q.boundByClass(b)) {
		env := binder.EnvOf(b.free, xslices.Map(a.free, variableOf))
		fit = max(fit, same(a, b.with(func(t *binder.Type) *binder.Type { return q.Substitute(t, env) })))
	}
	// Methods that erase alike as they are written override each other, or else clash.
	return max(fit, same(q.methodOf(a.decl), q.methodOf(b.decl)))
}

// boundByClass reports whether a method's type variable extends one of its class.
func (q query) boundByClass(m *method) bool {
	return slices.ContainsFunc(m.free, func(d *binder.Decl) bool {
		bound := q.boundsOf(d)[0]
		return bound.Form == binder.Parameter && !bound.Decl.In(m.free)
	})
}

// methodsOf returns the methods of a name that a value has.
func (q query) methodsOf(t *binder.Type, name string) (found []*method) {
	switch t = q.upper(t); t.Form {
	case binder.Instance:
		return xslices.Map(q.classMethods(t.Decl.Node, name), func(m *method) *method {
			if isRaw(t) && m.decl != nil && !isStatic(m.decl) {
				if owner := q.asSuper(t, declOf(ownerOf(m.decl))); owner != nil && !isRaw(owner) {
					return m
				}
				return q.methodOf(m.decl).with(q.erase)
			}
			return q.memberOf(t, m)
		})
	case binder.Intersection:
		for _, part := range t.Args {
			if q.Step() {
				found = append(found, q.methodsOf(part, name)...)
			}
		}
		return q.mostDerived(found)
	case arrayForm:
		if name == "clone" {
			return []*method{{result: t}}
		}
		return q.methodsOf(q.object(), name)
	}
	return nil
}

// constructorsOf returns those of a class. With infers, a call also finds the class's type arguments.
func (q query) constructorsOf(t *binder.Type, infers bool) []*method {
	class := t.Decl.Node
	found := xslices.Map(ownMembers(class, t.Decl.Name, constructors), q.methodOf)
	implicit := &method{result: q.selfType(class)}
	if class.Is("record_declaration") {
		implicit.params, implicit.variadic = xslices.Map(parametersOf(class), q.parameterType), isVariadic(parametersOf(class))
	}
	if len(found) == 0 || class.Is("record_declaration") {
		found = q.mostDerived(append(found, implicit))
	}
	return xslices.Map(found, func(m *method) *method {
		if !infers {
			return m.with(func(part *binder.Type) *binder.Type { return q.seenFrom(t, part) })
		}
		m.free = slices.Concat(m.free, typeParametersOf(class))
		return m
	})
}

// overridden returns the methods that d overrides, implements or clashes with, and those that it may.
func (q query) overridden(d *binder.Decl) (sure, possible []*binder.Decl) {
	own := q.methodOf(d)
	all := q.allMethods(ownerOf(d), d.Name)
	if isConstructor(d) {
		all = xslices.Map(ownMembers(ownerOf(d), d.Name, constructors), q.methodOf)
	}
	for _, other := range all {
		// One static method hides another, and each can change alone.
		if other.decl.Same(d) || isStatic(d) && isStatic(other.decl) && ownerOf(d) != ownerOf(other.decl) {
			continue
		}
		if isInterface(ownerOf(d)) && accessOf(other.decl) == protected {
			continue // an interface gets Object's public methods alone
		}
		switch q.sameSignature(own, other) {
		case overload.Yes:
			sure = append(sure, other.decl)
		case overload.Maybe:
			possible = append(possible, other.decl)
		case overload.No:
		}
	}
	return sure, possible
}

// functionOf returns the one abstract method of a functional interface, or nil.
func (q query) functionOf(t *binder.Type) *method {
	if t.Form == binder.Intersection {
		return xslices.First(xslices.Filter(xslices.Map(t.Args, q.functionOf), func(m *method) bool { return m != nil }))
	}
	if t.Form != binder.Instance || !t.Decl.Node.Is("interface_declaration") {
		return nil
	}
	m := q.functions.Get(q.Task, t.Decl.Node, nil, func() *method { return q.soleAbstract(t.Decl.Node) })
	if m == nil {
		return nil
	}
	ground := binder.InstanceOf(t.Decl)
	for i, arg := range t.Args {
		if parameters := typeParametersOf(t.Decl.Node); isWildcard(arg) && len(arg.Args) > 0 {
			arg = arg.Args[0]
		} else if isWildcard(arg) && i < len(parameters) {
			arg = q.erasedBounds(parameters[i])
		}
		ground.Args = append(ground.Args, arg)
	}
	return q.memberOf(ground, m)
}

func (q query) soleAbstract(class syntax.Node) (sole *method) {
	for _, owner := range q.lineageOf(class) {
		if owner.Form != binder.Instance || !isInterface(owner.Decl.Node) {
			continue
		}
		for _, d := range xslices.Filter(ownMembersOfSpace(owner.Decl.Node, methods), isAbstract) {
			for _, m := range q.classMethods(class, d.Name) {
				ofObject := func(o *method) bool { return accessOf(o.decl) == public && q.sameSignature(m, o) == overload.Yes }
				if !m.decl.Same(d) || slices.ContainsFunc(q.methodsOf(q.object(), d.Name), ofObject) {
					continue
				}
				if sole != nil {
					return nil
				}
				sole = m
			}
		}
	}
	return sole
}
