package python

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/internal/layout"
	"github.com/tenon-refactor/tenon/lang/internal/syntax"
	"github.com/tenon-refactor/tenon/lang/internal/xslices"
	"github.com/tenon-refactor/tenon/lang/python/internal/modules"
	"github.com/tenon-refactor/tenon/provider"
)

// An importSpec is "from module import name as alias" or, with no name, "import module as alias".
type importSpec struct {
	module, name, alias string
	// isOwn is set for the repository's modules, which come last.
	isOwn bool
}

func (q query) specOf(clause syntax.Node) importSpec {
	spec := importSpec{module: spell(importedName(clause)), alias: clause.Field("alias").Text()}
	if statement := clause.Parent(); statement.Is("future_import_statement") {
		spec.module, spec.name = "__future__", spec.module
	} else if statement.Is("import_from_statement") {
		spec.module, spec.name = sourceName(statement), spec.module
	}
	spec.isOwn = q.isInRepository(q.findModule(clause, spec.module))
	return spec
}

// isInRepository is isOwnModule for namespace packages too.
func (q query) isInRepository(m module) bool {
	return q.isOwnModule(m) || len(m.Files) == 0 && len(m.Dirs) > 0 && !strings.HasPrefix(m.Dirs[0], "/") && !strings.Contains(m.Dirs[0], "site-packages")
}

// moduleSpec returns the import that binds a module under its own last name.
func moduleSpec(dotted string) importSpec {
	rest := strings.TrimLeft(dotted, ".")
	if i := strings.LastIndexByte(rest, '.'); i >= 0 {
		return importSpec{module: strings.TrimSuffix(dotted, rest[i:]), name: rest[i+1:], isOwn: true}
	} else if rest != dotted {
		return importSpec{module: strings.TrimSuffix(dotted, rest), name: rest, isOwn: true}
	}
	return importSpec{module: dotted, isOwn: true}
}

// binds returns the name that the import gives a value.
func (s importSpec) binds() string {
	top, _, _ := strings.Cut(s.module, ".")
	return cmp.Or(s.alias, s.name, top)
}

func (s importSpec) clause() string {
	if s.alias != "" {
		return cmp.Or(s.name, s.module) + " as " + s.alias
	}
	return cmp.Or(s.name, s.module)
}

// group numbers the sections that imports are usually sorted into.
func (s importSpec) group() int {
	switch {
	case s.module == "__future__":
		return 0
	case strings.HasPrefix(s.module, "."):
		return 4
	case s.isOwn:
		return 3
	case modules.IsStandard(s.module):
		return 1
	}
	return 2
}

func compareSpecs(a, b importSpec) int {
	return cmp.Or(cmp.Compare(a.group(), b.group()), cmp.Compare(min(len(a.name), 1), min(len(b.name), 1)),
		cmp.Compare(a.module, b.module), cmp.Compare(a.name, b.name), cmp.Compare(a.alias, b.alias))
}

const maxLineLength = 88

// An importEdit gathers the changes to one file's imports, so that they can share lines.
type importEdit struct {
	query
	root syntax.Node
	// dropped are clauses and strings of __all__; emptied are whole statements.
	dropped, emptied []syntax.Node
	// leaving are other statements that go in the same breath.
	leaving []syntax.Node
	added   []addedImport
	// limit, unless zero, is an offset that the imports at the top must come before.
	limit int
	// model is the file whose habits the new lines follow, if not this one.
	model syntax.Node
}

// An addedImport goes beside a statement, or at the start of a block. With neither it goes at the top of the file.
type addedImport struct {
	importSpec
	place syntax.Node
	// forTypes puts it under "if TYPE_CHECKING:".
	forTypes bool
}

func (e *importEdit) drop(entry syntax.Node) {
	if !slices.Contains(e.dropped, entry) {
		e.dropped = append(e.dropped, entry)
	}
}

func (e *importEdit) add(added addedImport) {
	if !slices.Contains(e.added, added) {
		e.added = append(e.added, added)
	}
}

// replace puts another import where a clause is.
func (e *importEdit) replace(clause syntax.Node, spec importSpec) {
	e.drop(clause)
	e.add(addedImport{importSpec: spec, place: clause.Parent()})
}

func (e *importEdit) droppedFrom(holder syntax.Node) []syntax.Node {
	return slices.DeleteFunc(slices.Clone(e.dropped), func(entry syntax.Node) bool { return entry.Parent() != holder })
}

func (e *importEdit) isEmptied(statement syntax.Node) bool {
	clauses := clausesOf(statement)
	return slices.Contains(e.emptied, statement) || len(clauses) > 0 && len(e.droppedFrom(statement)) == len(clauses)
}

