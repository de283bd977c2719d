package rust

import (
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/lang/internal/syntax"
	"github.com/tenon-refactor/tenon/lang/rust/internal/macro"
	"github.com/tenon-refactor/tenon/provider"
)

type macroMemos struct {
	expansions, calls, inclusions binder.Memo[node, []*expansion]
	textual                       binder.Memo[nameKey, []definedMacro]
	emitted                       binder.Memo[nameKey, meaning]
	spelled                       binder.Memo[nameKey, bool]
}

const (
	// maxExpansionDepth is the compiler's default recursion limit.
	maxExpansionDepth = 128
	bytesPerStep      = 8
)

var (
	ruleNotes   syntax.Note[macro.Rules]
	sketchNotes syntax.Note[*expansion]
	callNotes   syntax.Note[*recentExpansions]
)

func rulesOf(definition node) macro.Rules {
	return ruleNotes.Of(definition, func() macro.Rules { return macro.Parse(definition.Text(), definition.Start()) })
}

// recentExpansions keeps a call's output across snapshots. It is keyed by the
// definition, which may be in another file, and forgets the old versions of it.
type recentExpansions struct {
	sync.Mutex
	kept []*expansion
}

func cachedExpansion(call, definition node, build func() *expansion) *expansion {
	const maxKept = 6
	recent := callNotes.Of(call, func() *recentExpansions { return &recentExpansions{} })
	recent.Lock()
	defer recent.Unlock()
	var e *expansion
	if i := slices.IndexFunc(recent.kept, func(e *expansion) bool { return e.definition == definition }); i >= 0 {
		e = recent.kept[i]
		recent.kept = slices.Delete(recent.kept, i, i+1)
	} else if e = build(); e == nil {
		return nil
	}
	recent.kept = append(slices.Delete(recent.kept, 0, max(0, len(recent.kept)-maxKept)), e)
	return e
}

// expand returns a call's output under each cfg variant of its macro, or nothing
// if the macro is not at hand or no rule fits.
func (r resolver) expand(call node) []*expansion {
	return r.expansions.Get(r.Task, call, nil, func() (found []*expansion) {
		if outer := expansionOf(call); outer != nil && outer.depth >= maxExpansionDepth {
			for r.Step() { // the compiler gives up here too, so no other branch is worth trying
			}
		}
		if !r.spend(call) {
			return nil
		}
		if included := r.includedBy(call); included.Exists() {
			whole := macro.Output{Text: strings.Replace(included.Text(), "\uFEFF", "   ", 1), Pieces: []macro.Piece{{Length: included.End(), InDefinition: true}}}
			return present(cachedExpansion(call, included, func() *expansion { return r.newExpansion(call, included, whole, blockFrame) }))
		}
		for _, definition := range r.definitionsOf(call) {
			found = append(found, present(cachedExpansion(call, definition, func() *expansion {
				arguments := call.ChildOfKind("token_tree")
				output, ok := rulesOf(definition).Expand(arguments.Text(), arguments.Start())
				if !ok {
					return nil
				}
				return r.newExpansion(call, definition, output, frameOf(call))
			}))...)
		}
		return slices.DeleteFunc(found, func(e *expansion) bool { return !r.spend(e.top) })
	})
}

// spend charges the budget for reading code, so that a macro which grows without end stops early.
func (r resolver) spend(code node) bool {
	for range 1 + len(code.Text())/bytesPerStep {
		r.Step()
	}
	return !r.Exhausted()
}

func present(e *expansion) []*expansion {
	if e == nil {
		return nil
	}
	return []*expansion{e}
}

func frameOf(call node) frame {
	switch outer := toppedBy(call); {
	case outer != nil:
		return frameOf(outer.call)
	case isPattern(call):
		return patternFrame
	case call.FieldName() == "type", call.FieldName() == "return_type", call.FieldName() == "element",
		call.Parent().Is("type_arguments", "tuple_type", "bracketed_type", "trait_bounds", "parameters"):
		return typeFrame
	}
	return blockFrame
}

