package testrun

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/tenon-refactor/tenon/lang/golang/internal/platform"
	"github.com/tenon-refactor/tenon/lang/internal/suite"
	"github.com/tenon-refactor/tenon/provider"
)

type goSuite struct {
	dir, command string
	// modules holds the folder of each module of the repository, by its path.
	modules map[string]string
	// hasHeaders is true where C or assembly may include a file that Go's cache does not watch.
	hasHeaders bool
}

var headerFile = regexp.MustCompile(`\.(h|hh|hpp|hxx|inc)$`)

// Suites returns one suite for each module that has tests.
func Suites(snapshot *provider.Snapshot, command string) (suites []provider.Suite) {
	modules, dirs := map[string]string{}, suite.Projects(snapshot, "go.mod")
	for _, dir := range dirs {
		modules[modfile.ModulePath([]byte(suite.Text(snapshot, path.Join(dir, "go.mod"))))] = dir
	}
	hasHeaders := len(snapshot.Files(headerFile.MatchString)) > 0
	if command != "" {
		return []provider.Suite{&goSuite{".", command, modules, hasHeaders}}
	}
	tested := map[string]bool{}
	for _, name := range snapshot.Files(func(name string) bool { return strings.HasSuffix(name, "_test.go") && !suite.IsSample(name) }) {
		dir := path.Dir(name)
		for dir != "." && !slices.Contains(dirs, dir) {
			dir = path.Dir(dir)
		}
		tested[dir] = true
	}
	for _, dir := range dirs {
		if tested[dir] {
			suites = append(suites, &goSuite{dir, "", modules, hasHeaders})
		}
	}
	return suites
}

func (s *goSuite) Describe() provider.SuiteInfo {
	return provider.SuiteInfo{Name: suite.Name(cmp.Or(s.command, "go test"), s.dir), Ambient: []string{"go.work"}, SamePath: !s.hasHeaders}
}

var (
	harmlessFlag = regexp.MustCompile(`^--?(v|race|json|failfast|trimpath|(count|timeout|p|parallel|tags|mod|vet|shuffle|buildvcs|cpu|ldflags|gcflags|modcacherw)(=.*)?)$`)
	valueFlag    = regexp.MustCompile(`^--?(count|timeout|p|parallel|tags|mod|vet|shuffle|cpu|ldflags|gcflags)$`)
)

// narrowing returns the words of a command and of GOFLAGS that may leave tests out.
func (s *goSuite) narrowing(goflags string) (signals []string, unseen bool) {
	words := suite.Words(cmp.Or(s.command, "go test ./..."))
	if len(words) < 2 || path.Base(words[0]) != "go" || words[1] != "test" || strings.Contains(s.command, "GOFLAGS") {
		return nil, true
	}
	words = append(words[2:], strings.Fields(goflags)...)
	for i, word := range words {
		if word != "./..." && !harmlessFlag.MatchString(word) && (i == 0 || !valueFlag.MatchString(words[i-1])) || word == "-count=0" {
			signals = append(signals, word)
		}
	}
	if !slices.Contains(words, "./...") || s.command != "" && len(s.modules) > 1 {
		signals = append(signals, "not every package is named")
	}
	return signals, false
}

func (s *goSuite) Run(ctx context.Context, bench provider.TestEnvironment) (*provider.TestRun, error) {
	profile := filepath.Join(bench.Scratch, "cover.out")
	flags := bench.Getenv("GOFLAGS") + " -json -count=1 -buildvcs=false"
	if bench.Measure != nil {
		var patterns []string
		for module := range s.modules {
			patterns = append(patterns, module+"/...")
		}
		slices.Sort(patterns)
		flags += fmt.Sprintf(" -covermode=atomic -coverpkg=%s '-coverprofile=%s'", strings.Join(patterns, ","), profile)
	}
	probed, err := plantProbes(bench)
	if err != nil {
		return nil, err
	}
	run := new(provider.TestRun)
	run.Narrowed, run.ScopeUnknown = s.narrowing(bench.Getenv("GOFLAGS"))
	exit, err := bench.Exec(ctx, provider.Command{
		Args: suite.Shell(cmp.Or(s.command, "go test ./...")), Dir: s.dir, Line: eventReader(run),
		Env: []string{"GOFLAGS=" + flags, "GOPROXY=off", "GOTOOLCHAIN=local"},
	})
	if err != nil {
		return nil, err
	}
	if run.Exit = *exit; exit.Code == suite.NotFound {
		run.Missing = exit.Output
	}
	run.Coverage = s.readProfile(bench, profile, probed)
	return run, nil
}