func (e *importEdit) splices() (splices []provider.Splice) {
	e.placeGuarded()
	slices.SortStableFunc(e.added, func(a, b addedImport) int { return compareSpecs(a.importSpec, b.importSpec) })
	merged, placed := map[syntax.Node][]importSpec{}, map[syntax.Node][]importSpec{}
	var guarded []importSpec
	for _, added := range e.added {
		if host := e.hostFor(added); added.forTypes {
			guarded = append(guarded, added.importSpec)
		} else if host.Exists() {
			merged[host] = append(merged[host], added.importSpec)
		} else {
			placed[added.place] = append(placed[added.place], added.importSpec)
		}
	}
	removed := slices.Clone(e.leaving)
	for _, statement := range importsIn(e.root) {
		switch gone := e.isEmptied(statement); {
		case gone && placed[statement] != nil:
			splices = append(splices, e.rewrite(statement, placed[statement])...)
		case gone:
			removed = append(removed, statement)
		default:
			splices = slices.Concat(splices, e.editClauses(statement, merged[statement]), e.insertAfter(statement, placed[statement]))
		}
	}
	for _, added := range e.added {
		if added.place.Is("block") && placed[added.place] != nil {
			splices, placed[added.place] = append(splices, e.insertInBlock(added.place, placed[added.place])), nil
		}
	}
	for _, entry := range e.dropped {
		if holder := entry.Parent(); holder.Is("argument_list") {
			removed = append(removed, statementOf(entry)) // __all__.append("name")
		} else if !isImport(holder) && e.droppedFrom(holder)[0] == entry {
			splices = append(splices, withoutEntries(holder, e.droppedFrom(holder))...)
		}
	}
	return slices.Concat(splices, e.insertAtTop(placed[syntax.Node{}], guarded), removeStatements(removed))
}

// header returns the imports at the top of the file.
func (e *importEdit) header() (statements []syntax.Node) {
	for statement := range e.root.Children() {
		if definitionOf(statement).Is("function_definition", "class_definition") || e.limit > 0 && statement.Start() >= e.limit {
			break
		} else if isImport(statement) {
			statements = append(statements, statement)
		}
	}
	return statements
}

// hostFor returns the from statement that an import can join, or none.
func (e *importEdit) hostFor(added addedImport) syntax.Node {
	var candidates []syntax.Node
	switch first := added.place; {
	case added.name == "" || added.forTypes:
	case !first.Exists():
		candidates = e.header()
	default:
		if first.Is("block") {
			first = first.Child(0)
		}
		for isImport(first.Previous()) && !first.ChildOfKind("wildcard_import").Exists() {
			first = first.Previous()
		}
		for ; isImport(first); first = first.Next() {
			candidates = append(candidates, first)
		}
	}
	for _, statement := range candidates {
		fits := sourceName(statement) == added.module || statement.Is("future_import_statement") && added.module == "__future__"
		if clauses := clausesOf(statement); fits && len(clauses) > 0 && !e.isEmptied(statement) &&
			(!e.takesOnePerLine() || slices.ContainsFunc(clauses, func(c syntax.Node) bool { return c.Text() == added.clause() })) {
			return statement
		}
	}
	return syntax.Node{}
}

// takesOnePerLine reports whether the file gives each imported name a statement of its own.
func (e *importEdit) takesOnePerLine() bool {
	repeats := 0
	for _, statement := range importsIn(cmp.Or(e.model, e.root)) {
		if len(clausesOf(statement)) > 1 {
			return false
		} else if statement.Is("import_from_statement") && sourceName(statement) == sourceName(statement.Previous()) {
			repeats++
		}
	}
	return repeats > 1
}

// editClauses takes the dropped clauses out of a statement that stays, and puts others in.
func (e *importEdit) editClauses(statement syntax.Node, specs []importSpec) []provider.Splice {
	if specs == nil && len(e.droppedFrom(statement)) == 0 {
		return nil
	}
	var entries []layout.Entry
	var texts []string
	for i, clause := range clausesOf(statement) {
		if !slices.Contains(e.dropped, clause) {
			entries, texts = append(entries, layout.Entry{Item: i}), append(texts, clause.Text())
		}
	}
	for _, spec := range specs {
		at, _ := slices.BinarySearch(texts, spec.clause())
		if !slices.IsSorted(texts) {
			at = len(texts)
		}
		if !slices.Contains(texts, spec.clause()) {
			entries, texts = slices.Insert(entries, at, layout.Entry{Item: layout.New, Prefix: spec.clause()}), slices.Insert(texts, at, spec.clause())
		}
	}
	return clauseList(statement).Rewrite(entries)
}

