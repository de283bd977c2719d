package rust

import (
	"slices"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
)

// A verdict says whether types fit. Combine with min for "and", max for "or".
type verdict uint8

const (
	no verdict = iota
	maybe
	yes
)

// A matcher finds the type parameters in vars by comparing patterns, which hold
// them, with actual types.
type matcher struct {
	solver
	vars []*decl
	env  env
	// coerces allows what the compiler does to a value that it passes.
	coerces bool
}

func (m *matcher) isVariable(t *ty) bool { return t.Form == binder.Parameter && t.Decl.In(m.vars) }

// known returns what has been found, with holes for the rest.
func (m *matcher) known() env {
	e := m.env
	for _, v := range m.vars {
		if e.Lookup(v) == nil {
			e = e.With(v, hole)
		}
	}
	return e
}

func (m *matcher) result(pattern *ty) *ty { return m.apply(pattern, m.known()) }

// isOpen reports whether a pattern has a variable that is not fully known.
func (m *matcher) isOpen(pattern *ty) bool {
	return has(pattern, func(t *ty) bool {
		if !m.isVariable(t) {
			return false
		}
		found := m.env.Lookup(t.Decl)
		return found == nil || hasHoles(found)
	})
}

func (m *matcher) match(pattern, actual *ty) verdict {
	if !m.Enter() {
		return maybe
	}
	defer m.Leave()
	switch {
	case actual.Form == binder.Never && (m.coerces || pattern.Form != binder.Never):
		return maybe
	case m.isVariable(pattern):
		return m.bind(pattern.Decl, actual)
	case isUnknown(pattern) || isUnknown(actual):
		return maybe
	case pattern.Form == binder.Union || actual.Form == binder.Union:
		best := no
		for _, p := range pattern.Alternatives() {
			for _, a := range actual.Alternatives() {
				best = max(best, m.match(p, a))
			}
		}
		return best
	case pattern.Form == projection && !sameType(pattern, actual):
		return maybe
	case m.coerces && pattern.Form == bounded:
		for _, bound := range pattern.Args {
			m.satisfy(actual, bound, false)
		}
		return yes
	case sameHead(pattern, actual):
		return m.matchArguments(pattern, actual)
	case m.coerces:
		return m.coerce(pattern, actual)
	}
	return no
}

func (m *matcher) bind(variable *decl, actual *ty) verdict {
	earlier := m.env.Lookup(variable)
	if earlier == nil {
		m.env = m.env.With(variable, actual)
		return yes
	}
	m.env = m.env.With(variable, fill(earlier, actual))
	return (&matcher{solver: m.solver}).match(earlier, actual)
}

func sameHead(a, b *ty) bool {
	switch {
	case a.Form != b.Form || !a.Decl.Same(b.Decl) || a.Node != b.Node:
		return false
	case a.Form == binder.Foreign:
		return lastName(a.Text) == lastName(b.Text)
	case a.Form == binder.Instance:
		return a.Text == b.Text || a.Text == "" || b.Text == "" // a number whose width is not known fits any
	case a.Form == bounded:
		return len(a.Args) > 0 && len(b.Args) > 0
	}
	return a.Text == b.Text && len(a.Args) == len(b.Args)
}

// sameType is equality that knows T::Item under whichever bound it was written.
func sameType(a, b *ty) bool {
	if a.Form == projection && b.Form == projection {
		return a.Text == b.Text && sameType(a.Args[0], b.Args[0])
	}
	return !isUnknown(a) && a.Equal(b)
}

func (m *matcher) matchArguments(pattern, actual *ty) verdict {
	result, count := yes, min(len(pattern.Args), len(actual.Args))
	if pattern.Form == bounded || pattern.Form == projection {
		count = 1
	}
	for i := range count {
		if !isConstraint(pattern.Args[i]) && !isConstraint(actual.Args[i]) || sameHead(pattern.Args[i], actual.Args[i]) {
			result = min(result, m.match(pattern.Args[i], actual.Args[i]))
		}
	}
	return result
}

