package refactor

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/tenon-refactor/tenon/provider"
)

// explorationSlack is how many other uses a helper may have while its own helpers
// are still considered, since those uses may turn out to be in a cycle that goes too.
const explorationSlack = 2

// takeCallees considers what the deleted code uses, and then keeps whatever is used
// by something that stays, to a fixed point.
func (c *closure) takeCallees(ctx context.Context) error {
	explored := map[*doomed]bool{}
	for {
		gone := c.gone()
		round := slices.DeleteFunc(slices.Clone(c.items), func(d *doomed) bool {
			return explored[d] || d.kept != "" || d.isOptional() && len(c.otherUses(d, gone)) > explorationSlack
		})
		if len(round) == 0 {
			break
		}
		for _, d := range round {
			explored[d] = true
		}
		if err := c.considerCallees(ctx, round); err != nil {
			return err
		}
	}
	for again := true; again; {
		again = false
		gone := c.gone()
		for _, d := range c.items {
			if d.isOptional() && d.kept == "" {
				d.kept = c.reasonToKeep(d, gone)
				again = again || d.kept != ""
			}
		}
	}
	return nil
}

func (d *doomed) isOptional() bool { return d.Role == DeletedCallee || d.Role == DeletedHandler }

// A callee is a declaration that may go with the code that uses it.
type callee struct {
	provider.Symbol
	role DeletedRole
	acts bool
}

func (c *closure) considerCallees(ctx context.Context, users []*doomed) error {
	callees, err := gather(ctx, users, func(d *doomed) ([]callee, error) { return c.calleesOf(ctx, d), nil })
	if err != nil {
		return err
	}
	symbols := make([]provider.Symbol, len(callees))
	for i, each := range callees {
		symbols[i] = each.Symbol
	}
	if err := c.searchAhead(ctx, symbols); err != nil {
		return err
	}
	for _, each := range callees {
		if c.seen[each.ID] != nil {
			continue
		}
		taken, err := c.take(ctx, each.Symbol, each.role)
		if ctx.Err() != nil {
			return ctx.Err()
		} else if err == nil && each.acts && each.role != DeletedHandler {
			taken.kept = "it may matter even if nothing names it"
		}
	}
	return nil
}

func (c *closure) calleesOf(ctx context.Context, d *doomed) (callees []callee) {
	roles := map[provider.SymbolID]DeletedRole{}
	for path, spans := range d.region {
		for _, span := range spans {
			references, _ := c.base.resolve(ctx, []provider.Query{{Path: path, Span: span}}) // a cancelled plan is not returned
			for _, r := range references {
				if r.Binding == provider.Bound && len(r.Symbols) > 0 && r.Symbols[0].Offset != provider.WholeFile && !d.region.covers(r.Symbols[0].Path, r.Symbols[0].Offset) {
					roles[r.Symbols[0]] = DeletedCallee
				}
			}
		}
	}
	for _, route := range d.query.Routes {
		for _, id := range route.Handlers {
			roles[id] = DeletedHandler
		}
	}
	for _, id := range slices.SortedFunc(maps.Keys(roles), compareIDs) {
		if c.seen[id] != nil {
			continue
		}
		symbol, err := c.base.symbol(ctx, id)
		if err != nil || !mayGoAlong(symbol, roles[id]) {
			continue
		}
		if extent, err := c.base.extent(ctx, symbol); err == nil {
			callees = append(callees, callee{symbol, roles[id], extent.Acts})
		}
	}
	return callees
}

// mayGoAlong leaves out what belongs to something larger: a field, a public method, a module.
func mayGoAlong(s provider.Symbol, role DeletedRole) bool {
	if s.Kind == provider.Method {
		return !s.Exported || role == DeletedHandler
	}
	// A function in a namespace stands by itself as well.
	return s.Kind == provider.Function && !s.Local || s.Container == "" && !slices.Contains([]provider.Kind{provider.Alias, provider.Module, provider.Parameter, provider.TypeParameter}, s.Kind)
}

// otherUses returns the uses that would be left. An import in a file where deleted
// code used the name is not one, unless that file passes it on.
func (c *closure) otherUses(d *doomed, gone region) []provider.Occurrence {
	return slices.DeleteFunc(usesOutside(d.usage, gone), func(use provider.Occurrence) bool {
		return use.Role == provider.Import && slices.ContainsFunc(d.usage.Bound, func(o provider.Occurrence) bool {
			declaresHere := slices.ContainsFunc(d.usage.Members, func(s provider.Symbol) bool { return s.ID.Path == use.Path })
			return o.Path == use.Path && o.Role != provider.Import && gone.covers(o.Path, o.Start) && (!declaresHere || !d.isOptional())
		}) && (d.isOptional() || use.Path == d.Path)
	})
}

func (c *closure) reasonToKeep(d *doomed, gone region) string {
	left := func(path string, offset int) bool { return !gone.covers(path, offset) }
	uses := c.otherUses(d, gone)
	route := slices.IndexFunc(c.endpoints, func(e endpoint) bool {
		return !c.takes(e) && slices.ContainsFunc(e.Handlers, func(id provider.SymbolID) bool { return c.seen[id] == d })
	})
	switch {
	case len(uses) > 0:
		return fmt.Sprintf("it is also used at %s", c.base.place(uses[0].Path, uses[0].Start))
	case route >= 0:
		return "it also serves " + c.endpoints[route].label()
	case d.usage.External != "" || d.usage.Fixed != "" || d.Kind == provider.Method && len(d.usage.Members) > 1 || unseenCallers(d.usage) != nil:
		return "it overrides or implements another declaration, or is called implicitly"
	case slices.ContainsFunc(d.usage.Uncertain, func(o provider.Occurrence) bool { return left(o.Path, o.Start) }),
		slices.ContainsFunc(d.usage.Hazards, func(h provider.Hazard) bool { return left(h.Path, h.Start) }):
		return "other code may use it"
	case d.Role == DeletedCallee && !slices.ContainsFunc(d.usage.Bound, func(o provider.Occurrence) bool { return !left(o.Path, o.Start) && !d.region.covers(o.Path, o.Start) }):
		return "no deleted code uses it"
	}
	return ""
}
