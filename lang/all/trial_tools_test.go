package all

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tenon-refactor/tenon/provider"
	"github.com/tenon-refactor/tenon/refactor"
)

// TestToolTrial is TestTrial for the other writing tools. Complete plans pile up,
// and are taken back one by one if the check fails.
func TestToolTrial(t *testing.T) {
	tr := openTrial(t)
	wanted := regexp.MustCompile(os.Getenv("TENON_TRIAL_TOOLS"))
	for _, tool := range []string{"change_signature", "edit_symbol", "bulk_replace", "organize_imports", "move_file", "move_symbol", "delete_closure"} {
		if wanted.MatchString(tool) {
			t.Run(tool, func(t *testing.T) {
				random := rand.New(rand.NewPCG(uint64(setting(t, "TENON_TRIAL_SEED", 1)), uint64(len(tool))))
				(&toolTrial{trial: &trial{t, tr.workspace, tr.check}, random: random}).run(tool)
			})
		}
	}
}

type toolTrial struct {
	*trial
	random *rand.Rand
	// piled describes the plans that are applied and not yet checked.
	piled []piledPlan
	uses  int
	// unplanted is a file as it was before the present use planted an import in it.
	unplanted *provider.File
	// affected are the proven uses that the present use, a deletion, leaves behind.
	affected []refactor.Use
}

type piledPlan struct {
	what      string
	unplanted *provider.File
}

// errKept is the outcome where a planted import is not removed. It counts as partial.
var errKept = errors.New("the planted import stays")

func (tr *toolTrial) run(tool string) {
	complete, leftovers, partial, refused := 0, 0, 0, 0
	var slowest time.Duration
	for tries := 0; tr.uses < setting(tr.T, "TENON_TRIAL_COUNT", 25) && tries < 2000; tries++ {
		what, attempt := tr.draw(tool)
		if attempt == nil {
			continue
		}
		tr.uses++
		started := time.Now()
		plan, err := attempt()
		slowest = max(slowest, time.Since(started))
		var refusal *refactor.Refusal
		switch {
		case errors.As(err, &refusal) && refusal.Status != refactor.StatusUnavailable:
			refused++
			tr.Logf("refused: %s: %.300v", what, err)
		case errors.Is(err, errKept):
			partial++
			tr.Logf("partial: %s: %v", what, err)
		case err != nil:
			tr.Errorf("%s: %v", what, err)
		case plan.Complete():
			complete++
			tr.pile(what, plan)
		case tr.doubts(plan) == nil:
			leftovers++
			tr.Logf("leftovers: %s: %d, the first at %s", what, len(plan.Uncertain), plan.Uncertain[0].Place)
		default:
			partial++
			doubts := tr.doubts(plan)
			tr.Logf("partial: %s: %d, the first at %s: %s", what, len(doubts), doubts[0].Place, doubts[0].Reason)
		}
		tr.restore(tr.unplanted)
		tr.unplanted, tr.affected = nil, nil
	}
	tr.checkPile()
	tr.Logf("%d complete and checked, %d partial for proven leftover uses alone, %d otherwise partial, %d refused; the slowest took %v",
		complete, leftovers, partial, refused, slowest.Round(time.Millisecond))
}

// doubts returns what a plan lists, apart from the proven uses that a connected deletion leaves.
func (tr *toolTrial) doubts(plan *refactor.Plan) (doubts []refactor.Uncertainty) {
	for _, u := range plan.Uncertain {
		if !slices.ContainsFunc(tr.affected, func(use refactor.Use) bool { return use.Place == u.Place }) {
			doubts = append(doubts, u)
		}
	}
	return doubts
}

func (tr *toolTrial) pile(what string, plan *refactor.Plan) {
	token, err := tr.workspace.Preview(tr.Context(), plan)
	if err == nil {
		_, err = tr.workspace.Apply(tr.Context(), token)
	}
	if err != nil {
		tr.Errorf("%s: %v", what, err)
		return
	}
	tr.piled, tr.unplanted = append(tr.piled, piledPlan{what, tr.unplanted}), nil
	if len(tr.piled) == setting(tr.T, "TENON_TRIAL_PILE", 13) {
		tr.checkPile()
	}
}

