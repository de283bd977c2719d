package kotlin

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/lang/internal/xslices"
	"github.com/tenon-refactor/tenon/provider"
)

var (
	binaryOperators = map[string]string{"+": "plus", "-": "minus", "*": "times", "/": "div", "%": "rem", "..": "rangeTo", "..<": "rangeUntil"}
	unaryOperators  = map[string]string{"+": "unaryPlus", "-": "unaryMinus", "!": "not", "++": "inc", "--": "dec"}
)

func (q query) typeOf(n node) *typ {
	return q.types.Get(q.Task, n, binder.CutType, func() *typ {
		switch n.Kind() {
		case "identifier", "navigation_expression", "callable_reference":
			return q.typeOfName(n)
		case "call_expression", "infix_expression":
			return q.typeOfCall(n)
		case "parenthesized_expression", "annotated_expression", "spread_expression":
			return q.typeOf(n.LastChild())
		case "labeled_expression", "return_expression", "throw_expression":
			if isJump(n) {
				return binder.NeverType
			}
			return q.typeOf(n.LastChild())
		case "this_expression":
			return q.narrowedThis(n, q.thisAt(n))
		case "super_expression":
			return q.typeOfSuper(n)
		case "as_expression":
			if n.HasToken("as?") {
				return nullable(q.typeFrom(n.LastChild()))
			}
			return q.typeFrom(n.LastChild())
		case "binary_expression", "range_expression", "unary_expression", "index_expression":
			return q.typeOfOperation(n)
		case "if_expression", "when_expression", "try_expression", "when_entry", "catch_block", "block":
			return q.typeOfBranches(n)
		case "object_literal":
			return q.selfType(n)
		case "lambda_literal", "anonymous_function":
			return q.typeOfFunction(n)
		}
		return q.typeOfLiteral(n)
	})
}

func isJump(n node) bool {
	return n.Is("return_expression", "throw_expression") || n.Text() == "break" || n.Text() == "continue" ||
		n.Is("labeled_expression") && (n.Child(0).Text() == "break@" || n.Child(0).Text() == "continue@")
}

func (q query) typeOfLiteral(n node) *typ {
	switch text := strings.ToLower(n.Text()); {
	case n.Is("is_expression", "in_expression"):
		return q.builtIn("Boolean")
	case n.Is("string_literal", "character_literal") && strings.HasPrefix(text, "'"):
		return q.builtIn("Char")
	case n.Is("string_literal"):
		return q.builtIn("String")
	case n.Is("assignment", "for_statement", "while_statement", "do_while_statement", "property_declaration"):
		return q.builtIn("Unit")
	case !n.Is("number_literal"):
		return binder.UnknownType("the type of this expression is not known")
	case strings.HasSuffix(text, "ul"):
		return q.builtIn("ULong")
	case strings.HasSuffix(text, "u"):
		return &typ{Form: opaqueForm, Text: "an unsigned number"}
	case strings.HasSuffix(text, "l"):
		return q.builtIn("Long")
	case !strings.HasPrefix(text, "0x") && strings.HasSuffix(text, "f"):
		return q.builtIn("Float")
	case !strings.HasPrefix(text, "0x") && strings.ContainsAny(text, ".e"):
		return q.builtIn("Double")
	default:
		if _, err := strconv.ParseInt(text, 0, 32); err != nil {
			return q.builtIn("Long")
		}
		return integerType
	}
}

func (q query) typeOfName(n node) *typ {
	name := n
	if !n.Is("identifier") {
		name = n.LastChild()
	}
	switch text := name.Text(); {
	case text == "null":
		return nullable(binder.NeverType)
	case text == "true", text == "false":
		return q.builtIn("Boolean")
	case isJump(n):
		return binder.NeverType
	case text == "class", n.HasToken("class"):
		return q.builtIn("reflect.KClass", q.classLiteral(n.Child(0)))
	case n.HasToken("::"):
		return q.typeOfReference(name)
	}
	t := q.typeOfMeaning(q.meaningOf(name), qualifierOf(name), nil)
	if isSafe(name) {
		t = nullable(t)
	}
	if n.FieldName() == "left" && n.Parent().Is("assignment") {
		return t
	}
	return q.narrowed(n, subjectKey(n), t)
}

func isSafe(name node) bool { return name.PreviousPart().Is("?.") }

func (q query) classLiteral(operand node) *typ {
	if name := nameAtEnd(operand); name.Exists() {
		if m := q.meaningOf(name); m.callees == nil && startsUpper(name.Text()) || xslices.First(m.targets()) != nil && m.targets()[0].Space == classes {
			return q.namedType(name)
		}
	}
	return q.typeOf(operand)
}

