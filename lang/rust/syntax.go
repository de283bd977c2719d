package rust

import (
	"bytes"
	"iter"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// nameOf returns the name that a leaf spells: type for r#type.
func nameOf(n node) string {
	switch n.Kind() {
	case "identifier", "type_identifier", "field_identifier", "shorthand_field_identifier", "primitive_type":
		return strings.TrimPrefix(n.Text(), "r#")
	case "default", "union", "gen":
		if isTokenTree(n.Parent()) {
			return n.Text()
		}
	}
	return ""
}

func isTokenTree(n node) bool {
	return n.Is("token_tree", "token_repetition", "token_tree_pattern", "token_repetition_pattern", "token_binding_pattern")
}

// tokenHolder returns the macro call, macro rule or attribute whose tokens include n.
func tokenHolder(n node) node {
	if !isTokenTree(n.Parent()) {
		return node{}
	}
	for isTokenTree(n.Parent()) {
		n = n.Parent()
	}
	return n.Parent()
}

func isString(n node) bool { return n.Is("string_literal", "raw_string_literal") }

func isComment(n node) bool { return n.Is("line_comment", "block_comment") }

// stringValue returns the text between a string's quotes, with escapes as written.
func stringValue(n node) string {
	text := n.Text()
	first, last := strings.IndexByte(text, '"'), strings.LastIndexByte(text, '"')
	if first >= last {
		return ""
	}
	return text[first+1 : last]
}

// lastSegment returns the final name of a path: Vec in std::vec::Vec<u8>.
func lastSegment(n node) node {
	for {
		switch n.Kind() {
		case "scoped_identifier", "scoped_type_identifier":
			n = n.Field("name")
		case "generic_type", "generic_type_with_turbofish", "generic_function", "generic_pattern":
			n = n.Child(0)
		default:
			return n
		}
	}
}

// wholePath returns the path that ends with a name, with its type arguments.
func wholePath(name node) node {
	if name.FieldName() == "name" && name.Parent().Is("scoped_identifier", "scoped_type_identifier") {
		name = name.Parent()
	}
	if name.Parent().Is("generic_type", "generic_type_with_turbofish", "generic_function", "generic_pattern") {
		return name.Parent()
	}
	return name
}

// operands returns the children of a list, without their attributes.
func operands(list node) (found []node) {
	for child := range list.Children() {
		if !child.Is("attribute_item", "inner_attribute_item") {
			found = append(found, child)
		}
	}
	return found
}

// attributesOf yields the attributes before an item.
func attributesOf(item node) iter.Seq[node] {
	return func(yield func(node) bool) {
		for n := item.Previous(); n.Is("attribute_item") && yield(n.Child(0)); n = n.Previous() {
		}
	}
}

// annotated returns the item that an attribute stands before.
func annotated(attribute node) node {
	item := attribute.Parent()
	for item.Is("attribute_item") {
		item = item.Next()
	}
	return item
}

// settings returns the name of each attribute of an item that has the given one,
// those in cfg_attr too. Its arguments or its value follow it.
func settings(item node, name string) (found []node) {
	for attribute := range attributesOf(item) {
		switch head := lastSegment(attribute.Child(0)); head.Text() {
		case name:
			found = append(found, head)
		case "cfg_attr", "unsafe":
			for part := range attribute.Field("arguments").Children() {
				if part.Text() == name {
					found = append(found, part)
				}
			}
		}
	}
	return found
}

func hasAttribute(item node, names ...string) bool {
	return item.Previous().Is("attribute_item") &&
		slices.ContainsFunc(names, func(name string) bool { return len(settings(item, name)) > 0 })
}

func spellsAttribute(item node, word string) bool {
	for attribute := range attributesOf(item) {
		if spells(attribute, word) {
			return true
		}
	}
	return false
}

// derivesOf returns the last names of the paths in an item's derive lists.
func derivesOf(item node) (names []node) {
	for _, derive := range settings(item, "derive") {
		for name := range derive.Next().Children() {
			if name.NextPart().Kind() != "::" {
				names = append(names, name)
			}
		}
	}
	return names
}

func derives(item node, trait string) bool {
	return slices.ContainsFunc(derivesOf(item), func(name node) bool { return name.Text() == trait })
}

// isConditional reports whether a cfg may leave out the item that n is or names.
func isConditional(n node) bool {
	if use := useOf(n); use.Exists() {
		n = use
	}
	return hasAttribute(n, "cfg") || isExpanded(n) || n.Parent().Parent().Is("foreign_mod_item")
}

// useOf returns the use declaration that a part of its tree belongs to.
func useOf(n node) node {
	for n = n.Parent(); n.Is("scoped_identifier", "scoped_use_list", "use_list", "use_as_clause", "use_wildcard"); {
		n = n.Parent()
	}
	if !n.Is("use_declaration") {
		return node{}
	}
	return n
}

// spells reports whether a word stands by itself in n's text.
func spells(n node, word string) bool {
	for range wordEnds(n.Text(), word) {
		return true
	}
	return false
}

// wordEnds yields the offset past each place where a word stands by itself.
func wordEnds(text, word string) iter.Seq[int] {
	return func(yield func(int) bool) {
		for from := 0; word != ""; {
			i := strings.Index(text[from:], word)
			if i < 0 {
				return
			}
			start, end := from+i, from+i+len(word)
			alone := (start == 0 || !isWordByte(text[start-1])) && (end == len(text) || !isWordByte(text[end]))
			if from = end; alone && !yield(end) {
				return
			}
		}
	}
}

func isWordByte(c byte) bool {
	return c == '_' || '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z'
}

func isCapitalized(name string) bool { return name != "" && 'A' <= name[0] && name[0] <= 'Z' }

// unparsed finds valid syntax that the grammar lacks. Its groups can be blanked.
var unparsed = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)\b(unsafe)\s+extern\s*(?:"[^"]*"\s*)?\{` +
		`|\b(safe)\s+(?:fn|static)\b|\b(unsafe)\s+static\b|#\[(unsafe\()[^\n]*(\))\]` +
		`|(&)raw\b\s*[^\w\s]|(~)` +
		`|^[ \t]*(#\[(?:cfg|allow|expect)\([^\n]*\)\])\s*(?:(?:ref |mut )*\w+\s*(?:,|:[^:]|\}))`)
})

func repair(source []byte) []byte {
	repaired := bytes.Clone(source)
	for _, match := range unparsed().FindAllSubmatchIndex(source, -1) {
		for group := 2; group < len(match); group += 2 {
			for i := match[group]; i < match[group+1]; i++ {
				repaired[i] = ' '
			}
		}
	}
	return repaired
}
