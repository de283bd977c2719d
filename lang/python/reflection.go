package python

import (
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/lang/internal/syntax"
	"github.com/tenon-refactor/tenon/lang/internal/xslices"
	"github.com/tenon-refactor/tenon/lang/python/internal/modules"
	"github.com/tenon-refactor/tenon/provider"
)

// reflectors take an object and then the name of one of its attributes.
var reflectors = []string{"getattr", "hasattr", "setattr", "delattr", "getattr_static", "object", "spy", "__setattr__", "__getattribute__", "__delattr__"}

// getters take just names, and are later given any object.
var getters = []string{"attrgetter", "methodcaller", "getfixturevalue", "__setattr__", "__getattribute__", "__getattr__"}

func isReflective(call syntax.Node) bool {
	return slices.Contains(reflectors, lastName(call.Field("function"))) && positional(call, 1).Exists()
}

func isReflectiveArgument(text syntax.Node) bool {
	call := callOf(text)
	return isReflective(call) && (positional(call, 1) == text || text.Parent().Field("name").Text() == "attribute") ||
		slices.Contains(getters, lastName(call.Field("function"))) && text.Parent().Is("argument_list") &&
			(text.Position() == 0 || lastName(call.Field("function")) == "attrgetter")
}

func (q query) resolveReflective(site binder.Site, text syntax.Node) binder.Use {
	call := callOf(text)
	callee := call.Field("function")
	reason := lastName(callee) + " reads the string as a name"
	if lastName(callee) == "object" {
		reason = "patch.object reads the string as a name"
	}
	switch {
	case lastName(callee) == "getfixturevalue":
		return doubtIf(site, reason, func(d *binder.Decl) bool { return q.isFixture(d.Node) })
	case positional(call, 1) == text && isReflective(call):
		return q.doubtOn(site, q.receiverOf(positional(call, 0)), reason)
	}
	return doubtIf(site, reason, isMember)
}

// receiverOf is typeOf that also knows sys.modules[__name__].
func (q query) receiverOf(n syntax.Node) *binder.Type {
	if strings.HasSuffix(n.Text(), "modules[__name__]") {
		return ownModule(n)
	}
	return q.typeOf(n)
}

func ownModule(n syntax.Node) *binder.Type {
	return &binder.Type{Form: binder.Module, Decl: fileDecl(n.Root(), modules.Name(n.Path()))}
}

// namespaceOf returns the object whose attributes an expression holds as a dictionary, or nil.
func (q query) namespaceOf(n syntax.Node) *binder.Type {
	switch callee := lastName(n.Field("function")); {
	case lastName(n) == "__dict__" && isAttribute(n), lastName(n) == "__members__" && isAttribute(n):
		return q.typeOf(n.Child(0))
	case !n.Is("call"):
	case callee == "globals", (callee == "locals" || callee == "vars") && len(argumentsOf(n)) == 0 && enclosingScope(n).Is("module"):
		return ownModule(n)
	case (callee == "vars" || callee == "asdict") && positional(n, 0).Exists():
		return q.receiverOf(positional(n, 0))
	case callee == "_asdict":
		return q.typeOf(n.Field("function").Child(0))
	}
	return nil
}

// A shape is what is known of a computed name: "visit_" + kind has a prefix.
type shape struct {
	prefix, suffix string
	// exact is set where prefix is the whole name.
	exact bool
}

func (s shape) admits(name string) bool {
	if s.exact {
		return name == s.prefix
	}
	return len(name) >= len(s.prefix)+len(s.suffix) && strings.HasPrefix(name, s.prefix) && strings.HasSuffix(name, s.suffix)
}

// An access reaches attributes by names that it does not spell.
type access struct {
	node  syntax.Node
	shape shape
	doubt provider.Doubt
}

// isOpen reports whether a string that spells the name could feed the access.
func (a access) isOpen() bool { return a.shape == shape{} || a.shape.exact }

