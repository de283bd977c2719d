package main

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
)

const checkout = "../../.."

// snippets returns a page's blocks of one language.
func snippets(page, language string) (blocks []string) {
	text := string(must(os.ReadFile(filepath.Join(checkout, page))))
	for _, m := range regexp.MustCompile("(?s)```"+language+"\n(.*?)```").FindAllStringSubmatch(text, -1) {
		blocks = append(blocks, m[1])
	}
	return blocks
}

// shop is a copy of the project that the README speaks of, outside the checkout.
func shop(t *testing.T) *project {
	p := newProject(t, nil)
	check(os.CopyFS(p.root, os.DirFS(filepath.Join(checkout, "examples/rename/sample"))))
	return p
}

func (p *project) expectRenamed(renamed bool) {
	p.Helper()
	if strings.Contains(p.files()["shop/prices.py"], "def subtotal") != renamed {
		p.Errorf("shop/prices.py holds %s", p.files()["shop/prices.py"])
	}
}

// shell runs a line in the project, with the binary on PATH.
func (p *project) shell(line string, env ...string) string {
	p.Helper()
	cmd := exec.Command("sh", "-c", line)
	cmd.Dir, cmd.Env = p.root, slices.Concat(p.command().Env, []string{"PATH=" + filepath.Dir(binary) + string(filepath.ListSeparator) + os.Getenv("PATH")}, env)
	out, err := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() == 127 && os.Getenv("CI") == "" {
		p.Skip(string(out))
	} else if err != nil {
		p.Fatalf("%s: %v\n%s", line, err, out)
	}
	return string(out)
}

func TestTheREADMEsCommands(t *testing.T) {
	// These have tests of their own, and one is the tests.
	elsewhere := []string{"go run ./examples/rename", "go test ./...", installCommand}
	p := shop(t)
	for line := range strings.Lines(strings.Join(snippets("README.md", "sh"), "")) {
		if !slices.ContainsFunc(elsewhere, func(known string) bool { return strings.HasPrefix(line, known) }) {
			p.shell(line)
			p.expectRenamed(strings.Contains(line, "--write"))
		}
	}
}

func TestTheREADMEsConfigsWithTheTypeScriptSDK(t *testing.T) {
	configs := snippets("README.md", "json")
	for i, status := range []string{"APPLIED", "WRITE_GATE_CLOSED"} {
		var config struct{ MCPServers map[string]json.RawMessage }
		check(json.Unmarshal([]byte(configs[i]), &config))
		p := shop(t)
		wantIn(t, p.converse(string(config.MCPServers["tenon"])), "PLANNED\n"+status, "writers: apply_edit_plan rename_related_symbols rename_symbol rollback_last_apply\n")
		p.expectRenamed(status == "APPLIED")
	}
}

func (p *project) converse(server string) string {
	p.Helper()
	return p.shell(`node "$CLIENT" "$SERVER"`, "CLIENT="+must(filepath.Abs("testdata/client.cjs")), "SERVER="+server)
}

func TestThePluginStartsTheServer(t *testing.T) {
	var config struct{ MCPServers map[string]json.RawMessage }
	check(json.Unmarshal(must(os.ReadFile("../../plugin/.mcp.json")), &config))
	wantIn(t, shop(t).converse(string(config.MCPServers["tenon"])), "APPLIED")
}

func TestTheRecipesOfTheGraph(t *testing.T) {
	p := shop(t)
	p.write("shop/prices.py", "def total(items):\n    return add(items)\n\n\ndef add(items):\n    return sum(items)\n")
	for i, recipe := range snippets("docs/graph.md", "cypher") {
		wantIn(t, p.run(0, "cypher", recipe, "--params", `{"file": "shop/prices.py", "folder": "shop/"}`), []string{`| total | ["add"] |`, "| Function:shop/prices.py:total | 1 |"}[i])
	}
}

func TestEachCommandHasAnExampleThatParses(t *testing.T) {
	for _, cmd := range new(app).rootCommand().Commands() {
		if !strings.Contains(cmd.Example, "tenon "+cmd.Name()) {
			t.Errorf("%s has no example", cmd.Name())
		}
		for _, flag := range regexp.MustCompile(` --([a-z-]+)`).FindAllStringSubmatch(cmd.Example, -1) {
			if cmd.Flag(flag[1]) == nil {
				t.Errorf("%s has no flag %s", cmd.Name(), flag[1])
			}
		}
	}
	p := shop(t)
	wantIn(t, p.run(0, "completion", "bash"), "bash completion")
	wantIn(t, p.run(0, cobra.ShellCompRequestCmd, "mcp", "--profile", ""), "graph\n", "verify\n")
	wantIn(t, p.run(0, cobra.ShellCompRequestCmd, "tool", "rename_r"), "rename_related_symbols\n")
}
