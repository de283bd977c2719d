package cpp

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/cpp/internal/includes"
	"github.com/tenon-refactor/tenon/lang/cpp/internal/pp"
	"github.com/tenon-refactor/tenon/lang/internal/xslices"
	"github.com/tenon-refactor/tenon/provider"
)

// A symbolMove is the work on one move of declarations.
type symbolMove struct {
	query
	provider.MoveSymbolsQuery
	patch *provider.Patch
	from  *source
	// to is nil for a new file.
	to       *source
	toHeader bool
	pieces   []*piece
	// needs holds the other files that declare what the pieces use.
	needs []*source
	// switches are the macros that a new file must define before it includes those.
	switches []provider.Part
	// comesFirst is true where the destination uses a piece, and has no other declaration of it.
	comesFirst, needsDestination bool
}

// A piece is one statement or macro that moves.
type piece struct {
	provider.Span
	// decl is nil for a macro.
	decl *decl
	ids  []provider.SymbolID
	// stub is the part that stays in its place, as a prototype.
	stub provider.Span
	// dropped is a word that the piece loses, and added one that it gains there.
	dropped provider.Span
	added   string
	// stays is true for a forward declaration that is copied for the others.
	stays bool
}

// MoveSymbols implements [provider.SymbolMover].
func (a *analysis) MoveSymbols(ctx context.Context, request provider.MoveSymbolsQuery) (*provider.Patch, error) {
	p := a.project()
	m := &symbolMove{query: a.query(ctx), MoveSymbolsQuery: request, patch: &provider.Patch{}, toHeader: includes.IsHeader(request.To)}
	m.from, m.to = p.source(request.Symbols[0].ID.Path), p.source(request.To)
	for _, step := range []func() error{m.gather, m.findNeeds, m.serveUsers, m.write} {
		if err := step(); err != nil || m.patch.Objection != nil {
			return &provider.Patch{Objection: m.patch.Objection}, err
		}
	}
	m.checkBuild()
	return m.patch, ctx.Err()
}

func (m *symbolMove) refuse(kind provider.ObjectionKind, format string, args ...any) {
	if m.patch.Objection == nil {
		m.patch.Objection = objection(kind, format, args...)
	}
}

func (m *symbolMove) moves(path string, offset int) bool {
	return path == m.from.Path() && slices.ContainsFunc(m.pieces, func(p *piece) bool { return !p.stays && p.Start <= offset && offset < p.End })
}

func (m *symbolMove) gather() error {
	about, err := m.subjectOf(xslices.Map(m.Symbols, func(s provider.Symbol) provider.SymbolID { return s.ID }))
	toC := path.Ext(m.To) == ".c" || m.to != nil && m.to.IsC()
	if about.parameters != nil || toC != m.from.IsC() && (m.to != nil || !m.toHeader) {
		m.refuse(provider.WrongTarget, "only a declaration at the top of a file can move, and not between C and C++")
	}
	for _, macro := range about.macros {
		if macro.IsGuard() {
			m.refuse(provider.WrongTarget, "%s guards its file", macro.Ident.Text)
		}
		m.take(&piece{Span: macro.Span, ids: []provider.SymbolID{macroID(macro)}})
	}
	for _, d := range about.decls {
		if d.holder.Exists() || d.kind == provider.Variant || d.kind == provider.Module || !hasOwnText(d) || len(declaratorsOf(d)) > 1 {
			m.refuse(provider.WrongTarget, "%s is not a declaration that stands by itself in a file or a namespace", d.name)
			return err
		}
		m.takeDecl(d)
		for _, member := range m.membersOutside(d) {
			if member.u.source == m.from && (m.from.isShared() || !m.toHeader) && hasOwnText(member) {
				m.takeDecl(member)
			}
		}
		// A static function cannot leave its prototype behind.
		for _, other := range m.entity(d) {
			if other.u.source == m.from && other.has(static) && !other.has(defines) && hasOwnText(other) {
				m.takeDecl(other)
			}
		}
	}
	return err
}

func (m *symbolMove) takeDecl(d *decl) {
	for declarator := range d.node.Parent().Fields("declarator") {
		if name, _ := declaredBy(declarator); d.has(tag) && declAt(name) != nil {
			d = declAt(name) // typedef struct node {} Node; moves as a whole
		}
	}
	p := &piece{Span: extentOf(d), decl: d}
	symbols, _ := m.analysis.Symbols(m.Context(), provider.Query{Path: m.from.Path(), Span: p.Span}) // the file has been read
	for _, s := range symbols {
		if !s.Local && (s.ID == d.id() || s.Kind != provider.Field && s.Kind != provider.Method || !m.toHeader) {
			p.ids = append(p.ids, s.ID)
		}
	}
	m.take(p)
}

func (m *symbolMove) take(p *piece) {
	if b := m.from.BranchAt(p.Start); b.IsConditional() || b != m.from.BranchAt(p.End-1) {
		m.refuse(provider.Unsupported, "a declaration under a conditional cannot move without it")
	}
	if !m.moves(m.from.Path(), p.Start) {
		m.pieces = append(m.pieces, p)
	}
}

