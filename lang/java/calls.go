package java

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/lang/internal/overload"
	"github.com/tenon-refactor/tenon/lang/internal/syntax"
	"github.com/tenon-refactor/tenon/lang/internal/xslices"
	"github.com/tenon-refactor/tenon/provider"
)

// A choice is what a call, a creation or a method reference may run.
type choice struct {
	// methods holds one where it is proven.
	methods  []*method
	receiver *binder.Type
	// foreign is the type whose unread member it is.
	foreign *binder.Type
	doubt   provider.Doubt
	reason  string
}

func undecided(doubt provider.Doubt, format string, args ...any) choice {
	return choice{doubt: doubt, reason: fmt.Sprintf(format, args...)}
}

func (c choice) decls() []*binder.Decl {
	return xslices.Filter(xslices.Map(c.methods, func(m *method) *binder.Decl { return m.decl }), func(d *binder.Decl) bool { return d != nil })
}

// An argument is an expression or, for a method reference, a type alone.
type argument struct {
	node syntax.Node
	typ  *binder.Type
}

func argumentsAt(call syntax.Node) []argument {
	return xslices.Map(argumentsOf(call), func(n syntax.Node) argument { return argument{node: unwrap(n)} })
}

// choiceOf resolves a method invocation, a method reference or any call of a constructor.
func (q query) choiceOf(call syntax.Node) choice {
	return q.calls.Get(q.Task, call, undecided(provider.Unproven, "its meaning depends on itself"), func() choice {
		switch name := call.Field("name").Text(); {
		case call.Is("method_reference"):
			return q.referenced(call)
		case !call.Is("method_invocation"):
			return q.construct(q.constructed(call), isDiamond(call), argumentsAt(call), call)
		case call.Field("object").Exists():
			receiver := q.receiverOf(call).typ
			if receiver == nil {
				return undecided(provider.UnknownReceiver, "no declaration of %s is in scope", call.Child(0).Text())
			}
			return q.invoke(receiver, q.methodsOf(receiver, name), argumentsAt(call), call)
		default:
			return q.invokeSimple(call, name)
		}
	})
}

func isDiamond(creation syntax.Node) bool {
	written := creation.Field("type")
	return written.Is("generic_type") && !written.LastChild().Child(0).Exists()
}

// constructed returns the class whose constructor a node calls. For a constructor
// or a class, that is the superclass, which they call without saying so.
func (q query) constructed(call syntax.Node) *binder.Type {
	switch {
	case call.Is("object_creation_expression"):
		return q.typeFrom(call.Field("type"))
	case isNamedClass(call):
		return q.superclassOf(call)
	case call.Is("enum_constant"), call.Field("constructor").Is("this"):
		return q.selfType(classAround(call))
	}
	return q.superclassOf(classAround(call))
}

func (q query) construct(t *binder.Type, infers bool, arguments []argument, at syntax.Node) choice {
	switch t.Form {
	case binder.Instance:
		return q.choose(t, q.constructorsOf(t, infers), arguments, at)
	case binder.Foreign:
		return choice{foreign: t, receiver: t}
	}
	return undecided(provider.UnknownReceiver, "%s", t.Text)
}

func (q query) invokeSimple(call syntax.Node, name string) choice {
	var hider *binder.Type
	sure := func(c choice) choice {
		if hider != nil && slices.ContainsFunc(c.decls(), q.isOurs) {
			c.doubt, c.reason = provider.UnresolvedSuper, fmt.Sprintf("a class around it may inherit another %s from an unread supertype (%s)", name, hider.Text)
		}
		return c
	}
	for class := classAround(call); class.Exists(); class = classAround(class) {
		self := q.selfType(class)
		if candidates := q.methodsOf(self, name); len(candidates) > 0 {
			c := q.invoke(self, candidates, argumentsAt(call), call)
			if c.methods == nil && hider != nil {
				break
			}
			return sure(c)
		}
		hider = cmp.Or(hider, q.openSuper(self))
	}
	candidates, open := q.imported(call, name)
	candidates = append(xslices.Map(scopes.Of(call.Root()).Named(name, methods), q.methodOf), candidates...)
	if c := q.choose(nil, candidates, argumentsAt(call), call); c.methods != nil {
		return sure(c)
	}
	if open = cmp.Or(hider, open); open != nil {
		return q.invoke(open, nil, nil, call)
	}
	return undecided(provider.Unproven, "no method %s that takes these arguments is in scope", name)
}

// imported returns the methods that static imports give a name, and a type that may give more.
func (q query) imported(at syntax.Node, name string) (found []*method, open *binder.Type) {
	for _, owner := range q.staticOwners(at, name) {
		open = cmp.Or(open, q.openSuper(owner.typ))
		earlier := found
		for _, m := range q.methodsOf(owner.typ, name) {
			hidden := slices.ContainsFunc(earlier, func(other *method) bool { return q.sameSignature(m, other) == overload.Yes })
			if !hidden && (m.decl == nil || isStatic(m.decl)) {
				found = append(found, m)
			}
		}
	}
	return found, open
}

