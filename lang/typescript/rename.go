package typescript

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/provider"
)

// Names that no variable may have, in strict code, and that no type may have.
const (
	reservedWords = " arguments await break case catch class const continue debugger default delete do else enum eval export" +
		" extends false finally for function if implements import in instanceof interface let new null package private" +
		" protected public return static super switch this throw true try typeof undefined var void while with yield "
	reservedTypes = " any bigint boolean infer keyof never number object readonly string symbol unique unknown "
)

// Rename implements [provider.Renamer].
func (a *analysis) Rename(ctx context.Context, query provider.RenameQuery) (*provider.Renaming, error) {
	ids := make([]provider.SymbolID, len(query.Members))
	for i, member := range query.Members {
		ids[i] = member.ID
	}
	members, err := a.NewTask(ctx).DeclsOf(ids)
	if err != nil {
		return nil, err
	}
	renaming := &provider.Renaming{}
	for _, d := range members {
		if renaming.Invalid = objection(d, query.NewName); renaming.Invalid != "" {
			return renaming, nil
		}
		if has(d, property) && isProtocol(query.NewName) && d.Kind == provider.Method {
			renaming.Hazards = append(renaming.Hazards, provider.Hazard{
				Location: locationOf(d), Doubt: provider.ImplicitProtocol,
				Reason: fmt.Sprintf("the runtime will call %s without any code naming it", query.NewName),
			})
		}
	}
	return renaming, nil
}

// objection says why a declaration cannot have a name, or is empty.
func objection(d *decl, name string) string {
	word, isPrivate := strings.CutPrefix(name, "#")
	switch {
	case !isIdentifier(word):
		return fmt.Sprintf("%q is not an identifier", name)
	case isPrivate != strings.HasPrefix(d.Name, "#"):
		return "a rename cannot add or drop the # of a private name"
	case has(d, property) && (word == "constructor" || name == "__proto__" || name == "prototype"):
		return name + " has a meaning of its own as a member"
	case has(d, property) && !isParameter(d.Node):
		return ""
	case strings.Contains(reservedWords, " "+name+" "):
		return name + " is a reserved word"
	case d.Space&typeSpace != 0 && d.Kind != provider.Alias && strings.Contains(reservedTypes, " "+name+" "):
		return name + " is reserved among types"
	}
	return ""
}

func isIdentifier(word string) bool {
	for i, r := range word {
		starts := r == '_' || r == '$' || unicode.In(r, unicode.L, unicode.Nl)
		if !starts && (i == 0 || !unicode.In(r, unicode.Nd, unicode.Mn, unicode.Mc, unicode.Pc)) {
			return false
		}
	}
	return word != ""
}

// Check implements [binder.Rules]. Most clashes show as a change of binding; these do not.
func (p *program) Check(t *binder.Task, site binder.Site) []provider.Problem {
	if !site.IsName {
		return nil
	}
	r, d := p.with(t), declAt(site.Node)
	problem := func(message string) []provider.Problem {
		return []provider.Problem{{Span: site.Span, Message: message}}
	}
	switch {
	case breaksOverloads(site.Node):
		return problem("overloads must stand together, right before their one implementation")
	case d == nil || !d.Scope.Is("program"):
		return nil
	case r.isGlobal(d) && slices.ContainsFunc(r.global(d.Node, d.Name, d.Space), func(other *decl) bool { return other.Node.File() != d.Node.File() }):
		return problem("another script declares a global of this name")
	case !exportsOf(d.Scope).isESM && exportsOf(d.Scope).isCommonJS && slices.Contains([]string{"require", "module", "exports", "__dirname", "__filename"}, d.Name):
		return problem("CommonJS declares this name")
	case has(d, exported) && len(r.starExport(exportsOf(d.Scope), d.Name, d.Space).decls) > 0:
		return problem("this export hides one that export * passes on")
	}
	return nil
}
