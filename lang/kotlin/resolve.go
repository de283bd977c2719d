package kotlin

import (
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/lang/internal/overload"
	"github.com/tenon-refactor/tenon/lang/internal/xslices"
	"github.com/tenon-refactor/tenon/provider"
)

// Resolve implements [binder.Rules].
func (r *rules) Resolve(t *binder.Task, site binder.Site) []binder.Use {
	q, n := query{t, r}, site.Node
	if n.Is("identifier") && strings.HasPrefix(n.Text(), "`") && site.Span.Start == n.Start()+1 {
		site.Span.End, site.Name, site.IsName = n.End()-1, nameOf(n), true
	}
	if d := constructorAt(n); d != nil {
		return []binder.Use{site.Binds(provider.Declaration, d)}
	} else if site.IsName && isMisread(n) && declaredAt(n) == nil {
		return []binder.Use{site.Doubts(provider.Read, provider.InParseError, "the code here does not parse")}
	} else if site.IsName {
		return q.resolveName(site)
	}
	switch trivia, found := triviaAt(n.File(), site.Span.Start); {
	case n.Is("get", "set") && n.Parent().Parent().Parent().Is("block", "lambda_literal"):
		return []binder.Use{site.Doubts(provider.Call, provider.InParseError, "the parser takes this call for an accessor")}
	case !found:
		return []binder.Use{site.Unrelated()}
	case trivia.IsComment:
		return []binder.Use{q.resolveInComment(site)}
	}
	return []binder.Use{q.resolveInString(site)}
}

func (q query) resolveName(site binder.Site) []binder.Use {
	n, parent := site.Node, site.Node.Parent()
	switch d := declaredAt(n); {
	case d != nil:
		return []binder.Use{q.bind(site, provider.Declaration, q.tiedTo(d)...)}
	case parent.Parent().Is("package_header"):
		return []binder.Use{site.External(provider.Read, "a package")}
	case parent.Is("qualified_identifier"):
		return q.importUses(site)
	case parent.Is("parameter"), parent.Is("labeled_expression") && isJump(parent), site.Name == "_":
		return []binder.Use{site.Unrelated()} // it documents a function type, or names a loop
	case isArgumentName(n):
		return []binder.Use{q.argumentUse(site)}
	case parent.Is("this_expression", "super_expression"), n.FieldName() == "label":
		return []binder.Use{q.labelUse(site)}
	case parent.Is("type_constraint"):
		return []binder.Use{site.Binds(provider.Read, xslices.First(localsNamed(n, site.Name, classes))...)}
	}
	return []binder.Use{q.use(site, q.meaningOf(n), roleOf(n))}
}

func isArgumentName(n node) bool { return n.Parent().Is("value_argument") && n.NextPart().Is("=") }

func roleOf(name node) provider.Role {
	whole := wholeOf(name)
	switch parent := whole.Parent(); {
	case parent.Is("constructor_invocation") && parent.Parent().Is("delegation_specifier"):
		return provider.Extends
	case whole.Is("user_type") && parent.Is("delegation_specifier", "explicit_delegation"):
		if parent.Enclosing("class_declaration", "object_declaration", "object_literal", "companion_object").HasToken("interface") {
			return provider.Extends
		}
		return provider.Implements
	case callAt(name) != nil:
		return provider.Call
	case parent.Is("assignment") && whole.FieldName() == "left", parent.HasToken("++"), parent.HasToken("--"):
		return provider.Write
	}
	return provider.Read
}

// bind is [binder.Site.Binds] with a readable name for what is not the repository's Kotlin.
func (q query) bind(site binder.Site, role provider.Role, decls ...*decl) binder.Use {
	ours := xslices.Filter(decls, func(d *decl) bool { return isOurs(d) && d.Name != "" })
	if len(ours) == len(decls) && ours != nil {
		return site.Binds(role, decls...)
	}
	use := site.External(role, "a name that the language declares")
	if i := slices.IndexFunc(decls, func(d *decl) bool { return !isOurs(d) }); i >= 0 {
		use.External = qualifiedName(decls[i])
	}
	use.Decls = ours
	return use
}

