package kotlin

import (
	"path"
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/lang/internal/syntax"
	"github.com/tenon-refactor/tenon/provider"
)

// A unit is what a file's tokens tell of it, which spares parsing.
type unit struct {
	pkg string
	// outermost holds the words outside all brackets, and so the names of what is declared at the top.
	outermost map[string]bool
}

var units provider.Fact[*unit]

func unitOf(file *provider.File) *unit {
	u, _ := units.Of(file, func() (*unit, error) {
		u, depth, clause, previous := &unit{outermost: map[string]bool{}}, 0, "", ""
		for _, t := range lex(file.Bytes()) {
			if t.kind != wordToken && t.kind != markToken {
				continue
			}
			switch name := strings.Trim(t.text, "`"); {
			case clause != "" && (t.text == "." || previous == "." || previous == clause):
				if clause == "package" {
					u.pkg += name
				}
			case t.text == "package", t.text == "import" && depth == 0:
				clause = t.text
			default:
				if depth = max(depth+strings.Count("({", t.text)-strings.Count(")}", t.text), 0); depth == 0 {
					u.outermost[name] = true
				}
				clause = ""
			}
			previous = t.text
		}
		return u, nil
	})
	return u
}

func packageOf(n node) string { return unitOf(n.File()).pkg }

func qualify(outer, name string) string { return strings.Trim(outer+"."+name, ".") }

func lastSegment(name string) string { return name[strings.LastIndexByte(name, '.')+1:] }

func qualifiedName(d *decl) string { return qualify(packageOf(d.Node), qualify(containerOf(d), d.Name)) }

// filesOf returns the files of a package, which may be in any folder.
func (q query) filesOf(pkg string) []*provider.File {
	return q.packages.Get(q.Task, pkg, nil, func() (files []*provider.File) {
		var paths []string
		if pkg == "" {
			paths = q.Files(isSource)
		} else {
			paths, _ = q.Search(q.Context(), lastSegment(pkg), isSource) // it fails only with the context
		}
		for _, name := range paths {
			if file, err := q.Read(name); err == nil && unitOf(file).pkg == pkg {
				files = append(files, file)
			}
		}
		return files
	})
}

func moduleOf(n node) string {
	name := "/" + n.Path()
	return name[:max(strings.LastIndex(name, "/src/"), 0)]
}

// topLevel returns what a package declares under a name that a file can see. Its own module hides the others.
func (q query) topLevel(pkg, name string, at node) []*decl {
	all := q.topLevels.Get(q.Task, [2]string{pkg, name}, nil, func() (decls []*decl) {
		for _, file := range q.filesOf(pkg) {
			if unitOf(file).outermost[name] {
				decls = append(decls, scopes.Of(q.SyntaxOf(file)).Named(name, ^aliases)...)
			}
		}
		return decls
	})
	visible := filtered(all, func(d *decl) bool { return d.Node.File() == at.File() || !has(d.Node, "private") })
	return filtered(visible, func(d *decl) bool {
		return moduleOf(d.Node) == moduleOf(at) || !slices.ContainsFunc(visible, func(own *decl) bool {
			return moduleOf(own.Node) == moduleOf(at) && own.Space == d.Space && writtenSignature(own) == writtenSignature(d)
		})
	})
}

func writtenSignature(d *decl) string {
	if d.Space == classes {
		return ""
	}
	return receiverOf(d.Node).Text() + strings.Join(mapped(parametersOf(d.Node), func(p node) string { return writtenType(p).Text() }), ",")
}

func (q query) standard(name string) []*decl {
	return scopes.Of(q.SyntaxOf(standardFile)).Named(name, ^aliases)
}

func isStandardPackage(pkg string) bool {
	root, _, _ := strings.Cut(pkg, ".")
	return slices.Contains([]string{"kotlin", "java"}, root) || strings.HasPrefix(pkg, "kotlinx.coroutines")
}

// javaSource returns the repository's Java file for a class of that name, or nil.
func (q query) javaSource(name string) *provider.File {
	byName := q.javaFiles.Get(q.Task, struct{}{}, nil, func() map[string][]string {
		byName := map[string][]string{}
		for _, p := range q.Files(func(p string) bool { return path.Ext(p) == ".java" }) {
			stem := strings.TrimSuffix(path.Base(p), ".java")
			byName[stem] = append(byName[stem], p)
		}
		return byName
	})
	for _, segment := range strings.Split(name, ".") {
		if paths := byName[segment]; paths != nil && !isStandardPackage(name) {
			file, _ := q.Read(paths[0]) // nil if it cannot be read
			return file
		}
	}
	return nil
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
	return importLines.Of(root, func() (lines []importLine) {
		for _, n := range childrenOfKind(root, "import") {
			line := importLine{node: n, last: lastName(n.Child(0)), name: n.Child(1), star: n.HasToken("*")}
			if !line.name.Exists() {
				line.name = line.last
			}
			lines = append(lines, line)
		}
		return lines
	})
}

// A tier is what one import, or one kind of them, gives under a name.
type tier struct {
	decls []*decl
	// alias is the name that an import gives instead of their own.
	alias *decl
	// foreign is the path of an import that leads out of the Kotlin sources.
	foreign    string
	isExplicit bool
}

// pathMeaning returns what a qualified name means: classes, or at its end any declarations.
func (q query) pathMeaning(segments []string, at node) (decls []*decl) {
	for i, name := range segments {
		pkg := strings.Join(segments[:i], ".")
		switch class := first(filtered(decls, func(d *decl) bool { return isClass(d.Node) })); {
		case class != nil && name == "Companion" && companionOf(class.Node) != nil:
			decls = []*decl{companionOf(class.Node)}
		case class != nil:
			decls = mapped(q.members(q.selfType(class.Node), name, ^aliases), func(m binder.Member) *decl { return m.Decl })
		case i > 0 || len(segments) == 1 || startsUpper(name):
			if decls = nil; !isStandardPackage(pkg) {
				decls = q.topLevel(pkg, name, at)
			} else if i == len(segments)-1 || startsUpper(name) {
				decls = q.standard(name)
			}
		}
	}
	return decls
}

// importedAs returns what a simple name may mean at the top of a file, in order of priority.
func (q query) importedAs(root node, name string) []tier {
	if root.File() == standardFile {
		return []tier{{decls: q.standard(name)}}
	}
	return q.imported.Get(q.Task, nameIn{root, name}, nil, func() (tiers []tier) {
		var starred []*decl
		for _, line := range importsOf(root) {
			segments := strings.Split(line.path(), ".")
			if line.star {
				starred = binder.Merge(starred, filtered(q.pathMeaning(append(segments, name), root), isOurs))
			} else if nameOf(line.name) == name {
				t := tier{decls: q.pathMeaning(segments, root), alias: declaredAt(line.name), isExplicit: true}
				if t.decls == nil {
					t.foreign = line.path()
				}
				if last := len(tiers) - 1; last >= 0 && t.alias == nil && tiers[last].alias == nil && t.foreign+tiers[last].foreign == "" {
					tiers[last].decls = binder.Merge(tiers[last].decls, t.decls)
				} else {
					tiers = append(tiers, t)
				}
			}
		}
		return append(tiers, tier{decls: q.topLevel(packageOf(root), name, root)}, tier{decls: starred}, tier{decls: q.standard(name)})
	})
}
