package typescript

import (
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/provider"
)

// isProtocol reports whether the language or its library calls a member of this name unasked.
func isProtocol(name string) bool {
	return isUniversal(name) || name == "toJSON" || name == "then" || name == "handleEvent"
}

// isUniversal reports whether a member of this name overrides one that every object has.
func isUniversal(name string) bool {
	return name == "toString" || name == "valueOf" || name == "toLocaleString"
}

// isData reports whether the family has a member that JSON would hold.
func (k *kinship) isData() bool {
	return slices.ContainsFunc(k.decls, func(d *decl) bool {
		return d.Kind == provider.Field && !isFunction(memberValue(d)) && !annotation(d.Node, "type").Is("function_type") || d.Node.HasToken("get") && d.Node.Parent().Is("object")
	})
}

func (k *kinship) hasMember(t *tsType) bool {
	return slices.ContainsFunc(k.find(t, k.name).Decls(), k.includes)
}

// holdsFamily reports whether a value has the member, or holds one that does.
func (k *kinship) holdsFamily(t *tsType, depth int) bool {
	if k.hasMember(t) {
		return true
	}
	return depth < 3 && slices.ContainsFunc(k.apparent(t), func(alt *tsType) bool {
		if isScalar(alt) || isOpaque(alt) || alt.Form == binder.Function {
			return false
		}
		if value := k.indexType(alt); value != nil {
			return k.holdsFamily(value, depth+1)
		}
		if alt.Form == binder.Instance && isStandard(alt.Decl.Node) {
			return slices.ContainsFunc(alt.Args, func(arg *tsType) bool { return k.holdsFamily(arg, depth+1) })
		}
		names, _ := k.namesOf(alt)
		return slices.ContainsFunc(names, func(name string) bool { return k.holdsFamily(k.propertyType(alt, name), depth+1) })
	})
}

// findDynamicUses lists the places in a statement that reach the member without its name.
func (k *kinship) findDynamicUses(statement node) {
	for n := range statement.Walk(nil) {
		switch n.Kind() {
		case "subscript_expression":
			k.resolver = k.fork()
			k.checkComputed(n, n.Field("object"), n.Field("index"))
		case "call_expression":
			if name := callee(n).Text(); name == "Reflect.get" || name == "Reflect.set" {
				k.resolver = k.fork()
				k.checkComputed(n, n.Field("arguments").Child(0), n.Field("arguments").Child(1))
			} else if value := n.Field("arguments").Child(0); callee(n).Text() == "JSON.stringify" && k.isData() {
				if k.resolver = k.fork(); k.holdsFamily(k.typeOf(value), 0) && len(k.find(k.typeOf(value), "toJSON").Members) == 0 {
					k.hazard(n.Location(), provider.Serialized, "the member's name is a key of the JSON that is made here")
				}
			}
		case "generic_type":
			k.resolver = k.fork()
			k.checkGeneric(n)
		case "mapped_type_clause":
			if k.resolver = k.fork(); strings.Contains(n.Field("alias").Text(), "${") && slices.ContainsFunc(k.keysNamed(k.written(n.Field("type")), k.name), k.includes) {
				k.hazard(n.Location(), provider.ComputedAccess, "the mapped type derives other names from the member's")
			}
		case "jsx_element":
			if tag := n.Field("open_tag"); k.name == "children" && n.Child(2).Exists() && slices.ContainsFunc(k.expectedLiteral(tag, tag.Start()), k.hasMember) {
				k.hazard(tag.Location(), provider.ImplicitProtocol, "what the element holds is passed as children")
			}
		}
	}
}

func (k *kinship) checkComputed(access, object, index node) {
	if _, quoted := stringValue(index); quoted || index.Is("number") || !k.hasMember(k.typeOf(uncast(object))) {
		return
	}
	if slices.ContainsFunc(k.apparent(k.typeOf(uncast(index))), func(key *tsType) bool { return k.mayName(key, uncast(index)) }) {
		k.hazard(access.Location(), provider.ComputedAccess, "the key is computed, and may be this member's name")
		k.suspectStrings(access)
	}
}

// mayName reports whether a key may be the member's name in a way that a rename would not reach.
func (k *kinship) mayName(key *tsType, index node) bool {
	if index.Is("template_string", "binary_expression") {
		first := index.Child(0)
		if prefix, quoted := stringValue(first); quoted {
			return strings.HasPrefix(k.name, prefix)
		} else if first.Is("string_fragment") {
			return strings.HasPrefix(k.name, first.Text())
		}
	}
	switch {
	case key == ownKey || key.Form == binder.Foreign && strings.HasPrefix(index.Text(), "Symbol"):
		return false
	case key.Form == binder.Literal:
		return key.Text == `"`+k.name && key.Decl == nil || key.Text[0] == '.' && strings.Contains(key.Decl.Node.Field("value").Text(), k.name)
	case key.Form == binder.Instance && key.Decl.Kind == provider.Enum:
		return strings.Contains(key.Decl.Node.Text(), k.name)
	}
	return !isPrimitive(key, "number", "symbol", "unique symbol", "boolean")
}

