// Rename plans, applies and rolls back a rename in a copy of a small Python project.
//
//	go run ./examples/rename
package main

import (
	"context"
	"embed"
	"fmt"
	"log"
	"os"
	"path/filepath"

	_ "github.com/tenon-refactor/tenon/lang/python"
	"github.com/tenon-refactor/tenon/refactor"
)

//go:embed sample/main.py sample/shop/*.py
var sample embed.FS

func main() {
	if err := run(context.Background()); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context) error {
	scratch, err := os.MkdirTemp("", "tenon-example-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	if err := os.CopyFS(scratch, sample); err != nil {
		return err
	}

	ws, err := refactor.Open(filepath.Join(scratch, "sample"), refactor.AllowWrites(), refactor.WithStateDir(filepath.Join(scratch, "state")))
	if err != nil {
		return err
	}
	defer ws.Close()

	plan, err := ws.Rename(ctx, refactor.RenameRequest{Symbol: "shop/prices.py#total", NewName: "subtotal"})
	if err != nil {
		return err // errors.As gives a *refactor.Refusal, with its status, candidates and places
	}
	fmt.Print(plan.Diff())
	fmt.Printf("%d edits, %d uncertain\n", plan.EditCount(), len(plan.Uncertain))

	token, err := ws.Preview(ctx, plan)
	if err != nil {
		return err
	}
	receipt, err := ws.Apply(ctx, token)
	if err != nil {
		return err
	}
	fmt.Println("wrote", receipt.Paths())

	receipt, err = ws.Journal().Rollback(ctx, receipt.ID)
	if err != nil {
		return err
	}
	fmt.Println("restored", receipt.Paths())
	return nil
}
