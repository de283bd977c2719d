package main

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/tenon-refactor/tenon/mcpserver/internal/answer"
	"github.com/tenon-refactor/tenon/refactor"
)

func (a *app) renameCommand() *cobra.Command {
	var write bool
	cmd := &cobra.Command{
		Use:   "rename SYMBOL NEW [SYMBOL NEW]...",
		Short: "Rename a symbol and every proven reference to it",
		Long: "Prints the change as a diff, and lists each occurrence that could not be proven.\n" +
			"SYMBOL is path:line:col, path#name, path#Type.member, Type.member or a name.\n" +
			"Several pairs make one change, in which names may swap.",
		Example: "  tenon rename 'src/core.py#resolve' locate\n  tenon rename src/app.ts:12:9 limit --write",
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 || len(args)%2 != 0 {
				return errors.New("rename takes a symbol and its new name")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.working(cmd, args[0], write, func(ctx context.Context, w *refactor.Workspace) error {
				plan, err := planRenames(ctx, w, args)
				if err != nil {
					return err
				}
				return a.conclude(ctx, w, plan, write)
			})
		},
	}
	cmd.Flags().BoolVar(&write, "write", false, "apply the change")
	a.jsonFlag(cmd)
	a.oracles.addTo(cmd)
	return cmd
}

func planRenames(ctx context.Context, w *refactor.Workspace, pairs []string) (*refactor.Plan, error) {
	var renames []refactor.RenameRequest
	for i := 0; i < len(pairs); i += 2 {
		renames = append(renames, refactor.RenameRequest{Symbol: pairs[i], NewName: pairs[i+1]})
	}
	if len(renames) == 1 {
		return w.Rename(ctx, renames[0])
	}
	return w.RenameRelated(ctx, refactor.RenameRelatedRequest{Renames: renames})
}

// conclude previews a plan, writes it if asked to, and prints the outcome.
func (a *app) conclude(ctx context.Context, w *refactor.Workspace, plan *refactor.Plan, write bool) error {
	token, err := w.Preview(ctx, plan)
	if err != nil {
		return err
	}
	var receipt *refactor.Receipt
	if write {
		if receipt, err = w.Apply(ctx, token); err != nil {
			return err
		}
	}
	if !a.asJSON {
		plan.Warnings = token.Warnings
		return printPlan(plan, receipt)
	}
	var result answer.Answer
	switch {
	case write:
		result = answer.Applied(receipt)
	case len(plan.Renames) == 1:
		result, err = answer.Renamed(plan, token, nil)
	default:
		result, err = answer.RenamedRelated(plan, token)
	}
	if err != nil {
		return err
	}
	result.Head().Next, result.Head().Repository = "", w.Root()
	return printJSON(result)
}
