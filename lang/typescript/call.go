package typescript

import (
	"slices"
	"strconv"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/provider"
)

// A signature is one way to call a value.
type signature struct {
	// node declares the parameters. It is none for a class without a constructor.
	node       node
	env        binder.Env
	typeParams []*decl
	// made is the instance that a class's constructor makes.
	made *tsType
}

// A callTarget is what a call or a callback may be: a signature for each
// alternative of a union, and opaque where one of them is not understood.
type callTarget struct {
	signatures []signature
	opaque     *tsType
}

var cutTarget = callTarget{opaque: binder.CutType}

func signatureOf(n node, env binder.Env) signature {
	return signature{node: n, env: env, typeParams: typeParameters(n)}
}

// signaturesOf returns the overloads of a type that is not a union.
func (r *resolver) signaturesOf(t *tsType, construct bool) (signatures []signature) {
	if !r.Enter() {
		return nil
	}
	defer r.Leave()
	switch t.Form {
	case binder.Function:
		if t.Node.Is("constructor_type") == construct {
			return []signature{signatureOf(t.Node, t.Env)}
		}
		return nil
	case binder.Static:
		return r.declaredSignatures(t, construct)
	case binder.Module:
		if wholes := exportsOf(t.Decl.Node).wholes; len(wholes) > 0 {
			return r.signaturesOf(r.force(r.typeOf(wholes[0])), construct)
		}
	}
	for _, body := range r.bodiesOf(t) {
		for n := range body.Children() {
			if n.Is("call_signature") && !construct || n.Is("construct_signature") && construct {
				signatures = append(signatures, signatureOf(n, r.envAt(t, n, t)))
			}
		}
	}
	for _, super := range r.supertypes(t) {
		if alts := r.apparent(super); len(alts) == 1 && t.Form != binder.Structure {
			signatures = append(signatures, r.signaturesOf(alts[0], construct)...)
		}
	}
	return signatures
}

func (r *resolver) declaredSignatures(t *tsType, construct bool) (signatures []signature) {
	var bodies []signature
	for _, part := range r.merged(t.Decl) {
		switch definition := definitionOf(part); {
		case isClass(definition) && construct:
			return r.constructors(t, part)
		case definition.Is("function_signature"):
			signatures = append(signatures, signatureOf(definition, t.Env))
		case isFunction(definition):
			s := signatureOf(definition, t.Env)
			if construct {
				s.made = r.selfType(part)
			}
			bodies = append(bodies, s)
		}
	}
	if len(signatures) == 0 {
		return bodies
	}
	return signatures
}

func (r *resolver) constructors(t *tsType, class *decl) (signatures []signature) {
	made := r.instantiate(r.selfType(class), t.Env)
	own := signature{env: t.Env, typeParams: typeParameters(class.Node), made: made}
	for n := range class.Node.Field("body").Children() {
		if isConstructor(n) && (n.Is("method_signature") || len(signatures) == 0) {
			own.node = n
			signatures = append(signatures, own)
		}
	}
	if len(signatures) > 0 {
		return signatures
	}
	for _, inherited := range r.baseConstructors(made).signatures {
		own.node, own.env = inherited.node, inherited.env
		signatures = append(signatures, own)
	}
	if len(signatures) == 0 {
		return []signature{own}
	}
	return signatures
}

// baseConstructors returns all the overloads that super(...) may call in a class.
func (r *resolver) baseConstructors(instance *tsType) (target callTarget) {
	for _, super := range r.supertypes(instance) {
		base := r.force(super)
		if isOpaque(base) {
			target.opaque = base
		}
		if base.Form != binder.Instance {
			continue
		}
		for _, s := range r.signaturesOf(&tsType{Form: binder.Static, Decl: base.Decl, Env: base.Env}, true) {
			arguments := binder.EnvOf(s.typeParams, base.Args)
			env := slices.Clone(s.env)
			for i := range env {
				env[i].Type = r.instantiate(env[i].Type, arguments)
			}
			target.signatures = append(target.signatures, signature{node: s.node, env: append(env, arguments...), made: instance})
		}
	}
	return target
}

