package python

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/lang/internal/layout"
	"github.com/tenon-refactor/tenon/lang/internal/syntax"
	"github.com/tenon-refactor/tenon/lang/internal/xslices"
	"github.com/tenon-refactor/tenon/lang/python/internal/modules"
	"github.com/tenon-refactor/tenon/provider"
)

var _ provider.Editor = (*analysis)(nil)

// isExported goes by the convention: a leading underscore is private, unless __all__ has the name.
func (q query) isExported(d *binder.Decl) bool {
	switch {
	case d.Kind == provider.Module:
		return true
	case isLocal(d):
		return false
	}
	return !strings.HasPrefix(d.Name, "_") || isDunder(d.Name) || isGlobal(d) && slices.Contains(q.exportsOf(d.Scope).names, d.Name)
}

func standsAlone(d *binder.Decl) bool {
	return (isDefinition(d) || d.Node.Is("assignment", "type_alias_statement")) && !d.Ident.InError() && !d.Node.InError()
}

// Extent implements [provider.Editor].
func (a *analysis) Extent(ctx context.Context, id provider.SymbolID) (*provider.Extent, error) {
	q := query{a.NewTask(ctx), a.rules}
	decls, err := q.DeclsOf([]provider.SymbolID{id})
	if err != nil || !standsAlone(decls[0]) {
		return nil, err
	}
	d := decls[0]
	statement := statementOf(d.Node)
	extent := &provider.Extent{
		Span:       provider.Span{Start: definitionOf(statement).Start(), End: spanOf(statement).End},
		Attributes: statement.Start(), Comments: commentsStart(statement), AttributeMark: "@",
	}
	// Overloads, and a property with its setter, stay together.
	first, last := statement, statement
	for isDefinition(d) && definitionOf(first.Previous()).Field("name").Text() == d.Name && !isImport(first.Previous()) {
		first = first.Previous()
	}
	for isDefinition(d) && definitionOf(last.Next()).Field("name").Text() == d.Name && !isImport(last.Next()) {
		last = last.Next()
	}
	extent.Group = provider.Span{Start: commentsStart(first), End: fullSpanOf(last).End}
	extent.Acts = q.isFoundByConvention(d) || q.acts(statement) || q.Exhausted()
	return extent, ctx.Err()
}

// isFoundByConvention reports whether Python or a framework uses a declaration without naming it.
func (q query) isFoundByConvention(d *binder.Decl) bool {
	switch {
	case isDunder(d.Name), isTest(d.Node), len(q.conventionHazards(d)) > 0:
		return true
	case isMember(d):
		owner := ownerOf(d)
		isSunder := strings.HasPrefix(d.Name, "_") && strings.HasSuffix(d.Name, "_") // _missing_, _repr_html_
		return isSunder || q.isVariant(d) || isRecordField(d) && q.isRecord(owner) || q.isBuiltByOthers(owner.Node) ||
			d.Space == onInstance && q.hasOwnMember(owner, "__setattr__")
	}
	return d.Kind == provider.Struct && isTestFile(d.Node.Path()) && strings.HasPrefix(d.Name, "Test") ||
		isGlobal(d) && slices.Contains([]string{"wsgi.py", "asgi.py", "settings.py", "conf.py"}, path.Base(d.Node.Path())) && d.Name[0] != '_'
}

func (q query) hasOwnMember(class *binder.Decl, name string) bool {
	return slices.ContainsFunc(q.findMember(binder.InstanceOf(class), name).Decls(), func(d *binder.Decl) bool { return !isEmbedded(d.Node) })
}

// isBuiltByOthers reports whether a metaclass or a base class gets to see a class, and so may register it.
func (q query) isBuiltByOthers(definition syntax.Node) bool {
	if !definition.Is("class_definition") {
		return false
	}
	class := declOf(definition)
	if meta := q.metaclassOf(class); meta.Form != binder.Instance || !isEmbedded(meta.Decl.Node) {
		return true
	}
	return slices.ContainsFunc(q.classOf(class).ancestors, func(a *binder.Type) bool {
		if a.Form != binder.Instance || a.Decl.Name == "TestCase" {
			return true
		}
		return !isEmbedded(a.Decl.Node) && (!q.isOurs(a.Decl.Node) || len(q.membersOf(a.Decl, "__init_subclass__")) > 0 || len(q.holdersOf("__subclasses__")) > 0)
	})
}

