package refactor

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/provider"
)

// A prover applies a rename in memory, resolves the old and the new names again,
// and compares. A rename must keep every binding, so this one check catches
// capture, collision and a changed family in any language.
type prover struct {
	*draft
	after     *view
	shift     *shift
	renamings []*renaming
	claims    map[site][]claim
	conflicts []Conflict
}

// A meaning is what the names at one site bind to, in the original's positions.
type meaning struct {
	name     string
	declares bool
	symbols  []site
	external string
	// references counts them all, and unknown those that are not bound.
	references, unknown int
	doubt               provider.Reference
}

func (d *draft) proveRenames(ctx context.Context, plan *Plan, renamings []*renaming, claims map[site][]claim) error {
	after, err := d.view.overlay(plan.change())
	if err != nil {
		return refuse(StatusUnavailable, "a provider gave an edit that does not fit: %v", err)
	}
	p := &prover{draft: d, after: after, shift: d.shift(), renamings: renamings, claims: claims}
	searches := p.searches()
	was, now := map[site]*meaning{}, map[site]*meaning{}
	for _, s := range searches {
		if err := p.resolve(ctx, s, was, now); err != nil {
			return err
		}
	}
	for at, before := range was {
		p.compare(at, before, now[at])
	}
	if len(p.conflicts) == 0 {
		if err := p.compareFamilies(ctx); err != nil {
			return err
		}
	}
	if err := p.compareProblems(ctx, searches); err != nil {
		return err
	}
	if len(p.conflicts) > 0 {
		return conflicted(p.conflicts)
	}
	return nil
}

// searches returns one search for each name that the plan takes away or brings in.
func (p *prover) searches() (searches []search) {
	add := func(lang language, name string, scope []provider.Location) {
		i := slices.IndexFunc(searches, func(s search) bool { return s.language == lang && s.name == name })
		switch {
		case i < 0:
			searches = append(searches, search{language: lang, name: name, scope: scope})
		case scope == nil || searches[i].scope == nil:
			searches[i].scope = nil
		default:
			searches[i].scope = slices.Concat(searches[i].scope, scope)
		}
	}
	for _, r := range p.renamings {
		// A private member cannot be named outside its scope, but can clash there.
		reach := r.Scope
		if slices.ContainsFunc(r.Members, func(s provider.Symbol) bool { return !isLocal(s.Kind) }) {
			reach = nil
		}
		add(r.language, r.newName, reach)
		add(r.language, r.name, r.Scope)
	}
	return searches
}

func isLocal(kind provider.Kind) bool {
	return kind == provider.Variable || kind == provider.Parameter || kind == provider.TypeParameter || kind == provider.Label
}

// resolve adds what one name means at each of its sites, before and after.
func (p *prover) resolve(ctx context.Context, s search, was, now map[site]*meaning) (err error) {
	var occurrences []occurrence
	if r := p.renamings[0]; len(p.renamings) == 1 && r.name == s.name {
		// The new name was resolved first, so the members are known in the overlay.
		occurrences, s.about = r.occurrences, slices.Compact(r.after)
	} else if occurrences, err = p.view.occurrences(ctx, s); err != nil {
		return err
	}
	for _, o := range occurrences {
		record(was, o, o.site(), func(path string, offset int) site { return site{path, offset} })
	}
	if occurrences, err = p.after.occurrences(ctx, p.forward(s)); err != nil {
		return err
	}
	for _, o := range occurrences {
		at := p.shift.back(o.path, o.Start)
		record(now, o, at, p.shift.back)
		for _, c := range p.claims[at] {
			for _, id := range o.Symbols {
				if id == (provider.SymbolID{Path: o.path, Offset: o.Start}) && o.Name == c.newName && c.members[provider.SymbolID{Path: at.path, Offset: at.offset}] {
					c.after = append(c.after, id)
				}
			}
		}
	}
	return nil
}

func (p *prover) forward(s search) search {
	s.scope = slices.Clone(s.scope)
	for i, at := range s.scope {
		s.scope[i] = p.shift.forward(at)
	}
	return s
}

// record adds an occurrence to the meaning of a site, with its declarations in the original's positions.
func record(meanings map[site]*meaning, o occurrence, at site, original func(string, int) site) {
	if o.Role == provider.Mention && o.Binding == provider.Unrelated {
		return
	}
	m := meanings[at]
	if m == nil {
		m = &meaning{name: o.Name}
		meanings[at] = m
	}
	m.references++
	m.declares = m.declares || o.Role == provider.Declaration
	if o.Binding != provider.Bound {
		m.unknown, m.doubt = m.unknown+1, o.Reference
		return
	}
	if o.External != "" {
		m.external = o.External
	}
	for _, id := range o.Symbols {
		m.symbols = append(m.symbols, original(id.Path, id.Offset))
	}
}

func (p *prover) compare(at site, was, now *meaning) {
	claims := p.claims[at]
	if _, listed := p.doubts[at]; listed && claims == nil {
		return
	}
	if claims != nil && claims[0].opinions[at] == meansMember {
		return // the provider could not bind it before, and has nothing to compare
	}
	if now == nil {
		now = &meaning{unknown: was.references, doubt: provider.Reference{Reason: "it is no longer read as a name"}}
	}
	gained, lost := without(now.symbols, was.symbols), without(was.symbols, now.symbols)
	if claims != nil && now.references > was.references {
		gained = without(gained, []site{at}) // the key that expanding a shorthand spells out
	}
	gainedAny := len(gained) > 0 || now.external != "" && was.external == ""
	lostAny := len(lost) > 0 || was.external != "" && now.external == ""
	switch {
	case gainedAny && (was.unknown == 0 || len(p.renamesOf(gained)) > 0), lostAny && now.unknown <= was.unknown:
		p.conflict(at, was, now, gained)
	case lostAny:
		p.doubt(at, now.doubt.Doubt, "after the change, this is no longer proven: "+reasonOf(now.doubt))
	case p.mayBeCaptured(at, now):
		p.doubt(at, now.doubt.Doubt, "the new name is here already, and may be captured: "+reasonOf(now.doubt))
	}
}

