package java

import (
	"regexp"
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/lang/internal/overload"
	"github.com/tenon-refactor/tenon/lang/internal/syntax"
	"github.com/tenon-refactor/tenon/lang/internal/xslices"
	"github.com/tenon-refactor/tenon/provider"
)

// A docLink is a reference in Javadoc: Type#member(Parameter, …), of which any part may be missing.
type docLink struct {
	comment syntax.Node
	// tag is the whole of it, from the @.
	tag          provider.Span
	kind         string
	path, member provider.Span
	// list is what is between the parentheses, and params each item there.
	list    provider.Span
	hasList bool
	params  []provider.Span
}

const docName = `[\pL\pN_$]`

var (
	docTag = regexp.MustCompile(`(?:\{(@(?:link|linkplain|value))|(?m:^|/\*\*)[\s*/]*(@(?:see|throws|exception|param)))[\s*]+(?:///\s*)?<?` +
		`((?:` + docName + `+\.)*` + docName + `+)?(?:#(` + docName + `+)(?:\(([^()]*)\))?)?`)
	docParameter = regexp.MustCompile(docName + `(?:[^,<]|<[^>]*>)*`)
	docPath      = regexp.MustCompile(`^(?:` + docName + `+\.)*` + docName + `+`)
	docLinks     syntax.Note[[]docLink]
)

func isJavadoc(comment syntax.Node) bool {
	return isComment(comment) && (strings.HasPrefix(comment.Text(), "/**") || strings.HasPrefix(comment.Text(), "///"))
}

func linksIn(comment syntax.Node) []docLink {
	if !isJavadoc(comment) {
		return nil
	}
	return docLinks.Of(comment, func() (links []docLink) {
		for _, m := range docTag.FindAllStringSubmatchIndex(comment.Text(), -1) {
			group := func(i int) provider.Span {
				if m[2*i] < 0 {
					return provider.Span{}
				}
				return provider.Span{Start: comment.Start() + m[2*i], End: comment.Start() + m[2*i+1]}
			}
			link := docLink{comment: comment, path: group(3), member: group(4), list: group(5), hasList: m[10] >= 0}
			tag := max(group(1).Start, group(2).Start)
			link.tag, link.kind = provider.Span{Start: tag, End: group(0).End}, link.text(group(1))+link.text(group(2))
			for _, p := range docParameter.FindAllStringIndex(link.text(link.list), -1) {
				item := strings.TrimRight(link.text(link.list)[p[0]:p[1]], " \t\r\n*")
				link.params = append(link.params, provider.Span{Start: link.list.Start + p[0], End: link.list.Start + p[0] + len(item)})
			}
			links = append(links, link)
		}
		return links
	})
}

func (l docLink) text(span provider.Span) string {
	return string(l.comment.File().Bytes()[span.Start:span.End])
}

// paths returns the qualified names of types that a link spells.
func (l docLink) paths() []provider.Span {
	paths := []provider.Span{l.path}
	for _, p := range l.params {
		paths = append(paths, provider.Span{Start: p.Start, End: p.Start + len(docPath.FindString(l.text(p)))})
	}
	return paths
}

// documented returns the declaration that a comment is about.
func documented(comment syntax.Node) syntax.Node {
	if comment.Parent().Is("modifiers") {
		return comment.Parent().Parent()
	}
	return comment.Next()
}

// viewpoint returns a node from which names resolve as they do in the comment.
func (l docLink) viewpoint() syntax.Node {
	switch subject := documented(l.comment); {
	case isNamedClass(subject) && bodyOf(subject).Exists():
		for brace := range bodyOf(subject).Parts() {
			return brace
		}
	case isCallable(subject):
		return subject.Field("name")
	}
	return l.comment
}

func linkAt(comment syntax.Node, span provider.Span) (docLink, bool) {
	links := linksIn(comment)
	if i := slices.IndexFunc(links, func(l docLink) bool { return l.tag.Contains(span) }); i >= 0 {
		return links[i], true
	}
	return docLink{}, false
}

