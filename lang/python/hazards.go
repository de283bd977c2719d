package python

import (
	"bytes"
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/lang/internal/syntax"
	"github.com/tenon-refactor/tenon/lang/python/internal/modules"
	"github.com/tenon-refactor/tenon/provider"
)

func hazardAt(n syntax.Node, doubt provider.Doubt, format string, args ...any) provider.Hazard {
	return provider.Hazard{Location: n.Location(), Doubt: doubt, Reason: fmt.Sprintf(format, args...)}
}

// hazardsOf returns the signs of uses that never spell d's name.
func (q query) hazardsOf(d *binder.Decl) (hazards []provider.Hazard) {
	for _, a := range q.computedAccesses(d) {
		switch {
		case a.shape.exact, a.shape == shape{} && d.Name[0] == '_' && a.doubt == provider.ComputedAccess && !q.buildsName(a):
			// Any string that spells the name is listed itself.
		case !q.isOurs(a.node):
			if a.shape != (shape{}) || a.doubt == provider.Serialized && d.Name[0] != '_' {
				hazards = append(hazards, hazardAt(d.Ident, provider.ImplicitProtocol, "%s reaches it by a computed name", path.Base(a.node.Path())))
			}
		case a.doubt == provider.Serialized:
			hazards = append(hazards, hazardAt(a.node, a.doubt, "the attributes are used as a dictionary here, with %s as a key", d.Name))
		default:
			hazards = append(hazards, hazardAt(a.node, a.doubt, "the computed name may be %s", d.Name))
		}
	}
	for _, splat := range q.splatsInto(d) {
		if !q.hasVisibleKeys(splat.LastChild()) {
			hazards = append(hazards, hazardAt(splat, provider.ComputedAccess, "the dictionary may pass %s as a keyword", d.Name))
		}
	}
	hazards = append(hazards, q.decoratorHazards(d)...)
	switch {
	case isMember(d):
		hazards = append(hazards, q.memberHazards(d)...)
	case isLocal(d):
		hazards = slices.Concat(hazards, localsHazards(d), q.overrideHazards(d))
	default:
		hazards = append(hazards, q.conventionHazards(d)...)
	}
	if d.Kind == provider.Struct {
		hazards = append(hazards, q.classHazards(d)...)
	}
	return hazards
}

// buildsName reports whether an access puts its name together, and is not just handed one.
func (q query) buildsName(a access) bool {
	name := positional(a.node, 1)
	if !name.Is("identifier") {
		return name.Is("call", "binary_operator", "string")
	}
	return slices.ContainsFunc(q.lookup(name).decls, func(d *binder.Decl) bool { return d.Node.Is("assignment") })
}

// localsHazards covers render(**locals()). A template that is filled in place lists its own fields.
func localsHazards(d *binder.Decl) (hazards []provider.Hazard) {
	for _, name := range slices.Concat(namesIn(d.Scope, "locals"), namesIn(d.Scope, "vars")) {
		call := name.Parent()
		if !isCallee(name) || len(argumentsOf(call)) > 0 || enclosingScope(call) != d.Scope || keyOf(call).Is("string") ||
			d.From > call.Start() && !call.Enclosing("for_statement", "while_statement").Exists() {
			continue
		}
		filled := call.Parent().Field("left")
		if outer := call.Enclosing("call"); !filled.Exists() {
			filled = outer.Field("function").Child(0)
		}
		if !filled.Is("string") {
			hazards = append(hazards, hazardAt(call, provider.ComputedAccess, "the function's variables are passed on by name"))
		}
	}
	return hazards
}

// overrideHazards covers a keyword that a base class from elsewhere must pass by name.
func (q query) overrideHazards(d *binder.Decl) []provider.Hazard {
	if p, _ := parameterOf(d); !p.takesKeyword() || !classOfMethod(d.Scope).Exists() || d.Scope.Field("name").Text() == "__init__" {
		return nil
	}
	for _, base := range q.inherited(declOf(d.Scope)) {
		if base.Kind != provider.Method || q.isOurs(base.Node) {
			continue
		}
		if original := keywordParameter(base.Node, d.Name); original != nil {
			if p, _ := parameterOf(original); p.passing == byKeyword || p.fallback().Exists() {
				return []provider.Hazard{hazardAt(d.Ident, provider.ImplicitProtocol, "the overridden method is from elsewhere, and its callers may pass %s as a keyword", d.Name)}
			}
		}
	}
	return nil
}

