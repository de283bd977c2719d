package golang

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/tenon-refactor/tenon/lang/golang/internal/platform"
	"github.com/tenon-refactor/tenon/lang/golang/internal/skeleton"
	"github.com/tenon-refactor/tenon/provider"
)

// A bodyKey names one check of a chunk.
type bodyKey struct {
	chunk *chunk
	build platform.Build
}

// A body is what checking a chunk showed.
type body struct {
	imports []*types.Package
	// uses gives the members that each selector and key means.
	uses map[*ast.Ident]use
	// holders gives the types of the structs and interfaces that the chunk spells.
	holders map[ast.Expr]types.Type
	// tuples holds the calls whose several results are the arguments of another.
	tuples map[ast.Expr]bool
	flows  []flow
}

// A use with no objects is the key of a map or an array.
type use struct {
	objects []types.Object
	// illegal is set if the objects are ambiguous or out of reach.
	illegal bool
	// onType is set for a method expression, T.Method.
	onType bool
}

func (a *analysis) bodyOf(c *chunk, build platform.Build) *body {
	return a.bodies.Get(bodyKey{c, build}, func() *body {
		key := a.keyOf(c.src.header, build)
		p := a.load(key)
		qualifiers := map[string]bool{}
		for _, n := range c.walked().names {
			if n.form == selected && n.base != nil {
				qualifiers[n.base.Name] = true
			}
		}
		needed := a.dependencies(key, a.importsOf(c.src.header), qualifiers)
		imports, overlaid := make([]*types.Package, len(needed)), false
		for i, dependency := range needed {
			loaded := a.load(dependency.key)
			imports[i], overlaid = loaded.types, overlaid || loaded.overlaid
		}
		stored, _ := p.bodies.Load(c)
		if known, ok := stored.(*body); ok && slices.Equal(known.imports, imports) {
			return known
		}
		b := &body{imports: imports, uses: map[*ast.Ident]use{}, holders: map[ast.Expr]types.Type{}, tuples: map[ast.Expr]bool{}}
		if p.types != nil && !c.broken {
			b.check(c, p.types, needed)
		}
		if !overlaid || p.overlaid {
			p.bodies.Store(c, b)
		}
		return b
	})
}

// check types a nameless copy of a chunk in a package of its own, which borrows the
// path and the objects of the real one. So the real one never changes, and is
// checked once for any number of bodies.
func (b *body) check(c *chunk, real *types.Package, needed []dependency) {
	decl := namelessCopy(c)
	if decl == nil {
		return
	}
	pkg := types.NewPackage(real.Path(), real.Name())
	for _, n := range c.walked().names {
		if object := real.Scope().Lookup(n.Name); object != nil && n.form != selected {
			pkg.Scope().Insert(object)
		}
	}
	size := len(c.walked().names)
	info := &types.Info{
		Types: make(map[ast.Expr]types.TypeAndValue, 2*size), Uses: make(map[*ast.Ident]types.Object, size),
		Instances: map[*ast.Ident]types.Instance{},
	}
	syntax := *c.src.syntax
	syntax.Decls = []ast.Decl{decl}
	typeCheck(pkg, []unitFile{{&syntax, c.src.tokens, needed}}, b.imports, info, nil)
	reader := &bodyReader{body: b, chunk: c, pkg: pkg, info: info}
	ast.Walk(reader, decl)
}

func namelessCopy(c *chunk) ast.Decl {
	blank := func(ident *ast.Ident) *ast.Ident { return &ast.Ident{NamePos: ident.NamePos, Name: "_"} }
	group := &ast.GenDecl{Tok: c.keyword, TokPos: c.node.Pos()}
	switch node := c.node.(type) {
	case *ast.FuncDecl:
		decl := *node
		decl.Name = blank(node.Name)
		return &decl
	case *ast.TypeSpec:
		// It becomes a local type: go/types assumes that it declared a package's types itself.
		group.Specs = []ast.Spec{&ast.TypeSpec{Name: blank(node.Name), Assign: node.Assign, Type: node.Type}}
		return &ast.FuncDecl{
			Name: blank(node.Name),
			Type: &ast.FuncType{Func: node.Pos(), TypeParams: node.TypeParams, Params: &ast.FieldList{Opening: node.Type.Pos(), Closing: node.Type.Pos()}},
			Body: &ast.BlockStmt{Lbrace: node.Type.Pos(), List: []ast.Stmt{&ast.DeclStmt{Decl: group}}, Rbrace: node.End() - 1},
		}
	case *ast.ValueSpec:
		spec := *node
		spec.Names = nil
		for _, ident := range node.Names {
			spec.Names = append(spec.Names, blank(ident))
		}
		group.Specs = []ast.Spec{&spec}
	default:
		return nil
	}
	return group
}

// A bodyReader keeps the little that is needed of a check's results.
type bodyReader struct {
	*body
	chunk *chunk
	pkg   *types.Package
	info  *types.Info
	// results are those of the function being read.
	results []types.Type
}

func (r *bodyReader) typeOf(expr ast.Expr) types.Type {
	if t := r.info.TypeOf(expr); t != nil {
		return t
	}
	return types.Typ[types.Invalid]
}

func (r *bodyReader) Visit(node ast.Node) ast.Visitor {
	switch node := node.(type) {
	case *ast.FuncDecl:
		return r.inFunction(node.Type)
	case *ast.FuncLit:
		return r.inFunction(node.Type)
	case *ast.StructType:
		r.holders[node] = r.typeOf(node)
	case *ast.InterfaceType:
		r.holders[node] = r.typeOf(node)
	case *ast.SelectorExpr:
		r.selector(node)
	case *ast.CompositeLit:
		r.literal(node)
	default:
		r.flowsOf(node)
	}
	return r
}

