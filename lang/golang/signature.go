package golang

import (
	"cmp"
	"context"
	"go/ast"
	"go/parser"
	"go/token"
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/golang/internal/skeleton"
	"github.com/tenon-refactor/tenon/lang/internal/layout"
	"github.com/tenon-refactor/tenon/lang/internal/signature"
	"github.com/tenon-refactor/tenon/lang/internal/xslices"
	"github.com/tenon-refactor/tenon/provider"
)

var _ provider.SignatureChanger = (*analysis)(nil)

// A signatureChange is one change of parameters, as it is carried out.
type signatureChange struct {
	*patcher
	*signature.Plan
	target *name
	calls  []provider.ChangedCall
}

func (a *analysis) ChangeSignature(ctx context.Context, query provider.SignatureQuery) (*provider.SignaturePatch, error) {
	c := &signatureChange{patcher: a.newPatcher(), target: a.declaration(query.Target[0])}
	if c.plan(query.Change); c.Objection != nil {
		return &provider.SignaturePatch{Patch: c.Patch}, ctx.Err()
	}
	usage, err := query.Finder.Uses(ctx, query.Target)
	if err != nil {
		return nil, err
	}
	if usage.Fixed != "" {
		c.object(provider.Blocked, c.target, "the signature of %s cannot change: %s", c.target.Name, usage.Fixed)
	}
	isWhole := len(usage.Uncertain) == 0
	for _, use := range usage.Bound {
		if src, err := a.open(ctx, use.Path); err == nil && use.Role != provider.Declaration {
			isWhole = c.call(src.nameAt(use.Start)) && isWhole
		}
	}
	for _, member := range usage.Members {
		c.declaration(a.declaration(member.ID))
	}
	c.dropOrphans()
	c.writeImports()
	if c.Objection == nil && isWhole {
		faults, err := c.rehearse(nil)
		if err != nil {
			return nil, err
		}
		for _, f := range faults {
			c.hazard(f.Location, provider.BrokenReference, "this would not compile: "+f.message)
		}
	}
	patch := &provider.SignaturePatch{Patch: c.Patch, Calls: c.calls}
	if c.Plan.Remove != nil {
		patch.Removed = c.Parameters[*c.Plan.Remove].Name
	}
	return patch, ctx.Err()
}

// functionOf returns the signature and the body of a function, of a method, or of a
// variable that is declared as a function literal.
func functionOf(n *name) (*ast.FuncType, *ast.BlockStmt) {
	var values []ast.Expr
	switch extent := n.extent.(type) {
	case *ast.FuncDecl:
		return extent.Type, extent.Body
	case *ast.Field:
		if n.kind == provider.Method {
			return signatureOf(n), nil
		}
	case *ast.AssignStmt:
		values = extent.Rhs
	case *ast.ValueSpec:
		if extent.Type == nil {
			values = extent.Values
		}
	}
	if len(values) == 1 {
		if literal, ok := values[0].(*ast.FuncLit); ok {
			return literal.Type, literal.Body
		}
	}
	return nil, nil
}

// A parameter is one position of a signature. Its ident is nil if it has no name.
type parameter struct {
	ident *ast.Ident
	field *ast.Field
}

func parametersOf(function *ast.FuncType) (all []parameter) {
	for _, field := range fields(function.Params) {
		for _, ident := range field.Names {
			all = append(all, parameter{ident, field})
		}
		if len(field.Names) == 0 {
			all = append(all, parameter{field: field})
		}
	}
	return all
}

// spellsType is false for the a of (a, b int).
func (p parameter) spellsType() bool {
	return p.ident == nil || p.ident == p.field.Names[len(p.field.Names)-1]
}

