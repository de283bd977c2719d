package kotlin

import (
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/internal/jvm"
	"github.com/tenon-refactor/tenon/lang/internal/xslices"
	"github.com/tenon-refactor/tenon/provider"
)

// A stub is the declarations of a Java file as Kotlin sees them, written in Kotlin,
// so that one set of rules reads both languages.

// staticMark is the modifier that stands for static in a stub.
const staticMark = "external"

var stubs provider.Fact[*provider.File]

func stubOf(java *provider.File) *provider.File {
	if java == nil {
		return nil
	}
	stub, _ := stubs.Of(java, func() (*provider.File, error) {
		s := &stubber{}
		for span := range jvm.JavaTokens(java.Bytes()) {
			if text := string(java.Bytes()[span.Start:span.End]); text == "/" || text[0] != '/' {
				s.tokens = append(s.tokens, text)
			}
		}
		return provider.NewFile(javaRoot+java.Path()+".kt", []byte(s.file())), nil
	})
	return stub
}

var (
	javaModifiers = wordSet("public protected private static final abstract default native synchronized transient volatile strictfp sealed non -")
	javaPrimitive = wordSet("boolean byte char short int long float double")
	// kotlinNames are the types that Kotlin sees as its own, and mutableNames those that it sees in two forms.
	kotlinNames = map[string]string{
		"void": "Unit", "Object": "Any", "Integer": "Int", "Character": "Char", "String": "String", "CharSequence": "CharSequence", "Throwable": "Throwable",
		"Comparable": "Comparable", "Number": "Number", "Enum": "Enum", "Cloneable": "Cloneable", "annotation.Annotation": "Annotation", "Boolean": "Boolean", "Byte": "Byte", "Short": "Short",
		"Long": "Long", "Float": "Float", "Double": "Double",
	}
	mutableNames = wordSet("Iterable Iterator ListIterator Collection List Set Map Map.Entry")
)

type stubber struct {
	tokens []string
	depth  int
}

func (s *stubber) peek(ahead int) string {
	if ahead < len(s.tokens) {
		return s.tokens[ahead]
	}
	return ""
}

func (s *stubber) next() string {
	text := s.peek(0)
	s.tokens = s.tokens[min(1, len(s.tokens)):]
	return text
}

func (s *stubber) takes(texts ...string) bool {
	return slices.Contains(texts, s.peek(0)) && s.next() != ""
}

// skip passes over a token, or a pair of brackets.
func (s *stubber) skip() {
	for depth := 0; len(s.tokens) > 0; {
		text := s.next()
		if depth += strings.Count("({[", text) - strings.Count(")}]", text); depth <= 0 {
			return
		}
	}
}

func (s *stubber) skipTo(texts ...string) {
	for len(s.tokens) > 0 && !slices.Contains(texts, s.peek(0)) {
		s.skip()
	}
}

func (s *stubber) name() string {
	name := s.next()
	if keywords[name] || nameLength(name, false) != len(name) {
		return "`" + name + "`"
	}
	return name
}

func (s *stubber) path() string {
	path := s.name()
	for s.peek(0) == "." && s.peek(1) != "." {
		path += s.next() + strings.Replace(s.name(), "`*`", "*", 1)
	}
	return path
}

func (s *stubber) file() string {
	var text strings.Builder
	for s.modifiersBefore("package"); s.peek(0) == "package" || s.peek(0) == "import"; s.takes(";") {
		text.WriteString(s.next() + " ")
		s.takes("static")
		text.WriteString(s.path() + "\n")
	}
	for len(s.tokens) > 0 {
		text.WriteString(s.member("", false))
	}
	return text.String()
}

func (s *stubber) modifiersBefore(word string) {
	before := s.tokens
	if s.modifiers(); s.peek(0) != word {
		s.tokens = before
	}
}

func (s *stubber) modifiers() (words []string) {
	for {
		switch {
		case s.peek(0) == "@" && s.peek(1) != "interface":
			s.next()
			if s.path(); s.peek(0) == "(" {
				s.skip()
			}
		case javaModifiers[s.peek(0)]:
			words = append(words, s.next())
		default:
			return words
		}
	}
}

// enter guards against nesting that only damaged source has.
func (s *stubber) enter() (leave func()) {
	const deepest = 100
	if s.depth++; s.depth > deepest {
		s.tokens = nil
	}
	return func() { s.depth-- }
}

// typeName reads a type. A parameter takes read-only collections and null.
func (s *stubber) typeName(isParameter bool) string {
	defer s.enter()()
	if s.modifiers(); s.takes("?") {
		if !s.takes("extends", "super") {
			return "*"
		}
	}
	name := s.path()
	text, isPrimitive := kotlinName(name, isParameter), javaPrimitive[name]
	for s.takes("<") {
		text += "<" + s.typeList(isParameter, ",") + ">"
		if s.takes(">"); s.peek(0) == "." && s.peek(1) != "." {
			text += s.next() + s.path()
		}
	}
	for ; s.takes("["); isPrimitive = false {
		if s.takes("]"); isPrimitive {
			text += "Array"
		} else {
			text = "kotlin.Array<" + text + ">"
		}
	}
	if isParameter && !isPrimitive {
		text += "?"
	}
	return text
}

