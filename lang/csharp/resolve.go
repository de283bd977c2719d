package csharp

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/lang/internal/overload"
	"github.com/tenon-refactor/tenon/lang/internal/syntax"
	"github.com/tenon-refactor/tenon/lang/internal/xslices"
	"github.com/tenon-refactor/tenon/provider"
)

func (r *rules) Resolve(t *binder.Task, site binder.Site) []binder.Use {
	q := query{t, r}
	if !site.IsName {
		return []binder.Use{q.resolveWord(site)}
	}
	n, parent := site.Node, site.Node.Parent()
	if d := declAt(n); d != nil {
		return q.resolveDeclaration(site, d)
	}
	switch isName := n.FieldName() == "name"; {
	case isOnDirectiveLine(n), isNameofCall(parent) && n.FieldName() == "function", n.Text() == "global" && n.FieldName() == "alias",
		parent.Is("extern_alias_directive", "calling_convention", "accessor_declaration"), isName && isExtensionBlock(parent), isName && parent.Is("tuple_element"),
		parent.Is("anonymous_object_creation_expression") && nextCode(n).Is("="), isName && parent.Parent().Is("tuple_expression"),
		n.Text() == "_" && (isName || n.Is("implicit_parameter")):
		return []binder.Use{site.Unrelated()}
	case isName && parent.Is("destructor_declaration"):
		return []binder.Use{q.use(site, provider.Read, q.ownType(n))}
	case parent.Is("goto_statement") && !parent.HasToken("case"):
		return []binder.Use{site.Binds(provider.Read, labelsAround(n, site.Name)...)}
	case isName && (parent.Is("argument") || parent.Is("attribute_argument") && parent.HasToken(":")):
		return []binder.Use{q.resolveLabel(site)}
	case isPositionalClause(parent.Parent()) && nextCode(n).Is(":"):
		return []binder.Use{q.resolvePosition(site)}
	}
	return q.resolveName(site)
}

func isOnDirectiveLine(n syntax.Node) bool {
	for ; n.Exists() && !isStatement(n); n = n.Parent() {
		if n.FieldName() == "condition" && isConditional(n.Parent()) || n.Is("preproc_pragma") {
			return true
		}
	}
	return false
}

func (q query) ownType(n syntax.Node) meaning {
	if d := declOf(enclosing(n, isTypeDeclaration)); d != nil && d.Name == nameOf(n) {
		return meaning{decls: q.partsOf(d)}
	}
	return doubtful(provider.Unproven, "it is not the name of its type")
}

func labelsAround(n syntax.Node, label string) (labels []*binder.Decl) {
	for outer := range n.Ancestors() {
		if labels = append(labels, declaredIn(outer, label, labelSpace)...); isFunction(outer) {
			break
		}
	}
	return labels
}

func (q query) resolveDeclaration(site binder.Site, d *binder.Decl) []binder.Use {
	tied, outside := q.tiedTo(d)
	use := site.Binds(provider.Declaration, binder.Merge([]*binder.Decl{d}, tied)...)
	use.External = outside
	if d.Space == constructorSpace {
		return []binder.Use{use, q.use(site, provider.Mention, q.ownType(d.Ident))}
	}
	return []binder.Use{use}
}

