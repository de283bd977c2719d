package refactor

import (
	"context"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/tenon-refactor/tenon/provider"
)

// A Symbol is a declaration, as a candidate for an ambiguous name.
type Symbol struct {
	// ID selects it exactly: "symbol:PATH#KIND:NAME@LINE:COLUMN", with the
	// position at which the whole declaration starts.
	ID   string
	Name string
	Kind provider.Kind
	// Container is the dotted names of the declarations around it.
	Container string
	// Place is that of its name.
	Place
}

func (v *view) describe(s provider.Symbol) Symbol {
	start := v.place(s.ID.Path, s.Extent.Start)
	id := fmt.Sprintf("symbol:%s#%s:%s@%d:%d", s.ID.Path, s.Kind, idName(s.Name), start.Line, start.Column)
	return Symbol{ID: id, Name: s.Name, Kind: s.Kind, Container: s.Container, Place: v.place(s.ID.Path, s.ID.Offset)}
}

var (
	notInID     = regexp.MustCompile(`[^A-Za-z0-9_.-]`)
	positionRE  = regexp.MustCompile(`^(.+):(\d+):(\d+)$`)
	qualifiedRE = regexp.MustCompile(`^(?:([a-z_]+):)?([^:@\s]+)(?:@(\d+)(?::(\d+))?)?$`)
)

func idName(name string) string { return notInID.ReplaceAllString(name, "_") }

// A target is the declarations that a selector names.
type target struct {
	language language
	name     string
	ids      []provider.SymbolID
}

// find resolves a selector, as [RenameRequest.Symbol] describes it.
func (v *view) find(ctx context.Context, selector string) (target, error) {
	if strings.TrimSpace(selector) == "" {
		return target{}, refuse(StatusInvalidArgs, "the symbol is empty")
	}
	if m := positionRE.FindStringSubmatch(selector); m != nil && (v.IsFile(m[1]) || !strings.Contains(m[1], "@")) {
		line, _ := strconv.Atoi(m[2]) // a number too large for an int is past the end too
		column, _ := strconv.Atoi(m[3])
		return v.findAt(ctx, m[1], line, column)
	}
	if strings.HasPrefix(selector, "file:") || v.IsFile(selector) && v.languageOf(selector) != noLanguage {
		return target{}, refuse(StatusNotSupported, "%s is a file, not a symbol in one", selector)
	}
	wanted, ok := v.parseName(selector)
	if !ok {
		return target{}, refuse(StatusNotFound, "%q names no symbol here; use path:line:column, path#name, Type.member or a bare name", selector)
	}
	return v.findNamed(ctx, selector, wanted)
}

// findDeclaration is find for an operation on one declaration's own text: the one
// that the selector points at, or else the first that it means.
func (v *view) findDeclaration(ctx context.Context, selector string) (target, provider.Symbol, error) {
	if v.selectsRoute(selector) || strings.HasPrefix(selector, "file:") || v.IsFile(selector) && v.languageOf(selector) != noLanguage {
		return target{}, provider.Symbol{}, refuse(StatusNotASymbol, "%s is a route or a file, not a declaration", selector)
	}
	t, err := v.find(ctx, selector)
	if err != nil {
		return t, provider.Symbol{}, err
	}
	symbol, err := v.symbol(ctx, t.ids[0])
	return t, symbol, err
}

func notOurs(path string) *Refusal {
	return refuse(StatusBlocked, "%s is not part of the repository: it is ignored, installed, in a nested repository or outside the root", path)
}

// source returns a file that a selector names, and its language.
func (v *view) source(path string) (*provider.File, language, error) {
	if !v.IsFile(filepath.ToSlash(path)) {
		return nil, noLanguage, refuse(StatusNotFound, "there is no file %s", path)
	}
	file, err := v.Read(filepath.ToSlash(path))
	if err != nil {
		return nil, noLanguage, refuse(StatusSourceUnavailable, "%v", err)
	}
	lang := v.languageOf(file.Path())
	switch {
	case !v.Listed(file.Path()):
		return nil, lang, notOurs(path)
	case lang == noLanguage:
		return nil, lang, refuse(StatusNotSupported, "no language provider owns %s", path)
	}
	return file, lang, nil
}

