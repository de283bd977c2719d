package typescript

import (
	"context"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/tenon-refactor/tenon/lang/typescript/internal/markup"
	"github.com/tenon-refactor/tenon/lang/typescript/internal/modules"
	"github.com/tenon-refactor/tenon/provider"
)

var _ provider.FileMover = (*analysis)(nil)

// A fileMove adapts links to one set of moves.
type fileMove struct {
	*resolver
	request provider.Move
	moved   map[string]string
	// after resolves specifiers as they will be, so that each new one is tried before it is written.
	after *modules.Resolver
	patch *provider.Patch
}

// MoveFiles implements [provider.FileMover].
func (a *analysis) MoveFiles(ctx context.Context, query provider.MoveFilesQuery) (*provider.Patch, error) {
	m := &fileMove{resolver: a.resolver(ctx), request: query.Request, moved: map[string]string{}, patch: &provider.Patch{}}
	for _, move := range query.Moves {
		m.moved[move.From] = move.To
	}
	m.takeTwin()
	change := provider.Change{Moves: slices.Concat(query.Moves, m.patch.Moves)}
	change.Edits = m.followSettings()
	after, err := m.Overlay(change)
	if err != nil {
		return nil, err
	}
	m.after = modules.New(after)
	var names, paths []string
	for _, move := range change.Moves {
		names, paths = append(names, move.From, move.To), append(paths, move.From)
		if m.checkDestination(move); m.Owns(move.From) {
			m.listHandlers(move.From)
		}
	}
	paths = append(paths, m.mayLinkTo(func(name string) bool { return language{}.Owns(name) || embedsCode(name) }, append(names, m.request.From)...)...)
	paths = append(paths, m.filesSaying("import(`", "require(`", "import.meta.glob", "require.context", `/" +`, `/' +`)...)
	paths = slices.Compact(slices.Sorted(slices.Values(paths)))
	m.SyntaxOfAll(paths)
	for _, name := range paths {
		m.followFile(name)
	}
	return m.patch, ctx.Err()
}

// embedsCode reports whether a file that has no provider may hold imports.
func embedsCode(name string) bool {
	return slices.Contains(slices.Concat(embeddingFormats, pageFormats, []string{".css", ".scss", ".less"}), path.Ext(name))
}

// takeTwin keeps a script and its declaration file together.
func (m *fileMove) takeTwin() {
	from, to := m.request.From, m.request.To
	bare := func(name string) string { return strings.TrimSuffix(strings.TrimSuffix(name, path.Ext(name)), ".d") }
	for _, twin := range m.modules.Twins(from) {
		if target := bare(to) + strings.TrimPrefix(twin, bare(twin)); path.Ext(from) == path.Ext(to) && m.moved[from] != "" && !m.IsFile(target) {
			m.moved[twin], m.patch.Moves = target, append(m.patch.Moves, provider.Move{From: twin, To: target})
		}
	}
}

// newPath returns where a path will be, whether or not it is that of a file.
func (m *fileMove) newPath(name string) string {
	if to, moves := m.moved[name]; moves {
		return to
	}
	if rest, under := strings.CutPrefix(name+"/", m.request.From+"/"); under {
		return path.Join(m.request.To, rest)
	}
	return name
}

func (m *fileMove) doubt(at provider.Location, format string, args ...any) {
	m.patch.Hazards = append(m.patch.Hazards, hazardAt(at, provider.UnresolvedImport, format, args...))
}

// followSettings adapts package.json and tsconfig.json.
func (m *fileMove) followSettings() (edits []provider.Edit) {
	for _, s := range m.modules.Settings() {
		named, base := path.Join(s.Base, s.Text), m.newPath(s.Base)
		target := m.newPath(named)
		if i := slices.IndexFunc(s.Sources, func(name string) bool { return m.moved[name] != "" }); i >= 0 && target == named {
			source := s.Sources[i]
			if rest, direct := strings.CutPrefix(source, strings.TrimSuffix(named, path.Ext(named))); !direct {
				m.doubt(s.Location, "this names what is built from %s", source)
				continue
			} else if target = m.moved[source]; path.Ext(source) == path.Ext(target) && rest != "" {
				target = strings.TrimSuffix(target, path.Ext(target)) + path.Ext(named)
			}
		}
		if path.Join(base, s.Text) != target {
			text := rebased(s.Text, base, target)
			edits = append(edits, provider.Edit{Location: s.Location, Text: text})
			m.patch.Splices = append(m.patch.Splices, provider.Replace(s.Location, text))
		}
	}
	return edits
}

// rebased returns the path from a folder to a target, with the leading dot and the last slash of the old one.
func rebased(old, dir, target string) string {
	text := modules.Relative(dir, target)
	if !modules.IsRelative(old) {
		text = strings.TrimPrefix(text, "./")
	}
	if strings.HasSuffix(old, "/") {
		text += "/"
	}
	return text
}

