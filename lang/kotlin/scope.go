package kotlin

import (
	"slices"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/lang/internal/syntax"
	"github.com/tenon-refactor/tenon/lang/internal/xslices"
	"github.com/tenon-refactor/tenon/provider"
)

// The namespaces.
const (
	classes binder.Space = 1 << iota
	values
	functions
	aliases
)

var scopes binder.Scopes

func init() { scopes.Declare = declare }

func opensScope(n node) bool {
	return isClass(n) || isFunction(n) ||
		n.Is("source_file", "block", "lambda_literal", "setter", "property_declaration", "type_alias", "for_statement", "catch_block", "when_expression")
}

func add(s *binder.Scope, name, n node, kind provider.Kind, space binder.Space) *decl {
	d := binder.NewDecl(name, n, kind, space)
	if d.Name = nameOf(name); len(d.Name) < len(name.Text()) {
		d.Offset++
	}
	if d.Name != "" && !keywords[name.Text()] {
		s.Add(d)
	}
	return d
}

func declare(s *binder.Scope) {
	n := s.Node
	for parameter := range n.ChildOfKind("type_parameters").Children() {
		add(s, parameter.ChildOfKind("identifier"), parameter, provider.TypeParameter, classes)
	}
	for _, parameter := range parametersOf(n) {
		kind := provider.Parameter
		if parameter.HasToken("val") || parameter.HasToken("var") {
			kind = provider.Field
		}
		add(s, parameter.ChildOfKind("identifier"), parameter, kind, values)
	}
	switch {
	case isClass(n):
		declareAll(s, bodyOf(n))
	case n.Is("setter", "catch_block"):
		add(s, n.ChildOfKind("identifier"), n, provider.Parameter, values)
	case n.Is("for_statement"):
		declareVariables(s, n, provider.Variable, partAfter(n, "in").End())
	case n.Is("when_expression"):
		subject := n.ChildOfKind("when_subject")
		declareVariables(s, subject, provider.Variable, subject.End())
	case n.Is("source_file", "block", "lambda_literal"):
		declareVariables(s, n.ChildOfKind("lambda_parameters"), provider.Parameter, 0)
		declareAll(s, n)
	}
}

func declareVariables(s *binder.Scope, holder node, kind provider.Kind, from int) {
	for child := range holder.Children() {
		if child.Is("multi_variable_declaration") {
			declareVariables(s, child, kind, from)
		} else if child.Is("variable_declaration") {
			add(s, child.ChildOfKind("identifier"), child, kind, values).From = from
		}
	}
}

func declareAll(s *binder.Scope, holder node) {
	inOrder := holder.Is("block", "lambda_literal")
	for n := range holder.Children() {
		from := 0
		if inOrder {
			from = n.Start()
		}
		switch kind, space := kindOf(n, s.Node); {
		case n.Is("import"):
			add(s, n.ChildOfKind("identifier"), n, provider.Alias, aliases)
		case kind == "":
		case !n.Is("property_declaration"):
			add(s, n.ChildOfKind("identifier"), n, kind, space).From = from
		case n.ChildOfKind("multi_variable_declaration").Exists():
			declareVariables(s, n, kind, n.End())
		case inOrder:
			add(s, n.ChildOfKind("variable_declaration").ChildOfKind("identifier"), n, kind, space).From = n.End()
		default:
			add(s, n.ChildOfKind("variable_declaration").ChildOfKind("identifier"), n, kind, space)
		}
	}
}

func kindOf(n, scope node) (provider.Kind, binder.Space) {
	switch {
	case n.Is("function_declaration") && isClass(scope):
		return provider.Method, functions
	case n.Is("function_declaration"):
		return provider.Function, functions
	case n.Is("property_declaration") && has(n, "const"):
		return provider.Constant, values
	case n.Is("property_declaration") && isClass(scope):
		return provider.Field, values
	case n.Is("property_declaration"):
		return provider.Variable, values
	case n.Is("enum_entry"):
		return provider.Variant, values
	case n.Is("type_alias"):
		return provider.TypeAlias, classes
	case n.Is("class_declaration") && n.HasToken("interface"):
		return provider.Trait, classes
	case n.Is("class_declaration") && has(n, "enum"):
		return provider.Enum, classes
	case n.Is("class_declaration", "object_declaration", "companion_object"):
		return provider.Struct, classes
	}
	return "", 0
}

// declaredAt returns the declaration whose name an identifier is, or nil.
func declaredAt(name node) *decl {
	if name.Parent().Is("user_type", "navigation_expression", "call_expression", "value_argument") {
		return nil
	}
	const deepest = 5
	for outer, steps := name.Parent(), 0; outer.Exists() && steps < deepest; outer, steps = outer.Parent(), steps+1 {
		if opensScope(outer) {
			for _, d := range scopes.Of(outer).Named(nameOf(name), binder.AnySpace) {
				if d.Ident == name {
					return d
				}
			}
		}
	}
	return nil
}

