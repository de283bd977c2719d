package python

import (
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/lang/internal/syntax"
	"github.com/tenon-refactor/tenon/lang/internal/xslices"
	"github.com/tenon-refactor/tenon/provider"
)

// selfParameter is typing.Self, which member access substitutes like any type parameter.
var selfParameter = &binder.Decl{Name: "Self", Offset: -2}

var anyType = binder.UnknownType("it is annotated as Any")

// annotation returns the type of the values that a type expression describes.
func (q query) annotation(n syntax.Node) *binder.Type {
	n = unwrap(n)
	return q.types.Get(q.Task, typeKey{n, "annotation"}, binder.CutType, func() *binder.Type {
		switch n.Kind() {
		case "none":
			return binder.NeverType
		case "string":
			if inner := quotedType(n); inner.Exists() {
				return q.annotation(inner)
			}
		case "union_type", "binary_operator":
			return binder.UnionOf(q.annotation(n.Child(0)), q.annotation(n.LastChild()))
		case "generic_type", "subscript":
			return q.applied(subscriptParts(n))
		case "identifier", "attribute", "member_type":
			return q.applied(n, nil)
		case "call":
			if q.origin(n.Field("function")) == "typing.NewType" {
				return q.annotation(positional(n, 1))
			}
			if q.isFactory(n) {
				return binder.InstanceOf(factoryClass(n))
			}
		}
		return binder.UnknownType("the annotation %.40s is not understood", n.Text())
	})
}

// quotedType returns the expression that a string holds, or none.
func quotedType(text syntax.Node) syntax.Node {
	if _, ok := stringValue(text); !ok {
		return syntax.Node{}
	}
	return embedExpression(text, stringBody(text))
}

func embedExpression(host syntax.Node, span provider.Span) syntax.Node {
	return host.Embed(syntax.Snippet{Span: span, Prefix: "(", Suffix: "\n)", Pick: func(root syntax.Node) syntax.Node {
		if inner := root.Child(0).Child(0); inner.Is("parenthesized_expression") {
			return inner.Child(0)
		}
		return root.Child(0).Child(0)
	}})
}

// typingAliases are typing's names for classes of other modules.
var typingAliases = map[string][2]string{
	"List": {"builtins", "list"}, "Dict": {"builtins", "dict"}, "Set": {"builtins", "set"},
	"FrozenSet": {"builtins", "frozenset"}, "Text": {"builtins", "str"}, "AnyStr": {"builtins", "str"},
	"LiteralString": {"builtins", "str"}, "TypeGuard": {"builtins", "bool"}, "TypeIs": {"builtins", "bool"},
	"Deque": {"collections", "deque"}, "DefaultDict": {"collections", "defaultdict"},
	"OrderedDict": {"collections", "OrderedDict"}, "Counter": {"collections", "Counter"},
	"ChainMap": {"collections", "ChainMap"}, "Pattern": {"re", "Pattern"}, "Match": {"re", "Match"},
	"ContextManager":      {"contextlib", "AbstractContextManager"},
	"AsyncContextManager": {"contextlib", "AbstractAsyncContextManager"},
}

// applied returns the type that head[indexes] describes.
func (q query) applied(head syntax.Node, indexes []syntax.Node) *binder.Type {
	origin := q.origin(head)
	if special := q.specialForm(head, origin, indexes); special != nil {
		return special
	}
	args := make([]*binder.Type, len(indexes))
	for i, index := range indexes {
		args[i] = q.annotation(index)
	}
	if name, ok := strings.CutPrefix(origin, "typing."); ok {
		if alias, ok := typingAliases[name]; ok && q.standardStub(alias[0]).Exists() {
			return binder.InstanceOf(q.standard(alias[0], alias[1]), args...)
		}
	}
	m := q.meaningOfName(head)
	var types []*binder.Type
	for _, d := range preferStubs(m.decls) {
		types = append(types, q.typeNamedBy(d, args))
	}
	if m.foreign != "" {
		types = append(types, q.foreignAround(m.foreign, args))
	}
	switch {
	case len(types) == 0 && origin != "":
		return q.foreignAround(origin, args)
	case len(types) == 0 || m.doubt != "":
		return binder.UnknownType("the type %s cannot be resolved", head.Text())
	}
	return binder.UnionOf(types...)
}

