package python

import (
	"bytes"
	"context"
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/lang/internal/syntax"
	"github.com/tenon-refactor/tenon/lang/internal/xslices"
	"github.com/tenon-refactor/tenon/provider"
)

var _ provider.Router = (*analysis)(nil)

// The methods by which Flask and FastAPI register a route. All but the last two give a decorator.
var (
	verbs       = []string{"get", "post", "put", "patch", "delete", "head", "options", "trace"}
	registrars  = append([]string{"route", "api_route", "websocket", "add_url_rule", "add_api_route"}, verbs...)
	webPackages = []string{"flask", "fastapi", "quart", "starlette"}
)

// Routes implements [provider.Router].
func (a *analysis) Routes(ctx context.Context, path string) (routes []provider.Route, err error) {
	file, err := a.NewTask(ctx).Read(path)
	if err != nil || !slices.ContainsFunc(registrars, func(word string) bool { return mayRegister(file, word) }) {
		return nil, err
	}
	q, root, err := a.open(ctx, path)
	for _, word := range registrars {
		for _, name := range namesIn(root, word) {
			if callee := expressionOf(name); isCallee(callee) {
				routes = append(routes, q.fork().locatedRoutes(callee.Parent())...)
			}
		}
	}
	slices.SortStableFunc(routes, func(a, b provider.Route) int { return a.Start - b.Start })
	return routes, err
}

func mayRegister(file *provider.File, word string) bool {
	return slices.ContainsFunc(file.Find(word), func(hit provider.Span) bool {
		before := strings.TrimSpace(lineBefore(file, hit.Start))
		return strings.HasSuffix(before, ".") && (before[0] == '@' || !slices.Contains(verbs, word) || bytes.Contains(file.Bytes()[hit.End:min(hit.End+lineWindow, len(file.Bytes()))], []byte(")(")))
	})
}

// argumentOf returns what a call passes at a position, or under one of the names.
func argumentOf(call syntax.Node, position int, names ...string) syntax.Node {
	for _, name := range names {
		if value := keywordValue(call.Field("arguments"), name); value.Exists() {
			return value
		}
	}
	return positional(call, position)
}

// routesAt returns a route for each method that a call registers, without prefix or handlers.
func (q query) routesAt(call syntax.Node) (routes []provider.Route) {
	callee, literal := call.Field("function"), argumentOf(call, 0, "rule", "path")
	word := lastName(callee)
	text, isLiteral := stringValue(literal)
	if !isAttribute(callee) || !slices.Contains(registrars, word) || !isLiteral || text != "" && text[0] != '/' ||
		!handlerOf(call).Exists() || !q.mayBeRouter(callee.Child(0)) {
		return nil
	}
	methods := []string{"GET"}
	if list := keywordValue(call.Field("arguments"), "methods"); list.Exists() {
		methods = xslices.Map(listedStrings(list), func(n syntax.Node) string { return strings.ToUpper(n.ChildOfKind("string_content").Text()) })
	} else if slices.Contains(verbs, word) {
		methods[0] = strings.ToUpper(word)
	}
	if len(methods) == 0 || word == "websocket" || handlerOf(call).Is("call") && len(methods) == 1 && !keywordValue(call.Field("arguments"), "methods").Exists() {
		methods = []string{"ANY"}
	}
	for _, method := range methods {
		routes = append(routes, provider.Route{Location: registrationOf(call).Location(), Method: method, Literal: stringBody(literal)})
	}
	return routes
}

// registrationOf returns the decorator or the whole call that a registering call is part of.
func registrationOf(call syntax.Node) syntax.Node {
	if call.Parent().Is("decorator") || isCallee(call) {
		return call.Parent()
	}
	return call
}

// handlerOf returns the definition or the expression that serves a route.
func handlerOf(call syntax.Node) syntax.Node {
	switch word := lastName(call.Field("function")); {
	case word == "add_url_rule":
		return argumentOf(call, 2, "view_func")
	case word == "add_api_route":
		return argumentOf(call, 1, "endpoint")
	case isCallee(call):
		return positional(call.Parent(), 0) // app.get("/")(handler)
	case call.Parent().Is("decorator"):
		return call.Parent().Parent().Field("definition")
	}
	return syntax.Node{}
}

// mayBeRouter rules out what is known to come from another library.
func (q query) mayBeRouter(receiver syntax.Node) bool {
	origin := q.origin(receiver)
	if maker := q.makerOf(receiver); maker.Exists() {
		origin = q.origin(maker.Field("function"))
	}
	library, _, _ := strings.Cut(origin, ".")
	return origin == "" || slices.Contains(webPackages, library)
}

// makerOf returns the call whose result a variable holds, or none.
func (q query) makerOf(variable syntax.Node) syntax.Node {
	for _, d := range q.meaningOfName(variable).decls {
		if d.Node.Field("right").Is("call") {
			return d.Node.Field("right")
		}
	}
	return syntax.Node{}
}

