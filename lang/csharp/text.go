package csharp

import (
	"bytes"
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/lang/internal/syntax"
	"github.com/tenon-refactor/tenon/lang/internal/xslices"
	"github.com/tenon-refactor/tenon/provider"
)

var wordPattern = regexp.MustCompile(`[\pL_][\pL\pN\pM_]*`)

func isString(n syntax.Node) bool {
	return n.Is("string_literal", "verbatim_string_literal", "raw_string_literal", "character_literal", "interpolated_string_expression")
}

// resolveWord judges a word that is no identifier.
func (q query) resolveWord(site binder.Site) binder.Use {
	n := site.Node
	switch {
	case isOnDirective(n.File(), site.Span.Start) && !isString(n) && !isString(n.Parent()):
		return site.Mention()
	case isHidden(n):
		return site.Unless(site.Doubts(provider.Read, provider.InMacro, "it is in a branch of an #if that cannot be read together with the first"),
			func(d *binder.Decl) bool {
				return d.Space&(localSpace|labelSpace) == 0 || d.Scope.Contains(n) || d.Kind == provider.Parameter
			})
	case n.Is("comment"):
		return q.resolveInComment(site)
	case isString(n):
		return q.resolveInString(site, n)
	case isString(n.Parent()):
		return q.resolveInString(site, n.Parent())
	case n.Is("interpolation_format_clause"):
		return site.Mention()
	case n.IsLeaf():
		return site.Unrelated()
	}
	return site.Doubts(provider.Read, provider.InParseError, "the code here was not read")
}

var (
	// namePattern fits text that is a name or a path of names, and nothing else.
	namePattern = regexp.MustCompile("^[\\pL\\pN_.+`\\[\\]:~/!]*(, ?[\\w.=]+)*$")
	// Standard methods that read a string as a name.
	reflectiveName = regexp.MustCompile(`^(Get(Type|Method|Property|Field|Event|Member|NestedType|Interface|Runtime\w+|Declared\w+)|CreateInstance\w*|CreateDelegate|InvokeMember|Equals|Compare|Contains|StartsWith|EndsWith|PropertyChangedEventArgs)$`)
)

// resolveInString doubts a word that reflection, a binding or a framework may read as a name.
func (q query) resolveInString(site binder.Site, literal syntax.Node) binder.Use {
	content := strings.Trim(site.Node.Text(), `@$"`)
	attribute := literal.Enclosing("attribute")
	isEvaluated := attribute.Exists() && strings.Contains(content, "{") || attribute.Exists() && attributeName(attribute) == "SuppressMessage" && strings.HasPrefix(content, "~")
	if !isEvaluated && (!namePattern.MatchString(content) || literal.Is("character_literal") || q.isProse(literal, content)) {
		return site.Mention()
	}
	use := site.Doubts(provider.Read, provider.Reflection, "reflection or a framework may read this string as a name")
	use = site.Unless(use, func(d *binder.Decl) bool {
		if d.Space&(localSpace|labelSpace|typeParameterSpace) != 0 {
			return d.Kind == provider.Parameter && d.Scope.Contains(attribute)
		}
		return d.Space != constructorSpace && d.Kind != provider.Alias
	})
	if use.Binding == provider.Unrelated {
		return site.Mention()
	}
	return use
}

// isProse reports whether a string is only printed, thrown, joined to others, or fixes a serialised name.
func (q query) isProse(literal syntax.Node, content string) bool {
	parent := literal.Parent()
	switch {
	case literal.Is("interpolated_string_expression"), parent.Is("binary_expression") && parent.HasToken("+"):
		if !strings.Contains(strings.Trim(content, "."), ".") && !strings.HasPrefix(content, ".") && !strings.HasPrefix(content, "+") {
			callee := nameOf(literal.Enclosing("invocation_expression").Field("function"))
			return !reflectiveName.MatchString(callee)
		}
		return false
	case parent.Is("attribute_argument"):
		return fixesName(parent.Parent().Parent())
	case !parent.Is("argument") || parent.Parent().Is("tuple_expression"):
		return false
	}
	n := callAround(parent)
	if n.Is("object_creation_expression") {
		return strings.HasSuffix(nameOf(n.Field("type")), "Exception")
	}
	callee := nameOf(n.Field("function"))
	if !hasWord("Write WriteLine Append AppendLine Format Join Concat", callee) {
		return false
	}
	choices := q.callAt(n).choices
	return choices != nil && !isOurs(choices[0].decl)
}

