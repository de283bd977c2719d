package main

/*
#include <stddef.h>
void ts_set_allocator(void *, void *, void *, void *);
*/
import "C"

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"

	_ "github.com/tree-sitter/go-tree-sitter" // it links ts_set_allocator
)

// tuneRuntime makes the choices that hold for a whole process, and so are not a library's to make.
func tuneRuntime() {
	// The binding routes every malloc of the parser through Go, which costs a third of a parse.
	C.ts_set_allocator(nil, nil, nil, nil)
	if os.Getenv("GOGC") == "" {
		paceCollector()
	}
}

// paceCollector lets the heap grow by a fixed amount between collections, within
// limits: a small heap is collected seldom, and a large one does not double.
func paceCollector() {
	const growth, minPercent, maxPercent = 256 << 20, 40, 200
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(int(min(max(100*growth/(live[0].Value.Uint64()+1), minPercent), maxPercent)))
	// This runs again after the next collection.
	runtime.AddCleanup(new(*byte), func(struct{}) { paceCollector() }, struct{}{})
}
