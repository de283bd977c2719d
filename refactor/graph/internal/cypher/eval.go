package cypher

import (
	"math"
	"slices"
	"strings"
)

// eval gives an expression's value in the current row. After an error it gives null.
func (m *machine) eval(e *expr) Value {
	if !m.tick(1) {
		return Null
	}
	switch e.op {
	case opLiteral:
		return e.value
	case opParameter:
		return m.options.Params[e.name]
	case opVariable, opAggregate:
		return m.row[e.slot]
	case opProperty:
		return m.property(e.pos, m.eval(e.args[0]), e.name)
	case opHasLabel, opHasType:
		return m.hasLabel(e)
	case opList, opMap:
		return m.construct(e)
	case opSlice:
		return m.slice(e)
	case opCall:
		return m.call(e)
	case opCase, opCaseOf:
		return m.choose(e)
	case opEach:
		return m.each(e)
	case opReduce:
		return m.reduce(e)
	case opExists, opCount, opCollect:
		return m.subquery(e)
	case opIsNull:
		return Bool(m.eval(e.args[0]).isNull())
	case opNot, opAnd, opOr, opXor:
		return m.logic(e)
	}
	held := m.held
	a, b := m.pin(e.args[0], m.eval(e.args[0])), m.eval(e.args[1])
	m.unpin(held)
	m.tick(a.weight() + b.weight())
	return m.binary(e, a, b)
}

// evalAs is eval for a place that takes only one kind, or null.
func (m *machine) evalAs(e *expr, k kind) Value {
	v := m.eval(e)
	if v.kind != k && !v.isNull() {
		return m.fail(e.pos, "expected %s, but this is %s", k, v.kind)
	}
	return v
}

// pin counts the value of e as held while other operands are worked out, unless it is counted already.
func (m *machine) pin(e *expr, v Value) Value {
	if e.op != opVariable && e.op != opAggregate {
		m.held += v.weight()
	}
	return v
}

func (m *machine) unpin(held int) { m.held = held }

func (m *machine) list(e *expr) Value { return m.pin(e, m.evalAs(e, kindList)) }

func (m *machine) holds(e *expr) bool { return m.evalAs(e, kindBool).isTrue() }

func (m *machine) property(pos int, of Value, key string) Value {
	switch of.kind {
	case kindNull:
	case kindNode:
		if key == "content" {
			m.tick(checkEvery)
		}
		return m.graph.NodeProperty(int(of.n), key)
	case kindEdge:
		return m.graph.EdgeProperty(int(of.n), key)
	case kindMap:
		if i := slices.Index(of.c.keys, key); i >= 0 {
			return of.c.items[i]
		}
	default:
		m.fail(pos, "%s has no property %s", of.kind, key)
	}
	return Null
}

func (m *machine) hasLabel(e *expr) Value {
	if e.op == opHasType {
		if edge := m.evalAs(e.args[0], kindEdge); !edge.isNull() {
			return Bool(m.hasType(int32(edge.n), e.names))
		}
	} else if node := m.evalAs(e.args[0], kindNode); !node.isNull() {
		return Bool(slices.Contains(e.names, m.graph.Label(int(node.n))))
	}
	return Null
}

func (m *machine) hasType(edge int32, types []string) bool {
	return types == nil || slices.Contains(types, m.graph.EdgeProperty(int(edge), "type").s)
}

func (m *machine) logic(e *expr) Value {
	a := m.evalAs(e.args[0], kindBool)
	if e.op == opNot {
		if a.isNull() {
			return Null
		}
		return Bool(a.isFalse())
	}
	decides := func(v Value) bool { return e.op == opAnd && v.isFalse() || e.op == opOr && v.isTrue() }
	if decides(a) {
		return a
	}
	switch b := m.evalAs(e.args[1], kindBool); {
	case decides(b):
		return b
	case a.isNull() || b.isNull():
		return Null
	case e.op == opXor:
		return Bool(a.n != b.n)
	}
	return a
}

func (m *machine) binary(e *expr, a, b Value) Value {
	switch {
	case e.op == opIn && !b.isNull():
		return m.member(e, a, b)
	case a.isNull() || b.isNull():
		return Null
	case e.op == opEqual:
		return equal(a, b)
	case e.op == opIndex:
		return m.index(e, a, b)
	case e.op == opArithmetic:
		return m.arithmetic(e, a, b)
	case e.op == opCompare:
		if sign, ok := compare(a, b); ok {
			return Bool(strings.IndexByte(e.name, "<=>"[sign+1]) >= 0)
		} else if a.isNumber() && b.isNumber() {
			return Bool(false) // NaN
		}
		return Null
	}
	switch a = a.asText(); {
	case a.kind != kindString || b.kind != kindString:
		return Null
	case e.op == opRegexp:
		return m.matches(e, a.s, b.s)
	case e.name == "STARTS":
		return Bool(strings.HasPrefix(a.s, b.s))
	case e.name == "ENDS":
		return Bool(strings.HasSuffix(a.s, b.s))
	}
	return Bool(strings.Contains(a.s, b.s))
}

func (m *machine) index(e *expr, of, at Value) Value {
	if at.kind == kindString {
		return m.property(e.pos, of, at.s)
	}
	if of.kind != kindList || at.kind != kindInt {
		return m.fail(e.pos, "cannot index %s with %s", of.kind, at.kind)
	}
	size := int64(len(of.c.items))
	if at.n < -size || at.n >= size {
		return Null
	}
	return of.c.items[(at.n+size)%size]
}

