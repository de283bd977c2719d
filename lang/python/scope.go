package python

import (
	"slices"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/lang/internal/syntax"
	"github.com/tenon-refactor/tenon/provider"
)

// Every place that binds a name is a Decl, because each gives the name a value.
// All those of one name in one scope are one variable: see symbolsOf.

// The spaces of a scope's table.
const (
	// lexical names are those that code in the scope can use bare.
	lexical binder.Space = 1 << iota
	// onInstance names are a class's self.name assignments and slots.
	onInstance
	// markedGlobal and markedNonlocal are the names in those statements, and
	// redirected are the bindings that such a statement sends elsewhere.
	markedGlobal
	markedNonlocal
	redirected
)

// The traits of a Decl.
const (
	// imported is an import that keeps the name, and so declares nothing new.
	imported uint32 = 1 << iota
	// remote is a binding made from an inner scope, by global or nonlocal.
	remote
	// valueless is an annotation or a slot that assigns nothing.
	valueless
)

var scopeNotes syntax.Note[*binder.Scope]

// scopeOf returns the table of a module, class, function, comprehension or list
// of type parameters.
func scopeOf(node syntax.Node) *binder.Scope {
	return scopeNotes.Of(node, func() *binder.Scope {
		b := scopeBuilder{Scope: &binder.Scope{Node: node}}
		b.declare()
		return b.Scope
	})
}

type scopeBuilder struct{ *binder.Scope }

func (b scopeBuilder) declare() {
	switch node := b.Node; {
	case node.Is("type_parameter"):
		for parameter := range node.Children() {
			b.add(firstName(parameter), parameter, provider.TypeParameter)
		}
	case isComprehension(node):
		for clause := range node.Children() {
			if clause.Is("for_in_clause") {
				b.addTargets(clause.Field("left"), clause)
			}
		}
	case node.Is("call"):
		b.addFactoryFields()
	case node.Is("module"):
		b.addBody(node)
		b.adopt("global")
	case node.Is("class_definition"):
		b.addBody(node.Field("body"))
		b.addInstanceAttributes()
	default:
		for _, p := range parametersOf(node) {
			b.add(p.name, p.node, provider.Parameter).From = node.Start()
		}
		b.addBody(node.Field("body"))
		b.adopt("nonlocal")
	}
}

func firstName(n syntax.Node) syntax.Node {
	for n.Child(0).Exists() {
		n = n.Child(0)
	}
	return n
}

func (b scopeBuilder) add(name, node syntax.Node, kind provider.Kind) *binder.Decl {
	d := binder.NewDecl(name, node, kind, lexical)
	d.From = node.End()
	if len(b.Named(d.Name, markedGlobal|markedNonlocal)) > 0 {
		d.Space = redirected
	}
	if b.Node.Is("class_definition") {
		switch kind {
		case provider.Function:
			d.Kind = provider.Method
		case provider.Variable:
			d.Kind = provider.Field
		}
	}
	return b.Add(d)
}

func (b scopeBuilder) addBody(body syntax.Node) {
	enter := func(n syntax.Node) bool {
		return !n.Is("block") && n.FieldName() != "body" || !isFunction(n.Parent()) && !n.Parent().Is("class_definition") || n == body
	}
	for n := range body.Walk(enter) {
		if n.IsNamed() && !n.IsLeaf() {
			b.addBindings(n)
		}
	}
}

func (b scopeBuilder) addBindings(n syntax.Node) {
	switch n.Kind() {
	case "function_definition":
		b.add(n.Field("name"), n, provider.Function)
	case "class_definition":
		b.add(n.Field("name"), n, provider.Struct)
	case "assignment", "augmented_assignment", "for_statement":
		b.addTargets(n.Field("left"), n)
	case "named_expression":
		b.addTargets(n.Field("name"), n)
	case "as_pattern":
		b.addTargets(n.LastChild(), n)
	case "except_clause":
		b.addTargets(n.Field("alias"), n)
	case "splat_pattern":
		b.addTargets(n.Child(0), n)
	case "dotted_name":
		if isCapture(n) {
			b.addTargets(n.Child(0), n)
		}
	case "type_alias_statement":
		if left := unwrap(n.Field("left")); isTypeAlias(n) {
			b.add(firstName(left), n, provider.TypeAlias)
		}
	case "import_statement", "import_from_statement", "future_import_statement":
		for clause := range n.Fields("name") {
			b.addImport(clause)
		}
	case "global_statement":
		b.addMarks(n, markedGlobal)
	case "nonlocal_statement":
		b.addMarks(n, markedNonlocal)
	}
}

// isTypeAlias tells "type A = B" from "type(a).b = c", which the grammar reads alike.
func isTypeAlias(statement syntax.Node) bool {
	return statement.Field("left").Child(0).Is("identifier", "generic_type")
}

// isCapture reports whether a dotted name is a pattern that binds a variable.
func isCapture(n syntax.Node) bool {
	return n.Parent().Is("case_pattern", "keyword_pattern", "union_pattern") && !n.Child(1).Exists()
}

