package typescript

import (
	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/lang/internal/syntax"
	"github.com/tenon-refactor/tenon/provider"
)

// assignedMembers holds, by the name of a function, a class or a variable, the
// members that JavaScript gives it piece by piece:
//
//	function Shape() { this.size = 1 }
//	Shape.unit = new Shape()
//	Shape.prototype.grow = function () {}
var assignedMembers binder.Scopes

var inheritedConstructors syntax.Note[[]node]

func init() { assignedMembers.Declare = declareAssigned }

// definitionOf returns the function that initialises a variable, or else the declaration itself.
func definitionOf(d *decl) node {
	if value := assignedValue(d.Node.Field("value")); d.Node.Is("variable_declarator") && isFunctionExpression(value) {
		return value
	}
	return d.Node
}

func takesAssignedMembers(d *decl) bool {
	switch {
	case !d.Ident.Is("identifier", "type_identifier") || isDeclarationFile(d.Node.Path()):
		return false
	case isFunction(definitionOf(d)):
		return !d.Node.Field("type").Exists()
	case !isJavaScript(d.Node) || d.Node.Is("variable_declarator") && d.Node.Field("name") != d.Ident:
		return false
	}
	value := assignedValue(d.Node.Field("value"))
	if value.Is("binary_expression") {
		value = bare(value.Field("right"))
	}
	return isClass(d.Node) || d.Node.Is("variable_declarator") && (value.Is("object") || isClass(value) || callee(value).Text() == "Object.create")
}

// usesOf returns the other names in a declaration's file that mean it.
func usesOf(d *decl) (uses []node) {
	for n := range occurrences(d.Scope, d.Name) {
		if n == d.Ident || !n.Is("identifier", "shorthand_property_identifier", "shorthand_property_identifier_pattern") {
			continue
		}
		for outer := range n.Ancestors() {
			if opensScope(outer) && len(scopes.Of(outer).Named(d.Name, valueSpace)) > 0 {
				if outer == d.Scope {
					uses = append(uses, n)
				}
				break
			}
		}
	}
	return uses
}

func declareAssigned(scope *binder.Scope) {
	owner := declAt(scope.Node)
	if owner == nil {
		return
	}
	if function := definitionOf(owner); isJavaScript(function) && isFunction(function) {
		declareAssignedToThis(scope, function)
	}
	for _, use := range usesOf(owner) {
		prototype := use.Parent()
		if use.FieldName() != "object" || prototype.Field("property").Text() != "prototype" {
			addAll(scope, membersGivenTo(use), staticSpace)
			continue
		}
		if !isJavaScript(use) {
			continue
		}
		given := membersGivenThrough(prototype)
		if literal := assignedValue(assignmentTo(prototype)); literal.Is("object") {
			given = append(given, members.Of(literal).Decls...)
		}
		addAll(scope, given, instanceSpace)
		for _, d := range given {
			if method := memberValue(d); isFunction(method) {
				declareAssignedToThis(scope, method)
			}
		}
	}
}

func addAll(scope *binder.Scope, decls []*decl, space binder.Space) {
	for _, d := range decls {
		copied := *d
		copied.Space = space
		scope.Add(&copied)
	}
}

// declareAssignedToThis adds each this.a = b of a function, or of the members of a class body.
func declareAssignedToThis(scope *binder.Scope, holder node) {
	for this := range occurrences(holder, "this") {
		own := thisHolder(this)
		switch {
		case own != holder && own.Parent() != holder:
		case own.HasToken("static") || own.Is("class_static_block"):
			addAll(scope, membersGivenThrough(this), staticSpace)
		default:
			addAll(scope, membersGivenThrough(this), instanceSpace)
		}
	}
}

