package cssvars_test

import (
	"os"
	"testing"

	"github.com/tenon-refactor/tenon/examples/provider/cssvars"
	"github.com/tenon-refactor/tenon/refactor/refactortest"
)

func TestConformance(t *testing.T) {
	refactortest.Test(t, cssvars.New(), os.DirFS("testdata"))
}
