package rust

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/internal/layout"
	"github.com/tenon-refactor/tenon/lang/internal/signature"
	"github.com/tenon-refactor/tenon/provider"
)

// A signatureChange is one change to a family of functions, as it is worked out.
type signatureChange struct {
	resolver
	provider.SignaturePatch
	change provider.SignatureChange
	plan   *signature.Plan
	// takesSelf says that a call by path passes the receiver first.
	takesSelf bool
}

// ChangeSignature implements [provider.SignatureChanger].
func (a *analysis) ChangeSignature(ctx context.Context, query provider.SignatureQuery) (*provider.SignaturePatch, error) {
	usage, err := query.Finder.Uses(ctx, query.Target)
	if err != nil {
		return nil, err
	}
	c := &signatureChange{resolver: a.resolver(ctx), change: query.Change}
	if add := query.Change.Add; add != nil { // Rust has no defaults, so calls pass one
		c.change.Add = &provider.NewParameter{Name: add.Name, Type: add.Type, Value: cmp.Or(add.Value, add.Default), Position: add.Position}
	}
	members, err := c.declsOfSymbols(usage.Members)
	if err != nil {
		return nil, err
	}
	for _, member := range members {
		if c.Objection = c.changeDeclaration(member, usage); c.Objection != nil {
			return &c.SignaturePatch, ctx.Err()
		}
	}
	for _, use := range usage.Bound {
		if use.Role != provider.Declaration && use.Role != provider.Import {
			c.changeCall(use)
		}
	}
	return &c.SignaturePatch, ctx.Err()
}

func (r resolver) declsOfSymbols(symbols []provider.Symbol) ([]*decl, error) {
	ids := make([]provider.SymbolID, len(symbols))
	for i, symbol := range symbols {
		ids[i] = symbol.ID
	}
	return r.DeclsOf(ids)
}

func (c *signatureChange) changeDeclaration(member *decl, usage *provider.Usage) *provider.Objection {
	at, decls := member.Ident.Location(), c.fresh().beneath(member)
	switch {
	case member.Kind != provider.Function && member.Kind != provider.Method || len(decls) == 0:
		return objection(provider.WrongTarget, member.Name+" is not a function or a method")
	case usage.External != "":
		return objection(provider.Blocked, "its signature is that of "+usage.External, at)
	case usage.Fixed != "":
		return objection(provider.Blocked, "its signature is fixed: "+usage.Fixed, at)
	case hasAttribute(decls[0].Node, "test", "bench", "proc_macro", "proc_macro_derive", "proc_macro_attribute", "panic_handler", "export_name", "link_name"):
		return objection(provider.Blocked, "its attribute prescribes its signature", at)
	}
	function := decls[0].Node
	all := operands(function.Field("parameters"))
	list, ok := writtenList(member.Ident, function.Field("parameters"), all)
	if !ok {
		return objection(provider.Unsupported, "a macro writes its parameters", at)
	}
	leading := 0
	if c.takesSelf = selfParameter(function).Exists(); c.takesSelf {
		leading = 1
	}
	own := all[leading:]
	parameters := make([]signature.Parameter, len(own))
	for i, parameter := range own {
		parameters[i].Name = cmp.Or(parameter.Field("pattern").Text(), "_")
	}
	plan, objected := signature.For(c.change, parameters)
	if objected != nil {
		return objected
	}
	c.plan = plan
	added := ""
	switch {
	case c.change.Add != nil:
		added, objected = c.newParameter(function, own, list, leading)
	case c.change.Remove != nil:
		c.Removed = cmp.Or(c.Removed, parameters[*c.change.Remove].Name)
		objected = c.whyKept(function, own[*c.change.Remove])
	}
	c.Splices = append(c.Splices, list.Rewrite(signature.After(leading, plan.Declaration(added)))...)
	return objected
}

func (c *signatureChange) newParameter(function node, own []node, list layout.List, leading int) (string, *provider.Objection) {
	name, typ := c.change.Add.Name, c.change.Add.Type
	bare := strings.TrimPrefix(name, "mut ")
	if why := c.whyInvalid(&decl{Node: function}, bare); why != "" && bare != "_" {
		return "", objection(provider.BadRequest, why)
	}
	if clash := scopes.Of(function).Named(strings.TrimPrefix(bare, "r#"), locals); len(clash) > 0 {
		return "", objection(provider.Conflicting, "there is a parameter called "+bare+" already", written(clash[0].Ident).node().Location())
	}
	if typ == "" && len(own) > 0 {
		previous := max(c.plan.Position-1, 0)
		typ = own[previous].Field("type").Text()
		if isExpanded(function) {
			_, typ, _ = strings.Cut(list.Text(list.Items[leading+previous]), ":")
		}
	}
	if typ = strings.TrimSpace(typ); typ == "" {
		return "", objection(provider.BadRequest, "the new parameter needs a type, since there is none before it to copy")
	}
	if strings.Contains(typ, "'") || strings.Contains(typ, "&") {
		if elided := c.elidedLifetime(function); elided.Exists() {
			return "", objection(provider.Conflicting, "with another reference, the result would need a named lifetime", host(elided).Location())
		}
	}
	return name + ": " + typ, nil
}

