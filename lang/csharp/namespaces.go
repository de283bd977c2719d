package csharp

import (
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/lang/internal/syntax"
	"github.com/tenon-refactor/tenon/lang/internal/xslices"
	"github.com/tenon-refactor/tenon/provider"
)

// An outerName is a name that is looked for in namespaces.
type outerName struct {
	holder              syntax.Node
	text                string
	arity               int
	wantsType, isTarget bool
	conditions          string
}

// outerMeaning looks for a name in the namespaces around it and in their usings.
func (q query) outerMeaning(named name) meaning {
	key := outerName{holderAround(named.at), named.text, named.arity, named.wantsType, named.at.Enclosing("using_directive").Exists(), strings.Join(conditionsAt(named.at), "\n")}
	m := q.outerNames.Get(q.Task, key, doubtful(provider.Unproven, "its meaning depends on itself"), func() meaning {
		generic := name{text: key.text, arity: key.arity, at: key.holder, wantsType: key.wantsType}
		if isStandard(key.holder) {
			if home := standard().homes[typeKey(key.text, key.arity)]; home != "" {
				return q.inNamespace(home, generic)
			}
			return q.inNamespace("", generic)
		}
		var usings []*using
		var optional meaning
		for i, l := range q.levelsOf(key.holder) {
			for _, isImport := range []bool{false, true} {
				var m meaning
				if !isImport {
					m = q.inNamespace(l.namespace, generic)
				} else if i > 0 || !key.isTarget {
					usings = append(usings, q.usingsOf(l)...)
					m = q.imported(q.usingsOf(l), generic)
				}
				if m.isFound() && (optional.isFound() || !mayBeLeftOut(m, named.at)) {
					return either(optional, m)
				} else if m.isFound() {
					optional = m
				}
			}
		}
		if optional.isFound() {
			return optional
		}
		return q.unresolved(generic, usings, key.isTarget)
	})
	return q.checkConditions(withArguments(m, named), named)
}

// checkConditions doubts a type that an #if may leave out, where a standard one then takes its place.
func (q query) checkConditions(m meaning, named name) meaning {
	if m.typ != nil && m.decls != nil && isOurs(m.decls[0]) && m.decls[0].Kind != provider.Alias && standard().homes[typeKey(named.text, named.arity)] != "" &&
		!slices.ContainsFunc(m.decls, func(d *binder.Decl) bool { return isAlwaysWith(d.Ident, named.at) }) {
		m.foreign = "the standard type of that name, where an #if leaves this one out"
	}
	return m
}

// withArguments puts a name's type arguments in the last places of the type that it names.
func withArguments(m meaning, named name) meaning {
	m.isTainted = m.isTainted || m.foreign != "" && slices.ContainsFunc(named.args, mayBeOurs)
	if m.typ == nil || len(named.args) == 0 {
		return m
	}
	typ := *m.typ
	typ.Args = slices.Concat(typ.Args[:max(len(typ.Args)-len(named.args), 0)], named.args)
	m.typ = &typ
	return m
}

// unresolved judges a name that no declaration was found for.
func (q query) unresolved(named name, usings []*using, isTarget bool) meaning {
	if named.text == "dynamic" || named.text == "var" || named.text == "_" {
		return meaning{foreign: "a keyword", typ: binder.UnknownType("it is dynamic"), value: binder.UnknownType("it is a discard")}
	}
	namesakes := xslices.Filter(q.typesNamed(named.text), func(d *binder.Decl) bool { return d.Space == topSpace && arityOf(d) == named.arity })
	isImported := slices.ContainsFunc(namesakes, func(d *binder.Decl) bool {
		namespace := namespaceOf(d.Node)
		return slices.ContainsFunc(q.levelsOf(named.at), func(l level) bool { return l.namespace == namespace }) ||
			slices.ContainsFunc(usings, func(u *using) bool { return u.target.isNamespace && u.target.namespace == namespace })
	})
	typ := &binder.Type{Form: binder.Foreign, Text: named.text}
	if !isImported && (isTarget || slices.ContainsFunc(usings, (*using).isThirdParty)) && (named.wantsType || !q.isInPartialType(named)) {
		return meaning{foreign: "a name from a package", typ: typ}
	}
	m := doubtful(provider.Unproven, "no declaration of %s is in scope", named.text)
	if namesakes == nil && (named.wantsType || standard().homes[typeKey(named.text, named.arity)] != "") {
		m.typ = typ
	}
	return m
}

// isInPartialType reports whether a generated part of a type in the file could declare a name.
func (query) isInPartialType(named name) bool {
	return slices.ContainsFunc(tableOf(named.at).types, func(d *binder.Decl) bool { return has(d, "partial") })
}

