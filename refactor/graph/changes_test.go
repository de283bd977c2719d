package graph_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tenon-refactor/tenon/refactor/graph"
)

const chain = "from low import bottom\n\n\nclass Box:\n    def open(self):\n        bottom()\n\n\ndef main():\n    Box().open()\n"

func committed(t *testing.T) project {
	p := newProject(t, tree{"app.py": chain, "low.py": "def bottom():\n    pass\n\n\ndef spare():\n    pass\n", "notes.txt": "a\n"})
	p.git("init", "-q", "-b", "main")
	p.git("add", ".")
	p.git("commit", "-qm", "first")
	return p
}

// changed spells the changed symbols, and then the risk.
func changed(g *graph.Graph, t *testing.T, request graph.ChangesRequest) string {
	changes := must(g.Changes(t.Context(), request))
	var parts []string
	for _, s := range changes.Symbols {
		parts = append(parts, fmt.Sprint(s.Name, " ", s.Change))
	}
	return strings.Join(append(parts, string(changes.Summary.Risk)), ", ")
}

func TestScopes(t *testing.T) {
	p := committed(t)
	want(t, changed(p.Graph, t, graph.ChangesRequest{}), "none")
	p.write("app.py", strings.Replace(chain, "        bottom()", "        bottom()\n        bottom()", 1))
	p.git("add", ".")
	p.write("low.py", "def bottom():\n    pass\n\n\n# Not needed.\ndef spare():\n    pass\n")
	p.write("new é.py", "def fresh():\n    pass\n")
	want(t, changed(p.Graph, t, graph.ChangesRequest{Scope: graph.Staged}), "open touched, medium")
	want(t, changed(p.Graph, t, graph.ChangesRequest{}), "spare touched, fresh added, low")
	want(t, changed(p.Graph, t, graph.ChangesRequest{Scope: graph.All}), "open touched, spare touched, fresh added, medium")
	wantIn(t, must(p.Changes(t.Context(), graph.ChangesRequest{Scope: graph.All, Limit: 1})), `"changed_count":3`, `"truncated":true`, `"changed_steps":[{"symbol":"open","step":2}]`)
	p.git("commit", "-qm", "second")
	want(t, changed(p.Graph, t, graph.ChangesRequest{Scope: graph.Compare, BaseRef: "HEAD~1"}), "open touched, spare touched, fresh added, medium")
}

func TestDeletedRenamedAndBrokenFiles(t *testing.T) {
	p := committed(t)
	check(os.Rename(p.path("app.py"), p.path("cli.py")))
	check(os.Remove(p.path("low.py")))
	want(t, changed(p.Graph, t, graph.ChangesRequest{}), "Box renamed, open renamed, main renamed, bottom deleted, spare deleted, medium")
	wantIn(t, must(p.Changes(t.Context(), graph.ChangesRequest{})), `"old_path":"app.py"`, `"may_still_use":["File:cli.py","Method:cli.py:Box.open#0"]`)
	p.write("cli.py", chain+"def (:\n")
	wantIn(t, must(p.Changes(t.Context(), graph.ChangesRequest{})), `"partial":true`, `"risk_level":"unknown"`, "syntax error")
}

func TestLineEndsAndTimestampsAreNoChange(t *testing.T) {
	p := committed(t)
	p.write("app.py", strings.ReplaceAll(chain, "\n", "\r\n"))
	p.write("notes.txt", "a\n")
	want(t, changed(p.Graph, t, graph.ChangesRequest{}), "none")
}

func TestABaseRefIsNeverAnOption(t *testing.T) {
	p := committed(t)
	out := filepath.Join(t.TempDir(), "out")
	for _, ref := range []string{"--output=" + out, "-p", "--", "main..main", "^main", "nothing", "main:app.py"} {
		wantIn(t, second(p.Changes(t.Context(), graph.ChangesRequest{Scope: graph.Compare, BaseRef: ref})), "names no commit")
	}
	if _, err := os.Stat(out); err == nil {
		t.Error("git wrote a file")
	}
}

