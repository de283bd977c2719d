package typescript

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/internal/layout"
	"github.com/tenon-refactor/tenon/lang/typescript/internal/markup"
	"github.com/tenon-refactor/tenon/lang/typescript/internal/modules"
	"github.com/tenon-refactor/tenon/provider"
)

// An importEdit gathers the changes to one file's imports, so that each statement is rewritten once.
type importEdit struct {
	*resolver
	// root is empty for a file that is yet to be made.
	root     node
	style    style
	commonJS bool
	// dropped holds entries, and statements that go whatever loading them does.
	dropped []node
	wishes  []wish
	// exported holds the names to add to module.exports = {…}.
	exported []string
	// retargeted holds the statements whose entries all go to another module.
	retargeted map[node]string
}

// A wish is an import to add.
type wish struct {
	imported
	// origin is the binding that it is modelled on, in any file.
	origin binding
}

func (r *resolver) editImports(root node, models ...node) *importEdit {
	return &importEdit{resolver: r, root: root, style: styleOf(append([]node{root}, models...)...), commonJS: r.isCommonJS(root), retargeted: map[node]string{}}
}

func (r *resolver) isCommonJS(root node) bool {
	extension := path.Ext(root.Path())
	return isJavaScript(root) && !exportsOf(root).isESM && extension != ".mjs" &&
		(extension == ".cjs" || exportsOf(root).isCommonJS || !r.modules.IsESM(root.Path()))
}

func (e *importEdit) drop(entry node) {
	if !slices.Contains(e.dropped, entry) {
		e.dropped = append(e.dropped, entry)
	}
}

func (e *importEdit) add(w wish) {
	if !slices.ContainsFunc(e.wishes, func(other wish) bool {
		return other.local == w.local && other.passesOn == w.passesOn && (w.name != nothing || other.specifier == w.specifier)
	}) {
		e.wishes = append(e.wishes, w)
	}
}

// dropAt drops the entry in which a span lies. The keyword of an import stands for
// its default, and a specifier for the whole statement.
func (e *importEdit) dropAt(span provider.Span) bool {
	n := e.root.At(span.Start)
	statement := n.Enclosing("import_statement", "export_statement", "expression_statement", "variable_declarator")
	switch entry := n.Enclosing("import_specifier", "export_specifier", "namespace_import", "pair_pattern"); {
	case n.Is("comment"):
		return false
	case entry.Exists() && statement.Contains(entry):
		e.drop(entry)
	case n.Is("shorthand_property_identifier_pattern", "shorthand_property_identifier") || n.Parent().Is("import_clause"):
		e.drop(n)
	case n.Is("import") && statement.ChildOfKind("import_clause").Exists():
		e.drop(statement.ChildOfKind("import_clause").Child(0))
	case statement.Is("import_statement") || statement.Field("source").Exists():
		e.drop(statement)
	case statement.Is("variable_declarator") && requiredBindings(statement) != nil && holdsOwnLines(statement.Parent()):
		e.drop(statement)
	case statement.Is("expression_statement") && statement.Child(0) == n.Enclosing("call_expression") && holdsOwnLines(statement):
		e.drop(statement)
	default:
		return false
	}
	return true
}

// entriesOf returns the entries of a statement, or of a declarator.
func entriesOf(holder node) (entries []node) {
	if pattern := holder.Field("name"); holder.Is("variable_declarator") && pattern.Is("object_pattern") {
		return slices.Collect(pattern.Children())
	}
	for n := range holder.Walk(nil) {
		if n.Is("import_specifier", "export_specifier", "namespace_import", "namespace_export") || n.Parent().Is("import_clause") && isName(n) {
			entries = append(entries, n)
		}
	}
	return entries
}

func holderOf(entry node) node {
	if entry.Is("import_statement", "export_statement", "expression_statement", "variable_declarator") {
		return entry
	}
	return entry.Enclosing("import_statement", "export_statement", "variable_declarator", "object")
}

// namesOf returns the list in braces of a statement or a declarator.
func namesOf(holder node) node {
	if holder.Is("variable_declarator") {
		return holder.ChildOfKind("object_pattern")
	}
	return cmp.Or(holder.ChildOfKind("import_clause").ChildOfKind("named_imports"), holder.ChildOfKind("export_clause"))
}

