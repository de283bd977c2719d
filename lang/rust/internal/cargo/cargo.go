// Package cargo reads Cargo's manifests: which files are the roots of crates,
// and which crates a package can name. It runs nothing.
package cargo

import (
	"bytes"
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/pelletier/go-toml/v2"

	"github.com/tenon-refactor/tenon/provider"
)

// A Project is the packages of one snapshot. It is safe for concurrent use.
type Project struct {
	snapshot *provider.Snapshot
	packages sync.Map // folder → *Package
}

// NewProject returns the packages of a snapshot, which are read on demand.
func NewProject(snapshot *provider.Snapshot) *Project { return &Project{snapshot: snapshot} }

// A Package is a folder with a Cargo.toml. Files outside any have an empty one.
type Package struct {
	Dir string
	// Err says why the manifest could not be read.
	Err      error
	project  *Project
	manifest *manifest
}

type manifest struct {
	Package struct {
		Name    string
		Edition any // a string, or a table that defers to the workspace
		Build   any // a path, or false
	}
	Lib                       target
	Bin, Test, Example, Bench []target
	dependencyTables
	Target    map[string]dependencyTables
	Patch     map[string]dependencyTable
	Workspace *struct {
		Package      struct{ Edition string }
		Dependencies dependencyTable
	}
}

type target struct {
	Name, Path string
	Doctest    *bool
}

// A dependencyTable maps names to versions or to tables.
type dependencyTable map[string]any

type dependencyTables struct {
	Dependencies dependencyTable
	Dev          dependencyTable `toml:"dev-dependencies"`
	Build        dependencyTable `toml:"build-dependencies"`
}

var manifests provider.Fact[*manifest]

func decode[T any](file *provider.File) (*T, error) {
	var value T
	return &value, toml.Unmarshal(bytes.TrimPrefix(file.Bytes(), []byte("\uFEFF")), &value)
}

// PackageOf returns the package that holds a file.
func (p *Project) PackageOf(file string) *Package { return p.packageAt(path.Dir(file)) }

func (p *Project) packageAt(dir string) *Package {
	stored, known := p.packages.Load(dir)
	if !known {
		stored, _ = p.packages.LoadOrStore(dir, p.load(dir))
	}
	pkg, _ := stored.(*Package)
	return pkg
}

func (p *Project) load(dir string) *Package {
	pkg := &Package{Dir: dir, project: p, manifest: &manifest{}}
	name := path.Join(dir, "Cargo.toml")
	if !p.snapshot.IsFile(name) {
		if isTop(dir) {
			return pkg
		}
		return p.packageAt(path.Dir(dir))
	}
	file, err := p.snapshot.Read(name)
	if pkg.Err = err; err != nil {
		return pkg
	}
	parsed, err := manifests.Of(file, func() (*manifest, error) { return decode[manifest](file) })
	if pkg.Err = err; err == nil {
		pkg.manifest = parsed
	}
	return pkg
}

func isTop(dir string) bool { return dir == path.Dir(dir) || path.Base(dir) == ".." }

// workspace returns the package whose manifest has the [workspace], or else p.
func (p *Package) workspace() *Package {
	for outer := p; ; outer = p.project.packageAt(path.Dir(outer.Dir)) {
		if outer.manifest.Workspace != nil {
			return outer
		}
		if isTop(outer.Dir) {
			return p
		}
	}
}

// Name returns the name of the package, or "" if there is no manifest.
func (p *Package) Name() string { return p.manifest.Package.Name }

// Edition returns the year of the package's edition.
func (p *Package) Edition() string {
	const assumed = "2021"
	switch edition := p.manifest.Package.Edition.(type) {
	case string:
		return edition
	case nil:
		if p.Name() != "" {
			return "2015"
		}
	default:
		if workspace := p.workspace().manifest.Workspace; workspace != nil {
			return cmp.Or(workspace.Package.Edition, assumed)
		}
	}
	return assumed
}

// Library returns the path of the library's root file, which may not exist.
func (p *Package) Library() string {
	return path.Join(p.Dir, cmp.Or(p.manifest.Lib.Path, "src/lib.rs"))
}

// LibraryName returns the name by which code refers to the library.
func (p *Package) LibraryName() string { return crateName(cmp.Or(p.manifest.Lib.Name, p.Name())) }

