package rust

import (
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/provider"
)

// Check implements [binder.Rules].
func (rules *rules) Check(t *binder.Task, site binder.Site) (problems []provider.Problem) {
	r := resolver{t, rules}
	report := func(message string) {
		if problem := (provider.Problem{Span: site.Span, Message: message}); message != "" && !slices.Contains(problems, problem) {
			problems = append(problems, problem)
		}
	}
	if isString(site.Node.Parent()) && strings.HasSuffix(textOf(site.Node.File())[:site.Span.Start], "{r#") {
		report("a format string cannot capture a raw identifier")
	}
	if site.IsName {
		for _, image := range r.images(placeOf(site.Node)) {
			report(r.faultAt(image.node()))
		}
	}
	return problems
}

// faultAt returns a rule that a name breaks without any binding showing it.
func (r resolver) faultAt(n node) string {
	const ambiguous = "more than one trait gives the type an item of this name"
	qualifier, _ := qualifierOf(n)
	switch parent := n.Parent(); {
	case parent.Is("field_expression") && n.FieldName() == "field":
		if r.memberOf(parent).ambiguous {
			return ambiguous
		}
	case parent.Is("mod_item") && !isSketched(n) && !parent.Field("body").Exists() && len(r.filesOf(parent)) == 0:
		return "the module has no file"
	case useOf(n).Exists():
		if r.clashesUnseen(n) {
			return "this import of something outside the repository clashes with another item of its name"
		}
	case callOf(wholePath(n)).Exists() && r.isTypePath(qualifier):
		if r.associated(n, values).ambiguous {
			return ambiguous
		}
	}
	return ""
}

// clashesUnseen judges an import whose namespace is not known by how it is spelled:
//
//	use std::process::Command;
//	struct Command;
func (r resolver) clashesUnseen(n node) bool {
	list, name := listOf(useOf(n)), nameOf(n)
	entries := scopes.Of(list).Named(name, itemSpaces)
	i := slices.IndexFunc(entries, func(d *decl) bool { return d.Ident == n })
	if i < 0 || len(entries) < 2 || isConditional(entries[i].Node) {
		return false
	}
	space := values
	if isCapitalized(name) && strings.ToUpper(name) != name {
		space = types
	}
	isDerived := slices.ContainsFunc(scopes.Of(list).Decls, func(d *decl) bool { return derives(d.Node, name) })
	target := r.target(entries[i], space)
	return len(target.decls) == 0 && target.foreign != "" && (!isDerived || isStdPath(target.foreign)) &&
		len(r.named(list, name, space, nil, useOf(n)).decls) > 0
}
