package java

import (
	"slices"

	"github.com/tenon-refactor/tenon/lang/internal/syntax"
	"github.com/tenon-refactor/tenon/lang/internal/xslices"
)

func isPatternName(n syntax.Node) bool {
	parent := n.Parent()
	return n.Is("identifier") && (parent.Is("instanceof_expression") && n.FieldName() == "name" ||
		parent.Is("type_pattern", "record_pattern_component") && parent.Child(0) != n)
}

// patternsInScope returns the pattern variables that outer makes visible in its child:
//
//	if (!(shape instanceof Circle c)) return; // c is visible from here on
func patternsInScope(outer, child syntax.Node) []syntax.Node {
	switch field := child.FieldName(); outer.Kind() {
	case "binary_expression":
		if operator := outer.Field("operator"); field == "right" && operator.Is("&&", "||") {
			return patternsWhen(outer.Field("left"), operator.Is("&&"))
		}
	case "if_statement", "ternary_expression", "while_statement", "for_statement":
		if field != "condition" && field != "init" {
			return patternsWhen(outer.Field("condition"), field != "alternative")
		}
	case "switch_label":
		return patternNames(outer.ChildOfKind("pattern"))
	case "switch_rule", "switch_block_statement_group", "block", "constructor_body":
		return patternsOfBlock(outer)
	}
	return nil
}

var blockPatterns syntax.Note[[]syntax.Node]

func patternsOfBlock(block syntax.Node) []syntax.Node {
	return blockPatterns.Of(block, func() (names []syntax.Node) {
		for statement := range block.Children() {
			names = append(names, patternsAfter(statement)...)
		}
		return names
	})
}

func patternsAfter(statement syntax.Node) []syntax.Node {
	switch statement.Kind() {
	case "switch_label":
		return append(patternNames(statement.ChildOfKind("pattern")), patternsWhen(statement.ChildOfKind("guard").Child(0), true)...)
	case "labeled_statement":
		return patternsAfter(statement.LastChild())
	case "if_statement":
		if then := completes(statement.Field("consequence")); then != completes(statement.Field("alternative")) {
			return patternsWhen(statement.Field("condition"), then)
		}
	case "while_statement", "do_statement", "for_statement":
		if !breaksOut(statement) {
			return patternsWhen(statement.Field("condition"), false)
		}
	}
	return nil
}

func patternsWhen(condition syntax.Node, holds bool) []syntax.Node {
	condition = unwrap(condition)
	switch operator := condition.Field("operator"); {
	case operator.Is("!"):
		return patternsWhen(condition.Field("operand"), !holds)
	case operator.Is("&&") && holds, operator.Is("||") && !holds:
		return append(patternsWhen(condition.Field("left"), holds), patternsWhen(condition.Field("right"), holds)...)
	case condition.Is("instanceof_expression") && holds:
		return patternNames(condition.LastChild())
	}
	return nil
}

func patternNames(pattern syntax.Node) []syntax.Node {
	return xslices.Filter(slices.Collect(pattern.Walk(nil)), isPatternName)
}

// completes reports whether a statement can complete normally. A missing one does.
func completes(statement syntax.Node) bool {
	switch statement.Kind() {
	case "return_statement", "throw_statement", "break_statement", "continue_statement", "yield_statement":
		return false
	case "block", "synchronized_statement", "catch_clause", "finally_clause", "switch_rule", "switch_block_statement_group":
		return completes(statement.LastChild())
	case "labeled_statement":
		return completes(statement.LastChild()) || breaksOut(statement)
	case "if_statement":
		return completes(statement.Field("consequence")) || completes(statement.Field("alternative"))
	case "while_statement", "do_statement", "for_statement":
		condition := unwrap(statement.Field("condition"))
		return condition.Exists() && !condition.Is("true") || breaksOut(statement)
	case "try_statement", "try_with_resources_statement":
		ways := xslices.Filter(slices.Collect(statement.Children()), func(n syntax.Node) bool { return n.Is("block", "catch_clause") })
		return slices.ContainsFunc(ways, completes) && completes(statement.ChildOfKind("finally_clause"))
	case "switch_expression":
		return switchCompletes(statement)
	}
	return true
}

func switchCompletes(statement syntax.Node) bool {
	exhaustive := false
	for branch := range statement.Field("body").Children() {
		for label := range branch.Children() {
			exhaustive = exhaustive || label.Is("switch_label") && (label.HasToken("default") || label.Child(0).Is("pattern"))
		}
		if (branch.Is("switch_rule") || !branch.Next().Exists()) && completes(branch) {
			return true
		}
	}
	return !exhaustive || breaksOut(statement)
}

// breaksOut reports whether a break within a statement leads to its end.
func breaksOut(statement syntax.Node) bool {
	for n := range statement.Walk(nil) {
		if !n.Is("break_statement") {
			continue
		}
		target := n.Enclosing("while_statement", "do_statement", "for_statement", "enhanced_for_statement", "switch_expression")
		if n.Child(0).Exists() {
			target = labelled(n.Child(0))
		}
		if target == statement || target == statement.Parent() && target.Is("labeled_statement") {
			return true
		}
	}
	return false
}

// labelled returns the nearest statement around a name that has it as its label.
func labelled(name syntax.Node) syntax.Node {
	for outer := range name.Parent().Ancestors() {
		if outer.Is("labeled_statement") && outer.Child(0).Text() == name.Text() {
			return outer
		}
	}
	return syntax.Node{}
}
