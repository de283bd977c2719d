package mcpserver_test

import (
	"context"
	"fmt"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tenon-refactor/tenon/mcpserver"
	"github.com/tenon-refactor/tenon/refactor"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func ExampleAddTools() {
	ws := must(refactor.Open("."))
	defer ws.Close()
	server := mcp.NewServer(&mcp.Implementation{Name: "host"}, nil)
	must(0, mcpserver.AddTools(server, ws, mcpserver.Options{Profiles: []string{"rename"}, Tools: []string{"impact"}, Prefix: "code_"}))

	ctx := context.Background()
	near, far := mcp.NewInMemoryTransports()
	must(server.Connect(ctx, far, nil))
	session := must(mcp.NewClient(&mcp.Implementation{Name: "client"}, nil).Connect(ctx, near, nil))
	defer session.Close()
	for _, tool := range must(session.ListTools(ctx, nil)).Tools {
		fmt.Println(tool.Name, "only reads:", tool.Annotations.ReadOnlyHint)
	}
	// Output:
	// code_impact only reads: true
	// code_rename_symbol only reads: false
	// code_rollback_last_apply only reads: false
}
