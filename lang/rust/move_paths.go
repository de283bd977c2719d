package rust

import (
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/lang/internal/parallel"
	"github.com/tenon-refactor/tenon/provider"
)

// retarget makes the uses of a declaration that leaves one list find it in a new
// home, under a name that may be new too.
func (m *move) retarget(d *decl, usage *provider.Usage, target home, newName string) {
	lead := ""
	if len(usage.Members) == 1 {
		lead = conditionLead(conditionsOn(d.Node))
	}
	keepers := m.keepReexported(d, target, lead, newName)
	for _, use := range slices.Concat(usage.Bound, usage.Uncertain) {
		m.refill()
		token := m.open(use.Path).At(use.Start)
		if use.Name != d.Name || use.Role == provider.Declaration {
			m.patch.Accounted = append(m.patch.Accounted, use.Location())
			continue
		}
		if comment := commentAround(token); comment.Exists() {
			if m.survivesInDocs(comment, d, newName) {
				m.patch.Accounted = append(m.patch.Accounted, use.Location())
			}
			continue
		}
		if use.Binding == provider.Bound {
			m.patch.Accounted = append(m.patch.Accounted, use.Location())
		}
		for _, image := range m.images(place{token, use.Start}) {
			n := tokenAt(image)
			if use.Binding == provider.Bound {
				m.openFor(n, []*decl{d})
				m.retargetName(token, n, d, target, keepers, lead, newName)
			} else if moduleOf(n) == listOf(d.Node) && !m.moves(token) && !n.PreviousPart().Is("::", ".") && newName == d.Ident.Text() {
				m.addImport(moduleOf(n), lead, m.pathTo(target, m.homeAfter(n)), newName)
				m.openDecl(d, m.homeAfter(n))
			}
		}
	}
}

// survivesInDocs reports whether a doc test reaches a declaration by a re-export, which the move keeps.
func (m *move) survivesInDocs(comment node, d *decl, newName string) bool {
	old := m.homeOf(d.Node, m.from.crate)
	return newName == d.Ident.Text() && len(old.names) > 0 && d.Kind != provider.Module && !slices.ContainsFunc(m.docTestsAround(comment), func(test *expansion) bool {
		return spells(test.top, old.names[len(old.names)-1])
	})
}

// keepReexported adds an import beside each `pub use old::*`, so that its module
// still offers the name, and returns those modules.
func (m *move) keepReexported(d *decl, target home, lead, name string) (keepers []node) {
	source, old := listOf(d.Node), m.homeOf(d.Node, m.from.crate)
	if visibilityOf(d.Node).Text() != "pub" || old.is(target) && name == d.Ident.Text() {
		return nil
	}
	roots := m.filesWhere("pub", func(_, after string) bool {
		statement, _, _ := strings.Cut(after, ";")
		return strings.HasPrefix(after, "use") && strings.Contains(statement, globName)
	})
	for _, root := range roots {
		for _, glob := range importsIn(root) {
			if m.refill(); glob.Name != globName || visibilityOf(itemOf(glob)).Text() != "pub" || m.moves(glob.Node) || len(scopes.Of(glob.Scope).Named(d.Name, d.Space)) > 0 ||
				!slices.ContainsFunc(m.globSource(glob.Node).decls, func(g *decl) bool { return slices.Contains(m.listsOf(g), source) }) {
				continue
			}
			keepers = append(keepers, glob.Scope)
			if here := m.homeAfter(glob.Node); !here.is(target) {
				m.addImport(glob.Scope, lead+leadOf(itemOf(glob)), m.pathTo(target, here), name)
			}
		}
	}
	return keepers
}

