package csharp

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/lang/internal/syntax"
	"github.com/tenon-refactor/tenon/lang/internal/xslices"
	"github.com/tenon-refactor/tenon/provider"
)

const attributeSuffix = "Attribute"

// A meaning is what a name, or any expression, stands for: a namespace, a type, a
// value or a group of methods.
type meaning struct {
	// decls are what the name binds to, unless it is a group.
	decls       []*binder.Decl
	isNamespace bool
	namespace   string
	typ, value  *binder.Type
	// A group holds the methods that a call has yet to choose from.
	group []candidate
	// foreign describes something outside the repository that it means, or may mean.
	foreign string
	// isTainted is true where a foreign thing was given types of ours, and so may give them back.
	isTainted bool
	// reason, unless empty, says why the meaning is not proven. With decls, it is one of those or none of ours.
	reason string
	doubt  provider.Doubt
}

var globalNamespace = meaning{isNamespace: true}

func doubtful(doubt provider.Doubt, format string, args ...any) meaning {
	return meaning{doubt: doubt, reason: fmt.Sprintf(format, args...)}
}

func (m meaning) isFound() bool {
	return m.isNamespace || m.typ != nil || m.value != nil || m.decls != nil || m.group != nil || m.foreign != "" || m.reason != ""
}

// A name is an identifier in its context.
type name struct {
	text  string
	arity int
	args  []*binder.Type
	at    syntax.Node
	// wantsType is true where only a type or a namespace can stand.
	wantsType, isCalled bool
}

// meaningOf returns what a name, a member access or any other expression or type stands for.
func (q query) meaningOf(n syntax.Node) meaning {
	return q.meanings.Get(q.Task, n, doubtful(provider.Unproven, "its meaning depends on itself"), func() meaning {
		switch {
		case n.Is("identifier", "generic_name", "qualified_name", "alias_qualified_name", "member_access_expression"),
			n.Is("conditional_access_expression") && n.LastChild().Is("member_binding_expression"):
			if n.Parent().Is("attribute") {
				return q.attributeMeaning(n)
			}
			named := q.nameAt(n)
			if isTested(n) {
				if m := q.asTypeName(n); m.typ != nil && m.typ.Form != binder.Unknown && (m.foreign == "" || standard().exists[m.foreign]) {
					return m
				}
			}
			return q.orTestedType(n, q.lookUp(n, named))
		case n.Is("predefined_type", "array_type", "nullable_type", "tuple_type", "pointer_type"):
			return meaning{typ: q.typeFrom(n)}
		}
		return meaning{value: q.valueOf(n)}
	})
}

func (q query) nameAt(n syntax.Node) name {
	named := name{text: nameOf(n), arity: writtenArity(n), at: n, wantsType: wantsType(n), isCalled: n.FieldName() == "function"}
	for _, argument := range typeArgumentsOf(n) {
		named.args = append(named.args, q.typeFrom(argument))
	}
	return named
}

// isTested reports whether a name is all that follows an "is", where a type goes before a constant.
func isTested(n syntax.Node) bool {
	for n.Parent().Is("parenthesized_expression", "parenthesized_pattern", "constant_pattern", "type_pattern") || n.Parent().Is("binary_expression") && n.FieldName() == "left" {
		n = n.Parent()
	}
	return n.Parent().Is("is_expression") && n.FieldName() == "right" || n.Parent().Is("is_pattern_expression") && n.FieldName() == "pattern"
}

// asTypeName looks for a name, and each of its qualifiers, among types and namespaces alone.
func (q query) asTypeName(n syntax.Node) meaning {
	named := q.nameAt(n)
	named.wantsType = true
	if qualifier := cmp.Or(n.Field("qualifier"), n.Field("expression")); qualifier.Exists() {
		return q.selectFrom(q.asTypeName(qualifier), named)
	}
	return q.lookUp(n, named)
}

// orTestedType gives up a variable where only a constant or a type can stand: the type is then a package's.
func (q query) orTestedType(n syntax.Node, m meaning) meaning {
	if m.value != nil && len(m.decls) > 0 && m.decls[0].Kind != provider.Variant && !has(m.decls[0], "const") && isTested(n) {
		return q.asTypeName(n)
	}
	return m
}

