package python

import (
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/lang/internal/syntax"
	"github.com/tenon-refactor/tenon/lang/internal/xslices"
	"github.com/tenon-refactor/tenon/provider"
)

// variableType returns the type that d's variable has anywhere: the declared one,
// or else that of all its bindings.
func (q query) variableType(d *binder.Decl) *binder.Type {
	bindings := scopeOf(d.Scope).Named(d.Name, lexical)
	if len(bindings) == 0 {
		bindings = []*binder.Decl{d}
	}
	return q.settle(bindings[0].Ident, "variable", func() *binder.Type {
		if declared := q.declaredType(bindings); declared != nil {
			return declared
		}
		if isGlobal(d) && d.Kind == provider.Variable {
			return q.withLaterWrites(bindings, q.assignedType(bindings))
		}
		return q.assignedType(bindings)
	})
}

// assignedType unites the values that some bindings give.
func (q query) assignedType(bindings []*binder.Decl) *binder.Type {
	var types []*binder.Type
	for i, d := range bindings {
		isOverload := i > 0 && bindings[i-1].Scope == d.Scope && hasDecorator(bindings[i-1].Node, "overload")
		if d.Traits&valueless == 0 && !isOverload {
			types = append(types, q.bindingType(d))
		}
	}
	return binder.UnionOf(types...)
}

// bindingType returns the type that a variable has right after one binding.
func (q query) bindingType(d *binder.Decl) *binder.Type {
	if d.Scope.Is("call") {
		return binder.UnknownType("the field %s has no annotation", d.Name)
	}
	return q.settle(d.Ident, "binding", func() *binder.Type {
		switch {
		case d.Node.Is("class_definition"):
			return &binder.Type{Form: binder.Static, Decl: d}
		case isProperty(d.Node):
			return q.builtinType("property")
		case d.Node.Is("function_definition"):
			return q.decorated(&binder.Type{Form: binder.Function, Decl: d, Node: d.Node})
		case d.Kind == provider.Alias:
			return q.typeOfMeaning(q.importedBy(d.Node))
		case d.Kind == provider.Parameter:
			return q.parameterType(d)
		case d.Kind == provider.TypeAlias, d.Kind == provider.TypeParameter:
			return foreign("typing" + isInstance)
		}
		value := q.targetType(expressionOf(d.Ident), d.Node)
		if declared := q.declaredType(siblingsOf(d)); declared != nil {
			return q.narrowedBy(declared, value)
		}
		return q.withContents(d, value)
	})
}

// narrowedBy returns the type of a declared variable that has just been given a value.
func (q query) narrowedBy(declared, value *binder.Type) *binder.Type {
	isExact := func(typ *binder.Type) bool {
		// A built-in container says less than the declaration: [] is any list, {} any TypedDict.
		return !isUnknown(typ) && typ.Form != binder.Tuple && typ.Form != binder.Foreign && typ.Form != binder.Function &&
			(typ.Form != binder.Instance || len(q.classOf(typ.Decl).params) == 0)
	}
	if !slices.ContainsFunc(value.Alternatives(), func(typ *binder.Type) bool { return !isExact(typ) }) {
		return value
	}
	if isUnknown(declared) {
		return value
	}
	return value.Map(func(value *binder.Type) *binder.Type {
		kept := declared.Map(func(option *binder.Type) *binder.Type {
			if value.Form == binder.Instance && option.Form == binder.Instance && q.derives(value.Decl, option.Decl) {
				if !value.Decl.Same(option.Decl) && !isEmbedded(value.Decl.Node) {
					return value
				}
				return option
			}
			return binder.NeverType
		})
		if kept.Form == binder.Never {
			return declared
		}
		return kept
	})
}

