package provider_test

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/tenon-refactor/tenon/provider"
)

func TestSelectIsOverturnedOnlyByAnotherChoice(t *testing.T) {
	declaring := &provider.Filter{
		Match: func(string) bool { return true },
		Keep:  func(file *provider.File, word string) bool { return bytes.Contains(file.Bytes(), []byte("def "+word)) },
	}
	root, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	store := provider.NewStore(root)
	after := func(name, text string) *provider.Snapshot {
		if err := os.WriteFile(filepath.Join(root, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		snapshot, err := store.Snapshot(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		return snapshot
	}
	after("a", "def f")
	first := after("b", "f()")
	if paths, err := first.Select(t.Context(), "f", declaring); err != nil || !slices.Equal(paths, []string{"a"}) {
		t.Fatalf("selected %v, %v", paths, err)
	}
	evidence := first.Evidence()
	for _, step := range []struct {
		name, text string
		want       []string
	}{
		{"b", "f(1)", nil},
		{"a", "def f()", nil},
		{"b", "def f", []string{"b"}},
		{"a", "f()", []string{"a", "b"}},
		{"c", "def f", []string{"a", "b", "c"}},
	} {
		if changed, err := evidence.Changed(t.Context(), after(step.name, step.text)); err != nil || !slices.Equal(changed, step.want) {
			t.Errorf("after %q in %s: changed %v, %v; want %v", step.text, step.name, changed, err, step.want)
		}
	}
}
