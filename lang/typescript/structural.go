package typescript

import (
	"fmt"
	"slices"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/lang/internal/parallel"
	"github.com/tenon-refactor/tenon/provider"
)

// namesakes are all the repository's members of one name.
type namesakes struct {
	decls []*decl
	// bound holds the sets of them that some occurrence binds together.
	bound [][]*decl
	// keys are the places that use the name as a key of a dictionary.
	keys []provider.Location
	// strings are the strings that hold just the name, and are not known to be keys.
	strings []provider.Location
	// read holds the members that some code reads by name.
	read []*decl
	// universal holds every use, if the name is that of a member which all objects have.
	universal []located
}

func (r *resolver) namesakesOf(name string) *namesakes {
	return r.namesakes.Get(r.Task, name, &namesakes{}, func() *namesakes {
		all := &namesakes{}
		for _, uses := range parallel.Map(r.Holding(name), func(root node) (uses []located) {
			for site := range r.Sites(root, name) {
				for _, use := range r.fork().resolve(site) {
					uses = append(uses, located{root, use})
				}
			}
			return uses
		}) {
			for _, u := range uses {
				all.add(u)
			}
		}
		return all
	})
}

type located struct {
	root node
	binder.Use
}

func (all *namesakes) add(u located) {
	if u.External == dictionaryKey || u.External == computedKey {
		all.keys = append(all.keys, provider.Location{Path: u.root.Path(), Span: u.Span})
	}
	if value, _ := stringValue(u.root.At(u.Start).Parent()); u.Role == provider.Mention && value == u.Name {
		all.strings = append(all.strings, provider.Location{Path: u.root.Path(), Span: u.Span})
	}
	if u.Role == provider.Read || u.Role == provider.Call {
		all.read = binder.Merge(all.read, u.Decls)
	}
	if isUniversal(u.Name) && u.Binding == provider.Bound {
		all.universal = append(all.universal, u)
	}
	if len(u.Decls) > 1 {
		all.bound = append(all.bound, u.Decls)
	}
	for _, d := range u.Decls {
		if d.Offset == u.Start && d.Node.File() == u.root.File() && (has(d, property) || !isLocal(d) && d.Space&valueSpace != 0) {
			all.decls = append(all.decls, d)
		}
	}
}

// A kinship is the search for the members that must change with a family because
// values pass between their types, and for signs of uses that no name shows.
type kinship struct {
	*resolver
	name   string
	all    *namesakes
	family map[place]bool
	decls  []*decl
	// sources and targets are the rivals: members of other types that fit a type of the family, or that one fits.
	sources, targets []*decl
	hazards          []provider.Hazard
}

func (r *resolver) structuralKin(members []*decl) (others []*decl, hazards []provider.Hazard) {
	k := &kinship{resolver: r, name: members[0].Name, family: map[place]bool{}}
	k.all = r.namesakesOf(k.name)
	k.join(members)
	if isEdited(members[0]) && len(k.all.keys) == 0 && !slices.ContainsFunc(k.all.decls, func(d *decl) bool { return !k.includes(d) }) {
		return k.decls, nil // a name that is new to the repository meets nothing that the old one did not
	}
	for {
		size := len(k.decls)
		k.hazards = nil
		k.findRivals()
		statements, reach := k.carriers(), shallowFlows
		if len(k.sources)+len(k.targets)+len(k.all.keys) > 0 {
			reach = deepFlows
		}
		flows := slices.Concat(parallel.Map(statements, func(statement node) []flow { return r.fork().flowsIn(statement, reach) })...)
		for _, f := range flows {
			k.resolver = r.fork()
			k.follow(f)
		}
		if len(k.decls) == size || r.Context().Err() != nil {
			for _, statement := range statements {
				k.findDynamicUses(statement)
			}
			k.findOpenDeclarations()
			return slices.DeleteFunc(k.decls, func(d *decl) bool { return !r.Listed(d.Node.Path()) }), k.hazards
		}
	}
}

func (k *kinship) includes(d *decl) bool { return k.family[placeOf(d)] }

// join adds members, and all that any occurrence binds with them.
func (k *kinship) join(decls []*decl) {
	for grew := true; grew; {
		grew = false
		for _, d := range decls {
			if !k.includes(d) && k.Listed(d.Node.Path()) {
				k.family[placeOf(d)], k.decls, grew = true, append(k.decls, d), true
			}
		}
		decls = nil
		for _, set := range k.all.bound {
			if slices.ContainsFunc(set, k.includes) {
				decls = append(decls, set...)
			}
		}
	}
}

