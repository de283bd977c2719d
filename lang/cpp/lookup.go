package cpp

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/cpp/internal/pp"
	"github.com/tenon-refactor/tenon/lang/internal/syntax"
	"github.com/tenon-refactor/tenon/lang/internal/xslices"
	"github.com/tenon-refactor/tenon/provider"
)

// A found is what one token of a unit means. The zero value is nothing, so far.
type found struct {
	decls []*decl
	// via is the class in which a member was found, with its template arguments.
	via      *typ
	external string
	doubt    provider.Doubt
	reason   string
	// could tells which declarations a doubtful name may mean. Nil allows any.
	could func(*decl) bool
}

func (f found) isEmpty() bool { return f.decls == nil && f.external == "" && f.doubt == "" }

func doubtful(doubt provider.Doubt, could func(*decl) bool, format string, args ...any) found {
	return found{doubt: doubt, could: could, reason: fmt.Sprintf(format, args...)}
}

func among(decls []*decl) func(*decl) bool {
	return func(d *decl) bool {
		return slices.ContainsFunc(decls, func(e *decl) bool { return e.origin == d.origin })
	}
}

func isMemberLike(d *decl) bool { return d.isMember() || d.kind == provider.Variant }

const (
	outside         = "something outside the repository"
	standardLibrary = "the standard library"
)

// A lookup is a search for a name from one place.
type lookup struct {
	name string
	at   syntax.Node
	u    *unit
	// wanted passes over what the place cannot name: a variable after struct, say.
	wanted func(*decl) bool
}

func lookupAt(name syntax.Node) lookup {
	l := lookup{name: nameOf(name), at: name, u: unitOf(name)}
	whole := wholeName(name)
	switch {
	case name.Is("statement_identifier"):
		l.wanted = func(d *decl) bool { return d.kind == provider.Label }
	case isScopeName(name), name.Is("namespace_identifier"), whole.Parent().Is("base_class_clause"), name.Parent().Is("destructor_name"),
		whole.Parent().Is("using_declaration") && whole.Parent().HasToken("namespace"):
		l.wanted = func(d *decl) bool { return d.isType() || d.kind == provider.Module || d.kind == provider.Alias }
	case isTagNode(whole.Parent()) && whole.FieldName() == "name", whole.Parent().Is("friend_declaration"):
		l.wanted = func(d *decl) bool {
			return d.has(tag|imported) || d.isType() && whole.Parent().Is("friend_declaration")
		}
	default:
		l.wanted = l.u.isOrdinary
	}
	return l
}

func (u *unit) isOrdinary(d *decl) bool { return d.kind != provider.Label && (!u.IsC || !d.has(tag)) }

func (l lookup) accepts(d *decl) bool { return !d.has(qualified|constructor|destructor) && l.wanted(d) }

// find resolves a name that is not being declared.
func (q query) find(name syntax.Node) found {
	return q.found.Get(q.Task, name, found{doubt: provider.Unproven, reason: "its meaning depends on itself"}, func() found {
		return q.chooseOverload(name, q.candidates(name))
	})
}

// candidates returns what lookup finds for a name, before any overload is chosen.
func (q query) candidates(name syntax.Node) found {
	l, whole := lookupAt(name), wholeName(name)
	scope, isQualified := qualifierOf(name)
	switch parent := whole.Parent(); {
	case name.Text() == pp.Unknown:
		return doubtful(provider.InMacro, nil, "the macro's argument is not known")
	case isQualified:
		return q.qualifiedName(scope, l)
	case parent.Is("field_expression") && whole.FieldName() == "field":
		return q.accessed(parent, l)
	case isScopeName(name) && q.receiverOfScope(name).form == class:
		if f := q.memberOf(q.receiverOfScope(name), l); f.decls != nil {
			return f
		}
	case parent.Is("field_designator"), parent.Is("initializer_pair") && whole.FieldName() == "designator":
		return q.memberOrDoubt(q.designated(whole), l)
	case parent.Is("field_initializer"):
		return q.initialized(parent, l)
	case name.Is("namespace_identifier") && parent.Is("nested_namespace_specifier"):
		names := namespaceNames(name.Enclosing("namespace_alias_definition").LastChild())
		if i := slices.Index(names, name); i > 0 {
			return q.qualifiedName(names[i-1], l)
		}
	}
	return q.unqualified(l)
}

