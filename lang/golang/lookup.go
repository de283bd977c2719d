package golang

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"path"
	"slices"
	"strings"

	"golang.org/x/mod/module"

	"github.com/tenon-refactor/tenon/lang/golang/internal/modules"
	"github.com/tenon-refactor/tenon/lang/golang/internal/platform"
	"github.com/tenon-refactor/tenon/lang/golang/internal/skeleton"
	"github.com/tenon-refactor/tenon/lang/internal/xslices"
	"github.com/tenon-refactor/tenon/provider"
)

// A meaning is what a name is bound to. It is uncertain if it has a reason.
type meaning struct {
	declarations []*name
	// pkg is a file of the package that the name stands for.
	pkg      *header
	external string
	doubt    provider.Doubt
	reason   string
}

func (m meaning) isEmpty() bool { return m.declarations == nil && m.pkg == nil && m.external == "" }

func (m *meaning) merge(other meaning) {
	for _, n := range other.declarations {
		if !slices.Contains(m.declarations, n) {
			m.declarations = append(m.declarations, n)
		}
	}
	m.pkg, m.external = cmp.Or(m.pkg, other.pkg), cmp.Or(m.external, other.external)
	m.doubt, m.reason = cmp.Or(m.doubt, other.doubt), cmp.Or(m.reason, other.reason)
}

// An imported package, under the name that a file knows it by.
type imported struct {
	importSpec
	modules.Target
}

func (a *analysis) importsOf(h *header) []imported {
	return a.imports.Get(h, func() []imported { return a.resolveImports(modules.Folder{Dir: h.dir}, h.specs) })
}

func (a *analysis) resolveImports(from modules.Folder, specs []importSpec) []imported {
	all := make([]imported, len(specs))
	for i, spec := range specs {
		all[i] = imported{spec, a.resolver.Resolve(from, spec.path)}
	}
	return all
}

// localName returns the name that an import declares.
func (a *analysis) localName(i imported) string {
	if i.alias != "" {
		return i.alias
	}
	if i.Frozen && i.Main == "" {
		return conventionalName(i.path)
	}
	declared := a.packageNames.Get(i.Folder, func() string {
		if i.Frozen {
			return a.shelf.frozenName(i.Dir)
		}
		if files := a.importable(i.Dir); len(files) > 0 {
			return files[0].pkg
		}
		return ""
	})
	return cmp.Or(declared, conventionalName(i.path))
}

// conventionalName guesses the name of a package from its path.
func conventionalName(importPath string) string {
	prefix, _, _ := module.SplitPathVersion(importPath)
	base := strings.TrimPrefix(path.Base(prefix), "go-")
	if end := strings.IndexAny(base, ".-"); end > 0 {
		return base[:end]
	}
	return base
}

// importable returns the files that importing a folder brings in, under any build.
func (a *analysis) importable(dir string) []*header {
	if dir == "" {
		return nil
	}
	files := xslices.Filter(a.folder(dir), func(h *header) bool { return !h.isTest && !h.isScript && h.pkg != "" })
	if library := xslices.Filter(files, func(h *header) bool { return h.pkg != "main" && h.pkg != "documentation" }); library != nil {
		return library
	}
	return files
}

// declaredIn returns the declarations of a word in the package scopes of a folder.
func (a *analysis) declaredIn(dir, word string) []*name {
	return a.declared.Get(wordIn{dir, word}, func() (found []*name) {
		for _, h := range a.folder(dir) {
			if !h.holds(word) {
				continue
			}
			src := a.parse(h)
			for _, c := range src.chunks {
				for _, ident := range c.declares() {
					if ident.Name == word && word != "_" {
						found = append(found, src.nameOf(ident))
					}
				}
			}
		}
		return found
	})
}

// inPackage returns what a file's package declares under a word: several
// declarations if they are twins behind build constraints, or if they clash.
func (a *analysis) inPackage(h *header, word string) []*name {
	all := a.declaredIn(h.dir, word)
	if own := xslices.Filter(all, func(n *name) bool { return n.src.header == h }); h.isScript && own != nil {
		return own
	}
	return xslices.Filter(all, func(n *name) bool { return h.sees(n.src.header) })
}

