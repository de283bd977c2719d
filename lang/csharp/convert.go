package csharp

import (
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/lang/internal/overload"
	"github.com/tenon-refactor/tenon/lang/internal/xslices"
	"github.com/tenon-refactor/tenon/provider"
)

// widenings gives the numeric types that each converts to by itself.
var widenings = map[string]string{
	"SByte":   "Int16 Int32 IntPtr Int64 Single Double Decimal",
	"Byte":    "Int16 UInt16 Int32 UInt32 IntPtr UIntPtr Int64 UInt64 Single Double Decimal",
	"Int16":   "Int32 IntPtr Int64 Single Double Decimal",
	"UInt16":  "Int32 UInt32 IntPtr UIntPtr Int64 UInt64 Single Double Decimal",
	"Char":    "UInt16 Int32 UInt32 IntPtr UIntPtr Int64 UInt64 Single Double Decimal",
	"Int32":   "IntPtr Int64 Single Double Decimal",
	"UInt32":  "UIntPtr Int64 UInt64 Single Double Decimal",
	"IntPtr":  "Int64 Single Double Decimal",
	"UIntPtr": "UInt64 Single Double Decimal",
	"Int64":   "Single Double Decimal",
	"UInt64":  "Single Double Decimal",
	"Single":  "Double",
	"Double":  "",
	"Decimal": "",
}

func isNumeric(typ *binder.Type) bool {
	_, ok := widenings[standardName(typ)]
	return ok
}

func hasWord(list, word string) bool {
	return word != "" && strings.Contains(" "+list+" ", " "+word+" ")
}

// sameType reports whether two types are one.
func sameType(a, b *binder.Type) overload.Fit {
	switch {
	case a.Form == binder.Unknown || b.Form == binder.Unknown:
		return overload.Maybe
	case a.Form == binder.Foreign || b.Form == binder.Foreign:
		if isOurs(a.Decl) || isOurs(b.Decl) {
			return overload.No
		}
		if a.Form == binder.Foreign && a.Text == "" || b.Form == binder.Foreign && b.Text == "" {
			return overload.Maybe
		}
		_, first := splitLast(strings.Split(a.Text, "`")[0])
		_, second := splitLast(strings.Split(b.Text, "`")[0])
		if a.Form != b.Form || first != second {
			return overload.No
		}
	case a.Form == binder.Tuple && strings.HasPrefix(standardName(b), "ValueTuple"), b.Form == binder.Tuple && strings.HasPrefix(standardName(a), "ValueTuple"):
	case a.Form != b.Form || a.Decl != b.Decl || a.Form != binder.Tuple && a.Text != b.Text:
		return overload.No
	}
	if len(a.Args) != len(b.Args) {
		return overload.No
	}
	fit := overload.Yes
	for i := range a.Args {
		fit = min(fit, sameType(a.Args[i], b.Args[i]))
	}
	return fit
}

// converts reports whether a value of one type can stand where another is declared.
func (q query) converts(from, to *binder.Type) overload.Fit {
	fit := q.convertsPlainly(from, to)
	if fit == overload.Yes {
		return fit
	}
	// A type that is not described may have operators of its own.
	if from.Form == binder.Foreign && !isOurs(to.Decl) && !isInterface(from) || to.Form == binder.Foreign && !isOurs(from.Decl) && !isInterface(to) {
		return overload.Maybe
	}
	for _, side := range []*binder.Type{underlying(from), underlying(to)} {
		operators, _ := q.unnamedMembers(side, "conversion_operator_declaration")
		for _, operator := range operators {
			s := q.signatureUnder(operator.node, q.envOf(operator.owner))
			if operator.node.HasToken("implicit") && len(s.parameters) == 1 && !isInterface(to) && !isInterface(from) {
				source := max(q.convertsPlainly(from, s.parameters[0]), min(overload.Maybe, q.convertsPlainly(underlying(from), s.parameters[0])))
				fit = max(fit, min(source, q.convertsPlainly(s.result, to)))
			}
		}
	}
	return fit
}

