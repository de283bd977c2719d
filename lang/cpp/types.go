package cpp

import (
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/cpp/internal/pp"
	"github.com/tenon-refactor/tenon/lang/internal/syntax"
	"github.com/tenon-refactor/tenon/lang/internal/xslices"
	"github.com/tenon-refactor/tenon/provider"
)

type form uint8

const (
	unknown form = iota
	// scalar is a built-in type, by its name.
	scalar
	pointer
	// class is a class, a union or an enum.
	class
	function
	// foreign is a type from outside the repository that is not described.
	foreign
	parameter
	// namespace is no type, but may stand before :: as one does. Its name is its path.
	namespace
)

// A typ is a type or, with its category, what an expression gives. Values never change once shared.
type typ struct {
	form form
	name string
	decl *decl
	// elem is what a pointer points at, or what a function returns.
	elem *typ
	args []*typ
	// outer is the class around a nested one, for its template arguments.
	outer *typ
	// signature is the declarator of a function, if it has one.
	signature syntax.Node

	isConst, isArray bool
	// isSelf marks a template as its own members see it, and isZero the literal that is a null pointer too.
	isSelf, isZero bool
	// isSealed marks a foreign template that is known not to have the members of its arguments.
	isSealed bool
	// mayBeConst is true where isConst is not known.
	mayBeConst bool
	category   category
}

// A category is the kind of a reference, or the value category of an expression.
type category uint8

const (
	rvalue category = iota
	lvalue
	xvalue
	anyCategory
)

var (
	unknownType = &typ{category: anyCategory, mayBeConst: true}
	foreignType = &typ{form: foreign, category: anyCategory, mayBeConst: true}
	// someNumber is an arithmetic type that is not known further.
	someNumber = scalarType("")
)

func scalarType(name string) *typ { return &typ{form: scalar, name: name} }

func pointerTo(t *typ) *typ { return &typ{form: pointer, elem: t.as(lvalue)} }

func (t *typ) as(c category) *typ {
	changed := *t
	changed.category = c
	return &changed
}

// qualified adds const, if asked.
func (t *typ) qualified(isConst bool) *typ {
	changed := *t
	if isConst && t.isArray {
		changed.elem = t.elem.qualified(true)
	} else if isConst {
		changed.isConst, changed.mayBeConst = true, false
	}
	return &changed
}

// value returns the type of a copy.
func (t *typ) value() *typ {
	changed := *t
	changed.isConst, changed.mayBeConst, changed.isArray, changed.isZero, changed.category = false, false, false, false, rvalue
	return &changed
}

// opaque returns what comes out of a type by a way that is not described.
func (t *typ) opaque() *typ {
	if t.isAlien() {
		return foreignType
	}
	return unknownType
}

// isAlien reports whether a type is sure to hold nothing of the repository's.
func (t *typ) isAlien() bool {
	switch t.form {
	case scalar:
		return true
	case pointer:
		return t.elem.isAlien()
	case foreign, class:
		return (t.form == foreign || !t.decl.isOurs()) && xslices.Every(t.args, (*typ).isAlien) && (t.outer == nil || t.outer.isAlien())
	}
	return false
}

func (t *typ) isDependent() bool {
	return t != nil && (t.form == parameter || t.elem.isDependent() || t.outer.isDependent() || slices.ContainsFunc(t.args, (*typ).isDependent))
}

func (t *typ) isEnum() bool { return t.form == class && t.decl.kind == provider.Enum }

func (t *typ) describe() string {
	if t.decl != nil {
		return t.decl.name
	} else if t.name != "" {
		return t.name
	}
	return "a class that is not known"
}

