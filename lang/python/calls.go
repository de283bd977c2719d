package python

import (
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/lang/internal/syntax"
	"github.com/tenon-refactor/tenon/lang/internal/xslices"
	"github.com/tenon-refactor/tenon/lang/python/internal/modules"
	"github.com/tenon-refactor/tenon/provider"
)

// An argument is an expression of a call, or the type of a value that Python passes by itself.
type argument struct {
	node syntax.Node
	typ  *binder.Type
}

func (q query) argumentsAt(call syntax.Node) []argument {
	return xslices.Map(argumentsOf(call), func(n syntax.Node) argument { return argument{node: n} })
}

func (q query) typeOfArgument(a argument) *binder.Type {
	if a.typ != nil {
		return a.typ
	}
	return q.typeOfPart(a.node)
}

// call returns the result of calling a value.
func (q query) call(callee *binder.Type, arguments []argument) *binder.Type {
	if !q.Enter() {
		return binder.CutType
	}
	defer q.Leave()
	return callee.Map(func(callee *binder.Type) *binder.Type {
		switch callee.Form {
		case binder.Function:
			if !callee.Node.Exists() {
				return callee.Arg(len(callee.Args) - 1)
			}
			return binder.UnionOf(xslices.Map(q.signaturesFor(callee, arguments), q.resultOf)...)
		case classOfForm:
			return callee.Arg(0)
		case binder.Static:
			return q.construct(callee, arguments)
		case binder.Instance:
			return q.callMethod(callee, "__call__", arguments...)
		case binder.Parameter:
			return q.call(q.boundOf(callee.Decl), arguments)
		case partialForm:
			return q.call(callee.Arg(0), []argument{{typ: starredArguments}})
		case binder.Foreign:
			if looksLikeClass(callee.Text) && modules.IsStandard(callee.Text) {
				return foreign(callee.Text + isInstance)
			} else if looksLikeClass(callee.Text) {
				return q.foreignAround(callee.Text, xslices.Map(arguments[:min(1, len(arguments))], q.typeOfArgument))
			}
		}
		return unknownLike(callee)
	})
}

// foreignAround returns an instance of a class whose declarations are not at hand. Its Args
// are those of our objects, among what it was given, that it may be a proxy for.
func (q query) foreignAround(class string, given []*binder.Type) *binder.Type {
	proxy := foreign(class + isInstance)
	for _, value := range binder.UnionOf(given...).Alternatives() {
		if value.Form == binder.Function && value.Node.Exists() {
			value = q.call(value, nil) // LocalProxy(find_user)
		}
		for _, inner := range value.Alternatives() {
			if inner.Form == binder.Instance && q.isOurs(inner.Decl.Node) {
				proxy.Args = append(proxy.Args, inner)
			}
		}
	}
	return proxy
}

// starredArguments stands for arguments that are not known.
var starredArguments = binder.UnknownType("the arguments are not known")

// construct returns a new instance, with the type arguments that its constructor's arguments imply.
func (q query) construct(class *binder.Type, arguments []argument) *binder.Type {
	instance := q.instantiate(class)
	if len(class.Args) > 0 || len(q.classOf(class.Decl).params) == 0 {
		return instance
	}
	params := q.classOf(class.Decl).params
	self := q.selfOf(class.Decl)
	inference := q.newInference(params)
	if q.generatesInit(class.Decl) {
		for i, field := range q.recordFields(class.Decl) {
			for j, a := range arguments {
				if a.node.Field("name").Text() == field.Name && a.node.Is("keyword_argument") {
					inference.Match(q.Task, q.memberType(self, self, field.Name), q.typeOfPart(a.node.Field("value")))
				} else if i == j && !a.node.Is("keyword_argument") {
					inference.Match(q.Task, q.memberType(self, self, field.Name), q.typeOfArgument(a))
				}
			}
		}
	} else if init := q.memberType(self, self, "__init__"); init.Form == binder.Function && init.Node.Exists() {
		for _, s := range q.signaturesFor(init, arguments) {
			q.learn(inference, s, true)
		}
	}
	return binder.InstanceOf(class.Decl, xslices.Map(params, inference.Env().Lookup)...)
}

// A signature is one definition of a function, with a call's arguments given to its parameters.
type signature struct {
	function *binder.Type
	node     syntax.Node
	values   [][]argument
}

