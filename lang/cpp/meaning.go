package cpp

import (
	"cmp"
	"slices"

	"github.com/tenon-refactor/tenon/lang/cpp/internal/includes"
	"github.com/tenon-refactor/tenon/lang/cpp/internal/pp"
	"github.com/tenon-refactor/tenon/lang/internal/parallel"
	"github.com/tenon-refactor/tenon/lang/internal/syntax"
	"github.com/tenon-refactor/tenon/lang/internal/xslices"
	"github.com/tenon-refactor/tenon/provider"
)

// A meaning is what a word of the source stands for, in all the places where it ends up.
type meaning struct {
	role     provider.Role
	ids      []provider.SymbolID
	external string
	// declares holds what the word declares, and defines the macro that it names or is a parameter of.
	declares []*decl
	defines  *pp.Macro
	// nodes are the names that the word becomes.
	nodes []syntax.Node
	// shared holds a reference for each overload that a using-declaration brings in.
	shared []provider.Reference

	doubt  provider.Doubt
	reason string
	// could holds a test for each doubt, of the declarations that the word may mean.
	could      []func(*decl) bool
	mayBeMacro bool
	// isQuoted and isJoined say that a macro makes a string of the word, or part of another word.
	isQuoted, isJoined bool
}

func (m *meaning) doubts(doubt provider.Doubt, could func(*decl) bool, reason string) {
	m.doubt, m.reason, m.could = cmp.Or(m.doubt, doubt), cmp.Or(m.reason, reason), append(slices.Clip(m.could), could)
}

func (m *meaning) add(other meaning) {
	if m.ids == nil && m.external == "" || other.role == provider.Declaration {
		m.role = other.role
	}
	m.ids, m.declares, m.nodes = union(m.ids, other.ids...), append(m.declares, other.declares...), append(m.nodes, other.nodes...)
	m.external, m.doubt, m.reason = cmp.Or(m.external, other.external), cmp.Or(m.doubt, other.doubt), cmp.Or(m.reason, other.reason)
	m.could = append(m.could, other.could...)
	m.mayBeMacro, m.isQuoted, m.isJoined = m.mayBeMacro || other.mayBeMacro, m.isQuoted || other.isQuoted, m.isJoined || other.isJoined
}

func (m meaning) isEmpty() bool { return m.ids == nil && m.external == "" && m.doubt == "" }

func (m meaning) references(word pp.Token, about subject) []provider.Reference {
	r := provider.Reference{Span: word.Span(), Name: word.Text, Role: m.role, Binding: provider.Unrelated}
	doubted := func(doubt provider.Doubt, reason string) provider.Reference {
		return provider.Reference{Span: r.Span, Name: r.Name, Role: r.Role, Doubt: doubt, Reason: reason}
	}
	concerns := slices.ContainsFunc(about.ids, func(id provider.SymbolID) bool { return slices.Contains(m.ids, id) })
	switch {
	case m.shared != nil:
		return m.shared
	case m.doubt != "":
		if concerns || about.ids == nil || m.mayBeMacro && about.macros != nil || slices.ContainsFunc(m.could, about.allows) {
			r = doubted(m.doubt, m.reason)
		}
	case !m.isEmpty():
		r.Binding, r.Symbols, r.External = provider.Bound, m.ids, m.external
		if concerns && m.isJoined {
			return []provider.Reference{r, doubted(provider.InMacro, "a macro also pastes this word into another name, which changes with it")}
		} else if concerns && m.isQuoted {
			return []provider.Reference{r, doubted(provider.InMacro, "a macro also turns this name into a string, which changes with it")}
		}
	case m.isQuoted && about.ids != nil && about.allows(func(d *decl) bool { return !d.has(local) }):
		r = doubted(provider.InMacro, "a macro turns this word into a string, which may stand for the name")
	}
	return []provider.Reference{r}
}

func (q query) meaningOf(s *source, word pp.Token) meaning {
	if word.Kind != pp.Word {
		return meaning{}
	}
	m := q.words.Get(q.Task, pp.Origin{File: s.File.File, Start: word.Start}, meaning{}, func() meaning {
		if d := s.DirectiveAt(word.Start); d != nil {
			return q.inDirective(s, d, word)
		} else if pp.IsKeyword(word.Text, s.IsC()) {
			return meaning{}
		}
		return q.inCode(s, word)
	})
	if q.Exhausted() {
		m.doubts(provider.OverBudget, nil, "resolving this takes too many steps; types or macros are very deep or cyclic")
	}
	return m
}

