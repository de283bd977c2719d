package testrun

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/tenon-refactor/tenon/lang/internal/suite"
	"github.com/tenon-refactor/tenon/provider"
)

// llvm is the pair of tools that read rustc's profiles, or why there is none.
type llvm struct{ cov, profdata, fault string }

var llvmVersion = regexp.MustCompile(`LLVM version:? (\d+)`)

// findLLVM looks for tools of rustc's own LLVM version, since others cannot read its profiles.
func findLLVM(ctx context.Context, bench provider.TestEnvironment, dir string) llvm {
	ask := func(args ...string) string {
		if exit, err := bench.Exec(ctx, provider.Command{Args: args, Dir: dir}); err == nil && exit.Code == 0 {
			return exit.Output
		}
		return ""
	}
	versionOf := func(args ...string) string { return append(llvmVersion.FindStringSubmatch(ask(args...)), "", "")[1] }
	wanted := versionOf("rustc", "-vV")
	dirs, _ := filepath.Glob(filepath.Join(ask("rustc", "--print", "sysroot"), "lib", "rustlib", "*", "bin")) // none if the path is odd
	candidates := []llvm{{cov: bench.Getenv("LLVM_COV"), profdata: bench.Getenv("LLVM_PROFDATA")}}
	for _, dir := range append(append(dirs, filepath.SplitList(bench.Getenv("PATH"))...), "/usr/lib/llvm-"+wanted+"/bin") {
		for _, suffix := range []string{"-" + wanted, ""} {
			candidates = append(candidates, llvm{cov: filepath.Join(dir, "llvm-cov"+suffix), profdata: filepath.Join(dir, "llvm-profdata"+suffix)})
		}
	}
	for _, c := range candidates {
		_, covErr := os.Stat(c.cov)
		_, profdataErr := os.Stat(c.profdata)
		if covErr == nil && profdataErr == nil && filepath.IsAbs(c.cov) && wanted != "" && versionOf(c.cov, "--version") == wanted {
			return c
		}
	}
	return llvm{fault: fmt.Sprintf("llvm-cov and llvm-profdata of LLVM %s, as in rustc, were not found; "+
		"install them with `rustup component add llvm-tools`, or put that version of llvm-tools on PATH", wanted)}
}

// An export is the part of llvm-cov's JSON that is needed. A segment is a line, a
// column, a count and whether it has one, and lasts until the next.
type export struct {
	Data []struct {
		Files []struct {
			Filename string
			Segments [][]json.RawMessage
		}
	}
}

func (l llvm) measure(ctx context.Context, bench provider.TestEnvironment, dir, target string) (provider.Coverage, error) {
	profiles, _ := filepath.Glob(filepath.Join(bench.Scratch, "*.profraw")) // the pattern is ours
	merged := filepath.Join(bench.Scratch, "merged.profdata")
	var report export
	for _, command := range []provider.Command{
		{Args: append([]string{l.profdata, "merge", "-sparse", "-o", merged}, profiles...)},
		{Args: append([]string{l.cov, "export", "-skip-functions", "-skip-expansions", "-instr-profile=" + merged}, objects(target)...), Quiet: true, Line: func(line string) string {
			_ = json.Unmarshal([]byte(line), &report) // without it nothing counts as covered
			return ""
		}},
	} {
		if exit, err := bench.Exec(ctx, command); err != nil {
			return provider.Coverage{}, err
		} else if exit.Code != 0 {
			return provider.Coverage{Fault: filepath.Base(command.Args[0]) + " failed: " + exit.Output}, nil
		}
	}
	coverage := provider.Coverage{Tool: "llvm-cov", Regions: map[string][]provider.Region{}}
	for _, data := range report.Data {
		for _, f := range data.Files {
			if file := suite.Listed(bench, f.Filename); file != nil {
				coverage.Regions[file.Path()] = regionsOf(file, f.Segments)
			}
		}
	}
	// A file without functions has no segments, but the compiler lists all that it read.
	for name := range bench.Measure {
		inWorkspace, _ := filepath.Rel(dir, name) // both are relative to the root
		if _, seen := coverage.Regions[name]; !seen && wasCompiled(target, inWorkspace) {
			coverage.Regions[name] = nil
		}
	}
	return coverage, nil
}

// objects returns the programs that cargo built, as arguments.
func objects(target string) (args []string) {
	names, _ := filepath.Glob(filepath.Join(target, "*", "deps", "*")) // the pattern is ours
	for _, name := range names {
		if info, err := os.Stat(name); err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0 && filepath.Ext(name) == "" {
			args = append(args, "-object", name)
		}
	}
	return args
}

func wasCompiled(target, name string) bool {
	lists, _ := filepath.Glob(filepath.Join(target, "*", "*", "*.d")) // the pattern is ours
	for _, list := range lists {
		if text, _ := os.ReadFile(list); strings.Contains(string(text), "\n"+strings.ReplaceAll(name, " ", `\ `)+":") {
			return true
		}
	}
	return false
}

func regionsOf(file *provider.File, segments [][]json.RawMessage) (regions []provider.Region) {
	var open *provider.Region
	for _, segment := range segments {
		var line, column int
		var count int64
		var hasCount bool
		if len(segment) < 4 || json.Unmarshal(segment[0], &line) != nil || json.Unmarshal(segment[1], &column) != nil ||
			json.Unmarshal(segment[2], &count) != nil || json.Unmarshal(segment[3], &hasCount) != nil {
			return nil
		}
		offset := suite.Offset(file, line, column)
		if open != nil {
			open.End = offset
			regions, open = append(regions, *open), nil
		}
		if hasCount {
			open = &provider.Region{Span: provider.Span{Start: offset}, Count: count}
		}
	}
	return regions
}
