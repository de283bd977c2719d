// Package provider defines what a language implements for Tenon, and the
// immutable [Snapshot] of files that it answers from.
//
// The contract speaks of meaning, not of syntax trees. Its one rule: when a
// provider cannot prove what a name refers to, it says [Uncertain]. A matching
// spelling is never evidence.
//
// Paths use forward slashes and are relative to the snapshot's root, except
// those of dependencies outside it. Offsets count bytes.
package provider

import "context"

// A Provider is one language.
type Provider interface {
	// Name identifies the language, in lower case.
	Name() string
	// Owns reports whether the file at path is source of this language.
	Owns(path string) bool
	// Analyze must be cheap: an Analysis does its work on demand.
	Analyze(*Snapshot) Analysis
}

// An Analysis answers questions about one snapshot. It is safe for concurrent
// use, gives the same answer to the same question, and reads files only
// through the snapshot, which records them as a plan's evidence.
//
// Further abilities, such as [Renamer], are found by type assertion.
type Analysis interface {
	// Symbols lists the declarations whose names match the query, locals and
	// parameters included, in source order.
	Symbols(context.Context, Query) ([]Symbol, error)

	// References lists the occurrences that match the query, in source order.
	// A query by name accounts for every place that [File.Find] gives, comments
	// and strings included; a place that no reference covers counts as uncertain.
	References(context.Context, Query) ([]Reference, error)

	// Family describes the given declarations, which share a name, and those
	// that must change with them. Declarations that one reference binds to
	// together need not be added: the caller joins them and asks again.
	Family(context.Context, []SymbolID) (*Family, error)

	// Problems lists the file's syntax errors and, for a query by name, the rules
	// of the language that occurrences of that name break. A plan is refused for
	// a problem that it adds, so messages must not depend on names or positions.
	Problems(context.Context, Query) ([]Problem, error)
}

// A Query selects occurrences in one file.
type Query struct {
	Path string
	// Span, unless zero, keeps the occurrences that overlap it.
	Span Span
	// Name, unless empty, keeps the occurrences of that name.
	Name string
	// About names the declarations that the caller cares about. An occurrence of
	// unknown binding that cannot be one of them may be reported as [Unrelated]:
	// whatever x is, x.size is not a local variable.
	About []SymbolID
}

// A Family is a set of declarations that share one name and change together:
// overloads, overrides, implementations, merged and conditional declarations.
type Family struct {
	Members []Symbol
	// Scope is where the members can be named. Nil means every file that the
	// provider owns, and a zero span means the whole file.
	Scope []Location
	// Fixed, unless empty, says why the name cannot change: the family has a
	// member outside the repository, or the language prescribes the name.
	Fixed string
	// Hazards are signs of a use that no reference stands for.
	Hazards []Hazard
}

// A Hazard is evidence of a use that never spells the name, or spells it in a
// file that the provider does not own.
type Hazard struct {
	Location
	Doubt  Doubt
	Reason string
}

// A Problem is a place where source breaks its language's rules.
type Problem struct {
	Span
	Message string
}

// A Renamer is an [Analysis] whose symbols can be renamed.
type Renamer interface {
	// Rename checks the new name and gives what changes beside the references.
	Rename(context.Context, RenameQuery) (*Renaming, error)
}

// A RenameQuery asks about giving a family a new name.
type RenameQuery struct {
	Members []Symbol
	// NewName is the text that the user wants in the source.
	NewName string
}

// A Renaming is a language's part of a rename.
type Renaming struct {
	// Invalid, unless empty, says why the members cannot have the new name.
	Invalid string
	// Name is the new name as queries know it, where that is not its text:
	// "type" for Rust's r#type.
	Name string
	// Edits change other names that are derived from this one.
	Edits []Edit
	// Moves rename the files that are named after the symbol.
	Moves []Move
	// Hazards are those that come with this particular new name.
	Hazards []Hazard
}
