package kotlin

import (
	"archive/zip"
	"bytes"
	"io"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tenon-refactor/tenon/lang/internal/jdk"
	"github.com/tenon-refactor/tenon/lang/internal/xslices"
	"github.com/tenon-refactor/tenon/provider"
)

// fromJava holds the members that Kotlin's own types take from the Java types behind them.
var fromJava = map[string]string{
	"Collection":        "fun stream(): java.util.stream.Stream<E>;fun parallelStream(): java.util.stream.Stream<E>;",
	"MutableCollection": "fun removeIf(test: (E) -> Boolean): Boolean;",
	"MutableList":       "fun replaceAll(change: (E) -> E): Unit;fun addFirst(element: E): Unit;fun addLast(element: E): Unit;",
	"Map":               "fun forEach(action: java.util.function.BiConsumer<K, V>): Unit;",
	"MutableMap": "fun computeIfAbsent(key: K, make: (K) -> V): V;fun computeIfPresent(key: K, make: (K, V) -> V?): V?;" +
		"fun compute(key: K, make: (K, V?) -> V?): V?;fun merge(key: K, value: V, make: (V, V) -> V?): V?;fun putIfAbsent(key: K, value: V): V?;",
	"Array":     "fun clone(): Array<T>;",
	"Throwable": "fun initCause(cause: Throwable?): Throwable;fun fillInStackTrace(): Throwable;val localizedMessage: String?;fun setStackTrace(trace: Array<StackTraceElement>): Unit;",
}

// TestDescribeLibrary writes library.zip from the source jars in the folder that
// TENON_KOTLIN_SOURCES names: kotlin-stdlib, kotlin-test, and kotlinx-coroutines-core and -test for the JVM.
func TestDescribeLibrary(t *testing.T) {
	jars, _ := filepath.Glob(filepath.Join(os.Getenv("TENON_KOTLIN_SOURCES"), "*-sources.jar"))
	if jars == nil {
		t.Skip("set TENON_KOTLIN_SOURCES to write library.zip again")
	}
	d := describer{optional: map[string]bool{}, packages: map[string]map[string][]string{"kotlin": {"Cloneable": {"interface Cloneable {fun clone(): Any;};"}}}}
	var roots []node
	for _, jar := range jars {
		roots = append(roots, sourcesIn(t, jar)...)
	}
	for _, root := range roots {
		d.noteDefaults(root)
	}
	for _, root := range roots {
		d.addFile(root)
	}
	var archive bytes.Buffer
	writer := zip.NewWriter(&archive)
	for _, pkg := range slices.Sorted(maps.Keys(d.packages)) {
		entry, _ := writer.Create(pkg) // writing to memory cannot fail
		for _, name := range slices.Sorted(maps.Keys(d.packages[pkg])) {
			_, _ = io.WriteString(entry, name+" "+strings.Join(slices.Compact(slices.Sorted(slices.Values(d.packages[pkg][name]))), "")+"\n")
		}
	}
	_ = writer.Close()
	if err := os.WriteFile("library.zip", archive.Bytes(), 0o644); err != nil {
		t.Fatal(err)
	}
}

func TestLibraryAndStubsParse(t *testing.T) {
	files := []*provider.File{standard.File("kotlin", "String"), standard.File("kotlin.collections", "map"), standard.File("kotlinx.coroutines", "launch")}
	for _, name := range strings.Fields("java.lang.Thread java.lang.Class java.util.Locale java.util.HashMap java.util.stream.Collectors java.util.concurrent.TimeUnit") {
		files = append(files, stubOf(jdk.Type(outerSegments(name), lastSegment(name))))
	}
	for _, file := range files {
		if tree, err := kotlinGrammar.Parse(t.Context(), file); err != nil || tree.Errors() != nil {
			t.Errorf("%s does not parse: %v\n%s", file.Path(), err, file.Bytes())
		}
	}
}

func sourcesIn(t *testing.T, jar string) (roots []node) {
	reader, err := zip.OpenReader(jar)
	if err != nil {
		t.Fatal(err)
	}
	defer reader.Close()
	for _, entry := range reader.File {
		if opened, err := entry.Open(); err == nil && isSource(entry.Name) {
			source, _ := io.ReadAll(opened)
			tree, err := kotlinGrammar.Parse(t.Context(), provider.NewFile(entry.Name, source))
			if err != nil {
				t.Fatal(err)
			}
			roots = append(roots, tree.Root())
		}
	}
	return roots
}

type describer struct {
	// optional holds the parameters whose default is in an expect declaration.
	optional map[string]bool
	packages map[string]map[string][]string
}

func parameterKey(p node) string {
	return qualifiedName(declOf(p)) + receiverOf(p.Parent().Parent()).Text() + string(rune('0'+len(childrenOfKind(p.Parent(), p.Kind()))))
}

