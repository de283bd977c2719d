package csharp

import (
	"context"
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/lang/internal/syntax"
	"github.com/tenon-refactor/tenon/lang/internal/xslices"
	"github.com/tenon-refactor/tenon/provider"
)

func directivesIn(root syntax.Node) []syntax.Node {
	return xslices.Filter(slices.Collect(root.Walk(func(n syntax.Node) bool { return !isTypeDeclaration(n) })), func(n syntax.Node) bool { return n.Is("using_directive") })
}

// Imports implements [provider.Importer]. A using loads no file, so only one that names a type has a target.
func (a *analysis) Imports(ctx context.Context, path string) (edges []provider.ImportEdge, err error) {
	root, err := a.RootOf(ctx, path)
	for _, directive := range directivesIn(root) {
		q := a.query(ctx)
		target := q.usingAt(directive).target
		edge := provider.ImportEdge{Span: directive.LastChild().Span(), Deferred: true}
		if len(target.decls) > 0 && isOurs(target.decls[0]) {
			edge.Targets = []string{target.decls[0].Node.Path()}
		}
		edges = append(edges, edge)
	}
	return edges, err
}

// needs is what some code takes from usings.
type needs struct {
	// namespaces hold what it names without a qualifier; words are all that it spells or implies.
	namespaces, words map[string]bool
	// open holds the words whose meaning is not proven, and doubt says why any using may be needed.
	open  map[string]bool
	doubt string
}

// impliedCalls gives the methods that the compiler may look for among extensions.
var impliedCalls = map[string]string{
	"query_expression": queryMethods, "foreach_statement": "GetEnumerator GetAsyncEnumerator", "await_expression": "GetAwaiter",
	"initializer_expression": "Add", "collection_expression": "Add GetEnumerator", "fixed_statement": "GetPinnableReference",
	"tuple_pattern": "Deconstruct", "tuple_expression": "Deconstruct", "recursive_pattern": "Deconstruct", "parenthesized_variable_designation": "Deconstruct",
}

func (q query) needsOf(code syntax.Node) needs {
	found := needs{namespaces: map[string]bool{}, words: map[string]bool{}, open: map[string]bool{}}
	if code.HasError() {
		found.doubt = "some of the file does not parse"
	}
	for n := range code.Walk(nil) {
		for word := range strings.FieldsSeq(impliedCalls[n.Kind()]) {
			found.open["."+word] = true
		}
		switch {
		case isHidden(n):
			found.doubt = "a branch of an #if could not be read"
		case isDocComment(n):
			for _, cref := range strings.Split(n.Text(), "cref")[1:] {
				cref, _, _ = strings.Cut(cref, ">")
				for _, word := range wordPattern.FindAllString(cref, -1) {
					found.open[word], found.words[word] = true, true
				}
			}
		case n.Is("identifier") && declAt(n) == nil:
			q.fork().noteNeed(&found, n)
		}
	}
	return found
}

func (q query) noteNeed(found *needs, ident syntax.Node) {
	n, word := wholeName(ident), nameOf(ident)
	uses := q.Resolve(q.Task, binder.Site{Node: ident, Span: ident.Span(), Name: word, IsName: true})
	if uses[0].Binding == provider.Unrelated || ident.Parent().Is("goto_statement") && !ident.Parent().HasToken("case") || ident.Parent().Is("argument", "attribute_argument") && ident.FieldName() == "name" {
		return
	}
	found.words[word] = true
	m, isSimple := q.meaningOf(n), n.Is("identifier", "generic_name")
	for _, d := range slices.Concat(m.decls, uses[0].Decls) {
		if isSimple && d.Space == topSpace && d.Kind != provider.Alias {
			found.namespaces[namespaceOf(d.Node)] = true
		}
	}
	if isSimple && (uses[0].Binding == provider.Uncertain || uses[0].External != "" && m.decls != nil) {
		found.open[word] = true
	} else if len(m.decls) > 0 && extensionBlockOf(m.decls[0]).Exists() {
		found.open["."+word] = true
	}
	isUnknown := m.decls == nil && m.group == nil && !m.isNamespace && m.value == nil
	switch inUsing := n.Enclosing("using_directive").Exists(); {
	case m.group != nil && n.FieldName() == "function" && q.callAt(n.Parent()).choices == nil && !isSimple:
		isUnknown = true
		fallthrough
	case !isSimple && (isUnknown || m.group != nil):
		found.open["."+word] = true
		isUnknown = isUnknown && (n.FieldName() == "function" || m.reason != "") && !q.isOfStandardType(n)
	case isSimple && (isUnknown || m.foreign != ""):
		found.open[word] = true
		isUnknown = isUnknown && !standard().exists[m.foreign] && (!inUsing || n.Parent().Is("type_argument_list") || isNamespace(holderAround(n)))
	default:
		isUnknown = false
	}
	if isUnknown || q.Exhausted() {
		found.doubt = word + mayComeFromIt
	}
}

