package kotlin

import (
	"slices"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/lang/internal/xslices"
	"github.com/tenon-refactor/tenon/provider"
)

// Kotlin's own forms of type.
const (
	// nullableForm is Args[0] or null.
	nullableForm = binder.OwnForms + iota
	// opaqueForm is what a dependency gives that was given nothing of ours: any type but ours.
	opaqueForm
	// starForm is the * that stands for the type parameter Decl.
	starForm
	// perhapsForm is Args[0], which a smart cast may have narrowed to the other Args.
	perhapsForm
)

// withReceiver is the Text of a function type whose first parameter is its receiver.
const withReceiver = "receiver"

var (
	// integerType is that of a literal, which fits every integer type.
	integerType = &typ{Form: binder.Literal}
	// unboundType is a type argument that nothing constrains, as in emptyList().
	unboundType = binder.UnknownType("a type argument could not be inferred")
)

func nullable(t *typ) *typ {
	if t.Form == nullableForm || t.Form == binder.Unknown {
		return t
	}
	return &typ{Form: nullableForm, Args: []*typ{t}}
}

func nonNull(t *typ) *typ {
	for t.Form == nullableForm {
		t = t.Args[0]
	}
	if t.Form == perhapsForm && t.Args[0].Form == nullableForm {
		return &typ{Form: perhapsForm, Args: xslices.Map(t.Args, nonNull)}
	}
	return t
}

func isOpen(t *typ) bool {
	return t.Form == binder.Unknown || t.Form == binder.Foreign || t.Form == opaqueForm
}

func mentions(t *typ, test func(*typ) bool) bool {
	return test(t) || slices.ContainsFunc(t.Args, func(arg *typ) bool { return mentions(arg, test) })
}

// carriesOurs reports whether a dependency that is given a value may give back one of the repository's types.
func carriesOurs(t *typ) bool {
	return mentions(t, func(t *typ) bool {
		return t.Form == binder.Unknown || t.Form == binder.Parameter || t.Decl != nil && !isLibrary(t.Decl.Node)
	})
}

// typeFrom reads a written type.
func (q query) typeFrom(n node) *typ {
	return q.written.Get(q.Task, n, binder.CutType, func() *typ {
		switch n.Kind() {
		case "nullable_type":
			if inner := n.LastChild(); inner.End() < n.End() { // respelling adds marks that are not in the source
				return nullable(q.typeFrom(inner))
			}
			return q.typeFrom(n.LastChild())
		case "parenthesized_type", "parameter", "type_projection":
			return q.typeFrom(n.LastChild())
		case "function_type":
			t := &typ{Form: binder.Function}
			list := n.ChildOfKind("function_type_parameters")
			if receiver := list.Previous(); isType(receiver) {
				t.Text, t.Args = withReceiver, []*typ{q.typeFrom(receiver)}
			}
			t.Args = append(t.Args, xslices.Map(append(childrenOf(list), n.LastChild()), q.typeFrom)...)
			return t
		case "user_type":
			return q.namedType(lastName(n))
		}
		return binder.UnknownType("a type is not understood")
	})
}

func (q query) namedType(name node) *typ {
	m := q.meaningOf(name)
	written := childrenOf(name.Next())
	d := xslices.First(m.targets())
	if d == nil && m.outside != nil && m.outside.Form == binder.Foreign {
		return &typ{Form: binder.Foreign, Text: m.outside.Text, Args: xslices.Map(written, q.typeFrom)}
	} else if d == nil {
		return binder.UnknownType("the type %s is not found", name.Text())
	}
	var args []*typ
	for i, parameter := range allTypeParameters(d.Node) {
		switch {
		case i < len(written) && written[i].HasToken("*"):
			args = append(args, &typ{Form: starForm, Decl: parameter})
		case i < len(written):
			args = append(args, q.typeFrom(written[i]))
		case parameter.Scope != d.Node && parameter.Scope.Contains(name) && !qualifierOf(name).Exists():
			args = append(args, parameterType(parameter))
		default:
			args = append(args, binder.UnknownType("the type argument %s is not given", parameter.Name))
		}
	}
	return q.typeOfClass(d, args)
}

// typeOfClass returns the type that a class, an alias or a type parameter names.
func (q query) typeOfClass(d *decl, args []*typ) *typ {
	if isMultiplatform(d.Node) {
		d = q.twins(d)[0]
	}
	switch t := binder.InstanceOf(d, args...); {
	case d.Kind == provider.TypeParameter:
		return parameterType(d)
	case d.Kind == provider.TypeAlias:
		return q.Substitute(q.typeFrom(valueOf(d.Node)), binder.EnvOf(typeParametersOf(d.Node), args))
	case isBuiltIn(t, "Nothing"):
		return binder.NeverType
	default:
		return t
	}
}

// classAmong returns the class that one of the declarations is, or is an alias of.
func (q query) classAmong(decls []*decl) *decl {
	for _, d := range decls {
		if d.Space == classes && isClass(d.Node) {
			return d
		} else if d.Kind == provider.TypeAlias {
			if t := nonNull(q.typeOfClass(d, nil)); t.Form == binder.Instance {
				return t.Decl
			}
		}
	}
	return nil
}

