package refactor_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing/fstest"

	"github.com/tenon-refactor/tenon/provider"
	"github.com/tenon-refactor/tenon/refactor"
)

// openSample opens a small Python project, which the function that it returns removes.
func openSample() (*refactor.Workspace, func()) {
	dir := must(os.MkdirTemp("", "tenon-example-"))
	check(os.CopyFS(dir, fstest.MapFS{
		"shop/prices.py": {Data: []byte("def total(items):\n    return sum(items)\n\n\ndef tax():\n    return 0\n")},
		"shop/main.py":   {Data: []byte("from prices import total\n\nprint(total([1]))\n")},
	}))
	ws := must(refactor.Open(filepath.Join(dir, "shop"), refactor.AllowWrites(), refactor.WithStateDir(filepath.Join(dir, "state"))))
	return ws, func() { check(errors.Join(ws.Close(), os.RemoveAll(dir))) }
}

// Each change is planned, previewed for a token, applied by that token, and can be taken back.
func Example() {
	ws, remove := openSample()
	defer remove()
	ctx := context.Background()

	plan := must(ws.Rename(ctx, refactor.RenameRequest{Symbol: "prices.py#total", NewName: "subtotal"}))
	fmt.Println(plan.EditCount(), "edits; complete:", plan.Complete())
	token := must(ws.Preview(ctx, plan))
	receipt := must(ws.Apply(ctx, token))
	fmt.Println(receipt.Label, receipt.Paths())
	fmt.Println("restored", must(ws.Journal().Rollback(ctx, receipt.ID)).Paths())
	// Output:
	// 3 edits; complete: true
	// rename total → subtotal [main.py prices.py]
	// restored [main.py prices.py]
}

func ExampleRefusal() {
	ws, remove := openSample()
	defer remove()

	_, err := ws.Rename(context.Background(), refactor.RenameRequest{Symbol: "total", NewName: "sum"})
	if refusal, ok := errors.AsType[*refactor.Refusal](err); ok {
		fmt.Println(refusal.Status, refusal.Conflicts[0].Kind, refusal.Conflicts[0].Place)
	}
	// Output: CONFLICT CAPTURE prices.py:2:12
}

func ExampleWorkspace_ChangeSignature() {
	ws, remove := openSample()
	defer remove()

	change := provider.SignatureChange{Add: &provider.NewParameter{Name: "rate", Value: "20"}}
	plan := must(ws.ChangeSignature(context.Background(), refactor.ChangeSignatureRequest{Symbol: "total", Change: change}))
	fmt.Printf("%s", plan.Results()[0].Content)
	// Output:
	// from prices import total
	//
	// print(total([1], 20))
}

func ExampleWorkspace_MoveSymbols() {
	ws, remove := openSample()
	defer remove()

	plan := must(ws.MoveSymbols(context.Background(), refactor.MoveSymbolsRequest{Symbols: []string{"total"}, To: "sums.py"}))
	fmt.Print(plan.Importers, "\n", plan.Creates[0].Content)
	// Output:
	// [main.py]
	// def total(items):
	//     return sum(items)
}

func ExampleWorkspace_Delete() {
	ws, remove := openSample()
	defer remove()

	_, err := ws.Delete(context.Background(), refactor.DeleteRequest{Symbol: "total"})
	if refusal, ok := errors.AsType[*refactor.Refusal](err); ok {
		fmt.Println(refusal.Status, "by", refusal.Outsiders[0].Place)
	}
	fmt.Println(must(ws.Delete(context.Background(), refactor.DeleteRequest{Symbol: "tax"})).Deleted[0].ID)
	// Output:
	// BLOCKED by main.py:1:20
	// symbol:prices.py#function:tax@5:1
}
