package main

import (
	"encoding/json"
	"fmt"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tenon-refactor/tenon/contract"
)

var toLocate = object{"symbol": "core.py#resolve", "new_name": "locate"}

func TestThreeCallFlow(t *testing.T) {
	for _, language := range []string{"typescript", "python", "rust", "go"} {
		t.Run(language, func(t *testing.T) {
			t.Parallel()
			before, after, command := fixture(language)
			need(t, strings.Fields(command)[0])
			p := newProject(t, before)
			c := p.serve(gateOpen, "mcp", p.root)

			arguments := object{"symbol": "resolve", "new_name": "locate"}
			candidates := c.call("NOT_FOUND", "rename_symbol", arguments)["candidates"].([]any)
			if len(candidates) != 2 {
				t.Fatalf("the candidates are %v", candidates)
			}
			arguments["symbol"] = candidates[0]
			preview := c.call("PLANNED", "rename_symbol", arguments)
			wantIn(t, preview, `"completeness":"COMPLETE"`, `"renamedEdits":7`, `"uncertainReferences":[]`, `"previewed":true`, `"provenance":"RESOLVED"`)
			p.expect(before)
			applied := c.call("APPLIED", "rename_symbol", confirmed(arguments, preview))
			if len(applied["files"].([]any)) != 3 || applied["totalEdits"] != 7.0 {
				t.Errorf("the receipt is %v", applied)
			}
			p.expect(after)

			build := exec.Command("sh", "-c", command)
			build.Dir = newProject(t, p.files()).root
			if out, err := build.CombinedOutput(); err != nil {
				t.Errorf("%s: %v\n%s", command, err, out)
			}
			wantIn(t, c.call("ROLLED_BACK", "rollback_last_apply", nil), `"restored":3`)
			p.expect(before)
			c.call("NO_CHANGE", "rollback_last_apply", nil)
		})
	}
}

func TestToolsAreThoseOfTheContract(t *testing.T) {
	p := newProject(t, nil)
	for _, profile := range []string{"refactor", "rename", "graph", "verify"} {
		c := p.serve("mcp", "--profile="+profile)
		served := slices.Clone(must(c.ListTools(t.Context(), nil)).Tools)
		for _, tool := range contract.Tools() {
			i := slices.IndexFunc(served, func(s *mcp.Tool) bool { return s.Name == tool.Name })
			if !slices.Contains(tool.Profiles, profile) {
				if _, err := c.CallTool(t.Context(), &mcp.CallToolParams{Name: tool.Name}); i >= 0 || err == nil {
					t.Errorf("%s can be called outside its profile", tool.Name)
				}
				continue
			}
			var schema any
			check(json.Unmarshal(tool.InputSchema, &schema))
			if i < 0 || !reflect.DeepEqual(served[i].InputSchema, schema) || served[i].Description != tool.Description {
				t.Fatalf("%s is not served as the contract has it", tool.Name)
			}
			served = slices.Delete(served, i, i+1)
		}
		if len(served) > 0 {
			t.Errorf("%s is not in the contract", served[0].Name)
		}
	}
	wantIn(t, p.run(exitMisuse, "mcp", "--profile=full"), `no profile "full"`)
}

func TestBadArgumentsAreNamed(t *testing.T) {
	c := newProject(t, nil).serve("mcp")
	for _, test := range []struct {
		tool      string
		arguments object
		invalid   string
	}{
		{"rename_symbol", nil, `["symbol","new_name"]`},
		{"rename_symbol", object{"symbol": 7, "new_name": "b"}, `["symbol"]`},
		{"rename_symbol", object{"symbol": " ", "new_name": "b"}, `["symbol"]`},
		{"rename_symbol", object{"symbol": "a", "new_name": nil}, `["new_name"]`},
		{"rename_symbol", with(toLocate, object{"mode": "write"}), `["mode"]`},
		{"rename_symbol", with(toLocate, object{"dry_run": true, "agent": "ignored"}), `["dry_run"]`},
		{"rename_related_symbols", object{"renames": []object{}}, `["renames"]`},
		{"rename_related_symbols", object{"renames": []object{{"symbol": "a"}}}, `["renames"]`},
		{"rename_related_symbols", object{"renames": slices.Repeat([]object{toLocate}, 51)}, `["renames"]`},
		{"apply_edit_plan", nil, `["plan"]`},
		{"apply_edit_plan", object{"plan": "text"}, `["plan"]`},
		{"rollback_last_apply", object{"repository": 1, "output_format": "xml"}, `["output_format","repository"]`},
	} {
		wantIn(t, c.call("INVALID_ARGS", test.tool, test.arguments), `"invalid":`+test.invalid, `"operation":"`+test.tool)
	}
}

