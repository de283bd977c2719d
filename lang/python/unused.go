package python

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/lang/internal/syntax"
	"github.com/tenon-refactor/tenon/lang/internal/xslices"
	"github.com/tenon-refactor/tenon/lang/python/internal/modules"
	"github.com/tenon-refactor/tenon/provider"
)

// UnusedImports implements [provider.Importer].
func (a *analysis) UnusedImports(ctx context.Context, path string) (unused []provider.UnusedImport, err error) {
	q, root, err := a.open(ctx, path)
	for _, statement := range importsIn(root) {
		for _, clause := range clausesOf(statement) {
			name, part := boundName(clause), q.fork()
			if part.isUsed(clause) || part.isKeptOnPurpose(clause) || isBare(clause) && !part.wasInUse(clause) {
				continue
			}
			if takers := part.takersOf(clause); !slices.ContainsFunc(takers, func(t taker) bool { return t.sure }) {
				unused = append(unused, provider.UnusedImport{Span: name.Span(), Name: name.Text(), Reason: part.doubtOfUnused(clause, takers)})
			}
		}
	}
	return unused, err
}

// codeAt returns the identifier at an offset, looking into quoted annotations and type comments, or none.
func (q query) codeAt(root syntax.Node, offset int) syntax.Node {
	n := root.At(offset)
	for inner := q.codeIn(n); inner.Exists(); inner = q.codeIn(n) {
		n = inner.At(offset)
	}
	if n.Is("identifier") && n.Start() == offset {
		return n
	}
	return syntax.Node{}
}

// codeIn returns the expression that a comment or the text of a string holds, or none.
func (q query) codeIn(n syntax.Node) syntax.Node {
	switch {
	case n.Is("comment"):
		return commentType(n)
	case n.Is("string_content") && q.isTypePosition(n.Parent()):
		return quotedType(n.Parent())
	}
	return syntax.Node{}
}

// isVariableName is false for the identifiers that name an attribute, a keyword or what is imported.
func isVariableName(n syntax.Node) bool {
	parent := n.Parent()
	return n.Is("identifier") && expressionOf(n) == n && !isImport(statementOf(n)) &&
		(!parent.Is("keyword_argument", "keyword_pattern") || n.Previous().Exists()) && (!parent.Is("dotted_name") || !n.Previous().Exists())
}

// scopeRead is bindingScope, but for a class that may read the outer variable: limit = limit.
func scopeRead(name syntax.Node) syntax.Node {
	scope := bindingScope(name, name.Text())
	if scope.Is("class_definition") && declAt(name) == nil && (readsBeforeBinding(name, scope) || name.Enclosing("type").Exists()) {
		return bindingScopeFrom(name, name.Text(), false)
	}
	return scope
}

// variableUses returns the identifiers outside imports that mean a scope's variable.
func (q query) variableUses(scope syntax.Node, name string) (uses []syntax.Node) {
	for _, hit := range scope.File().Find(name) {
		if n := q.codeAt(scope.Root(), hit.Start); n.Text() == name && isVariableName(n) && scopeRead(n) == scope {
			uses = append(uses, n)
		}
	}
	return uses
}

func scopeOfImport(clause syntax.Node) syntax.Node {
	return bindingScope(clause, boundName(clause).Text())
}

func (q query) usesOfImport(clause syntax.Node) []syntax.Node {
	return q.variableUses(scopeOfImport(clause), boundName(clause).Text())
}

// isUsed is false for "import a.b" where every use of a goes through another import.
func (q query) isUsed(clause syntax.Node) bool {
	return slices.ContainsFunc(q.usesOfImport(clause), func(use syntax.Node) bool {
		return reaches(use, clause) || !reaches(use, importBinding(use))
	})
}

// isBare reports whether a clause is "import a", which may be there for what loading it does.
func isBare(clause syntax.Node) bool {
	return clause.Parent().Is("import_statement") && !clause.Is("aliased_import")
}

// wasInUse reports whether the file used an import until the change that is being
// planned, which shows that it was there for its name.
func (q query) wasInUse(clause syntax.Node) bool {
	base, _ := clause.File().Base()
	if base == nil {
		return false
	}
	for _, statement := range importsIn(q.SyntaxOf(base)) {
		for _, earlier := range clausesOf(statement) {
			if earlier.Text() == clause.Text() && slices.ContainsFunc(q.usesOfImport(earlier), func(use syntax.Node) bool { return reaches(use, earlier) }) {
				return true
			}
		}
	}
	return false
}

