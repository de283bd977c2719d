package graph

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/refactor"
)

// A Scope is the two states that [Graph.Changes] compares. Untracked files are part of the working tree.
type Scope string

// The scopes.
const (
	Unstaged Scope = "unstaged" // the index and the working tree; the default
	Staged   Scope = "staged"   // HEAD and the index
	All      Scope = "all"      // HEAD and the working tree
	Compare  Scope = "compare"  // BaseRef and the working tree
)

// A ChangesRequest asks which symbols differ between two states of a git repository.
type ChangesRequest struct {
	Scope   Scope
	BaseRef string
	// Limit, by default 1,000, and Offset choose the page of each list.
	Limit, Offset int
}

// Changes is the answer of [Graph.Changes].
type Changes struct {
	Summary ChangesSummary  `json:"summary"`
	Symbols []ChangedSymbol `json:"changed_symbols"`
	// Flows are those of the working tree that pass a changed symbol.
	Flows []ChangedFlow `json:"affected_processes"`
	Files []ChangedFile `json:"files"`
	// Partial is true if Warnings names a file whose symbols could not all be compared.
	Partial  bool     `json:"partial,omitempty"`
	Warnings []string `json:"warnings,omitempty"`
	// Truncated is true if a list goes on past the page. The summary counts all.
	Truncated bool `json:"truncated,omitempty"`
}

// A ChangesSummary counts symbols, flows and files.
type ChangesSummary struct {
	Symbols int        `json:"changed_count"`
	Flows   int        `json:"affected_count"`
	Files   int        `json:"changed_files"`
	Risk    ChangeRisk `json:"risk_level"`
	Message string     `json:"message,omitempty"`
}

// A ChangeType is what happened to a symbol or a file.
type ChangeType string

// The types of change. A symbol is renamed if its file is, and its own text is the same.
const (
	Touched ChangeType = "touched"
	Added   ChangeType = "added"
	Deleted ChangeType = "deleted"
	Renamed ChangeType = "renamed"
)

// A ChangedSymbol is a declaration whose own text differs. Code outside any counts as its file.
type ChangedSymbol struct {
	Symbol
	Change ChangeType `json:"change_type"`
	// MayStillUse holds, for a deleted symbol, the ids of those with an unresolved reference to its name.
	MayStillUse []string `json:"may_still_use,omitempty"`
}

// A ChangedFile is a file that differs, whether or not it is source.
type ChangedFile struct {
	Path    string     `json:"path"`
	OldPath string     `json:"old_path,omitempty"`
	Change  ChangeType `json:"change_type"`
}

// A ChangedFlow is a flow, and those of its steps that changed or use changed data.
type ChangedFlow struct {
	ID        string        `json:"id"`
	Name      string        `json:"name"`
	Type      string        `json:"process_type"`
	StepCount int           `json:"step_count"`
	Steps     []ChangedStep `json:"changed_steps"`
}

// A ChangedStep counts from 1.
type ChangedStep struct {
	Symbol string `json:"symbol"`
	Step   int    `json:"step"`
}

const maxChanges = 1000

// Changes returns the symbols that differ, and the flows that they are in.
func (g *Graph) Changes(ctx context.Context, request ChangesRequest) (*Changes, error) {
	page, err := newPage(cmp.Or(request.Limit, maxChanges), request.Offset)
	if err != nil {
		return nil, err
	}
	command, err := request.command(ctx, g.workspace.Root())
	if err != nil {
		return nil, err
	}
	return viewing(ctx, g, func(v *view) (*Changes, error) {
		c := &comparison{view: v, result: &Changes{Symbols: []ChangedSymbol{}, Flows: []ChangedFlow{}, Files: []ChangedFile{}}}
		if err := c.run(ctx, command, request.Scope == Staged); err != nil {
			return nil, cmp.Or(ctx.Err(), error(refuse(refactor.StatusUnavailable, "%v", err)))
		}
		c.addFlows()
		return c.summarise(page), nil
	})
}

