package csharp

import (
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/internal/syntax"
	"github.com/tenon-refactor/tenon/lang/internal/xslices"
)

// A using is one directive, or its like in a project file.
type using struct {
	alias    string
	isStatic bool
	target   meaning
	// node is none for one from a project file.
	node syntax.Node
}

// namespace returns the namespace whose types it imports, if it is known and of that kind.
func (u *using) namespace() (string, bool) {
	return u.target.namespace, u.alias == "" && !u.isStatic && u.target.isNamespace
}

// isThirdParty reports whether it imports names that are not known.
func (u *using) isThirdParty() bool { return u.alias == "" && u.target.foreign != "" }

// A level is one of the namespaces in which a name is looked for, from the inside out.
type level struct {
	namespace string
	// holder is the namespace declaration or the file whose usings apply here, if any.
	holder syntax.Node
}

// holderAround returns the namespace declaration that a node is in, or else its file.
func holderAround(n syntax.Node) syntax.Node {
	if outer := n.Enclosing("namespace_declaration"); outer.Exists() {
		return outer
	}
	if scoped := tableOf(n).fileScoped; scoped.Exists() && scoped.End() <= n.Start() {
		return scoped
	}
	return n.Root()
}

func (q query) levelsOf(holder syntax.Node) []level {
	return q.levels.Get(q.Task, holder, nil, func() []level {
		if !isNamespace(holder) {
			return []level{{"", holder}}
		}
		outer := namespaceOf(holder)
		levels := []level{{qualify(outer, dotted(holder.Field("name"))), holder}}
		for name, _ := splitLast(levels[0].namespace); len(name) > len(outer); name, _ = splitLast(name) {
			levels = append(levels, level{namespace: name})
		}
		return append(levels, q.levelsOf(holderAround(holder))...)
	})
}

var directiveLists syntax.Note[[]syntax.Node]

// directivesOf returns the using directives that stand in a namespace declaration or a file.
func directivesOf(holder syntax.Node) []syntax.Node {
	return directiveLists.Of(holder, func() []syntax.Node {
		body := holder.Root()
		if holder.Is("namespace_declaration") {
			body = holder.Field("body")
		}
		return xslices.Filter(slices.Collect(contents(body)), func(n syntax.Node) bool { return n.Is("using_directive") && holderAround(n) == holder })
	})
}

func (q query) usingAt(directive syntax.Node) *using {
	return q.usings.Get(q.Task, directive, &using{}, func() *using {
		return &using{nameOf(directive.Field("name")), directive.HasToken("static"), q.meaningOf(directive.LastChild()), directive}
	})
}

// usingsOf returns the usings of a level, the global ones included.
func (q query) usingsOf(l level) (usings []*using) {
	if !l.holder.Exists() {
		return nil
	}
	for _, directive := range directivesOf(l.holder) {
		if !directive.HasToken("global") {
			usings = append(usings, q.usingAt(directive))
		}
	}
	if l.namespace == "" && !isStandard(l.holder) {
		usings = append(usings, q.globalUsings(l.holder)...)
	}
	return usings
}

func (q query) globalUsings(root syntax.Node) []*using {
	home := q.projectOf(root.Path())
	return q.globals.Get(q.Task, home, nil, func() (usings []*using) {
		for _, name := range q.skimming("global", func(s *skim) bool { return s.hasGlobalUsing }) {
			// A file outside all projects may be linked into any.
			if owner := q.projectOf(name); owner == home || owner == nil {
				for _, directive := range xslices.Filter(directivesOf(q.Syntax(name)), func(n syntax.Node) bool { return n.HasToken("global") }) {
					usings = append(usings, q.usingAt(directive))
				}
			}
		}
		if home == nil {
			return usings
		}
		for _, e := range home.usings {
			target := globalNamespace
			for word := range strings.SplitSeq(strings.TrimPrefix(e.attributes["Include"], "global::"), ".") {
				target = q.selectFrom(target, name{text: word, at: root, wantsType: true})
			}
			usings = append(usings, &using{alias: e.attributes["Alias"], isStatic: strings.EqualFold(e.attributes["Static"], "true"), target: target})
		}
		return usings
	})
}

// usingsAround returns all the usings that apply at a node.
func (q query) usingsAround(n syntax.Node) (usings []*using) {
	for _, l := range q.levelsOf(holderAround(n)) {
		usings = append(usings, q.usingsOf(l)...)
	}
	return usings
}