// checkDestination lists a move into a place that is compiled or run in another way.
func (m *fileMove) checkDestination(move provider.Move) {
	if !m.Owns(move.From) {
		return
	}
	at := provider.Location{Path: move.From}
	if root := m.modules.RootDir(move.From); root != "" && strings.HasPrefix(move.From, root+"/") && m.after.RootDir(move.To) == root && !strings.HasPrefix(move.To, root+"/") {
		m.doubt(at, "the file leaves %s, the rootDir of its project", root)
	}
	isModule := func(r *modules.Resolver, name string) bool {
		return path.Ext(name) == ".mjs" || path.Ext(name) == ".js" && r.IsESM(name)
	}
	if root := m.Syntax(move.From); isJavaScript(root) && strings.HasSuffix(move.To, "js") && isModule(m.modules, move.From) != isModule(m.after, move.To) && exportsOf(root).isESM != isModule(m.after, move.To) {
		m.doubt(at, "Node.js would load the file as another kind of module")
	}
}

func (m *fileMove) followFile(name string) {
	file, err := m.Read(name)
	switch {
	case !m.Owns(name) && !embedsCode(name):
	case err != nil:
		m.patch.Hazards = append(m.patch.Hazards, hazardAt(provider.Location{Path: name}, provider.Unreadable, "%v", err))
	case file.Path() != name:
	case embedsCode(name):
		for _, l := range embeddedLinks(file) {
			if !slices.Contains(pageFormats, path.Ext(name)) || isInPageScript(file, l.Start) {
				m.follow(name, l)
			}
		}
	default:
		root := m.Syntax(name)
		for _, l := range linksOf(root) {
			m.follow(name, l)
		}
		if c := markup.Of(file); c != nil { // its markup and styles name files too
			for _, l := range embeddedLinks(file) {
				if c.InTemplate(l.Start) && !root.At(l.Start).Is("string_fragment") {
					m.follow(name, l)
				}
			}
		}
		m.checkOtherPaths(root)
	}
}