var constructors syntax.Note[*decl]

// constructorAt returns the secondary constructor that a keyword declares, or nil. It is in no namespace.
func constructorAt(keyword node) *decl {
	n := keyword.Parent()
	if !keyword.Is("constructor") || !n.Is("secondary_constructor") || keyword.Text() == "" {
		return nil
	}
	return constructors.Of(n, func() *decl {
		d := binder.NewDecl(keyword, n, provider.Method, 0)
		d.Scope = classAround(n)
		return d
	})
}

var unnamed syntax.Note[*decl]

// declOf returns what a class, a function, a property or a parameter declares. A class with no name gets one that no source spells.
func declOf(n node) *decl {
	holder := n
	if n.Is("property_declaration") {
		holder = n.ChildOfKind("variable_declaration")
	}
	if d := declaredAt(holder.ChildOfKind("identifier")); d != nil && d.Node == n {
		return d
	}
	return unnamed.Of(n, func() *decl {
		return &decl{Kind: provider.Struct, Space: classes, Ident: n, Offset: n.Start(), Node: n, Scope: n.Parent().Parent()}
	})
}

func isMember(d *decl) bool {
	return isClass(d.Scope) && d.Kind != provider.Parameter && d.Kind != provider.TypeParameter
}

func isTopLevel(d *decl) bool { return d.Scope.Is("source_file") && d.Kind != provider.Alias }

func isExtension(d *decl) bool { return receiverOf(d.Node).Exists() }

func isLocal(d *decl) bool { return !isMember(d) && !d.Scope.Is("source_file") }

// isStatic reports whether a member is reached through its class, with no instance.
func isStatic(d *decl) bool {
	return d.Kind == provider.Variant || d.Space == classes && isMember(d) && !has(d.Node, "inner") || isJava(d) && has(d.Node, staticMark)
}

func membersOf(class node, name string, space binder.Space) []*decl {
	return xslices.Filter(scopes.Of(class).Named(name, space), isMember)
}

func companionOf(class node) *decl {
	if companion := bodyOf(class).ChildOfKind("companion_object"); companion.Exists() {
		return declOf(companion)
	}
	return nil
}

func typeParametersOf(n node) []*decl {
	return xslices.Map(childrenOf(n.ChildOfKind("type_parameters")), declOf)
}

func classAround(n node) node {
	return n.Enclosing("class_declaration", "object_declaration", "companion_object", "object_literal", "enum_entry")
}

// constructorsOf returns the nodes that hold a class's parameter lists: the class itself for the primary one.
func constructorsOf(class node) []node {
	secondary := childrenOfKind(bodyOf(class), "secondary_constructor")
	if secondary == nil || parameterList(class).Exists() {
		return slices.Insert(secondary, 0, class)
	}
	return secondary
}

// localsNamed returns, innermost first, the locals of each scope that a name at a place may mean.
func localsNamed(at node, name string, space binder.Space) (levels [][]*decl) {
	inInitializer := false
	for child, outer := at, at.Parent(); outer.Parent().Exists(); child, outer = outer, outer.Parent() {
		if outer.Is("class_body", "enum_class_body") {
			inInitializer = child.Is("anonymous_initializer") ||
				child.Is("property_declaration") && !child.ChildOfKind("getter").Contains(at) && !child.ChildOfKind("setter").Contains(at)
		}
		if body := outer.Child(0); child.FieldName() == "condition" && outer.Is("do_while_statement") && body.Is("block") {
			if visible := scopes.Of(body).Named(name, space); visible != nil {
				levels = append(levels, visible)
			}
		}
		if !opensScope(outer) {
			continue
		}
		seesParameters := inInitializer && child == bodyOf(outer) || child.Is("primary_constructor", "delegation_specifiers")
		visible := xslices.Filter(scopes.Of(outer).Named(name, space), func(d *decl) bool {
			if d.Node.Is("class_parameter") {
				return seesParameters && (!child.Is("primary_constructor") || d.Node.End() <= at.Start())
			} else if d.Node.Is("parameter") && child.Is("function_value_parameters") {
				return d.Node.End() <= at.Start() && !defaultOf(d.Node).Contains(at)
			}
			return !isMember(d) && d.From <= at.Start() && (d.Kind != provider.Parameter || !child.Is("modifiers"))
		})
		if visible != nil {
			slices.Reverse(visible) // a body's variable hides a lambda's parameter
			levels = append(levels, visible)
		}
	}
	return levels
}
