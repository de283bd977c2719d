package golang

import (
	"go/ast"
	"go/parser"
	"go/token"
	"slices"
)

// respell adapts a user's type or value, written as in one file, to the place of a
// name. It qualifies what that file's package declares, and imports what is missing.
func (p *patcher) respell(text string, from *source, site *name) string {
	files := token.NewFileSet()
	expr, err := parser.ParseExprFrom(files, "", text, parser.SkipObjectResolution)
	if err != nil {
		return text
	}
	w := &walker{}
	w.walk(expr)
	slices.SortFunc(w.names, func(x, y *name) int { return int(y.Pos() - x.Pos()) })
	r := p.receiverFor(site.src)
	for i, n := range w.names {
		if n.form != lexical || n.local != nil || isShadowed(n.Name, []*name{site}) || p.declaresIn(r.home, n.Name) {
			continue
		}
		start := files.Position(n.Pos()).Offset
		if i > 0 && w.names[i-1].form == selected && w.names[i-1].base == n.Ident {
			if wanted, ok := p.packageCalled(n.Name, from, site.src); ok {
				qualifier := ""
				if wanted.path != p.resolver.ImportPath(r.dir) || wanted.pkg != r.pkg {
					qualifier = p.qualifierFor(r, wanted, site)
				}
				text = text[:start] + qualifier + text[files.Position(w.names[i-1].Pos()).Offset:]
				continue
			}
		}
		if ast.IsExported(n.Name) && p.declaresIn(from.home(), n.Name) {
			text = text[:start] + p.qualifierFor(r, foreign{path: p.resolver.ImportPath(from.dir), pkg: from.pkg}, site) + text[start:]
		}
	}
	return text
}

// packageCalled finds the package that a qualifier most likely means: one that the
// given files import, their own, the repository's usual one, or a standard one.
func (a *analysis) packageCalled(word string, from, site *source) (foreign, bool) {
	importedAs := func(headers ...*header) (found []foreign) {
		for _, h := range headers {
			for _, spec := range a.importsOf(h) {
				if a.localName(spec) == word && !slices.ContainsFunc(found, func(f foreign) bool { return f.path == spec.path }) {
					found = append(found, a.foreignOf(spec))
				}
			}
		}
		return found
	}
	own := func(headers ...*header) (found []foreign) {
		for _, h := range headers {
			if wanted := (foreign{path: a.resolver.ImportPath(h.dir), pkg: word}); h.pkg == word && !slices.Contains(found, wanted) {
				found = append(found, wanted)
			}
		}
		return found
	}
	for _, search := range []func() []foreign{
		func() []foreign { return importedAs(site.header) },
		func() []foreign { return append(importedAs(from.header), own(from.header)...) },
		func() []foreign { return importedAs(a.folder(site.dir)...) },
		func() []foreign { return importedAs(a.holding(word)...) },
		func() []foreign { return own(a.holding(word)...) },
		func() (found []foreign) {
			for _, importPath := range a.resolver.StandardCalled(word) {
				found = append(found, foreign{path: importPath, pkg: word})
			}
			return found
		},
	} {
		if found := search(); len(found) > 0 {
			return found[0], len(found) == 1
		}
	}
	return foreign{}, false
}

func (a *analysis) foreignOf(spec imported) foreign {
	wanted := foreign{path: spec.path, pkg: a.localName(imported{importSpec{path: spec.path}, spec.Target})}
	if spec.alias != "." {
		wanted.alias = spec.alias
	}
	return wanted
}
