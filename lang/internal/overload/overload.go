// Package overload chooses among functions of one name when the types of some
// arguments are not known. It assumes that the call compiles, and never drops a
// candidate that the compiler might choose.
package overload

import "slices"

// A Fit answers a question about types. The zero value is the cautious one.
type Fit int8

// The answers, in order, so that min is "and" and max is "or".
const (
	No Fit = iota - 1
	Maybe
	Yes
)

// FitIf returns Yes or No.
func FitIf(holds bool) Fit {
	if holds {
		return Yes
	}
	return No
}

// Rules are a language's part of the choice.
type Rules[C any] struct {
	// Phases counts the rounds in which the language looks for candidates that apply,
	// such as without conversions, with them, and with variadic parameters.
	Phases int
	// Applies reports whether a candidate takes the arguments in a phase.
	Applies func(candidate C, phase int) Fit
	// Beats reports whether a is proven to be preferred to b where both apply.
	Beats func(a, b C, phase int) bool
}

// Choose returns the candidates that the call may mean, in their order. One is a
// proof; none means that nothing takes the arguments.
func (r Rules[C]) Choose(candidates []C) (possible []C) {
	open, beaten := make([]bool, len(candidates)), make([]bool, len(candidates))
	for phase := range r.Phases {
		fits := make([]Fit, len(candidates))
		for i, c := range candidates {
			fits[i] = r.Applies(c, phase)
		}
		for i, c := range candidates {
			for j, rival := range candidates {
				beaten[i] = beaten[i] || fits[i] != No && i != j && fits[j] == Yes && r.Beats(rival, c, phase)
			}
			open[i] = open[i] || fits[i] != No && !beaten[i]
		}
		if slices.Contains(fits, Yes) {
			break
		}
	}
	for i, c := range candidates {
		if open[i] {
			possible = append(possible, c)
		}
	}
	return possible
}
