package refactor

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/tenon-refactor/tenon/provider"
)

// A MoveSymbolsRequest asks for declarations of one file to move to another, which
// may be new. Several at once extract a module.
type MoveSymbolsRequest struct {
	// Symbols are selectors, as in [RenameRequest].
	Symbols []string
	To      string
}

// A MoveSymbolsPlan is the plan of [Workspace.MoveSymbols], and what it does to
// the imports between files.
type MoveSymbolsPlan struct {
	*Plan
	Symbols  []Symbol
	From, To string
	// Importers are the other files that change.
	Importers       []string
	NewDependencies []Dependency
	// Cycles are the imports, of the files that change, which lie on a cycle.
	CyclesBefore, CyclesAfter []Dependency
}

// A Dependency is one file's import of another.
type Dependency struct{ From, To string }

// IntroducedCycles returns the imports that lie on a cycle only after the move.
func (p *MoveSymbolsPlan) IntroducedCycles() []Dependency {
	return lacking(p.CyclesAfter, p.CyclesBefore)
}

// RemovedCycles returns the imports that lie on a cycle only before it.
func (p *MoveSymbolsPlan) RemovedCycles() []Dependency { return lacking(p.CyclesBefore, p.CyclesAfter) }

func lacking[T comparable](items, others []T) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return slices.Contains(others, item) })
}

// MoveSymbols plans to move top-level declarations with their comments. The
// imports that they need follow, their users are retargeted, and imports that are
// left unused go. A new import cycle that may do harm makes the plan partial.
func (w *Workspace) MoveSymbols(ctx context.Context, request MoveSymbolsRequest) (*MoveSymbolsPlan, error) {
	if n := len(request.Symbols); n < 1 || n > maxSymbols {
		return nil, refuse(StatusInvalidArgs, "a move takes 1 to %d symbols, not %d", maxSymbols, n)
	}
	return reading(ctx, w, func(v *view) (*MoveSymbolsPlan, error) {
		query, err := v.symbolsToMove(ctx, request)
		if err != nil {
			return nil, err
		}
		result := &MoveSymbolsPlan{From: query.Symbols[0].ID.Path, To: query.To}
		mover, err := ability[provider.SymbolMover](v, v.languageOf(result.From), "move declarations")
		if err != nil {
			return nil, err
		}
		op := newOperation(v, "move_symbol", Extracted)
		op.tidies, query.Finder = true, op
		for _, symbol := range query.Symbols { // a member that moves is no longer found as it was
			op.names = append(op.names, nameIn{v.languageOf(result.From), symbol.Name})
		}
		patch, err := mover.MoveSymbols(ctx, query)
		if err == nil {
			err = op.patch(patch)
		}
		if err == nil {
			err = op.dropUnusedImports(ctx)
		}
		if err != nil {
			return nil, err
		}
		op.tidies = false
		op.reviewCycles(ctx, result, patch.CyclesAreSafe)
		if result.Plan, err = op.conclude(ctx, w, query.Symbols[0].Name+" → "+query.To); err != nil {
			return nil, err
		}
		for _, symbol := range query.Symbols {
			result.Symbols = append(result.Symbols, v.describe(symbol))
		}
		for _, file := range result.Files {
			if file.Path != result.From && file.Path != result.To {
				result.Importers = append(result.Importers, file.Path)
			}
		}
		return result, nil
	})
}

func (v *view) symbolsToMove(ctx context.Context, request MoveSymbolsRequest) (query provider.MoveSymbolsQuery, err error) {
	if query.To, err = v.relative(request.To); err != nil {
		return query, err
	}
	for _, selector := range request.Symbols {
		_, symbol, err := v.findDeclaration(ctx, selector)
		switch {
		case err != nil:
			return query, err
		case len(query.Symbols) > 0 && symbol.ID.Path != query.Symbols[0].ID.Path:
			return query, refuse(StatusInvalidArgs, "the symbols must come from one file, but %s is in %s", symbol.Name, symbol.ID.Path)
		case symbol.ID.Path == query.To:
			return query, refuse(StatusNoChange, "%s is in %s already", symbol.Name, query.To)
		case v.languageOf(query.To) != v.languageOf(symbol.ID.Path) || v.IsDir(query.To):
			return query, refuse(StatusInvalidArgs, "%s is not a file in the language of %s", query.To, symbol.ID.Path)
		case v.IsFile(query.To) && !v.Listed(query.To):
			return query, notOurs(query.To)
		}
		query.Symbols = append(query.Symbols, symbol)
	}
	slices.SortFunc(query.Symbols, func(a, b provider.Symbol) int { return a.ID.Offset - b.ID.Offset })
	query.Symbols = slices.CompactFunc(query.Symbols, func(a, b provider.Symbol) bool { return a.ID == b.ID })
	return query, nil
}

