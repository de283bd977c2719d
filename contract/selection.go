package contract

import (
	"fmt"

	"github.com/tenon-refactor/tenon/refactor"
)

// OccurrenceIDs returns each match's id, "PATH@LINE:STARTCHAR" in the envelope's units.
func OccurrenceIDs(matches []refactor.Match) []string {
	ids := make([]string, len(matches))
	var r *ruler
	for i, m := range matches {
		if i == 0 || m.Source != matches[i-1].Source {
			r = newRuler(m.Source)
		}
		line, char := r.position(m.Offset)
		ids[i] = fmt.Sprintf("%s@%d:%d", m.Path, line, char)
	}
	return ids
}

// A Selection confirms the matches of a search: by their ids, or else all of them
// by their number.
type Selection struct {
	IDs   []string
	Count *int
}

// A SelectionError says that a selection does not fit the matches.
type SelectionError struct {
	Status refactor.Status
	Reason string
	// Total counts the matches, and Unknown holds the ids that are none of them.
	Total   int
	Unknown []string
}

func (e *SelectionError) Error() string { return string(e.Status) + ": " + e.Reason }

// Select is a [refactor.ReplaceRequest]'s function of that name.
func (s Selection) Select(matches []refactor.Match) ([]refactor.Match, error) {
	fault := &SelectionError{Total: len(matches)}
	switch {
	case s.IDs != nil && len(s.IDs) == 0:
		fault.Status, fault.Reason = StatusNoSelection, "the list of occurrences is empty"
	case len(matches) == 0:
		fault.Status, fault.Reason = StatusNoMatches, "nothing matches"
	case s.IDs != nil:
		return s.byID(matches)
	case s.Count != nil && *s.Count != len(matches):
		fault.Status, fault.Reason = StatusCountMismatch, fmt.Sprintf("there are %d occurrences, not %d", len(matches), *s.Count)
	default:
		return matches, nil
	}
	return nil, fault
}

func (s Selection) byID(matches []refactor.Match) (chosen []refactor.Match, err error) {
	positions := map[string]int{}
	for i, id := range OccurrenceIDs(matches) {
		positions[id] = i
	}
	var unknown []string
	for _, id := range s.IDs {
		if i, known := positions[id]; known {
			chosen = append(chosen, matches[i])
		} else {
			unknown = append(unknown, id)
		}
	}
	if unknown != nil {
		return nil, &SelectionError{StatusUnknownOccurrences, "some ids are not occurrences now; search again", len(matches), unknown}
	}
	return chosen, nil
}

// Unwrap returns a refusal with the same status.
func (e *SelectionError) Unwrap() error { return &refactor.Refusal{Status: e.Status, Reason: e.Reason} }
