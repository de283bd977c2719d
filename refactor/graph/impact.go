package graph

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/refactor"
)

// A Direction is the way in which [Graph.Impact] follows edges.
type Direction string

// The directions.
const (
	Upstream   Direction = "upstream"   // to what depends on the target
	Downstream Direction = "downstream" // to what it depends on
)

// An ImpactRequest asks what a change to a symbol may affect. A type stands for its
// members too, and a file for all that is in it.
type ImpactRequest struct {
	Target    Selector
	Direction Direction
	// MaxDepth is from 1 to 32, and by default 3.
	MaxDepth int
	// Relations are the types of edge to follow. The default is all that go upstream,
	// and downstream all but ACCESSES.
	Relations     []string
	IncludeTests  bool
	MinConfidence float64
	// Limit, by default 100, and Offset choose the page of each depth and each other list.
	Limit, Offset int
}

// Impact is the answer of [Graph.Impact]. Its counts are of whole lists, not of a page.
type Impact struct {
	Target        Symbol    `json:"target"`
	Direction     Direction `json:"direction"`
	ImpactedCount int       `json:"impactedCount"`
	Risk          Risk      `json:"risk"`
	// RiskSharedAxes is the risk without flows and modules.
	RiskSharedAxes Risk   `json:"riskSharedAxes"`
	RiskNote       string `json:"riskNote,omitempty"`
	Certainty
	Summary       ImpactSummary      `json:"summary"`
	ByDepthCounts map[int]int        `json:"byDepthCounts"`
	EntryPoints   []AffectedEntry    `json:"affected_processes"`
	Modules       []AffectedModule   `json:"affected_modules"`
	ByDepth       map[int][]Affected `json:"byDepth,omitzero"`
	// Recursion is where the target calls itself.
	Recursion []Site `json:"recursiveCalls,omitempty"`
	// ImportedBy are the files that import or re-export the target by name.
	ImportedBy []string `json:"importedBy,omitempty"`
	// TestsOmitted counts the symbols in tests that were reached, and left out.
	TestsOmitted int   `json:"testsOmitted,omitempty"`
	Page         *Page `json:"pagination,omitempty"`
}

// An ImpactSummary counts the symbols at depth 1, the entry points and the folders.
type ImpactSummary struct {
	Direct      int `json:"direct"`
	EntryPoints int `json:"processes_affected"`
	Modules     int `json:"modules_affected"`
}

// Affected is a symbol that was reached.
type Affected struct {
	Depth int `json:"depth"`
	Symbol
	RelationType string `json:"relationType"`
	// Confidence is 1 for the very binding, 0.8 for a use of a method that the symbol
	// overrides, and 0.5 for a use of another member of its family.
	Confidence float64 `json:"confidence"`
	Reason     string  `json:"reason"`
	// Via is the id of the symbol by which it was reached, unless that is the target.
	Via       string `json:"via,omitempty"`
	CallSites []Site `json:"callSites,omitempty"`
	// Flows are the first few of the FlowCount that it is in.
	Flows     []FlowStep `json:"processes"`
	FlowCount int        `json:"processCount,omitempty"`
}

// A FlowStep is a symbol's place in a flow, from 1.
type FlowStep struct {
	ID    string `json:"id"`
	Label string `json:"label"`
	Type  string `json:"processType"`
	Step  int    `json:"step"`
}

// flowsShown is how many flows are named with each affected symbol.
const flowsShown = 2

// Impact returns what depends on a symbol, or what it depends on, by distance.
func (g *Graph) Impact(ctx context.Context, request ImpactRequest) (*Impact, error) {
	page, err := newPage(request.Limit, request.Offset)
	if err != nil {
		return nil, err
	}
	if request.MaxDepth, err = bounded("maxDepth", request.MaxDepth, 3, 32); err != nil {
		return nil, err
	}
	followed, err := request.followed()
	if err != nil {
		return nil, err
	}
	return viewing(ctx, g, func(v *view) (*Impact, error) {
		found, err := v.choose(request.Target)
		walkFrom := func(n nodeID) *walk {
			return &walk{view: v, ImpactRequest: request, followed: followed, target: n, bounds: v.newBounds(request.IncludeTests)}
		}
		if ambiguity := new(Ambiguity); errors.As(err, &ambiguity) {
			for i := range ambiguity.Candidates {
				w := walkFrom(found[i])
				w.isSketch = true
				_ = w.run(ctx) // only a cancellation fails a sketch
				sketch := w.impact(&Page{})
				ambiguity.Candidates[i].ImpactedCount, ambiguity.Candidates[i].Direct, ambiguity.Candidates[i].Risk = &sketch.ImpactedCount, &sketch.Summary.Direct, sketch.Risk
			}
		}
		if err != nil {
			return nil, err
		}
		w := walkFrom(found[0])
		if err := w.run(ctx); err != nil {
			return nil, err
		}
		return w.impact(page), nil
	})
}

