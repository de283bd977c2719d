package rust

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/lang/rust/internal/macro"
	"github.com/tenon-refactor/tenon/provider"
)

// A meaning is what a name refers to. The zero value is that nothing was found.
type meaning struct {
	decls []*decl
	// foreign is the path of something whose source is not at hand.
	foreign string
	// unknown says why the name may mean something else, or anything.
	unknown string
	// guessed is set where foreign is only what a glob or a module out of sight may hold.
	guessed bool
}

func (m meaning) exists() bool { return len(m.decls) > 0 || m.foreign != "" || m.unknown != "" }

func (m meaning) join(other meaning) meaning {
	return meaning{
		decls:   binder.Merge(m.decls, other.decls),
		foreign: cmp.Or(m.foreign, other.foreign),
		unknown: cmp.Or(m.unknown, other.unknown),
		guessed: m.guessed || other.guessed,
	}
}

// firm drops the guesses of globs and macros where a declaration was found: had
// they given the name too, the code would not compile.
func (m meaning) firm() meaning {
	if len(m.decls) > 0 {
		return meaning{decls: m.decls}
	}
	return m
}

type nameKey struct {
	scope node
	name  string
	space binder.Space
	// from is the module that asks.
	from node
}

type nameMemos struct {
	segments, listed binder.Memo[nameKey, meaning]
}

// qualifierOf returns the path before a segment: a::b for c in a::b::c and in
// use a::b::{c}. A segment after a leading :: has none, and is global.
func qualifierOf(segment node) (qualifier node, global bool) {
	for n := segment; ; n = n.Parent() {
		switch parent := n.Parent(); {
		case parent.Is("scoped_identifier", "scoped_type_identifier", "scoped_use_list") && n.FieldName() != "path":
			if qualifier = parent.Field("path"); qualifier.Exists() {
				return qualifier, false
			}
			return node{}, true
		case !parent.Is("scoped_identifier", "scoped_use_list", "use_list", "use_as_clause", "use_wildcard"):
			return node{}, false
		}
	}
}

// path returns the type or module that a path names, seeing through aliases.
func (r resolver) path(n node) meaning {
	return r.unalias(r.segment(lastSegment(n), types), types)
}

// segment returns what a path means up to one of its segments, in one namespace.
func (r resolver) segment(n node, space binder.Space) meaning {
	return r.segments.Get(r.Task, nameKey{scope: n, space: space}, meaning{}, func() meaning {
		qualifier, global := qualifierOf(n)
		name := nameOf(n)
		switch {
		case n.Is("crate", "self", "super"):
			return r.keywordSegment(n, qualifier, space)
		case name == "" || name == macro.Placeholder:
			return meaning{unknown: "it depends on the arguments of a macro"}
		case qualifier.Exists():
			return r.qualified(qualifier, n, space)
		case global || (useOf(n).Exists() || n.Enclosing("visibility_modifier").Exists()) && r.editionAt(n) == "2015":
			return r.fromRoot(n, space)
		}
		return r.lexical(n, name, space)
	})
}

func (r resolver) editionAt(n node) string {
	if n = written(n).in; isStd(n) {
		return "2021"
	}
	return r.packageOf(n).Edition()
}

func (r resolver) keywordSegment(n, qualifier node, space binder.Space) meaning {
	if space != types {
		return meaning{}
	}
	base := modulesMeaning([]node{moduleOf(n)})
	if qualifier.Exists() {
		base = r.segment(lastSegment(qualifier), types)
	}
	var modules []node
	switch n.Kind() {
	case "self":
		return base
	case "super":
		for _, d := range base.decls {
			for _, body := range r.bodiesOf(d.Node) {
				modules = append(modules, r.parentsOf(body)...)
			}
		}
	default:
		if p := written(n); p.offset > 0 && p.in.File().Bytes()[p.offset-1] == '$' {
			n = p.in
		}
		if !r.isOrphan(n) {
			modules = r.cratesOf(n)
		}
	}
	if len(modules) == 0 {
		return meaning{unknown: "no mod line of a known crate loads this file"}
	}
	return modulesMeaning(modules)
}

