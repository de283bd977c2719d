package csharp

import (
	"cmp"
	"slices"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/lang/internal/overload"
	"github.com/tenon-refactor/tenon/lang/internal/syntax"
	"github.com/tenon-refactor/tenon/provider"
)

// A call is an invocation, a construction or an element access, and what it may run.
type call struct {
	// callee is what the call was chosen from.
	callee    meaning
	arguments []argument
	choices   []*attempt
	// isOpen is true where something from outside the repository may be chosen instead.
	isOpen bool
	// misfits counts the candidates that no number of arguments like this could call.
	misfits int
}

// An argument is one of a call. An extension method's receiver has only a type.
type argument struct {
	node, value    syntax.Node
	label, passing string
	typ            *binder.Type
}

// An attempt is one candidate, tried with a call's arguments.
type attempt struct {
	candidate
	arguments []argument
	// slots holds each argument's parameter, and patterns that one's type before inference.
	slots                    []int
	patterns                 []*binder.Type
	isExpanded, usesDefaults bool
	typeArguments            []*binder.Type
	env                      binder.Env
	fit                      overload.Fit
}

func argumentListOf(n syntax.Node) syntax.Node {
	switch {
	case n.Is("element_binding_expression"):
		return n
	case n.Is("conditional_access_expression"):
		return n.LastChild()
	}
	return n.ChildOfKind("argument_list", "bracketed_argument_list", "attribute_argument_list")
}

// callAround returns the call that has an argument.
func callAround(argument syntax.Node) syntax.Node {
	list := argument.Parent()
	if list.Is("element_binding_expression") && !list.Parent().Is("conditional_access_expression") {
		return list
	}
	return list.Parent()
}

func argumentsOf(n syntax.Node) (arguments []argument) {
	for item := range argumentListOf(n).Children() {
		if item.Is("attribute_argument") && item.HasToken("=") {
			continue
		}
		a := argument{node: item, value: lastOperand(item), label: nameOf(item.Field("name"))}
		for _, word := range []string{"ref", "out"} {
			if item.HasToken(word) || word == "ref" && a.value.Is("ref_expression") {
				a.passing = word
			}
		}
		arguments = append(arguments, a)
	}
	return arguments
}

// calleeOf returns what a call has to choose from.
func (q query) calleeOf(n syntax.Node) meaning {
	switch n.Kind() {
	case "invocation_expression":
		m := q.meaningOf(n.Field("function"))
		if m.value == nil {
			return m
		}
		if typ := m.value; typ.Form == binder.Instance && typ.Decl.Kind == provider.TypeAlias {
			return meaning{group: []candidate{{decl: typ.Decl, node: typ.Decl.Node, owner: typ}}}
		}
		return gapMeaning(m.value)
	case "element_access_expression", "conditional_access_expression", "element_binding_expression":
		found, gap := q.unnamedMembers(q.indexed(n), "indexer_declaration")
		if gap != nil && found == nil {
			return gapMeaning(gap)
		}
		return meaning{group: found}
	}
	typ := q.constructedBy(n)
	if found := q.constructorsOf(typ); found != nil || isOurs(typ.Decl) {
		return meaning{group: found}
	}
	return gapMeaning(typ)
}

func gapMeaning(typ *binder.Type) meaning {
	if typ.Form == binder.Unknown {
		return doubtful(provider.UnknownReceiver, "what is called is not known: %s", typ.Text)
	}
	return meaning{foreign: "something from outside the repository", isTainted: mayBeOurs(typ)}
}

func (q query) indexed(n syntax.Node) *binder.Type {
	if n.Is("element_binding_expression") {
		return q.initializerTarget(n.Parent().Parent())
	}
	return underlying(q.valueOf(cmp.Or(n.Field("expression"), n.Field("condition"))))
}

// constructedBy returns the type whose constructor a node calls.
func (q query) constructedBy(n syntax.Node) *binder.Type {
	switch n.Kind() {
	case "implicit_object_creation_expression":
		return underlying(q.expected(n))
	case "attribute":
		return q.typeFrom(n.Field("name"))
	case "constructor_initializer":
		if n.HasToken("base") {
			return q.baseClassOf(q.enclosingType(n))
		}
		return q.enclosingType(n)
	case "base_list":
		return q.typeFrom(n.Child(0))
	}
	return q.typeFrom(n.Field("type"))
}

// roughCall chooses without looking into lambdas, whose parameters get their types from it.
func (q query) roughCall(n syntax.Node) *call {
	return q.roughCalls.Get(q.Task, n, cutCall, func() *call { return q.choose(n, false) })
}