func TestMalformedLinesDoNotEndTheSession(t *testing.T) {
	before, _, _ := fixture("python")
	cmd := newProject(t, before).command("mcp")
	cmd.Stdin = strings.NewReader(strings.Join([]string{
		`{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"test","version":"1"}}}`,
		`{"jsonrpc":"2.0","method":"notifications/initialized"}`, "not JSON", "", `{"a": 1}`,
		`{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"rename_symbol","arguments":[1]}}`,
		`{"jsonrpc":"2.0","id":3,"method":"tools/call","params":{"name":"rename_symbol","arguments":{"symbol":"shadow","new_name":"x"}}}`,
	}, "\r\n"))
	wantIn(t, string(must(cmd.Output())), `"code":-32700`, `"code":-32600`, `"status":"INVALID_ARGS"`, `"status":"PLANNED"`)
}

func TestWriteGate(t *testing.T) {
	before, _, _ := fixture("python")
	for variables, status := range map[string]string{
		"":                                     "WRITE_GATE_CLOSED",
		"TENON_ALLOW_SOURCE_EDITS=0":           "WRITE_GATE_CLOSED",
		gateOpen + " GITNEXUS_MCP_READ_ONLY=1": "WRITE_GATE_CLOSED",
		"WEAVATRIX_ALLOW_SOURCE_EDITS=1":       "APPLIED",
	} {
		p := newProject(t, before)
		c := p.serve(strings.Fields(variables + " mcp")...)
		c.call(status, "rename_symbol", confirmed(toLocate, c.call("PLANNED", "rename_symbol", toLocate)))
		if status != "APPLIED" {
			c.call(status, "rollback_last_apply", nil)
			p.expect(before)
		}
	}
}

func TestTokens(t *testing.T) {
	before, after, _ := fixture("python")
	p := newProject(t, before)
	c := p.serve(gateOpen, "mcp")
	preview := func() object { return c.call("PLANNED", "rename_symbol", toLocate) }

	c.call("TOKEN_UNKNOWN", "rename_symbol", with(toLocate, object{"mode": "apply"}))
	first := preview()
	c.call("TOKEN_PLAN_MISMATCH", "rename_symbol", with(confirmed(toLocate, first), object{"new_name": "other"}))
	c.call("TOKEN_UNKNOWN", "rename_symbol", confirmed(toLocate, first))
	p.serve(gateOpen, "mcp").call("TOKEN_UNKNOWN", "rename_symbol", confirmed(toLocate, preview()))

	stale := preview()
	p.write("view.py", before["view.py"]+"# later\n")
	wantIn(t, c.call("STALE", "rename_symbol", confirmed(toLocate, stale)), `"paths":["view.py"]`)
	p.write("view.py", before["view.py"])

	alone := confirmed(nil, preview())
	applied := c.call("APPLIED", "apply_edit_plan", alone)
	p.expect(after)
	wantIn(t, c.call("TOKEN_UNKNOWN", "apply_edit_plan", alone), applied["transactionId"].(string))

	p.write("main.py", "print('mine')\n")
	wantIn(t, c.call("ROLLBACK_INCOMPLETE", "rollback_last_apply", nil), "main.py")
	after["main.py"] = "print('mine')\n"
	p.expect(after)
}

func TestPlanTravelsAsJSON(t *testing.T) {
	before, after, _ := fixture("python")
	p := newProject(t, before)
	c := p.serve(gateOpen, "mcp")
	arguments := object{"plan": c.call("PLANNED", "rename_symbol", toLocate)["plan"]}

	other := c.call("PLANNED", "rename_symbol", with(toLocate, object{"new_name": "other"}))
	c.call("TOKEN_PLAN_MISMATCH", "apply_edit_plan", confirmed(arguments, other))
	preview := c.call("PREVIEW_OK", "apply_edit_plan", arguments)
	wantIn(t, preview, `{"path":"core.py","status":"READY"}`, `"totalEdits":7`, "HASH_AND_SYNTAX_CHECKED_ONLY")
	c.call("APPLIED", "apply_edit_plan", confirmed(arguments, preview))
	p.expect(after)
	c.call("PREVIEW_BLOCKED", "apply_edit_plan", arguments)
}

func TestRelatedRenames(t *testing.T) {
	p := newProject(t, tree{"m.py": "a, b, c = 1, 2, 3\nprint(a, b, c)\n"})
	c := p.serve(gateOpen, "mcp")
	renames := func(pairs ...string) object {
		var list []object
		for pair := range slices.Chunk(pairs, 2) {
			list = append(list, object{"symbol": pair[0], "new_name": pair[1]})
		}
		return object{"renames": list}
	}
	const tool = "rename_related_symbols"
	wantIn(t, c.call("CONFLICT", tool, renames("a", "x", "b", "x")), `"kind":"NAME_COLLISION"`, `"from":["a","b"]`, `"newName":"x"`)
	wantIn(t, c.call("CONFLICT", tool, renames("a", "x", "m.py:2:7", "y")), `"kind":"CONTESTED_SITE"`)
	wantIn(t, c.call("BLOCKED", tool, renames("a", "x", "b", "class")), `"failed":{"newName":"class","symbol":"b"}`, "INVALID_NEW_NAME")
	wantIn(t, c.call("PREVIEW_OK", tool, renames("a", "b", "b", "x")), `"from":"a","kind":"CHAIN"`)

	swap := renames("a", "c", "c", "a")
	preview := c.call("PREVIEW_OK", tool, swap)
	wantIn(t, preview, `"kind":"SWAP"`, `"files":["m.py"]`, `"completeness":"COMPLETE"`)
	wantIn(t, c.call("APPLIED", tool, confirmed(swap, preview)), `"renamedEdits":4`)
	p.expect(tree{"m.py": "c, b, a = 1, 2, 3\nprint(c, b, a)\n"})
}

