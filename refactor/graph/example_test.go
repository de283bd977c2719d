package graph_test

import (
	"context"
	"fmt"

	"github.com/tenon-refactor/tenon/refactor"
	"github.com/tenon-refactor/tenon/refactor/graph"
)

func ExampleGraph_Impact() {
	ws := must(refactor.Open("../../examples/codemod/sample"))
	defer ws.Close()

	request := graph.ImpactRequest{Target: graph.Selector{Name: "calc"}, Direction: graph.Upstream, IncludeTests: true}
	impact := must(graph.New(ws).Impact(context.Background(), request))
	for depth := 1; depth <= len(impact.ByDepth); depth++ {
		for _, caller := range impact.ByDepth[depth] {
			fmt.Println(depth, caller.ID, "at line", caller.CallSites[0].Line)
		}
	}
	// Output:
	// 1 Function:cart.py:total at line 6
	// 2 Method:test_cart.py:TotalTest.test_adds_tax#0 at line 8
}

func ExampleGraph_Cypher() {
	ws := must(refactor.Open("../../examples/codemod/sample"))
	defer ws.Close()

	table := must(graph.New(ws).Cypher(context.Background(), graph.CypherRequest{Statement: "MATCH (a:Function)-[:CALLS]->(b) RETURN a.name, b.name"}))
	fmt.Println(table.Markdown)
	// Output:
	// | a.name | b.name |
	// | --- | --- |
	// | total | calc |
}
