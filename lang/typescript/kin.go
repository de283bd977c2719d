package typescript

import (
	"path"
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/lang/internal/syntax"
	"github.com/tenon-refactor/tenon/lang/internal/xslices"
	"github.com/tenon-refactor/tenon/lang/typescript/internal/markup"
	"github.com/tenon-refactor/tenon/provider"
)

var wholeImportLists syntax.Note[[]node]

// isLocal reports whether a lexical declaration cannot be named from another
// file, provided that it is not global.
func isLocal(d *decl) bool {
	switch {
	case has(d, property):
		return false
	case d.Kind == provider.Label || d.Kind == provider.TypeParameter || d.Kind == provider.Parameter:
		return true
	case !d.Scope.Exists() || isNamespace(d.Scope) && has(d, exported) || isGlobalBlock(d.Scope):
		return false
	case d.Scope.Is("program") || isNamespace(d.Scope.Parent()):
		return !exportsOf(d.Scope).offers(d)
	}
	return true
}

// Kin implements [binder.Rules].
func (p *program) Kin(t *binder.Task, members []*decl) (kin binder.Kin) {
	r, name := p.with(t), members[0].Name
	if isConstructor(members[0].Node) && members[0].Name == "constructor" {
		return binder.Kin{Scope: []provider.Location{members[0].Scope.Location()}, Fixed: "the language names a constructor"}
	}
	twins := twinsOf(members)
	if kin.Scope = r.scopeOf(binder.Merge(members, twins)); kin.Scope != nil {
		kin.Others = twins
		if kin.Hazards = append(r.factoryHazards(members), ambientHazards(members)...); markup.Owns(members[0].Node.Path()) {
			kin.Hazards = append(kin.Hazards, r.componentHazards(members)...)
		}
		return kin
	}
	isMember := slices.ContainsFunc(members, func(d *decl) bool { return has(d, property) })
	if isMember || r.isReachedAsMember(members) {
		kin.Others, kin.Hazards = r.structuralKin(members)
	}
	kin.Others = append(kin.Others, twins...)
	for _, d := range members {
		kin.Others = append(kin.Others, r.namedAfter(d)...)
		if d.Node.ChildOfKind("override_modifier").Exists() && len(r.inherited(r.ownerOf(d), name).Members) == 0 {
			kin.Fixed = "it overrides a member of a class that is not in the repository"
		}
	}
	kin.Hazards = slices.Concat(kin.Hazards, r.factoryHazards(members), r.mockHazards(binder.Merge(members, kin.Others)),
		r.embeddedHazards(members, isMember), r.handlerHazards(members), r.componentHazards(members))
	return kin
}

// twinsOf returns the types that share a scope and a name with values, and the other way
// round. To the compiler, and to whoever imports them, the two are one symbol.
func twinsOf(members []*decl) (twins []*decl) {
	isOwn := func(d *decl) bool {
		return !has(d, property) && !has(d, relay) && d.Scope.Exists() && !isFunction(d.Scope) && d.Kind != provider.TypeParameter && d.Kind != provider.Alias && d.Kind != provider.Label
	}
	for _, d := range xslices.Filter(members, isOwn) {
		twins = append(twins, xslices.Filter(scopes.Of(d.Scope).Named(d.Name, lexicalSpaces), func(other *decl) bool { return isOwn(other) && !other.In(members) })...)
	}
	return twins
}

// ambientHazards lists a value that a module only declares, since it is a global of that name.
func ambientHazards(members []*decl) []provider.Hazard {
	for _, d := range members {
		statement := d.Node.Enclosing("ambient_declaration")
		isBrand := strings.HasSuffix(d.Node.Text(), "unique symbol") // it serves types alone
		if d.Space&valueSpace != 0 && d.Scope.Is("program") && statement.Exists() && !isBrand && !isDeclarationFile(d.Node.Path()) {
			return []provider.Hazard{{Location: locationOf(d), Doubt: provider.Unproven, Reason: "it is only declared here, so something outside defines it by this name"}}
		}
	}
	return nil
}

// scopeOf returns where local declarations can be named, or nil if one is not local.
func (r *resolver) scopeOf(members []*decl) (locations []provider.Location) {
	for _, d := range members {
		scope := d.Scope
		switch {
		case strings.HasPrefix(d.Name, "#"):
			scope = d.Node.Parent()
		case !isLocal(d) || r.isGlobal(d):
			return nil
		case !scope.Exists():
			scope = d.Node
		}
		location := scope.Location()
		if scope.Is("program") || isJavaScript(scope) && (d.Kind == provider.Function || has(d, documented)) {
			location.Span = provider.Span{}
		} else if doc := docOf(scope); doc.Exists() {
			location.Start = doc.Start()
		}
		locations = append(locations, location)
	}
	return locations
}

