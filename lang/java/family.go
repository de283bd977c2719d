package java

import (
	"fmt"
	"slices"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/lang/internal/overload"
	"github.com/tenon-refactor/tenon/lang/internal/syntax"
	"github.com/tenon-refactor/tenon/lang/internal/xslices"
	"github.com/tenon-refactor/tenon/provider"
)

// Kin implements [binder.Rules].
func (r *rules) Kin(t *binder.Task, members []*binder.Decl) (kin binder.Kin) {
	q := query{t, r}
	everywhere := false
	for _, d := range members {
		scope := scopeOf(d)
		kin.Scope, everywhere = append(kin.Scope, scope), everywhere || scope.Path == ""
		if d.Space&methods != 0 && isMember(d) && !isStatic(d) && accessOf(d) != private {
			q.addOverrides(&kin, d)
		}
		if fixed := q.prescribed(d); fixed != "" {
			kin.Fixed = fixed
		}
		kin.Hazards = append(kin.Hazards, q.fork().hazardsOf(d)...)
	}
	if everywhere {
		kin.Scope = nil
	}
	kin.Hazards = append(kin.Hazards, q.fork().hazardsElsewhere(members)...)
	return kin
}

// scopeOf returns where a declaration can be named, with no path for anywhere.
func scopeOf(d *binder.Decl) provider.Location {
	switch {
	case isTopLevel(d), isMember(d) && accessOf(d) != private:
		return provider.Location{}
	case isMember(d):
		return provider.Location{Path: d.Node.Path()}
	}
	// A local may be named in the Javadoc before its method, and a pattern's variable after its statement.
	member := d.Node
	for member.Parent().Parent().Exists() && !isBody(member.Parent()) {
		member = member.Parent()
	}
	at := member.Location()
	for before := member.PreviousPart(); isComment(before); before = before.PreviousPart() {
		at.Start = before.Start()
	}
	if d.Scope.Is("program") {
		at.Span = provider.Span{}
	}
	return at
}

// addOverrides adds what a method is tied to, here and in the classes that inherit it:
//
//	class Task extends Base implements Runnable {} // Base.run implements Runnable.run
func (q query) addOverrides(kin *binder.Kin, d *binder.Decl) {
	sure, possible := q.overridden(d)
	kin.Others = append(kin.Others, xslices.Filter(sure, q.isOurs)...)
	for _, other := range possible {
		kin.Hazards = append(kin.Hazards, hazardAt(other.Ident, provider.UnresolvedSuper, "a parameter's type is not known, so %s may override this", qualifiedName(d)))
	}
	if annotationOf(d.Node, "Override").Exists() && sure == nil && possible == nil && q.openSuper(q.selfType(ownerOf(d))) != nil && !isComponent(d) {
		kin.Fixed = "it overrides a method of a supertype outside the repository: " + q.openSuper(q.selfType(ownerOf(d))).Text
	}
	for _, class := range append([]*binder.Decl{declOf(ownerOf(d))}, q.descendants(ownerOf(d))...) {
		q.fork().addTies(kin, d, class.Node)
	}
}

func (q query) addTies(kin *binder.Kin, d *binder.Decl, class syntax.Node) {
	all := q.allMethods(class, d.Name)
	own := xslices.First(xslices.Filter(all, func(m *method) bool { return m.decl.Same(d) }))
	if own == nil {
		return
	}
	for _, m := range all {
		fit := q.sameSignature(own, m)
		switch {
		case fit == overload.No, isInterface(ownerOf(d)) && !q.isOurs(m.decl) && accessOf(m.decl) == protected:
		case fit == overload.Maybe && q.isOurs(m.decl):
			kin.Hazards = append(kin.Hazards, hazardAt(m.decl.Ident, provider.UnresolvedSuper, "a parameter's type is not known, so this may override %s", qualifiedName(d)))
		case fit == overload.Maybe:
		case q.isOurs(m.decl):
			kin.Others = append(kin.Others, m.decl)
		default:
			kin.Fixed = fmt.Sprintf("in %s it implements or overrides %s", declOf(class).Name, qualifiedName(m.decl))
		}
	}
	open := q.openSuper(q.selfType(class))
	// Foreign code cannot name our types, and so cannot declare a method that takes one, but through a type argument.
	takesOurs := open != nil && !q.mayCarryOurs(open) && slices.ContainsFunc(q.methodOf(d).params, func(t *binder.Type) bool { return q.isOurs(q.erase(t).Decl) })
	if open != nil && accessOf(d) != inPackage && !takesOurs {
		at := declOf(class).Ident
		if class == ownerOf(d) {
			at = d.Ident
		}
		kin.Hazards = append(kin.Hazards, hazardAt(at, provider.UnresolvedSuper, "%s has an unread supertype that may declare %s: %s", declOf(class).Name, d.Name, open.Text))
	}
}

// descendants returns the named classes that extend or implement one, directly or not.
func (q query) descendants(class syntax.Node) []*binder.Decl {
	found := slices.Clone(q.heirsOf(class))
	for i := 0; i < len(found); i++ {
		for _, heir := range q.fork().heirsOf(found[i].Node) {
			if !heir.In(found) {
				found = append(found, heir)
			}
		}
	}
	return found
}

func (q query) heirsOf(class syntax.Node) []*binder.Decl {
	d := declOf(class)
	if !isNamedClass(class) || has(d, "final") || class.Is("enum_declaration", "record_declaration") {
		return nil
	}
	return q.heirs.Get(q.Task, class, nil, func() (heirs []*binder.Decl) {
		files := xslices.Filter(q.filesHolding(d.Name, isSource), func(f *provider.File) bool { return slices.Contains(unitOf(f).supers, d.Name) })
		for _, root := range q.SyntaxOfAll(xslices.Map(files, (*provider.File).Path)) {
			for site := range q.Sites(root, d.Name) {
				role := roleOf(site.Node)
				if site.IsName && (role == provider.Extends || role == provider.Implements) && d.In(q.meaningOf(site.Node).decls) {
					heirs = append(heirs, declOf(site.Node.Enclosing("superclass", "super_interfaces", "extends_interfaces").Parent()))
				}
			}
		}
		return heirs
	})
}

var serialHooks = map[string]int{"writeObject": 1, "readObject": 1, "readObjectNoData": 0, "writeReplace": 0, "readResolve": 0}

// prescribed says why the platform needs a member to keep its name.
func (q query) prescribed(d *binder.Decl) string {
	count, isHook := serialHooks[d.Name]
	isHook = isHook && d.Space == methods && count == len(parametersOf(d.Node)) && (count == 0 || accessOf(d) == private)
	isField := d.Space == variables && (d.Name == "serialVersionUID" || d.Name == "serialPersistentFields")
	if isMember(d) && (isField || isHook && q.isSerializable(ownerOf(d))) {
		return "Java's serialization finds it by this name"
	}
	return ""
}

func (q query) isSerializable(class syntax.Node) bool {
	self := q.selfType(class)
	return q.isSubclass(self, q.standard("java.io", "Serializable").Decl) || q.openSuper(self) != nil
}
