package contract

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/tenon-refactor/tenon/refactor"
)

// SchemaVersion names the envelope's format.
const SchemaVersion = "weavatrix.edit-plan.v1"

// An Envelope is a plan as JSON.
type Envelope struct {
	SchemaVersion string   `json:"schemaVersion"`
	Operation     string   `json:"operation"`
	Files         []File   `json:"files"`
	Creates       []Create `json:"creates,omitempty"`
	Renames       []Rename `json:"renames,omitempty"`
	Deletes       []Delete `json:"deletes,omitempty"`
}

// A File is the edits to one file, under the path that it has before any rename.
type File struct {
	Path   string `json:"path"`
	SHA256 string `json:"sha256"`
	Edits  []Edit `json:"edits"`
}

// An Edit replaces a range of the original text. Lines count from 1, and only LF
// ends one. Characters count UTF-16 units from 0, with one for a byte-order mark
// and one for each byte that is not UTF-8. Text that is not UTF-8 goes in the
// base64 field instead.
type Edit struct {
	StartLine    int                 `json:"startLine"`
	StartChar    int                 `json:"startChar"`
	EndLine      int                 `json:"endLine"`
	EndChar      int                 `json:"endChar"`
	Before       string              `json:"before"`
	After        string              `json:"after"`
	BeforeBase64 []byte              `json:"beforeBase64,omitempty"`
	AfterBase64  []byte              `json:"afterBase64,omitempty"`
	Provenance   refactor.Provenance `json:"provenance"`
}

// A Create is a new file.
type Create struct {
	Path          string `json:"path"`
	Content       string `json:"content"`
	ContentBase64 []byte `json:"contentBase64,omitempty"`
}

// A Rename moves a file.
type Rename struct {
	From   string `json:"from"`
	To     string `json:"to"`
	SHA256 string `json:"sha256"`
}

// A Delete removes a file.
type Delete struct {
	Path   string `json:"path"`
	SHA256 string `json:"sha256"`
}

// Encode returns the envelope of a plan that a workspace made or holds.
func Encode(plan *refactor.Plan) (*Envelope, error) {
	envelope := &Envelope{SchemaVersion: SchemaVersion, Operation: plan.Operation, Files: []File{}}
	for _, file := range plan.Files {
		source := plan.Source(file.Path)
		if source == nil {
			return nil, invalid("the original of %s is not known; preview the plan first", file.Path)
		}
		ruler, edits := newRuler(source), make([]Edit, len(file.Edits))
		for i, edit := range file.Edits {
			if edit.Start < 0 || edit.End < edit.Start || edit.End > len(source.Bytes()) {
				return nil, invalid("%s has an edit that lies outside the file", file.Path)
			}
			e := &edits[i]
			e.StartLine, e.StartChar = ruler.position(edit.Start)
			e.EndLine, e.EndChar = ruler.position(edit.End)
			e.Before, e.BeforeBase64 = encodeText(edit.Before)
			e.After, e.AfterBase64 = encodeText(edit.After)
			e.Provenance = edit.Provenance
		}
		envelope.Files = append(envelope.Files, File{file.Path, file.SHA256, edits})
	}
	for _, create := range plan.Creates {
		text, raw := encodeText(create.Content)
		envelope.Creates = append(envelope.Creates, Create{create.Path, text, raw})
	}
	for _, move := range plan.Moves {
		envelope.Renames = append(envelope.Renames, Rename(move))
	}
	for _, removal := range plan.Deletes {
		envelope.Deletes = append(envelope.Deletes, Delete(removal))
	}
	return envelope, nil
}

func encodeText(text string) (string, []byte) {
	if utf8.ValidString(text) {
		return text, nil
	}
	return "", []byte(text)
}

func decodeText(text string, raw []byte) string {
	if len(raw) > 0 {
		return string(raw)
	}
	return text
}

func invalid(format string, args ...any) error {
	return &refactor.Refusal{Status: refactor.StatusInvalidPlan, Reason: fmt.Sprintf(format, args...)}
}

