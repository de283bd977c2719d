package main

import (
	"strings"
	"testing"
)

var service = tree{
	"util.ts":  "export function pad(text: string) { return text; }\nfunction idle() {}\nexport const spare = 1;\n",
	"users.ts": "import { pad, spare } from \"./util\";\n\nexport function show(req: any, res: any) { res.send(pad(req.params.id)); }\n",
	"app.ts": "import express from \"express\";\nimport { show } from \"./users\";\n\nconst app = express();\n" +
		"app.get(\"/users/:id\", show);\napp.get(\"/health\", (req, res) => res.send(\"ok\"));\n",
}

// Each tool answers with its own fields, and the shell writes the same change.
func TestEveryPlanningTool(t *testing.T) {
	for _, test := range []struct {
		tool, status string
		arguments    object
		fields       []string
		line         string
		path, holds  string
	}{{
		"change_signature", "PLANNED", object{"symbol": "util.ts#pad", "operation": object{"kind": "add_parameter", "name": "width", "type": "number", "value": "2"}},
		[]string{`"symbol":"pad"`, `"declaration":"util.ts"`, `"callSites":[{"added":"2","file":"users.ts","line":3}]`, `"uncertain":[]`},
		"change-signature pad --add width --type number --value 2", "users.ts", "pad(req.params.id, 2)",
	}, {
		"edit_symbol", "PLANNED", object{"symbol": "idle", "operation": "insert_after_symbol", "content": "idle();"},
		[]string{`"symbol":"idle"`, `"provenance":"EXTRACTED"`},
		"edit-symbol idle --after idle();", "util.ts", "function idle() {}\nidle();\n",
	}, {
		"bulk_replace", "PLANNED", object{"pattern": "send", "replacement": "json", "occurrence_ids": []string{"users.ts@3:47"}},
		[]string{`"total":2`, `"scannedFiles":3`, `"provenance":"LEXICAL_EXACT"`},
		"bulk-replace send json --only users.ts@3:47", "users.ts", "res.json(",
	}, {
		"organize_imports", "PLANNED", object{"file": "users.ts"}, []string{`"removed":["spare"]`, `"file":"users.ts"`},
		"organize-imports users.ts", "users.ts", "import { pad } from",
	}, {
		"move_file", "PLANNED", object{"from": "util.ts", "to": "lib/text.ts"},
		[]string{`"move":{"from":"util.ts","to":"lib/text.ts"}`, `"specifierEdits":1`, `"importers":["users.ts"]`, `"renames":[{"from":"util.ts"`},
		"move-file util.ts lib/text.ts", "users.ts", `"./lib/text"`,
	}, {
		"move_symbol", "EVALUATED", object{"symbols": []string{"pad", "spare"}, "to_file": "text.ts"},
		[]string{`"verdict":"FEASIBLE"`, `"introduced":[]`, `"newDependencies":[{"from":"users.ts","to":"text.ts"}]`, `"creates":[{`},
		"move-symbol pad spare text.ts", "text.ts", "export function pad",
	}, {
		"delete_closure", "PLANNED", object{"symbol": "domain:endpoint:GET__users__id"},
		[]string{`"scope":"exclusive"`, `"symbol":"GET /users/:id"`, `"role":"route"`, `"role":"handler"`, `"role":"callee"`},
		"delete-closure /users/:id", "app.ts", "express\";\n\nconst app = express();\napp.get(\"/health\"",
	}, {
		"rename_symbol", "PLANNED", object{"symbol": "GET /users/:id", "new_name": "/people/:id"}, []string{`"oldName":"/users/:id"`, `"newName":"/people/:id"`},
		"rename /users/:id /people/:id", "app.ts", `app.get("/people/:id", show)`,
	}} {
		t.Run(test.tool, func(t *testing.T) {
			served, shell := newProject(t, service), newProject(t, service)
			c := served.serve(gateOpen, "mcp")
			wantIn(t, c.call(test.status, test.tool, with(test.arguments, object{"output_format": "text"})), `"changes":{`, `"confirmToken"`)
			preview := c.call(test.status, test.tool, test.arguments)
			wantIn(t, preview, append(test.fields, `"completeness":"COMPLETE"`)...)
			c.call("PREVIEW_OK", "apply_edit_plan", object{"plan": preview["plan"]})
			c.call("APPLIED", "apply_edit_plan", confirmed(nil, preview))
			wantIn(t, served.files()[test.path], test.holds)

			shell.run(0, append(strings.Fields(test.line), "--write")...)
			shell.expect(served.files())
			c.call("ROLLED_BACK", "rollback_last_apply", nil)
			served.expect(service)
		})
	}
}

