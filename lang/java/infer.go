package java

import (
	"cmp"
	"slices"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/lang/internal/overload"
	"github.com/tenon-refactor/tenon/lang/internal/syntax"
	"github.com/tenon-refactor/tenon/lang/internal/xslices"
	"github.com/tenon-refactor/tenon/provider"
)

// An inference gathers what a call says of its type variables.
type inference struct {
	query
	free   []*binder.Decl
	bounds []bounds
}

// bounds are the types that a variable equals, is above and is below.
type bounds [3][]*binder.Type

type relation uint8

const (
	equal relation = iota
	above
	below
)

func (q query) newInference(free []*binder.Decl) *inference {
	return &inference{q, free, make([]bounds, len(free))}
}

// lower learns from a value of type actual that is passed as pattern.
func (in *inference) lower(pattern, actual *binder.Type) {
	in.relate(pattern, above, in.captured(actual))
}

func (in *inference) relate(pattern *binder.Type, how relation, actual *binder.Type) {
	if actual.Form == binder.Never || !in.Enter() {
		return
	}
	defer in.Leave()
	switch i := slices.IndexFunc(in.free, func(d *binder.Decl) bool { return d.Same(pattern.Decl) }); {
	case i >= 0:
		in.bounds[i][how] = append(in.bounds[i][how], in.boxed(actual))
	case len(pattern.Args) == 0:
	case actual.Form == binder.Unknown, actual == opaque:
		for _, arg := range pattern.Args {
			in.relate(arg, how, actual)
		}
	case pattern.Form == arrayForm || isWildcard(pattern):
		if actual.Form == pattern.Form && len(actual.Args) > 0 {
			in.relate(pattern.Args[0], how, actual.Args[0])
		}
	default:
		in.relateClasses(pattern, how, actual)
	}
}

func (in *inference) relateClasses(pattern *binder.Type, how relation, actual *binder.Type) {
	unknown := binder.UnknownType("a type argument passes through a raw or foreign type")
	switch {
	case how == below && actual.Form == binder.Instance && pattern.Form == binder.Instance:
		if pattern = in.asSuper(pattern, actual.Decl); pattern == nil {
			return
		}
	case how == below:
		return
	case pattern.Form == binder.Instance:
		actual = cmp.Or(in.asSuper(actual, pattern.Decl), unknown)
	case pattern.Text != actual.Text:
		actual = unknown
	}
	for i, arg := range pattern.Args {
		switch {
		case i >= len(actual.Args):
			in.relate(arg, above, unknown)
		case how == below:
			in.relateToTarget(arg, actual.Args[i])
		case arg.Form == extendsForm && len(arg.Args) > 0:
			in.lower(arg.Args[0], actual.Args[i])
		case arg.Form == superForm && actual.Args[i].Form == superForm:
			in.relate(arg.Args[0], below, actual.Args[i].Args[0])
		case arg.Form == superForm:
			in.relate(arg.Args[0], below, actual.Args[i])
		default:
			in.relate(arg, equal, actual.Args[i])
		}
	}
}

func (in *inference) relateToTarget(arg, target *binder.Type) {
	switch {
	case target.Form == binder.Unknown, isWildcard(target) && len(target.Args) == 0:
	case isWildcard(arg):
		in.relate(arg, equal, target)
	case target.Form == extendsForm:
		in.relate(arg, below, target.Args[0])
	case target.Form == superForm:
		in.relate(arg, above, target.Args[0])
	default:
		in.relate(arg, equal, target)
	}
}

// mayFail reports whether some variable's bounds are not proven to agree.
func (in *inference) mayFail() bool {
	c := conversion{query: in.query}
	for _, b := range in.bounds {
		for _, low := range slices.Concat(b[equal], b[above]) {
			for _, high := range slices.Concat(b[equal], b[below]) {
				if low != high && c.fits(low, in.captured(high)) != overload.Yes {
					return true
				}
			}
		}
	}
	return false
}

