// Codemod makes several changes to a Python project. Each is planned, tried against the
// project's tests on a copy, and only then written. If one is not wholly proven and
// safe, those before it are taken back.
//
//	cp -R examples/codemod/sample ../shop && go run ./examples/codemod ../shop
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"

	_ "github.com/tenon-refactor/tenon/lang/python"
	"github.com/tenon-refactor/tenon/provider"
	"github.com/tenon-refactor/tenon/refactor"
	"github.com/tenon-refactor/tenon/refactor/verify"
)

// A step is planned on the tree that the steps before it have left.
type step func(context.Context, *refactor.Workspace) (*refactor.Plan, error)

var steps = []step{
	func(ctx context.Context, ws *refactor.Workspace) (*refactor.Plan, error) {
		return ws.Rename(ctx, refactor.RenameRequest{Symbol: "cart.py#calc", NewName: "with_tax"})
	},
	func(ctx context.Context, ws *refactor.Workspace) (*refactor.Plan, error) {
		change := provider.SignatureChange{Order: []int{1, 0}}
		changed, err := ws.ChangeSignature(ctx, refactor.ChangeSignatureRequest{Symbol: "with_tax", Change: change})
		if err != nil {
			return nil, err
		}
		return changed.Plan, nil
	},
	func(ctx context.Context, ws *refactor.Workspace) (*refactor.Plan, error) {
		moved, err := ws.MoveSymbols(ctx, refactor.MoveSymbolsRequest{Symbols: []string{"with_tax"}, To: "tax.py"})
		if err != nil {
			return nil, err
		}
		return moved.Plan, nil
	},
}

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: codemod DIR")
	}
	if err := run(context.Background(), os.Args[1]); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, dir string) error {
	ws, err := refactor.Open(dir, refactor.AllowWrites())
	if err != nil {
		return err
	}
	defer ws.Close()
	var written []*refactor.Receipt
	for _, step := range steps {
		receipt, err := take(ctx, ws, step)
		if err != nil && written != nil {
			_, undone := ws.Journal().RollbackThrough(ctx, written[0].ID)
			return errors.Join(err, undone)
		} else if err != nil {
			return err
		}
		fmt.Println(receipt.Label, receipt.Paths())
		written = append(written, receipt)
	}
	return nil
}

func take(ctx context.Context, ws *refactor.Workspace, step step) (*refactor.Receipt, error) {
	plan, err := step(ctx, ws)
	if err != nil {
		return nil, err
	}
	token, err := ws.Preview(ctx, plan)
	if err != nil {
		return nil, err
	}
	report, err := verify.Change(ctx, ws, verify.Request{Token: token})
	if err != nil {
		return nil, err
	}
	if report.Verdict != verify.Safe { // a plan with an uncertain place is never safe
		return nil, fmt.Errorf("%s is %s: %s", plan.Operation, report.Verdict, report.Reason)
	}
	return ws.Apply(ctx, token)
}
