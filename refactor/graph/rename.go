package graph

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"sync"
	"time"

	"github.com/tenon-refactor/tenon/provider"
	"github.com/tenon-refactor/tenon/refactor"
)

// A RenameRequest asks for a rename that is wholly proven, or none at all.
type RenameRequest struct {
	Symbol  Selector
	NewName string
}

// A RenamePreview is a complete plan, and the token that applies it once.
type RenamePreview struct {
	*refactor.Plan
	Token string
	// Language is the symbol's, and SourceFiles counts the repository's in all languages.
	Language    string
	SourceFiles int
}

// A RenameError is why a rename was not planned or not written. Nothing was changed.
type RenameError struct {
	// Code is one of those in the manual, such as "name_collision".
	Code   string
	Reason string
	// Uncertain holds the places that could not be proven.
	Uncertain []refactor.Uncertainty

	refusal *refactor.Refusal
}

func (e *RenameError) Error() string { return e.Code + ": " + e.Reason }

// Unwrap returns the workspace's refusal, or else one that stands for the code.
func (e *RenameError) Unwrap() error {
	status := cmp.Or(statusesByCode[e.Code], refactor.StatusUnproven)
	return cmp.Or(e.refusal, &refactor.Refusal{Status: status, Reason: e.Reason})
}

var statusesByCode = map[string]refactor.Status{
	"unsupported_symbol_family": refactor.StatusNotASymbol, "plan_required": refactor.StatusTokenUnknown, "invalid_plan": refactor.StatusTokenUnknown,
	"plan_mismatch": refactor.StatusTokenPlanMismatch, "source_changed": refactor.StatusStale, "source_set_changed": refactor.StatusStale,
	"write_failed": refactor.StatusUnavailable,
}

// PreviewRename plans a rename, and refuses one in which anything is uncertain.
func (g *Graph) PreviewRename(ctx context.Context, request RenameRequest) (*RenamePreview, error) {
	preview, err := viewing(ctx, g, func(v *view) (*RenamePreview, error) {
		selector, err := v.declarationOf(request.Symbol)
		if err != nil {
			return nil, err
		}
		plan, err := g.workspace.Rename(ctx, refactor.RenameRequest{Symbol: selector, NewName: request.NewName})
		if err != nil {
			return nil, err
		} else if !plan.Complete() {
			return nil, uncertainRename(plan.Uncertain)
		}
		token, err := g.workspace.Preview(ctx, plan)
		if err != nil {
			return nil, err
		}
		preview := RenamePreview{Language: v.providers[max(v.indexOf(plan.Files[0].Path), 0)].Name(), SourceFiles: len(v.files)}
		preview.Token = g.plans.issue(pending{workspace: g.workspace, request: request, token: token, sources: v.sources(), preview: preview})
		preview.Plan = plan
		return &preview, nil
	})
	return preview, renameError(err)
}

// declarationOf returns the workspace's selector for one of the graph's.
func (v *view) declarationOf(s Selector) (string, error) {
	found, err := v.choose(s)
	var refusal *refactor.Refusal
	switch {
	case len(found) > 1:
		return "", err
	case errors.As(err, &refusal) && refusal.Status == refactor.StatusNotFound && s.ID == "" && s.File != "" && !positionSelector.MatchString(s.Name):
		return s.File + "#" + s.Name, nil // a local is no node
	case errors.As(err, &refusal) && refusal.Status == refactor.StatusNotFound && s.ID == "":
		return s.Name, nil
	case err != nil:
		return "", err
	}
	n := v.nodes[found[0]]
	if n.decl == nil || n.label() == labelRoute {
		return "", &RenameError{Code: "unsupported_symbol_family", Reason: n.id() + " is no declaration; move_file and rename_symbol take files and routes"}
	}
	return fmt.Sprintf("%s:%d:%d", n.path, n.decl.at.line, n.decl.at.column), nil
}

var codesByDoubt = map[provider.Doubt]string{
	provider.UnknownReceiver: "ambiguous_reference", provider.Unproven: "ambiguous_reference", provider.InParseError: "parse_error",
	provider.Unreadable: "unsupported_source", provider.EmbeddedSource: "unsupported_language", provider.InMacro: "unsupported_occurrence",
	provider.Reflection: "unsupported_reference", provider.ComputedAccess: "unsupported_reference",
}

func uncertainRename(uncertain []refactor.Uncertainty) *RenameError {
	first := uncertain[0]
	return &RenameError{
		Code: cmp.Or(codesByDoubt[first.Kind], "incomplete_semantics"), Uncertain: uncertain,
		Reason: fmt.Sprintf("%d places are not proven, the first at %s: %s; rename_symbol can apply the proven part", len(uncertain), first.Place, first.Reason),
	}
}

