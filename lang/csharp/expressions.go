package csharp

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/lang/internal/syntax"
	"github.com/tenon-refactor/tenon/provider"
)

// valueOf returns the type of an expression.
func (q query) valueOf(n syntax.Node) *binder.Type {
	return q.values.Get(q.Task, n, binder.CutType, func() *binder.Type {
		typ := q.evaluate(n)
		if endsConditionalChain(n) && standardName(typ) != "Void" {
			return q.nullable(typ)
		}
		return typ
	})
}

func chainLink(n syntax.Node) syntax.Node {
	switch n.Kind() {
	case "member_access_expression", "element_access_expression":
		return n.Field("expression")
	case "invocation_expression":
		return n.Field("function")
	case "conditional_access_expression":
		return n.Field("condition")
	}
	return syntax.Node{}
}

// endsConditionalChain reports whether n is all of something like a?.b.c().
func endsConditionalChain(n syntax.Node) bool {
	if chainLink(n.Parent()) == n {
		return false
	}
	for ; n.Exists(); n = chainLink(n) {
		if isConditionalAccess(n) {
			return true
		}
	}
	return false
}

var fixedTypes = map[string]string{
	"string_literal": "string", "verbatim_string_literal": "string", "raw_string_literal": "string", "interpolated_string_expression": "string",
	"character_literal": "char", "boolean_literal": "bool", "is_expression": "bool", "is_pattern_expression": "bool", "sizeof_expression": "int",
}

func (q query) evaluate(n syntax.Node) *binder.Type {
	if keyword, ok := fixedTypes[n.Kind()]; ok {
		if strings.HasSuffix(n.Text(), `"u8`) {
			return q.std("System.ReadOnlySpan", q.keyword("byte"))
		}
		return q.keyword(keyword)
	}
	switch n.Kind() {
	case "identifier", "generic_name", "member_access_expression", "alias_qualified_name":
		return q.namedValue(n)
	case "conditional_access_expression":
		if n.LastChild().Is("member_binding_expression") {
			return q.namedValue(n)
		}
		return q.elementValue(n)
	case "element_access_expression", "element_binding_expression":
		return q.elementValue(n)
	case "invocation_expression":
		return q.invocationValue(n)
	case "integer_literal", "real_literal":
		return q.keyword(numberType(n))
	case "null_literal", "throw_expression":
		return binder.NeverType
	case "this":
		return q.enclosingType(n)
	case "base":
		return q.baseClassOf(q.enclosingType(n))
	case "parenthesized_expression", "checked_expression", "ref_expression", "with_expression", "postfix_unary_expression", "assignment_expression":
		return q.valueOf(firstOperand(n))
	case "object_creation_expression", "array_creation_expression", "default_expression", "declaration_expression", "cast_expression":
		return q.typeFrom(n.Field("type"))
	case "as_expression":
		return q.typeFrom(n.Field("right"))
	case "typeof_expression":
		return q.std("System.Type")
	case "stackalloc_expression":
		if element := q.typeFrom(n.Field("type").Field("type")); n.Parent().Is("variable_declarator") {
			return &binder.Type{Form: pointerForm, Args: []*binder.Type{element}}
		}
		return q.std("System.Span", q.typeFrom(n.Field("type").Field("type")))
	case "range_expression":
		return q.std("System.Range")
	case "await_expression":
		return q.awaited(q.valueOf(firstOperand(n)))
	case "prefix_unary_expression":
		return q.unaryValue(n)
	case "binary_expression":
		return q.binaryValue(n)
	}
	return q.compositeValue(n)
}