func (e *importEdit) isEmptied(holder node) bool {
	entries := entriesOf(holder)
	return slices.Contains(e.dropped, holder) || entries != nil && !slices.ContainsFunc(entries, func(n node) bool { return !slices.Contains(e.dropped, n) })
}

// hostOf returns the statement or declarator that a wish can join.
func (e *importEdit) hostOf(w wish) node {
	for _, b := range bindingsOf(e.root) {
		holder := holderOf(b.entry)
		fits := b.specifier == w.specifier && b.passesOn == w.passesOn && (w.typeOnly || !b.statement.HasToken("type")) &&
			(!w.typeOnly || b.typeOnly) && w.isNamed() && isVariables(b.statement) == e.commonJS
		if fits && namesOf(holder).Exists() && !e.isEmptied(holder) {
			return holder
		}
	}
	return node{}
}

func (w imported) isNamed() bool {
	return w.name != nothing && w.name != wholeNamespace && w.name != wholeRequired && (w.name != "default" || w.passesOn)
}

// retarget finds the statements that need only another specifier.
func (e *importEdit) retarget() {
	for _, w := range slices.Clone(e.wishes) {
		holder := holderOf(w.origin.entry)
		follows := func(other wish) bool {
			return holderOf(other.origin.entry) == holder && other.specifier == w.specifier && other.name == other.origin.name && !e.hostOf(other).Exists()
		}
		count := len(e.wishes) - len(slices.DeleteFunc(slices.Clone(e.wishes), follows))
		if holder.Root() == e.root && e.isEmptied(holder) && count == max(len(entriesOf(holder)), 1) {
			e.retargeted[w.origin.source] = w.specifier
			e.wishes = slices.DeleteFunc(e.wishes, follows)
			e.dropped = slices.DeleteFunc(e.dropped, holder.Contains)
		}
	}
}

func (e *importEdit) splices() (splices []provider.Splice) {
	e.retarget()
	for source, specifier := range e.retargeted {
		splices = append(splices, provider.Replace(sourceOf(source).At(source.Start()+1, source.End()-1), specifier))
	}
	var holders, units []node
	var apart []wish
	joining := map[node][]wish{}
	for _, entry := range e.dropped {
		holders = append(holders, holderOf(entry))
	}
	for _, w := range e.wishes {
		if host := e.hostOf(w); host.Exists() {
			holders, joining[host] = append(holders, host), append(joining[host], w)
		} else {
			apart = append(apart, w)
		}
	}
	if e.exported != nil {
		holders = append(holders, exportsOf(e.root).wholes[0])
	}
	slices.SortFunc(holders, func(a, b node) int { return a.Start() - b.Start() })
	for _, holder := range slices.Compact(holders) {
		switch {
		case holder.Is("object"):
			splices = append(splices, listOf(holder).Rewrite(e.entriesAfter(holder, e.exported))...)
		case !e.isEmptied(holder):
			splices = append(splices, e.rewrite(holder, joining[holder])...)
		case holder.Is("variable_declarator") && holder.Parent().Child(1).Exists():
			units = append(units, holder)
		default:
			splices = append(splices, e.remove(holder))
		}
	}
	return slices.Concat(splices, deleteUnits(units), e.insert(apart))
}

// remove deletes a statement, but goes on loading a module that runs code.
func (e *importEdit) remove(holder node) provider.Splice {
	statement := holder
	if holder.Is("variable_declarator") {
		statement = statementOf(holder.Parent())
	}
	span := codeSpan(statement)
	all := bindingsOf(e.root)
	if i := slices.IndexFunc(all, func(b binding) bool { return b.statement == statement }); i >= 0 && e.needsLoading(all[i], holder) {
		text := "import " + all[i].source.Text()
		if isVariables(statement) {
			text = "require(" + all[i].source.Text() + ")"
		}
		return provider.Replace(locate(statement, span), text+e.style.semicolon)
	}
	// A directive about the next line would otherwise be about another.
	if above := commentsStart(e.root, span.Start); above < span.Start {
		last := e.root.At(sourceOf(e.root).LineStart(span.Start) - len("/\r\n"))
		if last.Is("comment") && (strings.Contains(last.Text(), "@ts-") || strings.Contains(last.Text(), "-next-line")) {
			span.Start = last.Start()
		}
	}
	return sourceOf(statement).Delete(span)
}