// isReachedAsMember reports whether the object that holds an export is used as a value.
func (r *resolver) isReachedAsMember(members []*decl) bool {
	return slices.ContainsFunc(members, func(d *decl) bool {
		if d.Space&valueSpace == 0 || isLocal(d) || !d.Scope.Exists() || r.isGlobal(d) {
			return false
		}
		return !d.Scope.Is("program") || d.In(r.escaping(d.Name))
	})
}

// escaping returns the exports of a name whose module is somewhere used as a
// value, so that an access on an unknown receiver may mean them.
func (r *resolver) escaping(name string) []*decl {
	return r.escapes.Get(r.Task, name, nil, func() (decls []*decl) {
		for _, e := range r.escapedModules() {
			decls = binder.Merge(decls, r.fork().exportOf(e.module, name, valueSpace).decls)
		}
		return decls
	})
}

// An escape is where a file gets a module that it uses as a value.
type escape struct {
	loader node
	module meaning
}

func (r *resolver) escapedModules() []escape {
	return r.escaped.Get(r.Task, struct{}{}, nil, func() (escapes []escape) {
		for _, root := range r.SyntaxOfAll(r.filesImportingWhole()) {
			for _, loader := range wholeImports(root) {
				specifier, _, isCall := importedSpecifier(loader)
				module := r.sourceOf(loader)
				if isCall {
					module = r.moduleNamed(loader, specifier)
				}
				if slices.ContainsFunc(module.decls, func(d *decl) bool { return r.Listed(d.Node.Path()) }) && loaderEscapes(loader) {
					escapes = append(escapes, escape{loader, meaning{decls: module.decls}})
				}
			}
		}
		return escapes
	})
}

// loadersOffering returns where a module is taken as a value that has one of the declarations.
func (r *resolver) loadersOffering(decls []*decl) (loaders []node) {
	if !slices.ContainsFunc(decls, func(d *decl) bool {
		table := exportsOf(d.Node.Root())
		return len(table.byName[d.Name]) > 0 || slices.ContainsFunc(table.wholes, func(whole node) bool { return whole == d.Node.Parent() })
	}) {
		return nil
	}
	for _, e := range r.escapedModules() {
		if slices.ContainsFunc(r.fork().exportOf(e.module, decls[0].Name, valueSpace).decls, func(d *decl) bool { return d.In(decls) }) {
			loaders = append(loaders, e.loader)
		}
	}
	return loaders
}

func (r *resolver) filesImportingWhole() []string {
	return r.filesSaying("* as", "*as", "import(", "require(")
}

// wholeImports returns the syntax by which a file gets a module as one object.
func wholeImports(root node) []node {
	return wholeImportLists.Of(root, func() (loaders []node) {
		for n := range root.Walk(nil) {
			if _, _, ok := importedSpecifier(n); ok || n.Is("namespace_import", "namespace_export", "import_require_clause") {
				loaders = append(loaders, n)
			}
		}
		return loaders
	})
}

func loaderEscapes(loader node) bool {
	if loader.Is("namespace_export") {
		return true
	}
	if loader.Is("namespace_import", "import_require_clause") {
		return variableEscapes(loader.ChildOfKind("identifier"))
	}
	value := wrapped(loader)
	if value.Parent().Is("await_expression") {
		value = wrapped(value.Parent())
	}
	if holder := value.Parent(); holder.Is("variable_declarator") && holder.Field("name").Is("identifier") {
		return variableEscapes(holder.Field("name"))
	} else if holder.Field("property").Text() == "then" {
		params := parameters(holder.Parent().Field("arguments").Child(0))
		return len(params) != 1 || !params[0].Field("pattern").Is("object_pattern") && variableEscapes(params[0].At(params[0].Start()))
	}
	return valueEscapes(value)
}

func variableEscapes(name node) bool {
	d := declAt(name)
	return d == nil || has(d, exported) || slices.ContainsFunc(usesOf(d), valueEscapes)
}

func valueEscapes(n node) bool {
	n = wrapped(n)
	parent := n.Parent()
	if object, _ := accessed(parent); object == n {
		return false
	}
	return !parent.Is("expression_statement", "type_query") && !parent.Field("name").Is("object_pattern") && n.FieldName() != "function" &&
		n.FieldName() != "constructor" && !parent.Is("extends_clause")
}

