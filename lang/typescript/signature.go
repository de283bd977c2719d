package typescript

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/provider"
)

var _ provider.SignatureChanger = (*analysis)(nil)

// A resigning is one change of parameters, on its way through a family.
type resigning struct {
	*resolver
	finder provider.Finder
	change provider.SignatureChange
	patch  *provider.SignaturePatch
	// signatures are all that declare the parameters; positions count in model.
	signatures []node
	model      node
	// position is that of an added parameter.
	position int
	imports  map[node]*importEdit
}

// ChangeSignature implements [provider.SignatureChanger].
func (a *analysis) ChangeSignature(ctx context.Context, query provider.SignatureQuery) (*provider.SignaturePatch, error) {
	s := &resigning{resolver: a.resolver(ctx), finder: query.Finder, change: query.Change, patch: &provider.SignaturePatch{}, imports: map[node]*importEdit{}}
	selected, err := s.DeclsOf(query.Target)
	if err != nil {
		return nil, err
	}
	target := s.callable(selected)
	if target == nil {
		s.object(provider.WrongTarget, nil, "%s is not a function, a method or a class with a constructor of its own", selected[0].Name)
		return s.patch, nil
	}
	usage, err := s.finder.Uses(ctx, []provider.SymbolID{target.ID()})
	if err == nil {
		err = s.gather(target, usage)
	}
	if err == nil && s.patch.Objection == nil {
		err = s.changeDeclarations()
	}
	if err == nil && s.patch.Objection == nil {
		err = s.changeUses(usage, isClass(classOf(target)), 0)
	}
	for _, edit := range s.imports {
		s.patch.Splices = append(s.patch.Splices, edit.splices()...)
	}
	return s.patch, cmp.Or(err, ctx.Err())
}

func (s *resigning) object(kind provider.ObjectionKind, places []node, format string, args ...any) {
	s.patch.Objection = cmp.Or(s.patch.Objection, decline(kind, places, format, args...))
}

func (s *resigning) doubt(at node, doubt provider.Doubt, format string, args ...any) {
	s.patch.Hazards = append(s.patch.Hazards, hazardAt(at.Location(), doubt, format, args...))
}

// callable returns the function or the class that a selection stands for.
func (r *resolver) callable(selected []*decl) *decl {
	for _, d := range r.original(meaning{decls: selected}, valueSpace).decls {
		if isConstructor(d.Node) {
			class := d.Node.Parent().Parent()
			d = cmp.Or(r.holderOfValue(class), declAt(class.Field("name")))
		} else if d.Node.Is("variable_declarator") && requiredBindings(d.Node) != nil {
			d = cmp.Or(append(r.entity(d.Node.Field("value"), valueSpace).decls, nil)...)
		}
		if d != nil && isOwnName(d.Ident) {
			d = cmp.Or(r.holderOfValue(d.Node), d)
		}
		if d != nil && d.Ident.Exists() && d.Kind != provider.Parameter && signaturesIn(d) != nil {
			return d
		}
	}
	return nil
}

// holderOfValue returns the variable or the member that an expression is the value of, or nil.
func (r *resolver) holderOfValue(value node) *decl {
	parent := wrapped(value).Parent()
	_, key := accessed(parent.Field("left"))
	name := cmp.Or(key, parent.Field("key"), parent.Field("name"))
	if !isName(name) {
		return nil
	}
	decls, _ := r.DeclsOf([]provider.SymbolID{{Path: name.Path(), Offset: name.Start()}}) // an assignment may declare nothing
	return append(decls, nil)[0]
}

// constructorDecls returns the overloads of a class's constructor, so that they can be selected.
func constructorDecls(body node) (decls []*decl) {
	for member := range body.Children() {
		if isConstructor(member) {
			d := binder.NewDecl(member.Field("name"), member, provider.Method, 0)
			d.Scope, d.Traits, decls = body, property, append(decls, d)
		}
	}
	return decls
}

// valueOf returns what a variable or a member starts as.
func valueOf(d *decl) node {
	if has(d, property) {
		return assignedValue(memberValue(d))
	}
	return assignedValue(d.Node.Field("value"))
}

func classOf(d *decl) node {
	if isClass(valueOf(d)) {
		return valueOf(d)
	}
	return d.Node
}

