package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tenon-refactor/tenon/contract"
	_ "github.com/tenon-refactor/tenon/lang/golang"
	_ "github.com/tenon-refactor/tenon/lang/python"
	_ "github.com/tenon-refactor/tenon/lang/rust"
	_ "github.com/tenon-refactor/tenon/lang/typescript"
	"github.com/tenon-refactor/tenon/provider"
	"github.com/tenon-refactor/tenon/refactor"
)

// A peer is a language server, the package that it is measured on, and Tenon's targets.
type peer struct {
	name, corpus, language, settings string
	command                          []string
	// symbol is renamed first, to warm both up.
	symbol string
	// The targets are shares of the server's own figures.
	cold, warm, memory float64
}

var peers = []peer{
	{
		"typescript-language-server", "rxjs", "typescript", `{"disableAutomaticTypingAcquisition": true, "tsserver": {"useSyntaxServer": "never"}}`,
		[]string{"node_modules/.bin/typescript-language-server", "--stdio"}, "src/internal/util/isFunction.ts#isFunction", 1.0 / 20, 3, 1.0 / 4,
	},
	{"pyright", "jinja2", "python", `{}`, []string{"node_modules/.bin/pyright-langserver", "--stdio"}, "jinja2/utils.py#object_type_repr", 1.0 / 20, 3, 1.0 / 4},
	{
		"rust-analyzer", "regex-syntax", "rust", `{"checkOnSave": false, "cargo": {"extraArgs": ["--offline"]}}`,
		[]string{"conda/bin/rust-analyzer"}, "src/lib.rs#is_meta_character", 1.0 / 15, 5, 1.0 / 4,
	},
	{"gopls", "go-sdk", "go", `{}`, []string{"bin/gopls", "serve"}, "mcp/transport.go#NewInMemoryTransports", 1.0 / 3, 1.0 / 10, 1.0 / 2},
}

// A sample is a declaration to rename.
type sample struct {
	site
	arguments
	// files is how many its plan edits, once that is known.
	files int
}

// beside measures Tenon and a server on the same renames.
func (b *bench) beside(ctx context.Context, p peer) ([]row, error) {
	first, samples, err := b.draw(ctx, filepath.Join(b.dir, p.corpus), p)
	if err != nil {
		return nil, err
	}
	warm, agreed, err := b.besideWarm(ctx, p, first, samples)
	if err != nil {
		return nil, err
	}
	cold, err := b.besideCold(ctx, p, slices.DeleteFunc(agreed, func(s sample) bool { return s.files < 2 }))
	return append([]row{cold}, warm...), err
}

// besideCold starts both afresh for each of a few samples, taken evenly from the
// narrowest to the widest, since a server can answer some before it has loaded.
func (b *bench) besideCold(ctx context.Context, p peer, samples []sample) (row, error) {
	if len(samples) == 0 {
		return row{}, fmt.Errorf("%s agrees on no rename across files", p.name)
	}
	slices.SortStableFunc(samples, func(x, y sample) int { return x.files - y.files })
	var ours, theirs []float64
	for run := range b.runs {
		each := samples[(2*run+1)*len(samples)/(2*b.runs)]
		s, cold, err := b.raceCold(ctx, p, each)
		if err != nil {
			return row{}, err
		}
		ours, theirs = append(ours, cold.milliseconds), append(theirs, milliseconds(time.Since(s.started)))
		s.stop()
	}
	return row{fmt.Sprintf("%s: start to a right preview across files, beside %s", p.corpus, p.name), "ms", median(ours), p.cold * median(theirs), median(theirs)}, nil
}

// raceCold renames with a fresh Tenon, and then with a fresh server, which it returns once that agrees.
func (b *bench) raceCold(ctx context.Context, p peer, each sample) (*server, coldRename, error) {
	cold, err := b.renameCold(ctx, filepath.Join(b.dir, p.corpus), each.arguments, 1)
	if err != nil {
		return nil, cold, err
	}
	s, err := b.startServer(ctx, p)
	if err != nil {
		return nil, cold, err
	}
	if err := s.awaitRight(ctx, each.site, each.NewName, cold.answer); err != nil {
		s.stop()
		return nil, cold, err
	}
	return s, cold, nil
}

