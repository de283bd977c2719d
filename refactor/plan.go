package refactor

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tenon-refactor/tenon/provider"
)

// A Plan is a change that has not been written. It is a plain value, and a
// program may build or alter one; [Workspace.Preview] then checks only its hashes
// and its syntax.
type Plan struct {
	Operation string
	// Files holds the edits, under the paths that the files have before any move.
	Files   []FileEdits
	Creates []Create
	Moves   []Move
	Deletes []Delete

	// Uncertain holds each occurrence that is neither edited nor proven unrelated.
	Uncertain []Uncertainty
	// Mentions holds the comments and prose that spell an old name. They stay.
	Mentions []Place
	// NotSearched holds the trees under the root that were not looked at.
	NotSearched []provider.Gap
	Warnings    []Warning
	// Renames describes a rename's parts, in the order of the request.
	Renames []Renamed

	subject string
	sources map[string]*provider.File
	proof   *proof
}

// A proof ties a plan, as it was made, to what it was concluded from.
type proof struct {
	root        string
	fingerprint [sha256.Size]byte
	evidence    *provider.Evidence
}

// FileEdits are the edits to one file. They all refer to its original bytes, do
// not overlap, and leave every other byte as it is.
type FileEdits struct {
	Path string
	// SHA256 is the hash, in lower-case hex, that the file must have.
	SHA256 string
	Edits  []Edit
}

// An Edit replaces the bytes from Start up to End, which must be Before, with After.
type Edit struct {
	Start, End    int
	Before, After string
	Provenance    Provenance
}

// A Provenance is the way in which an edit was proven.
type Provenance string

// The provenances that a plan may have.
const (
	Resolved     Provenance = "RESOLVED"      // by a provider's bindings
	ExactLSP     Provenance = "EXACT_LSP"     // by a language server
	Extracted    Provenance = "EXTRACTED"     // by a declaration's extent
	LexicalExact Provenance = "LEXICAL_EXACT" // by matching text
)

// A Create makes a file that does not exist yet.
type Create struct{ Path, Content string }

// A Move gives the file that has the hash SHA256 a path that is free.
type Move struct{ From, To, SHA256 string }

// A Delete removes the file that has the hash SHA256.
type Delete struct{ Path, SHA256 string }

// A Place is a position in a file. Line and Column count from 1, the column in
// bytes, and are zero where the whole file is meant.
type Place struct {
	Path         string
	Line, Column int
	// Excerpt is the text of the line, shortened around the place if it is long.
	Excerpt string
}

// String returns "path:line:column", which selects the symbol there.
func (p Place) String() string {
	if p.Line == 0 {
		return p.Path
	}
	return fmt.Sprintf("%s:%d:%d", p.Path, p.Line, p.Column)
}

func (p Place) compare(q Place) int {
	return cmp.Or(cmp.Compare(p.Path, q.Path), cmp.Compare(p.Line, q.Line), cmp.Compare(p.Column, q.Column))
}

// An Uncertainty is a place that may use a symbol, and that a reader must check.
type Uncertainty struct {
	Place
	Kind   provider.Doubt
	Reason string
}

// A Warning is something to know about a plan that does not make it wrong.
type Warning struct {
	Code WarningCode
	// Path is the file that it is about, if any.
	Path string
	// Detail is the cause, for people, where the code alone does not give it.
	Detail string
}

// A WarningCode is the kind of a warning.
type WarningCode string

// The warnings.
const (
	// The plan was built or altered outside, so its bindings were not checked.
	WarningHashAndSyntaxOnly WarningCode = "HASH_AND_SYNTAX_CHECKED_ONLY"
	// No provider owns the file, so its syntax was not checked.
	WarningSyntaxUnchecked WarningCode = "SYNTAX_CHECK_NOT_PERFORMED"
	// The file had syntax errors already.
	WarningSyntaxErrors WarningCode = "FILE_HAS_SYNTAX_ERRORS"
	// The file is replaced all the same, and stays read-only.
	WarningReadOnly WarningCode = "READ_ONLY_FILE"
	// The file is replaced under this name, and its other names keep the old contents.
	WarningHardLinked WarningCode = "HARD_LINKED_FILE"
	// A transaction was interrupted, so the tree may be half changed.
	WarningRecoveryDue WarningCode = "RECOVERY_DUE"
	// The language server was missing, slow or dead, so the plan is as without it.
	WarningLSPFailed WarningCode = "LSP_FAILED"
	// An expression that may have side effects is dropped, or evaluated in another order.
	WarningSideEffects WarningCode = "ARGUMENT_MAY_HAVE_SIDE_EFFECTS"
	// The change is written, but a power failure now could take it back whole.
	WarningNotSynced WarningCode = "COMMIT_NOT_SYNCED"
)

