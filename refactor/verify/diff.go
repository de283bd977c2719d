package verify

import (
	"bytes"
	"cmp"
	"io/fs"
	"slices"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"
)

const (
	gitTypeMask    = 0o170000
	gitRegularFile = 0o100000
)

func (v *verification) readDiff() (files []*changedFile, err error) {
	// A diff that was typed or trimmed may lack its last line end.
	patches, _, err := gitdiff.Parse(strings.NewReader(strings.TrimSuffix(strings.TrimPrefix(v.Diff, "\uFEFF"), "\n") + "\n"))
	if err != nil {
		return nil, unusable("the diff is malformed: %v", err)
	}
	hunks := 0
	for _, patch := range patches {
		f, err := v.readPatch(patch)
		if err != nil {
			return nil, err
		}
		files, hunks = append(files, f), hunks+len(patch.TextFragments)
	}
	// The parser passes over what it does not know, and half a change must not get a verdict.
	if text := "\n" + v.Diff; files == nil || strings.Count(text, "\n@@ -") != hunks || strings.Count(text, "\nBinary files ") > 0 || strings.Contains(text, "\nOnly in ") {
		return nil, unusable("the text is not a diff, or has parts that cannot be applied: a binary file without its data, or a miscounted hunk")
	}
	return files, nil
}

func (v *verification) readPatch(patch *gitdiff.File) (f *changedFile, err error) {
	from, to := v.diffPath(patch.OldName), v.diffPath(patch.NewName)
	for _, mode := range []fs.FileMode{patch.OldMode, patch.NewMode} {
		if mode != 0 && mode&gitTypeMask != gitRegularFile {
			return nil, unusable("%s is a link or a submodule, which cannot be verified", cmp.Or(to, from))
		}
	}
	f = &changedFile{}
	// A plain diff may create a file without naming /dev/null.
	startsEmpty := len(patch.TextFragments) == 1 && patch.TextFragments[0].OldPosition == 0 && !v.before.IsFile(from)
	if !patch.IsNew && !startsEmpty {
		if f, err = v.existing(from); err != nil {
			return nil, err
		}
	}
	if f.now, err = applyPatch(f.was, patch); err != nil {
		return nil, unusable("the diff does not apply to %s: %v", cmp.Or(from, to), err)
	}
	if patch.IsCopy {
		f.from, f.was = "", nil
	}
	if patch.IsDelete {
		if f.to = ""; len(f.now) > 0 && len(patch.TextFragments) > 0 {
			return nil, unusable("the diff deletes %s, but the file holds more than it shows", from)
		}
		return f, nil
	}
	if f.to = to; patch.NewMode != 0 && patch.NewMode != patch.OldMode {
		f.mode = patch.NewMode.Perm()
	}
	return f, v.checkPath(to)
}

// diffPath drops the a/ or b/ that a plain diff keeps, unless that is a real folder.
func (v *verification) diffPath(name string) string {
	name = strings.TrimPrefix(strings.TrimSuffix(name, "\r"), "./")
	side, rest, _ := strings.Cut(name, "/")
	if (side == "a" || side == "b") && !strings.Contains(v.Diff, "diff --git ") && (!v.before.IsDir(side) || v.before.IsFile(rest) && !v.before.IsFile(name)) {
		return rest
	}
	return name
}

type hunkError string

func (e hunkError) Error() string { return string(e) }

func applyPatch(original []byte, patch *gitdiff.File) ([]byte, error) {
	if patch.IsBinary {
		var result bytes.Buffer
		err := gitdiff.Apply(&result, bytes.NewReader(original), patch)
		return result.Bytes(), err
	}
	lines, at := slices.Collect(strings.Lines(string(original))), 0
	var result []string
	for _, hunk := range patch.TextFragments {
		var was, now []string
		for _, line := range hunk.Lines {
			if line.Old() {
				was = append(was, line.Line)
			}
			if line.New() {
				now = append(now, line.Line)
			}
		}
		start := locate(lines, was, at, int(hunk.OldPosition))
		if start < 0 {
			return nil, hunkError("no one place fits the hunk " + strings.TrimSpace(hunk.Header()))
		}
		result, at = append(append(result, lines[at:start]...), now...), start+len(was)
	}
	return []byte(strings.Join(append(result, lines[at:]...), "")), nil
}

// locate returns where a hunk's old lines are: at its stated line or, if they have
// shifted, at the only place that has them. It returns -1 for none.
func locate(lines, was []string, from, stated int) int {
	if len(was) == 0 {
		// Without context, line 0 of a file that has lines is the mark of a diff that took it for new.
		if stated < from || stated > len(lines) || stated == 0 && len(lines) > 0 {
			return -1
		}
		return stated
	}
	var places []int
	for start := from; start+len(was) <= len(lines); start++ {
		if slices.Equal(lines[start:start+len(was)], was) {
			places = append(places, start)
		}
	}
	switch {
	case slices.Contains(places, stated-1):
		return stated - 1
	case len(places) == 1:
		return places[0]
	}
	return -1
}
