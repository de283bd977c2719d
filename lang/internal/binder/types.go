package binder

import (
	"fmt"
	"slices"

	"github.com/tenon-refactor/tenon/lang/internal/syntax"
)

// A Form is the shape of a type. The zero value is the cautious one.
type Form uint8

// The forms that languages share.
const (
	// Unknown could be anything. Text says why.
	Unknown Form = iota
	// Foreign is a type from outside the repository, described by Text, whose
	// declaration is not at hand. Its members are not ours, but their values may
	// be, as a container's are.
	Foreign
	// Instance is a value of the type that Decl declares, with type arguments Args.
	Instance
	// Static is the thing that Decl declares, used as a value: a class, an enum.
	Static
	// Structure is a type that Node spells out member by member, read under Env.
	Structure
	// Function has the signature that Node gives, read under Env. With no Node,
	// Args holds the types of the parameters, then that of the result.
	Function
	// Parameter is the type parameter Decl, not yet substituted.
	Parameter
	// Union is any one of Args. Build it with [UnionOf].
	Union
	// Intersection is all of Args at once.
	Intersection
	// Tuple has one element of each of Args.
	Tuple
	// Literal is the one value that Text spells.
	Literal
	// Module is the namespace of Decl.
	Module
	// Never has no value that has members of its own to rename: null, None, a call
	// that does not return. A union drops it.
	Never
	// OwnForms is the first of the forms that a language may define for itself.
	OwnForms
)

// A Type is what is known of a value. It never changes once it is built.
type Type struct {
	Form Form
	Decl *Decl
	Node syntax.Node
	Args []*Type
	Env  Env
	Text string
}

// Types that carry no detail.
var (
	NeverType = &Type{Form: Never}
	// CutType is the usual cut for a [Memo] of types.
	CutType = &Type{Text: "its type depends on itself"}
)

// maxTypeDepth bounds the nesting that substitution and comparison follow.
const maxTypeDepth = 40

// UnknownType returns an unknown type with a reason, such as "x has no annotation".
func UnknownType(format string, args ...any) *Type { return &Type{Text: fmt.Sprintf(format, args...)} }

// InstanceOf returns a value of the declared type.
func InstanceOf(d *Decl, args ...*Type) *Type { return &Type{Form: Instance, Decl: d, Args: args} }

// Arg returns a type argument, which is unknown if it was left out.
func (t *Type) Arg(i int) *Type {
	if i < 0 || i >= len(t.Args) {
		return UnknownType("a type argument is not given")
	}
	return t.Args[i]
}

// Alternatives returns the members of a union, none for never, or else t alone.
func (t *Type) Alternatives() []*Type {
	switch t.Form {
	case Union:
		return slices.Clip(t.Args)
	case Never:
		return nil
	default:
		return []*Type{t}
	}
}

// Map applies f to each alternative and unites the results.
func (t *Type) Map(f func(*Type) *Type) *Type {
	var results []*Type
	for _, alternative := range t.Alternatives() {
		results = append(results, f(alternative))
	}
	return UnionOf(results...)
}

// UnionOf unites types, dropping repeats. An unknown alternative stays beside
// the known ones, so that doubt is never lost.
func UnionOf(types ...*Type) *Type {
	var alternatives []*Type
	for _, t := range types {
		for _, alternative := range t.Alternatives() {
			if !slices.ContainsFunc(alternatives, alternative.Equal) {
				alternatives = append(alternatives, alternative)
			}
		}
	}
	switch len(alternatives) {
	case 0:
		return NeverType
	case 1:
		return alternatives[0]
	}
	return &Type{Form: Union, Args: alternatives}
}

// Equal reports whether two types are built alike. Unknown types are all equal,
// and very large ones are equal only to themselves.
func (t *Type) Equal(other *Type) bool {
	allowance := 1000
	return t.equal(other, &allowance)
}

func (t *Type) equal(other *Type, allowance *int) bool {
	if t == other || t.Form == Unknown && other.Form == Unknown {
		return true
	}
	*allowance--
	return *allowance > 0 && t.Form == other.Form && t.Text == other.Text && t.Node == other.Node && t.Decl.Same(other.Decl) &&
		slices.EqualFunc(t.Args, other.Args, func(a, b *Type) bool { return a.equal(b, allowance) }) &&
		slices.EqualFunc(t.Env, other.Env, func(a, b Argument) bool { return a.Param.Same(b.Param) && a.Type.equal(b.Type, allowance) })
}
