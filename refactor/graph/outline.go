package graph

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/provider"
)

// The labels of nodes.
const (
	labelFile        = "File"
	labelFunction    = "Function"
	labelMethod      = "Method"
	labelConstructor = "Constructor"
	labelProperty    = "Property"
	labelRoute       = "Route"
)

// A decl is a declaration that is a node: not a parameter, a local variable or an
// alias. Overloads of one function, or assignments to one field, are one decl.
type decl struct {
	// index is its position in the survey.
	index               int32
	id, name, container string
	label               string
	kind                provider.Kind
	exported, local     bool
	// parts are its declarations, and main the largest of them.
	parts              []part
	main               part
	at                 position
	startLine, endLine int
	parameters         int
	doc                string
	// parent is the declaration that it is written in.
	parent *decl
	// joined are the other declarations that its name binds to: those that it
	// overrides, or merges with. handlers serve a route.
	joined, handlers []provider.SymbolID
}

type part struct {
	// name is where the name starts, and comments where those before the extent do.
	name, comments int
	extent         provider.Span
}

func (d *decl) isCallable() bool {
	return d.label == labelFunction || d.label == labelMethod || d.label == labelConstructor || d.label == labelRoute
}

func (d *decl) isData() bool {
	return !d.isCallable() && slices.Contains([]provider.Kind{provider.Field, provider.Variable, provider.Constant, provider.Variant}, d.kind)
}

func (d *decl) isType() bool {
	return slices.Contains([]provider.Kind{provider.Struct, provider.Trait, provider.Enum, provider.TypeAlias}, d.kind)
}

func (d *decl) qualified() string { return strings.TrimPrefix(d.container+"."+d.name, ".") }

func (d *decl) ids(path string) (ids []provider.SymbolID) {
	for _, p := range d.parts {
		ids = append(ids, provider.SymbolID{Path: path, Offset: p.name})
	}
	return ids
}

// outline makes the file's declarations, and says whose code each stretch of it is.
func (s *survey) outline(src source, symbols []provider.Symbol, references []provider.Reference, routes []provider.Route) {
	bound := map[int][]provider.SymbolID{}
	for _, r := range references {
		if r.Binding == provider.Bound && len(r.Symbols) > 1 && slices.Contains(r.Symbols, provider.SymbolID{Path: s.path, Offset: r.Start}) {
			bound[r.Start] = r.Symbols
		}
	}
	s.declared = map[int]*decl{}
	for _, symbol := range symbols {
		if isNode(symbol) {
			s.declare(src, symbol, bound[symbol.ID.Offset])
		}
	}
	for _, route := range routes {
		s.declareRoute(src, route)
	}
	s.nest()
	s.identify(src)
}

func isNode(s provider.Symbol) bool {
	switch s.Kind {
	case provider.Parameter, provider.TypeParameter, provider.Label, provider.Alias:
		return false
	case provider.Variable, provider.Constant:
		return s.StandsFor == nil && (!s.Local || s.HoldsFunction)
	}
	return true
}

func (s *survey) declare(src source, symbol provider.Symbol, bound []provider.SymbolID) {
	var d *decl
	for _, id := range bound {
		if twin := s.declared[id.Offset]; id.Path == s.path && twin != nil && twin.container == symbol.Container && twin.kind == symbol.Kind {
			d = twin
		}
	}
	if d == nil {
		d = &decl{
			name: strings.Clone(symbol.Name), container: strings.Clone(symbol.Container), kind: symbol.Kind,
			label: src.labelOf(symbol), local: symbol.Local,
		}
		s.decls = append(s.decls, d)
	}
	p := part{symbol.ID.Offset, src.commentsBefore(symbol.Extent.Start), symbol.Extent}
	if size := func(p part) int { return p.extent.End - p.extent.Start }; d.parts == nil || !d.isData() && size(p) > size(d.main) {
		d.main = p
	}
	d.parts, d.exported, d.doc = append(d.parts, p), d.exported || symbol.Exported, cmp.Or(d.doc, src.description(p))
	for _, id := range bound {
		if !slices.Contains(d.joined, id) {
			d.joined = append(d.joined, id)
		}
	}
	s.declared[p.name] = d
}

func (s *survey) declareRoute(src source, route provider.Route) {
	path := strings.TrimSuffix(route.Prefix, "/") + "/" + strings.TrimPrefix(src.text(route.Literal), "/")
	if path != "/" && route.Prefix != "" {
		path = strings.TrimSuffix(path, "/")
	}
	p := part{route.Literal.Start, route.Start, route.Span}
	s.decls = append(s.decls, &decl{name: route.Method + " " + path, label: labelRoute, parts: []part{p}, main: p, handlers: route.Handlers})
}

// nest finds each declaration's parent and each stretch's owner. A field that a
// function assigns owns no code, and the key of a value made there is no node at all.
func (s *survey) nest() {
	type placed struct {
		*decl
		provider.Span
	}
	var all, open []placed
	for _, d := range s.decls {
		for _, p := range d.parts {
			all = append(all, placed{d, p.extent})
		}
	}
	slices.SortStableFunc(all, func(a, b placed) int { return cmp.Or(a.Start-b.Start, b.End-a.End) })
	innermost := func() *decl {
		if len(open) == 0 {
			return nil
		}
		return open[len(open)-1].decl
	}
	closeBefore := func(offset int) {
		for len(open) > 0 && open[len(open)-1].End <= offset {
			end := max(open[len(open)-1].End, s.owners[len(s.owners)-1].start)
			open = open[:len(open)-1]
			s.owners = append(s.owners, stretch{end, innermost()})
		}
	}
	dropped := map[*decl]bool{}
	for _, p := range all {
		closeBefore(p.Start)
		outer := innermost()
		if p.Span == p.main.extent && outer != p.decl {
			p.parent = outer
			dropped[p.decl] = p.isData() && p.isKeyIn(outer)
		}
		if !dropped[p.decl] && (!p.isData() || outer == nil || !outer.isCallable()) {
			open, s.owners = append(open, p), append(s.owners, stretch{p.Start, p.decl})
		}
	}
	closeBefore(provider.MaxFileSize + 1)
	s.decls = slices.DeleteFunc(s.decls, func(d *decl) bool { return dropped[d] && len(d.parts) == 1 })
	for d := range dropped {
		if dropped[d] && len(d.parts) == 1 {
			delete(s.declared, d.main.name)
		}
	}
}

// isKeyIn reports whether data belongs to nothing that has a name, or to a function's own code.
func (d *decl) isKeyIn(outer *decl) bool {
	if outer == nil || !outer.isCallable() {
		return d.kind == provider.Field && d.container == ""
	}
	return d.kind == provider.Field && d.container == "" || strings.HasPrefix(d.container+".", outer.qualified()+".")
}

// identify gives each declaration its place and its id.
func (s *survey) identify(src source) {
	taken := map[string]bool{}
	for i, d := range s.decls {
		d.index, d.at = int32(i), positionIn(src.File, d.main.name)
		d.startLine, _ = src.Position(d.main.extent.Start)
		d.endLine, _ = src.Position(max(d.main.extent.End-1, d.main.extent.Start))
		d.id = d.label + ":" + s.path + ":" + d.qualified()
		if d.label == labelMethod || d.label == labelConstructor {
			d.parameters = src.countParameters(d.main)
			d.id += fmt.Sprint("#", d.parameters)
		}
		if d.local && d.parent != nil || taken[d.id] {
			d.id += fmt.Sprintf("@%d:%d", d.at.line, d.at.column)
		}
		taken[d.id] = true
	}
}
