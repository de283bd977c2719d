package all

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/tenon-refactor/tenon/provider"
	"github.com/tenon-refactor/tenon/refactor"
)

// TestTrial renames sampled symbols in any repository, and runs that project's own
// build or tests on every complete plan. docs/accuracy.md lists its variables.
func TestTrial(t *testing.T) {
	tr := openTrial(t)
	var batches [][]sample
	partial, refused, complete := 0, 0, 0
	for _, s := range tr.samples() {
		if complete == setting(t, "TENON_TRIAL_COUNT", 200) {
			break
		}
		switch plan, err := tr.workspace.Rename(t.Context(), s.RenameRequest); {
		case err != nil:
			refused++
			t.Logf("refused %s %s: %v", s.name, s.Symbol, err)
		case !plan.Complete():
			partial++
			t.Logf("partial %s %s: %d, the first at %s: %s", s.name, s.Symbol, len(plan.Uncertain), plan.Uncertain[0].Place, plan.Uncertain[0].Reason)
		default:
			complete++
			batches = place(batches, s)
		}
	}
	for _, batch := range batches {
		tr.settle(batch)
	}
	t.Logf("%d complete and checked, %d partial, %d refused", complete, partial, refused)
	if complete == 0 {
		t.Error("no plan was complete")
	}
}

func openTrial(t *testing.T) *trial {
	dir, check := os.Getenv("TENON_TRIAL_DIR"), os.Getenv("TENON_TRIAL_CHECK")
	if dir == "" || check == "" {
		t.Skip("set TENON_TRIAL_DIR and TENON_TRIAL_CHECK to run it")
	}
	workspace, err := refactor.Open(dir, refactor.AllowWrites(), refactor.WithStateDir(t.TempDir()))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { workspace.Close() })
	tr := &trial{t, workspace, check}
	if out, err := tr.runCheck(); err != nil {
		t.Fatalf("the check fails before any change: %v\n%s", err, out)
	}
	return tr
}

type trial struct {
	*testing.T
	workspace *refactor.Workspace
	check     string
}

type sample struct {
	refactor.RenameRequest
	name string
}

func setting(t *testing.T, name string, otherwise int) int {
	value, err := strconv.Atoi(cmp.Or(os.Getenv(name), strconv.Itoa(otherwise)))
	if err != nil {
		t.Fatalf("%s: %v", name, err)
	}
	return value
}

// samples takes top-level symbols, members and locals in turn, each in random order.
func (tr *trial) samples() (samples []sample) {
	snapshot, err := provider.NewStore(tr.workspace.Root()).Snapshot(tr.Context())
	if err != nil {
		tr.Fatal(err)
	}
	wanted := regexp.MustCompile(os.Getenv("TENON_TRIAL_FILES"))
	random := rand.New(rand.NewPCG(uint64(setting(tr.T, "TENON_TRIAL_SEED", 1)), 0))
	var strata [3][]sample
	for _, p := range provider.Registered() {
		analysis := p.Analyze(snapshot)
		for _, path := range snapshot.Files(func(path string) bool { return p.Owns(path) && wanted.MatchString(path) }) {
			file, _ := snapshot.Read(path)
			symbols, _ := analysis.Symbols(tr.Context(), provider.Query{Path: path})
			for i, symbol := range symbols {
				stratum := 2
				if slices.Contains([]provider.Kind{provider.Method, provider.Field, provider.Variant}, symbol.Kind) {
					stratum = 1
				} else if symbol.Container == "" {
					stratum = 0
				}
				line, column := file.Position(symbol.ID.Offset)
				request := refactor.RenameRequest{Symbol: fmt.Sprintf("%s:%d:%d", path, line, column), NewName: newName(symbol.Name)}
				if os.Getenv("TENON_TRIAL_NAMES") == "taken" {
					request.NewName = symbols[min(max(i+random.IntN(13)-6, 0), len(symbols)-1)].Name
				}
				strata[stratum] = append(strata[stratum], sample{request, symbol.Name})
			}
		}
	}
	for _, stratum := range strata {
		random.Shuffle(len(stratum), func(i, j int) { stratum[i], stratum[j] = stratum[j], stratum[i] })
	}
	for i := range max(len(strata[0]), len(strata[1]), len(strata[2])) {
		for _, stratum := range strata {
			if i < len(stratum) {
				samples = append(samples, stratum[i])
			}
		}
	}
	return samples
}

// newName keeps the name's case, which a project's lints may insist on.
func newName(name string) string {
	if name == strings.ToUpper(name) {
		return name + "ZQ"
	}
	return name + "zq"
}

// place keeps namesakes in different batches, where one cannot hide the other's miss.
func place(batches [][]sample, s sample) [][]sample {
	for i, batch := range batches {
		if len(batch) < 25 && !slices.ContainsFunc(batch, func(other sample) bool { return other.name == s.name }) {
			batches[i] = append(batch, s)
			return batches
		}
	}
	return append(batches, []sample{s})
}

// settle halves a batch that fails, down to the renames that are to blame.
func (tr *trial) settle(batch []sample) {
	out, err := tr.try(batch)
	switch {
	case err == nil:
	case len(batch) == 1:
		tr.Errorf("renaming %s at %s to %s breaks the check: %v\n%s", batch[0].name, batch[0].Symbol, batch[0].NewName, err, out[max(0, len(out)-1500):])
	default:
		tr.settle(batch[:len(batch)/2])
		tr.settle(batch[len(batch)/2:])
	}
}

func (tr *trial) try(batch []sample) ([]byte, error) {
	var request refactor.RenameRelatedRequest
	for _, s := range batch {
		request.Renames = append(request.Renames, s.RenameRequest)
	}
	plan, err := tr.workspace.RenameRelated(tr.Context(), request)
	if err != nil {
		return nil, err
	}
	token, err := tr.workspace.Preview(tr.Context(), plan)
	if err != nil {
		return nil, err
	}
	if _, err := tr.workspace.Apply(tr.Context(), token); err != nil {
		return nil, err
	}
	defer func() {
		if _, err := tr.workspace.Journal().Rollback(tr.Context(), ""); err != nil {
			tr.Fatal(err)
		}
	}()
	return tr.runCheck()
}

func (tr *trial) runCheck() ([]byte, error) {
	shell := exec.CommandContext(tr.Context(), "sh", "-c", tr.check)
	shell.Dir = tr.workspace.Root()
	shell.Env = append(os.Environ(), "PYTHONDONTWRITEBYTECODE=1") // cached bytecode could hide a change
	return shell.CombinedOutput()
}
