package typescript

import (
	"cmp"
	"context"
	"slices"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/provider"
)

var _ provider.Tracer = (*analysis)(nil)

// A tracer follows one family to its other names.
type tracer struct {
	*resolver
	members []provider.SymbolID
	uses    []provider.Occurrence
	aliases []node
	// defaults are the files whose default export, or whole value, was followed.
	defaults []string
}

// Trace implements [provider.Tracer].
func (a *analysis) Trace(ctx context.Context, members []provider.Symbol, uses []provider.Occurrence) (*provider.Trail, error) {
	t := &tracer{resolver: a.resolver(ctx)}
	for _, member := range members {
		t.members = append(t.members, member.ID)
	}
	for _, use := range uses {
		t.resolver = t.fork()
		t.passOn(t.Syntax(use.Path).At(use.Start))
	}
	t.resolver = t.fork()
	t.doubtEnumerations()
	trail := &provider.Trail{Uses: t.uses}
	for _, alias := range t.aliases {
		symbols, err := a.Symbols(ctx, provider.Query{Path: alias.Path(), Span: alias.Span()})
		if err != nil {
			return nil, err
		}
		trail.Aliases = append(trail.Aliases, symbols...)
	}
	return trail, ctx.Err()
}

// passOn records the name that an occurrence gives to what it means.
func (t *tracer) passOn(n node) {
	if n.Is("string_fragment") {
		n = n.Parent()
	}
	alias, isDefault := t.renamedAt(n)
	if alias.Exists() {
		t.aliases = append(t.aliases, alias)
	}
	// const outer = function inner() { inner() }
	if holder := accessAt(n).Parent(); n.FieldName() != "value" && n.FieldName() != "right" {
		if inner := assignedValue(cmp.Or(holder.Field("value"), assignmentTo(accessAt(n)))).Field("name"); isOwnName(inner) {
			t.aliases = append(t.aliases, inner)
		}
	}
	if isDefault && !slices.Contains(t.defaults, n.Path()) {
		t.defaults = append(t.defaults, n.Path())
		t.followDefault(n.Root())
	}
}

// renamedAt returns the name under which an import or an export hands on the occurrence n.
func (r *resolver) renamedAt(n node) (alias node, isDefault bool) {
	parent, access := n.Parent(), accessAt(n)
	if isOwnName(n) {
		access = parent
	}
	unit, key := exportAt(access)
	switch {
	case parent.Is("import_specifier", "export_specifier"):
		if alias = parent.Field("alias"); cmp.Or(alias, n).Text() == "default" {
			return node{}, true
		} else if n != alias {
			return alias, false
		}
	case n.FieldName() == "name" && statementOf(parent).HasToken("default"), unit.Exists() && !key.Exists():
		return node{}, true
	case unit.Exists() && key != n:
		return key, key.Text() == "default"
	case access.Parent().Is("import_alias") && access.Position() == 1:
		return access.Previous(), false
	case access.FieldName() == "value" && access != n && len(requiredBindings(access.Parent())) == 1:
		return access.Parent().Field("name"), false
	case parent.Is("pair_pattern") && n.FieldName() == "key" && parent.Field("value").Is("identifier") && r.unpacksModule(parent.Parent()):
		return parent.Field("value"), false
	case n.Is("shorthand_property_identifier_pattern") && declAt(n) != nil && !has(declAt(n), relay) && r.unpacksModule(parent):
		return n, false
	}
	return node{}, false
}

// isOwnName reports whether n is the name that a function or a class has as an expression.
func isOwnName(n node) bool {
	return n.FieldName() == "name" && (isFunctionExpression(n.Parent()) || n.Parent().Is("class"))
}

// accessAt returns the whole of a.b for its key b, and any other node itself.
func accessAt(n node) node {
	if _, key := accessed(n.Parent()); key == n && n.Exists() {
		return n.Parent()
	}
	return n
}

func (r *resolver) unpacksModule(pattern node) bool {
	return pattern.Is("object_pattern") && !isAssigned(pattern) &&
		(requiredBindings(pattern.Parent()) != nil || r.force(r.patternType(pattern)).Form == binder.Module)
}

func (t *tracer) use(n node, role provider.Role) {
	t.uses = append(t.uses, provider.Occurrence{Path: n.Path(), Reference: provider.Reference{
		Span: n.Span(), Name: "default", Role: role, Binding: provider.Bound, Symbols: t.members,
	}})
}

// followDefault finds what other files call a module's default export, or its whole value.
func (t *tracer) followDefault(module node) {
	isWhole := len(exportsOf(module).wholes) > 0
	var roots []node
	for _, l := range t.loadersOf(module.Path()) {
		if root := l.at.Root(); !slices.Contains(roots, root) {
			roots = append(roots, root)
			t.followDefaultKeys(root, module)
		}
		switch statement := cmp.Or(l.at.Enclosing("import_statement"), l.at); {
		case l.kind != moduleLink || l.at.Is("comment"):
		case statement.Is("import_statement", "export_statement"):
			t.followStated(statement, isWhole)
		case isWhole && callee(l.at).Text() == "require":
			t.followRequired(l.at)
		case loaderEscapes(l.at):
			t.doubtLoader(l.at)
		}
	}
}

