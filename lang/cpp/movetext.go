package cpp

import (
	"path"
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/cpp/internal/includes"
	"github.com/tenon-refactor/tenon/lang/cpp/internal/pp"
	"github.com/tenon-refactor/tenon/lang/internal/syntax"
	"github.com/tenon-refactor/tenon/lang/internal/xslices"
	"github.com/tenon-refactor/tenon/provider"
)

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

// including returns what adds #include lines to a file.
func (s *source) including(lines []string) []provider.Splice {
	at, text := s.afterIncludes(), strings.Join(lines, "")
	switch {
	case text == "":
		return nil
	case !s.text().StartsLine(at):
		text = "\n" + text
	case len(s.Edges) == 0 && !s.text().EndsLine(at):
		text += "\n"
	}
	return []provider.Splice{s.text().Insert(at, text)}
}

// neededIncludes returns the lines for the headers that the pieces need. What comes from outside cannot be told, so all of that follows.
func (m *symbolMove) neededIncludes() (lines []string) {
	has := func(file *includes.File) bool { return m.to != nil && m.to.Loads(file) }
	loaded := func(e includes.Edge) bool { return m.to != nil && loadsOutside(m.to, e.Path) }
	usesOutside, rest := m.usesOutside(), xslices.Filter(m.needs, func(s *source) bool { return !has(s.File) })
	for _, f := range m.from.Sees() {
		for _, e := range f.Edges {
			switch {
			case e.Targets == nil && usesOutside && !loaded(e) && !e.Branch.IsConditional() && (f == m.from.File || e.Angled && !slices.ContainsFunc(m.needs, func(s *source) bool { return s.Loads(f) })):
				lines = union(lines, string(f.Bytes()[e.Start:e.End])+"\n")
			case e.Targets == nil && usesOutside && !loaded(e) && f == m.from.File:
				m.list(provider.Location{Path: f.Path(), Span: e.Span}, provider.UnresolvedImport, "the moved code may need this conditional #include")
			case f == m.from.File && len(e.Targets) == 1 && e.Targets[0] != m.To && !e.Nested && (m.to == nil || !m.toHeader || !e.Loads(m.to.File)):
				if remaining := xslices.Filter(rest, func(s *source) bool { return !e.Loads(s.File) || s == m.from }); len(remaining) < len(rest) {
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

// surroundings returns what reopens the namespaces around a piece, with the using lines that it may need.
func (m *symbolMove) surroundings(p *piece) (opening []provider.Part, closing string) {
	if p.decl == nil {
		return nil, ""
	}
	text, u := m.from.text(), p.decl.u
	for outer := range statementOf(p.decl).Ancestors() {
		head := text.At(u.span(outer).Start, u.span(outer.Field("body")).Start+1)
		switch {
		case outer.Is("declaration_list", "translation_unit"):
			opening = slices.Insert(opening, 0, provider.Part{Text: m.usingsIn(outer, p)})
		case u.item(outer).Written || !outer.Is("namespace_definition", "linkage_specification"):
			m.refuse(provider.Unsupported, "a macro opens the namespace around %s, or it does not parse", p.decl.name)
		case m.from.BranchAt(head.Start).IsConditional() && outer.Is("linkage_specification"):
			opening = slices.Insert(opening, 0, provider.Part{Text: "#ifdef __cplusplus\nextern \"C\" {\n#endif\n\n"})
			closing += "\n#ifdef __cplusplus\n}\n#endif\n"
		default:
			opening, closing = slices.Insert(opening, 0, provider.Part{Copy: head}, provider.Part{Text: "\n\n"}), closing+"\n}"+m.from.remarkAfter(u.span(outer).End)+"\n"
		}
	}
	return opening, closing
}

// remarkAfter returns the line comment that follows an offset, such as the one that names a closed namespace.
func (s *source) remarkAfter(offset int) string {
	rest := s.text().Text(provider.Span{Start: offset, End: s.text().LineEnd(offset)})
	if !strings.HasPrefix(strings.TrimSpace(rest), "//") {
		return ""
	}
	return strings.TrimRight(rest, " \t\r\\")
}

func (m *symbolMove) usingsIn(scope syntax.Node, p *piece) (lines string) {
	u := p.decl.u
	for n := range scope.Children() {
		if !n.Is("using_declaration") || n.Start() > p.decl.node.Start() {
			continue
		}
		line := m.from.text().Text(u.span(n))
		if len(usingList(n)) > 1 {
			line = "using " + m.from.text().Text(u.span(n.LastChild())) + ";"
		}
		isNeeded := strings.Contains(statementOf(p.decl).Text()+" ", " "+lastName(n.LastChild()).Text())
		if n.HasToken("namespace") {
			isNeeded = m.needsDirective(p, n)
		}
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
	var parts, open []provider.Part
	text, closer := m.from.text(), ""
	for i, p := range m.pieces {
		opening, closing := m.surroundings(p)
		switch {
		case i == 0:
			parts = slices.Clone(opening)
		case slices.Equal(opening, open):
			parts = append(parts, provider.Part{Text: "\n"})
		default:
			parts = slices.Concat(parts, []provider.Part{{Text: closer + "\n"}}, opening)
		}
		open, closer = opening, closing
		span := provider.Span{Start: m.from.commentsBefore(p.Start), End: p.End}
		if p.stays {
			span = p.Span
		} else if text.EndsLine(p.End) {
			span.End = text.LineEnd(p.End)
		}
		parts = append(parts, provider.Part{Text: text.Indent(span.Start)})
		if p.dropped.IsZero() && p.added == "" {
			p.dropped = provider.Span{Start: span.Start, End: span.Start}
		}
		for _, part := range []provider.Part{{Copy: text.At(span.Start, p.dropped.Start)}, {Text: p.added}, {Copy: text.At(p.dropped.End, span.End)}, {Text: "\n"}} {
			if part.Text != "" || part.Copy.Start < part.Copy.End {
				parts = append(parts, part)
			}
		}
		splice := m.from.deletion(p.Span)
		if !p.stub.IsZero() {
			splice = provider.Splice{Location: text.At(span.Start, span.End), Parts: []provider.Part{{Copy: text.At(p.stub.Start, p.stub.End)}, {Text: ";"}}}
		}
		if !p.stays {
			m.patch.Splices = append(m.patch.Splices, splice)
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
		m.patch.Splices = append(m.patch.Splices, provider.Splice{Location: provider.Location{Path: m.To}, Parts: slices.Concat(m.switches, []provider.Part{{Text: head}}, parts)})
		return
	}
	if lines != nil {
		m.patch.Recheck = append(m.patch.Recheck, m.To)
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
	m.patch.Splices = append(m.patch.Splices, m.to.including(lines)...)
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
			m.list(provider.Location{Path: name, Span: hit}, provider.EmbeddedSource, "what is built from this file must now be linked with "+m.To)
		}
	}
}
