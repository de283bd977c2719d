package rust

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/provider"
)

// Describe implements [binder.Rules].
func (rules *rules) Describe(t *binder.Task, d *decl) provider.Symbol {
	r := resolver{t, rules}
	symbol := provider.Symbol{Extent: d.Node.Span(), Local: isLexical(d)}
	if d.Traits&fromMacro == 0 && !isLexical(d) {
		for attribute := range attributesOf(d.Node) {
			symbol.Extent.Start = attribute.Parent().Start()
		}
	}
	if decls := r.beneath(d); len(decls) > 0 {
		d = decls[0]
		var names []string
		for outer := up(d.Node); outer.Exists(); outer = up(outer) {
			name := outer.Field("name")
			if outer.Is("impl_item") {
				for name = outer.Field("type"); name.Is("reference_type", "dynamic_type"); {
					name = name.LastChild()
				}
			}
			if strings.HasSuffix(outer.Kind(), "_item") || outer.Is("enum_variant") {
				names = append(names, nameOf(lastSegment(name)))
			}
		}
		slices.Reverse(names)
		symbol.Container = strings.Join(slices.DeleteFunc(names, func(name string) bool { return name == "" }), ".")
		symbol.Exported = !isLexical(d) && (inheritsVisibility(d) || itemOf(d).ChildOfKind("visibility_modifier").Exists())
		if d.Kind == provider.Macro {
			symbol.Exported = hasAttribute(d.Node, "macro_export")
		}
	}
	return symbol
}

// itemOf returns the item that carries a declaration's visibility and attributes.
func itemOf(d *decl) node {
	if use := useOf(d.Node); use.Exists() {
		return use
	}
	return d.Node
}

// Kin implements [binder.Rules].
func (rules *rules) Kin(t *binder.Task, members []*decl) (kin binder.Kin) {
	everywhere := false
	for _, member := range members {
		r := resolver{t.Fork(), rules}
		for _, d := range r.beneath(member) {
			kin.Fixed = cmp.Or(kin.Fixed, r.whyFixed(d))
			for _, hazard := range r.hazardsOf(d, member) {
				if !slices.Contains(kin.Hazards, hazard) {
					kin.Hazards = append(kin.Hazards, hazard)
				}
			}
		}
		scope := r.scopeOf(member)
		kin.Scope, everywhere = append(kin.Scope, scope...), everywhere || scope == nil
		if r.Exhausted() {
			kin.Hazards = append(kin.Hazards, provider.Hazard{
				Location: member.Ident.Location(), Doubt: provider.OverBudget, Reason: "following this declaration through macros takes too many steps",
			})
		}
	}
	if everywhere {
		kin.Scope = nil
	}
	if !isLexical(members[0]) {
		kin.Hazards = append(kin.Hazards, templateHazards(t, members[0].Name)...)
	}
	return kin
}

func isTemplate(name string) bool {
	return strings.Contains("/"+name, "/templates/") && !strings.HasSuffix(name, ".rs")
}

// templateHazards lists the members and paths in templates, which crates such as askama compile into code.
func templateHazards(t *binder.Task, name string) (hazards []provider.Hazard) {
	paths, _ := t.Search(t.Context(), name, isTemplate) // a cancelled question is thrown away
	for _, template := range paths {
		file, err := t.Read(template)
		if err != nil {
			continue
		}
		for _, hit := range file.Find(name) {
			_, column := file.Position(hit.Start)
			line := string(file.Bytes()[hit.Start-min(column-1, 500) : hit.Start])
			if (strings.HasSuffix(line, ".") || strings.HasSuffix(line, "::")) && binder.IsInTemplateTag(line) {
				hazards = append(hazards, provider.Hazard{
					Location: provider.Location{Path: template, Span: hit}, Doubt: provider.EmbeddedSource, Reason: "a template may be compiled into code that uses it",
				})
			}
		}
	}
	return hazards
}

// scopeOf returns where a declaration can be named, or nil for anywhere.
func (r resolver) scopeOf(member *decl) []region {
	decls := r.beneath(member)
	if len(decls) == 0 {
		return nil
	}
	if !slices.ContainsFunc(decls, func(d *decl) bool { return !isLexical(d) || d.Kind == provider.TypeParameter }) {
		return []region{outermostItem(member.Ident)}
	}
	d, file := decls[0], member.Ident.File()
	if member.Traits&fromMacro != 0 || d.Kind != provider.TypeParameter && !isPrivateToFile(d) {
		return nil
	}
	// Unlike a local, an item can be named by a macro that is defined elsewhere.
	scope := []region{{Path: file.Path()}}
	for _, name := range r.pathsHolding(d.Name) {
		if other := r.read(name); other != file && (other == nil || strings.Contains(textOf(other), "macro_rules")) {
			scope = append(scope, region{Path: name})
		}
	}
	return scope
}

// outermostItem returns the function, or else the top-level item, around a local, with its attributes.
func outermostItem(n node) region {
	item := n
	for outer := range n.Ancestors() {
		if outer.Is("function_item", "function_signature_item", "macro_definition", "macro_invocation", "const_item", "static_item") ||
			outer.Field("type_parameters").Exists() && n.Parent().Is("lifetime") || item == n && outer.Parent().Is("source_file") {
			item = outer
		}
	}
	scope := item.Location()
	for attribute := range attributesOf(item) {
		scope.Start = attribute.Start()
	}
	return scope
}

