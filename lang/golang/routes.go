package golang

import (
	"context"
	"go/ast"
	"go/token"
	"slices"
	"strconv"
	"strings"

	"github.com/tenon-refactor/tenon/lang/golang/internal/skeleton"
	"github.com/tenon-refactor/tenon/lang/internal/xslices"
	"github.com/tenon-refactor/tenon/provider"
)

var _ provider.Router = (*analysis)(nil)

var (
	routers     = []string{"http", "gin", "chi"}
	httpMethods = []string{"GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS", "CONNECT", "TRACE"}
	registrars  = []string{"Handle", "HandleFunc", "Method", "MethodFunc", "Any"}
)

// maxMounts bounds the groups and mounts that a prefix is followed through.
const maxMounts = 12

func (a *analysis) Routes(ctx context.Context, path string) (routes []provider.Route, err error) {
	file, err := a.snapshot.Read(path)
	if err != nil {
		return nil, err
	}
	// A router may be a field, with no import in the file that uses it.
	h := headerOf(file)
	if !h.holds(`/`) || !slices.ContainsFunc(slices.Concat(registrars, httpMethods, []string{"Get", "Post", "Put", "Patch", "Delete", "Head", "Options"}), func(word string) bool { return h.holds("." + word + "(") }) {
		return nil, nil
	}
	src := a.parse(h)
	for node := range ast.Preorder(src.syntax) {
		if call, ok := node.(*ast.CallExpr); ok {
			if route, ok := a.routeOf(src, call); ok {
				routes = append(routes, route)
			}
		}
	}
	return routes, ctx.Err()
}

func stringOf(expr ast.Expr) (string, bool) {
	literal, ok := expr.(*ast.BasicLit)
	if !ok || literal.Kind != token.STRING {
		return "", false
	}
	text, err := strconv.Unquote(literal.Value)
	return text, err == nil
}

// valueOf returns what a constant is declared as, or else the expression itself.
func (a *analysis) valueOf(src *source, expr ast.Expr) ast.Expr {
	if n := src.nameOf(skeleton.BaseName(expr)); n != nil {
		if m, _ := a.bySyntax(n); len(m.declarations) == 1 && m.declarations[0].kind == provider.Constant {
			if spec, ok := m.declarations[0].extent.(*ast.ValueSpec); ok && len(spec.Values) == 1 {
				return spec.Values[0]
			}
		}
	}
	return expr
}

// routeOf reads one of:
//
//	mux.HandleFunc("GET /users/{id}", show)
//	router.GET("/users/:id", auth, show)
//	router.Method(http.MethodGet, "/users/{id}", show)
func (a *analysis) routeOf(src *source, call *ast.CallExpr) (route provider.Route, ok bool) {
	selector, ok := call.Fun.(*ast.SelectorExpr)
	if !ok || len(call.Args) < 2 {
		return route, false
	}
	arguments, word := call.Args, selector.Sel.Name
	switch route.Method = strings.ToUpper(word); {
	case slices.Contains(httpMethods, route.Method):
	case !slices.Contains(registrars, word):
		return route, false
	case len(arguments) > 2 && methodOfArgument(arguments[0]) != "":
		route.Method, arguments = methodOfArgument(arguments[0]), arguments[1:]
	default:
		route.Method = "ANY"
	}
	literal := a.valueOf(src, arguments[0])
	pattern, ok := stringOf(literal)
	// Only gin takes a path with no slash, and its methods are in capitals.
	ok = ok && (strings.Contains(pattern, "/") || word == route.Method || word == "Any")
	if !ok || !src.covers(literal) || !a.isRouterMethod(src.nameOf(selector.Sel), len(call.Args)) {
		return route, false
	}
	route.Location, route.Prefix = src.locate(call), a.prefixOf(src, selector.X, 0)
	route.Literal = provider.Span{Start: src.span(literal).Start + 1, End: src.span(literal).End - 1}
	if method, _, hasMethod := strings.Cut(pattern, " "); hasMethod && route.Method == "ANY" {
		route.Method = method
	}
	if strings.HasPrefix(word, "Handle") { // a method and a host come before the path
		route.Literal.Start += max(strings.IndexByte(src.text().Text(route.Literal), '/'), 0)
	}
	for _, handler := range a.handlersOf(src, arguments[len(arguments)-1]) {
		route.Handlers = append(route.Handlers, handler.id())
	}
	return route, true
}

func methodOfArgument(expr ast.Expr) string {
	word, _ := stringOf(expr)
	if ident := skeleton.BaseName(expr); ident != nil {
		word = strings.TrimPrefix(ident.Name, "Method")
	}
	if word = strings.ToUpper(word); slices.Contains(httpMethods, word) {
		return word
	}
	return ""
}

