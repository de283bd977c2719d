package mcpserver

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tenon-refactor/tenon/mcpserver/internal/answer"
	"github.com/tenon-refactor/tenon/refactor"
	"github.com/tenon-refactor/tenon/refactor/graph"
)

// graphArguments holds those of every tool of the graph profile.
type graphArguments struct {
	Repo       string `json:"repo"`
	Repository string `json:"repository"`
	Branch     string `json:"branch"`
	Limit      int    `json:"limit"`
	Offset     int    `json:"offset"`
	MaxTokens  int    `json:"maxTokens"`
	TimeoutMs  int    `json:"timeoutMs"`

	Target         string `json:"target"`
	Name           string `json:"name"`
	SymbolName     string `json:"symbol_name"`
	TargetUID      string `json:"target_uid"`
	UID            string `json:"uid"`
	SymbolUID      string `json:"symbol_uid"`
	FilePath       string `json:"file_path"`
	Kind           string `json:"kind"`
	IncludeContent bool   `json:"include_content"`

	Direction     graph.Direction `json:"direction"`
	MaxDepth      int             `json:"maxDepth"`
	RelationTypes []string        `json:"relationTypes"`
	IncludeTests  bool            `json:"includeTests"`
	MinConfidence float64         `json:"minConfidence"`
	SummaryOnly   bool            `json:"summaryOnly"`

	SearchQuery string `json:"search_query"`
	TaskContext string `json:"task_context"`
	Goal        string `json:"goal"`
	MaxSymbols  int    `json:"max_symbols"`

	Scope     graph.Scope                `json:"scope"`
	BaseRef   string                     `json:"base_ref"`
	Worktree  string                     `json:"worktree"`
	Statement string                     `json:"statement"`
	Params    map[string]json.RawMessage `json:"params"`

	NewName   string `json:"new_name"`
	DryRun    *bool  `json:"dry_run"`
	PlanToken string `json:"plan_token"`
}

func (a *graphArguments) selector() graph.Selector {
	return graph.Selector{ID: cmp.Or(a.TargetUID, a.UID, a.SymbolUID), Name: cmp.Or(a.Target, a.Name, a.SymbolName), File: a.FilePath, Kind: a.Kind}
}

func (a *graphArguments) wanted() string { return cmp.Or(a.selector().ID, a.selector().Name) }

func (a *graphArguments) timeout() time.Duration {
	return time.Duration(min(a.TimeoutMs, math.MaxInt32)) * time.Millisecond
}

// A graphCall is one call of a tool of the graph profile.
type graphCall struct {
	*handler
	graphArguments
	graph *graph.Graph
	// repository is the one that was chosen, and worktree the one that is looked at.
	repository, worktree graph.Repository
}

const (
	bytesPerToken = 4
	// textTokens bounds an answer for a model's eyes. JSON takes more tokens than its bytes suggest.
	textTokens = 2500
)

func (h *handler) askGraph(ctx context.Context, request *mcp.CallToolRequest) *mcp.CallToolResult {
	call := &graphCall{handler: h}
	encoded, err := call.answer(ctx, request.Params.Arguments)
	if err != nil {
		return errorReply("Error: " + answer.AsRefusal(err).Reason)
	}
	return replyOf(encoded, h.options.Text)
}

func (c *graphCall) answer(ctx context.Context, raw json.RawMessage) (_ []byte, err error) {
	defer survive(&err)
	if err := decode(c.tool, raw, &c.graphArguments); err != nil && c.tool.Name == "rename" {
		return c.encode(answer.GraphRenameFailure(err, c.wanted(), c.NewName))
	} else if err != nil {
		return nil, err
	}
	if c.tool.Name == "list_repos" {
		listing, err := c.catalog.List(ctx, graph.ListRequest{Limit: c.Limit, Offset: c.Offset})
		if err != nil {
			return nil, err
		}
		return c.encode(answer.Listed(listing))
	}
	if c.graph, err = c.catalog.Graph(ctx, cmp.Or(c.Repo, c.Repository)); err != nil {
		return nil, err
	}
	c.repository = c.graph.Repository(ctx)
	if c.worktree = c.repository; c.Worktree != "" {
		if c.graph, err = c.graph.Worktree(ctx, c.Worktree); err != nil {
			return c.encode(answer.FailureOf(err))
		}
		defer c.graph.Workspace().Close()
		c.worktree = c.graph.Repository(ctx)
	}
	if c.Branch != "" && c.Branch != c.worktree.Branch {
		return nil, fmt.Errorf("answers come from the working tree, which is on %q, not %q", c.worktree.Branch, c.Branch)
	}
	if c.tool.Name == "rename" {
		return c.encode(c.rename(ctx))
	}
	return c.fit(ctx)
}

