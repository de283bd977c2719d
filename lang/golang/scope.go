package golang

import (
	"cmp"
	"go/ast"
	"go/token"
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/golang/internal/skeleton"
	"github.com/tenon-refactor/tenon/provider"
)

// A form says which rule gives an identifier its meaning.
type form uint8

const (
	lexical  form = iota // by the scopes around it
	selected             // x.name
	keyed                // T{name: 1}, where T may be a struct or a map
	member               // the declaration of a field or a method
)

// A name is one identifier, and what its chunk alone says of it.
type name struct {
	*ast.Ident
	*chunk
	form form
	role provider.Role
	// local is the declaration in the chunk that the name means or, for a
	// declaration, the first one of that name in its scope.
	local *name
	// base is the x of x.name, or the T of T{name: 1}, if that is an identifier.
	base *ast.Ident
	// holder is the struct or interface that a member or an embedded type is in.
	holder ast.Expr
	// owner is the type at the top of the package that a member or an embedded
	// type belongs to, or that is defined as this type.
	owner string

	// The rest is for declarations.
	kind      provider.Kind
	extent    ast.Node
	container string
	// hidesResult is set if a bare return cannot see a result for this name.
	hidesResult bool
}

func (n *name) id() provider.SymbolID {
	return provider.SymbolID{Path: n.src.path, Offset: n.src.offset(n.Pos())}
}

func (n *name) location() provider.Location { return n.src.locate(n) }

// isTop reports whether n declares a name in the scope of its package.
func (n *name) isTop() bool {
	return n.kind != "" && n.form == lexical && n.local == nil && n.kind != provider.Alias
}

func (n *name) isEmbedded() bool { return n.holder != nil && n.form != member }

// isField reports whether n names a field, as an embedded type does too.
func (n *name) isField() bool {
	_, inStruct := n.holder.(*ast.StructType)
	return inStruct
}

// isAbstract reports whether n declares a method of an interface.
func (n *name) isAbstract() bool { return n.kind == provider.Method && n.holder != nil }

// walked is the identifiers of a chunk, in order, and its strings.
type walked struct {
	names   []*name
	strings []stringLiteral
}

type stringLiteral struct {
	*ast.BasicLit
	// callee names the function that it is an argument of.
	callee string
	isTag  bool
}

// A walker binds the names of a chunk to its local declarations.
type walker struct {
	walked
	chunk *chunk
	// visible holds the declarations in scope; those of the innermost block start at block.
	visible   []*name
	block     int
	container string
	function  *function
}

type function struct{ results, labels, jumps []*name }

func walk(c *chunk) *walked {
	w := &walker{chunk: c}
	switch node := c.node.(type) {
	case *ast.FuncDecl:
		w.funcDecl(node)
	case *ast.ImportSpec:
		if node.Name != nil && node.Name.Name != "." {
			w.symbol(node.Name, provider.Alias, node)
		}
	case ast.Spec:
		w.spec(node, c.keyword, w.symbol)
	}
	w.names = slices.DeleteFunc(w.names, func(n *name) bool { return n.Name == "_" })
	slices.SortFunc(w.names, func(a, b *name) int { return cmp.Compare(a.Pos(), b.Pos()) })
	return &w.walked
}

func (w *walker) add(ident *ast.Ident, form form, role provider.Role) *name {
	n := &name{Ident: ident, chunk: w.chunk, form: form, role: role}
	w.names = append(w.names, n)
	return n
}

func (w *walker) use(ident *ast.Ident, role provider.Role) *name {
	n := w.add(ident, lexical, role)
	n.local = find(w.visible, ident.Name)
	return n
}

func find(declarations []*name, word string) *name {
	for _, n := range slices.Backward(declarations) {
		if n.Name == word {
			return n
		}
	}
	return nil
}

// symbol records a declaration that enters no local scope.
func (w *walker) symbol(ident *ast.Ident, kind provider.Kind, extent ast.Node) *name {
	n := w.add(ident, lexical, provider.Declaration)
	n.kind, n.extent, n.container = kind, extent, w.container
	return n
}

func (w *walker) declare(ident *ast.Ident, kind provider.Kind, extent ast.Node) *name {
	n := w.symbol(ident, kind, extent)
	if n.local = find(w.visible[w.block:], ident.Name); n.local == nil {
		n.local = n
		w.visible = append(w.visible, n)
	}
	return n
}

