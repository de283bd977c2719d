package refactor

import (
	"context"
	"maps"
	"slices"

	"github.com/tenon-refactor/tenon/provider"
	"github.com/tenon-refactor/tenon/txn"
)

// Preview checks that a plan could be written now, keeps a copy of it, and
// returns the token that applies that copy. It writes nothing, and works with
// the gate closed.
func (w *Workspace) Preview(ctx context.Context, plan *Plan) (token Token, err error) {
	defer survive(&err)
	if plan == nil {
		return Token{}, refuse(StatusInvalidPlan, "there is no plan")
	}
	plan = plan.clone()
	if err := plan.validate(); err != nil {
		return Token{}, err
	}
	if plan.proof == nil || plan.proof.root != w.root || plan.proof.fingerprint != plan.fingerprint() {
		if plan, err = reading(ctx, w, func(v *view) (*Plan, error) { return v.adopt(ctx, plan) }); err != nil {
			return Token{}, err
		}
	}
	notes, err := w.tree.Check(ctx, plan.writes())
	if err != nil {
		return Token{}, refusalOf(err, StatusPreviewBlocked)
	}
	for _, note := range notes {
		if note.ReadOnly {
			plan.Warnings = append(plan.Warnings, Warning{Code: WarningReadOnly, Path: note.Path})
		}
		if note.HardLinked {
			plan.Warnings = append(plan.Warnings, Warning{Code: WarningHardLinked, Path: note.Path})
		}
	}
	// Only the bytes are kept, so that a token does not hold on to syntax trees.
	sources := map[string]*provider.File{}
	for path, file := range plan.sources {
		sources[path] = provider.NewFile(path, file.Bytes())
	}
	plan.sources = sources
	return w.shared.tokens.issue(w.root, plan), nil
}

// Pending returns a copy of the plan that a token would apply, without spending it.
func (w *Workspace) Pending(ctx context.Context, token Token) (*Plan, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	plan, err := w.shared.tokens.plan(w.root, token.ID, false)
	if err != nil {
		return nil, err
	}
	return plan.clone(), nil
}

// adopt checks a plan from outside against the files, and the syntax of its result.
func (v *view) adopt(ctx context.Context, plan *Plan) (*Plan, error) {
	plan.proof, plan.sources, plan.Warnings = nil, map[string]*provider.File{}, []Warning{{Code: WarningHashAndSyntaxOnly}}
	hashes := plan.hashes()
	var modified []string
	for _, path := range slices.Sorted(maps.Keys(hashes)) {
		file, err := planned(v.Snapshot, path)
		if err != nil {
			return nil, err
		}
		if plan.sources[path] = file; hashOf(file) != hashes[path] {
			modified = append(modified, path)
		}
	}
	if modified != nil {
		return nil, refusalOf(&txn.PathsError{Err: txn.ErrModified, Paths: modified, Detail: "changed since the plan was made"}, StatusPreviewBlocked)
	}
	if err := plan.validateEdits(); err != nil {
		return nil, err
	}
	for _, path := range plan.destinations() {
		if _, replaced := hashes[path]; !replaced && (v.IsFile(path) && !plan.vacatesInAnyCase(path) || v.IsDir(path)) {
			return nil, invalidPlan(path, "exists, and a plan replaces only files that it names by hash")
		}
	}
	return plan, v.checkSyntax(ctx, plan)
}

func (v *view) checkSyntax(ctx context.Context, plan *Plan) error {
	change := plan.change()
	after, err := v.overlay(change)
	if err != nil {
		return refuse(StatusInvalidPlan, "%v", err)
	}
	d := newDraft(v)
	d.moves = change.Moves
	for _, edit := range change.Edits {
		d.edit(edit.Path, draftEdit{Span: edit.Span, text: edit.Text, anchor: edit.Start})
	}
	for _, edits := range d.edits {
		sortEdits(edits)
	}
	shift, paths := d.shift(), slices.Sorted(maps.Keys(d.edits))
	for _, create := range plan.Creates {
		paths = append(paths, create.Path)
	}
	checks, err := gather(ctx, paths, func(path string) ([]fileCheck, error) {
		return []fileCheck{checkFile(ctx, v, after, shift, path, nil)}, nil
	})
	var conflicts []Conflict
	for _, check := range checks {
		conflicts = append(conflicts, check.added...)
		if v.languageOf(check.path) == noLanguage {
			plan.Warnings = append(plan.Warnings, Warning{Code: WarningSyntaxUnchecked, Path: check.path})
		} else if check.wasBroken {
			plan.Warnings = append(plan.Warnings, Warning{Code: WarningSyntaxErrors, Path: check.path})
		}
	}
	if conflicts != nil {
		refusal := conflicted(conflicts)
		refusal.Status, refusal.Reason = StatusInvalidPlan, "the result would not parse: "+refusal.Reason
		return refusal
	}
	return err
}

// A FileResult is what a plan makes of one file. From is empty for a file that it
// creates, and To for one that it deletes.
type FileResult struct {
	From, To string
	Content  []byte
}

// Results returns the files as the plan would leave them. It needs a plan as a
// workspace made it, or as [Workspace.Pending] returns it.
func (p *Plan) Results() (results []FileResult) {
	edits, destinations := map[string]FileEdits{}, map[string]string{}
	for _, file := range p.Files {
		edits[file.Path], destinations[file.Path] = file, file.Path
	}
	for _, move := range p.Moves {
		destinations[move.From] = move.To
	}
	for _, path := range slices.Sorted(maps.Keys(p.sources)) {
		result := FileResult{From: path, To: destinations[path]}
		if result.To != "" {
			result.Content = edits[path].apply(p.sources[path].Bytes())
		}
		results = append(results, result)
	}
	for _, create := range p.Creates {
		results = append(results, FileResult{To: create.Path, Content: []byte(create.Content)})
	}
	return results
}

// writes returns what a valid plan does to each path.
func (p *Plan) writes() (writes []txn.Change) {
	changes := map[string]txn.Change{}
	for path, file := range p.sources {
		changes[path] = txn.Change{Path: path, Before: new(file.Hash()), Remove: true}
	}
	for _, result := range p.Results() {
		if result.To != "" {
			changes[result.To] = txn.Change{Path: result.To, Before: changes[result.To].Before, Content: result.Content, MovedFrom: result.From}
		}
	}
	for _, path := range slices.Sorted(maps.Keys(changes)) {
		writes = append(writes, changes[path])
	}
	return writes
}

func (f FileEdits) apply(original []byte) []byte {
	result, at := make([]byte, 0, len(original)), 0
	for _, edit := range f.sorted() {
		if at <= edit.Start && edit.Start <= edit.End && edit.End <= len(original) { // Preview refuses any other
			result, at = append(append(result, original[at:edit.Start]...), edit.After...), edit.End
		}
	}
	return append(result, original[at:]...)
}
