package typescript

import (
	"context"
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/lang/typescript/internal/markup"
	"github.com/tenon-refactor/tenon/provider"
)

var _ provider.Editor = (*analysis)(nil)

// unitOf returns the text that stands for a declaration: a statement, a member, or
// one item of a list. It is none for a parameter and the like.
func unitOf(d *decl) node {
	n := d.Node
	switch {
	case !d.Ident.Exists() || d.Kind == provider.Label || d.Kind == provider.TypeParameter || isParameter(n) || d.Kind == provider.Parameter:
		return node{}
	case has(d, documented) || n.Is("jsx_attribute", "for_in_statement", "catch_clause") || d.Kind == provider.Alias || has(d, relay):
		return node{}
	case n.Parent().Is("object", "enum_body", "class_body", "interface_body", "object_type"):
		return n
	case n.Is("variable_declarator"):
		if !holdsOwnLines(statementOf(n.Parent())) || n.Field("name") != d.Ident && !n.Field("name").Is("object_pattern") {
			return node{}
		}
		if pattern := n.Field("name"); len(slices.Collect(patternNames(pattern))) > 1 {
			return partOf(pattern, d.Ident)
		} else if n.Parent().Child(1).Exists() {
			return n
		}
		n = n.Parent()
	case has(d, assigned) && !n.Is("assignment_expression"):
		n = d.Ident.Enclosing("assignment_expression", "call_expression")
	}
	if n = statementOf(n); !holdsOwnLines(n) {
		return node{}
	}
	return n
}

// partOf returns the part of a pattern that binds just the given name.
func partOf(pattern, name node) node {
	for part := range pattern.Children() {
		if slices.Equal(slices.Collect(patternNames(part)), []node{name}) {
			return part
		}
	}
	return node{}
}

func statementOf(n node) node {
	for n.Parent().Is("export_statement", "ambient_declaration", "expression_statement") {
		n = n.Parent()
	}
	return n
}

func holdsOwnLines(statement node) bool {
	return statement.Parent().Is("program", "statement_block", "switch_case", "switch_default") && statement.FieldName() != "value"
}

func isListItem(unit node) bool {
	return unit.Parent().Is("object", "enum_body", "object_pattern") || isVariables(unit.Parent())
}

// extentOf lays out a unit. The decorators of a method and the terminator of a member are its siblings.
func extentOf(unit node) provider.Extent {
	e := provider.Extent{Span: codeSpan(unit), Attributes: unit.Start(), AttributeMark: "@"}
	for before := unit.Previous(); before.Is("decorator"); before = before.Previous() {
		e.Attributes = before.Start()
	}
	for part := range unit.Parts() {
		if e.Start = part.Start(); !part.Is("decorator", "comment") {
			break
		}
	}
	if after := unit.NextPart(); !isListItem(unit) && !holdsOwnLines(unit) && after.Is(";", ",") && !sourceOf(unit).StartsLine(after.Start()) {
		e.End = max(after.End(), e.End)
	}
	e.Comments = commentsStart(unit.Root(), e.Attributes)
	e.Group = provider.Span{Start: e.Comments, End: e.End}
	return e
}

// Extent implements [provider.Editor].
func (a *analysis) Extent(ctx context.Context, id provider.SymbolID) (*provider.Extent, error) {
	decls, err := a.NewTask(ctx).DeclsOf([]provider.SymbolID{id})
	if err != nil || !unitOf(decls[0]).Exists() {
		return nil, err
	}
	d, unit := decls[0], unitOf(decls[0])
	e := extentOf(unit)
	e.Acts = acts(d, unit)
	switch after := unit.NextPart(); {
	case d.Node.Is("variable_declarator"):
		e.Group = extentOf(statementOf(d.Node.Parent())).Group
	case isListItem(unit) && after.Is(","):
		e.Group.End = after.End()
	}
	for before := unit.Previous(); isOverloadOf(before, d) || before.Is("decorator"); before = before.Previous() {
		e.Group.Start = min(extentOf(before).Comments, e.Group.Start)
	}
	for after := unit.Next(); isOverloadOf(after, d) || after.Is("decorator") && isOverloadOf(after.Next(), d); after = after.Next() {
		e.Group.End = extentOf(after).End
	}
	// The name of an overloaded function selects its first overload, which so stands for them all.
	if e.Group.Start == e.Comments && hasSignature(d.Node) && !isFunction(d.Node) && isOverloadOf(unit.Next(), d) {
		e.End = e.Group.End
	}
	return &e, nil
}

func isOverloadOf(unit node, d *decl) bool {
	for unit.Is("export_statement", "ambient_declaration") {
		unit = unit.LastChild()
	}
	return hasSignature(unit) && hasSignature(d.Node) && unit.Field("name").Text() == d.Name && !isAccessor(unit)
}