func (e *importEdit) needsLoading(b binding, holder node) bool {
	isWhole := slices.Contains(e.dropped, holder) && (b.entry != holder || len(e.topLevelUses(e.root, b.local)) > 0)
	if isWhole || b.statement.HasToken("type") || e.erasesImports(e.root) && !isVariables(b.statement) {
		return false
	}
	if slices.ContainsFunc(e.wishes, func(w wish) bool { return w.specifier == b.specifier }) {
		return false
	}
	targets := e.modules.Locate(e.root.Path(), b.specifier)
	loadedAnyway := slices.ContainsFunc(linksOf(e.root), func(l link) bool {
		return l.text == b.specifier && !b.statement.Contains(l.at) && e.loadsAtOnce(l) && !e.isEmptied(cmp.Or(l.at.Enclosing("variable_declarator"), l.at))
	})
	return !loadedAnyway && slices.ContainsFunc(targets, func(name string) bool {
		return e.Listed(name) && (strings.HasSuffix(name, "css") || e.Owns(name) && runsCode(e.Syntax(name)))
	})
}

// rewrite changes a statement that keeps some of its entries.
func (e *importEdit) rewrite(holder node, added []wish) (splices []provider.Splice) {
	names, source := namesOf(holder), sourceOf(holder)
	var texts []string
	for _, w := range added {
		text := e.entryText(w.imported)
		if w.typeOnly && !holder.HasToken("type") {
			text = "type " + text
		}
		texts = append(texts, text)
	}
	entries := e.entriesAfter(names, texts)
	first, second := holder.ChildOfKind("import_clause").Child(0), holder.ChildOfKind("import_clause").Child(1)
	switch {
	case second.Exists() && (slices.Contains(e.dropped, second) || names.Exists() && entries == nil):
		return []provider.Splice{{Location: source.At(first.End(), second.End())}}
	case second.Exists() && slices.Contains(e.dropped, first):
		splices = append(splices, provider.Splice{Location: source.At(first.Start(), second.Start())})
	}
	if entries != nil {
		splices = append(splices, listOf(names).Rewrite(entries)...)
	}
	return splices
}

func (e *importEdit) entriesAfter(list node, added []string) (entries []layout.Entry) {
	for entry := range list.Children() {
		if !slices.Contains(e.dropped, entry) {
			entries = append(entries, layout.Entry{Item: entry.Position()})
		}
	}
	for _, text := range added {
		entries = append(entries, layout.Entry{Item: layout.New, Prefix: text})
	}
	return entries
}

func (e *importEdit) entryText(w imported) string {
	switch {
	case w.name == w.local:
		return w.name
	case e.commonJS:
		return w.name + ": " + w.local
	}
	return w.name + " as " + w.local
}

// insert writes new statements: beside the one that they come from, or else after the imports.
func (e *importEdit) insert(wishes []wish) (splices []provider.Splice) {
	source := sourceOf(e.root)
	for len(wishes) > 0 {
		w := wishes[0]
		shares := func(other wish) bool {
			return other == w || w.isNamed() && other.isNamed() && other.specifier == w.specifier && other.typeOnly == w.typeOnly && other.passesOn == w.passesOn
		}
		text := e.statementText(slices.DeleteFunc(slices.Clone(wishes), func(other wish) bool { return !shares(other) })) + "\n"
		wishes = slices.DeleteFunc(wishes, shares)
		anchor, before := e.anchorOf(w)
		switch end := codeSpan(anchor).End; {
		case before:
			splices = append(splices, source.Insert(source.LineStart(anchor.Start()), text))
		case anchor.Exists() && source.EndsLine(end) && source.LineEnd(end) < len(source.Bytes()):
			splices = append(splices, source.Insert(source.NextLine(end), text))
		case anchor.Exists():
			splices = append(splices, source.Insert(end, "\n"+strings.TrimSuffix(text, "\n")))
		default:
			if len(wishes) == 0 && e.root.Child(0).Exists() {
				text += "\n"
			}
			splices = append(splices, source.Insert(topOfCode(e.root), text))
		}
	}
	return splices
}

