package python

import (
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/lang/internal/syntax"
	"github.com/tenon-refactor/tenon/provider"
)

// resolveWord gives the meaning of a word in a string, a comment or a keyword.
func (q query) resolveWord(site binder.Site) binder.Use {
	switch node := site.Node; {
	case node.Is("comment"):
		if name := commentType(node).At(site.Span.Start); name.Is("identifier") {
			return q.resolveEmbedded(site, name)
		}
		return site.Mention()
	case node.Is("string_content", "escape_sequence", "escape_interpolation") && node.Enclosing("string").Exists() && !node.Enclosing("string").HasError():
		return q.resolveInString(site, node.Enclosing("string"))
	}
	return site.Unrelated()
}

func (q query) resolveEmbedded(site binder.Site, node syntax.Node) binder.Use {
	if site.Node = node; !node.Is("identifier") {
		return q.resolveWord(site)
	}
	if site.IsName = true; node.Span() != site.Span {
		return site.Unrelated()
	}
	return q.resolveName(site)
}

func (q query) resolveInString(site binder.Site, text syntax.Node) binder.Use {
	if q.isTypePosition(text) {
		if inner := quotedType(text).At(site.Span.Start); inner.Exists() {
			return q.resolveEmbedded(site, inner)
		}
	}
	if use, ok := q.resolveDeclaring(site, text); ok {
		return use
	}
	if site.Span == stringBody(text) {
		return q.resolveWholeString(site, text)
	}
	return q.resolveInProse(site, text)
}

// resolveDeclaring covers the strings that Python or pytest reads as a list of names.
func (q query) resolveDeclaring(site binder.Site, text syntax.Node) (binder.Use, bool) {
	holder := text
	for isUnpacking(holder.Parent()) || holder.Parent().Is("set", "binary_operator", "dictionary") || holder.FieldName() == "key" {
		holder = holder.Parent()
	}
	call := callOf(holder)
	switch callee := lastName(call.Field("function")); {
	case call.Exists() && holder.Position() == 1 && q.isFactory(call):
		for _, d := range scopeOf(call).Named(site.Name, onInstance) {
			if d.Offset == site.Span.Start {
				return q.resolveBinding(site, d), true
			}
		}
	case callee == "parametrize" && (holder.Position() == 0 || holder.Parent().Field("name").Text() == "indirect"), callee == "usefixtures":
		return q.resolveTestArgument(site, call), true
	case site.Span != stringBody(text):
	case holder == positional(call, 0) && call.Parent().Field("left").Text() == site.Name && (q.isFactory(call) || strings.HasPrefix(q.origin(call.Field("function")), "typing.")):
		// Type checkers demand that T = TypeVar("T") agrees with itself.
		return useOf(site, provider.Read, q.lookup(call.Parent().Field("left"))), true
	case listNameOf(holder) == "__all__":
		return useOf(site, provider.Import, q.moduleMember(q.moduleOf(&binder.Type{Form: binder.Module, Decl: binder.FileDecl(text.Root(), "")}), site.Name)), true
	case enclosingScope(text).Is("class_definition") && (listNameOf(holder) == "__slots__" || listNameOf(holder) == "__match_args__"):
		class := enclosingScope(text)
		for _, d := range scopeOf(class).Named(site.Name, onInstance) {
			if d.Node == text {
				return q.resolveBinding(site, d), true
			}
		}
		return q.resolveMember(site, provider.Read, q.selfOf(declOf(class))), true
	}
	return binder.Use{}, false
}

// listNameOf returns the variable that a value is assigned or appended to.
func listNameOf(value syntax.Node) string {
	if value.FieldName() == "right" && value.Parent().Is("assignment", "augmented_assignment") {
		return value.Parent().Field("left").Text()
	}
	return callOf(value).Field("function").Field("object").Text()
}

// resolveWholeString covers a string that is just the name.
func (q query) resolveWholeString(site binder.Site, text syntax.Node) binder.Use {
	if text.Enclosing("type").Exists() && !text.Enclosing("argument_list").Exists() {
		return doubtIf(site, "the literal type may list the names that getattr is given", func(d *binder.Decl) bool {
			return q.isKey(d) || slices.ContainsFunc(q.computedAccesses(d), access.isOpen)
		})
	}
	if isReflectiveArgument(text) {
		return q.resolveReflective(site, text)
	}
	if container, isKey := keyedBy(text); isKey {
		return q.resolveKey(site, text, container)
	}
	return doubtIf(site, "the string may be used as this name by getattr or its like", func(d *binder.Decl) bool {
		return q.mayNameByString(d, text)
	})
}

