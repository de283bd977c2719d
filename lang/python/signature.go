package python

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/lang/internal/layout"
	arity "github.com/tenon-refactor/tenon/lang/internal/signature"
	"github.com/tenon-refactor/tenon/lang/internal/syntax"
	"github.com/tenon-refactor/tenon/lang/internal/xslices"
	"github.com/tenon-refactor/tenon/provider"
)

var _ provider.SignatureChanger = (*analysis)(nil)

// A resigning is a change of parameters on its way to a patch.
type resigning struct {
	query
	provider.SignatureQuery
	patch provider.SignaturePatch
	// variants are the lists of parameters that change. The first is the one that the positions count in.
	variants []*variant
	// class is set where the change is to its constructor.
	class *binder.Decl
	sites []callSite
	// usages are what the engine found, and will list unless it is accounted for.
	usages []*provider.Usage
	// dropped are the arguments that go.
	dropped []syntax.Node
}

// A variant is one list of parameters in a family: a function's, or a record's.
type variant struct {
	node          syntax.Node
	before, after []formal
	// plan is nil where the change does not touch it.
	plan *arity.Plan
}

// ChangeSignature implements [provider.SignatureChanger].
func (a *analysis) ChangeSignature(ctx context.Context, request provider.SignatureQuery) (*provider.SignaturePatch, error) {
	r := &resigning{query: query{a.NewTask(ctx), a.rules}, SignatureQuery: request}
	targets, err := r.DeclsOf(request.Target)
	if err != nil {
		return nil, err
	}
	if err := r.gather(targets[0]); err != nil {
		return nil, err
	}
	for _, step := range []func() *provider.Objection{r.planVariants, r.adaptCalls, r.checkBodies, r.rewriteVariants} {
		if r.patch.Objection == nil {
			r.patch.Objection = step()
		}
	}
	if r.patch.Objection != nil {
		return &provider.SignaturePatch{Patch: provider.Patch{Objection: r.patch.Objection}}, nil
	}
	r.account()
	return &r.patch, ctx.Err()
}

func (r *resigning) list(n syntax.Node, doubt provider.Doubt, format string, args ...any) {
	r.patch.Hazards = append(r.patch.Hazards, hazardAt(n, doubt, format, args...))
}

// functionOf returns the def or the lambda that a binding names, or none.
func functionOf(d *binder.Decl) syntax.Node {
	if value := d.Node.Field("right"); value.Is("lambda") && isGlobal(d) || value.Is("lambda") && isLocal(d) {
		return value
	} else if d.Node.Is("function_definition") {
		return d.Node
	}
	return syntax.Node{}
}

func (r *resigning) addVariant(node syntax.Node) {
	if slices.ContainsFunc(r.variants, func(v *variant) bool { return v.node == node }) {
		return
	}
	v := &variant{node: node, before: formalsOf(node)}
	if node.Is("class_definition") {
		v.before = r.fieldsOf(declOf(node))
	}
	r.variants = append(r.variants, v)
}

func isConstructor(d *binder.Decl) bool {
	return isMember(d) && (d.Name == "__init__" || d.Name == "__new__")
}

// gather finds the variants and the places that call them.
func (r *resigning) gather(target *binder.Decl) error {
	switch {
	case isConstructor(target):
		return r.gatherConstructor(ownerOf(target), target.Name)
	case target.Node.Is("class_definition"):
		return r.gatherConstructor(target, "__init__", "__new__")
	case !functionOf(target).Exists():
		r.patch.Objection = objection(provider.WrongTarget, target.Name+" is not a function, a method or a class", target.Ident)
		return nil
	case isProperty(target.Node):
		r.patch.Objection = objection(provider.Blocked, "Python itself passes the arguments of a property", target.Ident)
		return nil
	}
	usage, err := r.uses(target)
	if err != nil {
		return err
	}
	if reason := cmp.Or(usage.Fixed, usage.External); reason != "" {
		r.patch.Objection = objection(provider.Blocked, "the signature is not the repository's own to change: "+reason, target.Ident)
		return nil
	}
	members, err := r.DeclsOf(xslices.Map(usage.Members, func(s provider.Symbol) provider.SymbolID { return s.ID }))
	for _, d := range slices.Concat(implementationFirst(target), members) {
		if functionOf(d).Exists() && !isProperty(d.Node) {
			r.addVariant(functionOf(d))
		} else if d.Kind != provider.Parameter && d.Traits&valueless == 0 && !d.Node.Field("right").Is("none") {
			r.sites = append(r.sites, callSite{name: d.Ident, doubt: "this gives " + d.Name + " a value whose parameters are not changed"})
		}
	}
	r.addCallsIn(usage)
	return err
}

