package typescript

import (
	"slices"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
)

// A flow is a place where a value of one type is taken for another that it does not
// extend. It may be deep in the value: an element, a member, a callback's parameter.
type flow struct {
	site     node
	from, to *tsType
}

// How many levels into a value its flows are followed: where members may have to
// be joined, and where only hazards are looked for.
const (
	deepFlows    = 4
	shallowFlows = 1
)

type flowKey struct {
	statement node
	reach     int
}

// maxPairs is how many pairs of types one site may bring together.
const maxPairs = 300

// A flowWalk collects the flows of one site.
type flowWalk struct {
	*resolver
	site  node
	reach int
	seen  [][2]*tsType
	found []flow
}

// flowsIn returns the flows of a top-level statement.
func (r *resolver) flowsIn(statement node, reach int) []flow {
	return r.flows.Get(r.Task, flowKey{statement, reach}, nil, func() (flows []flow) {
		for n := range statement.Walk(func(n node) bool { return !n.Is("import_statement", "string", "comment") }) {
			if !n.IsNamed() || !isClass(n) && !n.Is("interface_declaration", "generic_type") && !isTag(n) && !givesValue(n) {
				continue
			}
			w := &flowWalk{resolver: r.fork(), site: n, reach: reach}
			if w.visit(n); w.Exhausted() || len(w.seen) > maxPairs {
				w.found = append(w.found, flow{n, tooDeep, tooDeep})
			}
			flows = append(flows, w.found...)
		}
		return flows
	})
}

// givesValue reports whether n is an expression that may be taken for another type.
// Those that only pass on their parts, such as a ? b : c, leave it to them.
func givesValue(n node) bool {
	switch n.Kind() {
	case "object", "arrow_function", "function_expression", "generator_function", "shorthand_property_identifier":
		return true
	case "method_definition":
		return n.Parent().Is("object")
	case "identifier", "this", "member_expression", "subscript_expression", "call_expression", "new_expression",
		"await_expression", "as_expression", "type_assertion", "satisfies_expression", "assignment_expression":
		switch n.FieldName() {
		case "object", "function", "constructor", "name", "pattern", "parameter", "condition":
			return false
		}
		return !n.Parent().Is("expression_statement", "await_expression")
	case "parenthesized_expression":
		return isJavaScript(n) && docBefore(n).Exists()
	}
	return false
}

func (w *flowWalk) visit(n node) {
	switch {
	case n.Is("generic_type"):
		w.visitArguments(n)
	case isClass(n) || n.Is("interface_declaration"):
		self := w.selfType(classDecl(n))
		implemented := w.implemented(self)
		for _, super := range slices.Concat(w.supertypes(self), implemented) {
			for _, alt := range w.apparent(super) {
				if !isOpaque(alt) {
					if slices.Contains(implemented, super) {
						w.found = append(w.found, flow{n, self, alt}) // it may keep its promise with an inherited member
					}
					w.relateShapes(self, alt, 0)
				}
			}
		}
	case n.Is("object") || isTag(n):
		// Its members are sites of their own.
		for _, expected := range w.expectedLiteral(n, n.Start()) {
			w.found = append(w.found, flow{n, structureOf(n), expected})
		}
	default:
		w.visitValue(n)
	}
}

func (w *flowWalk) visitValue(n node) {
	if isFunction(n) && w.declaredResult(n) == nil && !slices.ContainsFunc(parameters(n), func(p node) bool { return w.annotated(p) != nil }) {
		return // its parameters come from the context, and what it returns are sites of their own
	}
	actual := functionOf(n)
	if !isFunction(n) {
		actual = w.typeOf(n)
	}
	if isScalar(actual) && actual.Form != binder.Literal {
		return
	}
	if expected := w.expected(n, n.Start()); expected != nil {
		w.relate(actual, expected, 0)
	}
}

// visitArguments relates type arguments to their constraints, and Extract<A, B> to its B.
func (w *flowWalk) visitArguments(generic node) {
	t := w.written(generic)
	if t.Form != aliased && t.Form != binder.Instance {
		return
	}
	if isStandard(t.Decl.Node) {
		if t.Decl.Name == "Extract" || t.Decl.Name == "Exclude" {
			w.relate(t.Arg(0), t.Arg(1), 0)
		}
		return
	}
	params := typeParameters(t.Decl.Node)
	for i, param := range params {
		if bound := constraintNode(param); bound.Exists() && t.Arg(i).Form != binder.Unknown {
			w.relate(t.Arg(i), w.under(bound, binder.EnvOf(params, t.Args)), 0)
		}
	}
}

func (w *flowWalk) relate(from, to *tsType, depth int) {
	if from == to || depth > w.reach || len(w.seen) > maxPairs || !w.Step() || from.Form != binder.Unknown && from.Equal(to) {
		return
	}
	if from.Form == aliased && to.Form == aliased && from.Decl.Same(to.Decl) {
		w.relateArguments(from, to, depth)
		return
	}
	sources, targets := w.apparent(from), w.apparent(to)
	for _, source := range sources {
		if isScalar(source) {
			w.relateKey(source, targets)
			continue
		}
		for _, target := range w.targetsFor(source, targets) {
			// A cast, or narrowing that was not followed, may have ruled an alternative out.
			if w.isNew(source, target) && (len(sources) == 1 && depth == 0 || w.overlap(source, target, len(sources) > 1)) {
				w.relateOne(source, target, depth)
			}
		}
	}
}

func (w *flowWalk) overlap(source, target *tsType, isAlternative bool) bool {
	if isAlternative && (source.Form == binder.Foreign || target.Form == binder.Foreign) {
		return false
	}
	isCast := wrapped(w.site).Parent().Is("as_expression", "type_assertion")
	return w.fits(source, target) != no || (isCast || !isAlternative) && w.fits(target, source) != no
}

