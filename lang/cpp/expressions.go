package cpp

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tenon-refactor/tenon/lang/cpp/internal/pp"
	"github.com/tenon-refactor/tenon/lang/internal/syntax"
	"github.com/tenon-refactor/tenon/lang/internal/xslices"
)

var (
	boolType = scalarType("bool")
	nullType = &typ{form: scalar, name: "nullptr", isZero: true}
	casts    = pp.Set("static_cast dynamic_cast const_cast reinterpret_cast")
	tests    = pp.Set("== != < > <= >= && || ! and or not not_eq")
)

// typeOf returns what an expression gives.
func (q query) typeOf(n syntax.Node) *typ {
	if lastName(n).Exists() {
		return q.typeNamed(n)
	} else if !n.Exists() {
		return unknownType
	}
	return q.expressions.Get(q.Task, n, unknownType, func() *typ { return q.infer(n) })
}

func (q query) infer(n syntax.Node) *typ {
	switch n.Kind() {
	case "this":
		return pointerTo(q.thisAt(n))
	case "parenthesized_expression", "comma_expression", "extension_expression", "expression_statement", "compound_statement":
		return q.typeOf(n.LastChild())
	case "assignment_expression":
		return q.typeOf(n.Field("left"))
	case "update_expression":
		return q.typeOf(n.Field("argument")).as(anyCategory)
	case "cast_expression", "compound_literal_expression":
		if q.namesValue(n.Field("type").Field("type")) {
			return unknownType
		}
		return q.typeNamed(n.Field("type"))
	case "new_expression":
		return pointerTo(q.typeNamed(n.Field("type")))
	case "field_expression":
		return q.fieldType(n)
	case "call_expression":
		return q.callType(n)
	case "subscript_expression":
		if t := q.typeOf(n.Field("argument")); t.form == class {
			return q.operate(t, "operator[]", n)
		}
		return q.dereferenced(q.typeOf(n.Field("argument")), n)
	case "pointer_expression":
		if n.Field("operator").Text() == "&" {
			return pointerTo(q.typeOf(n.Field("argument")))
		}
		return q.dereferenced(q.typeOf(n.Field("argument")), n)
	case "unary_expression", "binary_expression":
		return q.operation(n)
	case "conditional_expression":
		return q.either(q.typeOf(n.Field("consequence")), q.typeOf(n.Field("alternative")))
	case "lambda_expression":
		result := q.typeNamed(n.Field("declarator").ChildOfKind("trailing_return_type").Child(0))
		if result.form == unknown {
			result = q.returned(n.Field("body"), rvalue)
		}
		return &typ{form: function, name: "lambda", elem: result, signature: n.Field("declarator")}
	}
	return literalType(n)
}

func literalType(n syntax.Node) *typ {
	switch n.Kind() {
	case "true", "false":
		return boolType
	case "null":
		if n.Text() == "NULL" {
			return &typ{form: scalar, name: "long", isZero: true}
		}
		return nullType
	case "sizeof_expression", "alignof_expression", "offsetof_expression":
		return scalarType("size_t")
	case "number_literal":
		return numberType(strings.ToLower(strings.ReplaceAll(n.Text(), "'", "")))
	case "char_literal":
		return characterType(n)
	case "string_literal", "concatenated_string":
		return pointerTo(characterType(n).qualified(true))
	case "user_defined_literal":
		name := map[string]string{"s": "string", "sv": "string_view"}[n.LastChild().Text()]
		if name != "" && n.Child(0).Is("string_literal") && characterType(n.Child(0)).name == "char" {
			return &typ{form: class, decl: xslices.Filter(standard().byName[name], func(d *decl) bool { return d.has(tag) && d.has(defines) })[0]}
		} else if !strings.HasPrefix(n.LastChild().Text(), "_") {
			return foreignType
		}
	}
	return unknownType
}

func characterType(literal syntax.Node) *typ {
	prefix, _, _ := strings.Cut(strings.ReplaceAll(unitOf(literal).item(literal).Text, "'", `"`), `"`)
	return scalarType(map[string]string{"": "char", "L": "wchar_t", "u": "char16_t", "U": "char32_t"}[strings.TrimSuffix(prefix, "R")])
}

