package refactor

import (
	"context"
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/provider"
)

// A ChangeSignatureRequest asks for one change to the parameters of a function, a
// method or a constructor, which its class selects too.
type ChangeSignatureRequest struct {
	// Symbol is a selector, as in [RenameRequest].
	Symbol string
	Change provider.SignatureChange
}

// A SignaturePlan is the plan of [Workspace.ChangeSignature].
type SignaturePlan struct {
	*Plan
	Symbol Symbol
	// Removed is the name of the parameter that goes, if one does.
	Removed string
	Calls   []ChangedCall
}

// A ChangedCall is a call whose arguments change.
type ChangedCall struct {
	Place
	// Added and Removed are the text of the argument.
	Added, Removed string
}

// ChangeSignature plans a change to the parameters of a whole family, and to the
// arguments of every proven call. It lists the calls that it cannot adapt, and the
// uses as a value. It refuses to remove a parameter that a body still uses.
func (w *Workspace) ChangeSignature(ctx context.Context, request ChangeSignatureRequest) (*SignaturePlan, error) {
	if fault := signatureFault(request.Change); fault != "" {
		return nil, refuse(StatusInvalidArgs, "%s", fault)
	}
	return reading(ctx, w, func(v *view) (*SignaturePlan, error) {
		t, symbol, err := v.findDeclaration(ctx, request.Symbol)
		if err != nil {
			return nil, err
		}
		changer, err := ability[provider.SignatureChanger](v, t.language, "change signatures")
		if err != nil {
			return nil, err
		}
		op := newOperation(v, "change_signature", Resolved)
		op.tidies, op.names = true, []nameIn{{t.language, t.name}}
		patch, err := changer.ChangeSignature(ctx, provider.SignatureQuery{Target: t.ids, Change: request.Change, Finder: op})
		if err != nil {
			return nil, err
		}
		if err := op.patch(&patch.Patch); err != nil {
			return nil, err
		}
		result := &SignaturePlan{Symbol: v.describe(symbol), Removed: patch.Removed}
		for _, call := range patch.Calls {
			result.Calls = append(result.Calls, ChangedCall{v.place(call.Path, call.Start), call.Added, call.Removed})
		}
		slices.SortFunc(result.Calls, func(a, b ChangedCall) int { return a.compare(b.Place) })
		if result.Plan, err = op.conclude(ctx, w, symbol.Name); err != nil {
			return nil, err
		}
		return result, nil
	})
}

func signatureFault(c provider.SignatureChange) string {
	given := slices.DeleteFunc([]bool{c.Add != nil, c.Remove != nil, c.Order != nil}, func(set bool) bool { return !set })
	switch {
	case len(given) != 1:
		return "a signature change adds, removes or reorders, one at a time"
	case c.Add != nil && strings.TrimSpace(c.Add.Name) == "":
		return "the new parameter needs a name"
	case c.Add != nil && c.Add.Position != nil && *c.Add.Position < 0, c.Remove != nil && *c.Remove < 0:
		return "a position counts from 0"
	}
	for i, position := range slices.Sorted(slices.Values(c.Order)) {
		if position != i {
			return "the order must hold each position once, counted from 0"
		}
	}
	return ""
}
