package typescript

import (
	"embed"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/lang/internal/syntax"
	"github.com/tenon-refactor/tenon/provider"
)

//go:embed std
var standardSources embed.FS

const standardDir = "<std>/"

// A standardFile describes part of the language's library, or a well-known module.
type standardFile struct {
	*provider.File
	// names are those that it declares, so that it is parsed only when one is needed.
	names map[string]bool
}

var standardFiles = sync.OnceValue(func() map[string]standardFile {
	files := map[string]standardFile{}
	entries, _ := standardSources.ReadDir("std") // embedded, so it cannot fail
	for _, entry := range entries {
		content, _ := standardSources.ReadFile("std/" + entry.Name())
		file := standardFile{provider.NewFile(standardDir+entry.Name(), content), map[string]bool{}}
		for line := range strings.Lines(string(content)) {
			words := strings.FieldsFunc(strings.TrimPrefix(line, "declare "), func(r rune) bool { return r > 0x7F || !isWordByte(byte(r)) })
			if len(words) > 1 && isWordByte(line[0]) && !strings.HasPrefix(entry.Name(), "module-") {
				file.names[words[1]] = true
			}
		}
		files[entry.Name()] = file
	}
	return files
})

func isStandard(n node) bool { return strings.HasPrefix(n.Path(), standardDir) }

// standard returns the library's declarations of a global name.
func (r *resolver) standard(name string, space binder.Space) []*decl {
	for _, file := range standardFiles() {
		if file.names[name] {
			return scopes.Of(r.SyntaxOf(file.File)).Named(name, space)
		}
	}
	return nil
}

// standardModule returns the description of a well-known module that is not installed.
func (r *resolver) standardModule(specifier string) node {
	if file, ok := standardFiles()["module-"+strings.TrimPrefix(specifier, "node:")+".d.ts"]; ok {
		return r.SyntaxOf(file.File)
	}
	return node{}
}

var anySource = &provider.Filter{Match: language{}.Owns}

func (r *resolver) filesSaying(phrases ...string) (paths []string) {
	for _, phrase := range phrases {
		found, _ := r.Select(r.Context(), phrase, anySource) // a cancelled question is thrown away
		paths = append(paths, found...)
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// mayDeclareGlobals keeps the files that show no sign of being a module, or that reach
// out of theirs, or whose exports may be a namespace's. Their bytes alone tell, so few are parsed.
var mayDeclareGlobals = &provider.Filter{Match: language{}.Owns, Keep: func(file *provider.File, _ string) bool {
	may, _ := globalFacts.Of(file, func() (bool, error) {
		says := func(phrases ...string) bool { return slices.ContainsFunc(phrases, file.Holds) }
		return !says("\nexport ", "\nimport ", "\nmodule.exports", "\nexports.") || says("global {", "global{", "as namespace", "declare namespace"), nil
	})
	return may
}}

var globalFacts provider.Fact[bool]

// augmentations returns the repository's blocks declare module "m" { ... }.
func (r *resolver) augmentations() []node {
	return r.moduleBlocks.Get(r.Task, struct{}{}, nil, func() (blocks []node) {
		for _, root := range r.SyntaxOfAll(r.filesSaying("declare module")) {
			for statement := range root.Children() {
				if block := statement.Child(0); isNamespace(block) && block.Field("name").Is("string") && block.Field("body").Exists() {
					blocks = append(blocks, block)
				}
			}
		}
		return blocks
	})
}

// isScript reports whether a file's top-level names are global.
func (r *resolver) isScript(root node) bool {
	table := exportsOf(root)
	switch path.Ext(root.Path()) {
	case ".mjs", ".cjs", ".vue", ".svelte":
		return false
	case ".mts", ".cts":
		return !table.isESM && isDeclarationFile(root.Path())
	}
	return !table.isESM && !table.isCommonJS && (isDeclarationFile(root.Path()) || !r.modules.IsESM(root.Path()))
}

func (r *resolver) isGlobal(d *decl) bool {
	return isGlobalBlock(d.Scope) || d.Scope.Is("program") && r.isScript(d.Scope)
}

// global returns the global declarations of a name that are in sight at a node.
func (r *resolver) global(at node, name string, space binder.Space) []*decl {
	decls := r.standard(name, space)
	for _, d := range r.declaredGlobally(name) {
		if d.Space&space != 0 && r.sharesGlobals(at, d.Node) {
			decls = append(decls, d)
		}
	}
	return decls
}

// sharesGlobals reports whether code at a node may be compiled with a declaration.
// Scripts of projects that lie side by side are not.
func (r *resolver) sharesGlobals(at, declaration node) bool {
	if !r.Listed(at.Path()) || isDeclarationFile(declaration.Path()) || exportsOf(declaration.Root()).isESM {
		return true
	}
	a, b := r.modules.Project(at.Path())+"/", r.modules.Project(declaration.Path())+"/"
	return a == "./" || b == "./" || strings.HasPrefix(a, b) || strings.HasPrefix(b, a)
}

func (r *resolver) declaredGlobally(name string) []*decl {
	return r.globals.Get(r.Task, name, nil, func() (decls []*decl) {
		paths, _ := r.Select(r.Context(), "", mayDeclareGlobals) // a cancelled question is thrown away
		if len(paths) > 0 {
			paths, _ = r.Select(r.Context(), name, mayDeclareGlobals)
		}
		for _, root := range r.SyntaxOfAll(paths) {
			if r.isScript(root) {
				decls = append(decls, scopes.Of(root).Named(name, binder.AnySpace)...)
			}
			for _, n := range globalStatements(root) {
				if isGlobalBlock(n) {
					decls = append(decls, scopes.Of(n).Named(name, binder.AnySpace)...)
				} else if n.Child(0).Text() == name {
					decls = append(decls, binder.NewDecl(n.Child(0), n, provider.Alias, lexicalSpaces))
				}
			}
		}
		return decls
	})
}

var globalStatementLists syntax.Note[[]node]

// globalStatements returns a file's blocks declare global { ... }, and each export as namespace.
func globalStatements(root node) []node {
	return globalStatementLists.Of(root, func() (found []node) {
		for n := range root.Walk(mayHoldGlobalBlock) {
			if isGlobalBlock(n) || n.Is("export_statement") && n.HasToken("namespace") {
				found = append(found, n)
			}
		}
		return found
	})
}

func mayHoldGlobalBlock(n node) bool {
	return n.Is("program", "ambient_declaration", "module") || n.Parent().Is("module") ||
		n.Is("if_statement") && strings.HasPrefix(n.Text(), "global")
}
