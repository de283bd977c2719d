package refactor

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/provider"
)

// A sketch is a change that is built in stages, each written against the result
// of the one before. It keeps each touched file as pieces, so that every byte
// knows where it came from.
type sketch struct {
	base *view
	// now is the base with the stages so far.
	now *view
	// files holds the touched files by their present paths.
	files   map[string]*sketchFile
	deleted []string
}

type sketchFile struct {
	// original is the path in the base, or "" for a new file.
	original string
	pieces   []piece
	// starts holds the offset of each piece, and then the length of the file.
	starts []int
}

type piece struct {
	text string
	kind pieceKind
	// from is where text starts in the base, unless it is written.
	from site
}

type pieceKind uint8

const (
	kept    pieceKind = iota // in its place
	carried                  // from another place
	written                  // new
)

func newSketch(v *view) *sketch { return &sketch{base: v, now: v, files: map[string]*sketchFile{}} }

func newSketchFile(original string, pieces []piece) *sketchFile {
	f := &sketchFile{original: original, pieces: slices.DeleteFunc(pieces, func(p piece) bool { return p.text == "" }), starts: []int{0}}
	for i, p := range f.pieces {
		f.starts = append(f.starts, f.starts[i]+len(p.text))
	}
	return f
}

func (f *sketchFile) size() int { return f.starts[len(f.pieces)] }

// slice returns the pieces from start up to end.
func (f *sketchFile) slice(start, end int) (pieces []piece) {
	first, _ := slices.BinarySearch(f.starts, start+1)
	for i := first - 1; i < len(f.pieces) && f.starts[i] < end; i++ {
		p, skipped := f.pieces[i], max(start-f.starts[i], 0)
		p.text, p.from.offset = p.text[skipped:min(end, f.starts[i+1])-f.starts[i]], p.from.offset+skipped
		pieces = append(pieces, p)
	}
	return pieces
}

func join(pieces []piece) string {
	var text strings.Builder
	for _, p := range pieces {
		text.WriteString(p.text)
	}
	return text.String()
}

// file returns a file as it is now, which is empty if it does not exist.
func (s *sketch) file(path string) (*sketchFile, error) {
	if f := s.files[path]; f != nil {
		return f, nil
	}
	if !s.now.IsFile(path) {
		return newSketchFile("", nil), nil
	}
	source, err := planned(s.base.Snapshot, path)
	if err != nil {
		return nil, err
	}
	return newSketchFile(path, []piece{{string(source.Bytes()), kept, site{path, 0}}}), nil
}

// origin returns where a byte of the present state is in the base. For written
// text, that is where it goes in, or the whole of a new file.
func (s *sketch) origin(path string, offset int) (site, pieceKind) {
	f := s.files[path]
	switch {
	case f == nil:
		return site{path, offset}, kept
	case offset == provider.WholeFile:
		return site{cmp.Or(f.original, path), offset}, kept
	}
	i, _ := slices.BinarySearch(f.starts, offset+1)
	if i--; i < len(f.pieces) && f.pieces[i].kind != written {
		return site{f.pieces[i].from.path, f.pieces[i].from.offset + offset - f.starts[i]}, f.pieces[i].kind
	}
	if f.original == "" {
		return site{path, provider.WholeFile}, written
	}
	for _, p := range slices.Backward(f.pieces[:i]) {
		if p.kind == kept {
			return site{f.original, p.from.offset + len(p.text)}, written
		}
	}
	return site{f.original, 0}, written
}

// present returns the path that a file of the base has now.
func (s *sketch) present(original string) string {
	if f := s.files[original]; f != nil && f.original == original {
		return original
	}
	for path, f := range s.files {
		if f.original == original {
			return path
		}
	}
	return original
}

// apply adds a stage.
func (s *sketch) apply(splices []provider.Splice, moves []provider.Move, deletes []string) error {
	if len(splices)+len(moves)+len(deletes) == 0 {
		return nil
	}
	st, err := s.newStage(splices)
	if err != nil {
		return err
	}
	results := map[string]*sketchFile{}
	for path := range st.splices {
		before := st.files[path]
		pieces, err := st.render(path, provider.Span{End: before.size()}, nil, st.newline(path))
		if err != nil {
			return err
		}
		results[path] = newSketchFile(before.original, pieces)
	}
	earlier := maps.Clone(s.files)
	maps.Copy(s.files, results)
	if err := s.rearrange(moves, deletes); err != nil {
		return err
	}
	return s.advance(earlier)
}

