package refactor

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/provider"
)

// maxSymbols is the most that one plan moves or deletes.
const maxSymbols = 1000

// A DeleteRequest asks for something to be deleted, with what only it uses.
type DeleteRequest struct {
	// Symbol is a selector as in [RenameRequest], a route such as "GET /users/:id",
	// or the path of a file.
	Symbol string
	// Connected deletes the declarations that use it too, and lists their users.
	// Without it, any other use or import refuses the plan.
	Connected bool
}

// A DeletePlan is the plan of [Workspace.Delete].
type DeletePlan struct {
	*Plan
	Symbol  Symbol
	Deleted []Deleted
	// Kept are what the deleted code uses, and that stays.
	Kept []Kept
	// Affected are the uses of deleted code that are left. Each is uncertain too.
	Affected []Use
}

// Deleted is one thing that goes.
type Deleted struct {
	Symbol
	Role DeletedRole
}

// A DeletedRole is why something goes.
type DeletedRole string

// The reasons to go.
const (
	DeletedSeed      DeletedRole = "seed"      // it was asked for
	DeletedFile      DeletedRole = "file"      // the same, for a file
	DeletedRoute     DeletedRole = "route"     // a route that was asked for, or whose handler goes
	DeletedContained DeletedRole = "contained" // it is in a file that goes
	DeletedReferrer  DeletedRole = "referrer"  // it uses what was asked for
	DeletedHandler   DeletedRole = "handler"   // it serves only a route that goes
	DeletedCallee    DeletedRole = "callee"    // only deleted code uses it
)

// Kept is one declaration that stays.
type Kept struct {
	Symbol
	Reason string
}

// KindFile is the kind of a [Symbol] that is a whole file.
const KindFile provider.Kind = "file"

// Delete plans to remove a symbol, a route or a file, the helpers that nothing else
// uses, and the imports that are left unused.
func (w *Workspace) Delete(ctx context.Context, request DeleteRequest) (*DeletePlan, error) {
	return reading(ctx, w, func(v *view) (*DeletePlan, error) {
		c := &closure{operation: newOperation(v, "delete_closure", Resolved), result: new(DeletePlan)}
		c.seen, c.searched = map[provider.SymbolID]*doomed{}, map[provider.SymbolID]*provider.Usage{}
		c.tidies = true
		err := c.seed(ctx, request.Symbol)
		if err == nil && request.Connected {
			err = c.takeReferrers(ctx)
		}
		if err == nil {
			err = c.takeCallees(ctx)
		}
		if err == nil {
			err = c.remove(ctx, request.Connected)
		}
		if err == nil {
			c.result.Plan, err = c.conclude(ctx, w, c.result.Symbol.Name)
		}
		if err != nil {
			return nil, err
		}
		return c.result, nil
	})
}

// A closure is the set of things to delete, as it grows.
type closure struct {
	*operation
	result *DeletePlan
	items  []*doomed
	seen   map[provider.SymbolID]*doomed
	// searched holds the uses that were found ahead of their turn.
	searched map[provider.SymbolID]*provider.Usage
	// endpoints is loaded where a route is involved.
	endpoints []endpoint
}

// A doomed is a family, a route or a file that goes, or is considered for it.
type doomed struct {
	Deleted
	language language
	query    provider.RemoveQuery
	usage    *provider.Usage
	region   region
	// declarations are the lines that make a file part of the program.
	declarations []provider.Location
	// kept is why it stays after all.
	kept string
}

func (c *closure) seed(ctx context.Context, selector string) (err error) {
	v := c.base
	name, isFile := strings.CutPrefix(selector, "file:")
	switch {
	case selector == "." || selector == v.Root() || strings.HasPrefix(selector, "repo:") || strings.HasPrefix(selector, "repository:"):
		return refuse(StatusBlocked, "a whole repository is not deleted")
	case v.selectsRoute(selector):
		var e endpoint
		if e, c.endpoints, err = v.findRoute(ctx, selector); err == nil {
			err = c.takeRoute(ctx, e)
		}
		if err == nil {
			c.hazards, err = v.routeClients(ctx, e, c.endpoints)
		}
	case isFile || v.IsFile(name) && strings.ContainsAny(name, "./"):
		err = c.takeFile(ctx, name)
	default:
		var symbol provider.Symbol
		if _, symbol, err = v.findDeclaration(ctx, selector); err != nil && v.IsDir(selector) {
			return refuse(StatusNotASymbol, "%s is a folder, with no text of its own; delete its files one by one", selector)
		} else if err == nil {
			_, err = c.take(ctx, symbol, DeletedSeed)
		}
	}
	if err == nil {
		c.result.Symbol = c.items[0].Symbol
	}
	return err
}