// isPrivateToFile reports whether no other file is in the module that a private item belongs to.
func isPrivateToFile(d *decl) bool {
	if inheritsVisibility(d) || itemOf(d).ChildOfKind("visibility_modifier").Exists() || d.Node.Is("extern_crate_declaration") {
		return false
	}
	module := moduleOf(d.Node)
	return !loadsFiles(module) && !strings.Contains(module.Text(), "include!")
}

// loadsFiles reports whether a module may have a mod line, even in a macro's arguments.
func loadsFiles(module node) bool {
	text := module.Text()
	for end := range wordEnds(text, "mod") {
		if i := strings.IndexAny(text[end:], ";{"); i >= 0 && text[end+i] == ';' && module.At(module.Start()+end-1).Kind() == "mod" {
			return true
		}
	}
	return false
}

func (r resolver) whyFixed(d *decl) string {
	switch item := d.Node; {
	case d.Name == "main" && d.Kind == provider.Function && listOf(item).Is("source_file") &&
		r.isCrateRoot(host(item).Path()) && host(item).Path() != r.packageOf(item).Library():
		return "main is where the program starts"
	case hasAttribute(item, "no_mangle"):
		return "#[no_mangle] exports it to other programs under this name"
	case item.Parent().Parent().Is("foreign_mod_item") && !isLexical(d) && d.Kind != provider.TypeAlias && !hasAttribute(item, "link_name"):
		return "it names a symbol of a foreign library; give it a #[link_name] first"
	}
	return ""
}

func (r resolver) hazardsOf(d, member *decl) (hazards []provider.Hazard) {
	if isLexical(d) {
		return nil
	}
	add := func(doubt provider.Doubt, reason string) {
		hazards = append(hazards, provider.Hazard{Location: member.Ident.Location(), Doubt: doubt, Reason: reason})
	}
	if err := r.packageOf(d.Node).Err; err != nil {
		add(provider.Unreadable, "the package's manifest cannot be read: "+err.Error())
	}
	if why := r.implemented(d).unknown; isAssociated(d) && why != "" && !isSketched(d.Node) {
		add(provider.UnresolvedSuper, why)
	}
	if derive := deriveThatReads(d); derive != "" {
		add(provider.Serialized, "#[derive("+derive+")] may turn this name into a key, a flag or another item's name")
	}
	if exporter := exporterOf(d); exporter != "" {
		add(provider.ImplicitProtocol, "#["+exporter+"] gives this name a meaning outside Rust's own rules")
	}
	if (d.Kind == provider.Field || d.Kind == provider.Variant) && r.isStringified(member) {
		add(provider.Serialized, "the macro that declares it also turns its name into text")
	}
	if r.isVisible(d, node{}) {
		hazards = append(hazards, r.includedDocHazards(d)...)
	}
	return hazards
}

func (r resolver) isStringified(member *decl) bool {
	return member.Traits&fromMacro != 0 && slices.ContainsFunc(r.images(placeOf(member.Ident)), func(p place) bool {
		return tokenHolder(p.node()).Field("macro").Text() == "stringify"
	})
}

// exporterOf returns an attribute that publishes an item under its own name.
func exporterOf(d *decl) string {
	for _, name := range []string{"wasm_bindgen", "pyfunction", "pyclass", "pymethods", "pymodule", "napi", "command", "fixture"} {
		isFunction := d.Kind == provider.Function
		if (name != "command" || isFunction) && (hasAttribute(d.Node, name) || !isFunction && hasAttribute(ownerOf(d.Node), name)) {
			return name
		}
	}
	return ""
}

// deriveThatReads returns a derive that may use the spelling of a field or a variant.
// Debug does too, but only for people to read.
func deriveThatReads(d *decl) string {
	owner := d.Node
	if d.Kind == provider.Field || d.Kind == provider.Variant {
		owner = enclosing(d.Node, "struct_item", "enum_item", "union_item")
	}
	for _, token := range derivesOf(owner) {
		switch name := token.Text(); name {
		case "Debug", "Clone", "Copy", "PartialEq", "Eq", "PartialOrd", "Ord", "Hash", "Default",
			"Error", "Arbitrary", "Zeroize", "ZeroizeOnDrop", "Pod", "Zeroable", "Deref", "DerefMut", "From", "Into", "EnumIter",
			"FromPrimitive", "ToPrimitive", "IntoPrimitive", "TryFromPrimitive", "Serialize_repr", "Deserialize_repr", "Component", "Resource":
		case "Serialize", "Deserialize":
			if owner != d.Node && !hasFixedKey(d, owner) {
				return name
			}
		default:
			if owner != d.Node || name == "Builder" || name == "EnumDiscriminants" {
				return name
			}
		}
	}
	return ""
}

// hasFixedKey reports whether serde's output does not depend on a field's or a variant's name.
func hasFixedKey(d *decl, owner node) bool {
	says := func(item node, words ...string) bool {
		for _, setting := range settings(item, "serde") {
			for option := range setting.Next().Children() {
				sides := option.Next()
				isOneSided := option.NextPart().Is("token_tree") && (!spells(sides, "serialize") || !spells(sides, "deserialize"))
				if slices.Contains(words, option.Text()) && !isOneSided {
					return true
				}
			}
		}
		return false
	}
	return says(d.Node, "rename", "skip", "flatten") || says(owner, "transparent") || says(owner, "into") && says(owner, "from", "try_from") ||
		d.Kind == provider.Variant && (says(owner, "untagged") || says(d.Node, "untagged", "other"))
}
