package csharp

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/lang/internal/syntax"
	"github.com/tenon-refactor/tenon/provider"
)

const (
	// arrayForm has its element in Args, and the commas of its rank in Text.
	arrayForm = binder.OwnForms + iota
	pointerForm
	// anonymousForm, like a tuple, has the names of its Args in Text, between commas.
	anonymousForm
)

// inferredMark precedes the name of a tuple's element that is taken from a variable.
const inferredMark = "~"

// opaque is some type from outside the repository.
var opaque = &binder.Type{Form: binder.Foreign}

func arrayOf(element *binder.Type) *binder.Type {
	return &binder.Type{Form: arrayForm, Args: []*binder.Type{element}}
}

// underlying returns T for T?.
func underlying(typ *binder.Type) *binder.Type {
	if standardName(typ) == "Nullable`1" {
		return typ.Arg(0)
	}
	return typ
}

// mayBeOurs reports whether a type is, or may hold, one of the repository.
func mayBeOurs(typ *binder.Type) bool {
	return typ.Form == binder.Unknown || typ.Form == binder.Parameter || typ.Form == anonymousForm || isOurs(typ.Decl) || slices.ContainsFunc(typ.Args, mayBeOurs)
}

// agreed returns the one type that all of them are.
func agreed(types []*binder.Type, otherwise string) *binder.Type {
	switch {
	case len(types) == 0:
	case !slices.ContainsFunc(types[1:], func(t *binder.Type) bool { return !t.Equal(types[0]) }):
		return types[0]
	case !slices.ContainsFunc(types, mayBeOurs):
		return opaque
	}
	return &binder.Type{Text: otherwise}
}

// typeFrom returns the type that a node spells.
func (q query) typeFrom(n syntax.Node) *binder.Type {
	if !q.Enter() {
		return binder.CutType
	}
	defer q.Leave()
	switch n.Kind() {
	case "predefined_type":
		return q.keyword(n.Text())
	case "array_type":
		return &binder.Type{Form: arrayForm, Args: []*binder.Type{q.typeFrom(n.Field("type"))}, Text: strings.Repeat(",", countCommas(n.Field("rank")))}
	case "pointer_type":
		return &binder.Type{Form: pointerForm, Args: []*binder.Type{q.typeFrom(n.Field("type"))}}
	case "nullable_type":
		if !strings.HasSuffix(n.Text(), "?") { // [reread] put it there
			return q.typeFrom(n.Field("type"))
		}
		return q.nullable(q.typeFrom(n.Field("type")))
	case "ref_type", "scoped_type", "primary_constructor_base_type":
		return q.typeFrom(n.Field("type"))
	case "tuple_type":
		tuple, names := &binder.Type{Form: binder.Tuple}, []string{}
		for element := range n.Children() {
			tuple.Args, names = append(tuple.Args, q.typeFrom(element.Field("type"))), append(names, nameOf(element.Field("name")))
		}
		tuple.Text = strings.Join(names, ",")
		return tuple
	case "identifier", "generic_name", "qualified_name", "alias_qualified_name", "member_access_expression":
		m := q.meaningOf(n)
		return cmp.Or(m.typ, binder.UnknownType("the type %s is not known", nameOf(n)))
	}
	return binder.UnknownType("its type is not spelt out")
}

func countCommas(n syntax.Node) (commas int) {
	for part := range n.Parts() {
		if part.Is(",") {
			commas++
		}
	}
	return commas
}

func isImplicit(typ syntax.Node) bool {
	return !typ.Exists() || typ.Is("implicit_type") || typ.Is("ref_type", "scoped_type", "nullable_type") && isImplicit(typ.Field("type")) || typ.Text() == "var"
}

// nullable returns T?, which for a reference type is T.
func (q query) nullable(typ *binder.Type) *binder.Type {
	if q.isValueType(typ) && standardName(typ) != "Nullable`1" {
		return q.std("System.Nullable", typ)
	}
	return typ
}

func (q query) isValueType(typ *binder.Type) bool {
	switch typ.Form {
	case binder.Instance:
		return typ.Decl.Node.HasToken("struct") || typ.Decl.Kind == provider.Enum
	case binder.Parameter:
		return slices.ContainsFunc(q.constraintsOf(typ.Decl), func(c syntax.Node) bool { return c.Text() == "struct" || c.Text() == "unmanaged" })
	}
	return typ.Form == binder.Tuple
}

var interfaceName = regexp.MustCompile(`(^|\.)I[A-Z][a-z][^.]*$|^interface `)