// instanceFrom returns what new makes of a constructor, with the given type arguments.
func (r *resolver) instanceFrom(constructor *tsType, args []*tsType) *tsType {
	return r.force(constructor).Map(func(alt *tsType) *tsType {
		switch {
		case alt.Form == binder.Unknown:
			return alt
		case alt.Form == binder.Foreign:
			return foreign(alt.Text, append(slices.Clip(args), alt.Args...)...)
		case alt.Form == binder.Parameter && r.Enter():
			defer r.Leave()
			return r.instanceFrom(r.constraintOf(alt.Decl), args)
		case alt.Form == binder.Intersection:
			var parts []*tsType
			for _, part := range alt.Args {
				if isOpaque(part) || len(r.signaturesOf(part, true)) > 0 && part.Form != binder.Module {
					parts = append(parts, r.instanceFrom(part, args))
				}
			}
			return intersectionOf(parts...)
		case alt.Form == binder.Static && isClass(alt.Decl.Node):
			return r.instantiate(r.instanceOf(alt.Decl, r.withDefaults(alt.Decl, args)), alt.Env)
		}
		if overloads := r.signaturesOf(alt, true); len(overloads) > 0 {
			s, env := overloads[0], overloads[0].env
			for i, param := range s.typeParams {
				if env = env.With(param, anyType); i < len(args) {
					env = env.With(param, args[i])
				}
			}
			return r.signatureResult(s, env)
		}
		return binder.UnknownType("it is made by a constructor that is not known")
	})
}

func (r *resolver) signatureResult(s signature, env binder.Env) *tsType {
	if s.made != nil {
		return r.instantiate(s.made, env[len(s.env):])
	}
	return r.instantiate(r.resultOf(s.node), env)
}

// plainResult returns the result of calling a function, whatever the arguments.
func (r *resolver) plainResult(function *tsType) *tsType {
	return r.firstSignature(function, func(s signature) *tsType { return r.signatureResult(s, s.env) })
}

func (r *resolver) firstParameter(function *tsType) *tsType {
	return r.firstSignature(function, func(s signature) *tsType {
		if t := r.parameterAt(s.node, 0, s.env); t != nil {
			return t
		}
		return topType
	})
}

func (r *resolver) firstSignature(function *tsType, f func(signature) *tsType) *tsType {
	return r.each(function, func(alt *tsType) *tsType {
		if overloads := r.signaturesOf(alt, false); len(overloads) > 0 {
			return f(overloads[0])
		}
		return binder.UnknownType("it comes from a function that is not known")
	})
}

// parameterAt returns the type that a signature wants for the argument at a position, or nil.
func (r *resolver) parameterAt(function node, position int, env binder.Env) *tsType {
	if function.Is("comment") {
		if tags := docParameters(function); position < len(tags) {
			return r.instantiate(r.tagType(tags[position]), env)
		}
		return nil
	}
	params := parameters(function)
	last := len(params) - 1
	switch {
	case last >= 0 && position >= last && isRest(params[last]):
		return r.each(r.instantiate(r.declaredParameter(params[last]), env), func(list *tsType) *tsType {
			if list.Form == binder.Tuple {
				return tupleElement(list, strconv.Itoa(position-last))
			}
			return r.elementOf(list)
		})
	case position <= last:
		return r.instantiate(r.declaredParameter(params[position]), env)
	}
	return nil
}

// parametersFrom returns a signature's parameters from a position on, as a tuple.
func (r *resolver) parametersFrom(function node, position int, env binder.Env) *tsType {
	tuple := &tsType{Form: binder.Tuple}
	for _, param := range parameters(function) {
		r.extend(tuple, r.instantiate(r.declaredParameter(param), env), isRest(param))
	}
	return tupleFrom(tuple, position)
}

// arguments returns the values that a call passes. A JSX tag passes itself, as the props.
func arguments(call node) []node {
	if isTag(call) {
		return []node{call}
	}
	list := call.Field("arguments")
	if !list.Is("template_string") {
		return slices.Collect(list.Children())
	}
	args := []node{list}
	for part := range list.Children() {
		if part.Is("template_substitution") {
			args = append(args, part.Child(0))
		}
	}
	return args
}

func (r *resolver) argumentType(call, arg node) *tsType {
	if arg == call {
		return structureOf(call)
	}
	return r.typeOf(arg)
}

// forwarded returns f in f.call(self, a) and f.bind(self, a), whose arguments start one later.
func (r *resolver) forwarded(call node) node {
	object, key := accessed(bare(callee(call)))
	if name := key.Text(); call.Is("call_expression") && (name == "call" || name == "apply" || name == "bind") {
		if found := r.find(r.typeOf(object), name); len(found.Members) > 0 && isStandard(found.Members[0].Decl.Node) {
			return object
		}
	}
	return node{}
}

