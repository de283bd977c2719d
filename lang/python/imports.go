package python

import (
	"embed"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/lang/internal/syntax"
	"github.com/tenon-refactor/tenon/lang/python/internal/modules"
	"github.com/tenon-refactor/tenon/provider"
)

// standardStubs describe the common parts of the standard library. A module may
// leave names out, which are then looked for in an installed Python; a class
// names all its members.
//
//go:embed std/*.pyi
var standardStubs embed.FS

const embeddedPrefix = "<std>/"

var embeddedFiles sync.Map // module name to *provider.File

// standardStub returns the root of an embedded module, or none.
func (q query) standardStub(name string) syntax.Node {
	stored, ok := embeddedFiles.Load(name)
	if !ok {
		content, err := standardStubs.ReadFile("std/" + name + ".pyi")
		if err != nil {
			return syntax.Node{}
		}
		stored, _ = embeddedFiles.LoadOrStore(name, provider.NewFile(embeddedPrefix+name+".pyi", content))
	}
	file, _ := stored.(*provider.File)
	return q.SyntaxOf(file)
}

func isEmbedded(n syntax.Node) bool { return strings.HasPrefix(n.Path(), embeddedPrefix) }

func embeddedName(n syntax.Node) string {
	return strings.TrimSuffix(strings.TrimPrefix(n.Path(), embeddedPrefix), ".pyi")
}

// A module is where an import leads.
type module struct {
	modules.Module
	name string
	// stub is the embedded description, which comes before the files.
	stub syntax.Node
}

func (m module) exists() bool { return m.Exists() || m.stub.Exists() }

func (q query) isOwnModule(m module) bool { return len(m.Files) > 0 && q.Listed(m.Files[0]) }

// findModule resolves a module name for the file that a node is in.
func (q query) findModule(from syntax.Node, name string) module {
	m := module{name: name}
	importer := from.Path()
	if isEmbedded(from) {
		importer = "/"
	}
	m.Module = q.finder.Find(importer, name)
	if !q.isOwnModule(m) || isEmbedded(from) {
		m.stub = q.standardStub(canonical(name))
	}
	return m
}

// moduleOf returns the module that a value of the Module form is.
func (q query) moduleOf(typ *binder.Type) module {
	switch {
	case typ.Decl == nil:
		return module{Module: modules.Module{Dirs: strings.Split(typ.Text, "\n")}, name: typ.Text}
	case isEmbedded(typ.Decl.Node):
		return q.findModule(typ.Decl.Node, embeddedName(typ.Decl.Node))
	}
	return module{Module: q.finder.Of(typ.Decl.Node.Path()), name: typ.Decl.Name}
}

var fileDecls syntax.Note[*binder.Decl]

func fileDecl(root syntax.Node, name string) *binder.Decl {
	return fileDecls.Of(root, func() *binder.Decl { return binder.FileDecl(root, name) })
}

// meaningOf returns a module as what a name stands for.
func (q query) meaningOf(m module) meaning {
	switch {
	case m.stub.Exists():
		return meaning{decls: []*binder.Decl{fileDecl(m.stub, m.name[strings.LastIndexByte(m.name, '.')+1:])}}
	case !m.exists() && strings.HasPrefix(m.name, "."):
		return meaning{doubt: fmt.Sprintf("the module %s was not found", m.name)}
	case !m.exists():
		return meaning{foreign: m.name}
	case len(m.Files) == 0:
		return meaning{folders: m.Dirs}
	}
	root := q.Syntax(m.Files[0])
	if !root.Exists() {
		return meaning{doubt: fmt.Sprintf("%s cannot be read", m.Files[0])}
	}
	return m.qualify(meaning{decls: []*binder.Decl{fileDecl(root, modules.Name(m.Files[0]))}})
}