// namedAfter returns the imports of a default export, or of export =, that repeat its name.
func (r *resolver) namedAfter(d *decl) (imports []*decl) {
	if !d.Scope.Is("program") || has(d, property) {
		return nil
	}
	table := exportsOf(d.Scope)
	if len(table.byName["default"])+len(table.wholes) == 0 || !table.locals[d.Name] {
		return nil
	}
	for _, root := range r.Holding(d.Name) {
		for _, other := range scopes.Of(root).Named(d.Name, valueSpace) {
			if other.Node.Is("import_clause", "import_require_clause") && isEdited(d) == isEdited(other) &&
				d.In(r.original(meaning{decls: []*decl{other}}, lexicalSpaces).decls) {
				imports = append(imports, other)
			}
		}
	}
	return imports
}

// isEdited reports whether a plan wrote a declaration's name. An import that
// had the new name all along is no tie that the plan made.
func isEdited(d *decl) bool {
	_, edits := d.Node.File().Base()
	growth := 0
	for _, edit := range edits {
		if start := edit.Start + growth; start <= d.Offset && d.Offset < start+len(edit.Text) {
			return true
		}
		growth += len(edit.Text) - (edit.End - edit.Start)
	}
	return false
}

// factoryHazards lists the JSX that is compiled to calls of a renamed function, such as h.
func (r *resolver) factoryHazards(members []*decl) (hazards []provider.Hazard) {
	name, roots := members[0].Name, []node{members[0].Node.Root()}
	if members[0].Kind == provider.Parameter && name != "h" {
		return nil
	}
	if !isLocal(members[0]) {
		roots = r.Holding(name)
	}
	for _, root := range roots {
		if path.Ext(root.Path()) == ".ts" || !strings.Contains(root.Text(), "/>") && !strings.Contains(root.Text(), "</") {
			continue
		}
		factories := append(r.modules.JSXFactories(root.Path()), "React")
		for _, pragma := range strings.Split(root.Text(), "@jsx")[1:] {
			if words := strings.Fields(strings.TrimPrefix(pragma[:min(len(pragma), 100)], "Frag")); len(words) > 0 {
				factories = append(factories, strings.TrimSuffix(words[0], "*/"))
			}
		}
		if !slices.ContainsFunc(factories, func(factory string) bool { return slices.Contains(strings.Split(factory, "."), name) }) {
			continue
		}
		for n := range root.Walk(nil) {
			if isTag(n) {
				hazards = append(hazards, provider.Hazard{Location: n.Location(), Doubt: provider.ImplicitProtocol, Reason: "JSX is compiled to calls of " + name})
				break
			}
		}
	}
	return hazards
}

// Describe implements [binder.Rules].
func (p *program) Describe(t *binder.Task, d *decl) provider.Symbol {
	extent := d.Node
	if parent := extent.Parent(); extent.Is("variable_declarator") && !parent.Child(1).Exists() {
		extent = parent
	}
	for extent.Parent().Is("export_statement", "ambient_declaration", "expression_statement") {
		extent = extent.Parent()
	}
	return provider.Symbol{
		Container:     containerOf(d),
		Extent:        extent.Span(),
		Exported:      !has(d, private) && (!isLocal(d) || p.with(t).isGlobal(d)),
		Local:         isLocal(d) && !d.Scope.Is("program") && !isNamespace(d.Scope.Parent()),
		HoldsFunction: d.Node.Field("name") == d.Ident && isFunctionExpression(assignedValue(d.Node.Field("value"))),
		Constructs:    isConstructor(d.Node),
		StandsFor:     p.with(t).standsFor(d),
	}
}

func containerOf(d *decl) string {
	var names []string
	if has(d, documented) && has(d, property) {
		return docTagAt(d.Node, d.From).subject
	}
	if object := strings.TrimSuffix(assignedObject(d).Text(), ".prototype"); has(d, assigned) && object != "this" && !isExportsObject(assignedObject(d)) {
		names = append(names, object)
	}
	for outer := range d.Node.Ancestors() {
		name := outer.Field("name")
		switch {
		case outer.Is("enum_body"), isConstructor(outer) && has(d, property), has(d, assigned) && outer.Is("method_definition"):
		case outer.Is("pair"):
			names = append(names, outer.Field("key").Text())
		case outer.Is("assignment_expression") && outer.Field("left").Is("member_expression") && !isExportsObject(outer.Field("left")):
			names = append(names, strings.Replace(outer.Field("left").Text(), ".prototype", "", 1))
		case isName(name) && !isTag(outer), isNamespace(outer) && !name.Is("string"):
			names = append(names, name.Text())
		}
	}
	slices.Reverse(names)
	return strings.Join(names, ".")
}
