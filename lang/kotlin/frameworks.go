package kotlin

import (
	"bytes"
	"regexp"
	"slices"

	"github.com/tenon-refactor/tenon/lang/internal/jvm"
	"github.com/tenon-refactor/tenon/provider"
)

// filesNaming returns the Kotlin files that spell a class, and pass a test.
func (q query) filesNaming(class *decl, test func(*provider.File) bool) (roots []node) {
	paths, _ := q.Search(q.Context(), class.Name, isSource) // it fails only with the context, which the driver reports
	for _, p := range paths {
		if file, err := q.Read(p); err == nil && test(file) {
			roots = append(roots, q.SyntaxOf(file))
		}
	}
	return roots
}

// endpointsWith lists the handlers of requests that use a class, whose properties may then be keys on the wire.
func (q query) endpointsWith(class *decl) (hazards []provider.Hazard) {
	for _, root := range q.filesNaming(class, func(f *provider.File) bool { return slices.ContainsFunc(jvm.Endpoints, f.Holds) }) {
		for _, name := range q.usesOfName(root, class.Name) {
			if annotationOf(name.Enclosing("function_declaration"), jvm.Endpoints...).Exists() && !name.Enclosing("block").Exists() {
				hazards = append(hazards, hazardAt(name, provider.Serialized, "the properties of %s are keys in this endpoint's requests or answers", class.Name))
			}
		}
	}
	return hazards
}

// computedLookup matches what follows a class's name where its members are found by names that are not written out.
var computedLookup = regexp.MustCompile(`^::class(\.java)?\s*\.(get(Declared)?(Field|Method)\(\s*([^"\s]|"[^"]*(\$|"\s*\+))|` +
	`(members|functions|methods|fields|\w*[mM]ember(Properties|Functions)|declared(Functions|Methods|Fields))\b(?s:.{0,200}?)\bname\b)`)

// reflectedOn lists where a member is found by a computed name, by its accessor's, or by a query that is named after it.
func (q query) reflectedOn(d *decl) (hazards []provider.Hazard) {
	if !isMember(d) || d.Space == classes || declOf(d.Scope).Name == "" {
		return nil
	}
	class := declOf(d.Scope)
	says := func(f *provider.File, text string) bool { return bytes.Contains(f.Bytes(), []byte(text)) }
	for _, root := range q.filesNaming(class, func(f *provider.File) bool { return says(f, class.Name+"::class") }) {
		for _, name := range q.usesOfName(root, class.Name) {
			if computedLookup.Match(root.File().Bytes()[name.End():]) {
				hazards = append(hazards, hazardAt(name, provider.ComputedAccess, "this finds a member of %s by a computed name", class.Name))
			}
		}
		for _, accessor := range jvm.Accessors(d.Name) {
			for _, hit := range root.File().Find(accessor) {
				if literal := root.At(hit.Start).Enclosing("string_literal"); d.Kind == provider.Field && literal.Text() == `"`+accessor+`"` {
					hazards = append(hazards, hazardAt(literal, provider.Reflection, "reflection may read this string as an accessor of %s", d.Name))
				}
			}
		}
	}
	for _, root := range q.filesNaming(class, func(f *provider.File) bool { return d.Kind == provider.Field && says(f, "Repository<") }) {
		for n := range root.Walk(nil) {
			if name := n.Field("name"); n.Is("function_declaration") && !n.ChildOfKind("function_body").Exists() && jvm.QueriesBy(name.Text(), d.Name) {
				hazards = append(hazards, hazardAt(name, provider.ImplicitProtocol, "a query on the property %s is derived from this name", d.Name))
			}
		}
	}
	return hazards
}
