// Package mcpserver adds Tenon's tools to a server of the official MCP SDK. It
// translates between JSON and package refactor, and decides nothing itself.
package mcpserver

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"regexp"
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
	// Profiles are sets of tools to add: "refactor", "rename", "graph" and "verify".
	// Tools are single ones, by name. With neither, the profile "refactor" is added.
	// Only the renaming tools write by themselves; the others need apply_edit_plan.
	Profiles, Tools []string
	// Prefix goes before each tool's name.
	Prefix string
	// Logger, if set, gets a record of each call, without its arguments.
	Logger *slog.Logger
	// Approve, if set, is asked before each write, which an error denies. The error's
	// text goes to the client. See [refactor.WithApproval].
	Approve func(context.Context, *mcp.CallToolRequest, refactor.Write) error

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
	tools, err := options.chosen()
	if err != nil {
		return err
	}
	catalog := graph.NewCatalog(workspace, options.Repositories)
	for _, tool := range tools {
		h := &handler{tool: tool, workspace: workspace, catalog: catalog, options: options}
		annotations := &mcp.ToolAnnotations{ReadOnlyHint: !tool.Writes && !tool.Runs, OpenWorldHint: new(tool.Runs)}
		if !annotations.ReadOnlyHint {
			annotations.DestructiveHint = new(true)
		}
		server.AddTool(&mcp.Tool{Name: options.Prefix + tool.Name, Description: h.prefixed(tool.Description), InputSchema: tool.InputSchema, Annotations: annotations}, h.serve)
	}
	return nil
}

func (o Options) chosen() ([]contract.Tool, error) {
	if len(o.Profiles)+len(o.Tools) == 0 {
		o.Profiles = []string{"refactor"}
	}
	if o.Prefix != "" && !regexp.MustCompile(`^[\w.-]+$`).MatchString(o.Prefix) {
		return nil, fmt.Errorf("the prefix %q has a character that a tool's name cannot have", o.Prefix)
	}
	tools := contract.Tools()
	var profiles, names []string
	for _, tool := range tools {
		profiles, names = append(profiles, tool.Profiles...), append(names, tool.Name)
	}
	if err := cmp.Or(checkKnown("profile", o.Profiles, profiles), checkKnown("tool", o.Tools, names)); err != nil {
		return nil, err
	}
	return slices.DeleteFunc(tools, func(tool contract.Tool) bool {
		return !slices.Contains(o.Tools, tool.Name) && !slices.ContainsFunc(tool.Profiles, func(profile string) bool { return slices.Contains(o.Profiles, profile) })
	}), nil
}

func checkKnown(kind string, chosen, known []string) error {
	for _, name := range chosen {
		if !slices.Contains(known, name) {
			return fmt.Errorf("there is no %s %q; choose from %s", kind, name, strings.Join(slices.Compact(slices.Sorted(slices.Values(known))), ", "))
		}
	}
	return nil
}

// A handler serves one tool.
type handler struct {
	tool      contract.Tool
	workspace *refactor.Workspace
	catalog   *graph.Catalog
	options   Options
}

// prefixed gives the tools that Tenon's own prose names their names on this server.
func (h *handler) prefixed(prose string) string {
	if h.options.Prefix == "" {
		return prose
	}
	return regexp.MustCompile(`\b[a-z]+(_[a-z]+)+\b`).ReplaceAllStringFunc(prose, func(word string) string {
		if slices.ContainsFunc(contract.Tools(), func(tool contract.Tool) bool { return tool.Name == word }) {
			return h.options.Prefix + word
		}
		return word
	})
}

func (h *handler) serve(ctx context.Context, request *mcp.CallToolRequest) (reply *mcp.CallToolResult, err error) {
	if logger, started := h.options.Logger, time.Now(); logger != nil {
		defer func() {
			failed, level := err != nil || reply.IsError, slog.LevelInfo
			if failed {
				level = slog.LevelWarn
			}
			logger.Log(ctx, level, "tool called", "tool", request.Params.Name, "duration", time.Since(started), "failed", failed)
		}()
	}
	defer survive(&err)
	if approve := h.options.Approve; approve != nil {
		ctx = refactor.WithApproval(ctx, func(ctx context.Context, write refactor.Write) error { return approve(ctx, request, write) })
	}
	switch ctx := withProgress(ctx, request); {
	case h.tool.Runs:
		return h.verifyChange(ctx, request)
	case slices.Contains(h.tool.Profiles, "graph"):
		return h.askGraph(ctx, request), nil
	default:
		return h.refactor(ctx, request)
	}
}

// withProgress tells the client how a long call is going, if it asked to be told.
func withProgress(ctx context.Context, request *mcp.CallToolRequest) context.Context {
	notice := mcp.ProgressNotificationParams{ProgressToken: request.Params.GetProgressToken()}
	if notice.ProgressToken == nil {
		return ctx
	}
	return answer.WithProgress(ctx, func(news string) {
		notice.Progress, notice.Message = notice.Progress+1, news
		_ = request.Session.NotifyProgress(ctx, new(notice)) // the answer matters more than the news
	})
}

// survive turns a panic into an error, since the SDK would let it end the host's process.
func survive(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("internal error: %v", cause)
	}
}