// definitionsOf returns the macro_rules! items that a call may mean.
func (r resolver) definitionsOf(call node) (definitions []node) {
	name := lastSegment(call.Field("macro"))
	m := r.unalias(r.segment(name, macros), macros)
	// The real source of a well-known macro is slower than its description, and says no more.
	if !slices.ContainsFunc(m.decls, r.isOurs) {
		if described := r.describedMacro(call, m); len(described) > 0 {
			m.decls = described
		}
	}
	for _, d := range m.decls {
		if d.Node.Is("macro_definition") {
			definitions = append(definitions, d.Node)
		}
	}
	return definitions
}

// sketch expands a rule that nothing here calls, in the place of its definition.
func (r resolver) sketch(rule node) []*expansion {
	return present(sketchNotes.Of(rule, func() *expansion {
		definition := rule.Parent()
		output, _ := rulesOf(definition).Sketch(rule.Field("right").Start())
		return r.newExpansion(definition, definition, output, blockFrame)
	}))
}

func isSketched(n node) bool {
	for e := expansionOf(n); e != nil; e = expansionOf(e.call) {
		if e.call == e.definition {
			return true
		}
	}
	return false
}

// expansionsOf returns every expansion of a macro in the repository.
func (r resolver) expansionsOf(definition node) []*expansion {
	return r.calls.Get(r.Task, definition, nil, func() (found []*expansion) {
		name := nameOf(definition.Field("name"))
		seen := map[node]bool{}
		var visit func(call node)
		visit = func(call node) {
			if seen[call] || isSketched(call) {
				return
			}
			seen[call] = true
			for _, e := range r.expand(call) {
				if e.definition == definition {
					found = append(found, e)
				}
				for inner := range callsIn(e.top) {
					if r.mayEmit(inner, name) {
						visit(inner)
					}
				}
			}
		}
		for _, call := range r.callsNamed(name, written(definition.Field("name")).node().Parent()) {
			visit(call)
		}
		return found
	})
}

// callsNamed returns the macro calls with a name, under its aliases too, apart from those within a node.
func (r resolver) callsNamed(name string, except node) (calls []node) {
	for names, i := []string{name}, 0; i < len(names); i++ {
		for _, root := range r.filesWhere(names[i], mayNameMacro) {
			for site := range r.Sites(root, names[i]) {
				if !site.IsName || except.Is("macro_definition") && except.Contains(site.Node) {
					continue
				}
				for _, image := range r.images(placeOf(site.Node)) {
					switch whole := wholePath(image.node()); {
					case whole.FieldName() == "macro":
						calls = append(calls, whole.Parent())
					case whole.Parent().Is("use_as_clause") && !slices.Contains(names, nameOf(whole.Next())) && whole.Next().Exists():
						names = append(names, nameOf(whole.Next()))
					}
				}
			}
		}
	}
	return calls
}

func mayNameMacro(before, _ string) bool { return !strings.HasSuffix(before, ".") }

// callsIn yields the macro calls under n, but not those in the arguments of others.
func callsIn(n node) func(func(node) bool) {
	return func(yield func(node) bool) {
		for inner := range n.Walk(func(n node) bool { return !isTokenTree(n) }) {
			if inner.Is("macro_invocation") && !yield(inner) {
				return
			}
		}
	}
}

// mayEmit reports whether a call's output may hold a word.
func (r resolver) mayEmit(call node, word string) bool {
	if spells(call, word) || isInclude(call) {
		return true
	}
	return slices.ContainsFunc(r.definitionsOf(call), func(definition node) bool {
		return r.spelled.Get(r.Task, nameKey{scope: definition, name: word}, false, func() bool {
			return r.bodySpells(definition, word, map[string]bool{})
		})
	})
}

// bodySpells follows the macros that a definition calls by their names alone,
// since what those mean depends on the call.
func (r resolver) bodySpells(definition node, word string, seen map[string]bool) bool {
	if spells(definition, word) {
		return true
	}
	for n := range definition.Walk(nil) {
		name := nameOf(n)
		if name == "" || n.NextPart().Kind() != "!" || seen[name] || isStd(definition) {
			continue
		}
		seen[name] = true
		for _, inner := range r.macrosNamed(name, definition) {
			if r.bodySpells(inner.Node, word, seen) {
				return true
			}
		}
	}
	return false
}