// advance brings now up to date. A file that is as it was in earlier keeps what providers know of it.
func (s *sketch) advance(earlier map[string]*sketchFile) error {
	plan, err := s.draft().plan("")
	if err != nil {
		return err
	}
	change := plan.change()
	for path, f := range s.files {
		if file, err := s.now.Read(path); earlier[path] == f && err == nil && file.Path() == path {
			change.Writes = append(change.Writes, file)
		}
	}
	s.now, err = s.base.overlay(change)
	return err
}

func (s *sketch) rearrange(moves []provider.Move, deletes []string) error {
	arrivals := map[string]*sketchFile{}
	for _, move := range moves {
		f, err := s.file(move.From)
		if err != nil {
			return err
		}
		arrivals[move.To] = f
	}
	for _, path := range deletes {
		f, err := s.file(path)
		if err != nil {
			return err
		}
		if delete(s.files, path); f.original != "" && !slices.Contains(s.deleted, f.original) {
			s.deleted = append(s.deleted, f.original)
		}
	}
	for _, move := range moves {
		delete(s.files, move.From)
	}
	maps.Copy(s.files, arrivals)
	return nil
}

// draft returns the stages so far as one change to the base.
func (s *sketch) draft() *draft {
	d := newDraft(s.base)
	d.deletes = slices.Sorted(slices.Values(s.deleted))
	for _, path := range slices.Sorted(maps.Keys(s.files)) {
		f := s.files[path]
		if f.original == "" {
			d.creates = append(d.creates, Create{path, join(f.pieces)})
			continue
		}
		if f.original != path {
			d.moves = append(d.moves, provider.Move{From: f.original, To: path})
		}
		source, _ := s.base.Read(f.original) // it was read to make the pieces
		for _, gap := range f.gaps(len(source.Bytes())) {
			if text := join(gap.pieces); text != string(source.Bytes()[gap.Start:gap.End]) {
				d.edit(f.original, draftEdit{gap.Span, text, Resolved, gap.Start})
			}
		}
	}
	return d
}

// A gap is a span of the base that is not kept, and what stands in its place.
type gap struct {
	provider.Span
	pieces []piece
	// at is where those pieces start now.
	at int
}

func (f *sketchFile) gaps(originalSize int) (gaps []gap) {
	var current gap
	for i, p := range append(slices.Clip(f.pieces), piece{from: site{offset: originalSize}}) {
		if p.kind != kept {
			current.pieces = append(current.pieces, p)
			continue
		}
		if current.End = p.from.offset; current.Start < current.End || current.pieces != nil {
			gaps = append(gaps, current)
		}
		current = gap{Span: provider.Span{Start: p.from.offset + len(p.text)}, at: f.starts[i] + len(p.text)}
	}
	return gaps
}

// A stage is one set of splices, and the files as they were before it.
type stage struct {
	splices map[string][]*provider.Splice
	files   map[string]*sketchFile
}

func (s *sketch) newStage(splices []provider.Splice) (*stage, error) {
	st := &stage{map[string][]*provider.Splice{}, map[string]*sketchFile{}}
	load := func(at provider.Location) (err error) {
		if st.files[at.Path] == nil {
			if st.files[at.Path], err = s.file(at.Path); err != nil {
				return err
			}
		}
		if at.Start < 0 || at.End < at.Start || at.End > st.files[at.Path].size() {
			return fmt.Errorf("a provider's edit lies outside %s", at.Path)
		}
		return nil
	}
	for _, splice := range splices {
		splice.Parts = slices.DeleteFunc(slices.Clone(splice.Parts), func(p provider.Part) bool { return p.Text == "" && p.Copy.Start == p.Copy.End })
		for _, part := range append(splice.Parts, provider.Part{Copy: splice.Location}) {
			if part.Text == "" {
				if err := load(part.Copy); err != nil {
					return nil, err
				}
			}
		}
		if splice.Start < splice.End || len(splice.Parts) > 0 || !s.now.IsFile(splice.Path) { // a new file may be empty
			st.splices[splice.Path] = append(st.splices[splice.Path], &splice)
		}
	}
	for path, list := range st.splices {
		// At one offset, insertions come first, and then the outer before the inner.
		slices.SortStableFunc(list, func(a, b *provider.Splice) int {
			return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(min(a.End-a.Start, 1), min(b.End-b.Start, 1)), cmp.Compare(b.End, a.End))
		})
		st.splices[path] = slices.CompactFunc(list, func(a, b *provider.Splice) bool { return a.Span == b.Span && slices.Equal(a.Parts, b.Parts) })
	}
	return st, nil
}

