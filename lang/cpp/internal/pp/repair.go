package pp

import (
	_ "embed"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/tenon-refactor/tenon/provider"
)

//go:embed known.h
var knownSource []byte

// wellKnown gives the macros of compilers and common libraries, for code that does not define them.
var wellKnown = sync.OnceValue(func() map[string][]*Macro {
	macros := map[string][]*Macro{}
	for _, m := range scan(provider.NewFile("", knownSource)).Macros {
		macros[m.Ident.Text] = []*Macro{m}
	}
	return macros
})

// IsMacroLike reports whether a word is spelt as macros are.
func IsMacroLike(word string) bool {
	return len(word) > 2 && (strings.HasPrefix(word, "__") && word != Unknown || !strings.ContainsFunc(word, func(r rune) bool { return r >= 'a' }))
}

var (
	typeWords = Set("void char short int long float double signed unsigned bool auto")
	// A name cannot stand right before one of these.
	openers       = Set("void char short int long float double bool auto struct class union enum template namespace typedef using public private protected explicit virtual friend")
	specifiers    = Set("const static inline extern constexpr unsigned signed volatile")
	trailers      = Set("const noexcept override final")
	startsOperand = Set("{ , = ? :")
	attributes    = Set("__attribute__ __attribute __declspec")
	ofTheirOwn    = Set("format mode access")
	decoration    = regexp.MustCompile(`API|EXPORT|IMPORT|CALL|DECL|EXTERN|INLINE|ATTR|UNUSED|DEPRECATED|PUBLIC|^__`)
	loopingMacro  = regexp.MustCompile(`(?i)for_?each`)
)

// A cursor looks at the items around one.
type cursor struct {
	items []Item
	at    int
	isC   bool
}

func (c cursor) item(distance int) Item {
	if i := c.at + distance; 0 <= i && i < len(c.items) {
		return c.items[i]
	}
	return Item{}
}

func (c cursor) text(distance int) string {
	if i := c.at + distance; 0 <= i && i < len(c.items) {
		return c.items[i].Text
	}
	return ""
}

func (c cursor) isName(distance int) bool {
	return c.item(distance).Kind == Word && !IsKeyword(c.text(distance), c.isC) && !trailers[c.text(distance)]
}

// match returns the distance of the bracket that matches the one at a distance, or 0.
func (c cursor) match(distance int) int {
	step := nesting(c.text(distance))
	for depth := 0; step != 0 && c.item(distance).Kind != end; distance += step {
		if depth += nesting(c.text(distance)); depth == 0 {
			return distance
		}
	}
	return 0
}

// repair respells what the grammars lack, and takes out attributes and the macros from
// outside the repository that stand where no name can. Names in those are still read, as asides.
func (e *expander) repair(items []Item) []Item {
	code, asides := items, []Item(nil)
	if slices.ContainsFunc(items, isAside) {
		code = make([]Item, 0, len(items))
		for _, item := range items {
			if item.Offset = len(code); item.Kind == aside {
				asides = append(asides, item)
			} else {
				code = append(code, item)
			}
		}
	}
	output := make([]Item, 0, len(items))
	for c := (cursor{code, 0, e.IsC}); c.at < len(code); {
		replacement, size := e.undecorate(c, output)
		if size == 0 {
			replacement, size = e.respell(c)
		}
		for ; len(asides) > 0 && asides[0].Offset < c.at+max(size, 1); asides = asides[1:] {
			output = append(output, asides[0])
		}
		if size == 0 {
			replacement, size = code[c.at:c.at+1], 1
		}
		output, c.at = append(output, replacement...), c.at+size
	}
	return append(output, asides...)
}

func isAside(item Item) bool { return item.Kind == aside }

func asideOf(items []Item) []Item {
	return []Item{{Kind: aside, Call: items[0].Call, inner: &items}}
}

// made returns tokens that stand at the cursor, and are spelt nowhere.
func (c cursor) made(texts ...string) (items []Item) {
	for _, text := range texts {
		kind, _ := measure(text)
		items = append(items, Item{Text: text, Kind: kind, Call: c.items[c.at].Call})
	}
	return items
}

func (c cursor) next(count int) []Item { return c.items[c.at : c.at+count : c.at+count] }