var embeddedLink = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:\b(?:from|import|require)\s*\(?|\b(src|href)\s*=|\b(url)\()\s*["']([^"'\n{}$]+)["']`)
})

// embeddedLinks finds the imports of a component or a page by their text.
func embeddedLinks(file *provider.File) (links []link) {
	for _, m := range embeddedLink().FindAllSubmatchIndex(file.Bytes(), -1) {
		l := link{Span: provider.Span{Start: m[6], End: m[7]}, text: string(file.Bytes()[m[6]:m[7]])}
		if m[2] >= 0 || m[4] >= 0 {
			if l.kind = pathLink; strings.ContainsAny(l.text, ":#") || path.Ext(l.text) == "" {
				continue
			}
		}
		links = append(links, l)
	}
	return links
}

func (m *fileMove) follow(name string, l link) {
	at, from := provider.Location{Path: name, Span: l.Span}, m.newPath(name)
	text, proven := l.text, true
	switch targets := m.targetsOf(name, l); {
	case l.kind == computedLink:
		m.checkComputed(name, l)
	case l.kind == pathLink && strings.HasPrefix(l.text, "/"):
		proven = !slices.ContainsFunc([]string{".", path.Dir(name)}, func(dir string) bool { return m.moved[path.Join(dir, l.text)] != "" })
	case l.kind == pathLink && (targets == nil || targets[0] == path.Join(path.Dir(name), l.text)), targets == nil && modules.IsRelative(l.text):
		if target := m.newPath(path.Join(path.Dir(name), l.text)); path.Join(path.Dir(from), l.text) != target {
			text = rebased(l.text, path.Dir(from), target)
		}
	case targets == nil:
		proven = m.modules.Resolve(name, l.text).External || !m.resembles(l.text)
	case m.Listed(targets[0]) || modules.IsRelative(l.text):
		text, proven = m.respell(name, l, targets)
	}
	if !proven {
		m.doubt(at, "%s may name a file that moves, and no specifier is proven to name it afterwards", l.text)
	} else if text != l.text {
		m.patch.Splices = append(m.patch.Splices, provider.Replace(at, text))
	}
}

func (m *fileMove) respell(name string, l link, targets []string) (string, bool) {
	from, written, target := m.newPath(name), l.text, targets[len(targets)-1]
	if l.kind == pathLink && !modules.IsRelative(written) {
		written = "./" + written
	}
	// A path into build output leads back to its source, but must go on naming the output.
	named := path.Join(path.Dir(name), strings.Split(written, "?")[0])
	isBuilt := modules.IsRelative(written) && !strings.HasPrefix(target, strings.TrimSuffix(named, path.Ext(named))) && named != "."
	switch {
	case slices.Contains(m.after.Locate(from, written), m.newPath(target)) && (!isBuilt || path.Dir(from) == path.Dir(name)):
		return l.text, true
	case isBuilt:
		text := rebased(written, path.Dir(from), m.newPath(named))
		return text, slices.Contains(m.after.Locate(from, text), m.newPath(target))
	}
	return m.after.Spell(from, m.newPath(target), modules.Model{Specifier: written, Target: target})
}

// resembles reports whether a specifier that leads nowhere ends like a file that moves.
func (m *fileMove) resembles(specifier string) bool {
	for name := range m.moved {
		if stem := stemOf(specifier); stem == stemOf(name) || stemOf(name) == "index" && stem == path.Base(path.Dir(name)) {
			return true
		}
	}
	return false
}

// checkComputed lists a computed specifier that may name a file which moves, or that moves itself.
func (m *fileMove) checkComputed(name string, l link) {
	at, dir, newDir := provider.Location{Path: name, Span: l.Span}, path.Dir(name), path.Dir(m.newPath(name))
	shifts := func(target string) bool {
		return modules.Relative(dir, target) != modules.Relative(newDir, m.newPath(target))
	}
	if modules.IsRelative(l.text) && shifts(path.Dir(path.Join(dir, l.text+"_"))) || l.text == "" && dir != newDir {
		m.doubt(at, "the path is computed, and would start from or lead to another folder")
		return
	}
	for _, from := range slices.Sorted(maps.Keys(m.moved)) {
		if from != name && shifts(from) && m.mayReach(name, l, from) {
			m.doubt(at, "the path is computed, and may name %s", from)
			return
		}
	}
}

// mayReach reports whether what is known of a computed specifier fits a file.
func (r *resolver) mayReach(name string, l link, target string) bool {
	bare := func(name string) string { return strings.TrimSuffix(name, path.Ext(name)) }
	_, afterAlias, isPath := strings.Cut(l.text, "/")
	switch start := strings.TrimSuffix(path.Join(path.Dir(name), l.text+"_"), "_"); {
	case modules.IsRelative(l.text):
		return strings.HasPrefix(target, start) || bare(target) == bare(start)
	case isPath:
		return strings.Contains("/"+target, "/"+afterAlias)
	}
	return l.text == "" && hasStringWith(l.at.Root(), stemOf(target))
}

// hasStringWith reports whether a string that is no link holds a word.
func hasStringWith(root node, word string) bool {
	return slices.ContainsFunc(root.File().Find(word), func(hit provider.Span) bool {
		return root.At(hit.Start).Is("string_fragment") && !isInLink(root.At(hit.Start))
	})
}

func isInLink(n node) bool {
	return slices.ContainsFunc(linksOf(n.Root()), func(l link) bool { return l.Overlaps(n.Span()) })
}

// checkOtherPaths lists what only may be a path: the file's own folder as a value, and
// a string that names a moved file in a call, in configuration or in broken code.
func (m *fileMove) checkOtherPaths(root node) {
	name := root.Path()
	if path.Dir(m.newPath(name)) != path.Dir(name) && m.request.From == name {
		for _, n := range placeUses(root) {
			m.doubt(n.Location(), "paths that are made from this would start from another folder")
		}
	}
	for _, hit := range root.File().Find(stemOf(m.request.From)) {
		literal := root.At(hit.Start).Parent()
		text, quoted := stringValue(literal)
		isUsed := literal.Parent().Is("arguments") || strings.Contains(path.Base(name), "config") || literal.InError()
		if !quoted || !isUsed || isInLink(literal) || !strings.ContainsAny(text, "/.") {
			continue
		}
		text = "./" + strings.TrimPrefix(text, "<rootDir>")
		for _, from := range []string{name, "_"} {
			named := path.Join(path.Dir(from), text)
			if m.newPath(named) != named && m.moved[from] == "" || slices.ContainsFunc(m.modules.Locate(from, text), func(target string) bool { return m.moved[target] != "" }) {
				m.doubt(literal.Location(), "this string may name %s by its old path", m.request.From)
			}
		}
	}
}

// placeUses returns the uses of a file's own place that are not part of a link.
func placeUses(within node) (uses []node) {
	for _, word := range []string{"__dirname", "dirname", "url"} {
		for n := range occurrences(within, word) {
			if n = accessAt(n); !isOwnFolder(n) && n.Text() != "import.meta.url" || declAt(n) != nil {
				continue
			}
			if call := n.Parent().Parent(); !slices.ContainsFunc(linksOf(n.Root()), func(l link) bool { return l.at == call || l.kind == computedLink && l.at.Contains(n) }) {
				uses = append(uses, n)
			}
		}
	}
	return uses
}
