package cypher_test

import (
	"slices"

	"github.com/tenon-refactor/tenon/refactor/graph/internal/cypher"
)

type testNode struct {
	label, name, file string
	line              int // 0 for none
	out, in           []int32
}

type testEdge struct {
	from, to int
	kind     string
	step     int // 0 for none
}

type testGraph struct {
	nodes  []testNode
	edges  []testEdge
	byName map[string][]int32
	visits int // calls of Out and In
}

func newGraph(nodes []testNode, edges []testEdge) *testGraph {
	g := &testGraph{nodes: nodes, edges: edges, byName: map[string][]int32{}}
	for i, n := range nodes {
		g.byName[n.name] = append(g.byName[n.name], int32(i))
	}
	for i, e := range edges {
		nodes[e.from].out = append(nodes[e.from].out, int32(i))
		nodes[e.to].in = append(nodes[e.to].in, int32(i))
	}
	return g
}

// sample has main → f → g → f, main → g, and Box.run → f.
func sample() *testGraph {
	return newGraph([]testNode{
		{label: "File", name: "a.ts", file: "a.ts"},
		{label: "File", name: "b.ts", file: "b.ts"},
		{label: "Function", name: "main", file: "a.ts", line: 1},
		{label: "Function", name: "f", file: "b.ts", line: 2},
		{label: "Function", name: "g", file: "b.ts", line: 9},
		{label: "Class", name: "Box", file: "a.ts", line: 5},
		{label: "Method", name: "run", file: "a.ts", line: 6},
	}, []testEdge{
		{0, 1, "IMPORTS", 0}, {0, 2, "DEFINES", 0}, {1, 3, "DEFINES", 0}, {1, 4, "DEFINES", 0}, {0, 5, "DEFINES", 0},
		{5, 6, "HAS_METHOD", 0}, {2, 3, "CALLS", 1}, {3, 4, "CALLS", 2}, {4, 3, "CALLS", 3}, {2, 4, "CALLS", 1},
		{6, 3, "CALLS", 0}, {6, 4, "METHOD_OVERRIDES", 0},
	})
}

func (g *testGraph) NodeCount() int            { return len(g.nodes) }
func (g *testGraph) Label(n int) string        { return g.nodes[n].label }
func (g *testGraph) Out(n int) []int32         { g.visits++; return g.nodes[n].out }
func (g *testGraph) In(n int) []int32          { g.visits++; return g.nodes[n].in }
func (g *testGraph) Ends(e int) (from, to int) { return g.edges[e].from, g.edges[e].to }

func (g *testGraph) Labels() []string { return []string{"File", "Function", "Class", "Method", "Enum"} }

func (g *testGraph) Keys(label string) []string {
	if label == "CodeRelation" {
		return []string{"type", "step"}
	}
	return []string{"id", "name", "filePath", "startLine", "content"}
}

func (g *testGraph) Find(key, value string) ([]int32, bool) {
	return slices.Clip(g.byName[value]), key == "name"
}

func (g *testGraph) NodeProperty(node int, key string) cypher.Value {
	switch n := &g.nodes[node]; key {
	case "id":
		return cypher.String(n.label + ":" + n.name)
	case "name":
		return cypher.String(n.name)
	case "filePath":
		return cypher.String(n.file)
	case "content":
		return cypher.String("a || b\r\nc")
	case "startLine":
		return unlessZero(n.line)
	}
	return cypher.Null
}

func (g *testGraph) EdgeProperty(edge int, key string) cypher.Value {
	switch key {
	case "type":
		return cypher.String(g.edges[edge].kind)
	case "step":
		return unlessZero(g.edges[edge].step)
	}
	return cypher.Null
}

func unlessZero(n int) cypher.Value {
	if n == 0 {
		return cypher.Null
	}
	return cypher.Int(int64(n))
}
