package refactor

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tenon-refactor/tenon/examples/provider/cssvars"
)

func TestIdleRepositoriesAreDroppedButKeepTheirTokens(t *testing.T) {
	const limit = 1 << 20
	root, err := Open(t.TempDir(), WithProviders(cssvars.New()), WithCacheLimit(limit))
	if err != nil {
		t.Fatal(err)
	}
	var stillPending []func() error
	for i := range maxRepositories + 10 {
		dir := filepath.Join(root.Root(), fmt.Sprint(i))
		if err := os.Mkdir(dir, 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(filepath.Join(dir, "a.css"), []byte("a { --x: 0 }"+strings.Repeat(" ", 10_000)), 0o644); err != nil {
			t.Fatal(err)
		}
		child, err := root.Repository(t.Context(), dir)
		if err != nil {
			t.Fatal(err)
		}
		plan, _ := child.Rename(t.Context(), RenameRequest{"--x", "--y"})
		token, _ := child.Preview(t.Context(), plan)
		stillPending = append(stillPending, func() error { _, err := child.Pending(t.Context(), token); return err })
	}
	var held int64
	for _, idle := range root.shared.recent[1:] {
		held += idle.store.Trim(math.MaxInt64)
	}
	if held == 0 || held > limit || len(root.shared.recent) != maxRepositories {
		t.Errorf("%d repositories hold %d bytes", len(root.shared.recent), held)
	}
	if err := stillPending[0](); err != nil {
		t.Error(err)
	}
}
