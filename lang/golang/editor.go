package golang

import (
	"context"
	"go/ast"
	"go/token"
	"slices"
	"sort"
	"strings"

	"github.com/tenon-refactor/tenon/lang/golang/internal/skeleton"
	"github.com/tenon-refactor/tenon/lang/internal/layout"
	"github.com/tenon-refactor/tenon/lang/internal/xslices"
	"github.com/tenon-refactor/tenon/provider"
)

var (
	_ provider.Lexer  = (*analysis)(nil)
	_ provider.Editor = (*analysis)(nil)
)

var trivia provider.Fact[[]provider.Trivia]

func triviaOf(file *provider.File) []provider.Trivia {
	all, _ := trivia.Of(file, func() (all []provider.Trivia, _ error) {
		skeleton.EachTrivia(file.Bytes(), func(start, end int, isComment bool) {
			all = append(all, provider.Trivia{Span: provider.Span{Start: start, End: end}, IsComment: isComment})
		})
		return all, nil
	})
	return all
}

func (a *analysis) Trivia(ctx context.Context, path string) ([]provider.Trivia, error) {
	file, err := a.snapshot.Read(path)
	if err != nil {
		return nil, err
	}
	return slices.Clone(triviaOf(file)), ctx.Err()
}

func (h *header) text() layout.Source { return layout.Source{File: h.file} }

// commentsAbove returns where the comments start that stand directly above an offset,
// as far up as they begin with a prefix.
func (h *header) commentsAbove(offset int, prefix string) int {
	all, text := triviaOf(h.file), h.text()
	for i := sort.Search(len(all), func(i int) bool { return all[i].End > offset }) - 1; i >= 0; i-- {
		gap := text.Text(provider.Span{Start: all[i].End, End: offset})
		if !all[i].IsComment || strings.TrimSpace(gap) != "" || strings.Count(gap, "\n") > 1 ||
			!text.StartsLine(all[i].Start) || !strings.HasPrefix(text.Text(all[i].Span), prefix) {
			break
		}
		offset = all[i].Start
	}
	return offset
}

// commented returns the span of a node with the comments above it.
func (s *source) commented(node ast.Node) provider.Span {
	span := s.span(node)
	return provider.Span{Start: s.commentsAbove(span.Start, ""), End: span.End}
}

// directives returns the //go: lines above a chunk.
func (c *chunk) directives() string {
	start := c.src.span(c.whole()).Start
	above := c.src.text().Text(provider.Span{Start: c.src.commentsAbove(start, ""), End: start})
	return strings.Join(xslices.Filter(strings.Split(above, "\n"), func(line string) bool { return strings.HasPrefix(strings.TrimSpace(line), "//go:") }), "\n")
}

// whole returns the chunk with its keyword, unless it is one of a group in brackets.
func (c *chunk) whole() ast.Node {
	if c.group != nil && !c.group.Lparen.IsValid() {
		return c.group
	}
	return c.node
}

// standsAlone reports whether a declaration has text of its own to edit or remove.
func (n *name) standsAlone() bool { return n != nil && !n.broken && (n.isTop() || n.form == member) }

// namesBeside returns the names that a declaration shares its type or values with.
func (n *name) namesBeside() []*ast.Ident {
	switch extent := n.extent.(type) {
	case *ast.ValueSpec:
		return extent.Names
	case *ast.Field:
		return extent.Names
	}
	return []*ast.Ident{n.Ident}
}

func (a *analysis) Extent(ctx context.Context, id provider.SymbolID) (*provider.Extent, error) {
	n := a.declaration(id)
	if !n.standsAlone() {
		return nil, ctx.Err()
	}
	own, group := n.extent, n.extent
	if n.extent == n.node && n.group != nil {
		own, group = n.whole(), n.group
	}
	if len(n.namesBeside()) > 1 {
		own = n.Ident
	}
	span := n.src.span(own)
	return &provider.Extent{
		Span: span, Attributes: n.src.commentsAbove(span.Start, "//go:"), Comments: n.src.commentsAbove(span.Start, ""),
		Group: n.src.commented(group), AttributeMark: "//go:", Acts: a.acts(ctx, n),
	}, ctx.Err()
}