// macrosNamed returns the macro_rules! items of a name in the repository, or in
// the dependency that near is in.
func (r resolver) macrosNamed(name string, near node) (found []*decl) {
	return r.declarationsNamed(name, near, macroSearch)
}

// emittedIn returns the declarations of a name that the macro calls in a list produce.
func (r resolver) emittedIn(list node, name string, space binder.Space) meaning {
	calls := scopes.Of(list).Named(callName, markers)
	if len(calls) == 0 {
		return meaning{}
	}
	return r.emitted.Get(r.Task, nameKey{scope: list, name: name, space: space}, meaning{}, func() (m meaning) {
		word := name
		if name == globName {
			word = "use"
		}
		for _, call := range calls {
			// Finding a macro must not need the other macros beside it.
			if space == macros && !passesName(call.Node, word) || space != macros && !r.mayEmit(call.Node, word) {
				continue
			}
			expansions := r.expand(call.Node)
			if len(expansions) == 0 && name != globName && !list.Is("block") {
				m.unknown = "the macro " + call.Node.Field("macro").Text() + "! may declare it, and cannot be expanded"
			}
			for _, e := range expansions {
				m.decls = append(m.decls, scopes.Of(e.top).Named(name, space)...)
				m = m.join(r.emittedIn(e.top, name, space))
			}
		}
		return m
	})
}

// passesName reports whether a call's arguments hold a name, other than to call it.
func passesName(call node, name string) bool {
	text := call.ChildOfKind("token_tree").Text()
	for end := range wordEnds(text, name) {
		if !strings.HasPrefix(strings.TrimLeft(text[end:], " "), "!") {
			return true
		}
	}
	return isInclude(call)
}

// A definedMacro is visible to the text after an offset of a list.
type definedMacro struct {
	from        int
	conditional bool
	decls       []*decl
}

// macrosIn returns the definitions of a name that a list makes, in order: its
// own, those of its #[macro_use] modules, and those that other macros write.
func (r resolver) macrosIn(list node, name string) []definedMacro {
	return r.textual.Get(r.Task, nameKey{scope: list, name: name}, nil, func() (found []definedMacro) {
		for _, d := range scopes.Of(list).Decls {
			var decls []*decl
			from := d.Node.End()
			switch {
			case d.Node.Is("macro_definition") && d.Name == name:
				decls, from = []*decl{d}, d.Node.Start()
			case d.Node.Is("mod_item"):
				for _, body := range r.macroUseBodies(d.Node, name) {
					decls = append(decls, latest(r.macrosIn(body, name), body.End()+1)...)
				}
			case d.Name == callName && (passesName(d.Node, name) || spells(d.Node, "macro_use")):
				for _, e := range r.expand(d.Node) {
					decls = append(decls, everyMacro(r.macrosIn(e.top, name))...)
				}
			}
			if len(decls) > 0 {
				found = append(found, definedMacro{from, isConditional(d.Node) || isConditional(decls[0].Node), decls})
			}
		}
		return found
	})
}

// macroUseBodies returns the bodies of a module whose macros outlive it, if it may define name.
func (r resolver) macroUseBodies(module node, name string) []node {
	if !hasAttribute(module, "macro_use") && !strings.Contains(module.Field("body").Text(), "#![macro_use]") {
		return nil
	}
	if !module.Field("body").Exists() && r.Listed(host(module).Path()) && !r.isDefinedAnywhere(name) {
		return nil
	}
	return r.bodiesOf(module)
}

// isDefinedAnywhere spares reading modules for the macros of the standard library.
func (r resolver) isDefinedAnywhere(name string) bool {
	return len(r.stdMacro(name)) == 0 || len(r.pathsWhere(name, macroSearch.fits)) > 0
}

func everyMacro(defined []definedMacro) (decls []*decl) {
	for _, d := range defined {
		decls = append(decls, d.decls...)
	}
	return decls
}

