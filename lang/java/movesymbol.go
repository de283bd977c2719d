package java

import (
	"context"
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/lang/internal/syntax"
	"github.com/tenon-refactor/tenon/lang/internal/xslices"
	"github.com/tenon-refactor/tenon/provider"
)

// MoveSymbols implements [provider.SymbolMover]. Top-level types stay at the top, and so
// goes a nested one to a file of its name. Static members go into the file's class.
func (a *analysis) MoveSymbols(ctx context.Context, request provider.MoveSymbolsQuery) (*provider.Patch, error) {
	r := a.newRelocation(ctx)
	decls, err := r.DeclsOf(xslices.Map(request.Symbols, func(s provider.Symbol) provider.SymbolID { return s.ID }))
	if err != nil {
		return nil, err
	}
	if r.IsFile(request.To) {
		if _, err := a.RootOf(ctx, request.To); err != nil {
			return nil, err
		}
	}
	if r.Objection = r.planDestination(decls, request.To); r.Objection != nil {
		return &r.Patch, nil
	}
	root := decls[0].Node.Root()
	for i, d := range decls {
		follow := r.followMember
		if r.to.class == "" {
			follow = r.followType
		}
		if err := follow(ctx, d, request.Finder); err != nil {
			return nil, err
		}
		r.keepNeeds(root, r.carried[i].Span)
		r.keepReachable(root, r.carried[i].Span)
		r.Splices = append(r.Splices, sourceOf(root).Delete(r.carried[i].Span))
	}
	for _, d := range xslices.Filter(decls, r.isUnnested) {
		r.unnest(d)
	}
	if !slices.ContainsFunc(scopes.Of(root).Decls, func(d *binder.Decl) bool { return !d.In(decls) }) {
		r.Deletes = []string{root.Path()}
		if r.to.pkg != packageOf(root) {
			for _, line := range r.starsOfEmptied(r.Deletes) {
				r.Splices = append(r.Splices, sourceOf(line).Delete(line.Span()))
			}
		}
	}
	arrival := r.arrival(decls)
	patch := r.finish()
	patch.Splices = append(patch.Splices, arrival)
	return patch, nil
}

func (r *relocation) planDestination(decls []*binder.Decl, to string) (fault *provider.Objection) {
	existing := r.Syntax(to)
	if r.to.path = to; existing.Exists() {
		r.to.pkg = packageOf(existing)
	} else if r.to.pkg, fault = r.packageFor(to, unitOf(decls[0].Node.File())); fault != nil {
		return fault
	}
	staysAtTop := func(d *binder.Decl) bool {
		return isTopLevel(d) || isNamedClass(d.Node) && d.Name == stem(to) && !existing.Exists()
	}
	if !staysAtTop(decls[0]) {
		r.to.class = stem(to)
		if fault := nameFault(r.to.class, typeNames); fault != "" || existing.Exists() && typesAtTop(existing, r.to.class) == nil {
			return &provider.Objection{Kind: provider.BadRequest, Reason: to + " has no class of its own name to take a member"}
		}
	}
	for _, d := range decls {
		switch {
		case isLocal(d), !isTopLevel(d) && (!isStatic(d) || d.Kind == provider.Variant):
			return objection(provider.WrongTarget, d.Ident, "only a type or a static member can move, and %s is neither", d.Name)
		case staysAtTop(d) != staysAtTop(decls[0]):
			return objection(provider.BadRequest, d.Ident, "top-level types and members must move separately")
		case isTopLevel(d) && has(d, "public") && d.Name != stem(to):
			return objection(provider.Conflicting, d.Ident, "the public type %s must be in a file called %s.java", d.Name, d.Name)
		case len(siblingsOf(d)) > 1:
			return objection(provider.Unsupported, d.Ident, "%s shares its declaration with another field", d.Name)
		case d.Kind == provider.Field && has(d, "final") && !d.Node.Field("value").Exists():
			return objection(provider.Unsupported, d.Ident, "%s is set by an initialiser of its class", d.Name)
		case r.to.class != "" && (isInterface(ownerOf(d)) || isInterface(r.receivingClass())):
			return objection(provider.Unsupported, d.Ident, "members are not moved into or out of an interface")
		}
		if d.Kind == provider.Field && hasEffects(d.Node.Field("value")) {
			r.Effects = append(r.Effects, d.Node.Field("value").Location())
		}
		if has(d, "synchronized") || has(d, "native") {
			r.Hazards = append(r.Hazards, hazardAt(d.Ident, provider.ImplicitProtocol, "its lock or its native code is that of its class"))
		}
		span, source := withComments(statementOf(d)), sourceOf(d.Node)
		if source.EndsLine(span.End) {
			span.End = source.LineEnd(span.End)
		}
		r.carried = append(r.carried, source.At(span.Start, span.End))
	}
	return nil
}

