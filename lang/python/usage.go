package python

import (
	"bytes"
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/lang/internal/syntax"
	"github.com/tenon-refactor/tenon/lang/python/internal/modules"
	"github.com/tenon-refactor/tenon/provider"
)

// Inference from the uses of a name costs a search of the repository, so it is
// left out where that would be slow.
const (
	maxSearchedSources = 1000
	maxSearchedHolders = 60
)

// A lineFilter judges a hit by the rest of its line, so that most files need no parse.
type lineFilter func(before, after string) bool

func (filter lineFilter) passes(file *provider.File, hit provider.Span) bool {
	after, _, _ := bytes.Cut(file.Bytes()[hit.End:min(hit.End+lineWindow, len(file.Bytes()))], []byte("\n"))
	return filter(lineBefore(file, hit.Start), string(after))
}

func (filter lineFilter) passesSome(file *provider.File, word string) bool {
	return slices.ContainsFunc(file.Find(word), func(hit provider.Span) bool { return filter.passes(file, hit) })
}

// holdersOf returns the Python files that spell a word.
func (q query) holdersOf(word string) []string {
	return q.holders.Get(q.Task, word, nil, func() []string { return q.selected(word, modules.AnySource) })
}

func (q query) selected(word string, filter *provider.Filter) []string {
	paths, _ := q.Select(q.Context(), word, filter) // it fails only when cancelled
	return paths
}

// hitsIn returns the places in a file where a word passes a filter.
func (q query) hitsIn(path, word string, filter lineFilter) []provider.Span {
	file, err := q.Read(path)
	if err != nil {
		return nil
	}
	return slices.DeleteFunc(file.Find(word), func(hit provider.Span) bool { return !filter.passes(file, hit) })
}

// holding returns the roots of the files where a word passes a filter, which may be nil.
func (q query) holding(word string, filter lineFilter) []syntax.Node {
	paths := q.holdersOf(word)
	if filter != nil {
		paths = slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return len(q.hitsIn(path, word, filter)) == 0 })
	}
	return q.SyntaxOfAll(paths)
}

// isLocal reports whether only d's own function can name it.
func isLocal(d *binder.Decl) bool { return d.Scope.Exists() && !isGlobal(d) && !isMember(d) }

// reach is holding for the files in which d can be named.
func (q query) reach(d *binder.Decl, word string, filter lineFilter) []syntax.Node {
	if isLocal(d) || isMember(d) && isMangled(word) {
		return []syntax.Node{d.Node.Root()}
	}
	return q.holding(word, filter)
}

func (q query) maySearchFor(d *binder.Decl) bool {
	if isLocal(d) || isMember(d) && isMangled(d.Name) {
		return true
	}
	if isMember(d) && isDunder(d.Name) {
		d = ownerOf(d)
	}
	return len(q.finder.Sources()) <= maxSearchedSources && len(q.holdersOf(d.Name)) <= maxSearchedHolders
}

// nearby is reach where a search is affordable, and otherwise d's own file.
func (q query) nearby(d *binder.Decl, filter lineFilter) []syntax.Node {
	if q.maySearchFor(d) {
		return q.reach(d, d.Name, filter)
	}
	return []syntax.Node{d.Node.Root()}
}

func mayBeAssigned(before, after string) bool {
	after = strings.TrimSpace(after)
	return strings.HasSuffix(before, ".") && (startsWithEquals(after) || strings.HasPrefix(after, ",") && strings.Contains(after, "="))
}

func startsWithEquals(text string) bool {
	text = strings.TrimSpace(text)
	return strings.HasPrefix(text, "=") && !strings.HasPrefix(text, "==")
}

// A relation says whether an occurrence means a declaration.
type relation uint8

const (
	mayBeUse relation = iota
	isUse
	isNoUse
)

// relationOf counts the use of a member as one of those that override it.
func (q query) relationOf(name syntax.Node, bindings []*binder.Decl) relation {
	if name.Parent().Is("keyword_argument") && name.FieldName() == "name" {
		return isNoUse
	}
	about := symbolsOf(bindings)
	use := q.resolveName(binder.Site{Node: name, Span: name.Span(), Name: name.Text(), IsName: true, About: about})
	if use.Binding == provider.Uncertain {
		return mayBeUse
	}
	result := isNoUse
	for _, found := range use.Decls {
		if found.In(about) {
			return isUse
		}
		if !isMember(found) || !isMember(about[0]) {
			continue
		}
		switch owner := ownerOf(about[0]); {
		case q.derives(owner, ownerOf(found)), found.Kind == provider.Field && q.derives(ownerOf(found), owner):
			return isUse
		case q.classOf(ownerOf(found)).isProtocol, q.isOurs(found.Node) && q.shareHeir(owner, ownerOf(found)):
			result = mayBeUse
		}
	}
	return result
}

