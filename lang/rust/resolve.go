package rust

import (
	"slices"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/provider"
)

// A sense is one meaning of a name at one place in code.
type sense struct {
	meaning
	role provider.Role
	// doubt is the kind of the unknown, and could says what the name may then be.
	doubt provider.Doubt
	could func(*decl) bool
	// rewrite keeps the place's other sense. It applies from start, which may be before the name.
	rewrite *provider.Rewrite
	// list is the bracket that must have been written with the name for rewrite to apply.
	list node
	// mayBeShorthand marks a token of unknown meaning that may have two.
	mayBeShorthand bool
}

func (s sense) isUncertain() bool { return s.unknown != "" || !s.exists() }

// Resolve implements [binder.Rules].
func (rules *rules) Resolve(t *binder.Task, site binder.Site) []binder.Use {
	r, n := resolver{t, rules}, site.Node
	if comment := commentAround(n); comment.Exists() {
		return []binder.Use{r.commentUse(site, comment)}
	}
	switch {
	case n.Is("metavariable"):
		return []binder.Use{metavariableUse(site)}
	case site.Name == "Self" || site.Name == "_", !site.IsName && !isString(n.Parent()):
		return []binder.Use{site.Unrelated()}
	}
	if uses := r.uses(site, r.images(place{n, site.Span.Start})); len(uses) > 0 {
		return uses
	}
	if site.IsName {
		return []binder.Use{site.Unrelated()}
	}
	return []binder.Use{site.Mention()}
}

// uses gathers the senses of a site's images.
func (r resolver) uses(site binder.Site, images []place) (uses []binder.Use) {
	var bound []sense
	var doubt binder.Use
	isShorthand := false
	for _, image := range images {
		for _, s := range r.sensesAt(image, site.Name) {
			isShorthand = isShorthand || s.mayBeShorthand || s.rewrite != nil
			if !s.isUncertain() {
				bound = append(bound, located(s, image, site))
			} else if use := r.doubtful(site, s); doubt.Name == "" || use.Binding == provider.Uncertain && doubt.Binding != provider.Uncertain {
				doubt = use
			}
		}
	}
	uses = reconcile(site, bound)
	if doubt.Name != "" && (len(uses) == 0 || doubt.Binding == provider.Uncertain) {
		uses = append(uses, doubt)
	}
	if isShorthand && len(uses) == 1 && doubt.Binding == provider.Uncertain && doubt.Name != "" {
		uses = append(uses, doubt) // two references, so that no second opinion replaces the name outright
	}
	return uses
}

func (r resolver) doubtful(site binder.Site, s sense) binder.Use {
	use := site.Doubts(s.role, s.doubt, "%s", s.unknown)
	switch {
	case s.unknown == "":
		use.Reason = "no declaration of " + site.Name + " was found"
	case s.doubt == provider.UnknownReceiver:
		use.Reason = "the receiver's type is not known: " + s.unknown
	}
	return site.Unless(use, func(about *decl) bool {
		decls := r.beneath(about)
		return len(decls) == 0 || slices.ContainsFunc(decls, func(d *decl) bool { return s.could == nil || s.could(d) })
	})
}

// located moves a sense from an image to the text that a person wrote.
func located(s sense, image place, site binder.Site) sense {
	var decls []*decl
	for _, d := range s.decls {
		if d = surface(d); d != nil {
			decls = binder.Merge(decls, []*decl{d})
		}
	}
	if len(decls) == 0 && s.foreign == "" {
		s.foreign = "an item that a macro makes up"
	}
	s.decls = decls
	if s.rewrite == nil || !isExpanded(image.in) {
		return s
	}
	rewrite, bracket := *s.rewrite, written(s.list)
	s.rewrite = nil
	if around := bracket.node().Parent(); around.Contains(site.Node) && bracket.in.File() == site.Node.File() && isBareGroup(around, site.Node) {
		start := site.Span.Start
		if rewrite.Start < image.offset {
			start = written(image.in.Root().At(rewrite.Start)).offset
		}
		rewrite.Span = provider.Span{Start: start, End: site.Span.End}
		s.rewrite = &rewrite
	}
	return s
}

