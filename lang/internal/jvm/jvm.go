// Package jvm is what the languages of the Java platform share: the names of bean
// accessors, and the other languages and formats that can name a class or a member.
package jvm

import (
	"bytes"
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/provider"
)

// Accessors returns the names of the methods that may stand for a property.
func Accessors(property string) []string {
	initial, size := utf8.DecodeRuneInString(property)
	stem := string(unicode.ToUpper(initial)) + property[size:]
	names := []string{"get" + stem, "set" + stem, "is" + stem, "with" + stem}
	if strings.HasPrefix(property, "is") && Property(property) != "" {
		names = append(names, "set"+property[2:])
	}
	return names
}

// Property returns the bean property that a method's name stands for, or "".
func Property(accessor string) string {
	for _, prefix := range []string{"get", "set", "is"} {
		stem, found := strings.CutPrefix(accessor, prefix)
		initial, size := utf8.DecodeRuneInString(stem)
		if second, _ := utf8.DecodeRuneInString(stem[size:]); found && unicode.IsUpper(initial) && unicode.IsUpper(second) {
			return stem
		} else if found && unicode.IsUpper(initial) {
			return string(unicode.ToLower(initial)) + stem[size:]
		}
	}
	return ""
}

// A Name is that of a class or of a member.
type Name struct {
	Text string
	// Class is the canonical name of the class, or of the one that has the member.
	Class    string
	IsMember bool
	// Private names are out of the reach of compiled code, but not of reflection.
	Private bool
}

var (
	compiled  = strings.Fields(".java .kt .kts .scala .sc")
	scripts   = strings.Fields(".groovy .gvy .gradle .clj .cljc .aj .drl .jsp .jspx .jspf .tag .gsp")
	templates = strings.Fields(".ftl .ftlh .vm .vtl .mustache .hbs .peb .jte .xhtml .html .jrxml")
	native    = strings.Fields(".c .cc .cpp .cxx .h .hpp .rs")
	settings  = strings.Fields(".xml .fxml .tld .properties .yml .yaml .json .conf .toml .mf .pro .bnd .factories .imports .sh .bat .cmd .policy")
)

// Hazards lists where a name may be used in files of the platform, other than those
// with the extension own.
func Hazards(t *binder.Task, name Name, own string) (hazards []provider.Hazard) {
	matches := func(file string) bool {
		extension := extensionOf(file)
		return !name.IsMember && slices.Contains(native, extension) || extension != own && (isService(file) || path.Base(file) == "Dockerfile" || slices.Contains(compiled, extension) ||
			slices.Contains(scripts, extension) || slices.Contains(templates, extension) || slices.Contains(settings, extension))
	}
	for _, word := range name.spellings() {
		paths, _ := t.Search(t.Context(), word, matches) // it fails only with the context, which the driver reports
		for _, p := range paths {
			hazards = append(hazards, name.hazardsIn(t, p, word)...)
		}
	}
	if !name.IsMember {
		hazards = append(hazards, nativeMethods(t, name.Class)...)
		for _, p := range t.Files(isService) {
			if strings.HasPrefix(canonical(path.Base(p))+".", name.Class+".") {
				hazards = append(hazards, provider.Hazard{Location: provider.Location{Path: p}, Doubt: provider.Reflection, Reason: "this file is named after the service"})
			}
		}
	}
	return hazards
}

// nativeMethods lists the functions that JNI finds by a class's name.
func nativeMethods(t *binder.Task, class string) (hazards []provider.Hazard) {
	prefix := "Java_" + strings.NewReplacer("_", "_1", ".", "_").Replace(class) + "_"
	for _, p := range t.Files(func(file string) bool { return slices.Contains(native, extensionOf(file)) }) {
		if file, err := t.Read(p); err == nil {
			if at := bytes.Index(file.Bytes(), []byte(prefix)); at >= 0 {
				location := provider.Location{Path: p, Span: provider.Span{Start: at, End: at + len(prefix)}}
				hazards = append(hazards, provider.Hazard{Location: location, Doubt: provider.ImplicitProtocol, Reason: "JNI finds the native methods of " + class + " by this prefix"})
			}
		}
	}
	return hazards
}

func extensionOf(file string) string { return strings.ToLower(path.Ext(file)) }

