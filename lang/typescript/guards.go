package typescript

import (
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/provider"
)

// when returns what is left of t where a condition has come out as truth.
func (f *narrowing) when(t *tsType, condition node, truth bool) *tsType {
	for condition.Is("parenthesized_expression") {
		condition = condition.Child(0)
	}
	if !f.Enter() {
		return t
	}
	defer f.Leave()
	if condition.Is("identifier") && condition.Text() != f.root {
		return f.whenAliased(t, condition, truth)
	}
	if !f.mentionedIn(condition) && !condition.Is("unary_expression") {
		return t
	}
	left, right := condition.Field("left"), condition.Field("right")
	switch operator := condition.Field("operator").Kind(); operator {
	case "!":
		return f.when(t, condition.Field("argument"), !truth)
	case "&&", "||":
		if (operator == "&&") == truth {
			return f.when(f.when(t, left, truth), right, truth)
		}
		first := f.when(t, left, truth)
		if first == t {
			return t
		}
		return binder.UnionOf(first, f.when(f.when(t, left, !truth), right, truth))
	case "===", "==", "!==", "!=":
		truth = truth == (operator[0] == '=')
		return f.whenEqual(f.whenEqual(t, bare(left), right, truth), bare(right), left, truth)
	case "instanceof":
		if pathOf(left) == f.path {
			return f.whenInstance(t, f.instanceFrom(f.typeOf(right), nil), truth)
		}
	case "in":
		if name, _ := keyName(left); pathOf(right) == f.path && left.Is("string", "private_property_identifier") {
			return f.whenPresent(t, name, truth)
		}
	}
	if swallowed := swallowedOperators(condition); len(swallowed) == 1 && swallowed[0].Field("operator").Is("!") {
		truth = !truth
	} else if len(swallowed) > 0 {
		return t
	}
	if condition.Is("call_expression") {
		return f.whenCalled(t, condition, truth)
	}
	return f.whenTag(t, condition, func(tag *tsType) bool { return canBe(tag, truth) })
}

// whenAliased follows const isRound = shape.kind === "circle".
func (f *narrowing) whenAliased(t *tsType, name node, truth bool) *tsType {
	for _, d := range f.lookup(name, name.Text(), valueSpace).decls {
		if d.Kind == provider.Constant && d.Node.Field("name") == d.Ident && f.variable != nil && f.variable.Scope.Contains(d.Node) &&
			(f.variable.Kind == provider.Constant || !slices.ContainsFunc(usesOf(f.variable), isAssigned)) && d.Node.End() < name.Start() {
			return f.when(t, d.Node.Field("value"), truth)
		}
	}
	return t
}

func canBe(t *tsType, truth bool) bool {
	switch {
	case isNullish(t) || t.Form == binder.Literal && (t.Text == "false" || t.Text == "0" || t.Text == `"`):
		return !truth
	case t.Form == primitive || isOpaque(t) || isScalar(t) && t.Text != "true" || t.Form == binder.Parameter || t.Form == binder.Intersection:
		return true
	}
	return truth
}

// whenTag keeps the alternatives for which the tested expression, the reference
// itself or one of its members, has a type that passes.
func (f *narrowing) whenTag(t *tsType, tested node, passes func(*tsType) bool) *tsType {
	path := pathOf(tested)
	if path == f.path {
		return f.filter(t, passes)
	}
	name, ok := strings.CutPrefix(path, f.path+".")
	if !ok || strings.Contains(name, ".") || len(f.apparent(t)) < 2 {
		return t
	}
	return f.filter(f.spread(t), func(alt *tsType) bool {
		if isNullish(alt) || f.isOptional(alt, f.find(alt, name)) && passes(undefinedType) {
			return true
		}
		return slices.ContainsFunc(f.force(f.propertyType(alt, name)).Alternatives(), passes)
	})
}

// spread replaces a type parameter by the alternatives of its constraint, so that they can be told apart.
func (f *narrowing) spread(t *tsType) *tsType {
	if alts := f.apparent(t); len(alts) > len(f.force(t).Alternatives()) {
		return binder.UnionOf(alts...)
	}
	return t
}

