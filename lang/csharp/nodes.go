package csharp

import (
	"iter"
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/lang/internal/syntax"
	"github.com/tenon-refactor/tenon/provider"
)

// nameOf returns the name that an identifier or a generic name spells.
func nameOf(n syntax.Node) string { return strings.TrimPrefix(identOf(n).Text(), "@") }

// identOf returns the last identifier of a name or a member access.
func identOf(n syntax.Node) syntax.Node {
	switch n.Kind() {
	case "qualified_name", "alias_qualified_name", "member_access_expression", "member_binding_expression":
		return identOf(n.Field("name"))
	case "conditional_access_expression":
		return identOf(n.LastChild())
	case "generic_name":
		return n.Child(0)
	}
	return n
}

// wholeName returns the name or the member access that ends in an identifier.
func wholeName(n syntax.Node) syntax.Node {
	if n.Parent().Is("generic_name") {
		n = n.Parent()
	}
	switch parent := n.Parent(); {
	case n.FieldName() != "name":
	case parent.Is("qualified_name", "alias_qualified_name", "member_access_expression"):
		return parent
	case parent.Is("member_binding_expression"):
		return parent.Parent()
	}
	return n
}

func typeArgumentsOf(name syntax.Node) []syntax.Node {
	return slices.Collect(typeArgumentList(name).Children())
}

func typeArgumentList(name syntax.Node) syntax.Node {
	if generic := identOf(name).Parent(); generic.Is("generic_name") {
		return generic.ChildOfKind("type_argument_list")
	}
	return syntax.Node{}
}

// writtenArity counts a name's type arguments, also where they are left out: Map<,>.
func writtenArity(name syntax.Node) (arity int) {
	for part := range typeArgumentList(name).Parts() {
		if part.Is("<", ",") {
			arity++
		}
	}
	return arity
}

func qualify(outer, name string) string {
	if outer == "" {
		return name
	}
	return outer + "." + name
}

func splitLast(dotted string) (outer, name string) {
	i := strings.LastIndexByte(dotted, '.')
	return dotted[:max(i, 0)], dotted[i+1:]
}

// dotted returns a qualified name without its spaces, comments and type arguments.
func dotted(name syntax.Node) string {
	if name.Is("qualified_name") {
		return qualify(dotted(name.Field("qualifier")), nameOf(name))
	}
	return nameOf(name)
}

func isConditional(n syntax.Node) bool {
	return n.Is("preproc_if", "preproc_elif", "preproc_else", "preproc_if_in_attribute_list")
}

// parentOf returns the node around n, looking through #if.
func parentOf(n syntax.Node) syntax.Node {
	for n = n.Parent(); isConditional(n); n = n.Parent() {
	}
	return n
}

// contents yields n's children, and those in all branches of an #if among them.
func contents(n syntax.Node) iter.Seq[syntax.Node] {
	return func(yield func(syntax.Node) bool) {
		for inner := range n.Walk(func(m syntax.Node) bool { return m == n || isConditional(m) }) {
			if inner != n && inner.IsNamed() && !isConditional(inner) && !inner.Is("comment") && !yield(inner) {
				return
			}
		}
	}
}

func isTypeDeclaration(n syntax.Node) bool {
	return n.Is("class_declaration", "struct_declaration", "interface_declaration", "record_declaration", "enum_declaration", "delegate_declaration") &&
		!isExtensionBlock(n)
}

func isLambda(n syntax.Node) bool { return n.Is("lambda_expression", "anonymous_method_expression") }

func isFunction(n syntax.Node) bool {
	return isLambda(n) || n.Is("local_function_statement", "method_declaration", "constructor_declaration", "destructor_declaration",
		"operator_declaration", "conversion_operator_declaration", "indexer_declaration", "property_declaration", "event_declaration")
}

func isStatement(n syntax.Node) bool {
	return strings.HasSuffix(n.Kind(), "_statement") || n.Is("block")
}

func enclosing(n syntax.Node, test func(syntax.Node) bool) syntax.Node {
	for outer := range n.Ancestors() {
		if test(outer) {
			return outer
		}
	}
	return syntax.Node{}
}

// modifiedBy reports whether a declaration has one of the modifiers.
func modifiedBy(n syntax.Node, words ...string) bool {
	for child := range n.Children() {
		if child.Is("modifier") && slices.Contains(words, child.Text()) {
			return true
		}
	}
	return false
}

// holderOf returns the node that has a declaration's modifiers and attributes.
func holderOf(d *binder.Decl) syntax.Node {
	if d.Node.Is("variable_declarator") {
		return d.Node.Parent().Parent()
	}
	return d.Node
}

// statementOf is holderOf, unless that declares other things too.
func statementOf(d *binder.Decl) syntax.Node {
	holder := holderOf(d)
	if holder != d.Node && (d.Node.Parent().Child(2).Exists() || !holder.Is("field_declaration", "event_field_declaration", "local_declaration_statement")) {
		return d.Node
	}
	return holder
}

func has(d *binder.Decl, modifiers ...string) bool { return modifiedBy(holderOf(d), modifiers...) }

func isStatic(d *binder.Decl) bool {
	return has(d, "static", "const") || d.Kind == provider.Variant || isTypeDeclaration(d.Node)
}

type access uint8

const (
	private access = iota
	protected
	public
)

