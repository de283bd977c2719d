package cpp

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/cpp/internal/includes"
	"github.com/tenon-refactor/tenon/lang/cpp/internal/pp"
	"github.com/tenon-refactor/tenon/lang/internal/layout"
	"github.com/tenon-refactor/tenon/lang/internal/signature"
	"github.com/tenon-refactor/tenon/lang/internal/syntax"
	"github.com/tenon-refactor/tenon/lang/internal/xslices"
	"github.com/tenon-refactor/tenon/provider"
)

// A signatureChange is the work on one change of parameters.
type signatureChange struct {
	query
	*signature.Plan
	patch *provider.SignaturePatch
	decls []*decl
	// done holds the lists that have changed, since several expansions may share one.
	done map[provider.Location]bool
}

func objection(kind provider.ObjectionKind, format string, args ...any) *provider.Objection {
	return &provider.Objection{Kind: kind, Reason: fmt.Sprintf(format, args...)}
}

// ChangeSignature implements [provider.SignatureChanger].
func (a *analysis) ChangeSignature(ctx context.Context, request provider.SignatureQuery) (*provider.SignaturePatch, error) {
	c := &signatureChange{query: a.query(ctx), patch: &provider.SignaturePatch{}, done: map[provider.Location]bool{}}
	usage, err := c.gather(request)
	if err != nil {
		return nil, err
	}
	if c.patch.Objection == nil {
		c.patch.Objection = c.plan(request.Change)
	}
	for _, d := range c.decls {
		if c.patch.Objection == nil {
			c.patch.Objection = c.redeclare(d)
		}
	}
	switch {
	case c.patch.Objection != nil:
	case usage == nil:
		c.adaptConstructions()
	default:
		c.adaptUses(usage)
	}
	if c.patch.Objection == nil && c.Add != nil {
		c.includeLibrary()
	}
	return c.patch, ctx.Err()
}

// gather finds the declarations that change and, unless they are of a constructor, their uses.
func (c *signatureChange) gather(request provider.SignatureQuery) (*provider.Usage, error) {
	about, err := c.subjectOf(request.Target)
	if err != nil {
		return nil, err
	}
	if about.decls == nil || !about.decls[0].isFunction() && about.decls[0].kind != provider.Struct || about.decls[0].has(destructor) {
		c.patch.Objection = objection(provider.WrongTarget, "only a function, a method or a constructor has parameters to change")
		return nil, nil //nolint:nilnil // the objection says why
	}
	if d := about.decls[0]; d.has(constructor | tag) {
		c.decls, c.patch.Objection = c.constructorMeant(d)
		return nil, nil //nolint:nilnil // constructions do not spell a constructor's name
	}
	usage, err := request.Finder.Uses(c.Context(), request.Target)
	if err != nil {
		return nil, err
	}
	about, err = c.subjectOf(xslices.Map(usage.Members, func(s provider.Symbol) provider.SymbolID { return s.ID }))
	switch c.decls = about.decls; {
	case usage.External != "" || usage.Fixed != "":
		c.patch.Objection = objection(provider.Blocked, "its parameters are prescribed: %s", cmp.Or(usage.Fixed, usage.External))
	case about.macros != nil && !c.onlyRespells(about.macros) || !xslices.Every(c.decls, (*decl).isFunction):
		c.patch.Objection = objection(provider.Unsupported, "some configurations have a macro or a variable in its place")
	}
	return usage, err
}

// onlyRespells reports whether a function's macro does no more than give it another name for the linker.
func (q query) onlyRespells(macros []*pp.Macro) bool {
	m := macros[0]
	return len(macros) == 1 && m.IsOptionalAlias() && q.project().macros[m.Body[0].Text] == nil && q.everywhere(m.Body[0].Text) == nil
}

