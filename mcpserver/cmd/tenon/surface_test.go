package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"go/types"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"golang.org/x/tools/go/packages"

	"github.com/tenon-refactor/tenon/contract"
)

var update = flag.Bool("update", false, "record additions in contract/surface.txt")

const (
	modulePrefix = "github.com/tenon-refactor/tenon/"
	surfaceFile  = "../../../contract/surface.txt"
)

// Each line is a fact that a user's program may rest on, so a change is compatible if it only adds lines.
func TestSurfaceOnlyGrows(t *testing.T) {
	var s surface
	s.addPackages(t)
	s.addTools()
	s.addCommand(new(app).rootCommand())
	s.addPrinted(historyJSON{}, transactionJSON{}, recoveryJSON{})
	slices.Sort(s)
	now := slices.Compact(s)

	recorded := strings.FieldsFunc(string(must(os.ReadFile(surfaceFile))), func(r rune) bool { return r == '\n' || r == '\r' })
	for _, line := range without(recorded, now) {
		t.Errorf("incompatible, since this no longer holds: %s", line)
	}
	if *update && !t.Failed() {
		check(os.WriteFile(surfaceFile, []byte(strings.Join(now, "\n")+"\n"), 0o644))
		return
	}
	for _, line := range without(now, recorded) {
		t.Errorf("new, so record it with -update if it is meant to stay: %s", line)
	}
}

func without(lines, others []string) []string {
	return slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return slices.Contains(others, line) })
}

type surface []string

func (s *surface) add(format string, args ...any) { *s = append(*s, fmt.Sprintf(format, args...)) }

func (s *surface) addPackages(t *testing.T) {
	for _, pkg := range must(packages.Load(&packages.Config{Mode: packages.NeedName | packages.NeedTypes}, modulePrefix+"...")) {
		path := strings.TrimPrefix(pkg.PkgPath, modulePrefix)
		switch {
		case len(pkg.Errors) > 0:
			t.Fatal(pkg.Errors)
		case path == "mcpserver/internal/answer":
			s.addAnswers(pkg.Types.Scope())
		case pkg.Name != "main" && pkg.Name != "" && !strings.Contains(path, "internal") && !strings.HasPrefix(path, "examples"):
			s.add("go %s", path)
			for _, name := range pkg.Types.Scope().Names() {
				if object := pkg.Types.Scope().Lookup(name); object.Exported() {
					s.addObject("go "+path+"."+name, object)
				}
			}
		}
	}
}

func (s *surface) addObject(name string, object types.Object) {
	switch object := object.(type) {
	case *types.Const:
		s.add("%s const %s = %s", name, spell(object.Type()), object.Val().ExactString())
	case *types.TypeName:
		if object.IsAlias() {
			s.add("%s = %s", name, spell(types.Unalias(object.Type())))
		} else {
			s.addType(name, object.Type().(*types.Named))
		}
	case *types.Var:
		s.add("%s var %s", name, spell(object.Type()))
	default:
		s.add("%s %s", name, spell(object.Type()))
	}
}

func (s *surface) addType(name string, named *types.Named) {
	for parameter := range named.TypeParams().TypeParams() {
		s.add("%s type parameter %d of %d: %s", name, parameter.Index()+1, named.TypeParams().Len(), spell(parameter.Constraint()))
	}
	switch underlying := named.Underlying().(type) {
	case *types.Struct:
		s.add("%s struct", name)
		if types.Comparable(named) {
			s.add("%s is comparable", name)
		}
		s.addFields(name, underlying)
	case *types.Interface:
		// One line holds all the methods, since a further one would break implementations.
		var methods []string
		for method := range underlying.Methods() {
			methods = append(methods, method.Name()+strings.TrimPrefix(spell(method.Type()), "func"))
		}
		s.add("%s interface{%s}", name, strings.Join(methods, "; "))
	default:
		s.add("%s type %s", name, spell(underlying))
	}
	for method := range named.Methods() {
		if method.Exported() {
			s.add("%s.%s on %s %s", name, method.Name(), spell(method.Signature().Recv().Type()), spell(method.Type()))
		}
	}
}

func (s *surface) addFields(owner string, fields *types.Struct) {
	for i := range fields.NumFields() {
		field := fields.Field(i)
		if !field.Exported() {
			continue
		}
		name := owner + "." + field.Name()
		if key := keyOf(fields, i); key != "" {
			s.add("%s is %q in JSON", name, key)
		}
		if inner, ok := field.Type().(*types.Struct); ok {
			s.addFields(name, inner)
		} else if field.Embedded() {
			s.add("%s embeds %s", owner, spell(field.Type()))
		} else {
			s.add("%s %s", name, spell(field.Type()))
		}
	}
}

