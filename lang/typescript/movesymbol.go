package typescript

import (
	"cmp"
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/typescript/internal/markup"
	"github.com/tenon-refactor/tenon/lang/typescript/internal/modules"
	"github.com/tenon-refactor/tenon/provider"
)

var _ provider.SymbolMover = (*analysis)(nil)

// A symbolMove takes declarations from the top of one file to that of another.
type symbolMove struct {
	*resolver
	finder   provider.Finder
	from, to node
	// after resolves specifiers with the target in place.
	after *modules.Resolver
	patch *provider.Patch
	edits map[node]*importEdit

	// names are those that move, and units their text, in source order.
	names []string
	units []node
	// members are those that move as exports.a = …, and have no name of their own.
	members []*decl
	// exports maps what the source exported of them to what the target will.
	exports map[string]imported
	// relayed holds the exports that the source must go on offering.
	relayed map[string]bool
	// exposed holds, for both files, the names that each must begin to export.
	exposed map[node][]string
	// trailer is the exports that follow the moved text.
	trailer []string
	// needed is the last statement of the target that the moved text uses.
	needed node
	// awaited is the target's own uses of what moves.
	awaited []node
}

// MoveSymbols implements [provider.SymbolMover].
func (a *analysis) MoveSymbols(ctx context.Context, query provider.MoveSymbolsQuery) (*provider.Patch, error) {
	r, from, err := a.open(ctx, query.Symbols[0].ID.Path)
	if err != nil {
		return nil, err
	}
	m := &symbolMove{
		resolver: r, finder: query.Finder, from: from, after: r.modules, patch: &provider.Patch{},
		edits: map[node]*importEdit{}, exports: map[string]imported{}, relayed: map[string]bool{}, exposed: map[node][]string{},
	}
	if err := m.openTarget(query.To); err != nil {
		return nil, err
	}
	for _, step := range []func() error{func() error { return m.take(query.Symbols) }, m.checkFiles, m.readExports, m.supplyNeeds, m.retargetUsers} {
		if err := step(); err != nil || m.patch.Objection != nil {
			return m.patch, err
		}
	}
	m.write()
	return m.patch, ctx.Err()
}

func (m *symbolMove) openTarget(name string) error {
	file, err := m.Read(name)
	if !m.IsFile(name) {
		file = provider.NewFile(name, nil)
		var after *provider.Snapshot
		if after, err = m.Overlay(provider.Change{Writes: []*provider.File{file}}); err == nil {
			m.after = modules.New(after)
		}
	}
	if err != nil {
		return err
	}
	m.to = m.SyntaxOf(file)
	if edit := m.edit(m.to); !m.to.Child(0).Exists() && path.Ext(name) == path.Ext(m.from.Path()) {
		edit.commonJS = m.isCommonJS(m.from)
	}
	return m.Context().Err()
}

func (m *symbolMove) edit(root node) *importEdit {
	if m.edits[root] == nil {
		m.edits[root] = m.editImports(root, m.from)
	}
	return m.edits[root]
}

func (m *symbolMove) object(kind provider.ObjectionKind, places []node, format string, args ...any) {
	m.patch.Objection = cmp.Or(m.patch.Objection, decline(kind, places, format, args...))
}

func (m *symbolMove) doubt(at provider.Location, doubt provider.Doubt, format string, args ...any) {
	m.patch.Hazards = append(m.patch.Hazards, hazardAt(at, doubt, format, args...))
}

func (m *symbolMove) splice(splices ...provider.Splice) {
	m.patch.Splices = append(m.patch.Splices, splices...)
}

func (m *symbolMove) moves(n node) bool {
	return n.Root() == m.from && slices.ContainsFunc(m.units, func(unit node) bool { return extentOf(unit).Group.Contains(codeSpan(n)) })
}

// topUnit returns the statement that declares a top-level name, or its declarator among several.
func topUnit(d *decl) node {
	if d.Node.Is("variable_declarator") && d.Node.Parent().Child(1).Exists() && statementOf(d.Node.Parent()).Parent() == d.Scope {
		return d.Node
	}
	if unit := topStatement(d.Node); d.Node.Is("variable_declarator") && unit == statementOf(d.Node.Parent()) || unit == statementOf(d.Node) && !has(d, documented) {
		return unit
	}
	return node{}
}

