package kotlin

import (
	"context"
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/lang/internal/xslices"
	"github.com/tenon-refactor/tenon/provider"
)

// text returns what follows the keyword import, in its plainest form.
func (l importLine) text() string {
	path := strings.Join(xslices.Map(childrenOf(l.last.Parent()), node.Text), ".")
	if l.star {
		return path + ".*"
	} else if l.name != l.last {
		return path + " as " + l.name.Text()
	}
	return path
}

func (q query) importedBy(line importLine) []*decl {
	return q.pathMeaning(strings.Split(line.path(), "."), line.node.Root())
}

// Imports implements [provider.Importer]. None takes part in a cycle, as classes load on demand.
func (a *analysis) Imports(ctx context.Context, path string) (edges []provider.ImportEdge, err error) {
	root, err := a.RootOf(ctx, path)
	for _, line := range importsOf(root) {
		q := query{a.NewTask(ctx), a.rules}
		decls := q.importedBy(line)
		edge := provider.ImportEdge{Span: line.node.Child(0).Span(), Deferred: true}
		edge.Targets = slices.Compact(xslices.Map(xslices.Filter(decls, isOurs), func(d *decl) string { return d.Node.Path() }))
		edge.Broken = decls == nil && !line.star && q.outsideAt(line.path()).Form == binder.Unknown
		edges = append(edges, edge)
	}
	return edges, err
}

// UnusedImports implements [provider.Importer]. A star import stays.
func (a *analysis) UnusedImports(ctx context.Context, path string) (unused []provider.UnusedImport, err error) {
	root, err := a.RootOf(ctx, path)
	seen := map[string]bool{}
	for _, line := range importsOf(root) {
		isRepeated := seen[line.text()]
		if seen[line.text()] = true; line.star || !isRepeated && (query{a.NewTask(ctx), a.rules}).usesImport(line, root, root.Span()) {
			continue
		}
		entry := provider.UnusedImport{Span: line.name.Span(), Name: nameOf(line.name)}
		if root.HasError() {
			entry.Reason = "the file has a syntax error"
		}
		unused = append(unused, entry)
	}
	return unused, err
}

// usesImport reports whether a node, or a comment in a span around it, may use what an import gives.
func (q query) usesImport(line importLine, under node, span provider.Span) bool {
	name, given := nameOf(line.name), q.importedBy(line)
	for site := range q.Sites(under.Root(), name) {
		switch n := site.Node; {
		case !span.Contains(site.Span):
		case n.Is("identifier") && nameOf(n) == name:
			if isMisread(n) || isLookedUp(n) && q.fork().mayComeFrom(n, given) {
				return true
			}
		default:
			if link, isLink := linkAt(n, site.Span); isLink && link.qualifier == "" && !link.isOwn {
				return true
			}
		}
	}
	isOperator := given == nil || slices.ContainsFunc(given, func(d *decl) bool { return has(d.Node, "operator") })
	return isOperator && (name == "assign" || q.operatorUses(under, name) != nil)
}

// mayComeFrom reports whether a name may mean what an import gives, which is not known if given is nil.
func (q query) mayComeFrom(name node, given []*decl) bool {
	if outer := nameAtEnd(qualifierOf(name)); outer.Exists() && (q.meaningOf(outer).pkg != "" || name.Parent().Is("user_type")) {
		return false
	}
	m := q.meaningOf(name)
	return !m.isProven() || q.Exhausted() || slices.ContainsFunc(m.callees, func(c *callee) bool {
		return c.alias != nil || c.decl() != nil && (!isOurs(c.decl()) || c.decl().In(given))
	})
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

// dropStarsOfEmptied removes the star imports of the packages that have nothing left once some
// files leave them, unless others arrive. It passes over the files that are deleted.
func (q query) dropStarsOfEmptied(leaving, deleted, arrivals []string) (splices []provider.Splice) {
	packages := xslices.Map(q.SyntaxOfAll(leaving), packageOf)
	for _, pkg := range slices.Compact(slices.Sorted(slices.Values(packages))) {
		stays := func(file *provider.File) bool { return !slices.Contains(leaving, file.Path()) }
		if pkg == "" || slices.Contains(arrivals, pkg) || slices.ContainsFunc(q.filesOf(pkg), stays) || q.javaPaths()[javaFolderKey(pkg)] != nil {
			continue
		}
		for _, root := range q.Holding(pkg + ".*") {
			for _, line := range importsOf(root) {
				if line.text() == pkg+".*" && !slices.Contains(deleted, root.Path()) {
					splices = append(splices, sourceOf(root).Delete(line.node.Span()))
				}
			}
		}
	}
	return splices
}

func importBlock(texts []string) string {
	return strings.Join(xslices.Map(slices.Compact(slices.Sorted(slices.Values(texts))), func(text string) string { return "import " + text + "\n" }), "")
}

// addImports puts each import after the last one that sorts before it.
func addImports(root node, texts []string) (splices []provider.Splice) {
	source, lines := sourceOf(root), importsOf(root)
	texts = xslices.Filter(texts, func(text string) bool {
		return !slices.ContainsFunc(lines, func(l importLine) bool { return l.text() == text })
	})
	if texts == nil {
		return nil
	} else if lines == nil {
		return []provider.Splice{afterHeader(root, importBlock(texts))}
	}
	for _, text := range slices.Compact(slices.Sorted(slices.Values(texts))) {
		splice := source.Insert(lines[0].node.Start(), "import "+text+"\n")
		for _, line := range lines {
			if end := line.node.End(); line.text() < text && source.EndsLine(end) && source.LineEnd(end) < len(source.Bytes()) {
				splice = source.Insert(source.NextLine(end), "import "+text+"\n")
			}
		}
		splices = append(splices, splice)
	}
	return splices
}

// afterHeader puts a paragraph after a file's annotations and its package.
func afterHeader(root node, lines string) provider.Splice {
	source, header := sourceOf(root), childrenOfKind(root, "file_annotation", "package_header")
	switch {
	case header != nil && source.EndsLine(spanOf(header[len(header)-1]).End):
		return source.Insert(source.LineEnd(spanOf(header[len(header)-1]).End), "\n\n"+strings.TrimSuffix(lines, "\n"))
	case header != nil:
		return source.Insert(spanOf(header[len(header)-1]).End, "\n"+lines)
	case root.Child(0).Exists():
		return source.Insert(withComments(root.Child(0)).Start, lines+"\n")
	}
	return source.Append(1, provider.Part{Text: lines})
}
