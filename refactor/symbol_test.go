package refactor_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/tenon-refactor/tenon/refactor"
)

var selectable = tree{
	"shapes.ts": `export function area(size: number) { return size; }
export interface Shape { grow(): void }
export class Box implements Shape {
  area = 1;
  #secret = 2;
  grow() { const $tmp = this.#secret; return $tmp; }
}
`,
	"a#b/größe.py": "def unique(limit):\n    return len(limit)  # unique\n",
	"notes.txt":    "area\n",
}

func TestSelectors(t *testing.T) {
	p := newProject(t, selectable)
	for selector, line := range map[string]string{
		"shapes.ts:1:17":                     "+export function x(",
		"shapes.ts:1:46":                     "(x: number) { return x; }",
		"./shapes.ts:1:17":                   "+export function x(",
		p.path("shapes.ts") + "#area":        "+export function x(",
		"shapes.ts#area":                     "+export function x(",
		"shapes.ts#Box.area":                 "+  x = 1;",
		"shapes.ts#area.size":                "(x: number)",
		"Box.area":                           "+  x = 1;",
		"Box::area":                          "+  x = 1;",
		"grow":                               "+export interface Shape { x(): void }",
		"symbol:shapes.ts#function:area@1:1": "+export function x(",
		"shapes.ts#area@4":                   "+  x = 1;",
		"area@1:1":                           "+export function x(",
		"$tmp":                               "return x; }",
		"a#b/größe.py#unique":                "+def x(limit)",
		"limit":                              "+def unique(x)",
	} {
		if plan, err := p.try(selector, "x"); err != nil || !strings.Contains(plan.Diff(), line) {
			t.Errorf("%s: want %q, got %v, %v", selector, line, plan, err)
		}
	}
	for _, selector := range []string{"shapes.ts#Box.#secret", "#secret", "symbol:shapes.ts#field:_secret@5:3"} {
		wantIn(t, p.plan(selector, "#x").Diff(), "this.#x;")
	}
}

func TestSelectorsThatAreRefused(t *testing.T) {
	p := newProject(t, selectable)
	for selector, status := range map[string]refactor.Status{
		"":                                  refactor.StatusInvalidArgs,
		"missing":                           refactor.StatusNotFound,
		"missing.ts#area":                   refactor.StatusNotFound,
		"missing.ts:1:1":                    refactor.StatusNotFound,
		"shapes.ts:0:1":                     refactor.StatusNotFound,
		"shapes.ts:1:99":                    refactor.StatusNotFound,
		"shapes.ts:99999999999999999999:1":  refactor.StatusNotFound,
		"shapes.ts:1:1":                     refactor.StatusNotFound,
		"a#b/größe.py:2:27":                 refactor.StatusNotFound,
		"symbol:shapes.ts#method:area@1:1":  refactor.StatusNotFound,
		"symbol:shapes.ts#function:area@99": refactor.StatusNotFound,
		"a#b/größe.py:2:12":                 refactor.StatusBlocked,
		"notes.txt:1:1":                     refactor.StatusNotSupported,
		"shapes.ts":                         refactor.StatusNotSupported,
	} {
		t.Run(selector, func(t *testing.T) { refused(t, second(p.try(selector, "x")), status) })
	}
	refused(t, second(p.try("unique", "unique")), refactor.StatusNoChange)
	refused(t, second(p.try("unique", "")), refactor.StatusInvalidNewName)
}

func TestEveryCandidateSelectsItself(t *testing.T) {
	p := newProject(t, selectable)
	candidates := refused(t, second(p.try("area", "x")), refactor.StatusNotFound).Candidates
	if len(candidates) != 2 {
		t.Fatalf("the candidates are %v", candidates)
	}
	for _, candidate := range candidates {
		if byID, byPlace := p.plan(candidate.ID, "x").Diff(), p.plan(candidate.String(), "x").Diff(); byID != byPlace {
			t.Errorf("%s selects\n%s\nbut its place\n%s", candidate.ID, byID, byPlace)
		}
	}
}

// Whatever is asked, the answer is a plan that can be previewed or a refusal with a cause.
func FuzzSelector(f *testing.F) {
	for _, seed := range []string{"shapes.ts:1:17", "shapes.ts#Box.#secret", "symbol:shapes.ts#function:area@1:1", "Box::area", "a#b/größe.py#limit", "#"} {
		f.Add(seed, "x")
	}
	p := newProject(f, selectable)
	f.Fuzz(func(t *testing.T, selector, name string) {
		if strings.Contains(selector, "..") || strings.HasPrefix(strings.TrimPrefix(selector, "symbol:"), "/") {
			t.Skip("it would look outside the test's own folder")
		}
		plan, err := p.Rename(t.Context(), refactor.RenameRequest{Symbol: selector, NewName: name})
		var refusal *refactor.Refusal
		if err == nil {
			must(p.Preview(t.Context(), plan))
		} else if !errors.As(err, &refusal) || refusal.Status == refactor.StatusUnavailable {
			t.Error(err)
		}
	})
}