// relateKey records a string that becomes a key away from where it is written.
func (w *flowWalk) relateKey(source *tsType, targets []*tsType) {
	for _, target := range targets {
		if source.Form == binder.Literal && source.Text == target.Text && source.Text[0] == '"' && (source.Decl != nil || target.Decl != nil) && !source.Decl.Same(target.Decl) {
			w.found = append(w.found, flow{w.site, source, target})
		}
	}
}

// targetsFor returns the alternatives of a union that a value is taken for.
func (w *flowWalk) targetsFor(source *tsType, targets []*tsType) []*tsType {
	targets = slices.DeleteFunc(slices.Clone(targets), func(t *tsType) bool { return isScalar(t) || t.Form == primitive })
	if len(targets) < 2 || isOpaque(source) {
		return targets
	}
	for _, target := range targets {
		if source.Equal(target) {
			return nil
		}
	}
	nominal := slices.DeleteFunc(slices.Clone(targets), func(t *tsType) bool { return t.Form != binder.Instance || w.viewAs(source, t.Decl) == nil })
	if len(nominal) > 0 {
		return nominal
	}
	fitting := slices.DeleteFunc(slices.Clone(targets), func(t *tsType) bool { return w.fits(source, t) == no })
	if sure := slices.DeleteFunc(slices.Clone(fitting), isOpaque); len(sure) > 0 {
		return sure
	}
	if len(fitting) == 0 && w.site.Parent().Is("as_expression", "type_assertion") {
		return slices.DeleteFunc(targets, func(t *tsType) bool { return w.fits(t, source) == no })
	}
	return fitting
}

func (w *flowWalk) isNew(source, target *tsType) bool {
	if source.Form != binder.Unknown && source.Equal(target) ||
		slices.ContainsFunc(w.seen, func(pair [2]*tsType) bool { return pair[0].Equal(source) && pair[1].Equal(target) }) {
		return false
	}
	w.seen = append(w.seen, [2]*tsType{source, target})
	return true
}

func (w *flowWalk) relateOne(source, target *tsType, depth int) {
	switch {
	case isOpaque(source) || isOpaque(target):
		w.found = append(w.found, flow{w.site, source, target})
		if source.Form == binder.Foreign && target.Form == binder.Foreign {
			w.relateArguments(source, target, depth)
		}
	case source.Form == binder.Tuple && target.Form == binder.Tuple:
		w.relateArguments(source, target, depth)
	case target.Form == binder.Tuple || isStandardType(target, "Array", "Iterable", "AsyncIterable") && source.Form != binder.Structure:
		w.relate(w.elementOf(source), w.elementOf(target), depth+1)
	case target.Form == binder.Instance && w.viewAs(source, target.Decl) != nil:
		w.relateArguments(w.viewAs(source, target.Decl), target, depth)
	case source.Form == binder.Instance && w.viewAs(target, source.Decl) != nil:
		w.relateArguments(source, w.viewAs(target, source.Decl), depth) // a cast to a subtype
	case target.Form == binder.Intersection:
		for _, part := range target.Args {
			w.relate(source, part, depth)
		}
	default:
		w.found = append(w.found, flow{w.site, source, target})
		w.relateShapes(source, target, depth)
	}
}

func (w *flowWalk) relateArguments(source, target *tsType, depth int) {
	for i := range min(len(source.Args), len(target.Args)) {
		if !isAny(source.Args[i]) && !isAny(target.Args[i]) {
			w.relate(source.Args[i], target.Args[i], depth+1)
		}
	}
}

func (w *flowWalk) relateShapes(source, target *tsType, depth int) {
	if depth >= w.reach {
		return
	}
	for _, construct := range []bool{false, true} {
		given, wanted := w.signaturesOf(source, construct), w.signaturesOf(target, construct)
		if len(given) > 0 && len(wanted) > 0 {
			w.relateSignatures(given[len(given)-1], wanted[len(wanted)-1], depth)
		}
	}
	if target.Form == binder.Function || isStandardType(target, "Function") {
		return
	}
	wanted, _ := w.namesOf(target)
	own, _ := w.namesOf(source)
	value := w.indexType(target)
	for _, name := range own {
		if !slices.Contains(wanted, name) {
			if value != nil && !isOpaque(value) {
				w.relate(w.propertyType(source, name), value, depth+1)
			}
			continue
		}
		a, b := w.findIn(source, name), w.findIn(target, name)
		if !areOneMember(a, b) || depth == 0 && a.Members[0].Owner.Form == binder.Structure && !a.Members[0].Owner.Equal(b.Members[0].Owner) {
			w.relate(w.propertyType(source, name), w.propertyType(target, name), depth+1)
		} else if own, other := a.Members[0].Owner, b.Members[0].Owner; own.Form == binder.Instance && other.Form == binder.Instance && w.isNew(own, other) {
			w.relateArguments(own, other, depth)
		}
	}
	if ownValue := w.indexType(source); value != nil && ownValue != nil {
		w.relate(ownValue, value, depth+1)
	}
}

func (w *flowWalk) relateSignatures(given, wanted signature, depth int) {
	for i := range parameters(given.node) {
		from, to := w.parameterAt(wanted.node, i, wanted.env), w.parameterAt(given.node, i, given.env)
		if from != nil && to != nil && !isAny(from) && !isAny(to) {
			w.relate(from, to, depth+1)
		}
	}
	if given.node == w.site && w.declaredResult(given.node) == nil {
		return
	}
	if result := w.signatureResult(wanted, wanted.env); !isScalar(result) && !isAny(result) {
		w.relate(w.signatureResult(given, given.env), result, depth+1)
	}
}
