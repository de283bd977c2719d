package python

import (
	"path"
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/lang/internal/syntax"
	"github.com/tenon-refactor/tenon/lang/python/internal/modules"
	"github.com/tenon-refactor/tenon/provider"
)

// supply gives the destination one of the source's globals that the moved code uses.
func (t *transfer) supply(name string, uses []syntax.Node) {
	bindings := scopeOf(t.from).Named(name, lexical)
	isPlain := func(d *binder.Decl) bool {
		return d.Kind == provider.Alias && (d.Node.Parent().Parent() == t.from || isTypeCheckingBlock(topStatementOf(d.Node)) && d.Node.Parent().Parent().Parent().Parent() == t.from)
	}
	switch {
	case len(bindings) == 0:
		t.supplyUnbound(name, uses)
		return
	case isRebound(t.from, name):
		t.object(provider.Conflicting, "an import of "+name+" would miss what is later assigned to the global; move them together", uses...)
	case areAll(bindings, isPlain):
		t.supplyImported(uses)
	default:
		t.supplyFromSource(name, uses, bindings)
	}
	for _, taker := range t.takersFrom(t.from, name) {
		if taker.node.Is("string_content") && t.isPatched(taker.node.Parent()) || bindingOf(expressionOf(taker.node)).Exists() && !isVariableName(taker.node) {
			t.list(taker.node, provider.Reflection, "this replaces %s in the old module, where the moved code no longer looks", name)
		}
	}
}

func (q query) isPatched(text syntax.Node) bool {
	callee := callOf(text).Field("function").Text()
	return strings.Contains(callee, "patch") || strings.Contains(callee, "setattr")
}

// supplyUnbound covers what comes by a star import, and the names that differ from module to module.
func (t *transfer) supplyUnbound(name string, uses []syntax.Node) {
	for _, star := range slices.Backward(starImportsOf(t.from)) {
		source := t.importSource(star)
		if t.starMember(source, name).found() || !source.exists() && !t.lookupIsKnown(name) {
			spec := importSpec{module: source.name, name: name, isOwn: t.isInRepository(source)}
			if !source.exists() && len(starImportsOf(t.from)) > 1 {
				t.list(uses[0], provider.UnresolvedImport, "it is not known which star import gives %s", name)
			}
			t.need(t.respelled(spec, star), uses, source.Files, false)
			return
		}
	}
	for _, use := range uses {
		isElsewhere := path.Dir(t.from.Path()) != path.Dir(t.to.Path())
		if (name == "__file__" || name == "__package__") && isElsewhere || name == "globals" || name == "__doc__" ||
			name == "__name__" && lastName(callOf(use).Field("function")) != "getLogger" {
			t.list(use, provider.ImplicitProtocol, "%s will stand for another module", name)
		}
	}
}

func (t *transfer) lookupIsKnown(name string) bool {
	return t.builtin(name).found() || t.global(t.from, name).found()
}

// respelled returns an import of the source's as the destination must write it.
func (t *transfer) respelled(spec importSpec, at syntax.Node) importSpec {
	m := t.findModule(at, spec.module)
	relative, shown := t.prefersRelative(t.to)
	switch isRelative := strings.HasPrefix(spec.module, "."); {
	case !spec.isOwn, !isRelative && t.after.Find(t.to.Path(), spec.module).Place() == m.Place():
	case isRelative:
		if sub := t.finder.Submodule(m.Module, spec.name); sub.Exists() && len(m.Files) == 0 {
			whole := moduleSpec(t.name(t.to.Path(), sub.Place(), t.root, relative || !shown))
			spec.module, spec.name = whole.module, whole.name
			break
		}
		spec.module = t.name(t.to.Path(), m.Place(), t.root, (relative || !shown) && !isScript(t.to))
	default:
		spec.module = t.name(t.to.Path(), m.Place(), ".", false)
	}
	return spec
}

