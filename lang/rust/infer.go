package rust

import (
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/provider"
)

// typeOf returns the type of an expression.
func (r resolver) typeOf(n node) *ty {
	if !n.Exists() {
		return unit
	}
	return r.expressions.Get(r.Task, n, binder.CutType, func() *ty { return r.solverAt(n).infer(n) })
}

func (s solver) infer(n node) *ty {
	switch n.Kind() {
	case "identifier", "scoped_identifier", "generic_function":
		return s.valueType(n)
	case "self":
		if parameter := selfParameter(enclosing(n, "function_item")); parameter.Exists() {
			return s.normal(s.receiverType(parameter))
		}
	case "field_expression":
		return s.fieldType(s.memberOf(n))
	case "call_expression":
		return s.callType(n)
	case "struct_expression":
		return s.structType(n)
	case "macro_invocation":
		return s.macroType(n)
	case "closure_expression":
		return &ty{Form: closure, Node: n}
	case "reference_expression":
		if n.HasToken("raw") {
			return s.stdType("Pointer", s.typeOf(n.Field("value")))
		}
		return referenceTo(s.typeOf(n.Field("value")), mutabilityOf(n))
	case "type_cast_expression":
		return s.normal(s.typeAt(n.Field("type")))
	case "unary_expression", "binary_expression", "index_expression", "try_expression", "await_expression", "range_expression":
		return s.operatorType(n)
	case "tuple_expression":
		return &ty{Form: binder.Tuple, Args: s.typesOf(operands(n))}
	case "array_expression":
		elements := slices.DeleteFunc(operands(n), func(e node) bool { return e.FieldName() == "length" })
		return s.stdType("Array", fill(hole, s.commonType(elements)))
	case "return_expression", "break_expression", "continue_expression":
		return binder.NeverType
	case "assignment_expression":
		if n.Field("left").Text() == ".." { // how the grammar reads ..=end
			return s.stdType("Range", s.typeOf(n.Field("right")))
		}
		return unit
	case "unit_expression", "compound_assignment_expr", "while_expression", "for_expression":
		return unit
	default:
		if t := s.literalType(n); t != nil {
			return t
		}
		return s.flowType(n)
	}
	return binder.UnknownType("self depends on where the macro is called")
}

func (r resolver) typesOf(expressions []node) []*ty {
	found := make([]*ty, len(expressions))
	for i, n := range expressions {
		found[i] = r.typeOf(n)
	}
	return found
}

func (s solver) literalType(n node) *ty {
	switch text := n.Text(); n.Kind() {
	case "integer_literal", "float_literal", "negative_literal":
		if i := strings.LastIndexAny(text, "iuf"); i > 0 && isNumber(text[i:]) && (text[i] != 'f' || !strings.HasPrefix(text, "0x")) {
			return s.primitive(text[i:])
		}
		return s.stdType("Number")
	case "boolean_literal":
		return s.primitive("bool")
	case "char_literal":
		if text[0] == 'b' {
			return s.primitive("u8")
		}
		return s.primitive("char")
	case "string_literal", "raw_string_literal":
		switch text[0] {
		case 'b':
			return referenceTo(s.stdType("Array", s.primitive("u8")), "")
		case 'c':
			return referenceTo(&ty{Form: binder.Foreign, Text: "std::CStr"}, "")
		}
		return referenceTo(s.primitive("str"), "")
	}
	return nil
}

// flowType handles the expressions whose value is that of one of their parts.
func (s solver) flowType(n node) *ty {
	switch n.Kind() {
	case "parenthesized_expression", "unsafe_block", "const_block", "else_clause":
		return s.typeOf(n.Child(0))
	case "async_block":
		return s.futureOf(s.bodyType(n.Child(0)))
	case "block":
		if label := n.Child(0); label.Is("label") {
			return s.commonType(append(breaksOf(n), tailOf(n)))
		}
		if tail := tailOf(n); tail.Exists() {
			return s.tailType(tail)
		}
		if last := n.LastChild(); last.Is("expression_statement") && s.diverges(last.Child(0)) {
			return binder.NeverType
		}
		return unit
	case "if_expression":
		return s.commonType([]node{n.Field("consequence"), n.Field("alternative")})
	case "match_expression":
		var arms []node
		for arm := range n.Field("body").Children() {
			arms = append(arms, arm.Field("value"))
		}
		return s.commonType(arms)
	case "loop_expression":
		return s.commonType(breaksOf(n))
	}
	return binder.UnknownType("the type of this %s is not inferred", strings.ReplaceAll(n.Kind(), "_", " "))
}

