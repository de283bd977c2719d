package binder

import (
	"cmp"
	"slices"

	"github.com/tenon-refactor/tenon/provider"
)

// A Hierarchy is how a language's types hold and inherit members.
type Hierarchy interface {
	// OwnMembers returns the members of that name which a type declares itself.
	OwnMembers(t *Task, typ *Type, name string) []*Decl
	// Supertypes returns the types that a type inherits members from directly,
	// with its own arguments substituted. One that cannot be resolved is unknown.
	Supertypes(t *Task, typ *Type) []*Type
}

// A Member is a declaration and the type that it was found in.
type Member struct {
	Decl  *Decl
	Owner *Type
}

// Found is the result of looking for a member. It is proven unless Unknown is set.
type Found struct {
	Members []Member
	// Foreign describes a type outside the repository that has or may have the member.
	Foreign string
	// Unknown is the reason that some type which may have the member is not known.
	Unknown string
}

// Decls returns the declarations of the members.
func (f Found) Decls() []*Decl {
	decls := make([]*Decl, len(f.Members))
	for i, member := range f.Members {
		decls[i] = member.Decl
	}
	return Merge(decls)
}

// Join returns what either search found.
func (f Found) Join(other Found) Found {
	return Found{slices.Concat(f.Members, other.Members), cmp.Or(f.Foreign, other.Foreign), cmp.Or(f.Unknown, other.Unknown)}
}

// Use returns what a member access means, given what was found on its receiver.
func (f Found) Use(site Site, role provider.Role) Use {
	switch {
	case f.Unknown != "":
		return site.Doubts(role, provider.UnknownReceiver, "the receiver's type is not known: %s", f.Unknown)
	case len(f.Members) > 0:
		use := site.Binds(role, f.Decls()...)
		use.External = f.Foreign
		return use
	case f.Foreign != "":
		return site.External(role, f.Foreign)
	}
	return site.Doubts(role, provider.UnknownReceiver, "the receiver's type declares no %s", site.Name)
}

// FindMember looks for a name on a value: in each alternative of a union, and
// there in the nearest type that declares it.
func FindMember(t *Task, h Hierarchy, typ *Type, name string) (found Found) {
	for _, alternative := range typ.Alternatives() {
		found = found.Join(findInLineage(t, h, Lineage(t, h, alternative), name, true))
	}
	return found
}

// FindInherited returns every member of that name in a type's ancestors: those
// that a member of the type itself would override or implement.
func FindInherited(t *Task, h Hierarchy, typ *Type, name string) Found {
	return findInLineage(t, h, Lineage(t, h, typ)[1:], name, false)
}

// FindInOrder returns the first member of that name along a lineage which the
// language has ordered itself.
func FindInOrder(t *Task, h Hierarchy, lineage []*Type, name string) Found {
	return findInLineage(t, h, lineage, name, true)
}

func findInLineage(t *Task, h Hierarchy, lineage []*Type, name string, nearestOnly bool) (found Found) {
	for _, owner := range lineage {
		switch owner.Form {
		case Unknown:
			found.Unknown = cmp.Or(found.Unknown, owner.Text, "it cannot be inferred")
		case Foreign:
			found.Foreign = cmp.Or(found.Foreign, owner.Text, "a type outside the repository")
		default:
			for _, d := range h.OwnMembers(t, owner, name) {
				found.Members = append(found.Members, Member{d, owner})
			}
			if nearestOnly && len(found.Members) > 0 {
				return found
			}
		}
	}
	return found
}

// Lineage returns a type and then its ancestors, depth first, each once.
func Lineage(t *Task, h Hierarchy, typ *Type) []*Type {
	var lineage []*Type
	var visit func(*Type)
	visit = func(typ *Type) {
		repeated := slices.ContainsFunc(lineage, func(seen *Type) bool {
			return seen.Equal(typ) || typ.Form == Instance && seen.Form == Instance && seen.Decl.Same(typ.Decl)
		})
		if repeated {
			return
		}
		lineage = append(lineage, typ)
		if typ.Form == Unknown || typ.Form == Foreign || !t.Enter() {
			return
		}
		defer t.Leave()
		for _, super := range h.Supertypes(t, typ) {
			visit(super)
		}
	}
	visit(typ)
	return lineage
}
