package python

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/lang/internal/syntax"
	"github.com/tenon-refactor/tenon/lang/internal/xslices"
	"github.com/tenon-refactor/tenon/lang/python/internal/modules"
	"github.com/tenon-refactor/tenon/provider"
)

// typeOf returns what is known of an expression's value.
func (q query) typeOf(n syntax.Node) *binder.Type {
	switch n = unwrap(n); n.Kind() {
	case "none":
		return binder.NeverType
	case "string", "concatenated_string":
		if strings.ContainsAny(firstName(n).Text(), "bB") {
			return q.builtinType("bytes")
		}
		return q.builtinType("str")
	case "integer":
		return q.builtinType("int")
	case "float":
		return q.builtinType("float")
	case "true", "false", "not_operator", "comparison_operator":
		return q.builtinType("bool")
	case "slice":
		return q.builtinType("slice")
	case "lambda":
		return &binder.Type{Form: binder.Function, Node: n}
	}
	return q.settle(n, "", func() *binder.Type { return q.infer(n) })
}

var unaryMethods = map[byte]string{'-': "__neg__", '+': "__pos__", '~': "__invert__"}

func (q query) infer(n syntax.Node) *binder.Type {
	switch n.Kind() {
	case "identifier":
		return q.typeOfVariable(n)
	case "attribute", "member_type", "subscript":
		return q.typeOfPath(n)
	case "call":
		return q.typeOfCall(n)
	case "binary_operator", "augmented_assignment":
		return q.apply(n, q.typeOf(n.Field("left")))
	case "yield":
		if declared := flowScope(n).Field("return_type"); declared.Exists() && !n.HasToken("from") {
			return q.annotation(declared).Arg(1)
		}
	case "await":
		return q.awaited(q.typeOf(n.Child(0)))
	case "boolean_operator":
		if n.Field("operator").Text() == "and" && q.typeOf(n.Child(0)).Equal(q.builtinType("bool")) {
			return q.typeOf(n.LastChild())
		}
		return binder.UnionOf(q.typeOf(n.Child(0)), q.typeOf(n.LastChild()))
	case "conditional_expression":
		return binder.UnionOf(q.typeOf(n.Child(0)), q.typeOf(n.LastChild()))
	case "unary_operator":
		return q.typeOf(n.LastChild()).Map(func(operand *binder.Type) *binder.Type {
			if method := unaryMethods[n.Text()[0]]; operand.Form == binder.Instance && q.hasOwnMember(operand.Decl, method) {
				return q.callMethod(operand, method)
			}
			return operand
		})
	case "named_expression", "assignment", "list_splat":
		return q.typeOf(n.LastChild())
	}
	return q.typeOfDisplay(n)
}

// typeOfDisplay covers lists, sets, tuples, dictionaries and comprehensions.
func (q query) typeOfDisplay(n syntax.Node) *binder.Type {
	switch body := n.Field("body"); n.Kind() {
	case "tuple", "expression_list", "pattern_list":
		if elements := slices.Collect(n.Children()); !slices.ContainsFunc(elements, isStarred) {
			return &binder.Type{Form: binder.Tuple, Args: xslices.Map(elements, q.typeOfPart)}
		}
		return q.builtinType("tuple", q.elementsOf(n))
	case "list", "set":
		return q.builtinType(n.Kind(), q.elementsOf(n))
	case "dictionary":
		return q.typeOfDictionary(n)
	case "list_comprehension", "set_comprehension":
		return q.builtinType(strings.TrimSuffix(n.Kind(), "_comprehension"), q.typeOfPart(body))
	case "dictionary_comprehension":
		return q.builtinType("dict", q.typeOfPart(body.Field("key")), q.typeOfPart(body.Field("value")))
	case "generator_expression":
		if n.ChildOfKind("for_in_clause").HasToken("async") {
			return q.typingType("AsyncGenerator", q.typeOfPart(body))
		}
		return q.typingType("Generator", q.typeOfPart(body))
	}
	return binder.UnknownType("the value of %.40s cannot be inferred", n.Text())
}

// typeOfPart is typeOf for a value that goes inside another type.
func (q query) typeOfPart(n syntax.Node) *binder.Type { return plain(q.typeOf(n)) }

// maxElements bounds the different types that one display may hold.
const maxElements = 64

func (q query) elementsOf(display syntax.Node) *binder.Type {
	elements := binder.NeverType
	for element := range display.Children() {
		typ := q.typeOfPart(element)
		if isStarred(element) {
			typ = q.elementOf(typ, false)
		}
		if elements = binder.UnionOf(elements, typ); len(elements.Alternatives()) > maxElements {
			return binder.UnknownType("the collection holds too many types")
		}
	}
	return elements
}

