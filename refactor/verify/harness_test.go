package verify_test

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	_ "github.com/tenon-refactor/tenon/lang/all"
	"github.com/tenon-refactor/tenon/refactor"
	"github.com/tenon-refactor/tenon/refactor/verify"
)

type tree = map[string]string

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// need skips a test whose tool is missing, except in CI.
func need(t *testing.T, probe string) {
	t.Helper()
	if out, err := exec.Command("sh", "-c", probe).CombinedOutput(); err != nil && os.Getenv("CI") == "" {
		t.Skipf("%s: %v %s", probe, err, out)
	} else if err != nil {
		t.Fatalf("%s: %v %s", probe, err, out)
	}
}

func fixture(name string, replacements ...string) tree {
	files, replacer := tree{}, strings.NewReplacer(replacements...)
	for _, file := range must(txtar.ParseFile(filepath.Join("testdata", name+".txtar"))).Files {
		files[replacer.Replace(file.Name)] = replacer.Replace(string(file.Data))
	}
	return files
}

// changed applies edits of the form "old => new" to each file that has the old
// text, "path: old => new" to one, and "path: => text" to the end of one.
func changed(files tree, edits ...string) tree {
	files = maps.Clone(files)
	for _, edit := range edits {
		was, now, _ := strings.Cut(edit, " => ")
		paths, found := slices.Collect(maps.Keys(files)), false
		if path, rest, _ := strings.Cut(was+" ", ": "); !strings.Contains(path, " ") && strings.Contains(path, ".") {
			paths, was = []string{path}, strings.TrimSuffix(rest, " ")
		}
		for _, path := range paths {
			if found = found || strings.Contains(files[path], was); was == "" {
				files[path] += now
			} else {
				files[path] = strings.ReplaceAll(files[path], was, now)
			}
		}
		if !found {
			panic("no file has " + was)
		}
	}
	return files
}

type project struct {
	*testing.T
	*refactor.Workspace
	files tree
}

func newProject(t *testing.T, files tree) project {
	p := project{t, must(refactor.Open(t.TempDir())), files}
	for name, text := range files {
		path := filepath.Join(p.Root(), name)
		must(0, os.MkdirAll(filepath.Dir(path), 0o755))
		must(0, os.WriteFile(path, []byte(text), 0o644))
	}
	return p
}

func (p project) edits(edits ...string) (list []verify.Edit) {
	for name, text := range changed(p.files, edits...) {
		if text != p.files[name] {
			list = append(list, verify.Edit{Path: name, Content: text})
		}
	}
	return list
}

func (p project) listing() (text string) {
	must(0, filepath.WalkDir(p.Root(), func(name string, entry fs.DirEntry, err error) error {
		info := must(entry.Info())
		text += fmt.Sprintln(name, info.Size(), info.ModTime())
		return err
	}))
	return text
}

// expect checks a verdict, some text of its report, and that the repository was not touched.
func (p project) expect(request verify.Request, verdict verify.Verdict, says ...string) *verify.Report {
	p.Helper()
	before := p.listing()
	report := must(verify.Change(p.Context(), p.Workspace, request))
	text := string(must(json.Marshal(report)))
	if report.Verdict != verdict || slices.ContainsFunc(says, func(part string) bool { return !strings.Contains(text, part) }) {
		p.Errorf("want %s with %q, got %s", verdict, says, text)
	}
	if p.listing() != before {
		p.Error("the repository was written to")
	}
	return report
}

// A scenario is a change, by its number in the list of false verdicts that other
// tools have given, if it is on it.
type scenario struct {
	name          string
	setup, change []string
	command       string
	verdict       verify.Verdict
	says          string
}

func runScenarios(t *testing.T, files tree, prepare func(project), scenarios []scenario) {
	for _, s := range scenarios {
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			p := newProject(t, changed(files, s.setup...))
			if prepare != nil {
				prepare(p)
			}
			p.expect(verify.Request{Edits: p.edits(s.change...), Command: strings.ReplaceAll(s.command, "ROOT", p.Root())}, s.verdict, s.says)
		})
	}
}

func edits(list ...string) []string { return list }