func (q query) use(site binder.Site, m meaning, role provider.Role) binder.Use {
	decls := m.spelled()
	isDispatched := func(d *decl) bool { return m.mayBeDispatched && isMember(d) && isExtension(d) }
	isAlias := len(decls) == 1 && decls[0].Kind == provider.Alias && len(m.callees) == 1
	var use binder.Use
	switch {
	case m.pkg != "":
		return site.External(role, "the package "+m.pkg)
	case slices.ContainsFunc(site.About, isDispatched) && !slices.ContainsFunc(decls, isDispatched):
		return site.Doubts(role, provider.UnknownReceiver, "an implicit receiver's type is not known")
	case m.isProven(), isAlias:
		return q.bind(site, role, decls...)
	case m.outside != nil && m.outside.Form == binder.Unknown:
		use = site.Doubts(role, provider.UnknownReceiver, "the receiver's type is not known: %s", m.outside.Text)
	case m.outside != nil && !slices.ContainsFunc(decls, isOurs):
		return site.External(role, "a name from "+m.outside.Text)
	case m.outside != nil:
		use = site.Doubts(role, provider.UnresolvedSuper, "%s is not in the repository, and may supply this name", m.outside.Text)
	case m.callees != nil && !slices.ContainsFunc(decls, isOurs):
		return q.bind(site, role, decls...)
	case m.callees != nil:
		use = site.Doubts(role, provider.Unproven, "the known types do not tell which of %d declarations this means", len(decls))
	case m.rejected:
		use = site.Doubts(role, provider.Unproven, "no declaration of %s applies here", site.Name)
	default:
		use = site.Doubts(role, provider.Unproven, "no declaration of %s was found", site.Name)
	}
	return site.Unless(use, func(d *decl) bool { return d.In(decls) || q.mayMean(site.Node, m, d) })
}

// mayMean reports whether a name may mean a declaration that its search did not come upon.
func (q query) mayMean(name node, m meaning, d *decl) bool {
	isUnknown := m.outside != nil && m.outside.Form == binder.Unknown
	c, isReference := callAt(name), name.PreviousPart().Is("::")
	switch {
	case isLocal(d):
		return m.callees == nil && m.outside == nil && c != nil && d.In(slices.Concat(localsNamed(name, d.Name, d.Space)...))
	case !isUnknown && m.callees != nil, isUnknown && !isMember(d), !q.canSee(d.Node, name):
		return false
	case name.Parent().Is("user_type"):
		return d.Space == classes
	case d.Space == functions && isUnknown && c != nil:
		_, takes := q.withDefaults(d).assign(c)
		return takes
	case d.Space == values && isUnknown && c != nil:
		t := nonNull(q.declaredType(d.Node))
		return q.operator(name, t, "invoke", c).callees != nil || t.Form == binder.Unknown || t.Form == binder.Function
	}
	return d.Space != functions || c != nil || isReference || m.outside == nil
}

// withDefaults returns a function with the defaults that it may inherit.
func (q query) withDefaults(d *decl) *callee {
	c := q.calleeFor(d, nil)
	for i := range c.parameters {
		c.parameters[i].optional = c.parameters[i].optional || has(d.Node, "override", "actual")
	}
	return c
}

// argumentUse resolves the name in f(size = 1).
func (q query) argumentUse(site binder.Site) binder.Use {
	n := site.Node.Parent().Parent().Parent()
	m := q.calledBy(n)
	var parameters []*decl
	for _, c := range m.callees {
		for _, p := range c.parameters {
			if p.name == site.Name && p.node.Exists() {
				parameters = binder.Merge(parameters, []*decl{declOf(p.node)})
			}
		}
	}
	isUnknown := m.outside == nil && m.callees == nil || m.outside != nil && m.outside.Form == binder.Unknown ||
		slices.ContainsFunc(m.callees, (*callee).takesAnything)
	switch {
	case m.outside == nil && len(parameters) == 1:
		return q.bind(site, provider.Write, parameters...)
	case !isUnknown && !slices.ContainsFunc(parameters, isOurs):
		return site.External(provider.Write, "a parameter of a function outside the repository")
	}
	use := site.Doubts(provider.Write, provider.Unproven, "the function that takes this argument is not proven")
	return site.Unless(use, func(d *decl) bool {
		name, holder := calleeOf(n).Text(), declOf(d.Scope).Name
		if d.Scope.Is("secondary_constructor") {
			holder = declOf(classAround(d.Scope)).Name
		}
		isCandidate := name == holder || name == "copy" && has(d.Scope, "data") || holder == "invoke" || !calleeOf(n).Is("identifier") || m.rejected
		return d.In(parameters) || isUnknown && d.Node.Is("parameter", "class_parameter") && isCandidate
	})
}