var codesByStatus = map[refactor.Status]string{
	refactor.StatusInvalidArgs: "invalid_argument", refactor.StatusNotFound: "no_locations", refactor.StatusNotSupported: "unsupported_language",
	refactor.StatusNotASymbol: "unsupported_symbol_family", refactor.StatusNoChange: "invalid_name", refactor.StatusInvalidNewName: "invalid_name",
	refactor.StatusConflict: "name_collision", refactor.StatusBlocked: "unsupported_boundary", refactor.StatusUnproven: "ambiguous_reference",
	refactor.StatusSourceUnavailable: "unsupported_source", refactor.StatusInvalidPlan: "invalid_edit", refactor.StatusPreviewBlocked: "source_changed",
	refactor.StatusWriteGateClosed: "read_only", refactor.StatusWriteDenied: "write_denied", refactor.StatusTokenUnknown: "invalid_plan", refactor.StatusTokenExpired: "invalid_plan",
	refactor.StatusStale: "resolution_changed", refactor.StatusRepoBusy: "write_failed",
}

func renameError(err error) error {
	if refusal := new(refactor.Refusal); errors.As(err, &refusal) && error(refusal) == err { //nolint:errorlint // one that is wrapped is described already
		return &RenameError{Code: cmp.Or(codesByStatus[refusal.Status], "rename_failed"), Reason: refusal.Reason, refusal: refusal}
	}
	return err
}

// ApplyRename writes a previewed rename, wholly or not at all. The request must be that
// of the preview, and no source file may have changed since. Any attempt spends the token.
func (g *Graph) ApplyRename(ctx context.Context, request RenameRequest, token string) (*RenamePreview, *refactor.Receipt, error) {
	p, known := g.plans.spend(token)
	receipt, err := g.apply(ctx, request, token, p, known)
	if err != nil {
		return nil, nil, err
	}
	p.preview.Plan = receipt.Plan
	return &p.preview, receipt, nil
}

func (g *Graph) apply(ctx context.Context, request RenameRequest, token string, p pending, known bool) (*refactor.Receipt, error) {
	switch {
	case token == "":
		return nil, &RenameError{Code: "plan_required", Reason: "preview the rename first, and pass its plan_token"}
	case !known:
		return nil, &RenameError{Code: "invalid_plan", Reason: "the token has expired, is spent, or comes from another process; preview again"}
	case p.workspace.Root() != g.workspace.Root() || p.request != request:
		return nil, &RenameError{Code: "plan_mismatch", Reason: "the token is for another repository, symbol or name, and is now spent; preview again"}
	}
	snapshot, err := g.workspace.Snapshot(ctx)
	if err != nil {
		return nil, renameError(err)
	}
	switch now := newLanguages(snapshot, g.workspace.Providers()).sources(); {
	case now.paths != p.sources.paths:
		return nil, &RenameError{Code: "source_set_changed", Reason: "a source file came or went since the preview; preview again"}
	case now.contents != p.sources.contents:
		return nil, &RenameError{Code: "source_changed", Reason: "a source file changed since the preview; preview again"}
	}
	receipt, err := g.workspace.Apply(ctx, p.token)
	if refusal := new(refactor.Refusal); err != nil && !errors.As(err, &refusal) && ctx.Err() == nil {
		return nil, &RenameError{Code: "write_failed", Reason: err.Error()}
	}
	return receipt, renameError(err)
}

// A digest stands for all the source files.
type digest struct{ paths, contents [sha256.Size]byte }

func (l languages) sources() (d digest) {
	paths, contents := sha256.New(), sha256.New()
	for _, name := range l.sourcePaths() {
		if file, err := l.snapshot.Read(name); err == nil {
			fmt.Fprintf(paths, "%q %q", name, file.Path())
			fmt.Fprintf(contents, "%x", file.Hash())
		}
	}
	paths.Sum(d.paths[:0])
	contents.Sum(d.contents[:0])
	return d
}

// A ledger holds what each token was issued for. The workspace holds the plans, and bounds them.
type ledger struct {
	mu      sync.Mutex
	pending map[string]pending
}

type pending struct {
	workspace *refactor.Workspace
	request   RenameRequest
	token     refactor.Token
	sources   digest
	// preview has no plan.
	preview RenamePreview
}

func (l *ledger) issue(p pending) string {
	var random [32]byte
	_, _ = rand.Read(random[:]) // it cannot fail
	token := fmt.Sprintf("%x", random)
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.pending == nil {
		l.pending = map[string]pending{}
	}
	maps.DeleteFunc(l.pending, func(_ string, old pending) bool { return time.Now().After(old.token.Expires) })
	l.pending[token] = p
	return token
}

func (l *ledger) spend(token string) (pending, bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	p, known := l.pending[token]
	delete(l.pending, token)
	return p, known
}
