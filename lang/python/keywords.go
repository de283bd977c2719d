package python

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/lang/internal/syntax"
	"github.com/tenon-refactor/tenon/provider"
)

// A delivery is where a keyword argument goes.
type delivery struct {
	query
	name string
	// start is the argument list that spells it.
	start syntax.Node
	// takers are the parameters and fields that surely receive it.
	takers []*binder.Decl
	// maybe are those that it reaches only if other code passes it on.
	maybe []*binder.Decl
	// blind are the callees of unknown type that it is passed to.
	blind []syntax.Node
	// reason says why the first of them is unknown.
	reason string
	// asKey is set where it ends up as the key of a dictionary.
	asKey bool
	// asAttribute is set where it names an attribute of a stand-in for some object.
	asAttribute bool
	// outside is set where code outside the repository takes it.
	outside bool
	visited []syntax.Node
}

func (q query) deliver(name string, list syntax.Node) *delivery {
	d := &delivery{query: q, name: name, start: list}
	if class := list.Parent(); class.Is("class_definition") {
		d.toClassHeader(declOf(class))
	} else {
		d.toCall(class)
	}
	return d
}

func (q query) resolveKeyword(site binder.Site, list syntax.Node) binder.Use {
	if strings.HasSuffix(list.Parent().Field("function").Text(), "patch.multiple") && !slices.Contains(mockOptions, site.Name) {
		return doubtIf(site, "patch.multiple reads the keyword as a name", func(d *binder.Decl) bool { return isMember(d) || isGlobal(d) })
	}
	if len(site.About) > 0 && !slices.ContainsFunc(site.About, func(d *binder.Decl) bool { return d.Kind == provider.Parameter || isMember(d) }) {
		return site.Unrelated()
	}
	d := q.deliver(site.Name, list)
	takers := symbolsOf(d.takers)
	isTaken := slices.ContainsFunc(site.About, func(about *binder.Decl) bool { return about.In(takers) })
	switch {
	case len(d.blind) > 0:
		use := site.Doubts(provider.Read, provider.UnknownReceiver, "what %.40s calls is not known: %s", d.blind[0].Text(), d.reason)
		return site.Unless(use, func(about *binder.Decl) bool { return about.In(takers) || d.mayReach(about) })
	case isTaken && d.asKey:
		return site.Doubts(provider.Read, provider.Reflection, "the keyword is also read out of **kwargs by name")
	case !isTaken && slices.ContainsFunc(site.About, d.mayReach):
		return site.Doubts(provider.Read, provider.Reflection, "the keyword goes into **kwargs or a dictionary, and may be passed on")
	case len(takers) == 0:
		return site.External(provider.Read, "a keyword that no parameter of the repository takes")
	}
	return site.Binds(provider.Read, takers...)
}

func (d *delivery) toClassHeader(class *binder.Decl) {
	self := withForm(d.selfOf(class), superForm)
	for _, method := range d.findMember(self, "__init_subclass__").Decls() {
		d.toFunction(method.Node)
	}
	if meta := d.metaclassOf(class); meta.Form == binder.Instance {
		d.toMethods(meta, "__new__", "__init__")
	}
}

func (d *delivery) toCall(call syntax.Node) {
	callee, first := call.Field("function"), positional(call, 0)
	switch origin := d.origin(callee); {
	case strings.HasPrefix(lastName(callee), "assert_") && strings.Contains(lastName(callee), "call"):
		d.toUnknown(binder.UnknownType("it repeats the arguments of a mocked call"), callee.Child(0))
	case origin == "functools.partial", origin == "functools.partialmethod":
		d.toValue(d.typeOf(first), first)
	case slices.Contains([]string{"dataclasses.replace", "copy.replace", "attr.evolve", "attrs.evolve"}, origin):
		d.toValue(d.classOfValue(d.typeOf(first)), callee)
	case lastName(callee) == "_replace" && isAttribute(callee):
		d.toValue(d.classOfValue(d.typeOf(callee.Child(0))), callee)
	case lastName(callee) == "update" && isAttribute(callee) && d.isTypedDict(d.typeOf(callee.Child(0))):
		d.toValue(d.classOfValue(d.typeOf(callee.Child(0))), callee)
	case strings.Contains(origin, "mock.") && !slices.Contains(mockOptions, d.name), origin == "types.SimpleNamespace" && isTestFile(call.Path()):
		d.asAttribute = true
	case origin == "builtins.dict", lastName(callee) == "update" && isStandard(d.typeOf(callee.Child(0)), "dict"):
		if d.asKey = true; call.Parent().Is("dictionary_splat") && callOf(call.Parent()).Exists() {
			d.asKey = false
			d.toCall(callOf(call.Parent()))
		}
	default:
		if d.toValue(d.typeOf(callee), callee); d.outside {
			d.toHandedFunctions(call)
		}
	}
}

