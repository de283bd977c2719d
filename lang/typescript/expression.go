package typescript

import (
	"slices"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/provider"
)

// maxElements is how many different elements of an array literal are told apart.
const maxElements = 300

// typeOf returns the type of an expression.
func (r *resolver) typeOf(n node) *tsType {
	switch n.Kind() {
	case "string", "number", "true", "false", "null", "undefined":
		return literalType(n)
	case "template_string":
		if _, plain := stringValue(n); plain {
			return literalType(n)
		}
		return stringType
	case "":
		return booleanType // a JSX attribute without a value
	case "object":
		if !n.ChildOfKind("spread_element").Exists() {
			return structureOf(n)
		}
	case "arrow_function", "function_expression", "generator_function":
		return functionOf(n)
	case "update_expression":
		return numberType
	case "regex":
		return r.standardType("RegExp")
	case "jsx_element", "jsx_self_closing_element", "meta_property":
		return foreign(brief(n))
	}
	return r.expressions.Get(r.Task, n, binder.CutType, func() *tsType {
		t := r.infer(n)
		for _, operator := range slices.Backward(swallowedOperators(n)) {
			last := t
			t = r.operatorType(operator, func() *tsType { return last })
		}
		return t
	})
}

// spreadType makes a union of a literal that spreads one. Each alternative has
// the types of the spreads as its Args.
func (r *resolver) spreadType(literal node) *tsType {
	const maxAlternatives = 64
	sources := r.spreadsOf(structureOf(literal))
	for i, source := range sources {
		if count := len(r.apparent(source)); count > 1 && count <= maxAlternatives {
			return r.each(source, func(alt *tsType) *tsType {
				return &tsType{Form: binder.Structure, Node: literal, Args: slices.Concat(sources[:i], []*tsType{alt}, sources[i+1:])}
			})
		}
	}
	return structureOf(literal)
}

func (r *resolver) infer(n node) *tsType {
	switch n.Kind() {
	case "identifier", "shorthand_property_identifier", "type_identifier":
		return r.nameType(n)
	case "this":
		return r.narrowed(n, r.thisType(n))
	case "super":
		return r.each(r.thisType(n), func(self *tsType) *tsType { return intersectionOf(r.supertypes(self)...) })
	case "member_expression", "nested_identifier", "subscript_expression":
		return r.narrowed(n, r.accessType(n))
	case "call_expression", "new_expression":
		return r.callResult(n)
	case "object":
		return r.spreadType(n)
	case "class":
		return r.declaredType(classDecl(n))
	case "array":
		return r.arrayType(n)
	case "parenthesized_expression", "as_expression", "type_assertion":
		if asserted := r.assertedType(n); asserted != nil {
			return asserted
		}
		return r.typeOf(n.Child(0))
	case "satisfies_expression", "jsx_expression", "instantiation_expression":
		return r.typeOf(n.Child(0))
	case "non_null_expression":
		return r.nonNull(r.typeOf(operand(n.Child(0))))
	case "sequence_expression", "assignment_expression":
		return r.typeOf(n.LastChild())
	case "spread_element":
		return r.elementOf(r.typeOf(n.Child(0)))
	case "ternary_expression":
		return binder.UnionOf(r.typeOf(n.Field("consequence")), r.typeOf(n.Field("alternative")))
	case "await_expression", "unary_expression", "binary_expression", "augmented_assignment_expression":
		return r.operatorType(n, func() *tsType { return r.typeOf(n.LastChild()) })
	}
	return binder.UnknownType("the type of %s is not inferred", brief(n))
}

// assertedType returns the type that a cast gives, or nil for as const and plain parentheses.
func (r *resolver) assertedType(n node) *tsType {
	switch n.Kind() {
	case "as_expression":
		if n.Child(1).Exists() {
			return r.written(n.Child(1))
		}
	case "type_assertion":
		if written := n.Child(0).Child(0); written.Exists() {
			return r.written(written)
		}
		return r.typeOf(n.Child(1))
	case "parenthesized_expression":
		if !isJavaScript(n) {
			return nil
		}
		if tag := firstTag(docBefore(n), "type"); tag.name != "" && tag.typeText() != "const" {
			return r.tagType(tag)
		}
	}
	return nil
}

