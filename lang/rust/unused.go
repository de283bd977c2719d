package rust

import (
	"context"
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/provider"
)

// UnusedImports implements [provider.Importer].
func (a *analysis) UnusedImports(ctx context.Context, path string) (unused []provider.UnusedImport, err error) {
	for _, entry := range importsIn(a.resolver(ctx).open(path)) {
		use := itemOf(entry)
		if entry.Kind == provider.Module || entry.Name == globName || entry.Name == "" || use.HasError() ||
			use.ChildOfKind("visibility_modifier").Exists() || spellsAttribute(use, "unused_imports") {
			continue
		}
		r := a.resolver(ctx)
		u := importUse{resolver: r, entry: entry, target: r.broughtBy(entry)}
		if u.isNamed() || u.isTraitCalled() {
			continue
		}
		span := entry.Ident.Span()
		if entry.Node.Is("self") {
			span = entry.Node.Span()
		}
		unused = append(unused, provider.UnusedImport{Span: span, Name: entry.Name, Reason: u.doubt()})
	}
	return unused, ctx.Err()
}

// An importUse looks for what needs one import.
type importUse struct {
	resolver
	entry  *decl
	target meaning
	// linked is set once a doc comment is seen to link to the name.
	linked bool
}

func (u *importUse) doubt() string {
	switch {
	case u.Exhausted() || u.entry.Node.Root().HasError():
		return "the file could not be read in full"
	case u.mayBeUnseenTrait(u.entry, u.target):
		return "its source is not at hand, so it may be a trait whose methods are called"
	case u.entry.Name == "_" && len(traitItems(u.entry, u.target)) == 0:
		return "an import as _ may be there to link a crate"
	case u.mayServeMacro():
		return "a macro of a dependency may expect it to be in scope"
	case u.linked:
		return "a doc comment links to it"
	}
	return ""
}

// mayServeMacro reports whether a dependency's macro that is called here spells the
// name, or is out of sight while the import is from a dependency too.
func (u *importUse) mayServeMacro() bool {
	isDependency := !isStdPath(u.target.foreign) && !slices.ContainsFunc(u.target.decls, func(d *decl) bool { return u.isOurs(d) || isStd(d.Node) })
	for token := range u.entry.Scope.Walk(nil) {
		if nameOf(token) == "" || wholePath(token).NextPart().Kind() != "!" || isExpressionMacro(token.Text()) || token.Text() == "stringify" {
			continue
		}
		r := u.fresh()
		for _, image := range r.images(placeOf(token)) {
			call := wholePath(image.node()).Parent()
			if !call.Is("macro_invocation") {
				continue
			}
			definitions := r.definitionsOf(call)
			if len(definitions) == 0 && isDependency || slices.ContainsFunc(definitions, func(definition node) bool {
				return !r.Listed(host(definition).Path()) && !isStd(definition) && r.bodySpells(definition, u.entry.Name, map[string]bool{})
			}) {
				return true
			}
		}
	}
	return false
}

// mayBeUnseenTrait goes by the spelling of an import whose declaration was not found.
func (r resolver) mayBeUnseenTrait(entry *decl, target meaning) bool {
	name := originalName(entry)
	return (target.unknown != "" || !target.exists() || len(target.decls) == 0 && !isStdPath(target.foreign)) &&
		isCapitalized(name) && strings.ToUpper(name) != name
}

func originalName(entry *decl) string {
	if entry.Node.Is("use_as_clause") {
		return nameOf(lastSegment(entry.Node.Field("path")))
	}
	return entry.Name
}

// traitItems returns the names that code can use through an import of a trait, without naming the trait.
func traitItems(entry *decl, target meaning) (names []string) {
	fromStd := isStdPath(target.foreign) && len(target.decls) == 0
	for _, d := range target.decls {
		if d.Kind != provider.Trait {
			continue
		}
		if isStd(d.Node) {
			names = append(names, stdTraitItems(d.Name)...)
		}
		// Reading the text takes in the items that macros write too.
		for n := range d.Node.Field("body").Walk(func(n node) bool { return !n.Is("block") }) {
			if n.PreviousPart().Is("fn", "const") || isTokenTree(n.Parent()) && n.Is("identifier") && !n.Enclosing("attribute").Exists() {
				names = append(names, nameOf(n))
			}
		}
	}
	if fromStd {
		names = stdTraitItems(originalName(entry))
	}
	if slices.Contains(names, "write_fmt") {
		names = append(names, "write", "writeln")
	}
	return slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(names))), func(name string) bool { return name == "" })
}

