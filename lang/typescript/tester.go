package typescript

import (
	"context"
	"errors"

	"github.com/tenon-refactor/tenon/lang/typescript/internal/markup"
	"github.com/tenon-refactor/tenon/lang/typescript/internal/testrun"
	"github.com/tenon-refactor/tenon/provider"
)

var _ provider.Tester = (*analysis)(nil)

// Statements implements [provider.Tester].
func (a *analysis) Statements(ctx context.Context, path string) ([]provider.Statement, error) {
	if markup.Owns(path) {
		return nil, errors.ErrUnsupported // its text and styles are no statements
	}
	root, err := a.RootOf(ctx, path)
	if err != nil {
		return nil, err
	}
	return testrun.Statements(root), nil
}

// Suites implements [provider.Tester].
func (a *analysis) Suites(ctx context.Context, command string) ([]provider.Suite, error) {
	return testrun.Suites(a.NewTask(ctx), command), ctx.Err()
}
