package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/tenon-refactor/tenon/mcpserver/internal/answer"
	"github.com/tenon-refactor/tenon/refactor"
	"github.com/tenon-refactor/tenon/refactor/verify"
)

// An outcome is what a command planned, and how to tell of it.
type outcome struct {
	// plan is nil where there is only something to report.
	plan   *refactor.Plan
	notes  []string
	answer func(refactor.Token) (answer.Answer, error)
}

func described[P any](result P, describe func(P, refactor.Token) (answer.Answer, error)) func(refactor.Token) (answer.Answer, error) {
	return func(token refactor.Token) (answer.Answer, error) { return describe(result, token) }
}

func reported(report answer.Answer, notes []string) outcome {
	return outcome{notes: notes, answer: func(refactor.Token) (answer.Answer, error) { return report, nil }}
}

type planner func(ctx context.Context, w *refactor.Workspace, args []string) (outcome, error)

// planning makes a command print its plan, and write it with --write.
func (a *app) planning(cmd *cobra.Command, plan planner) *cobra.Command {
	cmd.Flags().BoolVar(&a.write, "write", false, "apply the change")
	cmd.Flags().BoolVar(&a.verifies, "verify", false, "run the tests on a copy first; with --write, apply the change unless it is UNSAFE")
	cmd.Flags().BoolVar(&a.strict, "strict", false, "refuse the change if anything is uncertain")
	a.commandFlag(cmd)
	return a.reporting(cmd, plan)
}

func (a *app) reporting(cmd *cobra.Command, plan planner) *cobra.Command {
	a.jsonFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		return a.working(cmd, args[0], a.write, func(ctx context.Context, w *refactor.Workspace) error {
			result, err := plan(ctx, w, args)
			if err != nil {
				return err
			}
			return a.conclude(ctx, w, result)
		})
	}
	return cmd
}

// conclude previews a plan, verifies and writes it if asked to, and prints the outcome.
func (a *app) conclude(ctx context.Context, w *refactor.Workspace, o outcome) (err error) {
	var token refactor.Token
	var report *verify.Report
	var receipt *refactor.Receipt
	if o.plan != nil && a.strict && !o.plan.Complete() {
		first := o.plan.Uncertain[0]
		return &refactor.Refusal{Status: refactor.StatusUnproven, Reason: fmt.Sprintf("%d places are uncertain, the first at %s: %s", len(o.plan.Uncertain), first.Place, first.Reason)}
	}
	if o.plan != nil {
		token, err = w.Preview(ctx, o.plan)
	}
	if err == nil && o.plan != nil && a.verifies {
		if report, err = a.verify(ctx, w, token); err == nil && report.Verdict == verify.Unsafe {
			return a.printReport(w, report)
		}
	}
	if err == nil && o.plan != nil && a.write {
		receipt, err = w.Apply(ctx, token)
	}
	clearProgress()
	switch {
	case err != nil:
		return err
	case a.asJSON && receipt != nil:
		return printAnswer(w, answer.Applied(receipt), report)
	case a.asJSON:
		result, err := o.answer(token)
		if err != nil {
			return err
		}
		return printAnswer(w, result, report)
	case report != nil:
		o.notes = append(o.notes, reportLines(report)...)
		fallthrough
	case o.plan != nil:
		o.plan.Warnings = token.Warnings
		return printPlan(o.plan, o.notes, receipt)
	}
	for _, note := range o.notes {
		fmt.Println(printable(note))
	}
	return nil
}

func printAnswer(w *refactor.Workspace, result answer.Answer, report *verify.Report) error {
	result.Head().Verification = report
	result.Head().Next, result.Head().Repository = "", w.Root() // the next steps are those of MCP
	return printJSON(result)
}
