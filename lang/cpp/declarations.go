package cpp

import (
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/cpp/internal/pp"
	"github.com/tenon-refactor/tenon/lang/internal/syntax"
	"github.com/tenon-refactor/tenon/provider"
)

// A decl is one declaration in one unit. Where a macro spells the name, several share an identity.
type decl struct {
	name string
	kind provider.Kind
	u    *unit
	// node is the whole declaration, declarator this name's part of it, and function the part with the parameters.
	ident, node, declarator, function syntax.Node
	// holder is the block, function, template, class or enum that it is declared in; none in a namespace.
	holder    syntax.Node
	namespace string
	origin    pp.Origin
	traits    trait
}

type trait uint16

const (
	local trait = 1 << iota
	// defines is a function or a class with its body, or a variable that is not extern.
	defines
	static
	// internal is a name in a namespace that other translation units do not share.
	internal
	// qualified is a redeclaration from outside, as in void Dial::turn() {}.
	qualified
	constructor
	destructor
	friend
	// imported is the name of a using-declaration.
	imported
	tag
	cLinkage
)

func (d *decl) has(t trait) bool { return d.traits&t != 0 }

func (d *decl) mark(t trait, holds bool) {
	if holds {
		d.traits |= t
	}
}

func (d *decl) isFunction() bool { return d.kind == provider.Function || d.kind == provider.Method }

func (d *decl) isType() bool {
	return d.has(tag) || d.kind == provider.TypeAlias || d.kind == provider.TypeParameter
}

func (d *decl) isMember() bool {
	return isClassNode(d.holder) || d.has(qualified) && d.kind != provider.Function
}

// isOurs is false for the standard library.
func (d *decl) isOurs() bool { return d.u.source != nil }

// isSpelt is false for an operator, and for a name that ## or a well-known macro makes.
func (d *decl) isSpelt() bool {
	return d.isOurs() && d.origin.File != nil && d.origin.File.Path() != "" && d.ident.IsLeaf()
}

func (d *decl) id() provider.SymbolID {
	return provider.SymbolID{Path: d.origin.File.Path(), Offset: d.origin.Start}
}

// template returns the template declaration that d is the subject of.
func (d *decl) template() syntax.Node {
	if outer := d.node.Parent(); outer.Is("template_declaration") {
		return outer
	} else if outer.Is("friend_declaration") && outer.Parent().Is("template_declaration") {
		return outer.Parent()
	}
	return syntax.Node{}
}

// A table is the declarations of a unit or of an aside.
type table struct {
	byName map[string][]*decl
	// byNode has each by its name, and a class or an enum by its specifier too.
	byNode     map[syntax.Node]*decl
	directives []syntax.Node
}

var asideTables syntax.Note[*table]

// tableOf returns the table that has the declarations at a node.
func tableOf(n syntax.Node) *table {
	u := unitOf(n)
	if u.root.At(n.Start()).Is("comment") && !n.Is("comment") {
		for block := range n.Ancestors() {
			if block.Parent().Is("comment") {
				return asideTables.Of(block, func() *table { return u.collect(block) })
			}
		}
	}
	return u.table
}

func declAt(n syntax.Node) *decl { return tableOf(n).byNode[n] }

type collector struct {
	*table
	u *unit
}

func (u *unit) collect(root syntax.Node) *table {
	c := collector{&table{byName: map[string][]*decl{}, byNode: map[syntax.Node]*decl{}}, u}
	for n := range root.Walk(nil) {
		if n.IsLeaf() {
			continue
		}
		switch n.Kind() {
		case "declaration", "field_declaration", "type_definition", "function_definition", "for_range_loop",
			"parameter_declaration", "optional_parameter_declaration", "variadic_parameter_declaration":
			for declarator := range n.Fields("declarator") {
				c.declarator(n, declarator)
			}
		case "class_specifier", "struct_specifier", "union_specifier", "enum_specifier":
			c.tag(n)
		case "enumerator":
			c.add(n.Field("name"), n, provider.Variant)
		case "alias_declaration", "concept_definition":
			c.add(n.Field("name"), n, provider.TypeAlias)
		case "type_parameter_declaration", "variadic_type_parameter_declaration", "optional_type_parameter_declaration":
			c.typeParameter(n)
		case "namespace_definition":
			for _, name := range namespaceNames(n.Field("name")) {
				c.add(name, n, provider.Module).namespace += pathThrough(n, name)
			}
		case "namespace_alias_definition":
			c.add(n.Field("name"), n, provider.Alias)
		case "labeled_statement":
			c.add(n.Field("label"), n, provider.Label).holder = n.Enclosing("function_definition", "lambda_expression")
		case "lambda_capture_initializer":
			c.add(n.Field("left"), n, provider.Variable)
		case "using_declaration":
			c.using(n)
		}
	}
	return c.table
}