// eventReader records outcomes, and keeps the output of what failed.
func eventReader(run *provider.TestRun) func(string) string {
	output, explained := map[string]string{}, map[string]bool{}
	return func(line string) string {
		var event struct{ Action, Package, Test, Output string }
		if json.Unmarshal([]byte(line), &event) != nil {
			return line
		}
		id := strings.TrimSuffix(event.Package+"."+event.Test, ".")
		switch event.Action {
		case "build-output":
			return event.Output
		case "output":
			output[id] = output[id][max(len(output[id])-2000, 0):] + event.Output
		case "pass":
			run.Passed = append(run.Passed, id)
			delete(output, id)
		case "fail":
			// A package fails with each of its tests, which says nothing more.
			if event.Test != "" || !explained[event.Package] {
				run.Failed, explained[event.Package] = append(run.Failed, id), true
			}
			return output[id]
		}
		return ""
	}
}

func (s *goSuite) readProfile(bench provider.TestEnvironment, name string, probed map[string]*probedFile) provider.Coverage {
	data, err := os.ReadFile(name)
	if err != nil {
		return provider.Coverage{Fault: "go test wrote no cover profile"}
	}
	// Each test binary reports every block.
	counts := map[provider.Location]int64{}
	for line := range strings.Lines(string(data)) {
		var startLine, startColumn, endLine, endColumn, statements int
		var count int64
		colon := max(strings.LastIndexByte(line, ':'), 0)
		_, err := fmt.Sscanf(line[colon:], ":%d.%d,%d.%d %d %d", &startLine, &startColumn, &endLine, &endColumn, &statements, &count)
		if file := s.fileOf(bench, line[:colon]); err == nil && file != nil {
			if p := probed[file.Path()]; p != nil {
				file = p.File
			}
			span := provider.Span{Start: suite.Offset(file, startLine, startColumn), End: suite.Offset(file, endLine, endColumn)}
			span.End = max(span.End, span.Start+1)
			counts[provider.Location{Path: file.Path(), Span: span}] += count
		}
	}
	coverage := provider.Coverage{Tool: "go cover", Regions: map[string][]provider.Region{}}
	built := map[string]bool{}
	for at, count := range counts {
		coverage.Regions[at.Path], built[path.Dir(at.Path)] = append(coverage.Regions[at.Path], provider.Region{Span: at.Span, Count: count}), true
	}
	for name, p := range probed {
		if blocks := coverage.Regions[name]; blocks != nil {
			coverage.Regions[name] = p.restore(blocks)
		}
	}
	// A file without functions has no blocks, but is built with its package unless it says otherwise.
	for name := range bench.Measure {
		if _, seen := coverage.Regions[name]; !seen && built[path.Dir(name)] && isAlwaysBuilt(bench.Snapshot, name) {
			coverage.Regions[name] = nil
		}
	}
	return coverage
}

func isAlwaysBuilt(snapshot *provider.Snapshot, name string) bool {
	return platform.OfName(path.Base(name)) == nil && platform.OfText([]byte(suite.Text(snapshot, name))) == nil
}

// fileOf returns the file that an import path and a name stand for, or nil.
func (s *goSuite) fileOf(bench provider.TestEnvironment, name string) *provider.File {
	for module := path.Dir(name); module != "." && module != "/"; module = path.Dir(module) {
		if dir, ok := s.modules[module]; ok {
			return suite.Listed(bench, filepath.Join(bench.Root, dir, name[len(module):]))
		}
	}
	return nil
}
