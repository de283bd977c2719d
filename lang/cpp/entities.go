package cpp

import (
	"fmt"
	"slices"

	"github.com/tenon-refactor/tenon/lang/cpp/internal/includes"
	"github.com/tenon-refactor/tenon/lang/internal/syntax"
	"github.com/tenon-refactor/tenon/lang/internal/xslices"
	"github.com/tenon-refactor/tenon/provider"
)

// pathOf returns the namespace or the class that a declaration belongs to, such as "::geo::Square".
func (q query) pathOf(d *decl) string {
	return q.paths.Get(q.Task, d, "?", func() string {
		if owner := q.ownerOf(d); owner != nil {
			return q.pathOf(owner) + "::" + owner.nameForLinkage()
		}
		switch scope, _ := qualifierOf(d.ident); {
		case d.has(qualified) && !scope.Exists():
			return ""
		case d.has(qualified) && q.typeNamed(scope).form == namespace:
			return q.typeNamed(scope).name
		case d.has(qualified):
			return "?" + scope.Text()
		case d.holder.Exists() && !d.isLinked():
			return fmt.Sprint("#", d.holder.Path(), d.u.item(d.holder).Call.Start, d.u.item(d.holder).Start)
		case d.has(cLinkage) && !d.isType() && d.kind != provider.Variant && d.kind != provider.Module:
			return ""
		}
		return d.namespace
	})
}

// nameForLinkage gives an unnamed class the name of its typedef, its field or its variable.
func (d *decl) nameForLinkage() string {
	if name, _ := declaredBy(d.node.Parent().Field("declarator")); d.name == "" {
		return "#" + name.Text()
	}
	return d.name
}

// entity returns all the declarations of what d declares, and those that clash with it.
func (q query) entity(d *decl) []*decl {
	if !d.isOurs() {
		return []*decl{d}
	}
	return q.entities.Get(q.Task, d, []*decl{d}, func() []*decl {
		var namesakes []*decl
		switch {
		case d.has(local) && !d.isLinked():
			return union([]*decl{d}, xslices.Filter(tableOf(d.ident).byName[d.name], func(other *decl) bool { return q.clashesLocally(d, other) })...)
		case d.kind == provider.Field && !d.has(static|qualified):
			namesakes = d.u.byName[d.name]
			for _, body := range q.entity(declAt(d.holder)) {
				namesakes = union(namesakes, body.u.byName[d.name]...)
			}
		case d.name != "":
			namesakes = q.everywhere(d.name)
		}
		return q.linked(d, union([]*decl{d}, xslices.Filter(namesakes, func(other *decl) bool { return q.redeclares(d, other) })...))
	})
}

func (q query) clashesLocally(a, b *decl) bool {
	// A function's parameters share a scope with the outermost block of its body, as do a template's with its subject.
	isBody := func(outer, inner *decl) bool {
		return inner.holder.Parent() == outer.holder && inner.holder.Is("compound_statement") && !outer.holder.Is("compound_statement") && (outer.kind == provider.Parameter || !outer.u.IsC) && outer.kind != provider.Label ||
			outer.kind == provider.TypeParameter && outer.holder.Contains(inner.node)
	}
	sameScope := a.holder == b.holder || isBody(a, b) || isBody(b, a)
	return sameScope && !b.has(imported) && !q.isMisread(b) && q.sharesSpace(a, b) && (!a.isFunction() || !b.isFunction() || q.sameSignature(a, b) != no)
}

func (q query) sharesSpace(a, b *decl) bool {
	if a.has(constructor|destructor) != b.has(constructor|destructor) || a.has(destructor) != b.has(destructor) || (a.kind == provider.Label) != (b.kind == provider.Label) {
		return false
	}
	// A class may share its name with a function or a variable and, in C, with anything. A typedef of itself is a name apart.
	if a.has(tag) != b.has(tag) {
		if b.has(tag) {
			a, b = b, a
		}
		return !a.u.IsC && !b.u.IsC && (b.kind == provider.Module || b.kind == provider.TypeAlias && !q.isTypedefOfTag(b))
	}
	return true
}

func (query) isTypedefOfTag(d *decl) bool {
	tagged := d.node.Field("type")
	return isTagNode(tagged) && lastName(tagged.Field("name")).Text() == d.name
}

// redeclares reports whether two declarations are of one thing, if they are linked.
func (q query) redeclares(a, b *decl) bool {
	if a == b {
		return true
	} else if b.has(imported) || b.has(local) && !b.isLinked() || !q.sharesSpace(a, b) || q.pathOf(a) != q.pathOf(b) {
		return false
	}
	if !a.isFunction() || !b.isFunction() || a.has(cLinkage) && b.has(cLinkage) && !a.isMember() {
		return true
	}
	switch q.sameSignature(a, b) {
	case yes:
		return true
	case maybe:
		// Types that are spelt differently count as one only for a definition that has no better match.
		return a.has(defines) != b.has(defines) && !q.hasExactPartner(a) && !q.hasExactPartner(b)
	}
	return a.isExplicitSpecialization() && b.template().Exists() || b.isExplicitSpecialization() && a.template().Exists()
}

func (d *decl) isExplicitSpecialization() bool {
	return d.template().Exists() && !d.template().Field("parameters").Child(0).Exists()
}

func (q query) hasExactPartner(d *decl) bool {
	return d.has(defines) && d.isMember() && !d.has(qualified) || slices.ContainsFunc(q.everywhere(d.name), func(other *decl) bool {
		return other.isFunction() && other.has(defines) != d.has(defines) && q.pathOf(other) == q.pathOf(d) && q.sameSignature(d, other) == yes
	})
}