func (c *graphCall) encode(result answer.GraphAnswer) ([]byte, error) {
	if c.graph != nil || c.repository.Path != "" {
		result.About().Name(c.repository, c.worktree)
	}
	return answer.Marshal(result, !c.options.Text && c.MaxTokens == 0)
}

// fit asks again with shorter pages until the answer is within its budget, so that it
// stays whole JSON and says what it left out.
func (c *graphCall) fit(ctx context.Context) ([]byte, error) {
	budget := cmp.Or(c.MaxTokens, c.options.MaxTokens)
	if budget == 0 && c.options.Text && c.Limit == 0 {
		budget = textTokens
	}
	for {
		result, err := c.ask(ctx)
		if refusal := new(refactor.Refusal); ctx.Err() != nil || errors.As(err, &refusal) && refusal.Status == refactor.StatusInvalidArgs && c.tool.Name != "detect_changes" {
			return nil, cmp.Or(ctx.Err(), err)
		} else if err != nil && c.tool.Name == "impact" {
			return c.encode(answer.ImpactFailure(err, c.wanted(), c.Direction))
		} else if err != nil {
			return c.encode(answer.FailureOf(err))
		}
		encoded, err := c.encode(result)
		if err != nil || budget == 0 || len(encoded)/bytesPerToken <= budget {
			return encoded, err
		}
		if c.Limit == 1 {
			if table, ok := result.(*answer.Table); ok {
				table.Cut(budget * bytesPerToken * 3 / 4)
			}
			return c.encode(result)
		}
		if c.tool.Name == "query" {
			c.Limit = cmp.Or(c.Limit, 5)
		}
		c.Limit = max(min(cmp.Or(c.Limit, 200)*2/3, cmp.Or(c.Limit, 200)*budget/(len(encoded)/bytesPerToken)), 1)
	}
}

func (c *graphCall) ask(ctx context.Context) (answer.GraphAnswer, error) {
	switch c.tool.Name {
	case "impact":
		return c.impact(ctx)
	case "context":
		found, err := c.graph.Context(ctx, graph.ContextRequest{Symbol: c.selector(), IncludeContent: c.IncludeContent, Limit: c.Limit, Offset: c.Offset})
		return &answer.Context{Status: "found", Context: found}, err
	case "query":
		started := time.Now()
		found, err := c.graph.Search(ctx, graph.SearchRequest{
			Text: c.SearchQuery, Hint: c.TaskContext + " " + c.Goal, Limit: c.Limit, MaxSymbols: c.MaxSymbols, IncludeContent: c.IncludeContent,
		})
		result := &answer.Found{Found: found}
		result.Timing.Milliseconds = time.Since(started).Milliseconds()
		return result, err
	case "detect_changes":
		changes, err := c.graph.Changes(ctx, graph.ChangesRequest{Scope: c.Scope, BaseRef: c.BaseRef, Limit: c.Limit, Offset: c.Offset})
		return &answer.Changes{Changes: changes}, err
	}
	table, err := c.graph.Cypher(ctx, graph.CypherRequest{Statement: c.Statement, Params: c.Params, MaxRows: c.Limit, Timeout: c.timeout()})
	if err == nil && c.options.Text {
		table.Rows = nil
	}
	return &answer.Table{Table: table}, err
}

func (c *graphCall) impact(ctx context.Context) (answer.GraphAnswer, error) {
	if c.TimeoutMs > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, c.timeout())
		defer cancel()
	}
	impact, err := c.graph.Impact(ctx, graph.ImpactRequest{
		Target: c.selector(), Direction: c.Direction, MaxDepth: c.MaxDepth, Relations: c.RelationTypes,
		IncludeTests: c.IncludeTests, MinConfidence: c.MinConfidence, Limit: c.Limit, Offset: c.Offset,
	})
	if errors.Is(err, context.DeadlineExceeded) {
		return nil, errors.New("timeoutMs ran out; the files resolved so far are kept, so call again")
	} else if err == nil && c.SummaryOnly {
		impact.ByDepth = nil
	}
	return answer.Impacted(impact), err
}

func (c *graphCall) rename(ctx context.Context) answer.GraphAnswer {
	request := graph.RenameRequest{Symbol: c.selector(), NewName: c.NewName}
	var preview *graph.RenamePreview
	var transaction string
	var err error
	switch {
	case c.DryRun != nil && !*c.DryRun:
		var receipt *refactor.Receipt
		if preview, receipt, err = c.graph.ApplyRename(ctx, request, c.PlanToken); err == nil {
			transaction = receipt.ID
		}
	case c.PlanToken != "":
		err = &answer.BadArguments{Reason: "plan_token goes with dry_run=false"}
	default:
		preview, err = c.graph.PreviewRename(ctx, request)
	}
	if err != nil {
		return answer.GraphRenameFailure(err, c.wanted(), c.NewName)
	}
	return answer.GraphRenamed(preview, transaction, c.options.Text)
}
