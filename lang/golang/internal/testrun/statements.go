// Package testrun runs go test with a cover profile.
package testrun

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"go/types"
	"reflect"
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/provider"
)

type divider struct {
	file       *provider.File
	positions  *token.File
	statements []provider.Statement
	spans      []provider.Span
}

// Statements divides a file, as far as it parses.
func Statements(file *provider.File) []provider.Statement {
	set := token.NewFileSet()
	syntax, _ := parser.ParseFile(set, file.Path(), file.Bytes(), parser.SkipObjectResolution) // the syntax gate reports errors
	d := &divider{file: file, positions: set.File(syntax.FileStart)}
	// The package clause stands for all that no declaration holds, such as directives.
	d.add(provider.Span{End: len(file.Bytes())}, provider.Statement{Kind: "package", Nature: provider.Importing})
	if d.positions != nil {
		ast.PreorderStack(syntax, nil, d.visit)
		d.assignTokens()
	}
	return d.statements
}

func (d *divider) offset(pos token.Pos) int { return d.positions.Offset(pos) }

func (d *divider) add(span provider.Span, s provider.Statement) {
	s.InTest = strings.HasSuffix(d.file.Path(), "_test.go")
	d.spans, d.statements = append(d.spans, span), append(d.statements, s)
}

// begins reports whether a node is a statement of its own, and not a part such as an if's initialiser.
func begins(n, parent ast.Node) bool {
	switch parent := parent.(type) {
	case *ast.File:
		_, isDecl := n.(ast.Decl)
		return isDecl
	case *ast.GenDecl:
		return isDivided(parent)
	case *ast.BlockStmt:
		return true
	case *ast.CaseClause:
		return n.Pos() > parent.Colon
	case *ast.CommClause:
		return n.Pos() > parent.Colon
	case *ast.IfStmt:
		_, isIf := n.(*ast.IfStmt)
		return isIf
	}
	return false
}

// isDivided reports whether each declaration of a group stands alone. Constants that
// count with iota, or repeat the one before, do not.
func isDivided(group *ast.GenDecl) bool {
	if group.Tok == token.CONST {
		for n := range ast.Preorder(group) {
			name, isName := n.(*ast.Ident)
			if spec, isSpec := n.(*ast.ValueSpec); isSpec && spec.Values == nil || isName && name.Name == "iota" {
				return false
			}
		}
	}
	return group.Lparen.IsValid() && group.Tok != token.IMPORT
}

// isAssertion reports whether a declaration is only for the compiler to check, as var _ Shape = Circle{} is.
func isAssertion(n ast.Spec) bool {
	spec, ok := n.(*ast.ValueSpec)
	return ok && spec.Type != nil && len(spec.Names) == 1 && spec.Names[0].Name == "_"
}

func (d *divider) visit(n ast.Node, stack []ast.Node) bool {
	if len(stack) == 0 {
		return true
	}
	if begins(n, stack[len(stack)-1]) {
		s := provider.Statement{Kind: reflect.TypeOf(n).Elem().Name()}
		for i := 1; i < len(stack); i++ {
			if begins(stack[i], stack[i-1]) {
				s.Depth++
			}
		}
		d.describe(n, !slices.ContainsFunc(stack, isBlock), &s)
		d.add(provider.Span{Start: d.offset(n.Pos()), End: d.offset(n.End())}, s)
	}
	if literal, ok := n.(*ast.FuncLit); ok {
		d.enclosing(n).Arms = append(d.enclosing(n).Arms, d.entry(literal.Body))
	}
	return true
}

func isBlock(n ast.Node) bool {
	_, ok := n.(*ast.BlockStmt)
	return ok
}

func (d *divider) innermost(offset int) int {
	i, _ := slices.BinarySearchFunc(d.spans, offset+1, func(s provider.Span, offset int) int { return s.Start - offset })
	for i--; i > 0 && d.spans[i].End <= offset; i-- {
	}
	return max(i, 0)
}

