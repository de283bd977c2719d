package python

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/lang/internal/syntax"
	"github.com/tenon-refactor/tenon/lang/internal/xslices"
	"github.com/tenon-refactor/tenon/lang/python/internal/modules"
	"github.com/tenon-refactor/tenon/provider"
)

var _ provider.FileMover = (*analysis)(nil)

// A relocation is the move of a module, a package or a folder of them.
type relocation struct {
	query
	*speller
	request provider.Move
	// to holds the new path of each file that moves.
	to map[string]string
	// root is the folder that the moved modules are imported from, before the move.
	root  string
	patch provider.Patch
}

// MoveFiles implements [provider.FileMover].
func (a *analysis) MoveFiles(ctx context.Context, request provider.MoveFilesQuery) (*provider.Patch, error) {
	r := &relocation{query: query{a.NewTask(ctx), a.rules}, request: request.Request, to: map[string]string{}}
	moves := r.withStubs(request.Moves)
	var moved []syntax.Node
	for _, move := range moves {
		if r.to[move.From] = move.To; modules.IsSource(move.From) && r.Syntax(move.From).Exists() {
			moved = append(moved, r.Syntax(move.From))
		}
	}
	if r.listPathsInStrings(); len(moved) == 0 || r.patch.Objection != nil {
		return &r.patch, ctx.Err()
	}
	created := r.packagesToMake(moved)
	var err error
	if r.speller, err = r.spellerAfter(moves, created); err != nil {
		return nil, err
	}
	r.patch.Splices = xslices.Map(created, creation)
	for _, root := range r.affected(moved) {
		r.adaptFile(root)
	}
	for _, root := range moved {
		r.listOwnHazards(root)
	}
	r.followStrings(moved)
	if r.unspellable != nil {
		return &provider.Patch{Objection: r.unspellable}, nil
	}
	r.patch.Objection, err = r.checkLoading(r.patch.Splices, moves)
	return &r.patch, cmp.Or(err, ctx.Err())
}

// withStubs adds the stub that lies beside a module.
func (r *relocation) withStubs(moves []provider.Move) []provider.Move {
	from, to := r.request.From, r.request.To
	if path.Ext(from) != ".py" || path.Ext(to) != ".py" || !r.IsFile(from+"i") || !r.Listed(from+"i") {
		return moves
	}
	if r.IsFile(to + "i") {
		r.patch.Objection = objection(provider.Conflicting, to+"i exists, and the stub of "+from+" would replace it")
	}
	r.patch.Moves = []provider.Move{{From: from + "i", To: to + "i"}}
	return slices.Concat(moves, r.patch.Moves)
}

func (r *relocation) packagesToMake(moved []syntax.Node) []string {
	first := slices.MinFunc(moved, func(a, b syntax.Node) int {
		return cmp.Compare(strings.Count(modules.Place(a.Path()), "/"), strings.Count(modules.Place(b.Path()), "/"))
	})
	var isImported bool
	r.root, isImported = r.importRootOf(first)
	parent := path.Dir(r.request.From)
	if modules.Within(r.root, r.request.From) || !modules.IsSource(r.newPath(first.Path())) {
		return nil // the folder is itself on the import path
	}
	return r.missingPackageFiles(r.request.To, r.root, r.finder.IsPackage(parent) || parent == r.root && (isImported || r.finder.IsPackage(r.request.From)))
}

func (r *relocation) newPath(name string) string {
	if to, moves := r.to[name]; moves {
		return to
	}
	if r.IsDir(r.request.From) && modules.Within(name, r.request.From) {
		return r.request.To + name[len(r.request.From):]
	}
	return name
}

func (r *relocation) newPlace(m module) string {
	if len(m.Files) > 0 {
		return modules.Place(r.newPath(m.Files[0]))
	}
	return r.newPath(m.Place())
}

