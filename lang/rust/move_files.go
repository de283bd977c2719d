package rust

import (
	"context"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/tenon-refactor/tenon/provider"
)

// A fileMove is the files that move, those that must go along included.
type fileMove struct {
	resolver
	patch  provider.Patch
	finder provider.Finder
	all    []provider.Move
}

// after returns where a file will be.
func (f *fileMove) after(name string) string {
	if i := slices.IndexFunc(f.all, func(m provider.Move) bool { return m.From == name }); i >= 0 {
		return f.all[i].To
	}
	return name
}

func (f *fileMove) imply(from, to string) {
	if f.after(from) == from && from != to && f.IsFile(from) {
		move := provider.Move{From: from, To: to}
		f.all, f.patch.Moves = append(f.all, move), append(f.patch.Moves, move)
	}
}

func moduleFolder(file string) string {
	return strings.TrimSuffix(strings.TrimSuffix(file, "/mod.rs"), ".rs")
}

// MoveFiles implements [provider.FileMover].
func (a *analysis) MoveFiles(ctx context.Context, query provider.MoveFilesQuery) (*provider.Patch, error) {
	f := &fileMove{resolver: a.resolver(ctx), finder: query.Finder, all: slices.Clone(query.Moves), patch: provider.Patch{CyclesAreSafe: true}}
	// A module's own file and the folder of its children go together.
	if from, to := query.Request.From, query.Request.To; f.IsDir(from) {
		if root := f.open(from + ".rs"); root.Exists() && len(f.modItemsOf(root)) > 0 {
			f.imply(from+".rs", to+".rs")
		}
	} else if root := f.open(from); f.Owns(from) && root.Exists() && loadsFiles(root) && f.isLoadedByName(root) {
		folder := moduleFolder(from) + "/"
		for _, name := range f.Files(func(name string) bool { return strings.HasPrefix(name, folder) }) {
			f.imply(name, moduleFolder(to)+"/"+name[len(folder):])
		}
	}
	for _, move := range f.all {
		if root := f.open(move.From); f.Owns(move.From) && root.Exists() {
			f.resolver = f.fresh()
			if err := f.follow(root, move.To); err != nil {
				return nil, err
			}
		}
	}
	f.followAllStrings()
	return &f.patch, ctx.Err()
}

func (f *fileMove) isLoadedByName(root node) bool {
	return slices.ContainsFunc(f.modItemsOf(root), func(item node) bool {
		explicit, _ := pathSettings(item)
		return len(explicit) == 0
	})
}

// follow keeps a file in its crate.
func (f *fileMove) follow(root node, to string) error {
	items := f.modItemsOf(root)
	if len(items) == 0 {
		f.followRoot(root.Path(), to)
	}
	for _, item := range items {
		if explicit, _ := pathSettings(item); len(explicit) > 0 && f.firstFile(f.foldersOf(moduleOf(item)), nameOf(item.Field("name"))+".rs") == nil {
			continue // followAllStrings sees to it
		}
		if !f.staysLoaded(item, root.Path(), to) {
			if err := f.moveModule(item, root, to); err != nil {
				return err
			}
		}
	}
	return nil
}

// followRoot adapts the path that a manifest gives for a crate's root.
func (f *fileMove) followRoot(from, to string) {
	pkg := f.project.PackageOf(from)
	manifest := f.read(path.Join(pkg.Dir, "Cargo.toml"))
	if manifest == nil || !pkg.IsRoot(from) || f.after(manifest.Path()) != manifest.Path() {
		return
	}
	spelt := manifest.Find(`"` + relative(pkg.Dir, from) + `"`)
	for _, span := range spelt {
		f.patch.Splices = append(f.patch.Splices, provider.Replace(region{Path: manifest.Path(), Span: span}, strconv.Quote(relative(pkg.Dir, to))))
	}
	if len(spelt) == 0 && !f.project.PackageOf(to).IsRoot(to) {
		f.patch.Objection = objection(provider.Blocked, "Cargo finds "+from+" by its place; give it a path in Cargo.toml first")
	}
}

// staysLoaded reports whether a mod line will find its file at the new place as it is.
func (f *fileMove) staysLoaded(item node, from, to string) bool {
	parent := host(item).Path()
	was, now := moduleFolder(parent), moduleFolder(f.after(parent))
	if f.isCrateRoot(parent) || !strings.HasPrefix(from, was+"/") {
		was, now = path.Dir(parent), path.Dir(f.after(parent))
	}
	return path.Ext(to) == ".rs" && relative(was, moduleFolder(from)) == relative(now, moduleFolder(to))
}

