package rust

import (
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/lang/internal/syntax"
	"github.com/tenon-refactor/tenon/provider"
)

type traitMemos struct {
	impls   binder.Memo[implKey, []node]
	inScope binder.Memo[traitKey, bool]
}

type implKey struct {
	trait  node
	region string
}

type traitKey struct{ list, trait node }

// A solver answers questions about types under the bounds in force at one place.
type solver struct {
	resolver
	at node
	// depth counts the impls that are being checked, one within another.
	depth int
}

// maxImplDepth ends chains of blanket impls.
const maxImplDepth = 10

func (r resolver) solverAt(n node) solver { return solver{resolver: r, at: n} }

// A predicate is T: Bound, in a list of parameters or in a where clause.
type predicate struct{ subject, bounds node }

var predicateNotes syntax.Note[[]predicate]

func predicatesOf(item node) []predicate {
	return predicateNotes.Of(item, func() (found []predicate) {
		for parameter := range item.Field("type_parameters").Children() {
			if bounds := parameter.Field("bounds"); parameter.Is("type_parameter") && bounds.Exists() {
				found = append(found, predicate{parameter.Field("name"), bounds})
			}
		}
		for p := range item.ChildOfKind("where_clause").Children() {
			if subject := p.Field("left"); subject.Is("higher_ranked_trait_bound") {
				found = append(found, predicate{subject.Field("type"), p.Field("bounds")})
			} else if !subject.Is("lifetime") {
				found = append(found, predicate{subject, p.Field("bounds")})
			}
		}
		return found
	})
}

func (r resolver) subjectOf(p predicate) *ty { return r.typeAt(p.subject) }

// traitEnv gives a trait's Self and parameters their arguments.
func traitEnv(self, trait *ty) env {
	return binder.EnvOf(genericsOf(trait.Decl.Node), withoutConstraints(trait).Args).With(trait.Decl, self)
}

func isAbstract(t *ty) bool {
	return t.Form == binder.Parameter || t.Form == bounded || t.Form == projection
}

// boundsOf returns the traits that an abstract type is declared to have, with their supertraits.
func (s solver) boundsOf(t *ty) (bounds []*ty) {
	switch {
	case t.Form == bounded:
		bounds = slices.Clone(t.Args)
	case t.Form == binder.Parameter && t.Decl.Kind == provider.Trait:
		bounds = []*ty{ownType(t.Decl)}
	case t.Form == projection && t.Args[1].Form == binder.Instance:
		for _, d := range s.itemsOf(t.Args[1].Decl.Node, t.Text, types) {
			for _, bound := range s.boundsAt(d.Node.Field("bounds")) {
				bounds = append(bounds, s.Substitute(bound, traitEnv(t.Args[0], t.Args[1])))
			}
		}
	case !isAbstract(peel(t)):
		return nil
	}
	for item := s.at; item.Exists() && t.Form != bounded; item = up(item) {
		if !item.Is("function_item", "function_signature_item", "impl_item", "trait_item", "struct_item", "enum_item", "type_item") {
			continue
		}
		for _, p := range predicatesOf(item) {
			if (t.Form == projection) == p.subject.Is("scoped_type_identifier") && sameType(s.subjectOf(p), t) {
				bounds = append(bounds, s.boundsAt(p.bounds)...)
			}
		}
	}
	return s.withSupertraits(t, bounds)
}

func (s solver) withSupertraits(self *ty, bounds []*ty) []*ty {
	const maxBounds = 100
	for i := 0; i < len(bounds) && i < maxBounds; i++ {
		bound := bounds[i]
		if bound.Form != binder.Instance || bound.Decl.Kind != provider.Trait {
			continue
		}
		supers := s.boundsAt(bound.Decl.Node.Field("bounds"))
		for _, p := range predicatesOf(bound.Decl.Node) {
			if p.subject.Text() == "Self" {
				supers = append(supers, s.boundsAt(p.bounds)...)
			}
		}
		for _, super := range supers {
			if super = s.Substitute(super, traitEnv(self, bound)); !slices.ContainsFunc(bounds, super.Equal) {
				bounds = append(bounds, super)
			}
		}
	}
	return bounds
}

