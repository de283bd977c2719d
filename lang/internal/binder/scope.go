package binder

import (
	"slices"

	"github.com/tenon-refactor/tenon/lang/internal/syntax"
	"github.com/tenon-refactor/tenon/provider"
)

// A Space is a set of a language's namespaces, such as types and values.
type Space uint8

// AnySpace matches every namespace.
const AnySpace Space = 0xFF

// A Decl is one declaration of a name. It depends on its own file alone. Two
// values may stand for one declaration, so compare them by ID.
type Decl struct {
	Name  string
	Kind  provider.Kind
	Space Space
	// Ident is the name, or the string or comment that holds it. It is none for a
	// module that its file declares by existing.
	Ident syntax.Node
	// Offset is where the name starts.
	Offset int
	// Node is the syntax that declares it, and the file's root for such a module.
	Node syntax.Node
	// Scope is the node that it is declared in.
	Scope syntax.Node
	// From is the offset from which it is visible, where order matters.
	From int
	// Traits holds flags of the language's own.
	Traits uint32
}

// NewDecl returns the declaration that node makes of the name ident.
func NewDecl(ident, node syntax.Node, kind provider.Kind, space Space) *Decl {
	return &Decl{Name: ident.Text(), Kind: kind, Space: space, Ident: ident, Offset: ident.Start(), Node: node}
}

// FileDecl returns the module that the file with the given root is.
func FileDecl(root syntax.Node, name string) *Decl {
	return &Decl{Name: name, Kind: provider.Module, Space: AnySpace, Offset: provider.WholeFile, Node: root}
}

// ID identifies the declaration.
func (d *Decl) ID() provider.SymbolID {
	return provider.SymbolID{Path: d.Node.Path(), Offset: d.Offset}
}

// Same reports whether d and other are one declaration, or both nil.
func (d *Decl) Same(other *Decl) bool {
	return d == other || d != nil && other != nil && d.Offset == other.Offset && d.Node.File() == other.Node.File()
}

// In reports whether d is among decls.
func (d *Decl) In(decls []*Decl) bool { return slices.ContainsFunc(decls, d.Same) }

// Merge returns the declarations of all the lists, each once. It changes none of them.
func Merge(lists ...[]*Decl) []*Decl {
	total := 0
	for _, list := range lists {
		total += len(list)
	}
	if total > maxUnindexed {
		var set DeclSet
		for _, list := range lists {
			for _, d := range list {
				set.Add(d)
			}
		}
		return set.Decls
	}
	var merged []*Decl
	for _, list := range lists {
		for _, d := range list {
			if !d.In(merged) {
				merged = append(merged, d)
			}
		}
	}
	return merged
}

// maxUnindexed is the longest list in which comparing each with each is faster than a map.
const maxUnindexed = 32

// A DeclSet collects declarations, each once. The zero value is ready for use.
type DeclSet struct {
	// Decls are in the order in which they were added.
	Decls []*Decl
	seen  map[declPlace]bool
}

type declPlace struct {
	file   *provider.File
	offset int
}

// Add reports whether d is new to the set.
func (s *DeclSet) Add(d *Decl) bool {
	var at declPlace
	if d != nil {
		at = declPlace{d.Node.File(), d.Offset}
	}
	if s.seen[at] {
		return false
	}
	if s.seen == nil {
		s.seen = map[declPlace]bool{}
	}
	s.seen[at], s.Decls = true, append(s.Decls, d)
	return true
}

// A Scope is the declarations that one node holds: those of a block or a
// module, or the members of a type.
type Scope struct {
	Node   syntax.Node
	Decls  []*Decl
	byName map[string][]*Decl
}

// Add declares d in the scope. Only [Scopes.Declare] may call it.
func (s *Scope) Add(d *Decl) *Decl {
	if s.byName == nil {
		s.byName = map[string][]*Decl{}
	}
	d.Scope = s.Node
	s.Decls = append(s.Decls, d)
	s.byName[d.Name] = append(s.byName[d.Name], d)
	return d
}

// Named returns the scope's declarations of a name in any of the spaces, in the
// order in which they were added.
func (s *Scope) Named(name string, space Space) []*Decl {
	all := s.byName[name]
	outside := func(d *Decl) bool { return d.Space&space == 0 }
	if slices.ContainsFunc(all, outside) {
		return slices.DeleteFunc(slices.Clone(all), outside)
	}
	return slices.Clip(all)
}

// Scopes builds the table of a scope when it is first needed, and keeps it with
// the file. Only the scopes around a hit are ever built.
type Scopes struct {
	// Declare adds what the scope's node declares, looking at no other file.
	Declare func(*Scope)
	tables  syntax.Note[*Scope]
}

// Of returns the scope that a node opens.
func (s *Scopes) Of(node syntax.Node) *Scope {
	return s.tables.Of(node, func() *Scope {
		scope := &Scope{Node: node}
		s.Declare(scope)
		return scope
	})
}
