package provider

// A Span is the bytes of a file from Start up to, but not including, End.
type Span struct{ Start, End int }

// IsZero reports whether s is the zero Span, which in a query or a scope
// stands for the whole file.
func (s Span) IsZero() bool { return s == Span{} }

// Contains reports whether all of inner lies in s.
func (s Span) Contains(inner Span) bool { return s.Start <= inner.Start && inner.End <= s.End }

// Overlaps reports whether s and other share a byte.
func (s Span) Overlaps(other Span) bool { return s.Start < other.End && other.Start < s.End }

// A Location is a span of one file.
type Location struct {
	Path string
	Span
}

// A SymbolID identifies a declaration by where its name starts.
type SymbolID struct {
	Path   string
	Offset int
}

// WholeFile is the offset of a module that its file declares by existing.
const WholeFile = -1

// A Symbol is one declaration.
type Symbol struct {
	ID   SymbolID
	Name string
	Kind Kind
	// Container is the dotted names of the declarations around this one, and
	// empty at the top of a file. A method's container is its type.
	Container string
	// Extent is the whole declaration, without the comments before it.
	Extent Span
	// Exported reports whether another file may name the symbol.
	Exported bool
	// Local is true for what a function or a block declares for its own use.
	Local bool
	// HoldsFunction is true for a variable, a constant or a field that is declared
	// with a function as its value.
	HoldsFunction bool
	// Constructs is true for a method that runs when its type is called or created.
	Constructs bool
	// StandsFor holds what an imported name means, where its extent does not name
	// that: a default export, say.
	StandsFor []SymbolID
}

// A Kind is a sort of declaration. Its text is part of a symbol's public id.
type Kind string

// The kinds that languages share. A class is a Struct and an interface a Trait.
const (
	Function      Kind = "function"
	Method        Kind = "method"
	Struct        Kind = "struct"
	Trait         Kind = "trait"
	Enum          Kind = "enum"
	Variant       Kind = "variant"
	TypeAlias     Kind = "type_alias"
	Constant      Kind = "constant"
	Variable      Kind = "variable"
	Field         Kind = "field"
	Module        Kind = "module"
	Macro         Kind = "macro"
	Parameter     Kind = "parameter"
	TypeParameter Kind = "type_parameter"
	Label         Kind = "label"
	// Alias is a name that an import or export gives to something declared
	// under another name.
	Alias Kind = "alias"
)
