package mcpserver

import (
	"context"
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/contract"
	"github.com/tenon-refactor/tenon/mcpserver/internal/answer"
	"github.com/tenon-refactor/tenon/refactor"
)

func renameSymbol(ctx context.Context, w *refactor.Workspace, args *arguments) (answer.Answer, error) {
	request := refactor.RenameRequest(args.renameArguments)
	if strings.TrimSpace(request.Symbol) == "" {
		return nil, &answer.BadArguments{Names: []string{"symbol"}, Reason: "symbol is empty"}
	}
	if args.applies() {
		return applyRenames(ctx, w, args.token(), request)
	}
	plan, err := w.Rename(ctx, request)
	if err != nil {
		return nil, err
	}
	token, blocked := w.Preview(ctx, plan)
	return answer.Renamed(plan, token, blocked)
}

func renameRelatedSymbols(ctx context.Context, w *refactor.Workspace, args *arguments) (answer.Answer, error) {
	var request refactor.RenameRelatedRequest
	for _, rename := range args.Renames {
		request.Renames = append(request.Renames, refactor.RenameRequest(rename))
	}
	if args.applies() {
		return applyRenames(ctx, w, args.token(), request.Renames...)
	}
	plan, err := w.RenameRelated(ctx, request)
	if err != nil {
		return nil, err
	}
	token, err := w.Preview(ctx, plan)
	if err != nil {
		return nil, err
	}
	return answer.RenamedRelated(plan, token)
}

func applyRenames(ctx context.Context, w *refactor.Workspace, token refactor.Token, requests ...refactor.RenameRequest) (answer.Answer, error) {
	return applied(w.ApplyMatching(ctx, token, func(plan *refactor.Plan) bool {
		return slices.EqualFunc(plan.Renames, requests, func(planned refactor.Renamed, asked refactor.RenameRequest) bool {
			return planned.RenameRequest == asked
		})
	}))
}

func applied(receipt *refactor.Receipt, err error) (answer.Answer, error) {
	if err != nil {
		return nil, err
	}
	return answer.Applied(receipt), nil
}

func applyEditPlan(ctx context.Context, w *refactor.Workspace, args *arguments) (answer.Answer, error) {
	if args.Plan == nil && args.applies() {
		return applied(w.Apply(ctx, args.token()))
	} else if args.Plan == nil {
		return nil, &answer.BadArguments{Names: []string{"plan"}, Reason: "plan is missing; only mode=apply takes a confirm_token alone"}
	}
	envelope, err := contract.Parse(args.Plan)
	if err != nil {
		return nil, err
	}
	if args.applies() {
		return applied(w.ApplyMatching(ctx, args.token(), envelope.Describes))
	}
	plan, err := envelope.Plan(ctx, w)
	if err != nil {
		return nil, err
	}
	token, err := w.Preview(ctx, plan)
	if err != nil {
		return nil, err
	}
	return answer.Previewed(plan, token), nil
}

func rollbackLastApply(ctx context.Context, w *refactor.Workspace, _ *arguments) (answer.Answer, error) {
	receipt, err := w.Journal().Rollback(ctx, "")
	if err != nil {
		return nil, err
	}
	return answer.RolledBack(receipt), nil
}