// lines returns the statements for some sorted imports.
func (e *importEdit) lines(specs []importSpec, indent string) (lines []string) {
	for i := 0; i < len(specs); i++ {
		spec, clauses := specs[i], []string{specs[i].clause()}
		if spec.name == "" {
			lines = append(lines, "import "+spec.clause())
			continue
		}
		for ; i+1 < len(specs) && specs[i+1].module == spec.module && !e.takesOnePerLine(); i++ {
			clauses = append(clauses, specs[i+1].clause())
		}
		start, list := "from "+spec.module+" import ", strings.Join(clauses, ", ")
		if inner := "\n" + indent + e.indentUnit(); len(clauses) > 1 && len(indent+start+list) > maxLineLength {
			list = "(" + inner + strings.Join(clauses, ","+inner) + ",\n" + indent + ")"
		}
		lines = append(lines, start+list)
	}
	return lines
}

func (e *importEdit) indentUnit() string {
	for statement := range cmp.Or(e.model, e.root).Children() {
		if first := definitionOf(statement).ChildOfKind("block").Child(0); first.Exists() && sourceOf(first).StartsLine(first.Start()) {
			return sourceOf(first).Indent(first.Start())
		}
	}
	return "    "
}

// separatorAt returns what goes between a statement and one beside it.
func separatorAt(statement syntax.Node) string {
	if s := sourceOf(statement); s.StartsLine(statement.Start()) {
		return "\n" + s.Indent(statement.Start())
	}
	return "; "
}

// rewrite puts imports in place of a statement. Where only the module differs, the list keeps its layout.
func (e *importEdit) rewrite(statement syntax.Node, specs []importSpec) []provider.Splice {
	clauses := xslices.Map(clausesOf(statement), syntax.Node.Text)
	if statement.Is("import_from_statement") && len(specs) == len(clauses) &&
		areAll(specs, func(s importSpec) bool {
			return s.name != "" && s.module == specs[0].module && slices.Contains(clauses, s.clause())
		}) {
		return []provider.Splice{provider.Replace(statement.Field("module_name").Location(), specs[0].module)}
	}
	lines := e.lines(specs, sourceOf(statement).Indent(statement.Start()))
	return []provider.Splice{provider.Replace(statement.Location(), strings.Join(lines, separatorAt(statement)))}
}

func (e *importEdit) insertAfter(statement syntax.Node, specs []importSpec) []provider.Splice {
	if specs == nil {
		return nil
	}
	s, separator := sourceOf(statement), separatorAt(statement)
	at := s.LineEnd(statement.End())
	if separator == "; " || !s.EndsLine(statement.End()) {
		at, separator = statement.End(), "; "
	}
	return []provider.Splice{s.Insert(at, separator+strings.Join(e.lines(specs, s.Indent(statement.Start())), separator))}
}

// insertInBlock adds imports at the start of a block, after its docstring.
func (e *importEdit) insertInBlock(block syntax.Node, specs []importSpec) provider.Splice {
	s, first := sourceOf(block), block.Child(0)
	if isDocstring(first) && !first.Next().Exists() {
		return e.insertAfter(first, specs)[0]
	} else if isDocstring(first) {
		first = first.Next()
	}
	separator, indent := separatorAt(first), s.Indent(first.Start())
	text := strings.Join(e.lines(specs, indent), separator)
	switch {
	case separator == "; ":
		return s.Insert(first.Start(), text+separator)
	case !isImport(first):
		text += "\n"
	}
	return s.Insert(s.LineStart(commentsStart(first)), indent+text+"\n")
}

// placeGuarded sends the imports for types to the file's own block, or else sees that a new one can be written.
func (e *importEdit) placeGuarded() {
	if !slices.ContainsFunc(e.added, func(added addedImport) bool { return added.forTypes }) {
		return
	}
	for statement := range e.root.Children() {
		block := statement.Field("consequence")
		if isTypeCheckingBlock(statement) && !slices.Contains(e.leaving, statement) && !areAll(slices.Collect(block.Children()), e.isEmptied) {
			for i, added := range e.added {
				if added.forTypes {
					e.added[i] = addedImport{importSpec: added.importSpec, place: block}
				}
			}
			return
		}
	}
	if e.guard() == "TYPE_CHECKING" {
		e.add(addedImport{importSpec: importSpec{module: "typing", name: "TYPE_CHECKING"}})
	}
}

// guard returns how the file can spell typing.TYPE_CHECKING.
func (e *importEdit) guard() string {
	specs := xslices.Map(e.added, func(added addedImport) importSpec { return added.importSpec })
	for _, statement := range e.header() {
		for _, clause := range clausesOf(statement) {
			if !slices.Contains(e.dropped, clause) {
				specs = append(specs, e.specOf(clause))
			}
		}
	}
	if i := slices.IndexFunc(specs, func(s importSpec) bool { return s.module == "typing" && s.name == "" }); i >= 0 {
		return specs[i].binds() + ".TYPE_CHECKING"
	}
	return "TYPE_CHECKING"
}

