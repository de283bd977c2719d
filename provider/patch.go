package provider

import "context"

// A Patch is a language's part of an operation: the text that it writes. The
// engine applies it in memory, removes the imports that it leaves unused and the
// blank lines that it leaves doubled, and proves the result.
type Patch struct {
	// Objection, unless nil, declines the operation.
	Objection *Objection

	Splices []Splice
	// Moves are those that the operation implies, beside any that it asked for.
	Moves   []Move
	Deletes []string

	// Accounted holds where the occurrences start, of those that [Finder.Uses] gave,
	// which the patch adapts or which need no change. The engine lists the others.
	Accounted []Location
	// Hazards are places that the patch could not adapt.
	Hazards []Hazard
	// Effects are expressions that may have side effects, and that the patch drops
	// or evaluates in another order.
	Effects []Location
	// Recheck holds files in which names that no splice spells may change their
	// meaning, as when a glob import is rewritten. All their names are proven again.
	Recheck []string
	// CyclesAreSafe says that an import cycle which the patch brings in does no harm.
	CyclesAreSafe bool
}

// A Splice replaces a span with parts. A splice may lie within a part that another
// copies, and then applies to the copy; one within other replaced text is dropped.
// Deletions may overlap. A splice in a file that does not exist creates it.
type Splice struct {
	Location
	Parts []Part
}

// A Part is new text, or else a copy of existing text, whose declarations and
// references keep their identity. Line ends become those of the file.
type Part struct {
	Text string
	Copy Location
}

// Replace returns the splice that puts text at a place. With no text it deletes,
// and at an empty span it inserts.
func Replace(at Location, text string) Splice {
	if text == "" {
		return Splice{Location: at}
	}
	return Splice{at, []Part{{Text: text}}}
}

// An Objection is a provider's reason to decline an operation.
type Objection struct {
	Kind   ObjectionKind
	Reason string
	// Places are those to blame, if any.
	Places []Location
}

// An ObjectionKind decides the status of the refusal.
type ObjectionKind uint8

// The kinds of objection.
const (
	// Blocked: something that is not ours to change is in the way.
	Blocked ObjectionKind = iota
	// Conflicting: the result would be wrong at the places.
	Conflicting
	// WrongTarget: the operation does not apply to this kind of symbol.
	WrongTarget
	// BadRequest: an argument is not valid in this language.
	BadRequest
	// NothingToDo: the code is as asked already.
	NothingToDo
	// Unsupported: the provider cannot do it.
	Unsupported
)

// An Occurrence is a reference and the file that it is in.
type Occurrence struct {
	Path string
	Reference
}

// Location returns where the occurrence is.
func (o Occurrence) Location() Location { return Location{o.Path, o.Span} }

// A Finder is the engine's search, lent to a provider for one operation.
type Finder interface {
	// Uses finds a family, and its occurrences under any spelling. Whatever it finds
	// uncertain is listed in the plan, unless the patch accounts for it.
	Uses(context.Context, []SymbolID) (*Usage, error)
}

// Usage is all that is known to use a family.
type Usage struct {
	Family
	// External, unless empty, describes a member outside the repository.
	External string
	// Aliases are the declarations that give it another name.
	Aliases []Symbol
	// Bound holds the occurrences that mean a member or an alias, their own
	// declarations and imports included; Uncertain holds those that may.
	Bound, Uncertain []Occurrence
}
