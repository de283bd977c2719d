package rust

import (
	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/provider"
)

// The namespaces. Markers are not names, but entries that a lookup must consult.
const (
	types binder.Space = 1 << iota
	values
	macros
	locals
	fields
	lifetimes
	labels
	markers

	itemSpaces = types | values | macros
)

// The names of the markers.
const (
	globName = "*"
	callName = "!"
)

// imported is the kind of a use that keeps its name. It never leaves the package.
const imported provider.Kind = "import"

var scopes binder.Scopes

func init() { scopes.Declare = declare }

func opensScope(n node) bool {
	switch n.Kind() {
	case "source_file", "declaration_list", "block", "enum_variant_list", "field_declaration_list",
		"function_item", "function_signature_item", "struct_item", "enum_item", "union_item", "impl_item", "trait_item",
		"type_item", "associated_type", "higher_ranked_trait_bound", "function_type", "abstract_type",
		"closure_expression", "for_expression", "while_expression", "loop_expression", "if_expression", "match_arm":
		return true
	}
	return false
}

func declare(s *binder.Scope) {
	n := s.Node
	if label := n.Child(0); label.Is("label") {
		add(s, label.Child(0), label, provider.Label, labels)
	}
	switch n.Kind() {
	case "source_file", "block", "enum_variant_list", "field_declaration_list", "declaration_list":
		if !n.Parent().Is("foreign_mod_item") {
			declareItems(s, n)
		}
	case "for_expression":
		declarePattern(s, n.Field("pattern"), provider.Variable, n.Field("body").Start())
	case "if_expression", "while_expression":
		declareConditions(s, n.Field("condition"))
	case "match_arm":
		pattern := n.Field("pattern")
		if first := pattern.Child(0); first.FieldName() != "condition" {
			declarePattern(s, first, provider.Variable, first.End())
		}
		declareConditions(s, pattern.Field("condition"))
	default:
		declareGenerics(s, n)
		declareParameters(s, n)
	}
}

func add(s *binder.Scope, ident, n node, kind provider.Kind, space binder.Space) *decl {
	d := binder.NewDecl(ident, n, kind, space)
	d.Name = nameOf(ident)
	return s.Add(d)
}

func addMarker(s *binder.Scope, name string, n node) {
	s.Add(&decl{Name: name, Space: markers, Ident: n, Offset: n.Start(), Node: n})
}

func declareItems(s *binder.Scope, list node) {
	for item := range list.Children() {
		if item.Is("expression_statement") {
			item = item.Child(0)
		}
		switch item.Kind() {
		case "foreign_mod_item":
			declareItems(s, item.Field("body"))
		case "use_declaration":
			declareUse(s, item.Field("argument"))
		case "macro_invocation":
			if !isExpressionMacro(item.Field("macro").Text()) {
				addMarker(s, callName, item)
			}
		case "let_declaration":
			declarePattern(s, item.Field("pattern"), provider.Variable, item.End())
		case "extern_crate_declaration":
			if alias := item.Field("alias"); alias.Exists() {
				add(s, alias, item, provider.Alias, types)
			} else {
				add(s, item.Field("name"), item, imported, types)
			}
		default:
			if kind, space := classifyItem(item); space != 0 {
				add(s, item.Field("name"), item, kind, space)
			}
		}
	}
}

func classifyItem(item node) (provider.Kind, binder.Space) {
	switch item.Kind() {
	case "function_item", "function_signature_item":
		if ownerOf(item).Is("impl_item", "trait_item") {
			return provider.Method, values
		}
		if hasAttribute(item, "proc_macro", "proc_macro_attribute") {
			return provider.Function, values | macros
		}
		return provider.Function, values
	case "struct_item":
		if item.Field("body").Is("field_declaration_list") {
			return provider.Struct, types
		}
		return provider.Struct, types | values
	case "union_item":
		return provider.Struct, types
	case "enum_item":
		return provider.Enum, types
	case "enum_variant":
		return provider.Variant, types | values
	case "field_declaration":
		return provider.Field, fields
	case "trait_item":
		return provider.Trait, types
	case "type_item", "associated_type":
		return provider.TypeAlias, types
	case "const_item", "static_item":
		return provider.Constant, values
	case "mod_item":
		return provider.Module, types
	case "macro_definition":
		return provider.Macro, macros
	}
	return "", 0
}

