package mcpserver

import (
	"context"
	"encoding/json"
	"strings"

	"github.com/tenon-refactor/tenon/contract"
	"github.com/tenon-refactor/tenon/mcpserver/internal/answer"
	"github.com/tenon-refactor/tenon/provider"
	"github.com/tenon-refactor/tenon/refactor"
)

// offer previews a plan, and describes it with its token.
func offer[P any](ctx context.Context, w *refactor.Workspace, plan *refactor.Plan, result P, describe func(P, refactor.Token) (answer.Answer, error)) (answer.Answer, error) {
	token, err := w.Preview(ctx, plan)
	if err != nil {
		return nil, err
	}
	return describe(result, token)
}

func bad(name, reason string) error {
	return &answer.BadArguments{Names: []string{name}, Reason: reason}
}

func changeSignature(ctx context.Context, w *refactor.Workspace, args *arguments) (answer.Answer, error) {
	change, err := signatureChange(args.Operation)
	if err != nil {
		return nil, err
	}
	plan, err := w.ChangeSignature(ctx, refactor.ChangeSignatureRequest{Symbol: args.Symbol, Change: change})
	if err != nil {
		return nil, err
	}
	return offer(ctx, w, plan.Plan, plan, answer.SignatureChanged)
}

// sourceText is a string of code. Any other JSON value counts as absent, as it
// always has on this wire.
type sourceText string

func (s *sourceText) UnmarshalJSON(data []byte) error {
	if data[0] != '"' {
		return nil
	}
	return json.Unmarshal(data, (*string)(s))
}

func signatureChange(raw json.RawMessage) (change provider.SignatureChange, err error) {
	var operation struct {
		Kind, Name           string
		Type, Default, Value sourceText
		Index                *int
		Order                []int
	}
	switch err := json.Unmarshal(raw, &operation); {
	case err != nil:
		return change, bad("operation", "operation does not fit its schema: "+err.Error())
	case operation.Kind == "add_parameter" && operation.Name != "":
		change.Add = &provider.NewParameter{
			Name: operation.Name, Type: string(operation.Type), Default: string(operation.Default), Value: string(operation.Value), Position: operation.Index,
		}
	case operation.Kind == "remove_parameter" && operation.Index != nil:
		change.Remove = operation.Index
	case operation.Kind == "reorder_parameters" && operation.Order != nil:
		change.Order = operation.Order
	default:
		return change, bad("operation", "add_parameter needs a name, remove_parameter an index, and reorder_parameters an order")
	}
	return change, nil
}

func editSymbol(ctx context.Context, w *refactor.Workspace, args *arguments) (answer.Answer, error) {
	request := refactor.EditSymbolRequest{Symbol: args.Symbol, Content: args.Content}
	if err := json.Unmarshal(args.Operation, &request.Where); err != nil {
		return nil, err
	}
	plan, err := w.EditSymbol(ctx, request)
	if err != nil {
		return nil, err
	}
	return offer(ctx, w, plan.Plan, plan, answer.Edited)
}

func bulkReplace(ctx context.Context, w *refactor.Workspace, args *arguments) (answer.Answer, error) {
	// Matching is line by line, so m and s change nothing.
	if strings.Trim(args.Flags, "ims") != "" {
		return nil, &refactor.Refusal{Status: refactor.StatusInvalidPattern, Reason: "flags may hold i, m and s; every match is always found"}
	}
	search := refactor.SearchRequest{
		Pattern: args.Pattern, Replacement: args.Replacement, Regexp: args.Literal != nil && !*args.Literal,
		IgnoreCase: strings.Contains(args.Flags, "i"), PathPrefix: args.PathPrefix, IncludeTrivia: args.IncludeTrivia,
	}
	if args.OccurrenceIDs == nil && args.ExpectedCount == nil {
		found, err := w.Search(ctx, search)
		if err != nil {
			return nil, err
		}
		return answer.Searched(found), nil
	}
	selection := contract.Selection{IDs: args.OccurrenceIDs, Count: args.ExpectedCount}
	plan, err := w.Replace(ctx, refactor.ReplaceRequest{SearchRequest: search, Select: selection.Select})
	if err != nil {
		return nil, err
	}
	return offer(ctx, w, plan.Plan, plan, answer.Replaced)
}

func organizeImports(ctx context.Context, w *refactor.Workspace, args *arguments) (answer.Answer, error) {
	plan, err := w.OrganizeImports(ctx, refactor.OrganizeImportsRequest{File: args.File})
	if err != nil {
		return nil, err
	}
	if plan.Plan == nil {
		return answer.ImportsOrganized(plan, refactor.Token{})
	}
	return offer(ctx, w, plan.Plan, plan, answer.ImportsOrganized)
}

func moveFile(ctx context.Context, w *refactor.Workspace, args *arguments) (answer.Answer, error) {
	plan, err := w.MoveFile(ctx, refactor.MoveFileRequest{From: args.From, To: args.To})
	if err != nil {
		return nil, err
	}
	return offer(ctx, w, plan.Plan, plan, answer.FileMoved)
}

func moveSymbol(ctx context.Context, w *refactor.Workspace, args *arguments) (answer.Answer, error) {
	request := refactor.MoveSymbolsRequest{Symbols: args.Symbols, To: args.ToFile}
	if args.Symbol != "" {
		request.Symbols = append([]string{args.Symbol}, args.Symbols...)
	} else if len(args.Symbols) == 0 {
		return nil, bad("symbol", "symbol is missing, and so is symbols")
	}
	plan, err := w.MoveSymbols(ctx, request)
	if err != nil {
		return nil, err
	}
	return offer(ctx, w, plan.Plan, plan, answer.SymbolsMoved)
}

func deleteReadiness(ctx context.Context, w *refactor.Workspace, args *arguments) (answer.Answer, error) {
	readiness, err := w.DeleteReadiness(ctx, refactor.DeleteReadinessRequest{Symbol: args.Symbol})
	if err != nil {
		return nil, err
	}
	return answer.Ready(readiness), nil
}

func deleteClosure(ctx context.Context, w *refactor.Workspace, args *arguments) (answer.Answer, error) {
	request := refactor.DeleteRequest{Symbol: args.Symbol, Connected: args.Scope == "connected"}
	plan, err := w.Delete(ctx, request)
	if err != nil {
		return nil, err
	}
	return offer(ctx, w, plan.Plan, plan, func(plan *refactor.DeletePlan, token refactor.Token) (answer.Answer, error) {
		return answer.Deleted(plan, request.Connected, token)
	})
}
