package provider

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
)

// An Edit replaces a span of a file with text.
type Edit struct {
	Location
	Text string
}

// A Move gives a file another path.
type Move struct{ From, To string }

// A Change is a set of differences from a snapshot. Edits name files by the
// paths and offsets that they have before the change.
type Change struct {
	Edits   []Edit
	Moves   []Move
	Deletes []string
	// Writes are whole files: new ones, or an editor's unsaved buffers.
	Writes []*File
}

// Overlay returns the snapshot that a change would give, without writing
// anything. Files that it leaves alone keep their facts.
func (s *Snapshot) Overlay(change Change) (*Snapshot, error) {
	edits := map[string][]Edit{}
	for _, edit := range change.Edits {
		edits[edit.Path] = append(edits[edit.Path], edit)
	}
	changed := map[string]*File{}
	maps.Copy(changed, s.changed)
	destination := map[string]string{}
	for name := range edits {
		destination[name] = name
	}
	for _, move := range change.Moves {
		destination[move.From] = move.To
		changed[move.From] = nil
	}
	for _, name := range change.Deletes {
		delete(destination, name)
		changed[name] = nil
	}
	for _, from := range slices.Sorted(maps.Keys(destination)) {
		base, err := s.Read(from)
		if err != nil {
			return nil, err
		}
		if changed[destination[from]], err = base.edited(destination[from], edits[from]); err != nil {
			return nil, err
		}
	}
	for _, file := range change.Writes {
		changed[file.path] = file
	}
	return &Snapshot{disk: s.disk, listing: s.listing.with(changed), changed: changed, log: s.log}, nil
}

// edited returns f at a path, after edits. Insertions at one place keep their order.
func (f *File) edited(name string, edits []Edit) (*File, error) {
	slices.SortStableFunc(edits, func(a, b Edit) int {
		return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(a.End, b.End))
	})
	content, at := make([]byte, 0, len(f.content)+16*len(edits)), 0
	for _, edit := range edits {
		if edit.Start < 0 || edit.End < edit.Start || edit.End > len(f.content) {
			return nil, fmt.Errorf("%s: an edit lies outside the file", f.path)
		}
		if edit.Start < at {
			line, column := f.Position(edit.Start)
			return nil, fmt.Errorf("%s:%d:%d: two edits overlap", f.path, line, column)
		}
		content = append(append(content, f.content[at:edit.Start]...), edit.Text...)
		at = edit.End
	}
	file := NewFile(name, append(content, f.content[at:]...))
	file.base, file.edits = f, edits
	return file, nil
}

// with returns the listing after an overlay; it is l itself if no file came or went.
func (l *listing) with(changed map[string]*File) *listing {
	var added []string
	removed := false
	for name, file := range changed {
		if listed := l.has(name); file != nil && !listed {
			added = append(added, name)
		} else if file == nil && listed {
			removed = true
		}
	}
	if added == nil && !removed {
		return l
	}
	paths := slices.DeleteFunc(slices.Concat(l.paths, added), func(name string) bool {
		file, overlaid := changed[name]
		return overlaid && file == nil
	})
	slices.Sort(paths)
	return &listing{paths: paths}
}
