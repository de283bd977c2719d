// Package java is Tenon's provider for Java. Importing it registers it.
//
// It needs no JDK and reads no jar. Names are bound by the rules of the language
// against the repository's sources and the signatures of Java SE; any other type
// is foreign, and its members are not known.
package java

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	grammar "github.com/tree-sitter/tree-sitter-java/bindings/go"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/lang/internal/syntax"
	"github.com/tenon-refactor/tenon/provider"
)

func init() { provider.Register(New()) }

// New returns the provider for .java files.
func New() provider.Provider { return language{} }

type language struct{}

func (language) Name() string { return "java" }

func (language) Owns(name string) bool { return isSource(name) }

func isSource(name string) bool { return path.Ext(name) == ".java" }

func (language) Analyze(snapshot *provider.Snapshot) provider.Analysis {
	r := &rules{}
	return &analysis{Analysis: binder.NewAnalysis(snapshot, r), rules: r}
}

type analysis struct {
	*binder.Analysis
	rules *rules
}

var javaGrammar = &syntax.Grammar{Language: grammar.Language, Repair: repair, CREndsLine: true}

// rules holds what has been worked out about one snapshot.
type rules struct {
	language

	listing    binder.Memo[struct{}, *listing]
	packages   binder.Memo[string, []*unit]
	topLevels  binder.Memo[topLevelKey, []*binder.Decl]
	fileTypes  binder.Memo[nameIn, meaning]
	innerTypes binder.Memo[nameIn, *binder.Decl]
	supers     binder.Memo[syntax.Node, []*binder.Type]
	lineages   binder.Memo[syntax.Node, []*binder.Type]
	written    binder.Memo[syntax.Node, *binder.Type]
	meanings   binder.Memo[syntax.Node, meaning]
	types      binder.Memo[syntax.Node, *binder.Type]
	sketches   binder.Memo[syntax.Node, *binder.Type]
	targets    binder.Memo[syntax.Node, *binder.Type]
	functions  binder.Memo[syntax.Node, *method]
	calls      binder.Memo[syntax.Node, choice]
	methods    binder.Memo[nameIn, []*method]
	heirs      binder.Memo[syntax.Node, []*binder.Decl]
}

// A nameIn is a name in the file or the class that a node is.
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
	if isSource(name) || isStandard(name) {
		return javaGrammar
	}
	return nil
}

func (*rules) NameOf(n syntax.Node) string {
	if isName(n) {
		return n.Text()
	}
	return ""
}

// Symbols implements [provider.Analysis]. Syntax alone tells a declaration, so it resolves nothing.
func (a *analysis) Symbols(ctx context.Context, request provider.Query) (symbols []provider.Symbol, err error) {
	root, err := a.RootOf(ctx, request.Path)
	within := func(n syntax.Node) bool { return request.Span.IsZero() || request.Span.Overlaps(n.Span()) }
	for n := range root.Walk(within) {
		if !isName(n) || !within(n) || request.Name != "" && request.Name != n.Text() {
			continue
		}
		if d := declaredAt(n); d != nil {
			symbol := a.rules.Describe(nil, d)
			symbol.ID, symbol.Name, symbol.Kind = d.ID(), d.Name, d.Kind
			symbols = append(symbols, symbol)
		}
	}
	return symbols, cmp.Or(err, ctx.Err())
}

func (*rules) Describe(_ *binder.Task, d *binder.Decl) provider.Symbol {
	return provider.Symbol{
		Container:     containerOf(d),
		Extent:        statementOf(d).Span(),
		Exported:      !isLocal(d) && accessOf(d) != private && d.Kind != provider.TypeParameter,
		Local:         isLocal(d),
		Constructs:    isConstructor(d),
		HoldsFunction: d.Node.Field("value").Is("lambda_expression", "method_reference"),
	}
}

func containerOf(d *binder.Decl) string {
	var names []string
	for outer := range d.Node.Ancestors() {
		if isNamedClass(outer) || isCallable(outer) || outer.Is("enum_constant") {
			names = append(names, outer.Field("name").Text())
		}
	}
	slices.Reverse(names)
	return strings.Join(names, ".")
}

func (q query) isOurs(d *binder.Decl) bool { return d != nil && !isStandard(d.Node.Path()) }
