package kotlin

import (
	"cmp"
	"slices"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/lang/internal/overload"
	"github.com/tenon-refactor/tenon/lang/internal/xslices"
	"github.com/tenon-refactor/tenon/provider"
)

// A meaning is what a name may stand for.
type meaning struct {
	// callees are the declarations that it may mean. One, with nothing outside, is a proof.
	callees []*callee
	// outside is a foreign or unknown type, or import, that may supply it instead.
	outside *typ
	pkg     string
	// rejected is true where there are declarations of the name, but none applies.
	rejected bool
	// mayBeDispatched is true where an unknown implicit receiver may have an extension of the name.
	mayBeDispatched bool
}

// targets returns the declarations, behind any alias.
func (m meaning) targets() (decls []*decl) {
	for _, c := range m.callees {
		decls = binder.Merge(decls, c.decls)
	}
	return decls
}

// spelled returns the declarations that have the name as it is written.
func (m meaning) spelled() (decls []*decl) {
	for _, c := range m.callees {
		if c.alias != nil {
			decls = binder.Merge(decls, []*decl{c.alias})
		} else {
			decls = binder.Merge(decls, c.decls)
		}
	}
	return decls
}

// isProven reports whether all that the name may mean are the same declarations, such as the constructors of a class.
func (m meaning) isProven() bool {
	count := len(m.spelled())
	return m.outside == nil && m.callees != nil && !slices.ContainsFunc(m.callees, func(c *callee) bool { return len(meaning{callees: []*callee{c}}.spelled()) != count })
}

func (m *meaning) note(outside *typ) {
	if outside != nil && (m.outside == nil || m.outside.Form != binder.Unknown && (outside.Form == binder.Unknown || !carriesOurs(m.outside) && carriesOurs(outside))) {
		m.outside = outside
	}
}

// A search looks for a name level by level, in Kotlin's order, until something surely applies.
type search struct {
	query
	meaning
	name  string
	at    node
	space binder.Space
	// call is nil for a name that is not called.
	call *call
	// isReference is true after ::, where call holds the parameters that are expected, if they are known.
	isReference bool
	// casts says whether every smart cast is taken to apply, or none; usedCast, that it mattered.
	casts, usedCast bool
	done            bool
	// fallback may supply the name if nothing else does.
	fallback *typ
	// guesses are the values of foreign types, which may have an invoke.
	guesses []*callee
}

// run searches with the smart casts that are not proven and, if they matter, without them.
func (s search) run(steps func(*search)) meaning {
	with := s
	with.casts = true
	steps(&with)
	if with.usedCast {
		steps(&s)
		for _, c := range s.callees {
			if !slices.ContainsFunc(with.callees, func(other *callee) bool { return other.node == c.node || s.isOverride(other, c) }) {
				with.callees = append(with.callees, c)
			}
		}
		if s.outside != nil && (s.callees != nil || with.callees == nil || slices.ContainsFunc(with.callees, func(c *callee) bool { return c.receiver != nil })) {
			with.note(s.outside)
		}
	}
	if with.callees == nil {
		with.callees = with.guesses
	}
	if with.callees == nil {
		with.note(with.fallback)
	}
	return with.meaning
}

func (q query) isOverride(c, of *callee) bool {
	return c.decl() != nil && of.decl() != nil && has(c.decl().Node, "override") && of.decl().In(q.overridden(c.decl()))
}

// view returns the type of a value as this search takes it.
func (s *search) view(t *typ) *typ {
	if t.Form != nullableForm && t.Form != perhapsForm {
		return t
	}
	s.usedCast = true
	switch inner := nonNull(t); {
	case !s.casts && t.Form == perhapsForm:
		return t.Args[0]
	case !s.casts, inner.Form == binder.Never:
		return t
	case inner.Form == perhapsForm:
		return &typ{Form: binder.Intersection, Args: xslices.Map(inner.Args, s.view)}
	default:
		return inner
	}
}

func (s *search) calleesFor(decls []*decl) []*callee {
	return xslices.Map(decls, func(d *decl) *callee { return s.calleeFor(d, nil) })
}

