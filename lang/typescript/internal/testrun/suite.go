package testrun

import (
	"cmp"
	"context"
	_ "embed" // for the reporter
	"encoding/json"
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
	"github.com/tenon-refactor/tenon/provider"
)

//go:embed reporter.mjs
var reporter []byte

var (
	testFile      = regexp.MustCompile(`([._-](test|spec)|(^|/)(test|test-[^/]*|(test|__tests__)/.*))\.[cm]?[jt]sx?$`)
	definesTests  = regexp.MustCompile(`(?m)(^|;)\s*(await )?(test|it|describe|suite)(\.\w+)?\(`)
	focusesTests  = regexp.MustCompile(`\b(test|it|describe|suite)\.only\b|\b(fit|fdescribe)\(`)
	packageScript = regexp.MustCompile(`^(npm|pnpm|yarn) (?:run )?([\w:-]+)$`)
	runnerWord    = regexp.MustCompile(`(?:^|[\s/])(vitest|jest)(?:\.m?js)?(?:\s|$)|\s(--test)(?:\s|$)`)
	filterFlag    = regexp.MustCompile(`(?:^|\s)(-t|-o|-f|--test-?[nN]ame-?[pP]attern|--test-skip-pattern|--test-only|--test-shard|--shard|--only\w+|--changed\w*|related)\b`)
	ignoreHint    = regexp.MustCompile(`(istanbul|[cv]8) ignore|node:coverage`)
)

// A nodeSuite is a shell command in a folder, and the test files that it should run.
type nodeSuite struct {
	dir, command, runner string
	tests                []string
}

type manifest struct {
	Scripts                       map[string]string
	Dependencies, DevDependencies map[string]json.RawMessage
}

func readManifest(snapshot *provider.Snapshot, dir string) (m manifest) {
	_ = json.Unmarshal([]byte(strings.TrimPrefix(suite.Text(snapshot, path.Join(dir, "package.json")), "\uFEFF")), &m) // a broken one names no runner
	return m
}

// script returns what a package's script runs, with the one that goes before it.
func (m manifest) script(name string) string {
	if before := m.Scripts["pre"+name]; before != "" && m.Scripts[name] != "" {
		return before + " && " + m.Scripts[name]
	}
	return m.Scripts[name]
}

// runnerOf returns the runner that a command ends with, if any.
func runnerOf(command string) string {
	m := runnerWord.FindStringSubmatch(command[strings.LastIndexAny(command, "&;|")+1:])
	if m == nil {
		return ""
	}
	return cmp.Or(m[1], "node --test")
}

// Suites returns one suite for each package that has a runner and tests.
func Suites(task *binder.Task, command string) (suites []provider.Suite) {
	tests := slices.DeleteFunc(task.Files(func(name string) bool { return testFile.MatchString(name) && !suite.IsSample(name) }), func(name string) bool {
		return !definesTests.MatchString(suite.Text(task.Snapshot, name))
	})
	if command != "" {
		if m := packageScript.FindStringSubmatch(strings.TrimSpace(command)); m != nil {
			command = cmp.Or(readManifest(task.Snapshot, ".").script(m[2]), command)
		}
		return []provider.Suite{&nodeSuite{".", command, runnerOf(command), tests}}
	}
	dirs := append(suite.Projects(task.Snapshot, "package.json"), ".")
	// Outer packages come first, since their runner most often covers those within.
	slices.SortFunc(dirs, func(a, b string) int { return cmp.Or(cmp.Compare(len(a), len(b)), cmp.Compare(a, b)) })
	for _, dir := range slices.Compact(dirs) {
		isOwn := func(name string) bool { return dir == "." || strings.HasPrefix(name, dir+"/") }
		own := slices.DeleteFunc(slices.Clone(tests), func(name string) bool { return !isOwn(name) })
		if command := detect(task.Snapshot, dir, own); command != "" {
			suites, tests = append(suites, &nodeSuite{dir, command, runnerOf(command), own}), slices.DeleteFunc(tests, isOwn)
		}
	}
	if len(suites) > 0 { // no runner takes the tests that are left, so that some suite is not whole
		first, _ := suites[0].(*nodeSuite)
		first.tests = append(first.tests, tests...)
	}
	return suites
}

