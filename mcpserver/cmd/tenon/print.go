package main

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"sync/atomic"
	"unicode"

	"golang.org/x/term"

	"github.com/tenon-refactor/tenon/mcpserver/internal/answer"
	"github.com/tenon-refactor/tenon/refactor"
)

var warningText = map[refactor.WarningCode]string{
	refactor.WarningHashAndSyntaxOnly: "Only hashes and syntax were checked.",
	refactor.WarningSyntaxUnchecked:   "has no provider, so its syntax was not checked.",
	refactor.WarningSyntaxErrors:      "had syntax errors already.",
	refactor.WarningReadOnly:          "is read-only; it is replaced all the same, and stays read-only.",
	refactor.WarningHardLinked:        "has other hard links, which keep the old contents.",
	refactor.WarningRecoveryDue:       "A change was interrupted, so the tree may be half changed; run `tenon recover`.",
	refactor.WarningLSPFailed:         "There was no second opinion:",
	refactor.WarningSideEffects:       "drops or reorders an expression that may have side effects:",
	refactor.WarningNotSynced:         "The journal could not be synced; a power failure now could take the change back.",
}

func printJSON[T any](value T) error {
	clearProgress()
	encoded, err := answer.Marshal(value, true)
	if err == nil {
		_, err = fmt.Printf("%s\n", encoded)
	}
	return err
}

// printPlan writes the diff to standard output, where git apply accepts what
// follows it too.
func printPlan(plan *refactor.Plan, notes []string, receipt *refactor.Receipt) error {
	out := bufio.NewWriter(os.Stdout)
	printDiff(out, plan.Diff(), term.IsTerminal(int(os.Stdout.Fd())) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb")
	fmt.Fprintln(out)
	for _, note := range notes {
		fmt.Fprintln(out, printable(note))
	}
	if !plan.Complete() {
		fmt.Fprintln(out, "Uncertain, so not edited:")
		for _, u := range plan.Uncertain {
			printPlace(out, u.Place, u.Reason)
		}
	}
	for _, gap := range plan.NotSearched {
		fmt.Fprintf(out, "Not searched: %s (%s)\n", printable(gap.Path), gap.Reason)
	}
	warnings := plan.Warnings
	if receipt != nil {
		warnings = append(warnings, receipt.Warnings...)
	}
	for _, warning := range warnings {
		fmt.Fprintln(out, "Warning:", strings.TrimSpace(warning.Path+" "+warningText[warning.Code]+" "+printable(warning.Detail)))
	}
	fmt.Fprintln(out, summary(plan))
	if receipt == nil {
		fmt.Fprintln(out, "Nothing was written; add --write to apply it.")
	} else {
		fmt.Fprintf(out, "Written as %s; `tenon undo` takes it back.\n", receipt.ID)
	}
	return out.Flush()
}

func summary(plan *refactor.Plan) string {
	text := fmt.Sprintf("%s in %s", count(plan.EditCount(), "edit"), count(len(plan.Files), "file"))
	for i, n := range []int{len(plan.Creates), len(plan.Moves), len(plan.Deletes)} {
		if n > 0 {
			text += ", " + count(n, "file") + []string{" created", " moved", " deleted"}[i]
		}
	}
	if len(plan.Mentions) > 0 {
		text += "; " + count(len(plan.Mentions), "mention") + " in comments or strings left alone"
	}
	if plan.Complete() {
		return "COMPLETE: " + text + "."
	}
	return fmt.Sprintf("PARTIAL: %s; %d uncertain.", text, len(plan.Uncertain))
}

func printDiff(out io.Writer, diff string, coloured bool) {
	const bold, red, green, cyan = "1", "31", "32", "36"
	inHeader := false
	for line := range strings.Lines(diff) {
		inHeader = strings.HasPrefix(line, "diff ") || inHeader && line[0] != '@'
		colour := map[byte]string{'-': red, '+': green, '@': cyan}[line[0]]
		if inHeader {
			colour = bold
		}
		if coloured && colour != "" {
			line = "\x1b[" + colour + "m" + strings.TrimSuffix(line, "\n") + "\x1b[0m\n"
		}
		fmt.Fprint(out, line)
	}
}

func printPlace(out io.Writer, place refactor.Place, reason string) {
	fmt.Fprintf(out, "  %s: %s\n", printable(place.String()), printable(reason))
	if place.Excerpt != "" {
		fmt.Fprintf(out, "      %s\n", printable(place.Excerpt))
	}
}

func printRefusal(r *refactor.Refusal) {
	if r.Status == refactor.StatusConflict && len(r.Conflicts) > 0 {
		fmt.Fprintf(os.Stderr, "tenon: %s: the change would alter what the code means\n", r.Status)
	} else {
		fmt.Fprintf(os.Stderr, "tenon: %s: %s\n", r.Status, printable(r.Reason))
	}
	if r.Cause != nil {
		r = r.Cause
	}
	for _, candidate := range r.Candidates {
		fmt.Fprintf(os.Stderr, "  %s\n      %s\n", printable(candidate.ID), printable(candidate.Excerpt))
	}
	for _, use := range r.Outsiders {
		printPlace(os.Stderr, use.Place, "uses it")
	}
	for _, conflict := range r.Conflicts {
		printPlace(os.Stderr, conflict.Place, conflict.Reason)
	}
}

// printable keeps a repository's text from steering the terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text)
}

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

// showingProgress returns a context whose long calls keep a line of news on a terminal.
func showingProgress(ctx context.Context) context.Context {
	width, _, err := term.GetSize(int(os.Stderr.Fd()))
	if err != nil || os.Getenv("TERM") == "dumb" {
		return ctx
	}
	return answer.WithProgress(ctx, func(news string) {
		showsNews.Store(true)
		fmt.Fprintf(os.Stderr, "\r\x1b[Ktenon: %.*s", max(width-len("tenon:  "), 20), printable(news))
	})
}

var showsNews atomic.Bool

// clearProgress makes room for a result.
func clearProgress() {
	if showsNews.Swap(false) {
		fmt.Fprint(os.Stderr, "\r\x1b[K")
	}
}
