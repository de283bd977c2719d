package cpp

import (
	_ "embed"
	"slices"
	"sync"

	cgrammar "github.com/tree-sitter/tree-sitter-c/bindings/go"
	cppgrammar "github.com/tree-sitter/tree-sitter-cpp/bindings/go"

	"github.com/tenon-refactor/tenon/lang/cpp/internal/includes"
	"github.com/tenon-refactor/tenon/lang/cpp/internal/pp"
	"github.com/tenon-refactor/tenon/lang/internal/parallel"
	"github.com/tenon-refactor/tenon/lang/internal/syntax"
	"github.com/tenon-refactor/tenon/lang/internal/xslices"
	"github.com/tenon-refactor/tenon/provider"
)

var (
	cGrammar   = &syntax.Grammar{Language: cgrammar.Language}
	cppGrammar = &syntax.Grammar{Language: cppgrammar.Language}
)

// A project is the files of a snapshot and their macros.
type project struct {
	*includes.Graph
	sources map[*pp.File]*source
	macros  map[string][]*pp.Macro
	// spelling holds the macros whose bodies have a word.
	spelling func() map[string][]*pp.Macro
}

// A source is one file, with an output and a unit for each of its views.
type source struct {
	*includes.File
	outputs func() []*pp.Output
	units   func() []*unit
}

// A unit is one view of a file, preprocessed and parsed.
type unit struct {
	*pp.Output
	*table
	// source is nil for the description of the standard library.
	source *source
	// root is none if the text is nested too deeply to parse.
	root syntax.Node
	// blanks are the declarations that the tree leaves out, because they do not parse.
	blanks []provider.Span
}

func loadProject(snapshot *provider.Snapshot) *project {
	p := &project{Graph: includes.Load(snapshot), sources: map[*pp.File]*source{}, macros: map[string][]*pp.Macro{}}
	for _, f := range p.Files {
		s := &source{File: f}
		s.outputs, s.units = sync.OnceValue(func() []*pp.Output { return p.expand(s) }), sync.OnceValue(s.parse)
		p.sources[f.File] = s
		for _, m := range f.Macros {
			p.macros[m.Ident.Text] = append(p.macros[m.Ident.Text], m)
		}
	}
	p.spelling = sync.OnceValue(p.indexBodies)
	return p
}

func (p *project) indexBodies() map[string][]*pp.Macro {
	index := map[string][]*pp.Macro{}
	for _, f := range p.Files {
		for _, m := range f.Macros {
			for _, t := range m.Body {
				if known := index[t.Text]; (t.Kind == pp.Word && m.Parameter(t.Text) < 0 || t.Text == "##") && (known == nil || known[len(known)-1] != m) {
					index[t.Text] = append(known, m)
				}
			}
		}
	}
	return index
}

func (p *project) source(path string) *source {
	if f := p.File(path); f != nil {
		return p.sources[f.File]
	}
	return nil
}

func (p *project) expand(s *source) (outputs []*pp.Output) {
	// After the last #include, a name that the file leaves alone means the same everywhere.
	settled, lastInclude := map[string][]*pp.Macro{}, -1
	if len(s.Edges) > 0 {
		lastInclude = s.Edges[len(s.Edges)-1].Start
	}
	definitions := func(name string, at int) []*pp.Macro {
		macros, known := settled[name]
		if !known || at < lastInclude {
			if macros = p.macrosAt(s, name, at); at > lastInclude && (p.macros[name] == nil || !s.Controls(name)) {
				settled[name] = macros
			}
		}
		return macros
	}
	for view := range s.Views() {
		outputs = append(outputs, pp.Expand(s.File.File, view, s.IsC(), definitions))
	}
	return outputs
}

// macrosAt returns the definitions that may be in force at an offset: those of the
// file and of what it includes or, with none, those that its includers have by then.
func (p *project) macrosAt(s *source, name string, at int) (macros []*pp.Macro) {
	all := p.macros[name]
	if all == nil {
		return nil
	}
	cleared := s.ClearedAt(name, at)
	undefined := cleared >= 0
	for _, m := range all {
		home := p.sources[m.File]
		if home == s && cleared < m.Start && m.Start < at && at < m.Undone && !m.Branch.RulesOut(at) || home != s && m.Undone == pp.Forever && s.loadsBetween(home, cleared, at) {
			macros = append(macros, m)
		}
	}
	if macros != nil || undefined {
		return macros
	}
	return xslices.Filter(all, func(m *pp.Macro) bool {
		limit := s.Before()[p.sources[m.File].File]
		return m.File != s.File.File && m.Start < limit && limit <= m.Undone
	})
}

func (s *source) loadsBetween(other *source, from, to int) bool {
	return s.Loads(other.File) && slices.ContainsFunc(s.Edges, func(e includes.Edge) bool { return from < e.Start && e.Start < to && e.Loads(other.File) })
}

func (s *source) parse() []*unit {
	return xslices.Map(s.outputs(), func(output *pp.Output) *unit {
		u := newUnit(s, output, s.File.File.File, output.IsC)
		// A C header may have a part for C++.
		if output.IsC && (u.root.HasError() || u.blanks != nil) && includes.IsHeader(s.Path()) {
			if other := newUnit(s, output, s.File.File.File, false); !other.root.HasError() && other.blanks == nil {
				return other
			}
		}
		return u
	})
}

var unitOfRoot syntax.Note[*unit]

func newUnit(s *source, output *pp.Output, origin *provider.File, isC bool) *unit {
	grammar, u := cppGrammar, &unit{Output: output, source: s}
	if isC {
		grammar = cGrammar
	}
	u.parse(grammar, origin)
	unitOfRoot.Of(u.root, func() *unit { return u })
	u.table = u.collect(u.root)
	return u
}