// decoratorHazards covers frameworks that read the name of a function or of its parameters.
func (q query) decoratorHazards(d *binder.Decl) (hazards []provider.Hazard) {
	definition := d.Node
	if p, position := parameterOf(d); p.takesKeyword() && (position > 0 || !hasReceiver(d.Scope)) {
		definition = d.Scope
	}
	for _, decorator := range decoratorsOf(definition) {
		if reason := q.readsNames(decorator, d); reason != "" {
			hazards = append(hazards, hazardAt(decorator, provider.ImplicitProtocol, "%s", reason))
		}
	}
	return hazards
}

// harmlessLibraries have decorators that make nothing of names.
var harmlessLibraries = []string{"pytest", "pytest_asyncio", "mock", "attr", "attrs", "six", "numba", "tenacity", "cachetools"}

func (q query) readsNames(decorator syntax.Node, d *binder.Decl) string {
	origin := q.origin(calleeOrSelf(decorator))
	library, _, _ := strings.Cut(origin, ".")
	if modules.IsStandard(origin) || slices.Contains(harmlessLibraries, library) || q.effectOf(decorator) == marks {
		return ""
	}
	functions := q.decoratorFunctions(decorator)
	if d.Kind == provider.Parameter && strings.Contains(strings.ReplaceAll(decorator.Text(), "-", "_"), d.Name) && decorator.Is("call") {
		return "the decorator's arguments name this parameter"
	}
	if len(functions) == 0 || !q.isOurs(functions[0].Node) {
		if slices.ContainsFunc(q.meaningOfName(calleeOrSelf(decorator)).decls, func(d *binder.Decl) bool { return q.isOurs(d.Node) }) {
			return ""
		}
		return "the decorator is not the repository's own, and may read this name"
	}
	for _, function := range functions {
		if d.Kind == provider.Parameter {
			continue
		}
		for _, name := range namesIn(function.Node, "__name__") {
			if use := expressionOf(name); use != name && !use.Enclosing("string", "raise_statement").Exists() && !bindingOf(use).Exists() &&
				lastName(use.Parent().Field("left")) != "__name__" && !use.Parent().Is("binary_operator") {
				return "the decorator uses the __name__ of what it decorates"
			}
		}
	}
	return ""
}

func (q query) memberHazards(d *binder.Decl) (hazards []provider.Hazard) {
	owner := ownerOf(d)
	if isMangled(d.Name) {
		return q.spelledHazards("_"+strings.TrimLeft(owner.Name, "_")+d.Name, "this is the mangled form of "+d.Name)
	}
	isOwnState := d.Name[0] == '_' && d.Space == onInstance
	for _, class := range append([]*binder.Decl{owner}, q.heirsOf(owner)...) {
		if base := q.opaqueAncestor(class); base != nil && !isOwnState && !isTest(d.Node) {
			name := strings.TrimSuffix(base.Text, isInstance)
			return append(hazards, hazardAt(d.Ident, provider.UnresolvedSuper, "%s has a base class that is not at hand, and may use this name: %s", class.Name, name))
		}
	}
	switch {
	case d.Kind == provider.Field && d.Space == lexical && d.Name[0] != '_' && q.isDeclarative(owner):
		hazards = append(hazards, hazardAt(d.Ident, provider.Serialized, "a metaclass or base class from elsewhere turns the fields of %s into keys or columns", owner.Name))
	case d.Kind == provider.Struct && (d.Name == "Meta" || d.Name == "Config"):
		hazards = append(hazards, hazardAt(d.Ident, provider.ImplicitProtocol, "frameworks look for an inner class named %s", d.Name))
	case d.Kind == provider.Method && slices.Contains(fileProtocol, d.Name):
		hazards = append(hazards, q.handedOut(owner, d.Name)...)
	case q.isVariant(d):
		hazards = append(hazards, q.variantHazards(owner)...)
	}
	return slices.Concat(hazards, q.conventionHazards(d), q.standInHazards(d))
}

// isDeclarative reports whether a metaclass from another package builds a class, as in an ORM.
func (q query) isDeclarative(class *binder.Decl) bool {
	meta := q.metaclassOf(class)
	if outer := class.Node.Enclosing("class_definition"); outer.Exists() && (class.Name == "Meta" || class.Name == "Config") {
		return true
	}
	return q.opaqueAncestor(class) != nil || meta.Form != binder.Instance || !q.isOurs(meta.Decl.Node) && !isEmbedded(meta.Decl.Node)
}

// variantHazards covers Color[name], which looks a variant up by a computed name.
func (q query) variantHazards(enum *binder.Decl) (hazards []provider.Hazard) {
	for _, use := range q.usesOf(enum).sure {
		parent := use.Parent()
		if use.FieldName() == "value" && parent.Is("subscript") && !parent.Field("subscript").Is("string") || lastName(parent) == "__members__" {
			hazards = append(hazards, hazardAt(parent, provider.ComputedAccess, "a variant is looked up by a computed name"))
		}
	}
	return hazards
}

