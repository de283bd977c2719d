package cpp

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/cpp/internal/pp"
	"github.com/tenon-refactor/tenon/lang/internal/layout"
	"github.com/tenon-refactor/tenon/lang/internal/parallel"
	"github.com/tenon-refactor/tenon/lang/internal/xslices"
	"github.com/tenon-refactor/tenon/provider"
)

// wordsOf returns the words of code and of directives that a query selects.
func (s *source) wordsOf(request provider.Query) []pp.Token {
	span := request.Span
	if span.IsZero() {
		span.End = len(s.Bytes())
	}
	var tokens []pp.Token
	if request.Name != "" {
		for _, hit := range s.Find(request.Name) {
			tokens = append(tokens, s.tokenAt(hit.Start))
		}
	} else {
		tokens = append(tokens, s.tokenAt(span.Start))
		tokens = append(tokens, s.CodeIn(span)...)
		for _, d := range s.Directives {
			if d.Overlaps(span) {
				tokens = append(tokens, d.Operands...)
			}
		}
		slices.SortStableFunc(tokens, func(a, b pp.Token) int { return a.Start - b.Start })
	}
	return xslices.Filter(slices.Compact(tokens), func(t pp.Token) bool {
		return t.Kind == pp.Word && t.Span().Overlaps(span) && (request.Name == "" || t.Text == request.Name)
	})
}

// tokenAt returns the token around an offset, or the zero token in a comment.
func (s *source) tokenAt(offset int) pp.Token {
	tokens := s.Code()
	if d := s.DirectiveAt(offset); d != nil {
		tokens = d.Operands
	}
	i, _ := slices.BinarySearchFunc(tokens, offset+1, func(t pp.Token, at int) int { return t.End() - at })
	if i < len(tokens) && tokens[i].Start <= offset {
		return tokens[i]
	}
	return pp.Token{}
}

// meanings resolves words on all cores.
func (a *analysis) meanings(ctx context.Context, s *source, words []pp.Token) []meaning {
	return slices.Concat(parallel.Map(slices.Collect(slices.Chunk(words, 256)), func(batch []pp.Token) []meaning {
		return xslices.Map(batch, func(word pp.Token) meaning {
			if ctx.Err() != nil {
				return meaning{}
			}
			return a.query(ctx).meaningOf(s, word)
		})
	})...)
}

// References implements [provider.Analysis].
func (a *analysis) References(ctx context.Context, request provider.Query) ([]provider.Reference, error) {
	s, err := a.open(request.Path)
	if err != nil {
		return nil, err
	}
	about, err := a.query(ctx).subjectOf(request.About)
	if err != nil {
		about = subject{} // with one of them unknown, nothing can be ruled out
	}
	var references []provider.Reference
	words := s.wordsOf(request)
	for i, m := range a.meanings(ctx, s, words) {
		for _, r := range m.references(words[i], about) {
			if request.Name != "" || r.Binding != provider.Unrelated {
				references = append(references, r)
			}
		}
	}
	if request.Name != "" {
		references = append(references, s.otherHits(request, about)...)
		slices.SortStableFunc(references, func(a, b provider.Reference) int { return a.Start - b.Start })
	}
	return references, ctx.Err()
}

var (
	namesSymbol   = regexp.MustCompile(`\b(asm|__asm|__asm__|__attribute__|_Pragma|pragma|dlsym|GetProcAddress|SIGNAL|SLOT|invokeMethod)\b|\[\[`)
	loadsByName   = regexp.MustCompile(`dlsym|GetProcAddress|LoadFunction|g_module_symbol`)
	asmContinuing = regexp.MustCompile(`\b(asm|__asm|__asm__)\b[^;]*$`)
)

// otherHits accounts for a name in comments, in strings and in longer words.
func (s *source) otherHits(request provider.Query, about subject) (references []provider.Reference) {
	text := layout.Source{File: s.File.File.File}
	for _, hit := range s.Find(request.Name) {
		token := s.tokenAt(hit.Start)
		if token.Kind == pp.Word && token.Text == request.Name || !request.Span.IsZero() && !request.Span.Overlaps(hit) {
			continue
		}
		r := provider.Reference{Span: hit, Name: request.Name, Binding: provider.Unrelated}
		if token.Kind != pp.Word {
			r.Role = provider.Mention
		}
		if token.Kind == pp.String && about.allows(hasSymbol) {
			isWhole := strings.Trim(token.Text, `L"`) == request.Name
			if isWhole && (loadsByName.Match(s.Bytes()) || namesSymbol.Match(s.Bytes()[text.LineStart(hit.Start):hit.Start])) ||
				asmContinuing.Match(s.Bytes()[max(token.Start-400, 0):token.Start]) {
				r.Role, r.Binding, r.Doubt, r.Reason = provider.Read, provider.Uncertain, provider.Reflection, "the linker or the loader may take this string for the name"
			}
		}
		references = append(references, r)
	}
	return references
}

func hasSymbol(d *decl) bool {
	return !d.has(local) && (d.isFunction() || d.kind == provider.Variable || d.kind == provider.Constant)
}

// A subject is the declarations that a question is about. The zero value stands for any.
type subject struct {
	ids    []provider.SymbolID
	decls  []*decl
	macros []*pp.Macro
	// parameters has the macro of each that is a macro's parameter.
	parameters []*pp.Macro
}

