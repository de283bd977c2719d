package csharp

import (
	_ "embed" // for the descriptions of the standard library
	"strconv"
	"strings"
	"sync"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/lang/internal/syntax"
	"github.com/tenon-refactor/tenon/provider"
)

// std/Generate.cs writes both files. A line of the first is a namespace, its types
// and its extension methods; one of the second is a type and its signatures.
var (
	//go:embed std/names.txt
	standardNames string
	//go:embed std/types.txt
	standardTypes string
)

const standardFolder = "<.NET>/"

// A library indexes the standard types. Their keys are as in metadata: List`1.
type library struct {
	namespaces map[string]bool
	// homes gives a namespace for a type's key, and exists holds the qualified keys.
	homes  map[string]string
	exists map[string]bool
	// extensions gives the classes, or "" for an undescribed one, by qualified method name.
	extensions     map[string][]string
	extensionNames map[string]bool
	files          map[string]func() *provider.File
}

var standard = sync.OnceValue(func() *library {
	l := &library{map[string]bool{}, map[string]string{}, map[string]bool{}, map[string][]string{}, map[string]bool{}, map[string]func() *provider.File{}}
	for line := range strings.Lines(standardNames) {
		words := strings.Fields(line)
		for outer := words[0]; outer != ""; outer, _ = splitLast(outer) {
			l.namespaces[outer] = true
		}
		for _, word := range words[1:] {
			if class, method, isExtension := strings.Cut(word, "."); isExtension {
				key := qualify(words[0], method)
				l.extensions[key], l.extensionNames[method] = append(l.extensions[key], class), true
			} else {
				l.homes[word], l.exists[qualify(words[0], word)] = words[0], true
			}
		}
	}
	for line := range strings.Lines(standardTypes) {
		key, source, _ := strings.Cut(line, " ")
		l.files[key] = sync.OnceValue(func() *provider.File {
			namespace, _ := splitLast(key)
			return provider.NewFile(standardFolder+key+".cs", []byte("namespace "+namespace+";"+source))
		})
	}
	return l
})

func isStandard(n syntax.Node) bool { return strings.HasPrefix(n.Path(), standardFolder) }

func typeKey(name string, arity int) string {
	if arity == 0 {
		return name
	}
	return name + "`" + strconv.Itoa(arity)
}

// standardDecl returns the declaration of a described type, or nil.
func (q query) standardDecl(key string) *binder.Decl {
	if file := standard().files[key]; file != nil {
		if types := tableOf(q.SyntaxOf(file())).types; len(types) > 0 {
			return types[0]
		}
	}
	return nil
}

// std returns a standard type by its qualified name.
func (q query) std(name string, args ...*binder.Type) *binder.Type {
	if d := q.standardDecl(typeKey(name, len(args))); d != nil {
		return binder.InstanceOf(d, args...)
	}
	return &binder.Type{Form: binder.Foreign, Text: name, Args: args}
}

// standardName returns the key of a standard type without its namespace, or "".
func standardName(typ *binder.Type) string {
	if typ.Form != binder.Instance || isOurs(typ.Decl) {
		return ""
	}
	return typeKey(typ.Decl.Name, len(typ.Args))
}

var keywordTypes = map[string]string{
	"bool": "Boolean", "byte": "Byte", "sbyte": "SByte", "char": "Char", "decimal": "Decimal", "double": "Double",
	"float": "Single", "int": "Int32", "uint": "UInt32", "nint": "IntPtr", "nuint": "UIntPtr", "long": "Int64",
	"ulong": "UInt64", "short": "Int16", "ushort": "UInt16", "object": "Object", "string": "String", "void": "Void",
}

func (q query) keyword(name string) *binder.Type { return q.std("System." + keywordTypes[name]) }

func (q query) sequenceOf(element *binder.Type) *binder.Type {
	return q.std("System.Collections.Generic.IEnumerable", element)
}
