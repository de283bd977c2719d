package kotlin

import (
	_ "embed" // for the signatures
	"path"
	"strings"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/lang/internal/jdk"
	"github.com/tenon-refactor/tenon/provider"
)

// Where the declarations that are not the repository's Kotlin appear to be.
const (
	libraryRoot = "/<kotlin>/"
	javaRoot    = "/<java>/"
)

// libraryArchive holds the signatures of the standard library, kotlin.test and
// kotlinx.coroutines, with no code and no prose. TestDescribeLibrary writes it.
//
//go:embed library.zip
var libraryArchive string

var standard = jdk.Open(libraryArchive, func(pkg, name, source string) *provider.File {
	return provider.NewFile(libraryRoot+pkg+"/"+name+".kt", []byte("package "+pkg+"\n"+strings.ReplaceAll(source, ";", "\n")))
})

var (
	defaultPackages = strings.Fields("kotlin kotlin.annotation kotlin.collections kotlin.comparisons kotlin.io kotlin.ranges kotlin.sequences kotlin.text kotlin.jvm")
	// libraryImports are the packages that the library's signatures take simple names from.
	libraryImports = strings.Fields(`kotlin.coroutines kotlin.reflect kotlin.time kotlinx.coroutines kotlinx.coroutines.channels kotlinx.coroutines.flow
		kotlinx.coroutines.selects java.lang java.io java.util java.nio.file java.nio.charset java.util.concurrent java.util.stream java.math`)
)

func isOurs(d *decl) bool { return d != nil && !strings.HasPrefix(d.Node.Path(), "/<") }

func isJava(d *decl) bool { return d != nil && strings.HasPrefix(d.Node.Path(), javaRoot) }

func isLibrary(n node) bool {
	return strings.HasPrefix(n.Path(), libraryRoot) || strings.HasPrefix(n.Path(), javaRoot+jdk.Root)
}

func isStandardPackage(pkg string) bool { return standard.HasPackage(pkg) || jdk.HasPackage(pkg) }

// library returns what a standard package has under a name.
func (q query) library(pkg, name string) []*decl {
	if standard.HasPackage(pkg) {
		return q.atTopOf(standard.File(pkg, name), name)
	}
	return q.atTopOf(stubOf(jdk.Type(pkg, name)), name)
}

func (q query) importedByDefault(root node, name string) (decls []*decl) {
	for _, pkg := range defaultPackages {
		decls = append(decls, q.library(pkg, name)...)
	}
	packages := []string{"java.lang"}
	if isLibrary(root) {
		packages = libraryImports
	}
	for _, pkg := range packages {
		if startsUpper(name) && q.classAmong(decls) == nil {
			decls = append(decls, q.library(pkg, name)...)
		}
	}
	return decls
}

// builtIn returns a class of the package kotlin, or of one under it, such as "collections.List".
func (q query) builtIn(name string, args ...*typ) *typ {
	if class := q.classAmong(q.library(qualify("kotlin", outerSegments(name)), lastSegment(name))); class != nil {
		return binder.InstanceOf(class, args...)
	}
	return binder.CutType
}

func isBuiltIn(t *typ, names ...string) bool {
	for _, name := range names {
		if t.Form == binder.Instance && t.Decl.Name == name && t.Decl.Node.Path() == libraryRoot+"kotlin/"+name+".kt" {
			return true
		}
	}
	return false
}

func isJavaSource(name string) bool { return path.Ext(name) == ".java" }

func javaFolderKey(pkg string) string { return "/" + strings.ReplaceAll(pkg, ".", "/") }

// javaPaths returns the repository's Java files by their stems, and by each ending of their folders.
func (q query) javaPaths() map[string][]string {
	return q.javaFiles.Get(q.Task, struct{}{}, nil, func() map[string][]string {
		byName := map[string][]string{}
		for _, p := range q.Files(isJavaSource) {
			stem := strings.TrimSuffix(path.Base(p), ".java")
			byName[stem] = append(byName[stem], p)
			folder := "/" + path.Dir(p)
			for i := range len(folder) {
				if folder[i] == '/' && byName[folder[i:]] == nil {
					byName[folder[i:]] = []string{p}
				}
			}
		}
		return byName
	})
}

// javaClass returns a class that the repository's Java declares.
func (q query) javaClass(pkg, name string) []*decl {
	for _, p := range q.javaPaths()[name] {
		if file, err := q.Read(p); err == nil && packageIn(stubOf(file)) == pkg {
			return q.atTopOf(stubOf(file), name)
		}
	}
	return nil
}