// besideWarm counts a sample's time only where both make the same edits, and returns those
// samples. The server is stopped before Tenon starts, so that they do not compete.
func (b *bench) besideWarm(ctx context.Context, p peer, first sample, samples []sample) (_ []row, agreed []sample, _ error) {
	s, _, err := b.raceCold(ctx, p, first)
	if err != nil {
		return nil, nil, err
	}
	err = s.awaitLoaded(ctx)
	sites, took := make([][]site, len(samples)), make([]time.Duration, len(samples))
	for i := 0; i < len(samples) && err == nil; i++ {
		sites[i], took[i], err = s.rename(ctx, samples[i].site, samples[i].NewName)
	}
	memory := s.peakMegabytes()
	if s.stop(); err != nil {
		return nil, nil, err
	}
	t, err := b.startTenon(ctx, s.root)
	if err != nil {
		return nil, nil, err
	}
	defer t.stop()
	var ours, theirs []float64
	for i, each := range append([]sample{first}, samples...) {
		a, err := t.call(ctx, "rename_symbol", each.arguments)
		if err != nil {
			return nil, nil, err
		}
		if each.files = len(a.Plan.Files); i > 0 && a.agrees(sites[i-1]) {
			ours, theirs, agreed = append(ours, milliseconds(a.took)), append(theirs, milliseconds(took[i-1])), append(agreed, each)
		}
	}
	return []row{
		{fmt.Sprintf("%s: warm median, on the %d of %d with the same edits", p.corpus, len(ours), len(samples)), "ms", median(ours), p.warm * median(theirs), median(theirs)},
		{p.corpus + ": peak memory", "MB", t.peakMegabytes(), p.memory * memory, memory},
	}, agreed, nil
}

// strataInTurn has top-level declarations, members and locals in the shares of the accuracy samples.
var strataInTurn = []int{0, 1, 2, 0, 1, 2, 0, 1, 2, 0, 1, 2, 0, 1, 1}

// draw returns the peer's own symbol, and a seeded sample of the declarations that are
// outside tests, used somewhere, and can be renamed.
func (b *bench) draw(ctx context.Context, dir string, p peer) (first sample, samples []sample, _ error) {
	workspace, err := refactor.Open(dir)
	if err != nil {
		return first, nil, err
	}
	defer workspace.Close()
	snapshot, err := workspace.Snapshot(ctx)
	if err != nil {
		return first, nil, err
	}
	language := workspace.Providers()[slices.IndexFunc(workspace.Providers(), func(l provider.Provider) bool { return l.Name() == p.language })]
	analysis := language.Analyze(snapshot)
	var strata [3][]sample
	for _, path := range snapshot.Files(language.Owns) {
		if strings.HasSuffix(path, "_test.go") {
			continue
		}
		file, _ := snapshot.Read(path) // one that cannot be read has no symbols
		symbols, _ := analysis.Symbols(ctx, provider.Query{Path: path})
		for _, symbol := range symbols {
			stratum := 0
			if symbol.Local || symbol.Kind == provider.Parameter || symbol.Kind == provider.TypeParameter {
				stratum = 2
			} else if symbol.Container != "" {
				stratum = 1
			}
			if strata[stratum] = append(strata[stratum], sampleOf(file, symbol)); path+"#"+symbol.Name == p.symbol {
				first = sampleOf(file, symbol)
			}
		}
	}
	random := rand.New(rand.NewPCG(1, 0))
	for len(samples) < b.samples && ctx.Err() == nil {
		stratum := strata[strataInTurn[len(samples)%len(strataInTurn)]]
		drawn := stratum[random.IntN(len(stratum))]
		if plan, err := workspace.Rename(ctx, refactor.RenameRequest{Symbol: drawn.Symbol, NewName: drawn.NewName}); err == nil && plan.EditCount() > 1 {
			samples = append(samples, drawn)
		}
	}
	return first, samples, ctx.Err()
}

func sampleOf(file *provider.File, symbol provider.Symbol) sample {
	line, column := file.Position(symbol.ID.Offset)
	before, suffix := string(file.Bytes()[symbol.ID.Offset-column+1:symbol.ID.Offset]), "zq"
	if strings.ToUpper(symbol.Name) == symbol.Name {
		suffix = "ZQ"
	}
	return sample{
		site:      site{file.Path(), line - 1, contract.UTF16Length(before)},
		arguments: arguments{Symbol: fmt.Sprintf("%s:%d:%d", file.Path(), line, column), NewName: symbol.Name + suffix},
	}
}