// level tries declarations of one rank: extensions on a receiver, or with none all that are not extensions.
func (s *search) level(found []*callee, receiver *typ) {
	if s.done || found == nil {
		return
	}
	var direct, invoked []*callee
	for _, c := range found {
		if d := c.decl(); d != nil && (d.Space&s.space == 0 && !c.isValue || !s.canSee(d.Node, s.at)) {
			continue
		}
		if s.call != nil && !s.isReference && c.isValue && (c.decl() == nil || c.decl().Space != classes) {
			invoked = append(invoked, s.invocations(c, receiver)...)
		} else if (c.receiver != nil) == (receiver != nil) && (c.isValue || s.space&functions != 0) {
			c.actual = receiver
			direct = append(direct, s.expanded(c)...)
		}
	}
	for _, rank := range [][]*callee{direct, invoked} {
		if rank != nil && !s.done {
			chosen, best := s.choose(s.merged(rank))
			s.callees, s.done, s.rejected = append(s.callees, chosen...), best == overload.Yes, true
		}
	}
	s.rejected = s.rejected && s.callees == nil
}

// merged joins the top-level declarations that have one signature, as expect and actual do.
func (s *search) merged(found []*callee) (distinct []*callee) {
	for _, c := range found {
		i := slices.IndexFunc(distinct, func(other *callee) bool {
			a, b := c.decl(), other.decl()
			return isOurs(a) && isOurs(b) && !a.Same(b) && a.Node.File() != b.Node.File() && qualifiedName(a) == qualifiedName(b) && s.sameSignature(c, other) == overload.Yes
		})
		if i < 0 {
			distinct = append(distinct, c)
			continue
		}
		joined := *distinct[i]
		joined.decls, joined.parameters = binder.Merge(joined.decls, c.decls), slices.Clone(joined.parameters)
		for j, p := range c.parameters {
			joined.parameters[j].optional = joined.parameters[j].optional || p.optional
		}
		distinct[i] = &joined
	}
	return distinct
}

// onValue searches the members of a receiver, then the extensions that take it.
func (s *search) onValue(declared *typ, isImplicit bool) {
	t := s.view(declared)
	var open *typ
	if t.Form != nullableForm {
		var members []*callee
		members, open = s.members(t, s.name, s.space)
		s.level(members, nil)
	}
	// A dependency's instance members do not start with a capital.
	if s.done || open != nil && open.Form != binder.Unknown && isImplicit && startsUpper(s.name) {
		s.fallback, open = cmp.Or(s.fallback, open), nil
	}
	before := len(s.callees)
	s.extensions(t)
	// Nobody declares an extension that a member of its very receiver hides.
	isOwn := func(c *callee) bool {
		return c.receiver != nil && nonNull(c.receiver).Form == binder.Foreign && nonNull(c.receiver).Text == open.Text
	}
	if open != nil && (!s.done || open.Form != binder.Foreign || before > 0 || len(s.callees) > 1 || !isOwn(s.callees[0])) {
		s.note(open)
	}
}

func (s *search) extensions(t *typ) {
	if s.done {
		return
	}
	for _, locals := range localsNamed(s.at, s.name, s.space&^classes) {
		s.level(s.calleesFor(locals), t)
	}
	for around := range s.surroundings(s.at, true) {
		if s.done {
			return
		} else if around.receiver == nil {
			continue
		}
		members, open := s.members(around.receiver, s.name, s.space&^classes)
		s.level(members, t)
		if open != nil {
			s.fallback, s.mayBeDispatched = cmp.Or(s.fallback, open), s.mayBeDispatched || open.Form == binder.Unknown
		}
	}
	s.imports(t)
}

func (s *search) imports(receiver *typ) {
	for _, t := range s.importedAs(s.at.Root(), s.name) {
		if s.done {
			return
		}
		found := s.calleesFor(xslices.Filter(t.decls, func(d *decl) bool { return d.Space&s.space != 0 }))
		for _, c := range found {
			c.alias = t.aliases[c.decl()]
		}
		s.level(found, receiver)
		switch {
		case t.outside == nil:
		case receiver != nil && !qualifierOf(s.at).Exists() && (startsUpper(s.name) || t.aliases[nil] != nil):
		case t.aliases[nil] != nil:
			s.callees, s.done = append(s.callees, &callee{alias: t.aliases[nil]}), true
			s.note(t.outside)
		default:
			// An imported class hides all others; a function may be one overload of several.
			s.note(t.outside)
			s.done = s.done || receiver == nil && startsUpper(s.name) && (s.call == nil || len(s.importedAs(s.at.Root(), s.name)) == 1)
		}
	}
	if !s.done && s.fallback == nil {
		s.fallback = s.unreadStar(s.at.Root(), s.name)
	}
}

