package typescript

import (
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/provider"
)

// What a name is where its receiver has it, but no declaration spells it as a member.
const (
	dictionaryKey = "a key of a dictionary"
	computedKey   = "a key that a mapped type makes"
	builtInMember = "a member of a built-in type"
	jsxElement    = "a JSX element"
)

// members holds the tables of class bodies, object types and literals, enums and JSX tags.
var members binder.Scopes

func init() { members.Declare = declareMembers }

func declareMembers(scope *binder.Scope) {
	body := scope.Node
	if body.Is("comment") {
		declareDocMembers(scope)
		return
	}
	for n := range body.Children() {
		if d := memberDecl(n); d != nil && (!isTag(body) || n.Is("jsx_attribute")) {
			scope.Add(d)
		}
		if n.Is("index_signature") && n.Field("index_type").Text() != "number" {
			scope.Add(&decl{Space: dictionarySpace, Node: n, Offset: n.Start()})
		}
		if isConstructor(n) {
			for _, d := range scopes.Of(n).Decls {
				if isParameterProperty(d.Node) {
					copied := *d
					scope.Add(&copied)
				}
			}
		}
	}
	if body.Is("class_body") && isJavaScript(body) {
		declareAssignedToThis(scope, body)
	}
}

func isConstructor(n node) bool {
	return n.Is("method_definition", "method_signature") && n.Field("name").Text() == "constructor" && n.Parent().Is("class_body")
}

func memberDecl(n node) *decl {
	key, kind, space := n.Field("name"), provider.Field, instanceSpace
	switch n.Kind() {
	case "method_definition", "method_signature", "abstract_method_signature":
		if isConstructor(n) {
			return nil
		} else if !isAccessor(n) {
			kind = provider.Method
		}
	case "public_field_definition", "property_signature":
	case "pair":
		key = n.Field("key")
	case "shorthand_property_identifier":
		key = n
	case "jsx_attribute":
		key = n.Child(0)
	case "enum_assignment":
		kind, space = provider.Variant, lexicalSpaces|staticSpace
	case "property_identifier", "string":
		key, kind, space = n, provider.Variant, lexicalSpaces|staticSpace
	default:
		return nil
	}
	if n.HasToken("static") {
		space = staticSpace
	}
	d := &decl{Kind: kind, Space: space, Node: n, Offset: key.Start(), Traits: memberTraits(n)}
	if d.Name, d.Ident = keyName(key); d.Ident.Exists() {
		d.Offset = d.Ident.Start()
	}
	if n == key && n.Is("shorthand_property_identifier") && isExportedLiteral(n.Parent()) {
		d.Traits |= relay
	}
	return d
}

func memberTraits(n node) uint32 {
	traits := property
	if n.HasToken("?") {
		traits |= optional
	}
	if n.ChildOfKind("accessibility_modifier").Text() == "private" || n.Field("name").Is("private_property_identifier") {
		traits |= private
	}
	return traits
}

func isAccessor(n node) bool { return n.HasToken("get") || n.HasToken("set") }

// isExportedLiteral reports whether an object literal is the value of module.exports.
func isExportedLiteral(object node) bool {
	for n := object; n.Parent().Is("assignment_expression"); n = n.Parent() {
		if left := n.Parent().Field("left"); left.Text() == "module.exports" {
			return true
		}
	}
	return false
}

// bodiesOf returns the nodes that list the members of a type.
func (r *resolver) bodiesOf(t *tsType) (bodies []node) {
	switch t.Form {
	case binder.Structure:
		return []node{t.Node}
	case binder.Instance, binder.Static:
		for _, part := range r.merged(t.Decl) {
			if isClass(part.Node) || part.Kind == provider.Trait && t.Form == binder.Instance || part.Kind == provider.Enum && t.Form == binder.Static {
				bodies = append(bodies, part.Node.Field("body"))
			}
		}
	}
	return bodies
}

type tableKey struct {
	place
	space binder.Space
}

// tablesOf returns the tables of a type's own members, and the space to look in.
func (r *resolver) tablesOf(t *tsType) (tables []*binder.Scope, space binder.Space) {
	switch space = instanceSpace; t.Form {
	case binder.Structure:
		return []*binder.Scope{members.Of(t.Node)}, space
	case binder.Static:
		space = staticSpace
	case binder.Instance:
	default:
		return nil, space
	}
	return r.tables.Get(r.Task, tableKey{placeOf(t.Decl), space}, nil, func() []*binder.Scope {
		for _, body := range r.bodiesOf(t) {
			tables = append(tables, members.Of(body))
		}
		for _, part := range r.merged(t.Decl) {
			if takesAssignedMembers(part) {
				tables = append(tables, assignedMembers.Of(part.Ident))
			}
		}
		return tables
	}), space
}