// fromRoot resolves ::name, and the start of a use path in the edition of 2015.
func (r resolver) fromRoot(n node, space binder.Space) (m meaning) {
	if r.editionAt(n) == "2015" {
		for _, root := range r.cratesOf(n) {
			m = m.join(r.named(root, nameOf(n), space, nil, useOf(n)))
		}
		if !m.exists() && space == types {
			m = r.externCrate(n, nameOf(n))
		}
		if !m.exists() {
			m = r.within(modulesMeaning(r.cratesOf(n)), nameOf(n), space, n)
		}
		if m.exists() || space != macros {
			return m
		}
		return r.lexical(n, nameOf(n), space)
	}
	return r.prelude(n, nameOf(n), space)
}

func (r resolver) qualified(qualifier, n node, space binder.Space) meaning {
	name := nameOf(n)
	if !qualifier.Is("bracketed_type") && qualifier.Text() != "Self" {
		owner := r.path(qualifier)
		isNamespace := slices.ContainsFunc(owner.decls, func(d *decl) bool { return d.Kind == provider.Module })
		isForeignModule := len(owner.decls) == 0 && !isCapitalized(nameOf(lastSegment(qualifier)))
		switch {
		case !owner.exists():
			return meaning{unknown: qualifier.Text() + " was not found"}
		case isNamespace || isForeignModule || owner.unknown != "" || useOf(n).Exists():
			m := r.within(owner, name, space, n)
			// The module std::str and the type str share their paths.
			if len(m.decls) > 0 || !isPrimitive(qualifier.Text()) || useOf(n).Exists() {
				return m
			}
		}
	}
	if space == macros {
		return meaning{}
	}
	return r.associated(n, space).meaning()
}

// within returns what a name means in the modules or enums that owner stands for.
func (r resolver) within(owner meaning, name string, space binder.Space, at node) meaning {
	m := meaning{unknown: owner.unknown}
	if owner.foreign != "" {
		m.foreign = owner.foreign + "::" + name
	}
	for _, d := range owner.decls {
		lists := r.listsOf(d)
		if len(lists) == 0 && d.Kind == provider.Module && r.isOurs(d) {
			m.unknown = "the file of the module " + d.Name + " was not found"
		}
		var found meaning
		for _, list := range lists {
			found = found.join(r.inList(list, name, space, moduleOf(at)))
		}
		if len(found.decls) == 0 && !r.isOurs(d) && found.foreign == "" && space != macros || found.unknown != "" && !r.isOurs(d) {
			found = r.undescribed(d, name) // std is described only in part
		}
		m = m.join(found)
	}
	return m
}

// undescribed stands for an item of a module outside the repository that was not found there.
func (r resolver) undescribed(module *decl, name string) meaning {
	crate := "std"
	if module.Node.Path() == stdKnown {
		crate = module.Name
	} else if !isStd(module.Node) {
		crate = r.packageOf(module.Node).LibraryName()
	}
	return meaning{foreign: crate + "::" + name, guessed: true}
}

// listsOf returns where the items of a module or the variants of an enum are.
func (r resolver) listsOf(d *decl) []node {
	switch d.Kind {
	case provider.Module:
		return r.bodiesOf(d.Node)
	case provider.Enum:
		return []node{d.Node.Field("body")}
	}
	return nil
}

// inList returns what a module or a block gives a name, as seen from a module.
func (r resolver) inList(list node, name string, space binder.Space, from node) meaning {
	return r.listed.Get(r.Task, nameKey{list, name, space, from}, meaning{}, func() meaning {
		return r.throughGlobs(list, name, space, []node{from}, map[node]bool{})
	})
}

