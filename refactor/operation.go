package refactor

import (
	"bytes"
	"context"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/tenon-refactor/tenon/provider"
)

// An operation is a change other than a rename, on its way from providers'
// patches to a proven plan.
type operation struct {
	*sketch
	name       string
	provenance Provenance
	// authored is true where the user wrote the new text, and so means it to
	// declare things. textual is true where they mean any change that it makes.
	authored, textual bool
	// breaks is true where the plan is known to leave broken uses, so that what follows
	// from them is listed instead of being refused.
	breaks bool
	// tidies is true where imports that the change leaves unused are to go.
	tidies bool
	// names are resolved again everywhere, and files in full, beside what the edits touch.
	names   []nameIn
	recheck []string

	mu     sync.Mutex
	usages []*provider.Usage

	accounted map[site]bool
	hazards   []provider.Hazard
	effects   []site
}

func newOperation(v *view, name string, provenance Provenance) *operation {
	return &operation{sketch: newSketch(v), name: name, provenance: provenance, accounted: map[site]bool{}}
}

// Uses implements [provider.Finder].
func (op *operation) Uses(ctx context.Context, ids []provider.SymbolID) (*provider.Usage, error) {
	usage, err := op.base.usageOf(ctx, ids)
	if err == nil {
		op.mu.Lock()
		defer op.mu.Unlock()
		op.usages = append(op.usages, usage)
	}
	return usage, err
}

var objectionStatus = map[provider.ObjectionKind]Status{
	provider.Blocked: StatusBlocked, provider.Conflicting: StatusConflict, provider.WrongTarget: StatusNotASymbol,
	provider.BadRequest: StatusInvalidArgs, provider.NothingToDo: StatusNoChange, provider.Unsupported: StatusNotSupported,
}

func (v *view) objected(objection *provider.Objection) *Refusal {
	refusal := refuse(objectionStatus[objection.Kind], "%s", objection.Reason)
	for _, at := range objection.Places {
		refusal.Conflicts = append(refusal.Conflicts, Conflict{Place: v.place(at.Path, at.Start), Kind: BrokenRule, Reason: objection.Reason})
	}
	return refusal
}

// patch applies patches, which were all made for the present state, as one stage.
func (op *operation) patch(patches ...*provider.Patch) error {
	var all provider.Patch
	for _, p := range patches {
		if p.Objection != nil {
			return op.now.objected(p.Objection)
		}
		all.Splices, all.Deletes = append(all.Splices, p.Splices...), append(all.Deletes, p.Deletes...)
		for _, move := range p.Moves {
			if !slices.Contains(all.Moves, move) {
				all.Moves = append(all.Moves, move)
			}
		}
		for _, at := range p.Accounted {
			op.accounted[op.originOf(at)] = true
		}
		for _, at := range p.Effects {
			op.effects = append(op.effects, op.originOf(at))
		}
		for _, hazard := range p.Hazards {
			if at := op.originOf(hazard.Location); !hazard.IsZero() {
				hazard.Location = provider.Location{Path: at.path, Span: provider.Span{Start: at.offset, End: at.offset + 1}}
			}
			op.hazards = append(op.hazards, hazard)
		}
		op.recheck = append(op.recheck, p.Recheck...)
	}
	if err := op.checkLineEnds(all.Splices); err != nil {
		return err
	}
	return op.apply(all.Splices, all.Moves, all.Deletes)
}

// checkLineEnds refuses to restructure a file with a bare CR. Whole lines are cut
// and moved by their LF, which would take along the code after such a line end.
func (op *operation) checkLineEnds(splices []provider.Splice) error {
	checked := map[string]bool{}
	for _, splice := range splices {
		if op.textual || checked[splice.Path] {
			continue
		}
		checked[splice.Path] = true
		if file, err := op.now.Read(splice.Path); err == nil && bytes.Count(file.Bytes(), []byte("\r")) > bytes.Count(file.Bytes(), []byte("\r\n")) {
			return refuse(StatusSourceUnavailable, "%s has a line that ends in CR alone; save it with LF or CRLF", splice.Path)
		}
	}
	return nil
}

func (op *operation) originOf(at provider.Location) site {
	origin, _ := op.origin(at.Path, at.Start)
	return origin
}