func relative(folder, target string) string {
	rel, err := filepath.Rel(folder, target)
	if err != nil {
		return target
	}
	return filepath.ToSlash(rel)
}

// moveModule gives a module the name and the parent that its new path implies.
func (f *fileMove) moveModule(item, root node, file string) error {
	d, parent := declOf(item), f.homeOf(item, node{})
	from := parent.child(item.Field("name").Text())
	to, ok := f.homeOfPath(file, parent.crate)
	m := f.newMove(from, to, nil)
	m.module, m.moves = item, func(n node) bool { return slices.Contains(m.lineageOf(moduleOf(n)), root) }
	switch {
	case isExpanded(item) || d == nil:
		m.object(provider.Unsupported, "a macro writes the module's mod line", host(item).Location())
	case !ok || to.crate != from.crate || from.contains(to):
		// The path says nothing that Rust can follow, so the module stays what it is.
		if ok && to.crate == from.crate && loadsFiles(root) && path.Base(file) != "mod.rs" {
			m.object(provider.BadRequest, file+" would be inside the module "+item.Field("name").Text()+" that moves; to rename the module, move its folder")
		} else if loadsFiles(root) && path.Base(file) != "mod.rs" || !moduleOf(item).Is("source_file") {
			m.object(provider.BadRequest, file+" cannot be a module of the crate")
		}
		line := `#[path = "` + relative(path.Dir(f.after(item.Path())), file) + "\"]\n" + sourceOf(item).Indent(item.Start())
		m.replace(sourceOf(item).At(item.Start(), item.Start()), line)
	default:
		usage, err := f.finder.Uses(f.Context(), []provider.SymbolID{d.ID()})
		if err != nil {
			return err
		}
		if len(usage.Members) > 1 && !slices.ContainsFunc(f.modItemsOf(root), func(other node) bool { return other != item }) {
			m.object(provider.Blocked, "another module stands for it under another cfg", item.Location())
		}
		m.relocate(d, root, usage, file)
		for _, use := range usage.Uncertain {
			if use.Doubt == provider.Reflection { // a path in a string, which followAllStrings adapts
				m.patch.Accounted = append(m.patch.Accounted, use.Location())
			}
		}
	}
	if f.patch.Objection == nil {
		f.patch.Objection = m.patch.Objection
	}
	for _, splice := range m.patch.Splices { // crates that share the file give the same edits
		if !slices.ContainsFunc(f.patch.Splices, func(s provider.Splice) bool {
			return s.Location == splice.Location && slices.Equal(s.Parts, splice.Parts)
		}) {
			f.patch.Splices = append(f.patch.Splices, splice)
		}
	}
	f.patch.Hazards = append(f.patch.Hazards, m.patch.Hazards...)
	f.patch.Accounted = append(f.patch.Accounted, m.patch.Accounted...)
	return nil
}

func (m *move) relocate(d *decl, root node, usage *provider.Usage, file string) {
	name, item, source := m.to.names[len(m.to.names)-1], d.Node, sourceOf(d.Node)
	if found, parent := m.modItemsAlong(m.to.parent()); len(found) == len(m.to.names)-1 {
		for _, other := range m.entries(parent, name, types).decls {
			if !useOf(other.Node).Exists() || !d.In(m.broughtBy(other).decls) {
				m.object(provider.Conflicting, "the new parent has a "+name+" already", host(other.Ident).Location())
			}
		}
	}
	m.retarget(d, usage, m.to.parent(), name)
	for _, inner := range m.filesUnder(root) {
		m.listPlaceMacros(inner)
	}
	if name != d.Ident.Text() {
		m.replace(d.Ident.Location(), name)
	}
	if m.to.parent().is(m.from.parent()) {
		return
	}
	lost := m.checkConditions(m.from.parent(), m.to.parent(), conditionsOn(item))
	for _, inner := range m.filesUnder(root) {
		m.eachImage(inner, m.keepSight)
		for module := range inner.Walk(func(n node) bool { return !isTokenTree(n) }) {
			if isModule(module) {
				m.keepTraits(module)
			}
		}
	}
	m.keepUnpublished(root, usage)
	m.writeVisibility()
	m.writeImports()
	span := commentedSpan(item)
	m.patch.Splices = append(m.patch.Splices, source.Delete(span))
	if items, _ := m.modItemsAlong(m.from); m.isPublished(items) {
		m.users = append(m.users, home{}) // other crates
	}
	m.declareModule(m.to, file, func(string) []provider.Part {
		keyword, visibility := item.Field("name").PreviousPart(), m.widened[item]
		if visibility == "" {
			visibility = visibilityOf(item).Text()
		}
		return []provider.Part{
			{Text: conditionLead(lost)}, {Copy: source.At(span.Start, item.Start())},
			{Text: strings.TrimPrefix(visibility+" ", " ")}, {Copy: source.At(keyword.Start(), span.End)},
		}
	})
}

