package cpp

import (
	"slices"

	"github.com/tenon-refactor/tenon/lang/internal/syntax"
	"github.com/tenon-refactor/tenon/lang/internal/xslices"
)

// How well an argument fits a parameter, best first. A conversion to a base adds its distance.
const (
	exact       = 0
	addsConst   = 1
	promotion   = 20
	converted   = 40
	toVoid      = 58
	toBool      = 59
	userDefined = 60
	ellipsis    = 80
	impossible  = 90
)

// A rank holds the best and the worst that a fit may be, given what is not known.
type rank struct{ low, high int }

var (
	never   = rank{impossible, impossible}
	anyRank = rank{exact, impossible}
	perhaps = rank{userDefined, impossible}
)

func sure(r int) rank { return rank{r, r} }

// rank says how an argument converts to a parameter.
func (q query) rank(argument, wanted *typ, at syntax.Node) rank {
	switch {
	case wanted.form == parameter && wanted.decl != nil && !isClassNode(wanted.decl.holder.LastChild()):
		if wanted.category == lvalue && !wanted.isConst && argument.category != lvalue {
			return anyRank
		}
		return sure(exact)
	case argument.form == unknown || wanted.form == unknown || argument.form == parameter || wanted.form == parameter:
		return anyRank
	}
	r := q.convert(argument, wanted, at, true)
	isBoundDirectly := r.low == exact || argument.form == class && r.low < userDefined
	switch isMutable := wanted.category == lvalue && !wanted.isConst; {
	case isMutable && (argument.isConst && !argument.mayBeConst || argument.category == rvalue && argument.form != class || !isBoundDirectly && argument.form != class),
		isMutable && isBoundDirectly && (argument.category == rvalue || argument.category == xvalue),
		wanted.category == xvalue && argument.category == lvalue && r.high == exact:
		return never
	case isMutable && (argument.mayBeConst || argument.category == anyCategory), wanted.category == xvalue && argument.category == anyCategory:
		r.high = impossible
	}
	return r
}

func (q query) convert(from, to *typ, at syntax.Node, mayConstruct bool) rank {
	same := q.sameUnqualified(from, to)
	switch {
	case same == yes && (from.form != pointer || !from.elem.mayBeConst):
		return sure(exact)
	case from.form == foreign || to.form == foreign:
		return q.convertForeign(from, to, same, at)
	case to.isDependent() && from.form == to.form:
		if to.form == pointer && to.elem.form == parameter {
			return rank{exact, addsConst}
		} else if to.form != class || slices.ContainsFunc(q.ancestry(from, unitOf(at)), func(t *typ) bool { return t.form != class || q.sameClass(t.decl, to.decl) }) {
			return anyRank
		}
		return perhaps
	case from.form == class && !from.isEnum() || to.form == class:
		return q.convertClass(from, to, same, at, mayConstruct)
	case to.form == scalar:
		return convertToScalar(from, to, same)
	case to.form == pointer && from.isZero:
		return sure(converted)
	case from.form == function && (to.form == function || to.form == pointer && to.elem.form == function):
		return anyRank
	case to.form == pointer && from.form == pointer:
		return q.convertPointer(from.elem, to.elem, at)
	}
	return never
}

func (q query) convertForeign(from, to *typ, same verdict, at syntax.Node) rank {
	if from.form == class && !from.isEnum() && same == no {
		if xslices.Every(q.ancestry(from, unitOf(at)), func(t *typ) bool { return t.form == class && t.decl.isOurs() }) {
			return perhaps
		}
		return rank{converted, impossible}
	} else if to.form == class && same == no {
		return perhaps
	}
	return anyRank
}

func convertToScalar(from, to *typ, same verdict) rank {
	switch {
	case to.name == "nullptr_t":
		if from.name == "nullptr" {
			return sure(exact)
		} else if from.isZero {
			return sure(converted)
		}
		return never
	case from.form == pointer || from.form == function:
		if to.name == "bool" {
			return sure(toBool)
		}
		return never
	case from.name == "nullptr", from.isEnum() && (from.decl.node.HasToken("class") || from.decl.node.HasToken("struct")):
		return never
	case from.isEnum() && to.name == "int" && !from.decl.node.Field("base").Exists():
		return sure(promotion)
	case from.isEnum() && isIntegral(to.name) && to.name != "bool" && from.decl.node.Field("base").Exists():
		return rank{promotion - 1, converted}
	case from.isEnum():
		return sure(converted)
	case same == maybe && ((!isPlain(from.name) || !isWide(to.name)) && (!isPlain(to.name) || !isWide(from.name))):
		return rank{exact, converted}
	case to.name == "int" && (promoted(from.name) == "int" || from.name == "wchar_t" || from.name == "char16_t"), to.name == "double" && from.name == "float":
		return sure(promotion)
	}
	return sure(converted)
}

