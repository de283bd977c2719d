package rust

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/provider"
)

// A member is a field, a variant or an associated item, and the type that has it.
// A trait's item is always given by the trait's own declaration.
type member struct {
	decl *decl
	self *ty
	// trait is nil for an inherent item.
	trait *ty
	// env has the arguments of the impl or the trait.
	env     env
	verdict verdict
}

// A lookup is the result of looking for a member.
type lookup struct {
	members []member
	// foreign is the type, whose source is not at hand, that has the member.
	foreign *ty
	unknown string
	// ambiguous is set where two members certainly apply, which the compiler refuses.
	ambiguous bool
}

func (l lookup) meaning() meaning {
	m := meaning{unknown: l.unknown}
	for _, found := range l.members {
		m.decls = binder.Merge(m.decls, []*decl{found.decl})
	}
	if l.foreign != nil {
		m.foreign = "a member of a type outside the repository"
	}
	return m
}

func (l lookup) join(other lookup) lookup {
	return lookup{
		members:   slices.Concat(l.members, other.members),
		foreign:   cmp.Or(l.foreign, other.foreign),
		unknown:   cmp.Or(l.unknown, other.unknown),
		ambiguous: l.ambiguous || other.ambiguous,
	}
}

// isSealed reports whether no value of one of our types can come out of a type.
func (r resolver) isSealed(t *ty) bool {
	return !has(t, func(part *ty) bool {
		return isUnknown(part) || isAbstract(part) || part.Node.Exists() || r.isOurType(part)
	})
}

func (r resolver) isOurType(t *ty) bool { return t.Form == binder.Instance && r.isOurs(t.Decl) }

// foreignResult is the type of something that is got from a foreign value.
func (r resolver) foreignResult(from *ty, inputs ...*ty) *ty {
	if from.Form != binder.Foreign || !r.isSealed(&ty{Form: binder.Tuple, Args: append(slices.Clip(inputs), from)}) {
		return binder.UnknownType("it comes from code outside the repository whose declaration is not at hand")
	}
	return &ty{Form: binder.Foreign, Text: "a value from " + from.Text}
}

// beyond is the lookup that reaches a type which cannot be seen into.
func (r resolver) beyond(t *ty) lookup {
	switch {
	case isUnknown(t):
		return lookup{unknown: cmp.Or(t.Text, "it cannot be inferred")}
	case !r.isSealed(t):
		return lookup{unknown: t.Text + " is not at hand, and may dereference to one of its arguments"}
	}
	return lookup{foreign: t}
}

// memberOf returns what the name in x.name or x.name() means.
func (r resolver) memberOf(access node) lookup {
	return r.lookups.Get(r.Task, access, lookup{unknown: binder.CutType.Text}, func() lookup {
		s, name := r.solverAt(access), access.Field("field")
		receiver := r.typeOf(access.Field("value"))
		if callOf(access).Exists() {
			return s.method(receiver, nameOf(name))
		}
		return s.field(receiver, cmp.Or(nameOf(name), name.Text()))
	})
}

// callOf returns the call whose function is n.
func callOf(n node) node {
	if n.Parent().Is("generic_function") {
		n = n.Parent()
	}
	if n.FieldName() == "function" && n.Parent().Is("call_expression") {
		return n.Parent()
	}
	return node{}
}

func (s solver) field(receiver *ty, name string) (found lookup) {
	for t, steps := receiver, 0; t != nil && steps < maxImplDepth*2; t, steps = s.deref(t), steps+1 {
		switch t.Form {
		case binder.Unknown, binder.Foreign:
			return s.beyond(t)
		case binder.Union:
			return eachVariant(t, func(t *ty) lookup { return s.field(t, name) })
		case binder.Tuple:
			if i, err := strconv.Atoi(name); err == nil {
				return lookup{members: []member{{self: t.Arg(i)}}}
			}
		case binder.Instance:
			if members := s.ownField(t, name); len(members) > 0 {
				return lookup{members: members}
			}
		}
		receiver = t
	}
	if receiver.Form == binder.Instance && !s.isOurs(receiver.Decl) {
		return lookup{foreign: receiver}
	}
	return lookup{unknown: "its type has no field " + name}
}

