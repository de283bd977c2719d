package kotlin

import (
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/internal/syntax"
	"github.com/tenon-refactor/tenon/lang/internal/xslices"
)

// operandWords are the keywords that the grammar reads as names.
var operandWords = wordSet("null true false break continue")

var typeKinds = []string{"user_type", "nullable_type", "function_type", "non_nullable_type", "parenthesized_type"}

func isType(n node) bool { return n.Is(typeKinds...) }

func isClass(n node) bool {
	return n.Is("class_declaration", "object_declaration", "companion_object", "object_literal", "enum_entry")
}

func isObject(n node) bool { return isClass(n) && !n.Is("class_declaration") }

func isFunction(n node) bool {
	return n.Is("function_declaration", "anonymous_function", "secondary_constructor")
}

func childrenOf(n node) []node { return slices.Collect(n.Children()) }

func childrenOfKind(n node, kinds ...string) []node {
	return xslices.Filter(childrenOf(n), func(child node) bool { return child.Is(kinds...) })
}

func nameOf(identifier node) string { return strings.Trim(identifier.Text(), "`") }

// partAfter returns the child that follows a mark or a keyword under n.
func partAfter(n node, mark string) node {
	for part := range n.Parts() {
		if !part.IsNamed() && part.Kind() == mark {
			return part.Next()
		}
	}
	return node{}
}

// valueOf returns the initial value of a property, or the default of a class's parameter.
func valueOf(n node) node { return partAfter(n, "=") }

func unwrapped(n node) node {
	for n.Is("parenthesized_expression", "annotated_expression", "labeled_expression") {
		n = n.LastChild()
	}
	return n
}

// modifiersOf returns the modifiers and annotations of a declaration.
func modifiersOf(n node) node {
	if before := n.Previous(); n.Is("parameter") && before.Is("parameter_modifiers") {
		return before
	} else if head := n.Child(0); head.Is("modifiers") {
		return head
	}
	return node{}
}

// modifierText reads a modifier from the source, since the grammar saw another word.
func modifierText(modifier node) string {
	rest := modifier.Root().Text()[modifier.Start():]
	return rest[:nameLength(rest, false)]
}

func has(n node, words ...string) bool {
	for modifier := range modifiersOf(n).Children() {
		if slices.Contains(words, modifierText(modifier)) {
			return true
		}
	}
	return false
}

// annotationsOf returns the type or the call that each annotation of a declaration or a file is.
func annotationsOf(n node) (marks []node) {
	for _, annotation := range slices.Concat(childrenOfKind(modifiersOf(n), "annotation"), childrenOfKind(n, "file_annotation")) {
		marks = append(marks, childrenOfKind(annotation, "user_type", "constructor_invocation")...)
	}
	return marks
}

func annotationName(mark node) string {
	if mark.Is("constructor_invocation") {
		mark = mark.Child(0)
	}
	return lastName(mark).Text()
}

func annotationOf(n node, names ...string) node {
	return xslices.First(xslices.Filter(annotationsOf(n), func(mark node) bool { return slices.Contains(names, annotationName(mark)) }))
}

func lastName(n node) (name node) {
	for child := range n.Children() {
		if child.Is("identifier") {
			name = child
		}
	}
	return name
}

func dotted(n node) string {
	return strings.Join(xslices.Map(childrenOfKind(n, "identifier"), nameOf), ".")
}

func bodyOf(class node) node { return class.ChildOfKind("class_body", "enum_class_body") }

// receiverOf returns the type that an extension is declared on.
func receiverOf(n node) node {
	if n.Is("function_declaration", "anonymous_function", "property_declaration") {
		for child := range n.Children() {
			if isType(child) {
				return child
			} else if child.Is("identifier", "function_value_parameters", "variable_declaration") {
				break
			}
		}
	}
	return node{}
}

// writtenType returns the type of a variable, or a function's result, where it is spelled out.
func writtenType(n node) node {
	if n.Is("property_declaration") {
		n = n.ChildOfKind("variable_declaration")
	}
	return partAfter(n, ":")
}

// parameterList returns the brackets that hold the parameters of a function or a constructor.
func parameterList(n node) node {
	if n.Is("class_declaration") {
		return n.ChildOfKind("primary_constructor").ChildOfKind("class_parameters")
	}
	return n.ChildOfKind("function_value_parameters")
}

func parametersOf(n node) []node {
	return childrenOfKind(parameterList(n), "parameter", "class_parameter")
}

func defaultOf(parameter node) node {
	if parameter.Is("parameter") && parameter.NextPart().Is("=") {
		return parameter.Next()
	}
	return valueOf(parameter)
}

func isVariadic(parameter node) bool { return has(parameter, "vararg") }

// supertypesOf returns the types after a class's colon.
func supertypesOf(class node) (types []node) {
	for specifier := range class.ChildOfKind("delegation_specifiers").Children() {
		written := specifier.LastChild()
		if !isType(written) {
			written = written.Child(0)
		}
		if written.Text() != "" {
			types = append(types, written)
		}
	}
	return types
}

