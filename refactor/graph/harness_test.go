package graph_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	_ "github.com/tenon-refactor/tenon/lang/all"
	"github.com/tenon-refactor/tenon/refactor"
	"github.com/tenon-refactor/tenon/refactor/graph"
)

type tree = map[string]string

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

type project struct {
	*testing.T
	*graph.Graph
}

func newProject(t *testing.T, files tree) project {
	workspace := must(refactor.Open(t.TempDir(), refactor.AllowWrites(), refactor.WithStateDir(t.TempDir())))
	t.Cleanup(func() { check(workspace.Close()) })
	p := project{t, graph.New(workspace)}
	for name, text := range files {
		p.write(name, text)
	}
	return p
}

func fixture(name string) tree {
	files := tree{}
	for _, file := range must(txtar.ParseFile(filepath.Join("testdata", name+".txtar"))).Files {
		files[file.Name] = string(file.Data)
	}
	return files
}

func (p project) path(name string) string { return filepath.Join(p.Workspace().Root(), name) }

func (p project) write(name, text string) {
	check(os.MkdirAll(filepath.Dir(p.path(name)), 0o755))
	check(os.WriteFile(p.path(name), []byte(text), 0o644))
}

func (p project) git(args ...string) {
	p.Helper()
	if _, err := exec.LookPath("git"); err != nil && os.Getenv("CI") == "" {
		p.Skip(err)
	}
	cmd := exec.Command("git", append([]string{"-c", "user.name=Test", "-c", "user.email=test@example.test"}, args...)...)
	cmd.Dir = p.path(".")
	if out, err := cmd.CombinedOutput(); err != nil {
		p.Fatalf("git %v: %v\n%s", args, err, out)
	}
}

// rows returns a query's rows as lines.
func (p project) rows(statement string) string {
	var lines strings.Builder
	for _, row := range must(p.Cypher(p.T.Context(), graph.CypherRequest{Statement: statement, MaxRows: 100_000})).Rows {
		var cells []string
		for _, cell := range row {
			cells = append(cells, strings.Trim(string(cell), `"`))
		}
		lines.WriteString(strings.Join(cells, " ") + "\n")
	}
	return lines.String()
}

const useEdges = `MATCH (a)-[r:CALLS|USES|ACCESSES|IMPORTS|EXTENDS|IMPLEMENTS|METHOD_OVERRIDES|METHOD_IMPLEMENTS|HANDLES_ROUTE]->(b)
	RETURN DISTINCT a.id, r.type, b.id ORDER BY a.id, r.type, b.id`

func (p project) impact(request graph.ImpactRequest) *graph.Impact {
	if request.Direction == "" {
		request.Direction = graph.Upstream
	}
	return must(p.Impact(p.T.Context(), request))
}

func named(name string) graph.Selector { return graph.Selector{Name: name} }

// levels spells an impact as "a b; c".
func levels(impact *graph.Impact) string {
	var all []string
	for depth := 1; depth <= len(impact.ByDepth); depth++ {
		var names []string
		for _, affected := range impact.ByDepth[depth] {
			names = append(names, affected.Name)
		}
		all = append(all, strings.Join(names, " "))
	}
	return strings.Join(all, "; ")
}

func want[T comparable](t *testing.T, got, wanted T) {
	t.Helper()
	if got != wanted {
		t.Errorf("got\n%v\nwant\n%v", got, wanted)
	}
}

func wantIn(t *testing.T, got any, parts ...string) {
	t.Helper()
	text := string(must(json.Marshal(got)))
	if err, isError := got.(error); isError {
		text = err.Error()
	}
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("want %s in:\n%s", part, text)
		}
	}
}

func second[T any](_ T, err error) error { return err }