// supplyImported repeats the source's own imports.
func (t *transfer) supplyImported(uses []syntax.Node) {
	var clauses []syntax.Node
	for _, use := range uses {
		if clause := importBinding(use); !slices.Contains(clauses, clause) {
			clauses = append(clauses, clause)
		}
	}
	for _, clause := range clauses {
		own := slices.DeleteFunc(slices.Clone(uses), func(use syntax.Node) bool { return importBinding(use) != clause })
		loads := t.loadsOf(clause.Parent())
		target := loads[0]
		if clause.Parent().Is("import_statement") {
			target = loads[clause.Position()]
		} else if sub, ok := t.submoduleAt(clause); ok {
			target = sub
		}
		if !t.supplyDirectly(clause, own) {
			t.need(t.respelled(t.specOf(clause), clause), own, target.Files, isOnlyForTypes(clause))
		}
		name := boundName(clause).Text()
		if areAll(t.usesOfImport(clause), t.moves) && !t.isKeptOnPurpose(clause) && len(t.takersOf(clause)) == 0 && !t.mayBeReadAsText(t.from, name) &&
			!t.exportsOf(t.from).computed && !t.loadsForEffect(clause) && (!isPackageFile(t.from.Path()) || !t.specOf(clause).isOwn) {
			t.dropped = append(t.dropped, clause)
		}
	}
}

// supplyDirectly covers what the destination declares itself, which the moved code then names bare.
func (t *transfer) supplyDirectly(clause syntax.Node, uses []syntax.Node) bool {
	home := func(n syntax.Node) bool {
		m, ok := t.moduleAt(n)
		return ok && m.Place() == modules.Place(t.to.Path())
	}
	original := importedName(clause).Text()
	var splices []provider.Splice
	for _, use := range uses {
		chain := use
		for isAttribute(chain.Parent()) && !home(chain) {
			chain = chain.Parent()
		}
		switch {
		case home(chain) && isAttribute(chain.Parent()) && !bindingOf(chain.Parent()).Exists():
			splices = append(splices, provider.Replace(sourceOf(use).At(chain.Start(), chain.Parent().LastChild().Start()), ""))
		case clause.Parent().Is("import_statement") || !t.isInDestination(clause):
			return false
		case original != use.Text():
			splices = append(splices, provider.Replace(use.Location(), original))
		}
	}
	t.patch.Splices = append(t.patch.Splices, splices...)
	return true
}

func (t *transfer) isInDestination(clause syntax.Node) bool {
	inDestination := func(d *binder.Decl) bool { return d.Scope.Path() == t.to.Path() }
	if len(scopeOf(t.to).Named(importedName(clause).Text(), lexical)) == 0 {
		return false
	}
	return slices.ContainsFunc(t.importedBy(clause).decls, inDestination) || t.importSource(clause.Parent()).Place() == modules.Place(t.to.Path())
}

func (t *transfer) supplyFromSource(name string, uses []syntax.Node, bindings []*binder.Decl) {
	t.need(t.specFor(t.to, t.from, name), uses, []string{t.from.Path()}, areAll(bindings, func(d *binder.Decl) bool { return isOnlyForTypes(d.Node) }))
	for _, use := range t.variableUses(t.from, name) {
		if !t.moves(use) && runsAtImport(use) && (use.Parent().Is("delete_statement") || declAt(use) != nil && mainGuardOf(t.from).Contains(use)) {
			t.list(use, provider.Unproven, "an import of %s does not see it as the moved code did", name)
		}
	}
	if i := slices.IndexFunc(uses, func(use syntax.Node) bool { return t.timeOf(use) == atLoad }); i >= 0 {
		for _, change := range t.changesTo(t.dependenciesOf(name)) {
			if change.Start() > uses[i].Start() {
				t.list(change, provider.Unproven, "the moved code ran before this changes %s, and would run after it", change.Text())
			}
		}
	}
	runsAtOnce := !t.isImported && slices.ContainsFunc(slices.Collect(t.from.Children()), func(s syntax.Node) bool { return s.Child(0).Is("call") && s.Is("expression_statement") })
	if runsAtOnce || isScript(t.from) && !t.isImported && t.isState(bindings[0]) {
		t.list(uses[0], provider.ImportCycle, "%s is run as a script, and importing %s from it loads it a second time", t.from.Path(), name)
	}
}

