package testrun

import (
	"cmp"
	"context"
	"embed"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/lang/internal/suite"
	"github.com/tenon-refactor/tenon/lang/internal/syntax"
	"github.com/tenon-refactor/tenon/provider"
)

//go:embed sitecustomize.py tenon_recorder.py
var probes embed.FS

var testFile = regexp.MustCompile(`(^|/)(test[^/]*|[^/]*_test)\.py$`)

type pythonSuite struct {
	task    *binder.Task
	command string
	// tests holds the names of the tests that each file defines.
	tests map[string][]string
}

// Suites returns the one suite of a repository's Python, if it has tests.
func Suites(task *binder.Task, command string) []provider.Suite {
	s := &pythonSuite{task, command, map[string][]string{}}
	for _, root := range task.SyntaxOfAll(task.Files(func(name string) bool { return testFile.MatchString(name) && !suite.IsSample(name) })) {
		if names := testsIn(root); names != nil {
			s.tests[root.Path()] = names
		}
	}
	if len(s.tests) == 0 && command == "" {
		return nil
	}
	return []provider.Suite{s}
}

func testsIn(scope syntax.Node) (names []string) {
	for n := range scope.Children() {
		definition := cmp.Or(n.Field("definition"), n)
		decorators := n.Text()[:definition.Start()-n.Start()]
		switch name := definition.Field("name").Text(); {
		case definition.Is("function_definition") && strings.HasPrefix(name, "test") && !strings.Contains(decorators, "fixture"):
			names = append(names, name)
		case definition.Is("class_definition") && strings.Contains(name+definition.Field("superclasses").Text(), "Test"):
			names = append(names, testsIn(definition.Field("body"))...)
		}
	}
	return names
}

func (s *pythonSuite) Describe() provider.SuiteInfo {
	return provider.SuiteInfo{
		Name:    cmp.Or(s.command, "the Python suite"),
		Ambient: []string{"conftest.py", "pytest.ini", ".pytest.ini", "pyproject.toml", "tox.ini", "setup.cfg"},
	}
}

func (s *pythonSuite) Run(ctx context.Context, bench provider.TestEnvironment) (*provider.TestRun, error) {
	spreads, err := s.prepare(bench)
	if err != nil {
		return nil, err
	}
	var exit *provider.Exit
	for _, args := range s.commands(bench) {
		if exit, err = bench.Exec(ctx, provider.Command{Args: args, Env: environment(bench)}); err != nil {
			return nil, err
		}
		if exit.Code != suite.NotFound && !strings.HasSuffix(exit.Output, "No module named pytest") {
			return s.read(bench, *exit, spreads), nil
		}
	}
	return &provider.TestRun{Exit: *exit, Missing: exit.Output}, nil
}

// commands returns what to try, in order, until one of them is installed.
func (s *pythonSuite) commands(bench provider.TestEnvironment) [][]string {
	if s.command != "" {
		// The command's own search path must not displace the probes.
		return [][]string{suite.Shell(strings.ReplaceAll(s.command, "PYTHONPATH=", `PYTHONPATH="$TENON_PROBES":`))}
	}
	python := "python3"
	for _, environment := range []string{"venv", ".venv"} {
		if candidate := filepath.Join(bench.Root, environment, "bin", "python"); bench.Snapshot.IsFile(environment + "/pyvenv.cfg") {
			python = candidate
		}
	}
	pytest, unittest := []string{python, "-m", "pytest", "-q"}, []string{python, "-m", "unittest"}
	settings := ""
	for _, name := range []string{"pyproject.toml", "pytest.ini", "setup.cfg", "tox.ini"} {
		settings += suite.Text(bench.Snapshot, name)
	}
	if strings.Contains(settings, "--cov") {
		pytest = append(pytest, "--no-cov") // a second meter would pause ours
	}
	conventional := true
	for _, name := range bench.Snapshot.Files(func(name string) bool { return s.tests[name] != nil }) {
		if text := suite.Text(bench.Snapshot, name); strings.Contains(text, "pytest") || !strings.Contains(text, "TestCase") {
			return [][]string{pytest}
		}
		conventional = conventional && (strings.HasPrefix(path.Base(name), "test_") || strings.HasSuffix(name, "_test.py"))
		unittest = append(unittest, "./"+name)
	}
	if conventional {
		return [][]string{pytest, unittest}
	}
	return [][]string{unittest}
}

// prepare writes the probes, and spreads the files to measure.
func (s *pythonSuite) prepare(bench provider.TestEnvironment) (map[string]*spread, error) {
	failures := []error{os.CopyFS(filepath.Join(bench.Scratch, "probes"), probes)}
	// Bytecode that is not checked against its source would run in place of the change.
	for _, name := range bench.Snapshot.Files(func(name string) bool { return path.Ext(name) == ".py" }) {
		failures = append(failures, os.RemoveAll(filepath.Join(bench.Root, path.Dir(name), "__pycache__")))
	}
	spreads := map[string]*spread{}
	for name, statements := range bench.Measure {
		if root := s.task.Syntax(name); root.Exists() {
			if spreads[name] = newSpread(root, statements); spreads[name].insertions != nil {
				failures = append(failures, os.WriteFile(filepath.Join(bench.Root, name), spreads[name].text(), 0o644))
			}
		}
	}
	return spreads, errors.Join(failures...)
}

