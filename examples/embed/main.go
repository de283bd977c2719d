// Embed is an MCP server with a tool of its own, and some of Tenon's beside it. It
// links Python alone, and denies any write under migrations/.
//
//	go run ./examples/embed DIR                     # on standard input and output
//	go run ./examples/embed -port 8080 DIR          # streamable HTTP, on loopback
package main

import (
	"context"
	"flag"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	_ "github.com/tenon-refactor/tenon/lang/python"
	"github.com/tenon-refactor/tenon/mcpserver"
	"github.com/tenon-refactor/tenon/refactor"
)

func main() {
	port := flag.String("port", "", "serve HTTP on this port of 127.0.0.1; 0 takes a free one")
	flag.Parse()
	logger := slog.New(slog.NewTextHandler(os.Stderr, nil))
	if err := run(context.Background(), flag.Arg(0), *port, logger); err != nil {
		logger.Error(err.Error())
		os.Exit(1)
	}
}

func run(ctx context.Context, dir, port string, logger *slog.Logger) error {
	workspace, err := refactor.Open(dir, refactor.AllowWrites())
	if err != nil {
		return err
	}
	defer workspace.Close()

	server := mcp.NewServer(&mcp.Implementation{Name: "house", Version: "1"}, nil)
	mcp.AddTool(server, &mcp.Tool{Name: "house_rules", Description: "How names are chosen here."}, houseRules)
	err = mcpserver.AddTools(server, workspace, mcpserver.Options{
		Profiles: []string{"rename"},
		Tools:    []string{"impact"},
		Prefix:   "code_",
		Text:     true,
		Logger:   logger,
		Approve:  spareMigrations,
	})
	if err != nil {
		return err
	}
	if port == "" {
		return server.Run(ctx, &mcp.StdioTransport{})
	}
	return serveHTTP(server, port, logger)
}

func houseRules(context.Context, *mcp.CallToolRequest, struct{}) (*mcp.CallToolResult, any, error) {
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: "Functions are verbs. Migrations never change."}}}, nil, nil
}

func spareMigrations(_ context.Context, _ *mcp.CallToolRequest, write refactor.Write) error {
	for _, path := range write.Paths {
		if strings.HasPrefix(path, "migrations/") {
			return fmt.Errorf("%s is a migration, and those never change", path)
		}
	}
	return nil
}

// serveHTTP has no login: any program on this machine can call the tools.
func serveHTTP(server *mcp.Server, port string, logger *slog.Logger) error {
	listener, err := net.Listen("tcp", net.JoinHostPort("127.0.0.1", port))
	if err != nil {
		return err
	}
	logger.Info("listening", "url", "http://"+listener.Addr().String())
	// A token belongs to the workspace, so it holds from one stateless request to the next.
	handler := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server },
		&mcp.StreamableHTTPOptions{Stateless: true, PropagateRequestCancellation: true})
	return (&http.Server{Handler: http.NewCrossOriginProtection().Handler(handler), ReadHeaderTimeout: 10 * time.Second}).Serve(listener)
}
