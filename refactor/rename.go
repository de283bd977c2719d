package refactor

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tenon-refactor/tenon/provider"
)

// maxRenames is the most renames that one plan takes.
const maxRenames = 50

const maxNameLength = 1000

// A RenameRequest asks for a symbol to be given a new name.
type RenameRequest struct {
	// Symbol selects it, in one of these forms:
	//
	//	src/core.py:12:5          any occurrence: line and byte column, from 1
	//	src/core.py#resolve       a declaration in a file
	//	src/core.py#Cache.get     a member, or a local of a function
	//	Cache.get, resolve        the same, in any file
	//	symbol:src/core.py#…      the ID of a candidate
	//	GET /users/:id            a route, whose new name is a path or a last segment
	//
	// One that fits several symbols is refused with the candidates.
	Symbol  string
	NewName string
}

// A RenameRelatedRequest asks for several renames at once. Every symbol is
// selected in the repository as it is now, so names may swap or form a chain.
type RenameRelatedRequest struct {
	Renames []RenameRequest
}

// Renamed describes one rename in a plan.
type Renamed struct {
	RenameRequest
	// FullNewName, for a route, may be more than the request gave.
	OldName, FullNewName string
}

// Rename plans a new name for a symbol, for the declarations that must change
// with it, and for every reference that is proven to mean one of them. It
// refuses a name that would change what any reference means.
func (w *Workspace) Rename(ctx context.Context, request RenameRequest) (*Plan, error) {
	return reading(ctx, w, func(v *view) (*Plan, error) {
		if v.selectsRoute(request.Symbol) {
			return w.renameRoute(ctx, v, request)
		}
		r, err := v.renaming(ctx, request)
		if err != nil {
			return nil, err
		}
		return w.planRenames(ctx, v, "rename_symbol", []*renaming{r})
	})
}

// RenameRelated plans up to 50 renames as one change. If one of them is
// refused, all are, with [StatusBlocked] and that refusal as the cause.
func (w *Workspace) RenameRelated(ctx context.Context, request RenameRelatedRequest) (*Plan, error) {
	if n := len(request.Renames); n < 1 || n > maxRenames {
		return nil, refuse(StatusInvalidArgs, "a plan takes 1 to %d renames, not %d", maxRenames, n)
	}
	return reading(ctx, w, func(v *view) (*Plan, error) {
		renamings := make([]*renaming, len(request.Renames))
		for i, part := range request.Renames {
			var err error
			var cause *Refusal
			if renamings[i], err = v.renaming(ctx, part); errors.As(err, &cause) {
				refusal := refuse(StatusBlocked, "renaming %s was refused: %s", part.Symbol, cause.Reason)
				refusal.Failed, refusal.Cause = &part, cause
				return nil, refusal
			} else if err != nil {
				return nil, err
			}
		}
		return w.planRenames(ctx, v, "rename_related_symbols", renamings)
	})
}

// A renaming is a family and its new name.
type renaming struct {
	*family
	request RenameRequest
	// newName is the new name as queries know it.
	newName string
	extras  *provider.Renaming
	// after holds the members' identities in the overlay.
	after []provider.SymbolID
}

func (r *renaming) describe() Renamed { return Renamed{r.request, r.name, r.request.NewName} }

func (v *view) renaming(ctx context.Context, request RenameRequest) (*renaming, error) {
	t, err := v.find(ctx, request.Symbol)
	if err != nil {
		return nil, err
	}
	name := request.NewName
	if name == "" || len(name) > maxNameLength || !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl) {
		return nil, refuse(StatusInvalidNewName, "a name is one line of text, of 1 to %d bytes", maxNameLength)
	}
	renamer, err := ability[provider.Renamer](v, t.language, "rename")
	if err != nil {
		return nil, err
	}
	unchanged := refuse(StatusNoChange, "the symbol is called %s already", name)
	if name == t.name {
		return nil, unchanged
	}
	f, err := v.family(ctx, v.typeOfConstructor(ctx, t), true)
	if err != nil {
		return nil, err
	}
	extras, err := renamer.Rename(ctx, provider.RenameQuery{Members: f.Members, NewName: name})
	switch {
	case err != nil:
		return nil, err
	case extras.Invalid != "":
		return nil, refuse(StatusInvalidNewName, "%s", extras.Invalid)
	case extras.Name == t.name:
		return nil, unchanged
	}
	return &renaming{family: f, request: request, newName: cmp.Or(extras.Name, name), extras: extras}, nil
}