func unitOf(n syntax.Node) *unit { return unitOfRoot.Of(n.Root(), standard) }

//go:embed std/library.hpp
var librarySource []byte

var library struct {
	sync.Once
	*unit
}

// standard returns the description of the standard library.
func standard() *unit {
	library.Do(func() {
		file := provider.NewFile("the standard library", librarySource)
		scanned := pp.Scan(file)
		library.unit = newUnit(nil, pp.Expand(scanned, 0, false, func(name string, _ int) []*pp.Macro {
			return xslices.Filter(scanned.Macros, func(m *pp.Macro) bool { return m.Ident.Text == name })
		}), file, false)
	})
	return library.unit
}

// holding returns the files that spell a word.
func (q query) holding(word string) []*source {
	return q.holders.Get(q.Task, word, nil, func() (sources []*source) {
		paths, _ := q.Search(q.Context(), word, includes.IsCode) // it fails only for a question that is cancelled
		for _, path := range paths {
			if s := q.project().source(path); s != nil {
				sources = union(sources, s)
			}
		}
		return sources
	})
}

// usersOf returns the files in which a macro may expand, by way of others too.
func (q query) usersOf(m *pp.Macro) []*source {
	return q.users.Get(q.Task, m, nil, func() []*source {
		p := q.project()
		home := p.sources[m.File]
		sources, names := []*source{home}, []string{m.Ident.Text}
		for i := 0; i < len(names); i++ {
			sources = union(sources, xslices.Filter(q.holding(names[i]), func(s *source) bool { return s.Meets(home.File) })...)
			for _, outer := range p.spelling()[names[i]] {
				names = union(names, outer.Ident.Text)
			}
		}
		return sources
	})
}

// unitsWith returns the units of the sources whose output may declare a word, if one is given.
func unitsWith(sources []*source, word string) []*unit {
	return slices.Concat(parallel.Map(sources, func(s *source) []*unit {
		if slices.ContainsFunc(s.outputs(), func(o *pp.Output) bool { return word == "" || o.Declarable[word] }) {
			return s.units()
		}
		return nil
	})...)
}

// everywhere returns the repository's declarations of a name, apart from macros.
func (q query) everywhere(name string) []*decl {
	return q.namesakes.Get(q.Task, name, nil, func() (decls []*decl) {
		sources := xslices.Filter(q.holding(name), func(s *source) bool { return s.mayDeclare(name) })
		for _, m := range q.project().spelling()[name] {
			if q.project().mayDeclare(m, name) {
				sources = union(sources, q.usersOf(m)...)
			}
		}
		for _, u := range unitsWith(sources, name) {
			decls = append(decls, u.byName[name]...)
		}
		return decls
	})
}

// mayDeclare reports whether the file's code spells a name other than in plain uses.
func (s *source) mayDeclare(name string) bool {
	code := s.Code()
	for i := range code {
		if code[i].Text == name && (i == 0 || i+1 == len(code) || !pp.IsUse(code[i-1].Text, code[i+1].Text)) {
			return true
		}
	}
	return false
}

var (
	beforeUse         = pp.Set("return sizeof case else goto new throw")
	beforeDeclaration = pp.Set("* & > :: } ~")
)

// mayDeclare reports whether a macro spells a name where it could be declared, or hands it to another macro as in X(red) X(green).
func (p *project) mayDeclare(m *pp.Macro, name string) bool {
	depth, callee := 0, ""
	for i, t := range m.Body {
		before, after := m.Body[max(i-1, 0)], m.Body[min(i+1, len(m.Body)-1)]
		switch {
		case t.Text == "(":
			if depth++; depth == 1 {
				callee = before.Text
			}
		case t.Text == ")":
			depth--
		case t.Text != name, after != t && (after.Text == "*" || after.Text == "->" || after.Text == "." || after.Kind == pp.Word && p.macros[after.Text] == nil):
		case i > 0 && (before.Kind == pp.Word && !beforeUse[before.Text] || beforeDeclaration[before.Text]),
			depth == 0 && (i == 0 || pp.IsAmong(before.Text, ",;{:")) && (after.Text != "(" || i == 0 && len(m.Body) > 1 && m.Body[len(m.Body)-1].Text != ")"),
			depth == 1 && (m.Parameter(callee) >= 0 || p.macros[callee] != nil) && pp.IsAmong(before.Text, "(,") && pp.IsAmong(after.Text, ",)"):
			return true
		}
	}
	return false
}

// seenFrom returns the declarations of a name in a unit and in the files that it includes.
func (q query) seenFrom(u *unit, name string) []*decl {
	return q.visible.Get(q.Task, nameFrom{name, u}, nil, func() (decls []*decl) {
		for _, other := range append(unitsWith(q.includedBy(u), name), u) {
			decls = append(decls, xslices.Filter(other.byName[name], func(d *decl) bool { return !d.has(local) })...)
		}
		if u.source != nil && !u.IsC {
			decls = append(decls, standard().byName[name]...)
		}
		return decls
	})
}

func (q query) includedBy(u *unit) []*source {
	if u.source == nil {
		return nil
	}
	p := q.project()
	return xslices.Map(u.source.Sees()[1:], func(f *includes.File) *source { return p.sources[f.File] })
}

// around returns the declarations of a name in the other files that share a translation unit with u.
func (q query) around(u *unit, name string) []*decl {
	if u.source == nil || len(u.source.Includers()) == 0 {
		return nil
	}
	return xslices.Filter(q.everywhere(name), func(d *decl) bool { return !d.has(local) && d.u.source != u.source && d.u.source.Meets(u.source.File) })
}
