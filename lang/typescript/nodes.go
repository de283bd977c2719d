package typescript

import (
	"iter"
	"strings"
)

func isName(n node) bool {
	switch n.Kind() {
	case "identifier", "type_identifier", "property_identifier", "private_property_identifier", "statement_identifier",
		"shorthand_property_identifier", "shorthand_property_identifier_pattern":
		return true
	}
	return false
}

// isFunction reports whether n is a function with a body.
func isFunction(n node) bool {
	switch n.Kind() {
	case "function_declaration", "generator_function_declaration", "method_definition",
		"function_expression", "generator_function", "arrow_function":
		return true
	}
	return false
}

func isFunctionExpression(n node) bool {
	return n.Is("function_expression", "generator_function", "arrow_function")
}

// hasSignature reports whether n declares parameters.
func hasSignature(n node) bool {
	switch n.Kind() {
	case "function_signature", "method_signature", "abstract_method_signature", "call_signature",
		"construct_signature", "function_type", "constructor_type":
		return true
	}
	return isFunction(n)
}

func isClass(n node) bool {
	return n.IsNamed() && n.Is("class_declaration", "abstract_class_declaration", "class")
}

func isNamespace(n node) bool { return n.IsNamed() && n.Is("internal_module", "module") }

func isParameter(n node) bool { return n.Is("required_parameter", "optional_parameter") }

func isTag(n node) bool { return n.Is("jsx_opening_element", "jsx_self_closing_element") }

func isCall(n node) bool { return n.Is("call_expression", "new_expression") }

// bare returns the expression inside parentheses and non-null assertions.
func bare(n node) node {
	for n.Is("parenthesized_expression", "non_null_expression") {
		if n.Is("non_null_expression") {
			n = operand(n.Child(0))
		} else {
			n = n.Child(0)
		}
	}
	return n
}

// uncast is bare, and also looks through type assertions.
func uncast(n node) node {
	for n = bare(n); ; n = bare(n) {
		switch n.Kind() {
		case "as_expression", "satisfies_expression":
			n = n.Child(0)
		case "type_assertion":
			n = n.Child(1)
		default:
			return n
		}
	}
}

// wrapped returns the outermost parentheses and non-null assertions around n, or n.
func wrapped(n node) node {
	for n.Parent().Is("parenthesized_expression", "non_null_expression") {
		n = n.Parent()
	}
	return n
}

// assignedValue returns the value at the end of a chain such as a = b = value.
func assignedValue(n node) node {
	for n = bare(n); n.Is("assignment_expression"); {
		n = bare(n.Field("right"))
	}
	return n
}

// stringValue returns the text of a quoted string or of a template with no holes.
func stringValue(n node) (string, bool) {
	if !n.IsNamed() || !n.Is("string", "template_string") || n.ChildOfKind("template_substitution").Exists() || len(n.Text()) < 2 {
		return "", false
	}
	return n.Text()[1 : len(n.Text())-1], true
}

// keyName returns the name that a key spells, and the node that holds just that
// name. A computed key gives its own text, such as [Symbol.iterator], and no node.
func keyName(key node) (string, node) {
	if key.Is("computed_property_name") {
		if _, quoted := stringValue(key.Child(0)); !quoted {
			return key.Text(), node{}
		}
		key = key.Child(0)
	}
	if text, quoted := stringValue(key); quoted {
		return text, key.Child(0)
	}
	return key.Text(), key
}

// accessed splits a.b and a["b"] into the object and the key.
func accessed(n node) (object, key node) {
	switch n.Kind() {
	case "member_expression", "nested_identifier":
		return n.Field("object"), n.Field("property")
	case "nested_type_identifier":
		return n.Field("module"), n.Field("name")
	case "subscript_expression":
		if _, quoted := stringValue(n.Field("index")); quoted {
			return n.Field("object"), n.Field("index")
		}
	}
	return node{}, node{}
}

// importedSpecifier returns the module that import("m") or require("m") names.
// The repair of a file may have made one identifier of the first.
func importedSpecifier(n node) (specifier string, dynamic, ok bool) {
	if n.Is("identifier", "type_identifier") {
		rest, repaired := strings.CutPrefix(n.Text(), "import(")
		if rest = strings.TrimSpace(rest); repaired {
			specifier, _, _ = strings.Cut(rest[1:], rest[:1])
		}
		return specifier, repaired, repaired
	}
	if !n.Is("call_expression") {
		return "", false, false
	}
	function := n.Field("function").Text()
	if function != "import" && function != "require" {
		return "", false, false
	}
	specifier, ok = stringValue(n.Field("arguments").Child(0))
	return specifier, function == "import", ok
}

// callee returns what a call calls.
func callee(call node) node {
	switch {
	case call.Is("new_expression"):
		return call.Field("constructor")
	case isTag(call):
		return call.Field("name")
	}
	return operand(call.Field("function"))
}

// operand mends a fault of the grammar, which reads await f<T>() as (await f)<T>()
// and a && b!.c as (a && b)!.c. It returns the last operand: f, or b.
func operand(n node) node {
	for n.Is("await_expression", "unary_expression", "binary_expression") {
		n = n.LastChild()
	}
	return n
}