// targetType returns what a statement assigns to one of its targets.
func (q query) targetType(target, statement syntax.Node) *binder.Type {
	parent := target.Parent()
	switch {
	case parent.Is("list_splat_pattern", "list_splat"):
		return q.builtinType("list", q.elementOf(q.targetType(parent.Parent(), statement), false))
	case parent.Is("parenthesized_expression", "as_pattern_target"), parent.Is("tuple_pattern") && !parent.HasToken(","):
		return q.targetType(parent, statement)
	case isUnpacking(parent):
		return q.targetType(parent, statement).Map(func(whole *binder.Type) *binder.Type { return q.unpacked(whole, target) })
	}
	switch statement.Kind() {
	case "assignment", "named_expression":
		if value := statement.LastChild(); !value.Is("ellipsis") {
			return q.typeOf(value)
		}
		return binder.UnknownType("the library's description gives %s no type", target.Text())
	case "augmented_assignment":
		return q.typeOf(statement)
	case "for_statement", "for_in_clause":
		return q.elementOf(q.typeOf(statement.Field("right")), statement.HasToken("async"))
	case "except_clause":
		return q.instancesOf(q.typeOf(statement.Field("value")))
	case "as_pattern":
		return q.typeOfAlias(statement)
	case "dotted_name":
		return q.subjectOf(statement)
	}
	return binder.UnknownType("the value of %s cannot be inferred", target.Text())
}

func (q query) unpacked(whole *binder.Type, target syntax.Node) *binder.Type {
	elements, targets := q.tupleElements(whole), slices.Collect(target.Parent().Children())
	position := slices.Index(targets, target)
	if slices.ContainsFunc(targets[:position], isStarred) {
		position += len(elements) - len(targets)
	}
	if 0 <= position && position < len(elements) {
		return elements[position]
	}
	return q.elementOf(whole, false)
}

// typeOfAlias returns the value after "as" in a with, except or case.
func (q query) typeOfAlias(pattern syntax.Node) *binder.Type {
	value := pattern.Child(0)
	if value.Is("case_pattern") {
		return q.narrowByPattern(value, func() *binder.Type { return q.subjectOf(pattern) })
	}
	switch clause := pattern.Enclosing("except_clause", "with_statement"); {
	case clause.Is("except_clause") && clause.HasToken("*"):
		return q.builtinType("ExceptionGroup", q.instancesOf(q.typeOf(value)))
	case clause.Is("except_clause"):
		return q.instancesOf(q.typeOf(value))
	case clause.HasToken("async"):
		return q.awaited(q.callMethod(q.typeOf(value), "__aenter__"))
	}
	return q.callMethod(q.typeOf(value), "__enter__")
}

// instancesOf returns the values of a class or of a tuple of classes.
func (q query) instancesOf(classes *binder.Type) *binder.Type {
	return classes.Map(func(class *binder.Type) *binder.Type {
		if class.Form == binder.Tuple || class.Form == binder.Instance && isStandard(class, "tuple") {
			return q.instancesOf(q.asInstance(class).Arg(0))
		}
		return plain(q.instantiate(class))
	})
}

// subjectOf returns the type of the value that a pattern is matched against.
func (q query) subjectOf(pattern syntax.Node) *binder.Type {
	switch outer := pattern.Parent(); outer.Kind() {
	case "case_pattern", "as_pattern", "union_pattern":
		return q.subjectOf(outer)
	case "case_clause":
		subjects := slices.Collect(outer.Enclosing("match_statement").Fields("subject"))
		if !outer.HasToken(",") && len(subjects) == 1 {
			return q.typeOf(subjects[0])
		}
	case "keyword_pattern":
		return q.attribute(q.patternClass(outer.Enclosing("class_pattern")), outer.Child(0).Text())
	case "class_pattern":
		if class := q.patternClass(outer); class.Form == binder.Instance && q.isRecord(class.Decl) && !q.hasMember(class, "__match_args__") {
			if fields := q.recordFields(class.Decl); pattern.Position() <= len(fields) {
				return q.attribute(class, fields[pattern.Position()-1].Name)
			}
		}
	case "list_pattern", "tuple_pattern":
		if !strings.Contains(outer.Text(), "*") {
			return q.subjectOf(outer).Map(func(whole *binder.Type) *binder.Type { return q.unpacked(whole, pattern) })
		}
		return q.elementOf(q.subjectOf(outer), false)
	}
	return binder.UnknownType("it is captured by a pattern")
}

// patternClass returns the instances that Class(...) matches.
func (q query) patternClass(pattern syntax.Node) *binder.Type {
	return q.instantiate(q.typeOfDotted(pattern.Child(0).LastChild()))
}

// typeOfDotted returns the type of a pattern's dotted name, up to one of its parts.
func (q query) typeOfDotted(part syntax.Node) *binder.Type {
	if before := part.Previous(); before.Exists() {
		return q.attribute(q.typeOfDotted(before), part.Text())
	}
	return q.typeOfMeaning(q.lookup(part))
}

