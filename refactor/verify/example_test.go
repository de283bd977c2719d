package verify_test

import (
	"context"
	"fmt"
	"log"

	_ "github.com/tenon-refactor/tenon/lang/python"
	"github.com/tenon-refactor/tenon/refactor"
	"github.com/tenon-refactor/tenon/refactor/verify"
)

// A change that takes a name away from a file which imports it is unsafe before any test has run.
func ExampleChange() {
	ws, err := refactor.Open("../../examples/codemod/sample")
	if err != nil {
		log.Fatal(err)
	}
	report, err := verify.Change(context.Background(), ws, verify.Request{Edits: []verify.Edit{{Path: "cart.py", Content: "RATE = 20\n"}}})
	if ws.Close(); err != nil {
		log.Fatal(err)
	}
	fmt.Println(report.Verdict, "with", report.SuiteRuns, "runs of the suite")
	// Output: UNSAFE with 0 runs of the suite
}
