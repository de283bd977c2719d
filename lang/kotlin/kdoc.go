package kotlin

import (
	"regexp"
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/lang/internal/xslices"
	"github.com/tenon-refactor/tenon/provider"
)

var (
	// docLink matches what comes before a name in a link or a tag: the opening, and a qualifier.
	docLink = regexp.MustCompile(`(\[|@(?:param|property|see|throws|exception|sample)[ \t]+)((?:[\pL\w]+\.)*)$`)
	docWord = regexp.MustCompile(`[\pL\w]+`)
	// linkEnd matches the rest of a link that is not the text of another.
	linkEnd = regexp.MustCompile(`^(?:\.[\pL\w]+)*\](?:[^(\[]|$)`)
)

// A link is how a word in KDoc refers to a declaration.
type link struct {
	comment provider.Span
	// qualifier is the path before the word, with its last dot.
	qualifier string
	// isOwn is true for a parameter or a property of what the comment is about.
	isOwn bool
}

// linkAt reports whether a word of the file that a node is in is part of a link or a tag.
func linkAt(n node, word provider.Span) (link, bool) {
	source := sourceOf(n)
	comment, _ := triviaAt(n.File(), word.Start)
	if !comment.IsComment || !strings.HasPrefix(source.Text(comment.Span), "/**") {
		return link{}, false
	}
	before := source.Text(provider.Span{Start: max(comment.Start, source.LineStart(word.Start)), End: word.Start})
	match := docLink.FindStringSubmatch(before)
	if match == nil || strings.Count(before, "`")%2 == 1 ||
		match[1] == "[" && (!linkEnd.Match(source.Bytes()[word.End:comment.End]) || isIndex(before[:len(before)-len(match[0])])) {
		return link{}, false
	}
	return link{comment.Span, match[2], strings.HasPrefix(match[1], "@p")}, true
}

// resolveInComment binds the names in KDoc's links and tags. Any other word is a mention.
func (q query) resolveInComment(site binder.Site) binder.Use {
	link, isLink := linkAt(site.Node, site.Span)
	if !isLink {
		return site.Mention()
	}
	decls := q.linked(documentedBy(site.Node.Root(), link.comment), strings.Split(link.qualifier+site.Name, "."), link.isOwn)
	if decls == nil || !slices.ContainsFunc(decls, isOurs) || decls[0].Name != site.Name || len(binder.Merge(q.tiedTo(decls[0]), decls)) > len(q.tiedTo(decls[0])) {
		return site.Mention()
	}
	return site.Binds(provider.Mention, decls[0])
}

// isIndex reports whether a bracket after some text is that of code, as in items[size].
func isIndex(before string) bool {
	return before != "" && nameLength("x"+before[len(before)-1:], false) == 2
}

// documentedBy returns the declaration that a comment comes before, or else the node around it.
func documentedBy(root node, comment provider.Span) node {
	around := root.At(comment.Start)
	for child := range around.Children() {
		if child.Start() >= comment.End {
			if child.Is("parameter_modifiers") {
				return child.Next()
			}
			return child
		}
	}
	return around
}

// linked returns what a path in the comment of a declaration means.
func (q query) linked(documented node, segments []string, isOwn bool) (decls []*decl) {
	if opensScope(documented) {
		decls = scopes.Of(documented).Named(segments[0], ^aliases)
	}
	if isOwn {
		return xslices.Filter(decls, func(d *decl) bool { return len(segments) == 1 && (len(decls) == 1 || d.Node.Is("class_parameter")) })
	}
	if len(decls) > 1 {
		decls = xslices.Filter(decls, isMember)
	}
	for scope := documented; decls == nil && scope.Parent().Exists(); scope = scope.Parent() {
		if isClass(scope) {
			decls = q.anyMembers(scope, segments[0])
		} else if opensScope(scope) {
			decls = scopes.Of(scope).Named(segments[0], ^aliases)
		}
	}
	if found := xslices.First(q.importedAs(documented.Root(), segments[0])); decls == nil && found.aliases[xslices.First(found.decls)] != nil && len(segments) == 1 {
		return []*decl{found.aliases[xslices.First(found.decls)]}
	} else if decls == nil {
		decls = found.decls
	}
	if decls == nil {
		return q.pathMeaning(segments, documented.Root())
	}
	for _, name := range segments[1:] {
		class := q.classAmong(decls)
		if class == nil {
			return nil
		}
		decls = q.anyMembers(class.Node, name)
	}
	return decls
}

func (q query) anyMembers(class node, name string) []*decl {
	members, _ := q.members(q.selfType(class), name, values|functions)
	decls := binder.Merge(meaning{callees: members}.targets(), q.statics(class, name, ^aliases))
	if companion := q.companion(class); decls == nil && companion != nil {
		return membersOf(companion.Node, name, ^aliases)
	}
	return decls
}