// labelUse resolves the name in this@Outer and return@forEach, which follows that of a declaration or of a call.
func (q query) labelUse(site binder.Site) binder.Use {
	owner := labelled(site.Node)
	switch label := labelOf(owner); {
	case !owner.Exists():
		return site.Doubts(provider.Read, provider.Unproven, "nothing around it has this label")
	case !label.Is("identifier"):
		return site.External(provider.Read, "a label")
	case declaredAt(label) != nil:
		return site.Binds(provider.Read, declaredAt(label))
	default:
		site.Node = label
		return q.use(site, q.meaningOf(label), provider.Read)
	}
}

// importUses resolves a name in an import. It may bring in several overloads: renaming
// one of them adds an import, if the file uses others too.
func (q query) importUses(site binder.Site) (uses []binder.Use) {
	n, line := site.Node, site.Node.Parent().Parent()
	segments := xslices.Map(childrenOf(n.Parent())[:n.Position()+1], nameOf)
	decls := q.pathMeaning(segments, n.Root())
	isLast := !n.Next().Exists() && !line.HasToken("*")
	if !isLast {
		decls = xslices.Filter(decls, func(d *decl) bool { return d.Space == classes })
	}
	if outside := q.outsideAt(strings.Join(segments, ".")); decls == nil && outside.Form == binder.Unknown && (isLast || startsUpper(site.Name)) {
		use := site.Doubts(provider.Import, provider.UnresolvedImport, "%s", outside.Text)
		return []binder.Use{site.Unless(use, func(d *decl) bool { return !isLocal(d) && strings.HasPrefix(n.Parent().Text(), packageOf(d.Node)) })}
	} else if decls == nil {
		return []binder.Use{site.External(provider.Import, strings.Join(segments, "."))}
	}
	groups := q.usedGroups(decls, line)
	if len(groups) > 1 && importOf(line).name != n {
		use := site.Doubts(provider.Import, provider.Unproven, "this gives one alias to several declarations that are in use")
		return []binder.Use{site.Unless(use, func(d *decl) bool { return d.In(decls) })}
	}
	for _, group := range groups {
		use := q.bind(site, provider.Import, group...)
		if len(groups) > 1 {
			rest := strings.TrimSuffix(line.Text()[site.Span.Start-line.Start():], ";")
			use = use.Shorthand(site.Span, rest+lineEnd(n.File())+line.Text()[:site.Span.Start-line.Start()], "")
		}
		uses = append(uses, use)
	}
	return uses
}

// usedGroups sorts what an import gives by signature, and keeps what its file may use, or else the first.
func (q query) usedGroups(decls []*decl, line node) (groups [][]*decl) {
	if len(decls) == 1 || !slices.ContainsFunc(decls, isOurs) {
		return [][]*decl{decls}
	}
	for _, d := range decls {
		i := slices.IndexFunc(groups, func(group []*decl) bool {
			return q.sameSignature(q.calleeFor(d, nil), q.calleeFor(group[0], nil)) == overload.Yes
		})
		if i < 0 {
			groups = append(groups, []*decl{d})
		} else {
			groups[i] = append(groups[i], d)
		}
	}
	if len(groups) == 1 {
		return groups
	}
	var used []*decl
	for _, name := range q.usesOfName(line.Root(), nameOf(importOf(line).name)) {
		m := q.meaningOf(name)
		if m.callees == nil && m.outside == nil {
			return groups
		}
		used = append(used, m.targets()...)
	}
	if kept := xslices.Filter(groups, func(group []*decl) bool { return slices.ContainsFunc(group, func(d *decl) bool { return d.In(used) }) }); kept != nil {
		return kept
	}
	return groups[:1]
}

// usesOfName returns the occurrences of a name in a file that are looked up in scopes.
func (q query) usesOfName(root node, name string) (names []node) {
	for site := range q.Sites(root, name) {
		if n := site.Node; n.Is("identifier") && nameOf(n) == name && isLookedUp(n) {
			names = append(names, n)
		}
	}
	return names
}

func isLookedUp(n node) bool {
	parent := n.Parent()
	return n.Text() != "" && !keywords[n.Text()] && declaredAt(n) == nil && !isArgumentName(n) && n.FieldName() != "label" &&
		!parent.Is("qualified_identifier", "parameter", "this_expression", "super_expression", "type_constraint") && (!parent.Is("labeled_expression") || !isJump(parent))
}

func lineEnd(file *provider.File) string {
	if start, end, _ := file.Line(1); strings.HasSuffix(string(file.Bytes()[start:end]), "\r") {
		return "\r\n"
	}
	return "\n"
}
