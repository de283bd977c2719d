package java

import (
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/lang/internal/overload"
	"github.com/tenon-refactor/tenon/lang/internal/syntax"
	"github.com/tenon-refactor/tenon/lang/internal/xslices"
	"github.com/tenon-refactor/tenon/provider"
)

// Resolve implements [binder.Rules].
func (r *rules) Resolve(t *binder.Task, site binder.Site) []binder.Use {
	q, n := query{t, r}, site.Node
	switch {
	case site.IsName:
		return q.resolveName(site)
	case n.FieldName() == "constructor" && n.Parent().Is("explicit_constructor_invocation"):
		return []binder.Use{q.delegation(site)}
	case isComment(n):
		return q.resolveInComment(site)
	case n.Parent().Is("string_literal") || n.Parent().Parent().Is("string_literal"):
		return []binder.Use{q.resolveInString(site)}
	}
	return []binder.Use{site.Unrelated()}
}

func (q query) resolveName(site binder.Site) []binder.Use {
	n, parent := site.Node, site.Node.Parent()
	if d := declaredAt(n); d != nil {
		return q.declaration(site, d)
	}
	switch whole := wholeName(n); {
	case parent.Is("method_invocation") && n.FieldName() == "name":
		return []binder.Use{q.callUse(site, parent, provider.Call)}
	case parent.Is("method_reference") && parent.Child(0) != n && site.Name != "super":
		return []binder.Use{q.callUse(site, parent, provider.Read)}
	case parent.Is("break_statement", "continue_statement"):
		if d := declaredAt(labelled(n).Child(0)); d != nil {
			return []binder.Use{site.Binds(provider.Read, d)}
		}
	case n.FieldName() == "key":
		return []binder.Use{q.elementUse(site, parent.Parent().Parent())}
	case site.Name == "var" && n.Is("type_identifier"), site.Name == "super", site.Name == "default", site.Name == "_":
		return []binder.Use{site.Unrelated()}
	case namesPackage(whole):
		return []binder.Use{site.External(provider.Read, "a package or a module")}
	case whole.Parent().Is("import_declaration") && whole.Parent().HasToken("static") && lastName(whole) == n && !whole.Next().Exists():
		return q.staticImport(site)
	default:
		return q.withConstructor(site, q.nameUse(site, q.meaningOf(n), roleOf(n)))
	}
	return nil
}

func namesPackage(whole syntax.Node) bool {
	return whole.Parent().Is("package_declaration", "module_declaration", "requires_module_directive", "exports_module_directive", "opens_module_directive")
}

func roleOf(name syntax.Node) provider.Role {
	whole := wholeName(name)
	if name.FieldName() == "field" {
		whole = name.Parent()
	}
	switch parent := whole.Parent(); {
	case parent.Is("import_declaration"):
		return provider.Import
	case lastName(whole) != name:
	case parent.Is("superclass"), parent.Parent().Is("extends_interfaces"):
		return provider.Extends
	case parent.Parent().Is("super_interfaces"):
		return provider.Implements
	case parent.Is("object_creation_expression") && whole.FieldName() == "type":
		return provider.Call
	case parent.Is("update_expression"), parent.Is("assignment_expression") && whole.FieldName() == "left":
		return provider.Write
	}
	return provider.Read
}

func (q query) nameUse(site binder.Site, m meaning, role provider.Role) binder.Use {
	switch {
	case m.pkg != "":
		return site.External(role, "the package "+m.pkg)
	case m.doubt != "":
		want := wantedAt(site.Node)
		isSimple := !qualifierOf(site.Node).Exists()
		return site.Unless(site.Doubts(role, m.doubt, "%s", explain(m.doubt, m.reason)), func(d *binder.Decl) bool {
			return (want.variables && d.Space&variables != 0 || want.types && d.Space&typeNames != 0) &&
				(isSimple || isMember(d) || isTopLevel(d)) && mayReach(d, site.Node)
		})
	case m.external != "":
		return site.External(role, m.external)
	}
	return q.bind(site, role, m.decls...)
}

