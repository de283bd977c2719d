package golang

import (
	"bytes"
	"errors"
	"go/ast"
	"go/build/constraint"
	"go/parser"
	"go/scanner"
	"go/token"
	"path"
	"slices"
	"sort"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/tenon-refactor/tenon/lang/golang/internal/platform"
	"github.com/tenon-refactor/tenon/lang/internal/xslices"
	"github.com/tenon-refactor/tenon/provider"
)

// A header is what a file says before its declarations.
type header struct {
	file      *provider.File
	path, dir string
	pkg       string
	specs     []importSpec
	rule      constraint.Expr
	// build is the most usual one that compiles the file.
	build  platform.Build
	isTest bool
	// isScript marks a file that is no part of its folder's package, such as a
	// generator behind //go:build ignore.
	isScript bool
	source   func() *source
}

// An importSpec has an alias only if the file spells one.
type importSpec struct {
	alias, path string
	// literal is where the path is, and declared the package's own name, for an import that is to be added.
	literal  provider.Span
	declared string
}

var headers provider.Fact[*header]

func headerOf(file *provider.File) *header {
	h, _ := headers.Of(file, func() (*header, error) {
		base := path.Base(file.Path())
		syntax, _ := parser.ParseFile(token.NewFileSet(), base, file.Bytes(), parser.ImportsOnly|parser.SkipObjectResolution)
		h := &header{
			file: file, path: file.Path(), dir: path.Dir(file.Path()), pkg: syntax.Name.Name, specs: importSpecs(syntax),
			rule:   platform.OfText(file.Bytes()),
			isTest: strings.HasSuffix(base, "_test.go"),
		}
		if joined := platform.And(platform.OfName(base), h.rule); joined != h.rule && !platform.Equivalent(joined, h.rule) {
			h.rule = joined
		}
		h.build, _ = platform.For(h.rule)
		h.isScript = isHidden(base) || h.pkg == "main" && slices.Contains(platform.Tags(h.rule), "ignore") && !platform.Host().Allows(h.rule)
		h.source = sync.OnceValue(func() *source { return newSource(h) })
		return h, nil
	})
	return h
}

func isHidden(base string) bool { return base[0] == '_' || base[0] == '.' }

func importSpecs(syntax *ast.File) []importSpec {
	specs := make([]importSpec, len(syntax.Imports))
	for i, spec := range syntax.Imports {
		specs[i].path, _ = strconv.Unquote(spec.Path.Value)
		specs[i].literal = provider.Span{Start: int(spec.Path.Pos() - syntax.FileStart), End: int(spec.Path.End() - syntax.FileStart)}
		if spec.Name != nil {
			specs[i].alias = spec.Name.Name
		}
	}
	return specs
}

func (h *header) holds(text string) bool { return bytes.Contains(h.file.Bytes(), []byte(text)) }

// sees reports whether the declarations of another file in h's folder are in scope in h.
func (h *header) sees(other *header) bool {
	return h == other || h.pkg == other.pkg && (h.isScript || !other.isScript)
}

// Every parsed file has slots of positions to itself, so that one tree serves in
// any number of checks, and a position tells its file.
const slotBits = 14

var lastSlot atomic.Int64

func slotOf(pos token.Pos) int { return int(pos) >> slotBits }

// parseFile always gives a tree, however broken the text is.
func parseFile(name string, content []byte) (*ast.File, *token.File, error) {
	files := token.NewFileSet()
	slots := (len(content)+1)>>slotBits + 1
	files.AddFile("", (int(lastSlot.Add(int64(slots)))-slots+1)<<slotBits, 0)
	syntax, err := parser.ParseFile(files, name, content, parser.AllErrors|parser.SkipObjectResolution)
	return syntax, files.File(syntax.FileStart), err
}

// A source is a parsed file.
type source struct {
	*header
	syntax *ast.File
	tokens *token.File
	errors []provider.Problem
	chunks []*chunk
	// qualifiers are the names before a dot outside function bodies.
	qualifiers   func() map[string]bool
	codecCallers func() []*chunk
}

// A chunk is a function or one specification at the top of a file: the unit in
// which names are resolved and bodies are checked.
type chunk struct {
	src     *source
	node    ast.Node
	keyword token.Token
	// group is the declaration that a specification is in.
	group *ast.GenDecl
	span  provider.Span
	// broken is set if a syntax error lies in the chunk.
	broken bool
	// walked holds its identifiers and strings.
	walked func() *walked
}

