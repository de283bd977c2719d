package kotlin_test

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/tenon-refactor/tenon/lang/kotlin"
	"github.com/tenon-refactor/tenon/refactor/refactortest"
)

// TestConformance runs the cases. The compiler is slow to start, so a case's check only sets its
// result aside. With TENON_TEST_KOTLIN set, one run of kotlinc then builds them all, and each is run.
func TestConformance(t *testing.T) {
	results := t.TempDir()
	t.Setenv("KEEP", `cp -R . "$(mktemp -d "$RESULTS/XXXXXX")"`)
	t.Setenv("RESULTS", results)
	t.Run("cases", func(t *testing.T) { refactortest.Test(t, kotlin.New(), os.DirFS("testdata")) })
	t.Run("compiled", func(t *testing.T) {
		if os.Getenv("TENON_TEST_KOTLIN") == "" {
			t.Skip("set TENON_TEST_KOTLIN, with kotlinc, kotlin and javac on the path, to build and run the results")
		}
		buildAndRun(t, results)
	})
}

// rootPackage is that of every case, whose main function is in its Main.kt.
var rootPackage = regexp.MustCompile(`\bshop\b`)

func buildAndRun(t *testing.T, results string) {
	projects, _ := os.ReadDir(results)
	if len(projects) == 0 {
		t.Fatal("no case left a result")
	}
	runner := "fun main() {\n"
	var java, folders []string
	for i, project := range projects {
		pkg := fmt.Sprint("case", i)
		runner += pkg + ".main()\n"
		folder := filepath.Join(results, project.Name(), pkg)
		if err := os.Rename(filepath.Join(results, project.Name(), "shop"), folder); err != nil {
			t.Fatal(err)
		}
		folders = append(folders, filepath.Dir(folder))
		err := filepath.WalkDir(folder, func(name string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			} else if strings.HasSuffix(name, ".java") {
				java = append(java, name)
			}
			source, err := os.ReadFile(name)
			if err != nil {
				return err
			}
			return os.WriteFile(name, rootPackage.ReplaceAll(source, []byte(pkg)), 0o666)
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	if err := os.WriteFile(filepath.Join(results, "Runner.kt"), []byte(runner+"}\n"), 0o666); err != nil {
		t.Fatal(err)
	}
	out := t.TempDir()
	run(t, "kotlinc", append([]string{"-J-Xmx2g", "-nowarn", "-d", out, filepath.Join(results, "Runner.kt")}, folders...)...)
	if java != nil {
		run(t, "javac", append([]string{"-cp", out, "-d", out}, java...)...)
	}
	run(t, "kotlin", "-cp", out, "RunnerKt")
}

func run(t *testing.T, program string, args ...string) {
	if output, err := exec.CommandContext(t.Context(), program, args...).CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", program, err, output)
	}
}
