package java

import (
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/lang/internal/jvm"
	"github.com/tenon-refactor/tenon/lang/internal/syntax"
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
		for _, callee := range filtered(c.decls(), q.isOurs) {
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
