package kotlin

import (
	"context"

	"github.com/tenon-refactor/tenon/lang/internal/xslices"
	"github.com/tenon-refactor/tenon/provider"
)

// Trace implements [provider.Tracer].
func (a *analysis) Trace(ctx context.Context, members []provider.Symbol, uses []provider.Occurrence) (*provider.Trail, error) {
	q, trail := query{a.NewTask(ctx), a.rules}, &provider.Trail{}
	for _, use := range uses {
		if n := q.Syntax(use.Path).At(use.Start); use.Role == provider.Import && !n.Next().Exists() {
			if alias := declaredAt(n.Parent().Next()); alias != nil {
				trail.Aliases = append(trail.Aliases, a.symbolOf(alias))
			}
		}
	}
	decls, err := q.DeclsOf(xslices.Map(members, func(s provider.Symbol) provider.SymbolID { return s.ID }))
	for _, d := range decls {
		for _, hazard := range q.fork().unnamedUses(d) {
			use := provider.Reference{Span: hazard.Span, Name: d.Name, Doubt: hazard.Doubt, Reason: hazard.Reason}
			trail.Uses = append(trail.Uses, provider.Occurrence{Path: hazard.Path, Reference: use})
		}
	}
	return trail, err
}

// unnamedUses lists the signs of uses that a rename leaves as they are.
func (q query) unnamedUses(d *decl) (hazards []provider.Hazard) {
	if isLocal(d) || d.Kind == provider.Alias {
		return nil
	} else if d.Node.Is("secondary_constructor") {
		return []provider.Hazard{hazardAt(d.Node.ChildOfKind("function_value_parameters"), provider.ImplicitProtocol, "its calls name the class, not the constructor")}
	}
	_, fixed := javaNames(d)
	hazards = q.usesInJava(d, fixed)
	switch {
	case q.isFunctional(d):
		hazards = append(hazards, hazardAt(declOf(d.Scope).Ident, provider.ImplicitProtocol, "lambdas may implement %s", d.Name))
	case d.Node.Is("class_parameter") && has(d.Scope, "data"):
		hazards = append(hazards, hazardAt(declOf(d.Scope).Ident, provider.ImplicitProtocol, "a data class compares, prints and takes apart its properties"))
	}
	return hazards
}
