package refactor

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/provider"
)

// A reprover resolves again what an operation may have disturbed, and compares.
// Text that was kept or carried must mean what it meant.
type reprover struct {
	*operation
	draft   *draft
	removed region
	// before and after are the questions for the two states.
	before, after []provider.Query
	// shared holds the names that other files may see, and own each file's others.
	shared map[nameIn]bool
	own    map[string][]string

	conflicts []Conflict
}

type nameIn struct {
	language language
	name     string
}

// These stand for declarations that have no identity to compare.
var (
	newDeclaration = site{offset: -2}
	anyModule      = site{offset: provider.WholeFile}
)

func (op *operation) prove(ctx context.Context, d *draft) error {
	p := &reprover{operation: op, draft: d, removed: op.removedText(), shared: map[nameIn]bool{}, own: map[string][]string{}}
	// Bindings mean little in a file that does not parse.
	if err := p.compareProblems(ctx, nil); err != nil {
		return err
	}
	if p.conflicts != nil {
		refusal := conflicted(p.conflicts)
		refusal.Status, refusal.Reason = StatusInvalidPlan, "the result would not parse: "+refusal.Reason
		return refusal
	}
	for _, step := range []func(context.Context) error{p.findNames, p.compareBindings, p.compareImports} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	if err := p.compareProblems(ctx, p.before); err != nil {
		return err
	}
	if p.conflicts != nil && !p.textual && !p.breaks {
		return conflicted(p.conflicts)
	}
	for _, c := range p.conflicts {
		d.doubt(p.base.siteOf(c.Place), provider.BrokenReference, c.Reason)
	}
	return nil
}

// findNames decides what to resolve: all the text that is new or in a new place,
// and every name that the changed text declares or imports.
func (p *reprover) findNames(ctx context.Context) error {
	for _, name := range p.names {
		p.shared[name] = true
	}
	if _, err := gather(ctx, slices.Collect(maps.Keys(p.removed)), func(path string) ([]struct{}, error) {
		for _, span := range p.removed[path] {
			p.noteNames(ctx, p.base, provider.Location{Path: path, Span: span}, path, true)
		}
		return nil, nil
	}); err != nil {
		return err
	}
	for path, f := range p.files {
		if f.original != path && f.original != "" {
			p.recheck = append(p.recheck, f.original)
			p.noteNames(ctx, p.base, provider.Location{Path: f.original}, f.original, false)
		}
		for i, piece := range f.pieces {
			at := provider.Location{Path: path, Span: provider.Span{Start: f.starts[i], End: f.starts[i+1]}}
			if piece.kind == kept || strings.TrimSpace(piece.text) == "" {
				continue
			}
			p.after = append(p.after, provider.Query{Path: path, Span: at.Span})
			p.noteNames(ctx, p.now, at, f.original, piece.kind == written)
			if piece.kind == carried {
				p.before = append(p.before, provider.Query{Path: piece.from.path, Span: provider.Span{Start: piece.from.offset, End: piece.from.offset + len(piece.text)}})
			}
		}
	}
	for _, path := range p.recheck {
		p.before, p.after = append(p.before, provider.Query{Path: path}), append(p.after, provider.Query{Path: p.present(path)})
	}
	for path, names := range p.own {
		for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
			if path != "" && !p.shared[nameIn{p.base.languageOf(path), name}] {
				p.before = append(p.before, provider.Query{Path: path, Name: name})
				p.after = append(p.after, provider.Query{Path: p.present(path), Name: name})
			}
		}
	}
	before, err := p.searchShared(ctx, p.base)
	if err != nil {
		return err
	}
	after, err := p.searchShared(ctx, p.now)
	p.before, p.after = append(p.before, before...), append(p.after, after...)
	return err
}

func (p *reprover) searchShared(ctx context.Context, v *view) ([]provider.Query, error) {
	return gather(ctx, slices.Collect(maps.Keys(p.shared)), func(n nameIn) ([]provider.Query, error) {
		return v.queries(ctx, search{language: n.language, name: n.name})
	})
}

