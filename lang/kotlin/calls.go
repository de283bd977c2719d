package kotlin

import (
	"slices"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/lang/internal/overload"
	"github.com/tenon-refactor/tenon/lang/internal/xslices"
	"github.com/tenon-refactor/tenon/provider"
)

// expanded returns the ways in which a declaration is called: for a class, its constructors.
func (s *search) expanded(c *callee) []*callee {
	if d := c.decl(); s.call == nil || d == nil || d.Space != classes {
		return []*callee{c}
	}
	ways := xslices.Map(s.constructors(c.decl(), s.at), func(way *callee) *callee {
		inOuter := s.substituted(way, c.env)
		inOuter.result = s.Substitute(way.result, c.env)
		return inOuter
	})
	if class := s.classAmong(c.decls); class == nil {
		ways = []*callee{anyCall(s.typeOfClass(c.decl(), nil))}
	} else if object := s.objectOf(class); object != nil {
		invokes, _ := s.members(object, "invoke", functions)
		if _, fit := s.choose(ways); fit != overload.Yes {
			ways = append(ways, invokes...)
		}
		if _, fit := s.choose(ways); fit == overload.No && s.importedAs(s.at.Root(), "invoke") != nil {
			ways = s.operator(s.at, object, "invoke", s.call).callees
		}
	}
	return namedAs(c, ways)
}

// namedAs makes the ways of calling a class or a value mean that class or value.
func namedAs(c *callee, ways []*callee) []*callee {
	return xslices.Map(ways, func(way *callee) *callee {
		named := *way
		named.decls, named.alias = c.decls, c.alias
		return &named
	})
}

// anyCall returns a callee whose parameters are not known.
func anyCall(result *typ) *callee {
	return &callee{parameters: []parameter{{typ: binder.UnknownType("its parameters are not known"), variadic: true}}, result: result}
}

func (c *callee) takesAnything() bool {
	return len(c.parameters) == 1 && c.parameters[0].variadic && c.parameters[0].name == ""
}

// constructors returns those of a class or an alias that a place can see.
func (q query) constructors(named *decl, at node) (ways []*callee) {
	free := typeParametersOf(named.Node)
	if isMultiplatform(named.Node) {
		free = typeParametersOf(q.twins(named)[0].Node)
	}
	outer := allTypeParameters(named.Node)[len(typeParametersOf(named.Node)):]
	t := nonNull(q.typeOfClass(named, xslices.Map(slices.Concat(free, outer), parameterType)))
	if t.Form != binder.Instance || isObject(t.Decl.Node) {
		return nil
	}
	if function := q.functionType(t); function != nil {
		return []*callee{{parameters: []parameter{{name: "function", typ: function}}, free: free, result: t}}
	}
	for _, twin := range q.twins(t.Decl) {
		if twin.Kind == provider.TypeAlias || twin.Kind == provider.Trait {
			continue
		}
		for _, holder := range constructorsOf(twin.Node) {
			guarded := holder
			if holder == twin.Node {
				guarded = holder.ChildOfKind("primary_constructor")
			}
			if !q.canSee(guarded, at) {
				continue
			}
			c := q.substituted(q.signatureOf(holder), envOf(twin.Node, t))
			c.free, c.result = free, t
			if i := slices.IndexFunc(ways, func(other *callee) bool { return q.sameSignature(other, c) == overload.Yes }); i < 0 {
				ways = append(ways, c)
			}
		}
	}
	return ways
}

// invocations returns the ways in which a value is called, as in handler(x) or x.block().
func (s *search) invocations(c *callee, receiver *typ) []*callee {
	if c.receiver != nil && (receiver == nil || s.fits(receiver, c.receiver, c.free) == overload.No) || c.decl() != nil && isJava(c.decl()) && isFunction(c.node) {
		return nil
	}
	c.actual = receiver
	t := s.view(s.instantiated(c, nil))
	if c.decl() != nil && isLocal(c.decl()) && receiver == nil {
		t = s.view(s.narrowed(s.at, s.name, s.resultOf(c)))
	}
	if c.receiver == nil && receiver != nil {
		if t.Form != binder.Function || t.Text != withReceiver {
			return nil
		}
		way := invocation(t)
		way.receiver, way.actual, way.parameters = way.parameters[0].typ, receiver, way.parameters[1:]
		return namedAs(c, []*callee{way})
	}
	if s.name == "invoke" && t.Form != binder.Function || t.Form == nullableForm {
		return nil
	}
	m := s.operator(s.at, t, "invoke", s.call)
	switch {
	case m.callees != nil:
		return namedAs(c, m.callees)
	case t.Form == binder.Unknown:
		return namedAs(c, []*callee{anyCall(t)})
	case m.outside != nil && slices.ContainsFunc(s.lineage(t), isOpen):
		s.guesses = append(s.guesses, namedAs(c, []*callee{anyCall(s.fromOutside(m.outside, t, s.call))})...)
	}
	return nil
}

