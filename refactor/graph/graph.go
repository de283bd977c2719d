// Package graph answers who calls what, which flows a change touches, and Cypher
// queries, from the working tree as it is. It rests on the bindings that a rename
// uses, so an edge is proven, and a reference that is not is listed as uncertain.
//
// There is no step that builds an index. Each call looks at the disk again, and
// resolves again the files whose meaning may have changed.
package graph

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/tenon-refactor/tenon/provider"
	"github.com/tenon-refactor/tenon/refactor"
)

// A Graph is that of one repository. It is safe for concurrent use.
type Graph struct {
	workspace *refactor.Workspace
	plans     *ledger

	// turn is held while the fields below are brought up to date.
	turn   chan struct{}
	shards []*shard
	kin    *kinship
	model  *model
}

// New returns the graph of a workspace. It does no work until it is asked.
func New(workspace *refactor.Workspace) *Graph {
	return &Graph{workspace: workspace, plans: new(ledger), turn: make(chan struct{}, 1)}
}

// Workspace returns the workspace that the graph is about.
func (g *Graph) Workspace() *refactor.Workspace { return g.workspace }

// A view is the model of one snapshot.
type view struct {
	*model
	languages
	finder provider.Finder
}

// languages holds what each provider makes of a snapshot.
type languages struct {
	snapshot  *provider.Snapshot
	providers []provider.Provider
	analyses  []func() provider.Analysis
}

func newLanguages(snapshot *provider.Snapshot, providers []provider.Provider) languages {
	l := languages{snapshot: snapshot, providers: providers}
	for _, p := range providers {
		l.analyses = append(l.analyses, sync.OnceValue(func() provider.Analysis { return p.Analyze(snapshot) }))
	}
	return l
}

func (l languages) indexOf(path string) int {
	return slices.IndexFunc(l.providers, func(p provider.Provider) bool { return p.Owns(path) })
}

func (l languages) owns(path string) bool { return l.indexOf(path) >= 0 }

// sourcePaths lists the files that a provider owns. Its filter is kept as evidence, so it holds no analysis.
func (l languages) sourcePaths() []string {
	return l.snapshot.Files(languages{providers: l.providers}.owns)
}

// analysisOf needs a path that a provider owns.
func (l languages) analysisOf(path string) provider.Analysis { return l.analyses[l.indexOf(path)]() }

// viewing runs work on the graph of the repository as it is now.
func viewing[T any](ctx context.Context, g *Graph, work func(*view) (T, error)) (result T, err error) {
	defer survive(&err)
	v, err := g.look(ctx)
	if err != nil {
		return result, err
	}
	return work(v)
}

func (g *Graph) look(ctx context.Context) (*view, error) {
	select {
	case g.turn <- struct{}{}:
		defer func() { <-g.turn }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	snapshot, err := g.workspace.Snapshot(ctx)
	if err != nil {
		return nil, err
	}
	l := newLanguages(snapshot, g.workspace.Providers())
	if err := g.refresh(ctx, l); err != nil {
		return nil, err
	}
	if g.model == nil {
		var surveys []*survey
		for _, s := range g.shards {
			surveys = append(surveys, s.surveys...)
		}
		if err := g.refreshKin(ctx, l, surveys); err != nil {
			return nil, err
		}
		g.model = link(surveys, g.kin)
	}
	return &view{g.model, l, g.workspace.Finder(snapshot)}, nil
}

// A shard is some files that were resolved together, and what that depended on.
type shard struct {
	paths    []string
	surveys  []*survey
	evidence *provider.Evidence
	// isWhole is true if it has all the files.
	isWhole bool
}

// Files that are resolved together share their work, but an edit that affects one
// repeats it for all. A small repository is therefore a single shard.
const (
	smallRepository = 2 << 20
	shardBytes      = 64 << 10
	maxShards       = 1024
)

// refresh drops the shards that a change has overturned, and surveys the files that are in none.
func (g *Graph) refresh(ctx context.Context, l languages) error {
	paths := l.sourcePaths()
	due := map[string]bool{}
	for _, path := range paths {
		due[path] = true
	}
	standing, err := stillStanding(ctx, g.shards, l.snapshot)
	if err != nil {
		return err
	}
	var kept []*shard
	for i, s := range g.shards {
		if standing[i] && !slices.ContainsFunc(s.paths, func(path string) bool { return !due[path] }) {
			kept = append(kept, s)
			for _, path := range s.paths {
				delete(due, path)
			}
		}
	}
	if len(due) == 0 && len(kept) == len(g.shards) {
		return nil
	}
	made, err := surveyAll(ctx, l, divide(l.snapshot, paths, due))
	g.shards, g.model = slices.Concat(kept, made), nil
	return err
}

// stillStanding reports, for each shard, whether a later snapshot leaves its evidence as it was.
func stillStanding(ctx context.Context, shards []*shard, later *provider.Snapshot) ([]bool, error) {
	standing := make([]bool, len(shards))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, s := range shards {
		group.Go(func() (err error) {
			defer survive(&err)
			changed, err := s.evidence.Changed(ctx, later)
			standing[i] = len(changed) == 0
			return err
		})
	}
	return standing, group.Wait()
}

// divide groups the paths that are due, keeping neighbours together.
func divide(snapshot *provider.Snapshot, paths []string, due map[string]bool) (shards []*shard) {
	sizes, total := make([]int, len(paths)), 0
	for i, path := range paths {
		if file, err := snapshot.Read(path); err == nil {
			sizes[i] = len(file.Bytes())
		}
		total += sizes[i]
	}
	limit, room := max(shardBytes, total/maxShards), 0
	if total <= smallRepository {
		limit = total
	}
	for i, path := range paths {
		if !due[path] {
			continue
		}
		if shards == nil || sizes[i] > room {
			shards, room = append(shards, new(shard)), limit
		}
		last := shards[len(shards)-1]
		last.paths, room = append(last.paths, path), room-sizes[i]
		last.isWhole = len(last.paths) == len(paths)
	}
	return shards
}

// surveyAll works on all cores, and returns the shards that it finished.
func surveyAll(ctx context.Context, l languages, shards []*shard) ([]*shard, error) {
	total := 0
	for _, s := range shards {
		total += len(s.paths)
	}
	advance := refactor.BeginStage(ctx, "building the graph", max(total, 1))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, s := range shards {
		own := l // a repository's only shard leaves its work to the question that follows
		if !s.isWhole {
			own = newLanguages(l.snapshot.Apart(), l.providers)
		}
		s.surveys = make([]*survey, len(s.paths))
		var done atomic.Int64
		for i := 0; i < len(s.paths) && ctx.Err() == nil; i++ {
			group.Go(func() error {
				if s.surveys[i] = own.survey(ctx, s.paths[i]); ctx.Err() == nil && int(done.Add(1)) == len(s.paths) {
					s.evidence = own.snapshot.Evidence()
				}
				advance()
				return nil
			})
		}
	}
	_ = group.Wait() // a file that fails says so in its survey
	return slices.DeleteFunc(shards, func(s *shard) bool { return s.evidence == nil }), ctx.Err()
}

func refuse(status refactor.Status, format string, args ...any) *refactor.Refusal {
	return &refactor.Refusal{Status: status, Reason: fmt.Sprintf(format, args...)}
}

// survive turns a panic, most likely a provider's, into an error.
func survive(err *error) {
	if cause := recover(); cause != nil {
		*err = refuse(refactor.StatusUnavailable, "internal error: %v", cause)
	}
}
