package typescript

import (
	"cmp"
	"slices"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/lang/internal/syntax"
	"github.com/tenon-refactor/tenon/provider"
)

// written returns the type that a node of type syntax denotes.
func (r *resolver) written(n node) *tsType {
	switch n.Kind() {
	case "":
		return anyType
	case "predefined_type":
		if n.Text() == "any" {
			return anyType
		} else if n.Text() == "never" {
			return binder.NeverType
		}
		return primitiveType(n.Text())
	case "literal_type":
		return literalType(n.Child(0))
	case "function_type", "constructor_type":
		return functionOf(n)
	case "parenthesized_type", "readonly_type", "optional_type", "flow_maybe_type", "type_annotation", "constraint", "default_type":
		return r.written(n.Child(0))
	case "template_literal_type":
		return stringType
	case "type_predicate":
		return booleanType
	case "asserts":
		return undefinedType
	case "existential_type":
		return anyType
	}
	return r.annotations.Get(r.Task, n, binder.CutType, func() *tsType { return r.compound(n) })
}

// under is written, with type arguments.
func (r *resolver) under(n node, env binder.Env) *tsType { return r.instantiate(r.written(n), env) }

func (r *resolver) compound(n node) *tsType {
	switch n.Kind() {
	case "type_identifier", "nested_type_identifier", "member_expression", "call_expression":
		return r.named(n, nil)
	case "generic_type":
		return r.named(n.Field("name"), r.typeArguments(n))
	case "array_type":
		return r.arrayOf(r.written(n.Child(0)))
	case "union_type":
		return binder.UnionOf(r.operands(n)...)
	case "intersection_type":
		return intersectionOf(r.operands(n)...)
	case "object_type":
		if !mappedSignature(n).Exists() {
			return structureOf(n)
		}
		fallthrough
	case "index_type_query", "lookup_type", "conditional_type":
		return &tsType{Form: deferred, Node: n}
	case "tuple_type":
		if slices.ContainsFunc(slices.Collect(n.Children()), isRestElement) {
			return &tsType{Form: deferred, Node: n}
		}
		return r.tuple(n, nil)
	case "type_query":
		return r.typeOf(n.Child(0))
	case "infer_type":
		if d := declAt(n.Child(0)); d != nil {
			return parameterType(scopes.Of(d.Scope).Named(d.Name, typeSpace)[0])
		}
	case "this_type", "this":
		for outer := range n.Ancestors() {
			if isClass(outer) || outer.Is("interface_declaration") {
				return parameterType(classDecl(outer))
			}
		}
	}
	return binder.UnknownType("the type %s is not understood", brief(n))
}

// operands returns the types of a chain of | or &, which leans to the left.
func (r *resolver) operands(n node) (types []*tsType) {
	for kind := n.Kind(); n.Exists(); {
		if n.Kind() != kind {
			types = append(types, r.written(n))
			break
		}
		types = append(types, r.written(n.LastChild()))
		n = n.LastChild().Previous()
	}
	slices.Reverse(types)
	return types
}

func literalType(n node) *tsType {
	if value, quoted := stringValue(n); quoted {
		return stringLiteral(value)
	}
	if n.Is("null", "undefined") {
		return primitiveType(n.Kind())
	}
	return &tsType{Form: binder.Literal, Text: n.Text()}
}

func (r *resolver) typeArguments(n node) (args []*tsType) {
	for arg := range n.Field("type_arguments").Children() {
		args = append(args, r.written(arg))
	}
	return args
}

// named returns the type that a name denotes with the given arguments.
func (r *resolver) named(name node, args []*tsType) *tsType {
	if t := r.keywordType(name, args); t != nil {
		return t
	}
	found := r.original(r.entity(name, typeSpace), typeSpace)
	if len(found.decls) == 0 && isJavaScript(name) {
		// JSDoc lets a constructor, or a constant that holds one, stand for its instances.
		if value := r.entity(name, valueSpace); len(value.decls) > 0 {
			return r.instanceFrom(r.typeOfMeaning(value, name), args)
		}
	}
	switch {
	case found.doubt != "":
		return binder.UnknownType("%s", found.doubt)
	case len(found.decls) == 0 && found.external != "":
		return foreign(name.Text(), args...)
	case len(found.decls) == 0:
		return binder.UnknownType("the type %s was not found", brief(name))
	}
	switch d := found.decls[0]; d.Kind {
	case provider.TypeParameter:
		return parameterType(d)
	case provider.TypeAlias:
		return &tsType{Form: aliased, Decl: d, Args: r.withDefaults(d, args)}
	case provider.Struct, provider.Trait, provider.Enum:
		return r.instanceOf(d, r.withDefaults(d, args))
	case provider.Variant:
		return variantType(d)
	}
	return r.instanceFrom(r.typeOfMeaning(found, name), args)
}