func (q query) invoke(receiver *binder.Type, candidates []*method, arguments []argument, at syntax.Node) choice {
	c, open := q.choose(receiver, candidates, arguments, at), q.openSuper(receiver)
	switch {
	case open == nil && c.methods == nil && !q.mayCarryOurs(q.upper(receiver)) && !isLang(q.upper(receiver), "Object"):
		return choice{foreign: opaque, receiver: receiver}
	case open == nil, len(c.methods) > 0 && q.isExact(c.methods[0], arguments):
		return c
	case len(c.methods) > 0 && !slices.ContainsFunc(c.decls(), q.isOurs):
		return c
	case len(c.methods) > 0:
		c.doubt, c.reason = provider.UnresolvedSuper, fmt.Sprintf("an unread supertype (%s) may have an overload that fits better", open.Text)
		return c
	case open.Form == binder.Unknown:
		return undecided(provider.UnknownReceiver, "%s", open.Text)
	}
	return choice{foreign: open, receiver: receiver}
}

// isExact reports whether no foreign overload could fit better than m: each argument
// has the parameter's own type, or that is a type which foreign code cannot name.
func (q query) isExact(m *method, arguments []argument) bool {
	for i, a := range arguments {
		param := m.param(i, false)
		if !q.isOurs(q.erase(param).Decl) && !isFunction(a.node) && q.sameErasure(q.argumentType(a), param) != overload.Yes {
			return false
		}
	}
	return true
}

const (
	strictPhase = iota
	loosePhase
	variadicPhase
)

func (q query) choose(receiver *binder.Type, candidates []*method, arguments []argument, at syntax.Node) choice {
	candidates = xslices.Filter(candidates, func(m *method) bool { return m.takes(len(arguments)) && (m.decl == nil || q.canAccess(m.decl, at)) })
	candidates = xslices.Map(candidates, func(m *method) *method {
		return m.with(func(t *binder.Type) *binder.Type { return q.inScope(t, at, m.free...) })
	})
	if len(candidates) > 1 || len(candidates) == 1 && receiver != nil && q.openSuper(receiver) != nil {
		candidates = overload.Rules[*method]{
			Phases:  variadicPhase + 1,
			Applies: func(m *method, phase int) overload.Fit { return q.applies(m, arguments, phase) },
			Beats:   func(a, b *method, phase int) bool { return q.beats(a, b, arguments, phase) },
		}.Choose(candidates)
	}
	c := choice{methods: candidates, receiver: receiver}
	if len(candidates) == 0 {
		c.doubt, c.reason = provider.Unproven, "no accessible declaration takes these arguments"
	} else if len(candidates) > 1 {
		c.doubt, c.reason = provider.Unproven, fmt.Sprintf("the arguments' types do not tell %d overloads apart", len(candidates))
	}
	return c
}

func (q query) argumentType(a argument) *binder.Type {
	if a.typ != nil {
		return a.typ
	}
	return q.sketchOf(a.node)
}

func (q query) applies(m *method, arguments []argument, phase int) overload.Fit {
	if phase == variadicPhase && !m.variadic || phase != variadicPhase && len(m.params) != len(arguments) {
		return overload.No
	}
	fit := overload.Yes
	c := conversion{query: q, free: m.free, boxing: phase != strictPhase}
	for i := 0; i < len(arguments) && fit != overload.No; i++ {
		fit = min(fit, c.accepts(arguments[i], m.param(i, phase == variadicPhase)))
	}
	if fit == overload.Yes && q.mayDisagree(m, arguments, phase == variadicPhase) {
		return overload.Maybe
	}
	return fit
}

// mayDisagree reports whether arguments that each fit may ask different things of one
// type variable, as in <T> add(List<T> list, T item).
func (q query) mayDisagree(m *method, arguments []argument, spread bool) bool {
	if len(m.free) == 0 || len(arguments) < 2 {
		return false
	}
	in := q.newInference(m.free)
	for i, a := range arguments {
		if !isFunction(a.node) {
			in.lower(m.param(i, spread), q.argumentType(a))
		}
	}
	return in.mayFail()
}

func (c conversion) accepts(a argument, param *binder.Type) overload.Fit {
	switch n := a.node; {
	case isFunction(n):
		return c.acceptsFunction(n, param)
	case n.Is("ternary_expression") && c.sketchOf(n).Form != primitiveForm:
		return min(c.accepts(argument{node: unwrap(n.Field("consequence"))}, param), c.accepts(argument{node: unwrap(n.Field("alternative"))}, param))
	case n.Exists():
		c.flexible = c.isPoly(n)
	}
	t := c.argumentType(a)
	if c.flexible && t.Form == binder.Unknown && param.Form == primitiveForm && !c.boxing && c.choiceOf(a.node).doubt == "" && c.choiceOf(a.node).foreign == nil {
		return overload.No // a type variable is never primitive
	}
	return c.fits(t, param)
}

