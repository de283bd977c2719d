package rust

import (
	"path"
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/provider"
)

// tokenSenses handles a name in the arguments of a macro that cannot be expanded.
func (r resolver) tokenSenses(n node) []sense {
	holder, before := tokenHolder(n), n.PreviousPart().Kind()
	name := lastSegment(holder.Field("macro")).Text()
	s := sense{doubt: provider.InMacro, could: r.couldBeToken(n)}
	s.mayBeShorthand = n.Parent().HasToken("{") && slices.Contains([]string{",", "}"}, n.NextPart().Kind()) && before != ":" && before != "."
	s.unknown = "it is in the arguments of " + name + "!, which cannot be expanded"
	switch name {
	case "":
		s.unknown = "it is in a macro rule that cannot be expanded"
	case "stringify":
		return nil // only text; but see isStringified
	case "quote", "quote_spanned", "parse_quote", "parse_quote_spanned":
		if before == "#" {
			return []sense{{meaning: r.lexical(holder, nameOf(n), values|locals), doubt: provider.InMacro}}
		}
		if name == "quote" || name == "parse_quote" {
			// The code is compiled elsewhere, where only the public items of a library can be named.
			s.could = func(d *decl) bool { return !isLexical(d) && r.isVisible(d, node{}) }
			s.unknown = "it is in code that " + name + "! writes"
		}
	}
	return []sense{s}
}

// couldBeToken reads what it can from a token's neighbours.
func (r resolver) couldBeToken(n node) func(*decl) bool {
	before, after := n.PreviousPart().Kind(), n.NextPart()
	named := r.couldBeNamedAt(n)
	return func(d *decl) bool {
		switch {
		case before == "'":
			return d.Space&(lifetimes|labels) != 0 && named(d)
		case before == "." && (strings.HasPrefix(after.Text(), "(") || after.Kind() == "::"):
			return d.Kind == provider.Method && named(d)
		case before == ".":
			return d.Kind == provider.Field && named(d)
		case before == "::":
			return !isLexical(d) && d.Kind != provider.Field && named(d)
		}
		return named(d)
	}
}

// namesNothing reports whether an attribute is the compiler's own, with no names of items in it.
func namesNothing(attribute string) bool {
	return slices.Contains([]string{
		"cfg", "cfg_attr", "allow", "warn", "deny", "forbid", "expect", "doc", "repr", "inline", "feature", "deprecated",
		"must_use", "should_panic", "ignore", "link", "link_name", "export_name", "link_section", "macro_export",
		"target_feature", "proc_macro_derive", "attributes", "unsafe", "crate_name", "crate_type", "skip", "path", "on_unimplemented",
	}, attribute)
}

// attributeAround returns the innermost attribute that n is an argument of, looking into cfg_attr.
func attributeAround(n node) (name string, attribute node) {
	attribute = n.Enclosing("attribute")
	name = lastSegment(attribute.Child(0)).Text()
	if name != "cfg_attr" {
		return name, attribute
	}
	for n.Parent().Parent() != attribute && n.Parent().Exists() {
		n = n.Parent()
	}
	isCondition := true
	for part := n; part.Exists(); part = part.PreviousPart() {
		isCondition = isCondition && part.Kind() != ","
	}
	if isCondition || n.Is("identifier") {
		return name, attribute
	}
	return n.Previous().Text(), attribute
}

// attributeSenses handles a name in the arguments of an attribute.
func (r resolver) attributeSenses(n node) []sense {
	name, attribute := attributeAround(n)
	before, after := n.PreviousPart().Kind(), n.NextPart().Kind()
	switch {
	case namesNothing(name), after == "=" && before != ".", name == "serde":
		return nil
	case name == "instrument" && n.Parent().Previous().Text() == "skip":
		return []sense{{meaning: meaning{decls: scopes.Of(annotated(attribute)).Named(nameOf(n), locals)}, doubt: provider.InMacro}}
	case name == "derive" || name == "macro_use":
		space := macros
		if after == "::" {
			space = types
		}
		if m := withoutCrates(r.segment(n, space)); before != "::" && m.exists() && m.unknown == "" {
			return []sense{{meaning: m}}
		}
		s := sense{doubt: provider.InMacro, could: func(d *decl) bool { return d.Space&macros != 0 || d.Kind == provider.Module && after == "::" }}
		s.unknown = "the path in #[" + name + "] was not resolved"
		return []sense{s}
	}
	s := sense{doubt: provider.InMacro, could: r.couldBeInAttribute(attribute, r.couldBeToken(n))}
	s.unknown = "the macro behind #[" + name + "] may read it as code"
	return []sense{s}
}

// couldBeInAttribute adds the parameters of the annotated item, which lie outside the attribute's scopes.
func (r resolver) couldBeInAttribute(attribute node, could func(*decl) bool) func(*decl) bool {
	return func(d *decl) bool { return isLexical(d) && d.Scope == annotated(attribute) || could(d) }
}