// inNamespace finds a type or a namespace directly within another.
func (q query) inNamespace(namespace string, named name) meaning {
	qualified, key := qualify(namespace, named.text), qualify(namespace, typeKey(named.text, named.arity))
	var m meaning
	if !isStandard(named.at) {
		decls, distance := q.nearest(xslices.Filter(q.typesIn(namespace, named.text), func(d *binder.Decl) bool { return d.Space == topSpace && fullName(d) == key }), named.at.Path())
		if decls != nil && (distance != perhapsVisible || !standard().exists[key]) {
			m = q.typeMeaning(decls, nil)
		}
	}
	isNamespace := named.arity == 0 && (standard().namespaces[qualified] || !isStandard(named.at) && q.declaresNamespace(qualified))
	switch d := q.standardDecl(key); {
	case m.isFound():
		return m
	case d != nil:
		return q.typeMeaning([]*binder.Decl{d}, nil)
	case standard().exists[key]:
		return meaning{foreign: key, typ: &binder.Type{Form: binder.Foreign, Text: key}}
	case isNamespace:
		return meaning{isNamespace: true, namespace: qualified}
	}
	return m
}

// typeMeaning returns the meaning of a type's name, with the arguments of the type that it is nested in.
func (q query) typeMeaning(decls []*binder.Decl, outer *binder.Type) meaning {
	typ := q.selfType(decls[0])
	if outer != nil {
		typ = q.Substitute(typ, q.envOf(outer))
	}
	parts := q.partsOf(decls[0])
	m := meaning{decls: binder.Merge(parts, decls), typ: typ}
	if len(m.decls) > len(parts) {
		m.doubt, m.reason, m.typ = provider.Unproven, "several types of that name are in scope", binder.UnknownType("several types are called %s", decls[0].Name)
	}
	return m
}

// imported finds a name among what one level's usings bring in.
func (q query) imported(usings []*using, named name) (found meaning) {
	for _, u := range usings {
		if u.alias == named.text && named.arity == 0 {
			alias := u.target
			alias.decls, alias.reason, alias.foreign = nil, "", "an alias in the project file"
			if d := declOf(u.node); d != nil {
				alias.decls, alias.foreign = q.aliasTwins(d), ""
			}
			if len(alias.decls) > 1 || alias.typ == nil && !alias.isNamespace {
				alias.isNamespace, alias.typ = false, binder.UnknownType("the alias %s has no one known target", u.alias)
			}
			return alias
		}
	}
	isAmbiguous, isOptional := false, false
	for _, u := range usings {
		var m meaning
		if namespace, ok := u.namespace(); ok {
			m = q.inNamespace(namespace, named)
		} else if u.isStatic && u.target.typ != nil && u.target.typ.Form == binder.Instance {
			m = q.staticImport(u.target.typ, named)
		}
		if m.isFound() && !m.isNamespace {
			found, isOptional = joinImports(found, m), isOptional || u.node.Exists() && conditionsAt(u.node) != nil
			isAmbiguous = isAmbiguous || found.group == nil && (!slices.Equal(found.decls, m.decls) || found.foreign != m.foreign)
		}
	}
	if isAmbiguous && isOptional {
		found.doubt, found.reason = provider.Unproven, "an #if decides which using gives this name"
	}
	return found
}

// aliasTwins returns the aliases of one name in one place: a clash, or branches of an #if.
func (q query) aliasTwins(d *binder.Decl) (twins []*binder.Decl) {
	return xslices.Filter(declaredIn(d.Scope, d.Name, topSpace), func(other *binder.Decl) bool {
		return other.Kind == provider.Alias && holderAround(other.Node) == holderAround(d.Node)
	})
}

func (q query) staticImport(typ *binder.Type, named name) meaning {
	if m := q.memberMeaning(typ, named, true); m.decls != nil || m.group != nil {
		m.foreign = ""
		if slices.ContainsFunc(m.decls, isStatic) || slices.ContainsFunc(m.group, func(c candidate) bool { return isStatic(c.decl) }) {
			return m
		}
	}
	return meaning{}
}

// joinImports unites what two usings give. A name that both declare is ambiguous, and binds to both.
func joinImports(a, b meaning) meaning {
	switch {
	case !a.isFound():
		return b
	case a.group != nil && b.group != nil:
		a.group = slices.Concat(a.group, xslices.Filter(b.group, func(c candidate) bool {
			return !slices.ContainsFunc(a.group, func(other candidate) bool { return other.decl == c.decl })
		}))
	case !slices.ContainsFunc(slices.Concat(a.decls, b.decls), isOurs) && a.typ != nil && b.typ != nil && !a.typ.Equal(b.typ):
		a.decls, a.doubt, a.reason = nil, provider.Unproven, "several usings give a type of this name"
	case !slices.Equal(a.decls, b.decls):
		a.decls = binder.Merge(a.decls, b.decls)
		if b.foreign != "" {
			a.foreign = b.foreign
		}
	}
	return a
}
