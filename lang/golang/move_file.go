package golang

import (
	"bytes"
	"cmp"
	"context"
	"go/ast"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/golang/internal/modules"
	"github.com/tenon-refactor/tenon/lang/golang/internal/platform"
	"github.com/tenon-refactor/tenon/lang/internal/xslices"
	"github.com/tenon-refactor/tenon/provider"
)

var _ provider.FileMover = (*analysis)(nil)

// A fileMove is a relocation of whole files.
type fileMove struct {
	*relocation
	// to gives the new path of each file that moves.
	to map[string]string
}

func (a *analysis) MoveFiles(ctx context.Context, query provider.MoveFilesQuery) (*provider.Patch, error) {
	moved, err := a.snapshot.Overlay(provider.Change{Moves: query.Moves})
	if err != nil {
		return nil, err
	}
	m := &fileMove{relocation: a.newRelocation(), to: map[string]string{}}
	m.request, m.after = query.Request, modules.NewResolver(moved, a.language.toolchain)
	for _, move := range query.Moves {
		m.to[move.From] = move.To
	}
	for _, move := range query.Moves {
		if !isOwned(move.From) {
			continue
		}
		src, err := a.open(ctx, move.From)
		if err != nil {
			return nil, err
		}
		m.land(src, move.To)
	}
	m.redirectImports()
	m.adapt(ctx)
	m.checkInitOrder(func(c *chunk) turn { return turn{cmp.Or(m.to[c.src.path], c.src.path), c.span.Start} })
	m.writeImports()
	m.followEmbeds()
	m.followLinks()
	m.listOldPaths(ctx)
	if err := m.objectToFaults(query.Moves); err != nil {
		return nil, err
	}
	return &m.Patch, ctx.Err()
}

// land gives a file its new package.
func (m *fileMove) land(src *source, to string) {
	base, dir := path.Base(to), path.Dir(to)
	if !isOwned(to) || isHidden(base) != isHidden(path.Base(src.path)) {
		m.object(provider.Conflicting, nil, "Go would not compile %s as it does %s", to, src.path)
	}
	m.keepConstraint(src, base)
	residents := xslices.Filter(m.folder(dir), func(h *header) bool { return m.to[h.path] == "" })
	library := m.importable(src.dir)
	isWhole := !slices.ContainsFunc(library, func(h *header) bool { return path.Dir(m.to[h.path]) != dir || m.to[h.path] == "" })
	r := m.receiverFor(src)
	if r.home = (home{dir, m.packageFor(src.header, dir, residents, isWhole)}); r.pkg != src.pkg && src.pkg != "" {
		m.replace(src.locate(src.syntax.Name), r.pkg)
		m.renamePackageComment(src, r.pkg)
	}
	if isWhole && dir != src.dir && slices.Contains(library, src.header) {
		if !slices.ContainsFunc(residents, func(h *header) bool { return !h.isTest && !h.isScript }) {
			m.carried[src.dir] = r.home
		} else {
			m.merge(src.dir, r.home)
		}
	}
	if dir != src.dir && slices.ContainsFunc(src.specs, func(s importSpec) bool { return s.path == "C" }) && m.newPath(src.dir) != dir {
		m.hazard(src.locate(src.syntax.Name), provider.EmbeddedSource, "its C code may need other files of the old folder")
	}
	arrival := &landing{r, strings.HasSuffix(base, "_test.go")}
	for _, c := range src.chunks {
		m.move(c, arrival)
	}
}

// keepConstraint spells out a constraint that the old name implied and the new one does not.
func (m *fileMove) keepConstraint(src *source, base string) {
	was, now := platform.OfName(path.Base(src.path)), platform.OfName(base)
	switch stated := platform.OfText(src.file.Bytes()); {
	case platform.Equivalent(src.rule, platform.And(now, stated)):
	case now == nil && stated == nil:
		m.splice(src.text().Insert(src.text().LineStart(0), "//go:build "+was.String()+"\n\n"))
	default:
		m.object(provider.Conflicting, nil, "the name %s would change the systems for which the file is built", base)
	}
}

func (m *fileMove) renamePackageComment(src *source, pkg string) {
	clause := src.offset(src.syntax.Package)
	start, opening := src.commentsAbove(clause, ""), "// Package "
	if strings.HasPrefix(src.text().Text(provider.Span{Start: start, End: clause}), opening+src.pkg+" ") {
		m.replace(src.text().At(start+len(opening), start+len(opening)+len(src.pkg)), pkg)
	}
}