// typeNamed returns what a type specifier, a type descriptor or a qualifier stands for.
func (q query) typeNamed(n syntax.Node) *typ {
	switch n.Kind() {
	case "":
		return unknownType
	case "sized_type_specifier":
		return scalarType(canonicalScalar(n.Text()))
	case "type_descriptor":
		return q.declaredType(n, n.Field("declarator"))
	case "class_specifier", "struct_specifier", "union_specifier", "enum_specifier":
		if d := declAt(n); d != nil {
			return &typ{form: class, decl: d}
		}
		return q.typeNamed(n.Field("name"))
	case "decltype":
		if inner := q.typeOf(n.Child(0)); !n.Child(0).Is("auto") {
			return inner.as(anyCategory)
		}
	case "primitive_type":
		if pp.IsKeyword(n.Text(), false) || q.find(n).decls == nil {
			return scalarType(canonicalScalar(n.Text()))
		}
	}
	name := lastName(n)
	if !name.Exists() {
		return unknownType
	}
	return q.expressions.Get(q.Task, name, unknownType, func() *typ { return q.typeOfName(name) })
}

var sizeWords = pp.Set("signed int const volatile")

func canonicalScalar(text string) string {
	words := strings.Fields(text)
	if slices.Contains(words, "char") || len(words) == 1 && !sizeWords[text] {
		return strings.Join(xslices.Filter(words, func(w string) bool { return w != "const" }), " ")
	}
	words = xslices.Filter(words, func(w string) bool { return !sizeWords[w] })
	if slices.Sort(words); words == nil {
		return "int"
	}
	return strings.Join(words, " ")
}

// typeOfName returns the type that a name stands for, or that of the value which it names.
func (q query) typeOfName(name syntax.Node) *typ {
	f := q.find(name)
	var args []*typ
	for argument := range templateArguments(name).Children() {
		args = append(args, q.templateArgument(argument))
	}
	scope, _ := qualifierOf(name)
	switch {
	case f.decls != nil:
		types := xslices.Map(f.decls, func(d *decl) *typ { return q.instance(d, f.via, args, name) })
		// A typedef that each configuration sets to another integer is at least the same as itself.
		if t := q.agreed(types); t.form != scalar || t.name != "" || !f.decls[0].isType() || !xslices.Every(types, func(t *typ) bool { return t.name != "" && isIntegral(t.name) }) {
			return t
		}
		return scalarType(name.Text() + "_t")
	case f.external == "" || name.Text() == pp.Unknown:
		return unknownType
	case name.Text() == "NULL":
		return &typ{form: scalar, name: "long", isZero: true}
	case standardScalars[name.Text()]:
		return scalarType(name.Text())
	case scope.Exists() && q.typeNamed(scope).form != namespace && !q.typeNamed(scope).isAlien():
		return unknownType
	}
	isStandard := f.external == standardLibrary
	if narrow := standard().byName[strings.TrimPrefix(name.Text(), "basic_")]; isStandard && narrow != nil && args != nil && args[0].name == "char" {
		return q.agreed(xslices.Map(xslices.Filter(narrow, (*decl).isType), q.selfType))
	}
	return &typ{form: foreign, name: name.Text(), args: args, isSealed: isStandard && !strings.HasSuffix(name.Text(), "_t")}
}

func (q query) templateArgument(n syntax.Node) *typ {
	switch {
	case n.Is("type_descriptor") && !q.namesValue(n.Field("type")):
		return q.typeNamed(n)
	case n.Is("parameter_pack_expansion"):
		return unknownType
	}
	return someNumber
}

func (q query) instance(d *decl, via *typ, args []*typ, at syntax.Node) *typ {
	switch {
	case d.kind == provider.Module && isInlineNamespace(d.ident):
		return &typ{form: namespace, name: d.namespace, decl: d}
	case d.kind == provider.Module:
		return &typ{form: namespace, name: d.namespace + "::" + d.name, decl: d}
	case d.kind == provider.Alias:
		names := namespaceNames(d.node)
		return q.typeNamed(names[len(names)-1])
	case d.kind == provider.TypeParameter:
		return &typ{form: parameter, decl: d}
	case d.has(tag) && args == nil && d.node.Contains(at):
		return q.selfType(d)
	case d.has(tag):
		return &typ{form: class, decl: d, args: args, outer: via}
	case args != nil:
		return q.substitute(q.typeOfDecl(d), &typ{decl: d, args: args, outer: via})
	case d.isType():
		return q.substitute(q.typeOfDecl(d), via)
	case d.kind == provider.Variant:
		return q.typeOfDecl(d)
	}
	return q.substitute(q.typeOfDecl(d), via).as(lvalue)
}