// conclude tidies what the patches left, proves the result, and returns its plan.
// The history will say that it was about subject.
func (op *operation) conclude(ctx context.Context, w *Workspace, subject string) (*Plan, error) {
	if op.tidies || op.authored {
		if err := op.dropUnusedImports(ctx); err != nil {
			return nil, err
		}
	}
	if !op.textual {
		if err := op.closeBlankRuns(); err != nil {
			return nil, err
		}
	}
	d := op.draft()
	for _, edits := range d.edits {
		for i := range edits {
			edits[i].provenance = op.provenance
		}
	}
	plan, err := d.plan(op.name)
	if err != nil {
		return nil, err
	}
	if len(plan.parts()) == 0 {
		return nil, refuse(StatusNoChange, "the code is as asked already")
	}
	if err := plan.validate(); err != nil {
		return nil, err
	}
	op.listDoubts(d)
	if err := op.prove(ctx, d); err != nil {
		return nil, err
	}
	for _, at := range op.effects {
		place := d.view.place(at.path, at.offset)
		d.warnings = append(d.warnings, Warning{WarningSideEffects, at.path, place.String() + ": " + place.Excerpt})
	}
	plan.subject = subject
	d.seal(ctx, w, plan)
	return plan, nil
}

// listDoubts lists what providers could not adapt, and what they found and did not account for.
func (op *operation) listDoubts(d *draft) {
	d.hazards(op.hazards)
	gone := op.removedText()
	left := func(at provider.Location) bool {
		return !op.accounted[site{at.Path, at.Start}] && !gone.covers(at.Path, at.Start)
	}
	for _, usage := range op.usages {
		d.listUsage(usage, left)
		for _, o := range usage.Bound {
			if left(o.Location()) && o.Role != provider.Declaration && o.Role != provider.Import {
				d.doubt(site{o.Path, o.Start}, provider.UsedAsValue, "it is used here in a way that could not be adapted, such as being passed as a value")
			}
		}
	}
}

// listUsage lists those of a usage's doubts that matter.
func (d *draft) listUsage(usage *provider.Usage, matters func(provider.Location) bool) {
	d.hazards(slices.DeleteFunc(slices.Clone(usage.Hazards), func(h provider.Hazard) bool { return !matters(h.Location) }))
	for _, o := range usage.Uncertain {
		if matters(o.Location()) {
			d.doubt(site{o.Path, o.Start}, o.Doubt, reasonOf(o.Reference))
		}
	}
}

// A region is spans of files. A zero span is the whole file.
type region map[string][]provider.Span

func (r region) add(at provider.Location) { r[at.Path] = append(r[at.Path], at.Span) }

func (r region) covers(path string, offset int) bool {
	return slices.ContainsFunc(r[path], func(s provider.Span) bool { return s.IsZero() || s.Start <= offset && offset < s.End })
}

func (r region) touches(path string, span provider.Span) bool {
	return slices.ContainsFunc(r[path], span.Overlaps)
}

// removedText returns the text of the base that is neither kept nor carried elsewhere.
func (s *sketch) removedText() region {
	surviving := region{}
	originals := slices.Clone(s.deleted)
	for _, f := range s.files {
		originals = append(originals, f.original)
		for _, p := range f.pieces {
			if p.kind != written {
				surviving[p.from.path] = append(surviving[p.from.path], provider.Span{Start: p.from.offset, End: p.from.offset + len(p.text)})
			}
		}
	}
	removed := region{}
	for _, path := range originals {
		source, err := s.base.Read(path)
		if path == "" || err != nil {
			continue
		}
		spans, at := slices.Concat(surviving[path], []provider.Span{{Start: len(source.Bytes()), End: len(source.Bytes())}}), 0
		slices.SortFunc(spans, func(a, b provider.Span) int { return a.Start - b.Start })
		for _, span := range spans {
			if at < span.Start {
				removed[path] = append(removed[path], provider.Span{Start: at, End: span.Start})
			}
			at = max(at, span.End)
		}
	}
	return removed
}

