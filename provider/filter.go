package provider

import (
	"context"
	"slices"
)

// A Filter chooses files by their paths and contents, for [Snapshot.Select]. Its
// address is its identity, so a provider declares each one once.
type Filter struct {
	// Match must depend on the path alone.
	Match func(path string) bool
	// Keep must depend on the file and the word alone. A nil Keep keeps every file.
	Keep func(file *File, word string) bool
}

type filterKey struct {
	filter *Filter
	word   string
}

// Select is like [Snapshot.Search], but keeps only the files that pass a filter, and
// those that cannot be read. Only the choice becomes evidence, so an edit that leaves
// it as it was overturns nothing. The caller must not change the result.
func (s *Snapshot) Select(ctx context.Context, word string, filter *Filter) ([]string, error) {
	key := filterKey{filter, word}
	chosen, err := s.disk.filtered(ctx, key)
	if err != nil {
		return nil, err
	}
	s.log.filtered.get(key, func() *selection { return chosen })
	return s.overlaid(chosen, chosen.paths), nil
}

// filtered makes each selection once for all the parts of a snapshot.
func (d *diskView) filtered(ctx context.Context, key filterKey) (*selection, error) {
	return d.cellOf(key).get(func() (*selection, error) {
		chosen := &selection{match: key.filter.Match, keep: key.filter.Keep, word: key.word, filter: key.filter}
		paths, err := d.choose(ctx, chosen)
		chosen.paths = slices.Clip(paths)
		return chosen, err
	})
}

func (d *diskView) cellOf(key filterKey) *factCell[*selection] {
	return d.selections.get(key, func() *factCell[*selection] { return new(factCell[*selection]) })
}

// adopt saves making again an earlier view's selection, which is known to hold in this one.
func (d *diskView) adopt(earlier *selection) {
	if earlier.filter != nil {
		_, _ = d.cellOf(filterKey{earlier.filter, earlier.word}).get(func() (*selection, error) { return earlier, nil })
	}
}

// choose returns the paths that a selection has in this view.
func (d *diskView) choose(ctx context.Context, s *selection) ([]string, error) {
	paths, err := d.selectFiles(ctx, s.word, s.match)
	if err != nil || s.keep == nil {
		return paths, err
	}
	err = onAllCores(ctx, len(paths), func(i int) {
		if !s.passes(d.read(paths[i]).file) {
			paths[i] = ""
		}
	})
	return slices.Clone(slices.DeleteFunc(paths, func(name string) bool { return name == "" })), err
}

// passes takes nil for a file that cannot be read.
func (s *selection) passes(file *File) bool {
	return s.keep == nil || file == nil || isUTF16(file.content) || s.keep(file, s.word)
}

// overlaid corrects the paths that were selected on the disk for an overlay's files.
func (s *Snapshot) overlaid(by *selection, paths []string) []string {
	if len(s.changed) == 0 {
		return paths
	}
	paths = slices.DeleteFunc(slices.Clone(paths), func(name string) bool {
		_, overlaid := s.changed[name]
		return overlaid
	})
	for name, file := range s.changed {
		if file != nil && by.match(name) && (by.word == "" || file.Holds(by.word)) && by.passes(file) {
			paths = append(paths, name)
		}
	}
	slices.Sort(paths)
	return paths
}