// environment puts the copy's packages before any installed or editable ones.
func environment(bench provider.TestEnvironment) []string {
	probeDir := filepath.Join(bench.Scratch, "probes")
	search := []string{probeDir}
	for _, name := range bench.Snapshot.Files(func(name string) bool {
		return path.Ext(name) == ".py" && !testCode.MatchString(name) && !suite.IsSample(name)
	}) {
		dir := path.Dir(name)
		isPackage := path.Base(name) == "__init__.py" && dir != "." && !bench.Snapshot.IsFile(path.Join(path.Dir(dir), "__init__.py"))
		if isPackage {
			dir = path.Dir(dir)
		}
		isRoot := dir == "." || path.Base(dir) == "src" || bench.Snapshot.IsFile(path.Join(dir, "pyproject.toml")) || isPackage && path.Base(dir) == "lib"
		if entry := filepath.Join(bench.Root, dir); isRoot && !slices.Contains(search, entry) && (isPackage || !bench.Snapshot.IsFile(path.Join(dir, "__init__.py"))) {
			search = append(search, entry)
		}
	}
	measure := ""
	if bench.Measure != nil {
		measure = "1"
	}
	return []string{
		"PYTHONPATH=" + strings.Join(append(search, filepath.SplitList(bench.Getenv("PYTHONPATH"))...), string(filepath.ListSeparator)),
		"PYTEST_PLUGINS=" + strings.Trim("tenon_recorder,"+bench.Getenv("PYTEST_PLUGINS"), ","),
		"PYTHONDONTWRITEBYTECODE=1", "PYTHONHASHSEED=" + cmp.Or(bench.Getenv("PYTHONHASHSEED"), "0"),
		"TENON_PROBES=" + probeDir, "TENON_ROOT=" + bench.Root, "TENON_ORIGINAL=" + bench.Snapshot.Root(),
		"TENON_SCRATCH=" + bench.Scratch, "TENON_MEASURE=" + measure,
	}
}

// A record is one line that a probe wrote.
type record struct {
	Test, Name, File, Outcome string
	Narrowed, Fault           string
	Arcs                      map[string][][2]int
}

func (s *pythonSuite) read(bench provider.TestEnvironment, exit provider.Exit, spreads map[string]*spread) *provider.TestRun {
	run := &provider.TestRun{Exit: exit, ScopeUnknown: true}
	records, seen := suite.Records[record](bench.Scratch, "*.jsonl"), map[string]bool{}
	for _, r := range records {
		switch r.Outcome {
		case "passed":
			run.Passed = append(run.Passed, r.Test)
		case "failed":
			run.Failed = append(run.Failed, r.Test)
		case "rerun":
			run.Retried = append(run.Retried, r.Test)
		}
		if r.Narrowed != "" && !slices.Contains(run.Narrowed, r.Narrowed) {
			run.Narrowed = append(run.Narrowed, r.Narrowed)
		}
		if run.ScopeUnknown = run.ScopeUnknown && r.Test == ""; r.Test != "" {
			if file := suite.Listed(bench, r.File); file != nil {
				seen[file.Path()+"::"+r.Name] = true
			}
		}
	}
	const nothingCollected = 5
	if exit.Code == nothingCollected && run.ScopeUnknown && run.Narrowed == nil {
		run.Missing = "the runner found no tests"
	} else if exit.Code == nothingCollected {
		run.Code = 0
	}
	if !run.ScopeUnknown || strings.Contains(s.command, "pytest") {
		run.Narrowed = append(run.Narrowed, s.unrun(bench, seen)...)
	}
	run.Coverage = coverageOf(bench, records, spreads)
	return run
}

// unrun names the tests that are written and did not run, whatever left them out.
func (s *pythonSuite) unrun(bench provider.TestEnvironment, seen map[string]bool) (signals []string) {
	for _, name := range bench.Snapshot.Files(func(name string) bool { return s.tests[name] != nil }) {
		missing := slices.DeleteFunc(slices.Clone(s.tests[name]), func(test string) bool { return seen[name+"::"+test] || s.isInherited(seen, name, test) })
		if len(missing) > 0 && !seen[name+"::*"] {
			signals = append(signals, fmt.Sprintf("%s::%s did not run", name, missing[0]))
		}
	}
	return signals
}

// isInherited reports whether a test ran under a file that does not define it.
func (s *pythonSuite) isInherited(seen map[string]bool, definer, test string) bool {
	for key := range seen {
		if file, ok := strings.CutSuffix(key, "::"+test); ok && file != definer && !slices.Contains(s.tests[file], test) {
			return true
		}
	}
	return false
}

func coverageOf(bench provider.TestEnvironment, records []record, spreads map[string]*spread) provider.Coverage {
	coverage := provider.Coverage{Tool: "coverage.py", Regions: map[string][]provider.Region{}}
	traces, measured := map[string]trace{}, false
	for _, r := range records {
		coverage.Fault, measured = cmp.Or(coverage.Fault, r.Fault), measured || r.Arcs != nil
		for absolute, arcs := range r.Arcs {
			if file := suite.Listed(bench, absolute); file != nil && len(arcs) > 0 {
				if traces[file.Path()] == nil {
					traces[file.Path()] = trace{}
				}
				for _, arc := range arcs {
					traces[file.Path()][arc[0]] = append(traces[file.Path()][arc[0]], arc[1])
				}
			}
		}
	}
	if !measured {
		coverage.Fault = cmp.Or(coverage.Fault, "no Python process was measured; the command must not isolate Python with -E, -I or -S")
	}
	for name, t := range traces {
		if coverage.Regions[name] = nil; spreads[name] != nil {
			coverage.Regions[name] = spreads[name].regions(t)
		}
	}
	return coverage
}
