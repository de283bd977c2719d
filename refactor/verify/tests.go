package verify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/tenon-refactor/tenon/provider"
	"github.com/tenon-refactor/tenon/refactor"
)

// languages returns the providers of the changed source or, if there is none, all
// that have files, since a change to anything else may break any of them.
func (v *verification) languages() []provider.Provider {
	changed := slices.DeleteFunc(slices.Clone(v.after.providers), func(p provider.Provider) bool {
		return !slices.ContainsFunc(v.files, func(f *changedFile) bool { return p.Owns(f.name()) })
	})
	if len(changed) > 0 {
		return changed
	}
	return slices.DeleteFunc(slices.Clone(v.after.providers), func(p provider.Provider) bool { return v.after.Files(p.Owns) == nil })
}

func (s *state) suites(ctx context.Context, p provider.Provider, command string) ([]provider.Suite, error) {
	if tester, ok := s.analyses[p.Name()].(provider.Tester); ok {
		return tester.Suites(ctx, command)
	} else if command != "" {
		return []provider.Suite{plainSuite{command, p.Name()}}, nil
	}
	return nil, nil
}

// A plainSuite is the user's command, for a language that knows no runner. It can fail, but proves nothing.
type plainSuite struct{ command, language string }

func (s plainSuite) Describe() provider.SuiteInfo { return provider.SuiteInfo{Name: s.command} }

func (s plainSuite) Run(ctx context.Context, bench provider.TestEnvironment) (*provider.TestRun, error) {
	exit, err := bench.Exec(ctx, provider.Command{Args: []string{"sh", "-c", s.command}})
	if err != nil {
		return nil, err
	}
	return &provider.TestRun{Exit: *exit, ScopeUnknown: true, Coverage: provider.Coverage{Fault: "nothing measures it for " + s.language}}, nil
}

// checkTests runs each suite once. Only one that fails is run again, to find who is to blame.
func (v *verification) checkTests(ctx context.Context) (blocking string, err error) {
	v.runs, v.calls = map[string][]*provider.TestRun{}, v.strandedCalls(ctx)
	var undecided []string
	for _, p := range v.languages() {
		suites, err := v.after.suites(ctx, p, v.Command)
		if err != nil {
			return "", err
		}
		if suites == nil {
			undecided = append(undecided, "no test runner detected for "+p.Name()+"; give a test command")
		}
		for _, suite := range suites {
			run, err := v.run(ctx, suite, v.after, v.measured(p))
			if err != nil {
				return "", err
			}
			v.runs[p.Name()] = append(v.runs[p.Name()], run)
			verdict, reason, err := v.judge(ctx, p, suite, run)
			if err != nil || verdict == Unsafe {
				v.weighScope()
				return reason, err
			} else if verdict == Unproven {
				undecided = append(undecided, reason)
			}
		}
	}
	if len(v.runs) == 0 && undecided == nil {
		undecided = []string{"no test runner detected"}
	}
	if undecided != nil {
		v.report.Verdict = Unproven
	}
	return summarize(undecided, "; "), nil
}

// measured returns the changed statements of a language.
func (v *verification) measured(p provider.Provider) map[string][]provider.Statement {
	measure := map[string][]provider.Statement{}
	for _, c := range v.calls {
		if p.Owns(c.Path) {
			measure[c.Path] = []provider.Statement{}
		}
	}
	for _, f := range v.files {
		if f.to != "" && p.Owns(f.to) {
			measure[f.to] = []provider.Statement{}
			for _, s := range f.added() {
				measure[f.to] = append(measure[f.to], s.Statement)
			}
		}
	}
	return measure
}

// run runs a suite in a fresh copy, so that no run sees what another left.
func (v *verification) run(ctx context.Context, suite provider.Suite, s *state, measure map[string][]provider.Statement) (run *provider.TestRun, err error) {
	info := suite.Describe()
	if s == v.after {
		refactor.BeginStage(ctx, "running "+info.Name+" with the change", 0)
	} else {
		refactor.BeginStage(ctx, "running "+info.Name+" without the change", 0)
	}
	home, intruder, err := shadowHome(s.Root(), info.Ambient)
	if err != nil {
		return nil, err
	} else if intruder != "" {
		v.doubt("%s lies above the temporary copy, and may have altered the run", intruder)
	}
	copied, err := newShadow(ctx, s.Root(), home, info.SamePath)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, copied.remove()) }()
	if s == v.after {
		if err := copied.apply(v.files); err != nil {
			return nil, err
		}
	}
	e := v.newExecutor(copied)
	v.report.SuiteRuns++
	return suite.Run(ctx, provider.TestEnvironment{Snapshot: s.Snapshot, Root: copied.root, Scratch: copied.scratch, Measure: measure, Getenv: e.getenv, Exec: e.exec})
}

