package kotlin

import (
	"context"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/lang/internal/jvm"
	"github.com/tenon-refactor/tenon/lang/internal/xslices"
	"github.com/tenon-refactor/tenon/provider"
)

// A relocation is a move of top-level declarations in the making, with their files or without.
type relocation struct {
	query
	provider.Patch
	finder provider.Finder
	// homes holds the new place of each node that moves: a file's root, or a declaration.
	homes map[node]home
	// imports holds the new ones, by the present path of the file that gets them.
	imports map[string][]string
}

// A home is a file, by its present path, and the package that it has after the move.
type home struct{ path, pkg string }

func (a *analysis) newRelocation(ctx context.Context, finder provider.Finder) *relocation {
	return &relocation{query: query{a.NewTask(ctx), a.rules}, finder: finder, homes: map[node]home{}, imports: map[string][]string{}}
}

// homeOf returns where the text at an offset of a file ends up.
func (r *relocation) homeOf(root node, offset int) home {
	if h, moves := r.homes[root]; moves {
		return h
	}
	for n, h := range r.homes {
		if n.Root() == root && withComments(n).Contains(provider.Span{Start: offset, End: offset + 1}) {
			return h
		}
	}
	return home{root.Path(), packageOf(root)}
}

func (r *relocation) packageAfter(d *decl) string { return r.homeOf(d.Node.Root(), d.Offset).pkg }

// escaped writes a package as source.
func escaped(pkg string) string {
	return strings.Join(xslices.Map(strings.Split(pkg, "."), func(segment string) string {
		if keywords[segment] {
			return "`" + segment + "`"
		}
		return segment
	}), ".")
}

// need makes a top-level declaration visible by its simple name in a file.
func (r *relocation) need(d *decl, in home) {
	pkg := r.packageAfter(d)
	isStarred := slices.ContainsFunc(importsOf(r.Syntax(in.path)), func(l importLine) bool { return l.star && l.path() == pkg })
	if pkg != in.pkg && !isStarred {
		r.imports[in.path] = append(r.imports[in.path], qualify(escaped(pkg), d.Ident.Text()))
	}
}

// follow retargets the users of a declaration that changes its package.
func (r *relocation) follow(d *decl) error {
	if r.packageAfter(d) == packageOf(d.Node) {
		return nil
	}
	usage, err := r.finder.Uses(r.Context(), []provider.SymbolID{d.ID()})
	if err != nil {
		return err
	}
	for _, use := range usage.Bound {
		if slices.Contains(use.Symbols, d.ID()) {
			r.retarget(d, use)
		}
		r.Accounted = append(r.Accounted, use.Location())
	}
	for _, twin := range slices.Concat(r.tiedTo(d), r.sealedKin(d)) {
		if r.packageAfter(twin) != r.packageAfter(d) {
			r.Objection = objection(provider.Blocked, twin.Node, "%s must be in the package of %s", d.Name, qualifiedName(twin))
		}
	}
	if has(d.Node, "operator") {
		r.followOperator(d)
	}
	return nil
}

// sealedKin returns the sealed classes that a declaration's classes extend, and the heirs of its sealed ones.
func (q query) sealedKin(d *decl) (kin []*decl) {
	for class := range d.Node.Walk(nil) {
		if !isClass(class) {
			continue
		} else if has(class, "sealed") {
			kin = append(kin, q.heirsOf(class)...)
		}
		for _, super := range q.supertypes(class) {
			if isOurs(super.Decl) && has(super.Decl.Node, "sealed") {
				kin = append(kin, super.Decl)
			}
		}
	}
	return kin
}

func (r *relocation) followOperator(d *decl) {
	pkg := packageOf(d.Node)
	for _, root := range slices.Concat(r.SyntaxOfAll(xslices.Map(r.filesOf(pkg), (*provider.File).Path)), r.Holding(pkg+".*")) {
		for _, use := range r.operatorUses(root, d.Name) {
			r.need(d, r.homeOf(root, use.Start()))
		}
	}
}

