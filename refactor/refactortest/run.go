package refactortest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/tenon-refactor/tenon/provider"
	"github.com/tenon-refactor/tenon/refactor"
	"github.com/tenon-refactor/tenon/refactor/refactortest/internal/casefile"
)

var errMissingProgram = errors.New("the check needs a program that is not installed")

// A run is one case on its way through a workspace.
type run struct {
	*casefile.Case
	workspace *refactor.Workspace
	scratch   string
}

func startRun(p provider.Provider, c *casefile.Case, scratch string) (*run, error) {
	root := filepath.Join(scratch, "project")
	if err := writeTree(root, c.Before); err != nil {
		return nil, err
	}
	workspace, err := refactor.Open(root, refactor.AllowWrites(), refactor.WithProviders(p), refactor.WithStateDir(filepath.Join(scratch, "state")))
	return &run{c, workspace, scratch}, err
}

func (r *run) selected() casefile.Mark {
	if i := slices.IndexFunc(r.Marks, func(m casefile.Mark) bool { return m.Selects }); i >= 0 {
		return r.Marks[i]
	}
	return casefile.Mark{}
}

func (r *run) judge(ctx context.Context) error {
	if r.Tool == "delete_readiness" {
		return r.judgeReadiness(ctx)
	}
	plan, err := r.plan(ctx)
	if r.Expect == "refused" {
		return r.judgeRefusal(plan, err)
	} else if err != nil {
		return err
	}
	result, err := r.apply(ctx, plan)
	if err != nil {
		return err
	}
	if r.Expect == "complete" && !plan.Complete() {
		err = fmt.Errorf("the plan is not complete: %v", plan.Uncertain)
	}
	left, marksErr := r.judgeMarks(plan, result)
	if err := errors.Join(marksErr, err, r.judgePatterns(result)); err != nil {
		return err
	}
	if r.Expect == "partial" && plan.Complete() && !slices.ContainsFunc(r.Marks, func(m casefile.Mark) bool { return m.Doubtful }) {
		return errors.New("the plan is complete, but must list a hazard")
	}
	if err := r.restore(ctx, plan); err != nil || left || r.Expect == "partial" && !plan.Complete() {
		return err
	}
	return r.build(ctx, result)
}

func (r *run) judgeRefusal(plan *refactor.Plan, err error) error {
	wanted := []refactor.Status{refactor.StatusConflict, refactor.StatusBlocked, refactor.StatusInvalidNewName}
	if r.Status != "" {
		wanted = []refactor.Status{refactor.Status(r.Status)}
	}
	var refusal *refactor.Refusal
	switch {
	case err == nil:
		return fmt.Errorf("it must be refused, but was planned:\n%s%v", plan.Diff(), plan.Uncertain)
	case !errors.As(err, &refusal) || !slices.Contains(wanted, refusal.Status):
		return fmt.Errorf("it must be refused as one of %v, not with: %w", wanted, err)
	}
	return nil
}

func (r *run) apply(ctx context.Context, plan *refactor.Plan) (map[string]string, error) {
	token, err := r.workspace.Preview(ctx, plan)
	if err == nil {
		_, err = r.workspace.Apply(ctx, token)
	}
	if err != nil {
		return nil, err
	}
	return readTree(r.workspace.Root())
}

// judgeMarks compares the result with the marks, and reports whether a doubtful one was left.
func (r *run) judgeMarks(plan *refactor.Plan, result map[string]string) (left bool, err error) {
	want := maps.Clone(r.Before)
	for _, mark := range slices.Backward(r.Marks) {
		if mark.Doubtful && !edits(plan, mark) {
			line, _ := r.Position(mark)
			if !slices.ContainsFunc(plan.Uncertain, func(u refactor.Uncertainty) bool { return u.Path == mark.Path && u.Line == line }) {
				err = errors.Join(err, fmt.Errorf("%s:%d is neither edited nor listed", mark.Path, line))
			}
			left = true
			continue
		}
		text := want[mark.Path]
		want[mark.Path] = text[:mark.Start] + cmp.Or(mark.Becomes, r.Arguments.NewName) + text[mark.End:]
	}
	if r.Exact {
		want = maps.Clone(r.Before)
		maps.Copy(want, r.After)
		maps.DeleteFunc(want, func(path, _ string) bool { return slices.Contains(r.Absent, path) })
	} else if !strings.HasPrefix(r.Tool, "rename_") || len(r.After) > 0 || len(r.Absent) > 0 {
		return left, err
	}
	if diff := diffTrees(want, result); diff != "" {
		err = errors.Join(err, fmt.Errorf("the result is wrong:\n%suncertain: %v", diff, plan.Uncertain))
	}
	return left, err
}

