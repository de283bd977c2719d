package cpp

import (
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/internal/syntax"
	"github.com/tenon-refactor/tenon/lang/internal/xslices"
	"github.com/tenon-refactor/tenon/provider"
)

// chooseOverload narrows the functions that lookup found for a name to the one that is meant.
func (q query) chooseOverload(name syntax.Node, f found) found {
	call, u := callBy(name), unitOf(name)
	if f.doubt != "" || u.source == nil || !xslices.Every(f.decls, (*decl).isFunction) {
		return f
	}
	arguments := call.Field("arguments")
	_, isQualified := qualifierOf(name)
	if call.Field("function") == wrapped(name) && !isQualified && !u.IsC && !slices.ContainsFunc(f.decls, (*decl).isMember) {
		f.decls = union(f.decls, q.byArguments(name, arguments)...)
	}
	if f.isEmpty() {
		return q.notFoundUnqualified(lookupAt(name))
	}
	ours := xslices.Filter(f.decls, (*decl).isOurs)
	if u.IsC || ours == nil {
		return q.byArity(f, arguments)
	}
	if apart := xslices.Filter(f.decls, func(d *decl) bool { return d.holder != ours[0].holder }); apart != nil && slices.ContainsFunc(ours, isOfSpecialization) {
		return q.chooseInEach(name, f, xslices.Filter(f.decls, func(d *decl) bool { return d.holder == ours[0].holder }), apart)
	}
	overloads := q.overloadsOf(ours)
	// A function of the same name from outside may be the better match.
	hasRival := f.external != "" || len(ours) < len(f.decls) || !ours[0].isMember() && isLibraryName(ours[0].name) && q.seesLibrary(name, ours[0])
	switch {
	case len(overloads) == 1 && !hasRival:
		return f
	case !call.Exists() && len(overloads) == 1 && f.external == "":
		return found{decls: ours}
	case !call.Exists():
		return q.chooseByTarget(name, f, overloads)
	}
	return q.chooseByCall(name, f, q.best(overloads, children(arguments), q.objectOf(call), f.via, call), hasRival)
}

func isOfSpecialization(d *decl) bool {
	class := declAt(d.holder)
	return class != nil && class.isSpecialization()
}

// chooseInEach chooses among the members of each specialisation. They do not compete, as the name may mean any of them.
func (q query) chooseInEach(name syntax.Node, f found, groups ...[]*decl) found {
	all := found{via: f.via, external: f.external}
	for _, group := range groups {
		chosen := q.chooseOverload(name, found{decls: group, via: f.via})
		if chosen.doubt != "" {
			return doubtful(chosen.doubt, q.anyOf(f.decls), "%s", chosen.reason)
		}
		all.decls = union(all.decls, chosen.decls...)
	}
	return all
}

func (q query) chooseByCall(name syntax.Node, f found, best []*overload, hasRival bool) found {
	chosen := found{via: f.via}
	for _, o := range best {
		chosen.decls = append(chosen.decls, o.decls...)
	}
	switch {
	case best == nil && hasRival:
		if described := xslices.Filter(f.decls, func(d *decl) bool { return !d.isOurs() }); described != nil {
			return found{decls: described}
		}
		return found{external: outside}
	case best == nil:
		return doubtful(provider.Unproven, q.anyOf(f.decls), "no overload of %s is proven to take these arguments", name.Text())
	case hasRival && (len(best) != 1 || !best[0].beatsLibrary):
		return doubtful(provider.Unproven, q.anyOf(chosen.decls), "a function of this name from outside the repository may be the one that is called")
	case len(best) == 1, len(best) == 2 && q.differInConstAlone(best[0].decls[0], best[1].decls[0]):
		return chosen
	}
	return doubtful(provider.Unproven, q.anyOf(chosen.decls), "%d overloads fit, and the arguments' types are not known well enough to choose", len(best))
}

// anyOf tells the declarations of the functions, and those that override them.
func (q query) anyOf(functions []*decl) func(*decl) bool {
	return func(d *decl) bool { return slices.ContainsFunc(q.fork().entity(d), among(functions)) }
}

// seesLibrary reports whether lookup could reach a global or standard function along with ours.
func (q query) seesLibrary(name syntax.Node, ours *decl) bool {
	if _, isQualified := qualifierOf(name); ours.namespace == "" && !ours.has(cLinkage) {
		return true
	} else if isQualified {
		return false
	}
	return slices.ContainsFunc(q.nominated(&walk{lookup: lookupAt(name), namespace: namespaceAround(name)}), func(n nomination) bool { return n.target == ours.namespace })
}

func (q query) byArity(f found, arguments syntax.Node) found {
	if fitting := xslices.Filter(f.decls, func(d *decl) bool { return q.takes([]*decl{d}, arguments) }); fitting != nil && !fitting[0].isOurs() {
		f.decls = fitting
	}
	return f
}

