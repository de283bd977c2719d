package golang

import (
	"cmp"
	"go/ast"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/tenon-refactor/tenon/lang/internal/xslices"
	"github.com/tenon-refactor/tenon/provider"
)

// A home is a package, as a change leaves it.
type home struct{ dir, pkg string }

func (h *header) home() home { return home{h.dir, h.pkg} }

// A foreign package is one that a file is to import.
type foreign struct {
	path, pkg string
	// alias is the name that the code in question knows it by, if not pkg.
	alias string
}

// A receiver is a file that new or moved code refers to packages from.
type receiver struct {
	// src is nil for a new file.
	src *source
	home
	// vacated holds the paths of the imports that go.
	vacated map[string]bool
	added   []importSpec
}

func (p *patcher) receiverFor(src *source) *receiver {
	if p.receivers[src.path] == nil {
		p.receivers[src.path] = &receiver{src: src, home: src.home(), vacated: map[string]bool{}}
	}
	return p.receivers[src.path]
}

// qualifierFor returns the "p." by which a file reaches a package, and imports that
// if it must. The names are those that will stand beside the qualifier.
func (p *patcher) qualifierFor(r *receiver, wanted foreign, sites ...*name) string {
	present := slices.Clone(r.added)
	taken := map[string]bool{}
	if r.src != nil {
		for _, spec := range p.importsOf(r.src.header) {
			if !r.vacated[spec.path] {
				present = append(present, importSpec{alias: p.localName(spec), path: spec.path})
			}
		}
	}
	for _, spec := range present {
		word := cmp.Or(spec.alias, wanted.pkg)
		switch {
		case spec.path != wanted.path || word == "_":
			taken[cmp.Or(spec.alias, spec.declared)] = true
		case word == ".":
			return ""
		case !isShadowed(word, sites):
			return word + "."
		}
	}
	stem := cmp.Or(wanted.alias, wanted.pkg)
	word := stem
	for i := 1; taken[word] || isShadowed(word, sites) || p.declaresIn(r.home, word); i++ {
		word = stem + "pkg" + strings.TrimPrefix(strconv.Itoa(i), "1")
	}
	spec := importSpec{path: wanted.path, declared: wanted.pkg}
	if word != wanted.pkg {
		spec.alias = word
	}
	r.added = append(r.added, spec)
	return word + "."
}

func (a *analysis) declaresIn(h home, word string) bool {
	return slices.ContainsFunc(a.declaredIn(h.dir, word), func(n *name) bool { return n.src.pkg == h.pkg })
}

// isShadowed reports whether a local declaration of a word may be in scope at one of the sites.
func isShadowed(word string, sites []*name) bool {
	return slices.ContainsFunc(sites, func(site *name) bool {
		return slices.ContainsFunc(site.walked().names, func(n *name) bool { return n.Name == word && n.local == n && n.covers(site) })
	})
}

// covers reports whether a site lies after a local declaration, and in the block around it.
func (n *name) covers(site *name) bool {
	start := n.extent.End()
	if loop, ok := n.extent.(*ast.RangeStmt); ok {
		start = loop.Body.Pos()
	}
	var block ast.Node
	for node := range ast.Preorder(n.node) {
		switch node := node.(type) {
		case *ast.FuncDecl:
			if block = node; node.Body != nil && n.Pos() < node.Body.Pos() {
				start = node.Body.Pos()
			}
		case *ast.BlockStmt, *ast.FuncLit, *ast.IfStmt, *ast.ForStmt, *ast.RangeStmt, *ast.SwitchStmt, *ast.TypeSwitchStmt, *ast.CaseClause, *ast.CommClause:
			if node.Pos() <= n.Pos() && n.End() <= node.End() {
				block = node
			}
		}
	}
	return block != nil && n.kind != provider.Label && start <= site.Pos() && site.End() <= block.End()
}

func (s importSpec) isDot() bool { return s.alias == "." }

func (s importSpec) String() string { return strings.TrimSpace(s.alias + " " + strconv.Quote(s.path)) }

// writeImports adds the imports that existing files have gained.
func (p *patcher) writeImports() {
	for _, name := range slices.Sorted(maps.Keys(p.receivers)) {
		r := p.receivers[name]
		if r.src == nil || r.added == nil {
			continue
		}
		p.sortImports(r)
		text := r.src.text()
		groups := xslices.Filter(importGroups(r.src), func(group *ast.GenDecl) bool {
			return slices.ContainsFunc(group.Specs, func(spec ast.Spec) bool { return pathOf(spec) != "C" })
		})
		switch {
		case groups == nil:
			p.splice(text.Insert(text.LineEnd(r.src.offset(r.src.syntax.Name.End())), "\n\n"+p.importDeclaration(r)))
		case !groups[0].Lparen.IsValid():
			p.bracketImport(r, groups[0].Specs[0])
		case !text.StartsLine(r.src.span(groups[0].Specs[0]).Start):
			p.splice(text.Insert(r.src.offset(groups[0].End()), "\n"+p.importDeclaration(r)))
		default:
			p.extendGroup(r, groups[0])
		}
	}
}