// simple searches for a name that has no qualifier.
func (s *search) simple() {
	for _, locals := range localsNamed(s.at, s.name, s.space) {
		if s.isReference {
			locals = xslices.Filter(locals, func(d *decl) bool { return d.Space != values })
		} else if s.call == nil || locals[0].Space == values {
			locals = xslices.Filter(locals, func(d *decl) bool { return d.Space != locals[0].Space || d == locals[0] })
		}
		s.level(s.calleesFor(xslices.Filter(locals, func(d *decl) bool {
			return d.Kind != provider.TypeParameter || s.space == classes || s.at.NextPart().Is("::")
		})), nil)
	}
	if s.done {
		return
	}
	for around := range s.surroundings(s.at, s.space != classes) {
		if around.receiver != nil {
			s.onValue(s.narrowedThis(s.at, around), true)
		} else {
			s.onClass(around.statics)
		}
		if s.done {
			break
		}
	}
	s.imports(nil)
	// An unknown receiver is not taken to hide a class.
	if targets := s.targets(); targets != nil && !slices.ContainsFunc(targets, func(d *decl) bool { return d.Space != classes }) && s.outside != nil && s.outside.Form != binder.Foreign {
		s.outside = nil
	}
}

func (s *search) onClass(class node) {
	found := s.calleesFor(s.statics(class, s.name, s.space))
	if c := s.enumMember(class, s.name); c != nil && s.space != classes && (s.isReference || c.isValue == (s.call == nil)) {
		found = append(found, c)
	}
	s.level(found, nil)
}

// qualified searches for the name after a dot or ::.
func (s *search) qualified(qualifier node) {
	var outer meaning
	if name := nameAtEnd(qualifier); name.Exists() {
		outer = s.meaningOf(name)
	}
	isType := outer.isProven() && !slices.ContainsFunc(outer.targets(), func(d *decl) bool { return d.Space != classes }) && outer.targets() != nil
	switch class := s.classAmong(outer.targets()); {
	case outer.pkg != "":
		s.inPackage(outer.pkg)
	case isType && s.isReference && (class == nil || !isObject(class.Node)):
		s.onType(s.namedType(nameAtEnd(qualifier)), class)
	case isType && class != nil:
		s.onClass(class.Node)
		if value := s.objectOf(class); value != nil && s.space != classes {
			s.onValue(value, false)
		}
	case isType:
		s.note(s.namedType(nameAtEnd(qualifier)))
	case s.space == classes && outer.outside != nil, outer.callees == nil && outer.outside != nil && outer.outside.Form == binder.Foreign && startsUpper(s.name) && startsUpper(nameAtEnd(qualifier).Text()):
		s.note(&typ{Form: outer.outside.Form, Text: outer.outside.Text + "." + s.name})
	case s.space != classes:
		t := s.typeOf(qualifier)
		if s.at.PreviousPart().Is("?.") {
			t = nonNull(t)
		}
		s.onValue(t, false)
	}
}

// onType searches for the name in Type::name, whose first parameter is the receiver.
func (s *search) onType(t *typ, class *decl) {
	expected := s.call
	if class != nil {
		s.onClass(class.Node)
	}
	if expected != nil && len(expected.arguments) > 0 {
		s.call = &call{arguments: expected.arguments[1:]}
	}
	s.onValue(t, false)
	if s.call = expected; class != nil && s.callees == nil && s.objectOf(class) != nil {
		s.onValue(s.objectOf(class), false)
	}
}

// objectOf returns the value that a class's name stands for, or nil.
func (q query) objectOf(class *decl) *typ {
	if isObject(class.Node) {
		return q.selfType(class.Node)
	} else if companion := q.companion(class.Node); companion != nil {
		return q.selfType(companion.Node)
	}
	return nil
}

