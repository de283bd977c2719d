package typescript

import (
	"slices"
	"strings"

	grammars "github.com/tree-sitter/tree-sitter-typescript/bindings/go"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/lang/internal/syntax"
	"github.com/tenon-refactor/tenon/lang/typescript/internal/markup"
	"github.com/tenon-refactor/tenon/lang/typescript/internal/repair"
	"github.com/tenon-refactor/tenon/provider"
)

// componentGrammar reads the scripts and the template of a Vue or Svelte file as one program.
var componentGrammar = &syntax.Grammar{
	Language: grammars.LanguageTypescript, Repair: repair.Source, CREndsLine: true,
	Extract: func(file *provider.File) []syntax.Piece { return markup.Of(file).Pieces },
}

func inTemplate(n node) bool { return markup.Of(n.File()).InTemplate(n.Start()) }

// isGlue reports whether a node opens with a bracket that the markup only implies.
func isGlue(n node) bool {
	for first := range n.Parts() {
		return first.Start() == first.End() && markup.Owns(n.Path())
	}
	return false
}

// storeName returns count for Svelte's $count, which reads the store of that name.
func storeName(n node) string {
	name, isMarked := strings.CutPrefix(n.Text(), "$")
	if !isMarked || !strings.HasSuffix(n.Path(), ".svelte") || !n.Is("identifier", "shorthand_property_identifier") ||
		len(scopes.Of(n.Root()).Named(name, valueSpace)) == 0 || declaringScope(n, n.Text(), valueSpace).Exists() {
		return ""
	}
	access := n
	if slices.Contains([]string{"raw", "by", "snapshot", "pre", "id"}, n.Parent().Field("property").Text()) {
		access = n.Parent()
	}
	if slices.Contains([]string{"state", "derived", "props", "effect"}, name) && access.FieldName() == "function" {
		return "" // a rune
	}
	return name
}

// componentUses resolves a site in a component, if it is not as in any other file.
func (r *resolver) componentUses(site binder.Site, c *markup.Component) []binder.Use {
	n := site.Node
	if store := storeName(n); store != "" && site.IsName {
		use := r.follow(scopes.Of(n.Root()).Named(store, valueSpace), valueSpace).use(site, provider.Read)
		if n.Is("shorthand_property_identifier") {
			return one(use.Shorthand(site.Span, n.Text()+": $", ""))
		}
		return one(use.Shorthand(site.Span, "$", ""))
	}
	region, isMarked := c.RegionAt(site.Span)
	if rewrite, isShorthand := c.Shorthands[site.Span.Start]; isShorthand && site.IsName {
		uses := one(r.nameUses(site)[0].Shorthand(rewrite.Span, rewrite.Prefix, rewrite.Suffix))
		if isMarked && len(site.About) > 0 && slices.ContainsFunc(site.About, isPropLike) && !slices.ContainsFunc(uses[0].Decls, func(d *decl) bool { return d.In(site.About) }) {
			uses = append(uses, regionUse(site, region))
		}
		return uses
	}
	switch {
	case isMarked:
		return one(regionUse(site, region))
	case !n.IsLeaf() && c.InTemplate(site.Span.Start), n.Is("program"):
		return one(site.Mention())
	}
	return nil
}

func regionUse(site binder.Site, region markup.Region) binder.Use {
	switch region.Kind {
	case markup.Attribute:
		return site.Unless(site.Doubts(provider.Read, provider.EmbeddedSource, "this attribute may name a prop, an event or a slot of a component"), isPropLike)
	case markup.Value:
		return site.Unless(site.Doubts(provider.Read, provider.Reflection, "the component may use this string as a key"), func(d *decl) bool { return has(d, property) })
	case markup.Registered:
		return site.Unless(site.Doubts(provider.Read, provider.EmbeddedSource, "this may name a component or a directive"), func(d *decl) bool { return mayBeTag(d, site.Node.File()) })
	}
	return site.Doubts(provider.Read, provider.EmbeddedSource, "this part of the template could not be read as code")
}

// isPropLike reports whether another component's markup may name a declaration.
func isPropLike(d *decl) bool {
	return has(d, property) || strings.HasSuffix(d.Node.Path(), ".svelte") && !isLocal(d)
}

// mayBeTag reports whether a tag or a directive in a file may stand for a declaration.
func mayBeTag(d *decl, in *provider.File) bool {
	return has(d, property) || d.Scope.Is("program") && (d.Node.File() == in || !isLocal(d))
}

// lookupInComponent is the end of a lookup that no scope of a component answers. A template
// also sees props and data, and a build may import any name by itself.
func lookupInComponent(at node, name string) (meaning, bool) {
	c := markup.Of(at.File())
	if c == nil || isPlatformGlobal(name) && !c.InTemplate(at.Start()) && !isCapitalized(name) {
		return meaning{}, false
	}
	return doubtful("no script of this component declares %s; it may be a prop or data, or be imported by the build", name), true
}

// isHiddenFromTemplate reports whether a scope is one that a template's code cannot see.
func isHiddenFromTemplate(scope, part node) bool {
	c := markup.Of(scope.File())
	return c.InTemplate(part.Start()) && (scope.Is("program") && !c.SharesScope || scope.Is("for_in_statement") && part.FieldName() == "right")
}

