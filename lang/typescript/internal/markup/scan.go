package markup

import (
	"regexp"
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/internal/syntax"
	"github.com/tenon-refactor/tenon/provider"
)

type scanner struct {
	*Component
	text string
	at   int
	// glue is due before the next piece.
	glue string
	// open holds the elements and blocks around the position.
	open []frame
	// inFunction is true while the function that holds a template's code is open.
	inFunction bool
}

type frame struct {
	name string
	// closer is the glue that ends the scopes which it began.
	closer string
	// isRaw is true where nothing within is compiled.
	isRaw bool
}

type tag struct {
	name       provider.Span
	attributes []attribute
	isClosed   bool
}

type attribute struct {
	name, value provider.Span
	hasValue    bool
}

func span(start, end int) provider.Span { return provider.Span{Start: start, End: end} }

func (s *scanner) of(at provider.Span) string { return s.text[at.Start:at.End] }

func (s *scanner) trim(at provider.Span) provider.Span {
	start := at.End - len(strings.TrimLeft(s.of(at), whitespace))
	return span(start, start+len(strings.Trim(s.of(at), whitespace)))
}

const whitespace = " \t\r\n\f"

func (s *scanner) mark(at provider.Span, kind RegionKind) {
	s.Regions = append(s.Regions, Region{at, kind})
}

// code adds a piece of the template between two pieces of glue.
func (s *scanner) code(before string, at provider.Span, after string) {
	if !s.inFunction {
		s.inFunction, s.glue = true, s.glue+"\nvoid async function () {"
	}
	s.Pieces, s.glue = append(s.Pieces, syntax.Piece{Glue: s.glue + before, Span: s.trim(at)}), after
}

func (s *scanner) expression(at provider.Span) {
	if strings.Trim(s.of(at), whitespace) != "" {
		s.code("(", at, "\n);")
	}
}

func (s *scanner) isRaw() bool { return len(s.open) > 0 && s.open[len(s.open)-1].isRaw }

// find returns the offset of text, or else the end of the file.
func (s *scanner) find(text string, from int) int {
	if i := strings.Index(s.text[from:], text); i >= 0 {
		return from + i
	}
	return len(s.text)
}

func (s *scanner) skipPast(text string) { s.at = min(s.find(text, s.at)+len(text), len(s.text)) }

func (s *scanner) scan() {
	for s.at < len(s.text) {
		switch rest := s.text[s.at:]; {
		case strings.HasPrefix(rest, "<!--"):
			s.skipPast("-->")
		case strings.HasPrefix(rest, "</"):
			s.closingTag()
		case len(rest) > 1 && rest[0] == '<' && isLetter(rest[1]):
			s.openingTag()
		case s.IsVue && strings.HasPrefix(rest, "{{") && len(s.open) > 0 && !s.isRaw():
			end := s.find("}}", s.at)
			s.vueExpression(span(s.at+len("{{"), end), s.expression)
			s.at = end
		case !s.IsVue && rest[0] == '{':
			s.svelteTag(s.braces())
		default:
			s.at++
		}
	}
	s.closeFrom(0)
	s.endFunction()
	s.Pieces = append(s.Pieces, syntax.Piece{Glue: s.glue})
}

func isLetter(b byte) bool { return 'a' <= b|0x20 && b|0x20 <= 'z' }

func (s *scanner) endFunction() {
	if s.inFunction {
		s.inFunction, s.glue = false, s.glue+"};"
	}
}

func (s *scanner) closeFrom(depth int) {
	for _, f := range slices.Backward(s.open[depth:]) {
		s.glue += f.closer
	}
	s.open = s.open[:depth]
}

// depthOf returns the position of the innermost frame with one of the names, or -1.
func (s *scanner) depthOf(names ...string) int {
	for i, f := range slices.Backward(s.open) {
		if slices.Contains(names, f.name) {
			return i
		}
	}
	return -1
}

// word reads up to any of the bytes.
func (s *scanner) word(ends string) provider.Span {
	start := s.at
	for s.at < len(s.text) && !strings.ContainsRune(ends, rune(s.text[s.at])) && !strings.HasPrefix(s.text[s.at:], "/>") {
		s.at++
	}
	return span(start, s.at)
}

func (s *scanner) skipSpace() { s.at = len(s.text) - len(strings.TrimLeft(s.text[s.at:], whitespace)) }

func (s *scanner) takes(text string) bool {
	has := strings.HasPrefix(s.text[s.at:], text)
	if has {
		s.at += len(text)
	}
	return has
}

func (s *scanner) closingTag() {
	s.at += len("</")
	name := s.word(whitespace + ">")
	if depth := s.depthOf(s.of(name)); depth >= 0 {
		s.closeFrom(depth)
	}
	if !s.IsVue || len(s.open) > 0 {
		s.tagName(name)
	}
}

func (s *scanner) readTag() (t tag) {
	s.at++
	t.name = s.word(whitespace + ">")
	for s.skipSpace(); s.at < len(s.text) && !s.takes(">"); s.skipSpace() {
		if t.isClosed = s.takes("/>"); t.isClosed {
			break
		}
		t.attributes = append(t.attributes, s.readAttribute())
	}
	return t
}