func (r *relocation) receivingClass() syntax.Node {
	if d := xslices.First(typesAtTop(r.Syntax(r.to.path), r.to.class)); d != nil {
		return d.Node
	}
	return syntax.Node{}
}

// isUnnested reports whether a nested class becomes a top-level one.
func (r *relocation) isUnnested(d *binder.Decl) bool {
	return r.to.class == "" && isMember(d) && r.isCarried(d.Node) && !r.isCarried(ownerOf(d))
}

// unnest drops the modifiers that only a member may have.
func (r *relocation) unnest(d *binder.Decl) {
	if isInterface(ownerOf(d)) && !has(d, "public") || has(d, "protected") {
		r.widened[d] = public
	} else if has(d, "private") {
		r.widened[d] = max(r.widened[d], inPackage)
	}
	for part := range modifiersOf(d.Node).Parts() {
		becomesPublic := r.widened[d] == public && accessOf(d) == inPackage && (!part.PreviousPart().Exists() || part.PreviousPart().IsNamed())
		if part.Is("static") && !becomesPublic {
			r.Splices = append(r.Splices, sourceOf(part).Delete(part.Span()))
		}
	}
}

// followMember retargets the uses of a static member.
func (r *relocation) followMember(ctx context.Context, d *binder.Decl, finder provider.Finder) error {
	usage, err := finder.Uses(ctx, []provider.SymbolID{d.ID()})
	if err != nil {
		return err
	}
	class := qualify(r.to.pkg, r.to.class)
	for _, use := range usage.Bound {
		n := r.Syntax(use.Path).At(use.Start)
		qualifier, mark := qualifierSpan(n, use.Span), "."
		r.Accounted = append(r.Accounted, use.Location())
		if link, _ := linkAt(n, use.Span); link.member == use.Span && use.Role == provider.Mention {
			qualifier.Start, mark = min(qualifier.Start, use.Start-1), "#"
		} else if n.Parent().Is("method_reference") && n.Parent().Child(0) != n {
			mark = "::"
		}
		arrives := r.isCarried(n) || r.receivingClass().Contains(n)
		if d.Kind == provider.Field && r.receivingClass().Contains(n) && n.Enclosing("field_declaration", "static_initializer", "enum_constant").Exists() {
			r.Hazards = append(r.Hazards, hazardAt(n, provider.Unproven, "this initialiser would run before that of %s", d.Name))
		}
		switch isSimple := qualifier.Start == qualifier.End; {
		case use.Role == provider.Declaration, isSimple && arrives:
			continue
		case use.Role == provider.Import:
			r.followImport(n, use, class)
			continue
		case isSimple && importsName(n.Root(), d.Name, d.Space != typeNames):
			continue
		case !isSimple && isName(n) && !r.receiverOf(n.Parent()).isType && hasEffects(n.Parent().Child(0)):
			r.Effects = append(r.Effects, n.Parent().Child(0).Location())
		}
		if arguments := n.Parent().Field("type_arguments"); arguments.Exists() && n.Parent().Is("method_invocation") {
			qualifier.End = arguments.Start()
		}
		r.replace(n, qualifier, r.spell(n, class)+mark)
		r.reachClass(n)
	}
	return nil
}

func (r *relocation) reachClass(at syntax.Node) {
	if class := r.receivingClass(); class.Exists() {
		r.reach(at, declOf(class))
	}
}

func (r *relocation) followImport(name syntax.Node, use provider.Occurrence, class string) {
	switch line := wholeName(name).Parent(); {
	case r.to.pkg == "":
		r.Objection = objection(provider.Conflicting, name, "%s would be in the unnamed package, which cannot be imported", class)
	case use.Rewrite != nil: // the import also gives members that stay
		r.imports[use.Path] = append(r.imports[use.Path], "static "+class+"."+use.Name)
	case use.Path == r.to.path:
		r.Splices = append(r.Splices, sourceOf(line).Delete(line.Span()))
	default:
		r.replace(name, qualifierSpan(name, use.Span), class+".")
	}
	r.reachClass(name)
}

