package rust

import (
	"path"
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/lang/rust/internal/cargo"
	"github.com/tenon-refactor/tenon/provider"
)

// A module is known by its body: the root of its file, or the list between its
// braces. One file may be a module of several crates, so a path may have several
// meanings, which then change together.

type moduleMemos struct {
	bodies, modItems, lineages, crates binder.Memo[node, []node]
}

func isModule(n node) bool {
	if e := toppedBy(n); e != nil {
		return !e.call.Exists()
	}
	return n.Is("source_file") || n.Is("declaration_list") && n.Parent().Is("mod_item")
}

// moduleOf returns the module that n is or is in.
func moduleOf(n node) node {
	for n.Exists() && !isModule(n) {
		n = up(n)
	}
	return n
}

// maxForeignFile is the size past which a dependency's file is not worth its parse.
const maxForeignFile = 300 << 10

func (r resolver) read(name string) *provider.File {
	if strings.HasPrefix(name, stdDir) {
		return stdFiles()[name]
	}
	file, err := r.Read(name)
	if err != nil || len(file.Bytes()) > maxForeignFile && !r.Listed(file.Path()) {
		return nil
	}
	return file
}

func (r resolver) open(name string) node {
	file := r.read(name)
	if file == nil {
		return node{}
	}
	return r.SyntaxOf(file)
}

func (r resolver) packageOf(n node) *cargo.Package { return r.project.PackageOf(host(n).Path()) }

// isOurs reports whether a plan may change a declaration.
func (r resolver) isOurs(d *decl) bool { return r.Listed(host(d.Node).Path()) }

func (r resolver) isCrateRoot(name string) bool {
	if strings.HasPrefix(name, stdDir) {
		return name == stdRoot
	}
	return r.project.PackageOf(name).IsRoot(name)
}

// bodiesOf returns the bodies of a mod item, or of a crate's root itself.
func (r resolver) bodiesOf(item node) []node {
	if !item.Is("mod_item") {
		return []node{item}
	}
	if body := item.Field("body"); body.Exists() {
		return []node{body}
	}
	return r.bodies.Get(r.Task, item, nil, func() (bodies []node) {
		for _, name := range r.filesOf(item) {
			if root := r.open(name); root.Exists() {
				bodies = append(bodies, root)
			}
		}
		return bodies
	})
}

// pathSettings returns the files that #[path] gives a module, and whether one always applies.
func pathSettings(item node) (paths []string, always bool) {
	for _, setting := range settings(item, "path") {
		paths = append(paths, stringValue(setting.Next()))
		always = always || setting.Parent().Is("attribute")
	}
	return paths, always
}

// filesOf returns the files that `mod name;` loads.
func (r resolver) filesOf(item node) (files []string) {
	folders := r.foldersOf(moduleOf(item))
	explicit, always := pathSettings(item)
	for _, name := range explicit {
		bases := folders
		if moduleOf(item).Is("source_file") {
			bases = []string{path.Dir(host(item).Path())}
		}
		files = append(files, r.firstFile(bases, name)...)
	}
	if name := nameOf(item.Field("name")); !always {
		files = append(files, r.firstFile(folders, name+".rs", name+"/mod.rs")...)
	}
	return files
}

func (r resolver) firstFile(folders []string, names ...string) []string {
	for _, folder := range folders {
		for _, name := range names {
			if name = path.Join(folder, name); stdFiles()[name] != nil || r.IsFile(name) {
				return []string{name}
			}
		}
	}
	return nil
}

// foldersOf returns where a module's children may be, the likeliest first. Those
// of a.rs are in a/, unless a.rs is a crate's root or was loaded by #[path].
func (r resolver) foldersOf(module node) []string {
	if item := module.Parent(); item.Is("mod_item") {
		folders, name := r.foldersOf(moduleOf(item)), nameOf(item.Field("name"))
		if explicit, always := pathSettings(item); always {
			name = explicit[0]
			slices.Reverse(folders)
		}
		for i := range folders {
			folders[i] = path.Join(folders[i], name)
		}
		return folders
	}
	name := host(module).Path()
	switch beside, below := path.Dir(name), strings.TrimSuffix(name, ".rs"); {
	case path.Base(name) == "mod.rs":
		return []string{beside}
	case r.isCrateRoot(name):
		return []string{beside, below}
	default:
		return []string{below, beside}
	}
}

