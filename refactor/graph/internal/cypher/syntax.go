package cypher

import "slices"

// A variable describes a slot of the row. No two bindings share a slot.
type variable struct {
	name string
	kind kind // kindNull if it is not known before the run
	read bool
}

// A clause has one of its three fields.
type clause struct {
	match   *match
	unwind  *unwind
	project *projection
}

type unwind struct {
	list *expr
	slot int
}

// A match is a run of MATCH clauses, one OPTIONAL MATCH, or the pattern of a subquery.
type match struct {
	pos      int
	optional bool
	asSet    bool  // whatever follows gives the same answer however often a row repeats
	binds    []int // the slots that it fills
	nodes    []int
	links    []*link
	paths    []*path
	filters  []*expr // the conjuncts of WHERE, and the patterns' labels and properties
}

// A link is a relationship pattern.
type link struct {
	pos, slot   int
	left, right int // node slots
	direction   direction
	group       int      // the links of one clause, which never share an edge
	types       []string // nil for any
	repeated    bool
	min, max    int
	keys        []string // the properties of every edge of a repeated link
	values      []*expr
	path        *path
}

// A direction says which of a node's edges are followed.
type direction uint8

const (
	outward direction = 1 << iota
	inward
	eitherWay = outward | inward
)

type path struct {
	slot, start int
	links       []*link
}

// A projection is a WITH or a RETURN.
type projection struct {
	pos         int
	distinct    bool
	items       []item
	aggregates  []*expr
	order       []sortKey
	skip, limit *expr
	where       *expr
}

type item struct {
	name       string
	value      *expr
	slot       int
	aggregated bool
}

type sortKey struct {
	value      *expr
	descending bool
}

type operator uint8

const (
	opLiteral operator = iota
	opParameter
	opVariable
	opProperty
	opHasLabel // any of names
	opHasType  // any of names
	opList
	opMap
	opIndex
	opSlice
	opCall
	opAggregate // its result is in slot
	opCase      // conditions and results by turns, then the default
	opCaseOf    // the same, after a subject
	opEach      // a comprehension or quantifier: list, condition, result
	opReduce    // list, first value, step; the item is in slot, and the total in the next
	opExists
	opCount
	opCollect // a pattern comprehension
	opNot
	opIsNull
	opAnd
	opOr
	opXor
	opEqual
	opCompare
	opIn
	opText
	opRegexp
	opArithmetic
)

type expr struct {
	op       operator
	pos      int
	name     string
	names    []string
	args     []*expr
	slot     int
	value    Value
	distinct bool
	function *function
	match    *match
}

func literal(pos int, v Value) *expr { return &expr{op: opLiteral, pos: pos, value: v} }

func apply(op operator, pos int, args ...*expr) *expr { return &expr{op: op, pos: pos, args: args} }

// reads calls visit with each slot that e takes from outside itself.
func (e *expr) reads(visit func(slot int)) {
	outer := visit
	switch {
	case e.op == opVariable || e.op == opAggregate:
		visit(e.slot)
		return
	case e.op == opEach || e.op == opReduce:
		visit = func(slot int) {
			if slot != e.slot && (e.op == opEach || slot != e.slot+1) {
				outer(slot)
			}
		}
	case e.match != nil:
		visit = func(slot int) {
			if !slices.Contains(e.match.binds, slot) {
				outer(slot)
			}
		}
		e.match.reads(visit)
	}
	for _, arg := range e.args {
		arg.reads(visit)
	}
}

func (c *match) reads(visit func(slot int)) {
	for _, slot := range c.nodes {
		visit(slot)
	}
	for _, l := range c.links {
		visit(l.slot)
		for _, value := range l.values {
			value.reads(visit)
		}
	}
	for _, filter := range c.filters {
		filter.reads(visit)
	}
}

// same reports whether two expressions are written alike, over the same variables.
func (e *expr) same(o *expr) bool {
	if e.op == opVariable {
		return o.op == opVariable && e.slot == o.slot
	}
	return e.op == o.op && e.name == o.name && (e.op != opLiteral || e.value == o.value) && e.distinct == o.distinct &&
		e.match == o.match && slices.Equal(e.names, o.names) && slices.EqualFunc(e.args, o.args, (*expr).same)
}

func (c *match) addFilter(e *expr) {
	if e.op == opAnd {
		c.addFilter(e.args[0])
		c.addFilter(e.args[1])
		return
	}
	c.filters = append(c.filters, e)
}
