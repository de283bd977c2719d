package rust

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/internal/layout"
	"github.com/tenon-refactor/tenon/provider"
)

// A move is what moving items and moving a module share: code leaves one home for
// another, and the paths, imports and visibility on both sides follow.
type move struct {
	resolver
	patch    provider.Patch
	from, to home
	// moves reports whether a node of a real file goes along.
	moves func(node) bool
	// module is the mod item of a module that moves as a whole.
	module node

	imports []newImport
	pruned  []node
	// widened holds the items and fields that need more visibility, and how much.
	widened map[node]string
	order   []node
	// users are the homes that will name the destination.
	users     []home
	rewritten map[provider.Location]bool
}

// A newImport is a use declaration that a list lacks. The list is none for a new file.
type newImport struct {
	list node
	// lead holds the attributes and the visibility.
	lead, prefix, clause string
}

func (r resolver) newMove(from, to home, moves func(node) bool) *move {
	return &move{
		resolver: r, from: from, to: to, moves: moves, patch: provider.Patch{CyclesAreSafe: true},
		widened: map[node]string{}, rewritten: map[provider.Location]bool{},
	}
}

func (m *move) object(kind provider.ObjectionKind, reason string, places ...region) {
	m.patch.Objection = cmp.Or(m.patch.Objection, objection(kind, reason, places...))
}

// refill gives the next of many questions its own budget.
func (m *move) refill() { m.resolver = m.fresh() }

func (m *move) replace(at region, text string) {
	if !m.rewritten[at] {
		m.rewritten[at] = true
		m.patch.Splices = append(m.patch.Splices, provider.Replace(at, text))
	}
}

// homeAfter returns the module that n will be in.
func (m *move) homeAfter(n node) home {
	h := m.homeOf(n, m.from.crate)
	switch {
	case n == m.module:
		return m.to.parent()
	case m.moves(host(n)) && m.from.contains(h):
		return m.to.child(h.names[len(m.from.names):]...)
	}
	return h
}

// pathTo spells a home for code in another, and opens the modules on the way.
func (m *move) pathTo(target, user home) string {
	crate := m.crateName(user.crate, target.crate)
	if crate == "" {
		m.object(provider.Blocked, "the crate "+user.crate.Path()+" would need "+target.crate.Path()+", which it cannot name")
	}
	if m.to.contains(target) || target.contains(m.to) || m.module.Exists() && m.to.parent().is(target) {
		m.users = append(m.users, user)
	}
	items, _ := m.modItemsAlong(target)
	for _, item := range items {
		m.widen(item.Node, user)
	}
	return strings.Join(slices.Insert(slices.Clone(target.names), 0, crate), "::")
}

// reach returns the visibility that an item in one home needs for a user, if the given one is too little.
func reach(modifier node, owner, user home) string {
	limit := owner
	switch inner := modifier.Child(0); {
	case modifier.Exists() && !inner.Exists():
		return ""
	case owner.crate != user.crate:
		return "pub"
	case inner.Is("crate"):
		return ""
	case inner.Is("super"):
		limit = owner.parent()
	}
	if limit.contains(user) {
		return ""
	}
	return "pub(crate)"
}

func visibilityOf(n node) node {
	if n.Parent().Is("ordered_field_declaration_list") {
		if modifier := n.Previous(); modifier.Is("visibility_modifier") {
			return modifier
		}
		return node{}
	}
	return n.ChildOfKind("visibility_modifier")
}

// widen opens an item or a field until a user can see it, and then the types that it exposes.
func (m *move) widen(item node, user home) {
	needed := reach(visibilityOf(item), m.homeAfter(item), user)
	if needed == "" || m.widened[item] == needed || m.widened[item] == "pub" {
		return
	}
	if m.widened[item] == "" {
		m.order = append(m.order, item)
	}
	m.widened[item] = needed
	m.openTypesIn(item, user)
}

func (m *move) openTypesIn(item node, user home) {
	if item.Is("mod_item", "struct_item") {
		return
	}
	for n := range item.Walk(func(n node) bool { return !n.Is("block") && !isTokenTree(n) }) {
		if n.Is("type_identifier") && n.FieldName() != "name" {
			for _, d := range m.path(n).decls {
				m.openDecl(d, user)
			}
		}
	}
}

func (m *move) openDecl(d *decl, user home) {
	if owner := ownerOf(d.Node); isAssociated(d) && owner.Is("trait_item") {
		d = cmp.Or(declOf(owner), d)
	}
	if m.isOurs(d) && !isLexical(d) && !inheritsVisibility(d) && d.Kind != provider.Alias && !listOf(d.Node).Is("block") {
		m.widen(d.Node, user)
	}
}

