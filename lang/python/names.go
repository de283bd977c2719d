package python

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/lang/internal/syntax"
	"github.com/tenon-refactor/tenon/lang/python/internal/modules"
	"github.com/tenon-refactor/tenon/provider"
)

// A meaning is what a name may stand for, with plain imports followed.
type meaning struct {
	decls []*binder.Decl
	// folders are those of a namespace package, which nothing declares.
	folders []string
	// foreign is the dotted name of something outside the repository whose
	// declaration is not at hand.
	foreign string
	// doubt says why it may be something else.
	doubt string
	// circular is set where an import leads back to a name that is being resolved.
	circular bool
}

func (m meaning) found() bool {
	return len(m.decls)+len(m.folders) > 0 || m.foreign != "" || m.doubt != ""
}

func (m meaning) join(other meaning) meaning {
	return meaning{
		decls: binder.Merge(m.decls, other.decls), folders: slices.Concat(m.folders, other.folders),
		foreign: cmp.Or(m.foreign, other.foreign), doubt: cmp.Or(m.doubt, other.doubt),
		circular: m.circular || other.circular,
	}
}

// lookup returns what a bare name means where it stands.
func (q query) lookup(name syntax.Node) meaning {
	text := name.Text()
	scope := bindingScope(name, text)
	switch {
	case scope.Is("class_definition") && readsBeforeBinding(name, scope):
		// class Row: limit = limit reads the module's limit.
		if outer := q.lookupIn(bindingScopeFrom(name, text, false), text); outer.found() {
			return outer
		}
	case scope.Is("module"):
		return q.lookupGlobal(name)
	}
	return q.lookupIn(scope, text)
}

func (q query) lookupIn(scope syntax.Node, name string) meaning {
	if !scope.Is("module") {
		return q.follow(scopeOf(scope).Named(name, lexical))
	}
	if m := q.global(scope, name); m.found() {
		return m
	}
	if m := q.builtin(name); m.found() {
		return m
	}
	if isPackageFile(scope.Path()) {
		// Importing a submodule binds its name in the package, whatever the import takes from it.
		if m := q.submodule(module{Module: q.finder.Of(scope.Path())}, name); m.found() {
			return m
		}
	}
	return q.fromOpaqueStar(scope, name)
}

// lookupGlobal also allows for what the name meant before the module bound it.
func (q query) lookupGlobal(name syntax.Node) meaning {
	root, text := name.Root(), name.Text()
	m := q.lookupIn(root, text)
	own := scopeOf(root).Named(text, lexical)
	if len(own) == 0 || isStub(root) || slices.ContainsFunc(own, func(d *binder.Decl) bool { return d.Ident == name }) {
		return m
	}
	if runsAtImport(name) && readsBeforeBinding(name, root) {
		if earlier := q.starred(root, text, 0, name.Start()); earlier.found() {
			return earlier
		}
		if builtin := q.builtin(text); builtin.found() {
			return builtin
		}
		if name.Enclosing("try_statement").Exists() {
			// try: unicode / except NameError: unicode = str
			return m.join(meaning{foreign: "builtins." + text})
		}
	}
	if builtin := q.builtin(text); builtin.found() && !slices.ContainsFunc(own, func(d *binder.Decl) bool { return surelyBinds(d, name) }) {
		return m.join(builtin)
	}
	return m
}

// runsAtImport reports whether an expression is evaluated as its module's top level runs.
func runsAtImport(n syntax.Node) bool {
	scope := enclosingScope(n)
	for scope.Is("class_definition") || isComprehension(scope) {
		scope = enclosingScope(scope)
	}
	return scope.Is("module") && !n.Enclosing("type", "string", "comment").Exists()
}

// readsBeforeBinding reports whether no binding of a name in a class or module
// can have run yet.
func readsBeforeBinding(name, scope syntax.Node) bool {
	loop := name.Enclosing("for_statement", "while_statement")
	return !slices.ContainsFunc(scopeOf(scope).Named(name.Text(), lexical), func(d *binder.Decl) bool {
		if d.Ident == name {
			return true
		}
		return d.Traits&valueless == 0 && (d.From <= name.Start() || d.Traits&remote != 0 || scope.Contains(loop) && loop.Contains(d.Ident))
	})
}

// surelyBinds reports whether a module's binding runs on every path to a use.
func surelyBinds(d *binder.Decl, use syntax.Node) bool {
	if d.Traits&remote != 0 {
		return enclosingScope(d.Ident).Contains(use)
	}
	for outer := range d.Ident.Ancestors() {
		if outer.Is("block", "for_statement") && !outer.Contains(use) && !outer.Parent().Is("with_statement") && !inEveryBranch(d, outer) {
			return false
		}
	}
	return true
}

// inEveryBranch reports whether the statement around a block binds d's name whichever way it goes.
func inEveryBranch(d *binder.Decl, block syntax.Node) bool {
	statement := block.Parent()
	if !statement.Is("if_statement", "try_statement") {
		statement = statement.Parent()
	}
	if !statement.Is("try_statement") && !statement.ChildOfKind("else_clause").Exists() {
		return false
	}
	for branch := range statement.Children() {
		binds := slices.ContainsFunc(siblingsOf(d), func(s *binder.Decl) bool { return branch.Contains(s.Ident) })
		if branch.Is("block", "elif_clause", "else_clause", "except_clause") && !binds {
			return false
		}
	}
	return true
}