// coerce learns what it can where a value is converted: &Vec<T> to &[T], a closure to a fn.
func (m *matcher) coerce(pattern, actual *ty) verdict {
	switch {
	case pattern.Form == reference && actual.Form == reference:
		return m.match(pattern.Args[0], actual.Args[0])
	case pattern.Form == binder.Function:
		last := len(pattern.Args) - 1
		m.satisfy(actual, m.stdType("Fn", &ty{Form: binder.Tuple, Args: pattern.Args[:last]}, constrain("Output", pattern.Args[last])), false)
	case m.isOpen(pattern) && pattern.Form == binder.Instance:
		if target := m.deref(actual); target != nil {
			return m.match(pattern, target)
		}
	}
	return maybe
}

// solve applies the bounds of an item's parameters: they may reveal variables, as
// F: Fn() -> U does, and with check they may rule the item out.
func (m *matcher) solve(item node, check bool) verdict {
	result := yes
	predicates := predicatesOf(item)
	for round := 0; round < 2 && result != no; round++ {
		var later []predicate
		for _, p := range predicates {
			subject := m.subjectOf(p)
			if round == 0 && isUnknown(m.result(subject)) {
				later = append(later, p)
				continue
			}
			for _, bound := range m.boundsAt(p.bounds) {
				decisive := check && m.isDecisive(item, subject, bound)
				if !decisive && !m.isOpen(bound) && (!m.isOpen(subject) || len(bound.Args) == 0) {
					continue
				}
				if v := m.satisfy(subject, bound, true); decisive {
					result = min(result, v)
				}
			}
		}
		predicates = later
	}
	return result
}

// isDecisive reports whether a bound is worth checking before an impl is chosen:
// it is one of ours, or the impl is for every type that meets it.
func (m *matcher) isDecisive(impl node, subject, bound *ty) bool {
	if bound.Form == binder.Instance && m.isOurs(bound.Decl) {
		return true
	}
	isMarker := bound.Form == binder.Instance && slices.Contains([]string{"Sized", "Send", "Sync", "Unpin"}, bound.Decl.Name)
	return !isMarker && sameType(peel(m.typeAt(impl.Field("type"))), subject)
}

// satisfy learns from a type meeting a bound. The subject may itself be a pattern.
func (m *matcher) satisfy(subject, bound *ty, isPattern bool) verdict {
	actual := subject
	if isPattern {
		actual = m.result(subject)
	}
	if isUnknown(actual) || bound.Form != binder.Instance {
		return maybe
	}
	if isStdType(bound, "Fn") {
		return m.satisfyCall(actual, bound)
	}
	wanted := m.result(withoutConstraints(bound))
	found := m.implements(actual, wanted)
	if found.verdict == no {
		return no
	}
	strict := matcher{solver: m.solver, vars: m.vars, env: m.env}
	if isPattern {
		strict.match(subject, found.self)
	}
	strict.match(withoutConstraints(bound), withoutConstraints(found.trait))
	for _, arg := range bound.Args {
		if isConstraint(arg) && strict.isOpen(arg) {
			strict.coerces = true
			strict.match(arg.Args[0], m.projectThrough(actual, found.trait, arg.Text))
		}
	}
	m.env = strict.env
	return found.verdict
}

func (m *matcher) satisfyCall(function, bound *ty) verdict {
	inputs, output := bound.Arg(0), bound.Arg(1).Arg(0)
	parameters, ok := m.parametersOf(function)
	if !ok {
		return no
	}
	for i, parameter := range parameters[:min(len(parameters), len(inputs.Args))] {
		m.match(inputs.Args[i], parameter)
	}
	if m.isOpen(output) {
		m.match(output, m.resultOf(function, m.result(inputs).Args))
	}
	return yes
}

func withoutConstraints(bound *ty) *ty {
	if !slices.ContainsFunc(bound.Args, isConstraint) {
		return bound
	}
	return binder.InstanceOf(bound.Decl, slices.DeleteFunc(slices.Clone(bound.Args), isConstraint)...)
}
