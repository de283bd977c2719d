package rust

import (
	"context"
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/lang/internal/layout"
	"github.com/tenon-refactor/tenon/provider"
)

var (
	_ provider.Renamer          = (*analysis)(nil)
	_ provider.Lexer            = (*analysis)(nil)
	_ provider.Editor           = (*analysis)(nil)
	_ provider.Importer         = (*analysis)(nil)
	_ provider.Tracer           = (*analysis)(nil)
	_ provider.SignatureChanger = (*analysis)(nil)
	_ provider.FileMover        = (*analysis)(nil)
	_ provider.SymbolMover      = (*analysis)(nil)
	_ provider.Router           = (*analysis)(nil)
)

func (a *analysis) resolver(ctx context.Context) resolver { return resolver{a.NewTask(ctx), a.rules} }

// fresh returns a resolver with a budget of its own, for one of an operation's many questions.
func (r resolver) fresh() resolver { return resolver{r.Fork(), r.rules} }

func sourceOf(n node) layout.Source { return layout.Source{File: n.File()} }

func objection(kind provider.ObjectionKind, reason string, places ...region) *provider.Objection {
	return &provider.Objection{Kind: kind, Reason: reason, Places: places}
}

// Trivia implements [provider.Lexer]. The captures of a format string are code.
func (a *analysis) Trivia(ctx context.Context, path string) (trivia []provider.Trivia, err error) {
	isTrivia := func(n node) bool { return isComment(n) || isString(n) || n.Is("char_literal") }
	for n := range a.resolver(ctx).open(path).Walk(func(n node) bool { return !isTrivia(n) }) {
		if !isTrivia(n) {
			continue
		}
		span := n.Span()
		if isComment(n) {
			span.End = span.Start + len(strings.TrimRight(n.Text(), "\r\n"))
		}
		for _, capture := range capturesIn(n) {
			trivia = append(trivia, provider.Trivia{Span: provider.Span{Start: span.Start, End: capture.Start}})
			span.Start = capture.End
		}
		trivia = append(trivia, provider.Trivia{Span: span, IsComment: isComment(n)})
	}
	return trivia, ctx.Err()
}

// capturesIn returns the names in a string that stands where a well-known macro has its format.
func capturesIn(literal node) (captures []provider.Span) {
	commas := 0
	for n := literal.PreviousPart(); isString(literal) && n.Exists() && commas <= 2; n = n.PreviousPart() {
		if n.Kind() == "," {
			commas++
		}
	}
	position := -1
	switch bang := literal.Parent().PreviousPart(); lastSegment(bang.PreviousPart()).Text() + bang.Kind() {
	case "format!", "format_args!", "print!", "println!", "eprint!", "eprintln!", "panic!", "todo!", "unimplemented!", "unreachable!",
		"anyhow!", "bail!", "trace!", "debug!", "info!", "warn!", "error!":
		position = 0
	case "write!", "writeln!", "assert!", "debug_assert!", "ensure!":
		position = 1
	case "assert_eq!", "assert_ne!", "debug_assert_eq!", "debug_assert_ne!":
		position = 2
	}
	if !isString(literal) || commas != position {
		return nil
	}
	for _, word := range wordsIn(literal) {
		if text := literal.Text(); isCapture(text[:word.Start-literal.Start()], text[word.End-literal.Start():], literal.Is("raw_string_literal")) {
			captures = append(captures, word)
		}
	}
	return captures
}

// wordsIn returns the identifiers in a string that has a brace.
func wordsIn(literal node) (words []provider.Span) {
	text := literal.Text()
	for i := strings.IndexByte(text, '{'); i >= 0 && i < len(text); i++ {
		start := i
		for i < len(text) && (isWordByte(text[i]) || text[i] >= 0x80) {
			i++
		}
		if isIdentifier(text[start:i]) {
			words = append(words, provider.Span{Start: literal.Start() + start, End: literal.Start() + i})
		}
	}
	return words
}

