// Package python is Tenon's provider for Python. Importing it registers it.
//
// It never runs Python. Names are bound by the language's scope rules, and
// members by types that are inferred on demand from annotations, assignments,
// returns and call sites.
package python

import (
	"path"
	"strings"

	grammar "github.com/tree-sitter/tree-sitter-python/bindings/go"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/lang/internal/syntax"
	"github.com/tenon-refactor/tenon/lang/python/internal/modules"
	"github.com/tenon-refactor/tenon/provider"
)

func init() { provider.Register(New()) }

// New returns the provider for .py, .pyi and .pyw files.
func New() provider.Provider { return language{} }

type language struct{}

func (language) Name() string { return "python" }

func (language) Owns(name string) bool { return modules.IsSource(name) }

func (language) Analyze(snapshot *provider.Snapshot) provider.Analysis {
	r := &rules{finder: modules.NewFinder(snapshot)}
	return &analysis{Analysis: binder.NewAnalysis(snapshot, r), rules: r}
}

type analysis struct {
	*binder.Analysis
	rules *rules
}

var pythonGrammar = &syntax.Grammar{Language: grammar.Language, Repair: repair, CREndsLine: true}

// rules holds what has been worked out about one snapshot.
type rules struct {
	language
	finder *modules.Finder

	globals    binder.Memo[nameIn, meaning]
	exports    binder.Memo[syntax.Node, exportList]
	origins    binder.Memo[syntax.Node, string]
	classes    binder.Memo[syntax.Node, *class]
	heirs      binder.Memo[syntax.Node, []*binder.Decl]
	overriders binder.Memo[nameIn, []*binder.Decl]
	twins      binder.Memo[syntax.Node, []syntax.Node]
	types      binder.Memo[typeKey, *binder.Type]
	holders    binder.Memo[string, []string]
	usages     binder.Memo[provider.SymbolID, usage]
	callers    binder.Memo[provider.SymbolID, usage]
	escapes    binder.Memo[syntax.Node, bool]
	splats     binder.Memo[provider.SymbolID, []syntax.Node]
	shapes     binder.Memo[syntax.Node, []shape]
	accesses   binder.Memo[provider.SymbolID, []access]
	conformers binder.Memo[syntax.Node, conformance]
}

// A nameIn is a name in the scope that a node opens.
type nameIn struct {
	scope syntax.Node
	name  string
}

// A query is the rules at work on one task.
type query struct {
	*binder.Task
	*rules
}

// fork returns a query with a budget of its own.
func (q query) fork() query { return query{q.Fork(), q.rules} }

func (*rules) Grammar(name string) *syntax.Grammar {
	if modules.IsSource(name) {
		return pythonGrammar
	}
	return nil
}

func (*rules) NameOf(n syntax.Node) string {
	if n.Is("identifier") {
		return n.Text()
	}
	return ""
}

func (r *rules) Describe(t *binder.Task, d *binder.Decl) provider.Symbol {
	return provider.Symbol{
		Container:     strings.Join(containerOf(d), "."),
		Extent:        extentOf(d).Span(),
		Exported:      query{t, r}.isExported(d),
		Local:         isLocal(d),
		Constructs:    d.Kind == provider.Method && (d.Name == "__init__" || d.Name == "__new__" || d.Name == "__post_init__"),
		HoldsFunction: d.Node.Field("right").Is("lambda") && d.Node.Field("left") == d.Ident,
	}
}

// extentOf returns a declaration with its decorators.
func extentOf(d *binder.Decl) syntax.Node {
	if outer := d.Node.Parent(); outer.Is("decorated_definition") {
		return outer
	}
	return d.Node
}

func isStub(n syntax.Node) bool { return path.Ext(n.Path()) == ".pyi" }

// isOurs reports whether a node is in a file of the repository.
func (q query) isOurs(n syntax.Node) bool { return q.Listed(n.Path()) }
