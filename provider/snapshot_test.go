package provider

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newStore(t *testing.T, files map[string]string) *Store {
	root := must(filepath.EvalSymlinks(t.TempDir()))
	for name, text := range files {
		write(root, name, text)
	}
	return NewStore(root)
}

func write(root, name, text string) {
	must(0, os.MkdirAll(filepath.Dir(filepath.Join(root, name)), 0o755))
	must(0, os.WriteFile(filepath.Join(root, name), []byte(text), 0o644))
}

func everything(string) bool { return true }

func same(t *testing.T, got any, want string) {
	t.Helper()
	if fmt.Sprint(got) != want {
		t.Errorf("got %v, want %s", got, want)
	}
}

func TestFind(t *testing.T) {
	file := NewFile("a", []byte("size sizes resize size_ $size #size ésize size"))
	same(t, file.Find("size"), "[{0 4} {25 29} {31 35} {38 42} {43 47}]")
	same(t, file.Find("#size"), "[{30 35}]")
	same(t, file.Find(""), "[]")
}

func TestSnapshotDoesNotChangeAndFactsFollowContents(t *testing.T) {
	store := newStore(t, map[string]string{"a": "one", "b": "two"})
	var upper Fact[string]
	derived := 0
	shout := func(s *Snapshot, name string) string {
		file := must(s.Read(name))
		return must(upper.Of(file, func() (string, error) { derived++; return strings.ToUpper(string(file.Bytes())), nil }))
	}
	first := must(store.Snapshot(t.Context()))
	same(t, shout(first, "a")+shout(first, "b"), "ONETWO")
	write(store.root, "a", "uno")
	write(store.root, "b", "two")
	second := must(store.Snapshot(t.Context()))
	same(t, shout(first, "a")+shout(second, "a")+shout(second, "b"), "ONEUNOTWO")
	same(t, derived, "3")
}

func TestOverlay(t *testing.T) {
	base := must(newStore(t, map[string]string{"a": "size", "old/b": "size", "c": "size"}).Snapshot(t.Context()))
	overlay := must(base.Overlay(Change{
		Edits:   []Edit{{Location{"a", Span{0, 4}}, "width"}, {Location{"old/b", Span{4, 4}}, " 1"}, {Location{"old/b", Span{4, 4}}, " 2"}},
		Moves:   []Move{{"old/b", "new/b"}},
		Deletes: []string{"c"},
		Writes:  []*File{NewFile("d", []byte("size"))},
	}))
	same(t, overlay.Files(everything), "[a d new/b]")
	same(t, must(overlay.Search(t.Context(), "size", everything)), "[d new/b]")
	same(t, string(must(overlay.Read("new/b")).Bytes()), "size 1 2")
	same(t, []bool{overlay.IsDir("new"), overlay.IsDir("old"), overlay.IsFile("c"), overlay.Listed("d")}, "[true false false true]")
	same(t, overlay.ReadDir("."), "[a d new]")
	same(t, must(base.Search(t.Context(), "size", everything)), "[a c old/b]")
	if _, err := base.Overlay(Change{Edits: []Edit{{Location{"a", Span{0, 3}}, ""}, {Location{"a", Span{2, 4}}, ""}}}); err == nil {
		t.Error("overlapping edits were accepted")
	}
}

func TestEvidence(t *testing.T) {
	store := newStore(t, map[string]string{"read": "1", "scanned": "1", "passed": "1", "dir/a": ""})
	s := must(store.Snapshot(t.Context()))
	must(s.Read("read"))
	must(s.Search(t.Context(), "size", everything))
	s.IsFile("probed")
	s.ReadDir("dir")
	for name, text := range map[string]string{"read": "2", "scanned": "size", "passed": "2", "probed": "", "dir/b": "", "new": ""} {
		write(store.root, name, text)
	}
	same(t, must(s.Evidence().Changed(t.Context(), must(store.Snapshot(t.Context())))), "[dir/b probed read scanned]")
}