// typeOfReference knows a reference to a function only as one that has no receiver.
func (q query) typeOfReference(name node) *typ {
	m := q.meaningOf(name)
	if m.isProven() && m.callees[0].isValue && !startsUpper(qualifierOf(name).Text()) && m.callees[0].free == nil && xslices.First(m.targets()) != nil && m.targets()[0].Space == values {
		return q.builtIn("reflect.KMutableProperty0", q.resultOf(m.callees[0]))
	}
	if !m.isProven() || len(m.callees) > 1 || m.callees[0].isValue || m.callees[0].free != nil || nameAtEnd(qualifierOf(name)).Exists() && startsUpper(nameAtEnd(qualifierOf(name)).Text()) {
		return binder.UnknownType("it is a reference to %s", name.Text())
	}
	return &typ{Form: binder.Function, Args: append(xslices.Map(m.callees[0].parameters, func(p parameter) *typ { return p.typ }), q.resultOf(m.callees[0]))}
}

func (q query) typeOfCall(n node) *typ {
	m, name, c := q.calledBy(n), calleeOf(n), argumentsOf(n)
	t := q.typeOfMeaning(m, receiverExpression(name), c)
	if m.targets() == nil && m.outside != nil && m.outside.Form == binder.Foreign && lastSegment(m.outside.Text) == name.Text() && startsUpper(name.Text()) {
		constructed := &typ{Form: binder.Foreign, Text: m.outside.Text, Args: xslices.Map(childrenOf(c.typeArgs), q.typeFrom)}
		if constructed.Args == nil && t.Form == binder.Unknown {
			constructed.Args = []*typ{t}
		}
		return constructed
	}
	if isSafe(name) {
		return nullable(t)
	}
	return t
}

func (q query) typeOfSuper(n node) *typ {
	if written := n.ChildOfKind(typeKinds...); written.Exists() {
		named := q.typeFrom(written)
		if named.Form == binder.Instance {
			return xslices.First(append(xslices.Filter([]*typ{q.upcast(q.thisAt(n).receiver, named.Decl)}, func(t *typ) bool { return t != nil }), named))
		}
		return named
	}
	if around := q.thisAt(n); around.owner.Exists() {
		return &typ{Form: binder.Intersection, Args: q.supertypes(around.owner)}
	}
	return binder.UnknownType("there is no class here")
}

func operatorOf(n node) string {
	for part := range n.Parts() {
		if !part.IsNamed() {
			return part.Kind()
		}
	}
	return ""
}

func (q query) typeOfOperation(n node) *typ {
	mark := operatorOf(n)
	if n.Is("binary_expression") && binaryOperators[mark] == "" && mark != "?:" {
		return q.builtIn("Boolean")
	}
	left, operands := q.typeOf(n.Child(0)), xslices.Map(childrenOf(n), func(value node) argument { return argument{value: value} })
	switch {
	case len(operands) == 0, mark == "++", mark == "--":
		return left
	case mark == "!!":
		return nonNull(left)
	case mark == "?:":
		return q.common(nonNull(left), q.typeOf(n.LastChild()))
	case n.Is("index_expression"):
		return q.resultOfOperator(n, left, "get", operands[1:]...)
	case left == integerType && !n.Is("range_expression") && q.typeOf(n.LastChild()) == integerType:
		return left
	case n.Is("unary_expression"):
		return q.resultOfOperator(n, left, unaryOperators[mark])
	}
	return q.resultOfOperator(n, left, binaryOperators[mark], operands[1:]...)
}

func (q query) resultOfOperator(at node, receiver *typ, name string, arguments ...argument) *typ {
	if receiver.Form == binder.Unknown {
		return receiver
	}
	c := &call{arguments: arguments}
	m := q.operator(at, receiver, name, c)
	if m.outside != nil && carriesOurs(receiver) {
		return binder.UnknownType("it comes from %s, which is not in the repository", m.outside.Text)
	}
	return q.typeOfMeaning(m, node{}, c)
}

func (q query) elementOf(at node, container *typ) *typ {
	return q.resultOfOperator(at, q.resultOfOperator(at, container, "iterator"), "next")
}

func (q query) typeOfBranches(n node) (t *typ) {
	branches := xslices.Filter(childrenOf(n), func(child node) bool {
		return child.FieldName() != "condition" && !child.Is("when_subject", "finally_block")
	})
	if branches == nil || n.Is("if_expression") && !n.HasToken("else") {
		return q.builtIn("Unit")
	} else if n.Is("when_entry", "catch_block", "block") {
		return q.typeOf(n.LastChild())
	}
	for _, branch := range branches {
		t = q.common(t, q.typeOf(branch))
	}
	return t
}

