package typescript

import (
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/provider"
)

// The forms of type that TypeScript adds to the binder's.
//
// Of the binder's own, a Parameter whose Decl is a class or an interface is the
// type this; and a string Literal has a Decl where it is the key of that member.
const (
	// primitive is the keyword in Text.
	primitive = binder.OwnForms + iota
	// aliased is the type alias Decl with the arguments Args.
	aliased
	// deferred is the operator at Node, such as keyof T, which waits for Env to be complete.
	deferred
	// mapped is the mapped type whose index signature is Node, read under Env.
	mapped
)

// maxNesting bounds type operators that feed themselves.
const maxNesting = 60

var (
	stringType    = primitiveType("string")
	numberType    = primitiveType("number")
	booleanType   = primitiveType("boolean")
	undefinedType = primitiveType("undefined")
	// topType is TypeScript's unknown: every value fits it, and it has no members.
	topType    = primitiveType("unknown")
	globalThis = primitiveType("globalThis")

	// The declarations of these two tell them from types that could not be inferred.
	anyType    = &tsType{Text: "it is any", Decl: &decl{Offset: -2}}
	parsedType = &tsType{Text: "it is parsed from JSON", Decl: &decl{Offset: -3}}

	tooDeep = binder.UnknownType("its type is nested too deeply")
)

func primitiveType(keyword string) *tsType { return &tsType{Form: primitive, Text: keyword} }

func isPrimitive(t *tsType, keywords ...string) bool {
	return t.Form == primitive && slices.Contains(keywords, t.Text)
}

func isAny(t *tsType) bool { return t.Form == binder.Unknown && t.Decl != nil }

func isNullish(t *tsType) bool { return isPrimitive(t, "undefined", "null", "void") }

func isOpaque(t *tsType) bool { return t.Form == binder.Unknown || t.Form == binder.Foreign }

// isScalar reports whether t can hold no object of the repository.
func isScalar(t *tsType) bool {
	return t.Form == binder.Literal || t.Form == binder.Never || t.Form == primitive && !isPrimitive(t, "unknown", "object", "globalThis") ||
		t.Form == binder.Instance && t.Decl.Kind == provider.Enum
}

func foreign(what string, args ...*tsType) *tsType {
	return &tsType{Form: binder.Foreign, Text: what, Args: args}
}

func stringLiteral(value string) *tsType { return &tsType{Form: binder.Literal, Text: `"` + value} }

func stringOf(t *tsType) (string, bool) {
	if t.Form != binder.Literal {
		return "", false
	}
	return strings.CutPrefix(t.Text, `"`)
}

// keyOfLiteral returns the name of the member that a literal type selects.
func keyOfLiteral(t *tsType) string { return strings.TrimPrefix(t.Text, `"`) }

// widen returns the primitive type of a literal.
func widen(t *tsType) *tsType {
	switch _, quoted := stringOf(t); {
	case t.Form != binder.Literal:
		return t
	case quoted:
		return stringType
	case t.Text == "true" || t.Text == "false":
		return booleanType
	}
	return numberType
}

// widenFresh widens the literals that name nothing, as let does.
func widenFresh(t *tsType) *tsType {
	return t.Map(func(alt *tsType) *tsType {
		if alt.Decl != nil {
			return alt
		}
		return widen(alt)
	})
}

func staticOf(d *decl) *tsType { return &tsType{Form: binder.Static, Decl: d} }

func parameterType(d *decl) *tsType { return &tsType{Form: binder.Parameter, Decl: d} }

func structureOf(n node) *tsType { return &tsType{Form: binder.Structure, Node: n} }

func functionOf(n node) *tsType { return &tsType{Form: binder.Function, Node: n} }

func intersectionOf(types ...*tsType) *tsType {
	var parts []*tsType
	for _, t := range types {
		if t.Form == binder.Intersection {
			parts = append(parts, t.Args...)
		} else if !isPrimitive(t, "unknown") && !slices.ContainsFunc(parts, t.Equal) {
			parts = append(parts, t)
		}
	}
	switch len(parts) {
	case 0:
		return topType
	case 1:
		return parts[0]
	}
	return &tsType{Form: binder.Intersection, Args: parts}
}

// standardType returns an instance of one of the library's types, such as Promise.
func (r *resolver) standardType(name string, args ...*tsType) *tsType {
	if decls := r.standard(name, typeSpace); len(decls) > 0 {
		return binder.InstanceOf(decls[0], args...)
	}
	return foreign(name, args...)
}

func (r *resolver) arrayOf(element *tsType) *tsType { return r.standardType("Array", element) }

func isStandardType(t *tsType, names ...string) bool {
	return t.Form == binder.Instance && slices.Contains(names, t.Decl.Name) && isStandard(t.Decl.Node)
}