var mockOptions = []string{"spec", "spec_set", "autospec", "return_value", "side_effect", "wraps", "name", "new", "new_callable", "create"}

// toHandedFunctions covers pool.submit(resize, factor=2).
func (d *delivery) toHandedFunctions(call syntax.Node) {
	for _, argument := range argumentsOf(call) {
		if argument.Is("keyword_argument") {
			argument = argument.Field("value")
		}
		if !argument.Is("identifier", "attribute") {
			continue
		}
		for _, typ := range d.typeOf(argument).Alternatives() {
			if typ.Form == binder.Function || typ.Form == binder.Static {
				handed := &delivery{query: d.query, name: d.name, visited: d.visited}
				handed.toValue(typ, argument)
				d.maybe = append(d.maybe, handed.takers...)
			}
		}
	}
}

func (d *delivery) toValue(callee *binder.Type, expression syntax.Node) {
	for _, typ := range d.concrete(callee).Alternatives() {
		switch {
		case typ.Form == partialForm, typ.Form == wrappedForm:
			d.toValue(typ.Arg(0), expression)
		case typ.Form == binder.Function && typ.Node.Exists():
			d.toDefinitions(typ, expression)
		case typ.Form == binder.Static:
			d.toClass(typ, expression)
		case typ.Form == binder.Instance && d.hasMember(typ, "__call__") && !isStandard(typ, "type"):
			d.toValue(d.memberType(typ, typ, "__call__"), expression)
		case typ.Form == binder.Foreign:
			d.outside = true
		default:
			d.toUnknown(typ, expression)
		}
	}
	if callee.Form == binder.Never {
		d.toUnknown(callee, expression)
	}
}

func (d *delivery) toUnknown(typ *binder.Type, expression syntax.Node) {
	isOutside := func(receiver *binder.Type) bool {
		if receiver.Form != binder.Instance && receiver.Form != superForm && receiver.Form != binder.Static {
			return receiver.Form == binder.Foreign
		}
		found := d.findMember(receiver, lastName(expression))
		return !isMissing(found) && found.Unknown == "" && !slices.ContainsFunc(found.Decls(), func(m *binder.Decl) bool { return d.isOurs(m.Node) })
	}
	if d.origin(expression) != "" || isAttribute(expression) && areAll(d.typeOf(expression.Child(0)).Alternatives(), isOutside) {
		d.outside = true
		return
	}
	d.blind, d.reason = append(d.blind, expression), cmp.Or(d.reason, unknownLike(typ).Text)
}

// toDefinitions covers a function's overloads and conditional twins, and a method's overrides.
func (d *delivery) toDefinitions(function *binder.Type, expression syntax.Node) {
	if function.Decl == nil {
		d.toFunction(function.Node)
		return
	}
	definitions := slices.Concat(siblingsOf(function.Decl), d.twinsOf(function.Decl))
	isSuper := expression.Child(0).Field("function").Text() == "super"
	if isMember(function.Decl) && (function.Text == isBound || !hasReceiver(function.Node)) {
		receiver := ownerOf(function.Decl)
		if self := function.Arg(0); self.Form == binder.Instance || self.Form == binder.Static {
			receiver = self.Decl
		}
		for _, class := range slices.Concat(d.heirsOf(receiver), d.conformersOf(receiver).classes) {
			lineage := d.lineage(binder.InstanceOf(class))
			if isSuper {
				lineage = lineage[1+slices.IndexFunc(lineage, func(owner *binder.Type) bool { return receiver.Same(owner.Decl) }):]
			}
			definitions = append(definitions, d.findIn(lineage, function.Decl.Name).Decls()...)
		}
	}
	for _, definition := range definitions {
		if definition.Node.Is("function_definition") {
			d.toFunction(definition.Node)
		}
	}
}

