package rust

import (
	"slices"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/provider"
)

// Rust's own forms of type. A bound is an Instance of a trait, whose Args end
// with its constraints. Primitives, slices and pointers are declared in std.
const (
	// reference points to Args[0]. Text is "mut" or empty.
	reference = binder.OwnForms + iota
	// bounded is dyn or impl, with the bounds in Args.
	bounded
	// constraint is Item = T in a bound: Text and Args[0].
	constraint
	// projection is <Args[0] as Args[1]>::Text.
	projection
	// closure is the closure at Node.
	closure
	// callable is the function or constructor that the path at Node names.
	callable
)

type typeMemos struct {
	written, expressions, variables binder.Memo[node, *ty]
	builtins                        binder.Memo[string, *decl]
	lookups                         binder.Memo[node, lookup]
}

var (
	hole = binder.UnknownType("the compiler infers it from later code")
	unit = &ty{Form: binder.Tuple}
)

func referenceTo(target *ty, mutability string) *ty {
	return &ty{Form: reference, Text: mutability, Args: []*ty{target}}
}

func mutabilityOf(n node) string { return n.ChildOfKind("mutable_specifier").Text() }

func peel(t *ty) *ty {
	for t.Form == reference {
		t = t.Args[0]
	}
	return t
}

func parameterType(d *decl) *ty { return &ty{Form: binder.Parameter, Decl: d} }

// ownType returns a type or a trait applied to its own parameters.
func ownType(d *decl) *ty {
	t := binder.InstanceOf(d)
	for _, parameter := range genericsOf(d.Node) {
		t.Args = append(t.Args, parameterType(parameter))
	}
	return t
}

// declOf returns the declaration that an item makes. That of a trait also stands for its Self.
func declOf(item node) *decl { return declAt(item.Field("name")) }

// has reports whether a type or any part of it passes a test.
func has(t *ty, test func(*ty) bool) bool {
	allowance := 1000
	var visit func(*ty) bool
	visit = func(t *ty) bool {
		allowance--
		return allowance < 0 || test(t) || slices.ContainsFunc(t.Args, visit)
	}
	return visit(t)
}

func isUnknown(t *ty) bool { return t.Form == binder.Unknown }

func hasHoles(t *ty) bool { return has(t, isUnknown) }

// fill completes the unknown parts of a type from another account of the same type.
func fill(t, other *ty) *ty {
	switch {
	case isUnknown(t) && !isUnknown(other) && other.Form != binder.Never, t.Form == binder.Never:
		return other
	case t.Form == binder.Foreign && other.Form == binder.Foreign && hasHoles(t) && !hasHoles(other):
		return other
	case t.Form != other.Form || !t.Decl.Same(other.Decl) || len(t.Args) != len(other.Args) || !hasHoles(t):
		return t
	}
	filled := *t
	filled.Args = make([]*ty, len(t.Args))
	for i, arg := range t.Args {
		filled.Args[i] = fill(arg, other.Args[i])
	}
	return &filled
}

// typeAt returns the type that a node spells, with projections as they are written.
func (r resolver) typeAt(n node) *ty {
	if !n.Exists() {
		return unit
	}
	return r.written.Get(r.Task, n, binder.CutType, func() *ty {
		switch n.Kind() {
		case "reference_type":
			return referenceTo(r.typeAt(n.Field("type")), mutabilityOf(n))
		case "pointer_type":
			return r.stdType("Pointer", r.typeAt(n.Field("type")))
		case "array_type":
			if n.Field("length").Exists() {
				return r.stdType("Array", r.typeAt(n.Field("element")))
			}
			return r.stdType("Slice", r.typeAt(n.Field("element")))
		case "tuple_type", "unit_type":
			if n.Child(0).Exists() && !n.HasToken(",") {
				return r.typeAt(n.Child(0))
			}
			return &ty{Form: binder.Tuple, Args: r.typesAt(n)}
		case "never_type":
			return binder.NeverType
		case "bracketed_type":
			return r.typeAt(n.Child(0))
		case "qualified_type":
			return r.typeAt(n.Field("type"))
		case "function_type":
			if !n.Field("trait").Exists() {
				return &ty{Form: binder.Function, Args: append(r.typesAt(n.Field("parameters")), r.typeAt(n.Field("return_type")))}
			}
			fallthrough
		case "dynamic_type", "abstract_type", "bounded_type":
			return &ty{Form: bounded, Args: r.boundsAt(n)}
		case "macro_invocation":
			if expansions := r.expand(n); len(expansions) == 1 {
				return r.typeAt(expansions[0].top)
			}
			return binder.UnknownType("the macro %s! cannot be expanded", n.Field("macro").Text())
		}
		t := r.pathType(n)
		if t.Form == binder.Instance && t.Decl.Kind == provider.Trait {
			return &ty{Form: bounded, Args: []*ty{t}} // an object type from before dyn
		}
		return t
	})
}

