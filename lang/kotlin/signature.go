package kotlin

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/lang/internal/layout"
	"github.com/tenon-refactor/tenon/lang/internal/signature"
	"github.com/tenon-refactor/tenon/lang/internal/xslices"
	"github.com/tenon-refactor/tenon/provider"
)

// A reshaping is one change of parameters in the making.
type reshaping struct {
	query
	provider.SignaturePatch
	plan *signature.Plan
	// target holds the parameters: a function, a class or a secondary constructor.
	target  node
	finder  provider.Finder
	imports map[node][]string
}

// ChangeSignature implements [provider.SignatureChanger].
func (a *analysis) ChangeSignature(ctx context.Context, request provider.SignatureQuery) (*provider.SignaturePatch, error) {
	r := &reshaping{query: query{a.NewTask(ctx), a.rules}, finder: request.Finder, imports: map[node][]string{}}
	d, err := r.declWith(request.Target[0])
	if err != nil {
		return nil, err
	}
	if r.Objection = r.prepare(d, request.Change); r.Objection != nil {
		return &r.SignaturePatch, nil
	}
	if r.target.Is("function_declaration") {
		err = r.changeFunction(request.Target)
	} else {
		err = r.changeConstructor()
	}
	for root, texts := range r.imports {
		r.Splices = append(r.Splices, addImports(root, texts)...)
	}
	return &r.SignaturePatch, err
}

func (r *reshaping) prepare(d *decl, change provider.SignatureChange) (fault *provider.Objection) {
	switch own := constructorsOf(d.Node); {
	case d.Node.Is("function_declaration", "secondary_constructor"):
		r.target = d.Node
	case !d.Node.Is("class_declaration") || d.Kind == provider.Trait:
		return objection(provider.WrongTarget, d.Ident, "%s is not a function or a class with a constructor", d.Name)
	case own[0] != d.Node && len(own) > 1:
		return objection(provider.WrongTarget, d.Ident, "%s has %d secondary constructors; select one by its position", d.Name, len(own))
	default:
		r.target = own[0]
	}
	var described []signature.Parameter
	parameters, afterVariadic := r.signatureOf(r.target).parameters, false
	for _, p := range parameters {
		described = append(described, signature.Parameter{Name: p.name, Variadic: p.variadic, KeywordOnly: afterVariadic})
		afterVariadic = afterVariadic || p.variadic
	}
	if last := len(parameters) - 1; change.Add != nil && change.Add.Position == nil && !afterVariadic && last >= 0 && r.functionType(parameters[last].typ) != nil {
		added := *change.Add // a lambda stays last
		added.Position, change.Add = &last, &added
	}
	if r.plan, fault = signature.For(change, described); fault != nil {
		return fault
	}
	r.plan.KeywordMark = " = "
	switch {
	case has(r.target, "infix", "value"):
		return objection(provider.Blocked, d.Ident, "%s must have exactly one parameter", d.Name)
	case change.Remove != nil && len(parameters) == 1 && has(r.target, "data"):
		return objection(provider.Blocked, d.Ident, "a data class cannot do without a property")
	case change.Remove != nil:
		r.Removed = parameters[*change.Remove].name
	case change.Add == nil:
	case nameFault(change.Add.Name) != "":
		return &provider.Objection{Kind: provider.BadRequest, Reason: nameFault(change.Add.Name)}
	case change.Add.Type == "" && r.plan.Position == 0:
		return objection(provider.BadRequest, d.Ident, "the new parameter needs a type, as there is none before it")
	}
	return nil
}

func (r *reshaping) changeFunction(ids []provider.SymbolID) error {
	usage, err := r.finder.Uses(r.Context(), ids)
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
		case use.Role == provider.Mention, !isLookedUp(n) && d == nil:
		case d != nil && d.Kind != provider.Alias:
			r.changeDeclaration(d.Node)
		case use.Role == provider.Call && n.Parent().Is("infix_expression"):
			r.Objection = objection(provider.Blocked, n, "it is called as an infix function")
		case use.Role == provider.Call:
			r.changeCall(wholeOf(n).Parent())
		default:
			continue
		}
		r.Accounted = append(r.Accounted, use.Location())
	}
	return nil
}

