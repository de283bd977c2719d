package refactortest

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/tenon-refactor/tenon/provider"
)

// checkAbilities puts to each optional ability the questions that need no request.
func (s survey) checkAbilities(ctx context.Context, analysis provider.Analysis) error {
	var failures []error
	if lexer, ok := analysis.(provider.Lexer); ok {
		failures = append(failures, s.checkLexer(ctx, lexer))
	}
	if editor, ok := analysis.(provider.Editor); ok {
		failures = append(failures, s.checkEditor(ctx, editor))
	}
	if importer, ok := analysis.(provider.Importer); ok {
		failures = append(failures, s.checkImporter(ctx, importer))
	}
	if router, ok := analysis.(provider.Router); ok {
		failures = append(failures, s.checkRouter(ctx, router))
	}
	if tester, ok := analysis.(provider.Tester); ok {
		failures = append(failures, s.checkTester(ctx, tester))
	}
	return errors.Join(failures...)
}

func (s survey) checkTester(ctx context.Context, tester provider.Tester) error {
	statements, err := tester.Statements(ctx, s.file.Path())
	if errors.Is(err, errors.ErrUnsupported) {
		return nil
	}
	for _, statement := range statements {
		if slices.ContainsFunc(statement.Tokens, func(token provider.Span) bool { return !s.fits(token) }) {
			return fmt.Errorf("the statement %+v does not lie in the file", statement)
		}
	}
	return err
}

func (s survey) checkLexer(ctx context.Context, lexer provider.Lexer) error {
	trivia, err := lexer.Trivia(ctx, s.file.Path())
	for i, t := range trivia {
		if !s.fits(t.Span) || i > 0 && t.Start < trivia[i-1].End {
			return fmt.Errorf("the trivia %+v is out of order, or does not lie in the file", t)
		}
	}
	return err
}

func (s survey) checkEditor(ctx context.Context, editor provider.Editor) error {
	for _, symbol := range s.symbols {
		e, err := editor.Extent(ctx, symbol.ID)
		if err != nil {
			return err
		} else if e == nil {
			continue
		}
		if !s.fits(e.Group) || !slices.IsSorted([]int{e.Group.Start, e.Comments, e.Attributes, e.Start, symbol.ID.Offset, e.End, e.Group.End}) {
			return fmt.Errorf("the extent %+v of %+v is out of order, or does not lie in the file", *e, symbol)
		}
		patch, err := editor.Remove(ctx, provider.RemoveQuery{Symbols: []provider.SymbolID{symbol.ID}})
		if err != nil {
			return err
		}
		if patch.Objection == nil && !s.removes(patch, symbol.ID.Offset) && !slices.Contains(patch.Deletes, symbol.ID.Path) {
			return fmt.Errorf("removing %+v leaves its name", symbol)
		}
	}
	return nil
}

func (s survey) removes(patch *provider.Patch, offset int) bool {
	return slices.ContainsFunc(patch.Splices, func(splice provider.Splice) bool {
		return splice.Path == s.file.Path() && s.fits(splice.Span) && splice.Start <= offset && offset < splice.End
	})
}

func (s survey) checkImporter(ctx context.Context, importer provider.Importer) error {
	edges, err := importer.Imports(ctx, s.file.Path())
	if err != nil {
		return err
	}
	if i := slices.IndexFunc(edges, func(e provider.ImportEdge) bool { return !s.fits(e.Span) }); i >= 0 {
		return fmt.Errorf("the import %+v does not lie in the file", edges[i])
	}
	unused, err := importer.UnusedImports(ctx, s.file.Path())
	for _, u := range unused {
		if !s.fits(u.Span) {
			return fmt.Errorf("the unused import %+v does not lie in the file", u)
		}
		patch, err := importer.RemoveImports(ctx, s.file.Path(), []provider.Span{u.Span})
		if err != nil {
			return err
		}
		if u.Reason == "" && !s.removes(patch, u.Start) {
			return fmt.Errorf("removing the import %+v leaves it", u)
		}
	}
	return err
}

func (s survey) checkRouter(ctx context.Context, router provider.Router) error {
	routes, err := router.Routes(ctx, s.file.Path())
	if i := slices.IndexFunc(routes, func(r provider.Route) bool { return !s.fits(r.Span) || !s.fits(r.Literal) || r.Method == "" }); i >= 0 {
		return fmt.Errorf("the route %+v has no method, or does not lie in the file", routes[i])
	}
	return err
}
