package graph

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"slices"
	"time"

	"github.com/tenon-refactor/tenon/refactor"
	"github.com/tenon-refactor/tenon/refactor/graph/internal/cypher"
)

// A CypherRequest is a query that only reads. The manual has the schema and the subset of the language.
type CypherRequest struct {
	Statement string
	// Params holds the value of each $name, as JSON.
	Params map[string]json.RawMessage
	// MaxRows is by default 1,000, and Timeout 30 seconds. Building the graph does not count.
	MaxRows int
	Timeout time.Duration
}

// A Table is the answer of [Graph.Cypher].
type Table struct {
	Columns []string `json:"columns"`
	// Rows hold JSON values.
	Rows     [][]json.RawMessage `json:"rows,omitzero"`
	Markdown string              `json:"markdown"`
	RowCount int                 `json:"row_count"`
	// Truncated is true if there are more than MaxRows rows.
	Truncated bool `json:"truncated,omitempty"`
	// Certainty is that of the graph as a whole.
	Certainty
}

const maxRows = 100_000

// Cypher runs a query. A fault in it is refused with [refactor.StatusInvalidPattern], and its position.
func (g *Graph) Cypher(ctx context.Context, request CypherRequest) (_ *Table, err error) {
	defer survive(&err)
	options := cypher.Options{Params: map[string]cypher.Value{}}
	if options.MaxRows, err = bounded("limit", request.MaxRows, 1000, maxRows); err != nil {
		return nil, err
	}
	for name, raw := range request.Params {
		var value cypher.Value
		if err := json.Unmarshal(raw, &value); err != nil {
			return nil, refuse(refactor.StatusInvalidArgs, "the parameter %s: %v", name, err)
		}
		options.Params[name] = value
	}
	query, err := cypher.Parse(request.Statement)
	if err != nil {
		return nil, refuse(refactor.StatusInvalidPattern, "%v", err)
	}
	return viewing(ctx, g, func(v *view) (*Table, error) {
		data, timeout := dataset{v.table(), v}, cmp.Or(request.Timeout, 30*time.Second)
		limited, cancel := context.WithTimeout(ctx, timeout)
		defer cancel()
		switch result, err := query.Run(limited, data, options); {
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case errors.Is(err, context.DeadlineExceeded):
			return nil, refuse(refactor.StatusInvalidPattern, "the query ran past its limit of %v; name a start node, or bound its paths", timeout)
		case err != nil:
			return nil, refuse(refactor.StatusInvalidPattern, "%v", err)
		default:
			return v.tableOf(result), nil
		}
	})
}

func (v *view) tableOf(result *cypher.Result) *Table {
	t := &Table{Columns: result.Columns, Rows: [][]json.RawMessage{}, Markdown: result.Markdown(), RowCount: len(result.Rows), Truncated: result.Truncated}
	for _, values := range result.Rows {
		row := make([]json.RawMessage, len(values))
		for i, value := range values {
			row[i], _ = value.MarshalJSON() // it cannot fail
		}
		t.Rows = append(t.Rows, row)
	}
	b, doubts := v.newBounds(true), 0
	for name, count := range v.doubtCounts() {
		if v.named[name] != nil {
			doubts += count
		}
	}
	if doubts > 0 {
		b.note(fmt.Sprintf("%d references in the repository are not proven, and so are no edges; a node's uncertainUses counts those of its name", doubts))
	}
	if len(v.failed) > 0 {
		b.note(fmt.Sprintf("%d files could not be analysed: %s", len(v.failed), v.nodes[v.failed[0]].failure))
	}
	t.Certainty = b.certainty(new(Page))
	return t
}

// A dataset implements [cypher.Graph].
type dataset struct {
	*table
	view *view
}

const (
	labelFolder    = "Folder"
	labelCommunity = "Community"
	labelFlow      = "Process"
)

var (
	labels = []string{
		labelFile, labelFolder, labelFunction, "Class", "Interface", labelMethod, "CodeElement", "Struct", "Enum", "Trait", "Impl", "TypeAlias",
		"Const", "Static", "Variable", labelProperty, labelConstructor, "Module", "Namespace", "Record", "Union", "Typedef", "Macro", "Delegate",
		"Annotation", "Template", "Protocol", "Category", "Section", labelCommunity, labelFlow, labelRoute,
	}
	symbolKeys  = []string{"id", "name", "filePath", "startLine", "endLine", "isExported", "isTest", "uncertainUses", "description", "content"}
	keysByLabel = map[string][]string{
		labelFile:        {"id", "name", "filePath", "isTest", "content"},
		labelFolder:      {"id", "name", "filePath"},
		labelMethod:      append(slices.Clip(symbolKeys), "parameterCount"),
		labelConstructor: append(slices.Clip(symbolKeys), "parameterCount"),
		labelCommunity:   {"id", "label", "heuristicLabel", "keywords", "cohesion", "symbolCount"},
		labelFlow:        {"id", "label", "heuristicLabel", "processType", "stepCount", "communities", "entryPointId", "terminalId"},
		"CodeRelation":   {"type", "confidence", "reason", "step", "line", "staticGated"},
	}
	// unsetKeys may be asked for, and are null.
	unsetKeys = []string{"returnType", "declaredType", "enrichedBy"}
)

