package typescript

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/lang/internal/syntax"
	"github.com/tenon-refactor/tenon/lang/typescript/internal/repair"
	"github.com/tenon-refactor/tenon/provider"
)

// A docTag is one tag of a JSDoc comment in JavaScript: @name {type} subject.
// In TypeScript such comments are prose.
type docTag struct {
	comment    node
	name       string
	start, end int
	typeSpan   provider.Span
	subject    string
	subjectAt  int
	optional   bool
}

var (
	docTagLists syntax.Note[[]docTag]
	tagStart    = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[\s*]@(\w+)`) })
	tagSubject  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[\s*]*(\[?)([\pL\pN_$.]+)`) })
	subjectList = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[ \t]*,[ \t]*([\w$]+)`) })
)

func isDoc(n node) bool {
	return n.Is("comment") && strings.HasPrefix(n.Text(), "/**") && isJavaScript(n)
}

// docBefore returns the JSDoc comment that stands right before n.
func docBefore(n node) node {
	for n.Exists() && !n.PreviousPart().Exists() && n.Parent().Start() == n.Start() {
		n = n.Parent()
	}
	for before := n.PreviousPart(); before.Is("comment"); before = before.PreviousPart() {
		if isDoc(before) {
			return before
		}
	}
	return node{}
}

// docOf returns the comment that documents a declaration, or the value that it is given.
func docOf(n node) node {
	if !isJavaScript(n) {
		return node{}
	}
	for {
		if comment := docBefore(n); comment.Exists() {
			if slices.ContainsFunc(docTags(comment), docTag.declaresType) {
				return node{}
			}
			return comment
		}
		parent := n.Parent()
		carries := parent.Is("export_statement", "expression_statement", "return_statement") ||
			parent.Is("lexical_declaration", "variable_declaration") && parent.Child(0) == n ||
			(isFunction(n) || isClass(n)) && parent.Is("variable_declarator", "pair", "public_field_definition", "assignment_expression")
		if !carries {
			return node{}
		}
		n = parent
	}
}

func (tag docTag) declaresType() bool { return tag.name == "typedef" || tag.name == "callback" }

func (tag docTag) isParameter() bool {
	return tag.name == "param" || tag.name == "arg" || tag.name == "argument"
}

func (tag docTag) isProperty() bool { return tag.name == "property" || tag.name == "prop" }

func docTags(comment node) []docTag {
	if !isDoc(comment) {
		return nil
	}
	return docTagLists.Of(comment, func() (tags []docTag) {
		text, base := strings.TrimSuffix(comment.Text(), "*/"), comment.Start()
		matches := tagStart().FindAllStringSubmatchIndex(text, -1)
		for i, match := range matches {
			end := len(text)
			if i+1 < len(matches) {
				end = matches[i+1][0]
			}
			tag := docTag{comment: comment, name: text[match[2]:match[3]], start: base + match[2], end: base + end}
			tags = append(tags, tag.read(text[match[3]:end], base+match[3])...)
		}
		return tags
	})
}

// read fills in what follows the tag's name. @template A, B gives a tag for each.
func (tag docTag) read(text string, offset int) []docTag {
	at := tag.readType(text, 0, offset)
	match := tagSubject().FindStringSubmatchIndex(text[at:])
	if match == nil {
		return []docTag{tag}
	}
	tag.optional = match[3] > match[2] || strings.HasSuffix(text[:at], "=}")
	tag.subject, tag.subjectAt = text[at+match[4]:at+match[5]], offset+at+match[4]
	if at += match[5]; tag.typeSpan.IsZero() && tag.isParameter() {
		tag.readType(text, at, offset)
	} else if tag.typeSpan.IsZero() && slices.Contains([]string{"extends", "augments", "implements"}, tag.name) {
		tag.typeSpan = provider.Span{Start: tag.subjectAt, End: offset + at}
	}
	tags := []docTag{tag}
	for tag.name == "template" {
		if match = subjectList().FindStringSubmatchIndex(text[at:]); match == nil {
			break
		}
		tag.typeSpan, tag.subject, tag.subjectAt = provider.Span{}, text[at+match[2]:at+match[3]], offset+at+match[2]
		tags, at = append(tags, tag), at+match[3]
	}
	return tags
}

// readType records the type in braces that starts at from, and returns where it ends.
func (tag *docTag) readType(text string, from, offset int) int {
	open := len(text) - len(strings.TrimLeft(text[from:], " \t\r\n*"))
	if !strings.HasPrefix(text[open:], "{") || strings.HasPrefix(text[open:], "{@") {
		return from
	}
	for i, depth := open, 0; i < len(text); i++ {
		switch text[i] {
		case '{':
			depth++
		case '}':
			if depth--; depth == 0 {
				tag.typeSpan = provider.Span{Start: offset + open + 1, End: offset + i}
				return i + 1
			}
		}
	}
	return from
}

// typeNode returns the tag's type as syntax, or the statement of @import; none if it does not parse.
func (tag docTag) typeNode() node {
	snippet := syntax.Snippet{Span: tag.typeSpan, Prefix: "type T = ", Grammar: plainGrammar, Respell: repair.JSDocType}
	snippet.Pick = func(root node) node { return root.Child(0).Field("value") }
	if tag.name == "import" {
		snippet.Span, snippet.Prefix = provider.Span{Start: tag.start, End: tag.end}, ""
		snippet.Pick = func(root node) node { return root.ChildOfKind("import_statement") }
	} else if tag.typeSpan.IsZero() {
		return node{}
	}
	return tag.comment.Embed(snippet)
}

func (tag docTag) typeText() string {
	if tag.typeSpan.IsZero() {
		return ""
	}
	return tag.comment.Text()[tag.typeSpan.Start-tag.comment.Start() : tag.typeSpan.End-tag.comment.Start()]
}

// docTagOf returns the first of a declaration's tags that has one of the names.
func docTagOf(declaration node, names ...string) docTag {
	return firstTag(docOf(declaration), names...)
}

func firstTag(comment node, names ...string) docTag {
	for _, tag := range docTags(comment) {
		if slices.Contains(names, tag.name) {
			return tag
		}
	}
	return docTag{}
}

// docTagAt returns the tag that an offset is in.
func docTagAt(comment node, offset int) (found docTag) {
	for _, tag := range docTags(comment) {
		if tag.start <= offset && offset < tag.end && (found.name == "" || tag.subjectAt <= offset) {
			found = tag
		}
	}
	return found
}

// paramTag returns the @param of a parameter: by its name, or for a pattern by its position.
func paramTag(param node) docTag {
	function, pattern := param.Parent(), param
	if isParameter(param) {
		function, pattern = function.Parent(), param.Field("pattern")
	}
	if inline := firstTag(docBefore(param), "type"); inline.name != "" && isParameter(param) {
		return inline
	}
	position := slices.Index(parameters(function), param)
	for _, tag := range docParameters(docOf(function)) {
		if tag.subject == strings.TrimPrefix(pattern.Text(), "...") || position == 0 && pattern.Is("object_pattern", "array_pattern") {
			return tag
		}
		position--
	}
	return docTag{}
}

func docParameters(comment node) []docTag {
	return slices.DeleteFunc(slices.Clone(docTags(comment)), func(tag docTag) bool {
		return !tag.isParameter() || strings.Contains(tag.subject, ".")
	})
}

// decl declares the last name of the tag's subject.
func (tag docTag) decl(kind provider.Kind, space binder.Space) *decl {
	dot := strings.LastIndex(tag.subject, ".") + 1
	return &decl{Name: tag.subject[dot:], Kind: kind, Space: space, Ident: tag.comment, Offset: tag.subjectAt + dot, Node: tag.comment, Traits: documented}
}

func (s declarer) templates(comment node) {
	for _, tag := range docTags(comment) {
		if tag.name == "template" && tag.subject != "" {
			s.Add(tag.decl(provider.TypeParameter, typeSpace))
		}
	}
}

// templatesAround returns the @template of the function or class outer.
func templatesAround(outer node, name string) []*decl {
	if (isFunction(outer) || isClass(outer)) && docOf(outer).Exists() {
		return scopes.Of(docOf(outer)).Named(name, typeSpace)
	}
	return nil
}

// docDeclarations adds the types that the comments of a block declare or import.
func (s declarer) docDeclarations(block node) {
	if text := block.Text(); !strings.Contains(text, "@typedef") && !strings.Contains(text, "@callback") && !strings.Contains(text, "@import") {
		return
	}
	for comment := range block.Walk(func(n node) bool { return n == block || !n.Is("statement_block") }) {
		for _, tag := range docTags(comment) {
			if tag.declaresType() && tag.subject != "" {
				s.Add(tag.decl(provider.TypeAlias, typeSpace))
			} else if tag.name == "import" && tag.typeNode().Exists() {
				s.imports(tag.typeNode())
			}
		}
	}
}

// declareDocMembers adds each @property, and each @param such as options.size.
// From is where the subject of the tag that owns it starts.
func declareDocMembers(scope *binder.Scope) {
	owners := map[string]int{}
	for _, tag := range docTags(scope.Node) {
		owner := tag.subject[:max(strings.LastIndex(tag.subject, "."), 0)]
		if tag.declaresType() {
			owners = map[string]int{"": tag.subjectAt}
			continue
		}
		if from, ok := owners[owner]; ok && tag.subject != "" && (tag.isProperty() || tag.isParameter() && owner != "") {
			d := scope.Add(tag.decl(provider.Field, instanceSpace))
			if d.From, d.Traits = from, documented|property; tag.optional {
				d.Traits |= optional
			}
		}
		if tag.subject != "" {
			owners[tag.subject] = tag.subjectAt
		}
	}
}

func docStructure(comment node, from int) *tsType {
	return &tsType{Form: binder.Structure, Node: comment, Text: strconv.Itoa(from)}
}

// belongsTo tells apart the members of the several types that one comment may declare.
func belongsTo(d *decl, t *tsType) bool { return !has(d, documented) || t.Text == strconv.Itoa(d.From) }

// documentedType returns the type that a name in a comment is declared with.
func (r *resolver) documentedType(d *decl) *tsType { return r.tagType(docTagAt(d.Node, d.Offset)) }

func (r *resolver) tagType(tag docTag) *tsType {
	switch {
	case tag.name == "callback":
		return functionOf(tag.comment)
	case slices.ContainsFunc(members.Of(tag.comment).Decls, func(d *decl) bool { return d.From == tag.subjectAt }):
		return docStructure(tag.comment, tag.subjectAt)
	case !tag.typeNode().Exists():
		return binder.UnknownType("its JSDoc type is missing or not understood")
	case strings.HasPrefix(strings.TrimSpace(tag.typeText()), "..."):
		return r.arrayOf(r.written(tag.typeNode()))
	}
	return r.written(tag.typeNode())
}

// docUses resolves a word in a JSDoc comment.
func (r *resolver) docUses(site binder.Site) []binder.Use {
	tag := docTagAt(site.Node, site.Span.Start)
	if tag.name == "import" || tag.typeSpan.Contains(site.Span) && tag.takesType() {
		return r.docTypeUses(site, tag)
	}
	at := site.Span.Start - tag.subjectAt
	if at < 0 || at >= len(tag.subject) || !slices.Contains(strings.Split(tag.subject, "."), site.Name) {
		return []binder.Use{site.Mention()}
	}
	own := func(decls []*decl) int {
		return slices.IndexFunc(decls, func(d *decl) bool { return d.Offset == site.Span.Start })
	}
	if table := members.Of(site.Node).Decls; own(table) >= 0 {
		return []binder.Use{r.memberDeclaration(site, table[own(table)])}
	}
	for outer := site.Node; outer.Exists(); outer = outer.Parent() {
		if opensScope(outer) {
			if decls := scopes.Of(outer).Named(site.Name, typeSpace); own(decls) >= 0 {
				return []binder.Use{r.declaration(site, decls[own(decls)])}
			}
		}
	}
	if decls := documentedSubject(tag, tag.subject[:at]+site.Name); len(decls) > 0 {
		return []binder.Use{site.Binds(provider.Read, decls...)}
	}
	return []binder.Use{site.Mention()}
}

func (tag docTag) takesType() bool {
	return tag.isParameter() || tag.isProperty() || slices.Contains([]string{
		"type", "typedef", "return", "returns", "template", "extends", "augments", "implements", "this", "satisfies",
		"throws", "exception", "yields", "enum", "const", "constant",
	}, tag.name)
}

func (r *resolver) docTypeUses(site binder.Site, tag docTag) []binder.Use {
	inner := tag.typeNode().At(site.Span.Start)
	if !tag.typeNode().Exists() {
		// The names in Closure's function(A): B are still types.
		inner = site.Node.Embed(syntax.Snippet{
			Span: site.Span, Prefix: "type T = ", Grammar: plainGrammar,
			Pick: func(root node) node { return root.Child(0).Field("value") },
		})
		text := site.Node.File().Bytes()
		if !inner.Exists() || strings.ContainsAny(string(text[site.Span.Start-1]), `.'"~#/:$`) || strings.ContainsAny(string(text[site.Span.End]), ":?.$") {
			doubt := site.Doubts(provider.Read, provider.InParseError, "the JSDoc type here is not understood")
			return []binder.Use{site.Unless(doubt, func(d *decl) bool { return d.Kind != provider.Parameter })}
		}
	}
	if site.Node, site.IsName = inner, isName(inner) && inner.Text() == site.Name; !inner.Exists() || isName(inner) && !site.IsName {
		return []binder.Use{site.Mention()}
	}
	return r.resolve(site)
}

// documentedSubject returns the parameter, or the member of one, that the start of a tag's subject names.
func documentedSubject(tag docTag, subject string) []*decl {
	for _, owner := range docTags(tag.comment) {
		if owner.subject == subject && owner.subjectAt != tag.subjectAt {
			for _, d := range members.Of(tag.comment).Decls {
				if docTagAt(tag.comment, d.Offset).subjectAt == owner.subjectAt {
					return []*decl{d}
				}
			}
		}
	}
	if !tag.isParameter() {
		return nil
	}
	for n := range tag.comment.Next().Walk(func(n node) bool { return !n.Is("statement_block", "class_body") }) {
		if isFunction(n) && docOf(n) == tag.comment {
			return slices.DeleteFunc(slices.Clone(scopes.Of(n).Named(subject, valueSpace)), func(d *decl) bool { return d.Kind != provider.Parameter })
		}
	}
	return nil
}
