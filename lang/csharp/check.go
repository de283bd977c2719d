package csharp

import (
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/provider"
)

func (r *rules) Check(t *binder.Task, site binder.Site) []provider.Problem {
	q := query{t, r}
	if !site.IsName || site.Node.InError() {
		return nil
	}
	message := ""
	if d := declAt(site.Node); d != nil {
		message = q.checkDeclaration(d)
	} else if n := wholeName(site.Node); n.FieldName() == "function" && !isNameofCall(n.Parent()) {
		if c := q.callAt(n.Parent()); c.choices == nil && !c.isOpen && len(c.callee.group) > 0 && isOurs(c.callee.group[0].decl) {
			message = "no overload takes these arguments"
		}
	}
	if message == "" {
		return nil
	}
	return []provider.Problem{{Span: site.Span, Message: message}}
}

func (q query) checkDeclaration(d *binder.Decl) string {
	owner := q.ownerOf(d)
	switch {
	case d.Space == localSpace && hidesLocal(d):
		return "a scope around this one declares the same name"
	case d.Space == localSpace && d.Name == "field" && d.Ident.Enclosing("property_declaration").Exists():
		return "field is a keyword in a property"
	case d.Space == typeParameterSpace && declOf(d.Scope) != nil && declOf(d.Scope).Name == d.Name && isTypeDeclaration(d.Scope):
		return "a type parameter has the name of its type"
	case d.Space == topSpace && d.Kind == provider.Alias:
		if q.inNamespace(namespaceOf(d.Node), name{text: d.Name, at: d.Ident}).isFound() {
			return "an alias has the name of something in its namespace"
		}
	case d.Space == topSpace:
		if q.declaresNamespace(fullName(d)) {
			return "a type has the name of a namespace"
		}
	case d.Space != memberSpace || owner == nil:
	case owner.Name == d.Name && owner.Kind != provider.Enum && (owner.Kind != provider.Trait || isStatic(d)):
		return "a member has the name of its type"
	case q.membersOf(owner, d.Name, typeParameterSpace) != nil:
		return "a member has the name of a type parameter"
	case owner.Node.Is("record_declaration") && (d.Name == "Clone" || d.Kind != provider.Method && hasWord("Deconstruct EqualityContract Equals GetHashCode PrintMembers ToString", d.Name) && !has(d, "virtual", "override")):
		return "a record has a member of this name already"
	case q.clashesWithAccessor(d, owner):
		return "a method has the name that the compiler gives an accessor"
	case has(d, "override"):
	default:
		return q.checkHiding(d, owner)
	}
	return ""
}

func (q query) clashesWithAccessor(d, owner *binder.Decl) bool {
	return slices.ContainsFunc([]string{"get_", "set_", "add_", "remove_"}, func(prefix string) bool {
		property, isAccessor := strings.CutPrefix(d.Name, prefix)
		return isAccessor && property != "" && q.membersOf(owner, property, memberSpace) != nil || q.membersOf(owner, prefix+d.Name, memberSpace) != nil
	})
}

// checkHiding finds a member that hides an inherited one without saying so.
func (q query) checkHiding(d, owner *binder.Decl) string {
	if has(d, "new") || isPositional(d) {
		return ""
	}
	for _, base := range q.searchOrder(q.selfType(owner))[1:] {
		if base.Form != binder.Instance {
			continue
		}
		for _, other := range q.membersOf(base.Decl, d.Name, memberSpace) {
			isOverload := d.Kind == provider.Method && other.Kind == provider.Method &&
				!slices.ContainsFunc(q.matching(q.asCandidate(d), base), func(c candidate) bool { return c.decl == other })
			if accessOf(other) != private && !isOverload && (!isTypeDeclaration(d.Node) || arityOf(d) == arityOf(other)) {
				return "a member hides one that its type inherits"
			}
		}
	}
	return ""
}

// hidesLocal reports whether a local has the name of another in a scope around it, in the same function.
func hidesLocal(d *binder.Decl) bool {
	if declaredIn(d.Scope, d.Name, typeParameterSpace) != nil {
		return true
	}
	if isFunction(d.Scope) || isTypeDeclaration(d.Scope) {
		return false
	}
	for outer := range d.Scope.Ancestors() {
		isValue := d.Name == "value" && outer.Is("accessor_declaration") && !outer.HasToken("get")
		if isValue || !isTypeDeclaration(outer) && declaredIn(outer, d.Name, localSpace|typeParameterSpace) != nil {
			return true
		}
		if isFunction(outer) || isTypeDeclaration(outer) {
			break
		}
	}
	return false
}