// receiverOfScope returns the type of the object in object.Base::member.
func (q query) receiverOfScope(name syntax.Node) *typ {
	if whole := wrapped(name).Parent(); whole.FieldName() == "field" {
		return q.receiver(whole.Parent())
	}
	return unknownType
}

func (q query) initialized(initializer syntax.Node, l lookup) found {
	if self := q.thisAt(initializer); self.form == class {
		if f := q.memberOf(self, l); f.decls != nil {
			return f
		}
	}
	l.wanted = func(d *decl) bool { return d.isType() || d.has(imported) }
	return q.unqualified(l)
}

func (q query) qualifiedName(scope syntax.Node, l lookup) found {
	owner := &typ{form: namespace}
	if scope.Exists() {
		owner = q.typeNamed(scope)
	}
	// Base::Base and Alias::~Alias name the class again.
	if last := lastName(scope); last.Text() == l.name && owner.form != namespace && (owner.form != class || owner.decl.name != l.name) {
		return q.find(last)
	}
	if owner.form != namespace {
		return q.memberOrDoubt(owner, l)
	}
	for _, decls := range []func(*unit, string) []*decl{q.seenFrom, q.around} {
		if f := q.inNamespace(owner.name, l, decls(l.u, l.name)); !f.isEmpty() {
			return f
		}
	}
	if owner.decl != nil && !owner.decl.isOurs() || owner.name == "::std" {
		return found{external: standardLibrary}
	}
	return q.notFound(l, func(d *decl) bool { return !d.holder.Exists() && d.namespace == owner.name })
}

// inNamespace looks in a namespace and then in those that its using-directives name.
func (q query) inNamespace(path string, l lookup, decls []*decl) found {
	for level, seen := []string{path}, []string{path}; len(level) > 0; {
		if f := q.declaredIn(level, l, decls); !f.isEmpty() || len(decls) == 0 {
			return f
		}
		var next []string
		for _, directive := range q.directivesFor(l.u) {
			if slices.Contains(level, namespaceAround(directive)) && !directive.Contains(l.at) {
				if target := q.typeNamed(directive.LastChild()); target.form == namespace && !slices.Contains(seen, target.name) {
					next, seen = append(next, target.name), append(seen, target.name)
				}
			}
		}
		level = next
	}
	return found{}
}

func (q query) declaredIn(paths []string, l lookup, decls []*decl) found {
	decls = xslices.Filter(decls, func(d *decl) bool {
		// C has no scope for a struct, so its tags and enumerators belong to the file.
		inNamespace := !d.holder.Exists() || l.u.IsC && isClassNode(d.holder) && (d.has(tag) || d.kind == provider.Variant)
		return inNamespace && slices.Contains(paths, d.namespace) && l.accepts(d) && (!d.has(imported) || !d.node.Contains(l.at))
	})
	// What the file declares later does not count, but a tag is declared by its first mention too.
	isProbe := l.u.item(l.at).InAside
	if earlier := xslices.Filter(decls, func(d *decl) bool { return d.u != l.u || d.ident.Start() <= l.at.Start() }); earlier != nil || !isProbe && !l.mayComeLater(decls) {
		decls = earlier
	}
	if len(decls) > 1 && l.u.source != nil && len(l.u.source.Directives) > 0 {
		at := l.u.item(l.at).Call.Start
		if possible := xslices.Filter(decls, func(d *decl) bool {
			return d.u != l.u || !l.u.source.BranchAt(l.u.item(d.ident).Call.Start).RulesOut(at)
		}); possible != nil {
			decls = possible
		}
	}
	return q.through(decls, l)
}

