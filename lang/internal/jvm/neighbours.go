package jvm

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/provider"
)

var declaresClass = &provider.Filter{
	Match: func(name string) bool { return slices.Contains([]string{".kt", ".scala", ".groovy"}, path.Ext(name)) },
	Keep: func(file *provider.File, word string) bool {
		return slices.ContainsFunc(file.Find(word), func(hit provider.Span) bool {
			before := bytes.TrimRight(file.Bytes()[:hit.Start], " \t")
			return slices.ContainsFunc([]string{"class", "interface", "object", "trait", "enum", `JvmName("`}, func(mark string) bool {
				return bytes.HasSuffix(before, []byte(mark))
			})
		})
	},
}

func isKotlin(name string) bool { return path.Ext(name) == ".kt" }

// DeclaredBesideJava reports whether the repository's Kotlin, Scala or Groovy may declare a class
// of a simple name. Unlike a dependency's, such a class can extend and return the repository's own.
func DeclaredBesideJava(t *binder.Task, name string) bool {
	if stem, isFacade := strings.CutSuffix(name, "Kt"); isFacade && slices.ContainsFunc(t.Files(isKotlin), func(p string) bool {
		return strings.EqualFold(strings.NewReplacer("-", "_", ".", "_").Replace(strings.TrimSuffix(path.Base(p), ".kt")), stem)
	}) {
		return true
	}
	paths, _ := t.Select(t.Context(), name, declaresClass) // it fails only with the context, which the driver reports
	return len(paths) > 0
}
