// Package skeleton cuts a dependency down to what its importers can see, so that
// it is quick to parse and to check, and needs few dependencies of its own.
package skeleton

import (
	"bytes"
	"go/ast"
	"go/token"
	"slices"
)

// Strip returns source without comments, and with function bodies and composite
// literals emptied.
func Strip(source []byte) []byte {
	out := make([]byte, 0, len(source)/8)
	for at := 0; at < len(source); {
		end := tokenEnd(source, at)
		switch text := source[at:end]; {
		case text[0] == '/' && len(text) > 1:
			out = append(out, ' ')
		case text[0] == '{' && !opensType(out):
			out, end = append(out, "{}"...), blockEnd(source, end)
		default:
			out = append(out, text...)
		}
		at = end
	}
	return out
}

func opensType(before []byte) bool {
	before = bytes.TrimRight(before, " \t\r\n")
	return bytes.HasSuffix(before, []byte("struct")) || bytes.HasSuffix(before, []byte("interface"))
}

var special = [256]bool{'/': true, '"': true, '\'': true, '`': true, '{': true, '}': true}

// tokenEnd passes over one comment, literal, brace or run of other bytes.
func tokenEnd(source []byte, at int) int {
	through := func(from int, closer string, keep int) int {
		if i := bytes.Index(source[from:], []byte(closer)); i >= 0 {
			return from + i + keep
		}
		return len(source)
	}
	first, end := source[at], at+1
	switch {
	case !special[first]:
		for end < len(source) && !special[source[end]] {
			end++
		}
	case first == '`':
		return through(end, "`", 1)
	case first == '"' || first == '\'':
		for ; end < len(source) && source[end] != first; end++ {
			switch source[end] {
			case '\\':
				end++
			case '\n': // it was never closed
				return end
			}
		}
		return min(end+1, len(source))
	case first == '/' && end < len(source) && source[end] == '/':
		return through(end, "\n", 0)
	case first == '/' && end < len(source) && source[end] == '*':
		return through(end+1, "*/", 2)
	}
	return end
}

func blockEnd(source []byte, at int) int {
	for depth := 1; depth > 0 && at < len(source); at = tokenEnd(source, at) {
		switch source[at] {
		case '{':
			depth++
		case '}':
			depth--
		}
	}
	return at
}

// Prune removes the declarations of a package that its exported ones do not lead
// to, and the types of unexported fields.
func Prune(files []*ast.File) {
	p := pruner{waiting: map[string][]ast.Node{}, kept: map[ast.Node]bool{}}
	var exported []string
	for _, file := range files {
		for _, decl := range file.Decls {
			eachPart(decl, func(name string, part ast.Node) {
				if p.waiting[name] = append(p.waiting[name], part); token.IsExported(name) {
					exported = append(exported, name)
				}
			})
		}
	}
	for _, name := range exported {
		p.reach(name)
	}
	for _, file := range files {
		file.Decls = slices.DeleteFunc(file.Decls, p.drops)
	}
}

type pruner struct {
	waiting map[string][]ast.Node
	kept    map[ast.Node]bool
}

// eachPart gives the parts of a declaration, each with a name that needs it.
func eachPart(decl ast.Decl, yield func(string, ast.Node)) {
	switch decl := decl.(type) {
	case *ast.FuncDecl:
		if decl.Recv.NumFields() == 0 {
			yield(decl.Name.Name, decl)
		} else if base := BaseName(decl.Recv.List[0].Type); base != nil && (decl.Name.IsExported() || decl.Type.Params.NumFields() == 0) {
			yield(base.Name, decl) // an unexported method may seal an interface
		}
	case *ast.GenDecl:
		for _, spec := range decl.Specs {
			var part ast.Node = spec
			if decl.Tok == token.CONST {
				part = decl // constants repeat the ones before them
			}
			switch spec := spec.(type) {
			case *ast.TypeSpec:
				yield(spec.Name.Name, part)
			case *ast.ValueSpec:
				for _, name := range spec.Names {
					yield(name.Name, part)
				}
			}
		}
	}
}

func (p *pruner) reach(name string) {
	parts := p.waiting[name]
	delete(p.waiting, name)
	for _, part := range parts {
		if !p.kept[part] {
			p.kept[part] = true
			ast.Inspect(part, p.visit)
		}
	}
}

func (p *pruner) visit(node ast.Node) bool {
	switch node := node.(type) {
	case *ast.Ident:
		p.reach(node.Name)
	case *ast.Field:
		ast.Inspect(node.Type, p.visit)
		return false
	case *ast.StructType:
		for _, field := range node.Fields.List {
			if len(field.Names) > 0 && !slices.ContainsFunc(field.Names, (*ast.Ident).IsExported) {
				field.Type = &ast.Ident{NamePos: field.Type.Pos(), Name: "int"}
			}
		}
	}
	return true
}

func (p *pruner) drops(decl ast.Decl) bool {
	group, ok := decl.(*ast.GenDecl)
	if !ok || group.Tok == token.CONST {
		return !p.kept[decl]
	}
	group.Specs = slices.DeleteFunc(group.Specs, func(spec ast.Spec) bool { return !p.kept[spec] })
	return len(group.Specs) == 0
}

// BaseName returns the T of a type such as *p.T[int], or nil.
func BaseName(expr ast.Expr) *ast.Ident {
	for {
		switch e := expr.(type) {
		case *ast.Ident:
			return e
		case *ast.SelectorExpr:
			return e.Sel
		case *ast.StarExpr:
			expr = e.X
		case *ast.ParenExpr:
			expr = e.X
		case *ast.IndexExpr:
			expr = e.X
		case *ast.IndexListExpr:
			expr = e.X
		default:
			return nil
		}
	}
}

// EachTrivia gives the comments, strings and rune literals of source, in order.
func EachTrivia(source []byte, yield func(start, end int, isComment bool)) {
	for at := 0; at < len(source); {
		end := tokenEnd(source, at)
		if first := source[at]; first == '"' || first == '\'' || first == '`' || first == '/' && end > at+1 {
			yield(at, at+len(bytes.TrimSuffix(source[at:end], []byte("\r"))), first == '/')
		}
		at = end
	}
}
