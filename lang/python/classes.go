package python

import (
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/lang/internal/syntax"
	"github.com/tenon-refactor/tenon/provider"
)

// A class is what a class statement, or a call such as namedtuple(...), derives from.
type class struct {
	params []*binder.Decl
	// ancestors are in method resolution order, in terms of params, without object.
	ancestors []*binder.Type
	// metaclass is the one that the statement itself names, or nil.
	metaclass  *binder.Type
	isProtocol bool
}

func (q query) classOf(d *binder.Decl) *class {
	cut := &class{ancestors: []*binder.Type{binder.UnknownType("%s derives from itself", d.Name)}}
	return q.classes.Get(q.Task, d.Node, cut, func() *class {
		c := &class{params: q.typeParameters(d.Node)}
		for _, base := range q.basesOf(d, c) {
			for _, ancestor := range q.lineage(base) {
				// Keeping the last of each gives C3's order for all but contrived classes.
				if i := slices.IndexFunc(c.ancestors, func(seen *binder.Type) bool { return sameClass(seen, ancestor) }); i >= 0 {
					if !isVague(c.ancestors[i]) {
						ancestor = c.ancestors[i]
					}
					c.ancestors = slices.Delete(c.ancestors, i, i+1)
				}
				c.ancestors = append(c.ancestors, ancestor)
			}
		}
		return c
	})
}

func sameClass(a, b *binder.Type) bool {
	return a.Decl != nil && a.Decl.Same(b.Decl) || a.Decl == nil && a.Equal(b)
}

func (q query) basesOf(d *binder.Decl, c *class) (bases []*binder.Type) {
	if !d.Node.Is("class_definition") {
		return q.factoryBases(d.Node)
	}
	for base := range d.Node.Field("superclasses").Children() {
		head := base
		if base.Is("subscript") {
			head = base.Field("value")
		}
		switch origin := q.origin(head); {
		case base.Is("keyword_argument"):
			if base.Field("name").Text() == "metaclass" {
				c.metaclass = q.annotation(base.Field("value"))
			}
		case origin == "typing.Protocol":
			c.isProtocol = true
		case origin != "typing.Generic" && origin != "builtins.object":
			bases = append(bases, q.baseType(base)...)
		}
	}
	return bases
}

func (q query) baseType(base syntax.Node) (bases []*binder.Type) {
	typ := q.annotation(base)
	if isUnknown(typ) {
		typ = q.instantiate(q.typeOf(base))
	}
	for _, alternative := range typ.Map(q.asInstance).Alternatives() {
		if alternative.Form != binder.Instance && alternative.Form != binder.Foreign {
			alternative = binder.UnknownType("the base class %s cannot be resolved", base.Text())
		}
		if !isStandard(alternative, "object") {
			bases = append(bases, plain(alternative))
		}
	}
	return bases
}

// typeParameters returns a class's, in order, without resolving its bases.
func (q query) typeParameters(node syntax.Node) (params []*binder.Decl) {
	if list := typeParametersOf(node); list.Exists() {
		return scopeOf(list).Decls
	}
	for base := range node.Field("superclasses").Children() {
		if !base.Is("subscript") {
			continue
		}
		if origin := q.origin(base.Field("value")); origin == "typing.Generic" || origin == "typing.Protocol" {
			return q.typeVariablesIn(base)
		}
		params = binder.Merge(params, q.typeVariablesIn(base))
	}
	return params
}

// lineage returns an instance's class and then its ancestors, with its arguments substituted.
func (q query) lineage(typ *binder.Type) []*binder.Type {
	if typ.Form != binder.Instance {
		return []*binder.Type{typ}
	}
	c := q.classOf(typ.Decl)
	lineage := append(make([]*binder.Type, 0, len(c.ancestors)+1), typ)
	env := binder.EnvOf(c.params, typ.Args)
	for _, ancestor := range c.ancestors {
		lineage = append(lineage, q.Substitute(ancestor, env))
	}
	return lineage
}

