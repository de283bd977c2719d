package python

import (
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/lang/internal/syntax"
	"github.com/tenon-refactor/tenon/provider"
)

// A flow finds the type of a variable, or of a path such as self.node, at one
// place. It walks backwards through the statements to the assignments that
// reach the place, and narrows by the tests that it passes on the way.
type flow struct {
	query
	// path is the expression's text.
	path string
	// scope is the function or module that is walked.
	scope syntax.Node
	// writes are the targets in it that assign to the path or to a prefix of it.
	writes []write
	// atEntry is the type where no assignment has been passed.
	atEntry lazyType
}

type write struct {
	target syntax.Node
	// from is the offset at which the value is in place.
	from  int
	value lazyType
}

type lazyType func() *binder.Type

// typeOfVariable returns the type of a bare name where it stands.
func (q query) typeOfVariable(name syntax.Node) *binder.Type {
	if name.Text() == "__class__" && name.Enclosing("class_definition").Exists() {
		return withForm(q.selfOf(declOf(name.Enclosing("class_definition"))), binder.Static)
	}
	f := flow{query: q, path: name.Text(), scope: flowScope(name)}
	f.atEntry = func() *binder.Type { return q.typeOfMeaning(q.lookup(name)) }
	home := bindingScope(name, f.path)
	bindings := scopeOf(home).Named(f.path, lexical)
	switch {
	case isComprehension(home):
		return f.within(name, home, f.atEntry)
	case home == f.scope && isFunction(home) && !slices.ContainsFunc(bindings, func(d *binder.Decl) bool { return d.Traits&remote != 0 }):
		f = q.localFlow(bindings)
	case home == f.scope && home.Is("module") && !isStub(home) && len(bindings) > 0 && !readsBeforeBinding(name, home):
		if !slices.ContainsFunc(bindings, func(d *binder.Decl) bool { return d.Traits&remote != 0 }) && len(starImportsOf(home)) == 0 {
			f.atEntry = func() *binder.Type { return binder.NeverType }
		}
		f.addWrites(bindings)
	case home != f.scope && isFunction(home) && !slices.ContainsFunc(bindings, func(d *binder.Decl) bool { return d.From > f.scope.Start() }):
		// A closure sees the variable as it was at the definition, if nothing assigns to it later.
		f.atEntry = func() *binder.Type { return q.capturedType(name, home, bindings) }
	default:
		f.addWrites(bindings)
	}
	return f.at(name)
}

func (q query) capturedType(name, home syntax.Node, bindings []*binder.Decl) *binder.Type {
	closure := flowScope(name)
	for closure.Exists() && flowScope(closure) != home && !closure.Is("module") {
		closure = flowScope(closure)
	}
	return q.localFlow(bindings).at(closure)
}

// localFlow returns the flow of a function's own variable.
func (q query) localFlow(bindings []*binder.Decl) flow {
	f := flow{query: q, path: bindings[0].Name, scope: bindings[0].Scope, atEntry: func() *binder.Type {
		if bindings[0].Kind == provider.Parameter {
			return q.bindingType(bindings[0])
		}
		return binder.NeverType
	}}
	f.addWrites(bindings)
	return f
}

// flowScope returns the function, class or module whose statements run an expression.
func flowScope(n syntax.Node) syntax.Node {
	scope := enclosingScope(n)
	for isComprehension(scope) {
		scope = enclosingScope(scope)
	}
	return scope
}

func (f *flow) addWrites(bindings []*binder.Decl) {
	for _, d := range bindings {
		if d.Traits&valueless == 0 && d.Kind != provider.Parameter && (d.Traits&remote == 0 && d.Scope == f.scope || flowScope(d.Ident) == f.scope) {
			f.writes = append(f.writes, write{d.Ident, d.From, func() *binder.Type {
				// Any call may run a function that assigns to it from afar.
				afar := slices.DeleteFunc(slices.Clone(bindings), func(other *binder.Decl) bool { return other.Traits&remote == 0 })
				return binder.UnionOf(f.bindingType(d), f.assignedType(afar))
			}})
		}
	}
}

