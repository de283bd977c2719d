package cypher_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// This file makes each random query twice: as text for the engine, and as closures that work out the answer by brute
// force, left to right, with no index, plan or short cut. Its values are nil, bool, int and string.

// A binding holds nodes and edges by number, a path by its nodes, and nothing for null.
type binding map[string]any

type term struct {
	text string
	eval func(binding) any
}

type generator struct {
	*rand.Rand
	graph               *testGraph
	nodes, edges, paths []string // the variables in scope
	names               int
}

func pick[T any](g *generator, among ...T) T { return among[g.IntN(len(among))] }

func (g *generator) oneIn(n int) bool { return g.IntN(n) == 0 }

func (g *generator) fresh(prefix string, into *[]string) string {
	g.names++
	*into = append(*into, fmt.Sprint(prefix, g.names))
	return fmt.Sprint(prefix, g.names)
}

func (g *generator) makeGraph() {
	nodes, edges := make([]testNode, 2+g.IntN(4)), make([]testEdge, 2+g.IntN(5))
	for i := range nodes {
		nodes[i] = testNode{label: pick(g, "Function", "Function", "Class"), name: pick(g, "a", "b"), file: fmt.Sprint(i), line: g.IntN(3)}
	}
	for i := range edges {
		edges[i] = testEdge{g.IntN(len(nodes)), g.IntN(len(nodes)), pick(g, "CALLS", "CALLS", "USES"), g.IntN(3)}
	}
	g.graph = newGraph(nodes, edges)
}

// strict is a term that is null when its variable is.
func strict[T any](text, variable string, get func(T) any) term {
	return term{fmt.Sprintf(text, variable), func(b binding) any {
		if v, ok := b[variable].(T); ok {
			return get(v)
		}
		return nil
	}}
}

func zeroIsNull(n int) any {
	if n == 0 {
		return nil
	}
	return n
}

func (g *generator) number() term {
	switch choice := g.IntN(5); {
	case choice == 0 && len(g.edges) > 0:
		return strict("%s.step", pick(g, g.edges...), func(e int) any { return zeroIsNull(g.graph.edges[e].step) })
	case choice == 1 && len(g.paths) > 0:
		return strict("length(%s)", pick(g, g.paths...), func(p []int) any { return len(p) - 1 })
	case choice == 2:
		n := g.IntN(3)
		return term{fmt.Sprint(n), func(binding) any { return n }}
	}
	return strict("%s.startLine", pick(g, g.nodes...), func(n int) any { return zeroIsNull(g.graph.nodes[n].line) })
}

func (g *generator) name() term {
	return strict("%s.name", pick(g, g.nodes...), func(n int) any { return g.graph.nodes[n].name })
}

func (g *generator) column() term {
	switch choice := g.IntN(6); {
	case choice == 0:
		return g.number()
	case choice == 1:
		return g.condition(1)
	case choice == 2 && len(g.paths) > 0:
		return strict("reduce(s = '', x IN nodes(%s) | s + x.filePath)", pick(g, g.paths...), func(p []int) any {
			return strings.NewReplacer("[", "", "]", "", " ", "").Replace(fmt.Sprint(p))
		})
	}
	return strict("%s.filePath", pick(g, g.nodes...), func(n int) any { return g.graph.nodes[n].file })
}

func sortOrder(a, b any) int {
	if a == nil || b == nil {
		return cmp.Compare(truthRank(a == nil), truthRank(b == nil))
	}
	if n, ok := a.(int); ok {
		return cmp.Compare(n, b.(int))
	}
	return cmp.Compare(fmt.Sprint(a), fmt.Sprint(b))
}

// With false < null < true, AND is the least of its operands and OR the greatest.
var truths = []any{false, nil, true}

func truthRank(v any) int { return slices.Index(truths, v) }

func comparison(a term, symbol string, b term) term {
	return term{a.text + " " + symbol + " " + b.text, func(row binding) any {
		x, y := a.eval(row), b.eval(row)
		if x == nil || y == nil {
			return nil
		}
		sign := sortOrder(x, y)
		return map[string]bool{"=": sign == 0, "<>": sign != 0, "<": sign < 0, ">=": sign >= 0}[symbol]
	}}
}

