package kotlin

import (
	"regexp"
	"slices"
	"strconv"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
)

// operatorName matches the functions that syntax can call without naming them.
var operatorName = regexp.MustCompile(`^((plus|minus|times|div|rem)(Assign)?|unary(Plus|Minus)|not|inc|dec|range(To|Until)|contains|get|set|invoke|` +
	`compareTo|iterator|next|hasNext|[gs]etValue|provideDelegate|component\d+|assign)$`)

// operatorsAt returns the names of the operators that a node may call, and its receiver's type if that is at hand.
func (q query) operatorsAt(n node) (names []string, receiver func() *typ) {
	operand := n.Child(0)
	switch mark := operatorOf(n); {
	case n.Is("binary_expression", "range_expression") && binaryOperators[mark] != "":
		names = []string{binaryOperators[mark]}
	case n.Is("binary_expression") && slices.Contains([]string{"<", "<=", ">", ">="}, mark):
		names = []string{"compareTo"}
	case n.Is("assignment") && len(mark) == 2:
		names = []string{binaryOperators[mark[:1]], binaryOperators[mark[:1]] + "Assign"}
	case n.Is("unary_expression"):
		names = []string{unaryOperators[mark]}
	case n.Is("index_expression"):
		names = []string{"get", "set"}
	case n.Is("in_expression", "range_test"):
		names, operand = []string{"contains"}, n.LastChild()
	case n.Is("call_expression") && !continuesCall(n):
		if m := q.calledBy(n); !slices.ContainsFunc(m.callees, func(c *callee) bool { return c.node.Field("name").Text() != "invoke" }) {
			names, operand = []string{"invoke"}, node{}
		}
	case n.Is("for_statement"):
		names, operand = []string{"iterator", "next", "hasNext"}, node{}
	case n.Is("property_delegate"):
		names, operand = []string{"getValue", "setValue", "provideDelegate"}, node{}
	case n.Is("variable_declaration") && n.Parent().Is("multi_variable_declaration"):
		return []string{"component" + strconv.Itoa(n.Position()+1)}, func() *typ { return q.declaredType(n.Parent()) }
	}
	return names, func() *typ {
		if !operand.Exists() {
			return binder.UnknownType("it is not worked out")
		}
		return q.typeOf(operand)
	}
}

// operatorUses returns the places under a node where syntax may call an operator of a name that is an extension.
func (q query) operatorUses(under node, name string) (uses []node) {
	if !operatorName.MatchString(name) {
		return nil
	}
	for n := range under.Walk(nil) {
		if n.Is("call_expression") && name != "invoke" || n.IsLeaf() {
			continue
		}
		part := q.fork()
		if names, receiver := part.operatorsAt(n); slices.Contains(names, name) {
			m := part.operator(n, receiver(), name, nil)
			// A member wins only if it takes the arguments, which are not looked at.
			if s := (search{query: part, name: name, at: n, space: functions}); m.outside != nil || m.callees == nil || s.hasExtension(receiver()) {
				uses = append(uses, n)
			}
		}
	}
	return uses
}

func (s search) hasExtension(receiver *typ) bool {
	m := s.run(func(s *search) { s.imports(s.view(receiver)) })
	return m.outside != nil || slices.ContainsFunc(m.callees, func(c *callee) bool {
		return c.decl() == nil || !slices.Contains(defaultPackages, packageOf(c.node))
	})
}
