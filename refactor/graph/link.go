package graph

import (
	"cmp"
	"slices"

	"github.com/tenon-refactor/tenon/provider"
)

// maxAliases is the longest chain of aliases that is followed; a longer one is a cycle.
const maxAliases = 16

// A linker turns the surveys' uses into edges.
type linker struct {
	*model
	kin *kinship
	// pending holds an edge for each site, until those between two nodes are merged.
	pending []site
	// bases gives the types that each extends.
	bases map[nodeID][]nodeID
}

type site struct {
	from, to nodeID
	relation relation
	reason   reason
	at       position
}

func (l *linker) addEdges(surveys []*survey) {
	l.bases = map[nodeID][]nodeID{}
	for _, s := range surveys {
		file := l.files[s.path]
		for _, u := range s.uses {
			l.resolve(u.to, maxAliases, func(to nodeID) { l.addUse(nodeOf(file, u.from), to, u) })
		}
		for _, loaded := range s.loads {
			if to, known := l.files[loaded.path]; known && to != file {
				l.pending = append(l.pending, site{file, to, imports, resolved, loaded.at})
			}
		}
		for _, d := range s.decls {
			l.addTies(nodeOf(file, d), d)
		}
	}
	l.addImplementers()
	for _, s := range l.pending {
		l.addImplied(s)
	}
	l.merge()
}

// resolve yields the nodes that a declaration is, or stands for.
func (m *model) resolve(id provider.SymbolID, depth int, yield func(nodeID)) {
	file, known := m.files[id.Path]
	if !known {
		return
	}
	s := m.nodes[file].survey
	if d := s.declared[id.Offset]; d != nil {
		yield(nodeOf(file, d))
		return
	}
	for _, meant := range s.aliases[id.Offset] {
		// What has no name of its own, such as a default export, is part of its file's code.
		if other, known := m.files[meant.Path]; known && meant.Offset != provider.WholeFile && !m.nodes[other].declares(meant.Offset) {
			yield(nodeOf(other, m.nodes[other].ownerAt(meant.Offset)))
		} else if depth > 0 {
			m.resolve(meant, depth-1, yield)
		}
	}
}

func (s *survey) declares(offset int) bool {
	return s.declared[offset] != nil || s.aliases[offset] != nil
}

// relationOf says what a reference in a role makes of its target.
func (m *model) relationOf(role provider.Role, from, to nodeID) (relation, reason) {
	target := m.nodes[to].decl
	switch {
	case role == provider.Import:
		return names, resolved
	case role == provider.Call:
		return calls, resolved
	case role == provider.Extends && m.nodes[from].isType():
		return extends, resolved
	case role == provider.Implements && m.nodes[from].isType():
		return implements, resolved
	case target == nil || !target.isData():
		return usesIt, resolved
	case role == provider.Write:
		return accesses, writes
	}
	return accesses, reads
}

func (l *linker) addUse(from, to nodeID, u use) {
	relation, reason := l.relationOf(u.role, from, to)
	if relation == extends {
		l.bases[from] = append(l.bases[from], to)
	}
	if relation == names {
		from = l.files[l.nodes[from].path]
	}
	// The modules in a path are no dependency of their own.
	if isModule := l.nodes[to].decl != nil && l.nodes[to].decl.kind == provider.Module; (from != to || relation == calls) && (!isModule || relation != usesIt) {
		l.pending = append(l.pending, site{from, to, relation, reason, u.at})
	}
}

// addTies adds what a declaration overrides, what holds it, and what serves it.
func (l *linker) addTies(n nodeID, d *decl) {
	owner := l.nodes[n].owner
	for _, id := range d.joined {
		l.resolve(id, 0, func(base nodeID) {
			switch other := l.nodes[base]; {
			case d.label == labelConstructor: // a call chooses it by name, never by a value's type
			case other.decl.container == d.container && (other.survey == l.nodes[n].survey || !l.nodes[other.owner].isTrait()), other.decl.container == "":
			case l.nodes[other.owner].isTrait():
				l.pending = append(l.pending, site{n, base, methodImplements, resolved, d.at})
			default:
				l.pending = append(l.pending, site{n, base, methodOverrides, resolved, d.at})
			}
		})
	}
	for _, id := range d.handlers {
		l.resolve(id, maxAliases, func(handler nodeID) {
			l.pending = append(l.pending, site{handler, n, handlesRoute, resolved, position{}})
		})
	}
	// A function that another declares may be passed on without being named again.
	if parent := d.parent; parent != nil && d.label != labelRoute && !d.isData() && (parent.isCallable() || parent.isData() && !l.nodes[owner].isType()) {
		l.pending = append(l.pending, site{n - d.index + parent.index, n, usesIt, encloses, d.at})
	}
}

