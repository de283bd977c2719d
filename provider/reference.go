package provider

// A Reference is one occurrence of a name and what it means.
//
// A declaration's own name is a reference too. It binds to itself and to every
// declaration that it merges with, overrides or clashes with, which is how a
// plan that creates a duplicate or an override is caught.
//
// An occurrence with two meanings gives two references with one span, the one
// that a user would point at first: in JavaScript, {size} reads a variable and
// names a property.
type Reference struct {
	Span
	Name    string
	Role    Role
	Binding Binding
	// Symbols are the repository's declarations of Name that a bound reference
	// means. An import that keeps the name binds to what it imports, as do its
	// uses; an import under another name declares an [Alias].
	Symbols []SymbolID
	// External describes a declaration outside the repository that a bound
	// reference means, instead of Symbols or beside them.
	External string
	// Doubt and Reason explain an uncertain reference, so that a reader can
	// settle it.
	Doubt  Doubt
	Reason string
	// Rewrite is set where a new name cannot simply replace the span.
	Rewrite *Rewrite
}

// A Binding says how much is known of a reference. The zero value is the
// cautious one.
type Binding uint8

const (
	// Uncertain references are listed, and never edited.
	Uncertain Binding = iota
	// Bound references are proven to mean their Symbols or their External.
	Bound
	// Unrelated occurrences are not names, or are proven to be none of the
	// declarations that the query is about.
	Unrelated
)

// A Role is what an occurrence does with its name.
type Role uint8

// The roles. Read is any use that has no more exact role.
const (
	Read Role = iota
	Write
	Call
	Declaration
	Import
	Extends
	Implements
	// Mention is a word in a comment or in a string of prose. One that is bound, such
	// as a link in a doc comment, is renamed, but is no dependency.
	Mention
)

// A Doubt is the kind of an uncertain reference or a hazard.
type Doubt string

// The doubts that languages share.
const (
	Unproven         Doubt = "UNPROVEN_OCCURRENCE"
	UnknownReceiver  Doubt = "UNKNOWN_RECEIVER"
	UnresolvedImport Doubt = "UNRESOLVED_IMPORT"
	UnresolvedSuper  Doubt = "UNRESOLVED_SUPERTYPE"
	InMacro          Doubt = "MACRO"
	InParseError     Doubt = "PARSE_ERROR"
	OverBudget       Doubt = "BUDGET_EXCEEDED"
	Unreadable       Doubt = "SOURCE_UNAVAILABLE"
	EmbeddedSource   Doubt = "EMBEDDED_SOURCE"
	Reflection       Doubt = "REFLECTIVE_STRING"
	ComputedAccess   Doubt = "COMPUTED_ACCESS"
	ImplicitProtocol Doubt = "IMPLICIT_PROTOCOL"
	Serialized       Doubt = "SERIALIZED_NAME"
	UsedAsValue      Doubt = "USED_AS_VALUE"
	ValueRequired    Doubt = "VALUE_REQUIRED"
	SpreadArgument   Doubt = "SPREAD_ARGUMENT"
	UnparsedCall     Doubt = "CALL_UNPARSED"
	ImportCycle      Doubt = "IMPORT_CYCLE"
	BrokenReference  Doubt = "BROKEN_REFERENCE"
)

// A Rewrite says how to rename one meaning of a shorthand and keep the other.
// Span, which covers the reference, becomes Prefix, the new name and Suffix:
//
//	{size}  →  {size: limit}    Prefix "size: "
type Rewrite struct {
	Span
	Prefix, Suffix string
}