// specialForm returns nil unless the head is one of typing's constructs.
func (q query) specialForm(head syntax.Node, origin string, indexes []syntax.Node) *binder.Type {
	first := anyType
	switch origin {
	case "typing.Any", "typing.TypeAlias":
		return anyType
	case "typing.NoReturn", "typing.Never":
		return binder.NeverType
	case "typing.Self":
		return &binder.Type{Form: binder.Parameter, Decl: selfParameter, Node: head.Enclosing("class_definition")}
	case "typing.Optional", "typing.Annotated", "typing.ClassVar", "typing.Final", "typing.Required",
		"typing.NotRequired", "typing.ReadOnly", "dataclasses.InitVar", "sqlalchemy.orm.Mapped":
		if len(indexes) > 0 {
			return q.annotation(indexes[0])
		}
		return anyType
	case "typing.Union":
		return binder.UnionOf(xslices.Map(indexes, q.annotation)...)
	case "typing.Literal":
		return binder.UnionOf(xslices.Map(indexes, func(n syntax.Node) *binder.Type { return q.typeOf(unwrap(n)) })...)
	case "typing.Type", "builtins.type":
		if len(indexes) == 0 {
			return q.builtinType("type")
		}
		return q.classOfValue(q.annotation(indexes[0]))
	case "typing.Tuple", "builtins.tuple":
		if len(indexes) > 0 {
			first = q.annotation(indexes[0])
		}
		if len(indexes) == 0 || unwrap(indexes[len(indexes)-1]).Is("ellipsis") {
			return q.builtinType("tuple", first)
		}
		return &binder.Type{Form: binder.Tuple, Args: xslices.Map(indexes, q.annotation)}
	case "typing.Callable":
		return q.callableType(indexes)
	}
	return nil
}

func (q query) callableType(indexes []syntax.Node) *binder.Type {
	if len(indexes) != 2 {
		return &binder.Type{Form: binder.Function, Args: []*binder.Type{anyType}}
	}
	var args []*binder.Type
	if list := unwrap(indexes[0]); list.Is("list") {
		args = xslices.Map(slices.Collect(list.Children()), q.annotation)
	}
	return &binder.Type{Form: binder.Function, Args: append(args, q.annotation(indexes[1]))}
}

// meaningOfName resolves a dotted name through modules and classes alone, as annotations are read.
func (q query) meaningOfName(n syntax.Node) meaning {
	n = unwrap(n)
	var m meaning
	switch {
	case n.Is("identifier"):
		m = q.lookup(n)
	case isAttribute(n):
		m = q.memberOfMeaning(q.meaningOfName(n.Child(0)), n.LastChild().Text())
	}
	return q.throughAliases(m)
}

func (q query) memberOfMeaning(outer meaning, name string) meaning {
	m := meaning{doubt: outer.doubt}
	if outer.foreign != "" {
		m.foreign = outer.foreign + "." + name
	}
	if len(outer.folders) > 0 {
		m = m.join(q.moduleMember(q.moduleOf(folderType(outer.folders)), name))
	}
	for _, d := range outer.decls {
		switch d.Kind {
		case provider.Module:
			m = m.join(q.moduleMember(q.moduleOf(&binder.Type{Form: binder.Module, Decl: d}), name))
		case provider.Struct:
			m = m.join(q.follow(q.findIn(q.lineage(binder.InstanceOf(d)), name).Decls()))
		}
	}
	return m
}

// throughAliases replaces each "import a as b" with what a means.
func (q query) throughAliases(m meaning) meaning {
	if !slices.ContainsFunc(m.decls, isAlias) || !q.Enter() {
		return m
	}
	defer q.Leave()
	result := m
	result.decls = slices.DeleteFunc(slices.Clone(m.decls), isAlias)
	for _, d := range m.decls {
		if isAlias(d) {
			result = result.join(q.throughAliases(q.importedBy(d.Node)))
		}
	}
	return result
}

