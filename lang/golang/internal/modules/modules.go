// Package modules finds the folder that an import path means, from go.mod,
// go.work and vendor folders. It runs nothing and downloads nothing.
package modules

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"
	"golang.org/x/mod/semver"

	"github.com/tenon-refactor/tenon/lang/golang/internal/memo"
	"github.com/tenon-refactor/tenon/provider"
)

// A Folder holds a package. The zero value is that of a package that is missing.
type Folder struct {
	Dir string
	// Frozen folders never change: those of GOROOT and of the module cache.
	Frozen bool
	// Main is the folder of the module whose requirements give a frozen package
	// its dependencies. The standard library needs none.
	Main string
}

// Unsafe stands for the package unsafe, which the compiler provides.
var Unsafe = Folder{Dir: "<unsafe>", Frozen: true}

// A Target is what an import path means.
type Target struct {
	Folder
	// Copy is set where Folder is the repository's, but the importer is built
	// with a published or vendored copy of it, or with no go.mod to tell.
	Copy bool
	// Ungenerated is set for a missing package of one of the repository's modules.
	Ungenerated bool
}

// A Resolver resolves the imports of one snapshot.
type Resolver struct {
	snapshot  *provider.Snapshot
	toolchain func() Toolchain
	local     func() []*mainModule
	modules   memo.Map[string, *mainModule]
	targets   memo.Map[question, Target]
}

type question struct {
	main *mainModule
	path string
}

// A mainModule is a module whose go.mod decides what imports mean.
type mainModule struct {
	dir, path string
	// places says where each module path lies: a folder if Version is empty.
	places map[string]module.Version
	vendor string
}

// NewResolver returns a resolver, which calls toolchain on first need.
func NewResolver(snapshot *provider.Snapshot, toolchain func() Toolchain) *Resolver {
	r := &Resolver{snapshot: snapshot, toolchain: toolchain}
	r.local = sync.OnceValue(func() (all []*mainModule) {
		for _, name := range snapshot.Files(func(name string) bool { return path.Base(name) == "go.mod" && !IsVendored(name) }) {
			if m := r.moduleOf(path.Dir(name)); m != nil {
				all = append(all, m)
			}
		}
		slices.SortStableFunc(all, func(a, b *mainModule) int { return len(b.path) - len(a.path) })
		return all
	})
	return r
}

// IsVendored reports whether a file is in a package under a vendor folder.
func IsVendored(name string) bool { return strings.Contains("/"+path.Dir(name), "/vendor/") }

// Resolve returns what an import path means in a folder.
func (r *Resolver) Resolve(from Folder, importPath string) Target {
	var main *mainModule
	switch {
	case importPath == "C":
		return Target{}
	case importPath == "unsafe":
		return Target{Folder: Unsafe}
	case from.Frozen && from.Main == "":
		if !isStandard(importPath) {
			importPath = "vendor/" + importPath
		}
		return r.standard(importPath)
	case from.Frozen:
		main = r.moduleOf(from.Main)
	case modfile.IsDirectoryPath(importPath):
		return Target{Folder: Folder{Dir: r.join(from.Dir, importPath)}}
	default:
		dir, _, _ := strings.Cut("/"+from.Dir, "/vendor/")
		main = r.moduleOf(path.Clean(strings.TrimPrefix(dir, "/")))
	}
	target := r.targets.Get(question{main, importPath}, func() Target { return r.resolve(main, importPath) })
	if target.Dir == "" && from.Frozen {
		return r.requiredBy(from, importPath)
	}
	return target
}

func isStandard(importPath string) bool {
	first, _, _ := strings.Cut(importPath, "/")
	return !strings.Contains(first, ".")
}

func (r *Resolver) standard(importPath string) Target {
	if root := r.toolchain().Root; root != "" {
		return Target{Folder: Folder{Dir: path.Join(root, "src", importPath), Frozen: true}}
	}
	return Target{}
}