// acts reports whether running a statement may do more than bind its names.
func (q query) acts(statement syntax.Node) bool {
	definition := definitionOf(statement)
	if slices.ContainsFunc(decoratorsOf(definition), func(decorator syntax.Node) bool { return q.treatmentBy(decorator) != transparent }) {
		return true
	}
	switch definition.Kind() {
	case "function_definition":
		return q.hasEffects(definition.Field("parameters"))
	case "class_definition":
		return q.isBuiltByOthers(definition) || slices.ContainsFunc(slices.Collect(definition.Field("body").Children()), q.acts)
	case "expression_statement":
		for n := definition.Child(0); n.Is("assignment"); n = n.Field("right") {
			if left := n.Field("left"); left.Is("subscript") || left.Is("attribute") && declaredAttribute(left.LastChild()) == nil {
				return true
			}
		}
		return q.hasEffects(definition)
	}
	return !definition.Is("pass_statement", "type_alias_statement")
}

// pureCalls only build a value, as do the modules among them.
var pureCalls = []string{
	"builtins.bool", "builtins.bytes", "builtins.dict", "builtins.float", "builtins.frozenset", "builtins.int", "builtins.len",
	"builtins.list", "builtins.max", "builtins.min", "builtins.object", "builtins.property", "builtins.range", "builtins.set",
	"builtins.sorted", "builtins.str", "builtins.tuple", "collections", "dataclasses.field", "datetime", "decimal.Decimal", "enum",
	"functools.partial", "logging.getLogger", "math", "operator", "pathlib.Path", "re", "threading.Lock", "threading.RLock", "typing",
}

// hasEffects reports whether evaluating an expression may change anything.
func (q query) hasEffects(expression syntax.Node) bool {
	for n := range expression.Walk(func(n syntax.Node) bool { return !n.Is("lambda") }) {
		if n.Is("call") && !n.Field("function").Field("object").Is("string") {
			origin := q.origin(n.Field("function"))
			library, _, _ := strings.Cut(origin, ".")
			if !slices.Contains(pureCalls, origin) && !slices.Contains(pureCalls, library) {
				return true
			}
		} else if n.Is("await", "yield", "named_expression") {
			return true
		}
	}
	return false
}

// A treatment is what a decorator may do beside giving a name its value.
type treatment uint8

const (
	// opaque may hand the function other arguments than its callers pass.
	opaque treatment = iota
	// registering gives the function back, but may keep it and call it too.
	registering
	// transparent at most wraps it, and passes every argument on.
	transparent
)

func (q query) treatmentBy(decorator syntax.Node) treatment {
	callee := calleeOrSelf(decorator)
	switch origin := q.origin(callee); {
	case strings.Contains(origin, "mock."):
		return opaque
	case lastName(callee) == "register" && q.effectOf(decorator) >= keeps, strings.HasPrefix(origin, "pytest."), len(q.routesAt(decorator)) > 0:
		return registering
	case q.effectOf(decorator) == marks, modules.IsStandard(origin):
		return transparent
	}
	functions := q.decoratorFunctions(decorator)
	if len(functions) == 0 {
		return opaque
	}
	return slices.Min(xslices.Map(functions, q.treatmentIn))
}

