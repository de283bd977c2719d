package java

import (
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/lang/internal/jdk"
	"github.com/tenon-refactor/tenon/lang/internal/syntax"
	"github.com/tenon-refactor/tenon/lang/internal/xslices"
	"github.com/tenon-refactor/tenon/provider"
)

func isStandard(path string) bool { return strings.HasPrefix(path, jdk.Root) }

func isName(n syntax.Node) bool { return n.Is("identifier", "type_identifier") }

func isComment(n syntax.Node) bool { return n.Is("line_comment", "block_comment") }

func isAnnotation(n syntax.Node) bool { return n.Is("annotation", "marker_annotation") }

func isFunction(n syntax.Node) bool { return n.Is("lambda_expression", "method_reference") }

func isNamedClass(n syntax.Node) bool {
	return n.Is("class_declaration", "interface_declaration", "enum_declaration", "record_declaration", "annotation_type_declaration")
}

func isInterface(class syntax.Node) bool {
	return class.Is("interface_declaration", "annotation_type_declaration")
}

func isBody(n syntax.Node) bool {
	return n.Is("class_body", "interface_body", "enum_body", "annotation_type_body")
}

func isCallable(n syntax.Node) bool {
	return n.Is("method_declaration", "constructor_declaration", "compact_constructor_declaration", "annotation_type_element_declaration")
}

// classOfBody returns the node that stands for a class: its declaration or, if it
// is anonymous, its body.
func classOfBody(body syntax.Node) syntax.Node {
	if isNamedClass(body.Parent()) {
		return body.Parent()
	}
	return body
}

func bodyOf(class syntax.Node) syntax.Node {
	if isBody(class) {
		return class
	}
	return class.Field("body")
}

// classAround returns the class in whose body a node is.
func classAround(n syntax.Node) syntax.Node {
	for outer := range n.Ancestors() {
		if isBody(outer) {
			return classOfBody(outer)
		}
	}
	return syntax.Node{}
}

// topOf returns the top-level declaration that holds a node.
func topOf(n syntax.Node) syntax.Node {
	for n.Parent().Parent().Exists() {
		n = n.Parent()
	}
	return n
}

func membersOf(class syntax.Node) (members []syntax.Node) {
	for member := range bodyOf(class).Children() {
		if member.Is("enum_body_declarations") {
			members = slices.AppendSeq(members, member.Children())
		} else {
			members = append(members, member)
		}
	}
	return members
}

// ownerOf returns the class of which d is a member, or none.
func ownerOf(d *binder.Decl) syntax.Node {
	if isBody(d.Scope) {
		return classOfBody(d.Scope)
	}
	return syntax.Node{}
}

func isMember(d *binder.Decl) bool { return isBody(d.Scope) }

func isTopLevel(d *binder.Decl) bool { return d.Scope.Is("program") && isNamedClass(d.Node) }

func isLocal(d *binder.Decl) bool {
	if d.Kind == provider.TypeParameter && isNamedClass(d.Scope) {
		return isLocal(declOf(d.Scope))
	}
	if isMember(d) {
		return !isNamedClass(ownerOf(d)) || isLocal(declOf(ownerOf(d)))
	}
	return !d.Scope.Is("program")
}

func isConstructor(d *binder.Decl) bool { return d.Space == constructors }

func isComponent(d *binder.Decl) bool { return d.Space == variables|methods }

// statementOf returns the node that has d's modifiers and type.
func statementOf(d *binder.Decl) syntax.Node {
	if d.Node.Is("variable_declarator") {
		return d.Node.Parent()
	}
	return d.Node
}

func modifiersOf(declaration syntax.Node) syntax.Node {
	if first := declaration.Child(0); first.Is("modifiers") {
		return first
	}
	return syntax.Node{}
}

func has(d *binder.Decl, modifier string) bool { return modifiersOf(statementOf(d)).HasToken(modifier) }

func annotationsOf(declaration syntax.Node) []syntax.Node {
	return slices.Collect(modifiersOf(declaration).Children())
}