func (b scopeBuilder) addMarks(statement syntax.Node, space binder.Space) {
	if !b.Node.Is("module") {
		for name := range statement.Children() {
			b.Add(binder.NewDecl(name, statement, provider.Variable, space))
		}
	}
}

func (b scopeBuilder) addImport(clause syntax.Node) {
	name, alias := clause.Child(0), clause.Field("alias")
	switch {
	case !alias.Exists():
		b.add(name, clause, provider.Alias).Traits = imported
	case alias.Text() == name.Text():
		b.add(alias, clause, provider.Alias).Traits = imported
	default:
		b.add(alias, clause, provider.Alias)
	}
}

func isUnpacking(n syntax.Node) bool {
	return n.Is("pattern_list", "tuple_pattern", "list_pattern", "tuple", "list", "expression_list",
		"list_splat_pattern", "list_splat", "parenthesized_expression", "as_pattern_target")
}

func (b scopeBuilder) addTargets(target, statement syntax.Node) {
	for n := range target.Walk(isUnpacking) {
		if n.Is("identifier") {
			describeBinding(b.add(n, statement, provider.Variable))
		}
	}
}

func describeBinding(d *binder.Decl) {
	switch {
	case d.Node.Is("for_statement"):
		d.From = d.Node.Field("right").End()
	case d.Node.Is("except_clause"):
		d.From = d.Ident.End()
	case d.Node.Is("assignment") && !d.Node.Field("right").Exists():
		d.Traits |= valueless
	}
}

// bindingOf returns the construct that assigns to an expression, or none.
func bindingOf(target syntax.Node) syntax.Node {
	for isUnpacking(target.Parent()) {
		target = target.Parent()
	}
	switch parent := target.Parent(); {
	case target.Is("as_pattern_target"),
		target.FieldName() == "left" && parent.Is("assignment", "augmented_assignment", "for_statement", "for_in_clause"):
		return parent
	}
	return syntax.Node{}
}

// adopt adds the bindings that inner scopes make with a global or nonlocal statement.
func (b scopeBuilder) adopt(keyword string) {
	for _, statement := range keywordStatements(b.Node, keyword) {
		inner := enclosingScope(statement)
		for name := range statement.Children() {
			if inner == b.Node || keyword == "nonlocal" && !b.ownsNonlocal(inner, name.Text()) {
				continue
			}
			for _, d := range scopeOf(inner).Named(name.Text(), redirected) {
				if adopted := *d; !d.In(b.Named(d.Name, lexical)) {
					adopted.Space, adopted.Traits = lexical, d.Traits|remote
					b.Add(&adopted)
				}
			}
		}
	}
}

func (b scopeBuilder) ownsNonlocal(inner syntax.Node, name string) bool {
	for outer := enclosingScope(inner); outer != b.Node && outer.Exists(); outer = enclosingScope(outer) {
		if isFunction(outer) && len(scopeOf(outer).Named(name, lexical)) > 0 {
			return false
		}
	}
	return len(b.Named(name, lexical)) > 0
}

func keywordStatements(scope syntax.Node, keyword string) (statements []syntax.Node) {
	for _, leaf := range leavesIn(scope, keyword) {
		if leaf.Kind() == keyword {
			statements = append(statements, leaf.Parent())
		}
	}
	return statements
}

// addInstanceAttributes adds what methods assign to their receiver, and the slots.
func (b scopeBuilder) addInstanceAttributes() {
	for _, method := range slices.Clone(b.Decls) {
		if method.Kind != provider.Method {
			continue
		}
		for _, receiver := range receiverUses(method.Node) {
			access := receiver.Parent()
			if statement := bindingOf(access); access.Is("attribute") && statement.Exists() && !statement.Is("augmented_assignment") {
				describeBinding(b.Add(binder.NewDecl(access.LastChild(), statement, provider.Field, onInstance)))
			}
		}
	}
	for _, slots := range b.Named("__slots__", lexical) {
		for _, text := range listedStrings(slots.Node.Field("right")) {
			d := b.Add(binder.NewDecl(text.ChildOfKind("string_content"), text, provider.Field, onInstance))
			d.Traits = valueless
		}
	}
}

// listedStrings returns the strings that a collection literal holds, or has as keys.
func listedStrings(value syntax.Node) (found []syntax.Node) {
	enter := func(n syntax.Node) bool {
		return isUnpacking(n) || n.Is("set", "dictionary", "pair", "binary_operator")
	}
	for n := range value.Walk(enter) {
		if text, ok := stringValue(n); ok && text != "" && n.FieldName() != "value" {
			found = append(found, n)
		}
	}
	return found
}