// agreed returns the one type that several declarations give.
func (q query) agreed(types []*typ) *typ {
	if len(types) == 0 {
		return unknownType
	}
	first := types[max(slices.IndexFunc(types, func(t *typ) bool { return t.form == class && t.decl.has(defines) && !t.decl.isSpecialization() }), 0)]
	switch {
	case len(types) == 1 || xslices.Every(types, func(t *typ) bool { return q.sameUnqualified(t, first) == yes }):
		if !xslices.Every(types, func(t *typ) bool { return t.isConst == first.isConst }) {
			first = first.as(first.category)
			first.mayBeConst = true
		}
		return first
	case xslices.Every(types, func(t *typ) bool { return t.form == scalar }):
		return someNumber.as(first.category)
	case xslices.Every(types, func(t *typ) bool { return t.form == pointer }):
		return pointerTo(q.agreed(xslices.Map(types, func(t *typ) *typ { return t.elem }))).as(anyCategory)
	case xslices.Every(types, (*typ).isAlien):
		return foreignType
	}
	return unknownType
}

func (q query) typeOfDecl(d *decl) *typ {
	return q.declared.Get(q.Task, d, unknownType, func() *typ {
		switch {
		case d.kind == provider.Variant:
			return q.typeNamed(d.node.Parent().Parent())
		case d.node.Is("alias_declaration"):
			return q.typeNamed(d.node.Field("type"))
		case d.node.Is("lambda_capture_initializer"):
			return q.typeOf(d.node.Field("right")).value()
		case d.ident.Parent().Is("structured_binding_declarator"):
			return q.boundElement(q.deduced(d), d.ident)
		case d.node.Field("type").Is("placeholder_type_specifier") && !d.isFunction():
			return q.deduced(d)
		}
		t := q.declaredType(d.node, d.declarator)
		// Lock guard(mutex); reads as a function.
		if t.form == function && !d.isFunction() && d.kind == provider.Variable || d.kind == provider.Function && !d.has(defines) && q.namesValue(d.function.Field("parameters").Child(0).Field("type")) {
			return t.elem
		}
		if t.form == function && d.node.Field("type").Is("placeholder_type_specifier") && !d.function.ChildOfKind("trailing_return_type").Exists() {
			return &typ{form: function, elem: q.returned(d.node.Field("body"), t.elem.category), signature: t.signature}
		}
		return t
	})
}

// declaredType applies a declarator to the specifiers of its declaration.
func (q query) declaredType(n, declarator syntax.Node) *typ {
	t := q.typeNamed(n.Field("type"))
	if n.Field("type").Is("placeholder_type_specifier") {
		t = &typ{}
	}
	t = t.qualified(hasWord(n, "const") || hasWord(n, "constexpr") && !n.Is("function_definition"))
	for ; declarator.Exists(); declarator = innerDeclarator(declarator) {
		switch strings.TrimPrefix(declarator.Kind(), "abstract_") {
		case "pointer_declarator", "pointer_type_declarator":
			t = pointerTo(t).qualified(hasWord(declarator, "const"))
		case "array_declarator":
			t = pointerTo(t)
			t.isArray = true
		case "reference_declarator":
			if t = t.as(lvalue); declarator.HasToken("&&") {
				t.category = xvalue
			}
		case "function_declarator":
			if trailing := declarator.ChildOfKind("trailing_return_type"); trailing.Exists() {
				t = q.typeNamed(trailing.Child(0))
			}
			t = &typ{form: function, elem: t, signature: declarator}
		}
	}
	return t
}

