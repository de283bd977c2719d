package python

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/lang/internal/syntax"
	"github.com/tenon-refactor/tenon/provider"
)

// Resolve implements [binder.Rules].
func (r *rules) Resolve(t *binder.Task, site binder.Site) []binder.Use {
	q := query{t, r}
	if site.IsName {
		return []binder.Use{q.resolveName(site)}
	}
	return []binder.Use{q.resolveWord(site)}
}

func (q query) resolveName(site binder.Site) binder.Use {
	name, parent := site.Node, site.Node.Parent()
	isFirst := !name.Previous().Exists()
	switch {
	case isAttribute(parent) && !isFirst:
		return q.resolveAttribute(site)
	case parent.Is("keyword_argument") && isFirst:
		return q.resolveKeyword(site, parent.Parent())
	case parent.Is("keyword_pattern") && isFirst:
		return q.resolveMember(site, provider.Read, q.patternClass(parent.Enclosing("class_pattern")))
	case parent.Is("dotted_name") && parent.Enclosing("import_statement", "import_from_statement", "future_import_statement").Exists():
		return q.resolveImport(site)
	case parent.Is("dotted_name") && !isFirst:
		return q.resolveMember(site, provider.Read, q.typeOfDotted(name.Previous()))
	}
	if d := declAt(name); d != nil {
		return q.resolveBinding(site, d)
	}
	return useOf(site, roleOf(name), q.lookup(name))
}

func roleOf(expression syntax.Node) provider.Role {
	switch {
	case isCallee(expression), expression.Parent().Is("decorator"):
		return provider.Call
	case classWithBase(expression).Exists():
		return provider.Extends
	case bindingOf(expression).Exists(), expression.Parent().Is("delete_statement"):
		return provider.Write
	}
	return provider.Read
}

func useOf(site binder.Site, role provider.Role, m meaning) binder.Use {
	symbols := symbolsOf(m.decls)
	switch {
	case !m.found():
		return site.Unless(site.Doubts(role, provider.Unproven, "%s is not defined here", site.Name), isGlobal)
	case m.doubt != "":
		return site.Unless(site.Doubts(role, provider.UnresolvedImport, "%s", m.doubt), func(d *binder.Decl) bool {
			return isGlobal(d) || d.In(symbols)
		})
	case len(symbols) == 0:
		return site.External(role, cmp.Or(m.foreign, "a namespace package"))
	}
	use := site.Binds(role, symbols...)
	use.External = m.foreign
	return use
}

func (q query) resolveImport(site binder.Site) binder.Use {
	dotted := site.Node.Parent()
	clause, statement := dotted, dotted.Enclosing("import_statement", "import_from_statement", "future_import_statement")
	if dotted.Parent().Is("aliased_import") {
		clause = dotted.Parent()
	}
	name := dottedText(dotted, site.Node)
	switch {
	case statement.Field("module_name").Contains(dotted):
		name = dotted.Previous().Text() + name
		if dotted.Parent() == statement {
			name = dottedText(dotted, site.Node)
		}
	case clause == dotted && name == site.Name:
		return useOf(site, provider.Import, q.lookup(site.Node))
	case clause.Field("alias").Text() == dotted.Text():
		return useOf(site, provider.Import, q.lookup(clause.Field("alias")))
	case !statement.Is("import_statement"):
		return useOf(site, provider.Import, q.importedBy(clause))
	}
	return site.Unless(useOf(site, provider.Import, q.meaningOf(q.findModule(dotted, name))), func(d *binder.Decl) bool { return d.Kind == provider.Module })
}

