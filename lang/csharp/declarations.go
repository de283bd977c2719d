package csharp

import (
	"cmp"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/lang/internal/syntax"
	"github.com/tenon-refactor/tenon/provider"
)

const (
	localSpace binder.Space = 1 << iota
	memberSpace
	// explicitSpace holds explicit implementations, which no lookup finds.
	explicitSpace
	constructorSpace
	typeParameterSpace
	labelSpace
	// topSpace holds the types of namespaces, and aliases.
	topSpace
	namespaceSpace
)

// A table is all that one file declares. It has one value for each declaration,
// so those compare by address.
type table struct {
	byIdent map[syntax.Node]*binder.Decl
	byName  map[scopedName][]*binder.Decl
	byScope map[syntax.Node][]*binder.Decl
	// types includes the nested ones.
	types      []*binder.Decl
	fileScoped syntax.Node
}

type scopedName struct {
	scope syntax.Node
	name  string
}

var tables syntax.Note[*table]

func tableOf(n syntax.Node) *table {
	root := n.Root()
	return tables.Of(root, func() *table {
		t := &table{byIdent: map[syntax.Node]*binder.Decl{}, byName: map[scopedName][]*binder.Decl{}, byScope: map[syntax.Node][]*binder.Decl{}}
		for n := range root.Walk(nil) {
			if n.Is("identifier", "implicit_parameter") {
				t.add(declare(n))
			} else if n.Is("file_scoped_namespace_declaration") && !t.fileScoped.Exists() {
				t.fileScoped = n
			}
		}
		return t
	})
}

func (t *table) add(d *binder.Decl) {
	if d == nil || d.Name == "" {
		return
	}
	key := scopedName{d.Scope, d.Name}
	t.byIdent[d.Ident], t.byName[key], t.byScope[d.Scope] = d, append(t.byName[key], d), append(t.byScope[d.Scope], d)
	if isTypeDeclaration(d.Node) {
		t.types = append(t.types, d)
	}
}

// declAt returns what an identifier declares, or nil.
func declAt(ident syntax.Node) *binder.Decl { return tableOf(ident).byIdent[ident] }

// declOf returns the declaration that a node with a name field makes, or nil.
func declOf(n syntax.Node) *binder.Decl { return declAt(n.Field("name")) }

// declaredIn returns a scope's declarations of a name, or of any name for "".
func declaredIn(scope syntax.Node, name string, space binder.Space) []*binder.Decl {
	return tableOf(scope).in(scope, name, space)
}

func (t *table) in(scope syntax.Node, name string, space binder.Space) (decls []*binder.Decl) {
	all := t.byName[scopedName{scope, name}]
	if name == "" {
		all = t.byScope[scope]
	}
	for _, d := range all {
		if d.Space&space != 0 {
			decls = append(decls, d)
		}
	}
	return decls
}

func newDecl(ident, node syntax.Node, kind provider.Kind, space binder.Space, scope syntax.Node) *binder.Decl {
	d := binder.NewDecl(ident, node, kind, space)
	d.Name, d.Scope = nameOf(ident), scope
	return d
}

var memberKinds = map[string]provider.Kind{
	"class_declaration": provider.Struct, "struct_declaration": provider.Struct, "record_declaration": provider.Struct,
	"interface_declaration": provider.Trait, "enum_declaration": provider.Enum, "delegate_declaration": provider.TypeAlias,
	"method_declaration": provider.Method, "constructor_declaration": provider.Method, "property_declaration": provider.Field,
	"event_declaration": provider.Field, "enum_member_declaration": provider.Variant,
}

// declare returns the declaration that an identifier makes, if any.
func declare(ident syntax.Node) *binder.Decl {
	parent, isName := ident.Parent(), ident.FieldName() == "name"
	if kind, isMember := memberKinds[parent.Kind()]; isMember && isName && !isExtensionBlock(parent) {
		return declareMember(ident, parent, kind)
	}
	switch {
	case ident.Is("implicit_parameter"):
		return newDecl(ident, ident, provider.Parameter, localSpace, parent)
	case parent.Is("qualified_name", "namespace_declaration", "file_scoped_namespace_declaration"):
		if outer := enclosing(ident, func(n syntax.Node) bool { return !n.Is("qualified_name") }); isNamespace(outer) {
			return newDecl(ident, outer, provider.Module, namespaceSpace, outer)
		}
	case isName && parent.Is("parameter", "parameter_list", "bracketed_parameter_list"):
		return declareParameter(ident)
	case isName && parent.Is("type_parameter"):
		return newDecl(ident, parent, provider.TypeParameter, typeParameterSpace, parent.Parent().Parent())
	case isName && parent.Is("using_directive"):
		return newDecl(ident, parent, provider.Alias, topSpace, parentOf(parent))
	case isName && parent.Is("local_function_statement"):
		return newDecl(ident, parent, provider.Function, localSpace, localScope(parent))
	case isName && parent.Is("variable_declarator"):
		return declareVariable(ident, parent)
	case parent.Is("labeled_statement"):
		return newDecl(ident, ident, provider.Label, labelSpace, parent.Enclosing("block", "switch_body", "compilation_unit"))
	case isRangeVariable(ident):
		return declareRangeVariable(ident)
	case isDesignation(ident) && ident.Text() != "_":
		return newDecl(ident, ident, provider.Variable, localSpace, localScope(ident))
	}
	return nil
}

