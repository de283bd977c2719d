package java

import (
	"bytes"
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/lang/internal/jvm"
	"github.com/tenon-refactor/tenon/lang/internal/syntax"
	"github.com/tenon-refactor/tenon/lang/internal/xslices"
	"github.com/tenon-refactor/tenon/provider"
)

// resolveInString lists a word in a string that reflection or a framework may read as a name.
func (q query) resolveInString(site binder.Site) binder.Use {
	literal := site.Node.Enclosing("string_literal")
	if len(site.About) == 0 {
		return site.Mention()
	}
	if slices.ContainsFunc(site.About, func(d *binder.Decl) bool { return q.mayName(literal, site.Span, d) }) {
		return site.Doubts(provider.Read, provider.Reflection, "reflection or a framework may read this string as the name %s", site.Name)
	}
	return site.Mention()
}

func (q query) mayName(literal syntax.Node, word provider.Span, d *binder.Decl) bool {
	source := literal.File().Bytes()
	before, after := string(source[literal.Start()+1:word.Start]), string(source[word.End:max(word.End, literal.End()-1)])
	annotation := literal.Enclosing("annotation")
	inAnnotation := annotation.Exists() && !slices.Contains(jvm.ProseAnnotations, annotationName(annotation))
	switch whole := before == "" && after == ""; {
	case d.Kind == provider.Parameter:
		// @Cacheable(key = "#id"), @GetMapping("/{id}") and @Query("… = :id")
		return inAnnotation && d.Scope.Contains(literal) && strings.TrimRight(before, "#{:") != before
	case isNamedClass(d.Node):
		return !isLocal(d) && (inAnnotation || endsWithQualifier(before, d) && (before != "" || whole) ||
			(before == "" || before == "." || before == "$") && after == "" && (isConcatenated(literal) && before != "" || loadsClasses(literal)))
	case !isMember(d) || isConstructor(d):
		return false
	case inAnnotation, strings.HasSuffix(before, declOf(ownerOf(d)).Name+"#"):
		return true
	case d.Kind == provider.Variant:
		return whole && !d.Node.Contains(literal)
	default:
		return whole && q.reachesReflection(literal, d)
	}
}

func isConcatenated(literal syntax.Node) bool { return literal.Parent().Is("binary_expression") }

func loadsClasses(at syntax.Node) bool {
	return at.File().Find("forName") != nil || at.File().Find("loadClass") != nil || at.File().Find("getSimpleName") != nil
}

// endsWithQualifier reports whether text ends with what comes before a class's name in its binary or canonical name.
func endsWithQualifier(text string, d *binder.Decl) bool {
	qualifier := strings.TrimSuffix(qualifiedName(d), d.Name)
	return strings.HasSuffix(strings.NewReplacer("$", ".", "/", ".").Replace(text), qualifier) && (qualifier != "" || text == "")
}

// reachesReflection reports whether a string that is a member's whole name may be used to look it up.
func (q query) reachesReflection(literal syntax.Node, d *binder.Decl) bool {
	if call := literal.Parent().Parent(); literal.Parent().Is("argument_list") {
		name := call.Field("name").Text() + call.Field("type").Text()
		c := q.choiceOf(call)
		if isGetter := strings.HasPrefix(name, "get") && !slices.ContainsFunc(c.decls(), q.isOurs) && c.methods != nil; isGetter {
			// The standard library's own lookups say what they look for, and System.getProperty is none.
			return strings.HasSuffix(name, "Method") && d.Space&methods != 0 || strings.HasSuffix(name, "Field") && d.Space&variables != 0
		}
		if jvm.ReflectiveCall.MatchString(name) {
			return true
		}
		for _, callee := range xslices.Filter(c.decls(), q.isOurs) {
			if jvm.ReflectiveFile.MatchString(callee.Node.Text()) {
				return true
			}
		}
	}
	if jvm.ReflectiveFile.Match(literal.File().Bytes()) {
		return true
	}
	if constant := declaredAt(literal.Parent().Field("name")); constant != nil && isMember(constant) && accessOf(constant) != private {
		return slices.ContainsFunc(q.filesHolding(constant.Name, isSource), func(f *provider.File) bool { return jvm.ReflectiveFile.Match(f.Bytes()) })
	}
	return false
}