// typeInTemplate returns what Vue makes of a script's variable: it unwraps a ref.
func (r *resolver) typeInTemplate(n node, d *decl, t *tsType) *tsType {
	if c := markup.Of(n.File()); !c.InTemplate(n.Start()) || !c.IsVue || inTemplate(d.Node) {
		return t
	}
	return r.force(t).Map(func(alt *tsType) *tsType {
		switch {
		case alt.Form == binder.Foreign:
			return binder.UnknownType("%s may be a ref", n.Text())
		case alt.Form == binder.Instance && strings.HasSuffix(alt.Decl.Name, "Ref") && !r.Listed(alt.Decl.Node.Path()):
			return r.propertyType(alt, "value")
		}
		return alt
	})
}

// templateVariable returns the type of a loop's variable in a template, or nil for any other pattern.
func (r *resolver) templateVariable(n node) *tsType {
	var list node
	switch parent := n.Parent(); {
	case parent.Is("array_pattern") && isGlue(parent):
		list = parent.Parent().Field("right")
	case isParameter(parent) && isGlue(parent.Parent()) && parent.Parent().Parent().Parent().Is("sequence_expression"):
		list, n = parent.Parent().Parent().Previous(), parent
	default:
		return nil
	}
	t := r.nonNull(r.typeOf(list))
	switch {
	case n.Position() > 0 || isRest(n):
		return binder.UnionOf(numberType, stringType)
	case r.viewAsStandard(t, "Array") == nil && r.viewAsStandard(t, "ReadonlyArray") == nil && r.force(t).Form != binder.Tuple:
		return binder.UnknownType("%s is not known to be an array", brief(list))
	}
	return r.elementOf(t)
}

// markupNaming returns where a component's markup may stand for a name without being code.
func markupNaming(file *provider.File, name string) (spans []provider.Span) {
	c, kebab := markup.Of(file), markup.Kebab(name)
	for _, spelling := range slices.Compact([]string{name, kebab}) {
		for _, hit := range file.Find(spelling) {
			if region, isMarked := c.RegionAt(hit); isMarked && (region.Kind == markup.Opaque || region.Kind == markup.Registered && region.Span == hit) {
				spans = append(spans, hit)
			}
		}
	}
	return spans
}

// componentUsesOf adds to the uses of a top-level name those that do not spell it as code.
func componentUsesOf(within node, name string) (uses []node) {
	if !markup.Owns(within.Path()) {
		return nil
	}
	for n := range occurrences(within, "$"+name) {
		if storeName(n) != "" {
			uses = append(uses, n)
		}
	}
	if within.Is("program") && markupNaming(within.File(), name) != nil {
		uses = append(uses, within)
	}
	return uses
}

// componentHazards finds the uses that markup spells in kebab case, and the ties that pass
// through a template, where values are not checked against a component's types.
func (r *resolver) componentHazards(members []*decl) (hazards []provider.Hazard) {
	name, isProp := members[0].Name, slices.ContainsFunc(members, isPropLike)
	kebab := markup.Kebab(strings.TrimPrefix(name, "#"))
	for _, spelling := range slices.Compact([]string{kebab, strings.TrimPrefix(kebab, "on-")}) {
		paths, _ := r.Search(r.Context(), spelling, markup.Owns) // a cancelled question is thrown away
		for _, path := range paths {
			file, err := r.Read(path)
			if err != nil || spelling == name || !markup.Of(file).IsVue {
				continue
			}
			for _, hit := range file.Find(spelling) {
				region, isMarked := markup.Of(file).RegionAt(hit)
				registers := slices.ContainsFunc(members, func(d *decl) bool { return mayBeTag(d, file) })
				if isWhole := region.Span == hit; isMarked && (region.Kind == markup.Attribute && isProp && isWhole || region.Kind == markup.Registered && registers && isWhole || region.Kind == markup.Opaque && registers) {
					hazards = append(hazards, hazardAt(provider.Location{Path: path, Span: hit}, provider.EmbeddedSource, "a template may spell %s this way", name))
				}
			}
		}
	}
	if isProp {
		hazards = append(hazards, r.propHazards(members)...)
	}
	return hazards
}

// propHazards lists the namesakes of a member that a value may reach as a prop.
func (r *resolver) propHazards(members []*decl) (hazards []provider.Hazard) {
	name := members[0].Name
	paths, _ := r.Search(r.Context(), name, markup.Owns) // a cancelled question is thrown away
	isOwn := slices.ContainsFunc(members, func(d *decl) bool { return markup.Owns(d.Node.Path()) && isPropDeclaration(d) })
	if isOwn {
		paths, _ = r.Search(r.Context(), name, r.Owns)
	}
	for _, root := range r.SyntaxOfAll(paths) {
		for site := range r.Sites(root, name) {
			if !site.IsName {
				continue
			}
			for _, use := range r.fork().resolve(site) {
				i := slices.IndexFunc(use.Decls, func(d *decl) bool { return d.Ident == site.Node && isPropLike(d) })
				if i >= 0 && !slices.ContainsFunc(use.Decls, func(d *decl) bool { return d.In(members) }) && (isOwn || isPropDeclaration(use.Decls[i])) {
					hazards = append(hazards, hazardAt(site.Node.Location(), provider.EmbeddedSource, "a template may pass a value with one %s where the other is expected", name))
				}
			}
		}
	}
	return hazards
}

// isPropDeclaration reports whether a declaration in a component may describe what it is given, or passes on.
func isPropDeclaration(d *decl) bool {
	return !has(d, property) || inTemplate(d.Node) || d.Node.Enclosing("object_type", "interface_body").Exists() ||
		d.Node.Parent().Parent().Field("key").Text() == "props" || callee(d.Node.Parent().Parent().Parent()).Text() == "defineProps"
}