// operatorType returns the result of an operator, given the type of its last operand.
func (r *resolver) operatorType(n node, last func() *tsType) *tsType {
	switch operator := n.Field("operator").Kind(); operator {
	case "":
		return r.awaited(last())
	case "&&", "&&=":
		return last()
	case "||", "??", "||=", "??=":
		left := r.nonNull(r.typeOf(n.Field("left")))
		if right := bare(n.Field("right")); right.Is("object", "array") && !right.Child(0).Exists() && left.Form != binder.Never {
			return left
		}
		return binder.UnionOf(left, last())
	case "typeof":
		return stringType
	case "void":
		return undefinedType
	case "+", "+=":
		return binder.UnionOf(stringType, numberType)
	case "!", "delete", "in", "instanceof", "==", "===", "!=", "!==", "<", ">", "<=", ">=":
		return booleanType
	}
	return numberType
}

func (r *resolver) nameType(n node) *tsType {
	if specifier, _, ok := importedSpecifier(n); ok {
		return r.importType(n, specifier, true)
	}
	found := r.lookup(n, n.Text(), valueSpace)
	if isJavaScript(n) && isExportsObject(n) {
		return r.ownModule(n)
	}
	if len(found.decls) == 0 && found.doubt == "" {
		switch n.Text() {
		case "globalThis", "global":
			return globalThis
		case "arguments":
			return r.arrayOf(anyType)
		}
		if isJavaScript(n) && found.external == "the global "+n.Text() && !isPlatformGlobal(n.Text()) {
			return binder.UnknownType("%s is not declared", n.Text())
		}
	}
	t := r.typeOfMeaning(found, n)
	if len(found.decls) == 0 || t.Form == binder.Static || t.Form == binder.Function || t.Form == binder.Module {
		return t
	}
	return r.narrowed(n, r.typeInTemplate(n, found.decls[0], r.correlated(n, found.decls[0], t)))
}

func isPlatformGlobal(name string) bool {
	switch name {
	case "document", "navigator", "location", "history", "localStorage", "sessionStorage", "performance", "crypto",
		"process", "module", "require", "fetch", "describe", "it", "test", "expect", "assert", "jest":
		return true
	}
	return isCapitalized(name)
}

// ownModule returns the type of exports in a CommonJS file.
func (r *resolver) ownModule(n node) *tsType { return r.moduleType(moduleDecl(n.Root())) }

// importType returns the type of import("m") or require("m").
func (r *resolver) importType(n node, specifier string, dynamic bool) *tsType {
	module := r.moduleNamed(n, specifier)
	if dynamic && len(module.decls) == 1 {
		t := &tsType{Form: binder.Module, Decl: module.decls[0]}
		if n.Enclosing("type_query").Exists() {
			return t
		}
		return r.standardType("Promise", t)
	}
	t := r.typeOfMeaning(module, n)
	if dynamic && !n.Enclosing("type_query").Exists() {
		return r.standardType("Promise", t)
	}
	return t
}

func (r *resolver) accessType(n node) *tsType {
	if n.Text() == "module.exports" && isExportsObject(n) {
		return r.ownModule(n)
	}
	object, key := accessed(n)
	if !key.Exists() {
		return r.computedType(r.typeOf(n.Field("object")), n.Field("index"))
	}
	name, _ := keyName(key)
	return r.propertyType(r.typeOf(object), name)
}

// computedType returns the type of holder[index], where a symbol selects the member that is declared as [index].
func (r *resolver) computedType(holder *tsType, index node) *tsType {
	key := r.typeOf(index)
	if !isPrimitive(r.force(key), "symbol", "unique symbol") {
		return r.indexed(holder, key)
	}
	if name := "[" + index.Text() + "]"; len(r.find(holder, name).Members) > 0 {
		return r.propertyType(holder, name)
	}
	return binder.UnknownType("it is read with the symbol %s, which its receiver does not declare", brief(index))
}

