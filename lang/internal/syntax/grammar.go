// Package syntax turns source into a flat, immutable Go tree by way of
// tree-sitter. No C memory outlives a parse, so a tree is an ordinary value that
// goroutines share and the collector frees.
package syntax

/*
#cgo CFLAGS: -O2
#include <stdlib.h>
#include "flatten.h"
*/
import "C"

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"unsafe"

	sitter "github.com/tree-sitter/go-tree-sitter"

	"github.com/tenon-refactor/tenon/provider"
)

// MaxDepth is the deepest nesting of syntax that a file may have.
const MaxDepth = 20_000

// A Grammar parses one language. It costs nothing until its first use.
type Grammar struct {
	// Language is the function of that name in the grammar's Go binding.
	Language func() unsafe.Pointer
	// Repair, if set, is called for source that has errors. It may return a copy
	// of the same length in which valid syntax that the grammar lacks is blanked
	// or respelled, or nil. Nodes still give the text of the original.
	Repair func(source []byte) []byte
	// Reread, if set, finds where the grammar took valid syntax for other syntax, and
	// is asked again about the tree that its respellings give. It does not go with Extract.
	Reread func(root Node) []Respelling
	// Respell, if set, replaces Repair and Reread for a grammar that misreads too much to be
	// given the source at all. It returns a copy of the same length, and glue to add to that.
	Respell func(source []byte) ([]byte, []Respelling)
	// CREndsLine is for a language that ends a line at a CR without LF where its
	// grammar does not, so that a comment would hide the code after it.
	CREndsLine bool
	// Extract, if set, gives the code in a file of another format, in order.
	Extract func(*provider.File) []Piece

	load   sync.Once
	kinds  []string
	fields []string
	// tokens holds every kind in lower case, and so the grammar's keywords.
	tokens map[string]bool
	trees  provider.Fact[*Tree]
	// derived is kept with the file that the texts were made from.
	derived provider.Fact[*derivedTexts]
}

func (g *Grammar) loadNames() {
	language := sitter.NewLanguage(g.Language())
	g.tokens = map[string]bool{}
	for id := range language.NodeKindCount() {
		kind := language.NodeKindForId(uint16(id))
		g.kinds = append(g.kinds, kind)
		g.tokens[strings.ToLower(kind)] = true
	}
	g.fields = []string{""}
	for id := range language.FieldCount() {
		g.fields = append(g.fields, language.FieldNameForId(uint16(id+1)))
	}
}

// Parse returns the tree of a file, which is kept with the file.
func (g *Grammar) Parse(ctx context.Context, file *provider.File) (*Tree, error) {
	return g.trees.Of(file, func() (*Tree, error) {
		nodes, err := g.shifted(ctx, file)
		if g.Extract != nil {
			nodes, err = g.parseExtracted(ctx, file)
		} else if nodes == nil && err == nil {
			nodes, err = g.parseWhole(ctx, file)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", file.Path(), err)
		}
		nodes[0].start, nodes[0].end = 0, uint32(len(file.Bytes()))
		return &Tree{grammar: g, file: file, source: asString(file.Bytes()), nodes: nodes}, nil
	})
}

// parse prefers the repaired source where that has fewer errors, and returns the text that it took.
func (g *Grammar) parse(ctx context.Context, source []byte) ([]flatNode, []byte, error) {
	if g.CREndsLine && slices.Contains(source, '\r') {
		source = []byte(strings.NewReplacer("\r\n", "\r\n", "\r", "\n").Replace(string(source)))
	}
	if g.Respell != nil {
		plainer, glue := g.Respell(source)
		nodes, err := g.parseRespelled(ctx, plainer, glue)
		return nodes, plainer, err
	}
	nodes, err := g.flatten(ctx, source)
	if err != nil || nodes[0].flags&hasError == 0 || g.Repair == nil {
		return nodes, source, err
	}
	repaired := g.Repair(source)
	if len(repaired) != len(source) {
		return nodes, source, nil
	}
	second, err := g.flatten(ctx, repaired)
	if err == nil && damage(second) >= damage(nodes) {
		return nodes, source, nil
	}
	return second, repaired, err
}

// damage measures the errors in a tree.
func damage(nodes []flatNode) (total int) {
	for _, n := range nodes {
		if n.kind == errorKind {
			total += int(n.end - n.start)
		}
		if n.flags&hasError != 0 {
			total++
		}
	}
	return total
}

func (g *Grammar) flatten(ctx context.Context, source []byte) ([]flatNode, error) {
	g.load.Do(g.loadNames)
	cancelled := new(int32)
	defer context.AfterFunc(ctx, func() { atomic.StoreInt32(cancelled, 1) })()
	flat := C.tenon_parse(g.Language(), (*C.char)(unsafe.Pointer(unsafe.SliceData(source))),
		C.uint32_t(len(source)), (*C.int32_t)(cancelled))
	defer C.free(unsafe.Pointer(flat.nodes))
	switch {
	case flat.nodes == nil:
		return nil, cmp.Or(ctx.Err(), errors.New("the parser failed"))
	case flat.depth > MaxDepth:
		return nil, fmt.Errorf("syntax is nested past the limit of %d levels", MaxDepth)
	}
	return slices.Clone(unsafe.Slice((*flatNode)(unsafe.Pointer(flat.nodes)), flat.count)), nil
}

// asString shares the bytes, which never change.
func asString(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }
