package rust

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/provider"
)

// A symbolMove takes items from the top of one file to the end of another.
type symbolMove struct {
	*move
	// destination is none for a new file.
	source, destination node
	decls               []*decl
	items               []node
	// callsUnseen is set if the items call a method that a trait out of sight may give.
	callsUnseen bool
}

// MoveSymbols implements [provider.SymbolMover].
func (a *analysis) MoveSymbols(ctx context.Context, query provider.MoveSymbolsQuery) (*provider.Patch, error) {
	r := a.resolver(ctx)
	decls, err := r.declsOfSymbols(query.Symbols)
	if err != nil {
		return nil, err
	}
	m := &symbolMove{source: decls[0].Ident.Root(), destination: r.open(query.To)}
	from := r.homeOf(m.source, node{})
	to, ok := r.homeOfPath(query.To, from.crate)
	m.move = r.newMove(from, to, func(n node) bool { return containsAny(m.items, n) })
	if !ok || r.isOrphan(m.source) {
		m.object(provider.BadRequest, query.To+" cannot be a module of the crate that the symbols are in, nor of its library")
	}
	m.collect(decls)
	if m.patch.Objection != nil {
		return &m.patch, ctx.Err()
	}
	lost := m.checkConditions(from, to, conditionsOn(m.items[0]))
	for i, d := range m.decls {
		if slices.IndexFunc(m.decls, func(other *decl) bool { return other.Name == d.Name && other.Space == d.Space }) != i {
			continue
		}
		usage, err := query.Finder.Uses(ctx, []provider.SymbolID{d.ID()})
		if err != nil {
			return nil, err
		}
		m.retarget(d, usage, to, d.Ident.Text())
		for _, hazard := range usage.Hazards {
			if hazard.Doubt == provider.Serialized { // the name stays
				m.patch.Accounted = append(m.patch.Accounted, hazard.Location)
			}
		}
	}
	m.serveMembers()
	m.bringNeeds()
	for _, item := range m.items {
		m.listPlaceMacros(item)
	}
	m.write(query.To, conditionLead(lost))
	return &m.patch, ctx.Err()
}

// collect adds the cfg variants of each item, and a type's impls in the same file.
func (m *symbolMove) collect(decls []*decl) {
	for _, d := range decls {
		switch {
		case d.Traits&fromMacro != 0 || d.Node.Parent() != m.source || d.Kind == provider.Alias || d.Kind == provider.Module:
			m.object(provider.WrongTarget, d.Name+" is not an item at the top of its file; a method moves with its type, and a module as a file")
		case d.Kind == provider.Macro:
			m.object(provider.Unsupported, "a macro_rules! macro is seen by its place in the text, and is not moved")
		case d.Name == "main" && m.whyFixed(d) != "":
			m.object(provider.Blocked, m.whyFixed(d))
		}
		m.decls = binder.Merge(m.decls, scopes.Of(m.source).Named(d.Name, d.Space))
	}
	m.decls = slices.DeleteFunc(m.decls, func(d *decl) bool { return d.Node.Parent() != m.source })
	for _, d := range m.decls {
		m.items = append(m.items, d.Node)
		for _, impl := range m.fresh().implsAbout(d) {
			if impl.Parent() == m.source && (d.Kind != provider.Trait || !impl.Field("trait").Exists()) {
				m.items = append(m.items, impl)
			}
		}
		for _, other := range m.fresh().entries(m.destination, d.Name, d.Space).decls {
			if !useOf(other.Node).Exists() || !d.In(m.broughtBy(other).decls) {
				m.object(provider.Conflicting, "the destination has a "+d.Name+" already", host(other.Ident).Location())
			}
		}
	}
	slices.SortFunc(m.items, func(a, b node) int { return a.Start() - b.Start() })
	m.items = slices.Compact(m.items)
}

// serveMembers opens the fields and methods that other code uses, and keeps a trait in scope for its callers.
func (m *symbolMove) serveMembers() {
	for _, item := range m.items {
		if !opensScope(item.Field("body")) || item.Is("function_item", "enum_item") || item.Field("trait").Exists() {
			continue
		}
		for _, member := range scopes.Of(item.Field("body")).Decls {
			if member.Space == markers || visibilityOf(member.Node).Text() == "pub" {
				continue
			}
			for _, token := range m.tokensMeaning(member) {
				m.refill()
				for _, image := range m.images(placeOf(token)) {
					if n := image.node(); !commentAround(n).Exists() && !m.moves(host(n)) {
						m.serveMember(member, item, n)
					}
				}
			}
		}
	}
	if slices.ContainsFunc(m.items, func(item node) bool { return item.Field("body").Is("ordered_field_declaration_list") }) {
		m.eachImage(m.source, func(_, n node, _ string, _ []sense) { m.openUnnamed(n) })
	}
}