// isNeededBy reports whether a word passes a test anywhere that the import may be seen.
func (u *importUse) isNeededBy(word string, test func(image place) bool) bool {
	own, list := u.entry.Node.Root(), u.entry.Scope
	hasChildren := isModule(list) && (loadsFiles(list) || strings.Contains(list.Text(), "include!"))
	found := func(root node) bool {
		for site := range u.Sites(root, word) {
			if comment := commentAround(site.Node); comment.Exists() {
				before := strings.TrimSuffix(textOf(root.File())[:site.Span.Start], "`")
				u.linked = u.linked || comment.Field("doc").Exists() && list.Contains(comment) && word == u.entry.Name &&
					(strings.HasSuffix(before, "[") || strings.HasSuffix(before, "]("))
				continue
			}
			r := u.fresh()
			if slices.ContainsFunc(r.images(place{root, site.Span.Start}), func(image place) bool {
				return slices.Contains(r.lineageOf(moduleOf(image.node())), moduleOf(list)) && test(image)
			}) || r.Exhausted() {
				return true
			}
		}
		return false
	}
	return found(own) || slices.ContainsFunc(u.pathsHolding(word), func(name string) bool {
		file := u.read(name)
		return file == nil || file != own.File() && (hasChildren || strings.Contains(textOf(file), "macro_rules")) && found(u.SyntaxOf(file))
	})
}

func (u *importUse) isNamed() bool {
	name := u.entry.Name
	if name == "_" {
		return false
	}
	return u.isNeededBy(name, func(image place) bool {
		r, n := u.fresh(), image.node()
		senses := r.sensesAt(image, name)
		switch {
		case n == u.entry.Ident || u.entry.Node.Contains(n) || n.Is("field_identifier") || n.PreviousPart().Kind() == ".":
			return false
		case tokenHolder(n).Exists() || isString(n.Parent()):
			return (len(senses) > 0 || tokenHolder(n).Is("attribute")) && r.sees(n, u.entry)
		}
		return slices.ContainsFunc(senses, u.mayMean) && r.sees(n, u.entry) || r.Exhausted()
	})
}

func (u *importUse) mayMean(s sense) bool {
	if s.role == provider.Declaration {
		return false
	}
	return len(s.decls) == 0 || s.foreign != "" || slices.ContainsFunc(s.decls, func(d *decl) bool {
		return d.Same(u.entry) || d.In(u.target.decls) || d.Kind == provider.Alias
	})
}

// sees reports whether the lookup of a name may pass through an import.
func (r resolver) sees(n node, entry *decl) bool {
	qualifier, global := qualifierOf(n)
	var lists []node
	switch {
	case qualifier.Exists():
		if r.isTypePath(qualifier) {
			return false
		}
		for _, d := range r.path(qualifier).decls {
			lists = append(lists, r.listsOf(d)...)
		}
	case r.editionAt(n) == "2015" && (global || useOf(n).Exists()):
		lists = r.cratesOf(n)
	case n.PreviousPart().Kind() == "::":
		return !global
	default:
		list := r.providerOf(n, entry.Name)
		if lists = []node{list, moduleOf(n)}; list.Exists() && len(r.sameImports(list, entry)) > 0 {
			lists = lists[:1]
		}
		if entry.Scope.Is("block") {
			return entry.Scope.Contains(host(n)) && (list == entry.Scope || !entry.Scope.Contains(list) || len(lists) > 1)
		}
		for outer := up(n); outer.Exists() && !isModule(outer); outer = up(outer) {
			if outer.Is("block") && len(scopes.Of(outer).Named(globName, markers)) > 0 {
				lists = append(lists, outer)
			}
		}
	}
	seen := map[node]bool{}
	return slices.ContainsFunc(lists, func(list node) bool { return r.globsReach(list, entry.Scope, seen) && !r.hides(list, entry, n) })
}