func (c collector) add(ident, node syntax.Node, kind provider.Kind) *decl {
	d := &decl{name: nameOf(ident), kind: kind, u: c.u, ident: ident, node: node, holder: holderOf(node), namespace: namespaceAround(node)}
	if ident.Exists() {
		d.origin = c.u.item(ident).Origin
		c.byName[d.name], c.byNode[ident] = append(c.byName[d.name], d), d
	}
	_, isQualified := qualifierOf(ident)
	d.mark(qualified, isQualified)
	for outer := range node.Ancestors() {
		d.mark(local, outer.Is("compound_statement", "parameter_list", "template_parameter_list", "lambda_expression", "function_definition") &&
			(!outer.Is("function_definition") || !outer.Field("type").Contains(node)))
		d.mark(internal, outer.Is("namespace_definition") && !outer.Field("name").Exists())
		d.mark(cLinkage, outer.Is("linkage_specification") && outer.Field("value").Text() == `"C"`)
	}
	d.mark(cLinkage, c.u.IsC)
	return d
}

// holderOf returns the scope that a declaration adds its names to.
func holderOf(n syntax.Node) syntax.Node {
	for outer := range n.Ancestors() {
		switch outer.Kind() {
		case "compound_statement", "for_statement", "for_range_loop", "if_statement", "while_statement", "switch_statement", "lambda_expression":
			return outer
		case "friend_declaration", "declaration_list":
			return syntax.Node{}
		case "parameter_list":
			return ownerOfParameters(outer)
		case "template_parameter_list":
			return outer.Parent()
		case "enumerator_list":
			if enum := outer.Parent(); enum.HasToken("class") || enum.HasToken("struct") {
				return enum
			}
		case "field_declaration_list":
			if !isAnonymousMember(outer.Parent()) {
				return outer.Parent()
			}
		}
	}
	return syntax.Node{}
}

// isAnonymousMember reports whether a struct or a union lends its fields to the scope around it.
func isAnonymousMember(class syntax.Node) bool {
	outer := class.Parent()
	return !class.Field("name").Exists() && !outer.Field("declarator").Exists() && !outer.Is("type_descriptor")
}

func ownerOfParameters(list syntax.Node) syntax.Node {
	outer := list.Parent()
	if outer.Parent().Is("lambda_expression") {
		return outer.Parent()
	}
	definition := list.Enclosing("function_definition")
	if _, function := declaredBy(definition.Field("declarator")); function == outer {
		return definition
	}
	return outer
}

func (c collector) declarator(n, declarator syntax.Node) {
	name, function := declaredBy(declarator)
	names := []syntax.Node{name}
	if name.Is("structured_binding_declarator") {
		names = children(name)
	}
	isSpecial := !n.Field("type").Exists() && name.IsLeaf()
	if !name.Exists() || isSpecial && !c.isSpecialMember(name, n) {
		return
	}
	for _, name := range names {
		d := c.add(name, n, provider.Variable)
		d.declarator, d.function = declarator, function
		d.mark(static, hasWord(n, "static"))
		d.mark(friend, n.Parent().Is("friend_declaration"))
		d.mark(destructor, name.Parent().Is("destructor_name"))
		d.mark(constructor, isSpecial && !d.has(destructor) && !c.u.IsC)
		d.classify()
	}
}