// passed returns the arguments that reach the signature of a call.
func (r *resolver) passed(call node) []node {
	args := arguments(call)
	if !r.forwarded(call).Exists() || len(args) == 0 {
		return args
	}
	if calleeName(call) != "apply" {
		return args[1:]
	}
	if len(args) > 1 && args[1].Is("array") {
		return slices.Collect(args[1].Children())
	}
	return nil
}

// targetOf returns the signatures that a call, a new expression or a JSX tag uses.
func (r *resolver) targetOf(call node) callTarget {
	return r.calls.Get(r.Task, call, cutTarget, func() (target callTarget) {
		function := callee(call)
		if forwarded := r.forwarded(call); forwarded.Exists() {
			function = forwarded
		}
		if function.Is("super") {
			for _, self := range r.apparent(r.thisType(function)) {
				base := r.baseConstructors(self)
				target = r.choose(call, base.signatures, callTarget{opaque: base.opaque})
			}
			return target
		}
		for _, alt := range r.apparent(r.typeOf(function)) {
			overloads := r.signaturesOf(alt, call.Is("new_expression"))
			if len(overloads) == 0 && isTag(call) {
				overloads = r.signaturesOf(alt, true)
			}
			if len(overloads) == 0 && (target.opaque == nil || alt.Form == binder.Unknown) {
				target.opaque = r.opaqueCallee(alt, function)
			}
			target = r.choose(call, overloads, target)
		}
		if len(target.signatures) == 0 && target.opaque == nil {
			target.opaque = binder.UnknownType("it comes from %s, which has no known signature", brief(function))
		}
		return target
	})
}

// opaqueCallee returns nil for an alternative that cannot be called, which the code must have ruled out.
func (r *resolver) opaqueCallee(t *tsType, function node) *tsType {
	switch {
	case isOpaque(t):
		return t
	case isStandardType(t, "Function"):
		return anyType
	case r.hasForeignPart(t):
		return foreign(brief(function), r.foreignArguments(t)...)
	}
	return nil
}

// choose adds the first overload that the arguments may fit. Where an argument
// of unknown type leaves the choice open, it adds the others too.
func (r *resolver) choose(call node, overloads []signature, target callTarget) callTarget {
	if len(overloads) > 1 {
		args := r.passed(call)
		fitting := slices.DeleteFunc(slices.Clone(overloads), func(s signature) bool { return !takesCount(s, call, args) })
		if len(fitting) > 0 {
			overloads = fitting
		}
	}
	count := len(target.signatures)
	for i, s := range overloads {
		verdict := yes
		if len(overloads) > 1 && (i < len(overloads)-1 || len(target.signatures) > count) {
			verdict = r.accepts(s, call)
		}
		if verdict != no {
			target.signatures = append(target.signatures, s)
		}
		if verdict == yes {
			break
		}
	}
	return target
}

func takesCount(s signature, call node, args []node) bool {
	if given := len(slices.Collect(call.Field("type_arguments").Children())); given > len(s.typeParams) ||
		given > 0 && given < len(s.typeParams) && !s.typeParams[given].Node.Field("value").Exists() {
		return false
	}
	params := parameters(s.node)
	if len(args) > 0 && args[len(args)-1].Is("spread_element") {
		return len(params) > 0 && isRest(params[len(params)-1])
	}
	if len(args) > len(params) {
		return len(params) > 0 && isRest(params[len(params)-1])
	}
	return !slices.ContainsFunc(params[len(args):], isRequired)
}

func isRequired(param node) bool {
	return !param.Is("optional_parameter") && !param.Field("value").Exists() && !isRest(param)
}

// accepts is maybe only where an argument's type is not known.
func (r *resolver) accepts(s signature, call node) verdict {
	env, result := s.env, yes
	for _, param := range s.typeParams {
		env = env.With(param, topType)
	}
	for _, param := range s.typeParams {
		env = env.With(param, r.instantiate(r.constraintOf(param), env))
	}
	for i, arg := range r.passed(call) {
		wanted := r.parameterAt(s.node, i, env)
		if wanted == nil {
			continue
		}
		actual := r.argumentType(call, arg)
		if alts := r.apparent(actual); len(alts) > 0 {
			actual = binder.UnionOf(alts...)
		}
		switch verdict := r.fitsSome(actual, wanted); {
		case verdict == no && !isNullish(actual):
			return no
		case verdict == maybe && actual.Form == binder.Unknown && !isAny(actual):
			result = maybe
		}
	}
	return result
}