// isWide and isPlain tell types that no platform makes the same.
func isWide(name string) bool { return name == "size_t" || name == "uint64_t" || name == "int64_t" }

func isPlain(name string) bool { return promoted(name) == "int" }

func (q query) convertPointer(from, to *typ, at syntax.Node) rank {
	r := never
	switch same := q.sameUnqualified(from, to); {
	case from.isConst && !from.mayBeConst && !to.isConst:
		return never
	case same == yes && to.isConst && !from.isConst:
		r = sure(addsConst)
	case same == yes:
		r = sure(exact)
	case same == maybe || from.form == parameter || from.form == pointer && to.form == pointer:
		r = anyRank
	case to.form == scalar && to.name == "void":
		r = sure(toVoid)
	case from.form == class:
		r = q.convertToBase(from, to, at)
	}
	if from.mayBeConst && !to.isConst {
		r.high = impossible
	} else if from.mayBeConst && r.low == addsConst {
		r.low = exact
	}
	return r
}

func (q query) convertToBase(from, to *typ, at syntax.Node) rank {
	result := never
	for distance, base := range q.ancestry(from, unitOf(at)) {
		if same := q.sameUnqualified(base, to); same == yes {
			return sure(min(converted+distance, toVoid-1))
		} else if same == maybe || base.form != class && to.isAlien() || base.form == parameter {
			result = rank{converted, impossible}
		}
	}
	return result
}

func (q query) convertClass(from, to *typ, same verdict, at syntax.Node, mayConstruct bool) rank {
	if same == maybe {
		return anyRank
	}
	result := never
	if from.form == class && !from.isEnum() {
		if result = q.convertToBase(from, to, at); result != never {
			return result
		}
		l := lookup{conversion, at, unitOf(at), func(d *decl) bool {
			target := q.typeNamed(d.ident.Field("type"))
			isOther := target.form == class && !target.decl.isOurs() && to.form != foreign && !q.sameClass(target.decl, to.decl)
			return !isOther && !d.node.ChildOfKind("explicit_function_specifier").Exists()
		}}
		if mayConstruct && !q.memberOf(from, l).isEmpty() {
			result = perhaps
		}
	}
	if to.form != class || to.isEnum() || !mayConstruct {
		return result
	}
	constructors := q.constructorsOf(to, unitOf(at))
	if !to.decl.isOurs() && constructors == nil && (from.form != scalar || from.isZero || len(to.args) > 0) || q.inheritsConstructors(to, unitOf(at)) {
		return perhaps
	}
	for _, c := range constructors {
		parameters := parametersOf(c.function)
		if c.node.ChildOfKind("explicit_function_specifier").Exists() || len(parameters) == 0 || !takesAll([]*decl{c}, []syntax.Node{{}}) {
			continue
		}
		switch wanted := q.substitute(q.parameterType(parameters[0]), to); {
		case wanted.isDependent() || wanted.form == unknown:
			result = perhaps
		case q.convert(from, wanted, at, false).high < impossible:
			return sure(userDefined)
		case q.convert(from, wanted, at, false).low < impossible:
			result = perhaps
		}
	}
	return result
}

func (q query) inheritsConstructors(t *typ, from *unit) bool {
	return slices.ContainsFunc(q.definitions(t.decl, from), func(body *decl) bool {
		return slices.ContainsFunc(children(body.node.Field("body")), isInheritingConstructors)
	})
}

// isInheritingConstructors reports whether a member is using Base::Base.
func isInheritingConstructors(member syntax.Node) bool {
	name := lastName(member.LastChild())
	scope, _ := qualifierOf(name)
	return member.Is("using_declaration") && lastName(scope).Text() == name.Text()
}