// inScope resolves a name by the scopes around it.
func (a *analysis) inScope(n *name) meaning {
	switch {
	case n.local != nil && n.kind != "" && n.local != n:
		return meaning{declarations: []*name{n.local, n}}
	case n.local != nil:
		return meaning{declarations: []*name{n.local}}
	case n.kind == provider.Function && n.Name == "init":
		return meaning{declarations: []*name{n}}
	}
	// A file's imports do not shadow its package's names: they clash with them.
	m := meaning{declarations: a.inPackage(n.src.header, n.Name)}
	opaque := ""
	for _, spec := range a.importsOf(n.src.header) {
		switch {
		case spec.alias == "." && spec.Dir == "":
			opaque = spec.path
		case spec.alias == "." && n.IsExported():
			m.merge(a.exportedBy(n.src.header, spec, n.Name))
		case spec.alias == n.Name:
			m.merge(meaning{declarations: xslices.Filter(n.src.named(n.Name), func(other *name) bool { return other.kind == provider.Alias })})
		case a.localName(spec) == n.Name:
			m.merge(a.packageMeaning(spec))
		}
	}
	switch {
	case n.kind == "" && types.Universe.Lookup(n.Name) != nil && m.pkg == nil && !slices.ContainsFunc(m.declarations, n.alwaysSees):
		m.external = cmp.Or(m.external, predeclared+n.Name)
	case !m.isEmpty() || m.reason != "":
	case opaque != "" && n.IsExported():
		m.external = "a name from " + opaque
	default:
		m.doubt, m.reason = provider.UnresolvedImport, undeclared
	}
	return m
}

// alwaysSees reports whether a declaration is in every build that n is in. A min for
// old versions of Go is not.
func (n *name) alwaysSees(declaration *name) bool {
	own, other := n.src, declaration.src
	return (own.isTest || !other.isTest) && (other.rule == nil || platform.Equivalent(platform.And(own.rule, other.rule), own.rule))
}

const (
	undeclared  = "nothing in scope declares the name"
	predeclared = "the predeclared "
)

func isPredeclaredType(word string) bool {
	_, isType := types.Universe.Lookup(word).(*types.TypeName)
	return isType
}

func (a *analysis) packageMeaning(spec imported) meaning {
	if !spec.Frozen {
		if files := a.importable(spec.Dir); len(files) > 0 {
			return meaning{pkg: files[0]}
		}
	}
	return meaning{external: "the package " + spec.path}
}

// exportedBy returns what an imported package declares under a word, if anything.
func (a *analysis) exportedBy(from *header, spec imported, word string) (m meaning) {
	if spec.Frozen {
		if a.unit(a.keyOfImport(spec, from.build, unitKey{})).frozen.exports[word] {
			m.external = spec.path + "." + word
		}
		return m
	}
	pkg := a.localName(imported{importSpec{path: spec.path}, spec.Target})
	m.declarations = xslices.Filter(a.declaredIn(spec.Dir, word), func(n *name) bool {
		// An external test sees what the package's own test files add to it.
		return !n.src.isScript && n.src.pkg == pkg && (!n.src.isTest || from.isTest && from.dir == spec.Dir)
	})
	if spec.Copy && m.declarations != nil {
		return copied(spec)
	}
	return m
}

func copied(spec imported) meaning {
	return meaning{doubt: provider.UnresolvedImport, reason: "no go.mod or go.work says that " + spec.path + " is built from the repository's own folder"}
}

// qualifier returns the import that the p of p.name stands for.
func (a *analysis) qualifier(n *name) (imported, bool) {
	if base := n.src.nameOf(n.base); n.form == selected && base != nil && base.local == nil {
		for _, spec := range a.importsOf(n.src.header) {
			if a.localName(spec) == base.Name {
				return spec, true
			}
		}
	}
	return imported{}, false
}

// bySyntax resolves a name, unless that takes types.
func (a *analysis) bySyntax(n *name) (m meaning, ok bool) {
	switch n.form {
	case lexical:
		return a.inScope(n), true
	case member:
		return a.twins(n), true
	case keyed:
		return a.keyBySyntax(n)
	}
	spec, ok := a.qualifier(n)
	if !ok {
		return m, false
	}
	if spec.Frozen || spec.Dir == "" {
		return meaning{external: spec.path + "." + n.Name}, true
	}
	if m = a.exportedBy(n.src.header, spec, n.Name); m.isEmpty() && m.reason == "" {
		m = meaning{doubt: provider.UnresolvedImport, reason: spec.path + " does not declare the name"}
	}
	return m, true
}

