package answer

import (
	"context"
	"fmt"
	"time"

	"github.com/tenon-refactor/tenon/refactor"
)

// pace is the least time between two counts of files, and so before the first.
const pace = 250 * time.Millisecond

// WithProgress returns a context whose calls describe their progress to tell, at a pace for people.
func WithProgress(ctx context.Context, tell func(news string)) context.Context {
	last := time.Now()
	return refactor.WithProgress(ctx, func(p refactor.Progress) {
		if p.Total == 0 {
			tell(p.Stage)
		} else if time.Since(last) >= pace {
			last = time.Now()
			tell(fmt.Sprintf("%s: %d of %d files", p.Stage, p.Done, p.Total))
		}
	})
}
