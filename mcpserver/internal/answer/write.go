package answer

import (
	"slices"

	"github.com/tenon-refactor/tenon/contract"
	"github.com/tenon-refactor/tenon/refactor"
)

// A Preview is the answer to a plan from outside.
type Preview struct {
	Header
	Warnings
	Confirmation
	Files      []ReadyFile `json:"files"`
	TotalEdits int         `json:"totalEdits"`
}

// A ReadyFile is one that a previewed plan will write, under its new path.
type ReadyFile struct {
	Path   string `json:"path"`
	Status string `json:"status"`
}

// Previewed describes a plan from outside that passed its checks.
func Previewed(plan *refactor.Plan, token refactor.Token) Answer {
	paths := editedFiles(plan)
	for _, move := range plan.Moves {
		if i := slices.IndexFunc(plan.Files, func(f refactor.FileEdits) bool { return f.Path == move.From }); i >= 0 {
			paths[i] = move.To
		} else {
			paths = append(paths, move.To)
		}
	}
	for _, create := range plan.Creates {
		paths = append(paths, create.Path)
	}
	for _, removal := range plan.Deletes {
		paths = append(paths, removal.Path)
	}
	return &Preview{
		Header:   Header{Status: contract.StatusPreviewOK, Next: "Only hashes and syntax were checked. To write it, call with mode=apply and this confirm_token."},
		Warnings: warningsOf(token.Warnings), Confirmation: confirmationOf(token),
		Files: mapped(paths, func(path string) ReadyFile { return ReadyFile{path, "READY"} }), TotalEdits: plan.EditCount(),
	}
}

// An Apply is the answer to a write.
type Apply struct {
	Header
	Certainty
	Warnings
	// Files are those that were edited, under their paths before any move.
	Files         []string `json:"files"`
	Created       []string `json:"created,omitempty"`
	Removed       []string `json:"removed,omitempty"`
	TotalEdits    int      `json:"totalEdits"`
	RenamedEdits  int      `json:"renamedEdits,omitempty"`
	Renames       []Names  `json:"renames,omitempty"`
	TransactionID string   `json:"transactionId"`
	UndoID        string   `json:"undoId,omitempty"`
}

// Applied describes a write.
func Applied(receipt *refactor.Receipt) Answer {
	plan := receipt.Plan
	a := &Apply{
		Header: Header{Status: contract.StatusApplied}, Warnings: warningsOf(slices.Concat(plan.Warnings, receipt.Warnings)),
		Files: editedFiles(plan), Created: receipt.Created, Removed: receipt.Removed,
		TotalEdits: plan.EditCount(), Renames: namesOf(plan), TransactionID: receipt.ID, UndoID: receipt.ID,
	}
	if len(plan.Renames) > 0 {
		a.RenamedEdits = a.TotalEdits
	}
	if !slices.Contains(a.Codes, refactor.WarningHashAndSyntaxOnly) {
		a.Certainty = certaintyOf(plan)
	}
	if !plan.Complete() {
		a.Next = "Uncertain references were not edited: check each by hand."
	}
	return a
}

// A Rollback is the answer to an undo.
type Rollback struct {
	Header
	Warnings
	Restored              int      `json:"restored"`
	Files                 []string `json:"files"`
	RollbackTransactionID string   `json:"rollbackTransactionId"`
	Undone                []string `json:"undone"`
}

// RolledBack describes an undo.
func RolledBack(receipt *refactor.Receipt) Answer {
	paths := receipt.Paths()
	return &Rollback{Header{Status: contract.StatusRolledBack}, warningsOf(receipt.Warnings), len(paths), append([]string{}, paths...), receipt.ID, receipt.Undoes}
}
