package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/sourcegraph/jsonrpc2"
)

// large measures cold renames in CPython's library, and in ten copies of it.
func (b *bench) large(ctx context.Context) ([]row, error) {
	dir := filepath.Join(b.dir, "cpython")
	grep, err := b.ripgrep(ctx, dir, "urlsplit")
	if err != nil {
		return nil, err
	}
	rare, err := b.renameCold(ctx, dir, arguments{Symbol: "urllib/parse.py#urlsplit", NewName: "split_url"}, b.runs)
	if err != nil {
		return nil, err
	}
	tenfold, err := b.renameCold(ctx, filepath.Join(b.dir, "tenfold"), arguments{Symbol: "copy0/urllib/parse.py#urlsplit", NewName: "split_url"}, b.runs)
	if err != nil {
		return nil, err
	}
	rows := []row{
		{"cpython: cold `urlsplit`, beside `rg -lw`", "ms", rare.milliseconds, 20 * grep, grep},
		{"cpython: its memory", "MB", rare.megabytes, 150, 0},
		{"ten copies: cold `urlsplit`", "ms", tenfold.milliseconds, 10 * rare.milliseconds, 0},
		{"ten copies: its memory", "MB", tenfold.megabytes, 10 * rare.megabytes, 0},
	}
	members := []arguments{{Symbol: "threading.py#Thread.name", NewName: "title"}, {Symbol: "queue.py#Queue.get", NewName: "take"}}
	for _, member := range members {
		common, err := b.renameCold(ctx, dir, member, 1)
		if err != nil {
			return nil, err
		}
		rows = append(rows,
			row{fmt.Sprintf("cpython: cold `%s`, with %d notices of progress", member.Symbol, common.notices), "ms", common.milliseconds, 10_000, 0},
			row{"cpython: its memory", "MB", common.megabytes, 1024, 0})
	}
	stopped, err := b.cancel(ctx, dir, members[0])
	return append(rows, row{"cpython: from a cancellation to the end of that work", "ms", milliseconds(stopped), 1000, 0}), err
}

func (b *bench) ripgrep(ctx context.Context, dir, word string) (float64, error) {
	var times []float64
	for range 2*b.runs + 1 {
		started := time.Now()
		if _, err := exec.CommandContext(ctx, filepath.Join(b.dir, "peers/conda/bin/rg"), "-lw", word, dir).Output(); err != nil {
			return 0, err
		}
		times = append(times, milliseconds(time.Since(started)))
	}
	return median(times), nil
}

// cancel stops a rename after a second, and returns how long the server then takes to answer it.
func (b *bench) cancel(ctx context.Context, dir string, args arguments) (time.Duration, error) {
	t, err := b.startTenon(ctx, dir)
	if err != nil {
		return 0, err
	}
	defer t.stop()
	params := json.RawMessage(fmt.Sprintf(`{"name": "rename_symbol", "arguments": {"symbol": %q, "new_name": %q}}`, args.Symbol, args.NewName))
	call, err := t.DispatchCall(ctx, "tools/call", params, jsonrpc2.PickID(jsonrpc2.ID{Num: 99}))
	if err != nil {
		return 0, err
	}
	time.Sleep(time.Second)
	cancelled := time.Now()
	if err := t.Notify(ctx, "notifications/cancelled", json.RawMessage(`{"requestId": 99}`)); err != nil {
		return 0, err
	}
	_ = call.Wait(ctx, nil) // any answer is the end of it
	return time.Since(cancelled), ctx.Err()
}
