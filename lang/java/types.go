package java

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/lang/internal/jdk"
	"github.com/tenon-refactor/tenon/lang/internal/syntax"
	"github.com/tenon-refactor/tenon/lang/internal/xslices"
)

// Java's own forms. An instance of a generic class with no arguments is raw, and
// null is [binder.Never].
const (
	// primitiveForm is named by Text, void too.
	primitiveForm = binder.OwnForms + iota
	// arrayForm has its element in Args.
	arrayForm
	// extendsForm and superForm are wildcards, with any bound in Args.
	extendsForm
	superForm
)

// opaque is the type of a value from foreign code into which nothing of ours went.
var opaque = &binder.Type{Form: binder.Foreign, Text: "a type outside the repository"}

func primitive(name string) *binder.Type { return &binder.Type{Form: primitiveForm, Text: name} }

func arrayOf(element *binder.Type) *binder.Type {
	return &binder.Type{Form: arrayForm, Args: []*binder.Type{element}}
}

func withDimensions(typ *binder.Type, dimensions syntax.Node) *binder.Type {
	for part := range dimensions.Parts() {
		if part.Is("[") {
			typ = arrayOf(typ)
		}
	}
	return typ
}

func isWildcard(t *binder.Type) bool { return t.Form == extendsForm || t.Form == superForm }

// isOpen reports whether a type's members are not known.
func isOpen(t *binder.Type) bool { return t.Form == binder.Unknown || t.Form == binder.Foreign }

func isRaw(t *binder.Type) bool {
	return t.Form == binder.Instance && len(t.Args) == 0 && t.Decl.Node.Field("type_parameters").Exists()
}

// isLang reports whether a type is that class of java.lang.
func isLang(t *binder.Type, name string) bool {
	return t.Form == binder.Instance && t.Decl.Name == name && strings.HasPrefix(t.Decl.Node.Path(), jdk.Root+"java.lang."+name)
}

func (q query) standard(pkg, name string, args ...*binder.Type) *binder.Type {
	if d := xslices.First(typesAtTop(q.SyntaxOf(jdk.Type(pkg, name)), name)); d != nil {
		return binder.InstanceOf(d, args...)
	}
	return binder.UnknownType("%s could not be read", name)
}

func (q query) object() *binder.Type { return q.standard("java.lang", "Object") }

// typeFrom returns the type that a node writes.
func (q query) typeFrom(n syntax.Node) *binder.Type {
	switch n.Kind() {
	case "integral_type", "floating_point_type", "boolean_type", "void_type":
		return primitive(n.Text())
	case "annotated_type":
		return q.typeFrom(n.LastChild())
	}
	return q.written.Get(q.Task, n, binder.CutType, func() *binder.Type {
		switch n.Kind() {
		case "array_type":
			return withDimensions(q.typeFrom(n.Field("element")), n.Field("dimensions"))
		case "generic_type":
			generic := *q.typeFrom(n.Child(0))
			generic.Args = xslices.Map(slices.Collect(n.LastChild().Children()), q.typeFrom)
			return &generic
		case "wildcard":
			if n.ChildOfKind("super").Exists() {
				return &binder.Type{Form: superForm, Args: []*binder.Type{q.typeFrom(n.LastChild())}}
			} else if n.HasToken("extends") {
				return &binder.Type{Form: extendsForm, Args: []*binder.Type{q.typeFrom(n.LastChild())}}
			}
			return &binder.Type{Form: extendsForm}
		case "type_identifier", "scoped_type_identifier", "identifier", "scoped_identifier", "field_access":
			if m := q.meaningOf(n); m.isType || m.doubt != "" {
				return m.typ
			}
		}
		return binder.UnknownType("%s is not a known type", n.Text())
	})
}

func variableOf(d *binder.Decl) *binder.Type { return &binder.Type{Form: binder.Parameter, Decl: d} }

// selfType returns the type of this in a class.
func (q query) selfType(class syntax.Node) *binder.Type {
	if !class.Exists() {
		return binder.UnknownType("it is outside any class")
	}
	return binder.InstanceOf(declOf(class), xslices.Map(typeParametersOf(class), variableOf)...)
}