// swallowedOperators returns the operators that [operand] passes over at the start
// of a whole chain of calls and accesses, and that really apply to its result.
func swallowedOperators(n node) (operators []node) {
	inChain := func(n node) bool {
		return n.Is("member_expression", "subscript_expression", "call_expression", "non_null_expression")
	}
	if !inChain(n) || inChain(n.Parent()) && n.Parent().Child(0) == n {
		return nil
	}
	for inChain(n) {
		n = n.Child(0)
	}
	for ; n != operand(n); n = n.LastChild() {
		operators = append(operators, n)
	}
	return operators
}

// calleeName returns the last name of what a call calls.
func calleeName(call node) string {
	function := bare(callee(call))
	if _, key := accessed(function); key.Exists() {
		function = key
	}
	name, _ := keyName(function)
	return name
}

// annotation returns the type that a declaration is annotated with in a field.
func annotation(n node, field string) node {
	written := n.Field(field)
	if strings.HasSuffix(written.Kind(), "_annotation") {
		return written.Child(0)
	}
	return written
}

// parameters returns a signature's parameters, without this.
func parameters(signature node) (params []node) {
	if only := signature.Field("parameter"); only.Exists() {
		return []node{only}
	}
	for param := range signature.Field("parameters").Children() {
		if isParameter(param) && !param.Field("pattern").Is("this") {
			params = append(params, param)
		}
	}
	return params
}

func isRest(param node) bool { return param.Field("pattern").Is("rest_pattern") }

// patternNames yields the names that a pattern binds.
func patternNames(pattern node) iter.Seq[node] {
	return func(yield func(node) bool) { visitPattern(pattern, yield) }
}

func visitPattern(pattern node, yield func(node) bool) bool {
	switch pattern.Kind() {
	case "identifier", "shorthand_property_identifier_pattern":
		return yield(pattern)
	case "pair_pattern":
		return visitPattern(pattern.Field("value"), yield)
	case "assignment_pattern", "object_assignment_pattern":
		return visitPattern(pattern.Field("left"), yield)
	case "object_pattern", "array_pattern", "rest_pattern":
		for part := range pattern.Children() {
			if !visitPattern(part, yield) {
				return false
			}
		}
	}
	return true
}

// patternRoot returns the whole pattern that n is bound by, or n.
func patternRoot(n node) node {
	for {
		switch parent := n.Parent(); parent.Kind() {
		case "object_pattern", "array_pattern", "rest_pattern", "pair_pattern":
			n = parent
		case "assignment_pattern", "object_assignment_pattern":
			if n.FieldName() != "left" {
				return n
			}
			n = parent
		default:
			return n
		}
	}
}

// isAssigned reports whether an expression is written to.
func isAssigned(n node) bool {
	root := patternRoot(wrapped(n))
	parent := root.Parent()
	return parent.Is("update_expression") ||
		root.FieldName() == "left" && parent.Is("assignment_expression", "augmented_assignment_expression", "for_in_statement")
}

// assignmentTo returns the plain assignment that has n as its target.
func assignmentTo(n node) node {
	if parent := n.Parent(); n.FieldName() == "left" && parent.Is("assignment_expression") {
		return parent
	}
	return node{}
}

// ownNodes yields the nodes of a function's body, without those of the functions and classes in it.
func ownNodes(body node) iter.Seq[node] {
	return body.Walk(func(n node) bool { return !isFunction(n) && !n.Is("class_body") })
}

func enclosingFunction(n node) node {
	for outer := range n.Ancestors() {
		if isFunction(outer) {
			return outer
		}
	}
	return node{}
}

// thisHolder returns the function or class member that gives this its meaning at n.
func thisHolder(n node) node {
	for outer := range n.Ancestors() {
		if isFunction(outer) && !outer.Is("arrow_function") || outer.Is("public_field_definition", "class_static_block") {
			return outer
		}
	}
	return node{}
}

// occurrences yields the names under scope that spell a word.
func occurrences(scope node, word string) iter.Seq[node] {
	return func(yield func(node) bool) {
		text := scope.Text()
		for at := 0; word != ""; at += len(word) {
			i := strings.Index(text[at:], word)
			if i < 0 {
				return
			}
			at += i
			if at > 0 && isWordByte(text[at-1]) || at+len(word) < len(text) && isWordByte(text[at+len(word)]) {
				continue
			}
			if n := scope.At(scope.Start() + at); n.Text() == word && (isName(n) || n.Is("this")) && !yield(n) {
				return
			}
		}
	}
}

func isWordByte(b byte) bool {
	return b == '_' || b == '$' || '0' <= b && b <= '9' || 'a' <= b|0x20 && b|0x20 <= 'z'
}

func isCapitalized(name string) bool { return name != "" && 'A' <= name[0] && name[0] <= 'Z' }

// brief returns the start of a node's text, for a reason that a person reads.
func brief(n node) string {
	text, _, cut := strings.Cut(n.Text(), "\n")
	if len(text) > 40 {
		text, cut = strings.ToValidUTF8(text[:40], ""), true
	}
	if cut {
		return strings.TrimSpace(text) + "…"
	}
	return text
}