func (d *divider) enclosing(n ast.Node) *provider.Statement {
	return &d.statements[d.innermost(d.offset(n.Pos()))]
}

func (d *divider) entry(block *ast.BlockStmt) int {
	if len(block.List) > 0 {
		return d.offset(block.List[0].Pos())
	}
	return d.offset(block.Lbrace) + 1
}

func (d *divider) describe(n ast.Node, isTop bool, s *provider.Statement) {
	switch n := n.(type) {
	case *ast.GenDecl:
		if s.Nature = provider.Declarative; n.Tok == token.IMPORT || isDivided(n) || len(n.Specs) == 1 && isAssertion(n.Specs[0]) {
			s.Nature = provider.Importing
		}
	case ast.Spec:
		if isTop && isAssertion(n) {
			s.Nature = provider.Importing
		} else if isTop {
			s.Nature = provider.Declarative
		}
	case *ast.FuncDecl:
		if s.Callable = d.callable(n); n.Body != nil {
			s.Arms = []int{d.entry(n.Body)}
		}
	case *ast.IfStmt:
		s.Arms, s.Skippable = []int{d.entry(n.Body)}, n.Else == nil
		if block, ok := n.Else.(*ast.BlockStmt); ok {
			s.Arms = append(s.Arms, d.entry(block))
		} else if n.Else != nil {
			s.Arms = append(s.Arms, d.offset(n.Else.Pos()))
		}
	case *ast.ForStmt:
		s.Arms = []int{d.entry(n.Body)}
	case *ast.RangeStmt:
		s.Arms = []int{d.entry(n.Body)}
	case *ast.CaseClause:
		s.Arms = []int{d.entry(&ast.BlockStmt{Lbrace: n.Colon, List: n.Body})}
	case *ast.CommClause:
		s.Arms = []int{d.entry(&ast.BlockStmt{Lbrace: n.Colon, List: n.Body})}
	}
}

// callable lists the results after the parameters, since calls must match them too.
func (d *divider) callable(n *ast.FuncDecl) *provider.Callable {
	c := &provider.Callable{Name: d.offset(n.Name.Pos()), Checked: true}
	for i, list := range []*ast.FieldList{n.Type.Params, n.Type.Results} {
		for _, field := range cmp.Or(list, new(ast.FieldList)).List {
			_, isVariadic := field.Type.(*ast.Ellipsis)
			formal := provider.Formal{Name: fmt.Sprint(i, types.ExprString(field.Type)), Optional: isVariadic}
			c.Parameters = append(c.Parameters, slices.Repeat([]provider.Formal{formal}, max(len(field.Names), 1))...)
		}
	}
	return c
}

func (d *divider) assignTokens() {
	var scan scanner.Scanner
	positions := token.NewFileSet().AddFile("", -1, len(d.file.Bytes()))
	scan.Init(positions, d.file.Bytes(), nil, scanner.ScanComments)
	usesC := strings.Contains(string(d.file.Bytes()), `import "C"`)
	for {
		pos, kind, literal := scan.Scan()
		isCode := kind != token.COMMENT || usesC || strings.HasPrefix(literal, "//go:") || strings.HasPrefix(literal, "//export") || strings.HasPrefix(literal, "// Output")
		if kind == token.EOF {
			return
		} else if !isCode || kind == token.SEMICOLON {
			continue
		}
		if literal == "" {
			literal = kind.String()
		}
		start := positions.Offset(pos)
		span := provider.Span{Start: start, End: min(start+len(literal), len(d.file.Bytes()))}
		if closing := strings.IndexByte(string(d.file.Bytes()[span.End-1:]), '`'); literal[0] == '`' && closing > 0 {
			span.End += closing // the literal is given without its carriage returns
		}
		s := &d.statements[d.innermost(start)]
		if kind == token.COMMENT && s.Kind == "package" && !s.InTest {
			d.statements = append(d.statements, provider.Statement{Kind: "directive", Tokens: []provider.Span{span}})
			continue
		}
		s.Tokens = append(s.Tokens, span)
	}
}
