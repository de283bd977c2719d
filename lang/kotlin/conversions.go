package kotlin

import (
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/lang/internal/overload"
	"github.com/tenon-refactor/tenon/lang/internal/xslices"
	"github.com/tenon-refactor/tenon/provider"
)

// fits reports whether a value may be passed for a parameter, in which the type
// parameters free can still become anything within their bounds.
func (q query) fits(actual, wanted *typ, free []*decl) overload.Fit {
	if !q.Enter() {
		return overload.Maybe
	}
	defer q.Leave()
	switch {
	case wanted.Form == starForm, actual.Form == binder.Never:
		return overload.Yes
	case wanted.Form == nullableForm:
		return q.fits(nonNull(actual), nonNull(wanted), free)
	case wanted.Form == binder.Parameter && wanted.Decl.In(free):
		fit := overload.Yes
		for _, bound := range q.boundsOf(wanted.Decl) {
			// What a bound says of its own arguments may be circular, as in T : Comparable<T>.
			fit = min(fit, q.fits(actual, q.Substitute(bound, starsFor(free)), nil))
		}
		return fit
	case wanted.Form == binder.Unknown, wanted.Form == opaqueForm, wanted.Form == perhapsForm, wanted.Form == binder.Literal:
		return overload.Maybe
	case actual.Form == nullableForm:
		return overload.No
	case isBuiltIn(wanted, "Any"):
		return overload.Yes
	case actual.Form == binder.Unknown:
		return overload.Maybe
	case actual.Form == perhapsForm:
		return max(q.fits(actual.Args[0], wanted, free), overload.Maybe)
	case actual.Form == binder.Literal && isBuiltIn(wanted, "Long", "Short", "Byte"):
		return overload.Yes
	case wanted.Form == binder.Instance:
		return q.fitsClass(actual, wanted, free)
	case wanted.Form == binder.Parameter:
		return q.fitsParameter(actual, wanted)
	case wanted.Form == binder.Intersection:
		return slices.Min(xslices.Map(wanted.Args, func(part *typ) overload.Fit { return q.fits(actual, part, free) }))
	}
	return slices.Max(xslices.Map(q.lineage(actual), func(super *typ) overload.Fit { return q.fitsUnread(super, wanted, free) }))
}

func starsFor(parameters []*decl) binder.Env {
	return binder.EnvOf(parameters, xslices.Map(parameters, func(d *decl) *typ { return &typ{Form: starForm, Decl: d} }))
}

func (q query) fitsParameter(actual, wanted *typ) overload.Fit {
	switch {
	case actual.Form == binder.Parameter && actual.Decl.Same(wanted.Decl):
		return overload.Yes
	case actual.Form == binder.Parameter, actual.Form == binder.Intersection, actual.Form == starForm:
		return overload.Maybe
	}
	return overload.No
}

// fitsUnread compares one type of a lineage with a function type or a foreign one.
func (q query) fitsUnread(actual, wanted *typ, free []*decl) overload.Fit {
	switch {
	case actual.Form == binder.Foreign && wanted.Form == binder.Foreign && actual.Text == wanted.Text:
		return q.argumentsFit(actual, wanted, free)
	case isOpen(actual), actual.Form == binder.Function && wanted.Form == binder.Foreign:
		return overload.Maybe
	case actual.Form == binder.Instance && strings.HasPrefix(actual.Decl.Name, "K") && isLibrary(actual.Decl.Node):
		return overload.Maybe // KFunction and KProperty are functions too
	case actual.Form != binder.Function || wanted.Form != binder.Function || len(actual.Args) != len(wanted.Args):
		return overload.No
	}
	last := len(wanted.Args) - 1
	fit := q.fits(actual.Args[last], wanted.Args[last], free)
	for i, parameter := range wanted.Args[:last] {
		if !mentionsAny(parameter, free) {
			fit = min(fit, q.fits(parameter, actual.Args[i], nil))
		}
	}
	return fit
}

func mentionsAny(t *typ, parameters []*decl) bool {
	return parameters != nil && mentions(t, func(t *typ) bool { return t.Form == binder.Parameter && t.Decl.In(parameters) })
}

func (q query) fitsClass(actual, wanted *typ, free []*decl) overload.Fit {
	alias := xslices.First(xslices.Filter(q.twins(wanted.Decl), func(twin *decl) bool { return twin.Kind == provider.TypeAlias }))
	switch super := q.upcast(actual, wanted.Decl); {
	case super == nil && alias != nil:
		return min(q.fits(actual, q.Substitute(q.typeFrom(valueOf(alias.Node)), envOf(alias.Node, wanted)), free), overload.Maybe)
	case super == nil && actual.Form == binder.Function && (q.abstractMethod(wanted) != nil || strings.HasPrefix(strings.TrimPrefix(wanted.Decl.Name, "K"), "Function")):
		return overload.Maybe
	case super == nil:
		return overload.No
	case isOpen(super):
		return overload.Maybe
	default:
		return q.argumentsFit(super, wanted, free)
	}
}