func (m *symbolMove) serveMember(member *decl, owner, n node) {
	user := m.homeAfter(n)
	m.openDecl(member, user)
	trait := declOf(owner)
	if trait == nil {
		return
	}
	m.openDecl(trait, user)
	provided := m.providerOf(n, trait.Name)
	if owner.Is("trait_item") && declAt(n) == nil && !user.is(m.to) && (!provided.Exists() || provided == m.source) && m.solverAt(n).isInScope(trait) {
		m.addImport(moduleOf(n), conditionLead(conditionsOn(owner)), m.pathTo(m.to, user), trait.Ident.Text())
	}
}

// bringNeeds gives the items, in their new home, all that they saw in the old.
func (m *symbolMove) bringNeeds() {
	isMoved := func(d *decl) bool { return d.In(m.decls) }
	visit := func(token, n node, name string, senses []sense) {
		m.reanchor(token, n, isMoved)
		m.openUnnamed(n)
		for _, s := range senses {
			m.openFor(n, s.decls)
		}
		if found, ok := m.moduleNameOf(n, name, senses); ok && moduleOf(n) == m.source && !slices.ContainsFunc(found.decls, isMoved) {
			m.bringName(token, n, name, found)
		}
		m.bringTraitOf(n)
	}
	for _, item := range m.items {
		for attribute := range attributesOf(item) {
			m.eachImage(attribute, visit)
		}
		m.eachImage(item, visit)
		m.eachMacroName(item, visit, map[node]bool{})
	}
	for _, entry := range scopes.Of(m.source).Decls {
		if m.refill(); !useOf(entry.Node).Exists() {
			continue
		}
		target := m.broughtBy(entry)
		isCalled := slices.ContainsFunc(traitItems(entry, target), func(name string) bool {
			return slices.ContainsFunc(m.items, func(item node) bool { return spells(item, name) })
		})
		switch {
		case entry.Name == globName:
			if m.callsUnseen && !slices.ContainsFunc(target.decls, m.isOurs) {
				m.addImport(m.destination, conditionLead(conditionsOn(itemOf(entry))), m.spell(globPath(entry.Node), m.to), globName)
			}
		case isCalled && !slices.ContainsFunc(target.decls, m.isOurs), m.callsUnseen && m.mayBeUnseenTrait(entry, target):
			m.bringTrait(entry, target)
		}
	}
}

// eachMacroName visits the names that the bodies of our own macros put into an item.
func (m *symbolMove) eachMacroName(within node, visit func(token, n node, name string, senses []sense), seen map[node]bool) {
	for call := range callsIn(within) {
		for _, e := range m.fresh().expand(call) {
			if seen[e.top] {
				continue
			}
			seen[e.top] = true
			for n := range e.top.Walk(func(n node) bool { return !isTokenTree(n) }) {
				if by, _ := author(placeOf(n)); nameOf(n) != "" && by != nil && m.Listed(by.definition.Path()) {
					m.refill()
					visit(node{}, n, nameOf(n), m.sensesAt(placeOf(n), nameOf(n)))
				}
			}
			m.eachMacroName(e.top, visit, seen)
		}
	}
}

// there returns what a name means in the destination, apart from the preludes.
func (m *symbolMove) there(name string) (found meaning) {
	for _, space := range []binder.Space{types, values, macros} {
		if m.destination.Exists() {
			found = found.join(m.unalias(m.inList(m.destination, name, space, m.destination), space))
		}
	}
	if found.guessed && len(found.decls) == 0 && len(scopes.Of(m.destination).Named(name, itemSpaces)) == 0 {
		return meaning{}
	}
	return found.firm()
}

func agree(a, b meaning) bool {
	return slices.ContainsFunc(a.decls, func(d *decl) bool { return d.In(b.decls) }) || len(a.decls)+len(b.decls) == 0 && a.foreign == b.foreign && a.foreign != ""
}

