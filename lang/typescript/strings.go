package typescript

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/provider"
)

// stringUses resolves a word in a string, which is a name only if it is the whole string.
func (r *resolver) stringUses(site binder.Site) []binder.Use {
	literal := site.Node.Parent()
	if value, plain := stringValue(literal); !plain || value != site.Name {
		return one(r.wordInString(site, literal))
	}
	if literal.Parent().Is("computed_property_name") {
		literal = literal.Parent()
	}
	parent, field := literal.Parent(), literal.FieldName()
	switch {
	case parent.Is("import_specifier", "export_specifier", "namespace_export"):
		return one(r.specifierUse(site, literal))
	case field == "source" || isNamespace(parent):
		return one(site.Mention())
	case field == "key" || field == "name" || field == "index":
		return r.keyUses(site, literal)
	case parent.Is("literal_type"):
		return one(r.literalTypeUse(site, parent))
	case field == "left" && parent.Field("operator").Is("in"):
		return one(r.testedKey(site, r.typeOf(parent.Field("right"))))
	}
	if _, _, isImport := importedSpecifier(parent.Parent()); isImport {
		return one(site.Mention())
	}
	return one(r.stringValueUse(site, literal))
}

// wordInString is prose, unless the string is evaluated or is the template of a component.
func (r *resolver) wordInString(site binder.Site, literal node) binder.Use {
	if name := callee(literal.Parent().Parent()).Text(); literal.Parent().Is("arguments") && (name == "eval" || name == "Function") {
		return site.Doubts(provider.Read, provider.Reflection, "the string is evaluated as code")
	}
	if literal.Parent().Is("pair") && literal.Enclosing("decorator").Exists() && literal.Parent().Field("key").Text() == "template" {
		doubt := site.Doubts(provider.Read, provider.EmbeddedSource, "the template of a component is not analysed")
		return site.Unless(doubt, func(d *decl) bool { return has(d, property) })
	}
	if isPropertyPath(literal) && len(site.About) > 0 {
		doubt := site.Doubts(provider.Read, provider.Reflection, "the string may be a path of members")
		return site.Unless(doubt, func(d *decl) bool { return has(d, property) })
	}
	if slices.ContainsFunc(site.About, func(d *decl) bool { return namesHandler(literal.File(), site.Span.Start, d.Node.Path()) }) {
		return site.Doubts(provider.Read, provider.Reflection, "a platform may call the export by this name")
	}
	return site.Mention()
}

var propertyPath = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[\w$]+(\.[\w$]+|\[\d+\])+$`) })

// isPropertyPath reports whether a string is like that in get(order, "user.name").
func isPropertyPath(literal node) bool {
	text, _ := stringValue(literal)
	if literal.Parent().Is("array") {
		literal = literal.Parent()
	}
	name := calleeName(literal.Parent().Parent())
	takesPath := name == "toHaveProperty" || literal.Position() == 1 && (strings.HasSuffix(name, "By") || slices.Contains([]string{"get", "set", "has", "map", "pick", "omit"}, name))
	return literal.Parent().Is("arguments") && takesPath && propertyPath().MatchString(text)
}

// testedKey resolves "size" in a test of whether a value has that key.
func (r *resolver) testedKey(site binder.Site, holder *tsType) binder.Use {
	use := r.memberUse(site, holder, provider.Read)
	if use.Binding == provider.Uncertain {
		use.Doubt, use.Reason = provider.Reflection, "the string is a key of a value whose type is not known to have it"
	}
	return use
}

// keysNamed returns the members that a type's keys of that name stand for.
func (r *resolver) keysNamed(t *tsType, name string) (decls []*decl) {
	for _, alt := range r.apparent(t) {
		if alt.Form == binder.Intersection {
			decls = binder.Merge(decls, r.keysNamed(binder.UnionOf(alt.Args...), name))
		} else if alt.Form == binder.Literal && alt.Text == `"`+name && alt.Decl != nil {
			decls = binder.Merge(decls, []*decl{alt.Decl})
		}
	}
	return decls
}