// undecorate returns what replaces an attribute or an unknown macro, and how many items that has.
func (e *expander) undecorate(c cursor, output []Item) (replacement []Item, size int) {
	item := &c.items[c.at]
	if item.Text == "[" && c.text(1) == "[" && c.match(0) > 0 && c.match(0) == c.match(1)+1 {
		return e.attribute(c.next(c.match(0) + 1)), c.match(0) + 1
	} else if item.Kind != Word || !IsMacroLike(item.Text) && !strings.Contains(item.Text, "each") && !strings.HasPrefix(item.Text, "PRI") {
		return nil, 0
	}
	if size = 1; c.text(1) == "(" {
		size += c.match(1)
	}
	before := slices.DeleteFunc(slices.Clone(output[max(len(output)-8, 0):]), isAside)
	switch kept := (cursor{before, len(before), c.isC}); {
	case attributes[item.Text] && size > 1:
		return e.attribute(c.next(size)), size
	case size > 1 && IsAmong(c.text(-1), ";{})") && c.text(size) == "{" && loopingMacro.MatchString(item.Text):
		replacement, size = c.made("while"), 1
	case strings.Contains(item.Text, "each") || e.inAside && c.text(size) == "" || !c.isDecoration(kept, size):
		return nil, 0
	case size > 3:
		replacement = asideOf(c.next(size)[1:])
	}
	e.note(*item, Event{Kind: Invoked})
	return replacement, size
}

// respell returns what replaces valid code that the grammars reject, and how many items that has.
func (e *expander) respell(c cursor) (replacement []Item, size int) {
	switch text := c.items[c.at].Text; {
	case text == "goto" && c.text(1) == "*", text == "&&" && c.isName(1) && startsOperand[c.text(-1)]:
		return nil, 1
	case text == "," && (c.text(1) == ")" || c.text(1) == ",") && c.item(0).Written:
		return append(c.next(1), c.made(Unknown)...), 1
	case text == "*" && c.isOldStyleResult():
		return nil, 1
	case c.isC:
	case text == "," && c.isInUsingList():
		return c.made(";", "using"), 1
	case text == "=" && c.text(1) == "{" && c.text(2) == "}" && (c.text(3) == ")" || c.text(3) == ","):
		return append(c.next(1), c.made(Unknown)...), 3
	case text == "0" && c.text(-1) == "=" && c.text(-2) == ")" && c.isName(c.match(-2)-1) && IsAmong(c.text(c.match(-2)-2), ";{})"):
		return c.made("(", "0", ")"), 1 // at(i) = 0; is no pure virtual function
	case (text == "*" || text == "&") && c.text(1) == "=" && c.text(-1) != "operator" && c.text(-1) != "[":
		return append(c.next(1), c.made(Unknown)...), 1
	case text == "*" && c.text(1) == "[" && (c.isName(-1) || typeWords[c.text(-1)]):
		return nil, 1 // new Node*[size]
	case (text == "->*" || text == ".*") && c.text(-1) != "operator":
		return c.made("^"), 1
	case text == "(" && c.text(-2) == "*" && typeWords[c.text(-3)] && c.isName(-1) && c.item(1).Kind == String:
		return append(c.made("="), c.next(1)...), 1
	case text == "(" && c.text(-1) == "decltype" && c.text(1) != "auto" && c.hasComma():
		return append(c.next(1), c.made("(")...), 1
	case text == ")" && c.text(c.match(0)-1) == "decltype" && (cursor{c.items, c.at + c.match(0), c.isC}).hasComma():
		return append(c.made(")"), c.next(1)...), 1
	case c.items[c.at].Kind == Word && c.text(1) == "::":
		for size = 2; c.isName(size) && c.text(size+1) == "::"; {
			size += 2
		}
		if c.text(size) == "*" {
			return asideOf(c.next(size - 1)), size // int Class::*member
		}
	}
	return nil, 0
}

// isInUsingList reports whether the comma at the cursor is one of using a::b, a::c.
func (c cursor) isInUsingList() bool {
	at := 0
	for c.text(at) == "," && c.text(at-2) == "::" {
		for at--; c.isName(at) || c.text(at) == "::"; {
			at--
		}
	}
	return c.text(at) == "using" && c.text(at-1) != "["
}

// hasComma reports whether the bracket at the cursor has a comma directly in it.
func (c cursor) hasComma() bool {
	for at, closer := 1, c.match(0); at < closer; at++ {
		if c.text(at) == "," {
			return true
		}
		at = max(at, c.match(at))
	}
	return false
}

