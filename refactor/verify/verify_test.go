//go:build unix

package verify_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/tenon-refactor/tenon/refactor"
	"github.com/tenon-refactor/tenon/refactor/verify"
)

func pythonProject(t *testing.T, setup ...string) project {
	need(t, "python3 -c 'import pytest, coverage'")
	return newProject(t, changed(fixture("python"), setup...))
}

const harmlessDiff = `diff --git a/calc/core.py b/calc/core.py
--- a/calc/core.py
+++ b/calc/core.py
@@ -4,2 +4,2 @@
 def add(a, b):
-    return a + b
+    return b + a
`

func TestDiffs(t *testing.T) {
	_, plain, _ := strings.Cut(harmlessDiff, "\n")
	for name, test := range map[string]struct {
		diff    string
		verdict verify.Verdict
		says    string
	}{
		"git":               {harmlessDiff, safe, `"changedFiles":["calc/core.py"]`},
		"plain and shifted": {strings.TrimSpace(strings.Replace(plain, "-4,2 +4,2", "-9,2 +9,2", 1)), safe, ""},
		"1 a rename":        {harmlessDiff + "diff --git a/script.py b/tool.py\nrename from script.py\nrename to tool.py\n", unproven, "tool.py"},
		"1 a copy":          {harmlessDiff + "diff --git a/script.py b/tool.py\ncopy from script.py\ncopy to tool.py\n", unproven, "tool.py"},
		"1 a module moves":  {"diff --git a/calc/core.py b/calc/base.py\nrename from calc/core.py\nrename to calc/base.py\n", unsafe, "script.py:1"},
		"31 a test moves":   {harmlessDiff + "diff --git a/tests/coverage/test_rest.py b/tests/coverage/rest.py\nrename from tests/coverage/test_rest.py\nrename to tests/coverage/rest.py\n", unproven, "weakened the tests"},
		"a mode":            {harmlessDiff + "diff --git a/script.py b/script.py\nold mode 100644\nnew mode 100755\n", unproven, "script.py"},
		"2 an empty file goes, under a quoted name": {harmlessDiff + "diff --git \"a/d\\303\\251.txt\" \"b/d\\303\\251.txt\"\ndeleted file mode 100644\n", unproven, "dé.txt"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			pythonProject(t, "dé.txt: => ").expect(verify.Request{Diff: test.diff}, test.verdict, test.says)
		})
	}
}

func TestUnusableChangesHaveNoVerdict(t *testing.T) {
	p := newProject(t, changed(fixture("python"), "latin.py: => X = '\xe9'\n"))
	must(0, os.Symlink(t.TempDir(), filepath.Join(p.Root(), "away")))
	for name, request := range map[string]verify.Request{
		"nothing":                 {},
		"two ways":                {Diff: harmlessDiff, Edits: []verify.Edit{{Path: "a.py"}}},
		"no diff":                 {Diff: "hello"},
		"other contents":          {Diff: strings.Replace(harmlessDiff, "a + b", "a - b", 1)},
		"a miscounted hunk":       {Diff: harmlessDiff + "+    pass\n@@ -8,1 +8,1 @@\n-def clamp(n):\n+def clamp(m):\n"},
		"outside":                 {Edits: []verify.Edit{{Path: "../a.py"}}},
		"outside, by diff":        {Diff: "--- /dev/null\n+++ b/../a.py\n@@ -0,0 +1 @@\n+x\n"},
		"through a link":          {Edits: []verify.Edit{{Path: "away/a.py"}}},
		"an unknown token":        {Token: refactor.Token{ID: "x"}},
		"1 a binary with no data": {Diff: harmlessDiff + "diff --git a/README.md b/README.md\nindex 1..2 100644\nBinary files a/README.md and b/README.md differ\n"},
		"3 called new":            {Diff: "--- /dev/null\n+++ b/script.py\n@@ -0,0 +1 @@\n+x = 1\n"},
		"3 taken for empty":       {Diff: "--- a/script.py\n+++ b/script.py\n@@ -0,0 +1 @@\n+x = 1\n"},
		"4 a submodule":           {Diff: harmlessDiff + "diff --git a/lib b/lib\nindex 1..2 160000\n--- a/lib\n+++ b/lib\n@@ -1 +1 @@\n-Subproject commit 1\n+Subproject commit 2\n"},
		"4 another encoding":      {Diff: "--- a/latin.py\n+++ b/latin.py\n@@ -1 +1 @@\n-X = 'é'\n+X = 1\n"},
	} {
		var refusal *refactor.Refusal
		if report, err := verify.Change(t.Context(), p.Workspace, request); !errors.As(err, &refusal) || refusal.Status == refactor.StatusUnavailable {
			t.Errorf("%s: got %v, %v", name, report, err)
		}
	}
}

