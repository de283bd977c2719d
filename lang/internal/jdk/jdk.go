// Package jdk holds the signatures of Java SE 25: names, supertypes and the types
// of members, with no code and no prose. Describe.java writes them by reflection.
package jdk

//go:generate java Describe.java

import (
	"archive/zip"
	_ "embed" // for the signatures
	"io"
	"strings"
	"sync"

	"github.com/tenon-refactor/tenon/provider"
)

// Root is where the files of [Type] appear to be.
const Root = "/<jdk>/"

//go:embed api.zip
var archive string

// An Archive is a zip with an entry for each package, and there a line for each name
// at its top: the name, a space and its declarations.
type Archive struct {
	packages func() map[string]func() names
}

type names map[string]func() *provider.File

// Open returns an archive that unpacks each package, and makes each name's file, on
// its first use. Reading cannot fail: it is in memory.
func Open(zipped string, file func(pkg, name, source string) *provider.File) Archive {
	return Archive{sync.OnceValue(func() map[string]func() names {
		reader, _ := zip.NewReader(strings.NewReader(zipped), int64(len(zipped)))
		all := map[string]func() names{}
		for _, entry := range reader.File {
			all[entry.Name] = sync.OnceValue(func() names {
				opened, _ := entry.Open()
				text, _ := io.ReadAll(opened)
				found := names{}
				for line := range strings.Lines(string(text)) {
					name, source, _ := strings.Cut(line, " ")
					found[name] = sync.OnceValue(func() *provider.File { return file(entry.Name, name, source) })
				}
				return found
			})
		}
		return all
	})}
}

// HasPackage reports whether the archive describes a package.
func (a Archive) HasPackage(pkg string) bool { return a.packages()[pkg] != nil }

// File returns what a package declares under a name, or nil.
func (a Archive) File(pkg, name string) *provider.File {
	if load := a.packages()[pkg]; load != nil {
		if file := load()[name]; file != nil {
			return file()
		}
	}
	return nil
}

var javaSE = Open(archive, func(pkg, name, source string) *provider.File {
	return provider.NewFile(Root+pkg+"."+name, []byte("package "+pkg+";"+source))
})

// HasPackage reports whether Java SE exports a package.
func HasPackage(pkg string) bool { return javaSE.HasPackage(pkg) }

// Type returns a top-level type as Java source in which every name is qualified, or nil.
func Type(pkg, name string) *provider.File { return javaSE.File(pkg, name) }