func (q query) compositeValue(n syntax.Node) *binder.Type {
	switch n.Kind() {
	case "conditional_expression":
		return q.commonValue([]syntax.Node{n.Field("consequence"), n.Field("alternative")})
	case "switch_expression":
		var results []syntax.Node
		for arm := range n.Children() {
			if arm.Is("switch_expression_arm") {
				results = append(results, after(arm, "=>"))
			}
		}
		return q.commonValue(results)
	case "implicit_array_creation_expression":
		return &binder.Type{Form: arrayForm, Args: []*binder.Type{q.commonValue(operands(n.LastChild()))}, Text: strings.Repeat(",", countCommas(n))}
	case "tuple_expression":
		return q.tupleValue(n)
	case "anonymous_object_creation_expression":
		return q.anonymousValue(n)
	case "query_expression":
		return q.queryValue(n)
	case "lambda_expression", "anonymous_method_expression":
		function := &binder.Type{Form: binder.Function}
		for _, p := range parametersOf(n) {
			function.Args = append(function.Args, q.typeFrom(p.typ))
		}
		function.Args = append(function.Args, q.lambdaResult(n))
		return function
	}
	return binder.UnknownType("the type of a %s is not inferred", strings.ReplaceAll(n.Kind(), "_", " "))
}

func (q query) commonValue(expressions []syntax.Node) *binder.Type {
	var types []*binder.Type
	for _, e := range expressions {
		if !isTargetTyped(unwrap(e)) {
			types = append(types, q.valueOf(e))
		}
	}
	return q.commonType(types)
}

func (q query) collectionElement(n syntax.Node) *binder.Type {
	var types []*binder.Type
	for item := range n.Children() {
		if value := lastOperand(item.Child(0)); item.Child(0).Is("spread_element") {
			types = append(types, q.elementOf(q.valueOf(value)))
		} else if !isTargetTyped(value) {
			types = append(types, q.valueOf(value))
		}
	}
	if types == nil {
		return binder.NeverType
	}
	return q.commonType(types)
}

func numberType(n syntax.Node) string {
	text := strings.ToLower(strings.ReplaceAll(n.Text(), "_", ""))
	if n.Is("real_literal") {
		return cmp.Or(map[byte]string{'f': "float", 'm': "decimal"}[text[len(text)-1]], "double")
	}
	digits := strings.TrimRight(text, "ul")
	base := 10
	if strings.HasPrefix(digits, "0x") || strings.HasPrefix(digits, "0b") {
		base = 0
	}
	value, _ := strconv.ParseUint(digits, base, 64) // one that is too large gives the largest
	isUnsigned, isLong := strings.Contains(text[len(digits):], "u"), strings.Contains(text[len(digits):], "l")
	switch {
	case !isUnsigned && !isLong && value <= math.MaxInt32:
		return "int"
	case !isLong && value <= math.MaxUint32:
		return "uint"
	case !isUnsigned && value <= math.MaxInt64:
		return "long"
	}
	return "ulong"
}

func (q query) namedValue(n syntax.Node) *binder.Type {
	switch m := q.meaningOf(n); {
	case m.value != nil:
		return m.value
	case m.reason != "":
		return &binder.Type{Text: m.reason}
	case m.foreign != "" && m.decls == nil:
		return foreignValue(m.isTainted || m.typ != nil && mayBeOurs(m.typ))
	}
	return binder.UnknownType("%s is not a value", nameOf(n))
}

func (q query) invocationValue(n syntax.Node) *binder.Type {
	function := n.Field("function")
	switch {
	case isNameofCall(n):
		return q.keyword("string")
	case function.Is("is_expression"):
		return q.keyword("bool")
	}
	if s := q.invokedDelegate(function); s != nil {
		return s.result
	}
	return q.resultOfCall(n)
}

// invokedDelegate returns the signature of f in f.Invoke, or of a lambda in a variable.
func (q query) invokedDelegate(function syntax.Node) *signature {
	if receiver := chainLink(function); nameOf(function) == "Invoke" && receiver.Exists() && q.meaningOf(receiver).value != nil {
		return q.signatureOf(q.meaningOf(receiver).value)
	}
	if value := q.meaningOf(function).value; value != nil && value.Form == binder.Function {
		return q.signatureOf(value)
	}
	return nil
}