// treatmentIn judges a decorator by each thing that it does with its parameter.
func (q query) treatmentIn(decorator *binder.Type) treatment {
	parameters := parametersOf(decorator.Node)
	if decorator.Text == isBound && len(parameters) > 0 {
		parameters = parameters[1:]
	}
	if len(parameters) == 0 {
		return opaque
	}
	result, isWrapped := transparent, false
	for _, use := range namesIn(decorator.Node.Field("body"), parameters[0].name.Text()) {
		switch taker := lastName(callOf(use).Field("function")); {
		case expressionOf(use) != use, use.Parent().Is("return_statement"), use.FieldName() == "object":
		case slices.Contains([]string{"wraps", "update_wrapper", "cast", "setattr", "getattr", "hasattr", "iscoroutinefunction"}, taker):
		case isCallee(use) && passesAllOn(use.Parent()):
			isWrapped = true
		case isCallee(use):
			return opaque
		default:
			result = registering
		}
	}
	if q.effectOfFunction(decorator) == replaces && (!isWrapped || result != transparent) {
		return opaque
	}
	if isWrapped && slices.ContainsFunc(ownNodes(decorator.Node, "subscript", "call"), func(n syntax.Node) bool {
		return n.Is("subscript") && bindingOf(n).Exists() || slices.Contains(fillingMethods, lastName(n.Field("function")))
	}) {
		return registering
	}
	return result
}

// passesAllOn reports whether a call is f(*args, **kwargs) in a wrapper that does not look into them.
func passesAllOn(call syntax.Node) bool {
	wrapper := enclosingScope(call)
	parameters, arguments := parametersOf(wrapper), argumentsOf(call)
	if len(parameters) != len(arguments) || !slices.ContainsFunc(parameters, parameter.collects) {
		return false
	}
	for i, p := range parameters {
		picks := func(use syntax.Node) bool { return !use.Parent().Is("list_splat", "dictionary_splat", "interpolation") }
		if strings.TrimLeft(arguments[i].Text(), "*") != p.name.Text() || !p.collects() && (i > 0 || p.name.Text() != "self") ||
			p.collects() && slices.ContainsFunc(namesIn(wrapper.Field("body"), p.name.Text()), picks) {
			return false
		}
	}
	return true
}

// Remove implements [provider.Editor].
func (a *analysis) Remove(ctx context.Context, request provider.RemoveQuery) (*provider.Patch, error) {
	q := query{a.NewTask(ctx), a.rules}
	decls, err := q.DeclsOf(request.Symbols)
	if err != nil {
		return nil, err
	}
	patch := &provider.Patch{}
	statements := q.removeRoutes(patch, request.Routes)
	for _, d := range decls {
		switch {
		case d.Kind == provider.Parameter && len(decls) > 1:
			return objected(provider.Blocked, "pytest passes it to this parameter", d.Ident), nil
		case !standsAlone(d):
			return objected(provider.Unsupported, d.Name+" is bound by a statement that does more than declare it", d.Ident), nil
		case isConstructor(d) && !isStub(d.Node) && slices.ContainsFunc(decls, func(other *binder.Decl) bool {
			return other.Name == d.Name && other.Scope != d.Scope && !isStub(other.Node)
		}):
			return objected(provider.Blocked, "the constructors of related classes would go with it", d.Ident), nil
		case isDunder(d.Name) && (isMember(d) || isGlobal(d) && slices.Contains(moduleProtocol, d.Name)):
			patch.Hazards = append(patch.Hazards, hazardAt(d.Ident, provider.ImplicitProtocol, "Python itself uses %s, in places that never name it", d.Name))
		case isMember(d) && q.isVariant(d):
			patch.Hazards = append(patch.Hazards, q.renumberingHazards(d)...)
		case isMember(d) && isRecordField(d) && q.isRecord(ownerOf(d)):
			patch.Hazards = append(patch.Hazards, q.fork().positionHazards(d)...)
		}
		if part, isShared := partOfAssignment(d, decls); !isShared {
			statements = append(statements, statementOf(d.Node))
		} else if patch.Splices = append(patch.Splices, part...); part == nil {
			return objected(provider.Unsupported, d.Name+" is one of several names that a value is unpacked into", d.Ident), nil
		}
	}
	patch.Splices = append(patch.Splices, removeStatements(statements)...)
	for _, d := range decls {
		patch.Effects = append(patch.Effects, q.droppedEffects(statementOf(d.Node), patch.Splices)...)
	}
	return patch, ctx.Err()
}

