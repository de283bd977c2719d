package csharp

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/lang/internal/syntax"
	"github.com/tenon-refactor/tenon/provider"
)

const reservedWords = "abstract as base bool break byte case catch char checked class const continue decimal default delegate do double else enum event " +
	"explicit extern false finally fixed float for foreach goto if implicit in int interface internal is lock long namespace new null object operator " +
	"out override params private protected public readonly ref return sbyte sealed short sizeof stackalloc static string struct switch this throw true " +
	"try typeof uint ulong unchecked unsafe ushort using virtual void volatile while __arglist __makeref __reftype __refvalue"

func isReserved(word string) bool { return hasWord(reservedWords, word) }

var identifierPattern = regexp.MustCompile(`^@?[\pL\p{Nl}_][\pL\p{Nl}\p{Nd}\p{Mn}\p{Mc}\p{Pc}]*$`)

func invalidName(text string) string {
	switch {
	case !identifierPattern.MatchString(text):
		return fmt.Sprintf("%q is not a C# identifier", text)
	case isReserved(text):
		return fmt.Sprintf("%s is a keyword; write @%s to use it as a name", text, text)
	case hasWord("_ await nameof", text):
		return text + " has a meaning of its own"
	}
	return ""
}

// Rename implements [provider.Renamer].
func (a *analysis) Rename(ctx context.Context, request provider.RenameQuery) (*provider.Renaming, error) {
	renaming := &provider.Renaming{Invalid: invalidName(request.NewName), Name: strings.TrimPrefix(request.NewName, "@")}
	if renaming.Invalid != "" || len(request.Members) == 0 {
		return renaming, nil
	}
	q, d, err := a.open(ctx, request.Members[0].ID)
	if err != nil {
		return nil, err
	}
	isType := isTypeDeclaration(d.Node) || d.Kind == provider.Alias || d.Kind == provider.TypeParameter
	switch {
	case isType && hasWord("var dynamic record file required scoped extension partial async nint nuint", request.NewName):
		renaming.Invalid = "a type cannot be called " + request.NewName
	case d.Space == constructorSpace:
		renaming.Invalid = "a constructor has the name of its type; rename that"
	case d.Space == namespaceSpace:
		q.renameNamespace(renaming, d, request.NewName)
	case isType:
		q.renameShortAttributes(renaming, d, request.NewName)
	}
	return renaming, ctx.Err()
}

func (a *analysis) query(ctx context.Context) query { return query{a.NewTask(ctx), a.rules} }

func (a *analysis) open(ctx context.Context, id provider.SymbolID) (query, *binder.Decl, error) {
	q := a.query(ctx)
	decls, err := q.DeclsOf([]provider.SymbolID{id})
	if err != nil {
		return q, nil, err
	}
	return q, decls[0], nil
}

// namespaceUses returns the occurrences that mean a namespace, its declarations apart.
func (q query) namespaceUses(d *binder.Decl) (uses []provider.Occurrence) {
	for _, root := range q.Holding(d.Name) {
		for site := range q.Sites(root, d.Name) {
			for _, use := range q.Resolve(q.Fork(), site) {
				if use.External == namespacePrefix+fullName(d) && !site.Node.InError() {
					uses = append(uses, provider.Occurrence{Path: root.Path(), Reference: use.Reference})
				}
			}
		}
	}
	return uses
}

func (q query) renameNamespace(renaming *provider.Renaming, d *binder.Decl, text string) {
	outer, _ := splitLast(fullName(d))
	if q.inNamespace(outer, name{text: renaming.Name, at: d.Ident}).isFound() {
		renaming.Invalid = qualify(outer, renaming.Name) + " exists already"
	}
	for _, use := range q.namespaceUses(d) {
		renaming.Edits = append(renaming.Edits, provider.Edit{Location: use.Location(), Text: text})
		// What follows the dot may be a package's, which shares the namespace.
		n := wholeName(q.Syntax(use.Path).At(use.Start))
		if q := q.fork(); n.Parent().Is("qualified_name", "member_access_expression") && q.meaningOf(n.Parent()).foreign != "" {
			renaming.Hazards = append(renaming.Hazards, provider.Hazard{Location: use.Location(), Doubt: provider.UnresolvedImport, Reason: "a package or generated code declares this namespace too"})
		}
	}
	for _, root := range q.Holding(renaming.Name) {
		for site := range q.Sites(root, renaming.Name) {
			if m := q.fork().meaningOf(wholeName(site.Node)); site.IsName && declAt(site.Node) == nil && wholeName(site.Node) == site.Node && (m.isNamespace || m.foreign != "" && m.typ != nil) {
				renaming.Hazards = append(renaming.Hazards, provider.Hazard{Location: site.Node.Location(), Doubt: provider.Unproven, Reason: "the renamed namespace may hide what this means"})
			}
		}
	}
}