// membersGivenThrough is membersGivenTo, and follows a variable such as self = this.
func membersGivenThrough(object node) []*decl {
	decls := membersGivenTo(object)
	holder := object.Parent()
	for holder.Is("assignment_expression") {
		holder = holder.Parent()
	}
	if name := holder.Field("name"); holder.Is("variable_declarator") && name.Is("identifier") {
		if alias := declAt(name); alias != nil {
			for _, use := range usesOf(alias) {
				decls = append(decls, membersGivenTo(use)...)
			}
		}
	}
	return decls
}

// membersGivenTo returns the members that the code around one mention of an object gives it.
func membersGivenTo(object node) []*decl {
	parent := object.Parent()
	declared := func(key, declaration node) []*decl {
		name, ident := keyName(key)
		kind := provider.Field
		if isFunctionExpression(declaration.Field("right")) {
			kind = provider.Method
		}
		return []*decl{{Name: name, Kind: kind, Space: valueSpace, Ident: ident, Offset: ident.Start(), Node: declaration, Traits: property | assigned}}
	}
	if holder, key := accessed(parent); holder == object && !key.Is("private_property_identifier") {
		if assignment := assignmentTo(parent); assignment.Exists() {
			return declared(key, assignment)
		}
	}
	if !parent.Is("arguments") || parent.Child(0) != object {
		return nil
	}
	second := object.Next()
	switch callee(parent.Parent()).Text() {
	case "Object.defineProperty":
		if name, quoted := stringValue(second); quoted && name != "" {
			return declared(second, parent.Parent())
		}
	case "Object.assign", "Object.defineProperties":
		if second.Is("object") && isJavaScript(second) {
			return members.Of(second).Decls
		}
	}
	return nil
}

// assignedObject returns the expression that an assigned member is given to.
func assignedObject(d *decl) node {
	if isCall(d.Node) {
		return d.Node.Field("arguments").Child(0)
	}
	return d.Node.Field("left").Field("object")
}

// memberValue returns the expression or the method that a member is defined by.
func memberValue(d *decl) node {
	switch {
	case d.Node.Is("assignment_expression"):
		return assignedValue(d.Node)
	case d.Node.Is("pair", "public_field_definition"):
		return bare(d.Node.Field("value"))
	}
	return d.Node
}

// literalTarget returns the expression whose members an object literal lists:
// A.prototype in A.prototype = {...} and in Object.assign(A.prototype, {...}).
func literalTarget(literal node) node {
	parent := literal.Parent()
	switch {
	case !literal.Is("object") || !isJavaScript(literal):
	case parent.Is("assignment_expression") && parent.Field("left").Field("property").Text() == "prototype":
		return parent.Field("left")
	case parent.Is("arguments") && parent.Child(1) == literal:
		if name := callee(parent.Parent()).Text(); name == "Object.assign" || name == "Object.defineProperties" {
			return parent.Child(0)
		}
	}
	return node{}
}

// prototypeBases returns the constructors that a constructor function inherits from.
func prototypeBases(d *decl) (bases []node) {
	if !isJavaScript(d.Node) || !isFunction(definitionOf(d)) || !d.Scope.Exists() {
		return nil
	}
	return inheritedConstructors.Of(d.Ident, func() []node {
		for _, use := range usesOf(d) {
			if base := baseGivenAt(use); base.Exists() {
				if base.Field("property").Text() == "prototype" {
					base = base.Field("object")
				}
				bases = append(bases, base)
			}
		}
		return bases
	})
}

func baseGivenAt(use node) node {
	if use.FieldName() == "object" && use.Parent().Field("property").Text() == "prototype" {
		use = use.Parent()
		switch value := assignedValue(assignmentTo(use)); {
		case value.Is("new_expression"):
			return callee(value)
		case callee(value).Text() == "Object.create":
			if base := value.Field("arguments").Child(0); !base.Is("null") {
				return base
			}
		}
	}
	if arguments := use.Parent(); arguments.Is("arguments") && arguments.Child(0) == use {
		if name := calleeName(arguments.Parent()); name == "inherits" || name == "setPrototypeOf" || name == "__extends" {
			return use.Next()
		}
	}
	return node{}
}
