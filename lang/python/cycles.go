package python

import (
	"slices"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/lang/internal/syntax"
)

// The limits on a type that depends on itself.
const (
	maxRounds       = 5
	maxPendingSteps = 8
	maxPendingDepth = 6
	maxPendingPaths = 32
	maxTypeParts    = 400
)

// settle memoises a type that may depend on itself, as node does in
//
//	node = first
//	while node: node = node.parent
//
// The cycle is cut with a pending type, which records what is applied to it.
// Those steps are then repeated on what is known, until nothing is new.
func (q query) settle(node syntax.Node, aspect string, compute func() *binder.Type) *binder.Type {
	pending := &binder.Type{Form: pendingForm, Node: node, Text: aspect}
	return q.types.Get(q.Task, typeKey{node, aspect}, pending, func() *binder.Type {
		typ, known := pruned(compute()), binder.NeverType
		for range maxRounds {
			grown := q.fill(typ, pending, known, 0)
			if grown == typ || covers(known, grown, 0) {
				return grown
			}
			known = grown
		}
		return q.fill(typ, pending, binder.CutType, 0)
	})
}

// pruned gives up on the pending alternatives of a type that has too many. Each branch
// of a loop that assigns a variable from itself multiplies them.
func pruned(typ *binder.Type) *binder.Type {
	if partsOf(typ, maxTypeParts) > maxTypeParts {
		return binder.CutType // such as a dictionary whose values are taken to hold it again
	}
	if typ.Form != binder.Union || len(typ.Args) <= maxPendingPaths {
		return typ
	}
	known := slices.DeleteFunc(slices.Clone(typ.Args), func(option *binder.Type) bool { return option.Form == pendingForm })
	if len(typ.Args)-len(known) <= maxPendingPaths {
		return typ
	}
	return binder.UnionOf(append(known, binder.CutType)...)
}

// partsOf counts the parts of a type, and stops soon after the limit.
func partsOf(typ *binder.Type, limit int) int {
	count := 1
	for _, arg := range typ.Args {
		if count > limit {
			break
		}
		count += partsOf(arg, limit-count)
	}
	return count
}

// fill puts a value in each place of a pending type. It returns typ itself if there is none.
func (q query) fill(typ, pending, value *binder.Type, depth int) *binder.Type {
	if typ.Form == pendingForm {
		if typ.Node != pending.Node || typ.Text != pending.Text {
			return typ
		}
		for _, step := range typ.Args {
			if step.Node.Exists() {
				value = q.apply(step.Node, value)
			} else {
				value = q.elementOf(value, false)
			}
		}
		return value
	}
	result := typ
	for i, arg := range typ.Args {
		if depth > maxPendingDepth {
			break // what stays pending counts as unknown
		}
		if filled := q.fill(arg, pending, value, depth+1); filled != arg {
			if result == typ {
				clone := *typ
				result, clone.Args = &clone, slices.Clone(typ.Args)
			}
			result.Args[i] = filled
		}
	}
	if result != typ && typ.Form == binder.Union {
		return pruned(binder.UnionOf(result.Args...))
	}
	return result
}

// covers reports whether each alternative of inner is among those of outer, in any order.
func covers(outer, inner *binder.Type, depth int) bool {
	return depth <= maxPendingDepth && !slices.ContainsFunc(inner.Alternatives(), func(a *binder.Type) bool {
		return !slices.ContainsFunc(outer.Alternatives(), func(b *binder.Type) bool {
			return a.Equal(b) || a.Form == b.Form && a.Form != pendingForm && a.Decl.Same(b.Decl) && a.Node == b.Node && a.Text == b.Text &&
				slices.EqualFunc(b.Args, a.Args, func(b, a *binder.Type) bool { return covers(b, a, depth+1) })
		})
	})
}

// postponed records a step on a pending type: an expression, or with none, iteration.
func postponed(pending *binder.Type, step syntax.Node) *binder.Type {
	if len(pending.Args) >= maxPendingSteps {
		return binder.CutType
	}
	later := *pending
	later.Args = append(slices.Clip(pending.Args), &binder.Type{Form: binder.Literal, Node: step})
	return &later
}

// apply returns the type of an attribute, call, subscript or operator, given that of its left part.
func (q query) apply(n syntax.Node, left *binder.Type) *binder.Type {
	return left.Map(func(left *binder.Type) *binder.Type {
		switch {
		case left.Form == pendingForm:
			return postponed(left, n)
		case left.Form == binder.Unknown:
			return left
		case n.Is("call"):
			return q.call(left, q.argumentsAt(n))
		case n.Is("subscript"):
			return q.index(left, n)
		case n.Is("binary_operator", "augmented_assignment"):
			return q.operate(left, n)
		}
		return q.attribute(left, n.LastChild().Text())
	})
}
