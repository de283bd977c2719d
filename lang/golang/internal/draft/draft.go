// Package draft applies a patch in memory, so that the provider can type-check
// its own work before it hands it over.
package draft

import (
	"cmp"
	"slices"

	"github.com/tenon-refactor/tenon/provider"
)

// A Result is a snapshot with a patch applied.
type Result struct {
	Snapshot *provider.Snapshot
	// Sources maps the path of each file that changed or moved to its path before.
	Sources map[string]string

	base    *provider.Snapshot
	splices map[string][]*provider.Splice
	texts   map[string]*text
}

// A text is a file's new contents, and where each run of them came from.
type text struct {
	content []byte
	runs    []run
}

type run struct {
	start   int
	from    provider.SymbolID
	written bool
}

// Apply follows the rules of [provider.Splice].
func Apply(base *provider.Snapshot, splices []provider.Splice, moves []provider.Move) (r *Result, err error) {
	r = &Result{base: base, Sources: map[string]string{}, splices: map[string][]*provider.Splice{}, texts: map[string]*text{}}
	for _, splice := range splices {
		r.splices[splice.Path] = append(r.splices[splice.Path], &splice)
	}
	for name, list := range r.splices {
		slices.SortStableFunc(list, func(a, b *provider.Splice) int {
			return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(min(a.End-a.Start, 1), min(b.End-b.Start, 1)), cmp.Compare(b.End, a.End))
		})
		r.splices[name] = slices.CompactFunc(list, func(a, b *provider.Splice) bool { return a.Span == b.Span && slices.Equal(a.Parts, b.Parts) })
	}
	change := provider.Change{Moves: moves}
	for name := range r.splices {
		whole, out := provider.Location{Path: name, Span: provider.Span{End: len(r.read(name))}}, new(text)
		r.render(out, whole, nil)
		if r.texts[name], r.Sources[name] = out, name; base.IsFile(name) {
			change.Edits = append(change.Edits, provider.Edit{Location: whole, Text: string(out.content)})
		} else {
			change.Writes = append(change.Writes, provider.NewFile(name, out.content))
		}
	}
	for _, move := range moves {
		delete(r.Sources, move.From)
		r.Sources[move.To] = move.From
	}
	r.Snapshot, err = base.Overlay(change)
	return r, err
}

func (r *Result) read(name string) []byte {
	if file, err := r.base.Read(name); err == nil {
		return file.Bytes()
	}
	return nil
}

func (r *Result) render(out *text, at provider.Location, copiers []*provider.Splice) {
	content, done := r.read(at.Path), at.Start
	add := func(bytes []byte, offset int, written bool) {
		out.runs = append(out.runs, run{len(out.content), provider.SymbolID{Path: at.Path, Offset: offset}, written})
		out.content = append(out.content, bytes...)
	}
	for _, splice := range r.splices[at.Path] {
		onEdge := splice.Span == at.Span || splice.End == at.Start || splice.Start == at.End
		switch {
		case !at.Contains(splice.Span) || copiers != nil && onEdge || slices.Contains(copiers, splice):
			continue
		case splice.Start < done:
			done = max(done, splice.End)
			continue
		}
		add(content[done:splice.Start], done, false)
		for _, part := range splice.Parts {
			if part.Text != "" {
				add([]byte(part.Text), splice.Start, true)
			} else if part.Copy.Start < part.Copy.End {
				r.render(out, part.Copy, append(slices.Clip(copiers), splice))
			}
		}
		done = splice.End
	}
	add(content[done:at.End], done, false)
}

// Origin returns where a byte of the result came from, or was written at.
func (r *Result) Origin(name string, offset int) provider.Location {
	name = cmp.Or(r.Sources[name], name)
	if out := r.texts[name]; out != nil {
		for _, run := range slices.Backward(out.runs) {
			if run.start <= offset {
				if name, offset = run.from.Path, offset-run.start; run.written {
					offset = 0
				}
				offset += run.from.Offset
				break
			}
		}
	}
	return provider.Location{Path: name, Span: provider.Span{Start: offset, End: offset + 1}}
}