func (f *narrowing) whenEqual(t *tsType, subject, other node, truth bool) *tsType {
	if !f.mentionedIn(subject) {
		return t
	}
	if subject.Field("operator").Is("typeof") {
		kind, known := stringValue(other)
		if !known {
			return t
		}
		if pathOf(subject.Field("argument")) == f.path && truth && kind != "object" && kind != "function" {
			return primitiveType(kind)
		}
		return f.whenTag(t, subject.Field("argument"), func(alt *tsType) bool {
			actual := f.typeofResult(alt)
			return actual == "" || (actual == kind) == truth
		})
	}
	if other = bare(other); other.Is("true", "false") && subject.Is("call_expression") {
		return f.when(t, subject, truth == other.Is("true"))
	}
	if !strings.HasPrefix(pathOf(subject)+".", f.path+".") || len(f.apparent(t)) < 2 {
		return t
	}
	value := f.force(f.typeOf(other))
	if value.Form != binder.Literal && !isNullish(value) {
		return t
	}
	return f.whenTag(t, subject, func(alt *tsType) bool {
		if isNullish(value) {
			return isNullish(alt) == truth || isOpaque(alt) || isTypeParameter(alt) || isPrimitive(alt, "unknown")
		}
		if truth {
			return f.fits(value, alt) != no || f.fits(alt, value) != no || (value.Text[0] == '.') != strings.HasPrefix(alt.Text, ".") && isScalar(alt)
		}
		return alt.Form != binder.Literal || alt.Text != value.Text
	})
}

// typeofResult returns what typeof gives for a type, or "" if that varies.
func (f *narrowing) typeofResult(t *tsType) string {
	switch {
	case isPrimitive(t, "null"):
		return "object"
	case isOpaque(t) || t.Form == binder.Parameter || t.Form == binder.Intersection || isPrimitive(t, "unknown", "object", "void") ||
		isScalar(t) && t.Decl != nil && !strings.HasPrefix(t.Text, `"`):
		return ""
	case isScalar(t):
		return widen(t).Text
	case isStandardType(t, "Function") || len(f.signaturesOf(t, false))+len(f.signaturesOf(t, true)) > 0:
		return "function"
	}
	return "object"
}

func (f *narrowing) whenPresent(t *tsType, name string, truth bool) *tsType {
	left := f.filter(f.spread(t), func(alt *tsType) bool {
		found := f.find(alt, name)
		if truth {
			return !isEmpty(found)
		}
		return len(found.Members) == 0 || f.isOptional(alt, found)
	})
	if left.Form == binder.Never && truth {
		return t
	}
	return left
}

func (f *narrowing) whenCalled(t *tsType, call node, truth bool) *tsType {
	if isNodeAssert(call) && call.Parent().Is("expression_statement") {
		return f.when(t, call.Field("arguments").Child(0), true)
	}
	receiver, _ := accessed(bare(callee(call)))
	if pathOf(receiver) != f.path && !slices.ContainsFunc(arguments(call), func(arg node) bool { return pathOf(arg) == f.path }) &&
		!call.Parent().Is("expression_statement") {
		return t
	}
	switch g := f.guardOf(call); {
	case g.asserts && g.proven == nil:
		return f.when(t, g.subject, true)
	case g.proven != nil && pathOf(g.subject) == f.path:
		return f.whenOf(t, g.proven, truth, f.fits)
	}
	return t
}

func (f *narrowing) whenInstance(t, instance *tsType, truth bool) *tsType {
	return f.whenOf(t, instance, truth, func(alt, class *tsType) verdict {
		switch {
		case class.Form == binder.Instance && f.viewAs(alt, class.Decl) != nil, class.Form == binder.Foreign && alt.Form == binder.Foreign && alt.Text == class.Text:
			return yes
		case class.Form == binder.Unknown || class.Form == binder.Foreign && alt.Form == binder.Foreign:
			return maybe
		case alt.Form == binder.Instance && class.Form == binder.Instance:
			return no
		}
		return min(maybe, f.fits(alt, class))
	})
}

// whenOf narrows t to the alternatives that are, or are not, of a proven type.
func (f *narrowing) whenOf(t, proven *tsType, truth bool, is func(alt, proven *tsType) verdict) *tsType {
	t, proven = f.spread(t), f.force(proven)
	if !truth {
		return f.filter(t, func(alt *tsType) bool { return isAny(proven) || is(alt, proven) != yes })
	}
	var sure, possible []*tsType
	for _, alt := range f.force(t).Alternatives() {
		switch verdict := is(alt, proven); {
		case isNullish(alt) && verdict != yes:
		case verdict == yes:
			sure = append(sure, alt)
		case isOpaque(alt) && proven.Form != binder.Unknown || isPrimitive(alt, "unknown", "object"):
			possible = append(possible, proven)
		case verdict == maybe && alt.Form != binder.Parameter:
			sure = append(sure, alt)
		case alt.Form != binder.Parameter && f.fitsSome(proven, alt) != no:
			possible = append(possible, f.filter(proven, func(option *tsType) bool { return f.fits(option, alt) != no }))
		}
	}
	if left := binder.UnionOf(append(sure, possible...)...); left.Form != binder.Never {
		return left
	}
	return intersectionOf(f.nonNull(t), proven)
}