// isSpecialMember tells a constructor or a destructor from the call of an unknown macro.
func (c collector) isSpecialMember(name, n syntax.Node) bool {
	if scope, isQualified := qualifierOf(name); isQualified {
		return lastName(scope).Exists()
	}
	return lastName(holderOf(n).Field("name")).Text() == name.Text() || c.u.IsC && n.Is("function_definition") && !pp.IsMacroLike(name.Text())
}

func (d *decl) classify() {
	n, inClass := d.node, isClassNode(d.holder)
	isOldStyleParameter := n.Parent().Is("function_definition")
	switch {
	case n.Is("type_definition"):
		d.kind = provider.TypeAlias
	case isOldStyleParameter:
		d.kind, d.holder = provider.Parameter, n.Parent()
	case isParameterNode(n):
		d.kind = provider.Parameter
	case n.Is("for_range_loop"):
		d.holder, d.traits = n, d.traits|local
	case d.function.Exists() && (inClass || d.has(qualified)):
		d.kind = provider.Method
	case d.function.Exists() && (!d.has(local) || d.has(friend) || d.isBlockPrototype()):
		d.kind = provider.Function
	case inClass || d.has(qualified):
		d.kind = provider.Field
	case !d.has(local) && (hasWord(n, "constexpr") || hasWord(n, "const") && !strings.Contains(d.declarator.Text()[:d.ident.Start()-d.declarator.Start()], "*")):
		d.kind = provider.Constant
	}
	isExtern := hasWord(n, "extern") || n.Parent().Is("linkage_specification")
	if d.isFunction() {
		d.mark(defines, n.Is("function_definition"))
	} else {
		d.function = syntax.Node{}
		d.mark(defines, !isExtern || d.declarator.Is("init_declarator"))
	}
	d.mark(internal, d.has(static) && !inClass || d.kind == provider.Constant && !isExtern && !d.u.IsC)
}

// isBlockPrototype tells int size(char *); in a block from Lock guard(mutex);
func (d *decl) isBlockPrototype() bool {
	parameters := children(d.function.Field("parameters"))
	return d.u.IsC || len(parameters) == 0 || hasWord(d.node, "extern") || d.node.Field("type").Text() == "void" || d.node.Is("function_definition") ||
		slices.ContainsFunc(parameters, func(p syntax.Node) bool {
			return p.Field("type").Is("primitive_type", "sized_type_specifier") && !p.Field("declarator").Is("abstract_function_declarator", "parenthesized_declarator") ||
				p.Field("declarator").Is("identifier") || hasWord(p, "const")
		})
}

// isLinked reports whether a declaration in a block names something outside it.
func (d *decl) isLinked() bool {
	return d.has(local) && (d.kind == provider.Function || d.kind == provider.Variable && hasWord(d.node, "extern"))
}

func (c collector) tag(n syntax.Node) {
	body := n.Field("body")
	isForward := n.NextPart().Is(";") && !n.Parent().Is("alias_declaration", "template_instantiation")
	if !body.Exists() && !isForward {
		return
	}
	kind := provider.Struct
	if n.Is("enum_specifier") {
		kind = provider.Enum
	}
	d := c.add(lastName(n.Field("name")), n, kind)
	d.mark(tag, true)
	d.mark(defines, body.Exists())
	c.byNode[n] = d
}

func (c collector) typeParameter(n syntax.Node) {
	name := n.ChildOfKind("type_identifier")
	if name.FieldName() != "default_type" {
		c.add(name, n, provider.TypeParameter)
	}
}

func (c collector) using(n syntax.Node) {
	if n.HasToken("namespace") || n.HasToken("enum") {
		c.directives = append(c.directives, n)
		return
	}
	name := lastName(n.LastChild())
	d := c.add(name, n, provider.Alias)
	d.traits = d.traits&local | imported
	delete(c.byNode, name)
}

// ownerOf returns the class that a member is declared in or for.
func (q query) ownerOf(d *decl) *decl {
	if isTagNode(d.holder) && !d.has(qualified) {
		return declAt(d.holder)
	}
	if scope, _ := qualifierOf(d.ident); d.has(qualified) && scope.Exists() {
		if owner := q.typeNamed(scope); owner.form == class {
			return owner.decl
		}
	}
	return nil
}
