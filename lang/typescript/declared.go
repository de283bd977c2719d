package typescript

import (
	"slices"
	"strconv"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/provider"
)

// typeOfMeaning returns the type of the value that a name means.
func (r *resolver) typeOfMeaning(m meaning, name node) *tsType {
	switch m = r.original(m, valueSpace); {
	case m.doubt != "":
		return binder.UnknownType("%s", m.doubt)
	case len(m.decls) > 0:
		return r.typeOfDecls(m.decls, func(*decl) binder.Env { return nil })
	case m.external != "":
		return foreign(name.Text())
	}
	return binder.UnknownType("%s was not found", brief(name))
}

// typeOfDecls returns the one type of the declarations of a value or a member.
func (r *resolver) typeOfDecls(decls []*decl, envOf func(*decl) binder.Env) *tsType {
	decls = authoritative(decls)
	types := make([]*tsType, len(decls))
	for i, d := range decls {
		types[i] = r.instantiate(r.declaredType(d), envOf(d))
	}
	if decls[0].Kind == provider.Method && !has(decls[0], assigned) {
		return intersectionOf(types...) // overloads
	}
	return binder.UnionOf(types...)
}

// authoritative drops the declarations that others speak for: a script beside its
// declaration file, a setter, the body of overloads, and later assignments.
func authoritative(decls []*decl) []*decl {
	if len(decls) == 1 {
		return decls
	}
	for _, weaker := range []func(*decl) bool{
		func(d *decl) bool { return isJavaScript(d.Node) },
		func(d *decl) bool { return d.Node.HasToken("set") },
		func(d *decl) bool {
			return d.Node.Is("method_definition") && d.Kind == provider.Method && !isJavaScript(d.Node)
		},
		func(d *decl) bool {
			return has(d, assigned) && !isTyped(d) && slices.ContainsFunc(decls, isTyped)
		},
		func(d *decl) bool { return d.Node.Is("public_field_definition") && !isTyped(d) },
		func(d *decl) bool {
			return d.Node.Is("variable_declarator") && d != decls[0] && d.Node.File() == decls[0].Node.File()
		},
	} {
		if kept := slices.DeleteFunc(slices.Clone(decls), weaker); len(kept) > 0 {
			decls = kept
		}
	}
	if first := decls[0]; first.Kind == provider.Function || first.Kind == provider.Struct || first.Kind == provider.Enum ||
		first.Kind == provider.Module && !isModuleDecl(first) {
		return slices.DeleteFunc(slices.Clone(decls), func(d *decl) bool { return d != first && d.Node.File() == first.Node.File() })
	}
	return decls
}

// isTyped reports whether a member's declaration settles its type.
func isTyped(d *decl) bool {
	if docTagOf(d.Node, "type").name != "" || d.Node.Field("type").Exists() {
		return true
	}
	if d.Node.Is("public_field_definition", "pair") {
		return !isBlank(d.Node.Field("value"))
	}
	value := memberValue(d)
	return !has(d, assigned) || isFunction(value) || value.Is("new_expression", "object") && isConstructor(enclosingFunction(value))
}

// isBlank reports whether an initial value says nothing of the later ones.
func isBlank(value node) bool {
	return !value.Exists() || value.Is("null", "undefined") || value.Is("array") && !value.Child(0).Exists()
}

func (r *resolver) declaredType(d *decl) *tsType {
	switch {
	case isModuleDecl(d):
		return r.moduleType(d)
	case d.Kind == provider.Variant:
		return variantType(d)
	case d.Kind == provider.Alias:
		return r.typeOfMeaning(meaning{decls: []*decl{d}}, d.Ident)
	case isClass(d.Node):
		t := staticOf(d)
		t.Node = r.instanceOf(d, nil).Node
		return t
	case d.Kind == provider.Function && d.Ident.Exists() && docTagOf(d.Node, "type").name == "", d.Kind == provider.Enum, d.Kind == provider.Module:
		if isFunction(d.Node) && !isJavaScript(d.Node) && enclosingFunction(d.Node).Exists() {
			return &tsType{Form: binder.Static, Decl: d, Node: d.Node}
		}
		return staticOf(d)
	}
	return r.declaredTypes.Get(r.Task, placeOf(d), binder.CutType, func() *tsType {
		if has(d, property) && !isParameter(d.Node) {
			return r.memberType(d)
		}
		return r.variableType(d)
	})
}

// moduleType returns the type of a module's namespace object.
func (r *resolver) moduleType(d *decl) *tsType {
	table, module := exportsOf(d.Node), &tsType{Form: binder.Module, Decl: d}
	if len(table.wholes) == 0 {
		return module
	}
	whole := r.typeOf(table.wholes[0])
	if len(table.wholes) > 1 && !table.wholes[0].Parent().Is("variable_declarator") {
		for _, other := range table.wholes[1:] {
			whole = binder.UnionOf(whole, r.typeOf(other))
		}
	}
	if len(table.byName) == 0 {
		return whole
	}
	return intersectionOf(module, whole)
}