func (q query) locatedRoutes(call syntax.Node) (routes []provider.Route) {
	found := q.routesAt(call)
	if found == nil {
		return nil
	}
	handler := handlerOf(call)
	if lastName(handler.Field("function")) == "as_view" {
		handler = handler.Field("function").Child(0)
	}
	handlers := q.meaningOfName(handler).decls
	if handler.Is("function_definition", "class_definition") {
		handlers = []*binder.Decl{declOf(handler)}
	} else if function := q.typeOf(handler); function.Form == binder.Function && function.Decl != nil {
		handlers = []*binder.Decl{function.Decl}
	}
	handlers = slices.DeleteFunc(slices.Clone(symbolsOf(handlers)), func(d *binder.Decl) bool { return !q.isOurs(d.Node) })
	for _, prefix := range q.prefixesOf(call.Field("function").Child(0), 0) {
		for _, route := range found {
			route.Prefix, route.Handlers = prefix, xslices.Map(handlers, (*binder.Decl).ID)
			routes = append(routes, route)
		}
	}
	return routes
}

const maxMountDepth = 8

// prefixesOf returns what comes before the paths of a blueprint or router, once for each place that mounts it.
func (q query) prefixesOf(router syntax.Node, depth int) (prefixes []string) {
	maker := q.makerOf(router)
	own, _ := q.constantText(argumentOf(maker, len(argumentsOf(maker)), "url_prefix", "prefix"))
	if variable := declAt(maker.Parent().Field("left")); variable != nil && depth < maxMountDepth {
		for _, use := range q.usesOf(variable).sure {
			mount := callOf(use)
			given, isGiven := q.constantText(argumentOf(mount, len(argumentsOf(mount)), "url_prefix", "prefix"))
			switch word := lastName(mount.Field("function")); {
			case word == "mount":
				given, _ = q.constantText(argumentOf(mount, 0, "path"))
				given += own
			case word == "include_router", word == "register_blueprint" && !isGiven:
				given += own // Flask's url_prefix, when given, replaces the blueprint's own
			case word != "register_blueprint":
				continue
			}
			for _, outer := range q.prefixesOf(mount.Field("function").Child(0), depth+1) {
				if prefix := strings.TrimSuffix(outer, "/") + given; !slices.Contains(prefixes, prefix) {
					prefixes = append(prefixes, prefix)
				}
			}
		}
	}
	if prefixes == nil {
		return []string{own}
	}
	return prefixes
}

// constantText returns the text of a string, or of the one string that a variable is assigned.
func (q query) constantText(n syntax.Node) (string, bool) {
	if decls := q.meaningOfName(n).decls; len(decls) == 1 {
		n = decls[0].Node.Field("right")
	}
	return stringValue(n)
}

// removeRoutes adds the splices for decorators and methods, and returns the statements that go.
func (q query) removeRoutes(patch *provider.Patch, routes []provider.Route) (statements []syntax.Node) {
	going := map[syntax.Node][]string{}
	var calls []syntax.Node
	for _, route := range routes {
		call := q.Syntax(route.Path).At(route.Literal.End).Enclosing("call")
		if going[call] == nil {
			calls = append(calls, call)
		}
		going[call] = append(going[call], route.Method)
	}
	goes := func(call syntax.Node) bool {
		return going[call] != nil && areAll(q.routesAt(call), func(r provider.Route) bool { return slices.Contains(going[call], r.Method) })
	}
	for _, call := range calls {
		registration, handler := registrationOf(call), handlerOf(call)
		servesOthers := slices.ContainsFunc(decoratorsOf(handler), func(other syntax.Node) bool { return !goes(other) && q.routesAt(other) != nil })
		switch {
		case !goes(call):
			list := keywordValue(call.Field("arguments"), "methods")
			patch.Splices = append(patch.Splices, withoutEntries(list, slices.DeleteFunc(listedStrings(list), func(n syntax.Node) bool {
				return !slices.Contains(going[call], strings.ToUpper(n.ChildOfKind("string_content").Text()))
			}))...)
			continue
		case !registration.Is("decorator") && !registration.Parent().Is("expression_statement"):
			patch.Objection = objection(provider.Unsupported, "the registration is part of a larger expression", call)
		case !registration.Is("decorator"):
			statements = append(statements, registration.Parent())
		case isLocal(declOf(handler)) && len(q.usesOf(declOf(handler)).sure) == 0 && !servesOthers:
			statements = append(statements, statementOf(handler)) // in an application factory, it is as good as inline
		default:
			patch.Splices = append(patch.Splices, sourceOf(call).Delete(provider.Span{Start: registration.Start(), End: call.End()}))
		}
		if !servesOthers {
			patch.Hazards = append(patch.Hazards, q.endpointHazards(call)...)
		}
	}
	return statements
}

// endpointHazards lists the places that build a route's address from its name.
func (q query) endpointHazards(call syntax.Node) (hazards []provider.Hazard) {
	handler := handlerOf(call)
	name := handler.Field("name").Text() + lastName(handler)
	for _, given := range []syntax.Node{argumentOf(call, 1, "endpoint", "name"), positional(handler, 0)} {
		if text, ok := stringValue(given); ok {
			name = text
		}
	}
	paths, _ := q.Search(q.Context(), name, func(path string) bool { return language{}.Owns(path) || mayNameDeclarations(path) }) // it fails only when cancelled
	for _, path := range paths {
		for _, hit := range q.hitsIn(path, name, func(before, _ string) bool {
			return strings.Contains(before, "url_for(") || strings.Contains(before, "url_path_for(")
		}) {
			if at := (provider.Location{Path: path, Span: hit}); name != "" && (path != handler.Path() || !handler.Span().Contains(hit)) {
				hazards = append(hazards, provider.Hazard{Location: at, Doubt: provider.Reflection, Reason: "this builds the address of the route from its name"})
			}
		}
	}
	return hazards
}
