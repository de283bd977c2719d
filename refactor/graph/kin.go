package graph

import (
	"context"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/tenon-refactor/tenon/provider"
)

// A kinship holds the families of interfaces' methods, and what they depended on.
// Each is a search of the repository, so they are kept apart from the shards.
type kinship struct {
	families map[provider.SymbolID][]provider.SymbolID
	evidence *provider.Evidence
}

// A method is a declaration and the file that it is in.
type method struct {
	*decl
	in *survey
}

func (m method) symbolID() provider.SymbolID {
	return provider.SymbolID{Path: m.in.path, Offset: m.main.name}
}

func (d *decl) isInTrait() bool { return d.parent != nil && d.parent.kind == provider.Trait }

// addKin finds what implements the interfaces' methods, where a type need not say that it does.
func (g *Graph) addKin(ctx context.Context, l languages, surveys []*survey) error {
	due := openMethods(l, surveys)
	isKnown := g.kin != nil && !slices.ContainsFunc(due, func(m method) bool { return g.kin.families[m.symbolID()] == nil })
	if isKnown {
		changed, err := g.kin.evidence.Changed(ctx, l.snapshot)
		if err != nil {
			return err
		}
		isKnown = len(changed) == 0
	}
	if !isKnown {
		if err := g.findKin(ctx, l, due); err != nil {
			return err
		}
	}
	for _, m := range due {
		m.kin = g.kin.families[m.symbolID()]
	}
	return nil
}

// openMethods returns the interfaces' methods that have a namesake which does not say
// that it implements them. It gives the others those that do as their kin.
func openMethods(l languages, surveys []*survey) (open []method) {
	var all []method
	namesakes := map[string][]method{}
	for _, s := range surveys {
		for _, d := range s.decls {
			if d.label == labelMethod && d.isInTrait() {
				all, namesakes[d.name] = append(all, method{d, s}), nil
			}
		}
	}
	for _, s := range surveys {
		for _, d := range s.decls {
			if others, wanted := namesakes[d.name]; wanted && !d.isInTrait() {
				namesakes[d.name] = append(others, method{d, s})
			}
		}
	}
	for _, m := range all {
		m.kin = nil
		for _, other := range namesakes[m.name] {
			if slices.Contains(other.joined, m.symbolID()) {
				m.kin = append(m.kin, other.symbolID())
			} else if l.indexOf(other.in.path) == l.indexOf(m.in.path) {
				open = append(open, m)
				break
			}
		}
	}
	return open
}

func (g *Graph) findKin(ctx context.Context, l languages, due []method) error {
	if len(g.shards) > 1 {
		l = newLanguages(l.snapshot.Apart(), l.providers)
	}
	found, failures := make([][]provider.SymbolID, len(due)), make([]error, len(due))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := 0; i < len(due) && ctx.Err() == nil; i++ {
		group.Go(func() error {
			found[i], failures[i] = l.familyOf(ctx, due[i])
			return nil
		})
	}
	if _ = group.Wait(); ctx.Err() != nil {
		return ctx.Err()
	}
	g.kin = &kinship{families: map[provider.SymbolID][]provider.SymbolID{}, evidence: l.snapshot.Evidence()}
	for i, m := range due {
		if g.kin.families[m.symbolID()] = found[i]; failures[i] != nil {
			m.in.failure = failures[i].Error()
		}
	}
	return nil
}

func (l languages) familyOf(ctx context.Context, m method) (members []provider.SymbolID, err error) {
	defer survive(&err)
	family, err := l.analysisOf(m.in.path).Family(ctx, m.ids(m.in.path))
	if err != nil {
		return nil, err
	}
	members = make([]provider.SymbolID, len(family.Members))
	for i, member := range family.Members {
		members[i] = member.ID
	}
	return members, nil
}