// shareHeir reports whether a third class derives from two unrelated ones.
func (q query) shareHeir(a, b *binder.Decl) bool {
	return !q.derives(b, a) && slices.ContainsFunc(q.heirsOf(a), func(heir *binder.Decl) bool { return q.derives(heir, b) })
}

// A usage is where a function or class is named, as whole expressions.
type usage struct {
	sure, unsure []syntax.Node
	// loose are the uses as a value, after which it may be called by any name.
	loose []syntax.Node
	// escapes is set if there are such uses, or others that no expression shows.
	escapes bool
}

// usesOf finds the expressions that mean a declaration, under its aliases too.
func (q query) usesOf(d *binder.Decl) usage {
	return q.usages.Get(q.Task, d.ID(), usage{escapes: true}, func() (uses usage) {
		for _, root := range q.reach(d, d.Name, nil) {
			for _, name := range namesIn(root, d.Name) {
				if name.FieldName() != "name" && !isParameterName(name) && (!isMember(d) || expressionOf(name) != name || enclosingScope(name) == d.Scope) {
					q.addUse(&uses, name, q.relationOf(name, siblingsOf(d)))
				}
			}
			for _, text := range leavesIn(root, d.Name) {
				if text.Is("string_content") && isReflectiveArgument(text.Parent()) {
					uses.escapes = true
				}
			}
		}
		return uses
	})
}

func (q query) addUse(uses *usage, name syntax.Node, relation relation) {
	switch clause := name.Parent().Parent(); {
	case relation == isNoUse:
	case clause.Is("aliased_import") && clause.Field("alias").Text() != name.Text():
		if alias := declAt(clause.Field("alias")); alias != nil {
			inner := q.usesOf(alias)
			uses.sure, uses.unsure = append(uses.sure, inner.sure...), append(uses.unsure, inner.unsure...)
			uses.escapes = uses.escapes || inner.escapes
		}
	case name.Parent().Is("dotted_name", "aliased_import", "global_statement", "nonlocal_statement"):
	case relation == isUse:
		uses.sure = append(uses.sure, expressionOf(name))
	default:
		uses.unsure = append(uses.unsure, expressionOf(name))
	}
}

// callersOf returns the callees of the calls that run a function, or that construct a class.
func (q query) callersOf(d *binder.Decl) usage {
	return q.callers.Get(q.Task, d.ID(), usage{escapes: true}, func() (calls usage) {
		switch {
		case !d.Node.Is("function_definition"):
			q.addConstructions(&calls, d, "__init__")
		case isMember(d) && (d.Name == "__init__" || d.Name == "__new__"):
			q.addConstructions(&calls, ownerOf(d), d.Name)
		case isDunder(d.Name):
			calls.escapes = true
		default:
			calls.add(q.usesOf(d), func(syntax.Node) bool { return false })
			calls.escapes = calls.escapes || isMember(d) && q.isCalledByFramework(d) || len(q.computedAccesses(d)) > 0
		}
		if d.Node.Is("function_definition") {
			calls.escapes = calls.escapes || isProperty(d.Node) ||
				slices.ContainsFunc(decoratorsOf(d.Node), func(decorator syntax.Node) bool { return q.effectOf(decorator) != marks })
		}
		return calls
	})
}

func (calls *usage) add(uses usage, isHarmless func(syntax.Node) bool) {
	calls.escapes = calls.escapes || uses.escapes
	for i, use := range slices.Concat(uses.sure, uses.unsure) {
		switch {
		case isCallee(use) && i < len(uses.sure):
			calls.sure = append(calls.sure, use)
		case isCallee(use):
			calls.unsure = append(calls.unsure, use)
		case !isHarmless(use) && !bindingOf(use).Exists() && use.FieldName() != "object":
			calls.escapes, calls.loose = true, append(calls.loose, use)
		}
	}
}

