package typescript

import (
	"bytes"
	_ "embed"
	"slices"
	"strings"
	"sync"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/lang/internal/xslices"
	"github.com/tenon-refactor/tenon/provider"
)

const graftedType = "a type from outside, which the repository may add this member to"

// isGrafted reports whether a member may be added to a type that is declared outside the repository.
func (r *resolver) isGrafted(d *decl) bool {
	owner := d.Node.Parent().Parent()
	return has(d, property) && owner.Is("interface_declaration") && r.mayExtendOutside(owner)
}

// isGraftedName reports whether any such member has the name.
func (r *resolver) isGraftedName(name string) bool {
	owners := r.grafts.Get(r.Task, struct{}{}, nil, func() map[string][]node {
		owners := map[string][]node{}
		scripts, _ := r.Select(r.Context(), "interface", mayDeclareGlobals) // a cancelled question is thrown away
		paths := slices.Concat(scripts, r.filesSaying("declare module"))
		for _, root := range r.SyntaxOfAll(slices.DeleteFunc(paths, isJavaScriptFile)) {
			for n := range root.Walk(func(n node) bool { return !isFunction(n) && !n.Is("interface_declaration") }) {
				if n.Is("interface_declaration") {
					for _, d := range members.Of(n.Field("body")).Decls {
						owners[d.Name] = append(owners[d.Name], n)
					}
				}
			}
		}
		return owners
	})
	return slices.ContainsFunc(owners[name], r.mayExtendOutside)
}

// An outside says whether an interface merges with one that the repository does not declare.
type outside uint8

const (
	noOutside outside = iota
	// maybeOutside is also for one that merges with a description in std, which leaves much out.
	maybeOutside
	unreadOutside
)

func (r *resolver) mayExtendOutside(owner node) bool { return r.outsideOf(owner) != noOutside }

func (r *resolver) outsideOf(owner node) outside {
	if !r.Listed(owner.Path()) {
		return noOutside
	}
	return r.outsides.Get(r.Task, owner, maybeOutside, func() outside {
		name := owner.Field("name").Text()
		outermost, inGlobalBlock := name, false
		for outer := range owner.Ancestors() {
			if inGlobalBlock = isGlobalBlock(outer); inGlobalBlock {
				break
			}
			switch specifier, quoted := stringValue(outer.Field("name")); {
			case isFunction(outer):
				return noOutside
			case isNamespace(outer) && quoted:
				return outsideOfModule(r.moduleNamed(outer, specifier).decls)
			case isNamespace(outer):
				outermost, _, _ = strings.Cut(outer.Field("name").Text(), ".")
			}
		}
		switch {
		case !inGlobalBlock && !r.isScript(owner.Root()):
			return noOutside
		case isPlatformName(outermost) && len(r.standard(outermost, typeSpace)) == 0:
			return unreadOutside
		case inGlobalBlock || isPlatformName(outermost) || !r.isNamedAsType(name): // what nothing names can serve only by merging
			return maybeOutside
		}
		return noOutside
	})
}

func outsideOfModule(module []*decl) outside {
	if len(module) == 0 {
		return unreadOutside
	} else if isStandard(module[0].Node) {
		return maybeOutside
	}
	return noOutside
}

// isNamedAsType reports whether the name of an interface stands anywhere but in a declaration of it.
func (r *resolver) isNamedAsType(name string) bool {
	return slices.ContainsFunc(r.filesSaying(name), func(path string) bool {
		file, err := r.Read(path)
		return err == nil && slices.ContainsFunc(file.Find(name), func(at provider.Span) bool {
			return !bytes.HasSuffix(bytes.TrimSpace(file.Bytes()[:at.Start]), []byte("interface"))
		})
	})
}

// platformList names the global interfaces and namespaces of TypeScript 5.9's
// libraries, apart from those that isPlatformName knows by their start or end.
//
//go:embed platform.txt
var platformList string

var platformNames = sync.OnceValue(func() []string { return strings.Fields(platformList) })

// isPlatformName reports whether the platform, or a common package, declares a global type or namespace of this name.
func isPlatformName(name string) bool {
	starts := []string{"HTML", "SVG", "RTC", "CSS", "WebGL", "WEBGL_", "EXT_", "OES_", "IDB", "ImportMeta", "JQuery"}
	ends := []string{"Event", "EventInit", "EventMap", "Constructor"}
	packages := []string{"NodeJS", "NodeRequire", "NodeModule", "Buffer", "Express", "jest", "jasmine", "Mocha", "Cypress", "Chai", "React", "JSX"}
	_, isListed := slices.BinarySearch(platformNames(), name)
	return isListed || slices.Contains(packages, name) ||
		slices.ContainsFunc(starts, func(start string) bool { return strings.HasPrefix(name, start) }) ||
		slices.ContainsFunc(ends, func(end string) bool { return strings.HasSuffix(name, end) })
}

// besideGraft doubts a use that seems unrelated to a grafted member, where
// declarations that are not at hand could tie the two together.
func (r *resolver) besideGraft(site binder.Site, use binder.Use) binder.Use {
	if use.Binding == provider.Uncertain || slices.ContainsFunc(use.Decls, func(d *decl) bool { return d.In(site.About) }) {
		return use
	}
	n := site.Node
	text, _ := stringValue(n.Parent())
	own := slices.IndexFunc(use.Decls, func(d *decl) bool {
		return has(d, property) && d.Offset == site.Span.Start && d.Node.File() == n.File()
	})
	switch {
	case use.Role == provider.Mention && n.Is("string_fragment") && text == site.Name && n.Parent().FieldName() != "source":
		return site.Doubts(provider.Read, provider.Reflection, "the string may be a key of %s", graftedType)
	case use.External == jsxElement, own >= 0 && r.mayFillOutside(use.Decls[own], use.Decls):
		return site.Doubts(use.Role, provider.Unproven, "it may be a member of %s", graftedType)
	}
	return use
}

// mayFillOutside reports whether a member, which is one with the others, may fill in or override one of a type from outside.
func (r *resolver) mayFillOutside(d *decl, others []*decl) bool {
	inLiteral := func(d *decl) bool { return d.Node.Parent().Is("object") || isTag(d.Node.Parent()) }
	if inLiteral(d) {
		return xslices.Every(others, inLiteral)
	}
	return slices.ContainsFunc(r.apparent(r.ownerOf(d)), func(owner *tsType) bool {
		above := r.inherited(owner, d.Name)
		return above.Foreign != "" || above.Unknown != ""
	})
}
