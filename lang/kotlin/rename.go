package kotlin

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/lang/internal/jvm"
	"github.com/tenon-refactor/tenon/lang/internal/overload"
	"github.com/tenon-refactor/tenon/lang/internal/xslices"
	"github.com/tenon-refactor/tenon/provider"
)

var (
	identifier = regexp.MustCompile(`^[\pL_][\pL\p{Nd}_]*$`)
	// quotedName matches what may replace a name that needs its backticks.
	quotedName = regexp.MustCompile(`^[\pL\p{Nd}_][\pL\p{Nd}_ ,'-]*$`)
)

// nameFault says why text cannot be a name.
func nameFault(name string) string {
	switch {
	case !identifier.MatchString(name) || strings.Trim(name, "_") == "":
		return fmt.Sprintf("%q is not a Kotlin identifier without backticks", name)
	case keywords[name]:
		return name + " is a Kotlin keyword"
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
		if isQuoted := nameFault(d.Name) != ""; !isQuoted || !quotedName.MatchString(name) {
			renaming.Invalid = nameFault(name)
		}
		isTest := d.Node.File().Holds("Test") && isTopLevel(d) && isClass(d.Node)
		if isTest && jvm.TestClass.MatchString(d.Name) && !jvm.TestClass.MatchString(name) {
			renaming.Hazards = append(renaming.Hazards, hazardAt(d.Ident, provider.ImplicitProtocol, "test runners find it by its name"))
		}
		renaming.Hazards = append(renaming.Hazards, q.overridesInJava(d, name)...)
		if d.Name == "value" && isMember(d) && has(d.Scope, "annotation") {
			renaming.Hazards = append(renaming.Hazards, q.usesInJava(declOf(d.Scope), []string{declOf(d.Scope).Name})...)
		}
	}
	return renaming, ctx.Err()
}

// Check implements [binder.Rules].
func (r *rules) Check(t *binder.Task, site binder.Site) []provider.Problem {
	q, n, message := query{t, r}, site.Node, ""
	switch d := declaredAt(n); {
	case !site.IsName:
	case d != nil:
		message = q.declarationProblem(d)
	case n.Parent().Parent().Is("import"):
		message = q.importProblem(importOf(n.Parent().Parent()), n)
	case isLookedUp(n):
		message = q.useProblem(n)
	}
	if message == "" {
		return nil
	}
	return []provider.Problem{{Span: site.Span, Message: message}}
}

func (q query) declarationProblem(d *decl) string {
	switch {
	case isLocal(d), d.Kind == provider.Alias:
		return ""
	case d.Space == functions && isMember(d) && q.clashesWithImplicit(d):
		return "the language gives this class such a member already"
	case d.Space == classes || d.Kind == provider.Variant:
		if isMember(d) && len(xslices.Filter(membersOf(d.Scope, d.Name, classes|values), func(other *decl) bool { return !isExtension(other) })) > 1 {
			return "a class has two members of this name"
		}
		return q.constructorClash(d)
	case q.clashesOnJVM(d):
		return "two declarations have the same signature on the JVM"
	}
	return q.constructorClash(d)
}

func (q query) clashesWithImplicit(d *decl) bool {
	own := q.calleeFor(d, nil)
	return slices.ContainsFunc([]*callee{q.dataMember(q.selfType(d.Scope), d.Name), q.enumMember(d.Scope, d.Name)}, func(c *callee) bool {
		return c != nil && q.sameSignature(own, c) == overload.Yes
	})
}

// constructorClash finds a function that has the name and the parameters of a constructor.
func (q query) constructorClash(d *decl) string {
	if !isTopLevel(d) {
		return ""
	}
	namesakes := q.topLevel(packageOf(d.Node), d.Name, d.Node)
	for _, class := range xslices.Filter(namesakes, func(other *decl) bool { return other.Kind == provider.Struct && isOurs(other) }) {
		for _, other := range namesakes {
			if other.Space == values && !isExtension(other) {
				return "a class and a property have one name"
			}
			if other.Space == functions && !isExtension(other) && slices.ContainsFunc(constructorsOf(class.Node), func(holder node) bool { return writtenParameters(holder) == writtenParameters(other.Node) }) {
				return "a function has the signature of a constructor"
			}
		}
	}
	return ""
}