// RunsDocTests reports whether cargo test compiles the library's examples.
func (p *Package) RunsDocTests() bool {
	return p.manifest.Lib.Doctest == nil || *p.manifest.Lib.Doctest
}

func crateName(name string) string { return strings.ReplaceAll(name, "-", "_") }

// IsRoot reports whether a file is the root of one of the package's crates.
func (p *Package) IsRoot(file string) bool {
	if p.Name() == "" {
		return path.Base(file) == "lib.rs" || path.Base(file) == "main.rs"
	}
	dir := path.Dir(file)
	for _, folder := range []string{"src/bin", "tests", "examples", "benches"} {
		if folder = path.Join(p.Dir, folder); dir == folder || path.Base(file) == "main.rs" && path.Dir(dir) == folder {
			return true
		}
	}
	return slices.Contains(p.NamedRoots(), file)
}

// NamedRoots returns the roots that are not found by listing a folder.
func (p *Package) NamedRoots() []string {
	m := p.manifest
	build, _ := m.Package.Build.(string)
	roots := []string{p.Library(), path.Join(p.Dir, "src/main.rs"), path.Join(p.Dir, cmp.Or(build, "build.rs"))}
	for _, t := range slices.Concat(m.Bin, m.Test, m.Example, m.Bench) {
		if t.Path != "" {
			roots = append(roots, path.Join(p.Dir, t.Path))
		}
	}
	return roots
}

// A Dependency is a crate that a package can name.
type Dependency struct {
	// Name is the name in the package's code.
	Name string
	// PackageName is the name under which it is published.
	PackageName string
	// Package is nil where the source is not at hand.
	Package *Package
}

// Dependency returns the dependency that the package's code calls name.
func (p *Package) Dependency(name string) (Dependency, bool) {
	for key, spec := range p.specs() {
		// A library may have another name than its package, which only its own manifest tells.
		if crateName(key) == name || field(spec, "path") != "" || isInherited(spec) {
			if d := p.resolve(key, spec); d.Name == name {
				return d, true
			}
		}
	}
	all := p.Dependencies()
	if i := slices.IndexFunc(all, func(d Dependency) bool { return d.Name == name }); i >= 0 {
		return all[i], true
	}
	return Dependency{}, false
}

// Dependencies returns those of every kind and platform.
func (p *Package) Dependencies() (all []Dependency) {
	for key, spec := range p.specs() {
		all = append(all, p.resolve(key, spec))
	}
	return all
}

func (p *Package) specs() func(yield func(key string, spec any) bool) {
	groups := []dependencyTables{p.manifest.dependencyTables}
	for _, platform := range slices.Sorted(maps.Keys(p.manifest.Target)) {
		groups = append(groups, p.manifest.Target[platform])
	}
	return func(yield func(string, any) bool) {
		for _, group := range groups {
			for _, table := range []dependencyTable{group.Dependencies, group.Dev, group.Build} {
				for _, key := range slices.Sorted(maps.Keys(table)) {
					if !yield(key, table[key]) {
						return
					}
				}
			}
		}
	}
}

func field(spec any, name string) string {
	table, _ := spec.(map[string]any)
	text, _ := table[name].(string)
	return text
}

func isInherited(spec any) bool {
	table, _ := spec.(map[string]any)
	return table["workspace"] == true
}

func (p *Package) resolve(key string, spec any) Dependency {
	base, workspace := p, p.workspace()
	if isInherited(spec) && workspace.manifest.Workspace != nil {
		base, spec = workspace, workspace.manifest.Workspace.Dependencies[key]
	}
	renamedFrom := field(spec, "package")
	d := Dependency{Name: crateName(key), PackageName: cmp.Or(renamedFrom, key)}
	for _, source := range slices.Sorted(maps.Keys(workspace.manifest.Patch)) {
		if patch := workspace.manifest.Patch[source][d.PackageName]; field(patch, "path") != "" && field(spec, "path") == "" {
			base, spec = workspace, patch
		}
	}
	dir := field(spec, "path")
	switch {
	case dir == "":
		dir = p.installed(d.PackageName)
	case !path.IsAbs(dir):
		dir = path.Join(base.Dir, dir)
	}
	if dir != "" && p.project.snapshot.IsFile(path.Join(dir, "Cargo.toml")) {
		if d.Package = p.project.packageAt(dir); renamedFrom == "" {
			d.Name = cmp.Or(d.Package.LibraryName(), d.Name)
		}
	}
	return d
}
