package refactortest

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"
	"runtime/debug"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/tenon-refactor/tenon/provider"
)

// damagedCopies is how many broken versions of each file a provider must survive.
const damagedCopies = 6

// A survey is all that an analysis says of one file.
type survey struct {
	file       *provider.File
	symbols    []provider.Symbol
	references []provider.Reference
}

func checkInvariants(ctx context.Context, p provider.Provider, root string) error {
	snapshot, err := provider.NewStore(root).Snapshot(ctx)
	if err != nil {
		return err
	}
	paths := snapshot.Files(p.Owns)
	if paths == nil {
		return errors.New("the provider owns none of the case's files")
	}
	surveys, err := surveyAll(ctx, p, snapshot, paths, 1)
	if err != nil {
		return err
	}
	if err := checkBindings(surveys); err != nil {
		return err
	}
	if err := checkDeterminism(ctx, p, root, surveys); err != nil {
		return err
	}
	return checkDamage(ctx, p, snapshot, surveys)
}

func surveyAll(ctx context.Context, p provider.Provider, snapshot *provider.Snapshot, paths []string, width int) ([]survey, error) {
	analysis, surveys := p.Analyze(snapshot), make([]survey, len(paths))
	var group errgroup.Group
	group.SetLimit(width)
	for i, path := range paths {
		group.Go(func() (err error) {
			if surveys[i], err = surveyFile(ctx, analysis, snapshot, path); err != nil {
				return fmt.Errorf("%s: %w", path, err)
			}
			return nil
		})
	}
	return surveys, group.Wait()
}

// surveyFile asks every question of the contract about a file, and checks the answers' form.
func surveyFile(ctx context.Context, analysis provider.Analysis, snapshot *provider.Snapshot, path string) (s survey, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the provider panicked: %v\n%s", cause, debug.Stack())
		}
	}()
	if s.file, err = snapshot.Read(path); err != nil {
		return s, err
	}
	if s.symbols, err = analysis.Symbols(ctx, provider.Query{Path: path}); err != nil {
		return s, err
	}
	if s.references, err = analysis.References(ctx, provider.Query{Path: path}); err != nil {
		return s, err
	}
	if err := s.checkSpans(); err != nil {
		return s, err
	}
	if err := s.checkAbilities(ctx, analysis); err != nil {
		return s, err
	}
	asked := map[string]bool{}
	for _, symbol := range s.symbols {
		if !asked[symbol.Name] {
			asked[symbol.Name] = true
			if err := s.checkName(ctx, analysis, symbol); err != nil {
				return s, err
			}
		}
	}
	return s, nil
}

func (s survey) fits(span provider.Span) bool {
	return 0 <= span.Start && span.Start <= span.End && span.End <= len(s.file.Bytes())
}

func (s survey) checkSpans() error {
	for _, symbol := range s.symbols {
		name := provider.Span{Start: symbol.ID.Offset, End: symbol.ID.Offset + len(symbol.Name)}
		if symbol.ID.Path != s.file.Path() || symbol.Kind == "" || !s.fits(name) || !s.fits(symbol.Extent) {
			return fmt.Errorf("the symbol %+v has no kind, or does not lie in the file", symbol)
		}
	}
	for _, r := range s.references {
		switch {
		case !s.fits(r.Span) || r.Rewrite != nil && (!s.fits(r.Rewrite.Span) || !r.Rewrite.Contains(r.Span)):
			return fmt.Errorf("the reference %+v does not lie in the file", r)
		case r.Binding == provider.Bound && !strings.HasSuffix(string(s.file.Bytes()[r.Start:r.End]), r.Name):
			return fmt.Errorf("the reference %+v does not cover its name", r)
		case r.Binding == provider.Uncertain && r.Reason == "":
			return fmt.Errorf("the uncertain reference %+v has no reason", r)
		}
	}
	return nil
}

