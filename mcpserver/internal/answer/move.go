package answer

import (
	"slices"

	"github.com/tenon-refactor/tenon/contract"
	"github.com/tenon-refactor/tenon/refactor"
)

// A FileMove is the answer of move_file.
type FileMove struct {
	Proposal
	Move           Names    `json:"move"`
	SpecifierEdits int      `json:"specifierEdits"`
	Importers      []string `json:"importers,omitzero"`
}

// FileMoved describes a previewed move of a file or a folder.
func FileMoved(plan *refactor.MoveFilePlan, token refactor.Token) (Answer, error) {
	proposal, err := propose(contract.StatusPlanned, plan.Plan, token)
	return &FileMove{proposal, Names{plan.From, plan.To}, plan.EditCount(), append([]string{}, plan.Importers...)}, err
}

// Shorten implements [Answer].
func (m *FileMove) Shorten() {
	m.Proposal.Shorten()
	m.Importers = nil // they are the keys of the changes
}

// A SymbolMove is the answer of move_symbol.
type SymbolMove struct {
	Proposal
	Verdict string `json:"verdict"`
	Move    struct {
		Symbol  string   `json:"symbol"`
		Symbols []string `json:"symbols"`
		Names
	} `json:"move"`
	Cycles struct {
		Introduced [][2]string `json:"introduced"`
		Removed    [][2]string `json:"removed"`
		Before     int         `json:"before"`
		After      int         `json:"after"`
	} `json:"cycles"`
	BlastRadius struct {
		Importers       []string `json:"importers"`
		NewDependencies []Names  `json:"newDependencies"`
	} `json:"blastRadius"`
	Fidelity string `json:"fidelity"`
}

// SymbolsMoved describes a previewed move of declarations.
func SymbolsMoved(plan *refactor.MoveSymbolsPlan, token refactor.Token) (Answer, error) {
	proposal, err := propose(contract.StatusEvaluated, plan.Plan, token)
	a := &SymbolMove{Proposal: proposal, Verdict: "FEASIBLE", Fidelity: "RESOLVED_IN_OVERLAY"}
	a.Move.Symbols = mapped(plan.Symbols, func(s refactor.Symbol) string { return s.Name })
	a.Move.Symbol, a.Move.Names = a.Move.Symbols[0], Names{plan.From, plan.To}
	a.Cycles.Introduced, a.Cycles.Removed = pairs(plan.IntroducedCycles()), pairs(plan.RemovedCycles())
	a.Cycles.Before, a.Cycles.After = len(pairs(plan.CyclesBefore)), len(pairs(plan.CyclesAfter))
	a.BlastRadius.Importers = append([]string{}, plan.Importers...)
	a.BlastRadius.NewDependencies = mapped(plan.NewDependencies, func(d refactor.Dependency) Names { return Names(d) })
	if len(a.Cycles.Introduced) > 0 {
		a.Verdict = "WOULD_VIOLATE"
	}
	return a, err
}

// pairs gives two files that import each other once.
func pairs(dependencies []refactor.Dependency) [][2]string {
	list := [][2]string{}
	for _, d := range dependencies {
		if pair := [2]string{min(d.From, d.To), max(d.From, d.To)}; !slices.Contains(list, pair) {
			list = append(list, pair)
		}
	}
	return list
}

// Shorten implements [Answer].
func (m *SymbolMove) Shorten() {
	m.Proposal.Shorten()
	m.Move.Symbols = fit(m.Move.Symbols, asideRoom, &m.Omitted.Rows)
	m.Cycles.Introduced = fit(m.Cycles.Introduced, asideRoom, &m.Omitted.Rows)
	m.Cycles.Removed = fit(m.Cycles.Removed, asideRoom, &m.Omitted.Rows)
	m.BlastRadius.Importers = fit(m.BlastRadius.Importers, asideRoom, &m.Omitted.Files)
	m.BlastRadius.NewDependencies = fit(m.BlastRadius.NewDependencies, asideRoom, &m.Omitted.Rows)
}
