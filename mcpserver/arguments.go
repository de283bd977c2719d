package mcpserver

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/tenon-refactor/tenon/contract"
	"github.com/tenon-refactor/tenon/mcpserver/internal/answer"
	"github.com/tenon-refactor/tenon/refactor"
)

// arguments holds those of every tool; a tool's schema says which it takes.
type arguments struct {
	Repository         string `json:"repository"`
	ExpectedRepository string `json:"expected_repository"`
	OutputFormat       string `json:"output_format"`
	Mode               string `json:"mode"`
	ConfirmToken       string `json:"confirm_token"`

	renameArguments
	Renames []renameArguments `json:"renames"`
	Plan    json.RawMessage   `json:"plan"`

	// Operation is an object for change_signature, and a string for edit_symbol.
	Operation json.RawMessage `json:"operation"`
	Content   string          `json:"content"`
	File      string          `json:"file"`
	From      string          `json:"from"`
	To        string          `json:"to"`
	Symbols   []string        `json:"symbols"`
	ToFile    string          `json:"to_file"`
	Scope     string          `json:"scope"`

	Pattern       string   `json:"pattern"`
	Replacement   string   `json:"replacement"`
	Literal       *bool    `json:"literal"`
	Flags         string   `json:"flags"`
	PathPrefix    string   `json:"path_prefix"`
	IncludeTrivia bool     `json:"include_trivia"`
	OccurrenceIDs []string `json:"occurrence_ids"`
	ExpectedCount *int     `json:"expected_count"`

	RepoRoot    string                              `json:"repoRoot"`
	Edits       []struct{ Path, NewContent string } `json:"edits"`
	UnifiedDiff string                              `json:"unifiedDiff"`
	TestCmd     string                              `json:"testCmd"`
	Trusted     *bool                               `json:"trusted"`
}

type renameArguments struct {
	Symbol  string `json:"symbol"`
	NewName string `json:"new_name"`
}

func (a *arguments) applies() bool { return a.Mode == "apply" }

func (a *arguments) token() refactor.Token { return refactor.Token{ID: a.ConfirmToken} }

// decode checks each argument on its own, so that the refusal names all the bad
// ones and the good ones still say how to answer. A null counts as absent.
func decode[T arguments | graphArguments](tool contract.Tool, raw json.RawMessage, a *T) error {
	var given map[string]json.RawMessage
	if len(raw) > 0 && json.Unmarshal(raw, &given) != nil {
		return &answer.BadArguments{Reason: "the arguments must be a JSON object"}
	}
	maps.DeleteFunc(given, func(name string, value json.RawMessage) bool {
		return bytes.Equal(value, []byte("null")) || slices.Contains(tool.Ignored, name)
	})
	for _, alias := range slices.Sorted(maps.Keys(tool.Aliases)) {
		if name := tool.Aliases[alias]; given[alias] != nil && given[name] != nil && !bytes.Equal(given[alias], given[name]) {
			return &answer.BadArguments{Names: []string{alias}, Reason: alias + " is another name for " + name + ", and they differ"}
		} else if given[alias] != nil {
			given[name] = given[alias]
			delete(given, alias)
		}
	}
	var schema, common jsonschema.Schema
	if err := json.Unmarshal(tool.InputSchema, &schema); err != nil {
		return err
	}
	if err := json.Unmarshal(contract.CommonArguments(), &common); err != nil {
		return err
	}
	maps.Copy(schema.Properties, common.Properties)

	var names, faults []string
	for _, name := range schema.Required {
		if given[name] == nil {
			names, faults = append(names, name), append(faults, name+" is missing")
		}
	}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		// Clients of verify_change have always been free to send more.
		if schema.Properties[name] == nil && tool.Runs {
			delete(given, name)
		} else if fault := argumentFault(schema.Properties[name], given[name]); fault != "" {
			names, faults = append(names, name), append(faults, fmt.Sprintf("%.60s %.200s", name, fault))
			delete(given, name)
		}
	}
	good, err := json.Marshal(given)
	if err == nil {
		err = json.Unmarshal(good, a)
	}
	var mistyped *json.UnmarshalTypeError
	if errors.As(err, &mistyped) {
		names, faults = append(names, mistyped.Field), append(faults, mistyped.Field+" cannot be "+mistyped.Value)
	}
	if names != nil {
		return &answer.BadArguments{Names: names, Reason: strings.Join(faults, "; ")}
	}
	return err
}

func argumentFault(schema *jsonschema.Schema, raw json.RawMessage) string {
	if schema == nil {
		return "is not an argument of this tool"
	}
	if schema.Type == "object" && schema.Properties == nil && bytes.HasPrefix(raw, []byte("{")) {
		return "" // a plan may be large, and has checks of its own
	}
	var value any
	resolved, err := schema.Resolve(nil)
	if err == nil {
		err = json.Unmarshal(raw, &value)
	}
	if err == nil {
		err = resolved.Validate(value)
	}
	if err != nil {
		return "does not fit its schema: " + strings.TrimPrefix(err.Error(), "validating root: ")
	}
	return ""
}