// qualify adds the doubt of a module that may not be the one imported.
func (m module) qualify(found meaning) meaning {
	if m.Guessed && found.found() {
		found.doubt = fmt.Sprintf("nothing shows whether %s is %s; name its folder in pytest's pythonpath or pyright's extraPaths",
			m.name, strings.Join(slices.Concat(m.Files, m.Dirs)[:1], ""))
	}
	return found
}

func (q query) submodule(parent module, name string) meaning {
	child := module{Module: q.finder.Submodule(parent.Module, name), name: strings.TrimSuffix(parent.name, ".") + "." + name}
	if parent.stub.Exists() || modules.IsStandard(parent.name) && !q.isOwnModule(parent) {
		child.stub = q.standardStub(canonical(child.name))
	}
	if !child.exists() {
		return meaning{}
	}
	return q.meaningOf(child)
}

// moduleMember returns what module.name means.
func (q query) moduleMember(m module, name string) (found meaning) {
	if m.stub.Exists() {
		if own := scopeOf(m.stub).Named(name, lexical); len(own) > 0 && own[0].Kind != provider.Alias {
			return meaning{decls: own}
		}
		if sub := q.standardStub(canonical(m.name + "." + name)); sub.Exists() {
			return meaning{decls: []*binder.Decl{fileDecl(sub, name)}}
		}
	}
	roots := q.rootsOf(m)
	for _, root := range roots {
		found = found.join(q.global(root, name))
	}
	if !found.found() {
		found = found.join(q.submodule(m, name))
	}
	for _, root := range roots {
		if !found.found() {
			found = found.join(q.fromOpaqueStar(root, name))
		}
	}
	switch outside := !slices.ContainsFunc(roots, q.isOurs); {
	case len(roots) < len(m.Files):
		found.doubt = fmt.Sprintf("the module %s cannot be read", m.name)
	case !m.exists() && strings.HasPrefix(m.name, "."):
		return q.meaningOf(m)
	case outside && (!found.found() || len(roots) > 0 && found.doubt != ""):
		return meaning{foreign: m.name + "." + name}
	}
	return m.qualify(found)
}

func (q query) rootsOf(m module) (roots []syntax.Node) {
	for _, file := range m.Files {
		if root := q.Syntax(file); root.Exists() {
			roots = append(roots, root)
		}
	}
	return roots
}

var starNotes syntax.Note[[]syntax.Node]

// starImportsOf returns a module's "from m import *" statements.
func starImportsOf(root syntax.Node) []syntax.Node {
	return starNotes.Of(root, func() (statements []syntax.Node) {
		for _, keyword := range keywordStatements(root, "import") {
			if keyword.ChildOfKind("wildcard_import").Exists() {
				statements = append(statements, keyword)
			}
		}
		return statements
	})
}

// starred returns what the star imports between two offsets bind a name to.
func (q query) starred(root syntax.Node, name string, from, to int) (m meaning) {
	opaque := ""
	for _, star := range slices.Backward(starImportsOf(root)) {
		if star.Start() < from || star.Start() >= to {
			continue
		}
		source := q.importSource(star)
		if !source.exists() {
			opaque = source.name
		}
		found := q.starMember(source, name)
		if found.found() && opaque != "" {
			found.doubt = fmt.Sprintf("the later star import of %s may bind %s too", opaque, name)
		}
		if m = m.join(found); found.found() && star.Parent() == root {
			break
		}
	}
	return m
}

// starMember returns what "from m import *" binds a name to.
func (q query) starMember(m module, name string) (found meaning) {
	roots := q.rootsOf(m)
	if m.stub.Exists() {
		roots = append([]syntax.Node{m.stub}, roots...)
	}
	for _, root := range roots {
		switch list := q.exportsOf(root); {
		case slices.Contains(list.names, name):
			return q.moduleMember(m, name)
		case list.declared && !list.computed, name[0] == '_':
		case isEmbedded(root):
			if own := scopeOf(root).Named(name, lexical); len(own) > 0 && own[0].Kind != provider.Alias {
				return meaning{decls: own}
			}
		default:
			found = found.join(q.global(root, name))
		}
	}
	return m.qualify(found)
}

