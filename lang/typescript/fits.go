package typescript

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/provider"
)

// A verdict says whether a value of one type can be given to another.
type verdict uint8

const (
	no verdict = iota
	maybe
	yes
)

// fitDepth is how many levels of members a comparison looks at. Below, all is taken to fit.
const fitDepth = 2

func verdictOf(fits bool) verdict {
	if fits {
		return yes
	}
	return no
}

// fits reports whether every alternative of source can be given to target.
func (r *resolver) fits(source, target *tsType) verdict { return r.fitsAt(source, target, 0) }

// fitsSome reports whether any can.
func (r *resolver) fitsSome(source, target *tsType) verdict { return r.fitsSomeAt(source, target, 0) }

// isSameAlias spares a comparison below the top the expansion of Table<A> and Table<B>.
func isSameAlias(a, b *tsType) bool {
	return a.Form == aliased && b.Form == aliased && a.Decl.Same(b.Decl) && !isStandard(a.Decl.Node)
}

func (r *resolver) fitsAt(source, target *tsType, depth int) verdict {
	result := yes
	for _, alt := range r.force(source).Alternatives() {
		if result = min(result, r.fitsOne(alt, target, depth)); result == no {
			break
		}
	}
	return result
}

// fitsSomeAt leaves room for narrowing that was not followed.
func (r *resolver) fitsSomeAt(source, target *tsType, depth int) verdict {
	if depth > 0 && isSameAlias(source, target) {
		return yes
	}
	alts := r.force(source).Alternatives()
	result := verdictOf(len(alts) == 0)
	for _, alt := range alts {
		if result = max(result, r.fitsOne(alt, target, depth)); result == yes {
			break
		}
	}
	return result
}

func (r *resolver) fitsOne(source, target *tsType, depth int) verdict {
	if !r.Enter() {
		return maybe
	}
	defer r.Leave()
	result := no
	for _, option := range r.force(target).Alternatives() {
		if result = max(result, r.fitsOption(source, option, depth)); result == yes {
			return yes
		}
	}
	switch source.Form {
	case binder.Parameter:
		if bound := r.constraintOf(source.Decl); !isPrimitive(bound, "unknown") {
			return max(result, r.fitsAt(bound, target, depth))
		}
		return max(result, maybe)
	case binder.Unknown:
		return maybe
	}
	return result
}

func (r *resolver) fitsOption(source, target *tsType, depth int) verdict {
	switch {
	case isAny(target) || isPrimitive(target, "unknown") || source.Form != binder.Unknown && source.Equal(target):
		return yes
	case target.Form == binder.Unknown || target.Form == binder.Parameter:
		return maybe
	case source.Form == binder.Parameter || source.Form == binder.Unknown:
		return no // the caller knows better
	case target.Form == binder.Intersection:
		result := yes
		for _, part := range target.Args {
			if result = min(result, r.fitsOne(source, part, depth)); result == no {
				break
			}
		}
		return result
	case source.Form == binder.Foreign:
		return maybe
	case target.Form == binder.Foreign:
		if isScalar(source) || source.Form == binder.Instance && !r.hasForeignPart(source) && isClass(source.Decl.Node) {
			return no
		}
		return maybe
	case isScalar(target):
		return r.fitsScalar(source, target)
	case isNullish(source) || isPrimitive(source, "unknown"):
		return no
	case target.Form == primitive:
		return verdictOf(!isScalar(source))
	}
	return r.fitsObject(source, target, depth)
}

func (r *resolver) fitsScalar(source, target *tsType) verdict {
	isVariant := source.Form == binder.Literal && source.Text[0] == '.'
	switch {
	case source.Form == binder.Intersection:
		return verdictOf(slices.ContainsFunc(source.Args, func(part *tsType) bool { return r.fits(part, target) == yes }))
	case !isScalar(source):
		return no
	case target.Form == binder.Literal && source.Form == binder.Literal:
		return verdictOf(source.Text == target.Text)
	case target.Form == binder.Literal:
		// A literal in a variable is widened here more readily than by the compiler.
		return min(maybe, verdictOf(source.Form == binder.Instance && target.Text[0] == '.' || source.Text == widen(target).Text))
	case target.Form == binder.Instance:
		return verdictOf(isVariant && target.Decl.Node.Contains(source.Decl.Node) || widen(source).Text == "number" && !isVariant)
	case isVariant || source.Form == binder.Instance:
		return min(maybe, verdictOf(isPrimitive(target, "string", "number")))
	case isPrimitive(target, "void"):
		return verdictOf(isPrimitive(source, "undefined", "void"))
	}
	return verdictOf(strings.HasSuffix(widen(source).Text, target.Text))
}

