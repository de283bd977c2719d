package golang_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tenon-refactor/tenon/lang/golang"
	"github.com/tenon-refactor/tenon/refactor"
	"github.com/tenon-refactor/tenon/refactor/refactortest"
)

func TestConformance(t *testing.T) {
	refactortest.Test(t, golang.New(), os.DirFS("testdata"))
}

func write(t *testing.T, root, name, content string) {
	t.Helper()
	name = filepath.Join(root, name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o755), os.WriteFile(name, []byte(content), 0o644)); err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, root string) *refactor.Workspace {
	t.Helper()
	workspace, err := refactor.Open(root, refactor.WithProviders(golang.New()), refactor.WithStateDir(t.TempDir()))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { workspace.Close() })
	return workspace
}

// expect renames box.Size, and counts the edits and the doubts.
func expect(t *testing.T, workspace *refactor.Workspace, edits, doubts int) {
	t.Helper()
	plan, err := workspace.Rename(t.Context(), refactor.RenameRequest{Symbol: "box.Size", NewName: "Volume"})
	if err != nil {
		t.Fatal(err)
	}
	if got := strings.Count(plan.Diff(), "Volume"); got != edits || len(plan.Uncertain) != doubts {
		t.Errorf("got %d edits and the doubts %v, want %d and %d of them:\n%s", got, plan.Uncertain, edits, doubts, plan.Diff())
	}
}

func TestWithoutToolchain(t *testing.T) {
	root := t.TempDir()
	write(t, root, "go.mod", "module app\n")
	write(t, root, "main.go", `package main

import ("cmp"; "os")

type box struct{ Size int }

func use(b box, info os.FileInfo) { println(b.Size, info.Size(), cmp.Or(b).Size) }
`)
	t.Setenv("PATH", t.TempDir())
	t.Setenv("GOROOT", t.TempDir())
	expect(t, open(t, root), 2, 1)
}

func TestModuleCache(t *testing.T) {
	root, cache := t.TempDir(), t.TempDir()
	write(t, cache, "other.test/!dep@v1.2.0/go.mod", "module other.test/Dep\n\nrequire other.test/deep v0.1.0\n")
	write(t, cache, "other.test/!dep@v1.2.0/dep.go", "package helper\n\nimport \"other.test/deep\"\n\nfunc Wrap[T any](v T) deep.Cell[T] { panic(`}`) }\n")
	write(t, cache, "other.test/deep@v0.1.0/deep.go", "package deep\n\ntype Cell[T any] struct{ Value T; Size int }\n")
	write(t, root, "go.mod", "module app\n\nrequire other.test/Dep v1.2.0\n")
	write(t, root, "main.go", `package main

import "other.test/Dep"

type box struct{ Size int }

func main() { println(helper.Wrap(box{}).Value.Size, helper.Wrap(1).Size) }
`)
	t.Setenv("GOMODCACHE", cache)
	expect(t, open(t, root), 2, 0)
}

func TestKeptPackagesFollowTheDisk(t *testing.T) {
	root := t.TempDir()
	library := "package lib\n\ntype box struct{ Size int }\ntype bag struct{ Size int }\n\nfunc New() (b TYPE) { return }\n"
	write(t, root, "go.mod", "module app\n")
	write(t, root, "main.go", "package main\n\nimport \"app/lib\"\n\nfunc main() { println(lib.New().Size) }\n")
	write(t, root, "lib/lib.go", strings.Replace(library, "TYPE", "box", 1))
	workspace := open(t, root)
	expect(t, workspace, 2, 0)
	write(t, root, "lib/lib.go", strings.Replace(library, "TYPE", "bag", 1))
	expect(t, workspace, 1, 0)
}
