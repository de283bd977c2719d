package cpp

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/cpp/internal/includes"
	"github.com/tenon-refactor/tenon/lang/cpp/internal/pp"
	"github.com/tenon-refactor/tenon/lang/internal/syntax"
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
	// comesFirst is true where the destination uses a piece, and has no other declaration of it.
	comesFirst, needsDestination bool
}

// A piece is one statement or macro that moves.
type piece struct {
	provider.Span
	// decl is nil for a macro.
	decl *decl
	ids  []provider.SymbolID
	// stub is the declaration that stays in its place.
	stub string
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
	return path == m.from.Path() && slices.ContainsFunc(m.pieces, func(p *piece) bool { return p.Start <= offset && offset < p.End })
}

func (m *symbolMove) gather() error {
	about, err := m.subjectOf(mapped(m.MoveSymbolsQuery.Symbols, func(s provider.Symbol) provider.SymbolID { return s.ID }))
	toC := path.Ext(m.To) == ".c" || m.to != nil && m.to.IsC()
	if about.parameters != nil || toC != m.from.IsC() && (m.to != nil || !m.toHeader) {
		m.refuse(provider.WrongTarget, "only a declaration at the top of a file can move, and not between C and C++")
	}
	for _, macro := range about.macros {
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
	slices.SortFunc(m.pieces, func(a, b *piece) int { return a.Start - b.Start })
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

// findNeeds works out which files the destination must include.
func (m *symbolMove) findNeeds() error {
	for _, p := range m.pieces {
		references, err := m.References(m.Context(), provider.Query{Path: m.from.Path(), Span: p.Span})
		if err != nil {
			return err
		}
		for _, r := range append(references, m.writtenIn(p)...) {
			if r.Symbols != nil && !slices.ContainsFunc(r.Symbols, func(id provider.SymbolID) bool {
				return m.moves(id.Path, id.Offset) && (r.Role != provider.Declaration || len(r.Symbols) == 1 || m.toHeader)
			}) {
				m.need(r)
			}
		}
	}
	return nil
}

// writtenIn returns references for what the macros that a piece calls spell.
func (m *symbolMove) writtenIn(p *piece) (references []provider.Reference) {
	if p.decl == nil {
		return nil
	}
	u := p.decl.u
	for i, item := range u.Items {
		if item.Kind == pp.Word && item.Written && p.Contains(item.Call) && item.File != nil && item.File.DirectiveAt(item.Start) != nil && !pp.IsKeyword(item.Text, u.IsC) {
			if meant, _ := m.fork().ofItem(u, i); meant.declares == nil && meant.nodes != nil && !isLocalUse(m.fork().find(meant.nodes[0])) {
				references = append(references, provider.Reference{Name: item.Text, Symbols: meant.ids})
			}
		}
	}
	return references
}

func isLocalUse(f found) bool { return f.decls != nil && f.decls[0].has(local) }

func (m *symbolMove) need(r provider.Reference) {
	homes := mapped(filter(r.Symbols, func(id provider.SymbolID) bool { return !m.moves(id.Path, id.Offset) }), func(id provider.SymbolID) *source { return m.project().source(id.Path) })
	if about, _ := m.subjectOf(r.Symbols[:1]); about.decls != nil && about.decls[0].kind == provider.Module || len(homes) == 0 {
		return
	}
	headers := filter(homes, func(s *source) bool {
		return includes.IsHeader(s.Path()) && (m.from.Loads(s.File) || m.from.Before()[s.File] > 0)
	})
	if others := filter(headers, func(s *source) bool { return s != m.from }); r.Role == provider.Declaration {
		headers = others
	}
	switch {
	case headers != nil:
		m.needs = union(m.needs, headers...)
	case r.Role == provider.Declaration:
	case slices.Contains(homes, m.to):
		m.needsDestination = true
	default:
		m.refuse(provider.Conflicting, "the moved code uses %s, which no header declares; move it too, or declare it in a header", r.Name)
	}
	if slices.Contains(headers, m.to) {
		m.needsDestination = true
	}
}

// serveUsers keeps a declaration in sight of all the code that stays.
func (m *symbolMove) serveUsers() error {
	var users []*source
	for _, p := range m.pieces {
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
			m.comesFirst, stranded = true, filter(stranded, func(s *source) bool { return s != m.to })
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
			m.include(s, []string{m.includeLine(s.Path(), m.To)})
		}
	}
	return nil
}

// firstUse returns where a file first spells the name of something that moves.
func (m *symbolMove) firstUse(s *source) int {
	first := pp.Forever
	for _, symbol := range m.MoveSymbolsQuery.Symbols {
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
		m.patch.Splices = append(m.patch.Splices, m.from.text().Insert(d.u.span(d.node).Start, "inline "))
	}
}

// leaveDeclaration puts a prototype where a function was, which then cannot be static.
func (m *symbolMove) leaveDeclaration(p *piece) {
	d, text := p.decl, m.from.text()
	if d == nil || d.kind != provider.Function || d.template().Exists() || m.from.isShared() || hasWord(d.node, "inline") || hasWord(d.node, "constexpr") ||
		d.has(internal) && !d.has(static) || d.node.Field("type").Is("placeholder_type_specifier") || d.node.ChildOfKind("declaration").Exists() {
		m.refuse(provider.Conflicting, "code that stays uses it, and cannot see into %s; move it to a header", m.To)
		return
	}
	start := p.Start
	if first := m.from.tokenAt(p.Start); first.Text == "static" {
		start = m.from.CodeIn(p.Span)[1].Start
		m.patch.Splices = append(m.patch.Splices, provider.Splice{Location: text.At(p.Start, start)})
	} else if d.has(static) {
		m.refuse(provider.Unsupported, "%s is static by way of a macro or a later word, and code that stays uses it", d.name)
	}
	p.stub = text.Text(provider.Span{Start: start, End: max(start, d.u.span(d.declarator).End)}) + ";"
}

// includeLine spells an #include as others do from that folder, or else by its relative path.
func (m *symbolMove) includeLine(from, target string) string {
	for _, f := range m.project().Files {
		for _, e := range f.Edges {
			if len(e.Targets) != 1 || path.Dir(f.Path()) != path.Dir(from) || path.Dir(e.Targets[0]) != path.Dir(target) || e.Angled {
				continue
			}
			return `#include "` + path.Join(path.Dir(e.Path), path.Base(target)) + "\"\n"
		}
	}
	return `#include "` + relative(path.Dir(from), target) + "\"\n"
}

// afterIncludes returns the place for a new #include: after those that come before all code.
func (s *source) afterIncludes() int {
	text, limit := s.text(), len(s.Bytes())
	if code := s.Code(); len(code) > 0 {
		limit = code[0].Start
		// extern "C" { may stand under a conditional of its own.
		for b := s.BranchAt(limit); b.IsConditional(); b = b.Parent {
			limit = b.Opener.Start
		}
	}
	at := -1
	for _, d := range s.Directives {
		isGuard := d.Macro != nil && d.Branch.IsGuard() && at < 0 || d.Name == "pragma" && len(d.Operands) > 0 && d.Operands[0].Text == "once"
		if d.End < limit && !d.Branch.IsConditional() && (d.Name == "include" || isGuard) {
			at = text.NextLine(d.End)
		}
	}
	if at < 0 && len(s.Directives) > 0 {
		limit = min(limit, s.Directives[0].Start)
	}
	if at < 0 {
		return text.LineStart(s.commentsBefore(limit))
	}
	return at
}

func (m *symbolMove) include(s *source, lines []string) {
	at, text := s.afterIncludes(), strings.Join(lines, "")
	if text == "" {
		return
	} else if !s.text().StartsLine(at) {
		text = "\n" + text
	} else if len(s.Edges) == 0 && !s.text().EndsLine(at) {
		text += "\n"
	}
	m.patch.Splices = append(m.patch.Splices, s.text().Insert(at, text))
}

// neededIncludes returns the lines for the headers that the pieces need. What comes from outside cannot be told, so all of that follows.
func (m *symbolMove) neededIncludes() (lines []string) {
	has := func(file *includes.File) bool { return m.to != nil && m.to.Loads(file) }
	loaded := func(e includes.Edge) bool {
		return m.to != nil && slices.ContainsFunc(m.to.Sees(), func(f *includes.File) bool {
			return slices.ContainsFunc(f.Edges, func(own includes.Edge) bool { return own.Path == e.Path && !own.Branch.IsConditional() })
		})
	}
	usesOutside, rest := m.usesOutside(), filter(m.needs, func(s *source) bool { return !has(s.File) })
	for _, f := range m.from.Sees() {
		for _, e := range f.Edges {
			switch {
			case e.Targets == nil && usesOutside && !loaded(e) && !e.Branch.IsConditional() && (f == m.from.File || e.Angled && !slices.ContainsFunc(m.needs, func(s *source) bool { return s.Loads(f) })):
				lines = union(lines, string(f.Bytes()[e.Start:e.End])+"\n")
			case e.Targets == nil && usesOutside && !loaded(e) && f == m.from.File:
				m.patch.Hazards = append(m.patch.Hazards, provider.Hazard{Location: provider.Location{Path: f.Path(), Span: e.Span}, Doubt: provider.UnresolvedImport, Reason: "the moved code may need this conditional #include"})
			case f == m.from.File && len(e.Targets) == 1 && e.Targets[0] != m.To && !e.Nested && (m.to == nil || !m.toHeader || !e.Loads(m.to.File)):
				if remaining := filter(rest, func(s *source) bool { return !e.Loads(s.File) || s == m.from }); len(remaining) < len(rest) {
					lines, rest = union(lines, m.includeLine(m.To, e.Targets[0])), remaining
				}
			}
		}
	}
	for _, s := range rest {
		lines = union(lines, m.includeLine(m.To, s.Path()))
	}
	return lines
}

func (m *symbolMove) usesOutside() bool {
	return slices.ContainsFunc(m.pieces, func(p *piece) bool {
		references, _ := m.References(m.Context(), provider.Query{Path: m.from.Path(), Span: p.Span}) // as before
		return slices.ContainsFunc(append(references, m.writtenIn(p)...), func(r provider.Reference) bool { return r.Symbols == nil })
	})
}

// surroundings returns the text that reopens the namespaces around a piece, with the using lines that it may need.
func (m *symbolMove) surroundings(p *piece) (opening, closing string) {
	if p.decl == nil {
		return "", ""
	}
	text, u := m.from.text(), p.decl.u
	for outer := range statementOf(p.decl).Ancestors() {
		if outer.Is("declaration_list", "translation_unit") {
			opening = m.usingsIn(outer, p) + opening
		} else if head := (provider.Span{Start: u.span(outer).Start, End: u.span(outer.Field("body")).Start + 1}); u.item(outer).Written {
			m.refuse(provider.Unsupported, "a macro opens the namespace around %s", p.decl.name)
		} else if m.from.BranchAt(head.Start).IsConditional() && outer.Is("linkage_specification") {
			opening, closing = "#ifdef __cplusplus\nextern \"C\" {\n#endif\n\n"+opening, closing+"\n#ifdef __cplusplus\n}\n#endif\n"
		} else {
			opening, closing = text.Text(head)+"\n\n"+opening, closing+"\n}\n"
		}
	}
	return opening, closing
}

func (m *symbolMove) usingsIn(scope syntax.Node, p *piece) (lines string) {
	u := p.decl.u
	for n := range scope.Children() {
		if !n.Is("using_declaration") || n.Start() > p.decl.node.Start() {
			continue
		}
		line := m.from.text().Text(u.span(n))
		isNeeded := n.HasToken("namespace") || strings.Contains(statementOf(p.decl).Text()+" ", " "+lastName(n.LastChild()).Text())
		if isNeeded && (m.to == nil || scope.Parent().Exists() || m.comesFirst || !strings.Contains(string(m.to.Bytes()), "\n"+line)) {
			lines += line + "\n"
		}
	}
	if lines != "" {
		lines += "\n"
	}
	return lines
}

func (m *symbolMove) write() error {
	var parts []provider.Part
	text, open, closer := m.from.text(), "", ""
	for i, p := range m.pieces {
		span, _ := text.Lines(provider.Span{Start: m.from.commentsBefore(p.Start), End: p.End})
		span.End = max(p.End, text.LineEnd(min(span.End, p.End)))
		if !text.EndsLine(p.End) {
			span.End = p.End
		}
		if opening, closing := m.surroundings(p); i == 0 {
			parts, open, closer = append(parts, provider.Part{Text: opening}), opening, closing
		} else if opening != open {
			parts, open, closer = append(parts, provider.Part{Text: closer + "\n" + opening}), opening, closing
		} else {
			parts = append(parts, provider.Part{Text: "\n"})
		}
		parts = append(parts, provider.Part{Copy: text.At(span.Start, span.End)}, provider.Part{Text: "\n"})
		if p.stub != "" {
			m.patch.Splices = append(m.patch.Splices, provider.Replace(text.At(span.Start, span.End), text.Indent(p.Start)+p.stub))
		} else {
			m.patch.Splices = append(m.patch.Splices, m.from.deletion(p.Span))
		}
	}
	m.place(append(parts, provider.Part{Text: closer}))
	return nil
}

func (m *symbolMove) place(parts []provider.Part) {
	lines := m.neededIncludes()
	if m.to == nil {
		head := strings.Join(lines, "")
		if head != "" {
			head += "\n"
		}
		if m.toHeader {
			head = "#pragma once\n\n" + head
		}
		m.patch.Splices = append(m.patch.Splices, provider.Splice{Location: provider.Location{Path: m.To}, Parts: append([]provider.Part{{Text: head}}, parts...)})
		return
	}
	text, last := m.to.text(), len(m.to.Directives)-1
	if m.toHeader && slices.ContainsFunc(m.needs, func(s *source) bool { return s != m.to && s.Loads(m.to.File) }) || m.comesFirst && m.needsDestination {
		m.refuse(provider.Conflicting, "the moved code and %s would each need the other first", m.To)
	}
	switch at := m.to.afterIncludes(); {
	case m.comesFirst:
		parts = slices.Concat([]provider.Part{{Text: strings.Join(lines, "") + "\n"}}, parts, []provider.Part{{Text: "\n"}})
		m.patch.Splices = append(m.patch.Splices, provider.Splice{Location: text.At(at, at), Parts: parts})
		return
	case last > 0 && m.to.BranchAt(m.to.Directives[last].Start-1).IsGuard() && len(m.to.CodeIn(provider.Span{Start: m.to.Directives[last].End, End: pp.Forever})) == 0:
		at = text.LineStart(m.to.Directives[last].Start)
		m.patch.Splices = append(m.patch.Splices, provider.Splice{Location: text.At(at, at), Parts: append(parts, provider.Part{Text: "\n"})})
	default:
		m.patch.Splices = append(m.patch.Splices, text.Append(1, parts...))
	}
	m.include(m.to, lines)
}

// checkBuild lists the build files that compile the old file, and may not link the new one with it.
func (m *symbolMove) checkBuild() {
	if m.toHeader || m.from.isShared() {
		return
	}
	paths, _ := m.Search(m.Context(), path.Base(m.from.Path()), includes.IsBuildFile) // the caller checks for cancellation
	stem := strings.TrimSuffix(path.Base(m.from.Path()), path.Ext(m.from.Path()))
	objects, _ := m.Search(m.Context(), stem+".o", includes.IsBuildFile)
	isProgram := m.to != nil && (m.to.units()[0].byName["main"] != nil || m.from.units()[0].byName["main"] != nil || path.Dir(m.To) != path.Dir(m.from.Path()))
	for _, name := range union(paths, objects...) {
		if file, err := m.Read(name); err == nil && (m.to == nil || isProgram) {
			hit := append(file.Find(path.Base(m.from.Path())), file.Find(stem+".o")...)[0]
			m.patch.Hazards = append(m.patch.Hazards, provider.Hazard{
				Location: provider.Location{Path: name, Span: hit}, Doubt: provider.EmbeddedSource, Reason: "what is built from this file must now be linked with " + m.To,
			})
		}
	}
}
