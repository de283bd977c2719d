package golang

import (
	"bytes"
	"context"
	"go/token"
	"path"
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/golang/internal/modules"
	"github.com/tenon-refactor/tenon/lang/internal/xslices"
	"github.com/tenon-refactor/tenon/provider"
)

var templateExtensions = []string{".tmpl", ".tpl", ".gotmpl", ".gotpl", ".gohtml", ".gotxt", ".template", ".html", ".htm", ".txt", ".yaml", ".yml", ".xml", ".md", ".sql", ".json"}

// checkOtherFiles lists the places outside the reach of Go's scopes that may use a
// name: templates, assembly, and the linker's directives.
func (f *family) checkOtherFiles(ctx context.Context) {
	first := f.members[0]
	dir, word := first.src.dir, first.Name // the filter outlives the analysis
	inTemplates := first.IsExported() && (first.form == member || f.embeddings(first) != nil)
	isLinked := first.isTop() && first.kind == provider.Variable
	paths, _ := f.snapshot.Search(ctx, word, func(name string) bool { // the caller checks the context
		switch extension := path.Ext(name); {
		case modules.IsVendored(name):
			return false
		case extension == ".go":
			return isLinked || !token.IsExported(word) && path.Dir(name) != dir
		default:
			return slices.Contains([]string{".s", ".templ", ".y"}, extension) || inTemplates && slices.Contains(templateExtensions, extension) ||
				isLinked && mayHoldFlags(name)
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

// mayHoldFlags reports whether a file may say how to build the program.
func mayHoldFlags(name string) bool {
	return strings.HasPrefix(path.Base(name), "Dockerfile") ||
		slices.Contains([]string{"", ".mk", ".sh", ".bash", ".ps1", ".bat", ".yml", ".yaml", ".toml", ".nix", ".bazel", ".bzl"}, path.Ext(name))
}

// isSetByLinker reports whether a hit is like that in -ldflags "-X main.version=1".
func isSetByLinker(file *provider.File, hit provider.Span) bool {
	text := file.Bytes()
	isPath, after := hit.Start > 0 && text[hit.Start-1] == '.', text[hit.End:]
	return isPath && (bytes.HasPrefix(after, []byte("=")) && bytes.Contains(text, []byte("-X")) || bytes.HasPrefix(after, []byte(`":`)) && file.Holds("x_defs"))
}

func foreignUse(file *provider.File, hit provider.Span, n *name) (provider.Doubt, string) {
	before := file.Bytes()[max(hit.Start-500, 0):hit.Start]
	line := before[bytes.LastIndexByte(before, '\n')+1:]
	if n.isTop() && n.kind == provider.Variable && isSetByLinker(file, hit) {
		return provider.Reflection, "the linker sets a variable of this name"
	}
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
	case ".templ", ".y":
		if n.IsExported() || path.Dir(file.Path()) == n.src.dir {
			return provider.EmbeddedSource, "Go code is generated from this file"
		}
	default:
		if (!n.isTop() || n.isType()) && inAction(string(before)) {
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
	for _, base := range xslices.Filter(f.snapshot.ReadDir(n.src.dir), func(base string) bool { return path.Ext(base) == ".s" }) {
		if file, err := f.snapshot.Read(path.Join(n.src.dir, base)); err == nil && bytes.Contains(file.Bytes(), []byte("go_asm.h")) {
			if at := bytes.Index(file.Bytes(), []byte(macro)); at >= 0 {
				f.warn(provider.Location{Path: file.Path(), Span: provider.Span{Start: at, End: at + len(macro)}}, provider.EmbeddedSource, "%s uses a macro that is named after the symbol", base)
			}
		}
	}
}
