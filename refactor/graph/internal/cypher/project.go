package cypher

import (
	"cmp"
	"math"
	"slices"
)

// A projector runs a WITH or RETURN: columns or groups, then DISTINCT, ORDER BY, SKIP and LIMIT, and WHERE.
type projector struct {
	*machine
	*projection
	next sink

	toSkip, toPass int
	weights        []int // of the columns in the row
	seen           map[string]bool
	groupIndex     map[string]int
	groupList      []group

	sorted   []sortRow
	arrivals int
	keep     int      // how many of the first sorted rows can matter
	cutoff   *sortRow // no row that sorts after it can matter
	scratch  []Value
}

type group struct {
	keys   []Value
	totals []total
}

// A total is one aggregate of one group.
type total struct {
	count int64
	value Value
	items []Value
}

type sortRow struct {
	values          []Value // the sort keys, then the columns
	arrival, weight int
}

// projectStage starts a projection, of whose rows next takes at most wanted.
func (m *machine) projectStage(c *projection, wanted int, next sink) stage {
	p := &projector{
		machine: m, projection: c, next: next,
		toSkip: m.amount(c.skip, 0), toPass: m.amount(c.limit, math.MaxInt),
		weights: make([]int, len(c.items)), seen: map[string]bool{}, groupIndex: map[string]int{},
	}
	p.keep = min(p.toSkip, maxHeld) + min(p.toPass, wanted, maxHeld)
	return stage{p.push, p.flush}
}

func (m *machine) amount(e *expr, otherwise int) int {
	if e == nil {
		return otherwise
	}
	n, ok := m.eval(e).whole()
	if !ok || n < 0 {
		m.fail(e.pos, "SKIP and LIMIT need a whole number that is not negative")
		return 0
	}
	return int(min(n, math.MaxInt))
}

func (p *projector) push() bool {
	if p.toPass == 0 {
		return false
	}
	p.compute(false)
	if len(p.aggregates) > 0 {
		return p.accumulate()
	}
	return (p.distinct && !p.isNew(p.columnKey()) || p.offer()) && p.err == nil
}

// compute fills the columns that have an aggregate, or those that have none.
func (p *projector) compute(aggregated bool) {
	for i, item := range p.items {
		if item.aggregated == aggregated {
			v := p.eval(item.value)
			p.row[item.slot] = v
			if item.value.op != opVariable && item.value.op != opAggregate { // those are counted already
				p.hold(item.value.pos, v.weight()-p.weights[i])
				p.weights[i] = v.weight()
			}
		}
	}
}

func (p *projector) columnKey() []byte {
	p.key = p.key[:0]
	for _, item := range p.items {
		if !item.aggregated && p.fits(p.pos, len(p.key)/bytesPerValue) && p.tick(p.row[item.slot].weight()) {
			p.key = p.row[item.slot].appendKey(p.key)
		}
	}
	return p.key
}

func (p *projector) isNew(key []byte) bool {
	if p.seen[string(key)] {
		return false
	}
	p.seen[string(key)] = true
	return p.hold(p.pos, 1+len(key)/bytesPerValue)
}

func (p *projector) newGroup() {
	g := group{totals: make([]total, len(p.aggregates))}
	for _, item := range p.items {
		if !item.aggregated {
			g.keys = append(g.keys, p.row[item.slot])
			p.hold(p.pos, p.row[item.slot].weight())
		}
	}
	p.groupList = append(p.groupList, g)
	p.hold(p.pos, 1+len(g.totals))
}

func (p *projector) accumulate() bool {
	key := p.columnKey()
	at, known := p.groupIndex[string(key)]
	if !known {
		at = len(p.groupList)
		p.groupIndex[string(key)] = at
		p.newGroup()
	}
	for i, a := range p.aggregates {
		v := p.eval(a.args[0])
		if v.isNull() || !p.tick(v.weight()) {
			continue
		}
		if a.distinct {
			if p.key = v.appendKey(Int(int64(at*len(p.aggregates) + i)).appendKey(p.key[:0])); !p.isNew(p.key) {
				continue
			}
		}
		p.add(a, &p.groupList[at].totals[i], v)
	}
	return p.err == nil
}

