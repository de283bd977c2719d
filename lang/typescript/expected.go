package typescript

import (
	"slices"
	"strconv"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
)

// expected returns the type that an expression's place asks for, or nil if it
// asks for none. Type arguments are inferred as they are known at the offset before.
func (r *resolver) expected(n node, before int) *tsType {
	if !r.Enter() {
		return tooDeep
	}
	defer r.Leave()
	parent, field := n.Parent(), n.FieldName()
	if parent.Is("expression_statement") && n.Is("parenthesized_expression") && isGlue(n) {
		return anyType // a template hands it to code that is not checked against it
	}
	switch parent.Kind() {
	case "parenthesized_expression", "as_expression", "type_assertion", "satisfies_expression":
		return r.expectedByCast(parent, before)
	case "non_null_expression", "sequence_expression", "jsx_expression", "ternary_expression":
		if field != "condition" && (!parent.Is("sequence_expression") || !n.Next().Exists()) {
			return r.expected(parent, before)
		}
	case "await_expression":
		if t := r.expected(parent, before); t != nil {
			return r.orPromise(t)
		}
	case "binary_expression":
		return r.expectedOperand(n, before)
	case "variable_declarator", "public_field_definition", "required_parameter", "optional_parameter":
		if field == "value" {
			return r.expectedInitial(parent)
		}
	case "assignment_pattern", "object_assignment_pattern":
		if field == "right" {
			return r.patternType(parent)
		}
	case "assignment_expression", "augmented_assignment_expression":
		if field == "right" {
			return r.expectedByAssignment(parent, before)
		}
	case "export_statement":
		return r.annotated(parent)
	case "return_statement", "arrow_function":
		return r.expectedResult(enclosingFunction(n))
	case "yield_expression":
		return r.expectedYield(parent)
	case "arguments":
		return r.expectedArgument(parent.Parent(), n, before)
	case "template_substitution":
		if call := parent.Parent().Parent(); parent.Parent().FieldName() == "arguments" {
			return r.expectedArgument(call, n, before)
		}
	case "spread_element":
		return r.expectedSpread(parent, before)
	case "array":
		return r.expectedElement(n, before)
	case "pair", "jsx_attribute":
		return r.expectedMember(parent, before)
	case "object":
		return r.expectedMember(n, before)
	case "jsx_element":
		if props := r.expectedProps(parent.Field("open_tag"), before); props != nil && n.Is("jsx_expression") {
			return r.expectedOf(r.apparent(props), "children")
		}
	}
	return nil
}

func (r *resolver) orPromise(t *tsType) *tsType {
	return binder.UnionOf(t, r.standardType("PromiseLike", t))
}

func (r *resolver) expectedByCast(cast node, before int) *tsType {
	if cast.Is("satisfies_expression") {
		return r.written(cast.Child(1))
	}
	if tag := firstTag(docBefore(cast), "satisfies"); tag.name != "" {
		return r.tagType(tag)
	}
	var asserted *tsType
	if !cast.Is("type_assertion") || cast.Child(0).Child(0).Exists() {
		asserted = r.assertedType(cast)
	}
	// A cast to any or unknown is a step on the way to what is really wanted.
	if asserted == nil || isAny(asserted) || isPrimitive(asserted, "unknown", "object") || asserted.Form == binder.Never {
		if outer := r.expected(cast, before); outer != nil || asserted == nil {
			return outer
		}
	}
	return asserted
}

func (r *resolver) expectedOperand(n node, before int) *tsType {
	parent := n.Parent()
	if n.FieldName() == "right" && (parent.Parent().Is("non_null_expression") || parent.FieldName() == "function") {
		return nil // n only starts the real operand: see [operand]
	}
	switch parent.Field("operator").Kind() {
	case "||", "??":
		if t := r.expected(parent, before); t != nil || n.FieldName() == "left" {
			return t
		}
		return r.nonNull(r.typeOf(parent.Field("left")))
	case "&&":
		if n.FieldName() == "right" {
			return r.expected(parent, before)
		}
	}
	return nil
}