// instantiate replaces type parameters. Unlike [binder.Task.Substitute], it
// gives a type that is read later only the arguments that its syntax can see,
// which keeps chains of generic calls small.
func (r *resolver) instantiate(t *tsType, env binder.Env) *tsType { return r.instantiateAt(t, env, 0) }

func (r *resolver) instantiateAt(t *tsType, env binder.Env, depth int) *tsType {
	switch {
	case len(env) == 0:
		return t
	case t.Form == binder.Parameter:
		if argument := env.Lookup(t.Decl); argument != nil {
			return argument
		}
		return t
	case len(t.Args) == 0 && !t.Node.Exists():
		return t
	case depth > 24 || !r.Step():
		return tooDeep
	}
	result, changed := *t, false
	result.Args, result.Env = slices.Clone(t.Args), slices.Clone(t.Env)
	for i, arg := range t.Args {
		result.Args[i] = r.instantiateAt(arg, env, depth+1)
		changed = changed || result.Args[i] != arg
	}
	for i, inner := range t.Env {
		result.Env[i].Type = r.instantiateAt(inner.Type, env, depth+1)
		changed = changed || result.Env[i].Type != inner.Type
	}
	for _, outer := range env {
		if t.Node.Exists() && t.Env.Lookup(outer.Param) == nil && canSee(t.Node, outer) {
			result.Env, changed = append(result.Env, outer), true
		}
	}
	switch {
	case !changed:
		return t
	case t.Form == binder.Union:
		return binder.UnionOf(result.Args...)
	case t.Form == binder.Intersection:
		return intersectionOf(result.Args...)
	}
	return &result
}

// canSee reports whether an argument matters to the syntax at n.
func canSee(n node, argument binder.Argument) bool {
	param := argument.Param
	switch {
	case argument.Type.Form == binder.Parameter && argument.Type.Decl.Same(param):
		return false
	case has(param, documented):
		return n.File() == param.Node.File()
	case param.Kind != provider.TypeParameter:
		return param.Node.Contains(n) && strings.Contains(n.Text(), "this")
	}
	isValue := isFunction(n) || isClass(n) || isTag(n) || n.Is("object")
	return param.Scope.Contains(n) && param.Scope != n && (isValue || strings.Contains(n.Text(), param.Name))
}

// force evaluates aliases and operators until each alternative has a plain form.
func (r *resolver) force(t *tsType) *tsType {
	switch t.Form {
	case aliased, deferred, binder.Intersection:
	case binder.Union:
		if !slices.ContainsFunc(t.Args, func(alt *tsType) bool {
			return alt.Form == aliased || alt.Form == deferred || alt.Form == binder.Intersection
		}) {
			return t
		}
	default:
		return t
	}
	if r.nesting >= maxNesting {
		return tooDeep
	}
	return r.forced.Get(r.Task, t, binder.CutType, func() *tsType {
		r.nesting++
		defer func() { r.nesting-- }()
		switch t.Form {
		case binder.Union:
			return t.Map(r.force)
		case binder.Intersection:
			return r.distribute(t.Args)
		case aliased:
			return r.force(r.expand(t))
		}
		return r.force(r.evaluate(t))
	})
}

// distribute turns (A | B) & C into A & C | B & C.
func (r *resolver) distribute(parts []*tsType) *tsType {
	const maxProducts = 256
	products := []*tsType{topType}
	for _, part := range parts {
		var next []*tsType
		for _, alt := range r.force(part).Alternatives() {
			for _, product := range products {
				if both := r.intersect(product, alt); both.Form != binder.Never {
					next = append(next, both)
				}
			}
		}
		if products = next; len(products) > maxProducts {
			return tooDeep
		}
	}
	return binder.UnionOf(products...)
}

func (r *resolver) intersect(a, b *tsType) *tsType {
	switch {
	case isPrimitive(a, "unknown"):
		return b
	case isPrimitive(b, "unknown"):
		return a
	case isScalar(a) && isScalar(b) && r.fits(a, b) == yes:
		return a
	case isScalar(a) && isScalar(b) && r.fits(b, a) == yes:
		return b
	case isScalar(a) && isScalar(b), isNullish(a), isNullish(b):
		return binder.NeverType
	}
	return intersectionOf(a, b)
}

// apparent returns the alternatives that a value's members come from: a type
// parameter stands for its constraint, and null and undefined are left out.
func (r *resolver) apparent(t *tsType) (alts []*tsType) {
	for _, alt := range r.force(t).Alternatives() {
		switch {
		case alt.Form == binder.Parameter && r.Enter():
			alts = append(alts, r.apparent(r.constraintOf(alt.Decl))...)
			r.Leave()
		case !isNullish(alt):
			alts = append(alts, alt)
		}
	}
	return alts
}