// openFields opens all of a struct's fields, for a use that needs them without naming them.
func (m *move) openFields(item node, user home) {
	if body := item.Field("body"); item.Is("struct_item") && m.Listed(host(item).Path()) {
		for _, field := range operands(body) {
			if !field.Is("visibility_modifier") {
				m.widen(field, user)
			}
		}
	}
}

// openFor opens what a name in code needs, now that it and its declaration may be apart.
func (m *move) openFor(n node, decls []*decl) {
	user, use := m.homeAfter(n), wholePath(n)
	for _, d := range decls {
		if m.moves(host(d.Node)) == m.moves(host(n)) && d.Node != m.module {
			continue
		}
		m.openDecl(d, user)
		isBuilt := use.Parent().Is("tuple_struct_pattern") || n.Is("identifier") && use.FieldName() != "path" && !useOf(n).Exists()
		if isBuilt || use.Parent().Field("body").ChildOfKind("base_field_initializer").Exists() {
			m.openFields(d.Node, user)
		}
	}
}

// openUnnamed opens the fields that x.0 and Self(..) use.
func (m *move) openUnnamed(n node) {
	var steps []*ty
	switch {
	case n.Is("integer_literal") && n.FieldName() == "field" && n.Parent().Is("field_expression"):
		steps = m.solverAt(n).derefSteps(m.typeOf(n.Parent().Field("value")))
	case n.Text() == "Self" && (callOf(n).Exists() || n.Parent().Is("tuple_struct_pattern") ||
		n.Parent().Field("body").ChildOfKind("base_field_initializer").Exists()):
		steps = []*ty{m.selfType(n)}
	}
	for _, t := range steps {
		if m.isOurType(t) && m.moves(host(t.Decl.Node)) != m.moves(host(n)) {
			m.openFields(t.Decl.Node, m.homeAfter(n))
		}
	}
}

// modVisibility returns what a new mod line needs, with its space.
func (m *move) modVisibility(module home) string {
	visibility := ""
	for _, user := range m.users {
		if needed := reach(node{}, module.parent(), user); needed != "" && visibility != "pub " {
			visibility = needed + " "
		}
	}
	return visibility
}

// writeVisibility applies what [move.widen] decided, apart from the moved mod line's own.
func (m *move) writeVisibility() {
	for _, item := range m.order {
		at := item.Location()
		at.End = at.Start
		text := m.widened[item] + " "
		if modifier := visibilityOf(item); modifier.Exists() {
			at, text = modifier.Location(), m.widened[item]
		}
		switch first := written(item); {
		case item == m.module:
			continue
		case !isExpanded(item):
		case !visibilityOf(item).Exists() && first.in.Exists() && first.node().Text() != nameOf(item.Field("name")):
			at = sourceOf(first.in).At(first.offset, first.offset)
		default:
			m.object(provider.Unsupported, "an item that a macro writes would have to be made visible", host(item).Location())
			continue
		}
		m.replace(at, text)
	}
}

func (m *move) addImport(list node, lead, prefix, clause string) {
	wanted := newImport{list, lead, prefix, clause}
	if isExpanded(list) {
		m.object(provider.Unsupported, "a module that a macro writes would need an import", host(list).Location())
	} else if !slices.Contains(m.imports, wanted) {
		m.imports = append(m.imports, wanted)
	}
}

// writeImports adds the new imports to their lists, and returns those of a new file.
func (m *move) writeImports() (fresh string) {
	m.patch.Splices = append(m.patch.Splices, pruneUses(m.pruned)...)
	slices.SortStableFunc(m.imports, func(a, b newImport) int {
		isLocal := func(i newImport) bool { return strings.HasPrefix(i.prefix, "crate") }
		if isLocal(a) != isLocal(b) {
			return cmp.Compare(len(strings.TrimPrefix(b.prefix, "crate"))-len(b.prefix), len(strings.TrimPrefix(a.prefix, "crate"))-len(a.prefix))
		}
		return cmp.Or(cmp.Compare(a.prefix, b.prefix), cmp.Compare(a.clause, b.clause))
	})
	var lists []node
	lines := map[node][]string{}
	for i, first := range m.imports {
		isAlike := func(other newImport) bool {
			return other.list == first.list && other.lead == first.lead && other.prefix == first.prefix && (first.prefix != "" || other == first)
		}
		if slices.IndexFunc(m.imports, isAlike) != i {
			continue
		}
		var clauses []string
		for _, other := range m.imports {
			if isAlike(other) {
				clauses = append(clauses, other.clause)
			}
		}
		if m.merge(first, clauses) {
			continue
		}
		if !slices.Contains(lists, first.list) {
			lists = append(lists, first.list)
		}
		lines[first.list] = append(lines[first.list], strings.Split(useLine(first, clauses), "\n")...)
	}
	for _, list := range lists {
		if !list.Exists() {
			fresh = strings.Join(lines[list], "\n") + "\n\n"
			continue
		}
		indent := ""
		if !list.Is("source_file") {
			indent = sourceOf(list).Indent(list.Child(0).Start())
		}
		m.patch.Splices = append(m.patch.Splices, m.insertion(list, "use_declaration", []provider.Part{{Text: strings.Join(lines[list], "\n"+indent)}}))
	}
	return fresh
}

