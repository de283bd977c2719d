package typescript

import (
	"iter"
	"slices"
	"strings"
)

// evaluated yields the nodes under n that run when n does, so not the bodies of
// functions, the initialisers of instance fields, or types.
func evaluated(n node) iter.Seq[node] {
	return n.Walk(func(n node) bool {
		switch parent := n.Parent(); {
		case isFunction(parent) && n.FieldName() == "body", n.Is("type_annotation", "type_arguments", "implements_clause"):
			return false
		case parent.Is("public_field_definition") && n.FieldName() == "value":
			return parent.HasToken("static")
		}
		return !n.Is("arrow_function", "function_expression", "function_declaration", "interface_declaration", "type_alias_declaration", "ambient_declaration")
	})
}

// isDeferred reports whether a node that [evaluated] yields is itself where running stops.
func isDeferred(n node) bool {
	parent := n.Parent()
	return parent.Is("public_field_definition") && n.FieldName() == "value" && !parent.HasToken("static")
}

// hasEffects reports whether running n may do more than give a value.
func hasEffects(n node) bool {
	for part := range evaluated(n) {
		switch part.Kind() {
		case "call_expression", "new_expression":
			if !isDeferred(part) && !isPureCall(part) {
				return true
			}
		case "assignment_expression", "augmented_assignment_expression", "update_expression", "await_expression", "yield_expression",
			"decorator", "throw_statement", "delete", "ERROR":
			return true
		}
	}
	return false
}

// isPureCall reports whether a call is of a built-in that only makes a value.
func isPureCall(call node) bool {
	function := callee(call).Text()
	global, _, _ := strings.Cut(function, ".")
	if declaringScope(call, global, valueSpace).Exists() {
		return false
	}
	if call.Is("new_expression") {
		return slices.Contains([]string{"Map", "Set", "WeakMap", "WeakSet", "RegExp", "Error", "Array", "Date"}, function)
	}
	return global == "Math" || slices.Contains([]string{"Symbol", "Symbol.for", "String", "Number", "Boolean", "BigInt", "Object.create"}, function) ||
		function == "Object.freeze" && uncast(call.Field("arguments").Child(0)).Is("object", "array")
}

// runsCode reports whether a module has a statement that is there for its effect alone.
func runsCode(root node) bool {
	for statement := range root.Children() {
		if !strings.HasSuffix(statement.Kind(), "_statement") || statement.Is("import_statement", "export_statement") {
			continue
		}
		owner, _, _ := strings.Cut(statement.Child(0).Field("left").Text(), ".")
		buildsOwn := owner == "module" || owner == "exports" || slices.ContainsFunc(scopes.Of(root).Named(owner, valueSpace), takesAssignedMembers)
		if !buildsOwn && hasEffects(statement) && !strings.Contains(statement.Field("condition").Text(), "require.main") {
			return true
		}
	}
	return false
}
