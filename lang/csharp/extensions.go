package csharp

import (
	"slices"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/lang/internal/overload"
	"github.com/tenon-refactor/tenon/lang/internal/syntax"
	"github.com/tenon-refactor/tenon/provider"
)

// extensionBlockOf returns the "extension(T x) { }" that declares a member, or none.
func extensionBlockOf(d *binder.Decl) syntax.Node {
	if block := parentOf(parentOf(holderOf(d))); d.Space == memberSpace && isExtensionBlock(block) {
		return block
	}
	return syntax.Node{}
}

func isStaticInBlock(d *binder.Decl) bool { return extensionBlockOf(d).Exists() && isStatic(d) }

// extendedBy returns the type that an extension block is for.
func extendedBy(block syntax.Node) syntax.Node {
	if parameters := parametersOf(block); len(parameters) > 0 {
		return parameters[0].typ
	}
	return block.ChildOfKind("base_list").Child(0)
}

// withBlockMembers adds the members of extension blocks to what a name after a dot was found to mean.
func (q query) withBlockMembers(m meaning, receiver *binder.Type, named name) meaning {
	if m.decls != nil || named.wantsType {
		return m
	}
	var decls []*binder.Decl
	var types []*binder.Type
	for _, d := range q.extensionsNamed(named.text) {
		block := extensionBlockOf(d)
		if !block.Exists() || !q.isImported(d, named.at) {
			continue
		}
		in, pattern := &inference{q, ownTypeParameters(block), map[*binder.Decl][]*binder.Type{}}, q.typeFrom(extendedBy(block))
		if in.match(pattern, receiver); q.converts(receiver, q.Substitute(pattern, in.env())) != overload.No {
			decls, types = append(decls, d), append(types, q.Substitute(q.typeFrom(d.Node.Field("type")), in.env()))
		}
	}
	if decls == nil {
		return m
	}
	found, gap := q.findMembers(receiver, named)
	isAlone := len(decls) == 1 && found == nil && gap == nil && m.group == nil && !isEnum(receiver) && receiver.Form != binder.Tuple && receiver.Form != anonymousForm
	if !isAlone || named.isCalled && (q.hasUndescribedExtension(named) || slices.ContainsFunc(q.usingsAround(named.at), (*using).isThirdParty)) {
		return doubtful(provider.UnknownReceiver, "it may mean a member of an extension block")
	}
	return meaning{decls: decls, value: types[0]}
}

// isImported reports whether the extensions of d's class are in scope at a node.
func (q query) isImported(d *binder.Decl, at syntax.Node) bool {
	namespace := namespaceOf(d.Node)
	return slices.ContainsFunc(q.levelsOf(holderAround(at)), func(l level) bool { return l.namespace == namespace }) ||
		slices.ContainsFunc(q.usingsAround(at), func(u *using) bool {
			imported, ok := u.namespace()
			return ok && imported == namespace || u.isStatic && u.target.typ != nil && u.target.typ.Decl == q.ownerOf(d)
		})
}

// givesOperators reports whether a using brings in an extension block with operators, whose uses spell no name.
func (q query) givesOperators(u *using) bool {
	for _, root := range q.SyntaxOfAll(q.skimming("operator", func(s *skim) bool { return s.hasExtensionBlock })) {
		for _, hit := range root.File().Find("extension") {
			block := root.At(hit.Start).Enclosing("class_declaration")
			if !isExtensionBlock(block) || unnamedIn(block) == nil {
				continue
			}
			if namespace, ok := u.namespace(); ok && namespace == namespaceOf(block) || u.isStatic && u.target.typ != nil && u.target.typ.Decl == q.enclosingType(block).Decl {
				return true
			}
		}
	}
	return false
}
