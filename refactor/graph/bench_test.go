package graph_test

import (
	"os"
	"testing"

	_ "github.com/tenon-refactor/tenon/lang/all"
	"github.com/tenon-refactor/tenon/refactor"
	"github.com/tenon-refactor/tenon/refactor/graph"
)

// BenchmarkGraph builds the graph of the folder that TENON_BENCH_DIR names. It writes nothing there.
func BenchmarkGraph(b *testing.B) {
	dir := os.Getenv("TENON_BENCH_DIR")
	if dir == "" {
		b.Skip("set TENON_BENCH_DIR to a folder of source")
	}
	open := func(b *testing.B) *graph.Graph {
		workspace, err := refactor.Open(dir)
		if err != nil {
			b.Fatal(err)
		}
		return graph.New(workspace)
	}
	countEdges := func(b *testing.B, g *graph.Graph) {
		if _, err := g.Cypher(b.Context(), graph.CypherRequest{Statement: "MATCH ()-[r:CodeRelation]->() RETURN count(r)"}); err != nil {
			b.Fatal(err)
		}
	}
	b.Run("cold", func(b *testing.B) {
		for b.Loop() {
			g := open(b)
			countEdges(b, g)
			g.Workspace().Close()
		}
	})
	b.Run("unchanged", func(b *testing.B) {
		g := open(b)
		defer g.Workspace().Close()
		countEdges(b, g)
		for b.Loop() {
			countEdges(b, g)
		}
	})
}
