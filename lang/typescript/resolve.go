package typescript

import (
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/lang/typescript/internal/markup"
	"github.com/tenon-refactor/tenon/provider"
)

// Resolve implements [binder.Rules].
func (p *program) Resolve(t *binder.Task, site binder.Site) []binder.Use {
	r := p.with(t)
	uses := r.resolve(site)
	if slices.ContainsFunc(site.About, r.isGrafted) {
		for i, use := range uses {
			uses[i] = r.besideGraft(site, use)
		}
	}
	return uses
}

func one(use binder.Use) []binder.Use { return []binder.Use{use} }

func (r *resolver) resolve(site binder.Site) []binder.Use {
	if c := markup.Of(site.Node.File()); c != nil {
		if uses := r.componentUses(site, c); uses != nil {
			return uses
		}
	}
	switch n := site.Node; {
	case site.IsName:
		return r.nameUses(site)
	case isDoc(n):
		return r.docUses(site)
	case n.Is("string_fragment"):
		return r.stringUses(site)
	case n.Is("comment", "html_comment", "jsx_text", "regex_pattern", "hash_bang_line"):
		return one(site.Mention())
	}
	return one(site.Unrelated())
}

func (r *resolver) nameUses(site binder.Site) []binder.Use {
	n, parent := site.Node, site.Node.Parent()
	switch {
	case n.Is("statement_identifier"):
		return one(labelUse(site))
	case n.Is("shorthand_property_identifier", "shorthand_property_identifier_pattern"):
		return r.shorthandUses(site)
	case parent.Is("import_specifier", "export_specifier", "namespace_export"):
		return one(r.specifierUse(site, n))
	case parent.Is("jsx_namespace_name") || strings.HasPrefix(site.Name, "import("):
		return one(site.Unrelated())
	case parent.Parent().Is("tuple_type") && n.FieldName() == "name" && isParameter(parent),
		parent.Is("rest_pattern") && parent.Parent().Parent().Is("tuple_type"):
		return one(site.Binds(provider.Declaration, binder.NewDecl(n, parent, provider.Label, 0)))
	}
	if d := declAt(n); d != nil {
		return one(r.declaration(site, d))
	}
	if n.Is("property_identifier", "private_property_identifier") || parent.Is("nested_type_identifier") && n.FieldName() == "name" {
		return r.keyUses(site, n)
	}
	if n.FieldName() == "name" && strings.HasPrefix(parent.Kind(), "jsx_") && isIntrinsic(n) {
		return one(r.intrinsicUse(site))
	}
	if parent.Is("export_statement") && parent.HasToken("namespace") {
		return one(site.Binds(provider.Declaration, binder.NewDecl(n, parent, provider.Alias, lexicalSpaces)))
	}
	return one(r.lexicalUse(site, spaceAt(n)))
}

// spaceAt returns the spaces in which the name, or the dotted name, n is looked up.
func spaceAt(n node) binder.Space {
	top := n
	for top.Parent().Is("nested_identifier", "member_expression") && top.FieldName() == "object" {
		top = top.Parent()
	}
	switch parent := top.Parent(); {
	case top.FieldName() == "module" || top != n && parent.Is("import_alias"):
		return namespaceSpace
	case n.Is("type_identifier", "nested_type_identifier"):
		return typeSpace
	case parent.Is("import_alias") || top == n && parent.Is("export_statement"):
		return lexicalSpaces
	case n.Is("member_expression") && isImportType(top):
		if top == n {
			return typeSpace
		}
		return namespaceSpace
	}
	return valueSpace
}

// isImportType reports whether n is the type import("m").A.B, which the grammar reads as an expression.
func isImportType(n node) bool {
	base := n
	for base.Is("member_expression") {
		base = base.Field("object")
	}
	if !base.Field("function").Is("import") {
		return false
	}
	kind := n.Parent().Kind()
	return strings.HasSuffix(kind, "_type") || strings.HasSuffix(kind, "_annotation") || strings.HasPrefix(kind, "type_") && kind != "type_query" && kind != "type_assertion" ||
		kind == "constraint" || kind == "comment" || n.Parent().Is("as_expression", "satisfies_expression") && n.Position() == 1
}

