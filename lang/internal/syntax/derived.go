package syntax

import (
	"context"
	"sync"

	"github.com/tenon-refactor/tenon/provider"
)

// derivedTexts holds the parses of text that was made from one file or its overlays.
type derivedTexts struct {
	sync.Mutex
	nodes map[string][]flatNode
	size  int
}

// maxDerivedSize is how many bytes of text a file's parses may cover before they are forgotten.
const maxDerivedSize = 1 << 20

// ParseDerived is Parse for a file that was made from the text of another, such
// as a macro's output. An overlay of origin mostly gives the same texts again,
// and those are parsed once.
func (g *Grammar) ParseDerived(ctx context.Context, file, origin *provider.File) (*Tree, error) {
	for base, _ := origin.Base(); base != nil; base, _ = origin.Base() {
		origin = base
	}
	known, _ := g.derived.Of(origin, func() (*derivedTexts, error) { return &derivedTexts{}, nil })
	source := asString(file.Bytes())
	if nodes := known.get(source); nodes != nil {
		return g.trees.Of(file, func() (*Tree, error) { return &Tree{grammar: g, file: file, source: source, nodes: nodes}, nil })
	}
	tree, err := g.Parse(ctx, file)
	if err == nil {
		known.put(source, tree.nodes)
	}
	return tree, err
}

func (d *derivedTexts) get(source string) []flatNode {
	d.Lock()
	defer d.Unlock()
	return d.nodes[source]
}

func (d *derivedTexts) put(source string, nodes []flatNode) {
	d.Lock()
	defer d.Unlock()
	if d.nodes == nil || d.size > maxDerivedSize {
		d.nodes, d.size = map[string][]flatNode{}, 0
	}
	d.nodes[source], d.size = nodes, d.size+len(source)
}
