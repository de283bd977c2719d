// Package kotlin is Tenon's provider for Kotlin. Importing it registers it.
//
// It needs no compiler and reads no jar. Names are bound against the repository's
// Kotlin and Java sources and the signatures of the standard libraries; any other
// type is foreign. It never edits a Java file, and lists the uses there.
package kotlin

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	grammar "github.com/tree-sitter-grammars/tree-sitter-kotlin/bindings/go"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/lang/internal/syntax"
	"github.com/tenon-refactor/tenon/provider"
)

func init() { provider.Register(New()) }

// New returns the provider for .kt files.
func New() provider.Provider { return language{} }

type language struct{}

func (language) Name() string { return "kotlin" }

func (language) Owns(name string) bool { return isSource(name) }

func isSource(name string) bool { return path.Ext(name) == ".kt" }

func (language) Analyze(snapshot *provider.Snapshot) provider.Analysis {
	r := &rules{}
	return &analysis{Analysis: binder.NewAnalysis(snapshot, r), rules: r}
}

type analysis struct {
	*binder.Analysis
	rules *rules
}

var kotlinGrammar = &syntax.Grammar{Language: grammar.Language, Respell: respell, CREndsLine: true}

type (
	node = syntax.Node
	decl = binder.Decl
	typ  = binder.Type
)

// rules holds what has been worked out about one snapshot.
type rules struct {
	language

	packages   binder.Memo[string, []*provider.File]
	topLevels  binder.Memo[[2]string, []*decl]
	javaFiles  binder.Memo[struct{}, map[string][]string]
	imported   binder.Memo[nameIn, []tier]
	supers     binder.Memo[node, []*typ]
	lineages   binder.Memo[node, []*typ]
	written    binder.Memo[node, *typ]
	types      binder.Memo[node, *typ]
	declTypes  binder.Memo[node, *typ]
	shapes     binder.Memo[node, shape]
	meanings   binder.Memo[node, meaning]
	signatures binder.Memo[node, *callee]
	promises   binder.Memo[node, map[string][]cast]
	implied    binder.Memo[struct{}, []node]
	heirs      binder.Memo[node, []*decl]
}

// A nameIn is a name in a file.
type nameIn struct {
	root node
	name string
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
		return kotlinGrammar
	}
	return nil
}

func (*rules) NameOf(n node) string {
	if n.Is("identifier") && !keywords[n.Text()] && !strings.HasPrefix(n.Text(), "`") || constructorAt(n) != nil {
		return n.Text()
	}
	return ""
}

// Symbols implements [provider.Analysis]. Syntax alone tells a declaration, so it resolves nothing.
func (a *analysis) Symbols(ctx context.Context, request provider.Query) (symbols []provider.Symbol, err error) {
	root, err := a.RootOf(ctx, request.Path)
	within := func(n node) bool { return request.Span.IsZero() || request.Span.Overlaps(n.Span()) }
	for n := range root.Walk(within) {
		if !n.Is("identifier", "constructor") || !within(n) || request.Name != "" && request.Name != nameOf(n) {
			continue
		}
		if d := cmp.Or(constructorAt(n), declaredAt(n)); d != nil {
			symbols = append(symbols, a.symbolOf(d))
		}
	}
	return symbols, cmp.Or(err, ctx.Err())
}

func (a *analysis) symbolOf(d *decl) provider.Symbol {
	symbol := a.rules.Describe(nil, d)
	symbol.ID, symbol.Name, symbol.Kind = d.ID(), d.Name, d.Kind
	return symbol
}

func (*rules) Describe(_ *binder.Task, d *decl) provider.Symbol {
	return provider.Symbol{
		Container:     containerOf(d),
		Extent:        d.Node.Span(),
		Exported:      !isLocal(d) && !has(d.Node, "private") && d.Kind != provider.Alias,
		Local:         isLocal(d),
		Constructs:    d.Node.Is("secondary_constructor"),
		HoldsFunction: d.Node.Is("property_declaration") && valueOf(d.Node).Is("lambda_literal", "anonymous_function"),
	}
}

func containerOf(d *decl) string {
	var names []string
	for outer := range d.Node.Ancestors() {
		if name := outer.Field("name"); name.Exists() {
			names = append(names, nameOf(name))
		}
	}
	slices.Reverse(names)
	return strings.Join(names, ".")
}
