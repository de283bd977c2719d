// Package cssvars is a Tenon provider for CSS custom properties:
//
//	:root { --accent: teal }
//	a { color: var(--accent) }
//
// It uses public packages only, and docs/providers.md walks through it.
package cssvars

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/provider"
)

// New returns the provider.
func New() provider.Provider { return language{} }

type language struct{}

func (language) Name() string { return "css" }

func (language) Owns(name string) bool { return path.Ext(name) == ".css" }

func (language) Analyze(snapshot *provider.Snapshot) provider.Analysis { return analysis{snapshot} }

type analysis struct{ snapshot *provider.Snapshot }

// sheets keeps each file's scan for as long as the file is unchanged.
var sheets provider.Fact[*sheet]

func (a analysis) read(name string) (*provider.File, *sheet, error) {
	file, err := a.snapshot.Read(name)
	if err != nil {
		return nil, nil, err
	}
	scanned, err := sheets.Of(file, func() (*sheet, error) { return scan(string(file.Bytes())), nil })
	return file, scanned, err
}

func inSpan(query provider.Query, span provider.Span) bool {
	return query.Span.IsZero() || query.Span.Overlaps(span)
}

func (a analysis) Symbols(_ context.Context, query provider.Query) ([]provider.Symbol, error) {
	_, scanned, err := a.read(query.Path)
	if err != nil {
		return nil, err
	}
	var symbols []provider.Symbol
	for _, p := range scanned.properties {
		if p.declares && inSpan(query, p.Span) && (query.Name == "" || query.Name == p.name) {
			id := provider.SymbolID{Path: query.Path, Offset: p.Start}
			symbols = append(symbols, provider.Symbol{ID: id, Name: p.name, Kind: provider.Field, Extent: p.Span, Exported: true})
		}
	}
	return symbols, nil
}

// declarations finds a name in every sheet: the cascade is global, so all its
// declarations set one property. Only the files that spell it are scanned.
func (a analysis) declarations(ctx context.Context, name string) (all []provider.Symbol, err error) {
	paths, err := a.snapshot.Search(ctx, name, language{}.Owns)
	for _, p := range paths {
		symbols, _ := a.Symbols(ctx, provider.Query{Path: p, Name: name}) // the plan lists a file that cannot be read
		all = append(all, symbols...)
	}
	return all, err
}

func (a analysis) References(ctx context.Context, query provider.Query) ([]provider.Reference, error) {
	file, scanned, err := a.read(query.Path)
	if err != nil {
		return nil, err
	}
	var references []provider.Reference
	for _, p := range scanned.properties {
		if inSpan(query, p.Span) && (query.Name == "" || query.Name == p.name) {
			reference, err := a.bind(ctx, p)
			if err != nil {
				return nil, err
			}
			references = append(references, reference)
		}
	}
	// Any other place that spells the name is prose, a class name or part of a longer name.
	for _, hit := range file.Find(query.Name) {
		if inSpan(query, hit) && !slices.ContainsFunc(references, func(r provider.Reference) bool { return r.Span == hit }) {
			other := provider.Reference{Span: hit, Name: query.Name, Binding: provider.Unrelated}
			if slices.ContainsFunc(scanned.prose, func(prose provider.Span) bool { return prose.Contains(hit) }) {
				other.Role = provider.Mention
			}
			references = append(references, other)
		}
	}
	slices.SortFunc(references, func(a, b provider.Reference) int { return a.Start - b.Start })
	return references, nil
}

func (a analysis) bind(ctx context.Context, p property) (provider.Reference, error) {
	reference := provider.Reference{Span: p.Span, Name: p.name}
	if p.doubt != "" {
		reference.Reason = p.doubt
		return reference, nil
	}
	declarations, err := a.declarations(ctx, p.name)
	reference.Binding = provider.Bound
	for _, d := range declarations {
		reference.Symbols = append(reference.Symbols, d.ID)
	}
	if p.declares {
		reference.Role = provider.Declaration
	} else if declarations == nil {
		reference.External = "a property that no style sheet here sets"
	}
	return reference, err
}

// embedsCSS reports whether a file can set or read a property without being a style sheet.
func embedsCSS(name string) bool {
	return slices.Contains(strings.Fields(".html .svg .js .jsx .mjs .cjs .ts .tsx .vue .svelte .astro .scss .sass .less"), path.Ext(name))
}

func (a analysis) Family(ctx context.Context, ids []provider.SymbolID) (*provider.Family, error) {
	at := provider.Query{Path: ids[0].Path, Span: provider.Span{Start: ids[0].Offset, End: ids[0].Offset + 1}}
	first, err := a.Symbols(ctx, at)
	if len(first) == 0 {
		return &provider.Family{}, err
	}
	family := new(provider.Family)
	if family.Members, err = a.declarations(ctx, first[0].Name); err != nil {
		return nil, err
	}
	paths, err := a.snapshot.Search(ctx, first[0].Name, embedsCSS)
	for _, p := range paths {
		hits := []provider.Span{{}} // the whole file, if it cannot be read
		if file, err := a.snapshot.Read(p); err == nil {
			hits = file.Find(first[0].Name)
		}
		for _, hit := range hits {
			family.Hazards = append(family.Hazards, provider.Hazard{
				Location: provider.Location{Path: p, Span: hit}, Doubt: provider.EmbeddedSource,
				Reason: "a page or a script may set or read the property here",
			})
		}
	}
	return family, err
}

func (a analysis) Problems(_ context.Context, query provider.Query) ([]provider.Problem, error) {
	_, scanned, err := a.read(query.Path)
	if err != nil {
		return nil, err
	}
	return scanned.problems, nil
}

// Rename makes the analysis a [provider.Renamer].
func (analysis) Rename(_ context.Context, query provider.RenameQuery) (*provider.Renaming, error) {
	if !isPropertyName(query.NewName) {
		return &provider.Renaming{Invalid: "a custom property is two hyphens, then letters, digits, hyphens or underscores"}, nil
	}
	return &provider.Renaming{}, nil
}
