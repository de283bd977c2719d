package typescript

import (
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/lang/internal/syntax"
	"github.com/tenon-refactor/tenon/lang/typescript/internal/modules"
	"github.com/tenon-refactor/tenon/provider"
)

// An exportTable is what a file or the body of a namespace exports.
type exportTable struct {
	byName map[string][]*decl
	// locals are the names of the body's own declarations that leave it, under any name.
	locals map[string]bool
	// stars are the statements export * from "m", or their CommonJS form.
	stars []node
	// wholes are the values of export = and module.exports =.
	wholes            []node
	isESM, isCommonJS bool
}

var (
	exportTables syntax.Note[*exportTable]
	moduleDecls  syntax.Note[*decl]
)

func (e *exportTable) add(d *decl) { e.byName[d.Name] = append(e.byName[d.Name], d) }

func (e *exportTable) named(name string, space binder.Space) []*decl {
	return slices.DeleteFunc(slices.Clone(e.byName[name]), func(d *decl) bool { return d.Space&space == 0 })
}

// offers reports whether one of the body's own declarations is exported.
func (e *exportTable) offers(d *decl) bool { return e.locals[d.Name] || d.In(e.byName[d.Name]) }

func exportsOf(body node) *exportTable {
	return exportTables.Of(body, func() *exportTable {
		e := &exportTable{byName: map[string][]*decl{}, locals: map[string]bool{}}
		explicit := false
		for statement := range body.Children() {
			e.isESM = e.isESM || statement.Is("import_statement", "export_statement")
			if statement.Is("export_statement") {
				explicit = explicit || !statement.Field("declaration").Exists() && !statement.HasToken("namespace")
				e.statement(statement)
			}
		}
		// An ambient body with no list of exports exports everything.
		all := !explicit && (isDeclarationFile(body.Path()) || body.Enclosing("ambient_declaration").Exists())
		for _, d := range scopes.Of(body).Decls {
			if has(d, exported) || d.Kind != provider.Alias && (all || has(d, documented) && body.Is("program")) {
				e.add(d)
			}
		}
		if body.Is("program") && !isDeclarationFile(body.Path()) && (isJavaScript(body) || strings.Contains(body.Text(), "module.exports")) {
			e.commonJS(body)
		}
		return e
	})
}

func (e *exportTable) statement(n node) {
	switch clause := n.Child(0); {
	case n.HasToken("default"):
		e.addDefault(n)
	case n.HasToken("="):
		e.addWhole(clause)
	case n.HasToken("*"):
		e.stars = append(e.stars, n)
	case clause.Is("namespace_export"):
		name, ident := keyName(clause.LastChild())
		d := binder.NewDecl(ident, clause, provider.Alias, lexicalSpaces)
		d.Name, d.Scope = name, n.Parent()
		e.add(d)
	case clause.Is("export_clause"):
		for specifier := range clause.Children() {
			d := specifierDecl(specifier)
			d.Scope = n.Parent()
			e.add(d)
			if !n.Field("source").Exists() {
				e.locals[specifier.Field("name").Text()] = true
			}
		}
	case n.Field("declaration").Is("function_signature") && strings.HasPrefix(n.Field("declaration").Text(), "default"):
		e.add(&decl{Name: "default", Kind: provider.Function, Space: valueSpace, Offset: n.Start(), Node: n.Field("declaration")})
	}
}

func (e *exportTable) addDefault(statement node) {
	value := statement.Field("value")
	name := statement.Field("declaration").Field("name")
	if value.Is("identifier") {
		name = value
	}
	d := &decl{Name: "default", Kind: provider.Alias, Space: lexicalSpaces, Offset: statement.Start(), Node: statement}
	switch {
	case name.Exists():
		e.locals[name.Text()] = true
	case isClass(value):
		d = classDecl(value)
	default:
		d.Kind, d.Space = provider.Constant, valueSpace
	}
	e.byName["default"] = append(e.byName["default"], d)
}

func (e *exportTable) addWhole(value node) {
	e.wholes = append(e.wholes, value)
	if value.Is("identifier") {
		e.locals[value.Text()] = true
	}
	for part := range value.Children() {
		if value.Is("object") && part.Is("shorthand_property_identifier") {
			e.locals[part.Text()] = true
		}
	}
}