// selfOf returns the type of self in a class.
func (q query) selfOf(class *binder.Decl) *binder.Type {
	self := &binder.Type{Form: binder.Instance, Decl: class, Text: isSelf}
	for _, param := range q.classOf(class).params {
		self.Args = append(self.Args, &binder.Type{Form: binder.Parameter, Decl: param})
	}
	return self
}

// ownerOf returns the class that has d as a member.
func ownerOf(d *binder.Decl) *binder.Decl {
	if d.Scope.Is("call") {
		return factoryClass(d.Scope)
	}
	return declOf(d.Scope)
}

// derives reports whether a class is base or one of its subclasses.
func (q query) derives(class, base *binder.Decl) bool {
	if class.Same(base) || base.Name == "object" && isEmbedded(base.Node) {
		return true
	}
	same := func(d *binder.Decl) bool {
		return d != nil && (d.Same(base) || d.Name == base.Name && slices.Contains(q.twinScopes(d.Node), base.Node))
	}
	return same(class) || slices.ContainsFunc(q.classOf(class).ancestors, func(a *binder.Type) bool { return same(a.Decl) })
}

// derivesFromStandard reports whether a class has one of the embedded classes as an ancestor.
func (q query) derivesFromStandard(class *binder.Decl, names ...string) bool {
	return slices.ContainsFunc(q.classOf(class).ancestors, func(a *binder.Type) bool { return isStandard(a, names...) })
}

// opaqueAncestor returns an ancestor whose members are not known, or nil.
func (q query) opaqueAncestor(class *binder.Decl) *binder.Type {
	for _, ancestor := range q.classOf(class).ancestors {
		if ancestor.Form != binder.Instance {
			return ancestor
		}
	}
	return nil
}

// metaclassOf returns a class as an instance of its metaclass.
func (q query) metaclassOf(class *binder.Decl) *binder.Type {
	for _, owner := range q.lineage(binder.InstanceOf(class)) {
		if owner.Form == binder.Instance && q.classOf(owner.Decl).metaclass != nil {
			return q.classOf(owner.Decl).metaclass
		}
	}
	return q.builtinType("type")
}

// relativesOf returns the classes that may share an object with a class: itself,
// its heirs, and the ancestors of all these.
func (q query) relativesOf(class *binder.Decl) (relatives []*binder.Decl) {
	seen := map[syntax.Node]bool{}
	for _, heir := range append([]*binder.Decl{class}, q.heirsOf(class)...) {
		for _, owner := range q.lineage(binder.InstanceOf(heir)) {
			if owner.Form == binder.Instance && !seen[owner.Decl.Node] {
				seen[owner.Decl.Node], relatives = true, append(relatives, owner.Decl)
			}
		}
	}
	return relatives
}

// factories are the calls that make a class, and the embedded class that each derives from.
var factories = map[string][2]string{
	"collections.namedtuple": {"typing", "NamedTuple"},
	"typing.NamedTuple":      {"typing", "NamedTuple"},
	"typing.TypedDict":       {"typing", "TypedDict"},
	"enum.Enum":              {"enum", "Enum"},
	"enum.IntEnum":           {"enum", "IntEnum"},
	"enum.StrEnum":           {"enum", "StrEnum"},
	"enum.Flag":              {"enum", "Flag"},
	"enum.IntFlag":           {"enum", "IntFlag"},
}

func (q query) isFactory(call syntax.Node) bool {
	_, ok := factories[q.origin(call.Field("function"))]
	return ok && positional(call, 0).Is("string")
}

func (q query) factoryBases(call syntax.Node) []*binder.Type {
	base := factories[q.origin(call.Field("function"))]
	if !q.standardStub(base[0]).Exists() {
		return []*binder.Type{binder.CutType}
	}
	bases := []*binder.Type{binder.InstanceOf(q.standard(base[0], base[1]))}
	if fields := positional(call, 1); !fields.Is("string", "concatenated_string", "list", "tuple", "dictionary") {
		bases = append(bases, binder.UnknownType("its fields are computed"))
	}
	return bases
}

var factoryNotes syntax.Note[*binder.Decl]