func (r *resolver) expectedInitial(declaration node) *tsType {
	if t := r.annotated(declaration); t != nil {
		return t
	}
	if isParameter(declaration) {
		return r.contextualParameter(declaration.Parent().Parent(), declaration)
	}
	if tag := docTagOf(declaration, "satisfies"); tag.name != "" {
		return r.tagType(tag)
	}
	return nil
}

func (r *resolver) expectedByAssignment(assignment node, before int) *tsType {
	if t := r.annotated(assignment); t != nil {
		return t
	}
	left := bare(assignment.Field("left"))
	switch {
	case assignment.HasToken("using") || left.Is("object_pattern", "array_pattern") || isExportsObject(left):
		return nil
	case left.Is("identifier"):
		found := r.lookup(left, left.Text(), valueSpace)
		if len(found.decls) > 0 && isEvolving(found.decls[0]) {
			return r.expected(assignment, before)
		}
		return r.typeOfMeaning(found, left)
	}
	if object, key := accessed(left); key.Exists() && (isJavaScript(left) || r.typeOf(object).Form == binder.Static) {
		name, _ := keyName(key)
		decls := r.find(r.typeOf(object), name).Decls()
		if name == "prototype" || len(decls) > 0 && slices.ContainsFunc(authoritative(decls), func(d *decl) bool { return d.Node == assignment }) {
			return nil // the assignment is what gives the member its type
		}
	}
	if left.Is("member_expression", "subscript_expression") {
		return r.accessType(left)
	}
	return r.typeOf(left)
}

func isEvolving(d *decl) bool {
	return d.Node.Is("variable_declarator") && isBlank(d.Node.Field("value")) && !d.Node.Field("type").Exists() &&
		docTagOf(d.Node, "type").name == ""
}

// wantedResult returns what a function is declared or expected to give, or nil.
func (r *resolver) wantedResult(function node) *tsType {
	if t := r.declaredResult(function); t != nil {
		return t
	}
	if function.HasToken("get") && function.Parent().Is("object") {
		return r.expectedMember(function, function.Start())
	}
	return r.fromContext(function, func(s signature) *tsType { return r.signatureResult(s, s.env) })
}

func (r *resolver) expectedResult(function node) *tsType {
	t := r.wantedResult(function)
	switch {
	case t == nil || function.HasToken("*"):
		return nil
	case function.HasToken("async"):
		return r.orPromise(r.awaited(t))
	}
	return t
}

func (r *resolver) expectedYield(yield node) *tsType {
	t := r.wantedResult(enclosingFunction(yield))
	switch {
	case t == nil:
		return nil
	case yield.HasToken("*"):
		return r.standardType("Iterable", r.elementOf(t))
	}
	return r.elementOf(t)
}

func (r *resolver) expectedArgument(call, arg node, before int) *tsType {
	if target := literalTarget(arg); target.Exists() {
		return nil
	}
	if first := arguments(call)[0]; arg != first && callee(call).Text() == "Object.assign" && !isEmptyLiteral(r.typeOf(first)) {
		return r.typeOf(first)
	}
	position := slices.Index(r.passed(call), arg)
	if position < 0 {
		return nil
	}
	target := r.targetOf(call)
	var types []*tsType
	for i, s := range target.signatures {
		if function := bare(callee(call)); s.node == function && position < len(parameters(function)) && !parameters(function)[position].Field("type").Exists() {
			continue // a function that is called where it stands takes its types from the arguments
		}
		t := r.parameterAt(s.node, position, s.env)
		if t != nil && (r.mentions(t, s.typeParams) || len(s.typeParams) > 0 && slices.ContainsFunc(parameters(s.node), isRest)) {
			t = r.parameterAt(s.node, position, r.callEnv(call, i, before))
		} else if t == nil && s.made != nil && !s.node.Exists() {
			t = r.baseConstructors(s.made).opaque
		}
		if t != nil {
			types = append(types, t)
		}
	}
	if target.opaque != nil {
		types = append(types, r.throughOpaque(call, target.opaque, arg))
	}
	if len(types) == 0 {
		return nil
	}
	return binder.UnionOf(types...)
}

