package python

import (
	"bytes"
	"slices"
	"strings"
	"sync"

	"github.com/tenon-refactor/tenon/lang/internal/syntax"
	"github.com/tenon-refactor/tenon/provider"
)

func isComprehension(n syntax.Node) bool {
	return n.Is("list_comprehension", "set_comprehension", "dictionary_comprehension", "generator_expression")
}

func isFunction(n syntax.Node) bool { return n.Is("function_definition", "lambda") }

// isAttribute covers a.b in expressions and in annotations.
func isAttribute(n syntax.Node) bool { return n.Is("attribute", "member_type") }

func isDunder(name string) bool {
	return len(name) > 4 && strings.HasPrefix(name, "__") && strings.HasSuffix(name, "__")
}

// isMangled reports whether a class would rewrite the name to _Class__name.
func isMangled(name string) bool {
	return strings.HasPrefix(name, "__") && !strings.HasSuffix(name, "__")
}

// unwrap returns the expression inside parentheses and annotation wrappers.
func unwrap(n syntax.Node) syntax.Node {
	for n.Is("parenthesized_expression", "type") && n.Child(0).Exists() {
		n = n.Child(0)
	}
	return n
}

// lastName returns c for a.b.c and for c, and "" for other expressions.
func lastName(n syntax.Node) string {
	switch n = unwrap(n); {
	case isAttribute(n), n.Is("dotted_name"):
		return n.LastChild().Text()
	case n.Is("identifier"):
		return n.Text()
	}
	return ""
}

// expressionOf returns a.b for its b, and any other name itself.
func expressionOf(name syntax.Node) syntax.Node {
	if parent := name.Parent(); isAttribute(parent) && parent.Child(0) != name {
		return parent
	}
	return name
}

// isCallee reports whether an expression is what a call calls.
func isCallee(n syntax.Node) bool { return n.FieldName() == "function" }

// callOf returns the call that an expression is an argument of, or none.
func callOf(argument syntax.Node) syntax.Node {
	list := argument.Parent()
	if list.Is("keyword_argument") {
		list = list.Parent()
	}
	if list.Is("argument_list") && list.Parent().Is("call") {
		return list.Parent()
	}
	return syntax.Node{}
}

// argumentsOf returns all the arguments of a call.
func argumentsOf(call syntax.Node) []syntax.Node {
	list := call.Field("arguments")
	if list.Is("generator_expression") {
		return []syntax.Node{list}
	}
	return slices.Collect(list.Children())
}

// positional returns the argument at a position, or none.
func positional(call syntax.Node, position int) syntax.Node {
	if arguments := argumentsOf(call); position < len(arguments) && !arguments[position].Is("keyword_argument", "dictionary_splat") {
		return arguments[position]
	}
	return syntax.Node{}
}

// keywordValue returns the value of a keyword in an argument list, or none.
func keywordValue(list syntax.Node, name string) syntax.Node {
	for argument := range list.Children() {
		if argument.Is("keyword_argument") && argument.Field("name").Text() == name {
			return argument.Field("value")
		}
	}
	return syntax.Node{}
}

// isStarred sees *a.b too, which the grammar may read as (*a).b.
func isStarred(n syntax.Node) bool { return strings.HasPrefix(n.Text(), "*") }

// subscriptParts splits a[b, c], in an expression or in an annotation.
func subscriptParts(n syntax.Node) (base syntax.Node, indexes []syntax.Node) {
	if n.Is("generic_type") {
		return n.Child(0), slices.Collect(n.Child(1).Children())
	}
	return n.Field("value"), slices.Collect(n.Fields("subscript"))
}

// stringBody returns the span between a string's quotes.
func stringBody(n syntax.Node) provider.Span {
	return provider.Span{Start: n.Child(0).End(), End: n.LastChild().Start()}
}

// stringValue returns the text of a string that has no replacement fields.
func stringValue(n syntax.Node) (string, bool) {
	if !n.Is("string") || n.ChildOfKind("interpolation").Exists() {
		return "", false
	}
	return n.ChildOfKind("string_content").Text(), true
}

// decoratorsOf returns the decorator expressions of a definition, outermost first.
func decoratorsOf(definition syntax.Node) (decorators []syntax.Node) {
	if outer := definition.Parent(); outer.Is("decorated_definition") {
		for child := range outer.Children() {
			if child.Is("decorator") {
				decorators = append(decorators, child.Child(0))
			}
		}
	}
	return decorators
}

// calleeOrSelf returns f for both f and f(x), as decorators are written either way.
func calleeOrSelf(n syntax.Node) syntax.Node {
	if n.Is("call") {
		return n.Field("function")
	}
	return n
}

