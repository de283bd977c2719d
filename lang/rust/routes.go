package rust

import (
	"context"
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/provider"
)

// httpMethod returns the method that axum and actix name by a word, or "".
func httpMethod(word string) string {
	switch word = strings.TrimSuffix(word, "_service"); word {
	case "get", "post", "put", "patch", "delete", "head", "options", "trace", "connect", "any":
		return strings.ToUpper(word)
	}
	return ""
}

// Routes implements [provider.Router], for axum and actix-web.
func (a *analysis) Routes(ctx context.Context, path string) (routes []provider.Route, err error) {
	r := a.resolver(ctx)
	file := r.read(path)
	if file == nil || !slices.ContainsFunc([]string{"route", "resource(", "(\"/", "actix"}, func(word string) bool { return strings.Contains(textOf(file), word) }) {
		return nil, nil
	}
	for n := range r.SyntaxOf(file).Walk(func(n node) bool { return !isTokenTree(n) }) {
		switch n.Kind() {
		case "attribute":
			routes = append(routes, r.fresh().attributeRoutes(n)...)
		case "call_expression":
			routes = append(routes, r.fresh().callRoutes(n)...)
		}
	}
	return routes, ctx.Err()
}

// A link is one call of a chain: receiver.name(arguments), or a first one by path.
type link struct {
	call, receiver node
	name           string
	arguments      []node
}

func linkAt(call node) link {
	if !call.Is("call_expression") {
		return link{}
	}
	l, function := link{call: call, arguments: operands(call.Field("arguments"))}, lastSegment(call.Field("function"))
	if function.Is("field_expression") {
		l.receiver, function = function.Field("value"), function.Field("field")
	}
	l.name = nameOf(function)
	return l
}

func (l link) argument(i int) node {
	if i >= len(l.arguments) {
		return node{}
	}
	return l.arguments[i]
}

// span covers the link without its receiver.
func (l link) span() provider.Span {
	if !l.receiver.Exists() {
		return l.call.Span()
	}
	dot := l.receiver.NextPart()
	for isComment(dot) {
		dot = dot.NextPart()
	}
	return provider.Span{Start: dot.Start(), End: l.call.End()}
}

// chainOf returns the links that end in a call, from the first.
func chainOf(call node) (chain []link) {
	for l := linkAt(call); l.call.Exists(); l = linkAt(l.receiver) {
		chain = append(chain, l)
	}
	slices.Reverse(chain)
	return chain
}

func literalSpan(literal node) provider.Span {
	start := literal.Start() + strings.IndexByte(literal.Text(), '"') + 1
	return provider.Span{Start: start, End: start + len(stringValue(literal))}
}

// attributeRoutes reads #[get("/path")] and #[route("/path", method = "GET")].
func (r resolver) attributeRoutes(attribute node) (routes []provider.Route) {
	name, literal, handler := lastSegment(attribute.Child(0)).Text(), attribute.Field("arguments").Child(0), declOf(annotated(attribute))
	methods := []string{httpMethod(name)}
	if !isString(literal) || handler == nil || handler.Kind != provider.Function || methods[0] == "" && name != "route" {
		return nil
	}
	for option := range attribute.Field("arguments").Children() {
		if option.Text() == "method" {
			methods = append(methods, strings.ToUpper(stringValue(option.Next())))
		}
	}
	prefix := r.prefixThrough(handler, 0)
	for _, method := range slices.DeleteFunc(methods, func(method string) bool { return method == "" }) {
		routes = append(routes, provider.Route{
			Location: attribute.Parent().Location(), Method: method, Prefix: prefix, Literal: literalSpan(literal), Handlers: []provider.SymbolID{handler.ID()},
		})
	}
	return routes
}

// callRoutes reads .route("/path", get(a).post(b)), .route("/path", web::get().to(a)),
// and the .route(web::get().to(a)) and .to(a) of a web::resource("/path").
func (r resolver) callRoutes(call node) (routes []provider.Route) {
	l := linkAt(call)
	if !l.receiver.Exists() || l.name != "route" && l.name != "to" && httpMethod(l.name) == "" {
		return nil
	}
	literal, served := l.argument(0), l.argument(1)
	add := func(at link, method string, handler node) {
		route := provider.Route{Location: region{Path: call.Path(), Span: at.span()}, Method: method, Prefix: r.prefixAt(call, 0), Literal: literalSpan(literal)}
		if name := lastSegment(handler); name.Is("identifier") {
			for _, d := range r.unalias(r.valueAt(name), values).decls {
				if r.isOurs(d) && !isLexical(d) && surface(d) != nil {
					route.Handlers = append(route.Handlers, surface(d).ID())
				}
			}
		}
		routes = append(routes, route)
	}
	if first := chainOf(call)[0]; first.name == "resource" && isString(first.argument(0)) && len(l.arguments) == 1 {
		if literal, served = first.argument(0), l.argument(0); l.name != "route" {
			add(l, strings.Replace(strings.ToUpper(l.name), "TO", "ANY", 1), served)
			return routes
		}
	} else if l.name != "route" || !isString(literal) {
		return nil
	}
	chain := chainOf(served)
	verbs := slices.DeleteFunc(slices.Clone(chain), func(l link) bool { return httpMethod(l.name) == "" })
	if to := slices.IndexFunc(chain, func(l link) bool { return l.name == "to" }); to >= 0 {
		method := "ANY"
		if len(verbs) > 0 {
			method = httpMethod(verbs[0].name)
		}
		add(l, method, chain[to].argument(0))
		return routes
	}
	for _, verb := range verbs {
		at := verb
		if len(verbs) == 1 {
			at = l
		}
		add(at, httpMethod(verb.name), verb.argument(0))
	}
	return routes
}

