package python

import (
	"cmp"
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/lang/internal/syntax"
	"github.com/tenon-refactor/tenon/lang/internal/xslices"
	"github.com/tenon-refactor/tenon/lang/python/internal/modules"
	"github.com/tenon-refactor/tenon/provider"
)

var _ provider.SymbolMover = (*analysis)(nil)

// A transfer is the move of some top-level names from one file to another.
type transfer struct {
	query
	*speller
	// from and to are the roots of the files; that of a new file is empty.
	from, to   syntax.Node
	names      []string
	statements []syntax.Node
	// root is the folder that the source is imported from.
	root       string
	isImported bool
	// wants are the imports to add, and dropped those to remove.
	wants   []*want
	dropped []syntax.Node
	patch   provider.Patch
}

// A want is an import that a file needs.
type want struct {
	addedImport
	// file is the one that gets it, and target the one that it loads, if that is the repository's.
	file   syntax.Node
	target string
	uses   []syntax.Node
	// pinned is set where other files take the name from this one, and lazy where
	// it moves into the functions that use it, to break a cycle.
	pinned, lazy bool
}

// MoveSymbols implements [provider.SymbolMover].
func (a *analysis) MoveSymbols(ctx context.Context, request provider.MoveSymbolsQuery) (*provider.Patch, error) {
	q, from, err := a.open(ctx, request.Symbols[0].ID.Path)
	if err != nil {
		return nil, err
	}
	decls, err := q.DeclsOf(xslices.Map(request.Symbols, func(s provider.Symbol) provider.SymbolID { return s.ID }))
	if err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(decls, func(d *binder.Decl) bool { return !isGlobal(d) || d.Kind == provider.Alias }); i >= 0 {
		return objected(provider.WrongTarget, "only what a module declares at its top can move", decls[i].Ident), nil
	}
	if i := slices.IndexFunc(decls, func(d *binder.Decl) bool { return slices.Contains(moduleProtocol, d.Name) }); i >= 0 {
		return objected(provider.Blocked, "Python looks for "+decls[i].Name+" in the module that it describes", decls[i].Ident), nil
	}
	if isStub(from) != (path.Ext(request.To) == ".pyi") || isStub(from) && len(q.twinScopes(from)) > 0 {
		return objected(provider.BadRequest, "a stub follows its module; move from one .py file to another"), nil
	}
	t := q.newTransfer(from, request.To, slices.Compact(xslices.Map(decls, func(d *binder.Decl) string { return d.Name })))
	if err := t.prepare(); err != nil {
		return nil, err
	}
	t.carry()
	for _, d := range decls {
		usage, err := request.Finder.Uses(ctx, []provider.SymbolID{d.ID()})
		if err != nil {
			return nil, err
		}
		t.retarget(d, usage)
	}
	t.carryStub()
	err = t.settle()
	if fault := cmp.Or(t.unspellable, t.patch.Objection); fault != nil {
		return &provider.Patch{Objection: fault}, nil
	}
	return &t.patch, cmp.Or(err, ctx.Err())
}

func (q query) newTransfer(from syntax.Node, to string, names []string) *transfer {
	t := &transfer{query: q, from: from, to: q.Syntax(to), names: names}
	if !t.to.Exists() {
		t.to = q.SyntaxOf(provider.NewFile(to, nil))
	}
	return t
}

func (t *transfer) isNew() bool { return !t.IsFile(t.to.Path()) }

func (t *transfer) object(kind provider.ObjectionKind, reason string, places ...syntax.Node) {
	t.patch.Objection = cmp.Or(t.patch.Objection, objection(kind, reason, places...))
}

func (t *transfer) list(n syntax.Node, doubt provider.Doubt, format string, args ...any) {
	t.patch.Hazards = append(t.patch.Hazards, hazardAt(n, doubt, format, args...))
}

// prepare makes the packages on the way to a new file.
func (t *transfer) prepare() (err error) {
	t.root, t.isImported = t.importRootOf(t.from)
	var created []string
	if dir := path.Dir(t.from.Path()); t.isNew() {
		created = t.missingPackageFiles(t.to.Path(), t.root, t.finder.IsPackage(dir) || dir == t.root)
		t.patch.Splices, created = xslices.Map(created, creation), append(created, t.to.Path())
	} else if !modules.Within(t.to.Path(), t.root) {
		t.root, _ = t.importRootOf(t.to)
	}
	if t.from.HasError() || t.to.HasError() || t.to.Path() != t.Syntax(t.to.Path()).Path() && !t.isNew() {
		t.object(provider.Blocked, "both files must parse")
	}
	t.speller, err = t.spellerAfter(nil, created)
	return err
}