// typeOfPath returns the type of a.b or a[0], which tests and assignments narrow like a variable's.
func (q query) typeOfPath(n syntax.Node) *binder.Type {
	f := flow{query: q, path: n.Text(), scope: flowScope(n)}
	f.atEntry = func() *binder.Type { return q.apply(n, q.typeOf(n.Child(0))) }
	root := firstName(n)
	if !root.Is("identifier") || strings.ContainsAny(f.path, "(\n") || strings.Count(f.scope.Text(), f.path) < 2 || isCallee(n) && isAttribute(n) {
		return f.atEntry()
	}
	for _, use := range namesIn(f.scope, root.Text()) {
		for ; strings.HasPrefix(f.path, use.Text()) && use.Exists(); use = use.Parent() {
			f.noteWrite(use)
		}
	}
	assigned := len(f.writes) > 0
	for index := range n.Walk(nil) {
		if !index.Is("identifier") || index == root || index.FieldName() == "attribute" {
			continue
		}
		for _, use := range namesIn(f.scope, index.Text()) { // a[i] is another item once i changes
			f.noteWrite(use)
		}
	}
	if !assigned && !isTested(f.scope) {
		return f.atEntry()
	}
	typ := f.atPath(n)
	if typ.Form == binder.Never {
		return f.atEntry() // it was None, and a call has filled it since
	}
	return typ
}

// noteWrite adds the write that a use is the target of, if it is one in the flow's scope.
func (f *flow) noteWrite(use syntax.Node) {
	if statement := bindingOf(use); statement.Exists() && flowScope(use) == f.scope && !statement.Is("for_in_clause") {
		f.writes = append(f.writes, f.writeTo(use, statement))
	}
}

func isTested(scope syntax.Node) bool {
	text := scope.Text()
	return strings.Contains(text, "isinstance") || strings.Contains(text, "type(") || strings.Contains(text, "match ") || strings.Contains(text, "is_")
}

// unnarrowed stands, in a path's flow, for the type that the member has by itself.
// Its Args are the classes that tests have ruled out.
var unnarrowed = &binder.Type{Form: binder.Literal, Text: "unnarrowed"}

func isUnnarrowed(typ *binder.Type) bool { return typ.Form == binder.Literal }

// atPath keeps the member's own type out of the walk, because that depends on
// how the receiver is narrowed at the place.
func (f flow) atPath(n syntax.Node) *binder.Type {
	own := f.atEntry
	f.atEntry = func() *binder.Type { return unnarrowed }
	return f.at(n).Map(func(typ *binder.Type) *binder.Type {
		switch {
		case isUnnarrowed(typ):
			return f.exclude(own(), binder.UnionOf(typ.Args...))
		case typ.Form == binder.Intersection:
			return f.narrowedBy(own(), typ.Args[0])
		}
		return typ
	})
}

func (f flow) writeTo(target, statement syntax.Node) write {
	w := write{target: target, from: statement.End(), value: func() *binder.Type { return unnarrowed }}
	if statement.Is("for_statement") {
		w.from = statement.Field("right").End()
	}
	if target.Text() == f.path && statement.Is("assignment") && statement.Field("right").Exists() && !isNewContainer(statement.Field("right")) {
		w.value = func() *binder.Type {
			if f.mayConvert(target) {
				return unnarrowed
			}
			return &binder.Type{Form: binder.Intersection, Args: []*binder.Type{plain(f.targetType(target, statement))}}
		}
	}
	return w
}

// at returns the type at an expression or statement.
func (f flow) at(n syntax.Node) *binder.Type {
	statement := n
	for statement.Parent().Exists() && statement.Parent() != f.scope && !statement.Parent().Is("block") &&
		!statement.Is("elif_clause", "except_clause") {
		statement = statement.Parent()
	}
	return f.within(n, statement, func() *binder.Type {
		if f.scope.Is("lambda") || !f.scope.Contains(statement) {
			return f.afterHead(f.scope, n.Start(), f.atEntry)
		}
		return f.afterHead(statement, n.Start(), func() *binder.Type { return f.before(statement) })
	})
}

// within narrows by the tests that guard n inside the expressions below top.
func (f flow) within(n, top syntax.Node, outside lazyType) *binder.Type {
	if n == top || !n.Exists() {
		return outside()
	}
	parent := n.Parent()
	rest := func() *binder.Type { return f.within(parent, top, outside) }
	switch {
	case parent.Is("boolean_operator") && n.FieldName() == "right":
		return f.narrow(parent.Field("left"), parent.Field("operator").Text() == "and", rest)
	case parent.Is("conditional_expression") && n != parent.Child(1):
		return f.narrow(parent.Child(1), n == parent.Child(0), rest)
	case parent.Is("case_clause") && n.FieldName() == "guard":
		return f.inCase(parent, rest)
	case isComprehension(parent):
		for clause := range parent.Children() {
			if earlier := rest; clause.Is("if_clause") && (n.FieldName() == "body" || clause.Start() < n.Start()) {
				rest = func() *binder.Type { return f.narrow(clause.Child(0), true, earlier) }
			}
		}
	}
	return rest()
}