func pathOf(spec ast.Spec) (path string) {
	if entry, ok := spec.(*ast.ImportSpec); ok {
		path, _ = strconv.Unquote(entry.Path.Value)
	}
	return path
}

// rank puts the standard library before all else.
func (p *patcher) rank(r *receiver, importPath string) int {
	first, _, _ := strings.Cut(importPath, "/")
	if own, _, _ := strings.Cut(p.resolver.ImportPath(r.dir), "/"); strings.Contains(first, ".") || first == own {
		return 1
	}
	return 0
}

func (p *patcher) sortImports(r *receiver) {
	slices.SortFunc(r.added, func(x, y importSpec) int { return p.compareImports(r, x.path, y.path) })
}

func (p *patcher) compareImports(r *receiver, x, y string) int {
	return cmp.Or(cmp.Compare(p.rank(r, x), p.rank(r, y)), cmp.Compare(x, y))
}

// separator returns what stands between two entries of a group.
func (p *patcher) separator(r *receiver, x, y string) string {
	if p.rank(r, x) != p.rank(r, y) {
		return "\n\n\t"
	}
	return "\n\t"
}

func (p *patcher) joinImports(r *receiver, specs []importSpec) string {
	text := specs[0].String()
	for i, spec := range specs[1:] {
		text += p.separator(r, specs[i].path, spec.path) + spec.String()
	}
	return text
}

func (p *patcher) importDeclaration(r *receiver) string {
	if p.sortImports(r); len(r.added) == 1 {
		return "import " + r.added[0].String()
	}
	return "import (\n\t" + p.joinImports(r, r.added) + "\n)"
}

// bracketImport turns import "a" into a group.
func (p *patcher) bracketImport(r *receiver, spec ast.Spec) {
	text, span, own := r.src.text(), r.src.span(spec), pathOf(spec)
	split, _ := slices.BinarySearchFunc(r.added, own, func(s importSpec, own string) int { return p.compareImports(r, s.path, own) })
	before, after := "(\n\t", "\n)"
	if split > 0 {
		before += p.joinImports(r, r.added[:split]) + p.separator(r, r.added[split-1].path, own)
	}
	if split < len(r.added) {
		after = p.separator(r, own, r.added[split].path) + p.joinImports(r, r.added[split:]) + after
	}
	if text.EndsLine(span.End) {
		span.End = text.LineEnd(span.End)
	}
	p.splice(text.Insert(span.Start, before), text.Insert(span.End, after))
}

// extendGroup puts each new entry, in order, into the block with the most alike paths.
func (p *patcher) extendGroup(r *receiver, group *ast.GenDecl) {
	src, text := r.src, r.src.text()
	var apart []importSpec
	for _, spec := range r.added {
		alike := xslices.Filter(group.Specs, func(other ast.Spec) bool { return p.rank(r, pathOf(other)) == p.rank(r, spec.path) })
		if alike == nil {
			apart = append(apart, spec)
			continue
		}
		block := blockOf(src, group, slices.MaxFunc(alike, func(x, y ast.Spec) int {
			return cmp.Compare(sharedFolders(pathOf(x), spec.path), sharedFolders(pathOf(y), spec.path))
		}))
		at := text.NextLine(src.span(block[len(block)-1]).End)
		if i := slices.IndexFunc(block, func(other ast.Spec) bool { return pathOf(other) > spec.path }); i >= 0 {
			at = text.LineStart(src.commented(block[i]).Start)
		}
		p.splice(text.Insert(at, text.Indent(src.span(block[0]).Start)+spec.String()+"\n"))
	}
	switch {
	case apart == nil:
	case p.rank(r, apart[0].path) == 0:
		p.splice(text.Insert(text.LineEnd(src.offset(group.Lparen)), "\n\t"+p.joinImports(r, apart)+"\n"))
	default:
		p.splice(text.Insert(src.offset(group.Rparen), "\n\t"+p.joinImports(r, apart)+"\n"))
	}
}

func sharedFolders(x, y string) (length int) {
	for ; x != "." && x != "/"; x = path.Dir(x) {
		if strings.HasPrefix(y+"/", x+"/") {
			return len(x)
		}
	}
	return 0
}