func (d describer) noteDefaults(root node) {
	for n := range root.Walk(func(n node) bool { return !n.Is("function_body") }) {
		if n.Is("parameter", "class_parameter") && defaultOf(n).Exists() {
			d.optional[parameterKey(n)] = true
		}
	}
}

func (d describer) addFile(root node) {
	pkg := packageOf(root)
	for _, declared := range scopes.Of(root).Decls {
		text := d.declaration(declared.Node)
		if text == "" || has(declared.Node, "expect") && !annotationOf(declared.Node, "OptionalExpectation").Exists() || strings.Contains(pkg, ".internal") {
			continue
		}
		if d.packages[pkg] == nil {
			d.packages[pkg] = map[string][]string{}
		}
		if earlier := d.packages[pkg][declared.Name]; !has(declared.Node, "annotation") {
			d.packages[pkg][declared.Name] = append(earlier, text)
		} else if earlier == nil {
			d.packages[pkg][declared.Name] = []string{text}
		}
	}
}

func (d describer) declaration(n node) (text string) {
	if has(n, "private", "internal") || isHidden(n) || strings.Contains(annotationOf(n, "DeprecatedSinceKotlin").Text(), "hiddenSince") {
		return ""
	}
	for _, word := range strings.Fields("protected abstract open sealed enum annotation data inner operator") {
		if has(n, word) {
			text += word + " "
		}
	}
	name, generic, receiver := declOf(n).Name, typeText(n.ChildOfKind("type_parameters")), ""
	if written := receiverOf(n); written.Exists() {
		receiver = typeText(written) + "."
	}
	result, constraints := typeText(writtenType(n)), " "+typeText(n.ChildOfKind("type_constraints"))
	switch {
	case n.Is("function_declaration"):
		if result == "" {
			result = "Unit"
		}
		text += "fun " + generic + " " + receiver + name + d.parameters(n) + ": " + result + constraints
	case n.Is("property_declaration") && result != "":
		text += "val " + generic + " " + receiver + name + ": " + result
	case n.Is("secondary_constructor"):
		text += "constructor" + d.parameters(n)
	case n.Is("type_alias"):
		text += "typealias " + name + generic + " = " + typeText(valueOf(n))
	case isClass(n) && !n.Is("enum_entry"):
		text += classKeyword(n) + " " + name + generic + d.classTail(n)
	default:
		return ""
	}
	return strings.Join(strings.Fields(text), " ") + ";"
}

func classKeyword(n node) string {
	switch {
	case n.Is("companion_object"):
		return "companion object"
	case n.Is("object_declaration"):
		return "object"
	case n.HasToken("fun"):
		return "fun interface"
	case n.HasToken("interface"):
		return "interface"
	}
	return "class"
}

func (d describer) classTail(n node) (text string) {
	if parameterList(n).Exists() {
		if has(n.ChildOfKind("primary_constructor"), "private", "internal") {
			text = " private constructor"
		}
		text += d.parameters(n)
	}
	if supers := supertypesOf(n); supers != nil {
		text += " : " + strings.Join(xslices.Map(supers, typeText), ", ")
	}
	text += " {"
	if entries := childrenOfKind(bodyOf(n), "enum_entry"); entries != nil {
		return text + strings.Join(xslices.Map(entries, func(entry node) string { return declOf(entry).Name }), ", ") + "}"
	}
	if strings.Count(packageOf(n), ".") < 2 && containerOf(declOf(n)) == "" {
		text += fromJava[declOf(n).Name]
	}
	return text + strings.Join(xslices.Map(childrenOf(bodyOf(n)), d.declaration), "") + "}"
}

func (d describer) parameters(n node) string {
	return "(" + strings.Join(xslices.Map(parametersOf(n), func(p node) (text string) {
		if isVariadic(p) {
			text = "vararg "
		}
		if declOf(p).Kind == provider.Field && !has(p, "private", "internal") {
			text += "val "
		}
		text += p.ChildOfKind("identifier").Text() + ": " + typeText(writtenType(p))
		if defaultOf(p).Exists() || has(n, "actual") && d.optional[parameterKey(p)] {
			text += " = 0"
		}
		return text
	}), ", ") + ")"
}

var (
	typeNoise  = regexp.MustCompile(`@[\w.]+(\([^)]*\))? |\breified |/\*.*?\*/|//.*`)
	typeOrPath = regexp.MustCompile(`[\w.]+`)
)

// typeText spells out the names that a type takes from its file's imports.
func typeText(n node) string {
	return typeOrPath.ReplaceAllStringFunc(typeNoise.ReplaceAllString(n.Text(), ""), func(name string) string {
		for _, line := range importsOf(n.Root()) {
			if !line.star && nameOf(line.name) == name && startsUpper(name) {
				return line.path()
			}
		}
		return name
	})
}
