package kotlin

import (
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/lang/internal/xslices"
	"github.com/tenon-refactor/tenon/provider"
)

// An inference finds the type arguments of one call.
type inference struct {
	query
	free []*decl
	// found holds what values show, and hinted what stands only where no value shows more.
	found, hinted binder.Env
}

func (in *inference) lookup(d *decl) *typ {
	if t := in.found.Lookup(d); t != nil && t != unboundType {
		return t
	}
	return in.hinted.Lookup(d)
}

func (in *inference) env(otherwise *typ) binder.Env {
	for _, d := range in.free {
		if t := in.lookup(d); t != nil {
			for _, bound := range in.boundsOf(d) {
				in.match(bound, t, true)
			}
		}
	}
	return binder.EnvOf(in.free, xslices.Map(in.free, func(d *decl) *typ {
		if t := in.lookup(d); t != nil {
			return t
		}
		return otherwise
	}))
}

// match learns from a value of type actual that stands where pattern is declared.
func (in *inference) match(pattern, actual *typ, isHint bool) {
	if !mentionsAny(pattern, in.free) || !in.Enter() {
		return
	}
	defer in.Leave()
	switch {
	case pattern.Form == nullableForm:
		in.match(nonNull(pattern), nonNull(actual), isHint)
	case pattern.Form == binder.Parameter && !isHint:
		in.found = in.found.With(pattern.Decl, in.common(in.found.Lookup(pattern.Decl), in.widened(actual)))
	case pattern.Form == binder.Parameter:
		if earlier := in.hinted.Lookup(pattern.Decl); actual != unboundType && (earlier == nil || earlier.Form == binder.Unknown) {
			in.hinted = in.hinted.With(pattern.Decl, in.widened(actual))
		}
	default:
		in.matchParts(pattern, in.aligned(pattern, nonNull(actual)), isHint)
	}
}

// aligned returns the type in actual's lineage that is built like pattern, or an open one, or nil.
func (in *inference) aligned(pattern, actual *typ) *typ {
	if pattern.Form == binder.Instance {
		return in.upcast(actual, pattern.Decl)
	}
	lineage := in.lineage(actual)
	return xslices.First(append(xslices.Filter(lineage, func(t *typ) bool { return t.Form == pattern.Form && len(t.Args) == len(pattern.Args) }), xslices.Filter(lineage, isOpen)...))
}

func (in *inference) matchParts(pattern, actual *typ, isHint bool) {
	for i, part := range pattern.Args {
		switch {
		case actual == nil:
		case actual.Form == binder.Unknown:
			in.match(part, actual, isHint)
		case isOpen(actual) && (actual.Form != pattern.Form || actual.Text != pattern.Text):
			in.match(part, in.fromOutside(actual, actual, nil), isHint)
		case pattern.Form == binder.Function:
			in.match(part, actual.Args[i], isHint || i < len(pattern.Args)-1)
		default:
			in.match(part, actual.Arg(i), isHint || pattern.Decl != nil && (varianceOf(pattern, i) == "in" || pattern.Decl.Name == "Comparator"))
		}
	}
}

func (q query) widened(t *typ) *typ {
	if t.Form == binder.Literal {
		return q.builtIn("Int")
	}
	return t
}

// infer learns from a call's receiver and arguments, and from its lambdas before one.
func (q query) infer(c *callee, call *call, before node) *inference {
	in := &inference{query: q, free: c.free}
	if c.free == nil {
		return in
	}
	if call != nil && call.typeArgs.Exists() {
		in.found = binder.EnvOf(c.free, xslices.Map(childrenOf(call.typeArgs), q.typeFrom))
		return in
	}
	if c.receiver != nil && c.actual != nil {
		in.match(c.receiver, c.actual, false)
	}
	if call == nil {
		return in
	}
	positions, _ := c.assign(call)
	for i, position := range positions {
		if a, p := call.arguments[i], c.parameters[position]; !isPostponed(a.value) && mentionsAny(p.typ, c.free) {
			in.match(p.typ, q.argumentType(a, p), false)
		}
	}
	for i, position := range positions {
		value, wanted := unwrapped(call.arguments[i].value), c.parameters[position].typ
		if isPostponed(value) && mentionsAny(wanted, c.free) {
			in.matchFunction(wanted, value, !before.Exists() || value.Start() < before.Start())
		}
	}
	return in
}