// follow replaces each plain import with what it imports.
func (q query) follow(bindings []*binder.Decl) (m meaning) {
	for _, d := range bindings {
		if d.Traits&imported == 0 {
			m.decls = append(m.decls, d)
		}
	}
	for _, d := range bindings {
		if d.Traits&imported != 0 {
			m = m.join(q.importedBy(d.Node))
		}
	}
	return m
}

// global returns what a module binds a name to, by itself or with star imports.
func (q query) global(root syntax.Node, name string) meaning {
	return q.globals.Get(q.Task, nameIn{root, name}, meaning{circular: true}, func() meaning {
		own := scopeOf(root).Named(name, lexical)
		m, from := q.follow(own), 0
		for _, d := range own {
			// A binding that always runs hides the star imports before it.
			if d.Traits&(remote|valueless) == 0 && surelyBinds(d, syntax.Node{}) {
				from = d.From
			}
		}
		m = m.join(q.starred(root, name, from, root.End()))
		if accelerator := q.acceleratorAfter(root, from); accelerator != "" && len(own) > 0 && name[0] != '_' {
			m.foreign = cmp.Or(m.foreign, accelerator+"."+name)
		}
		return m
	})
}

func (q query) builtin(name string) meaning {
	if name == "__class__" || isDunder(name) && name != "__import__" {
		return meaning{foreign: "builtins." + name}
	}
	own := scopeOf(q.standardStub("builtins")).Named(name, lexical)
	if len(own) == 0 || own[0].Kind == provider.Alias || name[0] == '_' && name != "__import__" {
		return meaning{}
	}
	return meaning{decls: own}
}

// importedBy returns what one clause of an import statement binds.
func (q query) importedBy(clause syntax.Node) meaning {
	name, statement := clause, clause.Parent()
	if clause.Is("aliased_import") {
		name = clause.Field("name")
	}
	switch {
	case statement.Is("future_import_statement"):
		return meaning{foreign: "__future__." + name.Text()}
	case statement.Is("import_from_statement"):
		source := q.importSource(statement)
		if m := q.submodule(source, name.Text()); m.found() && slices.Contains(source.Files, clause.Path()) {
			return m // "from . import x" in a package's own __init__
		}
		m := q.moduleMember(source, name.Text())
		if !m.found() && !m.circular {
			m.doubt = fmt.Sprintf("%s does not declare %s", source.name, name.Text())
		}
		return m
	case clause.Is("aliased_import"):
		return q.meaningOf(q.findModule(clause, dottedText(name, name.LastChild())))
	}
	return q.meaningOf(q.findModule(clause, name.Child(0).Text()))
}

// dottedText spells a dotted name up to one of its parts, without white space.
func dottedText(dotted, last syntax.Node) string {
	var parts []string
	for part := range dotted.Children() {
		if parts = append(parts, part.Text()); part == last {
			break
		}
	}
	return strings.Join(parts, ".")
}

// sourceName returns the module that a from statement names.
func sourceName(statement syntax.Node) string {
	return strings.Join(strings.Fields(strings.ReplaceAll(statement.Field("module_name").Text(), "\\", "")), "")
}

func (q query) importSource(statement syntax.Node) module {
	return q.findModule(statement, sourceName(statement))
}

// origin returns the dotted name by which a library offers what an expression
// names, such as "typing.Optional", or "". It opens no library's files.
func (q query) origin(n syntax.Node) string {
	switch n = unwrap(n); {
	case isAttribute(n):
		if base := q.origin(n.Child(0)); base != "" {
			return canonical(base + "." + n.LastChild().Text())
		}
		return ""
	case !n.Is("identifier"):
		return ""
	}
	return q.originIn(bindingScope(n, n.Text()), n.Text())
}

func (q query) originIn(scope syntax.Node, name string) string {
	own := scopeOf(scope).Named(name, lexical)
	for _, d := range own {
		if origin := q.origins.Get(q.Task, d.Ident, "", func() string { return q.originOf(d) }); origin != "" {
			return origin
		}
	}
	if len(own) > 0 || !scope.Is("module") {
		return ""
	}
	for _, star := range starImportsOf(scope) {
		if source := sourceName(star); modules.IsStandard(source) && q.starMember(q.importSource(star), name).found() {
			return canonical(source + "." + name)
		}
	}
	if q.builtin(name).found() && !q.global(scope, name).found() {
		return "builtins." + name
	}
	return ""
}

func (q query) originOf(d *binder.Decl) string {
	if d.Kind != provider.Alias {
		if isEmbedded(d.Node) && isGlobal(d) {
			return embeddedName(d.Node) + "." + d.Name
		}
		return ""
	}
	name, statement := d.Node, d.Node.Parent()
	if name.Is("aliased_import") {
		name = name.Field("name")
	} else if statement.Is("import_statement") {
		name = name.Child(0)
	}
	source := name.Text()
	if statement.Is("import_from_statement") {
		source = sourceName(statement)
	}
	if m := q.findModule(statement, source); !modules.IsStandard(source) && q.isOwnModule(m) {
		if statement.Is("import_statement") {
			return ""
		}
		return q.originIn(q.Syntax(m.Files[0]), name.Text()) // a compatibility module passes it on
	}
	if statement.Is("import_from_statement") {
		return canonical(source + "." + name.Text())
	}
	return canonical(source)
}

// canonical gives one name to what several modules offer.
func canonical(name string) string {
	for _, alias := range []string{"typing_extensions", "collections.abc"} {
		if rest, ok := strings.CutPrefix(name, alias); ok && (rest == "" || rest[0] == '.') {
			return "typing" + rest
		}
	}
	return name
}
