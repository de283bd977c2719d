package cpp

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/internal/syntax"
	"github.com/tenon-refactor/tenon/lang/internal/xslices"
)

// designated returns the class that a designator names a field of, as in {.size.width = 1}.
func (q query) designated(designator syntax.Node) *typ {
	if designator.Parent().Is("field_designator") {
		designator = designator.Parent()
	}
	if previous := designator.Previous(); previous.Exists() {
		return q.designatedType(previous)
	}
	t := q.expected(designator.Parent().Parent())
	// std::array<Point, 1> points{{.x = 1}} leaves out no braces that hold a designator, but std::optional takes its value's.
	if t.form == class && !t.decl.isOurs() && len(t.args) > 0 && t.decl.name != "pair" {
		return unknownType
	}
	return t
}

func (q query) designatedType(designator syntax.Node) *typ {
	name := designator
	if designator.Is("field_designator") {
		name = designator.Child(0)
	} else if !designator.Is("field_identifier") {
		return q.dereferenced(q.designated(designator), designator)
	}
	return q.typeNamed(name)
}

// expected returns the type that the place of an expression asks for.
func (q query) expected(n syntax.Node) *typ {
	if !q.Enter() {
		return unknownType
	}
	defer q.Leave()
	switch parent := n.Parent(); parent.Kind() {
	case "init_declarator", "optional_parameter_declaration":
		name, _ := declaredBy(parent.Field("declarator"))
		return q.typeOfDeclared(name)
	case "field_declaration":
		name, _ := declaredBy(n.Previous())
		return q.typeOfDeclared(name)
	case "new_expression":
		if parent.Field("declarator").Exists() {
			t := q.typeNamed(parent.Field("type"))
			for size := parent.Field("declarator"); size.Exists(); size = size.ChildOfKind("new_declarator") {
				t = pointerTo(t)
			}
			return t
		}
		return q.typeNamed(parent.Field("type"))
	case "compound_literal_expression", "cast_expression":
		return q.typeNamed(parent.Field("type"))
	case "assignment_expression":
		return q.typeOf(parent.Field("left"))
	case "initializer_pair":
		return q.designatedType(n.Previous())
	case "initializer_list":
		return q.expectedElement(parent, n)
	case "field_initializer":
		return q.typeNamed(parent.Child(0))
	case "return_statement":
		return q.expectedResult(parent)
	case "argument_list":
		if parent.Parent().Is("init_declarator", "new_expression", "field_initializer") {
			return q.expectedByConstructor(q.expected(parent), n)
		}
		return q.expectedArgument(parent.Parent(), n.Position())
	}
	return unknownType
}

func (q query) typeOfDeclared(name syntax.Node) *typ {
	if d := declAt(name); d != nil {
		return q.typeOfDecl(d)
	}
	return unknownType
}

func (q query) expectedResult(statement syntax.Node) *typ {
	owner := statement.Enclosing("function_definition", "lambda_expression")
	if owner.Is("lambda_expression") {
		return q.typeNamed(owner.Field("declarator").ChildOfKind("trailing_return_type").Child(0))
	}
	name, _ := declaredBy(owner.Field("declarator"))
	if t := q.typeOfDeclared(name); t.form == function {
		return t.elem
	}
	return unknownType
}

func (q query) expectedElement(list, element syntax.Node) *typ {
	whole := q.expected(list)
	switch {
	case whole.form == pointer:
		return whole.elem
	case whole.form != class:
		return whole.opaque()
	case !whole.decl.isOurs() && whole.decl.name != "pair":
		if whole.decl.name == "array" && element.Child(0).Is("initializer_list") && len(children(list)) == 1 {
			return whole
		}
		return q.elementOf(whole, element)
	case q.constructorsOf(whole, unitOf(list)) != nil && whole.decl.isOurs():
		return q.expectedByConstructor(whole, element)
	}
	// Only a list with every brace in place tells by position which field is meant.
	fields, position := q.fieldsOf(whole, unitOf(list)), element.Position()
	for i, earlier := range children(list)[:position] {
		if earlier.Is("initializer_pair") || i >= len(fields) {
			return unknownType
		}
		t := q.substitute(q.typeOfDecl(fields[i]), whole)
		if (t.isArray || t.form == class && !t.isEnum() && t.decl.isOurs()) && !earlier.Is("initializer_list", "string_literal") {
			return unknownType
		}
	}
	if position < len(fields) {
		return q.substitute(q.typeOfDecl(fields[position]), whole)
	}
	return unknownType
}