// checkName makes the calls that a rename of a symbol would.
func (s survey) checkName(ctx context.Context, analysis provider.Analysis, symbol provider.Symbol) error {
	query := provider.Query{Path: s.file.Path(), Name: symbol.Name, About: []provider.SymbolID{symbol.ID}}
	references, err := analysis.References(ctx, query)
	if err != nil {
		return err
	}
	for _, hit := range s.file.Find(symbol.Name) {
		if !slices.ContainsFunc(references, func(r provider.Reference) bool { return r.Contains(hit) }) {
			line, column := s.file.Position(hit.Start)
			return fmt.Errorf("no reference accounts for %s at %d:%d", symbol.Name, line, column)
		}
	}
	problems, err := analysis.Problems(ctx, query)
	if err != nil {
		return err
	}
	if i := slices.IndexFunc(problems, func(p provider.Problem) bool { return !s.fits(p.Span) }); i >= 0 {
		return fmt.Errorf("the problem %+v does not lie in the file", problems[i])
	}
	family, err := analysis.Family(ctx, query.About)
	if err != nil {
		return err
	}
	if !slices.ContainsFunc(family.Members, func(member provider.Symbol) bool { return member.ID == symbol.ID }) {
		return fmt.Errorf("the family of %+v leaves it out", symbol)
	}
	if renamer, ok := analysis.(provider.Renamer); ok && family.Fixed == "" {
		renaming, err := renamer.Rename(ctx, provider.RenameQuery{Members: family.Members, NewName: "no ( name"})
		if err == nil && renaming.Invalid == "" {
			return fmt.Errorf(`%s may be renamed to "no ( name"`, symbol.Name)
		}
		return err
	}
	return nil
}

// checkBindings confirms that references bind to declarations of their own name, but
// for the keyword of a call such as super(…), which means a constructor.
func checkBindings(surveys []survey) error {
	declared := map[provider.SymbolID]provider.Symbol{}
	for _, s := range surveys {
		for _, symbol := range s.symbols {
			declared[symbol.ID] = symbol
		}
	}
	for _, s := range surveys {
		for _, r := range s.references {
			for _, id := range r.Symbols {
				// A call may run a constructor, or leave out the end of a name, as that of an attribute's class.
				constructs := r.Role == provider.Call && (declared[id].Constructs || strings.HasPrefix(declared[id].Name, r.Name))
				if r.Binding == provider.Bound && id.Offset != provider.WholeFile && declared[id].Name != r.Name && !constructs {
					line, column := s.file.Position(r.Start)
					return fmt.Errorf("%s:%d:%d: %s binds to %+v, which Symbols does not list under that name", s.file.Path(), line, column, r.Name, id)
				}
			}
		}
	}
	return nil
}

// checkDeterminism asks again from a cold start, in the opposite order and all at once.
func checkDeterminism(ctx context.Context, p provider.Provider, root string, surveys []survey) error {
	snapshot, err := provider.NewStore(root).Snapshot(ctx)
	if err != nil {
		return err
	}
	var paths []string
	for _, s := range slices.Backward(surveys) {
		paths = append(paths, s.file.Path(), s.file.Path())
	}
	again, err := surveyAll(ctx, p, snapshot, paths, len(paths))
	if err != nil {
		return err
	}
	for i, second := range again {
		first := surveys[len(surveys)-1-i/2]
		if !slices.EqualFunc(first.symbols, second.symbols, func(a, b provider.Symbol) bool { return reflect.DeepEqual(a, b) }) || !slices.EqualFunc(first.references, second.references, sameReference) {
			return fmt.Errorf("%s: the same question got two answers", first.file.Path())
		}
	}
	return nil
}

func sameReference(a, b provider.Reference) bool {
	return a.Span == b.Span && a.Binding == b.Binding && a.Role == b.Role && slices.Equal(a.Symbols, b.Symbols)
}

// checkDamage cuts each file short, or cuts a piece out, as an editor leaves one halfway.
func checkDamage(ctx context.Context, p provider.Provider, snapshot *provider.Snapshot, surveys []survey) error {
	random := rand.New(rand.NewPCG(1, 2))
	for _, s := range surveys {
		size := len(s.file.Bytes())
		for i := range min(damagedCopies, size) {
			cut := provider.Span{Start: random.IntN(size), End: size}
			if i%2 == 0 {
				cut.End = min(cut.Start+1+random.IntN(12), size)
			}
			path := s.file.Path()
			damaged, err := snapshot.Overlay(provider.Change{Edits: []provider.Edit{{Location: provider.Location{Path: path, Span: cut}}}})
			if err == nil {
				_, err = surveyFile(ctx, p.Analyze(damaged), damaged, path)
			}
			if err != nil {
				return fmt.Errorf("%s without its bytes %d to %d: %w", path, cut.Start, cut.End, err)
			}
		}
	}
	return nil
}