// dependenciesOf returns a global of the source, and those that its definition names, at any remove.
func (t *transfer) dependenciesOf(name string) []string {
	names := []string{name}
	for i := 0; i < len(names); i++ {
		for _, d := range scopeOf(t.from).Named(names[i], lexical) {
			for n := range d.Node.Walk(func(n syntax.Node) bool {
				return n.FieldName() != "body" || !isFunction(n.Parent()) || n.Parent() == d.Node
			}) {
				if n.Is("identifier") && isVariableName(n) && !slices.Contains(names, n.Text()) && len(scopeOf(t.from).Named(n.Text(), lexical)) > 0 {
					names = append(names, n.Text())
				}
			}
		}
	}
	return names
}

// changesTo returns where code that stays, as the source loads, assigns to some globals or adds to them.
func (t *transfer) changesTo(names []string) (changes []syntax.Node) {
	for _, name := range names {
		for _, use := range t.variableUses(t.from, name) {
			if t.moves(use) || !runsAtImport(use) || mainGuardOf(t.from).Contains(use) {
				continue
			}
			whole := use
			for whole.Parent().Is("attribute", "subscript", "call") && whole.Parent().Child(0) == whole {
				whole = whole.Parent()
			}
			isAssigned := bindingOf(whole).Exists() && (whole != use || len(scopeOf(t.from).Named(name, lexical)) > 1)
			isFilled := isAttribute(use.Parent()) && whole.Is("call") && whole.Parent().Is("expression_statement") && !modules.IsStandard(t.origin(use))
			if isAssigned || isFilled || whole.Parent().Is("decorator") && t.treatmentBy(whole) == registering {
				changes = append(changes, use)
			}
		}
	}
	return changes
}

// isState reports whether two copies of a global could be told apart.
func (t *transfer) isState(d *binder.Decl) bool {
	return d.Kind != provider.Function && !d.Node.Field("right").Is("string", "integer", "float", "true", "false", "none", "tuple")
}

// need adds an import to the destination, unless it has one to the same effect.
func (t *transfer) need(spec importSpec, uses []syntax.Node, files []string, forTypes bool) {
	w := &want{addedImport: addedImport{importSpec: spec, forTypes: forTypes && !isStub(t.to)}, file: t.to, uses: uses}
	if len(files) > 0 && t.Listed(files[0]) {
		w.target = files[0]
	}
	wanted := t.throughAliases(t.lookup(uses[0]))
	for _, d := range scopeOf(t.to).Named(spec.binds(), lexical) {
		if d.Kind != provider.Alias {
			t.object(provider.Conflicting, t.to.Path()+" has another "+d.Name+", which the moved code would use instead of its own", d.Ident)
			return
		}
		has, present := t.specOf(d.Node), t.throughAliases(t.importedBy(d.Node))
		isSame := has == spec || present.foreign == wanted.foreign && slices.Equal(present.folders, wanted.folders) &&
			present.doubt == "" && slices.EqualFunc(present.decls, wanted.decls, (*binder.Decl).Same)
		switch {
		case !isSame:
			t.object(provider.Conflicting, t.to.Path()+" imports another "+d.Name+", which the moved code would use instead of its own", d.Ident)
		case spec.name == "" && spec.alias == "" && !strings.HasPrefix(has.module+".", spec.module+"."):
		case isOnlyForTypes(d.Node) && !forTypes:
			// It is wanted at run time now, and its present uses are those of this import.
			t.dropped, w.uses = append(t.dropped, d.Node), slices.Concat(w.uses, t.usesOfImport(d.Node))
		default:
			return
		}
	}
	t.wants = append(t.wants, w)
}