// insertAtTop puts each import where it sorts among those of the header.
func (e *importEdit) insertAtTop(specs, guarded []importSpec) (splices []provider.Splice) {
	if specs == nil && guarded == nil {
		return nil
	}
	s, header := sourceOf(e.root), e.header()
	guard := ""
	if guarded != nil {
		unit := "\n" + e.indentUnit()
		guard = "\nif " + e.guard() + ":" + unit + strings.Join(e.lines(guarded, unit[1:]), unit) + "\n"
	}
	if header == nil {
		return []provider.Splice{e.firstImports(e.sections(specs, true) + guard)}
	}
	keys := xslices.Map(header, e.sortKeyOf)
	spaced := e.spacesGroups(header, keys)
	after := make([][]importSpec, len(header)+1)
	for _, spec := range specs {
		at := len(header)
		for at > 0 && compareSpecs(keys[at-1], spec) > 0 {
			at--
		}
		after[at] = append(after[at], spec)
	}
	for at, specs := range after {
		if specs == nil {
			continue
		}
		text := e.sections(specs, spaced)
		switch last := specs[len(specs)-1]; {
		case at == 0 || at < len(header) && keys[at-1].group() != specs[0].group() && keys[at].group() == last.group() && isImport(header[at].Previous()):
			if spaced && keys[at].group() != last.group() {
				text += "\n"
			}
			splices = append(splices, s.Insert(s.LineStart(header[at].Start()), text))
		case spaced && keys[at-1].group() != specs[0].group():
			splices = append(splices, insertBelow(header[at-1], "\n"+text))
		default:
			splices = append(splices, insertBelow(header[at-1], text))
		}
	}
	return append(splices, insertBelow(header[len(header)-1], guard))
}

// insertBelow adds whole lines under a statement.
func insertBelow(statement syntax.Node, lines string) provider.Splice {
	s := sourceOf(statement)
	at := s.NextLine(statement.End())
	if lines != "" && s.Bytes()[at-1] != '\n' {
		lines = "\n" + strings.TrimSuffix(lines, "\n")
	}
	return s.Insert(at, lines)
}

func (e *importEdit) sortKeyOf(statement syntax.Node) importSpec {
	if clauses := clausesOf(statement); clauses != nil {
		return e.specOf(clauses[0])
	}
	return importSpec{module: sourceName(statement), name: "*", isOwn: e.isInRepository(e.importSource(statement))}
}

// spacesGroups is false for a file that runs its groups of imports together.
func (e *importEdit) spacesGroups(header []syntax.Node, keys []importSpec) bool {
	s := sourceOf(e.root)
	for i := 1; i < len(header); i++ {
		if min(keys[i-1].group(), 3) != min(keys[i].group(), 3) {
			return s.NextLine(header[i-1].End()) < s.LineStart(header[i].Start())
		}
	}
	return true
}

func (e *importEdit) sections(specs []importSpec, spaced bool) (text string) {
	for start, end := 0, 1; start < len(specs); end++ {
		if end == len(specs) || specs[end].group() != specs[start].group() {
			if start > 0 && spaced {
				text += "\n"
			}
			text, start = text+strings.Join(e.lines(specs[start:end], ""), "\n")+"\n", end
		}
	}
	return text
}

// firstImports puts lines in a file that has no imports, under its docstring and leading comments.
func (e *importEdit) firstImports(text string) provider.Splice {
	s, first := sourceOf(e.root), e.root.Child(0)
	switch {
	case isDocstring(first):
		return insertBelow(first, "\n"+text)
	case !first.Exists():
		return s.Append(1, provider.Part{Text: text})
	case slices.Contains(e.leaving, first) && first.Next().Exists() && s.NextLine(fullSpanOf(first).End) < s.LineStart(commentsStart(first.Next())):
		text = strings.TrimSuffix(text, "\n") // the blank lines after it stay
	case hasBlock(definitionOf(first)):
		text += strings.Repeat("\n", blankLinesIn(e.root)-1)
	}
	return s.Insert(s.LineStart(commentsStart(first)), text+"\n")
}

// blankLinesIn returns how many blank lines a file puts before a definition at its top.
func blankLinesIn(roots ...syntax.Node) int {
	for _, root := range roots {
		for statement := range root.Children() {
			if previous := statement.Previous(); previous.Exists() && definitionOf(statement).Is("function_definition", "class_definition") {
				between := sourceOf(root).Text(provider.Span{Start: min(spanOf(previous).End, commentsStart(statement)), End: commentsStart(statement)})
				return min(max(strings.Count(between, "\n")-1, 1), 2)
			}
		}
	}
	return 2
}