// reaches reports whether the use of a in a.b.c goes through the module that a clause loads.
func reaches(use, clause syntax.Node) bool {
	for isAttribute(use.Parent()) {
		use = use.Parent()
	}
	return !isBare(clause) || strings.HasPrefix(use.Text()+".", spell(clause)+".")
}

// isKeptOnPurpose reports whether an import is marked as wanted, or is a member of a class.
func (q query) isKeptOnPurpose(clause syntax.Node) bool {
	name, scope := boundName(clause).Text(), scopeOfImport(clause)
	return clause.Parent().Is("future_import_statement") || scope.Is("class_definition") || isDunder(name) ||
		clause.Is("aliased_import") && importedName(clause).Text() == name ||
		scope.Is("module") && slices.Contains(q.exportsOf(scope).names, name) ||
		silencesLinter(clause, clause.End()) || silencesLinter(clause, clause.Parent().Start()) || silencesLinter(clause, clause.Parent().End())
}

func silencesLinter(n syntax.Node, offset int) bool {
	s := sourceOf(n)
	_, comment, _ := strings.Cut(strings.ToLower(s.Text(provider.Span{Start: offset, End: s.LineEnd(offset)})), "#")
	_, codes, isNoqa := strings.Cut(comment, "noqa")
	return isNoqa && (!strings.HasPrefix(codes, ":") || strings.Contains(codes, "f401")) ||
		slices.ContainsFunc([]string{"unused-import", "unusedimport", "w0611", "nopycln", "side effect", "side-effect"}, func(mark string) bool { return strings.Contains(comment, mark) })
}

// doubtOfUnused says why an import that no code names may yet be needed.
func (q query) doubtOfUnused(clause syntax.Node, takers []taker) string {
	root, name, scope := clause.Root(), boundName(clause).Text(), scopeOfImport(clause)
	isOwn := slices.ContainsFunc(q.importedBy(clause).decls, func(d *binder.Decl) bool { return q.isOurs(d.Node) })
	switch {
	case root.HasError() || q.Exhausted():
		return "the file cannot be read in full"
	case len(takers) > 0:
		line, _ := takers[0].node.File().Position(takers[0].node.Start())
		return fmt.Sprintf("%s:%d may take it from here", takers[0].node.Path(), line)
	case enclosingScope(clause).Contains(clause.Enclosing("try_statement")) && strings.Contains(clause.Enclosing("try_statement").Text(), "except"):
		return "the import may be there to see whether it fails"
	case q.mayBeReadAsText(scope, name):
		return "a doctest, eval or a namespace's dictionary may use it"
	case q.loadsForEffect(clause):
		return "loading the module may register something"
	case !scope.Is("module"):
	case q.exportsOf(root).computed:
		return "__all__ is computed, and may hold it"
	case strings.Contains(root.Text(), "flake8: noqa") || strings.Contains(root.Text(), "ruff: noqa: F401"):
		return "the file tells linters to let unused imports pass"
	case isPackageFile(root.Path()) && !q.wasInUse(clause) && (isOwn || !modules.IsStandard(sourceName(clause.Parent())+".") && !clause.Parent().Is("import_statement")):
		return "a package offers what its __init__ imports"
	case q.isPickedUp(clause):
		return "a test runner or a framework may look for it here"
	}
	return ""
}

// mayBeReadAsText reports whether code that is not parsed may use a variable.
func (q query) mayBeReadAsText(scope syntax.Node, name string) bool {
	for _, word := range []string{"globals", "locals", "vars", "eval", "exec"} {
		for _, use := range namesIn(scope, word) {
			seesAll := len(argumentsOf(use.Parent())) == 0 || word[0] == 'e' && len(argumentsOf(use.Parent())) == 1
			if isCallee(use) && seesAll && (word != "locals" && word != "vars" || enclosingScope(use) == scope) && !keyOf(use.Parent()).Is("string") {
				return true
			}
		}
	}
	return strings.Contains(scope.Text(), "modules[__name__]") || slices.ContainsFunc(scope.File().Find(name), func(hit provider.Span) bool {
		text, line := scope.Root().At(hit.Start).Parent(), lineBefore(scope.File(), hit.Start)
		isCode := text.Enclosing("subscript").Exists() && stringBody(text) == hit && q.namespaceOf(text.Parent().Field("value")) != nil ||
			slices.Contains([]string{"eval", "exec"}, lastName(callOf(text).Field("function")))
		return text.Is("string") && (isCode || isDoctest(">>>\n"+line) && !strings.HasSuffix(line, "."))
	})
}