// itemsOf returns the items of a name in an impl or a trait, or the fields or variants of a type.
func (r resolver) itemsOf(owner node, name string, space binder.Space) []*decl {
	if body := owner.Field("body"); opensScope(body) {
		return r.entries(body, name, space).decls
	}
	return nil
}

// traitsOf returns the trait that an impl is for, under each cfg.
func (r resolver) traitsOf(impl node) []*ty { return r.boundsAt(impl.Field("trait")) }

// implsOf returns the impls of a trait in one region.
func (r resolver) implsOf(trait *decl, region string) []node {
	return r.impls.Get(r.Task, implKey{trait.Node, region}, nil, func() (impls []node) {
		for names, i := []string{trait.Name}, 0; i < len(names); i++ {
			for _, token := range r.hitsIn(region, names[i], mayHeadImpl) {
				for _, image := range r.images(placeOf(token)) {
					path := wholePath(image.node())
					if alias := nameOf(path.Parent().Field("alias")); path.Parent().Is("use_as_clause") && alias != "_" && !slices.Contains(names, alias) {
						names = append(names, alias)
					}
					impl := path.Parent()
					if path.FieldName() == "trait" && impl.Is("impl_item") && !impl.HasToken("!") && !isSketched(impl) && trait.In(r.path(path).decls) {
						impls = append(impls, impl)
					}
				}
			}
		}
		return impls
	})
}

// mayHeadImpl accepts Trait for, Trait<...> for and Trait as.
func mayHeadImpl(_, after string) bool {
	if strings.HasPrefix(after, "<") {
		head := after[:max(0, strings.IndexAny(after, "{}="))]
		return strings.Contains(head, "for ") || strings.Contains(head, "for\n") || strings.Contains(head, "for\r")
	}
	return strings.HasPrefix(after, "for") || strings.HasPrefix(after, "as ")
}

// regionsOf returns where the orphan rule lets the impls that involve some types be.
func (r resolver) regionsOf(involved ...*ty) []string {
	regions := []string{stdDir}
	for len(involved) > 0 {
		t := peel(involved[0])
		involved = involved[1:]
		if t.Form == bounded || t.Form == binder.Union || isStdType(t, "Box") || t.Form == binder.Instance && t.Decl.Kind == provider.Trait {
			involved = append(slices.Clip(involved), t.Args...)
		}
		if t.Form == binder.Instance && !slices.Contains(regions, r.regionOf(t.Decl.Node)) {
			regions = append(regions, r.regionOf(t.Decl.Node))
		}
	}
	return regions
}

// A selection is how a type has a trait.
type selection struct {
	verdict     verdict
	self, trait *ty
	// impls are those that may apply.
	impls []selectedImpl
}

type selectedImpl struct {
	impl node
	env  env
}

// implements reports whether a type has a trait, and fills the holes of both where one impl fits.
func (s solver) implements(self, trait *ty) selection {
	found := selection{verdict: maybe, self: self, trait: trait}
	if isUnknown(self) || self.Form == binder.Never || trait.Form != binder.Instance || s.depth >= maxImplDepth || !s.Step() {
		return found
	}
	bounds := s.boundsOf(self)
	if own := s.boundsFitting(bounds, trait); len(own) > 0 {
		if found.verdict = yes; len(own) == 1 || !hasHoles(trait) {
			found.trait = s.normal(withoutConstraints(own[0]))
		}
		return found
	}
	var refined []*ty
	found.verdict = no
	s.depth++
	for _, region := range s.regionsOf(self, trait) {
		for _, impl := range s.implsOf(trait.Decl, region) {
			if v, e := s.fitImpl(impl, self, trait); v != no {
				found.verdict, found.impls = max(found.verdict, v), append(found.impls, selectedImpl{impl, e})
				refined = []*ty{s.Substitute(s.typeAt(impl.Field("type")), e), s.apply(s.traitsOf(impl)[0], e)}
			}
		}
	}
	if len(found.impls) == 1 {
		found.self, found.trait = fill(self, refined[0]), fill(trait, refined[1])
	}
	if found.verdict == no {
		found.verdict = s.unwritten(self, trait, bounds)
	}
	return found
}

