// Tenon refactors across files without guessing, as an MCP server and from the shell.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	_ "github.com/tenon-refactor/tenon/lang/all"
	"github.com/tenon-refactor/tenon/mcpserver/internal/answer"
	"github.com/tenon-refactor/tenon/refactor"
	"github.com/tenon-refactor/tenon/refactor/verify"
)

const (
	exitRefused = 1
	exitMisuse  = 2
	exitFailed  = 3
)

func main() {
	tuneRuntime()
	// A signal cancels planning, but lets a write that has begun finish.
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	code := run(ctx, os.Args[1:])
	stop()
	os.Exit(code)
}

// An app holds the flags that several commands share.
type app struct {
	dir     string
	asJSON  bool
	write   bool
	strict  bool
	oracles oracleFlags
	// verifies asks for a verdict on a plan, and tests says how to reach one.
	verifies bool
	tests    verify.Request
}

// An exit is an error that has been reported already.
type exit int

func (e exit) Error() string { return fmt.Sprintf("exit status %d", int(e)) }

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "tenon",
		Short: "Refactor across files without guessing",
		Long: "Tenon plans byte-exact edits, lists every occurrence that it could not prove,\n" +
			"and writes only on request, in a transaction that survives a crash.\n\n" +
			"Exit status: 0 success, 1 refused, 2 misuse, 3 failure.",
		Version:       answer.Version(),
		SilenceErrors: true,
		SilenceUsage:  true,
		RunE: func(cmd *cobra.Command, _ []string) error {
			fmt.Fprint(os.Stderr, cmd.UsageString())
			return exit(exitMisuse)
		},
	}
	root.PersistentPreRun = func(cmd *cobra.Command, _ []string) {
		if cmd.Name() != "mcp" {
			cmd.SetContext(showingProgress(cmd.Context()))
		}
	}
	root.SetVersionTemplate("tenon {{.Version}} (contract v1)\n")
	root.PersistentFlags().StringVarP(&a.dir, "directory", "C", ".", "work on the repository in `DIR`")
	root.AddCommand(a.renameCommand(), a.signatureCommand(), a.editCommand(), a.replaceCommand(), a.importsCommand(),
		a.moveFileCommand(), a.moveSymbolCommand(), a.readinessCommand(), a.deleteCommand(),
		a.verifyCommand(), a.undoCommand(), a.historyCommand(), a.recoverCommand(),
		a.mcpCommand(), a.listToolsCommand(), a.toolCommand())
	root.AddCommand(a.graphCommands()...)
	addCompletions(root)
	return root
}

func run(ctx context.Context, args []string) int {
	root := new(app).rootCommand()
	root.SetArgs(args)
	cmd, err := root.ExecuteContextC(ctx)
	var status exit
	if err != nil && !errors.As(err, &status) {
		fmt.Fprintf(os.Stderr, "tenon: %v\nSee '%s --help'.\n", err, cmd.CommandPath())
		status = exitMisuse
	}
	return int(status)
}

// enter goes on to a folder, from the one that -C gave.
func (a *app) enter(dir string) {
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(a.dir, dir)
	}
	a.dir = dir
}

// open opens the workspace. One variable closes the gate whatever else asks for it.
func (a *app) open(writes bool, options ...refactor.Option) (*refactor.Workspace, error) {
	if writes && !readOnly() {
		options = append(options, refactor.AllowWrites())
	}
	return refactor.Open(a.dir, append(options, a.oracles.options()...)...)
}

func readOnly() bool { return os.Getenv("GITNEXUS_MCP_READ_ONLY") == "1" }

// listIn returns the comma-separated items of a variable.
func listIn(variable string) (items []string) {
	for item := range strings.SplitSeq(os.Getenv(variable), ",") {
		if item = strings.TrimSpace(item); item != "" {
			items = append(items, item)
		}
	}
	return items
}

func gateOpenInEnvironment() bool {
	return os.Getenv("TENON_ALLOW_SOURCE_EDITS") == "1" || os.Getenv("WEAVATRIX_ALLOW_SOURCE_EDITS") == "1"
}

// working runs a shell command's work on the workspace, and reports its error.
func (a *app) working(cmd *cobra.Command, symbol string, writes bool, work func(context.Context, *refactor.Workspace) error) error {
	workspace, err := a.open(writes)
	if err == nil {
		defer workspace.Close()
		err = work(cmd.Context(), workspace)
		clearProgress()
	}
	if reported := exit(0); err == nil || errors.As(err, &reported) {
		return err
	}
	refusal := answer.AsRefusal(err)
	if refusal.Status == refactor.StatusWriteGateClosed {
		refusal.Reason = "GITNEXUS_MCP_READ_ONLY=1 forbids writing"
	}
	if a.asJSON {
		refused := answer.Refused(cmd.Name(), symbol, err)
		refused.Next = ""
		_ = printJSON(refused) // the exit status tells of the refusal all the same
	} else {
		printRefusal(refusal)
	}
	switch refusal.Status {
	case refactor.StatusInvalidArgs, refactor.StatusNoRepository:
		return exit(exitMisuse)
	case refactor.StatusUnavailable:
		return exit(exitFailed)
	}
	return exit(exitRefused)
}

func (a *app) jsonFlag(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&a.asJSON, "json", false, "print the result as JSON")
}
