package python

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/lang/internal/layout"
	"github.com/tenon-refactor/tenon/lang/internal/syntax"
	"github.com/tenon-refactor/tenon/lang/internal/xslices"
	"github.com/tenon-refactor/tenon/provider"
)

var (
	_ provider.Importer = (*analysis)(nil)
	_ provider.Tracer   = (*analysis)(nil)
)

func isImport(n syntax.Node) bool {
	return n.Is("import_statement", "import_from_statement", "future_import_statement")
}

var importNotes syntax.Note[[]syntax.Node]

// importsIn returns a file's import statements, at any depth.
func importsIn(root syntax.Node) []syntax.Node {
	return importNotes.Of(root, func() []syntax.Node {
		return slices.Clip(slices.DeleteFunc(keywordStatements(root, "import"), func(n syntax.Node) bool { return !isImport(n) }))
	})
}

func clausesOf(statement syntax.Node) []syntax.Node { return slices.Collect(statement.Fields("name")) }

// clauseAround returns the entry of an import statement that holds a node, or none.
func clauseAround(n syntax.Node) syntax.Node {
	for ; n.Exists(); n = n.Parent() {
		if n.FieldName() == "name" && isImport(n.Parent()) {
			break
		}
	}
	return n
}

// importedName returns the a.b of "a.b" and of "a.b as c".
func importedName(clause syntax.Node) syntax.Node {
	if clause.Is("aliased_import") {
		return clause.Field("name")
	}
	return clause
}

// boundName returns the identifier that a clause binds.
func boundName(clause syntax.Node) syntax.Node {
	if clause.Is("aliased_import") {
		return clause.Field("alias")
	}
	return clause.Child(0)
}

func spell(dotted syntax.Node) string { return dottedText(dotted, dotted.LastChild()) }

func isPackageFile(name string) bool { return strings.HasPrefix(path.Base(name), "__init__.") }

func isInFunction(n syntax.Node) bool { return n.Enclosing("function_definition").Exists() }

// submoduleAt returns the module that a clause of a from statement loads, if it names one.
func (q query) submoduleAt(clause syntax.Node) (module, bool) {
	name := importedName(clause).Text()
	sub := module{Module: q.finder.Submodule(q.importSource(clause.Parent()).Module, name), name: name}
	if !sub.Exists() {
		return sub, false
	}
	m := q.importedBy(clause)
	return sub, len(m.folders) > 0 || slices.ContainsFunc(m.decls, func(d *binder.Decl) bool {
		return d.Kind == provider.Module && slices.Contains(sub.Files, d.Node.Path())
	})
}

// Imports implements [provider.Importer].
func (a *analysis) Imports(ctx context.Context, path string) ([]provider.ImportEdge, error) {
	q, root, err := a.open(ctx, path)
	var edges []provider.ImportEdge
	for _, statement := range importsIn(root) {
		edges = append(edges, q.fork().edgesOf(statement)...)
	}
	return edges, err
}

func (q query) edgesOf(statement syntax.Node) (edges []provider.ImportEdge) {
	add := func(specifier syntax.Node, m module) {
		edge := provider.ImportEdge{Span: specifier.Span(), Deferred: isStub(statement) || isInFunction(statement) || isOnlyForTypes(statement)}
		if top, _, _ := strings.Cut(m.name, "."); q.isOwnModule(m) {
			edge.Targets = m.Files[:1] // a stub loads nothing
		} else if !m.exists() {
			edge.Broken = top == "" || q.isOwnModule(q.findModule(statement, top))
		}
		edges = append(edges, edge)
	}
	clauses := clausesOf(statement)
	for _, clause := range clauses {
		if name := importedName(clause); statement.Is("import_statement") {
			add(name, q.findModule(statement, spell(name)))
		} else if sub, ok := q.submoduleAt(clause); ok && statement.Is("import_from_statement") {
			add(name, sub)
		}
	}
	if statement.Is("import_from_statement") && (len(edges) < len(clauses) || clauses == nil) {
		add(statement.Field("module_name"), q.importSource(statement))
		slices.SortFunc(edges, func(a, b provider.ImportEdge) int { return a.Start - b.Start })
	}
	return edges
}

// RemoveImports implements [provider.Importer].
func (a *analysis) RemoveImports(ctx context.Context, path string, names []provider.Span) (*provider.Patch, error) {
	_, root, err := a.open(ctx, path)
	if err != nil {
		return nil, err
	}
	edit := &importEdit{root: root}
	for _, span := range names {
		switch n := root.At(span.Start); {
		case n.Is("string_content"):
			edit.drop(n.Parent())
		case clauseAround(n).Exists():
			edit.drop(clauseAround(n))
		case isImport(statementOf(n)):
			edit.emptied = append(edit.emptied, statementOf(n))
		}
	}
	return &provider.Patch{Splices: edit.splices()}, nil
}

// withoutEntries removes clauses from an import statement, or strings from a display.
func withoutEntries(holder syntax.Node, entries []syntax.Node) []provider.Splice {
	list := listOf(holder)
	if isImport(holder) {
		list = clauseList(holder)
	}
	var positions []int
	for _, entry := range entries {
		positions = append(positions, slices.Index(list.Items, entry.Span()))
	}
	splices := list.Without(positions...)
	switch left := len(list.Items) - len(positions); {
	case left == 0 && holder.Is("expression_list"):
		return []provider.Splice{provider.Replace(holder.Location(), "()")}
	case left == 1 && holder.Is("tuple", "expression_list") && !holder.LastChild().NextPart().Is(","):
		for item := range holder.Children() {
			if !slices.Contains(entries, item) {
				parts := []provider.Part{{Copy: item.Location()}, {Text: ","}}
				return []provider.Splice{{Location: list.At(list.Inner.Start, list.Inner.End), Parts: parts}}
			}
		}
	}
	return splices
}

func clauseList(statement syntax.Node) layout.List {
	list := layout.List{Source: sourceOf(statement), Items: xslices.Map(clausesOf(statement), syntax.Node.Span)}
	list.Inner = provider.Span{Start: list.Items[0].Start, End: statement.End()}
	for part := range statement.Parts() {
		if part.Is("(") {
			list.Inner = provider.Span{Start: part.End(), End: statement.End() - 1}
		}
	}
	return list
}

// Trace implements [provider.Tracer].
func (a *analysis) Trace(ctx context.Context, _ []provider.Symbol, uses []provider.Occurrence) (*provider.Trail, error) {
	q, trail := query{a.NewTask(ctx), a.rules}, &provider.Trail{}
	for _, use := range uses {
		if use.Role != provider.Import {
			continue
		}
		clause := clauseAround(q.Syntax(use.Path).At(use.Start))
		if alias := clause.Field("alias"); alias.Exists() && alias.Text() != use.Name {
			if d := declAt(alias); d != nil {
				first := symbolsOf([]*binder.Decl{d})[0]
				symbols, err := a.Symbols(ctx, provider.Query{Path: use.Path, Span: first.Ident.Span()})
				if err != nil {
					return nil, err
				}
				trail.Aliases = append(trail.Aliases, symbols...)
			}
		}
	}
	return trail, ctx.Err()
}
