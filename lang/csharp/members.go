package csharp

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/lang/internal/overload"
	"github.com/tenon-refactor/tenon/lang/internal/syntax"
	"github.com/tenon-refactor/tenon/lang/internal/xslices"
	"github.com/tenon-refactor/tenon/provider"
)

// A candidate is a member, as seen from a receiver.
type candidate struct {
	// decl is nil for an indexer or an operator, and the type for a primary constructor.
	decl *binder.Decl
	node syntax.Node
	// owner is the type that declares it, and origin the one that declares what it overrides.
	owner, origin *binder.Type
	// receiver is the first argument of an extension method that is called on it.
	receiver *binder.Type
	// level counts the namespaces passed on the way to an extension method, from 1.
	level int
}

// selectFrom looks for a name after a dot.
func (q query) selectFrom(left meaning, named name) meaning {
	switch {
	case left.isNamespace:
		if m := q.inNamespace(left.namespace, named); m.isFound() {
			return withArguments(m, named)
		}
		qualified := qualify(left.namespace, named.text)
		if slices.ContainsFunc(q.typesNamed(named.text), func(d *binder.Decl) bool { return fullName(d) == typeKey(qualified, named.arity) }) {
			return doubtful(provider.UnresolvedImport, "%s is in a project that this one does not reference", qualified)
		}
		return withArguments(meaning{foreign: "a name from a package", typ: &binder.Type{Form: binder.Foreign, Text: named.text}}, named)
	case left.value != nil:
		return q.withBlockMembers(q.instanceMember(left.value, named), left.value, named)
	case left.typ != nil:
		m := q.memberMeaning(left.typ, named, true)
		if !m.isFound() {
			return q.withBlockMembers(q.missing(left.typ, named), left.typ, named)
		}
		if m.decls == nil && m.group == nil && m.foreign != "" {
			m.typ, m.value = &binder.Type{Form: binder.Foreign, Text: named.text, Args: slices.Concat(left.typ.Args, named.args)}, nil
		}
		return q.withBlockMembers(m, left.typ, named)
	case left.foreign != "" && left.decls == nil && left.group == nil:
		return q.selectFrom(meaning{value: foreignValue(left.isTainted)}, named)
	case named.wantsType && q.typesNamed(named.text) == nil && !q.mayBeNamespace(named.text):
		return withArguments(meaning{foreign: "a name from a package", typ: &binder.Type{Form: binder.Foreign, Text: named.text}}, named)
	}
	return doubtful(provider.UnknownReceiver, "what stands before the dot is not known: %s", cmp.Or(left.reason, "it is no value"))
}

func (q query) mayBeNamespace(word string) bool {
	return len(q.skimming(word, func(s *skim) bool { return s.namespaces[word] })) > 0
}

func foreignValue(isTainted bool) *binder.Type {
	if isTainted {
		return binder.UnknownType("it comes from a package, which may give back a type that it was given")
	}
	return opaque
}

// missing judges a member that a type is not known to have.
func (q query) missing(typ *binder.Type, named name) meaning {
	if !isOurs(typ.Decl) || typ.Decl.Kind == provider.TypeAlias && hasWord("Invoke BeginInvoke EndInvoke", named.text) || slices.ContainsFunc(q.usingsAround(named.at), (*using).isThirdParty) && q.extensionsNamed(named.text) == nil && named.isCalled {
		m := meaning{foreign: "a member from outside the repository", isTainted: mayBeOurs(typ) || slices.ContainsFunc(named.args, mayBeOurs)}
		if typ.Form == binder.Instance && typ.Decl.Kind == provider.Enum && !named.isCalled {
			m.value = typ
		}
		return m
	}
	return doubtful(provider.Unproven, "%s has no accessible member %s", typ.Decl.Name, named.text)
}

