package golang

import (
	"errors"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/tenon-refactor/tenon/lang/golang/internal/modules"
	"github.com/tenon-refactor/tenon/lang/golang/internal/platform"
	"github.com/tenon-refactor/tenon/lang/internal/parallel"
	"github.com/tenon-refactor/tenon/lang/internal/xslices"
)

// A unitKey names one package as one build compiles it.
type unitKey struct {
	modules.Folder
	build platform.Build
	// pkg is empty for the package that importing the folder gives.
	pkg   string
	tests bool
	// tested is the folder whose external test this package is built for, if it
	// imports that folder: it then sees the same types as the test does.
	tested string
	// script is the path of a file that is a package by itself.
	script string
}

// underTest returns the folder that this package imports with its test files, or "".
func (k unitKey) underTest() string {
	if k.tests && k.pkg != "" {
		return k.Dir
	}
	return k.tested
}

// A unit is the files of a package, ready to be checked without their bodies.
type unit struct {
	key    unitKey
	files  []unitFile
	frozen *frozenPackage
	// index describes a dependency that is not frozen.
	index func() *surface
	// overlaid is set if a file is not on the disk.
	overlaid bool
}

// A unitFile is syntax, with the imports that checking it needs.
type unitFile struct {
	syntax  *ast.File
	tokens  *token.File
	imports []dependency
}

type dependency struct {
	name string
	key  unitKey
}

// keyOf returns the package that a file is part of in a build.
func (a *analysis) keyOf(h *header, build platform.Build) unitKey {
	key := unitKey{Folder: modules.Folder{Dir: h.dir}, build: build, tests: h.isTest}
	if h.isScript || !build.Allows(h.rule) {
		key.script = h.path
	}
	if files := a.importable(h.dir); len(files) == 0 || files[0].pkg != h.pkg {
		key.pkg = h.pkg
	}
	return key
}

// keyOfImport returns the package that an import gives to another.
func (a *analysis) keyOfImport(spec imported, build platform.Build, from unitKey) unitKey {
	key := unitKey{Folder: spec.Folder, build: build}
	if !spec.Frozen {
		switch tested := from.underTest(); {
		case tested == "":
		case tested == spec.Dir:
			key.tests = true
		case slices.Contains(a.importedBy(spec.Dir), tested):
			key.tested = tested
		}
		return key
	}
	// Most dependencies look alike on all systems, and are loaded only once.
	key.build = platform.Host()
	if build.Untagged() != key.build && (strings.HasPrefix(spec.path, "syscall") || strings.HasPrefix(spec.path, "golang.org/x/sys/") || len(a.unit(key).files) == 0) {
		key.build = build.Untagged()
	}
	return key
}

func (a *analysis) unit(key unitKey) *unit {
	return a.units.Get(key, func() *unit {
		u := &unit{key: key}
		if key.Frozen {
			u.frozen = a.shelf.frozenPackage(key.Dir, key.build)
			for _, file := range u.frozen.files {
				imports := a.dependencies(key, a.resolveImports(key.Folder, file.specs), file.qualifiers)
				u.files = append(u.files, unitFile{file.syntax, file.tokens, imports})
			}
			return u
		}
		for _, src := range parallel.Map(a.filesOf(key), a.parse) {
			base, _ := src.file.Base()
			u.overlaid = u.overlaid || base != nil
			u.files = append(u.files, unitFile{src.syntax, src.tokens, a.dependencies(key, a.importsOf(src.header), src.qualifiers())})
		}
		u.index = sync.OnceValue(func() *surface {
			trees := make([]*ast.File, len(u.files))
			for i, file := range u.files {
				trees[i] = file.syntax
			}
			return surfaceOf(trees)
		})
		return u
	})
}

func (a *analysis) filesOf(key unitKey) []*header {
	if key.Dir == "" {
		return nil
	}
	pkg := key.pkg
	if files := a.importable(key.Dir); pkg == "" && len(files) > 0 {
		pkg = files[0].pkg
	}
	files := xslices.Filter(a.folder(key.Dir), func(h *header) bool {
		return h.pkg == pkg && !h.isScript && (key.tests || !h.isTest) && key.build.Allows(h.rule)
	})
	// A script comes first, so that its declarations win over the package's.
	return append(xslices.Filter(a.folder(key.Dir), func(h *header) bool { return h.path == key.script }), files...)
}

// dependencies returns the imports that are among the qualifiers.
func (a *analysis) dependencies(from unitKey, imports []imported, qualifiers map[string]bool) (needed []dependency) {
	for _, spec := range imports {
		if spec.alias == "_" {
			continue
		}
		if name := a.localName(spec); name == "." || qualifiers[name] {
			needed = append(needed, dependency{name, a.keyOfImport(spec, from.build, from)})
		}
	}
	return needed
}