func newSource(h *header) *source {
	syntax, tokens, err := parseFile(h.path, h.file.Bytes())
	src := &source{header: h, syntax: syntax, tokens: tokens}
	src.qualifiers = sync.OnceValue(func() map[string]bool { return qualifiersOf(syntax, false) })
	src.codecCallers = sync.OnceValue(func() []*chunk { return callingAny(src, codecWords) })
	var list scanner.ErrorList
	errors.As(err, &list)
	for _, e := range list {
		src.errors = append(src.errors, provider.Problem{Span: provider.Span{Start: e.Pos.Offset, End: e.Pos.Offset}, Message: "syntax error"})
	}
	for _, decl := range syntax.Decls {
		switch decl := decl.(type) {
		case *ast.FuncDecl:
			src.addChunk(decl, token.FUNC, nil)
		case *ast.GenDecl:
			for _, spec := range decl.Specs {
				src.addChunk(spec, decl.Tok, decl)
			}
		}
	}
	return src
}

func (s *source) addChunk(node ast.Node, keyword token.Token, group *ast.GenDecl) {
	c := &chunk{group: group, src: s, node: node, keyword: keyword, span: s.span(node)}
	c.broken = slices.ContainsFunc(s.errors, func(e provider.Problem) bool { return c.span.Contains(e.Span) })
	c.walked = sync.OnceValue(func() *walked { return walk(c) })
	s.chunks = append(s.chunks, c)
}

func qualifiersOf(syntax *ast.File, inBodies bool) map[string]bool {
	found := map[string]bool{}
	ast.Inspect(syntax, func(node ast.Node) bool {
		if selector, ok := node.(*ast.SelectorExpr); ok {
			if qualifier, ok := selector.X.(*ast.Ident); ok {
				found[qualifier.Name] = true
			}
		}
		_, isBody := node.(*ast.BlockStmt)
		return inBodies || !isBody
	})
	return found
}

func (s *source) offset(pos token.Pos) int { return s.tokens.Offset(pos) }

func (s *source) span(node ast.Node) provider.Span {
	start, end := s.offset(node.Pos()), s.offset(node.End())
	if end < start { // a node that was never closed
		end = s.tokens.Size()
	}
	return provider.Span{Start: start, End: end}
}

// covers reports whether a node is of this file.
func (s *source) covers(node ast.Node) bool {
	return s.syntax.FileStart <= node.Pos() && node.Pos() <= s.syntax.FileEnd
}

func (s *source) locate(node ast.Node) provider.Location {
	return provider.Location{Path: s.path, Span: s.span(node)}
}

func (s *source) chunkAt(offset int) *chunk {
	i := sort.Search(len(s.chunks), func(i int) bool { return s.chunks[i].span.Start > offset }) - 1
	if i < 0 || offset >= s.chunks[i].span.End {
		return nil
	}
	return s.chunks[i]
}

// nameAt returns the identifier that covers an offset, or nil.
func (s *source) nameAt(offset int) *name {
	c := s.chunkAt(offset)
	if c == nil {
		return nil
	}
	names, pos := c.walked().names, s.tokens.Pos(offset)
	if i := sort.Search(len(names), func(i int) bool { return names[i].End() > pos }); i < len(names) && names[i].Pos() <= pos {
		return names[i]
	}
	return nil
}

// nameOf returns what is known of an identifier of the file, which may be nil.
func (s *source) nameOf(ident *ast.Ident) *name {
	if ident == nil {
		return nil
	}
	return s.nameAt(s.offset(ident.Pos()))
}

// named returns the identifiers that spell a word.
func (s *source) named(word string) []*name { return s.matching(provider.Query{Name: word}) }

// matching returns the identifiers that a query selects, in order.
func (s *source) matching(query provider.Query) (names []*name) {
	if query.Name != "" {
		for _, hit := range s.hits(query) {
			if n := s.nameAt(hit.Start); n != nil && n.Name == query.Name {
				names = append(names, n)
			}
		}
		return names
	}
	for _, c := range s.chunks {
		if selects(query, c.span) {
			names = append(names, xslices.Filter(c.walked().names, func(n *name) bool { return selects(query, s.span(n)) })...)
		}
	}
	return names
}

func (s *source) hits(query provider.Query) []provider.Span {
	return slices.DeleteFunc(s.file.Find(query.Name), func(hit provider.Span) bool { return !selects(query, hit) })
}

func selects(query provider.Query, span provider.Span) bool {
	return query.Span.IsZero() || query.Span.Overlaps(span)
}

// declares returns the names that the chunk adds to its package's scope.
func (c *chunk) declares() []*ast.Ident {
	switch node := c.node.(type) {
	case *ast.FuncDecl:
		if node.Recv == nil {
			return []*ast.Ident{node.Name}
		}
	case *ast.TypeSpec:
		return []*ast.Ident{node.Name}
	case *ast.ValueSpec:
		return node.Names
	}
	return nil
}
