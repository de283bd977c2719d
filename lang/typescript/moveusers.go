package typescript

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/typescript/internal/modules"
	"github.com/tenon-refactor/tenon/provider"
)

// readExports works out how the target will export what the source did.
func (m *symbolMove) readExports() error {
	for _, d := range m.declarations() {
		if statement := statementOf(d.Node); statement.HasToken("default") {
			m.takeDefault(d, statement)
		} else if d.In(exportsOf(m.from).byName[d.Name]) {
			m.exports[d.Name] = m.asExport(d.Name, d.Name)
		}
	}
	for _, name := range m.names {
		for _, use := range m.topLevelUses(m.from, name) {
			if key, isExport := exportKeyAt(use); isExport && !m.moves(use) {
				m.takeExport(name, key)
			}
		}
		if rivals := scopes.Of(m.to).Named(name, lexicalSpaces); len(rivals) > 0 && !m.isImportOfMoved(rivals[0]) {
			m.object(provider.Conflicting, []node{rivals[0].Ident}, "%s declares %s already", m.to.Path(), name)
		}
	}
	return nil
}

// exportKeyAt returns the name under which a use exports its value, if it does only that.
func exportKeyAt(use node) (string, bool) {
	unit, key := exportAt(use)
	switch specifier := use.Parent(); {
	case specifier.Is("export_specifier"):
		return cmp.Or(specifier.Field("alias"), use).Text(), true
	case unit.HasToken("default"):
		return "default", true
	}
	return key.Text(), isName(key)
}

func (m *symbolMove) asExport(name, local string) imported {
	return imported{name: name, local: local, typeOnly: isTypeName(m.from, local)}
}

// takeDefault keeps a default export one, unless the target has its own.
func (m *symbolMove) takeDefault(d *decl, statement node) {
	if m.exports["default"] = m.asExport("default", d.Name); len(exportsOf(m.to).byName["default"]) == 0 {
		return
	}
	m.exports["default"] = m.asExport(d.Name, d.Name)
	for part := range statement.Parts() {
		if part.Is("default") {
			m.splice(provider.Splice{Location: sourceOf(part).At(part.Start(), part.NextPart().Start())})
		}
	}
}

func (m *symbolMove) takeExport(local, key string) {
	if key == "default" && len(exportsOf(m.to).byName[key]) == 0 && !m.edit(m.to).commonJS {
		m.exports[key], m.trailer = m.asExport(key, local), append(m.trailer, "export default "+local)
		return
	}
	if key == local || key == "default" || m.edit(m.to).commonJS || len(exportsOf(m.to).byName[key]) > 0 {
		m.exports[key] = m.asExport(local, local)
		m.expose(m.to, local)
		return
	}
	keyword := "export "
	if m.exports[key] = m.asExport(key, local); m.exports[key].typeOnly {
		keyword += "type "
	}
	m.trailer = append(m.trailer, keyword+m.edit(m.to).style.braces(local+" as "+key))
}

func (m *symbolMove) isImportOfMoved(d *decl) bool {
	b, isImport := bindingNamed(d.Node.Root(), d.Name)
	return isImport && m.movedBehind(b) != ""
}

// movedBehind returns the moved name that a binding leads to, through any other modules.
func (m *symbolMove) movedBehind(b binding) string {
	if b.name == wholeNamespace {
		return ""
	}
	module := m.moduleNamed(b.entry, b.specifier)
	found := m.wholeOf(module, lexicalSpaces)
	if b.name != wholeRequired {
		found = m.exportOf(module, b.name, lexicalSpaces)
	}
	for _, d := range m.original(found, lexicalSpaces).decls {
		if value := memberValue(d); has(d, property) && value.Root() == m.from && slices.Contains(m.names, value.Text()) {
			return value.Text()
		} else if d.In(m.declarations()) {
			return d.Name
		}
	}
	return ""
}