// expectedByConstructor returns the type that all the constructors that may take an argument ask of it.
func (q query) expectedByConstructor(made *typ, argument syntax.Node) *typ {
	if made.form != class || !made.decl.isOurs() || q.inheritsConstructors(made, unitOf(argument)) {
		return unknownType
	}
	var types []*typ
	for _, d := range q.constructorsOf(made, unitOf(argument)) {
		parameters := parametersOf(d.function)
		if isVariadic(d.function) || strings.Contains(d.function.Text(), "initializer_list") {
			return unknownType
		} else if argument.Position() < len(parameters) && takesAll([]*decl{d}, children(argument.Parent())) {
			types = append(types, q.substitute(q.parameterType(parameters[argument.Position()]), made))
		}
	}
	return q.agreed(types)
}

func (q query) expectedArgument(call syntax.Node, position int) *typ {
	name := calleeName(call)
	if casts[name.Text()] {
		return q.typeOf(call)
	} else if !name.Exists() {
		return unknownType
	}
	f := q.candidates(name)
	if f.decls != nil && f.decls[0].isType() {
		f.decls, f.via = q.constructorsOf(q.typeNamed(name), unitOf(name)), q.typeNamed(name)
	}
	var types []*typ
	for _, d := range f.decls {
		if parameters := parametersOf(d.function); position < len(parameters) {
			types = append(types, q.substitute(q.parameterType(parameters[position]), f.via))
		}
	}
	return q.agreed(types)
}

// calleeName returns the name that a call is made by.
func calleeName(call syntax.Node) syntax.Node {
	callee := call.Field("function")
	for callee.Is("parenthesized_expression") {
		callee = callee.Child(0)
	}
	if callee.Is("field_expression") {
		callee = callee.Field("field")
	}
	return lastName(callee)
}

// callBy returns the call that a name makes, or none.
func callBy(name syntax.Node) syntax.Node {
	n := wholeName(name)
	if n.FieldName() == "field" {
		n = n.Parent()
	}
	for n.Parent().Is("parenthesized_expression") {
		n = n.Parent()
	}
	if n.FieldName() == "function" {
		return n.Parent()
	}
	return syntax.Node{}
}

func (q query) constructorsOf(t *typ, from *unit) []*decl {
	return q.ownConstructors(cmp.Or(q.constructorBase(t, from), t), from)
}

// constructorBase returns the class that gives t all its constructors by using Base::Base, or nil.
// It leaves out templates, and classes with constructors of their own, which may hide the inherited ones.
func (q query) constructorBase(t *typ, from *unit) (base *typ) {
	var seen []*decl
	for t.form == class && t.decl.isOurs() && len(t.args) == 0 && !slices.Contains(seen, t.decl) {
		if q.ownConstructors(t, from) != nil {
			return base
		}
		bodies := q.definitions(t.decl, from)
		if len(bodies) != 1 || bodies[0].template().Exists() {
			break
		}
		usings := xslices.Filter(children(bodies[0].node.Field("body")), isInheritingConstructors)
		if len(usings) != 1 {
			break
		}
		scope, _ := qualifierOf(lastName(usings[0].LastChild()))
		seen, t = append(seen, t.decl), q.typeNamed(scope)
		base = t
	}
	return nil
}

func (q query) ownConstructors(t *typ, from *unit) (constructors []*decl) {
	if t.form != class {
		return nil
	}
	for _, body := range q.definitions(t.decl, from) {
		constructors = slices.Concat(constructors, xslices.Filter(tableOf(body.node).byName[body.name], func(d *decl) bool { return d.holder == body.node && d.has(constructor) }))
	}
	return constructors
}
