package kotlin

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/lang/internal/syntax"
	"github.com/tenon-refactor/tenon/lang/internal/xslices"
	"github.com/tenon-refactor/tenon/provider"
)

func packageOf(n node) string { return packageIn(n.File()) }

func qualify(outer, name string) string { return strings.Trim(outer+"."+name, ".") }

func lastSegment(name string) string { return name[strings.LastIndexByte(name, '.')+1:] }

func outerSegments(name string) string { return name[:max(strings.LastIndexByte(name, '.'), 0)] }

func qualifiedName(d *decl) string {
	return qualify(packageOf(d.Node), qualify(containerOf(d), d.Name))
}

func startsUpper(name string) bool {
	initial, _ := utf8.DecodeRuneInString(name)
	return unicode.IsUpper(initial)
}

var endsPackage = &provider.Filter{Match: isSource, Keep: func(file *provider.File, word string) bool { return lastSegment(packageIn(file)) == word }}

// selected returns the files that spell a word and pass a filter.
func (q query) selected(word string, filter *provider.Filter) (files []*provider.File) {
	paths, _ := q.Select(q.Context(), word, filter) // it fails only with the context, which the driver reports
	for _, name := range paths {
		if file, err := q.Read(name); err == nil {
			files = append(files, file)
		}
	}
	return files
}

// filesOf returns the files of a package, which may be in any folder.
func (q query) filesOf(pkg string) []*provider.File {
	return q.packages.Get(q.Task, pkg, nil, func() []*provider.File {
		return xslices.Filter(q.selected(lastSegment(pkg), endsPackage), func(file *provider.File) bool { return packageIn(file) == pkg })
	})
}

func moduleOf(n node) string {
	name := "/" + n.Path()
	return name[:max(strings.LastIndex(name, "/src/"), 0)]
}

// declaredIn returns all that the repository's Kotlin declares under a name in a package.
func (q query) declaredIn(pkg, name string) []*decl {
	return q.topLevels.Get(q.Task, [2]string{pkg, name}, nil, func() (decls []*decl) {
		for _, file := range q.filesOf(pkg) {
			if file.Holds(name) && unitOf(file).outermost[name] {
				decls = append(decls, q.atTopOf(file, name)...)
			}
		}
		return decls
	})
}

func (q query) atTopOf(file *provider.File, name string) []*decl {
	if file == nil {
		return nil
	}
	return scopes.Of(q.SyntaxOf(file)).Named(name, ^aliases)
}

// topLevel returns what a package has under a name that a file can see. Its own module hides the others.
func (q query) topLevel(pkg, name string, at node) []*decl {
	if isLibrary(at) {
		return q.library(pkg, name)
	}
	visible := xslices.Filter(q.declaredIn(pkg, name), func(d *decl) bool { return d.Node.File() == at.File() || !has(d.Node, "private") })
	visible = xslices.Filter(visible, func(d *decl) bool {
		return moduleOf(d.Node) == moduleOf(at) || isMultiplatform(d.Node) || !slices.ContainsFunc(visible, func(own *decl) bool {
			return moduleOf(own.Node) == moduleOf(at) && own.Space == d.Space && writtenSignature(own) == writtenSignature(d)
		})
	})
	if !slices.ContainsFunc(visible, func(d *decl) bool { return d.Space == classes }) {
		visible = append(visible, q.javaClass(pkg, name)...)
	}
	if visible == nil {
		return q.library(pkg, name)
	}
	return visible
}

func writtenSignature(d *decl) string {
	if d.Space == classes {
		return ""
	}
	return receiverOf(d.Node).Text() + writtenParameters(d.Node)
}

func writtenParameters(n node) string {
	return strings.Join(xslices.Map(parametersOf(n), func(p node) string { return writtenType(p).Text() }), ",")
}

// isPackage reports whether the repository or a standard library has a package.
func (q query) isPackage(pkg string) bool { return isStandardPackage(pkg) || q.isOurPackage(pkg) }

func (q query) isOurPackage(pkg string) bool {
	return q.filesOf(pkg) != nil || q.javaPaths()[javaFolderKey(pkg)] != nil
}

// An importLine is one import.
type importLine struct {
	node node
	// last is the last name of its path, and name the one that it gives.
	last, name node
	star       bool
}

