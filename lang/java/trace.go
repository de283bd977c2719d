package java

import (
	"bytes"
	"context"
	"slices"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/lang/internal/syntax"
	"github.com/tenon-refactor/tenon/lang/internal/xslices"
	"github.com/tenon-refactor/tenon/provider"
)

// Trace implements [provider.Tracer]. Java has no aliases, but a constructor is called,
// a functional method implemented and an element called value set without their names.
func (a *analysis) Trace(ctx context.Context, members []provider.Symbol, _ []provider.Occurrence) (*provider.Trail, error) {
	q, trail := query{a.NewTask(ctx), a.rules}, &provider.Trail{}
	decls, err := q.DeclsOf(xslices.Map(members, func(s provider.Symbol) provider.SymbolID { return s.ID }))
	for _, d := range decls {
		switch {
		case isConstructor(d):
			trail.Uses = append(trail.Uses, q.unnamedCalls(d)...)
		case d.Node.Is("annotation_type_element_declaration") && d.Name == "value":
			for _, edit := range q.spellOutValue(declOf(ownerOf(d)), d.Name) {
				trail.Uses = append(trail.Uses, useOf(d, edit.Location, provider.Write, ""))
			}
		case d.Space == methods && isAbstract(d) && isInterface(ownerOf(d)):
			trail.Uses = append(trail.Uses, q.implementations(d)...)
		}
	}
	return trail, err
}

// useOf returns a use that is proven unless there is a reason to doubt it.
func useOf(d *binder.Decl, at provider.Location, role provider.Role, reason string) provider.Occurrence {
	use := provider.Reference{Span: at.Span, Name: d.Name, Role: role, Binding: provider.Bound, Symbols: []provider.SymbolID{d.ID()}}
	if reason != "" {
		use.Binding, use.Symbols, use.Doubt, use.Reason = provider.Uncertain, nil, provider.Unproven, reason
	}
	return provider.Occurrence{Path: at.Path, Reference: use}
}

func (q query) unnamedCalls(constructor *binder.Decl) (uses []provider.Occurrence) {
	for _, call := range q.constructorCalls(ownerOf(constructor)) {
		if c := q.fork().choiceOf(call); !call.Is("object_creation_expression", "method_reference") && constructor.In(c.decls()) {
			uses = append(uses, useOf(constructor, calleeOf(call).Location(), provider.Call, c.reason))
		}
	}
	return uses
}

// calleeOf returns the word that stands for a call.
func calleeOf(call syntax.Node) syntax.Node {
	switch call.Kind() {
	case "object_creation_expression":
		return lastName(call.Field("type"))
	case "explicit_constructor_invocation":
		return call.Field("constructor")
	case "method_reference":
		return lastName(call.Child(0))
	}
	return call.Field("name")
}

// delegations returns how a class's constructors call others: this(…), super(…), or
// else the constructor or the class itself, for the call that Java adds.
func delegations(class syntax.Node) (calls []syntax.Node) {
	own := ownMembersOfSpace(class, constructors)
	for _, d := range own {
		if explicit := d.Node.Field("body").ChildOfKind("explicit_constructor_invocation"); explicit.Exists() {
			calls = append(calls, explicit)
		} else if class.Is("class_declaration") {
			calls = append(calls, d.Node)
		}
	}
	if own == nil && class.Is("class_declaration") {
		calls = append(calls, class)
	}
	return append(calls, xslices.Filter(membersOf(class), func(n syntax.Node) bool { return n.Is("enum_constant") })...)
}

// constructorCalls returns all that calls a constructor of a class.
func (q query) constructorCalls(class syntax.Node) (calls []syntax.Node) {
	d := declOf(class)
	for _, from := range append([]*binder.Decl{d}, q.heirsOf(class)...) {
		calls = append(calls, xslices.Filter(delegations(from.Node), func(call syntax.Node) bool { return d.Same(q.fork().constructed(call).Decl) })...)
	}
	for _, root := range q.Holding(d.Name) {
		for site := range q.Sites(root, d.Name) {
			call := wholeName(site.Node).Parent()
			creates := call.Is("object_creation_expression", "method_reference") && call.HasToken("new") && calleeOf(call) == site.Node
			if creates && d.In(q.fork().meaningOf(site.Node).decls) {
				calls = append(calls, call)
			}
		}
	}
	return calls
}

// implementations returns the lambdas and method references that stand for a method, or may.
func (q query) implementations(d *binder.Decl) (uses []provider.Occurrence) {
	if function := q.functionOf(q.selfType(ownerOf(d))); function == nil {
		return nil
	}
	files := xslices.Filter(q.filesHolding("", isSource), func(f *provider.File) bool {
		return bytes.Contains(f.Bytes(), []byte("->")) || bytes.Contains(f.Bytes(), []byte("::"))
	})
	for _, root := range q.SyntaxOfAll(xslices.Map(files, (*provider.File).Path)) {
		for n := range root.Walk(nil) {
			if !isFunction(n) || n.Is("lambda_expression") && len(parametersOf(n)) != len(parametersOf(d.Node)) {
				continue
			}
			if sure, may := q.fork().standsFor(n, d); sure {
				uses = append(uses, useOf(d, arrowOf(n).Location(), provider.Implements, ""))
			} else if may {
				uses = append(uses, useOf(d, arrowOf(n).Location(), provider.Implements, "the type of this function is not known, so it may implement "+d.Name))
			}
		}
	}
	return uses
}

func (q query) standsFor(function syntax.Node, d *binder.Decl) (sure, may bool) {
	if m := q.implemented(function); m != nil {
		return m.decl.Same(d), false
	}
	if list := function.Parent(); list.Is("argument_list") {
		c := q.choiceOf(list.Parent())
		if c.foreign != nil {
			return false, q.mayCarryOurs(c.foreign) || function.File().Find(declOf(ownerOf(d)).Name) != nil
		} else if c.methods != nil {
			return false, slices.ContainsFunc(c.methods, func(m *method) bool {
				param := q.parameterAt(list.Parent(), m, function.Position())
				return param.Form == binder.Unknown || q.isSubclass(param, declOf(ownerOf(d)))
			})
		}
	}
	target := q.targetOf(function)
	return false, target == nil || target.Form == binder.Unknown
}

func arrowOf(function syntax.Node) syntax.Node {
	return xslices.First(xslices.Filter(slices.Collect(function.Parts()), func(part syntax.Node) bool { return part.Is("->", "::") }))
}