// signaturesFor returns the overloads that a call may mean: those that its
// arguments could fit, up to the first that they surely do.
func (q query) signaturesFor(function *binder.Type, arguments []argument) (signatures []signature) {
	overloads := overloadsOf(function)
	for _, node := range overloads {
		s, fits := pair(function, node, arguments)
		if len(overloads) == 1 {
			return []signature{s}
		}
		if !fits {
			continue
		}
		if accepts, surely := q.accepts(s); accepts {
			if signatures = append(signatures, s); surely {
				break
			}
		}
	}
	if len(signatures) == 0 {
		return xslices.Map(overloads, func(node syntax.Node) signature { s, _ := pair(function, node, arguments); return s })
	}
	return signatures
}

func overloadsOf(function *binder.Type) (overloads []syntax.Node) {
	if function.Decl != nil {
		for _, d := range siblingsOf(function.Decl) {
			if hasDecorator(d.Node, "overload") {
				overloads = append(overloads, d.Node)
			}
		}
	}
	if len(overloads) == 0 {
		return []syntax.Node{function.Node}
	}
	return overloads
}

func pair(function *binder.Type, node syntax.Node, arguments []argument) (s signature, fits bool) {
	parameters := parametersOf(node)
	s = signature{function: function, node: node, values: make([][]argument, len(parameters))}
	if function.Text == isBound {
		arguments = append([]argument{{typ: function.Arg(0)}}, arguments...)
	}
	given := 0
	for ; given < len(arguments) && arguments[given].typ != nil; given++ {
		if arguments[given].typ == starredArguments {
			return s, true
		}
		if given < len(parameters) {
			s.values[given] = arguments[given : given+1]
		}
	}
	m := matchArguments(parameters, given, xslices.Map(arguments[given:], func(a argument) syntax.Node { return a.node }))
	for i, values := range m.values {
		for _, value := range values {
			s.values[i] = append(slices.Clip(s.values[i]), argument{node: value})
		}
	}
	return s, m.fits
}

// accepts compares the classes of a call's arguments with an overload's annotations.
func (q query) accepts(s signature) (possibly, surely bool) {
	surely = true
	for i, p := range parametersOf(s.node) {
		if !p.annotation().Exists() || len(s.values[i]) == 0 || s.values[i][0].node.Is("lambda") {
			continue
		}
		value := s.values[i][0]
		if head, literals := subscriptParts(unwrap(p.annotation())); lastName(head) == "Literal" && value.node.Is("true", "false", "string", "integer") {
			if !slices.ContainsFunc(literals, func(l syntax.Node) bool { return strings.Trim(l.Text(), `'"`) == strings.Trim(value.node.Text(), `'"`) }) {
				return false, false
			}
			continue
		}
		expected := q.annotation(p.annotation())
		if value.node.Is("none") {
			text := p.annotation().Text()
			if !strings.Contains(text, "None") && !strings.Contains(text, "Optional") && expected.Form != binder.Parameter && !isUnknown(expected) {
				return false, false
			}
			continue
		}
		can, must := q.assignable(q.typeOfArgument(value), expected)
		if !can {
			return false, false
		}
		surely = surely && must && !strings.Contains(p.annotation().Text(), "Literal")
	}
	return true, surely
}

func (q query) assignable(actual, expected *binder.Type) (possibly, surely bool) {
	possibly, surely = actual.Form == binder.Never, true
	for _, value := range q.concrete(actual).Alternatives() {
		can, must := false, false
		for _, option := range expected.Alternatives() {
			switch {
			case isUnknown(option) || option.Form == binder.Parameter:
				can, must = true, true
			case value.Form == binder.Instance && option.Form == binder.Instance:
				must = must || q.derives(value.Decl, option.Decl)
				can = can || must || q.isStructural(option.Decl) && !isEmbedded(value.Decl.Node) || q.opaqueAncestor(value.Decl) != nil ||
					q.classOf(option.Decl).isProtocol || isStandard(option, "float")
			case value.Form == option.Form:
				can, must = true, must || value.Form != binder.Foreign
			default:
				can = can || isUnknown(value) || value.Form == binder.Foreign || option.Form == binder.Foreign ||
					option.Form == binder.Tuple && isStandard(value, "tuple") || option.Form == binder.Function && !isStandard(value, "str", "int") ||
					isStandard(option, "object", "type")
			}
		}
		possibly, surely = possibly || can, surely && must
	}
	return possibly, surely
}