// acts reports whether a declaration may matter even if nothing names it.
func (a *analysis) acts(ctx context.Context, n *name) bool {
	switch extent := n.extent.(type) {
	case *ast.ValueSpec:
		return n.kind == provider.Variable && slices.ContainsFunc(extent.Values, a.effectsIn(n.src)) || n.holdsPosition()
	case *ast.FuncDecl:
		if n.kind == provider.Function {
			return prescribed(n) != "" || n.src.isTest && testKind(n.Name) != "" || strings.Contains(n.directives(), "//go:wasmexport")
		}
	case *ast.TypeSpec:
		return false
	}
	f := a.familyOf([]provider.SymbolID{n.id()})
	if n.kind == provider.Method {
		f.joinImplementations()
		return slices.ContainsFunc(f.members, (*name).isAbstract) || f.hazards != nil || a.hidesMethod(n)
	}
	// A field may be there for the struct's size, to forbid copying or comparing, or for a tag.
	_, isPlain := declaredType(n).(*ast.Ident)
	return !isPlain || n.src.holds(`"unsafe"`) || n.src.holds(`"encoding/binary"`) || tagOf(n.extent) != "" ||
		strings.Contains(strings.ToLower(n.Name), "nocopy") || f.fieldIsNeeded(ctx) != ""
}

// fieldIsNeeded says how code relies on a field without its name, if it does.
func (f *family) fieldIsNeeded(ctx context.Context) string {
	twins := len(f.members)
	if f.joinIdenticalStructs(ctx); len(f.members) > twins || f.fixed != "" {
		return "its struct is converted to or from an identical one"
	}
	first := f.members[0]
	files := f.folder(first.src.dir)
	if first.IsExported() {
		files = f.audience(f.members)
	}
	if literals := f.unkeyedIn(ctx, files); literals != nil || f.hazards != nil {
		return "a literal may fill it in by position"
	}
	return ""
}

// holdsPosition reports whether other constants take their values from where this one stands:
//
//	const (A = iota; B; C)
func (n *name) holdsPosition() bool {
	if n.keyword != token.CONST {
		return false
	}
	later := n.group.Specs[slices.IndexFunc(n.group.Specs, func(spec ast.Spec) bool { return spec == n.node })+1:]
	return slices.ContainsFunc(later, countsPosition)
}

func countsPosition(spec ast.Spec) bool {
	values, ok := spec.(*ast.ValueSpec)
	return ok && (len(values.Values) == 0 || contains(spec, func(ident *ast.Ident) bool { return ident.Name == "iota" }))
}

// contains reports whether a tree has a node of some type that passes a test.
func contains[T ast.Node](root ast.Node, test func(T) bool) bool {
	for node := range ast.Preorder(root) {
		if typed, ok := node.(T); ok && test(typed) {
			return true
		}
	}
	return false
}

// harmless lists the functions that are known to do nothing but give a value.
var harmless = []string{
	"len", "cap", "make", "new", "min", "max", "complex", "real", "imag",
	"errors.New", "fmt.Errorf", "fmt.Sprintf", "context.Background", "context.TODO", "regexp.MustCompile", "net/http.NewServeMux",
}

// effectsIn returns a test for whether an expression of a file may have side effects.
func (a *analysis) effectsIn(src *source) func(ast.Expr) bool {
	return func(expr ast.Expr) bool {
		return hasEffects(expr, func(callee ast.Expr) bool { return a.isHarmless(src, callee) })
	}
}

func hasEffects(expr ast.Expr, isHarmless func(callee ast.Expr) bool) (found bool) {
	ast.Inspect(expr, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.FuncLit:
			return false
		case *ast.UnaryExpr:
			found = found || node.Op == token.ARROW
		case *ast.CallExpr:
			found = found || !isHarmless(node.Fun)
		}
		return !found
	})
	return found
}

func (a *analysis) isHarmless(src *source, callee ast.Expr) bool {
	switch ast.Unparen(callee).(type) {
	case *ast.ArrayType, *ast.MapType, *ast.ChanType, *ast.FuncType, *ast.InterfaceType:
		return true
	}
	n := src.nameOf(skeleton.BaseName(callee))
	if n == nil {
		return false
	}
	if n.Name == "Group" && src.holds(`/gin"`) { // a group of routes serves nothing by itself
		return true
	}
	m, _ := a.bySyntax(n)
	word, isPredeclared := strings.CutPrefix(m.external, predeclared)
	return slices.Contains(harmless, word) || isPredeclared && isPredeclaredType(word) || slices.ContainsFunc(m.declarations, (*name).isType)
}