func (e *exportTable) commonJS(root node) {
	e.isCommonJS = strings.Contains(root.Text(), "require(")
	for word := range occurrences(root, "exports") {
		object := word
		if word.FieldName() == "property" {
			object = word.Parent()
		}
		if !isExportsObject(object) {
			continue
		}
		e.isCommonJS = true
		if assignment := assignmentTo(object); assignment.Exists() && object != word {
			e.commonJSWhole(assignment)
		}
		for _, d := range membersGivenTo(object) {
			e.add(d)
		}
		if call := object.Parent().Parent(); isCall(call) && strings.HasSuffix(calleeName(call), "exportStar") {
			e.stars = append(e.stars, object.Previous())
		}
	}
}

// commonJSWhole records module.exports = value. In var app = module.exports = {},
// the variable stands for the value, with the members that it is given later.
func (e *exportTable) commonJSWhole(assignment node) {
	outer := assignment
	for outer.Parent().Is("assignment_expression") {
		outer = outer.Parent()
	}
	if name := outer.Parent().Field("name"); outer.Parent().Is("variable_declarator") && name.Is("identifier") {
		e.addWhole(name)
	}
	e.addWhole(assignedValue(assignment))
}

// isExportsObject reports whether n is CommonJS's exports or module.exports.
func isExportsObject(n node) bool {
	ident := n
	if n.Is("member_expression") && n.Text() == "module.exports" {
		ident = n.Field("object")
	} else if !n.Is("identifier") || n.Text() != "exports" {
		return false
	}
	for outer := range ident.Ancestors() {
		if opensScope(outer) {
			if decls := scopes.Of(outer).Named(ident.Text(), valueSpace); len(decls) > 0 {
				return strings.Contains(decls[0].Node.Field("value").Text(), "module.exports") ||
					decls[0].Node.Parent().Parent().Is("ambient_declaration")
			}
		}
	}
	return true
}

// moduleDecl returns the module that a file's root, or the body of declare module "m", is.
func moduleDecl(body node) *decl {
	return moduleDecls.Of(body, func() *decl {
		d := binder.FileDecl(body, body.Path())
		if !body.Is("program") {
			d.Offset = body.Start()
		}
		return d
	})
}

func isModuleDecl(d *decl) bool { return d.Kind == provider.Module && !d.Ident.Exists() }

// moduleNamed returns the module that a specifier names at a node.
func (r *resolver) moduleNamed(at node, specifier string) (found meaning) {
	target := r.modules.Resolve(at.Path(), specifier)
	for _, name := range target.Paths {
		if root := r.Syntax(name); root.Exists() {
			found.decls = append(found.decls, moduleDecl(root))
		} else if !target.External {
			return doubtful("%s cannot be read", name)
		}
	}
	if len(found.decls) == 0 && !modules.IsRelative(specifier) {
		found.decls = r.ambientModules(specifier)
	}
	switch {
	case len(found.decls) > 0:
		return found
	case target.External || !r.Listed(at.Path()):
		return meaning{external: "the module " + specifier}
	}
	return doubtful("the import %q leads to no file", specifier)
}

// ambientModules returns the first declare module "m" that declares a module which has no file.
func (r *resolver) ambientModules(specifier string) (decls []*decl) {
	for _, block := range r.augmentations() {
		if name, _ := stringValue(block.Field("name")); name == specifier && !exportsOf(block.Root()).isESM {
			decls = append(decls, moduleDecl(block.Field("body")))
		}
	}
	if root := r.standardModule(specifier); len(decls) == 0 && root.Exists() {
		return []*decl{moduleDecl(root)}
	}
	return decls
}

// moduleParts returns the bodies that make up a module: its own, its twin's and its augmentations.
func (r *resolver) moduleParts(module *decl) []node {
	parts := []node{module.Node}
	if !module.Node.Is("program") {
		return parts
	}
	for _, twin := range r.modules.Twins(module.Node.Path()) {
		if root := r.Syntax(twin); root.Exists() && r.Listed(module.Node.Path()) {
			parts = append(parts, root)
		}
	}
	for _, block := range r.augmentations() {
		specifier, _ := stringValue(block.Field("name"))
		if module.In(r.moduleNamed(block, specifier).decls) {
			parts = append(parts, block.Field("body"))
		}
	}
	return parts
}