func (s solver) boundsFitting(bounds []*ty, trait *ty) (fitting []*ty) {
	for _, bound := range bounds {
		if bound.Form == binder.Instance && bound.Decl.Same(trait.Decl) &&
			!slices.ContainsFunc(fitting, func(other *ty) bool { return withoutConstraints(other).Equal(withoutConstraints(bound)) }) {
			fitting = append(fitting, bound)
		}
	}
	if len(fitting) < 2 {
		return fitting
	}
	return slices.DeleteFunc(fitting, func(bound *ty) bool { return (&matcher{solver: s}).match(bound, trait) == no })
}

func (s solver) fitImpl(impl node, self, trait *ty) (verdict, env) {
	m := matcher{solver: s, vars: genericsOf(impl)}
	v := m.match(s.typeAt(impl.Field("type")), self)
	if v != no && trait != nil && len(trait.Args) > 0 {
		// The default of Add<Rhs = Self> speaks of the impl's own type.
		own := s.Substitute(s.traitsOf(impl)[0], env{{Param: trait.Decl, Type: s.typeAt(impl.Field("type"))}})
		if m.matchArguments(own, trait) == no {
			v = no
		}
	}
	if v != no {
		v = min(v, m.solve(impl, true))
	}
	return v, m.known()
}

// unwritten judges a trait for which no impl was found: one may be derived, or out of sight.
func (s solver) unwritten(self, trait *ty, bounds []*ty) verdict {
	name, isOurs := trait.Decl.Name, s.isOurs(trait.Decl)
	switch {
	case self.Form == binder.Union:
		best := no
		for _, alternative := range self.Args {
			best = max(best, s.unwritten(alternative, trait, nil))
		}
		return best
	case self.Form == binder.Instance && (derives(self.Decl.Node, name) || name == "Display" && derives(self.Decl.Node, "Error")):
		return yes
	case name == "Clone" && isStdType(self, "Box"):
		return s.implements(self.Arg(0), trait).verdict
	case slices.ContainsFunc(bounds, func(b *ty) bool { return isUnknown(b) || b.Form == binder.Foreign && !isOurs }):
		return maybe
	case isOurs, isAbstract(self), self.Form == binder.Instance && s.isOurs(self.Decl):
		return no
	case self.Form == binder.Foreign || !isStd(trait.Decl.Node):
		return maybe
	case name == "Clone" && self.Form != binder.Instance && self.Form != reference:
		return yes
	case slices.Contains([]string{"Clone", "Deref", "Iterator", "IntoIterator", "DoubleEndedIterator", "ExactSizeIterator", "Future", "Index"}, name):
		return no // these are described in full
	}
	// A pointer has a trait of std only if what it points to has.
	if target := s.deref(self); target != nil && (self.Form == reference || len(self.Args) > 0 && target == self.Args[0]) {
		return min(maybe, s.implements(target, trait).verdict)
	}
	return maybe
}

// project returns <self as trait>::name.
func (s solver) project(self, trait *ty, name string) *ty {
	if isUnknown(self) {
		return self
	}
	if t := s.tryProject(self, trait, name); t != nil {
		return t
	}
	return binder.UnknownType("no impl was found that gives the type %s", name)
}

// tryProject is nil where the type provably lacks the trait.
func (s solver) tryProject(self, trait *ty, name string) *ty {
	if trait.Form != binder.Instance || s.depth >= maxImplDepth {
		return binder.UnknownType("the type %s is declared out of sight", name)
	}
	if self.Form == binder.Union {
		return self.Map(func(t *ty) *ty { return s.project(t, trait, name) })
	}
	if isStdType(trait, "Fn") && !isAbstract(self) {
		return s.resultOf(self, trait.Arg(0).Args)
	}
	if bounds := s.boundsOf(self); len(s.boundsFitting(bounds, trait)) > 0 {
		s.depth++
		return s.constrained(self, trait, name, bounds)
	}
	found := s.implements(self, trait)
	if found.verdict == no {
		return nil
	}
	s.depth++
	var results []*ty
	for _, selected := range found.impls {
		for _, d := range s.itemsOf(selected.impl, name, types) {
			results = append(results, s.apply(s.typeAt(d.Node.Field("type")), selected.env))
		}
	}
	switch result := binder.UnionOf(results...); {
	case len(results) > 0 && (result.Form != binder.Union || allImplsConditional(found.impls)):
		return result
	case len(results) == 0 && self.Form == binder.Foreign:
		return s.foreignResult(self)
	}
	return binder.UnknownType("it is not clear which impl of %s gives the type %s", trait.Decl.Name, name)
}

