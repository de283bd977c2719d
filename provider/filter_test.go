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
		name, text     string
		want, selected []string
	}{
		{"b", "f(1)", nil, []string{"a"}},
		{"a", "def f()", nil, []string{"a"}},
		{"b", "def f", []string{"b"}, []string{"a", "b"}},
		{"a", "f()", []string{"a", "b"}, []string{"b"}},
		{"c", "def f", []string{"a", "b", "c"}, []string{"b", "c"}},
	} {
		later := after(step.name, step.text)
		if changed, err := evidence.Changed(t.Context(), later); err != nil || !slices.Equal(changed, step.want) {
			t.Errorf("after %q in %s: changed %v, %v; want %v", step.text, step.name, changed, err, step.want)
		}
		if paths, _ := later.Select(t.Context(), "f", declaring); !slices.Equal(paths, step.selected) {
			t.Errorf("after %q in %s: selected %v, want %v", step.text, step.name, paths, step.selected)
		}
	}
}