// elidedLifetime returns a part of a function's result that borrows from its one reference parameter.
func (r resolver) elidedLifetime(function node) node {
	if strings.Contains(selfParameter(function).Text(), "&") {
		return node{}
	}
	for n := range function.Field("return_type").Walk(func(n node) bool { return !n.Is("function_type") }) {
		hidesLifetime := n.Is("type_identifier") && !wholePath(n).Field("type_arguments").ChildOfKind("lifetime").Exists() &&
			slices.ContainsFunc(r.path(n).decls, func(d *decl) bool { return d.Node.Field("type_parameters").ChildOfKind("lifetime_parameter").Exists() })
		if n.Is("reference_type") && !n.ChildOfKind("lifetime").Exists() || n.Text() == "'_" || hidesLifetime {
			return n
		}
	}
	return node{}
}

// whyKept objects to the removal of a parameter that the body or the signature needs.
func (c *signatureChange) whyKept(function, parameter node) *provider.Objection {
	others := slices.DeleteFunc(operands(function.Field("parameters")), func(n node) bool { return n == parameter })
	for _, d := range scopes.Of(function).Decls {
		inSignature := func(n node) bool { return spells(n, d.Name) }
		switch {
		case d.Space == locals && parameter.Contains(d.Node) && surface(d) != nil:
			var places []region
			for _, token := range c.tokensMeaning(surface(d)) {
				places = append(places, token.Location())
			}
			if len(places) > 0 {
				return objection(provider.Conflicting, "the body still uses "+d.Name, places...)
			}
		case d.Space&(types|values) != 0 && inSignature(parameter) && !slices.ContainsFunc(others, inSignature):
			return objection(provider.Conflicting, "calls could no longer infer the type parameter "+d.Name, host(parameter).Location())
		}
	}
	if elided := c.elidedLifetime(function); elided.Exists() && !slices.ContainsFunc(others, func(n node) bool { return strings.ContainsAny(n.Text(), "&'") }) {
		return objection(provider.Conflicting, "the result would have nothing to borrow from", host(elided).Location())
	}
	return nil
}

// writtenList returns a list of parameters or arguments as a person wrote it, which
// in a macro is tokens. It fails unless the list follows the name there too.
func writtenList(name, brackets node, items []node) (layout.List, bool) {
	if !isExpanded(brackets) {
		return listAt(brackets, items), true
	}
	group := written(brackets).node().Parent()
	if !isTokenTree(name.Parent()) { // an included file
		return listAt(group, operands(group)), group.Exists()
	}
	if group.Parent() != name.Parent() || group.Start() < name.End() || group.ChildOfKind("token_repetition").Exists() ||
		name.NextPart() != group && !name.NextPart().Is("::", "<") {
		return layout.List{}, false
	}
	list := listAt(group, nil)
	starts := make([]int, len(items))
	for i, item := range items {
		for leaf := range item.Walk(nil) {
			if p := written(leaf); starts[i] == 0 && p.in.File() == group.File() && group.Span().Contains(provider.Span{Start: p.offset, End: p.offset}) {
				starts[i] = p.offset
			}
		}
	}
	list.Items = splitAtCommas(group, nil)
	if len(list.Items) != len(items) { // a closure or a generic type has commas of its own
		list.Items = splitAtCommas(group, starts)
	}
	return list, len(list.Items) == len(items)
}

// splitAtCommas splits a token tree at every comma or, given where the items' first words are, at the last before each.
func splitAtCommas(group node, starts []int) (items []provider.Span) {
	parts := slices.DeleteFunc(slices.Collect(group.Parts()), isComment)
	parts = parts[1 : len(parts)-1]
	isOpen := false
	for i, part := range parts {
		separates := part.Kind() == ","
		if separates && starts != nil && i+1 < len(parts) {
			end := group.End()
			if next := slices.IndexFunc(parts[i+1:], func(n node) bool { return n.Kind() == "," }); next >= 0 {
				end = parts[i+1+next].Start()
			}
			separates = slices.ContainsFunc(starts, func(start int) bool { return part.End() <= start && start < end })
		}
		switch {
		case separates:
			isOpen = false
		case isOpen:
			items[len(items)-1].End = part.End()
		default:
			items, isOpen = append(items, part.Span()), true
		}
	}
	return items
}

