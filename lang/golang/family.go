package golang

import (
	"bytes"
	"context"
	"fmt"
	"go/ast"
	"go/token"
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/internal/xslices"
	"github.com/tenon-refactor/tenon/provider"
)

// A family is the declarations that change together, as they are found.
type family struct {
	*analysis
	members []*name
	fixed   string
	hazards []provider.Hazard
}

func (a *analysis) familyOf(ids []provider.SymbolID) *family {
	f := &family{analysis: a}
	for _, id := range ids {
		if n := a.declaration(id); n != nil {
			f.add(n)
		}
	}
	return f
}

func (a *analysis) Family(ctx context.Context, ids []provider.SymbolID) (*provider.Family, error) {
	f := a.familyOf(ids)
	if len(f.members) == 0 {
		return &provider.Family{}, ctx.Err()
	}
	f.join(ctx)
	result := &provider.Family{Scope: f.scope(), Hazards: f.hazards}
	for _, n := range f.members {
		result.Members = append(result.Members, n.symbol())
		if !a.owns(n.src.header) {
			f.fixed = "it is tied to a declaration in " + n.src.path + ", which is not part of the repository"
		} else if reason := prescribed(n); reason != "" {
			f.fixed = reason
		}
	}
	result.Fixed = f.fixed
	return result, ctx.Err()
}

// join completes the family, and looks for the uses that no reference stands for.
func (f *family) join(ctx context.Context) {
	switch first := f.members[0]; {
	case first.kind == provider.Method:
		f.joinImplementations()
		f.checkOutsideInterfaces(ctx)
	case first.kind == provider.Field:
		f.joinIdenticalStructs(ctx)
	case first.isType():
		f.checkEmbeddingStructs(ctx)
	}
	if first := f.members[0]; first.local == nil && first.kind != provider.Alias {
		f.checkOtherFiles(ctx)
	}
	for _, n := range f.members {
		if n.Name == "main" && prescribed(n) != "" && !n.src.isScript {
			for _, h := range xslices.Filter(f.importable(n.src.dir), func(h *header) bool { return h != n.src.header }) {
				f.warn(provider.Location{Path: h.path}, provider.ImplicitProtocol, "this file is part of a program, which needs main")
			}
		}
		if f.checkProtocol(n); n.form == member {
			f.checkComputedAccess(ctx, n)
		}
	}
}

// add makes a declaration a member, with its twins.
func (f *family) add(n *name) {
	twins := []*name{n}
	if n.isTop() || n.form == member {
		twins = append(twins, f.ofMember(n).declarations...)
	}
	for _, twin := range twins {
		if !slices.Contains(f.members, twin) {
			f.members = append(f.members, twin)
		}
	}
}

// has reports whether a position that go/types gave is that of a member.
func (f *family) has(pos token.Pos) bool {
	n := f.nameAt(pos)
	return n != nil && (slices.Contains(f.members, n) ||
		n.isEmbedded() && slices.ContainsFunc(f.ofMember(n).declarations, func(t *name) bool { return slices.Contains(f.members, t) }))
}

// warn adds a hazard, unless it has been given for another place.
func (f *family) warn(at provider.Location, doubt provider.Doubt, format string, args ...any) {
	reason := fmt.Sprintf(format, args...)
	if !slices.ContainsFunc(f.hazards, func(h provider.Hazard) bool { return h.Reason == reason }) {
		f.hazards = append(f.hazards, provider.Hazard{Location: at, Doubt: doubt, Reason: reason})
	}
}

// scope returns where the members can be named.
func (f *family) scope() (scope []provider.Location) {
	var dirs []string
	for _, n := range f.members {
		switch {
		case n.local != nil && n.isType() && f.embeddings(n) != nil && n.IsExported():
			return nil
		case n.local != nil && (!n.isType() || f.embeddings(n) == nil):
			scope = append(scope, provider.Location{Path: n.src.path, Span: n.span})
		case n.kind == provider.Alias:
			scope = append(scope, provider.Location{Path: n.src.path})
		case n.IsExported():
			return nil
		case !slices.Contains(dirs, n.src.dir):
			dirs = append(dirs, n.src.dir)
		}
	}
	for _, dir := range dirs {
		for _, path := range f.listed()[dir] {
			scope = append(scope, provider.Location{Path: path})
		}
	}
	if first := f.members[0]; first.isTop() && first.kind == provider.Variable {
		scope = append(scope, f.dotImporters(first.src.dir)...)
	}
	return scope
}

// dotImporters returns the files of each package in which a name of dir's would be
// in scope, were it exported.
func (a *analysis) dotImporters(dir string) (scope []provider.Location) {
	for _, name := range a.snapshot.Files(isOwned) {
		file, err := a.snapshot.Read(name)
		if err != nil || !bytes.Contains(file.Bytes(), []byte(`. "`)) {
			continue
		}
		h := headerOf(file)
		if slices.ContainsFunc(a.importsOf(h), func(i imported) bool { return i.alias == "." && i.Dir == dir }) {
			for _, sibling := range a.listed()[h.dir] {
				scope = append(scope, provider.Location{Path: sibling})
			}
		}
	}
	return scope
}

func (n *name) isType() bool {
	_, ok := n.extent.(*ast.TypeSpec)
	return ok && n.kind != ""
}

// embeddings returns the fields that take their name from a type.
func (a *analysis) embeddings(declaration *name) []*name {
	return a.mentionsOfType(declaration, func(n *name) bool { return n.isEmbedded() && n.isField() })
}

// mentionsOfType returns the names that pass a test, and mean a type.
func (a *analysis) mentionsOfType(declaration *name, test func(*name) bool) []*name {
	if !declaration.isType() {
		return nil
	}
	candidates := declaration.walked().names
	if declaration.local == nil {
		candidates = a.namesakes(declaration)
	}
	return xslices.Filter(candidates, func(n *name) bool {
		return n.Name == declaration.Name && test(n) && slices.Contains(a.ofMember(n).declarations, declaration)
	})
}

// prescribed says why a function must have the name that it has, if it must.
func prescribed(n *name) string {
	switch {
	case n.kind != provider.Function:
	case n.Name == "init":
		return "Go runs a function called init when the program starts"
	case n.Name == "main" && n.src.pkg == "main":
		return "a program starts at the function called main"
	case n.Name == "TestMain" && n.src.isTest:
		return "go test looks for a function called TestMain"
	case n.src.holds("//export " + n.Name):
		for line := range strings.Lines(string(n.src.file.Bytes())) {
			if strings.TrimSpace(line) == "//export "+n.Name {
				return "//export gives the function to C under this name"
			}
		}
	}
	return ""
}
