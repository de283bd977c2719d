package graph_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/tenon-refactor/tenon/refactor"
	"github.com/tenon-refactor/tenon/refactor/graph"
)

func TestEdges(t *testing.T) {
	for _, path := range must(filepath.Glob("testdata/*.txtar")) {
		name := strings.TrimSuffix(filepath.Base(path), ".txtar")
		t.Run(name, func(t *testing.T) {
			files := fixture(name)
			want(t, newProject(t, files).rows(useEdges), files["edges"])
			for name, text := range files {
				if files[name] = strings.ReplaceAll(text, "\n", "\r\n"); regexp.MustCompile(`\.(ts|js|py|rs)$`).MatchString(name) {
					files[name] = "\uFEFF" + strings.TrimSpace(files[name])
				}
			}
			want(t, newProject(t, files).rows(useEdges), fixture(name)["edges"])
		})
	}
}

func TestImpactFollowsAliasesAndDispatch(t *testing.T) {
	for _, c := range []struct{ fixture, target, levels string }{
		{"typescript", "measure", "report save; main GET /size flush; retry"},
		{"typescript", "store.ts:8:3", "flush; retry; main"},
		{"typescript", "Base", "retry Disk save; main flush"},
		{"python", "tax", "buy __init__; GET /buy GiftCart"},
		{"python", "GiftCart.add", "buy; GET /buy"},
		{"rust", "Square::area", "show; main"},
		{"go", "Square.Area", "show; main"},
		{"go", "shape/area.go", "main.go show; main"},
	} {
		impact := newProject(t, fixture(c.fixture)).impact(graph.ImpactRequest{Target: named(c.target)})
		if got := levels(impact); got != c.levels || !impact.Exact() {
			t.Errorf("%s: got %q, want %q; %+v", c.target, got, c.levels, impact.Certainty)
		}
	}
}

func TestImpactDownstreamAndItsFlows(t *testing.T) {
	p := newProject(t, fixture("rust"))
	want(t, levels(p.impact(graph.ImpactRequest{Target: named("show"), Direction: graph.Downstream, Relations: []string{"CALLS", "METHOD_IMPLEMENTS"}})), "area; area; squared")
	wantIn(t, p.impact(graph.ImpactRequest{Target: named("Square.area")}), `"confidence":0.8`, `"callSites":[{"line":4,"column":26}]`,
		`"affected_processes":[{"id":"Function:src/main.rs:main"`, `"earliest_broken_step":4`, `"risk":"LOW"`)
	want(t, levels(p.impact(graph.ImpactRequest{Target: named("Square.area"), MinConfidence: 0.9})), "")
}

func TestDoubtsMakeALowerBound(t *testing.T) {
	p := newProject(t, tree{
		"core.py": "def leaf():\n    pass\n\n\nclass Job:\n    def run(self):\n        leaf()\n\n\ndef spare():\n    pass\n",
		"use.py":  "def start(job):\n    job.run()\n",
	})
	for _, request := range []graph.ImpactRequest{{Target: named("Job.run")}, {Target: named("leaf")}, {Target: named("start"), Direction: graph.Downstream}} {
		wantIn(t, p.impact(request), `"epistemic":"lower-bound"`, `"position":"use.py:2:9"`, "UNKNOWN_RECEIVER")
	}
	want(t, p.impact(graph.ImpactRequest{Target: named("Job.run")}).Risk, graph.RiskUnknown)
	wantIn(t, p.impact(graph.ImpactRequest{Target: named("spare")}), `"epistemic":"exact"`, `"risk":"UNKNOWN"`)
	wantIn(t, must(p.Context(t.Context(), graph.ContextRequest{Symbol: named("run")})), `"position":"use.py:2:9"`)
	want(t, p.rows(`MATCH (m:Method) RETURN m.uncertainUses`), "1\n")

	p.write("wide.py", "\xFF\xFEs\x00p\x00a\x00r\x00e\x00")
	wantIn(t, p.impact(graph.ImpactRequest{Target: named("spare")}), `"epistemic":"lower-bound"`, "UTF-16")
}