func (q query) resolveName(site binder.Site) []binder.Use {
	n := wholeName(site.Node)
	role, m := roleOf(n), q.meaningOf(n)
	if n.Is("identifier") && n.FieldName() == "expression" && n.Parent().Is("member_access_expression") {
		m = q.receiverOf(n, q.nameAt(n.Parent()))
	}
	if whole := n.Parent(); n.FieldName() == "expression" && isTested(whole) && q.meaningOf(whole).typ != nil && m.value != nil {
		m = q.asTypeName(n)
	}
	if m.group != nil {
		m = q.chosen(site, n, m)
	}
	if role == provider.Extends && len(m.decls) > 0 && m.decls[0].Kind == provider.Trait && !enclosing(n, isTypeDeclaration).Is("interface_declaration") {
		role = provider.Implements
	}
	if len(m.decls) > 0 && m.decls[0].Name != site.Name {
		// An attribute without its suffix: Rename and Trace look after it.
		return []binder.Use{site.External(role, "the attribute "+m.decls[0].Name)}
	}
	uses := []binder.Use{keepProjectedName(q.use(site, role, m), n, site)}
	if creation := n.Parent(); creation.Is("object_creation_expression", "attribute") && uses[0].Binding == provider.Bound && len(m.decls) > 0 && m.decls[0].Kind != provider.Alias {
		if choices := q.callAt(creation).choices; len(choices) == 1 && isOurs(choices[0].decl) && choices[0].decl.Space == constructorSpace && choices[0].decl.Name == site.Name {
			uses = append(uses, site.Binds(provider.Call, choices[0].decl))
		}
	}
	return uses
}

// keepProjectedName makes new { x.Name } become new { Name = x.Title }, so that the anonymous type stays as it is.
func keepProjectedName(use binder.Use, n syntax.Node, site binder.Site) binder.Use {
	if !n.Parent().Is("anonymous_object_creation_expression") || n.PreviousPart().Is("=") || use.Binding != provider.Bound {
		return use
	}
	before := n.Text()[:site.Span.Start-n.Start()]
	if hasWord(strings.Join(wordPattern.FindAllString(before, -1), " "), site.Name) {
		return site.Doubts(use.Role, provider.ImplicitProtocol, "it also names a member of an anonymous type")
	}
	return use.Shorthand(n.Span(), site.Node.Text()+" = "+before, "")
}

func roleOf(n syntax.Node) provider.Role {
	switch parent := n.Parent(); {
	case n.Enclosing("using_directive").Exists():
		return provider.Import
	case n.FieldName() == "function", parent.Is("object_creation_expression", "attribute"):
		return provider.Call
	case parent.Is("base_list", "primary_constructor_base_type"):
		return provider.Extends
	case parent.Is("assignment_expression") && n.FieldName() == "left", parent.Is("with_initializer", "attribute_argument") && nextCode(n).Is("="),
		parent.HasToken("++"), parent.HasToken("--"), parent.Is("argument") && (parent.HasToken("out") || parent.HasToken("ref")):
		return provider.Write
	}
	return provider.Read
}

// chosen narrows a group of methods to the ones that its place may mean.
func (q query) chosen(site binder.Site, n syntax.Node, m meaning) meaning {
	possible := m.group
	if n.FieldName() == "function" && !variesByBuild(argumentListOf(n.Parent())) {
		c := q.callAt(n.Parent())
		if possible = nil; !c.isOpen {
			m.foreign = ""
		}
		for _, a := range c.choices {
			possible = append(possible, a.candidate)
		}
		if possible == nil && m.foreign == "" && m.reason == "" {
			return q.unmatched(n, m, c)
		}
	} else if len(possible) > 1 && n.FieldName() != "function" && !isNameofCall(n.Parent().Parent().Parent()) {
		possible = q.convertible(n, possible)
	}
	return q.among(site, possible, m)
}

// among gives a group the declarations that it may mean, and doubts it unless they change together.
func (q query) among(site binder.Site, possible []candidate, m meaning) meaning {
	m.group, m.decls = nil, nil
	for _, c := range possible {
		m.decls = binder.Merge(m.decls, []*binder.Decl{c.decl})
	}
	if len(m.decls) < 2 || m.reason != "" || !slices.ContainsFunc(m.decls, isOurs) {
		return m
	}
	twins, _ := q.tiedTo(m.decls[0])
	isOneFamily := !slices.ContainsFunc(m.decls[1:], func(d *binder.Decl) bool { return !slices.Contains(twins, d) })
	if !isOneFamily && slices.ContainsFunc(m.decls, func(d *binder.Decl) bool { return !d.In(site.About) }) {
		m.doubt, m.reason = provider.Unproven, "it may mean one of several overloads of "+site.Name
	}
	return m
}