// receiverUses returns the places where a method names its self or cls, and in
// __new__ the object that it builds.
func receiverUses(method syntax.Node) []syntax.Node {
	parameters := parametersOf(method)
	if len(parameters) == 0 || parameters[0].collects() || hasDecorator(method, "staticmethod") {
		return nil
	}
	names := []string{parameters[0].name.Text()}
	if method.Field("name").Text() == "__new__" {
		for _, assignment := range ownNodes(method, "assignment") {
			if lastName(assignment.Field("right").Field("function")) == "__new__" {
				names = append(names, assignment.Field("left").Text())
			}
		}
	}
	var uses []syntax.Node
	for _, name := range names {
		for _, use := range namesIn(method.Field("body"), name) {
			if expressionOf(use) == use && (enclosingScope(use) == method || bindingScope(use, name) == method) {
				uses = append(uses, use)
			}
		}
	}
	return uses
}

// enclosingScope returns the node that opens the scope in which n is evaluated.
func enclosingScope(n syntax.Node) syntax.Node {
	child := n
	for outer := range n.Ancestors() {
		if outer.Is("module") && !outer.Parent().Exists() || opensScopeFor(outer, child, n) {
			return outer
		}
		child = outer
	}
	return n.Root()
}

// opensScopeFor reports whether n, under child, is inside outer's scope. Defaults,
// annotations and a comprehension's first iterable are evaluated outside it.
func opensScopeFor(outer, child, n syntax.Node) bool {
	switch outer.Kind() {
	case "function_definition", "lambda":
		return child.FieldName() == "body" || child.FieldName() == "parameters" && isParameterName(n)
	case "class_definition":
		return child.FieldName() == "body"
	}
	return isComprehension(outer) && (child != outer.ChildOfKind("for_in_clause") || child.Field("left").Contains(n))
}

// bindingScope returns the scope whose variable a name means at a place. It is
// the module if no other has one.
func bindingScope(at syntax.Node, name string) syntax.Node {
	return bindingScopeFrom(at, name, true)
}

// bindingScopeFrom looks in a class only if that is the nearest scope, and seesClass is set.
func bindingScopeFrom(at syntax.Node, name string, seesClass bool) syntax.Node {
	child := at
	for outer := range at.Ancestors() {
		if opensScopeFor(outer, child, at) {
			if seesClass || !outer.Is("class_definition") {
				if scope := scopeOf(outer); len(scope.Named(name, markedGlobal)) > 0 {
					break
				} else if len(scope.Named(name, lexical)) > 0 {
					return outer
				}
			}
			seesClass = false
		}
		if list := typeParametersOf(outer); list.Exists() && child.FieldName() != "name" && len(scopeOf(list).Named(name, lexical)) > 0 {
			return list
		}
		child = outer
	}
	return at.Root()
}

func typeParametersOf(n syntax.Node) syntax.Node {
	switch n.Kind() {
	case "function_definition", "class_definition":
		return n.Field("type_parameters")
	case "type_alias_statement":
		return unwrap(n.Field("left")).ChildOfKind("type_parameter")
	}
	return syntax.Node{}
}

// declOf returns the binding that a definition makes of its name.
func declOf(definition syntax.Node) *binder.Decl {
	name := definition.Field("name")
	if d := declAt(name); d != nil {
		return d
	}
	return binder.NewDecl(name, definition, provider.Function, lexical)
}

// declAt returns the binding that a bare name makes, or nil.
func declAt(name syntax.Node) *binder.Decl {
	for _, d := range scopeOf(bindingScope(name, name.Text())).Named(name.Text(), lexical) {
		if d.Ident == name {
			return d
		}
	}
	return nil
}

// siblingsOf returns all the bindings of d's variable.
func siblingsOf(d *binder.Decl) []*binder.Decl {
	if !d.Scope.Exists() {
		return []*binder.Decl{d}
	}
	return scopeOf(d.Scope).Named(d.Name, lexical|onInstance)
}

// symbolsOf returns the bindings that stand for their variables: the first of
// each, and every def and class.
func symbolsOf(bindings []*binder.Decl) (symbols []*binder.Decl) {
	for _, d := range bindings {
		if !isDefinition(d) {
			siblings := siblingsOf(d)
			d = siblings[max(0, slices.IndexFunc(siblings, func(s *binder.Decl) bool { return s.Traits&imported == 0 }))]
		}
		if !d.In(symbols) {
			symbols = append(symbols, d)
		}
	}
	return symbols
}

func isDefinition(d *binder.Decl) bool { return d.Node.Is("function_definition", "class_definition") }

func isGlobal(d *binder.Decl) bool { return d.Scope.Is("module") }

// isMember covers the fields that a call such as namedtuple(...) declares.
func isMember(d *binder.Decl) bool { return d.Scope.Is("class_definition", "call") }

// containerOf returns the names of the definitions around a declaration.
func containerOf(d *binder.Decl) (names []string) {
	for scope := d.Scope; scope.Exists(); scope = scope.Parent() {
		if scope.Is("function_definition", "class_definition") {
			names = append(names, scope.Field("name").Text())
		} else if scope == d.Scope && scope.Is("call") && scope.Parent().Is("assignment") {
			names = append(names, scope.Parent().Field("left").Text())
		}
	}
	slices.Reverse(names)
	return names
}