// maxForeignGlobs is how many modules of a dependency are searched for one name.
// Crates of bindings re-export hundreds, and what is not found is simply foreign.
const maxForeignGlobs = 6

// throughGlobs looks in a list and then in what it imports with *. A name travels
// only as far as every module on the way, in askers, can see it.
func (r resolver) throughGlobs(list node, name string, space binder.Space, askers []node, seen map[node]bool) meaning {
	if seen[list] || len(seen) >= maxForeignGlobs && !r.Listed(host(list).Path()) && !isStd(list) && !r.Listed(host(askers[len(askers)-1]).Path()) {
		return meaning{}
	}
	if !r.Enter() {
		return meaning{}
	}
	defer r.Leave()
	seen[list] = true
	own := r.named(list, name, space, askers, node{})
	entries := r.entries(list, name, space)
	shadowed := own.exists() || slices.ContainsFunc(entries.decls, func(d *decl) bool {
		return d.Kind != imported && d.Kind != provider.Alias && d.Kind != provider.Macro
	})
	// use other::parse may import a module, and leave the function parse to a glob.
	mayBeModule := space == values && len(own.decls) == 0 && own.foreign != "" && !isCapitalized(name)
	if shadowed && !mayBeModule && !allConditional(entries.decls) {
		return own
	}
	// Where a cfg leaves out the only entry, a glob takes its place.
	mayBeAbsent := len(entries.decls) == 1 && hasAttribute(itemOf(entries.decls[0]), "cfg")
	var globbed meaning
	for _, glob := range r.entries(list, globName, markers).decls {
		if !r.allSee(askers, glob) || shadowed && !mayBeModule && !mayBeAbsent && !hasAttribute(useOf(glob.Node), "cfg") && !isExpanded(glob.Node) {
			continue
		}
		source := r.globSource(glob.Node)
		globbed.unknown = cmp.Or(globbed.unknown, source.unknown)
		if source.foreign != "" && (isCapitalized(name) || !isCapitalized(lastName(source.foreign))) {
			globbed.foreign, globbed.guessed = source.foreign+"::"+name, true
		}
		for _, d := range source.decls {
			for _, inner := range r.listsOf(d) {
				found := r.throughGlobs(inner, name, space, append(slices.Clip(askers), moduleOf(list)), seen)
				if !r.isOurs(d) && (found.unknown != "" || !found.exists() && d.Kind == provider.Module && (isStd(inner) || len(seen) >= maxForeignGlobs)) {
					found = r.undescribed(d, name)
				}
				globbed = globbed.join(found)
			}
		}
	}
	if own.exists() {
		return own.join(meaning{decls: globbed.decls})
	}
	return globbed.join(meaning{unknown: entries.unknown}).firm()
}

func lastName(path string) string { return path[strings.LastIndexByte(path, ':')+1:] }

func allConditional(decls []*decl) bool {
	return len(decls) > 0 && !slices.ContainsFunc(decls, func(d *decl) bool { return !isConditional(d.Node) })
}

func (r resolver) allSee(askers []node, d *decl) bool {
	return !slices.ContainsFunc(askers, func(asker node) bool { return !r.isVisible(d, asker) })
}

func (r resolver) globSource(glob node) meaning {
	source := glob.Child(0)
	if !source.Exists() {
		if source, _ = qualifierOf(glob); !source.Exists() {
			return modulesMeaning(r.cratesOf(glob))
		}
	}
	return r.path(source)
}

// entries returns a list's own entries for a name, imports unresolved, with those that its macros write.
func (r resolver) entries(list node, name string, space binder.Space) meaning {
	own := scopes.Of(list).Named(name, space)
	isItem := func(d *decl) bool { return d.Kind != imported && d.Kind != provider.Alias }
	if name != globName && len(own) > 0 && !allConditional(own) && (slices.ContainsFunc(own, isItem) || space == types) {
		return meaning{decls: own}
	}
	return meaning{decls: own}.join(r.emittedIn(list, name, space)).firm()
}