// retargetName adapts one written token, of which n is an image.
func (m *move) retargetName(token, n node, d *decl, target home, keepers []node, lead, newName string) {
	user := m.homeAfter(n)
	qualifier, global := qualifierOf(n)
	fromRoot := m.editionAt(n) == "2015" && (global || useOf(n).Exists()) && !qualifier.Exists()
	var lists []node
	switch {
	case qualifier.Exists():
		for _, owner := range m.path(qualifier).decls {
			lists = append(lists, m.listsOf(owner)...)
		}
	case fromRoot:
		lists = m.cratesOf(n)
	default:
		lists = []node{m.providerOf(n, d.Name)}
	}
	// A use that goes through an import by name follows that import.
	isPassedOn := slices.ContainsFunc(lists, func(list node) bool {
		return list.Exists() && (slices.Contains(keepers, list) || slices.ContainsFunc(m.entries(list, d.Name, itemSpaces).decls, func(entry *decl) bool {
			return entry.Kind == imported && !useOf(n).Contains(entry.Node) && (list != listOf(d.Node) || d.In(m.broughtBy(entry).decls))
		}))
	})
	isImportHere := useOf(n).Exists() && isModule(listOf(useOf(n))) && user.is(target) && isLeafImport(n)
	staysPut := m.homeOf(d.Node, m.from.crate).is(target)
	switch {
	case isImportHere && !staysPut && !isExpanded(n):
		m.pruned = append(m.pruned, importClauseOf(n))
		return
	case isPassedOn || staysPut:
	case useOf(n).Exists() && !isExpanded(n):
		m.retargetImport(n, m.pathTo(target, user), newName)
		return
	case qualifier.Exists() || fromRoot:
		m.requalify(token, m.pathTo(target, user))
	case !user.is(target) && !isSketched(n):
		m.addImport(moduleOf(n), lead, m.pathTo(target, user), newName)
	}
	if newName != d.Ident.Text() {
		m.replace(token.Location(), newName)
	}
}

// isLeafImport reports whether a use brings in the name itself, unrenamed.
func isLeafImport(n node) bool {
	clause := importClauseOf(n)
	return clause == wholePath(n) || clause.Is("self")
}

func importClauseOf(n node) node {
	clause := clauseOf(n)
	if items := operands(clause.Field("list")); clause.Field("path") == wholePath(n) {
		if i := slices.IndexFunc(items, func(item node) bool { return item.Is("self") }); i >= 0 {
			return items[i]
		}
	}
	return clause
}

// retargetImport gives a segment of a use path another prefix, taking it out of its group if need be.
func (m *move) retargetImport(n node, prefix, name string) {
	clause, source := clauseOf(n), sourceOf(n)
	if clause.Parent().Is("use_declaration") {
		m.replace(source.At(clause.Start(), n.Start()), prefix+"::")
		if name != n.Text() {
			m.replace(n.Location(), name)
		}
		return
	}
	m.pruned = append(m.pruned, clause)
	tail := source.Text(provider.Span{Start: n.End(), End: clause.End()})
	oneLine := strings.NewReplacer("{ ", "{", ", }", "}", " }", "}").Replace(strings.Join(strings.Fields(name+tail), " "))
	m.addImport(listOf(useOf(n)), leadOf(useOf(n)), prefix, oneLine)
}

// requalify replaces what is written before a name, in code or in a macro's tokens.
func (m *move) requalify(token node, prefix string) {
	start := wholePath(token).Start()
	if isTokenTree(token.Parent()) {
		first := token
		for first.PreviousPart().Kind() == "::" {
			if first = first.PreviousPart(); first.PreviousPart().Is("identifier", "crate", "self", "super", "metavariable") {
				first = first.PreviousPart()
			}
		}
		if start = first.Start(); first.PreviousPart().Kind() == "$" {
			start--
		}
	}
	at := sourceOf(token).At(start, token.Start())
	old := sourceOf(token).Text(at.Span)
	if strings.HasPrefix(old, "$crate") {
		prefix = "$crate::" + strings.Join(strings.Split(prefix, "::")[1:], "::")
	} else if old == "" && isTokenTree(token.Parent()) || strings.Contains(old, "$") {
		m.object(provider.Unsupported, "a macro puts together the path to it", token.Location())
	}
	m.replace(at, strings.TrimSuffix(prefix, "::")+"::")
}

// A sighting is a name or keyword in code, and the written token that it comes from.
type sighting struct {
	token, n node
	name     string
	senses   []sense
}

// eachImage visits the code that the names and keywords under a node stand for.
// They are resolved on all cores, and visited in order.
func (m *move) eachImage(within node, visit func(token, n node, name string, senses []sense)) {
	tokens := slices.Collect(within.Walk(func(n node) bool { return !isComment(n) && !isString(n) }))
	for _, sightings := range parallel.Map(tokens, m.sightingsOf) {
		for _, s := range sightings {
			m.refill()
			visit(s.token, s.n, s.name, s.senses)
		}
	}
}

