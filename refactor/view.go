package refactor

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/tenon-refactor/tenon/provider"
)

// A view is a snapshot and what each language makes of it.
type view struct {
	*provider.Snapshot
	providers []provider.Provider
	analyses  []func() provider.Analysis
	outlines  sync.Map
}

// A language is a provider's position in a view, and in that view's overlays.
type language int

const noLanguage language = -1

func newView(snapshot *provider.Snapshot, providers []provider.Provider) *view {
	v := &view{Snapshot: snapshot, providers: providers}
	for _, p := range providers {
		v.analyses = append(v.analyses, sync.OnceValue(func() provider.Analysis { return p.Analyze(snapshot) }))
	}
	return v
}

func (v *view) overlay(change provider.Change) (*view, error) {
	snapshot, err := v.Overlay(change)
	if err != nil {
		return nil, err
	}
	return newView(snapshot, v.providers), nil
}

func languageOf(providers []provider.Provider, path string) language {
	return language(slices.IndexFunc(providers, func(p provider.Provider) bool { return p.Owns(path) }))
}

func (v *view) languageOf(path string) language { return languageOf(v.providers, path) }

func (v *view) analysis(lang language) provider.Analysis { return v.analyses[lang]() }

// place describes an offset, or the whole file if that cannot be read.
func (v *view) place(path string, offset int) Place {
	file, err := v.Read(path)
	if err != nil || offset == provider.WholeFile {
		return Place{Path: path}
	}
	place := placeIn(file, offset)
	place.Path = path
	return place
}

// siteOf is the inverse of place.
func (v *view) siteOf(place Place) site {
	if file, err := v.Read(place.Path); err == nil && place.Line > 0 {
		start, _, _ := file.Line(place.Line)
		return site{place.Path, start + place.Column - 1}
	}
	return site{place.Path, provider.WholeFile}
}

// places describes declarations, in order.
func (v *view) places(sites []site) (places []Place) {
	for _, at := range sites {
		if at.path != "" {
			places = append(places, v.place(at.path, at.offset))
		}
	}
	slices.SortFunc(places, Place.compare)
	return slices.Compact(places)
}

// An occurrence is a reference and the file that it is in.
type occurrence struct {
	path string
	provider.Reference
}

// A site is where an occurrence starts.
type site struct {
	path   string
	offset int
}

func (o occurrence) site() site { return site{o.path, o.Start} }

// A search asks for every occurrence of a name in one language.
type search struct {
	language language
	name     string
	// scope is nil for the whole repository.
	scope []provider.Location
	about []provider.SymbolID
}

// queries returns one query for each file in scope that spells the name.
func (v *view) queries(ctx context.Context, s search) ([]provider.Query, error) {
	spans := map[string]provider.Span{}
	for _, at := range s.scope {
		if span, seen := spans[at.Path]; seen && (span.IsZero() || at.IsZero()) {
			at.Span = provider.Span{}
		} else if seen {
			at.Span = provider.Span{Start: min(span.Start, at.Start), End: max(span.End, at.End)}
		}
		spans[at.Path] = at.Span
	}
	providers := v.providers // the filter outlives the view, as evidence
	paths, err := v.Search(ctx, s.name, func(path string) bool {
		_, inScope := spans[path]
		return (inScope || s.scope == nil) && languageOf(providers, path) == s.language
	})
	queries := make([]provider.Query, len(paths))
	for i, path := range paths {
		queries[i] = provider.Query{Path: path, Span: spans[path], Name: s.name, About: s.about}
	}
	return queries, err
}

// occurrences accounts for every place in scope that spells the name.
func (v *view) occurrences(ctx context.Context, s search) ([]occurrence, error) {
	queries, err := v.queries(ctx, s)
	if err != nil {
		return nil, err
	}
	return gatherFiles(ctx, "resolving "+s.name, queries, func(query provider.Query) ([]occurrence, error) {
		references, err := v.references(ctx, s.language, query)
		if err != nil {
			references = v.unread(query, err)
		}
		occurrences := make([]occurrence, len(references))
		for i, reference := range references {
			occurrences[i] = occurrence{query.Path, reference}
		}
		return occurrences, nil
	})
}

// references asks a provider, and takes no more on trust than it must.
func (v *view) references(ctx context.Context, lang language, query provider.Query) (references []provider.Reference, err error) {
	defer survive(&err)
	file, err := v.Read(query.Path)
	if err != nil {
		return nil, err
	}
	if file.Path() != query.Path {
		return nil, fmt.Errorf("%s is a link to a file that is not part of the repository", query.Path)
	}
	if references, err = v.analysis(lang).References(ctx, query); err != nil {
		return nil, err
	}
	whole := provider.Span{End: len(file.Bytes())}
	for i, r := range references {
		if r.Start >= r.End || !whole.Contains(r.Span) || r.Rewrite != nil && (!whole.Contains(r.Rewrite.Span) || !r.Rewrite.Contains(r.Span)) {
			return nil, fmt.Errorf("the %s provider gave a span that does not fit %s", v.providers[lang].Name(), query.Path)
		}
		misspelt := !strings.HasSuffix(string(file.Bytes()[r.Start:r.End]), r.Name) || query.Name != "" && r.Name != query.Name
		if r.Binding == provider.Bound && (misspelt || len(r.Symbols) == 0 && r.External == "") {
			references[i].Binding = provider.Uncertain
		}
	}
	slices.SortStableFunc(references, func(a, b provider.Reference) int { return cmp.Compare(a.Start, b.Start) })
	return append(references, unaccounted(file, query, references)...), nil
}

// unaccounted returns the hits that none of the sorted references covers.
func unaccounted(file *provider.File, query provider.Query, references []provider.Reference) (missed []provider.Reference) {
	reach := 0
	for _, hit := range hits(file, query) {
		for ; len(references) > 0 && references[0].Start <= hit.Start; references = references[1:] {
			reach = max(reach, references[0].End)
		}
		if reach < hit.End {
			missed = append(missed, provider.Reference{Span: hit, Name: query.Name})
		}
	}
	return missed
}

func hits(file *provider.File, query provider.Query) []provider.Span {
	return slices.DeleteFunc(file.Find(query.Name), func(hit provider.Span) bool {
		return !query.Span.IsZero() && !query.Span.Overlaps(hit)
	})
}

// unread makes every hit in a file uncertain, or the file itself if even its text is unknown.
func (v *view) unread(query provider.Query, cause error) []provider.Reference {
	spans := []provider.Span{{Start: provider.WholeFile}}
	if file, err := v.Read(query.Path); err == nil {
		spans = hits(file, query)
	}
	references := make([]provider.Reference, len(spans))
	for i, span := range spans {
		references[i] = provider.Reference{Span: span, Name: query.Name, Doubt: provider.Unreadable, Reason: cause.Error()}
	}
	return references
}

// gather maps items on all cores, and joins the results in order.
func gather[In, Out any](ctx context.Context, items []In, work func(In) ([]Out, error)) ([]Out, error) {
	results := make([][]Out, len(items))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, item := range items {
		group.Go(func() (err error) {
			defer survive(&err)
			if err = ctx.Err(); err == nil {
				results[i], err = work(item)
			}
			return err
		})
	}
	if err := group.Wait(); err != nil || ctx.Err() != nil {
		return nil, cmp.Or(ctx.Err(), err)
	}
	return slices.Concat(results...), nil
}
