package refactor

import (
	"context"
	"sync"
)

// Progress is news of a call that is under way.
type Progress struct {
	// Stage says what it is doing, for people.
	Stage string
	// Done counts the stage's files that are finished, of Total. Both are zero for a stage that has no parts.
	Done, Total int
}

type progressKey struct{}

// WithProgress returns a context whose calls tell report how far they are: at the start
// of a stage, and about a hundred times in it. Reports do not overlap, and hold up the work.
func WithProgress(ctx context.Context, report func(Progress)) context.Context {
	var mu sync.Mutex
	return context.WithValue(ctx, progressKey{}, func(p Progress) {
		mu.Lock()
		defer mu.Unlock()
		report(p)
	})
}

// BeginStage is for tools that are built on a workspace. It reports a stage to whoever
// [WithProgress] gave, and returns a function to call as each part is finished.
func BeginStage(ctx context.Context, stage string, total int) (advance func()) {
	report, wanted := ctx.Value(progressKey{}).(func(Progress))
	if !wanted {
		return func() {}
	}
	var mu sync.Mutex
	p := Progress{Stage: stage, Total: total}
	report(p)
	return func() {
		mu.Lock()
		defer mu.Unlock()
		if p.Done++; p.Done%max(total/100, 1) == 0 || p.Done == total {
			report(p)
		}
	}
}

// gatherFiles is gather for a stage that may be long.
func gatherFiles[In, Out any](ctx context.Context, stage string, items []In, work func(In) ([]Out, error)) ([]Out, error) {
	if len(items) == 0 {
		return nil, ctx.Err()
	}
	advance := BeginStage(ctx, stage, len(items))
	return gather(ctx, items, func(item In) ([]Out, error) {
		defer advance()
		return work(item)
	})
}