// wantsType reports whether a name stands where only types and namespaces are looked for.
func wantsType(n syntax.Node) bool {
	switch parent := n.Parent(); {
	case parent.Is("as_expression", "is_expression"):
		return n.FieldName() == "right" && parent.Is("as_expression")
	case parent.Is("qualified_name"):
		return wantsType(parent)
	case parent.Is("type_pattern"):
		return false
	case parent.Is("type_argument_list", "base_list", "using_directive", "attribute", "explicit_interface_specifier", "type_parameter_constraints_clause"):
		return true
	}
	return n.FieldName() == "type" || n.FieldName() == "returns"
}

func (q query) lookUp(n syntax.Node, named name) meaning {
	switch n.Kind() {
	case "qualified_name":
		return q.selectFrom(q.meaningOf(n.Field("qualifier")), named)
	case "alias_qualified_name":
		if n.Field("alias").Text() == "global" {
			return q.selectFrom(globalNamespace, named)
		}
		return q.selectFrom(q.outerMeaning(name{text: nameOf(n.Field("alias")), at: n, wantsType: true}), named)
	case "member_access_expression":
		receiver := q.receiverOf(n.Field("expression"), named)
		if n.HasToken("->") && receiver.value != nil && receiver.value.Form == pointerForm {
			receiver = meaning{value: receiver.value.Arg(0)}
		}
		if receiver.value != nil && isConditionalAccess(n) {
			receiver = meaning{value: underlying(receiver.value)}
		}
		return q.selectFrom(receiver, named)
	case "conditional_access_expression":
		return q.selectFrom(meaning{value: underlying(q.valueOf(n.Field("condition")))}, named)
	}
	if holder := q.initializedBy(n); holder != nil {
		return q.selectFrom(meaning{value: underlying(holder)}, named)
	}
	return q.simpleMeaning(named)
}

// receiverOf returns what stands before a dot. In Color.Red, a property Color of the
// type Color means the type if the member is static.
func (q query) receiverOf(n syntax.Node, member name) meaning {
	m := q.meaningOf(n)
	if !n.Is("identifier") || m.value == nil || m.decls == nil || !mayBeCalled(m.value, m.decls[0], nameOf(n)) {
		return m
	}
	asType := q.simpleMeaning(name{text: nameOf(n), at: n, wantsType: true})
	if asType.typ == nil || asType.typ.Decl != m.value.Decl {
		return m
	}
	found, gap := q.findMembers(m.value, member)
	switch statics := len(xslices.Filter(found, func(c candidate) bool { return isStatic(c.decl) })); {
	case found == nil && isEnum(m.value) && !member.isCalled, found != nil && statics == len(found), isOutOfReach(m.decls[0], n):
		return asType
	case statics == 0 && (found != nil || gap == nil && !slices.ContainsFunc(q.extensionsNamed(member.text), isStaticInBlock)):
		return m
	}
	m.reason, m.doubt, m.decls = "it means the type if the member after it is static, and else the value", provider.Unproven, slices.Concat(m.decls, asType.decls)
	return m
}

// mayBeCalled reports whether the type of a variable may have a name.
func mayBeCalled(typ *binder.Type, variable *binder.Decl, text string) bool {
	if typ.Form == binder.Instance {
		return typ.Decl.Name == text
	}
	written := cmp.Or(variable.Node.Field("type"), variable.Node.Parent().Field("type"))
	return typ.Form == binder.Foreign && nameOf(cmp.Or(written.Field("type"), written)) == text
}

// isOutOfReach reports whether d is a member of an instance, and a node is where there is none.
func isOutOfReach(d *binder.Decl, n syntax.Node) bool {
	member := enclosing(n, func(outer syntax.Node) bool { return parentOf(outer).Is("declaration_list") })
	return d.Space == memberSpace && !isStatic(d) && !isPositional(d) && !isNameofCall(n.Enclosing("invocation_expression")) &&
		(modifiedBy(member, "static") || isInInitializer(n))
}