// shapesOf returns what a name expression may evaluate to. It is empty where the
// names are read off the object itself, and so follow a rename.
func (q query) shapesOf(n syntax.Node) []shape {
	if !q.Enter() {
		return []shape{{}}
	}
	defer q.Leave()
	switch n = unwrap(n); {
	case n.Is("string"):
		return []shape{shapeOfString(n, "")}
	case n.Is("binary_operator") && n.Field("operator").Text() == "%" && n.Child(0).Is("string"):
		return []shape{shapeOfString(n.Child(0), "%")}
	case n.Is("call") && lastName(n.Field("function")) == "format" && n.Field("function").Child(0).Is("string"):
		return []shape{shapeOfString(n.Field("function").Child(0), "{")}
	case n.Is("binary_operator"):
		left, right := q.shapesOf(n.Child(0)), q.shapesOf(n.LastChild())
		var joined shape
		if len(left) == 1 {
			joined.prefix = left[0].prefix
		}
		if len(right) == 1 {
			if joined.suffix = right[0].suffix; right[0].exact {
				joined.suffix = right[0].prefix
			}
		}
		return []shape{joined}
	case n.Is("call") && isAttribute(n.Field("function")) && slices.Contains([]string{"lower", "strip", "replace"}, lastName(n.Field("function"))):
		return xslices.Map(q.shapesOf(n.Field("function").Child(0)), func(s shape) shape {
			if s.exact || s.prefix != strings.ToLower(s.prefix) || strings.ContainsAny(s.prefix, "- .") {
				return shape{}
			}
			return shape{prefix: s.prefix}
		})
	case n.Is("conditional_expression"):
		return slices.Concat(q.shapesOf(n.Child(0)), q.shapesOf(n.LastChild()))
	case n.Is("identifier"):
		return q.shapesOfVariable(n)
	case lastName(n) == "name" && n.Child(0).Is("identifier") && len(q.shapesOfVariable(n.Child(0))) == 0:
		return nil // field.name, for field in fields(self)
	}
	return []shape{{}}
}

func shapeOfString(text syntax.Node, hole string) shape {
	body := text.Text()[len(text.Child(0).Text()) : len(text.Text())-len(text.LastChild().Text())]
	if text.ChildOfKind("interpolation").Exists() {
		hole = "{"
	}
	prefix, _, hasHole := strings.Cut(body, hole)
	switch {
	case hole == "" || !hasHole:
		return shape{prefix: body, exact: true}
	case hole == "%":
		return shape{prefix: prefix, suffix: body[min(strings.LastIndex(body, "%")+2, len(body)):]}
	}
	return shape{prefix: prefix, suffix: body[strings.LastIndex(body, "}")+1:]}
}

func (q query) shapesOfVariable(name syntax.Node) []shape {
	return q.shapes.Get(q.Task, name, []shape{{}}, func() []shape { return q.shapesOfBindings(name, q.lookup(name).decls) })
}

func (q query) shapesOfBindings(name syntax.Node, bindings []*binder.Decl) (shapes []shape) {
	if len(bindings) == 0 {
		return []shape{{}}
	}
	for _, d := range bindings {
		source := d.Node.Field("right")
		switch function := d.Scope.Field("name").Text(); {
		case d.Kind == provider.Parameter && isDunder(function) && strings.Contains(function, "attr"):
			// __getattr__ passes on a name that some other place spells.
		case d.Node.Is("assignment") && d.Node.Field("left") == d.Ident && !d.Node.Contains(name):
			shapes = append(shapes, q.shapesOf(source)...)
		case d.Node.Is("for_statement", "for_in_clause") && describesItself(source):
		case d.Node.Is("for_statement", "for_in_clause") && d.Node.Field("left") == d.Ident:
			shapes = append(shapes, q.shapesOfElements(source)...)
		case d.Kind == provider.Parameter:
			values, complete := q.argumentsFor(d)
			for _, value := range values {
				shapes = append(shapes, q.shapesOf(value)...)
			}
			if !complete {
				shapes = append(shapes, shape{})
			}
		default:
			shapes = append(shapes, shape{})
		}
	}
	return shapes
}

// shapesOfElements covers a display of names, and a constant or class attribute that holds one.
func (q query) shapesOfElements(names syntax.Node) (shapes []shape) {
	if names.Is("tuple", "list", "set", "expression_list") {
		for element := range names.Children() {
			shapes = append(shapes, q.shapesOf(element)...)
		}
		return shapes
	}
	var bindings []*binder.Decl
	if names.Is("identifier") {
		bindings = q.lookup(names).decls
	} else if owner := q.typeOf(names.Child(0)); names.Is("attribute") && (owner.Form == binder.Instance || owner.Form == binder.Static) {
		for _, relative := range q.relativesOf(owner.Decl) {
			bindings = append(bindings, q.membersOf(relative, lastName(names))...)
		}
	}
	for _, d := range bindings {
		display := d.Node.Field("right")
		if !d.Node.Is("assignment") || !display.Is("tuple", "list", "set", "expression_list") || !q.isConstant(d) {
			return []shape{{}}
		}
		shapes = append(shapes, q.shapesOfElements(display)...)
	}
	if len(bindings) == 0 {
		return []shape{{}}
	}
	return shapes
}