// tailType unites the cfg variants of a block's value: { #[cfg(a)] { x } #[cfg(b)] { y } }.
func (s solver) tailType(tail node) *ty {
	t, statement := s.typeOf(tail), tail
	if tail.Parent().Is("expression_statement") {
		statement = tail.Parent()
	}
	for hasAttribute(statement, "cfg") {
		for statement = statement.Previous(); statement.Is("attribute_item"); {
			statement = statement.Previous()
		}
		if hasAttribute(statement, "cfg") && statement.Is("expression_statement") && !statement.HasToken(";") {
			t = binder.UnionOf(t, s.typeOf(statement.Child(0)))
		}
	}
	return t
}

func (s solver) diverges(statement node) bool {
	return statement.Is("return_expression", "break_expression", "continue_expression", "macro_invocation", "call_expression") &&
		s.typeOf(statement).Form == binder.Never
}

// tailOf returns the expression that gives a block its value.
func tailOf(block node) node {
	last := block.LastChild()
	switch kind := last.Kind(); {
	case kind == "expression_statement":
		if last.HasToken(";") {
			return node{}
		}
		return last.Child(0)
	case strings.HasSuffix(kind, "_item"), strings.HasSuffix(kind, "_declaration"), last.Is("empty_statement", "macro_definition", "label"):
		return node{}
	}
	return last
}

// breaksOf returns the values that break gives a loop or a labelled block.
func breaksOf(loop node) (found []node) {
	for n := range loop.Walk(nil) {
		if !n.Is("break_expression") {
			continue
		}
		label, value := n.ChildOfKind("label"), n.LastChild()
		if label.Exists() && label.Text() == loop.ChildOfKind("label").Text() ||
			!label.Exists() && n.Enclosing("loop_expression", "while_expression", "for_expression") == loop {
			if value == label {
				value = node{}
			}
			found = append(found, value)
		}
	}
	return found
}

// bodyType returns what a closure or an async block gives, by its tail or by return.
func (s solver) bodyType(body node) *ty {
	results := []node{body}
	for n := range body.Walk(func(n node) bool { return !n.Is("closure_expression", "function_item", "async_block") }) {
		if n.Is("return_expression") {
			results = append(results, n.Child(0))
		}
	}
	return s.commonType(results)
}

// commonType returns the one type that several expressions have, reading no more of them than it needs.
func (s solver) commonType(expressions []node) *ty {
	const maxRead = 12
	common := binder.NeverType
	for i, n := range expressions {
		t := s.typeOf(n)
		if common = fill(common, t); t.Form != binder.Never && common.Form != binder.Never && (!hasHoles(common) || i >= maxRead) {
			break
		}
	}
	return common
}

func (s solver) macroType(call node) *ty {
	expansions := s.expand(call)
	if len(expansions) == 0 {
		return binder.UnknownType("the macro %s! cannot be expanded", call.Field("macro").Text())
	}
	results := make([]*ty, len(expansions))
	for i, e := range expansions {
		results[i] = s.typeOf(e.top)
	}
	return binder.UnionOf(results...)
}

func (s solver) fieldType(found lookup) *ty {
	if found.unknown != "" {
		return binder.UnknownType("%s", found.unknown)
	}
	var results []*ty
	for _, m := range found.members {
		if m.decl == nil {
			results = append(results, m.self)
		} else {
			results = append(results, s.apply(s.typeAt(m.decl.Node.Field("type")), m.env))
		}
	}
	if found.foreign != nil {
		results = append(results, s.foreignResult(found.foreign))
	}
	return binder.UnionOf(results...)
}

