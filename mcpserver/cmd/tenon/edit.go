package main

import (
	"context"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/tenon-refactor/tenon/contract"
	"github.com/tenon-refactor/tenon/mcpserver/internal/answer"
	"github.com/tenon-refactor/tenon/provider"
	"github.com/tenon-refactor/tenon/refactor"
)

func (a *app) signatureCommand() *cobra.Command {
	var added provider.NewParameter
	var at, remove int
	var order []int
	cmd := &cobra.Command{
		Use:     "change-signature SYMBOL",
		Short:   "Add, remove or reorder parameters, in every override and call",
		Long:    "Positions count from 0, and do not count self or this.",
		Example: "  tenon change-signature 'size.ts#show' --add unit --type string --value '\"cm\"'\n  tenon change-signature Job --remove 1\n  tenon change-signature resize --order 1,0",
		Args:    cobra.ExactArgs(1),
	}
	flags := cmd.Flags()
	flags.StringVar(&added.Name, "add", "", "add a parameter of this `NAME`")
	flags.StringVar(&added.Type, "type", "", "its type")
	flags.StringVar(&added.Default, "default", "", "its default, with which calls stay as they are")
	flags.StringVar(&added.Value, "value", "", "what existing calls pass")
	flags.IntVar(&at, "at", 0, "its `POSITION`, if not the last")
	flags.IntVar(&remove, "remove", 0, "remove the parameter at this `POSITION`")
	flags.IntSliceVar(&order, "order", nil, "the present `POSITIONS`, in their new order")
	cmd.MarkFlagsOneRequired("add", "remove", "order")
	cmd.MarkFlagsMutuallyExclusive("add", "remove", "order")
	return a.planning(cmd, func(ctx context.Context, w *refactor.Workspace, args []string) (outcome, error) {
		change := provider.SignatureChange{Order: order}
		if flags.Changed("at") {
			added.Position = &at
		}
		if flags.Changed("add") {
			change.Add = &added
		} else if flags.Changed("remove") {
			change.Remove = &remove
		}
		plan, err := w.ChangeSignature(ctx, refactor.ChangeSignatureRequest{Symbol: args[0], Change: change})
		if err != nil {
			return outcome{}, err
		}
		return outcome{plan: plan.Plan, answer: described(plan, answer.SignatureChanged)}, nil
	})
}

func (a *app) editCommand() *cobra.Command {
	var before, after bool
	cmd := &cobra.Command{
		Use:     "edit-symbol SYMBOL [CONTENT]",
		Short:   "Replace a declaration, or insert code beside it",
		Long:    "Without CONTENT, the code is read from standard input.",
		Example: "  tenon edit-symbol 'ports.py#PORTS' --after 'NAMES = sorted(PORTS)'\n  tenon edit-symbol Poem.lines < lines.py",
		Args:    cobra.RangeArgs(1, 2),
	}
	cmd.Flags().BoolVar(&before, "before", false, "insert above the declaration")
	cmd.Flags().BoolVar(&after, "after", false, "insert below it")
	cmd.MarkFlagsMutuallyExclusive("before", "after")
	return a.planning(cmd, func(ctx context.Context, w *refactor.Workspace, args []string) (outcome, error) {
		request := refactor.EditSymbolRequest{Symbol: args[0], Where: refactor.ReplaceSymbol, Content: argument(args, 1, "")}
		if before {
			request.Where = refactor.InsertBefore
		} else if after {
			request.Where = refactor.InsertAfter
		}
		if len(args) == 1 {
			content, err := io.ReadAll(io.LimitReader(cmd.InOrStdin(), provider.MaxFileSize+1))
			if err != nil {
				return outcome{}, err
			}
			request.Content = string(content)
		}
		plan, err := w.EditSymbol(ctx, request)
		if err != nil {
			return outcome{}, err
		}
		return outcome{plan: plan.Plan, answer: described(plan, answer.Edited)}, nil
	})
}

func (a *app) replaceCommand() *cobra.Command {
	var search refactor.SearchRequest
	var selection contract.Selection
	var expected int
	var list bool
	cmd := &cobra.Command{
		Use:     "bulk-replace PATTERN REPLACEMENT",
		Short:   "Replace text in code, but not in comments or strings",
		Example: "  tenon bulk-replace 'assertEquals(' 'assertEqual(' --path tests/\n  tenon bulk-replace --regexp 'log_(\\w+)' 'log.$1' --list",
		Args:    cobra.ExactArgs(2),
	}
	flags := cmd.Flags()
	flags.BoolVar(&search.Regexp, "regexp", false, "read PATTERN as a regular expression, and expand $1 in REPLACEMENT")
	flags.BoolVarP(&search.IgnoreCase, "ignore-case", "i", false, "match in either case")
	flags.StringVar(&search.PathPrefix, "path", "", "search only the paths with this `PREFIX`")
	flags.BoolVar(&search.IncludeTrivia, "include-trivia", false, "match in comments and strings too")
	flags.BoolVar(&list, "list", false, "list the occurrences and their ids")
	flags.StringArrayVar(&selection.IDs, "only", nil, "replace just the occurrence with this `ID` (repeatable)")
	flags.IntVar(&expected, "count", 0, "refuse unless there are `N` occurrences")
	a.planning(cmd, func(ctx context.Context, w *refactor.Workspace, args []string) (outcome, error) {
		if search.Pattern, search.Replacement = args[0], args[1]; list {
			return listMatches(ctx, w, search)
		}
		if flags.Changed("count") {
			selection.Count = &expected
		}
		plan, err := w.Replace(ctx, refactor.ReplaceRequest{SearchRequest: search, Select: selection.Select})
		if err != nil {
			return outcome{}, err
		}
		return outcome{plan: plan.Plan, answer: described(plan, answer.Replaced)}, nil
	})
	cmd.MarkFlagsMutuallyExclusive("list", "write")
	return cmd
}

func listMatches(ctx context.Context, w *refactor.Workspace, search refactor.SearchRequest) (outcome, error) {
	found, err := w.Search(ctx, search)
	if err != nil {
		return outcome{}, err
	}
	var notes []string
	for i, id := range contract.OccurrenceIDs(found.Matches) {
		notes = append(notes, id+"  "+found.Matches[i].Excerpt)
	}
	for _, unread := range found.Unread {
		notes = append(notes, "Not searched: "+unread.Reason)
	}
	return reported(answer.Searched(found), append(notes, count(len(found.Matches), "occurrence")+".")), nil
}

func (a *app) importsCommand() *cobra.Command {
	return a.planning(&cobra.Command{
		Use:     "organize-imports FILE",
		Short:   "Remove the imports that are proven unused",
		Example: "  tenon organize-imports src/app.ts --write",
		Args:    cobra.ExactArgs(1),
	}, func(ctx context.Context, w *refactor.Workspace, args []string) (outcome, error) {
		plan, err := w.OrganizeImports(ctx, refactor.OrganizeImportsRequest{File: args[0]})
		if err != nil {
			return outcome{}, err
		}
		o := outcome{plan: plan.Plan, answer: described(plan, answer.ImportsOrganized)}
		for _, doubted := range plan.UncertainImports {
			o.notes = append(o.notes, fmt.Sprintf("Kept %s at %s: %s", doubted.Name, doubted.Place, doubted.Reason))
		}
		if plan.Plan == nil {
			o.notes = append(o.notes, "No import here is proven unused.")
		}
		return o, nil
	})
}