func numberType(text string) *typ {
	isHex := strings.HasPrefix(text, "0x")
	if strings.ContainsAny(text, ".p") || !isHex && strings.Contains(text, "e") {
		if name := map[byte]string{'f': "float", 'l': "double long"}[text[len(text)-1]]; name != "" {
			return scalarType(name)
		}
		return scalarType("double")
	}
	digits := strings.TrimRight(text, "ul")
	value, err := strconv.ParseInt(digits, 0, 32)
	if err != nil && !strings.HasSuffix(text, "ll") {
		return someNumber
	}
	suffix := strings.NewReplacer("u", " unsigned", "l", " long").Replace(text[len(digits):])
	return &typ{form: scalar, name: canonicalScalar("int" + suffix), isZero: value == 0}
}

func (q query) either(a, b *typ) *typ {
	switch {
	case a.isZero && b.form == pointer:
		return b.value()
	case b.isZero && a.form == pointer:
		return a.value()
	case a.form == pointer && b.form == pointer && a.elem.isConst != b.elem.isConst:
		return pointerTo(q.agreed([]*typ{a.elem, b.elem}).qualified(true))
	}
	t := q.agreed([]*typ{a, b}).as(anyCategory)
	t.isZero = false
	return t
}

// returned deduces the result of a function from its first return statement.
func (q query) returned(body syntax.Node, c category) *typ {
	for n := range body.Walk(func(n syntax.Node) bool { return !n.Is("lambda_expression", "field_declaration_list") }) {
		if n.Is("return_statement") && c == rvalue {
			return q.typeOf(n.Child(0)).value()
		} else if n.Is("return_statement") {
			return q.typeOf(n.Child(0))
		}
	}
	return unknownType
}

func (q query) fieldType(access syntax.Node) *typ {
	name, object := lastName(access.Field("field")), q.receiver(access)
	f := q.find(name)
	if f.decls == nil {
		return q.unresolved(f, object)
	}
	return q.agreed(xslices.Map(f.decls, func(d *decl) *typ {
		t := q.substitute(q.typeOfDecl(d), f.via)
		if !d.has(static) && !hasWord(d.node, "mutable") {
			t = t.within(object)
		}
		return t.as(lvalue)
	}))
}

// unresolved returns what a member that has no declaration here gives.
func (q query) unresolved(f found, object *typ) *typ {
	if f.external == "" {
		return unknownType
	}
	if object.form == class && object.decl.isOurs() && xslices.Every(q.ancestry(object, object.decl.u)[1:], func(base *typ) bool { return base.form == class && base.decl.isOurs() || base.isAlien() }) {
		return foreignType
	}
	return object.opaque()
}

// namesType returns the type that an expression such as (Node) or Node spells, or nil.
func (q query) namesType(n syntax.Node) *typ {
	for n.Is("parenthesized_expression") {
		n = n.Child(0)
	}
	name := lastName(n)
	if !name.Exists() {
		return nil
	}
	if decls := q.find(name).decls; name.Is("primitive_type") || decls != nil && decls[0].isType() || decls == nil && standardScalars[name.Text()] {
		return q.typeNamed(n)
	}
	return nil
}

func (q query) callType(call syntax.Node) *typ {
	callee, arguments := call.Field("function"), call.Field("arguments")
	name, object := lastName(callee), unknownType
	if casts[name.Text()] {
		return q.typeNamed(templateArguments(name).Child(0))
	} else if pp.IsKeyword(name.Text(), true) {
		return scalarType(canonicalScalar(name.Text()))
	} else if t := q.namesType(callee); t != nil {
		return t
	}
	if callee.Is("field_expression") {
		name, object = lastName(callee.Field("field")), q.receiver(callee)
	} else if name.Exists() {
		object = q.thisAt(call)
	}
	if name.Exists() {
		switch f := q.find(name); {
		case f.decls != nil && f.decls[0].isFunction():
			return q.resultOf(f, object, name, arguments)
		case f.decls == nil && (!q.areAlien(arguments) || !q.areAlien(templateArguments(name))) && f.external != "":
			return q.foreignResult(name, arguments)
		case f.decls == nil && callee.Is("field_expression"):
			return q.unresolved(f, object)
		case f.decls == nil && f.external != "":
			return q.foreignResult(name, arguments)
		case f.decls == nil:
			return q.ambiguousResult(name, object, arguments)
		}
	}
	return q.invoke(q.typeOf(callee), call)
}

// ambiguousResult returns what all the overloads that a call may mean agree on.
func (q query) ambiguousResult(name syntax.Node, object *typ, arguments syntax.Node) *typ {
	if f := q.candidates(name); f.decls != nil && f.external == "" && xslices.Every(f.decls, (*decl).isFunction) {
		return q.resultOf(f, object, name, arguments)
	}
	return unknownType
}