// parameterType returns a parameter's type as a signature has it.
func (q query) parameterType(p syntax.Node) *typ {
	t := q.expressions.Get(q.Task, p, unknownType, func() *typ { return q.declaredType(p, p.Field("declarator")) })
	if t.form == function {
		return pointerTo(t)
	} else if t.category == rvalue {
		return t.value()
	}
	return t
}

// deduced returns the type of a variable that is declared auto.
func (q query) deduced(d *decl) *typ {
	value := d.declarator.Field("value")
	if !value.Exists() {
		value = d.node.Field("value")
	}
	if value.Is("argument_list", "initializer_list") {
		value = value.Child(0)
	}
	t := q.typeOf(value)
	if d.node.Is("for_range_loop") {
		t = q.elementOf(q.typeOf(d.node.Field("right")), d.node)
	}
	switch written := q.declaredType(d.node, d.declarator); {
	case written.form == pointer && t.form == pointer:
		return pointerTo(t.elem.qualified(written.elem.isConst))
	case written.category == rvalue && !d.node.Field("type").ChildOfKind("decltype").Exists():
		return t.value().qualified(written.isConst)
	default:
		return t.qualified(written.isConst)
	}
}

func (q query) elementOf(t *typ, at syntax.Node) *typ {
	if t.form == class {
		t = q.operate(t, "begin", at)
	}
	return q.dereferenced(t, at)
}

func (q query) dereferenced(t *typ, at syntax.Node) *typ {
	switch t.form {
	case pointer:
		return t.elem
	case class:
		return q.operate(t, "operator*", at)
	case function:
		return t
	}
	return t.opaque()
}

// boundElement returns the type of one name in auto [a, b] = whole.
func (q query) boundElement(whole *typ, name syntax.Node) *typ {
	position := name.Position()
	switch {
	case whole.form == pointer:
		return whole.elem
	case whole.form != class:
	case !whole.decl.isOurs() && whole.decl.name == "tuple" && position < len(whole.args):
		return whole.args[position].within(whole)
	case whole.decl.isOurs() && q.holding("tuple_element") != nil:
	default:
		if fields := q.fieldsOf(whole, unitOf(name)); position < len(fields) {
			return q.substitute(q.typeOfDecl(fields[position]), whole).within(whole)
		}
	}
	return whole.opaque()
}

// within gives a field the constness of its object.
func (t *typ) within(object *typ) *typ {
	if t.category != rvalue {
		return t
	}
	t = t.qualified(object.isConst)
	t.mayBeConst = t.mayBeConst || object.mayBeConst && !t.isConst
	return t
}

// fieldsOf returns the fields that braces initialise in turn, or none if that depends on the configuration.
func (q query) fieldsOf(t *typ, from *unit) (fields []*decl) {
	bodies := q.definitions(t.decl, from)
	if len(bodies) == 0 || baseClauses(bodies[0]) != nil || !xslices.Every(bodies, func(b *decl) bool { return b.origin == bodies[0].origin }) {
		return nil
	}
	for member := range bodies[0].node.Field("body").Children() {
		if isClassNode(member.Field("type")) && isAnonymousMember(member.Field("type")) {
			break
		}
		for declarator := range member.Fields("declarator") {
			name, _ := declaredBy(declarator)
			if d := declAt(name); d != nil && d.kind == provider.Field && !d.has(static) {
				fields = append(fields, d)
			}
		}
	}
	return fields
}

// substitute replaces, in t, the template parameters of owner and of the classes around it.
func (q query) substitute(t, owner *typ) *typ {
	if owner == nil || owner.args == nil && owner.outer == nil || !t.isDependent() || !q.Step() {
		return t
	}
	if t.form == parameter {
		argument := q.argumentFor(t.decl, owner)
		if argument == nil {
			return t
		}
		if argument = argument.qualified(t.isConst && argument.category == rvalue); t.category != rvalue && argument.category != lvalue {
			argument.category = t.category
		}
		return argument
	}
	changed := *t
	changed.isSelf = false
	if t.args != nil {
		changed.args = xslices.Map(t.args, func(arg *typ) *typ { return q.substitute(arg, owner) })
	}
	if t.elem != nil {
		changed.elem = q.substitute(t.elem, owner)
	}
	if t.outer != nil {
		changed.outer = q.substitute(t.outer, owner)
	}
	return &changed
}

