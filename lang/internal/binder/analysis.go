// Package binder is what the tree-sitter languages share: the driver that turns
// a language's [Rules] into a [provider.Analysis], scopes, types, member lookup,
// and the budget that bounds them all.
//
// Nothing is indexed. A question starts at a text hit and works outwards. What
// depends on one file is kept with that file ([Scopes], [syntax.Note]); what
// depends on several is kept for one snapshot ([Memo]).
package binder

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"sync"

	"github.com/tenon-refactor/tenon/lang/internal/parallel"
	"github.com/tenon-refactor/tenon/lang/internal/syntax"
	"github.com/tenon-refactor/tenon/provider"
)

// Rules are one language's own rules, for one snapshot. Several goroutines call
// them at once, each with its own task.
type Rules interface {
	// Owns reports whether a path is source of the language, by the path alone.
	Owns(path string) bool
	// Grammar returns the grammar for a path, or nil if it has none.
	Grammar(path string) *syntax.Grammar
	// NameOf returns the name that a node without named parts spells, or "" if
	// it is anything else, such as a keyword, a string or a comment.
	NameOf(syntax.Node) string
	// Resolve gives the meanings of a name, or of a word in any other node. At a
	// declaration, one of them has the role of that name and includes the
	// declaration itself. Returning none leaves the site uncertain.
	Resolve(*Task, Site) []Use
	// Describe gives a declaration's container, extent and visibility.
	Describe(*Task, *Decl) provider.Symbol
	// Kin describes what changes with the members, as [provider.Analysis] asks.
	Kin(t *Task, members []*Decl) Kin
	// Check gives the rules of the language that a name breaks at a site, apart
	// from those that show as a change of binding.
	Check(*Task, Site) []provider.Problem
}

// Kin is a [provider.Family] in the binder's terms.
type Kin struct {
	// Others are further members. One outside the repository fixes the name.
	Others  []*Decl
	Scope   []provider.Location
	Fixed   string
	Hazards []provider.Hazard
}

// An Analysis implements [provider.Analysis] with a language's rules.
type Analysis struct {
	snapshot *provider.Snapshot
	rules    Rules
	// owns is that of empty rules: a search is kept as evidence, and must not keep all that the rules know.
	owns  func(string) bool
	decls Memo[provider.SymbolID, *Decl]
	// declared holds, by path, the declarations that resolving a whole file came upon.
	declared sync.Map
}

// NewAnalysis returns the analysis of a snapshot by rules that were made for it.
func NewAnalysis[R any, P interface {
	*R
	Rules
}](snapshot *provider.Snapshot, rules P) *Analysis {
	return &Analysis{snapshot: snapshot, rules: rules, owns: P(new(R)).Owns}
}

// ForTasks returns an analysis that only starts tasks, for a language with a driver of its own.
func ForTasks(snapshot *provider.Snapshot) *Analysis { return &Analysis{snapshot: snapshot} }

// NewTask starts work on a question.
func (a *Analysis) NewTask(ctx context.Context) *Task {
	return &Task{Snapshot: a.snapshot, ctx: ctx, analysis: a, private: map[frameKey]*frame{}, cycleDepth: noCycle}
}

func (a *Analysis) parse(ctx context.Context, file *provider.File) (*syntax.Tree, error) {
	grammar := a.rules.Grammar(file.Path())
	if grammar == nil {
		return nil, fmt.Errorf("%s is in another language", file.Path())
	}
	return grammar.Parse(ctx, file)
}

func (a *Analysis) open(ctx context.Context, path string) (*syntax.Tree, error) {
	file, err := a.snapshot.Read(path)
	if err != nil {
		return nil, err
	}
	return a.parse(ctx, file)
}

// RootOf returns the root of the file at a path, or why it has none.
func (a *Analysis) RootOf(ctx context.Context, path string) (syntax.Node, error) {
	tree, err := a.open(ctx, path)
	if err != nil {
		return syntax.Node{}, err
	}
	return tree.Root(), nil
}