// linked keeps the like declarations that share a translation unit with d, or that the linker joins to it.
func (q query) linked(d *decl, like []*decl) []*decl {
	groups := groupByUnit(like)
	for changed := true; changed; {
		changed = false
		for i := 1; i < len(groups); i++ {
			if q.links(groups[0], groups[i]) || q.links(groups[i], groups[0]) {
				groups[0], changed = append(groups[0], groups[i]...), true
				groups = slices.Delete(groups, i, i+1)
				break
			}
		}
	}
	return union([]*decl{d}, groups[0]...)
}

func groupByUnit(rest []*decl) (groups [][]*decl) {
	for len(rest) > 0 {
		group := rest[:1:1]
		rest = slices.Clone(rest[1:])
		for i := 0; i < len(group); i++ {
			meets := func(other *decl) bool { return other.u.source.Meets(group[i].u.source.File) }
			group = append(group, xslices.Filter(rest, meets)...)
			rest = slices.DeleteFunc(rest, meets)
		}
		groups = append(groups, group)
	}
	return groups
}

// links reports whether one group of declarations needs or stands in for another. Two
// programs in one repository may each define a name of their own.
func (q query) links(a, b []*decl) bool {
	isDefinition := func(d *decl) bool { return d.has(defines) }
	inHeader := func(d *decl) bool { return includes.IsHeader(d.u.source.Path()) }
	switch d := a[0]; {
	case d.kind == provider.Module:
		return true
	case !xslices.Every(a, (*decl).mayLink) || !xslices.Every(b, (*decl).mayLink):
		return false
	case !slices.ContainsFunc(a, isDefinition):
		return true
	case d.isType() || d.isMember():
		return false
	}
	return !slices.ContainsFunc(a, inHeader) && slices.ContainsFunc(b, inHeader) && a[0].u.byName["main"] == nil
}

func (d *decl) mayLink() bool {
	return !d.has(internal) && d.kind != provider.TypeAlias && d.kind != provider.Variant && d.kind != provider.Alias
}

// An overriding is the virtual functions that a method overrides.
type overriding struct {
	decls []*decl
	// unknown names a base class whose members are not known.
	unknown string
	// isOpen is true if that base may be any class of ours, as a template's parameter may.
	isOpen bool
}

func (q query) overridden(d *decl) overriding {
	if d.kind != provider.Method || d.has(static|constructor|destructor|qualified) || !isClassNode(d.holder) {
		return overriding{}
	}
	return q.overrides.Get(q.Task, d, overriding{}, func() (o overriding) {
		for _, base := range q.ancestry(q.selfType(declAt(d.holder)), d.u)[1:] {
			if base.form != class || q.definitions(base.decl, d.u) == nil {
				o.unknown, o.isOpen = base.describe(), o.isOpen || base.form != class && !base.isAlien()
				continue
			}
			for _, body := range q.definitions(base.decl, d.u) {
				o.decls = union(o.decls, xslices.Filter(body.u.byName[d.name], func(m *decl) bool {
					return m.holder == body.node && m.isFunction() && q.isVirtual(m) && (!m.isOurs() || q.mayOverride(d, m, base))
				})...)
			}
		}
		return o
	})
}

func (q query) mayOverride(d, m *decl, base *typ) bool {
	match := q.compareSignatures(d, m, base)
	return match == yes || match == maybe && !slices.ContainsFunc(d.u.byName[d.name], func(other *decl) bool {
		return other.holder == d.holder && other.isFunction() && q.compareSignatures(other, m, base) == yes
	})
}

func (q query) isVirtual(d *decl) bool {
	return hasWord(d.node, "virtual") || d.saysOverride() || q.overridden(d).decls != nil
}

func (d *decl) saysOverride() bool {
	return d.function.ChildOfKind("virtual_specifier").Exists() && (hasWord(d.function, "override") || !hasWord(d.node, "virtual"))
}

// A verdict answers a question about types, some of which may be unknown.
type verdict uint8

const (
	no verdict = iota
	maybe
	yes
)

func verdictOf(holds bool) verdict {
	if holds {
		return yes
	}
	return no
}

func (q query) sameSignature(a, b *decl) verdict {
	if !a.has(qualified) && !b.has(qualified) && a.template().Exists() != b.template().Exists() && !a.has(friend) && !b.has(friend) {
		return no
	}
	return q.compareSignatures(a, b, nil)
}

// compareSignatures compares the parameters and qualifiers of a with those of b, as a member of a base.
func (q query) compareSignatures(a, b *decl, base *typ) verdict {
	first, second := parametersOf(a.function), parametersOf(b.function)
	if len(first) != len(second) || isVariadic(a.function) != isVariadic(b.function) || hasWord(a.function, "const") != hasWord(b.function, "const") ||
		a.function.ChildOfKind("ref_qualifier").Text() != b.function.ChildOfKind("ref_qualifier").Text() {
		return no
	}
	result := yes
	for i := range first {
		match := q.sameType(q.parameterType(first[i]), q.substitute(q.parameterType(second[i]), base))
		if match == maybe && first[i].Field("type").Text() == second[i].Field("type").Text() {
			match = yes
		}
		result = min(result, match)
	}
	return result
}

// parametersOf returns the parameters of a function declarator. Those of (void) are none.
func parametersOf(function syntax.Node) []syntax.Node {
	parameters := xslices.Filter(children(function.Field("parameters")), func(n syntax.Node) bool { return !n.Is("variadic_parameter") })
	if len(parameters) == 1 && parameters[0].Text() == "void" {
		return nil
	}
	return parameters
}

func isVariadic(function syntax.Node) bool { return hasWord(function.Field("parameters"), "...") }
