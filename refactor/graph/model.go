package graph

import (
	"cmp"
	"iter"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/tenon-refactor/tenon/provider"
)

// A model is the surveys of all files, linked. It never changes.
type model struct {
	nodes []node
	files map[string]nodeID
	named map[string][]nodeID
	edges []edge
	// out and in hold the edges of each node, and members what each declares.
	out, in, members lists
	// doubted gives the files that have an uncertain reference of a name.
	doubted map[string][]nodeID
	// failed are the files that could not be analysed.
	failed []nodeID

	flows func() *flows
	table func() *table
	// doubtCounts counts the uncertain references of each name.
	doubtCounts func() map[string]int
}

type nodeID = int32

const noNode nodeID = -1

// A node is a file, or a declaration in it. A file's declarations follow it in order.
type node struct {
	*survey
	// decl is nil for a file.
	decl *decl
	// owner is the type of a member, and otherwise what the declaration is written in.
	owner  nodeID
	isTest bool
}

func (n node) id() string {
	if n.decl == nil {
		return labelFile + ":" + n.path
	}
	return n.decl.id
}

func (n node) name() string {
	if n.decl == nil {
		return path.Base(n.path)
	}
	return n.decl.name
}

func (n node) label() string {
	if n.decl == nil {
		return labelFile
	}
	return n.decl.label
}

// lineRange counts from 1.
func (n node) lineRange() (start, end int) {
	if n.decl == nil {
		return 1, n.lines
	}
	return n.decl.startLine, n.decl.endLine
}

func (n node) isCallable() bool { return n.decl != nil && n.decl.isCallable() }
func (n node) isType() bool     { return n.decl != nil && n.decl.isType() }
func (n node) isTrait() bool    { return n.decl != nil && n.decl.kind == provider.Trait }

// module is the folder, which is what the graph groups symbols by.
func (n node) module() string { return path.Dir(n.path) }

// A relation is the type of an edge. Where two nodes have several, the first describes them best.
type relation uint8

const (
	calls relation = iota
	extends
	implements
	methodOverrides
	methodImplements
	handlesRoute
	usesIt
	accesses
	imports
	// names is a file's import of one symbol. It is shown apart from the other edges.
	names
	contains
	defines
	hasMethod
	hasProperty
	memberOf
	stepInProcess
)

var relationNames = []string{
	"CALLS", "EXTENDS", "IMPLEMENTS", "METHOD_OVERRIDES", "METHOD_IMPLEMENTS", "HANDLES_ROUTE", "USES", "ACCESSES", "IMPORTS", "IMPORTS",
	"CONTAINS", "DEFINES", "HAS_METHOD", "HAS_PROPERTY", "MEMBER_OF", "STEP_IN_PROCESS",
}

func (r relation) String() string { return relationNames[r] }

func (r relation) isOverride() bool { return r == methodOverrides || r == methodImplements }

// A reason is why an edge exists.
type reason uint8

const (
	resolved reason = iota
	reads
	writes
	// constructs leads from the call of a type to its constructor.
	constructs
	// encloses leads to code that its parent holds, and so may run.
	encloses
	// dispatched is a call of a method that another overrides.
	dispatched
	// inFamily is a tie to a declaration that shares the symbol's name and signature.
	inFamily
)

func (r reason) String() string {
	return []string{"resolved", "read", "write", "constructor", "encloses", "interface-dispatch", "same-family"}[r]
}

// confidence is 1 where the edge is the very binding. Below that the binding is
// proven too, but whether this code runs depends on a value's type at run time.
func (r reason) confidence() float64 {
	return []float64{1, 1, 1, 1, 1, 0.8, 0.5}[r]
}

type edge struct {
	from, to nodeID
	relation relation
	reason   reason
	// sites are in the file of from.
	sites []position
}

// lists holds a list of numbers for each node, in one array.
type lists struct{ starts, items []int32 }

// newLists sorts the numbers below count by their keys. A negative key is left out.
func newLists(keys, count int, keyOf func(int) nodeID) lists {
	l := lists{starts: make([]int32, keys+2)}
	for i := range count {
		if key := keyOf(i); key >= 0 {
			l.starts[key+2]++
		}
	}
	for i := range keys + 1 {
		l.starts[i+1] += l.starts[i]
	}
	l.items = make([]int32, l.starts[keys+1])
	for i := range count {
		if key := keyOf(i); key >= 0 {
			l.items[l.starts[key+1]] = int32(i)
			l.starts[key+1]++
		}
	}
	return l
}

func (l lists) of(n nodeID) []int32 { return l.items[l.starts[n]:l.starts[n+1]:l.starts[n+1]] }

func (m *model) each(numbers []int32) iter.Seq[*edge] {
	return func(yield func(*edge) bool) {
		for _, i := range numbers {
			if !yield(&m.edges[i]) {
				return
			}
		}
	}
}

