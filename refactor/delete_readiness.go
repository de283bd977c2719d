package refactor

import (
	"context"
	"slices"
	"sync"

	"github.com/tenon-refactor/tenon/provider"
)

// A DeleteReadinessRequest names the symbol to examine, as in [RenameRequest].
type DeleteReadinessRequest struct {
	Symbol string
}

// Readiness says what stands in the way of deleting a symbol.
type Readiness struct {
	Symbol Symbol
	Safety Safety
	Reason string
	// Exported reports whether code in other repositories could use it.
	Exported bool
	// References are the proven uses, apart from its own; Uncertain those that may be.
	References []Use
	Uncertain  []Uncertainty
	// FirstLine and LastLine are its own, or zero if it has no extent.
	FirstLine, LastLine int
}

// A Safety is whether a symbol can go.
type Safety uint8

// The zero value is the cautious one.
const (
	SafetyUnproven Safety = iota // nothing is known to use it, but something may
	SafetyInUse
	SafetyUnused
)

// A Use is a reference, and what it is in.
type Use struct {
	Place
	Role provider.Role
	// In is the innermost declaration around it, if any.
	In *Symbol
}

// DeleteReadiness reports on a symbol's uses, and plans nothing. Only a symbol that
// is private, unused and free of doubt is [SafetyUnused].
func (w *Workspace) DeleteReadiness(ctx context.Context, request DeleteReadinessRequest) (*Readiness, error) {
	return reading(ctx, w, func(v *view) (*Readiness, error) {
		if v.selectsRoute(request.Symbol) {
			e, _, err := v.findRoute(ctx, request.Symbol)
			if err != nil {
				return nil, err
			}
			r := &Readiness{Symbol: v.describeEndpoint(e), Exported: true, Reason: "its clients may be anywhere"}
			r.FirstLine, r.LastLine = v.lines(e.Location)
			return r, nil
		}
		t, symbol, err := v.findDeclaration(ctx, request.Symbol)
		if err != nil {
			return nil, err
		}
		usage, err := v.usage(ctx, t)
		if err != nil {
			return nil, err
		}
		return v.readiness(ctx, symbol, usage)
	})
}

func (v *view) lines(at provider.Location) (first, last int) {
	return v.place(at.Path, at.Start).Line, v.place(at.Path, max(at.End-1, at.Start)).Line
}

func (v *view) readiness(ctx context.Context, symbol provider.Symbol, usage *provider.Usage) (_ *Readiness, err error) {
	r, own, acts := &Readiness{Symbol: v.describe(symbol)}, region{}, false
	for _, member := range usage.Members {
		r.Exported = r.Exported || member.Exported
		extent, err := v.extent(ctx, member)
		if err != nil {
			acts = true // as far as anyone knows: a parameter holds a position
			continue
		}
		at := provider.Location{Path: member.ID.Path, Span: provider.Span{Start: extent.Comments, End: extent.End}}
		if own.add(at); member.ID == symbol.ID {
			r.FirstLine, r.LastLine = v.lines(at)
		}
		acts = acts || extent.Acts
	}
	if r.References, err = v.uses(ctx, usesOutside(usage, own)); err != nil {
		return nil, err
	}
	d := newDraft(v)
	d.listUsage(usage, func(at provider.Location) bool { return !own.covers(at.Path, at.Start) })
	r.Uncertain = d.uncertain()
	switch {
	case len(r.References) > 0:
		r.Safety, r.Reason = SafetyInUse, "it has proven uses"
	case len(r.Uncertain) > 0:
		r.Reason = "nothing is proven to use it, but some places may"
	case usage.External != "" || usage.Fixed != "" || unseenCallers(usage) != nil:
		r.Reason = "nothing here names it, but the language or a dependency may call it"
	case r.Exported:
		r.Reason = "nothing here uses it, but it is exported, so other repositories may"
	case acts:
		r.Reason = "nothing names it, but it may matter even so: it has side effects, registers itself or holds a position"
	default:
		r.Safety, r.Reason = SafetyUnused, "it is private, and nothing uses it"
	}
	return r, nil
}

// unseenCallers returns the signs that code elsewhere calls a member. They stand at
// its own declaration, and hold even when that goes.
func unseenCallers(usage *provider.Usage) (hazards []provider.Hazard) {
	for _, h := range usage.Hazards {
		isMember := func(s provider.Symbol) bool {
			return s.Container != "" && s.ID == provider.SymbolID{Path: h.Path, Offset: h.Start}
		}
		if (h.Doubt == provider.ImplicitProtocol || h.Doubt == provider.UnresolvedSuper) && slices.ContainsFunc(usage.Members, isMember) {
			hazards = append(hazards, h)
		}
	}
	return hazards
}

// usesOutside returns the proven uses that are no declaration and lie outside a region.
func usesOutside(usage *provider.Usage, r region) []provider.Occurrence {
	declarations := slices.Concat(usage.Members, usage.Aliases)
	return slices.DeleteFunc(slices.Clone(usage.Bound), func(o provider.Occurrence) bool {
		declares := slices.ContainsFunc(declarations, func(s provider.Symbol) bool {
			return s.ID == provider.SymbolID{Path: o.Path, Offset: o.Start}
		})
		// An import that a rename would split also brings in something else, and stays for that.
		return declares || r.covers(o.Path, o.Start) || o.Role == provider.Import && o.Rewrite != nil
	})
}

func (v *view) uses(ctx context.Context, occurrences []provider.Occurrence) ([]Use, error) {
	uses, err := gather(ctx, occurrences, func(o provider.Occurrence) ([]Use, error) {
		use := Use{Place: v.place(o.Path, o.Start), Role: o.Role}
		if around, ok := v.enclosing(ctx, o.Location()); ok {
			use.In = new(v.describe(around))
		}
		return []Use{use}, nil
	})
	slices.SortFunc(uses, func(a, b Use) int { return a.compare(b.Place) })
	return slices.CompactFunc(uses, func(a, b Use) bool { return a.Place == b.Place }), err
}

// outline returns a file's declarations, in source order.
func (v *view) outline(ctx context.Context, path string) []provider.Symbol {
	lang := v.languageOf(path)
	if lang == noLanguage {
		return nil
	}
	once, _ := v.outlines.LoadOrStore(path, sync.OnceValue(func() []provider.Symbol {
		symbols, _ := v.analysis(lang).Symbols(ctx, provider.Query{Path: path}) // a file that cannot be read has none
		return symbols
	}))
	load, _ := once.(func() []provider.Symbol)
	return load()
}

// enclosing returns the declaration that a place is part of: the innermost that is
// at the top of its file, or a member of one that is.
func (v *view) enclosing(ctx context.Context, at provider.Location) (found provider.Symbol, ok bool) {
	for _, s := range v.outline(ctx, at.Path) {
		if !s.Extent.Contains(at.Span) || s.Kind == provider.Alias || s.Kind == provider.Parameter || s.Kind == provider.TypeParameter {
			continue
		}
		holdsMembers := slices.Contains([]provider.Kind{provider.Struct, provider.Trait, provider.Module, provider.Enum}, found.Kind)
		if !ok && (s.Container == "" || !isLocal(s.Kind)) || ok && holdsMembers && found.Extent.Contains(s.Extent) {
			found, ok = s, true
		}
	}
	return found, ok
}