// isStructural reports whether values may be of a type without deriving from it.
func (q query) isStructural(class *binder.Decl) bool {
	return q.classOf(class).isProtocol || class.Node.Path() == embeddedPrefix+"typing.pyi"
}

// resultOf returns what a call of one signature gives.
func (q query) resultOf(s signature) *binder.Type {
	result := q.returnType(s.node)
	if s.function.Text == isBound && !s.node.Field("return_type").Exists() && s.function.Decl != nil && isMember(s.function.Decl) {
		result = binder.UnionOf(result, q.overridingResults(s.function.Decl, s.function.Arg(0)))
	}
	result = q.Substitute(result, s.function.Env)
	if free := freeParameters(result, s.function); len(free) > 0 {
		inference := q.newInference(free)
		q.learn(inference, s, true)
		env := inference.Env()
		if len(free) == 1 && inference.Found(free[0]) == nil && takesEmptyTuple(s) {
			env = env.With(free[0], binder.NeverType)
		}
		result = q.Substitute(result, env)
	}
	return result.Map(func(typ *binder.Type) *binder.Type {
		switch {
		case typ.Form == classOfForm:
			return q.classOfValue(typ.Arg(0))
		case typ.Text != isSelf:
			return typ
		case s.function.Text != isBound || s.node.Field("return_type").Exists():
			return plain(typ)
		case typ.Form == binder.Static:
			return q.classOfValue(q.instanceOfReceiver(s.function.Arg(0)))
		}
		return q.instanceOfReceiver(s.function.Arg(0)) // "return self" gives whatever it was called on
	})
}

// takesEmptyTuple covers iter(()), which yields nothing.
func takesEmptyTuple(s signature) bool {
	return len(s.values) == 1 && len(s.values[0]) == 1 && s.values[0][0].node.Text() == "()"
}

// overridingResults unites what the overrides of a method without annotations return.
func (q query) overridingResults(method *binder.Decl, receiver *binder.Type) *binder.Type {
	var types []*binder.Type
	if receiver.Decl != nil && receiver.Form != binder.Parameter {
		for _, heir := range q.heirsDeclaring(receiver.Decl, method.Name) {
			for _, override := range q.membersOf(heir, method.Name) {
				if override.Kind == provider.Method {
					types = append(types, q.returnType(override.Node))
				} else if isProperty(method.Node) {
					types = append(types, q.assignedType([]*binder.Decl{override}))
				}
			}
		}
	}
	return binder.UnionOf(types...)
}

// freeParameters returns the type variables in a type that the call has to supply.
func freeParameters(typ, function *binder.Type) (free []*binder.Decl) {
	var collect func(*binder.Type, *[]*binder.Decl)
	collect = func(typ *binder.Type, into *[]*binder.Decl) {
		if typ.Form == binder.Parameter && !typ.Decl.In(*into) {
			*into = append(*into, typ.Decl)
		}
		for _, arg := range typ.Args {
			collect(arg, into)
		}
	}
	collect(typ, &free)
	var outer []*binder.Decl
	for _, given := range function.Env {
		collect(given.Type, &outer)
	}
	return slices.DeleteFunc(free, func(d *binder.Decl) bool { return d.In(outer) })
}

// learn matches a call's arguments with the annotations of their parameters.
func (q query) learn(inference *binder.Inference, s signature, withLambdas bool) {
	for i, p := range parametersOf(s.node) {
		if !p.annotation().Exists() {
			continue
		}
		pattern := q.Substitute(q.annotation(p.annotation()), s.function.Env)
		if !slices.ContainsFunc(freeParameters(pattern, binder.NeverType), func(d *binder.Decl) bool { return d.In(inference.Params) }) {
			continue
		}
		for _, value := range s.values[i] {
			if withLambdas || !value.node.Is("lambda") {
				inference.Match(q.Task, pattern, q.typeOfArgument(value))
			}
		}
	}
}

func (q query) newInference(params []*binder.Decl) *binder.Inference {
	inference := &binder.Inference{Params: params}
	inference.Align = func(pattern, actual *binder.Type) { q.align(inference, pattern, actual) }
	return inference
}

