package refactor

import (
	"context"
	"maps"
	"slices"

	"github.com/tenon-refactor/tenon/provider"
)

// searchAhead finds on all cores the uses of symbols that are about to be taken.
// Namesakes take turns, so that a family is searched once.
func (c *closure) searchAhead(ctx context.Context, symbols []provider.Symbol) error {
	type result struct {
		id    provider.SymbolID
		usage *provider.Usage
	}
	namesakes := map[string][]provider.SymbolID{}
	for _, symbol := range symbols {
		if c.seen[symbol.ID] == nil && c.searched[symbol.ID] == nil && len(c.items)+len(namesakes) < maxSymbols {
			namesakes[symbol.Name] = append(namesakes[symbol.Name], symbol.ID)
		}
	}
	results, err := gather(ctx, slices.Sorted(maps.Keys(namesakes)), func(name string) (results []result, _ error) {
		covered := map[provider.SymbolID]bool{}
		for _, id := range namesakes[name] {
			if covered[id] {
				continue
			}
			covered[id] = true
			if usage, err := c.base.usageOf(ctx, []provider.SymbolID{id}); err == nil { // take meets the error again
				results = append(results, result{id, usage})
				for _, member := range usage.Members {
					covered[member.ID] = true
				}
			}
		}
		return results, nil
	})
	for _, r := range results {
		c.searched[r.id] = r.usage
	}
	return err
}

func (c *closure) usageOf(ctx context.Context, id provider.SymbolID) (*provider.Usage, error) {
	if usage := c.searched[id]; usage != nil {
		return usage, nil
	}
	return c.base.usageOf(ctx, []provider.SymbolID{id})
}