// env solves the variables. With final, one that nothing bounds gets its declared bound.
func (in *inference) env(final bool) binder.Env {
	solved := make([]*binder.Type, len(in.free))
	for i, b := range in.bounds {
		if solved[i] = in.solve(b); solved[i] != nil {
			continue
		}
		solved[i] = binder.UnknownType("the type argument %s could not be inferred", in.free[i].Name)
		if final && !mentions(intersect(in.boundsOf(in.free[i])), conversion{free: in.free}.isFree) {
			solved[i] = intersect(in.boundsOf(in.free[i]))
		}
	}
	env := binder.EnvOf(in.free, solved)
	for i, a := range env {
		env[i].Type = in.completed(a, env)
	}
	return env
}

// completed takes the unknown arguments of a solution from the variable's declared bound:
//
//	<T, C extends Collection<T>> … toCollection(ArrayList::new) // C is ArrayList<T>
func (in *inference) completed(a binder.Argument, env binder.Env) *binder.Type {
	if a.Type.Form != binder.Instance || !slices.ContainsFunc(a.Type.Args, isUnknown) {
		return a.Type
	}
	self := in.selfType(a.Type.Decl.Node)
	own := in.newInference(typeParametersOf(self.Decl.Node))
	own.expect(self, in.Substitute(in.boundsOf(a.Param)[0], env))
	completed := binder.InstanceOf(self.Decl, slices.Clone(a.Type.Args)...)
	for i, b := range own.bounds[:min(len(own.bounds), len(completed.Args))] {
		if isUnknown(completed.Args[i]) && b[equal] != nil {
			completed.Args[i] = b[equal][0]
		}
	}
	return completed
}

func (in *inference) solve(b bounds) *binder.Type {
	if known := xslices.First(xslices.Filter(b[equal], func(t *binder.Type) bool { return !mentions(t, isUnknown) })); known != nil {
		return known
	}
	solved := xslices.First(b[equal])
	if solved != nil {
		return solved
	}
	for _, t := range b[above] {
		solved = in.join(cmp.Or(solved, t), t)
	}
	if solved != nil || b[below] == nil {
		return solved
	}
	return cmp.Or(xslices.First(xslices.Filter(b[below], isUnknown)), intersect(b[below]))
}

// inferFrom learns from a call's explicit type arguments, or else from its arguments:
// all but the one at skip, and of the functions only those before limit.
func (q query) inferFrom(call syntax.Node, m *method, skip, limit int, deep bool) *inference {
	in := q.newInference(m.free)
	if explicit := slices.Collect(call.Field("type_arguments").Children()); len(explicit) == len(m.free) {
		for i, written := range explicit {
			in.bounds[i][equal] = []*binder.Type{q.typeFrom(written)}
		}
		return in
	}
	arguments := argumentsAt(call)
	spread := q.spreads(m, arguments)
	for i, a := range arguments {
		switch param := m.param(i, spread); {
		case i == skip || isFunction(a.node) || !mentions(param, conversion{free: m.free}.isFree):
		case !q.isPoly(a.node):
			in.lower(param, q.typeOf(a.node))
		case deep, i < skip:
			in.lowerPoly(param, q.typeOf(a.node))
		default:
			in.lowerPoly(param, q.sketchOf(a.node))
		}
	}
	for i, a := range arguments {
		if isFunction(a.node) && i != skip {
			in.learnFromFunction(a.node, m.param(i, spread), i < limit)
		}
	}
	return in
}

// lowerPoly is lower for a generic call, whose own type arguments may yet widen to suit the target.
func (in *inference) lowerPoly(pattern, actual *binder.Type) {
	own := in.newInference(in.free)
	own.lower(pattern, actual)
	for i, b := range own.bounds {
		in.bounds[i][above] = slices.Concat(in.bounds[i][above], b[equal], b[above])
		in.bounds[i][below] = slices.Concat(in.bounds[i][below], b[below])
	}
}

// inferResult returns the type arguments of a call, for the sake of its result.
func (q query) inferResult(call syntax.Node, m *method, deep bool) binder.Env {
	if !deep {
		return q.inferFrom(call, m, -1, 0, false).env(false)
	}
	in := q.inferFrom(call, m, -1, len(argumentsOf(call)), true)
	if !in.settles(m.result) && !standsAlone(call) && !q.readsWithoutTarget(call) || call.ChildOfKind("class_body").Exists() {
		in.expect(m.result, q.targetOf(call))
	}
	return in.env(standsAlone(call))
}

