package main

/*
#include <stddef.h>
void ts_set_allocator(void *, void *, void *, void *);
*/
import "C"

import (
	"os"
	"runtime/debug"

	_ "github.com/tree-sitter/go-tree-sitter" // it links ts_set_allocator
)

// tuneRuntime makes the choices that hold for a whole process, and so are not a library's to make.
func tuneRuntime() {
	// The binding routes every malloc of the parser through Go, which costs a third of a parse.
	C.ts_set_allocator(nil, nil, nil, nil)
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(150)
	}
}
