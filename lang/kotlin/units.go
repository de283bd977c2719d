package kotlin

import (
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/provider"
)

// A unit is what a file's tokens tell of it, which spares parsing.
type unit struct {
	// outermost holds the words outside all brackets that may be the names or the modifiers of declarations.
	outermost map[string]bool
	// supers holds the words in the heads of classes.
	supers map[string]bool
	// builders holds the functions that take a lambda with a receiver.
	builders map[string]bool
}

var (
	units        provider.Fact[*unit]
	packageNames provider.Fact[string]
)

// beforeUses are the marks that no declared name follows.
var beforeUses = wordSet(": , < @")

func codeIn(tokens []token) []token {
	return slices.DeleteFunc(tokens, func(t token) bool { return t.kind != wordToken && t.kind != markToken })
}

func packageIn(file *provider.File) string {
	pkg, _ := packageNames.Of(file, func() (pkg string, _ error) {
		header := lexUntil(file.Bytes(), func(t token) bool {
			return t.kind == wordToken && (t.text == "fun" || t.text == "val" || t.text == "interface")
		})
		previous := ""
		for _, t := range codeIn(header) {
			if previous == "package" || pkg != "" && (previous == "." || t.text == ".") {
				pkg += strings.Trim(t.text, "`")
			} else if pkg != "" {
				break
			}
			previous = t.text
		}
		return pkg, nil
	})
	return pkg
}

func unitOf(file *provider.File) *unit {
	u, _ := units.Of(file, func() (*unit, error) {
		u := &unit{outermost: map[string]bool{}, supers: map[string]bool{}, builders: map[string]bool{}}
		depth, head, function, previous, inImport := 0, -1, "", "", false
		code := codeIn(lex(file.Bytes()))
		for i, t := range code {
			name := strings.Trim(t.text, "`")
			inImport = t.text == "import" || inImport && (t.text == "." || previous == "." || previous == "import")
			switch {
			case t.text == "class" && previous != "::", t.text == "interface", t.text == "object":
				head = depth
			case t.text == "fun":
				function = ""
			case t.text == "(" && function == "":
				function = previous
			case t.text == "(" && previous == ".":
				u.builders[function] = true
			}
			if depth == head && t.kind == wordToken {
				u.supers[name] = true
			}
			if depth < head || depth == head && (t.text == "{" || t.text == "fun" || t.text == "val") {
				head = -1
			}
			if t.kind == markToken {
				depth = max(depth+strings.Count("({", t.text)-strings.Count(")}", t.text), 0)
			} else if isReceiver := i+1 < len(code) && code[i+1].text == "."; depth == 0 && !inImport && !isReceiver && !beforeUses[previous] {
				u.outermost[name] = true
			}
			previous = t.text
		}
		return u, nil
	})
	return u
}