// serveUsers keeps a declaration in sight of all the code that stays.
func (m *symbolMove) serveUsers() error {
	var users []*source
	for _, p := range xslices.Filter(m.pieces, func(p *piece) bool { return !p.stays }) {
		var stranded []*source
		for _, id := range p.ids {
			usage, err := m.Finder.Uses(m.Context(), []provider.SymbolID{id})
			if err != nil {
				return err
			}
			for _, o := range slices.Concat(usage.Bound, usage.Uncertain) {
				if o.Binding == provider.Bound {
					m.patch.Accounted = append(m.patch.Accounted, o.Location())
				}
				stranded = union(stranded, m.strandedBy(p, o, usage)...)
			}
		}
		if slices.Contains(stranded, m.to) {
			m.comesFirst, stranded = true, xslices.Filter(stranded, func(s *source) bool { return s != m.to })
		}
		if m.toHeader {
			users = union(users, stranded...)
			m.fitForHeader(p)
		} else if stranded != nil {
			m.leaveDeclaration(p)
		}
	}
	for _, s := range users {
		if slices.ContainsFunc(m.needs, func(needed *source) bool { return needed.Loads(s.File) }) || m.to != nil && m.to.Loads(s.File) {
			m.refuse(provider.Conflicting, "%s and %s would each need the other first", s.Path(), m.To)
		} else if m.to == nil || !s.loadsBetween(m.to, -1, m.firstUse(s)) {
			m.checkNewcomer(s)
			m.patch.Splices = append(m.patch.Splices, s.including([]string{m.includeLine(s.Path(), m.To)})...)
		}
	}
	return nil
}

// firstUse returns where a file first spells the name of something that moves.
func (m *symbolMove) firstUse(s *source) int {
	first := pp.Forever
	for _, symbol := range m.Symbols {
		if words := s.wordsOf(provider.Query{Name: symbol.Name}); words != nil {
			first = min(first, words[0].Start)
		}
	}
	return first
}

// strandedBy returns the files in which an occurrence would have no declaration in sight.
func (m *symbolMove) strandedBy(p *piece, o provider.Occurrence, usage *provider.Usage) []*source {
	s := m.project().source(o.Path)
	if s == nil || m.moves(o.Path, o.Start) || !s.Meets(m.from.File) {
		return nil
	}
	isFunction := p.decl != nil && hasSymbol(p.decl) && !p.decl.has(internal) && !p.decl.template().Exists() && !hasWord(p.decl.node, "inline") && !hasWord(p.decl.node, "constexpr")
	if isFunction && p.decl.has(defines) && !m.toHeader && slices.ContainsFunc(usage.Members, func(other provider.Symbol) bool {
		home := m.project().source(other.ID.Path)
		return !m.moves(other.ID.Path, other.ID.Offset) && (home == s && other.ID.Offset <= o.Start || home != s && (s.Loads(home.File) || s.Before()[home.File] > 0))
	}) {
		return nil
	}
	if d := s.DirectiveAt(o.Start); d != nil && d.Macro != nil && !s.Loads(m.from.File) {
		return []*source{m.from}
	}
	return []*source{s}
}

// fitForHeader keeps a definition from being made once for each file that includes it.
func (m *symbolMove) fitForHeader(p *piece) {
	d := p.decl
	switch {
	case d == nil || !d.has(defines) || !hasSymbol(d) && !d.has(qualified) || d.template().Exists() || hasWord(d.node, "inline") || hasWord(d.node, "constexpr") || m.from.isShared():
	case d.has(internal) && (d.kind == provider.Constant || d.isFunction() && !strings.Contains(d.node.Field("body").Text(), " static ")):
	case d.has(internal) && m.to == nil:
	case d.u.IsC || d.has(internal):
		m.refuse(provider.Conflicting, "a header would give each file a definition of %s; move its declaration there, or move it to a source file", d.name)
	default:
		p.dropped, p.added = provider.Span{Start: d.u.span(d.node).Start, End: d.u.span(d.node).Start}, "inline "
	}
}

// leaveDeclaration puts a prototype where a function was, which then cannot be static.
func (m *symbolMove) leaveDeclaration(p *piece) {
	d := p.decl
	if d == nil || d.kind != provider.Function || d.template().Exists() || m.from.isShared() || hasWord(d.node, "inline") || hasWord(d.node, "constexpr") ||
		d.has(internal) && !d.has(static) || d.node.Field("type").Is("placeholder_type_specifier") || d.node.ChildOfKind("declaration").Exists() {
		m.refuse(provider.Conflicting, "code that stays uses it, and cannot see into %s; move it to a header", m.To)
		return
	}
	start := p.Start
	if first := m.from.tokenAt(p.Start); first.Text == "static" {
		start = m.from.CodeIn(p.Span)[1].Start
		p.dropped = provider.Span{Start: p.Start, End: start}
	} else if d.has(static) {
		m.refuse(provider.Unsupported, "%s is static by way of a macro or a later word, and code that stays uses it", d.name)
	}
	p.stub = provider.Span{Start: start, End: max(start, d.u.span(d.declarator).End)}
}
