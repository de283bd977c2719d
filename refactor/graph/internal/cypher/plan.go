package cypher

import (
	"math"
	"slices"
)

// A step binds a node, follows a link or builds a path, and then applies the filters that this has made ready.
type step struct {
	scan    *scan
	walk    *walk
	path    *path
	filters []*expr
}

// A scan lists the candidates for a node: by an index, as the ends of a bound edge, by label, or else all nodes.
type scan struct {
	slot     int
	key      string
	value    *expr // what key equals
	anyOf    bool  // value is a list
	edge     *link
	labelled []int32 // nil for all nodes
	cost     float64
}

// A walk follows a link from its bound end.
type walk struct {
	*link
	from, to           int
	way                direction
	backward           bool // from right to left
	toBound, edgeBound bool
	keepsEdges         bool // something reads the edges of a repeated link
	endsOnly           bool // it is enough to reach each end node once
}

type filter struct {
	*expr
	needs []int
}

type planner struct {
	*machine
	match   *match
	unbound map[int]bool
	links   []*link
	paths   []*path
	filters []filter
	steps   []step
}

// plan orders a match greedily: links from bound nodes first, and else the node with the fewest candidates.
func (m *machine) plan(c *match) []step {
	p := &planner{machine: m, match: c, unbound: map[int]bool{}, links: slices.Clone(c.links)}
	for _, slot := range c.binds {
		p.unbound[slot] = true
	}
	for _, whole := range c.paths {
		if m.slots[whole.slot].read {
			p.paths = append(p.paths, whole)
		}
	}
	for _, e := range c.filters {
		p.filters = append(p.filters, filter{e, p.needs(e)})
	}
	p.add(step{})
	for m.tick(len(c.nodes) * len(c.filters)) {
		if i := slices.IndexFunc(p.paths, p.isWalked); i >= 0 {
			whole := p.paths[i]
			p.paths = slices.Delete(p.paths, i, i+1)
			p.add(step{path: whole}, whole.slot)
		} else if w := p.bestWalk(); w != nil {
			p.add(step{walk: w}, w.to, w.slot)
		} else if s := p.bestScan(); s != nil {
			p.add(step{scan: s}, s.slot)
		} else {
			break
		}
	}
	return p.steps
}

// needs lists the slots that e reads and that are still unbound.
func (p *planner) needs(e *expr) []int {
	var slots []int
	e.reads(func(slot int) {
		if p.unbound[slot] && !slices.Contains(slots, slot) {
			slots = append(slots, slot)
		}
	})
	return slots
}

func (p *planner) isWaiting(e *expr) bool { return len(p.needs(e)) > 0 }

func (p *planner) isWalked(whole *path) bool {
	return !p.unbound[whole.start] && !slices.ContainsFunc(p.links, func(l *link) bool { return l.path == whole })
}

func (p *planner) add(s step, binds ...int) {
	for _, slot := range binds {
		delete(p.unbound, slot)
	}
	var waiting []filter
	for _, f := range p.filters {
		if f.needs = slices.DeleteFunc(f.needs, func(slot int) bool { return !p.unbound[slot] }); len(f.needs) == 0 {
			s.filters = append(s.filters, f.expr)
		} else {
			waiting = append(waiting, f)
		}
	}
	p.filters, p.steps = waiting, append(p.steps, s)
}

// selectivity guesses the share of candidates for a slot that its filters leave.
func (p *planner) selectivity(slot int) float64 {
	share := 1.0
	for _, f := range p.filters {
		switch {
		case len(f.needs) != 1 || f.needs[0] != slot:
		case f.op == opHasLabel:
			share *= 0.9
		default:
			share *= 0.1
		}
	}
	return share
}