// isPoly reports whether an expression's type may depend on its target.
func (q query) isPoly(n syntax.Node) bool {
	if !n.Is("method_invocation") {
		return n.Is("object_creation_expression") && isDiamond(n)
	}
	return slices.ContainsFunc(q.choiceOf(n).methods, func(m *method) bool { return mentions(m.result, conversion{free: m.free}.isFree) })
}

func (q query) beats(a, b *method, arguments []argument, phase int) bool {
	return q.asSpecific(a, b, arguments, phase) == overload.Yes && (q.asSpecific(b, a, arguments, phase) != overload.Yes)
}

func (q query) asSpecific(a, b *method, arguments []argument, phase int) overload.Fit {
	count, spread := len(arguments), phase == variadicPhase
	if spread {
		count = max(count, len(a.params), len(b.params))
	}
	fit, c := overload.Yes, conversion{query: q, free: b.free}
	for i := range count {
		from, to := a.param(i, spread), b.param(i, spread)
		one := c.fits(from, to)
		if one != overload.Yes && i < len(arguments) && isFunction(arguments[i].node) {
			one = max(one, q.suitsBetter(arguments[i].node, from, to))
		}
		fit = min(fit, one)
	}
	return fit
}

// spreads reports whether a call passes its last arguments one by one.
func (q query) spreads(m *method, arguments []argument) bool {
	last := len(m.params) - 1
	if !m.variadic || len(arguments) != len(m.params) {
		return m.variadic
	}
	return isFunction(arguments[last].node) || conversion{query: q, free: m.free}.fits(q.argumentType(arguments[last]), m.params[last]) == overload.No
}

// resultOf returns the type of a call. Unless deep, it reads no lambda, and so needs no target.
func (q query) resultOf(call syntax.Node, deep bool) *binder.Type {
	c := q.choiceOf(call)
	if c.foreign != nil {
		return q.foreignResult(call, c)
	}
	if c.methods == nil || c.doubt == provider.UnresolvedSuper {
		return &binder.Type{Text: cmp.Or(c.reason, "its call is not resolved")}
	}
	var result *binder.Type
	for _, m := range c.methods {
		t := m.result
		if m.decl != nil && m.decl.Name == "getClass" && len(m.params) == 0 && c.receiver != nil {
			t = q.standard("java.lang", "Class", &binder.Type{Form: extendsForm, Args: []*binder.Type{q.erase(c.receiver)}})
		} else if mentions(t, conversion{free: m.free}.isFree) {
			t = q.Substitute(t, q.inferResult(call, m, deep))
		}
		if t = q.captured(t); result != nil && !result.Equal(t) {
			return &binder.Type{Text: c.reason}
		}
		result = t
	}
	return q.inScope(result, call)
}

func (q query) foreignResult(call syntax.Node, c choice) *binder.Type {
	if known := q.libraryResult(call, c.foreign); known != nil {
		return known
	}
	switch name := call.Field("name").Text(); {
	case name == "toString" && argumentsOf(call) == nil:
		return q.standard("java.lang", "String")
	case q.mayCarryOurs(c.foreign), call.Field("type_arguments").Exists(),
		slices.ContainsFunc(argumentsAt(call), func(a argument) bool { return isFunction(a.node) || q.mayCarryOurs(q.argumentType(a)) }):
		return binder.UnknownType("it comes from the foreign method %s, which may return what it was given", name)
	}
	return opaque
}

// instantiated returns the class that a creation names, with the arguments of a diamond inferred.
func (q query) instantiated(creation syntax.Node) *binder.Type { return q.created(creation, true) }

func (q query) created(creation syntax.Node, deep bool) *binder.Type {
	t := q.typeFrom(creation.Field("type"))
	if !isDiamond(creation) || t.Form == binder.Unknown {
		return t
	}
	if t.Form == binder.Instance {
		if c := q.choiceOf(creation); len(c.methods) == 1 {
			return q.inScope(q.Substitute(c.methods[0].result, q.inferResult(creation, c.methods[0], deep)), creation)
		}
	}
	unknown := binder.UnknownType("the type arguments of %s are not inferred", creation.Field("type").Text())
	count := 1
	if t.Decl != nil {
		count = len(typeParametersOf(t.Decl.Node))
	}
	return &binder.Type{Form: t.Form, Decl: t.Decl, Text: t.Text, Args: slices.Repeat([]*binder.Type{unknown}, count)}
}
