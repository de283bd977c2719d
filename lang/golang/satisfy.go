package golang

import (
	"context"
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/internal/xslices"
	"github.com/tenon-refactor/tenon/provider"
)

// packageOf returns the checked package of a name, in the most usual build. It is
// nil only where imports form a cycle.
func (a *analysis) packageOf(n *name) *types.Package {
	return a.load(a.keyOf(n.src.header, n.src.build)).types
}

// typeAround returns the type that a member or an embedded type belongs to.
func (a *analysis) typeAround(n *name) types.Type {
	if n.owner == "" {
		if t := a.bodyOf(n.chunk, n.src.build).holders[n.holder]; t != nil {
			return t
		}
	} else if pkg := a.packageOf(n); pkg != nil && pkg.Scope().Lookup(n.owner) != nil {
		return pkg.Scope().Lookup(n.owner).Type()
	}
	return types.Typ[types.Invalid]
}

// ownersOf returns the declarations of the type that a name belongs to.
func (a *analysis) ownersOf(n *name) []*name {
	if n.owner != "" {
		return append(a.inPackage(n.src.header, n.owner), a.inPackage(n.src.header, a.definedName(n))...)
	}
	return xslices.Filter(n.walked().names, func(other *name) bool {
		spec, ok := other.extent.(*ast.TypeSpec)
		return ok && spec.Type == n.holder
	})
}

// carriers returns a name inside each type that may have a member: its own type
// first, then those that embed that one or are defined as it, at any remove.
func (a *analysis) carriers(n *name) []*name {
	return a.carried.Get(n, func() []*name {
		all, seen := []*name{n}, map[*name]bool{}
		for i := 0; i < len(all); i++ {
			for _, owner := range a.ownersOf(all[i]) {
				if !seen[owner] {
					seen[owner] = true
					all = append(all, a.mentionsOfType(owner, func(n *name) bool { return n.isEmbedded() || n.owner != "" && n.form != member })...)
				}
			}
		}
		return all
	})
}

// methodIn returns the method of a type that is named like a declaration.
func (a *analysis) methodIn(t types.Type, n *name) *types.Func {
	object, _, _ := types.LookupFieldOrMethod(t, true, a.packageOf(n), n.Name)
	method, _ := object.(*types.Func)
	return method
}

// joinImplementations ties each method of an interface to those that satisfy it.
// No conversion need be spelled, since an assertion can make one at run time.
func (f *family) joinImplementations() {
	candidates := xslices.Filter(f.namesakes(f.members[0]), func(n *name) bool { return n.kind == provider.Method })
	for i := 0; i < len(f.members); i++ {
		known := f.members[i]
		for _, other := range candidates {
			if slices.Contains(f.members, other) || arity(known) != arity(other) || !f.canMeet(known, other) {
				continue
			}
			if other.isAbstract() && f.implements(known, other) || known.isAbstract() && f.implements(other, known) {
				f.add(other)
			}
		}
	}
}

// Implementers implements [provider.Satisfier].
func (a *analysis) Implementers(ctx context.Context, method provider.SymbolID) (ids []provider.SymbolID, _ error) {
	f, abstract := &family{analysis: a}, a.declaration(method)
	if abstract == nil || abstract.kind != provider.Method {
		return nil, ctx.Err()
	}
	for _, other := range a.namesakes(abstract) {
		if ctx.Err() == nil && other.kind == provider.Method && !other.isAbstract() && arity(abstract) == arity(other) && a.canMeet(abstract, other) && f.implements(other, abstract) {
			ids = append(ids, other.id())
		}
	}
	return ids, ctx.Err()
}

func signatureOf(n *name) *ast.FuncType {
	switch extent := n.extent.(type) {
	case *ast.FuncDecl:
		return extent.Type
	case *ast.Field:
		if signature, ok := extent.Type.(*ast.FuncType); ok {
			return signature
		}
	}
	return &ast.FuncType{}
}

func arity(n *name) [2]int {
	return [2]int{signatureOf(n).Params.NumFields(), signatureOf(n).Results.NumFields()}
}

// canMeet reports whether two declarations may be in one program. Test data is only
// in one with what it imports.
func (a *analysis) canMeet(x, y *name) bool {
	isApart := func(n *name) bool {
		return strings.Contains("/"+n.src.path, "/testdata/") &&
			!slices.ContainsFunc(a.importsOf(n.src.header), func(i imported) bool { return a.isOwn(i.Folder) })
	}
	return x.src.dir == y.src.dir || !isApart(x) && !isApart(y) ||
		slices.Contains(a.importers()[x.src.dir], y.src.dir) || slices.Contains(a.importers()[y.src.dir], x.src.dir)
}

