package typescript

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/lang/internal/syntax"
)

// What an import takes, where that is not one export.
const (
	wholeNamespace = "*"
	wholeRequired  = "="
	// nothing is taken by an import that is there to run its module.
	nothing = ""
)

// An imported is one name that is taken from a module, whatever the syntax.
type imported struct {
	specifier string
	// name is the export, and local what it is called here.
	name, local        string
	typeOnly, passesOn bool
}

// A binding is where a file's top level imports or re-exports one name.
type binding struct {
	imported
	// entry is its own text, ident its local name and source the quoted specifier.
	entry, ident, source, statement node
}

var bindingLists syntax.Note[[]binding]

func bindingsOf(root node) []binding {
	if !root.Exists() {
		return nil
	}
	return bindingLists.Of(root, func() (all []binding) {
		for statement := range root.Children() {
			switch {
			case statement.Is("import_statement"), statement.Is("export_statement") && statement.Field("source").Exists():
				all = append(all, statedBindings(statement)...)
			case isVariables(statement):
				for declarator := range statement.Children() {
					all = append(all, requiredBindings(declarator)...)
				}
			}
		}
		return all
	})
}

func statedBindings(statement node) (all []binding) {
	for n := range statement.Walk(nil) {
		b := binding{entry: n, ident: n.ChildOfKind("identifier"), source: statement.Field("source"), statement: statement}
		switch n.Kind() {
		case "import_clause":
			b.name, b.entry = "default", b.ident
		case "namespace_import", "namespace_export":
			b.name = wholeNamespace
		case "import_require_clause":
			b.name, b.source = wholeRequired, n.Field("source")
		case "import_specifier", "export_specifier":
			b.name, b.ident = n.Field("name").Text(), cmp.Or(n.Field("alias"), n.Field("name"))
		default:
			continue
		}
		b.specifier, _ = stringValue(b.source)
		b.local, b.typeOnly, b.passesOn = b.ident.Text(), statement.HasToken("type") || n.HasToken("type"), statement.Is("export_statement")
		if b.ident.Exists() && b.source.Exists() {
			all = append(all, b)
		}
	}
	return all
}

// requiredBindings reads a = require("m"), a = require("m").b and {a, b: c} = require("m").
func requiredBindings(declarator node) (all []binding) {
	call, pattern := declarator.Field("value"), declarator.Field("name")
	b := binding{imported: imported{name: wholeRequired}, entry: declarator, ident: pattern, statement: declarator.Parent()}
	if call.Is("member_expression") && pattern.Is("identifier") {
		call, b.name = call.Field("object"), call.Field("property").Text()
	}
	specifier, dynamic, ok := importedSpecifier(call)
	if !ok || dynamic || declarator.Field("type").Exists() {
		return nil
	}
	if b.specifier, b.source, b.local = specifier, call.Field("arguments").Child(0), pattern.Text(); pattern.Is("identifier") {
		return []binding{b}
	}
	for part := range pattern.Children() {
		b.entry, b.ident = part, cmp.Or(part.Field("value"), part)
		b.name, b.local = cmp.Or(part.Field("key"), part).Text(), b.ident.Text()
		if !pattern.Is("object_pattern") || !isName(b.ident) || !isIdentifier(b.name) {
			return nil
		}
		all = append(all, b)
	}
	return all
}

// bindingNamed returns the import that declares a name.
func bindingNamed(root node, local string) (binding, bool) {
	all := bindingsOf(root)
	if i := slices.IndexFunc(all, func(b binding) bool { return b.local == local && !b.passesOn }); i >= 0 {
		return all[i], true
	}
	return binding{}, false
}

// declaringScope returns the scope in n's own file that gives a name its meaning at n.
func declaringScope(n node, name string, space binder.Space) node {
	inner := n
	for outer := range n.Ancestors() {
		if opensScope(outer) && !hiddenFrom(outer, inner) && len(scopes.Of(outer).Named(name, space)) > 0 {
			return outer
		}
		inner = outer
	}
	return node{}
}

// isLexicalUse reports whether a node is a name that is looked up in the scopes around it.
func isLexicalUse(n node) bool {
	parent := n.Parent()
	switch {
	case !n.Is("identifier", "type_identifier", "shorthand_property_identifier", "shorthand_property_identifier_pattern"):
		return false
	case parent.Is("export_specifier"):
		return n.FieldName() == "name" && !parent.Parent().Parent().Field("source").Exists()
	case parent.Is("import_specifier", "namespace_export", "jsx_namespace_name"), parent.Is("nested_type_identifier") && n.FieldName() == "name":
		return false
	case n.FieldName() == "name" && strings.HasPrefix(parent.Kind(), "jsx_") && isIntrinsic(n):
		return false
	}
	return declAt(n) == nil
}

// meansTopLevel reports whether a lexical use means a declaration at the top of its file.
func meansTopLevel(n node) bool {
	space := spaceAt(n)
	if n.Parent().Is("export_specifier") {
		space = lexicalSpaces
	}
	return declaringScope(n, n.Text(), space).Is("program")
}

// topLevelUses returns what, within a node, uses a top-level name. In JavaScript that
// may be a comment, and in JSX a tag that is compiled to a call of it.
func (r *resolver) topLevelUses(within node, name string) (uses []node) {
	for n := range occurrences(within, name) {
		if isLexicalUse(n) && meansTopLevel(n) {
			uses = append(uses, n)
		}
	}
	uses = append(uses, componentUsesOf(within, name)...)
	if isJavaScript(within) && strings.Contains(within.Text(), "/**") {
		for _, hit := range within.File().Find(name) {
			if comment := within.At(hit.Start); isDoc(comment) && docTagAt(comment, hit.Start).typeSpan.Contains(hit) {
				uses = append(uses, comment)
			}
		}
	}
	if slices.Contains(r.jsxNames(within.Root()), name) {
		for n := range within.Walk(nil) {
			if isTag(n) {
				return append(uses, n)
			}
		}
	}
	return uses
}

// jsxNames returns the names that a file's JSX may be compiled to calls of.
func (r *resolver) jsxNames(root node) (names []string) {
	if strings.HasSuffix(root.Path(), "ts") {
		return nil
	}
	factories := r.modules.JSXFactories(root.Path())
	for _, pragma := range strings.Split(root.Text(), "@jsx")[1:] {
		if words := strings.Fields(strings.TrimPrefix(pragma[:min(len(pragma), 100)], "Frag")); len(words) > 0 {
			factories = append(factories, strings.TrimSuffix(words[0], "*/"))
		}
	}
	if !r.modules.ImportsJSXRuntime(root.Path()) || strings.Contains(root.Text(), "@jsxRuntime classic") {
		// A bundler's configuration may name the factory too.
		factories = append(factories, "React")
		if len(factories) == 1 && isJavaScript(root) {
			factories = append(factories, "h", "Fragment")
		}
	}
	for _, factory := range factories {
		name, _, _ := strings.Cut(factory, ".")
		names = append(names, name)
	}
	return names
}

// isTypeUse reports whether a use is gone once types are erased.
func isTypeUse(use node) bool {
	if use.Is("comment") || isName(use) && spaceAt(use)&valueSpace == 0 {
		return true
	}
	if specifier := use.Parent(); specifier.Is("export_specifier") {
		return specifier.HasToken("type") || specifier.Parent().Parent().HasToken("type")
	}
	return use.Enclosing("type_query").Exists()
}
