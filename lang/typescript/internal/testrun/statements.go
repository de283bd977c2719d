// Package testrun runs vitest, jest or node --test, and reads the coverage of V8 or
// of Istanbul, through source maps.
package testrun

import (
	"regexp"
	"strings"

	"github.com/tenon-refactor/tenon/lang/internal/syntax"
	"github.com/tenon-refactor/tenon/provider"
)

var testCode = regexp.MustCompile(`(^|/)(tests?|__tests__|__mocks__)/|(^|[/._-])(test|spec)\.\w+$|(^|/)test-[^/]*$`)

// Statements divides a file.
func Statements(root syntax.Node) []provider.Statement {
	statements, _ := syntax.Divider{Begins: begins, IsAtom: isAtom, Describe: describe}.Divide(root)
	return statements
}

func begins(n syntax.Node) bool {
	switch parent := n.Parent(); parent.Kind() {
	case "statement_block", "class_body", "switch_body":
		return !n.Is("decorator")
	case "object":
		return n.Is("method_definition")
	}
	isBranch := n.FieldName() == "body" || n.FieldName() == "consequence" || n.Parent().Is("else_clause")
	return isBranch && !n.Is("statement_block") && (strings.HasSuffix(n.Kind(), "_statement") || strings.HasSuffix(n.Kind(), "_declaration"))
}

func isAtom(n syntax.Node) bool { return n.Is("string", "regex", "string_fragment") }

func describe(n syntax.Node, s *provider.Statement) {
	s.InTest = testCode.MatchString(n.Path())
	isExport := n.Is("export_statement")
	if inner := n.Field("declaration"); isExport && inner.Exists() {
		n, s.Kind = inner, inner.Kind()
	}
	s.Callable = callable(n)
	switch {
	case isInert(n):
		s.Nature = provider.Inert
	case s.InTest && n.Is("import_statement") && n.Child(0).Is("string"): // it may bring tests, or their set-up
	case n.Is("import_statement"), n.Is("export_statement") && !n.Field("value").Exists(), isRequire(n):
		s.Nature = provider.Importing
	case n.Is("class_declaration", "abstract_class_declaration", "enum_declaration"):
		s.Nature = provider.Declarative
	case n.Is("if_statement"):
		alternative := n.Field("alternative").Child(0)
		s.Arms, s.Skippable = []int{entry(n.Field("consequence"))}, !alternative.Exists()
		if alternative.Exists() {
			s.Arms = append(s.Arms, entry(alternative))
		}
	case n.Field("body").Exists() && !n.Is("switch_statement") && (!n.Field("body").Is("statement_block") || n.Field("body").Child(0).Exists()):
		s.Arms = []int{entry(n.Field("body"))}
	}
}

func callable(n syntax.Node) *provider.Callable {
	name := n.Field("name")
	switch {
	case n.Is("lexical_declaration", "variable_declaration"):
		name, n = n.Child(0).Field("name"), n.Child(0).Field("value")
	case n.Is("public_field_definition"):
		n = n.Field("value")
	case n.Is("method_definition") && name.Text() == "constructor":
		name = n.Parent().Parent().Field("name")
	}
	if !name.Exists() || !n.Field("body").Exists() || !n.Field("parameters").Exists() && !n.Field("parameter").Exists() {
		return nil
	}
	c := &provider.Callable{Name: name.Start(), Async: n.HasToken("async")}
	if n.Field("parameter").Exists() {
		c.Parameters = []provider.Formal{{}}
	}
	for p := range n.Field("parameters").Children() {
		c.Parameters = append(c.Parameters, provider.Formal{Optional: p.Is("optional_parameter") || p.Field("value").Exists() || p.Field("pattern").Is("rest_pattern")})
	}
	return c
}

func isInert(n syntax.Node) bool {
	return strings.HasSuffix(n.Path(), ".d.ts") || n.Enclosing("ambient_declaration").Exists() ||
		n.Is("interface_declaration", "type_alias_declaration", "ambient_declaration", "function_signature", "method_signature",
			"abstract_method_signature", "index_signature", "empty_statement") ||
		n.Is("import_statement", "export_statement") && n.HasToken("type") ||
		n.Is("public_field_definition") && !n.Field("value").Exists() && !n.ChildOfKind("decorator").Exists()
}

func isRequire(n syntax.Node) bool {
	return n.Parent().Is("program") && !n.Child(1).Exists() && n.Child(0).Field("value").Field("function").Text() == "require"
}

// entry returns where the first code of a branch starts.
func entry(n syntax.Node) int {
	for child := range n.Children() {
		if n.Is("statement_block") && !isInert(child) && !child.Is("function_declaration", "class_declaration") {
			return entry(child)
		}
	}
	// Istanbul counts a variable's value, not its declaration.
	if value := n.Child(0).Field("value"); n.Is("lexical_declaration", "variable_declaration") && value.Exists() {
		return value.Start()
	}
	return n.Start()
}