// afterHead applies the writes that a statement makes before an offset, outside its blocks.
func (f flow) afterHead(statement syntax.Node, offset int, before lazyType) *binder.Type {
	for _, w := range slices.Backward(f.writes) {
		isWalrus := w.target.Parent().Is("named_expression")
		if !statement.Contains(w.target) || w.from > offset && (!isWalrus || !isComprehension(enclosingScope(w.target))) {
			continue
		}
		if block := w.target.Enclosing("block"); block.Exists() && statement.Contains(block) ||
			w.target.Enclosing("elif_clause", "except_clause").Start() > statement.Start() {
			continue
		}
		if isWalrus && isConditional(w.target.Parent(), statement) {
			return binder.UnionOf(w.value(), f.written(statement), before())
		}
		return w.value()
	}
	return before()
}

func isConditional(n, statement syntax.Node) bool {
	for ; n != statement && n.Exists(); n = n.Parent() {
		if n.FieldName() == "right" && n.Parent().Is("boolean_operator") || n.Parent().Is("conditional_expression") || isComprehension(n) {
			return true
		}
	}
	return false
}

// written unites all that is assigned under a node.
func (f flow) written(n syntax.Node) *binder.Type {
	var types []*binder.Type
	for _, w := range f.writes {
		if n.Contains(w.target) {
			types = append(types, w.value())
		}
	}
	return binder.UnionOf(types...)
}

func (f flow) concerns(n syntax.Node) bool {
	return slices.ContainsFunc(f.writes, func(w write) bool { return n.Contains(w.target) }) ||
		n.Is("if_statement", "assert_statement", "while_statement") && strings.Contains(n.Text(), f.path)
}

// before returns the type as a statement or clause is about to run.
func (f flow) before(statement syntax.Node) *binder.Type {
	return f.settle(statement, "before "+f.path, func() *binder.Type {
		switch statement.Kind() {
		case "elif_clause", "else_clause", "except_clause", "finally_clause", "case_clause":
			return f.beforeClause(statement)
		case "while_statement":
			return binder.UnionOf(f.reaching(statement), f.written(statement.Field("body")))
		}
		return f.reaching(statement)
	})
}

func (f flow) reaching(statement syntax.Node) *binder.Type {
	if statement.Parent() == f.scope && !f.scope.Is("module") {
		return f.atEntry()
	}
	return f.through(statement.Parent(), statement.Previous())
}

// through returns the type once a block has run up to and including last.
func (f flow) through(block, last syntax.Node) *binder.Type {
	for ; last.Exists(); last = last.Previous() {
		if f.concerns(last) {
			return f.after(last)
		}
	}
	return f.atStart(block)
}

func (f flow) atEnd(block syntax.Node) *binder.Type {
	if f.leaves(block) {
		return binder.NeverType
	}
	return f.through(block, block.LastChild())
}

func (f flow) atStart(block syntax.Node) *binder.Type {
	owner := block.Parent()
	if block == f.scope || owner == f.scope || !owner.Exists() {
		return f.atEntry()
	}
	head := func() *binder.Type {
		return f.afterHead(owner, block.Start(), func() *binder.Type { return f.before(owner) })
	}
	switch owner.Kind() {
	case "if_statement", "elif_clause", "while_statement":
		return f.narrow(owner.Field("condition"), true, head)
	case "for_statement":
		return f.afterHead(owner, block.Start(), func() *binder.Type { return binder.UnionOf(f.before(owner), f.written(block)) })
	case "case_clause":
		return f.narrow(owner.Field("guard").Child(0), true, func() *binder.Type { return f.inCase(owner, head) })
	}
	return head()
}

