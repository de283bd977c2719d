package java

import (
	"cmp"
	"slices"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/lang/internal/overload"
	"github.com/tenon-refactor/tenon/lang/internal/syntax"
	"github.com/tenon-refactor/tenon/lang/internal/xslices"
	"github.com/tenon-refactor/tenon/provider"
)

// keepAccess widens what a name uses, where the relocation puts it out of reach.
func (r *relocation) keepAccess(name syntax.Node, uses []binder.Use) {
	for _, use := range uses {
		for _, d := range use.Decls {
			if use.Role != provider.Declaration || d.Space == methods {
				r.reach(name, d)
			}
			if isMember(d) && !isConstructor(d) && accessOf(d) == inPackage && r.losesInheritance(name, d) {
				r.widen(d, public)
			}
		}
	}
	// A member is also out of reach if its receiver's class is.
	if parent := name.Parent(); parent.Is("method_invocation", "field_access") && parent.Child(0) != name {
		if receiver := r.fork().receiverOf(parent).typ; receiver != nil && r.isOurs(r.erase(receiver).Decl) {
			r.reach(name, r.erase(receiver).Decl)
		}
	}
}

// losesInheritance reports whether a name gets a package's member through a class that ends up outside that package.
func (r *relocation) losesInheritance(name syntax.Node, d *binder.Decl) bool {
	var receivers []*binder.Type
	if qualifier := qualifierSpan(name, name.Span()); qualifier.Start < qualifier.End {
		receivers = append(receivers, cmp.Or(r.fork().receiverOf(name.Parent()).typ, opaque))
	} else {
		for class := classAround(name); class.Exists(); class = classAround(class) {
			receivers = append(receivers, r.selfType(class))
		}
	}
	q := r.fork()
	return slices.ContainsFunc(slices.Concat(xslices.Map(receivers, q.lineage)...), func(t *binder.Type) bool {
		return r.isOurs(t.Decl) && r.packageAfter(t.Decl.Node) != r.packageAfter(d.Node) && q.isSubclass(t, declOf(ownerOf(d)))
	})
}

// keepHierarchy covers the ties of a class that no name in it stands for.
func (r *relocation) keepHierarchy(class syntax.Node) {
	for _, call := range delegations(class) {
		for _, d := range xslices.Filter(r.fork().choiceOf(call).decls(), r.isOurs) {
			r.reach(call, d)
		}
	}
	for _, super := range r.lineageOf(class) {
		if !r.isOurs(super.Decl) || r.packageAfter(super.Decl.Node) == r.packageAfter(class) || packageOf(super.Decl.Node) != packageOf(class) {
			continue
		}
		for _, d := range ownMembersOfSpace(super.Decl.Node, variables|methods|typeNames) {
			if accessOf(d) == inPackage {
				r.keepAccessTo(d.Name, packageOf(class))
			}
		}
	}
	r.keepSealed(class)
}

func (r *relocation) keepSealed(class syntax.Node) {
	relatives := xslices.Map(r.supertypes(class), func(t *binder.Type) *binder.Decl { return t.Decl })
	relatives = xslices.Filter(relatives, func(d *binder.Decl) bool { return r.isOurs(d) && has(d, "sealed") })
	if has(declOf(class), "sealed") {
		relatives = append(relatives, r.heirsOf(class)...)
	}
	for _, other := range relatives {
		sealed := declOf(class)
		if r.isSubclass(r.selfType(class), other) {
			sealed = other
		}
		leavesFile := r.fileOf(other.Node) != r.fileOf(class) && !sealed.Node.Field("permits").Exists()
		if leavesFile || r.packageAfter(other.Node) != r.packageAfter(class) && r.files().byName["module-info"] == nil {
			r.Objection = objection(provider.Conflicting, other.Ident, "the sealed type %s must stay together with its subtypes", sealed.Name)
		}
	}
}

// keepReachable widens the declarations in a part of a file for the code that stays behind.
func (r *relocation) keepReachable(root syntax.Node, within provider.Span) {
	for n := range root.Walk(nil) {
		d := declaredAt(n)
		if d == nil || !within.Contains(n.Span()) || isLocal(d) || accessOf(d) == public || accessOf(d) == private && r.carried == nil {
			continue
		}
		if isConstructor(d) {
			for _, call := range r.constructorCalls(ownerOf(d)) {
				if d.In(r.fork().choiceOf(call).decls()) {
					r.reach(call, d)
				}
			}
		} else if isMember(d) || isTopLevel(d) {
			r.keepAccessTo(d.Name, packageOf(root))
		}
	}
}

