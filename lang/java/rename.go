package java

import (
	"context"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/lang/internal/jvm"
	"github.com/tenon-refactor/tenon/lang/internal/overload"
	"github.com/tenon-refactor/tenon/lang/internal/syntax"
	"github.com/tenon-refactor/tenon/lang/internal/xslices"
	"github.com/tenon-refactor/tenon/provider"
)

var (
	keywords = strings.Fields("_ abstract assert boolean break byte case catch char class const continue default do double else enum extends " +
		"false final finally float for goto if implements import instanceof int interface long native new null package private protected " +
		"public return short static strictfp super switch synchronized this throw throws transient true try void volatile while")
	notForTypes = strings.Fields("var yield record sealed permits")
	identifier  = regexp.MustCompile(`^[\pL\p{Nl}_$][\pL\p{Nl}\p{Nd}\p{Mn}\p{Mc}_$]*$`)
)

// nameFault says why text cannot name a declaration in a namespace.
func nameFault(name string, space binder.Space) string {
	switch {
	case !identifier.MatchString(name):
		return fmt.Sprintf("%q is not a Java identifier", name)
	case slices.Contains(keywords, name):
		return name + " is a Java keyword"
	case space == typeNames && slices.Contains(notForTypes, name):
		return name + " cannot name a type in Java"
	}
	return ""
}

// Rename implements [provider.Renamer].
func (a *analysis) Rename(ctx context.Context, request provider.RenameQuery) (*provider.Renaming, error) {
	q, name := query{a.NewTask(ctx), a.rules}, request.NewName
	members, err := q.DeclsOf(xslices.Map(request.Members, func(s provider.Symbol) provider.SymbolID { return s.ID }))
	if err != nil {
		return nil, err
	}
	renaming := &provider.Renaming{}
	for _, d := range members {
		if renaming.Invalid = nameFault(name, d.Space); renaming.Invalid != "" {
			break
		}
		if file := d.Node.Path(); isTopLevel(d) && stem(file) == d.Name {
			renaming.Moves = append(renaming.Moves, provider.Move{From: file, To: path.Join(path.Dir(file), name+".java")})
		}
		if d.Name == "value" && d.Node.Is("annotation_type_element_declaration") {
			renaming.Edits = append(renaming.Edits, q.spellOutValue(declOf(ownerOf(d)), name)...)
		}
		if q.losesTests(d, name) {
			renaming.Hazards = append(renaming.Hazards, hazardAt(d.Ident, provider.ImplicitProtocol, "test runners find it by its name"))
		}
	}
	return renaming, ctx.Err()
}

// spellOutValue turns @Retry(2) into @Retry(times = 2).
func (q query) spellOutValue(annotation *binder.Decl, name string) (edits []provider.Edit) {
	for _, root := range q.Holding(annotation.Name) {
		for site := range q.Sites(root, annotation.Name) {
			value := wholeName(site.Node).Parent().Field("arguments").Child(0)
			if value.Parent().Is("annotation_argument_list") && !value.Is("element_value_pair") && annotation.In(q.fork().meaningOf(site.Node).decls) {
				// The edit takes the parenthesis, so that a name after it keeps its place.
				open := value.Parent().Start()
				edits = append(edits, provider.Edit{Location: provider.Location{Path: root.Path(), Span: provider.Span{Start: open, End: open + 1}}, Text: "(" + name + " = "})
			}
		}
	}
	return edits
}

func (q query) losesTests(d *binder.Decl, name string) bool {
	if isTopLevel(d) {
		return jvm.TestClass.MatchString(d.Name) && !jvm.TestClass.MatchString(name) && (d.Node.File().Find("junit") != nil || d.Node.File().Find("testng") != nil)
	}
	return d.Space == methods && isMember(d) && strings.HasPrefix(d.Name, "test") && !strings.HasPrefix(name, "test") &&
		annotationsOf(d.Node) == nil && accessOf(d) == public && q.openSuper(q.selfType(ownerOf(d))) != nil
}

// Check implements [binder.Rules].
func (r *rules) Check(t *binder.Task, site binder.Site) []provider.Problem {
	if !site.IsName {
		return nil
	}
	var message string
	q := query{t, r}
	if d := declaredAt(site.Node); d != nil {
		message = q.declarationProblem(d)
	} else {
		message = q.useProblem(site.Node)
	}
	if message == "" {
		return nil
	}
	return []provider.Problem{{Span: site.Span, Message: message}}
}

func (q query) declarationProblem(d *binder.Decl) string {
	switch {
	case isComponent(d) && slices.Contains(strings.Fields("clone finalize getClass hashCode notify notifyAll toString wait"), d.Name):
		return "a record's component cannot be named after a method of Object"
	case !isMember(d) && !isTopLevel(d) && d.Kind != provider.TypeParameter && isRedeclared(d):
		return "a local of this name is in scope already"
	case isTopLevel(d) && has(d, "public") && stem(d.Node.Path()) != d.Name:
		return "a public type must be in a file of its own name"
	case isNamedClass(d.Node):
		for outer := range d.Node.Ancestors() {
			if isNamedClass(outer) && outer.Field("name").Text() == d.Name {
				return "a class cannot have the name of one around it"
			}
		}
	case d.Space == methods && isMember(d) && isStatic(d) && q.hidesBadly(d):
		return "a static method hides one that is final, or has another result, other exceptions or more access"
	case d.Space == methods && isMember(d) && ownerOf(d).Is("enum_declaration"):
		parameters := q.methodOf(d).params
		if d.Name == "values" && len(parameters) == 0 || d.Name == "valueOf" && len(parameters) == 1 && isLang(parameters[0], "String") {
			return "every enum has this method already"
		}
	}
	return ""
}

