package java

import (
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/lang/internal/overload"
	"github.com/tenon-refactor/tenon/lang/internal/xslices"
)

var boxes = map[string]string{
	"boolean": "Boolean", "byte": "Byte", "short": "Short", "char": "Character", "int": "Integer", "long": "Long", "float": "Float", "double": "Double",
}

var numeric = []string{"byte", "short", "char", "int", "long", "float", "double"}

func (q query) boxed(t *binder.Type) *binder.Type {
	if t.Form == primitiveForm && t.Text != "void" && boxes[t.Text] != "" {
		return q.standard("java.lang", boxes[t.Text])
	}
	return t
}

func (q query) unboxed(t *binder.Type) *binder.Type {
	if bound := q.upper(t); bound.Form == binder.Instance {
		for name, box := range boxes {
			if isLang(bound, box) {
				return primitive(name)
			}
		}
	}
	return t
}

func widens(from, to string) bool {
	source, target := slices.Index(numeric, from), slices.Index(numeric, to)
	return from == to || source >= 0 && source < target && to != "char"
}

// A conversion is the question whether a value may be passed as a type.
type conversion struct {
	query
	// free are the type variables that the call infers.
	free []*binder.Decl
	// boxing allows boxing and unboxing.
	boxing bool
	// flexible is for a value whose type arguments depend on its target.
	flexible bool
}

func (c conversion) isFree(t *binder.Type) bool {
	return t.Form == binder.Parameter && t.Decl.In(c.free)
}

func (c conversion) fits(from, to *binder.Type) overload.Fit {
	if !c.Enter() {
		return overload.Maybe
	}
	defer c.Leave()
	from = c.captured(from)
	switch {
	case from.Form == binder.Unknown, from == opaque:
		return max(overload.Maybe, overload.FitIf(c.boxing && isLang(to, "Object")))
	case to.Form == primitiveForm:
		if c.boxing {
			from = c.unboxed(from)
		}
		return overload.FitIf(from.Form == primitiveForm && widens(from.Text, to.Text))
	case from.Form == primitiveForm:
		if !c.boxing || from.Text == "void" {
			return overload.No
		}
		from = c.boxed(from)
	}
	return c.isSubtype(from, to)
}

func (c conversion) isSubtype(from, to *binder.Type) overload.Fit {
	switch {
	case from.Form == binder.Never, isLang(to, "Object"):
		return overload.Yes
	case to.Form == binder.Unknown:
		return overload.Maybe
	case c.isFree(to):
		fit := overload.Yes
		for _, bound := range c.boundsOf(to.Decl) {
			fit = min(fit, c.isSubtype(from, c.erase(bound)))
		}
		return fit
	case to.Form == superForm:
		return c.fits(from, to.Args[0])
	case to.Form == extendsForm, to.Form == binder.Intersection:
		return overload.Maybe
	case from.Form == binder.Parameter && to.Form == binder.Parameter && from.Decl.Same(to.Decl):
		return overload.Yes
	case from.Form == binder.Parameter:
		return c.fits(intersect(c.boundsOf(from.Decl)), to)
	case from.Form == binder.Intersection:
		return slices.Max(xslices.Map(from.Args, func(part *binder.Type) overload.Fit { return c.fits(part, to) }))
	case to.Form == binder.Parameter:
		return overload.No
	case to.Form == arrayForm && from.Form == arrayForm:
		if from.Args[0].Form == primitiveForm || to.Args[0].Form == primitiveForm {
			return overload.FitIf(from.Args[0].Equal(to.Args[0]))
		}
		return c.fits(from.Args[0], to.Args[0])
	case to.Form == arrayForm:
		return overload.No
	}
	return c.isSubclassOf(from, to)
}

func (c conversion) isSubclassOf(from, to *binder.Type) overload.Fit {
	fit := overload.No
	for _, super := range c.lineage(from) {
		switch {
		case super.Form == to.Form && super.Decl.Same(to.Decl) && super.Text == to.Text:
			return c.argumentsFit(super, to)
		case super.Form == binder.Unknown, super.Form == binder.Foreign && !c.isOurs(to.Decl) && (to.Decl == nil || !has(to.Decl, "final")):
			fit = overload.Maybe
		}
	}
	return fit
}

