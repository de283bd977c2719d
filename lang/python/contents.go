package python

import (
	"slices"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/lang/internal/syntax"
)

// withLaterWrites adds what code elsewhere assigns to an attribute or a module's variable.
func (q query) withLaterWrites(bindings []*binder.Decl, typ *binder.Type) *binder.Type {
	if len(bindings) == 0 || !q.isOurs(bindings[0].Node) || hasUnknown(typ) {
		return typ
	}
	d := bindings[0]
	for _, root := range q.nearby(d, mayBeAssigned) {
		for _, name := range namesIn(root, d.Name) {
			target := expressionOf(name)
			statement := bindingOf(target)
			if target == name || !statement.Exists() || statement.Is("augmented_assignment") || declaredAttribute(name) != nil {
				continue
			}
			switch q.relationOf(name, bindings) {
			case isUse:
				typ = binder.UnionOf(typ, q.targetType(target, statement))
			case mayBeUse:
				if grown := binder.UnionOf(typ, plain(q.targetType(target, statement))); !grown.Equal(typ) {
					typ = binder.UnionOf(typ, binder.UnknownType("%s may be assigned in %s", d.Name, name.Path()))
				}
			}
		}
	}
	return typ
}

// withContents adds to the type of a new container what the code later puts in it:
//
//	players = []
//	players.append(Player())
func (q query) withContents(d *binder.Decl, value *binder.Type) *binder.Type {
	source := d.Node.Field("right")
	if value.Form != binder.Instance || !isStandard(value, "list", "set", "dict", "deque", "defaultdict", "OrderedDict") ||
		!d.Node.Is("assignment") || !isNewContainer(source) {
		return value
	}
	if source.Is("call") && !positional(source, 0).Exists() && len(argumentsOf(source)) == 0 {
		value = binder.InstanceOf(value.Decl, binder.NeverType, binder.NeverType)
	}
	isMapping := isStandard(value, "dict", "defaultdict", "OrderedDict")
	keys, items := value.Arg(0), value.Arg(0)
	if isMapping {
		items = value.Arg(1)
	}
	uses, complete := q.usesOfContainer(d)
	for _, use := range uses {
		key, item, harmless := q.storedBy(use, isMapping)
		keys, items, complete = binder.UnionOf(keys, plain(key)), binder.UnionOf(items, plain(item)), complete && harmless
	}
	wasEmpty := value.Arg(0).Form == binder.Never
	if !complete && wasEmpty || items.Form == binder.Never {
		unknown := binder.UnknownType("what %s holds is not annotated, and it may be filled elsewhere", d.Name)
		keys, items = unknown, unknown
	}
	if isMapping {
		return binder.InstanceOf(value.Decl, keys, items)
	}
	return binder.InstanceOf(value.Decl, items)
}

func isNewContainer(n syntax.Node) bool {
	return n.Is("list", "set", "dictionary") || isComprehension(n) ||
		slices.Contains([]string{"list", "set", "dict", "deque", "defaultdict", "OrderedDict"}, lastName(n.Field("function")))
}

// usesOfContainer returns the expressions that read d's variable, and whether they are surely all.
func (q query) usesOfContainer(d *binder.Decl) (uses []syntax.Node, complete bool) {
	if !isMember(d) && !isGlobal(d) {
		for _, name := range namesIn(d.Scope, d.Name) {
			if expressionOf(name) == name && name.FieldName() != "name" && bindingScope(name, d.Name) == d.Scope {
				uses = append(uses, name)
			}
		}
		return uses, true
	}
	if !q.isOurs(d.Node) {
		return nil, false
	}
	complete = q.maySearchFor(d)
	for _, root := range q.nearby(d, nil) {
		for _, name := range namesIn(root, d.Name) {
			if use := expressionOf(name); !onlyReads(use) {
				switch q.relationOf(name, siblingsOf(d)) {
				case isUse:
					uses = append(uses, use)
				case mayBeUse:
					complete = false
				}
			}
		}
	}
	return uses, complete
}

// storedBy returns what a use of a container puts in it. A use that hands the
// container to other code is not harmless.
func (q query) storedBy(use syntax.Node, isMapping bool) (key, item *binder.Type, harmless bool) {
	key, item = binder.NeverType, binder.NeverType
	parent := use.Parent()
	switch call := parent.Parent(); {
	case onlyReads(use):
	case parent.Is("subscript"):
		key, item = q.typeOf(parent.Field("subscript")), q.targetType(parent, bindingOf(parent))
		if parent.Field("subscript").Is("slice") {
			item = q.elementOf(item, false)
		}
	case parent.Is("augmented_assignment") && !isMapping:
		item = q.elementOf(q.typeOf(parent.Field("right")), false)
	case parent.Is("attribute") && isCallee(parent):
		first, second := positional(call, 0), positional(call, 1)
		switch method := lastName(parent); {
		case method == "append" || method == "appendleft" || method == "add":
			item = q.typeOf(first)
		case method == "insert" || method == "setdefault":
			key, item = q.typeOf(first), q.typeOf(second)
			if isNewContainer(second) {
				item = binder.UnknownType("what it holds is not annotated")
			}
		case isMapping:
			key, item = q.entriesOf(q.typeOf(first))
		default:
			item = q.elementOf(q.typeOf(first), false)
		}
	default:
		return key, item, false
	}
	return key, item, true
}

var (
	fillingMethods   = []string{"append", "appendleft", "add", "insert", "setdefault", "extend", "extendleft", "update", "__setitem__"}
	readingFunctions = []string{
		"len", "list", "set", "tuple", "dict", "sorted", "reversed", "enumerate", "zip", "iter", "sum", "min", "max",
		"any", "all", "map", "filter", "join", "extend", "update", "isinstance", "print", "repr", "str", "bool", "frozenset",
	}
)

// onlyReads reports whether a use of a container surely puts nothing in it.
// Returning it counts: the function's own work on it is what describes it.
func onlyReads(use syntax.Node) bool {
	switch parent := use.Parent(); parent.Kind() {
	case "attribute":
		return !slices.Contains(fillingMethods, lastName(parent))
	case "subscript":
		return use.FieldName() != "value" || !bindingOf(parent).Exists()
	case "assignment":
		return use.FieldName() == "left"
	case "augmented_assignment":
		return use.FieldName() == "right"
	case "argument_list":
		return slices.Contains(readingFunctions, lastName(parent.Parent().Field("function")))
	case "expression_list", "tuple", "parenthesized_expression", "boolean_operator", "conditional_expression":
		return onlyReads(parent)
	case "keyword_argument":
		return use.FieldName() == "name"
	}
	return !use.Parent().Is("list", "set", "pair", "named_expression")
}

// entriesOf returns the keys and values of a mapping, or of an iterable of pairs.
func (q query) entriesOf(source *binder.Type) (keys, values *binder.Type) {
	pairs := source.Map(func(source *binder.Type) *binder.Type {
		if q.hasMember(source, "keys") {
			source = q.callMethod(source, "items")
		}
		return q.elementOf(source, false)
	})
	part := func(position int) *binder.Type {
		return pairs.Map(func(pair *binder.Type) *binder.Type {
			if elements := q.tupleElements(pair); len(elements) == 2 {
				return elements[position]
			}
			return unknownLike(pair)
		})
	}
	return part(0), part(1)
}
