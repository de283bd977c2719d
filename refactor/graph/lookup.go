package graph

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tenon-refactor/tenon/provider"
	"github.com/tenon-refactor/tenon/refactor"
)

// A Selector chooses a symbol, a route or a file. One that fits none is refused
// with [refactor.StatusNotFound], and one that fits several gives an [*Ambiguity].
type Selector struct {
	// ID is that of a node, such as "Function:src/a.ts:f". It goes before Name.
	ID string
	// Name is a name, "Type.member", "path#name", "path:line:column" on any
	// occurrence, a route such as "GET /users", or the path of a file.
	Name string
	// File keeps the symbols in a file, given by its path or the end of that, or in a
	// folder. Kind keeps those with a label, such as "Method".
	File, Kind string
}

// A Symbol is a node of the graph: a declaration, a route or a file.
type Symbol struct {
	ID       string `json:"id"`
	Name     string `json:"name"`
	Kind     string `json:"type"`
	FilePath string `json:"filePath"`
	// StartLine and EndLine count from 1.
	StartLine int `json:"startLine"`
	EndLine   int `json:"endLine"`
}

func (n node) symbol() Symbol {
	start, end := n.lineRange()
	return Symbol{n.id(), n.name(), n.label(), n.path, start, end}
}

// content returns a node's source.
func (v *view) content(n node) string {
	file, err := v.snapshot.Read(n.path)
	if err != nil {
		return ""
	} else if n.decl == nil {
		return string(file.Bytes())
	}
	return source{File: file}.text(n.decl.main.extent)
}

// An Ambiguity is the error for a selector that fits several symbols.
type Ambiguity struct {
	Name string
	// Candidates are the first of Total, outside tests before those in tests.
	Candidates []Candidate
	Total      int
}

// maxCandidates is how many candidates an ambiguity shows.
const maxCandidates = 20

func (a *Ambiguity) Error() string {
	return fmt.Sprintf("%q fits %d symbols; choose one by its id, or give its file or kind", a.Name, a.Total)
}

// Unwrap returns a refusal with the status [refactor.StatusNotFound], and the candidates' ids.
func (a *Ambiguity) Unwrap() error {
	refusal := refuse(refactor.StatusNotFound, "%v", a)
	for _, c := range a.Candidates {
		refusal.Candidates = append(refusal.Candidates, refactor.Symbol{ID: c.UID, Name: c.Name, Place: refactor.Place{Path: c.FilePath, Line: c.Line, Column: 1}})
	}
	return refusal
}

// A Candidate is one of the symbols that a selector fits.
type Candidate struct {
	UID      string  `json:"uid"`
	Name     string  `json:"name"`
	Kind     string  `json:"kind"`
	FilePath string  `json:"filePath"`
	Line     int     `json:"line"`
	Score    float64 `json:"score"`
	// The rest is set by [Graph.Impact].
	ImpactedCount *int `json:"impactedCount,omitempty"`
	Direct        *int `json:"direct,omitempty"`
	Risk          Risk `json:"risk,omitempty"`
}

var (
	positionSelector = regexp.MustCompile(`^(.+):(\d+):(\d+)$`)
	// idDetail is the part of an id that changes when parameters or lines do.
	idDetail = regexp.MustCompile(`(#\d+)?(@\d+:\d+)?$`)
)

// choose returns the one node that a selector fits, or else all that it does.
func (v *view) choose(s Selector) ([]nodeID, error) {
	wanted := cmp.Or(s.ID, s.Name)
	if strings.TrimSpace(wanted) == "" {
		return nil, refuse(refactor.StatusInvalidArgs, "give the symbol's name or id")
	}
	found := v.withID(wanted)
	if found == nil && s.ID == "" {
		found = v.withName(s.Name)
	}
	found = slices.DeleteFunc(found, func(n nodeID) bool {
		return s.ID == "" && s.Kind != "" && !strings.EqualFold(s.Kind, v.nodes[n].label())
	})
	if s.File != "" && s.ID == "" {
		found = v.inFile(found, s.File)
	}
	switch found = v.onePerDeclaration(found); len(found) {
	case 0:
		return nil, v.notFound(wanted)
	case 1:
		return found, nil
	}
	ambiguity := &Ambiguity{Name: wanted, Total: len(found)}
	slices.SortStableFunc(found, func(a, b nodeID) int { return cmp.Compare(v.nodes[b].score(), v.nodes[a].score()) })
	for _, id := range found[:min(len(found), maxCandidates)] {
		n := v.nodes[id]
		line, _ := n.lineRange()
		ambiguity.Candidates = append(ambiguity.Candidates, Candidate{UID: n.id(), Name: n.name(), Kind: n.label(), FilePath: n.path, Line: line, Score: n.score()})
	}
	return found, ambiguity
}

func (n node) score() float64 {
	if n.isTest || n.decl != nil && n.decl.local {
		return 0.5
	}
	return 1
}

