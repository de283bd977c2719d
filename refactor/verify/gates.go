package verify

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/provider"
)

func (s *state) syntaxErrors(ctx context.Context, name string) (problems []provider.Problem, err error) {
	if analysis := s.analysis(name); analysis != nil {
		return analysis.Problems(ctx, provider.Query{Path: name})
	}
	return nil, nil
}

// checkSyntax blames the change only for a file that parsed better before.
func (v *verification) checkSyntax(ctx context.Context) (blocking string, err error) {
	for _, f := range v.files {
		now, err := v.after.syntaxErrors(ctx, f.to)
		if err != nil {
			v.doubt("%v", err)
		}
		was, _ := v.before.syntaxErrors(ctx, f.from) // one that could not be parsed had no errors to excuse these
		switch {
		case len(now) > len(was):
			return fmt.Sprintf("%s:%d: %s", f.to, v.after.line(f.to, now[0].Start), now[0].Message), nil
		case len(now) > 0:
			v.doubt("%s:%d does not parse, so what changed there is not known", f.to, v.after.line(f.to, now[0].Start))
		}
	}
	return "", nil
}

// checkImports looks in every file, changed or not, for a module or a name that the
// change takes away.
func (v *verification) checkImports(ctx context.Context) (blocking string, err error) {
	v.lost, v.gained = map[string]bool{}, map[string]bool{}
	suspects := map[string]bool{}
	for _, f := range v.files {
		was, now := v.before.offered(ctx, f.from), v.after.offered(ctx, f.to)
		for name := range was {
			if !now[name] || f.from != f.to {
				suspects[name.name] = true
				v.lost[name.name] = v.lost[name.name] || !now[name] && !testPath.MatchString(f.from)
			}
		}
		for name := range now {
			if !was[name] {
				v.gained[name.name] = v.gained[name.name] || !testPath.MatchString(f.to)
				suspects[name.name] = suspects[name.name] || name.imported
			}
		}
	}
	faults, err := v.brokenModules(ctx)
	for _, name := range slices.Sorted(maps.Keys(suspects)) {
		if suspects[name] && err == nil {
			var more []string
			more, err = v.brokenNames(ctx, name)
			faults = append(faults, more...)
		}
	}
	return summarize(faults, "; "), err
}

// An offer is a name that a file declares or imports for others to use.
type offer struct {
	container, name    string
	exported, imported bool
}

func (s *state) offered(ctx context.Context, name string) map[offer]bool {
	offers, analysis := map[offer]bool{}, s.analysis(name)
	if analysis == nil {
		return offers
	}
	// A file that cannot be read offers nothing.
	symbols, _ := analysis.Symbols(ctx, provider.Query{Path: name})
	for _, symbol := range symbols {
		if symbol.Container == "" || symbol.Kind != provider.Variable && symbol.Kind != provider.TypeParameter && symbol.Kind != provider.Label {
			offers[offer{symbol.Container, symbol.Name, symbol.Exported, false}] = true
		}
	}
	references, _ := analysis.References(ctx, provider.Query{Path: name})
	for _, r := range references {
		if r.Role == provider.Import {
			offers[offer{name: r.Name, imported: true}] = true
		}
	}
	return offers
}

// origin returns the path that a file had before the change, or "" for a new one.
func (v *verification) origin(name string) string {
	if i := slices.IndexFunc(v.files, func(f *changedFile) bool { return f.to == name }); i >= 0 {
		return v.files[i].from
	}
	return name
}

func (s *state) sources(name string) bool { return s.owner(name) != nil }

func (s *state) imports(ctx context.Context, name string) (edges map[string]provider.ImportEdge) {
	importer, ok := s.analysis(name).(provider.Importer)
	file, err := s.Read(name)
	if !ok || err != nil {
		return nil
	}
	edges = map[string]provider.ImportEdge{}
	found, _ := importer.Imports(ctx, name) // the syntax gate has told of a file that cannot be read
	for _, edge := range found {
		edges[string(file.Bytes()[edge.Start:edge.End])] = edge
	}
	return edges
}