// isBareGroup reports whether a token stands directly in a pair of brackets.
func isBareGroup(group, token node) bool {
	return token.Parent() == group || token.Parent().Is("token_repetition") || !isTokenTree(token.Parent())
}

// reconcile turns the senses of one token into uses. Senses that a rewrite can
// tell apart stay apart. The rest must all change together.
func reconcile(site binder.Site, senses []sense) (uses []binder.Use) {
	var groups [][]sense
	for _, s := range senses {
		i := slices.IndexFunc(groups, func(g []sense) bool { return sameRewrite(g[0].rewrite, s.rewrite) })
		if i < 0 {
			i, groups = len(groups), append(groups, nil)
		}
		groups[i] = append(groups[i], s)
	}
	// Where one image is no shorthand, the token cannot be split.
	if len(groups) > 1 && slices.ContainsFunc(groups, func(g []sense) bool { return g[0].rewrite == nil }) {
		groups = [][]sense{senses}
		for i := range senses {
			senses[i].rewrite = nil
		}
	}
	for _, group := range groups {
		uses = append(uses, unite(site, group))
	}
	return uses
}

func sameRewrite(a, b *provider.Rewrite) bool { return a == b || a != nil && b != nil && *a == *b }

// unite joins the meanings of a token that a macro uses several times. One that
// declares something draws the others along; one that only names different
// things cannot be changed for some of them.
func unite(site binder.Site, senses []sense) binder.Use {
	first, all, differ := senses[0], meaning{}, false
	for _, s := range senses {
		all = all.join(s.meaning)
		differ = differ || (s.foreign == "") != (first.foreign == "") || !slices.EqualFunc(s.decls, first.decls, (*decl).Same)
		if s.role == provider.Declaration {
			first.role = s.role
		}
	}
	isAbout := func(d *decl) bool { return d.In(site.About) }
	someAbout := slices.ContainsFunc(all.decls, isAbout)
	if differ && first.role != provider.Declaration && someAbout &&
		slices.ContainsFunc(senses, func(s sense) bool { return !slices.ContainsFunc(s.decls, isAbout) }) {
		return site.Doubts(first.role, provider.InMacro, "a macro gives this name several meanings, and only some are being renamed")
	}
	use := site.External(first.role, all.foreign)
	use.Decls, use.Rewrite = all.decls, first.rewrite
	return use
}

func (r resolver) sensesAt(p place, name string) []sense {
	n := p.node()
	switch {
	case isString(n.Parent()):
		return r.stringSenses(n.Parent(), p.offset, name)
	case nameOf(n) != name:
		return nil
	case isExpanded(n) && n.InError():
		return []sense{{meaning: meaning{unknown: "it is in a macro whose output does not parse"}, doubt: provider.InMacro, could: r.couldBeNamedAt(n)}}
	case tokenHolder(n).Is("attribute"):
		return r.attributeSenses(n)
	case tokenHolder(n).Exists():
		return r.tokenSenses(n)
	}
	senses := r.codeSenses(n)
	for i, s := range senses {
		if s.doubt == "" {
			senses[i].doubt = provider.Unproven
		}
	}
	return senses
}