func (l lookup) mayComeLater(decls []*decl) bool {
	whole := wholeName(l.at)
	return l.u.IsC || isTagNode(whole.Parent()) || whole.Parent().Is("friend_declaration") || whole.Parent().Is("call_expression") && xslices.Every(decls, (*decl).isFunction) && namespaceAround(l.at) == ""
}

// through replaces using-declarations by what they name, and drops a class that another name hides.
func (q query) through(decls []*decl, l lookup) (f found) {
	for _, d := range decls {
		if !d.has(imported) {
			f.decls = union(f.decls, d)
			continue
		}
		target := q.found.Get(q.Task, d.node, found{}, func() found { return q.candidates(d.ident) })
		if target.doubt != "" {
			return target
		}
		f.decls = union(f.decls, xslices.Filter(target.decls, l.wanted)...)
		if target.external != "" {
			f.external = target.external
		}
	}
	if slices.ContainsFunc(f.decls, func(d *decl) bool { return !d.isType() }) {
		f.decls = xslices.Filter(f.decls, func(d *decl) bool { return !d.has(tag) })
	}
	return f
}

// directivesFor returns the using-directives in namespaces that a unit has or includes.
func (q query) directivesFor(u *unit) []syntax.Node {
	return q.directives.Get(q.Task, u, nil, func() (directives []syntax.Node) {
		units := []*unit{u}
		for _, s := range q.includedBy(u) {
			if s.outputs()[0].HasDirective {
				units = append(units, s.units()[0])
			}
		}
		for _, other := range units {
			directives = append(directives, xslices.Filter(other.directives, func(n syntax.Node) bool { return !holderOf(n).Exists() })...)
		}
		return directives
	})
}

// A walk is what an unqualified lookup has met on its way out.
type walk struct {
	lookup
	namespace  string
	directives []syntax.Node
	// unsure is a base class that may have the name.
	unsure found
}

func (q query) unqualified(l lookup) found {
	w := &walk{lookup: l, namespace: namespaceAround(l.at)}
	f := q.inScopes(w, l.at)
	for _, decls := range []func(*unit, string) []*decl{q.seenFrom, q.around} {
		if f.isEmpty() {
			f = q.inNamespaces(w, decls(l.u, l.name))
		}
	}
	switch {
	case w.unsure.doubt != "" && (f.decls == nil || !f.decls[0].isType()):
		return doubtful(w.unsure.doubt, func(d *decl) bool { return d.isMember() || among(f.decls)(d) }, "%s", w.unsure.reason)
	case w.unsure.external != "" && f.decls != nil && f.decls[0].isOurs() && !f.decls[0].isType() && f.decls[0].kind != provider.Module:
		return doubtful(provider.UnresolvedSuper, among(f.decls), "a base class from outside the repository may have a member of this name")
	case f.isEmpty() && !wholeName(l.at).Parent().Is("call_expression"):
		return q.notFoundUnqualified(l)
	}
	return f
}

// inScopes looks in the blocks, functions, templates and classes around a node.
func (q query) inScopes(w *walk, from syntax.Node) found {
	t := tableOf(from)
	var outOfLine *decl
	for inner, scope := from, from.Parent(); scope.Exists() && q.Step(); inner, scope = scope, scope.Parent() {
		if scope.Is("comment") {
			t = unitOf(scope).table
		}
		if f := q.inScope(w, scope, inner, t); !f.isEmpty() {
			return f
		}
		if d := redeclaredAt(scope, inner, from); d != nil {
			outOfLine = d
		}
		// The parameters of its own templates come before the scope that an out-of-line definition belongs to.
		if outOfLine != nil && !scope.Parent().Is("template_declaration") {
			if f := q.inOwner(w, outOfLine); !f.isEmpty() {
				return f
			}
			outOfLine = nil
		}
	}
	return found{}
}