// ownField finds a field that is visible here. A numbered one has no declaration, and self is its type.
func (s solver) ownField(t *ty, name string) (members []member) {
	e := binder.EnvOf(genericsOf(t.Decl.Node), t.Args)
	if i, err := strconv.Atoi(name); err == nil {
		all := slices.Collect(t.Decl.Node.Field("body").Fields("type"))
		if i < len(all) && (all[i].Previous().Is("visibility_modifier") || slices.Contains(s.lineageOf(moduleOf(s.at)), moduleOf(t.Decl.Node))) {
			return []member{{self: s.apply(s.typeAt(all[i]), e)}}
		}
		return nil
	}
	for _, d := range s.itemsOf(t.Decl.Node, name, fields) {
		if s.isVisible(d, moduleOf(s.at)) {
			members = append(members, member{decl: d, self: t, env: e})
		}
	}
	return members
}

// eachVariant looks in each cfg variant of a type. A member may exist under only some.
func eachVariant(t *ty, find func(*ty) lookup) (found lookup) {
	var failed lookup
	for _, alternative := range t.Args {
		if one := find(alternative); one.unknown != "" && !isUnknown(alternative) {
			failed = one
		} else {
			found = found.join(one)
		}
	}
	if len(found.members) == 0 {
		return found.join(failed)
	}
	return found
}

// candidates returns the items of a name that some types may have. An item of a
// trait's impl stands in only where the trait itself is not at hand.
func (s solver) candidates(name string, space binder.Space, regions []string) (found []*decl) {
	for _, region := range regions {
		for _, d := range s.declarationsIn(region, name, memberSearch) {
			if d.Space&space == 0 {
				continue
			}
			if declared := s.implemented(d).decls; len(declared) > 0 {
				found = binder.Merge(found, declared)
			} else {
				found = append(found, d)
			}
		}
	}
	return found
}

// implemented returns the trait's item that an item of an impl stands for.
func (r resolver) implemented(d *decl) (m meaning) {
	path := ownerOf(d.Node).Field("trait")
	if !path.Exists() {
		return m
	}
	trait := r.path(path)
	for _, t := range trait.decls {
		items := r.itemsOf(t.Node, d.Name, d.Space)
		if m.decls = append(m.decls, items...); len(items) == 0 && !r.isOurs(t) {
			m.foreign = t.Name
		}
	}
	if m.foreign = cmp.Or(m.foreign, trait.foreign); !m.exists() {
		m.unknown = "the trait " + path.Text() + ", or this item of it, was not found"
	}
	return m
}

func selfParameter(function node) node {
	first := operands(function.Field("parameters"))
	if len(first) > 0 && (first[0].Is("self_parameter") || first[0].Field("pattern").Is("self")) {
		return first[0]
	}
	return node{}
}

func (r resolver) receiverType(parameter node) *ty {
	switch {
	case parameter.Is("parameter"):
		return r.typeAt(parameter.Field("type"))
	case parameter.HasToken("&"):
		return referenceTo(r.selfType(parameter), mutabilityOf(parameter))
	}
	return r.selfType(parameter)
}

// A probe tries the items of one name against a type, in the compiler's order.
type probe struct {
	solver
	name       string
	candidates []*decl
	// isPath is set for Type::name, which neither borrows nor dereferences.
	isPath bool
	// pattern gives the type that a candidate wants, in terms of its owner's parameters.
	pattern func(*decl) *ty
	// doubtful are the members that came first, but only may apply.
	doubtful []member
}

// method follows the compiler: at each dereference of the receiver it tries the
// type itself, then & and &mut of it, with inherent methods before those of traits.
func (s solver) method(receiver *ty, name string) lookup {
	if isUnknown(receiver) {
		return s.beyond(receiver)
	}
	p := probe{solver: s, name: name, pattern: func(d *decl) *ty { return s.receiverType(selfParameter(d.Node)) }}
	return p.search(s.derefSteps(receiver), values)
}