// clashesOnJVM finds two declarations of a class or a file that compile to one method: fun getSize() and val size.
func (q query) clashesOnJVM(d *decl) bool {
	own := q.methodsOnJVM(d)
	rivals := scopes.Of(d.Scope).Decls
	if isMember(d) {
		for _, super := range q.ancestors(d.Scope) {
			if super.Form == binder.Instance {
				rivals = slices.Concat(rivals, xslices.Filter(scopes.Of(super.Decl.Node).Decls, func(other *decl) bool { return other.Space != d.Space && !has(other.Node, "private") }))
			}
		}
	}
	return slices.ContainsFunc(rivals, func(other *decl) bool {
		if other.Same(d) || isLocal(other) || other.Space&(values|functions) == 0 || !sharesJavaName(d, other) {
			return false
		}
		return slices.ContainsFunc(q.methodsOnJVM(other), func(method string) bool { return slices.Contains(own, method) })
	})
}

func sharesJavaName(a, b *decl) bool {
	ours, theirs := slices.Concat(javaNames(a)), slices.Concat(javaNames(b))
	return slices.ContainsFunc(ours, func(name string) bool { return slices.Contains(theirs, name) })
}

// methodsOnJVM returns the names and erased types of the methods that a declaration compiles to.
func (q query) methodsOnJVM(d *decl) (methods []string) {
	isField := d.Space == values && has(d.Node, "private") && !d.Node.ChildOfKind("getter").Exists() || has(d.Node, "const") || annotationOf(d.Node, "JvmField").Exists()
	if isField || d.Kind == provider.Variant {
		return nil
	}
	c := q.calleeFor(d, nil)
	types := xslices.Map(c.parameters, func(p parameter) string { return q.erased(p.typ) })
	if c.receiver != nil {
		types = slices.Insert(types, 0, q.erased(c.receiver))
	}
	derived, fixed := javaNames(d)
	for _, name := range slices.Concat(derived, fixed) {
		if d.Space == values && strings.HasPrefix(name, "set") {
			methods = append(methods, fmt.Sprint(name, append(slices.Clip(types), q.erased(q.resultOf(c))), "kotlin.Unit"))
		} else {
			methods = append(methods, fmt.Sprint(name, types, q.erased(q.resultOf(c))))
		}
	}
	return methods
}

func (q query) erased(t *typ) string {
	switch inner := nonNull(t); {
	case inner.Form == binder.Function:
		return fmt.Sprint("Function", len(inner.Args))
	case inner != t && isBuiltIn(inner, "Boolean", "Byte", "Char", "Short", "Int", "Long", "Float", "Double"):
		return inner.Decl.Name + "?"
	case isBuiltIn(inner, "Array"):
		return q.erased(inner.Arg(0)) + "[]"
	}
	class := q.lineage(t)[0]
	if class.Decl == nil {
		return class.Text
	}
	return strings.Replace(qualifiedName(class.Decl), "collections.Mutable", "collections.", 1)
}

func (q query) importProblem(line importLine, name node) string {
	if name != line.last || line.star {
		return ""
	}
	isClassImport := func(line importLine) bool {
		decls := q.pathMeaning(strings.Split(line.path(), "."), name.Root())
		return decls == nil && startsUpper(nameOf(line.last)) || slices.ContainsFunc(decls, func(d *decl) bool { return d.Space == classes })
	}
	for _, other := range importsOf(name.Root()) {
		if !other.star && nameOf(other.name) == nameOf(line.name) && other.path() != line.path() && isClassImport(line) && isClassImport(other) {
			return "two imports give a class this name"
		}
	}
	return ""
}

func (q query) useProblem(name node) string {
	m := q.meaningOf(name)
	if n := wholeOf(name).Parent(); n.Is("constructor_invocation") && slices.ContainsFunc(m.targets(), isOurs) {
		m = q.calledBy(n)
	}
	switch {
	case m.outside != nil:
	case m.rejected:
		return "no accessible declaration takes these arguments"
	case len(m.callees) > 1 && !m.isProven() && callAt(name) == nil && !name.PreviousPart().Is("::") && !slices.ContainsFunc(m.targets(), isExtension) && !qualifierOf(name).Exists():
		return "two imports give this name, so it is ambiguous"
	}
	return ""
}
