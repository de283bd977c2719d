package cpp

import (
	"bytes"
	"context"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/cpp/internal/includes"
	"github.com/tenon-refactor/tenon/lang/cpp/internal/pp"
	"github.com/tenon-refactor/tenon/provider"
)

// A fileMove is the work on one move of a file or a folder.
type fileMove struct {
	query
	provider.MoveFilesQuery
	patch *provider.Patch
}

// MoveFiles implements [provider.FileMover].
func (a *analysis) MoveFiles(ctx context.Context, request provider.MoveFilesQuery) (*provider.Patch, error) {
	m := fileMove{a.query(ctx), request, &provider.Patch{}}
	for _, f := range a.project().Files {
		for _, e := range f.Edges {
			m.follow(f, e)
		}
		m.listComputed(f)
	}
	if slices.ContainsFunc(request.Moves, func(move provider.Move) bool { return includes.IsCode(move.From) }) {
		for _, name := range a.snapshot.Files(includes.IsBuildFile) {
			if file, err := a.snapshot.Read(name); err == nil && path.Base(name) != "compile_commands.json" {
				m.followInBuild(file)
			}
		}
		m.listForeignIncludes()
	}
	return m.patch, ctx.Err()
}

// after returns where a file or a folder is after the move.
func (m fileMove) after(name string) string {
	if rest, isMoved := strings.CutPrefix(name+"/", m.Request.From+"/"); isMoved {
		return path.Join(m.Request.To, rest)
	}
	return name
}

func (m fileMove) list(at provider.Location, doubt provider.Doubt, reason string) {
	m.patch.Hazards = append(m.patch.Hazards, provider.Hazard{Location: at, Doubt: doubt, Reason: reason})
}

func relative(dir, name string) string {
	spelling, _ := filepath.Rel(dir, name) // both are relative to the root
	return filepath.ToSlash(spelling)
}

func (m fileMove) follow(f *includes.File, e includes.Edge) {
	at, dir := provider.Location{Path: f.Path(), Span: e.Spelling}, path.Dir(m.after(f.Path()))
	beside := path.Join(path.Dir(f.Path()), e.Path)
	targets := e.Targets
	if targets == nil && !e.Angled && m.IsFile(beside) {
		targets = []string{beside}
	}
	switch {
	case len(targets) > 1 && slices.ContainsFunc(targets, func(t string) bool { return m.after(t) != t }):
		m.list(at, provider.UnresolvedImport, "the build decides which of several files this loads, and one of them moves")
		return
	case len(targets) != 1 || m.after(targets[0]) == targets[0] && dir == path.Dir(f.Path()):
		return
	}
	target := m.after(targets[0])
	spelling, isSearched := relative(dir, target), false
	if base, isSuffix := strings.CutSuffix("/"+targets[0], "/"+e.Path); isSuffix && (e.Angled || beside != targets[0]) {
		if inBase := relative(m.after(path.Join(".", base)), target); !strings.HasPrefix(inBase, "../") {
			spelling, isSearched = inBase, true
		}
	}
	switch {
	case e.Angled && !isSearched:
		at.Start, at.End = at.Start-1, at.End+1
		m.patch.Splices = append(m.patch.Splices, provider.Replace(at, `"`+spelling+`"`))
	case spelling != path.Clean(e.Path):
		m.patch.Splices = append(m.patch.Splices, provider.Replace(at, spelling))
	}
}

// listComputed lists the macros that spell a file which moves, for an #include to use.
func (m fileMove) listComputed(f *includes.File) {
	for _, d := range f.Directives {
		if d.Macro == nil && !slices.ContainsFunc(d.Operands, func(t pp.Token) bool { return t.Text == "__has_include" }) {
			continue
		}
		text := f.Bytes()[d.Start:d.End]
		if slices.ContainsFunc(m.Moves, func(move provider.Move) bool {
			base := path.Base(move.From)
			return includes.IsCode(base) && (bytes.Contains(text, []byte(base+`"`)) || bytes.Contains(text, []byte(base+">")))
		}) {
			m.list(provider.Location{Path: f.Path(), Span: d.Span}, provider.UnresolvedImport, "this may name a file that moves")
		}
	}
}

