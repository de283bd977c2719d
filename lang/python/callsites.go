package python

import (
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/lang/internal/layout"
	arity "github.com/tenon-refactor/tenon/lang/internal/signature"
	"github.com/tenon-refactor/tenon/lang/internal/syntax"
	"github.com/tenon-refactor/tenon/lang/internal/xslices"
	"github.com/tenon-refactor/tenon/provider"
)

// A callSite is a place that calls a function whose parameters change.
type callSite struct {
	// name is where it is reported, and callee the whole expression.
	name, callee syntax.Node
	// doubt, unless empty, says why it cannot be adapted.
	doubt string
}

// addCallsIn sorts the proven uses. Those that it leaves are uses as a value, which the engine lists.
func (r *resigning) addCallsIn(usage *provider.Usage) {
	for _, use := range usage.Bound {
		name := r.codeAt(r.Syntax(use.Path), use.Start)
		callee := expressionOf(name)
		for r.class != nil && callee.FieldName() == "value" && callee.Parent().Is("subscript") || callee.Parent().Is("parenthesized_expression") {
			callee = callee.Parent() // Box[int](...)
		}
		switch {
		case isCallee(callee), r.isPartialOf(callee):
			r.sites = append(r.sites, callSite{name: name, callee: callee})
		case !r.neverCalls(expressionOf(name)):
			continue
		}
		r.patch.Accounted = append(r.patch.Accounted, use.Location())
	}
}

func (q query) isPartialOf(function syntax.Node) bool {
	call := callOf(function)
	return positional(call, 0) == function && function.Exists() && q.origin(call.Field("function")) == "functools.partial"
}

// neverCalls reports whether a use cannot lead to a call.
func (r *resigning) neverCalls(use syntax.Node) bool {
	parent := use.Parent()
	switch {
	case !use.Exists(), parent.Is("global_statement", "delete_statement", "comparison_operator"), use.FieldName() == "condition":
		return use.Exists()
	case r.class == nil:
		return use.FieldName() == "object" && !slices.Contains([]string{"__call__", "__wrapped__", "__func__", "__get__", "__code__", "__defaults__"}, lastName(parent))
	case parent.Is("raise_statement"):
		return false // raise Error calls it
	case parent.Parent().Is("class_pattern"):
		return !r.isRecord(r.class) || !parent.Next().Exists() || parent.Next().Child(0).Is("keyword_pattern")
	}
	return use.FieldName() == "object" || use.Enclosing("string", "comment").Exists() && !use.Enclosing("interpolation").Exists() || r.namesClassOnly(use)
}

// constructs reports whether calling a class runs one of the variants.
func (r *resigning) constructs(class *binder.Decl) bool { return r.variantOfClass(class) != nil }

func (r *resigning) variantOfClass(class *binder.Decl) *variant {
	instance := binder.InstanceOf(class)
	var nodes []syntax.Node
	if maker := r.constructorOf(class, "__init__"); maker != nil {
		nodes = append(xslices.Map(r.membersOf(maker, "__init__"), func(d *binder.Decl) syntax.Node { return d.Node }), maker.Node)
	}
	if nodes == nil || r.variants[0].node.Field("name").Text() == "__new__" {
		nodes = append(nodes, xslices.Map(r.findMember(instance, "__new__").Decls(), func(d *binder.Decl) syntax.Node { return d.Node })...)
	}
	return r.variantAmong(nodes)
}

func (r *resigning) variantAmong(nodes []syntax.Node) *variant {
	if i := slices.IndexFunc(r.variants, func(v *variant) bool { return slices.Contains(nodes, v.node) }); i >= 0 {
		return r.variants[i]
	}
	return nil
}

