// Package includes works out which files an #include loads, and so which files see each other.
package includes

import (
	"math/big"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/tenon-refactor/tenon/lang/cpp/internal/pp"
	"github.com/tenon-refactor/tenon/lang/internal/parallel"
	"github.com/tenon-refactor/tenon/provider"
)

var (
	sourceExtensions = pp.Set(".c .cc .cpp .cxx .c++ .C")
	headerExtensions = pp.Set(".h .hh .hpp .hxx .h++ .inl .ipp .tpp .tcc")
)

// IsCode reports whether a path is a source file or a header.
func IsCode(name string) bool { return sourceExtensions[path.Ext(name)] || IsHeader(name) }

// IsHeader reports whether a path is named as a header is.
func IsHeader(name string) bool { return headerExtensions[path.Ext(name)] }

// A Graph is the includes of one snapshot.
type Graph struct {
	// Files are those that can be read, by path.
	Files    []*File
	snapshot *provider.Snapshot
	byPath   map[string]*File
	byBase   map[string][]string
	dirs     func() []searchDir
	hasCpp   bool
}

// A File is one node of the graph.
type File struct {
	*pp.File
	Edges []Edge
	// Sees returns the file and all that it includes, however indirectly.
	Sees func() []*File
	// Before returns, for the files whose text may come before this one's, the offset up to which it does.
	Before func() map[*File]int
	// IsC reports whether no C++ file is known to include the file.
	IsC func() bool

	index         int
	includers     []includer
	below, within func() *big.Int
}

// An Edge is an #include and what it may load.
type Edge struct {
	*pp.Include
	// Targets has several paths where the build decides.
	Targets []string
	files   []*File
}

// Loads reports whether the #include brings in a file, however indirectly.
func (e Edge) Loads(other *File) bool {
	return slices.ContainsFunc(e.files, func(f *File) bool { return f.Loads(other) })
}

type includer struct {
	file *File
	edge int
}

// Load reads the directives of every file.
func Load(snapshot *provider.Snapshot) *Graph {
	g := &Graph{snapshot: snapshot, byPath: map[string]*File{}, byBase: map[string][]string{}}
	g.dirs = sync.OnceValue(g.searchDirs)
	paths := snapshot.Files(func(name string) bool { return IsCode(name) || path.Ext(name) == ".inc" || path.Ext(name) == ".def" })
	for i, scanned := range parallel.Map(paths, g.scan) {
		if scanned != nil || !IsCode(paths[i]) {
			g.byBase[path.Base(paths[i])] = append(g.byBase[path.Base(paths[i])], paths[i])
		}
		if scanned != nil && scanned.Path() == paths[i] {
			g.add(scanned)
		}
	}
	for _, f := range g.Files {
		for i, include := range f.Includes {
			edge := Edge{Include: include, Targets: g.Resolve(f.Path(), include.Path, include.Angled)}
			for _, target := range edge.Targets {
				if included := g.File(target); included != nil {
					edge.files, included.includers = append(edge.files, included), append(included.includers, includer{f, i})
				}
			}
			f.Edges = append(f.Edges, edge)
		}
	}
	return g
}

func (g *Graph) scan(name string) *pp.File {
	if IsCode(name) {
		if file, err := g.snapshot.Read(name); err == nil {
			return pp.Scan(file)
		}
	}
	return nil
}

func (g *Graph) add(scanned *pp.File) {
	f := &File{File: scanned, index: len(g.Files)}
	f.Sees, f.Before = sync.OnceValue(func() []*File { return f.reach((*File).included) }), sync.OnceValue(f.before)
	f.below = sync.OnceValue(func() *big.Int { return setOf(f.Sees()) })
	f.within = sync.OnceValue(func() *big.Int { return setOf(f.reach((*File).Includers)) })
	f.IsC = sync.OnceValue(func() bool { return g.isC(f) })
	g.Files, g.byPath[f.Path()] = append(g.Files, f), f
	g.hasCpp = g.hasCpp || !isMaybeC(f)
}

// File returns the file at a path, through any link, or nil.
func (g *Graph) File(name string) *File {
	if f := g.byPath[name]; f != nil || !IsCode(name) {
		return f
	}
	if file, err := g.snapshot.Read(name); err == nil {
		return g.byPath[file.Path()]
	}
	return nil
}

func isMaybeC(f *File) bool { return path.Ext(f.Path()) == ".c" || path.Ext(f.Path()) == ".h" }

func (g *Graph) isC(f *File) bool {
	if path.Ext(f.Path()) != ".h" {
		return isMaybeC(f)
	}
	above := f.reach((*File).Includers)
	isUsed := slices.ContainsFunc(above, func(f *File) bool { return !IsHeader(f.Path()) })
	if slices.ContainsFunc(above, func(f *File) bool { return !isMaybeC(f) }) || g.hasCpp && !isUsed {
		return false
	}
	code := f.Code()
	for i := 1; i < len(code); i++ {
		opens := code[i-1].StartsLine && (code[i-1].Text == "class" || code[i-1].Text == "namespace") && code[i].Kind == pp.Word
		if opens || code[i].Text == "::" && code[i-1].Kind == pp.Word || code[i-1].Text == "template" && code[i].Text == "<" {
			return false
		}
	}
	return true
}

