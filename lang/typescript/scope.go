package typescript

import (
	"bytes"
	"strings"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/provider"
)

// The spaces in which names are looked up apart.
const (
	valueSpace binder.Space = 1 << iota
	typeSpace
	namespaceSpace
	instanceSpace
	staticSpace
	// dictionarySpace holds index signatures, which have no name.
	dictionarySpace

	lexicalSpaces = valueSpace | typeSpace | namespaceSpace
)

// The traits of a declaration.
const (
	// exported has the export keyword, and is not the default.
	exported uint32 = 1 << iota
	// relay passes on a declaration of the same name: import {a}, export {a}.
	relay
	// property is a member of an object or a class, not a lexical name.
	property
	optional
	private
	// assigned is a member that an assignment declares: this.a = 1.
	assigned
	// documented is declared in a JSDoc comment.
	documented
)

func has(d *decl, trait uint32) bool { return d.Traits&trait != 0 }

var scopes binder.Scopes

func init() { scopes.Declare = declare }

func opensScope(n node) bool {
	switch n.Kind() {
	case "program", "statement_block", "switch_body", "for_statement", "for_in_statement", "catch_clause",
		"interface_declaration", "type_alias_declaration", "conditional_type", "index_signature", "comment":
		return true
	}
	return hasSignature(n) || isClass(n) || isNamespace(n)
}

// A declarer adds declarations to one scope.
type declarer struct {
	*binder.Scope
	traits uint32
}

func (s declarer) add(ident, declaration node, kind provider.Kind, space binder.Space) *decl {
	d := binder.NewDecl(ident, declaration, kind, space)
	if d.Traits = s.traits; ident.Exists() {
		s.Add(d)
	}
	return d
}

func declare(scope *binder.Scope) {
	s, n := declarer{Scope: scope}, scope.Node
	for param := range n.Field("type_parameters").Children() {
		s.add(param.Field("name"), param, provider.TypeParameter, typeSpace)
	}
	switch kind := n.Kind(); {
	case kind == "program", kind == "statement_block":
		s.block(n)
	case kind == "switch_body":
		for clause := range n.Children() {
			s.statements(clause)
		}
	case kind == "for_statement":
		s.statement(n.Field("initializer"))
	case kind == "for_in_statement" && n.Field("kind").Exists() && n.Field("kind").Kind() != "var":
		s.pattern(n.Field("left"), n, provider.Variable)
	case kind == "catch_clause":
		s.pattern(n.Field("parameter"), n, provider.Variable)
	case kind == "conditional_type":
		s.inferred(n.Field("right"))
	case kind == "index_signature":
		clause := n.ChildOfKind("mapped_type_clause")
		s.add(clause.Field("name"), clause, provider.TypeParameter, typeSpace)
		s.add(n.Field("name"), n, provider.Parameter, valueSpace)
	case kind == "comment":
		s.templates(n)
	case kind == "class":
		s.add(n.Field("name"), n, provider.Struct, valueSpace|typeSpace)
	case isNamespace(n):
		s.traits = exported
		for _, part := range namespacePath(n)[1:] {
			s.add(part, n, provider.Module, valueSpace|namespaceSpace)
		}
	case hasSignature(n):
		s.signature(n)
	}
}

func (s declarer) signature(n node) {
	for _, param := range parameters(n) {
		if isParameter(param) {
			s.pattern(param.Field("pattern"), param, provider.Parameter)
		} else {
			s.add(param, param, provider.Parameter, valueSpace)
		}
	}
	if name := n.Field("name"); isFunctionExpression(n) && len(s.Named(name.Text(), valueSpace)) == 0 {
		s.add(name, n, provider.Function, valueSpace)
	}
}

func (s declarer) pattern(pattern, declaration node, kind provider.Kind) {
	for name := range patternNames(pattern) {
		d := s.add(name, declaration, kind, valueSpace)
		if isParameterProperty(declaration) {
			d.Kind, d.Space, d.Traits = provider.Field, valueSpace|instanceSpace, memberTraits(declaration)
		}
		if isRequiredName(name, declaration) {
			d.Space, d.Traits = lexicalSpaces, d.Traits|relay
		}
	}
}

func isParameterProperty(param node) bool {
	return isParameter(param) &&
		(param.ChildOfKind("accessibility_modifier", "override_modifier").Exists() || param.HasToken("readonly"))
}

// isRequiredName reports whether a name is imported as a is in const {a} = require("m").
func isRequiredName(name, declarator node) bool {
	if !name.Is("shorthand_property_identifier_pattern") || name.Parent().Parent() != declarator {
		return false
	}
	specifier, dynamic, ok := importedSpecifier(declarator.Field("value"))
	return ok && !dynamic && !strings.HasSuffix(specifier, ".json")
}

func (s declarer) inferred(pattern node) {
	for n := range pattern.Walk(func(n node) bool { return n.FieldName() != "right" || n == pattern }) {
		if n.Is("infer_type") {
			s.add(n.Child(0), n, provider.TypeParameter, typeSpace)
		}
	}
}

func (s declarer) block(n node) {
	s.statements(n)
	if isJavaScript(n) {
		s.docDeclarations(n)
	}
	if parent := n.Parent(); !parent.Exists() || isFunction(parent) || isNamespace(parent) || isGlobalBlock(n) || parent.Is("class_static_block") {
		s.hoist(n)
	}
}

// isGlobalBlock reports whether n is the body of declare global.
func isGlobalBlock(n node) bool {
	parent := n.Parent()
	return n.Is("statement_block") && (parent.Is("ambient_declaration") || parent.Is("if_statement") && strings.HasPrefix(parent.Text(), "global"))
}