// droppedEffects returns the first part of an assignment that goes and may have side effects.
func (q query) droppedEffects(statement syntax.Node, splices []provider.Splice) []provider.Location {
	if !statement.Is("expression_statement") {
		return nil
	}
	for n := range statement.Walk(func(n syntax.Node) bool { return !n.Is("lambda") }) {
		goes := func(s provider.Splice) bool { return s.Path == n.Path() && s.Contains(n.Span()) }
		if n.Is("call", "await", "yield") && slices.ContainsFunc(splices, goes) && q.hasEffects(n) {
			return []provider.Location{n.Location()}
		}
	}
	return nil
}

func objected(kind provider.ObjectionKind, reason string, places ...syntax.Node) *provider.Patch {
	return &provider.Patch{Objection: objection(kind, reason, places...)}
}

func objection(kind provider.ObjectionKind, reason string, places ...syntax.Node) *provider.Objection {
	return &provider.Objection{Kind: kind, Reason: reason, Places: xslices.Map(places, syntax.Node.Location)}
}

// renumberingHazards lists the next member of an enumeration, if auto() counts on from the one that goes.
func (q query) renumberingHazards(variant *binder.Decl) []provider.Hazard {
	if strings.Contains(ownerOf(variant).Node.Field("superclasses").Text(), "StrEnum") {
		return nil // its values are its names
	}
	for next := statementOf(variant.Node).Next(); next.Exists(); next = next.Next() {
		if value := next.Child(0).Field("right"); value.Is("call") && q.origin(value.Field("function")) == "enum.auto" {
			return []provider.Hazard{hazardAt(next.Child(0).Field("left"), provider.Serialized, "its value may change when %s goes", variant.Name)}
		}
	}
	return nil
}

// positionHazards lists the constructions that may fill a record's field without naming it.
func (q query) positionHazards(field *binder.Decl) (hazards []provider.Hazard) {
	for _, callee := range q.callersOf(ownerOf(field)).sure {
		formals := q.fieldsOf(ownerOf(field))
		if at := slices.IndexFunc(formals, func(f formal) bool { return f.name == field.Name }); at >= 0 &&
			(positional(callee.Parent(), at).Exists() || slices.ContainsFunc(argumentsOf(callee.Parent()), isStarred)) {
			hazards = append(hazards, hazardAt(callee, provider.BrokenReference, "this call passes %s by position; change the signature instead", field.Name))
		}
	}
	return hazards
}

// partOfAssignment removes the a of "a = b = 1" and of "a, b = 1, 2", unless all the names go.
func partOfAssignment(d *binder.Decl, going []*binder.Decl) (splices []provider.Splice, isShared bool) {
	goes := func(target syntax.Node) bool {
		return slices.ContainsFunc(going, func(other *binder.Decl) bool { return expressionOf(other.Ident) == target })
	}
	for n := statementOf(d.Node).Child(0); n.Is("assignment"); n = n.Field("right") {
		for target := range n.Field("left").Walk(isUnpacking) {
			isShared = isShared || target.IsNamed() && !isUnpacking(target) && !goes(target)
		}
	}
	s, target, left, right := sourceOf(d.Node), expressionOf(d.Ident), d.Node.Field("left"), d.Node.Field("right")
	switch {
	case !isShared:
	case left == target:
		splices = append(splices, provider.Replace(s.At(left.Start(), right.Start()), ""))
	case left.Is("pattern_list") && right.Is("expression_list") && target.Parent() == left && !strings.Contains(d.Node.Text(), "*") &&
		left.LastChild().Position() == right.LastChild().Position() && d.Node.Parent().Is("expression_statement"):
		splices = slices.Concat(listOf(left).Without(target.Position()), listOf(right).Without(target.Position()))
	}
	return splices, isShared
}

// listOf returns a node's children as a list, within its brackets if it has any.
func listOf(n syntax.Node) layout.List {
	list := layout.List{Source: sourceOf(n), Inner: n.Span(), Items: xslices.Map(slices.Collect(n.Children()), syntax.Node.Span)}
	if n.HasToken("(") || n.HasToken("[") || n.HasToken("{") {
		list.Inner = provider.Span{Start: n.Start() + 1, End: n.End() - 1}
	}
	return list
}