// each applies f to the apparent alternatives of t and unites the results.
func (r *resolver) each(t *tsType, f func(*tsType) *tsType) *tsType {
	alts := r.apparent(t)
	results := make([]*tsType, len(alts))
	for i, alt := range alts {
		results[i] = f(alt)
	}
	return binder.UnionOf(results...)
}

// filter keeps the alternatives of t that pass, and returns t itself if all do.
func (r *resolver) filter(t *tsType, keep func(*tsType) bool) *tsType {
	alts := r.force(t).Alternatives()
	kept := slices.DeleteFunc(slices.Clone(alts), func(alt *tsType) bool { return !keep(alt) })
	if len(kept) == len(alts) {
		return t
	}
	return binder.UnionOf(kept...)
}

func (r *resolver) nonNull(t *tsType) *tsType {
	return r.filter(t, func(alt *tsType) bool { return !isNullish(alt) })
}

// viewAs returns t, or its ancestor, as an instance of the declared type.
func (r *resolver) viewAs(t *tsType, d *decl) *tsType {
	for _, alt := range r.apparent(t) {
		if alt.Form == binder.Instance && (alt.Decl.Same(d) || alt.Decl.Name == d.Name && alt.Decl.In(r.merged(d))) {
			return alt
		}
		if !r.Enter() {
			return nil
		}
		var view *tsType
		for _, super := range r.supertypes(alt) {
			if view = r.viewAs(super, d); view != nil {
				break
			}
		}
		if r.Leave(); view != nil {
			return view
		}
	}
	return nil
}

func (r *resolver) viewAsStandard(t *tsType, name string) *tsType {
	if decls := r.standard(name, typeSpace); len(decls) > 0 {
		return r.viewAs(t, decls[0])
	}
	return nil
}

// awaited returns what await gives for a value of type t.
func (r *resolver) awaited(t *tsType) *tsType {
	if !r.Enter() {
		return tooDeep
	}
	defer r.Leave()
	return r.force(t).Map(func(alt *tsType) *tsType {
		switch {
		case isScalar(alt) || alt.Form == binder.Unknown:
			return alt
		case alt.Form == binder.Foreign:
			return r.insideForeign(alt, "")
		}
		if promise := r.viewAsStandard(alt, "PromiseLike"); promise != nil {
			return r.awaited(promise.Arg(0))
		}
		if len(r.find(alt, "then").Members) > 0 {
			return r.awaited(r.firstParameter(r.firstParameter(r.propertyType(alt, "then"))))
		}
		return alt
	})
}

// elementOf returns what iterating over a value of type t gives.
func (r *resolver) elementOf(t *tsType) *tsType {
	return r.each(t, func(alt *tsType) *tsType {
		switch {
		case isOpaque(alt):
			return r.insideForeign(alt, "")
		case alt.Form == binder.Tuple:
			return binder.UnionOf(alt.Args...)
		case isScalar(alt):
			return stringType
		}
		for _, name := range []string{"Iterable", "AsyncIterable", "Iterator", "ArrayLike"} {
			if view := r.viewAsStandard(alt, name); view != nil {
				return view.Arg(0)
			}
		}
		for _, key := range []string{"[Symbol.iterator]", "[Symbol.asyncIterator]"} {
			if len(r.find(alt, key).Members) > 0 {
				step := r.awaited(r.plainResult(r.propertyType(r.plainResult(r.propertyType(alt, key)), "next")))
				return r.propertyType(step, "value")
			}
		}
		return binder.UnknownType("it comes from iterating over a value that is not known to be iterable")
	})
}

// insideForeign returns the type of something that an opaque value holds. A
// foreign value may hold one of ours where it was given one, or under the names
// that platforms use for a payload.
func (r *resolver) insideForeign(t *tsType, name string) *tsType {
	if t.Form == binder.Unknown {
		return t
	}
	if name != "" && r.isGraftedName(name) {
		return binder.UnknownType("it may be the %s that the repository adds to a type from outside", name)
	}
	switch name {
	case "json":
		return parsedType
	case "data", "detail", "state", "props", "result", "response", "reason", "body", "payload", "context", "locals", "current":
		return binder.UnknownType("it is the %s of %s, which may be any value", name, t.Text)
	}
	if slices.ContainsFunc(t.Args, r.mayHoldOurs) {
		return binder.UnknownType("it comes from %s, whose declarations are not at hand", t.Text)
	}
	return foreign(t.Text)
}

func (r *resolver) mayHoldOurs(t *tsType) bool {
	return slices.ContainsFunc(r.apparent(t), func(alt *tsType) bool {
		if alt.Form == binder.Foreign || alt.Form == binder.Tuple || alt.Form == binder.Instance && isStandard(alt.Decl.Node) {
			if !r.Enter() {
				return true
			}
			defer r.Leave()
			return slices.ContainsFunc(alt.Args, r.mayHoldOurs)
		}
		return !isScalar(alt)
	})
}