func (q query) elementValue(n syntax.Node) *binder.Type {
	receiver, arguments := q.indexed(n), argumentsOf(n)
	index := ""
	if len(arguments) == 1 {
		index = standardName(q.valueOf(arguments[0].value))
	}
	switch {
	case index == "Range" && !isOurs(receiver.Decl):
		return receiver
	case receiver.Form == arrayForm || receiver.Form == pointerForm:
		return receiver.Arg(0)
	case index == "Index" && q.callAt(n).choices == nil:
		var results []*binder.Type
		for _, c := range q.callAt(n).callee.group {
			results = append(results, q.Substitute(q.typeFrom(resultOf(c.node)), q.envOf(c.owner)))
		}
		return agreed(results, "it has no one indexer")
	}
	return q.resultOfCall(n)
}

// patternMember returns the type of a property, or the result of a method without arguments, that the compiler finds by name.
func (q query) patternMember(typ *binder.Type, member string) *binder.Type {
	m := q.memberMeaning(typ, name{text: member}, false)
	if m.value != nil {
		return m.value
	}
	for _, c := range m.group {
		if !slices.ContainsFunc(parametersOf(c.node), func(p parameter) bool { return !p.isOptional }) {
			return q.Substitute(q.typeFrom(resultOf(c.node)), q.envOf(c.owner))
		}
	}
	if m.foreign != "" && q.extensionsNamed(member) == nil {
		return foreignValue(m.isTainted)
	}
	if typ.Form == binder.Unknown {
		return typ
	}
	return binder.UnknownType("it has no known %s", member)
}

func (q query) awaited(typ *binder.Type) *binder.Type {
	if hasWord("Task`1 ValueTask`1 ConfiguredTaskAwaitable`1 ConfiguredValueTaskAwaitable`1", standardName(typ)) && len(typ.Args) == 1 {
		return typ.Arg(0)
	}
	if hasWord("Task ValueTask", standardName(typ)) {
		return q.keyword("void")
	}
	return q.patternMember(q.patternMember(typ, "GetAwaiter"), "GetResult")
}

// elementOf returns what a foreach gets from a value.
func (q query) elementOf(typ *binder.Type) *binder.Type {
	if typ.Form == arrayForm {
		return typ.Arg(0)
	}
	if !isInterface(typ) && typ.Form != binder.Parameter {
		if current := q.patternMember(q.patternMember(typ, "GetEnumerator"), "Current"); current.Form != binder.Unknown {
			return current
		}
	}
	return q.sequenceElement(typ)
}

// sequenceElement returns the T of the IEnumerable<T> that a type is.
func (q query) sequenceElement(typ *binder.Type) *binder.Type {
	var elements []*binder.Type
	for _, ancestor := range q.lineage(typ) {
		if hasWord("IEnumerable`1 IAsyncEnumerable`1", standardName(ancestor)) {
			elements = append(elements, ancestor.Arg(0))
		}
	}
	switch {
	case elements != nil:
		return agreed(elements, "it is a sequence of several types")
	case typ.Form == binder.Unknown:
		return typ
	case !mayBeOurs(typ) && q.extensionsNamed("GetEnumerator") == nil && q.extensionsNamed("GetAsyncEnumerator") == nil:
		return opaque
	}
	return binder.UnknownType("the type of its elements is not known")
}

func (q query) tupleValue(n syntax.Node) *binder.Type {
	tuple, names := &binder.Type{Form: binder.Tuple}, []string{}
	for item := range n.Children() {
		value, label := lastOperand(item), nameOf(item.Field("name"))
		if label == "" && identOf(value).Is("identifier") {
			label = inferredMark + nameOf(value)
		}
		tuple.Args, names = append(tuple.Args, q.valueOf(value)), append(names, label)
	}
	tuple.Text = strings.Join(names, ",")
	return tuple
}

func (q query) anonymousValue(n syntax.Node) *binder.Type {
	typ, names := &binder.Type{Form: anonymousForm}, []string{}
	for _, item := range operands(n) {
		if item.PreviousPart().Is("=") {
			continue
		}
		value := item
		if nextCode(item).Is("=") {
			value = nextCode(nextCode(item))
		}
		typ.Args, names = append(typ.Args, q.valueOf(value)), append(names, nameOf(item))
	}
	typ.Text = strings.Join(names, ",")
	return typ
}

