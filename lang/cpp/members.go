package cpp

import (
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/internal/syntax"
	"github.com/tenon-refactor/tenon/lang/internal/xslices"
	"github.com/tenon-refactor/tenon/provider"
)

// accessed resolves the name after a dot or an arrow.
func (q query) accessed(access syntax.Node, l lookup) found {
	owner := q.receiver(access)
	if l.at.Parent().Is("destructor_name") && (owner.form != class || owner.decl.name != l.name) {
		return q.unqualified(l)
	}
	f := q.memberOrDoubt(owner, l)
	if f.doubt == provider.UnknownReceiver {
		call := access.Parent()
		f.could = func(d *decl) bool { return d.isMember() && !d.isType() && q.fork().mayBeAccessed(d, call, access) }
	}
	return f
}

// mayBeAccessed rules out a member that does not take a call's arguments, or whose class belongs to another source file.
func (q query) mayBeAccessed(d *decl, call, access syntax.Node) bool {
	if home, here := d.u.source, unitOf(access).source; !d.has(qualified) && here != nil && !home.isShared() && !home.Loads(here.File) && !home.HasLooseEnds() {
		return false
	}
	if isCalled := call.Is("call_expression") && call.Field("function") == access; d.isFunction() && !q.takes(q.entity(d), call.Field("arguments")) && isCalled {
		return false
	} else if d.isFunction() && !isCalled && !unitOf(access).item(access).InAside && !access.Parent().Is("parenthesized_expression") && !templateArguments(lastName(access.Field("field"))).Exists() {
		return false
	}
	return true
}

// receiver returns the type whose member an access names.
func (q query) receiver(access syntax.Node) *typ {
	t := q.typeOf(access.Field("argument"))
	if access.Field("operator").Text() != "->" {
		return t
	}
	for range 8 {
		if t.form != class {
			break
		}
		t = q.operate(t, "operator->", access)
	}
	if t.form == pointer {
		return t.elem
	}
	return t.opaque()
}

func (q query) memberOrDoubt(owner *typ, l lookup) found {
	switch owner.form {
	case class:
		f := q.memberOf(owner, l)
		switch {
		case !f.isEmpty():
			return f
		case !owner.decl.isOurs():
			return found{external: standardLibrary}
		}
		return doubtful(provider.Unproven, isMemberLike, "%s has no member of this name in sight", owner.decl.name)
	case foreign:
		// An unknown template may be its argument, or derive from it.
		for _, arg := range owner.args {
			switch {
			case owner.isSealed:
			case arg.form == parameter || arg.form == unknown:
				return doubtful(provider.UnknownReceiver, isMemberLike, "%s may have the members of its argument, which is not known", owner.name)
			case arg.form == class && arg.decl.isOurs() && q.memberOf(arg, l).decls != nil:
				return doubtful(provider.UnresolvedSuper, q.anyOf(q.memberOf(arg, l).decls), "%s may have the members of %s", owner.name, arg.decl.name)
			}
		}
		return found{external: outside}
	case parameter:
		return doubtful(provider.UnknownReceiver, isMemberLike, "it depends on the template parameter %s", owner.decl.name)
	}
	return doubtful(provider.UnknownReceiver, isMemberLike, "the type that it is a member of is not known")
}

func (q query) memberOf(owner *typ, l lookup) found { return q.member(owner, l, false) }