func roleAt(n node) provider.Role {
	switch outer := wrapped(n); {
	case isAssigned(n):
		return provider.Write
	case (isCall(outer.Parent()) || isTag(outer.Parent())) && callee(outer.Parent()) == outer, outer.Parent().Is("decorator"),
		outer.Parent().Is("await_expression", "unary_expression") && callee(outer.Parent().Parent()) == outer:
		return provider.Call
	case outer.Parent().Is("generic_type") && outer.FieldName() == "name":
		return roleAt(outer.Parent())
	case outer.Parent().Is("extends_clause", "extends_type_clause"):
		return provider.Extends
	case outer.Parent().Is("implements_clause"):
		return provider.Implements
	}
	return provider.Read
}

// use turns a meaning into the use of a site.
func (m meaning) use(site binder.Site, role provider.Role) binder.Use {
	switch {
	case m.doubt != "":
		return site.Unless(site.Doubts(role, provider.UnresolvedImport, "%s", m.doubt), mayBeImported)
	case len(m.decls) > 0:
		use := site.Binds(role, m.decls...)
		use.External = m.external
		return use
	case m.external != "":
		return site.External(role, m.external)
	}
	return site.Unless(site.Doubts(role, provider.UnresolvedImport, "the module does not seem to export %s", site.Name), mayBeImported)
}

// mayBeImported reports whether an import that cannot be followed might lead to d.
func mayBeImported(d *decl) bool {
	if has(d, property) {
		return isJavaScript(d.Node) || d.Kind == provider.Variant
	}
	return !isLocal(d)
}

func (r *resolver) lexicalUse(site binder.Site, space binder.Space) binder.Use {
	n := site.Node
	found := r.lookup(n, site.Name, space)
	if len(found.decls) == 0 && space != valueSpace && isJavaScript(n) {
		found = r.lookup(n, site.Name, lexicalSpaces)
	}
	if found.doubt != "" && inTemplate(n) {
		return site.Unless(site.Doubts(roleAt(n), provider.Unproven, "%s", found.doubt), func(d *decl) bool { return has(d, property) || !isLocal(d) })
	}
	if with := n.Enclosing("with_statement"); with.Field("body").Contains(n) &&
		!slices.ContainsFunc(found.decls, func(d *decl) bool { return with.Contains(d.Node) }) {
		return site.Doubts(roleAt(n), provider.ComputedAccess, "in a with statement, the name may be a member of its object")
	}
	if found.external == "the global "+site.Name && len(found.decls) == 0 {
		// An import that leads nowhere is still not the global.
		for outer := range n.Ancestors() {
			if outer.Is("program") && slices.ContainsFunc(scopes.Of(outer).Named(site.Name, space), r.isBrokenImport) {
				return meaning{}.use(site, roleAt(n))
			}
		}
		if slices.ContainsFunc(site.About, r.isGrafted) && space == valueSpace {
			return site.Doubts(roleAt(n), provider.Unproven, "a global may be a member of the global object")
		}
	}
	return found.use(site, roleAt(n))
}

func (r *resolver) isBrokenImport(d *decl) bool {
	return has(d, relay) && !r.aliased(d, lexicalSpaces).exists()
}

// declaration binds the name of a lexical declaration to all that it merges or clashes with.
func (r *resolver) declaration(site binder.Site, d *decl) binder.Use {
	if isParameterProperty(d.Node) {
		use := r.memberDeclaration(site, d)
		use.Decls = binder.Merge(use.Decls, rivalsInScope(d))
		return use
	}
	found := r.follow(binder.Merge(r.merged(d), rivalsInScope(d)), d.Space)
	if has(d, relay) {
		return found.use(site, provider.Import)
	}
	if has(d, exported) && d.Scope.Is("program") {
		// A name of its own hides one that export * would pass on, and clashes with another export.
		found.decls = binder.Merge(found.decls, r.follow(exportsOf(d.Scope).named(d.Name, d.Space), d.Space).decls)
	}
	found.doubt = ""
	if block := d.Scope.Parent(); isNamespace(block) && block.Field("name").Is("string") && exportsOf(block.Root()).isESM {
		specifier, _ := stringValue(block.Field("name"))
		found.external = r.moduleNamed(block, specifier).external
	}
	return found.use(site, provider.Declaration)
}