// annotated returns the type that a declaration is given in so many words, or nil.
func (r *resolver) annotated(declaration node) *tsType {
	if written := annotation(declaration, "type"); written.Exists() {
		return r.written(written)
	}
	if !isJavaScript(declaration) {
		return nil
	}
	tag := docTag{}
	if isParameter(declaration) || declaration.Is("identifier") {
		tag = paramTag(declaration)
	} else {
		tag = docTagOf(declaration, "type")
	}
	if tag.typeSpan.IsZero() {
		return nil
	}
	return r.tagType(tag)
}

func (r *resolver) memberType(d *decl) *tsType {
	n := d.Node
	switch {
	case has(d, documented):
		return r.documentedType(d)
	case n.HasToken("get"):
		return r.resultOf(n)
	case n.HasToken("set"):
		return r.declaredParameter(n.Field("parameters").Child(0))
	case hasSignature(n):
		return functionOf(n)
	}
	if t := r.annotated(n); t != nil {
		return t
	}
	switch n.Kind() {
	case "shorthand_property_identifier":
		return r.typeOf(n)
	case "pair":
		return r.typeOf(n.Field("value"))
	case "jsx_attribute":
		return r.typeOf(n.Child(1))
	case "assignment_expression":
		return r.typeOf(n.Field("right"))
	case "call_expression":
		descriptor := r.typeOf(n.Field("arguments").Child(2))
		if len(r.find(descriptor, "get").Members) > 0 {
			return r.plainResult(r.propertyType(descriptor, "get"))
		}
		return r.propertyType(descriptor, "value")
	case "public_field_definition":
		return r.fieldType(d)
	}
	return anyType
}

// fieldType infers a field from its initial value, or else from the constructor.
func (r *resolver) fieldType(d *decl) *tsType {
	if value := d.Node.Field("value"); value.Exists() {
		if d.Node.HasToken("readonly") {
			return r.typeOf(value)
		}
		return widenFresh(r.typeOf(value))
	}
	var types []*tsType
	for name := range occurrences(d.Node.Parent(), d.Name) {
		access := name.Parent()
		if assignment := assignmentTo(access); assignment.Exists() && access.Field("object").Is("this") && isConstructor(enclosingFunction(access)) {
			types = append(types, r.typeOf(assignment.Field("right")))
		}
	}
	if len(types) == 0 {
		return binder.UnknownType("the field %s has no type", d.Name)
	}
	return binder.UnionOf(types...)
}

func (r *resolver) variableType(d *decl) *tsType {
	switch n := d.Node; {
	case n.Is("export_statement"):
		return r.typeOf(n.Field("value"))
	case d.Kind == provider.Function:
		if t := r.annotated(n); t != nil {
			return t
		}
		return functionOf(n)
	case !d.Ident.Exists():
		return r.typeOf(n)
	case n.Is("index_signature"):
		return stringType
	case !n.Is("variable_declarator") || n.Field("name") != d.Ident || r.annotated(n) != nil:
		return r.patternType(d.Ident)
	}
	value := d.Node.Field("value")
	if isBlank(value) {
		return r.evolvingType(d)
	}
	t := r.typeOf(value)
	if takesAssignedMembers(d) {
		given := len(assignedMembers.Of(d.Ident).Decls) > 0
		if isFunction(definitionOf(d)) && (given || isJavaScript(value) && isCapitalized(d.Name)) {
			return staticOf(d)
		} else if given {
			return intersectionOf(t, staticOf(d))
		}
	}
	if d.Kind != provider.Constant {
		return widenFresh(t)
	}
	return t
}

// evolvingType returns the type of let a, or of const a = [], from all that is put in it.
func (r *resolver) evolvingType(d *decl) *tsType {
	var values, elements []*tsType
	isArray := d.Node.Field("value").Is("array")
	for _, use := range usesOf(d) {
		parent := use.Parent()
		switch method := parent.Field("property").Text(); {
		case isAssigned(use):
			values = append(values, r.assignedType(use))
		case isArray && parent.Is("subscript_expression") && use.FieldName() == "object" && isAssigned(parent):
			elements = append(elements, r.assignedType(parent))
		case isArray && (method == "push" || method == "unshift") && isCall(parent.Parent()):
			for arg := range parent.Parent().Field("arguments").Children() {
				elements = append(elements, r.typeOf(arg))
			}
		}
	}
	switch {
	case isArray && len(elements) > 0:
		values = append(values, r.arrayOf(binder.UnionOf(elements...)))
	case isArray:
		values = append(values, r.typeOf(d.Node.Field("value")))
	case len(values) == 0 && !d.Node.Field("value").Exists():
		return binder.UnknownType("%s has no type", d.Name)
	}
	return binder.UnionOf(append(values, undefinedType)...)
}