func (c *signatureChange) plan(change provider.SignatureChange) {
	var function *ast.FuncType
	if c.target != nil && !c.target.broken {
		function, _ = functionOf(c.target)
	}
	switch {
	case function == nil:
		c.object(provider.WrongTarget, nil, "only a function or a method has parameters to change")
		return
	case c.target.kind == provider.Function && c.target.src.isTest && testKind(c.target.Name) != "":
		c.object(provider.Blocked, c.target, "go test prescribes the signature of %s", c.target.Name)
		return
	}
	var described []signature.Parameter
	for _, p := range parametersOf(function) {
		_, isVariadic := p.field.Type.(*ast.Ellipsis)
		if described = append(described, signature.Parameter{Variadic: isVariadic}); p.ident != nil {
			described[len(described)-1].Name = p.ident.Name
		}
	}
	if change.Add != nil {
		added := *change.Add
		added.Value, added.Default = cmp.Or(added.Value, added.Default), "" // Go has no defaults, so calls pass it
		change.Add = &added
	}
	if c.Plan, c.Objection = signature.For(change, described); c.Objection == nil && change.Add != nil {
		c.checkAdded()
	}
}

func (c *signatureChange) checkAdded() {
	isExpression := func(text string) bool {
		_, err := parser.ParseExpr(text)
		return err == nil
	}
	switch added := c.Add; {
	case !token.IsIdentifier(added.Name):
		c.object(provider.BadRequest, nil, "%q is not a Go identifier", added.Name)
	case added.Type == "" && c.Position == 0:
		c.object(provider.BadRequest, nil, "%s needs a type, as there is no parameter before it to take one from", added.Name)
	case added.Type != "" && !isExpression(strings.TrimPrefix(added.Type, "...")):
		c.object(provider.BadRequest, nil, "%q is not a Go type", added.Type)
	case added.Value != "" && !isExpression(added.Value):
		c.object(provider.BadRequest, nil, "%q is not a Go expression", added.Value)
	case c.KeywordOnly, c.addsVariadic() && c.Position < len(c.Parameters):
		c.object(provider.Conflicting, c.target, "a variadic parameter must be the last")
	}
}

func (c *signatureChange) addsVariadic() bool {
	return c.Add != nil && strings.HasPrefix(c.Add.Type, "...")
}

func (c *signatureChange) declaration(n *name) {
	function, body := functionOf(n)
	if function == nil || function.Params.NumFields() != len(c.Parameters) {
		c.object(provider.Conflicting, n, "the declarations of %s do not have the same parameters", n.Name)
		return
	}
	src, parameters := n.src, parametersOf(function)
	list := layout.List{Source: src.text(), Inner: provider.Span{Start: src.offset(function.Params.Opening) + 1, End: src.offset(function.Params.Closing)}}
	for _, p := range parameters {
		span := src.span(p.field)
		if p.ident != nil {
			span.Start = src.offset(p.ident.Pos())
		}
		if !p.spellsType() {
			span.End = src.offset(p.ident.End())
		}
		list.Items = append(list.Items, span)
	}
	added := ""
	if c.Add != nil {
		added = c.addedText(n, parameters)
		c.checkCapture(n, function, body)
	} else if c.Plan.Remove != nil {
		c.checkUnused(n, parameters[*c.Plan.Remove])
	}
	entries := c.Declaration(added)
	for i, entry := range entries {
		if entry.Item == layout.New || parameters[entry.Item].spellsType() {
			continue
		}
		if field := parameters[entry.Item].field; i+1 == len(entries) || entries[i+1].Item == layout.New || parameters[entries[i+1].Item].field != field {
			entries[i].Suffix = " " + list.Text(src.span(field.Type))
		}
	}
	c.splice(list.Rewrite(entries)...)
}

func (c *signatureChange) addedText(n *name, parameters []parameter) string {
	var typeText string
	if c.Add.Type == "" {
		typeText = n.src.text().Text(n.src.span(parameters[c.Position-1].field.Type))
	} else if element, isVariadic := strings.CutPrefix(c.Add.Type, "..."); isVariadic {
		typeText = "..." + c.respell(element, c.target.src, n)
	} else {
		typeText = c.respell(element, c.target.src, n)
	}
	if len(parameters) > 0 && parameters[0].ident == nil {
		return typeText // parameters are all named, or none is
	}
	return c.Add.Name + " " + typeText
}

