package python

import (
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/lang/internal/syntax"
	"github.com/tenon-refactor/tenon/lang/python/internal/modules"
	"github.com/tenon-refactor/tenon/provider"
)

// An effect is what a decorator does with a function.
type effect uint8

const (
	// replaces is the cautious answer: the name now means something else.
	replaces effect = iota
	// wraps passes the arguments on, but may return something else.
	wraps
	// keeps gives back the function or a faithful wrapper, and may call it from elsewhere.
	keeps
	// marks only labels the function.
	marks
)

// decorated returns what a function's name means once its decorators have run.
func (q query) decorated(function *binder.Type) *binder.Type {
	typ := function
	for _, decorator := range slices.Backward(decoratorsOf(function.Node)) {
		switch q.effectOf(decorator) {
		case keeps, marks:
			continue
		case wraps:
			typ = &binder.Type{Form: wrappedForm, Args: []*binder.Type{typ}}
			continue
		}
		typ = plain(q.call(q.typeOf(decorator), []argument{{typ: typ}}))
		if slices.ContainsFunc(typ.Alternatives(), func(t *binder.Type) bool { return isUnknown(t) || t.Form == binder.Foreign }) || typ.Form == binder.Never {
			return binder.UnknownType("the decorator %.40s may replace %s", decorator.Text(), function.Decl.Name)
		}
	}
	return typ
}

func (q query) effectOf(decorator syntax.Node) effect {
	callee := calleeOrSelf(decorator)
	origin := q.origin(callee)
	switch name := lastName(callee); {
	case name == "register" || name == "singledispatch" || name == "singledispatchmethod" || name == "patch" || name == "fixture":
		if origin != "" || name == "register" && q.meaningOfName(callee).decls == nil {
			return keeps
		}
	case isProperty(decorator.Parent().Parent().Field("definition")) && (origin != "" || isAttribute(callee)):
		return marks
	}
	if modules.IsStandard(origin) || strings.HasPrefix(origin, "pytest.") || strings.HasPrefix(origin, "mock.") {
		if strings.Contains(origin, "mock.") || strings.HasPrefix(origin, "pytest.") {
			return keeps
		}
		return marks
	}
	result := replaces
	for i, function := range q.decoratorFunctions(decorator) {
		if each := q.effectOfFunction(function); i == 0 || each < result {
			result = each
		}
	}
	return result
}

// decoratorFunctions returns the definitions that are handed the decorated function.
func (q query) decoratorFunctions(decorator syntax.Node) (functions []*binder.Type) {
	for _, typ := range q.typeOf(decorator).Alternatives() {
		if typ.Form != binder.Function {
			return nil
		}
		functions = append(functions, typ)
	}
	return functions
}

func (q query) effectOfFunction(decorator *binder.Type) effect {
	if !decorator.Node.Exists() {
		// Callable[[F], F], or Callable[[Callable[P, R]], Callable[P, R]]
		if len(decorator.Args) == 2 && (decorator.Args[0].Equal(decorator.Args[1]) || isUnknown(decorator.Args[0]) && isUnknown(decorator.Args[1])) {
			return keeps
		}
		return replaces
	}
	parameters := parametersOf(decorator.Node)
	if decorator.Text == isBound && len(parameters) > 0 {
		parameters = parameters[1:]
	}
	if len(parameters) == 0 {
		return replaces
	}
	given, returns := parameters[0], ownNodes(decorator.Node, "return_statement")
	if annotation := given.annotation().Text(); annotation != "" && annotation == decorator.Node.Field("return_type").Text() &&
		(!strings.Contains(annotation, "[") || len(q.typeVariablesIn(given.annotation())) > 1) && lastName(given.annotation()) != "Callable" {
		return keeps
	}
	result := replaces
	for i, statement := range returns {
		if each := q.effectOfReturn(statement.Child(0), given.name.Text()); i == 0 || each < result {
			result = each
		}
	}
	return result
}

// effectOfReturn judges one value that a decorator returns, given the name of its parameter.
func (q query) effectOfReturn(value syntax.Node, original string) effect {
	switch name := lastName(value.Field("function")); {
	case name == "cast":
		return q.effectOfReturn(positional(value, 1), original)
	case name == "update_wrapper", lastName(value.Field("function").Field("function")) == "wraps":
		return q.effectOfReturn(positional(value, 0), original)
	case value.Text() == original:
		return keeps
	case !value.Is("identifier"):
		return replaces
	}
	wrappers := q.lookup(value).decls
	if len(wrappers) == 0 || slices.ContainsFunc(wrappers, func(d *binder.Decl) bool { return d.Kind != provider.Function }) {
		return replaces
	}
	result := keeps
	for _, wrapper := range wrappers {
		result = min(result, q.effectOfWrapper(wrapper.Node, original))
	}
	return result
}

func (q query) effectOfWrapper(wrapper syntax.Node, original string) effect {
	rest := restKeywordsOf(wrapper)
	callsOriginal := func(n syntax.Node) bool {
		if n.Is("await") {
			n = n.Child(0)
		}
		return n.Is("call") && n.Field("function").Text() == original
	}
	calls := slices.DeleteFunc(ownNodes(wrapper, "call"), func(n syntax.Node) bool { return !callsOriginal(n) })
	if !rest.Exists() || len(calls) == 0 || len(parametersOf(wrapper)) > 3 || !q.onlyForwards(rest) ||
		len(parametersOf(wrapper)) == 3 && parametersOf(wrapper)[0].name.Text() != "self" {
		return replaces
	}
	for _, statement := range ownNodes(wrapper, "return_statement") {
		value := statement.Child(0)
		if value.Is("identifier") {
			if bindings := q.lookup(value).decls; len(bindings) == 1 {
				value = bindings[0].Node.Field("right")
			}
		}
		if !callsOriginal(value) {
			return wraps
		}
	}
	return keeps
}

// onlyForwards reports whether a function never picks anything out of its **kwargs.
func (q query) onlyForwards(rest syntax.Node) bool {
	return !slices.ContainsFunc(namesIn(enclosingScope(rest).Field("body"), rest.Text()), func(use syntax.Node) bool {
		return use.Parent().Is("subscript") || slices.Contains([]string{"get", "pop", "setdefault"}, lastName(use.Parent()))
	})
}