// hoist declares every var under a body, however deep.
func (s declarer) hoist(body node) {
	if !strings.Contains(body.Text(), "var") {
		return
	}
	for n := range body.Walk(func(n node) bool { return n == body || holdsStatements(n) }) {
		s.traits = 0
		switch {
		case n.Is("variable_declaration"):
			if n.Parent().Is("export_statement") || n.Parent().Parent().Is("export_statement") {
				s.traits = exported
			}
			s.declarators(n)
		case n.Is("for_in_statement") && n.Field("kind").Is("var"):
			s.pattern(n.Field("left"), n, provider.Variable)
		}
	}
}

func holdsStatements(n node) bool {
	switch kind := n.Kind(); kind {
	case "statement_block":
		return !isGlobalBlock(n)
	case "else_clause", "catch_clause", "finally_clause", "switch_body", "switch_case", "switch_default", "ambient_declaration":
		return true
	case "expression_statement", "return_statement":
		return false
	default:
		return strings.HasSuffix(kind, "_statement")
	}
}

func (s declarer) statements(n node) {
	for statement := range n.Children() {
		s.statement(statement)
	}
}

func (s declarer) statement(n node) {
	name := n.Field("name")
	switch n.Kind() {
	case "export_statement":
		if !n.HasToken("default") {
			s.traits = exported
		}
		s.statement(n.Field("declaration"))
	case "ambient_declaration":
		s.statement(n.Child(0))
	case "expression_statement":
		s.expressionStatement(n.Child(0))
	case "lexical_declaration":
		s.declarators(n)
	case "function_declaration", "generator_function_declaration", "function_signature":
		s.add(name, n, provider.Function, valueSpace)
	case "class_declaration", "abstract_class_declaration":
		s.add(name, n, provider.Struct, valueSpace|typeSpace)
	case "interface_declaration":
		s.add(name, n, provider.Trait, typeSpace)
	case "type_alias_declaration":
		s.add(name, n, provider.TypeAlias, typeSpace)
	case "enum_declaration":
		s.add(name, n, provider.Enum, lexicalSpaces)
	case "internal_module", "module":
		if !name.Is("string") {
			s.add(namespacePath(n)[0], n, provider.Module, namespaceSpaces(n))
		}
	case "import_alias":
		s.add(n.Child(0), n, provider.Alias, lexicalSpaces)
	case "import_statement":
		s.imports(n)
	}
}

// expressionStatement declares what the grammar takes for expressions: a namespace, and using a = b.
func (s declarer) expressionStatement(n node) {
	if n.Is("await_expression") {
		n = n.Child(0)
	}
	switch {
	case n.Is("sequence_expression") && n.Child(0).HasToken("using"):
		for each := range n.Children() {
			s.pattern(each.Field("left"), each, provider.Constant)
		}
	case n.Is("assignment_expression") && n.HasToken("using"):
		s.pattern(n.Field("left"), n, provider.Constant)
	case isNamespace(n):
		s.statement(n)
	}
}

func (s declarer) declarators(n node) {
	kind := provider.Variable
	if n.Field("kind").Is("const") {
		kind = provider.Constant
	}
	for declarator := range n.Children() {
		s.pattern(declarator.Field("name"), declarator, kind)
	}
}

func (s declarer) imports(statement node) {
	if bytes.HasSuffix(statement.File().Bytes()[:statement.Start()], []byte("export ")) {
		s.traits = exported // the repair blanks the keyword of export import a = require("m")
	}
	for n := range statement.Walk(nil) {
		switch n.Kind() {
		case "import_clause", "namespace_import", "import_require_clause":
			s.add(n.ChildOfKind("identifier"), n, provider.Alias, lexicalSpaces)
		case "import_specifier":
			s.Add(specifierDecl(n))
		}
	}
}

// specifierDecl returns what a as b declares in an import or an export.
func specifierDecl(specifier node) *decl {
	original, ident := keyName(specifier.Field("name"))
	name := original
	if alias := specifier.Field("alias"); alias.Exists() {
		name, ident = keyName(alias)
	}
	d := binder.NewDecl(ident, specifier, provider.Alias, lexicalSpaces)
	if d.Name = name; name == original && name != "default" {
		d.Traits = relay
	}
	return d
}

// namespacePath returns the names of namespace A.B.C.
func namespacePath(namespace node) (names []node) {
	for n := range namespace.Field("name").Walk(nil) {
		if isName(n) {
			names = append(names, n)
		}
	}
	if names == nil {
		return []node{{}}
	}
	return names
}

// namespaceSpaces leaves values out for a namespace that holds only types.
func namespaceSpaces(namespace node) binder.Space {
	if strings.Contains(namespace.Text(), "export {") {
		return valueSpace | namespaceSpace
	}
	for _, d := range scopes.Of(namespace.Field("body")).Decls {
		if d.Space&valueSpace != 0 {
			return valueSpace | namespaceSpace
		}
	}
	return namespaceSpace
}

// declAt returns the lexical declaration whose name is ident, or nil.
func declAt(ident node) *decl {
	for outer := range ident.Ancestors() {
		if opensScope(outer) {
			for _, d := range scopes.Of(outer).Named(ident.Text(), binder.AnySpace) {
				if d.Ident == ident {
					return d
				}
			}
		}
	}
	return nil
}

// typeParameters returns those that a declaration has, in order.
func typeParameters(declaration node) (params []*decl) {
	holder := declaration
	if !declaration.Is("comment") && !declaration.Field("type_parameters").Exists() {
		if holder = docOf(declaration); !holder.Exists() {
			return nil
		}
	}
	for _, d := range scopes.Of(holder).Decls {
		if d.Kind == provider.TypeParameter {
			params = append(params, d)
		}
	}
	return params
}