var (
	crefStart    = regexp.MustCompile(`\bcref\s*=\s*["']([^"'\r\n]*)$`)
	namedStart   = regexp.MustCompile(`<(type)?param(?:ref)?\s+name\s*=\s*["']@?$`)
	parameterDoc = regexp.MustCompile(`^///\s*<param [^>]*>.*</param>\s*$`)
	crefPart     = regexp.MustCompile(`^\s*@?([\pL_][\pL\pN\pM_]*)\s*(\{(?:[^{}]|\{[^{}]*\})*\}|&lt;.*?&gt;)?\s*(\.|::)?`)
)

func isDocComment(n syntax.Node) bool {
	return n.Is("comment") && (strings.HasPrefix(n.Text(), "///") || strings.HasPrefix(n.Text(), "/**"))
}

// documented returns the declaration that a comment comes before.
func documented(comment syntax.Node) syntax.Node {
	if parent := comment.Parent(); isFunction(parent) || isTypeDeclaration(parent) || parent.Is("field_declaration") {
		return parent // it stands after an attribute
	}
	n := comment.Next()
	for isConditional(n) {
		n = n.Field("condition").Next()
	}
	return n
}

func (q query) resolveInComment(site binder.Site) binder.Use {
	n := site.Node
	if !isDocComment(n) {
		return site.Mention()
	}
	before, rest := n.Text()[:site.Span.Start-n.Start()], n.Text()[site.Span.End-n.Start():]
	if !strings.Contains(before, "=") || rest != "" && isWordByte(rest[0]) || isWordByte(before[len(before)-1]) {
		return site.Mention()
	}
	if m := crefStart.FindStringSubmatch(before); m != nil {
		end := strings.IndexAny(rest+`"`, `"'`)
		return q.resolveCref(site, m[1]+site.Name+rest[:end], len(m[1]))
	}
	m := namedStart.FindStringSubmatch(before)
	if m == nil {
		return site.Mention()
	}
	owner := documented(n)
	if m[1] == "" {
		if decls := q.parameterTwins(declaredIn(owner, site.Name, localSpace|memberSpace), site.Name); decls != nil {
			return site.Binds(provider.Mention, decls...)
		}
		return site.Mention()
	}
	for ; owner.Exists(); owner = owner.Parent() {
		if decls := declaredIn(owner, site.Name, typeParameterSpace); decls != nil {
			return site.Binds(provider.Mention, q.typeParameterTwins(decls[0])...)
		}
	}
	return site.Mention()
}

var crefPrefix = regexp.MustCompile(`^[A-Z!]:`)

// resolveCref binds the word at an offset in the value of a cref.
func (q query) resolveCref(site binder.Site, cref string, offset int) binder.Use {
	m := q.crefMeaning(site, cref, offset)
	if !m.isFound() || isReserved(site.Name) {
		return site.Mention()
	}
	if m.reason != "" && m.decls == nil && m.doubt != provider.UnknownReceiver {
		return site.Mention() // the compiler cannot find it either
	}
	return q.use(site, provider.Mention, m)
}

func (q query) crefMeaning(site binder.Site, cref string, offset int) (m meaning) {
	start := len(crefPrefix.FindString(cref))
	if start > 0 {
		m = globalNamespace
	}
	isParameter := strings.ContainsAny(cref[:offset], "([")
	if depth := strings.Count(cref[:offset], "{") - strings.Count(cref[:offset], "}") + strings.Count(cref[:offset], "&lt;") - strings.Count(cref[:offset], "&gt;"); depth > 0 && !isParameter {
		return meaning{} // it declares a type parameter
	}
	if isParameter {
		start = strings.LastIndexAny(cref[:offset], "([,{; ") + 1
	}
	at := site.Node
	if d := documented(at); isTypeDeclaration(d) && d.Field("body").Exists() {
		at = d.Field("body")
	}
	for start <= offset {
		part := crefPart.FindStringSubmatch(cref[start:])
		if part == nil {
			return meaning{}
		}
		start += len(part[0])
		named := name{text: part[1], at: at, wantsType: isParameter || part[3] != ""}
		if part[2] != "" {
			named.arity = len(splitArguments(part[2][1:]))
		} else if rest, isCounted := strings.CutPrefix(cref[start:], "`"); isCounted && rest != "" && rest[0] != '`' {
			named.arity = int(rest[0] - '0')
			start += 2 + strings.Count(rest[1:min(2, len(rest))], ".")
		}
		m = q.crefStep(m, named, part[3] == "::")
	}
	if m.group != nil {
		m = q.among(site, crefOverloads(m.group, cref[start:]), m)
	}
	return m
}