// operator resolves a call that no name spells.
func (q query) operator(at node, receiver *typ, name string, c *call) meaning {
	s := search{query: q, name: name, at: at, space: functions, call: c}
	return s.run(func(s *search) { s.onValue(receiver, false) })
}

// choose returns the callees of one rank that the call may mean, and whether one surely applies.
func (s *search) choose(found []*callee) ([]*callee, overload.Fit) {
	best := overload.No
	rules := overload.Rules[*callee]{
		Phases: 1,
		Applies: func(c *callee, _ int) overload.Fit {
			fit := s.applies(c)
			best = max(best, fit)
			return fit
		},
		Beats: func(a, b *callee, _ int) bool { return s.beats(a, b) },
	}
	chosen := rules.Choose(found)
	return chosen, best
}

func (s *search) applies(c *callee) overload.Fit {
	fit := overload.Yes
	if c.receiver != nil && c.actual != nil {
		fit = s.fits(c.actual, c.receiver, c.free)
	}
	switch {
	case s.isReference && s.call == nil && s.expectedOf(s.at.Parent()) != nil:
		return min(fit, overload.Maybe)
	case s.call == nil, fit == overload.No:
		return fit
	case c.takesAnything():
		return overload.Maybe
	}
	positions, ok := c.assign(s.call)
	if count := len(childrenOf(s.call.typeArgs)); !ok || count > 0 && count != len(c.free) && !isJava(c.decl()) && !isClass(c.node) {
		return overload.No
	}
	for i, a := range s.call.arguments {
		if fit != overload.No {
			fit = min(fit, s.passes(a, c.parameters[positions[i]], c.free))
		}
	}
	return fit
}

// assign returns the position of the parameter that each argument fills.
func (c *callee) assign(call *call) (positions []int, ok bool) {
	filled, next := make([]bool, len(c.parameters)), 0
	for _, a := range call.arguments {
		i := next
		if a.name != "" {
			i = slices.IndexFunc(c.parameters, func(p parameter) bool { return p.name == a.name })
		} else if a.trailing {
			i = len(c.parameters) - 1
		}
		if i < 0 || i >= len(filled) || filled[i] && !c.parameters[i].variadic || a.spread && !c.parameters[i].variadic {
			return nil, false
		}
		if i == next && (!c.parameters[i].variadic || a.name != "") {
			next++
		}
		filled[i], positions = true, append(positions, i)
	}
	for i, p := range c.parameters {
		if !filled[i] && !p.optional && !p.variadic {
			return nil, false
		}
	}
	return positions, true
}

// isPostponed reports whether an argument takes its type from the parameter.
func isPostponed(value node) bool {
	value = unwrapped(value)
	return value.Is("lambda_literal", "anonymous_function") || value.HasToken("::") && lastName(value).Text() != "class" && !value.HasToken("class")
}

func (q query) argumentType(a argument, p parameter) *typ {
	t := a.typ
	if t == nil {
		t = q.typeOf(a.value)
	}
	if p.variadic && (a.spread || a.name != "") {
		return q.elementOf(a.value, t)
	}
	return t
}