// valueType returns the type of a path that is an expression.
func (s solver) valueType(path node) *ty {
	found := s.valuesOf(path)
	if found.unknown != "" {
		return binder.UnknownType("%s", found.unknown)
	}
	var results []*ty
	for _, m := range found.members {
		switch item := m.decl.Node; {
		case m.decl.Space == locals:
			results = append(results, s.localType(m.decl))
		case item.Is("const_item", "static_item", "const_parameter"):
			results = append(results, s.apply(s.typeAt(item.Field("type")), m.env))
		case item.Is("struct_item", "enum_variant") && !item.Field("body").Exists():
			results = append(results, m.self)
		default:
			return &ty{Form: callable, Node: path}
		}
	}
	if found.foreign != nil {
		results = append(results, s.foreignResult(found.foreign))
	}
	return binder.UnionOf(results...)
}

// valuesOf returns what a path in an expression or a pattern names, with the type that it is reached through.
func (s solver) valuesOf(path node) lookup {
	name := lastSegment(path)
	if name.Text() == "Self" {
		return s.constructorsOf(s.selfType(path))
	}
	return s.membersFor(s.unalias(s.valueAt(name), values), path, values)
}

// shapesOf returns the struct or the variant that a literal or a pattern with fields names.
func (s solver) shapesOf(path node) lookup {
	m := s.path(path)
	if len(m.decls) > 0 && m.decls[0].Kind == provider.Variant {
		return s.membersFor(m, path, types)
	}
	return s.constructorsOf(s.normal(s.pathType(path)))
}

func (s solver) constructorsOf(t *ty) (found lookup) {
	for _, alternative := range t.Alternatives() {
		switch alternative.Form {
		case binder.Instance:
			e := binder.EnvOf(genericsOf(alternative.Decl.Node), alternative.Args)
			found.members = append(found.members, member{decl: alternative.Decl, self: alternative, env: e})
		case binder.Foreign:
			found.foreign = alternative
		default:
			found.unknown = "the type is not known: " + alternative.Text
		}
	}
	return found
}

func (s solver) membersFor(m meaning, path node, space binder.Space) (found lookup) {
	name := lastSegment(path)
	qualifier, _ := qualifierOf(name)
	if !m.exists() {
		return lookup{unknown: name.Text() + " was not found"}
	}
	if found.unknown = m.unknown; m.foreign != "" {
		// What a foreign function or constructor gives may have any type arguments.
		found.foreign = &ty{Form: binder.Foreign, Text: m.foreign, Args: append(s.argumentsAt(path), s.argumentsAt(qualifier)...)}
		if s.isTypePath(qualifier) {
			found.foreign.Args = append(found.foreign.Args, s.typeAt(qualifier))
		}
	}
	for _, d := range m.decls {
		one := member{decl: d}
		switch {
		case isAssociated(d) || d.Kind == provider.Variant && s.isTypePath(qualifier):
			return s.associated(name, space)
		case d.Kind == provider.Variant && declOf(ownerOf(d.Node)) != nil:
			one.self = s.instantiate(declOf(ownerOf(d.Node)), node{})
		case d.Kind == provider.Struct:
			one.self = s.instantiate(d, path)
		}
		if one.self != nil {
			one.env = binder.EnvOf(genericsOf(one.self.Decl.Node), one.self.Args)
		}
		found.members = append(found.members, one)
	}
	return found
}

