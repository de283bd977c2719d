package graph

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"sort"
	"strings"
	"sync"

	"github.com/tenon-refactor/tenon/provider"
)

// A survey is all that the graph keeps of one file. It holds no syntax.
type survey struct {
	path  string
	lines int
	// absent is true for a path with no file of its own: one that is deleted, or a link to another.
	absent bool
	// failure is why the file could not be analysed.
	failure string

	decls []*decl
	// declared gives the declaration whose name starts at an offset.
	declared map[int]*decl
	// owners says, by offset, whose code the text from there on is.
	owners []stretch
	// aliases gives what the imported name at an offset stands for.
	aliases map[int][]provider.SymbolID

	uses   []use
	doubts []doubt
	loads  []load
	terms  func() []document
}

type stretch struct {
	start int
	owner *decl // nil at the top of the file
}

type position struct{ line, column int32 }

func positionIn(file *provider.File, offset int) position {
	line, column := file.Position(offset)
	return position{int32(line), int32(column)}
}

// A use is a proven reference to one declaration.
type use struct {
	from *decl
	to   provider.SymbolID
	at   position
	role provider.Role
}

// A doubt is a reference that is not proven.
type doubt struct {
	from   *decl
	name   string
	offset int
	kind   provider.Doubt
	reason string
}

type load struct {
	path string
	at   position
}

func (s *survey) ownerAt(offset int) *decl {
	if i := sort.Search(len(s.owners), func(i int) bool { return s.owners[i].start > offset }); i > 0 {
		return s.owners[i-1].owner
	}
	return nil
}

func (l languages) survey(ctx context.Context, path string) *survey {
	s := &survey{path: path}
	file, err := l.snapshot.Read(path)
	switch {
	case errors.Is(err, fs.ErrNotExist), err == nil && file.Path() != path && l.snapshot.Listed(file.Path()):
		s.absent, err = true, nil
	case err == nil && file.Path() != path:
		err = fmt.Errorf("%s is a link to a file that is not part of the repository", path)
	case err == nil:
		s.lines, _ = file.Position(len(file.Bytes()) - 1)
		err = s.fill(ctx, l.analysisOf(path), file)
	}
	if err != nil {
		s = &survey{path: path, lines: s.lines, failure: err.Error()}
	}
	s.terms = sync.OnceValue(s.documents)
	return s
}

func (s *survey) fill(ctx context.Context, analysis provider.Analysis, file *provider.File) (err error) {
	defer survive(&err)
	references, err := analysis.References(ctx, provider.Query{Path: s.path})
	if err != nil {
		return err
	}
	symbols, err := analysis.Symbols(ctx, provider.Query{Path: s.path})
	if err != nil {
		return err
	}
	var trivia []provider.Trivia
	if lexer, ok := analysis.(provider.Lexer); ok {
		trivia, _ = lexer.Trivia(ctx, s.path) // without it, declarations have no description
	}
	var routes []provider.Route
	if router, ok := analysis.(provider.Router); ok {
		routes, _ = router.Routes(ctx, s.path) // a file that does not parse registers none
	}
	s.outline(source{file, trivia}, symbols, references, routes)
	s.addAliases(symbols, references)
	for _, r := range references {
		s.add(file, r)
	}
	return s.addLoads(ctx, analysis, file)
}

func (s *survey) addAliases(symbols []provider.Symbol, references []provider.Reference) {
	s.aliases = map[int][]provider.SymbolID{}
	for _, symbol := range symbols {
		meant := symbol.StandsFor
		if symbol.Kind == provider.Alias && meant == nil {
			// In "import a.b as c", c stands for the last of the other names.
			first := sort.Search(len(references), func(i int) bool { return references[i].Start >= symbol.Extent.Start })
			for _, r := range references[first:] {
				if r.Start >= symbol.Extent.End {
					break
				} else if r.Start != symbol.ID.Offset {
					meant = r.Symbols
				}
			}
		}
		if meant != nil {
			s.aliases[symbol.ID.Offset] = meant
		}
	}
}

func (s *survey) add(file *provider.File, r provider.Reference) {
	from, own := s.ownerAt(r.Start), s.declared[r.Start]
	switch {
	case r.Binding == provider.Uncertain:
		s.doubts = append(s.doubts, doubt{from, strings.Clone(r.Name), r.Start, r.Doubt, r.Reason})
		return
	case r.Binding != provider.Bound, r.Role == provider.Mention:
		return
	case r.Role == provider.Declaration && own != nil && own.isData() && from != nil && from.isCallable() && from != own:
		r.Role = provider.Write // self.size = 0
	case r.Role == provider.Declaration:
		return
	}
	for _, id := range r.Symbols {
		if isLocal := id.Path == s.path && s.declared[id.Offset] == nil && s.aliases[id.Offset] == nil; !isLocal {
			s.uses = append(s.uses, use{from, id, positionIn(file, r.Start), r.Role})
		}
	}
}

func (s *survey) addLoads(ctx context.Context, analysis provider.Analysis, file *provider.File) error {
	importer, ok := analysis.(provider.Importer)
	if !ok {
		return nil
	}
	edges, err := importer.Imports(ctx, s.path)
	for _, edge := range edges {
		for _, target := range edge.Targets {
			s.loads = append(s.loads, load{target, positionIn(file, edge.Start)})
		}
	}
	s.uses = slices.Clip(s.uses)
	return err
}