func (r ImpactRequest) followed() (followed []relation, _ error) {
	if r.Direction != Upstream && r.Direction != Downstream {
		return nil, refuse(refactor.StatusInvalidArgs, "direction is upstream or downstream, not %q", r.Direction)
	}
	for _, name := range r.Relations {
		if name = strings.ToUpper(name); name == "OVERRIDES" {
			name = methodOverrides.String()
		}
		i := slices.Index(relationNames, name)
		if i < 0 || relation(i) == memberOf || relation(i) == stepInProcess {
			return nil, refuse(refactor.StatusInvalidArgs, "no edge has the type %q; choose from %s", name, strings.Join(relationNames[:names], ", "))
		}
		followed = append(followed, relation(i))
	}
	for each := range names {
		if len(r.Relations) == 0 && (each != accesses || r.Direction == Upstream) {
			followed = append(followed, each)
		}
	}
	return followed, nil
}

// A walk is a breadth-first search from a target.
type walk struct {
	*view
	ImpactRequest
	followed []relation
	target   nodeID
	// isSketch is true where only the counts matter, and doubts are not looked for.
	isSketch bool
	bounds   *bounds

	seeds []nodeID
	seen  map[nodeID]bool
	// levels holds, for each depth, the ties to each node that is first reached there.
	levels    [][][]tie
	importers []string
	recursion []tie
	omitted   int
}

func (w *walk) run(ctx context.Context) error {
	w.seen = map[nodeID]bool{}
	for _, twin := range w.twins(w.target) {
		w.seeds = append(w.seeds, w.within(twin)...)
	}
	if w.Direction == Upstream && w.nodes[w.target].isCallable() {
		w.seeds = w.twins(w.target) // what a function declares is not used from outside
	}
	for _, n := range w.seeds {
		w.seen[n] = true
	}
	for frontier := w.seeds; len(frontier) > 0 && len(w.levels) < w.MaxDepth; {
		var ties []tie
		for _, n := range frontier {
			next, err := w.tiesOf(ctx, n)
			if err != nil {
				return err
			}
			ties = append(ties, next...)
		}
		frontier = w.reach(ties)
	}
	if err := w.bounds.examine(ctx); err != nil {
		w.bounds.note("the search for implicit uses stopped: " + err.Error())
	}
	return ctx.Err()
}

func (w *walk) tiesOf(ctx context.Context, n nodeID) ([]tie, error) {
	switch {
	case w.Direction == Downstream:
		w.bounds.addUnseenCallees(n)
		return w.downstream(n), nil
	case w.isSketch:
		return w.upstream(n), nil
	case n == w.target:
		return w.usersOf(ctx, n, w.bounds)
	}
	if err := w.bounds.addUnseenUsers(ctx, n); err != nil {
		w.bounds.note("the search for uses of " + w.nodes[n].id() + " stopped: " + err.Error())
	}
	return w.upstream(n), ctx.Err()
}

// reach adds a level, and returns the nodes to go on from.
func (w *walk) reach(ties []tie) (frontier []nodeID) {
	ties = slices.DeleteFunc(ties, func(t tie) bool {
		if t.relation == names && w.Direction == Upstream && t.via == w.target && (w.IncludeTests || !w.nodes[t.other].isTest) {
			w.importers = append(w.importers, w.nodes[t.other].path)
		}
		if t.other == w.target && t.relation == calls && len(w.levels) == 0 {
			w.recursion = append(w.recursion, t)
		}
		return w.seen[t.other] || !slices.Contains(w.followed, t.relation) || t.reason.confidence() < w.MinConfidence
	})
	var level [][]tie
	for _, group := range byOther(ties) {
		n := group[0].other
		if w.seen[n] = true; w.nodes[n].isTest && !w.IncludeTests {
			w.omitted++
			continue
		}
		// A file whose top merely names a symbol, as in a heading, passes nothing on to its importers.
		if level = append(level, group); w.nodes[n].decl != nil || group[0].relation == calls || group[0].relation == imports {
			frontier = append(frontier, n)
		}
	}
	if level != nil {
		w.levels = append(w.levels, level)
	}
	return frontier
}

