package binder

import (
	"fmt"
	"slices"

	"github.com/tenon-refactor/tenon/lang/internal/syntax"
	"github.com/tenon-refactor/tenon/provider"
)

// A Site is one occurrence of a name.
type Site struct {
	// Node is the innermost node at the occurrence: the name itself, or the
	// string, comment or keyword that the word is in.
	Node syntax.Node
	Span provider.Span
	Name string
	// IsName reports whether Node is a name by [Rules.NameOf].
	IsName bool
	// About holds the declarations that the caller cares about, if it said.
	About []*Decl
}

// A Use is one meaning of a site. The driver fills in the reference's symbols
// from Decls, and counts those outside the repository as external.
type Use struct {
	provider.Reference
	Decls []*Decl
}

func (s Site) use(role provider.Role, binding provider.Binding) Use {
	return Use{Reference: provider.Reference{Span: s.Span, Name: s.Name, Role: role, Binding: binding}}
}

// Binds returns the use that is proven to mean decls. With none it is uncertain.
func (s Site) Binds(role provider.Role, decls ...*Decl) Use {
	if len(decls) == 0 {
		return s.Doubts(role, provider.Unproven, "no declaration of %s was found", s.Name)
	}
	use := s.use(role, provider.Bound)
	use.Decls = decls
	return use
}

// External returns the use that is proven to mean something outside the
// repository, such as "a built-in".
func (s Site) External(role provider.Role, what string) Use {
	use := s.use(role, provider.Bound)
	use.External = what
	return use
}

// Doubts returns an uncertain use, with a reason that a reader can act on.
func (s Site) Doubts(role provider.Role, doubt provider.Doubt, format string, args ...any) Use {
	use := s.use(role, provider.Uncertain)
	use.Doubt, use.Reason = doubt, fmt.Sprintf(format, args...)
	return use
}

// Mention returns the use of a word in a comment or in prose.
func (s Site) Mention() Use { return s.use(provider.Mention, provider.Unrelated) }

// Unrelated returns the use of a word that is not a name, such as a keyword.
func (s Site) Unrelated() Use { return s.use(provider.Read, provider.Unrelated) }

// Unless makes an uncertain use unrelated if could is false for every
// declaration that the caller cares about.
func (s Site) Unless(use Use, could func(*Decl) bool) Use {
	if use.Binding == provider.Uncertain && len(s.About) > 0 && !slices.ContainsFunc(s.About, could) {
		use.Binding = provider.Unrelated
	}
	return use
}

// Shorthand returns the use with a rewrite that keeps its site's other meaning.
func (u Use) Shorthand(span provider.Span, prefix, suffix string) Use {
	u.Rewrite = &provider.Rewrite{Span: span, Prefix: prefix, Suffix: suffix}
	return u
}
