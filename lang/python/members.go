package python

import (
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/lang/internal/syntax"
	"github.com/tenon-refactor/tenon/lang/python/internal/modules"
	"github.com/tenon-refactor/tenon/provider"
)

// ownMembers returns the members of a name that a type declares itself.
func (q query) ownMembers(typ *binder.Type, name string) []*binder.Decl {
	if typ.Form != binder.Instance {
		return nil
	}
	return q.membersOf(typ.Decl, name)
}

// membersOf returns the bindings of a name that a class makes itself, in its source and its stub.
func (q query) membersOf(class *binder.Decl, name string) []*binder.Decl {
	members := scopeOf(class.Node).Named(name, lexical|onInstance)
	if q.isOurs(class.Node) {
		for _, twin := range q.twinScopes(class.Node) {
			members = append(members, scopeOf(twin).Named(name, lexical|onInstance)...)
		}
	}
	return members
}

func (q query) findIn(lineage []*binder.Type, name string) binder.Found {
	if isMangled(name) {
		// No class from elsewhere can have a member that is private to ours.
		lineage = slices.DeleteFunc(slices.Clone(lineage), func(owner *binder.Type) bool { return owner.Form != binder.Instance })
	}
	found := binder.FindInOrder(lineage, func(owner *binder.Type) []*binder.Decl { return q.ownMembers(owner, name) })
	if isMissing(found) && isDunder(name) {
		found.Foreign = "object"
	}
	return found
}

func isMissing(found binder.Found) bool {
	return len(found.Members) == 0 && found.Foreign == "" && found.Unknown == ""
}

// findMember looks for a name on a class, an instance or super().
func (q query) findMember(receiver *binder.Type, name string) binder.Found {
	lineage := q.lineage(withForm(receiver, binder.Instance))
	if receiver.Form == superForm {
		lineage = lineage[1:]
	}
	found := q.findIn(lineage, name)
	if isMissing(found) && receiver.Form == binder.Static {
		found = q.findIn(q.lineage(q.metaclassOf(receiver.Decl)), name)
	}
	if isMissing(found) && receiver.Text == isSelf {
		// A mixin uses what the classes that it is mixed into provide.
		for _, heir := range q.heirsOf(receiver.Decl) {
			lineage := q.lineage(q.selfOf(heir))
			if receiver.Form == superForm {
				lineage = lineage[1+slices.IndexFunc(lineage, func(owner *binder.Type) bool { return receiver.Decl.Same(owner.Decl) }):]
			}
			found = found.Join(q.findIn(lineage, name))
		}
	}
	return found
}

// attribute returns the type of value.name.
func (q query) attribute(value *binder.Type, name string) *binder.Type {
	switch name {
	case "__class__":
		return q.classOfValue(value)
	case "__dict__":
		return q.builtinType("dict", q.builtinType("str"), anyType)
	case "__name__", "__qualname__", "__module__", "__doc__", "__file__":
		return q.builtinType("str")
	}
	return q.concrete(value).Map(func(receiver *binder.Type) *binder.Type {
		switch receiver.Form {
		case binder.Module:
			return q.typeOfMeaning(q.moduleMember(q.moduleOf(receiver), name))
		case binder.Foreign:
			isName := !strings.HasSuffix(receiver.Text, isInstance)
			if isName && (looksLikeClass(name) || modules.IsStandard(receiver.Text) || !strings.Contains(receiver.Text, ".")) {
				return foreign(receiver.Text + "." + name)
			}
		case binder.Instance, binder.Static, superForm:
			if value.Form == binder.Parameter {
				return q.memberType(receiver, value, name)
			}
			return q.memberType(receiver, receiver, name)
		}
		return unknownLike(receiver)
	})
}

// memberType returns the type of a member of receiver, with self as the value that methods are bound to.
func (q query) memberType(receiver, self *binder.Type, name string) *binder.Type {
	found := q.findMember(receiver, name)
	if isMissing(found) && isStandard(receiver, "str", "bytes", "int", "float", "bool") && receiver.Form == binder.Instance {
		return binder.NeverType // that alternative of a union would raise an AttributeError
	}
	if len(found.Members) == 0 || found.Unknown != "" {
		return binder.UnknownType("%s declares no %s", receiver.Decl.Name, name)
	}
	if self.Form == superForm {
		self = withForm(self, binder.Instance)
	}
	var types []*binder.Type
	for i, member := range found.Members {
		if i == 0 || member.Owner != found.Members[i-1].Owner {
			types = append(types, q.ownedType(member.Owner, self, name))
		}
	}
	return binder.UnionOf(types...)
}

// ownedType returns the type of a member that owner declares, as seen through self.
func (q query) ownedType(owner, self *binder.Type, name string) *binder.Type {
	members := preferStubs(q.membersOf(owner.Decl, name))
	env := binder.EnvOf(q.classOf(owner.Decl).params, owner.Args).With(selfParameter, q.instanceOfReceiver(self))
	if i := slices.IndexFunc(members, isDefinition); i >= 0 {
		if members[i].Kind == provider.Struct {
			return &binder.Type{Form: binder.Static, Decl: members[i]}
		}
		return q.bindMethod(members[i], env, self)
	}
	if q.isVariant(members[0]) {
		return binder.InstanceOf(owner.Decl)
	}
	typ := q.Substitute(q.fieldType(owner.Decl, name), env)
	if members[0].Space == onInstance {
		return typ
	}
	return typ.Map(func(value *binder.Type) *binder.Type {
		if self.Form != binder.Static && q.inheritsUnreadGetter(value) && q.declaredType(members) == nil {
			return binder.UnknownType("%s may be a descriptor, since its class has a base whose declarations are not at hand", name)
		}
		return q.throughDescriptor(value, self)
	})
}