// callAt chooses with all that is known.
func (q query) callAt(n syntax.Node) *call {
	if !slices.ContainsFunc(argumentsOf(n), func(a argument) bool { return isLambda(unwrap(a.value)) }) {
		return q.roughCall(n)
	}
	return q.calls.Get(q.Task, n, cutCall, func() *call { return q.choose(n, true) })
}

var cutCall = &call{callee: doubtful(provider.Unproven, "the call's meaning depends on itself")}

func (q query) choose(n syntax.Node, withLambdas bool) *call {
	c := &call{callee: q.calleeOf(n), arguments: argumentsOf(n)}
	var typeArguments []*binder.Type
	for _, argument := range typeArgumentsOf(n.Field("function")) {
		typeArguments = append(typeArguments, q.typeFrom(argument))
	}
	var attempts []*attempt
	for _, candidate := range c.callee.group {
		forms := formsOf(candidate, c.arguments)
		if forms == nil {
			c.misfits++
		}
		for _, a := range forms {
			a.typeArguments = typeArguments
			q.try(a, withLambdas)
		}
		attempts = append(attempts, forms...)
	}
	c.choices = overload.Rules[*attempt]{
		Phases:  1,
		Applies: func(a *attempt, _ int) overload.Fit { return a.fit },
		Beats:   func(a, b *attempt, _ int) bool { return q.beats(a, b) },
	}.Choose(attempts)
	isSettled := slices.ContainsFunc(c.choices, func(a *attempt) bool { return a.fit == overload.Yes && a.receiver == nil })
	c.isOpen = c.callee.foreign != "" && !isSettled
	if c.choices != nil && !c.isOpen {
		c.choices = q.withStandIns(n, c.choices, attempts)
	}
	return c
}

// withStandIns adds what another build may choose: an extension method of ours that stands in
// for a standard one on older platforms, or whatever takes the place of a method under #if.
func (q query) withStandIns(n syntax.Node, choices, attempts []*attempt) []*attempt {
	best, all := choices[0], slices.Clone(choices)
	isConditional := isOurs(best.decl) && !slices.ContainsFunc(choices, func(a *attempt) bool { return isAlwaysWith(a.node, n) })
	for _, a := range attempts {
		if a.fit == overload.No || slices.Contains(choices, a) {
			continue
		}
		standsIn := !isOurs(best.decl) && isOurs(a.decl) && a.receiver != nil && best.receiver == nil && q.takeAlike(a, best)
		if standsIn || isConditional && (isOurs(a.decl) && conditionsAt(a.node) != nil || !isOurs(a.decl) && a.receiver != nil) {
			all = append(all, a)
		}
	}
	return all
}

func (q query) takeAlike(extension, method *attempt) bool {
	return len(parametersOf(extension.node)) == len(parametersOf(method.node))+1 && !slices.ContainsFunc(method.slots, func(i int) bool {
		return i >= len(method.patterns) || sameType(q.slotType(extension, i+1), q.slotType(method, i)) == overload.No
	})
}

// formsOf pairs arguments with parameters: plainly, and with a params array spread out.
func formsOf(c candidate, arguments []argument) (forms []*attempt) {
	if c.receiver != nil {
		arguments = append([]argument{{typ: c.receiver}}, arguments...)
	}
	parameters := parametersOf(c.node)
	for _, isExpanded := range []bool{false, true} {
		if isExpanded && (len(parameters) == 0 || !parameters[len(parameters)-1].isVariadic) {
			break
		}
		if a := (&attempt{candidate: c, arguments: arguments, isExpanded: isExpanded}); a.pair(parameters) {
			forms = append(forms, a)
		}
	}
	return forms
}

func (a *attempt) pair(parameters []parameter) bool {
	last := len(parameters) - 1
	for i, argument := range a.arguments {
		slot := i
		if argument.label != "" && !isStandard(a.node) {
			slot = slices.IndexFunc(parameters, func(p parameter) bool { return nameOf(p.ident) == argument.label })
		} else if a.isExpanded {
			slot = min(i, last)
		}
		if slot < 0 || slot > last || slices.Contains(a.slots, slot) && (!a.isExpanded || slot != last) {
			return false
		}
		a.slots = append(a.slots, slot)
	}
	for i, p := range parameters {
		if !slices.Contains(a.slots, i) && (!a.isExpanded || i != last) {
			if a.usesDefaults = true; !p.isOptional {
				return false
			}
		}
	}
	return true
}

