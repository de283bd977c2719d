package typescript

import (
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/provider"
)

// maxBranches bounds how many earlier branches are followed. Past it, the declared type holds.
const maxBranches = 80

// A narrowing works back from one use of a variable, or of a path such as a.b,
// through the tests and assignments that lead to it.
type narrowing struct {
	*resolver
	path, root string
	// variable is the declaration of root, and nil for this.
	variable *decl
	declared *tsType
	known    map[node]*tsType
	depth    int
}

// pathOf returns a reference as a.b.c, or "" for any other expression.
func pathOf(n node) string {
	n = bare(n)
	switch n.Kind() {
	case "identifier", "this", "shorthand_property_identifier", "shorthand_property_identifier_pattern":
		return n.Text()
	case "assignment_expression":
		return pathOf(n.Field("left"))
	case "member_expression", "subscript_expression":
		key := n.LastChild()
		if object := pathOf(n.Field("object")); object != "" && (isName(key) || key.Is("string", "number")) {
			if name, _ := keyName(key); !key.Is("identifier") {
				return object + "." + name
			}
			if !isEverAssigned(key) {
				return object + ".[" + key.Text() + "]"
			}
		}
	}
	return ""
}

// isEverAssigned reports whether a name is assigned in the function around it, so that items[i] is not always the same.
func isEverAssigned(name node) bool {
	around := name
	for !isFunction(around) && around.Parent().Exists() {
		around = around.Parent()
	}
	for use := range occurrences(around, name.Text()) {
		if isAssigned(use) {
			return true
		}
	}
	return false
}

// narrowed returns what is left of a reference's declared type at its place.
func (r *resolver) narrowed(n node, declared *tsType) *tsType {
	if isScalar(declared) || declared.Form == binder.Function || declared.Form == binder.Static || declared.Form == binder.Module ||
		isCall(n.Parent()) || assignmentTo(n).Exists() {
		return declared
	}
	if path := pathOf(n); path != "" {
		if t := r.narrowing(n, path, declared).at(n); t == declared || len(r.apparent(t)) > 0 || n.FieldName() != "object" {
			return t
		}
	}
	return declared
}

func (r *resolver) narrowing(at node, path string, declared *tsType) *narrowing {
	root, _, _ := strings.Cut(path, ".")
	f := &narrowing{resolver: r, path: path, root: root, declared: declared}
	for outer := range at.Ancestors() {
		if root != "this" && opensScope(outer) {
			if decls := scopes.Of(outer).Named(root, valueSpace); len(decls) > 0 {
				f.variable = decls[0]
				break
			}
		}
	}
	return f
}

// correlated narrows value in const {kind, value} = event by the tests of kind.
func (r *resolver) correlated(use node, d *decl, declared *tsType) *tsType {
	pattern := d.Ident.Parent()
	if !pattern.Is("object_pattern") || pattern.Contains(use) || d.Node.File() != use.File() {
		return declared
	}
	alts := r.apparent(r.patternType(pattern))
	if len(alts) < 2 {
		return declared
	}
	count := len(alts)
	for sibling := range pattern.Children() {
		if sibling != d.Ident && sibling.Is("shorthand_property_identifier_pattern") {
			tag := r.narrowing(use, sibling.Text(), r.patternType(sibling)).at(use)
			alts = slices.DeleteFunc(alts, func(alt *tsType) bool { return r.fitsSome(r.propertyType(alt, sibling.Text()), tag) == no })
		}
	}
	if len(alts) == 0 || len(alts) == count {
		return declared
	}
	return r.propertyType(binder.UnionOf(alts...), d.Name)
}

func (f *narrowing) mentionedIn(n node) bool {
	text := n.Text()
	last := f.path[strings.LastIndexAny(f.path, ".[")+1:]
	return strings.Contains(text, f.root) && (f.root != "this" || strings.Contains(text, last))
}

// at returns the type just before n is evaluated.
func (f *narrowing) at(n node) *tsType {
	if t := f.known[n]; t != nil {
		return t
	}
	if f.depth > maxBranches {
		return f.declared
	}
	f.depth++
	t := f.climb(n)
	f.depth--
	if f.depth > 0 {
		if f.known == nil {
			f.known = map[node]*tsType{}
		}
		f.known[n] = t
	}
	return t
}