// addIndirectConstructions finds super().__init__(...), cls(...), type(self)(...) and their like.
func (r *resigning) addIndirectConstructions() {
	for _, method := range []string{"__init__", "__new__"} {
		for _, root := range r.holding(method, func(before, _ string) bool { return strings.HasSuffix(before, ".") }) {
			for _, name := range namesIn(root, method) {
				if callee := expressionOf(name); callee != name {
					r.addExplicitConstruction(callee)
				}
			}
		}
	}
	for _, callee := range r.computedCallees() {
		r.addComputedConstruction(callee)
	}
	for _, relative := range r.relativesOf(r.class) {
		for _, d := range scopeOf(relative.Node).Decls {
			if r.isOurs(d.Node) && slices.Contains([]string{"__reduce__", "__reduce_ex__", "__getnewargs__"}, d.Name) && strings.Contains(d.Node.Text(), ",") {
				r.sites = append(r.sites, callSite{name: d.Ident, doubt: "pickle and copy pass the constructor what this returns"})
			}
		}
	}
	if meta := r.metaclassOf(r.class); r.derivesFromStandard(r.class, "Enum", "type") || meta.Form != binder.Instance || r.hasOwnMember(meta.Decl, "__call__") || r.opaqueAncestor(r.class) != nil && !r.isModel(r.class) {
		r.sites = append(r.sites, callSite{name: r.class.Ident, doubt: "a metaclass or a base class from elsewhere may call the constructor"})
	}
}

func (r *resigning) addExplicitConstruction(callee syntax.Node) {
	part, name := r.fork(), callee.LastChild()
	for _, receiver := range part.concrete(part.typeOf(callee.Child(0))).Alternatives() {
		if receiver.Form != binder.Instance && receiver.Form != binder.Static && receiver.Form != superForm {
			if class := callee.Enclosing("class_definition"); isUnknown(receiver) && isCallee(callee) && class.Exists() && part.derives(declOf(class), r.class) {
				r.sites = append(r.sites, callSite{name: name, doubt: "this may call the constructor"})
			}
			continue
		}
		// What super() means depends on the class of the object.
		classes, reached := []*binder.Decl{receiver.Decl}, 0
		if receiver.Form == superForm {
			classes = append(classes, part.heirsOf(receiver.Decl)...)
		}
		for _, class := range classes {
			if r.nextVariant(class, receiver, name.Text()) != nil {
				reached++
			}
		}
		switch {
		case reached == 0 || !isCallee(callee) && callee.FieldName() == "object":
		case reached == len(classes) && isCallee(callee):
			r.sites = append(r.sites, callSite{name: name, callee: callee})
		default:
			r.sites = append(r.sites, callSite{name: name, doubt: "this may run the constructor, but is not proven to be a call of it alone"})
		}
	}
}

// nextVariant returns the variant that receiver.__init__ means for an object of a class, or nil.
func (r *resigning) nextVariant(class *binder.Decl, receiver *binder.Type, method string) *variant {
	lineage := r.lineage(binder.InstanceOf(class))
	if receiver.Form == superForm {
		lineage = lineage[1+slices.IndexFunc(lineage, func(owner *binder.Type) bool { return receiver.Decl.Same(owner.Decl) }):]
	}
	for _, owner := range lineage {
		if members := r.ownMembers(owner, method); len(members) > 0 {
			return r.variantAmong(xslices.Map(members, func(d *binder.Decl) syntax.Node { return d.Node }))
		} else if owner.Form == binder.Instance && method == "__init__" && r.generatesInit(owner.Decl) {
			return r.variantAmong([]syntax.Node{owner.Decl.Node})
		}
	}
	return nil
}

// computedCallees returns the expressions that may stand for the class without naming it.
func (r *resigning) computedCallees() (callees []syntax.Node) {
	var roots []syntax.Node
	for _, relative := range r.relativesOf(r.class) {
		if !r.isOurs(relative.Node) {
			continue
		}
		roots = append(roots, relative.Node.Root())
		for _, d := range scopeOf(relative.Node).Decls {
			if d.Node.Is("function_definition") && takesClass(d.Node) {
				callees = append(callees, receiverUses(d.Node)...)
			}
		}
	}
	for _, root := range slices.Concat(roots, r.holding(r.class.Name, nil)) {
		for _, name := range slices.Concat(namesIn(root, "type"), namesIn(root, "__class__")) {
			callee := expressionOf(name)
			if name.Text() == "type" {
				callee = name.Parent()
			}
			if (isCallee(name) || name.Text() != "type") && !slices.Contains(callees, callee) {
				callees = append(callees, callee)
			}
		}
		// A parameter declared as type[Job] may be called too.
		for _, name := range namesIn(root, r.class.Name) {
			if declared := name.Enclosing("typed_parameter", "typed_default_parameter"); strings.Contains(strings.ToLower(declared.Field("type").Text()), "type[") {
				function := declared.Enclosing("function_definition")
				callees = append(callees, slices.DeleteFunc(r.variableUses(function, firstName(declared).Text()), func(use syntax.Node) bool {
					return !isCallee(use) || slices.Contains(callees, use)
				})...)
			}
		}
	}
	return callees
}