func (q query) typeOfDictionary(display syntax.Node) *binder.Type {
	keys, values := binder.NeverType, binder.NeverType
	for entry := range display.Children() {
		if entry.Is("pair") {
			keys, values = binder.UnionOf(keys, q.typeOfPart(entry.Field("key"))), binder.UnionOf(values, q.typeOfPart(entry.Field("value")))
		} else {
			moreKeys, moreValues := q.entriesOf(q.typeOfPart(entry.Child(0)))
			keys, values = binder.UnionOf(keys, moreKeys), binder.UnionOf(values, moreValues)
		}
		if len(values.Alternatives()) > maxElements {
			return q.builtinType("dict")
		}
	}
	return q.builtinType("dict", keys, values)
}

// typeOfName returns the type of what a dotted name declares, with no regard to control flow.
func (q query) typeOfName(n syntax.Node) *binder.Type { return q.typeOfMeaning(q.meaningOfName(n)) }

func folderType(folders []string) *binder.Type {
	return &binder.Type{Form: binder.Module, Text: strings.Join(folders, "\n")}
}

func (q query) typeOfMeaning(m meaning) *binder.Type {
	if !m.found() || m.doubt != "" {
		return binder.UnknownType("its declaration was not found: %s", m.doubt)
	}
	var types []*binder.Type
	decls := preferStubs(m.decls)
	for i, d := range decls {
		switch {
		case d.Kind == provider.Module:
			types = append(types, &binder.Type{Form: binder.Module, Decl: d})
		case i == 0 || d.Scope != decls[i-1].Scope || d.Name != decls[i-1].Name:
			types = append(types, q.variableType(d))
		}
	}
	if m.foreign != "" {
		types = append(types, foreign(m.foreign))
	}
	if len(m.folders) > 0 {
		types = append(types, folderType(m.folders))
	}
	return binder.UnionOf(types...)
}

// typeOfCall deals with the calls whose result no signature describes.
func (q query) typeOfCall(call syntax.Node) *binder.Type {
	callee, first := call.Field("function"), positional(call, 0)
	switch origin := q.origin(callee); {
	case origin == "typing.cast":
		return q.localAnnotation(first)
	case origin == "builtins.super":
		return q.typeOfSuper(call)
	case origin == "builtins.type" && len(argumentsOf(call)) == 1:
		return q.classOfValue(q.typeOf(first))
	case origin == "functools.partial", origin == "functools.partialmethod":
		return &binder.Type{Form: partialForm, Args: []*binder.Type{q.typeOfPart(first)}}
	case origin == "builtins.getattr":
		if name, ok := stringValue(positional(call, 1)); ok {
			typ := q.attribute(q.typeOf(first), name)
			if fallback := positional(call, 2); fallback.Exists() {
				typ = binder.UnionOf(typ, q.typeOf(fallback))
			}
			return typ
		}
	case origin == "importlib.import_module":
		if name, ok := stringValue(first); ok {
			return q.typeOfMeaning(q.meaningOf(q.findModule(call, name)))
		}
	case origin == "typing.NewType":
		return q.classOfValue(q.annotation(positional(call, 1)))
	case q.isFactory(call):
		return &binder.Type{Form: binder.Static, Decl: factoryClass(call)}
	case lastName(callee) == "__new__" && first.Exists():
		return q.instantiate(q.typeOf(first))
	case lastName(callee) == "get" && first.Is("string"):
		if value := q.keyType(q.typeOf(callee.Child(0)), first); value != nil && isAttribute(callee) {
			return value
		}
	}
	result := q.apply(call, q.typeOf(callee))
	if result.Form == binder.Unknown && q.isSelfContained(call) {
		return foreign(q.origin(callee) + isInstance)
	}
	return result
}

// holderModules are the parts of the standard library that can produce our objects from plain arguments.
var holderModules = []string{
	"builtins", "typing", "pickle", "shelve", "marshal", "json", "importlib", "pkgutil", "runpy", "pydoc", "sys", "gc",
	"inspect", "unittest", "logging", "asyncio", "threading", "multiprocessing", "contextvars", "operator", "types",
}

// isSelfContained reports whether a call gives the standard library nothing but
// text and numbers, so that what comes back is none of ours.
func (q query) isSelfContained(call syntax.Node) bool {
	origin := q.origin(call.Field("function"))
	library, _, _ := strings.Cut(origin, ".")
	if !modules.IsStandard(origin) || slices.Contains(holderModules, library) || q.isOwnModule(q.findModule(call, library)) {
		return false
	}
	return !slices.ContainsFunc(argumentsOf(call), func(argument syntax.Node) bool {
		if argument.Is("keyword_argument") {
			argument = argument.Field("value")
		}
		return isStarred(argument) || slices.ContainsFunc(q.typeOf(argument).Alternatives(), func(typ *binder.Type) bool {
			return !isStandard(typ, "str", "bytes", "int", "float", "bool", "Path") && (typ.Form != binder.Foreign || !modules.IsStandard(typ.Text))
		})
	})
}

func (q query) typeOfSuper(call syntax.Node) *binder.Type {
	var class *binder.Type
	if named := positional(call, 0); named.Exists() {
		class = q.typeOf(named)
	} else if node := call.Enclosing("class_definition"); node.Exists() {
		class = withForm(q.selfOf(declOf(node)), binder.Static)
	}
	if class == nil || class.Form != binder.Static {
		return binder.UnknownType("the class of super() is not known")
	}
	return withForm(q.selfOf(class.Decl), superForm)
}