// stringValueUse resolves a string in an expression: a key where keyof is expected, or an argument of reflection.
func (r *resolver) stringValueUse(site binder.Site, literal node) binder.Use {
	if len(site.About) > 0 && !slices.ContainsFunc(site.About, func(d *decl) bool { return has(d, property) || !isLocal(d) }) {
		if callee(literal.Parent().Parent()).Text() == "eval" {
			return r.wordInString(site, literal)
		}
		return site.Mention()
	}
	wanted := r.comparedWith(literal)
	if wanted == nil {
		wanted = r.expected(literal, literal.Start())
	}
	if wanted != nil {
		if decls := r.keysNamed(wanted, site.Name); len(decls) > 0 {
			return site.Binds(provider.Read, decls...)
		}
		if slices.Contains(r.apparent(wanted), ownKey) {
			doubt := site.Doubts(provider.Read, provider.Reflection, "the string is compared with the keys of an object")
			return site.Unless(doubt, func(d *decl) bool { return has(d, property) })
		}
	}
	list := literal.Parent()
	if list.Is("array") {
		list = list.Parent()
	}
	if !list.Is("arguments") {
		return site.Mention()
	}
	return r.argumentUse(site, list.Parent(), literal)
}

func (r *resolver) comparedWith(literal node) *tsType {
	switch parent := literal.Parent(); {
	case parent.Is("switch_case") && literal.FieldName() == "value":
		return r.typeOf(parent.Parent().Parent().Field("value"))
	case parent.Field("operator").Is("===", "!==", "==", "!=") && literal.FieldName() == "left":
		return r.typeOf(parent.Field("right"))
	case parent.Field("operator").Is("===", "!==", "==", "!="):
		return r.typeOf(parent.Field("left"))
	}
	return nil
}

// argumentUse resolves a string that is passed along with an object, as in spyOn(door, "close").
func (r *resolver) argumentUse(site binder.Site, call, literal node) binder.Use {
	args, name := arguments(call), calleeName(call)
	holder, _ := accessed(bare(callee(call)))
	if name == "eval" {
		return r.wordInString(site, literal)
	}
	if name != "hasOwnProperty" && name != "propertyIsEnumerable" {
		holder = args[0]
	}
	for _, d := range membersGivenTo(holder) {
		if use := r.memberUse(site, r.typeOf(holder), provider.Write); d.Offset == site.Span.Start && d.In(use.Decls) {
			return r.assignedDeclaration(site, d, use)
		}
	}
	reflective := callee(call).Field("object").Text() == "Reflect" || name == "call" && callee(call).Field("object").Field("property").Text() == "hasOwnProperty" ||
		slices.Contains([]string{"hasOwnProperty", "propertyIsEnumerable", "hasOwn", "defineProperty", "getOwnPropertyDescriptor", "spyOn", "stub", "spy", "toHaveProperty"}, name)
	doubt := site.Doubts(provider.Read, provider.Reflection, "%s may read the string as the name of a member", name)
	if name == "createSpyObj" && len(site.About) > 0 && literal.Parent().Is("array") {
		return site.Unless(doubt, func(d *decl) bool { return has(d, property) })
	}
	for _, arg := range args {
		if reflective {
			arg = holder
		}
		if arg.Contains(literal) && !reflective || isFunctionExpression(arg) {
			continue
		}
		given := r.typeOf(uncast(arg))
		found := r.find(given, site.Name)
		decls := found.Decls()
		for _, alt := range r.apparent(given) {
			if isStandardType(alt, "Array") || alt.Form == binder.Tuple { // sortBy(users, "name")
				decls = binder.Merge(decls, r.find(r.indexType(alt), site.Name).Decls())
			}
		}
		if len(decls) > 0 && r.takesAnyString(literal) {
			if use := site.Unless(doubt, func(d *decl) bool { return d.In(decls) }); use.Binding == provider.Uncertain && len(site.About) > 0 {
				return use
			}
		} else if reflective && (found.Foreign == "" || name == "toHaveProperty") {
			return site.Unless(doubt, func(d *decl) bool { return r.mayBeMember(d, site) })
		}
	}
	return site.Mention()
}

// takesAnyString is false where a string is one of a fixed set of words.
func (r *resolver) takesAnyString(literal node) bool {
	wanted := r.expected(literal, literal.Start())
	return wanted == nil || slices.ContainsFunc(r.apparent(wanted), func(alt *tsType) bool { return alt.Form != binder.Literal })
}