func (p *projector) add(a *expr, t *total, v Value) {
	t.count++
	switch a.name {
	case "collect":
		t.items = append(t.items, v)
		p.hold(a.pos, v.weight())
	case "min", "max":
		if t.count == 1 || order(v, t.value) < 0 == (a.name == "min") {
			p.hold(a.pos, v.weight()-t.value.weight())
			t.value = v
		}
	case "sum", "avg":
		switch {
		case !v.isNumber():
			p.fail(a.pos, "%s needs numbers, not %s", a.name, v.kind)
		case a.name == "sum" && v.kind == kindInt && t.value.kind != kindFloat:
			t.value = p.integers(a, '+', t.value.n, v.n)
		default:
			t.value = Float(t.value.float() + v.float())
		}
	}
}

func (t *total) result(aggregate string) Value {
	switch {
	case aggregate == "count" || aggregate == "sum" && t.count == 0:
		return Int(t.count)
	case aggregate == "collect":
		return List(t.items...)
	case aggregate == "avg" && t.count > 0:
		return Float(t.value.float() / float64(t.count))
	}
	return t.value
}

func (p *projector) flush() {
	if len(p.groupList) == 0 && !slices.ContainsFunc(p.items, func(it item) bool { return !it.aggregated }) {
		p.newGroup() // with nothing to group by, no rows still give a count
	}
	for _, g := range p.groupList {
		if p.restore(g); !p.offer() {
			break
		}
	}
	p.sort()
	for _, r := range p.sorted {
		for i, item := range p.items {
			p.row[item.slot] = r.values[len(p.order)+i]
		}
		if !p.pass() {
			break
		}
	}
}

func (p *projector) restore(g group) {
	keys := g.keys
	for _, item := range p.items {
		if !item.aggregated {
			p.row[item.slot], keys = keys[0], keys[1:]
		}
	}
	for i, a := range p.aggregates {
		p.row[a.slot] = g.totals[i].result(a.name)
	}
	p.compute(true)
}

// offer takes a finished row. With a limit, sorting holds only the best rows so far.
func (p *projector) offer() bool {
	if len(p.order) == 0 {
		return p.pass()
	}
	p.arrivals++
	r := sortRow{values: p.scratch[:0], arrival: p.arrivals}
	for _, key := range p.order {
		v := p.eval(key.value)
		r.values, r.weight = append(r.values, v), r.weight+v.weight()
		p.fits(p.pos, r.weight)
	}
	for _, item := range p.items {
		r.values, r.weight = append(r.values, p.row[item.slot]), r.weight+p.row[item.slot].weight()
	}
	if p.scratch = r.values; p.cutoff != nil && p.compareRows(r, *p.cutoff) > 0 {
		return p.err == nil
	}
	r.values = slices.Clone(r.values)
	if p.sorted = append(p.sorted, r); len(p.sorted) > 2*p.keep {
		p.sort()
		for _, dropped := range p.sorted[p.keep:] {
			p.held -= dropped.weight
		}
		cutoff := p.sorted[p.keep]
		p.sorted, p.cutoff = slices.Delete(p.sorted, p.keep, len(p.sorted)), &cutoff
	}
	return p.hold(p.pos, r.weight)
}

func (p *projector) sort() { slices.SortFunc(p.sorted, p.compareRows) }

func (p *projector) compareRows(a, b sortRow) int {
	if !p.tick(1) {
		return 0
	}
	for i, key := range p.order {
		if sign := order(a.values[i], b.values[i]); sign != 0 && key.descending {
			return -sign
		} else if sign != 0 {
			return sign
		}
	}
	return cmp.Compare(a.arrival, b.arrival)
}

func (p *projector) pass() bool {
	switch {
	case p.toPass == 0 || !p.tick(1):
		return false
	case p.toSkip > 0:
		p.toSkip--
		return true
	}
	p.toPass--
	return (p.where != nil && !p.holds(p.where) || p.next()) && p.toPass > 0 && p.err == nil
}
