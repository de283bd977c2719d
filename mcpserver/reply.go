package mcpserver

import (
	"encoding/json"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

func (h *handler) wantsText(format string) bool {
	return format == "text" || h.options.Text && format != "json"
}

// replyOf gives a text answer only once, since a model would pay for both copies.
func replyOf(encoded []byte, asText bool) *mcp.CallToolResult {
	reply := &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: string(encoded)}}}
	if !asText {
		reply.StructuredContent = json.RawMessage(encoded)
	}
	return reply
}

func errorReply(text string) *mcp.CallToolResult {
	return &mcp.CallToolResult{IsError: true, Content: []mcp.Content{&mcp.TextContent{Text: text}}}
}
