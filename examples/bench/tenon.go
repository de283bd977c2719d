package main

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/sourcegraph/jsonrpc2"
)

// A tenon is the stock binary as an MCP server.
type tenon struct {
	*process
	greeting json.RawMessage
	// notices counts its notifications of progress.
	notices atomic.Int64
}

func (b *bench) startTenon(ctx context.Context, dir string, flags ...string) (t *tenon, err error) {
	t = new(tenon)
	args := append([]string{b.tenon, "mcp", "."}, flags...)
	t.process, err = start(ctx, dir, args, []string{"TENON_ALLOW_SOURCE_EDITS=1"}, jsonrpc2.NewPlainObjectStream, func(*jsonrpc2.Request) json.RawMessage {
		t.notices.Add(1)
		return nil
	})
	if err != nil {
		return nil, err
	}
	hello := json.RawMessage(`{"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "bench", "version": "1"}}`)
	if err := t.Call(ctx, "initialize", hello, &t.greeting); err != nil {
		t.stop()
		return nil, err
	}
	return t, t.Notify(ctx, "notifications/initialized", struct{}{})
}

type arguments struct {
	Symbol  string `json:"symbol,omitempty"`
	NewName string `json:"new_name,omitempty"`
	Mode    string `json:"mode,omitempty"`
	Token   string `json:"confirm_token,omitempty"`
	Pattern string `json:"pattern,omitempty"`
	With    string `json:"replacement,omitempty"`

	Name      string `json:"name,omitempty"`
	Direction string `json:"direction,omitempty"`
	Statement string `json:"statement,omitempty"`
}

type answer struct {
	Status, Reason, ConfirmToken string
	Candidates                   []string
	TotalEdits                   int
	Mentions                     []struct {
		File string
		Line int
	}
	Plan struct {
		Files []struct {
			Path  string
			Edits []struct{ StartLine, StartChar int }
		}
	}

	text string
	took time.Duration
}

func (t *tenon) call(ctx context.Context, tool string, args arguments) (*answer, error) {
	params := struct {
		Name      string          `json:"name"`
		Arguments arguments       `json:"arguments"`
		Meta      json.RawMessage `json:"_meta"`
	}{tool, args, json.RawMessage(`{"progressToken": 1}`)}
	var result struct{ Content []struct{ Text string } }
	started := time.Now()
	if err := t.Call(ctx, "tools/call", params, &result); err != nil || len(result.Content) == 0 {
		return nil, fmt.Errorf("%s: %w", tool, err)
	}
	a := &answer{text: result.Content[0].Text, took: time.Since(started)}
	return a, json.Unmarshal([]byte(a.text), a)
}

// sites returns where the plan's edits start.
func (a *answer) sites() (sites []site) {
	for _, file := range a.Plan.Files {
		for _, edit := range file.Edits {
			sites = append(sites, site{file.Path, edit.StartLine - 1, edit.StartChar})
		}
	}
	slices.SortFunc(sites, site.compare)
	return sites
}

// agrees reports whether a server edits the same sites, apart from the comments that Tenon only lists.
func (a *answer) agrees(theirs []site) bool {
	ours := a.sites()
	for _, m := range a.Mentions {
		theirs = slices.DeleteFunc(slices.Clone(theirs), func(s site) bool { return s.path == m.File && s.Line == m.Line-1 && !slices.Contains(ours, s) })
	}
	return ours != nil && slices.Equal(ours, theirs)
}

// A coldRename is the median of some runs from the start of the process to a preview.
type coldRename struct {
	*answer
	milliseconds, megabytes float64
	notices                 int64
}

func (b *bench) renameCold(ctx context.Context, dir string, args arguments, runs int) (c coldRename, _ error) {
	var times, peaks []float64
	for range runs {
		t, err := b.startTenon(ctx, dir)
		if err != nil {
			return c, err
		}
		asked := time.Since(t.started)
		c.answer, err = t.call(ctx, "rename_symbol", args)
		peaks, c.notices = append(peaks, t.peakMegabytes()), t.notices.Load()
		if t.stop(); err != nil {
			return c, err
		} else if c.Status != "PLANNED" {
			return c, fmt.Errorf("%s: %s: %s", args.Symbol, c.Status, c.Reason)
		}
		times = append(times, milliseconds(asked+c.took))
	}
	c.milliseconds, c.megabytes = median(times), median(peaks)
	return c, nil
}
