package python

import (
	"slices"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/lang/internal/syntax"
)

// expectedType returns the type that an expression's place is declared to hold, or nil.
func (q query) expectedType(n syntax.Node) *binder.Type {
	switch parent := n.Parent(); parent.Kind() {
	case "parenthesized_expression", "conditional_expression", "boolean_operator":
		return q.expectedType(parent)
	case "assignment":
		return q.declaredTarget(parent.Field("left"))
	case "default_parameter", "typed_default_parameter":
		if parent.Field("type").Exists() {
			return q.annotation(parent.Field("type"))
		}
	case "return_statement", "yield":
		if result := flowScope(n).Field("return_type"); result.Exists() && parent.Is("yield") {
			return q.annotation(result).Arg(0)
		} else if result.Exists() {
			return q.annotation(result)
		}
	case "list", "set", "tuple", "list_comprehension", "generator_expression":
		if outer := q.expectedType(parent); outer != nil {
			return q.elementOf(outer, false)
		}
	case "pair":
		return q.expectedValue(parent)
	case "comparison_operator":
		if other := parent.Child(0); other != n {
			return q.typeOf(other)
		}
	case "argument_list", "keyword_argument":
		return q.expectedArgument(n)
	}
	return nil
}

func (q query) declaredTarget(target syntax.Node) *binder.Type {
	if target.Is("identifier") {
		return q.declaredType(scopeOf(bindingScope(target, target.Text())).Named(target.Text(), lexical))
	}
	if target.Is("attribute", "subscript") {
		return q.apply(target, q.typeOf(target.Child(0)))
	}
	return nil
}

func (q query) expectedValue(pair syntax.Node) *binder.Type {
	outer := q.expectedType(pair.Parent())
	if outer == nil {
		return nil
	}
	return outer.Map(func(outer *binder.Type) *binder.Type {
		if value := q.keyType(outer, pair.Field("key")); value != nil {
			return value
		}
		return q.elementOf(q.callMethod(outer, "values"), false)
	})
}

// expectedArgument returns the annotation of the parameter that takes an argument,
// with the type variables that the other arguments settle.
func (q query) expectedArgument(n syntax.Node) *binder.Type {
	call := callOf(n)
	if !call.Exists() {
		return nil
	}
	if q.origin(call.Field("function")) == "typing.cast" {
		return q.annotation(positional(call, 0))
	}
	var types []*binder.Type
	for _, callee := range q.typeOf(call.Field("function")).Alternatives() {
		if callee.Form == binder.Static {
			if field := q.fieldTaking(callee.Decl, n); field != nil {
				types = append(types, q.attribute(q.instantiate(callee), field.Name))
				continue
			}
			self := q.selfOf(callee.Decl)
			if callee = q.memberType(self, self, "__init__"); callee.Form == binder.Function {
				callee = &binder.Type{Form: binder.Function, Decl: callee.Decl, Node: callee.Node, Text: isBound, Args: callee.Args}
			}
		}
		if callee.Form != binder.Function || !callee.Node.Exists() {
			return nil
		}
		for _, s := range q.signaturesFor(callee, q.argumentsAt(call)) {
			typ := q.annotationTaking(s, n)
			if typ == nil {
				return nil
			}
			types = append(types, typ)
		}
	}
	return binder.UnionOf(types...)
}

func (q query) annotationTaking(s signature, n syntax.Node) *binder.Type {
	for i, p := range parametersOf(s.node) {
		if slices.Contains(s.values[i], argument{node: n}) && p.annotation().Exists() {
			typ := q.Substitute(q.annotation(p.annotation()), s.function.Env)
			inference := q.newInference(freeParameters(typ, s.function))
			if len(inference.Params) > 0 && n.Is("lambda") {
				q.learn(inference, s, false)
			}
			return q.Substitute(typ, inference.Env())
		}
	}
	return nil
}

// fieldTaking returns the field of a record that an argument of its constructor fills, or nil.
func (q query) fieldTaking(class *binder.Decl, n syntax.Node) *binder.Decl {
	if !q.generatesInit(class) {
		return nil
	}
	for i, field := range q.recordFields(class) {
		if keyword := n.Parent(); keyword.Is("keyword_argument") && keyword.Field("name").Text() == field.Name ||
			keyword.Is("argument_list") && n.Position() == i {
			return field
		}
	}
	return nil
}

// expectedParameter returns the type that a lambda's place gives one of its parameters, or nil.
func (q query) expectedParameter(lambda syntax.Node, position int) *binder.Type {
	expected := q.expectedType(lambda)
	if expected == nil || expected.Form == binder.Never {
		return nil
	}
	return expected.Map(func(callable *binder.Type) *binder.Type {
		if callable.Form != binder.Function || callable.Node.Exists() || position >= len(callable.Args)-1 {
			return binder.UnknownType("nothing says what the lambda is called with")
		}
		return callable.Args[position]
	})
}
