package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/tiktoken-go/tokenizer"
)

// sevenEdits has two functions of one name, so the first call gives candidates.
var sevenEdits = map[string]string{
	"src/core.ts":  "// resolve doubles its input\nexport function resolve(n: number): number {\n  return n * 2;\n}\n\nexport const resolveAll = (all: number[]) => all.map(resolve);\n",
	"src/view.ts":  "import { resolve } from './core';\n\nexport const label = 'resolve: ' + resolve(1);\n",
	"src/main.ts":  "import { resolve, resolveAll } from './core';\n\nconsole.log(resolve(1), resolveAll([3]));\nconsole.log(resolve(2));\n",
	"src/paths.ts": "export function resolve(path: string): string {\n  return '/' + path;\n}\n",
}

// tokens counts what an agent reads and writes, in o200k_base.
func (b *bench) tokens(ctx context.Context) ([]row, error) {
	codec, err := tokenizer.Get(tokenizer.O200kBase)
	if err != nil {
		return nil, err
	}
	count := func(texts ...string) (total float64) {
		for _, text := range texts {
			n, _ := codec.Count(text) // any text has tokens
			total += float64(n)
		}
		return total
	}
	dir, err := layOut(sevenEdits)
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	small, exchange, err := b.converse(ctx, dir, "rename", renameInThreeCalls)
	if err != nil {
		return nil, err
	}
	whole, long, err := b.converse(ctx, dir, "refactor", func(ctx context.Context, t *tenon) ([]string, error) { return longAnswers(ctx, t, dir) })
	if err != nil {
		return nil, err
	}
	_, graphs, err := b.converse(ctx, dir, "graph", longGraphAnswers)
	longest := 0.0
	for _, text := range append(long, graphs...) {
		longest = max(longest, count(text))
	}
	return []row{
		{"`--profile=rename`: initialise result and tool list", "tokens", count(small...), 450, 0},
		{"that, and a rename of seven edits in three calls", "tokens", count(small...) + count(exchange...), 1100, 0},
		{"the list of 12 tools", "tokens", count(whole[1]), 2500, 0},
		{"the longest text answer, about 3,000 uses", "tokens", longest, 4000, 0},
	}, err
}

func layOut(files map[string]string) (string, error) {
	dir, err := os.MkdirTemp("", "app-")
	if err == nil {
		err = os.Mkdir(filepath.Join(dir, "src"), 0o755)
	}
	for name, text := range files {
		if err == nil {
			err = os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644)
		}
	}
	return dir, err
}

// converse returns a profile's initialise result and tool list, and what talk exchanges after them.
func (b *bench) converse(ctx context.Context, dir, profile string, talk func(context.Context, *tenon) ([]string, error)) (opening, rest []string, _ error) {
	t, err := b.startTenon(ctx, dir, "--profile="+profile, "--output=text")
	if err != nil {
		return nil, nil, err
	}
	defer t.stop()
	var list json.RawMessage
	if err = t.Call(ctx, "tools/list", struct{}{}, &list); err == nil {
		rest, err = talk(ctx, t)
	}
	return []string{string(t.greeting), string(list)}, rest, err
}

// renameInThreeCalls asks by name, previews a candidate and applies it.
func renameInThreeCalls(ctx context.Context, t *tenon) (exchange []string, _ error) {
	args := arguments{Symbol: "resolve", NewName: "locate"}
	for _, status := range []string{"NOT_FOUND", "PLANNED", "APPLIED"} {
		a, err := t.call(ctx, "rename_symbol", args)
		if err != nil {
			return nil, err
		} else if a.Status != status || status == "APPLIED" && a.TotalEdits != 7 {
			return nil, fmt.Errorf("want %s, got %s", status, a.text)
		}
		sent, _ := json.Marshal(args) // strings always encode
		if exchange = append(exchange, string(sent), a.text); status == "NOT_FOUND" {
			args.Symbol = a.Candidates[0]
		} else {
			args.Mode, args.Token = "apply", a.ConfirmToken
		}
	}
	return exchange, nil
}

// longAnswers asks about a member with very many proven uses, uncertain ones, mentions and namesakes.
func longAnswers(ctx context.Context, t *tenon, dir string) (texts []string, _ error) {
	for i := range 300 {
		text := "import { Box } from './box';\nexport function f(b: Box, x: any, size = 1) {\n" + strings.Repeat("  use(b.size, x.size, [0x1f3a, 7], '大きさ'); // size\n", 10) + "}\n"
		if i == 0 {
			text = "export class Box { size = 1 }\n"
		}
		if err := os.WriteFile(filepath.Join(dir, "src", strings.TrimPrefix(fmt.Sprintf("%dbox.ts", i), "0")), []byte(text), 0o644); err != nil {
			return nil, err
		}
	}
	for _, call := range []struct {
		tool string
		arguments
	}{
		{"rename_symbol", arguments{Symbol: "size", NewName: "width"}},
		{"rename_symbol", arguments{Symbol: "Box.size", NewName: "width"}},
		{"delete_readiness", arguments{Symbol: "Box.size"}},
		{"delete_closure", arguments{Symbol: "Box.size"}},
		{"bulk_replace", arguments{Pattern: "size", With: "width"}},
	} {
		a, err := t.call(ctx, call.tool, call.arguments)
		if err != nil {
			return nil, err
		}
		texts = append(texts, a.text)
	}
	return texts, nil
}

// longGraphAnswers asks the graph about the files that longAnswers wrote.
func longGraphAnswers(ctx context.Context, t *tenon) (texts []string, _ error) {
	for tool, args := range map[string]arguments{
		"impact":  {Symbol: "Box.size", Direction: "upstream"},
		"context": {Name: "Box.size"},
		"cypher":  {Statement: "MATCH (n) RETURN n"},
	} {
		a, err := t.call(ctx, tool, args)
		if err != nil {
			return nil, err
		}
		texts = append(texts, a.text)
	}
	return texts, nil
}
