package java

import (
	"cmp"
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/lang/internal/syntax"
	"github.com/tenon-refactor/tenon/lang/internal/xslices"
	"github.com/tenon-refactor/tenon/provider"
)

// A relocation is the patch that lets code keep its meaning in another file or package.
type relocation struct {
	query
	provider.Patch
	// packages holds the new package of each file that gets one.
	packages map[string]string
	// names holds the new name of each type that gets one.
	names map[provider.SymbolID]string
	// carried is the text that goes to the destination.
	carried []provider.Location
	to      destination

	imports map[string][]string
	widened map[*binder.Decl]access
	// searched holds the names whose uses in a package were checked for access.
	searched map[string]bool
}

// A destination is where declarations go. With a class, they become its members.
type destination struct{ path, pkg, class string }

func (a *analysis) newRelocation(ctx context.Context) *relocation {
	return &relocation{
		query: query{a.NewTask(ctx), a.rules}, Patch: provider.Patch{CyclesAreSafe: true}, packages: map[string]string{},
		names: map[provider.SymbolID]string{}, imports: map[string][]string{}, widened: map[*binder.Decl]access{}, searched: map[string]bool{},
	}
}

func (r *relocation) isCarried(n syntax.Node) bool {
	return slices.ContainsFunc(r.carried, func(at provider.Location) bool { return at.Path == n.Path() && at.Contains(n.Span()) })
}

// fileOf returns the present path of the file that a node ends up in.
func (r *relocation) fileOf(n syntax.Node) string {
	if r.isCarried(n) {
		return r.to.path
	}
	return n.Path()
}

// packageAfter returns the package that a node ends up in.
func (r *relocation) packageAfter(n syntax.Node) string {
	if r.isCarried(n) {
		return r.to.pkg
	} else if pkg, moves := r.packages[n.Path()]; moves {
		return pkg
	}
	return packageOf(n)
}

// nameAfter returns the canonical name that a class or a member ends up with.
func (r *relocation) nameAfter(d *binder.Decl) string {
	name := d.Name
	if renamed := r.names[d.ID()]; renamed != "" {
		name = renamed
	}
	switch {
	case r.isCarried(d.Node) && (!isMember(d) || !r.isCarried(ownerOf(d))):
		return qualify(r.to.pkg, qualify(r.to.class, name))
	case isMember(d):
		return r.nameAfter(declOf(ownerOf(d))) + "." + name
	}
	return qualify(r.packageAfter(d.Node), name)
}

// packageFor returns the package of a file at a path, by its neighbours or by the source root of another.
func (q query) packageFor(name string, from *unit) (string, *provider.Objection) {
	folder := path.Dir(name)
	if folder == path.Dir(from.path) {
		return from.pkg, nil
	}
	root, base := q.rootAround(folder, from)
	below := strings.Trim(strings.TrimPrefix(path.Clean("/"+folder), path.Clean("/"+root)), "/")
	pkg := strings.Trim(base+"."+strings.ReplaceAll(below, "/", "."), ".")
	for part := range strings.SplitSeq(pkg, ".") {
		if fault := nameFault(part, variables); fault != "" && pkg != "" {
			return "", &provider.Objection{Kind: provider.BadRequest, Reason: folder + " cannot be a package: " + fault}
		}
	}
	return pkg, nil
}

// rootAround returns the nearest folder around another whose package is known, and that package.
func (q query) rootAround(folder string, from *unit) (root, pkg string) {
	for outer := folder; ; outer = path.Dir(outer) {
		for _, name := range q.files().byFolder[outer] {
			if file, err := q.Read(name); err == nil && unitOf(file).types != nil && (outer == folder || unitOf(file).pkg != "") {
				return outer, unitOf(file).pkg
			}
		}
		if outer == sourceRoot(from) || outer == "." || path.Base(outer) == "java" && path.Base(path.Dir(path.Dir(outer))) == "src" {
			return outer, ""
		}
	}
}

// needImport lets the code at a node name a type by its simple name.
func (r *relocation) needImport(at syntax.Node, qualified string) {
	pkg, name := splitName(qualified)
	switch {
	case pkg == r.packageAfter(at), pkg == "java.lang":
	case pkg == "" && isComment(at):
	case pkg == "":
		r.Objection = objection(provider.Conflicting, at, "%s would be in the unnamed package, which cannot be imported", name)
	default:
		r.imports[r.fileOf(at)] = append(r.imports[r.fileOf(at)], qualified)
	}
}