func (r *bodyReader) inFunction(signature *ast.FuncType) *bodyReader {
	inner := *r
	inner.results = nil
	for _, field := range fields(signature.Results) {
		for range max(len(field.Names), 1) {
			inner.results = append(inner.results, r.typeOf(field.Type))
		}
	}
	return &inner
}

func (r *bodyReader) selector(selector *ast.SelectorExpr) {
	receiver, word := r.typeOf(selector.X), selector.Sel.Name
	object := r.info.Uses[selector.Sel]
	if object == nil {
		if all := membersCalled(receiver, word, map[types.Type]bool{}); all != nil {
			r.uses[selector.Sel] = use{objects: all, illegal: true}
		}
		return
	}
	// A missing embedded type may have the name too, at a lesser depth.
	if embedsUnknown(receiver, 0) {
		if _, path, _ := types.LookupFieldOrMethod(receiver, true, r.pkg, word); len(path) > 2 {
			return
		}
	}
	r.uses[selector.Sel] = use{objects: []types.Object{object}, onType: r.info.Types[selector.X].IsType()}
}

// key records the meaning of the key of a literal, and returns the field's type.
func (r *bodyReader) key(key ast.Expr, fields *types.Struct) types.Type {
	ident, ok := key.(*ast.Ident)
	for field := range fields.Fields() {
		if ok && field.Name() == ident.Name {
			r.uses[ident] = use{objects: []types.Object{field}, illegal: !field.Exported() && field.Pkg().Path() != r.pkg.Path()}
			return field.Type()
		}
	}
	return nil
}

// byTypes resolves a selector or a key, in every build that may tell another story.
func (a *analysis) byTypes(n *name) (m meaning) {
	for _, build := range a.buildsFor(n) {
		found, ok := a.bodyOf(n.chunk, build).uses[n.Ident]
		if ok && found.objects == nil {
			m.merge(a.inScope(n))
		}
		for _, object := range found.objects {
			m.merge(a.ofObject(n.src, object))
		}
		if found.illegal {
			m.external = "a member that is ambiguous there, or not exported"
		}
	}
	switch {
	case !m.isEmpty() || m.reason != "":
	case n.form == keyed && a.isMissingType(n.src, n.base) && a.inScope(n).reason == undeclared, n.form == selected && a.hasMissingReceiver(n):
		m.external = "a member of a package that is not installed"
	case n.form == keyed:
		m.doubt, m.reason = provider.UnknownReceiver, "the type of the literal is not known, or has no such field"
	default:
		m.doubt, m.reason = provider.UnknownReceiver, "the type before the dot is not known, or has no such member; a dependency may be missing"
	}
	return m
}

// isMissingType reports whether an identifier is the T of p.T, where p is someone
// else's package and is not installed. None of its members is the repository's.
func (a *analysis) isMissingType(src *source, ident *ast.Ident) bool {
	if n := src.nameOf(ident); n != nil {
		spec, ok := a.qualifier(n)
		return ok && spec.Dir == "" && !spec.Ungenerated
	}
	return false
}

// hasMissingReceiver reports whether the x of x.name is declared with a missing type.
func (a *analysis) hasMissingReceiver(n *name) bool {
	receiver := n.src.nameAt(n.src.offset(n.Pos()) - len("x."))
	if receiver == nil {
		return false
	}
	m, ok := a.bySyntax(receiver)
	if !ok {
		for _, object := range a.bodyOf(n.chunk, n.src.build).uses[receiver.Ident].objects {
			m.merge(a.ofObject(n.src, object))
		}
	}
	return len(m.declarations) == 1 && a.isMissingType(m.declarations[0].src, skeleton.BaseName(declaredType(m.declarations[0])))
}

// declaredType returns the type that the declaration of a variable or field spells, or nil.
func declaredType(n *name) ast.Expr {
	switch extent := n.extent.(type) {
	case *ast.Field:
		if n.kind != provider.TypeParameter {
			return extent.Type
		}
	case *ast.ValueSpec:
		return extent.Type
	case *ast.AssignStmt:
		value := extent.Rhs[0]
		if address, ok := value.(*ast.UnaryExpr); ok && address.Op == token.AND {
			value = address.X
		}
		if literal, ok := value.(*ast.CompositeLit); ok && len(extent.Lhs) == 1 {
			return literal.Type
		}
	}
	return nil
}

func (a *analysis) ofObject(from *source, object types.Object) meaning {
	n := a.nameAt(object.Pos())
	if n == nil || n.Name != object.Name() {
		return meaning{external: describe(object)}
	}
	for _, spec := range a.importsOf(from.header) {
		if spec.Copy && !a.resolver.SameModule(from.dir, n.src.dir) && a.resolver.SameModule(spec.Dir, n.src.dir) {
			return copied(spec)
		}
	}
	return a.ofMember(n)
}

// describe names a member of a type outside the repository.
func describe(object types.Object) string {
	if method, ok := object.(*types.Func); ok && method.Signature().Recv() != nil {
		return types.TypeString(pointee(method.Signature().Recv().Type()), (*types.Package).Name) + "." + object.Name()
	}
	if object.Pkg() == nil || object.Pos() == token.NoPos {
		return object.Name()
	}
	return object.Name() + " of the package " + object.Pkg().Name()
}
