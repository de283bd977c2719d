package golang

import (
	"context"
	"fmt"
	"go/types"
	"slices"

	"github.com/tenon-refactor/tenon/lang/internal/parallel"
	"github.com/tenon-refactor/tenon/lang/internal/xslices"
	"github.com/tenon-refactor/tenon/provider"
)

// dependenciesOf returns the packages outside the repository that files import,
// and with deep also those that their types lead to. It reports missing ones too.
func (a *analysis) dependenciesOf(files []*header, deep bool) (outside []*unit, missing bool) {
	var keys []unitKey
	isOwn := func(key unitKey) bool { return key.Dir == "" || a.isOwn(key.Folder) }
	for _, h := range files {
		for _, spec := range a.importsOf(h) {
			missing = missing || spec.Dir == "" && spec.path != "C" && spec.alias != "_"
			if key := a.keyOfImport(spec, h.build, unitKey{}); spec.alias != "_" && !isOwn(key) && !slices.Contains(keys, key) {
				keys = append(keys, key)
			}
		}
	}
	if !deep {
		return parallel.Map(keys, a.unit), missing
	}
	return a.closure(keys, isOwn), missing
}

// checkOutsideInterfaces looks for methods outside the repository that the family's
// must match: the family is fixed where a value really crosses over.
func (f *family) checkOutsideInterfaces(ctx context.Context) {
	first := f.members[0]
	if !first.IsExported() {
		return
	}
	audience := f.audience(f.members)
	outside, missing := f.dependenciesOf(audience, true)
	rivals := f.satisfiedOutside(outside)
	implemented := slices.ContainsFunc(f.members, (*name).isAbstract) && slices.ContainsFunc(outside, func(u *unit) bool { return u.surface().methods[first.Name] })
	if !missing && !implemented && rivals == nil && first.Name != "Error" {
		return
	}
	flows, ok := f.flowsIn(ctx, audience)
	if !ok {
		f.hazards = append(f.hazards, overBudget(first))
	}
	pkg := f.packageOf(first)
	lookUp := func(t types.Type) *types.Func {
		object, _, _ := types.LookupFieldOrMethod(t, true, pkg, first.Name)
		method, _ := object.(*types.Func)
		return method
	}
	for _, flow := range flows {
		if flow.kind != unkeyed && (types.IsInterface(flow.to) || !isKnown(flow.to)) {
			f.checkFlow(flow, lookUp(flow.from), lookUp(flow.to), rivals)
		}
	}
	if implemented {
		f.checkAssertions(flows, lookUp, outside)
	}
}

// satisfiedOutside returns the interfaces of dependencies that have the family's
// name, and its signature. An unnamed one is given as nil.
func (f *family) satisfiedOutside(outside []*unit) (rivals []*types.TypeName) {
	first := f.members[0]
	for _, u := range outside {
		for _, owner := range u.surface().interfaces[first.Name] {
			pkg, own := f.load(u.key).types, f.methodIn(f.typeAround(first), first)
			if pkg == nil || own == nil {
				continue
			}
			if declared, ok := pkg.Scope().Lookup(owner).(*types.TypeName); !ok || !types.IsInterface(declared.Type()) {
				rivals = append(rivals, nil)
			} else if model := methodOf(declared.Type(), own); model == nil || new(matcher).match(own.Type(), model.Type()) {
				rivals = append(rivals, declared)
			}
		}
	}
	return rivals
}

// checkFlow judges a value with the method from being used as a type with the method to.
func (f *family) checkFlow(flow flow, from, to *types.Func, rivals []*types.TypeName) {
	isOurs := func(method *types.Func) bool { return method != nil && f.has(method.Pos()) }
	isTheirs := func(method *types.Func) bool {
		if method == nil {
			return false
		}
		n := f.nameAt(method.Pos())
		return n == nil || !f.owns(n.src.header)
	}
	switch {
	case flow.kind == asserted:
		if isTheirs(to) && f.someCarrierIs(flow.to, flow.from) {
			f.warn(flow.location(), provider.ImplicitProtocol, "an assertion to %s may look for this method", typeName(flow.to))
		}
	case isOurs(from) && isTheirs(to):
		f.fix(flow, "it implements "+describe(to))
	case isOurs(to) && isTheirs(from):
		f.fix(flow, describe(from)+" implements it")
	case isOurs(to) && from == nil && (!isKnown(pointee(flow.from)) || embedsUnknown(flow.from, 0)):
		f.warn(flow.location(), provider.UnresolvedSuper, "a type that is not known is used as %s", typeName(flow.to))
	case isOurs(from) && !isKnown(flow.to):
		f.warn(flow.location(), provider.UnresolvedSuper, "%s is used as a type that is not known, which may be an interface with this method", typeName(flow.from))
	case isOurs(from) && to == nil:
		f.checkUpgrade(flow, rivals)
	}
}