// isRouterMethod tells a registration from a request, and from any other call of that name.
func (a *analysis) isRouterMethod(n *name, arguments int) bool {
	if n == nil {
		return false
	}
	isHandle := strings.HasPrefix(n.Name, "Handle")
	if spec, isQualified := a.qualifier(n); isQualified {
		return spec.path == "net/http" && isHandle
	}
	for _, object := range a.bodyOf(n.chunk, n.src.build).uses[n.Ident].objects {
		return object.Pkg() != nil && slices.Contains(routers, object.Pkg().Name()) && (isHandle || object.Pkg().Name() != "http")
	}
	return slices.ContainsFunc(a.importsOf(n.src.header), func(spec imported) bool {
		pkg := conventionalName(spec.path)
		return spec.Dir == "" && (pkg == "gin" && (isHandle || n.Name == "Any" || n.Name == strings.ToUpper(n.Name)) || pkg == "chi" && arguments <= 3 || pkg == "http" && isHandle)
	})
}

// handlersOf returns the functions behind an argument, through wrappers such as http.HandlerFunc(show).
func (a *analysis) handlersOf(src *source, expr ast.Expr) []*name {
	if call, ok := expr.(*ast.CallExpr); ok {
		for _, argument := range slices.Backward(call.Args) {
			if inner := a.handlersOf(src, argument); inner != nil {
				return inner
			}
		}
		expr = call.Fun
	}
	n := src.nameOf(skeleton.BaseName(expr))
	if n == nil {
		return nil
	}
	m, _ := a.resolve(n, a.interestOf(nil))
	return xslices.Filter(m.declarations, func(d *name) bool {
		return a.owns(d.src.header) && (d.kind == provider.Function || d.kind == provider.Method)
	})
}

// prefixOf returns the path that a router serves under, as far as it is spelled.
func (a *analysis) prefixOf(src *source, router ast.Expr, depth int) string {
	if depth > maxMounts {
		return ""
	}
	switch router := ast.Unparen(router).(type) {
	case *ast.CallExpr:
		if selector, ok := router.Fun.(*ast.SelectorExpr); ok {
			prefix := a.prefixOf(src, selector.X, depth+1)
			if len(router.Args) > 0 && slices.Contains([]string{"Group", "Route", "Mount"}, selector.Sel.Name) {
				if own, _ := stringOf(a.valueOf(src, router.Args[0])); strings.Trim(own, "/") != "" {
					prefix += "/" + strings.Trim(own, "/")
				}
			}
			return prefix
		}
	case *ast.Ident, *ast.SelectorExpr:
		if n := src.nameOf(skeleton.BaseName(router)); n != nil && n.local != nil {
			return a.prefixOfVariable(n.local, depth+1)
		} else if n != nil {
			return a.prefixOfStored(n, depth+1)
		}
	}
	return ""
}

// prefixOfStored follows a field or a package's variable that is set in one place.
func (a *analysis) prefixOfStored(n *name, depth int) (prefix string) {
	stored, _ := a.resolve(n, a.interestOf(nil))
	if len(stored.declarations) != 1 {
		return ""
	}
	declared := stored.declarations[0]
	if spec, ok := declared.extent.(*ast.ValueSpec); ok && len(spec.Values) == 1 {
		return a.prefixOf(declared.src, spec.Values[0], depth)
	}
	writes := xslices.Filter(a.usesOf(declared), func(use *name) bool { return use.role == provider.Write && !use.src.isTest })
	if len(writes) != 1 {
		return ""
	}
	for node := range ast.Preorder(writes[0].node) {
		if pair, ok := node.(*ast.KeyValueExpr); ok && pair.Key == writes[0].Ident {
			return a.prefixOf(writes[0].src, pair.Value, depth)
		} else if s, ok := node.(*ast.AssignStmt); ok && skeleton.BaseName(s.Lhs[0]) == writes[0].Ident {
			return a.prefixOf(writes[0].src, s.Rhs[0], depth)
		}
	}
	return ""
}