func isService(file string) bool { return strings.HasSuffix(path.Dir(file), "META-INF/services") }

func canonical(binary string) string { return strings.NewReplacer("$", ".", "/", ".").Replace(binary) }

func (n Name) spellings() []string {
	property := Property(n.Text)
	if !n.IsMember || property == "" {
		return []string{n.Text}
	}
	// Kotlin lowers a whole leading acronym, and calls the property of setOpen isOpen.
	stem := strings.TrimPrefix(strings.TrimPrefix(strings.TrimPrefix(n.Text, "get"), "set"), "is")
	acronym := len(stem) - len(strings.TrimLeftFunc(stem, unicode.IsUpper))
	if acronym > 1 && acronym < len(stem) {
		acronym--
	}
	words := []string{n.Text, property, strings.ToLower(stem[:acronym]) + stem[acronym:]}
	if strings.HasPrefix(n.Text, "set") {
		words = append(words, "is"+stem)
	}
	return slices.Compact(words)
}

func (n Name) hazardsIn(t *binder.Task, name, word string) (hazards []provider.Hazard) {
	file, err := t.Read(name)
	if err != nil {
		return []provider.Hazard{{Location: provider.Location{Path: name}, Doubt: provider.Unreadable, Reason: err.Error()}}
	}
	extension := extensionOf(name)
	for _, hit := range file.Find(word) {
		hazard := provider.Hazard{Location: provider.Location{Path: name, Span: hit}, Doubt: provider.EmbeddedSource, Reason: "code in " + extension + " files may use this name, and is not changed with it"}
		switch {
		case slices.Contains(compiled, extension) && n.Private:
			continue
		case slices.Contains(native, extension):
			if !bytes.HasSuffix(file.Bytes()[:hit.End], []byte(strings.ReplaceAll(n.Class, ".", "/"))) || !strings.Contains(n.Class, ".") {
				continue
			}
		case slices.Contains(compiled, extension), slices.Contains(scripts, extension):
		case slices.Contains(templates, extension) && n.IsMember && (extension != ".html" || inExpression(file.Bytes(), hit)):
		case n.isConfigured(file, hit):
			hazard.Doubt, hazard.Reason = provider.Reflection, "a framework or a tool may read this as the name "+n.Text
		default:
			continue
		}
		hazards = append(hazards, hazard)
	}
	return hazards
}

// inExpression reports whether a word stands between braces on its line, as in ${user.name}.
func inExpression(text []byte, word provider.Span) bool {
	line := text[bytes.LastIndexByte(text[:word.Start], '\n')+1 : word.Start]
	open := bytes.LastIndexByte(line, '{')
	return open > 0 && open > bytes.LastIndexByte(line, '}') && bytes.ContainsAny(line[open-1:open], "$#*{@")
}

// isConfigured reports whether a word in a file of settings may be the name.
func (n Name) isConfigured(file *provider.File, word provider.Span) bool {
	text, start := file.Bytes(), word.Start
	for start > 0 && (bytes.ContainsAny(text[start-1:start], "._$/") || unicode.IsLetter(rune(text[start-1])) || unicode.IsDigit(rune(text[start-1]))) {
		start--
	}
	isXML := strings.HasSuffix(file.Path(), "xml")
	isValue := start > 0 && word.End < len(text) && bytes.ContainsAny(text[start-1:start], `"'>#:<`) && bytes.ContainsAny(text[word.End:word.End+1], `"'<.=-/`)
	if !n.IsMember {
		spelled := canonical(string(text[start:word.End]))
		return spelled == n.Class || strings.HasSuffix(spelled, "."+n.Class) ||
			isXML && isValue && (start == word.Start || spelled[0] == '.' && strings.HasSuffix(n.Class, spelled)) // Android's ".Main"
	}
	// Beans and mappers also name members of classes that they inherit from or only alias.
	wires := isXML && (bytes.Contains(text, []byte("<bean")) || bytes.Contains(text, []byte("<mapper")) || bytes.Contains(text, []byte("fx:")))
	namesClass := file.Find(n.Class[strings.LastIndexByte(n.Class, '.')+1:]) != nil
	return (wires || namesClass) && (!isXML || isValue || inExpression(text, word))
}
