package csharp

import (
	"slices"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/lang/internal/syntax"
	"github.com/tenon-refactor/tenon/lang/internal/xslices"
)

// expected returns the type that an expression's place asks for.
func (q query) expected(n syntax.Node) *binder.Type {
	if !q.Enter() {
		return binder.CutType
	}
	defer q.Leave()
	switch parent := parentOf(n); parent.Kind() {
	case "parenthesized_expression", "postfix_unary_expression", "conditional_expression", "checked_expression":
		return q.expected(parent)
	case "switch_expression_arm":
		return q.expected(parent.Parent())
	case "argument", "attribute_argument":
		return q.expectedArgument(parent)
	case "variable_declarator":
		return q.typeFrom(parent.Parent().Field("type"))
	case "property_declaration", "parameter", "cast_expression":
		return q.typeFrom(parent.Field("type"))
	case "assignment_expression", "binary_expression":
		if n.FieldName() == "right" {
			return q.valueOf(parent.Field("left"))
		}
	case "with_initializer":
		return q.valueOf(parent.Child(0))
	case "return_statement", "arrow_expression_clause", "lambda_expression":
		return q.expectedResult(enclosing(n, isFunction))
	case "yield_statement":
		return q.expectedResult(enclosing(n, isFunction)).Arg(0)
	case "throw_statement", "throw_expression":
		return q.std("System.Exception")
	case "expression_element":
		return q.elementOf(q.expected(parent.Parent().Parent()))
	case "initializer_expression":
		return q.expectedItem(n, parent)
	}
	return binder.UnknownType("its place does not give it a type")
}

func (q query) expectedArgument(item syntax.Node) *binder.Type {
	list := item.Parent()
	if list.Is("tuple_expression") {
		return q.expected(list).Arg(item.Position())
	}
	if outer := list.Parent(); outer.Is("object_creation_expression", "implicit_object_creation_expression") {
		if typ := q.constructedBy(outer); q.signatureOf(typ) != nil {
			return typ
		}
	} else if s := q.invokedDelegate(outer.Field("function")); outer.Is("invocation_expression") && s != nil && item.Position() < len(s.parameters) {
		return s.parameters[item.Position()]
	}
	return q.parameterType(item)
}

func (q query) expectedResult(function syntax.Node) *binder.Type {
	result := resultOf(function)
	typ := q.typeFrom(result)
	if isLambda(function) && !result.Exists() {
		expected := q.expected(function)
		s := q.signatureOf(expected)
		if s == nil {
			return foreignValue(mayBeOurs(expected))
		}
		typ = s.result
	}
	if modifiedBy(function, "async") && standardName(typ) != "IAsyncEnumerable`1" {
		return typ.Arg(0)
	}
	return typ
}

// expectedItem returns the type of an item of an array or a collection, or of a part of {key, value}.
func (q query) expectedItem(item, list syntax.Node) *binder.Type {
	count, position := 1, 0
	if outer := parentOf(list); outer.Is("initializer_expression") {
		count, position, list = len(operands(list)), item.Position(), outer
	}
	target := q.initializerTarget(list)
	if target.Form == arrayForm {
		return target.Arg(0)
	}
	m := q.memberMeaning(target, name{text: "Add", at: item}, false)
	var types []*binder.Type
	for _, c := range m.group {
		if takes(c, count) && position < count && ownTypeParameters(c.node) == nil {
			types = append(types, q.signatureUnder(c.node, q.envOf(c.owner)).parameters[position])
		}
	}
	if types == nil && m.foreign != "" {
		return foreignValue(m.isTainted)
	}
	return agreed(types, "the collection's Add is not known")
}

// initializerTarget returns the type of what an initialiser in braces fills.
func (q query) initializerTarget(list syntax.Node) *binder.Type {
	switch parent := parentOf(list); parent.Kind() {
	case "object_creation_expression", "implicit_object_creation_expression", "array_creation_expression":
		return q.constructedBy(parent)
	case "assignment_expression", "variable_declarator", "property_declaration":
		return q.expected(list)
	}
	return binder.UnknownType("what the initialiser fills is not known")
}

// initializedBy returns the type whose member a bare name sets or tests, or nil for any other name.
func (q query) initializedBy(n syntax.Node) *binder.Type {
	switch parent := n.Parent(); {
	case parent.Is("assignment_expression") && n.FieldName() == "left" && isObjectInitializer(parentOf(parent)):
		return q.initializerTarget(parentOf(parent))
	case parent.Is("with_initializer") && nextCode(n).Is("="):
		return q.valueOf(firstOperand(parent.Parent()))
	case parent.Is("attribute_argument") && n.FieldName() == "name" && parent.HasToken("="):
		return q.constructedBy(parent.Parent().Parent())
	}
	path := n
	for path.FieldName() == "expression" && path.Parent().Is("member_access_expression") {
		path = path.Parent()
	}
	if clause := path.Parent().Parent(); clause.Is("property_pattern_clause") && !isPositionalClause(clause) && nextCode(path).Is(":") {
		return q.narrowed(clause.Parent())
	}
	return nil
}