func (r *resolver) callResult(call node) *tsType {
	if specifier, dynamic, ok := importedSpecifier(call); ok {
		return r.importType(call, specifier, dynamic)
	}
	switch function := callee(call).Text(); {
	case function == "import" || function == "require":
		return &tsType{Text: "it is loaded by a computed specifier", Decl: anyType.Decl}
	case function == "jest.requireActual" || function == "vi.importActual":
		if specifier, quoted := stringValue(call.Field("arguments").Child(0)); quoted {
			return r.importType(call, specifier, function == "vi.importActual")
		}
	case function == "Object.keys":
		return r.arrayOf(ownKey)
	case function == "JSON.parse":
		return parsedType
	case calleeName(call) == "bind" && r.forwarded(call).Exists() && len(arguments(call)) <= 1:
		return r.typeOf(r.forwarded(call))
	case calleeName(call) == "bind" && r.forwarded(call).Exists():
		return binder.UnknownType("it comes from a function with bound arguments")
	}
	target := r.targetOf(call)
	var results []*tsType
	for i, s := range target.signatures {
		if isGeneric := len(s.typeParams) > 0 && r.mentions(r.signatureResult(s, s.env), s.typeParams); isGeneric {
			results = append(results, r.signatureResult(s, r.callEnv(call, i, call.End())))
		} else {
			results = append(results, r.signatureResult(s, s.env))
		}
	}
	if target.opaque != nil {
		results = append(results, r.throughOpaque(call, target.opaque, node{}))
	}
	return binder.UnionOf(results...)
}

// throughOpaque returns the type of what an opaque function hands back, to its
// caller or to the callback except. That is foreign only if nothing of ours went in.
func (r *resolver) throughOpaque(call node, function *tsType, except node) *tsType {
	if function.Form != binder.Foreign {
		return function
	}
	given := r.typeArguments(call)
	for _, arg := range arguments(call) {
		switch {
		case arg.Contains(except):
		case !isFunctionExpression(arg):
			given = append(given, r.argumentType(call, arg))
		case !call.Is("new_expression"):
			given = append(given, topType)
		}
	}
	if call.Is("new_expression") && !except.Exists() {
		return foreign(function.Text, given...)
	}
	return r.insideForeign(foreign(function.Text, append(given, function.Args...)...), "")
}

// A guard is what the result of a call says of one of its operands.
type guard struct {
	subject node
	// proven is nil for an assertion that the subject is true.
	proven  *tsType
	asserts bool
}

// guardOf reads the x is T, or the asserts x, of the function that a call calls.
func (r *resolver) guardOf(call node) (g guard) {
	target := r.targetOf(call)
	if len(target.signatures) == 0 {
		return g
	}
	s := target.signatures[0]
	predicate := predicateOf(s.node)
	if g.asserts = predicate.Is("asserts"); g.asserts {
		predicate = predicate.Child(0)
	}
	name := predicate
	if predicate.Is("type_predicate") {
		name = predicate.Field("name")
	}
	if name.Is("this") {
		g.subject, _ = accessed(bare(callee(call)))
	}
	for i, param := range parameters(s.node) {
		if args := r.passed(call); name.Exists() && param.Field("pattern").Text() == name.Text() && i < len(args) {
			g.subject = args[i]
		}
	}
	if predicate.Is("type_predicate") && g.subject.Exists() {
		if g.proven = r.under(predicate.Field("type"), s.env); r.mentions(g.proven, s.typeParams) {
			g.proven = r.under(predicate.Field("type"), r.callEnv(call, 0, call.End()))
		}
	}
	return g
}

func predicateOf(function node) node {
	if written := annotation(function, "return_type"); written.Is("type_predicate", "asserts") {
		return written
	}
	return node{}
}

// isTypeParameter tells a declared type parameter from the type this.
func isTypeParameter(t *tsType) bool {
	return t.Form == binder.Parameter && t.Decl.Kind == provider.TypeParameter
}

func (r *resolver) hasForeignPart(t *tsType) bool {
	found := r.findIn(t, "")
	return found.Foreign != "" && found.Foreign != dictionaryKey
}
