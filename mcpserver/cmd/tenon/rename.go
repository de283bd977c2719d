package main

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/tenon-refactor/tenon/mcpserver/internal/answer"
	"github.com/tenon-refactor/tenon/refactor"
)

func (a *app) renameCommand() *cobra.Command {
	cmd := a.planning(&cobra.Command{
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
	}, planRenames)
	a.oracles.addTo(cmd)
	return cmd
}

func planRenames(ctx context.Context, w *refactor.Workspace, pairs []string) (outcome, error) {
	var renames []refactor.RenameRequest
	for i := 0; i < len(pairs); i += 2 {
		renames = append(renames, refactor.RenameRequest{Symbol: pairs[i], NewName: pairs[i+1]})
	}
	if len(renames) == 1 {
		plan, err := w.Rename(ctx, renames[0])
		return outcome{plan: plan, answer: func(token refactor.Token) (answer.Answer, error) { return answer.Renamed(plan, token, nil) }}, err
	}
	plan, err := w.RenameRelated(ctx, refactor.RenameRelatedRequest{Renames: renames})
	return outcome{plan: plan, answer: func(token refactor.Token) (answer.Answer, error) { return answer.RenamedRelated(plan, token) }}, err
}
