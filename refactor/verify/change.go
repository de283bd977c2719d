package verify

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/provider"
	"github.com/tenon-refactor/tenon/refactor"
)

// A changedFile is one file's part of the change.
type changedFile struct {
	// from is empty for a file that is created, and to for one that is deleted.
	from, to string
	was, now []byte
	// mode, unless zero, is new.
	mode fs.FileMode

	delta
}

func (f *changedFile) name() string { return cmp.Or(f.to, f.from) }

func unusable(format string, args ...any) error {
	return &refactor.Refusal{Status: refactor.StatusInvalidPlan, Reason: fmt.Sprintf(format, args...)}
}

// read turns the request into changed files, and the state after them.
func (v *verification) read(ctx context.Context, workspace *refactor.Workspace) (err error) {
	switch given := slices.DeleteFunc([]bool{len(v.Edits) > 0, v.Diff != "", v.Token.ID != ""}, func(set bool) bool { return !set }); {
	case len(given) != 1:
		return &refactor.Refusal{Status: refactor.StatusInvalidArgs, Reason: "give the change in one way: as edits, as a diff or as a token"}
	case v.Diff != "":
		v.files, err = v.readDiff()
	case v.Token.ID != "":
		v.files, err = v.readPlan(ctx, workspace)
	default:
		v.files, err = v.readEdits()
	}
	if err != nil {
		return err
	}
	v.files = slices.DeleteFunc(v.files, func(f *changedFile) bool { return f.from == f.to && f.mode == 0 && bytes.Equal(f.was, f.now) })
	slices.SortFunc(v.files, func(a, b *changedFile) int { return cmp.Compare(a.name(), b.name()) })
	change, err := v.overlay()
	if err != nil {
		return err
	}
	snapshot, err := v.before.Overlay(change)
	if err != nil {
		return err
	}
	v.after = newState(snapshot, v.before.providers)
	for _, f := range v.files {
		f.delta = v.compare(ctx, f)
	}
	return nil
}

func (v *verification) overlay() (change provider.Change, err error) {
	written := map[string]bool{}
	for _, f := range v.files {
		if f.to == "" {
			continue
		}
		vacated := slices.ContainsFunc(v.files, func(other *changedFile) bool { return other.from == f.to })
		if written[f.to] || v.before.IsDir(f.to) || v.before.IsFile(f.to) && !vacated {
			return change, unusable("%s is written twice, or is called new but exists", f.to)
		}
		written[f.to], change.Writes = true, append(change.Writes, provider.NewFile(f.to, f.now))
	}
	for _, f := range v.files {
		if f.from != "" && !written[f.from] {
			change.Deletes = append(change.Deletes, f.from)
		}
	}
	return change, nil
}

// checkPath refuses a path that leaves the root, or would in the copy.
func (v *verification) checkPath(name string) error {
	if !fs.ValidPath(name) || !filepath.IsLocal(name) || name == "." || slices.Contains(strings.Split(strings.ToLower(name), "/"), ".git") {
		return unusable("%s is not a path inside the repository", name)
	}
	for part := name; part != "."; part = path.Dir(part) {
		if info, err := os.Lstat(filepath.Join(v.before.Root(), part)); err == nil && info.Mode()&fs.ModeSymlink != 0 {
			return unusable("%s is or passes through a link", name)
		}
	}
	return nil
}

// existing returns a file that is to stay in its place, unless the caller says otherwise.
func (v *verification) existing(name string) (*changedFile, error) {
	if err := v.checkPath(name); err != nil {
		return nil, err
	}
	file, err := v.before.Read(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, unusable("%s does not exist", name)
	} else if err != nil {
		return nil, unusable("%v", err)
	}
	return &changedFile{from: name, to: name, was: file.Bytes(), now: file.Bytes()}, nil
}

func (v *verification) readEdits() (files []*changedFile, err error) {
	for _, edit := range v.Edits {
		name := path.Clean(edit.Path)
		f, err := &changedFile{to: name}, v.checkPath(name)
		if err == nil && v.before.IsFile(name) {
			f, err = v.existing(name)
		}
		if err != nil {
			return nil, err
		}
		f.now, files = []byte(edit.Content), append(files, f)
	}
	return files, nil
}

func (v *verification) readPlan(ctx context.Context, workspace *refactor.Workspace) (files []*changedFile, err error) {
	plan, err := workspace.Pending(ctx, v.Token)
	if err != nil {
		return nil, err
	}
	keepsBehaviour := slices.Contains([]string{"rename_symbol", "rename_related_symbols", "change_signature", "move_file", "move_symbol", "organize_imports"}, plan.Operation)
	v.proven = keepsBehaviour && !slices.ContainsFunc(plan.Warnings, func(w refactor.Warning) bool { return w.Code == refactor.WarningHashAndSyntaxOnly })
	for _, u := range plan.Uncertain {
		v.doubt("the plan is uncertain of %s", u.Place)
	}
	for _, result := range plan.Results() {
		f := &changedFile{}
		if result.From != "" {
			if f, err = v.existing(result.From); err != nil || !bytes.Equal(f.was, plan.Source(result.From).Bytes()) {
				return nil, &refactor.Refusal{Status: refactor.StatusStale, Reason: result.From + " changed since the preview", Paths: []string{result.From}}
			}
		}
		f.to, f.now, files = result.To, result.Content, append(files, f)
	}
	return files, nil
}