// isConstant reports whether nothing in its file adds to a collection.
func (q query) isConstant(d *binder.Decl) bool {
	return !slices.ContainsFunc(namesIn(d.Node.Root(), d.Name), func(name syntax.Node) bool {
		return slices.Contains(fillingMethods, lastName(expressionOf(name).Parent()))
	})
}

func describesItself(names syntax.Node) bool {
	text := names.Text()
	return slices.ContainsFunc([]string{"__slots__", "__dict__", "__all__", "__match_args__", "fields(", "vars("}, func(sign string) bool {
		return strings.Contains(text, sign) && !strings.Contains(text, "_fields(")
	})
}

// computedAccesses returns the places that may reach a member or a module's name without spelling it.
func (q query) computedAccesses(d *binder.Decl) []access {
	if isLocal(d) || !d.Scope.Exists() || isMember(d) && isMangled(d.Name) {
		return nil
	}
	return q.accesses.Get(q.Task, d.ID(), nil, func() (found []access) {
		for _, root := range q.reflectingFiles(d) {
			for _, word := range reflectionWords {
				for _, name := range namesIn(root, word) {
					found = append(found, q.accessesAt(expressionOf(name), d)...)
				}
			}
		}
		return found
	})
}

var reflectionWords = []string{"getattr", "setattr", "__dict__", "vars", "globals", "asdict", "_asdict"}

const maxReflectingFiles = 12

// reflectingFiles returns the files that use reflection and name d's class or module,
// or all that use it if they are few.
func (q query) reflectingFiles(d *binder.Decl) []syntax.Node {
	roots := []syntax.Node{d.Node.Root()}
	var names []string
	if isGlobal(d) {
		names = xslices.Map(q.modulesWith(d), func(root syntax.Node) string { return modules.Name(root.Path()) })
	} else {
		for _, relative := range q.relativesOf(ownerOf(d)) {
			if root := relative.Node.Root(); !slices.Contains(roots, root) && !isEmbedded(root) {
				roots = append(roots, root)
			}
			if q.isOurs(relative.Node) && q.derives(relative, ownerOf(d)) && len(names) < maxAliases {
				names = append(names, relative.Name)
			}
		}
	}
	var paths []string
	if isMember(d) && len(q.finder.Sources()) <= maxSearchedSources {
		// A helper such as to_json(value) need not name the class.
		names = append(names, slices.DeleteFunc(slices.Clone(reflectionWords), func(word string) bool {
			return d.Kind != provider.Field && word != "getattr" || len(q.holdersOf(word)) > maxReflectingFiles
		})...)
	}
	for _, name := range names {
		for _, path := range q.holdersOf(name) {
			if !slices.Contains(paths, path) && q.reflects(path, d, name) {
				paths = append(paths, path)
			}
		}
	}
	for _, root := range q.SyntaxOfAll(paths) {
		if !slices.Contains(roots, root) {
			roots = append(roots, root)
		}
	}
	return roots
}

// reflects goes by a file's text. A module must be the object of the reflection, or have an alias.
func (q query) reflects(path string, d *binder.Decl, name string) bool {
	if isGlobal(d) {
		return len(q.hitsIn(path, name, func(before, after string) bool {
			return strings.HasPrefix(after, " as ") || strings.HasPrefix(after, ".__dict__") ||
				!strings.HasPrefix(after, ".") && (strings.Contains(before, "getattr(") || strings.Contains(before, "vars("))
		})) > 0
	}
	file, err := q.Read(path)
	if err != nil {
		return false
	}
	reflects, _ := reflecting.Of(file, func() (bool, error) { return computesNames(file), nil }) // it cannot fail
	return reflects
}

var reflecting provider.Fact[bool]

func computesNames(file *provider.File) bool {
	return slices.ContainsFunc(reflectionWords, func(word string) bool {
		return lineFilter(func(_, after string) bool {
			_, name, _ := strings.Cut(after, ",")
			name, _, _ = strings.Cut(strings.TrimSpace(name), ",")
			isLiteral := len(name) > 1 && (name[0] == '"' || name[0] == '\'') && !strings.ContainsAny(name, "+%{")
			return !strings.HasSuffix(word, "attr") || !isLiteral
		}).passesSome(file, word)
	})
}