func (f *narrowing) climb(n node) *tsType {
	for parent := n.Parent(); parent.Exists(); n, parent = parent, parent.Parent() {
		if t := f.entering(parent, n); t != nil {
			return t
		}
		if f.variable != nil && parent == f.variable.Scope {
			break
		}
	}
	return f.declared
}

// entering returns the type on the way from parent into its child n, or nil if that way changes nothing.
func (f *narrowing) entering(parent, n node) *tsType {
	field := n.FieldName()
	switch parent.Kind() {
	case "statement_block", "program", "switch_case", "switch_default":
		if t := f.afterStatements(n.Previous()); t != nil || field != "body" || parent.Is("statement_block", "program") {
			return t
		}
		return f.inCase(parent)
	case "if_statement", "ternary_expression":
		if condition := parent.Field("condition"); field != "condition" {
			return f.past(parent, condition, field == "consequence")
		}
	case "binary_expression":
		if operator := parent.Field("operator").Kind(); field == "right" && (operator == "&&" || operator == "||") {
			return f.past(parent, parent.Field("left"), operator == "&&")
		}
	case "while_statement", "for_statement", "do_statement", "for_in_statement", "try_statement":
		return f.inLoop(parent, field)
	case "class_body", "function_declaration", "generator_function_declaration":
		return f.declared
	case "arrow_function", "function_expression", "generator_function", "method_definition":
		if f.variable == nil || f.path != f.root || f.variable.Kind != provider.Constant && f.assignedAfter(parent) {
			return f.declared
		}
	}
	return nil
}

func (f *narrowing) assignedAfter(function node) bool {
	return slices.ContainsFunc(usesOf(f.variable), func(use node) bool {
		return isAssigned(use) && (use.Start() > function.Start() || enclosingFunction(use) != enclosingFunction(f.variable.Ident))
	})
}

// inLoop also serves for try, whose handlers may start at any point of its body.
func (f *narrowing) inLoop(loop node, field string) *tsType {
	if loop.Is("try_statement") && field == "body" || !f.mentionedIn(loop) {
		return nil
	}
	condition := loop.Field("condition")
	if condition.Is("expression_statement") {
		condition = condition.Child(0)
	}
	tested := (field == "body" || field == "increment") && condition.Exists() && !loop.Is("do_statement")
	switch changed := f.assignedIn(loop); {
	case changed && tested:
		return f.when(f.declared, condition, true)
	case changed:
		return f.declared
	case tested:
		return f.past(loop, condition, true)
	}
	return nil
}

// past returns the type once a condition of n has come out as truth.
func (f *narrowing) past(n, condition node, truth bool) *tsType {
	switch {
	case f.assignedIn(condition):
		return f.when(f.declared, condition, truth)
	case f.mentionedIn(condition) || bare(condition).Is("identifier"):
		return f.when(f.at(n), condition, truth)
	}
	return nil
}

func (f *narrowing) assignedIn(n node) bool {
	if !f.mentionedIn(n) {
		return false
	}
	for use := range occurrences(n, f.root) {
		for ; strings.HasPrefix(f.path+".", pathOf(use)+"."); use = wrapped(use).Parent() {
			if isAssigned(use) {
				return true
			}
			if wrapped(use).FieldName() != "object" {
				break
			}
		}
	}
	return false
}

// afterStatements returns the type after a statement and those before it, or nil if none changes it.
func (f *narrowing) afterStatements(last node) *tsType {
	for statement := last; statement.Exists() && statement.FieldName() != "value"; statement = statement.Previous() {
		if f.mentionedIn(statement) {
			if t := f.after(statement); t != nil {
				return t
			}
		}
	}
	return nil
}

