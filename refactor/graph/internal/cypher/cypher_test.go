package cypher_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/tenon-refactor/tenon/refactor/graph/internal/cypher"
)

const sampleParams = `{"name": "f", "two": 2, "names": ["g", "f", null, "g"], "hostile": "f'}) RETURN 1 //"}`

func run(ctx context.Context, g cypher.Graph, statement string, maxRows int) (*cypher.Result, error) {
	options := cypher.Options{MaxRows: maxRows}
	if err := json.Unmarshal([]byte(sampleParams), &options.Params); err != nil {
		return nil, err
	}
	q, err := cypher.Parse(statement)
	if err != nil {
		return nil, err
	}
	return q.Run(ctx, g, options)
}

type testCase struct{ statement, want string }

func readCases(t testing.TB) []testCase {
	data, err := os.ReadFile("testdata/cases.txt")
	if err != nil {
		t.Fatal(err)
	}
	var cases []testCase
	for _, block := range strings.Split(strings.TrimSpace(string(data)), "\n\n")[1:] {
		lines := strings.Split(block, "\n>")
		c := testCase{statement: lines[0]}
		for _, line := range lines[1:] {
			c.want += strings.TrimSpace(line) + "\n"
		}
		cases = append(cases, c)
	}
	return cases
}

func TestCases(t *testing.T) {
	for _, c := range readCases(t) {
		result, err := run(t.Context(), sample(), c.statement, 0)
		if err != nil {
			if c.want == "" || !strings.HasPrefix(err.Error(), strings.TrimSpace(c.want)) {
				t.Errorf("%s\ngot  %v\nwant %s", c.statement, err, c.want)
			}
			continue
		}
		got := ""
		for _, line := range strings.Split(result.Markdown(), "\n")[2:] {
			got += strings.TrimSpace(line[1:len(line)-1]) + "\n"
		}
		if got != c.want {
			t.Errorf("%s\ngot\n%swant\n%s", c.statement, got, c.want)
		}
	}
}

func TestMarkdownAndJSON(t *testing.T) {
	result, err := run(t.Context(), sample(), "\ufeffMATCH (f:Class)\r\nRETURN f.name, [x IN ['<'] | x], null AS `a b`, 0.0/0 AS n", 0)
	if err != nil {
		t.Fatal(err)
	}
	if got, want := result.Markdown(), "| f.name | [x IN ['<'] \\| x] | a b | n |\n| --- | --- | --- | --- |\n| Box | [\"<\"] |  | NaN |"; got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
	if got, err := json.Marshal(result.Rows); err != nil || string(got) != `[["Box",["\u003c"],null,null]]` {
		t.Errorf("got %s, %v", got, err)
	}
	if err := json.Unmarshal([]byte(`[{"a": 1}]`), new(cypher.Value)); err == nil {
		t.Error("an object was taken as a parameter")
	}
}

func TestMaxRows(t *testing.T) {
	for _, c := range []struct {
		tail      string
		maxRows   int
		truncated bool
	}{{"", 7, false}, {"", 6, true}, {"LIMIT 3", 3, false}, {"ORDER BY n.name", 2, true}, {"ORDER BY n.name SKIP 5", 2, false}} {
		result, err := run(t.Context(), sample(), "MATCH (n) RETURN n "+c.tail, c.maxRows)
		if err != nil || len(result.Rows) != c.maxRows || result.Truncated != c.truncated {
			t.Errorf("%+v: got %+v, %v", c, result, err)
		}
	}
}

// randomCalls has functions f0, f1, ..., each of which calls five others.
func randomCalls(size int) *testGraph {
	random := rand.New(rand.NewPCG(1, 1))
	nodes, edges := make([]testNode, size), make([]testEdge, 5*size)
	for i := range nodes {
		nodes[i] = testNode{label: "Function", name: fmt.Sprint("f", i), file: fmt.Sprint(i/20, ".ts"), line: i%20 + 1}
	}
	for i := range edges {
		edges[i] = testEdge{i / 5, random.IntN(size), "CALLS", 1}
	}
	return newGraph(nodes, edges)
}

