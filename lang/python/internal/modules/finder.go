// Package modules finds the files that Python's import statements name, without
// running an interpreter.
package modules

import (
	"context"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/tenon-refactor/tenon/provider"
)

// IsSource reports whether a path is a Python module or stub.
func IsSource(name string) bool { return slices.Contains(extensions, path.Ext(name)) }

// AnySource selects every module and stub.
var AnySource = &provider.Filter{Match: IsSource}

var extensions = []string{".py", ".pyi", ".pyw"}

// A Module is where an import leads. The zero value is a module that was not found.
type Module struct {
	// Files are its source and its stub. A namespace package has neither.
	Files []string
	// Dirs are the folders that hold its submodules.
	Dirs []string
	// Guessed is set where nothing shows that the files are on the import path.
	Guessed bool
}

// Exists reports whether the module was found.
func (m Module) Exists() bool { return len(m.Files)+len(m.Dirs) > 0 }

// A Finder resolves imports in one snapshot. It is safe for concurrent use.
type Finder struct {
	snapshot *provider.Snapshot
	// Sources lists the repository's Python files.
	Sources func() []string

	configured func() []string
	installed  func() []string
	topLevel   func() map[string][]string
	found      sync.Map // lookup to Module
}

type lookup struct{ dir, name string }

// NewFinder returns a Finder, which reads nothing until it is asked.
func NewFinder(snapshot *provider.Snapshot) *Finder {
	f := &Finder{snapshot: snapshot}
	f.Sources = sync.OnceValue(func() []string {
		paths, _ := snapshot.Select(context.Background(), "", AnySource) // with no word, nothing can fail
		return paths
	})
	f.configured = sync.OnceValue(f.configuredRoots)
	f.installed = sync.OnceValue(f.installedRoots)
	f.topLevel = sync.OnceValue(f.indexTopLevel)
	return f
}

// Find resolves a module name, such as "a.b" or "..c", for the file that imports it.
func (f *Finder) Find(importer, name string) Module {
	key := lookup{path.Dir(importer), name}
	stored, ok := f.found.Load(key)
	if !ok {
		stored, _ = f.found.LoadOrStore(key, f.find(key.dir, name))
	}
	module, _ := stored.(Module)
	return module
}

func (f *Finder) find(dir, name string) Module {
	rest := strings.TrimLeft(name, ".")
	if dots := len(name) - len(rest); dots > 0 {
		dir = path.Join(dir, strings.Repeat("../", dots-1))
		return f.descend(Module{Files: f.filesAt(path.Join(dir, "__init__")), Dirs: []string{dir}}, rest)
	}
	top, rest, _ := strings.Cut(name, ".")
	// Which folders are on the path is not known for certain, so a package that
	// lacks the submodule gives way to a namesake that has it.
	for _, find := range []func(dir, top string) Module{f.onPath, f.elsewhere, f.Installed} {
		if module := f.descend(find(dir, top), rest); module.Exists() {
			return module
		}
	}
	return Module{}
}

func (f *Finder) descend(module Module, dotted string) Module {
	for name := range strings.SplitSeq(dotted, ".") {
		if name != "" {
			module = f.Submodule(module, name)
		}
	}
	return module
}

// Submodule returns a module of a package.
func (f *Finder) Submodule(parent Module, name string) Module {
	module := f.search(parent.Dirs, name)
	module.Guessed = parent.Guessed
	return module
}

// search follows the interpreter: the first package or module wins, and failing
// those, all the bare folders of that name make one namespace package.
func (f *Finder) search(roots []string, name string) (namespace Module) {
	for _, root := range roots {
		base := path.Join(root, name)
		isDir := f.snapshot.IsDir(base)
		if isDir {
			if files := f.filesAt(path.Join(base, "__init__")); len(files) > 0 {
				return Module{Files: files, Dirs: []string{base}}
			}
		}
		if files := f.filesAt(base); len(files) > 0 {
			return Module{Files: files}
		}
		if isDir && !IsStandard(name) && !slices.Contains(namespace.Dirs, base) {
			namespace.Dirs = append(namespace.Dirs, base)
		}
	}
	return namespace
}

