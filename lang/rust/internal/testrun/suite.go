package testrun

import (
	"cmp"
	"context"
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

type cargoSuite struct {
	dir, command string
	// alone is true where the repository has just one package.
	alone bool
}

// Suites returns one suite for each workspace, and for each package outside one.
func Suites(task *binder.Task, command string) (suites []provider.Suite) {
	dirs := suite.Projects(task.Snapshot, "Cargo.toml")
	if command != "" {
		return []provider.Suite{&cargoSuite{".", command, len(dirs) == 1}}
	}
	isWorkspace := func(dir string) bool {
		return strings.Contains(suite.Text(task.Snapshot, path.Join(dir, "Cargo.toml")), "[workspace")
	}
	for _, dir := range dirs {
		isMember := slices.ContainsFunc(dirs, func(outer string) bool {
			return outer != dir && (outer == "." || strings.HasPrefix(dir, outer+"/")) && isWorkspace(outer)
		})
		// A fuzzing package is a workspace of its own, and needs a nightly compiler.
		if !isMember && path.Base(dir) != "fuzz" {
			suites = append(suites, &cargoSuite{dir: dir})
		}
	}
	return suites
}

func (s *cargoSuite) Describe() provider.SuiteInfo {
	return provider.SuiteInfo{Name: suite.Name(cmp.Or(s.command, "cargo test"), s.dir), Ambient: []string{"Cargo.toml", "rust-toolchain.toml"}}
}

var harmlessWord = regexp.MustCompile(`^(--|-q|-v|--(quiet|verbose|offline|locked|frozen|release|workspace|all|all-features|no-fail-fast|nocapture|include-ignored|features=.*|test-threads=\d+))$`)

func (s *cargoSuite) narrowing() (signals []string, unseen bool) {
	if s.command == "" {
		return nil, false
	}
	words := suite.Words(s.command)
	if len(words) < 2 || path.Base(words[0]) != "cargo" || words[1] != "test" {
		return nil, true
	}
	for i, word := range words[2:] {
		if !harmlessWord.MatchString(word) && word != "--features" && words[i+1] != "--features" {
			signals = append(signals, word)
		}
	}
	if !s.alone && !slices.Contains(words, "--workspace") && !slices.Contains(words, "--all") {
		signals = append(signals, "not every package is named")
	}
	return signals, false
}

// wrapper instruments the workspace's own crates, and leaves the project's flags as they are.
const wrapper = "#!/bin/sh\nexec \"$@\" -C instrument-coverage\n"

func (s *cargoSuite) Run(ctx context.Context, bench provider.TestEnvironment) (*provider.TestRun, error) {
	target := filepath.Join(bench.Scratch, "target")
	env := []string{"CARGO_TARGET_DIR=" + target, "CARGO_BUILD_BUILD_DIR=" + target, "CARGO_NET_OFFLINE=true", "CARGO_TERM_COLOR=never", "CARGO_INCREMENTAL=0", "RUSTUP_AUTO_INSTALL=0"}
	if err := borrowDependencies(ctx, bench, s.dir, target); err != nil {
		return nil, err
	}
	var tools llvm
	if bench.Measure != nil {
		tools = findLLVM(ctx, bench, s.dir)
	}
	if tools.cov != "" {
		script := filepath.Join(bench.Scratch, "instrument")
		if err := os.WriteFile(script, []byte(wrapper), 0o700); err != nil {
			return nil, err
		}
		env = append(env, "RUSTC_WORKSPACE_WRAPPER="+script, "LLVM_PROFILE_FILE="+filepath.Join(bench.Scratch, "%p-%m.profraw"))
	}
	run := new(provider.TestRun)
	run.Narrowed, run.ScopeUnknown = s.narrowing()
	exit, err := bench.Exec(ctx, provider.Command{
		Args: suite.Shell(cmp.Or(s.command, "cargo test --workspace --no-fail-fast")), Dir: s.dir, Env: env, Line: resultReader(run),
	})
	if err != nil {
		return nil, err
	}
	if run.Exit = *exit; exit.Code == suite.NotFound {
		run.Missing = exit.Output
	}
	if run.Coverage.Fault = tools.fault; tools.cov != "" && exit.Code == 0 {
		run.Coverage, err = tools.measure(ctx, bench, s.dir, target)
	}
	return run, err
}

var (
	binaryLine   = regexp.MustCompile(`^\s*(?:Running (?:unittests )?\S+ \(.*/(\w+)-\w+\)|(Doc-tests \S+))`)
	resultLine   = regexp.MustCompile(`^test (.+?)(?: \(line \d+\))?(?: - should panic)? \.\.\. (ok|FAILED)`)
	quietFailure = regexp.MustCompile(`^---- (.+?)(?: \(line \d+\))? stdout ----`)
	filteredLine = regexp.MustCompile(`^test result: .* [1-9]\d* filtered out`)
	unbuiltLine  = regexp.MustCompile("^error: could not compile `([^`]+)`")
)

func resultReader(run *provider.TestRun) func(string) string {
	binary := ""
	return func(line string) string {
		if m := binaryLine.FindStringSubmatch(line); m != nil {
			binary = m[1] + m[2] + "::"
		} else if m := resultLine.FindStringSubmatch(line); m != nil && m[2] == "ok" {
			run.Passed = append(run.Passed, binary+m[1])
			return ""
		} else if m != nil {
			run.Failed = append(run.Failed, binary+m[1])
		} else if m := quietFailure.FindStringSubmatch(line); m != nil {
			run.Failed = append(run.Failed, binary+m[1])
		} else if m := unbuiltLine.FindStringSubmatch(line); m != nil {
			run.Failed = append(run.Failed, "building "+m[1])
		} else if filteredLine.MatchString(line) {
			run.Narrowed = append(run.Narrowed, "tests were filtered out")
		}
		return line
	}
}
