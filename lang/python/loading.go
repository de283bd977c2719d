package python

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/lang/internal/syntax"
	"github.com/tenon-refactor/tenon/lang/internal/xslices"
	"github.com/tenon-refactor/tenon/lang/python/internal/modules"
	"github.com/tenon-refactor/tenon/provider"
)

// Python allows a cycle of imports as long as nothing asks a half-loaded module
// for a name that it has yet to bind. This file plays the loading through.

// preview returns a query on the state that splices and moves give. It leaves out
// the splices within copied text, which are inside functions and annotations.
func (q query) preview(splices []provider.Splice, moves []provider.Move) (query, error) {
	change, created := provider.Change{Moves: moves}, map[string]string{}
	splices = slices.Clone(splices)
	slices.SortStableFunc(splices, func(a, b provider.Splice) int {
		return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Start, b.Start), cmp.Compare(min(a.End-a.Start, 1), min(b.End-b.Start, 1)), cmp.Compare(b.End, a.End))
	})
	var last provider.Splice
	for _, splice := range splices {
		text := q.render(splice.Parts, splices)
		switch {
		case !q.IsFile(splice.Path):
			created[splice.Path] += text
		case splice.Path != last.Path || splice.Start >= last.End:
			change.Edits, last = append(change.Edits, provider.Edit{Location: splice.Location, Text: text}), splice
		}
	}
	for name, text := range created {
		change.Writes = append(change.Writes, provider.NewFile(name, []byte(text)))
	}
	snapshot, err := q.Overlay(change)
	if err != nil {
		return q, err
	}
	r := &rules{finder: modules.NewFinder(snapshot)}
	return query{binder.NewAnalysis(snapshot, r).NewTask(q.Context()), r}, nil
}

// render returns the text of parts, with the sorted splices that lie inside what they copy.
func (q query) render(parts []provider.Part, splices []provider.Splice) string {
	var text strings.Builder
	for _, part := range parts {
		file, err := q.Read(part.Copy.Path)
		if text.WriteString(part.Text); part.Text != "" || err != nil {
			continue
		}
		at := part.Copy.Start
		for _, inner := range splices {
			if inner.Path == part.Copy.Path && inner.Start > part.Copy.Start && inner.Start >= at && inner.End < part.Copy.End {
				text.Write(file.Bytes()[at:inner.Start])
				text.WriteString(q.render(inner.Parts, nil))
				at = inner.End
			}
		}
		text.Write(file.Bytes()[at:part.Copy.End])
	}
	return text.String()
}

// checkLoading objects to a change after which importing one of the changed files would fail.
func (q query) checkLoading(splices []provider.Splice, moves []provider.Move) (*provider.Objection, error) {
	after, err := q.preview(splices, moves)
	if err != nil {
		return nil, err
	}
	entries := map[string]string{}
	for _, splice := range splices {
		entries[splice.Path] = splice.Path
	}
	for _, move := range moves {
		entries[move.From] = move.To
	}
	was, now := newLoadGraph(q), newLoadGraph(after)
	for _, entry := range slices.Sorted(maps.Keys(entries)) {
		if path.Ext(entries[entry]) != ".py" {
			continue
		}
		if fault := now.faultFrom(entries[entry]); fault != "" && was.faultFrom(entry) == "" {
			return objection(provider.Conflicting, "importing "+entries[entry]+" would fail on a cycle: "+fault), nil
		}
	}
	return nil, q.Context().Err()
}

// A loadStep is something that a module does as it loads: it loads a file, and may take a name from it.
type loadStep struct {
	// at is the offset of the top-level code that does it.
	at         int
	file, name string
}

// A loadGraph holds the steps of the files that have been looked at.
type loadGraph struct {
	query
	steps map[string][]loadStep
}

func newLoadGraph(q query) *loadGraph { return &loadGraph{q, map[string][]loadStep{}} }

// packagesOf returns the __init__ files that load before a file, outermost first.
func (g *loadGraph) packagesOf(file string) (files []string) {
	for dir := path.Dir(modules.Place(file)); dir != "."; dir = path.Dir(dir) {
		if name := path.Join(dir, "__init__.py"); g.IsFile(name) {
			files = append(files, name)
		}
	}
	slices.Reverse(files)
	return files
}

func (g *loadGraph) importSteps(statement syntax.Node, at int) (steps []loadStep) {
	if isOnlyForTypes(statement) {
		return nil
	}
	for i, m := range g.loadsOf(statement) {
		if !g.isOwnModule(m) {
			continue
		}
		steps = append(steps, loadStep{at: at, file: m.Files[0]})
		if i > 0 || statement.Is("import_statement") || statement.Parent().Parent().Is("try_statement") {
			continue
		}
		for _, clause := range clausesOf(statement) {
			if name := importedName(clause).Text(); !g.finder.Submodule(m.Module, name).Exists() {
				steps = append(steps, loadStep{at, m.Files[0], name})
			}
		}
		if statement.ChildOfKind("wildcard_import").Exists() {
			steps = append(steps, loadStep{at, m.Files[0], "*"})
		}
	}
	return steps
}

