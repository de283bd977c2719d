package contract

import (
	"encoding/json"
	"fmt"
)

// present records that a field was given a value, whatever it is.
type present bool

func (p *present) UnmarshalJSON(data []byte) error {
	*p = string(data) != "null"
	return nil
}

// outline mirrors [Envelope], to tell a field that is absent from one that is
// empty: an edit without "after" must not be taken for a deletion.
type outline struct {
	Operation present
	Files     []struct {
		Path, SHA256 present
		Edits        []struct {
			StartLine, StartChar, EndLine, EndChar               present
			Before, After, BeforeBase64, AfterBase64, Provenance present
		}
	}
	Creates []struct{ Path, Content, ContentBase64 present }
	Renames []struct{ From, To, SHA256 present }
	Deletes []struct{ Path, SHA256 present }
}

type requirement struct {
	name  string
	given present
}

// missingField describes the first required field that an envelope lacks, if any.
func missingField(data []byte) (fault string) {
	var plan outline
	_ = json.Unmarshal(data, &plan) // it has parsed as an Envelope
	require := func(part string, index int, fields ...requirement) {
		for _, field := range fields {
			if fault == "" && !field.given {
				fault = fmt.Sprintf("%s[%d] has no %q", part, index, field.name)
			}
		}
	}
	if !plan.Operation {
		return `the plan has no "operation"`
	}
	for i, f := range plan.Files {
		require("files", i, requirement{"path", f.Path}, requirement{"sha256", f.SHA256})
		edits := fmt.Sprintf("files[%d].edits", i)
		for j, e := range f.Edits {
			require(edits, j,
				requirement{"startLine", e.StartLine}, requirement{"startChar", e.StartChar},
				requirement{"endLine", e.EndLine}, requirement{"endChar", e.EndChar},
				requirement{"before", e.Before || e.BeforeBase64}, requirement{"after", e.After || e.AfterBase64},
				requirement{"provenance", e.Provenance})
		}
	}
	for i, c := range plan.Creates {
		require("creates", i, requirement{"path", c.Path}, requirement{"content", c.Content || c.ContentBase64})
	}
	for i, r := range plan.Renames {
		require("renames", i, requirement{"from", r.From}, requirement{"to", r.To}, requirement{"sha256", r.SHA256})
	}
	for i, d := range plan.Deletes {
		require("deletes", i, requirement{"path", d.Path}, requirement{"sha256", d.SHA256})
	}
	return fault
}
