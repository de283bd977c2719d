package mcpserver

import (
	"cmp"
	"context"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tenon-refactor/tenon/mcpserver/internal/answer"
	"github.com/tenon-refactor/tenon/refactor/verify"
)

// verifyChange answers with a report, or with an error in plain text: a change that
// cannot be tried has no verdict.
func (h *handler) verifyChange(ctx context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	args := new(arguments)
	verification, err := h.verified(ctx, request, args)
	if err != nil {
		return errorReply("verify_change failed: " + answer.AsRefusal(err).Reason), nil
	}
	asText := h.wantsText(args.OutputFormat)
	if asText {
		verification.Shorten()
	}
	encoded, err := answer.Marshal(verification, !asText)
	return replyOf(encoded, asText), err
}

func (h *handler) verified(ctx context.Context, request *mcp.CallToolRequest, args *arguments) (*answer.Verification, error) {
	if err := decode(h.tool, request.Params.Arguments, args); err != nil {
		return nil, err
	}
	args.Repository = cmp.Or(args.RepoRoot, args.Repository)
	workspace, err := h.choose(ctx, args)
	if err != nil {
		return nil, err
	}
	change := verify.Request{
		Diff: args.UnifiedDiff, Token: args.token(), Command: args.TestCmd, Untrusted: args.Trusted != nil && !*args.Trusted,
		Timeout: h.options.TestTimeout, KeepEnv: h.options.TestEnv,
	}
	for _, edit := range args.Edits {
		change.Edits = append(change.Edits, verify.Edit{Path: edit.Path, Content: edit.NewContent})
	}
	report, err := verify.Change(ctx, workspace, change)
	if err != nil {
		return nil, err
	}
	return &answer.Verification{Report: report, EngineVersion: answer.Version(), Repository: workspace.Root()}, nil
}