// newline returns the line end of a file or, for a new one, of the others in the stage.
func (st *stage) newline(path string) string {
	for _, name := range append([]string{path}, slices.Sorted(maps.Keys(st.files))...) {
		text := []byte(join(st.files[name].pieces))
		if lines := bytes.Count(text, []byte("\n")); lines > 0 && 2*bytes.Count(text, []byte("\r\n")) > lines {
			return "\r\n"
		} else if lines > 0 {
			break
		}
	}
	return "\n"
}

const maxCopyDepth = 1000

// render returns a span with its splices applied. Copiers are the splices whose
// copy it is, outermost first.
func (st *stage) render(path string, span provider.Span, copiers []*provider.Splice, newline string) (pieces []piece, err error) {
	if len(copiers) > maxCopyDepth {
		return nil, fmt.Errorf("a provider's edits to %s copy each other without end", path)
	}
	list, at := st.splices[path], span.Start
	first, _ := slices.BinarySearchFunc(list, span.Start, func(s *provider.Splice, start int) int { return cmp.Compare(s.Start, start) })
	var last *provider.Splice
	for _, splice := range list[first:] {
		switch {
		case splice.Start > span.End:
			return append(pieces, st.files[path].slice(at, span.End)...), nil
		case copiers != nil && !withinCopy(splice, span) || slices.Contains(copiers, splice):
			continue
		case splice.Start < at && splice.End <= at && (splice.Span != last.Span || len(last.Parts) == 0):
			continue
		case splice.Start < at && (len(splice.Parts) > 0 || len(last.Parts) > 0):
			return nil, fmt.Errorf("a provider's edits to %s overlap at byte %d", path, splice.Start)
		}
		pieces = append(pieces, st.files[path].slice(at, max(at, splice.Start))...)
		for _, part := range splice.Parts {
			rendered, err := st.renderPart(part, append(slices.Clip(copiers), splice), newline)
			if err != nil {
				return nil, err
			}
			pieces = append(pieces, rendered...)
		}
		at, last = splice.End, splice
	}
	return append(pieces, st.files[path].slice(at, span.End)...), nil
}

// withinCopy reports whether a splice belongs to a copied span. One that replaces
// all of the span belongs to the place that it leaves; an insertion at its edge
// stays there too.
func withinCopy(splice *provider.Splice, span provider.Span) bool {
	if splice.Start == splice.End {
		return span.Start < splice.Start && splice.End < span.End
	}
	return span.Contains(splice.Span) && splice.Span != span
}

func (st *stage) renderPart(part provider.Part, copiers []*provider.Splice, newline string) (pieces []piece, err error) {
	if part.Text != "" {
		return []piece{{text: strings.ReplaceAll(strings.ReplaceAll(part.Text, "\r\n", "\n"), "\n", newline), kind: written}}, nil
	}
	copied, err := st.render(part.Copy.Path, part.Copy.Span, copiers, newline)
	converts := part.Copy.Path != copiers[0].Path && st.newline(part.Copy.Path) != newline
	for _, p := range copied {
		if p.kind == kept {
			p.kind = carried
		}
		if !converts {
			pieces = append(pieces, p)
			continue
		}
		for line := range strings.Lines(p.text) {
			text, ends := strings.CutSuffix(line, "\n")
			if pieces = append(pieces, piece{strings.TrimSuffix(text, "\r"), p.kind, p.from}); ends {
				pieces = append(pieces, piece{text: newline, kind: written})
			}
			p.from.offset += len(line)
		}
	}
	return pieces, err
}
