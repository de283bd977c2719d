package java

import (
	"path"
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/lang/internal/jdk"
	"github.com/tenon-refactor/tenon/lang/internal/jvm"
	"github.com/tenon-refactor/tenon/lang/internal/syntax"
	"github.com/tenon-refactor/tenon/lang/internal/xslices"
	"github.com/tenon-refactor/tenon/provider"
)

// A unit is what a file declares, as far as its tokens tell. It spares parsing.
type unit struct {
	path, pkg string
	// types are those at its top, and supers the words in all its extends and implements clauses.
	types, supers []string
}

var units provider.Fact[*unit]

func unitOf(file *provider.File) *unit {
	u, _ := units.Of(file, func() (*unit, error) { return scanUnit(file), nil })
	return u
}

func scanUnit(file *provider.File) *unit {
	u, source := &unit{path: file.Path()}, file.Bytes()
	var depth int
	var previous, clause string
	for token := range jvm.JavaTokens(source) {
		text := source[token.Start:token.End]
		if text[0] == '/' {
			continue
		}
		keyword := ""
		switch word := jvm.IsWordByte(text[0]); {
		case text[0] == '{', text[0] == ';':
			depth, clause = depth+strings.Count("{", string(text)), ""
		case text[0] == '}':
			depth = max(depth-1, 0)
		case clause == "package":
			u.pkg += string(text)
		case !word:
		case depth == 0 && previous != "":
			u.types = append(u.types, string(text))
		case clause != "":
			u.supers = append(u.supers, string(text))
		default:
			switch string(text) {
			case "package", "extends", "implements":
				clause = string(text)
			case "class", "interface", "enum", "record":
				keyword = "type"
			}
		}
		previous = keyword
	}
	return u
}

func packageOf(n syntax.Node) string { return unitOf(n.File()).pkg }

// A listing is the repository's Java files, by folder and by name.
type listing struct {
	byFolder, byName map[string][]string
	// folders holds the folders by their last element.
	folders map[string][]string
}

func (q query) files() *listing {
	return q.listing.Get(q.Task, struct{}{}, &listing{}, func() *listing {
		l := &listing{map[string][]string{}, map[string][]string{}, map[string][]string{}}
		for _, name := range q.Files(isSource) {
			folder := path.Dir(name)
			if l.byFolder[folder] == nil {
				l.folders[path.Base(folder)] = append(l.folders[path.Base(folder)], folder)
			}
			l.byFolder[folder] = append(l.byFolder[folder], name)
			l.byName[stem(name)] = append(l.byName[stem(name)], name)
		}
		return l
	})
}

func stem(name string) string { return strings.TrimSuffix(path.Base(name), ".java") }

func folderOf(pkg string) string { return strings.ReplaceAll(pkg, ".", "/") }

func (q query) unitsIn(pkg string, paths []string) (found []*unit) {
	for _, name := range paths {
		if file, err := q.Read(name); err == nil && unitOf(file).pkg == pkg {
			found = append(found, unitOf(file))
		}
	}
	return found
}

// packageUnits returns the files of a package that are in a folder named after it.
func (q query) packageUnits(pkg string) []*unit {
	return q.packages.Get(q.Task, pkg, nil, func() (found []*unit) {
		for _, folder := range q.files().folders[path.Base(folderOf(pkg))] {
			found = append(found, q.unitsIn(pkg, q.files().byFolder[folder])...)
		}
		return found
	})
}

// sourceRoot returns the folder under which a file's package starts, or else its own.
func sourceRoot(u *unit) string {
	root, _ := strings.CutSuffix("/"+path.Dir(u.path), "/"+folderOf(u.pkg))
	return path.Clean("./" + root)
}

// moduleRoot returns the folder of the Maven or Gradle module that holds a source root.
func moduleRoot(u *unit) string {
	root := "/" + sourceRoot(u) + "/"
	if at := strings.LastIndex(root, "/src/"); at >= 0 {
		return root[:at+1]
	}
	return root
}

type topLevelKey struct {
	pkg, name string
	from      *unit
}

// declaring returns the files that declare a top-level type. A type that is not
// public may be in any file of the package that asks.
func (q query) declaring(pkg, name string, from *unit) []*unit {
	found := q.unitsIn(pkg, q.files().byName[name])
	if from.pkg == pkg {
		found = slices.Concat(found, q.packageUnits(pkg), q.unitsIn(pkg, q.files().byFolder[path.Dir(from.path)]))
	}
	found = xslices.Filter(found, func(u *unit) bool { return slices.Contains(u.types, name) })
	slices.SortFunc(found, func(a, b *unit) int { return strings.Compare(a.path, b.path) })
	return slices.Compact(found)
}

// topLevel returns the types of a qualified name: of several, those that are nearest to a file.
func (q query) topLevel(pkg, name string, at syntax.Node) []*binder.Decl {
	from := unitOf(at.File())
	if file := jdk.Type(pkg, name); file != nil && (isStandard(from.path) || strings.HasPrefix(pkg, "java.") || q.declaring(pkg, name, from) == nil) {
		return typesAtTop(q.SyntaxOf(file), name)
	}
	return q.topLevels.Get(q.Task, topLevelKey{pkg, name, from}, nil, func() (decls []*binder.Decl) {
		found := q.declaring(pkg, name, from)
		for _, rootOf := range []func(*unit) string{sourceRoot, moduleRoot} {
			if near := xslices.Filter(found, func(u *unit) bool { return rootOf(u) == rootOf(from) }); near != nil {
				found = near
				break
			}
		}
		for _, u := range found {
			decls = append(decls, typesAtTop(q.Syntax(u.path), name)...)
		}
		return decls
	})
}

func typesAtTop(root syntax.Node, name string) []*binder.Decl {
	if !root.Exists() {
		return nil
	}
	return scopes.Of(root).Named(name, typeNames)
}

// twins returns the top-level types that have d's qualified name in its module, d among them.
func (q query) twins(d *binder.Decl) (decls []*binder.Decl) {
	own := unitOf(d.Node.File())
	for _, u := range q.declaring(own.pkg, d.Name, own) {
		if moduleRoot(u) == moduleRoot(own) {
			decls = append(decls, typesAtTop(q.Syntax(u.path), d.Name)...)
		}
	}
	return binder.Merge([]*binder.Decl{d}, decls)
}

// An importLine is one import declaration.
type importLine struct {
	node syntax.Node
	// name is its last name, which for a star is that of the package or the type.
	name         syntax.Node
	static, star bool
}

var importLines syntax.Note[[]importLine]

func importsOf(root syntax.Node) []importLine {
	return importLines.Of(root, func() (lines []importLine) {
		for n := range root.Children() {
			if n.Is("import_declaration") {
				lines = append(lines, importLine{n, lastName(n.Child(0)), n.HasToken("static"), n.LastChild().Is("asterisk")})
			}
		}
		return lines
	})
}

// qualifiedName returns the canonical name of a class.
func qualifiedName(d *binder.Decl) string {
	if container := containerOf(d); container != "" {
		return qualify(packageOf(d.Node), container+"."+d.Name)
	}
	return qualify(packageOf(d.Node), d.Name)
}