func (l importLine) path() string { return dotted(l.last.Parent()) }

var importLines syntax.Note[[]importLine]

func importsOf(root node) []importLine {
	return importLines.Of(root, func() []importLine { return xslices.Map(childrenOfKind(root, "import"), importOf) })
}

func importOf(n node) importLine {
	line := importLine{node: n, last: lastName(n.Child(0)), name: n.Child(1), star: n.HasToken("*")}
	if !line.name.Exists() {
		line.name = line.last
	}
	return line
}

// A tier is what one import, or one kind of them, gives under a name.
type tier struct {
	decls []*decl
	// aliases holds the names that imports give instead of a declaration's own, with nil for what is outside.
	aliases map[*decl]*decl
	// outside stands for what an import gives that has no source here.
	outside *typ
}

// pathMeaning returns what a qualified name means: classes, or at its end any declarations.
func (q query) pathMeaning(segments []string, at node) (decls []*decl) {
	for i, name := range segments {
		switch class := q.classAmong(decls); {
		case class != nil:
			decls = q.importable(class, name)
		case i > 0 || len(segments) == 1 || startsUpper(name):
			decls = q.topLevel(strings.Join(segments[:i], "."), name, at)
		}
	}
	return decls
}

// importable returns the members that a path can name after a class.
func (q query) importable(class *decl, name string) []*decl {
	decls := q.statics(class.Node, name, ^aliases)
	if isObject(class.Node) {
		members, _ := q.members(q.selfType(class.Node), name, values|functions)
		for _, member := range members {
			decls = binder.Merge(decls, member.decls)
		}
	}
	return decls
}

// outsideAt describes a qualified name that has no declaration. In a package of ours
// it is generated code, which unlike a dependency may name our types.
func (q query) outsideAt(path string) *typ {
	segments := strings.Split(path, ".")
	class := slices.IndexFunc(segments, startsUpper)
	if class < 0 {
		class = len(segments) - 1
	}
	if pkg := strings.Join(segments[:class], "."); !isStandardPackage(pkg) && q.isOurPackage(pkg) {
		return binder.UnknownType("%s has no source in the repository", path)
	}
	return &typ{Form: binder.Foreign, Text: path}
}

// importedAs returns what a simple name may mean at the top of a file, in order of priority.
func (q query) importedAs(root node, name string) []tier {
	return q.imported.Get(q.Task, nameIn{root, name}, nil, func() (tiers []tier) {
		var starred []*decl
		explicit := tier{aliases: map[*decl]*decl{}}
		var renamed []string
		for _, line := range importsOf(root) {
			switch {
			case line.star:
				// A star leaves out the Java types that Kotlin has its own forms of.
				if path := line.path() + "." + name; kotlinName(path, true) == path {
					starred = binder.Merge(starred, q.pathMeaning(strings.Split(path, "."), root))
				}
			case nameOf(line.name) == name:
				decls, alias := q.importedBy(line), declaredAt(line.name)
				if explicit.decls = binder.Merge(explicit.decls, decls); decls == nil {
					explicit.outside, explicit.aliases[nil] = q.outsideAt(line.path()), alias
				}
				for _, d := range decls {
					explicit.aliases[d] = alias
				}
			case nameOf(line.last) == name:
				renamed = append(renamed, line.path())
			}
		}
		keepsName := func(d *decl) bool { return renamed == nil || !slices.Contains(renamed, qualifiedName(d)) }
		tiers = append(tiers, explicit)
		for _, decls := range [][]*decl{q.topLevel(packageOf(root), name, root), starred, q.importedByDefault(root, name)} {
			tiers = append(tiers, tier{decls: xslices.Filter(decls, keepsName)})
		}
		return xslices.Filter(tiers, func(t tier) bool { return t.decls != nil || t.outside != nil })
	})
}

// unreadStar stands for what a star import that leads out of the known sources may give under a name, or is nil.
func (q query) unreadStar(root node, name string) *typ {
	for _, line := range importsOf(root) {
		if line.star && !q.isPackage(line.path()) && q.pathMeaning(strings.Split(line.path(), "."), root) == nil {
			return &typ{Form: binder.Foreign, Text: "*." + name}
		}
	}
	return nil
}
