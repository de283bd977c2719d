package golang_test

import (
	"os"
	"testing"

	"github.com/tenon-refactor/tenon/lang/golang"
	"github.com/tenon-refactor/tenon/refactor/refactortest"
)

func TestConformance(t *testing.T) {
	refactortest.Test(t, golang.New(), os.DirFS("testdata"))
}