func isObjectInitializer(list syntax.Node) bool {
	return list.Is("initializer_expression") && parentOf(list).Is("object_creation_expression", "implicit_object_creation_expression", "assignment_expression")
}

// narrowed returns the type of a value that has matched a pattern.
func (q query) narrowed(pattern syntax.Node) *binder.Type {
	switch {
	case !isImplicit(pattern.Field("type")):
		return q.typeFrom(pattern.Field("type"))
	case pattern.Is("and_pattern"):
		return q.narrowed(pattern.Field("right"))
	case pattern.Is("parenthesized_pattern"):
		return q.narrowed(pattern.Child(0))
	case pattern.Is("or_pattern"):
		return agreed([]*binder.Type{q.narrowed(pattern.Field("left")), q.narrowed(pattern.Field("right"))}, "it matches one of several types")
	case pattern.Is("constant_pattern") && q.meaningOf(unwrap(pattern.Child(0))).typ != nil:
		return q.meaningOf(unwrap(pattern.Child(0))).typ
	case pattern.Is("declaration_pattern", "var_pattern"):
		return q.matched(pattern)
	}
	return underlying(q.matched(pattern))
}

// matched returns the type of the value that a pattern is tried on.
func (q query) matched(pattern syntax.Node) *binder.Type {
	if !q.Enter() {
		return binder.CutType
	}
	defer q.Leave()
	switch parent := pattern.Parent(); parent.Kind() {
	case "is_pattern_expression":
		return q.valueOf(parent.Field("expression"))
	case "switch_expression_arm":
		return q.valueOf(firstOperand(parent.Parent()))
	case "switch_section":
		return q.valueOf(parent.Parent().Parent().Field("value"))
	case "and_pattern":
		if pattern.FieldName() == "right" {
			return q.narrowed(parent.Field("left"))
		}
		return q.matched(parent)
	case "or_pattern", "negated_pattern", "parenthesized_pattern":
		return q.matched(parent)
	case "list_pattern":
		if gap := pattern.File().Bytes()[pattern.PreviousPart().Start():pattern.Start()]; !slices.Contains(gap, '.') {
			return q.elementOf(q.narrowed(parent))
		}
		return q.narrowed(parent)
	case "subpattern":
		if clause := parent.Parent(); isPositionalClause(clause) {
			return q.deconstructed(q.narrowed(clause.Parent()), parent)
		}
		return q.valueOf(parent.Child(0))
	}
	return binder.UnknownType("what the pattern is tried on is not known")
}

// deconstructors returns the Deconstruct methods and the primary constructors that give a number of parts.
func (q query) deconstructors(typ *binder.Type, count int) []candidate {
	found, _ := q.findMembers(typ, name{text: "Deconstruct"})
	found = xslices.Filter(found, func(c candidate) bool { return takes(c, count) })
	for _, owner := range q.searchOrder(typ) {
		if len(found) == 0 {
			found = xslices.Filter(q.constructorsOf(owner), func(c candidate) bool { return c.node.Is("record_declaration") && takes(c, count) })
		}
	}
	return found
}

// deconstructed returns the part of a value that an item of a list in parentheses gets.
func (q query) deconstructed(typ *binder.Type, item syntax.Node) *binder.Type {
	if typ = underlying(typ); typ.Form == binder.Tuple {
		return typ.Arg(item.Position())
	}
	var types []*binder.Type
	for _, c := range q.deconstructors(typ, item.Parent().LastChild().Position()+1) {
		types = append(types, q.signatureUnder(c.node, q.envOf(c.owner)).parameters[item.Position()])
	}
	if types == nil && !mayBeOurs(typ) && q.extensionsNamed("Deconstruct") == nil {
		return opaque
	}
	return agreed(types, "how its value is deconstructed is not known")
}

// designatedType returns the type of a variable, or of a list of them, in a pattern, a loop or a deconstruction.
func (q query) designatedType(n syntax.Node) *binder.Type {
	parent := n.Parent()
	if typ := parent.Field("type"); !isImplicit(typ) {
		return q.typeFrom(typ)
	}
	switch parent.Kind() {
	case "foreach_statement":
		return q.elementOf(q.valueOf(parent.Field("right")))
	case "variable_declarator":
		return q.valueOf(initializerOf(parent))
	case "assignment_expression":
		return q.valueOf(parent.Field("right"))
	case "declaration_pattern", "var_pattern", "recursive_pattern", "list_pattern":
		return q.narrowed(parent)
	case "tuple_pattern", "parenthesized_variable_designation":
		return q.deconstructed(q.designatedType(parent), n)
	case "declaration_expression":
		if item := parent.Parent(); item.HasToken("out") {
			return q.expectedArgument(item)
		}
		return q.designatedType(parent)
	case "argument":
		if list := parent.Parent(); list.Is("tuple_expression") {
			return q.deconstructed(q.designatedType(list), parent)
		} else if test := list.Parent().Field("function"); test.Is("is_expression") {
			return q.deconstructed(q.valueOf(test.Field("left")), parent)
		}
	}
	return binder.UnknownType("the type of %s is not inferred", n.Text())
}
