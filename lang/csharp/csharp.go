// Package csharp is Tenon's provider for C#. Importing it registers it.
//
// It never runs a compiler or MSBuild. Names are bound by the language's lookup
// rules, members by declared and inferred types, and overloads by arity and the
// argument types that are known. All branches of an #if are read as one program.
package csharp

import (
	"path"
	"slices"
	"strings"

	grammar "github.com/tree-sitter/tree-sitter-c-sharp/bindings/go"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/lang/internal/syntax"
	"github.com/tenon-refactor/tenon/provider"
)

func init() { provider.Register(New()) }

// New returns the provider for .cs files.
func New() provider.Provider { return language{} }

type language struct{}

func (language) Name() string { return "csharp" }

func (language) Owns(name string) bool { return isSource(name) }

func isSource(name string) bool { return path.Ext(name) == ".cs" }

func (language) Analyze(snapshot *provider.Snapshot) provider.Analysis {
	r := &rules{}
	return &analysis{Analysis: binder.NewAnalysis(snapshot, r), rules: r}
}

type analysis struct {
	*binder.Analysis
	rules *rules
}

var csharpGrammar = &syntax.Grammar{Language: grammar.Language, Repair: repair, Reread: reread, CREndsLine: true}

// rules holds what has been worked out about one snapshot.
type rules struct {
	language

	projects    binder.Memo[struct{}, []*project]
	homes       binder.Memo[string, *project]
	globals     binder.Memo[*project, []*using]
	usings      binder.Memo[syntax.Node, *using]
	levels      binder.Memo[syntax.Node, []level]
	named       binder.Memo[string, []*binder.Decl]
	extensions  binder.Memo[string, []*binder.Decl]
	namespaces  binder.Memo[string, bool]
	outerNames  binder.Memo[outerName, meaning]
	parts       binder.Memo[*binder.Decl, []*binder.Decl]
	bases       binder.Memo[*binder.Decl, []*binder.Type]
	lineages    binder.Memo[*binder.Decl, []*binder.Type]
	heirs       binder.Memo[*binder.Decl, []*binder.Decl]
	meanings    binder.Memo[syntax.Node, meaning]
	values      binder.Memo[syntax.Node, *binder.Type]
	declared    binder.Memo[*binder.Decl, *binder.Type]
	roughCalls  binder.Memo[syntax.Node, *call]
	calls       binder.Memo[syntax.Node, *call]
	reflections binder.Memo[string, []reflected]
	serializers binder.Memo[struct{}, map[*binder.Decl]syntax.Node]
}

// A query is the rules at work on one task.
type query struct {
	*binder.Task
	*rules
}

// fork returns a query with a budget of its own.
func (q query) fork() query { return query{q.Fork(), q.rules} }

func (*rules) Grammar(name string) *syntax.Grammar {
	if isSource(name) {
		return csharpGrammar
	}
	return nil
}

func (*rules) NameOf(n syntax.Node) string {
	if n.Is("identifier", "implicit_parameter") {
		return nameOf(n)
	}
	return ""
}

func (r *rules) Describe(t *binder.Task, d *binder.Decl) provider.Symbol {
	var container []string
	for outer := range d.Node.Ancestors() {
		if isTypeDeclaration(outer) || outer.Is("method_declaration", "constructor_declaration", "property_declaration", "local_function_statement") {
			container = append(container, nameOf(outer.Field("name")))
		}
	}
	slices.Reverse(container)
	isLocal := d.Space&(localSpace|labelSpace|typeParameterSpace) != 0
	return provider.Symbol{
		Container:     strings.Join(container, "."),
		Extent:        statementOf(d).Span(),
		Exported:      !isLocal && d.Kind != provider.Alias && accessOf(d) != private || d.Node.HasToken("global"),
		Local:         isLocal,
		Constructs:    d.Space == constructorSpace,
		HoldsFunction: isLambda(initializerOf(d.Node)),
	}
}

// isOurs reports whether a declaration is in a file of the repository.
func isOurs(d *binder.Decl) bool { return d != nil && !isStandard(d.Node) }