// addImplementers ties types and methods to the interfaces that they never name.
func (l *linker) addImplementers() {
	type pair struct{ from, to nodeID }
	stated, implementers := map[pair]bool{}, map[nodeID][]nodeID{}
	for _, s := range l.pending {
		if s.relation == methodImplements || s.relation == implements || s.relation == extends {
			stated[pair{s.from, s.to}] = true
		}
		if s.relation == methodImplements {
			implementers[s.to] = append(implementers[s.to], l.nodes[s.from].owner)
		}
	}
	for trait := range nodeID(len(l.nodes)) {
		if !l.nodes[trait].isTrait() {
			continue
		}
		methods := slices.DeleteFunc(slices.Clone(l.members.of(trait)), func(n nodeID) bool { return l.nodes[n].label() != labelMethod })
		matched := map[nodeID]int{}
		for _, method := range methods {
			for _, owner := range implementers[method] {
				matched[owner] += len(methods)
			}
			for _, id := range l.kin.implementers[provider.SymbolID{Path: l.nodes[method].path, Offset: l.nodes[method].decl.main.name}] {
				l.resolve(id, 0, func(n nodeID) {
					if owner := l.nodes[n].owner; !stated[pair{n, method}] && !l.nodes[owner].isTrait() {
						matched[owner]++
						l.pending = append(l.pending, site{n, method, methodImplements, resolved, l.nodes[n].decl.at})
					}
				})
			}
		}
		for owner, count := range matched {
			if count >= len(methods) && l.nodes[owner].isType() && !l.nodes[owner].isTrait() && !stated[pair{owner, trait}] {
				l.pending = append(l.pending, site{owner, trait, implements, resolved, l.nodes[owner].decl.at})
			}
		}
	}
}

// addImplied adds the edges that come with a call: to the constructors of a type,
// and to a field whose initial value makes the call.
func (l *linker) addImplied(s site) {
	if s.relation != calls {
		return
	}
	if d := l.nodes[s.from].decl; d != nil && d.isData() && d.parent != nil {
		l.pending = append(l.pending, site{s.from - d.index + d.parent.index, s.from, usesIt, encloses, d.at})
	}
	for types, seen := []nodeID{s.to}, 0; len(types) > 0 && l.nodes[types[0]].isType() && seen < 100; types, seen = types[1:], seen+1 {
		before := len(l.pending)
		for _, member := range l.members.of(types[0]) {
			// A constructor that has its type's name is bound by the call itself.
			if l.nodes[member].label() == labelConstructor && l.nodes[member].name() != l.nodes[types[0]].name() {
				l.pending = append(l.pending, site{s.from, member, calls, constructs, s.at})
			}
		}
		if len(l.pending) == before {
			types = append(types, l.bases[types[0]]...)
		}
	}
}

// merge makes one edge of the sites that have one relation between two nodes.
func (l *linker) merge() {
	byNode := newLists(len(l.nodes), len(l.pending), func(i int) nodeID { return l.pending[i].from })
	positions := make([]position, 0, len(l.pending))
	var sites []site
	for n := range nodeID(len(l.nodes)) {
		sites = sites[:0]
		for _, i := range byNode.of(n) {
			sites = append(sites, l.pending[i])
		}
		slices.SortFunc(sites, func(a, b site) int {
			return int(cmp.Or(a.to-b.to, int32(a.relation)-int32(b.relation), int32(a.reason)-int32(b.reason), a.at.line-b.at.line, a.at.column-b.at.column))
		})
		first := 0
		for i, s := range slices.Compact(sites) {
			if last := len(l.edges) - 1; i == 0 || l.edges[last].to != s.to || l.edges[last].relation != s.relation || s.relation == accesses && l.edges[last].reason != s.reason {
				l.edges, first = append(l.edges, edge{from: n, to: s.to, relation: s.relation, reason: s.reason}), len(positions)
			}
			if s.at.line > 0 {
				positions = append(positions, s.at)
			}
			l.edges[len(l.edges)-1].sites = slices.Clip(positions[first:])
		}
	}
}
