// Package verify gives a verdict on a change before it lands. It tries the change
// in a copy of the repository, and never writes to the repository itself.
//
// It runs the project's own code, with the user's rights, and is no sandbox.
package verify

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/tenon-refactor/tenon/provider"
	"github.com/tenon-refactor/tenon/refactor"
)

// A Request is a change, given in exactly one of three ways, and how to test it.
type Request struct {
	Edits []Edit
	// Diff is a unified or git diff.
	Diff string
	// Token names a previewed plan, and is not spent.
	Token refactor.Token

	// Command is a shell command to run instead of the suites that are detected.
	Command string
	// Untrusted withholds [Safe], since hostile code can forge its own coverage.
	Untrusted bool
	// Timeout bounds each command. Zero means ten minutes.
	Timeout time.Duration
	// KeepEnv names variables to pass on although they look like secrets.
	KeepEnv []string
}

// An Edit gives a file, which may be new, its whole contents.
type Edit struct{ Path, Content string }

// Change checks a change's syntax and imports, runs the tests on it, and measures
// what they ran of it. A change that cannot be applied is an error, not a verdict.
func Change(ctx context.Context, workspace *refactor.Workspace, request Request) (report *Report, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			report, err = nil, &refactor.Refusal{Status: refactor.StatusUnavailable, Reason: fmt.Sprint("internal error: ", cause)}
		}
	}()
	snapshot, err := workspace.Snapshot(ctx)
	if err != nil {
		return nil, err
	}
	v := &verification{Request: request, before: newState(snapshot, workspace.Providers())}
	v.Timeout = cmp.Or(request.Timeout, 10*time.Minute)
	if err := v.read(ctx, workspace); err != nil {
		return nil, err
	}
	v.report = newReport(v.files, request)
	for _, gate := range []struct {
		name   string
		result *Gate
		check  func(context.Context) (string, error)
	}{
		{"syntax", &v.report.Gates.Syntax, v.checkSyntax},
		{"imports", &v.report.Gates.Imports, v.checkImports},
		{"tests", &v.report.Gates.Tests, v.checkTests},
	} {
		refactor.BeginStage(ctx, "checking the "+gate.name, 0)
		started := time.Now()
		blocking, err := gate.check(ctx)
		if err = cmp.Or(ctx.Err(), err); err != nil {
			return nil, err
		}
		gate.result.Passed, gate.result.DurationMS, gate.result.BlockingReason = blocking == "", time.Since(started).Milliseconds(), blocking
		if blocking != "" {
			v.report.Verdict, v.report.Reason = cmp.Or(v.report.Verdict, Unsafe), blocking
			return v.report, nil
		}
	}
	return v.report, v.conclude(ctx)
}

// A verification is one change on its way to a verdict.
type verification struct {
	Request
	before, after *state
	files         []*changedFile
	// proven is true for a plan that keeps behaviour by construction.
	proven bool
	// lost and gained are the names that the change takes from its code, and gives it.
	lost, gained map[string]bool
	runs         map[string][]*provider.TestRun // by language
	calls        []call
	// testedFiles counts the files that gain a test which passes.
	testedFiles int

	report *Report
	// doubts are the reasons that the change is not safe, though nothing failed.
	doubts []string
}

func (v *verification) doubt(format string, args ...any) {
	if reason := fmt.Sprintf(format, args...); !slices.Contains(v.doubts, reason) {
		v.doubts = append(v.doubts, reason)
	}
}

// conclude weighs a change whose gates have all passed.
func (v *verification) conclude(ctx context.Context) error {
	v.weighTests(ctx)
	if err := v.weighCoverage(ctx); err != nil {
		return err
	}
	if v.Untrusted && v.doubts == nil {
		v.doubt("SAFE is withheld: the change is untrusted, and code under test can forge its coverage")
	}
	v.report.Verdict, v.report.Reason = Safe, "the whole suite passes, and it ran every changed statement and branch"
	if v.doubts != nil {
		v.report.Verdict, v.report.Reason = Unproven, "the tests pass, but "+summarize(v.doubts, "; ")
	}
	return ctx.Err()
}

// A state is the repository before or after the change.
type state struct {
	*provider.Snapshot
	providers []provider.Provider
	analyses  map[string]provider.Analysis
}

func newState(snapshot *provider.Snapshot, providers []provider.Provider) *state {
	s := &state{snapshot, providers, map[string]provider.Analysis{}}
	for _, p := range providers {
		s.analyses[p.Name()] = p.Analyze(snapshot)
	}
	return s
}

// owner returns the provider of a path, or nil.
func (s *state) owner(path string) provider.Provider {
	if i := slices.IndexFunc(s.providers, func(p provider.Provider) bool { return p.Owns(path) }); i >= 0 && path != "" {
		return s.providers[i]
	}
	return nil
}

// analysis returns the analysis of a path's language, or nil.
func (s *state) analysis(path string) provider.Analysis {
	if p := s.owner(path); p != nil {
		return s.analyses[p.Name()]
	}
	return nil
}

func (s *state) line(path string, offset int) int {
	file, err := s.Read(path)
	if err != nil {
		return 0
	}
	line, _ := file.Position(offset)
	return line
}