func (q query) constructorMeant(d *decl) ([]*decl, *provider.Objection) {
	if d.has(constructor) {
		return q.entity(d), nil
	}
	own := xslices.Filter(q.ownConstructors(q.selfType(d), d.u), func(c *decl) bool {
		parameters := parametersOf(c.function)
		return len(parameters) != 1 || !q.sameClass(q.parameterType(parameters[0]).decl, d)
	})
	if overloads := q.overloadsOf(own); len(overloads) != 1 {
		return nil, objection(provider.WrongTarget, "%s has %d constructors beside those that copy and move; select one", d.name, len(overloads))
	}
	return q.entity(own[0]), nil
}

func parameterName(p syntax.Node) syntax.Node {
	if name, _ := declaredBy(p.Field("declarator")); !p.Is("identifier") {
		return name
	}
	return p
}

func isOptional(p syntax.Node) bool { return p.Is("optional_parameter_declaration") }

func (c *signatureChange) plan(change provider.SignatureChange) (refusal *provider.Objection) {
	model := c.decls[max(slices.IndexFunc(c.decls, func(d *decl) bool { return d.has(defines) }), 0)]
	nodes := parametersOf(model.function)
	parameters := xslices.Map(nodes, func(p syntax.Node) signature.Parameter {
		return signature.Parameter{Name: parameterName(p).Text(), Variadic: p.Is("variadic_parameter_declaration")}
	})
	if isVariadic(model.function) {
		parameters = append(parameters, signature.Parameter{Name: "...", Variadic: true})
	}
	if change.Add != nil {
		if change.Add, refusal = c.newParameter(*change.Add, parameters); refusal != nil {
			return refusal
		}
	}
	if c.Plan, refusal = signature.For(change, parameters); refusal == nil && change.Remove != nil {
		c.patch.Removed = parameters[*change.Remove].Name
	}
	return refusal
}

// newParameter settles the position and the type, and turns a default into a value where none is allowed.
func (c *signatureChange) newParameter(added provider.NewParameter, parameters []signature.Parameter) (*provider.NewParameter, *provider.Objection) {
	isC := slices.ContainsFunc(c.decls, func(d *decl) bool { return d.u.IsC || d.has(cLinkage) })
	if fault := nameFault(added.Name, isC); fault != "" {
		return nil, objection(provider.BadRequest, "%s", fault)
	}
	fixed := len(xslices.Filter(parameters, func(p signature.Parameter) bool { return !p.Variadic }))
	required := fixed
	for _, d := range c.decls {
		if first := slices.IndexFunc(parametersOf(d.function), isOptional); first >= 0 {
			required = min(required, first)
		}
	}
	if added.Position == nil && (added.Default == "" || isC) {
		added.Position = &required
	} else if added.Position == nil {
		added.Position = &fixed
	}
	switch position := *added.Position; {
	case position > fixed:
		return nil, objection(provider.BadRequest, "position %d is past the end of the %d parameters", position, fixed)
	case isC || position < required || fixed < len(parameters):
		added.Value, added.Default = cmp.Or(added.Value, added.Default), ""
	case position > required && added.Default == "":
		return nil, objection(provider.BadRequest, "a parameter after one with a default needs a default too")
	}
	for _, d := range c.decls {
		if before := parametersOf(d.function); added.Type == "" && *added.Position > 0 && *added.Position <= len(before) {
			added.Type = writtenType(before[*added.Position-1])
		}
	}
	if added.Type == "" {
		return nil, objection(provider.BadRequest, "the new parameter needs a type")
	}
	return &added, nil
}

// writtenType returns the text before a parameter's name, where that is all of its type.
func writtenType(p syntax.Node) string {
	list, ok := listOf(p.Parent())
	name := parameterName(p)
	if !ok || p.Is("identifier") || p.Position() >= len(list.Items) || name.Exists() && name.End() != p.Field("declarator").End() {
		return ""
	}
	span := list.Items[p.Position()]
	if item := unitOf(p).item(name); name.Exists() && span.Start < item.Start && item.Start < span.End {
		span.End = item.Start
	} else if name.Exists() || isOptional(p) {
		return ""
	}
	return list.Text(span)
}