// try infers an attempt's type arguments, and finds whether it takes the arguments.
func (q query) try(a *attempt, withLambdas bool) {
	parameters, outer := parametersOf(a.node), q.envOf(a.owner)
	for _, slot := range a.slots {
		pattern := q.typeFrom(parameters[slot].typ)
		if a.isExpanded && slot == len(parameters)-1 {
			pattern = q.elementOf(pattern)
		}
		a.patterns = append(a.patterns, pattern)
	}
	lambdas := 0
	if withLambdas {
		lambdas = len(a.arguments)
	}
	a.env = q.inferred(a, lambdas)
	a.fit = min(q.meetsConstraints(a.ownTypeParameters(), a.env), overload.FitIf(len(a.typeArguments) > 0 || a.canInfer()))
	for i, argument := range a.arguments {
		fit := overload.Maybe
		if argument.label == "" || !isStandard(a.node) {
			fit = min(overload.FitIf(argument.passing == parameters[a.slots[i]].passing || argument.passing == "ref" && parameters[a.slots[i]].isAddress),
				q.accepts(argument, q.slotType(a, i), withLambdas, a.isInferred(q.Substitute(a.patterns[i], outer))))
		}
		if a.fit = min(a.fit, fit); a.fit == overload.No {
			return
		}
	}
}

func (a *attempt) ownTypeParameters() []*binder.Decl {
	if isTypeDeclaration(a.node) {
		return nil
	}
	return ownTypeParameters(a.node)
}

// canInfer reports whether each type parameter is in the type of a parameter that gets an argument.
func (a *attempt) canInfer() bool {
	return !slices.ContainsFunc(a.ownTypeParameters(), func(d *binder.Decl) bool {
		return !slices.ContainsFunc(a.patterns, func(pattern *binder.Type) bool { return mayHold(pattern, d) })
	})
}

func mayHold(typ *binder.Type, parameter *binder.Decl) bool {
	return typ.Decl == parameter || typ.Form == binder.Unknown || slices.ContainsFunc(typ.Args, func(t *binder.Type) bool { return mayHold(t, parameter) })
}

// isInferred reports whether a delegate's result is a type argument that the lambda decides.
func (a *attempt) isInferred(pattern *binder.Type) bool {
	if standardName(pattern) == "Expression`1" {
		pattern = pattern.Arg(0)
	}
	last := pattern.Arg(len(pattern.Args) - 1)
	return a.typeArguments == nil && pattern.Form == binder.Instance && pattern.Decl.Name == "Func" && slices.Contains(a.ownTypeParameters(), last.Decl)
}

func (q query) slotType(a *attempt, i int) *binder.Type { return q.Substitute(a.patterns[i], a.env) }

// inferred returns the type arguments of an attempt and of its owner. It looks at the
// results of the lambdas among the first arguments only.
func (q query) inferred(a *attempt, lambdas int) binder.Env {
	parameters, outer := a.ownTypeParameters(), q.envOf(a.owner)
	if len(a.typeArguments) > 0 || parameters == nil {
		return slices.Concat(binder.EnvOf(parameters, a.typeArguments), outer)
	}
	in := &inference{q, parameters, map[*binder.Decl][]*binder.Type{}}
	for i, argument := range a.arguments {
		value := unwrap(argument.value)
		wanted := q.signatureOf(a.patterns[i])
		switch {
		case argument.label != "" && isStandard(a.node):
			in.match(a.patterns[i], binder.UnknownType("an argument is passed by name"))
		case isLambda(value) && wanted != nil:
			for j, p := range parametersOf(value) {
				if p.typ.Exists() && j < len(wanted.parameters) {
					in.match(wanted.parameters[j], q.typeFrom(p.typ))
				}
			}
			if i < lambdas && len(parametersOf(value)) == len(wanted.parameters) {
				in.match(wanted.result, q.lambdaResult(value))
			}
		case isLambda(value) && slices.ContainsFunc(parametersOf(value), func(p parameter) bool { return !p.typ.Exists() }):
			// It has no type of its own.
		case wanted != nil && value.Exists() && q.meaningOf(value).group != nil:
			in.match(wanted.result, q.groupResult(value, len(wanted.parameters)))
		case !isTargetTyped(value):
			in.match(a.patterns[i], q.argumentType(argument))
		case value.Is("collection_expression"):
			in.match(q.elementOf(a.patterns[i]), q.collectionElement(value))
		}
	}
	return slices.Concat(in.env(), outer)
}

