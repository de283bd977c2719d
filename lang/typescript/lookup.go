package typescript

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/provider"
)

// A meaning is what a name was found to be. The zero value means nothing was found.
type meaning struct {
	decls []*decl
	// external describes something outside the repository that has no declaration at hand.
	external string
	// doubt is why the name could not be followed.
	doubt string
}

func (m meaning) exists() bool { return len(m.decls) > 0 || m.external != "" || m.doubt != "" }

func (m meaning) join(other meaning) meaning {
	return meaning{binder.Merge(m.decls, other.decls), cmp.Or(m.external, other.external), cmp.Or(m.doubt, other.doubt)}
}

func doubtful(format string, args ...any) meaning {
	return meaning{doubt: fmt.Sprintf(format, args...)}
}

// lookup returns what a name means at a node. It passes through imports that
// keep the name, and stops at those that change it.
func (r *resolver) lookup(at node, name string, space binder.Space) meaning {
	inner := at
	for outer := range at.Ancestors() {
		if decls := r.visibleIn(outer, inner, name, space); len(decls) > 0 {
			if found := r.follow(decls, space); found.exists() {
				return found
			}
		}
		inner = outer
	}
	if decls := sloppyFunctions(at, name, space); len(decls) > 0 {
		return meaning{decls: decls}
	}
	if decls := r.global(at, name, space); len(decls) > 0 {
		return r.follow(decls, space)
	}
	if found, isComponent := lookupInComponent(at, name); isComponent {
		return found
	}
	return meaning{external: "the global " + name}
}

// visibleIn returns the declarations that outer makes visible to its child inner.
func (r *resolver) visibleIn(outer, inner node, name string, space binder.Space) []*decl {
	if space&typeSpace != 0 {
		if decls := templatesAround(outer, name); len(decls) > 0 {
			return decls
		}
	}
	if outer.Is("enum_body") && space&valueSpace != 0 {
		return r.namespaceMembers(declAt(outer.Parent().Field("name")), name, space)
	}
	if !opensScope(outer) || hiddenFrom(outer, inner) {
		return nil
	}
	decls := scopes.Of(outer).Named(name, space)
	if len(decls) > 0 {
		return decls
	}
	if isNamespace(outer) && inner.FieldName() == "body" {
		return r.sharedByBlocks(outer, name, space)
	}
	return nil
}

// hiddenFrom reports whether a scope's names are out of sight for one of its own parts.
func hiddenFrom(scope, part node) bool {
	switch scope.Kind() {
	case "conditional_type":
		return part.FieldName() == "left" || part.FieldName() == "alternative"
	case "method_definition", "method_signature":
		return part.FieldName() == "name"
	case "program", "for_in_statement":
		return isHiddenFromTemplate(scope, part)
	}
	return false
}

// sharedByBlocks finds a name that another block of the same namespace or module exports.
func (r *resolver) sharedByBlocks(namespace node, name string, space binder.Space) []*decl {
	if specifier, quoted := stringValue(namespace.Field("name")); quoted {
		return r.exportOf(r.moduleNamed(namespace, specifier), name, space).decls
	}
	for _, part := range slices.Backward(namespacePath(namespace)) {
		decls := slices.DeleteFunc(r.namespaceMembers(declAt(part), name, space), func(d *decl) bool { return d.Node.Is("export_specifier") })
		if len(decls) > 0 {
			return decls
		}
	}
	return nil
}

// sloppyFunctions finds a function that a script declares in a block and uses outside it.
func sloppyFunctions(at node, name string, space binder.Space) (decls []*decl) {
	root := at.Root()
	if space&valueSpace == 0 || !isJavaScript(at) || !strings.Contains(root.Text(), "function "+name) ||
		exportsOf(root).isESM || strings.Contains(root.Text(), "use strict") {
		return nil
	}
	for ident := range occurrences(root, name) {
		function := ident.Parent()
		if owner := enclosingFunction(function); function.Is("function_declaration") && (!owner.Exists() || owner.Contains(at)) {
			if d := declAt(ident); d != nil {
				decls = append(decls, d)
			}
		}
	}
	return decls
}