// keepUnpublished narrows a module that its new parent would publish without the
// docs that the crate demands. If a pub use needs it public, they are listed instead.
func (m *move) keepUnpublished(root node, usage *provider.Usage) {
	if visibilityOf(m.module).Text() != "pub" || !m.becomesPublic(m.from.parent(), m.to.parent()) {
		return
	}
	listed := len(m.patch.Hazards)
	for _, inner := range m.filesUnder(root) {
		m.listUndocumented(inner)
	}
	isOffered := len(usage.Uncertain) > 0 || slices.ContainsFunc(m.imports, func(i newImport) bool { return strings.HasSuffix(i.lead, "pub ") })
	for _, use := range usage.Bound {
		n := m.open(use.Path).At(use.Start)
		isOffered = isOffered || tokenHolder(n).Is("macro_rule") || use.Role == provider.Import && (!useOf(n).Exists() || visibilityOf(useOf(n)).Text() == "pub") ||
			!slices.Contains(m.fresh().cratesOf(n), m.from.crate)
	}
	if len(m.patch.Hazards) > listed && !isOffered && !m.hasExportedAncestor() {
		m.patch.Hazards, m.widened[m.module] = m.patch.Hazards[:listed], "pub(crate)"
	}
}

// hasExportedAncestor reports whether a pub use may offer a module around the one that moves.
func (m *move) hasExportedAncestor() bool {
	return len(m.pathsWhere("pub", func(_, after string) bool {
		statement, _, _ := strings.Cut(after, ";")
		return strings.HasPrefix(after, "use") && slices.ContainsFunc(m.from.parent().names, func(name string) bool { return strings.Contains(statement, name) })
	})) > 0
}

// filesUnder returns a module's file and those of its descendants.
func (r resolver) filesUnder(root node) []node {
	files := []node{root}
	for i := 0; i < len(files); i++ {
		for _, entry := range importsIn(files[i]) {
			if entry.Kind != provider.Module {
				continue
			}
			for _, body := range r.bodiesOf(entry.Node) {
				if !slices.Contains(files, body) {
					files = append(files, body)
				}
			}
		}
	}
	return files
}

// keepSight lets a name in a module that moves see what it saw as a child of its old parents.
func (m *move) keepSight(token, n node, name string, senses []sense) {
	if modifier := n.Enclosing("visibility_modifier"); modifier.Exists() {
		escapes := n.Is("super") && m.homeAfter(n).is(m.to) && !m.to.parent().contains(m.from.parent()) || modifier.HasToken("in")
		if escapes && !isExpanded(n) {
			m.replace(modifier.Location(), "pub(crate)")
		}
		return
	}
	m.reanchor(token, n, func(d *decl) bool { return d.Node == m.module })
	m.openUnnamed(n)
	user := m.homeAfter(n)
	for _, s := range senses {
		m.openFor(n, s.decls)
		for _, d := range s.decls {
			if d.Node.Is("mod_item") && d.Node != m.module && m.isOurs(d) {
				m.widen(d.Node, user)
			}
		}
	}
	var outer []node
	if qualifier, _ := qualifierOf(n); qualifier.Exists() && !m.isTypePath(qualifier) {
		for _, owner := range m.path(qualifier).decls {
			outer = append(outer, m.listsOf(owner)...)
		}
	} else if _, ok := m.moduleNameOf(n, name, senses); ok && !m.providerOf(n, name).Exists() {
		outer = m.outerGlobbed(moduleOf(n))
	}
	for _, list := range outer {
		if m.Listed(host(list).Path()) && !m.moves(host(list)) {
			m.keepImportsOf(list, n, name, user)
		}
	}
}