// dropUnusedImports removes the imports that were in use before the change, and are not now.
// Beside the user's own text, only those go that would not compile.
func (op *operation) dropUnusedImports(ctx context.Context) error {
	patches, err := gather(ctx, slices.Sorted(maps.Keys(op.files)), func(path string) ([]*provider.Patch, error) {
		f, lang := op.files[path], op.now.languageOf(path)
		if lang == noLanguage || !op.losesText(f) {
			return nil, nil
		}
		importer, ok := op.now.analysis(lang).(provider.Importer)
		if !ok {
			return nil, nil
		}
		unused, err := importer.UnusedImports(ctx, path)
		if unused = slices.DeleteFunc(unused, func(u provider.UnusedImport) bool { return u.Reason != "" || op.authored && !u.Illegal }); len(unused) == 0 {
			return nil, err
		}
		var already []provider.UnusedImport
		if before, ok := op.base.analysis(lang).(provider.Importer); ok {
			if already, err = before.UnusedImports(ctx, f.original); err != nil {
				return nil, err
			}
		}
		var spans []provider.Span
		for _, u := range unused {
			if !slices.ContainsFunc(already, func(a provider.UnusedImport) bool { return a.Name == u.Name }) {
				spans = append(spans, u.Span)
			}
		}
		if spans == nil {
			return nil, nil
		}
		patch, err := importer.RemoveImports(ctx, path, spans)
		return []*provider.Patch{patch}, err
	})
	if err != nil {
		return err
	}
	return op.patch(patches...)
}

func (s *sketch) gapsOf(f *sketchFile) []gap {
	if f.original == "" {
		return []gap{{pieces: f.pieces}}
	}
	source, _ := s.base.Read(f.original) // it was read to make the pieces
	return f.gaps(len(source.Bytes()))
}

func (s *sketch) losesText(f *sketchFile) bool {
	return slices.ContainsFunc(s.gapsOf(f), func(g gap) bool { return g.Start < g.End })
}

// closeBlankRuns removes the blank lines that meet where whole lines were deleted.
func (op *operation) closeBlankRuns() error {
	var splices []provider.Splice
	for path, f := range op.files {
		text := join(f.pieces)
		var junctions []provider.Span
		for _, g := range op.gapsOf(f) {
			startsLine := g.at == 0 || text[g.at-1] == '\n' || text[:g.at] == "\uFEFF"
			switch last := len(junctions) - 1; {
			case g.pieces != nil || g.Start == g.End || !startsLine || !op.endedLine(f.original, g.End):
			case last >= 0 && strings.TrimSpace(text[junctions[last].End:g.at]) == "":
				junctions[last].End = g.at
			default:
				junctions = append(junctions, provider.Span{Start: g.at, End: g.at})
			}
		}
		for _, junction := range junctions {
			if span := surplusBlanks(text, junction); span.Start != span.End {
				splices = append(splices, provider.Splice{Location: provider.Location{Path: path, Span: span}})
			}
		}
	}
	return op.apply(splices, nil, nil)
}

func (s *sketch) endedLine(path string, end int) bool {
	source, _ := s.base.Read(path) // it was read to make the pieces
	return end == len(source.Bytes()) || source.Bytes()[end-1] == '\n'
}

// surplusBlanks returns the blank lines to drop around a junction: the shorter of
// the runs on its two sides, or all of them at the edge of a file or a block.
func surplusBlanks(text string, junction provider.Span) provider.Span {
	const space = " \t\r\n"
	above, below := strings.TrimRight(text[:junction.Start], space), strings.TrimLeft(text[junction.End:], space)
	run := provider.Span{Start: len(above), End: len(text)}
	atTop := above == "" || above == "\uFEFF"
	if !atTop {
		run.Start += strings.IndexByte(text[len(above):], '\n') + 1
	}
	if below != "" {
		run.End = max(strings.LastIndexByte(text[:len(text)-len(below)], '\n')+1, junction.End)
	}
	switch before, after := junction.Start-run.Start, run.End-junction.End; {
	case atTop || below == "":
	case strings.ContainsAny(below[:1], ")]}") || strings.HasPrefix(below, "</") || before < after && !strings.ContainsAny(above[len(above)-1:], "([{:"):
		run.End = junction.End
	default:
		run.Start = junction.Start
	}
	return run
}