// take collects the text to move. All that a name declares goes together, as do the names of one pattern.
func (m *symbolMove) take(symbols []provider.Symbol) error {
	for _, symbol := range symbols {
		decls, err := m.DeclsOf([]provider.SymbolID{symbol.ID})
		if err != nil {
			return err
		}
		switch _, isImport := bindingNamed(m.from, symbol.Name); {
		case m.takeMember(decls[0]):
		case decls[0].Scope != m.from:
			m.object(provider.WrongTarget, nil, "%s is not a declaration at the top of its file", symbol.Name)
		case isImport || decls[0].Kind == provider.Alias:
			m.object(provider.WrongTarget, nil, "%s is only imported here; select it where it is declared", symbol.Name)
		default:
			m.takeName(symbol.Name)
		}
	}
	slices.SortFunc(m.units, func(a, b node) int { return a.Start() - b.Start() })
	m.units = slices.Compact(m.units)
	return nil
}

func (m *symbolMove) takeName(name string) {
	if slices.Contains(m.names, name) {
		return
	}
	m.names = append(m.names, name)
	for _, d := range scopes.Of(m.from).Named(name, lexicalSpaces) {
		unit := topUnit(d)
		if !unit.Exists() {
			m.object(provider.WrongTarget, []node{d.Ident}, "%s is not declared by a statement of its own", name)
			return
		}
		m.units = slices.Concat(m.units, []node{unit}, additionsTo(d))
		for sibling := range patternNames(d.Node.Field("name")) {
			m.takeName(sibling.Text())
		}
	}
}

// checkFiles objects where the two files are not modules of one kind.
func (m *symbolMove) checkFiles() error {
	from, to := m.from.Path(), m.to.Path()
	switch {
	case markup.Owns(to):
		m.object(provider.Unsupported, nil, "a declaration can move out of a component, but not into one")
	case isJavaScript(m.from) != isJavaScript(m.to) || isDeclarationFile(from) != isDeclarationFile(to):
		m.object(provider.BadRequest, nil, "%s and %s are not the same kind of source", from, to)
	case m.edit(m.from).commonJS != m.edit(m.to).commonJS:
		m.object(provider.Unsupported, nil, "one of the files is CommonJS, and the other an ES module")
	case len(m.modules.Twins(from)) > 0 && slices.ContainsFunc(m.declarations(), exportsOf(m.from).offers):
		m.object(provider.Blocked, nil, "%s declares the exports of %s too", m.modules.Twins(from)[0], from)
	}
	for _, root := range []node{m.from, m.to} {
		if wholes := exportsOf(root).wholes; !m.edit(root).commonJS && wholes != nil && (root == m.to || m.moves(wholes[0])) {
			m.object(provider.Blocked, wholes, "%s exports one value, and can export nothing beside it", root.Path())
		}
		if m.isScript(root) && root.Child(0).Exists() {
			m.checkScript(root)
		}
	}
	return nil
}

// checkScript objects to making a module of a file whose globals others use.
func (m *symbolMove) checkScript(script node) {
	for _, d := range scopes.Of(script).Decls {
		for _, root := range m.Holding(d.Name) {
			for n := range occurrences(root, d.Name) {
				if root != script && isLexicalUse(n) && d.In(m.fork().lookup(n, d.Name, spaceAt(n)).decls) {
					m.object(provider.Blocked, []node{n}, "%s would become a module, but other files use its globals", script.Path())
				}
			}
		}
	}
	m.patch.Hazards = append(m.patch.Hazards, m.EmbeddedHazards(path.Base(script.Path()), ".html")...)
}

func (m *symbolMove) declarations() []*decl {
	decls := slices.Clone(m.members)
	for _, name := range m.names {
		decls = append(decls, scopes.Of(m.from).Named(name, lexicalSpaces)...)
	}
	return decls
}

// expose makes a file export one of its top-level names, unless it does.
func (m *symbolMove) expose(root node, name string) {
	if !slices.Contains(m.exposed[root], name) {
		m.exposed[root] = append(m.exposed[root], name)
	}
}

