package java

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/lang/internal/jdk"
	"github.com/tenon-refactor/tenon/lang/internal/jvm"
	"github.com/tenon-refactor/tenon/lang/internal/syntax"
	"github.com/tenon-refactor/tenon/lang/internal/xslices"
	"github.com/tenon-refactor/tenon/provider"
)

// A meaning is what a name that is not a method's stands for. The zero value is nothing.
type meaning struct {
	decls []*binder.Decl
	// typ is that of a value or, with isType, the type that is named.
	typ    *binder.Type
	isType bool
	// pkg is set for a package.
	pkg string
	// external describes what is outside the repository and has no declaration here.
	external string
	doubt    provider.Doubt
	reason   string
}

func (m meaning) found() bool { return m.typ != nil || m.pkg != "" }

func doubtful(doubt provider.Doubt, format string, args ...any) meaning {
	reason := fmt.Sprintf(format, args...)
	return meaning{typ: &binder.Type{Text: reason}, doubt: doubt, reason: reason}
}

var circular = doubtful(provider.Unproven, "its meaning depends on itself")

func typeMeaning(decls ...*binder.Decl) meaning {
	switch d := xslices.First(decls); {
	case d == nil:
		return meaning{}
	case len(decls) > 1:
		return meaning{decls: decls, isType: true, typ: binder.UnknownType("%s is declared in both %s and %s", d.Name, d.Node.Path(), decls[1].Node.Path())}
	case d.Kind == provider.TypeParameter:
		return meaning{decls: decls, isType: true, typ: &binder.Type{Form: binder.Parameter, Decl: d}}
	default:
		return meaning{decls: decls, isType: true, typ: binder.InstanceOf(d)}
	}
}

// besideJava returns the meaning of a class that another of the repository's languages declares.
func besideJava(name string) meaning {
	return meaning{isType: true, typ: binder.UnknownType("%s is declared in another language", name), external: name}
}

func foreignMeaning(name string) meaning {
	return meaning{isType: true, typ: &binder.Type{Form: binder.Foreign, Text: name}, external: name}
}

// meaningOf resolves a name of a variable, a type or a package, qualified or not.
func (q query) meaningOf(n syntax.Node) meaning {
	name := lastName(n)
	return q.meanings.Get(q.Task, name, circular, func() meaning {
		qualifier, text := qualifierOf(name), name.Text()
		want := wantedAt(name)
		switch {
		case qualifier.Exists():
			return q.selected(q.receiverOf(name.Parent()), text, want, name)
		case want.packages && (isStandard(name.Path()) || wholeName(name).Parent().Is("import_declaration") && q.topLevel("", text, name) == nil):
			return meaning{pkg: text}
		case name.Parent().Is("switch_label") || name.Parent().Is("object_creation_expression", "generic_type"):
			if m := q.contextual(name); m.found() {
				return m
			}
		}
		return q.simple(name, text, want)
	})
}

// wanted says what a name may be where it stands.
type wanted struct{ variables, types, packages bool }

func wantedAt(name syntax.Node) wanted {
	n := name
	if qualifierOf(name).Exists() {
		n = name.Parent()
	}
	parent := n.Parent()
	qualifies := parent.Child(0) == n && parent.Is("scoped_identifier", "scoped_type_identifier", "field_access")
	switch whole := wholeName(name); {
	case parent.Is("method_reference") && n.Is("field_access"):
		return wanted{!parent.HasToken("new"), true, false}
	case whole.Parent().Is("method_reference") && whole.Parent().Child(0) == whole:
		return wanted{!whole.Parent().HasToken("new") && !whole.Is("generic_type"), true, qualifies}
	case name.Is("type_identifier"), whole.Is("scoped_identifier"), isAnnotation(parent), parent.Is("record_pattern", "import_declaration"),
		strings.HasSuffix(parent.Kind(), "_module_directive"):
		return wanted{false, true, qualifies || parent.Is("import_declaration") && parent.LastChild().Is("asterisk")}
	case n.FieldName() == "object" && !parent.Is("explicit_constructor_invocation") && (parent.Field("field").Is("this") || parent.ChildOfKind("super").Exists()):
		return wanted{types: true}
	}
	return wanted{true, n.FieldName() == "object", qualifies}
}