func (r *resolver) arrayType(n node) *tsType {
	if !n.Child(0).Exists() {
		if isJavaScript(n) {
			return r.arrayOf(&tsType{Text: "it is an element of an array that has no type", Decl: anyType.Decl})
		}
		return r.arrayOf(binder.NeverType)
	}
	tuple := &tsType{Form: binder.Tuple}
	for element := range n.Children() {
		if element.Is("spread_element") {
			r.extend(tuple, r.typeOf(element.Child(0)), true)
		} else {
			r.extend(tuple, r.typeOf(element), false)
		}
		if len(tuple.Args) > maxElements && slices.ContainsFunc(tuple.Args, func(t *tsType) bool { return !isScalar(t) }) {
			return r.arrayOf(binder.UnknownType("it is an element of a very long array"))
		} else if len(tuple.Args) > maxElements {
			return r.arrayOf(widenFresh(binder.UnionOf(tuple.Args...)))
		}
	}
	if isKeptInOrder(n) {
		return tuple
	}
	return r.arrayOf(binder.UnionOf(tuple.Args...))
}

// isKeptInOrder reports whether an array literal stands where it may be taken for a tuple.
// A variable or a field that holds one is an array, whose elements may move.
func isKeptInOrder(n node) bool {
	for outer := range n.Ancestors() {
		switch outer.Kind() {
		case "array", "pair", "object", "parenthesized_expression":
		case "variable_declarator":
			return outer.Field("name").Is("array_pattern") || !n.Parent().Is("variable_declarator", "pair")
		case "public_field_definition", "required_parameter":
			return n.Parent().Is("array")
		case "assignment_expression":
			return outer.Field("left").Is("array_pattern") || n.Parent().Is("array")
		default:
			return true
		}
	}
	return true
}

// thisType returns what this is at a node.
func (r *resolver) thisType(at node) *tsType {
	holder := thisHolder(at)
	if first := holder.Field("parameters").Child(0); first.Field("pattern").Is("this") {
		return r.written(annotation(first, "type"))
	}
	if tag := docTagOf(holder, "this"); tag.name != "" {
		return r.tagType(tag)
	}
	if body := holder.Parent(); body.Is("class_body") {
		if holder.HasToken("static") || holder.Is("class_static_block") {
			return r.declaredType(classDecl(body.Parent()))
		}
		return parameterType(classDecl(body.Parent()))
	}
	if t := r.contextualThis(holder); t != nil {
		return t
	}
	if t := r.receiverOf(holder); t != nil {
		return t
	}
	return &tsType{Text: "this may be anything here", Decl: anyType.Decl}
}

// receiverOf returns the object that a function is made a method or the constructor of, or nil.
func (r *resolver) receiverOf(function node) *tsType {
	value := wrapped(function)
	parent := value.Parent()
	if parent.Is("pair") {
		parent = parent.Parent()
	}
	switch {
	case parent.Is("object"):
		return r.literalThis(parent)
	case parent.Is("member_expression") && parent.Field("property").Text() == "bind" && parent.Parent().Field("arguments").Child(0).Exists():
		return r.typeOf(parent.Parent().Field("arguments").Child(0))
	case parent.Is("assignment_expression") && parent.Field("left").Is("member_expression"):
		if left := parent.Field("left"); !isCapitalized(left.Field("property").Text()) && !isExportsObject(left) {
			return r.typeOf(left.Field("object"))
		}
	}
	if !isJavaScript(function) {
		return nil
	}
	for parent.Is("assignment_expression") {
		parent = parent.Parent()
	}
	name := function.Field("name")
	if parent.Is("variable_declarator") {
		name = parent.Field("name")
	}
	if d := declAt(name); d != nil && isConstructorFunction(d) {
		return r.selfType(d)
	}
	return nil
}

func isConstructorFunction(d *decl) bool {
	if !isJavaScript(d.Node) || !isFunction(definitionOf(d)) || !takesAssignedMembers(d) {
		return false
	}
	return isCapitalized(d.Name) || docTagOf(d.Node, "constructor", "class").name != "" ||
		slices.ContainsFunc(usesOf(d), func(use node) bool {
			return use.Parent().Is("new_expression") || use.Parent().Field("property").Text() == "prototype"
		})
}