func isNamespace(n syntax.Node) bool {
	return n.Is("namespace_declaration", "file_scoped_namespace_declaration")
}

func declareMember(ident, node syntax.Node, kind provider.Kind) *binder.Decl {
	owner, space := enclosing(node, isTypeDeclaration), memberSpace
	switch {
	case !owner.Exists() && isTypeDeclaration(node):
		owner, space = node.Root(), topSpace
	case node.Is("constructor_declaration"):
		space = constructorSpace
	case node.ChildOfKind("explicit_interface_specifier").Exists():
		space = explicitSpace
	}
	return newDecl(ident, node, kind, space, owner)
}

func declareParameter(ident syntax.Node) *binder.Decl {
	node := ident
	if ident.Parent().Is("parameter") {
		node = ident.Parent()
	}
	owner := node.Parent().Parent()
	if owner.Is("record_declaration") {
		return newDecl(ident, node, provider.Field, memberSpace, owner)
	}
	if ident.Text() == "_" && isLambda(owner) {
		return nil
	}
	return newDecl(ident, node, provider.Parameter, localSpace, owner)
}

func declareVariable(ident, declarator syntax.Node) *binder.Decl {
	holder := declarator.Parent().Parent()
	if !holder.Is("field_declaration", "event_field_declaration") {
		return newDecl(ident, declarator, provider.Variable, localSpace, localScope(declarator))
	}
	return newDecl(ident, declarator, provider.Field, memberSpace, enclosing(holder, isTypeDeclaration))
}

// isDesignation reports whether an identifier is a variable of a pattern, a loop or the like.
func isDesignation(ident syntax.Node) bool {
	switch parent := ident.Parent(); parent.Kind() {
	case "declaration_pattern", "recursive_pattern", "var_pattern", "list_pattern", "tuple_pattern", "parenthesized_variable_designation", "catch_declaration", "declaration_expression":
		return ident.FieldName() == "name"
	case "foreach_statement":
		return ident.FieldName() == "left"
	case "argument":
		// The grammar reads "x is var (a, b)" as a call.
		list := parent.Parent()
		for list.Is("tuple_expression") && list.Parent().Is("argument") {
			list = list.Parent().Parent()
		}
		return list.Is("argument_list") && list.Parent().Field("function").Field("right").Is("implicit_type")
	}
	return false
}

func isRangeVariable(ident syntax.Node) bool {
	switch ident.Parent().Kind() {
	case "from_clause", "join_clause":
		return nextCode(ident).Is("in")
	case "let_clause":
		return nextCode(ident).Is("=")
	}
	return ident.Parent().Is("query_expression", "join_into_clause")
}

func declareRangeVariable(ident syntax.Node) *binder.Decl {
	d := newDecl(ident, ident, provider.Variable, localSpace, ident.Enclosing("query_expression"))
	d.From = cmp.Or(after(ident.Parent(), "in"), initializerOf(ident.Parent()), ident).End()
	return d
}

// localScope returns the node throughout which a variable that is declared at n is visible.
func localScope(n syntax.Node) syntax.Node {
	inner := n
	for outer := range n.Ancestors() {
		switch {
		case isConditional(outer):
			continue
		case isStatement(inner) && isStatement(outer) && !outer.Is("block", "labeled_statement", "global_statement"):
			return inner // the body of an if or a loop
		case outer.Is("switch_section") && !isStatement(inner), isFunction(outer),
			outer.Is("block", "switch_body", "for_statement", "foreach_statement", "using_statement", "fixed_statement", "while_statement",
				"do_statement", "catch_clause", "switch_expression_arm", "arrow_expression_clause", "field_declaration", "base_list"),
			outer.Parent().Is("query_expression") && outer.Previous().Exists():
			return outer
		}
		inner = outer
	}
	return inner
}

// ownTypeParameters returns those that a type or a method declares itself.
func ownTypeParameters(n syntax.Node) []*binder.Decl {
	if !n.ChildOfKind("type_parameter_list").Exists() {
		return nil
	}
	return declaredIn(n, "", typeParameterSpace)
}

func arityOf(d *binder.Decl) int { return len(ownTypeParameters(d.Node)) }

// namespaceOf returns the namespace that a node is in.
func namespaceOf(n syntax.Node) (namespace string) {
	if outer := n.Enclosing("namespace_declaration"); outer.Exists() {
		return qualify(namespaceOf(outer), dotted(outer.Field("name")))
	}
	if scoped := tableOf(n).fileScoped; scoped.Exists() && scoped.End() <= n.Start() {
		return dotted(scoped.Field("name"))
	}
	return ""
}

// fullName tells a type or a namespace from all others of its program.
func fullName(d *binder.Decl) string {
	switch d.Space {
	case namespaceSpace:
		return qualify(namespaceOf(d.Node), dotted(wholeName(d.Ident)))
	case memberSpace:
		if owner := declOf(d.Scope); owner != nil {
			return qualify(fullName(owner), typeKey(d.Name, arityOf(d)))
		}
	}
	return qualify(namespaceOf(d.Node), typeKey(d.Name, arityOf(d)))
}