var includeLine = regexp.MustCompile(`(?:include|import|cInclude\(|extern from)\s*["<]([^"<>\n]+)[">]`)

// listForeignIncludes lists where cgo, Objective-C, a grammar or the like includes a file that moves.
func (m fileMove) listForeignIncludes() {
	for _, name := range m.Files(func(name string) bool {
		return embedding[path.Ext(name)] || slices.Contains([]string{".go", ".zig", ".S"}, path.Ext(name))
	}) {
		file, err := m.Read(name)
		if err != nil {
			continue
		}
		for _, match := range includeLine.FindAllSubmatchIndex(file.Bytes(), -1) {
			spelt := string(file.Bytes()[match[2]:match[3]])
			if slices.ContainsFunc(m.Moves, func(move provider.Move) bool {
				staysBeside := path.Join(path.Dir(m.after(name)), spelt) == move.To
				return !staysBeside && includes.IsCode(move.From) && path.Base(move.From) == path.Base(spelt)
			}) {
				m.list(provider.Location{Path: name, Span: provider.Span{Start: match[2], End: match[3]}}, provider.EmbeddedSource, "this may include a file that moves")
			}
		}
	}
}

var (
	pathInBuild = regexp.MustCompile(`(\$\{\w+\}/|\$\(\w+\)/)?[\w.+*%/-]+`)
	listsPaths  = regexp.MustCompile(`(CMakeLists\.txt|meson\.build)$`)
)

// followInBuild edits the paths that CMake and Meson take from their own folder, and lists other spellings.
func (m fileMove) followInBuild(file *provider.File) {
	dir := path.Dir(file.Path())
	for _, match := range pathInBuild.FindAllSubmatchIndex(file.Bytes(), -1) {
		at := provider.Location{Path: file.Path(), Span: provider.Span{Start: max(match[0], match[3]), End: match[1]}}
		variable, word := string(file.Bytes()[match[0]:at.Start]), string(file.Bytes()[at.Start:at.End])
		base := dir
		if variable == "${PROJECT_SOURCE_DIR}/" || variable == "${CMAKE_SOURCE_DIR}/" {
			base = "."
		}
		named, isPlain := path.Join(base, word), variable == "" || base != dir || strings.HasSuffix(variable, "_SOURCE_DIR}/") && base == "." || strings.HasPrefix(variable, "${CMAKE_CURRENT_SOURCE")
		spelling := relative(m.after(base), m.after(named))
		switch isFile := isPlain && m.Listed(named); {
		case isFile && spelling == path.Clean(word):
		case isFile && listsPaths.MatchString(file.Path()):
			m.patch.Splices = append(m.patch.Splices, provider.Replace(at, spelling))
		case isFile || m.mayName(word, named, isPlain):
			m.list(at, provider.EmbeddedSource, "the build may name what moves by its old path")
		}
	}
}

// mayName reports whether a word of a build file may be a moved file, its object file, its folder, or a pattern that it leaves.
func (m fileMove) mayName(word, named string, isPlain bool) bool {
	if named == m.Request.From && !strings.Contains(word, ".") || m.after(named) != named && m.IsDir(named) && word != "." {
		return true
	}
	return slices.ContainsFunc(m.Moves, func(move provider.Move) bool {
		old := path.Base(move.From)
		if strings.Contains(word, "*") {
			pattern := named
			if !isPlain {
				pattern = path.Join(path.Dir(move.From), path.Base(word))
			}
			was, _ := path.Match(pattern, move.From)
			now, _ := path.Match(pattern, move.To)
			return was && !now && path.Ext(word) != ""
		}
		stem := strings.TrimSuffix(old, path.Ext(old))
		return includes.IsCode(old) && (path.Base(word) == old || !includes.IsHeader(old) && slices.Contains([]string{".o", ".obj", ".lo"}, strings.TrimPrefix(path.Base(word), stem)) && strings.HasPrefix(path.Base(word), stem))
	})
}
