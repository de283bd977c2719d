// Package typescript is Tenon's provider for TypeScript, TSX and JavaScript.
// Importing it registers it.
//
// It needs no compiler. Names are bound by scope and through imports, members
// by types that are inferred on demand. Since types are structural, two members
// also belong together where a value that has one is given to a type that has
// the other.
package typescript

import (
	"cmp"
	"path"
	"strings"

	grammars "github.com/tree-sitter/tree-sitter-typescript/bindings/go"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/lang/internal/syntax"
	"github.com/tenon-refactor/tenon/lang/typescript/internal/markup"
	"github.com/tenon-refactor/tenon/lang/typescript/internal/modules"
	"github.com/tenon-refactor/tenon/lang/typescript/internal/repair"
	"github.com/tenon-refactor/tenon/provider"
)

func init() { provider.Register(New()) }

// New returns the provider, whose name is "typescript".
func New() provider.Provider { return language{} }

// JavaScript is read as TSX, so that one set of node kinds serves every file.
var (
	plainGrammar = &syntax.Grammar{Language: grammars.LanguageTypescript, Repair: repair.Source, CREndsLine: true}
	jsxGrammar   = &syntax.Grammar{Language: grammars.LanguageTSX, Repair: repair.Source, CREndsLine: true}
)

type language struct{}

func (language) Name() string { return "typescript" }

func (l language) Owns(name string) bool { return l.Grammar(name) != nil }

func (language) Grammar(name string) *syntax.Grammar {
	switch path.Ext(name) {
	case ".ts", ".mts", ".cts":
		return plainGrammar
	case ".tsx", ".js", ".jsx", ".mjs", ".cjs":
		return jsxGrammar
	case ".vue", ".svelte":
		return componentGrammar
	}
	return nil
}

func (language) NameOf(n node) string {
	if isName(n) {
		return cmp.Or(storeName(n), n.Text())
	}
	return ""
}

func (language) Analyze(snapshot *provider.Snapshot) provider.Analysis {
	p := &program{modules: modules.New(snapshot)}
	return &analysis{binder.NewAnalysis(snapshot, p), p}
}

type analysis struct {
	*binder.Analysis
	program *program
}

type (
	node   = syntax.Node
	decl   = binder.Decl
	tsType = binder.Type
)

// A program is the rules for one snapshot, with what they have found so far.
type program struct {
	language
	modules *modules.Resolver

	globals       binder.Memo[string, []*decl]
	moduleBlocks  binder.Memo[struct{}, []node]
	exported      binder.Memo[exportKey, meaning]
	mergedDecls   binder.Memo[place, []*decl]
	grafts        binder.Memo[struct{}, map[string][]node]
	outsides      binder.Memo[node, outside]
	escapes       binder.Memo[string, []*decl]
	escaped       binder.Memo[struct{}, []escape]
	annotations   binder.Memo[node, *tsType]
	expressions   binder.Memo[node, *tsType]
	declaredTypes binder.Memo[place, *tsType]
	results       binder.Memo[node, *tsType]
	forced        binder.Memo[*tsType, *tsType]
	keys          binder.Memo[*tsType, []*tsType]
	supers        binder.Memo[*tsType, []*tsType]
	names         binder.Memo[*tsType, nameList]
	tables        binder.Memo[tableKey, []*binder.Scope]
	mappedMembers binder.Memo[memberKey, binder.Found]
	calls         binder.Memo[node, callTarget]
	inferences    binder.Memo[inferenceKey, binder.Env]
	contexts      binder.Memo[node, callTarget]
	flows         binder.Memo[flowKey, []flow]
	sayings       binder.Memo[string, []node]
	namesakes     binder.Memo[string, *namesakes]
}

// A place identifies a declaration as a key.
type place struct {
	file   *provider.File
	offset int
}

func placeOf(d *decl) place { return place{d.Node.File(), d.Offset} }

// A resolver is one task's work on a program.
type resolver struct {
	*binder.Task
	*program
	// nesting counts the type operators and comparisons that are under way.
	nesting int
}

func (p *program) with(t *binder.Task) *resolver { return &resolver{Task: t, program: p} }

// fork returns a resolver with a budget of its own.
func (r *resolver) fork() *resolver { return r.with(r.Fork()) }

func isJavaScript(n node) bool {
	if c := markup.Of(n.File()); c != nil {
		return !c.IsTypeScript
	}
	return isJavaScriptFile(n.Path())
}

func isJavaScriptFile(name string) bool { return strings.Contains(path.Ext(name), "js") }

func isDeclarationFile(name string) bool {
	return strings.HasSuffix(strings.TrimSuffix(name, path.Ext(name)), ".d")
}
