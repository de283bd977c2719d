package answer

import (
	"encoding/json"
	"slices"

	"github.com/tenon-refactor/tenon/contract"
	"github.com/tenon-refactor/tenon/provider"
	"github.com/tenon-refactor/tenon/refactor"
)

// A Row is a declaration, or a use and the declaration that it is in.
type Row struct {
	ID     string        `json:"id"`
	Symbol string        `json:"symbol"`
	Kind   provider.Kind `json:"kind"`
	Place
	Role       refactor.DeletedRole `json:"role,omitempty"`
	Reason     string               `json:"reason,omitempty"`
	Relation   string               `json:"relation,omitempty"`
	Provenance string               `json:"provenance,omitempty"`
}

func symbolRow(s refactor.Symbol) Row {
	return Row{ID: s.ID, Symbol: s.Name, Kind: s.Kind, Place: Place{File: s.Path, Line: s.Line}}
}

var relations = map[provider.Role]string{
	provider.Call: "calls", provider.Import: "imports", provider.Extends: "extends", provider.Implements: "implements",
}

func useRow(use refactor.Use) Row {
	row := Row{ID: "file:" + use.Path, Symbol: use.Path, Kind: refactor.KindFile}
	if use.In != nil {
		row = symbolRow(*use.In)
	}
	if row.Place, row.Relation, row.Provenance = placeOf(use.Place), relations[use.Role], "resolved"; row.Relation == "" {
		row.Relation = "references"
	}
	return row
}

// A Readiness is the answer of delete_readiness.
type Readiness struct {
	Header
	Certainty
	Symbol  string `json:"symbol"`
	File    string `json:"file"`
	Verdict string `json:"verdict"`
	// Safe is true, false or "UNPROVEN".
	Safe            json.RawMessage `json:"safe"`
	Confidence      string          `json:"confidence"`
	KnownReferences []Row           `json:"knownReferences"`
	Deletion        struct {
		File      string `json:"file"`
		StartLine *int   `json:"startLine"`
		EndLine   *int   `json:"endLine"`
		Note      string `json:"note,omitempty"`
	} `json:"deletion"`
	Signals []Signal `json:"unknownDynamicUsages"`
}

// A Signal is one way of use that bindings may not show, and what is known of it.
type Signal struct {
	Signal string `json:"signal"`
	Status string `json:"status"`
}

// Ready describes what stands in the way of a deletion.
func Ready(r *refactor.Readiness) Answer {
	a := &Readiness{
		Header: Header{Status: contract.StatusOK, Reason: r.Reason}, Certainty: certaintyOf(&refactor.Plan{Uncertain: r.Uncertain}),
		Symbol: r.Symbol.Name, File: r.Symbol.Path, Verdict: "REVIEW_REQUIRED", Confidence: "high", KnownReferences: mapped(r.References, useRow),
	}
	switch r.Safety {
	case refactor.SafetyUnused:
		a.Safe = json.RawMessage("true")
	case refactor.SafetyInUse:
		a.Safe = json.RawMessage("false")
	default:
		a.Safe, a.Confidence = json.RawMessage(`"UNPROVEN"`), "low"
	}
	if a.Deletion.File = r.Symbol.Path; r.FirstLine > 0 {
		a.Deletion.StartLine, a.Deletion.EndLine = &r.FirstLine, &r.LastLine
	} else {
		a.Deletion.Note = "it has no lines of its own"
	}
	observed := func(kinds ...provider.Doubt) string {
		if slices.ContainsFunc(r.Uncertain, func(u refactor.Uncertainty) bool { return slices.Contains(kinds, u.Kind) }) {
			return "PRESENT"
		}
		return "NOT_OBSERVED_IN_DECLARING_FILE"
	}
	consumers := "NOT_APPLICABLE_INTERNAL"
	if r.Exported {
		consumers = "NOT_POSSIBLE_FROM_REPOSITORY_GRAPH"
	}
	a.Signals = []Signal{
		{"EXTERNAL_CONSUMERS", consumers},
		{"DYNAMIC_LOADING", observed(provider.UnresolvedImport, provider.EmbeddedSource)},
		{"REFLECTION", observed(provider.Reflection, provider.ComputedAccess, provider.ImplicitProtocol, provider.Serialized)},
		{"EXACT_REFERENCES", "CHECKED_AGAINST_GRAPH_EDGES"},
	}
	return a
}

// Shorten implements [Answer].
func (r *Readiness) Shorten() {
	r.shorten(&r.Omitted)
	r.KnownReferences = fit(r.KnownReferences, changesRoom, &r.Omitted.Rows)
}

// A Deletion is the answer of delete_closure.
type Deletion struct {
	Proposal
	Scope    string `json:"scope"`
	Symbol   string `json:"symbol"`
	Deleted  []Row  `json:"deleted"`
	Kept     []Row  `json:"kept"`
	Affected []Row  `json:"affected,omitzero"`
}

// Scope returns the wire's name for how far a deletion goes.
func Scope(connected bool) string {
	if connected {
		return "connected"
	}
	return "exclusive"
}

// Deleted describes a previewed deletion.
func Deleted(plan *refactor.DeletePlan, connected bool, token refactor.Token) (Answer, error) {
	proposal, err := propose(contract.StatusPlanned, plan.Plan, token)
	return &Deletion{
		Proposal: proposal, Scope: Scope(connected), Symbol: plan.Symbol.Name, Affected: mapped(plan.Affected, useRow),
		Deleted: mapped(plan.Deleted, func(d refactor.Deleted) Row {
			row := symbolRow(d.Symbol)
			row.Role = d.Role
			return row
		}),
		Kept: mapped(plan.Kept, func(k refactor.Kept) Row {
			row := symbolRow(k.Symbol)
			row.Reason = k.Reason
			return row
		}),
	}, err
}

// Shorten implements [Answer].
func (d *Deletion) Shorten() {
	d.Proposal.Shorten()
	d.Deleted, d.Kept = fit(d.Deleted, listRoom/2, &d.Omitted.Rows), fit(d.Kept, asideRoom, &d.Omitted.Rows)
	d.Affected = nil // each is among the uncertain references
}
