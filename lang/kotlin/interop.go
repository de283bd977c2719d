package kotlin

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/tenon-refactor/tenon/lang/internal/jvm"
	"github.com/tenon-refactor/tenon/lang/internal/xslices"
	"github.com/tenon-refactor/tenon/provider"
)

// fixedName returns the string of a declaration's or a file's @JvmName with a target such as "get:", or "".
func fixedName(n node, target string) string {
	for _, mark := range annotationsOf(n) {
		if annotationName(mark) == "JvmName" && mark.Parent().ChildOfKind("use_site_target").Text() == target {
			return strings.Trim(mark.ChildOfKind("value_arguments").Child(0).LastChild().Text(), `"`)
		}
	}
	return ""
}

// facadeOf returns the class in which Java finds the functions and properties at the top of a file, were it at a path.
func facadeOf(root node, name string) string {
	if fixed := fixedName(root, ""); fixed != "" {
		return fixed
	}
	stem := []rune(strings.TrimSuffix(path.Base(name), ".kt") + "Kt")
	for i, r := range stem {
		if !isNameRune(r, false) {
			stem[i] = '_'
		}
	}
	if stem[0] = unicode.ToUpper(stem[0]); unicode.IsDigit(stem[0]) {
		return "_" + string(stem)
	}
	return string(stem)
}

// javaNames returns how Java spells a declaration: the names that follow from its own, and those that @JvmName fixes.
func javaNames(d *decl) (derived, fixed []string) {
	add := func(name, given string) {
		if given != "" {
			fixed = append(fixed, given)
		} else {
			derived = append(derived, name)
		}
	}
	if d.Space != values || d.Kind == provider.Variant {
		add(d.Name, fixedName(d.Node, ""))
		return derived, fixed
	}
	if has(d.Node, "const", "lateinit") || annotationOf(d.Node, "JvmField").Exists() || isMember(d) && (has(d.Scope, "annotation") || annotationOf(d.Scope, "JvmRecord").Exists()) {
		if derived = []string{d.Name}; !has(d.Node, "lateinit") {
			return derived, nil
		}
	}
	accessors := jvm.Accessors(d.Name)
	getter, setter := accessors[0], accessors[1]
	if rest, found := strings.CutPrefix(d.Name, "is"); found && rest != "" && !unicode.IsLower([]rune(rest)[0]) {
		getter, setter = d.Name, "set"+rest
	}
	add(getter, fixedName(d.Node, "get:")+fixedName(d.Node.ChildOfKind("getter"), ""))
	if d.Node.HasToken("var") {
		add(setter, fixedName(d.Node, "set:")+fixedName(d.Node.ChildOfKind("setter"), ""))
	}
	return derived, fixed
}

// hazardsElsewhere lists where other languages and formats may name the members.
func (q query) hazardsElsewhere(members []*decl) (hazards []provider.Hazard) {
	for _, d := range members {
		for _, hazard := range q.usesElsewhere(d) {
			if !slices.Contains(hazards, hazard) {
				hazards = append(hazards, hazard)
			}
		}
	}
	return hazards
}

func (q query) usesElsewhere(d *decl) (hazards []provider.Hazard) {
	if d.Kind == provider.Parameter && d.Node.Is("parameter", "class_parameter") {
		// A script may pass it by name.
		holder := declOf(d.Scope).Name
		return xslices.Filter(q.EmbeddedHazards(d.Name, ".kts"), func(h provider.Hazard) bool {
			file, err := q.Read(h.Path)
			return err != nil || holder != "" && file.Holds(holder) && q.buildSees(h.Path, d, qualifiedName(declOf(topOf(d.Node))))
		})
	} else if isLocal(d) || d.Kind == provider.Alias {
		return nil
	}
	name := jvm.Name{Text: d.Name, Class: qualifiedName(d), IsMember: d.Space != classes, Private: has(d.Node, "private") && (d.Space != classes || isMember(d))}
	if isMember(d) && name.IsMember {
		name.Class = qualifiedName(declOf(d.Scope))
	} else if name.IsMember {
		name.Class = qualify(packageOf(d.Node), facadeOf(d.Node.Root(), d.Node.Path()))
	}
	derived, _ := javaNames(d)
	for _, text := range slices.Compact(append([]string{d.Name}, derived...)) {
		name.Text = text
		hazards = append(hazards, xslices.Filter(jvm.Hazards(q.Task, name, ".kt"), func(h provider.Hazard) bool { return !isJavaSource(h.Path) && q.buildSees(h.Path, d, name.Class) })...)
	}
	if d.Space == values && !slices.Contains(derived, d.Name) {
		hazards = append(hazards, q.spelledInJava(d.Name, func(file *provider.File, _, word, _ string) bool {
			return word == `"`+d.Name+`"` && jvm.ReflectiveFile.Match(file.Bytes())
		})...)
	}
	return append(hazards, q.usesInJava(d, derived)...)
}