// keywordType returns the type of a name that the grammar does not know to be special, or nil.
func (r *resolver) keywordType(name node, args []*tsType) *tsType {
	switch text := name.Text(); {
	case text == "bigint" || text == "undefined":
		return primitiveType(text)
	case !isJavaScript(name):
		return nil
	case text == "Object" && len(args) == 2 && len(r.standard("Record", typeSpace)) > 0:
		return &tsType{Form: aliased, Decl: r.standard("Record", typeSpace)[0], Args: args}
	case text == "Object":
		return anyType
	}
	return nil
}

// instanceOf keeps the syntax of a class that is declared in a function, whose
// type parameters it may use.
func (r *resolver) instanceOf(d *decl, args []*tsType) *tsType {
	t := binder.InstanceOf(d, args...)
	if isClass(d.Node) && enclosingFunction(d.Node).Exists() {
		t.Node = d.Node
	}
	return t
}

func (r *resolver) withDefaults(d *decl, args []*tsType) []*tsType {
	params := typeParameters(d.Node)
	for i := len(args); i < len(params); i++ {
		args = append(slices.Clip(args), r.under(params[i].Node.Field("value"), binder.EnvOf(params[:i], args)))
	}
	return args
}

// expand replaces an alias by what it stands for.
func (r *resolver) expand(t *tsType) *tsType {
	env := binder.EnvOf(typeParameters(t.Decl.Node), t.Args)
	switch {
	case has(t.Decl, documented):
		return r.instantiate(r.documentedType(t.Decl), env)
	case t.Decl.Name == "Awaited" && isStandard(t.Decl.Node):
		return r.awaited(t.Arg(0))
	}
	return r.under(t.Decl.Node.Field("value"), env)
}

// constraintOf returns the bound of a type parameter, and for this its class.
func (r *resolver) constraintOf(param *decl) *tsType {
	if param.Kind != provider.TypeParameter {
		return r.selfType(param)
	}
	if bound := constraintNode(param); bound.Exists() {
		return r.written(bound)
	}
	return topType
}

func constraintNode(param *decl) node {
	switch {
	case has(param, documented):
		return docTagAt(param.Node, param.Offset).typeNode()
	case param.Node.Is("mapped_type_clause"):
		return param.Node.Field("type")
	case param.Node.Is("infer_type"):
		return param.Node.Child(1)
	}
	return param.Node.Field("constraint").Child(0)
}

// selfType returns a class or an interface with its own parameters as arguments.
func (r *resolver) selfType(d *decl) *tsType {
	var args []*tsType
	for _, param := range typeParameters(definitionOf(d)) {
		args = append(args, parameterType(param))
	}
	return r.instanceOf(d, args)
}

var anonymousClasses syntax.Note[*decl]

// classDecl returns the declaration of a class, an interface or an enum, which need not have a name.
func classDecl(n node) *decl {
	return anonymousClasses.Of(n, func() *decl {
		anonymous := &decl{Name: "default", Kind: provider.Struct, Space: valueSpace | typeSpace, Offset: n.Start(), Node: n}
		return cmp.Or(declAt(n.Field("name")), anonymous)
	})
}

func variantType(d *decl) *tsType { return &tsType{Form: binder.Literal, Text: "." + d.Name, Decl: d} }

func isRestElement(n node) bool { return n.Is("rest_type") || n.Field("name").Is("rest_pattern") }

func elementNode(n node) node {
	switch {
	case isParameter(n):
		return annotation(n, "type")
	case n.Is("rest_type"):
		return n.Child(0)
	}
	return n
}

// variadic marks a tuple whose last element repeats.
const variadic = "..."

func (r *resolver) tuple(n node, env binder.Env) *tsType {
	t := &tsType{Form: binder.Tuple}
	for element := range n.Children() {
		r.extend(t, r.under(elementNode(element), env), isRestElement(element))
	}
	return t
}

// extend adds an element, or the elements of a spread, to a tuple that is being built.
func (r *resolver) extend(tuple, element *tsType, spread bool) {
	if spread {
		if inner := r.force(element); inner.Form == binder.Tuple && tuple.Text != variadic {
			tuple.Args, tuple.Text = append(tuple.Args, inner.Args...), inner.Text
			return
		}
		element = r.elementOf(element)
	}
	if last := len(tuple.Args) - 1; tuple.Text == variadic {
		tuple.Args[last] = binder.UnionOf(tuple.Args[last], element)
	} else if tuple.Args = append(tuple.Args, element); spread {
		tuple.Text = variadic
	}
}
