package answer

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/tenon-refactor/tenon/refactor"
)

// The bytes of JSON that each part of a text answer may take. Together they keep
// it under 4,000 tokens.
const (
	uncertainRoom = 4500
	changesRoom   = 3500
	listRoom      = 2500
	asideRoom     = 400
	maxLineShown  = 160
)

// Omitted counts what a text answer left out.
type Omitted struct {
	ChangedLines int    `json:"changedLines,omitempty"`
	Uncertain    int    `json:"uncertainReferences,omitempty"`
	Mentions     int    `json:"mentions,omitempty"`
	Files        int    `json:"files,omitempty"`
	Candidates   int    `json:"candidates,omitempty"`
	Conflicts    int    `json:"conflicts,omitempty"`
	Rows         int    `json:"rows,omitempty"`
	NotSearched  int    `json:"notSearched,omitempty"`
	Hint         string `json:"hint,omitempty"`
}

// Shorten bounds an answer for a model's eyes.
func Shorten(a Answer) {
	a.Shorten()
	a.Head().Omitted.hint()
}

func (o *Omitted) hint() {
	if *o != (Omitted{}) {
		o.Hint = "output_format=json has all"
	}
}

// fit keeps the first items that fit in room bytes, and counts the others in omitted.
func fit[T any](items []T, room int, omitted *int) []T {
	for i, item := range items {
		if room -= sizeOf(item) + 1; room < 0 {
			*omitted += len(items) - i
			return items[:i]
		}
	}
	return items
}

func sizeOf[T any](item T) int {
	encoded, _ := Marshal(item, false) // answers hold nothing that JSON refuses
	return len(encoded)
}

func (c *Certainty) shorten(omitted *Omitted) {
	c.Uncertain = fit(c.Uncertain, uncertainRoom, &omitted.Uncertain)
}

func (w *Warnings) shorten(omitted *Omitted) {
	if len(w.Codes) == 0 {
		w.Codes = nil
	}
	w.Details = fit(w.Details, asideRoom, &omitted.Rows)
	for code, files := range w.Files {
		w.Files[code] = fit(files, asideRoom/len(w.Files), &omitted.Files)
	}
}

// Shorten implements [Answer].
func (p *Proposal) Shorten() {
	p.Certainty.shorten(&p.Omitted)
	p.Warnings.shorten(&p.Omitted)
	p.Mentions = fit(mapped(p.Mentions, func(m Place) Place { return Place{Position: m.Position} }), asideRoom, &p.Omitted.Mentions)
	p.NotSearched = fit(p.NotSearched, asideRoom, &p.Omitted.NotSearched)
	p.Plan, p.Backend, p.Changes = nil, "", map[string][]string{}
	room := changesRoom
	show := func(path, line string) {
		if p.Changes[path] == nil {
			room -= len(path)
		}
		if room -= len(line) + 8; room < 0 {
			p.Omitted.ChangedLines++
		} else {
			p.Changes[path] = append(p.Changes[path], line)
		}
	}
	for _, move := range p.plan.Moves {
		show(move.From, "moves to "+move.To)
	}
	for _, create := range p.plan.Creates {
		show(create.Path, fmt.Sprintf("is created, with %d lines", strings.Count(create.Content, "\n")))
	}
	for _, removal := range p.plan.Deletes {
		show(removal.Path, "is deleted")
	}
	for _, file := range p.plan.Files {
		for _, line := range changedLines(p.plan, file) {
			show(file.Path, line)
		}
	}
}

// changedLines returns each edited line as it will read, after its present number.
func changedLines(plan *refactor.Plan, file refactor.FileEdits) (lines []string) {
	source := plan.Source(file.Path)
	content := source.Bytes()
	for edits := file.Edits; len(edits) > 0; {
		number, column := source.Position(edits[0].Start)
		at := max(edits[0].Start-column+1, edits[0].Start-maxLineShown/2)
		if first := edits[0]; first.After == "" && column == 1 && strings.HasSuffix(first.Before, "\n") {
			lines, edits = append(lines, fmt.Sprintf("%d-%d: deleted", number, number+strings.Count(first.Before, "\n")-1)), edits[1:]
			continue
		}
		var line []byte
		for first := true; len(edits) > 0 && (first || !bytes.Contains(content[at:edits[0].Start], []byte("\n"))); first = false {
			line, at = append(append(line, content[at:edits[0].Start]...), edits[0].After...), edits[0].End
			edits = edits[1:]
		}
		rest, _, _ := bytes.Cut(content[at:], []byte("\n"))
		text := strings.TrimSpace(strings.TrimPrefix(string(line)+string(rest), "\uFEFF"))
		if len(text) > maxLineShown {
			text = text[:maxLineShown] + "…"
		}
		lines = append(lines, fmt.Sprintf("%d: %s", number, strings.ToValidUTF8(text, "")))
	}
	return lines
}

// Shorten implements [Answer].
func (r *RelatedRename) Shorten() {
	r.Proposal.Shorten()
	r.Files = nil // they are the keys of the changes
}

// Shorten implements [Answer].
func (p *Preview) Shorten() {
	p.shorten(&p.Omitted)
	p.Files = fit(p.Files, listRoom, &p.Omitted.Files)
}

// Shorten implements [Answer].
func (a *Apply) Shorten() {
	a.Certainty.shorten(&a.Omitted)
	a.Warnings.shorten(&a.Omitted)
	for _, paths := range []*[]string{&a.Files, &a.Created, &a.Removed} {
		*paths = fit(*paths, listRoom/2, &a.Omitted.Files)
	}
}

// Shorten implements [Answer].
func (r *Rollback) Shorten() {
	r.shorten(&r.Omitted)
	r.Files = fit(r.Files, listRoom, &r.Omitted.Files)
}

// Shorten implements [Answer].
func (r *Refusal) Shorten() {
	r.Candidates = fit(r.Candidates, listRoom, &r.Omitted.Candidates)
	r.Conflicts = fit(r.Conflicts, listRoom, &r.Omitted.Conflicts)
	r.Outsiders = fit(r.Outsiders, listRoom, &r.Omitted.Rows)
	r.Unknown = fit(r.Unknown, listRoom, &r.Omitted.Rows)
	r.Paths = fit(r.Paths, listRoom, &r.Omitted.Files)
	if r.Cause != nil {
		Shorten(r.Cause)
	}
}