// checkPile blames the earliest plan with which the check fails, and restores the tree.
func (tr *toolTrial) checkPile() {
	blamed, failing := "", true
	for ; len(tr.piled) > 0; tr.piled = tr.piled[:len(tr.piled)-1] {
		last := tr.piled[len(tr.piled)-1]
		if failing {
			out, err := tr.runCheck()
			if failing = err != nil; failing {
				blamed = fmt.Sprintf("%s breaks the check:\n%s", last.what, out[max(0, len(out)-1500):])
			}
		}
		if _, err := tr.workspace.Journal().Rollback(tr.Context(), ""); err != nil {
			tr.Fatal(err)
		}
		tr.restore(last.unplanted)
	}
	if blamed != "" {
		tr.Error(blamed)
	}
}

// A dialect is the little that the trial writes in a language.
type dialect struct {
	numberType, function string
	plants               []plant
}

var dialects = map[string]dialect{
	"typescript": {"number", "function %s() {\n  return 1;\n}", typescriptPlants},
	"python":     {"", "def %s():\n    return 1", pythonPlants},
	"java":       {"int", "class %s {\n}", javaPlants},
	"csharp":     {"int", "class %s\n{\n}", csharpPlants},
	"kotlin":     {"Int", "private fun %s(): Int {\n    return 1\n}", kotlinPlants},
	"rust":       {"u8", "#[allow(dead_code)]\nfn %s() -> u8 {\n    1\n}", rustPlants},
	"cpp":        {"int", "static int %s(void) {\n  return 1;\n}", cppPlants},
	"go":         {"int", "func %s() int {\n\treturn 1\n}", goPlants},
}

// A pick is a random file of the tree as it is now.
type pick struct {
	dialect
	file     *provider.File
	analysis provider.Analysis
	// other is another file of its language.
	other string
}

func (tr *toolTrial) pick() pick {
	snapshot, err := provider.NewStore(tr.workspace.Root()).Snapshot(tr.Context())
	if err != nil {
		tr.Fatal(err)
	}
	wanted := regexp.MustCompile(os.Getenv("TENON_TRIAL_FILES"))
	isGone := func(name string) bool { _, err := snapshot.Read(name); return err != nil } // Git still lists what was moved
	var p provider.Provider
	var paths []string
	for _, candidate := range provider.Registered() {
		if owned := snapshot.Files(func(name string) bool { return candidate.Owns(name) && wanted.MatchString(name) }); len(owned) > len(paths) {
			p, paths = candidate, slices.DeleteFunc(owned, isGone)
		}
	}
	if paths == nil {
		tr.Fatal("there is no source to sample")
	}
	file, err := snapshot.Read(paths[tr.random.IntN(len(paths))])
	if err != nil {
		tr.Fatal(err)
	}
	return pick{dialects[p.Name()], file, p.Analyze(snapshot), paths[tr.random.IntN(len(paths))]}
}

type attempt func() (*refactor.Plan, error)

func orZero[T any](result *T) *T { return cmp.Or(result, new(T)) }

// draw returns a random use of a tool, or none if the file has nothing for it.
func (tr *toolTrial) draw(tool string) (string, attempt) {
	ctx, w, p := tr.Context(), tr.workspace, tr.pick()
	name := p.file.Path()
	fresh := fmt.Sprintf("zq%d%s", tr.uses, path.Ext(name))
	if strings.HasSuffix(name, "_test.go") {
		fresh = strings.TrimSuffix(fresh, ".go") + "_test.go"
	}
	switch tool {
	case "bulk_replace":
		search := refactor.SearchRequest{Pattern: `\b(return|if) `, Replacement: "${1}  ", Regexp: true, PathPrefix: name}
		if found, err := w.Search(ctx, search); err == nil && len(found.Matches) == 0 {
			return "", nil
		}
		return name, func() (*refactor.Plan, error) {
			result, err := w.Replace(ctx, refactor.ReplaceRequest{SearchRequest: search})
			return orZero(result).Plan, err
		}
	case "organize_imports":
		return tr.drawPlanted(p)
	case "move_file":
		to := path.Join(path.Dir([]string{name, p.other}[tr.uses%2]), fresh)
		return name + " to " + to, func() (*refactor.Plan, error) {
			result, err := w.MoveFile(ctx, refactor.MoveFileRequest{From: name, To: to})
			return orZero(result).Plan, err
		}
	}
	symbols, _ := p.analysis.Symbols(ctx, provider.Query{Path: name})
	symbols = slices.DeleteFunc(symbols, func(s provider.Symbol) bool {
		if tool == "move_symbol" && path.Ext(name) == ".java" && s.Container != "" {
			return !bytes.Contains(p.file.Bytes()[s.Extent.Start:max(s.Extent.Start, s.ID.Offset)], []byte("static "))
		}
		// A public Java class is bound to its file.
		return !suits(tool, s) || tool == "move_symbol" && path.Base(name) == s.Name+".java"
	})
	if len(symbols) == 0 {
		return "", nil
	}
	return tr.drawForSymbol(tool, p, symbols[tr.random.IntN(len(symbols))], path.Join(path.Dir(name), fresh))
}

