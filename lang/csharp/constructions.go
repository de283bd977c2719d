package csharp

import (
	"cmp"
	"context"
	"regexp"
	"slices"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/lang/internal/syntax"
	"github.com/tenon-refactor/tenon/lang/internal/xslices"
	"github.com/tenon-refactor/tenon/provider"
)

// A construction is a place that may run one constructor.
type construction struct {
	// node is the call. Where the compiler adds one to a base class, it is the heir's constructor or the heir.
	node       syntax.Node
	isImplicit bool
	// chosen is nil where the call is not proven to run it.
	chosen *attempt
}

// place returns the word by which a construction is reported.
func (c construction) place() provider.Location {
	switch n := c.node; {
	case c.isImplicit:
		return n.Field("name").Location()
	case n.Is("attribute"):
		return identOf(n.Field("name")).Location()
	case n.Field("type").Exists():
		return identOf(n.Field("type")).Location()
	case n.Is("base_list"):
		return identOf(n.Child(0)).Location()
	}
	for part := range c.node.Parts() {
		if part.Is("new", "this", "base") {
			return part.Location()
		}
	}
	return c.node.Location()
}

func isConstruction(n syntax.Node) bool {
	return n.Is("object_creation_expression", "implicit_object_creation_expression", "attribute", "constructor_initializer", "primary_constructor_base_type") ||
		n.Is("base_list") && argumentListOf(n).Exists()
}

// References implements [provider.Analysis]. For a whole file it adds the uses that do not spell
// their name: a constructor that new(), this(...) or base(...) runs, and an attribute without its suffix.
func (a *analysis) References(ctx context.Context, request provider.Query) ([]provider.Reference, error) {
	references, err := a.Analysis.References(ctx, request)
	if err != nil || request.Name != "" {
		return references, err
	}
	root, err := a.RootOf(ctx, request.Path)
	for n := range root.Walk(func(n syntax.Node) bool { return request.Span.IsZero() || request.Span.Overlaps(n.Span()) }) {
		if at := (construction{node: n}); isConstruction(n) && !n.InError() && (request.Span.IsZero() || request.Span.Overlaps(at.place().Span)) {
			references = append(references, a.query(ctx).unnamedUses(at)...)
		}
	}
	slices.SortStableFunc(references, func(a, b provider.Reference) int { return a.Start - b.Start })
	return references, cmp.Or(err, ctx.Err())
}

func (q query) unnamedUses(c construction) (uses []provider.Reference) {
	span := c.place().Span
	word := sourceOf(c.node).Text(span)
	bind := func(d *binder.Decl) {
		uses = append(uses, provider.Reference{Span: span, Name: word, Role: provider.Call, Binding: provider.Bound, Symbols: []provider.SymbolID{d.ID()}})
	}
	typ := q.constructedBy(c.node)
	if typ.Form != binder.Instance || !isOurs(typ.Decl) || typ.Decl.Name == word && c.node.Is("object_creation_expression", "attribute") {
		return nil
	}
	if choices := q.callAt(c.node).choices; len(choices) == 1 && choices[0].decl.Space == constructorSpace && !q.Exhausted() {
		bind(choices[0].decl)
	}
	if c.node.Is("attribute") && typ.Decl.Name == word+attributeSuffix && !q.Exhausted() {
		bind(typ.Decl)
	}
	return uses
}

// constructionsOf finds all that may run a constructor, which is declared by node.
func (q query) constructionsOf(node syntax.Node, typ *binder.Decl) (found []construction) {
	consider := func(n syntax.Node) {
		q := q.fork()
		if target := q.constructedBy(n); target.Decl != typ && (target.Form != binder.Unknown || formsOf(candidate{node: node}, argumentsOf(n)) == nil) {
			return
		}
		c := q.callAt(n)
		i := slices.IndexFunc(c.choices, func(a *attempt) bool { return a.node == node })
		switch {
		case i >= 0 && !slices.ContainsFunc(c.choices, func(a *attempt) bool { return a.node != node }) && !n.InError():
			found = append(found, construction{node: n, chosen: c.choices[i]})
		case i >= 0 || c.choices == nil && (len(c.arguments) > 0 || !q.isValueType(q.selfType(typ))):
			found = append(found, construction{node: n})
		}
	}
	for _, root := range q.mayConstruct(typ) {
		for n := range root.Walk(nil) {
			if isConstruction(n) {
				consider(n)
			}
		}
	}
	return append(found, q.implicitConstructions(node, typ)...)
}

var bareNew = regexp.MustCompile(`new\s*\(`)

// mayConstruct returns the files that name a type, an alias of it or an heir, and those that have a bare new().
func (q query) mayConstruct(typ *binder.Decl) []syntax.Node {
	words := q.spellingsOf(typ)
	for _, heir := range q.heirsOf(typ) {
		words = append(words, heir.Name)
	}
	for _, use := range q.shortUses(typ) {
		words = append(words, use.Name)
	}
	paths, _ := q.Search(q.Context(), "new", isSource) // it fails only if the question was cancelled
	paths = xslices.Filter(paths, func(name string) bool {
		file, err := q.Read(name)
		return err == nil && bareNew.Match(file.Bytes())
	})
	for _, word := range slices.Compact(words) {
		holding, _ := q.Search(q.Context(), word, isSource)
		paths = append(paths, holding...)
	}
	slices.Sort(paths)
	return q.SyntaxOfAll(slices.Compact(paths))
}

// implicitConstructions finds the heirs that call a constructor without arguments by saying nothing.
func (q query) implicitConstructions(node syntax.Node, typ *binder.Decl) (found []construction) {
	takesNothing := formsOf(candidate{node: node}, nil) != nil
	if !takesNothing || len(parametersOf(node)) > 0 && slices.ContainsFunc(q.constructorsOf(q.selfType(typ)), func(c candidate) bool { return takes(c, 0) }) {
		return nil
	}
	for _, heir := range q.heirsOf(typ) {
		constructors := q.constructorsOf(q.selfType(heir))
		if constructors == nil {
			found = append(found, construction{node: heir.Node, isImplicit: true})
		}
		for _, c := range constructors {
			bases := c.node.ChildOfKind("base_list")
			if !c.node.ChildOfKind("constructor_initializer").Exists() && !argumentListOf(bases).Exists() && !bases.Child(0).Is("primary_constructor_base_type") {
				found = append(found, construction{node: c.node, isImplicit: true})
			}
		}
	}
	return found
}

// unnamedConstructions returns the uses of a constructor that no reference by its name is bound for.
func (q query) unnamedConstructions(d *binder.Decl) (uses []provider.Occurrence) {
	owner := q.ownerOf(d)
	if owner == nil {
		return nil
	}
	for _, c := range q.constructionsOf(d.Node, owner) {
		at := c.place()
		use := provider.Occurrence{Path: at.Path, Reference: provider.Reference{Span: at.Span, Name: d.Name, Role: provider.Call}}
		switch {
		case c.chosen == nil && !c.isImplicit:
			use.Doubt, use.Reason = provider.Unproven, "this may call the constructor"
		case c.node.Is("object_creation_expression") && nameOf(c.node.Field("type")) == d.Name:
			continue
		default:
			use.Binding, use.Symbols = provider.Bound, []provider.SymbolID{d.ID()}
		}
		uses = append(uses, use)
	}
	return uses
}