// implementationFirst returns what positions are counted in, and then the target.
func implementationFirst(target *binder.Decl) []*binder.Decl {
	siblings := siblingsOf(target)
	if last := siblings[len(siblings)-1]; hasDecorator(target.Node, "overload") && functionOf(last).Exists() {
		return []*binder.Decl{last, target}
	}
	return []*binder.Decl{target}
}

func (r *resigning) uses(d *binder.Decl) (*provider.Usage, error) {
	usage, err := r.Finder.Uses(r.Context(), []provider.SymbolID{d.ID()})
	if err == nil {
		r.usages = append(r.usages, usage)
	}
	return usage, err
}

// constructorOf returns the first class in a lineage that decides how it is called.
func (q query) constructorOf(class *binder.Decl, methods ...string) *binder.Decl {
	for _, owner := range q.lineage(binder.InstanceOf(class)) {
		if owner.Form != binder.Instance {
			return nil
		}
		if q.generatesInit(owner.Decl) || slices.ContainsFunc(methods, func(name string) bool { return len(q.membersOf(owner.Decl, name)) > 0 }) {
			return owner.Decl
		}
	}
	return nil
}

// gatherConstructor differs from gather because a subclass's constructor has parameters of its own.
func (r *resigning) gatherConstructor(class *binder.Decl, methods ...string) error {
	if r.class = r.constructorOf(class, methods...); r.class == nil || !r.isOurs(r.class.Node) || !r.class.Node.Is("class_definition") {
		r.patch.Objection = objection(provider.WrongTarget, class.Name+" has no constructor that the repository declares", class.Ident)
		return nil
	}
	for _, name := range append(methods, "__init__", "__new__") {
		for _, d := range r.membersOf(r.class, name) {
			if d.Node.Is("function_definition") {
				r.addVariant(implementationFirst(d)[0].Node)
				r.addVariant(d.Node)
			}
		}
	}
	isGenerated := r.variants == nil
	for _, heir := range slices.Concat([]*binder.Decl{r.class}, xslices.Map(r.twinScopes(r.class.Node), declOf), r.heirsOf(r.class)) {
		maker := r.constructorOf(heir, "__init__", "__new__")
		if isGenerated && maker != nil && len(r.membersOf(maker, "__init__"))+len(r.membersOf(maker, "__new__")) == 0 {
			r.addVariant(maker.Node)
		} else if !r.constructs(heir) {
			continue
		}
		usage, err := r.uses(heir)
		if err != nil {
			return err
		}
		r.addCallsIn(usage)
	}
	if r.variants == nil {
		r.patch.Objection = objection(provider.WrongTarget, "the constructor of "+class.Name+" is not a function definition", class.Ident)
		return nil
	}
	r.addIndirectConstructions()
	return nil
}

// planVariants works the change out for the first variant, and carries it over to the others.
func (r *resigning) planVariants() *provider.Objection {
	first := r.variants[0]
	if add := r.Change.Add; add != nil {
		if !isIdentifier(add.Name) || slices.Contains(strings.Fields(keywords), add.Name) {
			return objection(provider.BadRequest, add.Name+" is not a name that a parameter can have")
		}
		placed := *add
		placed.Position = cmp.Or(add.Position, new(defaultPosition(first.before, add.Default != "")))
		r.Change.Add = &placed
	}
	for _, v := range r.variants {
		change, applies := r.Change, true
		if v != first {
			change, applies = r.changeFor(v)
		}
		if !applies {
			continue
		}
		plan, fault := arity.For(change, xslices.Map(v.before, formal.abstract))
		if fault != nil {
			if fault.Kind == provider.Conflicting {
				fault.Places = append(fault.Places, v.node.Location())
			}
			return fault
		}
		r.apply(v, plan)
		if fault := orderFault(v.after); fault != "" {
			return objection(provider.Conflicting, fault, v.node)
		}
	}
	if r.Change.Remove != nil {
		r.patch.Removed = first.before[*r.Change.Remove].name
	}
	return nil
}

// defaultPosition is the last that leaves the calls alone or, with no default, that Python allows.
func defaultPosition(formals []formal, hasDefault bool) int {
	at := slices.IndexFunc(formals, func(f formal) bool {
		if hasDefault && slices.ContainsFunc(formals, func(f formal) bool { return f.passing == restPositional }) {
			return f.passing == restKeywords
		}
		return !f.takesPosition() || f.optional && !hasDefault
	})
	if at < 0 || formals[0].passing == byKeyword && formals[0].node.Is("assignment") {
		return len(formals)
	}
	return at
}