// stringSenses handles a word in a string: a format capture, code for a macro, or prose.
func (r resolver) stringSenses(literal node, offset int, name string) []sense {
	text, at := literal.Text(), offset-literal.Start()
	before, after := text[:at], text[at+len(name):]
	captured := isCapture(before, after, literal.Is("raw_string_literal"))
	callee := ""
	if list := literal.Parent(); list.Is("arguments") && list.Child(0) == literal {
		callee = lastSegment(list.Parent().Field("function")).Text()
	}
	switch holder := tokenHolder(literal); {
	case callee == "__format", callee == "__message" && (literal.Next().Exists() || r.editionAt(literal) >= "2021"):
		if captured && hasNamedArgument(literal.Parent(), name) {
			return []sense{{meaning: meaning{foreign: "a named argument of the format string"}}}
		} else if captured {
			return []sense{{meaning: r.lexical(literal, name, values|locals), doubt: provider.Unproven, could: r.couldBeItemAt(literal)}}
		}
	case callee == "__file", holder.Is("macro_invocation") && isInclude(holder):
		return fileSenses(before, after)
	case literal.Enclosing("attribute").Exists():
		return r.attributeStringSenses(literal, before, name, after)
	case holder.Exists() && captured:
		s := sense{doubt: provider.InMacro, could: func(d *decl) bool { return d.In(r.lexical(literal, name, values|locals).decls) }}
		s.unknown = "it may be a format capture of a macro that cannot be expanded"
		return []sense{s}
	}
	return r.generatedSenses(literal)
}

// generatedSenses handles a word in a string of a build script that writes code.
func (r resolver) generatedSenses(literal node) []sense {
	script := host(literal).Root()
	if path.Base(script.Path()) != "build.rs" || !strings.Contains(script.Text(), "OUT_DIR") || strings.HasPrefix(stringValue(literal), "cargo:") {
		return nil
	}
	s := sense{doubt: provider.EmbeddedSource, could: func(d *decl) bool {
		return !isLexical(d) && host(d.Node).Root() != script && r.packageOf(d.Node) == r.packageOf(script)
	}}
	s.unknown = "the build script may write this string into code"
	return []sense{s}
}

// fileSenses handles a word in the path of a file, which the rename of a module may move.
func fileSenses(before, after string) []sense {
	if !strings.HasSuffix(before, `"`) && !strings.HasSuffix(before, "/") || !strings.HasPrefix(after, "/") && !strings.HasPrefix(after, ".rs") {
		return nil
	}
	s := sense{doubt: provider.Reflection, could: func(d *decl) bool {
		_, hasPath := pathSettings(d.Node)
		return d.Kind == provider.Module && !hasPath
	}}
	s.unknown = "this path may lead through the module's files, which move"
	return []sense{s}
}

func (r resolver) attributeStringSenses(literal node, before, word, after string) []sense {
	name, attribute := attributeAround(literal)
	key := literal.Previous().Text()
	captured := isCapture(before, after, literal.Is("raw_string_literal"))
	isCode := !strings.ContainsAny(stringValue(literal), " \n") || strings.ContainsAny(stringValue(literal), "(<:")
	switch {
	case name == "path":
		return fileSenses(before, after)
	case namesNothing(name), slices.Contains([]string{"rename", "rename_all", "alias", "tag", "content", "name", "long", "help", "about", "env"}, key):
		return nil
	case !captured && (!isCode || name == "error"):
		return nil
	}
	// In thiserror's #[error("{code}")], a capture is a field.
	if own := r.itemsOf(annotated(attribute), word, fields); name == "error" && len(own) > 0 && !spells(attribute, word+" =") {
		return []sense{{meaning: meaning{decls: own}}}
	}
	could := r.couldBeNamedAt(literal)
	if captured {
		could = func(d *decl) bool {
			return d.Kind == provider.Field && annotated(attribute).Contains(d.Node) || d.Kind == provider.Constant
		}
	} else if name == "serde" {
		named := could
		could = func(d *decl) bool { return d.Kind != provider.Field && named(d) }
	}
	s := sense{doubt: provider.Reflection, could: r.couldBeInAttribute(attribute, could)}
	s.unknown = "the macro behind #[" + name + "] may read this string as code"
	return []sense{s}
}

// isCapture reports whether the word between two texts is an argument of a format
// string: {word}, {word:?}, or a width or precision as in {:word$}.
func isCapture(before, after string, isRaw bool) bool {
	open := -1
	for i := 0; i < len(before); i++ {
		switch c := before[i]; {
		case c == '\\' && !isRaw && strings.HasPrefix(before[i:], `\u{`):
			end := strings.IndexByte(before[i:], '}')
			if end < 0 {
				return false
			}
			i += end
		case c == '\\' && !isRaw:
			i++
		case c == '{' && open < 0 && strings.HasPrefix(before[i:], "{{"):
			i++
		case c == '{' && open < 0:
			open = i
		case c == '}':
			open = -1
		}
	}
	if open < 0 {
		return false
	}
	inside, next := strings.TrimSuffix(before[open+1:], "r#"), strings.TrimLeft(after, " ")
	if inside == "" {
		return strings.HasPrefix(next, "}") || strings.HasPrefix(next, ":")
	}
	return strings.Contains(inside, ":") && strings.HasPrefix(after, "$")
}

func hasNamedArgument(arguments node, name string) bool {
	return slices.ContainsFunc(operands(arguments), func(argument node) bool {
		return isFormatName(argument.Field("left")) && nameOf(argument.Field("left")) == name
	})
}

// isFormatName reports whether n is the name in format!("{name}", name = value).
func isFormatName(n node) bool {
	assignment := n.Parent()
	if n.FieldName() != "left" || !assignment.Is("assignment_expression") || !assignment.Parent().Is("arguments") {
		return false
	}
	callee := lastSegment(assignment.Parent().Parent().Field("function")).Text()
	return callee == "__format" || callee == "__message"
}