// bringName imports a name or, where the destination has another use for it, spells its path.
func (m *symbolMove) bringName(token, n node, name string, found meaning) {
	if len(found.decls) > 0 && found.decls[0].Node.Is("macro_definition") && len(m.macroAbove(n, name)) > 0 {
		m.bringMacro(found.decls[0])
		return
	}
	if found.foreign == "a crate" && m.from.crate != m.to.crate && m.providerOf(n, name) != m.source {
		m.bringCrate(token, name)
		return
	}
	there, here := m.there(name), meaning{}
	for _, space := range []binder.Space{types, values, macros} {
		here = here.join(m.unalias(m.inList(m.source, name, space, m.source), space))
	}
	isPrelude := m.providerOf(n, name) != m.source && (len(here.decls) == 0 && (len(found.decls) > 0 || found.foreign == "a crate" || !here.exists()))
	if agree(there, here) && !isPrelude || isPrelude && !there.exists() {
		return
	}
	origins := []origin{{prefix: "std::result", clause: "Result"}}
	if spells(m.to.crate, "no_std") {
		origins[0].prefix = "core::result"
	}
	if !isPrelude {
		origins = m.originsOf(m.source, name, m.to, map[node]bool{})
	} else if name != "Result" {
		return // the proof reports the capture
	}
	isTaken := there.exists() || m.inPrelude(name, types, false).exists() && spells(m.destination, name)
	for _, o := range origins {
		original, _, _ := strings.Cut(o.clause, " as ")
		switch {
		case !isTaken:
			m.addImport(m.destination, o.lead, o.prefix, o.clause)
		case nameOf(token) == name && o.prefix != "" && len(origins) == 1 && !n.Parent().Is("shorthand_field_initializer") && original == name:
			m.replace(sourceOf(token).At(token.Start(), token.Start()), o.prefix+"::")
		case nameOf(token) == name && o.prefix != "" && len(origins) == 1:
			m.replace(token.Location(), o.prefix+"::"+original)
		}
	}
}

// bringCrate adapts the name of a crate for code that moves into the library.
func (m *symbolMove) bringCrate(token node, name string) {
	switch pkg := m.packageOf(m.to.crate); {
	case name == pkg.LibraryName() && token.Exists():
		m.replace(token.Location(), "crate")
	case name != "std" && name != "core" && !strings.HasPrefix(m.from.crate.Path(), path.Dir(pkg.Library())):
		m.object(provider.Blocked, "the library may not depend on "+name, token.Location())
	}
}

// bringMacro gives a macro a path, where the destination does not come after it in the text.
func (m *symbolMove) bringMacro(d *decl) {
	last := m.destination.LastChild()
	if !last.Exists() {
		_, parent := m.modItemsAlong(m.to)
		last = parent.ChildOfKind("mod_item")
	}
	switch {
	case !m.isOurs(d) || m.moves(host(d.Node)) || d.In(m.there(d.Name).decls) || last.Exists() && d.In(m.macroAbove(last, d.Name)):
	case hasAttribute(d.Node, "macro_export"):
		if len(m.to.names) > 0 {
			m.addImport(m.destination, "", m.pathTo(home{crate: m.from.crate}, m.to), d.Name)
		}
	case isExpanded(d.Node) || m.editionAt(d.Node) == "2015" || m.from.crate != m.to.crate:
		m.object(provider.Blocked, "the macro "+d.Name+"! would be out of sight", host(d.Ident).Location())
	default:
		if source := sourceOf(d.Node); !slices.ContainsFunc(scopes.Of(d.Scope).Named(d.Name, macros), func(e *decl) bool { return e.Kind == imported }) {
			m.replace(source.At(d.Node.End(), d.Node.End()), "\n"+source.Indent(d.Node.Start())+"pub(crate) use "+d.Name+";")
		}
		if home := m.homeAfter(d.Node); !home.is(m.to) {
			m.addImport(m.destination, "", m.pathTo(home, m.to), d.Name)
		}
	}
}

// bringTraitOf imports the trait that gives a call its method.
func (m *symbolMove) bringTraitOf(n node) {
	var found lookup
	if qualifier, _ := qualifierOf(n); n.Is("field_identifier") && callOf(n.Parent()).Exists() {
		found = m.memberOf(n.Parent())
	} else if n.Is("identifier") && !useOf(n).Exists() && m.isTypePath(qualifier) {
		found = m.associated(n, values)
	}
	isInherent := found.foreign != nil && found.foreign.Decl != nil && stdTypeHas(found.foreign.Decl.Name, nameOf(n), true)
	m.callsUnseen = m.callsUnseen || (found.unknown != "" || found.foreign != nil && !isInherent) && !isCapitalized(nameOf(n))
	for _, member := range found.members {
		if member.trait == nil || member.trait.Decl.In(m.decls) || m.isBoundMethod(n, member) {
			continue
		}
		trait := member.trait.Decl
		if !m.bringsTrait(m.source, trait) || m.destination.Exists() && m.bringsTrait(m.destination, trait) {
			continue
		}
		origins := m.originsOf(m.source, trait.Name, m.to, map[node]bool{})
		if m.isOurs(trait) && slices.Contains(m.cratesOf(trait.Node), m.from.crate) {
			m.openDecl(trait, m.to)
			origins = []origin{{"", m.pathTo(m.homeAfter(trait.Node), m.to), trait.Ident.Text()}}
		}
		m.importTrait(trait.Name, origins)
	}
}

