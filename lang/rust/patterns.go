package rust

import (
	"slices"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/provider"
)

// localType returns the type of a local or a parameter.
func (r resolver) localType(d *decl) *ty {
	return r.variables.Get(r.Task, d.Ident, binder.CutType, func() *ty {
		s := r.solverAt(d.Ident)
		t := s.boundType(d.Ident)
		if holder := patternHolder(d.Ident); holder.Is("let_declaration") && !holder.Field("type").Exists() && has(t, isForeign) {
			t = s.taint(d, t)
		}
		if hasHoles(t) && patternHolder(d.Ident).Is("let_declaration") {
			t = s.refine(d, t)
			if hasHoles(t) && !isUnknown(t) {
				t = s.refine(d, t) // what the first round found may have holes of its own
			}
		}
		return t
	})
}

func isForeign(t *ty) bool { return t.Form == binder.Foreign }

// boundType returns the type that a pattern gives a name, with ref and match ergonomics.
func (s solver) boundType(name node) *ty {
	v, modifier := s.matched(name), up(name)
	if modifier.Is("captured_pattern") || modifier.Is("mut_pattern") && up(modifier).Is("ref_pattern") {
		modifier = up(modifier)
	}
	switch {
	case isUnknown(v.ty):
		return v.ty
	case modifier.Is("ref_pattern"):
		return referenceTo(v.ty, mutabilityOf(modifier.Child(0)))
	case name.Is("shorthand_field_identifier") && modifier.HasToken("ref"):
		return referenceTo(v.ty, mutabilityOf(modifier))
	case v.borrowed && !modifier.Is("mut_pattern"):
		return referenceTo(v.ty, v.mutability)
	}
	return v.ty
}

// A scrutinee is the value that a pattern is matched against, and whether it was reached through a reference.
type scrutinee struct {
	ty         *ty
	borrowed   bool
	mutability string
}

// opened looks through references, as a pattern with parts does.
func (v scrutinee) opened() scrutinee {
	for v.ty.Form == reference {
		if !v.borrowed || v.ty.Text == "" {
			v.mutability = v.ty.Text
		}
		v.ty, v.borrowed = v.ty.Args[0], true
	}
	return v
}

func (v scrutinee) part(t *ty) scrutinee {
	v.ty = t
	return v
}

func (s solver) matched(pattern node) scrutinee {
	if !s.Enter() {
		return scrutinee{ty: binder.CutType}
	}
	defer s.Leave()
	switch parent := up(pattern); parent.Kind() {
	case "or_pattern", "ref_pattern", "mut_pattern", "macro_invocation":
		return s.matched(parent)
	case "captured_pattern":
		if v := s.matched(parent); parent.Parent().Is("slice_pattern") && parent.LastChild().Is("remaining_field_pattern") {
			return v.part(s.stdType("Slice", v.ty))
		}
		return s.matched(parent)
	case "reference_pattern":
		t := s.matched(parent).ty
		if t.Form == reference {
			t = t.Args[0]
		}
		return scrutinee{ty: t}
	case "tuple_pattern":
		v := s.matched(parent).opened()
		switch {
		case !parent.HasToken(",") && !parent.ChildOfKind("remaining_field_pattern").Exists():
			return s.matched(parent)
		case v.ty.Form == binder.Tuple:
			return v.part(v.ty.Arg(positionIn(parent, pattern, len(v.ty.Args))))
		}
		return v.part(s.partOfUnseen(v.ty))
	case "slice_pattern":
		v := s.matched(parent).opened()
		if isStdType(v.ty, "Slice") || isStdType(v.ty, "Array") {
			return v.part(v.ty.Arg(0))
		}
		return v.part(s.partOfUnseen(v.ty))
	case "tuple_struct_pattern":
		return s.destructured(parent, s.valuesOf(parent.Field("type")), func(shape *decl) *ty {
			all := slices.Collect(shape.Node.Field("body").Fields("type"))
			if i := positionIn(parent, pattern, len(all)); 0 <= i && i < len(all) {
				return s.typeAt(all[i])
			}
			return hole
		})
	case "field_pattern":
		whole := parent.Parent()
		return s.destructured(whole, s.shapesOf(whole.Field("type")), func(shape *decl) *ty { return s.declaredFieldType(shape, parent) })
	default:
		return scrutinee{ty: s.sourceOf(pattern, parent)}
	}
}

func (s solver) partOfUnseen(t *ty) *ty {
	if isUnknown(t) {
		return t
	}
	return s.foreignResult(t)
}