// breaksOverloads reports whether a name is that of an overload which nothing follows,
// or of an implementation which is not the last.
func breaksOverloads(name node) bool {
	function := name.Parent()
	isOverloadable := function.Is("function_signature", "function_declaration") || function.Parent().Is("class_body") && function.Is("method_signature", "method_definition")
	if !isOverloadable || name.FieldName() != "name" || isAccessor(function) || function.HasToken("?") ||
		isJavaScript(name) || isDeclarationFile(name.Path()) || name.Enclosing("ambient_declaration").Exists() {
		return false
	}
	next := statementOf(function).Next()
	for next.Is("decorator") {
		next = next.Next()
	}
	isFollowed := isOverloadOf(next, &decl{Name: name.Text(), Node: function}) && next.HasToken("static") == function.HasToken("static")
	return isFollowed == isFunction(function)
}

// acts reports whether a declaration may matter even if nothing names it.
func acts(d *decl, unit node) bool {
	switch {
	case unit.Previous().Is("decorator") || d.Kind == provider.Variant || unit.Is("ambient_declaration"):
		return true
	case unit.Parent().Is("object_pattern"):
		return unit.Parent().ChildOfKind("rest_pattern").Exists() || hasEffects(unit)
	case unit.Is("public_field_definition"):
		return hasEffects(unit) || callsAnything(unit.Field("value"))
	}
	return hasEffects(unit) || strings.Contains(d.Scope.Text(), "eval(")
}

// callsAnything is hasEffects for the initialiser of a field, which runs with each instance.
func callsAnything(value node) bool {
	if isCall(value) && !isPureCall(value) {
		return true
	}
	return slices.ContainsFunc(slices.Collect(value.Children()), hasEffects) && !isFunction(value)
}

// Remove implements [provider.Editor].
func (a *analysis) Remove(ctx context.Context, query provider.RemoveQuery) (*provider.Patch, error) {
	r := a.resolver(ctx)
	decls, err := r.DeclsOf(query.Symbols)
	if err != nil {
		return nil, err
	}
	patch := &provider.Patch{Splices: r.removeRoutes(query.Routes)}
	var units []node
	for _, d := range decls {
		unit := unitOf(d)
		switch {
		case d.Node.Is("import_clause", "import_require_clause"):
			edit := r.editImports(d.Node.Root())
			edit.dropAt(d.Ident.Span())
			patch.Splices = append(patch.Splices, edit.splices()...)
			continue
		case isConstructor(d.Node):
			patch.Hazards = append(patch.Hazards, hazardAt(d.Ident.Location(), provider.ImplicitProtocol, "whatever makes an instance of the class calls its constructor"))
		case !unit.Exists():
			patch.Objection = decline(provider.Blocked, []node{d.Ident}, "%s is declared here by something that cannot be removed on its own", d.Name)
		case d.Kind == provider.Variant && unit.Next().Exists() && !unit.Next().Is("enum_assignment"):
			patch.Hazards = append(patch.Hazards, hazardAt(unit.Next().Location(), provider.Serialized, "its value changes when %s goes", d.Name))
		}
		units = slices.Concat(units, []node{unit}, additionsTo(d), exportsNaming(d))
	}
	if patch.Objection == nil {
		patch.Splices = append(patch.Splices, deleteUnits(units)...)
		for _, d := range decls {
			patch.Effects = append(patch.Effects, droppedEffects(d, patch.Splices)...)
			patch.Splices = append(patch.Splices, r.keepModule(d.Node.Root(), patch.Splices)...)
		}
	}
	return patch, ctx.Err()
}

// droppedEffects returns the initialiser that goes with a variable or a field, if it may have side effects.
func droppedEffects(d *decl, splices []provider.Splice) []provider.Location {
	value := d.Node.Field("value")
	if d.Node.Is("assignment_expression") {
		value = d.Node.Field("right")
	}
	goes := func(s provider.Splice) bool { return s.Path == value.Path() && s.Contains(value.Span()) }
	if value.Exists() && (hasEffects(value) || isDeferred(value) && callsAnything(value)) && slices.ContainsFunc(splices, goes) {
		return []provider.Location{value.Location()}
	}
	return nil
}

// additionsTo returns the statements that give members to a function or a class: Shape.prototype.grow = …
func additionsTo(d *decl) (statements []node) {
	if !isFunction(definitionOf(d)) && !isClass(d.Node) || has(d, property) {
		return nil
	}
	for _, use := range usesOf(d) {
		target := use
		for target.FieldName() == "object" {
			target = target.Parent()
		}
		if statement := assignmentTo(target).Parent(); target != use && statement.Is("expression_statement") && statement.Parent() == d.Scope {
			statements = append(statements, statement)
		}
	}
	return statements
}