// checkCapture objects if the new parameter would hide or clash with a name of the function.
func (c *signatureChange) checkCapture(n *name, function *ast.FuncType, body *ast.BlockStmt) {
	if body == nil || c.Add.Name == "_" {
		return
	}
	for _, other := range n.src.matching(provider.Query{Name: c.Add.Name, Span: n.src.span(n.extent)}) {
		declared := other.local
		switch inBody := other.Pos() > body.Pos(); {
		case other.form != lexical || c.isDropped(other):
		case inBody && (declared == nil || declared.Pos() < function.Pos()):
			c.object(provider.Conflicting, other, "a parameter called %s would hide what the body means by that name", c.Add.Name)
		case declared == other && other.kind != provider.Label && other.covers(&name{Ident: &ast.Ident{NamePos: body.Rbrace}}):
			c.object(provider.Conflicting, other, "%s declares %s already", n.Name, c.Add.Name)
		}
	}
}

func (c *signatureChange) checkUnused(n *name, removed parameter) {
	declared := n.src.nameOf(removed.ident)
	for _, use := range n.walked().names {
		if declared != nil && use.local == declared && use != declared && !c.isDropped(use) &&
			(use.form != keyed || slices.Contains(c.byTypes(use).declarations, declared)) {
			c.object(provider.Conflicting, use, "the body still uses %s", use.Name)
		}
	}
}

// callOf returns the call whose callee a name is, or nil.
func callOf(n *name) (found *ast.CallExpr) {
	contains(n.node, func(call *ast.CallExpr) bool {
		if skeleton.BaseName(call.Fun) == n.Ident {
			found = call
		}
		return found != nil
	})
	return found
}

// call adapts a use, and reports whether it could.
func (c *signatureChange) call(n *name) bool {
	call := callOf(n)
	if call == nil {
		return false
	}
	c.Accounted = append(c.Accounted, n.location())
	if c.addsVariadic() && c.Add.Value == "" {
		return true
	}
	// T.Method takes the receiver as its first argument.
	leading := 0
	if n.form == selected && c.target.kind == provider.Method && c.bodyOf(n.chunk, n.src.build).uses[n.Ident].onType {
		leading = min(1, len(call.Args))
	}
	arguments := make([]signature.Argument, len(call.Args)-leading)
	if len(call.Args) == 1 && c.bodyOf(n.chunk, n.src.build).tuples[call.Args[0]] {
		c.hazard(n.location(), provider.SpreadArgument, "the arguments are the results of one call")
		return false
	}
	changed := c.Call(arguments)
	if changed.Doubt != "" {
		c.hazard(n.location(), changed.Doubt, changed.Reason)
		return false
	}
	if changed.Changed {
		c.rewriteCall(n, call, leading, changed)
	}
	return true
}

func (c *signatureChange) rewriteCall(n *name, call *ast.CallExpr, leading int, changed signature.Call) {
	src, arguments := n.src, call.Args[leading:]
	list := layout.List{Source: src.text(), Inner: provider.Span{Start: src.offset(call.Lparen) + 1, End: src.offset(call.Rparen)}}
	for _, argument := range call.Args {
		list.Items = append(list.Items, src.span(argument))
	}
	if call.Ellipsis.IsValid() {
		list.Items[len(list.Items)-1].End = src.offset(call.Ellipsis) + len("...")
	}
	report := provider.ChangedCall{Location: n.location()}
	var moved []ast.Expr
	for i, entry := range changed.Entries {
		if entry.Item == layout.New {
			report.Added = c.respell(entry.Prefix, c.target.src, n)
			changed.Entries[i].Prefix = report.Added
		} else if c.Order != nil && entry.Item != i {
			moved = append(moved, arguments[entry.Item])
		}
	}
	risky := xslices.Filter(moved, c.effectsIn(src))
	if len(risky) < 2 {
		risky = nil
	}
	for _, i := range changed.Dropped {
		report.Removed = strings.TrimPrefix(report.Removed+", "+list.Text(list.Items[leading+i]), ", ")
		c.dropped = append(c.dropped, fragment{src, list.Items[leading+i]})
		risky = append(risky, xslices.Filter(arguments[i:i+1], c.effectsIn(src))...)
	}
	for _, argument := range risky {
		c.Effects = append(c.Effects, src.locate(argument))
	}
	c.calls = append(c.calls, report)
	c.splice(list.Rewrite(signature.After(leading, changed.Entries))...)
}