func (q query) inScope(w *walk, scope, inner syntax.Node, t *table) found {
	if isClassNode(scope) && inner.Is("field_declaration_list") && declAt(scope) != nil && !w.u.IsC {
		f := q.member(q.selfType(declAt(scope)), w.lookup, true)
		if f.decls != nil {
			return f
		} else if !f.isEmpty() {
			w.unsure = f
		}
		return found{}
	}
	// An annotation after a prototype sees its parameters.
	if _, function := declaredBy(inner.Previous()); inner.Is("comment") && function.Exists() && inner.PreviousPart() == inner.Previous() {
		if parameters := xslices.Filter(t.byName[w.name], func(d *decl) bool { return d.holder == function }); parameters != nil {
			return found{decls: parameters}
		}
	}
	if scope.Is("compound_statement") {
		w.directives = append(w.directives, xslices.Filter(t.directives, func(n syntax.Node) bool { return n.Parent() == scope && n.End() <= w.at.Start() })...)
	}
	return q.through(xslices.Filter(t.byName[w.name], func(d *decl) bool {
		return d.holder == scope && w.accepts(d) && !isClassNode(scope) && d.reaches(w.at, inner) && !q.isMisread(d)
	}), w.lookup)
}

// reaches reports whether a declaration in a block is in force at a place, which lies in a part of that block.
func (d *decl) reaches(at, part syntax.Node) bool {
	switch {
	case d.kind == provider.Label, d.u != unitOf(at), d.node.Parent().Is("function_definition"):
		return true
	case d.node.Is("for_range_loop", "lambda_capture_initializer"):
		return part.FieldName() == "body"
	case d.has(imported), d.node.Is("alias_declaration"):
		return d.node.End() <= at.Start()
	}
	return d.ident.Start() < at.Start()
}

// redeclaredAt returns the qualified declaration that scope makes, if from comes after its name.
func redeclaredAt(scope, inner, from syntax.Node) *decl {
	var name syntax.Node
	switch {
	case scope.Is("function_definition", "declaration") && inner.FieldName() != "type":
		name, _ = declaredBy(scope.Field("declarator"))
	case isClassNode(scope):
		name = lastName(scope.Field("name"))
	}
	if _, isQualified := qualifierOf(name); !isQualified || from.Start() <= name.Start() {
		return nil
	}
	return declAt(name)
}

func (q query) inOwner(w *walk, d *decl) found {
	scope, _ := qualifierOf(d.ident)
	owner := q.typeNamed(scope)
	switch {
	case !scope.Exists() || d.has(friend) && owner.form != class:
	case owner.form == namespace:
		w.namespace = owner.name
	case owner.form == class:
		for _, body := range q.definitions(owner.decl, w.u) {
			if !d.has(friend) {
				w.namespace = body.namespace
			}
			if f := q.inScopes(w, body.node.Field("body").At(body.node.Field("body").Start())); !f.isEmpty() {
				return f
			}
		}
	default:
		w.unsure = doubtful(provider.UnknownReceiver, nil, "the class that this definition belongs to was not found")
	}
	return found{}
}

// inNamespaces walks out through the namespaces. The names that a using-directive
// brings count as declared in the namespace around both it and their own.
func (q query) inNamespaces(w *walk, decls []*decl) found {
	if len(decls) == 0 {
		return found{}
	}
	nominated := q.nominated(w)
	for path := w.namespace; ; path = outerPath(path) {
		paths := []string{path}
		for _, n := range nominated {
			if isWithin(n.target, path) && isWithin(n.from, path) {
				paths = append(paths, n.target)
			}
		}
		if f := q.declaredIn(paths, w.lookup, decls); !f.isEmpty() || path == "" {
			return f
		}
	}
}

func isWithin(path, outer string) bool { return strings.HasPrefix(path+"::", outer+"::") }

type nomination struct{ from, target string }