func kotlinName(name string, isParameter bool) string {
	simple := strings.TrimPrefix(strings.TrimPrefix(name, "java.lang."), "java.util.")
	switch {
	case javaPrimitive[name]:
		return "kotlin." + strings.ToUpper(name[:1]) + name[1:]
	case kotlinNames[simple] != "":
		return "kotlin." + kotlinNames[simple]
	case mutableNames[simple] && isParameter:
		return "kotlin.collections." + simple
	case mutableNames[simple]:
		return "kotlin.collections.Mutable" + strings.Replace(simple, ".", ".Mutable", 1)
	}
	return name
}

func (s *stubber) typeList(isParameter bool, separator string) string {
	types := []string{s.typeName(isParameter)}
	for s.takes(separator) {
		types = append(types, s.typeName(isParameter))
	}
	return strings.Join(types, ", ")
}

func (s *stubber) typeParameters() string {
	if !s.takes("<") {
		return ""
	}
	var parameters []string
	for more := true; more; more = s.takes(",") {
		s.modifiers()
		parameter := s.name()
		if s.takes("extends") {
			if parameter += " : " + s.typeName(true); s.takes("&") {
				s.typeList(true, "&")
			}
		}
		parameters = append(parameters, parameter)
	}
	s.takes(">")
	return "<" + strings.Join(parameters, ", ") + ">"
}

func (s *stubber) parameters(prefix string) string {
	var parameters []string
	for more := s.takes("(") && s.peek(0) != ")"; more; more = s.takes(",") {
		written, head := s.typeName(prefix == ""), prefix
		for s.takes(".") {
			head = "vararg " + prefix
		}
		parameters = append(parameters, head+s.name()+": "+written)
		s.skipTo(",", ")")
	}
	s.takes(")")
	return "(" + strings.Join(parameters, ", ") + ")"
}

// member reads one declaration in the class of that name.
func (s *stubber) member(class string, inInterface bool) (text string) {
	defer s.enter()()
	words := s.modifiers()
	head := strings.Join(xslices.Filter(words, func(word string) bool { return word == "private" || word == "abstract" }), " ") + " "
	isStatic := slices.Contains(words, "static")
	switch word := s.peek(0); {
	case word == "class" && class != "" && !isStatic && !inInterface:
		return s.class(head + "inner ")
	case word == "class", word == "interface", word == "enum", word == "@", word == "record" && (s.peek(2) == "(" || s.peek(2) == "<"):
		return s.class(head)
	case word == "{", word == ";", class == "", s.peek(1) == "{":
		s.skip()
		return ""
	}
	generic := s.typeParameters()
	if s.peek(0) == class && s.peek(1) == "(" {
		s.next()
		text = head + "constructor" + s.parameters("") + "\n"
	} else if result, name := s.typeName(false), s.name(); s.peek(0) != "(" {
		return s.fields(head, result, name, isStatic || inInterface)
	} else {
		if isStatic {
			head += staticMark + " "
		} else if inInterface && !slices.Contains(words, "default") {
			head += "abstract "
		}
		text = head + "fun " + generic + " " + name + s.parameters("") + ": " + result + "\n"
	}
	s.skipTo("{", ";")
	s.skip()
	return text
}

func (s *stubber) fields(head, written, name string, isStatic bool) (text string) {
	if isStatic {
		head += staticMark + " "
	}
	for more := true; more; name = s.name() {
		text += head + "var " + name + ": " + written + "\n"
		for s.skipTo(",", ";"); s.peek(0) == "," && s.peek(2) != "=" && s.peek(2) != ";"; s.skipTo(",", ";") {
			s.next()
		}
		if more = s.next() == ","; !more {
			break
		}
	}
	return text
}

func (s *stubber) class(head string) string {
	isAnnotation := s.takes("@")
	kind, class := s.next(), s.peek(0)
	keyword := map[string]string{"interface": "interface ", "enum": "enum class "}[kind]
	if keyword == "" {
		keyword = "open class "
	}
	text, body := head+keyword+s.name()+s.typeParameters(), ""
	if kind == "record" {
		text += s.parameters("val ")
	} else if isAnnotation {
		text += " : kotlin.Annotation"
	}
	for mark := " : "; s.takes("extends", "implements"); mark = ", " {
		text += mark + s.typeList(false, ",")
	}
	s.skipTo("{")
	if s.next(); kind == "enum" {
		for s.modifiers(); len(s.tokens) > 0 && s.peek(0) != ";" && s.peek(0) != "}"; s.modifiers() {
			body += s.name() + ",\n"
			s.skipTo(",", ";", "}")
			s.takes(",")
		}
		body += ";\n"
	}
	for len(s.tokens) > 0 && !s.takes("}") {
		body += s.member(class, kind == "interface")
	}
	return text + " {\n" + body + "}\n"
}
