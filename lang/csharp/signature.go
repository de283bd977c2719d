package csharp

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/lang/internal/layout"
	changes "github.com/tenon-refactor/tenon/lang/internal/signature"
	"github.com/tenon-refactor/tenon/lang/internal/syntax"
	"github.com/tenon-refactor/tenon/provider"
)

// A resigning is a change of signature in the making.
type resigning struct {
	query
	provider.SignaturePatch
	change provider.SignatureChange
}

func (r *resigning) object(kind provider.ObjectionKind, reason string) {
	r.Objection = cmp.Or(r.Objection, &provider.Objection{Kind: kind, Reason: reason})
}

// ChangeSignature implements [provider.SignatureChanger].
func (a *analysis) ChangeSignature(ctx context.Context, request provider.SignatureQuery) (*provider.SignaturePatch, error) {
	q, d, err := a.open(ctx, request.Target[0])
	if err != nil {
		return nil, err
	}
	r := &resigning{query: q, change: request.Change}
	if d.Kind == provider.TypeAlias {
		r.object(provider.Unsupported, "a delegate has lambdas and methods that follow it without naming it")
	} else if isTypeDeclaration(d.Node) {
		if constructors := q.constructorsOf(q.selfType(d)); len(constructors) == 1 {
			d = constructors[0].decl
		} else {
			r.object(provider.WrongTarget, d.Name+" does not declare exactly one constructor; select one")
		}
	}
	switch {
	case r.Objection != nil:
	case !parameterListOf(d.Node).Exists():
		r.object(provider.WrongTarget, d.Name+" has no parameters")
	case d.Node.Is("record_declaration"):
		r.object(provider.Unsupported, "a record's parameters are also its properties and its Deconstruct")
	case request.Change.Add != nil && invalidName(request.Change.Add.Name) != "":
		r.object(provider.BadRequest, invalidName(request.Change.Add.Name))
	case d.Kind == provider.Method && d.Space != constructorSpace || d.Kind == provider.Function:
		err = r.changeMethod(ctx, d, request.Finder)
	default:
		r.changeConstructor(d)
	}
	return &r.SignaturePatch, err
}

func (r *resigning) changeMethod(ctx context.Context, d *binder.Decl, finder provider.Finder) error {
	usage, err := finder.Uses(ctx, []provider.SymbolID{d.ID()})
	if err != nil {
		return err
	}
	if outside := cmp.Or(usage.Fixed, usage.External); outside != "" {
		r.object(provider.Blocked, d.Name+" cannot change: "+outside)
	}
	for _, o := range usage.Bound {
		q, ident := r.fork(), r.Syntax(o.Path).At(o.Start)
		if ident = cmp.Or(ident.Enclosing("identifier"), ident); declAt(ident) != nil {
			r.changeDeclaration(declAt(ident).Node)
		} else if n := wholeName(ident); n.FieldName() == "function" && len(q.callAt(n.Parent()).choices) > 0 {
			r.changeCall(n.Parent(), q.callAt(n.Parent()).choices[0], o.Location())
		} else if isNameofCall(n.Parent().Parent().Parent()) || ident.Is("comment") && r.changeCref(ident, o.End, d.Node) {
			r.Accounted = append(r.Accounted, o.Location())
		}
	}
	return nil
}

var crefParameters = regexp.MustCompile(`^(?:\{[^{}]*\})?\(([^"'\r\n]*)\)["']`)

