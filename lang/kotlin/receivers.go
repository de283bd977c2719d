package kotlin

import (
	"iter"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/provider"
)

// A surrounding is something whose members can be named with no qualifier: an implicit
// receiver, or else the static scope of a class.
type surrounding struct {
	receiver *typ
	statics  node
	// owner is the class, the extension or the lambda that makes it this, if one does.
	owner node
	// unsure is true for the receiver that a lambda may or may not have.
	unsure bool
}

// surroundings yields those of a place, innermost first. A search for a type needs no receivers.
func (q query) surroundings(at node, withReceivers bool) iter.Seq[surrounding] {
	return func(yield func(surrounding) bool) {
		seesInstance := true
		for child, outer := at, at.Parent(); outer.Exists(); child, outer = outer, outer.Parent() {
			var here []surrounding
			switch {
			case isClass(outer):
				inBody := child == bodyOf(outer) && !child.Contains(at.Enclosing("constructor_delegation_call"))
				if withReceivers && inBody && (seesInstance || isObject(outer) && !outer.Is("object_literal", "enum_entry")) {
					here = []surrounding{{receiver: q.selfType(outer), owner: outer}}
				}
				here = append(here, q.staticScopes(outer, at, withReceivers)...)
				isNested := outer.Parent().Is("class_body", "enum_class_body") && !has(outer, "inner")
				seesInstance = seesInstance && !isNested
			case !withReceivers:
			case outer.Is("lambda_literal") && !child.Is("lambda_parameters"):
				if s := q.shapeOf(outer); s.receiver != nil {
					here = []surrounding{{receiver: s.receiver, owner: outer, unsure: !s.isKnown}}
				}
			case child.Is("function_body", "function_value_parameters", "getter", "setter") && receiverOf(outer).Exists():
				here = []surrounding{{receiver: q.typeFrom(receiverOf(outer)), owner: outer}}
			}
			for _, s := range here {
				if !yield(s) {
					return
				}
			}
		}
	}
}

// staticScopes returns those of a class and its companion, then those of its superclasses.
func (q query) staticScopes(class, at node, withReceivers bool) (found []surrounding) {
	add := func(class node) {
		found = append(found, surrounding{statics: class})
		if companion := q.companion(class); companion != nil {
			if withReceivers {
				found = append(found, surrounding{receiver: q.selfType(companion.Node)})
			}
			found = append(found, surrounding{statics: companion.Node})
		}
	}
	add(class)
	// The supertypes are not known while their own names are looked up.
	if !withReceivers && class.ChildOfKind("delegation_specifiers").Contains(at) && !at.Enclosing("value_arguments").Exists() {
		return found
	}
	for _, super := range q.ancestors(class) {
		if super.Form == binder.Instance && (super.Decl.Kind != provider.Trait || isJava(super.Decl) && withReceivers) && !isBuiltIn(super, "Any") {
			add(super.Decl.Node)
		}
	}
	return found
}

func (q query) companion(class node) *decl {
	for _, twin := range q.twins(declOf(class)) {
		if companion := companionOf(twin.Node); companion != nil {
			return companion
		}
	}
	return nil
}

// labelOf returns the name that labels a class, a function or a lambda. That of an explicit label ends with @.
func labelOf(n node) node {
	if !n.Is("lambda_literal", "anonymous_function") {
		return declOf(n).Ident
	}
	if label := n.Previous(); label.Is("label") {
		return label
	}
	if call := callAround(n); call.Exists() {
		return calleeOf(call)
	}
	return node{}
}

func isLabelled(n node, name string) bool {
	label := labelOf(n)
	return label.Is("identifier") && nameOf(label) == name || label.Is("label") && label.Text() == name+"@"
}

// labelled returns what the label in this@name or return@name stands for.
func labelled(label node) node {
	for outer := range label.Ancestors() {
		canHave := outer.Is("lambda_literal", "anonymous_function", "function_declaration")
		if !label.Parent().Is("return_expression") {
			canHave = outer.Is("lambda_literal") || isClass(outer) || receiverOf(outer).Exists()
		}
		if canHave && (isLabelled(outer, nameOf(label)) || outer.Is("companion_object") && label.Text() == "Companion") {
			return outer
		}
	}
	return node{}
}

// thisAt returns what this or super stands for.
func (q query) thisAt(keyword node) surrounding {
	label := keyword.ChildOfKind("identifier")
	for s := range q.surroundings(keyword, true) {
		switch {
		case !s.owner.Exists(), label.Exists() && s.owner != labelled(label), keyword.Is("super_expression") && !isClass(s.owner):
		case s.unsure:
			return surrounding{receiver: binder.UnknownType("the lambda around it may have a receiver")}
		default:
			return s
		}
	}
	return surrounding{receiver: binder.UnknownType("there is no receiver here")}
}