func (s subject) allows(could func(*decl) bool) bool {
	return s.ids == nil || slices.ContainsFunc(s.decls, func(d *decl) bool { return could == nil || could(d) })
}

func (q query) subjectOf(ids []provider.SymbolID) (about subject, err error) {
	for _, id := range ids {
		s, err := q.open(id.Path)
		if err != nil {
			return about, err
		}
		word := s.tokenAt(id.Offset)
		switch m := q.fork().meaningOf(s, word); {
		case word.Start != id.Offset || m.declares == nil && m.defines == nil:
			return about, fmt.Errorf("%s has no declaration at byte %d", id.Path, id.Offset)
		case m.defines == nil:
			about.decls = append(about.decls, m.declares...)
		case m.defines.Ident == word:
			about.macros = append(about.macros, m.defines)
		default:
			about.parameters = append(about.parameters, m.defines)
		}
		about.ids = append(about.ids, id)
	}
	return about, nil
}

// Symbols implements [provider.Analysis].
func (a *analysis) Symbols(ctx context.Context, request provider.Query) (symbols []provider.Symbol, err error) {
	s, err := a.open(request.Path)
	if err != nil {
		return nil, err
	}
	words := xslices.Filter(s.wordsOf(request), func(word pp.Token) bool { return a.project().isCandidate(s, word) })
	for i, m := range a.meanings(ctx, s, words) {
		if m.declares != nil || m.defines != nil {
			symbols = append(symbols, a.query(ctx).describe(s, words[i], m))
		}
	}
	return symbols, ctx.Err()
}

// isCandidate is a quick test for a declaration, which spares resolving the uses.
func (p *project) isCandidate(s *source, word pp.Token) bool {
	if d := s.DirectiveAt(word.Start); d != nil {
		return d.Macro != nil && (word.Start < d.Macro.BodyStart() || p.mayDeclare(d.Macro, word.Text))
	}
	return slices.ContainsFunc(s.units(), func(u *unit) bool {
		return slices.ContainsFunc(u.From(pp.Origin{File: s.File.File, Start: word.Start}), func(i int32) bool { return declAt(u.nodeAt(u.Items[i])) != nil })
	})
}

func (q query) describe(s *source, word pp.Token, m meaning) provider.Symbol {
	symbol := provider.Symbol{ID: provider.SymbolID{Path: s.Path(), Offset: word.Start}, Name: word.Text, Extent: word.Span()}
	switch macro := m.defines; {
	case macro != nil && macro.Ident == word:
		symbol.Kind, symbol.Extent, symbol.Exported = provider.Macro, macro.Span, s.isShared()
		return symbol
	case macro != nil:
		symbol.Kind, symbol.Container, symbol.Local = provider.Parameter, macro.Ident.Text, true
		return symbol
	}
	d := m.declares[0]
	symbol.Kind, symbol.Container = d.kind, q.containerOf(d)
	symbol.Local, symbol.Constructs = d.has(local), d.has(constructor)
	symbol.HoldsFunction = d.declarator.Field("value").Is("lambda_expression")
	symbol.Exported = !d.has(local) && slices.ContainsFunc(q.entity(d), func(e *decl) bool { return e.u.source.isShared() }) && !q.isPrivate(d) ||
		hasSymbol(d) && !d.isMember() && !slices.ContainsFunc(q.entity(d), func(e *decl) bool { return e.has(internal) })
	if d.kind == provider.Module {
		symbol.Local = false
	}
	if directive := s.DirectiveAt(word.Start); directive != nil {
		symbol.Container = directive.Macro.Ident.Text
	} else if span := extentOf(d); span.Contains(word.Span()) {
		symbol.Extent = span
	}
	return symbol
}

func (q query) containerOf(d *decl) string {
	if owner := q.ownerOf(d); owner != nil && q.Step() {
		return strings.Trim(q.containerOf(owner)+"."+strings.TrimPrefix(owner.nameForLinkage(), "#"), ".")
	}
	if !d.has(local) {
		return strings.ReplaceAll(strings.TrimLeft(q.pathOf(d), ":?"), "::", ".")
	}
	for outer := d.holder; outer.Exists(); outer = outer.Parent() {
		subject := outer
		if outer.Is("template_declaration") {
			subject = outer.LastChild()
		}
		name, _ := declaredBy(subject.Field("declarator"))
		if isTagNode(subject) || subject.Is("alias_declaration") {
			name = lastName(subject.Field("name"))
		}
		if owner := declAt(name); owner != nil && owner != d && (owner.isFunction() || !owner.has(local)) && q.Step() {
			return strings.TrimPrefix(q.containerOf(owner)+"."+strings.TrimSpace(owner.name), ".")
		}
	}
	return "(block)"
}

func (q query) isPrivate(d *decl) bool {
	i := slices.IndexFunc(q.entity(d), func(e *decl) bool { return isClassNode(e.holder) && !e.has(qualified) })
	if i < 0 {
		return false
	}
	member := q.entity(d)[i]
	access := ""
	if member.holder.Is("class_specifier") {
		access = "private"
	}
	for n := range member.holder.Field("body").Children() {
		if n.Is("access_specifier") && n.Start() < member.node.Start() {
			access = n.Text()
		}
	}
	return access == "private"
}