// foreignResult returns what a function from outside gives, which may be one of its arguments.
func (q query) foreignResult(name, arguments syntax.Node) *typ {
	if t := q.typeNamed(name); t.args != nil || t.form == unknown {
		return t.opaque()
	}
	if result := libraryResults[name.Text()]; result != "" {
		return scalarType(result)
	}
	if q.areAlien(arguments) && !pp.IsMacroLike(name.Text()) {
		return foreignType
	}
	return unknownType
}

func (q query) areAlien(arguments syntax.Node) bool {
	return xslices.Every(children(arguments), func(n syntax.Node) bool {
		return n.Is("type_descriptor") && q.typeNamed(n).isAlien() || q.typeOf(n).isAlien()
	})
}

func (q query) invoke(callee *typ, at syntax.Node) *typ {
	if callee.form == pointer {
		callee = callee.elem
	}
	switch {
	case callee.form == function:
		return callee.elem
	case callee.form == class && !callee.decl.isOurs() && callee.decl.name == "function" && len(callee.args) == 1:
		return q.invoke(callee.args[0], at)
	case callee.form == class:
		return q.operate(callee, "operator()", at)
	}
	return callee.opaque()
}

// resultOf returns what calling the functions gives, with their template arguments deduced.
func (q query) resultOf(f found, object *typ, name, arguments syntax.Node) *typ {
	functions := f.decls
	if fitting := xslices.Filter(functions, func(d *decl) bool { return hasWord(d.function, "const") == object.isConst }); fitting != nil && !object.mayBeConst {
		functions = fitting
	}
	return q.agreed(xslices.Map(functions, func(d *decl) *typ {
		t := q.typeOfDecl(d)
		if t.form != function {
			return unknownType
		}
		owner := f.via
		if d.template().Exists() && t.elem.isDependent() {
			owner = &typ{decl: d, args: q.deduce(d, name, arguments), outer: f.via}
		}
		result := q.substitute(t.elem, owner)
		if !d.isOurs() {
			result = refineStandard(d, result, object, q.typeOf(arguments.Child(0)), name)
		}
		return result
	}))
}

// refineStandard adds what the description of the standard library leaves out.
func refineStandard(d *decl, result, object, first *typ, name syntax.Node) *typ {
	switch {
	case d.name == "get" && !d.isMember():
		if i, err := strconv.Atoi(templateArguments(name).Child(0).Text()); err == nil && i >= 0 && i < len(first.args) && first.decl != nil && first.decl.name != "array" {
			return first.args[i].within(first).as(anyCategory)
		} else if result.form == scalar {
			return unknownType
		}
	case d.isMember() && (object.isConst || object.mayBeConst || strings.HasPrefix(d.name, "c")) && !hasWord(d.function, "const"):
		return result.perhapsConst()
	}
	return result
}

// perhapsConst returns what a container gives where it is const.
func (t *typ) perhapsConst() *typ {
	changed := *t
	switch {
	case t.category != rvalue:
		changed.mayBeConst = !t.isConst
	case t.form == pointer:
		changed.elem = t.elem.perhapsConst()
	case t.form == class && t.decl.name == "__iterator" && len(t.args) == 1:
		element := t.args[0].as(t.args[0].category)
		element.mayBeConst = !element.isConst
		changed.args = []*typ{element}
	}
	return &changed
}

// deduce returns the template arguments of a call.
func (q query) deduce(d *decl, name, arguments syntax.Node) []*typ {
	wanted := templateParameters(d)
	args := make([]*typ, len(wanted))
	for i, explicit := range children(templateArguments(name)) {
		if i < len(args) {
			args[i] = q.templateArgument(explicit)
		}
	}
	passed := children(arguments)
	for i, p := range parametersOf(d.function) {
		if i < len(passed) {
			pattern, actual := q.parameterType(p), q.typeOf(passed[i])
			if pattern.category == rvalue {
				actual = actual.value()
			}
			q.unify(pattern, actual, wanted, args)
		}
	}
	for i := range args {
		if args[i] == nil {
			args[i] = unknownType
		}
	}
	return args
}

