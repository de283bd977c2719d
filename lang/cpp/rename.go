package cpp

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/tenon-refactor/tenon/lang/cpp/internal/includes"
	"github.com/tenon-refactor/tenon/lang/cpp/internal/pp"
	"github.com/tenon-refactor/tenon/lang/internal/syntax"
	"github.com/tenon-refactor/tenon/lang/internal/xslices"
	"github.com/tenon-refactor/tenon/provider"
)

// Rename implements [provider.Renamer].
func (a *analysis) Rename(ctx context.Context, request provider.RenameQuery) (*provider.Renaming, error) {
	q, name := a.query(ctx), request.NewName
	about, err := q.subjectOf(xslices.Map(request.Members, func(s provider.Symbol) provider.SymbolID { return s.ID }))
	if err != nil {
		return nil, err
	}
	// A header may come to be included from C++.
	isC := xslices.Every(about.ids, func(id provider.SymbolID) bool { return strings.HasSuffix(id.Path, ".c") })
	if fault := nameFault(name, isC); fault != "" {
		return &provider.Renaming{Invalid: fault}, nil
	}
	renaming := &provider.Renaming{}
	for _, d := range about.decls {
		if macro := capturedIn(d, name); macro != "" {
			renaming.Invalid = fmt.Sprintf("the macro %s uses the name %s here, and would come to mean this declaration", macro, name)
		}
		if isLibraryName(name) && !d.holder.Exists() && d.namespace == "" {
			renaming.Hazards = append(renaming.Hazards, hazardAt(d, provider.Unproven, "the C library has the name %s, which may clash", name)...)
		}
		renaming.Hazards = append(renaming.Hazards, q.pastings(name, scopeOf(about))...)
	}
	if about.macros != nil && isLibraryName(name) {
		renaming.Invalid = "a macro called " + name + " would change the library's headers"
	}
	return renaming, ctx.Err()
}

func nameFault(name string, isC bool) string {
	switch {
	case !pp.IsIdentifier(name) || strings.ContainsFunc(name, func(r rune) bool { return r != '_' && !unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark) }):
		return fmt.Sprintf("%q is not an identifier of C or C++", name)
	case pp.IsKeyword(name, isC) || name == "defined":
		return name + " is a keyword"
	case libraryMacros[name]:
		return name + " is a macro of the standard library"
	}
	return ""
}

// capturedIn returns a macro that is used in a local's scope, and whose body has a name that it does not declare.
func capturedIn(d *decl, name string) string {
	if !d.has(local) {
		return ""
	}
	items := d.u.In(provider.Span{Start: d.ident.Start(), End: d.holder.End()})
	for i, item := range items {
		if item.Text != name || item.File == nil || i > 0 && (items[i-1].Text == "." || items[i-1].Text == "->") {
			continue
		}
		if directive := item.File.DirectiveAt(item.Start); directive != nil && !slices.ContainsFunc(d.u.byName[name], func(own *decl) bool {
			return own.origin.File == item.File && item.File.DirectiveAt(own.origin.Start) == directive
		}) {
			return directive.Macro.Ident.Text
		}
	}
	return ""
}

// Problems implements [provider.Analysis].
func (a *analysis) Problems(ctx context.Context, request provider.Query) ([]provider.Problem, error) {
	s, err := a.open(request.Path)
	if err != nil {
		return nil, err
	}
	problems := s.syntaxErrors()
	if request.Name == "" {
		return problems, nil
	}
	words := s.wordsOf(request)
	for i, m := range a.meanings(ctx, s, words) {
		for _, n := range m.nodes {
			if message := a.query(ctx).problemAt(n); message != "" {
				problems = union(problems, provider.Problem{Span: words[i].Span(), Message: message})
			}
		}
	}
	return problems, ctx.Err()
}

func (s *source) syntaxErrors() (problems []provider.Problem) {
	spans := s.Faults
	for _, u := range s.units() {
		for _, blank := range u.blanks {
			if span := u.In(blank)[0].Call; !s.BranchAt(span.Start).IsDead() {
				spans = union(spans, span)
			}
		}
		for n := range u.root.Walk(func(n syntax.Node) bool { return n.HasError() && !n.IsError() }) {
			if !n.IsError() && (!n.HasError() || slices.ContainsFunc(slices.Collect(n.Parts()), syntax.Node.HasError)) {
				continue
			}
			span := u.span(n)
			if before := u.In(provider.Span{End: n.Start()}); span.IsZero() && len(before) > 0 {
				span = before[len(before)-1].Call
			}
			if !s.BranchAt(span.Start).IsDead() {
				spans = union(spans, span)
			}
		}
	}
	return xslices.Map(spans, func(span provider.Span) provider.Problem {
		return provider.Problem{Span: span, Message: "syntax error"}
	})
}

func (q query) problemAt(n syntax.Node) string {
	d := declAt(n)
	if d == nil || q.isMisread(d) {
		f, call := q.find(n), callBy(n)
		if call.Exists() && f.decls != nil && xslices.Every(f.decls, (*decl).isFunction) && f.decls[0].isOurs() && !q.takes(union(f.decls, q.entity(f.decls[0])...), call.Field("arguments")) {
			return "a call has the wrong number of arguments"
		}
		return ""
	}
	switch owner := q.ownerOf(d); {
	case owner != nil && owner.kind == provider.Struct && owner.name == d.name && !d.has(constructor|destructor) && !d.u.IsC:
		return "a member has the name of its class"
	case d.isLinkedDefinition() && slices.ContainsFunc(q.everywhere(d.name), func(other *decl) bool {
		return other.u.source != d.u.source && other.isLinkedDefinition() && q.redeclares(d, other) && (d.u.byName["main"] == nil || other.u.byName["main"] == nil)
	}):
		return "another file defines a symbol of this name"
	case d.isFunction() && !d.has(qualified) && hasGapInDefaults(d):
		return "a parameter without a default follows one with a default"
	}
	return ""
}

func (d *decl) isLinkedDefinition() bool {
	return hasSymbol(d) && d.has(defines) && !d.has(internal) && !d.isMember() && !includes.IsHeader(d.u.source.Path())
}

func hasGapInDefaults(d *decl) bool {
	parameters := parametersOf(d.function)
	first := slices.IndexFunc(parameters, func(p syntax.Node) bool { return p.Is("optional_parameter_declaration") })
	return first >= 0 && slices.ContainsFunc(parameters[first:], func(p syntax.Node) bool { return p.Is("parameter_declaration") })
}