func (r *resolver) expectedSpread(spread node, before int) *tsType {
	switch holder := spread.Parent(); holder.Kind() {
	case "object":
		return r.expected(holder, before)
	case "jsx_expression":
		return r.expectedProps(holder.Parent(), before)
	}
	if element := r.expected(spread, before); element != nil {
		return r.standardType("Iterable", element)
	}
	return nil
}

func (r *resolver) expectedElement(element node, before int) *tsType {
	array := element.Parent()
	if call := array.Parent().Parent(); array.Parent().Is("arguments") && calleeName(call) == "apply" && r.forwarded(call).Exists() {
		return r.expectedArgument(call, element, before)
	}
	list := r.expected(array, before)
	if list == nil {
		return nil
	}
	t := r.each(list, func(alt *tsType) *tsType {
		switch {
		case alt.Form == binder.Tuple:
			return tupleElement(alt, strconv.Itoa(element.Position()))
		case isOpaque(alt) || r.viewAsStandard(alt, "Iterable") != nil && !isScalar(alt) || isStandardType(alt, "ArrayLike"):
			return r.elementOf(alt)
		}
		return binder.NeverType
	})
	if t.Form == binder.Never {
		return nil
	}
	return t
}

// expectedLiteral returns the alternatives that an object literal or a JSX tag may be meant as.
func (r *resolver) expectedLiteral(literal node, before int) []*tsType {
	var t *tsType
	if isTag(literal) {
		t = r.expectedProps(literal, before)
	} else {
		t = r.expected(literal, before)
	}
	if t == nil {
		return nil
	}
	return r.discriminate(t, literal)
}

// expectedMember returns the type that is wanted of one member of a literal.
func (r *resolver) expectedMember(member node, before int) *tsType {
	if t := r.annotated(member); t != nil && member.Is("pair") {
		return t
	}
	d := memberDecl(member)
	if d == nil {
		return nil
	}
	return r.expectedOf(r.expectedLiteral(member.Parent(), before), d.Name)
}

func (r *resolver) expectedOf(owners []*tsType, name string) *tsType {
	var types []*tsType
	for _, owner := range owners {
		if t := r.propertyIn(owner, name, owner); t != nil {
			types = append(types, t)
		} else if name != "" && name[0] == '[' && (owner.Form == mapped || r.indexType(owner) != nil) {
			types = append(types, r.indexed(owner, stringType))
		}
	}
	if len(types) == 0 {
		return nil
	}
	return binder.UnionOf(types...)
}

// discriminate keeps the alternatives of a union that an object literal can be.
func (r *resolver) discriminate(t *tsType, literal node) []*tsType {
	alts := slices.DeleteFunc(r.apparent(t), func(alt *tsType) bool { return isScalar(alt) || isPrimitive(alt, "unknown", "object") })
	for _, excludes := range []func(*tsType, node) bool{r.contradicts, r.wantsMore} {
		if len(alts) > 1 {
			if kept := slices.DeleteFunc(slices.Clone(alts), func(alt *tsType) bool { return excludes(alt, literal) }); len(kept) > 0 {
				alts = kept
			}
		}
	}
	return alts
}

// contradicts reports whether a tag of the literal, such as kind: "circle", rules a type out.
func (r *resolver) contradicts(t *tsType, literal node) bool {
	for _, d := range members.Of(literal).Decls {
		value := uncast(memberValue(d))
		if value.Is("jsx_attribute") {
			value = value.Child(1)
		}
		if !value.Is("string", "number", "true", "false", "null", "identifier", "member_expression", "shorthand_property_identifier") {
			continue
		}
		if wanted := r.propertyIn(t, d.Name, t); wanted != nil && isScalar(r.force(r.typeOf(value))) && r.fitsSome(r.typeOf(value), wanted) == no {
			return true
		}
	}
	return false
}