// Complete reports whether nothing in the repository is uncertain.
func (p *Plan) Complete() bool { return len(p.Uncertain) == 0 }

// EditCount returns the number of edits in all files.
func (p *Plan) EditCount() (count int) {
	for _, file := range p.Files {
		count += len(file.Edits)
	}
	return count
}

// Source returns a file as it was when the plan was made, or nil if the plan
// does not touch it or was built by hand.
func (p *Plan) Source(path string) *provider.File { return p.sources[path] }

func (p *Plan) fingerprint() (sum [sha256.Size]byte) {
	hash := sha256.New()
	for _, file := range p.Files {
		fmt.Fprintf(hash, "file %q %q\n", file.Path, file.SHA256)
		for _, e := range file.Edits {
			fmt.Fprintf(hash, "%d %d %q %q %q\n", e.Start, e.End, e.Before, e.After, e.Provenance)
		}
	}
	fmt.Fprintf(hash, "%q %q %q", p.Creates, p.Moves, p.Deletes)
	hash.Sum(sum[:0])
	return sum
}

func (p *Plan) clone() *Plan {
	c := *p
	c.Files = slices.Clone(p.Files)
	for i := range c.Files {
		c.Files[i].Edits = slices.Clone(c.Files[i].Edits)
	}
	c.Creates, c.Moves, c.Deletes = slices.Clone(p.Creates), slices.Clone(p.Moves), slices.Clone(p.Deletes)
	c.Uncertain, c.Mentions = slices.Clone(p.Uncertain), slices.Clone(p.Mentions)
	c.NotSearched, c.Warnings, c.Renames = slices.Clone(p.NotSearched), slices.Clone(p.Warnings), slices.Clone(p.Renames)
	return &c
}

// change returns the plan in the terms of an overlay.
func (p *Plan) change() (change provider.Change) {
	for _, file := range p.Files {
		for _, edit := range file.Edits {
			at := provider.Location{Path: file.Path, Span: provider.Span{Start: edit.Start, End: edit.End}}
			change.Edits = append(change.Edits, provider.Edit{Location: at, Text: edit.After})
		}
	}
	for _, create := range p.Creates {
		change.Writes = append(change.Writes, provider.NewFile(create.Path, []byte(create.Content)))
	}
	for _, move := range p.Moves {
		change.Moves = append(change.Moves, provider.Move{From: move.From, To: move.To})
	}
	for _, removal := range p.Deletes {
		change.Deletes = append(change.Deletes, removal.Path)
	}
	return change
}

func hashOf(file *provider.File) string { return fmt.Sprintf("%x", file.Hash()) }

// excerptReach is how much of a long line an excerpt keeps on each side of its place.
const excerptReach = 80

func placeIn(file *provider.File, offset int) Place {
	offset = min(max(offset, 0), len(file.Bytes()))
	line, column := file.Position(offset)
	lineStart, lineEnd, _ := file.Line(line)
	start, end := max(lineStart, offset-excerptReach), min(lineEnd, offset+excerptReach)
	for start < offset && !utf8.RuneStart(file.Bytes()[start]) {
		start++
	}
	for end > offset && end < lineEnd && !utf8.RuneStart(file.Bytes()[end]) {
		end--
	}
	excerpt := strings.TrimSpace(strings.TrimPrefix(string(file.Bytes()[start:end]), "\uFEFF"))
	return Place{Path: file.Path(), Line: line, Column: column, Excerpt: strings.ToValidUTF8(excerpt, "\uFFFD")}
}