func (q query) inCode(s *source, word pp.Token) meaning {
	calls := q.expansions([]*source{s}, pp.Origin{File: s.File.File, Start: word.Start}, word.Text)
	if len(calls) == 0 {
		m := meaning{mayBeMacro: true}
		m.doubts(provider.InMacro, s.mayName, "the code here is left out by a macro or by too many conditionals")
		return m
	}
	var m meaning
	for _, call := range calls {
		m.add(call.meaning)
	}
	if m.doubt != "" && len(m.nodes) == 1 {
		m.shared = q.overloadsImported(s, word, m.nodes[0])
	}
	return m
}

// mayName reports whether code in a file could name a declaration at all.
func (s *source) mayName(d *decl) bool {
	return d.u.source.Meets(s.File) || d.mayLink() && !d.has(local)
}

// An expansion is what a word means in the output of one piece of a file.
type expansion struct {
	meaning
	in      *source
	at      int
	isProbe bool
	// unread is what it would mean in text that does not parse.
	unread meaning
}

func (q query) expansions(sources []*source, origin pp.Origin, text string) (calls []*expansion) {
	known := map[provider.SymbolID]*expansion{}
	for _, s := range sources {
		at := func(call provider.Span) *expansion {
			key := provider.SymbolID{Path: s.Path(), Offset: call.Start}
			if known[key] == nil {
				known[key] = &expansion{in: s, at: call.Start, isProbe: call.Start == call.End}
				calls = append(calls, known[key])
			}
			return known[key]
		}
		for view, output := range s.outputs() {
			for _, event := range output.Events(origin) {
				at(event.Call).add(q.fork().ofEvent(s, view, text, event))
			}
			for _, i := range output.From(origin) {
				m, isRead := q.fork().ofItem(s.units()[view], int(i))
				if call := at(output.Items[i].Call); isRead {
					call.add(m)
				} else {
					call.unread.add(m)
				}
			}
		}
	}
	for _, call := range calls {
		if call.isEmpty() {
			call.add(call.unread)
		}
	}
	return calls
}

func (q query) ofEvent(s *source, view int, name string, event pp.Event) (m meaning) {
	m.isQuoted, m.isJoined = event.Kind == pp.Quoted, event.Kind == pp.Joined
	if event.Kind != pp.Invoked {
		return m
	}
	macros := xslices.Filter(event.Macros, func(m *pp.Macro) bool { return m.File.Path() != "" })
	if macros == nil {
		m.external = "a macro from outside the repository"
		q.doubtUnseenMacro(&m, s, name)
		if u := s.units()[view]; event.Macros == nil {
			if namesakes := xslices.Filter(union(q.seenFrom(u, name), u.byName[name]...), (*decl).isOurs); namesakes != nil {
				m.doubts(provider.InParseError, among(namesakes), "this stands where only a macro can, but a declaration has its name")
			}
		}
		return m
	}
	if m.ids = xslices.Map(macros, macroID); macros[0].TakesArguments {
		m.role = provider.Call
	}
	// Another configuration may have a function or a type in place of the macro.
	if slices.ContainsFunc(macros, func(m *pp.Macro) bool { return m.Branch.IsConditional() }) {
		q.addDecls(&m, xslices.Filter(q.seenFrom(s.units()[view], name), isStandIn))
	}
	return m
}

func isStandIn(d *decl) bool { return !d.holder.Exists() && !d.has(qualified|imported) && d.isOurs() }

func macroID(m *pp.Macro) provider.SymbolID {
	return provider.SymbolID{Path: m.File.Path(), Offset: m.Ident.Start}
}

// doubtUnseenMacro withdraws "outside" from a name that a macro of ours has, if that may be in force after all.
func (q query) doubtUnseenMacro(m *meaning, s *source, name string) {
	p := q.project()
	for _, macro := range p.macros[name] {
		home := p.sources[macro.File]
		if home != s && macro.Undone == pp.Forever && !s.Loads(home.File) && (home.Meets(s.File) && len(s.Includers()) > 0 || includes.IsHeader(home.Path()) && s.HasLooseEnds()) {
			m.mayBeMacro = true
			m.doubts(provider.Unproven, func(*decl) bool { return false }, "no definition is in sight here, but "+home.Path()+" has a macro of this name")
			return
		}
	}
}

