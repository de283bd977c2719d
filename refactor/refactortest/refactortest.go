// Package refactortest checks a language provider, and each optional ability that
// it has, against case files and against the invariants of the provider contract.
//
// A case is a txtar archive: a small project, one request and its right result.
// docs/providers.md describes the format.
//
//	func TestConformance(t *testing.T) {
//		refactortest.Test(t, mylang.New(), os.DirFS("testdata"))
//	}
package refactortest

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"strings"
	"testing"

	"github.com/tenon-refactor/tenon/provider"
	"github.com/tenon-refactor/tenon/refactor/refactortest/internal/casefile"
)

// Check runs every *.txtar file under cases, and returns all the failures. A
// case's check command runs in a shell, so cases are trusted like any test code.
// Run it with the race detector to check for races too.
func Check(ctx context.Context, p provider.Provider, cases fs.FS) error {
	names, err := caseNames(cases)
	failures := []error{err}
	for _, name := range names {
		if err := runCase(ctx, p, cases, name, true); err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", name, err))
		}
	}
	return errors.Join(failures...)
}

// Test is [Check] with one parallel subtest for each case. A case whose check
// command needs a missing program is skipped, unless the variable CI is set.
// With -short, no check command runs.
func Test(t *testing.T, p provider.Provider, cases fs.FS) {
	t.Helper()
	names, err := caseNames(cases)
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range names {
		t.Run(strings.TrimSuffix(name, ".txtar"), func(t *testing.T) {
			t.Parallel()
			err := runCase(t.Context(), p, cases, name, !testing.Short())
			if errors.Is(err, errMissingProgram) && os.Getenv("CI") == "" {
				t.Skip(err)
			} else if err != nil {
				t.Fatal(err)
			}
		})
	}
}

func caseNames(cases fs.FS) (names []string, err error) {
	err = fs.WalkDir(cases, ".", func(name string, _ fs.DirEntry, err error) error {
		if path.Ext(name) == ".txtar" {
			names = append(names, name)
		}
		return err
	})
	if err == nil && names == nil {
		err = errors.New("there are no .txtar cases")
	}
	return names, err
}

func runCase(ctx context.Context, p provider.Provider, cases fs.FS, name string, build bool) error {
	data, err := fs.ReadFile(cases, name)
	if err != nil {
		return err
	}
	c, err := casefile.Parse(data)
	if err != nil {
		return err
	}
	if !build {
		c.Check = ""
	}
	scratch, err := os.MkdirTemp("", "refactortest-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	r, err := startRun(p, c, scratch)
	if err != nil {
		return err
	}
	defer r.workspace.Close()
	if err := checkInvariants(ctx, p, r.workspace.Root()); err != nil {
		return err
	}
	return r.judge(ctx)
}