// signaturesIn returns the lists of parameters that a declaration spells out.
func signaturesIn(d *decl) (signatures []node) {
	switch n := classOf(d); {
	case isClass(n):
		return slices.DeleteFunc(slices.Collect(n.Field("body").Children()), func(member node) bool { return !isConstructor(member) })
	case isAccessor(n) || has(d, documented):
		return nil
	case hasSignature(n):
		return []node{n}
	}
	if value := valueOf(d); isFunction(value) && (has(d, property) || d.Node.Field("name") == d.Ident) {
		signatures = append(signatures, value)
	}
	for n := range annotation(d.Node, "type").Walk(func(n node) bool { return n.Is("union_type", "parenthesized_type", "object_type") }) {
		if n.Is("function_type", "call_signature") {
			signatures = append(signatures, n)
		}
	}
	return signatures
}

// gather collects the family's signatures, and objects where one is not ours to change.
func (s *resigning) gather(target *decl, usage *provider.Usage) error {
	if outside := cmp.Or(usage.External, usage.Fixed); outside != "" {
		s.object(provider.Blocked, nil, "the parameters of %s are not the repository's to change: %s", target.Name, outside)
	}
	var ids []provider.SymbolID
	for _, member := range usage.Members {
		ids = append(ids, member.ID)
	}
	family, err := s.DeclsOf(ids)
	for _, d := range binder.Merge([]*decl{target}, family) {
		own, written := signaturesIn(d), annotation(d.Node, "type")
		isTyped := written.Exists() && !slices.ContainsFunc(own, written.Contains) || docTagOf(d.Node, "type").name != ""
		switch {
		case own != nil && isTyped:
			s.object(provider.Blocked, []node{d.Ident}, "the parameters of %s are those of the type that it is declared with", d.Name)
		case own != nil:
			s.signatures = append(s.signatures, slices.DeleteFunc(own, func(n node) bool { return slices.Contains(s.signatures, n) })...)
			s.checkOtherCallers(d)
		case has(d, property) && !s.onlyExports(d, usage) && !isRebinding(memberValue(d).Parent()):
			s.doubt(d.Ident, provider.UsedAsValue, "this member changes with %s, but its parameters are not written here", target.Name)
		}
	}
	// Among overloads, the longest has every position.
	own := slices.DeleteFunc(slices.Clone(s.signatures), func(n node) bool { return !areOverloads(n, signaturesIn(target)[0]) })
	if own != nil {
		s.model = slices.MaxFunc(own, func(a, b node) int { return cmp.Compare(fixedCount(a), fixedCount(b)) })
	}
	return err
}

// checkOtherCallers lists the signs of calls that do not go by a declaration's name.
func (s *resigning) checkOtherCallers(d *decl) {
	value := valueOf(d)
	if isOwnName(d.Ident) {
		value = d.Node
	}
	holder := wrapped(value).Parent()
	unit, _ := exportAt(value)
	isChained := holder.Is("assignment_expression") && !holder.Parent().Is("expression_statement", "sequence_expression") && !unit.Exists()
	if isChained || isOwnName(d.Ident) && !unit.Exists() {
		s.doubt(value, provider.UsedAsValue, "the function is handed on where it is written")
	}
	isDecorated := d.Node.Previous().Is("decorator") || cmp.Or(d.Node.ChildOfKind("decorator"), statementOf(d.Node).ChildOfKind("decorator")).Exists()
	if isDecorated && (s.change.Add == nil || s.change.Add.Default == "" || s.change.Add.Position != nil) {
		s.doubt(d.Ident, provider.ImplicitProtocol, "its decorator may call it, or have a framework do so")
	}
}

// onlyExports reports whether a member is the key under which CommonJS exports the family.
func (s *resigning) onlyExports(d *decl, usage *provider.Usage) bool {
	value := memberValue(d)
	unit, _ := exportAt(value)
	return unit.Exists() && slices.ContainsFunc(usage.Bound, func(o provider.Occurrence) bool { return o.Location() == value.Location() })
}

func areOverloads(a, b node) bool {
	return a == b || statementOf(a).Parent() == statementOf(b).Parent() && a.Field("name").Text() == b.Field("name").Text()
}

// fixedCount returns how many parameters come before a rest parameter.
func fixedCount(function node) int {
	return len(slices.DeleteFunc(parameters(function), isRest))
}

func patternOf(param node) node { return cmp.Or(param.Field("pattern"), param) }