func keyOf(fields *types.Struct, i int) string {
	key, _, _ := strings.Cut(reflect.StructTag(fields.Tag(i)).Get("json"), ",")
	return key
}

// spell leaves out the names of parameters, which no caller depends on.
func spell(t types.Type) string {
	if signature, ok := t.(*types.Signature); ok {
		unnamed := func(tuple *types.Tuple) *types.Tuple {
			var vars []*types.Var
			for v := range tuple.Variables() {
				vars = append(vars, types.NewParam(0, nil, "", v.Type()))
			}
			return types.NewTuple(vars...)
		}
		t = types.NewSignatureType(nil, nil, nil, unnamed(signature.Params()), unnamed(signature.Results()), signature.Variadic())
	}
	return types.TypeString(t, (*types.Package).Name)
}

func (s *surface) addAnswers(scope *types.Scope) {
	for _, name := range scope.Names() {
		if object, ok := scope.Lookup(name).(*types.TypeName); ok {
			if fields, ok := object.Type().Underlying().(*types.Struct); ok {
				s.addAnswer("answer "+name, fields)
			}
		}
	}
}

func (s *surface) addAnswer(owner string, fields *types.Struct) {
	for i := range fields.NumFields() {
		field, key := fields.Field(i), keyOf(fields, i)
		inner, isInline := field.Type().(*types.Struct)
		switch {
		case key == "" && field.Embedded():
			s.add("%s has the fields of %s", owner, spell(field.Type()))
		case key == "" || key == "-":
		case isInline:
			s.addAnswer(owner+"."+key, inner)
		default:
			s.add("%s.%s %s", owner, key, spell(field.Type()))
		}
	}
}

// addPrinted takes the answers that only the shell gives.
func (s *surface) addPrinted(answers ...any) {
	for _, answer := range answers {
		for field := range reflect.TypeOf(answer).Fields() {
			key, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			s.add("answer %s.%s %s", reflect.TypeOf(answer).Name(), key, field.Type)
		}
	}
}

func (s *surface) addTools() {
	s.addSchema("every tool", schemaOf(contract.CommonArguments()))
	for _, tool := range contract.Tools() {
		name := "tool " + tool.Name
		s.add("%s writes=%t runs=%t", name, tool.Writes, tool.Runs)
		s.addSchema(name, schemaOf(tool.InputSchema))
		for _, profile := range tool.Profiles {
			s.add("%s is in the profile %s", name, profile)
		}
		for alias, argument := range tool.Aliases {
			s.add("%s takes %s for %s", name, alias, argument)
		}
		for _, argument := range tool.Ignored {
			s.add("%s accepts %s", name, argument)
		}
		for _, status := range tool.Statuses {
			s.add("%s may answer %s", name, status)
		}
	}
}

func schemaOf(data json.RawMessage) (schema *jsonschema.Schema) {
	check(json.Unmarshal(data, &schema))
	return schema
}

func (s *surface) addSchema(name string, schema *jsonschema.Schema) {
	// What narrows a value is on one line, so that narrowing it further changes the line.
	limits := *schema
	limits.Description, limits.Properties, limits.Items, limits.Enum = "", nil, nil, nil
	s.add("%s: %s", name, must(json.Marshal(&limits)))
	if schema.Enum == nil && schema.Type == "string" {
		s.add("%s may be any text", name)
	}
	for _, value := range schema.Enum {
		s.add("%s may be %v", name, value)
	}
	for key, property := range schema.Properties {
		s.addSchema(name+"."+key, property)
	}
	if schema.Items != nil {
		s.addSchema(name+"[]", schema.Items)
	}
}

func (s *surface) addCommand(cmd *cobra.Command) {
	s.add("shell %s", cmd.CommandPath())
	for _, alias := range cmd.Aliases {
		s.add("shell %s is also %s", cmd.CommandPath(), alias)
	}
	cmd.LocalFlags().VisitAll(func(f *pflag.Flag) {
		s.add("shell %s --%s %s", cmd.CommandPath(), f.Name, f.Value.Type())
		if f.Shorthand != "" {
			s.add("shell %s --%s is also -%s", cmd.CommandPath(), f.Name, f.Shorthand)
		}
	})
	for _, sub := range cmd.Commands() {
		s.addCommand(sub)
	}
}
