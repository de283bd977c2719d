package csharp

import (
	"slices"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/lang/internal/overload"
	"github.com/tenon-refactor/tenon/lang/internal/syntax"
)

// accepts reports whether a parameter of some type takes an argument.
func (q query) accepts(a argument, to *binder.Type, withLambdas, anyResult bool) overload.Fit {
	value := unwrap(a.value)
	switch {
	case a.typ != nil && (isNumeric(a.typ) && isNumeric(to) || a.typ.Form != binder.Unknown && underlying(a.typ) == a.typ && underlying(to) != to):
		return sameType(a.typ, to)
	case a.typ != nil && to.Form == binder.Instance && hasWord("Span`1 ReadOnlySpan`1", standardName(to)):
		return max(sameType(a.typ, to), min(overload.Maybe, q.converts(a.typ, to))) // newer compilers convert such a receiver
	case a.typ != nil:
		return q.convertsPlainly(a.typ, to)
	case isLambda(value):
		return q.acceptsLambda(value, to, withLambdas, anyResult)
	case value.Is("collection_expression"):
		return min(overload.Maybe, overload.FitIf(!isNumeric(to) && !isEnum(to) && !hasWord("String Boolean", standardName(to)) && q.signatureOf(to) == nil))
	case isTargetTyped(value):
		return overload.Yes
	case q.meaningOf(value).group != nil && q.meaningOf(value).foreign == "":
		if wanted := q.signatureOf(to); wanted != nil {
			return min(overload.Maybe, overload.FitIf(slices.ContainsFunc(q.meaningOf(value).group, func(c candidate) bool { return takes(c, len(wanted.parameters)) })))
		}
		return takesAnyDelegate(to)
	case a.passing != "":
		return sameType(q.valueOf(value), to)
	}
	from := q.valueOf(value)
	fit := q.converts(from, to)
	if fit == overload.No && q.mayConvertByForm(value, from, underlying(to)) {
		return overload.Maybe
	}
	return fit
}

// mayConvertByForm allows for what converts by its syntax: small constants, interpolated strings, and branches.
func (q query) mayConvertByForm(value syntax.Node, from, to *binder.Type) bool {
	switch {
	case value.Is("interpolated_string_expression"):
		return !isNumeric(to) && !isEnum(to) && standardName(to) != "Boolean" && (!isOurs(to.Decl) || attributesOf(to.Decl.Node) != nil) && to.Form == binder.Instance && to.Decl.Name != "Exception"
	case value.Is("conditional_expression", "switch_expression", "tuple_expression"):
		return isNumeric(from) && isNumeric(to) || from.Form == binder.Tuple || from.Form == binder.Never
	case !hasWord("Int32 Int64", standardName(from)) || !q.mayBeConstant(value):
		return false
	case isEnum(to):
		return !value.Is("integer_literal") || value.Text()[0] == '0'
	}
	return isNumeric(to) && standardName(to) != "Char" || isOurs(to.Decl) && slices.ContainsFunc(unnamedIn(to.Decl.Node), func(n syntax.Node) bool { return n.HasToken("implicit") })
}

func (q query) mayBeConstant(n syntax.Node) bool {
	switch n.Kind() {
	case "invocation_expression", "element_access_expression", "assignment_expression":
		return false
	case "identifier", "member_access_expression":
		m := q.meaningOf(n)
		return m.decls == nil || has(m.decls[0], "const")
	}
	return true
}

func takesAnyDelegate(to *binder.Type) overload.Fit {
	name := standardName(to)
	return min(overload.Maybe, overload.FitIf(to.Form == binder.Unknown || to.Form == binder.Foreign || hasWord("Object Delegate MulticastDelegate", name) && name != ""))
}

func (q query) acceptsLambda(lambda syntax.Node, to *binder.Type, withResult, anyResult bool) overload.Fit {
	wanted := q.signatureOf(to)
	if wanted == nil {
		return takesAnyDelegate(to)
	}
	parameters := parametersOf(lambda)
	if len(parameters) != len(wanted.parameters) && parameterListOf(lambda).Exists() {
		return overload.No
	}
	fit, results := overload.Yes, returnsOf(lambda)
	for i, p := range parameters {
		if p.typ.Exists() {
			fit = min(fit, sameType(q.typeFrom(p.typ), wanted.parameters[i]))
		}
	}
	hasBlock, isAsync := lambda.ChildOfKind("block").Exists(), modifiedBy(lambda, "async")
	switch isVoid := standardName(wanted.result) == "Void"; {
	case isVoid && hasBlock:
		return min(fit, overload.FitIf(results == nil))
	case isVoid:
		return min(fit, overload.FitIf(results[0].Is("invocation_expression", "assignment_expression", "await_expression", "object_creation_expression",
			"postfix_unary_expression", "prefix_unary_expression", "throw_expression", "conditional_access_expression", "preproc_if")))
	case hasBlock && results == nil && !isAsync:
		return min(fit, overload.Maybe, overload.FitIf(mayNeverEnd(lambda)))
	case !withResult:
		return min(fit, overload.Maybe)
	}
	result := q.lambdaResult(lambda)
	switch {
	case standardName(result) == "Void":
		return overload.No
	case anyResult && result.Form != binder.Never && (hasBlock || result.Form != binder.Unknown && result != opaque || !results[0].Is("invocation_expression", "await_expression")):
		return fit
	case isAsync || isNumeric(result) && len(results) > 0 && q.mayBeConstant(results[0]) || result.Form == binder.Tuple:
		return min(fit, max(overload.Maybe, q.converts(result, wanted.result)))
	}
	return min(fit, q.converts(result, wanted.result))
}