// doubtIf lists a string for the declarations that it could name, and is a mention for the rest.
func doubtIf(site binder.Site, reason string, could func(*binder.Decl) bool) binder.Use {
	if slices.ContainsFunc(site.About, could) {
		return site.Doubts(provider.Read, provider.Reflection, "%s", reason)
	}
	return site.Mention()
}

// keyedBy returns the dictionary that a string is a key of, as a display or an expression.
func keyedBy(text syntax.Node) (container syntax.Node, isKey bool) {
	parent := text.Parent()
	switch callee := callOf(text).Field("function"); {
	case text.FieldName() == "key" && parent.Is("pair", "dict_pattern"):
		return parent.Parent(), true
	case text.FieldName() == "subscript":
		return parent.Field("value"), true
	case parent.Is("comparison_operator") && text == parent.Child(0) && strings.HasSuffix(parent.Field("operators").Kind(), "in"):
		return parent.Child(1), true
	case isAttribute(callee) && text.Position() == 0 && slices.Contains([]string{"get", "pop", "setdefault"}, lastName(callee)):
		return callee.Child(0), true
	}
	return syntax.Node{}, false
}

func (q query) resolveKey(site binder.Site, text, container syntax.Node) binder.Use {
	if container.Is("dictionary") && container.Parent().Is("dictionary_splat") && callOf(container.Parent()).Exists() {
		return q.resolveKeyword(site, container.Parent().Parent())
	}
	if namespace := q.namespaceOf(container); namespace != nil {
		return q.doubtOn(site, namespace, "the string is a key of a namespace's dictionary")
	}
	if len(site.About) > 0 && !slices.ContainsFunc(site.About, isMember) {
		return q.resolveUntypedKey(site, text, container)
	}
	mayBeMeant := func(d *binder.Decl) bool { return !q.isKey(d) && (q.mayBeKeyOf(d, text) || q.mayNameByString(d, text)) }
	if len(site.About) > 0 && !slices.ContainsFunc(site.About, func(d *binder.Decl) bool { return q.isKey(d) || isMember(d) && q.isVariant(d) || mayBeMeant(d) }) {
		// No type would change this answer, and that of a dictionary can take long to find.
		if use := q.resolveUntypedKey(site, text, container); use.Role == provider.Mention {
			return use
		}
	}
	typ := q.typeOf(container)
	if container.Is("dictionary") {
		typ = q.expectedType(container)
	}
	if variable := untypedDictionary(container); variable != nil {
		if typ = binder.CutType; !q.mayBecomeTyped(variable) {
			typ = q.builtinType("dict")
		}
	}
	if typ == nil || typ.Form == binder.Never {
		return q.resolveUntypedKey(site, text, container)
	}
	var keys []*binder.Decl
	for _, option := range q.concrete(typ).Alternatives() {
		switch {
		case q.isTypedDict(option):
			keys = append(keys, q.keysNamed(option.Decl, site.Name)...)
		case option.Form == binder.Static && q.derivesFromStandard(option.Decl, "Enum"):
			return q.doubtOn(site, option, "the string looks a variant up by its name")
		case isUnknown(option):
			return q.resolveUntypedKey(site, text, container)
		}
	}
	if len(keys) > 0 {
		return site.Binds(provider.Read, symbolsOf(keys)...)
	}
	return doubtIf(site, keyReason, mayBeMeant)
}

// untypedDictionary returns the variable without an annotation that a display is
// assigned to, given the display or the variable's name. It is nil for anything else.
func untypedDictionary(n syntax.Node) *binder.Decl {
	if n.Is("dictionary") && n.Parent().Is("assignment") {
		n = n.Parent().Field("left")
	}
	bindings := scopeOf(bindingScope(n, n.Text())).Named(n.Text(), lexical)
	if len(bindings) != 1 || !bindings[0].Node.Field("right").Is("dictionary") || annotationOf(bindings[0]).Exists() {
		return nil
	}
	return bindings[0]
}

