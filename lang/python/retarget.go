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

// retarget sends the users of a moved name to its new module.
func (t *transfer) retarget(d *binder.Decl, usage *provider.Usage) {
	for _, use := range usage.Bound {
		t.query = t.fork()
		n := t.codeAt(t.Syntax(use.Path), use.Start)
		switch clause := clauseAround(n); {
		case use.Name != d.Name || isStub(n) && modules.Place(n.Path()) == modules.Place(t.to.Path()):
		case clause.Parent().Is("import_from_statement") && importedName(clause).Contains(n):
			t.retargetImport(clause)
		case expressionOf(n) != n:
			if !t.retargetAttribute(n.Parent()) {
				continue
			}
		case n.Parent().Is("dotted_name") && n.Previous().Exists():
			continue // in a pattern; the engine lists it
		}
		t.patch.Accounted = append(t.patch.Accounted, use.Location())
	}
	t.retargetStars(d.Name)
	t.retargetStrings(d.Name)
	for _, use := range usage.Uncertain {
		if text := t.Syntax(use.Path).At(use.Start).Parent(); text.Is("string") && t.isHarmlessText(text, use.Span) {
			t.patch.Accounted = append(t.patch.Accounted, use.Location())
		}
	}
	for _, hazard := range usage.Hazards {
		// Those that come of its name alone still hold, as does a doctest that does not import it.
		isProse := slices.Contains(proseFiles, path.Ext(hazard.Path))
		if hazard.Doubt == provider.ImplicitProtocol && hazard.Location != d.Ident.Location() || isProse && !t.mayNameSource(hazard.Location) {
			t.patch.Accounted = append(t.patch.Accounted, hazard.Location)
		}
	}
}

// mayNameSource reports whether the line before a name in unparsed code spells the old module.
func (t *transfer) mayNameSource(at provider.Location) bool {
	file, err := t.Read(at.Path)
	return err != nil || strings.Contains(lineBefore(file, at.Start), modules.Name(t.from.Path()))
}

// isHarmlessText reports whether a string that spells a moved name does not depend on its module.
func (t *transfer) isHarmlessText(text syntax.Node, name provider.Span) bool {
	if line := lineBefore(text.File(), name.Start); isDoctest(">>>\n" + line) {
		return !t.mayNameSource(provider.Location{Path: text.Path(), Span: name}) && (text.Root() != t.from || t.moves(text))
	}
	isCompared := text.Parent().Is("comparison_operator") || strings.HasPrefix(lastName(callOf(text).Field("function")), "assert")
	return isCompared && !strings.Contains(text.Text(), modules.Name(t.from.Path())+".")
}

func (t *transfer) isSource(m module) bool { return m.Place() == modules.Place(t.from.Path()) }

// destinationFor returns the new module's name, written as a file wrote the old one's.
func (t *transfer) destinationFor(importer syntax.Node, old string) string {
	root := t.root
	if old[0] != '.' {
		root = modules.RootOf(modules.Place(t.from.Path()), old)
	}
	return t.name(importer.Path(), modules.Place(t.to.Path()), root, old[0] == '.')
}

func (t *transfer) retargetImport(clause syntax.Node) {
	spec := t.specOf(clause)
	if clause.Root() == t.to {
		t.dropped = append(t.dropped, clause)
		if spec.binds() == spec.name {
			return
		}
		if len(t.takersOf(clause)) > 0 || slices.Contains(t.exportsOf(t.to).names, spec.alias) {
			t.object(provider.Conflicting, "other files take "+spec.alias+" from here", clause)
		}
		for _, use := range t.usesOfImport(clause) {
			t.patch.Splices = append(t.patch.Splices, provider.Replace(use.Location(), spec.name))
		}
		return
	}
	if !t.isSource(t.importSource(clause.Parent())) {
		return // it comes through a module that passes it on
	}
	spec.module = t.destinationFor(clause, spec.module)
	w := &want{addedImport: addedImport{importSpec: spec, place: clause.Parent()}, file: clause.Root(), target: t.to.Path(), uses: t.usesOfImport(clause)}
	w.pinned = clause.Parent().Parent() != clause.Root() || isPackageFile(clause.Path()) || t.isKeptOnPurpose(clause) || len(t.takersOf(clause)) > 0
	t.dropped, t.wants = append(t.dropped, clause), append(t.wants, w)
}