// follow replaces each relay by what it passes on.
func (r *resolver) follow(decls []*decl, space binder.Space) (found meaning) {
	if !slices.ContainsFunc(decls, func(d *decl) bool { return has(d, relay) }) {
		return meaning{decls: decls}
	}
	if !r.Enter() {
		return doubtful("imports go round in a circle")
	}
	defer r.Leave()
	for _, d := range decls {
		if has(d, relay) {
			found = found.join(r.aliased(d, space))
		} else {
			found = found.join(meaning{decls: []*decl{d}})
		}
	}
	return found
}

// original follows aliases too, to the declarations that say what a name is.
func (r *resolver) original(m meaning, space binder.Space) meaning {
	if !slices.ContainsFunc(m.decls, func(d *decl) bool { return d.Kind == provider.Alias }) {
		return m
	}
	if !r.Enter() {
		return doubtful("aliases go round in a circle")
	}
	defer r.Leave()
	found := meaning{external: m.external, doubt: m.doubt}
	for _, d := range m.decls {
		if d.Kind == provider.Alias {
			found = found.join(r.original(r.aliased(d, space), space))
		} else {
			found = found.join(meaning{decls: []*decl{d}})
		}
	}
	return found
}

// aliased returns what an import, an export or another alias stands for.
func (r *resolver) aliased(d *decl, space binder.Space) meaning {
	switch n := d.Node; n.Kind() {
	case "import_specifier", "export_specifier":
		return r.specified(n, space)
	case "import_clause":
		return r.exportOf(r.sourceOf(n), "default", space)
	case "namespace_import", "namespace_export":
		return r.sourceOf(n)
	case "import_require_clause":
		return r.wholeOf(r.sourceOf(n), space)
	case "import_alias":
		return r.entity(n.Child(1), space)
	case "variable_declarator":
		specifier, _, _ := importedSpecifier(n.Field("value"))
		return r.exportOf(r.moduleNamed(n, specifier), d.Name, space)
	case "shorthand_property_identifier":
		return r.lookup(n, d.Name, space)
	case "export_statement":
		if n.HasToken("namespace") {
			return r.wholeOf(meaning{decls: []*decl{moduleDecl(n.Root())}}, space)
		}
		if name := n.Field("declaration").Field("name"); name.Exists() {
			return meaning{decls: scopes.Of(n.Parent()).Named(name.Text(), space)}
		}
		return r.entity(n.Field("value"), space)
	}
	return meaning{}
}

// specified returns what the first name in a as b means, in an import or an export.
func (r *resolver) specified(specifier node, space binder.Space) meaning {
	name, _ := keyName(specifier.Field("name"))
	if statement := specifier.Enclosing("import_statement", "export_statement"); !statement.Field("source").Exists() {
		found := r.lookup(specifier, name, space)
		if space != lexicalSpaces && len(found.decls) == 0 && len(r.lookup(specifier, name, lexicalSpaces).decls) > 0 {
			return meaning{} // it is declared, but in another space
		}
		return found
	}
	return r.exportOf(r.sourceOf(specifier), name, space)
}

// sourceOf returns the module that the import or export around n names.
func (r *resolver) sourceOf(n node) meaning {
	source := n.Field("source")
	if !source.Exists() {
		source = n.Enclosing("import_statement", "export_statement").Field("source")
	}
	specifier, _ := stringValue(source)
	return r.moduleNamed(n, specifier)
}

// entity resolves a dotted name, such as ns.Inner.Type, without inferring any type.
func (r *resolver) entity(n node, space binder.Space) meaning {
	if specifier, _, ok := importedSpecifier(n); ok {
		return r.wholeOf(r.moduleNamed(n, specifier), space)
	}
	qualifier, key := accessed(n)
	if !key.Exists() {
		return r.lookup(n, n.Text(), space)
	}
	var owner meaning
	if specifier, _, ok := importedSpecifier(qualifier); ok {
		owner = r.moduleNamed(n, specifier)
	} else {
		owner = r.original(r.entity(qualifier, namespaceSpace), namespaceSpace)
	}
	if len(owner.decls) == 0 && isJavaScript(n) {
		if value := r.typeOf(qualifier); value.Form == binder.Module {
			owner = meaning{decls: []*decl{value.Decl}}
		}
	}
	if qualifier.Text() == "globalThis" {
		return r.follow(r.global(n, key.Text(), space), space)
	}
	return r.exportOf(owner, key.Text(), space)
}