// align matches types that are built differently, such as Iterable[T] and a list.
func (q query) align(inference *binder.Inference, pattern, actual *binder.Type) {
	match := func(pattern, actual *binder.Type) { inference.Match(q.Task, pattern, actual) }
	switch {
	case pattern.Form == binder.Union:
		for _, value := range actual.Alternatives() {
			match(q.bestOption(pattern, value), value)
		}
	case pattern.Form == classOfForm:
		match(pattern.Arg(0), plain(q.instancesOf(actual)))
	case pattern.Form == binder.Function && !pattern.Node.Exists():
		match(pattern.Arg(len(pattern.Args)-1), plain(q.call(actual, []argument{{typ: starredArguments}})))
	case pattern.Form == binder.Tuple:
		for _, element := range pattern.Args {
			match(element, q.elementOf(actual, false))
		}
	case pattern.Form != binder.Instance:
	case isStandard(pattern, "Iterator") && q.hasMember(actual, "__next__"):
		match(pattern.Arg(0), q.callMethod(actual, "__next__"))
	case isStandard(pattern, "Iterable", "Iterator", "Reversible", "Collection", "AsyncIterable", "AsyncIterator"):
		match(pattern.Arg(0), q.elementOf(actual, strings.HasPrefix(pattern.Decl.Name, "Async")))
	case isStandard(pattern, "Awaitable"):
		match(pattern.Arg(0), q.awaited(actual))
	default:
		lineage := q.lineage(q.asInstance(actual))
		i := slices.IndexFunc(lineage, func(owner *binder.Type) bool { return pattern.Decl.Same(owner.Decl) })
		for position, arg := range pattern.Args {
			if i >= 0 {
				match(arg, lineage[i].Arg(position))
			} else {
				match(arg, unknownLike(actual))
			}
		}
	}
}

// bestOption picks the alternative of a union that a value stands for: list[T] rather than T.
func (q query) bestOption(pattern, value *binder.Type) *binder.Type {
	best := pattern.Args[0]
	for _, option := range pattern.Args {
		if option.Form == binder.Parameter {
			best = option
		} else if _, surely := q.assignable(value, option); surely && !isUnknown(option) {
			return option
		}
	}
	return best
}

// returnType returns what calling a function gives, by its annotation or its body.
func (q query) returnType(function syntax.Node) *binder.Type {
	return q.settle(function, "result", func() *binder.Type {
		if function.Is("lambda") {
			return q.typeOf(function.Field("body"))
		}
		isAsync, annotation := function.HasToken("async"), function.Field("return_type")
		var yields []syntax.Node
		if (isAsync || !annotation.Exists()) && strings.Contains(function.Text(), "yield") {
			yields = ownNodes(function, "yield")
		}
		var result *binder.Type
		switch {
		case annotation.Exists():
			result = q.annotation(annotation)
		case len(yields) > 0 && isAsync:
			result = q.typingType("AsyncGenerator", q.yielded(yields))
		case len(yields) > 0:
			result = q.typingType("Generator", q.yielded(yields))
		default:
			result = q.returned(function)
		}
		if isAsync && len(yields) == 0 {
			result = q.typingType("Coroutine", anyType, anyType, result)
		}
		return q.asContextManager(function, result)
	})
}

func (q query) asContextManager(function syntax.Node, result *binder.Type) *binder.Type {
	isAsync := hasDecorator(function, "asynccontextmanager")
	if !isAsync && !hasDecorator(function, "contextmanager") || !q.standardStub("contextlib").Exists() {
		return result
	}
	name := "AbstractContextManager"
	if isAsync {
		name = "AbstractAsyncContextManager"
	}
	return binder.InstanceOf(q.standard("contextlib", name), q.elementOf(result, isAsync))
}

func (q query) returned(function syntax.Node) *binder.Type {
	result := binder.NeverType
	for _, statement := range ownNodes(function, "return_statement") {
		if value := statement.Child(0); value.Exists() && value.Text() != "NotImplemented" {
			result = binder.UnionOf(result, q.typeOf(value))
		}
	}
	if isStub(function) || result.Form == binder.Never && function.Field("body").LastChild().Is("raise_statement") && !classOfMethod(function).Exists() {
		return binder.UnknownType("the result of %s has no annotation", function.Field("name").Text())
	}
	return result
}

func (q query) yielded(yields []syntax.Node) *binder.Type {
	return binder.UnionOf(xslices.Map(yields, func(yield syntax.Node) *binder.Type {
		switch {
		case yield.HasToken("from"):
			return q.elementOf(q.typeOfPart(yield.Child(0)), false)
		case yield.Child(0).Exists():
			return q.typeOfPart(yield.Child(0))
		}
		return binder.NeverType
	})...)
}
