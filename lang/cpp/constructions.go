package cpp

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/cpp/internal/includes"
	"github.com/tenon-refactor/tenon/lang/cpp/internal/pp"
	"github.com/tenon-refactor/tenon/lang/internal/syntax"
	"github.com/tenon-refactor/tenon/lang/internal/xslices"
	"github.com/tenon-refactor/tenon/provider"
)

// A construction is a place that makes an object.
type construction struct {
	made *typ
	// arguments is none where the object is made without brackets.
	at, arguments syntax.Node
}

// forwarded is what a library makes from arguments that it passes on in a way that is not described.
var forwarded = &typ{}

var (
	makers        = pp.Set("make_unique make_shared make_optional")
	extremes      = pp.Set("std::min std::max std::minmax")
	inPlaceTags   = pp.Set("in_place in_place_type in_place_index piecewise_construct")
	smartPointers = pp.Set("unique_ptr shared_ptr weak_ptr enable_shared_from_this")
)

// adaptConstructions changes the places that run the constructor, most of which do not spell its name.
func (c *signatureChange) adaptConstructions() {
	first := c.decls[max(slices.IndexFunc(c.decls, func(d *decl) bool { return !d.has(qualified) }), 0)]
	owner := c.ownerOf(first)
	if c.leavesCalls() || owner == nil {
		return
	}
	isExplicit := first.node.ChildOfKind("explicit_function_specifier").Exists()
	if takesAll(c.decls, nil) || !isExplicit && takesAll(c.decls, []syntax.Node{{}}) && c.isParameterType(owner) {
		c.list(locate(first.ident), provider.ImplicitProtocol, "the compiler may call this constructor where no code spells a call, for a default or a conversion")
	}
	p := c.project()
	sources := xslices.Map(xslices.Filter(p.Files, func(f *includes.File) bool { return f.Meets(owner.u.source.File) }), func(f *includes.File) *source { return p.sources[f.File] })
	units, classes := unitsWith(sources, ""), []*decl{owner}
	for _, u := range units {
		for n := range u.root.Walk(nil) {
			if n.Is("using_declaration") && isInheritingConstructors(n) {
				if heir := c.heirBy(n, owner, isExplicit); heir != nil {
					classes = append(classes, heir)
				}
			}
		}
	}
	spells := func(text, margin string) bool {
		return slices.ContainsFunc(classes, func(d *decl) bool { return strings.Contains(text, margin+d.name+margin) })
	}
	for _, u := range units {
		for _, blank := range u.blanks {
			if spells(string(u.Text[blank.Start:blank.End]), "") {
				c.list(provider.Location{Path: u.source.Path(), Span: u.In(blank)[0].Call}, provider.UnparsedCall, "this may run the constructor")
			}
		}
		for n := range u.root.Walk(nil) {
			switch {
			case n.IsError() && spells(n.Text(), "") || n.Is("comment") && spells(n.Text(), " "):
				c.list(locate(n), provider.UnparsedCall, "this may run the constructor")
			case !isExplicit && c.mayConvertAt(n, owner) || c.castsBy(n, owner):
				c.list(locate(n), provider.Unproven, "this may be converted by the constructor")
			case n.IsNamed() && !n.IsLeaf():
				q := c.fork()
				c.adaptConstruction(q, q.constructionAt(n), classes)
			}
		}
	}
}

// heirBy returns the class that a using-declaration hands the constructor to, or lists it where its constructions cannot all be seen.
func (c *signatureChange) heirBy(using syntax.Node, owner *decl, isExplicit bool) *decl {
	q, u, name := c.fork(), unitOf(using), lastName(using.LastChild())
	scope, _ := qualifierOf(name)
	if name.Text() != owner.name && !q.sharesConstructors(q.typeNamed(scope), owner, u) {
		return nil
	}
	heir := declAt(lastName(holderOf(using).Field("name")))
	if heir == nil || !q.sharesConstructors(q.selfType(heir), owner, u) || !isExplicit && takesAll(c.decls, []syntax.Node{{}}) && q.isParameterType(heir) {
		c.list(locate(using), provider.UnparsedCall, "this may run the constructor")
		return nil
	}
	return heir
}

// sharesConstructors reports whether a type is a class, or has all its constructors from it.
func (q query) sharesConstructors(t *typ, owner *decl, from *unit) bool {
	return t.form == class && q.sameClass(cmp.Or(q.constructorBase(t, from), t).decl, owner)
}

func (q query) isTemplateArgument(class *decl) bool {
	return slices.ContainsFunc(unitsWith(q.holding(class.name), ""), func(u *unit) bool {
		return slices.ContainsFunc(u.Items, func(item pp.Item) bool {
			return item.Text == class.name && u.nodeAt(item).Enclosing("template_argument_list").Exists()
		})
	})
}

