package typescript

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/typescript/internal/modules"
	"github.com/tenon-refactor/tenon/provider"
)

// exportName returns a name by which a file exports one of its own top-level names.
func exportName(root node, local string) (name string, ok bool) {
	table := exportsOf(root)
	for _, d := range scopes.Of(root).Named(local, lexicalSpaces) {
		if d.In(table.byName[local]) {
			return local, true
		} else if statementOf(d.Node).HasToken("default") {
			name = "default"
		}
	}
	for use := range occurrences(root, local) {
		unit, key := exportAt(use)
		switch specifier := use.Parent(); {
		case name == local || !isLexicalUse(use) || !meansTopLevel(use):
		case specifier.Is("export_specifier") && !isTypeUse(use):
			name = cmp.Or(specifier.Field("alias"), use).Text()
		case isName(key):
			name = key.Text()
		case unit.HasToken("default"):
			name = "default"
		case unit.Exists() && !key.Exists():
			name = wholeRequired
		}
	}
	return name, name != ""
}

func isTypeName(root node, name string) bool {
	decls := scopes.Of(root).Named(name, lexicalSpaces)
	return len(decls) > 0 && !slices.ContainsFunc(decls, func(d *decl) bool { return d.Space&valueSpace != 0 })
}

// marksTypes reports whether a file says import type, or must.
func (r *resolver) marksTypes(root node) bool {
	return !isJavaScript(root) && (r.modules.KeepsImports(root.Path()) || slices.ContainsFunc(bindingsOf(root), func(b binding) bool { return b.typeOnly }))
}

// specifierFor returns how a file would name a target: like the first model that
// works, or else like the other imports of the given files.
func (r *resolver) specifierFor(after *modules.Resolver, root node, target string, models []modules.Model, like ...node) (string, bool) {
	for _, b := range bindingsOf(root) {
		if r.leadsTo(root, b.specifier, target) {
			return b.specifier, true
		}
	}
	given := len(models)
	for _, file := range append([]node{root}, like...) {
		for _, b := range bindingsOf(file) {
			if targets := r.modules.Locate(file.Path(), b.specifier); targets != nil && r.Listed(targets[0]) && r.Owns(targets[0]) && r.modules.SamePackage(file.Path(), targets[0]) {
				models = append(models, modules.Model{Specifier: b.specifier, Target: targets[len(targets)-1]})
			}
		}
	}
	// A browser needs extensions too, which only the files' importers show.
	isLoadedWithExtension := func(file node) bool {
		return slices.ContainsFunc(r.loadersOf(file.Path()), func(l link) bool {
			return l.kind == moduleLink && modules.IsRelative(l.text) && path.Ext(l.text) == ".js" && exportsOf(l.at.Root()).isESM
		})
	}
	plain := modules.Model{Specifier: "./_"}
	if r.modules.NeedsExtensions(root.Path()) || models == nil && slices.ContainsFunc(append([]node{root}, like...), isLoadedWithExtension) {
		plain.Specifier += ".js"
	}
	for i, model := range append(models, plain) {
		// A relative path leads into another package only where one did before.
		specifier, ok := after.Spell(root.Path(), target, model)
		if ok && (i < given || !modules.IsRelative(specifier) || after.SamePackage(root.Path(), target)) {
			return specifier, true
		}
	}
	return "", false
}

// wishFor returns the import by which another file gets what a top-level name means at home.
func (r *resolver) wishFor(home node, name string, into node, after *modules.Resolver) (w wish, ok bool) {
	b, isImport := bindingNamed(home, name)
	if !isImport {
		w.local, w.typeOnly = name, isTypeName(home, name) && (r.marksTypes(into) || r.marksTypes(home))
		exportedAs, isExported := exportName(home, name)
		w.specifier, ok = r.specifierFor(after, into, home.Path(), nil, home)
		w.name = cmp.Or(exportedAs, name)
		return w, ok && isExported
	}
	w = wish{b.imported, b}
	w.specifier, ok = r.respecify(after, home.Path(), into, b.specifier)
	return w, ok
}

