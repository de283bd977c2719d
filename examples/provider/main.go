// Provider serves Tenon's tools over MCP for a language that Tenon does not have:
// CSS custom properties. It needs no cgo.
//
//	go run ./examples/provider DIR
package main

import (
	"context"
	"log"
	"os"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tenon-refactor/tenon/examples/provider/cssvars"
	"github.com/tenon-refactor/tenon/mcpserver"
	"github.com/tenon-refactor/tenon/refactor"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: provider DIR")
	}
	if err := serve(context.Background(), os.Args[1], &mcp.StdioTransport{}); err != nil {
		log.Fatal(err)
	}
}

func serve(ctx context.Context, dir string, transport mcp.Transport) error {
	options := []refactor.Option{refactor.WithProviders(cssvars.New())}
	if os.Getenv("TENON_ALLOW_SOURCE_EDITS") == "1" {
		options = append(options, refactor.AllowWrites())
	}
	workspace, err := refactor.Open(dir, options...)
	if err != nil {
		return err
	}
	defer workspace.Close()
	server := mcp.NewServer(&mcp.Implementation{Name: "css-refactor"}, nil)
	if err := mcpserver.AddTools(server, workspace, mcpserver.Options{}); err != nil {
		return err
	}
	return server.Run(ctx, transport)
}