func (q query) argumentFor(p *decl, owner *typ) *typ {
	subject := p.holder.LastChild()
	name, _ := declaredBy(subject.Field("declarator"))
	if !name.Exists() {
		name = lastName(subject.Field("name"))
	}
	template, position := declAt(name), p.node.Position()
	for ; owner != nil && template != nil; owner = owner.outer {
		switch {
		case !q.sameClass(owner.decl, template) || owner.args == nil:
		case template.has(tag) && template.isSpecialization() && !owner.isSelf, p.node.Is("variadic_type_parameter_declaration"):
			return unknownType
		case position < len(owner.args):
			return owner.args[position]
		case p.node.Field("default_type").Exists() && q.Step():
			return q.substitute(q.typeNamed(p.node.Field("default_type")), &typ{decl: owner.decl, args: owner.args[:min(position, len(owner.args))]})
		default:
			return unknownType
		}
	}
	return nil
}

func (q query) sameType(a, b *typ) verdict {
	match := q.sameUnqualified(a, b)
	switch {
	case a.category == b.category && a.isConst == b.isConst:
		return match
	case a.category == anyCategory || b.category == anyCategory:
		return min(match, maybe)
	}
	return no
}

func (q query) sameUnqualified(a, b *typ) verdict {
	switch {
	case a == b:
		return max(maybe, verdictOf(a.form != unknown && a != foreignType))
	case a.form == unknown || b.form == unknown:
		return maybe
	case a.form == foreign || b.form == foreign:
		return q.sameAsForeign(a, b)
	case a.form != b.form:
		return no
	}
	switch a.form {
	case scalar:
		if a.name != b.name && (isPlatformScalar(a.name) || isPlatformScalar(b.name)) && isIntegral(a.name) == isIntegral(b.name) || a.name == "" || b.name == "" {
			return maybe
		}
	case pointer:
		return q.sameType(a.elem, b.elem)
	case function:
		return q.sameFunction(a, b)
	case parameter:
		return verdictOf(a.decl != nil && b.decl != nil && a.decl.node.Position() == b.decl.node.Position())
	case class:
		return min(verdictOf(q.sameClass(a.decl, b.decl) && a.decl.nameForLinkage() == b.decl.nameForLinkage()), q.sameArguments(a, b))
	}
	return verdictOf(a.name == b.name)
}

func (q query) sameAsForeign(a, b *typ) verdict {
	if b.form == foreign {
		a, b = b, a
	}
	switch {
	case b.form == foreign && a.name == b.name && a.name != "":
		return q.sameArguments(a, b)
	case a.name != "" && a.isAlien() && (b.form == class && b.decl.isOurs() || b.form == parameter):
		return no
	}
	return maybe
}

func (q query) sameFunction(a, b *typ) verdict {
	if !q.Enter() {
		return maybe
	}
	defer q.Leave()
	first, second := parametersOf(a.signature), parametersOf(b.signature)
	result := min(verdictOf(len(first) == len(second)), q.sameType(a.elem, b.elem))
	for i := 0; result != no && i < len(first); i++ {
		result = min(result, q.sameType(q.parameterType(first[i]), q.parameterType(second[i])))
	}
	return result
}

func (q query) sameArguments(a, b *typ) verdict {
	result := max(maybe, verdictOf(len(a.args) == len(b.args)))
	for i := range min(len(a.args), len(b.args)) {
		result = min(result, q.sameType(a.args[i], b.args[i]))
	}
	return result
}

// isPlatformScalar reports whether a type, such as size_t, is another name for one that the platform chooses.
func isPlatformScalar(name string) bool {
	return strings.HasSuffix(name, "_t") && !pp.IsKeyword(name, false) || standardScalars[name]
}

func isIntegral(name string) bool {
	return name != "float" && !strings.Contains(name, "double") && name != "void"
}