// closure returns the units that some lead to, themselves included, and parses
// them on all cores.
func (a *analysis) closure(keys []unitKey, skip func(unitKey) bool) (all []*unit) {
	seen := map[unitKey]bool{}
	for len(keys) > 0 {
		level := parallel.Map(xslices.Filter(keys, func(key unitKey) bool {
			isNew := !seen[key] && !skip(key)
			seen[key] = true
			return isNew
		}), a.unit)
		all, keys = append(all, level...), nil
		for _, u := range level {
			for _, file := range u.files {
				for _, needed := range file.imports {
					keys = append(keys, needed.key)
				}
			}
		}
	}
	return all
}

// A checkedPackage is the declarations of a package, typed. It stays valid for as
// long as its inputs are the very same values.
type checkedPackage struct {
	// types is nil for a package that is missing.
	types    *types.Package
	syntax   []*ast.File
	imports  []*types.Package
	overlaid bool
	// bodies holds a *body for each bodyKey that was asked for.
	bodies sync.Map
}

// load returns a package, checked.
func (a *analysis) load(key unitKey) *checkedPackage {
	isChecked := func(key unitKey) bool {
		a.checking.Lock()
		defer a.checking.Unlock()
		return a.checked[key] != nil
	}
	if !isChecked(key) {
		a.closure([]unitKey{key}, isChecked)
	}
	a.checking.Lock()
	defer a.checking.Unlock()
	return a.check(key)
}

func (a *analysis) check(key unitKey) *checkedPackage {
	if known := a.checked[key]; known != nil {
		return known
	}
	a.checked[key] = &checkedPackage{} // in a cycle of imports, the package is missing
	u := a.unit(key)
	p := &checkedPackage{overlaid: u.overlaid}
	for _, file := range u.files {
		p.syntax = append(p.syntax, file.syntax)
		for _, needed := range file.imports {
			dependency := a.check(needed.key)
			p.imports, p.overlaid = append(p.imports, dependency.types), p.overlaid || dependency.overlaid
		}
	}
	switch known := a.shelf.find(key, p); {
	case known != nil:
		p = known
	case key.Folder == modules.Unsafe:
		p.types = types.Unsafe
	case len(u.files) > 0:
		name := u.files[0].syntax.Name.Name
		p.types = types.NewPackage(key.Dir+":"+name, name)
		typeCheck(p.types, u.files, p.imports, nil, nil)
		if !p.overlaid {
			a.shelf.store(key, p, u)
		}
	}
	a.checked[key] = p
	return p
}

// An importer finds the packages of a check by their positions in a list.
type importer []*types.Package

func (packages importer) Import(path string) (*types.Package, error) {
	if i, err := strconv.Atoi(path); err == nil && packages[i] != nil {
		return packages[i], nil
	}
	return nil, errors.New("missing")
}

// typeCheck adds files to a package, and goes on past all errors. imports lists the
// dependencies of each file in turn. Bodies are checked only if info is given.
func typeCheck(pkg *types.Package, files []unitFile, imports []*types.Package, info *types.Info, report func(types.Error)) {
	positions, trees, next := token.NewFileSet(), make([]*ast.File, len(files)), 0
	for i, file := range files {
		positions.AddExistingFiles(file.tokens)
		group := &ast.GenDecl{Tok: token.IMPORT, TokPos: file.syntax.FileStart, Rparen: file.syntax.FileStart}
		for _, needed := range file.imports {
			group.Specs = append(group.Specs, &ast.ImportSpec{
				Name: &ast.Ident{NamePos: group.TokPos, Name: needed.name},
				Path: &ast.BasicLit{ValuePos: group.TokPos, Kind: token.STRING, Value: strconv.Quote(strconv.Itoa(next))},
			})
			next++
		}
		tree := *file.syntax
		tree.Name, tree.GoVersion = &ast.Ident{NamePos: tree.Name.NamePos, Name: pkg.Name()}, ""
		tree.Decls = slices.Insert(xslices.Filter(tree.Decls, isNotImport), 0, ast.Decl(group))
		trees[i] = &tree
	}
	config := &types.Config{Importer: importer(imports), IgnoreFuncBodies: info == nil, DisableUnusedImportCheck: true, Error: func(err error) {
		if typed, ok := errors.AsType[types.Error](err); ok && report != nil {
			report(typed)
		}
	}}
	_ = types.NewChecker(config, positions, pkg, info).Files(trees) // what is in error has no type
}

func isNotImport(decl ast.Decl) bool {
	group, ok := decl.(*ast.GenDecl)
	return !ok || group.Tok != token.IMPORT
}