func (r *resigning) apply(v *variant, plan *arity.Plan) {
	v.plan, plan.KeywordMark = plan, "="
	if first := r.variants[0]; plan.Add != nil {
		isNamedRecord := v.node.Is("class_definition") && r.takesOnlyKeywords(declOf(first.node))
		plan.KeywordOnly = plan.KeywordOnly || isNamedRecord || first.plan.KeywordOnly || plan.Position < first.plan.Position
	}
	for _, entry := range plan.Declaration("") {
		if entry.Item != layout.New {
			v.after = append(v.after, v.before[entry.Item])
			continue
		}
		added := formal{name: plan.Add.Name, optional: plan.Add.Default != ""}
		if plan.KeywordOnly {
			added.passing = byKeyword
		} else if plan.Position < len(v.before) && v.before[plan.Position].passing == byPosition {
			added.passing = byPosition
		}
		v.after = append(v.after, added)
	}
}

// counterpart returns where a variant has one of the first variant's parameters, or -1.
func (r *resigning) counterpart(v *variant, position int) int {
	f := r.variants[0].before[position]
	if i := slices.IndexFunc(v.before, func(other formal) bool { return other.name == f.name }); i >= 0 {
		return i
	}
	isTaken := func(i int) bool {
		return slices.ContainsFunc(r.variants[0].before, func(other formal) bool { return other.name == v.before[i].name })
	}
	if f.takesPosition() && position < len(v.before) && v.before[position].takesPosition() && !isTaken(position) {
		return position
	}
	return -1
}

// changeFor returns the change for an override or overload, whose parameters may be other ones.
func (r *resigning) changeFor(v *variant) (change provider.SignatureChange, applies bool) {
	positionals := len(slices.DeleteFunc(slices.Clone(v.before), func(f formal) bool { return !f.takesPosition() }))
	has := func(p passing) bool {
		return slices.ContainsFunc(v.before, func(f formal) bool { return f.passing == p })
	}
	switch first := r.variants[0].plan; {
	case r.Change.Remove != nil:
		at := r.counterpart(v, *r.Change.Remove)
		return provider.SignatureChange{Remove: &at}, at >= 0
	case r.Change.Add != nil:
		add := *r.Change.Add
		collects := has(restPositional) && has(restKeywords) && (first.KeywordOnly || positionals < first.Position || positionals == 0)
		if add.Position = new(min(first.Position, positionals)); first.KeywordOnly || positionals < first.Position && has(restPositional) {
			add.Position = new(len(v.before))
			if has(restKeywords) {
				*add.Position--
			}
		}
		return provider.SignatureChange{Add: &add}, !collects
	}
	for i := range v.before {
		change.Order = append(change.Order, i)
	}
	for to, from := range r.Change.Order {
		if to == from {
			continue
		}
		if to, from = r.counterpart(v, to), r.counterpart(v, from); to < 0 || from < 0 {
			if !has(restPositional) || positionals > 0 {
				r.list(v.node.Field("name"), provider.Unproven, "this definition lacks a parameter that moves")
			}
			return change, false
		}
		change.Order[to] = from
	}
	return change, true
}

// leavesCallsAlone reports whether every call that was right means what it meant.
func (r *resigning) leavesCallsAlone() bool {
	return r.Change.Add != nil && r.Change.Add.Default != "" && areAll(r.variants, func(v *variant) bool {
		if v.plan == nil || v.plan.KeywordOnly || v.plan.Position == len(v.before) {
			return true
		}
		next := v.before[v.plan.Position].passing
		return next == byKeyword || next == restKeywords
	})
}

// checkBodies objects to a removed parameter that is in use, and a new one that would capture a name.
func (r *resigning) checkBodies() *provider.Objection {
	var places []syntax.Node
	for _, v := range r.variants {
		switch {
		case v.plan == nil || r.Change.Order != nil:
		case r.Change.Remove != nil:
			places = append(places, r.usesOfFormal(v, v.before[*v.plan.Remove])...)
		case v.node.Is("class_definition"):
			for _, d := range r.findMember(binder.InstanceOf(declOf(v.node)), r.Change.Add.Name).Decls() {
				places = append(places, d.Ident)
			}
		default:
			for _, name := range slices.Concat(namesIn(v.node.Field("body"), r.Change.Add.Name), namesIn(v.node.Field("parameters"), r.Change.Add.Name)) {
				scope := scopeRead(name)
				if isVariableName(name) && enclosingScope(name) != enclosingScope(v.node) && scope.Contains(v.node) {
					places = append(places, name)
				}
			}
		}
	}
	switch {
	case places == nil:
		return nil
	case r.Change.Remove != nil:
		return objection(provider.Conflicting, r.patch.Removed+" is still in use", places...)
	}
	return objection(provider.Conflicting, "the new parameter would take over the name "+r.Change.Add.Name, places...)
}