func explain(doubt provider.Doubt, reason string) string {
	if doubt == provider.UnknownReceiver {
		return "the receiver's type is not known: " + reason
	}
	return reason
}

// mayReach reports whether a node is where a declaration could be named at all.
func mayReach(d *binder.Decl, at syntax.Node) bool {
	return !isMember(d) || accessOf(d) != private || topOf(d.Node).Contains(at)
}

// bind is [binder.Site.Binds] with a readable name for what is in the standard library.
func (q query) bind(site binder.Site, role provider.Role, decls ...*binder.Decl) binder.Use {
	ours := xslices.Filter(decls, q.isOurs)
	if len(ours) == len(decls) {
		return site.Binds(role, decls...)
	}
	use := site.External(role, qualifiedName(decls[slices.IndexFunc(decls, func(d *binder.Decl) bool { return !q.isOurs(d) })]))
	use.Decls = ours
	return use
}

func (q query) callUse(site binder.Site, call syntax.Node, role provider.Role) binder.Use {
	c := q.choiceOf(call)
	switch decls := c.decls(); {
	case c.foreign != nil:
		return site.External(role, "a method of "+c.foreign.Text)
	case c.doubt != "" && (c.methods == nil || slices.ContainsFunc(decls, q.isOurs)):
		return site.Unless(site.Doubts(role, c.doubt, "%s", explain(c.doubt, c.reason)), func(d *binder.Decl) bool { return q.mayCall(call, c, d) })
	case decls == nil:
		return site.External(role, "a method that the language declares")
	default:
		return q.bind(site, role, decls...)
	}
}

// mayCall reports whether a call that is not proven may be one of d.
func (q query) mayCall(call syntax.Node, c choice, d *binder.Decl) bool {
	if d.Space&(methods|constructors) == 0 || isConstructor(d) != (!call.Is("method_invocation", "method_reference") || call.HasToken("new")) {
		return false
	}
	if c.methods != nil {
		return d.In(c.decls())
	}
	// A call that fits no declaration may be wrong already; one of an unknown receiver is taken to compile.
	return mayReach(d, call) && (c.doubt != provider.UnknownReceiver || call.Is("method_reference") || q.methodOf(d).takes(len(argumentsOf(call))))
}

// withConstructor adds the second meaning of the name in new Job(…) and Job::new.
func (q query) withConstructor(site binder.Site, class binder.Use) []binder.Use {
	whole := wholeName(site.Node)
	call := whole.Parent()
	creates := class.Role == provider.Call || call.Is("method_reference") && call.HasToken("new") && lastName(whole) == site.Node
	if !creates || len(class.Decls) != 1 {
		return []binder.Use{class}
	}
	switch c := q.choiceOf(call); {
	case c.doubt == "" && c.decls() != nil:
		return []binder.Use{class, site.Binds(class.Role, c.decls()...)}
	case c.doubt != "" && slices.ContainsFunc(site.About, func(d *binder.Decl) bool {
		return ownerOf(d) == class.Decls[0].Node && q.mayCall(call, c, d)
	}):
		return []binder.Use{class, site.Doubts(class.Role, c.doubt, "%s", c.reason)}
	}
	return []binder.Use{class}
}

// delegation resolves the keyword of this(…) and super(…).
func (q query) delegation(site binder.Site) binder.Use {
	call := site.Node.Parent()
	if c := q.choiceOf(call); c.doubt == "" && c.decls() != nil {
		return q.bind(site, provider.Call, c.decls()...)
	}
	return site.Unrelated()
}

// elementUse resolves the name in @Retry(times = 2).
func (q query) elementUse(site binder.Site, annotation syntax.Node) binder.Use {
	switch t := q.typeFrom(annotation.Field("name")); t.Form {
	case binder.Instance:
		return q.bind(site, provider.Write, ownMembers(t.Decl.Node, site.Name, methods)...)
	case binder.Foreign:
		return site.External(provider.Write, "an element of "+t.Text)
	default:
		return site.Unless(site.Doubts(provider.Write, provider.UnresolvedImport, "%s", t.Text), func(d *binder.Decl) bool {
			return d.Node.Is("annotation_type_element_declaration")
		})
	}
}