func (m *machine) slice(e *expr) Value {
	defer m.unpin(m.held)
	list, from, to := m.list(e.args[0]), m.evalAs(e.args[1], kindInt), m.evalAs(e.args[2], kindInt)
	if list.isNull() || from.isNull() || to.isNull() {
		return Null
	}
	size := int64(len(list.c.items))
	place := func(n int64) int64 {
		if n < 0 {
			return max(n+size, 0)
		}
		return min(n, size)
	}
	start := place(from.n)
	return m.bounded(e.pos, List(slices.Clone(list.c.items[start:max(start, place(to.n))])...))
}

func (m *machine) arithmetic(e *expr, a, b Value) Value {
	switch joins := e.name == "+"; {
	case a.kind == kindInt && b.kind == kindInt && e.name != "^":
		return m.integers(e, e.name[0], a.n, b.n)
	case a.isNumber() && b.isNumber():
		return Float(floats(e.name[0], a.float(), b.float()))
	case joins && (a.kind == kindList || b.kind == kindList):
		return m.bounded(e.pos, List(slices.Concat(asItems(a), asItems(b))...))
	case joins && a.kind >= kindString && b.kind >= kindString && (a.kind == kindString || b.kind == kindString):
		return m.bounded(e.pos, String(a.String()+b.String()))
	}
	return m.fail(e.pos, "%s cannot take %s and %s", e.name, a.kind, b.kind)
}

func asItems(v Value) []Value {
	switch v.kind {
	case kindNull:
		return nil
	case kindList:
		return v.c.items
	}
	return []Value{v}
}

func (m *machine) integers(e *expr, symbol byte, a, b int64) Value {
	var n int64
	var fits bool
	switch {
	case symbol == '+':
		n = a + b
		fits = n > a == (b > 0)
	case symbol == '-':
		n = a - b
		fits = n < a == (b > 0)
	case symbol == '*':
		n = a * b
		fits = a == 0 || n/a == b && (a != -1 || b != math.MinInt64)
	case b == 0:
		return m.fail(e.pos, "division by zero")
	case symbol == '/':
		n, fits = a/b, a != math.MinInt64 || b != -1
	default:
		n, fits = a%b, true
	}
	if !fits {
		return m.fail(e.pos, "integer overflow")
	}
	return Int(n)
}

func floats(symbol byte, a, b float64) float64 {
	switch symbol {
	case '+':
		return a + b
	case '-':
		return a - b
	case '*':
		return a * b
	case '/':
		return a / b
	case '%':
		return math.Mod(a, b)
	}
	return math.Pow(a, b)
}

// A gatherer builds a list, whose items count as held until it is done.
type gatherer struct {
	m           *machine
	pos, weight int
	items       []Value
}

func (g *gatherer) add(v Value) bool {
	g.items = append(g.items, v)
	g.weight += v.weight()
	return g.m.hold(g.pos, v.weight())
}

func (g *gatherer) done(k kind, keys []string) Value {
	g.m.held -= g.weight
	return g.m.bounded(g.pos, compose(k, keys, g.items))
}

func (m *machine) construct(e *expr) Value {
	if !e.value.isNull() {
		return e.value
	}
	g := gatherer{m: m, pos: e.pos}
	for _, arg := range e.args {
		g.add(m.eval(arg))
	}
	if e.op == opMap {
		return g.done(kindMap, e.names)
	}
	return g.done(kindList, nil)
}

func (m *machine) choose(e *expr) Value {
	args, applies := e.args, m.holds
	if e.op == opCaseOf {
		defer m.unpin(m.held)
		subject := m.pin(args[0], m.eval(args[0]))
		args = args[1:]
		applies = func(e *expr) bool { return m.tick(subject.weight()) && equal(subject, m.eval(e)).isTrue() }
	}
	for ; len(args) > 1; args = args[2:] {
		if applies(args[0]) {
			return m.eval(args[1])
		}
	}
	return m.eval(args[0])
}

func (m *machine) each(e *expr) Value {
	defer m.unpin(m.held)
	list := m.list(e.args[0])
	if list.isNull() {
		return Null
	}
	if e.name != "" {
		return m.quantify(e, list.c.items)
	}
	g := gatherer{m: m, pos: e.pos}
	for _, item := range list.c.items {
		if m.row[e.slot] = item; m.holds(e.args[1]) {
			g.add(m.eval(e.args[2]))
		}
	}
	return g.done(kindList, nil)
}

func (m *machine) quantify(e *expr, items []Value) Value {
	hits, open := 0, false
	for _, item := range items {
		m.row[e.slot] = item
		v := m.evalAs(e.args[1], kindBool)
		open = open || v.isNull()
		if v.isNull() || v.isTrue() == (e.name == "all") { // for all, a hit is a counterexample
			continue
		}
		if hits++; hits > 1 || e.name != "single" {
			return Bool(e.name == "any")
		}
	}
	if open {
		return Null
	}
	return Bool(e.name == "all" || e.name == "none" || hits == 1)
}

func (m *machine) reduce(e *expr) Value {
	defer m.unpin(m.held)
	list, total := m.list(e.args[0]), m.eval(e.args[1])
	if list.isNull() {
		return Null
	}
	for _, item := range list.c.items {
		held := m.held
		m.row[e.slot], m.row[e.slot+1] = item, m.pin(e, total)
		total = m.eval(e.args[2])
		m.unpin(held)
	}
	return total
}

func (m *machine) subquery(e *expr) Value {
	count, g := int64(0), gatherer{m: m, pos: e.pos}
	m.search(e.match, func() bool {
		count++
		return e.op == opCount || e.op == opCollect && g.add(m.eval(e.args[0]))
	})
	switch e.op {
	case opExists:
		return Bool(count > 0)
	case opCount:
		return Int(count)
	}
	return g.done(kindList, nil)
}