func (s *search) passes(a argument, p parameter, free []*decl) overload.Fit {
	if !isPostponed(a.value) {
		return s.fits(s.view(s.argumentType(a, p)), p.typ, free)
	}
	value, wanted := unwrapped(a.value), nonNull(p.typ)
	function := s.functionType(wanted)
	switch {
	case function != nil && value.Is("lambda_literal"):
		count, declared := len(function.Args)-1, len(childrenOf(value.ChildOfKind("lambda_parameters")))
		if function.Text == withReceiver {
			count--
		}
		return overload.FitIf(count == declared || count == 1 && !value.HasToken("->"))
	case function != nil, isOpen(wanted), wanted.Form == binder.Parameter:
		return overload.Maybe
	case isBuiltIn(wanted, "Any", "Function"):
		return overload.Yes
	case wanted.Form == binder.Instance && isLibrary(wanted.Decl.Node) && packageOf(wanted.Decl.Node) == "kotlin.reflect" && value.HasToken("::"):
		return overload.Maybe
	}
	return overload.No
}

// beats reports whether a is proven to be more specific than b.
func (s *search) beats(a, b *callee) bool {
	if s.call == nil && (s.isReference || a.receiver == nil) {
		// A variable hides a class of its name.
		return !s.isReference && a.decl() != nil && b.decl() != nil && a.decl().Space == values && b.decl().Space == classes
	}
	if a.takesAnything() || b.takesAnything() || !s.isAsSpecific(a, b) {
		return false
	} else if !s.isAsSpecific(b, a) {
		return true
	}
	rank := func(c *callee) []int {
		variadic := len(xslices.Filter(c.parameters, func(p parameter) bool { return p.variadic }))
		return []int{min(len(c.free), 1), variadic, len(c.parameters)}
	}
	return slices.Compare(rank(a), rank(b)) < 0
}

func (s *search) isAsSpecific(a, b *callee) bool {
	narrower := func(one, other *typ) bool {
		return s.fits(one, other, b.free) == overload.Yes && (one.Form != binder.Parameter || s.boundsOf(one.Decl) != nil || !isBuiltIn(other, "Any")) ||
			isBuiltIn(one, "Int") && isBuiltIn(nonNull(other), "Long", "Short", "Byte") ||
			nonNull(one).Form == binder.Function && s.abstractMethod(nonNull(other)) != nil
	}
	if a.receiver != nil && b.receiver != nil && !narrower(a.receiver, b.receiver) {
		return false
	} else if s.call == nil {
		return true
	}
	ours, _ := a.assign(s.call)
	theirs, _ := b.assign(s.call)
	for i := range min(len(ours), len(theirs)) {
		if !narrower(a.parameters[ours[i]].typ, b.parameters[theirs[i]].typ) {
			return false
		}
	}
	return true
}

// calledBy resolves a node that has arguments.
func (q query) calledBy(n node) meaning {
	if continuesCall(n) {
		n = n.Child(0)
	}
	if name := calleeOf(n); name != n && !n.Is("constructor_invocation") {
		return q.meaningOf(name)
	}
	return q.meanings.Get(q.Task, n, meaning{outside: binder.CutType}, func() meaning {
		if n.Is("call_expression") {
			return q.operator(n, q.typeOf(n.Child(0)), "invoke", callIn(n))
		}
		t := q.constructed(n)
		if t.Form != binder.Instance {
			return meaning{outside: t}
		}
		s := search{query: q, name: t.Decl.Name, at: n, space: classes, call: callIn(n)}
		return s.run(func(s *search) {
			s.callees, _ = s.choose(namedAs(&callee{decls: []*decl{t.Decl}}, q.constructors(t.Decl, n)))
			s.rejected = s.callees == nil
		})
	})
}

// constructed returns the class whose constructor a supertype, an annotation, an enum's entry, this(…) or super(…) calls.
func (q query) constructed(n node) *typ {
	switch class := classAround(n); {
	case n.Is("constructor_invocation"):
		return nonNull(q.typeFrom(n.Child(0)))
	case !class.Exists():
		return binder.CutType
	case n.HasToken("super"):
		supers := q.supertypes(class)
		return xslices.First(append(xslices.Filter(supers, func(t *typ) bool { return t.Decl == nil || t.Decl.Kind != provider.Trait }), binder.CutType))
	default:
		return q.selfType(class)
	}
}

// argumentsOf is callIn for any node that calls.
func argumentsOf(n node) *call {
	if n.Is("infix_expression") {
		return callAt(n.Child(1))
	}
	return callIn(n)
}