// factoryClass returns the class that a call such as namedtuple("P", "x y") makes.
func factoryClass(call syntax.Node) *binder.Decl {
	return factoryNotes.Of(call, func() *binder.Decl {
		name := positional(call, 0).ChildOfKind("string_content")
		if statement := call.Parent(); statement.Is("assignment") && statement.Field("left").Is("identifier") {
			name = statement.Field("left")
		} else if !name.Exists() {
			name = call
		}
		d := binder.NewDecl(name, call, provider.Struct, lexical)
		d.Scope = enclosingScope(call)
		return d
	})
}

// addFactoryFields declares the words of "x y", ["x", "y"], [("x", int)] and {"x": int}.
func (b scopeBuilder) addFactoryFields() {
	fields := positional(b.Node, 1)
	entries := []syntax.Node{fields}
	if !fields.Is("string") {
		entries = slices.Collect(fields.Children())
	}
	for _, entry := range entries {
		text := entry
		if entry.Is("tuple", "list", "pair") {
			text = entry.Child(0)
		}
		content := text.ChildOfKind("string_content")
		for _, word := range wordsIn(content) {
			d := binder.NewDecl(content, entry, provider.Field, onInstance)
			d.Name, d.Offset = content.Text()[word.Start-content.Start():word.End-content.Start()], word.Start
			b.Add(d)
		}
	}
}

func wordsIn(n syntax.Node) (words []provider.Span) {
	text := n.Text()
	for i := 0; i < len(text); i++ {
		start := i
		for i < len(text) && (isNameByte(text[i]) || text[i] >= 0x80) {
			i++
		}
		if i > start {
			words = append(words, provider.Span{Start: n.Start() + start, End: n.Start() + i})
		}
	}
	return words
}

// isRecord reports whether a class's fields are the keywords of its constructor.
func (q query) isRecord(class *binder.Decl) bool {
	if q.derivesFromStandard(class, "NamedTuple", "TypedDict") || q.isModel(class) {
		return true
	}
	return slices.ContainsFunc(decoratorsOf(class.Node), func(decorator syntax.Node) bool {
		origin := q.origin(calleeOrSelf(decorator))
		if strings.HasSuffix(origin, ".dataclass") || strings.HasPrefix(origin, "attr.") || strings.HasPrefix(origin, "attrs.") {
			return true
		}
		return slices.ContainsFunc(q.typeOfName(calleeOrSelf(decorator)).Alternatives(), func(typ *binder.Type) bool {
			return hasDecorator(typ.Node, "dataclass_transform")
		})
	})
}

// generatesInit is false for a record that asks for no constructor, and so inherits one.
func (q query) generatesInit(class *binder.Decl) bool {
	return q.isRecord(class) && !slices.ContainsFunc(decoratorsOf(class.Node), func(decorator syntax.Node) bool {
		return keywordValue(decorator.Field("arguments"), "init").Text() == "False"
	})
}

// isModel reports whether a class inherits a dataclass-like constructor, as pydantic's models do.
func (q query) isModel(class *binder.Decl) bool {
	for _, ancestor := range q.classOf(class).ancestors {
		if ancestor.Form == binder.Foreign && (strings.HasPrefix(ancestor.Text, "pydantic") || strings.HasPrefix(ancestor.Text, "msgspec.")) ||
			ancestor.Form == binder.Instance && hasDecorator(ancestor.Decl.Node, "dataclass_transform") {
			return true
		}
	}
	meta := q.metaclassOf(class)
	return meta.Form == binder.Instance && hasDecorator(meta.Decl.Node, "dataclass_transform")
}

// isRecordField reports whether a member is one that a record's constructor takes.
func isRecordField(d *binder.Decl) bool {
	if d.Scope.Is("call") {
		return true
	}
	if d.Space != lexical || !d.Node.Is("assignment") {
		return false
	}
	if annotation := d.Node.Field("type"); annotation.Exists() {
		return !strings.Contains(annotation.Text(), "ClassVar")
	}
	return slices.Contains([]string{"ib", "attrib", "field"}, lastName(d.Node.Field("right").Field("function")))
}