// isParameterType reports whether a function takes or returns a class, so that a value could convert to it unseen.
func (q query) isParameterType(class *decl) bool {
	return slices.ContainsFunc(unitsWith(q.holding(class.name), ""), func(u *unit) bool {
		return slices.ContainsFunc(u.Items, func(item pp.Item) bool {
			if item.Text != class.name {
				return false
			}
			n := wholeName(u.nodeAt(item))
			around := lastName(n.Parent().Parent().Parent()).Text()
			isTyped := isParameterNode(n.Parent()) && (!n.Parent().Field("declarator").Is("reference_declarator") || hasWord(n.Parent(), "const")) && !class.node.Contains(n) ||
				n.Parent().Is("function_definition", "type_descriptor")
			return n.FieldName() == "type" && isTyped && !strings.HasPrefix(n.Parent().Field("declarator").Text(), "*") && !makers[around] && !smartPointers[around]
		})
	})
}

// adaptConstruction changes one place. The classes are the constructor's own, and then its heirs.
func (c *signatureChange) adaptConstruction(q query, site construction, classes []*decl) {
	owner := classes[0]
	if site.made != nil && site.arguments.Exists() && (site.made.form == parameter || site.made == forwarded) &&
		(site.made == forwarded || q.takes(c.decls, site.arguments)) && site.arguments.Child(0).Exists() && slices.ContainsFunc(classes, q.isTemplateArgument) {
		c.list(locate(site.at), provider.Unproven, "a template makes an object here, which may be of this class")
	}
	if site.made == nil || !q.sharesConstructors(site.made, owner, unitOf(site.at)) {
		return
	}
	arguments := children(site.arguments)
	if site.arguments.Is("parameter_list") {
		arguments = xslices.Map(arguments, argumentIn)
	} else if !site.arguments.Exists() && site.at.Is("init_declarator") {
		arguments = []syntax.Node{site.at.Field("value")}
	}
	if len(arguments) == 1 {
		if t := q.typeOf(arguments[0]); t.form == class && q.sameClass(t.decl, site.made.decl) && !c.takesOwnClass(owner) {
			return
		}
	}
	best := q.best(q.overloadsOf(q.constructorsOf(site.made, unitOf(site.at))), arguments, unknownType, site.made, site.arguments)
	switch {
	case !slices.ContainsFunc(best, func(o *overload) bool { return among(c.decls)(o.decls[0]) }):
	case len(best) > 1:
		c.list(locate(site.at), provider.Unproven, "several constructors fit, and the arguments' types are not known well enough to choose")
	case !site.arguments.Exists():
		c.list(locate(site.at), provider.UnparsedCall, "this runs the constructor without a list of arguments")
	default:
		c.adapt(locate(site.at), site.arguments)
	}
}

func (c *signatureChange) takesOwnClass(owner *decl) bool {
	parameters := parametersOf(c.decls[0].function)
	return len(parameters) > 0 && c.sameClass(c.parameterType(parameters[0]).decl, owner)
}

// argumentIn returns the expression that the grammar took for a parameter, as far as its type can be told.
func argumentIn(parameter syntax.Node) syntax.Node {
	if parameter.Field("declarator").Exists() {
		return parameter
	}
	return parameter.Field("type")
}

func (q query) constructionAt(n syntax.Node) construction {
	switch n.Kind() {
	case "call_expression":
		return construction{q.madeByCall(n), n, n.Field("arguments")}
	case "argument_list":
		if inPlaceTags[lastName(n.Child(0)).Text()] {
			return construction{forwarded, n, n}
		}
	case "new_expression":
		return construction{q.typeNamed(n.Field("type")), n, n.Field("arguments")}
	case "initializer_list":
		if inPlaceTags[lastName(n.Child(0)).Text()] {
			return construction{forwarded, n, n}
		} else if !n.Parent().Is("new_expression") {
			return construction{q.expected(n), n, n}
		}
	case "field_initializer":
		if arguments := n.ChildOfKind("argument_list"); arguments.Exists() {
			if d := q.find(lastName(n.Child(0))).decls; d == nil || d[0].isType() || q.typeOfDecl(d[0]).category == rvalue {
				return construction{q.typeNamed(n.Child(0)), n, arguments}
			}
		}
	case "init_declarator", "function_declarator":
		name, _ := declaredBy(n)
		d := declAt(name)
		switch value := n.Field("value"); {
		case d == nil || d.declarator != n || value.Is("initializer_list"):
		case q.typeOfDecl(d).category != rvalue && !d.node.Field("type").Is("decltype"):
		case value.Is("argument_list"):
			return construction{q.typeOfDecl(d), n, value}
		default:
			return construction{q.typeOfDecl(d), n, n.Field("parameters")}
		}
	}
	return construction{}
}

func (q query) madeByCall(call syntax.Node) *typ {
	name, callee := calleeName(call), call.Field("function")
	switch {
	case makers[name.Text()]:
		return q.typeNamed(templateArguments(name).Child(0))
	case strings.HasPrefix(name.Text(), "emplace") && callee.Is("field_expression"):
		if container := q.receiver(callee); container.form == class && !container.decl.isOurs() && len(container.args) > 0 && (name.Text() != "emplace" || container.decl.name != "vector") {
			if len(container.args) == 1 || !strings.Contains(container.decl.name, "map") {
				return container.args[0]
			}
		}
		return forwarded
	case name.Text() == "try_emplace", name.Text() == "construct_at", name.Text() == "allocate_shared":
		return forwarded
	}
	return q.namesType(callee)
}