func (in *inference) matchFunction(wanted *typ, value node, withResult bool) {
	function := in.functionType(wanted)
	if function == nil {
		if withResult {
			in.match(wanted, binder.UnknownType("it is a function"), false)
		}
		return
	}
	last := len(function.Args) - 1
	declared := append(childrenOf(value.ChildOfKind("lambda_parameters")), parametersOf(value)...)
	for i, p := range declared {
		if at := last - len(declared) + i; at >= 0 && writtenType(p).Exists() {
			in.match(function.Args[at], in.typeFrom(writtenType(p)), true)
		}
	}
	if withResult && mentionsAny(function.Args[last], in.free) {
		in.match(function.Args[last], in.returnedBy(value), false)
	}
}

// instantiated returns the type of a value, or of a call's result.
func (q query) instantiated(c *callee, call *call) *typ {
	result := q.resultOf(c)
	if !mentionsAny(result, c.free) {
		return result
	}
	otherwise := unboundType
	if call != nil && slices.ContainsFunc(call.arguments, func(a argument) bool { return isPostponed(a.value) }) {
		otherwise = binder.UnknownType("a type argument follows from what a lambda does")
	}
	return q.Substitute(result, q.infer(c, call, node{}).env(otherwise))
}

// typeOfMeaning returns the type of a resolved name or call. receiver is what stands before it, if anything does.
func (q query) typeOfMeaning(m meaning, receiver node, c *call) *typ {
	results := xslices.Map(m.callees, func(each *callee) *typ {
		if !each.node.Exists() && each.result == nil {
			return q.fromOutside(m.outside, nil, c)
		}
		return q.instantiated(each, c)
	})
	// The standard library's scope functions are taken to be what they seem on any receiver.
	isUniversal := len(m.callees) > 0 && !slices.ContainsFunc(m.callees, func(each *callee) bool {
		return isOurs(each.decl()) || each.receiver == nil || nonNull(each.receiver).Form != binder.Parameter
	})
	if m.outside != nil && !isUniversal {
		var given *typ
		if receiver.Exists() {
			given = q.typeOf(receiver)
		}
		results = append(results, q.fromOutside(m.outside, given, c))
	}
	return q.agreed(results)
}

// agreed returns what is known of a value that has one of some types.
func (q query) agreed(types []*typ) *typ {
	if types == nil {
		return binder.UnknownType("its declaration is not found")
	}
	isUnknown := func(t *typ) bool { return t.Form == binder.Unknown }
	// Overloads that differ in what a lambda returns leave a type argument open in all but one.
	if known := xslices.Filter(types, func(t *typ) bool { return !mentions(t, isUnknown) }); len(known) > 0 &&
		!slices.ContainsFunc(types, func(t *typ) bool { return t.Form != binder.Instance || !t.Decl.Same(known[0].Decl) }) && len(known) == 1 && len(types) == 2 {
		return known[0]
	}
	switch {
	case !slices.ContainsFunc(types, func(t *typ) bool { return !t.Equal(types[0]) }):
		return types[0]
	case slices.ContainsFunc(types, carriesOurs):
		return xslices.First(append(xslices.Filter(types, isUnknown), binder.UnknownType("it comes from one of several overloads")))
	}
	return &typ{Form: opaqueForm, Text: "the result of one of several overloads"}
}

// fromOutside returns the type of what a dependency gives for a receiver and a call, either of which may be nil.
func (q query) fromOutside(source, receiver *typ, c *call) *typ {
	if source == nil || source.Form == binder.Unknown {
		return xslices.First(append(xslices.Filter([]*typ{source}, func(t *typ) bool { return t != nil }), binder.CutType))
	}
	// What our class inherits from a dependency depends on that supertype alone.
	carries := carriesOurs(source) || receiver != nil && carriesOurs(receiver) && !slices.ContainsFunc(q.lineage(receiver), source.Equal)
	if c != nil {
		carries = carries || slices.ContainsFunc(xslices.Map(childrenOf(c.typeArgs), q.typeFrom), carriesOurs) ||
			slices.ContainsFunc(c.arguments, func(a argument) bool { return isPostponed(a.value) || carriesOurs(q.argumentType(a, parameter{})) })
	}
	if carries {
		return binder.UnknownType("it comes from %s, which is not in the repository", source.Text)
	}
	return &typ{Form: opaqueForm, Text: source.Text}
}