// fileProtocol holds the methods that library code calls on whatever it is given.
var fileProtocol = []string{"read", "readline", "readinto", "write", "flush", "fileno", "seek", "tell", "close", "keys", "isatty", "find_spec", "filter"}

// handedOut returns the places that give a new instance of a class to code from elsewhere.
func (q query) handedOut(class *binder.Decl, method string) (hazards []provider.Hazard) {
	for _, value := range q.newInstancesOf(class) {
		taker := callOf(value).Field("function")
		if value.FieldName() == "right" {
			taker = value.Parent().Field("left")
		}
		origin := q.origin(taker)
		isGeneral := strings.HasPrefix(origin, "builtins.") && origin != "builtins.dict" && !value.Parent().Is("keyword_argument") || strings.HasPrefix(origin, "typing.")
		if origin != "" && !isGeneral || method == "keys" && value.Parent().Is("dictionary_splat") {
			hazards = append(hazards, hazardAt(value, provider.ImplicitProtocol, "code from elsewhere is given the object, and may call %s", method))
		}
	}
	return hazards
}

// conventionHazards covers the names that test runners look for.
func (q query) conventionHazards(d *binder.Decl) []provider.Hazard {
	isConftest := path.Base(d.Node.Path()) == "conftest.py"
	hooks := []string{
		"pytestmark", "collect_ignore", "setup_module", "teardown_module", "setup_function", "teardown_function", "setup_class",
		"teardown_class", "setup_method", "teardown_method", "setUpModule", "tearDownModule", "load_tests",
	}
	if strings.HasPrefix(d.Name, "pytest_") || (isConftest || isTestFile(d.Node.Path())) && slices.Contains(hooks, d.Name) {
		return []provider.Hazard{hazardAt(d.Ident, provider.ImplicitProtocol, "test runners look for %s by its name", d.Name)}
	}
	return nil
}

// classHazards covers the names that are made from a class's own: visit_Name and _Name__private.
func (q query) classHazards(class *binder.Decl) (hazards []provider.Hazard) {
	for _, member := range scopeOf(class.Node).Decls {
		if isMangled(member.Name) {
			hazards = append(hazards, q.spelledHazards("_"+strings.TrimLeft(class.Name, "_")+member.Name, "this mangled name holds that of the class")...)
		}
	}
	var names []string
	for _, s := range q.dispatchShapes() {
		for _, middle := range []string{class.Name, strings.ToLower(class.Name), strings.ToUpper(class.Name), snakeCase(class.Name)} {
			if name := s.prefix + middle + s.suffix; name != class.Name && !slices.Contains(names, name) {
				names = append(names, name)
				hazards = append(hazards, q.spelledHazards(name, "a visitor may find this method by the name of the class")...)
			}
		}
	}
	return hazards
}

func snakeCase(name string) string {
	var snake strings.Builder
	for i, r := range name {
		if i > 0 && unicode.IsUpper(r) {
			snake.WriteByte('_')
		}
		snake.WriteRune(unicode.ToLower(r))
	}
	return snake.String()
}

// dispatchShapes returns the ways in which names are made from that of a class:
// the usual one, and those of the repository's own getattr(self, "do_" + type(x).__name__).
func (q query) dispatchShapes() []shape {
	shapes := []shape{{prefix: "visit_"}}
	namesClass := func(before, _ string) bool {
		return strings.HasSuffix(before, ").") || strings.HasSuffix(before, "__class__.")
	}
	for _, path := range q.holdersOf("getattr") {
		file, err := q.Read(path)
		if err != nil {
			continue
		}
		for _, hit := range q.hitsIn(path, "__name__", namesClass) {
			if !bytes.Contains(file.Bytes()[max(0, hit.Start-lineWindow):min(hit.End+lineWindow, len(file.Bytes()))], []byte("getattr(")) {
				continue
			}
			for _, name := range namesIn(q.Syntax(path).At(hit.Start).Enclosing("function_definition"), "getattr") {
				for _, s := range q.shapesOf(positional(name.Parent(), 1)) {
					if !s.exact && s != (shape{}) && !slices.Contains(shapes, s) {
						shapes = append(shapes, s)
					}
				}
			}
		}
	}
	return shapes
}

func (q query) spelledHazards(word, reason string) (hazards []provider.Hazard) {
	for _, file := range q.holdersOf(word) {
		for _, hit := range q.hitsIn(file, word, func(before, _ string) bool { return !strings.Contains(before, "#") }) {
			hazards = append(hazards, provider.Hazard{Location: provider.Location{Path: file, Span: hit}, Doubt: provider.ImplicitProtocol, Reason: reason})
		}
	}
	return hazards
}

