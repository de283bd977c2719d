package refactor

import (
	"errors"
	"fmt"

	"github.com/tenon-refactor/tenon/txn"
)

// A Refusal is the error for a request that was understood and declined. Nothing
// was written. Branch on Status; Reason is for people.
type Refusal struct {
	Status Status
	Reason string
	// Candidates are the symbols that an ambiguous name fits.
	Candidates []Symbol
	// Conflicts are the places whose meaning a plan would change.
	Conflicts []Conflict
	// Paths are the files to blame.
	Paths []string
	// Outsiders are the uses that stand in the way of a deletion.
	Outsiders []Use
	// Failed is the part of a batch that was refused, and Cause its own refusal.
	Failed *RenameRequest
	Cause  *Refusal
}

func (r *Refusal) Error() string { return string(r.Status) + ": " + r.Reason }

// A Status is the kind of a refusal.
type Status string

// The refusals of planning.
const (
	StatusInvalidArgs       Status = "INVALID_ARGS"
	StatusNoRepository      Status = "NO_REPOSITORY"
	StatusNotFound          Status = "NOT_FOUND" // no symbol fits, or several do
	StatusNotSupported      Status = "NOT_SUPPORTED"
	StatusNotASymbol        Status = "NOT_A_SYMBOL" // the operation does not apply to this kind of thing
	StatusInvalidPattern    Status = "INVALID_PATTERN"
	StatusZeroWidth         Status = "ZERO_WIDTH_UNSUPPORTED" // a pattern matches only empty text
	StatusNoChange          Status = "NO_CHANGE"
	StatusInvalidNewName    Status = "INVALID_NEW_NAME"
	StatusConflict          Status = "CONFLICT" // a capture or a collision
	StatusBlocked           Status = "BLOCKED"  // the symbol or its family is not ours to change
	StatusUnproven          Status = "UNPROVEN" // the chosen occurrence is itself uncertain
	StatusSourceUnavailable Status = "SOURCE_UNAVAILABLE"
	StatusUnavailable       Status = "UNAVAILABLE" // the disk, the journal or a provider failed
)

// The refusals of previewing and writing.
const (
	StatusInvalidPlan        Status = "INVALID_PLAN"
	StatusPreviewBlocked     Status = "PREVIEW_BLOCKED" // a file is not as the plan expects
	StatusWriteGateClosed    Status = "WRITE_GATE_CLOSED"
	StatusWriteDenied        Status = "WRITE_DENIED" // see WithApproval
	StatusTokenUnknown       Status = "TOKEN_UNKNOWN"
	StatusTokenExpired       Status = "TOKEN_EXPIRED"
	StatusTokenPlanMismatch  Status = "TOKEN_PLAN_MISMATCH"
	StatusStale              Status = "STALE"     // the repository changed since the preview
	StatusRepoBusy           Status = "REPO_BUSY" // another writer, or a recovery that has stopped
	StatusRollbackIncomplete Status = "ROLLBACK_INCOMPLETE"
)

// A Conflict is a place whose meaning a plan would change:
//
//	limit = 1
//	def f(n): return limit + n   # renaming n to limit captures the first term
type Conflict struct {
	Place
	Kind   ConflictKind
	Reason string
	// Was and Now are the declarations that a name there means before and after,
	// at their places before the change.
	Was, Now []Place
	// Renames are those that bring the conflict about.
	Renames []Renamed
}

// A ConflictKind is the way in which a plan goes wrong.
type ConflictKind string

// The kinds of conflict.
const (
	NameCollision ConflictKind = "NAME_COLLISION" // two declarations would clash, merge or override
	Capture       ConflictKind = "CAPTURE"        // a reference would mean something else
	ContestedSite ConflictKind = "CONTESTED_SITE" // two edits want one place
	BrokenRule    ConflictKind = "BROKEN_RULE"    // a syntax error, or another rule of the language
)

func refuse(status Status, format string, args ...any) *Refusal {
	return &Refusal{Status: status, Reason: fmt.Sprintf(format, args...)}
}

// refusalOf translates the errors of package txn. Files that are not as expected
// give the status modified, which differs with the caller.
func refusalOf(err error, modified Status) error {
	var refusal *Refusal
	switch {
	case err == nil || errors.As(err, &refusal):
		return err
	case errors.Is(err, txn.ErrUnrecovered):
		refusal = refuse(StatusRepoBusy, "%v; see `tenon recover`", err)
	case errors.Is(err, txn.ErrBusy):
		refusal = refuse(StatusRepoBusy, "%v; try again", err)
	case errors.Is(err, txn.ErrModified):
		refusal = refuse(modified, "%v", err)
	case errors.Is(err, txn.ErrInvalid):
		refusal = refuse(StatusInvalidPlan, "%v", err)
	case errors.Is(err, txn.ErrUnreadable):
		refusal = refuse(StatusUnavailable, "%v", err)
	default:
		return err
	}
	var blamed *txn.PathsError
	if errors.As(err, &blamed) {
		refusal.Paths = blamed.Paths
	}
	return refusal
}

// survive turns a panic, most likely a provider's, into an error.
func survive(err *error) {
	if cause := recover(); cause != nil {
		*err = refuse(StatusUnavailable, "internal error: %v", cause)
	}
}