func (r *relocation) retarget(d *decl, use provider.Occurrence) {
	root := r.Syntax(use.Path)
	n, here, from := root.At(use.Start), r.homeOf(root, use.Start), packageOf(d.Node)
	requalify := func(start, end int) {
		r.Splices = append(r.Splices, provider.Replace(sourceOf(root).At(start, end), strings.TrimPrefix(escaped(r.packageAfter(d))+".", ".")))
	}
	isImported := here.path == use.Path && slices.ContainsFunc(importsOf(root), func(l importLine) bool { return !l.star && l.text() == qualify(escaped(from), d.Ident.Text()) })
	link, _ := linkAt(n, use.Span)
	switch outer := nameAtEnd(qualifierOf(n)); {
	case use.Role == provider.Declaration:
	case use.Role == provider.Import:
		if r.retargetImport(d, importOf(n.Parent().Parent()), n) {
			requalify(n.Parent().Start(), n.Start())
		}
	case link.qualifier != "":
		requalify(use.Start-len(link.qualifier), use.Start)
	case use.Role != provider.Mention && !isLookedUp(n):
	case use.Role != provider.Mention && outer.Exists() && r.fork().meaningOf(outer).pkg != "":
		requalify(n.Parent().Start(), n.Start())
	case !isImported:
		r.need(d, here)
	}
}

// retargetImport reports whether an import is to take the new package. Else it goes, or stays for other overloads.
func (r *relocation) retargetImport(d *decl, line importLine, name node) bool {
	root := name.Root()
	here, isWhole := r.homeOf(root, name.Start()), name == line.last && !line.star
	var given []*decl
	if isWhole {
		given = slices.Concat(r.usedGroups(r.importedBy(line), line.node)...)
	}
	switch isNeeded := !isWhole || line.name != name || here.pkg != r.packageAfter(d); {
	case slices.ContainsFunc(given, func(other *decl) bool { return r.packageAfter(other) != r.packageAfter(d) }):
		if isNeeded {
			r.imports[here.path] = append(r.imports[here.path], qualify(escaped(r.packageAfter(d)), line.node.Root().Text()[name.Start():line.name.End()]))
		}
	case len(given) > 1 && !given[0].Same(d):
	case isNeeded:
		return true
	default:
		r.Splices = append(r.Splices, sourceOf(root).Delete(line.node.Span()))
	}
	return false
}

// keepNeeds imports what moving text takes from the package that it leaves.
func (r *relocation) keepNeeds(moved node) {
	root, to := moved.Root(), r.homes[moved]
	from := packageOf(root)
	if from == to.pkg {
		return
	}
	keep := func(decls []*decl) {
		for _, d := range decls {
			isImported := to.path == root.Path() && slices.ContainsFunc(importsOf(root), func(l importLine) bool { return !l.star && l.path() == qualifiedName(d) })
			if isTopLevel(d) && packageOf(d.Node) == from && r.packageAfter(d) == from && !isImported {
				r.need(d, to)
			}
		}
	}
	for n := range moved.Walk(nil) {
		if !n.Is("identifier") || !isLookedUp(n) {
			continue
		}
		m, outer := r.fork().meaningOf(n), nameAtEnd(qualifierOf(n))
		if m.callees == nil && m.outside == nil && m.pkg == "" && !qualifierOf(n).Exists() {
			r.Hazards = append(r.Hazards, hazardAt(n, provider.UnresolvedImport, "this has no source here, and may come from the package that is left"))
		} else if !outer.Exists() || r.fork().meaningOf(outer).pkg == "" {
			keep(m.spelled())
		}
	}
	keep(r.linkedIn(moved))
	for _, file := range xslices.Filter(r.filesOf(from), func(file *provider.File) bool { return unitOf(file).outermost["operator"] }) {
		keep(xslices.Filter(scopes.Of(r.SyntaxOf(file)).Decls, func(d *decl) bool { return has(d.Node, "operator") && r.operatorUses(moved, d.Name) != nil }))
	}
}

// followFacade lists the uses of the class that Java sees a file's functions in, if some of them leave it.
func (r *relocation) followFacade(root node, moved []*decl, after string) {
	name := facadeOf(root, root.Path())
	before := qualify(packageOf(root), name)
	moved = xslices.Filter(moved, func(d *decl) bool { return d.Space != classes && (!has(d.Node, "private") || isEntryPoint(d)) })
	if moved == nil || before == after {
		return
	}
	for _, d := range moved {
		r.Hazards = append(r.Hazards, r.usesInJava(d, slices.Concat(javaNames(d)))...)
	}
	isWhole := !slices.ContainsFunc(scopes.Of(root).Decls, func(d *decl) bool {
		return isTopLevel(d) && d.Space != classes && !has(d.Node, "private") && !d.In(moved)
	})
	if !isWhole && !slices.ContainsFunc(moved, isEntryPoint) {
		return
	}
	r.Hazards = append(r.Hazards, jvm.Hazards(r.Task, jvm.Name{Text: name, Class: before}, ".kt")...)
	for _, holder := range r.Holding(name) {
		for site := range r.Sites(holder, name) {
			if site.Node.Enclosing("string_literal").Exists() && !site.Node.Enclosing("file_annotation").Exists() {
				r.Hazards = append(r.Hazards, hazardAt(site.Node, provider.Reflection, "this string may name the class %s", before))
			}
		}
	}
}

