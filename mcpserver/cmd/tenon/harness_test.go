package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"golang.org/x/tools/txtar"

	"github.com/tenon-refactor/tenon/contract"
	"github.com/tenon-refactor/tenon/refactor"
)

const gateOpen = "TENON_ALLOW_SOURCE_EDITS=1"

var binary string

func TestMain(m *testing.M) {
	dir := must(os.MkdirTemp("", "tenon-binary-"))
	binary = filepath.Join(dir, "tenon")
	if out, err := exec.Command("go", "build", "-o", binary, ".").CombinedOutput(); err != nil {
		panic(fmt.Sprintf("%v\n%s", err, out))
	}
	code := m.Run()
	os.RemoveAll(dir)
	os.Exit(code)
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func need(t *testing.T, program string) {
	if _, err := exec.LookPath(program); err != nil && os.Getenv("CI") == "" {
		t.Skip(err)
	} else if err != nil {
		t.Fatal(err)
	}
}

type (
	tree   = map[string]string
	object = map[string]any
)

// fixture returns a project before and after its marks become "locate", and the command that runs it.
func fixture(language string) (before, after tree, command string) {
	archive := must(txtar.ParseFile(filepath.Join("testdata", language+".txtar")))
	before, after = tree{}, tree{}
	for _, file := range archive.Files {
		before[file.Name] = strings.ReplaceAll(string(file.Data), "«resolve»", "resolve")
		after[file.Name] = strings.ReplaceAll(string(file.Data), "«resolve»", "locate")
	}
	return before, after, strings.TrimSpace(string(archive.Comment))
}

type project struct {
	*testing.T
	root, state string
}

func newProject(t *testing.T, files tree) *project {
	p := &project{t, must(filepath.EvalSymlinks(t.TempDir())), t.TempDir()}
	for name, text := range files {
		p.write(name, text)
	}
	return p
}

func (p *project) write(name, text string) {
	check(os.MkdirAll(filepath.Dir(filepath.Join(p.root, name)), 0o755))
	check(os.WriteFile(filepath.Join(p.root, name), []byte(text), 0o644))
}

func (p *project) files() tree {
	files := tree{}
	check(fs.WalkDir(os.DirFS(p.root), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			files[name] = string(must(os.ReadFile(filepath.Join(p.root, name))))
		}
		return err
	}))
	return files
}

func (p *project) expect(want tree) {
	p.Helper()
	if got := p.files(); !maps.Equal(got, want) {
		p.Fatalf("the tree is\n%q\nwant\n%q", got, want)
	}
}

// command takes variables, as NAME=value, before the arguments.
func (p *project) command(words ...string) *exec.Cmd {
	first := slices.IndexFunc(words, func(word string) bool { return word != strings.ToUpper(word) || !strings.Contains(word, "=") })
	if first < 0 {
		first = len(words)
	}
	cmd := exec.Command(binary, words[first:]...)
	cmd.Dir = p.root
	cmd.Env = slices.Concat(os.Environ(), []string{
		"XDG_STATE_HOME=" + p.state, "TENON_ALLOW_SOURCE_EDITS=", "WEAVATRIX_ALLOW_SOURCE_EDITS=", "GITNEXUS_MCP_READ_ONLY=",
	}, words[:first])
	return cmd
}

// run returns what the binary prints on both streams, and checks its exit status.
func (p *project) run(status int, words ...string) string {
	p.Helper()
	cmd := p.command(words...)
	out, err := cmd.CombinedOutput()
	if exited := new(exec.ExitError); err != nil && !errors.As(err, &exited) || cmd.ProcessState.ExitCode() != status {
		p.Fatalf("tenon %q: %v, want status %d\n%s", words, err, status, out)
	}
	return string(out)
}

type client struct {
	*testing.T
	*mcp.ClientSession
	pid int
}

func (p *project) serve(words ...string) *client {
	cmd := p.command(words...)
	session := must(mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(p.Context(), &mcp.CommandTransport{Command: cmd}, nil))
	p.Cleanup(func() { session.Close() })
	return &client{p.T, session, cmd.Process.Pid}
}

// try calls a tool, and holds its answer to the contract.
func (c *client) try(tool string, arguments object) (answer object, text string) {
	c.Helper()
	result := must(c.CallTool(c.Context(), &mcp.CallToolParams{Name: tool, Arguments: arguments}))
	text = result.Content[0].(*mcp.TextContent).Text
	check(json.Unmarshal([]byte(text), &answer))
	if result.StructuredContent != nil && !bytes.Equal(must(json.Marshal(result.StructuredContent)), must(json.Marshal(answer))) {
		c.Errorf("the text and the structured answer differ: %s", text)
	}
	for _, promised := range contract.Tools() {
		if status, _ := answer["status"].(string); promised.Name == tool && (status != "" || promised.Profiles[0] != "graph") && !slices.Contains(promised.Statuses, refactor.Status(status)) {
			c.Errorf("the contract of %s has no status for: %s", tool, text)
		}
	}
	return answer, text
}

func (c *client) call(status, tool string, arguments object) object {
	c.Helper()
	answer, text := c.try(tool, arguments)
	if answer["status"] != status {
		c.Fatalf("%s %v: want %s, got %s", tool, arguments, status, text)
	}
	return answer
}

// confirmed returns the arguments that apply what a preview answered.
func confirmed(arguments, preview object) object {
	return with(arguments, object{"mode": "apply", "confirm_token": preview["confirmToken"]})
}

func with(arguments, more object) object {
	joined := object{}
	maps.Copy(joined, arguments)
	maps.Copy(joined, more)
	return joined
}

func wantIn(t *testing.T, got any, parts ...string) {
	t.Helper()
	text, isText := got.(string)
	if !isText {
		text = string(must(json.Marshal(got)))
	}
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("want %s in:\n%s", part, text)
		}
	}
}
