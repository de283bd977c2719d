package java

import (
	"cmp"
	"slices"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/lang/internal/overload"
	"github.com/tenon-refactor/tenon/lang/internal/syntax"
	"github.com/tenon-refactor/tenon/lang/internal/xslices"
	"github.com/tenon-refactor/tenon/provider"
)

// implemented returns the method that a lambda or a method reference stands for, or nil.
func (q query) implemented(function syntax.Node) *method {
	if target := q.targetOf(function); target != nil {
		return q.functionOf(q.ground(target))
	}
	return nil
}

func (q query) ground(t *binder.Type) *binder.Type {
	for isWildcard(t) && len(t.Args) > 0 {
		t = t.Args[0]
	}
	return t
}

func (q query) lambdaParameter(lambda syntax.Node, position int) *binder.Type {
	if m := q.implemented(lambda); m != nil && position < len(m.params) {
		return q.captured(m.params[position])
	}
	// Overloads that differ in the function's result may still agree on its parameters.
	if list := lambda.Parent(); list.Is("argument_list") {
		var agreed *binder.Type
		for _, candidate := range q.choiceOf(list.Parent()).methods {
			m := q.functionOf(q.parameterAt(list.Parent(), candidate, lambda.Position()))
			if m == nil || position >= len(m.params) || agreed != nil && !agreed.Equal(m.params[position]) {
				agreed = nil
				break
			}
			agreed = m.params[position]
		}
		if agreed != nil {
			return q.captured(agreed)
		}
	}
	if target := q.targetOf(lambda); target != nil && target.Form == binder.Unknown {
		return binder.UnknownType("it is a parameter of a lambda whose type is not known: %s", target.Text)
	}
	return binder.UnknownType("it is a parameter of a lambda whose interface is outside the repository")
}

func isExplicit(lambda syntax.Node) bool {
	return lambda.Field("parameters").Is("formal_parameters") && xslices.First(parametersOf(lambda)).Field("type").Text() != "var"
}

// resultsOf returns the expressions that a lambda returns, and whether its shape suits a void method and another.
func resultsOf(lambda syntax.Node) (results []syntax.Node, void, value bool) {
	body := lambda.Field("body")
	if !body.Is("block") {
		return []syntax.Node{body}, body.Is("method_invocation", "object_creation_expression", "assignment_expression", "update_expression"), true
	}
	void, value = true, !completes(body)
	for n := range body.Walk(func(n syntax.Node) bool { return !isBody(n) && !n.Is("lambda_expression") }) {
		if n.Is("return_statement") && n.Child(0).Exists() {
			results, void, value = append(results, n.Child(0)), false, true
		} else if n.Is("return_statement") {
			value = false
		}
	}
	return results, void, value
}

func isVoid(t *binder.Type) bool { return t.Form == primitiveForm && t.Text == "void" }

func (c conversion) acceptsFunction(function syntax.Node, param *binder.Type) overload.Fit {
	param = c.ground(param)
	m := c.functionOf(param)
	switch {
	case c.isFree(param), param.Form != arrayForm && param.Form != primitiveForm && c.openSuper(param) != nil:
		return overload.Maybe
	case m == nil:
		return overload.No
	case function.Is("method_reference"):
		return c.acceptsReference(function, m)
	}
	results, void, value := resultsOf(function)
	parameters := parametersOf(function)
	if len(parameters) != len(m.params) || isVoid(m.result) && !void || !isVoid(m.result) && !value {
		return overload.No
	}
	fit := overload.Yes
	if isExplicit(function) {
		for i, parameter := range parameters {
			if !mentions(m.params[i], c.isFree) {
				fit = min(fit, c.sameErasure(c.parameterType(parameter), m.params[i]))
			}
		}
		c.boxing = true
		for _, result := range results {
			if !isVoid(m.result) {
				fit = min(fit, c.returns(argument{node: unwrap(result)}, m.result))
			}
		}
	}
	return fit
}