// literalTypeUse resolves a string in a type: Page["title"], Pick<Page, "title">, "title" extends keyof Page.
func (r *resolver) literalTypeUse(site binder.Site, literal node) binder.Use {
	for literal.Parent().Is("union_type", "parenthesized_type") {
		literal = literal.Parent()
	}
	var decls []*decl
	switch parent := literal.Parent(); parent.Kind() {
	case "lookup_type":
		if parent.Child(1) == literal {
			return r.memberUse(site, r.testedType(parent.Child(0)), provider.Read)
		}
	case "conditional_type":
		if field := literal.FieldName(); field == "left" || field == "right" {
			decls = r.keysNamed(binder.UnionOf(r.written(parent.Field("left")), r.written(parent.Field("right"))), site.Name)
		}
	case "intersection_type":
		decls = r.keysNamed(binder.UnionOf(r.operands(parent)...), site.Name)
	case "default_type":
		decls = r.keysNamed(r.written(parent.Parent().Field("constraint")), site.Name)
	case "mapped_type_clause":
		if value := annotation(parent.Parent(), "type"); value.Is("lookup_type") && value.Child(1).Text() == parent.Field("name").Text() {
			return r.memberUse(site, r.written(value.Child(0)), provider.Read)
		}
	case "type_arguments":
		return r.typeArgumentUse(site, parent.Parent(), literal.Position())
	}
	if len(decls) > 0 {
		return site.Binds(provider.Read, decls...)
	}
	return site.Mention()
}

// testedType returns a type with what the conditions around it have shown: the second T in T extends A ? T["a"] : never is an A.
func (r *resolver) testedType(n node) *tsType {
	t := r.written(n)
	for outer := range n.Ancestors() {
		if outer.Is("conditional_type") && outer.Field("consequence").Contains(n) && outer.Field("left").Text() == n.Text() {
			t = intersectionOf(t, r.written(outer.Field("right")))
		}
	}
	return t
}

func (r *resolver) typeArgumentUse(site binder.Site, generic node, position int) binder.Use {
	proven, possible := r.keysAt(generic, position, site.Name)
	if len(proven) > 0 {
		return site.Binds(provider.Read, proven...)
	}
	doubt := site.Doubts(provider.Read, provider.Reflection, "the string may be a key of another type argument")
	if possible.Unknown != "" && (strings.Contains(generic.Field("name").Text(), "Pick") || strings.Contains(generic.Field("name").Text(), "Omit")) {
		return site.Unless(doubt, func(d *decl) bool { return has(d, property) })
	}
	if decls := possible.Decls(); len(decls) > 0 && len(site.About) > 0 {
		return site.Unless(doubt, func(d *decl) bool { return d.In(decls) })
	}
	return site.Mention()
}

// keysAt returns the members that a string would name as one of a generic's type
// arguments, and those of the other arguments that it might.
func (r *resolver) keysAt(generic node, position int, name string) (proven []*decl, possible binder.Found) {
	args := r.typeArguments(generic)
	var params []*decl
	var owner *decl
	if isCall(generic) {
		for _, s := range r.targetOf(generic).signatures {
			params = s.typeParams
		}
	} else if t := r.written(generic); t.Decl != nil && t.Decl.Node.Exists() {
		owner, params = t.Decl, typeParameters(t.Decl.Node)
	}
	if position < len(params) {
		if proven = r.keysNamed(r.instantiate(r.constraintOf(params[position]), binder.EnvOf(params, args)), name); len(proven) > 0 {
			return proven, possible
		}
	}
	for i, arg := range args {
		if i != position {
			proven = append(proven, r.keysNamed(arg, name)...)
			if possible = possible.Join(r.find(arg, name)); isTypeParameter(arg) && len(possible.Members) == 0 {
				possible.Unknown = "it is a type parameter"
			}
		}
	}
	if owner != nil && position < len(params) && owner.Kind == provider.TypeAlias {
		switch {
		case r.usesAsKey(owner, params[position], 0):
			return append(proven, possible.Decls()...), possible
		case owner.Name == "Record":
			return nil, binder.Found{}
		}
	}
	return proven, possible
}

// usesAsKey reports whether an alias hands one of its parameters to Omit or Pick as the keys.
func (r *resolver) usesAsKey(alias, param *decl, depth int) bool {
	if isStandard(alias.Node) {
		return (alias.Name == "Omit" || alias.Name == "Pick") && param.Name == "K"
	}
	for use := range occurrences(alias.Node.Field("value"), param.Name) {
		if generic := use.Parent().Parent(); generic.Is("generic_type") && use.Parent().Is("type_arguments") && depth < 4 {
			t := r.written(generic)
			if t.Form == aliased && use.Position() < len(typeParameters(t.Decl.Node)) && r.usesAsKey(t.Decl, typeParameters(t.Decl.Node)[use.Position()], depth+1) {
				return true
			}
		}
	}
	return false
}
