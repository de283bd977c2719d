package graph

import (
	"context"
	"slices"
	"strings"
)

// A ContextRequest asks for a symbol's references, in tests too, and its flows.
type ContextRequest struct {
	Symbol         Selector
	IncludeContent bool
	// Limit, by default 100, and Offset choose the page of each list.
	Limit, Offset int
}

// A Context is the answer of [Graph.Context].
type Context struct {
	Symbol Subject `json:"symbol"`
	Certainty
	// Incoming and Outgoing are keyed by the type of edge, in lower case.
	Incoming map[string][]Neighbour `json:"incoming"`
	Outgoing map[string][]Neighbour `json:"outgoing"`
	Flows    []ContextFlow          `json:"processes"`
	// Totals gives the length of each whole list, as under "incoming.calls", if one is paged.
	Totals map[string]int `json:"totals,omitempty"`
	Page   *Page          `json:"pagination,omitempty"`
}

// A Subject is the symbol that a context is about.
type Subject struct {
	UID         string `json:"uid"`
	Name        string `json:"name"`
	Kind        string `json:"kind"`
	FilePath    string `json:"filePath"`
	StartLine   int    `json:"startLine"`
	EndLine     int    `json:"endLine"`
	Description string `json:"description,omitempty"`
	Content     string `json:"content,omitempty"`
}

// A Neighbour is the other end of an edge.
type Neighbour struct {
	UID      string `json:"uid"`
	Name     string `json:"name"`
	Kind     string `json:"kind"`
	FilePath string `json:"filePath"`
	// Reason and Via are set where the reference is not simply one of the subject.
	Reason    string `json:"reason,omitempty"`
	Via       string `json:"via,omitempty"`
	CallSites []Site `json:"callSites,omitempty"`
}

// A ContextFlow is a flow that the subject is a step of, counted from 1.
type ContextFlow struct {
	ID        string `json:"id"`
	Name      string `json:"name"`
	StepIndex int    `json:"step_index"`
	StepCount int    `json:"step_count"`
}

// Context returns what refers to a symbol, what it refers to, and the flows that pass it.
func (g *Graph) Context(ctx context.Context, request ContextRequest) (*Context, error) {
	page, err := newPage(request.Limit, request.Offset)
	if err != nil {
		return nil, err
	}
	return viewing(ctx, g, func(v *view) (*Context, error) {
		found, err := v.choose(request.Symbol)
		if err != nil {
			return nil, err
		}
		n, b := found[0], v.newBounds(true)
		incoming, err := v.usersOf(ctx, n, b)
		if err != nil {
			return nil, err
		}
		b.addUnseenCallees(n)
		c := &Context{Symbol: v.subject(v.nodes[n], request.IncludeContent), Certainty: b.certainty(page), Flows: []ContextFlow{}, Totals: map[string]int{}}
		if owner := v.nodes[n].owner; owner != noNode && v.nodes[owner].isType() {
			incoming = append(incoming, tie{other: owner, via: n, relation: v.holding(n)})
		}
		c.Incoming = v.neighbours(n, incoming, page, func(key string, total int) { c.Totals["incoming."+key] = total })
		c.Outgoing = v.neighbours(n, v.outgoing(n), page, func(key string, total int) { c.Totals["outgoing."+key] = total })
		c.Totals["processes"] = len(v.flows().through[n])
		for _, number := range cut(page, v.flows().through[n]) {
			f := v.flows().all[number]
			c.Flows = append(c.Flows, ContextFlow{f.id, f.label, slices.Index(f.steps, n) + 1, len(f.steps)})
		}
		if c.Page = page.orNil(); c.Page == nil {
			c.Totals = nil
		}
		return c, nil
	})
}

func (v *view) subject(n node, withContent bool) Subject {
	s := Subject{UID: n.id(), Name: n.name(), Kind: n.label(), FilePath: n.path}
	if s.StartLine, s.EndLine = n.lineRange(); n.decl != nil {
		s.Description = n.decl.doc
	}
	if withContent {
		s.Content = v.content(n)
	}
	return s
}

// holding returns the edge that leads to a node from its owner.
func (m *model) holding(id nodeID) relation {
	switch n := m.nodes[id]; {
	case m.nodes[n.owner].isType() && n.isCallable():
		return hasMethod
	case m.nodes[n.owner].isType() && n.decl.isData():
		return hasProperty
	}
	return defines
}

func (m *model) outgoing(n nodeID) []tie {
	ties := slices.DeleteFunc(m.downstream(n), func(t tie) bool { return t.relation.isOverride() && t.in != n || t.reason == encloses })
	for _, member := range m.members.of(n) {
		ties = append(ties, tie{other: member, via: n, relation: m.holding(member)})
	}
	return ties
}

func (m *model) neighbours(n nodeID, ties []tie, page *Page, count func(key string, total int)) map[string][]Neighbour {
	byKey := map[string][]tie{}
	for _, t := range ties {
		key := strings.ToLower(t.relation.String())
		byKey[key] = append(byKey[key], t)
	}
	lists := map[string][]Neighbour{}
	for key, ties := range byKey {
		groups := byOther(ties)
		count(key, len(groups))
		for _, group := range cut(page, groups) {
			best, other := group[0], m.nodes[group[0].other]
			neighbour := Neighbour{UID: other.id(), Name: other.name(), Kind: other.label(), FilePath: other.path, CallSites: m.sitesOf(group)}
			if slices.ContainsFunc(group, func(t tie) bool { return t.reason == writes }) {
				neighbour.Reason = writes.String()
			} else if best.reason != resolved {
				neighbour.Reason = best.reason.String()
			}
			if best.via != n {
				neighbour.Via = m.nodes[best.via].id()
			}
			lists[key] = append(lists[key], neighbour)
		}
	}
	return lists
}