// respecify returns the specifier that means in a file what another means at a path.
func (r *resolver) respecify(after *modules.Resolver, from string, into node, specifier string) (string, bool) {
	targets := r.modules.Locate(from, specifier)
	switch {
	case targets == nil && modules.IsRelative(specifier):
		return rebased(specifier, path.Dir(into.Path()), path.Join(path.Dir(from), specifier)), true
	case targets == nil || !r.Listed(targets[0]) && !modules.IsRelative(specifier):
		return specifier, true
	}
	target := targets[len(targets)-1]
	if slices.Contains(after.Locate(into.Path(), specifier), target) && !slices.ContainsFunc(bindingsOf(into), func(b binding) bool { return r.leadsTo(into, b.specifier, target) }) {
		return specifier, true
	}
	return r.specifierFor(after, into, target, []modules.Model{{Specifier: specifier, Target: target}})
}

// supplyNeeds gives the moved text, in the target, what it had in the source.
func (m *symbolMove) supplyNeeds() error {
	for _, d := range scopes.Of(m.from).Decls {
		var uses []node
		for _, unit := range m.units {
			uses = append(uses, m.topLevelUses(unit, d.Name)...)
			if comment := docOf(unit); comment.Exists() {
				uses = append(uses, m.topLevelUses(comment, d.Name)...)
			}
		}
		if uses != nil && !slices.Contains(m.names, d.Name) && scopes.Of(m.from).Named(d.Name, lexicalSpaces)[0] == d {
			m.supply(d, uses)
		}
	}
	for _, l := range linksOf(m.from) {
		if m.moves(l.at) {
			m.carryLink(l)
		} else if isBareImport(l) && slices.ContainsFunc(m.declarations(), func(d *decl) bool { return !isTypeName(m.from, d.Name) }) {
			m.carryBareImport(l)
		}
	}
	for _, unit := range m.units {
		m.checkPlace(unit)
	}
	return nil
}

func (m *symbolMove) supply(d *decl, uses []node) {
	b, isImport := bindingNamed(m.from, d.Name)
	if isImport && m.supplyFromTarget(b, uses) {
		return
	}
	if has(d, documented) {
		m.supplyDocumented(d)
		return
	}
	w, ok := m.wishFor(m.from, d.Name, m.to, m.after)
	if !isImport {
		m.checkWrites(d, uses)
		if !ok && w.specifier != "" {
			ok = true
			m.expose(m.from, d.Name)
			if wholes := exportsOf(m.from).wholes; wholes != nil && !m.edit(m.from).commonJS {
				m.object(provider.Blocked, wholes, "%s exports one value, so it cannot export %s too", m.from.Path(), d.Name)
			}
		}
	}
	own, isTaken := bindingNamed(m.to, d.Name)
	switch {
	case !ok:
		m.object(provider.Blocked, uses[:1], "%s has no way to import %s", m.to.Path(), d.Name)
	case isTaken && m.bringsSame(own, w, d):
		if own.typeOnly && slices.ContainsFunc(uses, func(use node) bool { return !isTypeUse(use) }) {
			m.edit(m.to).drop(own.entry)
			m.edit(m.to).add(w)
		} else if !has(d, relay) || !has(declAt(own.ident), relay) {
			// Two aliases of one thing are two declarations, so this one must count as the new home of both.
			m.splice(provider.Replace(own.ident.Location(), own.local))
		}
	case len(scopes.Of(m.to).Named(d.Name, lexicalSpaces)) > 0:
		m.object(provider.Conflicting, []node{scopes.Of(m.to).Named(d.Name, lexicalSpaces)[0].Ident}, "the moved code needs %s, which means something else in %s", d.Name, m.to.Path())
	default:
		m.edit(m.to).add(w)
	}
}

// supplyDocumented gives the target a JSDoc type of the source.
func (m *symbolMove) supplyDocumented(d *decl) {
	specifier, ok := m.specifierFor(m.after, m.to, m.from.Path(), nil, m.from)
	if quote := m.edit(m.to).style.quote; ok && len(scopes.Of(m.to).Named(d.Name, typeSpace)) == 0 {
		m.splice(sourceOf(m.to).Insert(topOfCode(m.to), "/** @import { "+d.Name+" } from "+quote+specifier+quote+" */\n"))
	}
}

// bringsSame reports whether an import of the target gives what a name of the source means.
func (m *symbolMove) bringsSame(own binding, w wish, d *decl) bool {
	if own.specifier == w.specifier && own.name == w.name {
		return true
	}
	here := m.original(m.follow([]*decl{declAt(own.ident)}, lexicalSpaces), lexicalSpaces)
	return slices.ContainsFunc(m.original(m.follow([]*decl{d}, lexicalSpaces), lexicalSpaces).decls, func(there *decl) bool { return there.In(here.decls) })
}