func (g *generator) condition(depth int) term {
	switch g.IntN(6 + 4*min(depth, 1)) {
	case 0:
		return comparison(g.number(), pick(g, "=", "<>", "<", ">="), g.number())
	case 1:
		return comparison(term{"'a'", func(binding) any { return "a" }}, "=", g.name())
	case 2:
		return comparison(g.name(), "=", g.name())
	case 3:
		return strict("%s.name IN ['b', 'c', 'b']", pick(g, g.nodes...), func(n int) any { return g.graph.nodes[n].name == "b" })
	case 4:
		return strict("%s:Function|Enum", pick(g, g.nodes...), func(n int) any { return g.graph.nodes[n].label == "Function" })
	case 5:
		n := g.number()
		return term{n.text + " IS NULL", func(b binding) any { return n.eval(b) == nil }}
	case 6:
		inner := *g
		text, matches := inner.match(depth - 1)
		g.names = inner.names
		return term{"EXISTS { " + text + " }", func(b binding) any { return len(matches(b)) > 0 }}
	case 7:
		c := g.condition(depth - 1)
		return term{"NOT (" + c.text + ")", func(b binding) any { return truths[2-truthRank(c.eval(b))] }}
	}
	x, word, y := g.condition(depth-1), pick(g, " AND ", " OR "), g.condition(depth-1)
	return term{"(" + x.text + word + y.text + ")", func(b binding) any {
		if word == " AND " {
			return truths[min(truthRank(x.eval(b)), truthRank(y.eval(b)))]
		}
		return truths[max(truthRank(x.eval(b)), truthRank(y.eval(b)))]
	}}
}

// A partial is a row in the middle of a MATCH.
type partial struct {
	row         binding
	used, trail []int // the edges of the clause, and the nodes of the current pattern
}

type extension func(partial) []partial

func (p partial) with(variable string, v any) partial {
	p.row = maps.Clone(p.row)
	p.row[variable] = v
	return p
}

func (p partial) at() int { return p.trail[len(p.trail)-1] }

func (g *generator) start(p partial) (all []partial) {
	for n := range g.graph.nodes {
		all = append(all, partial{p.row, p.used, []int{n}})
	}
	return all
}

func (g *generator) node() (string, extension) {
	isNew, variable, label, name := len(g.nodes) == 0 || !g.oneIn(3), "", "", ""
	if isNew {
		variable = g.fresh("n", &g.nodes)
	} else {
		variable = pick(g, g.nodes...)
	}
	text := variable
	if g.oneIn(6) {
		label = pick(g, "Function", "Class")
		text += ":" + label
	}
	if g.oneIn(6) {
		name = pick(g, "a", "b")
		text += " {name: '" + name + "'}"
	}
	return "(" + text + ")", func(p partial) []partial {
		n := g.graph.nodes[p.at()]
		if label != "" && n.label != label || name != "" && n.name != name || !isNew && p.row[variable] != p.at() {
			return nil
		}
		return []partial{p.with(variable, p.at())}
	}
}

type length struct {
	text        string
	least, most int
}

var lengths = []length{
	{"*", 1, 99}, {"*0..", 0, 99}, {"*..2", 1, 2}, {"*1..3", 1, 3}, {"*0..1", 0, 1}, {"*2", 2, 2}, {"*2..", 2, 99}, {"*3..4", 3, 4}, {"*0", 0, 0},
}

func (g *generator) relationship() (string, extension) {
	left, right, kind, step := pick(g, "-", "<-"), pick(g, "-", "->"), pick(g, "", "", "CALLS", "USES"), pick(g, 0, 0, 0, 1)
	hops, variable := length{"", 1, 1}, ""
	if g.oneIn(2) {
		hops = pick(g, lengths...)
	} else if g.oneIn(2) {
		variable = g.fresh("r", &g.edges)
	}
	text := variable + ":" + cmp.Or(kind, "CodeRelation") + hops.text
	if step != 0 {
		text += " {step: 1}"
	}
	forward, backward := left == "-" || right == "->", left == "<-" || right == "-"
	hop := func(p partial) (longer []partial) {
		for i, e := range g.graph.edges {
			fits := (kind == "" || e.kind == kind) && (step == 0 || e.step == step) && !slices.Contains(p.used, i)
			if fits && (forward && e.from == p.at() || backward && e.to == p.at()) {
				other := e.from + e.to - p.at()
				longer = append(longer, partial{p.row, append(slices.Clone(p.used), i), append(slices.Clone(p.trail), other)}.with(variable, i))
			}
		}
		return longer
	}
	return left + "[" + text + "]" + right, func(p partial) (all []partial) {
		for level, n := []partial{p}, 0; len(level) > 0 && n <= hops.most; level, n = flatMap(level, hop), n+1 {
			if n >= hops.least {
				all = append(all, level...)
			}
		}
		return all
	}
}

