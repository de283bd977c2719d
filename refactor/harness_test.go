package refactor_test

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	_ "github.com/tenon-refactor/tenon/lang/all"
	"github.com/tenon-refactor/tenon/refactor"
)

type tree = map[string]string

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

type project struct {
	testing.TB
	*refactor.Workspace
}

func newProject(t testing.TB, files tree, options ...refactor.Option) project {
	p := project{t, must(refactor.Open(t.TempDir(), append(options, refactor.AllowWrites(), refactor.WithStateDir(t.TempDir()))...))}
	t.Cleanup(func() { check(p.Close()) })
	for name, text := range files {
		p.write(name, text)
	}
	return p
}

func (p project) path(name string) string { return filepath.Join(p.Root(), name) }

func (p project) write(name, text string) {
	check(os.MkdirAll(filepath.Dir(p.path(name)), 0o755))
	check(os.WriteFile(p.path(name), []byte(text), 0o644))
}

func (p project) expect(name, want string) {
	p.Helper()
	if got := string(must(os.ReadFile(p.path(name)))); got != want {
		p.Errorf("%s holds %q, want %q", name, got, want)
	}
}

func (p project) git(args ...string) {
	if _, err := exec.LookPath("git"); err != nil && os.Getenv("CI") == "" {
		p.Skip(err)
	}
	git := exec.Command("git", args...)
	git.Dir = p.Root()
	if out, err := git.CombinedOutput(); err != nil {
		p.Fatalf("git %v: %v\n%s", args, err, out)
	}
}

func (p project) try(symbol, name string) (*refactor.Plan, error) {
	return p.Rename(p.Context(), refactor.RenameRequest{Symbol: symbol, NewName: name})
}

func (p project) plan(symbol, name string) *refactor.Plan {
	p.Helper()
	plan, err := p.try(symbol, name)
	if err != nil {
		p.Fatal(err)
	}
	return plan
}

func (p project) preview(symbol, name string) refactor.Token {
	return must(p.Preview(p.Context(), p.plan(symbol, name)))
}

func (p project) rename(symbol, name string) *refactor.Plan {
	return must(p.Apply(p.Context(), p.preview(symbol, name))).Plan
}

func refused(t testing.TB, err error, status refactor.Status) refactor.Refusal {
	t.Helper()
	var refusal *refactor.Refusal
	if !errors.As(err, &refusal) || refusal.Status != status {
		t.Fatalf("want %s, got %v", status, err)
	}
	return *refusal
}

func second[T any](_ T, err error) error { return err }

func wantIn(t testing.TB, got any, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if text := fmt.Sprintf("%+v", got); !strings.Contains(text, part) {
			t.Errorf("want %q in %s", part, text)
		}
	}
}

// doubts lists what is uncertain, a line each.
func doubts(plan *refactor.Plan) (text string) {
	for _, u := range plan.Uncertain {
		text += fmt.Sprintf("%s %s %s\n", u.Place, u.Kind, u.Reason)
	}
	return text
}

func edited(plan *refactor.Plan) string {
	var paths []string
	for _, file := range plan.Files {
		paths = append(paths, file.Path)
	}
	return strings.Join(paths, " ")
}