func (q query) objectOf(call syntax.Node) *typ {
	if callee := call.Field("function"); callee.Is("field_expression") {
		return q.receiver(callee)
	}
	return q.thisAt(call)
}

func (q query) differInConstAlone(a, b *decl) bool {
	first, second := parametersOf(a.function), parametersOf(b.function)
	return hasWord(a.function, "const") != hasWord(b.function, "const") &&
		slices.EqualFunc(first, second, func(a, b syntax.Node) bool { return q.sameType(q.parameterType(a), q.parameterType(b)) == yes })
}

// chooseByTarget picks the overload whose address is taken, by the type that is asked for.
func (q query) chooseByTarget(name syntax.Node, f found, overloads []*overload) found {
	n := wholeName(name)
	if n.Parent().Is("pointer_expression") {
		n = n.Parent()
	}
	if target := q.expected(n); target.form == pointer && target.elem.form == function {
		overloads = xslices.Filter(overloads, func(o *overload) bool {
			d, wanted := o.decls[0], &decl{function: target.elem.signature}
			return o.isTemplate && takesAll(o.decls, parametersOf(wanted.function)) || q.compareSignatures(d, wanted, nil) != no
		})
	}
	if len(overloads) == 1 && f.external == "" {
		return found{decls: overloads[0].decls, via: f.via}
	}
	return doubtful(provider.Unproven, q.anyOf(f.decls), "this names %s with its overloads", name.Text())
}

// byArguments is argument-dependent lookup. An argument of unknown type may bring any namespace.
func (q query) byArguments(name, arguments syntax.Node) []*decl {
	u, text := unitOf(name), name.Text()
	isFree := func(d *decl) bool { return d.kind == provider.Function && !d.holder.Exists() && d.isOurs() }
	pool := xslices.Filter(q.seenFrom(u, text), isFree)
	if name.Enclosing("template_declaration").Exists() && slices.ContainsFunc(children(arguments), func(n syntax.Node) bool {
		return q.typeOf(n).isDependent() || q.typeOf(n).form == unknown
	}) {
		pool = union(pool, xslices.Filter(q.around(u, text), isFree)...)
	}
	if pool == nil {
		return nil
	}
	var paths []string
	for argument := range arguments.Children() {
		if !argument.Is("initializer_list", "lambda_expression") {
			paths = q.associated(q.typeOf(argument), u, paths, 0)
		}
	}
	return xslices.Filter(pool, func(d *decl) bool {
		return slices.Contains(paths, d.namespace) || slices.Contains(paths, "?") && q.takes(pool, arguments) && slices.ContainsFunc(parametersOf(d.function), func(p syntax.Node) bool {
			return !q.parameterType(p).isAlien()
		})
	})
}

func (q query) associated(t *typ, from *unit, paths []string, depth int) []string {
	switch {
	case depth > 4:
	case t.form == unknown, t.form == parameter:
		return union(paths, "?")
	case t.form == pointer:
		return q.associated(t.elem, from, paths, depth+1)
	case t.form == class:
		for _, ancestor := range q.ancestry(t, from) {
			if ancestor.form == class {
				paths = union(paths, ancestor.decl.namespace)
			}
		}
	}
	for _, arg := range t.args {
		if depth <= 4 {
			paths = q.associated(arg, from, paths, depth+1)
		}
	}
	return paths
}

// An overload is the declarations of one function, and how it fits a call.
type overload struct {
	decls      []*decl
	parameters []*typ
	ranks      []rank
	isTemplate bool
	// beatsLibrary is true where no function from outside could fit better.
	beatsLibrary bool
}

func (q query) overloadsOf(functions []*decl) (overloads []*overload) {
	for _, d := range functions {
		if i := slices.IndexFunc(overloads, func(o *overload) bool { return o.decls[0].origin == d.origin || q.redeclares(o.decls[0], d) }); i >= 0 {
			overloads[i].decls = append(overloads[i].decls, d)
		} else {
			overloads = append(overloads, &overload{decls: []*decl{d}, isTemplate: d.template().Exists() && !d.isExplicitSpecialization()})
		}
	}
	return overloads
}

// takes reports whether a function, by any of its declarations, takes so many arguments.
func (q query) takes(decls []*decl, arguments syntax.Node) bool {
	return takesAll(decls, children(arguments))
}

func takesAll(decls []*decl, arguments []syntax.Node) bool {
	isPack := func(n syntax.Node) bool {
		return n.Is("parameter_pack_expansion", "variadic_parameter_declaration") || strings.HasPrefix(n.Text(), "__unknown")
	}
	return slices.ContainsFunc(arguments, isPack) || slices.ContainsFunc(decls, func(d *decl) bool {
		parameters := parametersOf(d.function)
		required := xslices.Filter(parameters, func(p syntax.Node) bool { return p.Is("parameter_declaration", "identifier") })
		isOpen := isVariadic(d.function) || slices.ContainsFunc(parameters, isPack) || d.u.IsC && !d.function.Field("parameters").Child(0).Exists()
		return len(arguments) >= len(required) && (len(arguments) <= len(parameters) || isOpen)
	})
}