// positionIn returns the index of an element among count, which after .. is counted from the end.
func positionIn(list, element node, count int) int {
	var elements []node
	for part := range list.Parts() {
		if part.FieldName() == "" && (part.Kind() == "_" || part.IsNamed() && !isComment(part)) {
			elements = append(elements, part)
		}
	}
	i := slices.Index(elements, element)
	if slices.ContainsFunc(elements[:max(i, 0)], func(n node) bool { return n.Is("remaining_field_pattern") }) {
		return count - (len(elements) - i)
	}
	return i
}

// destructured returns a field of the struct or variant that a pattern names.
// The value that is matched is needed only for type arguments and references.
func (s solver) destructured(pattern node, shapes lookup, field func(*decl) *ty) scrutinee {
	v := s.matched(pattern).opened()
	var results []*ty
	for _, shape := range shapes.members {
		if shape.self == nil || shape.self.Decl == nil {
			continue
		}
		self, declared := fill(shape.self, v.ty), field(shape.decl)
		t := s.apply(declared, binder.EnvOf(genericsOf(self.Decl.Node), self.Args))
		switch {
		case !isUnknown(t):
		case isForeign(v.ty) && lastName(v.ty.Text) == "Result" && shape.decl.Name == "Ok" && len(v.ty.Args) > 0:
			t = v.ty.Args[0]
		case isUnknown(v.ty), isForeign(v.ty):
			t = s.partOfUnseen(v.ty)
		}
		results = append(results, t)
	}
	if len(results) == 0 {
		return v.part(s.partOfUnseen(v.ty))
	}
	return v.part(binder.UnionOf(results...))
}

// sourceOf returns the type of the value that a whole pattern takes apart.
func (s solver) sourceOf(pattern, holder node) *ty {
	switch holder.Kind() {
	case "let_declaration", "let_condition":
		t := binder.UnknownType("%s has neither a type nor a value", firstLine(pattern))
		if declared := holder.Field("type"); declared.Exists() {
			t = s.normal(s.typeAt(declared))
		}
		if value := holder.Field("value"); value.Exists() && hasHoles(t) {
			if !holder.Field("type").Exists() {
				return s.typeOf(value)
			}
			t = fill(t, s.typeOf(value))
		}
		return t
	case "match_pattern":
		return s.typeOf(holder.Enclosing("match_expression").Field("value"))
	case "for_expression":
		return s.project(s.typeOf(holder.Field("value")), s.stdType("IntoIterator"), "Item")
	case "parameter":
		t := s.normal(s.typeAt(holder.Field("type")))
		if list := holder.Parent(); list.Is("closure_parameters") && hasHoles(t) {
			return fill(t, s.closureInput(list.Parent(), holder))
		}
		return t
	case "closure_parameters":
		return s.closureInput(holder.Parent(), pattern)
	}
	return hole
}

// closureInput returns the type of a closure's parameter, from where the closure is used.
func (s solver) closureInput(closure, parameter node) *ty {
	position := slices.Index(closureParameters(closure), parameter)
	inputOf := func(use node) *ty {
		if call := callOf(use); call.Exists() && position < len(operands(call.Field("arguments"))) {
			return s.typeOf(operands(call.Field("arguments"))[position])
		}
		if wanted := s.solverAt(use).expected(use); !isUnknown(wanted) {
			if inputs, _ := s.parametersOf(wanted); position < len(inputs) {
				return inputs[position]
			}
		}
		return binder.UnknownType("the closure parameter %s has no annotation", firstLine(parameter))
	}
	t := inputOf(closure)
	if d := declAt(closure.Parent().Field("pattern")); d != nil && isUnknown(t) {
		// The first use fixes the type; later ones may be converted to it.
		for _, use := range s.usesOf(d) {
			if use.Parent().Is("reference_expression") {
				continue
			}
			return inputOf(use)
		}
	}
	return t
}

// usesOf returns the first few expressions that name a local.
func (r resolver) usesOf(d *decl) (uses []node) {
	const maxUses = 24
	scope := d.Scope
	for end := range wordEnds(scope.Text(), d.Name) {
		token := scope.At(scope.Start() + end - 1)
		if token.Start() < d.From || nameOf(token) != d.Name {
			continue
		}
		images := []place{placeOf(token)}
		if tokenHolder(token).Exists() {
			images = r.images(images[0])
		}
		for _, image := range images {
			if n := image.node(); n.Is("identifier") && !isTokenTree(n.Parent()) && !isPattern(n) && wholePath(n) == n && d.In(r.valueAt(n).decls) {
				uses = append(uses, n)
			}
		}
		if len(uses) >= maxUses {
			break
		}
	}
	return uses
}