// placeNew settles where a new parameter goes: by default, as late as every signature allows.
func (s *resigning) placeNew() {
	added := s.change.Add
	if !isIdentifier(added.Name) || strings.Contains(reservedWords, " "+added.Name+" ") {
		s.object(provider.BadRequest, nil, "%q is not a name that a parameter can have", added.Name)
	}
	if s.position = fixedCount(s.model); added.Position != nil {
		s.position = *added.Position
		return
	}
	for _, n := range s.signatures {
		params := parameters(n)
		if i := slices.IndexFunc(params, func(p node) bool { return isRest(p) || added.Default == "" && p.Is("optional_parameter") }); i >= 0 {
			s.position = min(s.position, i)
		} else if added.Default == "" && s.isOverloaded(n) {
			s.position = min(s.position, len(params))
		}
	}
}

func (s *resigning) isOverloaded(n node) bool {
	return slices.ContainsFunc(s.signatures, func(other node) bool { return other != n && areOverloads(n, other) })
}

// newParameter returns the text of the added parameter in one signature.
func (s *resigning) newParameter(function node) string {
	added, typeText := s.change.Add, s.newType(function)
	text := added.Name
	if added.Default != "" && !isFunction(function) {
		if slices.ContainsFunc(parameters(function)[s.position:], isRequired) {
			typeText += " | undefined"
		} else {
			text += "?"
		}
	}
	if typeText != "" && !isJavaScript(function) {
		text += ": " + typeText
		s.provide(function, typeText, typeSpace)
	}
	if added.Default != "" && isFunction(function) {
		text += " = " + added.Default
		s.provide(function.Field("body"), added.Default, valueSpace)
	}
	return text
}

// newType is the type that was asked for, or else that of the parameter before, unless
// the value does not fit it. It is empty where the compiler will infer one.
func (s *resigning) newType(function node) string {
	added, params := s.change.Add, parameters(function)
	if added.Type != "" || isJavaScript(function) || isFunctionExpression(function) && len(s.contextOf(function).signatures) > 0 {
		return added.Type
	}
	given := cmp.Or(added.Default, added.Value)
	value := s.SyntaxOf(provider.NewFile("new.ts", []byte("("+given+")"))).Child(0).Child(0)
	if i := max(s.position-1, 0); i < len(params) && !isRest(params[i]) {
		declared := s.declaredParameter(params[i])
		copied := cmp.Or(annotation(params[i], "type").Text(), typeOfLiteral(params[i].Field("value").Text()))
		if copied != "" && (given == "" || !isTypeParameter(declared) && s.fits(s.typeOf(value), declared) != no) {
			return copied
		}
	}
	if added.Default != "" && isFunction(function) {
		return ""
	}
	return cmp.Or(typeOfLiteral(given), "unknown")
}

func typeOfLiteral(text string) string {
	switch {
	case text == "":
		return ""
	case text == "true" || text == "false":
		return "boolean"
	case strings.ContainsAny(text[:1], "\"'`") && strings.Index(text[1:], text[:1]) == len(text)-2:
		return "string"
	case strings.Trim(text, "0123456789._-") == "":
		return "number"
	}
	return ""
}

// provide imports, for new text at a node, the names that the model's file has and
// this one lacks. It lists a name that nothing is known to declare.
func (s *resigning) provide(at node, text string, space binder.Space) {
	prefix := "("
	if space == typeSpace {
		prefix = "(0 as "
	}
	home := s.model.Root()
	for n := range s.SyntaxOf(provider.NewFile("new.ts", []byte(prefix+text+")"))).Walk(nil) {
		name := n.Text()
		if !isLexicalUse(n) || declaringScope(n, name, lexicalSpaces).Exists() || declaringScope(at.Child(0), name, lexicalSpaces).Exists() ||
			declaringScope(at, name, lexicalSpaces).Exists() || slices.ContainsFunc(typeParameters(at), func(d *decl) bool { return d.Name == name }) {
			continue
		}
		if s.imports[at.Root()] == nil {
			s.imports[at.Root()] = s.editImports(at.Root(), home)
		}
		isOurs := len(scopes.Of(home).Named(name, lexicalSpaces)) > 0 && !s.isScript(home)
		if w, ok := s.wishFor(home, name, at.Root(), s.modules); ok && isOurs && !s.isScript(at.Root()) {
			w.typeOnly = w.typeOnly || space == typeSpace && s.marksTypes(at.Root())
			s.imports[at.Root()].add(w)
		} else if isOurs || !isPlatformGlobal(name) && len(s.global(at, name, lexicalSpaces)) == 0 && name != "console" && name != "arguments" {
			s.doubt(at, provider.Unproven, "%s, in the new text, is not declared here", name)
		}
	}
}