func (r *resolver) ownMembers(t *tsType, name string) (decls []*decl) {
	tables, space := r.tablesOf(t)
	for _, table := range tables {
		for _, d := range table.Named(name, space) {
			if belongsTo(d, t) {
				decls = append(decls, d)
			}
		}
	}
	if t.Form == binder.Static {
		decls = binder.Merge(decls, r.namespaceMembers(t.Decl, name, valueSpace))
	}
	return decls
}

// find looks for a member in each alternative of a type. An alternative without
// it adds nothing: code that compiles has ruled that one out.
func (r *resolver) find(t *tsType, name string) (found binder.Found) {
	for _, alt := range r.apparent(t) {
		found = found.Join(r.findIn(alt, name))
	}
	if len(found.Members) > 0 && (found.Foreign == dictionaryKey || found.Foreign == computedKey) {
		found.Foreign = ""
	}
	return found
}

type memberKey struct {
	owner *tsType
	name  string
}

// findIn looks for a member in a type that is not a union.
func (r *resolver) findIn(t *tsType, name string) binder.Found {
	if t.Form != mapped {
		return r.search(t, name)
	}
	return r.mappedMembers.Get(r.Task, memberKey{t, name}, binder.Found{Unknown: binder.CutType.Text}, func() binder.Found {
		return r.mappedMember(t, name)
	})
}

func (r *resolver) search(t *tsType, name string) (found binder.Found) {
	if !r.Enter() {
		return binder.Found{Unknown: tooDeep.Text}
	}
	defer r.Leave()
	switch {
	case t.Form == binder.Unknown:
		return binder.Found{Unknown: t.Text}
	case t.Form == binder.Foreign:
		return binder.Found{Foreign: "a member of " + t.Text}
	case t.Form == binder.Module:
		return foundOf(r.exportOf(meaning{decls: []*decl{t.Decl}}, name, valueSpace), t)
	case isPrimitive(t, "globalThis"):
		return foundOf(r.follow(r.global(node{}, name, valueSpace), valueSpace), t)
	}
	if found = foundOf(r.follow(r.ownMembers(t, name), valueSpace), t); len(found.Members) > 0 || found.Foreign != "" {
		return found
	}
	if found = r.findAbove(t, name, r.supertypes(t)); isEmpty(found) && r.isDictionary(t) {
		found.Foreign = dictionaryKey
	}
	// A type with a call or a construct signature is a function too.
	if isEmpty(found) && isForwarder(name) && len(r.signaturesOf(t, false))+len(r.signaturesOf(t, true)) > 0 {
		found.Foreign = builtInMember
	}
	return found
}

// findAbove searches the parts of a type. One that declares the name outweighs
// those that merely may, except that any spread may overwrite it.
func (r *resolver) findAbove(t *tsType, name string, parts []*tsType) (found binder.Found) {
	for _, part := range parts {
		found = found.Join(r.find(part, name))
	}
	if len(found.Members) > 0 {
		if found.Foreign = ""; t.Form != binder.Structure {
			found.Unknown = ""
		}
	}
	return found
}

func foundOf(m meaning, owner *tsType) binder.Found {
	found := binder.Found{Foreign: m.external, Unknown: m.doubt}
	for _, d := range m.decls {
		found.Members = append(found.Members, binder.Member{Decl: d, Owner: owner})
	}
	return found
}

func isEmpty(found binder.Found) bool {
	return len(found.Members) == 0 && found.Foreign == "" && found.Unknown == ""
}

func (r *resolver) isDictionary(t *tsType) bool {
	tables, _ := r.tablesOf(t)
	return slices.ContainsFunc(tables, func(table *binder.Scope) bool { return len(table.Named("", dictionarySpace)) > 0 })
}

// envAt returns the type arguments that an owner gives to the syntax of one of
// its members, where self, unless nil, stands for this.
func (r *resolver) envAt(owner *tsType, member node, self *tsType) binder.Env {
	env := owner.Env
	if owner.Form != binder.Instance {
		return env
	}
	for _, part := range r.merged(owner.Decl) {
		if !part.Node.Contains(member) && (part.Kind == provider.Trait || !isJavaScript(member)) {
			continue
		}
		env = append(slices.Clip(env), binder.EnvOf(typeParameters(definitionOf(part)), owner.Args)...)
		if self != nil {
			env = env.With(part, self)
		}
	}
	return env
}

// namesOf returns the names of a type's members, and whether it may have others.
func (r *resolver) namesOf(t *tsType) (names []string, open bool) {
	list := r.names.Get(r.Task, t, nameList{open: true}, func() (list nameList) {
		list.names, list.open = r.listNames(t)
		return list
	})
	return list.names, list.open
}

type nameList struct {
	names []string
	open  bool
}

