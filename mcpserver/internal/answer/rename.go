package answer

import (
	"fmt"

	"github.com/tenon-refactor/tenon/contract"
	"github.com/tenon-refactor/tenon/refactor"
)

// A Rename is the preview of rename_symbol.
type Rename struct {
	Proposal
	OldName        string `json:"oldName"`
	NewName        string `json:"newName"`
	RenamedEdits   int    `json:"renamedEdits"`
	Previewed      bool   `json:"previewed"`
	PreviewBlocked string `json:"previewBlocked,omitempty"`
}

// Renamed describes the plan of one rename, and how its preview went.
func Renamed(plan *refactor.Plan, token refactor.Token, blocked error) (Answer, error) {
	proposal, err := propose(contract.StatusPlanned, plan, token)
	a := &Rename{proposal, plan.Renames[0].OldName, plan.Renames[0].FullNewName, plan.EditCount(), blocked == nil, ""}
	if blocked != nil {
		a.PreviewBlocked = AsRefusal(blocked).Reason
	}
	return a, err
}

// A RelatedRename is the preview of rename_related_symbols.
type RelatedRename struct {
	Proposal
	RenamedEdits int        `json:"renamedEdits"`
	Renames      []Names    `json:"renames"`
	Files        []string   `json:"files,omitzero"`
	Ordering     []Ordering `json:"ordering"`
}

// Names are a symbol's old and new name.
type Names struct {
	From string `json:"from"`
	To   string `json:"to"`
}

// An Ordering notes a rename that takes the name which another gives up.
type Ordering struct {
	Kind string `json:"kind"`
	Names
	Reason string `json:"reason"`
}

// RenamedRelated describes the previewed plan of several renames.
func RenamedRelated(plan *refactor.Plan, token refactor.Token) (Answer, error) {
	proposal, err := propose(contract.StatusPreviewOK, plan, token)
	names := namesOf(plan)
	return &RelatedRename{proposal, plan.EditCount(), names, editedFiles(plan), orderingOf(names)}, err
}

func namesOf(plan *refactor.Plan) []Names {
	return mapped(plan.Renames, func(r refactor.Renamed) Names { return Names{r.OldName, r.NewName} })
}

func editedFiles(plan *refactor.Plan) []string {
	return mapped(plan.Files, func(file refactor.FileEdits) string { return file.Path })
}

func orderingOf(renames []Names) []Ordering {
	ordering := []Ordering{}
	for i, taker := range renames {
		for j, giver := range renames {
			switch {
			case taker.To != giver.From:
			case giver.To != taker.From:
				ordering = append(ordering, Ordering{"CHAIN", taker, fmt.Sprintf("%s is free once it becomes %s", giver.From, giver.To)})
			case i < j:
				ordering = append(ordering, Ordering{"SWAP", taker, "the two trade names"})
			}
		}
	}
	return ordering
}
