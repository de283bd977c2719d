package cypher

import (
	"iter"
	"slices"
)

// A sink takes the current row, and reports whether it wants more.
type sink func() bool

// search binds the match's slots in every way that fits the graph, and reports whether emit always wanted more.
func (m *machine) search(c *match, emit sink) bool {
	steps, planned := m.plans[c]
	if !planned {
		steps = m.plan(c)
		m.plans[c] = steps
	}
	for _, slot := range c.nodes {
		if !m.isGiven(c, slot, kindNode) {
			return m.err == nil
		}
	}
	for _, l := range c.links {
		if !m.isGiven(c, l.slot, kindEdge) {
			return m.err == nil
		}
	}
	return m.err == nil && m.perform(steps, emit)
}

// isGiven reports whether a slot is the match's own, or holds a value of the right kind. Null matches nothing.
func (m *machine) isGiven(c *match, slot int, k kind) bool {
	if len(c.binds) > 0 && slot >= c.binds[0] || m.row[slot].kind == k {
		return true
	}
	if !m.row[slot].isNull() {
		m.fail(c.pos, "%s is %s, not %s", m.slots[slot].name, m.row[slot].kind, k)
	}
	return false
}

func (m *machine) perform(steps []step, emit sink) bool {
	if len(steps) == 0 {
		return emit()
	}
	s := &steps[0]
	next := func() bool {
		for _, f := range s.filters {
			if !m.holds(f) {
				return m.err == nil
			}
		}
		return m.tick(1) && m.perform(steps[1:], emit)
	}
	switch {
	case s.scan != nil:
		return m.scan(s.scan, next)
	case s.walk != nil:
		return m.walk(s.walk, next)
	case s.path != nil:
		m.row[s.path.slot] = m.pathValue(s.path)
	}
	return next()
}

func (m *machine) scan(s *scan, next sink) bool {
	nodes := s.labelled
	switch {
	case s.edge != nil:
		from, to := m.graph.Ends(int(m.row[s.edge.slot].n))
		nodes = slices.Compact([]int32{int32(from), int32(to)})
	case s.value != nil:
		nodes = m.find(s)
	case nodes == nil:
		for node := range m.graph.NodeCount() {
			if m.row[s.slot] = nodeValue(node); !next() {
				return false
			}
		}
	}
	for _, node := range nodes {
		if m.row[s.slot] = nodeValue(int(node)); !next() {
			return false
		}
	}
	return m.err == nil
}

func (m *machine) find(s *scan) []int32 {
	if !s.anyOf {
		return m.lookUp(s.key, m.eval(s.value))
	}
	var nodes []int32
	seen := map[string]bool{}
	for _, v := range asItems(m.evalAs(s.value, kindList)) {
		if v.kind == kindString && !seen[v.s] && m.tick(1) {
			seen[v.s] = true
			nodes = append(nodes, m.lookUp(s.key, v)...)
		}
	}
	return nodes
}

func (m *machine) lookUp(key string, v Value) []int32 {
	if v.kind != kindString {
		return nil
	}
	nodes, _ := m.graph.Find(key, v.s)
	return nodes
}

// A walker is one use of a walk.
type walker struct {
	*machine
	*walk
	wanted []Value // of the link's keys
}

func (m *machine) walk(w *walk, next sink) bool {
	k := walker{machine: m, walk: w}
	for _, value := range w.values {
		k.wanted = append(k.wanted, m.eval(value))
	}
	return k.trails(int(m.row[w.from].n), 0, next) && m.err == nil
}

// neighbours yields each edge that the link may take from a node, with its other end.
func (k *walker) neighbours(node int) iter.Seq2[int32, int] {
	return func(yield func(int32, int) bool) {
		if k.way&outward != 0 {
			for _, edge := range k.graph.Out(node) {
				if !k.mayTake(edge) {
					continue
				}
				if _, to := k.graph.Ends(int(edge)); !yield(edge, to) {
					return
				}
			}
		}
		if k.way&inward != 0 {
			for _, edge := range k.graph.In(node) {
				if !k.mayTake(edge) {
					continue
				}
				// With no direction, a loop is one match, and was an outward edge already.
				if from, _ := k.graph.Ends(int(edge)); (from != node || k.way == inward) && !yield(edge, from) {
					return
				}
			}
		}
	}
}