// attributeMeaning looks for an attribute's class with the suffix, and then without.
func (q query) attributeMeaning(n syntax.Node) meaning {
	named := q.nameAt(n)
	long := named
	long.text += attributeSuffix
	withSuffix, plain := q.lookUp(n, long), q.lookUp(n, named)
	switch {
	case identOf(n).Text() != named.text:
		return plain
	case withSuffix.typ != nil && (withSuffix.decls != nil || standard().exists[withSuffix.typ.Text]):
		return withSuffix
	case plain.typ != nil && plain.typ.Form == binder.Instance && !slices.ContainsFunc(q.lineage(plain.typ), func(t *binder.Type) bool {
		return t.Form != binder.Instance || standardName(t) == attributeSuffix
	}), plain.isNamespace:
		return withSuffix
	}
	return plain
}

// simpleMeaning looks for a name without a qualifier, from the inside out.
func (q query) simpleMeaning(named name) meaning {
	table, inner := tableOf(named.at), named.at
	var foreignBase, optional meaning
	for outer := range named.at.Ancestors() {
		m := q.localMeaning(table, outer, inner, named)
		if d := declOf(outer); !m.isFound() && isTypeDeclaration(outer) && d != nil && (!inner.Is("base_list") || !named.wantsType) {
			if m = q.memberMeaning(q.selfType(d), named, false); m.decls == nil && m.group == nil {
				if !named.wantsType && !foreignBase.isFound() {
					foreignBase = m
				}
				if m = (meaning{}); !named.wantsType {
					m = q.variableMeaning(table.in(outer, named.text, localSpace))
				}
			}
		}
		switch inner = outer; {
		case !m.isFound():
		case optional.isFound() || !mayBeLeftOut(m, named.at):
			return either(optional, m)
		default:
			optional = m
		}
	}
	m := q.outerMeaning(named)
	switch {
	case optional.isFound():
		return either(optional, m)
	case !foreignBase.isFound(), (m.typ != nil || m.isNamespace) && m.foreign == "" && q.suitsAsType(m, named):
		return m
	case m.typ == nil && (m.group != nil || m.decls != nil):
		m.foreign = foreignBase.foreign
		return m
	}
	return foreignBase
}

// suitsAsType reports whether a type or a namespace can stand where a name is. If not, the
// name means a member of an unknown base, as User does in a controller's User.Identity.
func (q query) suitsAsType(m meaning, named name) bool {
	parent := named.at.Parent()
	if named.at.FieldName() != "expression" || !parent.Is("member_access_expression") || isNameofCall(named.at.Enclosing("invocation_expression")) {
		return !named.isCalled && (!parent.Is("argument") || isNameofCall(parent.Parent().Parent())) && !isValuePlace(named.at)
	}
	member := q.nameAt(parent)
	if m.isNamespace {
		return q.inNamespace(m.namespace, member).isFound() || standard().namespaces[m.namespace]
	}
	found, gap := q.findMembers(m.typ, member)
	return slices.ContainsFunc(found, func(c candidate) bool { return isStatic(c.decl) }) ||
		found == nil && (gap != nil || slices.ContainsFunc(q.extensionsNamed(member.text), isStaticInBlock))
}

// isValuePlace reports whether a name is outside comments and patterns, where a type may stand alone.
func isValuePlace(n syntax.Node) bool {
	parent := n.Parent()
	for parent.Is("parenthesized_expression", "binary_expression") {
		parent = parent.Parent()
	}
	return n.Is("identifier", "generic_name") && !strings.HasSuffix(parent.Kind(), "_pattern") &&
		!parent.Is("argument", "is_expression", "qualified_name", "switch_section", "member_access_expression")
}

func (m meaning) allDecls() []*binder.Decl {
	decls := slices.Clip(m.decls)
	for _, c := range m.group {
		decls = append(decls, c.decl)
	}
	return decls
}