func (g *loadGraph) stepsOf(file string) []loadStep {
	steps, known := g.steps[file]
	if !known {
		g.query = g.fork()
		root := g.Syntax(file)
		for statement := range root.Children() {
			if statement != mainGuardOf(root) {
				steps = append(steps, g.run(statement, -1, map[syntax.Node]bool{})...)
			}
		}
		g.steps[file] = steps
	}
	return steps
}

// run returns the steps of code that runs at once, and of the functions that it
// calls by their bare names. A negative at stands for each step's own offset.
func (g *loadGraph) run(code syntax.Node, at int, called map[syntax.Node]bool) (steps []loadStep) {
	postponed := postponesAnnotations(code.Root())
	enter := func(n syntax.Node) bool {
		return !isImport(n) && (n == code || n.FieldName() != "body" || !isFunction(n.Parent())) && (!n.Is("type") || !postponed) &&
			(n.FieldName() != "consequence" || !isTypeCheckingBlock(n.Parent()))
	}
	for n := range code.Walk(enter) {
		offset := at
		if at < 0 {
			offset = n.Start()
		}
		switch {
		case isImport(n):
			steps = append(steps, g.importSteps(n, offset)...)
		case isAttribute(n) && importBinding(firstName(n)).Exists() && !modules.IsStandard(g.origin(firstName(n))):
			if m, ok := g.moduleAt(n.Child(0)); ok && g.isOwnModule(m) && !g.finder.Submodule(m.Module, lastName(n)).Exists() {
				steps = append(steps, loadStep{offset, m.Files[0], lastName(n)})
			}
		case n.Is("identifier") && (isCallee(n) || n.Parent().Is("decorator")):
			for _, function := range g.functionsRunBy(n) {
				if !called[function] && len(called) < maxCalledAtLoad {
					called[function] = true
					steps = append(steps, g.run(function.Field("body"), offset, called)...)
				}
			}
		}
	}
	return steps
}

const maxCalledAtLoad = 50

func (g *loadGraph) functionsRunBy(callee syntax.Node) (functions []syntax.Node) {
	if clause := importBinding(callee); clause.Exists() && !g.specOf(clause).isOwn || !g.isOurs(callee) || len(scopeOf(scopeRead(callee)).Named(callee.Text(), lexical)) == 0 {
		return nil
	}
	for _, d := range g.meaningOfName(callee).decls {
		if d.Node.Is("function_definition") {
			functions = append(functions, d.Node)
		} else if d.Node.Is("class_definition") {
			functions = append(functions, xslices.Map(scopeOf(d.Node).Named("__init__", lexical), func(d *binder.Decl) syntax.Node { return d.Node })...)
		}
	}
	return functions
}

func postponesAnnotations(root syntax.Node) bool {
	return isStub(root) || slices.ContainsFunc(importsIn(root), func(statement syntax.Node) bool {
		return statement.Is("future_import_statement") && strings.Contains(statement.Text(), "annotations")
	})
}

// faultFrom says how importing a file first would fail, or returns "".
func (g *loadGraph) faultFrom(entry string) (fault string) {
	const loaded = -1
	progress := map[string]int{}
	var load func(file string)
	load = func(file string) {
		for _, name := range append(g.packagesOf(file), file) {
			if _, started := progress[name]; started || g.Context().Err() != nil {
				continue
			}
			progress[name] = 0
			for _, step := range g.stepsOf(name) {
				progress[name] = step.at
				if load(step.file); fault == "" && progress[step.file] != loaded && step.file != name && g.isYetToBind(step, progress[step.file]) {
					fault = fmt.Sprintf("%s needs %s from %s, which is still loading", name, step.name, step.file)
				}
			}
			progress[name] = loaded
		}
	}
	load(entry)
	return fault
}

func (g *loadGraph) isYetToBind(step loadStep, progress int) bool {
	root := g.Syntax(step.file)
	bindings := scopeOf(root).Named(step.name, lexical)
	if step.name == "*" {
		return slices.ContainsFunc(scopeOf(root).Decls, func(d *binder.Decl) bool { return d.From > progress })
	} else if len(bindings) == 0 {
		return step.name != "" && !g.starred(root, step.name, 0, progress).found() && g.starred(root, step.name, progress, root.End()).found()
	}
	return areAll(bindings, func(d *binder.Decl) bool { return d.From > progress && d.Traits&remote == 0 })
}

// leadsTo reports whether loading one file may load another.
func (g *loadGraph) leadsTo(from, to string) bool {
	seen := map[string]bool{from: true}
	for queue := []string{from}; len(queue) > 0; queue = queue[1:] {
		// The packages around both have started to load before either.
		next := slices.DeleteFunc(g.packagesOf(queue[0]), func(name string) bool { return slices.Contains(g.packagesOf(to), name) || name == to })
		for _, step := range g.stepsOf(queue[0]) {
			next = append(next, step.file)
		}
		for _, file := range next {
			if !seen[file] {
				seen[file], queue = true, append(queue, file)
			}
		}
	}
	return seen[to]
}
