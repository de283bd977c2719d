package typescript

import (
	"context"
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/provider"
)

var _ provider.Importer = (*analysis)(nil)

// Imports implements [provider.Importer].
func (a *analysis) Imports(ctx context.Context, path string) ([]provider.ImportEdge, error) {
	r, root, err := a.open(ctx, path)
	if err != nil {
		return nil, err
	}
	return r.importEdges(root), nil
}

func (r *resolver) importEdges(root node) (edges []provider.ImportEdge) {
	for _, l := range linksOf(root) {
		if l.kind == computedLink {
			continue
		}
		targets := r.targetsOf(root.Path(), l)
		edges = append(edges, provider.ImportEdge{
			Span:     l.Span,
			Targets:  slices.DeleteFunc(slices.Clone(targets), func(name string) bool { return !r.Listed(name) }),
			Broken:   l.kind == moduleLink && targets == nil && strings.HasPrefix(l.text, "."),
			Deferred: !r.loadsAtOnce(l),
		})
	}
	return edges
}

// loadsAtOnce reports whether a link's module is loaded when its file is.
func (r *resolver) loadsAtOnce(l link) bool {
	switch {
	case l.kind != moduleLink || isDeclarationFile(l.at.Path()):
		return false
	case isCall(l.at):
		return callee(l.at).Text() == "require" && !enclosingFunction(l.at).Exists()
	case l.at.Is("import_require_clause"):
		return !l.at.Parent().HasToken("type")
	case !l.at.Is("import_statement", "export_statement") || l.at.HasToken("type"):
		return false
	case !r.erasesImports(l.at):
		return true
	}
	own := slices.DeleteFunc(slices.Clone(bindingsOf(l.at.Root())), func(b binding) bool { return b.statement != l.at })
	return len(own) == 0 || slices.ContainsFunc(own, func(b binding) bool {
		return !b.typeOnly && (b.passesOn || slices.ContainsFunc(r.topLevelUses(b.entry.Root(), b.local), func(use node) bool { return !isTypeUse(use) }))
	})
}

// erasesImports reports whether the compiler drops a file's imports that no value uses.
func (r *resolver) erasesImports(n node) bool {
	return !isJavaScript(n) && !r.modules.KeepsImports(n.Path())
}

// UnusedImports implements [provider.Importer].
func (a *analysis) UnusedImports(ctx context.Context, path string) (unused []provider.UnusedImport, err error) {
	r, root, err := a.open(ctx, path)
	for _, b := range bindingsOf(root) {
		if d := declAt(b.ident); b.passesOn || d == nil || has(d, exported) || len(r.topLevelUses(root, b.local)) > 0 {
			continue
		}
		unused = append(unused, provider.UnusedImport{Span: b.ident.Span(), Name: b.local, Reason: doubtOfUnused(b)})
	}
	return unused, err
}

func doubtOfUnused(b binding) string {
	root := b.entry.Root()
	if b.statement.HasError() {
		return "its import does not parse"
	}
	for _, hit := range root.File().Find(b.local) {
		n := root.At(hit.Start)
		before := strings.TrimRight(sourceOf(root).Text(provider.Span{Start: max(hit.Start-16, 0), End: hit.Start}), " ")
		switch {
		case n.Is("comment") && strings.HasPrefix(n.Text(), "/**") && strings.Contains(before, "{@link") && !strings.Contains(before, "}"):
			return "a documentation link names it"
		case n.InError() && !n.Is("comment"):
			return "code that does not parse names it"
		case n.Is("string_fragment") && !b.source.Contains(n) && strings.Contains(root.Text(), "eval("):
			return "a string that may be evaluated names it"
		case n.Parent().Is("jsx_namespace_name"):
			return "a JSX directive names it"
		}
	}
	return ""
}

// RemoveImports implements [provider.Importer].
func (a *analysis) RemoveImports(ctx context.Context, path string, names []provider.Span) (*provider.Patch, error) {
	r, root, err := a.open(ctx, path)
	if err != nil {
		return nil, err
	}
	edit, patch := r.editImports(root), &provider.Patch{}
	for _, span := range names {
		if !edit.dropAt(span) {
			patch.Hazards = append(patch.Hazards, hazardAt(locate(root, span), provider.BrokenReference, "this import is part of other code, and is left"))
		}
	}
	patch.Splices = edit.splices()
	patch.Splices = append(patch.Splices, r.keepModule(root, slices.DeleteFunc(slices.Clone(patch.Splices), func(s provider.Splice) bool { return s.Parts != nil }))...)
	return patch, nil
}