func detect(snapshot *provider.Snapshot, dir string, tests []string) string {
	m := readManifest(snapshot, dir)
	uses := func(runner string) bool {
		configured := slices.ContainsFunc(snapshot.ReadDir(dir), func(name string) bool { return strings.HasPrefix(name, runner+".config.") })
		return configured || m.DevDependencies[runner] != nil || m.Dependencies[runner] != nil
	}
	switch script := m.script("test"); {
	case len(tests) == 0:
		return ""
	case runnerOf(script) != "":
		return script
	case uses("vitest"):
		return "vitest run"
	case uses("jest"):
		return "jest"
	case slices.ContainsFunc(tests, func(name string) bool { return strings.Contains(suite.Text(snapshot, name), "node:test") }):
		return "node --test"
	}
	return ""
}

func (s *nodeSuite) Describe() provider.SuiteInfo {
	return provider.SuiteInfo{
		Name:    suite.Name(cmp.Or(s.runner, s.command), s.dir),
		Ambient: []string{"node_modules", "package.json", "tsconfig.json", "vitest.config.ts", "vitest.config.js", "vite.config.ts", "babel.config.js"},
	}
}

func (s *nodeSuite) Run(ctx context.Context, bench provider.TestEnvironment) (*provider.TestRun, error) {
	if err := errors.Join(os.WriteFile(filepath.Join(bench.Scratch, "reporter.mjs"), reporter, 0o600), dropIgnoreHints(bench)); err != nil {
		return nil, err
	}
	run := new(provider.TestRun)
	search := []string{bench.Getenv("PATH")}
	for _, dir := range []string{".", s.dir} {
		search = slices.Insert(search, 0, filepath.Join(bench.Root, dir, "node_modules", ".bin"))
	}
	command := provider.Command{Dir: s.dir, Env: []string{"PATH=" + strings.Join(search, string(filepath.ListSeparator)), "npm_config_offline=true", "npm_config_yes=false"}}
	s.instrument(bench, &command, &run.Coverage)
	exit, err := bench.Exec(ctx, command)
	if err != nil {
		return nil, err
	}
	if run.Exit = *exit; exit.Code == suite.NotFound {
		run.Missing = exit.Output + "; install the project's dependencies"
	}
	s.readResults(bench, run)
	switch {
	case run.Coverage.Fault != "" || bench.Measure == nil:
	case s.runner == "vitest" || s.runner == "jest":
		run.Coverage.Regions, run.Coverage.Fault = readIstanbul(bench)
	default:
		run.Coverage.Regions, run.Coverage.Fault = readV8(bench)
	}
	return run, nil
}

// dropIgnoreHints keeps a comment from hiding code from the meter.
func dropIgnoreHints(bench provider.TestEnvironment) (err error) {
	for name := range bench.Measure {
		if text := suite.Text(bench.Snapshot, name); ignoreHint.MatchString(text) {
			err = errors.Join(err, os.WriteFile(filepath.Join(bench.Root, name), []byte(ignoreHint.ReplaceAllStringFunc(text, strings.ToUpper)), 0o644))
		}
	}
	return err
}

// instrument makes the runner write its results and its coverage to the scratch folder.
func (s *nodeSuite) instrument(bench provider.TestEnvironment, command *provider.Command, coverage *provider.Coverage) {
	results, reports := filepath.Join(bench.Scratch, "results.json"), filepath.Join(bench.Scratch, "coverage")
	var flags []string
	switch coverage.Tool = "v8"; s.runner {
	case "jest":
		flags = []string{"--ci", "--json", "--outputFile=" + results, "--coverageThreshold={}", fmt.Sprint("--coverage=", bench.Measure != nil),
			"--coverageProvider=babel", "--coverageReporters=json", "--coverageDirectory=" + reports}
		coverage.Tool = "istanbul"
	case "vitest":
		flags = []string{"--run", "--reporter=default", "--reporter=json", "--outputFile.json=" + results}
		meter := slices.IndexFunc([]string{"istanbul", "v8"}, func(name string) bool { return s.isInstalled(bench, "@vitest/coverage-"+name) })
		if meter < 0 {
			coverage.Fault = "vitest has no coverage provider; install @vitest/coverage-v8"
		} else if coverage.Tool = []string{"istanbul", "v8"}[meter]; bench.Measure != nil {
			flags = append(flags, "--coverage.enabled", "--coverage.provider="+coverage.Tool, "--coverage.reporter=json", "--coverage.reportsDirectory="+reports)
			for _, threshold := range []string{"lines", "functions", "branches", "statements"} {
				flags = append(flags, "--coverage.thresholds."+threshold+"=0")
			}
		}
	default:
		command.Env = append(command.Env, "NODE_V8_COVERAGE="+reports)
		own := fmt.Sprintf(" --test-reporter=%q --test-reporter-destination=%q", filepath.Join(bench.Scratch, "reporter.mjs"), results)
		if s.runner != "" && !strings.Contains(s.command, "--test-reporter") {
			command.Env = append(command.Env, "NODE_OPTIONS="+bench.Getenv("NODE_OPTIONS")+own+" --test-reporter=spec --test-reporter-destination=stdout")
		}
	}
	command.Args = suite.Shell(s.command, flags...)
}

