// Package testrun runs Python's tests, with pytest or unittest, under coverage.py.
package testrun

import (
	"path"
	"regexp"
	"strings"

	"github.com/tenon-refactor/tenon/lang/internal/syntax"
	"github.com/tenon-refactor/tenon/provider"
)

var testCode = regexp.MustCompile(`(^|/)tests?/|(^|/)(conftest|tests?|test_[^/]*|[^/]*_test)\.py$`)

var divider = syntax.Divider{
	Begins: func(n syntax.Node) bool {
		return n.Parent().Is("block") || n.Is("elif_clause", "except_clause", "except_group_clause") || n.FieldName() == "definition"
	},
	IsAtom:   func(n syntax.Node) bool { return n.Is("string") },
	Describe: describe,
}

// Statements divides a file.
func Statements(root syntax.Node) []provider.Statement {
	statements, _ := divider.Divide(root)
	return statements
}

func describe(n syntax.Node, s *provider.Statement) {
	s.InTest = testCode.MatchString(n.Path())
	if n.Is("function_definition") {
		s.Callable = callable(n)
	}
	switch {
	case isInert(n) || path.Ext(n.Path()) == ".pyi":
		s.Nature = provider.Inert
	case strings.Contains(n.Kind(), "import") && (n.Parent().Is("module") || isForTypes(n.Parent().Parent())), isForTypes(n):
		s.Nature = provider.Importing
	case n.Is("if_statement", "elif_clause"):
		s.Arms = firstOf(n.Field("consequence"))
		switch next := nextClause(n); {
		case next.Is("elif_clause"):
			s.Arms = append(s.Arms, next.Start())
		case next.Exists():
			s.Arms = append(s.Arms, firstOf(next.Field("body"))...)
		default:
			s.Skippable = true
		}
	case n.Is("function_definition") && strings.HasPrefix(firstStatement(n.Field("body")).Text(), "raise NotImplementedError"):
	case !n.Is("class_definition", "match_statement"):
		s.Arms = firstOf(n.ChildOfKind("block"))
	}
	for part := range n.Walk(func(inner syntax.Node) bool { return inner == n || !inner.Is("block") }) {
		if isConditional(part) && part.Enclosing("string").Exists() {
			s.Blind = "coverage cannot see into the branches of an f-string"
		}
	}
}

func callable(n syntax.Node) *provider.Callable {
	name := n.Field("name")
	if class := n.Enclosing("class_definition"); class.Exists() && (name.Text() == "__init__" || name.Text() == "__new__") {
		name = class.Field("name")
	}
	c := &provider.Callable{Name: name.Start(), Async: n.HasToken("async")}
	for p := range n.Field("parameters").Children() {
		end := strings.IndexAny(p.Text()+":", ":=")
		name := strings.TrimSpace(p.Text()[:end])
		c.Parameters = append(c.Parameters, provider.Formal{Name: name, Optional: p.Field("value").Exists() || strings.HasPrefix(name, "*")})
	}
	return c
}

func isInert(n syntax.Node) bool {
	value := n.Child(0)
	return n.Is("expression_statement") && !n.Child(1).Exists() && (value.Is("ellipsis") || value.Is("string") && !value.ChildOfKind("interpolation").Exists())
}

func isForTypes(n syntax.Node) bool {
	return n.Is("if_statement") && strings.HasSuffix(n.Field("condition").Text(), "TYPE_CHECKING") && n.Field("condition").Is("identifier", "attribute")
}

// hasNoCode reports whether the interpreter never reports a statement's line.
func hasNoCode(n syntax.Node) bool {
	bareAnnotation := n.Child(0).Is("assignment") && !n.Child(0).Field("right").Exists() && n.Parent().Parent().Is("function_definition")
	return isInert(n) || n.Is("global_statement", "nonlocal_statement") || bareAnnotation
}

func firstStatement(block syntax.Node) syntax.Node {
	first := block.Child(0)
	for first.Exists() && hasNoCode(first) {
		first = first.Next()
	}
	return first
}

func firstOf(block syntax.Node) []int {
	if first := firstStatement(block); first.Exists() {
		return []int{first.Start()}
	}
	return nil
}

func nextClause(n syntax.Node) syntax.Node {
	if n.Is("if_statement") {
		return n.Field("alternative")
	}
	return n.Next()
}

// isConditional reports whether an expression may be passed over when its statement runs.
func isConditional(n syntax.Node) bool {
	switch parent := n.Parent(); parent.Kind() {
	case "conditional_expression":
		return n.IsNamed() && n != parent.Child(1) && !n.Is("comment", "line_continuation")
	case "boolean_operator":
		return n.FieldName() == "right"
	case "comparison_operator": // a chain stops at the first comparison that fails
		return n.IsNamed() && n.Previous().Previous().Exists() && !n.Is("comment", "line_continuation")
	case "assert_statement":
		return n == parent.Child(1) && !n.Is("string", "concatenated_string")
	case "lambda", "list_comprehension", "set_comprehension", "generator_expression":
		return n.FieldName() == "body"
	case "pair":
		return n.FieldName() == "value" && parent.Parent().Is("dictionary_comprehension")
	}
	return false
}