// contextual resolves the names that no scope gives: an enum's constant after case,
// and Inner in outer.new Inner().
func (q query) contextual(name syntax.Node) meaning {
	if name.Parent().Is("switch_label") {
		selector := q.upper(q.typeOf(name.Enclosing("switch_expression").Field("condition")))
		if selector.Form == binder.Unknown || selector.Form == binder.Foreign || selector.Decl != nil && q.isSubclass(selector, q.standard("java.lang", "Enum").Decl) {
			return q.field(selector, name.Text(), name)
		}
	}
	if whole := wholeName(name); whole.Parent().Is("object_creation_expression") && whole.FieldName() == "type" {
		if outer := whole.Parent().Child(0); outer.NextPart().Is(".") {
			return q.selected(meaning{typ: q.upper(q.typeOf(outer))}, name.Text(), wanted{types: true}, name)
		}
	}
	return meaning{}
}

// simple resolves an unqualified name as seen from a node.
func (q query) simple(at syntax.Node, name string, want wanted) meaning {
	var variable, typ meaning
	if want.variables {
		if variable = q.lookupVariable(at, name); variable.found() {
			return variable
		}
	}
	if want.types {
		if typ = q.lookupType(at, name); typ.found() {
			return typ
		}
	}
	if want.packages && !isCapitalised(name) && (!want.variables || q.startsPackage(at, name)) {
		return meaning{pkg: name}
	}
	if want.types && jvm.DeclaredBesideJava(q.Task, name) {
		return besideJava(name)
	}
	if source := q.foreignSource(at, !want.types); source != "" && !want.variables {
		return foreignMeaning(name)
	} else if source != "" {
		return meaning{external: name + " of " + source, typ: q.opaqueIn(at)}
	}
	if want.packages && !isCapitalised(name) {
		return meaning{pkg: name}
	}
	return doubtful(provider.Unproven, "no declaration of %s is in scope", name)
}

func isCapitalised(name string) bool { return strings.IndexFunc(name, unicode.IsUpper) == 0 }

func (q query) startsPackage(at syntax.Node, name string) bool {
	return name == "java" || name == "javax" || strings.HasPrefix(packageOf(at)+".", name+".") || q.foreignSource(at, true) == ""
}

// opaqueIn returns the type of what a class may inherit from a foreign one.
func (q query) opaqueIn(at syntax.Node) *binder.Type {
	for class := classAround(at); class.Exists(); class = classAround(class) {
		if slices.ContainsFunc(q.lineageOf(class), func(t *binder.Type) bool { return isOpen(t) && q.mayCarryOurs(t) }) {
			return binder.UnknownType("it may be inherited from a generic type outside the repository")
		}
	}
	return opaque
}

// foreignSource names something unread that may give a name at a node: a supertype or a star import.
func (q query) foreignSource(at syntax.Node, staticOnly bool) string {
	for class := classAround(at); class.Exists(); class = classAround(class) {
		if open := q.openSuper(q.selfType(class)); open != nil && open.Form == binder.Foreign {
			return open.Text
		}
	}
	for _, line := range importsOf(at.Root()) {
		if !line.star || staticOnly && !line.static {
			continue
		}
		if m := q.meaningOf(line.name); m.pkg != "" && !jdk.HasPackage(m.pkg) && q.packageUnits(m.pkg) == nil || m.isType && q.openSuper(m.typ) != nil {
			return dotted(line.node.Child(0))
		}
	}
	return ""
}

