package cpp

import (
	"strings"

	"github.com/tenon-refactor/tenon/lang/internal/syntax"
)

// mayConvertAt reports whether the constructor may take a value that no construction spells:
// braces whose type is not known, or a value that initialises an element or is assigned.
func (c *signatureChange) mayConvertAt(n syntax.Node, owner *decl) bool {
	isBraces := n.Is("initializer_list")
	isValue := n.IsNamed() && !n.Is("comment", "initializer_pair") && (n.Parent().Is("initializer_list") || n.FieldName() == "default_value" ||
		n.FieldName() == "value" && n.Parent().Is("initializer_pair") || n.FieldName() == "right" && n.Parent().Is("assignment_expression"))
	if !isBraces && !isValue {
		return false
	}
	q, arguments := c.fork(), []syntax.Node{n}
	if isBraces {
		arguments = children(n)
	}
	if len(arguments) == 0 || !takesAll(c.decls, arguments) || arguments[0].Is("initializer_pair") {
		return false
	}
	if wanted := q.expected(n); isBraces && (wanted.form != unknown || q.goesOutside(n)) || !isBraces && !q.sharesConstructors(wanted, owner, unitOf(n)) {
		return false
	}
	return c.mayTake(q, arguments, owner)
}

// castsBy reports whether a cast may run the constructor.
func (c *signatureChange) castsBy(n syntax.Node, owner *decl) bool {
	operand := n.Field("value")
	if n.Is("call_expression") && calleeName(n).Text() == "static_cast" {
		operand = n.Field("arguments").Child(0)
	} else if !n.Is("cast_expression") {
		return false
	}
	q := c.fork()
	return operand.Exists() && q.sharesConstructors(q.typeOf(n), owner, unitOf(n)) && q.typeOf(n).category == rvalue && c.mayTake(q, []syntax.Node{operand}, owner)
}

// mayTake reports whether arguments fit the constructor, and are not just an object to copy.
func (c *signatureChange) mayTake(q query, arguments []syntax.Node, owner *decl) bool {
	n := arguments[0].Parent()
	if t := q.typeOf(arguments[0]); len(arguments) == 1 && t.form == class && q.baseOf(t, owner, unitOf(n)) != nil {
		return false
	}
	return len(q.best(q.overloadsOf(c.decls), arguments, unknownType, q.selfType(owner), syntax.Node{})) > 0
}

// goesOutside reports whether braces make a list that a loop runs over, or go to a library's type that holds none of the repository's.
func (q query) goesOutside(braces syntax.Node) bool {
	list := braces.Parent()
	if !list.Is("argument_list") {
		return list.Is("for_range_loop")
	}
	switch callee := list.Parent().Field("function"); {
	case !callee.Exists():
		return q.expected(list).isAlien()
	case callee.Is("field_expression"):
		return q.receiver(callee).isAlien()
	default:
		return extremes[strings.ReplaceAll(callee.Text(), " ", "")]
	}
}