func (r resolver) codeSenses(n node) []sense {
	parent := n.Parent()
	switch {
	case n.Is("shorthand_field_identifier"), parent.Is("shorthand_field_initializer"):
		return r.shorthandSenses(n)
	case n.Is("identifier") && isPattern(n):
		if m := r.constantAt(n); m.exists() {
			return []sense{{meaning: m, could: r.couldBeItemAt(n)}}
		}
	case useOf(n).Exists() && n.FieldName() != "alias":
		return r.importSenses(n)
	case parent.Is("extern_crate_declaration") && n.FieldName() == "name":
		return []sense{{meaning: meaning{foreign: "a crate"}, role: provider.Import}}
	case isFormatName(n):
		return nil
	}
	if d := declAt(n); d != nil {
		return []sense{{meaning: r.declaration(d), role: provider.Declaration}}
	}
	switch parent.Kind() {
	case "lifetime", "label":
		return []sense{r.tickSense(n)}
	case "field_expression":
		if n.FieldName() == "field" {
			return []sense{{meaning: r.memberOf(parent).meaning(), role: roleOf(parent), doubt: provider.UnknownReceiver, could: r.couldBeMember(parent)}}
		}
	case "field_initializer", "field_pattern":
		if n.Is("field_identifier") {
			return []sense{r.fieldSense(n)}
		}
	}
	return []sense{r.pathSense(n)}
}

func (r resolver) tickSense(n node) sense {
	space := labels
	if n.Parent().Is("lifetime") {
		if space = lifetimes; n.Text() == "static" {
			return sense{meaning: meaning{foreign: "the lifetime 'static"}}
		}
	}
	return sense{meaning: r.lexical(n, nameOf(n), space), could: func(d *decl) bool { return d.Space == space }}
}

// pathSense resolves a segment of a path in the namespace that its place gives it.
func (r resolver) pathSense(n node) sense {
	whole := wholePath(n)
	s := sense{role: roleOf(whole), could: r.couldBeItemAt(n)}
	switch outer := whole.Parent(); {
	case whole.FieldName() == "macro", outer.Is("attribute") && whole.FieldName() == "":
		if s.meaning = r.segment(n, macros); len(s.decls) == 0 && outer.Is("attribute") {
			s.meaning = meaning{foreign: "an attribute"}
		}
		s.could = func(d *decl) bool { return d.Space&macros != 0 }
	case whole.FieldName() == "name" && outer.Is("type_binding"), outer.Is("type_arguments") && whole.Next().Is("trait_bounds"):
		solver := r.solverAt(n)
		bounds := solver.withSupertraits(hole, r.boundsAt(n.Enclosing("type_arguments").Parent()))
		s.meaning, s.could = solver.inTraits(hole, bounds, nameOf(n), types).meaning(), isAssociated
	case whole.FieldName() == "path", outer.Is("visibility_modifier", "struct_expression") || n.Is("type_identifier", "primitive_type") && !outer.Is("tuple_struct_pattern"):
		if s.meaning = r.segment(n, types); len(s.decls) == 0 && outer.Is("type_arguments") {
			if constant := r.segment(n, values); len(constant.decls) > 0 {
				s.meaning = constant
			}
		}
		if n.Is("primitive_type") && !slices.ContainsFunc(s.decls, func(d *decl) bool { return d.Kind != provider.Module && r.isOurs(d) }) {
			s.meaning = meaning{foreign: "a primitive type"}
		}
		if !s.exists() && whole.Enclosing("attribute").Exists() {
			s.foreign = "a tool"
		}
	default:
		s.meaning = r.valueAt(n)
	}
	s.meaning = withoutCrates(s.meaning)
	return s
}

// withoutCrates makes a crate external: its name is the manifest's to give.
func withoutCrates(m meaning) meaning {
	if slices.ContainsFunc(m.decls, func(d *decl) bool { return d.Offset == provider.WholeFile }) {
		return meaning{foreign: "a crate"}
	}
	return m
}

func roleOf(n node) provider.Role {
	switch parent := n.Parent(); {
	case callOf(n).Exists(), n.FieldName() == "macro":
		return provider.Call
	case n.FieldName() == "left" && parent.Is("assignment_expression", "compound_assignment_expr"):
		return provider.Write
	case n.FieldName() == "trait" && parent.Is("impl_item"):
		return provider.Implements
	case parent.Is("trait_bounds") && parent.Parent().Is("trait_item"):
		return provider.Extends
	}
	return provider.Read
}