// assignedType returns the type of the value that is written to a target.
func (r *resolver) assignedType(target node) *tsType {
	if target = wrapped(target); target.Parent().Is("update_expression") {
		return numberType
	}
	return r.patternType(target)
}

// patternType returns the type of the value that arrives at a pattern, or at a part of one.
func (r *resolver) patternType(n node) *tsType {
	if t := r.templateVariable(n); t != nil {
		return t
	}
	parent := n.Parent()
	switch parent.Kind() {
	case "object_pattern":
		if n.Is("rest_pattern") {
			return r.patternType(parent)
		}
		return r.propertyType(r.patternType(parent), patternKey(n))
	case "pair_pattern":
		if key := parent.Field("key"); key.Is("computed_property_name") {
			return r.indexed(r.patternType(parent.Parent()), r.typeOf(key.Child(0)))
		}
		return r.patternType(parent)
	case "array_pattern":
		return r.patternElement(r.patternType(parent), n)
	case "rest_pattern":
		return r.patternType(parent)
	case "assignment_pattern", "object_assignment_pattern":
		if t := r.nonNull(r.patternType(parent)); t.Form != binder.Never {
			return t
		}
		return r.typeOf(parent.Field("right"))
	case "required_parameter", "optional_parameter":
		return r.declaredParameter(parent)
	case "arrow_function":
		return r.declaredParameter(n)
	case "for_in_statement":
		return r.loopType(parent)
	case "assignment_expression", "augmented_assignment_expression":
		return r.typeOf(parent.Field("right"))
	}
	if t := r.annotated(parent); t != nil {
		return t
	}
	if parent.Is("catch_clause") {
		return &tsType{Text: "it was caught, and anything may be thrown", Decl: anyType.Decl}
	}
	return r.typeOf(parent.Field("value"))
}

// patternKey returns the name of the member that a part of an object pattern reads.
func patternKey(part node) string {
	for _, field := range []string{"key", "left"} {
		if key := part.Field(field); key.Exists() {
			part = key
		}
	}
	name, _ := keyName(part)
	return name
}

func (r *resolver) patternElement(source *tsType, part node) *tsType {
	position := 0
	for before := part.PreviousPart(); before.Exists(); before = before.PreviousPart() {
		if before.Kind() == "," {
			position++
		}
	}
	return r.each(source, func(alt *tsType) *tsType {
		switch {
		case alt.Form == binder.Tuple && part.Is("rest_pattern"):
			return tupleFrom(alt, position)
		case alt.Form == binder.Tuple:
			return tupleElement(alt, strconv.Itoa(position))
		case part.Is("rest_pattern"):
			return r.arrayOf(r.elementOf(alt))
		}
		return r.elementOf(alt)
	})
}

// tupleFrom returns a tuple without its first elements.
func tupleFrom(tuple *tsType, position int) *tsType {
	last := len(tuple.Args)
	if tuple.Text == variadic {
		last--
	}
	return &tsType{Form: binder.Tuple, Args: tuple.Args[min(position, last):], Text: tuple.Text}
}

// ownKey is the type of k in for (k in o), and of what Object.keys gives: a string that follows any rename.
var ownKey = &tsType{Form: primitive, Text: "string", Decl: &decl{Offset: -4}}

func (r *resolver) loopType(loop node) *tsType {
	if loop.Field("operator").Is("in") {
		return ownKey
	}
	element := r.elementOf(r.typeOf(loop.Field("right")))
	if loop.HasToken("await") {
		return r.awaited(element)
	}
	return element
}

// declaredParameter returns the type of a parameter, from its annotation, its function's context or its default.
func (r *resolver) declaredParameter(param node) *tsType {
	if t := r.annotated(param); t != nil {
		return t
	}
	function := param.Parent()
	if isParameter(param) {
		function = function.Parent()
	}
	if t := r.contextualParameter(function, param); t != nil {
		return t
	}
	if function.HasToken("set") {
		for _, twin := range members.Of(function.Parent()).Named(function.Field("name").Text(), binder.AnySpace) {
			if twin.Node.HasToken("get") {
				return r.resultOf(twin.Node)
			}
		}
	}
	// In JavaScript a default says little of what callers pass.
	if value := param.Field("value"); !isBlank(value) && (!isJavaScript(param) || !value.Is("object")) {
		return widenFresh(r.typeOf(value))
	}
	untyped := &tsType{Text: "the parameter " + brief(param) + " has no type", Decl: anyType.Decl}
	if isRest(param) {
		return r.arrayOf(untyped)
	}
	return untyped
}