func (t *tracer) followStated(statement node, isWhole bool) {
	for _, b := range statedBindings(statement) {
		switch {
		case b.name == "default" && b.entry != b.ident:
			t.use(b.entry.Field("name"), provider.Import)
			t.passOn(b.entry.Field("name"))
		case b.name == "default", b.name == wholeRequired && isWhole:
			t.use(statement.At(statement.Start()), provider.Import)
			t.aliases = append(t.aliases, b.ident)
		case b.name == wholeNamespace && loaderEscapes(b.entry):
			t.doubtLoader(b.entry)
		}
	}
}

func (t *tracer) followRequired(call node) {
	if name := call.Parent().Field("name"); call.Parent().Is("variable_declarator") && name.Is("identifier") {
		t.use(callee(call), provider.Import)
		t.aliases = append(t.aliases, name)
	} else if _, key := accessed(call.Parent()); !call.Parent().Is("expression_statement") && !name.Is("object_pattern") && (!key.Exists() || isForwarder(key.Text())) {
		t.use(call, roleAt(call))
		t.passOn(call)
	}
}

// followDefaultKeys finds lib.default and {default: a} = lib.
func (t *tracer) followDefaultKeys(root, module node) {
	for key := range occurrences(root, "default") {
		var holder *tsType
		if object, _ := accessed(key.Parent()); object.Exists() {
			holder = t.fork().typeOf(object)
		} else if key.Parent().Is("pair_pattern") {
			holder = t.fork().patternType(key.Parent().Parent())
		}
		if holder != nil && holder.Form == binder.Module && holder.Decl.Node == module {
			t.use(key, roleAt(accessAt(key)))
			t.passOn(key)
		}
	}
}

func (t *tracer) doubtLoader(loader node) {
	t.uses = append(t.uses, provider.Occurrence{Path: loader.Path(), Reference: provider.Reference{
		Span: loader.Span(), Name: "default", Doubt: provider.UsedAsValue, Reason: "the module is used as a value, so its default export may be too",
	}})
}

// doubtEnumerations finds where all of a module's exports are used at once:
//
//	for (const plugin of Object.values(plugins)) plugin(app)
func (t *tracer) doubtEnumerations() {
	decls, err := t.DeclsOf(t.members)
	if err != nil || !slices.ContainsFunc(decls, func(d *decl) bool { return d.Space&valueSpace != 0 || has(d, property) }) {
		return
	}
	for _, loader := range t.loadersOffering(decls) {
		for _, statement := range t.statementsUsing(loader) {
			for n := range statement.Walk(nil) {
				all := enumerated(n)
				if part := t.fork(); all.Exists() && slices.ContainsFunc(part.find(part.typeOf(uncast(all)), decls[0].Name).Decls(), func(d *decl) bool { return d.In(decls) }) {
					t.uses = append(t.uses, provider.Occurrence{Path: n.Path(), Reference: provider.Reference{
						Span: all.Span(), Name: decls[0].Name, Doubt: provider.UsedAsValue, Reason: "every export of the module is reached here",
					}})
				}
			}
		}
	}
}

// statementsUsing returns a loader's statement, and those that spell a name which it gives the module.
func (t *tracer) statementsUsing(loader node) []node {
	k, own := &kinship{resolver: t.resolver}, topStatement(loader)
	statements, searched := []node{own}, map[string]bool{}
	for _, word := range k.namesOfStatement(own) {
		statements = append(statements, k.statementsSaying(word, own, searched)...)
	}
	return slices.Compact(statements)
}

// enumerated returns the object whose members n goes through, if any.
func enumerated(n node) node {
	switch {
	case n.Is("for_in_statement") && n.HasToken("in"):
		return n.Field("right")
	case n.Is("call_expression") && slices.Contains([]string{"Object.keys", "Object.values", "Object.entries"}, callee(n).Text()):
		return n.Field("arguments").Child(0)
	}
	return node{}
}

// standsFor is the way back from an alias, or from a name that require gives.
func (r *resolver) standsFor(d *decl) (ids []provider.SymbolID) {
	var m meaning
	if d.Kind == provider.Alias {
		m = r.aliased(d, lexicalSpaces)
	} else if d.Node.Is("variable_declarator") {
		for _, b := range requiredBindings(d.Node) {
			if module := r.moduleNamed(d.Node, b.specifier); b.ident == d.Ident && b.name == wholeRequired {
				m = r.wholeOf(module, valueSpace)
			} else if b.ident == d.Ident {
				m = r.exportOf(module, b.name, valueSpace)
			}
		}
	}
	for _, original := range r.original(m, lexicalSpaces).decls {
		id := original.ID()
		if wholes := exportsOf(original.Node.Root()).wholes; isModuleDecl(original) && len(wholes) > 0 {
			id.Offset = cmp.Or(wholes[0].Field("name"), wholes[0]).Start() // module.exports = function pad() {}
		}
		ids = append(ids, id)
	}
	return ids
}
