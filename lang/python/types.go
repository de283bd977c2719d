package python

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/lang/internal/syntax"
)

// Python's own forms of type. None is [binder.Never].
const (
	// superForm is super() in the class Decl.
	superForm = binder.OwnForms + iota
	// partialForm is functools.partial of Args[0].
	partialForm
	// classOfForm is type[T], with the type variable T in Args[0].
	classOfForm
	// wrappedForm passes its arguments to the function Args[0], but has a result of its own.
	wrappedForm
	// pendingForm stands for the type that is being worked out for Node, where it
	// depends on itself. Args holds the expressions that have been applied to it.
	pendingForm
)

// The marks that a type's Text may carry.
const (
	// isSelf marks a method's receiver, which may be of any subclass.
	isSelf = "self"
	// isBound marks a method that has its receiver, in Args[0].
	isBound = "bound"
	// isInstance ends the name of a foreign class, for one of its values.
	isInstance = "()"
)

// A typeKey names one memoised type.
type typeKey struct {
	node syntax.Node
	// aspect tells apart the types that belong to one node.
	aspect string
}

func isUnknown(typ *binder.Type) bool { return typ.Form == binder.Unknown || typ.Form == pendingForm }

func hasUnknown(typ *binder.Type) bool {
	return slices.ContainsFunc(typ.Alternatives(), func(t *binder.Type) bool { return t.Form == binder.Unknown })
}

// unknownLike returns the unknown type of something derived from an unknown or foreign value.
func unknownLike(typ *binder.Type) *binder.Type {
	switch typ.Form {
	case binder.Unknown:
		return typ
	case pendingForm:
		return binder.CutType
	case binder.Foreign:
		return binder.UnknownType("it comes from %s, whose declaration is not at hand", typ.Text)
	}
	return binder.UnknownType("it cannot be inferred")
}

// isVague reports whether any part of a type is unknown.
func isVague(typ *binder.Type) bool {
	return isUnknown(typ) || typ.Form != binder.Function && slices.ContainsFunc(typ.Args, isVague)
}

// plain returns a type without the mark of a receiver, for a value that leaves its method.
func plain(typ *binder.Type) *binder.Type {
	return typ.Map(func(typ *binder.Type) *binder.Type {
		if typ.Text != isSelf || typ.Form == superForm {
			return typ
		}
		result := *typ
		result.Text = ""
		return &result
	})
}

func withForm(typ *binder.Type, form binder.Form) *binder.Type {
	result := *typ
	result.Form = form
	return &result
}

func foreign(name string) *binder.Type { return &binder.Type{Form: binder.Foreign, Text: name} }

// looksLikeClass follows the convention that only classes are named in CamelCase.
func looksLikeClass(dotted string) bool {
	name := dotted[strings.LastIndexByte(dotted, '.')+1:]
	first, _ := utf8.DecodeRuneInString(name)
	return unicode.IsUpper(first) && strings.ToUpper(name) != name && !strings.HasSuffix(name, isInstance)
}

// standard returns a class of an embedded module.
func (q query) standard(module, name string) *binder.Decl {
	return scopeOf(q.standardStub(module)).Named(name, lexical)[0]
}

// builtinType returns a value of a built-in class.
func (q query) builtinType(name string, args ...*binder.Type) *binder.Type {
	if !q.standardStub("builtins").Exists() {
		return binder.CutType // the question was cancelled
	}
	return binder.InstanceOf(q.standard("builtins", name), args...)
}

// typingType returns a value of one of typing's abstract classes.
func (q query) typingType(name string, args ...*binder.Type) *binder.Type {
	if !q.standardStub("typing").Exists() {
		return binder.CutType
	}
	return binder.InstanceOf(q.standard("typing", name), args...)
}

// isStandard reports whether a type is the embedded class of that name, or a value of it.
func isStandard(typ *binder.Type, names ...string) bool {
	return (typ.Form == binder.Instance || typ.Form == binder.Static) && slices.Contains(names, typ.Decl.Name) && isEmbedded(typ.Decl.Node)
}

// asInstance gives tuples and bounded type variables a class to look members up in.
func (q query) asInstance(typ *binder.Type) *binder.Type {
	switch typ.Form {
	case binder.Tuple:
		return q.builtinType("tuple", binder.UnionOf(typ.Args...))
	case binder.Parameter:
		return q.boundOf(typ.Decl)
	}
	return typ
}

// instantiate returns the values of a class that is used as a type.
func (q query) instantiate(class *binder.Type) *binder.Type {
	return class.Map(func(class *binder.Type) *binder.Type {
		switch {
		case class.Form == classOfForm:
			return class.Arg(0)
		case class.Form == binder.Static:
			return withForm(class, binder.Instance)
		case class.Form == binder.Foreign && !strings.HasSuffix(class.Text, isInstance):
			return foreign(class.Text + isInstance)
		}
		return unknownLike(class)
	})
}

// classOfValue returns type(x).
func (q query) classOfValue(value *binder.Type) *binder.Type {
	return value.Map(func(value *binder.Type) *binder.Type {
		switch value.Form {
		case binder.Instance:
			return withForm(value, binder.Static)
		case binder.Parameter:
			return &binder.Type{Form: classOfForm, Args: []*binder.Type{value}}
		case binder.Foreign:
			return foreign(strings.TrimSuffix(value.Text, isInstance))
		case binder.Tuple:
			return withForm(q.asInstance(value), binder.Static)
		}
		return unknownLike(value)
	})
}

// concrete replaces type variables, as values and as classes, with their bounds.
func (q query) concrete(typ *binder.Type) *binder.Type {
	return typ.Map(func(typ *binder.Type) *binder.Type {
		if typ.Form == classOfForm {
			return q.classOfValue(typ.Arg(0).Map(q.asInstance))
		}
		return q.asInstance(typ)
	})
}
