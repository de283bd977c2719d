package graph

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// From each entry point a few flows are traced, breadth first. Whatever those leave
// out then gets a flow of its own, so all code that an entry point reaches is in one.
const (
	minSteps       = 3
	maxSteps       = 10
	flowsPerEntry  = 12
	visitsPerEntry = 64
)

// A flow is a chain of calls from an entry point.
type flow struct {
	id, label string
	steps     []nodeID
	// crosses is true if it leaves its first folder.
	crosses bool
}

func (f flow) kind() string {
	if f.crosses {
		return "cross_community"
	}
	return "intra_community"
}

type flows struct {
	all []flow
	// through gives the flows that each node is in.
	through [][]int32
	// starting gives the flows of each entry point.
	starting map[nodeID][]int32
}

// callees returns what runs next: what n calls, and what overrides it.
func (m *model) callees(n nodeID) (next []nodeID) {
	for e := range m.edgesFrom(n) {
		if e.relation == calls && e.to != n && m.nodes[e.to].decl != nil && !m.nodes[e.to].isTest {
			next = append(next, e.to)
		}
	}
	for e := range m.edgesTo(n) {
		if (e.relation.isOverride() && m.nodes[n].isCallable() || e.relation == handlesRoute) && !m.nodes[e.from].isTest {
			next = append(next, e.from)
		}
	}
	return next
}

// callers is the inverse of callees.
func (m *model) callers(n nodeID) (previous []nodeID) {
	for e := range m.edgesTo(n) {
		if e.relation == calls && e.from != n && !m.nodes[e.from].isTest {
			previous = append(previous, e.from)
		}
	}
	for e := range m.edgesFrom(n) {
		if e.relation.isOverride() && m.nodes[n].isCallable() || e.relation == handlesRoute {
			previous = append(previous, e.to)
		}
	}
	return previous
}

// isLaunched reports whether the world outside starts a node, whatever else calls it.
func (n node) isLaunched() bool {
	return n.label() == labelRoute || n.isCallable() && strings.EqualFold(n.name(), "main")
}

// entryPoints returns the routes and mains, and then the exported functions that no other calls.
func (m *model) entryPoints() []nodeID {
	var launched, roots []nodeID
	for id, n := range m.nodes {
		if !n.isCallable() || n.isTest {
			continue
		}
		callers := m.callers(nodeID(id))
		switch {
		case n.isLaunched():
			launched = append(launched, nodeID(id))
		case slices.ContainsFunc(callers, func(caller nodeID) bool { return m.nodes[caller].isCallable() }):
		case n.decl.exported || callers != nil:
			roots = append(roots, nodeID(id))
		}
	}
	return append(launched, roots...)
}

func (m *model) traceFlows() *flows {
	f := &flows{through: make([][]int32, len(m.nodes)), starting: map[nodeID][]int32{}}
	next := make([][]nodeID, len(m.nodes))
	for n := range next {
		next[n] = m.callees(nodeID(n))
	}
	entries := m.entryPoints()
	for _, entry := range entries {
		tree := spread(next, []nodeID{entry}, visitsPerEntry, maxSteps)
		for _, v := range slices.Backward(tree) {
			if !v.leads && len(f.starting[entry]) < flowsPerEntry {
				f.add(m, tree.pathTo(v))
			}
		}
	}
	tree := spread(next, entries, len(m.nodes), len(m.nodes))
	for _, v := range slices.Backward(tree) {
		if f.through[v.node] == nil {
			f.add(m, tree.pathTo(v))
		}
	}
	return f
}

var notInFlowID = regexp.MustCompile(`[^a-z0-9]+`)

func (f *flows) add(m *model, steps []nodeID) {
	entry, end, number := m.nodes[steps[0]], m.nodes[steps[len(steps)-1]], int32(len(f.all))
	if len(steps) < minSteps && (len(steps) < 2 || !entry.isLaunched()) {
		return
	}
	f.all = append(f.all, flow{
		id:    fmt.Sprintf("proc_%d_%s", number, notInFlowID.ReplaceAllString(strings.ToLower(entry.name()), "_")),
		label: entry.name() + " → " + end.name(), steps: steps,
		crosses: slices.ContainsFunc(steps, func(n nodeID) bool { return m.nodes[n].survey != entry.survey && m.nodes[n].module() != entry.module() }),
	})
	f.starting[steps[0]] = append(f.starting[steps[0]], number)
	for _, n := range steps {
		f.through[n] = append(f.through[n], number)
	}
}

// A callTree holds the nodes of a breadth-first search, in the order of their visits.
type callTree []visit

type visit struct {
	node nodeID
	// parent is a position in the tree, and steps the length of the path from a root.
	parent, steps int
	leads         bool
}

func spread(next [][]nodeID, roots []nodeID, maxVisits, maxSteps int) (tree callTree) {
	seen := map[nodeID]bool{}
	for _, root := range roots {
		seen[root], tree = true, append(tree, visit{node: root, steps: 1})
	}
	for i := 0; i < len(tree) && tree[i].steps < maxSteps; i++ {
		for _, n := range next[tree[i].node] {
			if len(tree) >= maxVisits {
				return tree
			}
			if !seen[n] {
				seen[n], tree[i].leads = true, true
				tree = append(tree, visit{node: n, parent: i, steps: tree[i].steps + 1})
			}
		}
	}
	return tree
}

func (t callTree) pathTo(v visit) []nodeID {
	steps := make([]nodeID, v.steps)
	for i := len(steps) - 1; i >= 0; i, v = i-1, t[v.parent] {
		steps[i] = v.node
	}
	return steps
}

// entriesReaching returns each entry point that has flows and leads to one of the
// nodes, with the step at which it first does.
func (m *model) entriesReaching(nodes []nodeID) (entries []visit) {
	seen := map[nodeID]bool{}
	var queue []visit
	for _, n := range nodes {
		seen[n], queue = true, append(queue, visit{node: n, steps: 1})
	}
	for ; len(queue) > 0; queue = queue[1:] {
		if m.flows().starting[queue[0].node] != nil {
			entries = append(entries, queue[0])
		}
		for _, caller := range m.callers(queue[0].node) {
			if !seen[caller] {
				seen[caller], queue = true, append(queue, visit{node: caller, steps: queue[0].steps + 1})
			}
		}
	}
	return entries
}