// settles reports whether every variable in a type has a known solution.
func (in *inference) settles(t *binder.Type) bool {
	return !mentions(t, func(part *binder.Type) bool {
		i := slices.IndexFunc(in.free, part.Decl.Same)
		if i < 0 {
			return false
		}
		solved := in.solve(in.bounds[i])
		return solved == nil || mentions(solved, isUnknown)
	})
}

func (in *inference) expect(result, target *binder.Type) {
	if target != nil && target.Form != primitiveForm && !isLang(target, "Object") {
		in.relate(result, below, target)
	}
}

// standsAlone reports whether an expression has no target type.
func standsAlone(n syntax.Node) bool {
	return n.FieldName() == "object" || n.Parent().Is("enhanced_for_statement") || n.Parent().Parent().Field("type").Text() == "var"
}

// targetOf returns the type that an expression's place expects, or nil if it expects none.
func (q query) targetOf(n syntax.Node) *binder.Type {
	return q.targets.Get(q.Task, n, binder.CutType, func() *binder.Type {
		switch parent := n.Parent(); parent.Kind() {
		case "parenthesized_expression", "ternary_expression":
			return q.targetOf(parent)
		case "variable_declarator", "resource":
			if d := declaredAt(parent.Field("name")); d != nil && statementOf(d).Field("type").Text() != "var" {
				return q.variableType(d)
			}
		case "assignment_expression":
			return q.typeOf(parent.Field("left"))
		case "cast_expression":
			if isFunction(unwrap(n)) {
				return q.typeOf(parent)
			}
		case "array_initializer":
			if array := q.targetOf(parent); array != nil {
				return array.Arg(0)
			}
		case "array_creation_expression":
			return q.typeOf(parent)
		case "argument_list":
			return q.argumentTarget(parent.Parent(), n.Position())
		case "lambda_expression":
			return q.returnTarget(parent)
		case "return_statement":
			return q.returnTarget(parent.Enclosing("lambda_expression", "method_declaration"))
		case "yield_statement", "expression_statement":
			if parent.Is("yield_statement") || parent.Parent().Is("switch_rule") {
				return q.targetOf(parent.Enclosing("switch_expression"))
			}
		}
		return nil
	})
}

func (q query) returnTarget(function syntax.Node) *binder.Type {
	if function.Is("method_declaration") {
		return withDimensions(q.typeFrom(function.Field("type")), function.Field("dimensions"))
	}
	if m := q.implemented(function); m != nil {
		return m.result
	}
	return binder.UnknownType("the type of the lambda around it is not known")
}

func (q query) argumentTarget(call syntax.Node, position int) *binder.Type {
	c := q.choiceOf(call)
	if c.methods == nil || c.doubt == provider.UnresolvedSuper {
		return &binder.Type{Form: binder.Unknown, Text: cmp.Or(c.reason, foreignTarget)}
	}
	var target *binder.Type
	for _, m := range c.methods {
		t := q.parameterAt(call, m, position)
		if target != nil && !target.Equal(t) {
			return &binder.Type{Text: c.reason}
		}
		target = t
	}
	return target
}

const foreignTarget = "it is passed to a method outside the repository"

func (q query) parameterAt(call syntax.Node, m *method, position int) *binder.Type {
	arguments := argumentsAt(call)
	param := m.param(position, m.variadic && (position >= len(m.params)-1) && q.spreads(m, arguments))
	if !mentions(param, conversion{free: m.free}.isFree) {
		return q.inScope(param, call)
	}
	in := q.inferFrom(call, m, position, position, false)
	if mentions(m.result, conversion{free: m.free}.isFree) && !q.readsWithoutTarget(call) {
		in.expect(m.result, q.targetOf(call))
	}
	if n := arguments[position].node; isFunction(n) {
		in.learnParameters(n, param)
	}
	return q.inScope(q.Substitute(param, in.env(false)), call)
}