// best returns the overloads that may fit a call, and that no other is proven to fit better.
func (q query) best(overloads []*overload, arguments []syntax.Node, object, via *typ, at syntax.Node) []*overload {
	types := xslices.Map(arguments, q.typeOf)
	hasExplicit := templateArguments(calleeName(at)).Exists()
	viable := xslices.Filter(overloads, func(o *overload) bool {
		return (o.isTemplate || !hasExplicit) && takesAll(o.decls, arguments) && q.fit(o, arguments, types, object, via)
	})
	return xslices.Filter(viable, func(o *overload) bool {
		return !slices.ContainsFunc(viable, func(other *overload) bool { return other != o && q.beats(other, o, types, object) })
	})
}

func (q query) fit(o *overload, arguments []syntax.Node, types []*typ, object, via *typ) bool {
	d := o.decls[0]
	if d.isMember() && !d.has(static|constructor) && object.isConst && !hasWord(d.function, "const") {
		return false
	}
	parameters, isExact := parametersOf(d.function), !o.isTemplate
	for i, argument := range arguments {
		wanted, r := unknownType, rank{ellipsis, ellipsis}
		if i < len(parameters) {
			wanted = q.substitute(q.parameterType(parameters[i]), via)
			r = q.rank(types[i], wanted, argument)
		} else if !isVariadic(d.function) {
			r = rank{exact, exact}
		}
		if argument.Is("initializer_list") && wanted.form == parameter && o.isTemplate {
			r = never
		}
		if r.low >= impossible {
			return false
		}
		o.parameters, o.ranks, isExact = append(o.parameters, wanted), append(o.ranks, r), isExact && r.high == exact
		o.beatsLibrary = o.beatsLibrary || r.high < userDefined && wanted.form != parameter && !wanted.isAlien() && types[i].form != unknown
	}
	o.beatsLibrary = o.beatsLibrary || isExact
	return true
}

// beats reports whether a is proven to fit, and b to fit no better.
func (q query) beats(a, b *overload, types []*typ, object *typ) bool {
	first, second := a.decls[0], b.decls[0]
	if text := first.template().Text(); a.isTemplate && (strings.Contains(text, "enable_if") || strings.Contains(text, "requires") || strings.Contains(text, "decltype") ||
		len(templateParameters(first)) > len(parametersOf(first.function))) {
		return false
	}
	isBetter := !a.isTemplate && b.isTemplate
	if isConst := hasWord(first.function, "const"); isConst != hasWord(second.function, "const") && !first.has(static) && !second.has(static) {
		if isConst || object.mayBeConst {
			return false
		}
		isBetter = true
	}
	if first.function.ChildOfKind("ref_qualifier").Text() != second.function.ChildOfKind("ref_qualifier").Text() {
		return false
	}
	for i, t := range types {
		order := q.compareFit(a, b, i, t)
		if order == no {
			return false
		}
		isBetter = isBetter || order == yes
	}
	return isBetter
}

// compareFit gives yes where a takes an argument better than b, and maybe where no worse.
func (q query) compareFit(a, b *overload, i int, argument *typ) verdict {
	p, other, mine, theirs := a.parameters[i], b.parameters[i], a.ranks[i], b.ranks[i]
	switch isDeduced := a.isTemplate && p.isDependent() || b.isTemplate && other.isDependent(); {
	case !isDeduced && q.sameType(p, other) == yes:
		return maybe
	case mine.high < impossible && mine.high < theirs.low:
		return yes
	case !isDeduced && q.sameUnqualified(p, other) == yes, isDeduced && mine.high == exact && p.category != rvalue && other.category != rvalue:
		return compareReferences(p, other, argument, mine.high != exact, isDeduced)
	case mine.high < impossible && mine.high <= theirs.low:
		// Were they equal in every way, the call would not compile.
		if mine.high == exact && theirs.high > exact && !isDeduced {
			return yes
		}
		return maybe
	}
	return no
}

// compareReferences orders two ways of binding to one type.
func compareReferences(p, other, argument *typ, converts, isDeduced bool) verdict {
	isTemporary := argument.category == rvalue || argument.category == xvalue
	switch {
	case argument.form == unknown || argument.category == anyCategory || argument.mayBeConst:
		return no
	case p.category == other.category && p.isConst == other.isConst, isDeduced && p.isConst && argument.isConst && other.category == lvalue:
		return maybe
	case p.category == xvalue && other.category == lvalue:
		return verdictOf(isTemporary || converts || isDeduced && other.isConst && !argument.isConst && p.form == parameter)
	case p.category == lvalue && other.category == lvalue:
		return verdictOf(!p.isConst && !argument.isConst && !converts && !isTemporary)
	}
	return no
}
