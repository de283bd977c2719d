package rust

import (
	"slices"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/provider"
)

// A prototype is a function that is about to be called, and what is known of its type parameters.
type prototype struct {
	matcher
	parameters []*ty
	output     *ty
	// bounded are the items whose bounds hold for the call.
	bounded []node
}

// signatureOf reads a function or a constructor. The path may give type arguments.
func (s solver) signatureOf(m member, path node) *prototype {
	item := m.decl.Node
	sig := &prototype{matcher: matcher{solver: s, env: m.env, coerces: true}}
	for _, argument := range m.env {
		sig.vars = append(sig.vars, argument.Param)
	}
	if m.self != nil && m.self.Decl != nil && (m.decl.Kind == provider.Struct || m.decl.Kind == provider.Variant) {
		for field := range item.Field("body").Fields("type") {
			sig.parameters = append(sig.parameters, s.typeAt(field))
		}
		sig.output = ownType(m.self.Decl)
		return sig
	}
	own := genericsOf(item)
	sig.vars, sig.bounded = append(sig.vars, own...), []node{item}
	if owner := ownerOf(item); owner.Is("impl_item") {
		sig.bounded = append(sig.bounded, owner)
	}
	for i, given := range s.argumentsAt(path) {
		if i < len(own) {
			sig.env = sig.env.With(own[i], s.normal(given))
		}
	}
	for _, parameter := range operands(item.Field("parameters")) {
		switch parameter.Kind() {
		case "self_parameter":
			sig.parameters = append(sig.parameters, s.receiverType(parameter))
		case "parameter":
			sig.parameters = append(sig.parameters, s.typeAt(parameter.Field("type")))
		default:
			sig.parameters = append(sig.parameters, s.typeAt(parameter))
		}
	}
	if sig.output = s.typeAt(item.Field("return_type")); item.ChildOfKind("function_modifiers").HasToken("async") {
		sig.output = s.futureOf(sig.output)
	}
	return sig
}

func (sig *prototype) parameter(i int) *ty {
	if i >= len(sig.parameters) {
		return hole
	}
	return sig.parameters[i]
}

func (sig *prototype) solveBounds() {
	for _, item := range sig.bounded {
		sig.solve(item, false)
	}
}

// calleesOf returns the signatures that a call may use, without the receiver of a
// method. Where it has none, the lookup says why.
func (s solver) calleesOf(call node) (signatures []*prototype, found lookup) {
	function := call.Field("function")
	access := lastSegment(function)
	switch {
	case access.Is("field_expression"):
		found = s.memberOf(access)
	case nameOf(access) != "":
		found = s.valuesOf(function)
	}
	if len(found.members) == 0 && found.foreign == nil && found.unknown == "" || slices.ContainsFunc(found.members, isStoredFunction) {
		sig := s.signatureOfValue(s.typeOf(function))
		if sig == nil {
			return nil, lookup{unknown: "it is the result of calling " + firstLine(function) + ", whose type is not known"}
		}
		return []*prototype{sig}, lookup{}
	}
	for _, m := range found.members {
		sig := s.signatureOf(m, function)
		if access.Is("field_expression") {
			sig.parameters = sig.parameters[min(1, len(sig.parameters)):]
		}
		signatures = append(signatures, sig)
	}
	return signatures, found
}

func isStoredFunction(m member) bool {
	return m.decl == nil || m.decl.Space == locals || m.decl.Kind == provider.Constant
}

func firstLine(n node) string {
	const maxLength = 40
	for i, c := range n.Text() {
		if c == '\n' || c == '\r' || i >= maxLength {
			return n.Text()[:i] + "..."
		}
	}
	return n.Text()
}

// signatureOfValue returns how a closure, a function or a value with a Fn bound is called, or nil.
func (s solver) signatureOfValue(function *ty) *prototype {
	for _, t := range s.derefSteps(function) {
		sig := &prototype{matcher: matcher{solver: s, coerces: true}}
		switch t.Form {
		case callable:
			if found := s.solverAt(t.Node).valuesOf(t.Node); len(found.members) > 0 && !isStoredFunction(found.members[0]) {
				return s.signatureOf(found.members[0], t.Node)
			}
		case closure:
			for _, parameter := range closureParameters(t.Node) {
				declared := hole
				if parameter.Is("parameter") {
					declared = s.typeAt(parameter.Field("type"))
				}
				sig.parameters = append(sig.parameters, declared)
			}
			sig.output = t
			return sig
		case binder.Function:
			sig.parameters, sig.output = t.Args[:len(t.Args)-1], t.Args[len(t.Args)-1]
			return sig
		}
		for _, bound := range s.boundsOf(t) {
			if isStdType(bound, "Fn") {
				sig.parameters, sig.output = bound.Arg(0).Args, bound.Arg(1).Arg(0)
				return sig
			}
		}
	}
	return nil
}

