package main

/*
#include <stdlib.h>
void ts_set_allocator(void *, void *, void *, void *);

#ifdef __GLIBC__
#include <malloc.h>
// Each thread's arena would keep as much as its largest parse took.
static void release_parser_memory(void) { malloc_trim(0); }
#else
static void release_parser_memory(void) {}
#endif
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

// paceCollector sets how far the heap may grow before the next collection.
func paceCollector() {
	sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(sample)
	live := max(int64(sample[0].Value.Uint64()), 4<<20) // the runtime's own least
	debug.SetGCPercent(int(100 * headroom(live) / live))
	// This runs again after the next collection.
	runtime.AddCleanup(new(*byte), func(struct{}) {
		paceCollector()
		C.release_parser_memory()
	}, struct{}{})
}

// headroom keeps the server of a small repository small, where collecting is cheap. Larger
// work is collected seldom, but a very large heap does not double.
func headroom(live int64) int64 {
	const smallHeap, ample = 28 << 20, 256 << 20
	return max(smallHeap-live, live*2/5, min(2*(live-smallHeap), ample))
}