// modItemsOf returns the mod items that load a module.
func (r resolver) modItemsOf(module node) []node {
	if !module.Is("source_file") {
		if item := module.Parent(); item.Is("mod_item") {
			return []node{item}
		}
		return nil
	}
	return r.modItems.Get(r.Task, module, nil, func() (items []node) {
		name := module.Path()
		consider := func(item node) {
			if item.Is("mod_item") && !item.Field("body").Exists() && !slices.Contains(items, item) &&
				slices.ContainsFunc(r.filesOf(item), func(file string) bool { return r.read(file) == module.File() }) {
				items = append(items, item)
			}
		}
		stem := strings.TrimSuffix(path.Base(strings.TrimSuffix(name, "/mod.rs")), ".rs")
		r.modLines(r.likelyParents(name), stem, consider)
		if r.Listed(name) {
			for _, root := range r.filesQuoting("path", name) {
				for site := range r.Sites(root, "mod") {
					for _, image := range r.images(placeOf(site.Node)) {
						consider(image.node().Parent())
					}
				}
			}
		}
		if len(items) == 0 && !r.isCrateRoot(name) {
			for _, token := range r.hitsIn(r.regionOf(module), stem, isModLine) {
				for _, d := range r.declaredBy(token) {
					consider(d.Node)
				}
			}
		}
		return items
	})
}

func isModLine(before, after string) bool {
	return strings.HasSuffix(strings.TrimSuffix(before, " r#"), "mod") && strings.HasPrefix(after, ";")
}

// modLines visits the items `mod name;` of some files, with those that macros pass on.
func (r resolver) modLines(paths []string, name string, visit func(item node)) {
	for _, parent := range paths {
		if file := r.read(parent); file != nil && holds(file, name, isModLine) {
			for site := range r.Sites(r.SyntaxOf(file), name) {
				if isModLine(around(textOf(file), site.Span.Start, site.Span.End)) {
					for _, d := range r.declaredBy(site.Node) {
						visit(d.Node)
					}
				}
			}
		}
	}
}

// likelyParents returns the files whose mod lines load a file in the usual layouts.
func (r resolver) likelyParents(name string) (parents []string) {
	if strings.HasPrefix(name, stdDir) {
		return []string{stdRoot}
	}
	folder := path.Dir(strings.TrimSuffix(name, "/mod.rs"))
	parents = r.firstFile([]string{path.Dir(folder)}, path.Base(folder)+".rs", path.Base(folder)+"/mod.rs")
	for _, entry := range r.ReadDir(folder) {
		if sibling := path.Join(folder, entry); r.Owns(sibling) && r.isCrateRoot(sibling) {
			parents = append(parents, sibling)
		}
	}
	return slices.DeleteFunc(parents, func(parent string) bool { return parent == name })
}

// fellowModLines returns the mod lines that find the same file by the same name, as
// the tests of a package do with common/mod.rs.
func (r resolver) fellowModLines(d *decl) (lines []*decl) {
	byName := func(item node) bool {
		_, hasPath := pathSettings(item)
		return item.Is("mod_item") && !hasPath && nameOf(item.Field("name")) == d.Name
	}
	if !byName(d.Node) {
		return nil
	}
	for _, body := range r.bodiesOf(d.Node) {
		for _, item := range r.modItemsOf(body) {
			if byName(item) && declOf(item) != nil {
				lines = append(lines, declOf(item))
			}
		}
	}
	return lines
}

// parentsOf returns what super means in a module.
func (r resolver) parentsOf(module node) (parents []node) {
	for _, item := range r.modItemsOf(module) {
		parents = append(parents, moduleOf(item))
	}
	return parents
}

