package golang

import (
	"context"
	"go/token"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tenon-refactor/tenon/lang/golang/internal/modules"
	"github.com/tenon-refactor/tenon/lang/internal/xslices"
	"github.com/tenon-refactor/tenon/provider"
)

// A relocation adapts names to code that moves: it adds and drops qualifiers, and
// exports what comes to be used from another package.
type relocation struct {
	*patcher
	// after resolves import paths as the moves leave the folders.
	after *modules.Resolver
	// request is the file or folder that moves, if any.
	request provider.Move
	// moved lists the chunks that move, and landings says where to.
	moved    []*chunk
	landings map[*chunk]*landing
	// carried holds the folders whose package moves whole, so that its imports only change their path.
	carried map[string]home

	exported map[*name]string
	requests []request
}

// A landing is the file that a chunk is in after the change.
type landing struct {
	*receiver
	isTest bool
}

// A request is for the qualifier of a package, at a place.
type request struct {
	receiver *receiver
	wanted   foreign
	site     *name
	at       provider.Location
}

func (a *analysis) newRelocation() *relocation {
	return &relocation{patcher: a.newPatcher(), after: a.resolver, landings: map[*chunk]*landing{}, carried: map[string]home{}, exported: map[*name]string{}}
}

func (r *relocation) move(c *chunk, to *landing) {
	if r.landings[c] == nil && c.keyword != token.IMPORT {
		r.landings[c], r.moved = to, append(r.moved, c)
	}
}

// newPath returns where a file or a folder is afterwards.
func (r *relocation) newPath(name string) string {
	if rest, ok := strings.CutPrefix(name+"/", r.request.From+"/"); ok {
		return path.Join(r.request.To, rest)
	}
	return name
}

func (r *relocation) landingOf(c *chunk) *landing {
	if to := r.landings[c]; to != nil {
		return to
	}
	return &landing{r.receiverFor(c.src), c.src.isTest}
}

// adapt goes through the names in the chunks that move, and the uses of what they declare.
func (r *relocation) adapt(ctx context.Context) {
	seen := map[*name]bool{}
	visit := func(n *name) {
		if !seen[n] && ctx.Err() == nil && r.owns(n.src.header) {
			seen[n] = true
			r.retarget(n)
		}
	}
	for _, c := range r.moved {
		to := r.landings[c]
		if r.checkTestData(c, to); to.src == c.src && to.isTest == c.src.isTest && r.staysTogether(c.src) {
			continue
		}
		for _, n := range c.walked().names {
			if visit(n); n.isTop() || n.form == member && !n.IsExported() && to.home != c.src.home() {
				for _, use := range xslices.Filter(r.namesakes(n), func(use *name) bool { return use.local == nil || use.form == keyed }) {
					visit(use)
				}
			}
		}
		r.checkMoved(ctx, c, to)
	}
	r.export(ctx)
	r.qualify()
}

// staysTogether reports whether a file moves with all of its folder, or within it.
func (r *relocation) staysTogether(src *source) bool {
	to := r.receiverFor(src).dir
	_, isCarried := r.carried[src.dir]
	return to == src.dir || isCarried && !slices.ContainsFunc(r.folder(src.dir), func(h *header) bool {
		return r.receivers[h.path] == nil || r.receivers[h.path].dir != to
	})
}

