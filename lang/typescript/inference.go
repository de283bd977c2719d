package typescript

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
)

// How much a candidate for a type argument counts: the best rank alone decides.
const (
	fromValue = iota
	fromParameter
	fromResult
	ranks
)

// maxMatchDepth is how far into two structures an inference looks.
const maxMatchDepth = 8

// An inference finds type arguments by matching types. TypeScript ranks its
// candidates, and reads some callbacks only after others, which
// [binder.Inference] does not.
type inference struct {
	*resolver
	params     []*decl
	candidates [][ranks][]*tsType
	rank       int
	depth      int
	// before is the offset from which syntax waits for this inference to give it a context.
	before int
	call   node
}

func (r *resolver) newInference(params []*decl) *inference {
	return &inference{resolver: r, params: params, candidates: make([][ranks][]*tsType, len(params))}
}

type inferenceKey struct {
	call              node
	signature, before int
}

// callEnv returns the type arguments of one of a call's signatures, as they are
// known to the syntax at the offset before. At the call's end, that is all of them.
func (r *resolver) callEnv(call node, index, before int) binder.Env {
	signatures := r.targetOf(call).signatures
	if index >= len(signatures) {
		return nil
	}
	s := signatures[index]
	if len(s.typeParams) == 0 {
		return s.env
	}
	in := r.newInference(s.typeParams)
	cut := append(slices.Clip(s.env), binder.EnvOf(s.typeParams, nil)...)
	return r.inferences.Get(r.Task, inferenceKey{call, index, before}, cut, func() binder.Env {
		in.call, in.before = call, before
		if explicit := r.typeArguments(call); len(explicit) > 0 {
			for i, arg := range explicit[:min(len(explicit), len(in.params))] {
				in.candidates[i][fromValue] = []*tsType{arg}
			}
			return in.env(s)
		}
		in.matchArguments(s)
		if !isTag(call) && slices.ContainsFunc(in.params, func(param *decl) bool { return in.found(param) == nil }) {
			if expected := r.expected(call, call.Start()); expected != nil && !isAny(expected) {
				in.rank, in.call = fromResult, node{}
				in.match(r.signatureResult(s, s.env), r.nonNull(expected))
			}
		}
		return in.env(s)
	})
}

func (in *inference) matchArguments(s signature) {
	args, params := in.passed(in.call), parameters(s.node)
	if this := s.node.Field("parameters").Child(0); this.Field("pattern").Is("this") {
		if receiver, _ := accessed(bare(callee(in.call))); receiver.Exists() {
			in.match(in.under(annotation(this, "type"), s.env), in.typeOf(receiver))
		}
	}
	for i, arg := range args {
		if i < len(params) && isRest(params[i]) {
			if list := in.instantiate(in.declaredParameter(params[i]), s.env); list.Form != binder.Instance {
				in.matchRest(list, args[i:])
				return
			}
		}
		if wanted := in.parameterAt(s.node, i, s.env); wanted != nil && !in.waits(arg) && in.mentions(wanted, in.params) {
			in.match(wanted, in.argumentType(in.call, arg))
		}
	}
}

func (in *inference) matchRest(list *tsType, args []node) {
	tuple := &tsType{Form: binder.Tuple}
	for _, arg := range args {
		switch {
		case in.waits(arg):
			return
		case arg.Is("spread_element"):
			in.extend(tuple, in.typeOf(arg.Child(0)), true)
		default:
			in.extend(tuple, in.typeOf(arg), false)
		}
	}
	in.match(list, tuple)
}

// waits reports whether an expression's type depends on the inference under way.
// Object literals and functions are read piece by piece, so they never wait whole.
func (in *inference) waits(n node) bool {
	n = bare(n)
	if !in.call.Contains(n) || n.End() <= in.before || n.Is("object") || isTag(n) || isFunction(n) {
		return false
	}
	return n.Start() <= in.before || needsContext(n)
}

