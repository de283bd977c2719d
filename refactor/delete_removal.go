package refactor

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/tenon-refactor/tenon/provider"
)

// remove settles the uses that are left, and applies the removals.
func (c *closure) remove(ctx context.Context, connected bool) error {
	gone := c.gone()
	queries, imports := map[language]provider.RemoveQuery{}, region{}
	var left []provider.Occurrence
	var deletes []string
	for _, d := range c.items {
		if d.kept != "" {
			c.result.Kept = append(c.result.Kept, Kept{d.Symbol, d.kept})
			continue
		}
		c.result.Deleted, c.usages = append(c.result.Deleted, d.Deleted), append(c.usages, d.usage)
		if d.Kind == KindFile {
			deletes = append(deletes, d.Path)
		} else if d.query.Symbols != nil || d.query.Routes != nil {
			q := queries[d.language]
			queries[d.language] = provider.RemoveQuery{Symbols: append(q.Symbols, d.query.Symbols...), Routes: append(q.Routes, d.query.Routes...)}
		}
		for _, at := range d.declarations {
			imports.add(at)
		}
		others := c.otherUses(d, gone)
		for _, use := range usesOutside(d.usage, gone) {
			isOwn := !slices.ContainsFunc(others, func(o provider.Occurrence) bool { return o.Location() == use.Location() })
			if use.Role == provider.Import && (connected || isOwn) {
				imports.add(use.Location())
			} else {
				left = append(left, use)
			}
		}
	}
	// A route that is registered on its handler goes with it.
	for _, e := range c.endpoints {
		if gone.covers(e.Path, e.Literal.Start) && !c.takes(e) {
			c.result.Deleted = append(c.result.Deleted, Deleted{c.base.describeEndpoint(e), DeletedRoute})
		}
	}
	if err := c.settleLeftovers(ctx, left, connected); err != nil {
		return err
	}
	patches, err := c.removals(ctx, queries, imports)
	if err == nil {
		err = c.patch(append(patches, &provider.Patch{Deletes: deletes})...)
	}
	for _, path := range deletes {
		err = cmp.Or(err, c.listSpeltPaths(ctx, path))
	}
	return err
}

func (c *closure) settleLeftovers(ctx context.Context, left []provider.Occurrence, connected bool) (err error) {
	if c.result.Affected, err = c.base.uses(ctx, left); err != nil {
		return err
	}
	// A link in a doc comment is listed, and blocks nothing.
	if !connected && slices.ContainsFunc(left, func(use provider.Occurrence) bool { return use.Role != provider.Mention }) {
		refusal := refuse(StatusBlocked, "%s is still used or imported, in %d places; the first is %s", c.result.Symbol.Name, len(c.result.Affected), c.result.Affected[0].Place)
		refusal.Outsiders = c.result.Affected
		return refusal
	}
	c.breaks = len(left) > 0
	for _, use := range left {
		c.hazards = append(c.hazards, provider.Hazard{Location: use.Location(), Doubt: provider.BrokenReference, Reason: use.Name + " is deleted, and this use is left"})
	}
	return nil
}

func (c *closure) removals(ctx context.Context, queries map[language]provider.RemoveQuery, imports region) (patches []*provider.Patch, err error) {
	for _, lang := range slices.Sorted(maps.Keys(queries)) {
		patch, err := c.removal(ctx, lang, queries[lang])
		if err != nil {
			return nil, err
		}
		patches = append(patches, patch)
	}
	for _, path := range slices.Sorted(maps.Keys(imports)) {
		importer, err := ability[provider.Importer](c.base, c.base.languageOf(path), "remove imports")
		if err != nil {
			return nil, err
		}
		patch, err := importer.RemoveImports(ctx, path, imports[path])
		if err != nil {
			return nil, err
		}
		patches = append(patches, patch)
	}
	return patches, nil
}
