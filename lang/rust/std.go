package rust

import (
	"embed"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/provider"
)

// The standard library is described in Rust, as a crate of declarations. Each
// file is parsed when it is first needed.
const (
	stdDir   = "<std>/"
	stdRoot  = stdDir + "lib.rs"
	stdKnown = stdDir + "known.rs"
)

//go:embed std/*.rs
var stdSources embed.FS

//go:embed std/names.txt
var stdNames string

var stdFiles = sync.OnceValue(func() map[string]*provider.File {
	files := map[string]*provider.File{}
	entries, _ := stdSources.ReadDir("std") // embedded files always read
	for _, entry := range entries {
		content, _ := stdSources.ReadFile("std/" + entry.Name())
		files[stdDir+entry.Name()] = provider.NewFile(stdDir+entry.Name(), content)
	}
	return files
})

var stdPaths = sync.OnceValue(func() []string { return slices.Sorted(maps.Keys(stdFiles())) })

func isStd(n node) bool { return strings.HasPrefix(n.Path(), stdDir) }

func isStdPath(foreign string) bool { return strings.HasPrefix(foreign, "std::") }

func isStdType(t *ty, name string) bool {
	return t.Form == binder.Instance && t.Decl.Name == name && isStd(t.Decl.Node)
}

// stdHas reports whether any type or trait of the real std has a method of a name.
func stdHas(name string) bool {
	return strings.Contains(stdNames, " "+name+" ") || strings.Contains(stdNames, "::"+name+" ")
}

// stdTypeHas reports whether a type of the real std has an inherent method of a
// name or, for a path, any function.
func stdTypeHas(owner, name string, isPath bool) bool {
	line := stdNamesOf(owner)
	return strings.Contains(line, " "+name+" ") || isPath && strings.Contains(line, "::"+name+" ")
}

func stdNamesOf(owner string) string {
	_, rest, _ := strings.Cut(stdNames, "\n"+owner+":")
	line, _, _ := strings.Cut(rest, "\n")
	return line
}

// stdTraitItems returns the methods of the real std's traits of a name.
func stdTraitItems(trait string) []string {
	return strings.FieldsFunc(stdNamesOf("trait."+trait), func(c rune) bool { return strings.ContainsRune(" :.", c) })
}

// inStdModule looks in one of the modules at the root of std.
func (r resolver) inStdModule(module, name string, space binder.Space) (m meaning) {
	for _, d := range scopes.Of(r.open(stdRoot)).Named(module, types) {
		for _, body := range r.bodiesOf(d.Node) {
			if len(scopes.Of(body).Named(name, space)) > 0 {
				m = r.inList(body, name, space, body)
			}
		}
	}
	return m
}

// inPrelude returns what every module sees. The description of std sees more, to spare it imports.
func (r resolver) inPrelude(name string, space binder.Space, fromStd bool) meaning {
	m := r.inStdModule("prelude", name, space)
	if !m.exists() && fromStd {
		m = r.inStdModule("described", name, space)
	}
	if !m.exists() && space == types && isPrimitive(name) {
		m = r.inStdModule("primitive", name, space)
	}
	if m.guessed {
		return meaning{}
	}
	return m
}

// stdType returns a type or a trait that the language itself knows.
func (r resolver) stdType(name string, args ...*ty) *ty {
	d := r.builtins.Get(r.Task, name, nil, func() *decl {
		for _, d := range r.inPrelude(name, types, true).decls {
			return d
		}
		return nil
	})
	if d == nil {
		return binder.UnknownType("%s is not a type of std", name)
	}
	return binder.InstanceOf(d, args...)
}

// primitive returns a primitive type. All numbers share one declaration, and Text tells them apart.
func (r resolver) primitive(name string) *ty {
	if !isPrimitive(name) {
		return binder.UnknownType("%s is not a type", name)
	}
	if !isNumber(name) {
		return r.stdType(name)
	}
	t := r.stdType("Number")
	t.Text = name
	return t
}

func isPrimitive(name string) bool {
	return name == "bool" || name == "char" || name == "str" || isNumber(name)
}

func isNumber(name string) bool {
	switch name {
	case "u8", "u16", "u32", "u64", "u128", "usize", "i8", "i16", "i32", "i64", "i128", "isize", "f32", "f64":
		return true
	}
	return false
}

func (r resolver) stdMacro(name string) []*decl {
	return scopes.Of(r.open(stdDir+"macros.rs")).Named(name, macros)
}

// knownCrate returns the description of a widely used crate, if there is one.
func (r resolver) knownCrate(name string) meaning {
	if !strings.Contains(textOf(stdFiles()[stdKnown]), "mod "+name+" ") {
		return meaning{}
	}
	return meaning{decls: scopes.Of(r.open(stdKnown)).Named(name, types)}
}

// describedMacro returns the description of a macro of an installed crate, if there is one.
func (r resolver) describedMacro(call node, m meaning) []*decl {
	for _, d := range m.decls {
		if !isStd(d.Node) {
			return r.unalias(r.within(r.knownCrate(r.packageOf(d.Node).LibraryName()), d.Name, macros, call), macros).decls
		}
	}
	return nil
}