func (r *Resolver) resolve(main *mainModule, importPath string) Target {
	if main != nil && main.path == "std" && r.snapshot.IsDir(path.Join(main.dir, importPath)) {
		return Target{Folder: Folder{Dir: path.Join(main.dir, importPath)}}
	}
	if isStandard(importPath) {
		if target := r.standard(importPath); holdsGo(target.Dir) {
			return target
		}
	}
	if main == nil {
		return r.guess(importPath)
	}
	target := r.required(main, importPath)
	if vendored := path.Join(main.vendor, importPath); main.vendor != "" && r.snapshot.IsDir(vendored) {
		if target.Dir == "" || target.Frozen {
			return Target{Folder: Folder{Dir: vendored}}
		}
		target.Copy = true
	}
	if target.Dir == "" || target.Frozen {
		for _, m := range r.local() {
			if rest, ok := under(importPath, m.path); ok && r.snapshot.IsDir(path.Join(m.dir, rest)) {
				return Target{Folder: Folder{Dir: path.Join(m.dir, rest)}, Copy: true}
			} else if ok && target.Dir == "" {
				target.Ungenerated = true
			}
		}
	}
	return target
}

// required looks in the modules that main requires, the longest path first.
func (r *Resolver) required(main *mainModule, importPath string) Target {
	for prefix := importPath; prefix != "." && prefix != "/"; prefix = path.Dir(prefix) {
		place, ok := main.places[prefix]
		rest := importPath[min(len(prefix), len(importPath)):]
		switch dir := path.Join(place.Path, rest); {
		case !ok:
		case place.Version == "" && r.snapshot.IsDir(dir):
			return Target{Folder: Folder{Dir: dir}}
		case place.Version != "":
			if dir := r.cached(place, rest); dir != "" {
				return Target{Folder: Folder{Dir: dir, Frozen: true, Main: main.dir}}
			}
		}
	}
	return Target{}
}

// requiredBy reads a dependency's own go.mod: before Go 1.17, the main module
// did not list all that it needs.
func (r *Resolver) requiredBy(from Folder, importPath string) Target {
	root := from.Dir
	for !strings.Contains(path.Base(root), "@") && root != path.Dir(root) {
		root = path.Dir(root)
	}
	content, _ := os.ReadFile(path.Join(root, "go.mod"))
	dependency := &mainModule{dir: from.Main, places: map[string]module.Version{}}
	if parsed, err := modfile.ParseLax("go.mod", content, nil); err == nil {
		dependency.require(parsed)
	}
	return r.required(dependency, importPath)
}

func (r *Resolver) cached(version module.Version, rest string) string {
	escapedPath, pathErr := module.EscapePath(version.Path)
	escapedVersion, versionErr := module.EscapeVersion(version.Version)
	dir := path.Join(r.toolchain().ModuleCache, escapedPath+"@"+escapedVersion, rest)
	if pathErr != nil || versionErr != nil || !holdsGo(dir) {
		return ""
	}
	return dir
}

// guess finds the folder that an import path ends in, for code with no go.mod.
func (r *Resolver) guess(importPath string) Target {
	for rest, more := importPath, true; more; _, rest, more = strings.Cut(rest, "/") {
		if r.snapshot.IsDir(rest) {
			return Target{Folder: Folder{Dir: rest}, Copy: true}
		}
	}
	if isStandard(importPath) {
		return Target{}
	}
	return Target{Folder: Folder{Dir: "."}, Copy: true}
}

func under(importPath, modulePath string) (rest string, ok bool) {
	rest, ok = strings.CutPrefix(importPath, modulePath)
	return rest, ok && (rest == "" || rest[0] == '/')
}

var frozenWithGo memo.Map[string, bool]

// holdsGo reports whether a frozen folder exists and has Go files.
func holdsGo(dir string) bool {
	return isDir(dir) && frozenWithGo.Get(dir, func() bool {
		entries, _ := os.ReadDir(dir)
		return slices.ContainsFunc(entries, func(e os.DirEntry) bool { return path.Ext(e.Name()) == ".go" })
	})
}

// join gives a folder the spelling that snapshots use.
func (r *Resolver) join(dir, relative string) string {
	absolute := filepath.FromSlash(relative)
	if !filepath.IsAbs(absolute) {
		if absolute = filepath.Join(dir, absolute); !filepath.IsAbs(absolute) {
			absolute = filepath.Join(r.snapshot.Root(), absolute)
		}
	}
	if inside, err := filepath.Rel(r.snapshot.Root(), absolute); err == nil && filepath.IsLocal(inside) {
		return filepath.ToSlash(inside)
	}
	return filepath.ToSlash(absolute)
}