// rivalsInScope returns the declarations in neighbouring scopes that may not share
// d's name: a parameter and a variable of the body, or a let that a var is hoisted past.
func rivalsInScope(d *decl) (rivals []*decl) {
	add := func(scope node) {
		if scope.Exists() {
			rivals = append(rivals, scopes.Of(scope).Named(d.Name, d.Space)...)
		}
	}
	if holder := d.Scope.Parent(); d.Scope.Is("statement_block") && (isFunction(holder) || holder.Is("catch_clause")) {
		add(holder)
	}
	if body := d.Scope.Field("body"); body.Is("statement_block") && d.Node != d.Scope && isFunction(d.Scope) || d.Scope.Is("catch_clause") {
		add(body)
	}
	for outer := range d.Ident.Ancestors() {
		if outer == d.Scope || !d.Scope.Contains(outer) {
			break
		}
		if outer.Is("statement_block", "switch_body", "for_statement", "for_in_statement") {
			add(outer)
		}
	}
	return slices.DeleteFunc(rivals, func(other *decl) bool { return other.Node == other.Scope && isFunction(other.Node) })
}

// specifierUse resolves a name in the braces of an import or an export.
func (r *resolver) specifierUse(site binder.Site, key node) binder.Use {
	specifier := key.Parent()
	if key.FieldName() == "name" && site.Name == "default" {
		return site.Unrelated()
	}
	if key.FieldName() == "name" && specifier.Field("alias").Exists() {
		return r.specified(specifier, lexicalSpaces).use(site, provider.Import)
	}
	if site.Name == "default" {
		return site.Unrelated()
	}
	body := specifier.Enclosing("import_statement", "export_statement").Parent()
	decls := exportsOf(body).named(site.Name, lexicalSpaces)
	if specifier.Is("import_specifier") {
		if d := declAt(site.Node); d != nil {
			return r.declaration(site, d)
		}
	}
	role := provider.Import
	if specifier.Is("namespace_export") || !has(specifierDecl(specifier), relay) {
		role = provider.Declaration
	}
	return r.follow(decls, lexicalSpaces).use(site, role)
}

func labelUse(site binder.Site) binder.Use {
	var decls []*decl
	for outer := range site.Node.Ancestors() {
		if isFunction(outer) {
			break
		}
		if label := outer.Field("label"); outer.Is("labeled_statement") && label.Text() == site.Name {
			d := binder.NewDecl(label, outer, provider.Label, 0)
			d.Scope, decls = outer, append(decls, d)
		}
	}
	if site.Node.Parent().Is("labeled_statement") {
		return site.Binds(provider.Declaration, decls...)
	}
	return site.Binds(provider.Read, decls...)
}

// shorthandUses gives the two meanings of {size}: the variable, then the member.
func (r *resolver) shorthandUses(site binder.Site) []binder.Use {
	n := site.Node
	var variable, member binder.Use
	if d := declAt(n); d != nil {
		if variable = r.declaration(site, d); has(d, relay) {
			return one(variable)
		}
	} else {
		variable = r.lexicalUse(site, valueSpace)
	}
	if n.Is("shorthand_property_identifier") {
		d := memberAt(n.Parent(), site)
		if d == nil || has(d, relay) {
			return one(r.exportedShorthand(site, variable))
		}
		member = r.memberDeclaration(site, d)
	} else {
		member = r.memberUse(site, r.patternType(n.Enclosing("object_pattern")), provider.Read)
	}
	return []binder.Use{variable.Shorthand(site.Span, site.Name+": ", ""), member.Shorthand(site.Span, "", ": "+site.Name)}
}

// exportedShorthand resolves a in module.exports = {a}, which clashes with any other export of that name.
func (r *resolver) exportedShorthand(site binder.Site, variable binder.Use) binder.Use {
	others := r.follow(members.Of(site.Node.Parent()).Named(site.Name, instanceSpace), valueSpace)
	variable.Role, variable.Decls = provider.Import, binder.Merge(variable.Decls, others.decls)
	return variable
}

func memberAt(body node, site binder.Site) *decl {
	for _, d := range members.Of(body).Named(site.Name, binder.AnySpace) {
		if d.Offset == site.Span.Start {
			return d
		}
	}
	return nil
}