// sameImports returns a list's unconditional imports of the same thing as an entry.
func (r resolver) sameImports(list node, entry *decl) (same []*decl) {
	ours := r.broughtBy(entry)
	for _, d := range scopes.Of(list).Named(entry.Name, itemSpaces) {
		if !useOf(d.Node).Exists() || isConditional(d.Node) {
			continue
		}
		if theirs := r.broughtBy(d); theirs.foreign == ours.foreign && slices.EqualFunc(theirs.decls, ours.decls, (*decl).Same) {
			same = append(same, d)
		}
	}
	return same
}

// hides reports whether another list imports the same thing for itself.
func (r resolver) hides(list node, entry *decl, n node) bool {
	return list != entry.Scope && slices.ContainsFunc(r.sameImports(list, entry), func(d *decl) bool { return useOf(d.Node) != useOf(n) })
}

// providerOf returns the innermost block or module around n that has an entry of a name.
func (r resolver) providerOf(n node, name string) node {
	use := useOf(n)
	for outer := up(n); outer.Exists(); outer = up(outer) {
		if outer.Is("block") || isModule(outer) {
			if slices.ContainsFunc(r.entries(outer, name, itemSpaces).decls, func(d *decl) bool { return !use.Contains(d.Node) }) {
				return outer
			}
			if isModule(outer) {
				break
			}
		}
	}
	return node{}
}

func (r resolver) globsReach(list, target node, seen map[node]bool) bool {
	if list == target || !list.Exists() || seen[list] || !r.Listed(host(list).Path()) {
		return list == target
	}
	seen[list] = true
	for _, glob := range r.entries(list, globName, markers).decls {
		for _, source := range r.globSource(glob.Node).decls {
			if slices.ContainsFunc(r.listsOf(source), func(inner node) bool { return r.globsReach(inner, target, seen) }) {
				return true
			}
		}
	}
	return false
}

// isTraitCalled reports whether a call may need the import to have its trait in scope.
func (u *importUse) isTraitCalled() bool {
	return slices.ContainsFunc(traitItems(u.entry, u.target), func(name string) bool {
		return u.isNeededBy(name, func(image place) bool {
			r, n := u.fresh(), image.node()
			inScope := u.entry.Scope.Contains(host(n)) && moduleOf(n) == moduleOf(u.entry.Scope) ||
				r.globsReach(moduleOf(n), u.entry.Scope, map[node]bool{}) || moduleOf(n) != moduleOf(u.entry.Scope) && spells(enclosing(n, "function_item"), "super")
			return inScope && r.mayCallTrait(n, u.target)
		})
	})
}

// mayCallTrait reports whether a name may be an item of a trait that is reached by being in scope.
func (r resolver) mayCallTrait(n node, trait meaning) bool {
	var found lookup
	switch qualifier, _ := qualifierOf(n); {
	case n.NextPart().Kind() == "!":
		return true // write!
	case tokenHolder(n).Exists():
		return n.PreviousPart().Is(".", "::")
	case n.Is("field_identifier") && callOf(n.Parent()).Exists():
		found = r.memberOf(n.Parent())
	case qualifier.Exists() && (r.isTypePath(qualifier) || isPrimitive(qualifier.Text())):
		found = r.associated(n, values)
	default:
		return false
	}
	isOurTrait := slices.ContainsFunc(trait.decls, r.isOurs)
	return found.unknown != "" || found.foreign != nil && !isOurTrait || slices.ContainsFunc(found.members, func(m member) bool {
		if m.trait == nil {
			return ownerOf(m.decl.Node).Field("trait").Exists()
		}
		// The description of std may lack the impl that really applies.
		return m.trait.Decl.In(trait.decls) || !isOurTrait && !r.isOurs(m.decl) && m.verdict != yes
	})
}