// retargetUsers leads every user to the target. Where one cannot be, the source passes the name on.
func (m *symbolMove) retargetUsers() error {
	for _, d := range m.declarations() {
		if !exportsOf(m.from).offers(d) && !slices.ContainsFunc(slices.Collect(maps.Values(m.exports)), func(e imported) bool { return e.local == d.Name }) {
			continue
		}
		usage, err := m.finder.Uses(m.Context(), []provider.SymbolID{d.ID()})
		if err != nil {
			return err
		}
		for _, use := range usage.Bound {
			m.patch.Accounted = append(m.patch.Accounted, use.Location())
		}
		// What is uncertain in code finds the name where it was, if it is relayed.
		m.relayIfDoubted(usage)
	}
	m.retargetTarget()
	if len(m.exports) > 0 {
		if m.modules.IsEntryPoint(m.from.Path()) {
			m.relayAll()
		}
		for _, l := range m.loadersOf(m.from.Path()) {
			m.resolver = m.fork()
			m.retargetLoader(l)
		}
	}
	m.retargetSource()
	m.retargetMembers()
	return nil
}

func (m *symbolMove) relayIfDoubted(usage *provider.Usage) {
	for _, use := range usage.Uncertain {
		m.patch.Accounted = append(m.patch.Accounted, use.Location())
		m.relayAll()
	}
	for _, hazard := range usage.Hazards {
		// Names stay as they are, so only what embeds an import is of concern.
		if m.patch.Accounted = append(m.patch.Accounted, hazard.Location); hazard.Doubt == provider.EmbeddedSource || hazard.Doubt == provider.Unreadable {
			m.relayAll()
		}
	}
}

func (m *symbolMove) relayAll() {
	for name := range m.exports {
		m.relayed[name] = true
	}
}

// retargetTarget ends the target's own imports of what it will declare.
func (m *symbolMove) retargetTarget() {
	for _, b := range bindingsOf(m.to) {
		local := m.movedBehind(b)
		if local == "" {
			continue
		}
		m.edit(m.to).drop(b.entry)
		if b.passesOn && b.local == local {
			m.expose(m.to, local)
		} else if text := "export " + m.edit(m.to).style.braces(local+" as "+b.local); b.passesOn && !slices.Contains(m.trailer, text) && m.exports[b.local].name != b.local {
			m.trailer = append(m.trailer, text)
		}
		for _, use := range m.topLevelUses(m.to, b.local) {
			m.awaited = append(m.awaited, use)
			if key, isExport := exportKeyAt(use); isExport && key == local && use.Parent().Is("export_specifier") {
				m.edit(m.to).drop(use.Parent())
				m.expose(m.to, local)
			} else if isExport && key == local && m.edit(m.to).commonJS {
				m.exposed[m.to] = slices.DeleteFunc(m.exposed[m.to], func(name string) bool { return name == local })
			} else if !b.passesOn {
				m.respellUse(use, b.local, m.spelling(local))
			}
		}
	}
}

// retargetSource imports what the source still uses, and drops or relays its exports.
func (m *symbolMove) retargetSource() {
	edit := m.edit(m.from)
	specifier, reachable := m.specifierFor(m.after, m.from, m.to.Path(), nil, m.to)
	for _, name := range m.names {
		var remaining []node
		for _, use := range m.topLevelUses(m.from, name) {
			key, isExport := exportKeyAt(use)
			switch unit, _ := exportAt(use); {
			case m.moves(use):
			case !isExport || m.relayed[key] && edit.commonJS:
				remaining = append(remaining, use)
			case unit.Exists() && !unit.Parent().Is("object"):
				m.splice(deleteUnits([]node{unit})...)
			default:
				edit.drop(cmp.Or(unit, use.Parent()))
			}
		}
		if remaining != nil {
			m.checkWrites(scopes.Of(m.from).Named(name, lexicalSpaces)[0], remaining)
			edit.add(wish{imported: m.importOf(name, specifier)})
		}
	}
	passesAll := slices.ContainsFunc(exportsOf(m.from).stars, m.leadsToTarget)
	for _, key := range slices.Sorted(maps.Keys(m.relayed)) {
		if e := m.exports[key]; !edit.commonJS && (!passesAll || e.name != key || key == "default") {
			edit.add(wish{imported: imported{specifier: specifier, name: e.name, local: key, typeOnly: e.typeOnly, passesOn: true}})
		}
	}
	if !reachable && len(edit.wishes) > 0 {
		m.object(provider.Blocked, nil, "%s has no way to import %s", m.from.Path(), m.to.Path())
	}
	if !slices.ContainsFunc(m.units, m.staysExported) && len(m.exposed[m.to])+len(m.trailer) == 0 && !exportsOf(m.to).isESM && !edit.commonJS && m.names != nil {
		m.expose(m.to, m.names[0]) // or else the target would be a script
	}
}

