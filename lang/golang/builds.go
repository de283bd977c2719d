package golang

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/tenon-refactor/tenon/lang/golang/internal/platform"
	"github.com/tenon-refactor/tenon/lang/internal/xslices"
)

// maxTwinBuilds bounds the builds that twins add for one file.
const maxTwinBuilds = 24

// buildsOf returns the builds in which a file's expressions may have different
// types, the most usual first. One more counts for each twin that it leaves out,
// in the file's package or in one that the file imports:
//
//	func open() *unixFile    // open_unix.go
//	func open() *windowsFile // open_windows.go
func (a *analysis) buildsOf(h *header) []platform.Build {
	return a.builds.Get(h, func() []platform.Build {
		builds := cover([]platform.Build{h.build}, h, a.constrainedAround(h, false), a.hasTwin)
		return builds[:min(len(builds), maxTwinBuilds)]
	})
}

// buildsFor adds the builds of files, however far down the imports, that may declare
// a member that a name means.
func (a *analysis) buildsFor(n *name) []platform.Build {
	h := n.src.header
	return a.memberBuilds.Get(wordIn{h.path, n.Name}, func() []platform.Build {
		return cover(slices.Clone(a.buildsOf(h)), h, a.constrainedAround(h, n.IsExported()), func(other *header) bool {
			return other.holds(n.Name) && slices.ContainsFunc(a.parse(other).named(n.Name), func(m *name) bool { return m.form == member || m.isField() })
		})
	})
}

// cover adds a build of h for each file that matters, and that none compiles yet.
func cover(builds []platform.Build, h *header, others []*header, matters func(*header) bool) []platform.Build {
	for _, other := range others {
		if slices.ContainsFunc(builds, func(b platform.Build) bool { return b.Allows(other.rule) }) || !matters(other) {
			continue
		}
		if build, ok := platform.For(platform.And(h.rule, other.rule)); ok {
			builds = append(builds, build)
		}
	}
	return builds
}

// constrainedAround returns the files that h's usual build leaves out of its package
// and of those that it imports, with deep at any remove.
func (a *analysis) constrainedAround(h *header, deep bool) []*header {
	var dirs []string
	for _, spec := range a.importsOf(h) {
		if a.isOwn(spec.Folder) {
			if dirs = append(dirs, spec.Dir); deep {
				dirs = append(dirs, a.importedBy(spec.Dir)...)
			}
		}
	}
	if deep {
		dirs = append(dirs, a.importedBy(h.dir)...)
	}
	slices.Sort(dirs)
	others := xslices.Filter(a.folder(h.dir), func(other *header) bool { return h.sees(other) && (h.isTest || !other.isTest) })
	for _, dir := range slices.Compact(dirs) {
		others = append(others, a.importable(dir)...)
	}
	return xslices.Filter(others, func(other *header) bool { return !h.build.Allows(other.rule) })
}

// hasTwin reports whether a file declares something that may be of another type in
// another build. Most twins are functions with one signature, and are not.
func (a *analysis) hasTwin(h *header) bool {
	src := a.parse(h)
	for _, c := range src.chunks {
		idents := c.declares()
		if function, ok := c.node.(*ast.FuncDecl); ok {
			idents = []*ast.Ident{function.Name}
		}
		for _, ident := range idents {
			n := src.nameOf(ident)
			if n != nil && slices.ContainsFunc(a.ofMember(n).declarations, func(twin *name) bool { return twin != n && !sameType(n, twin) }) {
				return true
			}
		}
	}
	return false
}

// sameType reports whether twins are spelled so as to have one type.
func sameType(x, y *name) bool {
	spelled := func(n *name) string {
		switch extent := n.extent.(type) {
		case *ast.FuncDecl:
			return types.ExprString(extent.Type)
		case *ast.ValueSpec:
			if extent.Type != nil {
				return types.ExprString(extent.Type)
			}
		}
		return n.src.text().Text(n.src.span(n.extent))
	}
	isPlainConstant := func(n *name) bool { return n.keyword == token.CONST && declaredType(n) == nil }
	return !x.isType() && (spelled(x) == spelled(y) || isPlainConstant(x) && isPlainConstant(y))
}