func (s *nodeSuite) isInstalled(bench provider.TestEnvironment, name string) bool {
	return bench.Snapshot.IsDir(path.Join(s.dir, "node_modules", name)) || bench.Snapshot.IsDir("node_modules/"+name)
}

// A result is one of the reporter's lines, or the whole report of jest or vitest.
type result struct {
	File, Name       string
	Failed, Filtered bool

	TestResults []struct {
		Name, Status     string
		AssertionResults []struct {
			FullName, Status string
			Invocations      int
			FailureMessages  []string
		}
	}
}

// stem names a test file whether it ran as source or compiled.
func stem(name string) string { return strings.TrimSuffix(path.Base(name), path.Ext(name)) }

func (s *nodeSuite) readResults(bench provider.TestEnvironment, run *provider.TestRun) {
	var ran []string
	note := func(file, test string, failed bool) {
		file = strings.TrimPrefix(filepath.ToSlash(pathOf(file)), bench.Root+"/")
		id := strings.TrimSuffix(file+" > "+strings.ReplaceAll(test, bench.Root+"/", ""), " > ")
		if ran = append(ran, file); failed {
			run.Failed = append(run.Failed, id)
		} else {
			run.Passed = append(run.Passed, id)
		}
	}
	for _, r := range suite.Records[result](bench.Scratch, "results.json") {
		if r.File != "" && !r.Filtered {
			note(r.File, r.Name, r.Failed)
		}
		for _, file := range r.TestResults {
			if len(file.AssertionResults) == 0 {
				note(file.Name, "", file.Status == "failed")
			}
			for _, test := range file.AssertionResults {
				if note(file.Name, test.FullName, test.Status == "failed"); test.Status == "passed" && (test.Invocations > 1 || len(test.FailureMessages) > 0) {
					run.Retried = append(run.Retried, run.Passed[len(run.Passed)-1])
				}
			}
		}
	}
	if run.ScopeUnknown = ran == nil || suite.Words(s.command[strings.LastIndex(s.command, "&")+1:]) == nil; ran != nil {
		run.Narrowed = s.narrowing(bench, slices.Compact(slices.Sorted(slices.Values(ran))))
	}
}

func (s *nodeSuite) narrowing(bench provider.TestEnvironment, ran []string) (signals []string) {
	if m := filterFlag.FindStringSubmatch(s.command + " " + bench.Getenv("NODE_OPTIONS")); m != nil {
		signals = append(signals, m[1])
	}
	for _, name := range append(bench.Snapshot.ReadDir(s.dir), "package.json") {
		if (strings.Contains(name, ".config.") || name == "package.json") && strings.Contains(suite.Text(bench.Snapshot, path.Join(s.dir, name)), "testNamePattern") {
			signals = append(signals, "testNamePattern in "+name)
		}
	}
	compiled := slices.DeleteFunc(slices.Clone(ran), func(name string) bool { return slices.Contains(s.tests, name) })
	for _, name := range s.tests {
		twin := slices.IndexFunc(compiled, func(other string) bool { return stem(other) == stem(name) })
		switch {
		case focusesTests.MatchString(suite.Text(bench.Snapshot, name)):
			signals = append(signals, name+" runs only some of its tests")
		case slices.Contains(ran, name):
		case twin >= 0:
			compiled = slices.Delete(compiled, twin, twin+1)
		default:
			signals = append(signals, name+" did not run")
		}
	}
	return slices.Compact(signals)
}