func (q query) instanceOfReceiver(self *binder.Type) *binder.Type {
	if self.Form == binder.Static || self.Form == classOfForm {
		return q.instantiate(self)
	}
	return self
}

func preferStubs(decls []*binder.Decl) []*binder.Decl {
	stubs := slices.DeleteFunc(slices.Clone(decls), func(d *binder.Decl) bool { return !isStub(d.Node) })
	if len(stubs) > 0 {
		return stubs
	}
	return decls
}

func (q query) isVariant(d *binder.Decl) bool {
	return d.Kind == provider.Field && d.Name[0] != '_' && !isEmbedded(d.Node) && d.Traits&valueless == 0 &&
		(d.Space == lexical || d.Scope.Is("call")) && q.derivesFromStandard(ownerOf(d), "Enum")
}

func bound(function, self *binder.Type) *binder.Type {
	result := *function
	result.Text, result.Args = isBound, []*binder.Type{self}
	return &result
}

func isProperty(method syntax.Node) bool {
	return slices.ContainsFunc(decoratorsOf(method), func(decorator syntax.Node) bool {
		name := strings.ToLower(lastName(decorator))
		return strings.HasSuffix(name, "property") || slices.Contains([]string{"setter", "getter", "deleter", "reify"}, name)
	})
}

// bindMethod returns what reading a method or a property gives.
func (q query) bindMethod(method *binder.Decl, env binder.Env, self *binder.Type) *binder.Type {
	function := &binder.Type{Form: binder.Function, Decl: method, Node: method.Node, Env: env}
	switch {
	case isProperty(method.Node):
		if self.Form == binder.Static && q.derives(self.Decl, ownerOf(method)) && !strings.Contains(strings.ToLower(method.Node.Parent().Child(0).Text()), "class") {
			return q.builtinType("property")
		}
		return q.call(bound(function, self), nil)
	case !hasReceiver(method.Node), method.Name == "__new__":
	case takesClass(method.Node):
		function = bound(function, q.classOfValue(q.instanceOfReceiver(self)))
	case self.Form != binder.Static || !q.derives(self.Decl, ownerOf(method)):
		function = bound(function, self)
	}
	return q.decorated(function).Map(func(value *binder.Type) *binder.Type {
		if value.Form == binder.Instance {
			return q.throughDescriptor(value, self)
		}
		return value
	})
}

// fieldType returns the declared type of a data attribute, or else that of all that is assigned to it.
func (q query) fieldType(class *binder.Decl, name string) *binder.Type {
	return q.settle(class.Node, "."+name, func() *binder.Type {
		var bindings []*binder.Decl
		for _, owner := range q.lineage(q.selfOf(class)) {
			members := q.ownMembers(owner, name)
			if declared := q.declaredType(members); declared != nil {
				declared = q.Substitute(declared, binder.EnvOf(q.classOf(owner.Decl).params, owner.Args))
				if own := q.assignedType(bindings); len(bindings) > 0 && !isVague(own) && own.Form != binder.Never {
					return plain(own) // a subclass may hold something more exact
				}
				return declared
			}
			bindings = append(bindings, members...)
		}
		for _, heir := range q.heirsDeclaring(class, name) {
			bindings = append(bindings, q.membersOf(heir, name)...)
		}
		return plain(q.withLaterWrites(bindings, q.assignedType(bindings)))
	})
}

// callMethod returns the result of one of a value's methods.
func (q query) callMethod(value *binder.Type, name string, arguments ...argument) *binder.Type {
	return q.concrete(value).Map(func(receiver *binder.Type) *binder.Type {
		switch receiver.Form {
		case binder.Instance:
			return q.call(q.memberType(receiver, receiver, name), arguments)
		case binder.Static:
			if meta := q.metaclassOf(receiver.Decl); meta.Form == binder.Instance {
				return q.call(q.memberType(meta, receiver, name), arguments)
			}
		}
		return unknownLike(receiver)
	})
}

func (q query) hasMember(value *binder.Type, name string) bool {
	return value.Form == binder.Instance && len(q.findMember(value, name).Members) > 0
}

// elementOf returns what iterating over a value yields.
func (q query) elementOf(iterable *binder.Type, async bool) *binder.Type {
	return q.concrete(iterable).Map(func(iterable *binder.Type) *binder.Type {
		switch {
		case iterable.Form == pendingForm && !async:
			return postponed(iterable, syntax.Node{})
		case iterable.Form == binder.Static && q.derivesFromStandard(iterable.Decl, "Enum"):
			return binder.InstanceOf(iterable.Decl)
		case isStandard(iterable, "list", "set", "tuple", "dict", "Iterator", "Iterable", "Sequence", "Generator") && iterable.Form == binder.Instance:
			return iterable.Arg(0)
		case async:
			return q.awaited(q.callMethod(q.callMethod(iterable, "__aiter__"), "__anext__"))
		case !q.hasMember(iterable, "__iter__") && q.hasMember(iterable, "__getitem__"):
			return q.callMethod(iterable, "__getitem__", argument{typ: q.builtinType("int")})
		}
		return q.callMethod(q.callMethod(iterable, "__iter__"), "__next__")
	})
}

// awaited returns the result of await.
func (q query) awaited(awaitable *binder.Type) *binder.Type {
	return q.callMethod(awaitable, "__await__").Map(func(generator *binder.Type) *binder.Type {
		if isStandard(generator, "Generator") {
			return generator.Arg(2)
		}
		return unknownLike(generator)
	})
}