// take adds a symbol's family.
func (c *closure) take(ctx context.Context, symbol provider.Symbol, role DeletedRole) (*doomed, error) {
	if known := c.seen[symbol.ID]; known != nil {
		return known, nil
	}
	if len(c.items) >= maxSymbols {
		return nil, refuse(StatusBlocked, "more than %d declarations would go", maxSymbols)
	}
	if _, err := c.base.extent(ctx, symbol); err != nil && role != DeletedContained {
		return nil, err
	}
	d := &doomed{Deleted: Deleted{c.base.describe(symbol), role}, language: c.base.languageOf(symbol.ID.Path)}
	var err error
	if d.usage, err = c.usageOf(ctx, symbol.ID); err != nil {
		return nil, err
	}
	for _, member := range d.usage.Members {
		if role != DeletedContained {
			d.query.Symbols = append(d.query.Symbols, member.ID)
		}
		c.seen[member.ID] = d
	}
	if outside := cmp.Or(d.usage.External, d.usage.Fixed); outside != "" && (role == DeletedSeed || role == DeletedReferrer) {
		c.hazards = append(c.hazards, provider.Hazard{
			Location: provider.Location{Path: symbol.ID.Path, Span: provider.Span{Start: symbol.ID.Offset, End: symbol.ID.Offset + 1}},
			Doubt:    provider.ImplicitProtocol, Reason: "the language or a dependency may call or require it: " + outside,
		})
	}
	if role == DeletedSeed || role == DeletedReferrer {
		c.hazards = append(c.hazards, unseenCallers(d.usage)...)
	}
	return d, c.add(ctx, d)
}

// add works out the text that would go with something.
func (c *closure) add(ctx context.Context, d *doomed) error {
	c.items, d.region = append(c.items, d), region{}
	if d.query.Symbols == nil && d.query.Routes == nil {
		return nil
	}
	patch, err := c.removal(ctx, d.language, d.query)
	if err != nil {
		return err
	}
	if patch.Objection != nil && (d.isOptional() || d.Role == DeletedReferrer) {
		d.kept = patch.Objection.Reason
	} else if patch.Objection != nil {
		return c.base.objected(patch.Objection)
	}
	for _, at := range patch.Effects {
		if d.kept == "" && !d.isOptional() && d.Role != DeletedRoute {
			c.hazards = append(c.hazards, provider.Hazard{Location: at, Doubt: provider.Unproven, Reason: "this may have side effects, and goes with " + d.Name})
		}
	}
	for _, splice := range patch.Splices {
		if splice.Start < splice.End {
			d.region.add(splice.Location)
		}
	}
	for _, path := range patch.Deletes {
		d.region.add(provider.Location{Path: path})
	}
	return nil
}

func (c *closure) removal(ctx context.Context, lang language, query provider.RemoveQuery) (*provider.Patch, error) {
	editor, err := ability[provider.Editor](c.base, lang, "remove declarations")
	if err != nil {
		return nil, err
	}
	return editor.Remove(ctx, query)
}

func (c *closure) takes(e endpoint) bool {
	return slices.ContainsFunc(c.items, func(d *doomed) bool { return d.ID == e.id })
}

func (c *closure) takeRoute(ctx context.Context, e endpoint) error {
	if c.takes(e) {
		return nil
	}
	return c.add(ctx, &doomed{
		Deleted: Deleted{c.base.describeEndpoint(e), DeletedRoute}, language: c.base.languageOf(e.Path),
		query: provider.RemoveQuery{Routes: []provider.Route{e.Route}}, usage: new(provider.Usage),
	})
}

func (c *closure) takeFile(ctx context.Context, name string) error {
	v := c.base
	if !v.IsFile(name) {
		return refuse(StatusNotFound, "there is no file %s", name)
	}
	file, err := v.listedFile(name)
	if err != nil {
		return err
	}
	path := file.Path()
	d := &doomed{Deleted: Deleted{Symbol{ID: "file:" + path, Name: path, Kind: KindFile, Place: Place{Path: path}}, DeletedFile}, region: region{path: {{}}}}
	if err = v.findImporters(ctx, d); err != nil {
		return err
	}
	c.items = append(c.items, d)
	// tops holds the containers whose contents stand by themselves: the file, and the namespaces that outlive it.
	outline, tops := v.outline(ctx, path), map[string]bool{"": true}
	for _, symbol := range outline {
		if tops[symbol.Container] && c.isReopened(ctx, symbol) {
			tops[strings.TrimPrefix(symbol.Container+"."+symbol.Name, ".")] = true
			continue
		}
		// A method may be declared apart from its type. If that goes too, its uses speak for both.
		around, _ := v.enclosing(ctx, provider.Location{Path: path, Span: provider.Span{Start: symbol.Extent.Start - 1, End: symbol.Extent.End}})
		leavesType := (symbol.Kind == provider.Method || symbol.Kind == provider.Field && symbol.Exported && symbol.Container != "") &&
			(around.Name == "" || around.Kind == provider.Module && c.seen[around.ID] == nil) &&
			!slices.ContainsFunc(outline, func(s provider.Symbol) bool {
				return tops[s.Container] && strings.TrimPrefix(s.Container+"."+s.Name, ".") == symbol.Container && s.Kind != provider.Alias && s.Kind != provider.Module
			})
		if !leavesType && (!tops[symbol.Container] || symbol.Kind == provider.Parameter || symbol.Kind == provider.TypeParameter) {
			continue
		}
		taken, err := c.take(ctx, symbol, DeletedContained)
		if err != nil {
			return err
		}
		c.warnOfInitialiser(ctx, symbol)
		if leavesType && slices.ContainsFunc(taken.usage.Members, func(s provider.Symbol) bool { return s.ID.Path != path }) {
			c.hazards = append(c.hazards, provider.Hazard{
				Location: provider.Location{Path: path, Span: symbol.Extent}, Doubt: provider.BrokenReference,
				Reason: symbol.Container + " stays, and may need " + symbol.Name + " to match a declaration in another file",
			})
		}
	}
	return nil
}