func (r *resigning) addComputedConstruction(callee syntax.Node) {
	part := r.fork()
	if !isCallee(callee) && (r.neverCalls(callee) || callee.Enclosing("interpolation").Exists() || isReflective(callOf(callee))) {
		return
	}
	var classes []*binder.Decl
	for _, typ := range part.concrete(part.typeOf(callee)).Alternatives() {
		if typ.Form == binder.Static && part.isOurs(typ.Decl.Node) {
			classes = binder.Merge(classes, []*binder.Decl{typ.Decl}, part.heirsOf(typ.Decl))
		}
	}
	switch {
	case !slices.ContainsFunc(classes, r.constructs):
	case areAll(classes, r.constructs) && isCallee(callee):
		r.sites = append(r.sites, callSite{name: callee, callee: callee})
	default:
		r.sites = append(r.sites, callSite{name: callee, doubt: "this may construct the class, or a relative whose constructor stays as it is"})
	}
}

// variantAt returns the parameters that a call's arguments are written for, and how many of those stand for self.
func (r *resigning) variantAt(callee syntax.Node) (v *variant, receivers int) {
	part := r.fork()
	if method := lastName(callee); r.class != nil && isAttribute(callee) && (method == "__init__" || method == "__new__") {
		receiver := part.concrete(part.typeOf(callee.Child(0))).Alternatives()[0]
		if receiver.Form == binder.Static || method == "__new__" {
			receivers = 1
		}
		if receiver.Decl != nil {
			v = r.nextVariant(receiver.Decl, receiver, method)
		}
		return v, receivers
	}
	for _, typ := range part.concrete(part.typeOf(callee)).Alternatives() {
		if typ.Form == wrappedForm {
			typ = typ.Arg(0)
		}
		switch {
		case typ.Form == binder.Static && r.class != nil:
			return r.variantOfClass(typ.Decl), 0
		case typ.Form == binder.Function && typ.Decl != nil && r.variantAmong([]syntax.Node{typ.Node}) != nil:
			if typ.Text != isBound {
				receivers = receiversOf(typ.Node)
			}
			return r.variantAmong([]syntax.Node{implementationFirst(typ.Decl)[0].Node}), receivers
		}
	}
	if v = r.variants[0]; r.class == nil && receiversOf(v.node) == 1 && (!isAttribute(callee) || part.receiversPassed(callee, v.node) == 0) {
		receivers = 1
	}
	return v, receivers
}

func (r *resigning) adaptCalls() *provider.Objection {
	harmless := r.leavesCallsAlone()
	isMasked := slices.ContainsFunc(r.variants, func(v *variant) bool {
		return slices.ContainsFunc(decoratorsOf(v.node), func(decorator syntax.Node) bool { return r.fork().treatmentBy(decorator) == opaque })
	})
	seen := map[syntax.Node]bool{}
	for _, site := range r.sites {
		call := site.callee.Parent()
		if r.Change.Add != nil && keywordValue(call.Field("arguments"), r.Change.Add.Name).Exists() &&
			slices.ContainsFunc(r.variants, func(v *variant) bool { return restKeywordsOf(v.node).Exists() }) {
			return objection(provider.Conflicting, "this call passes "+r.Change.Add.Name+" for **kwargs, and the new parameter would take it", site.name)
		}
		switch {
		case harmless || seen[site.name]:
		case site.doubt != "":
			r.list(site.name, provider.Unproven, "%s", site.doubt)
		case isMasked && r.class == nil || isMasked && r.variants[0].node.Is("function_definition") && len(decoratorsOf(r.variants[0].node)) > 0:
			r.list(site.name, provider.UnparsedCall, "a decorator stands between these arguments and the parameters")
		default:
			r.adapt(site)
		}
		seen[site.name] = true
	}
	return nil
}