// hasDecorator goes by spelling, for the few names that nobody redefines.
func hasDecorator(definition syntax.Node, names ...string) bool {
	return slices.ContainsFunc(decoratorsOf(definition), func(decorator syntax.Node) bool {
		return slices.Contains(names, lastName(calleeOrSelf(decorator)))
	})
}

// ownNodes returns the nodes of some kinds that a function runs itself.
func ownNodes(function syntax.Node, kinds ...string) (found []syntax.Node) {
	enter := func(n syntax.Node) bool { return !isFunction(n) && !n.Is("class_definition") }
	for n := range function.Field("body").Walk(enter) {
		if n.IsNamed() && n.Is(kinds...) {
			found = append(found, n)
		}
	}
	return found
}

// namesIn returns the identifiers under a node that spell a name.
func namesIn(n syntax.Node, name string) []syntax.Node {
	find := func() []syntax.Node {
		return slices.Clip(slices.DeleteFunc(leavesIn(n, name), func(leaf syntax.Node) bool { return !leaf.Is("identifier") }))
	}
	if n.End()-n.Start() < largeNode {
		return find()
	}
	index := nameIndexes.Of(n, func() *sync.Map { return new(sync.Map) })
	stored, ok := index.Load(name)
	if !ok {
		stored, _ = index.LoadOrStore(strings.Clone(name), find())
	}
	names, _ := stored.([]syntax.Node)
	return names
}

// largeNode is the size in bytes from which what namesIn finds is worth keeping.
const largeNode = 4096

var nameIndexes syntax.Note[*sync.Map]

// leavesIn returns the tokens under a node that spell a word.
func leavesIn(n syntax.Node, word string) (found []syntax.Node) {
	text := n.Text()
	for at := 0; word != ""; at += len(word) {
		i := strings.Index(text[at:], word)
		if i < 0 {
			break
		}
		at += i
		if at > 0 && isNameByte(text[at-1]) || at+len(word) < len(text) && isNameByte(text[at+len(word)]) {
			continue
		}
		if leaf := n.At(n.Start() + at); leaf.Text() == word {
			found = append(found, leaf)
		}
	}
	return found
}

func isNameByte(b byte) bool {
	return b == '_' || '0' <= b && b <= '9' || 'a' <= b|0x20 && b|0x20 <= 'z'
}

// leavesAt returns the punctuation under a node that spells a mark.
func leavesAt(n syntax.Node, mark string) (found []syntax.Node) {
	for leaf := range n.Walk(func(n syntax.Node) bool { return strings.Contains(n.Text(), mark) }) {
		if leaf.Kind() == mark {
			found = append(found, leaf)
		}
	}
	return found
}

// lineWindow bounds the text around a hit that is looked at without a parse.
const lineWindow = 400

// lineBefore returns the text between the start of a line and an offset in it.
func lineBefore(file *provider.File, offset int) string {
	before := file.Bytes()[max(0, offset-lineWindow):offset]
	return string(before[bytes.LastIndexByte(before, '\n')+1:])
}

// repair respells two valid forms that the grammar rejects: a line in brackets
// that is indented less than its block, and the default of a type parameter.
func repair(source []byte) []byte {
	repaired := bytes.Clone(source)
	depth, inTypeParameters := 0, false
	for i := 0; i < len(source); i++ {
		switch c := source[i]; {
		case c == '#':
			for ; i < len(source) && source[i] != '\n'; i++ {
				if depth > 0 {
					repaired[i] = ' '
				}
			}
			i--
		case c == '"' || c == '\'':
			i = endOfString(source, i)
		case c == '(' || c == '[' || c == '{':
			if depth++; depth == 1 {
				inTypeParameters = c == '[' && opensDefinition(source[:i])
			}
		case c == ')' || c == ']' || c == '}':
			depth = max(depth-1, 0)
		case c == '=' && depth == 1 && inTypeParameters:
			repaired[i] = ':'
		case c == '\n' && depth > 0 && source[i-1] != '\\':
			repaired[i] = ' '
		}
	}
	return repaired
}

func opensDefinition(before []byte) bool {
	words := strings.Fields(string(before[bytes.LastIndexByte(before, '\n')+1:]))
	return len(words) >= 2 && slices.Contains([]string{"class", "def", "type"}, words[len(words)-2])
}

// endOfString returns the offset of the last byte of the string that starts at an offset.
func endOfString(source []byte, start int) int {
	quote := source[start : start+1]
	if triple := bytes.Repeat(quote, 3); bytes.HasPrefix(source[start:], triple) {
		quote = triple
	}
	for i := start + len(quote); i < len(source); i++ {
		if source[i] == '\\' {
			i++
		} else if bytes.HasPrefix(source[i:], quote) {
			return i + len(quote) - 1
		}
	}
	return len(source)
}