func (m *model) edgesFrom(n nodeID) iter.Seq[*edge] { return m.each(m.out.of(n)) }
func (m *model) edgesTo(n nodeID) iter.Seq[*edge]   { return m.each(m.in.of(n)) }

// nodeOf returns the node of a declaration in a file, and for nil that of the file.
func nodeOf(file nodeID, d *decl) nodeID {
	if d == nil {
		return file
	}
	return file + 1 + d.index
}

// ownerAt returns the node whose code a place is.
func (m *model) ownerAt(at provider.Location) nodeID {
	file, known := m.files[at.Path]
	if !known {
		return noNode
	}
	return nodeOf(file, m.nodes[file].ownerAt(at.Start))
}

var (
	testFolder    = regexp.MustCompile(`(?i)(^|/)(tests?|testing|spec|__tests__|__mocks__|[^/]+\.tests?)/`)
	testFile      = regexp.MustCompile(`\.(test|spec)\.|^test_|^conftest\.|_(test|spec)\.\w+$|[a-z]Tests?\.\w+$|^tests?\.\w+$`)
	testContainer = regexp.MustCompile(`^tests?(\.|$)`)
)

func link(surveys []*survey, kin *kinship) *model {
	m := &model{files: map[string]nodeID{}, named: map[string][]nodeID{}, doubted: map[string][]nodeID{}}
	surveys = slices.DeleteFunc(surveys, func(s *survey) bool { return s.absent })
	slices.SortFunc(surveys, func(a, b *survey) int { return cmp.Compare(a.path, b.path) })
	for _, s := range surveys {
		m.addFile(s)
	}
	for n := range m.nodes {
		m.nodes[n].owner = m.findOwner(nodeID(n))
	}
	m.members = newLists(len(m.nodes), len(m.nodes), func(n int) nodeID { return m.nodes[n].owner })
	(&linker{model: m, kin: kin}).addEdges(surveys)
	m.out = newLists(len(m.nodes), len(m.edges), func(e int) nodeID { return m.edges[e].from })
	m.in = newLists(len(m.nodes), len(m.edges), func(e int) nodeID { return m.edges[e].to })
	m.flows, m.table = sync.OnceValue(m.traceFlows), sync.OnceValue(m.newTable)
	m.doubtCounts = sync.OnceValue(func() map[string]int {
		counts := map[string]int{}
		for _, s := range surveys {
			for _, d := range s.doubts {
				counts[d.name]++
			}
		}
		return counts
	})
	return m
}

func (m *model) addFile(s *survey) {
	file, isTest := nodeID(len(m.nodes)), testFolder.MatchString(s.path) || testFile.MatchString(path.Base(s.path))
	m.files[s.path], m.nodes = file, append(m.nodes, node{survey: s, isTest: isTest})
	for _, d := range s.decls {
		m.named[d.name] = append(m.named[d.name], nodeOf(file, d))
		inTests := strings.HasPrefix(d.container, "test") && testContainer.MatchString(d.container) || d.kind == provider.Module && testContainer.MatchString(d.name)
		m.nodes = append(m.nodes, node{survey: s, decl: d, isTest: isTest || inTests})
	}
	for _, d := range s.doubts {
		if files := m.doubted[d.name]; len(files) == 0 || files[len(files)-1] != file {
			m.doubted[d.name] = append(files, file)
		}
	}
	if s.failure != "" {
		m.failed = append(m.failed, file)
	}
}

// findOwner knows that a method may be written apart from its type, which is then
// the nearest one of that name.
func (m *model) findOwner(id nodeID) nodeID {
	n := m.nodes[id]
	if n.decl == nil {
		return noNode
	}
	file, typeName := m.files[n.path], n.decl.container[strings.LastIndexByte(n.decl.container, '.')+1:]
	for outer := n.decl.parent; outer != nil; outer = outer.parent {
		if outer.name == typeName {
			return nodeOf(file, outer)
		}
	}
	types := slices.DeleteFunc(slices.Clone(m.named[typeName]), func(t nodeID) bool { return !m.nodes[t].isType() || t == id })
	for _, isNear := range []func(node) bool{
		func(t node) bool { return t.survey == n.survey },
		func(t node) bool { return t.module() == n.module() },
		func(node) bool { return len(types) == 1 },
	} {
		if i := slices.IndexFunc(types, func(t nodeID) bool { return isNear(m.nodes[t]) }); i >= 0 && !n.decl.local && !n.isType() {
			return types[i]
		}
	}
	return nodeOf(file, n.decl.parent)
}

// within returns a node and all that it declares, at any depth.
func (m *model) within(n nodeID) []nodeID {
	all := []nodeID{n}
	if m.nodes[n].decl == nil {
		for _, d := range m.nodes[n].decls {
			all = append(all, nodeOf(n, d))
		}
		return all
	}
	for i := 0; i < len(all) && len(all) <= len(m.nodes); i++ {
		all = append(all, m.members.of(all[i])...)
	}
	return all
}
