package refactortest_test

import (
	"context"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/fstest"

	"github.com/tenon-refactor/tenon/examples/provider/cssvars"
	"github.com/tenon-refactor/tenon/provider"
	"github.com/tenon-refactor/tenon/refactor/refactortest"
)

var cases = os.DirFS("../../examples/provider/cssvars/testdata")

// faulty is a sound provider whose references pass through a fault.
type faulty struct {
	provider.Provider
	fault func(*provider.File, []provider.Reference) []provider.Reference
}

type faultyAnalysis struct {
	provider.Analysis
	provider.Renamer
	faulty
	snapshot *provider.Snapshot
}

func (f faulty) Analyze(snapshot *provider.Snapshot) provider.Analysis {
	sound := f.Provider.Analyze(snapshot)
	return faultyAnalysis{sound, sound.(provider.Renamer), f, snapshot}
}

func (a faultyAnalysis) References(ctx context.Context, query provider.Query) ([]provider.Reference, error) {
	references, err := a.Analysis.References(ctx, query)
	file, _ := a.snapshot.Read(query.Path)
	return a.fault(file, references), err
}

func each(change func(*provider.File, *provider.Reference)) func(*provider.File, []provider.Reference) []provider.Reference {
	return func(file *provider.File, references []provider.Reference) []provider.Reference {
		for i := range references {
			change(file, &references[i])
		}
		return references
	}
}

func TestFaultyProvidersAreRejected(t *testing.T) {
	var calls atomic.Int64
	for want, fault := range map[string]func(*provider.File, []provider.Reference) []provider.Reference{
		"does not lie in the file": each(func(_ *provider.File, r *provider.Reference) { r.End += 1000 }),
		"does not cover its name":  each(func(_ *provider.File, r *provider.Reference) { r.End-- }),
		"has no reason":            each(func(_ *provider.File, r *provider.Reference) { r.Reason = "" }),
		"two answers":              each(func(_ *provider.File, r *provider.Reference) { r.Role = provider.Role(calls.Add(1)) }),
		"Symbols does not list": each(func(_ *provider.File, r *provider.Reference) {
			r.Symbols = append(r.Symbols, provider.SymbolID{Path: "nowhere.css"})
		}),
		"the result is wrong": each(func(_ *provider.File, r *provider.Reference) {
			if r.Role == provider.Read && r.Binding == provider.Bound {
				r.Symbols, r.External = nil, "a guess"
			}
		}),
		"neither edited nor listed": each(func(_ *provider.File, r *provider.Reference) {
			if r.Binding == provider.Uncertain {
				r.Binding = provider.Unrelated
			}
		}),
		"must be refused": each(func(_ *provider.File, r *provider.Reference) {
			if r.Name == "--ink" && r.Role == provider.Read {
				r.Symbols, r.External = nil, "a guess"
			}
		}),
		"panicked": each(func(file *provider.File, _ *provider.Reference) {
			if text := string(file.Bytes()); strings.Count(text, "{") != strings.Count(text, "}") {
				panic("unbalanced")
			}
		}),
		"no reference accounts": func(_ *provider.File, references []provider.Reference) []provider.Reference {
			return slices.DeleteFunc(references, func(r provider.Reference) bool { return r.Role == provider.Mention })
		},
	} {
		if err := refactortest.Check(t.Context(), faulty{cssvars.New(), fault}, cases); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want a failure that says %q, got: %v", want, err)
		}
	}
}

func TestSoundProviderPasses(t *testing.T) {
	if err := refactortest.Check(t.Context(), cssvars.New(), cases); err != nil {
		t.Error(err)
	}
}

func TestBadCasesAreRejected(t *testing.T) {
	const project = "\n-- a.css --\na { «^--x»: 0 }\n"
	for want, text := range map[string]string{
		"must expect":     "-- case.json --\n{}" + project,
		"no tool":         `-- case.json --` + "\n" + `{"tool": "polish", "expect": "complete"}` + project,
		"fails its check": `-- case.json --` + "\n" + `{"tool": "rename_symbol", "arguments": {"new_name": "--y"}, "expect": "complete", "check": "grep -e --x a.css"}` + project,
	} {
		err := refactortest.Check(t.Context(), cssvars.New(), fstest.MapFS{"case.txtar": {Data: []byte(text)}})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want a failure that says %q, got: %v", want, err)
		}
	}
	if refactortest.Check(t.Context(), cssvars.New(), fstest.MapFS{}) == nil {
		t.Error("a run of no cases passed")
	}
}