func abstractArgument(argument syntax.Node) arity.Argument {
	if argument.Is("keyword_argument") {
		return arity.Argument{Keyword: argument.Field("name").Text()}
	}
	byName := strings.HasPrefix(argument.Text(), "**")
	return arity.Argument{Spread: isStarred(argument) && !byName, KeywordSpread: byName}
}

func (r *resigning) adapt(site callSite) {
	v, leading := r.variantAt(site.callee)
	if v == nil || v.plan == nil && slices.ContainsFunc(v.before, func(f formal) bool { return f.passing == restPositional }) {
		v = r.variants[0] // an override that takes *args hands them to it
	}
	if v.plan == nil {
		return
	}
	call, isPartial := site.callee.Parent(), !isCallee(site.callee)
	if isPartial {
		call, leading = callOf(site.callee), leading+1
	}
	nodes := argumentsOf(call)
	if len(nodes) < leading || slices.ContainsFunc(nodes[:leading], func(n syntax.Node) bool { return abstractArgument(n) != arity.Argument{} }) {
		r.list(site.name, provider.SpreadArgument, "it is not plain which argument stands for self")
		return
	}
	arguments := xslices.Map(nodes[leading:], abstractArgument)
	if isPartial {
		arguments = append(arguments, arity.Argument{Spread: true}) // what later calls add
		r.listLaterKeywords(v, call)
	}
	result := v.plan.Call(arguments)
	if result.Doubt != "" {
		r.list(site.name, result.Doubt, "%s", result.Reason)
	}
	if !result.Changed {
		return
	}
	entries := slices.DeleteFunc(arity.After(leading, result.Entries), func(e layout.Entry) bool { return e.Item >= len(nodes) })
	r.patch.Splices = append(r.patch.Splices, rewriteArguments(call, entries)...)
	changed := provider.ChangedCall{Location: site.name.Location(), Added: result.Added}
	for _, i := range result.Dropped {
		if leading+i < len(nodes) {
			r.dropped, changed.Removed = append(r.dropped, nodes[leading+i]), nodes[leading+i].Text()
		}
	}
	r.patch.Calls = append(r.patch.Calls, changed)
	r.noteEffects(nodes, entries)
}

// noteEffects reports the arguments with side effects that go, or that change places.
func (r *resigning) noteEffects(arguments []syntax.Node, entries []layout.Entry) {
	for i, argument := range arguments {
		at := slices.IndexFunc(entries, func(e layout.Entry) bool { return e.Item == i })
		if (at < 0 || at != i && r.Change.Order != nil) && r.hasEffects(argument) {
			r.patch.Effects = append(r.patch.Effects, argument.Location())
		}
	}
}

// listLaterKeywords lists the calls of a partial that pass a removed parameter by name.
func (r *resigning) listLaterKeywords(v *variant, partial syntax.Node) {
	if v.plan.Remove == nil {
		return
	}
	name := v.before[*v.plan.Remove].name
	for _, root := range r.holding(name, mayBeKeyword) {
		for _, keyword := range namesIn(root, name) {
			call := callOf(keyword)
			if keyword.FieldName() != "name" || !call.Exists() || call == partial || slices.ContainsFunc(r.sites, func(s callSite) bool { return s.callee.Parent() == call || callOf(s.callee) == call }) {
				continue
			}
			if d := r.fork().deliver(name, call.Field("arguments")); len(d.blind) > 0 || slices.Contains(d.visited, v.node) {
				r.list(keyword, provider.UsedAsValue, "this may pass %s through functools.partial", name)
			}
		}
	}
}

func rewriteArguments(call syntax.Node, entries []layout.Entry) []provider.Splice {
	list := call.Field("arguments")
	if !list.Is("generator_expression") {
		return listOf(list).Rewrite(entries)
	}
	// A generator that is the only argument shares the call's parentheses.
	at := slices.IndexFunc(entries, func(e layout.Entry) bool { return e.Item == 0 })
	if at < 0 {
		return []provider.Splice{provider.Replace(list.Location(), "()")}
	}
	texts := xslices.Map(entries, func(e layout.Entry) string { return e.Prefix })
	s := sourceOf(list)
	return []provider.Splice{
		s.Insert(list.Start()+1, strings.Join(texts[:at+1], ", ")+"("),
		s.Insert(list.End()-1, strings.Join(append([]string{")"}, texts[at+1:]...), ", ")),
	}
}