// member looks in a class and its bases. From inside, it takes this one definition, and no dependent base.
func (q query) member(owner *typ, l lookup, inside bool) found {
	if !q.Enter() {
		return found{}
	}
	defer q.Leave()
	bodies := q.definitions(owner.decl, l.u)
	if inside || owner.isSelf {
		bodies = xslices.Filter(bodies, func(body *decl) bool {
			return body == owner.decl || !body.isSpecialization() && !owner.decl.isSpecialization()
		})
	}
	var own []*decl
	for _, body := range bodies {
		own = append(own, xslices.Filter(tableOf(body.node).byName[l.name], func(d *decl) bool {
			isItself := d.has(imported) && (d.node.Contains(l.at) || l.name == owner.decl.name) || d.kind == provider.TypeAlias && d.node.Contains(l.at)
			return (d.holder == body.node || d.kind == provider.Variant && d.node.Parent().Parent() == body.node) && l.accepts(d) && !isItself
		})...)
	}
	switch f := q.through(own, l); {
	case !f.isEmpty():
		f.decls = xslices.Filter(f.decls, func(d *decl) bool { return !q.isHidden(d, own) })
		f.via = q.asBase(owner, f.decls, l.u)
		f.decls = union(f.decls, q.inheritedByOthers(owner, bodies, own, l)...)
		return f
	case l.name == owner.decl.name && l.wanted(owner.decl):
		return found{decls: []*decl{owner.decl}}
	case bodies == nil && owner.decl.isOurs() && slices.ContainsFunc(q.entity(owner.decl), func(d *decl) bool { return d.has(defines) }):
		return doubtful(provider.UnknownReceiver, isMemberLike, "the definition of %s is not in sight", owner.decl.name)
	case bodies == nil:
		return found{external: outside}
	case !owner.decl.isOurs() && standardMembers[l.name] && !strings.HasPrefix(owner.decl.name, "enable_") && owner.decl.namespace == "::std":
		if f := q.inherited(owner, bodies, l, inside); f.decls != nil {
			return f
		}
		return found{external: outside}
	}
	return q.inherited(owner, bodies, l, inside)
}

// inheritedByOthers returns what the specialisations of a template inherit, where others declare the name themselves.
func (q query) inheritedByOthers(owner *typ, bodies, own []*decl, l lookup) (decls []*decl) {
	if len(bodies) < 2 || !slices.ContainsFunc(bodies, (*decl).isSpecialization) {
		return nil
	}
	for _, body := range bodies {
		if slices.ContainsFunc(own, func(d *decl) bool { return d.holder == body.node }) {
			continue
		}
		for _, clause := range xslices.Filter(baseClauses(body), func(n syntax.Node) bool { return !n.Contains(l.at) }) {
			if base := q.substitute(q.typeNamed(clause), owner); base.form == class && !q.sameClass(base.decl, owner.decl) {
				decls = union(decls, q.memberOf(base, l).decls...)
			}
		}
	}
	return decls
}

// isHidden reports whether a class's own method stands in for one that a using-declaration brings from a base.
func (q query) isHidden(d *decl, own []*decl) bool {
	return d.isFunction() && !slices.Contains(own, d) && slices.ContainsFunc(own, func(m *decl) bool { return m.isFunction() && q.sameSignature(m, d) == yes })
}

// asBase returns owner, or the base of it that a using-declaration takes the members from.
func (q query) asBase(owner *typ, members []*decl, from *unit) *typ {
	if len(members) > 0 && members[0].holder != owner.decl.node && isClassNode(members[0].holder) {
		if base := q.baseOf(owner, declAt(members[0].holder), from); base != nil {
			return base
		}
	}
	return owner
}

func (q query) inherited(owner *typ, bodies []*decl, l lookup, inside bool) (result found) {
	var unsure found
	for _, body := range bodies {
		for _, clause := range baseClauses(body) {
			if clause.Contains(l.at) {
				continue
			}
			written := q.typeNamed(clause)
			f := found{external: outside}
			switch base := q.substitute(written, owner); {
			case inside && written.isDependent():
				continue
			case base.form == class:
				f = q.member(base, l, false)
			case base.form != foreign:
				f = doubtful(provider.UnresolvedSuper, isMemberLike, "the base class %s is not known", lastName(clause).Text())
			}
			if f.decls != nil {
				result.decls, result.via = union(result.decls, f.decls...), f.via
			} else if unsure.doubt == "" && !f.isEmpty() {
				unsure = f
			}
		}
	}
	if result.decls != nil {
		return result
	}
	return unsure
}

func baseClauses(body *decl) []syntax.Node {
	return xslices.Filter(children(body.node.ChildOfKind("base_class_clause")), func(n syntax.Node) bool { return lastName(n).Exists() })
}