// isInterface judges a type from a package by its name.
func isInterface(typ *binder.Type) bool {
	return typ.Form == binder.Instance && typ.Decl.Kind == provider.Trait || typ.Form == binder.Foreign && interfaceName.MatchString(typ.Text)
}

// typeParameterTwins returns a type parameter as each part of its type declares it.
func (q query) typeParameterTwins(d *binder.Decl) (twins []*binder.Decl) {
	owner := declOf(d.Scope)
	position := slices.Index(ownTypeParameters(d.Scope), d) // none, if its list does not parse
	if owner == nil || !isTypeDeclaration(d.Scope) || position < 0 {
		return declaredIn(d.Scope, d.Name, typeParameterSpace)
	}
	for _, part := range q.partsOf(owner) {
		if own := ownTypeParameters(part.Node); position < len(own) && own[position].Name == d.Name {
			twins = append(twins, own[position])
		}
	}
	return binder.Merge(twins, declaredIn(d.Scope, d.Name, typeParameterSpace))
}

// typeParametersOf returns those of a type, after those of the types around it.
func (q query) typeParametersOf(d *binder.Decl) []*binder.Decl {
	if d = q.partsOf(d)[0]; d.Space == memberSpace && q.ownerOf(d) != nil {
		return slices.Concat(q.typeParametersOf(q.ownerOf(d)), ownTypeParameters(d.Node))
	}
	return ownTypeParameters(d.Node)
}

func parameterTypes(parameters []*binder.Decl) (types []*binder.Type) {
	for _, parameter := range parameters {
		types = append(types, &binder.Type{Form: binder.Parameter, Decl: parameter})
	}
	return types
}

// selfType returns the type of "this" within a type.
func (q query) selfType(d *binder.Decl) *binder.Type {
	return binder.InstanceOf(q.partsOf(d)[0], parameterTypes(q.typeParametersOf(d))...)
}

func (q query) envOf(typ *binder.Type) binder.Env {
	if typ == nil || typ.Form != binder.Instance || len(typ.Args) == 0 {
		return nil
	}
	return binder.EnvOf(q.typeParametersOf(typ.Decl), typ.Args)
}

func (q query) constraintsOf(parameter *binder.Decl) (constraints []syntax.Node) {
	for _, twin := range q.typeParameterTwins(parameter) {
		for clause := range twin.Scope.Children() {
			if clause.Is("type_parameter_constraints_clause") && nameOf(clause.Child(0)) == twin.Name {
				constraints = append(constraints, slices.Collect(clause.Children())[1:]...)
			}
		}
	}
	return constraints
}

// basesOf returns a type's base class and then its interfaces, or a type parameter's constraints.
func (q query) basesOf(d *binder.Decl) []*binder.Type {
	return q.bases.Get(q.Task, d, nil, func() (bases []*binder.Type) {
		switch d.Kind {
		case provider.TypeParameter:
			return q.boundsOf(d)
		case provider.Enum:
			return []*binder.Type{q.std("System.Enum")}
		case provider.TypeAlias:
			return []*binder.Type{q.std("System.MulticastDelegate")}
		}
		var interfaces []*binder.Type
		for _, part := range q.partsOf(d) {
			for n := range part.Node.ChildOfKind("base_list").Children() {
				switch base := q.typeFrom(n); {
				case n.Is("argument_list"):
				case isInterface(base) || n.Previous().Exists() || d.Kind == provider.Trait || d.Node.HasToken("struct"):
					interfaces = append(interfaces, asInterface(base))
				default:
					bases = append(bases, base)
				}
			}
		}
		if d.Node.HasToken("struct") {
			bases = append(bases, q.std("System.ValueType"))
		}
		if slices.ContainsFunc(q.partsOf(d), hasHiddenHeader) {
			bases = append(bases, binder.UnknownType("an #if gives %s another header", d.Name))
		}
		return append(bases, interfaces...)
	})
}

// asInterface marks a type from a package that stands where only an interface can.
func asInterface(typ *binder.Type) *binder.Type {
	if typ.Form == binder.Foreign && !isInterface(typ) {
		return &binder.Type{Form: binder.Foreign, Text: "interface " + typ.Text, Args: typ.Args}
	}
	return typ
}

