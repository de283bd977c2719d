package typescript_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/tenon-refactor/tenon/lang/typescript"
	"github.com/tenon-refactor/tenon/refactor/refactortest"
)

func TestCases(t *testing.T) {
	script, err := filepath.Abs("testdata/compile-component.cjs")
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv("COMPILE_COMPONENT", script)
	refactortest.Test(t, typescript.New(), os.DirFS("testdata"))
}
