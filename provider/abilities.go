package provider

import "context"

// A Tracer is an [Analysis] of a language in which a symbol can travel under
// other spellings. Every operation but rename follows them.
type Tracer interface {
	// Trace takes declarations and the occurrences of their name that mean them. It
	// is asked again for each alias that it returns.
	Trace(ctx context.Context, members []Symbol, uses []Occurrence) (*Trail, error)
}

// A Trail is where a symbol goes without its name.
type Trail struct {
	// Aliases stand for it: b in "import {a as b}", or the name that an importer
	// gives to a default export.
	Aliases []Symbol
	// Uses mean it, or if uncertain may mean it, with no declared name: the
	// "default" in "export {default} from" and in "lib.default()".
	Uses []Occurrence
}

// A Satisfier is an [Analysis] of a language in which a type implements an interface
// by having its methods, so that no declaration binds to what it implements.
type Satisfier interface {
	// Implementers returns the methods that are proven to implement an interface's method.
	Implementers(ctx context.Context, method SymbolID) ([]SymbolID, error)
}

// A Lexer is an [Analysis] that tells code from the rest.
type Lexer interface {
	// Trivia returns the comments and the text of strings, with their delimiters,
	// in order. An interpolation is code. It works on a fragment of a file too.
	Trivia(ctx context.Context, path string) ([]Trivia, error)
}

// Trivia is text that is not code.
type Trivia struct {
	Span
	IsComment bool
}

// An Editor is an [Analysis] whose declarations can be replaced and removed.
type Editor interface {
	// Extent returns nil for what has no text of its own, such as a parameter.
	Extent(context.Context, SymbolID) (*Extent, error)
	// Remove deletes declarations, with their comments and attributes and with what
	// cannot stand without them, such as the methods of a type. It keeps the syntax
	// whole, and leaves imports and other uses alone.
	Remove(context.Context, RemoveQuery) (*Patch, error)
}

// An Extent is the layout of a declaration:
//
//	/// Comments     ┐
//	#[Attributes]    │ Group
//	pub fn Span() {} ┘
type Extent struct {
	// Span runs from the first modifier or keyword through any terminator. Where one
	// statement declares several names, it is this one's part alone.
	Span
	// Attributes and Comments are where those start, or else where the next part does.
	Attributes, Comments int
	// Group is what new text must go before or after: the whole statement with its
	// comments, and with the overloads that must stay beside it.
	Group Span
	// AttributeMark is how an attribute or a decorator begins.
	AttributeMark string
	// Acts reports whether the declaration may matter even if nothing names it: an
	// initialiser with side effects, a decorator that registers it, an entry point.
	Acts bool
}

// A RemoveQuery lists what to remove, in any files of the language.
type RemoveQuery struct {
	Symbols []SymbolID
	// Routes lose their registration, and with it an inline handler.
	Routes []Route
}

// An Importer is an [Analysis] of a language with imports.
type Importer interface {
	// Imports lists the files and modules that a file loads, re-exports included.
	Imports(ctx context.Context, path string) ([]ImportEdge, error)
	// UnusedImports lists the imported names that nothing is known to use, here or
	// through this file. It leaves out those that are there for another reason, such
	// as side effects or re-export.
	UnusedImports(ctx context.Context, path string) ([]UnusedImport, error)
	// RemoveImports removes the entries in which the spans lie. Each is that of an
	// unused import, or of any reference in the file that has the role [Import].
	RemoveImports(ctx context.Context, path string, names []Span) (*Patch, error)
}

// An ImportEdge is one module that a file loads.
type ImportEdge struct {
	// Span is the specifier.
	Span
	// Targets are the repository's files that it loads; none if it is external.
	Targets []string
	// Broken is true where it must lead into the repository, but leads nowhere.
	Broken bool
	// Deferred imports take no part in a cycle: they are of types only, or lazy.
	Deferred bool
	// Declares is true where it only makes the target part of the program, and so goes with it.
	Declares bool
}

// An UnusedImport is a name that an import binds.
type UnusedImport struct {
	Span
	Name string
	// Reason, unless empty, says why it is not proven unused. It is then kept.
	Reason string
	// Illegal is true where the file does not compile while it stays.
	Illegal bool
}

// A SignatureChanger is an [Analysis] whose functions can change their parameters.
type SignatureChanger interface {
	// ChangeSignature adapts every declaration of the family, and every call.
	ChangeSignature(context.Context, SignatureQuery) (*SignaturePatch, error)
}

// A SignatureQuery asks for one change to the parameters of what the user
// selected: a function, a method, a constructor, or a class for its constructor.
type SignatureQuery struct {
	Target []SymbolID
	Change SignatureChange
	Finder Finder
}

// A SignatureChange has exactly one field set. Positions count from 0, and do not
// count a receiver such as self or this, nor markers such as Python's / and *.
type SignatureChange struct {
	Add *NewParameter
	// Remove is the position of the parameter to remove.
	Remove *int
	// Order holds every present position, in the new order.
	Order []int
}

// A NewParameter is described in source text.
type NewParameter struct {
	Name string
	// Type is ignored where parameters have none. Where they must have one, empty
	// means that of the parameter before it.
	Type string
	// Default, in a language that has defaults, lets calls stay as they are.
	Default string
	// Value is what existing calls pass. With neither, the calls are listed.
	Value string
	// Position, if nil, is the last that the language allows before a variadic one.
	Position *int
}

// A SignaturePatch is a patch, and what it did.
type SignaturePatch struct {
	Patch
	// Removed is the name of the parameter that went.
	Removed string
	Calls   []ChangedCall
}

// A ChangedCall is a call whose arguments change, located at its callee's name.
type ChangedCall struct {
	Location
	// Added and Removed are the text of the argument.
	Added, Removed string
}

// A FileMover is an [Analysis] whose imports can follow files that move.
type FileMover interface {
	// MoveFiles adapts the language's files, at their present paths, to the moves.
	// Those may be of any files: data that is imported, or a whole folder.
	MoveFiles(context.Context, MoveFilesQuery) (*Patch, error)
}

// A MoveFilesQuery describes the move of a file or a folder.
type MoveFilesQuery struct {
	// Request is the file or folder, and Moves each file.
	Request Move
	Moves   []Move
	Finder  Finder
}

// A SymbolMover is an [Analysis] whose declarations can move between files.
type SymbolMover interface {
	// MoveSymbols copies the declarations, with their comments, into the file, and
	// deletes them where they were. It adds the imports that they need, widens
	// visibility where it must, and retargets their users.
	MoveSymbols(context.Context, MoveSymbolsQuery) (*Patch, error)
}

// A MoveSymbolsQuery asks for declarations of one file to move to another.
type MoveSymbolsQuery struct {
	// Symbols are in source order.
	Symbols []Symbol
	// To may not exist yet.
	To     string
	Finder Finder
}

// A Router is an [Analysis] that knows the language's web frameworks.
type Router interface {
	// Routes lists the endpoints that a file registers. It is asked of every file, so
	// it should pass over most of them by their text.
	Routes(ctx context.Context, path string) ([]Route, error)
}

// A Route is one method on one path.
type Route struct {
	// Location is the registration: a call, a decorator or an attribute.
	Location
	// Method is in upper case, or "ANY".
	Method string
	// Prefix is what a group or a mount puts before the path, where that is known.
	Prefix string
	// Literal is the path as written, without quotes or a method.
	Literal Span
	// Handlers are the declarations that serve it, unless it is served inline.
	Handlers []SymbolID
}