func (q query) instanceMember(typ *binder.Type, named name) meaning {
	if m := elementMeaning(typ, named); m.isFound() {
		return m
	}
	m := q.memberMeaning(typ, named, false)
	if m.decls != nil || m.reason != "" {
		return m
	}
	if isNameof := named.at.Parent().Is("argument") && isNameofCall(named.at.Parent().Parent().Parent()); !isNameof {
		m.group = slices.Concat(xslices.Filter(m.group, func(c candidate) bool { return !isStatic(c.decl) || named.at.Field("expression").Is("identifier") }), q.extensionsFor(typ, named))
	}
	if !m.isFound() {
		m = q.missing(typ, named)
		if isOurs(typ.Decl) && q.hasUndescribedExtension(named) {
			m = meaning{foreign: "a standard extension method", isTainted: true}
		}
		if m.foreign != "" && q.extensionsNamed(named.text) != nil && !q.hasUndescribedExtension(named) && !slices.ContainsFunc(q.usingsAround(named.at), (*using).isThirdParty) {
			m = doubtful(provider.Unproven, "no extension method %s is in scope", named.text)
		}
	}
	return m
}

func isNameofCall(n syntax.Node) bool { return n.Field("function").Text() == "nameof" }

// elementMeaning finds a member of a tuple or of an anonymous type.
func elementMeaning(typ *binder.Type, named name) meaning {
	if typ.Form != binder.Tuple && typ.Form != anonymousForm {
		return meaning{}
	}
	names := strings.Split(typ.Text, ",")
	if i := slices.Index(names, named.text); i >= 0 {
		return meaning{value: typ.Arg(i), foreign: "an element of a tuple or of an anonymous type"}
	}
	if i := slices.Index(names, inferredMark+named.text); i >= 0 {
		m := doubtful(provider.ImplicitProtocol, "this element of a tuple is named after what it was made from")
		m.value = typ.Arg(i)
		return m
	}
	return meaning{}
}

// memberMeaning looks for a name in a type and its bases.
func (q query) memberMeaning(typ *binder.Type, named name, isStaticAccess bool) meaning {
	found, gap := q.findMembers(typ, named)
	var m meaning
	switch {
	case gap == nil:
	case gap.Form == binder.Foreign:
		m.foreign, m.isTainted = "a member of a type from outside the repository", mayBeOurs(gap) || slices.ContainsFunc(named.args, mayBeOurs) || named.text == "ViewBag"
	case gap == typ:
		m = doubtful(provider.UnknownReceiver, "the receiver's type is not known: %s", cmp.Or(gap.Text, "it cannot be inferred"))
	default:
		m = doubtful(provider.UnresolvedSuper, "a base type is not known: %s", gap.Text)
	}
	if len(found) == 0 {
		return m
	}
	if slices.ContainsFunc(found, func(c candidate) bool { return extensionBlockOf(c.decl).Exists() }) {
		return doubtful(provider.UnknownReceiver, "it may call a member of an extension block as a static method")
	}
	first := found[0]
	if first.decl.Kind == provider.Method {
		m.group = found
		if statics := xslices.Filter(found, func(c candidate) bool { return isStatic(c.decl) }); isStaticAccess && named.isCalled && statics != nil {
			m.group = statics
		}
		return m
	}
	var decls []*binder.Decl
	var types []*binder.Type
	for _, c := range found {
		decls = append(decls, c.decl)
	}
	if isTypeDeclaration(first.node) {
		return withArguments(q.typeMeaning(decls, first.owner), named)
	}
	for _, c := range found {
		types = append(types, q.Substitute(q.declaredType(c.decl), q.envOf(c.owner)))
	}
	return meaning{decls: decls, value: agreed(types, "its declarations give it different types")}
}

// searchOrder returns the types whose members a value has. A class shows none of its interfaces'.
func (q query) searchOrder(typ *binder.Type) []*binder.Type {
	if isInterface(typ) || typ.Form == binder.Parameter {
		return q.lineage(typ)
	}
	return xslices.Filter(q.lineage(typ), func(t *binder.Type) bool { return !isInterface(t) })
}

