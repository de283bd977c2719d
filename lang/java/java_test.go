package java_test

import (
	"os"
	"testing"

	"github.com/tenon-refactor/tenon/lang/java"
	"github.com/tenon-refactor/tenon/refactor/refactortest"
)

func TestConformance(t *testing.T) {
	t.Setenv("JAVA_TOOL_OPTIONS", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC") // halves the cost of a short run
	refactortest.Test(t, java.New(), os.DirFS("testdata"))
}
