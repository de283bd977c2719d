package main

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	library = "// 😀\nexport function resolve() { return 1; }\n"
	program = "import { resolve } from './lib';\nfunction load() { return resolve(); }\nexport function main() { load(); }\n"
)

func graphProject(t *testing.T) *project {
	need(t, "git")
	p := newProject(t, tree{"lib.ts": library, "app.ts": program})
	for _, args := range []string{"init -q -b main", "add .", "-c user.name=Test -c user.email=test@example.test commit -qm first"} {
		check(exec.Command("git", append([]string{"-C", p.root}, strings.Fields(args)...)...).Run())
	}
	return p
}

func (c *client) ask(tool string, arguments object, parts ...string) object {
	c.Helper()
	answer, _ := c.try(tool, arguments)
	wantIn(c.T, answer, parts...)
	return answer
}

func TestGraphWorkflow(t *testing.T) {
	p := graphProject(t)
	c := p.serve(gateOpen, "mcp", "--profile=graph")
	repo := c.ask("list_repos", nil, `"branch":"main"`, `"hasMore":false`)["repositories"].([]any)[0].(object)["name"]
	c.ask("impact", object{"repo": repo, "symbol": "resolve", "direction": "upstream"},
		`"impactedCount":2`, `"callSites":[{"column":26,"line":2}]`, `"epistemic":"exact"`, `"worktree":"`+p.root+`"`, `"status":"current"`)
	c.ask("context", object{"name": "load"}, `"status":"found"`, `"uid":"Function:app.ts:main"`, `"step_index":2`)
	c.ask("query", object{"query": "resolving"}, `"summary":"main → resolve"`)
	c.ask("cypher", object{"statement": "MATCH (a)-[:CodeRelation {type:'CALLS'}]->(:Function {name:$f}) RETURN a.name", "params": object{"f": "load"}},
		`"markdown":"| a.name |\n| --- |\n| main |"`, `"row_count":1`)

	rename := object{"symbol_name": "resolve", "new_name": "locate"}
	preview := c.ask("rename", rename, `"result_version":2`, `"total_edits":3`, `"start":22`, `"applied":false`, `"after":"export function locate() { return 1; }"`)
	c.ask("detect_changes", nil, `"risk_level":"none"`)
	confirm := with(rename, object{"dry_run": false, "plan_token": preview["plan_token"]})
	c.ask("rename", confirm, `"application_status":"applied"`, `"files_affected":2`)
	c.ask("rename", confirm, `"code":"invalid_plan"`, `"application_status":"not_started"`)
	c.ask("detect_changes", nil, `"changed_files":2`, `"id":"Function:lib.ts:locate"`, `"change_type":"deleted"`, `"risk_level":"medium"`)
	c.ask("impact", object{"target": "locate", "direction": "upstream", "summaryOnly": true}, `"impactedCount":2`)
	c.ask("impact", object{"target": "resolve", "direction": "upstream"}, `"impactedCount":null`, `"risk":"UNKNOWN"`, "not found")
}

func TestGraphRefusals(t *testing.T) {
	p := graphProject(t)
	p.write("other.ts", "export function load() {}\n")
	c := p.serve(gateOpen, "GITNEXUS_MCP_READ_ONLY=1", "mcp", "--profile=graph")
	c.ask("impact", object{"target": "load", "direction": "upstream"}, `"status":"ambiguous"`, `"totalCandidates":2`, `"maxImpactedCount":1`)
	c.ask("cypher", object{"statement": "CREATE (n)"}, `"error":"line 1, column 1`)
	c.ask("detect_changes", object{"scope": "compare"}, `"error":`, "base_ref")
	rename := object{"symbol_uid": "Function:lib.ts:resolve", "new_name": "locate"}
	c.ask("rename", with(rename, object{"dry_run": "no"}), `"code":"invalid_argument"`)
	c.ask("rename", with(rename, object{"dry_run": false, "plan_token": c.ask("rename", rename)["plan_token"]}), `"code":"read_only"`)
	for _, bad := range []object{{"direction": "sideways"}, {"repo": "elsewhere"}, {"limit": 0}, {"depht": 1}, {"relationTypes": []string{"LIKES"}}, {"branch": "other"}} {
		result := must(c.CallTool(t.Context(), &mcp.CallToolParams{Name: "impact", Arguments: with(object{"target": "resolve", "direction": "upstream"}, bad)}))
		if text := result.Content[0].(*mcp.TextContent).Text; !result.IsError || !strings.HasPrefix(text, "Error: ") {
			t.Errorf("%v gives %s", bad, text)
		}
	}
}

func TestAGraphAnswerFitsItsTokens(t *testing.T) {
	p := graphProject(t)
	for _, name := range strings.Split("abcdefghijklmnopqrstuvwxyz", "") {
		p.write(name+".ts", program)
	}
	answer, text := p.serve("mcp", "--profile=graph").try("impact", object{"target": "resolve", "direction": "upstream", "maxTokens": 800})
	if wantIn(t, answer, `"impactedCount":54`, `"truncated":true`); len(text) > 4*800+3 {
		t.Errorf("the answer has %d bytes", len(text))
	}
}

func TestGraphFromTheShell(t *testing.T) {
	p := graphProject(t)
	wantIn(t, p.run(0, "impact", "resolve"), "└─ load  app.ts:2  [calls]\n   └─ main  app.ts:3")
	wantIn(t, p.run(0, "context", "load"), "incoming calls", "main → resolve, step 2 of 3")
	wantIn(t, p.run(0, "query", "load"), "2. load  app.ts:2")
	wantIn(t, p.run(0, "cypher", "MATCH (f:File) RETURN count(f)"), "| 2 |")
	wantIn(t, p.run(0, "list-repos", "--json"), `"branch": "main"`)
	wantIn(t, p.run(exitRefused, "impact", "nothing"), "not found")
	p.write("any.ts", "import * as lib from './lib';\nexport const pick = (key: string) => (lib as any)[key].resolve;\n")
	wantIn(t, p.run(0, "detect-changes"), "any.ts  [added]")
	wantIn(t, p.run(exitRefused, "rename", "resolve", "locate", "--strict", "--write"), "any.ts:2")
}