// exportsNaming returns the units that only export a declaration, and whose names have no role of an import.
func exportsNaming(d *decl) (units []node) {
	if !d.Scope.Is("program") || has(d, property) {
		return nil
	}
	for use := range occurrences(d.Scope, d.Name) {
		if unit, _ := exportAt(use); unit.Exists() && !use.Is("shorthand_property_identifier") && declaringScope(use, d.Name, binder.AnySpace) == d.Scope {
			units = append(units, unit)
		}
	}
	return units
}

// exportAt returns the statement or the member that exports the value n, and the key
// that it goes by. There is no key for a default export, or for a whole module.
func exportAt(n node) (unit, key node) {
	parent := n.Parent()
	switch {
	case parent.Is("export_statement") && n.Is("identifier") && !parent.HasToken("namespace"):
		return parent, node{}
	case n.Is("shorthand_property_identifier") && isExportedLiteral(parent):
		return n, n
	case parent.Is("pair") && n.FieldName() == "value" && isExportedLiteral(parent.Parent()):
		return parent, parent.Field("key")
	case !parent.Is("assignment_expression") || n.FieldName() != "right":
		return node{}, node{}
	}
	left := parent.Field("left")
	object, key := accessed(left)
	if isExportsObject(left) {
		key = node{}
	} else if !isExportsObject(object) {
		return node{}, node{}
	}
	for parent.Parent().Is("assignment_expression") && isExportsObject(parent.Parent().Field("left")) {
		parent = parent.Parent()
	}
	if !parent.Parent().Is("expression_statement") || !holdsOwnLines(parent.Parent()) {
		return node{}, node{}
	}
	return parent.Parent(), key
}

// deleteUnits removes units of any files. A list of variables goes whole with its last item.
func deleteUnits(units []node) (splices []provider.Splice) {
	var holders []node
	items := map[node][]node{}
	for _, unit := range units {
		if holder := unit.Parent(); !isListItem(unit) {
			splices = append(splices, sourceOf(unit).Delete(extentOf(unit).Group))
			splices = append(splices, keepApart(unit, units)...)
		} else if !slices.Contains(items[holder], unit) {
			if items[holder] = append(items[holder], unit); len(items[holder]) == 1 {
				holders = append(holders, holder)
			}
		}
	}
	var emptied []node
	for _, holder := range holders {
		switch isEmptied := !holder.Child(len(items[holder])).Exists(); {
		case isEmptied && isVariables(holder):
			emptied = append(emptied, statementOf(holder))
		case isEmptied && holder.Parent().Is("variable_declarator") && holder.Is("object_pattern"):
			emptied = append(emptied, holder.Parent())
		default:
			splices = append(splices, deleteItems(holder, items[holder])...)
		}
	}
	if emptied != nil {
		splices = append(splices, deleteUnits(emptied)...)
	}
	return splices
}

// keepApart returns the semicolon that keeps the neighbours of a run of removed
// units, of which this may be the last, from being read as one expression:
//
//	let a = b
//	function gone() {}
//	[1, 2].forEach(log)
func keepApart(unit node, removed []node) []provider.Splice {
	before, after := unit.Previous(), unit.Next()
	for before.Is("decorator", "comment") || slices.Contains(removed, before) {
		before = before.Previous()
	}
	for after.Is("comment") {
		after = after.Next()
	}
	if !before.Exists() || !after.Exists() || slices.Contains(removed, after) || strings.IndexAny(after.Text(), "([`+-*/<") != 0 {
		return nil
	}
	// The semicolon that starts a line stays, though the parser gives it to the statement above.
	if strings.HasSuffix(unit.Text(), ";") && codeSpan(unit).End < unit.End() || strings.HasSuffix(before.Text(), ";") || before.NextPart().Is(";", ",") {
		return nil
	}
	if last := before.Field("declaration"); before.Is("method_definition") || closesItself(before) || closesItself(last) {
		return nil
	}
	return []provider.Splice{sourceOf(unit).Insert(after.Start(), ";")}
}

func closesItself(statement node) bool {
	return statement.Is("function_declaration", "generator_function_declaration", "class_declaration", "interface_declaration", "enum_declaration")
}

// keepModule returns what keeps a file a module, where splices take its last import or export.
func (r *resolver) keepModule(root node, splices []provider.Splice) []provider.Splice {
	name := root.Path()
	if !exportsOf(root).isESM || markup.Owns(name) || strings.HasSuffix(name, ".mjs") || strings.HasSuffix(name, ".mts") || isJavaScript(root) && r.modules.IsESM(name) {
		return nil
	}
	for statement := range root.Children() {
		if statement.Is("import_statement", "export_statement") && !covers(splices, statement) {
			return nil
		}
	}
	text := "export {}" + styleOf(root).semicolon + "\n"
	if !strings.HasSuffix(root.Text(), "\n") && !covers(splices, root.LastChild()) {
		text = "\n" + text
	}
	return []provider.Splice{sourceOf(root).Insert(len(root.File().Bytes()), text)}
}
