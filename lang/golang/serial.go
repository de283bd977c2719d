package golang

import (
	"context"
	"go/ast"
	"go/types"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/tenon-refactor/tenon/lang/internal/parallel"
	"github.com/tenon-refactor/tenon/lang/internal/xslices"
	"github.com/tenon-refactor/tenon/provider"
)

var (
	// formats are packages that read and write fields by name, and the tags that fix those names.
	formats = []string{"json", "xml", "yaml", "toml", "bson", "msgpack", "cbor", "mapstructure", "csv", "gob", "db"}
	// codecWords are found in the names of the functions that do so.
	codecWords = []string{"arshal", "Encode", "Decode", "JSON", "XML", "YAML", "Bind", "StructScan", "AutoMigrate"}
)

// maxWrappers bounds the chain of the repository's functions through which a value
// is followed to a codec.
const maxWrappers = 4

// checkSerialized warns if a field's name is also a key in stored or sent data.
func (f *family) checkSerialized(ctx context.Context, field *name, newName string) {
	own := tagOf(field.extent)
	if field.IsExported() && !ast.IsExported(newName) && slices.ContainsFunc(formats, func(format string) bool { return own.Get(format) != "" && own.Get(format) != "-" }) {
		f.warn(field.location(), provider.Serialized, "the field has a tag, and an unexported field is not serialised")
		return
	}
	if !field.IsExported() && !ast.IsExported(newName) {
		return
	}
	holder, _ := field.holder.(*ast.StructType)
	for _, format := range formats {
		tagged := func(other *ast.Field) bool { return tagOf(other).Get(format) != "" }
		if !fixesKey(own, format) && slices.ContainsFunc(holder.Fields.List, tagged) {
			f.warn(field.location(), provider.Serialized, "the struct has %s tags, and none fixes this field's key", format)
			return
		}
	}
	// A tag for one format says nothing to the codec of another.
	isTagged := fixesKey(own, "")
	isUnfixed := func(format string) bool { return slices.Contains(formats, format) && !fixesKey(own, format) }
	if isTagged && !slices.ContainsFunc(f.surroundings(field), func(h *header) bool {
		return slices.ContainsFunc(h.specs, func(i importSpec) bool { return isUnfixed(conventionalName(i.path)) })
	}) {
		return
	}
	for _, sink := range f.codecInputs(ctx, field) {
		if (!isTagged || isUnfixed(formatOf(sink))) && f.reaches(sink.from, customMethod(sink), map[types.Type]bool{}) {
			f.warn(sink.location(), provider.Serialized, "%s reads or writes the field under its name, which no tag fixes", sink.callee)
			return
		}
	}
}

// checkSerializedType warns if a type's name is a key: that of an embedded field
// that is not flattened, or the root element of an XML document.
func (f *family) checkSerializedType(ctx context.Context, n *name, newName string) {
	if n.kind != provider.Struct {
		for _, field := range f.embeddings(n) {
			f.checkSerialized(ctx, field, newName)
		}
		return
	}
	spec, _ := n.extent.(*ast.TypeSpec)
	holder, _ := spec.Type.(*ast.StructType)
	if strings.Contains(shapeOf(holder), "XMLName") || !slices.ContainsFunc(holder.Fields.List, func(field *ast.Field) bool { return tagOf(field).Get("xml") != "" }) && !n.src.holds(`"encoding/xml"`) {
		return
	}
	for _, sink := range f.codecInputs(ctx, n) {
		named, ok := types.Unalias(pointee(sink.from)).(*types.Named)
		if ok && f.has(named.Obj().Pos()) && formatOf(sink) == "xml" && !containsAny(sink.callee, []string{"Unmarshal", "Decode"}) {
			f.warn(sink.location(), provider.Serialized, "the XML element is named after the type")
		}
	}
}

func tagOf(node ast.Node) reflect.StructTag {
	if field, ok := node.(*ast.Field); ok && field.Tag != nil {
		tag, _ := strconv.Unquote(field.Tag.Value)
		return reflect.StructTag(tag)
	}
	return ""
}

// fixesKey reports whether a tag names the field in a format, or in any if that is empty.
func fixesKey(tag reflect.StructTag, format string) bool {
	if format == "" {
		return slices.ContainsFunc(formats, func(format string) bool { return fixesKey(tag, format) })
	}
	key, options, _ := strings.Cut(tag.Get(format), ",")
	return key != "" || slices.Contains([]string{"inline", "squash", "chardata", "innerxml", "remain"}, options)
}

// formatOf returns the name of the package of a codec, if that is known.
func formatOf(sink flow) string {
	switch {
	case sink.function == nil || sink.function.Pkg() == nil:
		return ""
	case strings.Contains(sink.function.Pkg().Path(), "sigs.k8s.io/yaml"):
		return "json" // it goes by those tags
	}
	return sink.function.Pkg().Name()
}

// customMethod names the method by which a type takes over from a codec, if that is known.
func customMethod(sink flow) string {
	switch {
	case formatOf(sink) != "json":
		return ""
	case containsAny(sink.callee, []string{"Unmarshal", "Decode"}):
		return "UnmarshalJSON"
	}
	return "MarshalJSON"
}

// reaches reports whether a codec that is given a type comes to a member.
func (f *family) reaches(t types.Type, custom string, seen map[types.Type]bool) bool {
	if seen[t] || len(seen) > 10_000 {
		return false
	}
	seen[t] = true
	if method, _, _ := types.LookupFieldOrMethod(t, false, nil, custom); method != nil {
		return false
	}
	switch u := t.Underlying().(type) {
	case *types.Struct:
		for i := range u.NumFields() {
			field := u.Field(i)
			if f.has(field.Pos()) || (field.Exported() || field.Embedded()) && reflect.StructTag(u.Tag(i)).Get("json") != "-" && f.reaches(field.Type(), custom, seen) {
				return true
			}
		}
	case interface{ Elem() types.Type }:
		return f.reaches(u.Elem(), custom, seen)
	}
	return false
}