// needsContext reports whether an expression's type may depend on what is expected of it.
func needsContext(n node) bool {
	switch n = bare(n); n.Kind() {
	case "call_expression", "new_expression":
		return slices.ContainsFunc(arguments(n), needsContext)
	case "array", "ternary_expression", "binary_expression", "await_expression", "jsx_expression", "object", "pair":
		return slices.ContainsFunc(slices.Collect(n.Children()), needsContext)
	}
	return isFunction(n) && slices.ContainsFunc(parameters(n), func(param node) bool { return !param.Field("type").Exists() })
}

// isPending reports whether a function or a literal in the call is not yet to be read.
func (in *inference) isPending(n node) bool {
	return in.call.Contains(n) && n.End() > in.before && (n.Start() <= in.before || needsContext(n))
}

// found returns the best candidates for a parameter, or nil.
func (in *inference) found(param *decl) *tsType {
	var unknown *tsType
	for _, candidates := range in.candidates[slices.IndexFunc(in.params, param.Same)] {
		// Beside a known candidate, an unknown one must be of a type that fits with it.
		known := slices.DeleteFunc(slices.Clone(candidates), func(t *tsType) bool { return t.Form == binder.Unknown })
		if slices.ContainsFunc(known, func(t *tsType) bool { return !isNullish(t) && !isEmptyLiteral(t) }) {
			return binder.UnionOf(known...)
		}
		if len(candidates) > 0 && unknown == nil {
			unknown = binder.UnionOf(candidates...)
		}
	}
	return unknown
}

func isEmptyLiteral(t *tsType) bool {
	return t.Node.Is("object") && !t.Node.Child(0).Exists() || isStandardType(t, "Array") && t.Arg(0).Form == binder.Never
}

func (in *inference) env(s signature) binder.Env {
	env := slices.Clip(s.env)
	for _, param := range in.params {
		t := in.found(param)
		if t == nil {
			open := env
			for _, later := range in.params[len(env)-len(s.env):] {
				open = append(slices.Clip(open), binder.Argument{Param: later, Type: in.foundOrTop(later)})
			}
			if t = in.instantiate(in.constraintOf(param), open); param.Node.Field("value").Exists() && !isAny(in.written(param.Node.Field("value"))) {
				t = in.under(param.Node.Field("value"), open)
			}
		}
		env = append(env, binder.Argument{Param: param, Type: t})
	}
	return env
}

func (in *inference) foundOrTop(param *decl) *tsType {
	if t := in.found(param); t != nil {
		return t
	}
	return topType
}

// mentions reports whether a type may depend on one of the type parameters.
func (r *resolver) mentions(t *tsType, params []*decl) bool {
	if t.Form == binder.Parameter {
		return t.Decl.In(params)
	}
	return r.Step() && (slices.ContainsFunc(t.Args, func(arg *tsType) bool { return r.mentions(arg, params) }) ||
		slices.ContainsFunc(t.Env, func(a binder.Argument) bool { return r.mentions(a.Type, params) }) ||
		t.Node.Exists() && slices.ContainsFunc(params, func(param *decl) bool {
			return t.Env.Lookup(param) == nil && canSee(t.Node, binder.Argument{Param: param, Type: topType})
		}))
}

func (in *inference) add(param *decl, t *tsType) {
	if t.Form == binder.Structure && in.isPending(t.Node) && t.Node.Start() <= in.before || t.Form == binder.Function && in.isPending(t.Node) ||
		in.rank == fromResult && isPrimitive(t, "unknown") {
		return
	}
	i := slices.IndexFunc(in.params, param.Same)
	in.candidates[i][in.rank] = append(in.candidates[i][in.rank], t)
}

func (in *inference) weakly(match func()) {
	rank := in.rank
	in.rank = max(rank, fromParameter)
	match()
	in.rank = rank
}

