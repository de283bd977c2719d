package java

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/lang/internal/jvm"
	"github.com/tenon-refactor/tenon/lang/internal/syntax"
	"github.com/tenon-refactor/tenon/lang/internal/xslices"
	"github.com/tenon-refactor/tenon/provider"
)

func hazardAt(n syntax.Node, doubt provider.Doubt, format string, args ...any) provider.Hazard {
	return provider.Hazard{Location: n.Location(), Doubt: doubt, Reason: fmt.Sprintf(format, args...)}
}

var lombokMarks = strings.Fields("Data Value Getter Setter With Builder SuperBuilder Accessors FieldNameConstants Singular")

// hazardsOf returns the signs, in Java files, of uses that do not spell a declaration's name.
func (q query) hazardsOf(d *binder.Decl) (hazards []provider.Hazard) {
	note := func(doubt provider.Doubt, format string, args ...any) {
		hazards = append(hazards, hazardAt(d.Ident, doubt, format, args...))
	}
	if mark := annotationOf(statementOf(d), jvm.NamedAfterIt...); mark.Exists() && !hasString(mark) {
		note(provider.ImplicitProtocol, "@%s takes its name from this declaration", annotationName(mark))
	}
	if isNamedClass(d.Node) {
		return append(hazards, q.derivedClassNames(d)...)
	}
	if !isMember(d) || isConstructor(d) {
		return hazards
	}
	if top := declOf(topOf(d.Node)); isTopLevel(top) && len(q.twins(top)) > 1 && accessOf(d) != private {
		note(provider.Unproven, "%s is also declared in %s, which may have to change alike", top.Name, q.twins(top)[1].Node.Path())
	}
	switch {
	case has(d, "native"):
		note(provider.ImplicitProtocol, "native code implements it under this name")
	case d.Name == "main" && d.Space == methods && isStatic(d):
		note(provider.ImplicitProtocol, "the launcher finds it by this name")
	case d.Kind == provider.Variant:
		hazards = append(hazards, q.lookupsByName(d)...)
	case d.Space == methods:
		hazards = append(hazards, implicitSources(d)...)
	case d.Kind == provider.Field:
		hazards = append(hazards, q.lombokUses(d)...)
	}
	return slices.Concat(hazards, q.serialised(d), q.computedLookups(d), q.derivedQueries(d))
}

func hasString(n syntax.Node) bool {
	return slices.ContainsFunc(slices.Collect(n.Walk(nil)), func(part syntax.Node) bool { return part.Is("string_literal") })
}

// implicitSources lists the tests whose bare @MethodSource means the method of their own name.
func implicitSources(d *binder.Decl) (hazards []provider.Hazard) {
	for _, namesake := range ownMembers(ownerOf(d), d.Name, methods) {
		if mark := annotationOf(namesake.Node, "MethodSource"); mark.Exists() && !hasString(mark) {
			hazards = append(hazards, hazardAt(mark, provider.ImplicitProtocol, "this means the factory that is named like the test"))
		}
	}
	return hazards
}

// unresolved lists the occurrences of a word that bind to nothing, as those of generated code do.
func (q query) unresolved(word, reason string) (hazards []provider.Hazard) {
	for _, root := range q.Holding(word) {
		for site := range q.Sites(root, word) {
			if !site.IsName {
				continue
			}
			if use := xslices.First(q.fork().resolveName(site)); use.Binding == provider.Uncertain || strings.HasPrefix(use.External, "a method of ") {
				hazards = append(hazards, hazardAt(site.Node, provider.ImplicitProtocol, "%s", reason))
			}
		}
	}
	return hazards
}

func usesLombok(d *binder.Decl) bool {
	return d.Node.File().Find("lombok") != nil && (annotationOf(statementOf(d), lombokMarks...).Exists() || annotationOf(ownerOf(d), lombokMarks...).Exists())
}

func (q query) lombokUses(d *binder.Decl) (hazards []provider.Hazard) {
	if !usesLombok(d) {
		return nil
	}
	hazards = append(hazards, hazardAt(d.Ident, provider.ImplicitProtocol, "Lombok derives the names of accessors from this field"))
	for _, name := range append(jvm.Accessors(d.Name), d.Name) {
		hazards = append(hazards, q.unresolved(name, "this may be a method that Lombok derives from "+d.Name)...)
	}
	return hazards
}

// derivedClassNames lists the uses of classes that annotation processors name after one.
func (q query) derivedClassNames(d *binder.Decl) (hazards []provider.Hazard) {
	if annotationsOf(d.Node) == nil {
		return nil
	}
	for _, pattern := range strings.Fields("%sBuilder %sImpl %s_ AutoValue_%s Immutable%s Dagger%s Q%s") {
		hazards = append(hazards, q.unresolved(fmt.Sprintf(pattern, d.Name), "this may be a class that is generated from "+d.Name)...)
	}
	return hazards
}

// callsNamed returns the calls of a name in the files that also spell a class.
func (q query) callsNamed(name string, class *binder.Decl) (calls []syntax.Node) {
	files := xslices.Filter(q.filesHolding(class.Name, isSource), func(f *provider.File) bool { return f.Find(name) != nil })
	for _, root := range q.SyntaxOfAll(xslices.Map(files, (*provider.File).Path)) {
		for site := range q.Sites(root, name) {
			if call := site.Node.Parent(); call.Is("method_invocation", "method_reference") {
				calls = append(calls, call)
			}
		}
	}
	return calls
}