func TestTextAnswersAreBounded(t *testing.T) {
	files := tree{"core.py": "class Box:\n    def resolve(self): pass\n"}
	for i := range 300 {
		files[fmt.Sprintf("user%d.py", i)] = "from core import Box\nBox().resolve()\ndef f(thing):\n    thing.resolve()\n"
	}
	c := newProject(t, files).serve("mcp", "--output=text")
	answer, text := c.try("rename_symbol", toLocate)
	wantIn(t, text, `"2: def locate(self): pass"`, `"completeness":"PARTIAL"`, `"confirmToken"`, `"position":"user0.py:4:11"`)
	listed, omitted := len(answer["uncertainReferences"].([]any)), answer["omitted"].(object)
	if len(text) > 10_000 || answer["plan"] != nil || listed+int(omitted["uncertainReferences"].(float64)) != 300 || omitted["changedLines"] == nil {
		t.Errorf("%d bytes: %s", len(text), text)
	}
	if whole, _ := c.try("rename_symbol", with(toLocate, object{"output_format": "json"})); len(whole["uncertainReferences"].([]any)) != 300 {
		t.Error("the JSON answer is not whole")
	}
}

func TestTextAnswersOfTheGraphAndOfVerifyingAreBounded(t *testing.T) {
	files, edits := tree{"core.py": "def resolve(): pass\n"}, []object{}
	for i := range 300 {
		name := fmt.Sprintf("user%d.py", i)
		files[name] = "from core import resolve\ndef f():\n    resolve() # " + strings.Repeat("long ", 60) + "\n"
		edits = append(edits, object{"path": name, "newContent": files[name] + "    return 1\n"})
	}
	c := newProject(t, files).serve("mcp", "--output=text", "--profile=graph,verify")
	ask := func(tool string, arguments object) string {
		return must(c.CallTool(t.Context(), &mcp.CallToolParams{Name: tool, Arguments: arguments})).Content[0].(*mcp.TextContent).Text
	}
	everything, change := object{"statement": "MATCH (f:File) RETURN collect(f.content)"}, object{"edits": edits, "testCmd": "true"}
	for _, call := range []struct {
		tool      string
		arguments object
		counted   string
	}{
		{"impact", object{"target": "resolve", "direction": "upstream"}, `"truncated":true`},
		{"context", object{"name": "resolve"}, `"incoming.calls":300`},
		{"cypher", everything, `"truncated":true`},
		{"rename", object{"symbol_name": "resolve", "new_name": "locate"}, `"edits_omitted":5`},
		{"verify_change", change, `"hint":"output_format=json has all"`},
	} {
		if text := ask(call.tool, call.arguments); len(text) > 10_100 || !strings.Contains(text, call.counted) {
			t.Errorf("%s gives %d bytes: %s", call.tool, len(text), text)
		}
	}
	wantIn(t, ask("verify_change", with(change, object{"output_format": "json"})), `"user299.py"`)
	if text := ask("cypher", with(everything, object{"limit": 1})); strings.Count(text, "from core") != 300 {
		t.Error("the row is not whole")
	}
}

func TestRepositoriesUnderTheRoot(t *testing.T) {
	const source = "def resolve(): pass\n"
	p, outside := newProject(t, tree{"left/core.py": source, "right/core.py": source}), newProject(t, tree{"core.py": source})
	c := p.serve(gateOpen, "mcp")
	left, right := with(toLocate, object{"repository": "left"}), with(toLocate, object{"repository": filepath.Join(p.root, "right")})

	preview := c.call("PLANNED", "rename_symbol", left)
	wantIn(t, preview["repository"], filepath.Join(p.root, "left"))
	c.call("TOKEN_UNKNOWN", "rename_symbol", confirmed(right, preview))
	c.call("APPLIED", "rename_symbol", confirmed(left, preview))
	p.expect(tree{"left/core.py": "def locate(): pass\n", "right/core.py": source})
	c.call("NO_CHANGE", "rollback_last_apply", object{"repository": "right"})
	c.call("NO_CHANGE", "rollback_last_apply", nil)
	c.call("NO_REPOSITORY", "rollback_last_apply", object{"repository": "left", "expected_repository": "right"})
	c.call("ROLLED_BACK", "rollback_last_apply", object{"repository": "left", "expected_repository": p.root})

	for _, dir := range []string{"..", outside.root, "missing", "left/core.py"} {
		c.call("NO_REPOSITORY", "rename_symbol", with(toLocate, object{"repository": dir}))
	}
	p.serve("mcp", "--allow-retarget").call("PLANNED", "rename_symbol", with(toLocate, object{"repository": outside.root}))
}