func (k *kinship) hazard(at provider.Location, doubt provider.Doubt, format string, args ...any) {
	if !slices.ContainsFunc(k.hazards, func(h provider.Hazard) bool { return h.Location == at }) {
		k.hazards = append(k.hazards, provider.Hazard{Location: at, Doubt: doubt, Reason: fmt.Sprintf(format, args...)})
	}
}

func locationOf(d *decl) provider.Location {
	return provider.Location{Path: d.Node.Path(), Span: provider.Span{Start: d.Offset, End: d.Offset + len(d.Name)}}
}

func lineOf(n node) string {
	line, _ := n.File().Position(n.Start())
	return fmt.Sprintf("%s:%d", n.Path(), line)
}

// holderOf returns the type that has d as a member, a module or a namespace too.
func (r *resolver) holderOf(d *decl) *tsType {
	switch {
	case has(d, property):
		return r.ownerOf(d)
	case d.Scope.Is("program"):
		return &tsType{Form: binder.Module, Decl: moduleDecl(d.Scope)}
	}
	if names := namespacePath(d.Scope.Parent()); declAt(names[len(names)-1]) != nil {
		return staticOf(declAt(names[len(names)-1]))
	}
	return binder.NeverType
}

// isAbsorbed reports whether a member's literal is at once taken for a declared
// type, which then stands for it.
func (k *kinship) isAbsorbed(d *decl) bool {
	body := d.Node.Parent()
	if !body.Is("object") && !isTag(body) || body.Parent().Is("satisfies_expression") {
		return false
	}
	return slices.ContainsFunc(k.declaredWith(d).Decls(), func(other *decl) bool { return !other.Node.Parent().Is("object") && !isTag(other.Node.Parent()) })
}

func (k *kinship) findRivals() {
	k.sources, k.targets = nil, nil
	var owners []*tsType
	for _, d := range k.decls {
		if k.resolver = k.fork(); !k.isAbsorbed(d) && !has(d, private) {
			owners = append(owners, k.holderOf(d))
		}
	}
	for _, d := range k.all.decls {
		if k.resolver = k.fork(); k.includes(d) || has(d, private) || len(owners) == 0 || k.isAbsorbed(d) ||
			!has(d, property) && d.Scope.Is("program") && !d.In(k.escaping(k.name)) {
			continue
		}
		rival := k.holderOf(d)
		if slices.ContainsFunc(owners, func(owner *tsType) bool { return k.mayPass(rival, owner) }) {
			k.sources = append(k.sources, d)
		}
		if has(d, property) && slices.ContainsFunc(owners, func(owner *tsType) bool { return k.mayPass(owner, rival) }) {
			k.targets = append(k.targets, d)
		}
	}
}

// mayPass reports whether a value of one type, or of a subtype, may be given to another.
func (k *kinship) mayPass(from, to *tsType) bool {
	if k.fitsSomeAt(k.propertyType(from, k.name), k.propertyType(to, k.name), fitDepth) == no && !isJavaScript(to.Node) {
		return false
	}
	// A literal has no subtypes, and may leave members out only where Partial lets it.
	if !from.Node.Is("object") && !isTag(from.Node) {
		return k.fitsSomeAt(from, to, fitDepth) != no || k.isExtended(from) && !isClassType(to)
	}
	names, _ := k.namesOf(from)
	return k.fitsSomeAt(from, to, fitDepth) != no || !slices.ContainsFunc(names, func(name string) bool { return isEmpty(k.find(to, name)) })
}

func isClassType(t *tsType) bool { return t.Decl != nil && isClass(t.Decl.Node) }

// isExtended reports whether a named type may be part of a larger one.
func (k *kinship) isExtended(t *tsType) bool {
	return t.Form == binder.Structure && t.Node.Parent().Is("intersection_type") ||
		t.Decl != nil && t.Decl.Ident.Exists() && len(k.filesSaying("extends "+t.Decl.Name, t.Decl.Name+" &", "& "+t.Decl.Name)) > 0
}