// affected returns the files that move, and those that may name one of them.
func (r *relocation) affected(moved []syntax.Node) []syntax.Node {
	roots, words := slices.Clone(moved), []string{modules.Name(r.request.From)}
	for _, root := range moved {
		if place := modules.Place(root.Path()); modules.Within(r.root, r.request.From) {
			words = append(words, path.Base(place))
		}
	}
	if isPackageFile(r.request.From) {
		// Its own modules call it "." and no more.
		roots = append(roots, r.SyntaxOfAll(slices.DeleteFunc(slices.Clone(r.finder.Sources()), func(name string) bool { return !modules.Within(name, path.Dir(r.request.From)) }))...)
	}
	for _, word := range slices.Compact(slices.Sorted(slices.Values(words))) {
		roots = append(roots, r.holding(word, nil)...)
		for _, name := range r.holdersOf(word) {
			if root := r.Syntax(name); !root.Exists() || root.HasError() {
				r.patch.Hazards = append(r.patch.Hazards, provider.Hazard{
					Location: provider.Location{Path: name}, Doubt: provider.InParseError, Reason: "the file spells " + word + ", and cannot be read in full",
				})
			}
		}
	}
	slices.SortFunc(roots, func(a, b syntax.Node) int { return cmp.Compare(a.Path(), b.Path()) })
	return slices.Compact(roots)
}

// respell returns the name by which a file reaches a module after the move.
func (r *relocation) respell(from syntax.Node, m module) string {
	importer, place := r.newPath(from.Path()), r.newPlace(m)
	if !r.isInRepository(m) || importer == from.Path() && place == m.Place() {
		return m.name
	}
	isRelative, root := m.name[0] == '.', r.root
	if !isRelative {
		root = modules.RootOf(m.Place(), m.name)
	}
	if found := r.after.Find(importer, m.name); found.Place() == place && (!found.Guessed || m.Guessed) {
		if isRelative && modules.Relative(importer, place, r.newPath(root)) != "" || !isRelative && modules.RootOf(place, m.name) == r.newPath(root) {
			return m.name
		}
	} else if place == m.Place() && !isRelative && !modules.Within(importer, root) {
		root = "." // the importer leaves the folder that its neighbours were found in
	}
	if len(m.Files) > 0 && !modules.IsSource(r.newPath(m.Files[0])) {
		r.unspellable = objection(provider.Conflicting, "this import would lead nowhere", from)
	}
	if m.Guessed {
		r.patch.Hazards = append(r.patch.Hazards, hazardAt(from, provider.UnresolvedImport, "nothing shows whether %s is %s", m.name, m.Place()))
		return m.name
	}
	return r.name(importer, place, r.newPath(root), isRelative)
}

func (r *relocation) adaptFile(root syntax.Node) {
	r.query = r.fork()
	edit := &importEdit{query: r.query, root: root}
	for _, statement := range importsIn(root) {
		if statement.Is("import_from_statement") {
			r.adaptFrom(edit, statement)
		} else if statement.Is("import_statement") {
			for _, clause := range clausesOf(statement) {
				r.adaptPlain(edit, clause)
			}
		}
	}
	for _, hit := range root.File().Find(modules.Name(r.request.From)) {
		if name := r.codeAt(root, hit.Start); name.Span() == hit && !isImport(statementOf(name)) {
			r.adaptChain(edit, name)
		}
	}
	r.patch.Splices = append(r.patch.Splices, edit.splices()...)
}

func (r *relocation) adaptFrom(edit *importEdit, statement syntax.Node) {
	source := r.importSource(statement)
	if !r.isInRepository(source) {
		if strings.HasPrefix(source.name, ".") && path.Dir(r.newPath(statement.Path())) != path.Dir(statement.Path()) && !r.IsDir(r.request.From) {
			r.patch.Hazards = append(r.patch.Hazards, hazardAt(statement, provider.UnresolvedImport, "the module %s was not found, so its new name is not known", source.name))
		}
		return
	}
	specs, clauses := map[syntax.Node]importSpec{}, clausesOf(statement)
	for _, clause := range clauses {
		spec := r.specOf(clause)
		if sub, ok := r.submoduleAt(clause); ok {
			sub.name, sub.Guessed = joinName(source.name, sub.name), source.Guessed
			spec = r.rebind(clause, moduleSpec(r.respell(statement, sub)))
		} else {
			spec.module = r.respell(statement, source)
		}
		specs[clause] = spec
	}
	if clauses == nil {
		if name := r.respell(statement, source); name != source.name {
			r.patch.Splices = append(r.patch.Splices, provider.Replace(statement.Field("module_name").Location(), name))
			r.patch.Recheck = append(r.patch.Recheck, statement.Path())
		}
	}
	for _, clause := range clauses {
		if specs[clause] != r.specOf(clause) {
			edit.replace(clause, specs[clause])
		}
	}
}