// surroundings returns the audience of a name, and the packages that it imports: a
// function that is given a value need know nothing of its type.
func (a *analysis) surroundings(n *name) []*header {
	return a.surrounding.Get(n.src.dir, func() []*header {
		files, seen := a.audience([]*name{n}), map[string]bool{}
		for _, h := range files {
			seen[h.dir] = true
		}
		for i := 0; i < len(files); i++ {
			for _, spec := range a.importsOf(files[i]) {
				if a.isOwn(spec.Folder) && !seen[spec.Dir] {
					seen[spec.Dir], files = true, append(files, a.importable(spec.Dir)...)
				}
			}
		}
		return files
	})
}

// codecInputs returns the values that are given to a codec around a name.
func (a *analysis) codecInputs(ctx context.Context, n *name) []flow {
	chunks := parallel.Map(a.surroundings(n), func(h *header) []*chunk { return a.parse(h).codecCallers() })
	return a.inputs(ctx, n, slices.Concat(chunks...), a.isCodec)
}

// inputs returns the values that come to the sinks in some chunks, directly or through
// the functions around a name.
func (a *analysis) inputs(ctx context.Context, around *name, chunks []*chunk, isSink func(flow) bool) (inputs []flow) {
	var wrappers []*name
	for range maxWrappers {
		if len(chunks) == 0 {
			break
		}
		var next []*name
		flows := a.flowsOf(ctx, chunks)
		for _, sink := range xslices.Filter(flows, func(flow flow) bool { return (isAny(flow.to) || !isKnown(flow.to)) && isSink(flow) }) {
			if inputs = append(inputs, sink); !isOpaque(sink.from, 0) {
				continue
			}
			// What is in the interface was put there in this function, or by its callers.
			for _, boxed := range xslices.Filter(flows, func(flow flow) bool { return flow.chunk == sink.chunk && flow.callee == "" && isAny(flow.to) }) {
				boxed.callee, boxed.function = sink.callee, sink.function
				inputs = append(inputs, boxed)
			}
			if function, ok := sink.chunk.node.(*ast.FuncDecl); ok {
				if n := sink.chunk.src.nameOf(function.Name); n != nil && !slices.Contains(wrappers, n) && a.takesAnything(n) {
					wrappers, next = append(wrappers, n), append(next, n)
				}
			}
		}
		chunks, isSink = a.callers(a.surroundings(around), next), func(flow flow) bool {
			return flow.function != nil && slices.ContainsFunc(wrappers, func(n *name) bool { return n.Name == flow.callee })
		}
	}
	return inputs
}

func (a *analysis) isCodec(flow flow) bool {
	if flow.function != nil {
		if n := a.nameAt(flow.function.Pos()); n != nil && a.owns(n.src.header) && (n.kind == provider.Function || n.kind == provider.Method && !n.isAbstract()) {
			return false
		}
	}
	return containsAny(flow.callee, codecWords)
}

func containsAny(text string, words []string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, word) })
}

// callingAny returns the chunks of a file that call something with one of the words in its name.
func callingAny(src *source, words []string) []*chunk {
	return xslices.Filter(src.chunks, func(c *chunk) bool {
		return containsAny(string(src.file.Bytes()[c.span.Start:c.span.End]), words) &&
			slices.ContainsFunc(c.walked().names, func(n *name) bool { return n.role == provider.Call && containsAny(n.Name, words) })
	})
}

// callers returns the chunks that call a function named like one of the wrappers.
func (a *analysis) callers(files []*header, wrappers []*name) []*chunk {
	return slices.Concat(parallel.Map(files, func(h *header) (chunks []*chunk) {
		for _, wrapper := range wrappers {
			if !wrapper.IsExported() && wrapper.src.dir != h.dir || !h.holds(wrapper.Name) {
				continue
			}
			for _, n := range a.parse(h).named(wrapper.Name) {
				if n.kind == "" && !slices.Contains(chunks, n.chunk) {
					chunks = append(chunks, n.chunk)
				}
			}
		}
		return chunks
	})...)
}

// takesAnything reports whether a function has a parameter that can hold a value of any type.
func (a *analysis) takesAnything(function *name) bool {
	var object types.Object
	if pkg := a.packageOf(function); function.form == member {
		object, _, _ = types.LookupFieldOrMethod(a.typeAround(function), true, pkg, function.Name)
	} else if pkg != nil {
		object = pkg.Scope().Lookup(function.Name)
	}
	if declared, ok := object.(*types.Func); ok {
		for parameter := range declared.Signature().Params().Variables() {
			if isOpaque(parameter.Type(), 0) {
				return true
			}
		}
	}
	return false
}

// isOpaque reports whether a value may hold others of any type.
func isOpaque(t types.Type, depth int) bool {
	switch u := t.Underlying().(type) {
	case *types.Interface:
		_, isParameter := t.(*types.TypeParam)
		return u.Empty() || isParameter
	case *types.Struct:
		for field := range u.Fields() {
			if depth < 3 && field.Exported() && isOpaque(field.Type(), depth+1) {
				return true
			}
		}
	case interface{ Elem() types.Type }:
		return depth < maxDepth && isOpaque(u.Elem(), depth+1)
	}
	return false
}