// annotationName returns the last part of an annotation's name.
func annotationName(annotation syntax.Node) string { return lastName(annotation.Field("name")).Text() }

func annotationOf(declaration syntax.Node, names ...string) syntax.Node {
	for _, annotation := range annotationsOf(declaration) {
		if slices.Contains(names, annotationName(annotation)) {
			return annotation
		}
	}
	return syntax.Node{}
}

// lastName returns the name that a qualified or generic one ends with.
func lastName(n syntax.Node) syntax.Node {
	switch n.Kind() {
	case "generic_type":
		return lastName(n.Child(0))
	case "scoped_identifier", "scoped_type_identifier", "field_access", "annotated_type":
		return lastName(n.LastChild())
	}
	return n
}

// qualifierOf returns what stands before the dot that precedes a name.
func qualifierOf(name syntax.Node) syntax.Node {
	if parent := name.Parent(); parent.Is("scoped_identifier", "scoped_type_identifier", "field_access") && parent.Child(0) != name {
		return parent.Child(0)
	}
	return syntax.Node{}
}

// wholeName returns the longest qualified name that a name is part of.
func wholeName(n syntax.Node) syntax.Node {
	for n.Parent().Is("scoped_identifier", "scoped_type_identifier", "generic_type") {
		n = n.Parent()
	}
	return n
}

func segmentsOf(qualified syntax.Node) (names []syntax.Node) {
	for n := range qualified.Walk(func(n syntax.Node) bool { return !isAnnotation(n) && !n.Is("type_arguments") }) {
		if isName(n) {
			names = append(names, n)
		}
	}
	return names
}

func dotted(qualified syntax.Node) string {
	return strings.Join(xslices.Map(segmentsOf(qualified), syntax.Node.Text), ".")
}

func qualify(pkg, name string) string {
	if pkg == "" {
		return name
	}
	return pkg + "." + name
}

func unwrap(n syntax.Node) syntax.Node {
	for n.Is("parenthesized_expression") {
		n = n.Child(0)
	}
	return n
}

func argumentsOf(call syntax.Node) []syntax.Node {
	return slices.Collect(call.Field("arguments").Children())
}

// parametersOf returns the parameters of a method, a record or a lambda, without a receiver.
func parametersOf(n syntax.Node) []syntax.Node {
	if n.Is("compact_constructor_declaration") {
		n = classAround(n)
	}
	list := n.Field("parameters")
	if isName(list) {
		return []syntax.Node{list}
	}
	return slices.DeleteFunc(slices.Collect(list.Children()), func(p syntax.Node) bool { return p.Is("receiver_parameter") })
}

func parameterName(parameter syntax.Node) syntax.Node {
	switch {
	case isName(parameter):
		return parameter
	case parameter.Is("spread_parameter"):
		return parameter.LastChild().Field("name")
	}
	return parameter.Field("name")
}

func isVariadic(parameters []syntax.Node) bool {
	return len(parameters) > 0 && parameters[len(parameters)-1].Is("spread_parameter")
}

type access uint8

const (
	private access = iota
	inPackage
	protected
	public
)

func accessOf(d *binder.Decl) access {
	switch modifiers := modifiersOf(statementOf(d)); {
	case modifiers.HasToken("private"), isConstructor(d) && ownerOf(d).Is("enum_declaration"):
		return private
	case modifiers.HasToken("public"), isInterface(ownerOf(d)), d.Kind == provider.Variant, isComponent(d):
		return public
	case modifiers.HasToken("protected"):
		return protected
	}
	return inPackage
}

func isStatic(d *binder.Decl) bool {
	if isNamedClass(d.Node) && !d.Node.Is("class_declaration") {
		return true
	}
	return has(d, "static") || d.Kind == provider.Variant || isInterface(ownerOf(d)) && d.Space != methods
}

func isAbstract(d *binder.Decl) bool {
	return has(d, "abstract") || isInterface(ownerOf(d)) && !d.Node.Field("body").Exists() && !has(d, "default") && !has(d, "static")
}