// named resolves the items and imports that give a name in a list, apart from
// those of the use declaration that is being resolved.
func (r resolver) named(list node, name string, space binder.Space, askers []node, except node) (m meaning) {
	entries := r.entries(list, name, space).decls
	for _, d := range entries {
		switch {
		case d.Node.Is("macro_definition"), except.Contains(d.Node), !r.allSee(askers, d):
		case d.Kind == imported:
			m = m.join(r.target(d, space))
		case d.Kind != provider.Alias || r.target(d, space).exists():
			m.decls = append(m.decls, d)
		}
	}
	if space == macros && !m.exists() && list.Is("source_file") && r.isCrateRoot(list.Path()) {
		if m.decls = r.exportedMacros(list, name); declaresDerive(list, name) {
			m.foreign = "a derive macro"
		}
	}
	// An import of something unseen may be of another namespace than an item beside it.
	if len(m.decls) > 0 && !allConditional(entries) {
		return m.firm()
	}
	return m
}

func declaresDerive(root node, name string) bool {
	return strings.Contains(root.Text(), "proc_macro_derive") && slices.ContainsFunc(scopes.Of(root).Decls, func(d *decl) bool {
		return slices.ContainsFunc(settings(d.Node, "proc_macro_derive"), func(s node) bool { return s.Next().Child(0).Text() == name })
	})
}

// target returns what an import or an alias stands for.
func (r resolver) target(d *decl, space binder.Space) meaning {
	switch d.Node.Kind() {
	case "extern_crate_declaration":
		name := cmp.Or(nameOf(d.Node.Field("name")), "self")
		if m := r.externCrate(d.Node, name); m.exists() {
			return m
		}
		return meaning{foreign: name}
	case "use_as_clause":
		return r.importTarget(lastSegment(d.Node.Field("path")), space)
	}
	return r.importTarget(lastSegment(d.Node), space)
}

// importTarget keeps an import from claiming a namespace that it is only guessed to
// fill: use std::fmt gives a module, and no value.
func (r resolver) importTarget(name node, space binder.Space) meaning {
	m := r.segment(name, space)
	if len(m.decls) > 0 || !m.guessed && m.unknown == "" {
		return m
	}
	for _, other := range []binder.Space{types, values, macros} {
		if other != space && len(r.segment(name, other).decls) > 0 {
			return meaning{}
		}
	}
	return m
}

func (r resolver) unalias(m meaning, space binder.Space) meaning {
	if !slices.ContainsFunc(m.decls, func(d *decl) bool { return d.Kind == provider.Alias }) || !r.Enter() {
		return m
	}
	defer r.Leave()
	plain := meaning{foreign: m.foreign, unknown: m.unknown}
	for _, d := range m.decls {
		if d.Kind == provider.Alias {
			plain = plain.join(r.unalias(r.target(d, space), space))
		} else {
			plain = plain.join(meaning{decls: []*decl{d}})
		}
	}
	return plain
}

// prelude returns what a name means where no scope around it declares it.
func (r resolver) prelude(at node, name string, space binder.Space) meaning {
	if space == macros {
		return r.preludeMacro(at, name)
	}
	if m := r.inPrelude(name, space, isStd(at)); m.exists() || space != types {
		return m
	}
	return r.crateNamed(at, name)
}

// crateNamed looks among the dependencies and the root's extern crate items.
func (r resolver) crateNamed(at node, name string) (m meaning) {
	if isCapitalized(name) {
		return m
	}
	if m = r.externCrate(at, name); m.exists() || isStd(at) {
		return m
	}
	for _, root := range r.cratesOf(at) {
		for _, d := range scopes.Of(root).Named(name, types) {
			switch {
			case !d.Node.Is("extern_crate_declaration"):
			case d.Kind == provider.Alias:
				m.decls = append(m.decls, d)
			default:
				m = m.join(r.target(d, types))
			}
		}
	}
	return m
}