// namespaceMembers returns what the merged blocks of a namespace or an enum export under a name.
func (r *resolver) namespaceMembers(d *decl, name string, space binder.Space) (decls []*decl) {
	if d == nil {
		return nil
	}
	for _, part := range r.merged(d) {
		switch {
		case part.Kind == provider.Enum:
			decls = append(decls, members.Of(part.Node.Field("body")).Named(name, space)...)
		case isNamespace(part.Node) && part.Ident.Exists():
			decls = append(decls, blockExports(part, name, space)...)
		}
	}
	return decls
}

func blockExports(namespace *decl, name string, space binder.Space) []*decl {
	names := namespacePath(namespace.Node)
	if next := slices.Index(names, namespace.Ident) + 1; next < len(names) {
		if inner := declAt(names[next]); inner.Name == name && inner.Space&space != 0 {
			return []*decl{inner}
		}
		return nil
	}
	return exportsOf(namespace.Node.Field("body")).named(name, space)
}

// merged returns all the declarations that make one thing with d: overloads, the
// parts of an interface or a namespace, augmentations, and twins in a declaration file.
func (r *resolver) merged(d *decl) []*decl {
	alone := []*decl{d}
	if !d.Ident.Exists() || !d.Scope.Exists() {
		return alone
	}
	return r.mergedDecls.Get(r.Task, placeOf(d), alone, func() []*decl {
		return binder.Merge(alone, scopes.Of(d.Scope).Named(d.Name, d.Space), r.mergedElsewhere(d))
	})
}

func (r *resolver) mergedElsewhere(d *decl) []*decl {
	holder := d.Scope.Parent()
	switch {
	case r.isGlobal(d):
		return slices.DeleteFunc(slices.Clone(r.global(d.Node, d.Name, d.Space)), func(other *decl) bool {
			return isJavaScript(d.Node) && isJavaScript(other.Node) // two scripts need not run together
		})
	case isNamespace(d.Scope):
		names := namespacePath(d.Scope)
		return r.namespaceMembers(declAt(names[slices.Index(names, d.Ident)-1]), d.Name, d.Space)
	case !d.Scope.Is("program") && !isNamespace(holder) || !exportsOf(d.Scope).offers(d):
		return nil
	case d.Scope.Is("program"):
		return r.declaredInParts(r.moduleParts(moduleDecl(d.Scope)), d)
	}
	if specifier, quoted := stringValue(holder.Field("name")); quoted {
		module := r.moduleNamed(holder, specifier)
		return r.original(r.exportOf(module, d.Name, d.Space), d.Space).decls
	}
	names := namespacePath(holder)
	return r.namespaceMembers(declAt(names[len(names)-1]), d.Name, d.Space)
}

// declaredInParts returns the declarations of d's name that the other parts of its module export.
func (r *resolver) declaredInParts(bodies []node, d *decl) (decls []*decl) {
	for _, body := range bodies {
		if body == d.Scope {
			continue
		}
		for _, other := range scopes.Of(body).Named(d.Name, d.Space) {
			if !has(other, relay) && exportsOf(body).offers(other) {
				decls = append(decls, other)
			}
		}
	}
	for _, block := range r.augmentations() {
		for _, other := range scopes.Of(block.Field("body")).Named(d.Name, d.Space) {
			specifier, _ := stringValue(block.Field("name"))
			if !has(other, relay) && d.In(r.exportOf(r.moduleNamed(block, specifier), d.Name, d.Space).decls) {
				decls = append(decls, other)
			}
		}
	}
	return decls
}