// fieldSense resolves the name of a field in a struct literal or pattern.
func (r resolver) fieldSense(n node) sense {
	s := sense{role: provider.Write, could: func(d *decl) bool { return d.Kind == provider.Field && r.canReach(n, d) }}
	path := n.Parent().Parent().Parent().Field("name")
	if n.Parent().Is("field_pattern") {
		path, s.role = n.Parent().Parent().Field("type"), provider.Read
	}
	shapes := r.solverAt(n).shapesOf(path)
	s.meaning = lookup{foreign: shapes.foreign, unknown: shapes.unknown}.meaning()
	for _, shape := range shapes.members {
		found := r.itemsOf(shape.decl.Node, nameOf(n), fields)
		if s.decls = binder.Merge(s.decls, found); len(found) == 0 && !r.isOurs(shape.decl) {
			s.foreign = "a field of " + shape.decl.Name
		}
	}
	return s
}

// shorthandSenses gives both meanings of size in Parcel { size }, the variable first.
func (r resolver) shorthandSenses(n node) []sense {
	entry := n.Parent()
	field, variable := r.fieldSense(n), sense{could: r.couldBeItemAt(n)}
	span, list := n.Span(), entry.Parent()
	if d := declAt(n); d != nil {
		variable.meaning, variable.role = r.declaration(d), provider.Declaration
		span.Start = entry.Start()
	} else {
		variable.meaning = r.valueAt(n)
	}
	if list.Is("struct_pattern") {
		list = list.Field("type").NextPart()
	}
	modifiers := entry.Text()[max(0, span.Start-entry.Start()) : n.Start()-entry.Start()] // ref and mut
	variable.rewrite, variable.list = &provider.Rewrite{Span: span, Prefix: n.Text() + ": " + modifiers}, list
	field.rewrite, field.list = &provider.Rewrite{Span: span, Suffix: ": " + modifiers + n.Text()}, list
	return []sense{variable, field}
}

// importSenses resolves a segment of a use path. The last one imports from every
// namespace, so renaming only one of its meanings splits the import in two.
func (r resolver) importSenses(n node) (senses []sense) {
	whole := wholePath(n)
	unresolved := sense{role: provider.Import, doubt: provider.UnresolvedImport, could: r.couldBeItemAt(n)}
	isRenamed := whole.Parent().Is("use_as_clause")
	if !isRenamed && (whole.FieldName() == "path" || whole.Parent().Is("use_wildcard")) {
		unresolved.meaning = withoutCrates(r.segment(n, types))
		return []sense{unresolved}
	}
	for _, space := range []binder.Space{types, values, macros} {
		s := unresolved
		if s.meaning = r.importTarget(n, space); !s.exists() {
			continue
		}
		if list := listOf(useOf(n)); !isRenamed && len(s.decls) > 0 {
			s.decls = binder.Merge(s.decls, r.named(list, nameOf(n), space, nil, node{}).decls)
		}
		s.meaning = withoutCrates(s.meaning)
		if i := slices.IndexFunc(senses, func(other sense) bool { return overlaps(other.meaning, s.meaning) }); i >= 0 {
			senses[i].meaning = senses[i].join(s.meaning)
		} else {
			senses = append(senses, s)
		}
	}
	if len(senses) == 0 {
		return []sense{unresolved}
	}
	if len(senses) > 1 && !isRenamed {
		for i := range senses {
			senses[i].rewrite, senses[i].list = splitImport(n, i), useOf(n)
		}
	}
	return senses
}

func overlaps(a, b meaning) bool {
	return len(a.decls) == 0 && len(b.decls) == 0 || slices.ContainsFunc(a.decls, func(d *decl) bool { return d.In(b.decls) })
}