// prefixAt follows a router outwards, through nest and scope, a variable, or the function that builds it.
func (r resolver) prefixAt(n node, depth int) (prefix string) {
	const maxDepth = 6
	for ; n.Exists() && depth < maxDepth; n = n.Parent() {
		switch outer := linkAt(n.Parent().Parent()); {
		case n.Is("call_expression") && !n.Parent().Is("field_expression") && chainOf(n)[0].name == "scope":
			prefix = stringValue(chainOf(n)[0].argument(0)) + prefix
		case n.Is("let_declaration") && declAt(n.Field("pattern")) != nil:
			if mounted := r.prefixThrough(declAt(n.Field("pattern")), depth); mounted != "" {
				return mounted + prefix
			}
		case n.Is("function_item") && declOf(n) != nil:
			return r.prefixThrough(declOf(n), depth) + prefix
		case strings.HasPrefix(outer.name, "nest") && outer.argument(1) == n:
			prefix = strings.TrimSuffix(stringValue(outer.argument(0)), "/") + prefix
		}
	}
	return prefix
}

// prefixThrough returns the prefix under which a router or a handler is used, if all its uses agree.
func (r resolver) prefixThrough(d *decl, depth int) string {
	var prefixes []string
	for _, token := range r.tokensMeaning(d) {
		if !useOf(token).Exists() && !commentAround(token).Exists() && !hasAttribute(token.Enclosing("function_item"), "test") {
			prefixes = append(prefixes, r.prefixAt(token, depth+1))
		}
	}
	if len(slices.Compact(prefixes)) != 1 {
		return ""
	}
	return prefixes[0]
}

// removeRoute takes a route out of its chain, and with it what would be left empty.
func (r resolver) removeRoute(route provider.Route, all []provider.Route) (splices []provider.Splice) {
	root := r.open(route.Path)
	if attribute := root.At(route.Start).Parent(); attribute.Is("attribute_item") {
		for _, token := range r.tokensMeaning(declOf(annotated(attribute.Child(0)))) {
			if l := linkAt(wholePath(token).Parent().Parent()); l.name == "service" {
				splices = append(splices, removeLink(l))
			}
		}
		return append(splices, sourceOf(root).Delete(route.Span))
	}
	l := linkAt(root.At(route.End - 1).Parent().Parent())
	whole := l.call
	for whole.Parent().Is("field_expression") && callOf(whole.Parent()).Exists() {
		whole = callOf(whole.Parent())
	}
	chain, holder := chainOf(whole), linkAt(whole.Parent().Parent())
	stays := slices.ContainsFunc(chain, func(other link) bool {
		return (httpMethod(other.name) != "" || other.name == "route" || other.name == "to") &&
			!slices.ContainsFunc(all, func(going provider.Route) bool { return going.Path == route.Path && going.Span == other.span() })
	})
	switch {
	case !stays && (holder.name == "route" || holder.name == "service" && chain[0].name == "resource"):
		return []provider.Splice{removeLink(holder)}
	case l.receiver.Exists():
		return []provider.Splice{removeLink(l)}
	}
	// get(a).post(b) starts with post, which may not be imported.
	path := ""
	if function := l.call.Field("function"); function.Is("scoped_identifier") {
		path = function.Field("path").Text() + "::"
	} else if !r.lexical(function, chain[1].name, values).exists() {
		path = "axum::routing::"
	}
	return []provider.Splice{provider.Replace(sourceOf(root).At(l.call.Start(), chain[1].span().Start+1), path)}
}

func removeLink(l link) provider.Splice {
	source, span := sourceOf(l.call), l.span()
	if statement := l.call.Parent(); statement.Is("expression_statement") && l.receiver.Is("identifier") {
		return deletion(statement) // config.service(...);
	}
	if _, whole := source.Lines(span); whole {
		return source.Delete(span)
	}
	if strings.TrimSpace(source.Text(provider.Span{Start: l.receiver.End(), End: span.Start})) == "" {
		span.Start = l.receiver.End()
	}
	return provider.Replace(source.At(span.Start, span.End), "")
}