// attributesCalled returns the identifiers of the attributes that are written with a name.
func (q query) attributesCalled(word string) (idents []syntax.Node) {
	for _, root := range q.Holding(word) {
		for site := range q.Sites(root, word) {
			if site.IsName && wholeName(site.Node).Parent().Is("attribute") || isHidden(site.Node) || site.Node.InError() {
				idents = append(idents, site.Node)
			}
		}
	}
	return idents
}

// shortUses returns the attributes that mean a class, or may, without its suffix.
func (q query) shortUses(d *binder.Decl) (uses []provider.Occurrence) {
	short, isAttribute := strings.CutSuffix(d.Name, attributeSuffix)
	if !isAttribute || short == "" {
		return nil
	}
	for _, ident := range q.attributesCalled(short) {
		use := provider.Occurrence{Path: ident.Path(), Reference: provider.Reference{Span: ident.Span(), Name: short, Role: provider.Call}}
		switch m := q.fork().meaningOf(wholeName(ident)); {
		case ident.InError() || isHidden(ident) || m.reason != "":
			use.Doubt, use.Reason = provider.Unproven, "this may be the attribute "+d.Name
		case slices.Contains(m.decls, d):
			use.Binding, use.Symbols = provider.Bound, []provider.SymbolID{d.ID()}
		default:
			continue
		}
		uses = append(uses, use)
	}
	return uses
}

func (q query) renameShortAttributes(renaming *provider.Renaming, d *binder.Decl, text string) {
	short := cmp.Or(strings.TrimSuffix(text, attributeSuffix), text)
	uses := q.shortUses(d)
	// [Short] is ambiguous where both Short and ShortAttribute are attributes.
	if short != text && (invalidName(short) != "" || q.typesNamed(short) != nil) {
		short = text
	}
	for _, use := range uses {
		if use.Binding == provider.Bound {
			renaming.Edits = append(renaming.Edits, provider.Edit{Location: use.Location(), Text: short})
		} else {
			renaming.Hazards = append(renaming.Hazards, provider.Hazard{Location: use.Location(), Doubt: use.Doubt, Reason: use.Reason})
		}
	}
	if !isTypeDeclaration(d.Node) || !slices.ContainsFunc(q.lineage(q.selfType(d)), func(t *binder.Type) bool { return standardName(t) == attributeSuffix }) {
		return
	}
	bare := strings.TrimSuffix(renaming.Name, attributeSuffix)
	for _, ident := range q.attributesCalled(bare) {
		if !slices.Contains(q.fork().meaningOf(wholeName(ident)).decls, d) {
			renaming.Hazards = append(renaming.Hazards, provider.Hazard{Location: ident.Location(), Doubt: provider.Unproven, Reason: "this attribute may come to mean the renamed class"})
		}
	}
	if bare == renaming.Name && uses != nil && (q.typesNamed(bare+attributeSuffix) != nil && d.Name != bare+attributeSuffix || standard().homes[bare+attributeSuffix] != "") {
		renaming.Hazards = append(renaming.Hazards, hazardAt(d, provider.Unproven, "[%s] may also mean %sAttribute", bare, bare))
	}
}

// Trace implements [provider.Tracer].
func (a *analysis) Trace(ctx context.Context, members []provider.Symbol, uses []provider.Occurrence) (*provider.Trail, error) {
	trail := &provider.Trail{}
	if len(members) == 0 {
		return trail, nil
	}
	q, d, err := a.open(ctx, members[0].ID)
	if err != nil {
		return nil, err
	}
	switch {
	case d.Space == namespaceSpace:
		trail.Uses = q.namespaceUses(d)
	case d.Space == constructorSpace:
		trail.Uses = q.unnamedConstructions(d)
	case isTypeDeclaration(d.Node):
		trail.Uses = q.shortUses(d)
	}
	for _, use := range uses {
		directive := wholeName(q.Syntax(use.Path).At(use.Start)).Parent()
		if alias := declOf(directive); directive.Is("using_directive") && alias != nil && use.Role == provider.Import {
			symbol := q.Describe(q.Task, alias)
			symbol.ID, symbol.Name, symbol.Kind = alias.ID(), alias.Name, alias.Kind
			trail.Aliases = append(trail.Aliases, symbol)
		}
	}
	return trail, ctx.Err()
}
