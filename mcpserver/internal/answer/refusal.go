package answer

import (
	"errors"

	"github.com/tenon-refactor/tenon/contract"
	"github.com/tenon-refactor/tenon/refactor"
)

// A Refusal is the answer to a call that was declined.
type Refusal struct {
	Header
	Operation  string     `json:"operation,omitempty"`
	Invalid    []string   `json:"invalid,omitempty"`
	Symbol     string     `json:"symbol,omitempty"`
	Candidates []string   `json:"candidates,omitzero"`
	Conflicts  []Conflict `json:"conflicts,omitempty"`
	Paths      []string   `json:"paths,omitempty"`
	Scope      string     `json:"scope,omitempty"`
	Outsiders  []Row      `json:"outsiders,omitempty"`
	Total      *int       `json:"total,omitempty"`
	Unknown    []string   `json:"unknown,omitempty"`
	Failed     *Failed    `json:"failed,omitempty"`
	Cause      *Refusal   `json:"cause,omitempty"`
}

// Failed is the rename that blocked a batch.
type Failed struct {
	Symbol  string `json:"symbol"`
	NewName string `json:"newName"`
}

// A Conflict is a place whose meaning a plan would change.
type Conflict struct {
	Kind refactor.ConflictKind `json:"kind"`
	Place
	Reason  string   `json:"reason"`
	NewName string   `json:"newName,omitempty"`
	From    []string `json:"from,omitempty"`
	Was     []string `json:"was,omitempty"`
	Now     []string `json:"now,omitempty"`
}

// BadArguments is the error for arguments that do not fit a tool's schema.
type BadArguments struct {
	Names  []string
	Reason string
}

func (e *BadArguments) Error() string { return e.Reason }

var nextSteps = map[refactor.Status]string{
	refactor.StatusNotFound:           "Pass path:line:col of an occurrence as the symbol.",
	refactor.StatusInvalidArgs:        "Correct the arguments that the reason names, and call again.",
	refactor.StatusNoRepository:       "Give a folder under the server's root, or none.",
	refactor.StatusNotSupported:       "Use the tool that the reason names, or else edit by hand.",
	refactor.StatusNotASymbol:         "Choose a declaration of the kind that this tool takes.",
	refactor.StatusInvalidPattern:     "Correct the pattern, which is in RE2 syntax, or set literal.",
	refactor.StatusZeroWidth:          "Make the pattern match at least one character.",
	refactor.StatusNoChange:           "Nothing needs doing.",
	refactor.StatusBlocked:            "Remove what is in the way first, or leave it as it is. Do not work round this by replacing text.",
	refactor.StatusUnproven:           "Pass path:line:col of the declaration, or mend what the reason names.",
	refactor.StatusSourceUnavailable:  "Mend the file that the reason names, and call again.",
	refactor.StatusUnavailable:        "Nothing was changed. Call again, and tell the user if it fails again.",
	refactor.StatusInvalidPlan:        "Correct the plan or its content, and preview again.",
	refactor.StatusWriteDenied:        "Ask the user; the token still holds.",
	refactor.StatusTokenUnknown:       "Preview again, and apply with the new token.",
	refactor.StatusTokenExpired:       "Preview again, and apply with the new token.",
	refactor.StatusTokenPlanMismatch:  "Preview again, and apply with the same arguments.",
	refactor.StatusStale:              "Preview again, and check the new plan.",
	refactor.StatusRepoBusy:           "Wait and call again, or have the user run `tenon recover`.",
	contract.StatusNoMatches:          "Check the pattern; comments and strings need include_trivia.",
	contract.StatusNoSelection:        "Give at least one of the ids, or expected_count.",
	contract.StatusCountMismatch:      "Search again without expected_count, and check the matches.",
	contract.StatusUnknownOccurrences: "Search again without occurrence_ids, and choose from the new ids.",
	refactor.StatusInvalidNewName:     "Choose another name.",
	refactor.StatusConflict:           "First change what is in the way at these places, or ask for something else, such as another name.",
	refactor.StatusPreviewBlocked:     "Make the plan again from the files as they are now.",
	refactor.StatusWriteGateClosed:    "The user can allow writes by starting the server with TENON_ALLOW_SOURCE_EDITS=1.",
	refactor.StatusRollbackIncomplete: "Nothing was restored. Revert the later edits to these files first.",
}

// Refused describes an error. Symbol is what the call asked for, if anything.
func Refused(operation, symbol string, err error) *Refusal {
	var bad *BadArguments
	if errors.As(err, &bad) {
		return &Refusal{Header: Header{Status: refactor.StatusInvalidArgs, Reason: bad.Reason, Next: nextSteps[refactor.StatusInvalidArgs]}, Operation: operation, Invalid: bad.Names}
	}
	var mismatch *contract.SelectionError
	if errors.As(err, &mismatch) {
		return &Refusal{Header: Header{Status: mismatch.Status, Reason: mismatch.Reason, Next: nextSteps[mismatch.Status]}, Total: &mismatch.Total, Unknown: mismatch.Unknown}
	}
	r := AsRefusal(err)
	a := &Refusal{Header: Header{Status: r.Status, Reason: r.Reason, Next: nextSteps[r.Status]}, Paths: r.Paths, Conflicts: mapped(r.Conflicts, conflictOf)}
	a.Outsiders = mapped(r.Outsiders, useRow)
	switch r.Status {
	case refactor.StatusNotASymbol:
		a.Symbol = symbol
	case refactor.StatusInvalidArgs:
		a.Operation = operation
	case refactor.StatusNotFound:
		a.Symbol, a.Candidates = symbol, mapped(r.Candidates, func(s refactor.Symbol) string { return s.ID })
		if len(a.Candidates) > 0 {
			a.Next = "Repeat the call with one candidate as the symbol."
		}
	}
	if r.Cause != nil {
		a.Failed, a.Cause = &Failed{r.Failed.Symbol, r.Failed.NewName}, Refused(operation, r.Failed.Symbol, r.Cause)
	}
	return a
}

func conflictOf(c refactor.Conflict) Conflict {
	conflict := Conflict{
		Kind: c.Kind, Place: placeOf(c.Place), Reason: c.Reason,
		Was: mapped(c.Was, refactor.Place.String), Now: mapped(c.Now, refactor.Place.String),
	}
	for _, rename := range c.Renames {
		conflict.NewName, conflict.From = rename.NewName, append(conflict.From, rename.OldName)
	}
	return conflict
}
