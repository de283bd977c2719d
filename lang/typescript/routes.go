package typescript

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/tenon-refactor/tenon/provider"
)

var _ provider.Router = (*analysis)(nil)

var (
	mayRegister = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\.(?:(?:get|post|put|patch|delete|head|options|all)\s*(?:<|\(\s*(?:/[/*]|["'` + "`" + `]/))|route\s*[(<])`)
	})
	serverWord = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)express|fastify|router|\bapp\b|\bserver\b`) })
	clientWord = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)axios|supertest|superagent|request\b|client|\b(?:https?|got|ky|msw|nock|cy)\b|\$`)
	})
)

// Routes implements [provider.Router], for Express and Fastify.
func (a *analysis) Routes(ctx context.Context, path string) (routes []provider.Route, err error) {
	file, err := a.resolver(ctx).Read(path)
	if err != nil || !mayRegister().Match(file.Bytes()) {
		return nil, err
	}
	r, root, err := a.open(ctx, path)
	for n := range root.Walk(nil) {
		if n.Is("call_expression") && callee(n).Is("member_expression") {
			routes = append(routes, r.fork().routesAt(n)...)
		}
	}
	slices.SortStableFunc(routes, func(a, b provider.Route) int { return a.End - b.End })
	return routes, err
}

// A registration is a call that adds a route, in any of its forms:
//
//	app.get("/users", list)
//	app.route("/users").get(list)
//	app.route({method: "GET", url: "/users", handler: list})
type registration struct {
	methods       []string
	path, handler node
}

func registrationOf(call node) (g registration) {
	args, name := arguments(call), calleeName(call)
	switch {
	case len(args) == 0 || !call.Is("call_expression") || !callee(call).Is("member_expression"):
		return g
	case name == "route" && args[0].Is("object"):
		g = registration{path: cmp.Or(optionOf(args[0], "url"), optionOf(args[0], "path")), handler: optionOf(args[0], "handler")}
		for n := range optionOf(args[0], "method").Walk(nil) {
			if method, quoted := stringValue(n); quoted {
				g.methods = append(g.methods, strings.ToUpper(method))
			}
		}
		return g
	case !slices.Contains([]string{"get", "post", "put", "patch", "delete", "head", "options", "all"}, name):
		return g
	}
	g = registration{methods: []string{strings.Replace(strings.ToUpper(name), "ALL", "ANY", 1)}, handler: args[len(args)-1]}
	if _, quoted := stringValue(args[0]); quoted && len(args) > 1 {
		g.path = args[0]
	}
	for inner := receiverOf(call); isCall(inner) && !g.path.Exists(); inner = receiverOf(inner) {
		if calleeName(inner) == "route" {
			g.path = inner.Field("arguments").Child(0)
		}
	}
	if g.handler.Is("object") {
		g.handler = optionOf(g.handler, "handler")
	}
	return g
}

func receiverOf(call node) node { return bare(callee(call).Field("object")) }

// optionOf returns the value of a member of an object literal.
func optionOf(object node, name string) node {
	if decls := members.Of(object).Named(name, instanceSpace); object.Is("object") && len(decls) > 0 {
		return cmp.Or(decls[0].Node.Field("value"), decls[0].Node)
	}
	return node{}
}

func (r *resolver) routesAt(call node) (routes []provider.Route) {
	g := registrationOf(call)
	if text, _ := stringValue(g.path); !strings.HasPrefix(text, "/") || !g.handler.Exists() {
		return nil
	}
	server := receiverOf(call)
	for isCall(server) && (registrationOf(server).methods != nil || slices.Contains([]string{"route", "use", "register"}, calleeName(server))) {
		server = receiverOf(server)
	}
	handlers := r.declsOfValue(g.handler)
	if !r.serves(server, g.handler, handlers) {
		return nil
	}
	route := provider.Route{Location: call.Location(), Prefix: r.prefixOf(server, 0), Literal: provider.Span{Start: g.path.Start() + 1, End: g.path.End() - 1}}
	if isCall(receiverOf(call)) {
		route.Start = callee(call).Field("property").Start()
	}
	for _, d := range handlers {
		route.Handlers = append(route.Handlers, d.ID())
	}
	for _, route.Method = range g.methods {
		routes = append(routes, route)
	}
	return routes
}

// declsOfValue returns the repository's declarations that a name or an access means.
func (r *resolver) declsOfValue(value node) (decls []*decl) {
	value = uncast(value)
	if object, key := accessed(value); key.Exists() {
		decls = r.find(r.typeOf(object), key.Text()).Decls()
	} else if isName(value) {
		decls = r.lookup(value, value.Text(), valueSpace).decls
	}
	found := r.original(r.follow(decls, valueSpace), valueSpace)
	return slices.DeleteFunc(slices.Clone(found.decls), func(d *decl) bool { return !d.Ident.Exists() || !r.Listed(d.Node.Path()) })
}

// serves tells a server's get from a client's, or a map's.
func (r *resolver) serves(server, handler node, handlers []*decl) bool {
	origin := server.Text()
	for _, d := range r.declsOfValue(server) {
		origin += " " + annotation(d.Node, "type").Text() + " " + callee(uncast(d.Node.Field("value"))).Text()
	}
	if b, ok := bindingNamed(server.Root(), server.Text()); ok {
		origin += " " + b.specifier
	}
	if clientWord().MatchString(origin) {
		return false
	}
	return serverWord().MatchString(origin) || isFunction(handler) || slices.ContainsFunc(handlers, func(d *decl) bool { return isFunction(definitionOf(d)) })
}

const maxMounts = 8

// prefixOf returns the path under which a router or a plugin is mounted, if that is just one.
func (r *resolver) prefixOf(server node, depth int) string {
	decls := r.declsOfValue(server)
	if len(decls) == 0 || depth > maxMounts {
		return ""
	}
	mounted := decls[0].Node
	if decls[0].Kind == provider.Parameter {
		mounted = enclosingFunction(decls[0].Ident)
	}
	var prefixes []string
	for _, root := range r.mayMount(mounted.Root()) {
		for _, word := range []string{"use", "register"} {
			for key := range occurrences(root, word) {
				call := key.Parent().Parent()
				if args := arguments(call); isCall(call) && callee(call) == key.Parent() && slices.ContainsFunc(args, func(arg node) bool { return r.isValueOf(arg, mounted) }) {
					own, _ := stringValue(cmp.Or(optionOf(args[len(args)-1], "prefix"), args[0]))
					prefixes = append(prefixes, r.prefixOf(receiverOf(call), depth+1)+strings.TrimSuffix(own, "/"))
				}
			}
		}
	}
	if prefixes = slices.Compact(prefixes); len(prefixes) != 1 {
		return ""
	}
	return prefixes[0]
}

func (r *resolver) mayMount(root node) []node {
	roots := []node{root}
	for _, l := range r.loadersOf(root.Path()) {
		if !slices.Contains(roots, l.at.Root()) {
			roots = append(roots, l.at.Root())
		}
	}
	return roots
}

// isValueOf reports whether an argument is a function, or the variable that a declarator declares.
func (r *resolver) isValueOf(arg, definition node) bool {
	if arg == definition {
		return true
	}
	values := []node{arg}
	if b, ok := bindingNamed(arg.Root(), arg.Text()); ok && (b.name == wholeRequired || b.name == "default") {
		values = r.mainValues(arg, b.specifier)
	} else if specifier, _, ok := importedSpecifier(arg); ok {
		values = r.mainValues(arg, specifier)
	}
	return slices.ContainsFunc(values, func(value node) bool {
		return value == definition || slices.ContainsFunc(r.declsOfValue(value), func(d *decl) bool { return d.Node == definition || definitionOf(d) == definition })
	})
}

// mainValues returns what a module exports as its default, or as a whole.
func (r *resolver) mainValues(at node, specifier string) (values []node) {
	for _, module := range r.moduleNamed(at, specifier).decls {
		table := exportsOf(module.Node)
		values = append(values, table.wholes...)
		for _, d := range table.byName["default"] {
			values = append(values, cmp.Or(d.Node.Field("value"), d.Node.Field("declaration"), d.Node.Field("name")))
		}
	}
	return values
}

// removeRoutes deletes registrations: whole statements, or links of a chain that has others.
func (r *resolver) removeRoutes(routes []provider.Route) (splices []provider.Splice) {
	goes := func(call node) bool {
		return !slices.ContainsFunc(registrationOf(call).methods, func(method string) bool {
			return !slices.ContainsFunc(routes, func(route provider.Route) bool {
				return route.Path == call.Path() && route.End == call.End() && route.Method == method
			})
		})
	}
	for _, route := range routes {
		call := r.Syntax(route.Path).At(route.End - 1).Enclosing("call_expression")
		if !goes(call) {
			methods := optionOf(arguments(call)[0], "method")
			splices = append(splices, listOf(methods).Without(slices.Index(registrationOf(call).methods, route.Method))...)
			continue
		}
		statement := call.Enclosing("expression_statement")
		whole := statement.Contains(call) && holdsOwnLines(statement) && statement.Child(0).Start() == call.Start()
		for link := statement.Child(0); isCall(link); link = receiverOf(link) {
			whole = whole && goes(link) && (registrationOf(link).methods != nil || calleeName(link) == "route")
		}
		if whole {
			splices = append(splices, deleteUnits([]node{statement})...)
		} else {
			splices = append(splices, provider.Splice{Location: sourceOf(call).At(callee(call).Field("object").End(), call.End())})
		}
	}
	return splices
}