func TestImplicitCallsBeyondTheTarget(t *testing.T) {
	p := newProject(t, tree{
		"Cargo.toml": "[package]\nname = \"a\"\nversion = \"0.1.0\"\n",
		"src/lib.rs": "struct Guard;\nimpl Drop for Guard { fn drop(&mut self) { release() } }\nfn release() {}\n",
		"go.mod":     "module example.test/a\n",
		"a.go":       "package a\n\nfunc init() { register() }\n\nfunc register() {}\n",
	})
	wantIn(t, p.impact(graph.ImpactRequest{Target: named("release")}), `"epistemic":"lower-bound"`, `"position":"src/lib.rs:2:26"`)
	wantIn(t, p.impact(graph.ImpactRequest{Target: named("register")}), `"epistemic":"exact"`)
}

func TestATypeOfTheSameShapeIsNotForgotten(t *testing.T) {
	p := newProject(t, tree{"a.ts": `interface Sink { put(): void }
function leaf() {}
class Disk { put() { leaf(); } }
export function drain(sink: Sink) { sink.put(); }
drain(new Disk());
`})
	want(t, levels(p.impact(graph.ImpactRequest{Target: named("Disk.put"), MaxDepth: 1})), "drain")
	wantIn(t, p.impact(graph.ImpactRequest{Target: named("leaf")}), `"epistemic":"lower-bound"`, `"position":"a.ts:1:18"`)
}

func TestConstructorsAreNotDispatched(t *testing.T) {
	p := newProject(t, tree{"a.py": `class Base:
    def __init__(self): pass
class One(Base):
    def __init__(self): super().__init__()
class Two(Base):
    def __init__(self): super().__init__()
def one(): One()
def two(): Two()
`})
	want(t, levels(p.impact(graph.ImpactRequest{Target: named("One.__init__")})), "one")
	want(t, levels(p.impact(graph.ImpactRequest{Target: named("Base.__init__")})), "One __init__ Two __init__; one two")
}

func TestTestsAreCountedAndListsArePaged(t *testing.T) {
	files := tree{"core.py": "def leaf():\n    pass\n", "tests/test_core.py": "from core import leaf\ndef test_leaf():\n    leaf()\n"}
	for i := range 65 {
		files["core.py"] += fmt.Sprintf("def caller%d():\n    leaf()\n", i)
	}
	p := newProject(t, files)
	wantIn(t, p.impact(graph.ImpactRequest{Target: named("leaf"), Limit: 2}), `"impactedCount":65`, `"testsOmitted":1`, `"truncated":true`, `"risk":"CRITICAL"`)
	want(t, levels(p.impact(graph.ImpactRequest{Target: named("leaf"), Offset: 64, IncludeTests: true})), "caller64 test_leaf")
	want(t, len(must(p.Context(t.Context(), graph.ContextRequest{Symbol: named("leaf")})).Incoming["calls"]), 66)
	wantIn(t, must(p.Context(t.Context(), graph.ContextRequest{Symbol: named("leaf"), Limit: 1})), `"incoming.calls":66`, `"truncated":true`)
}

func TestSelectors(t *testing.T) {
	p := newProject(t, fixture("python"))
	ask := func(s graph.Selector) (*graph.Context, error) {
		return p.Context(t.Context(), graph.ContextRequest{Symbol: s})
	}
	for _, s := range []graph.Selector{
		{ID: "Method:shop/cart.py:Cart.add#2"}, {ID: "Method:shop/cart.py:Cart.add"}, {Name: "Cart.add", File: "cart.py", Kind: "method"},
		named("shop/cart.py#Cart.add"), named("shop/cart.py:16:18"),
	} {
		want(t, must(ask(s)).Symbol.UID, "Method:shop/cart.py:Cart.add#2")
	}
	var ambiguity *graph.Ambiguity
	if !errors.As(second(ask(named("add"))), &ambiguity) || ambiguity.Total != 2 {
		t.Errorf("add gives %+v", ambiguity)
	}
	for _, name := range []string{"nothing", ".", "#", "app.py:99:1", "app.py#", "a.", "../x.py:1:1"} {
		wantIn(t, second(ask(named(name))), "NOT_FOUND")
	}
}

