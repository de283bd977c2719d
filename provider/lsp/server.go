package lsp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/sourcegraph/jsonrpc2"
)

// settings are read by the servers that know them. The syntax server of tsserver
// answers from open files alone, and the others would download or build.
const settings = `{"disableAutomaticTypingAcquisition": true, "tsserver": {"useSyntaxServer": "never"}, "checkOnSave": false}`

const capabilities = `{
	"general": {"positionEncodings": ["utf-8", "utf-16"]},
	"textDocument": {"definition": {"linkSupport": true}},
	"window": {"workDoneProgress": true},
	"experimental": {"serverStatusNotification": true}
}`

const pollInterval = 20 * time.Millisecond

// A server is one running language server.
type server struct {
	root    string
	process *exec.Cmd
	conn    *jsonrpc2.Conn
	// state is the files as the server was last told of them; versions has the open ones.
	state    state
	versions map[string]int

	mu sync.Mutex
	// pyright and rust-analyzer answer wrongly, not late, until they announce that they have loaded.
	announces, announced bool
	initialized, utf8    bool
	working              map[string]bool
	failure              error
}

type pipes struct {
	io.Reader
	io.WriteCloser
}

type silent struct{}

func (silent) Printf(string, ...any) {}

func start(command []string, root string, files state) (*server, error) {
	s := &server{root: root, process: exec.Command(command[0], command[1:]...), state: files, versions: map[string]int{}, working: map[string]bool{}}
	s.process.Dir = root
	ownGroup(s.process)
	input, inputErr := s.process.StdinPipe()
	output, outputErr := s.process.StdoutPipe()
	if err := errors.Join(inputErr, outputErr); err != nil {
		return nil, err
	}
	if err := s.process.Start(); err != nil {
		return nil, err
	}
	stream := jsonrpc2.NewBufferedStream(pipes{output, input}, jsonrpc2.VSCodeObjectCodec{})
	s.conn = jsonrpc2.NewConn(context.Background(), stream, s, jsonrpc2.SetLogger(silent{}))
	go s.initialize() // it ends with the connection
	return s, nil
}

func (s *server) initialize() {
	type folder struct {
		URI  string `json:"uri"`
		Name string `json:"name"`
	}
	params := struct {
		ProcessID    int             `json:"processId"`
		RootURI      string          `json:"rootUri"`
		Folders      []folder        `json:"workspaceFolders"`
		Capabilities json.RawMessage `json:"capabilities"`
		Options      json.RawMessage `json:"initializationOptions"`
	}{os.Getpid(), uriOf(s.root), []folder{{uriOf(s.root), "root"}}, json.RawMessage(capabilities), json.RawMessage(settings)}
	var result struct {
		Capabilities struct{ PositionEncoding string }
		ServerInfo   struct{ Name string }
	}
	err := s.conn.Call(context.Background(), "initialize", params, &result)
	if err == nil {
		err = s.conn.Notify(context.Background(), "initialized", struct{}{})
	}
	encoding := result.Capabilities.PositionEncoding
	if err == nil && encoding != "" && encoding != "utf-8" && encoding != "utf-16" {
		err = fmt.Errorf("it counts positions in %s, which was not offered", encoding)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.initialized, s.utf8, s.failure = true, encoding == "utf-8", err
	s.announces = s.announces || announcer.MatchString(result.ServerInfo.Name)
}

var (
	announcer     = regexp.MustCompile(`(?i)^(rust-analyzer|(based)?pyright)`)
	pyrightLoaded = regexp.MustCompile(`^(Found \d+ source file|No source files found)`)
)

// Handle takes the server's own messages.
func (s *server) Handle(ctx context.Context, conn *jsonrpc2.Conn, request *jsonrpc2.Request) {
	var params struct {
		Message   string
		Quiescent bool
		Token     json.RawMessage
		Value     struct{ Kind string }
		Items     []struct{}
	}
	if request.Params != nil {
		_ = json.Unmarshal(*request.Params, &params) // messages of other shapes are of no interest
	}
	if !request.Notif {
		var result json.RawMessage
		if request.Method == "workspace/configuration" {
			result = json.RawMessage("[" + strings.TrimSuffix(strings.Repeat(settings+",", len(params.Items)), ",") + "]")
		}
		// Replying here could block the reading of a server that is blocked on writing.
		go func() { _ = conn.Reply(ctx, request.ID, result) }()
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	switch request.Method {
	case "experimental/serverStatus":
		s.announces, s.announced = true, params.Quiescent
	case "window/logMessage":
		s.announces = s.announces || announcer.MatchString(params.Message)
		s.announced = s.announced || pyrightLoaded.MatchString(params.Message)
	case "$/progress":
		if params.Value.Kind == "end" {
			delete(s.working, string(params.Token))
		} else {
			s.working[string(params.Token)] = true
		}
	}
}

func (s *server) isLoaded() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.initialized && s.failure == nil && (s.announced || !s.announces && len(s.working) == 0)
}

func (s *server) isDead() bool { return s.death() != nil }

func (s *server) death() error {
	select {
	case <-s.conn.DisconnectNotify():
		return fmt.Errorf("%s exited", s.process.Args[0])
	default:
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.failure
}

func (s *server) awaitLoaded(ctx context.Context) error {
	for !s.isLoaded() {
		if err := s.death(); err != nil {
			return err
		}
		if err := pause(ctx); err != nil {
			return err
		}
	}
	return nil
}

func pause(ctx context.Context) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(pollInterval):
		return nil
	}
}

// bounded runs an exchange that a server which has stopped reading would block for good.
func (s *server) bounded(ctx context.Context, exchange func() error) error {
	done := make(chan error, 1)
	go func() { done <- exchange() }()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		killGroup(s.process)
		<-done
		return ctx.Err()
	}
}

// stop ends the server without ceremony, since it holds nothing of ours.
func (s *server) stop() {
	killGroup(s.process)
	_ = s.process.Wait() // it reports the kill
	_ = s.conn.Close()
}
