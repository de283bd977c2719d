package refactor

import (
	"context"
	"slices"

	"github.com/tenon-refactor/tenon/provider"
)

// WithOracle asks a second opinion on the occurrences that the provider of that
// name leaves uncertain. What it settles has the provenance [ExactLSP]. Closing
// the workspace closes the oracle.
func WithOracle(language string, oracle provider.Oracle) Option {
	return func(s *settings) { s.oracles[language] = oracle }
}

// An opinion is what an oracle made of an uncertain occurrence.
type opinion uint8

const (
	unsettled opinion = iota
	meansMember
	meansOther
)

// consult records the opinions of a language's oracle on a family's uncertain occurrences.
func (v *view) consult(ctx context.Context, f *family, oracle provider.Oracle) error {
	bySite := map[site][]occurrence{}
	for _, o := range f.occurrences {
		bySite[o.site()] = append(bySite[o.site()], o)
	}
	var asked []occurrence
	c := provider.Consultation{Snapshot: v.Snapshot, Provider: v.providers[f.language]}
	for _, o := range f.occurrences {
		// Of a shorthand's two meanings, an oracle would not say which it answered for.
		if isSettleable(o.Reference) && len(bySite[o.site()]) == 1 {
			asked, c.Sites = append(asked, o), append(c.Sites, provider.Location{Path: o.path, Span: o.Span})
		}
	}
	if asked == nil {
		return nil
	}
	answers, err := oracle.Definitions(ctx, c)
	if err != nil || len(answers) != len(asked) {
		f.oracleFailure = &Warning{Code: WarningLSPFailed}
		if err != nil {
			f.oracleFailure.Detail = err.Error()
		}
		return ctx.Err()
	}
	f.opinions = map[site]opinion{}
	for i, definitions := range answers {
		var opinions []opinion
		for _, definition := range definitions {
			opinions = append(opinions, v.judge(f, definition, bySite[site{definition.Path, definition.Start}]))
		}
		if opinions = slices.Compact(opinions); len(opinions) == 1 {
			f.opinions[asked[i].site()] = opinions[0]
		}
	}
	return nil
}

// isSettleable reports whether knowing an occurrence's definition would remove its
// doubt. It would not for a string, nor for a declaration that may have relatives.
func isSettleable(r provider.Reference) bool {
	doubts := []provider.Doubt{provider.Unproven, provider.UnknownReceiver, provider.UnresolvedImport, provider.InMacro, provider.OverBudget}
	return r.Binding == provider.Uncertain && r.Role != provider.Declaration && slices.Contains(doubts, r.Doubt)
}

// judge weighs one definition, given the provider's own occurrences at that place.
func (v *view) judge(f *family, definition provider.Location, there []occurrence) opinion {
	switch {
	case f.members[provider.SymbolID{Path: definition.Path, Offset: definition.Start}]:
		return meansMember
	case !v.Listed(definition.Path):
		return meansOther
	case there == nil:
		return unsettled
	}
	for _, o := range there {
		if f.means(o.Reference) && len(there) == 1 && o.External == "" {
			return meansMember
		}
		if o.Binding != provider.Bound || f.means(o.Reference) {
			return unsettled
		}
	}
	return meansOther
}