func (f *family) fix(flow flow, reason string) {
	f.warn(flow.location(), provider.ImplicitProtocol, "it is needed here, without its name")
	if f.fixed == "" {
		line, _ := flow.chunk.src.file.Position(flow.location().Start)
		f.fixed = fmt.Sprintf("%s, outside the repository, and %s is used as %s at %s:%d", reason, typeName(flow.from), typeName(flow.to), flow.chunk.src.path, line)
	}
}

// checkUpgrade warns of a package that is handed a value, and has an interface of
// its own for which it may test it, as io.Copy tests a Reader for WriterTo.
func (f *family) checkUpgrade(flow flow, rivals []*types.TypeName) {
	var takers []string
	if named, ok := types.Unalias(flow.to).(*types.Named); ok && named.Obj().Pkg() != nil {
		takers = append(takers, named.Obj().Pkg().Path())
	}
	if flow.function != nil && flow.function.Pkg() != nil {
		takers = append(takers, flow.function.Pkg().Path())
	}
	for _, rival := range rivals {
		if rival != nil && slices.Contains(takers, rival.Pkg().Path()) && f.someCarrierIs(rival.Type()) {
			f.warn(flow.location(), provider.ImplicitProtocol, "the package %s is given this value, and may test it for %s", rival.Pkg().Name(), typeName(rival.Type()))
		}
	}
}

// someCarrierIs reports whether a concrete type with a member satisfies all the interfaces.
func (f *family) someCarrierIs(interfaces ...types.Type) bool {
	for _, n := range xslices.Filter(f.members, func(n *name) bool { return !n.isAbstract() }) {
		for _, carrier := range f.carriers(n) {
			if !slices.ContainsFunc(interfaces, func(t types.Type) bool {
				wanted, ok := t.Underlying().(*types.Interface)
				return ok && f.satisfies(carrier, wanted) == no
			}) {
				return true
			}
		}
	}
	return false
}

// checkAssertions warns where a value is tested for an interface of the family that
// a type of a dependency satisfies:
//
//	if t, ok := err.(interface{ Timeout() bool }); ok
func (f *family) checkAssertions(flows []flow, lookUp func(types.Type) *types.Func, outside []*unit) {
	for _, flow := range flows {
		wanted, ok := flow.to.Underlying().(*types.Interface)
		if flow.kind != asserted || !ok {
			continue
		}
		if method := lookUp(flow.to); method == nil || !f.has(method.Pos()) {
			continue
		}
		if found := f.implementerAmong(outside, wanted, flow.from); found != nil {
			f.warn(flow.location(), provider.ImplicitProtocol, "%s, outside the repository, would no longer pass this assertion", typeName(found))
		}
	}
}

func (f *family) implementerAmong(outside []*unit, wanted *types.Interface, static types.Type) types.Type {
	also, _ := static.Underlying().(*types.Interface)
	for _, u := range outside {
		if !u.surface().methods[f.members[0].Name] || f.load(u.key).types == nil {
			continue
		}
		scope := f.load(u.key).types.Scope()
		for _, word := range scope.Names() {
			if declared, ok := scope.Lookup(word).(*types.TypeName); ok && hasMethods(declared.Type(), wanted) &&
				(also == nil || types.IsInterface(declared.Type()) || hasMethods(declared.Type(), also)) {
				return declared.Type()
			}
		}
	}
	return nil
}

func hasMethods(t types.Type, wanted *types.Interface) bool {
	for model := range wanted.Methods() {
		if own := methodOf(t, model); own == nil || !new(matcher).match(own.Type(), model.Type()) {
			return false
		}
	}
	return true
}

func typeName(t types.Type) string { return types.TypeString(t, (*types.Package).Name) }

// surface returns the index of a package outside the repository.
func (u *unit) surface() *surface {
	if u.frozen != nil {
		return u.frozen.surface
	}
	return u.index()
}
