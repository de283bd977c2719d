package refactor

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/tenon-refactor/tenon/provider"
)

// A draft is a plan in the making.
type draft struct {
	view    *view
	edits   map[string][]draftEdit
	moves   []provider.Move
	creates []Create
	deletes []string

	doubts   map[site]Uncertainty
	mentions []site
	warnings []Warning
}

type draftEdit struct {
	provider.Span
	text       string
	provenance Provenance
	// anchor is the original offset that every position in text stands for.
	anchor int
}

func newDraft(v *view) *draft {
	return &draft{view: v, edits: map[string][]draftEdit{}, doubts: map[site]Uncertainty{}}
}

func (d *draft) edit(path string, edit draftEdit) { d.edits[path] = append(d.edits[path], edit) }

// doubt lists a site once, with the first reason given.
func (d *draft) doubt(at site, kind provider.Doubt, reason string) {
	if _, listed := d.doubts[at]; !listed {
		d.doubts[at] = Uncertainty{d.view.place(at.path, at.offset), cmp.Or(kind, provider.Unproven), reason}
	}
}

func (d *draft) hazards(hazards []provider.Hazard) {
	for _, hazard := range hazards {
		if hazard.IsZero() {
			hazard.Start = provider.WholeFile
		}
		d.doubt(site{hazard.Path, hazard.Start}, hazard.Doubt, hazard.Reason)
	}
}

// settle sorts the edits and merges identical ones. It returns those that overlap.
func (d *draft) settle() (conflicts []Conflict) {
	for _, path := range slices.Sorted(maps.Keys(d.edits)) {
		edits := d.edits[path]
		sortEdits(edits)
		edits = slices.CompactFunc(edits, func(a, b draftEdit) bool { return a.Span == b.Span && a.text == b.text })
		for i := 1; i < len(edits); i++ {
			if edits[i].Start < edits[i-1].End {
				conflicts = append(conflicts, Conflict{Place: d.view.place(path, edits[i].Start), Kind: ContestedSite, Reason: "two edits want this place"})
			}
		}
		d.edits[path] = edits
	}
	return conflicts
}

func sortEdits(edits []draftEdit) {
	slices.SortStableFunc(edits, func(a, b draftEdit) int { return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(a.End, b.End)) })
}

// plan returns a settled draft's change, with nothing said about it yet.
func (d *draft) plan(operation string) (*Plan, error) {
	plan := &Plan{Operation: operation, sources: map[string]*provider.File{}}
	for _, path := range slices.Sorted(maps.Keys(d.edits)) {
		file, err := planned(d.view.Snapshot, path)
		if err != nil {
			return nil, err
		}
		edits := make([]Edit, len(d.edits[path]))
		for i, e := range d.edits[path] {
			edits[i] = Edit{e.Start, e.End, string(file.Bytes()[e.Start:e.End]), e.text, e.provenance}
		}
		plan.sources[path] = file
		plan.Files = append(plan.Files, FileEdits{path, hashOf(file), edits})
	}
	for _, move := range d.moves {
		file, err := planned(d.view.Snapshot, move.From)
		if err != nil {
			return nil, err
		}
		if d.view.Listed(move.To) && d.view.IsFile(move.To) && !d.vacates(move.To) {
			return nil, conflicted([]Conflict{{Place: Place{Path: move.To}, Kind: NameCollision, Reason: move.From + " would move onto this file"}})
		}
		plan.sources[move.From] = file
		plan.Moves = append(plan.Moves, Move{move.From, move.To, hashOf(file)})
	}
	for _, path := range d.deletes {
		file, err := planned(d.view.Snapshot, path)
		if err != nil {
			return nil, err
		}
		plan.sources[path] = file
		plan.Deletes = append(plan.Deletes, Delete{path, hashOf(file)})
	}
	plan.Creates = d.creates
	return plan, nil
}

func (d *draft) vacates(path string) bool {
	return slices.Contains(d.deletes, path) || slices.ContainsFunc(d.moves, func(m provider.Move) bool { return m.From == path })
}

