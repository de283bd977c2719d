package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/tenon-refactor/tenon/mcpserver/internal/answer"
	"github.com/tenon-refactor/tenon/refactor"
)

func (a *app) undoCommand() *cobra.Command {
	var through bool
	cmd := &cobra.Command{
		Use:     "undo [ID]",
		Short:   "Take back the latest change, or the one with that id",
		Long:    "Restores every file or none, and refuses if one of them has changed since.",
		Example: "  tenon undo\n  tenon undo 3f2a91c0 --through",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			id := argument(args, 0, "")
			if id == "" && (through || len(args) > 0) {
				return errors.New("undo needs the id of a transaction here")
			}
			return a.working(cmd, id, true, func(ctx context.Context, w *refactor.Workspace) error {
				rollback := w.Journal().Rollback
				if through {
					rollback = w.Journal().RollbackThrough
				}
				receipt, err := rollback(ctx, id)
				if err != nil {
					return err
				}
				if a.asJSON {
					return printJSON(answer.RolledBack(receipt))
				}
				_, err = fmt.Printf("Restored %s (%s).\n", count(len(receipt.Paths()), "file"), printable(receipt.Label))
				return err
			})
		},
	}
	cmd.Flags().BoolVar(&through, "through", false, "take back every later change too")
	a.jsonFlag(cmd)
	return cmd
}

type transactionJSON struct {
	ID         string    `json:"transactionId"`
	Time       time.Time `json:"time,omitzero"`
	Label      string    `json:"label,omitempty"`
	Created    []string  `json:"created,omitempty"`
	Modified   []string  `json:"modified,omitempty"`
	Removed    []string  `json:"removed,omitempty"`
	Undoes     []string  `json:"undoes,omitempty"`
	UndoneBy   string    `json:"undoneBy,omitempty"`
	Unreadable string    `json:"unreadable,omitempty"`
}

type historyJSON struct {
	Transactions []transactionJSON `json:"transactions"`
	RecoveryDue  bool              `json:"recoveryDue"`
}

func (a *app) historyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "history [ID]",
		Short:   "List the changes that were written, or show one",
		Example: "  tenon history\n  tenon history 3f2a91c0",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.working(cmd, argument(args, 0, ""), false, func(ctx context.Context, w *refactor.Workspace) error {
				receipts, err := w.Journal().List(ctx)
				if len(args) > 0 {
					receipts = make([]*refactor.Receipt, 1)
					receipts[0], err = w.Journal().Show(ctx, args[0])
				}
				if err != nil {
					return err
				}
				due, err := w.Journal().RecoveryDue(ctx)
				if err != nil {
					return err
				}
				return a.printHistory(receipts, len(args) > 0, due)
			})
		},
	}
	a.jsonFlag(cmd)
	return cmd
}

func (a *app) printHistory(receipts []*refactor.Receipt, withPaths, due bool) error {
	if a.asJSON {
		history := historyJSON{Transactions: []transactionJSON{}, RecoveryDue: due}
		for _, r := range receipts {
			history.Transactions = append(history.Transactions,
				transactionJSON{r.ID, r.Time, r.Label, r.Created, r.Modified, r.Removed, r.Undoes, r.UndoneBy, r.Unreadable})
		}
		return printJSON(history)
	}
	if due {
		fmt.Println(warningText[refactor.WarningRecoveryDue])
	}
	if len(receipts) == 0 {
		fmt.Println("Nothing has been written here.")
	}
	for _, r := range receipts {
		if r.Unreadable != "" {
			fmt.Println(r.Unreadable)
			continue
		}
		state := ""
		if r.UndoneBy != "" {
			state = ", undone"
		}
		fmt.Printf("%s  %s  %s (%s%s)\n", r.ID, r.Time.Local().Format(time.DateTime), printable(r.Label), count(len(r.Paths()), "file"), state)
		if withPaths {
			printPaths("created", r.Created)
			printPaths("modified", r.Modified)
			printPaths("removed", r.Removed)
		}
	}
	return nil
}

func printPaths(what string, paths []string) {
	for _, path := range paths {
		fmt.Printf("  %-8s  %s\n", what, path)
	}
}

type recoveryJSON struct {
	Recovered     bool     `json:"recovered"`
	TransactionID string   `json:"transactionId,omitempty"`
	Restored      []string `json:"restored,omitempty"`
	Kept          []string `json:"kept,omitempty"`
	Backups       string   `json:"backups,omitempty"`
}

func (a *app) recoverCommand() *cobra.Command {
	var request refactor.RecoverRequest
	cmd := &cobra.Command{
		Use:   "recover",
		Short: "Take back a change that a crash interrupted",
		Long: "Every write does this first. It stops if a file was edited after the crash;\n" +
			"--keep-edited then leaves those files alone, saves their originals, and restores the rest.",
		Example: "  tenon recover\n  tenon recover --keep-edited",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return a.working(cmd, "", true, func(ctx context.Context, w *refactor.Workspace) error {
				recovery, err := w.Journal().Recover(ctx, request)
				if err != nil {
					return err
				}
				return a.printRecovery(recovery)
			})
		},
	}
	cmd.Flags().BoolVar(&request.KeepEdited, "keep-edited", false, "leave files that were edited after the crash as they are")
	a.jsonFlag(cmd)
	return cmd
}

func (a *app) printRecovery(r *refactor.Recovery) error {
	switch {
	case a.asJSON && r == nil:
		return printJSON(recoveryJSON{})
	case a.asJSON:
		return printJSON(recoveryJSON{true, r.ID, r.Restored, r.Kept, r.Backups})
	case r == nil:
		fmt.Println("Nothing was interrupted.")
	case r.ID == "":
		fmt.Printf("The record could not be read, so no file was restored. It is now at %s\n", r.Backups)
	default:
		fmt.Printf("Took back the interrupted change (%s).\n", printable(r.Label))
		printPaths("restored", r.Restored)
		printPaths("kept", r.Kept)
		if r.Backups != "" {
			fmt.Printf("The originals of the kept files are in %s\n", r.Backups)
		}
	}
	return nil
}

func argument(args []string, position int, otherwise string) string {
	if position < len(args) {
		return args[position]
	}
	return otherwise
}
