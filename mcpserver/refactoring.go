package mcpserver

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tenon-refactor/tenon/mcpserver/internal/answer"
	"github.com/tenon-refactor/tenon/refactor"
)

// A runner does one tool's work, on arguments that fit its schema.
type runner func(context.Context, *refactor.Workspace, *arguments) (answer.Answer, error)

var runners = map[string]runner{
	"rename_symbol":          renameSymbol,
	"rename_related_symbols": renameRelatedSymbols,
	"apply_edit_plan":        applyEditPlan,
	"rollback_last_apply":    rollbackLastApply,
	"change_signature":       changeSignature,
	"edit_symbol":            editSymbol,
	"bulk_replace":           bulkReplace,
	"organize_imports":       organizeImports,
	"move_file":              moveFile,
	"move_symbol":            moveSymbol,
	"delete_readiness":       deleteReadiness,
	"delete_closure":         deleteClosure,
}

// refactor answers a call of one of the twelve tools.
func (h *handler) refactor(ctx context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	args := new(arguments)
	result, workspace, err := h.call(ctx, request.Params.Arguments, args)
	if err != nil {
		refusal := answer.Refused(h.tool.Name, args.Symbol, err)
		if result = refusal; h.tool.Name == "delete_closure" {
			refusal.Symbol, refusal.Scope = args.Symbol, answer.Scope(args.Scope == "connected")
		}
	}
	head := result.Head()
	if workspace != nil {
		head.Repository = workspace.Root()
	}
	head.Next = h.prefixed(head.Next)
	asText := h.wantsText(args.OutputFormat)
	if asText {
		answer.Shorten(result)
	}
	encoded, err := answer.Marshal(result, !asText)
	if err != nil {
		return nil, err
	}
	// A refusal is an ordinary answer; only a call that could not be made is an error.
	reply := replyOf(encoded, asText)
	reply.IsError = head.Status == refactor.StatusNoRepository || head.Status == refactor.StatusUnavailable
	return reply, nil
}

func (h *handler) call(ctx context.Context, raw json.RawMessage, args *arguments) (result answer.Answer, workspace *refactor.Workspace, err error) {
	defer survive(&err)
	if err := decode(h.tool, raw, args); err != nil {
		return nil, h.workspace, err
	}
	if workspace, err = h.choose(ctx, args); err != nil {
		return nil, nil, err
	}
	result, err = runners[h.tool.Name](ctx, workspace, args)
	return result, workspace, err
}

func (h *handler) choose(ctx context.Context, args *arguments) (*refactor.Workspace, error) {
	chosen, err := h.workspace.Repository(ctx, args.Repository)
	if err != nil || args.ExpectedRepository == "" {
		return chosen, err
	}
	if expected, err := h.workspace.Repository(ctx, args.ExpectedRepository); err != nil || expected != h.workspace && expected.Root() != chosen.Root() {
		return nil, &refactor.Refusal{
			Status: refactor.StatusNoRepository,
			Reason: fmt.Sprintf("expected_repository is %s, but the call is about %s", args.ExpectedRepository, chosen.Root()),
		}
	}
	return chosen, nil
}