func (f flow) beforeClause(clause syntax.Node) *binder.Type {
	owner := clause.Parent()
	switch {
	case clause.Is("case_clause"):
		return f.atStart(owner)
	case owner.Is("if_statement"):
		return f.whenFalse(clause.Previous())
	case owner.Is("try_statement") && clause.Is("else_clause"):
		return f.atEnd(owner.Field("body"))
	case owner.Is("try_statement") && clause.Is("except_clause"):
		return binder.UnionOf(f.before(owner), f.written(owner.Field("body")))
	}
	return binder.UnionOf(f.before(owner), f.written(owner))
}

// whenFalse returns the type where an if's or elif's test has failed.
func (f flow) whenFalse(branch syntax.Node) *binder.Type {
	if branch.Is("block") {
		branch = branch.Parent()
	}
	condition := branch.Field("condition")
	return f.narrow(condition, false, func() *binder.Type {
		return f.afterHead(branch, condition.End(), func() *binder.Type { return f.before(branch) })
	})
}

// after returns the type once a statement has run to its end.
func (f flow) after(statement syntax.Node) *binder.Type {
	return f.settle(statement, "after "+f.path, func() *binder.Type {
		before := func() *binder.Type { return f.before(statement) }
		switch statement.Kind() {
		case "if_statement", "try_statement":
			return f.afterBranches(statement)
		case "with_statement":
			if swallowsExceptions(statement) {
				return binder.UnionOf(before(), f.written(statement))
			}
			return f.through(statement.Field("body"), statement.Field("body").LastChild())
		case "for_statement", "while_statement", "match_statement":
			return binder.UnionOf(before(), f.written(statement))
		case "assert_statement":
			return f.narrow(statement.Child(0), true, func() *binder.Type { return f.afterHead(statement, statement.End(), before) })
		}
		return f.afterHead(statement, statement.End(), before)
	})
}

// swallowsExceptions reports whether a with statement may go on after its body has failed halfway.
func swallowsExceptions(statement syntax.Node) bool {
	return slices.ContainsFunc(slices.Collect(statement.ChildOfKind("with_clause").Children()), func(item syntax.Node) bool {
		return strings.Contains(item.Text(), "suppress") || strings.Contains(strings.ToLower(item.Text()), "raises")
	})
}

func (f flow) afterBranches(statement syntax.Node) *binder.Type {
	var types []*binder.Type
	hasElse := statement.ChildOfKind("else_clause").Exists()
	for branch := range statement.Children() {
		switch {
		case branch.Is("block") && (statement.Is("if_statement") || !hasElse):
			types = append(types, f.atEnd(branch))
		case branch.Is("elif_clause", "else_clause", "except_clause"):
			types = append(types, f.atEnd(branch.ChildOfKind("block")))
		case branch.Is("finally_clause"):
			types = append(types, f.written(branch))
		}
	}
	if statement.Is("if_statement") && !hasElse {
		types = append(types, f.whenFalse(statement.LastChild()))
	}
	return binder.UnionOf(types...)
}

// leaves reports whether control never reaches a block's end.
func (q query) leaves(block syntax.Node) bool {
	switch last := block.LastChild(); last.Kind() {
	case "return_statement", "raise_statement", "continue_statement", "break_statement":
		return true
	case "if_statement":
		for branch := range last.Fields("alternative") {
			if !q.leaves(branch.ChildOfKind("block")) {
				return false
			}
		}
		return last.ChildOfKind("else_clause").Exists() && q.leaves(last.Field("consequence"))
	case "expression_statement":
		return last.Child(0).Is("call") && q.neverReturns(last.Child(0).Field("function"))
	}
	return false
}

// neverReturns looks only at functions that are named directly or on self, to keep types out of control flow.
func (q query) neverReturns(callee syntax.Node) bool {
	if origin := q.origin(callee); origin != "" {
		return slices.Contains([]string{"sys.exit", "builtins.exit", "os._exit", "typing.assert_never", "pytest.fail", "pytest.skip"}, origin)
	}
	var decls []*binder.Decl
	if class := callee.Enclosing("class_definition"); class.Exists() && callee.Child(0).Text() == "self" {
		decls = q.findIn(q.lineage(q.selfOf(declOf(class))), lastName(callee)).Decls()
	} else if callee.Is("identifier") {
		decls = q.meaningOfName(callee).decls
	}
	return len(decls) == 1 && (strings.Contains(decls[0].Node.Field("return_type").Text(), "NoReturn") ||
		lastName(decls[0].Node.Field("return_type")) == "Never")
}