// enter opens a block, and returns the function that closes it.
func (w *walker) enter() func() {
	outer, size := w.block, len(w.visible)
	w.block = size
	return func() { w.block, w.visible = outer, w.visible[:size] }
}

// within adds a name to the container, and returns the function that removes it.
func (w *walker) within(word string) func() {
	outer := w.container
	w.container = strings.TrimPrefix(outer+"."+word, ".")
	return func() { w.container = outer }
}

func (w *walker) funcDecl(decl *ast.FuncDecl) {
	if decl.Recv.NumFields() == 0 {
		w.symbol(decl.Name, provider.Function, decl)
	} else {
		if base := skeleton.BaseName(decl.Recv.List[0].Type); base != nil {
			w.container = base.Name
		}
		method := w.symbol(decl.Name, provider.Method, decl)
		method.form, method.owner = member, w.container
	}
	w.within(decl.Name.Name)
	w.signature(decl.Recv, decl.Type, decl.Body)
}

// signature walks a function. Parameters are in scope in the body only:
//
//	func open(url *url.URL)
func (w *walker) signature(receiver *ast.FieldList, signature *ast.FuncType, body *ast.BlockStmt) {
	defer w.enter()()
	for _, field := range fields(receiver) {
		w.receiver(field.Type)
	}
	w.typeParameters(signature.TypeParams)
	for _, field := range slices.Concat(fields(signature.Params), fields(signature.Results)) {
		w.walk(field.Type)
	}
	w.declareAll(receiver, provider.Parameter)
	w.declareAll(signature.Params, provider.Parameter)
	f := &function{results: w.declareAll(signature.Results, provider.Parameter)}
	if body == nil {
		return
	}
	outer := w.function
	w.function = f
	walkAll(w, body.List)
	w.function = outer
	for _, jump := range f.jumps {
		jump.local = find(f.labels, jump.Name)
	}
}

// receiver walks the type of a receiver, which declares its type parameters anew.
func (w *walker) receiver(expr ast.Expr) {
	base := skeleton.BaseName(expr)
	ast.Inspect(expr, func(node ast.Node) bool {
		if ident, ok := node.(*ast.Ident); ok && ident == base {
			w.use(ident, provider.Read)
		} else if ok {
			w.declare(ident, provider.TypeParameter, ident)
		}
		return true
	})
}

func fields(list *ast.FieldList) []*ast.Field {
	if list == nil {
		return nil
	}
	return list.List
}

func (w *walker) declareAll(list *ast.FieldList, kind provider.Kind) (declared []*name) {
	for _, field := range fields(list) {
		for _, ident := range field.Names {
			declared = append(declared, w.declare(ident, kind, field))
		}
	}
	return declared
}

func (w *walker) typeParameters(list *ast.FieldList) {
	w.declareAll(list, provider.TypeParameter)
	for _, field := range fields(list) {
		w.walk(field.Type)
	}
}

func (w *walker) spec(spec ast.Spec, keyword token.Token, declare func(*ast.Ident, provider.Kind, ast.Node) *name) {
	switch spec := spec.(type) {
	case *ast.ValueSpec:
		leave := w.within(spec.Names[0].Name)
		w.walk(spec.Type)
		walkAll(w, spec.Values)
		leave()
		kind := provider.Variable
		if keyword == token.CONST {
			kind = provider.Constant
		}
		for _, ident := range spec.Names {
			declare(ident, kind, spec)
		}
	case *ast.TypeSpec:
		w.typeSpec(spec, declare(spec.Name, kindOfType(spec), spec))
	}
}

func kindOfType(spec *ast.TypeSpec) provider.Kind {
	switch spec.Type.(type) {
	case *ast.StructType:
		return provider.Struct
	case *ast.InterfaceType:
		return provider.Trait
	}
	return provider.TypeAlias
}

func (w *walker) typeSpec(spec *ast.TypeSpec, declared *name) {
	defer w.enter()()
	defer w.within(declared.Name)()
	w.typeParameters(spec.TypeParams)
	first := len(w.names)
	w.walk(spec.Type)
	base := skeleton.BaseName(spec.Type)
	for _, n := range w.names[first:] {
		if declared.isTop() && (n.holder == spec.Type || n.Ident == base) {
			n.owner = declared.Name
		}
	}
}