// checkGeneric looks for keys that reach Pick through an alias, and for mapped types that derive names.
func (k *kinship) checkGeneric(generic node) {
	args := k.typeArguments(generic)
	if !slices.ContainsFunc(args, k.hasMember) {
		return
	}
	for i, arg := range args {
		written := generic.Field("type_arguments").Child(i)
		spelt := slices.ContainsFunc(k.force(arg).Alternatives(), func(alt *tsType) bool { return alt.Text == `"`+k.name && alt.Decl == nil })
		if spelt && !strings.Contains(written.Text(), k.name) {
			k.hazard(written.Location(), provider.Reflection, "this holds the string %q, which may be taken for the member's name", k.name)
			k.suspectStrings(written)
		}
	}
	if t := k.written(generic); t.Form == aliased {
		for n := range t.Decl.Node.Walk(nil) {
			if n.Is("template_literal_type") && (n.Enclosing("mapped_type_clause").Exists() || strings.Contains(t.Decl.Node.Text(), "keyof")) {
				k.hazard(generic.Location(), provider.ComputedAccess, "%s derives other names from the member's", t.Decl.Name)
			}
		}
	}
}

// findOpenDeclarations lists the declarations that may belong with the family for a reason that cannot be checked.
func (k *kinship) findOpenDeclarations() {
	for _, d := range k.decls {
		k.resolver = k.fork()
		k.checkSupertypes(d)
		if isProtocol(k.name) && has(d, property) && !isTag(d.Node.Parent()) && (d.Kind == provider.Method || k.name != "then") && d.Space&instanceSpace != 0 {
			k.hazard(locationOf(d), provider.ImplicitProtocol, "the runtime calls %s without any code naming it", k.name)
		}
		if k.name == "next" && d.Kind == provider.Method && len(k.find(k.holderOf(d), "[Symbol.iterator]").Members) > 0 {
			k.hazard(locationOf(d), provider.ImplicitProtocol, "iteration calls next without any code naming it")
		}
		if d.Node.ChildOfKind("decorator").Exists() && d.Node.Is("public_field_definition") {
			k.hazard(locationOf(d), provider.Serialized, "its decorator is told the member's name, and may use it as a key")
		}
	}
	for _, u := range k.all.universal {
		if !slices.ContainsFunc(u.Decls, k.includes) && slices.ContainsFunc(k.decls, func(d *decl) bool { return d.Space&instanceSpace != 0 }) {
			at := provider.Location{Path: u.root.Path(), Span: u.Span}
			k.hazard(at, provider.ImplicitProtocol, "this is Object's %s or another override of it, which the renamed member may stand in for", k.name)
		}
	}
	for _, d := range binder.Merge(k.sources, k.targets) {
		k.resolver = k.fork()
		k.checkStray(d)
	}
	for _, d := range k.all.decls {
		if k.resolver = k.fork(); !k.includes(d) && has(d, property) && !d.Node.Parent().Is("object") && !isTag(d.Node.Parent()) {
			if unknown := k.declaredWith(d).Unknown; unknown != "" && slices.ContainsFunc(k.decls, func(own *decl) bool { return isClassType(k.holderOf(own)) }) {
				k.hazard(locationOf(d), provider.UnresolvedSuper, "it may override the renamed member: %s", unknown)
			}
		} else if !k.includes(d) && isTag(d.Node.Parent()) && !d.In(k.sources) && slices.ContainsFunc(k.decls, func(own *decl) bool { return !isClassType(k.holderOf(own)) }) {
			k.checkStray(d)
		}
	}
}

func (k *kinship) checkSupertypes(d *decl) {
	if !has(d, property) || has(d, private) || d.Node.Parent().Is("object") && !literalTarget(d.Node.Parent()).Exists() || isTag(d.Node.Parent()) {
		return
	}
	for _, owner := range k.apparent(k.ownerOf(d)) {
		switch above := k.inherited(owner, k.name); {
		case above.Unknown != "":
			k.hazard(locationOf(d), provider.UnresolvedSuper, "it may override a member of a supertype that is not known: %s", above.Unknown)
		case above.Foreign != "" && above.Foreign != computedKey && !k.isGrafted(d):
			k.hazard(locationOf(d), provider.UnresolvedSuper, "it may override %s, whose declarations are not at hand", above.Foreign)
		}
	}
}

// checkStray lists a rival that goes, or is tested for, where types are lost sight of.
func (k *kinship) checkStray(d *decl) {
	body := d.Node.Parent()
	if conditional := body.Enclosing("conditional_type"); conditional.Field("right").Contains(body) && d.In(k.targets) {
		k.hazard(locationOf(d), provider.Unproven, "a conditional type tests for a member of this name, which may be the renamed one")
	}
	if !isTag(body) && (!body.Is("object") || !d.In(k.sources)) {
		return
	}
	for _, alt := range k.expectedLiteral(body, body.Start()) {
		if found := k.findIn(alt, k.name); len(found.Members) == 0 && found.Unknown != "" {
			k.hazard(locationOf(d), provider.UnknownReceiver, "the object may be meant as the renamed member's type, but where it goes is not known: %s", found.Unknown)
		}
	}
}
