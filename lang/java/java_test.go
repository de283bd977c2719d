package java_test

import (
	"os"
	"testing"

	"github.com/tenon-refactor/tenon/lang/java"
	"github.com/tenon-refactor/tenon/refactor/refactortest"
)

func TestConformance(t *testing.T) {
	refactortest.Test(t, java.New(), os.DirFS("testdata"))
}