// Parse reads an envelope, ignoring fields that it does not know. It refuses one
// that is malformed or lacks a field, without looking at any file.
func Parse(data []byte) (*Envelope, error) {
	envelope := new(Envelope)
	var mistyped *json.UnmarshalTypeError
	if err := json.Unmarshal(data, envelope); errors.As(err, &mistyped) {
		return nil, invalid("the plan has a JSON %s as its %q", mistyped.Value, mistyped.Field)
	} else if err != nil {
		return nil, invalid("the plan is malformed: %v", err)
	}
	if envelope.SchemaVersion != SchemaVersion {
		return nil, invalid(`"schemaVersion" must be %q`, SchemaVersion)
	}
	if fault := missingField(data); fault != "" {
		return nil, invalid("%s", fault)
	}
	return envelope, nil
}

// Describes reports whether the envelope holds the same change as a plan.
func (e *Envelope) Describes(plan *refactor.Plan) bool {
	other, err := Encode(plan)
	sameEdit := func(a, b Edit) bool {
		return a.StartLine == b.StartLine && a.StartChar == b.StartChar && a.EndLine == b.EndLine && a.EndChar == b.EndChar &&
			decodeText(a.Before, a.BeforeBase64) == decodeText(b.Before, b.BeforeBase64) &&
			decodeText(a.After, a.AfterBase64) == decodeText(b.After, b.AfterBase64) && a.Provenance == b.Provenance
	}
	return err == nil && slices.Equal(e.Renames, other.Renames) && slices.Equal(e.Deletes, other.Deletes) &&
		slices.EqualFunc(e.Creates, other.Creates, func(a, b Create) bool {
			return a.Path == b.Path && decodeText(a.Content, a.ContentBase64) == decodeText(b.Content, b.ContentBase64)
		}) &&
		slices.EqualFunc(e.Files, other.Files, func(a, b File) bool {
			return a.Path == b.Path && a.SHA256 == b.SHA256 && slices.EqualFunc(a.Edits, b.Edits, sameEdit)
		})
}

// Plan turns positions into offsets in the workspace's files, and returns a plan
// for [refactor.Workspace.Preview] to check.
func (e *Envelope) Plan(ctx context.Context, workspace *refactor.Workspace) (*refactor.Plan, error) {
	if len(e.Files) > refactor.MaxPlanFiles {
		return nil, invalid("a plan holds at most %d files", refactor.MaxPlanFiles)
	}
	plan := &refactor.Plan{Operation: e.Operation}
	for _, file := range e.Files {
		edits, err := file.decode(ctx, workspace)
		if err != nil {
			return nil, err
		}
		plan.Files = append(plan.Files, refactor.FileEdits{Path: file.Path, SHA256: file.SHA256, Edits: edits})
	}
	for _, create := range e.Creates {
		plan.Creates = append(plan.Creates, refactor.Create{Path: create.Path, Content: decodeText(create.Content, create.ContentBase64)})
	}
	for _, rename := range e.Renames {
		plan.Moves = append(plan.Moves, refactor.Move(rename))
	}
	for _, removal := range e.Deletes {
		plan.Deletes = append(plan.Deletes, refactor.Delete(removal))
	}
	return plan, nil
}

func (f File) decode(ctx context.Context, workspace *refactor.Workspace) ([]refactor.Edit, error) {
	source, err := workspace.ReadFile(ctx, f.Path)
	if err != nil {
		return nil, err
	}
	if fmt.Sprintf("%x", source.Hash()) != f.SHA256 {
		return nil, nil // positions mean nothing in other contents, and Preview refuses the hash
	}
	ruler, edits := newRuler(source), make([]refactor.Edit, len(f.Edits))
	for i, e := range f.Edits {
		start, startErr := ruler.offset(e.StartLine, e.StartChar)
		end, endErr := ruler.offset(e.EndLine, e.EndChar)
		for _, err := range []error{startErr, endErr} {
			if err != nil {
				return nil, invalid("%s has an edit that %v", f.Path, err)
			}
		}
		edits[i] = refactor.Edit{
			Start: start, End: end, Provenance: e.Provenance,
			Before: decodeText(e.Before, e.BeforeBase64), After: decodeText(e.After, e.AfterBase64),
		}
	}
	return edits, nil
}