type exportKey struct {
	body  node
	name  string
	space binder.Space
}

// exportOf returns what modules or namespaces export under a name.
func (r *resolver) exportOf(owner meaning, name string, space binder.Space) meaning {
	found := meaning{doubt: owner.doubt}
	for _, d := range owner.decls {
		if !isModuleDecl(d) {
			found = found.join(r.follow(r.namespaceMembers(d, name, space), space))
			continue
		}
		found = found.join(r.exported.Get(r.Task, exportKey{d.Node, name, space}, meaning{}, func() meaning {
			return r.moduleExport(d, name, space)
		}))
	}
	if owner.external != "" {
		found.external = name + " of " + owner.external
	} else if !found.exists() && slices.ContainsFunc(owner.decls, func(d *decl) bool { return isStandard(d.Node) }) {
		found.external = name + " of " + owner.decls[0].Name
	}
	return found
}

func (r *resolver) moduleExport(module *decl, name string, space binder.Space) (found meaning) {
	for _, body := range r.moduleParts(module) {
		table := exportsOf(body)
		own := r.follow(table.named(name, space), space)
		if !own.exists() && name != "default" {
			own = r.starExport(table, name, space)
		}
		if len(table.wholes) > 0 {
			own = own.join(r.wholeExport(table, name, space, !own.exists()))
		}
		found = found.join(own)
	}
	if !found.exists() && name == "default" && !exportsOf(module.Node).isESM {
		return meaning{decls: []*decl{module}}
	}
	return found
}

// starExport binds an ambiguous name to all its sources. A source that cannot be
// looked into counts only where no other has the name.
func (r *resolver) starExport(table *exportTable, name string, space binder.Space) (found meaning) {
	for _, star := range table.stars {
		var source meaning
		if specifier, _, required := importedSpecifier(star); required {
			source = r.moduleNamed(star, specifier)
		} else {
			source = r.sourceOf(star)
		}
		found = found.join(r.exportOf(source, name, space))
	}
	if len(found.decls) > 0 {
		return meaning{decls: found.decls}
	}
	return found
}

// wholeExport looks for a name among the members of the value that a module is.
func (r *resolver) wholeExport(table *exportTable, name string, space binder.Space, needed bool) (found meaning) {
	for _, value := range table.wholes {
		own := meaning{}
		if value.Is("identifier") && !isJavaScript(value) {
			own = r.exportOf(r.original(r.entity(value, namespaceSpace), namespaceSpace), name, space)
			own.external = ""
		}
		if !own.exists() && (space&valueSpace != 0 || isJavaScript(value)) {
			member := r.find(r.typeOf(value), name)
			if own.decls = member.Decls(); needed && name != "default" {
				own.external, own.doubt = member.Foreign, member.Unknown
			}
		}
		if !own.exists() && name == "default" && needed {
			own = r.valueMeaning(value, space)
		}
		found = found.join(own)
	}
	return found
}

// wholeOf returns what require gives for a module: the value of export =, or the module.
func (r *resolver) wholeOf(module meaning, space binder.Space) meaning {
	found := meaning{external: module.external, doubt: module.doubt}
	for _, d := range module.decls {
		if wholes := exportsOf(d.Node).wholes; len(wholes) == 1 && wholes[0].Is("identifier") {
			found = found.join(r.entity(wholes[0], space))
		} else {
			found.decls = append(found.decls, d)
		}
	}
	return found
}

// valueMeaning returns what a name means, or a nameless constant for any other expression.
func (r *resolver) valueMeaning(value node, space binder.Space) meaning {
	if value.Is("identifier") {
		return r.entity(value, space)
	}
	if isClass(value) {
		return meaning{decls: []*decl{classDecl(value)}}
	}
	return meaning{decls: []*decl{{Name: "default", Kind: provider.Constant, Space: valueSpace, Offset: value.Start(), Node: value}}}
}
