package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/tenon-refactor/tenon/mcpserver/internal/answer"
	"github.com/tenon-refactor/tenon/refactor"
)

func (a *app) moveFileCommand() *cobra.Command {
	return a.planning(&cobra.Command{
		Use:     "move-file FROM TO",
		Short:   "Move a file or a folder, with every import into and out of it",
		Example: "  tenon move-file app/tax.py app/rules/levy.py",
		Args:    cobra.ExactArgs(2),
	}, func(ctx context.Context, w *refactor.Workspace, args []string) (outcome, error) {
		plan, err := w.MoveFile(ctx, refactor.MoveFileRequest{From: args[0], To: args[1]})
		if err != nil {
			return outcome{}, err
		}
		return outcome{plan: plan.Plan, answer: described(plan, answer.FileMoved)}, nil
	})
}

func (a *app) moveSymbolCommand() *cobra.Command {
	return a.planning(&cobra.Command{
		Use:     "move-symbol SYMBOL... FILE",
		Short:   "Move declarations to another file, which may be new",
		Example: "  tenon move-symbol 'report.ts#stamp' 'report.ts#Day' text/stamp.ts",
		Args:    cobra.MinimumNArgs(2),
	}, func(ctx context.Context, w *refactor.Workspace, args []string) (outcome, error) {
		last := len(args) - 1
		plan, err := w.MoveSymbols(ctx, refactor.MoveSymbolsRequest{Symbols: args[:last], To: args[last]})
		if err != nil {
			return outcome{}, err
		}
		o := outcome{plan: plan.Plan, answer: described(plan, answer.SymbolsMoved)}
		for _, cycle := range plan.IntroducedCycles() {
			o.notes = append(o.notes, fmt.Sprintf("New import cycle: %s imports %s, which leads back to it.", cycle.From, cycle.To))
		}
		return o, nil
	})
}