func suits(tool string, s provider.Symbol) bool {
	isTop := s.Container == "" && !slices.Contains([]provider.Kind{provider.Alias, provider.Module, provider.Parameter, provider.TypeParameter, provider.Field, provider.Method}, s.Kind)
	if ext := path.Ext(s.ID.Path); ext == ".cc" || ext == ".cpp" || ext == ".h" || ext == ".hpp" { // a namespace is a container there
		isTop = isTop || !s.Local && slices.Contains([]provider.Kind{provider.Function, provider.Struct, provider.Enum, provider.TypeAlias, provider.Constant}, s.Kind)
	}
	switch tool {
	case "change_signature":
		return s.Kind == provider.Function || s.Kind == provider.Method
	case "delete_closure":
		return isTop || s.Kind == provider.Method
	}
	return isTop
}

func (tr *toolTrial) drawForSymbol(tool string, p pick, symbol provider.Symbol, freshFile string) (string, attempt) {
	ctx, w, turn := tr.Context(), tr.workspace, tr.uses
	line, column := p.file.Position(symbol.ID.Offset)
	selector := fmt.Sprintf("%s:%d:%d", symbol.ID.Path, line, column)
	what := symbol.Name + " at " + selector
	switch tool {
	case "change_signature":
		return fmt.Sprintf("%s, %s", what, []string{"add", "add first", "remove", "swap"}[turn%4]), func() (*refactor.Plan, error) { return tr.changeSignature(selector, p, turn%4) }
	case "edit_symbol":
		request := refactor.EditSymbolRequest{Symbol: selector, Where: []refactor.Where{refactor.InsertBefore, refactor.InsertAfter, refactor.ReplaceSymbol}[turn%3], Content: fmt.Sprintf(p.function, fmt.Sprint("zq", turn))}
		if extent, _ := p.analysis.(provider.Editor).Extent(ctx, symbol.ID); request.Where == refactor.ReplaceSymbol && extent != nil {
			request.Content = string(p.file.Bytes()[extent.Start:extent.End]) + "\n\n" + request.Content
		}
		return fmt.Sprintf("%s, %s", what, request.Where), func() (*refactor.Plan, error) {
			result, err := w.EditSymbol(ctx, request)
			return orZero(result).Plan, err
		}
	case "move_symbol":
		to := []string{freshFile, p.other}[turn%2]
		return what + " to " + to, func() (*refactor.Plan, error) {
			result, err := w.MoveSymbols(ctx, refactor.MoveSymbolsRequest{Symbols: []string{selector}, To: to})
			return orZero(result).Plan, err
		}
	}
	return fmt.Sprintf("%s, connected %t", what, turn%2 == 1), func() (*refactor.Plan, error) {
		result, err := w.Delete(ctx, refactor.DeleteRequest{Symbol: selector, Connected: turn%2 == 1})
		tr.affected = orZero(result).Affected
		return orZero(result).Plan, err
	}
}

func (tr *toolTrial) changeSignature(selector string, p pick, kind int) (*refactor.Plan, error) {
	added := provider.NewParameter{Name: fmt.Sprint("zq", tr.uses), Type: p.numberType, Value: "0"}
	change := []provider.SignatureChange{{Add: &added}, {Add: &added}, {Remove: new(0)}, {Order: []int{1, 0}}}[kind]
	if kind == 1 {
		added.Position = new(0)
	}
	for {
		result, err := tr.workspace.ChangeSignature(tr.Context(), refactor.ChangeSignatureRequest{Symbol: selector, Change: change})
		var refusal *refactor.Refusal
		// An order must be as long as the list of parameters.
		if change.Order == nil || len(change.Order) > 8 || !errors.As(err, &refusal) || refusal.Status != refactor.StatusInvalidArgs {
			return orZero(result).Plan, err
		}
		change.Order = append(change.Order, len(change.Order))
	}
}