func (r resolver) sightingsOf(token node) (sightings []sighting) {
	spans := []provider.Span{token.Span()}
	if isString(token) {
		spans = wordsIn(token)
	} else if nameOf(token) == "" && !token.Is("self", "super", "crate", "integer_literal") || !token.IsLeaf() {
		return nil
	}
	for _, span := range spans {
		r, name := r.fresh(), strings.TrimPrefix(sourceOf(token).Text(span), "r#")
		for _, image := range r.images(place{token, span.Start}) {
			sightings = append(sightings, sighting{token, tokenAt(image), name, r.sensesAt(image, name)})
		}
	}
	return sightings
}

// reanchor replaces a path's leading self, super or crate where it would come to mean another module.
func (m *move) reanchor(token, n node, isMoved func(*decl) bool) {
	whole := wholePath(n)
	next := whole.Parent().Field("name")
	startsPath := whole.FieldName() == "path" || whole.Parent().Is("use_wildcard") || tokenHolder(n).Exists() && n.NextPart().Kind() == "::"
	if !n.Is("self", "super", "crate") || !startsPath || next.Is("super") || n.Is("crate") && m.from.crate == m.to.crate ||
		n.Is("self") && whole.Parent().Is("use_as_clause") || tokenHolder(n).Exists() && n.PreviousPart().Kind() == "::" {
		return
	}
	owners := m.segment(n, types).decls
	if len(owners) == 0 || m.module.Exists() && m.moves(owners[0].Node) || owners[0].Node.Parent().Is("mod_item") && m.moves(host(owners[0].Node)) {
		return
	}
	for _, space := range []binder.Space{types, values} {
		if next.Exists() && slices.ContainsFunc(m.segment(next, space).decls, isMoved) {
			return // retarget sees to it
		}
	}
	user, target := m.homeAfter(n), m.homeOf(owners[0].Node, m.from.crate)
	if n.Is("super") && whole == n && user.parent().is(target) && !user.is(target) {
		return
	}
	first := token
	for first.PreviousPart().Kind() == "::" && isTokenTree(first.Parent()) {
		first = first.PreviousPart().PreviousPart()
	}
	at := sourceOf(token).At(min(first.Start(), wholePath(token).Start()), token.End())
	if !slices.ContainsFunc(m.pruned, func(clause node) bool { return clause.Contains(token) }) {
		m.replace(at, m.pathTo(target, user))
	}
}

// An origin is a path by which a name can be imported anywhere in the crate.
type origin struct{ lead, prefix, clause string }

// originsOf spells, for a user, what a name means in a list: one origin for each cfg.
func (m *move) originsOf(list node, name string, user home, seen map[node]bool) (origins []origin) {
	if seen[list] {
		return nil
	}
	seen[list] = true
	entries := slices.DeleteFunc(slices.Clone(m.entries(list, name, itemSpaces).decls), func(d *decl) bool { return d.Kind == provider.Macro })
	for _, d := range entries {
		found := origin{lead: conditionLead(conditionsOn(itemOf(d))), clause: d.Ident.Text()}
		switch use := useOf(d.Node); {
		case d.Node.Is("extern_crate_declaration") && m.editionAt(list) != "2015":
			continue
		case use.Exists() && reach(visibilityOf(use), m.homeAfter(use), user) != "" || use.Exists() && !visibilityOf(use).Exists():
			found.prefix, found.clause = m.spellImport(d, user)
		default:
			if found.prefix = m.pathTo(m.homeAfter(d.Node), user); len(entries) > 1 {
				found.lead = ""
			}
			if !use.Exists() {
				m.openDecl(d, user)
			}
		}
		if !slices.Contains(origins, found) {
			origins = append(origins, found)
		}
	}
	if len(entries) > 0 {
		return origins
	}
	return m.globOrigins(list, name, user, seen)
}

func (m *move) globOrigins(list node, name string, user home, seen map[node]bool) (guesses []origin) {
	for _, glob := range m.entries(list, globName, markers).decls {
		source := m.globSource(glob.Node)
		var found meaning
		for _, space := range []binder.Space{types, values, macros} {
			found = found.join(m.within(source, name, space, list))
		}
		switch own := (origin{conditionLead(conditionsOn(itemOf(glob))), "", name}); {
		case !found.exists():
		case len(source.decls) > 0 && source.decls[0].Kind == provider.Module && m.isOurs(source.decls[0]):
			if origins := m.originsOf(m.listsOf(source.decls[0])[0], name, user, seen); len(origins) > 0 {
				return origins
			}
		case len(found.decls) > 0:
			own.prefix = m.spell(globPath(glob.Node), user)
			return []origin{own}
		default: // only the glob itself is sure to bring it
			own.prefix, own.clause = m.spell(globPath(glob.Node), user), globName
			guesses = append(guesses, own)
		}
	}
	return guesses
}