func accessOf(d *binder.Decl) access {
	switch {
	case has(d, "public", "internal"):
		return public
	case has(d, "protected"):
		return protected
	case has(d, "private", "file"):
		return private
	case d.Space&(topSpace|namespaceSpace|explicitSpace) != 0, d.Scope.Is("interface_declaration", "enum_declaration"), isPositional(d), !isOurs(d):
		return public
	}
	return private
}

// isPositional reports whether d is a parameter of a record, and so a property too.
func isPositional(d *binder.Decl) bool {
	return d.Kind == provider.Field && d.Node.Parent().Is("parameter_list")
}

// initializerOf returns what follows the = of a declaration.
func initializerOf(n syntax.Node) syntax.Node { return after(n, "=") }

// after returns the part that follows a token directly under n.
func after(n syntax.Node, token string) syntax.Node {
	for part := range n.Parts() {
		if !part.IsNamed() && part.Kind() == token {
			return nextCode(part)
		}
	}
	return syntax.Node{}
}

func nextCode(n syntax.Node) syntax.Node {
	for n = n.NextPart(); isTrivia(n); n = n.NextPart() {
	}
	return n
}

func isTrivia(n syntax.Node) bool {
	return n.Is("comment") || strings.HasPrefix(n.Kind(), "preproc_") && !isConditional(n)
}

// operands returns the expressions directly under n. The grammar counts this and base as keywords.
func operands(n syntax.Node) (found []syntax.Node) {
	for part := range n.Parts() {
		if part.IsNamed() && !isTrivia(part) || part.Is("this", "base") {
			found = append(found, part)
		}
	}
	return found
}

func firstOperand(n syntax.Node) syntax.Node {
	if all := operands(n); len(all) > 0 {
		return all[0]
	}
	return syntax.Node{}
}

func lastOperand(n syntax.Node) syntax.Node {
	if all := operands(n); len(all) > 0 {
		return all[len(all)-1]
	}
	return syntax.Node{}
}

func unwrap(n syntax.Node) syntax.Node {
	for n.Is("parenthesized_expression") || n.Is("postfix_unary_expression") && n.HasToken("!") {
		n = firstOperand(n)
	}
	return n
}

// attributesOf returns the attributes on a declaration.
func attributesOf(n syntax.Node) (attributes []syntax.Node) {
	for list := range contents(n) {
		if list.Is("attribute_list") {
			for attribute := range list.Children() {
				if attribute.Is("attribute") {
					attributes = append(attributes, attribute)
				}
			}
		}
	}
	return attributes
}

func attributeName(attribute syntax.Node) string {
	return strings.TrimSuffix(nameOf(attribute.Field("name")), attributeSuffix)
}

// A parameter is one of a method, a lambda, an indexer, a delegate or a primary constructor.
type parameter struct {
	ident, typ syntax.Node
	span       provider.Span
	// passing is "ref" or "out", where an argument must say so.
	passing                                   string
	isThis, isOptional, isVariadic, isAddress bool
}

func parameterListOf(function syntax.Node) syntax.Node {
	return function.ChildOfKind("parameter_list", "bracketed_parameter_list", "implicit_parameter")
}

var parameterLists syntax.Note[[]parameter]

func parametersOf(function syntax.Node) []parameter {
	return parameterLists.Of(function, func() (parameters []parameter) {
		list := parameterListOf(function)
		if list.Is("implicit_parameter") {
			return []parameter{{ident: list, span: list.Span()}}
		}
		// The grammar gives a params parameter no node of its own.
		start := -1
		for part := range list.Parts() {
			switch {
			case part.Is("parameter"):
				parameters = append(parameters, readParameter(part))
			case start < 0 && part.Is("params", "attribute_list"):
				start = part.Start()
			case part.FieldName() == "name":
				span := provider.Span{Start: max(start, list.Start()), End: part.End()}
				parameters = append(parameters, parameter{ident: part, typ: part.Previous(), span: span, isVariadic: true})
			}
		}
		return parameters
	})
}

func readParameter(n syntax.Node) parameter {
	p := parameter{ident: n.Field("name"), typ: n.Field("type"), span: n.Span(), isThis: modifiedBy(n, "this"), isOptional: n.HasToken("=")}
	byReference := modifiedBy(n, "ref") || p.typ.Is("ref_type") || p.typ.Field("type").Is("ref_type")
	switch {
	case modifiedBy(n, "out"):
		p.passing = "out"
	case byReference && !p.isThis && !modifiedBy(n, "readonly"):
		p.passing = "ref"
	}
	p.isAddress = byReference || modifiedBy(n, "out", "in")
	p.isOptional = p.isOptional || slices.ContainsFunc(attributesOf(n), func(a syntax.Node) bool { return attributeName(a) == "Optional" })
	return p
}

func isExtension(d *binder.Decl) bool {
	parameters := parametersOf(d.Node)
	return d.Node.Is("method_declaration") && len(parameters) > 0 && parameters[0].isThis
}

// resultOf returns the type that a member or a function is declared with.
func resultOf(n syntax.Node) syntax.Node {
	if n.Is("method_declaration") {
		return n.Field("returns")
	}
	return n.Field("type")
}

// returnsOf returns the expressions that a lambda may give.
func returnsOf(lambda syntax.Node) (results []syntax.Node) {
	body := lambda.ChildOfKind("block")
	if !body.Exists() {
		return []syntax.Node{lambda.Field("body")}
	}
	for n := range body.Walk(func(n syntax.Node) bool { return !isFunction(n) }) {
		if n.Is("return_statement") && firstOperand(n).Exists() {
			results = append(results, firstOperand(n))
		}
	}
	return results
}