// mayComeFromIt ends the doubt about an unknown name, which no alias can supply.
const mayComeFromIt = " may come from it"

// isOfStandardType reports whether a member is taken from the name of a standard type.
func (q query) isOfStandardType(access syntax.Node) bool {
	receiver := access.Field("expression")
	return receiver.Exists() && standard().exists[q.meaningOf(receiver).foreign]
}

// serves reports whether code may take something from a using.
func (q query) serves(u *using, found needs) bool {
	if u.alias != "" {
		return found.words[u.alias] || found.words[strings.TrimSuffix(u.alias, attributeSuffix)]
	}
	if q.givesOperators(u) {
		return true
	}
	if u.isStatic {
		typ := u.target.typ
		if typ == nil || typ.Form != binder.Instance {
			return true
		}
		return slices.ContainsFunc(q.searchOrder(typ), func(t *binder.Type) bool {
			return t.Form != binder.Instance || slices.ContainsFunc(q.membersOf(t.Decl, "", memberSpace), func(d *binder.Decl) bool {
				return (isStatic(d) || extensionBlockOf(d).Exists()) && (found.words[d.Name] || found.open["."+d.Name] || found.words[strings.TrimSuffix(d.Name, attributeSuffix)])
			})
		})
	}
	namespace, isKnown := u.namespace()
	if !isKnown {
		return false
	}
	for word := range found.open {
		if q.fork().mayDeclare(namespace, word, u.node) {
			return true
		}
	}
	return found.namespaces[namespace]
}

// mayDeclare reports whether a namespace has a type of a name or, after a dot, an extension method.
func (q query) mayDeclare(namespace, word string, at syntax.Node) bool {
	if method, isMethod := strings.CutPrefix(word, "."); isMethod {
		return standard().extensions[qualify(namespace, method)] != nil || q.extensionsIn(namespace, name{text: method, at: at}) != nil
	}
	for _, text := range []string{word, word + attributeSuffix} {
		for arity := range 18 {
			if standard().exists[qualify(namespace, typeKey(text, arity))] {
				return true
			}
		}
		if slices.ContainsFunc(q.typesNamed(text), func(d *binder.Decl) bool { return namespaceOf(d.Node) == namespace }) {
			return true
		}
	}
	return false
}

// UnusedImports implements [provider.Importer].
func (a *analysis) UnusedImports(ctx context.Context, path string) (unused []provider.UnusedImport, err error) {
	root, err := a.RootOf(ctx, path)
	directives := xslices.Filter(directivesIn(root), func(n syntax.Node) bool { return !n.HasToken("global") && !n.HasError() })
	if directives == nil {
		return nil, err
	}
	q := a.query(ctx)
	found := q.needsOf(root)
	for _, directive := range directives {
		u := q.fork().usingAt(directive)
		if q.fork().serves(u, found) {
			continue
		}
		entry := provider.UnusedImport{Span: directive.LastChild().Span(), Name: directive.LastChild().Text(), Reason: found.doubt}
		switch {
		case u.alias != "":
			if entry.Name = u.alias; strings.HasSuffix(entry.Reason, mayComeFromIt) {
				entry.Reason = ""
			}
		case entry.Reason == "" && !u.target.isNamespace && !u.isStatic && len(found.open) > 0:
			entry.Reason = "what the namespace declares is not known"
		}
		unused = append(unused, entry)
	}
	return unused, ctx.Err()
}

// RemoveImports implements [provider.Importer].
func (a *analysis) RemoveImports(ctx context.Context, path string, names []provider.Span) (*provider.Patch, error) {
	root, err := a.RootOf(ctx, path)
	patch := &provider.Patch{}
	for _, directive := range directivesIn(root) {
		if slices.ContainsFunc(names, directive.Span().Overlaps) {
			patch.Splices = append(patch.Splices, sourceOf(root).Delete(directive.Span()))
		}
	}
	return patch, err
}
