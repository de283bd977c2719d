// Package cypher runs a read-only subset of Cypher on a graph in memory.
//
// A statement is parsed once, with every variable resolved to a slot of one row. A run streams that row through the
// clauses, and holds rows only to group, sort or drop duplicates. Nothing is ever cut in silence: a limit that is reached
// is an error, or sets Result.Truncated. docs/cypher.md lists the subset.
package cypher

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

const (
	maxStatement = 64 << 10  // bytes
	maxNesting   = 100       // of expressions, and of lists in lists
	maxNodes     = 200       // node patterns in a statement
	maxHeld      = 4_000_000 // values in memory, as Value.weight counts them
	maxPattern   = 4096      // bytes in a regular expression
	maxHops      = 10_000    // edges in the paths that are being matched
)

const edgeLabel = "CodeRelation"

// A Graph is what a query reads. Nodes and edges are numbered from 0, and every edge has the label CodeRelation.
type Graph interface {
	NodeCount() int
	Label(node int) string
	// Labels lists the schema's labels, even those with no node.
	Labels() []string
	// Keys lists a label's properties: for "" those of all labels, and for "CodeRelation" those of edges.
	Keys(label string) []string
	// NodeProperty is Null where the node has none. "content" is costly, and is read only when a query names it.
	NodeProperty(node int, key string) Value
	// Find lists the nodes whose string property has this value, each once. Whether it is indexed depends on the key alone.
	Find(key, value string) (nodes []int32, indexed bool)
	Out(node int) []int32
	In(node int) []int32
	Ends(edge int) (from, to int)
	EdgeProperty(edge int, key string) Value
}

// Options are the inputs of one run.
type Options struct {
	Params  map[string]Value
	MaxRows int // 0 for as many as the memory limit allows
}

// A Result is a table that no longer refers to the graph.
type Result struct {
	Columns   []string
	Rows      [][]Value
	Truncated bool // there were more rows than MaxRows
}

// An Error is a fault at a place in the statement. Line and Column count from 1, Column in characters.
type Error struct {
	Line, Column int
	Message      string
}

func (e *Error) Error() string {
	return fmt.Sprintf("line %d, column %d: %s", e.Line, e.Column, e.Message)
}

func errorAt(source string, pos int, format string, args ...any) *Error {
	before := source[:pos]
	return &Error{
		Line:    strings.Count(before, "\n") + 1,
		Column:  utf8.RuneCountInString(before[strings.LastIndexByte(before, '\n')+1:]) + 1,
		Message: fmt.Sprintf(format, args...),
	}
}

// A Query is a parsed statement. It is safe for concurrent use.
type Query struct {
	source  string
	clauses []clause
	columns []string
	slots   []variable
	groups  int
	names   []schemaName
	mapKeys []string // the keys of the statement's own maps
}

// Parse reads one statement. Its error is an *Error.
func Parse(statement string) (*Query, error) {
	if len(statement) > maxStatement {
		return nil, errorAt("", 0, "the statement is longer than %d bytes; pass long lists as parameters", maxStatement)
	}
	statement = strings.TrimPrefix(statement, "\ufeff")
	tokens, err := lex(statement)
	if err != nil {
		return nil, err
	}
	p := &parser{Query: &Query{source: statement}, tokens: tokens, scope: scope{}}
	p.statement()
	if p.err != nil {
		return nil, p.err
	}
	return p.Query, nil
}

// Run answers the query. Its error is an *Error, or wraps the context's.
func (q *Query) Run(ctx context.Context, g Graph, o Options) (*Result, error) {
	m := &machine{
		Query: q, ctx: ctx, graph: g, options: o,
		row:     make([]Value, len(q.slots)),
		used:    make([][]int32, q.groups),
		plans:   map[*match][]step{},
		regexps: map[*expr]*regexp.Regexp{},
		sets:    map[*expr]*set{},
	}
	m.checkNames()
	result := m.run()
	if m.err != nil {
		return nil, m.err
	}
	return result, nil
}

// Markdown gives the result as a table.
func (r *Result) Markdown() string {
	escape := strings.NewReplacer("|", `\|`, "\r", `\r`, "\n", `\n`)
	var b strings.Builder
	line := func(cell func(column int) string) {
		b.WriteString("\n|")
		for i := range r.Columns {
			b.WriteString(" " + escape.Replace(cell(i)) + " |")
		}
	}
	line(func(i int) string { return r.Columns[i] })
	line(func(int) string { return "---" })
	for _, row := range r.Rows {
		line(func(i int) string { return row[i].String() })
	}
	return b.String()[1:]
}

// A schemaName is a name that only a run can check, against its graph or its parameters.
type schemaName struct {
	role  nameRole
	name  string
	pos   int
	owner kind // of a property, or kindNull if that is not known
}

type nameRole uint8

const (
	roleLabel nameRole = iota
	roleProperty
	roleParameter
)

// checkNames turns a misspelt name into an error, where Cypher would give an empty answer.
func (m *machine) checkNames() {
	labels, nodeKeys, edgeKeys := m.graph.Labels(), m.graph.Keys(""), m.graph.Keys(edgeLabel)
	allKeys := slices.Concat(nodeKeys, edgeKeys, m.mapKeys)
	for _, n := range m.names {
		among := func(known []string, format string) {
			if m.err == nil && !slices.Contains(known, n.name) {
				m.fail(n.pos, format, n.name, strings.Join(slices.Compact(slices.Sorted(slices.Values(known))), ", "))
			}
		}
		switch {
		case n.role == roleParameter:
			if v, ok := m.options.Params[n.name]; !ok {
				m.fail(n.pos, "the parameter $%s is missing", n.name)
			} else {
				m.bounded(n.pos, v)
			}
		case n.role == roleLabel:
			among(labels, "unknown label %s; the labels are %s")
		case n.owner == kindNode:
			among(nodeKeys, "no node has the property %s; the properties are %s")
		case n.owner == kindEdge:
			among(edgeKeys, "no relationship has the property %s; the properties are %s")
		default:
			among(allKeys, "nothing has the property %s; the properties are %s")
		}
	}
}