// returns is accepts for a result, where a constant may also narrow.
func (c conversion) returns(a argument, result *binder.Type) overload.Fit {
	fit := c.accepts(a, result)
	if narrow := c.unboxed(result); fit == overload.No && narrow.Form == primitiveForm && slices.Contains(numeric[:3], narrow.Text) {
		return overload.Maybe
	}
	return fit
}

func (c conversion) acceptsReference(reference syntax.Node, m *method) overload.Fit {
	owner, candidates := c.referable(reference)
	if c.openSuper(owner.typ) != nil || c.upper(owner.typ).Form == arrayForm {
		return overload.Maybe
	}
	count := len(m.params)
	if !slices.ContainsFunc(candidates, func(r *method) bool {
		return r.takes(count) && !needsReceiver(owner, r) || r.takes(count-1) && needsReceiver(owner, r)
	}) {
		return overload.No
	}
	exact := c.exactly(reference)
	if exact == nil {
		return overload.Yes
	}
	c.boxing = true
	fit := overload.Yes
	for i, param := range exact.params {
		if !mentions(m.params[i], c.isFree) {
			fit = min(fit, conversion{query: c.query, free: exact.free, boxing: true, flexible: true}.fits(m.params[i], param))
		}
	}
	if isVoid(m.result) {
		return fit
	}
	return min(fit, c.fits(c.Substitute(exact.result, c.newInference(exact.free).env(false)), m.result))
}

// needsReceiver reports whether Type::m takes its receiver as a first argument.
func needsReceiver(owner meaning, m *method) bool {
	return owner.isType && m.decl != nil && !isStatic(m.decl) && !isConstructor(m.decl)
}

// referable returns what stands before the :: of a reference, and the methods of its name there.
func (q query) referable(reference syntax.Node) (meaning, []*method) {
	owner := q.receiverOf(reference)
	switch {
	case owner.typ == nil:
		return doubtful(provider.UnknownReceiver, "no declaration of %s is in scope", reference.Child(0).Text()), nil
	case !reference.HasToken("new"):
		return owner, xslices.Filter(q.methodsOf(owner.typ, reference.LastChild().Text()), func(m *method) bool { return m.decl == nil || q.canAccess(m.decl, reference) })
	case owner.typ.Form == binder.Instance:
		return owner, q.constructorsOf(owner.typ, isRaw(owner.typ))
	case owner.typ.Form == arrayForm:
		return owner, []*method{{params: []*binder.Type{primitive("int")}, result: owner.typ}}
	}
	return owner, nil
}

// exactly returns the one method that a reference can mean whatever its target, with any receiver as a parameter.
func (q query) exactly(reference syntax.Node) *method {
	owner, candidates := q.referable(reference)
	if len(candidates) != 1 || candidates[0].variadic {
		return nil
	}
	m := *candidates[0]
	if needsReceiver(owner, &m) {
		if isRaw(owner.typ) {
			// Map.Entry::getKey takes its type arguments from the receiver that it is given.
			owner.typ = q.selfType(owner.typ.Decl.Node)
			m = *cmp.Or(xslices.First(xslices.Filter(q.methodsOf(owner.typ, m.decl.Name), func(o *method) bool { return m.decl.Same(o.decl) })), &m)
			m.free = slices.Concat(m.free, typeParametersOf(owner.typ.Decl.Node))
		}
		m.params = append([]*binder.Type{owner.typ}, m.params...)
	}
	return &m
}

// referenced resolves a method reference by the parameters of its target.
func (q query) referenced(reference syntax.Node) choice {
	owner, candidates := q.referable(reference)
	if len(candidates) == 0 {
		return q.invoke(owner.typ, nil, nil, reference)
	} else if len(candidates) == 1 {
		return choice{methods: candidates, receiver: owner.typ}
	}
	function := q.implemented(reference)
	if function == nil {
		return choice{methods: candidates, doubt: provider.Unproven, reason: "it is overloaded, and the type that the reference is used as is not known"}
	}
	arguments := xslices.Map(function.params, func(t *binder.Type) argument { return argument{typ: t} })
	applicable := func(arguments []argument, unbound bool) []*method {
		return q.choose(owner.typ, xslices.Filter(candidates, func(m *method) bool {
			return needsReceiver(owner, m) == unbound && max(q.applies(m, arguments, loosePhase), overload.FitIf(m.variadic)) != overload.No
		}), arguments, reference).methods
	}
	c := choice{methods: applicable(arguments, false), receiver: owner.typ}
	if len(arguments) > 0 && (conversion{query: q}).fits(arguments[0].typ, q.erase(owner.typ)) != overload.No {
		c.methods = append(c.methods, applicable(arguments[1:], true)...)
	}
	if len(c.methods) != 1 {
		c.doubt, c.reason = provider.Unproven, "the type that the reference is used as does not tell its overloads apart"
	}
	return c
}