func (q query) accessesAt(use syntax.Node, d *binder.Decl) (found []access) {
	node := use
	if isCallee(use) {
		node = use.Parent()
	}
	if isNeutral(node) {
		return nil
	}
	if isReflective(node) {
		name := positional(node, 1)
		if _, isLiteral := stringValue(name); isLiteral || lastName(use) == "setattr" && d.Kind != provider.Field && d.Kind != provider.Variable {
			return nil
		}
		receiver := q.receiverOf(positional(node, 0))
		if !q.mayHave(receiver, d, shape{}) && (!hasUnknown(receiver) || !q.buildsName(access{node: node})) {
			return nil // spares the search for the name's sources
		}
		for _, s := range q.shapesOf(name) {
			if s.admits(d.Name) && q.mayHave(receiver, d, s) {
				found = append(found, access{node, s, provider.ComputedAccess})
			}
		}
		return found
	}
	if isMember(d) && d.Kind != provider.Field {
		return nil
	}
	if namespace := q.namespaceOf(node); namespace != nil && (q.mayHave(namespace, d, shape{}) || hasUnknown(namespace) && q.serializesAnything(node, d)) {
		if key := keyOf(node); key.Exists() {
			if _, isLiteral := stringValue(key); isLiteral {
				return nil
			}
			for _, s := range q.shapesOf(key) {
				if s.admits(d.Name) {
					found = append(found, access{node, s, provider.ComputedAccess})
				}
			}
			return found
		}
		if lastName(node.Parent()) == "update" {
			return []access{{node, shape{}, provider.ComputedAccess}}
		}
		return []access{{node, shape{}, provider.Serialized}}
	}
	return nil
}

// serializesAnything covers asdict(value), and json.dumps(data, default=lambda o: o.__dict__).
func (q query) serializesAnything(use syntax.Node, d *binder.Decl) bool {
	if !isMember(d) {
		return false
	}
	if strings.HasSuffix(lastName(use.Field("function")), "asdict") {
		return q.isRecord(ownerOf(d)) && q.isTupleField(d) == (lastName(use.Field("function")) == "_asdict")
	}
	function := flowScope(use)
	return function.Field("name").Text() == "default" || function.Parent().Field("name").Text() == "default"
}

func keyOf(dictionary syntax.Node) syntax.Node {
	switch parent := dictionary.Parent(); {
	case dictionary.FieldName() == "value" && parent.Is("subscript"):
		return parent.Field("subscript")
	case slices.Contains([]string{"get", "pop", "setdefault"}, lastName(parent)):
		return positional(parent.Parent(), 0)
	case parent.Is("comparison_operator") && strings.HasSuffix(parent.Field("operators").Kind(), "in"):
		return parent.Child(0)
	}
	return syntax.Node{}
}

// isNeutral reports whether reflection only copies, restores, compares or shows objects.
func isNeutral(use syntax.Node) bool {
	statement := use.Enclosing("expression_statement", "return_statement", "if_statement", "assert_statement")
	method := use.Enclosing("function_definition").Field("name").Text()
	if isReflective(use) {
		return method == "__setstate__" && positional(use, 1).Is("identifier")
	}
	return strings.Count(statement.Text(), "__dict__") > 1 && !statement.Is("if_statement") || lastName(use.Parent()) == "clear" || lastName(use.Parent()) == "values" ||
		slices.Contains([]string{"__getstate__", "__setstate__", "__reduce__", "__copy__", "__deepcopy__", "__eq__", "__hash__", "__repr__"}, method) && !keyOf(use).Exists() ||
		use.Field("function").Text() == "globals" && (callOf(use).Exists() || lastName(use.Parent()) == "update")
}

// mayHave reports whether there is evidence that a receiver has d. For an unknown
// one, that takes a name whose shape fits.
func (q query) mayHave(receiver *binder.Type, d *binder.Decl, s shape) bool {
	return slices.ContainsFunc(q.concrete(receiver).Alternatives(), func(typ *binder.Type) bool {
		switch typ.Form {
		case binder.Module:
			return isGlobal(d) && d.In(symbolsOf(q.moduleMember(q.moduleOf(typ), d.Name).decls))
		case binder.Instance, binder.Static:
			if !isMember(d) || isStandard(typ, "object", "type") {
				return false
			}
			return q.derives(typ.Decl, ownerOf(d)) || q.derives(ownerOf(d), typ.Decl) || typ.Text == isSelf && q.shareHeir(ownerOf(d), typ.Decl)
		}
		return isUnknown(typ) && isMember(d) && s != shape{}
	})
}