func (c conversion) argumentsFit(from, to *binder.Type) overload.Fit {
	fit := overload.Yes
	for i := range min(len(from.Args), len(to.Args)) {
		fit = min(fit, c.contains(to.Args[i], from.Args[i]))
	}
	if fit == overload.No && c.flexible {
		return overload.Maybe
	}
	return fit
}

// contains reports whether the type argument outer admits inner.
func (c conversion) contains(outer, inner *binder.Type) overload.Fit {
	switch {
	case isWildcard(outer) && (len(outer.Args) == 0 || c.isFree(outer.Args[0]) && isLang(c.upper(outer.Args[0]), "Object")):
		return overload.Yes
	case outer.Form == extendsForm:
		return c.fits(inner, outer.Args[0])
	case c.isFree(outer):
		return c.fits(inner, outer)
	case mentions(outer, isUnknown), mentions(inner, isUnknown):
		return overload.Maybe
	case outer.Equal(inner):
		return overload.Yes
	case outer.Form == superForm && !isWildcard(inner) && !mentions(outer, c.isFree):
		return c.fits(outer.Args[0], inner)
	case outer.Form == inner.Form && outer.Decl.Same(inner.Decl) && outer.Text == inner.Text && len(outer.Args) == len(inner.Args) && mentions(outer, c.isFree):
		return max(overload.Maybe, c.argumentsFit(inner, outer))
	case outer.Form == binder.Instance && inner.Form == binder.Instance && !outer.Decl.Same(inner.Decl):
		return overload.No
	}
	return overload.Maybe
}

// sameErasure reports whether two types erase alike.
func (q query) sameErasure(a, b *binder.Type) overload.Fit {
	a, b = q.erase(a), q.erase(b)
	for a.Form == arrayForm && b.Form == arrayForm {
		a, b = a.Args[0], b.Args[0]
	}
	switch {
	case a.Form == binder.Unknown && b.Form == binder.Unknown && a.Text == b.Text:
		return overload.Yes // both spell one missing name
	case a.Form == binder.Unknown && (isOpen(b) || b.Decl != nil), b.Form == binder.Unknown && (isOpen(a) || a.Decl != nil):
		return overload.Maybe
	case a.Form == binder.Foreign && b.Form == binder.Foreign:
		// A star import leaves the package of a foreign name unknown.
		return overload.FitIf(strings.HasSuffix("."+a.Text, "."+b.Text) || strings.HasSuffix("."+b.Text, "."+a.Text))
	}
	return overload.FitIf(a.Equal(b))
}

// join returns the least upper bound of reference types.
func (q query) join(a, b *binder.Type) *binder.Type {
	switch c := (conversion{query: q}); {
	case a.Form == binder.Unknown, b.Form == binder.Never:
		return a
	case b.Form == binder.Unknown, a.Form == binder.Never:
		return b
	case a.Equal(b), c.fits(b, a) == overload.Yes:
		return a
	case c.fits(a, b) == overload.Yes:
		return b
	case a.Form == binder.Foreign && b.Form == binder.Foreign && !q.mayCarryOurs(a) && !q.mayCarryOurs(b):
		return opaque
	case q.openSuper(a) != nil, q.openSuper(b) != nil, a.Form == arrayForm:
		return binder.UnknownType("it is one of several types, whose common supertype is not known")
	}
	var common []*binder.Type
	for _, super := range q.lineage(a) {
		if other := q.asSuper(b, super.Decl); other != nil {
			common = append(common, mergeArguments(super, other))
		}
	}
	if common == nil {
		return q.object()
	}
	return intersect(common)
}

func mergeArguments(a, b *binder.Type) *binder.Type {
	merged := binder.InstanceOf(a.Decl)
	for i := range min(len(a.Args), len(b.Args)) {
		if merged.Args = append(merged.Args, a.Args[i]); !a.Args[i].Equal(b.Args[i]) {
			merged.Args[i] = binder.UnknownType("its type argument is one of several")
		}
	}
	return merged
}