func (d *delivery) toClass(class *binder.Type, expression syntax.Node) {
	classes := []*binder.Decl{class.Decl}
	if class.Text == isSelf || !slices.ContainsFunc(d.meaningOfName(expression).decls, isDefinition) {
		classes = append(classes, d.heirsOf(class.Decl)...) // cls(...) may make any subclass
	}
	for _, each := range classes {
		instance := binder.InstanceOf(each)
		if !d.toFields(instance) {
			d.toMethods(instance, "__new__", "__init__")
		}
		d.outside = d.outside || d.opaqueAncestor(each) != nil
	}
}

// toFields reports whether the class has a generated constructor that takes the keyword.
func (d *delivery) toFields(instance *binder.Type) bool {
	lineage := d.lineage(instance)
	for i, owner := range lineage {
		if owner.Form != binder.Instance {
			continue
		}
		if !d.generatesInit(owner.Decl) {
			if len(d.membersOf(owner.Decl, "__init__"))+len(d.membersOf(owner.Decl, "__new__")) > 0 {
				return false
			}
			continue
		}
		if len(d.membersOf(owner.Decl, "__init__"))+len(d.membersOf(owner.Decl, "__new__")) > 0 {
			return false
		}
		for _, base := range lineage[i:] {
			if fields := d.ownMembers(base, d.name); slices.ContainsFunc(fields, isRecordField) {
				d.takers = append(d.takers, fields...)
				return true
			}
		}
	}
	return false
}

func (d *delivery) toMethods(instance *binder.Type, names ...string) {
	for _, name := range names {
		for _, method := range d.findMember(instance, name).Decls() {
			if method.Kind == provider.Method {
				d.toFunction(method.Node)
			}
		}
	}
}

func (d *delivery) toFunction(function syntax.Node) {
	if slices.Contains(d.visited, function) || !d.Step() {
		return
	}
	d.visited = append(d.visited, function)
	rest := restKeywordsOf(function)
	switch parameter := keywordParameter(function, d.name); {
	case parameter != nil:
		d.takers = append(d.takers, parameter)
	case !d.isOurs(function):
		d.outside = true
	case rest.Exists():
		d.throughRest(function, rest)
	}
}

// throughRest follows a keyword that **kwargs collects.
func (d *delivery) throughRest(function, rest syntax.Node) {
	if head, indexes := subscriptParts(unwrap(rest.Parent().Parent().Field("type"))); lastName(head) == "Unpack" {
		if keys := d.annotation(indexes[0]); d.isTypedDict(keys) {
			d.takers = append(d.takers, d.keysNamed(keys.Decl, d.name)...)
		}
	}
	body := function.Field("body")
	if slices.ContainsFunc(leavesIn(body, d.name), func(leaf syntax.Node) bool { return leaf.Is("string_content") }) {
		d.asKey = true
	}
	for _, use := range namesIn(body, rest.Text()) {
		switch call := callOf(use.Parent()); {
		case expressionOf(use) != use || use.FieldName() == "name" || bindingScope(use, use.Text()) != function:
		case use.Parent().Is("dictionary_splat") && call.Exists():
			d.forward(call)
		case use.Parent().Is("subscript", "comparison_operator", "if_statement", "not_operator"),
			slices.Contains([]string{"get", "pop", "setdefault", "update"}, lastName(use.Parent())):
		default:
			d.asKey = d.asKey || len(d.takers) == 0
		}
	}
}

// forward delivers to a call that passes **kwargs on, which may be a record's own constructor.
func (d *delivery) forward(call syntax.Node) {
	callee := call.Field("function")
	if receiver := d.typeOf(callee.Child(0)); lastName(callee) == "__init__" && receiver.Form == superForm {
		for _, base := range d.lineage(withForm(receiver, binder.Instance))[1:] {
			if base.Form == binder.Instance && d.toFields(base) {
				return
			}
		}
		if d.isModel(receiver.Decl) {
			d.takers = append(d.takers, d.membersOf(receiver.Decl, d.name)...)
		}
	}
	d.toCall(call)
}

