package graph

import (
	"context"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/tenon-refactor/tenon/provider"
)

// A kinship holds what implements each interface's method without naming it, and what
// that depended on. Each is a search of the repository, so they are kept apart from the shards.
type kinship struct {
	implementers map[provider.SymbolID][]provider.SymbolID
	evidence     *provider.Evidence
}

func (g *Graph) refreshKin(ctx context.Context, l languages, surveys []*survey) error {
	var methods []provider.SymbolID
	for _, s := range surveys {
		for _, d := range s.decls {
			if d.label != labelMethod || d.parent == nil || d.parent.kind != provider.Trait {
				continue
			}
			if _, ok := l.analysisOf(s.path).(provider.Satisfier); ok {
				methods = append(methods, provider.SymbolID{Path: s.path, Offset: d.main.name})
			}
		}
	}
	if g.kin != nil && len(methods) == len(g.kin.implementers) && !slices.ContainsFunc(methods, g.kin.lacks) {
		if changed, err := g.kin.evidence.Changed(ctx, l.snapshot); err != nil || len(changed) == 0 {
			return err
		}
	}
	if len(g.shards) > 1 {
		l = newLanguages(l.snapshot.Apart(), l.providers)
	}
	implementers, err := l.implementersOf(ctx, methods)
	if err == nil {
		g.kin = &kinship{implementers, l.snapshot.Evidence()}
	}
	return err
}

func (k *kinship) lacks(method provider.SymbolID) bool {
	_, known := k.implementers[method]
	return !known
}

func (l languages) implementersOf(ctx context.Context, methods []provider.SymbolID) (map[provider.SymbolID][]provider.SymbolID, error) {
	found := make([][]provider.SymbolID, len(methods))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, method := range methods {
		group.Go(func() (err error) {
			defer survive(&err)
			satisfier, _ := l.analysisOf(method.Path).(provider.Satisfier)
			found[i], err = satisfier.Implementers(ctx, method)
			return err
		})
	}
	err := group.Wait()
	implementers := map[provider.SymbolID][]provider.SymbolID{}
	for i, method := range methods {
		implementers[method] = found[i]
	}
	return implementers, err
}