func (q query) filesHolding(word string, match func(string) bool) (files []*provider.File) {
	paths, _ := q.Search(q.Context(), word, match) // it fails only with the context, which the driver reports
	for _, name := range paths {
		if file, err := q.Read(name); err == nil {
			files = append(files, file)
		}
	}
	return files
}

// computedLookups lists where reflection finds a member of d's class by a name that is not written out.
func (q query) computedLookups(d *binder.Decl) (hazards []provider.Hazard) {
	class, sort := declOf(ownerOf(d)), "Field"
	if d.Space == methods {
		sort = "Method"
	}
	if !isNamedClass(ownerOf(d)) {
		return nil
	}
	for _, lookup := range []string{"get" + sort, "getDeclared" + sort, "get" + sort + "s", "getDeclared" + sort + "s"} {
		if !strings.Contains(lookup, "Declared") && accessOf(d) != public {
			continue
		}
		for _, call := range q.callsNamed(lookup, class) {
			part := q.fork()
			if call.Field("object").Exists() && part.mayBeClassWith(part.typeOf(call.Field("object")), class) && mayFind(call, d.Name) {
				hazards = append(hazards, hazardAt(call, provider.ComputedAccess, "this finds a member of %s by a computed name", class.Name))
			}
		}
	}
	return hazards
}

// mayBeClassWith reports whether t is the Class of one of the repository's types above or below a class.
func (q query) mayBeClassWith(t *binder.Type, class *binder.Decl) bool {
	if !isLang(t, "Class") || len(t.Args) != 1 {
		return false
	}
	of := q.upper(q.captured(t.Args[0]))
	return q.isOurs(of.Decl) && (q.isSubclass(of, class) || isWildcard(t.Args[0]) && q.isSubclass(q.selfType(class.Node), of.Decl))
}

// mayFind is false for a name that is written whole, which is judged as a string, and for a loop that compares no names.
func mayFind(lookup syntax.Node, name string) bool {
	key := unwrap(xslices.First(argumentsOf(lookup)))
	if !key.Exists() {
		return strings.Contains(lookup.Enclosing("method_declaration", "constructor_declaration", "class_body").Text(), "getName")
	}
	start := key
	for start.Is("binary_expression") {
		start = start.Field("left")
	}
	return !start.Is("string_literal") || start != key && strings.HasPrefix(name, strings.Trim(start.Text(), `"`))
}

// derivedQueries lists the methods from whose names Spring Data makes a query on a property: findByTitle.
func (q query) derivedQueries(d *binder.Decl) (hazards []provider.Hazard) {
	property := d.Name
	if d.Space == methods {
		property = jvm.Property(d.Name)
	}
	if property == "" || isStatic(d) || !isNamedClass(ownerOf(d)) {
		return nil
	}
	files := xslices.Filter(q.filesHolding(declOf(ownerOf(d)).Name, isSource), func(f *provider.File) bool { return bytes.Contains(f.Bytes(), []byte("Repository<")) })
	for _, root := range q.SyntaxOfAll(xslices.Map(files, (*provider.File).Path)) {
		for class := range root.Children() {
			if !strings.Contains(class.ChildOfKind("extends_interfaces").Text(), "Repository<") {
				continue
			}
			for _, member := range membersOf(class) {
				name := member.Field("name")
				if jvm.QueriesBy(name.Text(), property) && !annotationOf(member, "Query").Exists() {
					hazards = append(hazards, hazardAt(name, provider.ImplicitProtocol, "a query on the property %s is derived from this name", property))
				}
			}
		}
	}
	return hazards
}