// moves reports whether a node is in the text that moves.
func (t *transfer) moves(n syntax.Node) bool {
	return n.Root() == t.from && slices.ContainsFunc(t.statements, func(s syntax.Node) bool { return fullSpanOf(s).Contains(n.Span()) || s.Contains(n) })
}

// carry finds the statements that move, and the imports that the two files then need.
func (t *transfer) carry() {
	for _, name := range t.names {
		for _, d := range scopeOf(t.from).Named(name, lexical) {
			if statement := topStatementOf(d.Node); d.Traits&remote == 0 && !slices.Contains(t.statements, statement) {
				t.statements = append(t.statements, statement)
			}
		}
	}
	slices.SortFunc(t.statements, func(a, b syntax.Node) int { return a.Start() - b.Start() })
	t.checkBindings()
	uses := map[string][]syntax.Node{}
	for _, statement := range t.statements {
		for _, use := range t.variablesIn(statement) {
			if scopeRead(use) == t.from && !slices.Contains(t.names, use.Text()) {
				uses[use.Text()] = append(uses[use.Text()], use)
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(uses)) {
		t.query = t.fork()
		t.supply(name, uses[name])
	}
	hasAnnotation := func(statement syntax.Node) bool {
		return slices.ContainsFunc(slices.Collect(statement.Walk(nil)), func(n syntax.Node) bool { return n.Is("type") })
	}
	if !isStub(t.from) && postponesAnnotations(t.from) && !postponesAnnotations(t.to) && (t.isNew() || slices.ContainsFunc(t.statements, hasAnnotation)) {
		t.wants = append(t.wants, &want{file: t.to, addedImport: addedImport{importSpec: importSpec{module: "__future__", name: "annotations"}}})
	}
	for _, name := range t.names {
		t.importBack(name)
	}
}

// variablesIn returns the variables that a statement names, in quoted annotations too.
func (q query) variablesIn(code syntax.Node) (names []syntax.Node) {
	for n := range code.Walk(nil) {
		if n.Is("identifier") && isVariableName(n) {
			names = append(names, n)
		} else if inner := q.codeIn(n); inner.Exists() {
			names = append(names, q.variablesIn(inner)...)
		}
	}
	return names
}

// checkBindings objects where the statements cannot be taken out by themselves.
func (t *transfer) checkBindings() {
	for _, d := range scopeOf(t.from).Decls {
		isMoved := slices.Contains(t.names, d.Name)
		switch {
		case d.Traits&remote != 0 && isMoved != t.moves(d.Ident):
			t.object(provider.Conflicting, "a function assigns the global "+d.Name+", so the two must stay in one module; move them together", d.Ident)
		case isMoved && (d.Kind == provider.Alias || !standsAlone(d) && !d.Node.Is("augmented_assignment") && d.Traits&remote == 0):
			t.object(provider.Blocked, d.Name+" is also bound by an import, a loop or a with statement", d.Ident)
		case !isMoved && t.moves(d.Ident):
			t.object(provider.Blocked, "the same statement binds "+d.Name+"; move them together", d.Ident)
		}
	}
	for _, name := range t.names {
		bindings := slices.DeleteFunc(slices.Clone(scopeOf(t.from).Named(name, lexical)), func(d *binder.Decl) bool { return d.Traits&remote != 0 })
		for _, use := range t.variableUses(t.from, name) {
			isBetween := len(bindings) > 1 && runsAtImport(use) && use.Start() < bindings[len(bindings)-1].Offset
			if !t.moves(use) && (isBetween || use.Enclosing("delete_statement").Exists() && !use.Parent().Is("subscript", "attribute")) {
				t.object(provider.Conflicting, "this code depends on when "+name+" is bound", use)
			}
		}
		for _, d := range scopeOf(t.to).Named(name, lexical) {
			if d.Traits&imported == 0 || !slices.ContainsFunc(t.importedBy(d.Node).decls, func(d *binder.Decl) bool { return d.Scope == t.from }) {
				t.object(provider.Conflicting, t.to.Path()+" has another "+name, d.Ident)
			}
		}
	}
}

func isRebound(root syntax.Node, name string) bool {
	return slices.ContainsFunc(scopeOf(root).Named(name, lexical), func(d *binder.Decl) bool { return d.Traits&remote != 0 })
}

// specFor returns how a file imports a name from one of the two files.
func (t *transfer) specFor(importer, exporter syntax.Node, name string) importSpec {
	relative, shown := t.prefersRelative(importer)
	for _, other := range []syntax.Node{t.from, t.to, t.Syntax(path.Join(path.Dir(importer.Path()), "__init__.py"))} {
		if !shown {
			relative, shown = t.prefersRelative(other)
		}
	}
	return importSpec{module: t.name(importer.Path(), modules.Place(exporter.Path()), t.root, relative && !isScript(importer)), name: name, isOwn: true}
}

// importBack imports a name where the source still uses it, and otherwise takes it out of __all__.
func (t *transfer) importBack(name string) {
	uses := slices.DeleteFunc(t.variableUses(t.from, name), t.moves)
	isListed := slices.Contains(t.exportsOf(t.from).names, name)
	if isRebound(t.from, name) && len(uses) > 0 {
		t.object(provider.Conflicting, "an import of "+name+" would miss what is later assigned to the global", uses...)
	}
	if isListed && len(uses) == 0 && !isPackageFile(t.from.Path()) {
		for _, text := range exportEntries(t.from) {
			if value, _ := stringValue(text); value == name {
				t.dropped = append(t.dropped, text)
			}
		}
	} else if isListed || len(uses) > 0 {
		w := &want{file: t.from, target: t.to.Path(), uses: uses, pinned: isListed}
		w.importSpec = t.specFor(t.from, t.to, name)
		w.forTypes = areAll(scopeOf(t.from).Named(name, lexical), func(d *binder.Decl) bool { return isOnlyForTypes(d.Node) })
		t.wants = append(t.wants, w)
	}
	if entries := exportEntries(t.to); isListed && len(entries) > 0 && !slices.Contains(t.exportsOf(t.to).names, name) {
		t.patch.Splices = append(t.patch.Splices, withEntry(entries[0], name)...)
	}
}

// exportEntries returns the strings of a module's __all__.
func exportEntries(root syntax.Node) (entries []syntax.Node) {
	for _, all := range namesIn(root, "__all__") {
		entries = append(entries, listedStrings(exportedValue(all))...)
	}
	return entries
}

// withEntry adds a name to the display that holds a string, in the same quotes.
func withEntry(model syntax.Node, name string) []provider.Splice {
	if !model.Parent().Is("list", "tuple", "expression_list") {
		return nil
	}
	s, last, quote := sourceOf(model), model.Parent().LastChild(), model.LastChild().Text()
	if s.StartsLine(last.Start()) && last.NextPart().Is(",") && s.EndsLine(last.NextPart().End()) {
		return []provider.Splice{s.Insert(s.NextLine(last.End()), s.Indent(last.Start())+quote+name+quote+",\n")}
	}
	return []provider.Splice{s.Insert(last.End(), ", "+quote+name+quote)}
}

// carryStub moves the same names between the stubs.
func (t *transfer) carryStub() {
	source, hasStub := t.Syntax(t.from.Path()+"i"), t.IsFile(t.to.Path()+"i")
	names := slices.DeleteFunc(slices.Clone(t.names), func(name string) bool { return !source.Exists() || len(scopeOf(source).Named(name, lexical)) == 0 })
	if len(names) == 0 {
		if hasStub {
			t.list(t.Syntax(t.to.Path()+"i"), provider.Unproven, "this stub does not declare what moves into its module")
		}
		return
	}
	stub := t.newTransfer(source, t.to.Path()+"i", names)
	stub.speller, stub.root = t.speller, t.root
	stub.carry()
	for _, name := range names {
		for _, d := range scopeOf(stub.to).Named(name, lexical) {
			stub.dropped = append(stub.dropped, d.Node)
		}
	}
	splices := stub.splices()
	if !hasStub && !t.isNew() {
		// A new stub would hide the rest of the module.
		splices = slices.DeleteFunc(splices, func(s provider.Splice) bool { return s.Path == stub.to.Path() })
		t.list(stub.statements[0], provider.Unproven, "%s has no stub, so these types are lost", t.to.Path())
	}
	t.patch.Splices, t.patch.Objection = append(t.patch.Splices, splices...), cmp.Or(t.patch.Objection, stub.patch.Objection)
}

// settle writes the patch, with imports made lazy where they would close a cycle.
func (t *transfer) settle() (err error) {
	if t.patch.Objection != nil || t.unspellable != nil {
		return nil
	}
	fixed, splices := t.patch.Splices, t.splices()
	// The moved code gives way first, as the source's import keeps its old name working.
	for _, givesWay := range []func(*want) bool{func(w *want) bool { return w.file == t.to }, func(*want) bool { return true }} {
		after, err := t.preview(slices.Concat(fixed, splices), nil)
		if err != nil {
			return err
		}
		graph, onCycle := newLoadGraph(after), false
		for _, w := range t.wants {
			if w.target != "" && !w.lazy && !w.forTypes && !isInFunction(w.place) && !isOnlyForTypes(w.place) && graph.leadsTo(w.target, w.file.Path()) {
				onCycle, w.lazy = true, givesWay(w) && t.canBeLazy(w)
			}
		}
		if !onCycle {
			break
		}
		splices = t.splices()
	}
	t.patch.Splices, t.patch.CyclesAreSafe = slices.Concat(fixed, splices), true
	t.listOwnHazards()
	fault, err := t.checkLoading(t.patch.Splices, nil)
	t.patch.Objection = cmp.Or(t.patch.Objection, fault)
	return err
}

// listOwnHazards lists what in the moved code depends on the module that it is in.
func (t *transfer) listOwnHazards() {
	isLoaded := slices.ContainsFunc(t.wants, func(w *want) bool { return w.file == t.from && w.target == t.to.Path() && !w.lazy })
	if slices.ContainsFunc(t.wants, func(w *want) bool { return w.file != t.from && w.target == t.to.Path() }) {
		for _, change := range t.changesTo(t.names) {
			t.list(change, provider.Unproven, "this completes %s as the old module loads, which its users need no longer do", change.Text())
		}
	}
	for _, statement := range t.statements {
		definition := definitionOf(statement)
		registers := t.isBuiltByOthers(definition) && t.hasOwnMember(declOf(definition), "__init_subclass__") ||
			slices.ContainsFunc(decoratorsOf(definition), func(d syntax.Node) bool {
				return t.treatmentBy(d) == registering && !strings.HasPrefix(t.origin(calleeOrSelf(d)), "pytest.")
			})
		switch {
		case registers && !isLoaded:
			t.list(statement, provider.ImplicitProtocol, "it registers itself as its module loads, and the old module does not load the new one")
		case isTestFile(t.from.Path()) && !isTestFile(t.to.Path()) && strings.HasPrefix(strings.ToLower(definition.Field("name").Text()), "test"):
			t.list(statement, provider.ImplicitProtocol, "test runners do not look in %s", t.to.Path())
		}
	}
}

// splices returns the edits for the present state of the wants.
func (t *transfer) splices() (splices []provider.Splice) {
	at := t.landing()
	edits := map[syntax.Node]*importEdit{t.from: {query: t.query, root: t.from, leaving: t.statements}, t.to: {query: t.query, root: t.to, limit: at.Start()}}
	if t.isNew() {
		edits[t.to].model = t.from
	}
	editOf := func(root syntax.Node) *importEdit {
		if edits[root] == nil {
			edits[root] = &importEdit{query: t.query, root: root}
		}
		return edits[root]
	}
	for _, entry := range t.dropped {
		editOf(entry.Root()).drop(entry)
	}
	for _, w := range t.wants {
		if w.lazy {
			splices = append(splices, t.addLazily(w, editOf)...)
			continue
		}
		editOf(w.file).add(w.addedImport)
		if edit := edits[w.file]; w.file == t.from && len(w.uses) > 0 && (edit.limit == 0 || w.uses[0].Start() < edit.limit) {
			edit.limit = w.uses[0].Start()
		}
	}
	for _, root := range slices.SortedFunc(maps.Keys(edits), func(a, b syntax.Node) int { return cmp.Compare(a.Path(), b.Path()) }) {
		splices = append(splices, edits[root].splices()...)
	}
	return append(splices, t.insertion(at, len(edits[t.to].added) > 0))
}

// landing returns the statement of the destination that the moved ones go before, or none for its end.
func (t *transfer) landing() syntax.Node {
	var mention syntax.Node
	for statement := range t.to.Children() {
		if isImport(statement) || strings.HasPrefix(statement.Text(), "__all__") {
			continue
		}
		if !mention.Exists() && slices.ContainsFunc(t.names, func(name string) bool { return len(namesIn(statement, name)) > 0 }) ||
			!mention.Exists() && slices.ContainsFunc(t.patch.Splices, func(s provider.Splice) bool { return s.Path == t.to.Path() && statement.Span().Contains(s.Span) }) {
			mention = statement
		}
		if mention.Exists() && t.mayRunMoved(statement) {
			return t.afterNeeds(mention)
		} else if statement == mainGuardOf(t.to) {
			return statement
		}
	}
	return syntax.Node{}
}

// mayRunMoved reports whether loading a statement calls anything, or uses a moved name.
func (t *transfer) mayRunMoved(statement syntax.Node) bool {
	for n := range statement.Walk(func(n syntax.Node) bool { return n.FieldName() != "body" || !isFunction(n.Parent()) }) {
		if n.Is("call", "decorator") || n.Is("identifier") && slices.Contains(t.names, n.Text()) {
			return true
		}
	}
	return false
}

// afterNeeds moves a landing place down, past what the moved code uses as it loads.
func (t *transfer) afterNeeds(at syntax.Node) syntax.Node {
	first := at
	for _, statement := range t.statements {
		for _, use := range t.variablesIn(statement) {
			name := lastName(wholeChain(use))
			for _, d := range slices.Concat(scopeOf(t.to).Named(use.Text(), lexical), scopeOf(t.to).Named(name, lexical)) {
				if need := topStatementOf(d.Node); t.timeOf(use) < inFunction && at.Exists() && need.Start() >= at.Start() && !slices.Contains(t.names, d.Name) {
					at = need.Next()
				}
			}
		}
	}
	for skipped := first; skipped != at; skipped = skipped.Next() {
		for _, name := range t.names {
			for _, use := range namesIn(skipped, name) {
				if t.timeOf(use) < inFunction {
					t.object(provider.Conflicting, "this uses "+name+" before what "+name+" needs is defined", use)
				}
			}
		}
	}
	return at
}

// insertion returns the splice that copies the statements to before one of the destination's, or to its end.
func (t *transfer) insertion(at syntax.Node, hasImports bool) provider.Splice {
	s, blank := sourceOf(t.from), blankLinesIn(t.to, t.from)
	gap := func(above, below syntax.Node) int {
		if hasBlock(definitionOf(above)) || hasBlock(definitionOf(below)) {
			return blank
		} else if isImport(above) || isDocstring(above) || !above.Exists() {
			return 1
		}
		return 0
	}
	var parts []provider.Part
	for i, statement := range t.statements {
		span := fullSpanOf(statement)
		if s.EndsLine(span.End) {
			span.End = s.LineEnd(span.End)
		}
		if i > 0 && !isStub(t.from) {
			parts = append(parts, provider.Part{Text: strings.Repeat("\n", gap(t.statements[i-1], statement))})
		}
		parts = append(parts, provider.Part{Copy: s.At(span.Start, span.End)}, provider.Part{Text: "\n"})
	}
	to := sourceOf(t.to)
	if at.Exists() {
		start := to.LineStart(commentsStart(at))
		return provider.Splice{Location: to.At(start, start), Parts: append(parts, provider.Part{Text: strings.Repeat("\n", gap(t.statements[len(t.statements)-1], at))})}
	}
	last, lines := t.to.LastChild(), gap(t.to.LastChild(), t.statements[0])
	if hasImports && (!last.Exists() || isDocstring(last) && !last.Previous().Exists() || isImport(last)) && (len(to.Bytes()) == 0 || to.NextLine(last.End()) == len(to.Bytes()) || !last.Exists()) {
		// The new imports come right before it.
		if len(to.Bytes()) > 0 && to.Bytes()[len(to.Bytes())-1] != '\n' && last.Exists() {
			lines++
		}
		return provider.Splice{Location: to.At(len(to.Bytes()), len(to.Bytes())), Parts: append([]provider.Part{{Text: strings.Repeat("\n", lines)}}, parts...)}
	}
	return to.Append(lines, parts...)
}