// isPickedUp reports whether something looks through a module for such a name.
func (q query) isPickedUp(clause syntax.Node) bool {
	file, name := clause.Path(), boundName(clause).Text()
	if path.Base(file) == "conftest.py" || isTestFile(file) || strings.HasPrefix(path.Base(file), "test") {
		m := q.throughAliases(q.importedBy(clause))
		isCollected := strings.HasPrefix(strings.ToLower(name), "test") && name != "TestCase" && name != "TestClient" || strings.HasPrefix(name, "pytest_")
		return isCollected || slices.ContainsFunc(m.decls, func(d *binder.Decl) bool {
			return q.isFixture(d.Node) || q.isOurs(d.Node) && d.Kind == provider.Struct && strings.Contains(d.Node.Text(), "def test")
		}) || m.foreign != "" && !modules.IsStandard(m.foreign) && (path.Base(file) == "conftest.py" || slices.ContainsFunc(namesIn(clause.Root(), name), isParameterName))
	}
	return strings.Contains(file, "settings") && name == strings.ToUpper(name) ||
		slices.Contains([]string{"wsgi", "asgi"}, modules.Name(file)) && strings.HasPrefix(name, "app") ||
		len(q.spellingsOf(q.finder.Absolute(modules.Place(file), q.finder.Top(modules.Place(file)))+":"+name)) > 0
}

// loadsForEffect reports whether a clause is what makes the file load a module that acts on others.
func (q query) loadsForEffect(clause syntax.Node) bool {
	statement := clause.Parent()
	if isOnlyForTypes(statement) || isStub(statement) {
		return false
	}
	m, isModule := q.findModule(statement, spell(importedName(clause))), true
	if statement.Is("import_from_statement") {
		if m, isModule = q.submoduleAt(clause); !isModule {
			m = q.importSource(statement)
		}
	}
	if !q.isOwnModule(m) {
		return false
	}
	if !isModule {
		for _, other := range importsIn(clause.Root()) {
			if sourceName(other) == sourceName(statement) && other.Parent() == statement.Parent() &&
				slices.ContainsFunc(clausesOf(other), func(c syntax.Node) bool { return len(q.usesOfImport(c)) > 0 }) {
				return false
			}
		}
	}
	anyEffect := isModule && !q.wasInUse(clause)
	return slices.ContainsFunc(slices.Collect(q.Syntax(m.Files[0]).Children()), func(s syntax.Node) bool {
		return q.actsOnImported(s) || anyEffect && (s.Child(0).Is("call") || definitionOf(s).Is("class_definition") && q.isBuiltByOthers(definitionOf(s)))
	})
}

// actsOnImported covers @app.route(...), registry.add(...) and TABLE[key] = ..., on what another module owns.
func (q query) actsOnImported(statement syntax.Node) bool {
	var subjects []syntax.Node
	for _, decorator := range decoratorsOf(definitionOf(statement)) {
		if q.treatmentBy(decorator) != transparent {
			subjects = append(subjects, decorator)
		}
	}
	if first := statement.Child(0); statement.Is("expression_statement") && (first.Is("call") || first.Field("left").Is("subscript", "attribute")) {
		subjects = append(subjects, first)
	}
	return slices.ContainsFunc(subjects, func(subject syntax.Node) bool {
		name := firstName(subject)
		bindings := scopeOf(name.Root()).Named(name.Text(), lexical)
		return len(bindings) > 0 && bindings[0].Kind == provider.Alias && !modules.IsStandard(q.origin(name))
	})
}

// A taker is a place in another file that gets a name through a module.
type taker struct {
	node syntax.Node
	sure bool
}