// isCalledByFramework reports whether a base class from elsewhere may call a method.
func (q query) isCalledByFramework(method *binder.Decl) bool {
	owner := ownerOf(method)
	if method.Name[0] != '_' && q.opaqueAncestor(owner) != nil {
		return true
	}
	return slices.ContainsFunc(q.inherited(method), func(d *binder.Decl) bool { return !q.isOurs(d.Node) })
}

// addConstructions finds the calls that run a class's __init__ or __new__.
func (q query) addConstructions(calls *usage, class *binder.Decl, method string) {
	own := q.membersOf(class, method)
	runsOwn := func(class *binder.Decl) bool {
		found := q.findMember(binder.InstanceOf(class), method).Decls()
		return len(own) == 0 || len(found) > 0 && found[0].In(own)
	}
	for _, heir := range append([]*binder.Decl{class}, q.heirsOf(class)...) {
		if runsOwn(heir) {
			calls.add(q.usesOf(heir), q.namesClassOnly)
		}
	}
	for _, relative := range q.relativesOf(class) {
		if !q.isOurs(relative.Node) {
			continue
		}
		for _, word := range []string{"cls", "__class__", "type", method} {
			for _, name := range namesIn(relative.Node, word) {
				callee := expressionOf(name)
				if word == "type" {
					callee = callee.Parent()
				}
				if isCallee(callee) && q.mayConstruct(callee, class, own) {
					calls.sure = append(calls.sure, callee)
				}
			}
		}
	}
}

// mayConstruct covers cls(...), type(self)(...) and super().__init__(...).
func (q query) mayConstruct(callee syntax.Node, class *binder.Decl, own []*binder.Decl) bool {
	return slices.ContainsFunc(q.typeOf(callee).Alternatives(), func(typ *binder.Type) bool {
		if typ.Form == binder.Static {
			found := q.findMember(typ, "__init__").Decls()
			return q.derives(class, typ.Decl) || len(found) > 0 && found[0].In(own)
		}
		return typ.Form == binder.Function && typ.Decl.In(own) ||
			callee.Child(0).Field("function").Text() == "super" && q.shareHeir(class, declOf(callee.Enclosing("class_definition")))
	})
}

// namesClassOnly reports whether a use of a class cannot lead to a call of it.
func (q query) namesClassOnly(use syntax.Node) bool {
	for isUnpacking(use.Parent()) && !use.Parent().Is("list") || use.Parent().Is("binary_operator") {
		use = use.Parent()
	}
	if use.Enclosing("type").Exists() || classWithBase(use).Exists() {
		return true
	}
	if parent := use.Parent(); parent.Is("subscript") {
		return !isCallee(parent)
	}
	return use.Parent().Is("except_clause", "as_pattern", "comparison_operator", "raise_statement") ||
		slices.Contains([]string{"isinstance", "issubclass", "super", "cast", "raises", "assertRaises", "assertIsInstance", "TypeVar", "__new__"},
			lastName(callOf(use).Field("function")))
}

// moduleEscapes reports whether a module is ever handled as a value, so that an
// expression of unknown type may be it.
func (q query) moduleEscapes(root syntax.Node) bool {
	return q.escapes.Get(q.Task, root, true, func() bool {
		name := modules.Name(root.Path())
		if strings.Contains(root.Text(), "modules[__name__]") {
			return true
		}
		imports := func(before, after string) bool {
			return !strings.HasPrefix(after, " import") && (strings.Contains(before, "import") || strings.Trim(before+after, " \t\r,") == "")
		}
		for _, importer := range q.holding(name, imports) {
			if q.usesAsValue(importer, name, root) {
				return true
			}
		}
		return false
	})
}

func (q query) usesAsValue(importer syntax.Node, word string, module syntax.Node) bool {
	for _, name := range namesIn(importer, word) {
		use := expressionOf(name)
		if clause := name.Parent().Parent(); clause.Is("aliased_import") && clause.Field("alias").Text() != word && !name.Next().Exists() {
			if q.Enter() && func() bool { defer q.Leave(); return q.usesAsValue(importer, clause.Field("alias").Text(), module) }() {
				return true
			}
		}
		if name.Parent().Is("dotted_name", "aliased_import") || use.FieldName() == "object" || name.FieldName() == "name" ||
			isReflective(callOf(use)) && use.Position() == 0 {
			continue
		}
		if slices.ContainsFunc(q.meaningOfName(use).decls, func(d *binder.Decl) bool { return d.Node == module }) {
			return true
		}
	}
	return false
}
