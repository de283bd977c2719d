package python

import (
	"path"
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/lang/internal/syntax"
	"github.com/tenon-refactor/tenon/lang/internal/xslices"
	"github.com/tenon-refactor/tenon/provider"
)

// pytest fills the parameters of tests and fixtures by name, so a fixture and
// the parameters that ask for it are one family.

func (q query) isFixture(function syntax.Node) bool { return q.fixtureDecorator(function).Exists() }

func (q query) fixtureDecorator(function syntax.Node) syntax.Node {
	for _, decorator := range decoratorsOf(function) {
		if callee := calleeOrSelf(decorator); strings.HasSuffix(lastName(callee), "fixture") && strings.Contains(q.origin(callee), "pytest") {
			return decorator
		}
	}
	return syntax.Node{}
}

func isTestFile(file string) bool {
	name := strings.TrimSuffix(path.Base(file), ".py")
	return strings.HasPrefix(name, "test_") || strings.HasSuffix(name, "_test")
}

func isTest(function syntax.Node) bool {
	return function.Is("function_definition") && strings.HasPrefix(function.Field("name").Text(), "test") &&
		!isFunction(enclosingScope(function)) && (isTestFile(function.Path()) || importsTestRunner(function.Root()))
}

func importsTestRunner(root syntax.Node) bool {
	return strings.Contains(root.Text(), "import pytest") || strings.Contains(root.Text(), "TestCase")
}

// isInjected reports whether pytest supplies a parameter.
func (q query) isInjected(d *binder.Decl) bool {
	function := d.Scope
	p, position := parameterOf(d)
	if !p.takesKeyword() || p.fallback().Exists() || !isTest(function) && !q.isFixture(function) {
		return false
	}
	if class := classOfMethod(function); class.Exists() {
		if slices.ContainsFunc(q.classOf(declOf(class)).ancestors, func(a *binder.Type) bool {
			return a.Decl != nil && a.Decl.Name == "TestCase" || strings.Contains(a.Text, "TestCase")
		}) {
			return false
		}
		position--
	}
	for _, decorator := range slices.Concat(decoratorsOf(function), decoratorsOf(classOfMethod(function))) {
		// mock.patch fills the first parameters by position, unless it is given the new value.
		switch origin := q.origin(calleeOrSelf(decorator)); {
		case keywordValue(decorator.Field("arguments"), "new").Exists():
		case strings.HasSuffix(origin, "mock.patch") && !positional(decorator, 1).Exists(),
			strings.HasSuffix(origin, "mock.patch.object") && !positional(decorator, 2).Exists():
			position--
		case strings.HasPrefix(origin, "hypothesis.given"):
			return false
		}
	}
	return position >= 0
}

// parametrizedBy returns the parametrize call that gives a test's parameter its values, or none.
func parametrizedBy(function syntax.Node, name string) syntax.Node {
	for _, decorator := range slices.Concat(decoratorsOf(function), decoratorsOf(classOfMethod(function))) {
		if lastName(decorator.Field("function")) != "parametrize" {
			continue
		}
		names := decorator.Field("arguments").Child(0)
		if slices.ContainsFunc(wordsIn(names), func(word provider.Span) bool {
			return names.Text()[word.Start-names.Start():word.End-names.Start()] == name
		}) {
			return decorator
		}
	}
	return syntax.Node{}
}

func isDirectlyParametrized(function syntax.Node, name string) bool {
	call := parametrizedBy(function, name)
	indirect := keywordValue(call.Field("arguments"), "indirect")
	return call.Exists() && indirect.Text() != "True" && len(leavesIn(indirect, name)) == 0
}

// fixturesFor returns the fixtures that may fill a parameter.
func (q query) fixturesFor(d *binder.Decl) []*binder.Decl {
	if !q.isInjected(d) || isDirectlyParametrized(d.Scope, d.Name) {
		return nil
	}
	return q.visibleFixtures(d.Scope, d.Name)
}

// fixtureMeaning returns what a parameter must keep its name for.
func (q query) fixtureMeaning(d *binder.Decl) meaning {
	if !q.isInjected(d) {
		return meaning{}
	}
	// A test's own values also replace a fixture that other fixtures ask for.
	fixtures := q.visibleFixtures(d.Scope, d.Name)
	if len(fixtures) == 0 && !parametrizedBy(d.Scope, d.Name).Exists() {
		return meaning{foreign: "the pytest fixture " + d.Name}
	}
	return meaning{decls: fixtures}
}