func (v *verification) brokenModules(ctx context.Context) (faults []string, err error) {
	var paths []string
	for _, f := range v.files {
		if paths = append(paths, f.to); f.from == "" || f.from == f.to {
			continue
		}
		// A file is imported by its own name, or by its folder's.
		stem, _, _ := strings.Cut(path.Base(f.from), ".")
		for _, word := range []string{stem, path.Base(path.Dir(f.from))} {
			holding, err := v.after.Search(ctx, word, v.after.sources)
			if err != nil {
				return nil, err
			}
			paths = append(paths, holding...)
		}
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(paths))) {
		was, now := v.before.imports(ctx, v.origin(name)), v.after.imports(ctx, name)
		for _, specifier := range slices.Sorted(maps.Keys(now)) {
			if edge, old := now[specifier], was[specifier]; edge.Broken && !old.Broken || len(old.Targets) > 0 && len(edge.Targets) == 0 {
				faults = append(faults, fmt.Sprintf("%s:%d imports %s, which leads nowhere", name, v.after.line(name, edge.Start), specifier))
			}
		}
	}
	return faults, nil
}

// A spelling is a reference by what surrounds it, which stays when lines move.
type spelling struct {
	line   string
	column int
}

func (s *state) references(ctx context.Context, name, word string) (spellings []spelling, references []provider.Reference) {
	file, err := s.Read(name)
	if err != nil || !s.sources(name) {
		return nil, nil
	}
	found, _ := s.analysis(name).References(ctx, provider.Query{Path: name, Name: word}) // as above
	for _, r := range found {
		line, _ := file.Position(r.Start)
		start, end, _ := file.Line(line)
		text := bytes.TrimLeft(file.Bytes()[start:end], " \t")
		if r.Binding != provider.Unrelated {
			spellings, references = append(spellings, spelling{string(bytes.TrimSpace(text)), r.Start - (end - len(text))}), append(references, r)
		}
	}
	return spellings, references
}

// brokenNames finds the uses of a name that meant a declaration here, and now mean none.
func (v *verification) brokenNames(ctx context.Context, word string) (faults []string, err error) {
	paths, err := v.after.Search(ctx, word, v.after.sources)
	for _, name := range paths {
		oldSpellings, old := v.before.references(ctx, v.origin(name), word)
		spellings, now := v.after.references(ctx, name, word)
		for i, r := range now {
			if len(r.Symbols) > 0 && r.Binding == provider.Bound {
				continue
			}
			at := fmt.Sprintf("%s:%d", name, v.after.line(name, r.Start))
			wasOurs, wasBound, known := true, true, false
			for j, earlier := range old {
				if oldSpellings[j] == spellings[i] && earlier.Role == r.Role {
					known, wasBound = true, wasBound && earlier.Binding == provider.Bound
					wasOurs = wasOurs && earlier.Binding == provider.Bound && len(earlier.Symbols) > 0
				}
			}
			isUndeclared := r.Binding == provider.Uncertain && r.Role == provider.Import && r.Doubt == provider.UnresolvedImport
			switch {
			case known && wasOurs && (r.Binding == provider.Uncertain || !v.importsAnew(word, r.External)) && v.takesAway(word), known && wasBound && isUndeclared:
				faults = append(faults, fmt.Sprintf("%s uses %s, which the change takes away", at, word))
			case !known && isUndeclared && v.lost[word]:
				faults = append(faults, fmt.Sprintf("%s imports %s, which is not there", at, word))
			case r.Binding == provider.Uncertain && (v.lost[word] || known && wasBound || !known && isUndeclared):
				v.doubt("%s may use %s, which is no longer proven to be there (%s)", at, word, cmp.Or(r.Reason, "its meaning is unknown"))
			}
		}
	}
	return faults, err
}

// takesAway reports whether a name goes from a file, or its file goes.
func (v *verification) takesAway(word string) bool {
	_, noted := v.lost[word]
	return noted
}

// importsAnew reports whether the change imports a name from outside, in place of our own.
func (v *verification) importsAnew(word, external string) bool {
	return external != "" && v.gained[word]
}