func edits(plan *refactor.Plan, mark casefile.Mark) bool {
	return slices.ContainsFunc(plan.Files, func(file refactor.FileEdits) bool {
		return file.Path == mark.Path && slices.ContainsFunc(file.Edits, func(e refactor.Edit) bool { return e.Start <= mark.End && mark.Start <= e.End })
	})
}

func (r *run) judgePatterns(result map[string]string) error {
	var failures []error
	match := func(patterns map[string][]string, wanted bool) {
		for path, list := range patterns {
			for _, pattern := range list {
				if found, err := regexp.MatchString(pattern, result[path]); err != nil || found != wanted {
					failures = append(failures, cmp.Or(err, fmt.Errorf("%s: /%s/ matches: %t, in:\n%s", path, pattern, found, result[path])))
				}
			}
		}
	}
	match(r.Has, true)
	match(r.Lacks, false)
	for _, path := range r.Absent {
		if _, exists := result[path]; exists {
			failures = append(failures, fmt.Errorf("%s still exists", path))
		}
	}
	for path := range r.After {
		if _, exists := result[path]; !exists {
			failures = append(failures, fmt.Errorf("%s does not exist", path))
		}
	}
	return errors.Join(failures...)
}

// restore renames the symbol back where that must give the original, and else rolls back.
func (r *run) restore(ctx context.Context, plan *refactor.Plan) error {
	way := "rolling back"
	if back, ok := r.inverse(plan); ok {
		way = "renaming there and back"
		inverse, err := r.workspace.Rename(ctx, back)
		if err == nil {
			_, err = r.apply(ctx, inverse)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", way, err)
		}
	} else if _, err := r.workspace.Journal().Rollback(ctx, ""); err != nil {
		return err
	}
	restored, err := readTree(r.workspace.Root())
	if diff := diffTrees(r.Before, restored); err == nil && diff != "" {
		err = fmt.Errorf("%s does not give the original:\n%s", way, diff)
	}
	return err
}

// inverse returns the request that undoes a complete rename which only swapped one name for another.
func (r *run) inverse(plan *refactor.Plan) (refactor.RenameRequest, bool) {
	mark := r.selected()
	if r.Tool != "rename_symbol" || !mark.Selects || !plan.Complete() || len(plan.Moves) > 0 {
		return refactor.RenameRequest{}, false
	}
	line, column := r.Position(mark)
	lineStart := mark.Start - column + 1
	for _, file := range plan.Files {
		for _, edit := range file.Edits {
			if edit.Before != r.Text(mark) || edit.After != r.Arguments.NewName {
				return refactor.RenameRequest{}, false
			}
			if file.Path == mark.Path && lineStart <= edit.Start && edit.End <= mark.Start {
				column += len(edit.After) - len(edit.Before)
			}
		}
	}
	return refactor.RenameRequest{Symbol: fmt.Sprintf("%s:%d:%d", mark.Path, line, column), NewName: r.Text(mark)}, true
}

// build runs the case's check on a copy of the result.
func (r *run) build(ctx context.Context, result map[string]string) error {
	if r.Check == "" {
		return nil
	}
	dir := filepath.Join(r.scratch, "result")
	if err := writeTree(dir, result); err != nil {
		return err
	}
	shell := exec.CommandContext(ctx, "sh", "-c", r.Check)
	shell.Dir = dir
	out, err := shell.CombinedOutput()
	const commandNotFound = 127
	var exit *exec.ExitError
	if errors.Is(err, exec.ErrNotFound) || errors.As(err, &exit) && exit.ExitCode() == commandNotFound {
		return fmt.Errorf("%w: %s", errMissingProgram, out)
	} else if err != nil {
		return fmt.Errorf("the result fails its check: %w\n%s", err, out)
	}
	return nil
}

func writeTree(root string, files map[string]string) error {
	if err := os.MkdirAll(root, 0o777); err != nil {
		return err
	}
	for name, text := range files {
		path := filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			return err
		}
		if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
			return err
		}
	}
	return nil
}

func readTree(root string) (map[string]string, error) {
	files, dir := map[string]string{}, os.DirFS(root)
	return files, fs.WalkDir(dir, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := fs.ReadFile(dir, name)
		files[name] = string(content)
		return err
	})
}

func diffTrees(want, got map[string]string) string {
	names := slices.Sorted(maps.Keys(want))
	if others := slices.Sorted(maps.Keys(got)); !slices.Equal(names, others) {
		return fmt.Sprintf("the files are %v, not %v\n", others, names)
	}
	var diff strings.Builder
	for _, name := range names {
		diff.WriteString(udiff.Unified("want/"+name, "got/"+name, want[name], got[name]))
	}
	return diff.String()
}
