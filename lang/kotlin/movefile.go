package kotlin

import (
	"context"
	"path"
	"strings"

	"github.com/tenon-refactor/tenon/lang/internal/xslices"
	"github.com/tenon-refactor/tenon/provider"
)

// MoveFiles implements [provider.FileMover]. A file whose package followed its folder takes that of the new one.
func (a *analysis) MoveFiles(ctx context.Context, request provider.MoveFilesQuery) (*provider.Patch, error) {
	r := a.newRelocation(ctx, request.Finder)
	moves := xslices.Filter(request.Moves, func(move provider.Move) bool { return isSource(move.From) })
	for _, move := range moves {
		root, err := a.RootOf(ctx, move.From)
		if err != nil {
			return nil, err
		} else if !isSource(move.To) {
			return &provider.Patch{Objection: &provider.Objection{Kind: provider.BadRequest, Reason: move.To + " would no longer be Kotlin source"}}, nil
		}
		pkg := packageOf(root)
		if !holdsSourceRoot(request.Request.From, root) {
			pkg = r.packageFor(move.To, root)
			r.checkSourceSet(root.Child(0), move.To)
		}
		r.homes[root] = home{move.From, pkg}
	}
	var leaving []string
	for _, move := range moves {
		root := r.Syntax(move.From)
		decls, pkg := xslices.Filter(scopes.Of(root).Decls, isTopLevel), r.homes[root].pkg
		r.followFacade(root, decls, qualify(pkg, facadeOf(root, move.To)))
		if pkg == packageOf(root) {
			continue
		}
		leaving = append(leaving, move.From)
		r.repackage(root, pkg)
		r.keepNeeds(root)
		for _, d := range decls {
			if err := r.follow(d); err != nil {
				return nil, err
			}
		}
	}
	return r.finish(leaving), nil
}

// holdsSourceRoot reports whether a folder holds all the folders that stand for a file's package, which so moves along.
func holdsSourceRoot(folder string, root node) bool {
	base := path.Dir(root.Path())
	for pkg := packageOf(root); pkg != "" && lastSegment(pkg) == path.Base(base); {
		pkg, base = outerSegments(pkg), path.Dir(base)
	}
	return strings.HasPrefix(base+"/", folder+"/")
}

func (r *relocation) repackage(root node, pkg string) {
	switch header := root.ChildOfKind("package_header"); {
	case pkg == "":
		r.Splices = append(r.Splices, sourceOf(root).Delete(header.Span()))
	case header.Exists():
		r.Splices = append(r.Splices, provider.Replace(header.Child(0).Location(), escaped(pkg)))
	default:
		r.Splices = append(r.Splices, afterHeader(root, "package "+escaped(pkg)+"\n"))
	}
	for _, line := range importsOf(root) {
		if d := xslices.First(r.importedBy(line)); d != nil && line.text() == qualify(pkg, d.Name) && r.packageAfter(d) == pkg {
			r.Splices = append(r.Splices, sourceOf(root).Delete(line.node.Span()))
		}
	}
}