// resolveInComment binds the names in Javadoc's references. One that leads nowhere is prose.
func (q query) resolveInComment(site binder.Site) (uses []binder.Use) {
	if link, found := linkAt(site.Node, site.Span); found {
		for _, d := range q.docTargets(link, site.Span) {
			uses = append(uses, q.bind(site, provider.Mention, d))
		}
	}
	if uses == nil {
		return []binder.Use{site.Mention()}
	}
	return uses
}

// docTargets returns the meanings of one word of a link. The name of a constructor has two.
func (q query) docTargets(link docLink, word provider.Span) []*binder.Decl {
	if link.kind == "@param" {
		if word != link.path {
			return nil
		}
		return documentedParameter(link)
	}
	if word == link.member {
		return q.docMember(link)
	}
	for _, path := range link.paths() {
		if source := link.comment.File().Bytes(); path.Contains(word) && (word.Start == path.Start || source[word.Start-1] == '.') &&
			(word.End == path.End || source[word.End] == '.') {
			m := q.docType(link, provider.Span{Start: path.Start, End: word.End})
			if m.decls == nil && word == link.path && link.member.IsZero() {
				link.member, link.path = word, provider.Span{} // javadoc also takes {@link size} for {@link #size}
				return q.docMember(link)
			}
			return m.decls
		}
	}
	return nil
}

func documentedParameter(link docLink) []*binder.Decl {
	subject, name := documented(link.comment), link.text(link.path)
	switch {
	case !isCallable(subject) && !isNamedClass(subject):
		return nil
	case link.comment.File().Bytes()[link.path.Start-1] == '<':
		return scopes.Of(subject).Named(name, typeNames)
	case subject.Is("compact_constructor_declaration"):
		return ownMembers(classAround(subject), name, variables)
	case subject.Is("record_declaration"):
		return ownMembers(subject, name, variables)
	}
	return scopes.Of(subject).Named(name, variables)
}

func (q query) docType(link docLink, path provider.Span) (m meaning) {
	want := wanted{types: true, packages: true}
	for i, name := range strings.Split(link.text(path), ".") {
		if i > 0 {
			m = q.selected(m, name, want, link.comment)
		} else if m = q.simple(link.viewpoint(), name, want); boxes[name] != "" {
			m = meaning{isType: true, typ: primitive(name)}
		}
	}
	return m
}

func (q query) docMember(link docLink) []*binder.Decl {
	if !link.path.IsZero() {
		if owner := q.docType(link, link.path); owner.isType && owner.typ.Form == binder.Instance {
			return q.docMemberOf(owner.typ.Decl.Node, link)
		}
		return nil
	}
	for class := classAround(link.viewpoint()); class.Exists(); class = classAround(class) {
		if decls := q.docMemberOf(class, link); decls != nil {
			return decls
		}
	}
	return nil
}

func (q query) docMemberOf(class syntax.Node, link docLink) []*binder.Decl {
	name := link.text(link.member)
	if field := q.declaredField(q.selfType(class), name, link.comment); field.found() && !link.hasList {
		return field.decls
	}
	var own []*binder.Decl
	candidates := q.classMethods(class, name)
	if name == declOf(class).Name {
		own, candidates = []*binder.Decl{declOf(class)}, q.constructorsOf(q.selfType(class), false)
	}
	candidates = xslices.Filter(candidates, func(m *method) bool { return m.decl != nil && (!link.hasList || q.docMatches(link, m)) })
	// Without a list, javadoc takes the first that the class declares.
	if len(candidates) > 0 {
		return append(own, candidates[0].decl)
	}
	return own
}

func (q query) docMatches(link docLink, m *method) bool {
	if len(link.params) != len(m.params) {
		return false
	}
	for i, path := range link.paths()[1:] {
		t, text := q.docType(link, path).typ, link.text(link.params[i])
		if t == nil {
			return false
		}
		for range strings.Count(text, "[") + strings.Count(text, "...") {
			t = arrayOf(t)
		}
		if max(q.sameErasure(t, m.params[i]), q.sameErasure(t, q.methodOf(m.decl).params[i])) != overload.Yes {
			return false
		}
	}
	return true
}