// command returns the diff to run. A ref reaches it only as the hash that git resolved it to.
func (r ChangesRequest) command(ctx context.Context, root string) ([]string, error) {
	if _, err := git(ctx, root, "", "rev-parse", "--show-toplevel"); err != nil {
		return nil, cmp.Or(ctx.Err(), error(refuse(refactor.StatusNotSupported, "changes are found by git, which cannot work in %s: %v", root, err)))
	}
	tree := func(ref string) string {
		object := gitLine(ctx, root, "rev-parse", "--verify", "--quiet", "--end-of-options", ref)
		return gitLine(ctx, root, "rev-parse", "--verify", "--quiet", "--end-of-options", cmp.Or(object, "-")+"^{tree}")
	}
	head := func() string { return cmp.Or(tree("HEAD"), gitLine(ctx, root, "hash-object", "-t", "tree", "--stdin")) } // before the first commit
	switch {
	case r.Scope != Compare && r.BaseRef != "":
		return nil, refuse(refactor.StatusInvalidArgs, "base_ref goes with the scope compare")
	case r.Scope == Unstaged || r.Scope == "":
		return []string{"diff-files"}, nil
	case r.Scope == Staged:
		return []string{"diff-index", "--cached", head()}, nil
	case r.Scope == All:
		return []string{"diff-index", head()}, nil
	case r.Scope != Compare:
		return nil, refuse(refactor.StatusInvalidArgs, "the scope is unstaged, staged, all or compare, not %q", r.Scope)
	case r.BaseRef == "":
		return nil, refuse(refactor.StatusInvalidArgs, "the scope compare needs a base_ref")
	}
	if base := tree(r.BaseRef); base != "" && !strings.HasPrefix(r.BaseRef, "-") && !strings.HasPrefix(base, "^") {
		return []string{"diff-index", base}, nil
	}
	return nil, refuse(refactor.StatusNotFound, "base_ref %q names no commit here", r.BaseRef)
}

// Worktree returns the graph of the same folder in another worktree of the git
// repository, wherever that is. It cannot write, and the caller closes its workspace.
func (g *Graph) Worktree(ctx context.Context, dir string) (*Graph, error) {
	root := g.workspace.Root()
	wanted, err := filepath.EvalSymlinks(dir)
	for row := range strings.SplitSeq(gitLine(ctx, root, "worktree", "list", "--porcelain"), "\n") {
		listed, isPath := strings.CutPrefix(row, "worktree ")
		if listed, _ = filepath.EvalSymlinks(listed); err != nil || !isPath || listed == "" || !filepath.IsAbs(dir) {
			continue
		}
		if inner := filepath.Join(listed, gitLine(ctx, root, "rev-parse", "--show-prefix")); wanted == listed || wanted == inner {
			workspace, err := refactor.Open(inner, refactor.WithProviders(g.workspace.Providers()...))
			if err != nil {
				return nil, err
			}
			return New(workspace), nil
		}
	}
	return nil, refuse(refactor.StatusNoRepository, "%s is not the absolute path of a worktree of %s; see git worktree list", dir, root)
}

func (c *comparison) addFlows() {
	steps := map[int32][]ChangedStep{}
	slices.Sort(c.touched)
	for _, n := range slices.Compact(c.touched) {
		for _, number := range c.flows().through[n] {
			steps[number] = append(steps[number], ChangedStep{c.nodes[n].name(), slices.Index(c.flows().all[number].steps, n) + 1})
		}
	}
	for number, f := range c.flows().all {
		if changed := steps[int32(number)]; changed != nil {
			slices.SortFunc(changed, func(a, b ChangedStep) int { return a.Step - b.Step })
			c.result.Flows = append(c.result.Flows, ChangedFlow{f.id, f.label, f.kind(), len(f.steps), changed})
		}
	}
}

func (c *comparison) summarise(page *Page) *Changes {
	r := c.result
	r.Summary, r.Partial = ChangesSummary{Symbols: len(r.Symbols), Flows: len(r.Flows), Files: len(r.Files)}, r.Warnings != nil
	switch flows := len(r.Flows); {
	case r.Partial:
		r.Summary.Risk = ChangeRiskUnknown
	case len(r.Files) == 0:
		r.Summary.Risk, r.Summary.Message = ChangeRiskNone, "nothing has changed in this scope"
	case flows > 15:
		r.Summary.Risk = ChangeRiskCritical
	case flows > 5:
		r.Summary.Risk = ChangeRiskHigh
	case flows > 0, slices.ContainsFunc(r.Symbols, func(s ChangedSymbol) bool { return s.MayStillUse != nil }):
		r.Summary.Risk = ChangeRiskMedium
	default:
		r.Summary.Risk = ChangeRiskLow
	}
	r.Symbols, r.Flows, r.Files, r.Warnings = cut(page, r.Symbols), cut(page, r.Flows), cut(page, r.Files), cut(page, r.Warnings)
	r.Truncated = page.Truncated
	return r
}
