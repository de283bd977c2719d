package java

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/lang/internal/jdk"
	"github.com/tenon-refactor/tenon/lang/internal/layout"
	"github.com/tenon-refactor/tenon/lang/internal/signature"
	"github.com/tenon-refactor/tenon/lang/internal/syntax"
	"github.com/tenon-refactor/tenon/lang/internal/xslices"
	"github.com/tenon-refactor/tenon/provider"
)

// A reshaping is one change of parameters in the making.
type reshaping struct {
	query
	provider.SignaturePatch
	plan *signature.Plan
	// target is the method, the constructor or the record that was selected.
	target  syntax.Node
	imports map[syntax.Node][]string
}

// ChangeSignature implements [provider.SignatureChanger]. Java has no defaults, so one is passed as a value.
func (a *analysis) ChangeSignature(ctx context.Context, request provider.SignatureQuery) (*provider.SignaturePatch, error) {
	r := &reshaping{query: query{a.NewTask(ctx), a.rules}, imports: map[syntax.Node][]string{}}
	d, err := r.declWith(request.Target[0])
	if err != nil {
		return nil, err
	}
	if r.Objection = r.prepare(d, request.Change); r.Objection != nil {
		return &r.SignaturePatch, nil
	}
	if r.target.Is("method_declaration") {
		err = r.changeMethod(ctx, request)
	} else {
		r.changeConstructor()
	}
	for root, texts := range r.imports {
		r.Splices = append(r.Splices, addImports(root, texts)...)
	}
	return &r.SignaturePatch, err
}

func (r *reshaping) prepare(d *binder.Decl, change provider.SignatureChange) (fault *provider.Objection) {
	switch own := ownMembersOfSpace(d.Node, constructors); {
	case d.Node.Is("record_declaration", "method_declaration"):
		r.target = d.Node
	case isConstructor(d) && r.isCanonical(d):
		r.target = ownerOf(d)
	case isConstructor(d):
		r.target = d.Node
	case isNamedClass(d.Node) && len(own) == 1:
		r.target = own[0].Node
	case isNamedClass(d.Node):
		return objection(provider.WrongTarget, d.Ident, "%s declares %d constructors; select one by its position", d.Name, len(own))
	default:
		return objection(provider.WrongTarget, d.Ident, "%s is not a method or a constructor", d.Name)
	}
	if change.Add != nil {
		added := *change.Add
		added.Value, added.Default, change.Add = cmp.Or(added.Value, added.Default), "", &added
		if fault := nameFault(added.Name, variables); fault != "" {
			return &provider.Objection{Kind: provider.BadRequest, Reason: fault}
		}
	}
	parameters := parametersOf(r.target)
	if r.plan, fault = signature.For(change, xslices.Map(parameters, describeParameter)); fault != nil {
		return fault
	}
	switch {
	case change.Remove != nil:
		r.Removed = parameterName(parameters[*change.Remove]).Text()
	case change.Add == nil:
	case r.plan.KeywordOnly:
		return objection(provider.BadRequest, d.Ident, "no parameter can follow a variadic one")
	case change.Add.Type == "" && r.plan.Position == 0:
		return objection(provider.BadRequest, d.Ident, "the new parameter needs a type, as there is none before it")
	}
	return nil
}

func describeParameter(parameter syntax.Node) signature.Parameter {
	return signature.Parameter{Name: parameterName(parameter).Text(), Variadic: parameter.Is("spread_parameter")}
}

func (r *reshaping) changeMethod(ctx context.Context, request provider.SignatureQuery) error {
	usage, err := request.Finder.Uses(ctx, request.Target)
	if err != nil {
		return err
	}
	if outside := cmp.Or(usage.Fixed, usage.External); outside != "" {
		r.Objection = objection(provider.Blocked, r.target.Field("name"), "its parameters are not ours to change: %s", outside)
		return nil
	}
	for _, use := range usage.Bound {
		n := r.Syntax(use.Path).At(use.Start)
		switch d := declaredAt(n); {
		case d != nil && !d.Node.Is("method_declaration"):
			r.Objection = objection(provider.Blocked, n, "%s is the accessor of a record's component", d.Name)
		case d != nil:
			r.changeDeclaration(d.Node)
		case isComment(n):
			r.changeLink(n, use.Span)
		case n.Parent().Is("method_invocation"):
			r.changeCall(n.Parent())
		case n.Parent().Is("lambda_expression"):
			r.changeLambda(n.Parent())
		default:
			continue
		}
		r.Accounted = append(r.Accounted, use.Location())
	}
	return nil
}