// A moment is when a name is looked up.
type moment uint8

const (
	atLoad moment = iota
	// inAnnotation is as the module loads too, unless the annotation gets quotes.
	inAnnotation
	inFunction
	never
)

func (t *transfer) timeOf(use syntax.Node) moment {
	annotation := outermostAnnotation(use)
	isQuoted := use.Enclosing("string", "comment").Exists() && !use.Enclosing("interpolation").Exists()
	switch {
	case outermostBody(use).Exists():
		return inFunction
	case isOnlyForTypes(use):
		return never
	case annotation.Exists() && t.isReadAtRunTime(annotation):
		return atLoad
	case isQuoted, annotation.Exists() && postponesAnnotations(use.Root()):
		return never
	case annotation.Exists() && !strings.ContainsAny(annotation.Text(), "\"'\n#"):
		return inAnnotation
	}
	return atLoad
}

func outermostAnnotation(n syntax.Node) (annotation syntax.Node) {
	for outer := range n.Ancestors() {
		if outer.Is("type") && (outer.FieldName() == "type" || outer.FieldName() == "return_type") {
			annotation = outer
		}
	}
	return annotation
}

// outermostBody returns the body of the outermost def that a node runs in, or none.
func outermostBody(n syntax.Node) (body syntax.Node) {
	for outer := range n.Ancestors() {
		if outer.FieldName() == "body" && outer.Parent().Is("function_definition") {
			body = outer
		}
	}
	return body
}

// isReadAtRunTime reports whether a decorator or a base class may evaluate an annotation.
func (q query) isReadAtRunTime(annotation syntax.Node) bool {
	owner := annotation.Enclosing("function_definition", "class_definition")
	return owner.Is("class_definition") && (q.opaqueAncestor(declOf(owner)) != nil || q.isModel(declOf(owner)) || strings.Contains(annotation.Text(), "Var")) ||
		slices.ContainsFunc(decoratorsOf(owner), q.mayReadAnnotations)
}

func (q query) mayReadAnnotations(decorator syntax.Node) bool {
	functions := q.meaningOfName(calleeOrSelf(decorator)).decls
	if len(functions) == 0 || !q.isOurs(functions[0].Node) || !isDefinition(functions[0]) {
		return q.treatmentBy(decorator) != transparent
	}
	text := functions[0].Node.Root().Text()
	return strings.Contains(text, "get_type_hints") || strings.Contains(text, "signature(") || strings.Contains(text, ".__annotations__")
}

func (t *transfer) canBeLazy(w *want) bool {
	return !w.pinned && len(w.uses) > 0 && areAll(w.uses, func(use syntax.Node) bool { return t.timeOf(use) != atLoad && !use.Parent().Is("global_statement") })
}

// addLazily imports a name in each function that uses it, and for type checkers where annotations do.
func (t *transfer) addLazily(w *want, editOf func(syntax.Node) *importEdit) (splices []provider.Splice) {
	for _, use := range w.uses {
		when := t.timeOf(use)
		if when == inFunction {
			editOf(use.Root()).add(addedImport{importSpec: w.importSpec, place: outermostBody(use)})
			continue
		}
		editOf(w.file).add(addedImport{importSpec: w.importSpec, forTypes: true})
		if annotation := outermostAnnotation(use); when == inAnnotation {
			quote := `"`
			if text := use.Root().Text(); strings.Count(text, "'") > strings.Count(strings.ReplaceAll(text, `"""`, ""), `"`) {
				quote = "'"
			}
			parts := []provider.Part{{Text: quote}, {Copy: annotation.Location()}, {Text: quote}}
			if !slices.ContainsFunc(splices, func(s provider.Splice) bool { return s.Location == annotation.Location() }) {
				splices = append(splices, provider.Splice{Location: annotation.Location(), Parts: parts})
			}
		}
	}
	return splices
}