// importOf returns the import of a moved name, which the target then must export.
func (m *symbolMove) importOf(local, specifier string) imported {
	w := imported{specifier: specifier, name: local, local: local, typeOnly: isTypeName(m.from, local) && m.marksTypes(m.from)}
	for _, key := range slices.Sorted(maps.Keys(m.exports)) {
		if m.exports[key].local == local {
			w.name = m.exports[key].name
			return w
		}
	}
	m.expose(m.to, local)
	return w
}

func (m *symbolMove) leadsToTarget(statement node) bool {
	specifier, _ := stringValue(statement.Field("source"))
	return m.leadsTo(statement, specifier, m.to.Path())
}

// retargetLoader adapts one place that loads the source.
func (m *symbolMove) retargetLoader(l link) {
	root := l.at.Root()
	specifier, ok := m.specifierFor(m.after, root, m.to.Path(), []modules.Model{{Specifier: l.text, Target: m.from.Path()}})
	own := slices.DeleteFunc(slices.Clone(bindingsOf(root)), func(b binding) bool { return !b.source.Span().Contains(l.Span) })
	switch {
	case isNamespace(l.at) && !slices.ContainsFunc(m.names, func(name string) bool { return strings.Contains(l.at.Text(), name) }):
	case l.kind == mockLink:
		m.doubt(locate(root, l.Span), provider.Reflection, "what this does to the module would no longer reach the moved code")
	case l.kind == pathLink || root == m.from:
	case !ok:
		m.relayAll()
	case len(own) > 0:
		for _, b := range own {
			m.retargetBinding(b, specifier)
		}
		m.keepLoading(l, own)
	case l.at.HasToken("*"):
		m.retargetBarrel(l.at, specifier)
	case !l.at.Is("import_statement"):
		m.retargetInline(l, specifier)
	}
}

// keepLoading goes on running the source's own code for a file that takes nothing from it any more.
func (m *symbolMove) keepLoading(l link, own []binding) {
	root := l.at.Root()
	loadsSource := func(w wish) bool { return !w.typeOnly && m.leadsTo(m.to, w.specifier, m.from.Path()) }
	if root == m.to || !runsCode(m.from) || !m.loadsAtOnce(l) || slices.ContainsFunc(m.edit(m.to).wishes, loadsSource) {
		return
	}
	stays := func(name string) bool { return m.exports[name].name == "" }
	for _, b := range own {
		if b.name != wholeNamespace && b.name != wholeRequired && stays(b.name) {
			return
		}
		for _, use := range m.topLevelUses(root, b.local) {
			if _, key := accessed(use.Parent()); stays(b.name) && stays(key.Text()) {
				return
			}
		}
	}
	m.edit(root).add(wish{imported{specifier: l.text}, binding{statement: own[0].statement}})
}

func (m *symbolMove) retargetBinding(b binding, specifier string) {
	root := b.entry.Root()
	e, moves := m.exports[b.name]
	switch {
	case b.name == wholeNamespace && b.passesOn:
		m.relayAll()
	case b.name == wholeNamespace || b.name == wholeRequired:
		m.retargetNamespace(b, specifier)
	case moves && root != m.to:
		w := wish{b.imported, b}
		w.specifier, w.name = specifier, e.name
		m.edit(root).drop(b.entry)
		m.edit(root).add(w)
	}
}

// retargetBarrel makes export * go on offering what moves.
func (m *symbolMove) retargetBarrel(statement node, specifier string) {
	root := statement.Root()
	passesAll := root == m.to || slices.ContainsFunc(exportsOf(root).stars, m.leadsToTarget)
	for _, key := range slices.Sorted(maps.Keys(m.exports)) {
		if e := m.exports[key]; key != "default" && len(exportsOf(root).byName[key]) == 0 && (!passesAll || e.name != key) {
			m.edit(root).add(wish{imported{specifier: specifier, name: e.name, local: key, typeOnly: e.typeOnly, passesOn: true}, binding{statement: statement}})
		}
	}
}