// literalThis returns what this is in the methods of an object literal.
func (r *resolver) literalThis(literal node) *tsType {
	if target := literalTarget(literal); target.Exists() {
		return r.typeOf(target)
	}
	holder := literal.Parent()
	if call := holder.Parent(); holder.Is("arguments") && callee(call).Text() == "Object.defineProperty" {
		return r.typeOf(holder.Child(0))
	}
	if holder.Is("pair") && callee(holder.Parent().Parent().Parent()).Text() == "Object.defineProperties" {
		return r.literalThis(holder.Parent())
	}
	for outer := literal; outer.Is("object"); outer = outer.Parent().Parent() {
		if expected := r.expected(outer, literal.End()); expected != nil {
			if marker := r.viewAsStandard(expected, "ThisType"); marker != nil {
				return marker.Arg(0)
			}
		}
	}
	own := structureOf(literal)
	if name := holder.Field("name"); holder.Is("variable_declarator") && isJavaScript(literal) && declAt(name) != nil {
		own = r.declaredType(declAt(name))
	}
	if expected := r.expected(literal, literal.Start()); expected != nil {
		if alts := r.discriminate(expected, literal); len(alts) > 0 {
			return intersectionOf(own, binder.UnionOf(alts...))
		}
	}
	return own
}

// resultOf returns what calling a function gives, before its type arguments are known.
func (r *resolver) resultOf(function node) *tsType {
	if t := r.declaredResult(function); t != nil {
		return t
	}
	if !function.Field("body").Exists() {
		return anyType
	}
	return r.results.Get(r.Task, function, binder.CutType, func() *tsType {
		isAsync := function.HasToken("async")
		if function.HasToken("*") {
			if isAsync {
				return r.standardType("AsyncGenerator", r.awaited(r.yielded(function)), anyType, anyType)
			}
			return r.standardType("Generator", r.yielded(function), anyType, anyType)
		}
		result := r.returned(function)
		if isAsync {
			return r.standardType("Promise", r.awaited(result))
		}
		return result
	})
}

func (r *resolver) declaredResult(function node) *tsType {
	written := annotation(function, "return_type")
	if function.Is("construct_signature", "constructor_type") {
		written = annotation(function, "type")
	}
	if written.Exists() {
		return r.written(written)
	}
	comment := function
	if !function.Is("comment") {
		comment = docOf(function)
	}
	if tag := firstTag(comment, "returns", "return"); !tag.typeSpan.IsZero() {
		return r.tagType(tag)
	}
	if tag := firstTag(comment, "type"); tag.name != "" && function.HasToken("get") {
		return r.tagType(tag)
	}
	return nil
}

func (r *resolver) returned(function node) *tsType {
	body := function.Field("body")
	if !body.Is("statement_block") {
		return r.typeOf(body)
	}
	var types []*tsType
	for n := range body.Walk(holdsStatements) {
		if !n.Is("return_statement") || !n.Child(0).Exists() {
			continue
		}
		// A function that returns its own call adds nothing by that.
		if value := uncast(n.Child(0)); !r.callsItself(value, function) {
			types = append(types, r.typeOf(n.Child(0)))
		}
	}
	if len(types) == 0 {
		return undefinedType
	}
	return binder.UnionOf(types...)
}

func (r *resolver) callsItself(call, function node) bool {
	name := function.Field("name").Text()
	if !call.Is("call_expression") || name == "" {
		return false
	}
	if function.Is("method_definition") {
		return callee(call).Text() == "this."+name && thisHolder(call) == function
	}
	return callee(call).Text() == name && slices.ContainsFunc(r.lookup(call, name, valueSpace).decls, func(d *decl) bool {
		return d.Node == function && d.Kind == provider.Function
	})
}

func (r *resolver) yielded(function node) *tsType {
	var types []*tsType
	for n := range ownNodes(function.Field("body")) {
		if !n.Is("yield_expression") || !n.Child(0).Exists() || r.callsItself(n.Child(0), function) {
			continue
		}
		if t := r.typeOf(n.Child(0)); n.HasToken("*") {
			types = append(types, r.elementOf(t))
		} else {
			types = append(types, t)
		}
	}
	return binder.UnionOf(types...)
}