// match learns from a value of type actual that stands where pattern is declared.
func (in *inference) match(pattern, actual *tsType) {
	if actual.Form == binder.Never || in.depth > maxMatchDepth || !in.mentions(pattern, in.params) {
		return
	}
	in.depth++
	defer func() { in.depth-- }()
	switch {
	case pattern.Form == binder.Parameter:
		in.add(pattern.Decl, actual)
	case actual.Form == binder.Unknown:
		for _, param := range in.params {
			if in.mentions(pattern, []*decl{param}) {
				in.weakly(func() { in.add(param, actual) })
			}
		}
	case pattern.Form == aliased && actual.Form == aliased && pattern.Decl.Same(actual.Decl):
		in.matchAll(pattern.Args, actual.Args)
	case pattern.Form == aliased && (pattern.Decl.Name != "NoInfer" && pattern.Decl.Name != "Awaited"):
		in.depth--
		if in.Enter() {
			in.match(in.expand(pattern), actual)
			in.Leave()
		}
		in.depth++
	case pattern.Form == binder.Union:
		in.matchUnion(pattern, actual)
	case pattern.Form == binder.Intersection:
		for _, part := range pattern.Args {
			in.match(part, actual)
		}
	case pattern.Form == deferred:
		in.matchOperator(pattern, actual)
	case pattern.Form != aliased:
		for _, alt := range in.apparent(actual) {
			in.matchShape(pattern, alt)
		}
	}
}

func (in *inference) matchAll(patterns, actuals []*tsType) {
	for i := range min(len(patterns), len(actuals)) {
		in.match(patterns[i], actuals[i])
	}
}

// matchUnion gives a bare parameter only what the other alternatives do not take:
// a promise that is passed for T | Promise<T> says what T is by its argument.
func (in *inference) matchUnion(pattern, actual *tsType) {
	erased := binder.EnvOf(in.params, slices.Repeat([]*tsType{topType}, len(in.params)))
	left := in.filter(actual, func(alt *tsType) bool {
		taken := false
		for _, option := range pattern.Args {
			if option.Form == binder.Parameter && option.Decl.In(in.params) {
				continue
			}
			if verdict := in.fitsSome(alt, in.instantiate(option, erased)); verdict != no || in.rank == fromResult {
				in.match(option, alt)
				taken = taken || verdict == yes
			}
		}
		return !taken
	})
	for _, option := range pattern.Args {
		if option.Form == binder.Parameter {
			in.match(option, left)
		}
	}
}

func (in *inference) matchOperator(pattern, actual *tsType) {
	switch n := pattern.Node; n.Kind() {
	case "conditional_type":
		in.weakly(func() {
			in.match(in.under(n.Field("consequence"), pattern.Env), actual)
			in.match(in.under(n.Field("alternative"), pattern.Env), actual)
		})
	case "tuple_type":
		in.matchVariadic(pattern, in.force(actual))
	case "object_type":
		whole := &tsType{Form: mapped, Node: mappedSignature(n), Env: pattern.Env}
		keys, value := mappedClause(whole).Field("type"), annotation(whole.Node, "type")
		if source := in.keySource(keys); source.Exists() {
			if value.Is("lookup_type") || strings.HasPrefix(value.Text(), source.Text()+"[") {
				in.weakly(func() { in.match(in.under(source, pattern.Env), actual) })
			} else {
				in.match(in.under(source, pattern.Env), binder.UnknownType("it is inferred backwards through a mapped type"))
			}
			return
		}
		in.match(in.under(keys, pattern.Env), in.keyOf(actual))
		in.matchValues(in.under(value, pattern.Env), actual)
	}
}

func (in *inference) matchValues(pattern, actual *tsType) {
	for _, alt := range in.apparent(actual) {
		if value := in.indexType(alt); value != nil {
			in.match(pattern, value)
		} else if names, _ := in.namesOf(alt); len(names) > 0 && !in.isPending(alt.Node) && in.mentions(pattern, in.params) {
			in.match(pattern, in.anyValueOf(alt))
		}
	}
}

// matchVariadic matches [A, ...B, C].
func (in *inference) matchVariadic(pattern, actual *tsType) {
	elements := slices.Collect(pattern.Node.Children())
	rest := slices.IndexFunc(elements, isRestElement)
	after := len(elements) - rest - 1
	for i, element := range elements {
		wanted := in.under(elementNode(element), pattern.Env)
		switch exact := actual.Form == binder.Tuple && actual.Text != variadic && len(actual.Args) >= len(elements)-1; {
		case !exact && i == rest:
			in.match(wanted, actual)
		case !exact:
			in.match(wanted, in.elementOf(actual))
		case i == rest:
			in.match(wanted, &tsType{Form: binder.Tuple, Args: actual.Args[rest : len(actual.Args)-after]})
		case i < rest:
			in.match(wanted, actual.Args[i])
		default:
			in.match(wanted, actual.Args[len(actual.Args)-len(elements)+i])
		}
	}
}

