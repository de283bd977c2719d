package python

import (
	"path"
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/internal/syntax"
	"github.com/tenon-refactor/tenon/lang/internal/xslices"
	"github.com/tenon-refactor/tenon/lang/python/internal/modules"
	"github.com/tenon-refactor/tenon/provider"
)

// A speller writes the names of modules as they will be after a change.
type speller struct {
	// after finds modules once the files have moved or been made.
	after *modules.Finder
	// unspellable is the objection to the first name that would not lead to its module.
	unspellable *provider.Objection
}

// name returns how a file imports the module at a place. The root is a folder on the import path.
func (s *speller) name(importer, place, root string, relative bool) string {
	name := s.after.Absolute(place, root)
	if relative {
		if dotted := modules.Relative(importer, place, modules.RootOf(place, name)); dotted != "" {
			name = dotted
		}
	}
	parts := strings.FieldsFunc(name, func(r rune) bool { return r == '.' })
	switch found := s.after.Find(importer, name); {
	case s.unspellable != nil:
	case strings.Contains(path.Base(place), ".") && place != "." || len(parts) > 0 && !areAll(parts, isUsableName):
		s.unspellable = objection(provider.Conflicting, importer+" would have to import "+place+", which is not a name that Python can import")
	case found.Place() != place && !slices.Contains(found.Dirs, place) || modules.IsStandard(name):
		s.unspellable = objection(provider.Conflicting, "in "+importer+", the name "+name+" would not mean "+place+" alone")
	}
	return name
}

func isUsableName(name string) bool {
	return isIdentifier(name) && !slices.Contains(strings.Fields(keywords), name)
}

// importRootOf returns the folder from which a file is imported, going by the
// absolute imports that lead to it or that it makes, and else by the packages around it.
func (q query) importRootOf(root syntax.Node) (dir string, isImported bool) {
	place := modules.Place(root.Path())
	dir = q.finder.Top(place)
	for _, statement := range importsIn(root) {
		for _, load := range q.loadsOf(statement) {
			if load.name[0] != '.' && q.isInRepository(load) && !load.Guessed {
				if other := modules.RootOf(load.Place(), load.name); other != dir && modules.Within(dir, other) {
					dir = other
				}
			}
		}
	}
	for _, importer := range q.holding(modules.Name(root.Path()), nil) {
		for _, statement := range importsIn(importer) {
			for _, load := range q.loadsOf(statement) {
				if load.Place() == place && load.name[0] != '.' {
					return modules.RootOf(place, load.name), true
				}
				if load.Place() == place && dir == path.Dir(place) {
					dir = path.Dir(dir) // a relative import shows that its folder is a package
				}
				isImported = isImported || load.Place() == place
			}
		}
	}
	return dir, isImported
}

// loadsOf returns the modules that an import statement names, with their whole names.
func (q query) loadsOf(statement syntax.Node) (loads []module) {
	if statement.Is("import_statement") {
		return xslices.Map(clausesOf(statement), func(clause syntax.Node) module { return q.findModule(statement, spell(importedName(clause))) })
	}
	if !statement.Is("import_from_statement") || sourceName(statement) == "" {
		return nil
	}
	source := q.importSource(statement)
	for _, clause := range clausesOf(statement) {
		if len(source.Dirs) == 0 {
			break
		} else if sub, ok := q.submoduleAt(clause); ok {
			sub.name = joinName(source.name, sub.name)
			loads = append(loads, sub)
		}
	}
	return append([]module{source}, loads...)
}

func joinName(parent, child string) string {
	if strings.HasSuffix(parent, ".") {
		return parent + child
	}
	return parent + "." + child
}

// prefersRelative reports whether a file names its own package's modules with dots, and whether it shows either way.
func (q query) prefersRelative(root syntax.Node) (relative, shown bool) {
	for _, statement := range importsIn(root) {
		if strings.HasPrefix(sourceName(statement), ".") {
			return true, true
		}
		shown = shown || slices.ContainsFunc(q.loadsOf(statement), q.isInRepository)
	}
	return false, shown
}

// missingPackageFiles returns the __init__.py files that the new folders on the way to a file need.
func (q query) missingPackageFiles(file, root string, wanted bool) (files []string) {
	var dirs []string
	for dir := path.Dir(file); dir != "." && dir != root && !q.finder.IsPackage(dir) && path.Base(dir) != "src"; dir = path.Dir(dir) {
		if slices.ContainsFunc(q.finder.Sources(), func(source string) bool { return modules.Within(source, dir) }) {
			wanted = false // a namespace package, or a folder of scripts
			break
		}
		dirs = append(dirs, dir)
	}
	if len(dirs) == 0 || !wanted && !q.finder.IsPackage(path.Dir(dirs[len(dirs)-1])) {
		return nil
	}
	for _, dir := range dirs {
		if name := path.Join(dir, "__init__.py"); name != file {
			files = append(files, name)
		}
	}
	return files
}

// spellerAfter returns a speller for the state in which files have moved and others are new.
func (q query) spellerAfter(moves []provider.Move, created []string) (*speller, error) {
	after, err := q.Overlay(provider.Change{Moves: moves, Writes: xslices.Map(created, func(name string) *provider.File { return provider.NewFile(name, nil) })})
	if err != nil {
		return nil, err
	}
	return &speller{after: modules.NewFinder(after)}, nil
}

// creation is the splice that makes an empty file.
func creation(name string) provider.Splice {
	return provider.Splice{Location: provider.Location{Path: name}}
}

// isFree reports whether no code in a file uses a name for a variable.
func (q query) isFree(root syntax.Node, name string) bool {
	return !slices.ContainsFunc(root.File().Find(name), func(hit provider.Span) bool {
		n := q.codeAt(root, hit.Start)
		return n.Text() == name && (isVariableName(n) || boundName(clauseAround(n)) == n)
	})
}

// importBinding returns the clause by which a name's variable is bound for a use, or none.
func importBinding(use syntax.Node) (clause syntax.Node) {
	for _, d := range scopeOf(scopeRead(use)).Named(use.Text(), lexical) {
		if d.Kind == provider.Alias && (!clause.Exists() || reaches(use, d.Node) && !isOnlyForTypes(d.Node) && (!reaches(use, clause) || len(d.Node.Text()) > len(clause.Text()))) {
			clause = d.Node
		}
	}
	return clause
}

// isScript reports whether a file is written to be run.
func isScript(root syntax.Node) bool {
	return mainGuardOf(root).Exists() || modules.Name(root.Path()) == "__main__"
}

func mainGuardOf(root syntax.Node) syntax.Node {
	for statement := range root.Children() {
		if condition := statement.Field("condition").Text(); statement.Is("if_statement") && strings.Contains(condition, "__name__") && strings.Contains(condition, "__main__") {
			return statement
		}
	}
	return syntax.Node{}
}