func (r *resolver) fitsObject(source, target *tsType, depth int) verdict {
	switch {
	case target.Form == binder.Tuple:
		return r.fitsTuple(source, target, depth)
	case isStandardType(target, "Function"):
		return verdictOf(len(r.signaturesOf(source, false))+len(r.signaturesOf(source, true)) > 0)
	case isStandardType(target, "Object"):
		return yes
	case target.Form == binder.Instance:
		if view := r.viewAs(source, target.Decl); view != nil {
			result := yes
			for i := 0; i < min(len(view.Args), len(target.Args)) && depth < fitDepth; i++ {
				result = min(result, max(r.fitsSomeAt(view.Args[i], target.Args[i], depth+1), min(maybe, r.fitsSomeAt(target.Args[i], view.Args[i], depth+1))))
			}
			return result
		}
		if isStandardType(target, "Array", "Promise", "Map", "Set", "Date", "RegExp") {
			return min(maybe, verdictOf(r.hasForeignPart(source) || r.findIn(source, "").Unknown != ""))
		}
	}
	for _, construct := range []bool{false, true} {
		if wanted := r.signaturesOf(target, construct); len(wanted) > 0 && r.fitsSignature(r.signaturesOf(source, construct), wanted[0], depth) == no {
			return no
		}
	}
	if target.Form == binder.Function {
		return yes
	}
	return r.fitsMembers(source, target, depth)
}

func (r *resolver) fitsTuple(source, target *tsType, depth int) verdict {
	if source.Form != binder.Tuple {
		return min(maybe, verdictOf(r.viewAsStandard(source, "Array") != nil && (target.Text == variadic || len(target.Args) > 0)))
	}
	if source.Text != variadic && (target.Text == variadic && len(source.Args) < len(target.Args)-1 ||
		target.Text != variadic && (len(source.Args) > len(target.Args) || len(source.Args) == 0 && len(target.Args) > 0)) {
		return no
	}
	result := yes
	for i, element := range source.Args {
		result = min(result, r.fitsAt(element, tupleElement(target, strconv.Itoa(i)), depth))
	}
	return result
}

// fitsSignature compares no types of parameters, and no result that would have to be inferred.
func (r *resolver) fitsSignature(given []signature, wanted signature, depth int) verdict {
	switch {
	case len(given) == 0:
		return no
	case len(given) > 1 || !given[0].node.Exists():
		return yes
	case predicateOf(wanted.node).Is("type_predicate") && !predicateOf(given[0].node).Exists():
		return no
	}
	own, offered := parameters(given[0].node), parameters(wanted.node)
	if len(own) > len(offered) && isRequired(own[len(offered)]) && !isJavaScript(given[0].node) && !slices.ContainsFunc(offered, isRest) {
		return no
	}
	if result := r.declaredResult(given[0].node); result != nil && depth < fitDepth && len(given[0].typeParams) == 0 {
		if expected := r.signatureResult(wanted, wanted.env); !isPrimitive(expected, "void") {
			return r.fitsSomeAt(r.instantiate(result, given[0].env), expected, depth+1)
		}
	}
	return yes
}

func (r *resolver) fitsMembers(source, target *tsType, depth int) verdict {
	names, open := r.namesOf(target)
	result, shared, required := yes, false, false
	for _, name := range names {
		wanted, given := r.findIn(target, name), r.findIn(source, name)
		isOptional := r.isOptional(target, wanted)
		required = required || !isOptional
		switch {
		case len(given.Members) == 0 && (isOptional || name == "children" && isTag(source.Node)):
			continue
		case isEmpty(given) || given.Foreign == dictionaryKey:
			return no
		case len(given.Members) == 0 || len(wanted.Members) == 0:
			result = min(result, maybe)
		case has(wanted.Members[0].Decl, private) && !wanted.Members[0].Decl.In(given.Decls()):
			return no
		case areOneMember(given, wanted) && (depth > 0 || wanted.Members[0].Owner.Form == binder.Instance):
		case depth < fitDepth && wanted.Members[0].Decl.Kind != provider.Method && !needsContext(memberValue(given.Members[0].Decl)):
			if own := r.propertyType(source, name); !isOptional || !isNullish(own) {
				result = min(result, r.fitsSomeAt(own, r.propertyType(target, name), depth+1))
			}
		}
		if shared = true; result == no {
			return no
		}
	}
	// A type whose members are all optional takes no value that has none of them.
	if !shared && !required && (len(names) > 0 && !open && !isEmptyLiteral(source) && !isTag(source.Node) || open && isScalar(source)) {
		return min(maybe, verdictOf(r.findIn(source, "").Unknown != ""))
	}
	return result
}

func areOneMember(a, b binder.Found) bool {
	return len(a.Members) > 0 && len(b.Members) > 0 && a.Members[0].Decl.Same(b.Members[0].Decl)
}

func (r *resolver) isOptional(owner *tsType, found binder.Found) bool {
	for _, member := range found.Members {
		if member.Owner.Form != mapped {
			continue
		}
		if member.Owner.Node.Field("type").Is("opting_type_annotation", "adding_type_annotation") {
			return true
		}
		if source := r.keySource(mappedClause(member.Owner).Field("type")); source.Exists() && r.Enter() {
			defer r.Leave()
			inner := r.under(source, member.Owner.Env)
			return !member.Owner.Node.Field("type").Is("omitting_type_annotation") && r.isOptional(inner, r.find(inner, member.Decl.Name))
		}
	}
	if len(found.Members) == 0 {
		return owner.Form != mapped || owner.Node.Field("type").Is("opting_type_annotation") || found.Foreign != computedKey
	}
	return !slices.ContainsFunc(found.Members, func(m binder.Member) bool { return !has(m.Decl, optional) })
}