// fromOpaqueStar explains an undeclared name by a star import of a module that is not at hand.
func (q query) fromOpaqueStar(root syntax.Node, name string) meaning {
	return q.globals.Get(q.Task, nameIn{root, "*" + name}, meaning{}, func() (m meaning) {
		for _, star := range starImportsOf(root) {
			source := q.importSource(star)
			if len(source.Files) == 0 {
				m = m.join(q.moduleMember(source, name))
			}
			for _, inner := range q.rootsOf(source) {
				m = m.join(q.fromOpaqueStar(inner, name))
			}
		}
		return m
	})
}

// acceleratorAfter names a compiled module that may replace the definitions before it:
//
//	try: from _speedups import *
//	except ImportError: pass
func (q query) acceleratorAfter(root syntax.Node, offset int) string {
	for _, star := range starImportsOf(root) {
		if star.Start() >= offset && star.Parent().Parent().Is("try_statement") && !q.importSource(star).exists() {
			return sourceName(star)
		}
	}
	return ""
}

// An exportList is what a module says in __all__.
type exportList struct {
	names    []string
	declared bool
	// computed is set where the list may hold further names.
	computed bool
}

func (q query) exportsOf(root syntax.Node) exportList {
	return q.exports.Get(q.Task, root, exportList{declared: true, computed: true}, func() (list exportList) {
		for _, name := range namesIn(root, "__all__") {
			if value := exportedValue(name); value.Exists() {
				list.declared = true
				q.addExports(&list, value)
			} else if name.Parent().Parent().Is("import_from_statement") {
				list.declared, list.computed = true, true
			}
		}
		return list
	})
}

// exportedValue returns what a statement adds to the __all__ that it starts with.
func exportedValue(all syntax.Node) syntax.Node {
	switch parent := all.Parent(); {
	case all.FieldName() == "left" && parent.Is("assignment", "augmented_assignment"):
		return parent.Field("right")
	case all.FieldName() == "object" && isCallee(parent) && slices.Contains([]string{"append", "extend", "insert"}, lastName(parent)):
		return parent.Parent().Field("arguments").LastChild()
	}
	return syntax.Node{}
}

func (q query) addExports(list *exportList, value syntax.Node) {
	if text, ok := stringValue(value); ok {
		list.names = append(list.names, text)
		return
	}
	if !isUnpacking(value) && !value.Is("binary_operator") {
		list.computed = list.computed || value.Text() != "__all__"
		return
	}
	for child := range value.Children() {
		q.addExports(list, child)
	}
}

// twinsOf returns the declarations that repeat d in its module's stub or source.
func (q query) twinsOf(d *binder.Decl) []*binder.Decl {
	var twins []*binder.Decl
	for _, scope := range q.twinScopes(d.Scope) {
		twins = append(twins, scopeOf(scope).Named(d.Name, lexical|onInstance)...)
	}
	return twins
}

// twinScopes returns the module, class or function that repeats a scope in the other file.
func (q query) twinScopes(scope syntax.Node) (twins []syntax.Node) {
	switch {
	case !scope.Exists() || isEmbedded(scope):
	case scope.Is("module"):
		return q.twinModules(scope)
	case scope.Is("class_definition", "function_definition"):
		for _, outer := range q.twinScopes(enclosingScope(scope)) {
			for _, d := range scopeOf(outer).Named(scope.Field("name").Text(), lexical) {
				if d.Node.Kind() == scope.Kind() {
					twins = append(twins, d.Node)
				}
			}
		}
	}
	return twins
}

func (q query) twinModules(module syntax.Node) []syntax.Node {
	return q.twins.Get(q.Task, module, nil, func() (twins []syntax.Node) {
		for _, file := range q.finder.Of(module.Path()).Files {
			if file != module.Path() {
				if root := q.Syntax(file); root.Exists() && root != module {
					twins = append(twins, root)
				}
			}
		}
		return slices.Clip(twins)
	})
}