// ofItem resolves one token of a unit, and reports whether the code around it parses.
func (q query) ofItem(u *unit, i int) (m meaning, isRead bool) {
	item := u.Items[i]
	n := u.nodeAt(item)
	switch {
	case u.Overflowed:
		m.mayBeMacro = true
		m.doubts(provider.OverBudget, nil, "the macros of this file write too much")
		return m, true
	case n.Is("comment"):
		return q.inUnreadAside(u, i, n), false
	case !n.Exists() || u.isBlanked(item.Offset) || n.InError() && !item.InAside && !isSoundBesideError(n):
		m.doubts(provider.InParseError, u.source.mayName, "the code here does not parse")
		return m, false
	case n.Parent().Is("virtual_specifier", "user_defined_literal", "operator_name", "gnu_asm_output_operand", "gnu_asm_input_operand") && n.FieldName() != "value", !n.IsNamed():
		return m, true
	}
	m.nodes = []syntax.Node{n}
	if d := declAt(n); d != nil && d.ident == n && !q.isMisread(d) {
		q.addDeclaration(&m, d)
	} else {
		m.role = roleOf(n)
		q.addFound(&m, q.find(n))
		if later := q.macroNamed(u.source, item.Text); m.ids == nil && item.Call.Start == item.Call.End && later.ids != nil {
			return later, true // a macro that nothing uses may name one that is defined after it
		} else if m.external == outside && m.ids == nil {
			q.doubtUnseenMacro(&m, u.source, item.Text)
		}
	}
	if q.Exhausted() {
		m.doubts(provider.OverBudget, nil, "resolving this takes too many steps; types or macros are very deep or cyclic")
	}
	return m, true
}

// isSoundBesideError reports whether all that is wrong beside a node is a missing semicolon.
func isSoundBesideError(n syntax.Node) bool {
	for part := range n.Parent().Parts() {
		if part.IsError() && !part.Is(";") {
			return false
		}
	}
	return !n.Enclosing("ERROR").Exists()
}

// inUnreadAside resolves a word in a piece of a macro that is no statement, such as a type, where its neighbours allow that.
func (q query) inUnreadAside(u *unit, i int, comment syntax.Node) (m meaning) {
	name, before := u.Items[i].Text, ""
	if i > 0 && u.Items[i-1].Offset > comment.Start() {
		before = u.Items[i-1].Text
	}
	if before == "." || before == "->" || before == "::" {
		m.doubts(provider.InMacro, u.source.mayName, "this part of a macro does not parse by itself")
		return m
	}
	l := lookup{name, comment, u, u.isOrdinary}
	if before == "struct" || before == "union" || before == "enum" {
		l.wanted = func(d *decl) bool { return d.has(tag) }
	}
	q.addFound(&m, q.chooseOverload(comment, q.unqualified(l)))
	return m
}

func (q query) addFound(m *meaning, f found) {
	if f.doubt != "" {
		m.doubts(f.doubt, f.could, f.reason)
		return
	}
	m.external = f.external
	if q.addDecls(m, f.decls); m.isEmpty() {
		m.external = outside
	}
}

func (q query) addDecls(m *meaning, decls []*decl) {
	for _, d := range decls {
		if d.isSpelt() && slices.Contains(m.ids, d.id()) && len(decls) > 8 {
			continue
		}
		for _, e := range q.entity(d) {
			switch {
			case e.isSpelt():
				m.ids = union(m.ids, e.id())
			case e.isOurs():
				m.external = "a name that a macro makes in " + e.u.source.Path()
			default:
				m.external = standardLibrary
			}
		}
	}
}

func (q query) addDeclaration(m *meaning, d *decl) {
	m.role, m.declares = provider.Declaration, []*decl{d}
	q.addDecls(m, []*decl{d})
	owner, o := q.ownerOf(d), q.overridden(d)
	switch {
	case d.has(qualified) && !slices.ContainsFunc(q.entity(d), func(e *decl) bool { return !e.has(qualified) }):
		if f := q.candidates(d.ident); f.external != "" || f.decls != nil && !f.decls[0].isOurs() {
			m.external = outside
		} else if !d.has(constructor | destructor) {
			m.doubts(provider.Unproven, func(e *decl) bool { return !e.has(local) }, "no declaration matches this definition")
		}
	case d.saysOverride() && o.decls == nil && !d.has(destructor):
		m.external = "the method that it overrides, in " + cmp.Or(o.unknown, "a base class")
	case isWithin(q.pathOf(d), "::std") && !d.has(local) && (d.isSpecialization() || d.isMember() && !q.isPrivate(d)), d.kind == provider.Module && d.name == "std":
		m.external = standardLibrary
	}
	q.addDecls(m, o.decls)
	if d.has(constructor|destructor) && owner != nil {
		q.addDecls(m, []*decl{owner})
	}
}