// mayBecomeTyped reports whether a plain dictionary may be handed on as a TypedDict.
func (q query) mayBecomeTyped(variable *binder.Decl) bool {
	if _, complete := q.usesOfContainer(variable); !complete {
		return true
	}
	return slices.ContainsFunc(namesIn(variable.Node.Root(), variable.Name), func(use syntax.Node) bool {
		if use.FieldName() == "left" || use.FieldName() == "value" && use.Parent().Is("subscript") || onlyReads(use) && !use.Parent().Is("return_statement") {
			return false
		}
		expected := q.expectedType(use)
		return expected == nil || hasUnknown(expected) || slices.ContainsFunc(expected.Alternatives(), q.isTypedDict)
	})
}

const keyReason = "the key may stand for this name, as in f(**options) or a TypedDict"

func (q query) isKey(d *binder.Decl) bool {
	return isMember(d) && q.derivesFromStandard(ownerOf(d), "TypedDict")
}

func (q query) resolveUntypedKey(site binder.Site, text, container syntax.Node) binder.Use {
	return doubtIf(site, keyReason, func(d *binder.Decl) bool {
		if container.Field("function").Text() == "locals" {
			return bindingScope(text, site.Name) == d.Scope
		}
		return q.mayBeKeyOf(d, text) || q.mayNameByString(d, text)
	})
}

// doubtOn lists a string that is read as an attribute of a receiver, unless that is proven to be another.
func (q query) doubtOn(site binder.Site, receiver *binder.Type, reason string) binder.Use {
	use := q.resolveMember(site, provider.Read, receiver)
	if len(site.About) == 0 && len(use.Decls) > 0 {
		return site.Doubts(provider.Read, provider.Reflection, "%s", reason)
	}
	return doubtIf(site, reason, func(d *binder.Decl) bool { return use.Binding == provider.Uncertain || d.In(use.Decls) })
}

// resolveInProse covers a word among others: in a dotted path, a template, a doctest or code for eval.
func (q query) resolveInProse(site binder.Site, text syntax.Node) binder.Use {
	file := text.File()
	body := stringBody(text)
	before := string(file.Bytes()[max(body.Start, site.Span.Start-lineWindow):site.Span.Start])
	after := string(file.Bytes()[site.Span.End:min(body.End, site.Span.End+lineWindow)])
	callee := lastName(callOf(text).Field("function"))
	switch {
	case isDoctest(before):
		return doubtIf(site, "the name is used in a doctest", func(d *binder.Decl) bool { return q.mayBeInCode(d, before, after) })
	case text.Parent().Is("expression_statement"):
		return site.Mention()
	case slices.Contains([]string{"eval", "exec", "compile", "timeit", "run", "runctx"}, callee) && q.origin(callOf(text).Field("function")) != "re.compile":
		return doubtIf(site, "the string is run as code", func(d *binder.Decl) bool {
			return q.mayBeInCode(d, before, after) && (callee != "run" || strings.Contains(text.Text(), "(")) || isLocal(d) && d.Scope.Contains(text)
		})
	case isExpectedOutput(text) && slices.ContainsFunc(site.About, func(d *binder.Decl) bool { return q.isShownByRepr(d, after) }):
		return site.Doubts(provider.Read, provider.Reflection, "the string may be compared with a repr that holds this name")
	case isPath(before+site.Name+after) || text.ChildOfKind("interpolation").Exists() && callee == "patch":
		return q.resolveInPath(site, text, before)
	case isFieldOfTemplate(before) && !strings.ContainsAny(text.Child(0).Text(), "fF"):
		return doubtIf(site, "the template may read this name", func(d *binder.Decl) bool { return q.mayBeInTemplate(d, text, before) })
	}
	return doubtIf(site, "the string may be split into names for getattr", func(d *binder.Decl) bool {
		return lastName(text.Parent()) == "split" && q.mayNameByString(d, text.Parent().Parent())
	})
}

// isDoctest reports whether the text before a word ends in a line of an interactive example.
func isDoctest(before string) bool {
	line := strings.TrimSpace(before[strings.LastIndexByte(before, '\n')+1:])
	return (strings.HasPrefix(line, ">>>") || strings.HasPrefix(line, "...") && strings.Contains(before, ">>>")) && !strings.Contains(line, "# ")
}