func isAlias(d *binder.Decl) bool { return d.Kind == provider.Alias }

// typeNamedBy returns the type that a class, a type variable or a type alias stands for.
func (q query) typeNamedBy(d *binder.Decl, args []*binder.Type) *binder.Type {
	switch {
	case d.Kind == provider.Struct:
		return binder.InstanceOf(d, args...)
	case q.isTypeVariable(d):
		return &binder.Type{Form: binder.Parameter, Decl: d}
	case d.Kind == provider.TypeAlias:
		return q.Substitute(q.annotation(d.Node.Field("right")), binder.EnvOf(q.typeParameters(d.Node), args))
	case d.Node.Is("assignment") && d.Node.Field("left") == d.Ident && d.Traits&valueless == 0:
		value := d.Node.Field("right")
		return q.Substitute(q.annotation(value), binder.EnvOf(q.typeVariablesIn(value), args))
	}
	return binder.UnknownType("%s is not a type", d.Name)
}

func (q query) isTypeVariable(d *binder.Decl) bool {
	return d.Kind == provider.TypeParameter || d.Node.Is("assignment") &&
		slices.Contains([]string{"TypeVar", "ParamSpec", "TypeVarTuple"}, lastName(d.Node.Field("right").Field("function")))
}

// typeVariablesIn returns the type variables that an expression names, in order.
func (q query) typeVariablesIn(expression syntax.Node) (variables []*binder.Decl) {
	if !strings.Contains(expression.Text(), "[") {
		return nil
	}
	for n := range expression.Walk(func(n syntax.Node) bool { return !isAttribute(n) && !n.Is("string") }) {
		if n.Is("string") {
			n = quotedType(n)
		}
		if n.FieldName() == "value" || !n.Is("identifier") && !isAttribute(n) {
			continue
		}
		for _, d := range q.meaningOfName(n).decls {
			if q.isTypeVariable(d) && !d.In(variables) {
				variables = append(variables, d)
			}
		}
	}
	return variables
}

// boundOf returns what is known of every value of a type variable.
func (q query) boundOf(variable *binder.Decl) *binder.Type {
	var limits []syntax.Node
	if constrained := variable.Node.Child(0); constrained.Is("constrained_type") {
		limits = append(limits, unwrap(constrained.LastChild()))
		if limits[0].Is("tuple") {
			limits = slices.Collect(limits[0].Children())
		}
	} else if call := variable.Node.Field("right"); call.Is("call") {
		for i, argument := range argumentsOf(call) {
			if argument.Field("name").Text() == "bound" {
				limits = append(limits, argument.Field("value"))
			} else if i > 0 && !argument.Is("keyword_argument") {
				limits = append(limits, argument)
			}
		}
	}
	if len(limits) == 0 {
		return binder.UnknownType("the type variable %s has no bound", variable.Name)
	}
	return binder.UnionOf(xslices.Map(limits, q.annotation)...).Map(func(limit *binder.Type) *binder.Type {
		if limit.Form == binder.Parameter {
			return binder.CutType
		}
		return q.asInstance(limit)
	})
}

// localAnnotation is annotation for code inside a class, where Self is its own self.
func (q query) localAnnotation(n syntax.Node) *binder.Type {
	typ := q.annotation(n)
	if class := n.Enclosing("class_definition"); class.Exists() && strings.Contains(n.Text(), "Self") {
		return q.Substitute(typ, binder.Env{{Param: selfParameter, Type: q.selfOf(declOf(class))}})
	}
	return typ
}

// annotationOf returns the annotation or the type comment of a binding, or none.
func annotationOf(d *binder.Decl) syntax.Node {
	switch {
	case d.Scope.Is("call"):
		if d.Node.Is("tuple", "pair") {
			return d.Node.Child(1)
		}
	case d.Node.Field("type").Exists():
		return d.Node.Field("type")
	case d.Node.Is("assignment") && d.Node.Field("left").End() == d.Ident.End() && !isUnpacking(d.Node.Field("left")):
		rest := d.Node.File().Bytes()[d.Node.End():]
		for i := 0; i < len(rest) && (rest[i] == ' ' || rest[i] == '\t' || rest[i] == '#'); i++ {
			if rest[i] == '#' {
				return commentType(d.Node.Root().At(d.Node.End() + i))
			}
		}
	}
	return syntax.Node{}
}

