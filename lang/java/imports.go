package java

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/lang/internal/syntax"
	"github.com/tenon-refactor/tenon/lang/internal/xslices"
	"github.com/tenon-refactor/tenon/provider"
)

// Imports implements [provider.Importer]. None takes part in a cycle, as classes load on demand.
func (a *analysis) Imports(ctx context.Context, path string) (edges []provider.ImportEdge, err error) {
	root, err := a.RootOf(ctx, path)
	for _, line := range importsOf(root) {
		q, edge := query{a.NewTask(ctx), a.rules}, provider.ImportEdge{Span: line.node.Child(0).Span(), Deferred: true}
		for _, name := range segmentsOf(line.node.Child(0)) {
			m := q.meaningOf(name)
			if m.pkg == "" {
				edge.Targets = xslices.Map(xslices.Filter(m.decls, q.isOurs), func(d *binder.Decl) string { return d.Node.Path() })
				edge.Broken = m.doubt != ""
				break
			}
		}
		edges = append(edges, edge)
	}
	return edges, err
}

// UnusedImports implements [provider.Importer]. A star import stays.
func (a *analysis) UnusedImports(ctx context.Context, path string) (unused []provider.UnusedImport, err error) {
	root, err := a.RootOf(ctx, path)
	seen := map[string]bool{}
	for _, line := range importsOf(root) {
		text := line.text()
		repeated := seen[text]
		if seen[text] = true; line.star || !repeated && (query{a.NewTask(ctx), a.rules}).usesImport(line) {
			continue
		}
		entry := provider.UnusedImport{Span: line.name.Span(), Name: line.name.Text()}
		if root.HasError() {
			entry.Reason = "the file has a syntax error"
		}
		unused = append(unused, entry)
	}
	return unused, err
}

// text returns what follows the keyword import, in its plainest form.
func (l importLine) text() string {
	text := dotted(l.node)
	if l.static {
		text = "static " + text
	}
	if l.star {
		text += ".*"
	}
	return text
}

// usesImport reports whether a simple name in the file may mean what an import gives.
func (q query) usesImport(line importLine) bool {
	for site := range q.Sites(line.node.Root(), line.name.Text()) {
		n := site.Node
		if isComment(n) {
			link, isLink := linkAt(n, site.Span)
			if isLink && link.kind != "@param" && slices.ContainsFunc(link.paths(), func(p provider.Span) bool { return p.Start == site.Span.Start }) {
				return true
			}
			continue
		}
		if !site.IsName || qualifierOf(n).Exists() || declaredAt(n) != nil || wholeName(n).Parent().Is("import_declaration", "package_declaration") {
			continue
		}
		if call := n.Parent(); call.Is("method_invocation") && n.FieldName() == "name" {
			if line.static && !call.Field("object").Exists() && !q.fork().hasMethodAround(n) {
				return true
			}
		} else if d := xslices.First(q.fork().meaningOf(n).decls); d == nil || d.Node.File() != n.File() || isMember(d) && !ownerOf(d).Contains(n) || isNamedClass(d.Node) {
			return true
		}
	}
	return false
}

// hasMethodAround reports whether a class around a call has a method of its name, which hides all imported ones.
func (q query) hasMethodAround(name syntax.Node) bool {
	for class := classAround(name); class.Exists(); class = classAround(class) {
		if q.methodsOf(q.selfType(class), name.Text()) != nil {
			return true
		}
	}
	return false
}

// RemoveImports implements [provider.Importer].
func (a *analysis) RemoveImports(ctx context.Context, path string, names []provider.Span) (*provider.Patch, error) {
	root, err := a.RootOf(ctx, path)
	patch := &provider.Patch{}
	for _, line := range importsOf(root) {
		if slices.ContainsFunc(names, line.node.Span().Contains) {
			patch.Splices = append(patch.Splices, sourceOf(root).Delete(line.node.Span()))
		}
	}
	return patch, err
}

// emptied returns the packages that have no type left once some files are gone from them.
func (q query) emptied(gone []string) []string {
	packages := map[string]bool{}
	for _, name := range gone {
		if file, err := q.Read(name); err == nil && unitOf(file).pkg != "" {
			packages[unitOf(file).pkg] = true
		}
	}
	return xslices.Filter(slices.Sorted(maps.Keys(packages)), func(pkg string) bool {
		return !slices.ContainsFunc(q.packageUnits(pkg), func(u *unit) bool { return u.types != nil && !slices.Contains(gone, u.path) })
	})
}

// starsOfEmptied returns the star imports, in other files, that would name a package with nothing in it.
func (q query) starsOfEmptied(gone []string) (lines []syntax.Node) {
	for _, pkg := range q.emptied(gone) {
		lines = append(lines, xslices.Filter(q.starsOf(pkg), func(line syntax.Node) bool { return !slices.Contains(gone, line.Path()) })...)
	}
	return lines
}

func (q query) starsOf(pkg string) (lines []syntax.Node) {
	for _, root := range q.Holding(pkg + ".*") {
		for _, line := range importsOf(root) {
			if line.text() == pkg+".*" {
				lines = append(lines, line.node)
			}
		}
	}
	return lines
}

func importsName(root syntax.Node, name string, static bool) bool {
	return slices.ContainsFunc(importsOf(root), func(l importLine) bool { return !l.star && (l.static || !static) && l.name.Text() == name })
}

func importBlock(texts []string) string {
	block := ""
	for _, text := range texts {
		block += "import " + text + ";\n"
	}
	return block
}

// addImports puts each import among those of its kind, in order where they have one.
func addImports(root syntax.Node, texts []string) (splices []provider.Splice) {
	source, lines := sourceOf(root), importsOf(root)
	texts = xslices.Filter(slices.Compact(slices.Sorted(slices.Values(texts))), func(text string) bool {
		return !slices.ContainsFunc(lines, func(l importLine) bool { return l.text() == text })
	})
	switch header := root.ChildOfKind("package_declaration"); {
	case texts == nil:
	case lines == nil && header.Exists() && source.EndsLine(header.End()):
		return []provider.Splice{source.Insert(source.LineEnd(header.End()), "\n\n"+strings.TrimSuffix(importBlock(texts), "\n"))}
	case lines == nil && header.Exists():
		return []provider.Splice{source.Insert(header.End(), "\n"+importBlock(texts))}
	case lines == nil && root.Child(0).Exists():
		return []provider.Splice{source.Insert(withComments(root.Child(0)).Start, importBlock(texts)+"\n")}
	case lines == nil:
		return []provider.Splice{source.Append(1, provider.Part{Text: importBlock(texts)})}
	}
	for _, text := range texts {
		peers := xslices.Filter(lines, func(l importLine) bool { return l.static == strings.HasPrefix(text, "static ") })
		if peers == nil {
			peers = lines[len(lines)-1:]
		}
		before := xslices.Filter(peers, func(l importLine) bool { return l.text() < text })
		at := peers[0].node.Start()
		if before != nil {
			if at = before[len(before)-1].node.End(); source.EndsLine(at) {
				at = source.NextLine(at)
			}
		}
		splices = append(splices, source.Insert(at, importBlock([]string{text})))
	}
	return splices
}