func (r *reshaping) doubt(at node, doubt provider.Doubt, reason string) {
	r.Hazards = append(r.Hazards, hazardAt(at, doubt, "%s", reason))
}

// itemsIn returns the parameters or the arguments between brackets, with their modifiers and defaults.
func itemsIn(brackets node) layout.List {
	list := layout.List{Source: sourceOf(brackets), Inner: provider.Span{Start: brackets.Start() + 1, End: brackets.End() - 1}}
	for child := range brackets.Children() {
		if span := spanOf(child); child.PreviousPart().Is("(", ",") {
			list.Items = append(list.Items, span)
		} else if len(list.Items) > 0 {
			list.Items[len(list.Items)-1].End = span.End
		}
	}
	return list
}

var capitalised = regexp.MustCompile(`(?:^|[^.\w"])([A-Z]\w*)`)

// bringAlong imports the classes that new text names, where the target's file knows them and this one does not.
func (r *reshaping) bringAlong(text string, at node) {
	for _, match := range capitalised.FindAllStringSubmatch(text, -1) {
		known := xslices.First(r.importedAs(r.target.Root(), match[1]))
		switch root := at.Root(); {
		case r.importedAs(root, match[1]) != nil, known.aliases[xslices.First(known.decls)] != nil, strings.Contains(text, `"`):
		case known.outside != nil && known.outside.Form == binder.Foreign:
			r.imports[root] = append(r.imports[root], known.outside.Text)
		case known.decls != nil:
			r.imports[root] = append(r.imports[root], qualifiedName(known.decls[0]))
		}
	}
}

// addedParameter returns the text of the new parameter in one declaration. Only the first of a family has the default.
func (r *reshaping) addedParameter(holder node) string {
	add := r.plan.Add
	if add == nil {
		return ""
	}
	written := add.Type
	if r.bringAlong(written, holder); written == "" {
		written = writtenType(parametersOf(holder)[r.plan.Position-1]).Text()
	}
	text := add.Name + ": " + written
	if has(holder, "data", "annotation") {
		text = "val " + text
	}
	if add.Default != "" && !has(holder, "override", "actual") {
		r.bringAlong(add.Default, holder)
		text += " = " + add.Default
	}
	return text
}

func (r *reshaping) changeDeclaration(holder node) {
	if len(parametersOf(holder)) != len(r.plan.Parameters) {
		r.doubt(holder, provider.UnparsedCall, "this declaration has other parameters")
		return
	}
	if r.plan.Remove != nil {
		r.dropTag(holder, parametersOf(holder)[*r.plan.Remove])
	}
	if list := parameterList(holder); list.Exists() {
		r.Splices = append(r.Splices, itemsIn(list).Rewrite(r.plan.Declaration(r.addedParameter(holder)))...)
		return
	}
	end := max(holder.Field("name").End(), holder.ChildOfKind("type_parameters").End())
	r.Splices = append(r.Splices, sourceOf(holder).Insert(end, "("+r.addedParameter(holder)+")"))
}

// dropTag removes the lines of a parameter's @param or @property.
func (r *reshaping) dropTag(holder, parameter node) {
	comments, source := provider.Span{Start: withComments(holder).Start, End: holder.Start()}, sourceOf(holder)
	tag := regexp.MustCompile(`(?m)^[ \t]*\*[ \t]*@(?:param|property)[ \t]+` + regexp.QuoteMeta(declOf(parameter).Name) + `\b[^*\n]*\n(?:[ \t]*\*[ \t]+[^@\s][^*\n]*\n)*`)
	if found := tag.FindStringIndex(source.Text(comments)); found != nil {
		r.Splices = append(r.Splices, provider.Replace(source.At(comments.Start+found[0], comments.Start+found[1]), ""))
	}
}

// describeArguments takes a lambda after the brackets as a named argument, and a named one before a positional one as positional.
func (r *reshaping) describeArguments(c *call) []signature.Argument {
	described, isFollowed := make([]signature.Argument, len(c.arguments)), false
	for i, a := range slices.Backward(c.arguments) {
		switch {
		case a.trailing:
			described[i].Keyword = r.plan.Parameters[len(r.plan.Parameters)-1].Name
		case a.name == "":
			isFollowed = true
		case !isFollowed:
			described[i].Keyword = a.name
		}
	}
	return described
}