// keyUses resolves a key, a name or a string, that stands after a dot, in a pattern or at a member's declaration.
func (r *resolver) keyUses(site binder.Site, key node) []binder.Use {
	parent := key.Parent()
	switch parent.Kind() {
	case "member_expression", "nested_identifier", "nested_type_identifier", "subscript_expression":
		return one(r.accessUse(site, parent))
	case "pair_pattern":
		return one(r.memberUse(site, r.patternType(parent.Parent()), provider.Read))
	case "binary_expression":
		return one(r.privateUse(site, provider.Read))
	case "enum_body":
		parent = key
	}
	if d := memberAt(parent.Parent(), site); d != nil {
		return one(r.memberDeclaration(site, d))
	}
	if isConstructor(parent) {
		return one(site.Binds(provider.Declaration, constructorDecls(parent.Parent())...))
	}
	return nil
}

func (r *resolver) accessUse(site binder.Site, access node) binder.Use {
	role := roleAt(access)
	if strings.HasPrefix(site.Name, "#") && site.IsName {
		return r.privateUse(site, role)
	}
	if space := spaceAt(access); space != valueSpace && site.Name == "default" {
		return site.Unrelated()
	} else if space != valueSpace {
		found := r.entity(access, space)
		if !found.exists() && isJavaScript(access) {
			found = r.entity(access, lexicalSpaces)
		}
		return found.use(site, role)
	}
	if site.Name == "prototype" || site.Name == "default" && r.typeOf(access.Field("object")).Form == binder.Module || access.Text() == "module.exports" {
		return site.External(role, builtInMember)
	}
	object, _ := accessed(access)
	receiver := r.typeOf(object)
	if isAny(receiver) && uncast(object) != bare(object) {
		// (a as any).b reaches past the compiler's checks, to whatever a has.
		use := r.memberUse(site, r.typeOf(uncast(object)), role)
		if use.Binding == provider.Bound && len(site.About) > 0 && !slices.ContainsFunc(use.Decls, func(d *decl) bool { return d.In(site.About) }) {
			return site.Unrelated()
		}
	}
	use := r.memberUse(site, receiver, role)
	for _, d := range use.Decls {
		if d.Offset == site.Span.Start && d.Node.File() == access.File() {
			return r.assignedDeclaration(site, d, use)
		}
	}
	return use
}

func (r *resolver) assignedDeclaration(site binder.Site, d *decl, use binder.Use) binder.Use {
	declared := r.memberDeclaration(site, d)
	declared.Decls = binder.Merge(declared.Decls, use.Decls)
	if slices.ContainsFunc(declared.Decls, func(other *decl) bool { return other.Node.File() == d.Node.File() && other.Offset < d.Offset }) {
		declared.Role = provider.Write
	}
	return declared
}

// privateUse resolves #name, which belongs to the nearest class that declares it.
func (r *resolver) privateUse(site binder.Site, role provider.Role) binder.Use {
	for outer := range site.Node.Ancestors() {
		if outer.Is("class_body") {
			if decls := members.Of(outer).Named(site.Name, binder.AnySpace); len(decls) > 0 {
				return site.Binds(role, decls...)
			}
		}
	}
	return site.Binds(role)
}

func (r *resolver) intrinsicUse(site binder.Site) binder.Use {
	elements := r.exportOf(r.original(r.lookup(site.Node, "JSX", namespaceSpace), namespaceSpace), "IntrinsicElements", typeSpace)
	if len(elements.decls) > 0 {
		if decls := r.find(binder.InstanceOf(elements.decls[0]), site.Name).Decls(); len(decls) > 0 {
			return site.Binds(provider.Call, decls...)
		}
	}
	return site.External(provider.Call, jsxElement)
}

// memberUse resolves a member of a value of the given type.
func (r *resolver) memberUse(site binder.Site, receiver *tsType, role provider.Role) binder.Use {
	found := r.find(receiver, site.Name)
	if isEmpty(found) && r.isBuiltIn(receiver, site) {
		found.Foreign = builtInMember
	}
	if len(found.Members) == 0 && found.Foreign != "" && slices.ContainsFunc(site.About, r.isGrafted) {
		found.Unknown = "it is of " + graftedType
	}
	if len(found.Members) == 0 && found.Foreign != "" && r.mayWrap(receiver, site) {
		found.Unknown = "it is of a type from outside, which may pass on the members of what it was given"
	}
	if len(found.Members) == 0 && found.Foreign == "" && isPrimitive(r.force(receiver), "globalThis") {
		return site.External(role, "the global "+site.Name)
	}
	use := found.Use(site, role)
	return site.Unless(use, func(d *decl) bool { return r.mayBeMember(d, site) })
}

