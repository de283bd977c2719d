package golang

import (
	"context"

	"github.com/tenon-refactor/tenon/lang/golang/internal/testrun"
	"github.com/tenon-refactor/tenon/provider"
)

var _ provider.Tester = (*analysis)(nil)

// Statements implements [provider.Tester].
func (a *analysis) Statements(ctx context.Context, path string) ([]provider.Statement, error) {
	file, err := a.snapshot.Read(path)
	if err != nil {
		return nil, err
	}
	return testrun.Statements(file), ctx.Err()
}

// Suites implements [provider.Tester].
func (a *analysis) Suites(ctx context.Context, command string) ([]provider.Suite, error) {
	return testrun.Suites(a.snapshot, command), ctx.Err()
}
