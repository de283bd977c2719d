// Package testrun runs cargo test under LLVM's source-based coverage.
package testrun

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/tenon-refactor/tenon/lang/internal/syntax"
	"github.com/tenon-refactor/tenon/provider"
)

var (
	testCode      = regexp.MustCompile(`(^|/)(tests|benches)/|(^|/)tests?\.rs$`)
	testAttribute = regexp.MustCompile(`^#!?\[(cfg\((all\()?test\b|(\w+::)*\w*test\b)`)
)

// Statements divides a file.
func Statements(root syntax.Node) []provider.Statement {
	statements, _ := syntax.Divider{Begins: begins, IsAtom: isAtom, Describe: describe}.Divide(root)
	return attach(statements)
}

func begins(n syntax.Node) bool {
	parent := n.Parent()
	// An if is a statement wherever it stands, so that its arms are checked.
	return parent.Is("block", "declaration_list", "match_block") && !n.Is("label") || n.Is("if_expression") && !parent.Is("expression_statement")
}

func isAtom(n syntax.Node) bool { return strings.HasSuffix(n.Kind(), "string_literal") }

// attach makes attributes part of the item that follows them.
func attach(statements []provider.Statement) (items []provider.Statement) {
	var pending []provider.Span
	for _, s := range statements {
		if s.Kind == "attribute_item" {
			pending = append(pending, s.Tokens...)
			continue
		}
		s.Tokens, pending = append(pending, s.Tokens...), nil
		items = append(items, s)
	}
	return items
}

func describe(n syntax.Node, s *provider.Statement) {
	s.InTest = s.InTest || testCode.MatchString(n.Path())
	for attribute := n.Previous(); attribute.Is("attribute_item"); attribute = attribute.Previous() {
		s.InTest = s.InTest || testAttribute.MatchString(attribute.Text())
	}
	if n.Is("expression_statement") {
		n = n.Child(0)
	}
	switch n.Kind() {
	case "use_declaration", "extern_crate_declaration", "mod_item", "impl_item", "trait_item", "function_signature_item", "associated_type":
		// The compiler checks these in full, but only where they are built.
		if s.Nature = provider.Importing; isConditional(n) && !s.InTest {
			s.Nature = provider.Executable
		} else if s.InTest && n.Is("mod_item") {
			s.Nature = provider.Declarative // its tests go with it
		}
	case "const_item", "static_item", "struct_item", "enum_item", "union_item", "type_item", "macro_definition":
		if !isConditional(n) {
			s.Nature = provider.Declarative
		}
		if n.Is("macro_definition") {
			s.Nature = provider.Executable // that a macro is used says little of its arms
		}
	case "if_expression":
		alternative := n.Field("alternative").Child(0)
		s.Arms, s.Skippable = []int{entry(n.Field("consequence"))}, !alternative.Exists()
		if alternative.Exists() {
			s.Arms = append(s.Arms, entry(alternative))
		}
	case "function_item":
		s.Arms, s.Callable = []int{entry(n.Field("body"))}, callable(n)
	case "for_expression", "while_expression":
		s.Arms = []int{entry(n.Field("body"))}
	case "match_arm":
		s.Arms = []int{entry(n.Field("value"))}
	}
}

// callable lists the result after the parameters, since calls must match it too.
func callable(n syntax.Node) *provider.Callable {
	c := &provider.Callable{Name: n.Field("name").Start(), Async: n.ChildOfKind("function_modifiers").HasToken("async"), Checked: true}
	for p := range n.Field("parameters").Children() {
		c.Parameters = append(c.Parameters, provider.Formal{Name: cmp.Or(p.Field("type").Text(), p.Text())})
	}
	c.Parameters = append(c.Parameters, provider.Formal{Name: "-> " + n.Field("return_type").Text()})
	return c
}

func isConditional(n syntax.Node) bool {
	for ; n.Exists(); n = n.Parent() {
		for attribute := n.Previous(); attribute.Is("attribute_item"); attribute = attribute.Previous() {
			if strings.HasPrefix(attribute.Text(), "#[cfg(") {
				return true
			}
		}
	}
	return false
}

// entry returns where the first code of a block, or an expression, starts.
func entry(n syntax.Node) int {
	for child := range n.Children() {
		if n.Is("block") && !strings.HasSuffix(child.Kind(), "_item") && !child.Is("use_declaration") {
			return entry(child)
		}
	}
	if first := firstEvaluated(n); first != n {
		return entry(first)
	}
	return n.Start()
}

// firstEvaluated passes over keywords, which belong to no region.
func firstEvaluated(n syntax.Node) syntax.Node {
	for {
		switch n.Kind() {
		case "expression_statement", "return_expression", "unsafe_block", "loop_expression":
			if !n.Child(0).Exists() {
				return n
			}
			n = n.Child(0)
		case "let_declaration", "match_expression", "for_expression", "let_condition":
			if !n.Field("value").Exists() {
				return n
			}
			n = n.Field("value")
		case "if_expression", "while_expression":
			n = n.Field("condition")
		default:
			return n
		}
	}
}