func (v *view) notFound(wanted string) error {
	refusal := refuse(refactor.StatusNotFound, "symbol %q not found; query searches by words", wanted)
	if len(v.failed) > 0 {
		refusal.Reason += fmt.Sprintf("; %d files could not be analysed: %s", len(v.failed), v.nodes[v.failed[0]].failure)
	}
	return refusal
}

func (v *view) withID(id string) (found []nodeID) {
	_, rest, _ := strings.Cut(id, ":")
	for end := range len(rest) + 1 {
		file, known := v.files[rest[:end]]
		if !known {
			continue
		}
		for n := file; n <= file+nodeID(len(v.nodes[file].decls)); n++ {
			if own := v.nodes[n].id(); own == id {
				return []nodeID{n}
			} else if idDetail.ReplaceAllString(own, "") == idDetail.ReplaceAllString(id, "") {
				found = append(found, n)
			}
		}
	}
	return found
}

func (v *view) withName(name string) []nodeID {
	if file, known := v.files[v.relative(name)]; known {
		return []nodeID{file}
	}
	if m := positionSelector.FindStringSubmatch(name); m != nil {
		line, _ := strconv.Atoi(m[2]) // a number too large for an int is past the end too
		column, _ := strconv.Atoi(m[3])
		return v.at(v.relative(m[1]), line, column)
	}
	for i := range name {
		if _, known := v.files[v.relative(name[:i])]; name[i] == '#' && known {
			found := v.inFile(v.withName(name[i+1:]), name[:i])
			return prefer(found, func(n nodeID) bool { return v.nodes[n].decl != nil && v.nodes[n].decl.qualified() == name[i+1:] })
		}
	}
	if found := v.named[name]; found != nil {
		return slices.Clone(found)
	}
	dotted := "." + strings.ReplaceAll(name, "::", ".")
	found := slices.DeleteFunc(slices.Clone(v.named[path.Ext(dotted)[min(1, len(path.Ext(dotted))):]]), func(n nodeID) bool {
		return !strings.HasSuffix("."+v.nodes[n].decl.qualified(), dotted)
	})
	for _, file := range v.files {
		if strings.HasSuffix(v.nodes[file].path, "/"+name) {
			found = append(found, file)
		}
	}
	slices.Sort(found)
	return found
}

// prefer keeps the nodes that pass a test, if any do.
func prefer(nodes []nodeID, test func(nodeID) bool) []nodeID {
	if slices.ContainsFunc(nodes, test) {
		return slices.DeleteFunc(nodes, func(n nodeID) bool { return !test(n) })
	}
	return nodes
}

func (v *view) relative(name string) string {
	return path.Clean(strings.TrimPrefix(name, v.snapshot.Root()+"/"))
}

func (v *view) inFile(nodes []nodeID, file string) []nodeID {
	file = v.relative(file)
	_, exact := v.files[file]
	return slices.DeleteFunc(nodes, func(n nodeID) bool {
		own := v.nodes[n].path
		return own != file && (exact || !strings.Contains("/"+own+"/", "/"+file+"/"))
	})
}

// at returns what the name at a position declares or means.
func (v *view) at(name string, line, column int) (found []nodeID) {
	id, known := v.files[name]
	file, err := v.snapshot.Read(name)
	if !known || err != nil {
		return nil
	}
	start, end, ok := file.Line(line)
	if !ok || column < 1 || column > end-start {
		return nil
	}
	for column > 1 && !isNotWord(rune(file.Bytes()[start+column-2])) {
		column--
	}
	if d := v.nodes[id].declared[start+column-1]; d != nil {
		return []nodeID{nodeOf(id, d)}
	}
	for _, u := range v.nodes[id].uses {
		if u.at == (position{int32(line), int32(column)}) {
			v.resolve(u.to, maxAliases, func(n nodeID) { found = append(found, n) })
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}

// twins returns a node and the others that declare the same thing, such as a stub or
// a header's prototype.
func (m *model) twins(n nodeID) []nodeID {
	all, own := []nodeID{n}, m.nodes[n]
	if own.decl == nil {
		return all
	}
	joins := func(a, b node) bool {
		return slices.Contains(a.decl.joined, provider.SymbolID{Path: b.path, Offset: b.decl.main.name})
	}
	for _, id := range m.named[own.decl.name] {
		if other := m.nodes[id]; id != n && other.decl.container == own.decl.container && (joins(own, other) || joins(other, own)) {
			all = append(all, id)
		}
	}
	return all
}

// onePerDeclaration keeps the longest of each set of twins, and a type rather than
// the constructors that have its name.
func (m *model) onePerDeclaration(nodes []nodeID) []nodeID {
	if len(nodes) < 2 || len(nodes) > 100 {
		return nodes
	}
	size := func(n nodeID) int { start, end := m.nodes[n].lineRange(); return end - start }
	return slices.DeleteFunc(slices.Clone(nodes), func(n nodeID) bool {
		return m.nodes[n].label() == labelConstructor && slices.Contains(nodes, m.nodes[n].owner) ||
			slices.ContainsFunc(m.twins(n)[1:], func(twin nodeID) bool {
				return slices.Contains(nodes, twin) && cmp.Or(size(twin)-size(n), int(n-twin)) > 0
			})
	})
}