// nearest returns the closest file of a name at or above dir, even above the root.
func (r *Resolver) nearest(dir, base string) (string, *provider.File) {
	for {
		if file, err := r.snapshot.Read(path.Join(dir, base)); err == nil {
			return dir, file
		}
		parent := r.join(dir, "..")
		if parent == dir {
			return "", nil
		}
		dir = parent
	}
}

func (r *Resolver) moduleOf(dir string) *mainModule {
	return r.modules.Get(dir, func() *mainModule {
		root, file := r.nearest(dir, "go.mod")
		switch {
		case file == nil:
			return nil
		case root != dir:
			return r.moduleOf(root)
		}
		m := &mainModule{dir: dir, path: parseModule(file).Module.Mod.Path, places: map[string]module.Version{}}
		r.load(m, file)
		return m
	})
}

// load fills in the places of a module, and of the workspace that uses it.
func (r *Resolver) load(m *mainModule, file *provider.File) {
	top, dirs, files := m.dir, []string{m.dir}, []*modfile.File{parseModule(file)}
	workDir, work := r.workspaceOf(m.dir)
	for _, use := range work.Use {
		dir := r.join(workDir, use.Path)
		if used, err := r.snapshot.Read(path.Join(dir, "go.mod")); err == nil {
			top, dirs, files = workDir, append(dirs, dir), append(files, parseModule(used))
		}
	}
	for _, parsed := range files {
		m.require(parsed)
	}
	for i, parsed := range files {
		r.replace(m, dirs[i], parsed.Replace)
	}
	r.replace(m, workDir, work.Replace)
	for i, parsed := range files {
		m.places[parsed.Module.Mod.Path] = module.Version{Path: dirs[i]}
	}
	if r.snapshot.IsFile(path.Join(top, "vendor", "modules.txt")) {
		m.vendor = path.Join(top, "vendor")
	}
}

func (r *Resolver) workspaceOf(dir string) (string, *modfile.WorkFile) {
	if workDir, file := r.nearest(dir, "go.work"); file != nil {
		work, err := modfile.ParseWork("go.work", file.Bytes(), nil)
		if err == nil && slices.ContainsFunc(work.Use, func(use *modfile.Use) bool { return r.join(workDir, use.Path) == dir }) {
			return workDir, work
		}
	}
	return "", &modfile.WorkFile{}
}

func (m *mainModule) require(parsed *modfile.File) {
	for _, required := range parsed.Require {
		if semver.Compare(required.Mod.Version, m.places[required.Mod.Path].Version) > 0 {
			m.places[required.Mod.Path] = required.Mod
		}
	}
}

func (r *Resolver) replace(m *mainModule, dir string, replacements []*modfile.Replace) {
	for _, replacement := range replacements {
		old, place := replacement.Old, replacement.New
		if place.Version == "" {
			place.Path = r.join(dir, place.Path)
		}
		if old.Version == "" || old == m.places[old.Path] {
			m.places[old.Path] = place
		}
	}
}

var parsedModules provider.Fact[*modfile.File]

// parseModule reads as much of a go.mod as it can. Module is never nil.
func parseModule(file *provider.File) *modfile.File {
	parsed, _ := parsedModules.Of(file, func() (*modfile.File, error) {
		content := []byte(strings.TrimPrefix(string(file.Bytes()), "\uFEFF"))
		parsed, err := modfile.Parse("go.mod", content, nil)
		if err != nil {
			parsed, err = modfile.ParseLax("go.mod", content, nil)
		}
		if err != nil || parsed.Module == nil {
			parsed = &modfile.File{Module: &modfile.Module{Mod: module.Version{Path: modfile.ModulePath(content)}}}
		}
		return parsed, nil
	})
	return parsed
}

// SameModule reports whether one go.mod governs two folders.
func (r *Resolver) SameModule(x, y string) bool { return r.moduleOf(x) == r.moduleOf(y) }