func (q query) lookupVariable(at syntax.Node, name string) meaning {
	var hider *binder.Type
	sure := func(m meaning) meaning {
		if hider != nil && (m.doubt != "" || q.isOurs(xslices.First(m.decls))) {
			return doubtful(provider.UnresolvedSuper, "a class around it may inherit another %s from an unread supertype (%s)", name, hider.Text)
		}
		return m
	}
	for child, outer := at, at.Parent(); outer.Exists(); child, outer = outer, outer.Parent() {
		if isBody(outer) {
			self := q.selfType(classOfBody(outer))
			if m := q.declaredField(self, name, at); m.found() {
				return sure(m)
			}
			hider = cmp.Or(hider, q.openSuper(self))
		} else if d := localIn(outer, child, at.Start(), name, variables); d != nil {
			return sure(meaning{decls: []*binder.Decl{d}, typ: q.variableType(d)})
		}
	}
	for _, owner := range q.staticOwners(at, name) {
		if m := q.declaredField(owner.typ, name, at); m.found() && isStatic(m.decls[0]) {
			return sure(m)
		} else if !owner.star && q.openSuper(owner.typ) != nil {
			return q.field(owner.typ, name, at)
		}
	}
	return meaning{}
}

// A staticOwner is a type that a static import takes members from.
type staticOwner struct {
	typ  *binder.Type
	star bool
}

// staticOwners returns those that may give a name, the ones that spell it first.
func (q query) staticOwners(at syntax.Node, name string) (owners []staticOwner) {
	for _, star := range []bool{false, true} {
		for _, line := range importsOf(at.Root()) {
			if !line.static || line.star != star || !star && line.name.Text() != name {
				continue
			}
			owner := line.name
			if !star {
				owner = qualifierOf(owner)
			}
			if m := q.meaningOf(owner); m.typ != nil {
				owners = append(owners, staticOwner{m.typ, star})
			}
		}
	}
	return owners
}

func (q query) lookupType(at syntax.Node, name string) meaning {
	for child, outer := at, at.Parent(); outer.Exists(); child, outer = outer, outer.Parent() {
		var d *binder.Decl
		switch {
		case isBody(outer):
			class := classOfBody(outer)
			if d = xslices.First(ownMembers(class, name, typeNames)); d == nil && class != outer {
				d = xslices.First(scopes.Of(class).Named(name, typeNames))
			}
			if d == nil && !isStandard(at.Path()) {
				d = q.memberType(class, name)
			}
		case outer.Is("record_declaration") && child.Is("formal_parameters"):
			d = cmp.Or(xslices.First(ownMembers(outer, name, typeNames)), localIn(outer, child, at.Start(), name, typeNames))
		case !outer.Is("program"):
			d = localIn(outer, child, at.Start(), name, typeNames)
		}
		if d != nil {
			return typeMeaning(d)
		}
	}
	return q.fileTypes.Get(q.Task, nameIn{at.Root(), name}, meaning{}, func() meaning { return q.typeInFile(at.Root(), name) })
}

func (q query) typeInFile(root syntax.Node, name string) meaning {
	if m := typeMeaning(xslices.First(typesAtTop(root, name))); m.found() {
		return m
	}
	for _, line := range importsOf(root) {
		if line.star || line.name.Text() != name {
			continue
		}
		if m := q.meaningOf(line.name); !line.static || m.doubt == "" && (m.decls != nil || isCapitalised(name)) {
			return m
		}
	}
	if m := typeMeaning(q.topLevel(packageOf(root), name, root)...); m.found() {
		return m
	}
	return typeMeaning(xslices.First(q.onDemand(root, name)))
}

// onDemand returns the types that a file's star imports give a name, java.lang among them.
func (q query) onDemand(root syntax.Node, name string) []*binder.Decl {
	var decls []*binder.Decl
	for _, line := range importsOf(root) {
		if !line.star {
			continue
		}
		if m := q.meaningOf(line.name); m.pkg != "" {
			decls = append(decls, q.topLevel(m.pkg, name, root)...)
		} else if m.isType && m.typ.Form == binder.Instance {
			decls = append(decls, q.memberType(m.typ.Decl.Node, name))
		}
	}
	decls = append(decls, q.topLevel("java.lang", name, root)...)
	return binder.Merge(xslices.Filter(decls, func(d *binder.Decl) bool { return d != nil && q.canAccess(d, root) }))
}