// lineageOf returns a module and all those around it.
func (r resolver) lineageOf(module node) []node {
	return r.lineages.Get(r.Task, module, nil, func() []node {
		lineage := []node{module}
		for _, parent := range r.parentsOf(module) {
			for _, outer := range r.lineageOf(parent) {
				if !slices.Contains(lineage, outer) {
					lineage = append(lineage, outer)
				}
			}
		}
		return lineage
	})
}

// cratesOf returns the roots of the crates that n is in. A file that no mod line
// loads counts as a root.
func (r resolver) cratesOf(n node) []node {
	module := moduleOf(n)
	return r.crates.Get(r.Task, module, nil, func() []node {
		return slices.DeleteFunc(slices.Clone(r.lineageOf(module)), func(m node) bool {
			return len(r.modItemsOf(m)) > 0 && (!m.Is("source_file") || !r.isCrateRoot(m.Path()))
		})
	})
}

// isOrphan reports whether n is in a file that no known crate loads.
func (r resolver) isOrphan(n node) bool {
	return !slices.ContainsFunc(r.cratesOf(n), func(root node) bool { return isExpanded(root) || r.isCrateRoot(root.Path()) })
}

func modulesMeaning(bodies []node) (m meaning) {
	for _, body := range bodies {
		m.decls = append(m.decls, binder.FileDecl(body, "crate"))
	}
	return m
}

// externCrate returns what a name means among the crates that code at a node can use.
func (r resolver) externCrate(at node, name string) meaning {
	switch name {
	case "std", "core", "alloc":
		return modulesMeaning([]node{r.open(stdRoot)})
	case "self":
		return modulesMeaning(r.cratesOf(at))
	}
	if isStd(at) {
		return meaning{}
	}
	pkg := r.packageOf(at)
	isOutsideLibrary := func(root node) bool { return root.Path() != pkg.Library() }
	if name != pkg.LibraryName() || !r.IsFile(pkg.Library()) || !slices.ContainsFunc(r.cratesOf(at), isOutsideLibrary) && !isSketched(at) {
		dependency, declared := pkg.Dependency(name)
		switch {
		case !declared && (name == "proc_macro" || name == "test"):
			return meaning{foreign: name}
		case !declared:
			return meaning{}
		case dependency.Package == nil:
			name = strings.ReplaceAll(dependency.PackageName, "-", "_")
			if known := r.knownCrate(name); known.exists() {
				return known
			}
			return meaning{foreign: name}
		}
		pkg = dependency.Package
	}
	root := r.open(pkg.Library())
	if !root.Exists() {
		return meaning{unknown: "the root of the crate " + name + " cannot be read"}
	}
	return modulesMeaning([]node{root})
}

// isVisible reports whether code in a module may name a declaration. With
// no module, it asks for any other crate.
func (r resolver) isVisible(d *decl, from node) bool {
	item := itemOf(d)
	modifier := item.ChildOfKind("visibility_modifier")
	limit := modifier.Child(0)
	if modifier.Exists() && !limit.Exists() || !modifier.Exists() && inheritsVisibility(d) {
		return true
	}
	homes := []node{moduleOf(item)}
	if homes[0] == from || !from.Exists() {
		return from.Exists()
	}
	switch limit.Kind() {
	case "", "self":
	case "super":
		homes = r.parentsOf(homes[0])
	default:
		homes = r.cratesOf(item)
	}
	return slices.ContainsFunc(r.lineageOf(from), func(m node) bool { return slices.Contains(homes, m) })
}

// inheritsVisibility reports whether a declaration needs no pub of its own.
func inheritsVisibility(d *decl) bool {
	owner := ownerOf(d.Node)
	return d.Offset == provider.WholeFile || d.Node.Is("enum_variant", "macro_definition") || isStd(d.Node) ||
		owner.Is("trait_item", "enum_variant") && d.Kind != provider.TypeParameter || isAssociated(d) && owner.Field("trait").Exists()
}
