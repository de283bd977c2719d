package main

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tenon-refactor/tenon/refactor"
	"github.com/tenon-refactor/tenon/refactor/graph"
)

func (a *app) graphCommands() []*cobra.Command {
	commands := []*cobra.Command{a.reposCommand(), a.impactCommand(), a.contextCommand(), a.queryCommand(), a.changesCommand(), a.cypherCommand()}
	for _, cmd := range commands {
		a.jsonFlag(cmd)
	}
	return commands
}

// asking prints the answer to a question about the graph, as JSON or as a tree.
func asking[T any](a *app, cmd *cobra.Command, ask func(context.Context, *graph.Graph) (T, error), draw func(T) branch) error {
	return a.working(cmd, "", false, func(ctx context.Context, w *refactor.Workspace) error {
		result, err := ask(ctx, graph.New(w))
		if err != nil {
			return err
		} else if a.asJSON {
			return printJSON(result)
		}
		return draw(result).print()
	})
}

func selectorFlags(cmd *cobra.Command, s *graph.Selector) {
	cmd.Flags().StringVar(&s.File, "file", "", "look for the symbol in `PATH`")
	cmd.Flags().StringVar(&s.Kind, "kind", "", "look for a symbol with this `LABEL`, such as Method")
}

func pageFlags(cmd *cobra.Command, limit, offset *int, usual int) {
	cmd.Flags().IntVar(limit, "limit", usual, "show at most `N` of each list")
	cmd.Flags().IntVar(offset, "offset", 0, "skip the first `N` of each list")
}

func (a *app) reposCommand() *cobra.Command {
	var request graph.ListRequest
	cmd := &cobra.Command{
		Use: "list-repos", Short: "List the repositories in a folder", Example: "  tenon list-repos -C ~/src", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return asking(a, cmd, func(ctx context.Context, g *graph.Graph) (*graph.Listing, error) {
				return graph.NewCatalog(g.Workspace(), graph.CatalogOptions{}).List(ctx, request)
			}, drawListing)
		},
	}
	pageFlags(cmd, &request.Limit, &request.Offset, 50)
	return cmd
}

func (a *app) impactCommand() *cobra.Command {
	var request graph.ImpactRequest
	cmd := &cobra.Command{
		Use: "impact SYMBOL", Short: "Show what a change to a symbol or a file may affect",
		Example: "  tenon impact Cache.get --depth 2", Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			request.Target.Name = args[0]
			return asking(a, cmd, func(ctx context.Context, g *graph.Graph) (*graph.Impact, error) { return g.Impact(ctx, request) }, drawImpact)
		},
	}
	cmd.Flags().StringVar((*string)(&request.Direction), "direction", "upstream", "upstream for what depends on it, downstream for what it depends on")
	cmd.Flags().IntVar(&request.MaxDepth, "depth", 3, "follow `N` edges")
	cmd.Flags().BoolVar(&request.IncludeTests, "include-tests", false, "follow uses in tests too")
	cmd.Flags().StringSliceVar(&request.Relations, "relations", nil, "follow only edges of these `TYPES`, such as CALLS")
	selectorFlags(cmd, &request.Target)
	pageFlags(cmd, &request.Limit, &request.Offset, 100)
	return cmd
}

func (a *app) contextCommand() *cobra.Command {
	var request graph.ContextRequest
	cmd := &cobra.Command{
		Use: "context SYMBOL", Short: "Show a symbol's references and flows", Example: "  tenon context src/core.py#resolve", Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			request.Symbol.Name = args[0]
			return asking(a, cmd, func(ctx context.Context, g *graph.Graph) (*graph.Context, error) { return g.Context(ctx, request) }, drawContext)
		},
	}
	selectorFlags(cmd, &request.Symbol)
	pageFlags(cmd, &request.Limit, &request.Offset, 100)
	return cmd
}

func (a *app) queryCommand() *cobra.Command {
	var request graph.SearchRequest
	cmd := &cobra.Command{
		Use: "query WORD...", Short: "Find code by the words of its names and comments", Example: "  tenon query retry payment", Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			request.Text = strings.Join(args, " ")
			return asking(a, cmd, func(ctx context.Context, g *graph.Graph) (*graph.Found, error) { return g.Search(ctx, request) }, drawFound)
		},
	}
	cmd.Flags().IntVar(&request.Limit, "limit", 5, "show at most `N` flows")
	return cmd
}

func (a *app) changesCommand() *cobra.Command {
	var request graph.ChangesRequest
	cmd := &cobra.Command{
		Use: "detect-changes", Short: "Show the symbols and flows that uncommitted work changes",
		Example: "  tenon detect-changes --scope all\n  tenon detect-changes --base-ref main", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if request.BaseRef != "" && !cmd.Flags().Changed("scope") {
				request.Scope = graph.Compare
			}
			return asking(a, cmd, func(ctx context.Context, g *graph.Graph) (*graph.Changes, error) { return g.Changes(ctx, request) }, drawChanges)
		},
	}
	cmd.Flags().StringVar((*string)(&request.Scope), "scope", "unstaged", "unstaged, staged, all or compare")
	cmd.Flags().StringVar(&request.BaseRef, "base-ref", "", "compare the working tree with this `COMMIT`")
	pageFlags(cmd, &request.Limit, &request.Offset, 1000)
	return cmd
}

func (a *app) cypherCommand() *cobra.Command {
	var request graph.CypherRequest
	var params string
	cmd := &cobra.Command{
		Use: "cypher STATEMENT", Short: "Query the graph in Cypher",
		Example: `  tenon cypher 'MATCH (a)-[:CALLS]->(:Function {name: $f}) RETURN a.id' --params '{"f": "resolve"}'`, Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := json.Unmarshal([]byte(params), &request.Params); err != nil {
				return fmt.Errorf("--params is not a JSON object: %w", err)
			}
			request.Statement = args[0]
			return asking(a, cmd, func(ctx context.Context, g *graph.Graph) (*graph.Table, error) { return g.Cypher(ctx, request) }, drawTable)
		},
	}
	cmd.Flags().StringVar(&params, "params", "{}", "the parameters, as a `JSON` object")
	cmd.Flags().IntVar(&request.MaxRows, "limit", 1000, "show at most `N` rows")
	return cmd
}