// usesOfFormal leaves out those in arguments that go too, as where an override only passes it on.
func (r *resigning) usesOfFormal(v *variant, f formal) (uses []syntax.Node) {
	if name := f.node.Field("left"); !v.node.Is("class_definition") {
		uses = slices.DeleteFunc(r.variableUses(v.node, f.name), f.node.Contains)
	} else if usage, err := r.uses(declAt(name)); err == nil && v == r.variants[0] {
		for _, use := range usage.Bound {
			if n := r.Syntax(use.Path).At(use.Start); use.Role != provider.Declaration {
				uses = append(uses, n)
			}
		}
	}
	return slices.DeleteFunc(uses, func(use syntax.Node) bool {
		return slices.ContainsFunc(r.dropped, func(argument syntax.Node) bool { return argument.Contains(use) })
	})
}

func (r *resigning) rewriteVariants() *provider.Objection {
	for _, v := range r.variants {
		switch {
		case v.plan == nil:
		case !v.node.Is("class_definition"):
			r.patch.Splices = append(r.patch.Splices, rewriteParameters(v.node, v.after, r.addedText(v))...)
			r.listIndirectUses(v)
		case v == r.variants[0] || slices.Contains(r.twinScopes(r.variants[0].node), v.node):
			splices, ok := rewriteFields(v.node, v.before, v.after, r.addedText(v))
			if !ok {
				return objection(provider.Blocked, "the change does not lie among the fields that this class declares itself", v.node.Field("name"))
			}
			r.patch.Splices = append(r.patch.Splices, splices...)
			if r.derivesFromStandard(r.class, "NamedTuple") {
				r.list(v.node.Field("name"), provider.ImplicitProtocol, "code that unpacks or indexes the tuple depends on its fields")
			}
		}
	}
	return nil
}

func (r *resigning) addedText(v *variant) string {
	add := r.Change.Add
	if add == nil {
		return ""
	}
	text, typ, equals := add.Name, add.Type, "="
	if v.node.Is("class_definition") {
		typ = cmp.Or(typ, "object")
		if at := v.plan.Position - 1; add.Type == "" && at >= 0 {
			typ = cmp.Or(v.before[at].node.Field("type").Text(), typ)
		}
	}
	if typ != "" && !v.node.Is("lambda") {
		text, equals = text+": "+typ, " = "
	}
	switch {
	case add.Default == "":
		return text
	case isStub(v.node):
		return text + equals + "..."
	}
	return text + equals + add.Default
}

// listIndirectUses lists what depends on a function's parameters without calling it by name.
func (r *resigning) listIndirectUses(v *variant) {
	if r.Change.Remove != nil {
		if d := declAt(firstName(v.before[*v.plan.Remove].node)); d != nil {
			r.patch.Hazards = slices.Concat(r.patch.Hazards, localsHazards(d))
		}
	}
	if r.leavesCallsAlone() {
		return
	}
	if isTest(v.node) || r.isFixture(v.node) {
		isPlain := len(decoratorsOf(v.node)) == 0 && len(decoratorsOf(classOfMethod(v.node))) == 0
		if r.Change.Add != nil || !isPlain {
			r.list(v.node.Field("name"), provider.ImplicitProtocol, "the test runner passes its arguments")
		}
		return
	}
	decorators := decoratorsOf(v.node)
	if r.class != nil {
		decorators = append(decorators, decoratorsOf(r.class.Node)...)
	}
	for _, decorator := range decorators {
		if r.fork().treatmentBy(decorator) != transparent {
			r.list(decorator, provider.ImplicitProtocol, "the decorator may call it, or depend on its parameters")
		}
	}
}

// account passes over what the engine found that is about the name alone, or that the change cannot hurt.
func (r *resigning) account() {
	harmless := r.leavesCallsAlone()
	for _, usage := range r.usages {
		for _, use := range slices.Concat(usage.Bound, usage.Uncertain) {
			n := r.Syntax(use.Path).At(use.Start)
			if harmless || n.Is("string_content") && isExpectedOutput(n.Parent()) && !isReflectiveArgument(n.Parent()) {
				r.patch.Accounted = append(r.patch.Accounted, use.Location())
			}
		}
		for _, hazard := range usage.Hazards {
			onDecorator := r.Owns(hazard.Path) && r.Syntax(hazard.Path).At(hazard.Start).Enclosing("decorator").Exists()
			if harmless || hazard.Doubt == provider.ImplicitProtocol && (onDecorator || r.class != nil) {
				r.patch.Accounted = append(r.patch.Accounted, hazard.Location)
			}
		}
	}
}
