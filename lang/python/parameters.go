package python

import (
	"slices"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/lang/internal/syntax"
	"github.com/tenon-refactor/tenon/provider"
)

// A passing is how a parameter gets its argument.
type passing uint8

const (
	byPositionOrKeyword passing = iota
	byPosition
	byKeyword
	restPositional // *args
	restKeywords   // **kwargs
)

// A parameter is one entry of a signature.
type parameter struct {
	name, node syntax.Node
	passing    passing
}

func (p parameter) collects() bool { return p.passing == restPositional || p.passing == restKeywords }

func (p parameter) takesKeyword() bool {
	return p.passing == byPositionOrKeyword || p.passing == byKeyword
}

func (p parameter) takesPosition() bool {
	return p.passing == byPositionOrKeyword || p.passing == byPosition
}

func (p parameter) annotation() syntax.Node { return p.node.Field("type") }

func (p parameter) fallback() syntax.Node { return p.node.Field("value") }

var parameterNotes syntax.Note[[]parameter]

func parametersOf(function syntax.Node) []parameter {
	return parameterNotes.Of(function, func() (parameters []parameter) {
		mode := byPositionOrKeyword
		for node := range function.Field("parameters").Children() {
			p := parameter{name: firstName(node), node: node, passing: mode}
			switch {
			case node.Is("positional_separator"):
				for i := range parameters {
					parameters[i].passing = byPosition
				}
				continue
			case node.Is("keyword_separator"):
				mode = byKeyword
				continue
			case p.name.Parent().Is("list_splat_pattern"):
				p.passing, mode = restPositional, byKeyword
			case p.name.Parent().Is("dictionary_splat_pattern"):
				p.passing = restKeywords
			}
			parameters = append(parameters, p)
		}
		return slices.Clip(parameters)
	})
}

func isParameterName(n syntax.Node) bool {
	for n.Is("identifier", "list_splat_pattern", "dictionary_splat_pattern") && !n.Previous().Exists() &&
		n.Parent().Is("list_splat_pattern", "dictionary_splat_pattern") {
		n = n.Parent()
	}
	parent := n.Parent()
	return n.Is("identifier", "list_splat_pattern", "dictionary_splat_pattern") && (parent.Is("parameters", "lambda_parameters") ||
		parent.Is("typed_parameter", "default_parameter", "typed_default_parameter") && parent.Child(0) == n)
}

// parameterOf returns the entry that declares d, and its position.
func parameterOf(d *binder.Decl) (parameter, int) {
	if d.Kind == provider.Parameter {
		for i, p := range parametersOf(d.Scope) {
			if p.name == d.Ident {
				return p, i
			}
		}
	}
	return parameter{passing: byPosition}, -1
}

// keywordParameter returns the parameter of a function that a keyword names, or nil.
func keywordParameter(function syntax.Node, name string) *binder.Decl {
	for _, d := range scopeOf(function).Named(name, lexical) {
		if p, _ := parameterOf(d); p.takesKeyword() {
			return d
		}
	}
	return nil
}

// restKeywordsOf returns the name of a function's **kwargs, or none.
func restKeywordsOf(function syntax.Node) syntax.Node {
	if parameters := parametersOf(function); len(parameters) > 0 && parameters[len(parameters)-1].passing == restKeywords {
		return parameters[len(parameters)-1].name
	}
	return syntax.Node{}
}

// classOfMethod returns the class whose body defines a function, or none.
func classOfMethod(function syntax.Node) syntax.Node {
	if scope := enclosingScope(function); function.Is("function_definition") && scope.Is("class_definition") {
		return scope
	}
	return syntax.Node{}
}

// takesClass reports whether a method's first parameter is the class.
func takesClass(method syntax.Node) bool {
	name := method.Field("name").Text()
	return name == "__new__" || name == "__init_subclass__" || name == "__class_getitem__" || hasDecorator(method, "classmethod")
}

// hasReceiver reports whether a function's first parameter is self or cls.
func hasReceiver(function syntax.Node) bool {
	return classOfMethod(function).Exists() && !hasDecorator(function, "staticmethod")
}

// A match pairs the arguments of a call with the parameters of a function.
type match struct {
	// values holds the arguments of each parameter.
	values [][]syntax.Node
	// open is set where * or ** may fill further parameters.
	open bool
	// fits is false where the call would raise a TypeError.
	fits bool
}

// matchArguments leaves the first skip parameters to the receiver.
func matchArguments(parameters []parameter, skip int, arguments []syntax.Node) match {
	m := match{values: make([][]syntax.Node, len(parameters)), fits: true}
	next := skip
	for _, argument := range arguments {
		var i int
		switch {
		case isStarred(argument):
			m.open = true
			continue
		case argument.Is("keyword_argument"):
			name := argument.Field("name").Text()
			i = slices.IndexFunc(parameters, func(p parameter) bool {
				return p.takesKeyword() && p.name.Text() == name || p.passing == restKeywords
			})
			argument = argument.Field("value")
		case m.open:
			continue
		case next < len(parameters) && parameters[next].takesPosition():
			i = next
			next++
		default:
			i = slices.IndexFunc(parameters, func(p parameter) bool { return p.passing == restPositional })
		}
		if i < 0 {
			m.fits = false
		} else {
			m.values[i] = append(m.values[i], argument)
		}
	}
	for i, p := range parameters {
		if i >= skip && len(m.values[i]) == 0 && !m.open && !p.collects() && !p.fallback().Exists() {
			m.fits = false
		}
	}
	return m
}