// implements reports whether some type satisfies abstract's interface by way of method.
func (f *family) implements(method, abstract *name) bool {
	wanted, ok := f.typeAround(abstract).Underlying().(*types.Interface)
	own, model := f.methodIn(f.typeAround(method), method), f.methodIn(f.typeAround(abstract), abstract)
	if !ok || own == nil || model == nil {
		f.warn(method.location(), provider.UnresolvedSuper, "%s.%s cannot be compared with an interface's method of that name, as a type is not known", method.container, method.Name)
		return false
	}
	if !new(matcher).match(own.Type(), model.Type()) {
		return false
	}
	// The method's own type nearly always decides, without a search for the others.
	if f.satisfies(method, wanted) == yes {
		return true
	}
	twins, best := f.twins(method).declarations, no
	for _, carrier := range f.carriers(method) {
		if carried := f.methodIn(f.typeAround(carrier), method); carried != nil && slices.Contains(twins, f.nameAt(carried.Pos())) {
			best = max(best, f.satisfies(carrier, wanted))
		}
	}
	if best == maybe {
		f.warn(method.location(), provider.UnresolvedSuper, "%s may implement %s, by way of a type that is not known", method.container, abstract.container)
	}
	return best == yes
}

type verdict uint8

const (
	no verdict = iota
	maybe
	yes
)

// satisfies says whether the type around a name has all the methods of an interface.
func (a *analysis) satisfies(carrier *name, wanted *types.Interface) verdict {
	t, result, m := a.typeAround(carrier), yes, new(matcher)
	for model := range wanted.Methods() {
		m.guessed = false
		switch own := methodOf(t, model); {
		case own == nil && carrier.owner != "" && a.hasMethodElsewhere(carrier, model):
		case own == nil && embedsUnknown(t, 0):
			result = maybe
		case own == nil || !m.match(own.Type(), model.Type()):
			return no
		case m.guessed && a.spelledTypes(own) != a.spelledTypes(model):
			result = maybe
		}
	}
	return result
}

// hasMethodElsewhere reports whether a test file, or another build, gives the type
// a method.
func (a *analysis) hasMethodElsewhere(carrier *name, model *types.Func) bool {
	return slices.ContainsFunc(a.membersOf(carrier.src.header, a.definedName(carrier), model.Name()), func(n *name) bool {
		own := methodOf(a.typeAround(n), model)
		return own != nil && new(matcher).match(own.Type(), model.Type())
	})
}

// spelledTypes gives the names of the types in a method's signature, which is all
// that is known of those from a missing package.
func (a *analysis) spelledTypes(method *types.Func) string {
	n := a.nameAt(method.Pos())
	if n == nil {
		return ""
	}
	var words []string
	for _, field := range slices.Concat(fields(signatureOf(n).Params), fields(signatureOf(n).Results)) {
		for range max(len(field.Names), 1) {
			ast.Inspect(field.Type, func(node ast.Node) bool {
				if selector, ok := node.(*ast.SelectorExpr); ok {
					if spec, ok := a.qualifier(n.src.nameOf(selector.Sel)); ok && spec.Dir == "" {
						words = append(words, spec.path+"."+selector.Sel.Name)
					}
					return false
				}
				return true
			})
		}
	}
	return strings.Join(words, " ")
}

// hidesMethod reports whether a member stands in the way of a promoted method. That
// can change which interfaces a type satisfies, and how, with no name to show it.
func (a *analysis) hidesMethod(n *name) bool {
	embeds := func(holder ast.Expr) bool {
		fields, ok := holder.(*ast.StructType)
		return ok && slices.ContainsFunc(fields.Fields.List, func(field *ast.Field) bool { return len(field.Names) == 0 })
	}
	if n.holder != nil && !embeds(n.holder) || n.holder == nil && !slices.ContainsFunc(a.ownersOf(n), func(owner *name) bool {
		spec, ok := owner.extent.(*ast.TypeSpec)
		return ok && embeds(spec.Type)
	}) {
		return false
	}
	return slices.ContainsFunc(embedded(a.typeAround(n)), func(t types.Type) bool { return a.methodIn(t, n) != nil })
}