func globPath(glob node) node {
	if glob.Child(0).Exists() {
		return lastSegment(glob.Child(0))
	}
	qualifier, _ := qualifierOf(glob)
	return lastSegment(qualifier)
}

// spellImport returns an import's path from a crate's root, and its last part.
func (m *move) spellImport(entry *decl, user home) (prefix, clause string) {
	last := lastSegment(entry.Node)
	if entry.Node.Is("use_as_clause") {
		last, clause = lastSegment(entry.Node.Field("path")), " as "+entry.Ident.Text()
	}
	whole := m.spell(last, user)
	if i := strings.LastIndex(whole, "::"); i > 0 {
		return whole[:i], whole[i+2:] + clause
	}
	return "", whole + clause
}

// spell returns a path, up to one of its segments, as it can be written in another home.
func (m *move) spell(segment node, user home) string {
	var found meaning
	for _, space := range []binder.Space{types, values} {
		found = found.join(m.segment(segment, space))
	}
	qualifier, global := qualifierOf(segment)
	if len(found.decls) > 0 && m.isOurs(found.decls[0]) {
		switch d := found.decls[0]; {
		case d.Offset == provider.WholeFile:
			return m.pathTo(m.homeOf(d.Node, m.from.crate), user)
		case d.Kind == provider.Variant || len(found.decls) > 1 && qualifier.Exists() || !slices.Contains(m.cratesOf(d.Node), user.crate):
		case d.Node == m.module:
			return m.pathTo(m.to, user)
		default:
			m.openDecl(d, user)
			return m.pathTo(m.homeAfter(d.Node), user) + "::" + d.Ident.Text()
		}
	}
	switch {
	case segment.Is("self") && qualifier.Exists():
		return m.spell(lastSegment(qualifier), user)
	case qualifier.Exists():
		// A private import of something foreign is no way in: super::HashMap.
		if owners := m.path(qualifier).decls; len(owners) == 1 && m.isOurs(owners[0]) && owners[0].Kind == provider.Module {
			if origins := m.originsOf(m.listsOf(owners[0])[0], nameOf(segment), user, map[node]bool{}); len(origins) == 1 && origins[0].clause == segment.Text() {
				return strings.TrimPrefix(origins[0].prefix+"::"+segment.Text(), "::")
			}
		}
		return m.spell(lastSegment(qualifier), user) + "::" + segment.Text()
	case global && m.editionAt(segment) != "2015":
		return "::" + segment.Text()
	case m.editionAt(segment) != "2015":
		if list := m.providerOf(segment, nameOf(segment)); list.Exists() {
			if origins := m.originsOf(list, nameOf(segment), user, map[node]bool{}); len(origins) > 0 {
				original, _, _ := strings.Cut(origins[0].clause, " as ")
				return strings.TrimPrefix(origins[0].prefix+"::"+original, "::")
			}
		}
	}
	return segment.Text()
}

// moduleNameOf returns the name that n starts a path with, if only its module's scope can give it.
func (m *move) moduleNameOf(n node, name string, senses []sense) (meaning, bool) {
	qualifier, global := qualifierOf(n)
	if qualifier.Exists() || global || n.Is("field_identifier", "self", "super", "crate", "integer_literal") || n.PreviousPart().Is("::", ".", "'") ||
		useOf(n).Exists() && m.editionAt(n) == "2015" || name == "Self" {
		return meaning{}, false
	}
	if list := m.providerOf(n, name); list.Is("block") || len(senses) == 0 {
		return meaning{}, false
	}
	s := senses[0]
	return s.meaning, s.role != provider.Declaration && !slices.ContainsFunc(s.decls, func(d *decl) bool {
		return isLexical(d) || isAssociated(d) || d.Kind == provider.Field || d.Kind == provider.Variant && m.isFromBlockGlob(n, name)
	})
}

func (m *move) isFromBlockGlob(n node, name string) bool {
	for block := enclosing(n, "block"); block.Exists(); block = enclosing(block, "block") {
		if hasItems(block) && len(m.inList(block, name, values, moduleOf(n)).decls) > 0 {
			return true
		}
	}
	return false
}