// mayBeInCode judges a word of unparsed code by its neighbours: x.word, word= or a bare word.
func (q query) mayBeInCode(d *binder.Decl, before, after string) bool {
	line := before[strings.LastIndexByte(before, '\n')+1:]
	switch {
	case strings.Count(line, `"`)%2 == 1 || strings.Count(line, "'")%2 == 1:
		return false
	case strings.HasSuffix(before, "."):
		return isMember(d) || isGlobal(d)
	case startsWithEquals(after) && !strings.HasPrefix(after, " "):
		callable := q.callableOf(d)
		if callable != nil && isMember(callable) && isDunder(callable.Name) {
			callable = ownerOf(callable)
		}
		return callable != nil && strings.Contains(before, callable.Name+"(")
	}
	return isGlobal(d) && !startsWithEquals(after) || isMember(d) && strings.HasSuffix(before, "def ")
}

func isPath(text string) bool {
	return strings.ContainsAny(text, ".:") && !strings.ContainsFunc(text, func(r rune) bool {
		return r < 0x80 && !isNameByte(byte(r)) && r != '.' && r != ':'
	})
}

// resolveInPath covers "package.module.name" and "module:name".
func (q query) resolveInPath(site binder.Site, text syntax.Node, before string) binder.Use {
	const reason = "the string may be a dotted path to this name, as mock.patch and entry points take"
	prefix := strings.ReplaceAll(before, ":", ".")
	switch callee := lastName(callOf(text).Field("function")); {
	case callee == "attrgetter":
		return doubtIf(site, "attrgetter reads this name", isMember)
	case prefix == "":
		return site.Mention()
	case prefix == "." || !isPath(prefix):
		// patch(MODULE + ".name"), patch(f"{MODULE}.name")
		isPatched := strings.Contains(text.Enclosing("call").Field("function").Text(), "patch") || strings.Contains(text.Parent().Text(), "__name__")
		return doubtIf(site, reason, func(d *binder.Decl) bool { return isPatched && !isLocal(d) })
	}
	receiver := q.typeOfPathText(text, strings.TrimSuffix(prefix, "."))
	if receiver == nil {
		return doubtIf(site, reason, func(d *binder.Decl) bool { return endsInContainer(prefix, d) })
	}
	return q.doubtOn(site, receiver, reason)
}

// typeOfPathText returns what an absolute dotted path leads to, or nil if it starts at none of our modules.
func (q query) typeOfPathText(from syntax.Node, path string) *binder.Type {
	parts := strings.Split(path, ".")
	for n := len(parts); n > 0 && parts[0] != ""; n-- {
		m := q.findModule(from, strings.Join(parts[:n], "."))
		if parts[0] == "__main__" && n == 1 {
			m = module{Module: q.finder.Of(from.Path())}
		}
		if m.Guessed = false; q.isOwnModule(m) {
			typ := q.typeOfMeaning(q.meaningOf(m))
			for _, part := range parts[n:] {
				typ = q.attribute(typ, part)
			}
			if !isUnknown(typ) {
				return typ
			}
		}
	}
	return nil
}

// isFieldOfTemplate reports whether a word follows "{", "{a.", "%(" or "$".
func isFieldOfTemplate(before string) bool {
	field := strings.TrimRightFunc(before, func(r rune) bool { return r >= 0x80 || isNameByte(byte(r)) || strings.ContainsRune(".[]", r) })
	return strings.HasSuffix(field, "{") && !strings.HasSuffix(field, "{{") || strings.HasSuffix(before, "%(") || strings.HasSuffix(before, "$")
}

func (q query) mayBeInTemplate(d *binder.Decl, text syntax.Node, before string) bool {
	if strings.HasSuffix(before, ".") {
		return isMember(d)
	}
	statement := flowScope(text).Text()
	switch {
	case isLocal(d):
		return d.Scope.Contains(text) && (strings.Contains(statement, "locals()") || strings.Contains(statement, "vars()"))
	case isGlobal(d):
		return d.Scope == text.Root() && (strings.Contains(statement, "globals()") || strings.Contains(statement, "locals()") || strings.Contains(statement, "vars()"))
	}
	return slices.ContainsFunc(q.computedAccesses(d), access.isOpen)
}