func (q query) groupResult(n syntax.Node, count int) *binder.Type {
	var results []*binder.Type
	for _, c := range q.meaningOf(n).group {
		if takes(c, count) {
			if ownTypeParameters(c.node) != nil {
				return binder.UnknownType("it is the result of a generic method")
			}
			results = append(results, q.Substitute(q.typeFrom(resultOf(c.node)), q.envOf(c.owner)))
		}
	}
	return agreed(results, "its overloads give different types")
}

func takes(c candidate, count int) bool {
	if c.receiver != nil {
		count++
	}
	return len(parametersOf(c.node)) == count
}

// isTargetTyped reports whether an expression has no type but the one that is expected of it.
func isTargetTyped(n syntax.Node) bool {
	return n.Is("implicit_object_creation_expression", "collection_expression", "throw_expression") || n.Text() == "default" || n.Text() == "_" ||
		n.Is("declaration_expression") && isImplicit(n.Field("type"))
}

func (q query) argumentType(a argument) *binder.Type {
	if a.typ != nil {
		return a.typ
	}
	return q.valueOf(a.value)
}

// resultOfCall returns the type of an invocation or an element access.
func (q query) resultOfCall(n syntax.Node) *binder.Type {
	c := q.callAt(n)
	var results []*binder.Type
	for _, a := range c.choices {
		results = append(results, q.Substitute(q.typeFrom(resultOf(a.node)), a.env))
	}
	switch {
	case c.callee.reason != "":
		return &binder.Type{Text: c.callee.reason}
	case c.isOpen:
		results = append(results, foreignValue(q.isTainted(c, syntax.Node{})))
	case results == nil:
		return binder.UnknownType("no known overload takes the arguments of %s", nameOf(n.Field("function")))
	}
	return agreed(results, "the overloads that it may call give different types")
}

// isTainted reports whether a foreign callee may have learnt a type of ours, apart from one argument.
func (q query) isTainted(c *call, except syntax.Node) bool {
	return c.callee.isTainted || slices.ContainsFunc(c.arguments, func(a argument) bool {
		value := unwrap(a.value)
		return a.node != except && (isLambda(value) || value.Is("collection_expression") || !isTargetTyped(value) && mayBeOurs(q.valueOf(value)))
	})
}

// parameterType returns the type that a call declares for an argument.
func (q query) parameterType(item syntax.Node) *binder.Type {
	c := q.roughCall(callAround(item))
	if value := unwrap(lastOperand(item)); !isLambda(value) && len(c.choices) > 0 && value.Is("declaration_expression") {
		c = q.callAt(callAround(item))
	}
	var types []*binder.Type
	for _, a := range c.choices {
		if i := slices.IndexFunc(a.arguments, func(a argument) bool { return a.node == item }); i >= 0 && (a.arguments[i].label == "" || !isStandard(a.node)) {
			types = append(types, q.Substitute(a.patterns[i], q.inferred(a, i)))
		} else {
			types = append(types, binder.UnknownType("it is passed by name to a standard method"))
		}
	}
	if c.callee.reason != "" {
		return &binder.Type{Text: c.callee.reason}
	} else if c.isOpen {
		types = append(types, foreignValue(q.isTainted(c, item)))
	}
	if isLambda(unwrap(lastOperand(item))) && len(types) > 1 {
		return q.agreedDelegate(types)
	}
	return agreed(types, "the overloads that may be called take different types")
}

// agreedDelegate returns a function with the parameters that several delegates share.
func (q query) agreedDelegate(types []*binder.Type) *binder.Type {
	var columns [][]*binder.Type
	for _, typ := range types {
		s := q.signatureOf(typ)
		if s == nil && typ.Form == binder.Instance {
			continue // such as Delegate, which takes only a lambda that spells out its types
		}
		if s == nil || columns != nil && len(columns) != len(s.parameters)+1 {
			return agreed(types, "the overloads that may be called take different delegates")
		}
		if columns == nil {
			columns = make([][]*binder.Type, len(s.parameters)+1)
		}
		for i, part := range append(slices.Clip(s.parameters), s.result) {
			columns[i] = append(columns[i], part)
		}
	}
	if columns == nil {
		return binder.UnknownType("no overload takes a delegate")
	}
	function := &binder.Type{Form: binder.Function}
	for _, column := range columns {
		function.Args = append(function.Args, agreed(column, "the overloads that may be called take different delegates"))
	}
	return function
}