// Extent implements [provider.Editor].
func (a *analysis) Extent(ctx context.Context, id provider.SymbolID) (*provider.Extent, error) {
	r := a.resolver(ctx)
	decls, err := r.DeclsOf([]provider.SymbolID{id})
	if err != nil {
		return nil, err
	}
	item := statementOf(decls[0])
	if !item.Exists() {
		return nil, nil
	}
	extent := extentOf(item)
	extent.Acts = r.acts(decls[0])
	return &extent, nil
}

// statementOf returns the text that is a declaration's own, if it has any.
func statementOf(d *decl) node {
	switch {
	case d.Traits&fromMacro != 0, d.Kind == provider.Alias, d.Kind == provider.Module && !d.Node.Field("body").Exists():
		return node{}
	case d.Space == locals && d.Node.Parent().Is("let_declaration"):
		return d.Node.Parent()
	case isLexical(d):
		return node{}
	}
	return d.Node
}

// extentOf takes in an item's attributes and doc comments, and the plain comments that touch them.
func extentOf(item node) provider.Extent {
	source := sourceOf(item)
	extent := provider.Extent{Span: item.Span(), Attributes: item.Start(), Comments: item.Start(), AttributeMark: "#["}
	for n := item.PreviousPart(); n.Is("attribute_item") || isComment(n) && !n.Field("inner").Exists(); n = n.PreviousPart() {
		touches := n.NextPart().Start() == extent.Comments && source.StartsLine(n.Start()) && source.NextLine(n.End()-1) >= source.LineStart(extent.Comments)
		if n.Is("attribute_item") {
			extent.Attributes = n.Start()
		}
		if n.Is("attribute_item") || n.Field("outer").Exists() || touches {
			extent.Comments = n.Start()
		}
	}
	extent.Group = provider.Span{Start: extent.Comments, End: item.End()}
	if comma := item.NextPart(); comma.Kind() == "," {
		extent.Group.End = comma.End()
	}
	return extent
}

func isDocumented(item node) bool {
	for n := item.PreviousPart(); n.Is("attribute_item") || isComment(n); n = n.PreviousPart() {
		if n.Field("outer").Exists() {
			return true
		}
	}
	return hasAttribute(item, "doc") || spellsAttribute(item, "missing_docs")
}

func deletion(item node) provider.Splice { return sourceOf(item).Delete(extentOf(item).Group) }

// acts reports whether a declaration may matter though nothing names it.
func (r resolver) acts(d *decl) bool {
	switch {
	case d.Kind == provider.Field, d.Kind == provider.Variant, d.Kind == provider.Module, d.Space == locals:
		return true // layout, discriminants, impls and tests, or an initialiser
	case r.whyFixed(d) != "" && !d.Node.Parent().Parent().Is("foreign_mod_item"), ownerOf(d.Node).Field("trait").Exists():
		return true
	case d.Kind == provider.Constant && (spells(d.Node, "assert") || spells(d.Node, "panic")):
		return true // it is checked when it is compiled
	}
	inert := []string{"cfg", "allow", "warn", "deny", "expect", "doc", "inline", "cold", "must_use", "deprecated", "repr", "derive", "non_exhaustive", "track_caller"}
	for _, item := range []node{d.Node, ownerOf(d.Node)} {
		for attribute := range attributesOf(item) {
			if !slices.Contains(inert, attribute.Child(0).Text()) && (item == d.Node || item.Is("impl_item", "trait_item")) {
				return true
			}
		}
	}
	return false
}