// listOf returns a bracketed list as the source spells it, even in a macro's body or arguments.
func listOf(n syntax.Node) (list layout.List, ok bool) {
	var marks []pp.Item
	for part := range n.Parts() {
		if part.Is("(", ")", "{", "}", ",") {
			marks = append(marks, unitOf(n).item(part))
		}
	}
	if len(marks) < 2 || marks[0].File == nil || marks[0].File.Path() == "" {
		return list, false
	}
	file := marks[0].File
	directive := file.DirectiveAt(marks[0].Start)
	list = layout.List{Source: layout.Source{File: file.File}, Inner: provider.Span{Start: marks[0].Start + 1, End: marks[len(marks)-1].Start}}
	for i, mark := range marks[1:] {
		between := provider.Span{Start: marks[i].Start + 1, End: mark.Start}
		if mark.File != file || between.End < between.Start || file.DirectiveAt(mark.Start) != directive {
			return list, false
		}
		tokens := file.CodeIn(between)
		if directive != nil {
			tokens = xslices.Filter(directive.Operands, func(t pp.Token) bool { return between.Contains(t.Span()) })
		}
		if len(tokens) > 0 {
			list.Items = append(list.Items, provider.Span{Start: tokens[0].Start, End: tokens[len(tokens)-1].End()})
		}
	}
	return list, !slices.ContainsFunc(file.Directives, func(d *pp.Directive) bool { return list.Inner.Contains(d.Span) })
}

// isRedirected reports whether a conditional macro gives the name before a list, which may thus belong to another function too:
//
//	#if LARGE
//	#define seek seek64
func isRedirected(name syntax.Node, list layout.List) bool {
	item := unitOf(name).item(name)
	if item.File == nil {
		return false
	}
	d := item.File.DirectiveAt(item.Start)
	return d != nil && d.Branch.IsConditional() && (list.File != item.File.File || !d.Contains(list.Inner))
}

func (c *signatureChange) isNew(list layout.List) bool {
	at := list.At(list.Inner.Start, list.Inner.End)
	seen := c.done[at]
	c.done[at] = true
	return !seen
}

func (c *signatureChange) redeclare(d *decl) *provider.Objection {
	list, ok := listOf(d.function.Field("parameters"))
	ok = ok && !isRedirected(d.ident, list)
	if refusal := c.stillUsed(d); refusal != nil || !ok {
		return cmp.Or(refusal, objection(provider.Unsupported, "a macro or a conditional writes the parameters of %s in %s", d.name, d.node.Path()))
	} else if !c.isNew(list) || d.u.IsC && list.Items == nil && !d.has(defines) && len(c.Parameters) > 0 {
		return nil
	}
	isVoid := len(list.Items) == 1 && list.Text(list.Items[0]) == "void"
	if len(list.Items) != len(c.Parameters) && !isVoid {
		return objection(provider.Unsupported, "the declarations of %s do not all spell the same number of parameters", d.name)
	}
	added := c.addedTo(d)
	switch entries := c.Declaration(added); {
	case isVoid && c.Add != nil:
		c.patch.Splices = append(c.patch.Splices, provider.Replace(list.At(list.Items[0].Start, list.Items[0].End), added))
	case isVoid:
	case len(entries) == 0 && d.has(cLinkage):
		c.patch.Splices = append(c.patch.Splices, provider.Replace(list.At(list.Inner.Start, list.Inner.End), "void"))
	default:
		c.patch.Splices = append(c.patch.Splices, list.Rewrite(entries)...)
	}
	return nil
}

