package kotlin

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/lang/internal/jvm"
	"github.com/tenon-refactor/tenon/lang/internal/layout"
	"github.com/tenon-refactor/tenon/lang/internal/xslices"
	"github.com/tenon-refactor/tenon/provider"
)

func sourceOf(n node) layout.Source { return layout.Source{File: n.File()} }

func hazardAt(n node, doubt provider.Doubt, format string, args ...any) provider.Hazard {
	return provider.Hazard{Location: n.Location(), Doubt: doubt, Reason: fmt.Sprintf(format, args...)}
}

func hasString(n node) bool { return strings.Contains(n.Text(), `"`) }

// hazardsOf returns the signs, in Kotlin files, of uses that do not spell a declaration's name.
func (q query) hazardsOf(d *decl) (hazards []provider.Hazard) {
	note := func(format string, args ...any) {
		hazards = append(hazards, hazardAt(d.Ident, provider.ImplicitProtocol, format, args...))
	}
	if mark := annotationOf(d.Node, jvm.NamedAfterIt...); mark.Exists() && !hasString(mark) {
		note("@%s takes its name from this declaration", annotationName(mark))
	}
	switch delegate := d.Node.ChildOfKind("property_delegate"); {
	case has(d.Node, "external") || isMember(d) && has(d.Scope, "external"):
		note("code outside Kotlin implements it under this name")
	case isEntryPoint(d):
		note("the launcher finds it by this name")
	case delegate.Exists() && q.readsName(delegate):
		note("its delegate is given its name, and may use it as a key")
	case d.Kind == provider.Variant:
		hazards = append(hazards, q.lookupsByName(d)...)
	case d.Space == classes && annotationsOf(d.Node) != nil:
		hazards = append(hazards, q.generatedNames(d)...)
	}
	return slices.Concat(hazards, q.serialised(d), q.reflectedOn(d))
}

func isEntryPoint(d *decl) bool {
	return d.Name == "main" && d.Space == functions && (isTopLevel(d) || annotationOf(d.Node, "JvmStatic").Exists())
}

// readsName reports whether a property's delegate may look at the property's name.
func (q query) readsName(delegate node) bool {
	value := delegate.LastChild()
	if value.HasToken("::") {
		return false
	}
	t := nonNull(q.typeOf(value))
	anything := argument{typ: binder.NeverType}
	var methods []*decl
	for _, name := range []string{"getValue", "provideDelegate"} {
		methods = append(methods, q.operator(delegate, t, name, &call{arguments: []argument{anything, anything}}).targets()...)
	}
	if t.Form == binder.Instance && isLibrary(t.Decl.Node) {
		maker := xslices.First(q.calledBy(value).targets())
		return t.Decl.Name != "Lazy" && (maker == nil || !isLibrary(maker.Node) || !isMember(maker) || declOf(maker.Scope).Name != "Delegates")
	}
	return methods == nil || slices.ContainsFunc(methods, func(method *decl) bool {
		return !isOurs(method) || !isFinal(declOf(method.Scope)) || strings.Contains(method.Scope.Text(), ".name")
	})
}

// generatedNames lists the uses of classes that annotation processors name after one.
func (q query) generatedNames(d *decl) (hazards []provider.Hazard) {
	for _, pattern := range strings.Fields("%sJsonAdapter %s_Impl %s_Factory Dagger%s Hilt_%s") {
		word := fmt.Sprintf(pattern, d.Name)
		for _, root := range q.Holding(word) {
			for _, name := range q.usesOfName(root, word) {
				if q.fork().meaningOf(name).targets() == nil {
					hazards = append(hazards, hazardAt(name, provider.ImplicitProtocol, "this may be a class that is generated from %s", d.Name))
				}
			}
		}
	}
	return hazards
}

// callsBeside returns the names of the calls of a function in the files that also spell a class.
func (q query) callsBeside(class *decl, functions ...string) (names []node) {
	paths, _ := q.Search(q.Context(), class.Name, isSource) // it fails only with the context, which the driver reports
	for _, p := range paths {
		for _, function := range functions {
			if file, err := q.Read(p); err == nil && file.Holds(function) {
				names = append(names, xslices.Filter(q.usesOfName(q.SyntaxOf(file), function), func(name node) bool { return callAt(name) != nil })...)
			}
		}
	}
	return names
}

// lookupsByName lists where an enum's entry is found by a computed name.
func (q query) lookupsByName(d *decl) (hazards []provider.Hazard) {
	enum := q.selfType(d.Scope).Decl
	for _, name := range q.callsBeside(enum, "valueOf", "enumValueOf") {
		value := xslices.First(callAt(name).arguments).value
		if isLiteral := value.Is("string_literal") && !strings.Contains(value.Text(), "$"); !isLiteral && enum.Same(nonNull(q.fork().typeOf(wholeOf(name).Parent())).Decl) {
			hazards = append(hazards, hazardAt(name, provider.ComputedAccess, "this finds an entry of %s by a computed name", enum.Name))
		}
	}
	return hazards
}