func (r *reshaping) changeConstructor() {
	class := r.target
	if !isNamedClass(class) {
		class = classAround(class)
	}
	own := xslices.Filter(ownMembersOfSpace(class, constructors), func(d *binder.Decl) bool { return d.Node == r.target || class == r.target && r.isCanonical(d) })
	isTarget := func(m *method) bool { return m.decl.In(own) || m.decl == nil && class == r.target }
	for _, n := range slices.Compact(append([]syntax.Node{r.target}, xslices.Map(own, func(d *binder.Decl) syntax.Node { return d.Node })...)) {
		r.changeDeclaration(n)
	}
	for _, call := range r.constructorCalls(class) {
		switch c := r.fork().choiceOf(call); {
		case c.methods != nil && !slices.ContainsFunc(c.methods, isTarget):
		case c.doubt != "":
			r.doubt(calleeOf(call), c.doubt, c.reason)
		case call.Is("method_reference"):
			r.doubt(calleeOf(call), provider.UsedAsValue, "the constructor is used as a function here")
		default:
			r.changeCall(call)
		}
		if call.Is("explicit_constructor_invocation") && !slices.Contains(r.Recheck, call.Path()) {
			r.Recheck = append(r.Recheck, call.Path())
		}
	}
	r.changeOtherUses(declOf(class), own)
}

var reflectiveCreation = regexp.MustCompile(`\b(newInstance|get(Declared)?Constructors?|findConstructor)\s*\(`)

// changeOtherUses adapts the links to a constructor, and lists what creates or takes apart its class in other ways.
func (r *reshaping) changeOtherUses(class *binder.Decl, own []*binder.Decl) {
	r.Hazards = append(r.Hazards, r.hazardsElsewhere([]*binder.Decl{class})...)
	for _, root := range r.Holding(class.Name) {
		for site := range r.Sites(root, class.Name) {
			site.About = []*binder.Decl{class}
			uses := r.Resolve(r.Fork(), site)
			switch place := wholeName(site.Node).Parent(); {
			case slices.ContainsFunc(uses, func(u binder.Use) bool { return u.Role == provider.Mention && xslices.First(u.Decls).In(own) }):
				r.changeLink(site.Node, site.Span)
			case xslices.First(uses).Binding == provider.Uncertain:
				r.doubt(site.Node, xslices.First(uses).Doubt, xslices.First(uses).Reason)
			case site.Node.InError():
				r.doubt(site.Node, provider.InParseError, "the code here does not parse")
			case !class.In(xslices.First(uses).Decls):
			case place.Is("record_pattern") && class.Node == r.target:
				r.doubt(site.Node, provider.UnparsedCall, "this pattern must match the record's components")
			case place.Is("class_literal") && reflectiveCreation.Match(root.File().Bytes()):
				r.doubt(site.Node, provider.Reflection, "reflection may call the constructor")
			}
		}
	}
}

func (r *reshaping) doubt(at syntax.Node, doubt provider.Doubt, reason string) {
	r.Hazards = append(r.Hazards, hazardAt(at, doubt, "%s", reason))
}

func listOf(brackets syntax.Node) layout.List {
	inner := provider.Span{Start: brackets.Start() + 1, End: brackets.End() - 1}
	return layout.List{Source: sourceOf(brackets), Inner: inner, Items: xslices.Map(slices.Collect(brackets.Children()), syntax.Node.Span)}
}

// addedType returns the type of the new parameter in one declaration.
func (r *reshaping) addedType(declaration syntax.Node) string {
	if r.plan.Add.Type != "" {
		r.bringAlong(r.plan.Add.Type, declaration)
		return r.plan.Add.Type
	}
	before := parametersOf(declaration)[r.plan.Position-1]
	return before.Field("type").Text() + before.Field("dimensions").Text()
}

var typeWord = regexp.MustCompile(`(?:^|[^.\w"])([A-Z]\w*)`)