func (f *narrowing) after(statement node) *tsType {
	switch statement.Kind() {
	case "if_statement":
		return f.afterIf(statement)
	case "statement_block":
		if len(scopes.Of(statement).Named(f.root, valueSpace)) == 0 {
			return f.afterStatements(statement.LastChild())
		}
		return nil
	case "lexical_declaration", "variable_declaration":
		if f.variable != nil && f.variable.Node.Parent() == statement {
			if value := f.variable.Node.Field("value"); f.path == f.root && f.variable.Node.Field("name") == f.variable.Ident && f.variable.Node.Field("type").Exists() {
				return f.given(value)
			}
			return f.declared
		}
	case "expression_statement":
		switch expression := bare(statement.Child(0)); {
		case expression.Is("assignment_expression") && pathOf(expression) == f.path:
			return f.given(expression.Field("right"))
		case expression.Is("call_expression") && f.isAssertion(expression):
			return f.whenCalled(f.at(statement), expression, true)
		}
	case "function_declaration", "class_declaration", "import_statement":
		return nil
	}
	if f.assignedIn(statement) {
		return f.declared
	}
	return nil
}

func (f *narrowing) isAssertion(call node) bool {
	first := call.Field("arguments").Child(0)
	return f.mentionedIn(first) && pathOf(callee(call)) != "" && (isNodeAssert(call) || f.guardOf(call).asserts)
}

func isNodeAssert(call node) bool {
	name := callee(call).Text()
	return name == "assert" || name == "assert.ok" || name == "invariant"
}

func (f *narrowing) afterIf(statement node) *tsType {
	then, otherwise := statement.Field("consequence"), statement.Field("alternative").Child(0)
	if !exits(then) && !exits(otherwise) && !f.assignedIn(statement) {
		return nil
	}
	var ends []*tsType
	for i, branch := range []node{then, otherwise} {
		if exits(branch) {
			continue
		}
		var t *tsType
		if f.mentionedIn(branch) {
			t = f.after(branch)
		}
		if t == nil {
			t = f.past(statement, statement.Field("condition"), i == 0)
		}
		if t == nil {
			t = f.at(statement)
		}
		ends = append(ends, t)
	}
	if slices.Contains(ends, f.declared) && !isOpaque(f.declared) || len(ends) == 0 {
		return f.declared
	}
	return binder.UnionOf(ends...)
}

// exits reports whether control never leaves a statement by its end.
func exits(statement node) bool {
	switch statement.Kind() {
	case "return_statement", "throw_statement", "break_statement", "continue_statement":
		return true
	case "statement_block", "switch_case", "switch_default", "else_clause":
		return exits(statement.LastChild())
	case "if_statement":
		return exits(statement.Field("consequence")) && exits(statement.Field("alternative"))
	}
	return false
}

// given returns the type after an assignment.
func (f *narrowing) given(value node) *tsType {
	if !value.Exists() {
		return f.declared
	}
	if f.path == f.root && f.variable != nil && isEvolving(f.variable) && !isBlank(value) {
		return f.typeOf(value)
	}
	if len(f.apparent(f.declared)) < 2 {
		return f.declared
	}
	actual := f.typeOf(value)
	if t := f.filter(f.declared, func(alt *tsType) bool { return f.fitsSome(actual, alt) != no }); len(f.apparent(t)) > 0 {
		return t
	}
	return f.declared
}

// inCase returns the type at the start of a clause of a switch.
func (f *narrowing) inCase(clause node) *tsType {
	statement := clause.Parent().Parent()
	subject := bare(statement.Field("value"))
	if !f.mentionedIn(subject) && !subject.Is("true") {
		if f.assignedIn(statement) {
			return f.declared
		}
		return f.at(statement)
	}
	test := func(t *tsType, c node, truth bool) *tsType {
		if subject.Is("true") {
			return f.when(t, c.Field("value"), truth)
		}
		return f.whenEqual(t, subject, c.Field("value"), truth)
	}
	base := f.at(statement)
	var ways []*tsType
	for c := clause; c.Exists() && (c == clause || !exits(c)); c = c.Previous() {
		t := base
		if c.Is("switch_case") {
			t = test(t, c, true)
		}
		for other := range clause.Parent().Children() {
			if c.Is("switch_default") && other.Is("switch_case") {
				t = test(t, other, false)
			}
		}
		ways = append(ways, t)
	}
	return binder.UnionOf(ways...)
}