func (w *walker) members(holder ast.Expr, list *ast.FieldList, kind provider.Kind) {
	for _, field := range fields(list) {
		for _, ident := range field.Names {
			n := w.symbol(ident, kind, field)
			n.form, n.holder = member, holder
		}
		if field.Tag != nil {
			w.strings = append(w.strings, stringLiteral{BasicLit: field.Tag, isTag: true})
		}
		if len(field.Names) > 0 {
			leave := w.within(field.Names[0].Name)
			w.walk(field.Type)
			leave()
			continue
		}
		first, base := len(w.names), skeleton.BaseName(field.Type)
		w.walk(field.Type)
		for _, n := range w.names[first:] {
			if n.Ident == base {
				n.holder, n.role, n.extent = holder, provider.Extends, field
			}
		}
	}
}

func walkAll[T ast.Node](w *walker, nodes []T) {
	for _, node := range nodes {
		w.walk(node)
	}
}

func (w *walker) walk(node ast.Node) {
	if node != nil {
		ast.Walk(w, node)
	}
}

// Visit handles the expressions that have a rule of their own.
func (w *walker) Visit(node ast.Node) ast.Visitor {
	switch node := node.(type) {
	case *ast.Ident:
		w.use(node, provider.Read)
	case *ast.SelectorExpr:
		w.operand(node, provider.Read)
	case *ast.BasicLit:
		if node.Kind == token.STRING {
			w.strings = append(w.strings, stringLiteral{BasicLit: node})
		}
	case *ast.CallExpr:
		w.call(node)
	case *ast.CompositeLit:
		w.literal(node, nil)
	case *ast.FuncLit:
		w.signature(nil, node.Type, node.Body)
	case *ast.FuncType:
		w.signature(nil, node, nil)
	case *ast.StructType:
		w.members(node, node.Fields, provider.Field)
	case *ast.InterfaceType:
		w.members(node, node.Methods, provider.Method)
	case ast.Stmt:
		if !w.simpleStatement(node) && !w.blockStatement(node) {
			return w
		}
	default:
		return w
	}
	return nil
}

// operand walks an expression whose last name has a role.
func (w *walker) operand(expr ast.Expr, role provider.Role) {
	switch expr := ast.Unparen(expr).(type) {
	case *ast.Ident:
		w.use(expr, role)
	case *ast.SelectorExpr:
		w.walk(expr.X)
		w.add(expr.Sel, selected, role).base, _ = expr.X.(*ast.Ident)
	default:
		w.walk(expr)
	}
}

func (w *walker) call(call *ast.CallExpr) {
	w.operand(call.Fun, provider.Call)
	callee := skeleton.BaseName(call.Fun)
	for _, argument := range call.Args {
		if text, ok := argument.(*ast.BasicLit); ok && text.Kind == token.STRING && callee != nil {
			w.strings = append(w.strings, stringLiteral{BasicLit: text, callee: callee.Name})
		} else {
			w.walk(argument)
		}
	}
}

// literal walks a composite literal, which has the implied type if it spells none.
func (w *walker) literal(literal *ast.CompositeLit, implied ast.Expr) {
	w.walk(literal.Type)
	var keyType, elementType ast.Expr
	own := cmp.Or(literal.Type, implied)
	switch own := own.(type) {
	case *ast.ArrayType:
		elementType = own.Elt
	case *ast.MapType:
		keyType, elementType = own.Key, own.Value
	}
	for _, element := range literal.Elts {
		if pair, ok := element.(*ast.KeyValueExpr); ok {
			if key, ok := pair.Key.(*ast.Ident); ok && elementType == nil {
				n := w.use(key, provider.Write)
				n.form, n.base = keyed, skeleton.BaseName(own)
			} else {
				w.element(pair.Key, keyType)
			}
			element = pair.Value
		}
		w.element(element, elementType)
	}
}

func (w *walker) element(expr, implied ast.Expr) {
	if literal, ok := expr.(*ast.CompositeLit); ok {
		w.literal(literal, implied)
	} else {
		w.walk(expr)
	}
}