// References implements [provider.Analysis].
func (a *Analysis) References(ctx context.Context, query provider.Query) ([]provider.Reference, error) {
	tree, err := a.open(ctx, query.Path)
	if err != nil {
		return nil, err
	}
	about, err := a.NewTask(ctx).DeclsOf(query.About)
	if err != nil {
		about = nil // with one of them unknown, nothing can be ruled out
	}
	var mu sync.Mutex
	var declared []*Decl
	references := inBatches(ctx, a, a.sites(tree.Root(), query), func(t *Task, site Site, references []provider.Reference) []provider.Reference {
		if query.Name != "" && site.Name != query.Name {
			return append(references, site.Unrelated().Reference)
		}
		site.About = about
		uses := a.rules.Resolve(t, site)
		if d := declaredBy(site, uses); d != nil {
			mu.Lock()
			declared = append(declared, d)
			mu.Unlock()
		}
		for _, use := range t.overrule(site, uses) {
			if query.Name != "" || use.Binding != provider.Unrelated {
				references = append(references, t.reference(use))
			}
		}
		return references
	})
	if isWhole(query) && ctx.Err() == nil {
		slices.SortStableFunc(declared, func(a, b *Decl) int { return a.Offset - b.Offset })
		a.declared.Store(query.Path, declared)
	}
	return references, ctx.Err()
}

func isWhole(query provider.Query) bool {
	return query.Name == "" && query.Span.IsZero() && query.About == nil
}

// inBatches joins what add finds at each site, in order. A large file is spread over all cores.
func inBatches[T any](ctx context.Context, a *Analysis, sites iter.Seq[Site], add func(*Task, Site, []T) []T) []T {
	const batchSize = 512
	var batches [][]Site
	var batch []Site
	for site := range sites {
		if len(batch) == batchSize {
			batches, batch = append(batches, batch), make([]Site, 0, batchSize)
		}
		batch = append(batch, site)
	}
	if batch != nil {
		batches = append(batches, batch)
	}
	return slices.Concat(parallel.Map(batches, func(batch []Site) []T {
		found := make([]T, 0, len(batch))
		t := a.NewTask(ctx)
		for _, site := range batch {
			if ctx.Err() != nil {
				break
			}
			t.refill()
			found = add(t, site, found)
		}
		return found
	})...)
}

// overrule replaces what the rules made of a site, where they cannot be trusted.
func (t *Task) overrule(site Site, uses []Use) []Use {
	isProse := len(uses) == 1 && uses[0].Role == provider.Mention && site.Node.Is("comment", "line_comment", "block_comment", "doc_comment")
	switch {
	case site.Node.InError() && !isProse:
		return []Use{site.Doubts(provider.Read, provider.InParseError, "the code here does not parse")}
	case t.exhausted:
		return []Use{site.Doubts(provider.Read, provider.OverBudget, "resolving this takes too many steps; types or imports are very deep or cyclic")}
	case len(uses) == 0:
		return []Use{site.Doubts(provider.Read, provider.Unproven, "no rule covers a name in this position (%s)", site.Node.Parent().Kind())}
	}
	return uses
}

func (t *Task) reference(use Use) provider.Reference {
	reference := use.Reference
	for _, d := range use.Decls {
		if id := d.ID(); !t.Listed(id.Path) {
			reference.External = describeOutside(d)
		} else if !slices.Contains(reference.Symbols, id) {
			reference.Symbols = append(reference.Symbols, id)
		}
	}
	return reference
}

func describeOutside(d *Decl) string { return fmt.Sprintf("%s in %s", d.Name, d.Node.Path()) }