// eachImportOf gives the imports of a folder, in the files that a plan may change.
func (m *fileMove) eachImportOf(dir string, yield func(*source, imported, *ast.ImportSpec)) {
	for _, importer := range slices.Sorted(slices.Values(m.importers()[dir])) {
		for _, h := range m.folder(importer) {
			if !slices.ContainsFunc(m.importsOf(h), func(spec imported) bool { return spec.Dir == dir }) {
				continue
			}
			m.eachImport(m.parse(h), func(spec imported, syntax *ast.ImportSpec) {
				switch at := (provider.Location{Path: h.path, Span: spec.literal}); {
				case spec.Dir != dir:
				case !m.owns(h):
					m.hazard(at, provider.Unreadable, "this file is not part of the repository, and imports the old path")
				case spec.Copy:
					m.hazard(at, provider.UnresolvedImport, copied(spec).reason)
				default:
					yield(m.parse(h), spec, syntax)
				}
			})
		}
	}
}

// merge prepares for a package that moves into another. Its imports turn unused and
// go, but for those that name nothing.
func (m *fileMove) merge(dir string, into home) {
	m.eachImportOf(dir, func(src *source, spec imported, syntax *ast.ImportSpec) {
		m.receiverFor(src).vacated[spec.path] = true
		entry := importSpec{alias: spec.alias, path: m.after.ImportPath(into.dir)}
		if spec.alias != "_" && spec.alias != "." {
			// Under a name that nothing uses, the import is sure to be tidied away.
			entry = importSpec{alias: "unused" + m.localName(spec), path: spec.path}
		}
		m.replace(src.locate(syntax), entry.String())
	})
}

// redirectImports gives the imports of each package that moves whole its new path and name.
func (m *fileMove) redirectImports() {
	changed, files := map[ast.Spec]importSpec{}, map[string]*source{}
	for _, dir := range slices.Sorted(maps.Keys(m.carried)) {
		to := m.carried[dir]
		importPath := m.after.ImportPath(to.dir)
		m.eachImportOf(dir, func(src *source, spec imported, syntax *ast.ImportSpec) {
			if importPath == "" {
				m.object(provider.Blocked, nil, "%s is in no module, so it could not be imported", to.dir)
			}
			entry := importSpec{alias: spec.alias, path: importPath}
			if old := m.localName(spec); spec.alias == "" && old != to.pkg && !m.renameQualifiers(src, old, to.pkg) {
				entry.alias = old
			}
			if entry.path != spec.path || entry.alias != spec.alias {
				changed[syntax], files[src.path] = entry, src
			}
		})
	}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		m.rewriteImports(files[name], changed)
	}
}

// renameQualifiers gives a file's uses of a package its new name, if that is free.
func (m *fileMove) renameQualifiers(src *source, old, word string) bool {
	uses := xslices.Filter(src.named(old), func(n *name) bool { return n.form == lexical && n.local == nil && n.kind == "" })
	if isShadowed(word, uses) || m.declaresIn(src.home(), word) ||
		slices.ContainsFunc(src.named(word), func(n *name) bool { return n.form == lexical && n.local == nil }) {
		return false
	}
	for _, n := range uses {
		m.replace(n.location(), word)
	}
	return true
}

// rewriteImports changes entries of a file, and keeps their blocks sorted as gofmt would.
func (m *fileMove) rewriteImports(src *source, changed map[ast.Spec]importSpec) {
	text := src.text()
	for _, group := range importGroups(src) {
		for specs := group.Specs; len(specs) > 0; {
			block := blockOf(src, group, specs[0])
			specs = specs[len(block):]
			sorted := slices.Clone(block)
			isPlain := func(spec ast.Spec) bool {
				span := src.span(spec)
				return text.StartsLine(span.Start) && text.LineEnd(span.End) == span.End && (spec == block[0] || src.commented(spec) == span)
			}
			if !slices.ContainsFunc(block, not(isPlain)) && slices.ContainsFunc(block, func(spec ast.Spec) bool { return changed[spec].path != "" }) {
				slices.SortStableFunc(sorted, func(x, y ast.Spec) int {
					return cmp.Compare(cmp.Or(changed[x].path, pathOf(x)), cmp.Or(changed[y].path, pathOf(y)))
				})
			}
			for i, spec := range sorted {
				if entry, ok := changed[spec]; ok {
					m.replace(src.locate(block[i]), entry.String())
				} else if spec != block[i] {
					m.splice(provider.Splice{Location: src.locate(block[i]), Parts: []provider.Part{{Copy: src.locate(spec)}}})
				}
			}
		}
	}
}