func topOf(n node) node {
	for n.Parent().Parent().Exists() {
		n = n.Parent()
	}
	return n
}

func parameterType(d *decl) *typ { return &typ{Form: binder.Parameter, Decl: d} }

// allTypeParameters returns those of a class, then those that an inner one takes from around it.
func allTypeParameters(class node) []*decl {
	own := typeParametersOf(class)
	if has(class, "inner") && classAround(class).Exists() {
		return append(own, allTypeParameters(classAround(class))...)
	}
	return own
}

func (q query) selfType(class node) *typ {
	return binder.InstanceOf(q.twins(declOf(class))[0], xslices.Map(allTypeParameters(class), parameterType)...)
}

// envOf gives the type parameters of a class, or of one of its twins, the arguments of a type.
func envOf(class node, t *typ) binder.Env { return binder.EnvOf(allTypeParameters(class), t.Args) }

// supertypes returns the direct ones of a class.
func (q query) supertypes(class node) []*typ {
	return q.supers.Get(q.Task, class, []*typ{binder.CutType}, func() (supers []*typ) {
		self := q.selfType(class)
		for _, twin := range q.twins(declOf(class)) {
			written := supertypesOf(twin.Node)
			if twin.Kind == provider.TypeAlias {
				written = []node{valueOf(twin.Node)}
			}
			for _, super := range written {
				supers = append(supers, q.Substitute(nonNull(q.typeFrom(super)), envOf(twin.Node, self)))
			}
		}
		switch {
		case class.Is("enum_entry"):
			return []*typ{q.selfType(classAround(class))}
		case has(class, "enum"):
			return append(supers, q.builtIn("Enum", self))
		case has(class, "annotation"):
			return []*typ{q.builtIn("Annotation")}
		case isBuiltIn(self, "Any"):
			return nil
		}
		return append(supers, q.builtIn("Any"))
	})
}

func (q query) boundsOf(parameter *decl) (bounds []*typ) {
	if written := writtenType(parameter.Node); written.Exists() {
		bounds = append(bounds, q.typeFrom(written))
	}
	for constraint := range parameter.Scope.ChildOfKind("type_constraints").Children() {
		if nameOf(constraint.Child(0)) == parameter.Name {
			bounds = append(bounds, q.typeFrom(constraint.LastChild()))
		}
	}
	return bounds
}

// lineage returns the classes, functions and open types that a value is an instance of, nearest first.
func (q query) lineage(t *typ) (all []*typ) {
	if !q.Enter() {
		return []*typ{binder.CutType}
	}
	defer q.Leave()
	var parts []*typ
	switch t.Form {
	case binder.Instance:
		env := envOf(t.Decl.Node, t)
		return append([]*typ{t}, xslices.Map(q.ancestors(t.Decl.Node), func(super *typ) *typ { return q.Substitute(super, env) })...)
	case binder.Unknown, binder.Foreign, opaqueForm:
		return []*typ{t}
	case binder.Function:
		all = []*typ{t}
	case binder.Literal:
		parts = []*typ{q.builtIn("Int")}
	case binder.Parameter, starForm:
		parts = q.boundsOf(t.Decl)
	case nullableForm, perhapsForm:
		parts = t.Args[:1]
	case binder.Intersection:
		parts = t.Args
	}
	if parts == nil {
		parts = []*typ{q.builtIn("Any")}
	}
	return q.joinLineages(all, parts)
}

func (q query) ancestors(class node) []*typ {
	return q.lineages.Get(q.Task, class, []*typ{binder.CutType}, func() []*typ { return q.joinLineages(nil, q.supertypes(class)) })
}

func (q query) joinLineages(all, types []*typ) []*typ {
	for _, t := range types {
		for _, super := range q.lineage(t) {
			if !slices.ContainsFunc(all, func(seen *typ) bool { return super.Decl != nil && super.Decl.Same(seen.Decl) || super.Equal(seen) }) {
				all = append(all, super)
			}
		}
	}
	return all
}

// upcast returns a type as an instance of a class, or else an open type that may be one, or nil.
func (q query) upcast(t *typ, class *decl) (open *typ) {
	if t.Form == binder.Instance && t.Decl.Same(class) {
		return t
	}
	for _, super := range q.lineage(t) {
		switch {
		case super.Form == binder.Instance && super.Decl.Same(class):
			return super
		case super.Form == binder.Unknown:
			open = super
		case open == nil && isLibrary(class.Node) && (super.Form == opaqueForm || super.Form == binder.Foreign && !isFinal(class)):
			open = super
		}
	}
	return open
}

func isFinal(class *decl) bool {
	return class.Kind != provider.Trait && !has(class.Node, "open", "abstract", "sealed")
}

func (q query) isSubclass(class, super node) bool {
	found := q.upcast(q.selfType(class), q.selfType(super).Decl)
	return found != nil && !isOpen(found)
}
