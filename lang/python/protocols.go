package python

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/lang/internal/syntax"
	"github.com/tenon-refactor/tenon/provider"
)

// A conformance is the classes whose values are seen to be used as a protocol.
// Having the right members is no evidence by itself.
type conformance struct {
	classes []*binder.Decl
	// open is set where values of further classes may be.
	open bool
}

func (q query) conformersOf(protocol *binder.Decl) conformance {
	if !q.classOf(protocol).isProtocol || !q.isOurs(protocol.Node) {
		return conformance{}
	}
	return q.conformers.Get(q.Task, protocol.Node, conformance{open: true}, func() conformance {
		c := &collector{query: q, protocol: protocol}
		names := append([]*binder.Decl{protocol}, q.heirsOf(protocol)...)
		for _, named := range names {
			if q.classOf(named).isProtocol {
				c.addUsesOf(named)
			}
		}
		c.open = c.open || len(c.classes) == 0
		return c.conformance
	})
}

type collector struct {
	query
	conformance
	protocol *binder.Decl
	followed []*binder.Decl
}

// addUsesOf visits the annotations that name the protocol, an alias of it, or a variable bound to it.
func (c *collector) addUsesOf(named *binder.Decl) {
	if named.In(c.followed) {
		return
	}
	c.followed = append(c.followed, named)
	for _, use := range c.usesOf(named).sure {
		c.addPlace(use)
	}
	for _, root := range c.reach(named, named.Name, nil) {
		for site := range c.Sites(root, named.Name) {
			if text := site.Node.Parent(); site.Node.Is("string_content") && c.isTypePosition(text) {
				c.addPlace(text)
			}
		}
	}
}

func (c *collector) addPlace(use syntax.Node) {
	annotation := use
	for outer := range use.Ancestors() {
		if outer.Is("type") {
			annotation = outer
		}
	}
	switch owner := annotation.Parent(); {
	case classWithBase(use).Exists():
	case annotation.FieldName() == "return_type":
		for _, exit := range ownNodes(owner, "return_statement", "yield") {
			c.addValue(exit.Child(0))
		}
	case owner.Is("typed_parameter", "typed_default_parameter"):
		c.addValue(owner.Field("value"))
		c.addArguments(declOf(owner.Parent().Parent()), declAt(firstName(owner)))
	case annotation.FieldName() == "type":
		c.addVariable(owner.Field("left"))
	case slices.Contains([]string{"isinstance", "issubclass"}, lastName(callOf(use).Field("function"))):
		c.addValue(positional(callOf(use), 0))
	case lastName(callOf(use).Field("function")) == "cast":
		c.addValue(positional(callOf(use), 1))
	default:
		if alias := declAt(use.Enclosing("assignment").Field("left")); alias != nil {
			c.addUsesOf(alias)
		} else {
			c.open = true
		}
	}
}

func (c *collector) addArguments(callable, taker *binder.Decl) {
	calls := c.callersOf(callable)
	c.open = c.open || calls.escapes || len(calls.unsure) > 0
	for _, callee := range calls.sure {
		arguments := argumentsOf(callee.Parent())
		if _, position := parameterOf(taker); position >= 0 {
			m := matchArguments(parametersOf(callable.Node), c.receiversPassed(callee, callable.Node), arguments)
			arguments, c.open = m.values[position], c.open || m.open
		}
		for _, value := range arguments {
			if value.Is("keyword_argument") {
				value = value.Field("value")
			}
			if taker.Kind == provider.Parameter || taker.Same(c.fieldTaking(callable, value)) {
				c.addValue(value)
			}
		}
	}
}

func (c *collector) addVariable(target syntax.Node) {
	d := declAt(target)
	if isAttribute(target) {
		d = declaredAttribute(target.LastChild())
	}
	if d == nil {
		c.open = true
		return
	}
	for _, binding := range siblingsOf(d) {
		c.addValue(binding.Node.Field("right"))
	}
	if isMember(d) && c.isRecord(ownerOf(d)) {
		c.addArguments(ownerOf(d), d)
	}
	for _, root := range c.reach(d, d.Name, nil) {
		for _, name := range namesIn(root, d.Name) {
			use := expressionOf(name)
			if statement := bindingOf(use); statement.Exists() && c.relationOf(name, siblingsOf(d)) != isNoUse {
				c.addValue(statement.Field("right"))
			} else if !onlyReads(use) && use.Parent().Is("attribute", "subscript") && c.relationOf(name, siblingsOf(d)) != isNoUse {
				_, item, _ := c.storedBy(use, false)
				c.addType(item)
			}
		}
	}
}

func (c *collector) addValue(value syntax.Node) {
	if value.Exists() && !value.Is("ellipsis") {
		c.addType(c.typeOf(value))
	}
}