// changeCref adapts the list of types that may follow a name in a cref, and reports whether it could.
func (r *resigning) changeCref(comment syntax.Node, nameEnd int, function syntax.Node) bool {
	rest := comment.Text()[nameEnd-comment.Start():]
	m := crefParameters.FindStringSubmatchIndex(rest)
	if m == nil {
		return !strings.Contains(rest[:strings.IndexAny(rest+`"`, `"'`)], "(")
	}
	plan, own, leading := r.planFor(function)
	var items []provider.Span
	at := m[2]
	for _, item := range splitArguments(rest[m[2]:m[3]]) {
		at += strings.Index(rest[at:], item) + len(item)
		items = append(items, provider.Span{Start: nameEnd + at - len(item), End: nameEnd + at})
	}
	if plan == nil || len(items) != len(own) {
		return false
	}
	added := strings.NewReplacer("<", "{", ">", "}").Replace(addedType(plan, own, leading))
	list := layout.List{Source: sourceOf(comment), Inner: provider.Span{Start: nameEnd + m[2], End: nameEnd + m[3]}, Items: items}
	r.Splices = append(r.Splices, list.Rewrite(changes.After(leading, plan.Declaration(added)))...)
	return true
}

// addedType returns the type of a new parameter, which by default is that of its neighbour.
func addedType(plan *changes.Plan, own []parameter, leading int) string {
	switch {
	case plan.Add == nil:
		return ""
	case plan.Add.Type == "" && len(own) > 0:
		return own[max(plan.Position+leading-1, 0)].typ.Text()
	}
	return plan.Add.Type
}

func (r *resigning) doubt(at provider.Location, doubt provider.Doubt, reason string) {
	r.Hazards = append(r.Hazards, provider.Hazard{Location: at, Doubt: doubt, Reason: reason})
}

// planFor returns the change as it applies to one declaration, and how many parameters precede those that count.
func (r *resigning) planFor(function syntax.Node) (plan *changes.Plan, own []parameter, leading int) {
	if own = parametersOf(function); len(own) > 0 && own[0].isThis {
		leading = 1
	}
	var described []changes.Parameter
	for _, p := range own[leading:] {
		described = append(described, changes.Parameter{Name: p.ident.Text(), Variadic: p.isVariadic})
	}
	change := r.change
	if required := slices.IndexFunc(own[leading:], func(p parameter) bool { return p.isOptional }); required >= 0 && change.Add != nil && change.Add.Position == nil && change.Add.Default == "" {
		added := *change.Add
		added.Position, change.Add = &required, &added
	}
	plan, objection := changes.For(change, described)
	if r.Objection = cmp.Or(r.Objection, objection); plan != nil {
		plan.KeywordMark = ": "
	}
	return plan, own, leading
}

func (r *resigning) changeDeclaration(function syntax.Node) {
	plan, own, leading := r.planFor(function)
	if plan == nil {
		return
	}
	if variesByBuild(parameterListOf(function)) {
		r.object(provider.Unsupported, "an #if changes the parameters")
	}
	text := addedType(plan, own, leading)
	if add := plan.Add; add != nil {
		if text == "" || plan.KeywordOnly {
			r.object(provider.BadRequest, "the new parameter needs a type, and a place before any params")
		}
		if text += " " + add.Name; add.Default != "" && !function.ChildOfKind("explicit_interface_specifier").Exists() {
			text += " = " + add.Default
		}
	}
	entries, afterOptional := changes.After(leading, plan.Declaration(text)), false
	var items []provider.Span
	for _, p := range own {
		items = append(items, p.span)
	}
	for _, entry := range entries {
		isOptional := entry.Item == layout.New && plan.Add.Default != "" || entry.Item != layout.New && (own[entry.Item].isOptional || own[entry.Item].isVariadic)
		if afterOptional && !isOptional {
			r.object(provider.Conflicting, "a required parameter would follow an optional one")
		}
		afterOptional = isOptional
	}
	if plan.Remove != nil {
		r.removeParameter(function, own[*plan.Remove+leading])
	}
	r.Splices = append(r.Splices, listOf(parameterListOf(function), items).Rewrite(entries)...)
}