// findMembers returns the members that no other hides, and the first type on the way that could not be read.
func (q query) findMembers(typ *binder.Type, named name) (found []candidate, gap *binder.Type) {
	for _, owner := range q.searchOrder(typ) {
		if owner.Form == binder.Unknown || owner.Form == binder.Foreign || owner.Form == binder.Never {
			gap = cmp.Or(gap, owner)
		}
		if owner.Form != binder.Instance {
			continue
		}
		for _, d := range q.membersOf(owner.Decl, named.text, memberSpace) {
			if q.fitsName(d, named) && q.isAccessible(d, named.at) {
				found = q.addMember(found, candidate{decl: d, node: d.Node, owner: owner, origin: owner})
			}
		}
		if len(found) > 0 && found[0].decl.Kind != provider.Method && !isInterface(owner) {
			return found, nil
		}
	}
	return found, gap
}

func (q query) fitsName(d *binder.Decl, named name) bool {
	switch {
	case isTypeDeclaration(d.Node):
		return arityOf(d) == named.arity && !named.isCalled
	case named.wantsType:
		return false
	case d.Kind == provider.Method:
		return named.arity == 0 || arityOf(d) == named.arity
	case named.isCalled:
		typ := q.declaredType(d)
		return named.arity == 0 && (typ.Form == binder.Unknown || typ.Form == binder.Foreign || q.signatureOf(typ) != nil)
	}
	return named.arity == 0
}

// addMember adds a member of a type that comes later in the search, unless an earlier one overrides or hides it.
func (q query) addMember(found []candidate, c candidate) []candidate {
	for i, nearer := range found {
		if nearer.owner == c.owner || q.viewAs(nearer.owner, c.owner.Decl) == nil && isInterface(nearer.owner) {
			continue
		}
		if nearer.node.Kind() != c.node.Kind() || !parameterListOf(c.node).Exists() || isTypeDeclaration(c.node) {
			return found
		}
		if q.sameSignature(nearer, c) == overload.Yes {
			if modifiedBy(nearer.node, "override") {
				found[i].origin = c.owner
			}
			return found
		}
	}
	return append(found, c)
}

func (q query) isAccessible(d *binder.Decl, at syntax.Node) bool {
	access := accessOf(d)
	if access == public || at.Is("comment") && access == protected {
		return true
	}
	owner := q.ownerOf(d)
	for outer := range at.Ancestors() {
		if around := declOf(outer); around != nil && isTypeDeclaration(outer) {
			if q.partsOf(around)[0] == owner || access == protected && q.viewAs(q.selfType(around), owner) != nil {
				return true
			}
		}
	}
	return false
}

// sameSignature reports whether two members take the same parameters.
func (q query) sameSignature(a, b candidate) overload.Fit {
	first, second := parametersOf(a.node), parametersOf(b.node)
	own, other := ownTypeParameters(a.node), ownTypeParameters(b.node)
	if len(first) != len(second) || len(own) != len(other) {
		return overload.No
	}
	envA, envB := q.envOf(a.owner), slices.Concat(binder.EnvOf(other, parameterTypes(own)), q.envOf(b.owner))
	fit := overload.Yes
	for i := range first {
		same := sameType(q.Substitute(q.typeFrom(first[i].typ), envA), q.Substitute(q.typeFrom(second[i].typ), envB))
		if same == overload.Maybe && first[i].typ.Text() == second[i].typ.Text() {
			same = overload.Yes
		}
		// An override's T? may mean Nullable<T> by a constraint that it inherits.
		if first[i].typ.Is("nullable_type") && second[i].typ.Is("nullable_type") && own != nil && first[i].typ.Text() == second[i].typ.Text() && a.owner != b.owner {
			same = overload.Yes
		}
		fit = min(fit, same, overload.FitIf(first[i].isAddress == second[i].isAddress))
	}
	return fit
}