// supertypes returns those that a class extends and implements, its superclass first.
func (q query) supertypes(class syntax.Node) []*binder.Type {
	return q.supers.Get(q.Task, class, nil, func() []*binder.Type {
		super := q.object()
		switch parent := class.Parent(); {
		case isBody(class) && parent.Is("enum_constant"):
			super = q.selfType(classAround(parent))
		case isBody(class):
			super = q.instantiated(parent)
		case class.Is("enum_declaration"):
			super = q.standard("java.lang", "Enum", q.selfType(class))
		case class.Is("record_declaration"):
			super = q.standard("java.lang", "Record")
		case class.Is("annotation_type_declaration"):
			super = q.standard("java.lang.annotation", "Annotation")
		case class.Field("superclass").Exists():
			super = q.typeFrom(class.Field("superclass").Child(0))
		case super.Form == binder.Instance && super.Decl.Node == class:
			return nil
		}
		list := class.ChildOfKind("super_interfaces", "extends_interfaces").Child(0)
		return append([]*binder.Type{super}, xslices.Map(slices.Collect(list.Children()), q.typeFrom)...)
	})
}

func (q query) superclassOf(class syntax.Node) *binder.Type {
	super := xslices.First(q.supertypes(class))
	if super == nil || !class.Exists() {
		return binder.UnknownType("it has no superclass")
	} else if isBody(class) && super.Form == binder.Instance && isInterface(super.Decl.Node) {
		return q.object()
	}
	return super
}

// lineageOf returns a class's own type, then its superclasses, then its interfaces, each once.
func (q query) lineageOf(class syntax.Node) []*binder.Type {
	return q.lineages.Get(q.Task, class, nil, func() []*binder.Type {
		lineage := []*binder.Type{q.selfType(class)}
		for _, super := range q.supertypes(class) {
			for _, t := range q.lineage(super) {
				if !slices.ContainsFunc(lineage, func(seen *binder.Type) bool { return t.Decl != nil && t.Decl.Same(seen.Decl) }) {
					lineage = append(lineage, t)
				}
			}
		}
		return lineage
	})
}

// lineage returns the types whose members a value has.
func (q query) lineage(t *binder.Type) (all []*binder.Type) {
	switch t = q.upper(t); t.Form {
	case binder.Instance:
		return xslices.Map(q.lineageOf(t.Decl.Node), func(super *binder.Type) *binder.Type { return q.seenFrom(t, super) })
	case binder.Intersection:
		for _, part := range t.Args {
			all = append(all, q.lineage(part)...)
		}
		return all
	case arrayForm:
		return []*binder.Type{q.object(), q.standard("java.lang", "Cloneable"), q.standard("java.io", "Serializable")}
	case primitiveForm, binder.Never:
		return nil
	}
	return []*binder.Type{t}
}

// seenFrom returns a type that owner's class writes, with owner's arguments in it.
func (q query) seenFrom(owner, t *binder.Type) *binder.Type {
	if isRaw(owner) {
		return q.erase(t)
	} else if len(owner.Args) == 0 && owner.Env == nil {
		return t
	}
	env := append(binder.EnvOf(typeParametersOf(owner.Decl.Node), owner.Args), owner.Env...)
	for i, a := range env {
		// Box<?> holds whatever Box's own parameter is bound to.
		if isWildcard(a.Type) && a.Param.Node.ChildOfKind("type_bound").Exists() {
			bound := q.erasedBounds(a.Param)
			if a.Type.Form == extendsForm && len(a.Type.Args) > 0 {
				bound = &binder.Type{Form: binder.Intersection, Args: []*binder.Type{a.Type.Args[0], bound}}
			}
			if a.Type.Form == extendsForm || t.Form == binder.Parameter {
				env[i].Type = &binder.Type{Form: extendsForm, Args: []*binder.Type{bound}}
			}
		}
	}
	return withOuter(q.Substitute(t, env), env)
}

// withOuter gives an inner class the type arguments of the classes around it, in its Env.
func withOuter(t *binder.Type, env binder.Env) *binder.Type {
	if t.Form != binder.Instance || !isMember(t.Decl) || isStatic(t.Decl) || t.Env != nil {
		return t
	}
	inner := *t
	inner.Env = xslices.Filter(env, func(a binder.Argument) bool {
		return a.Param.Scope != t.Decl.Node && a.Param.Scope.Contains(t.Decl.Node) && !a.Param.Same(a.Type.Decl)
	})
	return &inner
}