// convertsPlainly is converts without the operators that types declare.
func (q query) convertsPlainly(from, to *binder.Type) overload.Fit {
	if !q.Enter() {
		return overload.Maybe
	}
	defer q.Leave()
	same := sameType(from, to)
	switch {
	case same == overload.Yes:
		return same
	case standardName(to) == "Object":
		return overload.FitIf(standardName(from) != "Void" && from.Form != pointerForm && !strings.HasSuffix(standardName(from), "Span`1"))
	case from.Form == binder.Unknown || to.Form == binder.Unknown:
		return overload.Maybe
	case from.Form == binder.Never:
		if to.Form == binder.Foreign || to.Form == binder.Parameter {
			return overload.Maybe
		}
		return overload.FitIf(!q.isValueType(to) || underlying(to) != to)
	case underlying(to) != to:
		return q.convertsPlainly(underlying(from), underlying(to))
	case underlying(from) != from && (isInterface(to) || !q.isValueType(to)):
		return q.convertsPlainly(underlying(from), to)
	case isNumeric(from) && isNumeric(to):
		return overload.FitIf(hasWord(widenings[standardName(from)], standardName(to)))
	case from.Form == binder.Function, from.Form == pointerForm && to.Form == pointerForm:
		return overload.Maybe
	case from.Form == binder.Tuple && to.Form == binder.Tuple && len(from.Args) == len(to.Args):
		return overload.Maybe
	case from.Form == arrayForm && to.Form == arrayForm && from.Text == to.Text:
		return q.varies(from.Arg(0), to.Arg(0))
	}
	return max(same, q.inherits(from, to))
}

func (q query) inherits(from, to *binder.Type) overload.Fit {
	fit := overload.No
	for _, ancestor := range q.lineage(from) {
		switch {
		case ancestor.Form == binder.Unknown:
			fit = max(fit, overload.Maybe)
		case ancestor.Form == binder.Foreign && !isOurs(to.Decl) && !q.isValueType(to) && standardName(to) != "String" && to.Form != arrayForm:
			fit = max(fit, overload.Maybe, sameType(ancestor, to))
		case to.Form == binder.Foreign && ancestor.Form == binder.Instance && !isOurs(ancestor.Decl) && standardName(ancestor) != "Object":
			fit = max(fit, overload.Maybe)
		case ancestor.Decl != nil && ancestor.Decl == to.Decl:
			fit = max(fit, q.argumentsConvert(ancestor, to, from.Form == arrayForm))
		}
	}
	return fit
}

// argumentsConvert compares two instances of one generic type, by the variance of its parameters.
func (q query) argumentsConvert(from, to *binder.Type, isCovariant bool) overload.Fit {
	fit := overload.Yes
	if to.Form != binder.Instance {
		return fit
	}
	for i, parameter := range q.typeParametersOf(to.Decl) {
		switch {
		case isCovariant || parameter.Node.HasToken("out"):
			fit = min(fit, q.varies(from.Arg(i), to.Arg(i)))
		case parameter.Node.HasToken("in"):
			fit = min(fit, q.varies(to.Arg(i), from.Arg(i)))
		default:
			fit = min(fit, sameType(from.Arg(i), to.Arg(i)))
		}
	}
	return fit
}

// varies reports whether one type argument may stand for another, which takes reference types.
func (q query) varies(from, to *binder.Type) overload.Fit {
	same := sameType(from, to)
	if same == overload.Yes || q.isValueType(from) || q.isValueType(to) {
		return same
	}
	if from.Form != binder.Instance && from.Form != arrayForm {
		return min(overload.Maybe, q.convertsPlainly(from, to))
	}
	return q.convertsPlainly(from, to)
}