// listOldPaths lists the places, other than imports and prose, that spell the old
// import path of a package: -ldflags, //go:generate, a go_package option.
func (m *fileMove) listOldPaths(ctx context.Context) {
	for _, dir := range slices.Sorted(maps.Keys(m.carried)) {
		old := m.resolver.ImportPath(dir)
		if old == "" || old == m.after.ImportPath(m.carried[dir].dir) || m.snapshot.IsFile(path.Join(dir, "go.mod")) {
			continue
		}
		names, _ := m.snapshot.Search(ctx, old, func(name string) bool { // the caller checks the context
			return !slices.Contains([]string{".md", ".txt", ".sum", ".mod"}, path.Ext(name)) && !modules.IsVendored(name)
		})
		for _, name := range names {
			file, err := m.snapshot.Read(name)
			if err != nil {
				continue
			}
			for _, hit := range file.Find(old) {
				if rest := file.Bytes()[hit.End:]; !bytes.HasPrefix(rest, []byte("/")) && !bytes.HasPrefix(rest, []byte("-")) && (!isOwned(name) || isReadByTools(headerOf(file), hit)) {
					m.hazard(provider.Location{Path: name, Span: hit}, provider.EmbeddedSource, "this may name the package by its old import path")
				}
			}
		}
	}
}

// isReadByTools reports whether a span is in a directive, or in a string that is no import.
func isReadByTools(h *header, hit provider.Span) bool {
	return !slices.ContainsFunc(h.specs, func(spec importSpec) bool { return spec.literal.Contains(hit) }) &&
		slices.ContainsFunc(triviaOf(h.file), func(t provider.Trivia) bool {
			return t.Contains(hit) && (!t.IsComment || strings.HasPrefix(h.text().Text(t.Span), "//go:"))
		})
}

// followLinks keeps use and replace directives leading to their modules.
func (m *fileMove) followLinks() {
	for _, name := range m.snapshot.Files(func(name string) bool { return path.Base(name) == "go.mod" || path.Base(name) == "go.work" }) {
		file, err := m.snapshot.Read(name)
		if err != nil {
			continue
		}
		for _, link := range m.resolver.Links(file) {
			from, to := path.Dir(m.newPath(name)), path.Dir(m.newPath(path.Join(link.Dir, "go.mod")))
			if relative := m.resolver.Relative(from, to); relative != m.resolver.Relative(path.Dir(name), link.Dir) {
				if !strings.HasPrefix(relative+"/", "../") && relative != "." {
					relative = "./" + relative
				}
				m.replace(provider.Location{Path: name, Span: link.Span}, relative)
			}
		}
	}
}

// followEmbeds keeps the patterns of //go:embed matching the files that they matched.
func (m *fileMove) followEmbeds() {
	for _, h := range m.holding("go:embed") {
		for _, comment := range triviaOf(h.file) {
			line, ok := strings.CutPrefix(h.text().Text(comment.Span), "//go:embed ")
			for at := comment.End - len(line); ok && strings.TrimSpace(line) != ""; {
				pattern := strings.TrimPrefix(strings.Trim(strings.Fields(line)[0], "\"`"), "all:")
				start := strings.Index(line, pattern)
				m.followPattern(h, pattern, h.text().At(at+start, at+start+len(pattern)))
				skipped := strings.Index(line, strings.Fields(line)[0]) + len(strings.Fields(line)[0])
				at, line = at+skipped, line[skipped:]
			}
		}
	}
}

func (m *fileMove) followPattern(h *header, pattern string, at provider.Location) {
	dir := path.Dir(m.newPath(h.path))
	matches := func(pattern, name string) bool {
		for ; name != "."; name = path.Dir(name) {
			if ok, _ := path.Match(pattern, name); ok {
				return true
			}
		}
		return false
	}
	old := path.Join(h.dir, pattern)
	now := m.newPath(old)
	rewritten := m.resolver.Relative(dir, now)
	switch {
	case strings.HasPrefix(rewritten, ".."):
		m.object(provider.Conflicting, nil, "%s embeds %s, which would no longer be under its folder", h.path, pattern)
	case rewritten != pattern:
		m.replace(at, rewritten)
		m.hazard(at, provider.EmbeddedSource, "code may open the embedded files by their old names")
	default:
		for from, to := range m.to {
			if matches(old, from) && (!matches(now, to) || m.resolver.Relative(h.dir, from) != m.resolver.Relative(dir, to)) {
				m.hazard(at, provider.EmbeddedSource, "this embeds a file that moves")
				return
			}
		}
	}
}
