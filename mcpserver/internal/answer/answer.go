// Package answer puts the library's results into the JSON objects that tools
// answer with. The shell's --json prints the same objects.
package answer

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"

	"github.com/tenon-refactor/tenon/contract"
	"github.com/tenon-refactor/tenon/provider"
	"github.com/tenon-refactor/tenon/refactor"
	"github.com/tenon-refactor/tenon/refactor/verify"
)

// An Answer is one tool's result.
type Answer interface {
	Head() *Header
	// Shorten drops what a model does not need, and bounds the rest.
	Shorten()
}

// A Header is what every answer has.
type Header struct {
	Status     refactor.Status `json:"status"`
	Reason     string          `json:"reason,omitempty"`
	Next       string          `json:"next,omitempty"`
	Repository string          `json:"repository,omitempty"`
	// Verification is there where the shell was given --verify.
	Verification *verify.Report `json:"verification,omitempty"`
	// Omitted counts what a text answer left out.
	Omitted Omitted `json:"omitted,omitzero"`
}

// Head implements [Answer].
func (h *Header) Head() *Header { return h }

// Marshal returns an answer as JSON, indented unless it is for a model.
func Marshal[T any](value T, indented bool) ([]byte, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	if indented {
		encoder.SetIndent("", "  ")
	}
	err := encoder.Encode(value)
	return bytes.TrimSuffix(out.Bytes(), []byte("\n")), err
}

// A Place is a position as the wire spells it.
type Place struct {
	File string `json:"file,omitempty"`
	Line int    `json:"line,omitempty"`
	// Position is "path:line:col", ready to pass as a symbol.
	Position string `json:"position,omitempty"`
	Excerpt  string `json:"excerpt,omitempty"`
}

func placeOf(p refactor.Place) Place {
	place := Place{File: p.Path, Line: p.Line, Excerpt: p.Excerpt}
	if p.Line > 0 {
		place.Position = p.String()
	}
	return place
}

// An Uncertainty is one row of uncertainReferences.
type Uncertainty struct {
	Place
	Kind   provider.Doubt `json:"kind"`
	Reason string         `json:"reason"`
}

func uncertaintyOf(u refactor.Uncertainty) Uncertainty {
	return Uncertainty{placeOf(u.Place), u.Kind, u.Reason}
}

// A Tree is one that a plan did not look at.
type Tree struct {
	Path   string `json:"path"`
	Reason string `json:"reason"`
}

// Warnings are a plan's warning codes, and the files that they are about.
type Warnings struct {
	Codes   []refactor.WarningCode            `json:"warnings,omitzero"`
	Files   map[refactor.WarningCode][]string `json:"warningFiles,omitempty"`
	Details []string                          `json:"warningDetails,omitempty"`
}

func warningsOf(warnings []refactor.Warning) Warnings {
	w := Warnings{Codes: []refactor.WarningCode{}, Files: map[refactor.WarningCode][]string{}}
	for _, warning := range warnings {
		if !slices.Contains(w.Codes, warning.Code) {
			w.Codes = append(w.Codes, warning.Code)
		}
		if warning.Detail != "" && !slices.Contains(w.Details, warning.Detail) {
			w.Details = append(w.Details, warning.Detail)
		}
		if warning.Path != "" {
			w.Files[warning.Code] = append(w.Files[warning.Code], warning.Path)
		}
	}
	return w
}

// A Confirmation is the token that applies a plan.
type Confirmation struct {
	ConfirmToken string `json:"confirmToken,omitempty"`
	ExpiresAt    int64  `json:"expiresAt,omitempty"`
}

func confirmationOf(token refactor.Token) Confirmation {
	if token.ID == "" {
		return Confirmation{}
	}
	return Confirmation{token.ID, token.Expires.Unix()}
}

// Certainty is how much of a plan is proven.
type Certainty struct {
	Completeness string        `json:"completeness,omitempty"`
	Uncertain    []Uncertainty `json:"uncertainReferences,omitzero"`
}

func certaintyOf(plan *refactor.Plan) Certainty {
	c := Certainty{Completeness: "PARTIAL", Uncertain: mapped(plan.Uncertain, uncertaintyOf)}
	if plan.Complete() {
		c.Completeness = "COMPLETE"
	}
	return c
}

// A Proposal is what every planning tool says of its plan.
type Proposal struct {
	Header
	Certainty
	Warnings
	Confirmation
	Backend     string             `json:"backend,omitempty"`
	Plan        *contract.Envelope `json:"plan,omitempty"`
	Mentions    []Place            `json:"mentions,omitempty"`
	NotSearched []Tree             `json:"notSearched,omitempty"`
	// Changes stands for Plan in a text answer: each file's changed lines.
	Changes map[string][]string `json:"changes,omitempty"`

	plan *refactor.Plan
}

// propose describes a plan and its token, which is zero if the preview failed.
func propose(status refactor.Status, plan *refactor.Plan, token refactor.Token) (Proposal, error) {
	envelope, err := contract.Encode(plan)
	p := Proposal{
		Header: Header{Status: status}, Certainty: certaintyOf(plan), Warnings: warningsOf(plan.Warnings),
		Backend: "bindings", Plan: envelope, plan: plan,
		Mentions:    mapped(plan.Mentions, placeOf),
		NotSearched: mapped(plan.NotSearched, func(gap provider.Gap) Tree { return Tree{gap.Path, gap.Reason} }),
	}
	if token.ID != "" {
		p.Confirmation, p.Warnings = confirmationOf(token), warningsOf(token.Warnings)
		p.Next = "To write it, repeat the call with mode=apply and this confirm_token."
		if plan.Renames == nil {
			p.Next = "To write it, call apply_edit_plan with mode=apply and this confirm_token."
		}
		if !plan.Complete() {
			p.Next = "Uncertain references are not edited: check each by hand. " + p.Next
		}
	}
	return p, err
}

// mapped never returns nil, which JSON would spell null.
func mapped[In, Out any](items []In, f func(In) Out) []Out {
	results := make([]Out, len(items))
	for i, item := range items {
		results[i] = f(item)
	}
	return results
}

// AsRefusal returns the refusal that an error is, or reports it as a failure.
func AsRefusal(err error) *refactor.Refusal {
	var refusal *refactor.Refusal
	var bad *BadArguments
	switch {
	case errors.As(err, &refusal):
		return refusal
	case errors.As(err, &bad):
		return &refactor.Refusal{Status: refactor.StatusInvalidArgs, Reason: bad.Reason}
	}
	return &refactor.Refusal{Status: refactor.StatusUnavailable, Reason: err.Error()}
}