func (r *reshaping) changeCall(n node) {
	c, at := callIn(n), calleeAt(n)
	if len(c.arguments) > 0 && len(r.plan.Parameters) == 0 {
		r.doubt(at, provider.UnparsedCall, "this call has more arguments than the function has parameters")
		return
	}
	change := r.plan.Call(r.describeArguments(c))
	if change.Doubt != "" {
		r.doubt(at, change.Doubt, change.Reason)
		return
	}
	// The plan does not know that a variadic parameter can be passed by name.
	if i := slices.IndexFunc(c.arguments, func(a argument) bool { return a.name != "" && a.name == r.Removed }); i >= 0 && change.Dropped == nil {
		r.doubt(at, provider.SpreadArgument, "this call passes the variadic parameter by name")
		return
	}
	if !r.rewriteArguments(n, c, change) {
		return
	}
	r.bringAlong(change.Added, n)
	var removed []string
	for i, a := range c.arguments {
		isDropped := slices.Contains(change.Dropped, i)
		if isDropped {
			removed = append(removed, a.value.Text())
		}
		if hasEffects(a.value) && (isDropped || r.plan.Order != nil && change.Changed && change.Entries[i].Item != i) {
			r.Effects = append(r.Effects, a.value.Location())
		}
	}
	r.Calls = append(r.Calls, provider.ChangedCall{Location: at.Location(), Added: change.Added, Removed: strings.Join(removed, ", ")})
}

// calleeAt returns the word that stands for a call.
func calleeAt(n node) node {
	if n.Is("enum_entry") {
		return n.ChildOfKind("identifier")
	} else if n.Is("constructor_delegation_call") {
		return n.ChildOfKind("value_arguments").PreviousPart()
	}
	return calleeOf(n)
}

// rewriteArguments reports whether the call changes. A lambda whose parameter is no longer last moves into the brackets.
func (r *reshaping) rewriteArguments(n node, c *call, change signature.Call) bool {
	entries, lambda := change.Entries, slices.IndexFunc(c.arguments, func(a argument) bool { return a.trailing })
	if !change.Changed {
		entries = signature.After(len(c.arguments), nil)
	}
	entries = xslices.Filter(entries, func(e layout.Entry) bool { return e.Item == layout.New || e.Item != lambda })
	for i, e := range entries {
		if e.Item != layout.New && c.arguments[e.Item].name != "" {
			entries[i].Prefix = ""
		}
	}
	after := r.plan.Declaration("")
	isDropped := slices.Contains(change.Dropped, lambda)
	movesIn := lambda >= 0 && !isDropped && after[len(after)-1].Item != len(r.plan.Parameters)-1
	if !change.Changed && !movesIn {
		return false
	}
	source, open, end := sourceOf(n), "", c.list.End()
	if c.list.Exists() {
		r.Splices = append(r.Splices, itemsIn(c.list).Rewrite(entries)...)
	} else {
		open, end = "("+xslices.First(entries).Prefix, max(calleeAt(n).End(), c.typeArgs.End())
	}
	var trailing provider.Span
	if lambda >= 0 {
		trailing = c.arguments[lambda].value.Parent().Span()
	}
	switch {
	case movesIn:
		if entries != nil && (!c.list.Exists() || !c.list.LastChild().NextPart().Is(",")) {
			open += ", "
		}
		gap := source.At(end-min(len(c.list.Text()), 1), trailing.Start)
		r.Splices = append(r.Splices, provider.Replace(gap, open+r.parameterName(n, len(r.plan.Parameters)-1)+" = "), source.Insert(trailing.End, ")"))
	case open != "":
		r.Splices = append(r.Splices, source.Insert(end, open+")"))
	}
	if isDropped {
		r.Splices = append(r.Splices, provider.Replace(source.At(end, trailing.End), ""))
	}
	return true
}

// parameterName returns a parameter's name in the declaration that a call means, as an override may have its own.
func (r *reshaping) parameterName(n node, position int) string {
	if c := xslices.First(r.fork().calledBy(n).callees); c != nil && position < len(c.parameters) {
		return c.parameters[position].name
	}
	return r.plan.Parameters[position].Name
}