// noteNames records the names that a span declares or imports. In text that only
// moves, members and locals are found as they were.
func (p *reprover) noteNames(ctx context.Context, v *view, at provider.Location, original string, comesOrGoes bool) {
	lang := v.languageOf(at.Path)
	if lang == noLanguage {
		return
	}
	query := provider.Query{Path: at.Path, Span: at.Span}
	symbols, _ := v.analysis(lang).Symbols(ctx, query) // a file that cannot be read shows in the comparison
	var references []provider.Reference
	if comesOrGoes {
		references, _ = v.references(ctx, lang, query)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, s := range symbols {
		switch local := s.Container != "" && isLocal(s.Kind); {
		case s.Container == "" && s.Kind != provider.Parameter && s.Kind != provider.TypeParameter, comesOrGoes && !local:
			p.shared[nameIn{lang, s.Name}] = true
		case comesOrGoes:
			p.own[original] = append(p.own[original], s.Name)
		}
	}
	for _, r := range references {
		// Other files may take an imported name from here.
		if r.Role == provider.Import && v == p.base {
			p.shared[nameIn{lang, r.Name}] = true
		} else if r.Role == provider.Import {
			p.own[original] = append(p.own[original], r.Name)
		}
	}
}

// resolve answers queries, giving each meaning of a site once.
func (v *view) resolve(ctx context.Context, queries []provider.Query) ([]occurrence, error) {
	answers, err := gatherFiles(ctx, "proving the plan", queries, func(query provider.Query) ([][]occurrence, error) {
		var occurrences []occurrence
		if lang := v.languageOf(query.Path); lang != noLanguage && v.IsFile(query.Path) {
			references, _ := v.references(ctx, lang, query) // what it cannot read now, it no longer proves
			for _, r := range references {
				if r.Binding != provider.Unrelated {
					occurrences = append(occurrences, occurrence{query.Path, r})
				}
			}
		}
		return [][]occurrence{occurrences}, nil
	})
	var all []occurrence
	answeredBy := map[site]int{}
	for i, answer := range answers {
		for _, o := range answer {
			if by, seen := answeredBy[o.site()]; !seen || by == i {
				answeredBy[o.site()], all = i, append(all, o)
			}
		}
	}
	return all, err
}

func (p *reprover) compareBindings(ctx context.Context) error {
	before, err := p.base.resolve(ctx, p.before)
	if err != nil {
		return err
	}
	after, err := p.now.resolve(ctx, p.after)
	if err != nil {
		return err
	}
	was, now, moved := map[site]*meaning{}, map[site]*meaning{}, map[site]bool{}
	for _, o := range before {
		record(was, o, o.site(), func(path string, offset int) site {
			if offset == provider.WholeFile {
				return anyModule
			}
			return site{path, offset}
		})
	}
	for _, o := range after {
		at, kind := p.origin(o.path, o.Start)
		if _, last := p.origin(o.path, o.End-1); kind == written || last == written {
			if p.checkWritten(at, o); kind != written {
				delete(was, at) // the name was changed in part
			}
			continue
		}
		moved[at] = kind == carried
		record(now, o, at, p.declarationInBase)
	}
	for at, before := range was {
		if _, listed := p.draft.doubts[at]; !listed && !p.removed.covers(at.path, at.offset) && before.unknown == 0 {
			p.compare(ctx, at, before, now[at], moved[at], moved)
		}
	}
	return nil
}

func (p *reprover) declarationInBase(path string, offset int) site {
	at, kind := p.origin(path, offset)
	switch {
	case offset == provider.WholeFile:
		return anyModule
	case kind == written:
		return newDeclaration
	}
	return at
}

// checkWritten lists a new name that leads nowhere. An unknown receiver is no
// sign of that.
func (p *reprover) checkWritten(at site, o occurrence) {
	if o.Binding == provider.Uncertain && !p.textual && (o.Doubt == provider.UnresolvedImport || o.Doubt == provider.Unproven && !p.authored) {
		p.draft.doubt(at, o.Doubt, fmt.Sprintf("%s, in the new text, is not proven: %s", o.Name, reasonOf(o.Reference)))
	}
}

func (p *reprover) compare(ctx context.Context, at site, was, now *meaning, isCarried bool, carried map[site]bool) {
	if now == nil {
		now = &meaning{name: was.name, unknown: 1, doubt: provider.Reference{Reason: "it is no longer read as a name"}}
	}
	gained, lost := without(now.symbols, was.symbols), without(was.symbols, now.symbols)
	// Text may stand in for a declaration that went, and an import for one that is now far away.
	replaced := !slices.ContainsFunc(lost, func(s site) bool { return !p.removed.covers(s.path, s.offset) && !carried[s] && s != anyModule })
	gainsNew := slices.Contains(gained, newDeclaration)
	switch gained = without(gained, []site{newDeclaration}); {
	case now.unknown > 0:
		kind := now.doubt.Doubt
		if len(lost) > 0 && replaced && kind != provider.UnknownReceiver && kind != provider.InMacro && !p.authored {
			p.conflict(at, was, now, "would lose its declaration: "+reasonOf(now.doubt))
		} else {
			p.draft.doubt(at, kind, "after the change, this is no longer proven: "+reasonOf(now.doubt))
		}
	case len(gained) == 0 && gainsNew && (isCarried || len(lost) > 0 && replaced):
	case len(gained) == 0 && gainsNew && p.authored && !was.declares:
		p.draft.doubt(at, provider.Unproven, was.name+" would now mean what the new text declares")
	case len(gained) == 0 && gainsNew && was.declares:
		p.conflict(at, was, now, "would clash with a declaration in the new text")
	case len(gained) == 0 && !gainsNew && len(now.symbols) > 0 && replaced && (was.external == "") == (now.external == ""):
		// One of several declarations went, and the others stand.
	case isCarried && !gainsNew && len(gained) == 1 && len(lost) == 1 && p.base.areLikeAliases(ctx, gained[0], lost[0]):
		// Its new file has given the same thing the same name.
	case len(gained) > 0 || gainsNew || len(lost) > 0 || (was.external == "") != (now.external == ""):
		p.conflict(at, was, now, fmt.Sprintf("would mean %s instead of %s",
			describeMeaning(p.base.places(now.symbols), now.external), describeMeaning(p.base.places(was.symbols), was.external)))
	case was.external != now.external && isCarried:
		p.draft.doubt(at, provider.Unproven, fmt.Sprintf("%s meant %s, and would mean %s", was.name, was.external, now.external))
	}
}

// areLikeAliases reports whether two declarations are aliases that are proven to stand for one thing.
func (v *view) areLikeAliases(ctx context.Context, a, b site) bool {
	first, second := v.aliased(ctx, a), v.aliased(ctx, b)
	return first.Binding == provider.Bound && second.Binding == provider.Bound &&
		first.Name == second.Name && first.External == second.External && slices.Equal(first.Symbols, second.Symbols)
}

// aliased returns the last name that an alias's declaration imports. It is uncertain for anything else.
func (v *view) aliased(ctx context.Context, alias site) (imported provider.Reference) {
	symbol, err := v.symbol(ctx, provider.SymbolID{Path: alias.path, Offset: alias.offset})
	if err != nil || symbol.Kind != provider.Alias {
		return imported
	}
	query := provider.Query{Path: alias.path, Span: symbol.Extent}
	references, _ := v.references(ctx, v.languageOf(alias.path), query) // without them, nothing is proven
	for _, r := range references {
		if r.Role == provider.Import && r.Start < alias.offset {
			imported = r
		}
	}
	return imported
}

func (p *reprover) conflict(at site, was, now *meaning, what string) {
	kind := Capture
	if was.declares {
		kind = NameCollision
	}
	p.conflicts = append(p.conflicts, Conflict{
		Place: p.base.place(at.path, at.offset), Kind: kind, Reason: was.name + " " + what,
		Was: p.base.places(was.symbols), Now: p.base.places(now.symbols),
	})
}

// compareImports checks the touched files, and those that may name a file which came, moved or went.
func (p *reprover) compareImports(ctx context.Context) error {
	paths, words := map[string]bool{}, map[string]bool{}
	for _, name := range p.deleted {
		words[moduleWord(name)] = true
	}
	for name, f := range p.files {
		if paths[name] = true; f.original != name {
			words[moduleWord(name)], words[moduleWord(cmp.Or(f.original, name))] = true, true
		}
	}
	providers := p.now.providers
	for word := range words {
		holding, err := p.now.Search(ctx, word, func(name string) bool { return languageOf(providers, name) != noLanguage })
		if err != nil {
			return err
		}
		for _, name := range holding {
			paths[name] = true
		}
	}
	conflicts, err := gather(ctx, slices.Sorted(maps.Keys(paths)), func(name string) ([]Conflict, error) { return p.brokenImports(ctx, name), nil })
	for _, c := range conflicts {
		listed := slices.ContainsFunc(slices.Collect(maps.Values(p.draft.doubts)), func(u Uncertainty) bool { return u.Path == c.Path && u.Line == c.Line })
		if !listed {
			p.conflicts = append(p.conflicts, c)
		}
	}
	return err
}

// moduleWord returns the word by which an import would name a file.
func moduleWord(name string) string {
	stem, _, _ := strings.Cut(strings.TrimLeft(path.Base(name), "."), ".")
	return stem
}

func (v *view) imports(ctx context.Context, path string) []provider.ImportEdge {
	if lang := v.languageOf(path); lang != noLanguage && v.IsFile(path) {
		if importer, ok := v.analysis(lang).(provider.Importer); ok {
			edges, _ := importer.Imports(ctx, path) // a file that cannot be read has none
			return edges
		}
	}
	return nil
}

func (p *reprover) brokenImports(ctx context.Context, name string) (conflicts []Conflict) {
	original, _ := p.origin(name, provider.WholeFile)
	before := p.base.imports(ctx, original.path)
	for _, now := range p.now.imports(ctx, name) {
		at, _ := p.origin(name, now.Start)
		i := slices.IndexFunc(before, func(was provider.ImportEdge) bool {
			return at.path == original.path && was.Start <= at.offset && at.offset <= was.End
		})
		var fault string
		switch untouched := i >= 0 && p.isUntouched(name, now.Span) && before[i].End-before[i].Start == now.End-now.Start; {
		case now.Broken && (i < 0 || !before[i].Broken), untouched && len(before[i].Targets) > 0 && len(now.Targets) == 0:
			fault = "this import would lead nowhere"
		case untouched && len(now.Targets) == 1 && len(before[i].Targets) == 1 && now.Targets[0] != p.present(before[i].Targets[0]) &&
			p.files[now.Targets[0]] != nil && p.files[now.Targets[0]].original != now.Targets[0] && p.now.IsFile(before[i].Targets[0]):
			fault = fmt.Sprintf("this import would load %s instead of %s", now.Targets[0], before[i].Targets[0])
		default:
			continue
		}
		conflicts = append(conflicts, Conflict{Place: p.base.place(at.path, at.offset), Kind: BrokenRule, Reason: fault})
	}
	return conflicts
}

func (s *sketch) isUntouched(path string, span provider.Span) bool {
	f := s.files[path]
	return f == nil || !slices.ContainsFunc(f.slice(span.Start, span.End), func(p piece) bool { return p.kind != kept })
}

// compareProblems checks the touched files' syntax or, given queries, the rules
// for the names that they ask about.
func (p *reprover) compareProblems(ctx context.Context, queries []provider.Query) error {
	names := map[string][]string{}
	for path, f := range p.files {
		names[cmp.Or(f.original, path)] = nil
	}
	if queries != nil {
		for _, query := range slices.Concat(queries, p.after) {
			if at, _ := p.origin(query.Path, provider.WholeFile); query.Name != "" && !slices.Contains(names[at.path], query.Name) {
				names[at.path] = append(names[at.path], query.Name)
			}
		}
	}
	shift := p.draft.shift()
	checks, err := gather(ctx, slices.Sorted(maps.Keys(names)), func(path string) ([]fileCheck, error) {
		return []fileCheck{checkFile(ctx, p.base, p.now, shift, path, names[path])}, nil
	})
	listed := slices.Collect(maps.Values(p.draft.doubts))
	for _, check := range checks {
		for _, c := range check.added {
			// A call that is listed for want of a value is known to be wrong.
			if queries == nil || !slices.ContainsFunc(listed, func(u Uncertainty) bool { return u.Path == c.Path && u.Line == c.Line }) {
				p.conflicts = append(p.conflicts, c)
			}
		}
		if queries == nil && check.wasBroken {
			p.draft.warnings = append(p.draft.warnings, Warning{Code: WarningSyntaxErrors, Path: check.path})
		}
	}
	return err
}
