package main

import (
	"bufio"
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// The test binary stands in for the program.
func TestMain(m *testing.M) {
	if os.Getenv("RUN_THE_EXAMPLE") != "" {
		main()
		return
	}
	os.Exit(m.Run())
}

func TestBothTransports(t *testing.T) {
	for _, port := range []string{"", "0"} {
		t.Run("port="+port, func(t *testing.T) {
			dir := t.TempDir()
			must(0, os.CopyFS(dir, fstest.MapFS{
				"shop.py":           {Data: []byte("def total():\n    pass\n\n\ndef tax():\n    total()\n")},
				"migrations/one.py": {Data: []byte("from shop import tax\n")},
			}))
			cmd := exec.CommandContext(t.Context(), os.Args[0], "-port="+port, dir)
			cmd.Env = append(os.Environ(), "RUN_THE_EXAMPLE=1", "XDG_STATE_HOME="+t.TempDir())
			log := bufio.NewReader(must(cmd.StderrPipe()))
			var transport mcp.Transport = &mcp.CommandTransport{Command: cmd}
			if port != "" {
				must(0, cmd.Start())
				t.Cleanup(func() { _ = cmd.Wait() })
				_, url, _ := strings.Cut(strings.TrimSpace(must(log.ReadString('\n'))), "url=")
				transport = &mcp.StreamableClientTransport{Endpoint: url}
			}
			session := must(mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), transport, nil))
			defer session.Close()
			converse(t, session, dir)
			if line := must(log.ReadString('\n')); !strings.Contains(line, "tool=code_impact") {
				t.Errorf("the log has %s", line)
			}
			go func() { _, _ = io.Copy(io.Discard, log) }()
		})
	}
}

func converse(t *testing.T, session *mcp.ClientSession, dir string) {
	var names []string
	for _, tool := range must(session.ListTools(t.Context(), nil)).Tools {
		names = append(names, tool.Name)
	}
	if got := strings.Join(names, " "); got != "code_impact code_rename_symbol code_rollback_last_apply house_rules" {
		t.Errorf("the tools are %s", got)
	}
	call := func(want, tool string, arguments map[string]string) (answer struct{ ConfirmToken string }) {
		t.Helper()
		text := must(session.CallTool(t.Context(), &mcp.CallToolParams{Name: tool, Arguments: arguments})).Content[0].(*mcp.TextContent).Text
		if !strings.Contains(text, want) {
			t.Fatalf("%s gives %s, want %s", tool, text, want)
		}
		_ = json.Unmarshal([]byte(text), &answer)
		return answer
	}
	rename := func(symbol, want string) {
		t.Helper()
		arguments := map[string]string{"symbol": symbol, "new_name": symbol + "_up"}
		arguments["confirm_token"], arguments["mode"] = call("COMPLETE", "code_rename_symbol", arguments).ConfirmToken, "apply"
		call(want, "code_rename_symbol", arguments)
	}
	call("verbs", "house_rules", map[string]string{})
	call(`"impactedCount":1`, "code_impact", map[string]string{"target": "total", "direction": "upstream"})
	rename("tax", `"status":"WRITE_DENIED","reason":"the write was not approved: migrations/one.py is a migration`)
	rename("total", "APPLIED")
	if got := string(must(os.ReadFile(filepath.Join(dir, "shop.py")))); got != "def total_up():\n    pass\n\n\ndef tax():\n    total_up()\n" {
		t.Errorf("shop.py holds %q", got)
	}
	call("ROLLED_BACK", "code_rollback_last_apply", map[string]string{})
}
