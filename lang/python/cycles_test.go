package python

import (
	"testing"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
)

func TestATypeThatDoublesIsGivenUp(t *testing.T) {
	typ := foreign("str")
	for depth := range 64 {
		if got := pruned(typ); depth <= 7 && got != typ || depth > 7 && got != binder.CutType {
			t.Fatalf("a type of depth %d is pruned to form %v", depth, got.Form)
		}
		typ = &binder.Type{Form: binder.Tuple, Args: []*binder.Type{typ, typ}}
	}
}