// write moves the text, and writes all that the other steps have gathered.
func (m *symbolMove) write() {
	var parts []provider.Part
	for i, unit := range m.units {
		if i > 0 && (unit.Previous() != m.units[i-1] || strings.Count(sourceOf(unit).Text(provider.Span{Start: m.units[i-1].End(), End: extentOf(unit).Comments}), "\n") > 1) {
			parts = append(parts, provider.Part{Text: "\n"})
		}
		parts = append(parts, m.carry(unit)...)
	}
	for _, root := range []node{m.from, m.to} {
		m.writeExports(root)
	}
	if m.trailer != nil {
		parts = append(parts, provider.Part{Text: "\n" + strings.Join(m.trailer, m.edit(m.to).style.semicolon+"\n") + m.edit(m.to).style.semicolon + "\n"})
	}
	m.patch.CyclesAreSafe = m.cyclesAreSafe()
	m.checkEffects()
	staysModule := len(m.edit(m.from).wishes)+len(m.exposed[m.from]) > 0
	opensWithImports := !m.to.Child(0).Exists() && len(m.edit(m.to).wishes) > 0
	for _, root := range slices.SortedFunc(maps.Keys(m.edits), func(a, b node) int { return cmp.Compare(a.Path(), b.Path()) }) {
		// An import goes before whatever else is inserted at its place.
		m.patch.Splices = append(m.edits[root].splices(), m.patch.Splices...)
	}
	if opensWithImports {
		parts = slices.Insert(parts, 0, provider.Part{Text: "\n"})
	}
	m.splice(m.place(parts))
	if m.splice(deleteUnits(m.units)...); !staysModule {
		m.splice(m.keepModule(m.from, m.patch.Splices)...)
	}
}

// carry returns a unit as a statement of the target, on lines of its own.
func (m *symbolMove) carry(unit node) []provider.Part {
	source, e := sourceOf(unit), extentOf(unit)
	keyword := ""
	if !m.edit(m.to).commonJS && !m.staysExported(unit) && slices.ContainsFunc(m.declarations(), func(d *decl) bool {
		return unit.Contains(d.Node) && slices.Contains(m.exposed[m.to], d.Name)
	}) {
		keyword = "export "
	}
	if unit.Is("variable_declarator") {
		head := source.Text(provider.Span{Start: statementOf(unit.Parent()).Start(), End: unit.Parent().Start()}) + unit.Parent().At(unit.Parent().Start()).Text()
		return []provider.Part{{Copy: source.At(e.Comments, e.Start)}, {Text: keyword + head + " "}, {Copy: locate(unit, e.Span)}, {Text: m.edit(m.to).style.semicolon + "\n"}}
	}
	end := e.End
	if source.EndsLine(end) {
		end = source.LineEnd(end)
	}
	return []provider.Part{{Copy: source.At(e.Comments, e.Start)}, {Text: keyword}, {Copy: source.At(e.Start, end)}, {Text: "\n"}}
}

func (m *symbolMove) staysExported(unit node) bool {
	return unit.Is("export_statement") || unit.Is("variable_declarator") && unit.Parent().Parent().Is("export_statement")
}

// place puts the text at the end of the target, or before the code there that needs it as it loads.
func (m *symbolMove) place(parts []provider.Part) provider.Splice {
	source := sourceOf(m.to)
	isHoisted := !slices.ContainsFunc(m.units, func(unit node) bool { return !isHoistedStatement(unit) })
	for statement := range m.to.Children() {
		isExport := slices.ContainsFunc(exportsOf(m.to).wholes, statement.Contains)
		isImport := slices.ContainsFunc(bindingsOf(m.to), func(b binding) bool { return b.statement == statement })
		mayNeed := m.awaited != nil && !isHoisted && !isImport && (hasEffects(statement) || slices.ContainsFunc(m.awaited, statement.Contains))
		if start := extentOf(statement).Comments; (isExport || mayNeed) && (isHoisted || statement.Start() >= m.needed.End()) && source.StartsLine(start) {
			return provider.Splice{Location: source.At(source.LineStart(start), source.LineStart(start)), Parts: append(parts, provider.Part{Text: "\n"})}
		}
	}
	return source.Append(1, parts...)
}

// isHoistedStatement reports whether a statement means the same anywhere in its file.
func isHoistedStatement(n node) bool {
	if n.Is("export_statement") {
		n = n.Field("declaration")
	}
	return n.Is("function_declaration", "generator_function_declaration", "function_signature", "interface_declaration", "type_alias_declaration", "ambient_declaration")
}

// writeExports makes a file export its exposed names. Those that move are exported as they are carried.
func (m *symbolMove) writeExports(root node) {
	names := m.exposed[root]
	if m.edit(root).commonJS {
		m.writeCommonJSExports(root, names)
		return
	}
	for _, name := range names {
		for _, d := range scopes.Of(root).Named(name, lexicalSpaces) {
			if statement := topStatement(d.Node); !topUnit(d).Exists() && !slices.Contains(m.names, name) {
				m.splice(sourceOf(root).Append(1, provider.Part{Text: "export " + m.edit(root).style.braces(name) + m.edit(root).style.semicolon + "\n"}))
			} else if !slices.Contains(m.names, name) && !statement.Is("export_statement") {
				m.splice(sourceOf(root).Insert(extentOf(statement).Start, "export "))
			}
		}
	}
}