// follow joins the members at the two ends of a flow, or lists what cannot be joined.
func (k *kinship) follow(f flow) {
	if f.from.Form == binder.Literal {
		k.followKey(f)
		return
	}
	if f.from == tooDeep && f.to == tooDeep {
		k.suspect(binder.Merge(k.sources, k.targets), f.site)
		return
	}
	from, to := k.find(f.from, k.name), k.find(f.to, k.name)
	if f.site == f.from.Node && f.from.Form == binder.Structure && len(k.ownMembers(f.from, k.name)) == 0 {
		return // what a literal spreads is a flow of its own
	}
	gives, takes := slices.ContainsFunc(from.Decls(), k.includes), slices.ContainsFunc(to.Decls(), k.includes)
	switch {
	case (gives || takes) && len(from.Members) > 0 && len(to.Members) > 0:
		for _, d := range binder.Merge(from.Decls(), to.Decls()) {
			if !k.Listed(d.Node.Path()) {
				k.hazard(f.site.Location(), provider.ImplicitProtocol, "the value must have a member %s here, as %s declares", k.name, d.Node.Path())
			}
		}
		k.join(binder.Merge(from.Decls(), to.Decls()))
	case gives:
		k.leaves(f, to)
	case takes:
		k.arrives(f, from)
	case f.from.Text == parsedType.Text && f.from.Form == binder.Unknown && k.holdsFamily(f.to, 0):
		k.arrives(f, from)
	}
}

func (k *kinship) followKey(f flow) {
	switch a, b := f.from.Decl, f.to.Decl; {
	case a != nil && b != nil && (k.includes(a) || k.includes(b)):
		k.join([]*decl{a, b})
	case a != nil && k.includes(a) || b != nil && k.includes(b):
		k.hazard(f.site.Location(), provider.Reflection, "this may be the string %q, which is taken for the member's name", k.name)
		k.suspectStrings(f.site)
	}
}

// leaves handles a value with the member that is taken for a type without it.
func (k *kinship) leaves(f flow, to binder.Found) {
	isLiteral := f.from.Node.Is("object") || isTag(f.from.Node)
	switch {
	case to.Foreign == computedKey || to.Foreign == dictionaryKey && isLiteral && f.site == f.from.Node:
		k.hazard(f.site.Location(), provider.ComputedAccess, "the value is taken for a type in which %s is %s", k.name, to.Foreign)
		fallthrough
	case to.Foreign == dictionaryKey:
		k.suspectKeys(f.site)
	case f.to.Form == binder.Foreign && !isClassType(f.from) && f.from.Form != binder.Module:
		k.hazard(f.site.Location(), provider.ImplicitProtocol, "the value is handed to %s, which may read its members by name", f.to.Text)
	case to.Unknown != "" && !slices.ContainsFunc(k.all.read, k.includes) && (isLiteral || isJavaScript(f.site)):
		k.hazard(f.site.Location(), provider.ComputedAccess, "no code reads the member by name, and from here on its object has no type, so a computed key may")
	case to.Unknown != "" && !isAny(f.to):
		k.suspect(k.targets, f.site)
	}
}

// arrives handles a value without the member that is taken for a type with it.
func (k *kinship) arrives(f flow, from binder.Found) {
	switch {
	case f.from.Form == binder.Unknown && f.from.Text == parsedType.Text:
		if k.isData() {
			k.hazard(f.site.Location(), provider.Serialized, "the value is parsed from JSON, whose keys stay as they are")
		}
	case from.Foreign == computedKey:
		k.hazard(f.site.Location(), provider.ComputedAccess, "the value comes from a type in which %s is %s", k.name, from.Foreign)
		fallthrough
	case from.Foreign == dictionaryKey:
		k.suspectKeys(f.site)
	case f.from.Form == binder.Foreign && !isClassType(f.to):
		k.hazard(f.site.Location(), provider.ImplicitProtocol, "the value comes from %s, whose members keep their names", f.from.Text)
	case from.Unknown != "" && !isAny(f.from):
		k.suspect(k.sources, f.site)
	}
}

func (k *kinship) suspect(rivals []*decl, site node) {
	for _, d := range rivals {
		if !k.includes(d) {
			k.hazard(locationOf(d), provider.Unproven, "its type fits the renamed member's, and a value of unknown type at %s may be one taken for the other", lineOf(site))
		}
	}
}

func (k *kinship) suspectStrings(site node) {
	for _, at := range k.all.strings {
		k.hazard(at, provider.Reflection, "the string may be used as the member's name at %s", lineOf(site))
	}
}

func (k *kinship) suspectKeys(site node) {
	for _, key := range k.all.keys {
		k.hazard(key, provider.ComputedAccess, "the dictionary may be a value with the renamed member, which is taken for one at %s", lineOf(site))
	}
}
