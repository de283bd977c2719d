package csharp

import (
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/lang/internal/overload"
	"github.com/tenon-refactor/tenon/lang/internal/syntax"
)

func (q query) unaryValue(n syntax.Node) *binder.Type {
	operand, isIndirection := q.valueOf(lastOperand(n)), strings.HasPrefix(n.Text(), "*")
	switch {
	case n.HasToken("^"):
		return q.std("System.Index")
	case n.HasToken("&"):
		return &binder.Type{Form: pointerForm, Args: []*binder.Type{operand}}
	case isIndirection && operand.Form == pointerForm:
		return operand.Arg(0)
	case n.HasToken("++") || n.HasToken("--") || isEnum(underlying(operand)) || standardName(underlying(operand)) == "Boolean":
		return operand
	case n.HasToken("-") && standardName(operand) == "UInt32":
		return opaque
	case isNumeric(operand):
		return q.promoted(operand, q.keyword("int"), true)
	}
	return q.operatorResult(n.Text()[:1], operand)
}

func (q query) binaryValue(n syntax.Node) *binder.Type {
	operator := n.Field("operator").Text()
	left := q.valueOf(n.Field("left"))
	switch operator {
	case "&&", "||":
		if !isOurs(left.Decl) {
			return q.keyword("bool")
		}
		return binder.UnknownType("its operator is overloaded")
	case "==", "!=", "<", ">", "<=", ">=":
		if result := q.operatorResult(operator, left, q.valueOf(n.Field("right"))); isOurs(result.Decl) {
			return result
		}
		return q.keyword("bool")
	case "??":
		if right := unwrap(n.Field("right")); isTargetTyped(right) {
			return underlying(left)
		}
		return q.commonType([]*binder.Type{underlying(left), q.valueOf(n.Field("right"))})
	}
	right := q.valueOf(n.Field("right"))
	if underlying(left) != left || underlying(right) != right {
		return q.nullable(q.arithmetic(n, underlying(left), underlying(right)))
	}
	return q.arithmetic(n, left, right)
}

func (q query) arithmetic(n syntax.Node, left, right *binder.Type) *binder.Type {
	operator := n.Field("operator").Text()
	if result := q.operatorResult(operator, left, right); isOurs(result.Decl) {
		return result
	}
	switch {
	case operator == "+" && (standardName(left) == "String" || standardName(right) == "String"):
		return q.keyword("string")
	case isNumeric(left) && hasWord("<< >> >>>", operator):
		return q.promoted(left, q.keyword("int"), true)
	case isNumeric(left) && isNumeric(right):
		return q.promoted(left, right, isIntLiteral(n.Field("left")) || isIntLiteral(n.Field("right")))
	case standardName(left) == "Boolean", isEnum(left) && (operator != "-" || !isEnum(right)), q.signatureOf(left) != nil, left.Form == pointerForm && isNumeric(right):
		return left
	}
	return q.operatorResult(operator, left, right)
}

func isIntLiteral(n syntax.Node) bool { return n.Is("integer_literal") && numberType(n) == "int" }

// promoted returns the type in which two numbers are computed.
func (q query) promoted(left, right *binder.Type, hasLiteral bool) *binder.Type {
	either := func(name string) bool { return standardName(left) == name || standardName(right) == name }
	if either("IntPtr") || either("UIntPtr") || either("UInt32") && (either("Int32") && !hasLiteral || either("Int16") || either("SByte")) {
		return opaque
	}
	for _, name := range []string{"Decimal", "Double", "Single", "UInt64", "Int64", "UInt32"} {
		if either(name) {
			return q.std("System." + name)
		}
	}
	return q.keyword("int")
}

// operatorResult returns what the operators give that the operands' types declare.
func (q query) operatorResult(operator string, operands ...*binder.Type) *binder.Type {
	if !slices.ContainsFunc(operands, mayBeOurs) {
		return opaque
	}
	var results []*binder.Type
	for _, operand := range operands {
		declared, _ := q.unnamedMembers(operand, "operator_declaration")
		for _, c := range declared {
			if c.node.Field("operator").Kind() != operator {
				continue
			}
			s := q.signatureUnder(c.node, q.envOf(c.owner))
			if slices.EqualFunc(operands, s.parameters, func(from, to *binder.Type) bool { return isNumeric(from) || q.converts(from, to) != overload.No }) {
				results = append(results, s.result)
			}
		}
	}
	return agreed(results, "the type that its operator gives is not known")
}