func (a *analysis) prefixOfVariable(variable *name, depth int) string {
	src := variable.src
	if variable.kind == provider.Parameter {
		return a.prefixOfParameter(variable, depth)
	}
	var values []ast.Expr
	switch extent := variable.extent.(type) {
	case *ast.AssignStmt:
		values = extent.Rhs
	case *ast.ValueSpec:
		values = extent.Values
	}
	if len(values) == 1 {
		if prefix := a.prefixOf(src, values[0], depth); prefix != "" {
			return prefix
		}
	}
	// A router of its own may be mounted, here or by the function's caller.
	uses := xslices.Filter(variable.walked().names, func(n *name) bool { return n.local == variable })
	if contains(variable.node, func(s *ast.ReturnStmt) bool {
		return len(s.Results) == 1 && slices.Contains(uses, src.nameOf(skeleton.BaseName(s.Results[0])))
	}) {
		uses = append(uses, a.usesOfFunction(variable.chunk)...)
	}
	for _, use := range uses {
		if prefix := a.mountOf(use, depth); prefix != "" {
			return prefix
		}
	}
	return ""
}

// mountOf returns the path in r.Mount("/admin", use) or http.StripPrefix("/admin", use).
func (a *analysis) mountOf(use *name, depth int) (prefix string) {
	contains(use.node, func(call *ast.CallExpr) bool {
		callee := skeleton.BaseName(call.Fun)
		if callee == nil || len(call.Args) != 2 {
			return false
		}
		mounted := call.Args[1]
		if inner, ok := mounted.(*ast.CallExpr); ok {
			mounted = inner.Fun
		}
		if skeleton.BaseName(mounted) == use.Ident && callee.Name == "StripPrefix" {
			prefix, _ = stringOf(a.valueOf(use.src, call.Args[0]))
		} else if skeleton.BaseName(mounted) == use.Ident && (callee.Name == "Mount" || callee.Name == "Route") {
			prefix = a.prefixOf(use.src, call, depth)
		}
		return prefix != ""
	})
	return prefix
}

// prefixOfParameter follows r.Route("/a", func(r chi.Router) {}), and a function's only call.
func (a *analysis) prefixOfParameter(variable *name, depth int) (prefix string) {
	isOwn := func(p parameter) bool { return p.ident == variable.Ident }
	if contains(variable.node, func(call *ast.CallExpr) bool {
		for _, argument := range call.Args {
			if literal, ok := argument.(*ast.FuncLit); ok && slices.ContainsFunc(parametersOf(literal.Type), isOwn) {
				prefix = a.prefixOf(variable.src, call, depth)
				return true
			}
		}
		return false
	}) {
		return prefix
	}
	function, ok := variable.node.(*ast.FuncDecl)
	uses := xslices.Filter(a.usesOfFunction(variable.chunk), func(n *name) bool { return !n.src.isTest })
	if !ok || len(uses) != 1 {
		return ""
	}
	position := slices.IndexFunc(parametersOf(function.Type), isOwn)
	if call := callOf(uses[0]); call != nil && position >= 0 && position < len(call.Args) {
		return a.prefixOf(uses[0].src, call.Args[position], depth)
	}
	return a.mountOf(uses[0], depth)
}

func (a *analysis) usesOfFunction(c *chunk) []*name {
	function, ok := c.node.(*ast.FuncDecl)
	if !ok || c.src.nameOf(function.Name) == nil {
		return nil
	}
	return a.usesOf(c.src.nameOf(function.Name))
}

func (a *analysis) usesOf(declared *name) []*name {
	about := a.interestOf([]provider.SymbolID{declared.id()})
	return xslices.Filter(a.namesakes(declared), func(n *name) bool {
		m, _ := a.resolve(n, about)
		return n.kind == "" && slices.Contains(m.declarations, declared)
	})
}

// removeRoute deletes the statement that registers a route, or its link in a chain of them.
func (p *patcher) removeRoute(ctx context.Context, route provider.Route) {
	src, err := p.open(ctx, route.Path)
	if err != nil {
		p.object(provider.Blocked, nil, "%v", err)
		return
	}
	isRoute := func(call *ast.CallExpr) bool { return src.span(call) == route.Span }
	isOther := func(call *ast.CallExpr) bool {
		_, registers := p.routeOf(src, call)
		return registers && !isRoute(call)
	}
	for node := range ast.Preorder(src.syntax) {
		statement, ok := node.(*ast.ExprStmt)
		if !ok || src.span(statement).Start != route.Start {
			continue
		}
		contains(statement, func(call *ast.CallExpr) bool {
			selector, ok := call.Fun.(*ast.SelectorExpr)
			if !ok || !isRoute(call) {
				return false
			}
			if call == statement.X && !contains(selector.X, isOther) {
				p.remove(src, src.commented(statement))
			} else {
				link := provider.Span{Start: src.offset(selector.X.End()), End: route.End}
				p.replace(provider.Location{Path: src.path, Span: link}, "")
				p.dropped = append(p.dropped, fragment{src, link})
			}
			return true
		})
		return
	}
	p.object(provider.Blocked, nil, "the route is registered inside a larger expression")
}
