package cpp

import (
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/cpp/internal/pp"
	"github.com/tenon-refactor/tenon/lang/internal/syntax"
	"github.com/tenon-refactor/tenon/provider"
)

func isClassNode(n syntax.Node) bool {
	return n.Is("class_specifier", "struct_specifier", "union_specifier")
}

func isTagNode(n syntax.Node) bool { return isClassNode(n) || n.Is("enum_specifier") }

func isParameterNode(n syntax.Node) bool {
	return n.Is("parameter_declaration", "optional_parameter_declaration", "variadic_parameter_declaration")
}

func wrapsName(n syntax.Node) bool {
	return n.Is("template_type", "template_function", "template_method", "destructor_name", "dependent_name", "dependent_type")
}

// lastName returns c of a::b<int>::c<int>, or none for what is not a name.
func lastName(n syntax.Node) syntax.Node {
	for {
		switch {
		case n.Is("qualified_identifier"):
			n = lastField(n, "name")
		case wrapsName(n):
			n = n.Child(0)
		case strings.HasSuffix(n.Kind(), "identifier"), n.Is("operator_name", "operator_cast", "primitive_type"):
			return n
		default:
			return syntax.Node{}
		}
	}
}

func lastField(n syntax.Node, name string) (last syntax.Node) {
	for part := range n.Fields(name) {
		last = part
	}
	return last
}

// wrapped returns a name with its template arguments or its tilde.
func wrapped(name syntax.Node) syntax.Node {
	for wrapsName(name.Parent()) && name.Parent().Child(0) == name {
		name = name.Parent()
	}
	return name
}

// wholeName returns the qualified name that ends with a name.
func wholeName(name syntax.Node) syntax.Node {
	for name = wrapped(name); name.Parent().Is("qualified_identifier") && name.FieldName() == "name"; {
		name = wrapped(name.Parent())
	}
	return name
}

// qualifierOf returns what stands before the :: of a name. That is none for the global namespace.
func qualifierOf(name syntax.Node) (scope syntax.Node, isQualified bool) {
	n := wrapped(name)
	if n.FieldName() == "scope" {
		n = n.Parent()
	}
	if n.Parent().Is("qualified_identifier") && n.FieldName() == "name" {
		return n.Parent().Field("scope"), true
	}
	return syntax.Node{}, false
}

func isScopeName(name syntax.Node) bool { return wrapped(name).FieldName() == "scope" }

func templateArguments(name syntax.Node) syntax.Node {
	if wrapsName(name.Parent()) {
		return name.Parent().Field("arguments")
	}
	return syntax.Node{}
}

// innerDeclarator takes one step from a declarator towards its name.
func innerDeclarator(n syntax.Node) syntax.Node {
	switch {
	case n.Is("reference_declarator", "parenthesized_declarator", "abstract_parenthesized_declarator", "abstract_reference_declarator", "variadic_declarator"):
		return n.LastChild()
	case n.Is("attributed_declarator"):
		return n.Child(0)
	case n.Is("qualified_identifier") && !lastName(n).Exists():
		return lastField(n, "name") // Class::*member
	case strings.HasSuffix(n.Kind(), "_declarator"):
		return n.Field("declarator")
	}
	return syntax.Node{}
}

// declaredBy returns a declarator's name, and the function declarator around it if it names a function.
func declaredBy(declarator syntax.Node) (name, function syntax.Node) {
	for name = declarator; innerDeclarator(name).Exists(); name = innerDeclarator(name) {
		if name.Is("function_declarator") {
			function = name
		} else if !name.Is("parenthesized_declarator", "attributed_declarator") {
			function = syntax.Node{}
		}
	}
	if name.Is("structured_binding_declarator") {
		return name, function
	}
	if name = lastName(name); name.Is("operator_cast") {
		for function = name.Field("declarator"); function.Exists() && !function.Is("abstract_function_declarator"); {
			function = innerDeclarator(function)
		}
	}
	return name, function
}

// nameOf returns the spelling by which a name is filed.
func nameOf(name syntax.Node) string {
	switch {
	case name.Is("operator_cast"):
		return conversion
	case name.Is("operator_name"):
		return strings.ReplaceAll(name.Text(), " ", "")
	}
	return name.Text()
}

// conversion is the name of every conversion function.
const conversion = "operator T"

// hasWord reports whether a specifier or a qualifier stands directly under n.
func hasWord(n syntax.Node, word string) bool {
	for part := range n.Parts() {
		if part.End()-part.Start() == len(word) && part.Text() == word {
			return true
		}
	}
	return false
}

func children(n syntax.Node) []syntax.Node { return slices.Collect(n.Children()) }

// namespaceNames returns the names of namespace a::b, or of the target of an alias.
func namespaceNames(n syntax.Node) (names []syntax.Node) {
	for part := range n.Walk(nil) {
		if part.Is("namespace_identifier") {
			names = append(names, part)
		}
	}
	return names
}

// namespaceAround returns the path of the namespace that a node is written in, such as
// "::geo::flat". Inline and unnamed namespaces lend their names to the one around them.
func namespaceAround(n syntax.Node) (path string) {
	for outer := range n.Ancestors() {
		if outer.Is("namespace_definition") && outer.Field("body").Contains(n) {
			path = pathThrough(outer, syntax.Node{}) + path
		}
	}
	return path
}

// pathThrough returns what a namespace definition adds to a path, before one of its names.
func pathThrough(definition, stop syntax.Node) (path string) {
	for _, name := range namespaceNames(definition.Field("name")) {
		if name == stop {
			break
		}
		if !isInlineNamespace(name) {
			path += "::" + name.Text()
		}
	}
	return path
}

func isInlineNamespace(name syntax.Node) bool { return name.Parent().HasToken("inline") }

func outerPath(path string) string { return path[:max(strings.LastIndex(path, "::"), 0)] }

// item returns the token that a node starts with.
func (u *unit) item(n syntax.Node) pp.Item {
	if items := u.In(n.Span()); len(items) > 0 {
		return items[0]
	}
	return pp.Item{}
}

// span returns the text of the file that gives a node, with the whole of any macro call.
func (u *unit) span(n syntax.Node) provider.Span {
	items := u.In(n.Span())
	if len(items) == 0 {
		return provider.Span{}
	}
	return provider.Span{Start: items[0].Call.Start, End: max(items[0].Call.End, items[len(items)-1].Call.End)}
}

// locate returns the text of the file that gives a node.
func locate(n syntax.Node) provider.Location {
	return provider.Location{Path: n.Path(), Span: unitOf(n).span(n)}
}

// nodeAt returns the node of an item. In an aside that does not parse, it is the comment.
func (u *unit) nodeAt(item pp.Item) syntax.Node {
	n := u.root.At(item.Offset)
	if !item.InAside || !n.Is("comment") {
		return n
	}
	span := provider.Span{Start: n.Start() + len("/*"), End: n.End() - len("*/")}
	block := n.Embed(syntax.Snippet{Span: span, Prefix: "void f(){", Suffix: ";}", Pick: func(root syntax.Node) syntax.Node { return root.Child(0).Field("body") }})
	if inner := block.At(item.Offset); inner.Exists() {
		return inner
	}
	return n
}