// The kinds of file that may name Python's declarations.
var (
	codeFiles     = []string{".ipynb", ".pyx", ".pxd", ".pxi"}
	settingFiles  = []string{".toml", ".cfg", ".ini", ".yaml", ".yml", ".json", ".conf", ".tf", ".service", ".env", ".flaskenv"}
	proseFiles    = []string{".rst", ".md", ".txt", ".doctest"}
	templateFiles = []string{".html", ".jinja", ".jinja2", ".j2", ".mako"}
)

func mayNameDeclarations(file string) bool {
	extension := path.Ext(file)
	return slices.Contains(codeFiles, extension) || slices.Contains(settingFiles, extension) || slices.Contains(proseFiles, extension) ||
		slices.Contains(templateFiles, extension) || extension == ".sh" || binder.MayBeScript(file) ||
		strings.HasPrefix(path.Base(file), "Dockerfile") || strings.HasPrefix(path.Base(file), ".env.")
}

// isData reports whether a file with no extension is neither a script nor a recipe.
func isData(file *provider.File) bool {
	isRecipe := slices.Contains([]string{"procfile", "dockerfile", "containerfile", "makefile", "justfile", "jenkinsfile"}, strings.ToLower(path.Base(file.Path())))
	return path.Ext(file.Path()) == "" && !isRecipe && !bytes.HasPrefix(file.Bytes(), []byte("#!"))
}

// hazardsInOtherFiles covers notebooks, Cython, scripts, entry points, templates and doctests.
func (q query) hazardsInOtherFiles(members []*binder.Decl) (hazards []provider.Hazard) {
	members = slices.DeleteFunc(slices.Clone(members), func(d *binder.Decl) bool { return isLocal(d) && q.callableOf(d) == nil })
	if len(members) == 0 {
		return nil
	}
	paths, _ := q.Search(q.Context(), members[0].Name, mayNameDeclarations) // it fails only when cancelled
	for _, name := range paths {
		file, err := q.Read(name)
		if err != nil || isData(file) {
			continue
		}
		for _, hit := range file.Find(members[0].Name) {
			for _, d := range members {
				if reason := q.reasonInOtherFile(d, file, hit); reason != "" {
					hazards = append(hazards, provider.Hazard{Location: provider.Location{Path: name, Span: hit}, Doubt: provider.EmbeddedSource, Reason: reason})
				}
			}
		}
	}
	return hazards
}

func (q query) reasonInOtherFile(d *binder.Decl, file *provider.File, hit provider.Span) string {
	before := string(file.Bytes()[max(0, hit.Start-lineWindow):hit.Start])
	after := string(file.Bytes()[hit.End:min(len(file.Bytes()), hit.End+lineWindow)])
	line := lineBefore(file, hit.Start)
	switch extension := path.Ext(file.Path()); {
	case slices.Contains(codeFiles, extension), binder.RunsWith(file, "python", "uv run"):
		if !isLocal(d) && (isGlobal(d) || strings.HasSuffix(line, ".") || strings.HasSuffix(line, "def ")) || q.callableOf(d) != nil && startsWithEquals(after) {
			return "code in " + cmp.Or(extension, "extensionless") + " files is not analysed"
		}
	case slices.Contains(proseFiles, extension):
		if isDoctest(before) && q.mayBeInCode(d, before, after) {
			return "the name is used in a doctest"
		}
		if isAutodoc(line) && strings.HasSuffix(line, ".") && endsInContainer(line[strings.LastIndex(line, " ")+1:], d) {
			return "the manual imports it by its dotted path"
		}
	case slices.Contains(templateFiles, extension):
		if isMember(d) && strings.HasSuffix(line, ".") && binder.IsInTemplateTag(line) {
			return "a template may read this attribute"
		}
	case strings.HasSuffix(line, ".") || strings.HasSuffix(line, ":"):
		start := strings.LastIndexFunc(line, func(r rune) bool { return r < 0x80 && !isNameByte(byte(r)) && r != '.' && r != ':' })
		if endsInContainer(strings.ReplaceAll(line[start+1:], ":", "."), d) {
			return "an entry point or a setting names it by its dotted path"
		}
	}
	return ""
}

// isAutodoc reports whether a line starts with a directive by which Sphinx or mkdocstrings imports code.
func isAutodoc(line string) bool {
	line = strings.TrimSpace(line)
	return strings.HasPrefix(line, ".. auto") || strings.HasPrefix(line, ":::")
}
