package lsp

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"unicode/utf8"

	"github.com/sourcegraph/jsonrpc2"

	"github.com/tenon-refactor/tenon/provider"
)

// A state is the hashes of the files that a server's answers depend on. Reading
// them through the snapshot makes them part of the plan's evidence too.
type state struct {
	sources, manifests map[string][sha256.Size]byte
}

func isManifest(name string) bool {
	return slices.Contains([]string{".json", ".toml", ".mod", ".work", ".cfg"}, path.Ext(name))
}

func stateOf(c provider.Consultation) state {
	hashes := func(match func(string) bool) map[string][sha256.Size]byte {
		all := map[string][sha256.Size]byte{}
		for _, name := range c.Snapshot.Files(match) {
			if file, err := c.Snapshot.Read(name); err == nil {
				all[name] = file.Hash()
			}
		}
		return all
	}
	return state{hashes(c.Provider.Owns), hashes(isManifest)}
}

// sameProject reports whether only the contents of sources differ. A server
// learns of other changes in its own time, so it is started again instead.
func (s state) sameProject(other state) bool {
	return maps.Equal(s.manifests, other.manifests) &&
		maps.EqualFunc(s.sources, other.sources, func(_, _ [sha256.Size]byte) bool { return true })
}

// catchUp hands the server each file that has changed, whoever changed it.
func (s *server) catchUp(ctx context.Context, snapshot *provider.Snapshot, now state) error {
	for name, hash := range now.sources {
		if s.state.sources[name] == hash {
			continue
		}
		file, err := snapshot.Read(name)
		if err == nil {
			err = s.send(ctx, file)
		}
		if err != nil {
			return err
		}
		s.state.sources[name] = hash
	}
	return nil
}

type document struct {
	URI        string  `json:"uri"`
	LanguageID string  `json:"languageId,omitempty"`
	Version    int     `json:"version,omitempty"`
	Text       *string `json:"text,omitempty"`
}

type contentChange struct {
	Text string `json:"text"`
}

type documentParams struct {
	Document document        `json:"textDocument"`
	Changes  []contentChange `json:"contentChanges,omitempty"`
	Position *position       `json:"position,omitempty"`
}

var languageIDs = map[string]string{
	".ts": "typescript", ".mts": "typescript", ".cts": "typescript", ".tsx": "typescriptreact",
	".js": "javascript", ".mjs": "javascript", ".cjs": "javascript", ".jsx": "javascriptreact",
	".py": "python", ".pyi": "python", ".pyw": "python", ".rs": "rust", ".cs": "csharp", ".kt": "kotlin",
	".cc": "cpp", ".cxx": "cpp", ".h": "cpp", ".hh": "cpp", ".hpp": "cpp", ".hxx": "cpp", ".inl": "cpp", ".ipp": "cpp", ".tpp": "cpp",
}

func (s *server) uri(file *provider.File) string { return uriOf(filepath.Join(s.root, file.Path())) }

// send opens a file, or replaces the text of one that is open.
func (s *server) send(ctx context.Context, file *provider.File) error {
	s.versions[file.Path()]++
	method, text := "textDocument/didChange", string(file.Bytes())
	params := documentParams{Document: document{URI: s.uri(file), Version: s.versions[file.Path()]}, Changes: []contentChange{{text}}}
	if params.Document.Version == 1 {
		extension := path.Ext(file.Path())
		method, params.Changes, params.Document.Text = "textDocument/didOpen", nil, &text
		if params.Document.LanguageID = languageIDs[extension]; params.Document.LanguageID == "" && extension != "" {
			params.Document.LanguageID = extension[1:]
		}
	}
	return s.bounded(ctx, func() error { return s.conn.Notify(ctx, method, params) })
}

// A target is a Location or a LocationLink.
type target struct {
	URI                  string
	Range                textRange
	TargetURI            string
	TargetSelectionRange textRange
}

func (s *server) definitions(ctx context.Context, snapshot *provider.Snapshot, site provider.Location) ([]provider.Location, error) {
	file, err := snapshot.Read(site.Path)
	if err != nil || !utf8.Valid(file.Bytes()) {
		return nil, nil // JSON cannot carry the text, so positions in it could not be agreed on
	}
	if s.versions[file.Path()] == 0 {
		if err := s.send(ctx, file); err != nil {
			return nil, err
		}
	}
	at := s.positionOf(file.Bytes(), site.Start)
	targets, err := s.ask(ctx, documentParams{Document: document{URI: s.uri(file)}, Position: &at})
	var locations []provider.Location
	for _, t := range targets {
		if t.TargetURI != "" {
			t.URI, t.Range = t.TargetURI, t.TargetSelectionRange
		}
		declaring, err := snapshot.Read(pathOf(t.URI))
		if err != nil {
			return nil, nil // half an answer is none
		}
		span := provider.Span{Start: s.offsetOf(declaring.Bytes(), t.Range.Start), End: s.offsetOf(declaring.Bytes(), t.Range.End)}
		locations = append(locations, provider.Location{Path: declaring.Path(), Span: span})
	}
	return locations, err
}

// The errors by which a server asks to be asked again.
const (
	requestCancelled = -32800
	serverCancelled  = -32802
)

func (s *server) ask(ctx context.Context, params documentParams) ([]target, error) {
	for {
		var result json.RawMessage
		var declined *jsonrpc2.Error
		err := s.awaitLoaded(ctx)
		if err == nil {
			err = s.bounded(ctx, func() error { return s.conn.Call(ctx, "textDocument/definition", params, &result) })
		}
		switch {
		case errors.As(err, &declined) && serverCancelled <= declined.Code && declined.Code <= requestCancelled:
			if err := pause(ctx); err != nil {
				return nil, err
			}
			continue
		case declined != nil:
			return nil, nil
		case err != nil:
			return nil, err
		case len(result) > 0 && result[0] == '{':
			result = slices.Concat([]byte("["), result, []byte("]"))
		}
		var targets []target
		if len(result) > 0 {
			err = json.Unmarshal(result, &targets)
		}
		return targets, err
	}
}