// bases returns the direct bases of a class.
func (q query) bases(t *typ, from *unit) (bases []*typ) {
	for _, body := range q.definitions(t.decl, from) {
		for _, clause := range baseClauses(body) {
			bases = append(bases, q.substitute(q.typeNamed(clause), t))
		}
	}
	return bases
}

// ancestry returns a class and all its bases, nearest first.
func (q query) ancestry(t *typ, from *unit) []*typ {
	all := []*typ{t}
	for i := 0; i < len(all) && len(all) < 64; i++ {
		if all[i].form == class {
			all = append(all, q.bases(all[i], from)...)
		}
	}
	return all
}

// baseOf returns t as one of its bases, or nil.
func (q query) baseOf(t *typ, base *decl, from *unit) *typ {
	for _, ancestor := range q.ancestry(t, from) {
		if ancestor.form == class && q.sameClass(ancestor.decl, base) {
			return ancestor
		}
	}
	return nil
}

func (q query) sameClass(a, b *decl) bool {
	return a == b || a != nil && b != nil && a.name == b.name && q.pathOf(a) == q.pathOf(b)
}

func (d *decl) isSpecialization() bool { return templateArguments(d.ident).Exists() }

// definitions returns the bodies of a class that a unit may mean: those for each configuration, and the specialisations.
func (q query) definitions(d *decl, from *unit) []*decl {
	if d.has(defines) && (!d.isOurs() || d.has(local) || d.name == "") {
		return []*decl{d}
	}
	return q.bodies.Get(q.Task, declFrom{d, from}, nil, func() []*decl {
		isBody := func(other *decl) bool { return other.has(tag) && other.has(defines) && q.sameClass(d, other) }
		if bodies := union(xslices.Filter(d.u.byName[d.name], isBody), xslices.Filter(q.seenFrom(from, d.name), isBody)...); bodies != nil || !d.isOurs() {
			return bodies
		}
		return xslices.Filter(q.entity(d), isBody)
	})
}

// selfType returns a class as its own members see it.
func (q query) selfType(d *decl) *typ {
	t := &typ{form: class, decl: d, isSelf: true}
	for _, p := range templateParameters(d) {
		t.args = append(t.args, &typ{form: parameter, decl: p})
	}
	return t
}

// templateParameters has nil for a parameter without a name.
func templateParameters(d *decl) []*decl {
	return xslices.Map(children(d.template().Field("parameters")), func(n syntax.Node) *decl {
		if name, _ := declaredBy(n.Field("declarator")); name.Exists() {
			return declAt(name)
		}
		return tableOf(n).byNode[n.ChildOfKind("type_identifier")]
	})
}

// thisAt returns the class of the member function or the initialiser around a node.
func (q query) thisAt(n syntax.Node) *typ {
	for outer := range n.Ancestors() {
		if outer.Is("field_declaration_list") && declAt(outer.Parent()) != nil {
			return q.selfType(declAt(outer.Parent()))
		} else if !outer.Is("function_definition") {
			continue
		}
		name, function := declaredBy(outer.Field("declarator"))
		if d := declAt(name); d != nil && q.ownerOf(d) != nil {
			owner := q.ownerOf(d)
			if bodies := q.definitions(owner, d.u); !owner.has(defines) && bodies != nil {
				owner = bodies[0]
			}
			self := q.selfType(owner)
			self.isSelf = !d.has(qualified) || !d.template().Exists()
			return self.qualified(hasWord(function, "const"))
		}
		break
	}
	return unknownType
}

// operate returns what a class's operator gives.
func (q query) operate(t *typ, operator string, at syntax.Node) *typ {
	f := q.memberOf(t, lookup{operator, at, unitOf(at), (*decl).isFunction})
	if f.decls == nil && (f.external != "" || !t.decl.isOurs()) {
		return t.opaque()
	}
	return q.resultOf(f, t, syntax.Node{}, syntax.Node{})
}
