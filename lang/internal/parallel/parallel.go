// Package parallel spreads a provider's work over all cores.
package parallel

import (
	"runtime"
	"sync/atomic"
)

// Map returns work's result for each item, in order. A panic is passed to the
// calling goroutine, where the workspace turns it into an error.
func Map[In, Out any](items []In, work func(In) Out) []Out {
	results := make([]Out, len(items))
	var next atomic.Int64
	drain := func() {
		for i := int(next.Add(1)) - 1; i < len(items); i = int(next.Add(1)) - 1 {
			results[i] = work(items[i])
		}
	}
	helpers := max(min(runtime.GOMAXPROCS(0), len(items))-1, 0)
	panics := make(chan any, helpers)
	for range helpers {
		go func() {
			defer func() { panics <- recover() }()
			drain()
		}()
	}
	drain()
	for range helpers {
		if cause := <-panics; cause != nil {
			panic(cause)
		}
	}
	return results
}
