package java

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/lang/internal/syntax"
	"github.com/tenon-refactor/tenon/lang/internal/xslices"
)

// typeOf returns the static type of an expression.
func (q query) typeOf(n syntax.Node) *binder.Type {
	n = unwrap(n)
	return q.types.Get(q.Task, n, binder.CutType, func() *binder.Type { return q.evaluate(n, true) })
}

// sketchOf is typeOf for choosing an overload. It leaves unknown the type arguments that depend on a lambda.
func (q query) sketchOf(n syntax.Node) *binder.Type {
	if n = unwrap(n); !n.Is("method_invocation", "object_creation_expression", "ternary_expression") {
		return q.typeOf(n)
	}
	return q.sketches.Get(q.Task, n, binder.CutType, func() *binder.Type {
		if n.Is("method_invocation") && q.isPoly(n) && q.readsWithoutTarget(n) {
			return q.resultOf(n, true)
		}
		return q.evaluate(n, false)
	})
}

// readsWithoutTarget reports whether the parameters of a call's lambdas follow from its receiver alone, as in list.stream().map(…).
func (q query) readsWithoutTarget(call syntax.Node) bool {
	c := q.choiceOf(call)
	if len(c.methods) != 1 || !slices.ContainsFunc(argumentsOf(call), isFunction) {
		return false
	}
	m := c.methods[0]
	for i, a := range argumentsAt(call) {
		if function := q.functionOf(q.ground(m.param(i, true))); isFunction(a.node) && function != nil {
			if !a.node.HasToken("new") && !slices.ContainsFunc(function.params, func(t *binder.Type) bool { return mentions(t, conversion{free: m.free}.isFree) }) {
				continue
			}
		}
		if isFunction(a.node) || q.isPoly(a.node) {
			return false
		}
	}
	return true
}

func (q query) evaluate(n syntax.Node, deep bool) *binder.Type {
	switch n.Kind() {
	case "identifier", "field_access":
		if n.Field("field").Is("this") {
			if outer := q.typeFrom(n.Child(0)); outer.Form == binder.Instance {
				return q.selfType(outer.Decl.Node)
			}
		} else if m := q.meaningOf(n); m.typ != nil {
			return m.typ
		}
	case "this":
		return q.selfType(classAround(n))
	case "method_invocation":
		return q.resultOf(n, deep)
	case "object_creation_expression":
		if body := n.ChildOfKind("class_body"); body.Exists() && (deep || !isDiamond(n)) {
			return q.selfType(body)
		}
		return q.created(n, deep)
	case "ternary_expression":
		of := q.sketchOf
		if deep {
			of = q.typeOf
		}
		return q.either(n.Field("consequence"), n.Field("alternative"), of)
	case "switch_expression":
		return q.switchType(n)
	default:
		return q.evaluatePlain(n)
	}
	return binder.UnknownType("%s is not a known value", n.Text())
}

func (q query) evaluatePlain(n syntax.Node) *binder.Type {
	switch n.Kind() {
	case "cast_expression":
		return intersect(xslices.Map(slices.Collect(n.Fields("type")), q.typeFrom))
	case "array_access":
		if array := q.upper(q.typeOf(n.Field("array"))); array.Form == arrayForm {
			return q.captured(array.Args[0])
		} else if isOpen(array) {
			return array
		}
	case "array_creation_expression":
		t := q.typeFrom(n.Field("type"))
		for dimensions := range n.Fields("dimensions") {
			t = withDimensions(t, dimensions)
		}
		return t
	case "class_literal":
		return q.standard("java.lang", "Class", q.boxed(q.typeFrom(n.Child(0))))
	case "assignment_expression", "update_expression":
		return q.typeOf(n.Child(0))
	case "unary_expression":
		if n.Field("operator").Is("!") {
			return primitive("boolean")
		}
		return q.promoted(q.typeOf(n.Field("operand")), primitive("int"))
	case "binary_expression":
		return q.binaryType(n)
	}
	return q.literalType(n)
}

func (q query) literalType(n syntax.Node) *binder.Type {
	switch kind, text := n.Kind(), n.Text(); {
	case kind == "string_literal":
		return q.standard("java.lang", "String")
	case kind == "null_literal":
		return binder.NeverType
	case kind == "character_literal":
		return primitive("char")
	case n.Is("true", "false", "instanceof_expression"):
		return primitive("boolean")
	case strings.HasSuffix(kind, "integer_literal") && strings.ContainsAny(text, "lL"):
		return primitive("long")
	case strings.HasSuffix(kind, "integer_literal"):
		return primitive("int")
	case strings.HasSuffix(kind, "point_literal") && strings.TrimRight(text, "fF") != text:
		return primitive("float")
	case strings.HasSuffix(kind, "point_literal"):
		return primitive("double")
	}
	return binder.UnknownType("the type of this expression (%s) is not known", n.Kind())
}