// seal adds to a proven plan what is left uncertain, and its evidence.
func (d *draft) seal(ctx context.Context, w *Workspace, plan *Plan) {
	plan.NotSearched = d.view.Gaps(func(path string) bool { return d.view.languageOf(path) != noLanguage })
	for _, gap := range plan.NotSearched {
		if gap.Unreadable {
			d.doubt(site{gap.Path, provider.WholeFile}, provider.Unreadable, gap.Reason)
		}
	}
	plan.Uncertain = d.uncertain()
	for _, at := range d.mentions {
		if _, listed := d.doubts[at]; !listed {
			plan.Mentions = append(plan.Mentions, d.view.place(at.path, at.offset))
		}
	}
	slices.SortFunc(plan.Mentions, Place.compare)
	plan.Mentions = slices.Compact(plan.Mentions)
	plan.Warnings = d.warnings
	if w.recoveryDue(ctx) {
		plan.Warnings = append(plan.Warnings, Warning{Code: WarningRecoveryDue})
	}
	plan.proof = &proof{root: w.root, fingerprint: plan.fingerprint(), evidence: d.view.Evidence()}
}

func (d *draft) uncertain() []Uncertainty {
	return slices.SortedFunc(maps.Values(d.doubts), func(a, b Uncertainty) int { return a.compare(b.Place) })
}

func conflicted(conflicts []Conflict) *Refusal {
	slices.SortStableFunc(conflicts, func(a, b Conflict) int { return a.compare(b.Place) })
	conflicts = slices.CompactFunc(conflicts, func(a, b Conflict) bool { return a.Place == b.Place })
	refusal := refuse(StatusConflict, "%s: %s", conflicts[0].Place, conflicts[0].Reason)
	if len(conflicts) > 1 {
		refusal = refuse(StatusConflict, "%d places conflict; the first is %s", len(conflicts), refusal.Reason)
	}
	refusal.Conflicts = conflicts
	return refusal
}

// A shift maps positions between a draft's snapshot and its overlay.
type shift struct {
	edits map[string][]draftEdit
	// starts holds where each edit's text starts in the overlay.
	starts             map[string][]int
	movedTo, movedFrom map[string]string
}

func (d *draft) shift() *shift {
	s := &shift{edits: d.edits, starts: map[string][]int{}, movedTo: map[string]string{}, movedFrom: map[string]string{}}
	for path, edits := range d.edits {
		growth := 0
		for _, edit := range edits {
			s.starts[path] = append(s.starts[path], edit.Start+growth)
			growth += len(edit.text) - (edit.End - edit.Start)
		}
	}
	for _, move := range d.moves {
		s.movedTo[move.From], s.movedFrom[move.To] = move.To, move.From
	}
	return s
}

// back returns the original site of a position in the overlay.
func (s *shift) back(path string, offset int) site {
	path = cmp.Or(s.movedFrom[path], path)
	passed, _ := slices.BinarySearch(s.starts[path], offset+1)
	if passed == 0 {
		return site{path, offset}
	}
	edit := s.edits[path][passed-1]
	if beyond := offset - s.starts[path][passed-1] - len(edit.text); beyond >= 0 {
		return site{path, edit.End + beyond}
	}
	return site{path, edit.anchor}
}

// forward returns where an original span lies in the overlay. An end inside an
// edit widens to all of it.
func (s *shift) forward(at provider.Location) provider.Location {
	edits, starts := s.edits[at.Path], s.starts[at.Path]
	move := func(offset int, widenToEnd bool) int {
		passed, _ := slices.BinarySearchFunc(edits, offset, func(e draftEdit, offset int) int { return cmp.Compare(e.Start, offset) })
		if passed == 0 {
			return offset
		}
		edit, start := edits[passed-1], starts[passed-1]
		if offset < edit.End && !widenToEnd {
			return start
		}
		return start + len(edit.text) + max(offset-edit.End, 0)
	}
	return provider.Location{
		Path: cmp.Or(s.movedTo[at.Path], at.Path),
		Span: provider.Span{Start: move(at.Start, false), End: move(at.End, true)},
	}
}