func mayNeverEnd(lambda syntax.Node) bool {
	for n := range lambda.Walk(nil) {
		if n.Is("throw_statement", "while_statement", "for_statement", "do_statement", "goto_statement") {
			return true
		}
	}
	return false
}

// beats reports whether a is proven to be chosen over b, if both apply.
func (q query) beats(a, b *attempt) bool {
	if a.level != b.level {
		return a.level < b.level
	}
	if a.origin != nil && b.origin != nil && a.origin.Decl != b.origin.Decl {
		if q.viewAs(a.origin, b.origin.Decl) != nil || q.viewAs(b.origin, a.origin.Decl) != nil {
			return q.viewAs(a.origin, b.origin.Decl) != nil
		}
	}
	isBetter := false
	for i, argument := range a.arguments {
		first, second := q.slotType(a, i), q.slotType(b, i)
		if sameType(first, second) == overload.Yes || a.patterns[i].Equal(b.patterns[i]) && a.patterns[i].Form != binder.Unknown && a.ownTypeParameters() == nil {
			continue
		}
		if !q.suitsBetter(argument, first, second) {
			return false
		}
		isBetter = true
	}
	return isBetter || a.winsTie(b)
}

func (q query) suitsBetter(a argument, first, second *binder.Type) bool {
	if value := unwrap(a.value); isLambda(value) {
		x, y := q.signatureOf(first), q.signatureOf(second)
		if x == nil || y == nil {
			return x != nil && second.Form == binder.Instance
		}
		if standardName(y.result) == "Void" {
			return standardName(x.result) != "Void" && !slices.ContainsFunc(returnsOf(value), isTargetTyped) && (returnsOf(value) != nil || modifiedBy(value, "async"))
		}
		if sameType(x.result, y.result) == overload.Yes {
			return standardName(first) == "Expression`1" && standardName(second) != "Expression`1" // only with a better receiver
		}
		return q.isBetterTarget(q.lambdaResult(value), x.result, y.result)
	} else if isTargetTyped(value) || value.Is("interpolated_string_expression") && standardName(second) != "Object" && second.Form == binder.Foreign {
		return false
	}
	return q.isBetterTarget(q.argumentType(a), first, second)
}

func (q query) isBetterTarget(from, first, second *binder.Type) bool {
	if sameType(from, second) != overload.No {
		return false
	}
	return sameType(from, first) == overload.Yes || q.converts(first, second) == overload.Yes && q.converts(second, first) == overload.No
}

// winsTie applies the rules for candidates whose parameters have the same types.
func (a *attempt) winsTie(b *attempt) bool {
	isGeneric, otherIsGeneric := a.ownTypeParameters() != nil, b.ownTypeParameters() != nil
	switch {
	case isGeneric != otherIsGeneric:
		return otherIsGeneric
	case a.isExpanded != b.isExpanded:
		return b.isExpanded
	case a.isExpanded && len(parametersOf(a.node)) != len(parametersOf(b.node)):
		return !a.usesDefaults && !b.usesDefaults && len(parametersOf(a.node)) > len(parametersOf(b.node))
	case a.usesDefaults != b.usesDefaults:
		return b.usesDefaults
	}
	wins := false
	for i := range a.patterns {
		if isMoreSpecific(b.patterns[i], a.patterns[i]) {
			return false
		}
		wins = wins || isMoreSpecific(a.patterns[i], b.patterns[i])
	}
	return wins
}

func isMoreSpecific(a, b *binder.Type) bool {
	if a.Form == binder.Parameter || b.Form == binder.Parameter {
		return a.Form != binder.Parameter
	}
	for i := range min(len(a.Args), len(b.Args)) {
		if isMoreSpecific(a.Args[i], b.Args[i]) {
			return true
		}
	}
	return false
}
