package graph

import (
	"cmp"
	"context"
	"slices"

	"github.com/tenon-refactor/tenon/provider"
)

// A tie is an edge as seen from one of its ends.
type tie struct {
	// other is the far end, and via the near one.
	other, via nodeID
	relation   relation
	reason     reason
	// sites are in the file of the node in.
	in    nodeID
	sites []position
}

// A Site is the place of a reference. Line and Column count from 1, the column in bytes.
type Site struct {
	// FilePath is set where the site is not in the file of the symbol that it is listed with.
	FilePath string `json:"filePath,omitempty"`
	Line     int    `json:"line"`
	Column   int    `json:"column"`
}

func (m *model) sitesOf(ties []tie) (sites []Site) {
	for _, t := range ties {
		for _, at := range t.sites {
			site := Site{Line: int(at.line), Column: int(at.column)}
			if m.nodes[t.in].survey != m.nodes[t.other].survey {
				site.FilePath = m.nodes[t.in].path
			}
			sites = append(sites, site)
		}
	}
	slices.SortFunc(sites, func(a, b Site) int {
		return cmp.Or(cmp.Compare(a.FilePath, b.FilePath), a.Line-b.Line, a.Column-b.Column)
	})
	return slices.Compact(sites)
}

// bases returns the methods that a node overrides or implements, at any distance.
func (m *model) bases(n nodeID) []nodeID {
	all := []nodeID{n}
	for i := 0; i < len(all); i++ {
		for e := range m.edgesFrom(all[i]) {
			if e.relation.isOverride() && !slices.Contains(all, e.to) {
				all = append(all, e.to)
			}
		}
	}
	return all[1:]
}

// upstream returns what depends on a node: its users, and those of what it overrides.
func (m *model) upstream(n nodeID) (ties []tie) {
	for e := range m.edgesTo(n) {
		if e.relation != handlesRoute {
			ties = append(ties, tie{e.from, n, e.relation, e.reason, e.from, e.sites})
		}
	}
	for e := range m.edgesFrom(n) {
		if e.relation == handlesRoute {
			ties = append(ties, tie{e.to, n, e.relation, e.reason, e.to, nil})
		}
	}
	// A subclass may run a constructor without naming it.
	for e := range m.edgesTo(max(m.nodes[n].owner, 0)) {
		if e.relation == extends && m.nodes[n].label() == labelConstructor {
			ties = append(ties, tie{e.from, e.to, e.relation, constructs, e.from, e.sites})
		}
	}
	for _, base := range m.bases(n) {
		for e := range m.edgesTo(base) {
			if !e.relation.isOverride() {
				ties = append(ties, tie{e.from, base, e.relation, dispatched, e.from, e.sites})
			}
		}
	}
	return ties
}

// downstream returns what a node depends on, and what may run in its place.
func (m *model) downstream(n nodeID) (ties []tie) {
	for e := range m.edgesFrom(n) {
		if e.relation != handlesRoute {
			ties = append(ties, tie{e.to, n, e.relation, e.reason, n, e.sites})
		}
	}
	for e := range m.edgesTo(n) {
		if e.relation.isOverride() {
			ties = append(ties, tie{e.from, n, e.relation, dispatched, e.from, e.sites})
		} else if e.relation == handlesRoute {
			ties = append(ties, tie{e.from, n, e.relation, resolved, n, nil})
		}
	}
	return ties
}

// usersOf is upstream for the symbol that was asked about. It runs the search of a
// rename too, which adds the uses of the rest of its family, and its hazards.
func (v *view) usersOf(ctx context.Context, n nodeID, b *bounds) ([]tie, error) {
	var ties []tie
	own := v.twins(n)
	for _, twin := range own {
		ties = append(ties, v.upstream(twin)...)
	}
	target := v.nodes[n]
	if target.decl == nil || target.label() == labelRoute {
		return ties, nil
	}
	usage, err := v.finder.Uses(ctx, target.decl.ids(target.path))
	if err != nil {
		b.note("the search for its uses stopped: " + err.Error())
		return ties, ctx.Err()
	}
	b.addUsage(n, usage)
	known := map[site]bool{}
	for _, t := range ties {
		for _, at := range t.sites {
			known[site{from: v.files[v.nodes[t.in].path], at: at}] = true
		}
	}
	for _, o := range usage.Bound {
		file, err := v.snapshot.Read(o.Path)
		from := v.ownerAt(o.Location())
		if err != nil || from == noNode || o.Role == provider.Declaration || o.Role == provider.Mention || known[site{from: v.files[o.Path], at: positionIn(file, o.Start)}] {
			continue
		}
		t := tie{other: from, via: n, in: from, sites: []position{positionIn(file, o.Start)}}
		t.relation, t.reason = v.relationOf(o.Role, from, n)
		for _, id := range o.Symbols {
			v.resolve(id, maxAliases, func(meant nodeID) {
				if !slices.Contains(own, meant) && v.nodes[meant].name() == target.name() {
					t.via, t.reason = meant, inFamily
				}
			})
		}
		if t.reason != inFamily || target.label() != labelConstructor {
			ties = append(ties, t)
		}
	}
	return ties, nil
}

// byOther groups ties by their far end, in the order of the nodes, the most telling tie first.
func byOther(ties []tie) (groups [][]tie) {
	slices.SortStableFunc(ties, func(a, b tie) int {
		return cmp.Or(int(a.other-b.other), cmp.Compare(b.reason.confidence(), a.reason.confidence()), cmp.Compare(a.relation, b.relation))
	})
	for len(ties) > 0 {
		end := slices.IndexFunc(ties, func(t tie) bool { return t.other != ties[0].other })
		if end < 0 {
			end = len(ties)
		}
		groups, ties = append(groups, ties[:end]), ties[end:]
	}
	return groups
}
