package rust_test

import (
	"os"
	"testing"

	"github.com/tenon-refactor/tenon/lang/rust"
	"github.com/tenon-refactor/tenon/refactor/refactortest"
)

func TestCases(t *testing.T) { refactortest.Test(t, rust.New(), os.DirFS("testdata")) }