// memberType returns the class of that name which a class declares or inherits.
func (q query) memberType(class syntax.Node, name string) *binder.Decl {
	if d := xslices.First(ownMembers(class, name, typeNames)); d != nil {
		return d
	}
	return q.innerTypes.Get(q.Task, nameIn{class, name}, nil, func() *binder.Decl {
		for _, super := range q.supertypes(class) {
			if super.Form != binder.Instance {
				continue
			}
			if d := q.memberType(super.Decl.Node, name); d != nil && isInherited(d, class) {
				return d
			}
		}
		return nil
	})
}

// receiverOf returns what stands before the dot of a field access, a call or a qualified name.
func (q query) receiverOf(n syntax.Node) meaning {
	object := n.Child(0)
	switch {
	case object.Is("super"):
		return meaning{typ: q.superclassOf(classAround(n))}
	case object.Next().Is("super"):
		return meaning{typ: q.qualifiedSuper(object)}
	}
	return q.operand(object)
}

func (q query) operand(n syntax.Node) meaning {
	switch {
	case n.Is("generic_type", "array_type"):
		return meaning{isType: true, typ: q.typeFrom(n)}
	case !n.IsLeaf() && lastName(n).Text() == "super":
		return meaning{typ: q.qualifiedSuper(n.Child(0))}
	case isName(lastName(n)):
		return q.meaningOf(n)
	}
	return meaning{typ: q.typeOf(n)}
}

// qualifiedSuper returns the type of Name.super.
func (q query) qualifiedSuper(name syntax.Node) *binder.Type {
	named := q.meaningOf(name).typ
	switch {
	case named == nil:
		return binder.UnknownType("%s is not a type", name.Text())
	case named.Form != binder.Instance:
		return named
	case isInterface(named.Decl.Node):
		return cmp.Or(q.asSuper(q.selfType(classAround(name)), named.Decl), named)
	}
	return q.superclassOf(named.Decl.Node)
}

// selected resolves a name after a dot.
func (q query) selected(outer meaning, name string, want wanted, at syntax.Node) meaning {
	if outer.pkg != "" {
		return q.inPackage(outer.pkg, name, want, at)
	}
	if outer.typ == nil {
		return doubtful(provider.Unproven, "what stands before %s is not known", name)
	}
	if m := q.declaredField(outer.typ, name, at); want.variables && m.found() {
		return m
	}
	if want.types && outer.typ.Form == binder.Instance && (outer.isType || !want.variables) {
		if d := q.memberType(outer.typ.Decl.Node, name); d != nil {
			m := typeMeaning(d)
			if len(outer.typ.Args) > 0 {
				m.typ = q.seenFrom(cmp.Or(q.asSuper(outer.typ, declOf(ownerOf(d))), outer.typ), m.typ)
			}
			return m
		}
	}
	if open := q.openSuper(outer.typ); open != nil && open.Form == binder.Foreign && !want.variables {
		return foreignMeaning(open.Text + "." + name)
	} else if !want.variables && outer.typ.Form != binder.Unknown {
		return doubtful(provider.UnresolvedImport, "the type before it has no member type %s", name)
	}
	return q.field(outer.typ, name, at)
}

func (q query) inPackage(pkg, name string, want wanted, at syntax.Node) meaning {
	full := pkg + "." + name
	if m := typeMeaning(q.topLevel(pkg, name, at)...); m.found() {
		return m
	}
	switch {
	case want.packages && (!isCapitalised(name) || q.packageUnits(full) != nil || jdk.HasPackage(full)):
		return meaning{pkg: full}
	case jvm.DeclaredBesideJava(q.Task, name):
		return besideJava(full)
	case q.packageUnits(pkg) != nil:
		return doubtful(provider.UnresolvedImport, "no Java source declares %s; it may be generated, or in another language", full)
	case want.variables && !want.types:
		return doubtful(provider.Unproven, "no declaration of %s is in scope", pkg)
	}
	return foreignMeaning(full)
}
