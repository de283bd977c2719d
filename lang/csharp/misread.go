package csharp

import (
	"regexp"
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/internal/syntax"
)

// reread respells what the grammar takes, with no error, for something else than the compiler does.
func reread(root syntax.Node, parsed []byte) (text []byte) {
	put := func(offset int, spelling string) {
		if text == nil {
			text = slices.Clone(parsed)
		}
		copy(text[offset:], spelling)
	}
	// The grammar is not in doubt about a pattern in braces, and needs no names there.
	inBraces := func(list syntax.Node) {
		if !list.HasError() {
			put(list.Start(), "{")
			put(list.End()-1, "}")
		}
	}
	for n := range root.Walk(nil) {
		switch n.Kind() {
		case "conditional_access_expression": // a + b?.C is not (a + b)?.C
			if receiver := n.Field("condition"); bindsLoosely(receiver) {
				put(nextCode(receiver).Start(), " ")
			}
		case "constant_pattern": // is Point(0, var y) is no call
			if list := positionalList(n.Child(0)); list.Exists() {
				inBraces(list)
			}
		case "invocation_expression": // nor is it a call of "p is Point"
			if endsInTypeTest(n.Field("function")) {
				inBraces(n.Field("arguments"))
			}
		case "declaration_expression": // F(a * b) and F(a < b, c > d) declare nothing
			if typ := n.Field("type"); !canDeclare(n) && typ.Is("pointer_type") {
				put(typ.End()-1, "/")
			} else if !canDeclare(n) && typeArgumentList(typ).Exists() {
				put(typeArgumentList(typ).Start(), ">")
			}
		case "cast_expression": // (a) - b is no cast
			if typ, value := n.Field("type"), n.Field("value").Text(); typ.Is("identifier", "qualified_name") && value != "" && strings.IndexByte("-+*&^[", value[0]) >= 0 {
				put(n.Start(), " ")
				put(nextCode(typ).Start(), " ")
			}
		case "identifier":
			if n.Text() == "extension" {
				respellExtensionBlock(n, parsed, put)
			}
		}
	}
	return text
}

func bindsLoosely(n syntax.Node) bool {
	return isLambda(n) || n.Is("binary_expression", "cast_expression", "await_expression", "prefix_unary_expression", "assignment_expression",
		"conditional_expression", "range_expression", "ref_expression", "throw_expression", "query_expression", "is_pattern_expression")
}

// positionalList returns the parentheses of what must be a positional pattern, since no constant has them.
func positionalList(constant syntax.Node) syntax.Node {
	for constant.Is("binary_expression") {
		constant = constant.Field("left")
	}
	switch {
	case constant.Is("tuple_expression"):
		return constant
	case constant.Is("invocation_expression") && !isNameofCall(constant) && !constant.Field("function").Is("is_expression", "is_pattern_expression"):
		return constant.Field("arguments")
	}
	return syntax.Node{}
}

func endsInTypeTest(n syntax.Node) bool {
	return n.Is("is_pattern_expression") && !strings.HasSuffix(n.Text(), "nameof") ||
		n.Is("is_expression") && !n.Field("right").Is("implicit_type") && n.Field("right").Text() != "nameof"
}

// isPositionalClause tells (a, b) from {A: a}, whichever way the grammar was given it.
func isPositionalClause(n syntax.Node) bool {
	return n.Is("positional_pattern_clause", "property_pattern_clause") && strings.HasPrefix(n.Text(), "(")
}

// canDeclare reports whether a declaration expression is an out argument or is assigned to.
func canDeclare(n syntax.Node) bool {
	if n.Parent().HasToken("out") {
		return true
	}
	tuple := n.Parent().Parent()
	for tuple.Parent().Parent().Is("tuple_expression") {
		tuple = tuple.Parent().Parent()
	}
	return tuple.Is("tuple_expression") && tuple.FieldName() == "left" && !tuple.Parent().Is("binary_expression")
}

// isConditionalAccess reports whether n is a?.b or a?[b], whichever way the grammar was given it.
func isConditionalAccess(n syntax.Node) bool {
	if !n.Is("member_access_expression", "element_access_expression") {
		return n.Is("conditional_access_expression")
	}
	receiver := n.Field("expression")
	return strings.HasPrefix(strings.TrimSpace(n.Text()[max(receiver.End()-n.Start(), 0):]), "?")
}

var (
	extensionHeader = regexp.MustCompile(`^extension\s*(?:<[^(){};]*>)?\s*(\((?:[^(){};]|\([^()]*\))*\))\s*(?:\{|where\b)`)
	namedReceiver   = regexp.MustCompile(`[\pL\pN_>\]?)*]\s+@?[\pL\pN_]+\s*\)$`)
)

// respellExtensionBlock makes a class of it, whose primary constructor or else whose base is the receiver.
func respellExtensionBlock(word syntax.Node, parsed []byte, put func(int, string)) {
	m := extensionHeader.FindSubmatchIndex(parsed[word.Start():])
	if m == nil || !word.Parent().Is("constructor_declaration") && (!word.Root().HasError() || word.FieldName() == "name" && word.Parent().Is("method_declaration")) {
		return
	}
	put(word.Start(), "class ___")
	if start, end := word.Start()+m[2], word.Start()+m[3]; !namedReceiver.Match(parsed[start:end]) {
		put(start, ":")
		put(end-1, " ")
	}
}

func isExtensionBlock(n syntax.Node) bool {
	return n.Is("class_declaration") && strings.HasPrefix(n.Text(), "extension")
}
