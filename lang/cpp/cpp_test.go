package cpp_test

import (
	"os"
	"testing"

	"github.com/tenon-refactor/tenon/lang/cpp"
	"github.com/tenon-refactor/tenon/refactor/refactortest"
)

func TestConformance(t *testing.T) { refactortest.Test(t, cpp.New(), os.DirFS("testdata")) }
