package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/tenon-refactor/tenon/mcpserver/internal/answer"
	"github.com/tenon-refactor/tenon/refactor"
)

func (a *app) readinessCommand() *cobra.Command {
	return a.reporting(&cobra.Command{
		Use:     "delete-readiness SYMBOL",
		Short:   "Show what uses a symbol, and whether deleting it is safe",
		Example: "  tenon delete-readiness 'jobs.ts#sweep'",
		Args:    cobra.ExactArgs(1),
	}, func(ctx context.Context, w *refactor.Workspace, args []string) (outcome, error) {
		r, err := w.DeleteReadiness(ctx, refactor.DeleteReadinessRequest{Symbol: args[0]})
		if err != nil {
			return outcome{}, err
		}
		var notes []string
		for _, use := range r.References {
			notes = append(notes, fmt.Sprintf("%s: %s", use.Place, use.Excerpt))
		}
		for _, u := range r.Uncertain {
			notes = append(notes, fmt.Sprintf("%s: uncertain: %s", u.Place, u.Reason))
		}
		verdict := map[refactor.Safety]string{refactor.SafetyUnused: "SAFE", refactor.SafetyInUse: "IN USE", refactor.SafetyUnproven: "UNPROVEN"}[r.Safety]
		return reported(answer.Ready(r), append(notes, fmt.Sprintf("%s: %s.", verdict, r.Reason))), nil
	})
}

func (a *app) deleteCommand() *cobra.Command {
	var connected bool
	cmd := &cobra.Command{
		Use:     "delete-closure SYMBOL|FILE|ROUTE",
		Short:   "Delete something, with the helpers and imports that only it uses",
		Example: "  tenon delete-closure 'jobs.ts#sweep'\n  tenon delete-closure 'GET /users/:id' --write",
		Args:    cobra.ExactArgs(1),
	}
	cmd.Flags().BoolVar(&connected, "connected", false, "delete what uses it directly too, instead of refusing")
	return a.planning(cmd, func(ctx context.Context, w *refactor.Workspace, args []string) (outcome, error) {
		plan, err := w.Delete(ctx, refactor.DeleteRequest{Symbol: args[0], Connected: connected})
		if err != nil {
			return outcome{}, err
		}
		o := outcome{plan: plan.Plan, answer: func(token refactor.Token) (answer.Answer, error) { return answer.Deleted(plan, connected, token) }}
		for _, deleted := range plan.Deleted {
			o.notes = append(o.notes, fmt.Sprintf("Deleted %s at %s (%s).", deleted.Name, deleted.Place, deleted.Role))
		}
		for _, kept := range plan.Kept {
			o.notes = append(o.notes, fmt.Sprintf("Kept %s: %s.", kept.Name, kept.Reason))
		}
		return o, nil
	})
}
