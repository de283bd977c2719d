// Package mcpserver adds Tenon's tools to a server of the official MCP SDK. It
// translates between JSON and package refactor, and decides nothing itself.
package mcpserver

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tenon-refactor/tenon/contract"
	"github.com/tenon-refactor/tenon/mcpserver/internal/answer"
	"github.com/tenon-refactor/tenon/refactor"
	"github.com/tenon-refactor/tenon/refactor/graph"
)

// Options choose the tools and how they answer.
type Options struct {
	// Profiles are the sets of tools to add. They are "refactor", which is the default,
	// "rename", "graph" and "verify".
	Profiles []string
	// Prefix goes before each tool's name.
	Prefix string
	// Text makes output_format default to "text", a bounded answer for a model's
	// eyes, instead of "json", which has the whole plan.
	Text bool
	// TestTimeout bounds each run of the tests by verify_change. Zero means ten minutes.
	TestTimeout time.Duration
	// TestEnv names variables that the tests get although they look like secrets.
	TestEnv []string
	// Repositories say which the graph's tools may choose, and which they mean by default.
	Repositories graph.CatalogOptions
	// MaxTokens, unless zero, is the default of those tools' argument of that name.
	MaxTokens int
}

// AddTools adds the chosen tools, which work on workspace and the folders under
// it. Whether they can write is the workspace's own setting.
func AddTools(server *mcp.Server, workspace *refactor.Workspace, options Options) error {
	tools, err := inProfiles(options.Profiles)
	if err != nil {
		return err
	}
	catalog := graph.NewCatalog(workspace, options.Repositories)
	for _, tool := range tools {
		h := &handler{tool: tool, run: runners[tool.Name], workspace: workspace, catalog: catalog, options: options}
		handle := h.handle
		if tool.Name == "verify_change" {
			handle = h.verifyChange
		} else if slices.Contains(tool.Profiles, "graph") {
			handle = h.askGraph
		}
		server.AddTool(&mcp.Tool{
			Name: options.Prefix + tool.Name, Description: tool.Description, InputSchema: tool.InputSchema,
			Annotations: &mcp.ToolAnnotations{ReadOnlyHint: !tool.Writes && !tool.Runs, OpenWorldHint: new(tool.Runs)},
		}, withProgress(handle))
	}
	return nil
}

func inProfiles(profiles []string) ([]contract.Tool, error) {
	if len(profiles) == 0 {
		profiles = []string{"refactor"}
	}
	tools := contract.Tools()
	var known []string
	for _, tool := range tools {
		known = append(known, tool.Profiles...)
	}
	slices.Sort(known)
	for _, profile := range profiles {
		if !slices.Contains(known, profile) {
			return nil, fmt.Errorf("there is no profile %q; choose from %s", profile, strings.Join(slices.Compact(known), ", "))
		}
	}
	return slices.DeleteFunc(tools, func(tool contract.Tool) bool {
		return !slices.ContainsFunc(tool.Profiles, func(profile string) bool { return slices.Contains(profiles, profile) })
	}), nil
}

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

type handler struct {
	tool      contract.Tool
	run       runner
	workspace *refactor.Workspace
	catalog   *graph.Catalog
	options   Options
}

func (h *handler) handle(ctx context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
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
	asText := args.OutputFormat == "text" || h.options.Text && args.OutputFormat != "json"
	if asText {
		answer.Shorten(result)
	}
	encoded, err := answer.Marshal(result, !asText)
	if err != nil {
		return nil, err
	}
	// A refusal is an ordinary answer; only a call that could not be made is an error.
	reply := &mcp.CallToolResult{
		Content: []mcp.Content{&mcp.TextContent{Text: string(encoded)}},
		IsError: head.Status == refactor.StatusNoRepository || head.Status == refactor.StatusUnavailable,
	}
	if !asText {
		reply.StructuredContent = json.RawMessage(encoded)
	}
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
	result, err = h.run(ctx, workspace, args)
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

// survive turns a panic into an error, since the SDK would let it end the host's process.
func survive(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("internal error: %v", cause)
	}
}

// withProgress tells the client how a long call is going, if it asked to be told.
func withProgress(handle mcp.ToolHandler) mcp.ToolHandler {
	return func(ctx context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		notice := mcp.ProgressNotificationParams{ProgressToken: request.Params.GetProgressToken()}
		if notice.ProgressToken == nil {
			return handle(ctx, request)
		}
		return handle(answer.WithProgress(ctx, func(news string) {
			notice.Progress, notice.Message = notice.Progress+1, news
			_ = request.Session.NotifyProgress(ctx, new(notice)) // the answer matters more than the news
		}), request)
	}
}