func TestAnswersWithoutAPlan(t *testing.T) {
	p := newProject(t, service)
	p.write("notes.txt", "import nothing\n")
	c := p.serve("mcp")
	send := object{"pattern": "send", "replacement": "json"}
	for _, test := range []struct {
		tool, status string
		arguments    object
		holds        string
	}{
		{"bulk_replace", "PREVIEW", send, `"id":"app.ts@6:37"`},
		{"bulk_replace", "COUNT_MISMATCH", with(send, object{"expected_count": 3}), `"total":2`},
		{"bulk_replace", "UNKNOWN_OCCURRENCES", with(send, object{"occurrence_ids": []string{"a@1:1"}}), `"unknown":["a@1:1"]`},
		{"bulk_replace", "NO_SELECTION", with(send, object{"occurrence_ids": []string{}}), "empty"},
		{"bulk_replace", "NO_MATCHES", with(send, object{"pattern": "health"}), `"scannedFiles":4`},
		{"bulk_replace", "INVALID_PATTERN", with(send, object{"flags": "g"}), "flags"},
		{"bulk_replace", "INVALID_PATTERN", with(send, object{"pattern": "(", "literal": false}), "missing closing"},
		{"change_signature", "INVALID_ARGS", object{"symbol": "pad", "operation": object{"kind": "remove_parameter"}}, `["operation"]`},
		{"change_signature", "CONFLICT", object{"symbol": "pad", "operation": object{"kind": "remove_parameter", "index": 0}}, `"file":"util.ts"`},
		{"change_signature", "NO_CHANGE", object{"symbol": "pad", "operation": object{"kind": "remove_parameter", "index": 1}}, "position 1"},
		{"change_signature", "NOT_A_SYMBOL", object{"symbol": "spare", "operation": object{"kind": "remove_parameter", "index": 0}}, "spare"},
		{"edit_symbol", "INVALID_PLAN", object{"symbol": "pad", "operation": "replace_symbol_body", "content": "function pad( {"}, "would not parse"},
		{"organize_imports", "NO_UNUSED_IMPORTS", object{"file": "notes.txt"}, `"file":"notes.txt"`},
		{"organize_imports", "SOURCE_UNAVAILABLE", object{"file": "missing.ts"}, "missing.ts"},
		{"move_file", "NO_CHANGE", object{"from": "util.ts", "to": "./util.ts"}, "already"},
		{"move_file", "CONFLICT", object{"from": "util.ts", "to": "app.ts"}, "exists"},
		{"move_file", "INVALID_ARGS", object{"from": "util.ts", "to": "../util.ts"}, "inside the repository"},
		{"move_symbol", "NO_CHANGE", object{"symbol": "pad", "to_file": "util.ts"}, "already"},
		{"move_symbol", "INVALID_ARGS", object{"to_file": "util.ts"}, `["symbol"]`},
		{"delete_readiness", "OK", object{"symbol": "idle"}, `"safe":true`},
		{"delete_readiness", "OK", object{"symbol": "pad"}, `"relation":"calls","symbol":"show"`},
		{"delete_readiness", "OK", object{"symbol": "GET /health"}, `"safe":"UNPROVEN"`},
		{"delete_closure", "BLOCKED", object{"symbol": "spare"}, `"relation":"imports"`},
		{"delete_closure", "BLOCKED", object{"symbol": "file:util.ts"}, `"outsiders":[{`},
		{"delete_closure", "BLOCKED", object{"symbol": "."}, "repository"},
		{"delete_closure", "NOT_A_SYMBOL", object{"symbol": "pad.text"}, `"scope":"exclusive"`},
		{"delete_closure", "INVALID_ARGS", object{"symbol": "pad", "scope": "all"}, `["scope"]`},
	} {
		t.Run(test.tool+"/"+test.status, func(t *testing.T) {
			wantIn(t, (&client{t, c.ClientSession, c.pid}).call(test.status, test.tool, test.arguments), test.holds)
		})
	}
	wantIn(t, p.run(0, "delete-readiness", "idle"), "SAFE: ")
	wantIn(t, p.run(0, "bulk-replace", "send", "json", "--list"), "app.ts@6:37", "2 occurrences")
	wantIn(t, p.run(exitRefused, "bulk-replace", "send", "json", "--count", "1"), "COUNT_MISMATCH")
}