// staticMembers returns all that "import static Owner.name" brings in.
func (q query) staticMembers(owner *binder.Type, name syntax.Node) (decls []*binder.Decl, implicit bool) {
	decls = slices.Clone(q.declaredField(owner, name.Text(), name).decls)
	for _, m := range q.methodsOf(owner, name.Text()) {
		decls, implicit = append(decls, m.decl), implicit || m.decl == nil
	}
	if owner.Form == binder.Instance {
		decls = append(decls, q.memberType(owner.Decl.Node, name.Text()))
	}
	return xslices.Filter(decls, func(d *binder.Decl) bool {
		return d != nil && isStatic(d) && (accessOf(d) != private || d.Node.File() == name.File())
	}), implicit
}

// staticImport resolves a name that may import several members. Renaming one of
// them adds an import, and leaves this one to the others.
func (q query) staticImport(site binder.Site) (uses []binder.Use) {
	qualifier := qualifierOf(site.Node)
	owner := q.typeFrom(qualifier)
	decls, implicit := q.staticMembers(owner, site.Node)
	switch open := q.openSuper(owner); {
	case implicit && decls == nil:
		return []binder.Use{site.External(provider.Import, "a method that the language declares")}
	case decls == nil && open != nil && open.Form == binder.Foreign:
		return []binder.Use{site.External(provider.Import, "a member of "+open.Text)}
	case decls == nil:
		return []binder.Use{site.Doubts(provider.Import, provider.UnresolvedImport, "%s has no known static member %s", qualifier.Text(), site.Name)}
	}
	for _, d := range decls {
		use := q.bind(site, provider.Import, d)
		if len(decls) > 1 || implicit {
			use = use.Shorthand(site.Span, site.Name+";"+lineEnd(site.Node.File())+"import static "+dotted(qualifier)+".", "")
		}
		uses = append(uses, use)
	}
	return uses
}

func lineEnd(file *provider.File) string {
	if start, end, _ := file.Line(1); strings.HasSuffix(string(file.Bytes()[start:end]), "\r") {
		return "\r\n"
	}
	return "\n"
}

// declaration binds a declared name to itself and to all that it overrides or clashes with.
func (q query) declaration(site binder.Site, d *binder.Decl) []binder.Use {
	decls := []*binder.Decl{d}
	switch {
	case isConstructor(d):
		sure, _ := q.overridden(d)
		return []binder.Use{site.Binds(provider.Declaration, append(decls, sure...)...), site.Binds(provider.Declaration, declOf(ownerOf(d)))}
	case isTopLevel(d):
		decls = q.twins(d)
	case d.Kind == provider.Parameter:
		decls = append(decls, q.componentOf(d)...)
	case isMember(d) && d.Space != methods, d.Kind == provider.TypeParameter:
		decls = binder.Merge(decls, scopes.Of(d.Scope).Named(d.Name, d.Space&^methods))
	}
	if d.Space&methods != 0 && isMember(d) {
		sure, _ := q.overridden(d)
		decls = append(decls, sure...)
	}
	return []binder.Use{q.bind(site, provider.Declaration, decls...)}
}

// componentOf returns the component that a parameter of a record's canonical constructor must be named after.
func (q query) componentOf(parameter *binder.Decl) []*binder.Decl {
	if !parameter.Scope.Is("constructor_declaration") || !q.isCanonical(declOf(parameter.Scope)) {
		return nil
	}
	components := xslices.Filter(ownMembersOfSpace(classAround(parameter.Scope), variables), isComponent)
	if i := slices.Index(parametersOf(parameter.Scope), parameter.Node); i < len(components) && components[i].Name == parameter.Name {
		return components[i : i+1]
	}
	return nil
}

func (q query) isCanonical(constructor *binder.Decl) bool {
	record := ownerOf(constructor)
	return record.Is("record_declaration") &&
		q.sameSignature(q.methodOf(constructor), &method{params: xslices.Map(parametersOf(record), q.parameterType)}) == overload.Yes
}
