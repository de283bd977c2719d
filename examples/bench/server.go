package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/sourcegraph/jsonrpc2"
)

// A site is where a name starts. Line and character count from 0, the character in UTF-16.
type site struct {
	path      string
	Line      int `json:"line"`
	Character int `json:"character"`
}

func (s site) compare(t site) int {
	return cmp.Or(cmp.Compare(s.path, t.path), s.Line-t.Line, s.Character-t.Character)
}

// A server is a language server, with its downloads off.
type server struct {
	*process
	peer peer
	root string
	// opened is nil for a server that is not told of open files.
	opened map[string]bool
	loaded chan struct{}
}

func (b *bench) startServer(ctx context.Context, p peer) (s *server, err error) {
	s = &server{peer: p, root: filepath.Join(b.dir, p.corpus), loaded: make(chan struct{}, 1)}
	// These two know a project only through its open files.
	if b.open || p.language == "typescript" || p.language == "python" {
		s.opened = map[string]bool{}
	}
	args := append([]string{filepath.Join(b.dir, "peers", p.command[0])}, p.command[1:]...)
	env := []string{"GOPROXY=off", "GOTOOLCHAIN=local", "CARGO_NET_OFFLINE=true", "RUST_SRC_PATH=" + filepath.Join(b.dir, "peers", "rust-library")}
	framed := func(pipes io.ReadWriteCloser) jsonrpc2.ObjectStream {
		return jsonrpc2.NewBufferedStream(pipes, jsonrpc2.VSCodeObjectCodec{})
	}
	if s.process, err = start(ctx, s.root, args, env, framed, s.hear); err != nil {
		return nil, err
	}
	hello := fmt.Sprintf(`{"processId": %d, "rootUri": %q, "workspaceFolders": [{"uri": %[2]q, "name": "root"}], "capabilities": %s, "initializationOptions": %s}`,
		os.Getpid(), "file://"+s.root, `{"experimental": {"serverStatusNotification": true}}`, p.settings)
	if err := s.Call(ctx, "initialize", json.RawMessage(hello), nil); err != nil {
		s.stop()
		return nil, err
	}
	return s, s.Notify(ctx, "initialized", struct{}{})
}

// hear notes when rust-analyzer has loaded.
func (s *server) hear(request *jsonrpc2.Request) json.RawMessage {
	var status struct{ Quiescent bool }
	if request.Method == "experimental/serverStatus" && json.Unmarshal(*request.Params, &status) == nil && status.Quiescent && len(s.loaded) == 0 {
		s.loaded <- struct{}{}
	}
	return nil
}

// awaitLoaded waits for rust-analyzer, which alone gives some right answers while it loads.
func (s *server) awaitLoaded(ctx context.Context) error {
	if s.peer.language != "rust" {
		return nil
	}
	select {
	case <-s.loaded:
		return nil
	case <-s.DisconnectNotify():
		return fmt.Errorf("%s ended before it had loaded", s.peer.name)
	case <-ctx.Done():
		return ctx.Err()
	}
}

type document struct {
	URI      string `json:"uri"`
	Language string `json:"languageId,omitempty"`
	Version  int    `json:"version,omitempty"`
	Text     string `json:"text,omitempty"`
}

type documentParams struct {
	Document document `json:"textDocument"`
	Position *site    `json:"position,omitempty"`
	NewName  string   `json:"newName,omitempty"`
}

type textEdit struct{ Range struct{ Start site } }

// rename returns the sites that the server would edit, which are none if it refuses.
// Opening the file is not timed.
func (s *server) rename(ctx context.Context, at site, newName string) (sites []site, took time.Duration, err error) {
	uri := "file://" + filepath.Join(s.root, at.path)
	if s.opened != nil && !s.opened[at.path] {
		text, err := os.ReadFile(filepath.Join(s.root, at.path))
		if err == nil {
			err = s.Notify(ctx, "textDocument/didOpen", documentParams{Document: document{uri, s.peer.language, 1, string(text)}})
		}
		if s.opened[at.path] = true; err != nil {
			return nil, 0, err
		}
	}
	var result struct {
		Changes         map[string][]textEdit
		DocumentChanges []struct {
			TextDocument document
			Edits        []textEdit
		}
	}
	started := time.Now()
	err = s.Call(ctx, "textDocument/rename", documentParams{document{URI: uri}, &at, newName}, &result)
	if _, isRefusal := errors.AsType[*jsonrpc2.Error](err); isRefusal {
		err = nil
	}
	took = time.Since(started)
	add := func(uri string, edits []textEdit) {
		for _, edit := range edits {
			edit.Range.Start.path = strings.TrimPrefix(uri, "file://"+s.root+"/")
			sites = append(sites, edit.Range.Start)
		}
	}
	for uri, edits := range result.Changes {
		add(uri, edits)
	}
	for _, change := range result.DocumentChanges {
		add(change.TextDocument.URI, change.Edits)
	}
	slices.SortFunc(sites, site.compare)
	return slices.Compact(sites), took, err
}

// awaitRight asks until the server agrees with Tenon, since some answer while they load.
func (s *server) awaitRight(ctx context.Context, at site, newName string, ours *answer) error {
	for {
		sites, _, err := s.rename(ctx, at, newName)
		if err != nil || ours.agrees(sites) {
			return err
		} else if time.Since(s.started) > 2*time.Minute {
			return fmt.Errorf("%s edits %d sites and Tenon %d, so neither time counts", s.peer.name, len(sites), len(ours.sites()))
		}
		time.Sleep(20 * time.Millisecond)
	}
}
