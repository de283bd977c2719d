package golang

import (
	"context"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/internal/xslices"
	"github.com/tenon-refactor/tenon/provider"
)

func (a *analysis) Rename(ctx context.Context, query provider.RenameQuery) (*provider.Renaming, error) {
	ids := make([]provider.SymbolID, len(query.Members))
	for i, symbol := range query.Members {
		ids[i] = symbol.ID
	}
	f, word := a.familyOf(ids), query.NewName
	if invalid := f.invalid(word); invalid != "" || len(f.members) == 0 {
		return &provider.Renaming{Invalid: invalid}, nil
	}
	renaming := &provider.Renaming{}
	for _, n := range f.members {
		if n.local != nil || n.kind == provider.Alias {
			continue
		}
		f.checkImplicitUses(n, word)
		if n.kind == provider.Field {
			f.checkSerialized(ctx, n, word)
		} else if n.isType() {
			f.checkSerializedType(ctx, n, word)
		}
		if n.form == member {
			f.checkPromotion(n, word)
		}
		for _, edit := range f.examples(n, word) {
			if !slices.Contains(renaming.Edits, edit) {
				renaming.Edits = append(renaming.Edits, edit)
			}
		}
	}
	if first := f.members[0]; first.local == nil && first.IsExported() && !token.IsExported(word) {
		renaming.Invalid = f.unkeyedElsewhere(ctx)
	}
	renaming.Hazards = f.hazards
	return renaming, ctx.Err()
}

// invalid says why the family cannot have a name, if it cannot.
func (f *family) invalid(word string) string {
	switch {
	case token.IsKeyword(word):
		return word + " is a keyword of Go"
	case !token.IsIdentifier(word):
		return fmt.Sprintf("%q is not a Go identifier", word)
	case word == "_":
		return "_ declares nothing, so nothing could refer to it"
	}
	for _, n := range f.members {
		switch {
		case n.kind == provider.Field && f.clashesInDerivedType(n, word):
			return "a type that is defined as the field's struct has a method called " + word
		case n.isAbstract() && f.isEmbeddedBeside(n, word):
			return "an interface would have two methods called " + word + ", one of them by embedding"
		case word == "init" && (n.isTop() || n.kind == provider.Alias), word == "main" && n.isTop() && n.src.pkg == "main":
			return "at the top of a package, " + word + " is kept for a function that Go runs itself"
		case n.form == member && !token.IsExported(word) && n.src.dir+n.src.pkg != f.members[0].src.dir+f.members[0].src.pkg:
			return "members in several packages must share the name, so it must be exported"
		}
	}
	return ""
}

// clashesInDerivedType reports whether a type that shares a struct's fields, as B does
// in type B A, has a method called word.
func (a *analysis) clashesInDerivedType(field *name, word string) bool {
	return slices.ContainsFunc(a.carriers(field), func(carrier *name) bool {
		if carrier.holder != nil || a.definedName(carrier) == field.owner || a.membersOf(carrier.src.header, carrier.owner, word) == nil {
			return false
		}
		_, path, _ := types.LookupFieldOrMethod(a.typeAround(carrier), true, a.packageOf(field), field.Name)
		return len(path) == 1
	})
}

// isEmbeddedBeside reports whether an interface that has a method gets another, called
// word, from a different declaration.
func (a *analysis) isEmbeddedBeside(n *name, word string) bool {
	return slices.ContainsFunc(a.carriers(n), func(carrier *name) bool {
		t := a.typeAround(carrier)
		rival, _, _ := types.LookupFieldOrMethod(t, true, a.packageOf(n), word)
		if rival == nil || !types.IsInterface(t) {
			return false
		}
		declared := a.nameAt(rival.Pos())
		return declared == nil || declared.holder != n.holder
	})
}

// checkPromotion warns if a type that embeds a member's would lose a method of the
// new name, which it gets from another embedded type.
func (f *family) checkPromotion(n *name, word string) {
	for _, carrier := range xslices.Filter(f.carriers(n)[1:], (*name).isField) {
		t, pkg := f.typeAround(carrier), f.packageOf(n)
		rival, rivalPath, _ := types.LookupFieldOrMethod(t, true, pkg, word)
		_, ownPath, _ := types.LookupFieldOrMethod(t, true, pkg, n.Name)
		if _, isMethod := rival.(*types.Func); isMethod && ownPath != nil && len(ownPath) <= len(rivalPath) {
			f.warn(carrier.location(), provider.ImplicitProtocol, "%s would lose its promoted method %s, which an interface may need", typeName(t), word)
		}
	}
}

// unkeyedElsewhere says where another package fills in a field by position, which
// it could not do with an unexported one.
func (f *family) unkeyedElsewhere(ctx context.Context) string {
	first := f.members[0]
	if first.kind != provider.Field && f.embeddings(first) == nil {
		return ""
	}
	for _, literal := range f.unkeyedIn(ctx, xslices.Filter(f.audience(f.members), func(h *header) bool { return h.home() != first.src.home() })) {
		return "the field must stay exported: " + literal.chunk.src.path + " fills it in by position"
	}
	return ""
}

// unkeyedIn returns the literals of some files that fill in a member by position.
func (f *family) unkeyedIn(ctx context.Context, files []*header) []flow {
	flows, ok := f.flowsIn(ctx, files)
	if !ok {
		f.hazards = append(f.hazards, overBudget(f.members[0]))
	}
	return xslices.Filter(flows, func(flow flow) bool {
		fields, ok := coreType(flow.to).(*types.Struct)
		return flow.kind == unkeyed && ok && slices.ContainsFunc(slices.Collect(fields.Fields()), func(field *types.Var) bool { return f.has(field.Pos()) })
	})
}

// examples renames the functions that document a symbol by their names: ExampleF,
// ExampleT and ExampleT_M, each with or without a _suffix.
func (a *analysis) examples(n *name, word string) (edits []provider.Edit) {
	prefix := "Example"
	if n.form == member {
		prefix += n.owner + "_"
	} else if !token.IsExported(word) {
		word = "_" + word // only an example of the package may have a lower-case name
	}
	for _, h := range a.folder(n.src.dir) {
		if !n.IsExported() || !h.isTest || !a.owns(h) || !h.holds("func "+prefix+n.Name) {
			continue
		}
		for _, c := range a.parse(h).chunks {
			function, ok := c.node.(*ast.FuncDecl)
			if !ok || function.Recv != nil {
				continue
			}
			if rest, ok := strings.CutPrefix(function.Name.Name, prefix+n.Name); ok && (rest == "" || rest[0] == '_') {
				start := c.src.offset(function.Name.Pos()) + len(prefix)
				edits = append(edits, provider.Edit{Location: provider.Location{Path: h.path, Span: provider.Span{Start: start, End: start + len(n.Name)}}, Text: word})
			}
		}
	}
	return edits
}