// retargetNamespace turns lib.name into a plain name, or into a member of a new namespace where that is taken.
func (m *symbolMove) retargetNamespace(b binding, specifier string) {
	root := b.entry.Root()
	for _, use := range m.topLevelUses(root, b.local) {
		access := use.Parent()
		object, key := accessed(access)
		name, _ := keyName(key)
		e, moves := m.exports[name]
		switch {
		case object != use && (roleAt(use) == provider.Call || roleAt(use) == provider.Extends):
		case object != use:
			m.relayAll()
		case !moves:
		case root == m.to:
			m.respellUse(access, access.Text(), m.spelling(e.local))
			m.awaited = append(m.awaited, access)
		case isAssigned(access) || !isName(key):
			m.relayed[name] = true
		case name == e.local && !strings.HasPrefix(access.Parent().Kind(), "jsx_") && isFree(root, name):
			m.splice(provider.Splice{Location: sourceOf(use).At(use.Start(), key.Start())})
			m.edit(root).add(wish{imported{specifier: specifier, name: e.name, local: name, typeOnly: b.typeOnly || e.typeOnly && m.marksTypes(root)}, binding{statement: b.statement}})
		default:
			w := wish{b.imported, binding{statement: b.statement}}
			w.specifier, w.local = specifier, namespaceName(root, m.to.Path())
			m.splice(provider.Replace(access.Location(), w.local+"."+e.name))
			m.edit(root).add(w)
		}
	}
}

// isFree reports whether a file neither declares a name nor looks it up.
func isFree(root node, name string) bool {
	for n := range occurrences(root, name) {
		if isLexicalUse(n) || declAt(n) != nil {
			return false
		}
	}
	return true
}

func namespaceName(root node, module string) string {
	name := strings.Map(func(r rune) rune {
		if isIdentifier("_" + string(r)) {
			return r
		}
		return -1
	}, stemOf(module))
	if !isIdentifier(name) {
		name = "moved"
	}
	for !isFree(root, name) || strings.Contains(reservedWords, " "+name+" ") {
		name += "Module"
	}
	return name
}

// retargetInline adapts import("m") and require("m") in the midst of code. It takes
// the new specifier if all that is taken from it moves.
func (m *symbolMove) retargetInline(l link, specifier string) {
	keys, known := keysTaken(l)
	moving := slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return m.exports[key].name == "" })
	switch {
	case !known:
		m.relayAll()
	case len(moving) > 0 && len(moving) == len(keys) && !slices.ContainsFunc(keys, func(key string) bool { return m.exports[key].name != key }):
		m.splice(provider.Replace(locate(l.at, l.Span), specifier))
	default:
		for _, key := range moving {
			m.relayed[key] = true
		}
	}
}

// keysTaken returns the exports that are read from a module where it is loaded, if those are all.
func keysTaken(l link) (keys []string, known bool) {
	if l.at.Is("comment") {
		rest, dotted := strings.CutPrefix(l.at.Text()[l.End+1-l.at.Start():], ").")
		return []string{rest[:max(strings.IndexFunc(rest, func(r rune) bool { return !isIdentifier("_" + string(r)) }), 0)]}, dotted
	}
	value := wrapped(l.at)
	if value.Parent().Is("await_expression") {
		value = wrapped(value.Parent())
	}
	pattern := value.Parent().Field("name")
	if _, key := accessed(value.Parent()); key.Text() == "then" && callee(value).Is("import") {
		pattern = patternOf(append(parameters(value.Parent().Parent().Field("arguments").Child(0)), node{})[0])
	} else if key.Exists() {
		name, _ := keyName(key)
		return []string{name}, true
	}
	if d := declAt(pattern); d != nil && !has(d, exported) {
		for _, use := range usesOf(d) {
			object, key := accessed(use.Parent())
			if keys = append(keys, key.Text()); object != use || !isName(key) {
				return nil, false
			}
		}
		return keys, true
	}
	for part := range pattern.Children() {
		keys = append(keys, patternKey(part))
	}
	return keys, value.Parent().Is("expression_statement") || pattern.Is("object_pattern") && !pattern.ChildOfKind("rest_pattern").Exists()
}