// serialised lists the evidence that a name is also a key in stored data.
func (q query) serialised(d *decl) (hazards []provider.Hazard) {
	isStored := d.Kind == provider.Variant || d.Kind == provider.Field && !isExtension(d) && !d.Node.ChildOfKind("getter").Exists()
	switch {
	case hasString(annotationOf(d.Node, jvm.KeyAnnotations...)), annotationOf(d.Node, jvm.HidingMarks...).Exists():
		return nil
	case isClass(d.Node) && annotationOf(d.Node, "Serializable").Exists() && supertypesOf(d.Node) != nil:
		return []provider.Hazard{hazardAt(d.Ident, provider.Serialized, "with @Serializable, its name tells it from its siblings in stored data")}
	case !isStored, declOf(d.Scope).Name == "":
		return nil
	}
	for _, mark := range slices.Concat(annotationsOf(d.Node), annotationsOf(d.Scope)) {
		if jvm.MappedByName.MatchString(annotationName(mark)) {
			return []provider.Hazard{hazardAt(d.Ident, provider.Serialized, "with @%s, its name is a key in stored data", annotationName(mark))}
		}
	}
	class := q.selfType(d.Scope).Decl
	holdsClass := func(t *typ) bool { return mentions(t, func(t *typ) bool { return class.Same(t.Decl) }) }
	for _, name := range q.callsBeside(class, jvm.Serialisers...) {
		c, part := callAt(name), q.fork()
		given := append(xslices.Map(childrenOf(c.typeArgs), part.typeFrom), xslices.Map(c.arguments, func(a argument) *typ { return part.typeOf(a.value) })...)
		if !slices.ContainsFunc(part.meaningOf(name).targets(), isOurs) && slices.ContainsFunc(given, holdsClass) {
			hazards = append(hazards, hazardAt(name, provider.Serialized, "this maps the properties of %s by their names", class.Name))
		}
	}
	return append(hazards, q.endpointsWith(class)...)
}

// reflectiveSource matches Kotlin that looks declarations up by name.
var reflectiveSource = regexp.MustCompile(`\b(declaredM|m)ember(Properties|Functions)\b|\.(declaredFunctions|declaredMethods|declaredFields|primaryConstructor)\b|::class(\.java)?\.(members|functions|methods|fields)\b`)

// resolveInString lists a word in a string that reflection or a framework may read as a name.
func (q query) resolveInString(site binder.Site) binder.Use {
	literal := site.Node.Enclosing("string_literal")
	if literal.Exists() && slices.ContainsFunc(site.About, func(d *decl) bool { return mayName(literal, site.Span, d) }) {
		return site.Doubts(provider.Read, provider.Reflection, "reflection or a framework may read this string as the name %s", site.Name)
	}
	return site.Mention()
}

func mayName(literal node, word provider.Span, d *decl) bool {
	source := sourceOf(literal)
	before := strings.Trim(source.Text(provider.Span{Start: literal.Start(), End: word.Start}), `"`)
	isWhole := before == "" && strings.Trim(source.Text(provider.Span{Start: word.End, End: max(word.End, literal.End())}), `"`) == ""
	annotation := literal.Enclosing("annotation").ChildOfKind("constructor_invocation")
	name := annotationName(annotation)
	inAnnotation := annotation.Exists() && !slices.Contains(jvm.ProseAnnotations, name) && !slices.Contains([]string{"Suppress", "JvmName", "JsName", "RequiresOptIn"}, name)
	reflects := func() bool { return jvm.ReflectiveFile.Match(source.Bytes()) || reflectiveSource.Match(source.Bytes()) }
	switch {
	case d.Kind == provider.Parameter:
		// @Query("… = :id") and @GetMapping("/{id}")
		return inAnnotation && d.Scope.Contains(literal) && strings.TrimRight(before, "#{:") != before
	case isLocal(d), d.Kind == provider.Alias:
		return false
	case d.Space == classes:
		qualifier := strings.TrimSuffix(qualifiedName(d), d.Name)
		isQualified := before != "" && qualifier != "" && strings.HasSuffix(strings.NewReplacer(`\$`, ".", "$", ".", "/", ".").Replace(before), qualifier)
		return inAnnotation || isQualified || isWhole && (source.Holds("forName") || source.Holds("loadClass") || source.Holds("simpleName"))
	case annotation.Exists():
		return inAnnotation
	case d.Kind == provider.Variant:
		return isWhole && !d.Node.Contains(literal)
	}
	callee := calleeOf(callAround(literal))
	return isWhole && (reflects() || callee.Is("identifier") && jvm.ReflectiveCall.MatchString(callee.Text()) && !strings.HasSuffix(wholeOf(callee).Text(), "System.getProperty"))
}