// supplyFromTarget handles an import of what the target itself declares.
func (m *symbolMove) supplyFromTarget(b binding, uses []node) bool {
	isDirect := m.leadsTo(m.from, b.specifier, m.to.Path())
	localOf := func(found meaning) *decl {
		for _, d := range m.original(found, lexicalSpaces).decls {
			if d.Scope == m.to && d.Ident.Exists() && !has(d, property) {
				return d
			}
		}
		return nil
	}
	own := localOf(m.follow([]*decl{declAt(b.ident)}, lexicalSpaces))
	if own == nil && !isDirect {
		return false
	}
	for _, use := range uses {
		local, text := own, use
		if _, key := accessed(use.Parent()); own == nil && key.Exists() && !b.isNamed() {
			local, text = localOf(m.exportOf(meaning{decls: []*decl{moduleDecl(m.to)}}, key.Text(), lexicalSpaces)), use.Parent()
		}
		if local == nil {
			return false // it is only passed on there, and the target may import from itself
		}
		if statement := topStatement(local.Node); statement.End() > m.needed.End() && !isHoistedStatement(statement) {
			m.needed = statement
		}
		if text == use {
			m.respellUse(use, b.local, local.Name)
		} else {
			m.respellUse(text, text.Text(), local.Name)
		}
	}
	return true
}

// respellUse puts a top-level name in place of a use, unless something nearer has that name.
func (m *symbolMove) respellUse(use node, old, name string) {
	keepsBinding := slices.ContainsFunc(scopes.Of(use.Root()).Named(old, lexicalSpaces), func(d *decl) bool { return has(d, relay) })
	switch scope := declaringScope(use, name, lexicalSpaces); {
	case old == name && keepsBinding || isTag(use):
	case use.Is("comment"):
		for _, hit := range use.File().Find(old) {
			if docTagAt(use, hit.Start).typeSpan.Contains(hit) {
				m.splice(provider.Replace(locate(use, hit), name))
			}
		}
	case old == name: // it ceases to mean an alias
		m.splice(provider.Replace(use.Location(), name))
	case scope.Exists() && !scope.Is("program"):
		m.object(provider.Conflicting, []node{use}, "%s would have to be called %s, which is taken here", use.Text(), name)
	case use.Is("shorthand_property_identifier"):
		m.splice(sourceOf(use).Insert(use.End(), ": "+name))
	case use.Parent().Is("export_specifier") && !use.Parent().Field("alias").Exists():
		m.splice(provider.Replace(use.Location(), name+" as "+use.Text()))
	default:
		m.splice(provider.Replace(use.Location(), name))
	}
}

// checkWrites objects to a variable that would be assigned through an import. CommonJS imports a copy.
func (m *symbolMove) checkWrites(d *decl, remote []node) {
	if m.edit(m.from).commonJS {
		remote = m.topLevelUses(m.from, d.Name)
	}
	if writes := slices.DeleteFunc(slices.Clone(remote), func(use node) bool { return !isAssigned(use) }); len(writes) > 0 {
		m.object(provider.Conflicting, writes, "%s is assigned here, and an import of it could not be; move it together with the code that uses it", d.Name)
	}
}

func isBareImport(l link) bool {
	return l.at.Is("import_statement") && l.at.Child(0).Is("string") || callee(l.at).Text() == "require" && l.at.Parent().Parent().Is("program") && l.at.Parent().Is("expression_statement")
}

// carryBareImport has the target load what the source loads for its effect, since the moved code may rely on that.
func (m *symbolMove) carryBareImport(l link) {
	specifier, ok := m.respecify(m.after, m.from.Path(), m.to, l.text)
	if ok && !m.leadsTo(m.from, l.text, m.to.Path()) && !slices.ContainsFunc(linksOf(m.to), func(own link) bool { return own.text == specifier }) {
		m.edit(m.to).add(wish{imported: imported{specifier: specifier}})
	}
}

// carryLink adapts a specifier inside the moved text.
func (m *symbolMove) carryLink(l link) {
	at, from, to := locate(m.from, l.Span), path.Dir(m.from.Path()), path.Dir(m.to.Path())
	text, ok := l.text, from == to
	if l.kind == pathLink {
		text, ok = rebased(l.text, to, path.Join(from, l.text)), true
	} else if l.kind != computedLink {
		text, ok = m.respecify(m.after, m.from.Path(), m.to, l.text)
	}
	if !ok {
		m.doubt(at, provider.UnresolvedImport, "this path would start from another folder")
	} else if text != l.text {
		m.splice(provider.Replace(at, text))
	}
}