func (f *Finder) filesAt(base string) (files []string) {
	for _, extension := range extensions {
		if f.snapshot.IsFile(base + extension) {
			files = append(files, base+extension)
		}
	}
	return files
}

// Of returns the module that a file is part of.
func (f *Finder) Of(file string) Module {
	base := strings.TrimSuffix(file, path.Ext(file))
	module := Module{Files: f.filesAt(base)}
	if path.Base(base) == "__init__" {
		module.Dirs = []string{path.Dir(base)}
	}
	return module
}

// Name returns the last part of the name that a file is imported by.
func Name(file string) string {
	name := strings.TrimSuffix(path.Base(file), path.Ext(file))
	if name == "__init__" {
		return path.Base(path.Dir(file))
	}
	return name
}

func (f *Finder) isPackage(dir string) bool { return len(f.filesAt(path.Join(dir, "__init__"))) > 0 }

// onPath looks in the folders around the importer that are not packages, and in
// those that the project's configuration names.
func (f *Finder) onPath(dir, top string) Module {
	var roots []string
	for ; ; dir = path.Dir(dir) {
		if !f.isPackage(dir) {
			roots = append(roots, dir)
			if src := path.Join(dir, "src"); !f.isPackage(src) {
				roots = append(roots, src)
			}
		}
		if dir == path.Dir(dir) {
			break
		}
	}
	if top == path.Base(f.snapshot.Root()) && f.isPackage(".") {
		return Module{Files: f.filesAt("__init__"), Dirs: []string{"."}}
	}
	module := f.search(slices.Concat(roots, f.configured(), []string{"."}), top)
	if len(module.Files) == 0 && module.Exists() && len(f.elsewhere(dir, top).Files) > 0 {
		return Module{} // a project's folder is often named after the package inside it
	}
	return module
}

// elsewhere looks in the rest of the repository, as in a monorepo whose packages
// are installed for development, or a script that extends sys.path.
func (f *Finder) elsewhere(dir, top string) Module {
	if IsStandard(top) {
		return Module{}
	}
	if sibling := f.search([]string{dir}, top); len(sibling.Files) > 0 {
		// A script in a package sees its neighbours; an imported module does not.
		if !f.Installed(dir, top).Exists() {
			sibling.Guessed = true
			return sibling
		}
	}
	roots := f.topLevel()[top]
	module := f.search(roots, top)
	if len(module.Files) > 0 {
		roots = slices.DeleteFunc(slices.Clone(roots), func(root string) bool { return len(f.search([]string{root}, top).Files) == 0 })
	}
	if len(roots) > 1 && len(module.Files) > 0 {
		module = Module{Guessed: true}
		for _, root := range roots {
			other := f.search([]string{root}, top)
			module.Files, module.Dirs = append(module.Files, other.Files...), append(module.Dirs, other.Dirs...)
		}
	}
	if len(roots) == 1 && len(module.Dirs) == 0 && path.Base(roots[0]) != "src" {
		if f.Installed(dir, top).Exists() {
			return Module{}
		}
		module.Guessed = true
	}
	return module
}

// indexTopLevel maps each name that could be imported to the folders that would
// have to be on the path.
func (f *Finder) indexTopLevel() map[string][]string {
	packages := map[string]bool{}
	for _, file := range f.Sources() {
		if strings.HasPrefix(path.Base(file), "__init__.") {
			packages[path.Dir(file)] = true
		}
	}
	index := map[string][]string{}
	for _, file := range f.Sources() {
		entry := strings.TrimSuffix(file, path.Ext(file))
		for ; entry != "."; entry = path.Dir(entry) {
			if root, name := path.Dir(entry), path.Base(entry); !packages[root] && !slices.Contains(index[name], root) {
				index[name] = append(index[name], root)
			}
		}
	}
	return index
}

// Installed looks for a top-level module in the standard library and among the
// installed packages.
func (f *Finder) Installed(dir, top string) Module {
	if path.IsAbs(dir) {
		if module := f.search([]string{f.rootOf(dir)}, top); len(module.Files) > 0 {
			return module
		}
	}
	return f.search(f.installed(), top)
}

func (f *Finder) rootOf(dir string) string {
	for f.isPackage(dir) && dir != path.Dir(dir) {
		dir = path.Dir(dir)
	}
	return dir
}