func (q query) nominated(w *walk) (all []nomination) {
	add := func(directive syntax.Node, from string) {
		if directive.Contains(w.at) || directive.File() == w.at.File() && directive.Start() > w.at.Start() {
			return
		}
		if target := q.typeNamed(directive.LastChild()); target.form == namespace {
			all = union(all, nomination{from, target.name})
		}
	}
	for _, directive := range w.directives {
		add(directive, w.namespace)
	}
	for _, directive := range q.directivesFor(w.u) {
		if from := namespaceAround(directive); isWithin(w.namespace, from) {
			add(directive, from)
		}
	}
	for i := 0; i < len(all); i++ {
		for _, directive := range q.directivesFor(w.u) {
			if namespaceAround(directive) == all[i].target {
				add(directive, all[i].from)
			}
		}
	}
	return all
}

// notFoundUnqualified settles a name that no scope has. It is from outside, unless one of ours could be meant.
func (q query) notFoundUnqualified(l lookup) found {
	whole := wholeName(l.at)
	if isTagNode(whole.Parent()) || whole.Parent().Is("friend_declaration") {
		// The mention declares the class, which another file may define.
		if bodies := xslices.Filter(q.everywhere(l.name), func(d *decl) bool {
			return d.has(tag) && d.has(defines) && !d.holder.Exists() && !d.has(internal) && d.namespace == namespaceAround(l.at)
		}); len(bodies) == 1 {
			return found{decls: bodies}
		}
	}
	if l.u.source != nil && (l.u.item(l.at).InAside || l.u.source.IsFragment()) {
		return q.notFound(l, func(d *decl) bool {
			return !d.has(local) || d.u.source.Loads(l.u.source.File) && l.u.item(l.at).Call.Start < l.u.item(l.at).Call.End
		})
	}
	if labels := xslices.Filter(l.u.byName[l.name], func(d *decl) bool { return d.kind == provider.Label && d.holder.Contains(l.at) }); labels != nil {
		return found{decls: labels} // its address is taken
	}
	// An unknown macro may take the name of a member, and code that does not parse may hide a declaration.
	inMacro := whole.Parent().Is("argument_list") || l.at.Enclosing("function_declarator").Exists()
	isDamaged := l.at.Enclosing("function_definition").HasError()
	return q.notFound(l, func(d *decl) bool {
		return !d.holder.Exists() && !d.has(internal|qualified) && (isWithin(namespaceAround(l.at), d.namespace) || l.u.HasDirective && !isLibraryName(l.name)) ||
			inMacro && d.isMember() && d.kind != provider.Method && d.u.source.Meets(l.u.source.File) || isDamaged && d.u == l.u ||
			d.kind == provider.Variant && slices.ContainsFunc(l.u.directives, func(n syntax.Node) bool { return n.HasToken("enum") })
	})
}

func (q query) notFound(l lookup, could func(*decl) bool) found {
	if l.u.source == nil {
		return found{external: outside}
	}
	if ours := xslices.Filter(q.everywhere(l.name), func(d *decl) bool { return l.wanted(d) && could(d) && (d.has(defines) || !isLibraryName(d.name)) }); ours != nil {
		return doubtful(provider.Unproven, among(ours), "no declaration is in sight here, but %s has one of this name", ours[0].u.source.Path())
	}
	return found{external: outside}
}

// isMisread reports whether what the grammar took for a declaration is an expression:
//
//	Lock guard(width * height);
func (q query) isMisread(d *decl) bool {
	if d.declarator.Is("identifier") || !d.declarator.Exists() || d.node.Is("type_definition", "function_definition", "field_declaration") ||
		isParameterNode(d.node) && !d.holder.Is("function_declarator") || d.declarator.Is("init_declarator") && d.declarator.Field("declarator").Is("identifier") {
		return false
	}
	return q.namesValue(d.node.Field("type"))
}

// namesValue reports whether a name in the place of a type is that of a variable or a function.
func (q query) namesValue(n syntax.Node) bool {
	name := lastName(n)
	if !name.Is("type_identifier", "identifier") {
		return false
	}
	decls := q.find(name).decls
	return decls != nil && !decls[0].isType() && decls[0].kind != provider.Module
}
