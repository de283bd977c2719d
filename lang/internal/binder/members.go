package binder

import (
	"cmp"
	"slices"

	"github.com/tenon-refactor/tenon/provider"
)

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

// FindInOrder returns the members of the first type along a lineage that has some of its own.
func FindInOrder(lineage []*Type, ownMembers func(*Type) []*Decl) (found Found) {
	for _, owner := range lineage {
		switch owner.Form {
		case Unknown:
			found.Unknown = cmp.Or(found.Unknown, owner.Text, "it cannot be inferred")
		case Foreign:
			found.Foreign = cmp.Or(found.Foreign, owner.Text, "a type outside the repository")
		default:
			for _, d := range ownMembers(owner) {
				found.Members = append(found.Members, Member{d, owner})
			}
			if len(found.Members) > 0 {
				return found
			}
		}
	}
	return found
}