// bringAlong imports the types that new text names, where this file does not know them.
func (r *reshaping) bringAlong(text string, at syntax.Node) {
	for _, match := range typeWord.FindAllStringSubmatch(text, -1) {
		m := r.lookupType(r.target.Field("name"), match[1])
		if r.lookupType(at, match[1]).found() || strings.Contains(text, `"`) {
			continue
		}
		if d := xslices.First(m.decls); d != nil && isNamedClass(d.Node) && packageOf(d.Node) != "" {
			r.imports[at.Root()] = append(r.imports[at.Root()], qualifiedName(d))
		} else if m.external != "" {
			r.imports[at.Root()] = append(r.imports[at.Root()], m.external)
		} else if name := r.onlyTypeCalled(match[1], at.Root()); name != "" && !m.found() {
			r.imports[at.Root()] = append(r.imports[at.Root()], name)
		}
	}
}

var everydayPackages = strings.Fields("java.util java.util.function java.util.concurrent java.util.regex java.util.stream java.io java.nio.charset java.nio.file java.math java.time")

// onlyTypeCalled returns the qualified name of the one public type of the repository, or else of
// the JDK's everyday packages, that has a name. It gives none where a foreign star import may bring another.
func (q query) onlyTypeCalled(name string, root syntax.Node) string {
	for _, line := range importsOf(root) {
		if pkg := strings.TrimSuffix(line.text(), ".*"); line.star && !line.static && !jdk.HasPackage(pkg) && q.packageUnits(pkg) == nil {
			return ""
		}
	}
	if paths := q.files().byName[name]; len(paths) > 1 {
		return ""
	} else if paths != nil {
		d := xslices.First(typesAtTop(q.Syntax(paths[0]), name))
		if d == nil || !has(d, "public") || packageOf(d.Node) == "" || sourceRoot(unitOf(d.Node.File())) != sourceRoot(unitOf(root.File())) {
			return ""
		}
		return qualifiedName(d)
	}
	if homes := xslices.Filter(everydayPackages, func(pkg string) bool { return jdk.Type(pkg, name) != nil }); len(homes) == 1 {
		return homes[0] + "." + name
	}
	return ""
}

func (r *reshaping) changeDeclaration(declaration syntax.Node) {
	if r.plan.Remove != nil {
		r.dropParamTag(declaration, parameterName(parametersOf(declaration)[*r.plan.Remove]).Text())
	}
	if declaration.Is("compact_constructor_declaration") {
		return
	}
	added := ""
	if r.plan.Add != nil {
		added = r.addedType(declaration) + " " + r.plan.Add.Name
	}
	if declaration.Is("constructor_declaration") && r.target.Is("record_declaration") && r.plan.Add != nil {
		r.doubt(declaration.Field("name"), provider.ValueRequired, "this constructor must assign the new component")
	}
	list := listOf(declaration.Field("parameters"))
	r.Splices = append(r.Splices, list.Rewrite(signature.After(len(list.Items)-len(parametersOf(declaration)), r.plan.Declaration(added)))...)
}

var paramTagEnd = regexp.MustCompile(`\n[ \t]*(?:\*+|///)?[ \t]*@|\s*\*/$`)

// dropParamTag removes a parameter's @param, with its text.
func (r *reshaping) dropParamTag(declaration syntax.Node, name string) {
	source := sourceOf(declaration)
	for comment := declaration.PreviousPart(); isComment(comment); comment = comment.PreviousPart() {
		for _, link := range linksIn(comment) {
			if link.kind != "@param" || link.text(link.path) != name {
				continue
			}
			span := provider.Span{Start: link.tag.Start, End: comment.End()}
			if end := paramTagEnd.FindStringIndex(source.Text(span)); end != nil {
				span.End = span.Start + end[0]
			}
			if lineStart := source.LineStart(span.Start); lineStart > comment.Start() && source.NextLine(span.End) < comment.End() {
				span = provider.Span{Start: lineStart, End: source.NextLine(span.End)}
			} else {
				span.End = span.Start + len(strings.TrimRight(source.Text(span), "\r"))
			}
			r.Splices = append(r.Splices, provider.Replace(source.At(span.Start, span.End), ""))
		}
	}
}