// Remove implements [provider.Editor].
func (a *analysis) Remove(ctx context.Context, query provider.RemoveQuery) (*provider.Patch, error) {
	r, patch := a.resolver(ctx), &provider.Patch{}
	decls, err := r.DeclsOf(query.Symbols)
	if err != nil {
		return nil, err
	}
	var items []node
	for _, d := range decls {
		if value := statementOf(d).Field("value"); d.Space == locals && value.Exists() && mayHaveEffects(value) {
			patch.Effects = append(patch.Effects, value.Location())
		}
		if !statementOf(d).Exists() {
			patch.Objection = objection(provider.WrongTarget, d.Name+" has no text of its own; a macro may write it", d.Ident.Location())
			return patch, nil
		}
		items = append(append(items, statementOf(d)), r.fresh().implsAbout(d)...)
	}
	for _, d := range decls {
		if patch.Objection = r.whyNeeded(d, items); patch.Objection != nil {
			return patch, nil
		}
	}
	for _, item := range items {
		staying := slices.ContainsFunc(operands(item.Parent()), func(other node) bool { return !slices.Contains(items, other) })
		if impl := ownerOf(item); impl.Is("impl_item") && !impl.Field("trait").Exists() && !staying {
			item = impl
		}
		patch.Splices = append(patch.Splices, deletion(item))
	}
	for _, route := range query.Routes {
		patch.Splices = append(patch.Splices, r.removeRoute(route, query.Routes)...)
	}
	return patch, ctx.Err()
}

// implsAbout returns the impls that are written for a type, or of a trait.
func (r resolver) implsAbout(d *decl) (impls []node) {
	if d.Kind != provider.Struct && d.Kind != provider.Enum && d.Kind != provider.Trait {
		return nil
	}
	for _, token := range r.tokensMeaning(d) {
		head := wholePath(token)
		for head.Parent().Is("reference_type", "dynamic_type") {
			head = head.Parent()
		}
		if impl := head.Parent(); impl.Is("impl_item") && !slices.Contains(impls, impl) {
			impls = append(impls, impl)
		}
	}
	return impls
}

// tokensMeaning returns the written names and strings that mean a declaration or may, but for its own name.
func (r resolver) tokensMeaning(d *decl) (tokens []node) {
	roots := []node{d.Ident.Root()}
	if !isLexical(d) {
		roots = r.Holding(d.Name)
	}
	for _, root := range roots {
		for site := range r.Sites(root, d.Name) {
			if site.Node == d.Ident || isLexical(d) && !outermostItem(d.Ident).Contains(site.Span) {
				continue
			}
			site.About = []*decl{d}
			if slices.ContainsFunc(r.Resolve(r.Fork(), site), func(use binder.Use) bool {
				return d.In(use.Decls) || use.Binding == provider.Uncertain && (isTokenTree(site.Node.Parent()) || !site.Node.Is("type_identifier"))
			}) {
				tokens = append(tokens, site.Node)
			}
		}
	}
	return tokens
}

func containsAny(items []node, n node) bool {
	return slices.ContainsFunc(items, func(item node) bool {
		return item.File() == n.File() && extentOf(item).Group.Contains(n.Span())
	})
}

// whyNeeded objects where code needs a declaration without naming it.
func (r resolver) whyNeeded(d *decl, going []node) *provider.Objection {
	switch d.Kind {
	case provider.Trait:
		for _, item := range scopes.Of(d.Node.Field("body")).Decls {
			for _, token := range r.tokensMeaning(item) {
				if !containsAny(going, token) {
					return objection(provider.Blocked, "its item "+item.Name+" is still used", token.Location())
				}
			}
		}
	case provider.Field, provider.Variant:
		owner := d.Node.Enclosing("struct_item", "enum_item", "union_item")
		for _, parameter := range scopes.Of(owner).Decls {
			stays := func(token node) bool { return owner.Field("body").Contains(token) && !containsAny(going, token) }
			if spells(d.Node, parameter.Name) && !containsAny(going, owner) && !slices.ContainsFunc(r.tokensMeaning(parameter), stays) {
				return objection(provider.Conflicting, "it is the last use of the parameter "+parameter.Name, parameter.Ident.Location())
			}
		}
	}
	return nil
}