func declareUse(s *binder.Scope, clause node) {
	switch clause.Kind() {
	case "scoped_use_list":
		declareUse(s, clause.Field("list"))
	case "use_list":
		for inner := range clause.Children() {
			declareUse(s, inner)
		}
	case "use_wildcard":
		addMarker(s, globName, clause)
	case "use_as_clause":
		add(s, clause.Field("alias"), clause, provider.Alias, itemSpaces)
	case "self":
		prefix, _ := qualifierOf(clause)
		add(s, lastSegment(prefix), clause, imported, types)
	default:
		add(s, lastSegment(clause), clause, imported, itemSpaces)
	}
}

func declareGenerics(s *binder.Scope, item node) {
	for parameter := range item.ChildOfKind("type_parameters", "for_lifetimes").Children() {
		switch name := parameter.Field("name"); parameter.Kind() {
		case "type_parameter":
			add(s, name, parameter, provider.TypeParameter, types)
		case "const_parameter":
			add(s, name, parameter, provider.TypeParameter, values)
		case "lifetime_parameter":
			add(s, name.Child(0), parameter, provider.TypeParameter, lifetimes)
		case "lifetime":
			add(s, parameter.Child(0), parameter, provider.TypeParameter, lifetimes)
		}
	}
}

func declareParameters(s *binder.Scope, function node) {
	list := function.Field("parameters")
	for parameter := range list.Children() {
		if parameter.Is("parameter", "variadic_parameter") {
			declarePattern(s, parameter.Field("pattern"), provider.Parameter, list.End())
		} else if list.Is("closure_parameters") {
			declarePattern(s, parameter, provider.Parameter, list.End())
		}
	}
}

func declareConditions(s *binder.Scope, condition node) {
	switch condition.Kind() {
	case "let_condition":
		declarePattern(s, condition.Field("pattern"), provider.Variable, condition.End())
	case "let_chain":
		for part := range condition.Children() {
			declareConditions(s, part)
		}
	}
}

// declarePattern adds every lone name in a pattern. Whether one is really a
// constant depends on other files, so lookups decide that.
func declarePattern(s *binder.Scope, pattern node, kind provider.Kind, from int) {
	for n := range pattern.Walk(func(n node) bool { return !n.Is("macro_invocation", "const_block", "type_arguments") }) {
		if n.Is("macro_invocation") {
			s.Add(&decl{Name: callName, Kind: kind, Space: locals, Ident: n, Offset: n.Start(), Node: n, From: from})
		} else if n.Is("shorthand_field_identifier") || n.Is("identifier") && isPattern(n) {
			add(s, n, n, kind, locals).From = from
		}
	}
}

// isPattern reports whether n stands where a whole pattern may.
func isPattern(n node) bool {
	if e := toppedBy(n); e != nil {
		return e.offset == len(patternFrame.before)
	}
	switch field := n.FieldName(); n.Parent().Kind() {
	case "tuple_pattern", "slice_pattern", "or_pattern", "ref_pattern", "mut_pattern", "reference_pattern",
		"captured_pattern", "closure_parameters", "tuple_struct_pattern", "match_pattern":
		return field == ""
	default:
		return field == "pattern"
	}
}

// declAt returns the declaration whose name ident is, or nil.
func declAt(ident node) *decl {
	name, parent := nameOf(ident), ident.Parent()
	field := ident.FieldName()
	isLocal := ident.Is("shorthand_field_identifier") || ident.Is("identifier") && isPattern(ident)
	if name == "" || field != "name" && field != "alias" && !isLocal && !parent.Is("label", "lifetime") ||
		parent.Is("scoped_identifier", "scoped_type_identifier") {
		return nil
	}
	for outer := range ident.Ancestors() {
		if !opensScope(outer) {
			continue
		}
		for _, d := range scopes.Of(outer).Named(name, binder.AnySpace) {
			if d.Ident == ident && d.Kind != imported {
				return d
			}
		}
	}
	return nil
}

// isAssociated reports whether a declaration is an item of an impl or a trait.
func isAssociated(d *decl) bool {
	return d.Space&(types|values) != 0 && d.Kind != provider.TypeParameter && ownerOf(d.Node).Is("impl_item", "trait_item")
}

// genericsOf returns the type and const parameters of an item, in order.
func genericsOf(item node) (parameters []*decl) {
	if !item.Field("type_parameters").Exists() {
		return nil
	}
	for _, d := range scopes.Of(item).Decls {
		if d.Space&(types|values) != 0 {
			parameters = append(parameters, d)
		}
	}
	return parameters
}
