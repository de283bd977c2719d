package rust

import (
	"slices"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/provider"
)

// lexical returns what a lone name means at a node. Only an expression sees
// locals, so the caller asks for those by adding their space.
func (r resolver) lexical(at node, name string, space binder.Space) meaning {
	if space == macros {
		if decls := r.macroAbove(at, name); len(decls) > 0 {
			return meaning{decls: decls}
		}
	}
	w := walk{resolver: r, name: name, space: space, use: useOf(at)}
	w.author, w.written = author(placeOf(at))
	if m := w.outwards(at); m.exists() {
		return m
	}
	if m := r.prelude(at, name, space&^locals); len(m.decls) > 0 {
		return m
	} else if space == macros && w.author != nil && spellsAttribute(w.author.definition, "local_inner_macros") {
		return r.within(modulesMeaning(r.cratesOf(w.author.definition)), name, macros, at)
	} else if m.exists() {
		return m
	}
	return w.guess
}

// A walk looks for a name in the scopes around a node.
type walk struct {
	resolver
	name  string
	space binder.Space
	// use is the declaration that the name starts a path of, if any.
	use node
	// author and written are the name's hygiene.
	author  *expansion
	written place
	// variants are locals that a cfg may leave out, so that the search goes on.
	variants []*decl
	// guess is what a glob or a macro that cannot be seen into may give.
	guess meaning
}

func (w *walk) outwards(at node) meaning {
	for inner, outer := at, up(at); outer.Exists(); inner, outer = outer, up(outer) {
		if outer.File() != inner.File() {
			if m := w.leave(expansionOf(inner)); m.exists() {
				return m
			}
			at = outer
		}
		if !opensScope(outer) {
			continue
		}
		if m := w.inScope(outer, inner, at); m.exists() {
			return m
		}
		if isModule(outer) {
			break
		}
	}
	return meaning{decls: w.variants}
}

// leave steps out of an expansion. A name from the macro's body sees the locals
// around the definition, and none around the call.
func (w *walk) leave(e *expansion) meaning {
	if e != w.author || w.space&(locals|labels) == 0 {
		return meaning{}
	}
	w.author, w.written = author(w.written)
	if e.call == e.definition || !e.definition.Is("macro_definition") {
		return meaning{}
	}
	there := *w
	there.space &= locals | labels
	w.space &^= locals | labels
	return there.outwards(e.definition)
}

func (w *walk) inScope(scope, inner, at node) meaning {
	if w.space&(locals|labels) != 0 && inner.FieldName() != "alternative" {
		if m := w.local(scope, at); m.exists() {
			return m
		}
	}
	space := w.space &^ (locals | labels)
	switch {
	case space == 0:
		return meaning{}
	case !scope.Is("block") && !isModule(scope):
		if scope.Is("declaration_list", "enum_variant_list") {
			return meaning{}
		}
		return meaning{decls: scopes.Of(scope).Named(w.name, space)}
	case space == lifetimes, toppedBy(scope) != nil && isStatement(toppedBy(scope).call) && toppedBy(scope).call.Is("macro_invocation"):
		return meaning{} // a macro's items belong to the list around its call
	case toppedBy(scope) != nil && listOf(toppedBy(scope).call).Parent().Is("impl_item", "trait_item"):
		return meaning{}
	}
	m := w.inItems(scope, space)
	if m.exists() {
		m.decls = append(slices.Clip(m.decls), w.variants...)
	}
	return m
}

func (w *walk) inItems(list node, space binder.Space) meaning {
	if !isModule(list) && !hasItems(list) {
		return meaning{}
	}
	if w.use.Exists() {
		if m := w.named(list, w.name, space, nil, w.use); m.exists() {
			return m
		}
	}
	// A glob may not hide a crate from a use path, so the globs need not be resolved.
	// These three are crates only where they are declared so.
	if w.use.Exists() && space == types && isModule(list) && w.name != "alloc" && w.name != "test" && w.name != "proc_macro" {
		if m := w.crateNamed(list, w.name); m.exists() {
			return m
		}
	}
	m := w.inList(list, w.name, space, moduleOf(list))
	if len(m.decls) == 0 && !w.named(list, w.name, space, nil, w.use).exists() {
		w.guess = w.guess.join(m)
		return meaning{}
	}
	if w.guess.unknown != "" || w.guess.foreign != "" && !isStdPath(w.guess.foreign) {
		m.unknown = "a glob import in an inner block may hide it"
	}
	return m
}