func (q query) typeOfFunction(n node) *typ {
	if n.Is("lambda_literal") && q.expectedOf(n) != nil || receiverOf(n).Exists() {
		return binder.UnknownType("it is a function")
	}
	parameters := append(childrenOf(n.ChildOfKind("lambda_parameters")), parametersOf(n)...)
	return &typ{Form: binder.Function, Args: append(xslices.Map(parameters, q.declaredType), q.returnedBy(n))}
}

// returnedBy returns the result of a lambda, an anonymous function or a reference.
func (q query) returnedBy(function node) *typ {
	if function.Is("anonymous_function") {
		return q.declaredType(function)
	} else if !function.Is("lambda_literal") {
		m := q.meaningOf(function.LastChild())
		return q.typeOfMeaning(m, qualifierOf(function.LastChild()), &call{})
	}
	t := q.builtIn("Unit")
	if statements := statementsOf(function); statements != nil {
		t = q.typeOf(statements[len(statements)-1])
	}
	for n := range function.Walk(nil) {
		if n.Is("return_expression") && n.Child(1).Exists() && returnsFrom(n) == function {
			t = q.common(t, q.typeOf(n.Child(1)))
		}
	}
	return t
}

// declaredType returns the type of a variable or an object, or the result of a function.
func (q query) declaredType(n node) *typ {
	return q.declTypes.Get(q.Task, n, binder.CutType, func() *typ {
		switch written := writtenType(n); {
		case n.Is("enum_entry"):
			return q.selfType(classAround(n))
		case isClass(n), n.Is("type_alias"):
			if class := q.classAmong([]*decl{declOf(n)}); class != nil && q.objectOf(class) != nil {
				return q.objectOf(class)
			}
			return binder.UnknownType("it is a class")
		case n.Is("setter"):
			return q.declaredType(n.Parent())
		case written.Exists() && isVariadic(n):
			return q.arrayOf(q.typeFrom(written))
		case written.Exists():
			return q.typeFrom(written)
		case n.Is("property_declaration"):
			return q.typeOfProperty(n)
		case n.Is("variable_declaration", "multi_variable_declaration"):
			return q.typeOfVariable(n)
		case isFunction(n) && n.ChildOfKind("function_body").HasToken("="):
			return q.exposed(n, q.typeOf(n.ChildOfKind("function_body").LastChild()))
		case isFunction(n):
			return q.builtIn("Unit")
		}
		return binder.UnknownType("its type is not written")
	})
}

// exposed returns the type that a declaration takes from its value. An anonymous object's own members stay private.
func (q query) exposed(n node, t *typ) *typ {
	if t.Form == binder.Instance && t.Decl.Node.Is("object_literal") && !has(n, "private") && !isLocal(declOf(n)) {
		return q.supertypes(t.Decl.Node)[0]
	}
	return q.widened(t)
}

func (q query) arrayOf(element *typ) *typ {
	if isBuiltIn(element, "Boolean", "Byte", "Char", "Short", "Int", "Long", "Float", "Double") {
		return q.builtIn(element.Decl.Name + "Array")
	}
	return q.builtIn("Array", element)
}

func (q query) typeOfProperty(n node) *typ {
	if delegate := n.ChildOfKind("property_delegate"); delegate.Exists() {
		anything := argument{typ: binder.NeverType}
		return q.resultOfOperator(delegate, q.typeOf(delegate.LastChild()), "getValue", anything, anything)
	} else if value := valueOf(n); value.Exists() {
		return q.exposed(n, q.typeOf(value))
	}
	return q.exposed(n, q.typeOf(n.ChildOfKind("getter").ChildOfKind("function_body").LastChild()))
}

func (q query) typeOfVariable(n node) *typ {
	switch parent := n.Parent(); parent.Kind() {
	case "multi_variable_declaration":
		return q.resultOfOperator(n, q.declaredType(parent), "component"+strconv.Itoa(n.Position()+1))
	case "lambda_parameters":
		return q.shapeOf(parent.Parent()).parameter(n.Position())
	case "for_statement":
		return q.elementOf(parent, q.typeOf(partAfter(parent, "in")))
	default:
		return q.widened(q.typeOf(valueOf(parent)))
	}
}

// isStable reports whether a smart cast of a declaration lasts.
func isStable(d *decl) bool {
	return !d.Node.HasToken("var") && !has(d.Node, "open", "abstract") && (!isMember(d) || declOf(d.Scope).Kind != provider.Trait) &&
		!slices.ContainsFunc(childrenOf(d.Node), func(part node) bool { return part.Is("getter", "property_delegate") })
}