func (r *relocation) keepAccessTo(name, pkg string) {
	if r.searched[qualify(pkg, name)] {
		return
	}
	r.searched[qualify(pkg, name)] = true
	files := xslices.Filter(r.filesHolding(name, isSource), func(f *provider.File) bool { return unitOf(f).pkg == pkg })
	for _, root := range r.SyntaxOfAll(xslices.Map(files, (*provider.File).Path)) {
		for site := range r.Sites(root, name) {
			if !site.IsName {
				continue
			}
			uses := r.fork().resolveName(site)
			if use := xslices.First(uses); use.Doubt == provider.UnknownReceiver && r.packageAfter(site.Node) == pkg && !r.isCarried(site.Node) {
				r.Hazards = append(r.Hazards, hazardAt(site.Node, use.Doubt, "this may use a member that leaves the package: %s", use.Reason))
			}
			r.keepAccess(site.Node, uses)
		}
	}
}

// reach widens d as far as its use at a node needs.
func (r *relocation) reach(at syntax.Node, d *binder.Decl) {
	apart := r.packageAfter(at) != r.packageAfter(d.Node)
	switch level := accessOf(d); {
	case isLocal(d), !isMember(d) && !isTopLevel(d), level == public:
	case level == private && r.isCarried(at) == r.isCarried(d.Node):
	case level == private && !apart:
		r.widen(d, inPackage)
	case !apart, level == protected && packageOf(at) != packageOf(d.Node) && !r.isCarried(at) && !r.isCarried(d.Node):
	case level == protected && !r.isCarried(d.Node) && r.inheritsAt(at, d):
	default:
		r.widen(d, public)
	}
}

// inheritsAt reports whether a protected member is used as a subclass in another package may use it.
func (r *relocation) inheritsAt(at syntax.Node, d *binder.Decl) bool {
	if isConstructor(d) {
		return !isName(at) && !at.Is("object_creation_expression", "method_reference")
	}
	qualifier := qualifierSpan(at, at.Span())
	if text := sourceOf(at).Text(qualifier); text != "" && text != "this." && text != "super." && !isStatic(d) {
		return false
	}
	for class := classAround(at); class.Exists() && r.isCarried(class) == r.isCarried(at); class = classAround(class) {
		if r.isSubclass(r.selfType(class), declOf(ownerOf(d))) {
			return true
		}
	}
	return false
}

func (r *relocation) widen(d *binder.Decl, level access) {
	if r.widened[d] >= level || accessOf(d) >= level {
		return
	}
	r.widened[d] = level
	if d.Space != methods || accessOf(d) == private && isStatic(d) {
		return
	}
	// An override cannot have less access than what it overrides.
	for _, root := range r.Holding(d.Name) {
		for site := range r.Sites(root, d.Name) {
			other := declaredAt(site.Node)
			if other == nil || other.Space != methods || !isMember(other) {
				continue
			}
			own, all := r.methodOf(other), r.fork().allMethods(ownerOf(other), d.Name)
			if slices.ContainsFunc(all, func(m *method) bool { return m.decl.Same(d) && r.fork().sameSignature(own, m) != overload.No }) {
				r.widen(other, level)
			} else if q := r.fork(); ownerOf(other) != ownerOf(d) && q.isSubclass(q.selfType(ownerOf(other)), declOf(ownerOf(d))) && q.sameSignature(own, q.methodOf(d)) != overload.No {
				r.Objection = objection(provider.Conflicting, other.Ident, "%s would need more access, and this would then override it", qualifiedName(d))
			}
		}
	}
}

// widening returns the splices that give a declaration more access.
func (r *relocation) widening(d *binder.Decl, level access) []provider.Splice {
	statement, source := statementOf(d), sourceOf(d.Node)
	if _, name := splitName(r.nameAfter(d)); isTopLevel(d) && name != stem(r.fileOf(d.Node)) && r.names[d.ID()] == "" {
		r.Objection = objection(provider.Conflicting, d.Ident, "%s would have to be public, and so in a file of its own name", d.Name)
	}
	at := statement.Start()
	for part := range modifiersOf(statement).Parts() {
		switch {
		case part.Is("private", "protected") && level == public:
			return []provider.Splice{provider.Replace(part.Location(), "public")}
		case part.Is("private"):
			return []provider.Splice{source.Delete(part.Span())}
		case part.IsNamed() && at == part.Start():
			at = cmp.Or(part.NextPart(), afterComments(part.Parent().NextPart())).Start()
		}
	}
	// The keyword is replaced, as text inserted at the edge of what moves would stay behind.
	switch next := statement.At(at); {
	case next.Is("static") && r.isUnnested(d):
		return []provider.Splice{provider.Replace(next.Location(), "public")}
	case !next.IsNamed():
		return []provider.Splice{provider.Replace(next.Location(), "public "+next.Text())}
	}
	return []provider.Splice{source.Insert(at, "public ")}
}