// addedTo returns a new parameter's text. An old-style definition has its types after the list, and they are adapted here.
func (c *signatureChange) addedTo(d *decl) string {
	parameters := parametersOf(d.function)
	isOldStyle := len(parameters) > 0 && parameters[0].Is("identifier")
	if isOldStyle && c.Plan.Remove != nil && *c.Plan.Remove < len(parameters) {
		for _, p := range c.find(parameters[*c.Plan.Remove]).decls {
			c.patch.Splices = append(c.patch.Splices, removal(p, []*decl{p})...)
		}
	}
	if c.Add == nil {
		return ""
	}
	text := c.Add.Type + c.Add.Name
	if !strings.HasSuffix(c.Add.Type, " ") && !strings.HasSuffix(c.Add.Type, " *") && !strings.HasSuffix(c.Add.Type, " &") {
		text = c.Add.Type + " " + c.Add.Name
	}
	if isOldStyle {
		source, at := d.u.source.text(), d.u.span(d.node.Field("body")).Start
		c.patch.Splices = append(c.patch.Splices, source.Insert(at, source.Indent(d.u.span(d.node.Field("body").Previous()).Start)+text+";\n"))
		return c.Add.Name
	}
	if c.Add.Default != "" && c.comesFirst(d) {
		text += " = " + c.Add.Default
	}
	return text
}

var libraryName = regexp.MustCompile(`(std::)?\w+`)

// includeLibrary gives the declarations the standard headers that the new parameter names, where nothing in sight does so yet.
func (c *signatureChange) includeLibrary() {
	var homes []*source
	for _, d := range c.decls {
		homes = union(homes, d.u.source)
	}
	for _, s := range homes {
		if slices.ContainsFunc(homes, func(other *source) bool { return s.Loads(other.File) && !other.Loads(s.File) }) {
			continue
		}
		var lines []string
		for _, name := range libraryName.FindAllString(c.Add.Type+" "+c.Add.Default, -1) {
			if header := headerOf(name, s.IsC()); header != "" && !loadsOutside(s, header) && !s.seesWord(strings.TrimPrefix(name, "std::")) {
				lines = union(lines, "#include <"+header+">\n")
			}
		}
		c.patch.Splices = append(c.patch.Splices, s.including(lines)...)
	}
}

// seesWord reports whether a file, or one that it includes, has a word in its code or as a macro.
func (s *source) seesWord(word string) bool {
	return slices.ContainsFunc(s.Sees(), func(f *includes.File) bool {
		code := f.Code()
		for i, t := range code {
			// A variable called set is no sign of std::set.
			if t.Text == word && (libraryHeaders()["std::"+word] == "" || i > 0 && code[i-1].Text == "::" || i+1 < len(code) && code[i+1].Text == "<") {
				return true
			}
		}
		return f.Controls(word)
	})
}

// comesFirst reports whether a declaration is the one of its function that has the defaults.
func (c *signatureChange) comesFirst(d *decl) bool {
	all := c.entity(d)
	mayHave := func(e *decl) bool {
		return !e.has(qualified) && !e.isExplicitSpecialization() && (!e.has(friend) || e.has(defines))
	}
	hasDefaults := func(e *decl) bool { return slices.ContainsFunc(parametersOf(e.function), isOptional) }
	if slices.ContainsFunc(all, hasDefaults) {
		return hasDefaults(d)
	}
	return mayHave(d) && !slices.ContainsFunc(all, func(e *decl) bool {
		if e.u.source == d.u.source {
			return mayHave(e) && e.origin.Start < d.origin.Start && !d.u.source.BranchAt(e.origin.Start).RulesOut(d.origin.Start)
		}
		return mayHave(e) && d.u.source.loadsBetween(e.u.source, -1, d.origin.Start)
	})
}