// A shape is what a lambda is given.
type shape struct {
	receiver, result *typ
	parameters       []*typ
	// isKnown is false where the lambda may have any receiver and parameters, all of type otherwise.
	isKnown   bool
	otherwise *typ
}

func (s shape) parameter(i int) *typ {
	if i < len(s.parameters) {
		return s.parameters[i]
	} else if s.otherwise != nil {
		return s.otherwise
	}
	return binder.UnknownType("the lambda's parameters are not known")
}

// javaLibraries are those whose lambdas have no receivers.
var javaLibraries = strings.Fields("org.junit. org.assertj. android. javax. jakarta. com.google.common. io.reactivex. org.slf4j.")

func (q query) shapeOf(lambda node) shape {
	return q.shapes.Get(q.Task, lambda, shape{receiver: binder.CutType}, func() shape {
		expected := q.expectedOf(lambda)
		if expected == nil {
			return shape{isKnown: true}
		}
		function := q.functionType(expected)
		switch expected = nonNull(expected); {
		case function != nil:
			last := len(function.Args) - 1
			s := shape{parameters: function.Args[:last], result: function.Args[last], isKnown: true}
			if function.Text == withReceiver {
				s.receiver, s.parameters = s.parameters[0], s.parameters[1:]
			}
			return s
		case !isOpen(expected):
			return shape{isKnown: true}
		}
		s := shape{otherwise: q.fromOutside(expected, nil, nil)}
		if !slices.ContainsFunc(javaLibraries, func(prefix string) bool { return strings.HasPrefix(expected.Text, prefix) }) {
			s.receiver = s.otherwise
		}
		return s
	})
}

// expectedCall returns the arguments that a reference to a function will be given, or nil.
func (q query) expectedCall(reference node) *call {
	if expected := q.expectedOf(reference); expected != nil {
		if function := q.functionType(expected); function != nil {
			return &call{arguments: xslices.Map(function.Args[:len(function.Args)-1], func(t *typ) argument { return argument{typ: t} })}
		}
	}
	return nil
}

// expectedOf returns the type that an expression's place asks for, or nil if it asks for none.
func (q query) expectedOf(n node) *typ {
	if !q.Enter() {
		return binder.CutType
	}
	defer q.Leave()
	written := func(holder node) *typ {
		if t := writtenType(holder); t.Exists() {
			return q.typeFrom(t)
		}
		return nil
	}
	switch parent := n.Parent(); {
	case callAround(n).Exists():
		return q.expectedArgument(callAround(n), n)
	case parent.Is("property_declaration", "class_parameter"):
		return written(parent)
	case parent.Is("function_value_parameters"):
		return written(n.Previous())
	case parent.Is("function_body") && parent.Parent().Is("getter"):
		return written(parent.Parent().Parent())
	case parent.Is("function_body") && !n.Is("block"):
		return written(parent.Parent())
	case parent.Is("return_expression"):
		return q.expectedResult(returnsFrom(parent))
	case parent.Is("lambda_literal") && parent.LastChild() == n:
		return q.expectedResult(parent)
	case parent.Is("assignment") && n.FieldName() == "right" && parent.HasToken("="):
		return q.typeOf(parent.Field("left"))
	case parent.Is("assignment", "index_expression", "property_delegate") && n != parent.Field("left"):
		return binder.UnknownType("its place does not tell its type")
	case parent.Is("parenthesized_expression", "labeled_expression", "annotated_expression", "if_expression", "when_entry", "when_expression", "try_expression", "catch_block"),
		parent.Is("block") && parent.LastChild() == n, parent.HasToken("?:"):
		return q.expectedOfBranch(n)
	}
	return nil
}

// expectedOfBranch is expectedOf for a part that gives its value to its parent. A lambda may take its type from another branch.
func (q query) expectedOfBranch(n node) *typ {
	parent := n.Parent()
	switch outer := q.expectedOf(parent); {
	case outer != nil || !unwrapped(n).Is("lambda_literal") || parent.Is("parenthesized_expression", "labeled_expression", "annotated_expression"):
		return outer
	case n.FieldName() == "right":
		return q.typeOf(parent.Child(0))
	}
	return binder.UnknownType("another branch may give the lambda its type")
}

