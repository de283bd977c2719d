package golang

import (
	"bytes"
	"go/token"
	"slices"
	"strconv"
	"strings"

	"github.com/tenon-refactor/tenon/provider"
)

// byName lists the functions, of reflect and of common libraries, that take the
// name of a field or a method as a string.
var byName = []string{
	"FieldByName", "MethodByName", "IgnoreFields", "HaveField", "Call", "Go", "RecordCall", "RecordCallWithMethodType",
	"On", "MethodCalled", "AssertCalled", "AssertNotCalled", "AssertNumberOfCalls", "Preload", "Association",
}

// inText classifies a word that is no identifier.
func (a *analysis) inText(src *source, hit provider.Span, word string, about interest) provider.Reference {
	r := provider.Reference{Span: hit, Name: word, Role: provider.Mention, Binding: provider.Unrelated}
	doubt := func(doubt provider.Doubt, reason string) provider.Reference {
		return provider.Reference{Span: hit, Name: word, Doubt: doubt, Reason: reason}
	}
	content := src.file.Bytes()
	line := bytes.TrimSpace(content[bytes.LastIndexByte(content[:hit.Start], '\n')+1 : hit.Start])
	c := src.chunkAt(hit.Start)
	if literal, ok := stringAt(c, hit); ok {
		if reason := a.reflectsMember(src, literal, hit); reason != "" && about.members() {
			return doubt(provider.Reflection, reason)
		}
		if reason := a.reflectsTop(src, literal, word); reason != "" && about.top {
			return doubt(provider.Reflection, reason)
		}
		return r
	}
	switch {
	case src.nameAt(hit.Start) != nil:
		r.Role = provider.Read // part of a longer name, such as größe
	case about.onlyLocal && c == nil:
	case bytes.HasPrefix(line, []byte("//go:linkname")):
		return doubt(provider.Reflection, "the linker reads this name")
	case bytes.HasPrefix(line, []byte("//go:generate")) && bytes.ContainsAny(content[hit.Start-1:hit.Start], " =,") && isArgument(line, word):
		return doubt(provider.Reflection, "a generator may read this name")
	case !about.onlyLocal && inExpectedOutput(c, hit):
		return doubt(provider.Reflection, "the example may print this name")
	case src.errors != nil && (c == nil || c.broken) && !bytes.Contains(line, []byte("//")):
		return doubt(provider.InParseError, "the code around it has a syntax error")
	}
	return r
}

// isArgument tells a name that a generator is given from the command's own words.
func isArgument(before []byte, word string) bool {
	return token.IsExported(word) || bytes.Contains(before, []byte("-type"))
}

func stringAt(c *chunk, hit provider.Span) (stringLiteral, bool) {
	if c != nil {
		for _, literal := range c.walked().strings {
			if c.src.span(literal).Contains(hit) {
				return literal, true
			}
		}
	}
	return stringLiteral{}, false
}

// reflectsMember says why a word in a string may be read as a member's name, if it may.
func (a *analysis) reflectsMember(src *source, literal stringLiteral, hit provider.Span) string {
	span, content := src.span(literal), src.file.Bytes()
	before, word := string(content[span.Start:hit.Start]), string(content[hit.Start:hit.End])
	isPath := !slices.ContainsFunc(strings.Split(strings.Trim(literal.Value, "\"`"), "."), func(part string) bool { return !token.IsIdentifier(part) })
	switch {
	case isPath && slices.Contains(byName, literal.callee) && (token.IsExported(word) || literal.callee == "FieldByName" || literal.callee == "IgnoreFields"):
		return literal.callee + " looks a member up by this name"
	case !token.IsExported(word):
	case inAction(before):
		return "a template may read this field or call this method"
	case literal.isTag && (strings.HasSuffix(before, "=") || strings.HasSuffix(before, ":")):
		return "a struct tag may refer to a field by this name"
	case isPath && a.usesReflection(src):
		return "the package reaches members by name, through reflection"
	}
	return ""
}

// reflectsTop says why a string may be read as the name of a type or a function, if it may.
func (a *analysis) reflectsTop(src *source, literal stringLiteral, word string) string {
	text := strings.Trim(literal.Value, "\"`")
	qualifier, rest, _ := strings.Cut(strings.TrimLeft(text, "*[]"), ".")
	switch {
	case text == word && literal.callee == "Lookup" && src.holds(`"plugin"`):
		return "a plugin's symbol is looked up by this name"
	case qualifier == word && token.IsIdentifier(rest) && (literal.callee == "Call" || literal.callee == "Go"):
		return "a remote call names the type that serves it"
	case (text == word || rest == word && qualifier == strings.TrimSuffix(src.pkg, "_test")) &&
		slices.ContainsFunc(a.declaredIn(src.dir, word), (*name).isType) && a.namesTypes(src.dir):
		return "the string may be compared with the name of a type"
	}
	return ""
}

// namesTypes reports whether code in a folder takes the name of a type as a value.
func (a *analysis) namesTypes(dir string) bool {
	return a.typeNaming.Get(dir, func() bool {
		return slices.ContainsFunc(a.folder(dir), func(h *header) bool {
			return h.holds(`Sprintf("%T"`) || h.holds(`"reflect"`) && slices.ContainsFunc([]string{").Name()", "Type().String()"}, h.holds)
		})
	})
}

// inExpectedOutput reports whether a comment is what an example must print, and the
// word stands where %T or %+v would print a name.
func inExpectedOutput(c *chunk, hit provider.Span) bool {
	if c == nil || !c.src.isTest {
		return false
	}
	content := c.src.file.Bytes()
	before, after := content[c.span.Start:hit.Start], content[hit.End:c.span.End]
	return bytes.HasPrefix(before, []byte("func Example")) && bytes.Contains(before, []byte("utput:")) &&
		(bytes.HasSuffix(before, []byte(".")) && containsAny(string(before), []string{"%T", "%#v"}) ||
			bytes.HasPrefix(after, []byte(":")) && containsAny(string(before), []string{"%+v", "%#v"}))
}

// inAction reports whether text ends in the dot of a selector in {{ an action }}.
func inAction(text string) bool {
	return strings.HasSuffix(text, ".") && strings.LastIndex(text, "{{") > strings.LastIndex(text, "}}")
}

// usesReflection reports whether a file's package, or one of the repository's that
// it imports, looks members up by names that it computes.
func (a *analysis) usesReflection(src *source) bool {
	inFolder := func(dir string) bool {
		return a.reflective.Get(dir, func() bool { return slices.ContainsFunc(a.folder(dir), computesNames) })
	}
	return inFolder(src.dir) || slices.ContainsFunc(a.importsOf(src.header), func(i imported) bool {
		return a.isOwn(i.Folder) && inFolder(i.Dir)
	})
}

func computesNames(h *header) bool {
	return computes(h, "FieldByName") || computes(h, "MethodByName") ||
		h.holds(`"reflect"`) && (h.holds(".FieldByNameFunc(") || (h.holds(".NumField(") || h.holds(".NumMethod(")) && h.holds(`.Name == "`))
}

// computes reports whether a file calls a method with anything but one string literal.
func computes(h *header, method string) bool {
	for _, rest := range bytes.Split(h.file.Bytes(), []byte("."+method+"("))[1:] {
		argument, _, _ := bytes.Cut(rest, []byte(")"))
		if _, err := strconv.Unquote(string(argument)); err != nil {
			return true
		}
	}
	return false
}