// unmatched judges a call that no known candidate takes.
func (q query) unmatched(n syntax.Node, m meaning, c *call) meaning {
	named := name{text: nameOf(n), at: n}
	hasOurs := slices.ContainsFunc(m.group, func(c candidate) bool { return isOurs(c.decl) })
	isStandardReceiver := slices.ContainsFunc(m.group, func(c candidate) bool { return c.receiver != nil && !isOurs(c.receiver.Decl) })
	mayBeExtended := !n.Is("identifier", "generic_name") && (q.hasUndescribedExtension(named) || slices.ContainsFunc(q.usingsAround(n), (*using).isThirdParty))
	if !hasOurs || c.misfits == len(m.group) && (mayBeExtended || isStandardReceiver && len(m.group) > 1) {
		return meaning{foreign: "a method from outside the repository"}
	}
	result := doubtful(provider.Unproven, "no known overload of %s takes these arguments", named.text)
	for _, c := range m.group {
		result.decls = append(result.decls, c.decl)
	}
	return result
}

// convertible keeps the methods of a group that the delegate which is expected there may call.
func (q query) convertible(n syntax.Node, group []candidate) []candidate {
	wanted := q.signatureOf(q.expected(n))
	if wanted == nil {
		return group
	}
	var exact []candidate
	possible := xslices.Filter(group, func(c candidate) bool {
		if !takes(c, len(wanted.parameters)) || c.receiver != nil || ownTypeParameters(c.node) != nil {
			return takes(c, len(wanted.parameters))
		}
		fit, same := overload.Yes, overload.Yes
		for i, typ := range q.signatureUnder(c.node, q.envOf(c.owner)).parameters {
			fit, same = min(fit, q.converts(wanted.parameters[i], typ)), min(same, sameType(wanted.parameters[i], typ))
		}
		if same == overload.Yes && c.origin == group[0].origin {
			exact = append(exact, c)
		}
		return fit != overload.No
	})
	if exact != nil {
		return exact
	} else if possible == nil {
		return group
	}
	return possible
}

// use turns a meaning into the answer for a site.
func (q query) use(site binder.Site, role provider.Role, m meaning) binder.Use {
	isMixed := m.foreign != "" && slices.ContainsFunc(m.decls, isOurs)
	switch {
	case m.reason != "" || isMixed:
		use := site.Doubts(role, cmp.Or(m.doubt, provider.UnresolvedSuper), "%s", cmp.Or(m.reason, "it may also mean "+m.foreign))
		return site.Unless(use, func(d *binder.Decl) bool {
			if m.decls != nil && m.doubt != provider.UnknownReceiver {
				return d.In(m.decls)
			}
			return couldMean(site.Node, d)
		})
	case m.decls != nil:
		return site.Binds(role, m.decls...)
	case m.isNamespace:
		return site.External(role, namespacePrefix+m.namespace)
	case m.foreign != "":
		return site.External(role, m.foreign)
	}
	return site.Doubts(role, provider.Unproven, "no declaration of %s was found", site.Name)
}

// Many files declare one namespace, so a reference binds to none of them, and Rename edits it.
const namespacePrefix = "the namespace "

// couldMean reports whether a name that is not resolved stands where it could mean d.
func couldMean(n syntax.Node, d *binder.Decl) bool {
	whole := wholeName(n)
	switch {
	case n.Is("comment"):
		return d.Space&(localSpace|labelSpace|typeParameterSpace) == 0
	case d.Space&(localSpace|labelSpace|typeParameterSpace) != 0:
		return whole != n && d.Scope.Contains(n) && namesTupleElement(d)
	case d.Space == memberSpace && !isTypeDeclaration(d.Node):
		if wantsType(whole) {
			return false
		}
		if whole.FieldName() == "function" && d.Kind == provider.Method && !extensionBlockOf(d).Exists() {
			return formsOf(candidate{node: d.Node}, argumentsOf(whole.Parent())) != nil ||
				isExtension(d) && formsOf(candidate{node: d.Node, receiver: opaque}, argumentsOf(whole.Parent())) != nil
		}
		return d.Kind != provider.Method || whole.FieldName() != "expression" && whole.FieldName() != "left"
	}
	return whole.FieldName() != "function" && d.Space != constructorSpace && d.Space != explicitSpace
}