// tooBig ends a query that has too many rows for brute force.
type tooBig struct{}

func flatMap[T any](items []T, f func(T) []T) (all []T) {
	for _, item := range items {
		if all = append(all, f(item)...); len(all) > 720 {
			panic(tooBig{})
		}
	}
	return all
}

func (g *generator) match(depth int) (string, func(binding) []binding) {
	var patterns []string
	var steps []extension
	for range pick(g, 1, 1, 1, 2) {
		text := ""
		add := func(piece string, e extension) { text, steps = text+piece, append(steps, e) }
		add("", g.start)
		add(g.node())
		for range pick(g, 0, 1, 1, 1, 2) {
			add(g.relationship())
			add(g.node())
		}
		if g.oneIn(4) {
			variable := g.fresh("p", &g.paths)
			text = variable + " = " + text
			add("", func(p partial) []partial { return []partial{p.with(variable, p.trail)} })
		}
		patterns = append(patterns, text)
	}
	text, where := "MATCH "+strings.Join(patterns, ", "), term{"", func(binding) any { return true }}
	if g.oneIn(2) {
		where = g.condition(depth)
		text += " WHERE " + where.text
	}
	return text, func(b binding) (rows []binding) {
		partials := []partial{{row: b}}
		for _, step := range steps {
			partials = flatMap(partials, step)
		}
		for _, p := range partials {
			if where.eval(p.row) == true {
				rows = append(rows, p.row)
			}
		}
		return rows
	}
}

func unique[T any](items []T) (kept []T) {
	seen := map[string]bool{}
	for _, item := range items {
		if key := fmt.Sprint(item); !seen[key] {
			seen[key], kept = true, append(kept, item)
		}
	}
	return kept
}

func (g *generator) with(rows []binding) (string, []binding) {
	g.nodes, g.edges, g.paths = unique([]string{pick(g, g.nodes...), pick(g, g.nodes...)}), nil, nil
	var kept []binding
	for _, row := range rows {
		b := binding{}
		for _, variable := range g.nodes {
			b[variable] = row[variable]
		}
		kept = append(kept, b)
	}
	text := strings.Join(g.nodes, ", ")
	if g.oneIn(2) {
		text, kept = "DISTINCT "+text, unique(kept)
	}
	if g.oneIn(3) {
		where := g.condition(1)
		text, kept = text+" WHERE "+where.text, slices.DeleteFunc(kept, func(b binding) bool { return where.eval(b) != true })
	}
	return "WITH " + text, kept
}

func (g *generator) aggregate() (string, func([]binding) any) {
	name, distinct, of := pick(g, "count", "sum", "min", "max"), pick(g, "", "DISTINCT "), g.number()
	return name + "(" + distinct + of.text + ")", func(rows []binding) any {
		var values []int
		for _, row := range rows {
			if n, ok := of.eval(row).(int); ok {
				values = append(values, n)
			}
		}
		if distinct != "" {
			values = unique(values)
		}
		sum := 0
		for _, n := range values {
			sum += n
		}
		if len(values) == 0 {
			return map[string]any{"count": 0, "sum": 0}[name]
		}
		return map[string]any{"count": len(values), "sum": sum, "min": slices.Min(values), "max": slices.Max(values)}[name]
	}
}

func (g *generator) columns(rows []binding) (texts []string, table [][]any) {
	aggregated := g.oneIn(3)
	var terms []term
	for len(terms) == 0 && !aggregated || len(terms) < 3 && !g.oneIn(3) {
		terms = append(terms, g.column())
		texts = append(texts, terms[len(terms)-1].text)
	}
	groups := map[string][]binding{}
	for _, row := range rows {
		var cells []any
		for _, t := range terms {
			cells = append(cells, t.eval(row))
		}
		table, groups[fmt.Sprint(cells)] = append(table, cells), append(groups[fmt.Sprint(cells)], row)
	}
	if !aggregated {
		return texts, table
	}
	if table = unique(table); len(terms) == 0 {
		table = [][]any{nil}
	}
	text, total := g.aggregate()
	for i := range table {
		table[i] = append(table[i], total(groups[fmt.Sprint(table[i])]))
	}
	return append(texts, text), table
}

