package cypher

import (
	"context"
	"fmt"
	"math"
	"regexp"
	"slices"
)

// A machine is one run of a query. It keeps its first error, after which every loop stops at its next tick.
type machine struct {
	*Query
	ctx     context.Context
	graph   Graph
	options Options
	err     error

	row     []Value
	used    [][]int32 // by group, the edges that the current row has taken
	plans   map[*match][]step
	regexps map[*expr]*regexp.Regexp
	sets    map[*expr]*set
	key     []byte // scratch

	untilCheck   int // work left before the next look at the context
	held, cached int // values in memory, and those in sets
	hops         int // edges in used
}

// checkEvery is how much work, in values touched, passes between two looks at the context.
const checkEvery = 4096

// tick counts work, and reports whether the run goes on.
func (m *machine) tick(work int) bool {
	if m.untilCheck -= work; m.untilCheck <= 0 {
		m.checkContext()
	}
	return m.err == nil
}

func (m *machine) checkContext() {
	m.untilCheck = checkEvery
	if err := m.ctx.Err(); err != nil && m.err == nil {
		m.err = fmt.Errorf("the query was stopped before it finished: %w", err)
	}
}

func (m *machine) fail(pos int, format string, args ...any) Value {
	if m.err == nil {
		m.err = errorAt(m.source, pos, format, args...)
	}
	return Null
}

// fits reports whether there is room for so many more values.
func (m *machine) fits(pos, weight int) bool {
	if m.held+weight > maxHeld {
		m.fail(pos, "the query holds more than %d values in memory; narrow it, or add a LIMIT", maxHeld)
	}
	return m.tick(max(weight, 0))
}

func (m *machine) hold(pos, weight int) bool {
	ok := m.fits(pos, weight)
	m.held += weight
	return ok
}

// bounded passes a new value on, unless it is past a limit.
func (m *machine) bounded(pos int, v Value) Value {
	if v.c != nil && v.c.depth > maxNesting {
		m.fail(pos, "lists are nested more than %d deep", maxNesting)
	}
	if !m.fits(pos, v.weight()) {
		return Null
	}
	return v
}

// A stage is a running clause. One that holds rows back passes them on in flush.
type stage struct {
	push  sink
	flush func()
}

func (m *machine) run() *Result {
	result := &Result{Columns: slices.Clone(m.columns)}
	last := m.clauses[len(m.clauses)-1].project
	next, wanted := m.output(last, result), math.MaxInt
	if m.options.MaxRows > 0 {
		wanted = min(m.options.MaxRows, maxHeld) + 1
	}
	var stages []stage
	for _, c := range slices.Backward(m.clauses) {
		var s stage
		switch {
		case c.match != nil:
			s.push = m.matchStage(c.match, next)
		case c.unwind != nil:
			s.push = m.unwindStage(c.unwind, next)
		default:
			s = m.projectStage(c.project, wanted, next)
		}
		stages, next, wanted = append(stages, s), s.push, math.MaxInt
	}
	if m.tick(checkEvery) {
		next()
	}
	for _, s := range slices.Backward(stages) {
		if s.flush != nil && m.err == nil {
			s.flush()
		}
	}
	return result
}

func (m *machine) matchStage(c *match, next sink) sink {
	if !c.optional {
		return func() bool { return m.search(c, next) }
	}
	return func() bool {
		found := false
		more := m.search(c, func() bool {
			found = true
			return next()
		})
		if found || !more {
			return more
		}
		for _, slot := range c.binds {
			m.row[slot] = Null
		}
		return next()
	}
}

func (m *machine) unwindStage(c *unwind, next sink) sink {
	return func() bool {
		list := m.eval(c.list)
		m.hold(c.list.pos, list.weight())
		defer func() { m.held -= list.weight() }()
		for _, item := range asItems(list) {
			if m.row[c.slot] = item; !m.tick(1) || !next() {
				return false
			}
		}
		return m.err == nil
	}
}

func (m *machine) output(c *projection, result *Result) sink {
	return func() bool {
		if len(result.Rows) == m.options.MaxRows && m.options.MaxRows > 0 {
			result.Truncated = true
			return false
		}
		row := make([]Value, len(c.items))
		for i, item := range c.items {
			row[i] = m.export(c.pos, m.row[item.slot])
			m.hold(c.pos, row[i].weight())
		}
		result.Rows = append(result.Rows, row)
		return m.err == nil
	}
}

// export replaces the nodes, edges and paths in v by maps.
func (m *machine) export(pos int, v Value) Value {
	switch v.kind {
	case kindNode, kindEdge:
		keys, values := []string{"_label"}, []Value{String(m.labelOf(v))}
		if v.kind == kindEdge {
			from, to := m.graph.Ends(int(v.n))
			keys = append(keys, "_src", "_dst")
			values = append(values, m.graph.NodeProperty(from, "id"), m.graph.NodeProperty(to, "id"))
		}
		moreKeys, moreValues := m.fields(v)
		return compose(kindMap, append(keys, moreKeys...), append(values, moreValues...))
	case kindPath:
		return m.export(pos, compose(kindMap, []string{"_nodes", "_rels"}, []Value{everyOther(v, 0), everyOther(v, 1)}))
	case kindList, kindMap:
		g := gatherer{m: m, pos: pos}
		for _, item := range v.c.items {
			if !g.add(m.export(pos, item)) {
				break
			}
		}
		return g.done(v.kind, v.c.keys)
	}
	return v
}