func (r resolver) typesAt(list node) (found []*ty) {
	for _, n := range operands(list) {
		if n.Is("parameter") {
			n = n.Field("type")
		}
		found = append(found, r.typeAt(n))
	}
	return found
}

func (r resolver) pathType(n node) *ty {
	name := lastSegment(n)
	qualifier, _ := qualifierOf(name)
	switch {
	case name.Text() == "_" || nameOf(name) == "":
		return hole
	case name.Text() == "Self":
		return r.selfType(n)
	case name.Is("primitive_type"):
		return r.primitive(name.Text())
	}
	m := r.path(name)
	if m.unknown != "" || !m.exists() {
		return binder.UnknownType("the type %s was not found", name.Text())
	}
	var alternatives []*ty
	for _, d := range m.decls {
		switch {
		case isAssociated(d):
			return r.projectionAt(name)
		case d.Kind == provider.Module && !qualifier.Exists():
			return r.primitive(name.Text())
		}
		alternatives = append(alternatives, r.instantiate(d, n))
	}
	if m.foreign != "" {
		if r.isTypePath(qualifier) {
			return binder.UnknownType("%s is declared outside the repository", n.Text())
		}
		if primitive := r.primitive(name.Text()); !isUnknown(primitive) {
			return primitive
		}
		alternatives = append(alternatives, &ty{Form: binder.Foreign, Text: m.foreign, Args: r.argumentsAt(n)})
	}
	return binder.UnionOf(alternatives...)
}

func (r resolver) isTypePath(n node) bool {
	return n.Is("bracketed_type") || isCapitalized(nameOf(lastSegment(n)))
}

func (r resolver) projectionAt(name node) *ty {
	found := r.associated(name, types)
	if len(found.members) == 0 {
		return binder.UnknownType("the type %s was not found", name.Text())
	}
	m := found.members[0]
	if m.trait == nil {
		return r.Substitute(r.typeAt(m.decl.Node.Field("type")), m.env)
	}
	return &ty{Form: projection, Text: nameOf(name), Args: []*ty{m.self, m.trait}}
}

// argumentsAt returns the type arguments of a path, and then its constraints.
func (r resolver) argumentsAt(path node) (args []*ty) {
	for arg := range path.Field("type_arguments").Children() {
		switch arg.Kind() {
		case "lifetime", "trait_bounds":
		case "type_binding":
			args = append(args, constrain(nameOf(arg.Field("name")), r.typeAt(arg.Field("type"))))
		default:
			if bounds := arg.Next(); bounds.Is("trait_bounds") {
				args = append(args, constrain(nameOf(arg), &ty{Form: bounded, Args: r.boundsAt(bounds)}))
			} else {
				args = append(args, r.argumentAt(arg))
			}
		}
	}
	return args
}

// argumentAt returns a generic argument, which may be a const parameter instead of a type.
func (r resolver) argumentAt(n node) *ty {
	t := r.typeAt(n)
	if n.Is("block") && !n.Child(1).Exists() {
		n = n.Child(0)
	}
	if isUnknown(t) && n.Is("type_identifier", "identifier") {
		if m := r.lexical(n, nameOf(n), values); len(m.decls) == 1 && m.decls[0].Kind == provider.TypeParameter {
			return parameterType(m.decls[0])
		}
	}
	return t
}