// definingDecorated keeps the files in which a function of a name may be a fixture.
var definingDecorated = filterOfSyntax(
	func(before, _ string) bool { return strings.HasSuffix(before, "def ") },
	func(root syntax.Node, name string) bool {
		return slices.ContainsFunc(namesIn(root, name), func(ident syntax.Node) bool { return len(decoratorsOf(ident.Parent())) > 0 })
	})

// visibleFixtures looks in a function's class, its module and each conftest.py
// above it. Failing those, any fixture of the name may come from a plugin or a
// conftest.py further down.
func (q query) visibleFixtures(function syntax.Node, name string) []*binder.Decl {
	if found := q.fixturesAround(function, name); len(found) > 0 {
		return found
	}
	var found []*binder.Decl
	for _, root := range q.SyntaxOfAll(q.selected(name, definingDecorated)) {
		isPlugin := !isTestFile(root.Path()) && path.Base(root.Path()) != "conftest.py"
		for _, ident := range namesIn(root, name) {
			if definition := ident.Parent(); definition != function && q.isFixture(definition) && (isPlugin || q.isFixture(function) || classOfMethod(function).Exists() && root == function.Root()) {
				found = append(found, declOf(definition))
			}
		}
	}
	return found
}

func (q query) fixturesAround(function syntax.Node, name string) []*binder.Decl {
	fixtures := func(decls []*binder.Decl) []*binder.Decl {
		return slices.DeleteFunc(slices.Clone(decls), func(d *binder.Decl) bool { return d.Node == function || !q.isFixture(d.Node) })
	}
	for class := function.Enclosing("class_definition"); class.Exists(); class = class.Enclosing("class_definition") {
		if found := fixtures(q.findIn(q.lineage(q.selfOf(declOf(class))), name).Decls()); len(found) > 0 {
			return found
		}
	}
	if found := fixtures(q.global(function.Root(), name).decls); len(found) > 0 {
		return found
	}
	for dir := path.Dir(function.Path()); ; dir = path.Dir(dir) {
		if root := q.Syntax(path.Join(dir, "conftest.py")); root.Exists() {
			if found := fixtures(q.global(root, name).decls); len(found) > 0 {
				return found
			}
		}
		if dir == path.Dir(dir) {
			return nil
		}
	}
}

func (q query) overriddenFixtures(fixture *binder.Decl) []*binder.Decl {
	return q.fixturesAround(fixture.Node, fixture.Name)
}

func (q query) fixtureValue(fixture *binder.Decl) *binder.Type {
	result := q.returnType(fixture.Node)
	switch isAsync := fixture.Node.HasToken("async"); {
	case len(ownNodes(fixture.Node, "yield")) > 0:
		return q.elementOf(result, isAsync)
	case isAsync:
		return q.awaited(result)
	}
	return plain(result)
}

// resolveTestArgument binds a name in parametrize("a, b", ...) or usefixtures("a").
func (q query) resolveTestArgument(site binder.Site, call syntax.Node) binder.Use {
	tested := call.Parent().Parent().Field("definition")
	if !call.Parent().Is("decorator") {
		return doubtIf(site, "pytest reads the string as the name of a parameter or fixture", func(d *binder.Decl) bool {
			return q.isFixture(d.Node) || d.Kind == provider.Parameter && isTest(d.Scope)
		})
	}
	functions := []syntax.Node{tested}
	if tested.Is("class_definition") {
		functions = xslices.Map(scopeOf(tested).Decls, func(d *binder.Decl) syntax.Node { return d.Node })
	}
	decls := q.visibleFixtures(tested.Field("body"), site.Name)
	for _, function := range functions {
		if isTest(function) && lastName(call.Field("function")) == "parametrize" {
			if d := keywordParameter(function, site.Name); d != nil {
				decls = append(decls, d)
			}
		}
	}
	if len(decls) == 0 {
		return doubtIf(site, "pytest reads the string as the name of a parameter", func(d *binder.Decl) bool {
			return d.Kind == provider.Parameter && q.isInjected(d)
		})
	}
	return site.Binds(provider.Read, decls...)
}