// commonType returns the one of the types that all others convert to.
func (q query) commonType(types []*binder.Type) *binder.Type {
	known := xslices.Filter(types, func(t *binder.Type) bool { return t.Form != binder.Never })
	if i := slices.IndexFunc(known, func(t *binder.Type) bool { return t.Form == binder.Unknown }); i >= 0 {
		return known[i]
	}
	for _, best := range known {
		if !slices.ContainsFunc(known, func(t *binder.Type) bool { return q.converts(t, best) != overload.Yes }) {
			if len(known) < len(types) && q.isValueType(best) {
				return q.nullable(best)
			}
			return best
		}
	}
	if len(known) == 0 && len(types) > 0 {
		return binder.NeverType
	}
	return agreed(known, "its parts have no common type")
}

// An inference finds a method's type arguments.
type inference struct {
	query
	parameters []*binder.Decl
	bounds     map[*binder.Decl][]*binder.Type
}

// match learns from a value of type actual that stands where pattern is declared.
func (in *inference) match(pattern, actual *binder.Type) {
	if actual.Form == binder.Never || !in.Enter() {
		return
	}
	defer in.Leave()
	switch {
	case pattern.Form == binder.Parameter && slices.Contains(in.parameters, pattern.Decl):
		in.bounds[pattern.Decl] = append(in.bounds[pattern.Decl], actual)
	case len(pattern.Args) == 0:
	case pattern.Form == actual.Form && pattern.Decl == actual.Decl && len(pattern.Args) == len(actual.Args) && (pattern.Form != binder.Foreign || pattern.Text == actual.Text):
		for i, argument := range pattern.Args {
			in.match(argument, actual.Args[i])
		}
	case actual.Form == binder.Unknown || actual.Form == binder.Foreign:
		for _, argument := range pattern.Args {
			in.match(argument, foreignValue(mayBeOurs(actual)))
		}
	case standardName(pattern) == "Nullable`1", strings.HasSuffix(standardName(pattern), "Span`1") && actual.Form == arrayForm:
		in.match(pattern.Arg(0), underlyingElement(actual))
	case pattern.Form == binder.Instance:
		views := xslices.Filter(in.lineage(actual), func(t *binder.Type) bool { return t.Decl == pattern.Decl && t.Form == binder.Instance })
		if len(views) == 1 {
			in.match(pattern, views[0])
		} else {
			in.match(pattern, binder.UnknownType("a type argument could not be inferred"))
		}
	}
}

func underlyingElement(typ *binder.Type) *binder.Type {
	if typ.Form == arrayForm {
		return typ.Arg(0)
	}
	return typ
}

func (in *inference) env() binder.Env {
	var args []*binder.Type
	for _, parameter := range in.parameters {
		if bounds := in.bounds[parameter]; bounds != nil {
			args = append(args, in.commonType(bounds))
		} else {
			args = append(args, binder.UnknownType("the type argument %s could not be inferred", parameter.Name))
		}
	}
	return binder.EnvOf(in.parameters, args)
}

// meetsConstraints reports whether a method's type arguments are ones that it takes.
func (q query) meetsConstraints(parameters []*binder.Decl, env binder.Env) overload.Fit {
	fit := overload.Yes
	for _, parameter := range parameters {
		argument := env.Lookup(parameter)
		for _, constraint := range q.constraintsOf(parameter) {
			isKnown := argument.Form == binder.Instance || argument.Form == arrayForm
			switch text := strings.TrimSuffix(constraint.Text(), "?"); {
			case constraint.Field("type").Exists():
				fit = min(fit, q.convertsPlainly(argument, q.Substitute(q.typeFrom(constraint.Field("type")), env)))
			case text == "notnull":
			case isKnown && (text == "struct" || text == "class"):
				fit = min(fit, overload.FitIf(q.isValueType(argument) == (text == "struct") && underlying(argument) == argument))
			default:
				fit = min(fit, overload.Maybe)
			}
		}
	}
	return fit
}

func isEnum(typ *binder.Type) bool {
	return typ.Form == binder.Instance && typ.Decl.Kind == provider.Enum
}
