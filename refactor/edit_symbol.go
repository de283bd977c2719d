package refactor

import (
	"context"
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/provider"
)

// An EditSymbolRequest asks for text in place of a declaration, or beside it.
type EditSymbolRequest struct {
	// Symbol is a selector, as in [RenameRequest].
	Symbol string
	Where  Where
	// Content is source text. It may be indented for its place or for the margin.
	Content string
}

// A Where is the place of new text, relative to a declaration.
type Where string

// The places.
const (
	// ReplaceSymbol replaces the whole declaration, with its modifiers and signature. Its
	// comments and its attributes stay, unless the content begins with its own.
	ReplaceSymbol Where = "replace_symbol_body"
	// InsertBefore is above its comments and attributes, and InsertAfter below its last line.
	InsertBefore Where = "insert_before_symbol"
	InsertAfter  Where = "insert_after_symbol"
)

// An EditPlan is the plan of [Workspace.EditSymbol].
type EditPlan struct {
	*Plan
	Symbol Symbol
}

// EditSymbol plans an edit by a declaration's exact extent. It refuses content
// that does not parse, or that would change what other code's names mean. It does
// not check that callers fit a new signature.
func (w *Workspace) EditSymbol(ctx context.Context, request EditSymbolRequest) (*EditPlan, error) {
	if request.Where != ReplaceSymbol && request.Where != InsertBefore && request.Where != InsertAfter {
		return nil, refuse(StatusInvalidArgs, "the operation is %s, %s or %s", ReplaceSymbol, InsertBefore, InsertAfter)
	}
	if strings.TrimSpace(request.Content) == "" || len(request.Content) > provider.MaxFileSize {
		return nil, refuse(StatusInvalidArgs, "the content is empty, or over %d MiB", provider.MaxFileSize>>20)
	}
	return reading(ctx, w, func(v *view) (*EditPlan, error) {
		_, symbol, err := v.findDeclaration(ctx, request.Symbol)
		if err != nil {
			return nil, err
		}
		extent, err := v.extent(ctx, symbol)
		if err != nil {
			return nil, err
		}
		splice, err := v.placeContent(ctx, symbol.ID.Path, extent, request)
		if err != nil {
			return nil, err
		}
		op := newOperation(v, "edit_symbol", Extracted)
		op.authored = true
		if err := op.patch(&provider.Patch{Splices: []provider.Splice{splice}}); err != nil {
			return nil, err
		}
		plan, err := op.conclude(ctx, w, symbol.Name)
		if err != nil {
			return nil, err
		}
		return &EditPlan{plan, v.describe(symbol)}, nil
	})
}

func (v *view) extent(ctx context.Context, symbol provider.Symbol) (*provider.Extent, error) {
	editor, err := ability[provider.Editor](v, v.languageOf(symbol.ID.Path), "edit or remove declarations")
	if err != nil {
		return nil, err
	}
	extent, err := editor.Extent(ctx, symbol.ID)
	if err == nil && extent == nil {
		err = refuse(StatusNotASymbol, "the %s %s is not a declaration that stands on its own", symbol.Kind, symbol.Name)
	}
	return extent, err
}

func (v *view) placeContent(ctx context.Context, path string, extent *provider.Extent, request EditSymbolRequest) (provider.Splice, error) {
	file, err := v.Read(path)
	if err != nil {
		return provider.Splice{}, err
	}
	text := string(file.Bytes())
	c, err := v.readContent(ctx, path, request.Content)
	if err != nil {
		return provider.Splice{}, err
	}
	at := func(start, end int) provider.Location {
		return provider.Location{Path: path, Span: provider.Span{Start: start, End: end}}
	}
	if request.Where == ReplaceSymbol {
		start := c.replacesFrom(extent)
		lines := c.indented(indentAt(text, start), text)
		if c.endsInComment() && !v.endsLine(ctx, file, extent.End) {
			lines += "\n"
		}
		return provider.Replace(at(start, extent.End), strings.TrimLeft(lines, " \t")), nil
	}
	group := extent.Group
	indent := indentAt(text, group.Start)
	lines, apart := c.indented(indent, text), separation(text, group, c)
	lineStart := strings.LastIndexByte(text[:group.Start], '\n') + 1
	switch {
	case request.Where == InsertBefore && strings.TrimLeft(text[lineStart:group.Start], " \t\uFEFF") == "":
		return provider.Replace(at(group.Start-len(indent), group.Start-len(indent)), lines+"\n"+apart), nil
	case request.Where == InsertBefore:
		return provider.Replace(at(group.Start, group.Start), strings.TrimLeft(lines, " \t")+"\n"+indent), nil
	case v.endsLine(ctx, file, group.End):
		line, _, _ := strings.Cut(text[group.End:], "\n")
		end := group.End + len(strings.TrimSuffix(line, "\r"))
		return provider.Replace(at(end, end), "\n"+apart+lines), nil
	}
	return provider.Replace(at(group.End, len(text)-len(strings.TrimLeft(text[group.End:], " \t"))), "\n"+lines+"\n"+indent), nil
}

// separation returns the blank lines that set new text off from a declaration: as
// many as set that off from its neighbours, and none between one-line statements.
func separation(text string, group provider.Span, c content) string {
	const space = " \t\r\n"
	above := text[len(strings.TrimRight(text[:group.Start], space)):group.Start]
	below := text[group.End : len(text)-len(strings.TrimLeft(text[group.End:], space))]
	blank := min(max(strings.Count(above, "\n"), strings.Count(below, "\n"), 1)-1, 2)
	if blank == 0 && len(c.lines) > 1 {
		blank = 1
	}
	return strings.Repeat("\n", blank)
}

// endsLine reports whether no code follows an offset on its line.
func (v *view) endsLine(ctx context.Context, file *provider.File, offset int) bool {
	line, _, _ := strings.Cut(string(file.Bytes()[offset:]), "\n")
	rest := provider.Span{Start: offset + len(line) - len(strings.TrimLeft(line, " \t\r")), End: offset + len(strings.TrimRight(line, " \t\r"))}
	if rest.Start >= rest.End {
		return true
	}
	trivia, _ := v.trivia(ctx, file) // without it, the rest counts as code
	return slices.ContainsFunc(trivia, func(t provider.Trivia) bool { return t.IsComment && t.Contains(rest) && t.End <= offset+len(line)+1 })
}