// sourceSet matches a path up to the folder in which Gradle or Maven looks for packages.
var sourceSet = regexp.MustCompile(`^(?:.*/)?src/[^/]+/(?:kotlin|java)(?:/|$)`)

// checkSourceSet lists a move whose result depends on the build.
func (r *relocation) checkSourceSet(at node, to string) {
	folderOf := func(name string) string { return strings.TrimSuffix(sourceSet.FindString(name), "/") }
	before, after := folderOf(at.Path()), folderOf(to)
	if before != "" && after != "" && path.Dir(before) != path.Dir(after) || platformFolder.FindString(at.Path()) != platformFolder.FindString(to) {
		r.Hazards = append(r.Hazards, hazardAt(at, provider.UnresolvedImport, "it moves to another source set, and the build decides what can be seen from there"))
	}
}

// packageFor returns the package that a file takes at a path: that of its new neighbours, else the one that
// its folder stands for as the old folder did. Kotlin does not tie the two, so otherwise it keeps its own.
func (r *relocation) packageFor(to string, root node) string {
	own, from, folder := packageOf(root), path.Dir(root.Path()), path.Dir(to)
	if from == folder {
		return own
	}
	neighbours := slices.Compact(xslices.Map(r.SyntaxOfAll(r.Files(func(p string) bool { return isSource(p) && path.Dir(p) == folder })), packageOf))
	if len(neighbours) == 1 {
		return neighbours[0]
	}
	base, baseFolder := own, from
	for base != "" && lastSegment(base) == path.Base(baseFolder) {
		base, baseFolder = outerSegments(base), path.Dir(baseFolder)
	}
	rest, isBelow := strings.CutPrefix("/"+folder+"/", strings.TrimPrefix("/"+baseFolder, "/.")+"/")
	switch set := sourceSet.FindString(folder); {
	case base == own && (own == "" || sourceSet.FindString(from) != from):
		return own
	case !isBelow && set == "":
		return own
	case !isBelow:
		rest = folder[len(set):]
	}
	segments := strings.FieldsFunc(rest, func(r rune) bool { return r == '/' || r == '.' })
	if slices.ContainsFunc(segments, func(segment string) bool { return !identifier.MatchString(segment) }) {
		return own
	}
	return qualify(base, strings.Join(segments, "."))
}

func (r *relocation) finish(leaving []string) *provider.Patch {
	for _, name := range slices.Sorted(maps.Keys(r.imports)) {
		if root := r.Syntax(name); root.Exists() && !slices.Contains(r.Deletes, name) {
			r.Splices = append(r.Splices, addImports(root, r.imports[name])...)
		}
	}
	arrivals := xslices.Map(slices.Collect(maps.Values(r.homes)), func(h home) string { return h.pkg })
	r.Splices = append(r.Splices, r.dropStarsOfEmptied(leaving, r.Deletes, arrivals)...)
	return &r.Patch
}

// linkedIn returns what the comments of a declaration or a file link to by a simple name.
func (q query) linkedIn(n node) (decls []*decl) {
	span := n.Span()
	if n.Parent().Exists() {
		span = withComments(n)
	}
	for _, comment := range triviaOf(n.File()) {
		if !comment.IsComment || !span.Contains(comment.Span) {
			continue
		}
		for _, word := range docWord.FindAllIndex(n.File().Bytes()[comment.Start:comment.End], -1) {
			at := provider.Span{Start: comment.Start + word[0], End: comment.Start + word[1]}
			if link, isLink := linkAt(n, at); isLink && link.qualifier == "" {
				decls = binder.Merge(decls, q.fork().linked(documentedBy(n.Root(), comment.Span), []string{sourceOf(n).Text(at)}, link.isOwn))
			}
		}
	}
	return decls
}