func allImplsConditional(impls []selectedImpl) bool {
	return !slices.ContainsFunc(impls, func(i selectedImpl) bool { return !hasAttribute(i.impl, "cfg") })
}

// constrained returns an associated type of an abstract type: what a bound says
// it is, or else the projection itself.
func (s solver) constrained(self, trait *ty, name string, bounds []*ty) *ty {
	for _, bound := range bounds {
		i := slices.IndexFunc(bound.Args, func(arg *ty) bool { return isConstraint(arg) && arg.Text == name })
		if i >= 0 && len(s.boundsFitting(s.withSupertraits(self, []*ty{bound}), trait)) > 0 {
			return s.normal(bound.Args[i].Args[0])
		}
	}
	return &ty{Form: projection, Text: name, Args: []*ty{self, trait}}
}

// projectThrough is project for a name that a supertrait may declare.
func (s solver) projectThrough(self, trait *ty, name string) *ty {
	for _, t := range s.withSupertraits(self, []*ty{trait}) {
		if t.Form == binder.Instance && len(s.itemsOf(t.Decl.Node, name, types)) > 0 {
			return s.project(self, t, name)
		}
	}
	return hole
}

// deref returns what *t is, or nil if t is known not to be a pointer.
func (s solver) deref(t *ty) *ty {
	switch {
	case t.Form == reference:
		return t.Args[0]
	case isStdType(t, "Array"):
		return s.stdType("Slice", t.Arg(0))
	case isUnknown(t), t.Form == binder.Foreign, t.Form == binder.Tuple, t.Form == binder.Never:
		return nil
	}
	return s.tryProject(t, s.stdType("Deref"), "Target")
}

// derefSteps returns a type and all that it dereferences to, in order.
func (s solver) derefSteps(t *ty) (steps []*ty) {
	const maxSteps = 16
	for ; t != nil; t = s.deref(t) {
		if len(steps) == maxSteps {
			return append(steps, binder.UnknownType("it dereferences without end"))
		}
		if steps = append(steps, t); t.Form == binder.Union {
			break
		}
	}
	return steps
}

// isInScope reports whether a trait's methods can be called at the solver's place.
func (s solver) isInScope(trait *decl) bool {
	if isStd(trait.Node) && trait.In(s.inPrelude(trait.Name, types, isStd(s.at)).decls) {
		return true
	}
	for n := s.at; n.Exists(); n = up(n) {
		switch {
		case n == trait.Node, n.Is("impl_item") && slices.ContainsFunc(s.traitsOf(n), func(t *ty) bool { return trait.Same(t.Decl) }):
			return true
		case isModule(n):
			return s.bringsTrait(n, trait)
		case n.Is("block") && hasItems(n) && s.bringsTrait(n, trait):
			return true
		}
	}
	return false
}

func (r resolver) bringsTrait(list node, trait *decl) bool {
	return r.inScope.Get(r.Task, traitKey{list, trait.Node}, false, func() bool {
		return trait.In(r.unalias(r.inList(list, trait.Name, types, moduleOf(list)), types).decls) ||
			r.bringsHidden(list, trait, moduleOf(list), map[node]bool{})
	})
}

// bringsHidden finds a trait under another name, under _, or behind an item of the same name.
func (r resolver) bringsHidden(list node, trait *decl, from node, seen map[node]bool) bool {
	if seen[list] {
		return false
	}
	seen[list] = true
	for _, d := range binder.Merge(scopes.Of(list).Decls, r.emittedIn(list, "_", types).decls) {
		isAlias := d.Kind == provider.Alias && (d.Name == "_" || isCapitalized(d.Name))
		if !isAlias && d.Name != globName && d.Name != trait.Name || !r.isVisible(d, from) {
			continue
		}
		if d.Name != globName {
			if d.Same(trait) || (isAlias || d.Kind == imported) && trait.In(r.unalias(r.target(d, types), types).decls) {
				return true
			}
			continue
		}
		for _, source := range r.globSource(d.Node).decls {
			if slices.ContainsFunc(r.listsOf(source), func(inner node) bool { return r.bringsHidden(inner, trait, from, seen) }) {
				return true
			}
		}
	}
	return false
}
