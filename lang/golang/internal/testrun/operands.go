package testrun

import (
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"slices"

	"github.com/tenon-refactor/tenon/provider"
)

// A probe goes before the right operand of && or ||, and leaves the value as it is.
// Go's coverage sees no operands, but it does see the body of a function.
var probes = map[token.Token]string{
	token.LAND: "func() int { return 0 }() == 0 && ",
	token.LOR:  "func() int { return 0 }() != 0 || ",
}

// A probedFile is a file with a probe before some operands.
type probedFile struct {
	*provider.File
	// operands are in the original text, and probes in this one.
	operands, probes []provider.Span
}

// plantProbes rewrites the copy's files whose measured statements have operands that may not run.
func plantProbes(bench provider.TestEnvironment) (map[string]*probedFile, error) {
	probed := map[string]*probedFile{}
	for name, statements := range bench.Measure {
		file, err := bench.Snapshot.Read(name)
		if err != nil {
			continue // it has no statements either
		}
		if p := newProbedFile(file, statements); p.probes != nil {
			probed[name] = p
			if err := os.WriteFile(filepath.Join(bench.Root, name), p.Bytes(), 0o644); err != nil {
				return nil, err
			}
		}
	}
	return probed, nil
}

func newProbedFile(file *provider.File, statements []provider.Statement) *probedFile {
	measured := map[int]bool{}
	for _, s := range statements {
		for _, t := range s.Tokens {
			measured[t.Start] = !s.InTest
		}
	}
	syntax, _ := parser.ParseFile(token.NewFileSet(), file.Path(), file.Bytes(), parser.SkipObjectResolution) // the syntax gate reports errors
	offset := func(pos token.Pos) int { return int(pos - syntax.FileStart) }
	var operations []*ast.BinaryExpr
	ast.PreorderStack(syntax, nil, func(n ast.Node, stack []ast.Node) bool {
		if n, ok := n.(*ast.BinaryExpr); ok && probes[n.Op] != "" && measured[offset(n.OpPos)] && !isDecided(n, stack) {
			operations = append(operations, n)
		}
		declaration, ok := n.(*ast.GenDecl)
		return !ok || declaration.Tok != token.CONST
	})
	slices.SortFunc(operations, func(a, b *ast.BinaryExpr) int { return int(a.OpPos - b.OpPos) })
	p, at := new(probedFile), 0
	var text []byte
	for _, n := range operations {
		operand := provider.Span{Start: offset(n.Y.Pos()), End: offset(n.Y.End())}
		text, at = append(text, file.Bytes()[at:operand.Start]...), operand.Start
		p.operands, p.probes = append(p.operands, operand), append(p.probes, provider.Span{Start: len(text), End: len(text) + len(probes[n.Op])})
		text = append(text, probes[n.Op]...)
	}
	p.File = provider.NewFile(file.Path(), append(text, file.Bytes()[at:]...))
	return p
}

// isDecided reports whether an if that went both ways must have run all of an
// expression: it does if its condition is a chain of && alone, or of || alone.
func isDecided(n *ast.BinaryExpr, stack []ast.Node) bool {
	for _, outer := range slices.Backward(stack) {
		switch outer := outer.(type) {
		case *ast.ParenExpr:
		case *ast.BinaryExpr:
			if outer.Op != n.Op {
				return false
			}
		case *ast.IfStmt:
			return true
		case *ast.ForStmt, *ast.CaseClause:
			return n.Op == token.LAND // its body ran
		default:
			return false
		}
	}
	return false
}

// restore places blocks in the original text, and adds the operands that did not run.
func (p *probedFile) restore(blocks []provider.Region) (regions []provider.Region) {
	ran := map[int]bool{}
	for _, block := range blocks {
		if i := slices.IndexFunc(p.probes, func(probe provider.Span) bool { return probe.Contains(block.Span) }); i >= 0 {
			ran[i] = ran[i] || block.Count > 0
			continue
		}
		block.Start, block.End = p.original(block.Start), p.original(block.End)
		regions = append(regions, block)
	}
	for i, operand := range p.operands {
		if !ran[i] {
			regions = append(regions, provider.Region{Span: operand})
		}
	}
	return regions
}

func (p *probedFile) original(offset int) int {
	inserted := 0
	for _, probe := range p.probes {
		inserted += max(min(offset, probe.End)-probe.Start, 0)
	}
	return offset - inserted
}
