package golang

import (
	"bytes"
	"context"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tenon-refactor/tenon/lang/golang/internal/modules"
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
	if first := f.members[0]; first.local == nil && first.kind != provider.Alias {
		f.checkOtherFiles(ctx)
		if first.IsExported() && !token.IsExported(word) {
			renaming.Invalid = f.unkeyedElsewhere(ctx)
		}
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
		case word == "init" && (n.isTop() || n.kind == provider.Alias), word == "main" && n.isTop() && n.src.pkg == "main":
			return "at the top of a package, " + word + " is kept for a function that Go runs itself"
		case n.form == member && !token.IsExported(word) && n.src.dir+n.src.pkg != f.members[0].src.dir+f.members[0].src.pkg:
			return "members in several packages must share the name, so it must be exported"
		}
	}
	return ""
}

// checkImplicitUses warns of a name, old or new, that a tool or a library acts on.
func (f *family) checkImplicitUses(n *name, word string) {
	if user := protocolOf(n, n.Name); user != "" {
		f.warn(n.location(), provider.ImplicitProtocol, "%s finds a method called %s by itself, at run time", user, n.Name)
	}
	if user := protocolOf(n, word); user != "" {
		f.warn(n.location(), provider.ImplicitProtocol, "%s would begin to call a method called %s", user, word)
	}
	if n.kind == provider.Function && n.src.isTest && testKind(n.Name) != testKind(word) {
		f.warn(n.location(), provider.ImplicitProtocol, "go test runs functions by the start of their names, which changes")
	}
	if n.kind == provider.Method && n.src.isTest && arity(n)[1] == 0 && testKind(n.Name) == "Test" != (testKind(word) == "Test") {
		f.warn(n.location(), provider.ImplicitProtocol, "a test suite runs methods by the start of their names, which changes")
	}
	if n.kind == provider.Field && n.Name == "XMLName" {
		f.warn(n.location(), provider.ImplicitProtocol, "encoding/xml looks for a field called XMLName")
	}
	if function, ok := n.extent.(*ast.FuncDecl); ok && function.Body == nil {
		f.warn(n.location(), provider.EmbeddedSource, "the function has no body here, and is linked to one by its name")
	}
}

// testKind returns the prefix by which go test would run a function, or "".
func testKind(word string) string {
	for _, prefix := range []string{"Test", "Benchmark", "Fuzz", "Example"} {
		if rest, ok := strings.CutPrefix(word, prefix); ok {
			if next, _ := utf8.DecodeRuneInString(rest); !unicode.IsLower(next) {
				return prefix
			}
		}
	}
	return ""
}

// checkPromotion warns if a type that embeds a member's would lose a method of the
// new name, which it gets from another embedded type.
func (f *family) checkPromotion(n *name, word string) {
	for _, carrier := range keep(f.carriers(n)[1:], (*name).isField) {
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
	flows, ok := f.flowsIn(ctx, keep(f.audience(f.members), func(h *header) bool { return h.dir != first.src.dir || h.pkg != first.src.pkg }))
	if !ok {
		f.hazards = append(f.hazards, overBudget(first))
	}
	for _, flow := range keep(flows, func(flow flow) bool { return flow.kind == unkeyed }) {
		fields, _ := coreType(flow.to).(*types.Struct)
		for field := range fields.Fields() {
			if n := f.nameAt(field.Pos()); f.has(field.Pos()) && n.src.dir+n.src.pkg != flow.chunk.src.dir+flow.chunk.src.pkg {
				return "the field must stay exported: " + flow.chunk.src.path + " fills it in by position"
			}
		}
	}
	return ""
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

var templateExtensions = []string{".tmpl", ".tpl", ".gotmpl", ".gotpl", ".gohtml", ".gotxt", ".template", ".html", ".htm", ".txt", ".yaml", ".yml", ".xml", ".md", ".sql", ".json"}

// checkOtherFiles lists the places outside the reach of Go's scopes that may use a
// name: templates, assembly, and the linker's directives.
func (f *family) checkOtherFiles(ctx context.Context) {
	first := f.members[0]
	dir, word := first.src.dir, first.Name // the filter outlives the analysis
	inTemplates := first.IsExported() && (first.form == member || f.embeddings(first) != nil)
	paths, _ := f.snapshot.Search(ctx, word, func(name string) bool { // the caller checks the context
		switch extension := path.Ext(name); {
		case modules.IsVendored(name):
			return false
		case extension == ".go":
			return !token.IsExported(word) && path.Dir(name) != dir
		default:
			return extension == ".s" || extension == ".templ" || inTemplates && slices.Contains(templateExtensions, extension)
		}
	})
	for _, name := range paths {
		file, err := f.snapshot.Read(name)
		if err != nil {
			continue
		}
		for _, hit := range file.Find(word) {
			if doubt, reason := foreignUse(file, hit, first); reason != "" {
				f.hazards = append(f.hazards, provider.Hazard{Location: provider.Location{Path: name, Span: hit}, Doubt: doubt, Reason: reason})
			}
		}
	}
	f.checkAssemblyMacros(first)
}

func foreignUse(file *provider.File, hit provider.Span, n *name) (provider.Doubt, string) {
	before := file.Bytes()[max(hit.Start-500, 0):hit.Start]
	line := before[bytes.LastIndexByte(before, '\n')+1:]
	switch path.Ext(file.Path()) {
	case ".go":
		if bytes.HasPrefix(line, []byte("//go:linkname")) && bytes.HasSuffix(line, []byte(".")) {
			return provider.Reflection, "the linker reads this name"
		}
		if n.kind == provider.Field && bytes.HasSuffix(line, []byte(`FieldByName("`)) {
			return provider.Reflection, "FieldByName looks a member up by this name"
		}
	case ".s":
		if bytes.HasSuffix(line, []byte("·")) && n.isTop() {
			return provider.EmbeddedSource, "assembly refers to a symbol of this name"
		}
	case ".templ":
		if n.IsExported() || path.Dir(file.Path()) == n.src.dir {
			return provider.EmbeddedSource, "Go code is generated from this file"
		}
	default:
		if inAction(string(before)) {
			return provider.Reflection, "a template may read this field or call this method"
		}
	}
	return "", ""
}

// checkAssemblyMacros looks for the names that go_asm.h derives: const_C, T_field
// and T__size.
func (f *family) checkAssemblyMacros(n *name) {
	macro := n.Name + "_"
	switch {
	case n.kind == provider.Constant:
		macro = "const_" + n.Name
	case n.kind == provider.Field:
		macro = n.owner + "_" + n.Name
	case n.kind != provider.Struct:
		return
	}
	for _, base := range keep(f.snapshot.ReadDir(n.src.dir), func(base string) bool { return path.Ext(base) == ".s" }) {
		if file, err := f.snapshot.Read(path.Join(n.src.dir, base)); err == nil && bytes.Contains(file.Bytes(), []byte("go_asm.h")) {
			if at := bytes.Index(file.Bytes(), []byte(macro)); at >= 0 {
				f.warn(provider.Location{Path: file.Path(), Span: provider.Span{Start: at, End: at + len(macro)}}, provider.EmbeddedSource, "%s uses a macro that is named after the symbol", base)
			}
		}
	}
}
