package python

import (
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/lang/internal/syntax"
	"github.com/tenon-refactor/tenon/lang/python/internal/modules"
	"github.com/tenon-refactor/tenon/provider"
)

// mayNameByString reports whether a string that spells d's name may reach reflection.
func (q query) mayNameByString(d *binder.Decl, text syntax.Node) bool {
	if isLocal(d) {
		return q.isNamedByDecorator(d, text)
	}
	if slices.ContainsFunc(q.computedAccesses(d), access.isOpen) || q.isComparedWithName(d, text) {
		return true
	}
	if d.Kind == provider.Struct && (callOf(text).Exists() && q.isDeclarative(d) || q.readsOwnName(d)) {
		return true // relationship("User"), {"kind": "User"}
	}
	if isGlobal(d) && len(scopeOf(text.Root()).Named("__getattr__", lexical)) > 0 {
		return true // a table of lazy imports
	}
	holder := text
	for isUnpacking(holder.Parent()) || holder.Parent().Is("set", "pair", "dictionary") {
		holder = holder.Parent()
	}
	if isMember(d) && q.isSettingOf(ownerOf(d), holder, holder != text) {
		return true
	}
	return q.flowsToReflection(holder, d)
}

// isComparedWithName covers color.name == "RED" and f.__name__ == "main".
func (q query) isComparedWithName(d *binder.Decl, text syntax.Node) bool {
	for isUnpacking(text.Parent()) {
		text = text.Parent()
	}
	if !text.Parent().Is("comparison_operator", "argument_list") {
		return false
	}
	return slices.ContainsFunc([]syntax.Node{text.Previous(), text.Next()}, func(other syntax.Node) bool {
		name := lastName(other)
		return isAttribute(other) && (isDefinition(d) && (name == "__name__" || name == "__qualname__") || name == "name" && isMember(d) && q.isVariant(d))
	})
}

// isSettingOf covers "ordering = ['name']" and "@validates('name')" in a class
// whose base or decorator, from elsewhere, may read them.
func (q query) isSettingOf(class *binder.Decl, value syntax.Node, isList bool) bool {
	inDecorator := value.Enclosing("decorator").Exists()
	if !inDecorator && !enclosingScope(value).Is("class_definition") {
		return false
	}
	for outer := value.Enclosing("class_definition"); outer.Exists(); outer = outer.Enclosing("class_definition") {
		holder := declOf(outer)
		isForeign := slices.ContainsFunc(q.classOf(holder).ancestors, func(a *binder.Type) bool {
			return a.Form != binder.Instance || !q.isOurs(a.Decl.Node) && !isEmbedded(a.Decl.Node)
		})
		if q.derives(holder, class) && (inDecorator || isForeign) || isForeign && isList && len(namesIn(outer, class.Name)) > 0 {
			return true
		}
	}
	return false
}

// flowsToReflection follows a value a few steps, through variables, loops and
// parameters, to the name argument of getattr or its like.
func (q query) flowsToReflection(value syntax.Node, d *binder.Decl) bool {
	seen := []syntax.Node{value}
	for i := 0; i < len(seen) && i < 100; i++ {
		n := seen[i]
		if call := callOf(n); isReflectiveArgument(n) {
			receiver := binder.CutType
			if isReflective(call) {
				receiver = q.receiverOf(positional(call, 0))
			}
			if q.mayHave(receiver, d, shape{exact: true}) || isGlobal(d) && isUnknown(receiver) && q.mayHoldModule(n.Root(), d) {
				return true
			}
		}
		for _, next := range q.nextHolders(n) {
			if !slices.Contains(seen, next) {
				seen = append(seen, next)
			}
		}
	}
	return false
}

func (q query) nextHolders(n syntax.Node) (next []syntax.Node) {
	usesOf := func(name, scope syntax.Node) {
		for _, use := range namesIn(scope, lastName(name)) {
			next = append(next, expressionOf(use))
		}
	}
	switch parent := n.Parent(); {
	case n.FieldName() == "right" && parent.Is("assignment", "for_statement", "for_in_clause"):
		for target := range parent.Field("left").Walk(isUnpacking) {
			if scope := enclosingScope(target); target.Is("identifier") && !scope.Is("class_definition") {
				usesOf(target, scope)
			} else if lastName(target) != "" {
				usesOf(target, target.Root())
			}
		}
	case n.FieldName() == "value" && parent.Is("default_parameter", "typed_default_parameter"):
		usesOf(parent.Child(0), parent.Parent().Parent())
	case n.FieldName() == "value" && parent.Is("subscript"), isUnpacking(parent), parent.Is("conditional_expression", "boolean_operator"):
		next = append(next, parent)
	case n.FieldName() == "object" && isCallee(parent):
		next = append(next, parent.Parent())
	case callOf(n).Exists():
		for _, callee := range q.typeOf(callOf(n).Field("function")).Alternatives() {
			if callee.Form == binder.Static {
				callee = q.memberType(q.instantiate(callee), q.instantiate(callee), "__init__")
			}
			if callee.Form == binder.Function && q.isOurs(callee.Node) {
				s, _ := pair(callee, callee.Node, q.argumentsAt(callOf(n)))
				for i, p := range parametersOf(callee.Node) {
					if slices.Contains(s.values[i], argument{node: n}) {
						usesOf(p.name, callee.Node)
					}
				}
			}
		}
	}
	return next
}

// isNamedByDecorator covers @click.argument("path") and @validate("size").
func (q query) isNamedByDecorator(d *binder.Decl, text syntax.Node) bool {
	decorator := text.Enclosing("decorator")
	return d.Kind == provider.Parameter && decorator.Parent().Field("definition") == d.Scope &&
		!strings.HasPrefix(q.origin(calleeOrSelf(decorator.Child(0))), "pytest.")
}

// endsInContainer reports whether a dotted prefix ends in the name of d's module or class.
func endsInContainer(prefix string, d *binder.Decl) bool {
	prefix = "." + strings.TrimRight(prefix, ".:")
	switch {
	case isMember(d):
		return strings.HasSuffix(prefix, "."+ownerOf(d).Name)
	case isGlobal(d):
		dirs := strings.Split(d.Node.Path(), "/")
		dirs[len(dirs)-1] = modules.Name(d.Node.Path())
		return slices.ContainsFunc(dirs, func(name string) bool { return strings.HasSuffix(prefix, "."+name) })
	}
	return false
}

// isExpectedOutput reports whether a string is compared with something.
func isExpectedOutput(text syntax.Node) bool {
	return text.Enclosing("comparison_operator").Exists() || strings.HasPrefix(lastName(text.Enclosing("call").Field("function")), "assert")
}

// isShownByRepr reports whether a repr spells d's name as a string does: Point(...) or x=1.
func (q query) isShownByRepr(d *binder.Decl, after string) bool {
	if d.Kind != provider.Struct {
		return strings.HasPrefix(after, "=") && isMember(d) && q.callableOf(d) != nil
	}
	return (strings.HasPrefix(after, "(") || strings.HasPrefix(after, " object")) && (after[0] == ' ' || q.isRecord(d) || q.readsOwnName(d))
}

// readsOwnName reports whether a class or one of its ancestors makes data of a __name__.
func (q query) readsOwnName(class *binder.Decl) bool {
	return slices.ContainsFunc(q.lineage(binder.InstanceOf(class)), func(owner *binder.Type) bool {
		return owner.Form == binder.Instance && strings.Contains(owner.Decl.Node.Text(), "__name__")
	})
}