// mayWrap reports whether a foreign value was made of one that has the member in question, as in Draft<Page>.
func (r *resolver) mayWrap(receiver *tsType, site binder.Site) bool {
	return len(site.About) > 0 && slices.ContainsFunc(r.apparent(receiver), func(alt *tsType) bool {
		return alt.Form == binder.Foreign && !isPlatformName(alt.Text) && slices.ContainsFunc(alt.Args, func(arg *tsType) bool {
			return slices.ContainsFunc(r.find(arg, site.Name).Decls(), func(d *decl) bool { return d.In(site.About) })
		})
	})
}

// isBuiltIn reports whether a member that was not found must be one that the description
// of the library leaves out. In JavaScript, a variable that starts as false may become anything.
func (r *resolver) isBuiltIn(receiver *tsType, site binder.Site) bool {
	alts := r.apparent(receiver)
	return len(alts) > 0 && (len(r.find(r.standardType("Object"), site.Name).Members) > 0 || !isJavaScript(site.Node) && !slices.ContainsFunc(alts, func(alt *tsType) bool {
		return !isScalar(alt) && alt.Form != binder.Tuple && (alt.Form != binder.Instance || !isStandard(alt.Decl.Node)) || isStandardType(alt, "Object", "Error", "Function")
	}))
}

// mayBeMember reports whether a member access on an unknown receiver could mean d.
func (r *resolver) mayBeMember(d *decl, site binder.Site) bool {
	switch {
	case has(d, property):
		return !strings.HasPrefix(d.Name, "#")
	case d.Space&valueSpace == 0 || isLocal(d) && !r.isGlobal(d):
		return false
	case r.isGlobal(d):
		return d.Kind == provider.Function || d.Node.Parent().Is("variable_declaration")
	case !d.Scope.Is("program"):
		return true
	}
	return d.In(r.escaping(site.Name)) || r.mayBeLoadedUnseen(d.Node.Path(), site.Node.Root())
}

// memberDeclaration binds a member's own name to those that it merges with, overrides or fills in.
func (r *resolver) memberDeclaration(site binder.Site, d *decl) binder.Use {
	found := r.declaredWith(d)
	use := site.Binds(provider.Declaration, binder.Merge([]*decl{d}, found.Decls())...)
	if body := d.Node.Parent(); body.Is("object") || isTag(body) {
		if slices.ContainsFunc(use.Decls, func(other *decl) bool { return other.Node.Parent() != body && r.Listed(other.Node.Path()) }) {
			use.Role = provider.Write
		}
	}
	return use
}

// sharedInUnion finds a member that every alternative has in {a: 1} | {a: 2}: it is one member of the union.
func (r *resolver) sharedInUnion(alternative node, name string) binder.Found {
	union := alternative.Parent()
	for union.Parent().Is("union_type") {
		union = union.Parent()
	}
	if slices.ContainsFunc(r.force(r.written(union)).Alternatives(), func(alt *tsType) bool { return len(r.find(alt, name).Members) == 0 }) {
		return binder.Found{}
	}
	found := r.find(r.written(union), name)
	found.Members = slices.DeleteFunc(found.Members, func(m binder.Member) bool { return !r.Listed(m.Decl.Node.Path()) })
	return found
}

// declaredWith finds the members that a member's declaration shows it to be one with.
func (r *resolver) declaredWith(d *decl) (found binder.Found) {
	body := d.Node.Parent()
	for _, owner := range r.apparent(r.ownerOf(d)) {
		found = found.Join(r.findIn(owner, d.Name))
		if !strings.HasPrefix(d.Name, "#") {
			found = found.Join(r.inherited(owner, d.Name))
		}
	}
	if body.Is("object_type") && body.Parent().Is("union_type") {
		found = found.Join(r.sharedInUnion(body, d.Name))
	}
	if body.Is("object") || isTag(body) {
		for _, expected := range r.expectedLiteral(body, body.Start()) {
			found = found.Join(binder.Found{Members: r.findIn(expected, d.Name).Members})
		}
		if isExportedLiteral(body) {
			found = found.Join(r.findIn(&tsType{Form: binder.Module, Decl: moduleDecl(body.Root())}, d.Name))
		}
	}
	return found
}
