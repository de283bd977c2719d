package refactor

import (
	"context"
	"strings"

	"github.com/tenon-refactor/tenon/txn"
)

// Apply writes the plan that a token confirms, wholly or not at all. It refuses
// with [StatusStale] if anything that the plan was concluded from has changed.
// Any attempt that gets the repository's lock spends the token. Cancelling ctx
// never interrupts a write.
func (w *Workspace) Apply(ctx context.Context, token Token) (*Receipt, error) {
	return w.ApplyMatching(ctx, token, func(*Plan) bool { return true })
}

// ApplyMatching is Apply for a caller who repeats what they asked for. It refuses
// with [StatusTokenPlanMismatch] unless matches accepts a copy of the token's plan.
func (w *Workspace) ApplyMatching(ctx context.Context, token Token, matches func(*Plan) bool) (*Receipt, error) {
	if err := w.approve(ctx, func() (Write, error) { return w.describeApply(token) }); err != nil {
		return nil, err
	}
	return writing(ctx, w, func(repo *repository) (*Receipt, error) {
		plan, err := w.shared.tokens.plan(w.root, token.ID, false)
		if err != nil {
			return nil, err
		}
		record, err := w.tree.Apply(ctx, txn.Request{Label: plan.label(), Changes: func(ctx context.Context) ([]txn.Change, error) {
			if _, err := w.shared.tokens.plan(w.root, token.ID, true); err != nil {
				return nil, err
			}
			if !matches(plan.clone()) {
				return nil, refuse(StatusTokenPlanMismatch, "the token confirms another plan (%s), and is now spent; preview again", plan.label())
			}
			return plan.writes(), repo.checkEvidence(ctx, plan)
		}})
		if err != nil {
			return nil, refusalOf(err, StatusStale)
		}
		w.shared.tokens.applied(w.root, token.ID, record.ID)
		receipt := receiptOf(record)
		receipt.Plan = plan
		return receipt, nil
	})
}

func (r *repository) checkEvidence(ctx context.Context, plan *Plan) error {
	if plan.proof == nil {
		return nil
	}
	now, err := r.store.Snapshot(ctx)
	if err != nil {
		return err
	}
	changed, err := plan.proof.evidence.Changed(ctx, now)
	if err == nil && len(changed) > 0 {
		err = &txn.PathsError{Err: txn.ErrModified, Paths: changed, Detail: "changed since the preview; preview again"}
	}
	return err
}

// label describes the plan in the history.
func (p *Plan) label() string {
	var renames []string
	for _, r := range p.Renames {
		renames = append(renames, r.OldName+" → "+r.FullNewName)
	}
	if renames != nil {
		return "rename " + strings.Join(renames, ", ")
	}
	return strings.Join(strings.Fields(p.Operation+" "+p.subject), " ")
}