func closureParameters(closure node) (parameters []node) {
	for part := range closure.Field("parameters").Parts() {
		if part.Kind() == "_" || part.IsNamed() && !isComment(part) {
			parameters = append(parameters, part)
		}
	}
	return parameters
}

// parametersOf returns what is known of the inputs of a function value, and false if it is none.
func (s solver) parametersOf(function *ty) (parameters []*ty, ok bool) {
	sig := s.signatureOfValue(function)
	if sig == nil {
		return nil, peel(function).Form == binder.Foreign || peel(function).Form == callable || hasHoles(function)
	}
	for _, parameter := range sig.parameters {
		parameters = append(parameters, sig.result(parameter))
	}
	return parameters, true
}

// resultOf returns what calling a function value gives.
func (s solver) resultOf(function *ty, arguments []*ty) *ty {
	sig := s.signatureOfValue(function)
	if sig == nil {
		return binder.UnknownType("it is the result of a function whose type is not known")
	}
	for i, argument := range arguments {
		sig.match(sig.parameter(i), argument)
	}
	if sig.isOpen(sig.output) {
		sig.solveBounds()
	}
	return sig.finish()
}

// finish returns the output. That of a closure is read only now, from its body.
func (sig *prototype) finish() *ty {
	if sig.output.Form != closure {
		return sig.result(sig.output)
	}
	n := sig.output.Node
	s := sig.solverAt(n)
	result := s.normal(s.typeAt(n.Field("return_type")))
	if !n.Field("return_type").Exists() {
		result = s.bodyType(n.Field("body"))
	}
	if n.HasToken("async") {
		return s.futureOf(result)
	}
	return result
}

func (s solver) callType(call node) *ty {
	signatures, found := s.calleesOf(call)
	if found.unknown != "" {
		return binder.UnknownType("%s", found.unknown)
	}
	arguments := operands(call.Field("arguments"))
	var results []*ty
	for _, sig := range signatures {
		for i, argument := range arguments {
			if sig.isOpen(sig.output) && sig.isOpen(sig.parameter(i)) {
				sig.match(sig.parameter(i), s.typeOf(argument))
			}
		}
		if sig.isOpen(sig.output) {
			sig.solveBounds()
		}
		if sig.isOpen(sig.output) {
			if wanted := s.expected(call); !isUnknown(wanted) {
				sig.learnExactly(sig.output, wanted)
				sig.solveBounds()
			}
		}
		for _, v := range sig.vars {
			if found := sig.env.Lookup(v); found == nil || found == hole {
				sig.env = sig.env.With(v, binder.UnknownType("%s", hole.Text)) // its own hole, which refine fills everywhere
			}
		}
		results = append(results, sig.finish())
	}
	if found.foreign != nil {
		results = append(results, s.foreignCallType(call, found.foreign, arguments))
	}
	return binder.UnionOf(results...)
}

// foreignCallType is sealed if nothing of ours went in. A generic result can still be
// one of our types, but only where later code says so, which [solver.refine] looks for.
func (s solver) foreignCallType(call node, from *ty, arguments []node) *ty {
	return s.foreignResult(from, append(s.typesOf(arguments), s.argumentsAt(call.Field("function"))...)...)
}

// learnExactly matches a pattern with the type that its value is converted to. It
// takes nothing from the parts that a conversion may have changed.
func (m *matcher) learnExactly(pattern, wanted *ty) {
	if wanted.Form == reference && m.isVariable(peel(pattern)) || has(wanted, func(t *ty) bool { return t.Form == bounded }) && !isStdType(pattern, "Vec") {
		return
	}
	if pattern.Form == reference && wanted.Form == reference {
		pattern, wanted = peel(pattern), peel(wanted)
		if isStdType(pattern, "Vec") && isStdType(wanted, "Slice") {
			pattern, wanted = pattern.Arg(0), wanted.Arg(0)
		}
	}
	exact := matcher{solver: m.solver, vars: m.vars, env: m.env}
	if exact.match(pattern, wanted) != no {
		m.env = exact.env
	}
}

