package syntax

import (
	"context"
	"sort"

	"github.com/tenon-refactor/tenon/provider"
)

// A Piece is code in a file of another format. Glue goes before it, to make the pieces
// one program, and has no place in the file: the nodes that it gives are empty.
type Piece struct {
	Glue string
	provider.Span
}

// parseExtracted parses a file's pieces, and gives each node its place in the file.
func (g *Grammar) parseExtracted(ctx context.Context, file *provider.File) ([]flatNode, error) {
	var program []byte
	var pieces []Piece
	var starts []int // of each piece in the program
	for _, piece := range g.Extract(file) {
		if program = append(program, piece.Glue...); piece.Start < piece.End {
			pieces, starts = append(pieces, piece), append(starts, len(program))
			program = append(program, file.Bytes()[piece.Start:piece.End]...)
		}
	}
	endOf := func(i int) int { return starts[i] + pieces[i].End - pieces[i].Start }
	nodes, _, err := g.parse(ctx, program)
	for i := range nodes {
		start, end := len(file.Bytes()), 0
		if p := sort.Search(len(pieces), func(p int) bool { return endOf(p) > int(nodes[i].start) }); p < len(pieces) {
			start = pieces[p].Start + max(int(nodes[i].start)-starts[p], 0)
		}
		if p := sort.SearchInts(starts, int(nodes[i].end)) - 1; p >= 0 {
			end = min(pieces[p].Start+int(nodes[i].end)-starts[p], pieces[p].End)
		}
		nodes[i].start, nodes[i].end = uint32(start), uint32(max(start, end))
	}
	return nodes, err
}
