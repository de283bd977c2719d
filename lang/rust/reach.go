package rust

import (
	"slices"

	"github.com/tenon-refactor/tenon/lang/rust/internal/cargo"
	"github.com/tenon-refactor/tenon/provider"
)

// The rules here say what a name of unknown meaning cannot be. Each must hold
// for every program that compiles.

// canReach reports whether privacy and the graph of crates let code at n use a declaration.
func (r resolver) canReach(n node, d *decl) bool {
	if isSketched(n) || r.isOrphan(n) || r.isOrphan(d.Node) {
		return true
	}
	if !r.isVisible(d, moduleOf(n)) {
		return false
	}
	here, theirs := r.cratesOf(n), r.packageOf(d.Node)
	return slices.ContainsFunc(r.cratesOf(d.Node), func(root node) bool {
		return slices.Contains(here, root) || root.Path() == theirs.Library() && r.dependsOn(r.packageOf(n), theirs, map[*cargo.Package]bool{})
	})
}

func (r resolver) dependsOn(user, used *cargo.Package, seen map[*cargo.Package]bool) bool {
	if user == used || user.Name() == "" {
		return true
	}
	seen[user] = true
	return slices.ContainsFunc(user.Dependencies(), func(d cargo.Dependency) bool {
		return d.PackageName == used.Name() || d.Package != nil && !seen[d.Package] && r.Listed(d.Package.Library()) && r.dependsOn(d.Package, used, seen)
	})
}

func isLexical(d *decl) bool {
	return d.Space&(locals|labels|lifetimes|markers) != 0 || d.Kind == provider.TypeParameter
}

// couldBeMember judges x.name and x.name(...): a field is not called, and a method
// takes self and as many arguments as it declares.
func (r resolver) couldBeMember(access node) func(*decl) bool {
	call := callOf(access)
	return func(d *decl) bool {
		if !call.Exists() {
			return d.Kind == provider.Field && !ownerOf(d.Node).Is("enum_variant") && r.canReach(access, d)
		}
		if d.Kind != provider.Method || !selfParameter(d.Node).Exists() || ownerOf(d.Node).Field("trait").Exists() && len(r.implemented(d).decls) > 0 {
			return false // the trait's own declaration speaks for its impls
		}
		parameters, arguments := d.Node.Field("parameters"), call.Field("arguments")
		isFixed := !isSketched(call) && !parameters.ChildOfKind("attribute_item").Exists() && !arguments.ChildOfKind("attribute_item").Exists()
		return (!isFixed || len(operands(parameters)) == len(operands(arguments))+1) && r.canReach(access, d)
	}
}

// couldBeItemAt judges a segment of a path. Only a qualified one can be an associated item.
func (r resolver) couldBeItemAt(n node) func(*decl) bool {
	qualifier, _ := qualifierOf(n)
	return func(d *decl) bool {
		if isLexical(d) || d.Kind == provider.Field || isAssociated(d) && (!qualifier.Exists() || useOf(n).Exists()) {
			return false
		}
		isMember := isAssociated(d) || d.Kind == provider.Variant
		return (isMember || !r.isTypePath(qualifier) || isSketched(n)) && r.canReach(n, d)
	}
}

// couldBeNamedAt judges a name in code that did not parse, or that a macro will rearrange.
func (r resolver) couldBeNamedAt(n node) func(*decl) bool {
	return func(d *decl) bool {
		if !isLexical(d) {
			return r.canReach(n, d) || d.Kind == provider.Macro
		}
		return d.In(r.lexical(n, d.Name, d.Space).decls) || d.Scope.Contains(n) && n.InError()
	}
}
