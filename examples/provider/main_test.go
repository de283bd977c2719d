package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

func TestRenameThroughTheTools(t *testing.T) {
	t.Setenv("TENON_ALLOW_SOURCE_EDITS", "1")
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	sheet := filepath.Join(t.TempDir(), "page.css")
	if err := os.WriteFile(sheet, []byte("a { --gap: 0; margin: var(--gap) }"), 0o644); err != nil {
		t.Fatal(err)
	}
	near, far := mcp.NewInMemoryTransports()
	go func() { _ = serve(t.Context(), filepath.Dir(sheet), far) }()
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), near, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close()

	arguments := map[string]any{"symbol": "--gap", "new_name": "--gutter"}
	for _, want := range []string{"PLANNED", "APPLIED"} {
		result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "rename_symbol", Arguments: arguments})
		if err != nil {
			t.Fatal(err)
		}
		answer := result.StructuredContent.(map[string]any)
		if answer["status"] != want || answer["completeness"] != "COMPLETE" {
			t.Fatalf("got %v, want %s", answer, want)
		}
		arguments["mode"], arguments["confirm_token"] = "apply", answer["confirmToken"]
	}
	if got, _ := os.ReadFile(sheet); string(got) != "a { --gutter: 0; margin: var(--gutter) }" {
		t.Errorf("the sheet reads %s", got)
	}
}