func (p *planner) bestWalk() *walk {
	best, least := -1, math.Inf(1)
	for i, l := range p.links {
		if p.unbound[l.left] && p.unbound[l.right] || slices.ContainsFunc(l.values, p.isWaiting) {
			continue
		}
		cost := 0.0
		if p.unbound[l.left] || p.unbound[l.right] {
			cost = p.selectivity(l.left) * p.selectivity(l.right)
		}
		if l.repeated {
			cost += 2
		}
		if cost < least {
			best, least = i, cost
		}
	}
	if best < 0 {
		return nil
	}
	l := p.links[best]
	p.links = slices.Delete(p.links, best, best+1)
	return p.walkOf(l)
}

func (p *planner) walkOf(l *link) *walk {
	w := &walk{link: l, from: l.left, to: l.right, way: l.direction, backward: p.unbound[l.left]}
	if w.backward {
		w.from, w.to = l.right, l.left
		if w.way != eitherWay {
			w.way ^= eitherWay
		}
	}
	w.toBound, w.edgeBound = !p.unbound[w.to], !p.unbound[l.slot]
	w.keepsEdges = p.slots[l.slot].read || l.path != nil && p.slots[l.path.slot].read
	// Which edges were taken also matters to a later link that could take the same ones.
	w.endsOnly = l.repeated && p.match.asSet && !w.keepsEdges && !slices.ContainsFunc(p.links, l.competesWith)
	return w
}

func (l *link) competesWith(o *link) bool {
	return l.group == o.group && (l.types == nil || o.types == nil ||
		slices.ContainsFunc(l.types, func(t string) bool { return slices.Contains(o.types, t) }))
}

func (p *planner) bestScan() *scan {
	var best *scan
	for _, scanOf := range []func(int) *scan{p.seek, p.sweep} {
		for _, slot := range p.match.nodes {
			if !p.unbound[slot] {
				continue
			}
			if s := scanOf(slot); s != nil && (best == nil || s.cost < best.cost) {
				best = s
			}
		}
		if best != nil && best.cost < 100 { // too few to be worth counting labels
			break
		}
	}
	return best
}

// seek gives the cheapest way to a node that does not look at every node, if there is one.
func (p *planner) seek(slot int) *scan {
	for _, l := range p.links {
		if !p.unbound[l.slot] && (l.left == slot || l.right == slot) {
			return &scan{slot: slot, edge: l}
		}
	}
	var best *scan
	consider := func(property, value *expr, anyOf bool) {
		if property.op != opProperty || !property.args[0].isVariable(slot) || p.isWaiting(value) {
			return
		}
		if _, indexed := p.graph.Find(property.name, ""); !indexed {
			return
		}
		s := &scan{slot: slot, key: property.name, value: value, anyOf: anyOf, cost: 10}
		if !value.value.isNull() || value.op == opParameter {
			s.cost = float64(len(p.find(s)))
		}
		if best == nil || s.cost < best.cost {
			best = s
		}
	}
	for _, f := range p.filters {
		switch f.op {
		case opEqual:
			consider(f.args[0], f.args[1], false)
			consider(f.args[1], f.args[0], false)
		case opIn:
			consider(f.args[0], f.args[1], true)
		}
	}
	return best
}

func (e *expr) isVariable(slot int) bool { return e.op == opVariable && e.slot == slot }

// sweep scans the nodes of a label, or all. Its cost favours the end whose filters leave least to walk from.
func (p *planner) sweep(slot int) *scan {
	s, count := &scan{slot: slot}, p.graph.NodeCount()
	for _, f := range p.filters {
		if f.op == opHasLabel && f.args[0].isVariable(slot) {
			s.labelled = p.withLabel(f.names)
			count = len(s.labelled)
			break
		}
	}
	s.cost = float64(count) * (0.1 + p.selectivity(slot))
	return s
}

// withLabel lists the nodes that have any of the labels, in order. It is never nil.
func (m *machine) withLabel(labels []string) []int32 {
	nodes := []int32{}
	for node := range m.graph.NodeCount() {
		if slices.Contains(labels, m.graph.Label(node)) {
			nodes = append(nodes, int32(node))
		}
	}
	m.tick(checkEvery)
	return nodes
}
