package main

import (
	"encoding/json"
	"os/exec"
	"strings"
	"testing"
)

func TestRenameAndUndo(t *testing.T) {
	before, after, _ := fixture("python")
	p := newProject(t, before)
	wantIn(t, p.run(0, "rename", "core.py#resolve", "locate"), "-def resolve(n):\n+def locate(n):", "COMPLETE: 7 edits in 3 files", "Nothing was written")
	wantIn(t, p.run(0, "rename", "core.py:2:5", "locate", "--json"), `"status": "PLANNED"`, `"startChar": 4`)
	wantIn(t, p.run(exitRefused, "GITNEXUS_MCP_READ_ONLY=1", "rename", "core.py#resolve", "locate", "--write"), "WRITE_GATE_CLOSED")
	p.expect(before)

	elsewhere := &project{t, t.TempDir(), p.state}
	wantIn(t, elsewhere.run(0, "-C", p.root, "rename", "core.py#resolve", "locate", "--write"), "Written as")
	p.expect(after)
	wantIn(t, p.run(0, "undo"), "Restored 3 files")
	p.expect(before)
	wantIn(t, p.run(exitRefused, "undo"), "NO_CHANGE")
}

func TestHistory(t *testing.T) {
	before := tree{"a.py": "one = 1\n", "b.py": "two = 2\n"}
	p := newProject(t, before)
	write := func(symbol, name string) string {
		var receipt struct{ TransactionID string }
		check(json.Unmarshal([]byte(p.run(0, "rename", symbol, name, "--write", "--json")), &receipt))
		return receipt.TransactionID
	}
	first, second, _ := write("one", "uno"), write("two", "dos"), write("uno", "eins")
	wantIn(t, p.run(0, "history"), first, "rename one → uno (1 file)")
	wantIn(t, p.run(0, "history", second[:8]), "modified  b.py")
	wantIn(t, p.run(exitRefused, "undo", first), "ROLLBACK_INCOMPLETE", "a.py")
	p.run(0, "undo", second[:8])
	p.expect(tree{"a.py": "eins = 1\n", "b.py": "two = 2\n"})
	wantIn(t, p.run(0, "history", "--json"), `"undoneBy"`)
	p.run(0, "undo", first, "--through")
	p.expect(before)
	wantIn(t, p.run(exitRefused, "undo", "zzz"), "NOT_FOUND")
	wantIn(t, p.run(0, "recover"), "Nothing was interrupted")
}

func TestExitStatus(t *testing.T) {
	before, _, _ := fixture("python")
	p := newProject(t, before)
	for _, test := range []struct {
		status     int
		line, says string
	}{
		{0, "--version", "tenon "},
		{0, "rename --help", "Examples:"},
		{0, "list-tools --profile=rename", `"name": "rollback_last_apply"`},
		{0, `tool rename_symbol {"symbol":"resolve","new_name":"x"}`, `"status": "NOT_FOUND"`},
		{0, `tool rename_symbol . {"symbol":"shadow","new_name":"x"}`, `"status": "PLANNED"`},
		{exitRefused, "rename resolve x", "symbol:core.py#function:resolve@2:1"},
		{exitRefused, "rename core.py#resolve lambda", "INVALID_NEW_NAME"},
		{exitRefused, "rename core.py#resolve resolve_all", "core.py:5:5"},
		{exitRefused, "rename nothing x --json", `"candidates": []`},
		{exitMisuse, "", "Usage:"},
		{exitMisuse, "polish", "unknown command"},
		{exitMisuse, "rename resolve", "a symbol and its new name"},
		{exitMisuse, "rename a b --lsp cobol=server", `no language "cobol"`},
		{exitMisuse, "-C missing rename a b", "NO_REPOSITORY"},
		{exitMisuse, "tool polish", "polish"},
		{exitMisuse, "tool rename_symbol . {", "not valid JSON"},
	} {
		wantIn(t, p.run(test.status, strings.Fields(test.line)...), test.says)
	}
	p.expect(before)
}

func TestGitAcceptsThePrintedDiff(t *testing.T) {
	need(t, "git")
	for _, test := range []struct {
		files        tree
		symbol, name string
	}{
		{tree{"the core.py": "\uFEFFsize = 1\r\nprint(size)", "größe.py": "import a\n", "a.py": "x = 1\n"}, "size", "width"},
		{tree{"größe.py": "from a import size\n\n\n\n\n\n\n\n\n\nprint(size, size)\n", "a.py": "size = 1\n"}, "size", "width"},
		{tree{"Cargo.toml": "[package]\nname = \"app\"\n", "src/main.rs": "mod old;\nfn main() {}\n", "src/old.rs": "pub fn f() {}\n"}, "old", "fresh"},
	} {
		written, patched := newProject(t, test.files), newProject(t, test.files)
		git := exec.Command("git", "apply", "--whitespace=nowarn")
		git.Dir, git.Stdin = patched.root, strings.NewReader(patched.run(0, "rename", test.symbol, test.name))
		if out, err := git.CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
		written.run(0, "rename", test.symbol, test.name, "--write")
		patched.expect(written.files())
	}
}