// resolveBinding gives a binding its whole variable, and all that must share its name.
func (q query) resolveBinding(site binder.Site, d *binder.Decl) binder.Use {
	m := q.follow(siblingsOf(d))
	if isGlobal(d) {
		m = q.global(d.Scope, d.Name)
	}
	role := provider.Write
	switch {
	case d.Traits&imported != 0:
		return useOf(site, provider.Import, m)
	case d.In(symbolsOf([]*binder.Decl{d})):
		role = provider.Declaration
	}
	m.doubt = "" // it is surely this variable, whatever else binds it
	m = m.join(q.follow(q.twinsOf(d)))
	switch {
	case isMember(d):
		m = m.join(q.follow(q.inherited(d)))
	case d.Kind == provider.Parameter:
		m = m.join(meaning{decls: q.overloadedParameters(d)}).join(q.fixtureMeaning(d))
	}
	if q.isFixture(d.Node) {
		m = m.join(meaning{decls: q.overriddenFixtures(d)})
	}
	return useOf(site, role, m)
}

// inherited returns the members that d overrides.
func (q query) inherited(d *binder.Decl) (members []*binder.Decl) {
	if isMangled(d.Name) {
		return nil
	}
	owner := ownerOf(d)
	isKey := q.derivesFromStandard(owner, "TypedDict")
	for _, ancestor := range q.classOf(owner).ancestors {
		// A TypedDict's keys and an enum's variants live apart from the attributes of their bases.
		if ancestor.Form == binder.Instance && (!isEmbedded(ancestor.Decl.Node) || !isKey && !q.isVariant(d) && !q.isTupleField(d)) {
			members = append(members, q.membersOf(ancestor.Decl, d.Name)...)
		}
	}
	return members
}

func (q query) isTupleField(d *binder.Decl) bool {
	return isRecordField(d) && q.derivesFromStandard(ownerOf(d), "NamedTuple")
}

// overloadedParameters returns d's namesakes in the other signatures of its function.
func (q query) overloadedParameters(d *binder.Decl) (namesakes []*binder.Decl) {
	if !d.Scope.Is("function_definition") {
		return nil
	}
	definitions := siblingsOf(declOf(d.Scope))
	if slices.ContainsFunc(definitions, func(other *binder.Decl) bool { return hasDecorator(other.Node, "overload") }) {
		for _, other := range definitions {
			if other.Node.Is("function_definition") {
				if own := scopeOf(other.Node).Named(d.Name, lexical); len(own) > 0 && own[0].Kind == provider.Parameter {
					namesakes = append(namesakes, own[0])
				}
			}
		}
	}
	return namesakes
}

// declaredAttribute returns the binding that self.name = ... makes, or nil.
func declaredAttribute(name syntax.Node) *binder.Decl {
	if !bindingOf(name.Parent()).Exists() {
		return nil
	}
	for class := name.Enclosing("class_definition"); class.Exists(); class = class.Enclosing("class_definition") {
		for _, d := range scopeOf(class).Named(name.Text(), onInstance) {
			if d.Ident == name {
				return d
			}
		}
	}
	return nil
}

func (q query) resolveAttribute(site binder.Site) binder.Use {
	if d := declaredAttribute(site.Node); d != nil {
		return q.resolveBinding(site, d)
	}
	access := site.Node.Parent()
	if len(site.About) > 0 && !slices.ContainsFunc(site.About, func(d *binder.Decl) bool { return !isLocal(d) }) {
		return site.Unrelated()
	}
	if class := access.Enclosing("class_definition"); class.Exists() && isMangled(site.Name) {
		// Whatever x is, x.__secret in a class is that class's own.
		if own := q.membersOf(declOf(class), site.Name); len(own) > 0 {
			return useOf(site, roleOf(access), q.follow(own))
		}
		return site.External(roleOf(access), "a private name of another class")
	}
	return q.resolveMember(site, roleOf(access), q.typeOf(access.Child(0)))
}

