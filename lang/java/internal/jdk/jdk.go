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

type types map[string]func() *provider.File

// packages unpacks each package on its first use. Reading cannot fail: the archive is in memory.
var packages = sync.OnceValue(func() map[string]func() types {
	reader, _ := zip.NewReader(strings.NewReader(archive), int64(len(archive)))
	all := map[string]func() types{}
	for _, entry := range reader.File {
		all[entry.Name] = sync.OnceValue(func() types {
			opened, _ := entry.Open()
			text, _ := io.ReadAll(opened)
			return split(entry.Name, string(text))
		})
	}
	return all
})

func split(pkg, text string) types {
	found := types{}
	for line := range strings.Lines(text) {
		name, source, _ := strings.Cut(line, " ")
		found[name] = sync.OnceValue(func() *provider.File {
			return provider.NewFile(Root+pkg+"."+name, []byte("package "+pkg+";"+source))
		})
	}
	return found
}

// HasPackage reports whether Java SE exports a package.
func HasPackage(pkg string) bool { return packages()[pkg] != nil }

// Type returns a top-level type as Java source in which every name is qualified, or nil.
func Type(pkg, name string) *provider.File {
	if load := packages()[pkg]; load != nil {
		if file := load()[name]; file != nil {
			return file()
		}
	}
	return nil
}
