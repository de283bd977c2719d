package golang

import (
	"cmp"
	"go/ast"
	"go/types"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/golang/internal/draft"
	"github.com/tenon-refactor/tenon/lang/internal/parallel"
	"github.com/tenon-refactor/tenon/lang/internal/xslices"
	"github.com/tenon-refactor/tenon/provider"
)

// A fault is a reason for which a file does not compile.
type fault struct {
	provider.Location
	message string
}

// rehearse applies the patch in memory, with some moves, and returns the faults that
// it adds to the files that it touches. Bindings alone would miss a value of the wrong
// type, a type argument that is no longer inferred, or a cycle of packages.
func (p *patcher) rehearse(moves []provider.Move) ([]fault, error) {
	result, err := draft.Apply(p.snapshot, p.Splices, moves)
	if err != nil {
		return nil, err
	}
	now := p.language.analyze(result.Snapshot).faultsIn(slices.Sorted(maps.Keys(result.Sources)))
	if len(now) == 0 {
		return nil, nil
	}
	known := map[string]int{}
	for _, f := range p.faultsIn(slices.Sorted(maps.Values(result.Sources))) {
		known[f.message]++
	}
	var added []fault
	for _, f := range now {
		if known[f.message]--; known[f.message] < 0 {
			added = append(added, fault{result.Origin(f.Path, f.Start), f.message})
		}
	}
	return added, nil
}

// objectToFaults declines a patch that would not compile.
func (p *patcher) objectToFaults(moves []provider.Move) error {
	if p.Objection != nil {
		return nil
	}
	faults, err := p.rehearse(moves)
	for _, f := range faults {
		if p.object(provider.Conflicting, nil, "the result would not compile: %s", f.message); strings.HasSuffix(p.Objection.Reason, f.message) && p.snapshot.IsFile(f.Path) {
			p.Objection.Places = append(p.Objection.Places, f.Location)
		}
	}
	return err
}

func (a *analysis) faultsIn(paths []string) []fault {
	var keys []unitKey
	var all []*source
	sources := map[unitKey][]*source{}
	for _, name := range paths {
		if file, err := a.snapshot.Read(name); err == nil && isOwned(name) {
			src := a.parse(headerOf(file))
			key := a.keyOf(src.header, src.build)
			if sources[key] == nil {
				keys = append(keys, key)
			}
			sources[key], all = append(sources[key], src), append(all, src)
		}
	}
	if faults := a.importFaults(all); faults != nil {
		return faults
	}
	return slices.Concat(parallel.Map(keys, func(key unitKey) []fault { return a.typeFaults(key, sources[key]) })...)
}

// typeFaults checks a package with the bodies of some of its files.
func (a *analysis) typeFaults(key unitKey, sources []*source) (faults []fault) {
	files := slices.Clone(a.unit(key).files)
	var imports []*types.Package
	for i, file := range files {
		if j := slices.IndexFunc(sources, func(src *source) bool { return src.syntax == file.syntax }); j >= 0 {
			files[i].imports = a.dependencies(key, a.importsOf(sources[j].header), qualifiersOf(file.syntax, true))
		} else {
			files[i].syntax = withoutBodies(file.syntax)
		}
		for _, needed := range files[i].imports {
			imports = append(imports, a.load(needed.key).types)
		}
	}
	pkg := types.NewPackage(key.Dir+":"+sources[0].pkg, sources[0].pkg)
	typeCheck(pkg, files, imports, &types.Info{}, func(err types.Error) {
		for _, src := range sources {
			if src.syntax.FileStart <= err.Pos && err.Pos <= src.syntax.FileEnd && src.errors == nil && !strings.HasPrefix(err.Msg, "could not import") {
				message, _, _ := strings.Cut(err.Msg, "\n")
				faults = append(faults, fault{src.text().At(src.offset(err.Pos), src.offset(err.Pos)), strings.TrimSpace(message)})
			}
		}
	})
	return faults
}

func withoutBodies(syntax *ast.File) *ast.File {
	bare := *syntax
	bare.Decls = slices.Clone(syntax.Decls)
	for i, decl := range bare.Decls {
		if function, ok := decl.(*ast.FuncDecl); ok {
			head := *function
			head.Body, bare.Decls[i] = nil, &head
		}
	}
	return &bare
}

// importFaults returns the imports of some files that the go command would reject,
// and the cycles that they lead to. An unused import of theirs is about to go.
func (a *analysis) importFaults(sources []*source) (faults []fault) {
	inUse := map[*header][]imported{}
	for _, src := range sources {
		inUse[src.header] = xslices.Filter(a.importsOf(src.header), func(spec imported) bool { return a.usesImport(src, spec) })
		for _, spec := range inUse[src.header] {
			if message := a.importFault(src.header, spec); message != "" {
				faults = append(faults, fault{provider.Location{Path: src.path, Span: spec.literal}, message})
			}
		}
	}
	graph := &importGraph{analysis: a, inUse: inUse, reach: map[string][]string{}}
	for _, src := range sources {
		if cycle := graph.cycleNear(src.dir); cycle != "" {
			return append(faults, fault{src.locate(src.syntax.Name), cycle})
		}
	}
	return faults
}

func (a *analysis) importFault(from *header, spec imported) string {
	own := a.resolver.ImportPath(from.dir)
	if cut := strings.LastIndex("/"+spec.path+"/", "/internal/"); cut > 0 && own != "" && !strings.HasPrefix(own+"/", spec.path[:cut]) {
		return "the internal package " + spec.path + " cannot be imported from " + own
	}
	if a.isOwn(spec.Folder) && spec.Dir != from.dir && a.localName(imported{Target: spec.Target}) == "main" {
		return spec.path + " is a program, and cannot be imported"
	}
	return ""
}

type importGraph struct {
	*analysis
	inUse map[*header][]imported
	reach map[string][]string
}

func (g *importGraph) imported(h *header) (dirs []string) {
	specs, ok := g.inUse[h]
	if !ok {
		specs = g.importsOf(h)
	}
	for _, spec := range specs {
		if g.isOwn(spec.Folder) {
			dirs = append(dirs, spec.Dir)
		}
	}
	return dirs
}

// reached returns a folder and those that its package imports, at any remove.
func (g *importGraph) reached(dir string) []string {
	if g.reach[dir] == nil {
		dirs := []string{dir}
		for i := 0; i < len(dirs); i++ {
			for _, h := range g.importable(dirs[i]) {
				dirs = append(dirs, xslices.Filter(g.imported(h), func(next string) bool { return !slices.Contains(dirs, next) })...)
			}
		}
		g.reach[dir] = dirs
	}
	return g.reach[dir]
}

// cycleNear describes a cycle through a package that dir leads to, or its own tests.
func (g *importGraph) cycleNear(dir string) string {
	for _, other := range g.reached(dir) {
		for _, h := range xslices.Filter(g.folder(other), func(h *header) bool { return !h.isScript && !strings.HasSuffix(h.pkg, "_test") }) {
			for _, next := range g.imported(h) {
				if slices.Contains(g.reached(next), other) {
					return "the packages " + cmp.Or(g.resolver.ImportPath(other), path.Base(other)) + " and " + cmp.Or(g.resolver.ImportPath(next), next) + " would import each other"
				}
			}
		}
	}
	return ""
}