// search looks in the dependencies that only lend a trait when all else has failed.
func (p probe) search(steps []*ty, space binder.Space) lookup {
	find := func(regions []string) (lookup, bool) {
		p.doubtful, p.candidates = nil, slices.DeleteFunc(p.solver.candidates(p.name, space, regions), func(d *decl) bool {
			return !p.isPath && !selfParameter(d.Node).Exists()
		})
		return p.run(steps)
	}
	regions := p.searchedRegions(steps)
	found, settled := find(regions)
	if !settled && (found.unknown != "" || p.isOurType(steps[0]) || !p.isPath) {
		if more := p.importedRegions(regions); len(more) > len(regions) {
			found, _ = find(more)
		}
	}
	return found
}

func (s solver) searchedRegions(steps []*ty) []string {
	involved := slices.Clone(steps)
	for _, step := range steps {
		involved = append(involved, s.boundsOf(step)...)
	}
	regions := s.regionsOf(involved...)
	if here := s.regionOf(s.at); !slices.Contains(regions, here) {
		regions = append(regions, here)
	}
	return regions
}

// importedRegions adds the dependencies that the module takes traits from.
func (s solver) importedRegions(regions []string) []string {
	for _, d := range scopes.Of(moduleOf(s.at)).Decls {
		var sources []*decl
		if d.Name == globName {
			sources = s.globSource(d.Node).decls
		} else if (d.Kind == imported || d.Kind == provider.Alias) && (d.Name == "_" || isCapitalized(d.Name)) {
			sources = s.unalias(s.target(d, types), types).decls
		}
		for _, source := range sources {
			if region := s.regionOf(source.Node); (source.Kind == provider.Trait || source.Kind == provider.Module) && !slices.Contains(regions, region) {
				regions = append(slices.Clip(regions), region)
			}
		}
	}
	return regions
}

// run reports false if it found nothing.
func (p *probe) run(steps []*ty) (lookup, bool) {
	for _, step := range steps {
		switch {
		case isUnknown(step):
			return p.beyond(step), true
		case step.Form == binder.Union:
			return eachVariant(step, func(t *ty) lookup {
				inner, rest := *p, []*ty{t}
				if !p.isPath {
					rest = p.derefSteps(t)
				}
				found, _ := inner.run(rest)
				return found
			}), true
		}
		adjusted := []*ty{step}
		if !p.isPath {
			adjusted = append(adjusted, referenceTo(step, ""), referenceTo(step, "mut"))
		}
		for _, t := range adjusted {
			if members := p.try(t); len(members) > 0 {
				return p.conclude(members), true
			}
		}
		if step.Form == binder.Instance && p.isUndescribed(step) {
			if slices.ContainsFunc(p.doubtful, func(m member) bool { return p.isOurs(m.decl) && !sameType(peel(m.self), step) }) {
				return lookup{unknown: "an impl of the repository may give it a " + p.name + " before " + step.Decl.Name + " does"}, true
			}
			return lookup{foreign: step}, true
		}
	}
	return p.giveUp(steps[len(steps)-1])
}

// isUndescribed reports whether a type of std has an inherent item of the name.
func (p *probe) isUndescribed(t *ty) bool {
	return t.Form == binder.Instance && isStd(t.Decl.Node) && stdTypeHas(t.Decl.Name, p.name, p.isPath)
}

// try returns the members that certainly apply to a type.
func (p *probe) try(t *ty) []member {
	var inherent, extension []member
	for _, d := range p.candidates {
		m, isInherent := p.fit(d, t)
		switch {
		case m.verdict == no:
		case isInherent:
			inherent = append(inherent, m)
		default:
			extension = append(extension, m)
		}
	}
	for _, group := range [][]member{inherent, extension} {
		if slices.ContainsFunc(group, func(m member) bool { return m.verdict == yes }) {
			return slices.DeleteFunc(group, func(m member) bool { return m.verdict != yes })
		}
		p.doubtful = append(p.doubtful, group...)
	}
	return nil
}