func TestPlanIsVerifiedByItsToken(t *testing.T) {
	p := pythonProject(t, "script.py: add(1, unused(2)) => unused(2)", "script.py: add, unused => unused")
	token := must(p.Preview(t.Context(), must(p.Rename(t.Context(), refactor.RenameRequest{Symbol: "calc/core.py#add", NewName: "plus"}))))
	p.expect(verify.Request{Token: token}, safe, `"testFilesChanged":["tests/test_add.py"]`)
	// The same rename as a diff does not weaken the tests either.
	p.expect(verify.Request{Diff: must(p.Pending(t.Context(), token)).Diff()}, safe)
	p.expect(verify.Request{Token: token, Untrusted: true}, unproven, "SAFE is withheld", `"trustMode":"untrusted"`)
}

func TestTwoLanguagesInOneChange(t *testing.T) {
	p := pythonProject(t, "go.mod: => module example.test/m\n", "m.go: => package m\n\nfunc F() int { return 1 }\n",
		"m_test.go: => package m\n\nimport \"testing\"\n\nfunc TestF(t *testing.T) { F() }\n")
	p.expect(verify.Request{Edits: p.edits(harmless, "m.go: 1 => 2")}, safe, `"tool":"go cover, coverage.py"`)
	p.expect(verify.Request{Edits: p.edits(harmless, "web.ts: => export const a = 1;\n")}, unproven, "no test runner detected for typescript")
}

// 9 and 34: a test that fails once, wherever it keeps its count, is flaky.
func TestALanguageWithNoRunnerHasTheGatesAndACommand(t *testing.T) {
	need(t, "javac -version")
	const run = "javac *.java && java Main"
	runScenarios(t, tree{
		"Sum.java":  "class Sum { static int of(int a, int b) { return a + b; } }\n",
		"Main.java": "class Main { public static void main(String[] args) { System.exit(Sum.of(1, 2) - 3); } }\n",
	}, nil, []scenario{
		{name: "syntax", change: edits("a + b; => a + ;"), verdict: verify.Unsafe, says: "syntax error"},
		{name: "lost name", change: edits("int of => int add"), verdict: verify.Unsafe, says: "Main.java:1 uses of"},
		{name: "no command", change: edits("a + b => a - b"), verdict: verify.Unproven, says: "give a test command"},
		{name: "failing", change: edits("a + b => a - b"), command: run, verdict: verify.Unsafe, says: "fails with the change"},
		{name: "passing", change: edits("a + b => b + a"), command: run, verdict: verify.Unproven, says: "nothing measures it for java"},
	})
}

func TestFlakyTest(t *testing.T) {
	p := pythonProject(t)
	marker := strconv.Quote(filepath.Join(t.TempDir(), "ran"))
	p.expect(verify.Request{Edits: p.edits(harmless, "tests/test_luck.py: => import os\ndef test_luck():\n    lucky = os.path.exists("+marker+")\n    open("+marker+", 'w')\n    assert lucky\n")},
		unproven, `"flakyTests":["tests/test_luck.py::test_luck"]`)
}

func TestStaleBytecodeDoesNotRun(t *testing.T) { // 11
	p := pythonProject(t)
	need(t, "python3 -m compileall -q --invalidation-mode unchecked-hash '"+p.Root()+"'")
	p.expect(verify.Request{Edits: p.edits(breaking)}, unsafe)
}