func (k *walker) mayTake(edge int32) bool {
	used := k.used[k.group]
	if !k.tick(1+len(used)/16) || k.edgeBound && k.row[k.slot].n != int64(edge) || !k.hasType(edge, k.types) {
		return false
	}
	for i, key := range k.keys {
		if !equal(k.graph.EdgeProperty(int(edge), key), k.wanted[i]).isTrue() {
			return false
		}
	}
	return !slices.Contains(used, edge)
}

// trails extends a trail of some hops, which ends at node, in every way that repeats no edge.
func (k *walker) trails(node, hops int, next sink) bool {
	if k.endsOnly && hops+1 >= k.min {
		return k.reach(node, hops, next)
	}
	if hops >= k.min && !k.arrive(node, hops, next) {
		return false
	}
	if hops == k.max {
		return true
	}
	for edge, other := range k.neighbours(node) {
		if k.hops >= maxHops {
			k.fail(k.pos, "a path is longer than %d relationships; give * an upper bound, or return DISTINCT nodes", maxHops)
			return false
		}
		k.used[k.group] = append(k.used[k.group], edge)
		k.hops++
		more := k.trails(other, hops+1, next)
		k.hops--
		k.used[k.group] = k.used[k.group][:len(k.used[k.group])-1]
		if !more {
			return false
		}
	}
	return true
}

func (k *walker) arrive(node, hops int, next sink) bool {
	if k.toBound && k.row[k.to].n != int64(node) {
		return true
	}
	k.row[k.to] = nodeValue(node)
	switch used := k.used[k.group]; {
	case !k.repeated:
		k.row[k.slot] = edgeValue(used[len(used)-1])
	case k.keepsEdges:
		edges := make([]Value, hops)
		for i, edge := range used[len(used)-hops:] {
			edges[i] = edgeValue(edge)
		}
		if k.backward {
			slices.Reverse(edges)
		}
		k.row[k.slot] = List(edges...)
		k.tick(hops)
	}
	return next()
}

// reach finishes a trail that is at most one hop short of its least length, breadth first, and arrives at each node once.
// That loses no end node, since a shortest way to it repeats no edge, and neither does a shortest cycle through start.
func (k *walker) reach(start, hops int, next sink) bool {
	type visit struct{ depth, firstEdge int32 }
	seen, queue := map[int]visit{start: {}}, []int{start}
	left, returned, more := k.max-hops, hops >= k.min, true
	arrive := func(node int) (goOn bool) {
		more = k.arrive(node, 0, next)
		return more && (!k.toBound || k.row[k.to].n != int64(node))
	}
	if returned && !arrive(start) {
		return more
	}
	for ; len(queue) > 0 && int(seen[queue[0]].depth) < left; queue = queue[1:] {
		here := seen[queue[0]]
		for edge, other := range k.neighbours(queue[0]) {
			if here.depth == 0 {
				here.firstEdge = edge
			}
			there, known := seen[other]
			if !known {
				seen[other], queue = visit{here.depth + 1, here.firstEdge}, append(queue, other)
				if !arrive(other) {
					return more
				}
				continue
			}
			closes := other == start && (here.depth == 0 || edge != here.firstEdge)
			if k.way == eitherWay && other != start { // two branches meet
				closes = there.firstEdge != here.firstEdge && int(here.depth+there.depth) < left
			}
			if closes && !returned {
				if returned = true; !arrive(start) {
					return more
				}
			}
		}
	}
	return true
}

func (m *machine) pathValue(p *path) Value {
	at := int(m.row[p.start].n)
	items := []Value{nodeValue(at)}
	for _, l := range p.links {
		for _, edge := range asItems(m.row[l.slot]) {
			from, to := m.graph.Ends(int(edge.n))
			at = from + to - at
			items = append(items, edge, nodeValue(at))
		}
	}
	m.tick(len(items))
	return compose(kindPath, nil, items)
}
