package txn_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/tenon-refactor/tenon/txn"
)

func ExampleTree_Apply() {
	scratch, _ := os.MkdirTemp("", "tenon-example-")
	defer os.RemoveAll(scratch)
	root := filepath.Join(scratch, "tree")
	_ = os.Mkdir(root, 0o755)

	ctx, tree := context.Background(), txn.New(root, filepath.Join(scratch, "state"))
	record, err := tree.Apply(ctx, txn.Request{Label: "greet", Changes: func(context.Context) ([]txn.Change, error) {
		return []txn.Change{{Path: "a/hello.txt", Content: []byte("hello")}, {Path: "bye.txt", Content: []byte("bye")}}, nil
	}})
	fmt.Println(record.Created, err)
	record, err = tree.Rollback(ctx, txn.RollbackRequest{ID: record.ID})
	fmt.Println(record.Removed, err)
	// Output:
	// [a/hello.txt bye.txt] <nil>
	// [a/hello.txt bye.txt] <nil>
}