// retargetAttribute rewrites module.name, and reports whether the use is right afterwards.
func (t *transfer) retargetAttribute(access syntax.Node) bool {
	object, name, root := access.Child(0), lastName(access), access.Root()
	m, ok := t.moduleAt(object)
	clause := importBinding(firstName(object))
	isWrite := bindingOf(access).Exists()
	switch staysBound := t.staysInSource(name); {
	case ok && !t.isSource(m) && !slices.ContainsFunc(t.starImportersOf(t.from, name), func(star syntax.Node) bool { return slices.Contains(m.Files, star.Path()) }):
		return !isWrite || root != t.to
	case ok && !t.isSource(m):
		return true // the star import gets company
	case !ok || !clause.Exists() || t.moves(access):
		return false
	case isWrite && (staysBound || root == t.to):
		t.object(provider.Conflicting, "this assigns "+name+", and one module would not see it", access)
	case root == t.to:
		t.patch.Splices = append(t.patch.Splices, provider.Replace(sourceOf(root).At(access.Start(), access.LastChild().Start()), ""))
		return true
	}
	spec, qualifier := t.qualifierFor(clause, object)
	switch {
	case qualifier == "" && (isWrite || !t.isFree(root, name)):
		return false
	case qualifier == "":
		spec = t.specFor(root, t.to, name)
		t.patch.Splices = append(t.patch.Splices, provider.Replace(sourceOf(root).At(access.Start(), access.LastChild().Start()), ""))
	default:
		t.patch.Splices = append(t.patch.Splices, provider.Replace(object.Location(), qualifier))
	}
	added := addedImport{importSpec: spec, place: clause.Parent()}
	if i := slices.IndexFunc(t.wants, func(w *want) bool { return w.addedImport == added }); i >= 0 {
		t.wants[i].uses = append(t.wants[i].uses, access)
	} else if spec != (importSpec{}) {
		t.wants = append(t.wants, &want{addedImport: added, file: root, target: t.to.Path(), uses: []syntax.Node{access}, pinned: spec.binds() == boundName(clause).Text()})
	}
	return true
}

// qualifierFor returns how a file names the new module, in the manner in which a clause
// names the old one. The import is empty if the file has it, and the name if it is taken.
func (t *transfer) qualifierFor(clause, object syntax.Node) (importSpec, string) {
	root := clause.Root()
	for _, statement := range importsIn(root) {
		for _, other := range clausesOf(statement) {
			isInForce := statement.Parent() == clause.Parent().Parent() && statement.Start() < object.Start()
			if isBare(other) && isInForce && t.findModule(other, spell(other)).Place() == modules.Place(t.to.Path()) {
				return importSpec{}, spell(other)
			}
			if m, ok := t.moduleAt(boundName(other)); ok && isInForce && m.Place() == modules.Place(t.to.Path()) {
				return importSpec{}, boundName(other).Text()
			}
		}
	}
	old := t.finder.Absolute(modules.Place(t.from.Path()), t.root)
	if strings.HasPrefix(sourceName(clause.Parent()), ".") {
		old = "."
	}
	dotted := t.destinationFor(clause, old)
	if strings.Trim(dotted, ".") == "" {
		return importSpec{}, ""
	}
	if spec := (importSpec{module: dotted, isOwn: true}); isBare(clause) && isAttribute(object) && (spec.binds() == boundName(clause).Text() || t.isFree(root, spec.binds())) {
		return spec, dotted
	}
	if spec := moduleSpec(dotted); t.isFree(root, spec.binds()) {
		return spec, spec.binds()
	}
	return importSpec{}, ""
}

func (t *transfer) wantInSource(name string) *want {
	if i := slices.IndexFunc(t.wants, func(w *want) bool { return w.file == t.from && w.name == name }); i >= 0 {
		return t.wants[i]
	}
	return nil
}

func (t *transfer) staysInSource(name string) bool { return t.wantInSource(name) != nil }

// retargetStars adds an import beside each star import that gave the name to code that needs it.
func (t *transfer) retargetStars(name string) {
	for _, star := range t.starImportersOf(t.from, name) {
		root := star.Root()
		if root == t.to || root == t.from || !t.isSource(t.importSource(star)) || !slices.ContainsFunc(t.global(root, name).decls, func(d *binder.Decl) bool { return d.Scope == t.from }) {
			continue
		}
		w := &want{file: root, target: t.to.Path(), uses: t.variableUses(root, name)}
		w.pinned = isPackageFile(root.Path()) || slices.Contains(t.exportsOf(root).names, name) || len(t.takersFrom(root, name)) > 0
		if w.pinned || len(w.uses) > 0 {
			w.addedImport = addedImport{importSpec: importSpec{module: t.destinationFor(star, sourceName(star)), name: name, isOwn: true}, place: star}
			t.wants = append(t.wants, w)
		}
	}
}

// retargetStrings edits entry points, and the targets of patches that only the new module will look at.
func (t *transfer) retargetStrings(name string) {
	old := t.finder.Absolute(modules.Place(t.from.Path()), t.root)
	isShared := t.staysInSource(name) || slices.ContainsFunc(t.wants, func(w *want) bool {
		return w.name == name && w.target == t.to.Path() && w.alias == "" && !w.place.Exists()
	})
	for _, mark := range []string{":", "."} {
		for _, s := range t.spellingsOf(old + mark + name) {
			isEntryPoint := mark == ":" && (slices.Contains(settingFiles, path.Ext(s.Path)) || s.text.Exists() && !s.text.Parent().Is("expression_statement"))
			isPath := mark == "." && s.startsString() && t.isDottedPath(s.text) && (!isShared || s.member() != "")
			if at := s.Location; isEntryPoint || isPath {
				at.End = at.Start + len(old)
				t.patch.Splices = append(t.patch.Splices, provider.Replace(at, t.name(t.from.Path(), modules.Place(t.to.Path()), t.root, false)))
				at.Start = s.End - len(name)
				t.patch.Accounted = append(t.patch.Accounted, at)
			}
		}
	}
}