// mayReach reports whether the keyword may end up at a declaration that it is not proven to reach.
func (d *delivery) mayReach(target *binder.Decl) bool {
	if target.In(d.maybe) || d.asAttribute && isMember(target) || d.asKey && d.mayBeKeyOf(target, d.start) {
		return true
	}
	callable := d.callableOf(target)
	return slices.ContainsFunc(d.blind, func(callee syntax.Node) bool {
		if isMember(target) && len(d.computedAccesses(target)) > 0 && target.Kind == provider.Field {
			return true
		}
		return callable != nil && d.mayCall(callee, callable, nil)
	})
}

// callableOf returns the function or class that takes a declaration as a keyword, or nil.
func (q query) callableOf(d *binder.Decl) *binder.Decl {
	if p, _ := parameterOf(d); p.takesKeyword() {
		if d.Scope.Is("lambda") {
			return binder.NewDecl(d.Scope, d.Scope, provider.Function, lexical)
		}
		return declOf(d.Scope)
	}
	if isMember(d) && slices.ContainsFunc(siblingsOf(d), isRecordField) && q.isRecord(ownerOf(d)) {
		return ownerOf(d)
	}
	return nil
}

// mayCall reports whether a callee of unknown type may be a function, or pass its keywords on to it.
func (q query) mayCall(callee syntax.Node, function *binder.Decl, seen []*binder.Decl) bool {
	if function.Node.Is("lambda") {
		return !isAttribute(callee) || q.isEverAssigned(lastName(callee))
	}
	if function.In(seen) || !q.Step() {
		return false
	}
	calls := q.callersOf(function)
	if slices.Contains(calls.unsure, callee) || slices.Contains(calls.sure, callee) || lastName(callee) == function.Name ||
		isMember(function) && isDunder(function.Name) && (lastName(callee) == "__class__" || callee.Field("function").Text() == "type") ||
		function.Kind == provider.Struct && slices.Contains([]string{"replace", "_replace", "evolve", "__class__"}, lastName(callee)) {
		return true
	}
	if calls.escapes && (!isAttribute(callee) || q.isEverAssigned(lastName(callee)) || q.isHandedTo(callee.Parent(), calls)) {
		return true
	}
	return slices.ContainsFunc(slices.Concat(calls.sure, calls.unsure), func(inner syntax.Node) bool {
		forwarder := forwarderOf(inner.Parent())
		return forwarder.Exists() && q.mayCall(callee, declOf(forwarder), append(seen, function))
	})
}

func (q query) isHandedTo(call syntax.Node, calls usage) bool {
	return slices.ContainsFunc(calls.loose, call.Contains)
}

// isEverAssigned reports whether an attribute may hold a value, and is not just a method's name.
func (q query) isEverAssigned(name string) bool {
	return slices.ContainsFunc(q.holdersOf(name), func(path string) bool {
		return len(q.hitsIn(path, name, func(before, after string) bool {
			isTarget := strings.TrimSpace(before) == "" || strings.HasSuffix(before, ".")
			return isTarget && (startsWithEquals(after) || strings.HasPrefix(after, ": "))
		})) > 0
	})
}

// forwarderOf returns the function whose own **kwargs a call passes on, or none.
func forwarderOf(call syntax.Node) syntax.Node {
	for _, argument := range argumentsOf(call) {
		if value := argument.Child(0); argument.Is("dictionary_splat") && value.Is("identifier") {
			if scope := bindingScope(value, value.Text()); scope.Is("function_definition") && restKeywordsOf(scope).Text() == value.Text() {
				return scope
			}
		}
	}
	return syntax.Node{}
}

// mayBeKeyOf reports whether a dictionary's key of the same name may stand for a declaration.
func (q query) mayBeKeyOf(d *binder.Decl, key syntax.Node) bool {
	if isMember(d) && (q.derivesFromStandard(ownerOf(d), "TypedDict") || slices.ContainsFunc(q.computedAccesses(d), access.isOpen)) {
		return true
	}
	return slices.ContainsFunc(q.splatsInto(d), func(splat syntax.Node) bool {
		return splat.Root() == key.Root() || !q.hasVisibleKeys(splat.LastChild())
	})
}

