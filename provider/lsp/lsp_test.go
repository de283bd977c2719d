//go:build unix

package lsp_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/sourcegraph/jsonrpc2"

	_ "github.com/tenon-refactor/tenon/lang/all"
	"github.com/tenon-refactor/tenon/provider"
	"github.com/tenon-refactor/tenon/provider/lsp"
	"github.com/tenon-refactor/tenon/refactor"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// unsure is a provider that doubts every call of a method, so that these tests do
// not depend on where the real one's inference ends.
type unsure struct{ provider.Provider }

type unsureAnalysis struct {
	provider.Analysis
	provider.Renamer
}

func (u unsure) Analyze(snapshot *provider.Snapshot) provider.Analysis {
	analysis := u.Provider.Analyze(snapshot)
	return unsureAnalysis{analysis, analysis.(provider.Renamer)}
}

func (a unsureAnalysis) References(ctx context.Context, query provider.Query) ([]provider.Reference, error) {
	references, err := a.Analysis.References(ctx, query)
	for i, r := range references {
		if r.Role == provider.Call {
			references[i] = provider.Reference{Span: r.Span, Name: r.Name, Role: r.Role, Doubt: provider.UnknownReceiver, Reason: "a test"}
		}
	}
	return references, err
}

func open(t *testing.T, language string, files map[string]string, config lsp.Config) *refactor.Workspace {
	root := filepath.Join(t.TempDir(), "größe #1")
	for name, text := range files {
		_ = os.MkdirAll(root, 0o755)
		if err := os.WriteFile(filepath.Join(root, name), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	var providers []provider.Provider
	for _, p := range provider.Registered() {
		providers = append(providers, unsure{p})
	}
	w := must(refactor.Open(root, refactor.WithProviders(providers...), refactor.WithOracle(language, lsp.New(config)),
		refactor.AllowWrites(), refactor.WithStateDir(t.TempDir())))
	t.Cleanup(func() { w.Close() })
	return w
}

var (
	python = map[string]string{
		"things.py": "class Door:\n    def close(self): pass\nclass Deal:\n    def close(self): pass\n",
		"main.py":   "import io\r\nfrom things import Deal, Door\r\nprint('é😀', Door().close(), Deal().close(), io.StringIO().close())\r\ndef f(thing): thing.close()\r\n",
	}
	typescript = map[string]string{
		"tsconfig.json": `{"compilerOptions": {"strict": true}}`,
		"things.ts":     "export class Door { close() {} }\nexport class Deal { close() {} }\n",
		"main.ts":       "import { Deal, Door } from './things';\r\nconsole.log('é😀', new Door().close(), new Deal().close(), window.close());\r\n\r\nfunction f(thing: any) { thing.close() }\r\n",
	}
)

func rename(t *testing.T, w *refactor.Workspace, symbol, name string) *refactor.Plan {
	return must(w.Rename(t.Context(), refactor.RenameRequest{Symbol: symbol, NewName: name}))
}

func TestRealServers(t *testing.T) {
	for language, test := range map[string]struct {
		files   map[string]string
		command string
	}{
		"python":     {python, "pyright-langserver --stdio"},
		"typescript": {typescript, "typescript-language-server --stdio"},
	} {
		t.Run(language, func(t *testing.T) {
			command := strings.Fields(test.command)
			if _, err := exec.LookPath(command[0]); err != nil && os.Getenv("CI") == "" {
				t.Skip(err)
			}
			w := open(t, language, test.files, lsp.Config{Command: command, Timeout: 2 * time.Minute})
			// The second round needs the server to have seen the first one's apply.
			for _, names := range [][2]string{{"close", "slamShut"}, {"slamShut", "close"}} {
				plan := rename(t, w, "Door."+names[0], names[1])
				if edits := plan.Files[0].Edits; plan.EditCount() != 2 || edits[0].Provenance != refactor.ExactLSP || !strings.Contains(plan.Diff(), "Door()."+names[1]) {
					t.Fatalf("the plan is\n%s%v %v", plan.Diff(), plan.Uncertain, plan.Warnings)
				}
				// Only the call on an untyped value is left.
				if names[0] == "close" && (len(plan.Uncertain) != 1 || plan.Uncertain[0].Line != 4) {
					t.Errorf("uncertain: %v", plan.Uncertain)
				}
				must(w.Apply(t.Context(), must(w.Preview(t.Context(), plan))))
			}
		})
	}
}

// The test binary plays the misbehaving servers.
func TestMain(m *testing.M) {
	if len(os.Args) == 4 && os.Args[1] == "play" {
		play(os.Args[2], os.Args[3])
		return
	}
	os.Exit(m.Run())
}

func play(part, pidFile string) {
	_ = os.WriteFile(pidFile, []byte(strconv.Itoa(os.Getpid())), 0o644)
	switch part {
	case "mute":
		time.Sleep(time.Minute)
	case "noisy":
		fmt.Println("this is not the protocol")
		time.Sleep(time.Minute)
	}
	loaded := time.Now().Add(300 * time.Millisecond)
	handle := func(ctx context.Context, conn *jsonrpc2.Conn, request *jsonrpc2.Request) (any, error) {
		if request.Method == "initialize" && part == "slow" {
			time.AfterFunc(time.Until(loaded), func() { _ = conn.Notify(ctx, "experimental/serverStatus", json.RawMessage(`{"quiescent": true}`)) })
			return json.RawMessage(`{"capabilities": {"positionEncoding": "utf-8"}, "serverInfo": {"name": "rust-analyzer"}}`), nil
		} else if request.Method != "textDocument/definition" {
			return struct{}{}, nil
		}
		switch part {
		case "dies":
			os.Exit(1)
		case "hangs":
			time.Sleep(time.Minute)
		}
		var asked struct {
			TextDocument struct{ URI string }
			Position     struct{ Character int }
		}
		_ = json.Unmarshal(*request.Params, &asked)
		// Door's call is at this byte column; before it has loaded, the server takes every call for Door's.
		if asked.Position.Character != 23 && time.Now().After(loaded) {
			return nil, nil
		}
		uri := strings.Replace(asked.TextDocument.URI, "main.py", "things.py", 1)
		return json.RawMessage(`{"uri": "` + uri + `", "range": {"start": {"line": 1, "character": 8}, "end": {"line": 1, "character": 13}}}`), nil
	}
	stdio := struct {
		io.Reader
		io.WriteCloser
	}{os.Stdin, os.Stdout}
	<-jsonrpc2.NewConn(context.Background(), jsonrpc2.NewBufferedStream(stdio, jsonrpc2.VSCodeObjectCodec{}), jsonrpc2.HandlerWithError(handle)).DisconnectNotify()
}

func TestFailingServerLeavesThePlanAsItWas(t *testing.T) {
	for _, part := range []string{"missing", "mute", "noisy", "dies", "hangs"} {
		t.Run(part, func(t *testing.T) {
			t.Parallel()
			pidFile := filepath.Join(t.TempDir(), "pid")
			command := []string{must(os.Executable()), "play", part, pidFile}
			if part == "missing" {
				command[0] = "no-such-language-server"
			}
			w := open(t, "python", python, lsp.Config{Command: command, Timeout: 2 * time.Second})
			for range 2 {
				plan := rename(t, w, "Door.close", "shut")
				if plan.EditCount() != 1 || len(plan.Uncertain) != 4 || len(plan.Warnings) != 1 || plan.Warnings[0].Code != refactor.WarningLSPFailed {
					t.Errorf("the plan is\n%s%v %v", plan.Diff(), plan.Uncertain, plan.Warnings)
				}
			}
			w.Close()
			if pid, err := os.ReadFile(pidFile); err == nil && syscall.Kill(must(strconv.Atoi(string(pid))), 0) == nil {
				t.Error("the server outlived the workspace")
			}
		})
	}
}

func TestServerStartsOnFirstNeedAndIsAwaited(t *testing.T) {
	pidFile := filepath.Join(t.TempDir(), "pid")
	w := open(t, "python", python, lsp.Config{Command: []string{must(os.Executable()), "play", "slow", pidFile}})
	rename(t, w, "thing", "item")
	if _, err := os.Stat(pidFile); err == nil {
		t.Error("a plan with nothing uncertain started the server")
	}
	if plan := rename(t, w, "Door.close", "shut"); plan.EditCount() != 2 || len(plan.Uncertain) != 3 {
		t.Errorf("the plan is\n%s%v %v", plan.Diff(), plan.Uncertain, plan.Warnings)
	}
}
