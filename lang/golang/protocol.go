package golang

import (
	"context"
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tenon-refactor/tenon/provider"
)

// checkProtocol warns of a declaration that a library or the linker finds by itself.
func (f *family) checkProtocol(n *name) {
	if user := protocolOf(n, n.Name); user != "" {
		f.warn(n.location(), provider.ImplicitProtocol, "%s finds a method called %s by itself, at run time", user, n.Name)
	}
	if isBodyless(n) {
		f.warn(n.location(), provider.EmbeddedSource, "the function has no body here, and is linked to one by its name")
	}
}

func isBodyless(n *name) bool {
	function, ok := n.extent.(*ast.FuncDecl)
	return ok && function.Body == nil
}

// checkImplicitUses warns of a change of name that a tool or a library acts on.
func (f *family) checkImplicitUses(n *name, word string) {
	if user := protocolOf(n, word); user != "" {
		f.warn(n.location(), provider.ImplicitProtocol, "%s would begin to call a method called %s", user, word)
	}
	if n.kind == provider.Function && n.src.isTest && testKind(n.Name) != testKind(word) {
		f.warn(n.location(), provider.ImplicitProtocol, "go test runs functions by the start of their names, which changes")
	}
	if n.kind == provider.Method && n.src.isTest && arity(n)[1] == 0 && testKind(n.Name) == "Test" != (testKind(word) == "Test") {
		f.warn(n.location(), provider.ImplicitProtocol, "a test suite runs methods by the start of their names, which changes")
	}
	if n.kind == provider.Field && n.Name == "XMLName" {
		f.warn(n.location(), provider.ImplicitProtocol, "encoding/xml looks for a field called XMLName")
	}
}

// testKind returns the prefix by which go test would run a function, or "".
func testKind(word string) string {
	for _, prefix := range []string{"Test", "Benchmark", "Fuzz", "Example"} {
		if rest, ok := strings.CutPrefix(word, prefix); ok {
			if next, _ := utf8.DecodeRuneInString(rest); !unicode.IsLower(next) {
				return prefix
			}
		}
	}
	return ""
}

// protocols lists the methods that libraries look for in any value that they are
// given: a name, its number of parameters, its last result, and who looks.
const protocols = `
String 0 string fmt
GoString 0 string fmt
Format 2 - fmt
Scan 2 error fmt
Error 0 string fmt
Unwrap 0 error errors
Unwrap 0 []error errors
Is 1 bool errors
As 1 bool errors
MarshalJSON 0 error encoding/json
UnmarshalJSON 1 error encoding/json
MarshalJSONTo 1 error encoding/json
UnmarshalJSONFrom 1 error encoding/json
IsZero 0 bool encoding/json
MarshalText 0 error encoding
UnmarshalText 1 error encoding
AppendText 1 error encoding
MarshalBinary 0 error encoding
UnmarshalBinary 1 error encoding
AppendBinary 1 error encoding
MarshalXML 2 error encoding/xml
UnmarshalXML 2 error encoding/xml
MarshalXMLAttr 1 error encoding/xml
UnmarshalXMLAttr 1 error encoding/xml
GobEncode 0 error encoding/gob
GobDecode 1 error encoding/gob
MarshalYAML 0 error yaml
UnmarshalYAML 1 error yaml
MarshalTOML 0 error toml
UnmarshalTOML 1 error toml
Scan 1 error database/sql
Value 0 error database/sql
LogValue 0 slog.Value log/slog
IsBoolFlag 0 bool flag
GRPCStatus 0 *status.Status grpc
TableName 0 string gorm
SetupTest 0 - testify
TearDownTest 0 - testify
SetupSuite 0 - testify
TearDownSuite 0 - testify
`

// protocolOf returns the package that finds a method of n's shape under a name, or "".
func protocolOf(n *name, word string) string {
	if n.kind != provider.Method {
		return ""
	}
	last := "-"
	for _, result := range fields(signatureOf(n).Results) {
		last = types.ExprString(result.Type)
	}
	_, rest, _ := strings.Cut(protocols, fmt.Sprintf("\n%s %d %s ", word, arity(n)[0], last))
	user, _, _ := strings.Cut(rest, "\n")
	return user
}

// checkComputedAccess warns if a member's type is given to code that goes through its
// members, or picks one by a name that it computes:
//
//	reflect.ValueOf(server).MethodByName("Handle" + command)
func (f *family) checkComputedAccess(ctx context.Context, n *name) {
	if !n.IsExported() {
		return
	}
	enumerates := func(h *header) bool {
		if n.kind == provider.Method {
			return computes(h, "MethodByName") || h.holds(".NumMethod(") && h.holds(".Method(") || h.holds(`"net/rpc"`)
		}
		return computes(h, "FieldByName") || tagOf(n.extent) == "" && h.holds(".NumField(") && h.holds(".Name")
	}
	var chunks []*chunk
	for _, h := range f.surroundings(n) {
		if slices.ContainsFunc(h.specs, func(i importSpec) bool { return i.path == "reflect" || i.path == "net/rpc" }) && enumerates(h) {
			chunks = append(chunks, callingAny(f.parse(h), reflectors)...)
		}
	}
	for _, sink := range f.inputs(ctx, n, chunks, isReflector) {
		if object, _, _ := types.LookupFieldOrMethod(sink.from, true, nil, n.Name); object != nil && f.has(object.Pos()) {
			f.warn(sink.location(), provider.ComputedAccess, "%s reaches the members of %s by names that are not spelled here", sink.callee, typeName(sink.from))
			return
		}
	}
}

var reflectors = []string{"ValueOf", "TypeOf", "TypeFor", "Register"}

func isReflector(flow flow) bool {
	return flow.function != nil && flow.function.Pkg() != nil && containsAny(flow.callee, reflectors) &&
		(flow.function.Pkg().Name() == "reflect" || flow.function.Pkg().Name() == "rpc")
}