func (v *view) findAt(ctx context.Context, path string, line, column int) (target, error) {
	file, lang, err := v.source(path)
	if err != nil {
		return target{}, err
	}
	start, end, ok := file.Line(line)
	if !ok || column < 1 || column > end-start {
		return target{}, refuse(StatusNotFound, "%s has no line %d with a column %d; both count from 1, the column in bytes", path, line, column)
	}
	offset := start + column - 1
	references, err := v.referencesAt(ctx, lang, provider.SymbolID{Path: file.Path(), Offset: offset})
	if err != nil {
		return target{}, err
	}
	refusal := refuse(StatusNotFound, "there is no name at %s, in: %s", placeIn(file, offset), placeIn(file, offset).Excerpt)
	for _, r := range slices.Backward(references) {
		switch {
		case r.Binding == provider.Bound && len(r.Symbols) == 0:
			refusal = refuse(StatusBlocked, "%s is declared outside the repository: %s", r.Name, r.External)
		case r.Binding == provider.Uncertain:
			refusal = refuse(StatusUnproven, "what %s means there is not proven (%s); select its declaration instead", r.Name, reasonOf(r))
		}
	}
	for _, r := range references {
		if r.Binding == provider.Bound && len(r.Symbols) > 0 {
			ids := slices.Clone(r.Symbols)
			if own := slices.Index(ids, provider.SymbolID{Path: file.Path(), Offset: r.Start}); own > 0 {
				ids[0], ids[own] = ids[own], ids[0]
			}
			return target{lang, r.Name, ids}, nil
		}
	}
	return target{}, refusal
}

func (v *view) referencesAt(ctx context.Context, lang language, at provider.SymbolID) ([]provider.Reference, error) {
	references, err := v.references(ctx, lang, provider.Query{Path: at.Path, Span: provider.Span{Start: at.Offset, End: at.Offset + 1}})
	if err != nil && ctx.Err() == nil {
		err = refuse(StatusSourceUnavailable, "%v", err)
	}
	return references, err
}

// A namePattern is a selector other than a position. Zero fields match anything.
type namePattern struct {
	path, container, name string
	kind                  provider.Kind
	line, column          int
}

func (v *view) parseName(selector string) (pattern namePattern, ok bool) {
	rest := strings.TrimPrefix(selector, "symbol:")
	// A path and a name may each have a # of their own.
	for i := range rest {
		if rest[i] == '#' && i > 0 && v.IsFile(rest[:i]) {
			pattern.path, rest = rest[:i], rest[i+1:]
			break
		}
	}
	m := qualifiedRE.FindStringSubmatch(strings.ReplaceAll(rest, "::", "."))
	if m == nil {
		return pattern, false
	}
	pattern.kind = provider.Kind(m[1])
	dot := strings.LastIndex(m[2], ".")
	pattern.container, pattern.name = m[2][:max(dot, 0)], m[2][dot+1:]
	pattern.line, _ = strconv.Atoi(m[3])
	pattern.column, _ = strconv.Atoi(m[4])
	return pattern, pattern.name != "" && !strings.Contains(m[2], "/")
}