func hasItems(block node) bool {
	return slices.ContainsFunc(scopes.Of(block).Decls, func(d *decl) bool { return d.Space&(locals|labels) == 0 })
}

// local returns the latest binding in a scope that is visible at a node.
func (w *walk) local(scope, at node) meaning {
	bindings := w.bindingsIn(scope, at.Start())
	for len(bindings) > 0 {
		last := bindings[len(bindings)-1]
		first := slices.IndexFunc(bindings, func(b binding) bool { return b.from == last.from })
		for _, b := range bindings[first:] {
			w.variants = append(w.variants, b.decl)
		}
		if holder := patternHolder(last.decl.Node); !hasAttribute(holder, "cfg") {
			return meaning{decls: w.variants}
		}
		bindings = bindings[:first]
	}
	return meaning{}
}

// A binding is a local and the offset in its scope from which it is visible.
type binding struct {
	decl *decl
	from int
}

func (w *walk) bindingsIn(scope node, before int) (found []binding) {
	s := scopes.Of(scope)
	for _, d := range s.Named(w.name, w.space&(locals|labels)) {
		if by, _ := author(placeOf(d.Ident)); d.From <= before && by == w.author && w.isBinding(d) {
			found = append(found, binding{d, d.From})
		}
	}
	if w.space&locals == 0 {
		return found
	}
	// A macro can bind a name that it is given, as a statement or as a pattern.
	for _, call := range s.Named(callName, locals|markers) {
		from := call.From
		if call.Space == markers {
			from = call.Node.End()
		}
		if from > before || !spells(call.Node.ChildOfKind("token_tree"), w.name) {
			continue
		}
		for _, e := range w.expand(call.Node) {
			inner := e.top
			if call.Space == locals {
				inner = inner.Root()
			}
			if emitted := w.bindingsIn(inner, inner.Root().End()); len(emitted) > 0 {
				for _, b := range emitted {
					if b.from == emitted[len(emitted)-1].from {
						found = append(found, binding{b.decl, from})
					}
				}
			}
		}
	}
	slices.SortStableFunc(found, func(a, b binding) int { return a.from - b.from })
	return found
}

// patternHolder returns the let, parameter, arm or other construct that a pattern belongs to.
func patternHolder(n node) node {
	for n.Is("shorthand_field_identifier", "field_pattern") || isPattern(n) {
		n = up(n)
	}
	return n
}

// isBinding reports whether a lone name in a pattern makes a local.
func (r resolver) isBinding(d *decl) bool {
	return d.Space != locals || !r.constantAt(d.Ident).exists()
}

// constantAt returns the constant, unit struct or variant that a lone name in a
// pattern matches against. Where that cannot be seen, capitals decide.
func (r resolver) constantAt(ident node) meaning {
	if ident.Is("shorthand_field_identifier") || ident.Parent().Is("ref_pattern", "mut_pattern") {
		return meaning{}
	}
	m := r.segment(ident, values)
	plain := r.unalias(m, values)
	if len(plain.decls) == 0 && isCapitalized(nameOf(ident)) && (!m.guessed || !isIrrefutable(ident)) {
		return m
	}
	if len(plain.decls) == 0 || plain.decls[0].Kind == provider.Function {
		return meaning{}
	}
	return m
}

func isIrrefutable(pattern node) bool {
	return patternHolder(pattern).Is("let_declaration", "parameter", "closure_parameters", "for_expression")
}

// valueAt returns what a name or a path in an expression means.
func (r resolver) valueAt(name node) meaning {
	if wholePath(name).Is("identifier") && !name.Parent().Is("range_pattern", "tuple_struct_pattern") {
		return r.segment(name, values|locals)
	}
	return r.segment(name, values)
}