func TestSettingsAboveTheCopyAreAvoided(t *testing.T) { // 40
	p, above := pythonProject(t), newProject(t, tree{"conftest.py": "", "tmp/keep": ""})
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	t.Setenv("TMPDIR", filepath.Join(above.Root(), "tmp"))
	p.expect(verify.Request{Edits: p.edits(harmless), Command: "pytest && case $PWD in " + above.Root() + "*) false;; esac"}, safe)
}

func TestShadowIsPrivateAndRemoved(t *testing.T) {
	p, store, temporary := pythonProject(t), newProject(t, tree{"package/index.js": "old"}), t.TempDir()
	t.Setenv("TMPDIR", temporary)
	t.Setenv("SERVICE_API_KEY", "hidden")
	t.Setenv("DATABASE", "postgres://user:word@host/name")
	t.Setenv("KEPT_TOKEN", "kept")
	for link, target := range map[string]string{"node_modules": store.Root(), "absolute": filepath.Join(p.Root(), "calc"), "parent": ".."} {
		must(0, os.Symlink(target, filepath.Join(p.Root(), link)))
	}
	stored := store.listing()
	p.expect(verify.Request{
		Edits: p.edits(harmless), KeepEnv: []string{"KEPT_TOKEN"},
		Command: `echo new >node_modules/package/index.js && touch absolute/made && test "$SERVICE_API_KEY$DATABASE$KEPT_TOKEN" = kept && pytest tests && chmod -R a-w .`,
	}, safe)
	if left := must(os.ReadDir(temporary)); len(left) > 0 || store.listing() != stored {
		t.Errorf("%v is left, or the linked folder was written to", left)
	}
}

func TestLimitsEndTheWholeGroup(t *testing.T) {
	p := pythonProject(t)
	beats := filepath.Join(t.TempDir(), "beats")
	command := "if grep -q 'b + a' calc/core.py; then (for i in $(seq 600); do echo >>" + beats + "; sleep 0.05; done) & seq 100000; wait; fi"
	report := p.expect(verify.Request{Edits: p.edits(harmless), Command: command, Timeout: time.Second}, unsafe, "did not finish")
	if len(report.Reason) > 5000 {
		t.Errorf("the reason has %d bytes", len(report.Reason))
	}
	ctx, cancel := context.WithTimeout(t.Context(), 500*time.Millisecond)
	defer cancel()
	if _, err := verify.Change(ctx, p.Workspace, verify.Request{Edits: p.edits(harmless), Command: command}); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("cancelling gave %v", err)
	}
	before := must(os.Stat(beats)).Size()
	time.Sleep(300 * time.Millisecond)
	if must(os.Stat(beats)).Size() != before {
		t.Error("a process outlived its command")
	}
}

func TestMissingCoverageToolIsNamed(t *testing.T) {
	p := pythonProject(t)
	need(t, "python3 -m venv --without-pip '"+p.Root()+"/.venv'")
	p.expect(verify.Request{Edits: p.edits(harmless)}, unproven, "pip install coverage", `"tool":"none"`)
	p.expect(verify.Request{Edits: p.edits(breaking)}, unsafe, "test_zero")
}

func TestGoCopiesShareAPathButNoResults(t *testing.T) {
	p, temporary, log := newProject(t, fixture("go")), t.TempDir(), filepath.Join(t.TempDir(), "paths")
	t.Setenv("TMPDIR", temporary)
	command := "pwd >>'" + log + "'; go test ."
	p.expect(verify.Request{Edits: p.edits(breaking), Command: command}, unsafe)
	paths := strings.Fields(string(must(os.ReadFile(log))))
	if len(paths) != 3 || paths[0] != paths[1] || paths[0] != paths[2] || len(must(os.ReadDir(temporary))) > 0 {
		t.Fatalf("the copies were at %q, or one is left", paths)
	}
	must(0, os.MkdirAll(paths[0], 0o700))
	p.expect(verify.Request{Edits: p.edits(harmless)}, safe)
	if len(must(os.ReadDir(paths[0]))) > 0 {
		t.Error("a folder that was taken was used")
	}
}