// spell returns how the code at a node can name a top-level type: by its simple
// name, with an import, unless that name means something else there.
func (r *relocation) spell(at syntax.Node, qualified string) string {
	pkg, name := splitName(qualified)
	viewpoints := []syntax.Node{at}
	if r.isCarried(at) {
		viewpoints = append(viewpoints, cmp.Or(bodyOf(r.receivingClass()).Child(0), r.Syntax(r.to.path).Child(0)))
	}
	for _, viewpoint := range xslices.Filter(viewpoints, syntax.Node.Exists) {
		m := r.fork().lookupType(viewpoint, name)
		isOther := m.found() && (m.decls == nil || r.nameAfter(m.decls[0]) != qualified)
		if pkg != "" && (isOther || r.fork().lookupVariable(viewpoint, name).found()) {
			return qualified
		}
	}
	r.needImport(at, qualified)
	return name
}

func splitName(qualified string) (qualifier, name string) {
	dot := strings.LastIndexByte(qualified, '.')
	return qualified[:max(dot, 0)], qualified[dot+1:]
}

func (r *relocation) replace(at syntax.Node, span provider.Span, text string) {
	r.Splices = append(r.Splices, provider.Replace(provider.Location{Path: at.Path(), Span: span}, text))
}

// qualifierSpan returns what qualifies a word in code or in a link, with its dot. It is empty for a simple name.
func qualifierSpan(n syntax.Node, word provider.Span) provider.Span {
	span := provider.Span{Start: word.Start, End: word.Start}
	if qualifier := qualifierOf(n); qualifier.Exists() {
		span.Start = qualifier.Start()
	} else if parent := n.Parent(); parent.Is("method_invocation", "method_reference") && parent.Child(0) != n {
		span.Start = parent.Start()
	} else if link, isLink := linkAt(n, word); isLink {
		for _, p := range link.paths() {
			if p.Contains(word) || word == link.member && p == link.path && !p.IsZero() {
				span.Start = p.Start
			}
		}
	}
	return span
}

// followType retargets the uses of a type that ends up at the top of a file.
func (r *relocation) followType(ctx context.Context, d *binder.Decl, finder provider.Finder) error {
	qualified := r.nameAfter(d)
	if qualified == qualifiedName(d) {
		return nil
	}
	usage, err := finder.Uses(ctx, []provider.SymbolID{d.ID()})
	if err != nil {
		return err
	}
	pkg, name := splitName(qualified)
	for _, use := range usage.Uncertain {
		// A string that is the simple name alone is as right as it was.
		if literal := r.Syntax(use.Path).At(use.Start).Parent(); literal.Text() == `"`+name+`"` && !isConcatenated(literal) && packageOf(d.Node) != "" {
			r.Accounted = append(r.Accounted, use.Location())
		}
	}
	for _, use := range usage.Bound {
		n := r.Syntax(use.Path).At(use.Start)
		qualifier, line := qualifierSpan(n, use.Span), wholeName(n).Parent()
		r.Accounted = append(r.Accounted, use.Location())
		switch link, _ := linkAt(n, use.Span); {
		case use.Span == link.member || use.Role == provider.Declaration:
			qualifier.Start = qualifier.End
		case line.Is("import_declaration") && lastName(line.Child(0)) == n && !line.LastChild().Is("asterisk"):
			r.retargetImport(line, qualified)
			continue
		case qualifier.Start < qualifier.End && isMember(d) && !line.Is("import_declaration"):
			r.replace(n, qualifier, "")
			r.needImport(n, qualified)
		case qualifier.Start < qualifier.End:
			r.replace(n, qualifier, strings.TrimPrefix(pkg+".", "."))
		case r.fileOf(n) != r.fileOf(d.Node) && (r.isCarried(n) || !importsName(n.Root(), d.Name, false)):
			r.needImport(n, qualified)
		}
		if name != d.Name {
			r.replace(n, use.Span, name)
		}
	}
	return nil
}

func (r *relocation) retargetImport(line syntax.Node, qualified string) {
	switch pkg, name := splitName(qualified); pkg {
	case r.packageAfter(line):
		r.Splices = append(r.Splices, sourceOf(line).Delete(line.Span()))
	case "":
		r.Objection = objection(provider.Conflicting, line, "%s would be in the unnamed package, which cannot be imported", name)
	default:
		r.replace(line, line.Span(), "import "+qualified+";")
	}
}