// expected returns the type that the code around an expression wants of it.
func (s solver) expected(n node) *ty {
	if !s.Enter() {
		return hole
	}
	defer s.Leave()
	switch parent := up(n); parent.Kind() {
	case "let_declaration", "const_item", "static_item":
		if declared := parent.Field("type"); declared.Exists() && n.FieldName() == "value" {
			return s.normal(s.typeAt(declared))
		}
	case "arguments":
		return s.expectedArgument(parent.Parent(), slices.Index(operands(parent), n))
	case "field_initializer", "shorthand_field_initializer":
		literal := parent.Parent().Parent()
		if shapes := s.shapesOf(literal.Field("name")).members; len(shapes) > 0 {
			shape := shapes[0]
			m := matcher{solver: s, vars: genericsOf(shape.self.Decl.Node), env: shape.env}
			declared := s.declaredFieldType(shape.decl, parent)
			if m.isOpen(declared) {
				m.match(ownType(shape.self.Decl), s.expected(literal))
			}
			return m.result(declared)
		}
	case "assignment_expression":
		if n.FieldName() == "right" {
			return s.typeOf(parent.Field("left"))
		}
	case "return_expression":
		return s.expectedResult(enclosing(parent, "function_item", "closure_expression", "async_block"))
	case "function_item", "closure_expression":
		return s.expectedResult(parent)
	case "type_cast_expression":
		if n.Is("closure_expression", "parenthesized_expression") {
			return s.typeAt(parent.Field("type"))
		}
	default:
		return s.expectedPart(n, parent)
	}
	return hole
}

// expectedPart passes an expectation from an expression down to a part of it.
func (s solver) expectedPart(n, parent node) *ty {
	switch parent.Kind() {
	case "parenthesized_expression", "unsafe_block", "else_clause", "macro_invocation", "match_block":
		return s.expected(parent)
	case "if_expression", "match_arm", "match_expression":
		if n.FieldName() != "condition" && (n.FieldName() != "value" || parent.Is("match_arm")) {
			return s.expected(parent)
		}
	case "expression_statement":
		if tailOf(parent.Parent()) == n {
			return s.expected(parent.Parent())
		}
	case "block":
		if tailOf(parent) == n {
			return s.expected(parent)
		}
	case "tuple_expression":
		if wanted := s.expected(parent); wanted.Form == binder.Tuple {
			return wanted.Arg(n.Position())
		}
	case "array_expression":
		if wanted := s.expected(parent); (isStdType(wanted, "Array") || isStdType(wanted, "Slice")) && n.FieldName() != "length" {
			return wanted.Arg(0)
		}
	case "reference_expression":
		if wanted := s.expected(parent); wanted.Form == reference && n.Is("closure_expression", "array_expression", "parenthesized_expression") {
			return wanted.Args[0]
		}
	case "try_expression":
		return s.expectedWrapper(s.expected(parent))
	case "field_expression":
		if name := parent.Field("field").Text(); (name == "unwrap" || name == "expect") && callOf(parent).Exists() {
			return s.expectedWrapper(s.expected(callOf(parent)))
		}
	}
	return hole
}

// expectedWrapper is an Option or a Result of a type, whichever the value turns out to be.
func (s solver) expectedWrapper(inner *ty) *ty {
	if isUnknown(inner) {
		return inner
	}
	return binder.UnionOf(s.stdType("Option", inner), s.stdType("Result", inner, hole))
}

func (s solver) expectedResult(function node) *ty {
	if declared := function.Field("return_type"); declared.Exists() {
		return s.normal(s.typeAt(declared))
	}
	return hole
}

// expectedArgument reads the other arguments only for a closure, as the compiler does.
func (s solver) expectedArgument(call node, position int) *ty {
	signatures, _ := s.calleesOf(call)
	if len(signatures) == 0 || position < 0 {
		return hole
	}
	sig, arguments := signatures[0], operands(call.Field("arguments"))
	parameter := sig.parameter(position)
	if !isClosure(arguments[position]) {
		if sig.isOpen(parameter) && sig.output.Form != closure {
			sig.match(sig.output, s.expected(call))
		}
		return sig.result(parameter)
	}
	for i, argument := range arguments {
		if i != position && sig.isOpen(sig.parameter(i)) && (i < position || !isClosure(argument)) {
			sig.match(sig.parameter(i), s.typeOf(argument))
		}
	}
	if sig.isOpen(sig.output) {
		sig.match(sig.output, s.expected(call))
	}
	sig.solveBounds()
	var bounds []*ty
	for _, item := range sig.bounded {
		for _, p := range predicatesOf(item) {
			if sameType(s.subjectOf(p), peel(parameter)) {
				bounds = append(bounds, s.boundsAt(p.bounds)...)
			}
		}
	}
	if len(bounds) == 0 {
		return sig.result(parameter)
	}
	wanted := sig.result(&ty{Form: bounded, Args: bounds})
	if parameter.Form == reference {
		return referenceTo(wanted, parameter.Text)
	}
	return wanted
}

func isClosure(n node) bool {
	for n.Is("reference_expression", "parenthesized_expression") {
		n = n.LastChild()
	}
	return n.Is("closure_expression")
}