func (c *collector) addType(typ *binder.Type) {
	switch {
	case isUnknown(typ) || typ.Form == binder.Foreign:
		c.open = true
	case typ.Form == binder.Function:
		c.addType(c.call(typ, []argument{{typ: starredArguments}}).Map(func(result *binder.Type) *binder.Type {
			if result.Form == binder.Function {
				return binder.CutType
			}
			return result
		}))
	case (typ.Form == binder.Instance || typ.Form == binder.Static) && c.matches(typ.Decl, c.protocol):
		c.classes = binder.Merge(c.classes, []*binder.Decl{typ.Decl})
	default:
		for _, arg := range typ.Args {
			c.addType(arg)
		}
	}
}

// matches reports whether a class has all of a protocol's members.
func (q query) matches(class, protocol *binder.Decl) bool {
	return !class.Same(protocol) && !slices.ContainsFunc(scopeOf(protocol.Node).Decls, func(member *binder.Decl) bool {
		return member.Name != "__slots__" && len(q.findMember(binder.InstanceOf(class), member.Name).Members) == 0
	})
}

// structuralKin returns the members that change with d because of a protocol, and
// hazards at those that only might.
func (q query) structuralKin(d *binder.Decl) (others []*binder.Decl, doubtful []*binder.Decl) {
	owner := ownerOf(d)
	if q.classOf(owner).isProtocol {
		found := q.conformersOf(owner)
		for _, class := range found.classes {
			others = append(others, q.findMember(binder.InstanceOf(class), d.Name).Decls()...)
		}
		if found.open {
			doubtful = slices.DeleteFunc(q.namesakesOf(d, ""), func(other *binder.Decl) bool { return !q.matches(ownerOf(other), owner) })
		}
		return others, doubtful
	}
	for _, other := range q.namesakesOf(d, "Protocol") {
		protocol := ownerOf(other)
		if !q.classOf(protocol).isProtocol {
			continue
		}
		classes := append([]*binder.Decl{owner}, q.heirsOf(owner)...)
		if !slices.ContainsFunc(classes, func(class *binder.Decl) bool { return q.matches(class, protocol) }) {
			continue
		}
		if found := q.conformersOf(protocol); slices.ContainsFunc(classes, func(class *binder.Decl) bool { return class.In(found.classes) }) {
			others = append(others, other)
		} else if found.open {
			doubtful = append(doubtful, other)
		}
	}
	return others, doubtful
}

// namesakesOf returns the members of d's name in other classes, in the files that hold a further word.
func (q query) namesakesOf(d *binder.Decl, word string) (members []*binder.Decl) {
	paths := slices.DeleteFunc(slices.Clone(q.holdersOf(d.Name)), func(path string) bool {
		return word != "" && len(q.hitsIn(path, word, func(before, _ string) bool { return !strings.Contains(before, "#") })) == 0
	})
	for _, root := range q.SyntaxOfAll(paths) {
		for _, keyword := range keywordStatements(root, "class") {
			if keyword != d.Scope && strings.Contains(keyword.Field("superclasses").Text(), word) {
				members = append(members, symbolsOf(scopeOf(keyword).Named(d.Name, lexical|onInstance))...)
			}
		}
	}
	return members
}

func structuralHazard(other *binder.Decl) provider.Hazard {
	return provider.Hazard{
		Location: other.Ident.Location(), Doubt: provider.ImplicitProtocol,
		Reason: fmt.Sprintf("%s.%s matches by structure, and a protocol may join the two", ownerOf(other).Name, other.Name),
	}
}

// newInstancesOf returns the calls that construct a class, and the uses of the variables that they are assigned to.
func (q query) newInstancesOf(class *binder.Decl) (values []syntax.Node) {
	for _, use := range q.usesOf(class).sure {
		if call := use.Parent(); isCallee(use) {
			if values = append(values, call); call.FieldName() == "right" {
				values = append(values, q.nextHolders(call)...)
			}
		}
	}
	return values
}

// isDouble reports whether a class looks like one that tests put in another's place.
func isDouble(class *binder.Decl) bool {
	name := strings.TrimLeft(class.Name, "_")
	return isTestFile(class.Node.Path()) || path.Base(class.Node.Path()) == "conftest.py" ||
		slices.ContainsFunc([]string{"Fake", "Stub", "Mock", "Dummy"}, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

// standInHazards covers a fake that is passed where an unrelated class is declared:
//
//	def send(mailer: Mailer): mailer.deliver()
//	send(FakeMailer())
func (q query) standInHazards(d *binder.Decl) (hazards []provider.Hazard) {
	for _, other := range q.namesakesOf(d, "") {
		double, original := ownerOf(other), ownerOf(d)
		if !isDouble(double) {
			double, original = original, double
		}
		if !isDouble(double) || q.derives(double, original) || q.derives(original, double) || q.classOf(original).isProtocol {
			continue
		}
		if slices.ContainsFunc(q.newInstancesOf(double), func(value syntax.Node) bool {
			expected := q.fork().expectedType(value)
			return expected != nil && value.FieldName() != "left" && slices.ContainsFunc(expected.Alternatives(), func(typ *binder.Type) bool {
				return typ.Form == binder.Instance && q.derives(typ.Decl, original)
			})
		}) {
			hazards = append(hazards, hazardAt(other.Ident, provider.ImplicitProtocol, "%s is passed in place of %s, so the two may need one name", double.Name, original.Name))
		}
	}
	return hazards
}