// changeCall leaves a use that is no call, or that a macro completes, for the engine to list.
func (c *signatureChange) changeCall(use provider.Occurrence) {
	r := c.fresh()
	token := r.open(use.Path).At(use.Start)
	var call node
	leading := 0
	for _, image := range r.images(placeOf(token)) {
		callee := wholePath(image.node())
		if tokenHolder(callee).Field("macro").Text() == "stringify" {
			continue
		}
		if callee.Is("field_identifier") {
			callee = callee.Parent()
		} else if c.takesSelf {
			leading = 1
		}
		if call = callOf(callee); !call.Exists() {
			return
		}
	}
	all := operands(call.Field("arguments"))
	list, ok := writtenList(token, call.Field("arguments"), all)
	if !call.Exists() || !ok || len(all) != leading+len(c.plan.Parameters) {
		return
	}
	arguments := all[leading:]
	adapted := c.plan.Call(make([]signature.Argument, len(arguments)))
	c.Accounted = append(c.Accounted, use.Location())
	if adapted.Doubt != "" {
		c.Hazards = append(c.Hazards, provider.Hazard{Location: use.Location(), Doubt: adapted.Doubt, Reason: adapted.Reason})
	}
	if !adapted.Changed {
		return
	}
	changed := provider.ChangedCall{Location: use.Location(), Added: adapted.Added}
	for i, argument := range arguments {
		span, isDropped := list.Items[leading+i], slices.Contains(adapted.Dropped, i)
		if isDropped {
			changed.Removed = list.Text(span)
			if name := r.inferredLocalIn(argument); name != "" {
				c.Hazards = append(c.Hazards, provider.Hazard{Location: use.Location(), Doubt: provider.Unproven, Reason: "the type of " + name + " may be inferred from this argument alone"})
			}
		}
		if (isDropped || c.change.Order != nil && c.change.Order[i] != i) && mayHaveEffects(argument) {
			c.Effects = append(c.Effects, list.At(span.Start, span.End))
		}
	}
	if name := r.usedAfterMove(arguments, c.change.Order); name != "" {
		c.Hazards = append(c.Hazards, provider.Hazard{Location: use.Location(), Doubt: provider.Unproven, Reason: "in the new order, " + name + " may be moved or borrowed before it is read"})
	}
	c.Calls = append(c.Calls, changed)
	c.Splices = append(c.Splices, list.Rewrite(signature.After(leading, adapted.Entries))...)
}

// inferredLocalIn returns a local in an expression whose let leaves its type to later code:
//
//	let seen = HashMap::new();
func (r resolver) inferredLocalIn(expression node) string {
	for n := range expression.Walk(nil) {
		if !n.Is("identifier") {
			continue
		}
		for _, d := range r.valueAt(n).decls {
			if d.Space != locals || !patternHolder(d.Ident).Is("let_declaration") || expression.Contains(d.Ident) {
				continue
			}
			annotation := patternHolder(d.Ident).Field("type")
			if (!annotation.Exists() || spells(annotation, "_")) && hasHoles(r.solverAt(d.Ident).boundType(d.Ident)) {
				return d.Name
			}
		}
	}
	return ""
}

func mayHaveEffects(expression node) bool {
	for n := range expression.Walk(func(n node) bool { return !n.Is("closure_expression") }) {
		if n.Is("call_expression", "macro_invocation", "try_expression", "await_expression", "assignment_expression", "compound_assignment_expr") {
			return true
		}
	}
	return false
}

// usedAfterMove returns a local that two arguments share, and that a new order may make the borrow checker refuse:
//
//	store(name.len(), name)  →  store(name, name.len())
func (r resolver) usedAfterMove(arguments []node, order []int) string {
	for position, earlier := range order {
		for _, later := range order[position+1:] {
			for n := range arguments[earlier].Walk(nil) {
				if later > earlier || !n.Is("identifier", "self") || !spells(arguments[later], n.Text()) ||
					n.Is("identifier") && !slices.ContainsFunc(r.valueAt(n).decls, isLexical) {
					continue
				}
				isShared := func(t *ty) bool { return isScalar(t) || isStdType(t, "char") || t.Form == reference && t.Text == "" }
				isBorrowed := n.Parent().Is("reference_expression") && mutabilityOf(n.Parent()) == "" && !strings.Contains(arguments[later].Text(), "mut")
				if !isShared(r.typeOf(n)) && !isBorrowed && (n == arguments[earlier] || !isScalar(r.typeOf(arguments[earlier]))) {
					return n.Text()
				}
			}
		}
	}
	return ""
}
