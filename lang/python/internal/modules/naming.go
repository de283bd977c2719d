package modules

import (
	"path"
	"slices"
	"strings"
)

// Place returns the path that stands for a file's module: its own without the
// extension or, for a package, its folder.
func Place(file string) string {
	base := strings.TrimSuffix(file, path.Ext(file))
	if path.Base(base) == "__init__" {
		return path.Dir(base)
	}
	return base
}

// Place returns the path that stands for the module, or "" if it was not found.
func (m Module) Place() string {
	switch {
	case len(m.Files) > 0:
		return Place(m.Files[0])
	case len(m.Dirs) > 0:
		return m.Dirs[0]
	}
	return ""
}

// Within reports whether a path is a folder or lies under it.
func Within(name, dir string) bool {
	return dir == "." || dir == ".." || name == dir || strings.HasPrefix(name, dir+"/")
}

// RootOf returns the folder on the import path by which an absolute name leads to a place.
func RootOf(place, name string) string {
	return path.Join(place, strings.Repeat("../", strings.Count(name, ".")+1))
}

// IsPackage reports whether a folder has an __init__.
func (f *Finder) IsPackage(dir string) bool { return f.isPackage(dir) }

// Top returns the folder that holds the outermost package around a place, or else the place's own folder.
func (f *Finder) Top(place string) string {
	top := path.Dir(place)
	for dir := top; dir != path.Dir(dir); dir = path.Dir(dir) {
		if f.isPackage(dir) {
			top = path.Dir(dir)
		}
	}
	if f.isPackage(".") && top == "." {
		return ".."
	}
	return top
}

// Absolute returns the dotted name of a place. The root is a folder that is known
// to be on the import path; src and the configured folders count too.
func (f *Finder) Absolute(place, root string) string {
	if !Within(place, root) || place == root {
		root = f.Top(place)
		if root == path.Dir(place) && !strings.Contains(root, "/") {
			root = "." // a bare folder at the top is most likely a namespace package
		}
	}
	for dir := path.Dir(place); dir != root && dir != "."; dir = path.Dir(dir) {
		if !f.isPackage(dir) && (path.Base(dir) == "src" || slices.Contains(f.configured(), dir)) {
			root = dir
			break
		}
	}
	if root == ".." {
		place = path.Join(path.Base(f.snapshot.Root()), place)
	}
	return strings.ReplaceAll(strings.TrimPrefix(place, root+"/"), "/", ".")
}

// Relative returns the name with leading dots by which a file reaches a place. It
// is "" if they share no package under the root.
func Relative(importer, place, root string) string {
	dots, dir := ".", path.Dir(importer)
	for ; !Within(place, dir); dir = path.Dir(dir) {
		dots += "."
	}
	switch {
	case dir == root || !Within(dir, root):
		return ""
	case place == dir:
		return dots
	}
	return dots + strings.ReplaceAll(strings.TrimPrefix(place, dir+"/"), "/", ".")
}
