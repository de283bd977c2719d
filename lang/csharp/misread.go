package csharp

import (
	"bytes"
	"regexp"
	"strings"

	"github.com/tenon-refactor/tenon/lang/internal/syntax"
)

// A rereading collects the respellings of one file.
type rereading struct{ found []syntax.Respelling }

func (r *rereading) put(offset int, text string) {
	r.found = append(r.found, syntax.Respelling{Offset: offset, Text: text})
}

func (r *rereading) glue(offset int, text string) {
	r.found = append(r.found, syntax.Respelling{Offset: offset, Text: text, IsGlue: true})
}

// reread respells what the grammar takes for something else than the compiler does.
func reread(root syntax.Node) []syntax.Respelling {
	r := &rereading{}
	for n := range root.Walk(func(n syntax.Node) bool { return !n.IsError() }) {
		r.visit(n)
	}
	for _, hit := range root.File().Find("extension") {
		r.respellExtensionBlock(root.At(hit.Start))
	}
	if root.HasError() {
		r.respellUnknown(root.File().Bytes())
	}
	return r.found
}

func (r *rereading) visit(n syntax.Node) {
	switch n.Kind() {
	case "<": // (A)F<B>(x) compares nothing, and F<B?> cannot be taken to
		if end := endOfTypeArguments(n); end > 0 {
			r.glue(end, "?")
		}
	case "conditional_access_expression": // a + b?.C is not (a + b)?.C
		if receiver := n.Field("condition"); bindsLoosely(receiver) {
			r.put(nextCode(receiver).Start(), " ")
		}
	case "member_access_expression": // a is B.C is not (a is B).C
		if n.Field("expression").Is("is_pattern_expression", "is_expression", "as_expression") {
			r.joinTestedName(n)
		}
	case "constant_pattern": // a is B(0, var c) is no call
		r.inBraces(positionalList(n.Child(0)))
	case "invocation_expression": // nor is it (a is B)(0, var c)
		if endsInTypeTest(n.Field("function")) {
			r.inBraces(n.Field("arguments"))
		}
	case "declaration_expression": // F(a * b) and F(a < b, c > d) declare nothing
		if typ := n.Field("type"); typ.Is("pointer_type") && !canDeclare(n) {
			r.put(typ.End()-1, "/")
		} else if typeArgumentList(typ).Exists() && !canDeclare(n) && !n.Enclosing("constant_pattern").Exists() && !n.Parent().Parent().Is("tuple_expression") &&
			!endsInTypeTest(n.Parent().Parent().Previous()) {
			r.put(typeArgumentList(typ).Start(), ">")
		}
	case "cast_expression": // (a) - b is no cast
		if typ, value := n.Field("type"), n.Field("value").Text(); typ.Is("identifier", "qualified_name") && value != "" && strings.IndexByte("-+*&^[", value[0]) >= 0 &&
			!strings.HasPrefix(value, "++") && !strings.HasPrefix(value, "--") {
			r.put(n.Start(), " ")
			r.put(nextCode(typ).Start(), " ")
		}
	}
}

// inBraces makes a pattern of a list. The grammar needs no names in braces either.
func (r *rereading) inBraces(list syntax.Node) {
	if list.Exists() && !list.HasError() {
		r.put(list.Start(), "{")
		r.put(list.End()-1, "}")
	}
}

// joinTestedName keeps together the dotted name at the end of a test, of which access is the first dot.
func (r *rereading) joinTestedName(access syntax.Node) {
	test, last := access.Field("expression"), access
	for last.Parent().Is("member_access_expression") {
		last = last.Parent()
	}
	first := test
	for first.Exists() && !first.Is("identifier", "generic_name", "predefined_type", "qualified_name", "alias_qualified_name", "member_access_expression") {
		first = first.LastChild()
	}
	switch {
	case !first.Exists():
	case last.FieldName() == "function":
		r.inBraces(last.Parent().Field("arguments"))
	case test.Is("as_expression"):
		r.glue(last.End(), "? ")
	default:
		r.glue(first.Start(), "(")
		r.glue(last.End(), ")")
	}
}

// notTypes fits what cannot be in a list of type arguments.
var notTypes = regexp.MustCompile(`[^\pL\pN\s_@,.:?*()<>\[\]]|\*\s*[\pL\pN(]|[\pL\pN_]\s*\(|\[\s*[^\],\s]|(^|[^:]):([^:]|$)|(^|[\s,(<])\d|^\s*$`)

// endOfTypeArguments returns where the > is, if a < that was read as an operator opens
// type arguments which a ( follows. It returns 0 otherwise.
func endOfTypeArguments(less syntax.Node) int {
	if !less.Parent().Is("binary_expression") {
		return 0
	}
	source := less.File().Bytes()
	if before := bytes.TrimSpace(source[:less.Start()]); len(before) == 0 || !isWordByte(before[len(before)-1]) {
		return 0
	}
	angles, parentheses := 1, 0
	for i := less.End(); i < len(source) && parentheses >= 0 && strings.IndexByte(";{&|=", source[i]) < 0; i++ {
		switch source[i] {
		case '(':
			parentheses++
		case ')':
			parentheses--
		case '<':
			angles++
		case '>':
			if angles--; angles > 0 {
				continue
			}
			if inner := source[less.End():i]; parentheses == 0 && bytes.HasPrefix(bytes.TrimSpace(source[i+1:]), []byte("(")) && !notTypes.Match(inner) && !bytes.HasSuffix(inner, []byte("?")) {
				return i
			}
			return 0
		}
	}
	return 0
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
func (r *rereading) respellExtensionBlock(word syntax.Node) {
	source := word.File().Bytes()
	m := extensionHeader.FindSubmatchIndex(source[word.Start():])
	if m == nil || !word.Is("identifier") || !word.Parent().Is("constructor_declaration") && (!word.Root().HasError() || word.FieldName() == "name" && word.Parent().Is("method_declaration")) {
		return
	}
	r.put(word.Start(), "class ___")
	if start, end := word.Start()+m[2], word.Start()+m[3]; !namedReceiver.Match(source[start:end]) {
		r.put(start, ":")
		r.put(end-1, " ")
	}
}

func isExtensionBlock(n syntax.Node) bool {
	return n.Is("class_declaration") && strings.HasPrefix(n.Text(), "extension")
}
