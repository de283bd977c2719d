package refactor

import (
	"context"
	"slices"

	"github.com/tenon-refactor/tenon/provider"
)

// usage finds a family's occurrences under its own name, and under every other
// spelling that its provider can trace.
func (v *view) usage(ctx context.Context, t target) (*provider.Usage, error) {
	f, err := v.family(ctx, t, false)
	if err != nil {
		return nil, err
	}
	u := &provider.Usage{Family: *f.Family}
	u.Hazards = slices.Clone(u.Hazards)
	traced := map[provider.SymbolID]bool{}
	for queue := []*family{f}; len(queue) > 0; queue = queue[1:] {
		trail, err := v.trace(ctx, queue[0], u)
		if err != nil {
			return nil, err
		}
		for _, id := range queue[0].ids() {
			traced[id] = true
		}
		for _, alias := range trail.Aliases {
			if traced[alias.ID] {
				continue
			}
			next, err := v.family(ctx, target{t.language, alias.Name, []provider.SymbolID{alias.ID}}, false)
			if err != nil {
				return nil, err
			}
			for _, id := range next.ids() {
				traced[id] = true
			}
			u.Aliases, u.Hazards, queue = append(u.Aliases, alias), append(u.Hazards, next.Hazards...), append(queue, next)
		}
	}
	return u, nil
}

// trace adds a family's occurrences to u, and returns where it goes from there.
func (v *view) trace(ctx context.Context, f *family, u *provider.Usage) (*provider.Trail, error) {
	first := len(u.Bound)
	for _, o := range f.occurrences {
		found := provider.Occurrence{Path: o.path, Reference: o.Reference}
		switch means := f.means(o.Reference); {
		case means && o.External != "" && o.Role != provider.Declaration:
			found.Binding, found.Reason = provider.Uncertain, mayAlsoMean(o.External)
			u.Uncertain = append(u.Uncertain, found)
		case means:
			if u.Bound = append(u.Bound, found); o.External != "" {
				u.External = o.External
			}
		case o.Binding == provider.Uncertain:
			u.Uncertain = append(u.Uncertain, found)
		}
	}
	tracer, ok := v.analysis(f.language).(provider.Tracer)
	if !ok {
		return &provider.Trail{}, nil
	}
	trail, err := tracer.Trace(ctx, f.Members, slices.Clip(u.Bound[first:]))
	if err != nil {
		return nil, err
	}
	for _, use := range trail.Uses {
		if use.Binding == provider.Bound {
			u.Bound = append(u.Bound, use)
		} else {
			u.Uncertain = append(u.Uncertain, use)
		}
	}
	return trail, nil
}

func mayAlsoMean(external string) string {
	return "it means this symbol, but may also mean " + external + ", which stays as it is"
}

// symbol describes a declaration.
func (v *view) symbol(ctx context.Context, id provider.SymbolID) (provider.Symbol, error) {
	if lang := v.languageOf(id.Path); lang != noLanguage && id.Offset != provider.WholeFile {
		symbols, err := v.analysis(lang).Symbols(ctx, provider.Query{Path: id.Path, Span: provider.Span{Start: id.Offset, End: id.Offset + 1}})
		if err != nil {
			return provider.Symbol{}, err
		}
		if i := slices.IndexFunc(symbols, func(s provider.Symbol) bool { return s.ID == id }); i >= 0 {
			return symbols[i], nil
		}
	}
	return provider.Symbol{}, refuse(StatusNotASymbol, "%s is a module or a package, with no text of its own to work on", v.place(id.Path, id.Offset))
}

// usageOf is usage for declarations that are known by identity alone.
func (v *view) usageOf(ctx context.Context, ids []provider.SymbolID) (*provider.Usage, error) {
	if len(ids) == 0 {
		return &provider.Usage{}, nil
	}
	first, err := v.symbol(ctx, ids[0])
	if err != nil {
		return nil, err
	}
	return v.usage(ctx, target{v.languageOf(first.ID.Path), first.Name, ids})
}

// ability returns what a language's analysis can do, or refuses for the lack of it.
func ability[T any](v *view, lang language, doing string) (T, error) {
	able, ok := v.analysis(lang).(T)
	if !ok {
		return able, refuse(StatusNotSupported, "the %s provider cannot %s", v.providers[lang].Name(), doing)
	}
	return able, nil
}

// Finder returns the search that the operations use, over a snapshot of the workspace.
func (w *Workspace) Finder(snapshot *provider.Snapshot) provider.Finder {
	return finder{newView(snapshot, w.shared.providers)}
}

type finder struct{ view *view }

func (f finder) Uses(ctx context.Context, ids []provider.SymbolID) (_ *provider.Usage, err error) {
	defer survive(&err)
	return f.view.usageOf(ctx, ids)
}
