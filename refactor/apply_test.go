package refactor_test

import (
	"context"
	"errors"
	"os"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tenon-refactor/tenon/examples/provider/cssvars"
	"github.com/tenon-refactor/tenon/provider"
	"github.com/tenon-refactor/tenon/refactor"
)

var imported = tree{
	"tsconfig.json":    `{"compilerOptions": {"baseUrl": ".", "paths": {"@lib": ["lib"]}}}`,
	"lib/index.ts":     "export const size = 1;\n",
	"main.ts":          "import { size } from \"@lib\";\nsize;\n",
	"namesake.ts":      "export const size = 2;\n",
	"other.ts":         "export const other = 3;\n",
	"docs/overview.md": "size\n",
}

func TestApplyChecksTheEvidenceAgain(t *testing.T) {
	for name, test := range map[string]struct{ path, text string }{
		"a planned file":               {"main.ts", imported["main.ts"] + "\n"},
		"a new file with a use":        {"new.ts", "import { size } from \"./lib\";\n"},
		"an old file with a new use":   {"other.ts", "export { size as other } from \"./lib\";\n"},
		"a namesake that became a use": {"namesake.ts", "export { size } from \"./lib\";\n"},
		"a use of the new name":        {"other.ts", "export const width = 3;\n"},
		"the configuration":            {"tsconfig.json", `{"compilerOptions": {"baseUrl": ".", "paths": {"@lib": ["namesake"]}}}`},
		"a file that takes an import":  {"lib.ts", "export * from \"./other\";\n"},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t, imported)
			token := p.preview("lib/index.ts#size", "width")
			p.write(test.path, test.text)
			wantIn(t, refused(t, second(p.Apply(t.Context(), token)), refactor.StatusStale).Paths, test.path)
			p.expect("lib/index.ts", imported["lib/index.ts"])
			refused(t, second(p.Apply(t.Context(), token)), refactor.StatusTokenUnknown)
		})
	}
}

func TestApplyAllowsUnrelatedChanges(t *testing.T) {
	p := newProject(t, imported)
	token := p.preview("lib/index.ts#size", "width")
	p.write("docs/overview.md", "size and width\n")
	p.write("docs/new.md", "\n")
	p.write("main.ts", imported["main.ts"])
	must(p.Apply(t.Context(), token))
	p.expect("main.ts", "import { width } from \"@lib\";\nwidth;\n")
}

func TestEditThatKeepsSizeAndTimeIsSeen(t *testing.T) {
	p := newProject(t, tree{"a.py": "size = 1\n", "b.py": "from a import other\n"})
	stamp := must(os.Stat(p.path("b.py"))).ModTime()
	p.plan("size", "width")
	p.write("b.py", "from a import size \n")
	check(os.Chtimes(p.path("b.py"), stamp, stamp))
	wantIn(t, edited(p.plan("size", "width")), "a.py b.py")
}

func TestPreviewCopiesThePlan(t *testing.T) {
	p := newProject(t, tree{"a.py": "size = 1\n"})
	plan := p.plan("size", "width")
	token := must(p.Preview(t.Context(), plan))
	plan.Files[0].Edits[0].After = "altered"
	wantIn(t, must(p.Preview(t.Context(), plan)).Warnings, string(refactor.WarningHashAndSyntaxOnly))
	must(p.Apply(t.Context(), token))
	p.expect("a.py", "width = 1\n")
}

func TestTokensExpireAndMakeRoom(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newProject(t, tree{"a.css": "a { --x: 0 }"}, refactor.WithProviders(cssvars.New()))
		var tokens []refactor.Token
		for range 17 {
			tokens = append(tokens, p.preview("--x", "--y"))
		}
		refused(t, second(p.Pending(t.Context(), tokens[0])), refactor.StatusTokenUnknown)
		time.Sleep(15*time.Minute - time.Second)
		must(p.Pending(t.Context(), tokens[1]))
		time.Sleep(2 * time.Second)
		refused(t, second(p.Apply(t.Context(), tokens[16])), refactor.StatusTokenExpired)
	})
}

func TestClosedGateAndClosedWorkspace(t *testing.T) {
	p := newProject(t, tree{"a.py": "size = 1\n"})
	p.Workspace = must(refactor.Open(p.Root()))
	token := p.preview("size", "width")
	refused(t, second(p.Apply(t.Context(), token)), refactor.StatusWriteGateClosed)
	check(p.Close())
	refused(t, second(p.try("size", "width")), refactor.StatusUnavailable)
}

func TestCancelledCallsDoNothing(t *testing.T) {
	p := newProject(t, tree{"a.py": "size = 1\n"})
	token := p.preview("size", "width")
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for _, err := range []error{second(p.Rename(ctx, refactor.RenameRequest{Symbol: "size", NewName: "x"})), second(p.Apply(ctx, token))} {
		if !errors.Is(err, context.Canceled) {
			t.Errorf("got %v", err)
		}
	}
	must(p.Apply(t.Context(), token))
}

func TestConflictNamesItsPlaces(t *testing.T) {
	p := newProject(t, tree{"a.py": "limit = 1\ndef f(n):\n    return limit + n\n"})
	conflicts := refused(t, second(p.try("n", "limit")), refactor.StatusConflict).Conflicts
	if len(conflicts) != 1 || conflicts[0].Kind != refactor.Capture {
		t.Fatalf("the conflicts are %v", conflicts)
	}
	wantIn(t, []string{conflicts[0].String(), conflicts[0].Was[0].String(), conflicts[0].Now[0].String()}, "a.py:3:12 a.py:1:1 a.py:2:7")
}

func TestBothMeaningsOfAShorthand(t *testing.T) {
	for names, want := range map[[2]string]string{{"key", "value"}: "{ key: value }", {"both", "both"}: "{ both }"} {
		p := newProject(t, tree{"a.ts": "interface Box { size: number }\nconst size = 1;\nconst box: Box = { size };\nexport {};\n"})
		plan := must(p.RenameRelated(t.Context(), refactor.RenameRelatedRequest{Renames: []refactor.RenameRequest{
			{Symbol: "Box.size", NewName: names[0]}, {Symbol: "a.ts#size", NewName: names[1]},
		}}))
		wantIn(t, plan.Diff(), "+const box: Box = "+want)
	}
}

// careless is a provider that fails on some files, each in its own way.
type careless struct{ provider.Provider }

type carelessAnalysis struct {
	provider.Analysis
	provider.Renamer
}

func (c careless) Analyze(snapshot *provider.Snapshot) provider.Analysis {
	sound := c.Provider.Analyze(snapshot)
	return carelessAnalysis{sound, sound.(provider.Renamer)}
}

func (a carelessAnalysis) References(ctx context.Context, query provider.Query) ([]provider.Reference, error) {
	references, err := a.Analysis.References(ctx, query)
	switch query.Path {
	case "panics.css":
		panic("a bug")
	case "forgets.css":
		return nil, nil
	case "misplaces.css":
		for i := range references {
			references[i].Start, references[i].End = references[i].Start+1, references[i].End+1
		}
	}
	return references, err
}

func TestProviderFaultsAreListedNotEdited(t *testing.T) {
	const use = "a { top: var(--x) }"
	p := newProject(t, tree{"a.css": "a { --x: 0 }", "panics.css": use, "forgets.css": use, "misplaces.css": use}, refactor.WithProviders(careless{cssvars.New()}))
	plan := p.plan("--x", "--y")
	wantIn(t, doubts(plan), "panics.css:1:14", "forgets.css:1:14", "misplaces.css:1:14")
	if edited(plan) != "a.css" {
		t.Errorf("it edits %s", edited(plan))
	}
}