func (q query) erasedBounds(parameter *binder.Decl) *binder.Type {
	bounds := q.boundsOf(parameter)
	env := binder.Env{{Param: parameter, Type: &binder.Type{Form: extendsForm, Args: []*binder.Type{q.erase(bounds[0])}}}}
	for _, sibling := range typeParametersOf(parameter.Scope) {
		if !sibling.Same(parameter) {
			env = env.With(sibling, binder.UnknownType("the type argument %s is a wildcard's", sibling.Name))
		}
	}
	return q.Substitute(intersect(bounds), env)
}

func (q query) boundsOf(parameter *binder.Decl) []*binder.Type {
	if bound := parameter.Node.ChildOfKind("type_bound"); bound.Child(0).Exists() {
		return xslices.Map(slices.Collect(bound.Children()), q.typeFrom)
	}
	return []*binder.Type{q.object()}
}

func intersect(types []*binder.Type) *binder.Type {
	if len(types) == 1 {
		return types[0]
	}
	return &binder.Type{Form: binder.Intersection, Args: types}
}

// upper returns the bound of a wildcard or a type variable, and any other type as it is.
func (q query) upper(t *binder.Type) *binder.Type {
	for range 32 {
		if t = q.captured(t); t.Form != binder.Parameter {
			return t
		}
		t = intersect(q.boundsOf(t.Decl))
	}
	return binder.CutType
}

// captured returns what is known of a value whose type is a wildcard.
func (q query) captured(t *binder.Type) *binder.Type {
	for t.Form == extendsForm && len(t.Args) > 0 {
		t = t.Args[0]
	}
	if isWildcard(t) {
		return q.object()
	}
	return t
}

func (q query) erase(t *binder.Type) *binder.Type {
	if !q.Enter() {
		return binder.CutType
	}
	defer q.Leave()
	switch t = q.upper(t); {
	case t.Form == binder.Intersection:
		return q.erase(t.Args[0])
	case t.Form == arrayForm:
		return arrayOf(q.erase(t.Args[0]))
	case len(t.Args) > 0, t.Env != nil:
		return &binder.Type{Form: t.Form, Decl: t.Decl, Text: t.Text}
	}
	return t
}

// asSuper returns t as an instance of a class that it extends, or nil.
func (q query) asSuper(t *binder.Type, class *binder.Decl) *binder.Type {
	if t = q.upper(t); t.Form == binder.Instance {
		for _, super := range q.lineageOf(t.Decl.Node) {
			if super.Form == binder.Instance && super.Decl.Same(class) {
				return q.seenFrom(t, super)
			}
		}
		return nil
	}
	return xslices.First(xslices.Filter(q.lineage(t), func(super *binder.Type) bool { return super.Form == binder.Instance && super.Decl.Same(class) }))
}

func (q query) isSubclass(t *binder.Type, class *binder.Decl) bool { return q.asSuper(t, class) != nil }

// openSuper returns t or a supertype whose members are not known, an unknown one for choice.
func (q query) openSuper(t *binder.Type) (open *binder.Type) {
	for _, super := range q.lineage(t) {
		switch super.Form {
		case binder.Unknown:
			return super
		case binder.Foreign:
			open = cmp.Or(open, super)
		}
	}
	return open
}

// mayCarryOurs reports whether foreign code could take a type of the repository from t.
func (q query) mayCarryOurs(t *binder.Type) bool {
	return t.Form == binder.Unknown || q.isOurs(t.Decl) || slices.ContainsFunc(t.Args, q.mayCarryOurs)
}

func mentions(t *binder.Type, test func(*binder.Type) bool) bool {
	return test(t) || slices.ContainsFunc(t.Args, func(arg *binder.Type) bool { return mentions(arg, test) })
}

func isUnknown(t *binder.Type) bool { return t.Form == binder.Unknown }

// inScope blanks the type variables that mean nothing at a node: those of an outer
// class, in the type of an inner class's member.
func (q query) inScope(t *binder.Type, at syntax.Node, free ...*binder.Decl) *binder.Type {
	var env binder.Env
	mentions(t, func(part *binder.Type) bool {
		if part.Form == binder.Parameter && !part.Decl.In(free) && !part.Decl.Scope.Contains(at) {
			env = env.With(part.Decl, binder.UnknownType("the type argument %s of an outer class is not followed", part.Decl.Name))
		}
		return false
	})
	return q.Substitute(t, env)
}