func roleOf(name syntax.Node) provider.Role {
	whole := wholeName(name)
	if whole.FieldName() == "field" {
		whole = whole.Parent()
	}
	switch parent := whole.Parent(); {
	case isScopeName(name):
	case callBy(name).Exists(), parent.Is("new_expression", "compound_literal_expression") && whole.FieldName() == "type":
		return provider.Call
	case parent.Is("base_class_clause"):
		return provider.Extends
	case parent.Is("using_declaration") && !parent.HasToken("namespace") && !isClassNode(holderOf(parent)):
		return provider.Import
	case parent.Is("assignment_expression") && whole.FieldName() == "left", parent.Is("update_expression", "field_initializer", "field_designator"):
		return provider.Write
	}
	return provider.Read
}

// plainPragmas name nothing of the program, apart from macros.
var plainPragmas = pp.Set("once GCC clang STDC warning pack comment message region endregion mark warn optimize")

func (q query) inDirective(s *source, d *pp.Directive, word pp.Token) (m meaning) {
	switch macro := d.Macro; {
	case macro != nil && word == macro.Ident:
		m = q.macroNamed(s, word.Text)
		m.role, m.defines = provider.Declaration, macro
		if macro.Branch.IsConditional() || slices.ContainsFunc(macro.Body, func(t pp.Token) bool { return t.Text == word.Text }) {
			q.addDecls(&m, xslices.Filter(q.seenFrom(s.units()[0], word.Text), isStandIn))
		}
	case macro != nil && macro.Parameter(word.Text) >= 0:
		for _, p := range macro.Parameters {
			if p.Text == word.Text {
				m.ids = append(m.ids, provider.SymbolID{Path: s.Path(), Offset: p.Start})
			}
		}
		if slices.Contains(macro.Parameters, word) {
			m.role, m.defines = provider.Declaration, macro
		}
	case macro != nil:
		return q.inBody(s, macro, word)
	case d.Name == "pragma" && plainPragmas[d.Operands[0].Text]:
		if m = q.macroNamed(s, word.Text); m.ids == nil {
			return meaning{role: provider.Mention}
		}
	case d.Name == "pragma":
		m.mayBeMacro = true
		m.doubts(provider.Unproven, s.mayName, "the compiler may read this word of a #pragma as a name")
	case d.Name == "error", d.Name == "warning", word.Text == "defined", len(d.Operands) > 0 && d.Operands[0].Text == "<":
		m.role = provider.Mention
	default:
		m = q.macroNamed(s, word.Text)
	}
	return m
}

// macroNamed returns the definitions that a directive may mean, in whatever order they come.
func (q query) macroNamed(s *source, name string) (m meaning) {
	p := q.project()
	for _, macro := range p.macros[name] {
		if home := p.sources[macro.File]; s.Loads(home.File) || home.Meets(s.File) && (includes.IsHeader(home.Path()) || macro.Start < s.Before()[home.File] || home.Loads(s.File)) {
			m.ids = append(m.ids, macroID(macro))
		}
	}
	if m.ids == nil {
		m.external = "a macro from the build or from outside the repository"
		q.doubtUnseenMacro(&m, s, name)
	}
	return m
}

// inBody resolves a word of a macro's body by every expansion of the macro. They must agree.
func (q query) inBody(s *source, macro *pp.Macro, word pp.Token) (m meaning) {
	if pp.IsKeyword(word.Text, s.IsC()) || word.Text == "__VA_OPT__" {
		return m
	}
	users := q.usersOf(macro)
	parallel.Map(users, func(user *source) []*pp.Output { return user.outputs() })
	calls := q.expansions(users, pp.Origin{File: s.File.File, Start: word.Start}, word.Text)
	if real := xslices.Filter(calls, func(call *expansion) bool { return !call.isProbe }); real != nil {
		calls = real
	}
	if calls == nil {
		m = q.macroNamed(s, word.Text)
		m.doubts(provider.InMacro, s.mayName, "no expansion of the macro shows this word")
	}
	agree := true
	for _, call := range calls {
		if !call.isEmpty() && !m.isEmpty() && call.doubt == "" && !slices.ContainsFunc(call.ids, func(id provider.SymbolID) bool { return slices.Contains(m.ids, id) }) {
			agree = agree && call.ids == nil && m.ids == nil
		}
		m.add(call.meaning)
	}
	if !agree && !q.areAllMacros(m, word.Text) {
		m.doubts(provider.InMacro, func(*decl) bool { return false }, "this word of a macro means different things where the macro is used")
	}
	return m
}

// areAllMacros reports whether a word means macros alone, such as one that each user defines for itself.
func (q query) areAllMacros(m meaning, name string) bool {
	macros := xslices.Map(q.project().macros[name], macroID)
	return m.external == "" && xslices.Every(m.ids, func(id provider.SymbolID) bool { return slices.Contains(macros, id) })
}

// isShared reports whether other files may include this one.
func (s *source) isShared() bool { return includes.IsHeader(s.Path()) || len(s.Includers()) > 0 }
