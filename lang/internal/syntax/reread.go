package syntax

import (
	"context"
	"slices"
	"sort"

	"github.com/tenon-refactor/tenon/provider"
)

// A Respelling changes what the parser is given. Nodes still give the text of the original.
type Respelling struct {
	Offset int
	Text   string
	// IsGlue puts the text before the offset, instead of over what is there. The tokens that it gives are empty.
	IsGlue bool
}

// maxRereadings bounds how deeply misread syntax may nest.
const maxRereadings = 8

// parseWhole parses a file until [Grammar.Reread] has nothing new to say.
func (g *Grammar) parseWhole(ctx context.Context, file *provider.File) ([]flatNode, error) {
	nodes, parsed, err := g.parse(ctx, file.Bytes())
	var all []Respelling
	for round := 0; err == nil && g.Reread != nil && round < maxRereadings; round++ {
		tree, known := &Tree{grammar: g, file: file, source: asString(file.Bytes()), nodes: nodes}, len(all)
		for _, r := range g.Reread(tree.Root()) {
			if !slices.Contains(all[:known], r) {
				all = append(all, r)
			}
		}
		if len(all) == known {
			break
		}
		nodes, err = g.parseRespelled(ctx, parsed, all)
	}
	return nodes, err
}

func (g *Grammar) parseRespelled(ctx context.Context, source []byte, respellings []Respelling) ([]flatNode, error) {
	source = slices.Clone(source)
	var glue []Respelling
	for _, r := range respellings {
		if r.IsGlue {
			glue = append(glue, r)
		} else {
			copy(source[r.Offset:], r.Text)
		}
	}
	slices.SortStableFunc(glue, func(a, b Respelling) int { return a.Offset - b.Offset })
	var program []byte
	starts, copied := make([]int, len(glue)), 0 // of each glue in the program
	for i, r := range glue {
		program = append(program, source[copied:r.Offset]...)
		starts[i], copied = len(program), r.Offset
		program = append(program, r.Text...)
	}
	original := func(offset uint32) uint32 {
		i := sort.SearchInts(starts, int(offset)+1) - 1
		if i < 0 {
			return offset
		}
		return uint32(glue[i].Offset + max(int(offset)-starts[i]-len(glue[i].Text), 0))
	}
	nodes, err := g.flatten(ctx, append(program, source[copied:]...))
	for i := range nodes {
		nodes[i].start, nodes[i].end = original(nodes[i].start), original(nodes[i].end)
	}
	return nodes, err
}