// rebind returns the import for a module that a clause bound. Its uses take the
// module's new name if that is free; otherwise the old name stays as an alias.
func (r *relocation) rebind(clause syntax.Node, spec importSpec) importSpec {
	old, root := boundName(clause).Text(), clause.Root()
	if spec.binds() == old {
		return spec
	}
	isOnlyThis := areAll(scopeOf(scopeOfImport(clause)).Named(old, lexical), func(d *binder.Decl) bool {
		return d.Node.Text() == clause.Text() && d.Node.Parent().Text() == clause.Parent().Text()
	})
	if clause.Is("aliased_import") || !isOnlyThis || !r.isFree(root, spec.binds()) || scopeOfImport(clause).Is("class_definition") ||
		slices.Contains(r.exportsOf(root).names, old) || r.isTakenAsIs(clause) {
		spec.alias = old
		return spec
	}
	for _, use := range r.usesOfImport(clause) {
		r.patch.Splices = append(r.patch.Splices, provider.Replace(use.Location(), spec.binds()))
	}
	return spec
}

// isTakenAsIs reports whether other files get a module through a clause, in a way that the move does not rewrite.
func (r *relocation) isTakenAsIs(clause syntax.Node) bool {
	isParent := isPackageFile(clause.Path()) && path.Dir(clause.Path()) == path.Dir(modules.Place(r.request.From))
	return slices.ContainsFunc(r.takersOf(clause), func(t taker) bool { return !isParent || isVariableName(t.node) })
}

func (r *relocation) adaptPlain(edit *importEdit, clause syntax.Node) {
	dotted := importedName(clause)
	old := spell(dotted)
	name := r.respell(clause, r.findModule(clause, old))
	top, _, _ := strings.Cut(name, ".")
	switch {
	case name == old:
	case clause.Is("aliased_import"):
		r.patch.Splices = append(r.patch.Splices, provider.Replace(dotted.Location(), name))
	case !strings.Contains(old, ".") && (!r.IsDir(r.request.From) || top == name):
		spec := r.rebind(clause, moduleSpec(name))
		if spec.name == "" {
			r.patch.Splices = append(r.patch.Splices, provider.Replace(clause.Location(), spec.clause()))
		} else {
			edit.replace(clause, spec)
		}
	default:
		r.patch.Splices = append(r.patch.Splices, provider.Replace(dotted.Location(), name))
		if oldTop := dotted.Child(0).Text(); top != oldTop && r.needsTop(clause) {
			edit.add(addedImport{importSpec: importSpec{module: oldTop, isOwn: true}, place: clause.Parent()})
		}
	}
}

// needsTop reports whether code still uses the a of "import a.b" once no import binds it.
func (r *relocation) needsTop(clause syntax.Node) bool {
	top := r.findModule(clause, clause.Child(0).Text())
	staysBound := slices.ContainsFunc(scopeOf(scopeOfImport(clause)).Named(top.name, lexical), func(d *binder.Decl) bool {
		return d.Node.Is("dotted_name") && d.Node.Parent().Is("import_statement") && strings.HasPrefix(r.respell(d.Node, r.findModule(d.Node, spell(d.Node)))+".", top.name+".")
	})
	return !staysBound && r.newPlace(top) == top.Place() && slices.ContainsFunc(r.usesOfImport(clause), func(use syntax.Node) bool {
		return !strings.HasPrefix(wholeChain(use).Text()+".", r.after.Absolute(modules.Place(r.request.From), r.root)+".")
	})
}

func wholeChain(n syntax.Node) syntax.Node {
	for isAttribute(n.Parent()) && n.Parent().Child(0) == n {
		n = n.Parent()
	}
	return n
}

// moduleAt returns the module that a name or a chain of attributes means, if that is all that it can mean.
func (q query) moduleAt(n syntax.Node) (module, bool) {
	switch m := q.meaningOfName(n); {
	case len(m.decls) == 1 && m.decls[0].Kind == provider.Module:
		return module{Module: q.finder.Of(m.decls[0].Node.Path()), name: n.Text()}, true
	case len(m.decls) == 0 && len(m.folders) > 0:
		return module{Module: modules.Module{Dirs: m.folders}, name: n.Text()}, true
	}
	return module{}, false
}