// ending sorts by every column, so that just one answer is right.
func (g *generator) ending(rows []binding) (string, [][]any) {
	texts, table := g.columns(rows)
	var keys []string
	var signs []int
	for i := range texts {
		texts[i] += fmt.Sprint(" AS c", i)
		signs = append(signs, pick(g, 1, -1))
		keys = append(keys, fmt.Sprint("c", i, map[int]string{-1: " DESC"}[signs[i]]))
	}
	text := strings.Join(texts, ", ") + " ORDER BY " + strings.Join(keys, ", ")
	if g.oneIn(2) {
		text, table = "DISTINCT "+text, unique(table)
	}
	slices.SortFunc(table, func(a, b []any) (sign int) {
		for i := range a {
			sign = cmp.Or(sign, signs[i]*sortOrder(a[i], b[i]))
		}
		return sign
	})
	if g.oneIn(4) {
		skip, limit := g.IntN(3), g.IntN(4)
		text, table = fmt.Sprintf("%s SKIP %d LIMIT %d", text, skip, limit), table[min(skip, len(table)):min(skip+limit, len(table))]
	}
	return "RETURN " + text, table
}

// query gives no statement where the answer is too big to work out.
func (g *generator) query() (statement string, want [][]any) {
	defer func() {
		if r := recover(); r == (tooBig{}) {
			statement = ""
		} else if r != nil {
			panic(r)
		}
	}()
	rows := []binding{{}}
	for range pick(g, 1, 1, 2, 3) {
		text, matches := g.match(2)
		optional := pick(g, "", "", "", "OPTIONAL ")
		statement += optional + text + "\n"
		rows = flatMap(rows, func(b binding) []binding {
			if found := matches(b); len(found) > 0 || optional == "" {
				return found
			}
			return []binding{b}
		})
		if g.oneIn(4) {
			text, rows = g.with(rows)
			statement += text + "\n"
		}
	}
	text, want := g.ending(rows)
	return statement + text, want
}

func TestAgainstBruteForce(t *testing.T) {
	const queries = 2000
	withRows := 0
	for seed := range uint64(queries) {
		g := &generator{Rand: rand.New(rand.NewPCG(seed, 8))}
		g.makeGraph()
		statement, rows := g.query()
		if statement == "" {
			continue
		}
		result, err := run(t.Context(), g.graph, statement, 0)
		if err != nil {
			t.Fatalf("seed %d: %s\n%v", seed, statement, err)
		}
		if len(rows) == 0 && len(result.Rows) == 0 {
			continue
		}
		withRows++
		got, _ := json.Marshal(result.Rows)
		if want, _ := json.Marshal(rows); string(got) != string(want) {
			t.Fatalf("seed %d: %s\non %+v\ngot  %s\nwant %s", seed, statement, *g.graph, got, want)
		}
	}
	if withRows < queries/3 {
		t.Errorf("only %d of %d queries have rows", withRows, queries)
	}
}

// Whole random queries seldom depend on one rare end node, such as the start at the end of an undirected cycle.
func TestDistinctEndsAgainstBruteForce(t *testing.T) {
	for seed := range uint64(3000) {
		g := &generator{Rand: rand.New(rand.NewPCG(seed, 9))}
		g.makeGraph()
		text, follow := g.relationship()
		var want []string
		for _, start := range g.start(partial{row: binding{}}) {
			for _, end := range follow(start) {
				want = append(want, fmt.Sprint([]int{start.at(), end.at()}))
			}
		}
		slices.Sort(want)
		result, err := run(t.Context(), g.graph, "MATCH (a)"+text+"(b) RETURN DISTINCT id(a), id(b) ORDER BY id(a), id(b)", 0)
		if err != nil {
			t.Fatal(err)
		}
		if got, want := fmt.Sprint(result.Rows), fmt.Sprint(slices.Compact(want)); got != want {
			t.Fatalf("seed %d: %s on %+v\ngot  %s\nwant %s", seed, text, g.graph.edges, got, want)
		}
	}
}
