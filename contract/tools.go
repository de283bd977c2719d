// Package contract is Tenon's wire format: the frozen schemas and statuses of its
// tools, and the envelope in which a plan travels as JSON. It is the only place
// where columns are counted in UTF-16.
package contract

import (
	_ "embed" // for the schemas
	"encoding/json"
	"maps"
	"slices"
	"sync"

	"github.com/tenon-refactor/tenon/refactor"
)

// The statuses of success. Those of refusal are in package refactor.
const (
	StatusPlanned    refactor.Status = "PLANNED"
	StatusPreviewOK  refactor.Status = "PREVIEW_OK"
	StatusApplied    refactor.Status = "APPLIED"
	StatusRolledBack refactor.Status = "ROLLED_BACK"
	StatusEvaluated  refactor.Status = "EVALUATED"
	StatusOK         refactor.Status = "OK"
	StatusPreview    refactor.Status = "PREVIEW"
)

// The statuses of a call that found nothing to plan.
const (
	StatusNoUnusedImports    refactor.Status = "NO_UNUSED_IMPORTS"
	StatusNoMatches          refactor.Status = "NO_MATCHES"
	StatusNoSelection        refactor.Status = "NO_SELECTION"
	StatusCountMismatch      refactor.Status = "COUNT_MISMATCH"
	StatusUnknownOccurrences refactor.Status = "UNKNOWN_OCCURRENCES"
)

// A Tool is the contract of one tool.
type Tool struct {
	Name string `json:"name"`
	// Profiles are the sets of tools that it belongs to.
	Profiles    []string `json:"profiles"`
	Description string   `json:"description"`
	// Writes reports whether a call can change the repository, and Runs whether it runs the project's code.
	Writes      bool            `json:"writes"`
	Runs        bool            `json:"runs"`
	InputSchema json.RawMessage `json:"inputSchema"`
	// Aliases gives the argument that another name stands for. Ignored arguments are
	// accepted, and have no effect. The schema leaves out both.
	Aliases map[string]string `json:"aliases"`
	Ignored []string          `json:"ignored"`
	// Statuses are all that its answers can have.
	Statuses []refactor.Status `json:"statuses"`
}

//go:embed refactor-tools.v1.json
var refactorTools []byte

//go:embed verify-tools.v1.json
var verifyTools []byte

//go:embed graph-tools.v1.json
var graphTools []byte

type document struct {
	// CommonArguments are taken by every tool, but left out of the schemas to save tokens.
	CommonArguments json.RawMessage   `json:"commonArguments"`
	CommonStatuses  []refactor.Status `json:"commonStatuses"`
	Tools           []Tool            `json:"tools"`
}

var parsed = sync.OnceValue(func() (doc document) {
	var graph, verify document
	// A test parses the same bytes.
	_, _, _ = json.Unmarshal(refactorTools, &doc), json.Unmarshal(graphTools, &graph), json.Unmarshal(verifyTools, &verify)
	doc.Tools = slices.Concat(doc.Tools, graph.Tools, verify.Tools)
	return doc
})

// Tools returns the contract of every tool.
func Tools() []Tool {
	tools := slices.Clone(parsed().Tools)
	for i, tool := range tools {
		tools[i].Profiles, tools[i].InputSchema = slices.Clone(tool.Profiles), slices.Clone(tool.InputSchema)
		tools[i].Aliases, tools[i].Ignored = maps.Clone(tool.Aliases), slices.Clone(tool.Ignored)
		tools[i].Statuses = slices.Concat(tool.Statuses, parsed().CommonStatuses)
	}
	return tools
}

// CommonArguments returns the schema of the arguments that every tool takes
// without declaring them.
func CommonArguments() json.RawMessage { return slices.Clone(parsed().CommonArguments) }
