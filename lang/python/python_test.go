package python_test

import (
	"os"
	"testing"

	"github.com/tenon-refactor/tenon/lang/python"
	"github.com/tenon-refactor/tenon/refactor/refactortest"
)

func TestConformance(t *testing.T) {
	refactortest.Test(t, python.New(), os.DirFS("testdata"))
}