// refine fills the holes in a local's type from what later code does with it:
//
//	let mut tanks = Vec::new();
//	tanks.push(Tank::new());
func (s solver) refine(d *decl, t *ty) *ty {
	m := matcher{solver: s, coerces: true}
	opened := map[*ty]*ty{}
	pattern := m.openHoles(t, d, opened)
	for _, use := range s.usesOf(d) {
		m.learnFromUse(use, pattern)
	}
	// The two ends of let (sender, receiver) = channel() have one hole.
	for _, sibling := range scopes.Of(d.Scope).Decls {
		if sibling.Space == locals && sibling.From == d.From && sibling != d && !isUnknown(t) && m.isOpen(pattern) {
			theirs := m.openHoles(s.boundType(sibling.Ident), d, opened)
			for _, use := range s.usesOf(sibling) {
				m.learnFromUse(use, theirs)
			}
		}
	}
	return fill(t, m.result(pattern))
}

// openHoles replaces each hole with a variable. Holes that a call left are told apart
// by their addresses.
func (m *matcher) openHoles(t *ty, near *decl, variables map[*ty]*ty) *ty {
	if v := variables[t]; v != nil && t != hole && t.Text == hole.Text {
		return v
	}
	if isUnknown(t) {
		v := &decl{Name: "_", Kind: provider.TypeParameter, Node: near.Node, Offset: provider.WholeFile - 1 - len(m.vars)}
		m.vars, variables[t] = append(m.vars, v), parameterType(v)
		return variables[t]
	}
	if !hasHoles(t) || !m.Enter() {
		return t
	}
	defer m.Leave()
	opened := *t
	opened.Args = make([]*ty, len(t.Args))
	for i, arg := range t.Args {
		opened.Args[i] = m.openHoles(arg, near, variables)
	}
	return &opened
}

// learnFromUse follows an expression whose type is a pattern outwards, through method calls.
func (m *matcher) learnFromUse(use node, pattern *ty) {
	s := m.solverAt(use)
	switch parent := use.Parent(); {
	case !m.isOpen(pattern):
	case parent.Is("assignment_expression") && use.FieldName() == "left":
		m.match(pattern, s.typeOf(parent.Field("right")))
	case parent.Is("reference_expression"):
		m.learnFromUse(parent, referenceTo(pattern, mutabilityOf(parent)))
	case parent.Is("field_expression") && callOf(parent).Exists() && !m.isVariable(peel(pattern)):
		found := s.method(pattern, nameOf(parent.Field("field")))
		if len(found.members) != 1 || found.unknown != "" {
			return
		}
		sig, call := s.signatureOf(found.members[0], parent.Parent()), callOf(parent)
		for i, argument := range operands(call.Field("arguments")) {
			if wanted := sig.result(sig.parameter(i + 1)); m.isOpen(wanted) {
				m.match(wanted, s.typeOf(argument))
			} else if isStdType(peel(pattern), "Vec") && parent.Field("field").Text() == "extend" {
				m.match(peel(pattern).Arg(0), s.project(s.typeOf(argument), s.stdType("IntoIterator"), "Item"))
			}
		}
		m.learnFromUse(call, sig.finish())
	default:
		if wanted := s.expected(use); !isUnknown(wanted) {
			m.learnExactly(pattern, wanted)
		}
	}
}

// taint gives up on a foreign value that later code may fill with values of ours,
// or reveal to be one:
//
//	let mut map = FxHashMap::default();
//	map.insert(1, Tank::new());
func (s solver) taint(d *decl, t *ty) *ty {
	if !s.isSealed(t) {
		return t
	}
	for _, use := range s.usesOf(d) {
		var related []*ty
		for use.Parent().Is("reference_expression", "try_expression") || use.Parent().Is("field_expression") && callOf(use.Parent()).Exists() {
			if use = use.Parent(); use.Is("field_expression") {
				use = callOf(use)
				related = append(related, s.typesOf(operands(use.Field("arguments")))...)
			}
		}
		if use.Parent().Is("assignment_expression") {
			related = append(related, s.typeOf(use.Parent().Field("right")))
		}
		if wanted := s.expected(use); has(wanted, s.isOurType) {
			related = append(related, wanted)
		}
		if slices.ContainsFunc(related, func(other *ty) bool {
			return other != binder.CutType && other.Text != binder.CutType.Text && !s.isSealed(other)
		}) {
			return binder.UnknownType("%s has a type from outside the repository, whose arguments are not known", d.Name)
		}
	}
	return t
}