func (s solver) structType(literal node) *ty {
	found := s.shapesOf(literal.Field("name"))
	if len(found.members) == 0 {
		if found.foreign != nil {
			return &ty{Form: binder.Foreign, Text: found.foreign.Text, Args: []*ty{hole}}
		}
		return binder.UnknownType("%s", found.unknown)
	}
	var results []*ty
	for _, shape := range found.members {
		own := ownType(shape.self.Decl)
		m := matcher{solver: s, vars: genericsOf(shape.self.Decl.Node), env: shape.env, coerces: true}
		for initializer := range literal.Field("body").Children() {
			if initializer.Is("base_field_initializer") && m.isOpen(own) {
				m.match(own, s.typeOf(initializer.Child(0)))
			} else if declared := s.declaredFieldType(shape.decl, initializer); m.isOpen(declared) {
				m.match(declared, s.typeOf(initializer.LastChild()))
			}
		}
		results = append(results, m.result(own))
	}
	return binder.UnionOf(results...)
}

// declaredFieldType returns the type of the field that an initializer or a field pattern names.
func (s solver) declaredFieldType(shape *decl, entry node) *ty {
	name := entry.ChildOfKind("field_identifier", "shorthand_field_identifier", "identifier")
	for _, d := range s.itemsOf(shape.Node, nameOf(name), fields) {
		return s.typeAt(d.Node.Field("type"))
	}
	return binder.UnknownType("%s has no field %s", shape.Name, name.Text())
}

var operatorTraits = map[string]string{
	"+": "Add", "-": "Sub", "*": "Mul", "/": "Div", "%": "Rem", "&": "BitAnd", "|": "BitOr", "^": "BitXor", "<<": "Shl", ">>": "Shr",
}

func (s solver) operatorType(n node) *ty {
	switch n.Kind() {
	case "range_expression":
		return s.stdType("Range", fill(hole, s.commonType(operands(n))))
	case "binary_expression":
		trait, overloads := operatorTraits[n.Field("operator").Kind()]
		if !overloads {
			return s.primitive("bool")
		}
		left := s.typeOf(n.Field("left"))
		if isUnknown(left) {
			return left
		}
		right := s.typeOf(n.Field("right"))
		if isScalar(left) && (isScalar(right) || isUnknown(right) && !s.overloadsForNumbers(trait)) {
			return peel(left)
		}
		return s.project(left, s.stdType(trait, right), "Output")
	}
	return s.typeOf(n.Child(0)).Map(func(operand *ty) *ty {
		if isUnknown(operand) {
			return operand
		}
		return s.unaryType(n, operand)
	})
}

func isScalar(t *ty) bool { return isStdType(peel(t), "Number") || isStdType(peel(t), "bool") }

// overloadsForNumbers reports whether the repository may give 2 * x a type of its own.
func (s solver) overloadsForNumbers(trait string) bool {
	return slices.ContainsFunc(s.implsOf(s.stdType(trait).Decl, ""), func(impl node) bool { return isScalar(s.typeAt(impl.Field("type"))) })
}

func (s solver) unaryType(n node, operand *ty) *ty {
	switch {
	case n.Is("await_expression"):
		return s.project(operand, s.stdType("Future"), "Output")
	case n.Is("index_expression"):
		trait := s.stdType("Index", s.typeOf(n.Child(1)))
		for _, step := range s.derefSteps(operand) {
			if step.Form == reference {
				continue
			}
			if t := s.tryProject(step, trait, "Output"); t != nil {
				return t
			}
		}
		return binder.UnknownType("no impl of Index was found")
	case n.Is("try_expression"):
		if isStdType(operand, "Option") || isStdType(operand, "Result") {
			return operand.Arg(0)
		}
		if operand.Form == binder.Foreign && lastName(operand.Text) == "Result" && len(operand.Args) > 0 {
			return operand.Args[0]
		}
		return s.foreignResult(operand)
	case operand.Form == binder.Foreign:
		return s.foreignResult(operand)
	case n.HasToken("*"):
		if isStdType(operand, "Pointer") {
			return operand.Arg(0)
		}
		if target := s.deref(operand); target != nil && !isStdType(operand, "Array") {
			return target
		}
		return operand // a reference that was not inferred
	case isScalar(operand):
		return peel(operand)
	case n.HasToken("-"):
		return s.project(operand, s.stdType("Neg"), "Output")
	}
	return s.project(operand, s.stdType("Not"), "Output")
}