// reviewCycles compares the imports of the files that change, before and after.
func (op *operation) reviewCycles(ctx context.Context, result *MoveSymbolsPlan, safe bool) {
	paths := slices.Sorted(maps.Keys(op.files))
	before, after := newImportGraph(op.base), newImportGraph(op.now)
	was, now := before.edgesOf(ctx, paths), after.edgesOf(ctx, paths)
	result.NewDependencies = lacking(now, was)
	result.CyclesBefore, result.CyclesAfter = before.onCycles(ctx, was), after.onCycles(ctx, now)
	for _, cycle := range result.IntroducedCycles() {
		for _, edge := range after.edges[cycle.From] {
			if !safe && slices.Contains(result.NewDependencies, cycle) && slices.Contains(edge.Targets, cycle.To) {
				at, _ := op.origin(cycle.From, edge.Start)
				hazard := provider.Hazard{Doubt: provider.ImportCycle, Reason: cycle.From + " would import " + cycle.To + ", which leads back to it"}
				if hazard.Path = at.path; at.offset != provider.WholeFile {
					hazard.Span = provider.Span{Start: at.offset, End: at.offset + 1}
				}
				op.hazards = append(op.hazards, hazard)
			}
		}
	}
}

// An importGraph is the imports that take effect when a file loads, read on demand.
type importGraph struct {
	view  *view
	edges map[string][]provider.ImportEdge
}

func newImportGraph(v *view) *importGraph { return &importGraph{v, map[string][]provider.ImportEdge{}} }

func (g *importGraph) edgesOf(ctx context.Context, paths []string) (dependencies []Dependency) {
	unread := slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return g.edges[path] != nil })
	loaded, _ := gather(ctx, unread, func(path string) ([][]provider.ImportEdge, error) { // a cancelled plan is not returned
		eager := slices.DeleteFunc(slices.Clone(g.view.imports(ctx, path)), func(e provider.ImportEdge) bool { return e.Deferred })
		return [][]provider.ImportEdge{append([]provider.ImportEdge{}, eager...)}, nil
	})
	for i, edges := range loaded {
		g.edges[unread[i]] = edges
	}
	for _, path := range paths {
		for _, edge := range g.edges[path] {
			for _, target := range lacking(edge.Targets, []string{path}) {
				dependencies = append(dependencies, Dependency{path, target})
			}
		}
	}
	slices.SortFunc(dependencies, func(a, b Dependency) int { return cmp.Or(cmp.Compare(a.From, b.From), cmp.Compare(a.To, b.To)) })
	return slices.Compact(dependencies)
}

// onCycles returns the dependencies whose target leads back to their source.
func (g *importGraph) onCycles(ctx context.Context, dependencies []Dependency) []Dependency {
	reach := map[string]map[string]bool{}
	return slices.DeleteFunc(slices.Clone(dependencies), func(d Dependency) bool {
		if reach[d.To] == nil {
			reach[d.To] = g.reachable(ctx, d.To)
		}
		return !reach[d.To][d.From]
	})
}

func (g *importGraph) reachable(ctx context.Context, start string) map[string]bool {
	seen := map[string]bool{start: true}
	for frontier := []string{start}; len(frontier) > 0; {
		edges := g.edgesOf(ctx, frontier)
		frontier = nil
		for _, edge := range edges {
			if !seen[edge.To] {
				seen[edge.To], frontier = true, append(frontier, edge.To)
			}
		}
	}
	return seen
}