// checkPlace lists what means something else in another file.
func (m *symbolMove) checkPlace(unit node) {
	var uses []node
	if path.Dir(m.from.Path()) != path.Dir(m.to.Path()) {
		uses = placeUses(unit)
	}
	for _, word := range []string{"exports", "module", "__filename"} {
		for n := range occurrences(unit, word) {
			if isLexicalUse(n) && !declaringScope(n, word, valueSpace).Exists() && !ownExportAt(n).Exists() {
				uses = append(uses, n)
			}
		}
	}
	for _, n := range uses {
		m.doubt(n.Location(), provider.Unproven, "%s would mean the new file's own", n.Text())
	}
}

// checkEffects reports code that would run at another time, or never.
func (m *symbolMove) checkEffects() {
	isLoaded := slices.ContainsFunc(m.edit(m.from).wishes, func(w wish) bool { return !w.typeOnly })
	for _, unit := range m.units {
		if !hasEffects(unit) || unit.Is("expression_statement") {
			continue
		}
		if m.patch.Effects = append(m.patch.Effects, unit.Location()); !isLoaded && len(m.exports) == 0 {
			m.doubt(unit.Location(), provider.Unproven, "this runs when its file is loaded, and nothing would load it for that")
		}
	}
}

// cyclesAreSafe reports whether no module on a cycle through the target uses another
// of them as it loads. The order in which they load then makes no difference.
func (m *symbolMove) cyclesAreSafe() bool {
	if m.edit(m.to).commonJS {
		return false
	}
	graph := map[string][]string{}
	for queue := []string{m.to.Path(), m.from.Path()}; len(queue) > 0; queue = queue[1:] {
		if _, known := graph[queue[0]]; !known {
			graph[queue[0]] = m.loadedBy(queue[0])
			queue = append(queue, graph[queue[0]]...)
		}
	}
	cycle := map[string]bool{m.to.Path(): true, m.from.Path(): true}
	for size := 0; size < len(cycle); {
		size = len(cycle)
		for name, targets := range graph {
			if slices.ContainsFunc(targets, func(target string) bool { return cycle[target] }) {
				cycle[name] = true
			}
		}
	}
	return !slices.ContainsFunc(slices.Collect(maps.Keys(cycle)), func(name string) bool { return m.usesAtLoad(m.Syntax(name), cycle) })
}

// loadedBy returns the files that a file loads now, and those that it will.
func (m *symbolMove) loadedBy(name string) (targets []string) {
	if root := m.Syntax(name); root.Exists() {
		for _, edge := range m.importEdges(root) {
			if !edge.Deferred {
				targets = append(targets, edge.Targets...)
			}
		}
	}
	for root, edit := range m.edits {
		for _, w := range edit.wishes {
			if root.Path() == name && !w.typeOnly {
				targets = append(targets, m.after.Locate(name, w.specifier)...)
			}
		}
	}
	return slices.DeleteFunc(targets, func(target string) bool { return target != m.to.Path() && !m.Listed(target) })
}

// usesAtLoad reports whether a module, as it loads, may read what one of the files gives it.
func (m *symbolMove) usesAtLoad(root node, files map[string]bool) bool {
	for n := range evaluated(root) {
		if !isLexicalUse(n) || isDeferred(n) || isTypeUse(n) || n.Parent().Is("export_specifier") || n.Enclosing("import_statement").Exists() || !meansTopLevel(n) {
			continue
		}
		b, isImport := bindingNamed(root, n.Text())
		crosses := root == m.from && m.moves(n) != slices.Contains(m.names, n.Text())
		switch value := scopes.Of(root).Named(n.Text(), lexicalSpaces)[0]; {
		case isImport:
			if slices.ContainsFunc(m.modules.Locate(root.Path(), b.specifier), func(name string) bool { return files[name] }) {
				return true
			}
		case crosses:
			return true
		case hasEffects(topStatement(n)) && (strings.Contains(value.Node.Text(), "=>") || strings.Contains(value.Node.Text(), "(")):
			return true // it may be a function, and be called
		}
	}
	return false
}