// isReopened reports whether a symbol is a namespace that other files declare too.
func (c *closure) isReopened(ctx context.Context, symbol provider.Symbol) bool {
	if symbol.Kind != provider.Module {
		return false
	}
	usage, err := c.usageOf(ctx, symbol.ID) // taking the symbol reports the error
	return err == nil && slices.ContainsFunc(usage.Members, func(s provider.Symbol) bool { return s.ID.Path != symbol.ID.Path })
}

// warnOfInitialiser warns of the side effects that go with a variable of a deleted file.
func (c *closure) warnOfInitialiser(ctx context.Context, symbol provider.Symbol) {
	if symbol.Kind != provider.Variable && symbol.Kind != provider.Constant {
		return
	}
	if patch, err := c.removal(ctx, c.base.languageOf(symbol.ID.Path), provider.RemoveQuery{Symbols: []provider.SymbolID{symbol.ID}}); err == nil {
		for _, at := range patch.Effects {
			c.effects = append(c.effects, site{at.Path, at.Start})
		}
	}
}

// findImporters records, as a file's uses, the imports that would lead nowhere without it.
func (v *view) findImporters(ctx context.Context, d *doomed) error {
	type importer struct {
		provider.Location
		declares bool
	}
	providers := v.providers
	importers, err := gatherFiles(ctx, "reading imports", v.Files(func(name string) bool { return languageOf(providers, name) != noLanguage }), func(name string) (found []importer, _ error) {
		for _, edge := range v.imports(ctx, name) {
			if slices.Equal(edge.Targets, []string{d.Path}) {
				found = append(found, importer{provider.Location{Path: name, Span: edge.Span}, edge.Declares})
			}
		}
		return found, nil
	})
	d.usage = new(provider.Usage)
	for _, i := range importers {
		if i.declares {
			d.declarations = append(d.declarations, i.Location)
		} else {
			d.usage.Bound = append(d.usage.Bound, provider.Occurrence{Path: i.Path, Reference: provider.Reference{Span: i.Span, Role: provider.Import, Binding: provider.Bound}})
		}
	}
	return err
}

// gone returns the text of everything that is not kept.
func (c *closure) gone() region {
	all := region{}
	for _, d := range c.items {
		for path, spans := range d.region {
			if d.kept == "" {
				all[path] = append(all[path], spans...)
			}
		}
	}
	return all
}

// takeReferrers adds the declarations and the routes that use the seed directly.
func (c *closure) takeReferrers(ctx context.Context) (err error) {
	if c.endpoints, err = c.base.endpoints(ctx); err != nil {
		return err
	}
	var uses []provider.Occurrence
	gone := c.gone()
	for _, d := range c.items {
		uses = append(uses, slices.DeleteFunc(usesOutside(d.usage, gone), func(use provider.Occurrence) bool {
			return use.Role == provider.Import || use.Role == provider.Mention
		})...)
	}
	referrers, err := gather(ctx, uses, func(use provider.Occurrence) ([]provider.Symbol, error) {
		if around, enclosed := c.base.enclosing(ctx, use.Location()); enclosed && around.Kind != provider.Module && c.routeAround(use) < 0 {
			if _, noExtent := c.base.extent(ctx, around); noExtent == nil {
				return []provider.Symbol{around}, nil
			}
		}
		return []provider.Symbol{{}}, nil
	})
	if err == nil {
		err = c.searchAhead(ctx, slices.DeleteFunc(slices.Clone(referrers), func(s provider.Symbol) bool { return s.ID.Path == "" }))
	}
	for i := 0; i < len(uses) && err == nil; i++ {
		if route := c.routeAround(uses[i]); route >= 0 {
			err = c.takeRoute(ctx, c.endpoints[route])
		} else if referrers[i].ID.Path != "" {
			_, err = c.take(ctx, referrers[i], DeletedReferrer)
		}
	}
	return err
}

func (c *closure) routeAround(use provider.Occurrence) int {
	return slices.IndexFunc(c.endpoints, func(e endpoint) bool { return e.Path == use.Path && e.Contains(use.Span) })
}