func (q query) queryValue(n syntax.Node) *binder.Type {
	source := q.valueOf(after(n.Child(0), "in"))
	if isOurs(source.Decl) && q.membersOf(source.Decl, "Select", memberSpace) != nil || q.sequenceElement(source).Form == binder.Unknown && !n.Child(0).Field("type").Exists() {
		return binder.UnknownType("it is a query of a source that is not known to be a sequence")
	}
	if q.viewAs(source, q.standardDecl("System.Linq.IQueryable")) != nil {
		return q.std("System.Linq.IQueryable", q.clauseElement(n.LastChild()))
	}
	return q.sequenceOf(q.clauseElement(n.LastChild()))
}

func (q query) clauseElement(clause syntax.Node) *binder.Type {
	if clause.Is("group_clause") {
		return q.std("System.Linq.IGrouping", q.valueOf(after(clause, "by")), q.valueOf(after(clause, "group")))
	}
	return q.valueOf(after(clause, "select"))
}

// lambdaResult returns the type that a lambda gives, by its body.
func (q query) lambdaResult(lambda syntax.Node) *binder.Type {
	if typ := lambda.Field("type"); typ.Exists() {
		return q.typeFrom(typ)
	}
	result := q.keyword("void")
	if results := returnsOf(lambda); results != nil {
		result = q.commonValue(results)
	}
	switch {
	case !modifiedBy(lambda, "async"):
		return result
	case standardName(result) == "Void":
		return q.std("System.Threading.Tasks.Task")
	}
	return q.std("System.Threading.Tasks.Task", result)
}

// declaredType returns the type of a variable, a parameter, a field or a property.
func (q query) declaredType(d *binder.Decl) *binder.Type {
	return q.declared.Get(q.Task, d, binder.CutType, func() *binder.Type {
		switch {
		case d.Kind == provider.Variant:
			return q.enclosingType(d.Node)
		case d.Kind == provider.Parameter || isPositional(d):
			return q.parameterDeclaredType(d)
		case d.Node.Is("variable_declarator"):
			if typ := d.Node.Parent().Field("type"); !isImplicit(typ) {
				return q.typeFrom(typ)
			}
			return q.valueOf(initializerOf(d.Node))
		case d.Node != d.Ident:
			return q.typeFrom(d.Node.Field("type"))
		case isRangeVariable(d.Ident):
			return q.rangeVariableType(d.Ident)
		}
		return q.designatedType(d.Ident)
	})
}

func (q query) parameterDeclaredType(d *binder.Decl) *binder.Type {
	parameters := parametersOf(d.Scope)
	i := slices.IndexFunc(parameters, func(p parameter) bool { return p.ident == d.Ident })
	if i < 0 {
		return binder.UnknownType("its declaration does not parse")
	}
	if parameters[i].typ.Exists() || !isLambda(d.Scope) {
		return q.typeFrom(parameters[i].typ)
	}
	expected := q.expected(d.Scope)
	if s := q.signatureOf(expected); s != nil && i < len(s.parameters) {
		return s.parameters[i]
	} else if expected.Form == binder.Unknown {
		return expected
	}
	return foreignValue(mayBeOurs(expected))
}

func (q query) rangeVariableType(ident syntax.Node) *binder.Type {
	switch clause := ident.Parent(); clause.Kind() {
	case "let_clause":
		return q.valueOf(initializerOf(clause))
	case "query_expression":
		return q.clauseElement(ident.Previous())
	case "join_into_clause":
		return q.sequenceOf(q.sourceElement(clause.Parent()))
	default:
		return q.sourceElement(clause)
	}
}

func (q query) sourceElement(clause syntax.Node) *binder.Type {
	if typ := clause.Field("type"); typ.Exists() {
		return q.typeFrom(typ)
	}
	return q.sequenceElement(q.valueOf(after(clause, "in")))
}