func (f *File) included() (files []*File) {
	for _, edge := range f.Edges {
		files = append(files, edge.files...)
	}
	return files
}

// Includers returns the files that include f themselves.
func (f *File) Includers() (files []*File) {
	for _, by := range f.includers {
		files = append(files, by.file)
	}
	return files
}

func (f *File) reach(next func(*File) []*File) []*File {
	found, seen := []*File{f}, map[*File]bool{f: true}
	for i := 0; i < len(found); i++ {
		for _, other := range next(found[i]) {
			if !seen[other] {
				found, seen[other] = append(found, other), true
			}
		}
	}
	return found
}

func setOf(files []*File) *big.Int {
	set := new(big.Int)
	for _, f := range files {
		set.SetBit(set, f.index, 1)
	}
	return set
}

// Loads reports whether f is other or includes it, however indirectly.
func (f *File) Loads(other *File) bool { return f.below().Bit(other.index) == 1 }

// Meets reports whether some translation unit holds both files.
func (f *File) Meets(other *File) bool {
	a, b := f.within().Bits(), other.within().Bits()
	for i := range min(len(a), len(b)) {
		if a[i]&b[i] != 0 {
			return true
		}
	}
	return false
}

// IsFragment reports whether the file is included inside a declaration.
func (f *File) IsFragment() bool {
	return slices.ContainsFunc(f.includers, func(by includer) bool { return by.file.Edges[by.edge].Nested })
}

func (f *File) before() map[*File]int {
	limits, seen := map[*File]int{}, map[*File]bool{f: true}
	for queue := []*File{f}; len(queue) > 0; queue = queue[1:] {
		for _, by := range queue[0].includers {
			var earlier []*File
			for _, edge := range by.file.Edges[:by.edge] {
				earlier = append(earlier, edge.files...)
			}
			// A header that came in earlier is not read here again.
			if slices.ContainsFunc(earlier, func(e *File) bool { return e != queue[0] && e.Loads(f) }) {
				continue
			}
			limits[by.file] = max(limits[by.file], by.file.Edges[by.edge].Start)
			for _, e := range earlier {
				if limits[e] != pp.Forever && !e.Loads(f) {
					for _, whole := range e.Sees() {
						limits[whole] = pp.Forever
					}
				}
			}
			if !seen[by.file] {
				seen[by.file], queue = true, append(queue, by.file)
			}
		}
	}
	return limits
}

var systemHeaders = pp.Set(`assert complex ctype dirent dlfcn endian errno error fcntl fenv float getopt glob inttypes io limits locale
	malloc math memory poll process pthread regex sched search semaphore setjmp signal socket stat stdarg stdatomic stdbool stddef stdint
	stdio stdlib string strings syslog termios threads time types unistd wchar windows`)

var standardHeaders = pp.Set("assert ctype errno float inttypes limits locale math setjmp signal stdarg stdbool stddef stdint stdio stdlib string time wchar")

// IsStandard reports whether an #include is spelt as those of the standard libraries are.
func IsStandard(spelling string) bool {
	return !strings.ContainsAny(spelling, "./") || standardHeaders[strings.TrimSuffix(spelling, ".h")]
}

// Resolve returns what an #include in a file loads: the file beside it, or else one
// in the build's include directories, or else the nearest whose path ends so.
func (g *Graph) Resolve(from, spelling string, angled bool) []string {
	if beside := path.Join(path.Dir(from), spelling); !angled && g.exists(beside) {
		return []string{beside}
	}
	namesakes := slices.DeleteFunc(slices.Clone(g.byBase[path.Base(spelling)]), func(name string) bool { return name == from })
	ending := slices.DeleteFunc(slices.Clone(namesakes), func(name string) bool { return !strings.HasSuffix("/"+name, "/"+path.Clean(spelling)) })
	isSystem := angled && systemHeaders[strings.TrimSuffix(strings.TrimPrefix(spelling, "sys/"), ".h")]
	if len(namesakes) == 0 || len(ending) == 1 && !isSystem {
		return ending
	}
	if searched := g.search(from, spelling, namesakes); searched != nil || isSystem {
		return searched
	}
	return nearest(from, ending)
}

func (g *Graph) exists(name string) bool {
	if IsCode(name) {
		return slices.Contains(g.byBase[path.Base(name)], name)
	}
	return g.snapshot.Listed(name)
}

func nearest(from string, paths []string) []string {
	shared := func(name string) (depth int) {
		for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
			if strings.HasPrefix(from, dir+"/") {
				depth++
			}
		}
		return depth
	}
	best := 0
	for _, name := range paths {
		best = max(best, shared(name))
	}
	return slices.DeleteFunc(paths, func(name string) bool { return shared(name) < best })
}

// HasLooseEnds reports whether the file may load one of ours by an #include that is not understood.
func (f *File) HasLooseEnds() bool {
	return slices.ContainsFunc(f.Sees(), func(seen *File) bool {
		written := 0
		for _, d := range seen.Directives {
			if d.Name == "include" {
				written++
			}
		}
		return written > len(seen.Edges) || slices.ContainsFunc(seen.Edges, func(e Edge) bool { return !e.Angled && e.files == nil })
	})
}