// adaptChain rewrites the app.tax of app.tax.due(), given its last name.
func (r *relocation) adaptChain(edit *importEdit, name syntax.Node) {
	chain := expressionOf(name)
	head := firstName(chain)
	clause := importBinding(head)
	isSpelledOut := isBare(clause)
	m, ok := r.moduleAt(chain)
	if !ok && name.Parent().Is("dotted_name") && name.Previous().Exists() { // in a pattern
		if typ := r.typeOfDotted(name); typ.Form == binder.Module && r.newPlace(r.moduleOf(typ)) != r.moduleOf(typ).Place() {
			r.patch.Hazards = append(r.patch.Hazards, hazardAt(name, provider.UnresolvedImport, "this pattern names the module by its old path"))
		}
	}
	if !ok || r.newPlace(m) == m.Place() || m.Place() != modules.Place(r.request.From) && m.Place() != r.request.From {
		return
	}
	if parent, ok := r.moduleAt(chain.Child(0)); chain == name && (!isSpelledOut || !r.IsDir(r.request.From)) || chain != name && (!ok || parent.Place() != path.Dir(m.Place())) {
		return // it goes by the name that some import binds
	}
	if chain == name {
		r.adaptTop(clause, name, m)
		return
	}
	root := r.root
	if isSpelledOut {
		root = modules.RootOf(m.Place(), chain.Text())
	}
	dotted := r.name(r.newPath(name.Path()), r.newPlace(m), root, false)
	isLoaded := isSpelledOut && slices.ContainsFunc(scopeOf(scopeRead(head)).Named(head.Text(), lexical), func(d *binder.Decl) bool {
		return strings.HasPrefix(d.Node.Text()+".", chain.Text()+".")
	})
	if path.Dir(r.newPlace(m)) == path.Dir(m.Place()) {
		r.patch.Splices = append(r.patch.Splices, provider.Replace(name.Location(), path.Base(r.newPlace(m))))
		return
	}
	r.patch.Splices = append(r.patch.Splices, provider.Replace(chain.Location(), dotted))
	if !isLoaded {
		edit.add(addedImport{importSpec: importSpec{module: dotted, isOwn: true}, place: clause.Parent()})
	}
}

// adaptTop rewrites the app of app.tax.due() where the whole package moves.
func (r *relocation) adaptTop(clause, name syntax.Node, m module) {
	dotted := r.respell(clause, m)
	if isRebound := !strings.Contains(dotted, ".") && slices.ContainsFunc(scopeOf(scopeOfImport(clause)).Named(name.Text(), lexical), func(d *binder.Decl) bool {
		return d.Node.Text() == name.Text() && r.isTakenAsIs(d.Node)
	}); dotted != name.Text() && !isRebound {
		r.patch.Splices = append(r.patch.Splices, provider.Replace(name.Location(), dotted))
	}
}

// listOwnHazards lists what in a moved file depends on where it is.
func (r *relocation) listOwnHazards(root syntax.Node) {
	from, to := root.Path(), r.newPath(root.Path())
	list := func(n syntax.Node, reason string) {
		r.patch.Hazards = append(r.patch.Hazards, hazardAt(n, provider.ImplicitProtocol, "%s", reason))
	}
	if r.IsDir(r.request.From) && path.Dir(r.request.From) == path.Dir(r.request.To) {
		return
	}
	if name := modules.Name(from); from == r.request.From && (name == "conftest" || name == "__main__" || isTestFile(from) && !isTestFile(to)) {
		list(root, "Python or a test runner finds this file by its name and folder")
	}
	if path.Dir(from) == path.Dir(to) {
		return
	}
	for _, word := range []string{"__file__", "__package__"} {
		for _, name := range r.variableUses(root, word) {
			if text := statementOf(name).Text(); !r.IsDir(r.request.From) || strings.Contains(text, "..") || strings.Count(text, "dirname")+strings.Count(text, "parent") > 1 || strings.Contains(text, "parents") {
				list(name, word+" will name another folder")
			}
		}
	}
	if isScript(root) && path.Dir(from) == r.root && !r.IsDir(r.request.From) &&
		slices.ContainsFunc(importsIn(root), func(statement syntax.Node) bool { return slices.ContainsFunc(r.loadsOf(statement), r.isInRepository) }) {
		list(mainGuardOf(root), "run as a script from its new folder, it no longer finds its neighbours; python -m does")
	}
}
