package golang

import (
	"context"
	"go/ast"
	"go/token"
	"slices"

	"github.com/tenon-refactor/tenon/lang/internal/xslices"
	"github.com/tenon-refactor/tenon/provider"
)

var _ provider.Importer = (*analysis)(nil)

// eachImport gives a file's imports with their syntax.
func (a *analysis) eachImport(src *source, yield func(imported, *ast.ImportSpec)) {
	for i, spec := range a.importsOf(src.header) {
		if i < len(src.syntax.Imports) {
			yield(spec, src.syntax.Imports[i])
		}
	}
}

func (a *analysis) Imports(ctx context.Context, path string) (edges []provider.ImportEdge, err error) {
	file, err := a.snapshot.Read(path)
	if err != nil {
		return nil, err
	}
	for _, spec := range a.importsOf(headerOf(file)) {
		edge := provider.ImportEdge{Span: spec.literal, Broken: spec.Ungenerated}
		if !spec.Frozen {
			for _, target := range xslices.Filter(a.importable(spec.Dir), a.owns) {
				edge.Targets = append(edge.Targets, target.path)
			}
			edge.Broken = edge.Broken || spec.Dir != "" && a.importable(spec.Dir) == nil
		}
		edges = append(edges, edge)
	}
	return edges, ctx.Err()
}

// usesImport reports whether a file qualifies a name with an import's. A blank or a
// dot import, and that of C, always count.
func (a *analysis) usesImport(src *source, spec imported) bool {
	word := a.localName(spec)
	if word == "_" || word == "." || spec.path == "C" {
		return true
	}
	return slices.ContainsFunc(src.hits(provider.Query{Name: word}), func(hit provider.Span) bool {
		n := src.nameAt(hit.Start)
		return n != nil && n.Name == word && n.form == lexical && n.local == nil && n.kind == ""
	})
}

// losesDotImport reports whether a change has taken away the last use of a dot import.
// One that the user left unused is theirs to remove.
func (a *analysis) losesDotImport(src *source, spec imported) bool {
	base, _ := src.file.Base()
	if spec.alias != "." || spec.Dir == "" || base == nil {
		return false
	}
	plain := func(src *source) []*name {
		return xslices.Filter(src.matching(provider.Query{}), func(n *name) bool { return n.IsExported() && n.kind == "" && n.local == nil && n.form != selected })
	}
	left := plain(src)
	return len(left) < len(plain(headerOf(base).source())) &&
		!slices.ContainsFunc(left, func(n *name) bool { return !a.exportedBy(src.header, spec, n.Name).isEmpty() })
}

func (a *analysis) UnusedImports(ctx context.Context, path string) (unused []provider.UnusedImport, err error) {
	src, err := a.open(ctx, path)
	if err != nil {
		return nil, err
	}
	a.eachImport(src, func(spec imported, syntax *ast.ImportSpec) {
		if a.usesImport(src, spec) && !a.losesDotImport(src, spec) {
			return
		}
		entry := provider.UnusedImport{Span: src.span(syntax), Name: a.localName(spec), Illegal: true}
		switch {
		case src.errors != nil:
			entry.Reason = "the file has a syntax error"
		case spec.alias == "" && spec.Dir == "" && a.hasUndeclaredQualifier(src):
			entry.Reason = "the package is not installed, so its name is not known"
		case spec.path == "embed" && src.holds("//go:embed"), spec.path == "unsafe" && src.holds("//go:linkname"):
			entry.Reason = "a directive needs the import, which should be a blank one"
		}
		unused = append(unused, entry)
	})
	return unused, nil
}

func (a *analysis) hasUndeclaredQualifier(src *source) bool {
	return slices.ContainsFunc(src.matching(provider.Query{}), func(n *name) bool { return n.form == selected && a.mayBeQualified(n) })
}

func (a *analysis) RemoveImports(ctx context.Context, path string, names []provider.Span) (*provider.Patch, error) {
	src, err := a.open(ctx, path)
	if err != nil {
		return nil, err
	}
	p := a.newPatcher()
	goes := func(spec ast.Spec) bool { return slices.ContainsFunc(names, src.span(spec).Overlaps) }
	for _, group := range importGroups(src) {
		if len(group.Specs) > 0 && !slices.ContainsFunc(group.Specs, not(goes)) {
			p.remove(src, src.commented(group))
			continue
		}
		for _, spec := range xslices.Filter(group.Specs, goes) {
			p.removeImport(src, group, spec)
		}
	}
	return &p.Patch, nil
}

// removeImport takes one entry out of a group. A comment that heads a block of them stays.
func (p *patcher) removeImport(src *source, group *ast.GenDecl, spec ast.Spec) {
	if block := blockOf(src, group, spec); len(block) > 1 && block[0] == spec {
		p.remove(src, src.span(spec))
	} else {
		p.remove(src, src.commented(spec))
	}
}

func importGroups(src *source) (groups []*ast.GenDecl) {
	for _, decl := range src.syntax.Decls {
		if group, ok := decl.(*ast.GenDecl); ok && group.Tok == token.IMPORT {
			groups = append(groups, group)
		}
	}
	return groups
}

// blockOf returns the entries of a group that no blank line parts from one of them.
func blockOf(src *source, group *ast.GenDecl, spec ast.Spec) []ast.Spec {
	text := src.text()
	adjoins := func(i int) bool {
		return text.NextLine(src.span(group.Specs[i]).End) >= text.LineStart(src.commented(group.Specs[i+1]).Start)
	}
	first := slices.Index(group.Specs, spec)
	last := first
	for first > 0 && adjoins(first-1) {
		first--
	}
	for last+1 < len(group.Specs) && adjoins(last) {
		last++
	}
	return group.Specs[first : last+1]
}
