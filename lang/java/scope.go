package java

import (
	"slices"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/lang/internal/syntax"
	"github.com/tenon-refactor/tenon/lang/internal/xslices"
	"github.com/tenon-refactor/tenon/provider"
)

// Java's namespaces. A record's component is both a variable and a method.
const (
	variables binder.Space = 1 << iota
	methods
	typeNames
	constructors
	labels
)

var scopes = binder.Scopes{Declare: declare}

var classKinds = map[string]provider.Kind{
	"class_declaration": provider.Struct, "record_declaration": provider.Struct, "enum_declaration": provider.Enum,
	"interface_declaration": provider.Trait, "annotation_type_declaration": provider.Trait,
}

func opensScope(n syntax.Node) bool {
	switch n.Kind() {
	case "program", "block", "constructor_body", "switch_block", "for_statement", "enhanced_for_statement", "catch_clause",
		"try_with_resources_statement", "lambda_expression":
		return true
	}
	return isBody(n) || isCallable(n) || isNamedClass(n)
}

func add(s *binder.Scope, name, node syntax.Node, kind provider.Kind, space binder.Space) {
	if isName(name) && name.Text() != "" { // the parser makes up an empty name for a missing one
		d := s.Add(binder.NewDecl(name, node, kind, space))
		if !isBody(s.Node) && !s.Node.Is("program") && kind != provider.TypeParameter {
			d.From = name.Start()
		}
	}
}

func declare(s *binder.Scope) {
	n := s.Node
	switch {
	case isBody(n):
		if class := classOfBody(n); class.Is("record_declaration") {
			for _, component := range parametersOf(class) {
				add(s, parameterName(component), component, provider.Field, variables|methods)
			}
		}
		declareAll(s, membersOf(classOfBody(n)))
	case isNamedClass(n), isCallable(n), n.Is("lambda_expression"):
		for parameter := range n.Field("type_parameters").Children() {
			add(s, parameter.ChildOfKind("type_identifier"), parameter, provider.TypeParameter, typeNames)
		}
		if !isNamedClass(n) && !n.Is("compact_constructor_declaration") {
			for _, parameter := range parametersOf(n) {
				add(s, parameterName(parameter), parameter, provider.Parameter, variables)
			}
		}
	case n.Is("enhanced_for_statement"):
		add(s, n.Field("name"), n.Field("name"), provider.Variable, variables)
	case n.Is("catch_clause"):
		add(s, n.Child(0).Field("name"), n.Child(0), provider.Variable, variables)
	case n.Is("try_with_resources_statement"):
		for resource := range n.Field("resources").Children() {
			add(s, resource.Field("name"), resource, provider.Variable, variables)
		}
	case n.Is("switch_block"):
		for group := range n.Children() {
			declareAll(s, slices.Collect(group.Children()))
		}
	case isPatternName(n):
		add(s, n, n, provider.Variable, variables)
	case n.Is("labeled_statement"):
		add(s, n.Child(0), n.Child(0), provider.Label, labels)
	default:
		declareAll(s, slices.Collect(n.Children()))
	}
}

func declareAll(s *binder.Scope, statements []syntax.Node) {
	for _, n := range statements {
		switch name := n.Field("name"); n.Kind() {
		case "local_variable_declaration", "field_declaration", "constant_declaration":
			for declarator := range n.Fields("declarator") {
				add(s, declarator.Field("name"), declarator, variableKind(n), variables)
			}
		case "enum_constant":
			add(s, name, n, provider.Variant, variables)
		case "method_declaration", "annotation_type_element_declaration":
			add(s, name, n, provider.Method, methods)
		case "constructor_declaration", "compact_constructor_declaration":
			add(s, name, n, provider.Method, constructors)
		default:
			if kind, isClass := classKinds[n.Kind()]; isClass {
				add(s, name, n, kind, typeNames)
			}
		}
	}
}

func variableKind(declaration syntax.Node) provider.Kind {
	if declaration.Is("local_variable_declaration") {
		return provider.Variable
	}
	return provider.Field
}

var anonymousClasses syntax.Note[*binder.Decl]

// declOf returns the declaration of a class, a method or a constructor.
func declOf(n syntax.Node) *binder.Decl {
	if d := declaredAt(n.Field("name")); d != nil {
		return d
	}
	return anonymousClasses.Of(n, func() *binder.Decl {
		return &binder.Decl{Name: "an anonymous class", Kind: provider.Struct, Space: typeNames, Offset: n.Start(), Node: n, Ident: n}
	})
}

// declaredAt returns the declaration that a name is, or nil.
func declaredAt(name syntax.Node) *binder.Decl {
	var scope syntax.Node
	switch parent := name.Parent(); {
	case isPatternName(name):
		scope = name
	case parent.Is("labeled_statement"):
		scope = parent
	case parent.Is("lambda_expression", "enhanced_for_statement"):
		scope = parent
	case parent.Is("type_parameter", "inferred_parameters") || name.FieldName() == "name" && !parent.Is("method_invocation", "scoped_identifier"):
		for scope = parent.Parent(); scope.Exists() && !opensScope(scope); scope = scope.Parent() {
		}
		if scope.Is("record_declaration") && !parent.Is("type_parameter") {
			scope = bodyOf(scope)
		}
	}
	if scope.Exists() {
		for _, d := range scopes.Of(scope).Named(name.Text(), binder.AnySpace) {
			if d.Ident == name {
				return d
			}
		}
	}
	return nil
}

func ownMembers(class syntax.Node, name string, space binder.Space) []*binder.Decl {
	if !bodyOf(class).Exists() {
		return nil
	}
	return scopes.Of(bodyOf(class)).Named(name, space)
}

// typeParametersOf returns those of a class, a method or a constructor.
func typeParametersOf(n syntax.Node) []*binder.Decl {
	if !n.Field("type_parameters").Exists() {
		return nil
	}
	return xslices.Filter(scopes.Of(n).Decls, func(d *binder.Decl) bool { return d.Kind == provider.TypeParameter })
}

// localIn returns the declaration that outer, which is no class body, gives a name within its child.
func localIn(outer, child syntax.Node, at int, name string, space binder.Space) *binder.Decl {
	if space == variables {
		for _, pattern := range patternsInScope(outer, child) {
			if pattern.Text() == name && pattern.Start() < at && !child.Contains(pattern) {
				return declaredAt(pattern)
			}
		}
	}
	switch {
	case !opensScope(outer),
		outer.Is("enhanced_for_statement") && child.FieldName() != "body",
		outer.Is("try_with_resources_statement") && child.Is("catch_clause", "finally_clause"),
		child.Is("modifiers"):
		return nil
	}
	for _, d := range slices.Backward(scopes.Of(outer).Named(name, space)) {
		if d.From <= at {
			return d
		}
	}
	return nil
}