func TestWorktreesAndFirstCommits(t *testing.T) {
	p, other := committed(t), filepath.Join(t.TempDir(), "side")
	p.git("worktree", "add", "-q", other)
	check(os.WriteFile(filepath.Join(other, "more.py"), []byte("def more():\n    pass\n"), 0o644))
	side := must(p.Worktree(t.Context(), other))
	defer side.Workspace().Close()
	want(t, changed(side, t, graph.ChangesRequest{}), "more added, low")
	wantIn(t, second(p.Worktree(t.Context(), t.TempDir())), "NO_REPOSITORY")

	p = newProject(t, tree{"a.py": "def a():\n    pass\n"})
	wantIn(t, second(p.Changes(t.Context(), graph.ChangesRequest{})), "git")
	p.git("init", "-q")
	want(t, changed(p.Graph, t, graph.ChangesRequest{Scope: graph.All}), "a added, low")
}

func TestCatalog(t *testing.T) {
	p := newProject(t, tree{"api/a.py": "def a():\n    pass\n", "apps/web/b.py": ""})
	p.git("init", "-q", "api")
	p.git("init", "-q", "apps/web")
	catalog := graph.NewCatalog(p.Workspace(), graph.CatalogOptions{})
	wantIn(t, must(catalog.List(t.Context(), graph.ListRequest{Limit: 1})), `"name":"api"`, `"nodes":3`, `"total":2`, `"nextOffset":1`)
	wantIn(t, second(catalog.Graph(t.Context(), "")), "api, apps/web")
	wantIn(t, second(catalog.Graph(t.Context(), "..")), "NO_REPOSITORY")
	want(t, must(catalog.Graph(t.Context(), "web")).Workspace().Root(), p.path("apps/web"))

	catalog = graph.NewCatalog(p.Workspace(), graph.CatalogOptions{Default: "api", Allowed: []string{"api"}})
	want(t, must(catalog.Graph(t.Context(), "")).Workspace().Root(), p.path("api"))
	wantIn(t, second(catalog.Graph(t.Context(), "apps/web")), "not among those allowed")
}

func TestRenameFailsClosed(t *testing.T) {
	request := graph.RenameRequest{Symbol: named("bottom"), NewName: "floor"}
	codeOf := func(err error) string {
		refused := new(graph.RenameError)
		errors.As(err, &refused)
		return refused.Code
	}
	for code, meddle := range map[string]func(project, *graph.RenameRequest, *string){
		"plan_required":      func(_ project, _ *graph.RenameRequest, token *string) { *token = "" },
		"invalid_plan":       func(_ project, _ *graph.RenameRequest, token *string) { *token = strings.Repeat("0", 64) },
		"plan_mismatch":      func(_ project, r *graph.RenameRequest, _ *string) { r.NewName = "base" },
		"source_changed":     func(p project, _ *graph.RenameRequest, _ *string) { p.write("app.py", chain+"\n") },
		"source_set_changed": func(p project, _ *graph.RenameRequest, _ *string) { p.write("more.py", "") },
		"resolution_changed": func(p project, _ *graph.RenameRequest, _ *string) {
			p.write("setup.cfg", "[options.entry_points]\nx = low:bottom\n")
		},
	} {
		p, request := committed(t), request
		token := must(p.PreviewRename(t.Context(), request)).Token
		meddle(p, &request, &token)
		_, _, err := p.ApplyRename(t.Context(), request, token)
		want(t, codeOf(err), code)
		want(t, strings.Contains(string(must(os.ReadFile(p.path("low.py")))), "bottom"), true)
	}
	p := committed(t)
	for name, code := range map[string]string{"spare": "name_collision", "def": "invalid_name", "bottom": "invalid_name"} {
		want(t, codeOf(second(p.PreviewRename(t.Context(), graph.RenameRequest{Symbol: named("bottom"), NewName: name}))), code)
	}
	p.write("use.py", "def use(box):\n    box.open()\n")
	want(t, codeOf(second(p.PreviewRename(t.Context(), graph.RenameRequest{Symbol: named("open"), NewName: "lift"}))), "ambiguous_reference")
}
