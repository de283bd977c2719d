package main

import (
	"context"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

var tested = tree{
	"go.mod":       "module example.test/calc\n\ngo 1.22\n",
	"calc.go":      "package calc\n\nfunc add(a, b int) int { return a + b }\n",
	"calc_test.go": "package calc\n\nimport \"testing\"\n\nfunc TestAdd(t *testing.T) {\n\tif add(1, 2) != 3 {\n\t\tt.Fail()\n\t}\n}\n",
}

func TestPreviewVerifyApply(t *testing.T) {
	p := newProject(t, tested)
	var notifications atomic.Int64
	options := &mcp.ClientOptions{ProgressNotificationHandler: func(context.Context, *mcp.ProgressNotificationClientRequest) { notifications.Add(1) }}
	transport := &mcp.CommandTransport{Command: p.command(gateOpen, "mcp", "--profile=refactor,verify")}
	c := &client{T: t, ClientSession: must(mcp.NewClient(&mcp.Implementation{Name: "test"}, options).Connect(t.Context(), transport, nil))}
	defer c.Close()
	verify := func(arguments object) (string, bool) {
		params := &mcp.CallToolParams{Name: "verify_change", Arguments: arguments}
		params.SetProgressToken("progress")
		result := must(c.CallTool(t.Context(), params))
		return result.Content[0].(*mcp.TextContent).Text, result.IsError
	}

	preview := c.call("PLANNED", "rename_symbol", object{"symbol": "add", "new_name": "plus"})
	report, _ := verify(object{"repoRoot": p.root, "confirm_token": preview["confirmToken"], "unknown": 1})
	wantIn(t, report, `"verdict": "SAFE"`, `"changedLinesCovered": true`, `"reportVersion": 1`, `"engineVersion"`, `"scope": "full"`)
	c.call("APPLIED", "apply_edit_plan", confirmed(nil, preview))

	if text, isError := verify(object{"edits": []object{{"path": "../a.go", "newContent": ""}}}); !isError || !strings.HasPrefix(text, "verify_change failed: ") {
		t.Errorf("a path outside gave %s", text)
	}
	if notifications.Load() == 0 {
		t.Error("there was no news of progress")
	}
}

func TestVerifyFromTheShell(t *testing.T) {
	p, diffs := newProject(t, tested), newProject(t, nil)
	diff := func(expression string) string {
		diffs.write("change.diff", "--- a/calc.go\n+++ b/calc.go\n@@ -3 +3 @@\n-func add(a, b int) int { return a + b }\n+func add(a, b int) int { return "+expression+" }\n")
		return diffs.root + "/change.diff"
	}
	wantIn(t, p.run(0, "verify-diff", "--diff", diff("b + a")), "[SAFE] ")
	wantIn(t, diffs.run(0, "verify-diff", p.root, "--diff="+diff("b + a"), "--test-cmd=true", "--json"), `"verdict": "UNPROVEN"`)
	wantIn(t, p.run(exitRefused, "verify-diff", "--diff", diff("a - b")), "[UNSAFE] ", "TestAdd")
	wantIn(t, p.run(exitMisuse, "verify-diff", "--diff", "go.mod"), "not a diff")
	wantIn(t, p.run(exitRefused, "bulk-replace", "a + b", "a - b", "--verify", "--write"), "[UNSAFE] ")
	p.expect(tested)
	wantIn(t, p.run(0, "rename", "add", "plus", "--verify", "--write"), "[SAFE] ", "Written as")
}
