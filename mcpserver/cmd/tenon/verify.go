package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/tenon-refactor/tenon/mcpserver/internal/answer"
	"github.com/tenon-refactor/tenon/refactor"
	"github.com/tenon-refactor/tenon/refactor/verify"
)

const maxDiff = 256 << 20

// testFlags adds the flags that say how tests run.
func (a *app) testFlags(cmd *cobra.Command) {
	cmd.Flags().DurationVar(&a.tests.Timeout, "test-timeout", 10*time.Minute, "how long one run of the tests may take")
	cmd.Flags().StringSliceVar(&a.tests.KeepEnv, "test-env", listIn("REFACTRON_FORWARD_ENV"),
		"pass these `NAMES` to the tests, although they look like secrets")
}

func (a *app) commandFlag(cmd *cobra.Command) {
	cmd.Flags().StringVar(&a.tests.Command, "test-cmd", "", "run this shell `COMMAND` instead of the detected tests")
	a.testFlags(cmd)
}

func (a *app) verifyCommand() *cobra.Command {
	var source string
	var trusted bool
	cmd := &cobra.Command{
		Use:   "verify-diff [DIR] --diff FILE",
		Short: "Give a verdict on a diff by running the tests on a copy",
		Long: "This runs the project's code, and is no sandbox.\n" +
			"Exit status: 0 for SAFE and for UNPROVEN, 1 for UNSAFE, 2 for a diff that cannot be used.",
		Example: "  git diff main feature | tenon verify-diff --diff -",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if a.tests.Diff, err = readDiff(source, cmd.InOrStdin()); err != nil {
				return err
			}
			a.enter(argument(args, 0, "."))
			a.tests.Untrusted = !trusted
			workspace, err := a.open(false)
			if err != nil {
				return err
			}
			defer workspace.Close()
			report, err := a.verify(cmd.Context(), workspace, refactor.Token{})
			if err != nil {
				return err
			}
			return a.printReport(workspace, report)
		},
	}
	cmd.Flags().StringVar(&source, "diff", "", "the `FILE` that holds the diff, or - for standard input")
	cmd.Flags().BoolVar(&trusted, "trusted", true, "with =false, withhold SAFE")
	_ = cmd.MarkFlagRequired("diff") // the flag exists
	a.commandFlag(cmd)
	a.jsonFlag(cmd)
	return cmd
}

func readDiff(source string, stdin io.Reader) (string, error) {
	if source != "-" {
		file, err := os.Open(source)
		if err != nil {
			return "", err
		}
		defer file.Close()
		stdin = file
	}
	diff, err := io.ReadAll(io.LimitReader(stdin, maxDiff+1))
	if err == nil && (len(diff) == 0 || len(diff) > maxDiff) {
		err = fmt.Errorf("the diff is empty, or over %d MiB", maxDiff>>20)
	}
	return string(diff), err
}

func (a *app) verify(ctx context.Context, w *refactor.Workspace, token refactor.Token) (*verify.Report, error) {
	request := a.tests
	request.Token = token
	defer clearProgress()
	return verify.Change(ctx, w, request)
}

// printReport ends with the status of a refusal if the change is unsafe.
func (a *app) printReport(w *refactor.Workspace, report *verify.Report) (err error) {
	if a.asJSON {
		err = printJSON(answer.Verification{Report: report, EngineVersion: answer.Version(), Repository: w.Root()})
	} else {
		for _, line := range reportLines(report) {
			fmt.Println(printable(line))
		}
	}
	if err == nil && report.Verdict == verify.Unsafe {
		return exit(exitRefused)
	}
	return err
}

func reportLines(report *verify.Report) []string {
	lines := strings.Split(fmt.Sprintf("[%s] %s", report.Verdict, report.Reason), "\n")
	for _, missing := range report.MissingTests {
		lines = append(lines, "  "+missing.Hint)
	}
	return lines
}