func failed(run *provider.TestRun) bool { return run.Code != 0 || run.TimedOut || run.Failed != nil }

func only(tests, others []string) []string {
	excluded := map[string]bool{}
	for _, test := range others {
		excluded[test] = true
	}
	return slices.Compact(slices.Sorted(slices.Values(slices.DeleteFunc(slices.Clone(tests), func(test string) bool { return excluded[test] }))))
}

// baseline runs a suite without the change. It returns nil if the suite is new.
func (v *verification) baseline(ctx context.Context, p provider.Provider, name string, measure map[string][]provider.Statement) (*provider.TestRun, error) {
	suites, err := v.before.suites(ctx, p, v.Command)
	if i := slices.IndexFunc(suites, func(s provider.Suite) bool { return s.Describe().Name == name }); i >= 0 {
		return v.run(ctx, suites[i], v.before, measure)
	}
	return nil, err
}

// judge returns no verdict for a run that stands in the way of none.
func (v *verification) judge(ctx context.Context, p provider.Provider, suite provider.Suite, run *provider.TestRun) (Verdict, string, error) {
	name := suite.Describe().Name
	switch {
	case run.Missing != "":
		return Unproven, "no test runner detected: " + run.Missing, nil
	case !failed(run):
		v.flaky(run.Retried)
		return "", "", nil
	}
	baseline, err := v.baseline(ctx, p, name, nil)
	if err != nil {
		return "", "", err
	}
	baseline = cmp.Or(baseline, new(provider.TestRun))
	fresh := only(run.Failed, baseline.Failed)
	v.report.AlreadyFailing = append(v.report.AlreadyFailing, only(run.Failed, fresh)...)
	// Where the baseline named no test at all, it did not get as far as any that fails now.
	if failed(baseline) && (fresh == nil || baseline.TimedOut || len(baseline.Passed) == 0 && len(only(baseline.Failed, slices.Concat(run.Passed, run.Failed))) == len(baseline.Failed)) {
		return Unproven, fmt.Sprintf("baseline tests already fail (%s): %s", name, cmp.Or(summarize(only(baseline.Failed, nil), ", "), baseline.Output, "they ran out of time")), nil
	}
	if run.TimedOut {
		return Unsafe, fmt.Sprintf("with the change, %s did not finish in %v:\n%s", name, v.Timeout, run.Output), nil
	}
	again, err := v.run(ctx, suite, v.after, nil)
	if err != nil {
		return "", "", err
	}
	if lasting := only(fresh, only(fresh, again.Failed)); lasting != nil || fresh == nil && failed(again) {
		v.report.FailingTests = lasting
		return Unsafe, fmt.Sprintf("%s fails with the change: %s\n%s", name, summarize(lasting, ", "), again.Output), nil
	}
	if fresh == nil {
		fresh = []string{name}
	}
	v.flaky(fresh)
	return "", "", nil
}

func (v *verification) flaky(tests []string) {
	if tests != nil {
		v.report.FlakyTests = only(append(v.report.FlakyTests, tests...), nil)
		v.report.Gates.Tests.FlakySuspects = v.report.FlakyTests
		v.doubt("some are flaky: %s", summarize(tests, ", "))
	}
}

// weighScope asks whether the suite that ran is the whole suite.
func (v *verification) weighScope() {
	scope := &v.report.TestScope
	scope.Scope = "full"
	for _, p := range v.after.providers {
		for _, run := range v.runs[p.Name()] {
			if scope.Signals = append(scope.Signals, run.Narrowed...); run.ScopeUnknown {
				scope.Scope = "unknown"
			}
		}
	}
	if len(scope.Signals) > 0 {
		scope.Scope = "narrowed"
		v.doubt("the run was narrowed: %s", summarize(scope.Signals, ", "))
	} else if scope.Scope == "unknown" {
		v.doubt("there is no telling whether the command ran the whole suite")
	}
}

// weighTests asks whether the suite that passed is whole, and as strict as it was.
func (v *verification) weighTests(ctx context.Context) {
	v.weighScope()
	for _, f := range v.files {
		if reasons := append(v.weakening(f), v.rebound(ctx, f)...); reasons != nil && !v.proven {
			v.report.TestWeakening = append(v.report.TestWeakening, Weakening{f.name(), reasons})
			v.doubt("the change may have weakened the tests in %s: %s", f.name(), reasons[0])
		}
	}
}