func returnsFrom(statement node) node {
	if label := statement.Field("label"); label.Exists() {
		return labelled(label)
	}
	return statement.Enclosing("function_declaration", "anonymous_function", "getter")
}

func (q query) expectedResult(function node) *typ {
	switch {
	case function.Is("getter"):
		function = function.Parent()
	case function.Is("lambda_literal") && q.shapeOf(function).isKnown:
		return q.shapeOf(function).result
	}
	return q.typeFrom(writtenType(function))
}

var declaresBuilder = &provider.Filter{Match: isSource, Keep: func(file *provider.File, word string) bool { return unitOf(file).builders[word] }}

func (q query) expectedArgument(n, value node) *typ {
	m, c := q.calledBy(n), argumentsOf(n)
	i := slices.IndexFunc(c.arguments, func(a argument) bool { return a.value == value })
	// On an unread receiver, a function of the standard library's is taken to have its usual form.
	isUsual := m.callees != nil && !slices.ContainsFunc(m.targets(), isOurs)
	if m.outside != nil && (!isUsual || m.outside.Form == binder.Unknown && q.selected(calleeOf(n).Text(), declaresBuilder) != nil) || m.callees == nil || i < 0 {
		var receiver *typ
		if written := receiverExpression(calleeOf(n)); written.Exists() {
			receiver = q.typeOf(written)
		}
		if m.callees != nil && !isUsual {
			return binder.UnknownType("the function that takes it is not proven")
		}
		return q.fromOutside(m.outside, receiver, &call{typeArgs: c.typeArgs, arguments: xslices.Filter(c.arguments, func(a argument) bool { return !isPostponed(a.value) })})
	}
	var options []*typ
	for _, each := range m.callees {
		positions, ok := each.assign(c)
		if !ok {
			return binder.UnknownType("its parameter is not known")
		}
		options = append(options, q.parameterType(each, n, each.parameters[positions[i]].typ, value))
	}
	return q.agreedFunction(options)
}

// parameterType fills in a parameter's type arguments from the rest of the call and, if that is not enough, from the call's own place.
func (q query) parameterType(c *callee, n node, wanted *typ, value node) *typ {
	if !mentionsAny(wanted, c.free) {
		return wanted
	}
	in, given := q.infer(c, argumentsOf(n), unwrapped(value)), []*typ{wanted}
	if function := q.functionType(wanted); function != nil {
		given = function.Args[:len(function.Args)-1]
	}
	missing := xslices.Filter(c.free, func(d *decl) bool { return in.lookup(d) == nil })
	if slices.ContainsFunc(given, func(t *typ) bool { return mentionsAny(t, missing) }) {
		if continuesCall(n.Parent()) {
			n = n.Parent()
		}
		outer, result := q.expectedOf(n), nonNull(q.resultOf(c))
		if outer == nil && nonNull(wanted).Form == binder.Parameter {
			return q.builtIn("Any")
		} else if outer != nil && nonNull(outer).Form == binder.Instance && result.Form == binder.Instance {
			result = q.upcast(result, nonNull(outer).Decl)
		}
		if outer != nil && result != nil {
			in.match(result, outer, true)
		}
	}
	return q.Substitute(wanted, in.env(binder.UnknownType("a type argument could not be inferred")))
}

// agreedFunction is agreed for parameters, and keeps the parts that several function types share.
func (q query) agreedFunction(options []*typ) *typ {
	functions := xslices.Map(options, q.functionType)
	if len(options) == 1 || slices.Contains(functions, nil) {
		return q.agreed(options)
	}
	shared := &typ{Form: binder.Function, Text: functions[0].Text}
	if slices.ContainsFunc(functions, func(f *typ) bool { return f.Text != shared.Text }) {
		return binder.UnknownType("overloads give the lambda different receivers")
	}
	longest := slices.MaxFunc(functions, func(a, b *typ) int { return len(a.Args) - len(b.Args) })
	for i := range len(longest.Args) - 1 {
		shared.Args = append(shared.Args, q.agreed(xslices.Map(functions, func(f *typ) *typ { return f.Arg(min(i, len(f.Args)-2)) })))
	}
	shared.Args = append(shared.Args, q.agreed(xslices.Map(functions, func(f *typ) *typ { return f.Args[len(f.Args)-1] })))
	return shared
}