// parameterType returns the type of a parameter as its function starts.
func (q query) parameterType(d *binder.Decl) *binder.Type {
	p, position := parameterOf(d)
	function := d.Scope
	declared := q.declaredType(append([]*binder.Decl{d}, q.twinsOf(d)...))
	if position == 0 && hasReceiver(function) && !p.collects() && (declared == nil || isVague(q.concrete(declared))) {
		self := q.selfOf(declOf(classOfMethod(function)))
		if takesClass(function) {
			return withForm(self, binder.Static)
		}
		return self
	}
	switch {
	case declared != nil:
		return declared
	case p.collects():
		return q.collected(d, binder.UnknownType("%s has no annotation", d.Name))
	case function.Is("lambda"):
		if expected := q.expectedParameter(function, position); expected != nil {
			return expected
		}
	}
	if fixtures := q.fixturesFor(d); len(fixtures) > 0 {
		return binder.UnionOf(xslices.Map(fixtures, q.fixtureValue)...)
	}
	if inherited := q.inheritedAnnotation(function, d.Name); inherited != nil {
		return inherited
	}
	return q.passedTo(d)
}

// collected wraps the type of each argument of *args or **kwargs in its container.
func (q query) collected(d *binder.Decl, each *binder.Type) *binder.Type {
	switch p, _ := parameterOf(d); p.passing {
	case restPositional:
		return q.builtinType("tuple", each)
	case restKeywords:
		return q.builtinType("dict", q.builtinType("str"), each)
	}
	return each
}

// inheritedAnnotation returns the type that an overridden method declares for a parameter, or nil.
func (q query) inheritedAnnotation(function syntax.Node, name string) *binder.Type {
	class, method := classOfMethod(function), function.Field("name").Text()
	if !class.Exists() || method == "__init__" || method == "__new__" {
		return nil
	}
	for _, owner := range q.lineage(q.selfOf(declOf(class)))[1:] {
		for _, d := range q.ownMembers(owner, method) {
			if d.Kind != provider.Method {
				continue
			}
			if declared := q.declaredType(scopeOf(d.Node).Named(name, lexical)); declared != nil {
				return q.Substitute(declared, binder.EnvOf(q.classOf(owner.Decl).params, owner.Args))
			}
		}
	}
	return nil
}

// passedTo returns the type of all that the repository passes for a parameter.
func (q query) passedTo(d *binder.Decl) *binder.Type {
	unknown := binder.UnknownType("the parameter %s has no annotation", d.Name)
	values, complete := q.argumentsFor(d)
	if !complete {
		return unknown
	}
	typ := binder.NeverType
	for _, value := range values {
		if typ = binder.UnionOf(typ, plain(q.typeOf(value))); hasUnknown(typ) {
			return unknown
		}
	}
	if typ.Form == binder.Never {
		return unknown
	}
	return typ
}

// argumentsFor returns the expressions that a parameter is given, its default
// too. They are complete only if every use of the function is a call that can be read.
func (q query) argumentsFor(d *binder.Decl) (values []syntax.Node, complete bool) {
	function := d.Scope
	p, position := parameterOf(d)
	if !function.Is("function_definition") || p.collects() || !q.isOurs(function) || !q.maySearchFor(declOf(function)) {
		return nil, false
	}
	calls := q.callersOf(declOf(function))
	if len(calls.sure) == 0 || len(calls.unsure) > 0 || calls.escapes {
		return nil, false
	}
	for _, callee := range calls.sure {
		m := matchArguments(parametersOf(function), q.receiversPassed(callee, function), argumentsOf(callee.Parent()))
		if len(m.values[position]) == 0 && (m.open || !m.fits) {
			return nil, false
		}
		values = append(values, m.values[position]...)
	}
	if p.fallback().Exists() {
		values = append(values, p.fallback())
	}
	return values, true
}

// receiversPassed returns 1 where a call supplies self or cls by itself, and 0 for Base.method(self).
func (q query) receiversPassed(callee, function syntax.Node) int {
	if !hasReceiver(function) {
		return 0
	}
	if isAttribute(callee) && lastName(callee) == function.Field("name").Text() &&
		(lastName(callee) == "__new__" || !takesClass(function) && q.typeOf(callee.Child(0)).Form == binder.Static) {
		return 0
	}
	return 1
}
