// Package cpp is Tenon's provider for C and C++. Importing it registers it.
//
// It runs no compiler. Each file is preprocessed by itself, with the repository's
// macros and with every branch of its conditionals, and the result is parsed. A word
// of the source means what all the tokens that come from it mean.
package cpp

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/tenon-refactor/tenon/lang/cpp/internal/includes"
	"github.com/tenon-refactor/tenon/lang/cpp/internal/pp"
	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/lang/internal/syntax"
	"github.com/tenon-refactor/tenon/provider"
)

func init() { provider.Register(New()) }

// New returns the provider for C and C++ sources and headers.
func New() provider.Provider { return language{} }

type language struct{}

func (language) Name() string { return "cpp" }

func (language) Owns(name string) bool { return includes.IsCode(name) }

func (language) Analyze(snapshot *provider.Snapshot) provider.Analysis {
	a := &analysis{snapshot: snapshot, tasks: binder.ForTasks(snapshot)}
	a.project = sync.OnceValue(func() *project { return loadProject(snapshot) })
	return a
}

// An analysis holds what has been worked out about one snapshot.
type analysis struct {
	snapshot *provider.Snapshot
	tasks    *binder.Analysis
	project  func() *project

	found       binder.Memo[syntax.Node, found]
	expressions binder.Memo[syntax.Node, *typ]
	declared    binder.Memo[*decl, *typ]
	paths       binder.Memo[*decl, string]
	entities    binder.Memo[*decl, []*decl]
	overrides   binder.Memo[*decl, overriding]
	bodies      binder.Memo[declFrom, []*decl]
	visible     binder.Memo[nameFrom, []*decl]
	directives  binder.Memo[*unit, []syntax.Node]
	namesakes   binder.Memo[string, []*decl]
	holders     binder.Memo[string, []*source]
	users       binder.Memo[*pp.Macro, []*source]
	words       binder.Memo[pp.Origin, meaning]
}

type declFrom struct {
	*decl
	from *unit
}

type nameFrom struct {
	name string
	from *unit
}

// A query is the analysis at work on one question, with a budget.
type query struct {
	*binder.Task
	*analysis
}

func (a *analysis) query(ctx context.Context) query { return query{a.tasks.NewTask(ctx), a} }

func (q query) fork() query { return query{q.Fork(), q.analysis} }

// open returns the source at a path, or why it cannot be read.
func (a *analysis) open(path string) (*source, error) {
	file, err := a.snapshot.Read(path)
	if err != nil {
		return nil, err
	}
	if s := a.project().source(file.Path()); s != nil {
		return s, nil
	}
	return nil, fmt.Errorf("%s is not a C or C++ file of the repository", path)
}

// union adds to items those of more that it lacks. It changes neither.
func union[T comparable](items []T, more ...T) []T {
	items = slices.Clip(items)
	for _, item := range more {
		if !slices.Contains(items, item) {
			items = append(items, item)
		}
	}
	return items
}
