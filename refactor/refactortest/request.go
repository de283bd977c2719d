package refactortest

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/tenon-refactor/tenon/provider"
	"github.com/tenon-refactor/tenon/refactor"
)

func (r *run) symbol() string {
	if mark := r.selected(); mark.Selects && r.Arguments.Symbol == "" {
		line, column := r.Position(mark)
		return fmt.Sprintf("%s:%d:%d", mark.Path, line, column)
	}
	return r.Arguments.Symbol
}

// plan makes the case's request.
func (r *run) plan(ctx context.Context) (*refactor.Plan, error) {
	w, args := r.workspace, r.Arguments
	switch r.Tool {
	case "rename_symbol":
		return w.Rename(ctx, refactor.RenameRequest{Symbol: r.symbol(), NewName: args.NewName})
	case "rename_related_symbols":
		var request refactor.RenameRelatedRequest
		for _, part := range args.Renames {
			request.Renames = append(request.Renames, refactor.RenameRequest{Symbol: part.Symbol, NewName: part.NewName})
		}
		return w.RenameRelated(ctx, request)
	case "change_signature":
		return r.changeSignature(ctx)
	case "edit_symbol":
		where := refactor.Where(strings.Trim(string(args.Operation), `"`))
		result, err := w.EditSymbol(ctx, refactor.EditSymbolRequest{Symbol: r.symbol(), Where: where, Content: args.Content})
		return orZero(result).Plan, err
	case "bulk_replace":
		result, err := w.Replace(ctx, refactor.ReplaceRequest{SearchRequest: refactor.SearchRequest{
			Pattern: args.Pattern, Replacement: args.Replacement, Regexp: args.Literal != nil && !*args.Literal,
			IgnoreCase: strings.Contains(args.Flags, "i"), PathPrefix: args.PathPrefix, IncludeTrivia: args.IncludeTrivia,
		}})
		return orZero(result).Plan, err
	case "organize_imports":
		result, err := w.OrganizeImports(ctx, refactor.OrganizeImportsRequest{File: args.File})
		if err == nil && result.Plan == nil {
			err = &refactor.Refusal{Status: "NO_UNUSED_IMPORTS", Reason: fmt.Sprint("in doubt: ", result.UncertainImports)}
		}
		return orZero(result).Plan, err
	case "move_file":
		result, err := w.MoveFile(ctx, refactor.MoveFileRequest{From: args.From, To: args.To})
		return orZero(result).Plan, err
	case "move_symbol":
		if symbol := r.symbol(); symbol != "" {
			args.Symbols = append([]string{symbol}, args.Symbols...)
		}
		result, err := w.MoveSymbols(ctx, refactor.MoveSymbolsRequest{Symbols: args.Symbols, To: args.ToFile})
		return orZero(result).Plan, err
	case "delete_closure":
		result, err := w.Delete(ctx, refactor.DeleteRequest{Symbol: r.symbol(), Connected: args.Scope == "connected"})
		return orZero(result).Plan, err
	}
	return nil, fmt.Errorf("there is no tool %q", r.Tool)
}

func orZero[T any](result *T) *T {
	if result == nil {
		return new(T)
	}
	return result
}

func (r *run) changeSignature(ctx context.Context) (*refactor.Plan, error) {
	var operation struct {
		Kind string
		provider.NewParameter
		Index *int
		Order []int
	}
	if err := json.Unmarshal(r.Arguments.Operation, &operation); err != nil {
		return nil, err
	}
	change := provider.SignatureChange{Remove: operation.Index, Order: operation.Order}
	if operation.Kind == "add_parameter" {
		operation.Position = operation.Index
		change = provider.SignatureChange{Add: &operation.NewParameter}
	}
	result, err := r.workspace.ChangeSignature(ctx, refactor.ChangeSignatureRequest{Symbol: r.symbol(), Change: change})
	return orZero(result).Plan, err
}

func (r *run) judgeReadiness(ctx context.Context) error {
	readiness, err := r.workspace.DeleteReadiness(ctx, refactor.DeleteReadinessRequest{Symbol: r.symbol()})
	if r.Expect == "refused" && err != nil {
		return r.judgeRefusal(nil, err)
	} else if err != nil {
		return err
	}
	safe := map[refactor.Safety]string{refactor.SafetyUnused: "true", refactor.SafetyInUse: "false", refactor.SafetyUnproven: "UNPROVEN"}[readiness.Safety]
	if safe != r.Safe {
		return fmt.Errorf("safe is %s, not %s: %s %v %v", safe, r.Safe, readiness.Reason, readiness.References, readiness.Uncertain)
	}
	return nil
}