// keepImportsOf replaces, or opens, the private import of an old parent that a name was reached through.
func (m *move) keepImportsOf(list, n node, name string, user home) {
	qualifier, _ := qualifierOf(n)
	own := m.entries(list, name, itemSpaces).decls
	for _, entry := range m.hiddenImports(list, user) {
		gives := entry.Name == name || entry.Name == globName && len(own) == 0 &&
			len(m.within(m.globSource(entry.Node), name, types, list).decls)+len(m.within(m.globSource(entry.Node), name, values, list).decls) > 0
		switch {
		case !gives || slices.ContainsFunc(m.broughtBy(entry).decls, func(d *decl) bool { return d.Node == m.module && entry.Name == name }):
		case qualifier.Exists():
			m.widen(useOf(entry.Node), user)
			for _, d := range m.broughtBy(entry).decls {
				m.openDecl(d, home{crate: user.crate})
			}
		default:
			for _, o := range m.originsOf(list, name, user, map[node]bool{}) {
				m.addImport(moduleOf(n), o.lead, o.prefix, o.clause)
			}
		}
	}
}

// hiddenImports returns the imports of a list that a user will not see.
func (m *move) hiddenImports(list node, user home) []*decl {
	return slices.DeleteFunc(slices.Clone(scopes.Of(list).Decls), func(entry *decl) bool {
		use := useOf(entry.Node)
		return !use.Exists() || reach(visibilityOf(use), m.homeAfter(use), user) == ""
	})
}

// outerGlobbed returns the old parents whose names a module that moves takes with a glob.
func (m *move) outerGlobbed(module node) []node {
	return slices.DeleteFunc(slices.Clone(m.lineageOf(module)), func(list node) bool {
		return m.moves(host(list)) || !m.globsReach(module, list, map[node]bool{})
	})
}

// keepTraits imports the traits that a module had in scope by the private imports of its old parents.
func (m *move) keepTraits(module node) {
	user := m.homeAfter(module)
	for _, list := range m.outerGlobbed(module) {
		for _, entry := range m.hiddenImports(list, user) {
			m.refill()
			target, lead := m.broughtBy(entry), conditionLead(conditionsOn(itemOf(entry)))
			isCalled := slices.ContainsFunc(traitItems(entry, target), func(name string) bool { return spells(module, name) })
			switch {
			case entry.Name == globName:
				if source := globPath(entry.Node); !slices.ContainsFunc(target.decls, m.isOurs) || source.Text() == "prelude" {
					m.addImport(module, lead, m.spell(source, user), globName)
				}
			case (isCalled || m.mayBeUnseenTrait(entry, target)) && (entry.Name == "_" || len(m.entries(module, entry.Name, types).decls) == 0):
				prefix, clause := m.spellImport(entry, user)
				m.addImport(module, lead, prefix, clause)
			}
		}
	}
}

// followAllStrings adapts the paths in #[path] and include macros, whichever end of them moves.
func (f *fileMove) followAllStrings() {
	var names []string
	for _, move := range f.all {
		names = append(names, move.From)
		for _, keyword := range []string{"path", "include", "include_str", "include_bytes"} {
			for _, root := range f.filesQuoting(keyword, move.From) {
				names = append(names, root.Path())
			}
		}
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		if !f.Owns(name) {
			continue
		}
		for _, literal := range pathStrings(f.open(name)) {
			was, now := path.Dir(name), path.Dir(f.after(name))
			if module := literal.Enclosing("mod_item"); module.Exists() && literal.Enclosing("attribute").Child(0).Text() == "path" {
				was = f.foldersOf(module.Field("body"))[0]
				now = path.Join(moduleFolder(f.after(name)), relative(moduleFolder(name), was))
			}
			target := path.Join(was, stringValue(literal))
			if text := relative(now, f.after(target)); path.Join(now, stringValue(literal)) != f.after(target) {
				f.patch.Splices = append(f.patch.Splices, provider.Replace(region{Path: name, Span: literalSpan(literal)}, text))
			}
		}
	}
}

// followStrings adapts the paths in an item that moves to another file.
func (m *move) followStrings(item node, from, to string) {
	for _, literal := range pathStrings(item) {
		if path.Dir(from) != path.Dir(to) {
			m.replace(region{Path: from, Span: literalSpan(literal)}, relative(path.Dir(to), path.Join(path.Dir(from), stringValue(literal))))
		}
	}
}

// pathStrings returns the strings under a node that name a file from the folder of their own.
func pathStrings(within node) (literals []node) {
	for n := range within.Walk(func(n node) bool { return !isString(n) }) {
		if !isString(n) || path.IsAbs(stringValue(n)) {
			continue
		}
		macro := lastSegment(n.Parent().PreviousPart().PreviousPart()).Text()
		isIncluded := n.Parent().PreviousPart().Kind() == "!" && slices.Contains([]string{"include", "include_str", "include_bytes"}, macro)
		if isIncluded || n.Previous().Text() == "path" && annotated(n.Enclosing("attribute")).Is("mod_item") {
			literals = append(literals, n)
		}
	}
	return literals
}