func (q query) takersOf(clause syntax.Node) []taker {
	if !scopeOfImport(clause).Is("module") {
		return nil
	}
	takers := q.takersFrom(clause.Root(), boundName(clause).Text())
	if _, isSubmodule := q.submoduleAt(clause); isSubmodule && slices.Contains(q.importSource(clause.Parent()).Files, clause.Path()) && !clause.Is("aliased_import") {
		// from package import module works without it.
		return slices.DeleteFunc(takers, func(t taker) bool { return isImport(statementOf(t.node)) })
	}
	return takers
}

// starImportersOf returns the star imports that load a module's names, at any remove.
func (q query) starImportersOf(root syntax.Node, name string) (stars []syntax.Node) {
	for queue := []syntax.Node{root}; len(queue) > 0 && q.Step(); queue = queue[1:] {
		if list := q.exportsOf(queue[0]); !slices.Contains(list.names, name) && (list.declared && !list.computed || name[0] == '_') {
			continue
		}
		for _, importer := range q.holding("import", func(_, after string) bool { return strings.HasPrefix(strings.TrimSpace(after), "*") }) {
			for _, star := range starImportsOf(importer) {
				if slices.Contains(q.importSource(star).Files, queue[0].Path()) && !slices.Contains(stars, star) {
					stars, queue = append(stars, star), append(queue, importer)
				}
			}
		}
	}
	return stars
}

// takersFrom finds "from m import name", m.name, "m.name" and uses after "from m import *".
func (q query) takersFrom(root syntax.Node, name string) (takers []taker) {
	starred := xslices.Map(q.starImportersOf(root, name), syntax.Node.Root)
	offering := append([]syntax.Node{root}, starred...)
	for _, file := range q.holdersOf(name) {
		mayImport := func(m syntax.Node) bool {
			return file == m.Path() || slices.Contains(q.holdersOf(modules.Name(m.Path())), file) ||
				isPackageFile(m.Path()) && strings.HasPrefix("./"+file, strings.TrimPrefix("./"+path.Dir(m.Path()), "./.")) // from . import name
		}
		if file == root.Path() || !slices.ContainsFunc(offering, mayImport) && !q.moduleEscapes(root) {
			continue
		}
		other := q.Syntax(file)
		for site := range q.Sites(other, name) {
			if t := q.fork().takerAt(site, offering); t.node.Exists() {
				takers = append(takers, t)
			}
		}
	}
	return takers
}

func (q query) takerAt(site binder.Site, offering []syntax.Node) taker {
	isOffering := func(typ *binder.Type) bool {
		return typ != nil && slices.ContainsFunc(typ.Alternatives(), func(t *binder.Type) bool {
			return t.Form == binder.Module && t.Decl != nil && slices.Contains(offering, t.Decl.Node)
		})
	}
	root, text := site.Node.Root(), site.Node.Parent()
	n := q.codeAt(root, site.Span.Start)
	var takes, sure bool
	switch clause := clauseAround(n); {
	case site.Node.InError():
		takes = true
	case clause.Parent().Is("import_from_statement") && importedName(clause).Contains(n):
		files := q.importSource(clause.Parent()).Files
		sure = slices.ContainsFunc(offering, func(m syntax.Node) bool { return slices.Contains(files, m.Path()) })
	case isVariableName(n):
		sure = slices.Contains(offering, root) && scopeRead(n) == root
	case n.Parent().Is("dotted_name") && n.Previous().Exists() && !isImport(statementOf(n)):
		sure = isOffering(q.typeOfDotted(n.Previous()))
	case expressionOf(n) != n:
		receiver := q.typeOf(n.Parent().Child(0))
		sure = isOffering(receiver)
		takes = !sure && hasUnknown(receiver) && q.moduleEscapes(offering[0])
	case n.Exists() || !text.Is("string"):
	case isReflectiveArgument(text):
		takes = isOffering(q.receiverOf(positional(callOf(text), 0)))
	case stringBody(text) == site.Span:
		sure = slices.Contains(offering, root) && slices.Contains(q.exportsOf(root).names, site.Name)
	default:
		before := sourceOf(root).Text(provider.Span{Start: stringBody(text).Start, End: site.Span.Start})
		takes = isPath(before) && isOffering(q.typeOfPathText(text, strings.TrimRight(before, ".:"))) ||
			strings.HasSuffix(before, "}.") && strings.Contains(callOf(text).Field("function").Text(), "patch")
	}
	if !takes && !sure {
		return taker{}
	}
	return taker{site.Node, sure}
}
