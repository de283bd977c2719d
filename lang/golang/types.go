package golang

import "go/types"

// maxDepth bounds walks over types, which may be cyclic.
const maxDepth = 12

func isKnown(t types.Type) bool { return t.Underlying() != types.Typ[types.Invalid] }

func isAny(t types.Type) bool {
	methods, ok := t.Underlying().(*types.Interface)
	return ok && methods.Empty()
}

func pointee(t types.Type) types.Type {
	if pointer, ok := t.Underlying().(*types.Pointer); ok {
		return pointer.Elem()
	}
	return t
}

// coreType is the underlying type, or that of the first term of a constraint.
func coreType(t types.Type) types.Type {
	for range maxDepth {
		switch u := t.Underlying().(type) {
		case *types.Union:
			t = u.Term(0).Type()
		case *types.Interface:
			if u.NumEmbeddeds() == 0 {
				return u
			}
			t = u.EmbeddedType(0)
		default:
			return u
		}
	}
	return t
}

func elementOf(t types.Type) types.Type {
	if container, ok := coreType(t).(interface{ Elem() types.Type }); ok {
		return container.Elem()
	}
	return types.Typ[types.Invalid]
}

// embedded returns the types of a struct's embedded fields.
func embedded(t types.Type) (all []types.Type) {
	if fields, ok := pointee(t).Underlying().(*types.Struct); ok {
		for field := range fields.Fields() {
			if field.Embedded() {
				all = append(all, field.Type())
			}
		}
	}
	return all
}

// embedsUnknown reports whether a type may have members that cannot be seen.
func embedsUnknown(t types.Type, depth int) bool {
	for _, inner := range embedded(t) {
		if !isKnown(pointee(inner)) || depth < maxDepth/2 && embedsUnknown(inner, depth+1) {
			return true
		}
	}
	return false
}

// membersCalled returns a type's members of a name, at any depth and of any package.
func membersCalled(t types.Type, word string, seen map[types.Type]bool) (found []types.Object) {
	t = types.Unalias(pointee(t))
	if seen[t] || len(seen) > maxDepth*maxDepth {
		return nil
	}
	seen[t] = true
	add := func(object types.Object) {
		if object.Name() == word {
			found = append(found, object)
		}
	}
	if named, ok := t.(*types.Named); ok {
		for method := range named.Methods() {
			add(method)
		}
	}
	switch u := t.Underlying().(type) {
	case *types.Interface:
		for method := range u.Methods() {
			add(method)
		}
	case *types.Struct:
		for field := range u.Fields() {
			add(field)
		}
	}
	for _, inner := range embedded(t) {
		found = append(found, membersCalled(inner, word, seen)...)
	}
	return found
}

// methodOf returns the method of t, or of a pointer to it, that is named like another.
func methodOf(t types.Type, like types.Object) *types.Func {
	object, _, _ := types.LookupFieldOrMethod(t, true, like.Pkg(), like.Name())
	method, _ := object.(*types.Func)
	return method
}

// A matcher compares types by their declarations, since one package may be checked
// several times, in several builds. A type parameter stands for any one type.
type matcher struct {
	bound map[*types.TypeParam]types.Type
	// onStructs, if set, is told of each pair of struct types that must be identical.
	onStructs func(x, y *types.Struct)
	// guessed is set once two unknown types have been taken to match.
	guessed bool
	depth   int
}

func (m *matcher) match(x, y types.Type) bool {
	x, y = types.Unalias(x), types.Unalias(y)
	m.guessed = m.guessed || !isKnown(x)
	if m.depth++; x == y || m.depth > maxDepth {
		m.depth--
		return true
	}
	defer func() { m.depth-- }()
	if parameter, ok := y.(*types.TypeParam); ok {
		return m.bind(parameter, x)
	}
	switch x := x.(type) {
	case *types.TypeParam:
		return m.bind(x, y)
	case *types.Basic:
		y, ok := y.(*types.Basic)
		return ok && x.Kind() == y.Kind()
	case *types.Named:
		y, ok := y.(*types.Named)
		return ok && sameDeclaration(x.Obj(), y.Obj()) && x.TypeArgs().Len() == y.TypeArgs().Len() &&
			m.all(x.TypeArgs().Len(), func(i int) (_, _ types.Type) { return x.TypeArgs().At(i), y.TypeArgs().At(i) })
	case *types.Signature:
		y, ok := y.(*types.Signature)
		return ok && x.Variadic() == y.Variadic() && m.tuples(x.Params(), y.Params()) && m.tuples(x.Results(), y.Results())
	case *types.Struct:
		y, ok := y.(*types.Struct)
		return ok && m.structs(x, y)
	case *types.Interface:
		y, ok := y.(*types.Interface)
		return ok && m.interfaces(x, y)
	}
	return m.containers(x, y)
}

func (m *matcher) containers(x, y types.Type) bool {
	ok := false
	switch x := x.(type) {
	case *types.Pointer:
		_, ok = y.(*types.Pointer)
	case *types.Slice:
		_, ok = y.(*types.Slice)
	case *types.Array:
		_, ok = y.(*types.Array)
	case *types.Chan:
		_, ok = y.(*types.Chan)
	case *types.Map:
		other, isMap := y.(*types.Map)
		ok = isMap && m.match(x.Key(), other.Key())
	}
	return ok && m.match(elementOf(x), elementOf(y))
}

func (m *matcher) bind(parameter *types.TypeParam, t types.Type) bool {
	if earlier, ok := m.bound[parameter]; ok {
		return m.match(earlier, t)
	}
	if m.bound == nil {
		m.bound = map[*types.TypeParam]types.Type{}
	}
	m.bound[parameter] = t
	return true
}

func sameDeclaration(x, y *types.TypeName) bool {
	return x.Name() == y.Name() && (x.Pkg() == y.Pkg() || x.Pkg() != nil && y.Pkg() != nil && x.Pkg().Path() == y.Pkg().Path())
}

func (m *matcher) all(count int, pair func(int) (x, y types.Type)) bool {
	for i := range count {
		if !m.match(pair(i)) {
			return false
		}
	}
	return true
}

func (m *matcher) tuples(x, y *types.Tuple) bool {
	return x.Len() == y.Len() && m.all(x.Len(), func(i int) (_, _ types.Type) { return x.At(i).Type(), y.At(i).Type() })
}

func (m *matcher) structs(x, y *types.Struct) bool {
	same := x.NumFields() == y.NumFields()
	for i := 0; same && i < x.NumFields(); i++ {
		same = x.Field(i).Name() == y.Field(i).Name() && m.match(x.Field(i).Type(), y.Field(i).Type())
	}
	if same && m.onStructs != nil {
		m.onStructs(x, y)
	}
	return same
}

func (m *matcher) interfaces(x, y *types.Interface) bool {
	same := x.NumMethods() == y.NumMethods()
	for i := 0; same && i < x.NumMethods(); i++ {
		same = x.Method(i).Name() == y.Method(i).Name() && m.match(x.Method(i).Type(), y.Method(i).Type())
	}
	return same
}