// Symbols implements [provider.Analysis].
func (a *Analysis) Symbols(ctx context.Context, query provider.Query) ([]provider.Symbol, error) {
	tree, err := a.open(ctx, query.Path)
	if err != nil {
		return nil, err
	}
	stored, _ := a.declared.Load(query.Path)
	if declared, known := stored.([]*Decl); known && isWhole(query) {
		t, symbols := a.NewTask(ctx), make([]provider.Symbol, len(declared))
		for i, d := range declared {
			t.refill()
			symbols[i] = t.symbol(d)
		}
		return symbols, ctx.Err()
	}
	return inBatches(ctx, a, a.sites(tree.Root(), query), func(t *Task, site Site, symbols []provider.Symbol) []provider.Symbol {
		if query.Name == "" || site.Name == query.Name {
			if d := t.declaredAt(site); d != nil {
				return append(symbols, t.symbol(d))
			}
		}
		return symbols
	}), ctx.Err()
}

func (t *Task) declaredAt(site Site) *Decl {
	return declaredBy(site, t.analysis.rules.Resolve(t, site))
}

func declaredBy(site Site, uses []Use) *Decl {
	for _, use := range uses {
		for _, d := range use.Decls {
			if d.Offset == use.Start && d.Node.File() == site.Node.File() {
				return d
			}
		}
	}
	return nil
}

func (t *Task) symbol(d *Decl) provider.Symbol {
	symbol := t.analysis.rules.Describe(t, d)
	symbol.ID, symbol.Name, symbol.Kind = d.ID(), d.Name, d.Kind
	return symbol
}

// DeclsOf returns the declarations with the given identities.
func (t *Task) DeclsOf(ids []provider.SymbolID) ([]*Decl, error) {
	decls := make([]*Decl, len(ids))
	for i, id := range ids {
		decls[i] = t.analysis.decls.Get(t.Fork(), id, nil, func() *Decl {
			query := provider.Query{Span: provider.Span{Start: id.Offset, End: id.Offset + 1}}
			for site := range t.analysis.sites(t.Syntax(id.Path), query) {
				return t.Fork().declaredAt(site)
			}
			return nil
		})
		if err := t.ctx.Err(); err != nil {
			return nil, err
		}
		if decls[i] == nil {
			return nil, fmt.Errorf("%s has no declaration at byte %d", id.Path, id.Offset)
		}
	}
	return decls, nil
}

// Family implements [provider.Analysis].
func (a *Analysis) Family(ctx context.Context, ids []provider.SymbolID) (*provider.Family, error) {
	t := a.NewTask(ctx)
	members, err := t.DeclsOf(ids)
	if err != nil || len(members) == 0 {
		return &provider.Family{}, err
	}
	kin := a.rules.Kin(t, members)
	family := &provider.Family{Scope: kin.Scope, Fixed: kin.Fixed, Hazards: kin.Hazards}
	if t.exhausted {
		family.Scope = nil
		family.Hazards = append(family.Hazards, provider.Hazard{
			Location: members[0].Ident.Location(), Doubt: provider.OverBudget,
			Reason: "the search for declarations that change with this one took too many steps",
		})
	}
	for _, d := range Merge(members, kin.Others) {
		if t.Listed(d.Node.Path()) {
			family.Members = append(family.Members, t.Fork().symbol(d))
		} else if family.Fixed == "" {
			family.Fixed = "it must keep the name of " + describeOutside(d)
		}
	}
	return family, ctx.Err()
}

// Problems implements [provider.Analysis].
func (a *Analysis) Problems(ctx context.Context, query provider.Query) ([]provider.Problem, error) {
	tree, err := a.open(ctx, query.Path)
	if err != nil {
		return nil, err
	}
	var problems []provider.Problem
	for _, span := range tree.Errors() {
		problems = append(problems, provider.Problem{Span: span, Message: "syntax error"})
	}
	if query.Name != "" {
		t := a.NewTask(ctx)
		for site := range a.sites(tree.Root(), query) {
			if t.refill(); site.Name == query.Name {
				problems = append(problems, a.rules.Check(t, site)...)
			}
		}
	}
	return problems, ctx.Err()
}
