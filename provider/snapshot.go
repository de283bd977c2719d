package provider

import (
	"bytes"
	"context"
	"fmt"
	"io/fs"
	"path"
	"slices"
)

// A Snapshot is an immutable view of a repository's files, with read-only
// access to dependencies beside and outside them. It is safe for concurrent
// use. It records what it was asked, the questions without an answer too, as
// [Evidence].
type Snapshot struct {
	disk    *diskView
	listing *listing
	log     *log
	// changed holds an overlay's files; nil marks one that is gone.
	changed map[string]*File
}

// Root returns the absolute path of the repository.
func (s *Snapshot) Root() string { return s.disk.store.root }

// Listed reports whether a path belongs to the repository, so that a plan may
// change it. Ignored files and installed dependencies do not.
func (s *Snapshot) Listed(name string) bool { return s.listing.has(name) }

// Gaps returns the trees under the root that the snapshot does not list, and
// those of the single ignored files that match.
func (s *Snapshot) Gaps(match func(path string) bool) []Gap {
	gaps := slices.Clone(s.disk.listing.gaps)
	for _, name := range s.disk.listing.ignored {
		if match(name) {
			gaps = append(gaps, Gap{Path: name, Reason: reasonIgnored})
		}
	}
	return gaps
}

// Read returns the file at a path, which is relative to the root or absolute,
// and need not be listed. It follows links, so the file's own path may differ.
func (s *Snapshot) Read(name string) (*File, error) {
	name = s.disk.clean(name)
	file, overlaid := s.changed[name]
	if !overlaid {
		result := s.read(name)
		if result.err != nil {
			return nil, result.err
		}
		if file, overlaid = s.changed[result.file.path]; !overlaid {
			file = result.file
		}
	}
	switch {
	case file == nil:
		return nil, &fs.PathError{Op: "read", Path: name, Err: fs.ErrNotExist}
	case isUTF16(file.content):
		return nil, fmt.Errorf("%s is encoded as UTF-16; save it as UTF-8", name)
	}
	return file, nil
}

// IsFile reports whether a file exists at a path.
func (s *Snapshot) IsFile(name string) bool {
	name = s.disk.clean(name)
	if file, overlaid := s.changed[name]; overlaid {
		return file != nil
	}
	return s.kind(name) == regularFile
}

// IsDir reports whether a folder exists at a path. One that an overlay empties does not.
func (s *Snapshot) IsDir(name string) bool {
	name = s.disk.clean(name)
	if s.listing == s.disk.listing {
		return s.kind(name) == directory
	}
	return name == "." || s.listing.hasUnder(name) || s.kind(name) == directory && !s.emptied(name)
}

func (s *Snapshot) emptied(dir string) bool {
	return s.disk.listing.hasUnder(dir) && !s.listing.hasUnder(dir)
}

// ReadDir returns the sorted names in a folder, listed or not.
func (s *Snapshot) ReadDir(dir string) []string {
	dir = s.disk.clean(dir)
	names := slices.Clone(s.readDir(dir))
	if s.listing == s.disk.listing {
		return names
	}
	names = slices.DeleteFunc(names, func(entry string) bool {
		file, overlaid := s.changed[path.Join(dir, entry)]
		return overlaid && file == nil || s.emptied(path.Join(dir, entry))
	})
	for name, file := range s.changed {
		for ; file != nil && name != path.Dir(name); name = path.Dir(name) {
			if path.Dir(name) == dir {
				names = append(names, path.Base(name))
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Files returns the sorted, listed paths that match. The snapshot keeps match as
// evidence, so it must depend on the path alone. A path may turn out not to exist.
func (s *Snapshot) Files(match func(path string) bool) []string {
	paths, _ := s.Search(context.Background(), "", match) // with no word, nothing can fail
	return paths
}

// Search is like Files, but keeps the files in which [File.Find] finds word,
// and those that cannot be read.
func (s *Snapshot) Search(ctx context.Context, word string, match func(path string) bool) ([]string, error) {
	paths, err := s.selectFiles(ctx, word, match)
	if err != nil {
		return nil, err
	}
	return s.overlaid(&selection{match: match, word: word}, paths), nil
}

// isUTF16 reports whether text starts with a byte-order mark or an ASCII character in UTF-16.
func isUTF16(content []byte) bool {
	if len(content) < 2 {
		return false
	}
	a, b := content[0], content[1]
	return a == 0xFF && b == 0xFE || a == 0xFE && b == 0xFF || (a == 0) != (b == 0)
}

func holdsWord(content, word []byte) bool {
	if isUTF16(content) {
		// Dropping the zero bytes leaves ASCII words readable; any other word may be there.
		return bytes.ContainsFunc(word, func(r rune) bool { return r > 0x7F }) ||
			bytes.Contains(bytes.ReplaceAll(content, []byte{0}, nil), word)
	}
	return nextWord(content, word, 0) >= 0
}