func (q query) boundsOf(parameter *binder.Decl) (bounds []*binder.Type) {
	for _, constraint := range q.constraintsOf(parameter) {
		if typ := constraint.Field("type"); typ.Exists() {
			bounds = append(bounds, q.typeFrom(typ))
		}
	}
	// An override inherits its constraints, and may not repeat them.
	method := declOf(parameter.Scope)
	if method == nil || method.Kind != provider.Method || !has(method, "override") && method.Space != explicitSpace {
		return bounds
	}
	own := ownTypeParameters(method.Node)
	position := slices.Index(own, parameter)
	if position < 0 {
		return append(bounds, binder.UnknownType("the declaration of %s does not parse", parameter.Name))
	}
	above, _ := q.overridden(method)
	for _, base := range above {
		if inherited := ownTypeParameters(base.node); len(inherited) == len(own) {
			env := slices.Concat(q.envOf(base.owner), binder.EnvOf(inherited, parameterTypes(own)))
			for _, bound := range q.basesOf(inherited[position]) {
				bounds = append(bounds, q.Substitute(bound, env))
			}
		}
	}
	if above == nil {
		return append(bounds, binder.UnknownType("the constraints of %s are inherited from elsewhere", parameter.Name))
	}
	return bounds
}

// lineage returns a type and all that it converts to by inheritance, each before its own bases.
func (q query) lineage(typ *binder.Type) []*binder.Type {
	switch typ.Form {
	case binder.Instance, binder.Parameter:
		lineage, env := []*binder.Type{typ}, q.envOf(typ)
		for _, ancestor := range q.ancestorsOf(typ.Decl) {
			lineage = append(lineage, q.Substitute(ancestor, env))
		}
		return lineage
	case arrayForm:
		lineage := append([]*binder.Type{typ}, q.lineage(q.std("System.Array"))...)
		if typ.Text == "" {
			for _, name := range []string{"IList", "IReadOnlyList", "ICollection", "IReadOnlyCollection", "IEnumerable"} {
				lineage = append(lineage, q.std("System.Collections.Generic."+name, typ.Args...))
			}
		}
		return lineage
	case binder.Tuple:
		return append([]*binder.Type{typ}, q.lineage(q.std("System.ValueTuple", typ.Args...))...)
	case anonymousForm, binder.Function:
		return []*binder.Type{typ, q.keyword("object")}
	}
	return []*binder.Type{typ}
}

func (q query) ancestorsOf(d *binder.Decl) []*binder.Type {
	return q.lineages.Get(q.Task, d, nil, func() []*binder.Type {
		var all, ancestors []*binder.Type
		for _, base := range q.basesOf(d) {
			all = append(all, q.lineage(base)...)
		}
		if object := q.keyword("object"); object.Decl != d {
			all = append(all, object)
		}
		for i, ancestor := range all {
			if !slices.ContainsFunc(all[i+1:], ancestor.Equal) {
				ancestors = append(ancestors, ancestor)
			}
		}
		return ancestors
	})
}

// viewAs returns the first type of a lineage that a declaration declares, or nil.
func (q query) viewAs(typ *binder.Type, d *binder.Decl) *binder.Type {
	if typ.Decl == d {
		return typ
	}
	for _, ancestor := range q.lineage(typ) {
		if ancestor.Decl == d && ancestor.Form == binder.Instance {
			return ancestor
		}
	}
	return nil
}

// enclosingType returns the type of "this" at a node.
func (q query) enclosingType(n syntax.Node) *binder.Type {
	if d := declOf(enclosing(n, isTypeDeclaration)); d != nil {
		return q.selfType(d)
	}
	return binder.UnknownType("it is outside any type")
}

func (q query) baseClassOf(typ *binder.Type) *binder.Type {
	if typ.Form != binder.Instance {
		return typ
	}
	if bases := q.basesOf(typ.Decl); len(bases) > 0 && !isInterface(bases[0]) {
		return q.Substitute(bases[0], q.envOf(typ))
	}
	return q.keyword("object")
}

// A signature is the types that a delegate takes and gives.
type signature struct {
	parameters []*binder.Type
	result     *binder.Type
}

// signatureOf returns that of a delegate or of an expression tree, or nil.
func (q query) signatureOf(typ *binder.Type) *signature {
	switch {
	case standardName(typ) == "Expression`1":
		return q.signatureOf(typ.Arg(0))
	case typ.Form == binder.Function:
		return &signature{typ.Args[:len(typ.Args)-1], typ.Args[len(typ.Args)-1]}
	case typ.Form != binder.Instance || typ.Decl.Kind != provider.TypeAlias:
		return nil
	}
	return q.signatureUnder(typ.Decl.Node, q.envOf(typ))
}

func (q query) signatureUnder(function syntax.Node, env binder.Env) *signature {
	s := &signature{result: q.Substitute(q.typeFrom(resultOf(function)), env)}
	for _, p := range parametersOf(function) {
		s.parameters = append(s.parameters, q.Substitute(q.typeFrom(p.typ), env))
	}
	return s
}