// anchorOf returns the statement that a new one follows. Packages go before the repository's own modules.
func (e *importEdit) anchorOf(w wish) (anchor node, before bool) {
	if w.origin.statement.Root() == e.root {
		return w.origin.statement, false
	}
	var lastPackage, firstOwn node
	for statement := range e.root.Children() {
		i := slices.IndexFunc(linksOf(e.root), func(l link) bool {
			return l.kind == moduleLink && statement.Contains(l.at) && !enclosingFunction(l.at).Exists()
		})
		isImport := statement.Is("import_statement") || i >= 0 && (e.commonJS && isVariables(statement) || w.passesOn && statement.Field("source").Exists())
		switch {
		case isImport && i >= 0 && modules.IsRelative(linksOf(e.root)[i].text):
			anchor, firstOwn = statement, cmp.Or(firstOwn, statement)
		case isImport:
			anchor, lastPackage = statement, statement
		case !isPrologue(statement) && (anchor.Exists() || e.commonJS):
			return e.among(w, anchor, lastPackage, firstOwn)
		}
	}
	return e.among(w, anchor, lastPackage, firstOwn)
}

func (e *importEdit) among(w wish, last, lastPackage, firstOwn node) (anchor node, before bool) {
	switch {
	case modules.IsRelative(w.specifier):
		return last, false
	case lastPackage.Exists():
		return lastPackage, false
	}
	return firstOwn, firstOwn.Exists()
}

func isPrologue(statement node) bool {
	return statement.Is("hash_bang_line") || statement.Is("expression_statement") && statement.Child(0).Is("string")
}

// topOfCode returns the start of the first line after a file's header and directives.
func topOfCode(root node) int {
	source := sourceOf(root)
	if c := markup.Of(root.File()); c != nil && c.Scripts != nil {
		if start := c.Scripts[0].Start; source.EndsLine(start) {
			return source.NextLine(start)
		}
		return c.Scripts[0].Start
	}
	for statement := range root.Children() {
		if !isPrologue(statement) {
			start := commentsStart(root, statement.Start())
			for comment := root.At(start - len("/\r\n")); isDoc(comment) && !strings.Contains(comment.Text(), "@ts-"); comment = root.At(start - len("/\r\n")) {
				start = comment.Start()
			}
			if source.StartsLine(start) {
				return source.LineStart(start)
			}
			return start
		}
	}
	return len(source.Bytes())
}

func (e *importEdit) statementText(wishes []wish) string {
	w, s := wishes[0], e.style
	quoted, keyword := s.quote+w.specifier+s.quote, "import "
	var entries []string
	for _, each := range wishes {
		entries = append(entries, e.entryText(each.imported))
	}
	if w.passesOn {
		keyword = "export "
	}
	if w.typeOnly {
		keyword += "type "
	}
	clause := s.braces(entries...)
	if !w.isNamed() {
		clause = w.local
	}
	switch {
	case w.name == nothing && e.commonJS:
		return "require(" + quoted + ")" + s.semicolon
	case w.name == nothing:
		return keyword + quoted + s.semicolon
	case e.commonJS && w.name == "default":
		return "const " + clause + " = require(" + quoted + ").default" + s.semicolon
	case e.commonJS || isVariables(w.origin.statement):
		return "const " + strings.ReplaceAll(clause, " as ", ": ") + " = require(" + quoted + ")" + s.semicolon
	case w.name == wholeRequired:
		return keyword + clause + " = require(" + quoted + ")" + s.semicolon
	case w.name == wholeNamespace:
		clause = "* as " + clause
	}
	if attributes := w.origin.statement.ChildOfKind("import_attribute"); attributes.Exists() {
		quoted += " " + attributes.Text()
	}
	return keyword + clause + " from " + quoted + s.semicolon
}