// splatsInto returns the ** arguments that may carry a keyword for a parameter or field.
func (q query) splatsInto(d *binder.Decl) []syntax.Node {
	callable := q.callableOf(d)
	if callable == nil || callable.Node.Is("lambda") {
		return nil
	}
	return q.splats.Get(q.Task, d.ID(), nil, func() (splats []syntax.Node) {
		functions := []*binder.Decl{callable}
		for i := 0; i < len(functions) && q.Step(); i++ {
			for _, call := range q.callsWithSplat(functions[i], d) {
				forwarder := forwarderOf(call)
				if forwarder.Exists() && keywordParameter(forwarder, d.Name) == nil {
					functions = binder.Merge(functions, []*binder.Decl{declOf(forwarder)})
				}
				for _, argument := range argumentsOf(call) {
					rest := restKeywordsOf(forwarder)
					isPlain := rest.Exists() && argument.Child(0).Text() == rest.Text() && !isFilled(rest)
					if argument.Is("dictionary_splat") && !isPlain || argument.Field("name").Text() == "kwargs" {
						splats = append(splats, argument)
					}
				}
			}
		}
		return splats
	})
}

func isFilled(rest syntax.Node) bool {
	return slices.ContainsFunc(namesIn(enclosingScope(rest).Field("body"), rest.Text()), func(use syntax.Node) bool {
		return !onlyReads(use) || bindingOf(use).Exists() || use.Parent().Is("subscript") ||
			slices.Contains([]string{"get", "pop"}, lastName(use.Parent()))
	})
}

// callsWithSplat returns the calls of a function that may pass target in a dictionary.
func (q query) callsWithSplat(function, target *binder.Decl) (found []syntax.Node) {
	calls := q.callersOf(function)
	for _, callee := range slices.Concat(calls.sure, calls.unsure) {
		if call := callee.Parent(); call.Field("arguments").ChildOfKind("dictionary_splat").Exists() && !q.passesExplicitly(callee, function, target) {
			found = append(found, call)
		}
	}
	var searched []syntax.Node
	for _, use := range calls.loose {
		if call := callOf(use); keywordValue(call.Field("arguments"), "kwargs").Exists() || call.Field("arguments").ChildOfKind("dictionary_splat").Exists() {
			found = append(found, call) // Thread(target=f, kwargs=...), partial(f, **options)
		}
		if slices.Contains(searched, use.Root()) {
			continue
		}
		searched = append(searched, use.Root())
		for _, stars := range leavesAt(use.Root(), "**") {
			if call := callOf(stars.Parent()); call.Exists() && !slices.Contains(found, call) {
				if d := q.deliver(target.Name, call.Field("arguments")); target.In(d.takers) ||
					q.hasVisibleKeys(stars.Next()) && !forwarderOf(call).Exists() && slices.ContainsFunc(d.blind, func(callee syntax.Node) bool { return q.mayCall(callee, function, nil) }) {
					found = append(found, call)
				}
			}
		}
	}
	return found
}

func (q query) passesExplicitly(callee syntax.Node, function, target *binder.Decl) bool {
	call := callee.Parent()
	if keywordValue(call.Field("arguments"), target.Name).Exists() {
		return true
	}
	_, position := parameterOf(target)
	return target.Scope == function.Node && position >= 0 &&
		len(matchArguments(parametersOf(function.Node), q.receiversPassed(callee, function.Node), argumentsOf(call)).values[position]) > 0
}

// hasVisibleKeys reports whether all the keys of a dictionary are spelled out near it.
func (q query) hasVisibleKeys(value syntax.Node) bool {
	if !q.Enter() {
		return false
	}
	defer q.Leave()
	switch value = unwrap(value); {
	case value.Is("dictionary"):
		return !slices.ContainsFunc(slices.Collect(value.Children()), func(entry syntax.Node) bool {
			return !entry.Field("key").Is("string") && (entry.Is("pair") || !q.hasVisibleKeys(entry.Child(0)))
		})
	case value.Is("call"):
		return value.Field("function").Text() == "dict" && !positional(value, 0).Exists()
	case value.Is("identifier"):
		bindings := q.lookup(value).decls
		return len(bindings) > 0 && !slices.ContainsFunc(bindings, func(d *binder.Decl) bool {
			p, _ := parameterOf(d)
			return p.passing != restKeywords && (d.Node.Contains(value) || d.Node.Root() != value.Root() || !d.Node.Is("assignment") || !q.hasVisibleKeys(d.Node.Field("right")))
		})
	}
	return false
}
