package csharp_test

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"

	"github.com/tenon-refactor/tenon/lang/csharp"
	"github.com/tenon-refactor/tenon/refactor/refactortest"
)

// TestConformance compares the plans, and leaves the compiler to TestCompiled.
func TestConformance(t *testing.T) {
	names, _ := filepath.Glob("testdata/*.txtar") // the pattern is valid
	cases := fstest.MapFS{}
	for _, name := range names {
		data, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		cases[filepath.Base(name)] = &fstest.MapFile{Data: bytes.ReplaceAll(data, []byte(`"check": "csrun"`), []byte(`"check": ""`))}
	}
	refactortest.Test(t, csharp.New(), cases)
}

func TestCompiled(t *testing.T) {
	if os.Getenv("TENON_TEST_DOTNET") == "" {
		t.Skip("set TENON_TEST_DOTNET, with dotnet on PATH, to build and run each result")
	}
	dir, err := filepath.Abs("testdata")
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", dir+string(filepath.ListSeparator)+os.Getenv("PATH"))
	refactortest.Test(t, csharp.New(), os.DirFS("testdata"))
}