// latest returns the last definition before an offset, with its cfg variants.
func latest(defined []definedMacro, before int) (decls []*decl) {
	for _, d := range slices.Backward(defined) {
		if d.from <= before {
			if decls = append(decls, d.decls...); !d.conditional {
				break
			}
		}
	}
	return decls
}

// macroAbove returns the nearest definition in the text above a node, looking
// through the mod lines that lead to its file.
func (r resolver) macroAbove(n node, name string) (decls []*decl) {
	if !r.Enter() {
		return nil
	}
	defer r.Leave()
	for outer := up(n); outer.Exists(); n, outer = outer, up(outer) {
		if outer.Is("block", "declaration_list", "source_file") {
			if decls = latest(r.macrosIn(outer, name), n.Start()); len(decls) > 0 {
				return decls
			}
		}
	}
	for _, item := range r.modItemsOf(n) {
		decls = binder.Merge(decls, r.macroAbove(item, name))
	}
	return decls
}

// exportedMacros returns what #[macro_export] puts at the root of a crate.
func (r resolver) exportedMacros(root node, name string) (decls []*decl) {
	if isStd(root) {
		return r.stdMacro(name)
	}
	for _, d := range r.macrosNamed(name, root) {
		if hasAttribute(d.Node, "macro_export") && slices.Contains(r.cratesOf(d.Node), root) {
			decls = append(decls, d)
		}
	}
	return decls
}

// preludeMacro looks in the crates of #[macro_use] extern crate, and then in std.
func (r resolver) preludeMacro(at node, name string) (m meaning) {
	for _, root := range r.cratesOf(at) {
		for item := range root.Children() {
			if !item.Is("extern_crate_declaration") || !hasAttribute(item, "macro_use") {
				continue
			}
			found := r.within(r.externCrate(item, nameOf(item.Field("name"))), name, macros, at)
			if len(found.decls) > 0 || found.foreign != "" && m.foreign == "" {
				m = m.join(found)
			}
		}
	}
	if len(m.decls) > 0 {
		return meaning{decls: m.decls}
	}
	if decls := r.stdMacro(name); len(decls) > 0 {
		return meaning{decls: decls}
	}
	return m
}

func isInclude(call node) bool { return lastSegment(call.Field("macro")).Text() == "include" }

// includedBy returns the root of the file that include!("file") names.
func (r resolver) includedBy(call node) node {
	argument := call.ChildOfKind("token_tree").Child(0)
	if !isInclude(call) || !isString(argument) {
		return node{}
	}
	return r.open(path.Join(path.Dir(host(call).Path()), stringValue(argument)))
}

// inclusionsOf returns the include! calls that bring in the file with the given root.
func (r resolver) inclusionsOf(root node) []*expansion {
	if isExpanded(root) || !r.Listed(root.Path()) {
		return nil
	}
	return r.inclusions.Get(r.Task, root, nil, func() (found []*expansion) {
		for _, other := range r.filesQuoting("include", root.Path()) {
			for call := range callsIn(other) {
				if other != root && r.includedBy(call) == root {
					found = append(found, r.expand(call)...)
				}
			}
		}
		return found
	})
}

// metavariableUse binds $name to its pattern in the same rule.
func metavariableUse(site binder.Site) binder.Use {
	site.Name, site.Span.Start = site.Node.Text()[1:], site.Node.Start()+1
	for rule := range site.Node.Ancestors() {
		if !rule.Is("macro_rule") {
			continue
		}
		var decls []*decl
		role := provider.Read
		for n := range rule.Field("left").Walk(nil) {
			if name := n.Field("name"); name.Exists() && name.Text() == site.Node.Text() {
				decls = append(decls, &decl{Name: site.Name, Kind: provider.Parameter, Space: markers, Ident: name, Offset: name.Start() + 1, Node: n, Scope: rule})
				if name == site.Node {
					role = provider.Declaration
				}
			}
		}
		if len(decls) > 0 {
			return site.Binds(role, decls...)
		}
	}
	return site.Unrelated()
}