// splitImport gives a::{name, new} for the first sense, and a::{new, name} for the others.
func splitImport(n node, position int) *provider.Rewrite {
	open, end := "{", "}"
	if n.Parent().Is("use_list") {
		open, end = "", ""
	}
	if position == 0 {
		return &provider.Rewrite{Span: n.Span(), Prefix: open + n.Text() + ", ", Suffix: end}
	}
	return &provider.Rewrite{Span: n.Span(), Prefix: open, Suffix: ", " + n.Text() + end}
}

// declaration returns what a declaration's own name binds to: itself, its cfg
// variants, what it clashes with, and the trait's item that it implements.
func (r resolver) declaration(d *decl) meaning {
	m := meaning{decls: []*decl{d}}
	switch owner := ownerOf(d.Node); {
	case d.Kind == provider.Macro, d.Kind == provider.Label:
	case d.Space == locals:
		by, _ := author(placeOf(d.Ident))
		for _, other := range scopes.Of(d.Scope).Named(d.Name, locals) {
			if otherBy, _ := author(placeOf(other.Ident)); other.From == d.From && otherBy == by {
				m.decls = binder.Merge(m.decls, []*decl{other})
			}
		}
	case d.Kind == provider.TypeParameter:
		m.decls = binder.Merge(m.decls, scopes.Of(d.Scope).Named(d.Name, d.Space))
		if outer := ownerOf(d.Scope); outer.Is("impl_item", "trait_item") {
			m.decls = binder.Merge(m.decls, scopes.Of(outer).Named(d.Name, d.Space))
		}
	case isAssociated(d) && owner.Is("impl_item"):
		m = m.join(r.implemented(d)).join(meaning{decls: r.rivalsOf(d)})
		m.unknown = "" // Kin lists an unresolved trait
	case isAssociated(d), d.Kind == provider.Field, d.Kind == provider.Variant:
		for _, twin := range r.twinsOf(owner) {
			m.decls = binder.Merge(m.decls, r.itemsOf(twin, d.Name, d.Space))
		}
	default:
		for _, space := range []binder.Space{types, values, macros} {
			if d.Space&space != 0 && (d.Kind != provider.Alias || len(r.target(d, space).decls) > 0) {
				beside := withoutCrates(r.named(listOf(itemOf(d)), d.Name, space, nil, node{}))
				m = m.join(meaning{decls: beside.decls, foreign: beside.foreign})
			}
		}
		m.decls = binder.Merge(m.decls, r.fellowModLines(d))
	}
	return m
}

// twinsOf returns a type, a trait or a variant with those that stand for it under another cfg.
func (r resolver) twinsOf(item node) []node {
	twins := []node{item}
	if d := declOf(item); d != nil && (hasAttribute(item, "cfg") || isExpanded(item) || item.Is("enum_variant")) {
		for _, twin := range r.declaration(d).decls {
			if twin.Node != item && r.isOurs(twin) {
				twins = append(twins, twin.Node)
			}
		}
	}
	return twins
}

// rivalsOf returns the items of the same name in the same impl, or in another
// inherent impl that covers the same type.
func (r resolver) rivalsOf(d *decl) []*decl {
	impl := ownerOf(d.Node)
	rivals := r.itemsOf(impl, d.Name, d.Space)
	if impl.Field("trait").Exists() || isSketched(impl) {
		return rivals
	}
	s := r.solverAt(impl)
	self := s.apply(s.selfType(d.Node), binder.EnvOf(genericsOf(impl), nil))
	for _, other := range r.declarationsNamed(d.Name, d.Node, memberSearch) {
		if owner := ownerOf(other.Node); other.Space == d.Space && owner.Is("impl_item") && !owner.Field("trait").Exists() {
			m := matcher{solver: s, vars: genericsOf(owner)}
			if theirs := s.selfType(other.Node); !isUnknown(self) && !isUnknown(theirs) && m.match(theirs, self) != no {
				rivals = binder.Merge(rivals, []*decl{other})
			}
		}
	}
	return rivals
}