func (s *search) inPackage(pkg string) {
	s.level(s.calleesFor(xslices.Filter(s.topLevel(pkg, s.name, s.at), func(d *decl) bool { return d.Space&s.space != 0 })), nil)
	switch path := pkg + "." + s.name; {
	case s.callees != nil, s.rejected:
	case s.call == nil && !startsUpper(s.name) && nextName(s.at).Exists():
		s.pkg = path
	default:
		s.note(s.outsideAt(path))
	}
}

// nameAtEnd returns the last name of an expression or a type that is only a path.
func nameAtEnd(n node) node {
	switch {
	case n.Is("identifier") && !keywords[n.Text()]:
		return n
	case n.Is("user_type"), n.Is("navigation_expression") && n.HasToken("."):
		return lastName(n)
	}
	return node{}
}

// nextName returns the name that follows one after a dot.
func nextName(name node) node {
	if name.Parent().Is("navigation_expression") {
		name = wholeOf(name)
	}
	if name.NextPart().Is(".") {
		return name.Next()
	}
	return node{}
}

// meaningOf resolves a name in an expression or a type.
func (q query) meaningOf(name node) meaning {
	return q.meanings.Get(q.Task, name, meaning{outside: binder.CutType}, func() meaning {
		s := search{query: q, name: nameOf(name), at: name, space: values | classes}
		if implicit := q.implicitLocal(name); implicit != nil {
			return *implicit
		}
		switch {
		case name.Parent().Is("user_type"):
			s.space = classes
		case name.PreviousPart().Is("::"):
			s.space, s.isReference, s.call = values|classes|functions, true, q.expectedCall(name.Parent())
		default:
			if s.call = callAt(name); s.call != nil {
				s.space |= functions
			}
		}
		if qualifier := receiverExpression(name); qualifier.Exists() {
			return s.run(func(s *search) { s.qualified(qualifier) })
		}
		m := s.run((*search).simple)
		if m.callees == nil && s.call == nil && !startsUpper(s.name) && q.startsPackage(name, m.outside == nil) {
			return meaning{pkg: s.name}
		}
		return m
	})
}

// receiverExpression is qualifierOf, with the left side of an infix call.
func receiverExpression(name node) node {
	if parent := name.Parent(); parent.Is("infix_expression") && parent.Child(1) == name {
		return parent.Child(0)
	}
	return qualifierOf(name)
}

var packageRoots = wordSet("com org net io dev android androidx javax jakarta kotlinx")

// startsPackage reports whether a name that nothing declares begins a package: a known one or, if nothing else may supply it, a likely one.
func (q query) startsPackage(name node, isFree bool) bool {
	isImported := func(line importLine) bool { return line.last.Parent().Child(0).Text() == name.Text() }
	if isFree && nextName(name).Exists() && (name.Parent().Is("user_type") || packageRoots[name.Text()] || slices.ContainsFunc(importsOf(name.Root()), isImported)) {
		return true
	}
	for path := nameOf(name); nextName(name).Exists() && !startsUpper(nameOf(name)); path += "." + nameOf(name) {
		if q.isPackage(path) {
			return true
		}
		name = nextName(name)
	}
	return false
}

// implicitLocal resolves the it of a lambda and the field of an accessor, or returns nil.
func (q query) implicitLocal(name node) *meaning {
	text := name.Text()
	if text != "it" && text != "field" || name.PreviousPart().Is(".", "?.", "::") || name.Parent().Is("user_type") {
		return nil
	}
	declared := xslices.First(xslices.First(localsNamed(name, text, values)))
	for outer := range name.Ancestors() {
		var t *typ
		switch {
		case declared != nil && declared.Scope == outer:
			return nil
		case text == "field" && outer.Is("getter", "setter"):
			t = q.declaredType(outer.Parent())
		case text == "it" && outer.Is("lambda_literal") && !outer.HasToken("->"):
			if s := q.shapeOf(outer); !s.isKnown && declared != nil {
				return &meaning{callees: []*callee{q.calleeFor(declared, nil)}, outside: binder.UnknownType("the lambda around it may have a parameter")}
			} else if !s.isKnown || len(s.parameters) == 1 {
				t = s.parameter(0)
			}
		}
		if t != nil {
			return &meaning{callees: []*callee{{node: outer, isValue: true, result: t}}}
		}
	}
	return nil
}