// resultOfReference returns what a reference gives when it is called with values of those types.
func (q query) resultOfReference(reference syntax.Node, params []*binder.Type) *binder.Type {
	m := q.exactly(reference)
	if m == nil {
		c := q.choiceOf(reference)
		if owner, _ := q.referable(reference); reference.HasToken("new") && !isRaw(owner.typ) {
			return owner.typ
		} else if c.doubt != "" || c.methods == nil || isRaw(owner.typ) && needsReceiver(owner, c.methods[0]) {
			return binder.UnknownType("the result of %s is not known", reference.Text())
		}
		m = c.methods[0]
	}
	in := q.newInference(m.free)
	for i := 0; i < len(params) && len(params) == len(m.params); i++ {
		in.lower(m.params[i], params[i])
	}
	return q.Substitute(m.result, in.env(false))
}

// learnParameters learns from the parameters of a function that says what they are.
func (in *inference) learnParameters(function syntax.Node, param *binder.Type) {
	m := in.functionOf(in.ground(param))
	if m == nil {
		return
	}
	if isExplicit(function) {
		for i, parameter := range parametersOf(function) {
			in.relate(m.param(i, false), equal, in.parameterType(parameter))
		}
	} else if function.Is("method_reference") {
		if exact := in.exactly(function); exact != nil && len(exact.params) == len(m.params) {
			for i, t := range exact.params {
				in.relate(m.params[i], below, in.Substitute(t, in.newInference(exact.free).env(false)))
			}
		}
	}
}

// learnFromFunction learns from a function's parameters and, if it may be read, its result.
func (in *inference) learnFromFunction(function syntax.Node, param *binder.Type, readable bool) {
	in.learnParameters(function, param)
	m := in.functionOf(in.ground(param))
	switch {
	case m == nil:
		in.relate(param, above, binder.UnknownType("it depends on a function whose interface is not known"))
	case !mentions(m.result, conversion{free: in.free}.isFree):
	case function.Is("method_reference") && (readable || in.exactly(function) != nil):
		env := in.env(false)
		in.lowerPoly(m.result, in.resultOfReference(function, xslices.Map(m.params, func(t *binder.Type) *binder.Type { return in.Substitute(t, env) })))
	case readable:
		results, _, _ := resultsOf(function)
		for _, result := range results {
			in.lowerPoly(m.result, in.typeOf(result))
		}
	}
}

// suitsBetter compares two interfaces by their results, for a function whose own result is known.
func (q query) suitsBetter(function syntax.Node, a, b *binder.Type) overload.Fit {
	one, other := q.functionOf(a), q.functionOf(b)
	if one == nil || other == nil {
		return overload.No
	}
	var result *binder.Type
	if results, _, _ := resultsOf(function); isExplicit(function) {
		result = q.sketchOf(xslices.First(results))
	} else if function.Is("method_reference") && q.exactly(function) != nil {
		result = q.exactly(function).result
	}
	switch isPrimitive := one.result.Form == primitiveForm; {
	case result == nil, isVoid(one.result):
		return overload.No
	case isVoid(other.result):
		return overload.Yes
	case isPrimitive != (other.result.Form == primitiveForm):
		return overload.FitIf(!isOpen(result) && isPrimitive == (result.Form == primitiveForm))
	}
	return conversion{query: q}.fits(one.result, other.result)
}