// mayBeCaptured reports whether a site is code that could not be read at all, in
// a file where the new name comes into scope.
func (p *prover) mayBeCaptured(at site, now *meaning) bool {
	unread := slices.Contains([]provider.Doubt{provider.InParseError, provider.OverBudget}, now.doubt.Doubt)
	return unread && p.edits[at.path] != nil && slices.ContainsFunc(p.renamings, func(r *renaming) bool { return r.newName == now.name })
}

func without(sites, others []site) []site {
	if slices.Equal(sites, others) {
		return nil
	}
	excluded := make(map[site]bool, len(others))
	for _, other := range others {
		excluded[other] = true
	}
	return slices.DeleteFunc(slices.Clone(sites), func(s site) bool { return excluded[s] })
}

// renamesOf returns the renames that give one of the declarations a new name.
func (p *prover) renamesOf(declarations []site) (renames []Renamed) {
	for _, r := range p.renamings {
		if slices.ContainsFunc(declarations, func(s site) bool { return r.members[provider.SymbolID{Path: s.path, Offset: s.offset}] }) {
			renames = append(renames, r.describe())
		}
	}
	return renames
}

func (p *prover) conflict(at site, was, now *meaning, gained []site) {
	conflict := Conflict{
		Place: p.view.place(at.path, at.offset), Kind: Capture,
		Was: p.view.places(was.symbols), Now: p.view.places(now.symbols),
		Renames: p.renamesOf(slices.Concat(was.symbols, now.symbols)),
	}
	conflict.Reason = fmt.Sprintf("%s would mean %s instead of %s", now.name, describeMeaning(conflict.Now, now.external), describeMeaning(conflict.Was, was.external))
	if was.declares && (len(gained) > 0 || now.external != was.external) {
		conflict.Kind = NameCollision
		conflict.Reason = fmt.Sprintf("%s would clash with %s", now.name, describeMeaning(p.view.places(gained), now.external))
	}
	p.conflicts = append(p.conflicts, conflict)
}

func describeMeaning(declarations []Place, external string) string {
	var parts []string
	for _, place := range declarations[:min(len(declarations), 3)] {
		parts = append(parts, "the declaration at "+place.String())
	}
	if external != "" {
		parts = append(parts, external)
	}
	if parts == nil {
		return "something unknown"
	}
	return strings.Join(parts, " and ")
}

// compareFamilies catches the links that no reference shows, such as a method
// that comes to satisfy an interface.
func (p *prover) compareFamilies(ctx context.Context) error {
	for _, r := range p.renamings {
		if len(r.after) == 0 {
			continue
		}
		now, err := p.after.analysis(r.language).Family(ctx, slices.Compact(r.after))
		if err != nil {
			return err
		}
		first := r.ids()[0]
		conflict := Conflict{Place: p.view.place(first.Path, first.Offset), Kind: NameCollision, Renames: []Renamed{r.describe()}}
		if now.Fixed != "" {
			conflict.Reason = fmt.Sprintf("%s has a meaning of its own here: %s", r.newName, now.Fixed)
			p.conflicts = append(p.conflicts, conflict)
		}
		for _, member := range now.Members {
			if at := p.shift.back(member.ID.Path, member.ID.Offset); !r.members[provider.SymbolID{Path: at.path, Offset: at.offset}] {
				conflict.Now = p.view.places([]site{at})
				conflict.Reason = fmt.Sprintf("%s would be tied to %s", r.newName, describeMeaning(conflict.Now, ""))
				p.conflicts = append(p.conflicts, conflict)
			}
		}
	}
	return nil
}

// compareProblems checks the edited files, and those that hold a new name.
func (p *prover) compareProblems(ctx context.Context, searches []search) error {
	names := map[string][]string{}
	for _, s := range searches {
		queries, err := p.after.queries(ctx, p.forward(s))
		if err != nil {
			return err
		}
		for _, query := range queries {
			path := p.shift.back(query.Path, 0).path
			if p.edits[path] != nil || slices.ContainsFunc(p.renamings, func(r *renaming) bool { return r.newName == s.name }) {
				names[path] = nil
			}
		}
	}
	for path := range p.edits {
		names[path] = nil
	}
	for path := range names {
		for _, s := range searches {
			if s.language == p.view.languageOf(path) {
				names[path] = append(names[path], s.name)
			}
		}
	}
	checks, err := gather(ctx, slices.Sorted(maps.Keys(names)), func(path string) ([]fileCheck, error) {
		return []fileCheck{checkFile(ctx, p.view, p.after, p.shift, path, names[path])}, nil
	})
	for _, check := range checks {
		p.conflicts = append(p.conflicts, check.added...)
		if check.wasBroken && p.edits[check.path] != nil {
			p.warnings = append(p.warnings, Warning{Code: WarningSyntaxErrors, Path: check.path})
		}
	}
	return err
}
