package typescript

import (
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/provider"
)

// supertypes returns the types that t has further members from.
func (r *resolver) supertypes(t *tsType) (supers []*tsType) {
	switch t.Form {
	case binder.Intersection:
		return t.Args
	case binder.Tuple:
		return []*tsType{r.arrayOf(binder.UnionOf(t.Args...))}
	case binder.Function:
		return []*tsType{r.standardType("Function")}
	case binder.Literal, primitive:
		if name := widen(t).Text; name == "string" || name == "number" {
			return []*tsType{r.standardType(strings.ToUpper(name[:1]) + name[1:])}
		}
	case binder.Structure:
		return r.spreadsOf(t)
	case binder.Instance, binder.Static:
		return r.supers.Get(r.Task, t, []*tsType{binder.CutType}, func() []*tsType {
			for _, part := range r.merged(t.Decl) {
				supers = append(supers, r.extended(t, part)...)
			}
			return slices.Clip(supers)
		})
	}
	return supers
}

func (r *resolver) spreadsOf(t *tsType) (sources []*tsType) {
	if len(t.Args) > 0 || !t.Node.Is("object") && !isTag(t.Node) {
		return t.Args
	}
	for n := range t.Node.Children() {
		if n.Is("jsx_expression") {
			n = n.Child(0)
		}
		if n.Is("spread_element") {
			sources = append(sources, r.instantiate(r.typeOf(n.Child(0)), t.Env))
		}
	}
	return sources
}

// extended returns what one declaration of t extends.
func (r *resolver) extended(t *tsType, part *decl) (supers []*tsType) {
	if part.Kind == provider.Trait && t.Form == binder.Instance {
		for base := range part.Node.ChildOfKind("extends_type_clause").Children() {
			supers = append(supers, r.under(base, r.envAt(t, base, nil)))
		}
		if r.outsideOf(part.Node) == unreadOutside {
			supers = append(supers, foreign(part.Name))
		}
		return supers
	}
	for _, base := range baseExpressions(part) {
		env := r.envAt(t, base, nil)
		constructor := r.instantiate(r.typeOf(base), env)
		if t.Form == binder.Static {
			supers = append(supers, constructor)
		} else if tag := docTagOf(part.Node, "extends", "augments"); tag.typeNode().Exists() {
			supers = append(supers, r.under(tag.typeNode(), env))
		} else {
			args := r.typeArguments(base.Parent())
			for i := range args {
				args[i] = r.instantiate(args[i], env)
			}
			supers = append(supers, r.instanceFrom(constructor, args))
		}
	}
	if t.Form == binder.Static && hasSignature(definitionOf(part)) {
		supers = append(supers, r.standardType("Function"))
	}
	return supers
}

func baseExpressions(d *decl) []node {
	if base := d.Node.ChildOfKind("class_heritage").ChildOfKind("extends_clause").Field("value"); base.Exists() {
		return []node{base}
	}
	return prototypeBases(d)
}

// implemented returns the types that a class promises to be.
func (r *resolver) implemented(t *tsType) (types []*tsType) {
	if t.Form != binder.Instance {
		return nil
	}
	for _, part := range r.merged(t.Decl) {
		clauses := slices.Collect(part.Node.ChildOfKind("class_heritage").ChildOfKind("implements_clause").Children())
		for _, tag := range docTags(docOf(part.Node)) {
			if tag.name == "implements" {
				clauses = append(clauses, tag.typeNode())
			}
		}
		for _, clause := range clauses {
			types = append(types, r.under(clause, r.envAt(t, clause, nil)))
		}
	}
	return types
}

// inherited finds every member that one of t's own would override or implement.
func (r *resolver) inherited(t *tsType, name string) (found binder.Found) {
	if !r.Enter() {
		return found
	}
	defer r.Leave()
	for _, super := range slices.Concat(r.supertypes(t), r.implemented(t)) {
		for _, alt := range r.apparent(super) {
			above := r.findIn(alt, name)
			if above.Foreign == dictionaryKey {
				above.Foreign = ""
			}
			if found = found.Join(above); len(above.Members) == 0 && alt.Form == binder.Instance {
				found = found.Join(binder.Found{Members: r.inherited(alt, name).Members})
			}
		}
	}
	return found
}