func (q query) binaryType(n syntax.Node) *binder.Type {
	operator := n.Field("operator")
	if operator.Is("==", "!=", "<", ">", "<=", ">=", "&&", "||") {
		return primitive("boolean")
	}
	// The right side comes first, so that a long concatenation is not followed to its start.
	right := q.typeOf(n.Field("right"))
	if operator.Is("+") && isLang(right, "String") {
		return right
	}
	left := q.typeOf(n.Field("left"))
	switch {
	case operator.Is("+") && isLang(q.upper(left), "String"):
		return q.upper(left)
	case operator.Is("<<", ">>", ">>>"):
		right = primitive("int")
	case q.unboxed(left).Text == "boolean":
		return primitive("boolean")
	}
	return q.promoted(left, right)
}

// promoted returns the type of arithmetic. Of unknown operands it is at least not ours.
func (q query) promoted(a, b *binder.Type) *binder.Type {
	left, right := slices.Index(numeric, q.unboxed(a).Text), slices.Index(numeric, q.unboxed(b).Text)
	if left < 0 || right < 0 {
		return opaque
	}
	return primitive(numeric[max(left, right, slices.Index(numeric, "int"))])
}

// either returns the type of a conditional with those branches.
func (q query) either(one, other syntax.Node, of func(syntax.Node) *binder.Type) *binder.Type {
	a, b := of(one), of(other)
	left, right := q.unboxed(a), q.unboxed(b)
	switch {
	case a.Equal(b):
		return a
	case a == opaque && right.Form == primitiveForm, b == opaque && left.Form == primitiveForm:
		return opaque
	case left.Form != primitiveForm || right.Form != primitiveForm || (left.Text == "boolean") != (right.Text == "boolean"):
		return q.join(q.boxed(a), q.boxed(b))
	case left.Text == right.Text:
		return left
	case !widens("int", left.Text) && (right.Text == "int" || right.Text == "short"), !widens("int", right.Text) && (left.Text == "int" || left.Text == "short"):
		return opaque // an int that is a constant takes the narrower type
	}
	return q.promoted(a, b)
}

func (q query) switchType(n syntax.Node) *binder.Type {
	result := binder.NeverType
	for part := range n.Field("body").Walk(func(inner syntax.Node) bool { return !isBody(inner) && !inner.Is("lambda_expression") }) {
		yields := part.Is("yield_statement") || part.Is("expression_statement") && part.Parent().Is("switch_rule") && part.Parent().Parent().Parent() == n
		if !yields {
			continue
		}
		switch t := q.typeOf(part.Child(0)); {
		case part.Enclosing("switch_expression") != n:
			return binder.UnknownType("it is a switch whose branches hold another")
		case result.Form == binder.Never, t.Equal(result):
			result = t
		case q.unboxed(t).Form == primitiveForm && q.unboxed(result).Form == primitiveForm:
			result = opaque
		default:
			result = q.join(q.boxed(result), q.boxed(t))
		}
	}
	return result
}

// variableType returns the type of a variable, a parameter or a field, as it is declared or inferred.
func (q query) variableType(d *binder.Decl) *binder.Type {
	holder := d.Ident.Parent()
	written := cmp.Or(holder.Field("type"), statementOf(d).Field("type"))
	switch {
	case d.Node.Is("enum_constant"):
		return q.selfType(ownerOf(d))
	case d.Node.Is("spread_parameter"):
		return q.parameterType(d.Node)
	case d.Node.Is("catch_formal_parameter"):
		caught := binder.NeverType
		for alternative := range d.Node.ChildOfKind("catch_type").Children() {
			caught = q.join(caught, q.typeFrom(alternative))
		}
		return caught
	case isPatternName(d.Ident):
		return q.patternType(d.Ident)
	case written.Exists() && written.Text() != "var":
		return withDimensions(q.typeFrom(written), holder.Field("dimensions"))
	case d.Scope.Is("lambda_expression"):
		return q.lambdaParameter(d.Scope, slices.Index(parametersOf(d.Scope), d.Node))
	case holder.Is("enhanced_for_statement"):
		return q.elementOf(q.upper(q.typeOf(holder.Field("value"))))
	}
	return q.typeOf(holder.Field("value"))
}

func (q query) elementOf(t *binder.Type) *binder.Type {
	switch iterable := q.asSuper(t, q.standard("java.lang", "Iterable").Decl); {
	case t.Form == arrayForm:
		return q.captured(t.Args[0])
	case iterable != nil && len(iterable.Args) == 1:
		return q.captured(iterable.Args[0])
	case !q.mayCarryOurs(t):
		return opaque
	}
	return binder.UnknownType("it is an element of a collection whose type is not known")
}

func (q query) patternType(name syntax.Node) *binder.Type {
	written := name.Previous()
	if written.Text() != "var" {
		// A raw name in a pattern is raw, as in a cast.
		return q.typeFrom(written)
	}
	component := name.Parent()
	record := q.typeFrom(component.Parent().Parent().Child(0))
	if record.Form == binder.Instance {
		if components := parametersOf(record.Decl.Node); component.Position() < len(components) {
			return q.Substitute(q.parameterType(components[component.Position()]), binder.EnvOf(typeParametersOf(record.Decl.Node), record.Args))
		}
	}
	return binder.UnknownType("it is a component of a record that is not known")
}