func (d dataset) NodeCount() int       { return d.count() }
func (d dataset) Labels() []string     { return labels }
func (d dataset) Out(node int) []int32 { return d.out.of(nodeID(node)) }
func (d dataset) In(node int) []int32  { return d.in.of(nodeID(node)) }

func (d dataset) Ends(edge int) (from, to int) { return int(d.edges[edge].from), int(d.edges[edge].to) }

func (d dataset) Label(node int) string {
	switch n := nodeID(node); {
	case n >= d.firstFlow():
		return labelFlow
	case n >= d.firstCommunity():
		return labelCommunity
	case n >= d.firstFolder():
		return labelFolder
	}
	return d.nodes[node].label()
}

func (d dataset) Keys(label string) []string {
	if keys := keysByLabel[label]; keys != nil {
		return keys
	} else if label != "" {
		return symbolKeys
	}
	all := slices.Concat(keysByLabel[labelMethod], keysByLabel[labelCommunity], keysByLabel[labelFlow], unsetKeys)
	slices.Sort(all)
	return slices.Compact(all)
}

func (d dataset) Find(key, value string) (nodes []int32, indexed bool) {
	switch key {
	case "id":
		if n, known := d.byID()[value]; known {
			nodes = append(nodes, n)
		}
	case "name":
		nodes = slices.Clone(d.named[value])
		for _, file := range d.files {
			if d.nodes[file].name() == value {
				nodes = append(nodes, file)
			}
		}
		for i, folder := range d.folders {
			if path.Base(folder) == value {
				nodes = append(nodes, d.firstFolder()+nodeID(i))
			}
		}
		slices.Sort(nodes)
	default:
		return nil, false
	}
	return nodes, true
}

func (d dataset) NodeProperty(node int, key string) cypher.Value {
	switch n := nodeID(node); {
	case key == "id":
		return cypher.String(d.idOf(n))
	case n >= d.firstFlow():
		return d.flowProperty(d.flows().all[n-d.firstFlow()], key)
	case n >= d.firstCommunity():
		return d.communities[n-d.firstCommunity()].property(key)
	case n < d.firstFolder():
		return d.symbolProperty(d.nodes[n], key)
	case key == "name":
		return cypher.String(path.Base(d.folders[n-d.firstFolder()]))
	case key == "filePath":
		return cypher.String(d.folders[n-d.firstFolder()])
	}
	return cypher.Value{}
}

func number(n int) cypher.Value { return cypher.Int(int64(n)) }

// symbolProperty counts lines from 0, as Cypher's users expect.
func (d dataset) symbolProperty(n node, key string) cypher.Value {
	switch {
	case key == "name":
		return cypher.String(n.name())
	case key == "filePath":
		return cypher.String(n.path)
	case key == "content":
		return cypher.String(d.view.content(n))
	case key == "isTest":
		return cypher.Bool(n.isTest)
	case n.decl == nil:
	case key == "startLine":
		return number(n.decl.startLine - 1)
	case key == "endLine":
		return number(n.decl.endLine - 1)
	case key == "isExported":
		return cypher.Bool(n.decl.exported)
	case key == "description":
		return cypher.String(n.decl.doc)
	case key == "uncertainUses":
		return number(d.doubtCounts()[n.decl.name])
	case key == "parameterCount" && (n.label() == labelMethod || n.label() == labelConstructor):
		return number(n.decl.parameters)
	}
	return cypher.Value{}
}

func (c community) property(key string) cypher.Value {
	switch key {
	case "label", "heuristicLabel":
		return cypher.String(c.folder)
	case "keywords":
		return cypher.List(cypher.String(path.Base(c.folder)))
	case "cohesion":
		return cypher.Float(float64(max(c.inner, 1-c.edges)) / float64(max(c.edges, 1)))
	case "symbolCount":
		return number(c.symbols)
	}
	return cypher.Value{}
}

func (d dataset) flowProperty(f flow, key string) cypher.Value {
	switch key {
	case "label", "heuristicLabel":
		return cypher.String(f.label)
	case "processType":
		return cypher.String(f.kind())
	case "stepCount":
		return number(len(f.steps))
	case "entryPointId":
		return cypher.String(d.idOf(f.steps[0]))
	case "terminalId":
		return cypher.String(d.idOf(f.steps[len(f.steps)-1]))
	case "communities":
		var ids []cypher.Value
		for _, n := range f.steps {
			if id := cypher.String(labelCommunity + ":" + d.nodes[n].module()); !slices.Contains(ids, id) {
				ids = append(ids, id)
			}
		}
		return cypher.List(ids...)
	}
	return cypher.Value{}
}

func (d dataset) EdgeProperty(edge int, key string) cypher.Value {
	switch e := d.edges[edge]; {
	case key == "type":
		return cypher.String(e.relation.String())
	case key == "confidence":
		return cypher.Float(e.reason.confidence())
	case key == "reason":
		return cypher.String(e.reason.String())
	case key == "step" && e.relation == stepInProcess:
		return cypher.Int(int64(e.number))
	case key == "line" && e.relation != stepInProcess && e.number > 0:
		return cypher.Int(int64(e.number - 1))
	}
	return cypher.Value{}
}
