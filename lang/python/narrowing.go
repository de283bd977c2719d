package python

import (
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/lang/internal/syntax"
	"github.com/tenon-refactor/tenon/lang/internal/xslices"
)

// narrow returns the flow's type where a condition has had the given outcome.
func (f flow) narrow(condition syntax.Node, outcome bool, base lazyType) *binder.Type {
	if condition = unwrap(condition); !strings.Contains(condition.Text(), f.path) || !f.Enter() {
		return base()
	}
	defer f.Leave()
	switch condition.Kind() {
	case "not_operator":
		return f.narrow(condition.Child(0), !outcome, base)
	case "boolean_operator":
		left, right, isAnd := condition.Field("left"), condition.Field("right"), condition.Field("operator").Text() == "and"
		both := f.narrow(right, outcome, func() *binder.Type { return f.narrow(left, isAnd, base) })
		if isAnd == outcome {
			return both
		}
		return binder.UnionOf(f.narrow(left, outcome, base), both)
	case "comparison_operator":
		return f.narrowByComparison(condition, outcome, base)
	case "call":
		if f.isPath(positional(condition, 0)) {
			return f.narrowByCall(condition, outcome, base)
		}
	}
	return base()
}

func (f flow) isPath(n syntax.Node) bool {
	if n = unwrap(n); n.Is("named_expression") {
		n = n.Field("name")
	}
	return n.Text() == f.path
}

// narrowByComparison covers type(x) is C, x.__class__ is C and x is None.
func (f flow) narrowByComparison(comparison syntax.Node, outcome bool, base lazyType) *binder.Type {
	left, right, operator := comparison.Child(0), comparison.Child(1), comparison.Field("operators").Kind()
	holds := outcome == (operator == "is" || operator == "==" || operator == "in")
	if !slices.Contains([]string{"is", "==", "in", "is not", "!=", "not in"}, operator) || comparison.Child(2).Exists() || !holds {
		return base()
	}
	switch {
	case left.Field("function").Text() == "type" && f.isPath(positional(left, 0)),
		lastName(left) == "__class__" && f.isPath(left.Child(0)):
		return f.restrict(base(), f.instancesOf(f.typeOf(right)))
	case f.isPath(left) && right.Is("none"):
		return binder.NeverType
	}
	return base()
}

func (f flow) narrowByCall(call syntax.Node, outcome bool, base lazyType) *binder.Type {
	callee := call.Field("function")
	switch f.origin(callee) {
	case "builtins.isinstance":
		if classes := f.testedClasses(positional(call, 1)); outcome {
			return f.restrict(base(), classes)
		} else {
			return f.exclude(base(), classes)
		}
	case "builtins.issubclass":
		if outcome {
			return f.classOfValue(f.testedClasses(positional(call, 1)))
		}
	case "":
		for _, d := range f.meaningOfName(callee).decls {
			result := unwrap(d.Node.Field("return_type"))
			if result.Is("string") {
				result = quotedType(result)
			}
			if head, indexes := subscriptParts(result); outcome && len(indexes) == 1 && slices.Contains([]string{"TypeGuard", "TypeIs"}, lastName(head)) {
				return f.annotation(indexes[0])
			}
		}
	}
	return base()
}

func (q query) testedClasses(n syntax.Node) *binder.Type {
	if n = unwrap(n); n.Is("binary_operator", "tuple") {
		return binder.UnionOf(xslices.Map(slices.Collect(n.Children()), q.testedClasses)...)
	}
	classes := q.instancesOf(q.typeOf(n))
	if slices.ContainsFunc(classes.Alternatives(), isUnknown) {
		return q.annotation(n) // an alias of a union
	}
	return classes
}

// restrict returns the values of a type that are instances of some classes.
func (q query) restrict(typ, classes *binder.Type) *binder.Type {
	return classes.Map(func(class *binder.Type) *binder.Type {
		if class.Form != binder.Instance {
			if isUnknown(class) && !slices.ContainsFunc(typ.Alternatives(), isUnnarrowed) {
				return typ
			}
			return class
		}
		kept := typ.Map(func(option *binder.Type) *binder.Type {
			switch instance := q.asInstance(option); {
			case instance.Form != binder.Instance:
				if option.Form == binder.Static && isStandard(class, "type") {
					return option
				}
				return class
			case q.derives(instance.Decl, class.Decl):
				return option
			case q.derives(class.Decl, instance.Decl):
				if isEmbedded(class.Decl.Node) && len(instance.Args) > 0 {
					return binder.InstanceOf(class.Decl, instance.Args...) // a Sequence[T] that is a list
				}
				return class
			}
			return binder.NeverType
		})
		if kept.Form == binder.Never {
			return class
		}
		return kept
	})
}

// exclude returns the values of a type that are instances of none of the classes.
func (q query) exclude(typ, classes *binder.Type) *binder.Type {
	return typ.Map(func(option *binder.Type) *binder.Type {
		if isUnnarrowed(option) {
			return &binder.Type{Form: option.Form, Text: option.Text, Args: binder.UnionOf(append(slices.Clip(option.Args), classes)...).Alternatives()}
		}
		instance := q.asInstance(option)
		if option.Form == binder.Intersection {
			return &binder.Type{Form: option.Form, Args: []*binder.Type{q.exclude(option.Args[0], classes)}}
		}
		if instance.Form == binder.Instance && slices.ContainsFunc(classes.Alternatives(), func(class *binder.Type) bool {
			return class.Form == binder.Instance && q.derives(instance.Decl, class.Decl)
		}) {
			return binder.NeverType
		}
		return option
	})
}

// inCase narrows the subject of a match statement by one of its cases.
func (f flow) inCase(clause syntax.Node, base lazyType) *binder.Type {
	subjects := slices.Collect(clause.Enclosing("match_statement").Fields("subject"))
	if len(subjects) != 1 || !f.isPath(subjects[0]) {
		return base()
	}
	return f.narrowByPattern(clause.Child(0), base)
}

func (q query) narrowByPattern(pattern syntax.Node, base lazyType) *binder.Type {
	switch pattern.Kind() {
	case "case_pattern", "as_pattern":
		return q.narrowByPattern(pattern.Child(0), base)
	case "class_pattern":
		return q.restrict(base(), q.patternClass(pattern))
	case "union_pattern":
		return binder.UnionOf(xslices.Map(slices.Collect(pattern.Children()), func(option syntax.Node) *binder.Type {
			return q.narrowByPattern(option, base)
		})...)
	}
	return base()
}