// checkMoved looks at what ties a chunk to its package, other than the names in it.
func (r *relocation) checkMoved(ctx context.Context, c *chunk, to *landing) {
	names := c.walked().names
	if c.broken || len(names) == 0 {
		if c.broken {
			r.object(provider.Blocked, nil, "%s has a syntax error in what would move", c.src.path)
		}
		return
	}
	declared := names[max(slices.IndexFunc(names, func(n *name) bool { return n.extent == c.node }), 0)]
	if declared.kind == provider.Function && c.src.isTest != to.isTest && testKind(declared.Name) != "" && c.src.isTest {
		r.object(provider.Conflicting, declared, "go test would no longer run %s", declared.Name)
	}
	if to.home == c.src.home() {
		return
	}
	_, isCarried := r.carried[c.src.dir]
	isCarried = isCarried && !c.src.isTest
	switch {
	case declared.kind == provider.Method && slices.ContainsFunc(r.ownersOf(declared), func(t *name) bool { return r.landingOf(t.chunk).home != to.home }):
		r.object(provider.Conflicting, declared, "a method must be in the package of its type")
	case slices.ContainsFunc(r.methodsOf(declared), func(m *name) bool { return r.landingOf(m.chunk).home != to.home }):
		r.object(provider.Conflicting, declared, "%s would leave methods behind, which must be in its package", declared.Name)
	case declared.isTop() && declared.Name != "init" && slices.ContainsFunc(r.inPackage(c.src.header, declared.Name), func(t *name) bool { return r.landingOf(t.chunk).home != to.home }):
		r.object(provider.Conflicting, declared, "%s has a twin for another build, which would stay behind", declared.Name)
	case declared.Name == "main" && prescribed(declared) != "" && (to.pkg != "main" || !isCarried && !c.src.isScript):
		r.object(provider.Blocked, declared, "%s", prescribed(declared))
	case isCarried:
	case prescribed(declared) != "" && !c.src.isScript:
		r.hazard(declared.location(), provider.ImplicitProtocol, prescribed(declared)+", and it would belong to another package")
	case strings.Contains(c.directives(), "//go:linkname") || isBodyless(declared):
		r.object(provider.Blocked, declared, "the linker knows %s by its package", declared.Name)
	case declared.isTop():
		r.checkSpelledElsewhere(ctx, declared)
	}
}

// checkSpelledElsewhere lists the strings, directives and assembly that may know a
// declaration by its package.
func (r *relocation) checkSpelledElsewhere(ctx context.Context, n *name) {
	f := r.familyOf([]provider.SymbolID{n.id()})
	f.checkOtherFiles(ctx)
	r.Hazards = append(r.Hazards, xslices.Filter(f.hazards, func(h provider.Hazard) bool {
		return !n.isType() || h.Doubt == provider.EmbeddedSource || isOwned(h.Path)
	})...)
	about := interest{members: func() bool { return false }, top: true}
	for _, h := range xslices.Filter(r.holding(n.Name), func(h *header) bool { return n.IsExported() || h.dir == n.src.dir }) {
		for _, hit := range h.file.Find(n.Name) {
			if text := r.inText(r.parse(h), hit, n.Name, about); text.Binding == provider.Uncertain {
				r.hazard(provider.Location{Path: h.path, Span: hit}, text.Doubt, text.Reason)
			}
		}
	}
}

// checkTestData lists the paths that a test would no longer find: it runs in its
// package's folder.
func (r *relocation) checkTestData(c *chunk, to *landing) {
	if !c.src.isTest || to.dir == c.src.dir {
		return
	}
	for _, literal := range c.walked().strings {
		text, _ := stringOf(literal.BasicLit)
		if before, _, isPattern := strings.Cut(strings.ReplaceAll(text, "%", "*"), "*"); isPattern {
			text = path.Dir(before)
		}
		if len(text) > 200 || strings.Trim(text, "./") == "" || path.IsAbs(text) || text != "testdata" && !strings.ContainsAny(text, "./") {
			continue
		}
		if old := path.Join(c.src.dir, text); fs.ValidPath(old) && (r.snapshot.IsFile(old) || r.snapshot.IsDir(old)) && r.newPath(old) != path.Join(to.dir, text) {
			r.hazard(c.src.locate(literal), provider.Unproven, "the test finds this path from its own folder")
		}
	}
}