func useLine(i newImport, clauses []string) string {
	text := clauses[0]
	if len(clauses) > 1 {
		text = "{" + strings.Join(clauses, ", ") + "}"
	}
	if i.prefix != "" {
		text = i.prefix + "::" + text
	}
	return i.lead + "use " + text + ";"
}

// merge adds clauses to a plain import from the same module that nothing else changes.
func (m *move) merge(i newImport, clauses []string) bool {
	for use := range i.list.Children() {
		argument := use.Field("argument")
		if i.prefix == "" || !argument.Is("scoped_use_list", "scoped_identifier") || argument.Field("path").Text() != i.prefix || leadOf(use) != i.lead ||
			slices.ContainsFunc(m.patch.Splices, func(s provider.Splice) bool { return s.Path == use.Path() && s.Overlaps(use.Span()) }) {
			continue
		}
		if name := argument.Field("name"); name.Exists() {
			source := sourceOf(name)
			m.patch.Splices = append(m.patch.Splices, source.Insert(name.Start(), "{"), source.Insert(name.End(), ", "+strings.Join(clauses, ", ")+"}"))
			return true
		}
		list := listAt(argument.Field("list"), operands(argument.Field("list")))
		var entries []layout.Entry
		for position := range list.Items {
			entries = append(entries, layout.Entry{Item: position})
		}
		for _, clause := range clauses {
			entries = append(entries, layout.Entry{Item: layout.New, Prefix: clause})
		}
		m.patch.Splices = append(m.patch.Splices, list.Rewrite(entries)...)
		return true
	}
	return false
}

// leadOf returns the attributes and the visibility of a use declaration.
func leadOf(use node) (lead string) {
	for attribute := range attributesOf(use) {
		lead = attribute.Parent().Text() + "\n" + lead
	}
	if modifier := visibilityOf(use); modifier.Exists() {
		lead += modifier.Text() + " "
	}
	return lead
}

func conditionLead(conditions []string) string {
	if len(conditions) == 0 {
		return ""
	}
	return strings.Join(conditions, "\n") + "\n"
}

// listPlaceMacros lists the calls in moved code whose value is where they stand.
func (m *move) listPlaceMacros(code node) {
	seen := map[string]string{"module_path": "module_path", "file": "file"}
	for call := range callsIn(code) {
		if name := m.placeMacroIn(call, seen); name != "" {
			m.patch.Hazards = append(m.patch.Hazards, provider.Hazard{
				Location: call.Location(), Doubt: provider.InMacro, Reason: name + "!() would have another value here after the move",
			})
		}
	}
}

// placeMacroIn follows the macros that code calls through the repository's own
// definitions. seen holds the answer for each macro's name.
func (m *move) placeMacroIn(code node, seen map[string]string) string {
	for n := range code.Walk(nil) {
		name := nameOf(n)
		if name == "" || wholePath(n).NextPart().Kind() != "!" {
			continue
		}
		if _, known := seen[name]; !known {
			seen[name] = ""
			for _, d := range m.fresh().macrosNamed(name, code) {
				if m.isOurs(d) {
					seen[name] = cmp.Or(seen[name], m.placeMacroIn(d.Node, seen))
				}
			}
		}
		if seen[name] != "" {
			return seen[name]
		}
	}
	return ""
}

// checkConditions objects to a home that exists under fewer cfgs, and returns those that the code would lose.
func (m *move) checkConditions(from, to home, own []string) (lost []string) {
	was, now := m.conditionsOf(from), m.conditionsOf(to)
	for _, condition := range now {
		if !slices.Contains(was, condition) && !slices.Contains(own, condition) {
			m.object(provider.Conflicting, "the destination exists only under "+condition)
		}
	}
	return slices.DeleteFunc(was, func(condition string) bool { return slices.Contains(now, condition) || slices.Contains(own, condition) })
}