// removeParameter refuses one that is in use, and takes its line of documentation along.
func (r *resigning) removeParameter(function syntax.Node, p parameter) {
	r.Removed = cmp.Or(r.Removed, nameOf(p.ident))
	for site := range r.Sites(function.Root(), nameOf(p.ident)) {
		if !withComments(function).Contains(site.Span) || site.Node == p.ident {
			continue
		}
		switch use, source := r.Resolve(r.Fork(), site)[0], sourceOf(function); {
		case use.Role != provider.Mention && (use.Binding == provider.Uncertain && !site.IsName || slices.Contains(use.Decls, declAt(p.ident)) && site.Node.FieldName() != "name"):
			r.object(provider.Conflicting, "the body still uses "+site.Name)
		case !slices.Contains(use.Decls, declAt(p.ident)) || site.IsName:
		case parameterDoc.MatchString(site.Node.Text()):
			r.Splices = append(r.Splices, source.Delete(provider.Span{Start: site.Node.Start(), End: source.LineEnd(site.Node.Start())}))
		default:
			r.doubt(provider.Location{Path: function.Path(), Span: site.Span}, provider.BrokenReference, "this comment names the parameter that goes")
		}
	}
}

func (r *resigning) changeCall(n syntax.Node, chosen *attempt, at provider.Location) {
	plan, _, leading := r.planFor(chosen.node)
	if r.Accounted = append(r.Accounted, at); plan == nil {
		return
	}
	if chosen.receiver != nil {
		leading = 0
	}
	arguments := argumentsOf(n)
	var described []changes.Argument
	for _, a := range arguments[min(leading, len(arguments)):] {
		described = append(described, changes.Argument{Keyword: a.label})
	}
	call := plan.Call(described)
	switch {
	case variesByBuild(argumentListOf(n)):
		r.doubt(at, provider.UnparsedCall, "an #if changes the arguments of this call")
	case call.Doubt != "":
		r.doubt(at, call.Doubt, call.Reason)
	case chosen.ownTypeParameters() != nil && plan.Remove != nil && chosen.typeArguments == nil && r.losesInference(chosen, *plan.Remove):
		r.doubt(at, provider.UnparsedCall, "the type arguments may no longer be inferred")
	case call.Changed && (!argumentListOf(n).Exists() || leading > 0 && arguments[0].label != ""):
		r.doubt(at, provider.UnparsedCall, "this call has no plain list of arguments to adapt")
	case call.Changed:
		r.rewriteArguments(n, arguments, leading, call, at)
	}
}

func (r *resigning) losesInference(chosen *attempt, position int) bool {
	parameters := parametersOf(chosen.node)
	if parameters[0].isThis {
		position++
	}
	words := wordPattern.FindAllString(parameters[position].typ.Text(), -1)
	return slices.ContainsFunc(chosen.ownTypeParameters(), func(d *binder.Decl) bool { return slices.Contains(words, d.Name) })
}

func (r *resigning) rewriteArguments(n syntax.Node, arguments []argument, leading int, call changes.Call, at provider.Location) {
	var items []provider.Span
	entries, changed := changes.After(leading, call.Entries), provider.ChangedCall{Location: at, Added: call.Added}
	for i, item := range slices.Collect(argumentListOf(n).Children()) {
		if items = append(items, item.Span()); i >= len(arguments) {
			entries = append(entries, layout.Entry{Item: i}) // a property of an attribute
		} else if isDropped := slices.Contains(call.Dropped, i-leading); isDropped || r.change.Order != nil {
			if isDropped && slices.ContainsFunc(slices.Collect(item.Walk(func(n syntax.Node) bool { return !isLambda(n) })), func(n syntax.Node) bool { return declAt(n) != nil }) {
				r.object(provider.Conflicting, "an argument that would go declares a variable: "+item.Text())
			}
			if mayAct(item) {
				r.Effects = append(r.Effects, item.Location())
			}
			if isDropped {
				changed.Removed = item.Text()
			}
		}
	}
	r.Splices, r.Calls = append(r.Splices, listOf(argumentListOf(n), items).Rewrite(entries)...), append(r.Calls, changed)
}