// isBoundMethod reports whether a type parameter's own bound gives a member, which then needs no import.
func (m *symbolMove) isBoundMethod(n node, found member) bool {
	s := m.solverAt(n)
	return found.self.Form == binder.Parameter && len(s.boundsFitting(s.boundsOf(found.self), found.trait)) > 0
}

func (m *symbolMove) bringTrait(entry *decl, target meaning) {
	if !agree(m.there(entry.Name), target) {
		prefix, clause := m.spellImport(entry, m.to)
		m.importTrait(entry.Name, []origin{{conditionLead(conditionsOn(itemOf(entry))), prefix, clause}})
	}
}

// importTrait imports a trait without its name where that is taken.
func (m *symbolMove) importTrait(name string, origins []origin) {
	for _, o := range origins {
		original, _, _ := strings.Cut(o.clause, " as ")
		other := slices.IndexFunc(m.imports, func(i newImport) bool { return i.list == m.destination && i.clause == o.clause })
		switch {
		case other >= 0:
			continue
		case m.there(name).exists() && o.clause != globName:
			o.clause = original + " as _"
		}
		m.addImport(m.destination, o.lead, o.prefix, o.clause)
	}
}

// write copies the items, each with the cfgs that its old module gave it.
func (m *symbolMove) write(file, conditions string) {
	if conditions != "" {
		for i := range m.imports {
			if m.imports[i].list == m.destination {
				m.imports[i].lead = conditions + m.imports[i].lead
			}
		}
	}
	var parts []provider.Part
	source := sourceOf(m.source)
	for i, item := range m.items {
		span := commentedSpan(item)
		if source.EndsLine(span.End) {
			span.End = source.LineEnd(span.End)
		}
		if i > 0 {
			parts = append(parts, provider.Part{Text: "\n"})
		}
		lead := conditions
		if visibility := m.widened[item]; visibility != "" && span.Start == item.Start() { // a splice at the very edge would stay behind
			lead, span.Start = lead+visibility+" ", max(span.Start, visibilityOf(item).NextPart().Start())
			m.order = slices.DeleteFunc(m.order, func(n node) bool { return n == item })
		}
		parts = append(parts, provider.Part{Text: lead}, provider.Part{Copy: source.At(span.Start, span.End)}, provider.Part{Text: "\n"})
		m.patch.Splices = append(m.patch.Splices, source.Delete(commentedSpan(item)))
		m.followStrings(item, source.Path(), file)
		if m.becomesPublic(m.from, m.to) && slices.ContainsFunc(m.items, func(n node) bool { return visibilityOf(n).Text() == "pub" }) {
			m.listUndocumented(item)
		}
	}
	m.writeVisibility()
	imports := m.writeImports()
	m.patch.Splices = append(m.patch.Splices, m.placement(file, imports, parts))
	if items, _ := m.modItemsAlong(m.to); len(items) < len(m.to.names) {
		if m.staysPublic() {
			m.users = append(m.users, home{}) // other crates
		}
		m.declareModule(m.to, file, func(visibility string) []provider.Part {
			return []provider.Part{{Text: m.modLine(visibility, m.to.names[len(m.to.names)-1], m.decls[0].Name)}}
		})
	}
}

// staysPublic reports whether the items are part of a library's interface by their module's own path.
func (m *symbolMove) staysPublic() bool {
	items, _ := m.modItemsAlong(m.from)
	return slices.ContainsFunc(m.decls, func(d *decl) bool { return m.isPublished(append(slices.Clip(items), d)) })
}

// isPublished reports whether a path of items from the root of a library is public throughout.
func (m *move) isPublished(items []*decl) bool {
	return m.from.crate.Path() == m.packageOf(m.from.crate).Library() &&
		!slices.ContainsFunc(items, func(d *decl) bool { return visibilityOf(d.Node).Text() != "pub" })
}

// placement puts the items at the end of the file, but before its tests.
func (m *symbolMove) placement(file, imports string, parts []provider.Part) provider.Splice {
	if !m.destination.Exists() {
		return provider.Splice{Location: region{Path: file}, Parts: slices.Insert(parts, 0, provider.Part{Text: imports})}
	}
	source := sourceOf(m.destination)
	if last := m.destination.LastChild(); last.Field("body").Exists() && last.Is("mod_item") && hasAttribute(last, "cfg") && extentOf(last).Comments > 0 {
		start := source.LineStart(extentOf(last).Comments)
		return provider.Splice{Location: source.At(start, start), Parts: append(parts, provider.Part{Text: "\n"})}
	}
	return source.Append(1, parts...)
}
