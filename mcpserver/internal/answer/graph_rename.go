package answer

import (
	"errors"
	"math"
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/contract"
	"github.com/tenon-refactor/tenon/provider"
	"github.com/tenon-refactor/tenon/refactor"
	"github.com/tenon-refactor/tenon/refactor/graph"
)

// A GraphRename is the answer of rename, in version 2 of its format.
type GraphRename struct {
	Version           int    `json:"result_version"`
	Status            string `json:"status"`
	PlanningStatus    string `json:"planning_status"`
	ApplicationStatus string `json:"application_status"`
	Applied           bool   `json:"applied"`
	Code              string `json:"code,omitempty"`
	Error             string `json:"error,omitempty"`
	OldName           string `json:"old_name"`
	NewName           string `json:"new_name"`

	Files           int          `json:"files_affected"`
	Edits           int          `json:"total_edits"`
	SemanticEdits   int          `json:"semantic_edits"`
	GraphEdits      int          `json:"graph_edits"`
	TextSearchEdits int          `json:"text_search_edits"`
	TextSearch      string       `json:"text_search"`
	Changes         []fileRename `json:"changes"`
	// Omitted counts the edits that Changes leaves out.
	Omitted  int             `json:"edits_omitted,omitempty"`
	Moves    []fileMove      `json:"moves,omitempty"`
	Coverage *renameCoverage `json:"coverage,omitempty"`

	Uncertain   []graph.Uncertainty `json:"uncertainReferences,omitempty"`
	Conflicts   []Conflict          `json:"conflicts,omitempty"`
	Token       string              `json:"plan_token,omitempty"`
	Transaction string              `json:"transaction_id,omitempty"`
	Subject
}

type fileRename struct {
	Path  string       `json:"file_path"`
	Edits []renameEdit `json:"edits"`
}

type renameEdit struct {
	Start      int    `json:"start"`
	Length     int    `json:"length"`
	Line       int    `json:"line"`
	OldText    string `json:"old_text"`
	NewText    string `json:"new_text"`
	Confidence string `json:"confidence"`
	Before     string `json:"before"`
	After      string `json:"after"`
}

type fileMove struct {
	From string `json:"from"`
	To   string `json:"to"`
}

type renameCoverage struct {
	Name        string   `json:"name"`
	Scope       string   `json:"scope"`
	SourceFiles int      `json:"source_file_count"`
	Languages   []string `json:"languages"`
	Limitations []string `json:"limitations"`
}

func newGraphRename(oldName, newName string) *GraphRename {
	return &GraphRename{
		Version: 2, Status: "success", PlanningStatus: "ready", ApplicationStatus: "not_requested",
		OldName: oldName, NewName: newName, TextSearch: "not_used", Changes: []fileRename{},
	}
}

// GraphRenamed describes a preview or, with a transaction, what was written. As text, it shows only the first edits.
func GraphRenamed(p *graph.RenamePreview, transaction string, asText bool) *GraphRename {
	a := newGraphRename(p.Renames[0].OldName, p.Renames[0].FullNewName)
	if a.Token, a.Transaction = p.Token, transaction; transaction != "" {
		a.Token, a.Applied, a.ApplicationStatus = "", true, "applied"
	}
	a.Files, a.Edits, a.SemanticEdits = len(p.Files), p.EditCount(), p.EditCount()
	room := math.MaxInt
	if asText {
		room = changesRoom + uncertainRoom // a plan that is shown has no uncertain references
	}
	for _, file := range p.Files {
		if a.Omitted > 0 {
			a.Omitted += len(file.Edits)
			continue
		}
		change := fileRename{file.Path, renameEdits(p.Source(file.Path), file.Edits)}
		if asText {
			change.Edits = fit(change.Edits, room-len(file.Path), &a.Omitted)
			room -= sizeOf(change)
		}
		if len(change.Edits) > 0 {
			a.Changes = append(a.Changes, change)
		}
	}
	for _, move := range p.Moves {
		a.Moves = append(a.Moves, fileMove{move.From, move.To})
	}
	a.Coverage = &renameCoverage{"tenon-semantic", "working-tree", p.SourceFiles, []string{p.Language}, []string{}}
	for _, gap := range p.NotSearched {
		a.Coverage.Limitations = append(a.Coverage.Limitations, gap.Path+" was not searched: "+gap.Reason)
	}
	return a
}

// lineReach is how much of a long line is shown on each side of an edit.
const lineReach = 200

func renameEdits(file *provider.File, edits []refactor.Edit) (shown []renameEdit) {
	text, offset, units := string(file.Bytes()), 0, 0
	for i, edit := range edits {
		units, offset = units+contract.UTF16Length(text[offset:edit.Start]), edit.Start
		line, _ := file.Position(edit.Start)
		start, end, _ := file.Line(line)
		start, end = max(start, edit.Start-lineReach), max(min(end, edit.End+lineReach), edit.End)
		after := text[start:end]
		for _, other := range slices.Backward(edits[max(i-lineReach, 0):min(i+lineReach, len(edits))]) {
			if start <= other.Start && other.End <= end {
				after = after[:other.Start-start] + other.After + after[other.End-start:]
			}
		}
		trim := func(line string) string { return strings.ToValidUTF8(strings.Trim(line, " \t\r\uFEFF"), "") }
		shown = append(shown, renameEdit{units, contract.UTF16Length(edit.Before), line, edit.Before, edit.After, "semantic", trim(text[start:end]), trim(after)})
	}
	return shown
}

// GraphRenameFailure describes a rename that was refused, or whose symbol is ambiguous.
// It shows the first places, and its error counts them all.
func GraphRenameFailure(err error, oldName, newName string) GraphAnswer {
	if f := FailureOf(err); f.Ambiguous != nil {
		return f
	}
	refused := &graph.RenameError{Code: "rename_failed", Reason: err.Error()}
	if bad := new(BadArguments); !errors.As(err, &refused) && errors.As(err, &bad) {
		refused.Code = "invalid_argument"
	}
	a := newGraphRename(oldName, newName)
	a.Status, a.PlanningStatus, a.ApplicationStatus, a.Code, a.Error = "error", "blocked", "not_started", refused.Code, refused.Reason
	switch {
	case strings.HasPrefix(a.Code, "unsupported_"):
		a.PlanningStatus = "unsupported"
	case a.Code == "write_failed":
		a.PlanningStatus, a.ApplicationStatus = "ready", "failed"
	}
	for _, u := range refused.Uncertain {
		a.Uncertain = append(a.Uncertain, graph.Uncertainty{File: u.Path, Line: u.Line, Position: u.String(), Kind: u.Kind, Reason: u.Reason, Excerpt: u.Excerpt})
	}
	r := AsRefusal(err)
	a.Uncertain, a.Conflicts = fit(a.Uncertain, changesRoom+uncertainRoom, new(int)), fit(mapped(r.Conflicts, conflictOf), changesRoom+uncertainRoom, new(int))
	if r.Status == refactor.StatusConflict || r.Status == refactor.StatusWriteGateClosed {
		a.Next = nextSteps[r.Status] // the other errors say it themselves
	}
	return a
}
