package cpp

import (
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/cpp/internal/includes"
	"github.com/tenon-refactor/tenon/lang/cpp/internal/pp"
	"github.com/tenon-refactor/tenon/lang/internal/syntax"
	"github.com/tenon-refactor/tenon/lang/internal/xslices"
	"github.com/tenon-refactor/tenon/provider"
)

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
				m.need(p, r)
			}
		}
		m.needOperators(p)
	}
	slices.SortFunc(m.pieces, func(a, b *piece) int { return a.Start - b.Start })
	m.needSwitches()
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

func (m *symbolMove) need(p *piece, r provider.Reference) {
	homes := xslices.Map(xslices.Filter(r.Symbols, func(id provider.SymbolID) bool { return !m.moves(id.Path, id.Offset) }), func(id provider.SymbolID) *source { return m.project().source(id.Path) })
	if about, _ := m.subjectOf(r.Symbols[:1]); about.decls != nil && about.decls[0].kind == provider.Module || len(homes) == 0 {
		return
	} else if about.decls != nil && r.Role != provider.Declaration && m.copiesForward(p, about.decls[0]) {
		return
	}
	headers := xslices.Filter(homes, func(s *source) bool {
		return includes.IsHeader(s.Path()) && (m.from.Loads(s.File) || m.from.Before()[s.File] > 0)
	})
	if others := xslices.Filter(headers, func(s *source) bool { return s != m.from }); r.Role == provider.Declaration {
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

// precedes reports whether a piece, where it is now, has a declaration in sight.
func (m *symbolMove) precedes(d *decl, p *piece) bool {
	if home := d.u.source; home != m.from {
		return m.from.Loads(home.File) || m.from.Before()[home.File] > 0
	}
	return d.u.span(d.ident).Start < p.Start
}

// copiesForward takes along the forward declaration of a class, where that is all that a piece sees of it.
func (m *symbolMove) copiesForward(p *piece, class *decl) bool {
	seen := xslices.Filter(m.entity(class), func(d *decl) bool { return m.precedes(d, p) })
	i := slices.IndexFunc(seen, func(d *decl) bool {
		return d.u.source == m.from && !d.holder.Exists() && !d.has(internal) && !d.template().Exists() && !d.node.Parent().Is("friend_declaration") &&
			hasOwnText(d) && !m.from.BranchAt(d.origin.Start).IsConditional()
	})
	if i < 0 || p.decl == nil || !xslices.Every(seen, func(d *decl) bool { return d.kind == provider.Struct && !d.has(defines) }) {
		return false
	}
	if span := extentOf(seen[i]); !slices.ContainsFunc(m.pieces, func(other *piece) bool { return other.Span == span }) {
		m.pieces = append(m.pieces, &piece{Span: span, decl: seen[i], stays: true})
	}
	return true
}

// needOperators covers the free operators that a piece may use, which no name in it stands for.
func (m *symbolMove) needOperators(p *piece) {
	if p.decl == nil {
		return
	}
	var operators []*decl
	for _, u := range append(unitsWith(m.includedBy(p.decl.u), "operator"), p.decl.u) {
		for _, decls := range u.byName {
			operators = append(operators, xslices.Filter(decls, func(d *decl) bool {
				return d.ident.Is("operator_name") && !d.isMember() && !d.has(friend|imported) && m.precedes(d, p)
			})...)
		}
	}
	slices.SortFunc(operators, func(a, b *decl) int { return strings.Compare(a.node.Path(), b.node.Path()) })
	for _, d := range xslices.Filter(operators, func(d *decl) bool { return m.fork().mayApply(d, statementOf(p.decl)) }) {
		switch home := d.u.source; {
		case includes.IsHeader(home.Path()):
			m.needs, m.needsDestination = union(m.needs, home), m.needsDestination || home == m.to
		case !slices.ContainsFunc(operators, func(other *decl) bool {
			return other.name == d.name && other.u.source.isShared() && m.redeclares(d, other)
		}):
			m.list(locate(d.ident), provider.ImplicitProtocol, "the moved code may use this operator, which no header declares")
		}
	}
}

// mayApply reports whether code may use an operator: by its sign, or by handing a library the operator's class.
func (q query) mayApply(operator *decl, code syntax.Node) bool {
	sign := strings.TrimPrefix(operator.name, "operator")
	operands := xslices.Map(parametersOf(operator.function), q.parameterType)
	holds := func(t *typ) bool {
		return slices.ContainsFunc(operands, func(o *typ) bool { return o.form == class && o.decl.isOurs() && q.fork().involves(t, o.decl) })
	}
	for n := range code.Walk(nil) {
		switch {
		case n.Is("user_defined_literal") && strings.HasSuffix(sign, n.LastChild().Text()):
			return true
		case n.Field("operator").Text() == sign && !n.Is("field_expression"):
			if slices.ContainsFunc(children(n), func(operand syntax.Node) bool {
				t := q.fork().typeOf(operand)
				return t.form == unknown || t.form == parameter || holds(t) || t.form == class && !slices.ContainsFunc(operands, func(o *typ) bool { return o.form == class && o.decl.isOurs() })
			}) {
				return true
			}
		case n.Is("call_expression") && calleeName(n).Exists() && (sign == "<" || sign == "==" || sign == "<=>" || sign == "+" || sign == "<<"):
			isOurs := slices.ContainsFunc(q.fork().find(calleeName(n)).decls, func(d *decl) bool { return d.isOurs() && !d.template().Exists() })
			if !isOurs && slices.ContainsFunc(children(n.Field("arguments")), func(a syntax.Node) bool { return holds(q.fork().typeOf(a)) }) {
				return true
			}
		}
	}
	return false
}

// involves reports whether a type is a class, derives from it, or holds it as an element or a template argument.
func (q query) involves(t *typ, target *decl) bool {
	if t == nil || !q.Step() {
		return false
	}
	return t.form == class && q.baseOf(t, target, target.u) != nil || q.involves(t.elem, target) || slices.ContainsFunc(t.args, func(arg *typ) bool { return q.involves(arg, target) })
}

// needSwitches covers the macros that the old file sets before an #include, for a header to test:
//
//	#define _GNU_SOURCE
//	#include <string.h>
func (m *symbolMove) needSwitches() {
	usesOutside := m.usesOutside()
	isSystemSwitch := func(macro *pp.Macro) bool {
		return usesOutside && !macro.IsGuard() && strings.HasPrefix(macro.Ident.Text, "_") && strings.HasSuffix(macro.Ident.Text, "_SOURCE")
	}
	for _, s := range m.includedBy(m.from.units()[0]) {
		if slices.ContainsFunc(s.Macros, isSystemSwitch) && slices.Contains(s.Includers(), m.from.File) {
			m.needs = union(m.needs, s)
		}
	}
	for _, macro := range m.from.Macros {
		name := macro.Ident.Text
		isTested := slices.ContainsFunc(m.needs, func(needed *source) bool {
			return m.from.loadsBetween(needed, macro.Start, pp.Forever) && slices.ContainsFunc(needed.Sees(), func(f *includes.File) bool { return f.Tests(name) })
		})
		switch {
		case !isTested && !isSystemSwitch(macro), macro.IsGuard(), m.moves(m.from.Path(), macro.Start), m.to != nil && m.to.Controls(name):
		case m.to == nil && m.toHeader && !m.from.isShared():
		case m.to == nil && !m.toHeader && !macro.Branch.IsConditional():
			m.switches = append(m.switches, provider.Part{Copy: m.from.text().At(macro.Start, macro.End)}, provider.Part{Text: "\n"})
		default:
			m.list(m.from.text().At(macro.Start, macro.End), provider.UnresolvedImport, "the headers of the moved code may depend on this macro, which "+m.To+" lacks")
		}
	}
}

// needsDirective reports whether a name in a piece may come through a using-directive.
func (m *symbolMove) needsDirective(p *piece, directive syntax.Node) bool {
	u, target := p.decl.u, m.typeNamed(directive.LastChild())
	if target.form != namespace || !target.decl.isOurs() {
		return m.usesOutside() || strings.Contains(directive.Text(), "literals")
	}
	return slices.ContainsFunc(m.directivesFor(u), func(n syntax.Node) bool { return namespaceAround(n) == target.name }) ||
		slices.ContainsFunc(u.In(statementOf(p.decl).Span()), func(item pp.Item) bool {
			isLiteral := item.Kind != pp.Word && u.nodeAt(item).Parent().Is("user_defined_literal")
			return isLiteral || item.Kind == pp.Word && slices.ContainsFunc(m.seenFrom(u, item.Text), func(d *decl) bool { return !d.holder.Exists() && d.namespace == target.name })
		})
}

// checkNewcomer covers a file that comes to include an existing header: its names must
// keep their meaning, and the header may count on what its present users include first.
func (m *symbolMove) checkNewcomer(s *source) {
	if m.to == nil || s.Loads(m.to.File) {
		return
	}
	m.patch.Recheck = append(m.patch.Recheck, s.Path())
	users := m.to.Includers()
	if len(users) == 0 {
		return
	}
	for _, e := range users[0].Edges {
		comesFirst := func(user *includes.File) bool {
			return slices.ContainsFunc(user.Edges, func(own includes.Edge) bool { return own.Path == e.Path && own.Start < m.to.Before()[user] })
		}
		if e.Targets == nil && !includes.IsStandard(e.Path) && xslices.Every(users, comesFirst) && !loadsOutside(m.to, e.Path) && !loadsOutside(s, e.Path) {
			m.list(provider.Location{Path: users[0].Path(), Span: e.Span}, provider.UnresolvedImport, m.To+" may need this first, and "+s.Path()+" now includes it too")
		}
	}
}

// loadsOutside reports whether a file, in every configuration, includes a header from outside.
func loadsOutside(s *source, spelling string) bool {
	return slices.ContainsFunc(s.Sees(), func(f *includes.File) bool {
		return slices.ContainsFunc(f.Edges, func(e includes.Edge) bool { return e.Path == spelling && !e.Branch.IsConditional() })
	})
}

func (m *symbolMove) list(at provider.Location, doubt provider.Doubt, reason string) {
	m.patch.Hazards = append(m.patch.Hazards, provider.Hazard{Location: at, Doubt: doubt, Reason: reason})
}