func (q query) hidesBadly(d *binder.Decl) bool {
	own, throws := q.methodOf(d), d.Node.ChildOfKind("throws")
	return slices.ContainsFunc(q.allMethods(ownerOf(d), d.Name), func(m *method) bool {
		return ownerOf(m.decl) != ownerOf(d) && q.sameSignature(own, m) == overload.Yes && (has(m.decl, "final") || accessOf(m.decl) > accessOf(d) ||
			throws.Exists() && throws.Text() != m.decl.Node.ChildOfKind("throws").Text() ||
			!own.result.Equal(m.result) && (m.result.Form == primitiveForm || conversion{query: q, free: m.free}.fits(own.result, m.result) == overload.No))
	})
}

// isRedeclared reports whether a local hides another of the same method, which Java forbids.
func isRedeclared(d *binder.Decl) bool {
	if d.Space == labels {
		outer := labelled(d.Ident)
		return outer.Exists() && outer.Enclosing("lambda_expression", "class_body") == d.Ident.Enclosing("lambda_expression", "class_body")
	}
	for child, outer := d.Ident, d.Ident.Parent(); outer.Exists() && !isBody(outer) && !outer.Is("program"); child, outer = outer, outer.Parent() {
		if other := localIn(outer, child, d.Offset-1, d.Name, d.Space); other != nil && !other.Same(d) && other.Kind != provider.TypeParameter {
			return true
		}
		if outer.Is("compact_constructor_declaration") && slices.ContainsFunc(ownMembers(classAround(outer), d.Name, d.Space), isComponent) {
			return true
		}
	}
	return false
}

func (q query) useProblem(name syntax.Node) string {
	parent := name.Parent()
	switch whole := wholeName(name); {
	case parent.Is("method_invocation") && name.FieldName() == "name":
		return q.callProblem(parent)
	case parent.Is("method_reference") && parent.Child(0) != name:
		return q.callProblem(parent)
	case name.FieldName() == "key", namesPackage(whole), parent.Is("break_statement", "continue_statement"):
		return ""
	case whole.Parent().Is("import_declaration"):
		if lastName(whole) == name && !whole.Next().Exists() && q.importClashes(name) {
			return "an imported type has the name of another in the file"
		}
		return ""
	}
	m := q.meaningOf(name)
	d := xslices.First(m.decls)
	switch {
	case d == nil:
	case !q.canAccess(d, name):
		return "a name is used where it is not accessible"
	case !qualifierOf(name).Exists() && q.isAmbiguous(name, d):
		return "two imports or supertypes give this name, so it is ambiguous"
	case roleOf(name) == provider.Call && m.isType:
		return q.callProblem(wholeName(name).Parent())
	}
	return ""
}

func (q query) callProblem(call syntax.Node) string {
	c := q.choiceOf(call)
	switch {
	case call.Field("name").Text() == "yield" && !call.Field("object").Exists():
		return "a method called yield cannot be called without a receiver"
	case c.doubt == provider.Unproven && c.methods == nil && c.receiver != nil:
		return "no accessible declaration takes these arguments"
	case len(c.methods) == 1 && !call.Is("method_reference"):
		if q.applies(c.methods[0], argumentsAt(call), loosePhase) == overload.No && q.applies(c.methods[0], argumentsAt(call), variadicPhase) == overload.No {
			return "an argument does not have the type of its parameter"
		}
	}
	return ""
}

func (q query) importClashes(name syntax.Node) bool {
	own := q.meaningOf(name)
	if !own.isType {
		return false
	}
	if declared := xslices.First(typesAtTop(name.Root(), name.Text())); declared != nil && !declared.In(own.decls) {
		return true
	}
	return slices.ContainsFunc(importsOf(name.Root()), func(line importLine) bool {
		return !line.star && !line.static && line.name.Text() == name.Text() && dotted(line.node) != dotted(wholeName(name))
	})
}

// isAmbiguous reports whether a simple name that resolves to d has a rival of equal rank.
func (q query) isAmbiguous(name syntax.Node, d *binder.Decl) bool {
	root := name.Root()
	if isMember(d) {
		for class := classAround(name); class.Exists(); class = classAround(class) {
			if rivals := q.inheritedAs(class, d.Name, d.Space&^methods); rivals != nil {
				return len(rivals) > 1
			}
		}
	}
	if d.Space == variables && isMember(d) {
		owners := q.staticOwners(name, d.Name)
		return slices.ContainsFunc(owners, func(o staticOwner) bool {
			other := xslices.First(q.declaredField(o.typ, d.Name, name).decls)
			return o.star == owners[0].star && other != nil && isStatic(other) && !other.Same(d) && q.canAccess(other, name)
		})
	}
	isImported := slices.ContainsFunc(importsOf(root), func(line importLine) bool { return !line.star && line.name.Text() == d.Name })
	if d.Space != typeNames || isImported || d.Node.File() == root.File() || q.topLevel(packageOf(root), d.Name, root) != nil {
		return false
	}
	return len(q.onDemand(root, d.Name)) > 1
}

// inheritedAs returns the fields or the types that a class has under a name.
func (q query) inheritedAs(class syntax.Node, name string, space binder.Space) (decls []*binder.Decl) {
	if own := ownMembers(class, name, space); own != nil || !q.Enter() {
		return own
	}
	defer q.Leave()
	for _, super := range q.supertypes(class) {
		if super.Form == binder.Instance {
			decls = binder.Merge(decls, xslices.Filter(q.inheritedAs(super.Decl.Node, name, space), func(d *binder.Decl) bool { return isInherited(d, class) }))
		}
	}
	return decls
}