func constrain(name string, t *ty) *ty { return &ty{Form: constraint, Text: name, Args: []*ty{t}} }

func isConstraint(t *ty) bool { return t.Form == constraint }

// instantiate applies a declared type to the arguments that a path gives it.
func (r resolver) instantiate(d *decl, path node) *ty {
	if d.Kind == provider.TypeParameter {
		return parameterType(d)
	}
	given, parameters := r.argumentsAt(path), genericsOf(d.Node)
	args := slices.DeleteFunc(slices.Clone(given), isConstraint)
	// In an expression, Vec::new(), the arguments are inferred rather than defaulted.
	inferred := len(given) == 0 && (!lastSegment(path).Is("type_identifier") || path.Parent().Is("struct_expression", "struct_pattern"))
	for len(args) < len(parameters) {
		arg := hole
		if fallback := parameters[len(args)].Node.Field("default_type"); fallback.Exists() && !inferred {
			arg = r.Substitute(r.typeAt(fallback), binder.EnvOf(parameters[:len(args)], args))
		}
		args = append(args, arg)
	}
	args = args[:len(parameters)]
	if d.Node.Is("type_item") {
		return r.Substitute(r.typeAt(d.Node.Field("type")), binder.EnvOf(parameters, args))
	}
	if isStd(d.Node) && isNumber(d.Name) {
		return r.primitive(d.Name)
	}
	for _, arg := range given {
		if isConstraint(arg) {
			args = append(args, arg)
		}
	}
	return binder.InstanceOf(d, args...)
}

func (r resolver) selfType(at node) *ty {
	owner := enclosing(at, "impl_item", "trait_item", "struct_item", "enum_item", "union_item")
	if owner.Is("impl_item") {
		return r.typeAt(owner.Field("type"))
	}
	switch d := declOf(owner); {
	case d == nil:
		return binder.UnknownType("Self depends on where the macro is called")
	case d.Kind == provider.Trait:
		return parameterType(d)
	default:
		return ownType(d)
	}
}

// boundsAt returns the traits that a list of bounds, or a single one, names.
func (r resolver) boundsAt(n node) (bounds []*ty) {
	switch n.Kind() {
	case "", "lifetime", "removed_trait_bound", "use_bounds", "type_parameters":
		return nil
	case "trait_bounds", "bounded_type", "dynamic_type", "abstract_type", "higher_ranked_trait_bound", "tuple_type":
		for part := range n.Children() {
			bounds = append(bounds, r.boundsAt(part)...)
		}
		return bounds
	case "function_type":
		// The grammar reads Fn() -> T + Send as if the result were T + Send.
		result := n.Field("return_type")
		for result.Is("bounded_type") {
			result = result.Child(0)
		}
		output := r.typeAt(result)
		if head := lastSegment(n.Field("trait")).Text(); len(head) > len("Async") && head[:len("Async")] == "Async" {
			output = r.futureOf(output)
		}
		return []*ty{r.stdType("Fn", &ty{Form: binder.Tuple, Args: r.typesAt(n.Field("parameters"))}, constrain("Output", output))}
	}
	t := r.typeAt(n)
	if t.Form == bounded {
		return t.Args
	}
	return t.Alternatives()
}

func (r resolver) futureOf(output *ty) *ty {
	return &ty{Form: bounded, Args: []*ty{r.stdType("Future", constrain("Output", output))}}
}

// apply substitutes, and then resolves the projections that have become known.
func (s solver) apply(t *ty, e env) *ty { return s.normal(s.Substitute(t, e)) }

func (s solver) normal(t *ty) *ty {
	if !has(t, func(part *ty) bool { return part.Form == projection }) {
		return t
	}
	if !s.Enter() {
		return binder.CutType
	}
	defer s.Leave()
	result := *t
	result.Args = make([]*ty, len(t.Args))
	for i, arg := range t.Args {
		result.Args[i] = s.normal(arg)
	}
	if t.Form == projection {
		return s.project(result.Args[0], result.Args[1], t.Text)
	}
	return &result
}
