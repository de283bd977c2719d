package python

import (
	"context"
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/lang/internal/syntax"
	"github.com/tenon-refactor/tenon/lang/python/internal/modules"
	"github.com/tenon-refactor/tenon/provider"
)

// heirsOf returns all the repository's classes that derive from one of its own.
func (q query) heirsOf(class *binder.Decl) []*binder.Decl {
	if !q.isOurs(class.Node) || len(q.childrenOf(class)) == 0 {
		return nil
	}
	var family binder.DeclSet
	family.Add(class)
	for i := 0; i < len(family.Decls) && q.Step(); i++ {
		for _, heir := range q.childrenOf(family.Decls[i]) {
			family.Add(heir)
		}
	}
	return slices.Clip(family.Decls[1:])
}

// maxListedBases is how many files may derive from a class before its heirs are
// too many to list for the sake of one member.
const maxListedBases = 30

// heirsDeclaring returns the heirs of a class that have a member of their own by a name.
// For a class that many derive from, such as TestCase, it starts from the name.
func (q query) heirsDeclaring(class *binder.Decl, name string) []*binder.Decl {
	lacks := func(heir *binder.Decl) bool { return len(q.membersOf(heir, name)) == 0 }
	if !q.isOurs(class.Node) || isLocal(class) || len(q.selected(class.Name, namingAsBase)) <= maxListedBases {
		return slices.DeleteFunc(q.heirsOf(class), lacks)
	}
	return q.overriders.Get(q.Task, nameIn{class.Node, name}, nil, func() (heirs []*binder.Decl) {
		for _, root := range q.SyntaxOfAll(q.selected(name, declaringInHeir)) {
			for _, definition := range subclassesDeclaring(root, name) {
				if heir := declOf(definition); !heir.Same(class) && q.derives(heir, class) {
					heirs = append(heirs, heir)
				}
			}
		}
		return slices.Clip(heirs)
	})
}

// subclassesDeclaring returns a file's classes that have bases, and a member by a name.
func subclassesDeclaring(root syntax.Node, name string) (classes []syntax.Node) {
	for _, hit := range root.File().Find(name) {
		for class := root.At(hit.Start).Enclosing("class_definition"); class.Exists(); class = class.Enclosing("class_definition") {
			if class.Field("superclasses").Exists() && !slices.Contains(classes, class) && len(scopeOf(class).Named(name, lexical|onInstance)) > 0 {
				classes = append(classes, class)
			}
		}
	}
	return classes
}

// childrenOf returns the classes that name a class, or an alias of it, among their bases.
func (q query) childrenOf(class *binder.Decl) []*binder.Decl {
	return q.heirs.Get(q.Task, class.Node, nil, func() []*binder.Decl {
		var children binder.DeclSet
		names := []string{class.Name}
		for i := 0; i < len(names) && i < maxAliases; i++ {
			for _, root := range q.mayDeriveFrom(class, names[i]) {
				for _, use := range derivingUses(root, names[i]) {
					if alias := aliasMadeBy(use); alias != "" && !slices.Contains(names, alias) {
						names = append(names, alias)
					}
					if heir := classWithBase(use); heir.Exists() && q.derives(declOf(heir), class) {
						children.Add(declOf(heir))
					}
				}
			}
		}
		return children.Decls
	})
}

func (q query) mayDeriveFrom(class *binder.Decl, name string) []syntax.Node {
	if isLocal(class) || isMember(class) && isMangled(name) {
		return []syntax.Node{class.Node.Root()}
	}
	return q.SyntaxOfAll(q.selected(name, derivingOrAliasing))
}

// derivingUses returns the expressions in which a name is a base class or gets an alias.
func derivingUses(root syntax.Node, name string) (uses []syntax.Node) {
	for _, ident := range namesIn(root, name) {
		if use := expressionOf(ident); aliasMadeBy(use) != "" || classWithBase(use).Exists() {
			uses = append(uses, use)
		}
	}
	return uses
}

// These filters look at the lines first, so that most files need no parse.
var (
	namingAsBase = filterOfLines(func(before, after string) bool {
		return strings.HasPrefix(strings.TrimSpace(before), "class ") && mayDerive(before, after)
	})
	derivingOrAliasing = filterOfSyntax(mayDerive, func(root syntax.Node, name string) bool { return len(derivingUses(root, name)) > 0 })
	declaringInHeir    = filterOfSyntax(
		func(before, after string) bool {
			return !strings.HasSuffix(before, ".") || !strings.HasPrefix(after, "(")
		},
		func(root syntax.Node, name string) bool { return len(subclassesDeclaring(root, name)) > 0 })
)

func filterOfLines(lines lineFilter) *provider.Filter {
	return &provider.Filter{Match: modules.IsSource, Keep: lines.passesSome}
}

func filterOfSyntax(lines lineFilter, keep func(root syntax.Node, word string) bool) *provider.Filter {
	return &provider.Filter{Match: modules.IsSource, Keep: func(file *provider.File, word string) bool {
		if !lines.passesSome(file, word) {
			return false
		}
		tree, err := pythonGrammar.Parse(context.Background(), file) // a filter outlives its question
		return err == nil && keep(tree.Root(), word)
	}}
}

const maxAliases = 8

// mayDerive is true of the text around a name that is a base class or gets an alias.
func mayDerive(before, after string) bool {
	before, after = strings.TrimSpace(before), strings.TrimSpace(after)
	switch {
	case strings.HasPrefix(before, "class "):
		return strings.Contains(before, "(")
	case strings.HasPrefix(after, "as "):
		return true
	case strings.HasPrefix(after, "(") || strings.HasPrefix(after, "."):
		return false
	}
	return !strings.HasPrefix(before, "from ") && !strings.HasPrefix(before, "def ") && !strings.Contains(before, "isinstance(")
}

// aliasMadeBy returns B for the A of "import A as B", "B = A" and "B = A[int]".
func aliasMadeBy(use syntax.Node) string {
	if clause := use.Parent().Parent(); clause.Is("aliased_import") {
		return clause.Field("alias").Text()
	}
	for use.FieldName() == "value" && use.Parent().Is("subscript") || use.Parent().Is("conditional_expression") {
		use = use.Parent()
	}
	if use.FieldName() == "right" && use.Parent().Is("assignment") && !isFunction(enclosingScope(use)) {
		return lastName(use.Parent().Field("left"))
	}
	return ""
}

func classWithBase(use syntax.Node) syntax.Node {
	if use.FieldName() == "value" && use.Parent().Is("subscript") {
		use = use.Parent()
	}
	if list := use.Parent(); list.FieldName() == "superclasses" {
		return list.Parent()
	}
	return syntax.Node{}
}