// index returns the type of value[...].
func (q query) index(value *binder.Type, subscript syntax.Node) *binder.Type {
	_, indexes := subscriptParts(subscript)
	if key := q.keyType(value, indexes[0]); key != nil {
		return key
	}
	if position, err := strconv.Atoi(indexes[0].Text()); err == nil {
		if elements := q.tupleElements(value); -len(elements) <= position && position < len(elements) {
			return elements[(position+len(elements))%len(elements)]
		}
	}
	switch {
	case value.Form == binder.Static && q.derivesFromStandard(value.Decl, "Enum"):
		return binder.InstanceOf(value.Decl)
	case value.Form == binder.Static:
		return &binder.Type{Form: binder.Static, Decl: value.Decl, Args: xslices.Map(indexes, q.annotation)}
	case indexes[0].Is("slice") && isStandard(q.asInstance(value), "list", "tuple", "str", "bytes", "Sequence"):
		return q.asInstance(value)
	}
	return q.callMethod(value, "__getitem__", argument{node: indexes[0]})
}

// keyType returns the type of a TypedDict's entry, or nil.
func (q query) keyType(value *binder.Type, key syntax.Node) *binder.Type {
	if name, ok := stringValue(key); ok && q.isTypedDict(value) {
		if fields := q.keysNamed(value.Decl, name); len(fields) > 0 {
			return q.declaredType(fields)
		}
	}
	return nil
}

func (q query) isTypedDict(typ *binder.Type) bool {
	return typ.Form == binder.Instance && q.derivesFromStandard(typ.Decl, "TypedDict")
}

// keysNamed returns the declarations of a TypedDict's key.
func (q query) keysNamed(class *binder.Decl, name string) (keys []*binder.Decl) {
	for _, owner := range q.lineage(binder.InstanceOf(class)) {
		if owner.Form == binder.Instance && !isEmbedded(owner.Decl.Node) {
			keys = append(keys, q.membersOf(owner.Decl, name)...)
		}
	}
	return keys
}

// tupleElements returns the types of a tuple or named tuple of fixed length, or nil.
func (q query) tupleElements(typ *binder.Type) (elements []*binder.Type) {
	if typ.Form == binder.Tuple {
		return typ.Args
	}
	if typ.Form != binder.Instance || !q.derivesFromStandard(typ.Decl, "NamedTuple") {
		return nil
	}
	for _, field := range q.recordFields(typ.Decl) {
		elements = append(elements, q.memberType(typ, typ, field.Name))
	}
	return elements
}

// recordFields returns the fields of a dataclass or named tuple, in its constructor's order.
func (q query) recordFields(class *binder.Decl) (fields []*binder.Decl) {
	for _, owner := range slices.Backward(q.lineage(binder.InstanceOf(class))) {
		if owner.Form != binder.Instance || isEmbedded(owner.Decl.Node) {
			continue
		}
		for _, d := range scopeOf(owner.Decl.Node).Decls {
			if isRecordField(d) && !slices.ContainsFunc(fields, func(seen *binder.Decl) bool { return seen.Name == d.Name }) {
				fields = append(fields, d)
			}
		}
	}
	return fields
}

var operatorMethods = map[string]string{
	"+": "add", "-": "sub", "*": "mul", "/": "truediv", "//": "floordiv", "%": "mod", "**": "pow",
	"@": "matmul", "|": "or", "&": "and", "^": "xor", "<<": "lshift", ">>": "rshift",
}

// operate returns the result of a binary operator or an augmented assignment.
func (q query) operate(left *binder.Type, n syntax.Node) *binder.Type {
	name := operatorMethods[strings.TrimSuffix(n.Field("operator").Text(), "=")]
	right := argument{node: n.Field("right")}
	switch left = q.asInstance(left); {
	case left.Form == binder.Instance && isStandard(left, "str", "bytes") && name == "mod":
		return left
	case left.Form == binder.Instance && isStandard(left, "int", "float", "bool", "str", "bytes"):
		// 2 * vector is whatever the vector makes of it.
		return binder.UnionOf(q.typeOfPart(right.node), binder.NeverType).Map(func(other *binder.Type) *binder.Type {
			switch {
			case isUnknown(other) && !isStandard(left, "str", "bytes"):
				return other
			case q.hasMember(other, "__r"+name+"__") && !isEmbedded(other.Decl.Node):
				return q.callMethod(other, "__r"+name+"__", argument{typ: left})
			case name == "mul" && isStandard(other, "str", "list"), name == "truediv" && other.Form == binder.Instance:
				return other
			}
			return left
		})
	case n.Is("augmented_assignment") && q.hasMember(left, "__i"+name+"__"):
		name = "i" + name
	}
	return q.callMethod(left, "__"+name+"__", right)
}
