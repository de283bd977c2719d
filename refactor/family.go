package refactor

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/tenon-refactor/tenon/provider"
)

// A family is the declarations that change together, and every occurrence of their name.
type family struct {
	*provider.Family
	language    language
	name        string
	members     map[provider.SymbolID]bool
	occurrences []occurrence

	opinions      map[site]opinion
	oracleFailure *Warning
}

func (f *family) ids() []provider.SymbolID {
	return slices.SortedFunc(maps.Keys(f.members), compareIDs)
}

func compareIDs(a, b provider.SymbolID) int {
	return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Offset, b.Offset))
}

// means reports whether a reference is proven to mean a member.
func (f *family) means(r provider.Reference) bool {
	return r.Binding == provider.Bound && slices.ContainsFunc(r.Symbols, func(id provider.SymbolID) bool { return f.members[id] })
}

// family grows a target to a fixed point. One name cannot have two spellings, so
// declarations that share a reference change together:
//
//	function area(shape: Circle | Square) { return shape.size }
func (v *view) family(ctx context.Context, t target, forRename bool) (*family, error) {
	f := &family{language: t.language, name: t.name, members: map[provider.SymbolID]bool{}}
	for _, id := range t.ids {
		f.members[id] = true
	}
	for searched := 0; searched < len(f.members); {
		for id := range f.members {
			if id.Offset == provider.WholeFile {
				return nil, refuse(StatusNotSupported, "%s is the module %s, which is named after its file; move the file instead", f.name, id.Path)
			}
		}
		var err error
		if f.Family, err = v.analysis(f.language).Family(ctx, f.ids()); err != nil {
			return nil, err
		}
		if f.Fixed != "" && forRename {
			return nil, refuse(StatusBlocked, "%s cannot change: %s", f.name, f.Fixed)
		}
		for _, member := range f.Members {
			f.members[member.ID] = true
		}
		searched = len(f.members)
		if f.occurrences, err = v.occurrences(ctx, search{f.language, f.name, f.Scope, f.ids()}); err != nil {
			return nil, err
		}
		f.join()
	}
	return f, v.checkOwned(f, forRename)
}

// join adds the declarations that share a reference with a member.
func (f *family) join() {
	references := make([]provider.Reference, len(f.occurrences))
	for i, o := range f.occurrences {
		references[i] = o.Reference
	}
	joined, start := newCoupling(references), f.ids()
	clear(f.members)
	for _, id := range start {
		joined.spread(f.members, id)
	}
}

// checkOwned refuses a family that is not wholly proven or, for a rename, not wholly in the repository.
func (v *view) checkOwned(f *family, forRename bool) error {
	proven := map[site]bool{}
	for _, o := range f.occurrences {
		if !f.means(o.Reference) {
			continue
		}
		if forRename && o.Role == provider.Declaration && o.External != "" {
			return refuse(StatusBlocked, "%s at %s must keep the name of a declaration outside the repository: %s", f.name, v.place(o.path, o.Start), o.External)
		}
		proven[o.site()] = true
	}
	for _, id := range f.ids() {
		if at := (site{id.Path, id.Offset}); !proven[at] {
			reason := "its provider does not bind it"
			if i := slices.IndexFunc(f.occurrences, func(o occurrence) bool { return o.site() == at && o.Reason != "" }); i >= 0 {
				reason = f.occurrences[i].Reason
			}
			return refuse(StatusUnproven, "the declaration of %s at %s is not proven: %s", f.name, v.place(id.Path, id.Offset), reason)
		}
	}
	return nil
}

// A coupling links the declarations that references bind to together.
type coupling map[provider.SymbolID][]provider.SymbolID

func newCoupling(references []provider.Reference) coupling {
	links := coupling{}
	for _, r := range references {
		for i := 1; r.Binding == provider.Bound && i < len(r.Symbols); i++ {
			if a, b := r.Symbols[i-1], r.Symbols[i]; !slices.Contains(links[a], b) {
				links[a], links[b] = append(links[a], b), append(links[b], a)
			}
		}
	}
	return links
}

// spread adds id to the set, with all that it is linked to.
func (c coupling) spread(set map[provider.SymbolID]bool, id provider.SymbolID) {
	if !set[id] {
		set[id] = true
		for _, linked := range c[id] {
			c.spread(set, linked)
		}
	}
}

func reasonOf(r provider.Reference) string {
	return cmp.Or(r.Reason, "the language's provider did not say what this occurrence means")
}