// keyBySyntax resolves the key of T{key: 1} where T is declared as a struct.
func (a *analysis) keyBySyntax(key *name) (m meaning, ok bool) {
	base := key.src.nameOf(key.base)
	if base == nil {
		return m, false
	}
	named, _ := a.bySyntax(base)
	for _, declaration := range named.declarations {
		spec, isType := declaration.extent.(*ast.TypeSpec)
		if !isType || declaration.kind != provider.Struct || !key.IsExported() && declaration.src.dir != key.src.dir {
			return meaning{}, false
		}
		for _, field := range declaration.walked().names {
			if field.holder == spec.Type && field.Name == key.Name {
				m.merge(a.ofMember(field))
			}
		}
	}
	return m, !m.isEmpty()
}

// ofMember returns the meaning of a use of a field or method. An embedded field
// has no name of its own, so it means its type.
func (a *analysis) ofMember(n *name) meaning {
	m, _ := a.bySyntax(n)
	return m
}

// twins returns the declarations of a member's name in its type, under any build.
func (a *analysis) twins(n *name) meaning {
	return meaning{declarations: xslices.Filter(a.siblings(n), func(other *name) bool { return other.form == member })}
}

// siblings returns the members and embedded types of n's type that have its name.
func (a *analysis) siblings(n *name) []*name {
	if n.owner == "" {
		return xslices.Filter(n.walked().names, func(other *name) bool { return other.holder == n.holder && other.Name == n.Name || other == n })
	}
	return a.membersOf(n.src.header, a.definedName(n), n.Name)
}

// membersOf returns what the type called owner in a file's package declares under a word.
func (a *analysis) membersOf(h *header, owner, word string) []*name {
	return xslices.Filter(a.spelling(h.dir, word), func(n *name) bool {
		samePackage := n.src.header == h || h.sees(n.src.header) && !h.isScript
		return (n.form == member || n.isField()) && n.owner != "" && samePackage && a.definedName(n) == owner
	})
}

// maxAliases bounds a chain of aliases, which broken code can close into a loop.
const maxAliases = 10

// definedName returns the name of a member's type. A receiver may spell an alias.
func (a *analysis) definedName(n *name) string {
	owner := n.owner
	for i := 0; i < maxAliases && n.holder == nil; i++ {
		found := a.inPackage(n.src.header, owner)
		if len(found) != 1 {
			break
		}
		spec, ok := found[0].extent.(*ast.TypeSpec)
		if !ok || spec.Assign == token.NoPos || skeleton.BaseName(spec.Type) == nil {
			break
		}
		owner = skeleton.BaseName(spec.Type).Name
	}
	return owner
}

// findImporters maps each folder to the repository's folders that import it.
func (a *analysis) findImporters() map[string][]string {
	importers := map[string][]string{}
	for dir := range a.listed() {
		for _, h := range a.folder(dir) {
			for _, spec := range a.importsOf(h) {
				if !spec.Frozen && !slices.Contains(importers[spec.Dir], dir) {
					importers[spec.Dir] = append(importers[spec.Dir], dir)
				}
			}
		}
	}
	return importers
}

// importedBy returns the repository's folders that a package imports, at any remove.
func (a *analysis) importedBy(dir string) []string {
	return a.reached.Get(dir, func() []string {
		dirs := []string{dir}
		for i := 0; i < len(dirs); i++ {
			for _, h := range a.importable(dirs[i]) {
				for _, spec := range a.importsOf(h) {
					if a.isOwn(spec.Folder) && !slices.Contains(dirs, spec.Dir) {
						dirs = append(dirs, spec.Dir)
					}
				}
			}
		}
		return dirs[1:]
	})
}

// audience returns the files that can hold a value of a type declared beside one
// of the names: those of its folder, and of all that import it at any remove.
func (a *analysis) audience(names []*name) (files []*header) {
	var dirs []string
	seen := map[string]bool{}
	add := func(dir string) {
		if !seen[dir] {
			seen[dir], dirs = true, append(dirs, dir)
		}
	}
	for _, n := range names {
		add(n.src.dir)
	}
	for i := 0; i < len(dirs); i++ {
		for _, importer := range a.importers()[dirs[i]] {
			add(importer)
		}
	}
	slices.Sort(dirs)
	for _, dir := range dirs {
		files = append(files, a.folder(dir)...)
	}
	return files
}