func (r *relocation) retarget(n *name) {
	user := r.landingOf(n.chunk)
	if n.kind != "" && n.form != member || n.local != nil && n.form != keyed {
		return
	}
	spec, isQualified := r.qualifier(n)
	m, ok := r.bySyntax(n)
	if !ok && n.IsExported() && (n.form == selected || r.inScope(n).reason == undeclared) {
		return
	} else if !ok {
		m = r.byTypes(n)
	}
	switch {
	case isQualified && !r.isOwn(spec.Folder):
		r.follow(n, spec, r.qualifierSpan(n))
	case m.reason != "" && (m.reason != undeclared || r.landings[n.chunk] == nil):
		r.hazard(n.location(), m.doubt, m.reason)
	case len(m.declarations) == 0 || m.declarations[0].kind == provider.Alias:
		r.followDotImport(n)
	case m.declarations[0].isTop() && (n.form == lexical || isQualified || n.form == keyed && !m.declarations[0].isType()):
		r.requalify(n, m.declarations[0], user)
	case !n.IsExported() && m.declarations[0].local == nil && r.landingOf(m.declarations[0].chunk).home != user.home:
		r.widen(m.declarations[0])
	case n.kind == provider.Method && !n.IsExported():
		r.widenAcrossInterfaces(n)
	}
}

// qualifierSpan returns the "p." of p.name, which is empty for a plain name.
func (r *relocation) qualifierSpan(n *name) provider.Location {
	at := n.src.text().At(n.id().Offset, n.id().Offset)
	if _, isQualified := r.qualifier(n); isQualified {
		at.Start = n.src.offset(n.base.Pos())
	}
	return at
}

// follow takes an import of someone else's package to where a name moves.
func (r *relocation) follow(n *name, spec imported, at provider.Location) {
	user := r.landingOf(n.chunk)
	switch {
	case spec.path == "C" && user.src != n.src:
		r.object(provider.Blocked, n, "the names of C are declared in this file's own preamble")
	case spec.Dir != "" && r.after.Resolve(modules.Folder{Dir: user.dir}, spec.path).Dir == "":
		r.object(provider.Blocked, n, "the module of %s does not require %s", user.dir, spec.path)
	case user.src != n.src:
		r.requests = append(r.requests, request{user.receiver, r.foreignOf(spec), n, at})
	}
}

func (r *relocation) followDotImport(n *name) {
	for _, spec := range r.importsOf(n.src.header) {
		if spec.alias == "." && n.form == lexical && n.IsExported() && (spec.Dir == "" || !r.exportedBy(n.src.header, spec, n.Name).isEmpty()) {
			r.follow(n, spec, r.qualifierSpan(n))
			return
		}
	}
}

// requalify makes a name reach a declaration of the repository from where both will be.
func (r *relocation) requalify(n, declaration *name, user *landing) {
	owner := r.landingOf(declaration.chunk)
	spec, isQualified := r.qualifier(n)
	if owner.isTest && (!user.isTest || user.dir != owner.dir) && len(r.inPackage(declaration.src.header, n.Name)) == 1 {
		r.object(provider.Conflicting, n, "%s would be in a test file, out of reach here", n.Name)
	}
	if owner.home == user.home {
		if isQualified {
			r.replace(r.qualifierSpan(n), "")
		} else if user.src == n.src && n.src.home() != declaration.src.home() {
			r.hazard(n.location(), provider.BrokenReference, "the dot import that this name came from may be left unused")
		}
		return
	}
	if owner.pkg == "main" && user.dir != owner.dir || strings.HasSuffix(owner.pkg, "_test") {
		r.object(provider.Conflicting, n, "%s would be in the package %s, which cannot be imported", n.Name, owner.pkg)
	}
	if !n.IsExported() {
		r.widen(declaration)
	}
	_, isCarried := r.carried[declaration.src.dir]
	wasImported := n.src.home() != declaration.src.home()
	importPath := r.after.ImportPath(owner.dir)
	if target := r.after.Resolve(modules.Folder{Dir: user.dir}, importPath); importPath == "" || !r.after.SameModule(user.dir, owner.dir) && (target.Copy || target.Dir == "") {
		r.object(provider.Blocked, n, "no go.mod lets %s import %s", user.dir, owner.dir)
	}
	if user.src == n.src && wasImported && (isCarried || owner.home == declaration.src.home()) {
		return
	}
	wanted := foreign{path: importPath, pkg: owner.pkg}
	if isQualified && owner.home == declaration.src.home() {
		wanted.alias = spec.alias
	}
	r.requests = append(r.requests, request{user.receiver, wanted, n, r.qualifierSpan(n)})
}