func (q query) unify(pattern, actual *typ, wanted []*decl, args []*typ) {
	switch i := slices.Index(wanted, pattern.decl); {
	case pattern.form == parameter && i >= 0 && args[i] == nil:
		args[i] = actual.as(rvalue)
		args[i].isZero = false
	case pattern.form == pointer && actual.form == pointer:
		q.unify(pattern.elem, actual.elem, wanted, args)
	case pattern.form == class && actual.form == class && q.sameClass(pattern.decl, actual.decl):
		for i := range min(len(pattern.args), len(actual.args)) {
			q.unify(pattern.args[i], actual.args[i], wanted, args)
		}
	}
}

func (q query) operation(n syntax.Node) *typ {
	operator := n.Field("operator").Text()
	// The grammar reads (Node)*p as a product.
	if cast := n.Field("left"); cast.Is("parenthesized_expression") && q.namesType(cast) != nil {
		return q.namesType(cast)
	}
	left, right := q.typeOf(n.Child(0)), q.typeOf(n.LastChild())
	isObject := func(t *typ) bool { return t.form == class && !t.isEnum() }
	switch {
	case tests[operator] && (!isObject(left) || !left.decl.isOurs()):
		return boolType
	case isObject(left) || isObject(right) || operator == "->*" || operator == ".*":
		return q.overloadedOperation(n, "operator"+operator, left, right)
	case left.form == pointer && right.form == pointer:
		return scalarType("ptrdiff_t")
	case left.form == pointer && (operator == "+" || right.form != unknown || unitOf(n).IsC):
		return left.value()
	case right.form == pointer && operator == "+" && left.form != unknown && left.form != foreign:
		return right.value()
	case left.form == scalar && right.form == scalar:
		return arithmetic(left.name, right.name, operator)
	case (left.form == scalar || left.isEnum() && unitOf(n).IsC) && (right.form == scalar || right.isEnum() && unitOf(n).IsC):
		return someNumber
	case left.isAlien() && (right.isAlien() || operator == "<<"):
		return foreignType
	}
	return unknownType
}

func (q query) overloadedOperation(n syntax.Node, operator string, left, right *typ) *typ {
	operands := len(children(n))
	l := lookup{operator, n, unitOf(n), func(d *decl) bool {
		return d.isFunction() && (len(parametersOf(d.function)) == operands-1 || isVariadic(d.function))
	}}
	if operator == "operator+" && right.form == class && !right.decl.isOurs() && left.form != class {
		left = right
	}
	var results []*typ
	if left.form == class {
		f := q.memberOf(left, l)
		if f.decls = xslices.Filter(f.decls, func(d *decl) bool {
			return parametersOf(d.function) == nil || q.rank(right, q.substitute(q.parameterType(parametersOf(d.function)[0]), f.via), n).low < impossible
		}); f.decls != nil {
			results = append(results, q.resultOf(f, left, syntax.Node{}, syntax.Node{}))
		}
	}
	for _, d := range q.freeOperators(l) {
		if parameters := parametersOf(d.function); len(parameters) == operands && q.rank(left, q.parameterType(parameters[0]), n).low < impossible &&
			q.rank(right, q.parameterType(parameters[operands-1]), n).low < impossible && q.typeOfDecl(d).form == function {
			results = append(results, q.substitute(q.typeOfDecl(d).elem, &typ{decl: d, args: []*typ{}}))
		}
	}
	if results == nil && left.isAlien() && right.isAlien() {
		return foreignType
	}
	return q.agreed(results)
}

func (q query) freeOperators(l lookup) (operators []*decl) {
	for _, u := range append(unitsWith(q.includedBy(l.u), "operator"), l.u) {
		operators = append(operators, xslices.Filter(u.byName[l.name], func(d *decl) bool { return !d.isMember() })...)
	}
	return operators
}

var smallScalars = pp.Set("bool char short")

func promoted(name string) string {
	if slices.ContainsFunc(strings.Fields(name), func(word string) bool { return smallScalars[word] }) {
		return "int"
	}
	return name
}

func arithmetic(left, right, operator string) *typ {
	left, right = promoted(left), promoted(right)
	switch {
	case strings.Contains(left+right, "8_t") || strings.Contains(left+right, "16_t"):
		return someNumber
	case left == right || operator == "<<" || operator == ">>" || right == "int":
		return scalarType(left)
	case left == "int":
		return scalarType(right)
	case (left == "double" || right == "double") && left != "" && right != "" && !strings.Contains(left+right, "double long"):
		return scalarType("double")
	}
	return someNumber
}
