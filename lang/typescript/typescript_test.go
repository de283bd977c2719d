package typescript_test

import (
	"os"
	"testing"

	"github.com/tenon-refactor/tenon/lang/typescript"
	"github.com/tenon-refactor/tenon/refactor/refactortest"
)

func TestCases(t *testing.T) { refactortest.Test(t, typescript.New(), os.DirFS("testdata")) }
