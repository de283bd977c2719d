package typescript

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/provider"
)

// The limits on the search for flows between two types that fit one another.
const (
	maxCarrierFiles = 600
	maxCarrierWords = 2000
)

// carriers returns the top-level statements through which values of the family's
// types may pass. A statement carries them if it spells the member, or the name of
// a statement that does. With a rival, that is followed to the end; with none, two steps.
func (k *kinship) carriers() []node {
	rounds := 2
	if len(k.all.keys) > 0 || slices.ContainsFunc(k.sources, k.mayTravel) || slices.ContainsFunc(k.targets, k.mayTravel) {
		rounds = maxCarrierWords
	}
	found, words := map[node]bool{}, map[string]bool{}
	var statements, fresh []node
	add := func(statement node) {
		if statement.Exists() && !found[statement] {
			found[statement], statements, fresh = true, append(statements, statement), append(fresh, statement)
		}
	}
	for _, d := range k.decls {
		add(topStatement(d.Node))
	}
	for _, loader := range k.loadersOffering(k.decls) {
		add(topStatement(loader))
	}
	files := map[string]bool{}
	for ; len(fresh) > 0 && rounds > 0; rounds-- {
		current := fresh
		fresh = nil
		for _, statement := range current {
			for _, word := range k.namesOfStatement(statement) {
				for _, holder := range k.statementsSaying(word, statement, words) {
					files[holder.Path()] = true
					add(holder)
				}
			}
			if len(files) > maxCarrierFiles || len(words) > maxCarrierWords {
				k.giveUpOnRivals()
				return statements
			}
		}
	}
	return statements
}

// mayTravel is false for the member of a literal whose type ends where it is written.
func (k *kinship) mayTravel(d *decl) bool {
	body := d.Node.Parent()
	if !body.Is("object") && !isTag(body) {
		return true
	}
	expected := k.fork().expectedLiteral(body, body.Start())
	return !isTag(body) && (len(expected) == 0 || slices.ContainsFunc(expected, func(t *tsType) bool { return !isOpaque(t) }))
}

func (k *kinship) giveUpOnRivals() {
	for _, d := range binder.Merge(k.sources, k.targets) {
		k.hazard(locationOf(d), provider.OverBudget, "its type fits the renamed member's, and too many files could pass one for the other")
	}
}

func topStatement(n node) node {
	for n.Parent().Parent().Exists() {
		n = n.Parent()
	}
	return n
}

// A carrierWord is a name by which other statements reach what one declares.
type carrierWord struct {
	text  string
	local bool
}

func (k *kinship) namesOfStatement(statement node) (words []carrierWord) {
	root := statement.Root()
	table := exportsOf(root)
	for _, d := range scopes.Of(root).Decls {
		if statement.Contains(d.Node) {
			words = append(words, carrierWord{d.Name, isLocal(d) && !k.isGlobal(d)})
		}
	}
	for _, name := range slices.Sorted(maps.Keys(table.byName)) {
		if d := table.byName[name][0]; name != "default" && statement.Contains(d.Node) && (d.Scope != root || d.Kind == provider.Alias) {
			words = append(words, carrierWord{text: name})
		}
	}
	// An assignment such as A.prototype.b = ... adds to A.
	if target, _, _ := strings.Cut(pathOf(statement.Child(0)), "."); target != "" && target != "module" && target != "exports" {
		words = append(words, carrierWord{target, true})
	}
	// A default export has the name that each import gives it.
	if statement.HasToken("default") || slices.ContainsFunc(table.wholes, statement.Contains) || strings.Contains(statement.Text(), " as default") {
		stem, _, _ := strings.Cut(path.Base(root.Path()), ".")
		if stem == "index" {
			stem = path.Base(path.Dir(path.Join(k.Root(), root.Path())))
		}
		words = append(words, carrierWord{text: "/" + stem})
	}
	return words
}

// statementsSaying returns the top-level statements whose code holds a word, unless it was searched before.
func (k *kinship) statementsSaying(word carrierWord, origin node, searched map[string]bool) []node {
	key := word.text
	if word.local {
		key += " " + origin.Path()
	}
	if searched[key] {
		return nil
	}
	if searched[key] = true; word.local {
		return statementsHolding(word.text, origin.Root())
	}
	part := k.fork() // the search must not depend on what is left of the budget
	return k.sayings.Get(part.Task, word.text, nil, func() []node { return statementsHolding(word.text, part.Holding(word.text)...) })
}

func statementsHolding(word string, roots ...node) (statements []node) {
	for _, root := range roots {
		for _, hit := range root.File().Find(word) {
			n := root.At(hit.Start)
			statement := topStatement(n)
			switch {
			case isDoc(n) && statement == n:
				statements = append(statements, n, n.Next())
			case n.Is("comment"):
				if isDoc(n) {
					statements = append(statements, statement)
				}
			case n.Parent().Is("import_specifier") && !n.Parent().Field("alias").Exists():
			case statement.Is("import_statement") && !n.Is("string_fragment"):
				statements = append(statements, n.Parent())
			default:
				statements = append(statements, statement)
			}
		}
	}
	return statements
}