var typeArguments = regexp.MustCompile(`<.*>|@\w+\s*|final\s+`)

func (r *reshaping) changeLink(comment syntax.Node, word provider.Span) {
	link, _ := linkAt(comment, word)
	if !link.hasList || len(link.params) != len(r.plan.Parameters) {
		return
	}
	added := ""
	if r.plan.Add != nil {
		added = typeArguments.ReplaceAllString(r.addedType(r.target), "")
	}
	items := make([]string, 0, len(link.params)+1)
	for _, entry := range r.plan.Declaration(added) {
		if items = append(items, entry.Prefix); entry.Item != layout.New {
			items[len(items)-1] = link.text(link.params[entry.Item])
		}
	}
	r.Splices = append(r.Splices, provider.Replace(provider.Location{Path: comment.Path(), Span: link.list}, strings.Join(items, ", ")))
}

func (r *reshaping) changeLambda(lambda syntax.Node) {
	parameters, added := lambda.Field("parameters"), ""
	if r.plan.Add != nil {
		added = r.plan.Add.Name
		if written := xslices.First(parametersOf(lambda)).Field("type").Text(); written == "var" {
			added = "var " + added
		} else if written != "" {
			added = r.addedType(lambda) + " " + added
		}
	}
	if !isName(parameters) {
		r.Splices = append(r.Splices, listOf(parameters).Rewrite(r.plan.Declaration(added))...)
		return
	}
	parts := []provider.Part{{Text: "("}}
	for i, entry := range r.plan.Declaration(added) {
		parts = append(parts, provider.Part{Text: strings.Repeat(", ", i) + entry.Prefix})
		if entry.Item != layout.New {
			parts = append(parts, provider.Part{Copy: parameters.Location()})
		}
	}
	r.Splices = append(r.Splices, provider.Splice{Location: parameters.Location(), Parts: append(parts, provider.Part{Text: ")"})})
}

func (r *reshaping) changeCall(call syntax.Node) {
	arguments, callee, source := argumentsOf(call), calleeOf(call), sourceOf(call)
	change := r.plan.Call(make([]signature.Argument, len(arguments)))
	switch list := call.Field("arguments"); {
	case change.Doubt != "":
		r.doubt(callee, change.Doubt, change.Reason)
		return
	case !change.Changed:
		return
	case list.Exists():
		r.Splices = append(r.Splices, listOf(list).Rewrite(change.Entries)...)
	case call.Is("enum_constant"):
		r.Splices = append(r.Splices, source.Insert(callee.End(), "("+change.Added+")"))
	case call.Is("constructor_declaration"):
		r.Splices = append(r.Splices, insertFirst(call.Field("body"), "super("+change.Added+");"))
	default:
		r.doubt(callee, provider.ValueRequired, "this class needs a constructor that passes "+r.plan.Add.Name+" to super")
		return
	}
	r.bringAlong(change.Added, call)
	var removed []string
	for i, a := range arguments {
		isDropped := slices.Contains(change.Dropped, i)
		if isDropped {
			removed = append(removed, a.Text())
		}
		if hasEffects(a) && (isDropped || r.plan.Order != nil && change.Entries[i].Item != i) {
			r.Effects = append(r.Effects, a.Location())
		}
	}
	r.Calls = append(r.Calls, provider.ChangedCall{Location: callee.Location(), Added: change.Added, Removed: strings.Join(removed, ", ")})
}

// insertFirst puts a statement at the start of a block.
func insertFirst(block syntax.Node, text string) provider.Splice {
	source := sourceOf(block)
	if !source.EndsLine(block.Start() + 1) {
		if block.Text() == "{}" {
			text += " "
		}
		return source.Insert(block.Start()+1, " "+text)
	}
	return source.Insert(source.LineEnd(block.Start()), "\n"+innerIndent(block)+text)
}

// innerIndent returns the indentation of a block's contents.
func innerIndent(block syntax.Node) string {
	source := sourceOf(block)
	if inner := block.Child(0); inner.Exists() && source.StartsLine(inner.Start()) {
		return source.Indent(inner.Start())
	}
	outer := source.Indent(block.Start())
	return outer + cmp.Or(outer, "    ")
}