func TestSearchRanksNamesAndReadsComments(t *testing.T) {
	p := newProject(t, fixture("python"))
	found := must(p.Search(t.Context(), graph.SearchRequest{Text: "levies"}))
	want(t, found.FlowSymbols[0].Name, "tax")
	want(t, found.Flows[0].Summary, "GET /buy → tax")
	found = must(newProject(t, fixture("typescript")).Search(t.Context(), graph.SearchRequest{Text: "records", IncludeContent: true}))
	wantIn(t, found, "export class Disk", `"match_count":1`)
}

// Whatever is edited, a graph that is kept must say what a new one says.
func TestAnEditedGraphIsThatOfTheTree(t *testing.T) {
	const modules = 12
	random, padding := rand.New(rand.NewPCG(1, 2)), "# "+strings.Repeat(".", 200_000)+"\n" // so that there are many shards
	module := func(i int) string {
		other := random.IntN(modules)
		return fmt.Sprintf("import m%d\nclass C:\n    def run(self): pass\ndef make():\n    return %s\ndef use%d():\n    m%d.make().run()\n%s",
			other, []string{"C()", fmt.Sprintf("m%d.make()", other)}[random.IntN(2)], i, other, padding)
	}
	p := newProject(t, nil)
	for i := range modules {
		p.write(fmt.Sprintf("m%d.py", i), module(i))
	}
	fewest := modules
	for range 25 {
		if i := random.IntN(modules); random.IntN(5) == 0 {
			os.Remove(p.path(fmt.Sprintf("m%d.py", i)))
		} else {
			p.write(fmt.Sprintf("m%d.py", i), module(i))
		}
		must(p.Cypher(refactor.WithProgress(t.Context(), func(news refactor.Progress) { fewest = min(fewest, news.Total) }), graph.CypherRequest{Statement: "RETURN 1"}))
		want(t, p.rows(useEdges), project{t, graph.New(p.Workspace())}.rows(useEdges))
	}
	if fewest > modules/3 {
		t.Errorf("each edit resolved at least %d of %d files again", fewest, modules)
	}
}

func TestACancelledBuildLeavesNoWrongAnswer(t *testing.T) {
	files := fixture("python")
	p := newProject(t, files)
	ctx, cancel := context.WithCancel(t.Context())
	if _, err := p.Cypher(refactor.WithProgress(ctx, func(news refactor.Progress) {
		if news.Done > 0 {
			cancel()
		}
	}), graph.CypherRequest{Statement: "RETURN 1"}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	want(t, p.rows(useEdges), files["edges"])
}

func TestCypherSchema(t *testing.T) {
	p := newProject(t, fixture("go"))
	want(t, p.rows(`MATCH (:Folder {name:'shape'})-[:CONTAINS]->(f)-[:DEFINES]->(m:Method)<-[:HAS_METHOD]-(o) RETURN f.name, o.id, m.startLine, m.parameterCount ORDER BY f.name`),
		"area.go Struct:shape/shape.go:Square 2 2\nshape.go Interface:shape/shape.go:Shape 2 2\n")
	want(t, p.rows(`MATCH (s)-[r:STEP_IN_PROCESS]->(p:Process), (s)-[:MEMBER_OF]->(c) RETURN r.step, s.name, c.label, p.processType ORDER BY r.step`),
		"1 main . cross_community\n2 show . cross_community\n3 Area shape cross_community\n4 Area shape cross_community\n")
	wantIn(t, second(p.Cypher(t.Context(), graph.CypherRequest{Statement: "MATCH (n) DELETE n"})), "column 11", "DELETE")
}