// commentType returns the expression of a "# type: ..." comment, or none. That of
// a function, "(A, B) -> C", is read as a comparison.
func commentType(comment syntax.Node) syntax.Node {
	text, ok := strings.CutPrefix(strings.TrimLeft(comment.Text(), "# \t"), "type:")
	if !ok || strings.HasPrefix(strings.TrimSpace(text), "ignore") {
		return syntax.Node{}
	}
	start := comment.End() - len(text)
	return comment.Embed(syntax.Snippet{
		Span: provider.Span{Start: start, End: comment.End()}, Prefix: "(", Suffix: "\n)",
		Respell: func(text []byte) { copy(text, strings.NewReplacer("->", "==", "*", " ").Replace(string(text))) },
		Pick:    func(root syntax.Node) syntax.Node { return root.Child(0).Child(0) },
	})
}

// declaredType returns the type that one of a variable's bindings is annotated with, or nil.
func (q query) declaredType(bindings []*binder.Decl) *binder.Type {
	for _, d := range preferStubs(bindings) {
		annotation := annotationOf(d)
		if !annotation.Exists() || slices.Contains([]string{"Final", "ClassVar", "TypeAlias"}, lastName(annotation)) {
			continue
		}
		if d.Kind == provider.Parameter {
			return q.collected(d, q.localAnnotation(annotation))
		}
		if isMember(d) {
			return q.annotation(annotation)
		}
		return q.localAnnotation(annotation)
	}
	return nil
}

// isTypePosition reports whether a string stands where a type is expected.
func (q query) isTypePosition(text syntax.Node) bool {
	inGeneric := false
	for child, outer := text, text.Parent(); ; child, outer = outer, outer.Parent() {
		switch outer.Kind() {
		case "type":
			if !outer.Parent().Is("type_parameter") || !outer.Parent().Parent().Is("generic_type") {
				return true
			}
		case "subscript", "generic_type":
			head, indexes := subscriptParts(outer)
			name := strings.TrimPrefix(q.origin(head), "typing.")
			if name == "Literal" || lastName(head) == "Literal" || name == "Annotated" && !indexes[0].Contains(text) {
				return false
			}
			inGeneric = inGeneric || child != head && q.isGeneric(head)
		case "string", "comment":
			return true // it lies in a quoted annotation
		case "type_parameter", "list", "tuple", "parenthesized_expression", "binary_operator":
		case "assignment":
			return inGeneric || lastName(outer.Field("type")) == "TypeAlias"
		default:
			return inGeneric || q.isTypeArgument(child)
		}
	}
}

// isGeneric reports whether subscripting an expression makes a type.
func (q query) isGeneric(head syntax.Node) bool {
	if origin := q.origin(head); strings.HasPrefix(origin, "typing.") {
		return true
	}
	return slices.ContainsFunc(q.meaningOfName(head).decls, func(d *binder.Decl) bool {
		return d.Kind == provider.Struct && (len(q.classOf(d).params) > 0 || d.Name == "type")
	})
}

// isTypeArgument covers cast("T", x), TypeVar("T", bound="U") and their like.
func (q query) isTypeArgument(n syntax.Node) bool {
	call, position := callOf(n), n.Position()
	if n.Parent().Is("keyword_argument") {
		position = 1
	}
	switch q.origin(call.Field("function")) {
	case "typing.cast", "typing.ForwardRef":
		return position == 0
	case "typing.TypeVar", "typing.NewType", "typing.assert_type", "typing.TypeAliasType":
		return position > 0
	}
	return false
}

// areAll reports whether there are values, and all pass a test.
func areAll[T any](values []T, test func(T) bool) bool {
	return len(values) > 0 && xslices.Every(values, test)
}
