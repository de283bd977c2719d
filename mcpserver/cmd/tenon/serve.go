package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/spf13/cobra"

	"github.com/tenon-refactor/tenon/mcpserver"
	"github.com/tenon-refactor/tenon/mcpserver/internal/answer"
	"github.com/tenon-refactor/tenon/refactor"
	"github.com/tenon-refactor/tenon/refactor/graph"
)

// serverFlags are those of the commands that run the tools.
type serverFlags struct {
	profiles    []string
	output      string
	retarget    bool
	defaultRepo string
}

func (a *app) addServerFlags(cmd *cobra.Command) *serverFlags {
	f := new(serverFlags)
	a.oracles.addTo(cmd)
	a.testFlags(cmd)
	cmd.Flags().StringSliceVar(&f.profiles, "profile", []string{"refactor"}, "the sets of tools to offer: refactor, rename, graph, verify")
	cmd.Flags().StringVar(&f.defaultRepo, "default-repo", os.Getenv("GITNEXUS_MCP_DEFAULT_REPO"), "the repository under DIR that the graph's tools mean, where a call names none")
	cmd.Flags().StringVar(&f.output, "output", "json", "the default output_format: json, or text for a model's eyes")
	cmd.Flags().BoolVar(&f.retarget, "allow-retarget", false, "let a call choose a repository outside DIR")
	return f
}

// serving runs work with a server for the repository in dir.
func (a *app) serving(f *serverFlags, dir string, work func(*mcp.Server) error) error {
	if f.output != "json" && f.output != "text" {
		return fmt.Errorf("--output is json or text, not %q", f.output)
	}
	a.enter(dir)
	var options []refactor.Option
	if f.retarget {
		options = append(options, refactor.AllowRetarget())
	}
	workspace, err := a.open(gateOpenInEnvironment(), options...)
	if err != nil {
		return err
	}
	defer workspace.Close()
	server := mcp.NewServer(&mcp.Implementation{Name: "tenon", Version: answer.Version()},
		&mcp.ServerOptions{Capabilities: &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}}})
	tools := mcpserver.Options{Profiles: f.profiles, Text: f.output == "text", TestTimeout: a.tests.Timeout, TestEnv: a.tests.KeepEnv}
	tools.Repositories = graph.CatalogOptions{Default: f.defaultRepo, Allowed: listIn("GITNEXUS_MCP_ALLOWED_REPOS")}
	if tools.MaxTokens, err = strconv.Atoi(cmp.Or(os.Getenv("GITNEXUS_MCP_DEFAULT_MAX_TOKENS"), "0")); err != nil || tools.MaxTokens < 0 {
		return errors.New("GITNEXUS_MCP_DEFAULT_MAX_TOKENS is not a positive number")
	}
	if err := mcpserver.AddTools(server, workspace, tools); err != nil {
		return err
	}
	return work(server)
}

func (a *app) mcpCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "mcp [DIR]",
		Short:   "Serve the tools over MCP on standard input and output",
		Long:    "The tools only preview unless TENON_ALLOW_SOURCE_EDITS=1 is set.",
		Example: "  TENON_ALLOW_SOURCE_EDITS=1 tenon mcp . --output=text",
		Args:    cobra.MaximumNArgs(1),
	}
	flags := a.addServerFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		return a.serving(flags, argument(args, 0, "."), func(server *mcp.Server) error {
			if err := server.Run(cmd.Context(), newLineConn(os.Stdin, os.Stdout)); err != nil && cmd.Context().Err() == nil {
				fmt.Fprintln(os.Stderr, "tenon:", err)
				return exit(exitFailed)
			}
			return nil
		})
	}
	return cmd
}

// connected runs work as a client of the server, within this process.
func connected(ctx context.Context, work func(*mcp.ClientSession) error) func(*mcp.Server) error {
	return func(server *mcp.Server) error {
		near, far := mcp.NewInMemoryTransports()
		if _, err := server.Connect(ctx, far, nil); err != nil {
			return err
		}
		session, err := mcp.NewClient(&mcp.Implementation{Name: "tenon"}, nil).Connect(ctx, near, nil)
		if err != nil {
			return err
		}
		defer session.Close()
		return work(session)
	}
}

func (a *app) listToolsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "list-tools",
		Short:   "Print the tools and their schemas as JSON",
		Example: "  tenon list-tools --profile=rename",
		Args:    cobra.NoArgs,
	}
	flags := a.addServerFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		return a.serving(flags, ".", connected(cmd.Context(), func(session *mcp.ClientSession) error {
			list, err := session.ListTools(cmd.Context(), nil)
			if err != nil {
				return err
			}
			return printJSON(list.Tools)
		}))
	}
	return cmd
}

func (a *app) toolCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "tool NAME [DIR] [JSON]",
		Short: "Call one tool and print its answer",
		Long: "A refusal is an answer like any other, so read its status. A token ends with the\n" +
			"process that issued it; to write from the shell, use a command's --write.",
		Example: `  tenon tool rename_symbol . '{"symbol": "resolve", "new_name": "locate"}'`,
		Args:    cobra.RangeArgs(1, 3),
	}
	flags := a.addServerFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		dir, arguments := argument(args, 1, "."), argument(args, 2, "{}")
		if len(args) == 2 && strings.HasPrefix(strings.TrimSpace(dir), "{") {
			dir, arguments = ".", dir
		}
		if !json.Valid([]byte(arguments)) {
			return errors.New("the arguments are not valid JSON")
		}
		return a.serving(flags, dir, connected(cmd.Context(), func(session *mcp.ClientSession) error {
			result, err := session.CallTool(cmd.Context(), &mcp.CallToolParams{Name: args[0], Arguments: json.RawMessage(arguments)})
			if err != nil {
				return err
			}
			for _, content := range result.Content {
				if text, ok := content.(*mcp.TextContent); ok {
					fmt.Println(text.Text)
				}
			}
			if result.IsError {
				return exit(exitFailed)
			}
			return nil
		}))
	}
	return cmd
}
