package refactor

import (
	"context"
	"slices"
)

// A Write is a change to a repository that is about to be made.
type Write struct {
	Root string
	// Label describes it in a line, and Paths are the files that it may touch.
	Label string
	Paths []string
	// Plan is a copy of the plan to apply, or nil for a rollback.
	Plan *Plan
}

type approvalKey struct{}

// WithApproval returns a context in which each apply and each rollback is first put to
// approve. An error from it refuses the write with [StatusWriteDenied], and leaves any
// token unspent. No lock is held meanwhile, so it may ask a person.
func WithApproval(ctx context.Context, approve func(context.Context, Write) error) context.Context {
	return context.WithValue(ctx, approvalKey{}, approve)
}

// approve asks about the write that describe gives, if the context has anyone to ask.
func (w *Workspace) approve(ctx context.Context, describe func() (Write, error)) (err error) {
	defer survive(&err)
	approve, _ := ctx.Value(approvalKey{}).(func(context.Context, Write) error)
	if approve == nil || !w.shared.writes {
		return nil
	}
	write, err := describe()
	if err != nil {
		return err
	}
	write.Root, write.Paths = w.root, slices.Compact(slices.Sorted(slices.Values(write.Paths)))
	if err := approve(ctx, write); err != nil {
		return refuse(StatusWriteDenied, "the write was not approved: %v", err)
	}
	return ctx.Err()
}

func (w *Workspace) describeApply(token Token) (Write, error) {
	plan, err := w.shared.tokens.plan(w.root, token.ID, false)
	if err != nil {
		return Write{}, err
	}
	write := Write{Label: plan.label(), Plan: plan.clone()}
	for _, change := range plan.writes() {
		write.Paths = append(write.Paths, change.Path)
	}
	return write, nil
}

// describeRollback fills in an empty id, so that what is approved is what is taken back.
func (j *Journal) describeRollback(ctx context.Context, id *string, withLater bool) (write Write, _ error) {
	receipts, err := j.List(ctx)
	for _, r := range receipts {
		isNamed := *id == r.ID[:min(len(*id), len(r.ID))]
		if r.Undoes != nil || r.UndoneBy != "" || !isNamed && !withLater {
			continue
		}
		if write.Paths = append(write.Paths, r.Paths()...); isNamed {
			if write.Label = "roll back " + r.Label; *id == "" {
				*id = r.ID
			}
			return write, nil
		}
	}
	if err != nil {
		return write, err
	}
	return write, refuse(StatusNoChange, "there is no such apply left to roll back")
}