// wantsMore reports whether a type requires a member that the literal lacks.
func (r *resolver) wantsMore(t *tsType, literal node) bool {
	if t.Form == binder.Function {
		return true
	}
	names, _ := r.namesOf(t)
	return slices.ContainsFunc(names, func(name string) bool {
		return name != "children" && isEmpty(r.findIn(structureOf(literal), name)) && !r.isOptional(t, r.findIn(t, name))
	})
}

// expectedProps returns the type of the attributes of a JSX tag.
func (r *resolver) expectedProps(tag node, before int) *tsType {
	name := tag.Field("name")
	if !name.Exists() {
		return nil
	}
	if isIntrinsic(name) {
		elements := r.exportOf(r.original(r.lookup(tag, "JSX", namespaceSpace), namespaceSpace), "IntrinsicElements", typeSpace)
		if len(elements.decls) > 0 && r.Listed(elements.decls[0].Node.Path()) {
			return r.expectedOf([]*tsType{binder.InstanceOf(elements.decls[0])}, name.Text())
		}
		return foreign("the element " + name.Text())
	}
	for i, s := range r.targetOf(tag).signatures {
		if s.made != nil && len(r.find(s.made, "props").Members) > 0 {
			return r.propertyType(r.signatureResult(s, r.callEnv(tag, i, before)), "props")
		}
	}
	return r.expectedArgument(tag, tag, before)
}

// isIntrinsic reports whether the name of a JSX tag is that of an element, not of a variable.
func isIntrinsic(name node) bool {
	text := name.Text()
	return name.Is("jsx_namespace_name") || name.Is("identifier") && ('a' <= text[0] && text[0] <= 'z' || slices.Contains([]byte(text), '-'))
}

// contextOf returns the signatures that a function is expected to have.
func (r *resolver) contextOf(function node) callTarget {
	if !isFunctionExpression(function) && !function.Parent().Is("object") && docTagOf(function, "type").name == "" {
		return callTarget{}
	}
	return r.contexts.Get(r.Task, function, cutTarget, func() (context callTarget) {
		t := r.expected(function, function.Start())
		if tag := docTagOf(function, "type"); tag.name != "" {
			t = r.tagType(tag)
		}
		if t == nil || isAccessor(function) {
			return context
		}
		for _, alt := range r.apparent(t) {
			if overloads := r.signaturesOf(alt, false); len(overloads) > 0 {
				context.signatures = append(context.signatures, overloads...)
			} else if isOpaque(alt) {
				context.opaque = alt
			}
		}
		return context
	})
}

// fromContext unites what f gives for each signature that a function is expected to have.
func (r *resolver) fromContext(function node, f func(signature) *tsType) *tsType {
	if !r.Enter() { // two functions can be each other's context
		return nil
	}
	defer r.Leave()
	context := r.contextOf(function)
	var types []*tsType
	for _, s := range context.signatures {
		if s.node == function { // assigned to a property that takes its type from the function
			continue
		}
		if t := f(s); t != nil {
			types = append(types, t)
		}
	}
	if context.opaque != nil {
		types = append(types, r.insideForeign(context.opaque, ""))
	}
	if len(types) == 0 {
		return nil
	}
	return binder.UnionOf(types...)
}

func (r *resolver) contextualParameter(function, param node) *tsType {
	position := slices.Index(parameters(function), param)
	if position < 0 {
		return nil
	}
	if call := wrapped(function).Parent(); call.Is("call_expression") && bare(callee(call)) == function && !isRest(param) {
		if args := arguments(call); position < len(args) {
			return r.typeOf(args[position])
		}
		return nil
	}
	return r.fromContext(function, func(s signature) *tsType {
		if isRest(param) {
			return r.parametersFrom(s.node, position, s.env)
		}
		return r.parameterAt(s.node, position, s.env)
	})
}

func (r *resolver) contextualThis(function node) *tsType {
	for _, s := range r.contextOf(function).signatures {
		if this := s.node.Field("parameters").Child(0); this.Field("pattern").Is("this") {
			return r.under(annotation(this, "type"), s.env)
		}
	}
	return nil
}
