package rust

import (
	"path"
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/provider"
)

// A home is a module by its path from the root of a crate. It need not exist yet.
type home struct {
	crate node
	names []string
}

func (h home) child(names ...string) home { return home{h.crate, slices.Concat(h.names, names)} }

func (h home) parent() home { return home{h.crate, h.names[:max(len(h.names)-1, 0)]} }

func (h home) contains(other home) bool {
	return h.crate == other.crate && len(other.names) >= len(h.names) && slices.Equal(h.names, other.names[:len(h.names)])
}

func (h home) is(other home) bool { return h.contains(other) && len(h.names) == len(other.names) }

// homeOf returns the module that n is or is in. Of several, it prefers that in a given crate.
func (r resolver) homeOf(n, crate node) home {
	var h home
	for h.crate = moduleOf(n); h.crate != crate && len(h.names) < maxExpansionDepth; {
		items := r.modItemsOf(h.crate)
		if len(items) == 0 {
			break
		}
		item := items[max(0, slices.IndexFunc(items, func(item node) bool { return slices.Contains(r.cratesOf(item), crate) }))]
		h = home{moduleOf(item), slices.Insert(h.names, 0, item.Field("name").Text())}
	}
	return h
}

// modItemsAlong returns the mod items that lead to a home as far as it exists, and the module that they reach.
func (r resolver) modItemsAlong(h home) (items []*decl, reached node) {
	reached = h.crate
	for _, name := range h.names {
		decls := r.entries(reached, strings.TrimPrefix(name, "r#"), types).decls
		i := slices.IndexFunc(decls, func(d *decl) bool { return d.Node.Is("mod_item") && len(r.bodiesOf(d.Node)) > 0 })
		if i < 0 {
			break
		}
		items, reached = append(items, decls[i]), r.bodiesOf(decls[i].Node)[0]
	}
	return items, reached
}

// homeOfPath returns the module that a file would be by its path, in a crate or in the library beside it.
func (r resolver) homeOfPath(file string, crate node) (home, bool) {
	if root := r.open(file); root.Exists() && !r.isOrphan(root) {
		return r.homeOf(root, crate), true
	}
	pkg := r.project.PackageOf(file)
	for _, root := range []node{crate, r.open(pkg.Library())} {
		rest, under := strings.CutPrefix("./"+file, strings.TrimSuffix("./"+path.Dir(root.Path()), "/.")+"/")
		if !under || !root.Exists() || r.packageOf(root) != pkg || path.Ext(file) != ".rs" || pkg.IsRoot(file) && path.Dir(file) != path.Dir(root.Path()) ||
			slices.Contains(pkg.NamedRoots(), file) {
			continue
		}
		h := home{root, strings.Split(strings.TrimSuffix(strings.TrimSuffix(rest, "/mod.rs"), ".rs"), "/")}
		return h, !slices.ContainsFunc(h.names, func(name string) bool { return r.whyInvalid(&decl{Node: root}, name) != "" })
	}
	return home{}, false
}

// conditionsOf returns the cfg attributes under which a home exists.
func (r resolver) conditionsOf(h home) (conditions []string) {
	items, _ := r.modItemsAlong(h)
	for _, item := range items {
		conditions = append(conditions, conditionsOn(item.Node)...)
		for _, body := range r.bodiesOf(item.Node) {
			for inner := range body.Children() {
				if inner.Is("inner_attribute_item") && inner.Child(0).Child(0).Text() == "cfg" {
					conditions = append(conditions, "#["+inner.Child(0).Text()+"]")
				}
			}
		}
	}
	return conditions
}

func conditionsOn(item node) (conditions []string) {
	for attribute := range attributesOf(item) {
		if attribute.Child(0).Text() == "cfg" {
			conditions = append(conditions, attribute.Parent().Text())
		}
	}
	return conditions
}

// crateName returns how code in one crate names another, or "".
func (r resolver) crateName(user, used node) string {
	if user == used {
		return "crate"
	}
	ours, theirs := r.packageOf(user), r.packageOf(used)
	if used.Path() != theirs.Library() {
		return ""
	}
	if ours == theirs {
		return theirs.LibraryName()
	}
	for _, dependency := range ours.Dependencies() {
		if dependency.Package == theirs {
			return dependency.Name
		}
	}
	return ""
}

