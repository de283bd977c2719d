package graph

import (
	"path"
	"slices"
	"sync"
)

// A table is the model as Cypher sees it: its nodes, then folders, communities and flows,
// with the edges that give them structure.
type table struct {
	*model
	folders     []string
	communities []community
	edges       []row
	out, in     lists
	// byID gives each node by its id.
	byID func() map[string]nodeID
}

// A community is the symbols of one folder.
type community struct {
	folder string
	// symbols counts them; of their edges, inner stay in the folder.
	symbols, edges, inner int
}

type row struct {
	from, to nodeID
	relation relation
	reason   reason
	// number is the step in a flow, or else the line of the first site.
	number int32
}

func (t *table) firstFolder() nodeID    { return nodeID(len(t.nodes)) }
func (t *table) firstCommunity() nodeID { return t.firstFolder() + nodeID(len(t.folders)) }
func (t *table) firstFlow() nodeID      { return t.firstCommunity() + nodeID(len(t.communities)) }
func (t *table) count() int             { return int(t.firstFlow()) + len(t.flows().all) }

func (m *model) newTable() *table {
	t := &table{model: m}
	t.addFolders()
	groups := t.addCommunities()
	for _, e := range m.edges {
		if e.relation == names {
			continue
		}
		r := row{from: e.from, to: e.to, relation: e.relation, reason: e.reason}
		if len(e.sites) > 0 {
			r.number = e.sites[0].line
		}
		t.edges = append(t.edges, r)
		if group := groups[e.from]; group >= 0 && groups[e.to] >= 0 {
			if t.communities[group].edges++; groups[e.to] == group {
				t.communities[group].inner++
			}
		}
	}
	for i, f := range m.flows().all {
		for step, n := range f.steps {
			t.edges = append(t.edges, row{from: n, to: t.firstFlow() + nodeID(i), relation: stepInProcess, number: int32(step + 1)})
		}
	}
	t.out = newLists(t.count(), len(t.edges), func(e int) nodeID { return t.edges[e].from })
	t.in = newLists(t.count(), len(t.edges), func(e int) nodeID { return t.edges[e].to })
	t.byID = sync.OnceValue(func() map[string]nodeID {
		ids := make(map[string]nodeID, t.count())
		for n := range nodeID(t.count()) {
			ids[t.idOf(n)] = n
		}
		return ids
	})
	return t
}

func (t *table) addFolders() {
	known := map[string]nodeID{}
	var place func(name string, n nodeID)
	place = func(name string, n nodeID) {
		dir := path.Dir(name)
		if dir == "." {
			return
		}
		if _, seen := known[dir]; !seen {
			known[dir], t.folders = t.firstFolder()+nodeID(len(t.folders)), append(t.folders, dir)
			place(dir, known[dir])
		}
		t.edges = append(t.edges, row{from: known[dir], to: n, relation: contains})
	}
	for i, n := range t.nodes {
		id := nodeID(i)
		if n.decl == nil {
			place(n.path, id)
			continue
		}
		t.edges = append(t.edges, row{from: id - 1 - n.decl.index, to: id, relation: defines})
		if held := t.holding(id); held != defines {
			t.edges = append(t.edges, row{from: n.owner, to: id, relation: held})
		}
	}
}

// addCommunities returns the community of each node, which for a file is negative.
func (t *table) addCommunities() []int {
	groups, positions, group := slices.Repeat([]int{-1}, len(t.nodes)), map[string]int{}, 0
	for i, n := range t.nodes {
		if n.decl == nil {
			continue
		}
		if n.decl.index == 0 {
			if _, known := positions[n.module()]; !known {
				positions[n.module()], t.communities = len(t.communities), append(t.communities, community{folder: n.module()})
			}
			group = positions[n.module()]
		}
		groups[i] = group
		t.communities[group].symbols++
		t.edges = append(t.edges, row{from: nodeID(i), to: t.firstCommunity() + nodeID(group), relation: memberOf})
	}
	return groups
}

func (t *table) idOf(n nodeID) string {
	switch {
	case n >= t.firstFlow():
		return t.flows().all[n-t.firstFlow()].id
	case n >= t.firstCommunity():
		return "Community:" + t.communities[n-t.firstCommunity()].folder
	case n >= t.firstFolder():
		return "Folder:" + t.folders[n-t.firstFolder()]
	}
	return t.nodes[n].id()
}