// argumentsFit compares the type arguments of one class. Types keep no projections, so it is sure only where those cannot matter.
func (q query) argumentsFit(actual, wanted *typ, free []*decl) overload.Fit {
	fit := overload.Yes
	for i, want := range wanted.Args {
		have := nonNull(actual.Arg(i))
		switch forward := q.fits(have, want, free); {
		case have == unboundType:
		case forward == overload.Yes && (want.Form == starForm || mentionsAny(want, free) || have.Equal(nonNull(want)) || varianceOf(wanted, i) == "out"):
		case forward == overload.No && have.Form != starForm && !mentionsAny(want, free) && q.fits(nonNull(want), have, nil) == overload.No:
			return overload.No
		default:
			fit = overload.Maybe
		}
	}
	return fit
}

func varianceOf(t *typ, i int) string {
	if t.Decl == nil {
		return ""
	}
	return t.Decl.Node.ChildOfKind("type_parameters").Child(i).ChildOfKind("type_parameter_modifiers").Text()
}

// sameType compares types in two signatures. Java's are loose about null and mutability.
func sameType(a, b *typ, isLoose bool) overload.Fit {
	if isLoose {
		a, b = nonNull(a), nonNull(b)
	}
	bare := func(d *decl) string { return strings.ReplaceAll(qualifiedName(d), "Mutable", "") }
	switch {
	case a.Form == binder.Unknown || b.Form == binder.Unknown:
		return overload.Maybe
	case a.Form == binder.Foreign && b.Form == binder.Foreign && a.Text != b.Text:
		return min(overload.FitIf(lastSegment(a.Text) == lastSegment(b.Text)), overload.Maybe)
	case a.Form != b.Form, len(a.Args) != len(b.Args):
		return overload.No
	case a.Form != starForm && !a.Decl.Same(b.Decl) && (!isLoose || a.Form != binder.Instance || bare(a.Decl) != bare(b.Decl)):
		return overload.No
	}
	fit := overload.Yes
	for i := range a.Args {
		fit = min(fit, sameType(a.Args[i], b.Args[i], isLoose))
	}
	return fit
}

// common returns the type of a value that is one of two.
func (q query) common(a, b *typ) *typ {
	if !q.Enter() {
		return binder.CutType
	}
	defer q.Leave()
	switch {
	case a == nil, a == unboundType, a.Form == binder.Never:
		return b
	case b == unboundType, b.Form == binder.Never, a.Form == binder.Unknown:
		return a
	case a.Form == nullableForm || b.Form == nullableForm:
		return nullable(q.common(nonNull(a), nonNull(b)))
	case b.Form == binder.Unknown, a.Form == binder.Literal && isBuiltIn(b, "Int", "Long", "Short", "Byte"):
		return b
	case b.Form == binder.Literal && isBuiltIn(a, "Int", "Long", "Short", "Byte"), a.Equal(b) && !mentions(a, isOpen):
		return a
	case a.Form == b.Form && a.Text == b.Text && a.Decl.Same(b.Decl) && len(a.Args) == len(b.Args) && a.Form != binder.Intersection && a.Form != perhapsForm:
		joined := *a
		joined.Args = nil
		for i := range a.Args {
			joined.Args = append(joined.Args, q.common(a.Args[i], b.Args[i]))
		}
		return &joined
	}
	return q.sharedSupertypes(a, b)
}

func (q query) sharedSupertypes(a, b *typ) *typ {
	if q.fits(a, b, nil) == overload.Yes {
		return b
	} else if q.fits(b, a, nil) == overload.Yes {
		return a
	}
	var shared []*typ
	ours, theirs := q.lineage(a), q.lineage(b)
	for _, super := range ours {
		if i := slices.IndexFunc(theirs, func(other *typ) bool { return super.Decl != nil && super.Decl.Same(other.Decl) }); i >= 0 {
			shared = append(shared, q.sharedInstance(super, theirs[i], a, b))
		}
	}
	all := slices.Concat(ours, theirs)
	if unknown := slices.IndexFunc(all, func(t *typ) bool { return t.Form == binder.Unknown || isOpen(t) && carriesOurs(t) }); unknown >= 0 {
		shared = append(shared, binder.UnknownType("it is one of several types"))
	} else if slices.ContainsFunc(all, isOpen) {
		shared = append(shared, &typ{Form: opaqueForm, Text: "one of several types"})
	}
	return &typ{Form: binder.Intersection, Args: shared}
}

// sharedInstance joins two instances of a class, and stops at the types that led there, as Comparable<T> does.
func (q query) sharedInstance(one, other, a, b *typ) *typ {
	shared := binder.InstanceOf(one.Decl)
	for i, arg := range one.Args {
		if mentions(arg, a.Equal) || mentions(other.Arg(i), b.Equal) || arg.Form == binder.Instance && q.fits(arg, one, nil) == overload.Yes {
			shared.Args = append(shared.Args, binder.UnknownType("it is one of several types"))
		} else {
			shared.Args = append(shared.Args, q.common(arg, other.Arg(i)))
		}
	}
	return shared
}
