package modules

import (
	"bytes"
	"path"
	"path/filepath"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/tenon-refactor/tenon/provider"
)

// ImportPath returns the path by which a folder is imported, or "" if it is in no module.
func (r *Resolver) ImportPath(dir string) string {
	m := r.moduleOf(dir)
	if m == nil {
		return ""
	}
	return path.Join(m.path, r.Relative(m.dir, dir))
}

// Relative returns the path from one folder to another.
func (r *Resolver) Relative(from, to string) string {
	absolute := func(dir string) string {
		if filepath.IsAbs(dir) {
			return dir
		}
		return filepath.Join(r.snapshot.Root(), dir)
	}
	relative, _ := filepath.Rel(absolute(from), absolute(to)) // both are absolute
	return filepath.ToSlash(relative)
}

// StandardCalled returns the least deep packages of the standard library that have a name.
func (r *Resolver) StandardCalled(name string) (found []string) {
	src := path.Join(r.toolchain().Root, "src")
	for _, pattern := range []string{name, "*/" + name, "*/*/" + name} {
		matches, _ := filepath.Glob(path.Join(src, pattern))
		for _, match := range matches {
			importPath := strings.TrimPrefix(filepath.ToSlash(match), src+"/")
			if holdsGo(match) && !strings.Contains(importPath, "internal") && !strings.HasPrefix(importPath, "cmd/") && !strings.HasPrefix(importPath, "vendor/") {
				found = append(found, importPath)
			}
		}
		if found != nil {
			break
		}
	}
	return found
}

// A Link is the path of a folder in a use or a replace directive.
type Link struct {
	provider.Span
	Dir string
}

// Links returns the relative paths of a go.mod or a go.work.
func (r *Resolver) Links(file *provider.File) (links []Link) {
	add := func(line *modfile.Line, spelled string) {
		at := bytes.LastIndex(file.Bytes()[:line.End.Byte], []byte(spelled))
		if at >= line.Start.Byte && modfile.IsDirectoryPath(spelled) && !filepath.IsAbs(spelled) {
			links = append(links, Link{provider.Span{Start: at, End: at + len(spelled)}, r.join(path.Dir(file.Path()), spelled)})
		}
	}
	var replacements []*modfile.Replace
	if path.Base(file.Path()) == "go.mod" {
		replacements = parseModule(file).Replace
	} else if work, err := modfile.ParseWork("go.work", file.Bytes(), nil); err == nil {
		replacements = work.Replace
		for _, use := range work.Use {
			add(use.Syntax, use.Path)
		}
	}
	for _, replacement := range replacements {
		add(replacement.Syntax, replacement.New.Path)
	}
	return links
}
