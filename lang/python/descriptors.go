package python

import (
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/lang/internal/syntax"
	"github.com/tenon-refactor/tenon/lang/python/internal/modules"
)

// throughDescriptor returns what reading a class attribute with that value gives.
func (q query) throughDescriptor(value, self *binder.Type) *binder.Type {
	switch {
	case value.Form == binder.Function && value.Node.Exists() && value.Text != isBound && self.Form != binder.Static:
		return bound(value, self)
	case value.Form == binder.Instance && len(q.findMember(value, "__get__").Members) > 0:
		if self.Form == binder.Static {
			return value
		}
		return q.callMethod(value, "__get__", argument{typ: self}, argument{typ: q.classOfValue(self)})
	case self.Form != binder.Static && mayBeForeignDescriptor(value):
		return unknownLike(value) // a field of an ORM, say, whose value is another of our classes
	}
	return value
}

// mayConvert reports whether code runs when a.b or a[0] is assigned, so that it may read as another value.
func (q query) mayConvert(target syntax.Node) bool {
	return slices.ContainsFunc(q.concrete(q.typeOf(target.Child(0))).Alternatives(), func(holder *binder.Type) bool {
		if holder.Form != binder.Instance {
			return target.Is("subscript")
		} else if target.Is("subscript") {
			return q.hasOwnMember(holder.Decl, "__setitem__") || q.hasOwnMember(holder.Decl, "__getitem__") || len(q.findMember(holder, "__getitem__").Members) == 0
		}
		members := q.findMember(holder, lastName(target)).Members
		return q.hasOwnMember(holder.Decl, "__setattr__") || slices.ContainsFunc(members, func(m binder.Member) bool {
			return isDefinition(m.Decl) || m.Decl.Space != onInstance && slices.ContainsFunc(q.fieldType(m.Owner.Decl, m.Decl.Name).Alternatives(), q.mayBeSetter)
		})
	})
}

// mayBeSetter reports whether a class attribute with that value may take over assignments.
func (q query) mayBeSetter(value *binder.Type) bool {
	return value.Form == binder.Instance && len(q.findMember(value, "__set__").Members) > 0 || mayBeForeignDescriptor(value) || q.inheritsUnreadGetter(value)
}

func mayBeForeignDescriptor(value *binder.Type) bool {
	class, isValue := strings.CutSuffix(value.Text, isInstance)
	return value.Form == binder.Foreign && isValue &&
		(!modules.IsStandard(value.Text) || strings.HasSuffix(class, "property") || class == "types.DynamicClassAttribute")
}

// inheritsUnreadGetter reports whether an instance may get its __get__ from a package that is not installed.
func (q query) inheritsUnreadGetter(value *binder.Type) bool {
	return value.Form == binder.Instance && len(q.findMember(value, "__get__").Members) == 0 && slices.ContainsFunc(q.lineage(value), func(base *binder.Type) bool {
		return base.Form == binder.Foreign && !modules.IsStandard(base.Text)
	})
}