// typeOfConstructor turns a constructor that is named after its type into that
// type, which is the second meaning of its name. Any other target stays.
func (v *view) typeOfConstructor(ctx context.Context, t target) target {
	if symbol, err := v.symbol(ctx, t.ids[0]); err != nil || !isNamesakeConstructor(symbol) {
		return t
	}
	references, _ := v.referencesAt(ctx, t.language, t.ids[0]) // the family's search reports any failure
	for _, r := range references {
		if r.Binding == provider.Bound && len(r.Symbols) > 0 && !slices.Contains(r.Symbols, t.ids[0]) {
			return target{t.language, r.Name, r.Symbols}
		}
	}
	return t
}

func isNamesakeConstructor(s provider.Symbol) bool {
	return s.Constructs && strings.HasSuffix("."+s.Container, "."+s.Name)
}

func (w *Workspace) planRenames(ctx context.Context, v *view, operation string, renamings []*renaming) (*Plan, error) {
	d := newDraft(v)
	claims := map[site][]claim{}
	for _, r := range renamings {
		if oracle := w.shared.oracles[v.providers[r.language].Name()]; oracle != nil {
			if err := v.consult(ctx, r.family, oracle); err != nil {
				return nil, err
			}
		}
		d.collect(r, claims)
	}
	var conflicts []Conflict
	for at, claimed := range claims {
		if edit, ok := rewrite(claimed); ok {
			d.edit(at.path, edit)
		} else {
			conflicts = append(conflicts, Conflict{Place: v.place(at.path, at.offset), Kind: ContestedSite, Reason: "two renames give this name different spellings"})
		}
	}
	if conflicts = append(conflicts, d.settle()...); len(conflicts) > 0 {
		return nil, conflicted(conflicts)
	}
	plan, err := d.plan(operation)
	if err != nil {
		return nil, err
	}
	if err := d.proveRenames(ctx, plan, renamings, claims); err != nil {
		return nil, err
	}
	for _, r := range renamings {
		plan.Renames = append(plan.Renames, r.describe())
	}
	d.seal(ctx, w, plan)
	return plan, nil
}

// A claim is one rename's wish to edit a reference.
type claim struct {
	*renaming
	reference provider.Reference
}

// collect sorts a family's occurrences into edits, doubts and mentions.
func (d *draft) collect(r *renaming, claims map[site][]claim) {
	for _, o := range r.occurrences {
		switch {
		case r.means(o.Reference) && o.External != "":
			d.doubt(o.site(), provider.Unproven, mayAlsoMean(o.External))
		case r.opinions[o.site()] == meansOther:
		case r.means(o.Reference), r.opinions[o.site()] == meansMember:
			claims[o.site()] = append(claims[o.site()], claim{r, o.Reference})
		case o.Binding == provider.Uncertain:
			d.doubt(o.site(), o.Doubt, reasonOf(o.Reference))
		case o.Role == provider.Mention:
			d.mentions = append(d.mentions, o.site())
		}
	}
	if r.oracleFailure != nil {
		d.warnings = append(d.warnings, *r.oracleFailure)
	}
	d.hazards(r.Hazards)
	d.hazards(r.extras.Hazards)
	for _, edit := range r.extras.Edits {
		d.edit(edit.Path, draftEdit{edit.Span, edit.Text, Resolved, edit.Start})
	}
	for _, move := range r.extras.Moves {
		if !slices.Contains(d.moves, move) {
			d.moves = append(d.moves, move)
		}
	}
}

func (c claim) rewrite() provider.Rewrite {
	if c.reference.Rewrite != nil {
		return *c.reference.Rewrite
	}
	return provider.Rewrite{Span: c.reference.Span}
}

// rewrite returns the one edit that meets all the claims on a site.
func rewrite(claims []claim) (edit draftEdit, ok bool) {
	first := claims[0]
	how, name := first.rewrite(), first.request.NewName
	edit = draftEdit{how.Span, how.Prefix + name + how.Suffix, Resolved, first.reference.Start}
	if first.reference.Binding != provider.Bound {
		edit.provenance = ExactLSP
	}
	for _, other := range claims[1:] {
		otherHow, otherName := other.rewrite(), other.request.NewName
		switch {
		case otherHow == how && otherName == name:
		case otherName == name:
			// Both meanings of a shorthand get one name, so it stays a shorthand.
			edit.Span, edit.text = first.reference.Span, name
		case len(claims) == 2 && strings.HasSuffix(how.Suffix, first.name) && otherHow.Prefix != "":
			edit.text = name + strings.TrimSuffix(how.Suffix, first.name) + otherName
		case len(claims) == 2 && strings.HasSuffix(otherHow.Suffix, first.name) && how.Prefix != "":
			return rewrite([]claim{other, first})
		default:
			return edit, false
		}
	}
	return edit, true
}