// isOldStyleResult reports whether a star is in the result of char *copy(to, from) char *to, *from; {}.
func (c cursor) isOldStyleResult() bool {
	at := 1
	for c.text(at) == "*" {
		at++
	}
	if !c.isC || !c.isName(at) || c.text(at+1) != "(" {
		return false
	}
	for at += 2; c.isName(at) && c.text(at+1) == ","; {
		at += 2
	}
	return c.isName(at) && c.text(at+1) == ")" && c.item(at+2).Kind == Word && !strings.HasPrefix(c.text(at+2), "__") && c.text(at+3) != ";" && c.text(at+3) != "("
}

// attribute keeps, of [[gnu::cleanup(release)]], only what may be a name of the program.
func (e *expander) attribute(items []Item) []Item {
	var inner []Item
	depth, level, name := 0, 2, ""
	if items[0].Text == "__declspec" {
		level = 1
	}
	for _, item := range items {
		if depth += nesting(item.Text); depth <= level && item.Kind == Word {
			name = strings.Trim(item.Text, "_")
		}
		if depth > level && !ofTheirOwn[name] && item.Kind == Word {
			inner = append(inner, item, Item{Text: ";", Kind: Punctuation})
		} else {
			e.note(item, Event{Kind: Ignored})
		}
	}
	if inner == nil {
		return nil
	}
	return asideOf(inner)
}

// isDecoration reports whether the size items at c can be neither a name nor a call.
func (c cursor) isDecoration(kept cursor, size int) bool {
	before, after := kept.text(-1), c.text(size)
	starts := before == "" || IsAmong(before, ";{}>") || before == ":" || before == `"C"` || specifiers[before] && !typeWords[before]
	switch {
	case IsKeyword(c.text(0), c.isC):
		return false
	case before == "class" || before == "struct" || before == "union":
		return c.isName(size) && (c.text(size+1) == ":" || c.text(size+1) == "{" || c.text(size+1) == "final" || decoration.MatchString(c.text(0)) && !c.isC)
	case openers[after] && (size == 1 || starts):
		return true
	case c.item(-1).Kind == String && size == 1 && c.text(0)[0] != '_' && before != `"C"`:
		return true // "%" PRIu64
	case c.endsParameters():
		return after == ";" || after == "{" || after == "=" || after == ":" || trailers[after] || IsMacroLike(after)
	case kept.isName(-1) && (kept.isName(-2) && !IsMacroLike(before) || typeWords[kept.text(-2)]) && IsAmong(after, ";=,){"):
		return true // int count GUARDED_BY(lock);
	case (typeWords[before] || before == "*") && size == 1:
		return c.isName(1) && !IsMacroLike(after) || c.isName(1) && c.text(2) == "("
	case starts && size > 1 && before != ">" && before != ":" && c.item(size).startsLine:
		return c.item(size).Kind == Word && !trailers[after] && !c.isC && !IsMacroLike(after) || after == "}" || after == "" || specifiers[after] && after != "const"
	case starts && size == 1:
		return after == "" || after == "}" && decoration.MatchString(c.text(0)) || c.leadsDeclaration()
	}
	return false
}

// leadsDeclaration reports whether a whole type and a declarator follow the word at c.
func (c cursor) leadsDeclaration() bool {
	at := 1
	for ; specifiers[c.text(at)]; at++ {
		if typeWords[c.text(at)] || openers[c.text(at+1)] {
			return true
		}
	}
	next := c.text(at + 1)
	switch {
	case !c.isName(at):
		return c.text(at) == "~" && c.isName(at+1) && c.text(at+2) == "(" && decoration.MatchString(c.text(0))
	case decoration.MatchString(c.text(0)):
		return c.isName(at+1) || next == "*" || next == "&" || next == "::" || next == "<" || next == "operator" || next == "const"
	}
	return next == "*" || next == "&" || c.isName(at+1) && !IsMacroLike(c.text(at)) && !IsMacroLike(next)
}

// endsParameters reports whether the items before c are a function's parameters and qualifiers.
func (c cursor) endsParameters() bool {
	at := -1
	for trailers[c.text(at)] || IsMacroLike(c.text(at)) {
		at--
	}
	return c.text(at) == ")" && c.match(at) != 0 && c.isName(c.match(at)-1)
}
