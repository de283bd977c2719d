package answer

import (
	"slices"

	"github.com/tenon-refactor/tenon/contract"
	"github.com/tenon-refactor/tenon/provider"
	"github.com/tenon-refactor/tenon/refactor"
)

// A Signature is the answer of change_signature.
type Signature struct {
	Proposal
	Symbol      string     `json:"symbol"`
	Declaration string     `json:"declaration"`
	CallSites   []CallSite `json:"callSites,omitzero"`
	// Notes repeat the uncertain references under the name that this tool has for them.
	Notes []SignatureNote `json:"uncertain,omitzero"`
}

// A CallSite is a call whose arguments change.
type CallSite struct {
	File    string `json:"file"`
	Line    int    `json:"line"`
	Added   string `json:"added,omitempty"`
	Removed string `json:"removed,omitempty"`
}

// A SignatureNote is an uncertain call, or the parameter that was removed.
type SignatureNote struct {
	File      string         `json:"file,omitempty"`
	Line      int            `json:"line,omitempty"`
	Kind      provider.Doubt `json:"kind"`
	Reason    string         `json:"reason,omitempty"`
	Parameter string         `json:"parameter,omitempty"`
}

// SignatureChanged describes a previewed change of signature.
func SignatureChanged(plan *refactor.SignaturePlan, token refactor.Token) (Answer, error) {
	proposal, err := propose(contract.StatusPlanned, plan.Plan, token)
	a := &Signature{
		Proposal: proposal, Symbol: plan.Symbol.Name, Declaration: plan.Symbol.Path,
		CallSites: mapped(plan.Calls, func(c refactor.ChangedCall) CallSite { return CallSite{c.Path, c.Line, c.Added, c.Removed} }),
		Notes: mapped(plan.Uncertain, func(u refactor.Uncertainty) SignatureNote {
			return SignatureNote{File: u.Path, Line: u.Line, Kind: u.Kind, Reason: u.Reason}
		}),
	}
	if plan.Removed != "" {
		a.Notes = append(a.Notes, SignatureNote{Kind: "REMOVED_PARAMETER", Parameter: plan.Removed})
	}
	return a, err
}

// Shorten implements [Answer].
func (s *Signature) Shorten() {
	s.Proposal.Shorten()
	s.CallSites, s.Notes = nil, nil // the changes and the uncertain references say the same
}

// An Edit is the answer of edit_symbol.
type Edit struct {
	Proposal
	Symbol string `json:"symbol"`
}

// Edited describes a previewed edit of a declaration.
func Edited(plan *refactor.EditPlan, token refactor.Token) (Answer, error) {
	proposal, err := propose(contract.StatusPlanned, plan.Plan, token)
	return &Edit{proposal, plan.Symbol.Name}, err
}

// A Search is the first stage of bulk_replace.
type Search struct {
	Header
	Total        int           `json:"total"`
	ScannedFiles int           `json:"scannedFiles"`
	Capped       bool          `json:"capped"`
	Occurrences  []Occurrence  `json:"occurrences"`
	Unread       []Uncertainty `json:"uncertainReferences,omitempty"`
}

// An Occurrence is one match.
type Occurrence struct {
	ID      string `json:"id"`
	File    string `json:"file,omitempty"`
	Line    int    `json:"line,omitempty"`
	Before  string `json:"before"`
	After   string `json:"after"`
	Excerpt string `json:"excerpt"`
}

// Searched describes the matches of a search.
func Searched(found *refactor.Matches) Answer {
	a := &Search{
		Header: Header{Status: contract.StatusPreview, Next: "For a plan, repeat the call with occurrence_ids, or with expected_count for all."},
		Total:  len(found.Matches), ScannedFiles: found.Scanned, Occurrences: []Occurrence{}, Unread: mapped(found.Unread, uncertaintyOf),
	}
	for i, id := range contract.OccurrenceIDs(found.Matches) {
		m := found.Matches[i]
		a.Occurrences = append(a.Occurrences, Occurrence{id, m.Path, m.Line, m.Before, m.After, m.Excerpt})
	}
	if a.Total == 0 {
		a.Header = Header{Status: contract.StatusNoMatches, Reason: "nothing matches", Next: "Comments and strings are searched only with include_trivia."}
	}
	return a
}

// Shorten implements [Answer].
func (s *Search) Shorten() {
	for i := range s.Occurrences {
		s.Occurrences[i].File, s.Occurrences[i].Line = "", 0 // the id has both
	}
	s.Occurrences = fit(s.Occurrences, changesRoom+uncertainRoom, &s.Omitted.Rows)
	s.Unread = fit(s.Unread, asideRoom, &s.Omitted.Uncertain)
	s.Capped = s.Omitted.Rows > 0
}

// A Replace is the second stage of bulk_replace.
type Replace struct {
	Proposal
	Total        int `json:"total"`
	ScannedFiles int `json:"scannedFiles"`
}

// Replaced describes a previewed replacement.
func Replaced(plan *refactor.ReplacePlan, token refactor.Token) (Answer, error) {
	proposal, err := propose(contract.StatusPlanned, plan.Plan, token)
	return &Replace{proposal, len(plan.Found.Matches), plan.Found.Scanned}, err
}

// Imports is the answer of organize_imports.
type Imports struct {
	Proposal
	File             string            `json:"file"`
	Removed          []string          `json:"removed,omitempty"`
	UncertainImports []UncertainImport `json:"uncertain"`
}

// An UncertainImport stays, though it may be unused.
type UncertainImport struct {
	Binding string `json:"binding"`
	Kind    string `json:"kind"`
	Line    int    `json:"line"`
	Reason  string `json:"reason"`
}

// ImportsOrganized describes the previewed removal of imports, or that there is none.
func ImportsOrganized(plan *refactor.ImportsPlan, token refactor.Token) (_ Answer, err error) {
	a := &Imports{File: plan.File, Removed: slices.Clone(plan.Removed), UncertainImports: mapped(plan.UncertainImports, func(d refactor.UncertainImport) UncertainImport {
		return UncertainImport{d.Name, "UNCERTAIN", d.Line, d.Reason}
	})}
	if plan.Plan == nil {
		a.Header = Header{Status: contract.StatusNoUnusedImports, Reason: "no import here is proven unused"}
	} else {
		a.Proposal, err = propose(contract.StatusPlanned, plan.Plan, token)
	}
	return a, err
}

// Shorten implements [Answer].
func (i *Imports) Shorten() {
	if i.plan != nil {
		i.Proposal.Shorten()
	}
	i.Removed, i.UncertainImports = fit(i.Removed, asideRoom, &i.Omitted.Rows), fit(i.UncertainImports, listRoom/2, &i.Omitted.Rows)
}