func (s *scanner) readAttribute() (a attribute) {
	if !s.IsVue && s.text[s.at] == '{' {
		start := s.at
		s.braces()
		return attribute{name: span(start, s.at)}
	}
	a.name = s.word(whitespace + "=>")
	if s.skipSpace(); !s.takes("=") {
		return a
	}
	s.skipSpace()
	ends := whitespace + ">"
	isQuoted := s.takes(`"`) || s.takes("'")
	if isQuoted {
		ends = s.text[s.at-1 : s.at]
	}
	start := s.at
	for s.at < len(s.text) && !strings.ContainsRune(ends, rune(s.text[s.at])) && (isQuoted || !strings.HasPrefix(s.text[s.at:], "/>")) {
		if !s.IsVue && s.text[s.at] == '{' {
			s.braces()
		} else {
			s.at++
		}
	}
	if a.value, a.hasValue = span(start, s.at), true; isQuoted {
		s.takes(ends)
	}
	return a
}

func (s *scanner) valueOf(t tag, name string) (string, bool) {
	i := slices.IndexFunc(t.attributes, func(a attribute) bool { return s.of(a.name) == name })
	if i < 0 {
		return "", false
	}
	return s.of(t.attributes[i].value), true
}

const (
	voidElements = " area base br col embed hr img input link meta param source track wbr "
	// elements are those of HTML and SVG that a component might be named like.
	elements = voidElements + "a address article aside audio button canvas caption circle code data details dialog div em figure footer form g header " +
		"i image label legend li line main map mark menu meter nav object ol option output p path picture pre progress search section select slot " +
		"small span strong summary svg switch table template text textarea time title ul video view component transition teleport suspense "
)

func isListed(list, name string) bool { return strings.Contains(list, " "+name+" ") }

func (s *scanner) openingTag() {
	t := s.readTag()
	name := s.of(t.name)
	language, _ := s.valueOf(t, "lang")
	isBlock := s.IsVue && len(s.open) == 0 && (name != "template" || language != "" && language != "html")
	if isBlock || name == "script" || name == "style" {
		body := span(s.at, s.at)
		if !t.isClosed {
			body.End = s.find("</"+name, s.at)
		}
		s.block(t, language, body)
		s.at = body.End
		return
	}
	_, isRaw := s.valueOf(t, "v-pre")
	s.open = append(s.open, frame{name: name, isRaw: s.IsVue && isRaw || s.isRaw()})
	if s.tagName(t.name); s.IsVue && !s.isRaw() {
		s.vueAttributes(t)
	} else if !s.IsVue {
		s.svelteAttributes(t)
	}
	if t.isClosed || isListed(voidElements, name) {
		s.closeFrom(len(s.open) - 1)
	}
}

var styleBinding = regexp.MustCompile(`v-bind\(\s*(?:'([^']*)'|"([^"]*)"|([^()'"]*))\s*\)`)

// block takes an element whose contents are not markup.
func (s *scanner) block(t tag, language string, body provider.Span) {
	switch name := s.of(t.name); {
	case name == "script" && len(s.open) == 0 && slices.Contains([]string{"", "js", "jsx", "ts", "tsx", "typescript"}, language):
		_, isSetup := s.valueOf(t, "setup")
		s.SharesScope, s.IsTypeScript = s.SharesScope || isSetup, s.IsTypeScript || strings.HasPrefix(language, "t")
		for _, a := range t.attributes {
			if strings.HasPrefix(s.of(a.name), "generic") {
				s.mark(a.value, Opaque)
			}
		}
		s.endFunction()
		s.Pieces, s.Scripts, s.glue = append(s.Pieces, syntax.Piece{Glue: s.glue + "\n", Span: body}), append(s.Scripts, body), "\n"
	case name == "style":
		for _, m := range styleBinding.FindAllStringSubmatchIndex(s.of(body), -1) {
			if s.IsVue {
				s.expression(span(body.Start+max(m[2], m[4], m[6]), body.Start+max(m[3], m[5], m[7])))
			}
		}
	case name == "script" || name == "template":
		s.mark(body, Opaque)
	}
}

var componentName = regexp.MustCompile(`^(?:[A-Z][\w$]*|[A-Za-z_][\w$]*(?:\.[\w$]+)+)$`)

func (s *scanner) tagName(name provider.Span) {
	switch {
	case s.isRaw():
	case componentName.MatchString(s.of(name)):
		s.expression(name)
	case s.IsVue && !isListed(elements, s.of(name)):
		s.mark(name, Registered)
	}
}

// takesProps reports whether a tag's attributes may be read by the repository's own code.
func (s *scanner) takesProps(t tag) bool {
	name := s.of(t.name)
	return name == "slot" || name == "component" || name == "template" || strings.ContainsAny(name, "-:.") || strings.ToLower(name) != name ||
		s.IsVue && !isListed(elements, name) && !heading.MatchString(name)
}

var heading = regexp.MustCompile(`^(h\d|t[dhr]|t(head|body|foot)|d[dlt])$`)