// carryName gives carried text what a simple name took from its old class or its old
// file's imports. It reports false for any other name.
func (r *relocation) carryName(site binder.Site, use binder.Use) bool {
	n, d := site.Node, xslices.First(use.Decls)
	if d == nil && site.IsName {
		d = r.standardAt(n)
	}
	if d != nil && isMember(d) && r.inheritsWithin(n, d) {
		return true
	}
	lines := xslices.Filter(importsOf(n.Root()), func(l importLine) bool { return !l.star && l.name.Text() == site.Name })
	switch {
	case d != nil && isTopLevel(d):
		if !r.isOurs(d) {
			r.needImport(n, qualifiedName(d))
		}
		return !r.isOurs(d)
	case d != nil && ownerOf(d) == r.receivingClass():
	case d != nil && lines == nil && isStatic(d) && !n.Parent().Is("switch_label") && n.FieldName() != "key", d != nil && lines == nil && isNamedClass(d.Node):
		r.qualifyWithOwner(n, site.Span.Start, d, ".")
		for class := ownerOf(d); class.Exists(); class = classAround(class) {
			r.reach(n, declOf(class))
		}
	case lines != nil:
		r.imports[r.to.path] = append(r.imports[r.to.path], xslices.Map(lines, importLine.text)...)
	case d == nil && use.External != "" && !strings.HasPrefix(use.External, "the package "), d == nil && isComment(n):
		stars := xslices.Filter(importsOf(n.Root()), func(l importLine) bool { return l.star })
		r.imports[r.to.path] = append(r.imports[r.to.path], xslices.Map(stars, importLine.text)...)
	default:
		return false
	}
	return true
}

// standardAt returns what a simple name means in the standard library, or nil.
func (r *relocation) standardAt(name syntax.Node) *binder.Decl {
	if call := name.Parent(); call.Is("method_invocation") && name.FieldName() == "name" {
		return xslices.First(r.fork().choiceOf(call).decls())
	} else if name.FieldName() == "key" || call.Is("break_statement", "continue_statement") {
		return nil
	}
	return xslices.First(r.fork().meaningOf(name).decls)
}

// inheritsWithin reports whether a class that is carried along has a member.
func (r *relocation) inheritsWithin(at syntax.Node, d *binder.Decl) bool {
	for class := classAround(at); class.Exists() && r.isCarried(class); class = classAround(class) {
		if r.isSubclass(r.selfType(class), declOf(ownerOf(d))) && isInherited(d, class) && (accessOf(d) != inPackage || r.packageAfter(d.Node) == r.to.pkg) {
			return true
		}
	}
	return false
}

// arrival returns the splice that writes the declarations at the destination.
func (r *relocation) arrival(decls []*binder.Decl) provider.Splice {
	existing, body, indent := r.Syntax(r.to.path), bodyOf(r.receivingClass()), ""
	if body.Exists() {
		indent = innerIndent(body)
	} else if r.to.class != "" {
		indent = innerIndent(bodyOf(topOf(decls[0].Node)))
	}
	var parts []provider.Part
	for i, at := range r.carried {
		parts = append(parts, provider.Part{Text: strings.Repeat("\n", min(i, 1)) + indent}, provider.Part{Copy: at}, provider.Part{Text: "\n"})
		r.reindent(decls[i].Node, at.Span, indent)
	}
	switch source := sourceOf(existing); {
	case body.Exists():
		at, before := body.End()-1, "\n"
		if source.StartsLine(at) {
			at = source.LineStart(at)
			before = strings.Repeat("\n", min(len(membersOf(r.receivingClass())), 1))
		}
		if body.Is("enum_body") && !body.ChildOfKind("enum_body_declarations").Exists() {
			before = indent + ";\n"
		}
		return provider.Splice{Location: source.At(at, at), Parts: append([]provider.Part{{Text: before}}, parts...)}
	case existing.Exists():
		return source.Append(1, parts...)
	case r.to.class != "":
		parts = slices.Concat([]provider.Part{{Text: "public class " + r.to.class + " {\n"}}, parts, []provider.Part{{Text: "}\n"}})
	}
	return provider.Splice{Location: provider.Location{Path: r.to.path}, Parts: append([]provider.Part{{Text: r.header()}}, parts...)}
}

func (r *relocation) header() (text string) {
	if r.to.pkg != "" {
		text = "package " + r.to.pkg + ";\n\n"
	}
	if imports := slices.Compact(slices.Sorted(slices.Values(r.imports[r.to.path]))); imports != nil {
		text += importBlock(imports) + "\n"
	}
	return text
}

// reindent shifts the later lines of carried text, unless that could change a text block.
func (r *relocation) reindent(n syntax.Node, span provider.Span, indent string) {
	source := sourceOf(n)
	old := source.Indent(span.Start)
	for at := source.NextLine(span.Start); at < span.End && old != indent && !strings.Contains(source.Text(span), `"""`); at = source.NextLine(at) {
		if strings.HasPrefix(source.Indent(at), old) && source.LineEnd(at) > at {
			r.replace(n, provider.Span{Start: at, End: at + len(old)}, indent)
		}
	}
}