func (v *view) findNamed(ctx context.Context, selector string, wanted namePattern) (target, error) {
	symbols, err := v.symbolsMatching(ctx, wanted)
	if err != nil {
		return target{}, err
	}
	// In a file, a name without a container means the one at the top, if there is one.
	inexact := func(s provider.Symbol) bool { return s.Container != wanted.container }
	if exact := slices.DeleteFunc(slices.Clone(symbols), inexact); wanted.path != "" && len(exact) > 0 {
		symbols = exact
	}
	// Job is the class, and Job.Job its constructor.
	if others := slices.DeleteFunc(slices.Clone(symbols), isNamesakeConstructor); len(others) > 0 {
		symbols = others
	}
	// Likewise Job.size is the field, and Job.Job.size the constructor's parameter.
	if members := slices.DeleteFunc(slices.Clone(symbols), func(s provider.Symbol) bool {
		return s.Local && strings.HasSuffix("."+s.Container, "."+wanted.container+"."+wanted.container)
	}); len(members) > 0 {
		symbols = members
	}
	if symbols, err = v.onePerFamily(ctx, symbols); err != nil {
		return target{}, err
	}
	switch len(symbols) {
	case 0:
		return target{}, refuse(StatusNotFound, "no declaration matches %q", selector)
	case 1:
		return target{v.languageOf(symbols[0].ID.Path), symbols[0].Name, []provider.SymbolID{symbols[0].ID}}, nil
	}
	refusal := refuse(StatusNotFound, "%q fits %d symbols; choose one by its id", selector, len(symbols))
	for _, s := range symbols {
		refusal.Candidates = append(refusal.Candidates, v.describe(s))
	}
	return target{}, refusal
}

func (v *view) symbolsMatching(ctx context.Context, wanted namePattern) ([]provider.Symbol, error) {
	var queries []provider.Query
	if wanted.path != "" {
		file, _, err := v.source(wanted.path)
		if err != nil {
			return nil, err
		}
		queries = append(queries, provider.Query{Path: file.Path(), Name: wanted.name})
		if wanted.line > 0 && strings.Contains(wanted.name, "_") {
			queries[0].Name = "" // an id spells some characters as _
		}
	} else {
		for lang := range v.providers {
			found, err := v.queries(ctx, search{language: language(lang), name: wanted.name})
			if err != nil {
				return nil, err
			}
			queries = append(queries, found...)
		}
	}
	var unread atomic.Pointer[error]
	found, err := gatherFiles(ctx, "looking for "+wanted.name, queries, func(query provider.Query) ([]provider.Symbol, error) {
		symbols, err := v.analysis(v.languageOf(query.Path)).Symbols(ctx, query)
		if err != nil && wanted.path != "" {
			return nil, refuse(StatusSourceUnavailable, "%v", err)
		} else if err != nil {
			unread.Store(&err) // a plan would list the file
		}
		return slices.DeleteFunc(symbols, func(s provider.Symbol) bool { return !v.Listed(s.ID.Path) || !v.matches(wanted, s) }), nil
	})
	if cause := unread.Load(); err == nil && len(found) == 0 && cause != nil {
		return nil, refuse(StatusNotFound, "no file that could be read declares %s: %v", wanted.name, *cause)
	}
	return found, err
}

func (v *view) matches(wanted namePattern, s provider.Symbol) bool {
	if s.Name != wanted.name && (wanted.line == 0 || idName(s.Name) != wanted.name) || wanted.kind != "" && wanted.kind != s.Kind {
		return false
	}
	if wanted.container != "" && !strings.HasSuffix("."+s.Container, "."+wanted.container) {
		return false
	}
	return wanted.line == 0 || slices.ContainsFunc([]int{s.Extent.Start, s.ID.Offset}, func(offset int) bool {
		at := v.place(s.ID.Path, offset)
		return at.Line == wanted.line && (wanted.column == 0 || at.Column == wanted.column)
	})
}

// onePerFamily keeps the first of the symbols whose declarations bind to each
// other, since a name that fits only those is not ambiguous.
func (v *view) onePerFamily(ctx context.Context, symbols []provider.Symbol) ([]provider.Symbol, error) {
	if len(symbols) < 2 {
		return symbols, nil
	}
	links, err := gather(ctx, symbols, func(s provider.Symbol) ([]provider.Reference, error) {
		return v.referencesAt(ctx, v.languageOf(s.ID.Path), s.ID)
	})
	if err != nil {
		return nil, err
	}
	seen := map[provider.SymbolID]bool{}
	joined := newCoupling(links)
	return slices.DeleteFunc(symbols, func(s provider.Symbol) bool {
		repeated := seen[s.ID]
		joined.spread(seen, s.ID)
		return repeated
	}), nil
}