var buildLogic = regexp.MustCompile(`(?i)(^|/)(buildSrc|build-?logic|gradle)/`)

// buildSees is false for a Gradle script that cannot reach a declaration: it names
// neither its class nor its package, and the declaration is no part of a plugin.
func (q query) buildSees(script string, d *decl, class string) bool {
	file, err := q.Read(script)
	if err != nil || path.Ext(strings.TrimSuffix(script, ".kts")) != ".gradle" || buildLogic.MatchString(d.Node.Path()) ||
		file.Holds(lastSegment(class)) || file.Holds("import "+packageOf(d.Node)) {
		return true
	}
	plugins, _ := q.Search(q.Context(), "org.gradle", isSource) // it fails only with the context, which the driver reports
	return slices.ContainsFunc(plugins, func(p string) bool { return strings.HasPrefix("/"+p, moduleOf(d.Node)+"/") })
}

// overridesInJava lists the methods of Java's subclasses that a member would come to have as overrides under a new name.
func (q query) overridesInJava(d *decl, name string) []provider.Hazard {
	if !isMember(d) || d.Space == classes || has(d.Node, "private") || isFinal(declOf(d.Scope)) {
		return nil
	}
	renamed := *d
	renamed.Name = name
	derived, _ := javaNames(&renamed)
	return slices.Concat(xslices.Map(derived, func(method string) []provider.Hazard {
		return q.spelledInJava(method, func(file *provider.File, before, word, after string) bool {
			return word == method && before != "." && after == "(" && file.Holds(declOf(d.Scope).Name)
		})
	})...)
}

// usesInJava lists the places in Java that spell one of a declaration's names, and may mean it.
func (q query) usesInJava(d *decl, names []string) (hazards []provider.Hazard) {
	// What is static can be reached only in a file that names its class.
	needs := ""
	if isTopLevel(d) && d.Space != classes {
		needs = facadeOf(d.Node.Root(), d.Node.Path())
	}
	for _, name := range names {
		isCalled := d.Space == functions || d.Space == values && name != d.Name
		hazards = append(hazards, q.spelledInJava(name, func(file *provider.File, before, word, after string) bool {
			if word != name {
				return !isLocal(d) && (strings.HasPrefix(word, name+"$") || word == `"`+name+`"` || d.Space == classes && strings.Contains(word, packageOf(d.Node)))
			}
			return (!has(d.Node, "private") || d.Space == classes) && (needs == "" || file.Holds(needs)) && (!isCalled || after == "(" || before == ":" || before == "." && after == ";")
		})...)
	}
	return hazards
}

// spelledInJava lists the words and strings in Java that hold a name and pass a test, which is given the tokens around them.
func (q query) spelledInJava(name string, mayMean func(file *provider.File, before, word, after string) bool) (hazards []provider.Hazard) {
	paths, _ := q.Search(q.Context(), name, isJavaSource) // it fails only with the context, which the driver reports
	for _, p := range paths {
		file, err := q.Read(p)
		if err != nil {
			hazards = append(hazards, provider.Hazard{Location: provider.Location{Path: p}, Doubt: provider.Unreadable, Reason: err.Error()})
			continue
		}
		tokens := xslices.Filter(slices.Collect(jvm.JavaTokens(file.Bytes())), func(t provider.Span) bool { return file.Bytes()[t.Start] != '/' })
		text := func(i int) string {
			if i < 0 || i >= len(tokens) {
				return ""
			}
			return string(file.Bytes()[tokens[i].Start:tokens[i].End])
		}
		for _, hit := range file.Find(name) {
			i, _ := slices.BinarySearchFunc(tokens, hit.Start, func(t provider.Span, at int) int { return t.End - 1 - at })
			if i < len(tokens) && tokens[i].Contains(hit) && mayMean(file, text(i-1), text(i), text(i+1)) {
				hazards = append(hazards, provider.Hazard{Location: provider.Location{Path: p, Span: hit}, Doubt: provider.EmbeddedSource, Reason: "this Java may use the Kotlin declaration, and is not changed with it"})
			}
		}
	}
	return hazards
}
