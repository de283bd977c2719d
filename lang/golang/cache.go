package golang

import (
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/tenon-refactor/tenon/lang/golang/internal/memo"
	"github.com/tenon-refactor/tenon/lang/golang/internal/platform"
	"github.com/tenon-refactor/tenon/lang/golang/internal/skeleton"
)

// maxShelved is how many bytes of source a shelf takes before a new one is begun.
const maxShelved = 16 << 20

// A cache hands out the current shelf. Packages refer to each other, so they are
// dropped all together.
type cache struct {
	mu      sync.Mutex
	current *shelf
}

func (c *cache) open() *shelf {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.current == nil || c.current.size.Load() > maxShelved {
		c.current = &shelf{packages: map[unitKey]shelved{}}
	}
	return c.current
}

// A shelf keeps packages from one call to the next.
type shelf struct {
	size   atomic.Int64
	names  memo.Map[string, string]
	frozen memo.Map[frozenKey, *frozenPackage]

	mu       sync.Mutex
	packages map[unitKey]shelved
}

type shelved struct {
	*checkedPackage
	size int64
}

// find returns a package that was checked from the same inputs as wanted has. One
// of the host's build serves any other in which nothing differs.
func (s *shelf) find(key unitKey, wanted *checkedPackage) *checkedPackage {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, key.build = range []platform.Build{key.build, platform.Host()} {
		if known, ok := s.packages[key]; ok && slices.Equal(known.syntax, wanted.syntax) && slices.Equal(known.imports, wanted.imports) {
			return known.checkedPackage
		}
	}
	return nil
}

func (s *shelf) store(key unitKey, p *checkedPackage, u *unit) {
	entry := shelved{checkedPackage: p}
	for _, file := range u.files {
		entry.size += int64(file.tokens.Size())
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.size.Add(entry.size - s.packages[key].size)
	s.packages[key] = entry
}

type frozenKey struct {
	dir   string
	build platform.Build
}

// A frozenPackage is the skeleton of a package that never changes.
type frozenPackage struct {
	files []frozenFile
	*surface
}

type frozenFile struct {
	syntax     *ast.File
	tokens     *token.File
	specs      []importSpec
	qualifiers map[string]bool
}

// eachFrozenFile gives the files of a frozen folder that a build compiles.
func eachFrozenFile(dir string, build platform.Build, yield func(name string, content []byte) (more bool)) {
	entries, _ := os.ReadDir(dir) // a folder that cannot be read holds a missing package
	for _, entry := range entries {
		base := entry.Name()
		if path.Ext(base) != ".go" || strings.HasSuffix(base, "_test.go") || isHidden(base) || !build.Allows(platform.OfName(base)) {
			continue
		}
		name := path.Join(dir, base)
		if content, err := os.ReadFile(name); err == nil && build.Allows(platform.OfText(content)) && !yield(name, content) {
			return
		}
	}
}

// frozenName returns the name of the package in a frozen folder, or "".
func (s *shelf) frozenName(dir string) string {
	return s.names.Get(dir, func() (pkg string) {
		eachFrozenFile(dir, platform.Host(), func(name string, content []byte) bool {
			syntax, _ := parser.ParseFile(token.NewFileSet(), name, content, parser.PackageClauseOnly)
			pkg = syntax.Name.Name
			return pkg == ""
		})
		return pkg
	})
}

func (s *shelf) frozenPackage(dir string, build platform.Build) *frozenPackage {
	return s.frozen.Get(frozenKey{dir, build}, func() *frozenPackage {
		p := &frozenPackage{}
		var trees []*ast.File
		eachFrozenFile(dir, build, func(name string, content []byte) bool {
			syntax, tokens, _ := parseFile(name, skeleton.Strip(content))
			s.size.Add(int64(tokens.Size()))
			trees, p.files = append(trees, syntax), append(p.files, frozenFile{syntax: syntax, tokens: tokens, specs: importSpecs(syntax)})
			return true
		})
		skeleton.Prune(trees)
		p.surface = surfaceOf(trees)
		p.files = slices.DeleteFunc(p.files, func(file frozenFile) bool { return len(file.syntax.Decls) == 0 })
		for i, file := range p.files {
			p.files[i].qualifiers = qualifiersOf(file.syntax, false)
		}
		return p
	})
}

// A surface indexes the names by which a dependency can be tied to the repository.
type surface struct {
	exports, methods, shapes map[string]bool
	// interfaces gives the types that declare each abstract method.
	interfaces map[string][]string
}

func surfaceOf(trees []*ast.File) *surface {
	s := &surface{exports: map[string]bool{}, methods: map[string]bool{}, shapes: map[string]bool{}, interfaces: map[string][]string{}}
	owner := ""
	for _, tree := range trees {
		ast.Inspect(tree, func(node ast.Node) bool {
			switch node := node.(type) {
			case *ast.BlockStmt:
				return false
			case *ast.FuncDecl:
				if owner = ""; node.Recv != nil {
					s.methods[node.Name.Name] = true
				} else {
					s.exports[node.Name.Name] = true
				}
			case *ast.ValueSpec:
				for _, ident := range node.Names {
					owner, s.exports[ident.Name] = "", true
				}
			case *ast.TypeSpec:
				owner, s.exports[node.Name.Name] = node.Name.Name, true
			case *ast.StructType:
				s.shapes[shapeOf(node)] = true
			case *ast.InterfaceType:
				for _, field := range fields(node.Methods) {
					for _, ident := range field.Names {
						s.methods[ident.Name], s.interfaces[ident.Name] = true, append(s.interfaces[ident.Name], owner)
					}
				}
			}
			return true
		})
	}
	return s
}

// shapeOf spells the names of a struct's fields.
func shapeOf(node *ast.StructType) string {
	var words []string
	for _, field := range fields(node.Fields) {
		for _, ident := range field.Names {
			words = append(words, ident.Name)
		}
		if base := skeleton.BaseName(field.Type); len(field.Names) == 0 && base != nil {
			words = append(words, base.Name)
		}
	}
	return strings.Join(words, " ")
}