// resolveMember binds a name on each alternative of a receiver's type.
func (q query) resolveMember(site binder.Site, role provider.Role, receiver *binder.Type) binder.Use {
	var m meaning
	var lacking []*binder.Type
	unknown := ""
	for _, typ := range q.concrete(receiver).Alternatives() {
		switch typ.Form {
		case binder.Module:
			found := q.moduleMember(q.moduleOf(typ), site.Name)
			if m = m.join(found); !found.found() {
				lacking = append(lacking, typ)
			}
		case binder.Instance, binder.Static, superForm:
			found := q.findMember(typ, site.Name)
			if q.isTypedDict(typ) {
				found = binder.Found{Foreign: "dict"}
			}
			m, unknown = m.join(q.follow(found.Decls())).join(meaning{foreign: found.Foreign}), cmp.Or(unknown, found.Unknown)
			if len(found.Members) == 0 {
				lacking = append(lacking, typ)
			}
		case binder.Unknown, pendingForm:
			unknown = cmp.Or(unknown, unknownLike(typ).Text, "it cannot be inferred")
		case binder.Foreign:
			m.foreign, lacking = cmp.Or(m.foreign, typ.Text), append(lacking, typ)
		default:
			m.foreign = cmp.Or(m.foreign, "an attribute of a function")
		}
	}
	symbols := symbolsOf(m.decls)
	if unknown != "" || receiver.Form == binder.Never {
		use := site.Doubts(role, provider.UnknownReceiver, "the receiver's type is not known: %s", cmp.Or(unknown, "it is only ever seen to be None"))
		return site.Unless(use, func(d *binder.Decl) bool { return d.In(symbols) || q.mayBeOnAnything(d, site.Node) })
	}
	mayBeOnHeir := func(d *binder.Decl) bool {
		return slices.ContainsFunc(lacking, func(typ *binder.Type) bool { return q.mayBeOn(typ, d) })
	}
	isBound := slices.ContainsFunc(site.About, func(d *binder.Decl) bool { return d.In(symbols) })
	if isBound && slices.ContainsFunc(lacking, func(typ *binder.Type) bool { return q.mayGain(typ, site.Name, symbols) }) {
		return site.Doubts(role, provider.UnknownReceiver, "the receiver may also be an object that gets %s in another way", site.Name)
	}
	if !m.found() && role != provider.Write && !slices.ContainsFunc(lacking, func(typ *binder.Type) bool { return q.explainsLack(typ, site.Name) }) {
		// The code runs, so the type that was inferred is not the whole truth.
		use := site.Doubts(role, provider.UnknownReceiver, "the receiver seems to have no %s, so its type is not known", site.Name)
		return site.Unless(use, func(d *binder.Decl) bool { return mayBeOnHeir(d) || isMember(d) && q.mayBeOnAnything(d, site.Node) })
	}
	if !m.found() || !isBound && slices.ContainsFunc(site.About, mayBeOnHeir) {
		return site.Unless(site.Doubts(role, provider.UnknownReceiver, "the receiver's type declares no %s, but a subclass or a computed attribute may", site.Name), mayBeOnHeir)
	}
	return useOf(site, role, m)
}

// explainsLack reports whether there is a known way for a value to have a name that its type lacks.
func (q query) explainsLack(typ *binder.Type, name string) bool {
	return typ.Form == binder.Module || typ.Form == binder.Foreign || len(q.heirsDeclaring(typ.Decl, name)) > 0
}

// mayBeOn reports whether a value of a type that lacks a name may yet have d.
func (q query) mayBeOn(typ *binder.Type, d *binder.Decl) bool {
	switch {
	case typ.Form == binder.Module:
		return isGlobal(d) && slices.ContainsFunc(q.rootsOf(q.moduleOf(typ)), isDynamicModule)
	case typ.Form == binder.Foreign && slices.ContainsFunc(typ.Args, func(inner *binder.Type) bool { return d.In(q.findMember(inner, d.Name).Decls()) }):
		return true
	case typ.Form == binder.Foreign:
		return isMember(d) && isMock(typ) || isMember(d) && slices.ContainsFunc(q.classOf(ownerOf(d)).ancestors, func(a *binder.Type) bool {
			return a.Form == binder.Foreign && strings.TrimSuffix(a.Text, isInstance) == strings.TrimSuffix(typ.Text, isInstance)
		})
	case q.isOurs(typ.Decl.Node) && len(q.findMember(typ, "__getattr__").Members) > 0, isMock(typ):
		return isMember(d) || isGlobal(d) && q.moduleEscapes(d.Scope)
	case isStandard(typ, "ModuleType"), isStandard(typ, "object") && isGlobal(d):
		return isGlobal(d)
	case !isMember(d):
		return false
	}
	return isStandard(typ, "type") || q.derives(ownerOf(d), typ.Decl) || q.shareHeir(ownerOf(d), typ.Decl) ||
		q.classOf(typ.Decl).isProtocol && q.isOurs(typ.Decl.Node)
}