func (w *walk) impact(page *Page) *Impact {
	slices.Sort(w.importers)
	impact := &Impact{
		Target: w.nodes[w.target].symbol(), Direction: w.Direction, Certainty: w.bounds.certainty(page),
		ByDepthCounts: map[int]int{}, ByDepth: map[int][]Affected{},
		ImportedBy: cut(page, slices.Compact(w.importers)), TestsOmitted: w.omitted, Recursion: w.sitesOf(w.recursion),
	}
	for i, level := range w.levels {
		impact.ImpactedCount += len(level)
		impact.ByDepthCounts[i+1], impact.ByDepth[i+1] = len(level), []Affected{}
		for _, group := range cut(page, level) {
			impact.ByDepth[i+1] = append(impact.ByDepth[i+1], w.affected(i+1, group))
		}
	}
	entries, modules := w.affectedEntries(), w.affectedModules()
	impact.Summary = ImpactSummary{impact.ByDepthCounts[1], len(entries), len(modules)}
	impact.EntryPoints, impact.Modules = cut(page, entries), cut(page, modules)
	impact.rate()
	impact.Page = page.orNil()
	return impact
}

func (w *walk) affected(depth int, group []tie) Affected {
	best, through := group[0], w.flows().through[group[0].other]
	a := Affected{
		Depth: depth, Symbol: w.nodes[best.other].symbol(), RelationType: best.relation.String(), Confidence: best.reason.confidence(),
		Reason: best.reason.String(), CallSites: w.sitesOf(group), Flows: []FlowStep{}, FlowCount: len(through),
	}
	if best.via != w.target {
		a.Via = w.nodes[best.via].id()
	}
	for _, number := range through[:min(len(through), flowsShown)] {
		f := w.flows().all[number]
		a.Flows = append(a.Flows, FlowStep{f.id, f.label, f.kind(), slices.Index(f.steps, best.other) + 1})
	}
	return a
}

// An AffectedEntry is an entry point whose calls lead to the target, at any depth.
type AffectedEntry struct {
	ID       string `json:"id"`
	Name     string `json:"name"`
	Type     string `json:"type"`
	FilePath string `json:"filePath"`
	// Flows counts those of its flows that pass an affected symbol, and Hits those steps.
	Flows int `json:"affected_process_count"`
	Hits  int `json:"total_hits"`
	// Step is the first at which it reaches the target.
	Step int `json:"earliest_broken_step"`
}

func (w *walk) affectedEntries() []AffectedEntry {
	entries := []AffectedEntry{}
	starts := w.seeds
	if !w.nodes[w.target].isCallable() && w.Direction == Upstream && len(w.levels) > 0 {
		// Data and types are not called, so their flows are those of their users.
		for _, group := range w.levels[0] {
			starts = append(slices.Clip(starts), group[0].other)
		}
	}
	for _, reached := range w.entriesReaching(starts) {
		n := w.nodes[reached.node]
		entry := AffectedEntry{ID: n.id(), Name: n.name(), Type: n.label(), FilePath: n.path, Step: reached.steps}
		for _, number := range w.flows().starting[reached.node] {
			before := entry.Hits
			for _, step := range w.flows().all[number].steps[1:] {
				if w.seen[step] {
					entry.Hits++
				}
			}
			entry.Flows += min(entry.Hits-before, 1)
		}
		entry.Flows, entry.Hits = max(entry.Flows, 1), max(entry.Hits, 1)
		entries = append(entries, entry)
	}
	return entries
}

// An AffectedModule is a folder with affected symbols.
type AffectedModule struct {
	Name string `json:"name"`
	Hits int    `json:"hits"`
	// Impact is "direct" if one of them is at depth 1, and otherwise "indirect".
	Impact string `json:"impact"`
}

func (w *walk) affectedModules() []AffectedModule {
	modules, positions, impact := []AffectedModule{}, map[string]int{}, "direct"
	for _, level := range w.levels {
		for _, group := range level {
			name := w.nodes[group[0].other].module()
			if _, known := positions[name]; !known {
				positions[name], modules = len(modules), append(modules, AffectedModule{Name: name, Impact: impact})
			}
			modules[positions[name]].Hits++
		}
		impact = "indirect"
	}
	slices.SortStableFunc(modules, func(a, b AffectedModule) int { return cmp.Compare(b.Hits, a.Hits) })
	return modules
}
