package python

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/lang/internal/syntax"
	"github.com/tenon-refactor/tenon/lang/internal/xslices"
	"github.com/tenon-refactor/tenon/provider"
)

const keywords = "False None True and as assert async await break class continue def del elif else except finally for from " +
	"global if import in is lambda nonlocal not or pass raise return try while with yield __debug__"

// Rename implements [provider.Renamer].
func (a *analysis) Rename(ctx context.Context, request provider.RenameQuery) (*provider.Renaming, error) {
	name := request.NewName
	switch {
	case !isIdentifier(name):
		return &provider.Renaming{Invalid: fmt.Sprintf("%q is not a Python identifier", name)}, nil
	case slices.Contains(strings.Fields(keywords), name):
		return &provider.Renaming{Invalid: name + " is a Python keyword"}, nil
	}
	q := query{a.NewTask(ctx), a.rules}
	members, err := q.DeclsOf(xslices.Map(request.Members, func(s provider.Symbol) provider.SymbolID { return s.ID }))
	if err != nil {
		return nil, err
	}
	renaming := &provider.Renaming{}
	for _, d := range members {
		if renaming.Invalid = q.fork().objection(d, name); renaming.Invalid != "" {
			break
		}
		if (isTest(d.Node) || d.Kind == provider.Struct && isTestFile(d.Node.Path()) && strings.HasPrefix(d.Name, "Test")) && !strings.HasPrefix(name, d.Name[:4]) {
			renaming.Hazards = append(renaming.Hazards, hazardAt(d.Ident, provider.ImplicitProtocol, "test runners find it by the prefix %q", d.Name[:4]))
		}
	}
	return renaming, ctx.Err()
}

func isIdentifier(name string) bool {
	for i, r := range name {
		starts := r == '_' || unicode.IsLetter(r) || unicode.Is(unicode.Nl, r)
		if !starts && (i == 0 || !unicode.In(r, unicode.Nd, unicode.Mn, unicode.Mc, unicode.Pc)) {
			return false
		}
	}
	return name != ""
}

// objection returns why a member cannot have a name, where no changed binding would show it.
func (q query) objection(d *binder.Decl, name string) string {
	if !isMember(d) {
		return q.collectedKeyword(d, name)
	}
	switch {
	case isDunder(name):
		return "Python itself gives meaning to members named like " + name
	case name[0] == '_' && q.isTupleField(d):
		return "the field of a named tuple cannot start with an underscore"
	case q.isVariant(d) && (isMangled(name) || name[0] == '_' && name[len(name)-1] == '_'):
		return "an enum does not take " + name + " for a variant"
	}
	if others := q.mixedWith(d, name); len(others) > 0 && isMember(others[0]) {
		return fmt.Sprintf("%s has %s already, and shares a subclass with %s", ownerOf(others[0]).Name, name, ownerOf(d).Name)
	}
	return ""
}

// collectedKeyword objects to a parameter's name that a caller already passes for **kwargs.
func (q query) collectedKeyword(d *binder.Decl, name string) string {
	if q.callableOf(d) == nil || !restKeywordsOf(d.Scope).Exists() || keywordParameter(d.Scope, name) != nil {
		return ""
	}
	for _, root := range q.holding(name, mayBeKeyword) {
		for _, keyword := range namesIn(root, name) {
			if argument := keyword.Parent(); argument.Is("keyword_argument") && keyword.FieldName() == "name" &&
				slices.Contains(q.fork().deliver(name, argument.Parent()).visited, d.Scope) {
				line, _ := root.File().Position(keyword.Start())
				return fmt.Sprintf("%s:%d passes %s for **%s, and the parameter would take it", root.Path(), line, name, restKeywordsOf(d.Scope).Text())
			}
		}
	}
	return ""
}

// Check implements [binder.Rules].
func (r *rules) Check(t *binder.Task, site binder.Site) []provider.Problem {
	if message := (query{t, r}).problemAt(site.Node); site.IsName && message != "" {
		return []provider.Problem{{Span: site.Span, Message: message}}
	}
	return nil
}

func (q query) problemAt(name syntax.Node) string {
	text, parent := name.Text(), name.Parent()
	switch {
	case !name.Is("identifier"):
		return ""
	case parent.Is("keyword_argument") && name.FieldName() == "name":
		if keywordValue(parent.Parent(), text) != parent.Field("value") {
			return "a keyword argument is repeated"
		}
	case isMangled(text):
		return q.manglingProblem(name)
	case expressionOf(name) == name && !parent.Is("dotted_name") && text[0] == '_' && !isDunder(text):
		if !q.lookup(name).found() {
			return "a name is not defined, as a star import leaves out those that start with an underscore"
		}
	}
	return ""
}

// manglingProblem covers __private, which inside a class means _Class__private.
func (q query) manglingProblem(name syntax.Node) string {
	class := name.Enclosing("class_definition")
	if expressionOf(name) == name {
		if class.Exists() && class.Field("body").Contains(name) && !class.Contains(bindingScope(name, name.Text())) {
			return "a class mangles this name, so that it no longer means what is declared outside"
		}
		return ""
	}
	if class.Exists() && len(q.membersOf(declOf(class), name.Text())) > 0 {
		return ""
	}
	if !class.Exists() && q.typeOf(name.Parent().Child(0)).Form == binder.Module {
		return ""
	}
	return "a private name is used outside the class that declares it"
}