// mayGain reports whether a value whose class lacks a name may have it all the same, apart from the known declarations.
func (q query) mayGain(typ *binder.Type, name string, known []*binder.Decl) bool {
	if typ.Form != binder.Instance {
		return false
	}
	text := typ.Decl.Node.Text()
	return isStandard(typ, "SimpleNamespace", "object") || typ.Decl.Name == "Namespace" || q.hasMember(typ, "__getattr__") ||
		strings.Contains(text, "setattr(self") || strings.Contains(text, "__dict__.update") ||
		slices.ContainsFunc(q.heirsOf(typ.Decl), func(heir *binder.Decl) bool {
			found := symbolsOf(q.findMember(binder.InstanceOf(heir), name).Decls())
			return len(found) > 0 && !found[0].In(known)
		})
}

// isMock reports whether a type is one of unittest.mock's, which may stand in for any of ours.
func isMock(typ *binder.Type) bool {
	if typ.Form == binder.Foreign {
		return strings.Contains(typ.Text, "mock.")
	}
	return typ.Form == binder.Instance && path.Base(typ.Decl.Node.Path()) == "mock.py"
}

func isDynamicModule(root syntax.Node) bool {
	text := root.Text()
	return len(scopeOf(root).Named("__getattr__", lexical)) > 0 || strings.Contains(text, "globals()") || strings.Contains(text, "sys.modules")
}

// mayBeOnAnything reports whether an attribute of an unknown receiver may be d.
func (q query) mayBeOnAnything(d *binder.Decl, name syntax.Node) bool {
	switch access := name.Parent(); {
	case isGlobal(d):
		return q.mayHoldModule(name.Root(), d)
	case !isMember(d), isMangled(d.Name) && !d.Scope.Contains(name), q.derivesFromStandard(ownerOf(d), "TypedDict"):
		return false
	case d.Kind == provider.Method && isCallee(access) && !d.Node.Parent().Is("decorated_definition"):
		// A call that would raise a TypeError is a call of something else.
		parameters, arguments := parametersOf(d.Node), argumentsOf(access.Parent())
		return matchArguments(parameters, 1, arguments).fits || matchArguments(parameters, 0, arguments).fits
	}
	return true
}

// mayHoldModule reports whether a value of unknown type in a file may be a module that has d.
func (q query) mayHoldModule(root syntax.Node, d *binder.Decl) bool {
	for _, loader := range []string{"import_module", "__import__", "sys.modules", "importorskip", "module_from_spec", "import_fresh_module"} {
		if strings.Contains(root.Text(), loader) {
			return true
		}
	}
	return slices.ContainsFunc(q.modulesWith(d), q.moduleEscapes)
}

// modulesWith returns d's module, and the packages around it that pass d on.
func (q query) modulesWith(d *binder.Decl) []syntax.Node {
	roots := []syntax.Node{d.Scope}
	for dir := d.Node.Path(); strings.Contains(dir, "/"); {
		dir = dir[:strings.LastIndexByte(dir, '/')]
		if root := q.Syntax(dir + "/__init__.py"); root.Exists() && root != d.Scope && d.In(q.global(root, d.Name).decls) {
			roots = append(roots, root)
		}
	}
	return roots
}