// fit matches one candidate. The methods of a parameter's or an object's bounds count as inherent.
func (p *probe) fit(d *decl, t *ty) (found member, isInherent bool) {
	owner := ownerOf(d.Node)
	m := matcher{solver: p.solver, vars: genericsOf(owner)}
	if owner.Is("impl_item") {
		v := m.match(p.pattern(d), t)
		if v == no || !p.isVisible(d, moduleOf(p.at)) {
			return member{}, false
		}
		v = min(v, m.solve(owner, true))
		self := fill(m.result(p.typeAt(owner.Field("type"))), t)
		return member{decl: d, self: self, env: m.known(), verdict: v}, !owner.Field("trait").Exists()
	}
	trait := declOf(owner)
	if trait == nil {
		return member{}, false
	}
	if m.vars = append(m.vars, trait); m.match(p.pattern(d), t) == no {
		return member{}, false
	}
	self := m.result(parameterType(trait))
	wanted := m.result(ownType(trait))
	isInherent = self.Form != projection && len(p.boundsFitting(p.boundsOf(self), wanted)) > 0
	if !isInherent && !p.isInScope(trait) {
		return member{}, false
	}
	selected := p.implements(self, wanted)
	return member{decl: d, self: self, trait: selected.trait, env: traitEnv(self, selected.trait), verdict: selected.verdict}, isInherent
}

// conclude weighs the members that apply against those before them that may.
func (p *probe) conclude(members []member) lookup {
	first := members[0]
	for _, other := range slices.Concat(p.doubtful, members[1:]) {
		isVariant := other.verdict == yes && (isConditional(other.decl.Node) || isConditional(ownerOf(other.decl.Node)) ||
			other.trait == nil && first.trait == nil || other.trait != nil && first.trait != nil && other.trait.Decl.Name == first.trait.Decl.Name)
		if !other.decl.Same(first.decl) && !isVariant && (p.isOurs(other.decl) || p.isOurs(first.decl)) {
			return lookup{unknown: "more than one impl may give it a " + p.name, ambiguous: other.verdict == yes}
		}
	}
	if self := peel(first.self); first.trait != nil && p.isOurs(first.decl) {
		switch {
		case self.Form == binder.Foreign && !p.isUnshadowed(first):
			return lookup{unknown: self.Text + " is not at hand, and may have a " + p.name + " of its own"}
		case p.isUndescribed(first.self):
			return lookup{foreign: self}
		}
	}
	if !p.isOurs(first.decl) && len(members) > 1 && !slices.ContainsFunc(members, func(m member) bool { return p.isOurs(m.decl) }) {
		members = members[:1]
	}
	return lookup{members: members}
}

// isUnshadowed reports whether a foreign type is known to lack an inherent item of the name.
func (p *probe) isUnshadowed(m member) bool {
	return isStdPath(peel(m.self).Text) && !stdHas(p.name)
}

// giveUp answers where nothing certainly applies. Since the code compiles, a
// single member that may apply does, unless something out of sight could too.
func (p *probe) giveUp(last *ty) (lookup, bool) {
	if len(p.doubtful) > 0 && last.Form != binder.Foreign {
		return p.conclude(p.doubtful[:1]), true
	}
	if slices.ContainsFunc(p.doubtful, func(m member) bool { return p.isOurs(m.decl) }) {
		return lookup{unknown: last.Text + " is not at hand, so it is not known which traits it has"}, true
	}
	for _, d := range p.candidates {
		if trait := declOf(ownerOf(d.Node)); trait != nil && p.isOurs(trait) && p.isInScope(trait) && p.mayHaveUnseenImpl(last) {
			return lookup{unknown: "no impl of " + trait.Name + " was found for it, but a macro may write one"}, false
		}
	}
	switch {
	case last.Form == binder.Foreign:
		return p.beyond(last), false
	case stdHas(p.name), isCapitalized(p.name) && last.Form == binder.Instance && isStd(last.Decl.Node),
		slices.ContainsFunc(p.boundsOf(last), func(b *ty) bool { return b.Form == binder.Foreign }),
		last.Form == binder.Instance && !p.isOurs(last.Decl) && !isStd(last.Decl.Node):
		return lookup{foreign: last}, false
	}
	return lookup{unknown: "no impl was found that gives its type a " + p.name}, false
}