// extensionsFor returns the extension methods of a name that are in scope.
func (q query) extensionsFor(receiver *binder.Type, named name) (found []candidate) {
	add := func(d *binder.Decl, level int) {
		isNew := !slices.ContainsFunc(found, func(c candidate) bool { return c.decl == d })
		if isNew && isExtension(d) && q.fitsName(d, named) && q.isAccessible(d, named.at) {
			found = append(found, candidate{decl: d, node: d.Node, receiver: receiver, level: level})
		}
	}
	for i, l := range q.levelsOf(holderAround(named.at)) {
		for _, d := range q.extensionsIn(l.namespace, named) {
			add(d, 2*i+1)
		}
		for _, u := range q.usingsOf(l) {
			var decls []*binder.Decl
			if namespace, ok := u.namespace(); ok {
				decls = q.extensionsIn(namespace, named)
			} else if typ := u.target.typ; u.isStatic && typ != nil && typ.Form == binder.Instance {
				decls = q.membersOf(typ.Decl, named.text, memberSpace)
			}
			for _, d := range decls {
				add(d, 2*i+2)
			}
		}
	}
	return found
}

func (q query) extensionsIn(namespace string, named name) []*binder.Decl {
	home := q.projectOf(named.at.Path())
	decls := xslices.Filter(q.extensionsNamed(named.text), func(d *binder.Decl) bool {
		return namespaceOf(d.Node) == namespace && q.distance(home, q.projectOf(d.Node.Path())) != invisible &&
			(!modifiedBy(d.Scope, "file") || d.Node.File() == named.at.File())
	})
	for _, class := range standard().extensions[qualify(namespace, named.text)] {
		if d := q.standardDecl(qualify(namespace, class)); d != nil {
			decls = append(decls, declaredIn(d.Node, named.text, memberSpace)...)
		}
	}
	return decls
}

func (q query) hasUndescribedExtension(named name) bool {
	return slices.ContainsFunc(q.usingsAround(named.at), func(u *using) bool {
		return slices.Contains(standard().extensions[qualify(u.target.namespace, named.text)], "")
	})
}

// unnamedMembers returns a type's indexers or operators, with those that it inherits.
func (q query) unnamedMembers(typ *binder.Type, kind string) (found []candidate, gap *binder.Type) {
	for _, owner := range q.searchOrder(typ) {
		if owner.Form == binder.Unknown || owner.Form == binder.Foreign {
			gap = cmp.Or(gap, owner)
		}
		if owner.Form != binder.Instance {
			continue
		}
		for _, part := range q.partsOf(owner.Decl) {
			for _, n := range unnamedIn(part.Node) {
				if c := (candidate{node: n, owner: owner, origin: owner}); n.Is("indexer_declaration") && n.Is(kind) {
					found = q.addMember(found, c)
				} else if n.Is(kind) {
					found = append(found, c)
				}
			}
		}
	}
	return found, gap
}

var unnamedLists syntax.Note[[]syntax.Node]

func unnamedIn(typ syntax.Node) []syntax.Node {
	return unnamedLists.Of(typ, func() []syntax.Node {
		return xslices.Filter(slices.Collect(contents(typ.Field("body"))), func(n syntax.Node) bool {
			return n.Is("indexer_declaration", "operator_declaration", "conversion_operator_declaration") && !n.ChildOfKind("explicit_interface_specifier").Exists()
		})
	})
}

// constructorsOf returns those that a type declares, the primary one included.
func (q query) constructorsOf(typ *binder.Type) (found []candidate) {
	if typ.Form != binder.Instance || typ.Decl.Kind == provider.TypeAlias {
		return nil
	}
	for _, part := range q.partsOf(typ.Decl) {
		if parameterListOf(part.Node).Exists() {
			found = append(found, candidate{decl: part, node: part.Node, owner: typ, origin: typ})
		}
		for _, d := range declaredIn(part.Node, "", constructorSpace) {
			if !isStatic(d) {
				found = append(found, candidate{decl: d, node: d.Node, owner: typ, origin: typ})
			}
		}
	}
	return found
}