// lookupsByName lists where an enum's constant is found by a computed name.
func (q query) lookupsByName(d *binder.Decl) (hazards []provider.Hazard) {
	enum := declOf(ownerOf(d))
	for _, call := range q.callsNamed("valueOf", enum) {
		arguments, c := argumentsOf(call), q.fork().choiceOf(call)
		if len(c.methods) == 0 || len(arguments) > 0 && arguments[len(arguments)-1].Is("string_literal") {
			continue
		}
		implicit := c.methods[0].decl == nil && enum.Same(c.methods[0].result.Decl)
		if implicit || len(arguments) == 2 && !q.isOurs(c.methods[0].decl) && enum.Same(q.fork().typeOf(call).Decl) {
			hazards = append(hazards, hazardAt(call, provider.ComputedAccess, "this finds a constant of %s by a computed name", enum.Name))
		}
	}
	return hazards
}

// serialised lists the evidence that a property's name is also a key in stored data.
func (q query) serialised(d *binder.Decl) (hazards []provider.Hazard) {
	class, declaration := ownerOf(d), statementOf(d)
	isProperty := d.Kind == provider.Field || d.Space == methods && jvm.Property(d.Name) != "" && accessOf(d) == public
	if d.Kind != provider.Variant && (!isProperty || isStatic(d) || has(d, "transient")) || !isNamedClass(class) || annotationOf(declaration, jvm.HidingMarks...).Exists() {
		return nil
	}
	if d.Kind == provider.Field && ownMembers(class, "serialVersionUID", variables) != nil {
		return []provider.Hazard{hazardAt(d.Ident, provider.Serialized, "its class has a serialVersionUID, and its name is part of the serialized form")}
	}
	if hasString(annotationOf(declaration, jvm.KeyAnnotations...)) {
		return nil
	}
	for _, mark := range slices.Concat(annotationsOf(declaration), annotationsOf(class)) {
		if jvm.MappedByName.MatchString(annotationName(mark)) {
			return []provider.Hazard{hazardAt(d.Ident, provider.Serialized, "with @%s, its name is a key in stored data", annotationName(mark))}
		}
	}
	holdsClass := func(a argument) bool {
		return mentions(q.fork().argumentType(a), func(t *binder.Type) bool { return t.Decl.Same(declOf(class)) })
	}
	for _, name := range jvm.Serialisers {
		for _, call := range q.callsNamed(name, declOf(class)) {
			if !slices.ContainsFunc(q.fork().choiceOf(call).decls(), q.isOurs) && slices.ContainsFunc(argumentsAt(call), holdsClass) {
				hazards = append(hazards, hazardAt(call, provider.Serialized, "this maps the properties of %s by their names", declOf(class).Name))
			}
		}
	}
	return slices.Concat(hazards, q.endpointsWith(declOf(class)), q.propertyStrings(d))
}

// endpointsWith lists the handlers of requests that take or give a class, whose properties are then keys on the wire.
func (q query) endpointsWith(class *binder.Decl) (hazards []provider.Hazard) {
	files := xslices.Filter(q.filesHolding(class.Name, isSource), func(f *provider.File) bool { return slices.ContainsFunc(jvm.Endpoints, f.Holds) })
	for _, root := range q.SyntaxOfAll(xslices.Map(files, (*provider.File).Path)) {
		for site := range q.Sites(root, class.Name) {
			method := site.Node.Enclosing("method_declaration")
			if site.IsName && annotationOf(method, jvm.Endpoints...).Exists() && !method.Field("body").Contains(site.Node) && class.Same(q.fork().typeFrom(wholeName(site.Node)).Decl) {
				hazards = append(hazards, hazardAt(site.Node, provider.Serialized, "the properties of %s are keys in this endpoint's requests or answers", class.Name))
			}
		}
	}
	return hazards
}

// propertyStrings lists the strings that may name an accessor by its property.
func (q query) propertyStrings(d *binder.Decl) (hazards []provider.Hazard) {
	property := jvm.Property(d.Name)
	if d.Space != methods || property == "" {
		return nil
	}
	files := xslices.Filter(q.filesHolding(property, isSource), func(f *provider.File) bool { return bytes.Contains(f.Bytes(), []byte(`"`+property+`"`)) })
	for _, root := range q.SyntaxOfAll(xslices.Map(files, (*provider.File).Path)) {
		for site := range q.Sites(root, property) {
			literal := site.Node.Parent()
			call := literal.Parent().Parent()
			callee := call.Field("name").Text() + call.Field("type").Text()
			if literal.Text() == `"`+property+`"` && (strings.Contains(callee, "Propert") || callee == "extracting") && call.Field("object").Text() != "System" {
				hazards = append(hazards, hazardAt(site.Node, provider.Reflection, "this string may name the property of %s", d.Name))
			}
		}
	}
	return hazards
}

// hazardsElsewhere lists where other languages and formats may name the members.
func (q query) hazardsElsewhere(members []*binder.Decl) (hazards []provider.Hazard) {
	for _, d := range members {
		if isLocal(d) || !isMember(d) && !isTopLevel(d) {
			continue
		}
		name := jvm.Name{Text: d.Name, Private: accessOf(d) == private}
		if isNamedClass(d.Node) {
			name.Class = qualifiedName(d)
		} else {
			name.Class, name.IsMember = qualifiedName(declOf(ownerOf(d))), true
			name.Private = name.Private && !usesLombok(d)
		}
		for _, hazard := range jvm.Hazards(q.Task, name, ".java") {
			if !slices.Contains(hazards, hazard) {
				hazards = append(hazards, hazard)
			}
		}
	}
	return hazards
}