func (p *probe) mayHaveUnseenImpl(t *ty) bool { return t.Form != binder.Foreign || !isStdPath(t.Text) }

// associated returns what the last name of Type::name or <Type as Trait>::name means.
func (r resolver) associated(n node, space binder.Space) lookup {
	qualifier, _ := qualifierOf(n)
	s, name := r.solverAt(n), nameOf(n)
	self := r.typeAt(qualifier)
	if cast := qualifier.Child(0); qualifier.Is("bracketed_type") && cast.Is("qualified_type") {
		return s.inTraits(self, r.boundsAt(cast.Field("alias")), name, space)
	}
	if self.Form == bounded && !qualifier.Is("bracketed_type") && qualifier.Text() != "Self" {
		if found := s.inTraits(hole, self.Args, name, space); found.unknown == "" {
			return found
		}
	}
	var variants lookup
	for _, t := range self.Alternatives() {
		if t.Form == binder.Instance && t.Decl.Kind == provider.Enum {
			for _, d := range r.itemsOf(t.Decl.Node, name, space) {
				variants.members = append(variants.members, member{decl: d, self: t, env: binder.EnvOf(genericsOf(t.Decl.Node), t.Args)})
			}
		}
	}
	// In a type, Self::Error is the associated type even where Self has such a variant.
	if space == types && !wholePath(n).Parent().Is("struct_expression", "struct_pattern") || len(variants.members) == 0 && space == types {
		if found := s.associatedType(self, qualifier, name); found.unknown == "" || len(variants.members) == 0 {
			return found
		}
	}
	if len(variants.members) > 0 {
		return variants
	}
	p := probe{solver: s, name: name, isPath: true, pattern: func(d *decl) *ty { return s.selfType(d.Node) }}
	if self.Form == binder.Foreign {
		self = &ty{Form: binder.Foreign, Text: self.Text} // a path does not dereference
	}
	if self.Form == binder.Never {
		return lookup{unknown: "it is the type !"}
	}
	return p.search([]*ty{self}, space)
}

func (s solver) associatedType(self *ty, qualifier node, name string) lookup {
	if isUnknown(self) {
		return s.beyond(self)
	}
	var bounds []*ty
	if qualifier.Text() == "Self" {
		bounds = s.withSupertraits(self, s.traitsOf(enclosing(qualifier, "impl_item", "trait_item")))
		if found := s.inTraits(self, bounds, name, types); len(found.members) > 0 {
			return found
		}
	}
	return s.inTraits(self, append(bounds, s.boundsOf(self)...), name, types)
}

// inTraits finds an item in the first of some traits that declares it.
func (s solver) inTraits(self *ty, traits []*ty, name string, space binder.Space) (found lookup) {
	var unseen lookup
	for _, trait := range traits {
		if trait.Form != binder.Instance {
			unseen = unseen.join(s.beyond(&ty{Form: trait.Form, Text: trait.Text}))
			continue
		}
		if len(found.members) > 0 && found.members[0].trait.Decl.Name != trait.Decl.Name {
			break // only a cfg variant of the same trait may add to it
		}
		items := s.itemsOf(trait.Decl.Node, name, space)
		for _, d := range items {
			own := s.Substitute(withoutConstraints(trait), env{{Param: trait.Decl, Type: self}})
			found.members = append(found.members, member{decl: d, self: self, trait: own, env: traitEnv(self, own)})
		}
		if len(items) == 0 && !s.isOurs(trait.Decl) {
			unseen.foreign = trait
		}
	}
	switch {
	case len(found.members) > 0:
		return found
	case unseen.foreign == nil && unseen.unknown == "":
		return lookup{unknown: "no trait of it was found that declares " + name}
	}
	return unseen
}