func (q query) crefStep(left meaning, named name, isAlias bool) meaning {
	switch {
	case isAlias && named.text == "global":
		return globalNamespace
	case keywordTypes[named.text] != "":
		return meaning{typ: q.keyword(named.text), foreign: "a standard type"}
	case !left.isFound():
		return q.simpleCref(named)
	case left.typ != nil && len(left.decls) > 0 && left.decls[0].Name == named.text:
		return left // a constructor
	case left.typ != nil:
		for _, d := range left.decls {
			if isTypeDeclaration(d.Node) {
				named.at = d.Ident // a cref may name what is private
			}
		}
	}
	return q.selectFrom(left, named)
}

// simpleCref is [query.simpleMeaning], but that a cref sees no inherited member before a type.
func (q query) simpleCref(named name) meaning {
	m := q.simpleMeaning(named)
	decls := m.allDecls()
	isInherited := func(d *binder.Decl) bool {
		return d.Space == memberSpace && !enclosing(named.at, func(n syntax.Node) bool {
			return isTypeDeclaration(n) && declOf(n) != nil && q.partsOf(declOf(n))[0] == q.ownerOf(d)
		}).Exists()
	}
	if len(decls) > 0 && isInherited(decls[0]) {
		if outer := q.outerMeaning(named); outer.allDecls() != nil {
			return outer
		}
	}
	return m
}

// splitArguments splits at the commas that are outside brackets, up to a closing one.
func splitArguments(text string) (parts []string) {
	depth, start := 0, 0
	for i, c := range text + ")" {
		switch {
		case strings.ContainsRune("{[(", c):
			depth++
		case depth > 0 && strings.ContainsRune("}])", c):
			depth--
		case depth == 0 && strings.ContainsRune(",}])", c):
			if part := strings.TrimSpace(text[start:min(i, len(text))]); part != "" {
				parts = append(parts, part)
			}
			if start = i + 1; c != ',' {
				return parts
			}
		}
	}
	return parts
}

var typeNoise = regexp.MustCompile(`\b(ref|out|in|params)\s|[\w.]+\.|\s|@`)

// crefOverloads keeps the methods that have the parameters which a cref lists.
func crefOverloads(group []candidate, rest string) []candidate {
	list, hasList := strings.CutPrefix(strings.TrimSpace(rest), "(")
	if !hasList {
		return group
	}
	plain := func(typ string) string {
		typ = strings.NewReplacer("<", "{", ">", "}").Replace(typeNoise.ReplaceAllString(typ, ""))
		return wordPattern.ReplaceAllStringFunc(typ, keywordOr)
	}
	wanted := splitArguments(strings.NewReplacer("&lt;", "{", "&gt;", "}").Replace(list))
	byCount := xslices.Filter(group, func(c candidate) bool { return len(parametersOf(c.node)) == len(wanted) })
	for _, ignored := range []string{"\x00", "?"} {
		if byType := xslices.Filter(byCount, func(c candidate) bool {
			return slices.EqualFunc(parametersOf(c.node), wanted, func(p parameter, typ string) bool {
				return strings.ReplaceAll(plain(p.typ.Text()), ignored, "") == strings.ReplaceAll(plain(typ), ignored, "")
			})
		}); byType != nil {
			return byType
		}
	}
	if byCount == nil {
		return group
	}
	return byCount
}

func keywordOr(word string) string {
	if name := keywordTypes[word]; name != "" {
		return name
	}
	return word
}

// Trivia implements [provider.Lexer].
func (a *analysis) Trivia(ctx context.Context, path string) ([]provider.Trivia, error) {
	root, err := a.RootOf(ctx, path)
	if err != nil {
		return nil, err
	}
	var trivia []provider.Trivia
	isText := func(n syntax.Node) bool { return isString(n) && !n.Is("interpolated_string_expression") }
	for n := range root.Walk(func(n syntax.Node) bool { return !isText(n) }) {
		isPiece := n.Parent().Is("interpolated_string_expression") && n.IsLeaf() || n.Is("interpolation_format_clause")
		switch last := len(trivia) - 1; {
		case n.Start() == n.End():
		case n.Is("comment") && !isHidden(n):
			end := n.Start() + len(bytes.TrimRight(n.File().Bytes()[n.Start():n.End()], "\r"))
			trivia = append(trivia, provider.Trivia{Span: provider.Span{Start: n.Start(), End: end}, IsComment: true})
		case isPiece && last >= 0 && trivia[last].End == n.Start() && !trivia[last].IsComment:
			trivia[last].End = n.End()
		case isText(n) || isPiece:
			trivia = append(trivia, provider.Trivia{Span: n.Span()})
		}
	}
	return trivia, nil
}