// qualify picks each file's name for each package, with all its sites in view.
func (r *relocation) qualify() {
	type key struct {
		receiver *receiver
		path     string
	}
	sites, qualifiers := map[key][]*name{}, map[key]string{}
	for _, request := range r.requests {
		k := key{request.receiver, request.wanted.path}
		sites[k] = append(sites[k], request.site)
	}
	for _, request := range r.requests {
		k := key{request.receiver, request.wanted.path}
		if _, known := qualifiers[k]; !known {
			qualifiers[k] = r.qualifierFor(k.receiver, request.wanted, sites[k]...)
		}
		switch site := request.site; {
		case site.form != selected && site.IsExported() && slices.ContainsFunc(site.src.specs, importSpec.isDot):
			// Written anew, so that a dot import which it came from is tidied.
			r.replace(site.location(), qualifiers[k]+site.Name)
		case k.receiver.src != site.src || site.src.text().Text(request.at.Span) != qualifiers[k]:
			r.replace(request.at, qualifiers[k])
		}
	}
}

// widenAcrossInterfaces exports a method whose family the move would split between packages.
func (r *relocation) widenAcrossInterfaces(n *name) {
	f := r.familyOf([]provider.SymbolID{n.id()})
	f.joinImplementations()
	if slices.ContainsFunc(f.members, func(m *name) bool { return r.landingOf(m.chunk).home != r.landingOf(n.chunk).home }) {
		r.widen(n)
	}
}

func (r *relocation) widen(declaration *name) {
	first, size := utf8.DecodeRuneInString(declaration.Name)
	word := string(unicode.ToUpper(first)) + declaration.Name[size:]
	if !token.IsExported(word) {
		r.object(provider.Conflicting, declaration, "%s must be exported, and has no capital form; rename it first", declaration.Name)
	}
	r.exported[declaration] = word
}

// export renames the declarations that were widened, with their families.
func (r *relocation) export(ctx context.Context) {
	done := map[*name]bool{}
	for _, declaration := range slices.SortedFunc(maps.Keys(r.exported), func(x, y *name) int {
		return strings.Compare(x.src.path+x.container+x.Name, y.src.path+y.container+y.Name)
	}) {
		if done[declaration] || r.Objection != nil {
			continue
		}
		f, word := r.familyOf([]provider.SymbolID{declaration.id()}), r.exported[declaration]
		f.join(ctx)
		for _, member := range f.members {
			if done[member] = true; member.kind == provider.Field {
				f.checkSerialized(ctx, member, word)
			}
			if member.isTop() && r.declaresIn(r.landingOf(member.chunk).home, word) {
				r.object(provider.Conflicting, member, "%s must be exported, but %s is taken; rename it first", member.Name, word)
			}
		}
		r.Hazards = append(r.Hazards, f.hazards...)
		about := r.interestOf([]provider.SymbolID{declaration.id()})
		for _, n := range r.namesakes(declaration) {
			m, related := r.resolve(n, about)
			if slices.ContainsFunc(m.declarations, func(d *name) bool { return slices.Contains(f.members, d) }) {
				r.replace(n.location(), word)
				r.renameInComment(n, word)
			} else if related && m.reason != "" {
				r.hazard(n.location(), m.doubt, m.reason)
			}
		}
	}
}

// renameInComment keeps a doc comment beginning with the name that it describes.
func (r *relocation) renameInComment(n *name, word string) {
	if n.kind == "" {
		return
	}
	node := n.extent
	if node == n.node {
		node = n.whole()
	}
	start := n.src.commented(node).Start
	if strings.HasPrefix(string(n.src.file.Bytes()[start:n.id().Offset]), "// "+n.Name+" ") {
		r.replace(n.src.text().At(start+len("// "), start+len("// ")+len(n.Name)), word)
	}
}