func TestLimits(t *testing.T) {
	chain := make([]testEdge, 10_001)
	for i := range chain {
		chain[i] = testEdge{i, i + 1, "CALLS", 0}
	}
	nodes := make([]testNode, len(chain)+1)
	nodes[0].name = "f"
	g := newGraph(nodes, chain)
	for statement, want := range map[string]string{
		"RETURN 1" + strings.Repeat(" ", 70_000):                 "longer than 65536 bytes",
		"RETURN " + strings.Repeat("(", 5000):                    "nested more than 100 deep",
		"RETURN " + strings.Repeat("NOT ", 5000):                 "nested more than 100 deep",
		"MATCH ()" + strings.Repeat("--()", 300):                 "more than 200 node patterns",
		"MATCH ({name: 'f'})-[*]->(b) RETURN count(*)":           "a path is longer than 10000",
		"WITH range(1, 9999) AS l MATCH (n) RETURN collect(l)":   "more than 4000000 values",
		"WITH range(1, 9999) AS l MATCH (n) RETURN l ORDER BY n": "more than 4000000 values",
	} {
		var fault *cypher.Error
		if _, err := run(t.Context(), g, statement, 0); !errors.As(err, &fault) || !strings.Contains(fault.Message, want) {
			t.Errorf("%.60s: got %v, want %s", statement, err, want)
		}
	}
}

func TestDeadline(t *testing.T) {
	for _, statement := range []string{
		"MATCH ()-[*]->() RETURN count(*)",
		"MATCH (a), (b), (c), (d), (e) WHERE NOT (a)-[*]->(e) RETURN count(*)",
		"WITH range(1, 9999) AS l RETURN any(a IN l WHERE any(b IN l WHERE any(c IN l WHERE false)))",
		"RETURN reduce(s = 'x', x IN range(1, 20) | s + s) =~ '" + strings.Repeat(".{0,999}", 20) + "y'",
	} {
		ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
		if _, err := run(ctx, randomCalls(100), statement, 0); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("%s: got %v", statement, err)
		}
		cancel()
	}
}

func TestWorkIsBounded(t *testing.T) {
	for statement, most := range map[string]int{
		"MATCH (a:Function)-[:CALLS]->(b) WHERE b.name = 'f7' RETURN a":                1,
		"MATCH (a:Function) MATCH (a)-->(b) WHERE b.name IN ['f7', 'f8'] RETURN a":     2,
		"MATCH (a)-->(b) RETURN a LIMIT 3":                                             1,
		"MATCH (a)-[:CALLS*]->(b {name: 'f7'}) RETURN DISTINCT a":                      1000,
		"MATCH (a {name: 'f7'})-[*]-(b) WITH b.filePath AS f RETURN count(DISTINCT f)": 2000,
		"MATCH (a {name: 'f7'})-[:CALLS*2..]->(b) RETURN DISTINCT b":                   5001,
		"MATCH (a {name: 'f7'}) WHERE (a)-[*]->(:Enum) RETURN a":                       1000,
	} {
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		g := randomCalls(1000)
		if _, err := run(ctx, g, statement, 0); err != nil || g.visits > most {
			t.Errorf("%s: read %d nodes' edges, want at most %d; %v", statement, g.visits, most, err)
		}
		cancel()
	}
}

func FuzzQuery(f *testing.F) {
	for _, c := range readCases(f) {
		f.Add(c.statement)
	}
	f.Fuzz(func(t *testing.T, statement string) {
		ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
		defer cancel()
		result, err := run(ctx, sample(), statement, 100)
		if err != nil {
			var fault *cypher.Error
			if !errors.Is(err, context.DeadlineExceeded) && (!errors.As(err, &fault) || fault.Line < 1 || fault.Column < 1) {
				t.Fatalf("an error with no place: %v", err)
			}
			return
		}
		if _, err := json.Marshal(result); err != nil {
			t.Fatal(err)
		}
		if lines := strings.Count(result.Markdown(), "\n") + 1; lines != len(result.Rows)+2 {
			t.Fatalf("%d lines for %d rows", lines, len(result.Rows))
		}
	})
}

func BenchmarkMillionEdges(b *testing.B) {
	g := randomCalls(200_000)
	for _, c := range []struct{ name, statement string }{
		{"callers", "MATCH (a)-[:CodeRelation {type: 'CALLS'}]->(b:Function {name: 'f7'}) RETURN a.name"},
		{"reach", "MATCH (a)-[:CALLS*]->(b {name: 'f7'}) RETURN count(DISTINCT a)"},
		{"uncalled", "MATCH (f:Function) WHERE NOT (f)<-[:CALLS]-() RETURN count(f)"},
		{"mostCalled", "MATCH ()-[:CALLS]->(f:Function) RETURN f.name, count(*) AS n ORDER BY n DESC LIMIT 10"},
		{"sorted", "MATCH (a)-[:CALLS]->(b) RETURN a.name, b.name ORDER BY b.name"},
	} {
		b.Run(c.name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if _, err := run(b.Context(), g, c.statement, 1000); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