// declareModule adds the mod lines and the files that lead to a new home. line
// writes the last of them, given its visibility.
func (m *move) declareModule(h home, file string, line func(visibility string) []provider.Part) {
	items, parent := m.modItemsAlong(h.parent())
	parts := line(m.modVisibility(h))
	folder := path.Dir(strings.TrimSuffix(file, "/mod.rs"))
	for missing := h.parent(); len(missing.names) > len(items); missing, folder = missing.parent(), path.Dir(folder) {
		name := folder + "/mod.rs"
		if !m.usesModFiles(h.crate) {
			name = folder + ".rs"
		}
		m.patch.Splices = append(m.patch.Splices, provider.Splice{Location: region{Path: name}, Parts: append(parts, provider.Part{Text: "\n"})})
		parts = []provider.Part{{Text: m.modLine(m.modVisibility(missing), path.Base(folder), h.names[len(missing.names)])}}
	}
	if isExpanded(parent) {
		m.object(provider.Unsupported, "a macro writes the module that would hold it")
		return
	}
	m.patch.Splices = append(m.patch.Splices, m.insertion(parent, "mod_item", parts))
}

// modLine documents a public module in a crate whose lints ask for that.
func (m *move) modLine(visibility, name, content string) string {
	line := visibility + "mod " + name + ";"
	if visibility == "pub " && m.wantsDocs() {
		return "/// The home of `" + content + "`.\n" + line
	}
	return line
}

func (m *move) wantsDocs() bool {
	manifest := m.read(path.Join(m.packageOf(m.to.crate).Dir, "Cargo.toml"))
	return spells(m.to.crate, "missing_docs") || manifest != nil && strings.Contains(textOf(manifest), "missing_docs")
}

// listUndocumented lists what lacks docs in code that the move makes part of a library's interface.
func (m *move) listUndocumented(code node) {
	isOpen := func(n node) bool { return !n.Is("block") && !isTokenTree(n) && !n.Field("trait").Exists() }
	for n := range code.Walk(isOpen) {
		d := declOf(n)
		if d != nil && !isLexical(d) && d.Kind != provider.Macro && !isDocumented(n) && (visibilityOf(n).Text() == "pub" || inheritsVisibility(d)) {
			m.patch.Hazards = append(m.patch.Hazards, provider.Hazard{
				Location: d.Ident.Location(), Doubt: provider.Unproven, Reason: d.Name + " would become public, and the crate's lints ask for its docs",
			})
		}
	}
}

// becomesPublic reports whether code goes from a private module to a public one, in a crate that wants docs.
func (m *move) becomesPublic(from, to home) bool {
	was, _ := m.modItemsAlong(from)
	now, _ := m.modItemsAlong(to)
	return len(now) == len(to.names) && m.isPublished(now) && !m.isPublished(was) && m.wantsDocs()
}

// usesModFiles reports whether a crate's folders have a mod.rs rather than a file beside them.
func (m *move) usesModFiles(crate node) bool {
	folder := path.Dir(crate.Path())
	return path.Base(folder) != "src" || !slices.ContainsFunc(m.ReadDir(folder), func(entry string) bool {
		return m.IsDir(path.Join(folder, entry)) && m.IsFile(path.Join(folder, entry+".rs"))
	})
}

// insertion puts a line after the last mod line or the first run of uses in a list, or else before its first item.
func (m *move) insertion(list node, kind string, parts []provider.Part) provider.Splice {
	var last, first node
	for _, item := range operands(list) {
		isAlike := item.Is(kind) && !item.Field("body").Exists() && !slices.Contains(conditionsOn(item), "#[cfg(test)]")
		if isAlike && (kind == "mod_item" || !first.Exists()) {
			last = item
		} else if !first.Exists() && !item.Is("extern_crate_declaration", "shebang") && (!item.Is("mod_item") || item.Field("body").Exists()) &&
			(kind == "use_declaration" || !item.Is("macro_definition")) {
			first = item
		}
	}
	source, text := sourceOf(list), func(s string) []provider.Part { return []provider.Part{{Text: s}} }
	at := func(offset int, before, after string) provider.Splice {
		return provider.Splice{Location: source.At(offset, offset), Parts: slices.Concat(text(before), parts, text(after))}
	}
	switch {
	case last.Exists() && source.EndsLine(last.End()) && source.NextLine(last.End()) > source.LineEnd(last.End()):
		return at(source.NextLine(last.End()), source.Indent(last.Start()), "\n")
	case last.Exists():
		return at(last.End(), "\n"+source.Indent(last.Start()), "")
	case first.Exists() && source.StartsLine(commentedSpan(first).Start):
		return at(source.LineStart(commentedSpan(first).Start), source.Indent(first.Start()), "\n\n")
	case first.Exists():
		return at(commentedSpan(first).Start, "", " ")
	case list.Is("source_file"):
		return source.Append(1, slices.Concat(parts, text("\n"))...)
	}
	return at(list.End()-1, " ", " ")
}