// eachSite visits the names, and the words of Javadoc's links, in a part of a file.
func (r *relocation) eachSite(root syntax.Node, within provider.Span, visit func(binder.Site, []binder.Use)) {
	for n := range root.Walk(func(n syntax.Node) bool {
		return within.Overlaps(n.Span()) && !n.Is("import_declaration", "package_declaration")
	}) {
		var sites []binder.Site
		if isName(n) && within.Contains(n.Span()) {
			sites = append(sites, binder.Site{Node: n, Span: n.Span(), Name: n.Text(), IsName: true})
		}
		for _, link := range linksIn(n) {
			for _, p := range link.paths() {
				if name, _, _ := strings.Cut(link.text(p), "."); name != "" && within.Contains(p) && link.kind != "@param" {
					sites = append(sites, binder.Site{Node: n, Span: provider.Span{Start: p.Start, End: p.Start + len(name)}, Name: name})
				}
			}
		}
		for _, site := range sites {
			visit(site, r.Resolve(r.Fork(), site))
		}
	}
}

// keepNeeds gives code that leaves its file or its package what it names there.
func (r *relocation) keepNeeds(root syntax.Node, within provider.Span) {
	r.eachSite(root, within, func(site binder.Site, uses []binder.Use) {
		qualifier := qualifierSpan(site.Node, site.Span)
		if use := xslices.First(uses); use.Role != provider.Declaration && qualifier.Start == qualifier.End {
			r.keepSimpleName(site, use)
		}
		if site.IsName {
			r.keepAccess(site.Node, uses)
		}
	})
	for n := range root.Walk(nil) {
		if isNamedClass(n) && within.Contains(n.Span()) {
			r.keepHierarchy(n)
		} else if isComment(n) && r.isCarried(n) {
			r.keepLinks(n)
		}
	}
}

// keepLinks turns {@link #size} into {@link Box#size} where the member stays behind.
func (r *relocation) keepLinks(comment syntax.Node) {
	for _, link := range linksIn(comment) {
		if !link.path.IsZero() || link.member.IsZero() {
			continue
		}
		if d := xslices.First(r.fork().docMember(link)); d != nil && isMember(d) && !r.isCarried(d.Node) && !r.inheritsWithin(link.viewpoint(), d) {
			r.qualifyWithOwner(comment, link.member.Start-1, d, "")
		}
	}
}

// qualifyWithOwner writes the class of a member, and a mark, at an offset in a node.
func (r *relocation) qualifyWithOwner(at syntax.Node, offset int, d *binder.Decl, mark string) {
	top := r.nameAfter(declOf(topOf(d.Node)))
	r.replace(at, provider.Span{Start: offset, End: offset}, r.spell(at, top)+strings.TrimPrefix(r.nameAfter(declOf(ownerOf(d))), top)+mark)
}

func (r *relocation) keepSimpleName(site binder.Site, use binder.Use) {
	n, d := site.Node, xslices.First(use.Decls)
	switch {
	case d != nil && r.isCarried(d.Node), d != nil && !isTopLevel(d) && !isMember(d):
	case r.isCarried(n) && r.carryName(site, use):
	case importsName(n.Root(), site.Name, false) && !r.isCarried(n):
	case d != nil && isTopLevel(d) && r.fileOf(d.Node) != r.fileOf(n):
		if r.isCarried(n) || packageOf(d.Node) == packageOf(n) {
			r.needImport(n, r.nameAfter(d))
		}
	case use.Doubt == provider.Unproven && isCapitalised(site.Name) && r.packageAfter(n) != packageOf(n):
		r.Hazards = append(r.Hazards, hazardAt(n, provider.UnresolvedImport, "%s may be in the package that this code leaves", site.Name))
	}
}

// finish writes the modifiers and the imports of existing files.
func (r *relocation) finish() *provider.Patch {
	for d, level := range r.widened {
		r.Splices = append(r.Splices, r.widening(d, level)...)
	}
	for _, name := range slices.Sorted(maps.Keys(r.imports)) {
		if root := r.Syntax(name); root.Exists() && !slices.Contains(r.Deletes, name) {
			r.Splices = append(r.Splices, addImports(root, r.imports[name])...)
		}
	}
	var splices []provider.Splice
	for _, splice := range r.Splices {
		if !slices.ContainsFunc(splices, func(s provider.Splice) bool {
			return s.Location == splice.Location && slices.Equal(s.Parts, splice.Parts)
		}) {
			splices = append(splices, splice)
		}
	}
	r.Splices = splices
	return &r.Patch
}