func namesTupleElement(d *binder.Decl) bool {
	return slices.ContainsFunc(d.Node.File().Find(d.Name), func(hit provider.Span) bool {
		return d.Scope.At(hit.Start).Parent().Parent().Is("tuple_expression")
	})
}

// resolveLabel binds the name of a named argument.
func (q query) resolveLabel(site binder.Site) binder.Use {
	n := callAround(site.Node.Parent())
	c := q.callAt(n)
	m := meaning{reason: c.callee.reason, doubt: c.callee.doubt}
	for _, a := range c.choices {
		if isStandard(a.node) {
			m.foreign = "a parameter of a standard method"
		} else {
			m.decls = binder.Merge(m.decls, q.parameterTwins(declaredIn(a.node, site.Name, localSpace|memberSpace), site.Name))
		}
	}
	isDelegate := nameOf(n.Field("function")) == "Invoke" && q.invokedDelegate(n.Field("function")) != nil
	switch {
	case isDelegate || c.choices == nil && !c.isOpen && m.reason == "" && slices.ContainsFunc(c.callee.group, func(c candidate) bool { return !isStandard(c.node) }):
		m = doubtful(provider.Unproven, "no known overload takes these arguments")
	case c.isOpen || c.choices == nil && m.reason == "":
		m.foreign = "a parameter from outside the repository"
	case len(m.decls) > 0 && len(q.parameterTwins(m.decls[:1], site.Name)) < len(m.decls):
		m.doubt, m.reason = provider.Unproven, "the call may mean one of several overloads"
	}
	if m.reason != "" && m.decls == nil {
		return site.Unless(site.Doubts(provider.Read, m.doubt, "%s", m.reason), func(d *binder.Decl) bool {
			callee, owner := nameOf(n.Field("function")), declOf(d.Scope)
			isNamedAlike := owner == nil || owner.Kind != provider.Method || owner.Name == callee || callee == "" && owner.Space == constructorSpace
			return (d.Kind == provider.Parameter && !isLambda(d.Scope) || isPositional(d)) && isNamedAlike
		})
	}
	return q.use(site, provider.Read, m)
}

// parameterTwins adds to parameters those of the same method in its other parts.
func (q query) parameterTwins(decls []*binder.Decl, label string) (twins []*binder.Decl) {
	for _, d := range xslices.Filter(decls, func(d *binder.Decl) bool { return d.Kind == provider.Parameter || isPositional(d) }) {
		twins = binder.Merge(twins, []*binder.Decl{d})
		if method := declOf(d.Scope); method != nil && method.Kind == provider.Method {
			for _, other := range q.clashes(method) {
				twins = binder.Merge(twins, declaredIn(other.Node, label, localSpace))
			}
		}
	}
	return twins
}

// resolvePosition binds x in "is Point(x: 0, y: 0)".
func (q query) resolvePosition(site binder.Site) binder.Use {
	clause := site.Node.Parent().Parent()
	typ := q.narrowed(clause.Parent())
	m := elementMeaning(typ, name{text: site.Name})
	for _, c := range q.deconstructors(typ, clause.LastChild().Position()+1) {
		if m.decls = append(m.decls, declaredIn(c.node, site.Name, localSpace|memberSpace)...); isStandard(c.node) {
			m.foreign = "a parameter of a standard method"
		}
	}
	if m.reason != "" || !m.isFound() {
		return site.Doubts(provider.Read, provider.UnknownReceiver, "how the value is deconstructed is not known")
	}
	return q.use(site, provider.Read, m)
}