// qualifierOf returns what stands before the dot or the :: of a name.
func qualifierOf(name node) node {
	if !name.PreviousPart().Is(".", "?.", "::") {
		return node{}
	}
	switch parent := name.Parent(); parent.Kind() {
	case "navigation_expression", "callable_reference":
		return name.Previous()
	case "user_type", "qualified_identifier":
		if before := name.Previous(); before.Is("type_arguments") {
			return before.Previous()
		}
		return name.Previous()
	}
	return node{}
}

// wholeOf returns the expression or the type that ends with a name.
func wholeOf(name node) node {
	if parent := name.Parent(); parent.Is("navigation_expression", "callable_reference") && name.PreviousPart().Exists() || parent.Is("user_type") && lastName(parent) == name {
		return parent
	}
	return name
}

// A call is the arguments that something is called with.
type call struct {
	// list is the round brackets, if it has any.
	list      node
	arguments []argument
	typeArgs  node
}

type argument struct {
	value node
	// name is that of a named argument.
	name             string
	spread, trailing bool
	// typ stands for a value that has no syntax.
	typ *typ
}

func argumentsIn(list node) (arguments []argument) {
	for item := range list.Children() {
		a := argument{value: item.LastChild(), spread: item.HasToken("*") || item.LastChild().Is("spread_expression")}
		if item.HasToken("=") {
			a.name = nameOf(item.Child(0))
		}
		arguments = append(arguments, a)
	}
	return arguments
}

// continuesCall reports whether n only adds the lambda to the call in it, as the grammar reads f(a) { }.
func continuesCall(n node) bool {
	inner := n.Child(0)
	return n.Is("call_expression") && inner.Is("call_expression") && inner.Next().Is("annotated_lambda") && inner.LastChild().Is("value_arguments")
}

// callIn reads a node that has arguments.
func callIn(n node) *call {
	if continuesCall(n) {
		n = n.Child(0)
	}
	c := &call{list: n.ChildOfKind("value_arguments"), typeArgs: n.ChildOfKind("type_arguments")}
	c.arguments = argumentsIn(c.list)
	if n.Is("constructor_invocation") {
		c.typeArgs = n.Child(0).ChildOfKind("type_arguments")
	} else if continuesCall(n.Parent()) {
		n = n.Parent()
	}
	if lambda := n.ChildOfKind("annotated_lambda"); lambda.Exists() {
		c.arguments = append(c.arguments, argument{value: lambda.LastChild(), trailing: true})
	}
	return c
}

// callAt returns the call that a name is the callee of, or nil.
func callAt(name node) *call {
	whole := wholeOf(name)
	switch parent := whole.Parent(); {
	case parent.Is("infix_expression") && parent.Child(1) == name:
		return &call{arguments: []argument{{value: parent.Child(2)}}}
	case parent.Is("call_expression", "constructor_invocation") && parent.Child(0) == whole && !name.PreviousPart().Is("::"):
		return callIn(parent)
	}
	return nil
}

// calleeOf returns the name that a call is resolved at or, if it has none, the call's own node.
func calleeOf(n node) node {
	if continuesCall(n) {
		n = n.Child(0)
	}
	switch callee := n.Child(0); {
	case n.Is("infix_expression"):
		return n.Child(1)
	case !n.Is("call_expression", "constructor_invocation"):
	case callee.Is("identifier"):
		return callee
	case callee.Is("user_type"), callee.Is("navigation_expression") && !callee.HasToken("::"):
		return lastName(callee)
	}
	return n
}

// callAround returns the node of the call that an expression is an argument of.
func callAround(value node) node {
	switch parent := value.Parent(); {
	case parent.Is("value_argument"):
		return parent.Parent().Parent()
	case parent.Is("annotated_lambda"):
		return parent.Parent()
	case parent.Is("infix_expression") && parent.Child(2) == value:
		return parent
	}
	return node{}
}

var misreadings syntax.Note[[]node]

// isMisread reports whether a node is in an expression for which the grammar took a keyword as a name.
func isMisread(at node) bool {
	root := at.Root()
	return slices.ContainsFunc(misreadings.Of(root, func() (found []node) {
		for n := range root.Walk(nil) {
			if text := n.Text(); keywords[text] && n.Is("identifier") && !operandWords[text] && !n.PreviousPart().Is("::") {
				for n.Parent().Parent().Exists() && !n.Parent().Is("block", "lambda_literal", "class_body") {
					n = n.Parent()
				}
				found = append(found, n, n.Next())
			}
		}
		return found
	}), func(n node) bool { return n.Contains(at) })
}

// statementsOf returns those of a block or a lambda.
func statementsOf(n node) []node {
	return xslices.Filter(childrenOf(n), func(child node) bool { return !child.Is("lambda_parameters") })
}