func (in *inference) matchShape(pattern, actual *tsType) {
	switch {
	case actual.Form == binder.Unknown:
		in.match(pattern, actual)
		return
	case actual.Form == binder.Foreign:
		if pattern.Form == binder.Foreign && pattern.Text == actual.Text {
			in.matchAll(pattern.Args, actual.Args)
		} else {
			in.match(pattern, binder.UnknownType("it comes from %s, whose declarations are not at hand", actual.Text))
		}
		return
	case pattern.Form == binder.Tuple:
		for i, element := range pattern.Args {
			in.match(element, in.propertyType(actual, strconv.Itoa(i)))
		}
		return
	case pattern.Form == binder.Instance:
		if view := in.viewAs(actual, pattern.Decl); view != nil {
			in.matchAll(pattern.Args, view.Args)
			return
		}
		if actual.Form == binder.Instance {
			if view := in.viewAs(pattern, actual.Decl); view != nil {
				in.matchAll(view.Args, actual.Args)
				return
			}
		}
		if isStandardType(pattern, "Iterable", "AsyncIterable") && in.fits(actual, pattern) != no {
			in.match(pattern.Arg(0), in.elementOf(actual))
			return
		}
	}
	if !isScalar(actual) && !isStandardType(pattern, "Array") {
		in.matchSignatures(pattern, actual)
		in.matchMembers(pattern, actual)
	}
}

func (in *inference) matchMembers(pattern, actual *tsType) {
	if pattern.Form == binder.Function {
		return
	}
	names, _ := in.namesOf(pattern)
	for _, name := range names {
		found := in.findIn(actual, name)
		if len(found.Members) == 0 || isStandard(found.Members[0].Decl.Node) && in.depth > 3 {
			continue
		}
		value := memberValue(found.Members[0].Decl)
		if value.Is("jsx_attribute") {
			value = value.Child(1).Child(0)
		}
		if wanted := in.propertyType(pattern, name); !in.waits(value) && in.mentions(wanted, in.params) {
			// Methods lead back to their own types without end, so they count double.
			in.depth++
			in.match(wanted, in.propertyType(actual, name))
			in.depth--
		}
	}
	if value := in.indexType(pattern); value != nil {
		in.matchValues(value, actual)
	}
}

func (in *inference) matchSignatures(pattern, actual *tsType) {
	for _, construct := range []bool{false, true} {
		wanted, given := in.signaturesOf(pattern, construct), in.signaturesOf(actual, construct)
		if len(wanted) > 0 && len(given) > 0 {
			in.matchSignature(wanted[len(wanted)-1], given[len(given)-1])
		}
	}
}

func (in *inference) matchSignature(wanted, given signature) {
	env := given.env
	for _, param := range given.typeParams {
		env = append(slices.Clip(env), binder.Argument{Param: param, Type: binder.UnknownType("it comes from a generic function that is passed as a value")})
	}
	own := parameters(given.node)
	in.weakly(func() {
		for i, param := range parameters(wanted.node) {
			switch pattern := in.instantiate(in.declaredParameter(param), wanted.env); {
			case !in.mentions(pattern, in.params):
			case isRest(param) && (!in.call.Contains(given.node) || !needsContext(given.node)):
				in.match(pattern, in.parametersFrom(given.node, i, env))
			case i < len(own) && (own[i].Field("type").Exists() || !in.call.Contains(given.node)):
				in.match(pattern, in.parameterAt(given.node, i, env))
			}
		}
	})
	if in.isPending(given.node) && in.declaredResult(given.node) == nil {
		return
	}
	if a, b := predicateOf(wanted.node), predicateOf(given.node); a.Is("type_predicate") && b.Is("type_predicate") {
		in.match(in.under(a.Field("type"), wanted.env), in.under(b.Field("type"), env))
	} else if result := in.signatureResult(wanted, wanted.env); in.mentions(result, in.params) {
		in.match(result, in.signatureResult(given, env))
	}
}