func (r *resolver) listNames(t *tsType) (names []string, open bool) {
	if isOpaque(t) {
		return nil, true
	}
	seen := map[string]bool{}
	add := func(name string) {
		if !seen[name] {
			seen[name], names = true, append(names, name)
		}
	}
	tables, space := r.tablesOf(t)
	for _, table := range tables {
		for _, d := range table.Decls {
			if d.Space&space != 0 && belongsTo(d, t) {
				add(d.Name)
			}
		}
	}
	for _, name := range r.derivedNames(t) {
		add(name)
	}
	for _, super := range r.supertypes(t) {
		for _, alt := range r.apparent(super) {
			more, alsoOpen := r.namesOf(alt)
			for _, name := range more {
				add(name)
			}
			open = open || alsoOpen
		}
	}
	return names, open || r.isDictionary(t) || t.Form == mapped && r.mappedIndex(t) != nil
}

// derivedNames returns the members of a mapped type or a module.
func (r *resolver) derivedNames(t *tsType) (names []string) {
	switch t.Form {
	case mapped:
		renames := mappedClause(t).Field("alias").Exists()
		for _, key := range r.mappedKeys(t) {
			if name, ok := stringOf(key); ok && (!renames || !isEmpty(r.mappedMember(t, name))) {
				names = append(names, name)
			}
		}
	case binder.Module:
		for name := range exportsOf(t.Decl.Node).byName {
			names = append(names, name)
		}
		slices.Sort(names)
	}
	return names
}

// propertyType returns the type of a member of a value.
func (r *resolver) propertyType(receiver *tsType, name string) *tsType {
	missing := false
	result := r.force(receiver).Map(func(self *tsType) *tsType {
		return r.each(self, func(alt *tsType) *tsType {
			t := r.propertyIn(alt, name, self)
			if t == nil {
				missing = true
				return binder.NeverType
			}
			return t
		})
	})
	if missing && result.Form == binder.Never {
		return binder.UnknownType("it comes from %s, which its receiver does not declare", name)
	}
	return result
}

// propertyIn returns nil where t has no such member.
func (r *resolver) propertyIn(t *tsType, name string, self *tsType) *tsType {
	switch {
	case isOpaque(t):
		return r.insideForeign(t, name)
	case t.Form == binder.Tuple && tupleElement(t, name) != nil:
		return tupleElement(t, name)
	case t.Form == binder.Static && name == "prototype":
		return r.instanceFrom(t, nil)
	case t.Form == binder.Instance && name == "constructor" && isClass(t.Decl.Node):
		return staticOf(t.Decl)
	}
	found := r.findIn(t, name)
	switch {
	case found.Unknown != "":
		return binder.UnknownType("%s", found.Unknown)
	case len(found.Members) > 0:
		return r.typeOfMembers(t, found.Members, self)
	case t.Form == mapped && found.Foreign != "":
		return r.mappedValue(t, stringLiteral(name))
	case found.Foreign != "" && found.Foreign != dictionaryKey:
		return r.insideForeign(foreign(strings.TrimPrefix(found.Foreign, "a member of "), r.foreignArguments(t)...), name)
	case found.Foreign == dictionaryKey || name != "" && '0' <= name[0] && name[0] <= '9':
		return r.indexType(t)
	}
	return nil
}

// foreignArguments returns what a type may have handed to its foreign parts.
func (r *resolver) foreignArguments(t *tsType) (args []*tsType) {
	if t.Form == binder.Foreign {
		return t.Args
	}
	if r.Enter() {
		defer r.Leave()
		for _, super := range r.supertypes(t) {
			args = append(args, r.foreignArguments(r.force(super))...)
		}
	}
	return args
}

func (r *resolver) typeOfMembers(t *tsType, found []binder.Member, self *tsType) *tsType {
	var types []*tsType
	for len(found) > 0 {
		owner, count := found[0].Owner, 1
		for count < len(found) && found[count].Owner == owner {
			count++
		}
		decls := binder.Found{Members: found[:count]}.Decls()
		if found = found[count:]; owner.Form == mapped {
			types = append(types, r.mappedValue(owner, stringLiteral(decls[0].Name)))
			continue
		}
		types = append(types, r.typeOfDecls(decls, func(d *decl) binder.Env { return r.envAt(owner, d.Node, self) }))
	}
	if t.Form == binder.Structure {
		return binder.UnionOf(types...) // any spread may have given it
	}
	return intersectionOf(types...)
}

// ownerOf returns the type that declares a member.
func (r *resolver) ownerOf(d *decl) *tsType {
	body := d.Node.Parent()
	if isParameter(d.Node) {
		body = d.Node.Enclosing("class_body")
	}
	switch {
	case has(d, documented):
		return docStructure(d.Node, d.From)
	case has(d, assigned):
		return r.typeOf(assignedObject(d))
	case body.Is("enum_body") || body.Is("class_body") && d.Space&staticSpace != 0:
		return staticOf(classDecl(body.Parent()))
	case body.Is("class_body", "interface_body"):
		return r.selfType(classDecl(body.Parent()))
	}
	if target := literalTarget(body); target.Exists() {
		return r.typeOf(target)
	}
	return structureOf(body)
}
