// Package golang is the provider for Go. Importing it registers it.
//
// Names that scopes and imports decide are resolved from syntax alone. For fields
// and methods it asks go/types, about the declarations of a package and about
// just the function bodies that matter. It never runs the go command and never
// downloads anything: what cannot be typed is uncertain.
package golang

import (
	"context"
	"go/token"
	"path"
	"slices"
	"sync"

	"github.com/tenon-refactor/tenon/lang/golang/internal/memo"
	"github.com/tenon-refactor/tenon/lang/golang/internal/modules"
	"github.com/tenon-refactor/tenon/lang/golang/internal/platform"
	"github.com/tenon-refactor/tenon/lang/internal/parallel"
	"github.com/tenon-refactor/tenon/lang/internal/xslices"
	"github.com/tenon-refactor/tenon/provider"
)

func init() { provider.Register(New()) }

// New returns a provider for Go. It keeps the packages that it has checked, up to
// a bound, so use one for many calls.
func New() provider.Provider {
	return &language{toolchain: sync.OnceValue(modules.FindToolchain)}
}

type language struct {
	toolchain func() modules.Toolchain
	cache     cache
}

func (*language) Name() string { return "go" }

func (*language) Owns(name string) bool { return isOwned(name) }

func isOwned(name string) bool { return path.Ext(name) == ".go" && !modules.IsVendored(name) }

func (l *language) Analyze(snapshot *provider.Snapshot) provider.Analysis { return l.analyze(snapshot) }

func (l *language) analyze(snapshot *provider.Snapshot) *analysis {
	a := &analysis{
		language: l,
		snapshot: snapshot,
		resolver: modules.NewResolver(snapshot, l.toolchain),
		shelf:    l.cache.open(),
		checked:  map[unitKey]*checkedPackage{},
	}
	a.listed = sync.OnceValue(func() map[string][]string {
		dirs := map[string][]string{}
		for _, name := range snapshot.Files(isOwned) {
			dirs[path.Dir(name)] = append(dirs[path.Dir(name)], name)
		}
		return dirs
	})
	a.importers = sync.OnceValue(a.findImporters)
	return a
}

// An analysis answers for one snapshot, and works each thing out once.
type analysis struct {
	language *language
	snapshot *provider.Snapshot
	resolver *modules.Resolver
	shelf    *shelf

	// listed gives the repository's Go files by folder, and importers the folders
	// that import each one.
	listed, importers func() map[string][]string

	folders      memo.Map[string, []*header]
	packageNames memo.Map[modules.Folder, string]
	imports      memo.Map[*header, []imported]
	declared     memo.Map[wordIn, []*name]
	spelled      memo.Map[wordIn, []*name]
	reflective   memo.Map[string, bool]
	builds       memo.Map[*header, []platform.Build]
	reached      memo.Map[string, []string]
	surrounding  memo.Map[string, []*header]
	typeNaming   memo.Map[string, bool]
	memberBuilds memo.Map[wordIn, []platform.Build]
	carried      memo.Map[*name, []*name]
	units        memo.Map[unitKey, *unit]
	bodies       memo.Map[bodyKey, *body]
	sources      sync.Map // of *source by its slot

	checking sync.Mutex
	checked  map[unitKey]*checkedPackage
}

// A wordIn is a name in one folder or file, or in the whole repository if path is empty.
type wordIn struct{ path, word string }

// owns reports whether a plan may change a file.
func (a *analysis) owns(h *header) bool { return isOwned(h.path) && a.snapshot.Listed(h.path) }

// isOwn reports whether a folder holds a package of the repository.
func (a *analysis) isOwn(folder modules.Folder) bool { return a.listed()[folder.Dir] != nil }

// folder returns the Go files of a folder that is not frozen. Ignored files count:
// generated code is often among them.
func (a *analysis) folder(dir string) []*header {
	return a.folders.Get(dir, func() (headers []*header) {
		for _, base := range a.snapshot.ReadDir(dir) {
			if path.Ext(base) != ".go" {
				continue
			}
			if file, err := a.snapshot.Read(path.Join(dir, base)); err == nil {
				headers = append(headers, headerOf(file))
			}
		}
		return headers
	})
}

// parse returns a file's syntax, and makes its positions known to nameAt.
func (a *analysis) parse(h *header) *source {
	src := h.source()
	first := slotOf(src.syntax.FileStart)
	if _, known := a.sources.Load(first); !known {
		for slot := slotOf(src.syntax.FileEnd); slot >= first; slot-- {
			a.sources.Store(slot, src)
		}
	}
	return src
}

func (a *analysis) open(ctx context.Context, name string) (*source, error) {
	file, err := a.snapshot.Read(name)
	if err != nil {
		return nil, err
	}
	return a.parse(headerOf(file)), ctx.Err()
}

// nameAt returns the identifier at a position that go/types gave, unless that is
// in a frozen package.
func (a *analysis) nameAt(pos token.Pos) *name {
	stored, _ := a.sources.Load(slotOf(pos))
	if src, ok := stored.(*source); ok {
		return src.nameAt(src.offset(pos))
	}
	return nil
}

// declaration returns the identifier that declares a symbol, or nil.
func (a *analysis) declaration(id provider.SymbolID) *name {
	if file, err := a.snapshot.Read(id.Path); err == nil && isOwned(id.Path) {
		if n := a.parse(headerOf(file)).nameAt(id.Offset); n != nil && n.kind != "" {
			return n
		}
	}
	return nil
}

// holding returns the Go files of the repository that spell a word.
func (a *analysis) holding(word string) (headers []*header) {
	paths, _ := a.snapshot.Search(context.Background(), word, isOwned) // only a context can fail it
	for _, name := range paths {
		if file, err := a.snapshot.Read(name); err == nil {
			headers = append(headers, headerOf(file))
		}
	}
	return headers
}

// spelling returns the identifiers that spell a word in a folder, or in the whole
// repository if dir is empty.
func (a *analysis) spelling(dir, word string) []*name {
	return a.spelled.Get(wordIn{dir, word}, func() []*name {
		var headers []*header
		if dir == "" {
			headers = a.holding(word)
		} else {
			headers = xslices.Filter(a.folder(dir), func(h *header) bool { return h.holds(word) })
		}
		return slices.Concat(parallel.Map(headers, func(h *header) []*name { return a.parse(h).named(word) })...)
	})
}

// namesakes returns the identifiers, wherever n is visible, that are spelled like it.
func (a *analysis) namesakes(n *name) []*name {
	if n.IsExported() {
		return a.spelling("", n.Name)
	}
	return a.spelling(n.src.dir, n.Name)
}