// mayBeLeftOut reports whether an #if may leave out all that a name was found to mean, but not the name.
func mayBeLeftOut(m meaning, use syntax.Node) bool {
	decls := m.allDecls()
	return decls != nil && !slices.ContainsFunc(decls, func(d *binder.Decl) bool { return !isOurs(d) || isAlwaysWith(d.Ident, use) })
}

// either returns a meaning that an #if may leave out, in doubt if the next one is of the repository too.
func either(optional, next meaning) meaning {
	if !optional.isFound() {
		return next
	}
	if slices.ContainsFunc(next.allDecls(), func(d *binder.Decl) bool { return isOurs(d) && !slices.Contains(optional.allDecls(), d) }) {
		optional.decls, optional.group = binder.Merge(optional.allDecls(), next.allDecls()), nil
		optional.doubt, optional.reason = provider.Unproven, "an #if decides which declaration this means"
		optional.typ, optional.value = nil, nil
	}
	return optional
}

// localMeaning looks at the variables and the type parameters of one scope.
func (q query) localMeaning(table *table, scope, inner syntax.Node, named name) meaning {
	if parameters := table.in(scope, named.text, typeParameterSpace); parameters != nil && named.arity == 0 {
		twins := q.typeParameterTwins(parameters[0])
		return meaning{decls: twins, typ: &binder.Type{Form: binder.Parameter, Decl: twins[0]}}
	}
	if named.wantsType {
		return meaning{}
	}
	if scope.Is("accessor_declaration") && (named.text == "value" && !scope.HasToken("get") || named.text == "field" && !q.declaresField(scope)) {
		return meaning{value: q.typeFrom(scope.Parent().Parent().Field("type")), foreign: "the accessor's own " + named.text}
	}
	locals := table.in(scope, named.text, localSpace)
	switch {
	case scope.Is("compilation_unit") && named.text == "args" && locals == nil && named.at.Enclosing("global_statement").Exists():
		return meaning{value: arrayOf(q.keyword("string")), foreign: "the program's arguments"}
	case locals == nil, scope.Is("compilation_unit") && !named.at.Enclosing("global_statement").Exists(),
		scope.Is("foreach_statement") && inner.FieldName() == "right" && !inner.Contains(locals[0].Ident),
		isTypeDeclaration(scope) && !inner.Is("base_list", "comment") && !isInInitializer(named.at):
		return meaning{}
	case scope.Is("query_expression"):
		locals = visibleRangeVariables(locals, named.at)
	}
	return q.variableMeaning(locals)
}

func (q query) declaresField(accessor syntax.Node) bool {
	owner := declOf(enclosing(accessor, isTypeDeclaration))
	return owner == nil || q.memberMeaning(q.selfType(owner), name{text: "field", at: accessor}, false).decls != nil
}

// isInInitializer reports whether a primary constructor's parameters hide the members at n.
func isInInitializer(n syntax.Node) bool {
	member := n.Enclosing("field_declaration", "event_field_declaration", "property_declaration")
	return member.Exists() && (!member.Is("property_declaration") || initializerOf(member).Contains(n))
}

// visibleRangeVariables drops those that come later, or before an "into" that precedes the use.
func visibleRangeVariables(variables []*binder.Decl, use syntax.Node) []*binder.Decl {
	return xslices.Filter(variables, func(d *binder.Decl) bool {
		if join := d.Ident.Parent(); join.ChildOfKind("join_into_clause").Exists() && !join.Contains(use) {
			return false
		}
		for clause := range d.Scope.Children() {
			if clause.Is("identifier") && d.Offset < clause.Start() && clause.Start() < use.Start() {
				return false
			}
		}
		return d.From <= use.Start()
	})
}

func (q query) variableMeaning(decls []*binder.Decl) meaning {
	if decls == nil {
		return meaning{}
	}
	if decls[0].Kind == provider.Function {
		var group []candidate
		for _, d := range decls {
			group = append(group, candidate{decl: d, node: d.Node})
		}
		return meaning{group: group}
	}
	var types []*binder.Type
	for _, d := range decls {
		types = append(types, q.declaredType(d))
	}
	return meaning{decls: decls, value: agreed(types, "the branches of an #if give it different types")}
}