func (c *signatureChange) stillUsed(d *decl) *provider.Objection {
	parameters := parametersOf(d.function)
	if c.Plan.Remove == nil || *c.Plan.Remove >= len(parameters) {
		return nil
	}
	name := parameterName(parameters[*c.Plan.Remove])
	var places []provider.Location
	for _, item := range d.u.In(d.node.Span()) {
		if item.Text != name.Text() || item.Offset == name.Start() {
			continue
		}
		n := d.u.nodeAt(item)
		if f := c.fork().find(n); declAt(n) == nil && (n.Is("comment") || f.decls != nil && f.decls[0].kind == provider.Parameter && f.decls[0].holder == d.node) {
			places = append(places, provider.Location{Path: d.node.Path(), Span: item.Call})
		}
	}
	if places == nil {
		return nil
	}
	return &provider.Objection{Kind: provider.Conflicting, Reason: "the body still uses " + name.Text(), Places: places}
}

func (c *signatureChange) list(at provider.Location, doubt provider.Doubt, reason string) {
	c.patch.Hazards = append(c.patch.Hazards, provider.Hazard{Location: at, Doubt: doubt, Reason: reason})
}

// leavesCalls reports whether every call is right as it stands.
func (c *signatureChange) leavesCalls() bool {
	return c.Add != nil && c.Add.Default != "" && c.Position == len(c.Parameters)
}

func (c *signatureChange) adaptUses(usage *provider.Usage) {
	for _, o := range usage.Bound {
		s := c.project().source(o.Path)
		c.patch.Accounted = append(c.patch.Accounted, o.Location())
		for _, n := range c.fork().meaningOf(s, s.tokenAt(o.Start)).nodes {
			call := callBy(n)
			switch list, ok := listOf(call.Field("arguments")); {
			case ok && isRedirected(n, list) && !c.leavesCalls():
				c.list(locate(n), provider.InMacro, "a macro makes this a call of the function in some configurations only")
				c.list(o.Location(), provider.InMacro, "the calls through this macro are not changed")
			case call.Exists():
				c.adapt(o.Location(), call.Field("arguments"))
			case declAt(n) == nil && !wholeName(n).Parent().Is("using_declaration"):
				c.list(o.Location(), provider.UsedAsValue, "the function is used as a value here, and its type changes")
			}
		}
	}
}

// adapt changes the arguments of one call.
func (c *signatureChange) adapt(at provider.Location, arguments syntax.Node) {
	list, ok := listOf(arguments)
	nodes := children(arguments)
	if c.leavesCalls() || ok && !c.isNew(list) {
		return
	} else if !ok || len(nodes) != len(list.Items) {
		c.list(at, provider.UnparsedCall, "a macro or a conditional writes the arguments of this call")
		return
	}
	passed := make([]signature.Argument, len(nodes))
	for i, n := range nodes {
		passed[i].Spread = n.Is("parameter_pack_expansion") || strings.Contains(list.Text(list.Items[i]), "__VA_ARGS__")
	}
	call := c.Call(passed)
	if call.Doubt != "" {
		c.list(at, call.Doubt, call.Reason)
	}
	if !call.Changed {
		return
	}
	changed := provider.ChangedCall{Location: at, Added: call.Added}
	for i, n := range nodes {
		isDropped := slices.Contains(call.Dropped, i)
		if isDropped {
			changed.Removed = list.Text(list.Items[i])
		}
		if hasEffects(n) && (isDropped || c.Order != nil && arguments.Is("initializer_list")) {
			c.patch.Effects = append(c.patch.Effects, list.At(list.Items[i].Start, list.Items[i].End))
		}
	}
	// Lock guard(); would declare a function.
	if len(call.Entries) == 0 && (arguments.Is("parameter_list") || arguments.Parent().Is("init_declarator") && arguments.Is("argument_list")) {
		c.patch.Splices = append(c.patch.Splices, provider.Replace(list.At(list.Inner.Start-1, list.Inner.End+1), ""))
	} else {
		c.patch.Splices = append(c.patch.Splices, list.Rewrite(call.Entries)...)
	}
	c.patch.Calls = append(c.patch.Calls, changed)
}
